"""Writes a whole dump as facts, in the schema that docs/logic.md describes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from logicmatch.facts.schema import KEY_ROLES, VERSION
from logicmatch.facts.terms import attribute_term, is_rounded
from logicmatch.ir import dims, keywords
from logicmatch.ir.dialect import Dialect
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Definition, Op, Placeholder, ShapeScope, Value

Fact = tuple[Any, ...]
"""A predicate, then its arguments."""

_EXACT_IN_FLOAT32 = 2**24


def facts_text(graph: Graph, with_digests: bool = True) -> str:
    """A whole graph as the text of a facts file.

    `with_digests` reads every weight, so that `diff` can tell later whether one changed.
    """
    # Older facts stay of version 2, which promises no details.
    lines = [f"logicmatch_facts({VERSION if graph.dialect.states_details else 2})."]
    spelled = _Terms().__getitem__
    lines += [
        " ".join([f"{fact[0]}({','.join(map(spelled, fact[1:]))})." for fact in group])
        for group in fact_groups(graph, with_digests)
        if group
    ]
    return "\n".join([*lines, "end_of_facts.\n"])


def fact_groups(graph: Graph, with_digests: bool = False) -> Iterator[list[Fact]]:
    """The facts, grouped by the thing that they describe."""
    yield from ([("module", index, title)] for index, title in enumerate(graph.modules))
    yield [("reshapes", kind) for kind in sorted(graph.dialect.reshapes)]
    yield [("loops_back", kind) for kind in sorted(graph.dialect.loops_back)]
    yield [("dump_digits", digits)] if (digits := graph.dialect.printed_digits) else []
    yield [("dump_allows", "trimmed operands")] if graph.dialect.trims_operands else []
    yield [("dump_allows", "any order")] if not graph.dialect.runs_in_order else []
    yield [("dump_allows", "fetching by name")] if graph.dialect.fetches_by_name else []
    yield from (
        [("dump_key", role, key) for key in sorted(getattr(graph.dialect, role))] for role in KEY_ROLES
    )
    for number, definition in enumerate(graph.definitions):
        yield list(_definition_facts(number, definition, with_digests))
    scopes: dict[ShapeScope, int] = {}
    for function in graph.functions:
        body, scope = function.body.id, scopes.setdefault(function.scope, len(scopes))
        attributes = [("function_attribute", body, key, value) for key, value in function.attributes.items()]
        yield [("function", body, function.name, function.module, scope), *attributes]
        yield [("function_detail", body, *detail) for detail in function.details.items()]
        yield [("function_input", body, *entry) for entry in enumerate(function.input_names)]
        yield [("function_output", body, *entry) for entry in enumerate(function.output_names)]
    for shape_scope, number in scopes.items():
        for left, right, origin, _ in shape_scope.ties:
            yield [("tie", number, size_term(left), size_term(right), origin)]
        for name, known in shape_scope.known.items():
            flags = [flag for flag, holds in known._asdict().items() if holds]
            yield [("symbol", number, name), *(("known", number, name, flag) for flag in flags)]
    for region in graph.regions:
        parent = [("nested", region.id, region.parent.id)] if region.parent else []
        arguments = [("argument", region.id, index, value.id) for index, value in enumerate(region.arguments)]
        outputs = [("output", region.id, index, value.id) for index, value in enumerate(region.outputs)]
        yield [*parent, *arguments, *outputs]
    dialect = graph.dialect
    yield from ([*_op_facts(op), *_meaning_facts(op, dialect)] for op in graph.ops)
    for value in graph.values:
        facts = _value_facts(value, with_digests)
        if dialect.details and (details := dialect.details(value.source)):
            facts += [("value_detail", value.id, *one) for one in details.items()]
        yield facts


def size_term(size: dims.Size) -> Attribute:
    """A number, a symbol's name, or for anything else its terms: `2*a*b + 1` is `((2,"a","b"),(1,))`."""
    if isinstance(size, int):
        return size
    (symbols, factor), *others = size.terms
    if not others and factor == 1 and len(symbols) == 1:
        return symbols[0]
    return tuple((factor, *symbols) for symbols, factor in size.terms)


