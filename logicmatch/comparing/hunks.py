"""Writes a hunk, a group of changed ops, in pattern syntax, so that hunks of one shape read the same."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from typing import NamedTuple

from logicmatch.comparing.indexed_graph import Attributes, IndexedGraph, Interner, differing_keys
from logicmatch.comparing.node_pairs import Pairs
from logicmatch.comparing.occurrences import Hunk
from logicmatch.patterns import notation

# A larger hunk is only counted.
_OPS_SPELLED = 40
_OPERANDS_SPELLED = 16
_KINDS_LISTED = 8
_ATTRIBUTE_WIDTH = 200
_CONTEXT = 40
_LETTERS = "xyzuvwpqrs"
_HOLE = re.compile("\0([0-9]+)\0")


Constant = tuple[IndexedGraph, int]


class HunkText(NamedTuple):
    """The old and new text of a hunk, with a hole for each of `constants`."""

    old: str
    new: str
    constants: list[Constant]

    def filled(self, words: Sequence[str]) -> tuple[str, str]:
        old, new = (_HOLE.sub(lambda hole: words[int(hole[1])], text) for text in (self.old, self.new))
        return old, new


class _BoundaryNames:
    """The names that both halves of a `HunkText` give the values around the hunk."""

    def __init__(self) -> None:
        self.values, self.holes = Interner(), Interner()
        self.constants: list[Constant] = []

    def value(self, key: Hashable) -> str:
        number = self.values[key]
        return _LETTERS[number] if number < len(_LETTERS) else f"x{number}"

    def constant(self, key: Hashable, constant: Constant) -> str:
        if self.holes[key] == len(self.constants):
            self.constants.append(constant)
        return f"\0{self.holes[key]}\0"


class HunkWriter:
    """Writes the hunks of a pairing in pattern syntax."""

    def __init__(self, pairs: Pairs) -> None:
        self._pairs, self._numbers = pairs, Interner()
        self._known: dict[Hashable, HunkText] = {}

    def write(self, hunk: Hunk) -> HunkText:
        """Writes a hunk. A model repeats a change in every layer, so each wiring is written once."""
        old, new = self._pairs.old, self._pairs.new
        if max(len(hunk.old), len(hunk.new), len(hunk.replaced)) > _OPS_SPELLED:
            return HunkText(_counted(old, hunk.old), _counted(new, hunk.new), [])
        if not (_are_plain(old, hunk.old) and _are_plain(new, hunk.new)):
            return self._written(hunk)
        wiring, nodes = self._wiring(hunk)
        if wiring not in self._known:
            first = self._written(hunk)
            places = [(side, nodes[side].index(node)) for side, node in first.constants]
            self._known[wiring] = first._replace(constants=places)
        before, after, places = self._known[wiring]
        return HunkText(before, after, [(side, nodes[side][place]) for side, place in places])

    def _wiring(self, hunk: Hunk) -> tuple[Hashable, dict[IndexedGraph, list[int]]]:
        """A key of all that a hunk's text depends on, with the nodes of each side in the order that it numbers them."""
        pairs, wiring, nodes = self._pairs, list[Hashable](), {}
        for half, (side, own) in enumerate([(pairs.old, hunk.old), (pairs.new, hunk.new)]):
            read = [source for node in own for source in side.inputs[node]]
            nodes[side] = near = [*own, *read, *(ends[half] for ends in hunk.replaced)]
            wiring += [
                tuple([side.labels[node] for node in own]),
                tuple([(side.kinds[node], node in side.contents) for node in near]),
            ]
        for node, other in hunk.altered:
            if pairs.old.labels[node] != pairs.new.labels[other]:
                wiring.append((hunk.old.index(node), *map(tuple, _attribute_changes(pairs, node, other))))
        others = (~node if (old := pairs.to_old[node]) is None else old for node in nodes[pairs.new])
        return (*wiring, *map(Interner().__getitem__, (*nodes[pairs.old], *others))), nodes

    def _written(self, hunk: Hunk) -> HunkText:
        pairs, names = self._pairs, _BoundaryNames()
        old = _Half(pairs.old, hunk.old, None, names, self._numbers)
        new = _Half(pairs.new, hunk.new, pairs.to_old, names, self._numbers)
        for node, other in hunk.altered:
            old.altered[node], new.altered[other] = _attribute_changes(pairs, node, other)
        ends = sorted(hunk.replaced, key=lambda ends: (old.structure(ends[0]), new.structure(ends[1])))
        return HunkText(
            old.text([end for end, _ in ends]), new.text([end for _, end in ends]), names.constants
        )


