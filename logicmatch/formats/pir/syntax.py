"""The parts of a printed op: attributes, types and shape notes. Each raises ValueError on a fault.

A program repeats few of them many times, so they are cached by their text.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.formats.common.details import detailed
from logicmatch.formats.pir.meaning import DTYPES, vector_of
from logicmatch.ir import dims
from logicmatch.ir.dims import Dim
from logicmatch.ir.parts import NO_ATTRIBUTES, UNKNOWN_TYPE, Attribute, Type

NULL = "<<NULL VALUE>>"
NAME = r"%[^\s,(){}]++"
HEAD = re.compile(
    rf'\(((?:{NAME}(?:, {NAME})*+)?)\) = (?:"([\w.]+(?:\(\w+\))?)"|([\w.]++))'
    r" ?(?:\[id:\d+\] ?)?\(([^()]*)\) *"
)
NOTES = re.compile(r"\{ ([^{}]*)\}(?:\s*\(op_\d+\))?$")

_CACHED = 2**14
# The printer escapes quotes and nothing else.
_STRING = re.compile(r'"(?:[^"\\]++|\\"?+)*+"')
BEFORE_COMMENT = re.compile(rf'(?:[^"/]++|{_STRING.pattern}|/(?!/))*+(?=//)')
_PUNCTUATION = re.compile(rf'{_STRING.pattern}|[][(){{}}<>,"]')
_CLOSERS = {"[": "]", "(": ")", "{": "}", "<": ">"}

_FLAT_ENTRY = re.compile(r',(\w++:(?:"[^"\\]*+"|\[[\w,.+-]*+\]|[\w.+-]++(?:\([\w:]*+\))?))')
_KEY = re.compile(r"([\w.@()-]+):")
# Before 3.0 most values came after their kind: `(Float)1e-05`, `(pd_op.DataType)float32`.
_KIND = re.compile(r"\([A-Za-z][\w.]*\)(?=.)")
_INTEGER = re.compile(r"-?[0-9]{1,20}")
_FLOAT = re.compile(r"-?(?:[0-9]++(?:\.[0-9]*+)?(?:e[+-]?[0-9]+)?|inf|nan)")

_TENSOR = re.compile(r"(?:\w+\.)?(?:(\w+)_)?tensor<((?:(?:-1|\?|[0-9]{1,19})x)*+)([a-z]\w*)(?:[,|](.*))?>")
_OTHER_TYPE = re.compile(r"<<NULL TYPE>>|[A-Za-z][\w.]*+(?:<.*>|\[.*\])?")
NOTE = re.compile(r"\(shape\[([^][]*)\], data\[[^][]*\]\)")


class Tail(NamedTuple):
    """What follows an op's operands. An op with regions may leave its types out."""

    attributes: Mapping[str, Attribute]
    operand_types: tuple[Type, ...] | None
    result_types: tuple[Type, ...] | None
    notes: str | None
    has_regions: bool


@lru_cache(maxsize=_CACHED)
def tail(text: str) -> Tail:
    """Reads `{attributes} : (operand types) -> result types`, then shape notes or a region's `{`."""
    has_regions, notes = text.endswith("{"), None
    if has_regions:
        text = text[:-1].rstrip()
    elif text.endswith(("}", ")")) and (noted := NOTES.match(text, max(text.rfind("{"), 0))):
        text, notes = text[: noted.start()].rstrip(), noted[1]
    stated: Mapping[str, Attribute] = NO_ATTRIBUTES
    if text.startswith("{"):
        end = text.rfind("} : (")
        end = max(end, text.rfind("} ->", max(end, 0)))
        if end < 0 and not (has_regions and text.endswith("}")):
            raise ValueError("expected `} : (` after the attributes")
        stated = attributes(text[1:end])
        text = text[end + 1 :].lstrip() if end > 0 else ""
    operand_types, result_types = (None, None) if has_regions and not text else signature(text, has_regions)
    return Tail(stated, operand_types, result_types, notes, has_regions)


