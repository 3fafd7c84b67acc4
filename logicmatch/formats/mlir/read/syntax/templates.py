"""Takes the value names and the location out of an op's text, and tells which values its regions take."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import detailed
from logicmatch.formats.mlir.read.syntax.attributes import parse_dictionary
from logicmatch.formats.mlir.read.syntax.kinds import HLO, UPSTREAM
from logicmatch.formats.mlir.read.syntax.tokens import STRING, by_commas, group_end, inside, spans, split
from logicmatch.formats.mlir.read.syntax.types import parse_optional_type
from logicmatch.ir.parts import UNKNOWN_TYPE, Type

VALUE = re.compile(r"(%(?:\d++\b(?!\.)|[\w$.-]*(?<!-))(?:#\d+)?)")
_VALUE_OR_STRING = re.compile(rf"{STRING}|{VALUE.pattern}")
_PERCENT_IN_STRING = re.compile(r'[^"]*+(?>"[^"%\\]*+"[^"]*+)*+"')
_PLAIN_LOCATION = re.compile(r"loc(\((?:#loc\d*|unknown)\))")
_DICTIONARY_NEXT = re.compile(r'\s*+(?=\{\s*+[A-Za-z_"])')
_INDEX = Type("index", ())
# A list that follows one of these declares its names, even those that are in use outside.
_DECLARING = ("=", "reducer", "count", "workgroups", "workgroup", "private")
_USING = ("ins", "outs", "scf.reduce")


class Parameter(NamedTuple):
    """A region's argument. `place` counts the template's values, as does `start`: what a loop gives it first.

    Unless it `is_sure`, the same text could be a use, and is one if the name is defined.
    """

    place: int
    type: Type = UNKNOWN_TYPE
    start: int | None = None
    is_sure: bool = True


def result_names(text: str) -> list[str]:
    if "," not in text and ":" not in text:
        return [text]
    names: list[str] = []
    for group in text.split(","):
        name, _, count = map(str.strip, group.partition(":"))
        if len(names) + int(count or 1) > limits.RESULTS_PER_OP:
            raise ParseError(f"an op may have {limits.RESULTS_PER_OP:,} results at most")
        names += [f"{name}#{index}" for index in range(int(count))] if count else [name]
    return names


def without_values(text: str) -> tuple[str, list[str]]:
    """The text with a bare `%` for each value, and the values' names."""
    if has_percent_in_string(text):
        names = [name for name in _VALUE_OR_STRING.findall(text) if name]
        return _VALUE_OR_STRING.sub(lambda found: "%" if found[1] else found[0], text), names
    parts = VALUE.split(text)
    return "%".join(parts[::2]), parts[1::2]


def has_percent_in_string(text: str) -> bool:
    """Whether a string in the text holds a `%`, or a backslash, which makes that harder to tell."""
    return '"' in text and "%" in text and bool(_PERCENT_IN_STRING.match(text))


def between_values(template: str) -> list[str]:
    if not has_percent_in_string(template):
        return template.split("%")
    cuts = [found.start() for found in _VALUE_OR_STRING.finditer(template) if found[1]]
    return [template[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(template)], strict=True)]


def value_count(template: str) -> int:
    return len(between_values(template)) - 1


def without_places(template: str, names: list[str], places: Container[int]) -> tuple[str, list[str]]:
    """The template with `$` for the values that are no operands, and the names of the others."""
    first, *rest = between_values(template)
    marked = first + "".join(("$" if place in places else "%") + text for place, text in enumerate(rest))
    return marked, [name for place, name in enumerate(names) if place not in places]


def without_location(text: str) -> tuple[str, str | None]:
    """The text less a last `loc(...)`, and that group."""
    if plain := _PLAIN_LOCATION.fullmatch(text, max(text.rfind("loc("), 0)):
        return text[: plain.start()].rstrip(), plain[1]
    tokens = split(text)
    if tokens[-2:-1] == ["loc"]:
        return text[: -len(tokens[-1])].rstrip().removesuffix("loc").rstrip(), tokens[-1]
    return text, None


def typed_names(text: str, expand: Callable[[str], str]) -> list[tuple[str, Type]]:
    """Each `%name: type` in a list of arguments, with its attributes as details. `expand` replaces aliases."""
    template, names = without_values(_PLAIN_LOCATION.sub("", text))
    following = between_values(template)[1:]
    types = {after: _type_after_colon(expand(after)) for after in set(following)}
    return [pair for pair in zip(names, map(types.__getitem__, following), strict=True) if pair[1]]  # type: ignore[misc]


@lru_cache(maxsize=4096)
def _type_after_colon(text: str) -> Type | None:
    """The type that follows a value's name in a list of arguments. None if it is not declared there."""
    found = re.match(r"\s*:\s*([\w!.$]*+\s*)", text)
    if not found:
        return None
    end, depth = found.end(), 0
    if text.startswith("<", end):
        for bracket in re.finditer(rf"{STRING}|->|[<>]", text):
            depth += {"<": 1, ">": -1}.get(bracket[0], 0)
            if not depth:
                end = bracket.end()
                break
    elif not found[1] and text.startswith("(", end):  # a function's type
        end = max(last for _, last in islice(spans(text, end, len(text)), 3))
    written = text[found.start(1) : end].rstrip()
    stated = parse_optional_type(written) or detailed(UNKNOWN_TYPE, {"type": written})
    if not (brace := _DICTIONARY_NEXT.match(text, end)):
        return stated
    return detailed(stated, dict(parse_dictionary(text[brace.end() : group_end(text, brace.end())])))


@lru_cache(maxsize=1024)
def parameters(kind: str, template: str) -> list[Parameter]:
    """The arguments declared before a region: `(%a: type)`, `(%a = %start)`, `%i = ...` or `(%i) in ...`."""
    tokens = split(template)
    found: list[Parameter] = []
    place = 0
    for before, token, after in zip([kind, *tokens], tokens, [*tokens[1:], ""], strict=False):
        count = value_count(token)
        if after in ("=", "in") and token[0] in "%(" and before != "->":
            stated = _INDEX if ":" not in tokens else parse_optional_type(tokens[-1]) or UNKNOWN_TYPE
            found += [Parameter(place + index, stated, None, after == "=") for index in range(count)]
        elif count and token[0] in "([" and before not in _USING:
            is_sure = before in _DECLARING or (before[0] == "@" and token[0] == "(")
            found += _listed(token, place, is_sure, takes_bare=not kind.startswith((*HLO, *UPSTREAM)))
        place += count
    if "reducer" in tokens:  # printed as (accumulator, element) pairs
        return found[::2] + found[1::2]
    return found


def _listed(group: str, first: int, is_sure: bool, takes_bare: bool) -> Iterator[Parameter]:
    for item in by_commas(inside(group)):
        place, first = first, first + value_count(" ".join(item))
        sure = is_sure
        if keyword := next((word for word in ("as", "->") if ("%", word) in pairwise(item[:-1])), None):
            cut = item.index(keyword) + 1
            if item[cut] == "%":
                place, item, sure = place + value_count(" ".join(item[:cut])), item[cut:], True
        if item[:1] != ["%"]:
            continue
        if item[1:] == ["=", "%"] or item[1:4] == ["=", "%", ":"]:
            yield Parameter(place, start=place + 1)
        elif item[1:2] == ["="]:
            yield Parameter(place, _INDEX)
        elif item[1:2] == [":"] and item[2:]:
            yield Parameter(place, parse_optional_type(item[2]) or UNKNOWN_TYPE, None, sure or "=" in item)
        elif len(item) == 1 and takes_bare:
            yield Parameter(place, is_sure=False)
