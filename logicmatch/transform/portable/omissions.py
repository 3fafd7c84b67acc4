"""Refuses an `ml.` match whose pattern leaves out an operand or an attribute that a replacement would then lose."""

from __future__ import annotations

import math
from collections.abc import Sequence

from logicmatch.facts import operations
from logicmatch.facts.operations import PREFIX
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.parts import Attribute
from logicmatch.meaning.numbers import DOUBLING
from logicmatch.meaning.view import PortableOp
from logicmatch.patterns.model import Call, Label, Pattern, mentioned
from logicmatch.querying.portable_match import PortableMatch
from logicmatch.transform.candidates import UnfitError, UnstatedError, quoted
from logicmatch.transform.portable.parts import Routes
from logicmatch.transform.portable.values import Values

# Each of these stands for several computations, which its operands do not tell apart.
_VAGUE = frozenset(("masked", "projection", "variance"))
_SAME_KEY = {"axis": "axes"}
_WITH_ONE_AXIS = ("concat", "gather", "rope")


class Omissions:
    """The check of what one match's pattern does not name."""

    def __init__(self, match: PortableMatch, values: Values, routes: Routes) -> None:
        self._match, self._values, self._routes = match, values, routes

    def check(self, op: PortableOp, call: Call | None) -> None:
        """Refuses an op unless each of its attributes and parts is named by its `call`, or is at its default."""
        kind = op.kind.removeprefix(PREFIX)
        if not op.attributes.get("exact", True):
            raise UnstatedError(f"the dump states too little to show that {quoted(op)} is an exact {kind}")
        if kind in _VAGUE and op.node in self._match.side.members:
            raise UnfitError(f"`{op.kind}` does not say all that {quoted(op)} computes")
        keys = [key for key, _ in call.attributes] if call else []
        named = {key if kind in _WITH_ONE_AXIS else _SAME_KEY.get(key, key) for key in keys}
        if call and call.rest not in self._match.inner.lists:
            named.update(self._named_operands(op, kind, call, named))
        self._check_attributes(op, kind, call, named)

    def _named_operands(self, op: PortableOp, kind: str, call: Call, keys: set[str]) -> Sequence[str]:
        """The operands that a call with no `*rest` names. Raises if the op has others."""
        signature, count = operations.table().operands[kind], len(call.operands)
        if signature == operations.ANY_NUMBER:
            if count < len(op.operands):
                raise UnfitError(f"the pattern does not name every operand of {quoted(op)}")
            return ()
        for name, operand in zip(signature, op.operands, strict=True):
            if operand and name not in (*keys, *signature[:count], "eps"):
                raise UnfitError(f"the pattern does not name the {name} of {quoted(op)}")
        return signature[:count]

    def _check_attributes(self, op: PortableOp, kind: str, call: Call | None, named: set[str]) -> None:
        options, used = operations.table().options[kind], read_by_replacements(self._match.pattern)
        for key, bound in call.attributes if call else ():
            # A new op would leave such an attribute out, and so take its default.
            is_computed = key in op.stated and op.attributes[key] is None
            if is_computed and not used.isdisjoint(mentioned(bound)):
                raise UnfitError(f"the `{key}` of {quoted(op)} is no one number that the dump states")
        for key in (key for key in options if options[key] == "required" and key not in named):
            if not (call and call.other_attributes and key in op.attributes):
                raise UnfitError(f"`{op.kind}` does not say all that {quoted(op)} does")
        for key, value in op.attributes.items():
            is_alias = key == "axis" and "axis" not in options
            is_free = key in named or key in op.defaults or is_alias or key in ("fused", "exact")
            is_free |= key == "reordered" and bool(self._routes.rows("later_mask", op.node, kind))
            is_carried = call and call.other_attributes and not key.startswith("operand ")
            is_own = key in self._match.view.request.keys and key not in op.stated
            if not (is_free or is_carried or is_own or self._is_default(op, key, value, options.get(key))):
                shown = f"{value:.6g}" if isinstance(value, float) else repr(value)
                raise UnfitError(f"the `{key}` of {quoted(op)} is {shown}, and the pattern does not name it")

    def _is_default(self, op: PortableOp, key: str, value: Attribute, default: str | None) -> bool:
        if key == "scale" and default and isinstance(value, int | float):
            width = self._routes.widths.get(op.node)
            if width is None:
                raise UnstatedError(
                    f"the dump does not state the width that the scale of {quoted(op)} goes by"
                )
            coarse = self._values.dtype(op.node) in ("float16", "bfloat16")
            return math.isclose(value, 2 ** (-width / DOUBLING / 2), rel_tol=1e-2 if coarse else 1e-4)
        if key == "axes" and default == "all" and isinstance(value, tuple):
            logs = self._values.logs(self._match.reads(op)[0])
            return not self._values.attribute(op.node, "axes") if logs is None else len(value) == len(logs)
        return attribute_term(value) == default


def read_by_replacements(pattern: Pattern) -> set[Label]:
    labels = {label for computed in pattern.computed for label in mentioned(computed.expression)}
    for replacement in pattern.replacements:
        labels.update(replacement.sources)
        for call in replacement.calls:
            labels.update(call.operands)
            labels.update(label for _, value in call.attributes for label in mentioned(value))
    return labels
