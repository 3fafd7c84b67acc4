"""The facts about values that conditions read, such as dtypes, ranks and scalars."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from typing import Any

from logicmatch.compiler.literals import has_a_term
from logicmatch.ir.dtypes import rounded
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region, Value
from logicmatch.patterns.dtypes import STRING_NAMES

Row = tuple[Any, ...]

RELATIONS = {
    **{
        topic: ((topic, 1),)
        for topic in ("is_const", "is_arg", "function_output", "lacks_dtype", "lacks_shape", "lacks_scalar")
    },
    **{topic: ((topic, 2),) for topic in ("dtype", "rank", "scalar", "shape_id", "made_by")},
    "scalar_precision": (("dtype", 2), ("dump_digits", 1)),
    "producer": (("result", 3),),
    "opens": (("opens", 3), ("result", 3)),
}
"""The relations that a need of each topic reads, with their arities."""

IN_STRUCTURE_LP = frozenset(("function_output", "opens"))
"""The topics that encodings/structure.lp derives from a whole dump's facts."""

# How readers name a literal operand. All of it is there, so if it has no numbers, none were left out.
_IN_PLACE = ("'", '"', "[", "const#")


def value_tables(wanted: dict[str, set[Value]], graph: Graph) -> dict[str, list[Row]]:
    """The rows of each relation, given the values that are wanted for each topic."""
    topics, tables = dict(wanted), dict[str, list[Row]]()
    if constants := topics.pop("scalar_precision", None):
        topics["dtype"] = topics.get("dtype", set()) | {
            value for value in constants if may_hold_numbers(value)
        }
        tables["dump_digits"] = [(digits,)] if (digits := graph.dialect.printed_digits) else []
    return tables | {topic: list(_about_values(topic, values, graph)) for topic, values in topics.items()}


def may_hold_numbers(value: Value) -> bool:
    """Whether a value is a constant of numbers, even if the dump leaves them out. A text or a symbol is not."""
    if value.tensor or value.scalar is not None:
        return True
    return value.is_const and value.type.dtype not in STRING_NAMES and not value.name.startswith(_IN_PLACE)


def unstated_part(topic: str, value: Value) -> str | None:
    """The part of a value that a need of this topic finds left out: "dtype", "shape", "data" or None."""
    if topic == "dtype" and value.type.dtype is None:
        return None if is_literal(value) else "dtype"
    if topic in ("rank", "shape_id") and value.type.shape is None:
        return None if is_literal(value) else "shape"
    if topic == "scalar" and may_hold_numbers(value) and _scalar(value) is None:
        return None if (value.tensor.shape if value.tensor else value.type.shape) else "data"
    return None


def is_literal(value: Value) -> bool:
    """Whether a value is written in place in a call, like `0.5`, and so has no dtype for a dump to leave out."""
    is_whole = value.tensor is not None or value.scalar is not None or value.name.startswith(_IN_PLACE)
    return value.is_const and value.producer is None and is_whole


def _about_values(relation: str, values: Collection[Value], graph: Graph) -> Iterator[Row]:
    match relation:
        case "operand":
            users = {user for value in values for user in value.users}
            slots = ((user, index, value) for user in users for index, value in enumerate(user.operands))
            return ((user.id, index, value.id) for user, index, value in slots if value and value in values)
        case "shape_id":
            return _shape_ids(values)
        case "name":
            return ((value.id, value.name) for value in values)
        case "made_by":
            return ((value.id, value.producer.name) for value in values if value.producer)
        case "dtype":
            return ((value.id, value.type.dtype) for value in values if value.type.dtype)
        case "rank":
            return ((value.id, len(value.type.shape)) for value in values if value.type.shape is not None)
        case "scalar":
            return _scalars(values)
        case "is_const":
            return ((value.id,) for value in values if value.is_const)
        case "is_arg":
            return ((value.id,) for value in values if value.is_arg)
        case "lacks_dtype":
            return ((value.id,) for value in values if unstated_part("dtype", value))
        case "lacks_shape":
            return ((value.id,) for value in values if unstated_part("rank", value))
        case "lacks_scalar":
            return ((value.id,) for value in values if unstated_part("scalar", value))
        case "function_output":
            outputs = {value for function in graph.functions for value in function.body.outputs}
            return ((value.id,) for value in values if value in outputs)
        case "opens":
            return _openings({value.producer for value in values if value.producer}, graph)
    return ((value.id,) for value in values)


def _scalar(value: Value) -> float | None:
    return value.tensor.scalar() if value.scalar is None and value.tensor else value.scalar


def _scalars(values: Iterable[Value]) -> Iterator[Row]:
    """The rows that state the numbers of scalar constants.

    A text may print more or fewer digits than the dtype has. No term is given to what a float32 would lose.
    """
    for value in values:
        number = _scalar(value)
        if isinstance(number, float):
            number = rounded(number, value.type.dtype)
            if not has_a_term(number):  # 1.00000001 is not 1
                continue
        if number is not None:
            yield value.id, number


def _shape_ids(values: Iterable[Value]) -> Iterator[Row]:
    """The rows that give each value its shape's id.

    Values of one shape in one scope share an id, so that the prover is asked about each shape once.
    """
    first: dict[object, int] = {}
    for value in sorted(values, key=lambda value: value.id):
        shape = value.type.shape
        if shape is not None:
            yield value.id, value.id if None in shape else first.setdefault((value.scope, shape), value.id)


def _openings(ops: set[Op], graph: Graph) -> Iterator[Row]:
    """The regions and callees of these ops, then those of the ops in them, and so on."""
    waiting, seen, entered = list(ops), set(ops), set[Region]()
    while waiting:
        op = waiting.pop()
        for region in {*op.regions, *(callee.body for callee in graph.callees(op) if callee.body)}:
            yield op.id, op.region.id, region.id
            if region not in entered:
                entered.add(region)
                waiting += [inner for inner in region.ops if inner not in seen]
                seen.update(region.ops)
