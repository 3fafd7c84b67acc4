"""A `.lp` file as `logicmatch facts` writes it. It is parsed as data, and never run."""

from __future__ import annotations

import math
import operator
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from typing import Any

from logicmatch.base import limits
from logicmatch.facts.schema import KEY_ROLES, PREDICATES
from logicmatch.facts.terms import attribute_term
from logicmatch.formats.common.source import Source
from logicmatch.formats.facts.tables import ADVICE, Table, tables_of, version_of
from logicmatch.ir import dims, keywords
from logicmatch.ir.dialect import Callee, Dialect, Location
from logicmatch.ir.digests import Digested
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import (
    Definition,
    Function,
    Known,
    Op,
    Placeholder,
    Region,
    ShapeScope,
    Tie,
    Type,
    Value,
)
from logicmatch.ir.stated_dialect import StatedMeaning
from logicmatch.ir.tensors import Listed

# The facts of these may be applied in any order. The others have ids and indexes that lead, and are sorted.
_UNORDERED = ("name", "is_arg", "is_const", "dtype", "rank", "dim", "arity", "operand", "result", "attribute")
_UNSTATED: Any = object()


def read(source: Source) -> Graph:
    tables = tables_of(source)
    builder = _Builder(len(tables["operand"].lines) + len(tables["result"].lines))
    for predicate in PREDICATES:
        lines, columns = (
            tables.pop(predicate) if predicate in _UNORDERED else _sorted(predicate, tables.pop(predicate))
        )
        if predicate in ("op", "tie"):
            columns.append(lines)
        added: list[None] = []
        try:
            added.extend(map(getattr(builder, f"add_{predicate}"), *columns))
        except (LookupError, ValueError, TypeError):
            raise source.error(
                f"this `{predicate}` does not fit the other facts", lines[len(added)], advice=ADVICE
            ) from None
    return builder.graph(source)


def _sorted(predicate: str, table: Table) -> Table:
    lines, columns = table
    is_indexed = PREDICATES[predicate][:2] == (int, int)
    keys = list(zip(*columns[: 1 + is_indexed], lines, strict=True))
    order = sorted(range(len(keys)), key=keys.__getitem__)
    lines, *columns = (list(map(column.__getitem__, order)) for column in (lines, *columns))
    return Table(lines, columns)


