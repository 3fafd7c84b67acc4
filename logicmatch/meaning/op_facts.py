"""The facts that encodings/vocabulary/common.lp reads of an op and of its values."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from logicmatch.facts.of_graph import size_term
from logicmatch.facts.terms import attribute_term, quote
from logicmatch.ir.dims import Dim
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Value
from logicmatch.meaning import fx_arguments
from logicmatch.meaning.dialects import Vocabulary
from logicmatch.meaning.kernel_facts import Row, map_facts, rows_of

_LONGEST_SETTING = 16
_MOST_INDICES = 1 << 16
_AFFINE_MAP = "affine_map<"
_EQUATION = re.compile(r"([A-Za-z.]*),([A-Za-z.]*)(?:->([A-Za-z.]*))?")
_LETTER = re.compile(r"\.\.\.|[A-Za-z]")


class ValueFacts(NamedTuple):
    """A value, as far as the vocabulary can see it."""

    dtype: str | None
    shape: tuple[Dim, ...] | None
    constant: Attribute
    details: tuple[tuple[str, Attribute], ...]


class OpFacts(NamedTuple):
    """An op without its values, as far as the vocabulary can see it."""

    kind: str
    dialect: str
    attributes: tuple[tuple[str, Attribute], ...]
    applies: str | None
    opset: int | None
    keywords: tuple[tuple[str, int], ...]
    literals: tuple[tuple[int, Attribute], ...]
    rows: tuple[Row, ...] = ()


def seen_of_op(op: Op, graph: Graph, vocabulary: Vocabulary) -> OpFacts:
    kind, dialect = vocabulary.rows[op.kind]
    bodies = op.regions or [callee.body for callee in graph.callees(op) if callee.body]
    only = bodies[0].ops[0].kind if bodies and len(bodies[0].ops) == 1 else None
    applies = only and vocabulary.rows.get(only, (only,))[0]
    is_fx = dialect in fx_arguments.DIALECTS
    keywords, literals = (fx_arguments.keywords(op), fx_arguments.literals(op)) if is_fx else ((), ())
    opset = graph.opset(op) if kind in vocabulary.versioned else None
    return OpFacts(
        kind, dialect, tuple(op.attributes.items()), applies, opset, keywords, literals, rows_of(op)
    )


def seen_of_value(value: Value, graph: Graph, vocabulary: Vocabulary) -> ValueFacts:
    details = graph.details(value).items() if vocabulary.detail_keys and graph.dialect.details else ()
    known = tuple([pair for pair in details if pair[0] in vocabulary.detail_keys])
    return ValueFacts(*value.type, setting_in(value), known)


def setting_in(value: Value) -> Attribute:
    """A constant's only number, or the whole numbers of a short list."""
    if value.scalar is not None:
        return value.scalar
    tensor = value.tensor if value.is_const else None
    if (
        tensor
        and len(tensor.shape) == 1
        and tensor.size <= _LONGEST_SETTING
        and tensor.dtype in ("int32", "int64")
    ):
        return tensor.numbers()
    numbers = tensor.numbers() if tensor and tensor.size == 1 else None
    return numbers[0] if numbers else None


def progression_in(value: Value | None) -> tuple[int, int, int] | None:
    """The start, the step and the length of a constant's rows, if all are the same rising whole numbers."""
    tensor = value.tensor if value and value.is_const else None
    if not tensor or "int" not in tensor.dtype or not tensor.shape or not 1 < tensor.size <= _MOST_INDICES:
        return None
    numbers, count = list(map(int, tensor.numbers() or ())), tensor.shape[-1]
    start, step = (numbers[0], numbers[1] - numbers[0]) if count > 1 and numbers else (0, 0)
    is_rising = start >= 0 and step > 0
    row = list(range(start, start + step * count, step)) if is_rising else []
    return (start, step, count) if row and numbers == row * (tensor.size // count) else None


def op_facts(
    name: str, seen: OpFacts, operands: Sequence[str | None], results: Sequence[str | None]
) -> Iterator[str]:
    yield f"kind({name},{quote(seen.kind)}). dialect({name},{seen.dialect})."
    yield f"operand_total({name},{len(operands)}). result_total({name},{len(results)})."
    yield from (f"reads({name},{index},{value})." for index, value in enumerate(operands) if value)
    yield from (f"gives({name},{index},{value})." for index, value in enumerate(results) if value)
    for key, setting in seen.attributes:
        yield f"has({name},{quote(key)},{attribute_term(setting)})."
    if seen.applies:
        yield f"applies({name},{quote(seen.applies)})."
    if seen.opset:
        yield f"opset({name},{seen.opset})."
    yield from (f"keyword({name},{quote(key)},{index})." for key, index in seen.keywords)
    for index, literal in seen.literals:
        yield f"literal({name},{index},{attribute_term(literal)})."
        yield from setting_facts(literal)
    for predicate, arguments in seen.rows:
        yield f"{predicate}({name},{','.join(map(attribute_term, arguments))})."
        yield from (fact for argument in arguments for fact in setting_facts(argument))


def value_facts(name: str, seen: ValueFacts) -> Iterator[str]:
    if seen.dtype:
        yield f"value_dtype({name},{quote(seen.dtype)})."
    if seen.shape is not None:
        yield f"value_rank({name},{len(seen.shape)})."
        for axis, size in enumerate(seen.shape):
            if size is not None:
                yield f"value_size({name},{axis},{attribute_term(size_term(size))})."
    if seen.constant is not None:
        yield f"constant({name},{attribute_term(seen.constant)})."
    for key, detail in seen.details:
        yield f"value_detail({name},{quote(key)},{attribute_term(detail)})."


def setting_facts(setting: Attribute) -> Iterator[str]:
    """The elements of a tuple, an affine map's results and an einsum's letters. Rules cannot take those apart."""
    if isinstance(setting, str) and setting.startswith(_AFFINE_MAP):
        yield from map_facts(setting)
    elif isinstance(setting, str) and (equation := _EQUATION.fullmatch(setting.replace(" ", ""))):
        left, right, result = (tuple(_LETTER.findall(side or "")) for side in equation.groups())
        if equation[3] is None:
            both = left + right
            once = sorted(letter for letter in both if both.count(letter) == 1 and letter != "...")
            result = ("...",) * ("..." in both) + tuple(once)
        yield f"subscripts({','.join(attribute_term(one) for one in (setting, left, right, result))})."
        yield from (fact for side in (left, right, result) for fact in setting_facts(side))
    elif isinstance(setting, tuple) and len(setting) <= _LONGEST_SETTING:
        term = attribute_term(setting)
        yield f"element_total({term},{len(setting)})."
        for index, item in enumerate(setting):
            yield f"element({term},{index},{attribute_term(item)})."
            if isinstance(item, tuple) or (isinstance(item, str) and item.startswith(_AFFINE_MAP)):
                yield from setting_facts(item)
