"""Spells users' text and attribute values as clingo terms, and reads them back."""

from __future__ import annotations

import math
import re
import struct

from logicmatch.base import limits
from logicmatch.ir.parts import Attribute

_INT_LIMIT = 2**31
INT_RANGE = range(1 - _INT_LIMIT, _INT_LIMIT)

# clingo has no escape for these, and would end the string or the program at some of them.
_UNPRINTABLE = "[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ue000]"
_TOKEN = re.compile(r'(-?\d+)|("(?:[^"\\]++|\\.)*+")|((?:int|float)\("[^"]*"\))|(\w+|[^\s,])')
_ESCAPE = re.compile(r"\\(.)")
_STAND_IN = re.compile("\ue000([0-9a-f]{4})")


def quote(text: str) -> str:
    """Spell `text` as a clingo string. A control character becomes U+E000 and four hex digits."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    if not escaped.isprintable():
        escaped = re.sub(_UNPRINTABLE, lambda found: f"\ue000{ord(found[0]):04x}", escaped)
    return f'"{escaped}"'


def restore(string: str) -> str:
    """The text that a clingo string stands for, once clingo has undone its own escapes."""
    return _STAND_IN.sub(lambda found: chr(int(found[1], 16)), string)


def attribute_term(value: Attribute) -> str:
    """Spells an attribute as a term, the same for values that compare equal: `True` is `1` is `1.0`, and floats are
    float32.
    """
    if type(value) is int and -_INT_LIMIT < value < _INT_LIMIT:
        return str(value)  # most are ids
    if isinstance(value, str):
        return quote(value)
    if isinstance(value, tuple):
        return tuple_term([attribute_term(item) for item in value])
    if value is None:
        return "none"
    if isinstance(value, float):
        value = as_float32(value)
        if not value.is_integer() or abs(value) > 2**63:
            return f'float("{_shortest(value)}")'
    whole = int(value)
    # clingo's integers wrap silently at 32 bits.
    return str(whole) if whole in INT_RANGE else f'int("{whole}")'


def tuple_term(items: list[str], separator: str = ",") -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({separator.join(items)})"


def parse_terms(text: str) -> tuple[Attribute, ...]:
    """The values in a comma-separated list of terms as `attribute_term` spells them. Raises ValueError."""
    stack: list[list[Attribute]] = [[]]
    for number, string, wrapper, mark in _TOKEN.findall(text):
        if number:
            stack[-1].append(int(number))
        elif string:
            value = string[1:-1]
            if "\\" in value:
                value = _ESCAPE.sub(lambda found: "\n" if found[1] == "n" else found[1], value)
            stack[-1].append(restore(value) if "\ue000" in value else value)
        elif wrapper:
            kind, digits, _ = wrapper.split('"')
            stack[-1].append(int(digits) if kind == "int(" else as_float32(float(digits)))
        elif mark == "none":
            stack[-1].append(None)
        elif mark == "(" and len(stack) < limits.NESTING:
            stack.append([])
        elif mark == ")" and len(stack) > 1:
            items = tuple(stack.pop())
            stack[-1].append(items)
        else:
            raise ValueError(f"unexpected `{mark}`")
    if len(stack) > 1:
        raise ValueError("a bracket is left open")
    return tuple(stack[0])


def as_float32(value: float) -> float:
    try:
        return float(struct.unpack("f", struct.pack("f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def is_rounded(number: float, dtype: str | None) -> bool:
    """Whether a term lacks digits that a number of this dtype has."""
    return dtype in ("float64", None) and as_float32(number) != number


def _shortest(value: float) -> str:
    spellings = (f"{value:.{digits}g}" for digits in range(1, 10))
    return next((text for text in spellings if as_float32(float(text)) == value), "nan")
