"""Splits a PIR op's text into its parts, and spells new attributes and types. Raises ValueError where it cannot."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from logicmatch.formats.pir import meaning, syntax
from logicmatch.ir.parts import Attribute, Type

NULL_TYPE = "<<NULL TYPE>>"
NO_NOTE = "()"

# Where a dtype has two spellings, the printer's comes first.
_ELEMENTS = {dtype: name for name, dtype in reversed(meaning.DTYPES.items())} | {"int64": "i64"}
_KEY = re.compile(r"[\w.@-]+")
_PLACE = re.compile(r"Place\([\w:]+\)")


class Parts(NamedTuple):
    """The text of an op up to its regions. What the op leaves out is empty."""

    attributes: str
    operand_types: list[str]
    result_types: list[str]
    notes: list[str]


def parts(text: str) -> Parts:
    code = syntax.BEFORE_COMMENT.match(text)
    text = (code[0] if code else text).strip()
    head = syntax.HEAD.match(text)
    rest = text[head.end() :] if head else ""
    notes = syntax.NOTES.match(rest, max(rest.rfind("{"), 0))
    rest = rest[: notes.start()] if notes else rest.removesuffix("{")
    end = max(rest.rfind("} : ("), rest.rfind("} ->")) if rest.startswith("{") else -1
    if end < 0 and rest.startswith("{"):
        return Parts(rest.rstrip()[1:-1], [], [], [])
    before, _, after = rest[end + 1 :].partition("->")
    return Parts(
        rest[1:end] if end > 0 else "",
        syntax.split(before.strip()[3:-1]),
        syntax.split(after),
        syntax.split(notes[1]) if notes else [],
    )


def entries(attributes: str) -> dict[str, str]:
    return {key: value for key, _, value in (entry.partition(":") for entry in syntax.split(attributes))}


def attribute_list(spelled: Mapping[str, str]) -> str:
    for key in spelled:
        if not _KEY.fullmatch(key):
            raise ValueError(f"{key!r} is no name for an attribute")
    return "{" + ",".join(f"{key}:{spelled[key]}" for key in sorted(spelled)) + "}"


def op_attribute(key: str, value: Attribute) -> str:
    """The text of an op's attribute. A dtype and a place are not strings to Paddle, and are printed bare."""
    is_bare = (key == "dtype" and value in _ELEMENTS) or (key == "place" and _PLACE.fullmatch(str(value)))
    return str(value) if is_bare else attribute(value)


def attribute(value: Attribute) -> str:
    if isinstance(value, tuple):
        return f"[{','.join(map(attribute, value))}]"
    if isinstance(value, str):
        if value.endswith("\\") or any(character < " " and character != "\t" for character in value):
            raise ValueError(f"the printed form has no escapes for the string {value!r}")
        return '"' + value.replace('"', '\\"') + '"'
    if not isinstance(value, int | float):
        raise ValueError(f"an attribute cannot be {value!r}")
    return str(value).lower()


def tensor_type(type: Type) -> str:
    if type.dtype is None or type.shape is None:
        return NULL_TYPE
    sizes = "".join(f"{size if isinstance(size, int) else -1}x" for size in type.shape)
    return f"tensor<{sizes}{_ELEMENTS.get(type.dtype, type.dtype)}>"
