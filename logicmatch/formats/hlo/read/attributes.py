"""Parses an instruction's attributes: `, dimensions={0}, window={size=3x3 pad=1_1x1_1}`."""

from __future__ import annotations

import re
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.hlo.meaning import COMPUTATION_KEYS
from logicmatch.formats.hlo.read.cursor import NAME, OPERAND, STRING, Cursor
from logicmatch.ir.parts import Attribute

PREDECESSORS = "control-predecessors"

KEY = re.compile(r"([A-Za-z_][\w.-]*+)\s*+=")
_BARE = re.compile(rf"(?:{STRING}|[^\s,\"(\[{{}}\])/]++|/(?![/*]))++")
_MESH_OR_SHAPE = re.compile(r"[a-z]\w*+\[")
_JOINT = re.compile(rf"\s*+,\s*+(?=device_ids=)|\s++(?=[-\w({{])(?!ROOT\s|{NAME}\s*+=)")
_OPERAND = re.compile(OPERAND)
_STRING = re.compile(STRING)
_INTEGER = re.compile(r"-?\d{1,30}")
_FLOAT = re.compile(r"-?(?:\d++\.?\d*+(?:[eE][-+]?\d++)?|inf|nan)")
_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")
_ESCAPED = {b"n": b"\n", b"t": b"\t", b"r": b"\r"}
_SLICE = re.compile(r"\[\s*(-?\d{1,30})\s*:\s*(-?\d{1,30})\s*(?::\s*(-?\d{1,30})\s*)?\]")
_WINDOW_FIELD = re.compile(r"(\w++)=([-\d_x]++)")
_GRAMMARS = {
    "window": re.compile(rf"\{{\s*+(?:{_WINDOW_FIELD.pattern}\s*+)*+\}}"),
    "slice": re.compile(rf"\{{(?:[\s,]++|{_SLICE.pattern})*+\}}"),
    "padding": re.compile(r"[-\d_x]++"),
}
_KEPT_AS_TEXT = frozenset({"backend_config", "sharding", "literal", "dim_labels", "origin"})

# XLA prints these only where they differ.
_WINDOW_DEFAULTS: dict[str, Attribute] = {"stride": 1, "pad": (0, 0), "lhs_dilate": 1, "rhs_dilate": 1}
DEFAULTS: dict[str, dict[str, Attribute]] = {
    "dot": {f"{side}_{role}_dims": () for side in ("lhs", "rhs") for role in ("batch", "contracting")},
    "convolution": {"feature_group_count": 1, "batch_group_count": 1},
    "custom-call": {"custom_call_has_side_effect": False},
    "gather": {"indices_are_sorted": False},
    "scatter": {"indices_are_sorted": False, "unique_indices": False},
    "sort": {"is_stable": False},
}


def take_value(cursor: Cursor) -> str:
    """The text of one value. It can have several parts: `[2,4]<=[8]`.

    Only after a mesh or a shape do they stand apart: `mesh['x'=2], device_ids=(1,0) {'x'}`, `s32[] 3`.
    """
    start, text = cursor.skip(), cursor.text
    while cursor.at < cursor.end:
        if text[cursor.at] in "([{":
            cursor.bracketed()
        elif bare := _BARE.match(text, cursor.at, cursor.end):
            cursor.at = bare.end()
        elif _MESH_OR_SHAPE.match(text, start) and (joint := _JOINT.match(text, cursor.at, cursor.end)):
            cursor.at = joint.end()
        else:
            break
    if cursor.at == start:
        raise cursor.expected("a value")
    return text[start : cursor.at]


@lru_cache(maxsize=4096)
def decode(key: str, text: str) -> tuple[tuple[str, Attribute], ...]:
    """The attributes that `key=text` stands for."""
    if key in _GRAMMARS and not _GRAMMARS[key].fullmatch(text):
        return ((key, text),)
    if key == "window":
        fields = _window(text)
        return ((key, tuple(fields.items())), *((f"window_{name}", fields[name]) for name in fields))
    if key == "slice":
        return ((key, tuple(tuple(int(bound or 1) for bound in one) for one in _SLICE.findall(text))),)
    if key == "padding":
        return ((key, tuple((*edges, 0)[:3] for edges in _by_dimension(text))),)
    if key in COMPUTATION_KEYS or key == PREDECESSORS:
        names = tuple(name.removeprefix("%") for name in _OPERAND.findall(text))
        return ((key, names if text.startswith("{") else text.removeprefix("%")),)
    if key in _KEPT_AS_TEXT:
        return ((key, unquote(text)),)
    return ((key, _value(text)),)


def unquote(text: str) -> str:
    if not _STRING.fullmatch(text):
        return text
    raw = _ESCAPE.sub(
        lambda found: bytes([int(found[1], 8)]) if found[1] else _ESCAPED.get(found[2], found[2]),
        text[1:-1].encode(),
    )
    return raw.decode(errors="backslashreplace")


def _value(text: str) -> Attribute:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    if text in ("true", "false"):
        return text == "true"
    try:
        return _items(text) if text.startswith("{") else unquote(text)
    except ParseError:
        return text


def _items(text: str) -> tuple[Attribute, ...]:
    """Parses a list such as `{1,2}`, or a list of pairs such as `{a="b"}`."""
    cursor, items = Cursor(text, 1), list[Attribute]()
    while not cursor.take_mark("}"):
        if items:
            cursor.expect_mark(",")
        key = cursor.take(KEY)
        value = _value(take_value(cursor))
        items.append((key[1], value) if key else value)
    if cursor.at < len(text):
        raise cursor.expected("the end")
    return tuple(items)


def _window(text: str) -> dict[str, Attribute]:
    fields: dict[str, tuple[Attribute, ...]] = {
        name: tuple(numbers[0] if len(numbers) == 1 else numbers for numbers in _by_dimension(listed))
        for name, listed in _WINDOW_FIELD.findall(text)
    }
    size = fields.get("size", ())
    return {"size": size, **{name: (one,) * len(size) for name, one in _WINDOW_DEFAULTS.items()}, **fields}


def _by_dimension(text: str) -> list[tuple[int, ...]]:
    """The numbers of each dimension: `0_1x2_3` gives `(0, 1)` and `(2, 3)`."""
    return [tuple(map(int, _INTEGER.findall(part))) for part in text.split("x")]
