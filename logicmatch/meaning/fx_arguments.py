"""What an FX call says of its arguments, beyond its operands and attributes. encodings/vocabulary/aten.lp reads it."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator

from logicmatch.ir.parts import Attribute, Op, Value

DIALECTS = ("aten", "inductor", "torch")

# A value that is passed by keyword leaves its name as the attribute. These hold a text of their own.
_TEXTS = re.compile(r"\w*(?:dtype|device|layout|format|mode|attr|algorithm|msg)|approximate|equation|padding")
_NORMS = ("fro", "nuc")
_SLICE = re.compile(r"slice(\(.*\))")


def keywords(op: Op) -> tuple[tuple[str, int], ...]:
    """The name and the index of each operand that was passed by keyword. They come last, in the call's order."""
    names = [
        name
        for name, setting in op.attributes.items()
        for items in [setting if isinstance(setting, tuple) else (setting,)]
        if not _TEXTS.fullmatch(name) and any(isinstance(item, str) and item not in _NORMS for item in items)
        for _ in items
    ]
    first = len(op.operands) - len(names)
    return tuple((name, index) for index, name in enumerate(names, first)) if first >= 0 else ()


def literals(op: Op) -> tuple[tuple[int, Attribute], ...]:
    """The index and the content of each operand that is a text, or a list of more than whole numbers."""
    return tuple((index, content) for index, value in enumerate(op.operands) for content in _content(value))


def _content(value: Value | None) -> Iterator[Attribute]:
    if value and value.is_const and value.name.startswith(("'", "[")):
        tensor = value.tensor
        if not tensor or (tensor.dtype != "int64" and tensor.size > 1):
            try:
                yield _with_slices(ast.literal_eval(value.name))
            except (ValueError, SyntaxError, RecursionError):
                return


def _with_slices(literal: Attribute | list[Attribute]) -> Attribute:
    """A slice becomes `("slice", start, stop, step)`."""
    if isinstance(literal, list | tuple):
        return tuple(map(_with_slices, literal))
    found = _SLICE.fullmatch(literal) if isinstance(literal, str) else None
    return ("slice", *ast.literal_eval(found[1])) if found else literal
