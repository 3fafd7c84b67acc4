"""Puts the faults of a near miss into the user's terms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from logicmatch.explaining.observations import Observer, mention, shown_label, spelled, users_text
from logicmatch.explaining.raw_miss import RawMiss, requirements
from logicmatch.explaining.requirements import LONGEST_BROKEN_PATH
from logicmatch.facts.operations import PREFIX
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.patterns.model import Call, Label, Literal, Reference, Span, Through, labels_of, mentioned


class Cause(NamedTuple):
    """One broken requirement: `span` is its place in the pattern, `op` in the dump, and `value` the edge into `op`.

    `kind` is one of op, inserted, skipped, attribute, edge, argument, swapped, operands, results, region, user,
    shape and condition.
    """

    kind: str
    message: str
    span: Span
    op: Op | None
    value: Value | None = None


def causes_of(miss: RawMiss, graph: Graph) -> list[Cause]:
    wording = _Wording(miss, graph)
    worded = (getattr(wording, kind.replace(" ", "_"))(place) for kind, place in miss.faults)
    causes = [cause for cause in worded if cause]
    # An op that is missing beyond another that is missing is not worth a word.
    causes = [cause for cause in causes if cause.op] or causes
    return sorted(causes, key=lambda cause: (cause.op is None, cause.span.line or 0, cause.span.column or 0))


class _Wording:
    """Words the faults of explain.lp. It has a method for each, which takes the fault's place."""

    def __init__(self, miss: RawMiss, graph: Graph) -> None:
        self._miss, self._graph, self._calls = miss, graph, miss.plan.variant.calls

    def kind(self, position: int) -> Cause:
        call, op = self._at(position)
        return Cause(
            "op", f"`{op.name}` is made by {op.kind}, and the pattern wants {_kinds(call)}", call.span, op
        )

    def missing(self, position: int) -> Cause:
        call = self._calls[position]
        read = [value for label in call.operands if (value := self._value(label))]
        if read:
            message = f"no {_kinds(call)} that fits reads `{read[0].name}`"
            # A value that lies inside one op of the dump has no users there to tell of.
            is_inner = call.kinds and call.kinds[0].startswith(PREFIX) and read[0].source is read[0]
            message += "" if is_inner else f", which is {users_text(read[0].source)}"
            return Cause("op", message, call.span, read[0].producer)
        if any(map(self._value, call.results)):
            return self.unmade(position)
        return Cause("op", f"there is no {_kinds(call)} here", call.span, None)

    also_missing = missing

    def unmade(self, position: int) -> Cause:
        call = self._calls[position]
        label = next(label for label in call.results if self._value(label))
        reader = next((op for at, op in self._miss.ops.items() if label in self._calls[at].operands), None)
        return self._wrong_source(call, call.span, reader, self._value(label))

    def skipped(self, position: int) -> Cause:
        call = self._calls[position]
        value = self._value(call.results[0])
        reader = next(
            (op for at, op in self._miss.ops.items() if call.results[0] in self._calls[at].operands), None
        )
        op = value.producer if value and value.producer else reader
        return Cause("skipped", f"{self._lead}without {_quoted(call.kinds, ' or ') or '`_`'}", call.span, op)

    def inserted(self, place: tuple[int, int]) -> Cause:
        call, ops = self._calls[place[0]], self._inserted(place)
        kinds = _quoted([op.source.kind for op in ops], ", ")
        return Cause("inserted", f"{self._lead}with {kinds} in between", call.span, ops[0])

    def _inserted(self, place: tuple[int, int]) -> list[Op]:
        value, source = self._operand(*place), self._value(self._calls[place[0]].operands[place[1]])
        assert value and source
        return _between(source, value, set(self._miss.ops.values()))

    @property
    def _lead(self) -> str:
        return "the same, but " if len(self._miss.faults) == 1 else ""

    def nearly(self, number: int) -> Cause:
        return self.condition(number)

    def operands(self, position: int) -> Cause:
        call, op = self._at(position)
        wanted = f"at least {len(call.operands)}" if call.rest else str(len(call.operands))
        advice = "; `...` allows more" if len(op.operands) > len(call.operands) else ""
        message = f"`{op.name}` has {len(op.operands)} operand(s), and the pattern wants {wanted}{advice}"
        return Cause("operands", message, call.span, op)

    def results(self, position: int) -> Cause:
        call, op = self._at(position)
        omitted = ", one of them omitted" if None in op.results else ""
        wanted = f"{'' if call.exact_results else 'at least '}{len(call.results)}"
        message = f"`{op.name}` has {len(op.results)} result(s){omitted}, and the pattern wants {wanted}"
        return Cause("results", message, call.span, op)

    def swapped(self, position: int) -> Cause:
        call, op = self._at(position)
        fit = "match if swapped" if len(self._miss.faults) == 1 else "stand the other way round"
        message = f"the operands of `{op.name}` {fit}; commutative(...) allows either order"
        return Cause("swapped", message, call.span, op, op.operands[0])

    def omitted(self, place: tuple[int, int]) -> Cause:
        (call, op), value = self._at(place[0]), self._operand(*place)
        found = (
            f"is `{value.name}`, and the pattern wants it omitted"
            if value
            else "is omitted, which no label matches"
        )
        return Cause("operands", f"operand {place[1]} of `{op.name}` {found}", call.span, op, value)

    def attribute(self, place: tuple[int, str]) -> Cause:
        (call, op), key = self._at(place[0]), place[1]
        wanted = dict(call.attributes)[key]
        found = (
            f"`{key}` is {spelled(op.attributes[key])}" if key in op.attributes else f"there is no `{key}`"
        )
        wants = spelled(wanted.value) if isinstance(wanted, Literal) else "one"
        return Cause("attribute", f"{found}, and the pattern wants {wants}", call.span, op)

    def attribute_differs(self, place: tuple[int, str]) -> Cause:
        (call, op), key = self._at(place[0]), place[1]
        label = dict(call.attributes)[key]
        assert isinstance(label, Reference)
        both = f"{spelled(self._miss.bindings[label.label])} and {spelled(op.attributes[key])}"
        return Cause("attribute", f"{shown_label(label.label)} would have to be both {both}", call.span, op)

    def rest_differs(self, place: tuple[int, int]) -> Cause:
        call, op = self._at(place[0])
        return Cause(
            "edge", f"`*{call.rest}` would have to be two different lists of operands", call.span, op
        )

    def region_differs(self, place: tuple[int, int]) -> Cause:
        call, op = self._at(place[0])
        other = next(other for other in self._miss.ops.values() if other.region is not op.region)
        message = f"`{op.name}` lies in another region than {mention(other)}, and a match's ops share one"
        return Cause("region", message, call.span, op)

    def operand_differs(self, place: tuple[int, int]) -> Cause:
        call, op = self._at(place[0])
        label, value = call.operands[place[1]], self._operand(*place)
        maker = next((other for other in self._calls if label in other.results), None)
        kept = self._value(label)
        if maker and (value is None or value.producer is None or not _is_kind(value.producer, maker)):
            return self._wrong_source(maker, call.span, op, value)
        assert value and kept
        message = f"{shown_label(label)} would have to be both `{kept.name}` and `{value.name}`"
        return Cause("edge", message, call.span, op, value)

    def escapes(self, position: int) -> Cause | None:
        op, span = self._miss.ops[position], self._miss.plan.variant.removed[position].span
        between = self._in_between()
        inside = between.union(self._miss.ops.values())
        results = list(filter(None, op.results))
        for value in results:
            for user in value.users:
                if user not in inside:
                    return Cause("user", f"`{value.name}` is also used by {mention(user)}", span, user, value)
        returned = next((value for value in results if value.returned), None)
        if not returned and any(user in between for value in results for user in value.users):
            return None
        message = f"`{returned.name}` is returned" if returned else f"a control edge touches `{op.name}`"
        return Cause("user", f"{message}, so its op cannot be removed", span, op)

    def _in_between(self) -> set[Op]:
        """The ops that another cause names as standing in the way, on an edge or in a run."""
        ops = set[Op]()
        for kind, place in self._miss.faults:
            if kind == "inserted":
                ops.update(self._inserted(place))
            elif kind == "condition" and isinstance(part := requirements(self._miss.plan)[place], Through):
                ops.update(_run(list(filter(None, map(self._value, labels_of(part))))))
        return ops

    def condition(self, number: int) -> Cause:
        part = requirements(self._miss.plan)[number]
        labels = labels_of(part) if isinstance(part, Through) else mentioned(part.expression)
        values = [value for label in labels if (value := self._value(label))]
        op = next((op for op in self._miss.ops.values() for value in values if value in op.results), None)
        op = op or next(
            (op for op in self._miss.ops.values() for value in values if value in op.operands), None
        )
        if isinstance(part, Through):
            if strangers := _strangers(part, values):
                message = (
                    f"{self._lead}with {_quoted([one.source.kind for one in strangers], ', ')} in between"
                )
                return Cause("inserted", message, part.span, strangers[0])
            return Cause("edge", _no_run(part, values), part.span, op, next(iter(values), None))
        kind, message = Observer(self._miss, self._graph).why_not(part.expression)
        return Cause(kind, message, part.span, op)

    def _wrong_source(self, maker: Call, span: Span, reader: Op | None, value: Value | None) -> Cause:
        wanted = f"the pattern wants the result of {_kinds(maker)}"
        if value is None:
            return Cause("edge", f"there is no such operand, and {wanted}", span, reader)
        if value.producer:
            return Cause(
                "edge", f"the operand comes from {mention(value.producer)}, and {wanted}", span, reader, value
            )
        in_block = reader is not None and value not in reader.region.function.body.arguments
        sort = (
            "a constant"
            if value.is_const
            else "a block argument"
            if in_block
            else "a block argument of the function"
        )
        return Cause("argument", f"the operand `{value.name}` is {sort}, and {wanted}", span, reader, value)

    def _at(self, position: int) -> tuple[Call, Op]:
        return self._calls[position], self._miss.ops[position]

    def _operand(self, position: int, index: int) -> Value | None:
        operands, slot = self._miss.ops[position].operands, index ^ (position in self._miss.swapped)
        return operands[slot] if slot < len(operands) else None

    def _value(self, label: Label) -> Value | None:
        bound: Any = self._miss.bindings.get(label)
        is_value = any(label in labels_of(step) for step in self._miss.plan.variant.steps)
        return self._graph.value_at(bound) if is_value and bound is not None else None


