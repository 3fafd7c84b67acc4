"""Which files of encodings/vocabulary serve a graph, and under which name each kind of op has its row."""

from __future__ import annotations

import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from logicmatch.facts import library, operations
from logicmatch.ir.graph import Graph

SHARED = (operations.FILE, "vocabulary/common.lp", "vocabulary/nodes.lp", "vocabulary/roles.lp")

# These give their ops names with no prefix, so a graph can use only one of them.
_OF_FORMAT = {"onnx": "onnx", "graphdef": "tensorflow", "hlo": "hlo", "relay": "relay", "tflite": "tflite"}


class Vocabulary(NamedTuple):
    """The rules for one graph. `rows` gives each kind that they know its name there, and its dialect."""

    files: tuple[str, ...]
    rows: dict[str, tuple[str, str]]
    detail_keys: frozenset[str]  # all that is quoted by the files that read values' details
    lists: frozenset[str]
    omits: frozenset[str]
    versioned: frozenset[str]
    inherits: dict[str, list[str]]

    @property
    def text(self) -> str:
        return "".join(map(library.encoding, self.files))


def dialects() -> list[str]:
    names = (name for name in library.names("vocabulary") if name not in SHARED)
    return [name.removeprefix("vocabulary/").removesuffix(".lp") for name in names]


def vocabulary_for(graph: Graph) -> Vocabulary:
    kinds = graph.ops_by_kind.keys()
    own = _OF_FORMAT.get(graph.format) or (_likeliest(graph) if graph.format == "facts" else None)
    rows: dict[str, tuple[str, str]] = {}
    prefixed = [each for each in dialects() if each not in _OF_FORMAT.values()]
    if graph.format in _OF_FORMAT:
        prefixed = [each for each in prefixed if own in _with_bases(each)]
    # A file quotes more than its own kinds: its settings, and the kinds of a file that it builds on.
    dotted = [kind for kind in kinds if "." in kind or kind == "getattr"]
    for dialect in sorted(prefixed, key=lambda each: -len(_with_bases(each))):
        rows |= {kind: (name, dialect) for kind, name in _rows(dialect, dotted).items()}
    if own:
        rows |= {kind: (name, own) for kind, name in _rows(own, kinds).items()}
    used = {base for _, dialect in rows.values() for base in _with_bases(dialect)}
    files = [_file(dialect) for dialect in sorted(used)]
    lists, omits, versioned, inherits = (
        [row for file in files for row in _table(file, name)]
        for name in ("lists", "omits", "versioned", "inherits")
    )
    return Vocabulary(
        (*SHARED, *files),
        rows,
        frozenset[str]().union(*(_words(file) for file in files if "value_detail" in library.encoding(file))),
        frozenset(kind for (kind,) in lists),
        frozenset(kind for (kind,) in omits),
        frozenset(kind for (kind,) in versioned),
        {kind: [key for each, key in inherits if each == kind] for kind, _ in inherits},
    )


def vocabulary_of(dialect: str) -> tuple[list[str], list[str]]:
    """A dialect's files, and all that its own file quotes, in order."""
    quoted = re.findall(r'"([^"\n]*)"', library.encoding(_file(dialect)))
    return list(map(_file, _with_bases(dialect))), list(dict.fromkeys(quoted))


def _likeliest(graph: Graph) -> str:
    """Saved facts do not name their format. TensorFlow shares names with ONNX, and gives its ops the attribute T."""
    known = {dialect: _words(_file(dialect)) & graph.ops_by_kind.keys() for dialect in _OF_FORMAT.values()}
    if any("T" in graph.ops_by_kind[kind][0].attributes for kind in known["tensorflow"]):
        return "tensorflow"
    return max(known, key=lambda dialect: len(known[dialect]))


def _rows(dialect: str, kinds: Collection[str]) -> dict[str, str]:
    file = _file(dialect)
    words = _words(file)
    rows = {kind: kind for kind in kinds if kind in words}
    rows |= {kind: kind for (start,) in _table(file, "claims") for kind in kinds if kind.startswith(start)}
    words = words.union(*(_words(_file(base)) for base in _with_bases(dialect)))
    for theirs, ours, suffix in _table(file, "prefix"):
        for kind in kinds:
            if kind.startswith(theirs) and kind not in rows:
                name = ours + kind.removeprefix(theirs)
                if known := [each for each in (name, name + suffix) if each in words]:
                    rows[kind] = known[0]
    return rows


def _with_bases(dialect: str) -> list[str]:
    bases = (base for (base,) in _table(_file(dialect), "builds_on"))
    return [dialect, *(each for base in bases for each in _with_bases(base))]


def _file(dialect: str) -> str:
    return f"vocabulary/{dialect}.lp"


@cache
def _words(file: str) -> frozenset[str]:
    return frozenset(re.findall(r'"([^"\n]*)"', library.encoding(file)))


@cache
def _table(file: str, predicate: str) -> list[list[str]]:
    lines = re.findall(rf"^{predicate}\((.*)\)\.$", library.encoding(file), re.MULTILINE)
    return [re.findall(r'"([^"]*)"', line) for line in lines]