class _Builder:
    """An `add_` method for each predicate. Each raises if what it names is missing or out of place."""

    def __init__(self, slots: int) -> None:
        self._slots = slots  # the operands and results that are stated, so that no arity asks for more
        self._modules: list[str] = []
        self._reshapes: set[str] = set()
        self._loops_back: set[str] = set()
        self._digits: int | None = None
        self._allowed: set[str] = set()
        self._placeholders: set[str] = set()
        self._keys: dict[str, set[str]] = {role: set() for role in KEY_ROLES}
        self._definitions: list[Definition] = []
        self._meaning = StatedMeaning()
        self._values: dict[int, Value] = {}
        self._dtypes: dict[Value, str] = {}
        self._shapes: dict[int, list[dims.Dim]] = {}
        self._ops: dict[int, Op] = {}
        self._regions: defaultdict[int, Region] = defaultdict(Region)
        self._placed: set[int] = set()
        self._functions: dict[int, Function] = {}
        self._scopes: defaultdict[int, ShapeScope] = defaultdict(ShapeScope)

    def graph(self, source: Source) -> Graph:
        types: dict[object, Type] = {}
        for number, value in self._values.items():
            shape = self._shapes.get(number)
            stated = self._dtypes.get(value), None if shape is None else tuple(shape)
            value.type = types.get(stated) or types.setdefault(stated, Type(*stated))
        ops = self._ops.values()
        for op in ops if self._placeholders else ():
            marked = {
                key: Placeholder(its) for key, its in op.attributes.items() if its in self._placeholders
            }
            op.attributes = {**op.attributes, **marked}
        _refuse(
            source,
            (
                op
                for op in ops
                if op.operands is _UNSTATED or _UNSTATED in op.operands or _UNSTATED in op.results
            ),
        )
        for op in ops if keywords.VALUE in source.text else ():
            try:
                op.attributes = keywords.from_facts(op, self._values.__getitem__)
            except KeyError:
                raise source.error(
                    "this op is passed a value that is missing", op.line, advice=ADVICE
                ) from None
        base = Dialect(
            frozenset(self._reshapes),
            frozenset(self._loops_back),
            printed_digits=self._digits,
            trims_operands="trimmed operands" in self._allowed,
            states_calls=version_of(source) > 1 or len(self._functions) < 2,
            states_details=version_of(source) > 2,
            runs_in_order="any order" not in self._allowed,
            fetches_by_name="fetching by name" in self._allowed,
            region_keys=_region_keys,
        )
        keys: dict[str, Any] = {role: frozenset(members) for role, members in self._keys.items()}
        graph = Graph(
            list(self._functions.values()),
            self._modules or [""],
            dialect=self._meaning.dialect(base._replace(**keys)),
            definitions=self._definitions,
        )
        _refuse(source, (op for op in ops if op.id < 0))
        graph.spelling = partial(_spelling, self._meaning)
        return graph

    def add_module(self, index: int, title: str) -> None:
        _append(self._modules, index, title)

    def add_reshapes(self, kind: str) -> None:
        self._reshapes.add(kind)

    def add_loops_back(self, kind: str) -> None:
        self._loops_back.add(kind)

    def add_name(self, value: int, name: str) -> None:
        if value in self._values:
            raise KeyError
        self._values[value] = Value(name)

    def add_is_arg(self, value: int) -> None:
        self._values[value].is_arg = True

    def add_is_const(self, value: int) -> None:
        self._values[value].is_const = True

    def add_scalar(self, value: int, number: Any) -> None:
        self._values[value].scalar = number + 0

    def add_dtype(self, value: int, dtype: str) -> None:
        self._dtypes[self._values[value]] = dtype

    def add_rank(self, value: int, rank: int) -> None:
        if not 0 <= rank <= limits.DIM_TERMS or value not in self._values:
            raise ValueError
        self._shapes[value] = [None] * rank

    def add_dim(self, value: int, axis: int, size: Any) -> None:
        self._shapes[value][axis] = size if type(size) is int else _size(size)

    def add_function(self, body: int, name: str, module: int, scope: int) -> None:
        if not 0 <= module < max(len(self._modules), 1):
            raise ValueError
        self._functions[body] = Function(name, self._place(body), module, {}, self._scopes[scope], [], [])

    def add_function_attribute(self, body: int, key: str, value: Any) -> None:
        self._functions[body].attributes = {**self._functions[body].attributes, key: value}

    def add_tie(self, scope: int, left: Any, right: Any, origin: str, line: int) -> None:
        self._scopes[scope].ties.append(Tie(_size(left), _size(right), origin, line))

    def add_symbol(self, scope: int, name: str) -> None:
        self._scopes[scope].known[name] = Known()

    def add_known(self, scope: int, name: str, flag: str) -> None:
        known = self._scopes[scope].known
        known[name] = known[name]._replace(**{flag: True})

    def add_op(self, number: int, kind: str, region: int, line: int) -> None:
        if number in self._ops:
            raise KeyError
        op = self._ops[number] = Op(kind, _UNSTATED, _UNSTATED, {}, line)
        self._regions[region].ops.append(op)

    def add_arity(self, number: int, operands: int, results: int) -> None:
        op = self._ops[number]
        self._slots -= operands + results
        if operands < 0 or results < 0 or self._slots < -limits.RESULTS_PER_OP:
            raise ValueError
        op.operands, op.results = [_UNSTATED] * operands, [_UNSTATED] * results

    def add_operand(self, op: int, index: int, value: Any) -> None:
        operands: Any = self._ops[op].operands
        if index < 0 or operands[index] is not _UNSTATED:
            raise IndexError
        operands[index] = None if value is None else self._values[value]

    def add_result(self, op: int, index: int, value: Any) -> None:
        results: Any = self._ops[op].results
        result = None if value is None else self._values[value]
        if index < 0 or results[index] is not _UNSTATED or (result and result.producer):
            raise IndexError
        results[index] = result
        if result:
            result.producer = self._ops[op]

    def add_attribute(self, op: int, key: str, value: Any) -> None:
        _define(self._ops[op].attributes, key, value)

    def add_op_name(self, op: int, name: str) -> None:
        self._ops[op].own_name = name

    def add_control(self, source: int, op: int) -> None:
        self._ops[op].control_inputs = [*self._ops[op].control_inputs, self._ops[source]]

    def add_writes(self, op: int, value: int) -> None:
        self._ops[op].writes = [*self._ops[op].writes, self._values[value]]

    def add_nested(self, region: int, op: int) -> None:
        self._ops[op].regions = [*self._ops[op].regions, self._place(region)]

    def add_argument(self, region: int, index: int, value: int) -> None:
        _append(self._regions[region].arguments, index, self._values[value])

    def add_output(self, region: int, index: int, value: int) -> None:
        _append(self._regions[region].outputs, index, self._values[value])

    def add_dump_digits(self, digits: int) -> None:
        if not 0 < digits < 20:
            raise ValueError
        self._digits = digits

    def add_dump_allows(self, spelling: str) -> None:
        self._allowed.add(spelling)

    def add_dump_placeholder(self, text: str) -> None:
        self._placeholders.add(text)

    def add_const_elements(self, value: int, elements: tuple[Any, ...]) -> None:
        constant, sorts = self._values[value], set(map(type, elements))
        # A list written as an operand has elements, but may have no stated type.
        dtype = self._dtypes.get(constant) or ("float64" if float in sorts else "int64")
        shape: Any = tuple(self._shapes.get(value, [len(elements)]))
        constant.tensor = Listed(dtype, shape, partial(_as_numbers, elements, dtype))
        if not sorts <= {int, float} or math.prod(map(operator.index, shape)) != len(elements):
            raise ValueError

    def add_op_has_effects(self, op: int) -> None:
        self._meaning.effects.add(self._ops[op])

    def add_op_aliases(self, op: int, result: int, operand: int) -> None:
        self._meaning.aliases.setdefault(self._ops[op], []).append(
            (self._values[result], self._values[operand])
        )

    def add_op_calls(self, op: int, index: int, name: str) -> None:
        _append(self._meaning.callees.setdefault(self._ops[op], []), index, Callee(name))

    def add_op_call_body(self, op: int, index: int, region: int) -> None:
        if region not in self._placed:
            raise ValueError
        callees = self._meaning.callees[self._ops[op]]
        callees[index] = callees[index]._replace(body=self._regions[region])

    def add_op_call_arguments(self, op: int, index: int, values: tuple[Any, ...]) -> None:
        callees = self._meaning.callees[self._ops[op]]
        arguments = [None if value is None else self._values[value] for value in values]
        callees[index] = callees[index]._replace(arguments=arguments)

    def add_op_location(self, op: int, source: str, scope: str, node: str) -> None:
        self._meaning.locations[self._ops[op]] = Location(source, scope, node)

    def add_dump_key(self, role: str, key: str) -> None:
        self._keys[role].add(key)

    def add_const_digest(self, value: int, digest: str) -> None:
        constant = self._values[value]
        constant.tensor = _digested(self._dtypes.get(constant), self._shapes.get(value), digest)

    def add_const_double(self, value: int, digits: str) -> None:
        # One who edits the `scalar` may overlook this fact, which would silently undo that.
        if attribute_term(float(digits)) != attribute_term(self._values[value].scalar):
            raise ValueError
        self._values[value].scalar = float(digits)

    def add_value_detail(self, value: int, key: str, detail: Any) -> None:
        _define(self._meaning.details.setdefault(self._values[value], {}), key, detail)

    def add_op_detail(self, op: int, key: str, detail: Any) -> None:
        _define(self._meaning.op_details.setdefault(self._ops[op], {}), key, detail)

    def add_op_state(self, op: int, access: Any) -> None:
        if access not in ("reads", "changes"):
            raise ValueError
        _define(self._meaning.accesses, self._ops[op], access)

    def add_function_detail(self, body: int, key: str, detail: Any) -> None:
        _define(self._functions[body].details, key, detail)

    def add_function_input(self, body: int, index: int, name: str) -> None:
        _append(self._functions[body].input_names, index, name)

    def add_function_output(self, body: int, index: int, name: str) -> None:
        _append(self._functions[body].output_names, index, name)

    def add_module_definition(self, number: int, module: int, kind: str, name: str) -> None:
        _append(self._definitions, number, Definition(kind, name, module=module))

    def add_module_definition_attribute(self, number: int, key: str, value: Any) -> None:
        _define(self._definitions[number].attributes, key, value)

    def add_module_definition_value(self, number: int, dtype: Any, sizes: Any, digest: Any) -> None:
        if not isinstance(dtype, str | None):
            raise TypeError
        shape = None if sizes is None else tuple(None if size is None else _size(size) for size in sizes)
        tensor = None if digest is None else _digested(dtype, shape, digest)
        definition = self._definitions[number]
        definition.value = Value(definition.name, Type(dtype, shape), is_const=True, tensor=tensor)

    def _place(self, region: int) -> Region:
        """A region has one owner, so regions cannot nest in a circle that a function reaches."""
        if region in self._placed:
            raise ValueError
        self._placed.add(region)
        return self._regions[region]


