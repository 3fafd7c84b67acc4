"""The facts of a slice: only the relations that its rules read, and only about its candidates."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import compress, pairwise

from logicmatch.compiler.asp import Facts
from logicmatch.compiler.plan import FactNeed
from logicmatch.compiler.rules import ANYTHING, Atom, Rule, Variable, atom
from logicmatch.ir import keywords
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Placeholder, Value
from logicmatch.patterns.model import Span
from logicmatch.slicing.columns import NONE, OpRows, columns_of
from logicmatch.slicing.reach import downstream
from logicmatch.slicing.slicer import Slice
from logicmatch.slicing.value_facts import Row, value_tables

CALL_COLUMNS = 5  # those of a call atom before its operands
_SWAPPED_FROM = {"swappable": [("call", 2)], "padded_swappable": [("call", 2), ("padded_call", 2)]}


class FactSet:
    """Gathers what is wanted of each op and value, so that no fact is stated twice."""

    def __init__(self, slices: Iterable[Slice] = ()) -> None:
        self.calls: defaultdict[tuple[str, int], set[int]] = defaultdict(set)
        self.attributes: defaultdict[str, set[Op]] = defaultdict(set)
        self.unstated: dict[Op, str] = {}  # once there are tables: the attributes that only a call sets
        self.rests: defaultdict[int, set[Op]] = defaultdict(set)
        self.ops: defaultdict[str, set[Op]] = defaultdict(set)
        self.values: defaultdict[str, set[Value]] = defaultdict(set)
        for part in slices:
            self.add(part)

    def add(self, part: Slice) -> None:
        for goal in part.plan.goals:
            for literal in goal.literals:
                if goal.position is not None and isinstance(literal, Atom):
                    self._add_read_by(literal, part, goal.position)
        self.add_surroundings(part)

    def add_surroundings(self, part: Slice) -> None:
        """Adds all the facts of a slice but those that the goals of its calls read."""
        self.calls["call", 1].update(op.id for op in part.passed)
        for position in part.plan.variant.removed:
            self._add_consumers(part.ops[position])
            self.ops["control"].update(part.ops[position])
        for need in part.plan.needs:
            self._add_need(need, part.values[need.label])
        for inner in part.inner:
            self.add(inner)

    def _add_read_by(self, literal: Atom, part: Slice, position: int) -> None:
        relation, arguments, ops = literal.predicate, literal.arguments, part.ops[position]
        for table in call_tables(literal):
            self.calls[table].update(part.op_ids(position))
        if relation in ("attribute", "possible_attribute"):
            self.attributes[str(arguments[1])].update(ops)
        elif relation == "rest" and isinstance(arguments[1], int):
            self.rests[arguments[1]].update(ops)
        elif relation in ("result", "arity"):
            self.ops[relation].update(ops)

    def _add_consumers(self, ops: Collection[Op]) -> None:
        self.ops["result"].update(ops)
        self.values["operand"].update(result for op in ops for result in op.results if result)

    def _add_need(self, need: FactNeed, values: set[Value]) -> None:
        if need.topic == "producer":
            self.ops["result"].update(_producers(values))
        elif need.topic == "consumers":
            self._add_consumers(_producers(values))
        elif need.topic == "downstream":
            ops = downstream(values, need.kinds)
            self.values["operand"] |= values
            self.ops["op"] |= ops
            self._add_consumers([op for op in ops if not need.kinds or op.kind in need.kinds])
        else:
            for topic in ("operand", "value") if need.topic == "uses" else (need.topic,):
                self.values[topic] |= values

    def tables(self, graph: Graph) -> Facts:
        facts: Facts = {
            (relation, CALL_COLUMNS + width): _calls(ops, width, relation == "padded_call", graph)
            for (relation, width), ops in self.calls.items()
        }
        rows: dict[str, list[Row]] = {topic: list(_about_ops(topic, ops)) for topic, ops in self.ops.items()}
        rows |= value_tables(self.values, graph)
        rows["returned"] = [(value.id,) for value in self.values.get("operand", ()) if value.returned]
        controlled = self.ops.get("control", set())
        rows["control"] = [
            (one.id, other.id) for one, other in graph.controls if one in controlled or other in controlled
        ]
        rows["attribute"] = [
            (op.id, key, keywords.as_fact(value, op))
            for key, ops in self.attributes.items()
            for op in ops
            if (value := op.attributes.get(key, ...)) is not ...
        ]
        unstated = [row for row in rows["attribute"] if isinstance(row[2], Placeholder)]
        self.unstated = {graph.op_at(op): key for op, key, _ in unstated}
        rows["dump_placeholder"] = list({(text,) for _, _, text in unstated})
        rows["rest"] = [
            (op.id, start, _ids(op.operands[start:])) for start, ops in self.rests.items() for op in ops
        ]
        facts |= {(relation, len(table[0])): table for relation, table in rows.items() if table}
        return {signature: table for signature, table in facts.items() if table}


def op_order(slices: Iterable[Slice]) -> Facts:
    """The `next_op` facts over the candidates: the chain that choice.lp orders ops by."""
    ids = sorted({op for part in slices for position in part.ops for op in part.op_ids(position)})
    return {("next_op", 2): list(pairwise(ids))}


def call_tables(literal: Atom) -> list[tuple[str, int]]:
    """The tables of calls that a goal's literal reads, each with its number of operands."""
    if literal.predicate in ("call", "padded_call"):
        return [(literal.predicate, len(literal.arguments) - CALL_COLUMNS)]
    return _SWAPPED_FROM.get(literal.predicate, [])


