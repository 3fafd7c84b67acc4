"""The text of a match and of an op, as people read them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from operator import attrgetter

from logicmatch.ir.graph import Graph
from logicmatch.ir.keywords import value_in
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Function, Op, Type, listed
from logicmatch.patterns import notation
from logicmatch.querying.match import Match
from logicmatch.querying.records import entered
from logicmatch.slicing.columns import columns_of

from .terminal import Paint, clipped

# A few layers' worth. Reading every op of a kind would slow a query for one match in a large dump.
_OPS_COMPARED = 100
_ATTRIBUTE_WIDTH = 40
_ATTRIBUTES_WIDTH = 100
TYPES_SHOWN = 4


class MatchFormatter:
    """Formats the matches of one graph. An op shows the attributes that vary among the ops of its kind."""

    def __init__(self, graph: Graph, paint: Paint) -> None:
        self._graph, self._paint = graph, paint
        self._shared: dict[str, dict[str, Attribute]] = {}
        self._label_text = cache(lambda label: f"  {paint(label, 'yellow')}=")

    def text(self, match: Match) -> str:
        graph, paint = self._graph, self._paint
        ops = sorted(match.ops + match.passed, key=attrgetter("id"))
        heading = f"{place(graph, ops[0], paint)} {paint(match.pattern.name, bold=True)}"
        bound = {label: value.name for label, value in match.bindings.items()}
        if len(bound) < len(match.variant.reported):
            bound |= {label: f"[{listed(values)}]" for label, values in match.lists.items()}
            bound |= {label: repr(value) for label, value in match.attributes.items()}
        lines = [f"{heading} in {paint(function_title(match.function, graph))}", *self._op_lines(ops)]
        if calls := entered(match):
            steps = (f"{call.name}{f' (line {call.line})' if call.line else ''}" for call in calls)
            lines.append(paint(f"  via {', '.join(steps)}", dim=True))
        if bound:
            lines.append("".join([self._label_text(label) + paint(name) for label, name in bound.items()]))
        return "\n".join(lines) + "\n"

    def _op_lines(self, ops: Sequence[Op]) -> list[str]:
        paint, width = self._paint, len(str(max([op.line or 0 for op in ops]) or ""))
        return [
            "  "
            + (paint(f"{op.line or '':>{width}}", "green") + "  " if width else "")
            + op_text(op, self._graph, paint, self._varying_attributes(op) if op.attributes else "")
            for op in ops
        ]

    def _varying_attributes(self, op: Op) -> str:
        shared, dialect = self._shared_attributes(op.kind), self._graph.dialect
        varying = [item for item in op.attributes.items() if item not in shared.items()]
        if not varying:
            return ""
        # Callees and operands passed by keyword are on the line already.
        callees = [callee.name for callee in dialect.callees(op.source)]
        texts = (
            (key, clipped(notation.literal(value), _ATTRIBUTE_WIDTH))
            for key, value in varying
            if key not in dialect.location_keys and value not in callees and not value_in(value, op)
        )
        return clipped(", ".join(notation.keywords(texts)), _ATTRIBUTES_WIDTH)

    def _shared_attributes(self, kind: str) -> dict[str, Attribute]:
        """Finds the attributes on which the first ops of this kind all agree."""
        if kind not in self._shared:
            ids = columns_of(self._graph).of_kinds([kind], range(self._graph.op_count))[:_OPS_COMPARED]
            first, *others = [self._graph.op_at(id_).attributes for id_ in ids] or [{}]
            self._shared[kind] = dict(
                item for item in first.items() if all(item in other.items() for other in others)
            )
        return self._shared[kind]


def place(graph: Graph, op: Op, paint: Paint) -> str:
    return paint(graph.file, "magenta") + (f":{paint(str(op.line), 'green')}:" if op.line else ":")


def function_title(function: Function, graph: Graph) -> str:
    if len(graph.modules) == 1:
        return function.name
    title = graph.modules[function.module]
    return f"{function.name}, module {function.module}" + (f" ({title})" if title else "")


def op_text(op: Op, graph: Graph, paint: Paint, attributes: str = "") -> str:
    """Formats an op as `y = Kind(x, attributes)`, followed by its results' types."""
    callees = ""
    for callee in graph.dialect.callees(op.source):
        callees += f" @{callee.name}" if callee.name and callee.name != op.kind else ""
    results = f"{listed(op.results)} = " if op.results else ""
    arguments = listed(op.operands)
    if attributes:
        arguments = f"{arguments}, {attributes}" if arguments else attributes
    types = _types_text(*[result.type if result else UNKNOWN_TYPE for result in op.results])
    return paint(results) + paint(op.kind, "cyan") + paint(f"{callees}({arguments})") + paint(types, dim=True)


@lru_cache(maxsize=1024)
def _types_text(*types: Type) -> str:
    if types.count(UNKNOWN_TYPE) == len(types):
        return ""
    more = ", ..." if len(types) > TYPES_SHOWN else ""
    return f"  {', '.join(map(str, types[:TYPES_SHOWN]))}{more}"
