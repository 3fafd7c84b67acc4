"""Reads a suite, and refuses any check that could pass by accident."""

from __future__ import annotations

import glob
import json
import math
import os
import re
from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NamedTuple

from logicmatch.base import files
from logicmatch.base.errors import DumpError, LogicmatchError
from logicmatch.base.spelling import did_you_mean
from logicmatch.dumps.folders import DumpPath
from logicmatch.dumps.loading import STANDARD_INPUT, LoadOptions
from logicmatch.dumps.passes.programs import dumps_named
from logicmatch.facts import operations
from logicmatch.formats.table import NAMES
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.text.parsing import patterns_from
from logicmatch.querying.records import Record
from logicmatch.verifying.checks import Check, FunctionName
from logicmatch.verifying.claims import parse_claim
from logicmatch.verifying.comment_checks import DEFAULT_PREFIX, comment_checks
from logicmatch.verifying.toml_tables import TomlTable, check_tables

_EXPECTATIONS = ("count", "min", "max", "bindings", "prove", "same_count_as", "snapshot")
_NEED_A_PATTERN = {
    "pattern",
    "bindings",
    "prove",
    "same_count_as",
    "snapshot",
    "disjoint",
    "largest",
    "strict",
}
_FUSABLE = ("attention", "layer_norm", "rms_norm", "gelu", "rope")
_COST_BOUNDS = ("max_flops", "max_bytes", "max_weights")
_STARTS_A_CHECK = re.compile(r"""^[ \t]*(?:\[\[[ \t]*["']?check\b|check[ \t]*=[ \t]*\[)""", re.MULTILINE)
_STANDARD_INPUT = ("-", "/dev/stdin")
_LOAD_KEYS = ("ties", "nonzero", "infer", "format", "inline", "pass", "before", "program")
_KEYS = (
    "name",
    "pattern",
    "dumps",
    *_EXPECTATIONS,
    "allowed_ops",
    *_COST_BOUNDS,
    "dims",
    "max_spelled_out",
    "function",
    "rules",
    "lint",
    "disjoint",
    "largest",
    "strict",
    "undecided",
    *_LOAD_KEYS,
)


class Suite(NamedTuple):
    """The checks of a suite file.

    `dumps` has, for each check, the files that each of its paths and globs stands for.
    """

    file: Path
    checks: list[Check]
    dumps: list[list[DumpGlob]]


class DumpGlob(NamedTuple):
    """A path or a glob in a check's `dumps`, with the files that it stands for."""

    path: str
    files: list[DumpPath]


def snapshot_file(suite: Path) -> Path:
    return suite.with_name(f"{suite.stem}.snapshot.json")


def load_suite(
    path: str | os.PathLike[str],
    given: Sequence[str] = (),
    pass_: int | str | None = None,
    before: int | str | None = None,
    prefixes: Sequence[str] = (),
) -> Suite:
    """Reads a suite, or a test file with checks in its comments.

    `given` dumps, and a pass that is chosen, take the place of every check's own.
    """
    file, whole = Path(path), files.read_typed(path)
    if prefixes or not (file.suffix == ".toml" or _STARTS_A_CHECK.search(whole)):
        return _test_file(os.fspath(path), whole, given, LoadOptions(pass_=pass_, before=before), prefixes)
    checks: dict[str, Check] = {}
    entries: dict[tuple[str, LoadOptions], DumpGlob] = {}
    dumps = []
    for table in check_tables(os.fspath(path), whole):
        check = _check(table, file.parent, checks)
        if pass_ is not None or before is not None:
            check = replace(check, load_options=check.load_options._replace(pass_=pass_, before=before))
        checks[check.name] = check
        if not (texts := given or table.texts("dumps")):
            advice = 'Add some, as in dumps = ["out/*.onnx"], or name them after the suite.'
            raise table.error("dumps", "the check names no `dumps`", advice)
        for text in texts:
            if (text, check.load_options) not in entries:
                entries[text, check.load_options] = (
                    _given_entry(text, check.load_options)
                    if given or text in _STANDARD_INPUT
                    else _entry(table, text, file, check.load_options)
                )
        dumps.append([entries[text, check.load_options] for text in texts])
    return Suite(file, list(checks.values()), dumps)


