"""Parses MLIR attributes into plain values."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.syntax.tokens import by_commas, inside, shown, split, tidy
from logicmatch.formats.mlir.read.syntax.types import dtype, parse_optional_type
from logicmatch.ir.dtypes import byte_size
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Type
from logicmatch.ir.tensors import Packed

# Larger dense elements stay as their text.
_DENSE_ELEMENTS = 64
_DENSE_TEXT_LENGTH = 256 * _DENSE_ELEMENTS

_INTEGER = re.compile(r"-?\d+")
_FLOAT = re.compile(r"-?\d++(?:\.\d*+)?(?:[eE][-+]?\d+)?")
_HEX = re.compile(r"-?0x[\dA-Fa-f]+")
_ESCAPE = re.compile(rb"\\([\dA-Fa-f]{2}|.)")
_ENUM = re.compile(r"#[\w.]+<(?:\w+ )?([A-Za-z_]\w*)>")
_STRUCT = re.compile(r"(?:#[\w.]+)?(<(?:\w+ ?=.*)?>)")
_FLAGS = re.compile(r"#arith\.(fastmath|overflow)<(.*)>")
_AFFINE_NAMES = re.compile(r"\(([^)]*)\) ?(?:\[([^]]*)\])?")
_AFFINE_PART = re.compile(r"->|[<>=]=|\w+|\S")
_KEY = re.compile(r'[A-Za-z_][\w$.-]*|".*"')
_UNSIGNED = {f"uint{width}": width for width in (2, 4, 8, 16, 32, 64)}


def parse_attribute(tokens: Sequence[str]) -> Attribute:
    """Parses one attribute, which may be followed by `: type`."""
    if not tokens:
        raise ParseError("expected an attribute")
    if len(tokens) == 1:
        return _value(tokens[0], UNKNOWN_TYPE)
    if len(tokens) == 3 and tokens[1] == ":":
        return _value(tokens[0], parse_optional_type(tokens[2]) or UNKNOWN_TYPE)
    return tidy(" ".join(tokens))


@lru_cache(maxsize=4096)
def parse_dictionary(group: str) -> tuple[tuple[str, Attribute], ...]:
    """The entries of `{a = 1, b}` or `<a = 1>`. A key alone is a unit attribute: true."""
    entries = []
    for item in by_commas(inside(group)):
        if not item or not _KEY.fullmatch(item[0]) or item[1:2] not in ([], ["="]):
            raise ParseError(f"expected `name = value`, not `{shown(*item)}`")
        entries.append((unquote(item[0]), parse_attribute(item[2:]) if item[1:] else True))
    return tuple(entries)


def unquote(token: str) -> str:
    if not token.startswith('"'):
        return token
    if "\\" not in token:
        return token[1:-1]
    return _ESCAPE.sub(_unescape, token[1:-1].encode()).decode(errors="backslashreplace")


def _unescape(escape: re.Match[bytes]) -> bytes:
    code = escape[1]
    return bytes([int(code, 16)]) if len(code) == 2 else {b"n": b"\n", b"t": b"\t"}.get(code, code)


@lru_cache(maxsize=4096)
def _value(token: str, stated: Type) -> Attribute:
    first = token[0]
    if first == '"':
        return unquote(token)
    if first == "@":
        return "::".join(map(unquote, re.split(r"\s*::\s*@", token[1:])))
    if first == "[":
        items = by_commas(inside(token))
        return tuple([_value(item[0], stated) if len(item) == 1 else parse_attribute(item) for item in items])
    if first == "{":
        return _entries_or_text(token, token)
    if "<" not in token:
        return tidy(token) if first == "(" else parse_number(token, stated.dtype or "")
    keyword, _, rest = token.partition("<")
    if keyword.rstrip() == "dense":
        return _dense(token if keyword == "dense" else f"dense<{rest}", stated)
    if keyword.rstrip() == "array":
        element, _, numbers = rest[:-1].partition(":")
        return _value(f"[{numbers}]", Type(dtype(element.strip())))
    return _bracketed(tidy(token))


def _bracketed(token: str) -> Attribute:
    if flags := _FLAGS.fullmatch(token):
        return flag_list(flags[1], flags[2])
    if enum := _ENUM.fullmatch(token):
        return enum[1]
    if token.startswith(("#stablehlo.conv<", "#mhlo.conv<")):
        return convolution_layout(token[token.index("<") + 1 : -1])
    if token.startswith(("affine_map<", "affine_set<")):
        return f"{token[:11]}{_affine(token[11:-1])}>"
    if fields := _STRUCT.fullmatch(token):
        return _entries_or_text(fields[1], token)
    return dtype(token) or token


def flag_list(keyword: str, text: str) -> str:
    """The flags in `fastmath<...>` or `overflow<...>`, spaced as each is printed."""
    return ("," if keyword == "fastmath" else ", ").join(flag.strip() for flag in text.split(","))


def convolution_layout(text: str) -> str:
    return "".join(text.split()).replace(",", ", ") if text.startswith("[") else text


def _affine(text: str) -> str:
    """An affine map or set as MLIR prints it: spaced, and with its dimensions and symbols named."""
    declared = _AFFINE_NAMES.match(text)
    lists = zip("ds", declared.groups("") if declared else (), strict=False)
    names = {
        name: f"{letter}{i}" for letter, listed in lists for i, name in enumerate(re.findall(r"\w+", listed))
    }
    spaced, follows_operand = [], False
    for written in _AFFINE_PART.findall(text):
        part = names.get(written, written)
        is_infix = follows_operand and part not in "()[],"
        spaced.append(f" {part} " if is_infix else ", " if part == "," else part)
        follows_operand = not is_infix and part not in "([,-"
    return "".join(spaced)


def _entries_or_text(group: str, text: str) -> Attribute:
    """The entries of a dialect's attribute, or else its text, as its brackets may hold anything."""
    try:
        return parse_dictionary(group)
    except ParseError:
        return tidy(text)


