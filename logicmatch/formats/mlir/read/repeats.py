"""Reuses an MLIR function whose text is unchanged since an earlier dump of the log."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from logicmatch.formats.common.logs.repeats import RepeatCache
from logicmatch.formats.mlir.read.aliases import Aliases
from logicmatch.formats.mlir.read.bodies import Body
from logicmatch.formats.mlir.read.statements import Cursor
from logicmatch.formats.mlir.read.syntax.forms import OpForm
from logicmatch.ir.parts import Attribute

_OPENING = re.compile(r".{0,400}")
_RESOURCE = re.compile(r"dense_resource<(?!__elided__)")
_GOES_ON = re.compile(r"\S|\s*loc\b")


class ParsedFunction(NamedTuple):
    """A function that starts on `line`. Its body was read `line_shift` lines further up."""

    name: str
    attributes: Mapping[str, Attribute]
    body: Body
    line: int
    line_shift: int = 0


class FunctionCache:
    """A cache of the latest function to open with each line."""

    def __init__(self, aliases: Aliases) -> None:
        self._aliases = aliases
        self._kept: RepeatCache[tuple[ParsedFunction, int]] = (
            RepeatCache()
        )  # each with the generation of the aliases

    def keep(self, cursor: Cursor, start: int, function: ParsedFunction) -> None:
        """Caches the function that runs from `start` to the cursor."""
        if any(map(_depends_on_module, set(function.body.forms))):
            return
        text = cursor.text[start : cursor.position]
        self._kept.keep(_opening(cursor, start), text, (function, self._aliases.generation))

    def take(self, cursor: Cursor, start: int, line: int) -> ParsedFunction | None:
        """Moves past the function at `start`, if it has been read before."""
        if not (repeated := self._kept.find(_opening(cursor, start), cursor.text, start)):
            return None
        text, (function, generation) = str(repeated[0]), repeated[1]
        if generation != self._aliases.generation and self._aliases.expand(text) != text:
            return None
        if _GOES_ON.match(cursor.text, start + len(text)):
            return None
        cursor.position = start + len(text)
        return function._replace(line=line, line_shift=line - function.line)


def _depends_on_module(form: OpForm) -> bool:
    """Whether an op names a module's resources or symbols, so that equal text may mean another function."""
    return any(
        key.endswith("SymbolicDimAttr") or (isinstance(value, str) and _RESOURCE.match(value))
        for key, value in form.attributes.items()
    )


def _opening(cursor: Cursor, start: int) -> str:
    found = _OPENING.match(cursor.text, start)
    return found[0] if found else ""