def call_view(width: int, relation: str = "call", counted_by: str | None = None) -> Rule:
    """The rule that gives, from a whole dump's facts, the atoms of a table of calls that a slice states directly."""
    op, kind, region, count, result = map(Variable, ("Op", "Kind", "Region", "OperandCount", "FirstResult"))
    operands = [Variable(f"Operand{index}") for index in range(width)]
    body = (
        atom("op", op, kind, region),
        atom(counted_by, op, count) if counted_by else atom("arity", op, count, ANYTHING),
        atom("first_result", op, result),
        *(
            atom(relation.replace("call", "operand"), op, index, operand)
            for index, operand in enumerate(operands)
        ),
    )
    return Rule(
        atom(relation, op, kind, region, count, result, *operands),
        body,
        (Span("an op and its first operands, in a row"),),
    )


def _producers(values: Iterable[Value]) -> set[Op]:
    return {value.producer for value in values if value.producer}


def _ids(values: Iterable[Value | None]) -> tuple[int | None, ...]:
    return tuple([value.id if value else None for value in values])


def _calls(candidates: Iterable[int], width: int, is_padded: bool, graph: Graph) -> list[Row]:
    """The rows of `call`, a query's largest table, built a column at a time.

    Padding gives `none` for what an op lacks.
    """
    columns = columns_of(graph)
    rows = OpRows(columns, sorted(candidates))
    if not is_padded and min(rows.operands.lengths, default=width) < width:
        rows = OpRows(columns, list(compress(rows.ops, map(width.__le__, rows.operands.lengths))))
    counts = rows.operands.lengths
    if graph.dialect.trims_operands and rows.operands.may_end_omitted():
        trimmed = [(op, count) for op in rows.ops for count in columns.trimmed_counts(op)]
        rows = OpRows(columns, [*rows.ops, *(op for op, _ in trimmed)])
        counts = counts + [count for _, count in trimmed]
    values = [rows.results.at(0), *map(rows.operands.at, range(width))]
    stated = ([None if value == NONE else value for value in its] if NONE in its else its for its in values)
    return list(
        zip(rows.ops, rows.gather(columns.kinds), rows.gather(columns.regions), counts, *stated, strict=True)
    )


def _about_ops(relation: str, ops: Iterable[Op]) -> Iterator[Row]:
    if relation == "result":
        return ((op.id, index, result and result.id) for op in ops for index, result in enumerate(op.results))
    if relation == "arity":
        return ((op.id, len(op.operands), len(op.results)) for op in ops)
    return ((op.id, op.kind, op.region.id) for op in ops if relation == "op")