def _test_file(
    file: str, text: str, given: Sequence[str], options: LoadOptions, prefixes: Sequence[str]
) -> Suite:
    checks = [
        replace(one, load_options=options) for one in comment_checks(file, text, prefixes or [DEFAULT_PREFIX])
    ]
    if not given:
        raise LogicmatchError(
            "no dump is named for its checks", file=file, advice="Name one after it, or - for standard input."
        )
    entries = [_given_entry(path, options) for path in given]
    return Suite(Path(file), checks, [entries] * len(checks))


def _check(table: TomlTable, folder: Path, taken: Container[str]) -> Check:
    table.refuse_unknown(_KEYS, f"The keys are {', '.join(_KEYS)}.")
    patterns = _patterns(table, "pattern", folder)
    allowed = table.texts("allowed_ops") if "allowed_ops" in table.values else None
    cost_bounds, lint = _cost_bounds(table), _lint(table)
    spelled_out, rules, function = _spelled_out(table), _rules(table, folder), table.get("function", str)
    is_of_the_dump = allowed is not None or bool(cost_bounds or lint or spelled_out)
    if function is not None and (rules or cost_bounds or lint):
        advice = "Make two checks of it."
        raise table.error(
            "function", "`rules`, `lint` and bounds on cost cover the whole dump, not a `function`", advice
        )
    if not (patterns or rules) and (not is_of_the_dump or table.values.keys() & set(_EXPECTATIONS)):
        raise table.error(
            None, "the check has no `pattern`", 'Add one, as in pattern = "Relu(Conv(x, ...))".'
        )
    if (undecided := table.get("undecided", str)) not in (None, "error", "no match"):
        raise table.error("undecided", f"`undecided` cannot be `{undecided}`", 'Write "no match" or "error".')
    with table.locating("prove"):
        claims = tuple(parse_claim(text, patterns) for text in table.texts("prove"))
    check = Check(
        _name(table, taken),
        patterns,
        *_bounds(table),
        bindings=_bindings(table, patterns),
        claims=claims,
        same_count_as=_patterns(table, "same_count_as", folder),
        snapshot=bool(table.get("snapshot", bool)),
        disjoint=bool(table.get("disjoint", bool)),
        largest=bool(table.get("largest", bool)),
        allowed_ops=allowed,
        cost_bounds=cost_bounds,
        dims=_dims(table, bool(cost_bounds)),
        lint=lint,
        function=None if function is None else FunctionName(function.removeprefix("@")),
        rules=rules,
        max_spelled_out=spelled_out,
        undecided_is_no_match=undecided == "no match",
        load_options=_load_options(table),
    )
    if claims and check.most == 0:
        raise table.error("prove", "no match is allowed, so nothing would be proved", "Drop `prove`.")
    if claims and not table.values.keys() & {"count", "min"}:
        check = replace(check, least=1)  # anything is true of no matches
    is_open = check.least == 0 and check.most is None and check.bindings is None
    if (patterns or rules) and is_open and not (claims or check.same_count_as or check.snapshot):
        cause = " of its pattern" if is_of_the_dump else ", so it cannot fail"
        raise table.error(
            "min", f"the check expects nothing{cause}", f"Set one of {', '.join(_EXPECTATIONS)}."
        )
    return check


def _name(table: TomlTable, taken: Container[str]) -> str:
    """The name of a check. Reports and snapshots know a check by its name, so a repeated one is numbered."""
    unnamed = "allowed ops" if "allowed_ops" in table.values else "lint" if "lint" in table.values else "cost"
    unnamed = table.values.get("rules") or ("spelled out" if "max_spelled_out" in table.values else unnamed)
    name = table.get("name", str) or " ".join(table.values.get("pattern", unnamed).split())
    return next(new for n in count(1) if (new := name if n == 1 else f"{name} ({n})") not in taken)


