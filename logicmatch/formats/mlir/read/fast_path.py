"""Reads a run of lines at once, where each is one op with one result. Most of a large dump is such runs.

Each distinct template goes through the parser that reads everything else, and is then remembered. Whatever is
unusual or wrong ends the run, and is left to that parser.
"""

from __future__ import annotations

import re
from collections import deque
from itertools import accumulate, chain, compress, count, islice, repeat, takewhile
from operator import lt, sub

from logicmatch.formats.mlir.read.aliases import Aliases
from logicmatch.formats.mlir.read.ssa_scopes import SsaScopes
from logicmatch.formats.mlir.read.statements import HEAD, Cursor
from logicmatch.formats.mlir.read.syntax.forms import OpForm, OpFormCache
from logicmatch.formats.mlir.read.syntax.kinds import MODULE, kind_of
from logicmatch.formats.mlir.read.syntax.templates import has_percent_in_string, without_values

_FIRST_CHARACTERS, _MOST_CHARACTERS = 2**11, 2**16
_CANDIDATES = re.compile(r"\n((?> *+%.*+(?<!\{)\n)++)")
_ONE_RESULT = re.compile(r'\s*%\s*=\s*(?:"|\w+\.|call )')
_LINE_END = re.compile(r' loc(\((?:#loc\d*|unknown|"[^"\\\n]*"(?::\d+:\d+)?)\))\n|\n')
# Quicker than the parser's, and alike on all names that can be defined.
_VALUE = re.compile(r"(%[\w$.#-]*+)", re.ASCII)
_UNDEFINED = 2**31


class _Line:
    """The meaning of a line's template. `mask` has a byte for each value as written: 1 for the result."""

    __slots__ = ("form", "kind", "lengths", "mask", "type")

    def __init__(self, form: OpForm, operand_count: int) -> None:
        self.form, self.kind, self.type = form, form.kind, form.result_types[0]
        self.mask = b"\1" + bytes(operand_count)
        self.lengths = operand_count, 1


class RunReader(dict[str, _Line | None]):
    """A reader of runs of lines, which caches each template's meaning: None if it cannot be part of a run."""

    def __init__(self, forms: OpFormCache, aliases: Aliases) -> None:
        self._forms, self._aliases = forms, aliases
        self._generation = aliases.generation

    def __missing__(self, template: str) -> _Line | None:
        try:
            line = self._parse(template)
        except ValueError:
            line = None
        self[template] = line
        return line

    def _parse(self, template: str) -> _Line | None:
        if not _ONE_RESULT.match(template) or has_percent_in_string(template) or "^" in template:
            return None
        # The op that is put after it shows whether the line would take in the next.
        text = template.replace("%", "%v")
        cursor, head = Cursor(f'{text}\n"a.b"() :', 0), HEAD.match(text)
        if not head or (kind := kind_of(head[2])).is_function or kind.name == MODULE or kind.defines_symbol:
            return None
        cursor.position = head.end()
        piece, opens_region = next(cursor.pieces(kind, is_outermost=False))
        if opens_region or cursor.position != len(text) or "wraps" in piece or re.search(r"\bloc\b", piece):
            return None
        rest, operands = without_values(piece)
        form = self._forms.get(kind, self._aliases.expand(rest), 1)
        return None if form.order or form.payload or form.tied else _Line(form, len(operands))

    def read(self, cursor: Cursor, names: SsaScopes) -> None:
        """Takes as many lines as it can, if the cursor is at the end of one."""
        if self._generation != self._aliases.generation:
            self.clear()
            self._generation = self._aliases.generation
        size = _FIRST_CHARACTERS
        while found := _CANDIDATES.match(cursor.text, cursor.position, cursor.position + size):
            if names.awaited or not self._read_some(cursor, names, found[1]):
                return
            size = min(4 * size, _MOST_CHARACTERS)

    def _read_some(self, cursor: Cursor, names: SsaScopes, whole: str) -> bool:
        """Takes lines from the start of `whole`, and tells whether it took them all."""
        text, start = whole, cursor.position + 1
        locations = None
        if " loc(" in text:
            parts = _LINE_END.split(text)
            text, locations = "\n".join(parts[::2]), parts[1::2]
        parts = _VALUE.split(text)
        templates = "%".join(parts[::2]).split("\n")[:-1]
        lines: list[_Line] = list(takewhile(bool, map(self.__getitem__, templates)))  # type: ignore[arg-type]
        end = start + len(whole.rsplit("\n", len(templates) - len(lines) + 1)[0])
        if lines and not cursor.ends_op(end):
            # That op goes on in the next line.
            lines, end = lines[:-1], cursor.text.rfind("\n", 0, end)
        if not lines or not self._add_values(lines, parts[1::2], names):
            return False
        body, first_line = names.body, cursor.line_at(start)
        forms = [line.form for line in lines]
        body.forms += forms
        body.makers += forms
        body.columnar.kinds += [line.kind for line in lines]
        body.lengths += chain.from_iterable([line.lengths for line in lines])
        body.lines.extend(range(first_line, first_line + len(lines)))
        body.locations += locations[: len(lines)] if locations else repeat(None, len(lines))
        cursor.position = end
        return len(lines) == len(templates)

    def _add_values(self, lines: list[_Line], mentioned: list[str], names: SsaScopes) -> bool:
        """Adds the lines' values, if each name is defined once and before its uses. Tells whether it did."""
        body, known = names.body, names.innermost
        is_result = b"".join([line.mask for line in lines])
        defined = list(compress(mentioned, is_result))
        first, known_before = len(body.types), len(known)
        del mentioned[len(is_result) :]
        deque(map(known.setdefault, defined, count(first)), maxlen=0)
        try:
            numbers = list(map(known.__getitem__, mentioned))
        except KeyError:
            numbers = [_UNDEFINED if number is None else number for number in map(names.find, mentioned)]
        # A line has its result before its operands, and a row after them. So where the next line's result
        # is written, this line's is held, whose number is one less.
        slots = list(map(sub, numbers, is_result))
        own_results = islice(accumulate(is_result, initial=first - 1), 1, None)
        if len(known) != known_before + len(lines) or not all(map(lt, slots, own_results)):
            while len(known) > known_before:
                known.popitem()
            return False
        body.columnar.slots.fromlist([*slots[1:], first + len(lines) - 1])
        body.columnar.names += defined
        body.types += [line.type for line in lines]
        return True
