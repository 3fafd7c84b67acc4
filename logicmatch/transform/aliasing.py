"""Finds which values share memory, and which ops write it in place."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from logicmatch.formats.writing import writer_of
from logicmatch.ir.edits import NewOp
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Value
from logicmatch.views.custom_ops import unstated_writes


class AliasAnalysis:
    """The alias sets of a graph's values, and the ops that write each. It is false if nothing is ever written."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._parents: dict[Value, Value] = {}
        self._last_writes: defaultdict[Value, dict[Function, Op]] = defaultdict(dict)
        writer = writer_of(graph.format)
        self._writes = {op: op.writes for op in (() if writer.is_pure else graph.ops) if op.writes}
        self._writes |= unstated_writes(graph, writer.is_registered)
        for op in graph.ops if self._writes else ():
            for one, other in (*self._aliases(op), *self._passed(op)):
                self._parents[self.alias_set(one)] = self.alias_set(other)
        for op in sorted(self._writes, key=lambda op: op.id):
            for value in self._writes[op]:
                self._last_writes[self.alias_set(value)][op.region.function] = op

    def __bool__(self) -> bool:
        return bool(self._last_writes)

    def alias_set(self, value: Value) -> Value:
        """The value that stands for all that may share memory with this one."""
        parents = self._parents
        while (parent := parents.get(value, value)) is not value:
            parents[value] = parents.get(parent, parent)
            value = parents[value]
        return value

    def is_written(self, value: Value) -> bool:
        return self.alias_set(value) in self._last_writes

    def is_presumed(self, writer: Op) -> bool:
        """Whether an op is only assumed to write, as the dump does not say."""
        return writer in self._writes and not writer.writes

    def writer_of(self, value: Value) -> Op | None:
        """An op that writes a value, other than its producer: Paddle makes a constant by writing over zeros."""
        writers = self._last_writes.get(self.alias_set(value), {}).values()
        return next((op for op in writers if op is not value.producer), None)

    def written_by(self, op: Op) -> list[Value]:
        """The alias sets that an op writes: itself, in its regions, or in what it calls."""
        values: list[Value] = []
        for inner in (op, *(inner for region in op.regions for inner in region.walk())):
            values += self._writes.get(inner, ())
            for _, argument in self._passed(inner):
                if self._last_writes.get(self.alias_set(argument), {}).keys() - {op.region.function}:
                    values.append(argument)
        return list(dict.fromkeys(map(self.alias_set, values)))

    def hazard(self, replacements: Mapping[Value, Value]) -> str | None:
        """The reason why a later write would notice a replacement, which removes a copy or makes one of a view."""
        sharers: dict[Value, Value] = {}
        for old, new in replacements.items():
            op = old.producer
            assert op is not None
            sources = self._sources(new)
            for source in sources:
                for other in (source, sharers.setdefault(source, old)):
                    write = self._write_after(op, old) or self._write_after(op, other)
                    is_old = other.id >= 0
                    if (
                        write
                        and is_old
                        and self.alias_set(other) is not self.alias_set(old)
                        and not op.writes
                    ):
                        return f"`{old.name}` would share memory with `{other.name}`, and `{write.name}` writes it"
            is_view = not op.writes and any(result is old for result, _ in self._aliases(op))
            write = self._write_after(op, old) if is_view else None
            if write and self.alias_set(old) not in map(self.alias_set, sources):
                return f"`{old.name}` would no longer be a view, and `{write.name}` writes its memory"
        return None

    def _sources(self, value: Value) -> list[Value]:
        """A replacement, and all that it may be a view of through the new ops."""
        found = {value: None}
        pending = [value]
        while pending:
            view = pending.pop()
            for result, operand in self._aliases(view.producer) if isinstance(view.producer, NewOp) else ():
                if result is view and operand not in found:
                    found[operand] = None
                    pending.append(operand)
        return list(found)

    def _write_after(self, op: Op, value: Value) -> Op | None:
        """A write to `value` that may follow `op`. One in another function may come at any time."""
        writes = self._last_writes.get(self.alias_set(value), {}).items()
        return next((w for function, w in writes if function is not op.region.function or w.id > op.id), None)

    def _aliases(self, op: Op) -> Iterator[tuple[Value, Value]]:
        dialect = self._graph.dialect
        pairs = dialect.aliases(op)
        yield from pairs
        # Older facts state no more than this.
        shared = op.writes or (op.operands if op.kind in dialect.reshapes else ())
        if not pairs and shared and shared[0] and op.results and op.results[0]:
            yield op.results[0], shared[0]

    def _passed(self, op: Op) -> Iterator[tuple[Value, Value]]:
        """Each parameter and output of a callee, with the caller's value for it."""
        for _, arguments, body in self._graph.callees(op):
            if body and arguments is not None:
                pairs = (
                    *zip(body.arguments, arguments, strict=False),
                    *zip(body.outputs, op.results, strict=False),
                )
                yield from ((inner, outer) for inner, outer in pairs if outer)
