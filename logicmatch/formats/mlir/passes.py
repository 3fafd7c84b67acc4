"""Lists MLIR's passes from a log, `--mlir-print-ir-tree-dir` or IREE's `--dump-compilation-phases-to`."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from logicmatch.formats.common.logs.layout import CUT_TITLE, MODULE, Heading, LogLayout, Part
from logicmatch.formats.common.logs.splitter import Span
from logicmatch.formats.common.source import LineCounter, Source
from logicmatch.formats.mlir.banners import find_banners

_TARGET = re.compile(r" \('[\w.]+' operation(?:: @(.*))?\)$")
_MODULE_NAME = re.compile(r'\n(?:builtin\.)?module @("[^"\n]*"|[\w$.-]+)')
_NESTED_MODULE_NAME = re.compile(r'module(?<= module) @("[^"\n]*"|[\w$.-]+)|builtin\.module @([\w$.-]+)')
_PART = re.compile(
    r'( *)(?:"(?P<generic>[\w.]+)"\(\)'
    r'|(?P<kind>\w+\.[\w.]+|module\b|func\b)(?:(?: [a-z_]+(?:<\w+>)?)* @(?P<name>"[^"]*"|[\w$.-]+))?)'
)
_SYMBOL = re.compile(r'sym_name = "([^"]*)"')
_DECLARATION = re.compile(r'^(?:\w+\.)?func (?:\w+ )*@("[^"\n]*"|[\w$.-]+).*\n?', re.MULTILINE)
_EVALUATOR = re.compile(r"func (?:\w+ )?@_?jit_eval\b")
_NAMELESS_PARTS = (MODULE, "util.initializer", "vm.initializer")
_TREE_FILE = re.compile(r"((?:\d{1,10}_)+)(.+)\.mlir")
_TREE_FOLDER = re.compile(r"[a-z]+_[a-z]+_.")
_BANNER = b"// -----// IR Dump"
_PHASE_FILE = re.compile(r"(.+)\.(\d{1,4})\.([a-z-]+)\.mlir")


def headings(source: Source, spans: Sequence[Span]) -> Iterator[Heading]:
    aside = _evaluating_constants(source.text, spans)
    programs, program = _programs(source.text, [one for at, one in enumerate(spans) if at not in aside]), ""
    for index, span in enumerate(spans):
        program = program if index in aside else next(programs)
        yield _heading(span.title)._replace(program=program, is_aside=index in aside)


def _evaluating_constants(text: str, spans: Sequence[Span]) -> set[int]:
    """The spans of the module that IREE compiles inside `JitGlobalsPass`, to work out the program's constants."""
    aside, first = set[int](), 0
    for end in (index for index, span in enumerate(spans) if "JitGlobals" in span.title):
        starts = (at for at in range(first, end) if _EVALUATOR.search(text, spans[at].start, spans[at].end))
        aside.update(range(next(starts, end), end))
        first = end + 1
    return aside


def _heading(banner_title: str) -> Heading:
    """Parses `IR Dump After CSE (cse)`, or `IR Dump After CSEPass Failed: cse{} ('func.func' operation: @f)`."""
    when, _, words = banner_title.removeprefix("IR Dump ").partition(" ")
    if not words:
        return Heading(CUT_TITLE)
    words = re.split(r" //-| \*\*\*", words)[0].rstrip("/-* ")
    target = _TARGET.search(words)
    title = words[: target.start()] if target else words
    if "{" in title:
        title = title.partition("{")[0] + title.rpartition("}")[2] * ("}" in title)
    names = (name.strip() for name in re.split(r"[:()]| Failed\b", title))
    return Heading(
        title,
        is_before=when == "Before",
        function=(target[1] or "") if target else "",
        has_failed=" Failed" in title,
        other_titles=tuple(filter(None, names)),
        runs_others=title.startswith("Inliner") or "pipeline=" in words,
    )


def _programs(text: str, spans: Sequence[Span]) -> Iterator[str]:
    """The program of each span. A module of a new name starts one, unless some dump shows it inside a module."""
    found = (_MODULE_NAME.search(text, span.start - 1, span.end) for span in spans)
    names = [name[1] if name else "" for name in found]
    if len(set(names) - {""}) > 1:
        nested = {short or long for short, long in _NESTED_MODULE_NAME.findall(text)}
        names = ["" if name in nested else name for name in names]
    program = next(filter(None, names), "")
    for name in names:
        program = name or program
        yield program.strip('"')


def outline(text: str) -> Part | None:
    """The op that a dump shows, and the functions and modules in it. The printer indents their braces alike."""
    lines = LineCounter(text)
    top: list[Part] = []
    pending: list[tuple[int, list[Part]]] = [(-1, top)]
    for brace in re.finditer(r"\{\n", text):
        start = text.rfind("\n", 0, brace.start()) + 1
        opened = _PART.match(text, start)
        if opened is None:
            continue
        closing = _closing(text, brace.start(), opened[1])
        end = (text.find("\n", closing + 1) + 1 if closing >= 0 else 0) or len(text)
        kind = (opened["generic"] or opened["kind"]).removeprefix("builtin.")
        name = (opened["name"] or "").strip('"')
        if opened["generic"]:
            symbol = _SYMBOL.search(text, start, brace.end()) or _SYMBOL.search(
                text, max(closing, start), end
            )
            name = symbol[1] if symbol else ""
        if not name and kind not in _NAMELESS_PARTS:
            continue
        while len(pending) > 1 and pending[-1][0] <= start:
            pending.pop()
        if len(pending) == 1 and top:
            break
        first, inner = lines.at(start) - 1, list[Part]()
        last = first + text.count("\n", start, end - 1) + 1
        pending[-1][1].append(Part("func" if kind.endswith(".func") else kind, name, first, last, inner))
        pending.append((end, inner))
    if not top and (declared := _DECLARATION.search(text)):
        first = text.count("\n", 0, declared.start())
        return Part("func", declared[1].strip('"'), first, first + 1)
    return top[0] if top else None


def _closing(text: str, brace: int, indent: str) -> int:
    """The offset of the line that closes a brace, or -1. A script's own dump may not be indented at all."""
    depth = 1
    for line in re.compile(rf"\n{indent}([^ \n].*)").finditer(text, brace):
        depth += line[1].endswith("{") - line[1].startswith("}")
        if not depth:
            return line.start()
    return -1


def files(paths: Sequence[Path]) -> Sequence[tuple[Path, Heading | None]]:
    phases = [(found, path) for path in paths if (found := _PHASE_FILE.fullmatch(path.name))]
    if phases:
        phases.sort(key=lambda entry: (entry[0][1], int(entry[0][2])))
        return [(path, Heading(found[3], program=found[1])) for found, path in phases]
    places = {path: place for path in paths if (place := _place_in_tree(path))}
    return [(path, None) for path in sorted(places, key=places.__getitem__)]


def _place_in_tree(path: Path) -> list[tuple[str, int]] | None:
    """A file's sort key. Its name counts the dumps so far of its op, and of each op whose folder it is in."""
    found = _TREE_FILE.fullmatch(path.name)
    counts = found[1].split("_")[:-1] if found else []
    folders = path.absolute().parts[-1 - len(counts) : -1]
    if not counts or not all(map(_TREE_FOLDER.match, folders)):
        return None
    with suppress(OSError), path.open("rb") as file:
        if not _BANNER.startswith(file.read(len(_BANNER))):
            return None  # a user's own `01_fuse.mlir`
    return list(zip(folders, map(int, counts), strict=False))


LAYOUT = LogLayout(
    find_banners, headings, files, outline, separator="// -----// IR Dump After Pass //----- //\n"
)