def _patterns(table: TomlTable, key: str, folder: Path) -> tuple[Pattern, ...]:
    text, strict = table.get(key, str), table.get("strict", bool)
    if text is None:
        return ()
    file, separator, name = text.rpartition("::")
    picks_one = bool(separator) and file.endswith(".lm")
    with table.locating(key):
        patterns = patterns_from(file if picks_one else text, folder)
    if picks_one:
        names = [pattern.name for pattern in patterns]
        if name not in names:
            advice = did_you_mean(name, names) or f"It has {', '.join(names)}."
            raise table.error(key, f"{file} has no pattern `{name}`", advice)
        patterns = [patterns[names.index(name)]]
    return tuple(pattern.strictly() if strict else pattern for pattern in patterns)


def _bounds(table: TomlTable) -> tuple[int, int | None]:
    numbers = {key: number for key in ("count", "min", "max") if (number := table.get(key, int)) is not None}
    for key, number in numbers.items():
        if number < 0:
            raise table.error(key, f"`{key}` is negative", "Give a number of matches, from 0 up.")
    if "count" in numbers and len(numbers) > 1:
        raise table.error("count", "`count` goes with neither `min` nor `max`", "Keep one or the other.")
    least, most = numbers.get("count", numbers.get("min", 0)), numbers.get("count", numbers.get("max"))
    if most is not None and least > most:
        raise table.error("min", "`min` is above `max`, so the check cannot pass", "Swap or correct them.")
    return least, most


def _cost_bounds(table: TomlTable) -> dict[str, int]:
    bounds = {key: table.values[key] for key in _COST_BOUNDS if key in table.values}
    for key, bound in bounds.items():
        if type(bound) not in (int, float) or not 0 <= bound < math.inf:
            raise table.error(key, f"`{key}` must be a number, from 0 up", f"Write it as in {key} = 2.5e9.")
    return {key: int(bound) for key, bound in bounds.items()}


def _lint(table: TomlTable) -> tuple[str, ...]:
    if "lint" not in table.values:
        return ()
    from logicmatch.linting.rules import chosen

    if not (names := table.texts("lint")):
        raise table.error("lint", "`lint` names no rule", 'Write it as in lint = ["duplicate", "dead"].')
    with table.locating("lint"):
        return tuple(rule.name for rule in chosen(names))


def _spelled_out(table: TomlTable) -> dict[str, int]:
    """A lone number bounds each idiom that formats have an op for."""
    stated = table.values.get("max_spelled_out", {})
    bounds = stated if isinstance(stated, dict) else dict.fromkeys(_FUSABLE, stated)
    for idiom, most in bounds.items():
        if idiom not in (idioms := operations.table().idioms):
            advice = did_you_mean(idiom, idioms) or f"The idioms are {', '.join(idioms)}."
            raise table.error("max_spelled_out", f"there is no idiom `{idiom}`", advice, idiom)
        if type(most) is not int or most < 0:
            advice = "Write max_spelled_out = 0, or max_spelled_out = { attention = 0 }."
            raise table.error(
                "max_spelled_out", "`max_spelled_out` must be a whole number, from 0 up", advice
            )
    return bounds


def _rules(table: TomlTable, folder: Path) -> tuple[str, str] | None:
    if (name := table.get("rules", str)) is None:
        return None
    for key in sorted(table.values.keys() & _NEED_A_PATTERN):
        raise table.error(
            key, f"`rules` takes the place of a pattern, so `{key}` cannot go with it", f"Drop `{key}`."
        )
    with table.locating("rules"):
        return str(folder / name), files.read_typed(folder / name)


def _dims(table: TomlTable, has_cost_bounds: bool) -> dict[str, int]:
    sizes = table.values.get("dims", {})
    if not isinstance(sizes, dict) or not all(type(size) is int and size >= 0 for size in sizes.values()):
        raise table.error(
            "dims", "`dims` must give each symbol a whole number", "Write dims = { batch = 1 }."
        )
    if sizes and not has_cost_bounds:
        advice = f"Add one of {', '.join(_COST_BOUNDS)}. For a pattern, use `ties`."
        raise table.error("dims", "`dims` serves only bounds on cost", advice)
    return sizes


