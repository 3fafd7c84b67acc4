"""Parses many instructions at once, where they are as XLA prints them. Each distinct template is parsed once."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple, cast

from logicmatch.formats.common.details import detailed
from logicmatch.formats.hlo.meaning import COMPUTATION_KEYS
from logicmatch.formats.hlo.read.attributes import PREDECESSORS
from logicmatch.formats.hlo.read.cursor import ONE_LINE_STRING, Cursor
from logicmatch.formats.hlo.read.shapes import Array, Shape
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute

PARAMETER, ORDINARY = "parameter", "ordinary"
OF_PLACES = (PREDECESSORS, "origin")
"""The attributes that hold instructions' names."""

_CHARACTERS_AT_ONCE = 2**15
# The name, the shape and opcode, and the operands; then the attributes, around any metadata.
_CALL = r"\n *+(ROOT |)(%?+([A-Za-z_][\w.-]*+)) = ([a-z][^ \n]*+ [a-z-]++)\(([^()\n]*+)\)"
_AROUND_METADATA = (
    rf'((?:[^,\n]++|,(?! metadata=\{{))*+)(?:, metadata=\{{(?:[^"}}\n]++|{ONE_LINE_STRING})*+\}})?+(.*+)'
)
_NOT_CONTINUED = r"(?=\n *+[%A-Za-z_}])"
_AROUND_OPERAND = re.compile(r"[a-z]\w*+\[[^\]]*+\](?:\{[^}]*+\})? ?|/\*[^*]*+\*/")
_NAMING_KEYS = frozenset({*COMPUTATION_KEYS, PREDECESSORS})


class Template:
    """An instruction, less its name and operands. With a `role`, it makes one array and names nothing else."""

    __slots__ = ("attributes", "opcode", "role", "shape", "type")

    def __init__(self, opcode: str, shape: Shape, attributes: Mapping[str, Attribute]) -> None:
        self.opcode, self.shape, self.attributes = opcode, shape, attributes
        self.type = shape.type if isinstance(shape, Array) else UNKNOWN_TYPE
        if opcode == PARAMETER:
            self.type = detailed(
                self.type, {key: attributes[key] for key in attributes if key not in OF_PLACES}
            )
        is_plain = isinstance(shape, Array) and _NAMING_KEYS.isdisjoint(attributes)
        is_plain &= opcode not in ("constant", "tuple", "get-tuple-element")
        self.role = (PARAMETER if opcode == PARAMETER else ORDINARY) if is_plain else None


class Lines(NamedTuple):
    """A run of instructions as columns. `names` lack the `%` that `spelled` may have. `end` is past the last line."""

    templates: Sequence[Template]
    roots: Sequence[str]
    spelled: Sequence[str]
    names: Sequence[str]
    operands: Sequence[str]
    end: int


class TemplateCache(dict[tuple[str, ...], Template | None]):
    """A cache of the template for each line's head and attributes, as `parse` gives it."""

    def __init__(self, text: str, parse: Callable[[str, str], Template | None]) -> None:
        tail = _AROUND_METADATA if '"' in text else "(.*+)"  # with no names in it, metadata repeats
        self._line = re.compile(f"{_CALL}{tail}{_NOT_CONTINUED}|((?s:.)++)", re.ASCII)
        self._parse = parse

    def __missing__(self, key: tuple[str, ...]) -> Template | None:
        template = self[key] = self._parse(key[0], "".join(key[1:]))
        return template

    def lines(self, cursor: Cursor) -> Lines | None:
        """Parses some of the lines that follow. None if the next is not as XLA prints one."""
        end = min(cursor.at + _CHARACTERS_AT_ONCE, cursor.end)
        found = self._line.findall(cursor.text, cursor.at, end)
        if len(found) < 2:
            return None
        end -= len(found.pop()[-1])  # what is left, from the first other line on
        roots, spelled, names, heads, operands, *tails, _ = zip(*found, strict=True)
        known = takewhile(bool, map(self.__getitem__, zip(heads, *tails, strict=True)))
        templates = cast(list[Template], list(known))
        for _ in range(len(templates), len(found)):
            end = cursor.text.rfind("\n", 0, end)
        count = len(templates)
        return Lines(templates, roots[:count], spelled, names[:count], operands, end) if count else None


def without_shapes(operands: str) -> str:
    """A list of operands, with only its names and commas."""
    return _AROUND_OPERAND.sub("", operands) if "[" in operands or "/" in operands else operands


def operand_names(operands: str) -> list[str]:
    bare = without_shapes(operands)
    return [name.strip() for name in bare.split(",")] if bare.strip() else []
