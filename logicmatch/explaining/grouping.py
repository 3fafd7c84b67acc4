"""Groups near misses by cause, so that the repeated layers of a model give one line."""

from __future__ import annotations

import re
from collections.abc import Container, Hashable, Iterable

from logicmatch.explaining.explanation import Miss

_NAME_OR_LINE = re.compile(r"`([^`]*)`| on line \d+")


def by_cause(misses: Iterable[Miss], kinds: Container[str]) -> list[tuple[Miss, int]]:
    """The first miss of each cause, and how many there are: the nearer first, then the commoner."""
    groups: dict[Hashable, list[Miss]] = {}
    for miss in sorted(misses, key=_first_op):
        groups.setdefault(_gist(miss, kinds), []).append(miss)
    firsts = [(misses[0], len(misses)) for misses in groups.values()]
    return sorted(firsts, key=lambda group: (distance(group[0]), -group[1]))


def distance(miss: Miss) -> tuple[int, int, int]:
    """A sort key for misses, the nearest first.

    An op of another kind may stand there by chance, so such a miss is the further.
    """
    vague = sum(cause.kind in ("op", "argument") for cause in miss.causes)
    return len(miss.causes), vague, -len(miss.ops)


def _gist(miss: Miss, kinds: Container[str]) -> Hashable:
    """A key of what a miss's causes say, but for the names of values and the lines."""

    def general(found: re.Match[str]) -> str:
        return found[0] if found[1] in kinds else ""

    return tuple((cause.kind, cause.span, _NAME_OR_LINE.sub(general, cause.message)) for cause in miss.causes)


def _first_op(miss: Miss) -> int:
    return min(op.source.id for op in miss.ops)
