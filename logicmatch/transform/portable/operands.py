"""Finds what each op of an `ml.` match reads in the dump, and in which layout."""

from __future__ import annotations

from logicmatch.facts import operations
from logicmatch.facts.operations import PREFIX
from logicmatch.ir.parts import Op
from logicmatch.meaning.solving import Term
from logicmatch.meaning.steps import Effect
from logicmatch.meaning.view import PortableOp
from logicmatch.querying.portable_match import PortableMatch
from logicmatch.transform.candidates import UnfitError, UnstatedError, quoted
from logicmatch.transform.portable.attention_parts import AttentionLayout
from logicmatch.transform.portable.fitted_match import Way
from logicmatch.transform.portable.parts import Layout, Placed, Routes
from logicmatch.transform.portable.values import Values


class Operands:
    """The operands of one match's ops. `ways` gains the way to the dump's layout for each instance's result."""

    def __init__(
        self, match: PortableMatch, values: Values, routes: Routes, ways: dict[Term, list[Way]]
    ) -> None:
        self._match, self._values, self._routes, self._ways = match, values, routes, ways

    def of(self, op: Op) -> dict[int, list[Placed]]:
        """Each operand of an op of the view, as each of its nodes reads it."""
        values, members = (
            self._values,
            self._match.side.members.get(op.node) if isinstance(op, PortableOp) else None,
        )
        reads = self._match.reads(op)
        kind = op.kind.removeprefix(PREFIX)
        if not isinstance(op, PortableOp) or (not members and op.node in values.node):
            return {index: [Placed(term)] for index, term in reads.items()}
        if kind in operations.table().idioms:
            return self._of_instance(op, kind)
        assert members
        for member in members:
            if member in values.passes and values.effect(member) is not Effect.NOTHING:
                raise values.lost(member)
        if kind == "matmul":
            raise UnfitError(f"{quoted(op)} takes its operands in another order")
        operands = [one for member in members for one in values.node[member][1] if one is not None]
        outside = [one for one in operands if one not in members]
        for number in (one for one in outside if values.view.arithmetic.is_number(one)):
            if not values.keeps_shape(next((one for one in outside if one != number), op.node), number):
                raise UnstatedError(
                    f"the constant {values.quoted(number)} may broadcast what it is applied to"
                )
        return {
            index: [Placed(one) for one in outside if self._origin(one) == self._origin(term)]
            or [Placed(term)]
            for index, term in reads.items()
        }

    def _of_instance(self, op: PortableOp, idiom: str) -> dict[int, list[Placed]]:
        names, node = operations.table().idioms[idiom], self._values.node.get(op.node, ("", ()))
        if node[0] == idiom and self._match.side.members[op.node] == [op.node]:
            return {index: [Placed(term)] for index, term in enumerate(node[1]) if term is not None}
        if idiom == "residual":
            reads = self._match.reads(op)
            return {
                index: [Placed(one) for one in node[1] if self._origin(one) == self._origin(term)]
                for index, term in reads.items()
            }
        layers = self._routes.rows("instance_layer", op.node, idiom) or [(None, op.node)]
        found: dict[int, list[Placed]] = {}
        if idiom == "qkv" and op.attributes["packed"]:
            raise UnfitError(
                f"{quoted(op)} is cut from one product, so its parts do not say which third is which"
            )
        for weight, result in layers:
            kind = AttentionLayout if idiom == "attention" else Layout
            layout = kind(self._values, self._routes, result, "linear" if weight else idiom, op.attributes)
            self._ways[result] = [layout.result] if layout.result else []
            for name, placed in layout.parts.items():
                if (name := weight[0] if weight and name == "weight" else name) in names:
                    found.setdefault(names.index(name), []).append(placed)
                else:
                    raise UnfitError(f"the {name} of {self._values.quoted(result)} is none of its parts")
        return found

    def _origin(self, term: Term) -> Term:
        while term in self._values.passes:
            term = self._values.passes[term]
        return term