def _are_plain(side: IndexedGraph, nodes: list[int]) -> bool:
    """Whether these ops have one result and no region, so that their labels and inputs say all that is written."""
    return all(
        node < side.op_count and node not in side.items and not side.has_bodies(node) for node in nodes
    )


def _attribute_changes(pairs: Pairs, node: int, other: int) -> tuple[list[str], list[str]]:
    old, new = pairs.old.attributes(node), pairs.new.attributes(other)
    return attribute_texts(old, new, sorted(differing_keys(old, new, pairs.old.spell)))


def attribute_texts(old: Attributes, new: Attributes, keys: Sequence[str]) -> tuple[list[str], list[str]]:
    """Spells some attributes as `key=value`, for the old side and the new.

    A long value is cut to the part around its first difference.
    """
    before, after = ({key: notation.literal(own[key]) for key in keys if key in own} for own in (old, new))
    for key in keys:
        texts = before.get(key, ""), after.get(key, "")
        if max(map(len, texts)) > _ATTRIBUTE_WIDTH:
            start = max(_alike_at_start(*texts) - _CONTEXT, 0)
            alike_at_end = _alike_at_start(*(text[start:][::-1] for text in texts))
            for own in (own for own in (before, after) if key in own):
                end = min(len(own[key]) - alike_at_end + _CONTEXT, start + _ATTRIBUTE_WIDTH)
                end = max(end, start + 2 * _CONTEXT)
                own[key] = "..." * bool(start) + own[key][start:end] + "..." * (end < len(own[key]))
    return notation.keywords(before.items()), notation.keywords(after.items())


def _alike_at_start(first: str, second: str) -> int:
    differing = (place for place, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differing, min(len(first), len(second)))


def _counted(side: IndexedGraph, nodes: list[int]) -> str:
    return counted_kinds(side.op(node).kind for node in nodes if node < side.op_count)


def counted_kinds(kinds: Iterable[str]) -> str:
    counts = Counter(kinds)
    listed = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    words = [f"{number:,} {kind}" for kind, number in listed[:_KINDS_LISTED]] + ["..."] * (
        len(listed) > _KINDS_LISTED
    )
    return f"{counts.total():,} op{'s' * (counts.total() != 1)}: {', '.join(words)}" if counts else ""