def _between(source: Value, value: Value, barred: set[Op]) -> list[Op]:
    """The fewest ops that lead from `source` to `value`. The rules have shown that some do."""
    trails: list[tuple[Value, list[Op]]] = [(value, [])]
    for end, ops in trails:
        if end is source:
            return ops
        if end.producer and end.producer not in barred:
            trails += [(operand, [end.producer, *ops]) for operand in end.producer.operands if operand]
    raise AssertionError


def _quoted(kinds: Sequence[str], separator: str) -> str:
    return separator.join(f"`{kind}`" for kind in kinds)


def _strangers(path: Through, ends: Sequence[Value]) -> list[Op]:
    return [op for op in _run(ends) if op.kind not in path.kinds]


def _run(ends: Sequence[Value]) -> list[Op]:
    """The short run of first operands that joins a path's ends, if one does."""
    ops: list[Op] = []
    value: Value | None = ends[0] if len(ends) == 2 else None
    while value and value is not ends[1] and (op := value.producer) and len(ops) < LONGEST_BROKEN_PATH:
        ops.insert(0, op)
        value = next(iter(op.operands), None)
    return ops if ops and value is ends[1] else []


def _no_run(path: Through, ends: Sequence[Value]) -> str:
    """The message that no run of ops joins a path's ends.

    It says where the run stops, as that is the op to look at.
    """
    message = f"no run of {_kinds(path)} leads from " + " back to ".join(f"`{end.name}`" for end in ends)
    op, passed = ends[0].producer if ends else None, set()
    while op and op.kind in path.kinds and op not in passed:
        passed.add(op)
        op = op.operands[0].producer if op.operands and op.operands[0] else None
    return f"{message}: it stops at {mention(op)}" if op else message


def _kinds(step: Call | Through) -> str:
    return " or ".join(step.kinds) or "op"


def _is_kind(op: Op, call: Call) -> bool:
    return not call.kinds or op.kind in call.kinds