def _op_facts(op: Op) -> list[Fact]:
    id_ = op.id
    facts: list[Fact] = [
        ("op", id_, op.kind, op.region.id),
        ("arity", id_, len(op.operands), len(op.results)),
    ]
    for predicate, values in (("operand", op.operands), ("result", op.results)):
        for index, value in enumerate(values):
            facts.append((predicate, id_, index, value and value.id))
    if attributes := op.attributes.items():
        facts += [("attribute", id_, key, keywords.as_fact(value, op)) for key, value in attributes]
        facts += [("dump_placeholder", value) for _, value in attributes if isinstance(value, Placeholder)]
    if op.own_name:
        facts.append(("op_name", id_, op.own_name))
    if op.control_inputs or op.writes:
        facts += sorted(("control", source.id, id_) for source in op.control_inputs)
        facts += [("writes", id_, value.id) for value in op.writes]
    return facts


def _meaning_facts(op: Op, dialect: Dialect) -> Iterator[Fact]:
    if dialect.has_effects(op):
        yield "op_has_effects", op.id
    for result, operand in dialect.aliases(op):
        yield "op_aliases", op.id, result.id, operand.id
    for index, (name, arguments, body) in enumerate(dialect.callees(op)):
        yield "op_calls", op.id, index, name
        if body:
            yield "op_call_body", op.id, index, body.id
        if arguments is not None:
            yield "op_call_arguments", op.id, index, tuple(value and value.id for value in arguments)
    if location := dialect.location(op):
        yield "op_location", op.id, *location
    if access := dialect.state_access(op):
        yield "op_state", op.id, access
    if dialect.op_details:
        yield from (("op_detail", op.id, *detail) for detail in dialect.op_details(op.source).items())


def _definition_facts(number: int, definition: Definition, with_digests: bool) -> Iterator[Fact]:
    yield "module_definition", number, definition.module, definition.kind, definition.name
    yield from (("module_definition_attribute", number, *entry) for entry in definition.attributes.items())
    if value := definition.value:
        dtype, shape = value.type
        sizes = None if shape is None else tuple(None if one is None else size_term(one) for one in shape)
        yield "module_definition_value", number, dtype, sizes, _digest(value) if with_digests else None


def _digest(value: Value) -> str | None:
    from logicmatch.ir.digests import digest_of

    held = digest_of(value)
    return None if held is None else held.hex()


def _elements(value: Value) -> tuple[Scalar, ...] | None:
    """The elements of a small tensor, if terms can hold them: a term's float is a float32."""
    if value.is_arg and value.tensor and value.tensor.shape != value.type.shape:
        return None  # the facts hold an input's declared shape, not its default's
    numbers = value.tensor.small() if value.tensor and value.tensor.shape else None
    return None if any(is_rounded(number, value.type.dtype) for number in numbers or ()) else numbers


def _value_facts(value: Value, with_digests: bool) -> list[Fact]:
    id_, (dtype, shape) = value.id, value.type
    facts: list[Fact] = [("name", id_, value.name)]
    if value.is_arg:
        facts.append(("is_arg", id_))
    if value.is_const:
        facts.append(("is_const", id_))
    if value.scalar is not None:
        facts.append(("scalar", id_, value.scalar))
    if isinstance(value.scalar, float) and is_rounded(value.scalar, dtype):
        facts.append(("const_double", id_, repr(value.scalar)))
    if value.tensor and (elements := _elements(value)) is not None:
        facts.append(("const_elements", id_, elements))
    elif value.tensor and with_digests and value.scalar is None and (digest := _digest(value)) is not None:
        facts.append(("const_digest", id_, digest))
    if dtype is not None:
        facts.append(("dtype", id_, dtype))
    if shape is not None:
        facts.append(("rank", id_, len(shape)))
        facts += [("dim", id_, axis, size_term(size)) for axis, size in enumerate(shape) if size is not None]
    return facts


class _Terms(dict[Attribute, str]):
    """The spelling of each term. Ids and names are kept, as most come many times."""

    def __missing__(self, value: Attribute) -> str:
        term = attribute_term(value)
        # A larger integer is spelled otherwise than the float that equals it.
        if isinstance(value, str) or (type(value) is int and abs(value) <= _EXACT_IN_FLOAT32):
            self[value] = term
        return term
