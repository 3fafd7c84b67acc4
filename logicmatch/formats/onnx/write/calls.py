"""Checks that new calls fit a model's functions, and that a replacement inside a function suits every call of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TypeVar

from logicmatch.base.spelling import did_you_mean
from logicmatch.formats.onnx.attributes import canonical_domain, schema_defaults
from logicmatch.formats.onnx.write import protos
from logicmatch.formats.onnx.write.literals import Signature, signature_of
from logicmatch.ir.edits import NewOp, NewOpError
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Function, Op, Placeholder, Referred, Value

_Node = TypeVar("_Node", bound=Hashable)


def calls_by_function(graph: Graph) -> defaultdict[Function, list[Op]]:
    calls = defaultdict(list)
    for op in graph.ops:
        for callee in graph.callees(op):
            if callee.body:
                calls[callee.body.function].append(op)
    return calls


class Calls:
    """The calls of a model's functions, with the inputs and attributes that each may leave out."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._by_kind = {function.name.partition(":")[0]: function for function in graph.functions[1:]}
        self._by_name = {function.name: function for function in graph.functions[1:]}
        self._needed: dict[Value, bool] = {}
        self._omitted: dict[Value, bool] = {}
        self._unset: dict[tuple[Function, str], bool] = {}

    def faults(self, op: NewOp) -> list[str]:
        """Raises if a new call does not fit its function, and gives warnings for lesser faults."""
        function = self._callee(op)
        if function is None:
            return []
        inputs, outputs = function.body.arguments, function.body.outputs
        takes = f"It takes ({', '.join(v.name for v in inputs)}), and gives {len(outputs)} result(s)."
        if any(op.operands[len(inputs) :]):
            raise NewOpError(op, f"`{op.kind}` cannot have {len(op.operands)} operand(s)", takes)
        if len(op.results) > len(outputs):
            raise NewOpError(op, f"`{op.kind}` cannot have {len(op.results)} result(s)", takes)
        for index, value in enumerate(inputs):
            if not any(op.operands[index : index + 1]) and self._is_needed(value):
                raise NewOpError(op, f"`{op.kind}` needs its input `{value.name}`", takes)
        declared = {*function.body.origin.attribute, *function.attributes}
        given = {key for key, value in op.attributes.items() if value is not None}
        for key in sorted(declared - given - function.attributes.keys()):
            if self._is_required(function, key):
                raise NewOpError(op, f"`{op.kind}` needs the attribute {key}")
        return [
            f"`{op.kind}` has no attribute {key}, so that is ignored. {did_you_mean(key, declared)}".rstrip(
                ". "
            )
            for key in sorted(given - declared)
        ]

    def objection(self, new_ops: Sequence[NewOp], replacements: Mapping[Value, Value]) -> str | None:
        """The reason why a replacement inside a function would not suit each of its calls, or None."""
        needed = [
            *(new for new in replacements.values() if new.is_arg),
            *(
                v
                for op in new_ops
                for at, v in enumerate(op.operands)
                if v and v.is_arg and self._needs(op, at)
            ),
        ]
        for value in needed:
            if self._may_be_omitted(value):
                return f"its replacement needs `{value.name}`, which a call of the function omits"
        for op in new_ops:
            for key, its in op.attributes.items():
                if (
                    isinstance(its, Referred)
                    and its.default != self._default(op, key)
                    and self._may_be_unset(op.region.function, its[1:])
                ):
                    return f"a call leaves `{its}` unset, and `{op.kind}` has another default for `{key}`"
        return None

    def _is_needed(self, parameter: Value) -> bool:
        """Whether an op's schema requires `parameter`, in its own function or in one that it is passed on to."""

        def slots(value: Value) -> Iterator[tuple[Op, int]]:
            return ((op, at) for op in value.users for at, read in enumerate(op.operands) if read is value)

        def passed_on(value: Value) -> Iterator[Value]:
            for op, at in slots(value):
                if function := self._callee(op):
                    yield from function.body.arguments[at : at + 1]

        if parameter not in self._needed:
            self._needed[parameter] = any(
                value.returned or any(self._schema_needs(*slot) for slot in slots(value))
                for value in filter(None, _reached(parameter, passed_on))
            )
        return self._needed[parameter]

    def _is_required(self, function: Function, key: str) -> bool:
        return any(
            op.attributes.get(name) == f"@{key}"
            for op in function.body.walk()
            if (signature := self._signature(op))
            for name in signature.required
        )

    def _needs(self, op: Op, index: int) -> bool:
        if function := self._callee(op):
            return any(map(self._is_needed, function.body.arguments[index : index + 1]))
        return self._schema_needs(op, index)

    def _schema_needs(self, op: Op, index: int) -> bool:
        signature = self._signature(op)
        if signature is None:
            return False
        if not signature.schema:
            return index == 0 and 0 not in signature.operand_counts
        slots = signature.schema.inputs
        return bool(slots) and slots[min(index, len(slots) - 1)].option.name != "Optional"

    def _may_be_omitted(self, parameter: Value) -> bool:
        def given(value: Value) -> Iterator[Value | None]:
            if value in self._parameters:
                function, at = self._parameters[value]
                yield from (next(iter(call.operands[at:]), None) for call in self._calls[function])

        if parameter not in self._omitted:
            self._omitted[parameter] = None in _reached(parameter, given)
        return self._omitted[parameter]

    def _may_be_unset(self, function: Function, key: str) -> bool:
        def given(reference: tuple[Function, str]) -> Iterator[tuple[Function, str] | None]:
            if reference[1] not in reference[0].attributes:
                for call in self._calls[reference[0]]:
                    value = call.attributes.get(reference[1])
                    if value is None or isinstance(value, Placeholder):
                        yield (call.region.function, value[1:]) if value else None

        if (function, key) not in self._unset:
            self._unset[function, key] = None in _reached((function, key), given)
        return self._unset[function, key]

    def _default(self, op: Op, key: str) -> Attribute:
        function = self._callee(op)
        return (function.attributes if function else schema_defaults(*self._identity(op))).get(key)

    def _signature(self, op: Op) -> Signature | None:
        return None if self._callee(op) else signature_of(*self._identity(op))

    def _identity(self, op: Op) -> tuple[str, int, str]:
        domain, _, op_type = op.kind.rpartition(".")
        domain, function = canonical_domain(domain), op.region.function
        opsets = protos.opsets_of(self._graph.origin)
        if function is not self._graph.functions[0]:
            opsets |= protos.opsets_of(function.body.origin)
        return op_type, opsets.get(domain, 1), domain

    def _callee(self, op: Op) -> Function | None:
        """The function that `op` calls. A new call has the overload of the one that it replaces."""
        old = op.like if isinstance(op, NewOp) else op
        if old is None:
            return self._by_name.get(op.kind) or self._by_kind.get(op.kind)
        return next((callee.body.function for callee in self._graph.callees(old) if callee.body), None)

    @cached_property
    def _calls(self) -> defaultdict[Function, list[Op]]:
        return calls_by_function(self._graph)

    @cached_property
    def _parameters(self) -> dict[Value, tuple[Function, int]]:
        functions = self._graph.functions[1:]
        return {value: (one, at) for one in functions for at, value in enumerate(one.body.arguments)}


def _reached(start: _Node, onward: Callable[[_Node], Iterator[_Node | None]]) -> set[_Node | None]:
    """The nodes that `onward` leads to from `start`. None among them marks a dead end."""
    found: set[_Node | None] = {start}
    pending = [start]
    while pending:
        new = set(onward(pending.pop())) - found
        pending += filter(None, new)
        found |= new
    return found
