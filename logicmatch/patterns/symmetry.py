"""The ordering constraints that keep only the least of each set of symmetric matches.

A match is least when, against every symmetry, the first op that the symmetry moves comes before its
image. So each op precedes the ops that it can become while all earlier ops stay put. That needs no
list of the symmetries, of which twelve sibling ops have 479 million.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial
from itertools import combinations
from typing import NamedTuple

from logicmatch.patterns.automorphisms import Automorphisms
from logicmatch.patterns.model import Call, Either, Label, Pattern, Through
from logicmatch.patterns.variants import Variant, variant_of

_JOINT_SWAPS = 8


Mirror = tuple[tuple[Label, Label], ...]
"""A symmetry that moves paths and no op: each label that it moves, with its image."""


class Ordering(NamedTuple):
    """The constraints that keep only the least of some symmetric matches.

    Positions are those of a variant's calls. `before` lists (earlier, later) ops. Each of `joint_swaps` is a set of
    commutative ops that a symmetry swaps together: the first whose operands differ stands as written. One match is
    kept in `copies`. Unless it `is_complete`, symmetric matches are left, for `Symmetry.relates` to tell.
    """

    before: tuple[tuple[int, int], ...] = ()
    joint_swaps: tuple[tuple[int, ...], ...] = ()
    copies: int = 1
    mirrors: tuple[Mirror, ...] = ()
    is_complete: bool = True


class Symmetry:
    """The symmetries of one pattern, and the orderings that break them."""

    def __init__(self, pattern: Pattern) -> None:
        self._pattern, self._steps = pattern, pattern.steps
        self._search = Automorphisms(pattern)
        self._moves_steps = len(set(self._search.colours)) < len(self._steps)

    @cached_property
    def pinned(self) -> set[int]:
        """The steps that an ordering speaks of, or whose presence would change it. None may be left to a choice."""
        steps, colours = self._steps, self._search.colours
        moved = {
            index for index in range(len(steps)) if colours.count(colours[index]) > 1 and self._moves(index)
        }
        if any(isinstance(steps[index], Either) for index in moved):
            # With ops absent, a fixed op that stands between moved ones is compared with one of those.
            calls = [index for index, step in enumerate(steps) if isinstance(step, Call)]
            moved |= {index for index in calls if min(moved) < index < max(moved)}
        whole = variant_of(self._pattern, {})
        calls = self._calls(whole)
        return moved | {calls[position] for position in self._swappable(whole)[1]}

    def orderings(self, variants: Sequence[Variant]) -> dict[Variant, Ordering]:
        """The ordering of each variant. A variant that is only the image of an earlier one is left out."""
        return {
            variant: self._ordering(variant, variants)
            for number, variant in enumerate(variants)
            if not any(self._repeats(earlier, variant) for earlier in variants[:number])
        }

    def partial_ordering(self, variant: Variant) -> Ordering:
        """The ordering that holds even though the variant leaves `pinned` steps to its choices."""
        alone, _ = self._swappable(variant)
        return Ordering(joint_swaps=tuple((position,) for position in alone), is_complete=False)

    def relates(
        self,
        first: Variant,
        second: Variant,
        positions: Mapping[int, int],
        bindings: tuple[Mapping[Label, object], Mapping[Label, object]],
    ) -> bool:
        """Whether a symmetry takes one match to another. `positions` pairs their calls that bind the same op."""
        forced = self._forced(first, second, positions)
        return self._search.exists(
            partial(_agrees, first, second, forced),
            lambda label, image: bindings[0].get(label) == bindings[1].get(image),
        )

    def _moves(self, index: int) -> bool:
        return self._search.exists(lambda step, image, _: step != index or image != index)

    def _calls(self, variant: Variant) -> list[int]:
        return [index for index in sorted(variant.taken) if isinstance(self._steps[index], Call)]

    def _forced(self, source: Variant, target: Variant, positions: Mapping[int, int]) -> dict[int, int]:
        sources, targets = self._calls(source), self._calls(target)
        return {sources[position]: targets[image] for position, image in positions.items()}

    def _maps(self, source: Variant, target: Variant, positions: Mapping[int, int]) -> bool:
        if not self._moves_steps or len(source.calls) != len(target.calls):
            return False
        forced, colours = self._forced(source, target, positions), self._search.colours
        return all(colours[step] == colours[image] for step, image in forced.items()) and self._search.exists(
            partial(_agrees, source, target, forced)
        )

    def _repeats(self, earlier: Variant, variant: Variant) -> bool:
        return self._maps(earlier, variant, {position: position for position in range(len(earlier.calls))})

    def _ordering(self, variant: Variant, variants: Sequence[Variant]) -> Ordering:
        count, copies = len(variant.calls), 1
        sources = [source for source in variants if self._maps(source, variant, {})]
        later: dict[int, set[int]] = {}
        for first in range(count):
            fixed = {position: position for position in range(first)}
            later[first] = {
                second
                for second in range(first + 1, count)
                if any(self._maps(source, variant, fixed | {first: second}) for source in sources)
            }
            copies *= 1 + len(later[first])
        before = [
            (first, second)
            for first, seconds in later.items()
            for second in sorted(seconds)
            if not any(second in later[middle] for middle in seconds)
        ]
        return Ordering(tuple(before), self._joint_swaps(variant), copies, self._mirrors(variant))

    def _mirrors(self, variant: Variant) -> tuple[Mirror, ...]:
        """A symmetry for each two paths that can change places while every op stays."""
        paths = [index for index, step in variant.parts.items() if isinstance(step, Through)]
        fixed = {step: step for step in self._calls(variant)}
        colours = self._search.colours
        names = variant.names
        mirrors: list[Mirror] = []
        for path, other in combinations(paths, 2):
            allowed = partial(_agrees, variant, variant, fixed | {path: other})
            if colours[path] == colours[other] and (renaming := self._search.first(allowed)):
                pairs = {names[label]: names[image] for label, image in renaming.items() if label in names}
                mirrors.append(tuple((label, image) for label, image in pairs.items() if label != image))
        return tuple(mirrors)

    def _swappable(self, variant: Variant) -> tuple[list[int], list[int]]:
        """The commutative ops that a symmetry swaps alone, and those that it swaps only along with others."""
        commutative = [
            position
            for position, index in enumerate(self._calls(variant))
            if self._search.may_flip(index, index)
        ]
        alone = [position for position in commutative if self._swaps(variant, [position], [])]
        others = [position for position in commutative if position not in alone]
        return alone, [position for position in others if self._swaps(variant, [position], commutative)]

    def _joint_swaps(self, variant: Variant) -> tuple[tuple[int, ...], ...]:
        alone, tied = self._swappable(variant)
        commutative = alone + tied
        if len(tied) > _JOINT_SWAPS:
            # Too many sets to try. These hold unless an op reads one value twice.
            firsts = [
                first
                for first in tied
                if self._swaps(variant, [first], [p for p in commutative if p > first])
            ]
            return tuple((position,) for position in alone + firsts)
        sets = [group for size in range(2, len(tied) + 1) for group in combinations(tied, size)]
        return (
            *((position,) for position in alone),
            *(group for group in sets if self._swaps(variant, group, alone)),
        )

    def _swaps(self, variant: Variant, swapped: Sequence[int], free: Sequence[int]) -> bool:
        """Whether a symmetry that moves no op swaps these ops' operands, and no others but the `free` ones'."""
        calls = self._calls(variant)
        forced = {step: step for step in calls}
        flips = {step: p in swapped for p, step in enumerate(calls) if p in swapped or p not in free}
        return self._search.exists(
            lambda step, image, flip: (
                _agrees(variant, variant, forced, step, image) and flips.get(step, flip) == flip
            )
        )


def _agrees(
    source: Variant, target: Variant, forced: Mapping[int, int], step: int, image: int, _flip: bool = False
) -> bool:
    return forced.get(step, image) == image and source.taken.get(step) == target.taken.get(image)


@lru_cache(maxsize=256)
def symmetry_of(pattern: Pattern) -> Symmetry:
    return Symmetry(pattern)