def _bindings(table: TomlTable, patterns: Sequence[Pattern]) -> tuple[Record, ...] | None:
    expected = table.get("bindings", list)
    if expected is None:
        return None
    advice = 'Write one table for each match, as in bindings = [{ x = "lv0" }].'
    if not all(isinstance(bound, dict) and bound for bound in expected):
        raise table.error("bindings", "`bindings` must be a list of tables, none empty", advice)
    try:
        json.dumps(expected)
    except TypeError:
        raise table.error("bindings", "a label cannot be bound to a date or a time", advice) from None
    labels = dict.fromkeys(label for pattern in patterns for label in pattern.labels)
    for label in (label for bound in expected for label in bound if label not in labels):
        hint = did_you_mean(label, labels) or f"Its labels are: {', '.join(labels) or 'none'}."
        raise table.error("bindings", f"the pattern has no label `{label}`", hint, label)
    return tuple(expected)


def _load_options(table: TomlTable) -> LoadOptions:
    format, ties, nonzero = table.get("format", str), table.texts("ties"), table.texts("nonzero")
    if format is not None and format not in NAMES:
        advice = did_you_mean(format, NAMES) or f"The formats are {', '.join(NAMES)}."
        raise table.error("format", f"there is no format `{format}`", advice)
    if ties or nonzero:
        from logicmatch.shapes.assumptions import stated_scope

        with table.locating("ties"):
            stated_scope(ties, ())
        with table.locating("nonzero"):
            stated_scope((), nonzero)
    if {"pass", "before"} <= table.values.keys():
        raise table.error("before", "`pass` and `before` each choose one state", "Keep one or the other.")
    flags = bool(table.get("infer", bool)), bool(table.get("inline", bool))
    return LoadOptions(
        format, ties, nonzero, *flags, _pass(table, "pass"), _pass(table, "before"), table.get("program", str)
    )


def _pass(table: TomlTable, key: str) -> int | str | None:
    return table.get(key, int) if type(table.values.get(key)) is int else table.get(key, str)


def _entry(table: TomlTable, text: str, suite: Path, load_options: LoadOptions) -> DumpGlob:
    folder, path = suite.parent, _tidy(suite.parent / text)
    if os.path.lexists(path):
        found = list(dumps_named([path], load_options))
    else:
        names = [] if "\0" in text else glob.glob(text, root_dir=folder, recursive=True)  # noqa: PTH207 (Path.glob refuses absolute patterns)
        paths = [_tidy(folder / name) for name in sorted(names)]
        # Where a pass is chosen, a folder is one log.
        found = list(
            dumps_named(
                (one for one in paths if load_options.chooses_a_state or not Path(one).is_dir()), load_options
            )
        )
    own_files = {_tidy(suite), _tidy(snapshot_file(suite))}
    found = [dump for dump in found if dump.path not in own_files]
    if not found:
        advice = f"Paths are relative to the suite, so this stands for {path}."
        raise table.error("dumps", f"`{text}` finds no file", advice, text)
    return DumpGlob(path, found)


def _given_entry(path: str, load_options: LoadOptions) -> DumpGlob:
    if path in _STANDARD_INPUT:
        return DumpGlob(path, [DumpPath(STANDARD_INPUT)])
    if not (found := list(dumps_named([path], load_options))):
        raise DumpError("there is no dump here", file=path, advice="Name a dump's file, or a folder of them.")
    return DumpGlob(path, [dump._replace(path=_tidy(Path(dump.path))) for dump in found])


def _tidy(path: Path) -> str:
    """One spelling for each file, unless a `..` after a link would then lead elsewhere."""
    short = os.path.normpath(path)
    if ".." in path.parts and "\0" not in short and os.path.realpath(short) != os.path.realpath(path):
        return str(path)
    return short
