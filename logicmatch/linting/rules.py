"""The rules of `lint`: those in encodings/lints, and the user's own."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Container, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from logicmatch.base import files, spelling
from logicmatch.base.errors import LogicmatchError
from logicmatch.facts import library

if TYPE_CHECKING:
    from logicmatch.patterns.model import Pattern

COMMON = "lints/common.lp"
_FIXING = ("becomes(", "folds(", "drops(")
_REWRITE = re.compile(r"^def (\w+).*?^    (?:y|\(y,\)) = ([\w.]+)", re.MULTILINE | re.DOTALL)
_SECTION = re.compile(r"^(Message|Why|Fix|Reports|Passes):(.*(?:\n  .*)*)", re.MULTILINE)

Names = str | Iterable[str]
Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]


@dataclass(frozen=True)
class Rule:
    """One thing that `lint` looks for. `logic` is its file's text, and `own_file` that file if it is the user's.

    `reports` and `passes` are ONNX graphs, in its text syntax. A user's rule may be a `pattern` instead of logic.
    """

    name: str
    summary: str
    message: str
    why: str = ""
    fix: str = ""
    reports: tuple[str, ...] = field(default=(), repr=False)
    passes: tuple[str, ...] = field(default=(), repr=False)
    logic: str = field(default="", repr=False)
    own_file: str | None = None
    pattern: Pattern | None = field(default=None, repr=False)

    @property
    def reads_idioms(self) -> bool:
        return "% Builds on ../idioms" in self.logic

    @property
    def has_fixes(self) -> bool:
        if self.own_file:
            return bool(self.pattern and self.pattern.replacements)
        return any(word in self.logic for word in _FIXING) or bool(_rewritten_kinds(self.name))

    def rewrites(self, format: str, kinds: Container[str]) -> list[Pattern]:
        """The patterns that mend its findings in a dump of this format, at ops of these kinds."""
        if self.own_file:
            return [self.pattern] if self.pattern and self.has_fixes else []
        rewritten = _rewritten_kinds(self.name).items()
        wanted = (name for name, kind in rewritten if name.startswith(f"{format}_") and kind in kinds)
        return [_rewrites(self.name)[name] for name in wanted]


def is_shipped(pattern: Pattern) -> bool:
    """Whether a pattern is one of the rewrites that mend the shipped rules' findings."""
    return bool(pattern.steps) and pattern.span.file == str(library.path_of(f"lints/{pattern.name}.lm"))


@cache
def _rewritten_kinds(rule: str) -> dict[str, str]:
    """The kind of op whose result, `y`, each of a rule's rewrites replaces. Parsing them all would take longer."""
    path = library.path_of(f"lints/{rule}.lm")
    return dict(_REWRITE.findall(path.read_text(encoding="utf-8"))) if path.exists() else {}


@cache
def _rewrites(rule: str) -> dict[str, Pattern]:
    from logicmatch.patterns.text.parsing import load_patterns

    return {one.name: replace(one, name=rule) for one in load_patterns(library.path_of(f"lints/{rule}.lm"))}


@cache
def shipped() -> tuple[Rule, ...]:
    names = (name for name in library.names("lints") if name != COMMON)
    return tuple(_described(Path(name).stem, library.encoding(name)) for name in names)


def _described(name: str, logic: str, own_file: str | None = None) -> Rule:
    """A file's opening comment has its summary, and then sections whose further lines are indented."""
    opening = re.match(r"(?:%.*\n?)*", logic.lstrip())
    comment = re.sub(r"^% ?", "", opening[0] if opening else "", flags=re.MULTILINE)
    sections = dict(_SECTION.findall(comment))
    summary = comment.partition("\n")[0].strip() or name
    message, why, fix = (" ".join(sections.get(key, "").split()) for key in ("Message", "Why", "Fix"))
    reports, passes = (
        tuple(" ".join(one.split()) for one in re.split(r"\n  (?=\()", sections.get(key, ""))[1:])
        for key in ("Reports", "Passes")
    )
    return Rule(
        name, summary, message or summary.removesuffix("."), why, fix, reports, passes, logic, own_file
    )


def chosen(select: Names = (), ignore: Names = (), catalogue: Paths = ()) -> list[Rule]:
    """The rules to run. One of the user's takes the place of a shipped rule of its name."""
    paths = [catalogue] if isinstance(catalogue, str | os.PathLike) else catalogue
    own: dict[str, Rule] = {}
    for rule in (rule for path in paths for rule in _rules_at(Path(path))):
        if own.setdefault(rule.name, rule) is not rule:
            cause = f"{own[rule.name].own_file} has a rule `{rule.name}` too"
            raise LogicmatchError(cause, file=rule.own_file, advice="Rename one of them.")
    known = {rule.name: rule for rule in shipped()} | own
    wanted, unwanted = _names(select, known), _names(ignore, known)
    rules = [rule for name, rule in known.items() if name in (wanted or known) and name not in unwanted]
    if not rules:
        raise LogicmatchError("no rule is left to run", advice="Select a rule that is not ignored.")
    return rules


def _names(given: Names, known: Collection[str]) -> set[str]:
    words = [given] if isinstance(given, str) else given
    names = {name.strip() for word in words for name in word.split(",")}
    for name in sorted(names.difference(known)):
        advice = spelling.did_you_mean(name, known) or f"The rules are {', '.join(known)}."
        raise LogicmatchError(f"there is no lint rule `{name}`", advice=advice)
    return names


def _rules_at(path: Path) -> Iterator[Rule]:
    from logicmatch.patterns.text.parsing import parse_patterns

    found = [path]
    if os.path.isdir(path):  # noqa: PTH112 (never raises)
        inside = (file for file in path.rglob("*") if not file.name.startswith(files.MACOS_METADATA))
        found = sorted(file for file in inside if file.suffix in (".lm", ".lp"))
    if not found:
        raise LogicmatchError(
            "this folder holds no rule", file=str(path), advice="Put .lm or .lp files in it."
        )
    for file in found:
        text = files.read_typed(file)
        if file.suffix == ".lp":
            yield _described(file.stem, text, str(file))
            continue
        for pattern in parse_patterns(text, str(file), file.stem):
            said = re.search(rf'def {re.escape(pattern.name)}\(\):\s*"""(.*?)"""', text, re.DOTALL)
            summary, _, why = (said[1].strip() if said else pattern.name).partition("\n")
            message = summary.removesuffix(".")
            yield Rule(
                pattern.name, summary, message, " ".join(why.split()), "", (), (), text, str(file), pattern
            )