def _spelling(meaning: StatedMeaning, op: Op) -> Hashable:
    """All that the facts say of an op and of its one result, but for names, places, edges and the type."""
    result = op.results[0]
    if result is None or op in meaning.callees:
        return op
    tensor = result.tensor
    held = tensor.digest if isinstance(tensor, Digested) else tensor and tensor.numbers()
    stated = op.attributes, meaning.op_details.get(op), meaning.details.get(result), result.scalar, held
    return repr(stated), op in meaning.effects, meaning.accesses.get(op), result.is_arg, result.is_const


def _region_keys(op: Op) -> list[str]:
    """Facts do not say which attributes hold regions, but they list ONNX's in the regions' order."""
    keys = [key for key in op.attributes if key in ("then_branch", "else_branch", "body")]
    return keys if len(keys) == len(op.regions) else []


def _digested(dtype: str | None, shape: Sequence[dims.Dim] | None, digest: str) -> Digested:
    sizes = tuple(size for size in shape or () if isinstance(size, int))
    is_known = shape is not None and len(sizes) == len(shape)
    return Digested(dtype or "", sizes if is_known else (-1,), bytes.fromhex(digest))


def _refuse(source: Source, incomplete: Iterable[Op]) -> None:
    for op in incomplete:
        raise source.error("this op's region, arity, operands or results are missing", op.line, advice=ADVICE)


def _as_numbers(elements: tuple[Scalar, ...], dtype: str) -> Sequence[Scalar]:
    """A term spells a whole float as an integer."""
    return list(map(float, elements)) if "float" in dtype else elements


def _append(items: Any, index: int, item: object) -> None:
    if index != len(items):
        raise IndexError
    items.append(item)


def _define(table: Any, key: object, item: object) -> None:
    if key in table:
        raise KeyError
    table[key] = item


def _size(term: Any) -> dims.Size:
    if isinstance(term, int | str):
        return term if isinstance(term, int) else dims.symbol(term)
    return dims.from_terms({tuple(sorted(map(str, symbols))): int(factor) for factor, *symbols in term})
