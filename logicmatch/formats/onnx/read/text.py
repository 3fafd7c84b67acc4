"""Reads ONNX's text syntax, as `onnx.printer.to_text` writes it."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import onnx.parser

from logicmatch.base import limits
from logicmatch.formats.common.source import LineCounter, Source
from logicmatch.formats.onnx.read import protobuf_text
from logicmatch.formats.onnx.read.model import to_graph
from logicmatch.formats.onnx.signatures import ONNX_HEADER, ONNX_OTHER_TEXT
from logicmatch.ir.graph import Graph

_START = re.compile(rf"^[ \t]*{ONNX_HEADER}", re.MULTILINE)
_OTHER_TEXT = re.compile(rf"^[ \t]*(?:{ONNX_OTHER_TEXT})", re.MULTILINE)
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_FLAT = rf'(?:[^"#<>(){{}}]++|{_STRING})*+'
# The next `=` or bracket, past strings, comments and brackets that hold no others. Most nodes are one such step.
_TOKEN = re.compile(rf'(?:[^"#=<>(){{}}]++|\({_FLAT}\)|<{_FLAT}>|{_STRING}|#[^\n]*+|=>)*+(.|\Z)', re.DOTALL)
_FUNCTION_FOLLOWS = re.compile(r'(?:\s++|#[^\n]*+)*+(?:<(?!\s*ir_version|[\w ]+>)|[\w."]+\s*[<(][^\n]*=>)')
_POSITION = re.compile(r"line: (\d+) column: (\d+)")


class _ModelLayout(NamedTuple):
    """The end of the model and the line of each node, which `onnx.parser` does not tell."""

    end: int
    node_lines: list[int]


def read(source: Source) -> Graph:
    model, node_lines = parse(source)
    source.encoded = model.SerializeToString()
    return to_graph(source.encoded, source, iter(node_lines))


def parse(source: Source) -> tuple[Any, list[int]]:
    """The ModelProto, and the line of each of its nodes."""
    if source.reader == ".read.protobuf_text":
        return protobuf_text.parse(source), []
    found = _START.search(source.text)
    if other := _OTHER_TEXT.search(source.text, 0, found.start() if found else len(source.text)):
        raise source.error_at(
            other.start(),
            "this ONNX printout does not open with a `<ir_version: ..., opset_import: ...>` header",
            "Save the model with onnx.save, or print onnx.printer.to_text(model).",
        )
    start = found.start() if found else 0
    layout = _layout(source, start)
    if another := _START.search(source.text, layout.end):
        raise source.error_at(
            another.start(), "a second model starts here", "Save each model to its own file."
        )
    return _parse(source, start, layout.end), layout.node_lines


def _layout(source: Source, start: int) -> _ModelLayout:
    text, lines = source.text, LineCounter(source.text)
    open_brackets: list[str] = []
    node_lines = []
    for token in _TOKEN.finditer(text, start):
        mark, at = token[1], token.start(1)
        if mark == "=" and open_brackets[-1:] == ["{"]:
            node_lines.append(lines.at(at))
        elif mark in ("<", "(", "{"):
            open_brackets.append(mark)
            if len(open_brackets) > limits.NESTING:
                raise source.too_deep(lines.at(at))
        elif mark in (">", ")", "}"):
            if not open_brackets or open_brackets.pop() + mark not in ("<>", "()", "{}"):
                raise source.error_at(at, f"this `{mark}` closes nothing")
            if mark == "}" and not open_brackets and not _FUNCTION_FOLLOWS.match(text, token.end()):
                return _ModelLayout(token.end(), node_lines)
    raise source.cut_short("the model")


def _parse(source: Source, start: int, end: int) -> Any:
    from google.protobuf.message import DecodeError

    try:
        return onnx.parser.parse_model(source.text[start:end])
    except onnx.parser.ParseError as fault:
        report = fault.args[0]
        message = str(report, "utf-8", "replace") if isinstance(report, bytes) else str(report)
        position = _POSITION.search(message)
        lines_above = source.text.count("\n", 0, start)
        line, column = (lines_above + int(position[1]), int(position[2])) if position else (None, None)
        raise source.error(
            f"this is not ONNX text: {message.strip().splitlines()[-1]}", line, column
        ) from None
    except (DecodeError, ValueError, IndexError, RuntimeError) as fault:
        # The parser lets C++ exceptions through for numbers that are malformed or out of range.
        raise source.error(
            f"this is not ONNX text: a number or a nesting is out of range ({fault})"
        ) from None
