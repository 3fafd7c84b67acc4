"""Splits text into its outermost tokens. A bracketed group is one token, split again when needed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from logicmatch.base import limits
from logicmatch.base.errors import ParseError

STRING = r'"[^"\\\n]*+(?>\\.[^"\\\n]*+)*+"'


def _nested(opener: str, plain: str, closer: str, depth: int) -> str:
    inner = f"|{_nested(opener, plain, closer, depth - 1)}" if depth > 1 else ""
    return f"{opener}(?>{plain}|{STRING}{inner})*+{closer}"


# These serve ordinary text, and are quick to compile. What they fail on is left to `group_end`.
ROUND_GROUP = _nested(r"[(\[{]", r'[^"()\[\]{}]++', r"[)\]}]", 3)
ANGLE_GROUP = _nested("<(?!=)", r'[^-="<>]++|[-=]>?', ">(?!=)", 3)

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_NAME = rf"[%^][\w$.#-]*(?<!-)|@(?:{STRING}|[\w$.]*+)(?>\s*::\s*@(?:{STRING}|[\w$.]++))*+"
_WORD = r"(?>[\w$.#!+?*]++|-(?!>))++"
# The last choice captures nothing and takes the rest, so a failure costs one scan.
_TOKEN = re.compile(
    rf"({_NAME}|(?:{_WORD}\s*+)?{ANGLE_GROUP}|{_WORD}(?!\s*<(?!=))|{ROUND_GROUP}|{STRING}"
    r'|[-=]>|[<>]=|[^\s"()\[\]{}<>\w$.#!+?*-])|\S(?s:.*)'
)
_UP_TO_GROUP = re.compile(rf"(?:{_WORD}\s*+)?(?=[(\[{{<])")
_BRACKET = re.compile(rf'{STRING}|[-=]>|<=|["()\[\]{{}}<>]')
_SPACE = re.compile(rf"({STRING}|[(\[{{]|<(?!=))\s*|\s+(?=[)\]}}>,])(?!>=)|(?<=\w)\s+(?=<[^=])|(\s)\s*")


class UnclosedError(ParseError):
    """An error for text that ends too soon. The message says inside what."""


def split(text: str) -> list[str]:
    """The outermost tokens: `a = dense<[1]> : (i32)` gives `a`, `=`, `dense<[1]>`, `:` and `(i32)`."""
    tokens: list[str] = _TOKEN.findall(text)
    if tokens and not tokens[-1]:
        try:
            return [text[start:end] for start, end in spans(text, 0, len(text))]
        except UnclosedError:
            raise ParseError("a bracket or quote is unmatched") from None
    return tokens


def spans(text: str, start: int, stop: int) -> Iterator[tuple[int, int]]:
    """The start and end of each token that starts before `stop`."""
    while token := _TOKEN.search(text, start, stop):
        if token[1]:
            start = token.end()
        elif before := _UP_TO_GROUP.match(text, token.start()):
            start = group_end(text, before.end())
        else:
            raise ParseError(f"a `{text[token.start()]}` is unmatched")
        yield token.start(), start


def group_end(text: str, start: int) -> int:
    """The offset just past the bracket that closes the one at `start`."""
    awaited: list[str] = []
    for found in _BRACKET.finditer(text, start):
        mark = found[0]
        if mark in _CLOSERS:
            if len(awaited) >= limits.NESTING:
                raise ParseError(f"brackets nest more than {limits.NESTING} deep")
            awaited.append(_CLOSERS[mark])
        elif awaited and mark == awaited[-1]:
            awaited.pop()
            if not awaited:
                return found.end()
        elif mark == '"' and "\n" not in text[found.start() :].rstrip():
            break
        elif len(mark) == 1 and not text.startswith(">=", found.start()):
            raise ParseError("a bracket or quote is unmatched")
    raise UnclosedError("a bracket or quote")


def is_group(token: str) -> bool:
    return _CLOSERS.get(token[0]) == token[-1]


def inside(group: str) -> list[str]:
    """The tokens between a group's brackets."""
    if _CLOSERS.get(group[0]) != group[-1]:
        raise ParseError(f"expected a group in brackets, but `{shown(group)}` is unmatched")
    return split(group[1:-1])


def by_commas(tokens: Sequence[str]) -> list[list[str]]:
    items: list[list[str]] = [[]]
    for token in tokens:
        if token == ",":
            items.append([])
        else:
            items[-1].append(token)
    return items if tokens else []


def tidy(text: str) -> str:
    """The text on one line, with single spaces, and none just inside a bracket or before a comma."""
    return _SPACE.sub(lambda found: found[1] or (" " if found[2] else ""), text)


def shown(*tokens: str) -> str:
    """The first characters of some tokens, to quote in a message."""
    return " ".join(" ".join(token[:80] for token in tokens[:40]).split())[:40]
