"""Writes any edited graph as facts."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property, partial

from logicmatch.base import collector
from logicmatch.facts.of_graph import facts_text
from logicmatch.facts.schema import KEY_ROLES
from logicmatch.formats.common.literals import literal_tensor
from logicmatch.formats.common.source import Source
from logicmatch.formats.writing import Draft, Writer
from logicmatch.ir.dialect import Callee, Dialect
from logicmatch.ir.edits import Edit, FreshNames, Item, Lifted, NewConstant, NewOp, is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, ShapeScope, Value
from logicmatch.ir.stated_dialect import StatedMeaning

# What facts say of a dialect as a whole.
_STATED = (
    *("reshapes", "loops_back", "printed_digits", "trims_operands", "states_calls", "states_details"),
    *("runs_in_order", "fetches_by_name", *KEY_ROLES),
)


class FactsWriter(Writer):
    """The writer of facts, which can hold an edit of any format."""

    def write(self, edit: Edit) -> bytes:
        return bytes(_edited(edit).source.data)

    def draft(self, edit: Edit) -> Draft:
        return Draft(_edited(edit), _facts_of_the_new(edit))


WRITER = FactsWriter()


def _edited(edit: Edit) -> Graph:
    """The graph that an edit describes, as if it had been read from facts. Those are written when first asked for."""
    graph, old = _Copier(edit).graph(), edit.graph
    graph.file, graph.format, graph.source = old.file, "facts", _Unwritten(old.file, graph)
    graph.source.folder = old.source.folder
    return graph


def _facts_of_the_new(edit: Edit) -> bytes:
    """The facts of an edit's new ops and calls by themselves."""

    def alone(value: Value | None) -> Value | None:
        return value and (_copy(value, value.name, edit) if is_new(value) else Value(value.name, value.type))

    ops = []
    for item in (item for item in edit.items() if isinstance(item, NewOp | Lifted)):
        if isinstance(item, Lifted):
            ops.append(Op(item.name, [], [], item.attributes))
        else:
            ops.append(
                Op(item.kind, [*map(alone, item.operands)], [*map(alone, item.results)], item.attributes)
            )
    return facts_text(Graph([Function("new", Region([], ops))]), with_digests=False).encode()


class _Unwritten(Source):
    """The source of a graph that was never text."""

    def __init__(self, name: str, graph: Graph) -> None:
        super().__init__(name, b"")
        self._graph = graph

    @cached_property
    def data(self) -> bytes:
        with collector.paused():
            return facts_text(self._graph).encode()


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
        # A further pass adds its assumptions to these, and the old graph must stay as it was read.
        self._scopes = {
            scope: ShapeScope(list(scope.ties), dict(scope.known))
            for scope in {function.scope for function in edit.graph.functions}
        }

    def graph(self) -> Graph:
        old = self._edit.graph
        functions = [
            replace(one, body=self._region(one.body), scope=self._scopes[one.scope]) for one in old.functions
        ]
        for op, copy in self._ops.items():
            copy.control_inputs = [
                self._ops[self._edit.heirs.get(source, source)] for source in op.control_inputs
            ]
            copy_of = self._made if isinstance(op, NewOp) else partial(self._operand, self._homes[op])
            self._meaning.carry(old.dialect, op, copy, copy_of, self._regions)
        dialect = self._meaning.dialect(Dialect(**{key: getattr(old.dialect, key) for key in _STATED}))
        graph = Graph([*functions, *self._lifted], old.modules, dialect=dialect, definitions=old.definitions)
        graph.spelling = self._spelling()
        return graph

    def _spelling(self) -> Callable[[Op], Hashable]:
        """Ops are alike if those that they are copies of were."""
        ops, values = self._edit.graph.samples()
        keys = {
            copy: (ops[op.id], values[result.id])
            for op, copy in self._ops.items()
            if not isinstance(op, NewOp) and op.results and (result := op.results[0])
        }
        return lambda op: keys.get(op, op)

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
        copy = self._ops[op] = Op(op.kind, operands, results, op.attributes, op.line)
        self._homes[op] = values
        copy.own_name = op.own_name
        copy.writes = self._all((replacements.get(value, value) for value in op.writes), values)
        copy.regions = tuple(map(self._region, op.regions))
        return copy

    def _call(self, lifted: Lifted, region: Region) -> Op:
        inner = {value: Value(value.name, value.type, is_arg=True) for value in lifted.operands}
        body = Region(list(inner.values()), [self._op(op, inner) for op in lifted.ops])
        body.outputs = self._all(lifted.results, inner)
        owner = region.function
        scope = self._scopes[owner.scope]
        self._lifted.append(Function(lifted.name, body, owner.module, lifted.attributes, scope))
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
            copies[value] = _copy(value, name, self._edit)
            details_of = self._edit.graph.dialect.details
            is_kept = not is_new(value) and value.producer not in self._edit.removed
            if details_of and is_kept and (details := details_of(value.source)):
                self._meaning.details[copies[value]] = dict(details)
        return copies[value]


def _copy(value: Value, name: str, edit: Edit) -> Value:
    type_ = edit.types.get(value, value.type)
    # A result that a new op takes over is no longer what its old op made it.
    if value.producer in edit.removed:
        return Value(name, type_)
    tensor = literal_tensor(value.literal, type_.dtype) if isinstance(value, NewConstant) else value.tensor
    return Value(name, type_, value.is_arg, value.is_const, value.scalar, tensor)
