"""Reads the tables of a suite's TOML, with errors that point at the line of a key."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from logicmatch.base.errors import LogicmatchError
from logicmatch.base.spelling import did_you_mean
from logicmatch.formats.common.source import LineCounter

_Value = TypeVar("_Value")

_HOW_TO_START = "Start each check with a line [[check]], and give it a pattern, dumps and a count."
_TYPE_NAMES = {str: "a quoted text", int: "a whole number", bool: "true or false", list: "a list"}

# tomllib keeps no positions. Strings and comments are matched only to be stepped over.
_LANDMARK = re.compile(
    r"""^[ \t]*\[\[[ \t]*["']?(?P<header>check)["']?[ \t]*\]\]"""
    r"""|^[ \t]*(?:\[+[ \t]*(?:check\.)?)?(?P<key>[\w-]+|"[^"\n]*"|'[^'\n]*')(?=[ \t]*[=.\]])"""
    r'''|"""(?:\\.|[^\\])*?"{3,5}|"(?:\\.|[^"\\\n])*"'''
    r"""|'''.*?'{3,5}|'[^'\n]*'|#[^\n]*""",
    re.MULTILINE | re.DOTALL,
)


class TomlTable:
    """One table of a TOML file. `key_lines` has the line of each key, and that of the table's header under None."""

    def __init__(
        self, values: dict[str, Any], file: str, lines: list[str], key_lines: dict[str | None, int]
    ) -> None:
        self.values = values
        self._file, self._lines, self._key_lines = file, lines, key_lines

    def get(self, key: str, kind: type[_Value]) -> _Value | None:
        value: _Value | None = self.values.get(key)
        if value is not None and type(value) is not kind:
            raise self.error(key, f"`{key}` must be {_TYPE_NAMES[kind]}", "Correct it, or leave it out.")
        return value

    def texts(self, key: str) -> tuple[str, ...]:
        """A list of texts, or a single one."""
        value = self.values.get(key, [])
        texts = value if isinstance(value, list) else [value]
        if not all(isinstance(text, str) and text.strip() for text in texts):
            raise self.error(key, f"`{key}` must be a list of texts, none blank", f'Write {key} = ["..."].')
        return tuple(texts)

    def refuse_unknown(self, known: Collection[str], advice: str) -> None:
        for key in self.values:
            if key not in known:
                raise self.error(key, f"unknown key `{key}`", did_you_mean(key, known) or advice)

    def error(self, key: str | None, cause: str, advice: str | None, quoting: str = "") -> LogicmatchError:
        """An error at `key`, or at the line of its value that holds `quoting`."""
        first = self._key_lines.get(key) or self._key_lines.get(None, 1)
        end = min((line for line in self._key_lines.values() if line > first), default=len(self._lines) + 1)
        line = next((line for line in range(first, end) if quoting in self._lines[line - 1]), first)
        return LogicmatchError(
            cause, file=self._file, line=line, excerpt=self._lines[line - 1], advice=advice
        )

    @contextmanager
    def locating(self, key: str) -> Iterator[None]:
        """Moves an error in the text that `key` holds to its place in the suite."""
        try:
            yield
        except LogicmatchError as fault:
            is_inline = fault.file is None or fault.file.startswith(("<", "--"))
            if fault.line and not is_inline:
                raise
            cause = fault.cause if is_inline else f"{fault.file}: {fault.cause}"
            moved = self.error(key, cause, fault.advice, fault.excerpt or "")
            if fault.column and fault.excerpt and fault.excerpt in (moved.excerpt or ""):
                moved.column = fault.column + (moved.excerpt or "").rindex(fault.excerpt)
            raise moved from None


def check_tables(file: str, text: str) -> list[TomlTable]:
    lines = text.split("\n")
    top_lines, *check_lines = _key_lines(text)
    top = TomlTable(_parse(text, file, lines), file, lines, top_lines)
    for key in top.values:  # another table's header may stand below a check
        top_lines.setdefault(key, next((found[key] for found in check_lines if key in found), 1))
    top.refuse_unknown(["check"], _HOW_TO_START)
    checks = top.values.get("check", [])
    if not isinstance(checks, list) or not all(isinstance(check, dict) for check in checks):
        raise top.error("check", "`check` must be a list of tables", _HOW_TO_START)
    if not checks:
        raise top.error(None, "the suite is empty: it has no check", _HOW_TO_START)
    if len(check_lines) != len(checks):  # written as inline tables
        check_lines = [{None: top_lines["check"]}] * len(checks)
    return [TomlTable(check, file, lines, found) for check, found in zip(checks, check_lines, strict=True)]


def _parse(text: str, file: str, lines: list[str]) -> dict[str, Any]:
    advice = f"A suite is TOML, in which text is quoted. {_HOW_TO_START}"
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise LogicmatchError("brackets nest too deeply", file=file, advice=advice) from None
    except ValueError as fault:
        cause, _, place = str(fault).partition(" (at ")
        line, column = [*map(int, re.findall(r"\d+", place))] or (text.rstrip().count("\n") + 1, None)
        raise LogicmatchError(
            cause[:1].lower() + cause[1:],
            file=file,
            line=line,
            column=column,
            excerpt=lines[(line or 1) - 1],
            advice=advice,
        ) from None


def _key_lines(text: str) -> list[dict[str | None, int]]:
    """The line of each key: of those above the first check, and then of each check."""
    tables: list[dict[str | None, int]] = [{}]
    counter = LineCounter(text)
    for found in _LANDMARK.finditer(text):
        if found["header"]:
            tables.append({None: counter.at(found.start())})
        elif found["key"] and not (found["key"][0] in "\"'" and text[found.end() :].lstrip().startswith("]")):
            tables[-1].setdefault(found["key"].strip("\"'"), counter.at(found.start()))
    return tables
