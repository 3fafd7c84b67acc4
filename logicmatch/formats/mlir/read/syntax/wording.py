"""Collects the words of an op that no attribute, operand or type stands for, so that `diff` compares them."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.syntax import templates
from logicmatch.formats.mlir.read.syntax.kinds import KNOWN_SYNTAX, Kind
from logicmatch.formats.mlir.read.syntax.tokens import (
    ANGLE_GROUP,
    STRING,
    by_commas,
    inside,
    is_group,
    split,
    tidy,
)
from logicmatch.formats.mlir.read.syntax.types import parse_optional_type, with_short_scales

VISIBILITIES = ("public", "private", "nested")
_MARKS = frozenset({"%", "$", "^", "@", ",", ":", "=", "->"})
_BEFORE_OPERAND = ("", ",", ":", "=", "->", "+", "*", ">=", "==", "to", "in")
_CONNECTORS = frozenset({"to", "into", "attributes"})
# The grammar of the known dialects. These say which operand or region comes next, and nothing else.
_KEYWORDS = _CONNECTORS | {
    *("ins", "outs", "attrs", "padding_value", "low", "high", "output_shape"),
    *("step", "iter_args", "in", "shared_outs", "init", "else", "do", "case", "default"),
    *("applies", "across", "reducer", "cond"),
}
_SYMBOL = rf"@(?:{STRING}|[\w$.-]*+)"
_SYMBOLS = rf"({STRING})|{_SYMBOL}"
_LITERAL_OR_WORD = (
    rf"{STRING}|{_SYMBOL}|(?:dense\w*|affine_\w+)\s*{ANGLE_GROUP}"
    r"|(?:[\d.]++(?:[eE][-+]?\d+)?|0x[\dA-Fa-f]{2,}+|true|false|unit|i64|f64)(?!\w)|([\w#!.]+)"
)
# Printers have spelled one list in each of these ways, and their words are not compared with each other's.
_STYLE = re.compile(r'dense|array|\[(?=\s*")|')


class OpText(NamedTuple):
    """An op's template. `body` is the text of a region that the op's name implies."""

    kind: Kind
    template: str
    body: str = ""


def spaced(tokens: Sequence[str]) -> str:
    """The tokens joined much as MLIR prints them, whatever their spacing was, and without locations."""
    parts, kept = [], _without_locations(tokens)
    for earlier, previous, token in zip(["", "", *kept], ["", *kept], kept, strict=False):
        follows_sign = previous == "-" and earlier in _BEFORE_OPERAND
        is_applied = token[0] in "([" or (token[0] == "{" and token[1:].lstrip().startswith("%"))
        is_joined = token == "," or follows_sign or (is_applied and previous not in _BEFORE_OPERAND)
        parts.append(("" if is_joined or not previous else " ") + _respaced(token))
    return "".join(parts)


def _without_locations(tokens: Sequence[str]) -> Sequence[str]:
    if "loc" not in tokens:
        return tokens
    starts = {at for at, token in enumerate(tokens[:-1]) if token == "loc" and tokens[at + 1][0] == "("}
    return [token for at, token in enumerate(tokens) if at not in starts and at - 1 not in starts]


def _respaced(token: str) -> str:
    keyword, bracket, rest = token.partition("<")
    if is_group(token):
        return f"{token[0]}{spaced(_inside(token))}{token[-1]}"
    if token[0] in '#!"' or keyword.startswith("dense") or not (keyword and bracket and token[-1] == ">"):
        return tidy(token)
    if parse_optional_type(token):
        return with_short_scales("".join(token.split())).replace(",", ", ")
    return keyword.rstrip() + _respaced(bracket + rest)


def _inside(group: str) -> list[str]:
    """The tokens between a group's brackets, or else its text as one string: a dialect may put anything there."""
    try:
        return inside(group)
    except ParseError:
        return [f'"{group[1:-1]}"']


