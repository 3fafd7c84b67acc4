"""Speeds up a search for matches that share no op, where each step of a solver costs as much as the whole slice.

No match can come before the one that binds the least free candidate at every position. Among siblings that is
nearly always a match, so a run of such guesses is put to the rules at once, and taken up to the first that fails.
"""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from logicmatch.compiler.plan import Goal, Plan
from logicmatch.compiler.rules import atom
from logicmatch.engines.interface import Found, Key, Search
from logicmatch.patterns.model import Span
from logicmatch.slicing.slicer import Slice

# Putting guesses to the rules costs about as much as this many steps of the search.
_WORTHWHILE_RUN = 8


class GuessingSearch:
    """A search that guesses the next matches, and has the rules check them.

    `solve` gives a plan's matches with some more facts, and `search` searches all but some ops.
    """

    def __init__(
        self,
        part: Slice,
        solve: Callable[[Plan, dict[tuple[str, int], list[Key]]], Found],
        search: Callable[[Collection[int]], Search],
    ) -> None:
        self._part, self._solve, self._start_search = part, solve, search
        self._search: Search | None = None
        self._taken: set[int] = set()
        self._untold: list[int] = []

    @staticmethod
    def suits(plan: Plan) -> bool:
        return not plan.has_choices and not plan.crossings

    def exclude(self, ops: Iterable[int]) -> None:
        new = set(ops) - self._taken
        self._taken |= new
        self._untold += new

    def everything(self, most: int) -> Found | None:
        return self._told().everything(most)

    def in_order(self, size: int | None = None) -> Iterator[Found]:
        if size not in (None, len(self._part.ops)):
            return
        last: Key = ()
        searched, steps = self._searched(), 1
        while True:
            run = 0
            for ops, group in self._verified(last):
                yield group
                last, run = ops, run + 1
                if self._taken.isdisjoint(ops):
                    break
            steps = 1 if run >= _WORTHWHILE_RUN else 2 * steps
            for _ in range(steps):
                later = next(((ops, group) for ops, group in searched if ops > last), None)
                if later is None:
                    return
                last, group = later
                yield group

    def _told(self) -> Search:
        if self._search is None:
            self._search = self._start_search(self._taken)
        self._search.exclude(self._untold)
        self._untold = []
        return self._search

    def _searched(self) -> Iterator[tuple[Key, Found]]:
        for group in self._told().in_order():
            for key in islice(group, 1):
                yield key[1 : 1 + len(self._part.ops)], group
                self._told()

    def _verified(self, last: Key) -> Iterator[tuple[Key, Found]]:
        """The guesses that come after `last`, up to the first that is no match."""
        plan, guesses = self._part.plan, list(self._guesses(last[0] if last else 0))
        if not guesses or guesses[0] <= last:
            return
        first = Goal((atom("guessed", *plan.ops),), Span("the least ops that are free"), None)
        confined = replace(plan, requirements=[first, *plan.requirements])
        groups: defaultdict[Key, Found] = defaultdict(dict)
        for key, passed in self._solve(confined, {("guessed", len(plan.ops)): guesses}).items():
            groups[key[1 : 1 + len(plan.ops)]][key] = passed
        for ops in guesses:
            if ops not in groups:
                return
            yield ops, groups[ops]

    def _guesses(self, floor: int) -> Iterator[Key]:
        """Yields guesses at the next matches, from the least candidates that are left.

        No match is left whose first op is below `floor`, and so none with such an op where it must come later.
        """
        part, taken, later = self._part, set(self._taken), {0}
        for earlier, position in sorted(part.plan.ordering.before):
            later |= {position} if earlier in later else set()
        queues = [
            deque(op for op in sorted(part.op_ids(position)) if op >= floor or position not in later)
            for position in range(len(part.ops))
        ]
        while True:
            guess = []
            for queue in queues:
                while queue and queue[0] in taken:
                    queue.popleft()
                if not queue:
                    return
                guess.append(queue[0])
                taken.add(queue[0])
            yield tuple(guess)
