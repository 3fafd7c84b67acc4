"""Finds ops, regions and functions in the dump's text, and the names that they mention."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from logicmatch.formats.common.patching import Patch, TextSpan
from logicmatch.formats.common.source import Source
from logicmatch.formats.mlir.read.comments import without_comments
from logicmatch.formats.mlir.read.extents import Extent
from logicmatch.formats.mlir.read.syntax.templates import VALUE
from logicmatch.formats.mlir.read.syntax.tokens import STRING
from logicmatch.ir.parts import Function, Op, Region

_MENTION = re.compile(rf"{STRING}|//.*|{VALUE.pattern}")
_SYMBOL = re.compile(rf"@({STRING}|[\w$.-]++)|{STRING}|//.*")
_INDENT = re.compile(r"[ \t]*")
_REST_OF_LINE = re.compile(r"[ \t]*+(//.*)?(?=\n|\Z)")
_DEEPEST_INDENT = 400


def is_implied(region: Region) -> bool:
    """Whether custom syntax stands for a region, as `applies stablehlo.add` does, so that it has no text."""
    return region.parent is not None and region.origin is None


def symbols_in(text: str) -> Iterator[str]:
    """Each `@name` outside strings and comments, without its `@` and its quotes."""
    return (name.strip('"') for name in _SYMBOL.findall(text) if name)


class DumpText:
    """The cleaned text of an MLIR dump, with the span of each part of its graph."""

    def __init__(self, source: Source) -> None:
        self._source, self.text = source, source.text

    def of_op(self, op: Op) -> TextSpan:
        _, _, extent, shift = op.origin
        if extent:
            return self._span(extent, shift)
        assert op.line
        line, start = self._source.lines[op.line - 1], self._source.line_starts[op.line - 1]
        return start + len(line) - len(line.lstrip()), start + len(without_comments(line)[0])

    def of_region(self, region: Region) -> TextSpan:
        """What lies between a region's braces. The ops outside any function have none, so this is their span."""
        if region.origin is None:
            return self.of_op(region.ops[0])[0], self.of_op(region.ops[-1])[1]
        return self._span(region.origin.inner, _shift(region.function))

    def of_function(self, function: Function) -> TextSpan:
        return self._span(function.body.origin.function, _shift(function))

    def _span(self, extent: Extent, shift: int) -> TextSpan:
        start, end = (self._source.line_starts[line + shift - 1] + column for line, column in extent)
        return start, end

    def indent_at(self, offset: int) -> str:
        """The indentation of the line that holds an offset."""
        start = self.text.rfind("\n", max(offset - _DEEPEST_INDENT, 0), offset) + 1
        found = _INDENT.match(self.text, start)
        return found[0] if found else ""

    def renamings(self, span: TextSpan, names: Mapping[str, str]) -> Iterator[Patch]:
        """The patches that give the values in a span other names. `%0` and `%0#0` are one value."""
        for found in _MENTION.finditer(self.text, *span) if names else ():
            if found[1] and (new := names.get(found[1].removesuffix("#0"))):
                yield Patch(*found.span(), new)

    def deletion(self, span: TextSpan) -> Patch:
        """The patch that deletes a span, with its lines if it has them to itself. A comment after it stays."""
        start, end = span
        first, rest = start - len(self.indent_at(start)), _REST_OF_LINE.match(self.text, end)
        if rest and rest[1]:
            return Patch(start, rest.start(1), "")
        if rest and self.text[first - 1 : first] in ("\n", "") and not self.text[first:start].strip():
            return Patch(first, min(rest.end() + 1, len(self.text)), "")
        return Patch(start, end, "")

    def insertion_after(self, span: TextSpan, text: str) -> Patch:
        """The patch that starts a line with `text` after a span, and after any comment on it."""
        rest = _REST_OF_LINE.match(self.text, span[1])
        at = rest.end() if rest else span[1]
        return Patch(at, at, f"\n{self.indent_at(span[0])}{text}")


def _shift(function: Function) -> int:
    """How many lines further down a function stands than the copy of it that was read."""
    shift: int = function.body.ops[0].origin[3] if function.body.ops else 0
    return shift
