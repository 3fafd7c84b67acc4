"""What the vocabulary has said of each sort of op, kept because the states of a log share most of their sorts."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

_MOST_SORTS = 5_000
_TOTAL = "entry_total("


class Answer(NamedTuple):
    """A sort's atoms as templates. `shared` holds the atoms about no op, of all the sorts that were asked with it."""

    templates: list[str]
    shared: tuple[str, ...]


def known_answers(rules: str) -> dict[Hashable, Answer]:
    known = _of_rules(rules)
    if len(known) > _MOST_SORTS:
        known.clear()
    return known


@lru_cache(maxsize=8)
def _of_rules(rules: str) -> dict[Hashable, Answer]:
    return {}


def entries_for(answers: Iterable[Answer]) -> Iterator[str]:
    """The atoms about the tuples that these sorts' attributes hold, and about those of the defaults."""
    batches: dict[int, tuple[str, ...]] = {}
    stated: defaultdict[int, list[str]] = defaultdict(lambda: ["() (-1,)"])
    for templates, shared in answers:
        batches[id(shared)] = shared
        stated[id(shared)] += (one for one in templates if one.startswith("node_attribute("))
    for batch, shared in batches.items():
        text = " ".join(stated[batch])
        tuples = (atom[len(_TOTAL) : atom.rindex(",")] for atom in shared if atom.startswith(_TOTAL))
        starts = tuple(f"{name}{one}," for one in tuples if one in text for name in (_TOTAL, "entry("))
        yield from (atom for atom in shared if atom.startswith(starts))
