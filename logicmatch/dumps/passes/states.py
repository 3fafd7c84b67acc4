"""Reconstructs the whole program at each point of a log, where some dumps show only a part of it.

A state is pieces of the dumps' text: the last whole module, with each later dump in the place of what it
shows anew. So a count over a state is a sum over pieces, and a state's graph is read from them joined.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from logicmatch.dumps.passes.pass_dumps import PassDump
from logicmatch.formats.common.logs.layout import MODULE, Part

_SYMBOL = re.compile(r'@[\w$.-]+|sym_name = "[^"]*"')


class Piece(NamedTuple):
    """A range of a dump's lines, counted from 0. The default is all of them."""

    pass_dump: PassDump
    first: int = 0
    last: int | None = None


class DumpPart(NamedTuple):
    """A dump, or one part of it."""

    pass_dump: PassDump
    part: Part | None

    @property
    def piece(self) -> Piece:
        return Piece(self.pass_dump, self.part.first, self.part.last) if self.part else Piece(self.pass_dump)


@dataclass(eq=False, repr=False)
class State:
    """The program at one point of a log: `shown` alone, or `previous` with `shown` in the place of `replaced`."""

    shown: DumpPart
    previous: State | None = None
    replaced: Sequence[Piece] = ()
    is_whole: bool = True
    reveals: bool = False  # it holds something that was there before, but that no dump had shown
    follows_gap: bool = False  # what `shown` replaces was out of date
    is_stale: bool = False  # it carries forward something that is out of date

    def history(self) -> list[DumpPart]:
        chain, state = [self.shown], self.previous
        while state:
            chain.append(state.shown)
            state = state.previous
        return chain[::-1]


@dataclass(eq=False)
class _Node:
    """A part of the program as last shown. Each slot is the lines of that dump for which a node stands."""

    shown: DumpPart | None
    slots: list[tuple[int, int, _Node]] = field(default_factory=list)
    dumps: set[PassDump] = field(default_factory=set)  # those that showed it alone

    def walk(self) -> Iterator[_Node]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += [inner for _, _, inner in node.slots]

    def pieces(self, outer: Piece | None) -> list[Piece]:
        pieces: list[Piece] = []
        pending: list[Piece | tuple[_Node, Piece | None]] = [(self, outer)]
        while pending:
            entry = pending.pop()
            if isinstance(entry, Piece):
                pieces += [entry] * (entry.first != entry.last)
                continue
            node, rest = entry
            for first, last, inner in reversed(node.slots):
                assert inner.shown is not None
                if rest:
                    pending.append(rest._replace(first=last))
                    rest = rest._replace(last=first)
                pending.append((inner, inner.shown.piece))
            pending += [rest] if rest else []
        return pieces


class _Fingerprint:
    """The symbols and lines of a function, which tell it from others of the same name."""

    def __init__(self, shown: Sequence[DumpPart]) -> None:
        self._lines = [
            line.strip()
            for pass_dump, first, last in (entry.piece for entry in shown)
            for line in pass_dump.text.split("\n", last or -1)[first:last]
        ]
        self.symbols = set(_SYMBOL.findall("\n".join(self._lines)))

    @cached_property
    def lines(self) -> set[str]:
        return set(self._lines)


def _overlap(left: set[str], right: set[str]) -> float:
    shared = len(left & right)
    return shared / (len(left) + len(right) - shared) if left or right else 1


def _best(nodes: list[_Node], score: Callable[[_Node], float]) -> list[_Node]:
    scores = list(map(score, nodes)) if nodes[1:] else [0.0]
    best = max(scores)
    return [node for node, own in zip(nodes, scores, strict=True) if own == best]


