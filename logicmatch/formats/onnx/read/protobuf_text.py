"""Reads a model that `onnx.save` wrote as a `.textproto` or a `.json` file."""

from __future__ import annotations

import json
import re
from typing import Any

from google.protobuf import json_format, text_format

from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.read.model import to_graph
from logicmatch.formats.onnx.signatures import ONNX_JSON, ONNX_TEXTPROTO
from logicmatch.ir.graph import Graph

_START = re.compile(rf"^[ \t]*+(?:({ONNX_JSON})|{ONNX_TEXTPROTO})", re.MULTILINE)
_CAUSE_LENGTH = 200


def read(source: Source) -> Graph:
    source.encoded = parse(source).SerializeToString()
    return to_graph(source.encoded, source)


def parse(source: Source) -> Any:
    """Parses the text into a ModelProto."""
    found, model = _START.search(source.text), messages().ModelProto()
    start = found.start() if found else 0
    text, lines_above = source.text[start:], source.text.count("\n", 0, start)
    text = text.rstrip().removesuffix("\n```")  # as pasted from Markdown
    try:
        return (
            json_format.ParseDict(json.loads(text, object_pairs_hook=_object), model)
            if found and found[1]
            else text_format.Parse(text, model)
        )
    except json.JSONDecodeError as fault:
        if not text[fault.pos :].strip():
            raise source.cut_short("the model") from None
        raise source.error(
            f"this is not JSON: {fault.msg}", lines_above + fault.lineno, fault.colno
        ) from None
    except text_format.ParseError as fault:
        cause = str(fault).rpartition("': ")[2][:_CAUSE_LENGTH]
        line = fault.GetLine()
        raise source.error(
            f"this is no ONNX model: {cause}", line and lines_above + line, fault.GetColumn()
        ) from None
    except (json_format.ParseError, ValueError, TypeError, OverflowError) as fault:
        raise source.error(f"this is no ONNX model: {str(fault)[:_CAUSE_LENGTH]}") from None
    except RecursionError:
        raise source.too_deep() from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("an object has one field twice")
    return fields


def is_json(source: Source) -> bool:
    found = _START.search(source.text)
    return bool(found and found[1])


def printed(model: Any, as_json: bool) -> str:
    if as_json:
        return str(json_format.MessageToJson(model, preserving_proto_field_name=True, indent=None))
    return str(text_format.MessageToString(model))
