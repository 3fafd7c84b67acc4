"""Draws matches and near misses, with their neighbours, in Graphviz's DOT."""

from __future__ import annotations

import shutil
import subprocess
import textwrap
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.ir.parts import Op, Value
from logicmatch.querying.match import Match

if TYPE_CHECKING:
    from logicmatch.explaining.causes import Cause
    from logicmatch.explaining.explanation import Explanation

MATCHES_DRAWN = 50
_NEIGHBOURS_DRAWN = 6
_MESSAGE_WIDTH = 44
_INSIDE = 'style="filled,rounded", fillcolor="#d6e8ff", color="#2b62b0"'
_OUTSIDE = 'style=rounded, color="#9a9a9a", fontcolor="#666666"'
_FAILING = 'color="#c62828", fontcolor="#c62828", penwidth=2.5'


def draw_matches(matches: Sequence[Match]) -> str:
    """Draws matches in DOT. Each has a panel of its own, as matches may overlap."""
    panels = []
    for number, match in enumerate(matches[:MATCHES_DRAWN], 1):
        labels: dict[Value, list[str]] = {}
        for label, value in match.bindings.items():
            labels.setdefault(value, []).append(label)
        title = f"{match.pattern.name}, match {number} of {len(matches)}"
        panels.append(_Panel(number, match.ops + match.passed, labels, ()).dot(title))
    return dot_document(panels)


def draw_explanation(explanation: Explanation) -> str:
    if explanation.matches and not explanation.misses:
        return draw_matches(explanation.matches)
    misses = enumerate(explanation.misses, 1)
    title = f"{explanation.pattern.name}, near miss"
    return dot_document(
        _Panel(number, miss.ops, {}, miss.causes).dot(f"{title} {number}") for number, miss in misses
    )


def save(dot: str, path: str) -> None:
    """Writes a picture as DOT, or as SVG if the name ends in .svg."""
    if not path.lower().endswith(".svg"):
        files.write_whole(path, dot.encode(), files.PICTURE)
        return
    advice = "Install Graphviz, or name a .dot file."
    program = shutil.which("dot")
    if program is None:
        raise LogicmatchError(
            "SVG needs Graphviz's `dot`, which is not on the PATH", file=path, advice=advice
        )
    done = subprocess.run([program, "-Tsvg"], input=dot.encode(), capture_output=True, check=False)
    if done.returncode:
        raise LogicmatchError(
            f"`dot` failed: {done.stderr.decode(errors='replace').strip()}", file=path, advice=advice
        )
    files.write_whole(path, done.stdout, files.PICTURE)


def dot_document(panels: Iterable[str]) -> str:
    fonts = "".join(f'  {part} [fontname="Helvetica", fontsize=11];\n' for part in ("graph", "node", "edge"))
    return f"digraph logicmatch {{\n{fonts}  node [shape=box];\n{''.join(panels)}}}\n"


class _Panel:
    """The drawing of one match or one near miss."""

    def __init__(
        self, number: int, ops: Sequence[Op], labels: dict[Value, list[str]], causes: Sequence[Cause]
    ) -> None:
        self._number, self._ops, self._labels, self._causes = number, ops, labels, causes
        self._nodes: dict[str, str] = {}
        self._edges: dict[tuple[Value, Op | None], str] = {}

    def dot(self, title: str) -> str:
        for op in self._ops:
            self._node(op)
            for value in list(filter(None, op.operands))[: 2 * _NEIGHBOURS_DRAWN]:
                self._edge(value, op)
            for value in filter(None, op.results):
                for user in [*value.users[:_NEIGHBOURS_DRAWN], *([None] if value.returned else [])]:
                    self._edge(value, user)
        for index, cause in enumerate(self._causes):
            self._mark(cause, f"cause{self._number}_{index}")
        body = "".join(f"    {line};\n" for line in (*self._nodes.values(), *self._edges.values()))
        return f'  subgraph cluster{self._number} {{\n    label={dot_text(title)}; color="#cccccc";\n{body}  }}\n'

    def _mark(self, cause: Cause, note: str) -> None:
        text = dot_text(*textwrap.wrap(cause.message, _MESSAGE_WIDTH))
        self._nodes[note] = f'{note} [shape=note, label={text}, color="#c62828", fontcolor="#c62828"]'
        if cause.op:
            name = self._node(cause.op)
            self._nodes[f"{note} link"] = (
                f'{{ rank=same; {name} -> {note} [style=dotted, arrowhead=none, color="#c62828"] }}'
            )
            if cause.value:
                self._edge(cause.value, cause.op, _FAILING)
            else:
                self._nodes[f"{name} failing"] = f"{name} [{_FAILING}]"

    def _node(self, thing: Op | Value) -> str:
        name = f"{'op' if isinstance(thing, Op) else 'value'}{self._number}_{thing.id}"
        if isinstance(thing, Op):
            label = dot_text(thing.kind, *([f"line {thing.line}"] if thing.line else []))
            style = _INSIDE if thing in self._ops else _OUTSIDE
        else:
            label = dot_text("constant" if thing.is_const else "argument")
            style = f"shape=ellipse, {_OUTSIDE}"
        self._nodes.setdefault(name, f"{name} [label={label}, {style}]")
        return name

    def _edge(self, value: Value, user: Op | None, style: str | None = None) -> None:
        source = self._node(value.producer or value)
        target = self._node(user) if user else f"return{self._number}"
        if user is None:
            self._nodes[target] = f'{target} [label="return", shape=ellipse, {_OUTSIDE}]'
        is_inner = user in self._ops and value.producer in self._ops
        label = dot_text(" " + " = ".join([*self._labels.get(value, ()), value.name]))
        plain = 'color="#2b62b0"' if is_inner else 'color="#9a9a9a", fontcolor="#444444"'
        self._edges[value, user] = f"{source} -> {target} [label={label}, {style or plain}]"


def dot_text(*lines: str) -> str:
    """Quotes lines as a DOT label. Graphviz reads backslashes and entities there, so both are escaped."""
    shown = (
        "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in line[:200])
        for line in lines
    )
    return (
        '"'
        + "\\n".join(line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in shown)
        + '"'
    )
