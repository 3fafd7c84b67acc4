"""Lists the hand-written encodings that a compiled program needs."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from logicmatch.compiler.plan import Plan
from logicmatch.compiler.rules import Atom

# Each encoding that an engine must load along with another.
_RESTS_ON = {"dominance": ("consumers",), "escapes": ("consumers",)}
_DEFINED_IN = {"swappable": "operands", "padded_swappable": "padding"}
_READ_FOR = {"uses": "uses", "consumers": "consumers", "downstream": "dominance"}


def encodings_for(plans: Iterable[Plan]) -> list[str]:
    """The names of the encodings that some plans read, without the suffix that says which engine they are for."""
    names: set[str] = set()
    for plan in (plan for top in plans for plan in top.with_inner()):
        atoms = (literal for goal in plan.goals for literal in goal.literals if isinstance(literal, Atom))
        names.update(_DEFINED_IN[atom.predicate] for atom in atoms if atom.predicate in _DEFINED_IN)
        names.update(_READ_FOR[need.topic] for need in plan.needs if need.topic in _READ_FOR)
        if plan.variant.paths:
            names.add("paths")
        if plan.variant.removed:
            names.add("escapes")
    return sorted(names.union(*(_RESTS_ON.get(name, ()) for name in names)))


def answer_set_encodings(plans: Collection[Plan]) -> list[str]:
    """The names of the encodings that the form with one answer set a match reads."""
    needed = {
        "branches": any(plan.has_choices for plan in plans),
        "walks": any(plan.variant.paths for plan in plans),
    }
    return ["choice", "agreement", *filter(needed.get, needed), *encodings_for(plans)]
