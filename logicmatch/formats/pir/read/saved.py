"""Reads the JSON that `paddle.jit.save` and `serialize_pir_program` write.

Attributes come out as the printer spells them, so that one pattern serves both forms.
"""

from __future__ import annotations

import json
import math
import re
import struct
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from logicmatch.base import limits
from logicmatch.formats.common.details import tally
from logicmatch.formats.common.logs.reader import LogReader
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.scopes import Scopes
from logicmatch.formats.common.source import Source
from logicmatch.formats.pir import meaning
from logicmatch.formats.pir.banners import find_banners
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Function, Op, Region, Type, Value

_START = re.compile(r'\{\s*"(?:base_code|program)"\s*:')
_DIALECTS = {"0": "builtin", "1": "pd_op", "2": "cf", "3": "custom_op", "4": "pd_dist"}
_PARAMETER = "p"
_PARAMETER_FLAGS = {
    "A": ("is_distributed", "is_parameter", "need_clip"),
    "OA": ("persistable", "stop_gradient", "trainable"),
}
_NULL_ID = 0
_TENSOR, _ARRAY = "0.t_dtensor", "0.a_array"
# Most attributes are one of these, or an array of them, and need no conversion.
_PLAIN = frozenset({("0.a_bool", bool), ("0.a_i32", int), ("0.a_i64", int), ("0.a_str", str)})
_NOT_FINITE = {"INF": math.inf, "-INF": -math.inf, "NaN": math.nan}
_DEVICES = {0: "undefined", 1: "cpu", 2: "gpu", 3: "gpu_pinned", 4: "xpu", 5: "xpu_pinned", 7: "ipu"}
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


def read(source: Source) -> Graph:
    return meaning.make_graph(source, _LogReader(source).read(), _tallied, floats_are_exact=True)


class _LogReader(LogReader):
    """Reads saved programs, each of which is one line of JSON."""

    def __init__(self, source: Source) -> None:
        super().__init__(source, find_banners, decoration="=-:")
        self._lines = source.line_counter()
        self._position = self._end = 0

    def enter_span(self, span: Span) -> None:
        self._position, self._end = span.start, span.end

    def next_line(self) -> int | None:
        text, modules = self.source.text, self.modules
        if not (found := _START.search(text, self._position, self._end)):
            return None
        above = text[self._position : found.start()].rstrip()
        if not modules and '"#":' in above:
            modules.add_headless(1)
        if '"#":' not in (title := above.rpartition("\n")[2]):
            modules.note_other_line(title, self._lines.at(self._position + len(above)))
        self._position = found.start()
        return self._lines.at(self._position)

    def read_next(self) -> None:
        start, line = self._position, self._lines.at(self._position)
        self.modules.begin(line)
        document, self._position = _decode(self.source, start, line)
        body = _Reader(self.source, line).program(document)
        body.origin = start
        self.modules.functions.append(Function("main", body, self.modules.current))

    def skip_module(self, line: int) -> None:
        self._position = self.source.text.find("\n", self._position) % (len(self.source.text) + 1)

    def leave_span(self, is_last: bool) -> None:
        tail = "".join(self.source.text[self._position : self._end].rpartition("\n{")[1:]).strip()
        if tail and '{"base_code":'.startswith(tail):
            self.modules.add_unreadable(self.source.cut_short("a program", self._lines.at(self._end - 1)))


def _decode(source: Source, start: int, line: int) -> tuple[Any, int]:
    try:
        return json.JSONDecoder().raw_decode(source.text, start)
    except json.JSONDecodeError as fault:
        cause = f"this JSON is cut short or malformed: {fault.msg.removesuffix(' at').lower()}"
        raise source.error_at(min(fault.pos, len(source.text.rstrip())), cause) from None
    except RecursionError:
        raise source.too_deep(line) from None
    except ValueError:
        raise source.error("this JSON holds a number with too many digits", line) from None


def _tallied(source: Source, program: Region) -> dict[str, str]:
    return tally("saved words", _words(source, program))


def _words(source: Source, program: Region) -> Iterator[str]:
    """A program's keys, tags and numbers, but for the ids of values and blocks. Its `origin` is where it starts."""
    pending = [_decode(source, program.origin, 1)[0]]
    unnamed = meaning.DIALECT.naming_keys | meaning.DIALECT.location_keys
    while pending:
        part = pending.pop()
        if isinstance(part, list):
            pending += part
        elif not isinstance(part, dict):
            yield repr(part)
        elif str(part.get("N")) not in unnamed:
            yield from part
            is_id = "TT" in part or "blocks" in part or "ops" in part
            pending += [
                value[:3] if key == "A" and part.get("#") == _PARAMETER else value  # then comes its name
                for key, value in part.items()
                if key != "%" and not (key == "#" and is_id)
            ]


