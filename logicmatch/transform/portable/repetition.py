"""Looks back past the steps that repeat an attention's heads, or the angles of a rotation."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from logicmatch.ir.parts import Value
from logicmatch.meaning.solving import Term
from logicmatch.meaning.steps import Effect
from logicmatch.transform.candidates import UnfitError
from logicmatch.transform.portable.values import Values

_SPREADS = ("broadcast", "tile")
_MOST_STEPS = 8


def without_repeated_heads(value: Value, values: Values) -> Value | None:
    """The keys or values with fewer heads, each of which is repeated in place to give these, if there are such."""
    term, order = values.behind_transposes(value)
    steps = list(islice(_layout_steps(term, values), _MOST_STEPS))
    while steps and isinstance(turn := values.attribute(steps[0], "permutation"), tuple):
        order = [turn[axis] for axis in order]  # type: ignore[misc]
        del steps[0]
    whole = values.shape_of(steps[0]) if steps else None
    if whole is None or len(whole) != 4 or not isinstance(heads := whole[axis := order[1]], int):
        return None
    for count, step in enumerate(steps[:3], 1):
        source = values.passes[step]
        fewer = values.shape_of(source) or ()
        if len(fewer) != 4:
            continue
        others = [(fewer[at], whole[at]) for at in range(4) if at != axis]
        is_fewer = isinstance(groups := fewer[axis], int) and 0 < groups < heads and heads % groups == 0
        is_alike = all(one is not None and one == other for one, other in others)
        if is_fewer and is_alike and _repeat_in_place(steps[:count], axis, values):
            with suppress(UnfitError):  # it may lie inside an op or a call
                return values.transposed(values.own(source), order)
        break
    return None


def _layout_steps(term: Term | None, values: Values) -> Iterator[Term]:
    while term in values.passes and (effect := values.effect(term)) in (Effect.NOTHING, Effect.LAYOUT):
        if effect is Effect.LAYOUT:
            yield term
        term = values.passes[term]


def _repeat_in_place(steps: list[Term], axis: int, values: Values) -> bool:
    """Whether these steps, last first, spread each head over a new axis after its own, and join the two."""
    operations = [values.node[step][0] for step in steps]
    fewer = values.shape_of(values.passes[steps[-1]]) or ()
    if len(steps) == 1:
        return operations[0] in _SPREADS and fewer[axis] == 1 and not _is_placed(steps[0], range(4), values)
    spread, opened = values.shape_of(steps[1]) or (), (*fewer[: axis + 1], 1, *fewer[axis + 1 :])
    if operations[0] != "reshape" or operations[1] not in _SPREADS or len(spread) != len(opened):
        return False
    if len(steps) == 2:
        is_opened = values.attribute(steps[1], "places") == tuple(at for at in range(5) if at != axis + 1)
    else:
        places = values.attribute(steps[2], "places")
        is_kept = operations[2] == "reshape" or (isinstance(places, tuple) and list(places) == sorted(places))  # type: ignore[type-var]
        is_opened = (
            is_kept and values.shape_of(steps[2]) == opened and not _is_placed(steps[1], range(5), values)
        )
    # A broadcast can only spread an axis of one element, whatever the dump calls the sizes that it gives.
    return is_opened and all(
        size == its or (operations[1] == "broadcast" and size != 1)
        for at, (size, its) in enumerate(zip(opened, spread, strict=True))
        if at != axis + 1
    )


def _is_placed(step: Term, in_order: range, values: Values) -> bool:
    return values.attribute(step, "places") not in (None, tuple(in_order))


def has_each_angle_twice(table: Value, is_interleaved: bool, values: Values) -> bool:
    """Whether a rotation's cos or sin has equal halves along its last axis, or else equal neighbours."""
    term, order = values.behind_transposes(table)
    if term is None or order[-1:] != [len(order) - 1]:
        return False
    earlier, doubled = values.angle_tables
    while (term, int(is_interleaved)) not in doubled:
        if term not in earlier:
            stored = values.meaning.graph.value_at(term) if type(term) is int else None
            data = stored.data if stored and stored.is_const and not stored.is_arg else None
            if data is None or not data.ndim or data.shape[-1] % 2:
                return False
            half = data.shape[-1] // 2
            pair = (
                (data[..., ::2], data[..., 1::2]) if is_interleaved else (data[..., :half], data[..., half:])
            )
            return bool((pair[0] == pair[1]).all())
        term = earlier[term]
    return True
