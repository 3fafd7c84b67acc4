"""Parses Relay's types, numbers and attribute values."""

from __future__ import annotations

import re
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import detailed
from logicmatch.formats.tvm.literals import dtype_named, unquote
from logicmatch.formats.tvm.read.lines import check_depth
from logicmatch.formats.tvm.relay.read.tokens import Tokens
from logicmatch.formats.tvm.tuples import Stated, TupleType
from logicmatch.ir import dims
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Type

_INTEGER = re.compile(r"(-?[0-9]{1,100})(?:([iu])([0-9]+))?")
_FLOAT = re.compile(r"(-?(?:[0-9]++(?:\.[0-9]*+)?(?:e[+-]?[0-9]++)?|inf|nan))(?:f([0-9]*)|(h))?")
_DTYPE = re.compile(r"bool|(?:u?int|b?float)[0-9]\w*|e[0-9]m[0-9]_float8")
_TENSOR = re.compile(r"Tensor\[\(([^()]*+)\), ?(\w++)\]")
_TYPE_MARK = "/* ty="


@lru_cache(maxsize=4096)
def number(token: str) -> tuple[Scalar, str] | None:
    """The value and dtype of `3`, `3i64`, `1e-05f` or `True`."""
    if found := _INTEGER.fullmatch(token):
        return int(found[1]), ("uint" if found[2] == "u" else "int") + (found[3] or "32")
    if found := _FLOAT.fullmatch(token):
        return float(found[1]), "float" + ("16" if found[3] else found[2] or "32")
    return (token == "True", "bool") if token in ("True", "False") else None


def is_word(token: str) -> bool:
    return token[:1].isalpha() or token[:1] == "_"


def at_keyword(tokens: Tokens) -> bool:
    return is_word(tokens.ahead()) and tokens.peek(1) == "="


def keyword(tokens: Tokens) -> tuple[str, Attribute]:
    key = tokens.take()
    tokens.expect("=")
    return key, attribute(tokens)


def attribute(tokens: Tokens, depth: int = 1) -> Attribute:
    check_depth(depth)
    token = tokens.ahead()
    if token in ("[", "("):
        closer = "]" if tokens.take() == "[" else ")"
        return tuple([attribute(tokens, depth + 1) for _ in tokens.each_until(closer)])
    if tokens.accept("{"):
        return tuple([_pair(tokens, depth + 1) for _ in tokens.each_until("}")])
    if token[:1] in ('"', "'") and len(token) > 1 and token[-1] == token[0]:
        return unquote(tokens.take())
    if parsed := number(token):
        tokens.take()
        return parsed[0]
    if not is_word(token) and token != "?":
        raise tokens.unexpected("the value of an attribute")
    tokens.take()
    if tokens.peek() == "(":
        return token + tokens.group()
    return None if token in ("None", "nullptr", "?") else token


def _pair(tokens: Tokens, depth: int) -> Attribute:
    key = attribute(tokens, depth)
    tokens.expect("=")
    return key, attribute(tokens, depth)


@lru_cache(maxsize=4096)
def commented_type(comments: str) -> Stated:
    """The type in `/* ty=T span=S */`, which may follow other comments."""
    start = comments.find(_TYPE_MARK)
    if start < 0:
        return UNKNOWN_TYPE
    return type_in(comments[start + len(_TYPE_MARK) : comments.find("*/", start)].partition(" span=")[0])


@lru_cache(maxsize=4096)
def type_in(text: str) -> Stated:
    if _TENSOR.fullmatch(text):
        return _tensor(text)
    tokens = Tokens(text)
    stated = take_type(tokens)
    tokens.expect_line_end()
    return stated


def take_type(tokens: Tokens, depth: int = 1) -> Stated:
    """Takes a type. That of a function, a reference or algebraic data is kept as text, in a detail."""
    check_depth(depth)
    if tokens.accept("("):
        return TupleType(tuple([take_type(tokens, depth + 1) for _ in tokens.each_until(")")]))
    if not is_word(tokens.ahead()) and tokens.peek() != "?":
        raise tokens.unexpected("a type")
    token = tokens.take()
    if token.startswith("Tensor"):
        if tokens.peek() == "[" and token == "Tensor":
            raise ParseError("expected a type like `Tensor[(1, 8), float32]`")
        if token[-1] == "]":
            return _tensor(token)
    if _DTYPE.fullmatch(token):
        return Type(dtype_named(token), ())
    text = token
    while tokens.peek() in ("[", "("):
        text += tokens.group()
    if token == "fn":
        tokens.expect("->")
        take_type(tokens, depth + 1)
    is_told = token not in ("fn", "?") and "meta[" not in text  # a function's own values have its types
    return detailed(UNKNOWN_TYPE, {"type": text} if is_told else {})


@lru_cache(maxsize=4096)
def _tensor(token: str) -> Type:
    found = _TENSOR.fullmatch(token)
    assert found
    sizes = [size for text in found[1].split(",") if (size := text.strip())]
    return Type(dtype_named(found[2]), tuple(map(_dim, sizes)))


@lru_cache(maxsize=4096)
def _dim(text: str) -> dims.Dim:
    if found := _INTEGER.fullmatch(text):
        return int(found[1]) if text[0] != "-" else None
    if text == "?":
        return None
    if not is_word(text):
        raise ParseError(f"`{text[:40]}` is not a dimension")
    # One entry of the metadata is one size wherever it appears.
    return dims.symbol(text) if text.startswith("meta[") else dims.parse(text)
