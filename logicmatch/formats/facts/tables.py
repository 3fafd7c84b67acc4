"""A facts file as a table for each predicate.

Lines that differ only in their numbers and strings share a template. Each template is parsed once, and the terms of
all its lines are then read a column at a time.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from typing import Any, NamedTuple

from logicmatch.base import limits
from logicmatch.facts.schema import PREDICATES, VERSION
from logicmatch.facts.terms import as_float32, parse_terms
from logicmatch.formats.common.source import Source

ADVICE = "Write the file again with `logicmatch facts`; your own rules go in a file for --rules."

_START = re.compile(r"^[ \t]*logicmatch_facts\((\d{1,9})\)\.", re.MULTILINE)
_END = re.compile(r"\n[ \t]*end_of_facts\.")
_STRING = re.compile(r'"((?:[^"\\\n]++|\\.)*+)"')
_FACT = re.compile(r"\s*+(?:(\w++)\(([^.%]*)\)\.|%.*|(\S))")
_TOKEN = re.compile(r'-?0+|(?:int|float)\(""\)|""|\w+|[^\s,]')
_ZEROED = str.maketrans("123456789", "0" * 9)
_ONLY_DIGITS = {code: " " for code in range(128) if not chr(code).isdigit()}

Column = Sequence[Any]


class Table(NamedTuple):
    lines: list[int]
    columns: list[list[Any]]


def tables_of(source: Source) -> dict[str, Table]:
    """The tables of a facts file, in the order of `PREDICATES`. Each row has the types that the schema gives it."""
    start, end = _extent(source)
    parts = _STRING.split(source.text[start:end])
    strings, skeleton = list(map(_unescaped, parts[1::2])), '""'.join(parts[::2])
    del parts
    lines, first_line = skeleton.split("\n"), source.text.count("\n", 0, start) + 1
    first_strings = list(accumulate(map(str.count, lines, repeat('""')), initial=0))
    alike: defaultdict[str, list[int]] = defaultdict(list)
    for index, template in enumerate(skeleton.translate(_ZEROED).split("\n")):
        alike[template].append(index)
    tables = {predicate: Table([], [[] for _ in types]) for predicate, types in PREDICATES.items()}
    for template, indexes in alike.items():
        numbered = [index + first_line for index in indexes]
        try:
            terms = _Terms(
                [lines[index] for index in indexes], strings, [first_strings[index] for index in indexes]
            )
            for predicate, columns in terms.facts(template):
                tables[predicate].lines.extend(numbered)
                for whole, column, type_ in zip(
                    tables[predicate].columns, columns, PREDICATES[predicate], strict=True
                ):
                    if not isinstance(column[0], type_):
                        raise ValueError
                    whole += column
        except (LookupError, ValueError) as fault:
            line = numbered[fault.row if isinstance(fault, _BadNumberError) else 0]
            raise source.error("this is no fact of a dump", line, advice=ADVICE) from None
    return tables


def version_of(source: Source) -> int:
    start = _START.search(source.text)
    return int(start[1]) if start else 0


def _extent(source: Source) -> tuple[int, int]:
    text = source.text
    start = _START.search(text)
    if start is None:
        raise source.error("the opening `logicmatch_facts(...).` is missing", advice=ADVICE)
    if int(start[1]) > VERSION:
        raise source.error_at(start.start(1), f"these facts are of version {start[1]}", "Upgrade logicmatch.")
    end = _END.search(text, start.end())
    if end is None:
        raise source.cut_short("the facts")
    if another := _START.search(text, end.end()):
        raise source.error_at(another.start(), "a second dump starts here", "Save each dump to its own file.")
    return start.end(), end.start()


def _unescaped(string: str) -> Any:
    return parse_terms(f'"{string}"')[0] if "\\" in string or "\ue000" in string else string


class _BadNumberError(ValueError):
    def __init__(self, row: int) -> None:
        self.row = row


class _Terms:
    """The lines of one template. `first_strings` says where each line's own start in `strings`."""

    def __init__(self, lines: list[str], strings: list[str], first_strings: list[int]) -> None:
        self._strings, self._first_strings, self._rows = strings, first_strings, len(lines)
        text = " ".join([line.partition("%")[0] for line in lines] if "%" in lines[0] else lines)
        self._digits = text.translate(_ONLY_DIGITS).split()
        self._width = len(self._digits) // len(lines)
        self._numbers_taken = self._strings_taken = 0
        self._leading: tuple[list[str], list[int]] = [], []

    def facts(self, template: str) -> Iterator[tuple[str, list[Column]]]:
        for predicate, arguments, stray in _FACT.findall(template):
            if stray:
                raise ValueError
            if predicate:
                yield predicate, self._columns(arguments)

    def _columns(self, arguments: str) -> list[Column]:
        stack: list[list[Column]] = [[]]
        for token in _TOKEN.findall(arguments):
            if token == "(" and len(stack) < limits.NESTING:
                stack.append([])
            elif token == ")" and len(stack) > 1:
                items = stack.pop()
                stack[-1].append(list(zip(*items, strict=True)) if items else [()] * self._rows)
            else:
                stack[-1].append(self._column(token))
        (columns,) = stack
        return columns

    def _column(self, token: str) -> Column:
        if token == "none":
            return [None] * self._rows
        if not token.lstrip("-").strip("0") and token != "-":
            return [-number for number in self._numbers()] if token[0] == "-" else self._numbers()
        if '""' not in token:
            raise ValueError
        strings = [self._strings[first + self._strings_taken] for first in self._first_strings]
        self._strings_taken += 1
        return strings if token == '""' else [_number(token, text, row) for row, text in enumerate(strings)]

    def _numbers(self) -> list[int]:
        digits = self._digits[self._numbers_taken :: self._width]
        self._numbers_taken += 1
        # The facts of a line mostly repeat its first number, and the rest is mostly the same from line to line.
        if self._numbers_taken == 1:
            self._leading = digits, list(map(int, digits))
        if digits == self._leading[0]:
            return self._leading[1]
        return (
            [int(digits[0])] * self._rows if digits.count(digits[0]) == self._rows else list(map(int, digits))
        )


def _number(wrapper: str, text: str, row: int) -> int | float:
    try:
        return int(text) if wrapper.startswith("int") else as_float32(float(text))
    except ValueError:
        raise _BadNumberError(row) from None