def split(text: str) -> list[str]:
    """The items of a comma-separated list, which may hold brackets and strings."""
    items = []
    start = 0
    closers: list[str] = []
    for found in _PUNCTUATION.finditer(text):
        mark = found[0]
        if mark == ",":
            if not closers:
                items.append(text[start : found.start()].strip())
                start = found.end()
        elif mark in _CLOSERS:
            closers.append(_CLOSERS[mark])
            if len(closers) > limits.NESTING:
                raise ValueError(f"brackets nest more than {limits.NESTING} deep")
        elif len(mark) == 1 and (not closers or closers.pop() != mark):
            raise ValueError(f"this op has an unpaired `{mark}`")
    if closers:
        raise ValueError(f"this op lacks a `{closers[-1]}`")
    last = text[start:].strip()
    return [*items, last] if items or last else []


@lru_cache(maxsize=_CACHED)
def attributes(text: str) -> Mapping[str, Attribute]:
    # Most lists need no bracket counting, which is several times slower.
    flat = _FLAT_ENTRY.findall("," + text)
    return dict(map(_entry, flat if ",".join(flat) == text else split(text)))


@lru_cache(maxsize=_CACHED)
def signature(text: str, has_regions: bool) -> tuple[tuple[Type, ...] | None, tuple[Type, ...]]:
    """The types of operands and of results. An op with regions may leave out the first."""
    before, arrow, after = text.partition("->")
    if arrow and before.startswith(": (") and before.endswith(") "):
        return types(before[3:-2]), types(after)
    if arrow and has_regions and not before:
        return None, types(after)
    raise ValueError("expected the op's types, like `: (tensor<2xf32>) -> tensor<2xf32>`")


@lru_cache(maxsize=_CACHED)
def types(text: str) -> tuple[Type, ...]:
    return tuple(map(_type, split(text)))


@lru_cache(maxsize=_CACHED)
def noted_shapes(text: str) -> tuple[tuple[Dim, ...] | None, ...]:
    """A shape for each result in `(shape[S0, 8], data[NULL]), ()`; None where the note gives no one shape."""
    return tuple(map(_noted_shape, split(text)))


@lru_cache(maxsize=_CACHED)
def _entry(text: str) -> tuple[str, Attribute]:
    key = _KEY.match(text)
    if key is None:
        raise ValueError(f"expected an attribute, `name:value`, and found `{text[:40]}`")
    return key[1], _value(text[key.end() :])


def _value(text: str) -> Attribute:
    if text.startswith("(") and (kind := _KIND.match(text)):
        text = text[kind.end() :]
    if text.startswith('"'):
        if not _STRING.fullmatch(text):
            raise ValueError(f"expected a `,` after the string in `{text[:40]}`")
        return text[1:-1].replace('\\"', '"')
    if text.startswith("[") and text.endswith("]"):
        return tuple(map(_value, split(text[1:-1])))
    if text in ("true", "false"):
        return text == "true"
    if _INTEGER.fullmatch(text):
        return int(text)
    if not text:
        raise ValueError("an attribute lacks its value")
    return float(text) if _FLOAT.fullmatch(text) else text


@lru_cache(maxsize=_CACHED)
def _type(text: str) -> Type:
    if tensor := _TENSOR.fullmatch(text):
        place, sizes, element, encoding = tensor.groups()
        shape = tuple(None if size in ("-1", "?") else int(size) for size in sizes.split("x")[:-1])
        details = {key: words.strip() for key, words in (("place", place), ("encoding", encoding)) if words}
        return detailed(Type(DTYPES.get(element, element), shape), details)
    if text in DTYPES:
        return Type(DTYPES[text])
    if not _OTHER_TYPE.fullmatch(text) or (text.startswith("tensor<") and "<<NULL TYPE>>" not in text):
        raise ValueError(f"expected a type, and found `{text[:40]}`")
    if text.startswith("vec["):
        return vector_of(types(text[len("vec[") : -1]))
    return detailed(UNKNOWN_TYPE, {} if "<<NULL TYPE>>" in text else {"type": text})


def _noted_shape(text: str) -> tuple[Dim, ...] | None:
    if not (text.startswith("(") and text.endswith(")")):
        raise ValueError(f"expected a shape note, and found `{text[:40]}`")
    note = NOTE.fullmatch(text)
    if note is None:
        return None
    sizes = map(dims.parse, split(note[1]))
    return tuple(None if isinstance(size, int) and size < 0 else size for size in sizes)
