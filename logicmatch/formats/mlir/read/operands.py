"""Decides which of the values in an op's text are its operands. The text alone does not always tell."""

from __future__ import annotations

from collections.abc import Sequence

from logicmatch.formats.mlir.read.ssa_scopes import SsaScopes
from logicmatch.formats.mlir.read.syntax import templates
from logicmatch.formats.mlir.read.syntax.forms import OpForm
from logicmatch.formats.mlir.read.syntax.kinds import Kind
from logicmatch.ir.parts import UNKNOWN_TYPE, Type

Arguments = Sequence[tuple[str, Type]]


def without_arguments(
    kind: Kind, template: str, mentioned: list[str], names: SsaScopes, line: int
) -> tuple[str, list[str], Arguments]:
    """Takes the arguments of the next region out of the template and its names."""
    arguments, places = [], set()
    for place, type_, start, is_sure in templates.parameters(kind.name, template) if mentioned else ():
        if is_sure or names.find(mentioned[place]) is None:
            first = None if start is None else names.use(mentioned[start], line)
            arguments.append((mentioned[place], type_ if first is None else names.body.types[first]))
            places.add(place)
    if places:
        template, mentioned = templates.without_places(template, mentioned, places)
    return template, mentioned, arguments


def operands_and_types(
    form: OpForm, template: str, mentioned: list[str], names: SsaScopes, line: int
) -> tuple[list[str], Sequence[Type], tuple[int, ...]]:
    """The operands in their registered order, the results' types, and any operand that each is tied to, or -1.

    A value that is repeated after the arrow is no operand: a result is tied to it, and has its type. IREE does
    not look that name up where the op has only one operand to tie, so it may be stale.
    """
    if form.order:
        return [mentioned[place] for place in form.order], form.result_types, ()
    if not form.tied:
        return mentioned, form.result_types, ()
    earlier = {name: place for place, name in reversed(list(enumerate(mentioned[: form.tied[0][0]])))}
    types, is_retyped = list(form.result_types), "as" in template.split()
    ties, dropped = [-1] * len(types), set()
    for place, index in form.tied:
        if (name := mentioned[place]) in earlier and index < len(types):
            ties[index] = earlier[name]
            if types[index] == UNKNOWN_TYPE and not is_retyped:
                types[index] = names.body.types[names.use(name, line)]
        if name in earlier or (is_retyped and names.find(name) is None):
            dropped.add(place)
    operands = [name for place, name in enumerate(mentioned) if place not in dropped]
    return operands, types, tuple(ties) if max(ties) >= 0 else ()
