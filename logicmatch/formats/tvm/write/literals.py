"""Spells the strings, numbers and keywords of a Relax or Relay call."""

from __future__ import annotations

import re
from contextlib import suppress

from logicmatch.base.errors import LogicmatchError
from logicmatch.ir.dtypes import Scalar, checked_scalar
from logicmatch.ir.edits import Edit, NewOp

_PIECE = re.compile(
    r"""/\*.*?\*/|"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|lambda [\w, ]*+:|(\w++) ?= ?|[()\[\]{},]"""
)
_ESCAPES = {ord("\\"): "\\\\", ord('"'): '\\"', 10: "\\n", 13: "\\r", 9: "\\t"}
_ESCAPES |= {code: f"\\x{code:02x}" for code in (*range(32), 127) if code not in _ESCAPES}
_NUMBER_ADVICE = (
    "Change the number, or keep the rule to the dtypes that hold it with `assert dtype(x) == ...`."
)
_DEFAULT_DTYPES = {bool: "bool", int: "int32", float: "float32"}


def refusal(
    edit: Edit, cause: str, advice: str = "Narrow the pattern, or write facts (.lp)."
) -> LogicmatchError:
    return LogicmatchError(cause, file=edit.graph.file, advice=advice)


def quote(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def tuple_of(items: list[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def keyword(edit: Edit, key: str, text: str) -> str:
    if not key.replace(".", "_").isidentifier():
        raise refusal(edit, f"`{key}` cannot be written as the name of an attribute", "Use an identifier.")
    return f"{key}={text}"


def keywords_in(call: str) -> dict[str, str]:
    """The text of each keyword of the outermost call."""
    keywords: dict[str, str] = {}
    depth, key, start = 0, None, 0
    for piece in _PIECE.finditer(call):
        if depth == 1 and piece[1]:
            key, start = piece[1], piece.end()
        elif depth == 1 and key and piece[0] in (",", ")"):
            keywords[key], key = call[start : piece.start()].strip(), None
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
    return keywords


def typed_number(
    edit: Edit, op: NewOp, number: Scalar, dtype: str | None, must_agree: bool
) -> tuple[Scalar, str]:
    """A literal operand in the dtype of its neighbours. Where it need not be, as a scale, it may keep its own."""
    own = "int64" if type(number) is int and abs(number) >= 2**31 else _DEFAULT_DTYPES[type(number)]
    if dtype is None:
        edit.warnings.append(f"the dump states no dtype for the operands of {op.kind}, so {number} is {own}")
    elif must_agree and (own != "bool" or "where" not in op.kind):
        own = dtype
    elif own != "bool" and dtype != "bool":
        with suppress(ValueError):
            return checked_scalar(dtype, number), dtype
    try:
        return checked_scalar(own, number), own
    except ValueError as fault:
        raise refusal(edit, f"the new {op.kind} cannot be written: {fault}", _NUMBER_ADVICE) from None