class _Reader:
    """A builder of one program's region, from its decoded JSON."""

    def __init__(self, source: Source, line: int) -> None:
        self._source = source
        self._line = line
        self._names: Scopes[Value] = Scopes(source)
        self._types: dict[tuple[Any, ...], Type] = {}
        self._ops_begun = 0

    def program(self, document: Any) -> Region:
        try:
            (region,) = document["program"]["regions"]
            return self._region(region)
        except _MALFORMED as fault:
            place = f"op {self._ops_begun} of the program" if self._ops_begun else "the program"
            detail = f"it lacks {fault}" if isinstance(fault, KeyError) else str(fault)
            raise self._source.error(f"{place} is not as Paddle saves it: {detail}", self._line) from None

    def _region(self, saved: Any) -> Region:
        region = Region()
        blocks = _list(saved["blocks"])
        if not blocks:
            return region
        (block,) = blocks
        with self._names.nested(self._line):
            for argument in _list(block["args"]) + _list(block.get("kwargs", [])):
                region.arguments.append(self._define(argument["#"], argument["TT"]))
                region.arguments[-1].is_arg = True
            region.ops = [self._op(op) for op in _list(block["ops"])]
        if region.ops and region.ops[-1].kind == meaning.TERMINATOR:
            region.outputs = [value for value in region.ops.pop().operands if value is not None]
        return region

    def _op(self, saved: Any) -> Op:
        self._ops_begun += 1
        if saved["#"] == _PARAMETER:
            op = Op("builtin.parameter", (), (), _parameter_attributes(saved))
            results = [saved["O"]]
        else:
            kind = _kind(saved["#"])
            operands = [self._operand(operand["%"]) for operand in _list(saved["I"])]
            # The printer shows none of a loop's attributes.
            entries = [] if kind == meaning.WHILE else saved["A"] + saved.get("OA", [])
            op = Op(kind, operands, (), _attributes(entries))
            results = _list(saved["O"])
            if "regions" in saved:
                op.regions = [self._region(region) for region in _list(saved["regions"])]
        if len(results) > limits.RESULTS_PER_OP:
            raise ValueError(f"an op may have {limits.RESULTS_PER_OP} results at most")
        op.results = [
            None if result["%"] == _NULL_ID else self._define(result["%"], result["TT"]) for result in results
        ]
        meaning.mark_leaves(op, floats_are_exact=True)
        meaning.mark_writes(op)
        return op

    def _operand(self, id: int) -> Value | None:
        name = f"%{id:d}"
        return self._names.innermost.get(name) or (
            None if id == _NULL_ID else self._names.get(name, self._line)
        )

    def _define(self, id: int, saved_type: Any) -> Value:
        value = Value(f"%{id:d}", self._type(saved_type))
        if self._names.innermost.setdefault(value.name, value) is not value:
            raise ValueError(f"`{value.name}` is defined twice")
        return value

    def _type(self, saved: Any) -> Type:
        if saved["#"] != _TENSOR:
            kind = saved["#"].partition(".t_")[2]
            if kind == "vec":
                return meaning.vector_of(map(self._type, _list(saved["D"])))
            if kind == "dist_dtensor":
                saved = saved["D"][0]
            elif kind != "dtensor":
                return Type(meaning.DTYPES[kind]) if kind in meaning.DTYPES else UNKNOWN_TYPE
        element, sizes = saved["D"][0]["#"], _list(saved["D"][1])
        key = (element, *sizes)
        return self._types.get(key) or self._types.setdefault(key, _tensor_type(element, sizes))


def _tensor_type(element: str, sizes: list[Any]) -> Type:
    if not all(isinstance(size, int) for size in sizes):
        raise ValueError("a tensor's sizes are integers")
    dtype = element.partition(".t_")[2]
    return Type(meaning.DTYPES.get(dtype, dtype or None), tuple(None if size < 0 else size for size in sizes))


@lru_cache(maxsize=4096)
def _kind(saved: str) -> str:
    dialect, name = saved.split(".", 1)
    return f"{_DIALECTS.get(dialect, dialect)}.{name}"


def _list(saved: Any) -> list[Any]:
    if not isinstance(saved, list):
        raise ValueError("expected a list")
    return saved


def _parameter_attributes(saved: Any) -> dict[str, Attribute]:
    attributes = _attributes(saved.get("DA", []) + saved.get("QA", []))
    attributes["parameter_name"] = str(saved["A"][3])
    for field, names in _PARAMETER_FLAGS.items():
        for name, flag in zip(names, saved.get(field, ()), strict=False):
            attributes[name] = (True,) if flag else (False,)
    return attributes


def _attributes(entries: Any) -> dict[str, Attribute]:
    attributes: dict[str, Attribute] = {}
    for entry in _list(entries):
        attributes[str(entry["N"])] = _attribute(entry["AT"], 0)
    return attributes


def _attribute(saved: Any, depth: int) -> Attribute:
    if depth > limits.NESTING:
        raise ValueError(f"its attributes nest more than {limits.NESTING} deep")
    if not isinstance(saved, dict):
        if isinstance(saved, list):
            return tuple([_attribute(item, depth + 1) for item in saved])
        plain: Attribute = _as_printed(saved) if isinstance(saved, float) else saved
        return plain
    tag, data = saved.get("#"), saved.get("D", ())
    if (tag, type(data)) in _PLAIN:
        unconverted: Attribute = data
        return unconverted
    if tag == _ARRAY and isinstance(data, list):
        return tuple([_attribute(item, depth + 2) for item in data])
    if "VD" in saved:
        return _NOT_FINITE[saved["VD"]]
    kind = saved["#"].partition(".a_")[2]
    if not kind:
        return str(saved["#"])
    data = saved["D"]
    match kind:
        case "f32":
            short = float(f"{data:.6g}")
            data = short if struct.pack("f", short) == struct.pack("f", data) else data
        case "dtype" | "layout":
            return str(data).partition("(")[0] if kind == "dtype" else str(data)
        case "place":
            device = data[2] or _DEVICES.get(data[0], "custom")
            return f"Place({device})" if device in ("cpu", "gpu_pinned") else f"Place({device}:{data[1]})"
        case "scalar":
            data = data[1] if len(data) == 2 else data[1:]  # after its dtype
    return _attribute(data, depth + 1)


def _as_printed(number: float) -> int | float:
    return int(number) if number.is_integer() and abs(number) < 1e6 else number
