"""Patches pbtxt. What the edit does not touch keeps its spelling."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from google.protobuf import text_encoding, text_format

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.patching import Patch, TextSpan, body_patches, patched
from logicmatch.formats.graphdef import messages
from logicmatch.formats.graphdef.pbtxt import Scanner
from logicmatch.formats.graphdef.records import Module
from logicmatch.formats.graphdef.write.body_plan import (
    COLOCATION,
    AttrValue,
    BodyPlan,
    Kept,
    NewFunction,
    body_of,
    node_of,
)
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op

_OPENING = re.compile(r"(?:node|node_def|ret)\s*:?\s*([{<])")
_SEPARATOR = re.compile(r"[,;]?\s*")
_KEY = re.compile(r"""\bkey\s*:\s*["']([^"']*)""")
_STEP = "  "
_DEEPEST_INDENT = 64


class TextDump:
    """A pbtxt dump, with the spelling of its kept and its new nodes."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._modules: list[Module] = graph.origin
        self._scanner = Scanner(graph.source)
        self._text = self._scanner.text
        self._parsed: dict[str, AttrValue] = {}

    def attribute(self, op: Op, key: str) -> AttrValue | None:
        for name, start, end in self._fields(node_of(self._modules, op).span):
            if name == "attr" and self._key(start, end) == key:
                spelling = self._text[start:end]
                if spelling not in self._parsed:
                    node = messages.load(self._graph.source).graph_def().node.add()
                    try:
                        self._parsed[spelling] = text_format.Parse(spelling, node).attr[key]
                    except text_format.ParseError as fault:
                        raise ValueError(f"`{key}` of `{op.name}` cannot be copied: {fault}") from None
                return self._parsed[spelling]
        return None

    def write(self, plans: Sequence[BodyPlan]) -> bytes:
        patches = [patch for plan in plans for patch in self._body(plan)]
        added: defaultdict[int, list[NewFunction]] = defaultdict(list)
        for plan in plans:
            added[plan.region.function.module] += plan.functions
        patches += [self._library(self._modules[number], new) for number, new in added.items() if new]
        return patched(self._text, sorted(patches, key=lambda patch: (patch.start, patch.end))).encode()

    def _body(self, plan: BodyPlan) -> Iterator[Patch]:
        body = body_of(self._modules, plan.region)
        field = "node" if plan.region.origin is None else "node_def"
        spans = [node.span for node in body.nodes]
        indent = self._indent(spans[0][0])
        spelled = (
            (node.op.origin, field + self._kept(node))
            if isinstance(node, Kept)
            else (None, _block(field, _printed(node), indent))
            for node in plan.nodes
        )
        yield from body_patches(spans, spelled, f"\n{indent}", self._past_separator)
        for span in (*spans, *map(body.return_spans.__getitem__, plan.returns)):
            self._opening(span)  # refuses list syntax
        for key, reference in plan.returns.items():
            pair = f"key: {_quoted(key)}\nvalue: {_quoted(reference)}\n"
            yield Patch(*body.return_spans[key], _block("ret", pair, indent))

    def _library(self, module: Module, functions: Sequence[NewFunction]) -> Patch:
        text = "".join(f"{self._function(function)}\n" for function in functions)
        if module.library_end is not None:
            indent = self._indent(module.library_end)
            inserted = textwrap.indent(text, indent + _STEP).removeprefix(indent) + indent
            return Patch(module.library_end, module.library_end, inserted)
        # After the last node and its separator, which goes with the node if that is removed.
        start, end = module.top.nodes[-1].span
        indent, position = self._indent(start), self._past_separator(end)
        return Patch(position, position, f"{_block('library', text, indent)}\n{self._indent(position)}")

    def _function(self, function: NewFunction) -> str:
        signature, closer, rest = _printed(function.header).partition("\n}\n")
        nodes = []
        for node in function.nodes:
            indent = self._indent(node_of(self._modules, node.op).span[0])
            nodes.append("node_def" + self._kept(node, is_lifted=True).replace(f"\n{indent}", "\n") + "\n")
        return _block("function", "".join([signature, closer, *nodes, rest]), "")

    def _kept(self, kept: Kept, is_lifted: bool = False) -> str:
        """The text of one of the dump's nodes from its opening bracket on, with its new inputs."""
        span = node_of(self._modules, kept.op).span
        opening = copied = self._opening(span).start(1)
        patches = []
        for name, start, end in () if kept.inputs is None else self._fields(span):
            if name == "op":
                indent = self._indent(start)
                inputs = "".join(f"\n{indent}input: {_quoted(text)}" for text in kept.inputs or ())
                patches.append(Patch(end, end, inputs))
                copied = end
            elif name == "input" or (is_lifted and name == "attr" and self._key(start, end) == COLOCATION):
                end = self._past_separator(end)
                if self._text[end] in "}>" and self._text.endswith(_STEP, copied, start):
                    start -= len(_STEP)  # the closing bracket stands one step further out
                patches.append(Patch(start, end, ""))
                copied = end
        return " " + patched(self._text, patches, (opening, span[1]))

    def _fields(self, span: TextSpan) -> list[tuple[str, int, int]]:
        """A node's fields, each with its span. A field in list syntax is one."""
        scanner, found = self._scanner, []
        scanner.position = self._opening(span).end()
        while field := scanner.parse_optional_field():
            name, token = field
            start = scanner.field_start
            for item in scanner.items() if token == "[" else (token,):
                scanner.skip(item)
            if name == "attr" and token == "[":
                raise self._list_syntax(start)
            found.append((name, start, scanner.position))
        return found

    def _opening(self, span: TextSpan) -> re.Match[str]:
        opening = _OPENING.match(self._text, span[0])
        if opening is None:
            raise self._list_syntax(span[0])
        return opening

    def _list_syntax(self, position: int) -> LogicmatchError:
        fault: LogicmatchError = self._graph.source.error_at(
            position,
            "messages listed in `[` and `]` cannot be patched",
            advice="Print the graph again with TensorFlow, or save it as binary.",
        )
        return fault

    def _key(self, start: int, end: int) -> str | None:
        found = _KEY.search(self._text, start, end)
        return found[1] if found else None

    def _past_separator(self, position: int) -> int:
        found = _SEPARATOR.match(self._text, position)
        return found.end() if found else position

    def _indent(self, position: int) -> str:
        before = self._text[max(position - _DEEPEST_INDENT, 0) : position].rpartition("\n")[2]
        return before if before.isspace() else ""


def _printed(message: Any) -> str:
    return str(text_format.MessageToString(message, as_utf8=False))


def _quoted(text: str) -> str:
    return f'"{text_encoding.CEscape(text.encode(), False)}"'


def _block(field: str, content: str, indent: str) -> str:
    return f"{field} {{\n{textwrap.indent(content, indent + _STEP)}{indent}}}"
