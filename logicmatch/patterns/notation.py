"""Writes op names, attributes and constants in pattern syntax."""

from __future__ import annotations

import json
import keyword
import math
from collections.abc import Iterable

from logicmatch.facts.terms import as_float32
from logicmatch.ir.parts import Attribute, Value

# The pattern language reads these as its own.
_FORMS = frozenset(
    [
        *(
            "_",
            "op",
            "const",
            "maybe",
            "commutative",
            "optional",
            "through",
            "approx",
            "splat",
            "replace",
            "float",
        )
    ]
)


def is_name(text: str) -> bool:
    return text.isascii() and text.isidentifier() and not keyword.iskeyword(text)


def op_name(kind: str) -> str:
    is_plain = all(map(is_name, kind.split("."))) and kind not in _FORMS
    return kind if is_plain else f"op({literal(kind)})"


def literal(value: Attribute) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, str):
        return json.dumps(value) if value.isascii() else ascii(value)
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return repr(_shortest(value) if isinstance(value, float) else value)


def keywords(attributes: Iterable[tuple[str, str]]) -> list[str]:
    """Spells attributes as `key=text`. Those whose keys are no Python names go last, in one `**{...}`."""
    named = dict(attributes)
    odd = [f"{literal(key)}: {text}" for key, text in named.items() if not is_name(key)]
    plain = [f"{key}={text}" for key, text in named.items() if is_name(key)]
    return [*plain, f"**{{{', '.join(odd)}}}"] if odd else plain


def elements(value: Value | None, most: int) -> Attribute:
    """A constant's elements, if it is a scalar or a list of up to `most` numbers; else None."""
    if value is None or not (value.is_const or value.tensor):
        return None
    if value.tensor is None or not value.tensor.shape:
        return value.scalar
    return value.tensor.numbers() if len(value.tensor.shape) == 1 and value.tensor.size <= most else None


def _shortest(value: float) -> float:
    """The shortest number that rounds to the same float32: 0.1 for the float32 nearest to 0.1."""
    if as_float32(value) != value:
        return value
    spellings = (float(f"{value:.{digits}g}") for digits in range(1, 10))
    return next(number for number in spellings if as_float32(number) == value)
