"""Finds where each op's text starts and ends, from its tokens alone.

Custom syntax is known only to its dialect. So an op runs until something that only an op can start with: a
list of results, a name with a dot, a quoted name with its operands, or one of a few bare names.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.extents import Position
from logicmatch.formats.mlir.read.syntax.kinds import HLO, MODULE, UPSTREAM, Kind, kind_of
from logicmatch.formats.mlir.read.syntax.tokens import (
    ANGLE_GROUP,
    ROUND_GROUP,
    STRING,
    UnclosedError,
    group_end,
    spans,
)
from logicmatch.formats.mlir.read.syntax.types import parse_optional_type

_RESULT = r"%[\w$.-]++(?:\s*:\s*\d++)?"
RESULTS = rf"{_RESULT}(?>\s*,\s*{_RESULT})*+"
# What may follow `%name =` inside an op: a bound, or a type or an attribute.
_NO_OP = (
    r"m(?:ax|in)\b|(?:affine_\w+|tensor|memref|vector|complex|tuple|dense|array)\s*<"
    r"|(?:index|true|false|(?:[su]?i|b?f)\d\w*+)(?![\w.])"
)
_START = (
    rf'{RESULTS}\s*=\s*+(?!{_NO_OP})(?:[A-Za-z_]|"[^"\s]*"\s*\()'
    r'|[A-Za-z_][\w$]*+\.[\w$]|"[^"\s]*"\s*\([\s%\w$.#,-]*+\)\s*[\[<({:]'
    r"|(?:return|yield)\b(?!\s*=)|module\s*(?:[@{]|attributes)|func\s*+(?:\w+\s*)?@|(?:call|include)\s*@|br\s*\^"
    r"|(?:call_indirect|cond_br|store|dealloc|assert|rewrite|replace|erase|sequence|(?:apply_\w+\s+to))\s*%"
    r'|(?:apply_native_\w+|call_opaque)\s*"'
)
START = re.compile(_START)
HEAD = re.compile(rf"\s*+(?:({RESULTS})\s*=\s*+)?([A-Za-z_][\w$.]*+|{STRING})")
"""An op's results and name."""
# All the tokens that surely carry an op on, and then the next character.
_REST = re.compile(
    r'((?>\s*+(?:(?:[=,:]|->|applies\b|wraps\b)\s*+(?:[A-Za-z_][\w$.]*+|"[^"\s\\]*")'
    rf'|{ANGLE_GROUP}|(?=\[|\((?!\s*\{{)|\{{\s*+(?:"[^"]*"|[\w$.-]++)\s*[=,]){ROUND_GROUP}'
    rf"|(?!{_START})(?:%[\w$.#-]+(?<!-)(?>\s*,\s*%[\w$.#-]+(?<!-))*+|@?{STRING}|[\w$.@#!]++)"
    r"|[-=]>|[<>]=|[-+*=,:?|]))*+)\s*+(.?)"
)
_NEXT = re.compile(r"\s*+(.?)")
_SUCCESSOR = re.compile(r"\^[\w$.-]++\s*+")
_LABEL_END = re.compile(r"\s*+:(?!\s*[(!])")
_LONE_WORD = re.compile(r"\{\s*+([\w$.]*+)\s*+\}(\s*+:)?")
_BEFORE_REGION = re.compile(r"(?<![\w%@.$#!-])(?:else|do|cond|default|type_converter)$")
_BEFORE_DICTIONARY = re.compile(r"(?<![\w%@.$#!-])attributes$")
_DICTIONARY = re.compile(r'\{\s*+(?:"[^"]*"|[\w$.-]*+)\s*+[=,}]')
_BLOCKLESS = re.compile(r"\s*+\}")
_EMPTY_BLOCK = re.compile(r"\s*+(?:\^\w+\s*:\s*+)?\}")
_OPENS_REGION = re.compile(
    rf'\{{\s*+(?:\^|{RESULTS}\s*=\s*[A-Za-z_"]|\w++\.[\w.]++\s++[%@]|"\w++\.[\w.]++"\s*\()'
)
# In `my.match %x = word`, no other op starts.
_OPERAND_THEN_WORD = re.compile(rf" ++{RESULTS} *= *+(?!call|constant|unrealized)(?=[A-Za-z_]\w*+(?!\.))")
_CLAUSE_LINE = re.compile(r"(?<=[ \t])(?:\w++ *+(?:=(?!=)|[(\[<])|.*\{$)", re.MULTILINE)
_LOCATION = re.compile(r"\s*loc\s*+(?=\()")
_QUOTED_NAME = re.compile(rf"(\s*){STRING}")
_TAKES_QUOTED_NAME = re.compile(r"torch\.(?:operator|kernel_call)|pdl\..*|.*\.call_(?:intrinsic|opaque)")
_IS_ONLY_A_NAME = re.compile(r".*(?:\.none|\.zero|barrier\d?|\.unreachable)")
# IREE prints this op's message without escaping the quotes in it.
_UNESCAPED_MESSAGE = re.compile(r'([^"\n]*), "[^"\n]*<".*?"(?= loc\(|\n)')
_CONNECTORS = (",", "=", ":", "->", "=>")
_KEYWORDS = {
    *("attributes", "loc", "to", "into", "as", "in", "step", "iter_args", "ins", "outs", "across", "applies"),
    *("cond", "do", "else", "reducer", "case", "default", "count", "dimensions", "requires"),
    *("public", "private", "nested", "mutable", "constant"),
}