class _Half:
    """Writes the old or the new half of a hunk.

    An op is written inside its one user, or else as a statement of its own.
    """

    def __init__(
        self,
        side: IndexedGraph,
        nodes: list[int],
        to_old: Sequence[int | None] | None,
        names: _BoundaryNames,
        numbers: Interner,
    ) -> None:
        self._side = side
        self._nodes = nodes
        self._to_old = to_old
        self._names = names
        self._numbers = numbers
        self._ops = {node for node in nodes if node < side.op_count}
        self.altered: dict[int, list[str]] = {}
        self._structures: dict[int, int] = {}
        self._written: set[int] = set()
        self._labels: dict[int, str] = {}
        self._temporaries = (f"t{number}" if number > 1 else "t" for number in count(1))
        self._statements: list[str] = []
        self._mentions = Counter[int]()
        self._uses = Counter[int]()

    def structure(self, node: int) -> tuple[int, int]:
        """A sort key that orders like nodes alike, whatever their order in the dump."""
        side, owner = self._side, self._side.owner(node)
        if owner in self._ops and owner not in self._structures:
            self._structures[owner] = -1  # in a cycle
            self._structures[owner] = self._numbers[
                side.kinds[owner], *map(self.structure, side.inputs[owner])
            ]
        return self._structures.get(owner, -1), side.kinds[node] if side.is_item(
            node
        ) and owner in self._ops else 0

    def text(self, ends: list[int]) -> str:
        """Writes this half of the hunk.

        `ends` are what kept ops read. Several are told apart by labels, which both halves share.
        """
        side = self._side
        ends = [end for end in ends if not side.is_region(end)]
        returns = [node for node in self.altered if side.is_region(node)]
        self._uses.update(
            side.owner(source) for node in (*self._ops, *returns) for source in side.inputs[node]
        )
        for index, end in reversed(list(enumerate(ends))):
            if side.owner(end) in self._ops and (
                ends[1:] or self._uses[end] or side.owner(end) in side.items
            ):
                self._labels[end] = f"out{index + 1}" if ends[1:] else "out"
        for index, end in enumerate(ends):
            text, label = self._operand(end, is_read=False), f"out{index + 1}" if ends[1:] else "out"
            if text != label:
                self._statements.append(f"{label} = {text}" if ends[1:] else text)
        for node in sorted(self._ops, key=lambda node: (bool(self._uses[node]), self.structure(node), node)):
            if node not in self._written and not (self._uses[node] and self._is_number(node)):
                text = self._operand(node, is_read=False)
                self._statements += [text] * (node not in self._labels and node not in side.items)
        self._statements += [self._call("return", node) for node in returns]
        if not self._ops:
            self._statements += filter(None, map(self._declaration, self._nodes))
        return "; ".join(self._statements)

    def _is_number(self, node: int) -> bool:
        return node in self._side.contents and not self.altered.get(node)

    def _declaration(self, node: int) -> str:
        side = self._side
        if node > side.omitted:
            return "" if side.homes[node] in self._nodes else f"argument {side.types[node]}"
        if side.is_function(node) and node not in self.altered:
            return f"function {side.region(node).function.name}"
        return ""

    def _operand(self, node: int, is_read: bool = True) -> str:
        """Writes an operand. A constant that an op reads is written as a constant, even if an op makes it."""
        side, owner = self._side, self._side.owner(node)
        if node == side.omitted:
            return "None"
        if owner not in self._ops or (is_read and self._is_number(node)):
            old = node if self._to_old is None else self._to_old[node]
            key = ~node if old is None else old
            if node not in side.contents:
                return self._names.value(key)
            self._mentions[node] += 1
            return self._names.constant((key, self._mentions[node]), (side, node))
        if owner in self._written:
            return self._labels.get(node, "_")
        self._written.add(owner)
        op = side.op(owner)
        results = [side.node(result) for result in op.results] if owner in side.items else [owner]
        if owner in side.items or self._uses[owner] > 1:
            for result in results:
                if result not in self._labels and result != side.omitted and side.users[result]:
                    self._labels[result] = next(self._temporaries)
        text = self._call(notation.op_name(op.kind), owner)
        if owner not in side.items and owner not in self._labels:
            return text
        self._statements.append(f"{', '.join(self._labels.get(result, '_') for result in results)} = {text}")
        return self._labels.get(node, "_")

    def _call(self, name: str, node: int) -> str:
        side = self._side
        sources = [source for source in side.inputs[node] if not side.is_region(source)]
        words = list(map(self._operand, sources[:_OPERANDS_SPELLED]))
        words += ["..."] * (len(sources) > _OPERANDS_SPELLED)
        return f"{name}({', '.join(words + (self.altered.get(node) or self._kernel(node)))})"

    def _kernel(self, node: int) -> list[str]:
        """The attributes that name the kernel of a call. Only they tell calls apart if the dump lacks the callee."""
        if node >= self._side.op_count:
            return []
        op = self._side.op(node)
        names = [callee.name for callee in self._side.graph.callees(op) if callee.body is None]
        stated = op.attributes.items() if names else ()
        return notation.keywords((key, notation.literal(value)) for key, value in stated if value in names)
