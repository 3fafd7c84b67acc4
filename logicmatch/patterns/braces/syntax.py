"""Reads Grappler's brace text, as it is pasted from C++."""

from __future__ import annotations

import re
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.patterns.braces.lowering import MatchingDirection, NodeStatus, OpTypePattern, to_pattern
from logicmatch.patterns.model import Pattern, Span

_OPENING = re.compile(r'[\w:<>=\s]*+\{\s*[{"]')
_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+")|//[^\n]*|/\*.*?\*/|^[ \t]*#[^\n]*', re.DOTALL | re.MULTILINE)
# The second form of a string lacks its opening quote, as a label in Grappler's own header does.
_TOKEN = re.compile(
    r'\s*(?:"(?P<string>[^"\n]*)"|(?P<unopened>\w+)"(?=\s*[,}])|(?P<word>[\w:<>]+)|(?P<mark>\S)|\Z)'
)


class Declaration(NamedTuple):
    """One pattern as brace text declares it."""

    roots: list[OpTypePattern]
    direction: MatchingDirection
    name: str


def is_brace_text(text: str) -> bool:
    return bool(_OPENING.match(_code(text)))


def parse(text: str, file: str, name: str) -> list[Pattern]:
    """One pattern for each declaration. Braces side by side in one are its several roots."""
    return [to_pattern(*declared) for declared in declarations(text, file, name)]


def declarations(text: str, file: str, name: str) -> list[Declaration]:
    return _Parser(text, file).declarations(name)


def _code(text: str) -> str:
    """The text with its comments blanked, so that positions hold.

    If all of it is commented out, it is the comment.
    """
    if all(line.lstrip().startswith("//") for line in text.split("\n") if line.strip()):
        text = re.sub(r"(?m)^([ \t]*)//", r"\1  ", text)
    return _COMMENT.sub(lambda found: found[1] or re.sub(r"[^\n]", " ", found[0]), text)


class _Parser:
    """A recursive-descent parser of brace text."""

    def __init__(self, text: str, file: str) -> None:
        self._shown, self._text, self._file = text, _code(text), file
        self._position = 0
        self._kind, self._token, self._start = "", "", 0
        self._advance()

    def declarations(self, default_name: str) -> list[Declaration]:
        declared = []
        while self._kind != "end":
            words = []
            while self._kind == "word" or self._is("="):
                words += re.findall(r"\w+", self._advance())
            direction = MatchingDirection["kFollowOutputs" if "kFollowOutputs" in words else "kFollowInputs"]
            is_named = bool(words) and not words[-1].startswith(("kFollow", "OpTypePattern"))
            roots = self._nodes(0)
            while self._is(",") or self._is("{"):
                self._skip(",")
                roots += self._nodes(0) if self._is("{") else []
            self._skip(";")
            declared.append(Declaration(roots, direction, words[-1] if is_named else default_name))
        return declared

    def _nodes(self, depth: int) -> list[OpTypePattern]:
        """Reads what one pair of braces holds: a node, or a list of them."""
        opening = self._span(self._start)
        if not self._skip("{"):
            raise opening.error("this `}` closes nothing" if self._is("}") else "expected `{`", _BALANCE)
        if depth > 2 * limits.NESTING:
            raise opening.error(f"the pattern nests more than {limits.NESTING} deep")
        start, fields, children = self._start, [], list[OpTypePattern]()
        while not self._skip("}"):
            if self._kind == "end" or self._is(";"):
                raise opening.error("this `{` is never closed", _BALANCE)
            if self._is("{"):
                children += self._nodes(depth + 1)
            elif self._kind == "mark" or children:
                raise self._span(self._start).error("expected an op, a label, a status or `{`", _FORM)
            else:
                fields.append((self._kind, self._token, self._start))
                self._advance()
            self._skip(",")
        return [self._node(fields, children, start)] if fields else children

    def _node(
        self, fields: list[tuple[str, str, int]], children: list[OpTypePattern], start: int
    ) -> OpTypePattern:
        strings = [token for kind, token, _ in fields if kind != "word"]
        if not 1 <= len(strings) <= 2 or fields[0][0] == "word" or not strings[0]:
            raise self._span(start).error("expected a quoted op name, and at most one label", _FORM)
        status = NodeStatus.kRemain
        for _, token, offset in (field for field in fields if field[0] == "word"):
            member = "k" + token.rpartition(":")[2].removeprefix("k")
            if member not in NodeStatus.__members__:
                raise self._span(offset).error(
                    f"`{token}` is no status", "Use NodeStatus::kRemain, kRemove or kReplace."
                )
            status = NodeStatus[member]
        shown = ", ".join(token if kind == "word" else f'"{token}"' for kind, token, _ in fields)
        span = self._span(start)._replace(text=f"{{{shown}{', ...' if children else ''}}}")
        return OpTypePattern(strings[0], "".join(strings[1:]), status, children, span)

    def _is(self, mark: str) -> bool:
        return self._kind == "mark" and self._token == mark

    def _skip(self, mark: str) -> bool:
        return self._is(mark) and bool(self._advance())

    def _advance(self) -> str:
        """Moves on, and gives the token that was current."""
        passed, found = self._token, _TOKEN.match(self._text, self._position)
        assert found
        self._kind = found.lastgroup or "end"
        self._token = found[self._kind] if found.lastgroup else ""
        self._start, self._position = found.end() - len(found[0].lstrip()), found.end()
        return passed

    def _span(self, offset: int) -> Span:
        line_start = self._text.rfind("\n", 0, offset) + 1
        excerpt = self._shown[line_start : line_start + 2000].partition("\n")[0].rstrip()
        return Span("", self._file, self._text.count("\n", 0, offset) + 1, offset - line_start + 1, excerpt)


_BALANCE = "Check that the braces balance."
_FORM = 'A node is {"Op", "label", NodeStatus::kRemain, {children}}.'
