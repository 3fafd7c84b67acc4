"""Finds the names in a piece of TVMScript. Types and literals hold some that the graph has no edges for."""

from __future__ import annotations

import re
from collections.abc import Set

_STRING = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')"""
_WORD = re.compile(rf"{_STRING}|#.*|(?<![\w.])(\w++)(?!=[^=])")
_BOUND = re.compile(r"\s*(?:def )?(\w+)(?:[:(\[]| =)")
_DECLARATION = re.compile(r"\s*+[\w, ]+ = (?:T\.\w+\((?:\w+=\w+)?\),? ?|T\.(?:Size)?Var\(.*|TypeVar\(.*)+")


def words_in(text: str) -> list[str]:
    """The names in `text`, outside strings and comments, except keywords and what follows a dot."""
    return list(filter(None, _WORD.findall(text)))


def is_declaration(line: str) -> bool:
    """Whether a line only declares symbolic sizes, which gives them no value."""
    return _DECLARATION.fullmatch(line) is not None


def used_unbound(function: str, variables: Set[str], symbols: Set[str]) -> set[str]:
    """The variables and symbols that a function's text uses before a parameter, a binding or a cast gives them."""
    bound: set[str] = set()
    unbound: set[str] = set()
    in_signature = False
    for line in function.split("\n"):
        if is_declaration(line):
            continue
        words = words_in(line)
        if in_signature or words[:1] == ["def"]:
            bound.update(re.findall(r"\w+", line))
            in_signature = not line.endswith(":")
            continue
        if "R.match_cast(" in line:
            bound.update(word for word in words_in(line.partition("R.match_cast(")[2]) if word in symbols)
        if found := _BOUND.match(line):
            bound.update([found[1]] if " = " in line else [])
        unbound |= set(words) - bound
    return {word for word in unbound if (word in variables or word in symbols) and not word.isdecimal()}