def parse_number(token: str, element: str) -> Attribute:
    """The number that a token spells. Any other word gives a dtype's name, or itself."""
    if token in ("true", "false", "unit"):
        return token != "false"
    if _INTEGER.fullmatch(token):
        return float(token) if "float" in element else wrapped(int(token), element)
    if _FLOAT.fullmatch(token):
        return float(token)
    if _HEX.fullmatch(token):
        is_float = element.startswith(("f", "bf", "tf"))
        return _float_from_bits(token, element) if is_float else wrapped(int(token, 16), element)
    return dtype(token) or token


def wrapped(number: int, element: str) -> int:
    """An integer wrapped to its type. MLIR keeps only the bits, so `255 : i8` is -1."""
    if element == "bool":
        return bool(number)
    if element.startswith("int") and number > 0 and number.bit_length() == int(element[3:]):
        return number - (1 << number.bit_length())
    if element in _UNSIGNED and number < 0:
        return number + (1 << _UNSIGNED[element])
    return number


def _float_from_bits(token: str, element: str) -> Attribute:
    if not (size := byte_size(element, 1)):
        return token
    try:
        bits = int(token, 16).to_bytes(size, "little")
    except OverflowError:
        raise ParseError(f"`{shown(token)}` does not fit a {element}") from None
    number = Packed(element, (), lambda: bits).scalar()
    return token if number is None else number


def _dense(token: str, stated: Type) -> Attribute:
    shape = [size for size in stated.shape or () if isinstance(size, int)]
    if len(token) > _DENSE_TEXT_LENGTH:
        return token
    if math.prod(size or 1 for size in shape) > _DENSE_ELEMENTS:
        return tidy(token)
    body = split(token[6:-1])
    if not body:
        return ()
    if len(body) > 1 or body[0].startswith('"0x'):
        return tidy(token)
    if body[0][0] == "(":  # a complex number
        body = ["".join(body[0].split())]
    value = _value(body[0], Type(stated.dtype))
    if not isinstance(value, tuple):
        # One number stands for every element.
        for size in reversed(shape[:_DENSE_ELEMENTS]):
            value = (value,) * size
    return value