class StateTracker:
    """Takes a program's dumps in order, and carries forward what each leaves out."""

    def __init__(self) -> None:
        self.state: State | None = None
        self._root = _Node(None)
        self._by_name: dict[tuple[str, str], dict[_Node, None]] = {}
        self._fingerprints: dict[tuple[PassDump, int], _Fingerprint] = {}
        self._stale: set[_Node] = set()
        self._last = self._root

    def show(self, shown: DumpPart) -> State:
        part = shown.part
        node = part and self._node_shown_again(shown, part)
        if part is None or (node is None and part.kind == MODULE):
            inner = part.parts if part else ()
            reveals = self._root.shown is None and any(other[:2] not in self._by_name for other in inner)
            self.state = State(shown, reveals=reveals, follows_gap=bool(self._stale))
            self._root, self._by_name, self._fingerprints, self._stale = _Node(None), {}, {}, set()
            self._fill(self._root, shown)
            return self.state
        reveals, replaced, stale = False, [], len(self._stale)
        if node and node.shown:
            replaced = node.pieces(node.shown.piece)
            self._forget(node)
        else:
            whole = self._root.shown and self._root.shown.part
            node, end = _Node(None), whole.last - 1 if whole else 0
            self._root.slots.append((end, end, node))
            reveals = self._root.shown is None
        self._fill(node, shown)
        node.dumps.add(shown.pass_dump)
        self.state = State(
            shown,
            self.state,
            replaced,
            is_whole=False,
            reveals=reveals,
            follows_gap=len(self._stale) < stale,
            is_stale=bool(self._stale),
        )
        return self.state

    def run_unseen(self, outcome: Sequence[DumpPart]) -> State | None:
        """Notes a pass that has no "after" dump. Gives its state, if later dumps show all that it ran on."""
        leaves = {node for node in self._last.walk() if not node.slots}
        self._stale |= leaves
        for shown in outcome:
            self.show(shown)
        return self.state if self._stale.isdisjoint(leaves) else None

    def pieces(self) -> list[Piece]:
        return self._root.pieces(self._root.shown and Piece(self._root.shown.pass_dump))

    def _node_shown_again(self, shown: DumpPart, part: Part) -> _Node | None:
        """The node that `shown` is a new dump of; None for the whole program, or for something new."""
        nodes = list(self._by_name.get(part[:2], ()))
        if nodes and part.kind == MODULE:
            nodes.insert(0, self._root)
        if len(nodes) > 1:
            nodes = self._likeliest(nodes, shown, part)
        return nodes[0] if nodes and nodes[0] is not self._root else None

    def _likeliest(self, nodes: list[_Node], shown: DumpPart, part: Part) -> list[_Node]:
        new, pass_dump = _Fingerprint([shown]), shown.pass_dump
        # A pass that is printed for every function of this name is printed as often for each.
        turns, is_uneven = divmod(pass_dump.repeats, len(nodes))
        nodes = _best(nodes, lambda node: _overlap(new.symbols, self._fingerprint_of(node).symbols))
        if nodes[1:] and (later := self._as_next_shown(pass_dump.next_module, part)):
            nodes = _best(
                nodes, lambda node: node in later and self._fingerprint(later[node]).lines == new.lines
            )
        if not is_uneven:
            nodes = _best(
                nodes,
                lambda node: (
                    sum(other is not pass_dump and other.heading == pass_dump.heading for other in node.dumps)
                    < turns
                ),
            )
        nodes = _best(nodes, lambda node: _overlap(new.lines, self._fingerprint_of(node).lines))
        # A pipeline stays with one function, and then takes the next.
        return sorted(
            nodes, key=lambda node: (node is not self._last, node.shown.piece.first if node.shown else 0)
        )

    def _as_next_shown(self, module: PassDump | None, part: Part) -> dict[_Node, DumpPart]:
        """The later dump of each node that has the name of `part`, if `module` has as many of that name."""
        later = (
            [DumpPart(module, other) for other in module.parts() if other[:2] == part[:2]] if module else []
        )
        nodes = [node for node in self._root.walk() if node in self._by_name[part[:2]]]
        return dict(zip(nodes, later, strict=True)) if len(nodes) == len(later) else {}

    def _fingerprint_of(self, node: _Node) -> _Fingerprint:
        if node.shown is None:
            return _Fingerprint([inner.shown for _, _, inner in node.slots if inner.shown])
        return self._fingerprint(node.shown)

    def _fingerprint(self, shown: DumpPart) -> _Fingerprint:
        if (key := shown.piece[:2]) not in self._fingerprints:
            self._fingerprints[key] = _Fingerprint([shown])
        return self._fingerprints[key]

    def _fill(self, top: _Node, shown: DumpPart) -> None:
        top.shown, self._last = shown, top
        for node in top.walk():
            part = node.shown.part if node.shown else None
            inner = part.parts if part else ()
            node.slots = [
                (other.first, other.last, _Node(DumpPart(shown.pass_dump, other))) for other in inner
            ]
            if part and node is not self._root:
                self._by_name.setdefault(part[:2], {})[node] = None

    def _forget(self, top: _Node) -> None:
        for node in top.walk():
            assert node.shown and node.shown.part
            del self._by_name[node.shown.part[:2]][node]
            self._fingerprints.pop(node.shown.piece[:2], None)
            self._stale.discard(node)


def assembled(history: Sequence[DumpPart]) -> list[Piece]:
    """The pieces of text that make up the program after these dumps."""
    if len(history) == 1 and history[0].part is history[0].pass_dump.outline:
        return [Piece(history[0].pass_dump)]
    tracker = StateTracker()
    for shown in history:
        tracker.show(shown)
    return tracker.pieces()
