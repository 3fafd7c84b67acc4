"""Writes any edited graph as facts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from logicmatch.facts.of_graph import facts_text
from logicmatch.formats.common.literals import literal_tensor
from logicmatch.formats.writing import Writer
from logicmatch.ir.dialect import Callee
from logicmatch.ir.edits import Edit, FreshNames, Item, Lifted, NewConstant, NewOp, is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Value
from logicmatch.ir.stated_dialect import StatedMeaning


class FactsWriter(Writer):
    """The writer of facts, which can hold an edit of any format."""

    def write(self, edit: Edit) -> bytes:
        return facts_text(_Copier(edit).graph()).encode()


WRITER = FactsWriter()


class _Copier:
    """Builds the graph that an edit describes."""

    def __init__(self, edit: Edit) -> None:
        self._edit = edit
        self._fresh = FreshNames({value.name for value in edit.graph.values})
        self._values: dict[Value, Value] = {}
        self._ops: dict[Op, Op] = {}
        self._regions: dict[Region, Region] = {}
        self._homes: dict[Op, dict[Value, Value]] = {}
        self._meaning = StatedMeaning()
        self._lifted: list[Function] = []

    def graph(self) -> Graph:
        old = self._edit.graph
        functions = [replace(function, body=self._region(function.body)) for function in old.functions]
        for op, copy in self._ops.items():
            copy.control_inputs = [
                self._ops[self._edit.heirs.get(source, source)] for source in op.control_inputs
            ]
            copy_of = self._made if isinstance(op, NewOp) else partial(self._operand, self._homes[op])
            self._meaning.carry(old.dialect, op, copy, copy_of, self._regions)
        dialect = self._meaning.dialect(old.dialect)
        return Graph([*functions, *self._lifted], old.modules, dialect=dialect, definitions=old.definitions)

    def _operand(self, copies: dict[Value, Value], value: Value) -> Value:
        return self._value(self._edit.replacements.get(value, value), copies)

    def _made(self, value: Value) -> Value:
        return self._value(value, self._values)

    def _region(self, region: Region) -> Region:
        items: Iterable[Item] = self._edit.bodies.get(region, region.ops)
        ops = [
            self._call(item, region) if isinstance(item, Lifted) else self._op(item, self._values)
            for item in items
        ]
        outputs = [self._edit.replacements.get(value, value) for value in region.outputs]
        self._regions[region] = Region(
            self._all(region.arguments, self._values), ops, self._all(outputs, self._values)
        )
        return self._regions[region]

    def _op(self, op: Op, values: dict[Value, Value]) -> Op:
        replacements: Mapping[Value, Value] = {} if isinstance(op, NewOp) else self._edit.replacements
        operands = [value and self._value(replacements.get(value, value), values) for value in op.operands]
        results = [value and self._value(value, values) for value in op.results]
        copy = self._ops[op] = Op(op.kind, operands, results, op.attributes)
        self._homes[op] = values
        copy.own_name = op.own_name
        copy.writes = self._all((replacements.get(value, value) for value in op.writes), values)
        copy.regions = [self._region(region) for region in op.regions]
        return copy

    def _call(self, lifted: Lifted, region: Region) -> Op:
        inner = {value: Value(value.name, value.type, is_arg=True) for value in lifted.operands}
        body = Region(list(inner.values()), [self._op(op, inner) for op in lifted.ops])
        body.outputs = self._all(lifted.results, inner)
        owner = region.function
        self._lifted.append(Function(lifted.name, body, owner.module, lifted.attributes, owner.scope))
        operands, results = self._all(lifted.operands, self._values), self._all(lifted.results, self._values)
        call = Op(lifted.name, operands, results, lifted.attributes)
        call.writes = [
            self._values[value] for op in lifted.ops for value in op.writes if value in lifted.operands
        ]
        self._meaning.callees[call] = [Callee(lifted.name, operands)]
        dialect, views = self._edit.graph.dialect, {value: [value] for value in lifted.operands}
        for result, operand in (pair for op in lifted.ops for pair in dialect.aliases(op)):
            views.setdefault(result, []).extend(views.get(operand, ()))
        pairs = ((result, operand) for result in lifted.results for operand in views.get(result, ()))
        self._meaning.aliases[call] = [(self._made(result), self._made(operand)) for result, operand in pairs]
        if any(map(dialect.has_effects, lifted.ops)):
            self._meaning.effects.add(call)
        return call

    def _all(self, values: Iterable[Value], copies: dict[Value, Value]) -> list[Value]:
        return [self._value(value, copies) for value in values]

    def _value(self, value: Value, copies: dict[Value, Value]) -> Value:
        if value not in copies:
            name = (
                self._fresh(value.name)
                if is_new(value) and not isinstance(value, NewConstant)
                else value.name
            )
            # A result that a new op takes over is no longer what its old op made it.
            kept = value.producer not in self._edit.removed
            copies[value] = Value(
                name, self._edit.types.get(value, value.type), kept and value.is_arg, kept and value.is_const
            )
            copies[value].scalar = value.scalar if kept else None
            copies[value].tensor = value.tensor if kept else None
            details_of = self._edit.graph.dialect.details
            if details_of and kept and not is_new(value) and (details := details_of(value.source)):
                self._meaning.details[copies[value]] = dict(details)
            if isinstance(value, NewConstant):
                copies[value].tensor = literal_tensor(value.literal, copies[value].type.dtype)
        return copies[value]