def has_unread_words(kind: Kind, tokens: Sequence[str], read: Container[str] = ()) -> bool:
    """Whether any token but those `read` is more than a value, a type or a word of a known grammar."""
    is_known = kind.name.startswith(KNOWN_SYNTAX)
    return any(token not in read and _has_words(token, is_known) for token in _without_locations(tokens))


@lru_cache(maxsize=8192)
def _has_words(token: str, is_known: bool) -> bool:
    if is_group(token):
        return any(_has_words(inner, is_known) for inner in _without_locations(_inside(token)))
    return not (
        token in _MARKS or token in (_KEYWORDS if is_known else _CONNECTORS) or parse_optional_type(token)
    )


@lru_cache(maxsize=4096)
def restated(printed: OpText) -> dict[str, str]:
    """The words that only one of the two forms has, or repeats. A key names what another print may leave out."""
    kind, template, body = printed
    tokens = split(templates.without_values(template)[0] if kind.is_function else template)
    found = {"op": kind.name} if kind.is_function or kind.is_terminator else {}
    found |= attribute_types(tokens) | ({"body": body} if body else {})
    if kind.is_terminator:
        # It is no op, so nothing else holds its words and attributes.
        found["words"] = spaced([token for token in tokens if _has_words(token, False)])
    if kind.is_generic:
        found["operands' types"] = spaced(tokens[-3:-2])
    elif not (kind.is_function or kind.name.startswith(KNOWN_SYNTAX)):
        found["types"] = spaced([token for token in tokens if not _has_words(token, False)])
    else:
        # Known syntax may list fewer types where they are all alike, and leave a clause to its default.
        leaves = list(_leaves(tokens))
        is_type = _may_be_type if kind.is_function else parse_optional_type
        types = [token for token in leaves if is_type(token)]
        keywords = [token for token in leaves if token in _KEYWORDS]
        found[f"{len(types)} type(s)"] = ", ".join(map(_respaced, types))
        found[f"{len(keywords)} keyword(s)"] = " ".join(keywords)
    return {key: re.sub(_SYMBOLS, lambda one: one[1] or "@", text) for key, text in found.items()}


def _may_be_type(token: str) -> bool:
    return token[0] == "!" or (token[0].isalpha() and token not in ("attributes", *VISIBILITIES))


def _leaves(tokens: Sequence[str]) -> Iterator[str]:
    for token in _without_locations(tokens):
        if token[0] in "([":
            yield from _leaves(_inside(token))
        else:
            yield token


def attribute_types(tokens: Sequence[str]) -> dict[str, str]:
    """The words around each attribute's value, which its plain value lacks: `i32`, or `#stablehlo.gather`."""
    words: dict[str, list[str]] = {}
    for key, value in _entries(tokens):
        text = " ".join(value)
        if key in ("attribute function_type", "attribute linalg.memoized_indexing_maps"):
            words[key] = [spaced(value)]
        elif style := _STYLE.match(text):
            own = words.setdefault(f"{style[0].replace('[', 'quoted')} {key}".lstrip(), [])
            own += sorted(filter(None, re.findall(_LITERAL_OR_WORD, text)))
    return {key: " ".join(own) for key, own in words.items()}


def _entries(tokens: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
    tokens = _without_locations(tokens)
    for at, token in enumerate(tokens):
        if token[0] == "{":
            for item in by_commas(_inside(token)):
                is_entry = item[1:2] == ["="]
                yield from [(f"attribute {item[0]}", item[2:])] if is_entry else _entries(item)
        elif token == "=" and at and tokens[at - 1].isidentifier() and tokens[at - 1] != "attrs":
            is_typed = at + 2 < len(tokens) and tokens[at + 2] == ":" and tokens[at + 1].startswith("dense")
            yield f"clause {tokens[at - 1]}", tokens[at + 1 : at + (4 if is_typed else 2)]
        elif is_group(token) and ("=" in token or "dense" in token):
            yield from _entries(_inside(token))
        elif token.startswith("dense") and len(tokens) == 3:
            yield "literal", tokens
