"""Infers the dtypes of the values around new ops, as far as their literals need them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from logicmatch.formats.onnx.write import inference, protos
from logicmatch.formats.onnx.write.literals import Signature, chosen_dtype, natural_dtype, signature_of
from logicmatch.ir.edits import Edit, NewConstant, NewOp, NewOpError, is_new
from logicmatch.ir.parts import Function, Value


class NewNode(NamedTuple):
    """A new op's node. `opsets` are those of its function."""

    node: Any
    signature: Signature | None
    function: Function
    opsets: Mapping[str, int]

    @property
    def schema(self) -> Any:
        """The op's schema, or None if ONNX's checker does not know the op."""
        return self.signature and self.signature.schema


class Dtypes:
    """The dtypes of old and new values.

    A value in a function has one for each way in which the function is called. None stands for an unknown dtype.
    """

    def __init__(self, edit: Edit, types: inference.InputTypes, made: Mapping[NewOp, NewNode]) -> None:
        self._types, self._made = types, made
        self._new_ops = {v: op for op in edit.items() if isinstance(op, NewOp) for v in op.results if v}
        self._opsets = protos.opsets_of(edit.graph.origin)
        self._dtypes: dict[Value, list[str | None]] = {}

    def for_literal(self, op: NewOp, made: NewNode, index: int) -> tuple[Value | None, Sequence[str | None]]:
        """The dtypes that a literal must have, None among them if they are unknown; and the operand that has them."""
        signature, operands = made.signature, list(enumerate(op.operands))
        slot = signature.input(index) if signature else None
        if signature and slot and slot.variable:
            operands = [
                (at, value) for at, value in operands if signature.input(at).variable == slot.variable
            ]
        literals = [v.literal for at, v in operands if isinstance(v, NewConstant) and (slot or at == index)]
        peers = [value for _, value in operands if value and not isinstance(value, NewConstant)]
        peers.sort(key=lambda value: value.type.dtype is None)
        if not (signature and slot and slot.variable):
            # With no schema to go by, a float is taken to be like the floats beside it.
            peers = peers if natural_dtype(literals) == "float32" else []
            for peer in peers:
                if all("float" in (dtype or "float") for dtype in self.of(peer, made.function)):
                    return peer, self.of(peer, made.function)
            return None, [natural_dtype(literals)]
        if len(slot.allowed) == 1:
            return None, slot.allowed
        for peer in peers:
            if None not in (dtypes := self.of(peer, made.function)):
                return peer, dtypes
        for at, result in enumerate(op.results):
            tied = signature.output(at).variable == slot.variable
            if tied and None not in (dtypes := self.of_old(result, made.function)):
                return next(iter(peers), None), dtypes
        if peers:
            return peers[0], [None]
        first = op.operands[0]
        if natural_dtype(literals) == "float32" and first and not isinstance(first, NewConstant):
            dtype, *others = self.of(first, made.function)
            if dtype and "float" in dtype and dtype in slot.allowed and not others:
                return None, [dtype]
        return None, [chosen_dtype(literals, slot.allowed)]

    def of_old(self, value: Value | None, function: Function) -> list[str | None]:
        """The dtypes of a value of the dump, or the stated dtype of a new one."""
        if value is None or is_new(value):
            return [value.type.dtype if value else None]
        # Inference stops at an op that it does not know, but schemas still tie results to operands.
        trail: dict[Value, None] = {}
        while value not in self._dtypes and value not in trail:
            trail[value] = None
            dtypes = self._types.dtypes(value, function)
            if None in dtypes and (tied := self._tied_operand(value)):
                value = tied
            else:
                self._dtypes[value] = dtypes
        self._dtypes |= dict.fromkeys(trail, self._dtypes.get(value, [None]))
        return self._dtypes[value]

    def _tied_operand(self, value: Value) -> Value | None:
        if not (op := value.producer):
            return None
        domain, _, op_type = op.kind.rpartition(".")
        signature = signature_of(op_type, self._opsets.get(domain, 1), domain)
        if not (signature and signature.inputs):
            return None
        variable = signature.output(op.results.index(value)).variable
        tied = [v for at, v in enumerate(op.operands) if v and signature.input(at).variable == variable]
        return min(tied, key=lambda one: one.type.dtype is None) if variable and tied else None

    def check_agreement(self, op: NewOp, made: NewNode) -> None:
        """Raises if operands that the schema gives one dtype are known to have two."""
        groups: dict[str, list[Value]] = {}
        for at, value in enumerate(op.operands):
            variable = made.signature and made.signature.input(at).variable
            if variable and value and not isinstance(value, NewConstant):
                groups.setdefault(variable, []).append(value)
        for group in (group for group in groups.values() if len(group) > 1):
            found = (self.of(value, made.function) for value in group)
            known = dict.fromkeys(dtypes[0] for dtypes in found if len(dtypes) == 1 and dtypes[0])
            if len(known) > 1:
                cause = f"`{op.kind}` takes operands of one dtype, but is given {' and '.join(known)}"
                raise NewOpError(op, cause, "Cast one of them.")

    def of(self, value: Value, function: Function) -> list[str | None]:
        """The dtypes of any value. Those of a new op's results are inferred on demand, after its operands'."""
        pending = [value]
        while pending:
            wanted = pending.pop()
            op = self._new_ops.get(wanted) if is_new(wanted) else None
            if wanted in self._dtypes:
                continue
            if op is None or wanted.type.dtype:
                self._dtypes[wanted] = self.of_old(wanted, function)
            elif unknown := [v for v in op.operands if v and v not in self._dtypes]:
                pending += [wanted, *unknown]
            else:
                self._dtypes[wanted] = self._result_dtypes(op, op.results.index(wanted))
        return self._dtypes[value]

    def _result_dtypes(self, op: NewOp, index: int) -> list[str | None]:
        node, signature, _, _ = made = self._made[op]
        if signature is None:
            return [None]
        slot = signature.output(index)
        if len(slot.allowed) == 1:
            return [*slot.allowed]
        given = {
            at: [*self.for_literal(op, made, at)[1]]
            if isinstance(value, NewConstant)
            else self._dtypes[value]
            for at, value in enumerate(op.operands)
            if value
        }
        for at, dtypes in given.items():
            if slot.variable and signature.input(at).variable == slot.variable and None not in dtypes:
                return dtypes
        if not made.schema:
            return [None]
        from onnx import shape_inference

        types = {
            node.input[at]: inference.tensor_type(dtypes[0] or "float32") for at, dtypes in given.items()
        }
        # Only a dtype that an attribute names is the same whatever the operands are.
        if "to" not in op.attributes and any(len(dtypes) > 1 or None in dtypes for dtypes in given.values()):
            return [None]
        try:
            results = shape_inference.infer_node_outputs(signature.schema, node, types)
        except inference.faults():
            return [None]
        return [inference.dtype_of(results.get(node.output[index]))]