class Cursor:
    """A place in a text that has no comments. `first_line` is the number of that text's first line."""

    def __init__(self, text: str, first_line: int) -> None:
        self.text = text
        self.position = 0
        self._counted, self._line = 0, first_line
        self._measured = self._line_start = 0

    def line_at(self, offset: int) -> int:
        if offset >= self._counted:
            self._line += self.text.count("\n", self._counted, offset)
        else:
            self._line -= self.text.count("\n", offset, self._counted)
        self._counted = offset
        return self._line

    def position_at(self, offset: int) -> Position:
        # Only the text since the last call is searched, as a whole module may stand on one line.
        is_behind = offset < self._line_start
        if (found := self.text.rfind("\n", 0 if is_behind else self._measured, offset)) >= 0 or is_behind:
            self._line_start = found + 1
        self._measured = offset
        return self.line_at(offset), offset - self._line_start

    def peek(self) -> str:
        """Moves to the next token, and gives its first character; nothing at the end."""
        found = _NEXT.match(self.text, self.position)
        assert found
        self.position = found.start(1)
        return found[1]

    def ends_op(self, offset: int) -> bool:
        """Whether another op, or the end of the region, comes next."""
        found = _NEXT.match(self.text, offset)
        return bool(found and (found[1] == "}" or START.match(self.text, found.start(1))))

    def label(self) -> str | None:
        """Takes `^name(arguments):`, and gives the arguments."""
        if not (name := _SUCCESSOR.match(self.text, self.position)):
            raise ParseError("expected a block's name")
        end = group_end(self.text, name.end()) if self.text.startswith("(", name.end()) else name.end()
        if colon := _LABEL_END.match(self.text, end):
            self.position = colon.end()
            return self.text[name.end() : end]
        return None

    def pieces(self, kind: Kind, is_outermost: bool) -> Iterator[tuple[str, bool]]:
        """The text after an op's name, cut at its regions.

        With each piece comes whether a region follows. The caller then reads it, up to and with its `}`.
        """
        text, start = self.text, self.position
        position = self._past_quoted_name(kind) if not kind.is_generic else start
        piece, regions, brackets = "", 0, 0
        if kind.name == "vm.cond_fail" and (raw := _UNESCAPED_MESSAGE.match(text, start)):
            piece, start, position = raw[1], raw.end(), raw.end()
        while True:
            rest = _REST.match(text, position)
            assert rest
            end, stop, mark = rest.end(1), rest.start(2), rest[2]
            if is_outermost and not brackets and (cut := self._before_prose(kind, start, end, stop, regions)):
                end, mark = cut, "}"
            if mark == "{" and self._opens_region(kind, text[start:end], stop, regions, brackets):
                position, regions = stop + 1, regions + 1
                empty = _EMPTY_BLOCK if kind.name == "scf.forall.in_parallel" else _BLOCKLESS
                is_between_regions = regions > 1 and not kind.is_generic and text[start:end].strip() == ","
                piece += "" if is_between_regions else text[start:end].removesuffix("=")
                if (kind.is_generic or empty is _EMPTY_BLOCK) and (nothing := empty.match(text, position)):
                    position = nothing.end()
                else:
                    self.position = position
                    yield piece, True
                    piece, position = "", self.position
                start = position
                if not kind.is_generic and (kind.is_function or kind.name == MODULE):
                    end = group_end(text, found.end()) if (found := _LOCATION.match(text, start)) else start
                    break
            elif mark and mark in "([{<":
                position = self._past_group(kind, stop)
                if position == stop + 1:
                    piece, start, brackets = f"{piece}{text[start:end]} ", position, brackets + 1
            elif brackets and mark and mark in ")]}":
                position = stop + 1
                piece, start, brackets = f"{piece}{text[start:end]} ", position, brackets - 1
            elif mark == "^" and (position := self._past_successor(stop)):
                continue
            elif brackets and not mark:
                raise UnclosedError("a bracket")
            elif not brackets and (mark in "}^" or mark.isalpha() or START.match(text, stop)):
                break
            else:
                self.position = stop
                raise ParseError(f"`{mark}` is unmatched, or out of place")
        self.position = end
        yield piece + text[start:end], False

    def _past_quoted_name(self, kind: Kind) -> int:
        """The offset past a quoted name that belongs to this op.

        `a.b "c.d"()` could be one op or two. Only for an unknown op does a line break decide.
        """
        if quoted := _QUOTED_NAME.match(self.text, self.position):
            is_apart = "\n" in quoted[1] or kind.is_terminator or _IS_ONLY_A_NAME.fullmatch(kind.name)
            if not is_apart or _TAKES_QUOTED_NAME.fullmatch(kind.name):
                return quoted.end()
        elif (operand := _OPERAND_THEN_WORD.match(self.text, self.position)) and not (
            kind.is_terminator
            or kind.name.startswith(("pdl.", "irdl."))
            or _IS_ONLY_A_NAME.fullmatch(kind.name)
        ):
            return operand.end()
        return self.position

    def _past_successor(self, start: int) -> int:
        """The offset past a successor, or 0 if a block starts here instead."""
        self.position = start
        name = _SUCCESSOR.match(self.text, start)
        return start + len(name[0].rstrip()) if name and self.label() is None else 0

    def _past_group(self, kind: Kind, start: int) -> int:
        """The offset past a whole group; or, if regions lie in it, just past its opening bracket."""
        text = self.text
        first = _NEXT.match(text, start + 1) if text[start] == "(" else None
        if first and first[1] == "{" and (kind.is_generic or self._holds_ops(first.start(1))):
            return start + 1
        end = group_end(text, start)
        may_hold_regions = text[start] in "({" and not (kind.is_generic or _DICTIONARY.match(text, start))
        return start + 1 if may_hold_regions and _OPENS_REGION.search(text, start + 1, end) else end

    def _holds_ops(self, brace: int) -> bool:
        first = _NEXT.match(self.text, brace + 1)
        if not first or _DICTIONARY.match(self.text, brace):
            return False
        return first[1] == "^" or bool(START.match(self.text, first.start(1)))

    def _opens_region(self, kind: Kind, before: str, brace: int, regions: int, brackets: int) -> bool:
        if kind.is_generic:
            return brackets > 0
        is_first = not (regions or before.strip())
        if _BEFORE_DICTIONARY.search(before[-20:]) or (
            is_first and kind.name in ("linalg.map", "linalg.reduce")
        ):
            return False
        if before.endswith("="):
            return self._holds_ops(brace)
        if (kind.has_body and not regions) or _BEFORE_REGION.search(before[-20:]):
            return True
        if not (lone := _LONE_WORD.match(self.text, brace)):
            return self._holds_ops(brace)
        # An empty dictionary or region; or else one unit attribute or one op.
        if lone[1]:
            return kind_of(lone[1]).is_terminator and "call" not in kind.name
        return not (lone[2] or kind.name.startswith((*HLO, *UPSTREAM)))

    def _before_prose(self, kind: Kind, start: int, end: int, stop: int, regions: int) -> int | None:
        """The end of an outermost op, if a line of the log follows it."""
        text = self.text
        is_op_next = stop == len(text) or START.match(text, stop)
        if text.find("\n", start, end if is_op_next else stop) < 0:
            return None
        previous, position, is_whole = "}" if regions else "", start, not kind.is_generic
        tokens = [*spans(text, start, end), *([] if is_op_next else [(stop, stop + 1)])]
        for first, last in tokens:
            token = text[first:last]
            if is_whole and "\n" in text[position:first] and not self._goes_on(kind, previous, token, first):
                return position
            previous, position, is_whole = token, last, is_whole or previous == "->"
        return None

    def _goes_on(self, kind: Kind, previous: str, token: str, start: int) -> bool:
        if kind.is_generic or previous == "loc":
            return token == "loc" or previous == "loc" or token[0] == "<"
        if not previous or previous in _CONNECTORS or previous in _KEYWORDS or token in _KEYWORDS:
            return True
        if token in _CONNECTORS:
            return not self.text.startswith("==", start)
        if token[0] == "{":
            return kind.has_body or self._holds_ops(start) or bool(_DICTIONARY.match(self.text, start))
        if token[0] in "([<":
            return previous[0] != "}" and (previous[0] in "([" or parse_optional_type(previous) is None)
        if _CLAUSE_LINE.match(self.text, start):  # indented, under the line above
            return previous != "}" or self.text.endswith("{", start, self.text.find("\n", start))
        return token[0] in "@%" or (previous[0] in "@([" and self.text.startswith("(", start + len(token)))
