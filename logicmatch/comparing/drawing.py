"""Draws each shape of change at its first place, before and after, in Graphviz's DOT."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.comparing.changes import Difference
from logicmatch.explaining.pictures import MATCHES_DRAWN, dot_document, dot_text
from logicmatch.ir.parts import Op, Value

_OPS_DRAWN = 60
_NEIGHBOURS_DRAWN = 6
_REMOVED = 'style="filled,rounded", fillcolor="#ffe0e0", color="#c62828"'
_ADDED = 'style="filled,rounded", fillcolor="#dff5e1", color="#2e7d32"'
_KEPT = 'style=rounded, color="#9a9a9a", fontcolor="#666666"'


def draw_difference(difference: Difference) -> str:
    panels = []
    for number, change in enumerate(difference.changes[:MATCHES_DRAWN], 1):
        removed, added, _ = change.occurrences[0]
        halves = [
            *_half(f"old{number}", f"- {change.before}", removed, _REMOVED),
            *_half(f"new{number}", f"+ {change.after}", added, _ADDED),
        ]
        title = dot_text(f"{change.count}x {change.remark}".strip())
        body = "".join(f"    {line}\n" for line in halves)
        panels.append(f'  subgraph cluster{number} {{\n    label={title}; color="#cccccc";\n{body}  }}\n')
    return dot_document(panels)


def _half(prefix: str, title: str, changed: Sequence[Op], style: str) -> Iterator[str]:
    ops, nodes = changed[:_OPS_DRAWN], {}

    def node(thing: Op | Value) -> str:
        name = f"{prefix}_{'op' if isinstance(thing, Op) else 'value'}{thing.id}"
        if isinstance(thing, Op):
            label = dot_text(thing.kind, *([f"line {thing.line}"] if thing.line else []))
            nodes[name] = f"label={label}, {style if thing in ops else _KEPT}"
        else:
            nodes[name] = (
                f"label={dot_text('constant' if thing.is_const else 'argument')}, shape=ellipse, {_KEPT}"
            )
        return name

    uses: dict[tuple[Value, Op], None] = {}
    for op in ops:
        node(op)
        uses |= {(value, op): None for value in op.operands[: 2 * _NEIGHBOURS_DRAWN] if value}
        uses |= {
            (value, user): None for value in op.results if value for user in value.users[:_NEIGHBOURS_DRAWN]
        }
    edges = [
        f"{node(value.producer or value)} -> {node(user)} [label={dot_text(' ' + value.name)}];"
        for value, user in uses
    ]
    nodes = nodes or {f"{prefix}_none": 'label="no ops", shape=plaintext'}
    yield f"subgraph cluster_{prefix} {{"
    yield f"  label={dot_text(title[:80])};"
    yield from (f"  {name} [{look}];" for name, look in nodes.items())
    yield from (f"  {edge}" for edge in edges)
    yield "}"
