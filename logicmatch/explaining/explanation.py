"""The result of `explain`, as lines and as JSON."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logicmatch.explaining.causes import Cause
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.patterns.model import Pattern
from logicmatch.querying.match import Match
from logicmatch.querying.records import Record, match_record, op_record


class Miss(NamedTuple):
    """The ops that come nearest to a match in one place, and what keeps them from being one."""

    ops: tuple[Op, ...]
    causes: list[Cause]


@dataclass(frozen=True)
class Explanation:
    """The answer of `explain`: either the first few `matches`, or the nearest `misses`.

    `notes` are about the dump as a whole. Grouped by cause, it has all the matches and the first miss of each
    cause, with their `counts`. If it `is_cut`, there are more of what it lists.
    """

    pattern: Pattern
    graph: Graph
    matches: list[Match]
    misses: list[Miss]
    notes: list[str]
    is_cut: bool = False
    counts: list[int] | None = None

    def __str__(self) -> str:
        return "\n".join(self.lines())

    def record(self) -> Record:
        misses = [self._miss_record(miss) for miss in self.misses]
        for miss, count in zip(misses, self.counts or (), strict=False):
            miss["count"] = count
        return {
            "file": self.graph.file,
            "pattern": self.pattern.name,
            "matched": bool(self.matches),
            "matches": [match_record(match, self.graph) for match in self.matches],
            "misses": misses,
            "notes": self.notes,
            "cut": self.is_cut,
        }

    def lines(self) -> Iterator[str]:
        yield from self._nearest() if self.counts is None else self._by_cause(self.counts)
        if self.is_cut:
            what = "causes" if self.counts else "near misses" if self.misses else "matches"
            yield f"there are more {what}: raise --limit to see them"

    def _nearest(self) -> Iterator[str]:
        yield f"{self.pattern.name} {'matches' if self.matches else 'does not match'} in {self.graph.file}"
        yield from (f"  at {self._place(match.ops)}" for match in self.matches)
        yield from (f"  {note}" for note in self.notes)
        for number, miss in enumerate(self.misses, 1):
            yield f"near miss {number}, at {self._place(miss.ops)}"
            for cause in miss.causes:
                yield f"  {cause.message}"
                yield f"    pattern{f' line {cause.span.line}' if cause.span.line else ''}: {cause.span.text}"
                if cause.op:
                    yield f"    dump{f' line {cause.op.line}' if cause.op.line else ''}: {cause.op.source}"

    def _by_cause(self, counts: Sequence[int]) -> Iterator[str]:
        found, missed = len(self.matches), sum(counts)
        matched = f"matches {found:,} time{'s' * (found != 1)}" if found else "does not match"
        left = f"{missed:,} near miss{'es' * (missed != 1)}" if missed else "no near miss"
        yield f"{self.pattern.name} {matched} in {self.graph.file}, with {'at least ' * self.is_cut}{left}"
        yield from (f"  {note}" for note in self.notes)
        for miss, count in zip(self.misses, counts, strict=True):
            op = next((cause.op for cause in miss.causes if cause.op), miss.ops[0])
            place = self._place([op]) + (f", line {op.line}" if op.line else "")
            messages = "; ".join(cause.message for cause in miss.causes)
            yield f"  {count:>{len(str(max(counts)))}}x  {messages}  ({'first ' * (count > 1)}at {place})"

    def _place(self, ops: Sequence[Op]) -> str:
        function, modules = ops[0].region.function, self.graph.modules
        title = f" ({modules[function.module]})" if modules[function.module] else ""
        module = f", module {function.module}{title}" if len(modules) > 1 else ""
        return f"{', '.join(dict.fromkeys(op.source.name for op in ops))} in {function.name}{module}"

    def _miss_record(self, miss: Miss) -> Record:
        causes = [
            {
                "kind": cause.kind,
                "message": cause.message,
                "pattern_line": cause.span.line,
                "pattern_text": cause.span.text,
                "op": op_record(cause.op) if cause.op else None,
            }
            for cause in miss.causes
        ]
        function, modules = miss.ops[0].region.function, self.graph.modules
        title = {"module_title": modules[function.module]} if len(modules) > 1 else {}
        ops = list(map(op_record, miss.ops))
        return {"function": function.name, "module": function.module, **title, "ops": ops, "causes": causes}
