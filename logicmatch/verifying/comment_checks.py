"""Reads the checks that stand in a test file's comments, as FileCheck's do."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from logicmatch.base.errors import LogicmatchError
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.text.parsing import patterns_from
from logicmatch.verifying.checks import Check, FunctionName

DEFAULT_PREFIX = "MATCH"

_COUNT = re.compile(r"-COUNT-(\d{1,9})")
_SEPARATOR = re.compile(r"\s*(?://|#) -----\s*")


def comment_checks(file: str, text: str, prefixes: Sequence[str]) -> list[Check]:
    """Each check is named for its line. A label is a check too, which fails if it names no function."""
    for prefix in prefixes:
        if not re.fullmatch(r"[A-Za-z][\w-]*", prefix):
            raise LogicmatchError(
                f"`{prefix}` cannot be a prefix", advice="Use letters, digits, `-` and `_`."
            )
    checks: list[Check] = []
    function = None
    comments = list(_comments(file, text, prefixes))
    for comment in comments:
        name = f"{file}:{comment.line}: {comment.directive}: {comment.argument}"
        if comment.suffix == "-LABEL":
            function = FunctionName(comment.argument.removeprefix("@").strip('"'), comment.part)
            checks.append(Check(name, (), function=function))
        else:
            checks.append(Check(name, comment.patterns(), *comment.bounds(), function=function))
    used = {comment.prefix for comment in comments}
    if unused := [prefix for prefix in prefixes if prefix not in used]:
        advice = f"Write one in a comment, as in `// {unused[0]}: arith.addi(x, 3)`. A suite starts with [[check]]."
        raise LogicmatchError(
            f"it has no check with the prefix {' or '.join(unused)}", file=file, advice=advice
        )
    parts: dict[str, dict[int, None]] = {}
    for named in filter(None, (check.function for check in checks)):
        parts.setdefault(named.name, {})[named.part] = None
    total = 1 + sum(bool(_SEPARATOR.fullmatch(line)) for line in text.split("\n"))
    return [
        replace(check, function=label._replace(labelled=tuple(parts[label.name]), parts=total))
        if (label := check.function)
        else check
        for check in checks
    ]


class _Comment:
    """One comment that starts with a prefix. `part` counts the `// -----` lines above it."""

    def __init__(self, file: str, line: int, part: int, found: re.Match[str]) -> None:
        self.line, self.part, self._file, self._found = line, part, file, found
        self.prefix, self.suffix, self.argument = found["prefix"], found["suffix"], found["argument"].strip()
        self.directive = self.prefix + self.suffix
        if self.suffix not in ("", "-NOT", "-LABEL") and not _COUNT.fullmatch(self.suffix):
            kinds = ", ".join(self.prefix + kind for kind in ("", "-NOT", "-COUNT-2", "-LABEL"))
            raise self._error(
                f"`{self.directive}` is no kind of check", f"The kinds are {kinds}. They hold in any order."
            )
        if not found["colon"]:
            raise self._error(f"`{self.directive}` has no colon after it", f"Write `{self.directive}:`.")
        if not self.argument:
            wanted = "a function's name" if self.suffix == "-LABEL" else "a pattern"
            raise self._error(f"`{self.directive}:` has nothing after it", f"Add {wanted}, on the same line.")

    def bounds(self) -> tuple[int, int | None]:
        if count := _COUNT.fullmatch(self.suffix):
            return int(count[1]), int(count[1])
        return (0, 0) if self.suffix == "-NOT" else (1, None)

    def patterns(self) -> tuple[Pattern, ...]:
        try:
            return tuple(patterns_from(self.argument, Path(self._file).parent))
        except LogicmatchError as fault:
            if fault.line and fault.file and not fault.file.startswith("<"):
                raise
            cause = (
                fault.cause
                if not fault.file or fault.file.startswith("<")
                else f"{fault.file}: {fault.cause}"
            )
            raise self._error(
                cause, fault.advice, self._found.start("argument") + (fault.column or 1)
            ) from None

    def _error(self, cause: str, advice: str | None, column: int = 0) -> LogicmatchError:
        column = column or self._found.start("prefix") + 1
        return LogicmatchError(
            cause, file=self._file, line=self.line, column=column, excerpt=self._found.string, advice=advice
        )


def _comments(file: str, text: str, prefixes: Sequence[str]) -> Iterator[_Comment]:
    # A longer prefix that another RUN line asks for is no slip of this one.
    others = set(re.findall(r"--(?:check-)?prefix[= ]([\w-]+)", text)).difference(prefixes)
    names = "|".join(map(re.escape, sorted({*prefixes, *others}, key=len, reverse=True)))
    directive = re.compile(
        rf"(?://|#)[ \t]*(?P<prefix>{names})(?P<suffix>(?:[-_][\w-]*)?)(?!\w)[ \t]*(?P<colon>:?)[ \t]*(?P<argument>.*)"
    )
    part = 0
    for line, content in enumerate(text.split("\n"), 1):
        part += bool(_SEPARATOR.fullmatch(content))
        if (found := directive.search(content)) and found["prefix"] in prefixes:
            yield _Comment(file, line, part, found)
