"""The pairs of two graphs' nodes, and their growth along edges. Sure steps are taken before doubtful ones."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from logicmatch.comparing.indexed_graph import IndexedGraph

_Item = TypeVar("_Item")


def grouped(items: Iterable[_Item], key: Callable[[_Item], Hashable]) -> dict[Hashable, list[_Item]]:
    groups: dict[Hashable, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def unique_pairs(
    old: dict[Hashable, list[_Item]], new: dict[Hashable, list[_Item]]
) -> Iterator[tuple[_Item, _Item]]:
    """Pairs the items that are alone under their key on both sides."""
    for key, own in old.items():
        if len(own) == 1 and len(others := new.get(key, [])) == 1:
            yield own[0], others[0]


class Pairs:
    """A pairing of two graphs' nodes. `to_new` and `to_old` hold each node's partner, or None."""

    def __init__(self, old: IndexedGraph, new: IndexedGraph) -> None:
        self.old, self.new = old, new
        self.to_new: list[int | None] = [None] * len(old)
        self.to_old: list[int | None] = [None] * len(new)
        self.sure: set[int] = set()  # old nodes that are paired by their whole ancestry
        self.link(old.omitted, new.omitted)

    def link(self, old: int, new: int) -> None:
        self.to_new[old], self.to_old[new] = new, old

    def unlink(self, old: int) -> None:
        if (new := self.to_new[old]) is not None:
            self.to_new[old] = self.to_old[new] = None

    def unpaired(self) -> tuple[list[int], list[int]]:
        old, new = (
            [node for node, other in enumerate(to) if other is None] for to in (self.to_new, self.to_old)
        )
        return old, new

    def could_pair(self) -> bool:
        """Whether both sides have an unpaired node of one kind."""
        nodes, others = self.unpaired()
        return not {self.old.kinds[node] for node in nodes}.isdisjoint(
            self.new.kinds[node] for node in others
        )

    def odd(self) -> list[int]:
        """The paired nodes that differ from their partners, in anything but their types."""
        old, new, to_new = self.old, self.new, self.to_new
        partner, inputs, labels, homes = to_new.__getitem__, new.inputs, new.labels, new.homes
        nodes = zip(range(len(old)), to_new, old.labels, old.inputs, old.homes, strict=True)
        odd = [
            node
            for node, other, label, own, home in nodes
            if other is not None
            and (
                label != labels[other]
                or to_new[home] != homes[other]
                or (*map(partner, own),) != inputs[other]
            )
        ]
        if old.controls or new.controls:
            ordered = {*old.controls, *(self.to_old[node] for node in new.controls)}
            changed = (node for node in ordered if node is not None and any(self.control_changes(node)))
            return sorted({*odd, *changed})
        return odd

    def control_changes(self, node: int) -> tuple[list[int], list[int]]:
        """The control inputs that only the old op has, and that only its partner has."""
        if (other := self.to_new[node]) is None:
            return [], []
        old, new = self.old.controls.get(node, frozenset()), self.new.controls.get(other, frozenset())
        lost = [source for source in sorted(old) if self.to_new[source] not in new]
        return lost, [source for source in sorted(new) if self.to_old[source] not in old]


class Growth:
    """Extends a pairing along edges.

    A step is sure if it leads to nodes of one `signature`: the same label, over the same sorts of inputs.
    """

    def __init__(self, pairs: Pairs) -> None:
        self.pairs, self._old, self._new = pairs, pairs.old, pairs.new
        self.signatures: tuple[Sequence[int], Sequence[int]] = (), ()
        self.joined = 0
        self._fresh: deque[int] = deque()
        self._doubtful: tuple[deque[tuple[int, int]], ...] = deque(), deque()

    def join(self, old: int, new: int) -> bool:
        """Pairs two nodes, unless one is taken or they lie in regions that are not each other's."""
        to_new, to_old = self.pairs.to_new, self.pairs.to_old
        if to_new[old] is not None or to_old[new] is not None:
            return False
        home, other_home = self._old.homes[old], self._new.homes[new]
        if to_new[home] != other_home:
            if to_new[home] is not None or to_old[other_home] is not None:
                return False
            self._offer(home, other_home)
            if to_new[old] is not None or to_old[new] is not None:
                return False
        to_new[old], to_old[new] = new, old
        self._fresh.append(old)
        self.joined += 1
        if old in self._old.arguments:
            self._join_arguments(self._old.arguments[old], self._new.arguments[new])
        return True

    def grow(self) -> None:
        """Extends the pairs along edges.

        Operands come first, as a slot names them, while users must be told apart.
        """
        to_new, to_old, fresh = self.pairs.to_new, self.pairs.to_old, self._fresh
        inputs, other_inputs, offer = self._old.inputs, self._new.inputs, self._offer
        while fresh:
            reached = []
            while fresh:
                reached.append(node := fresh.popleft())
                for source, other in zip(inputs[node], other_inputs[to_new[node] or 0], strict=False):
                    if to_new[source] is None and to_old[other] is None:
                        offer(source, other)
            if len(reached) * 8 < len(to_new):
                self.grow_down(reached)
            else:
                self.grow_down(self.frontier())

    def frontier(self) -> list[int]:
        """The paired nodes that have unpaired users."""
        to_new, old = self.pairs.to_new, self._old
        unpaired = [node for node, other in enumerate(to_new) if other is None]
        sources = (source for node in unpaired for source in (*old.inputs[node], *old.controls.get(node, ())))
        return [source for source in dict.fromkeys(sources) if to_new[source] is not None]

    def grow_down(self, nodes: Iterable[int], from_constants: bool = False) -> None:
        old, new, to_new, to_old = self._old, self._new, self.pairs.to_new, self.pairs.to_old
        for node in nodes:
            if node == old.omitted or (node > old.omitted and node in old.contents and not from_constants):
                continue  # to read the same constant says little
            users = [use for use in old.users[node] if to_new[use[0]] is None]
            others = users and [use for use in new.users[to_new[node] or 0] if to_old[use[0]] is None]
            if len(users) == len(others) == 1:
                if users[0][1] == others[0][1]:
                    self._offer(users[0][0], others[0][0])
            elif others:
                for own, their in (self.signatures, (old.labels, new.labels), (old.kinds, new.kinds)):
                    for use, other in unique_pairs(_by_slot(users, own), _by_slot(others, their)):
                        self._offer(use[0], other[0])

    def grow_doubtfully(self, attributes_may_differ: bool) -> None:
        self.grow()
        same_label, same_kind = self._doubtful
        while steps := same_label or (attributes_may_differ and same_kind):
            if self.join(*steps.popleft()):
                self.grow()

    def _offer(self, old: int, new: int) -> None:
        if self.signatures[0][old] == self.signatures[1][new]:
            self.join(old, new)
        elif self._old.labels[old] == self._new.labels[new]:
            self._doubtful[0].append((old, new))
        elif self._old.kinds[old] == self._new.kinds[new]:
            self._doubtful[1].append((old, new))

    def _join_arguments(self, old: list[int], new: list[int]) -> None:
        """Pairs two regions' arguments by position; or by name, if there are more on one side."""
        found: Iterable[tuple[int, int]] = zip(old, new, strict=False)
        if len(old) != len(new):
            found = unique_pairs(by_name(self._old, old), by_name(self._new, new))
        for node, other in found:
            if self._old.types[node] == self._new.types[other] or len(old) == len(new):
                self.join(node, other)


def by_name(side: IndexedGraph, nodes: Iterable[int]) -> dict[Hashable, list[int]]:
    return grouped(nodes, side.outside_name)


def _by_slot(uses: list[tuple[int, int]], keys: Sequence[int]) -> dict[Hashable, list[tuple[int, int]]]:
    return grouped(uses, lambda use: (keys[use[0]], use[1]))
