"""Loads a dump from whatever holds it."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from logicmatch.base import limits
from logicmatch.base.errors import DumpError
from logicmatch.dumps.folders import DumpPath
from logicmatch.formats.common.source import Source
from logicmatch.formats.reading import open_source, read
from logicmatch.formats.table import FORMATS
from logicmatch.ir.graph import Graph

if TYPE_CHECKING:
    from logicmatch.dumps.passes.log import PassLog

STANDARD_INPUT = "<stdin>"


def load(
    dump: object,
    *,
    format: str | None = None,
    ties: Iterable[str] = (),
    nonzero: Iterable[str] = (),
    infer: bool = False,
    inline: bool = False,
    partial: bool = False,
    pass_: int | str | None = None,
    before: int | str | None = None,
    program: str | None = None,
) -> Graph:
    """The graph of a path, of a dump's text or bytes, or of a framework's live object.

    A string with a newline in it is a dump's text. `ties` such as "a*b == c" and `nonzero` symbols add
    to what the dump says of its shapes; `infer` adds what can be inferred. With `inline`, each plain
    call is replaced by its callee's body. With `partial`, a log's unreadable modules are left in `faults`.
    Of a log or a folder of passes, `pass_` gives only the state after that pass (a number, a title or "last"),
    and `before` the state that it was given. `program` says whose, where there are several.
    """
    if pass_ is None and before is None and program is None:
        graph = _read(source_of(dump), format, infer)
    else:
        graph = open_log(dump, format, infer).chosen(pass_, before, program)
    if graph.faults and not partial:
        raise graph.faults[min(graph.faults)]
    return prepared(graph, ties, nonzero, infer, inline)


def prepared(graph: Graph, ties: Iterable[str], nonzero: Iterable[str], infer: bool, inline: bool) -> Graph:
    """The graph with the user's shape assumptions added, and with its calls inlined if that is asked for."""
    stated_ties, stated_nonzero = (
        ([words] if isinstance(words, str) else list(words)) for words in (ties, nonzero)
    )
    graph.load_flags = {"ties": stated_ties, "nonzero": stated_nonzero, "infer": infer, "inline": inline}
    if stated_ties or stated_nonzero or infer:
        from logicmatch.shapes.assumptions import assume

        assume(graph, stated_ties, stated_nonzero, infer)
    if inline and not graph.dialect.states_calls:
        raise DumpError(
            "facts of version 1 do not say which ops call a function, so none can be inlined",
            file=graph.file,
            advice="Write them again from the dump with `logicmatch facts`, or leave out --inline.",
        )
    if inline:
        from logicmatch.views.inlining import inlined

        graph = inlined(graph)
    return graph


class LoadOptions(NamedTuple):
    """The arguments of `load`, to apply to many dumps."""

    format: str | None = None
    ties: tuple[str, ...] = ()
    nonzero: tuple[str, ...] = ()
    infer: bool = False
    inline: bool = False
    pass_: int | str | None = None
    before: int | str | None = None
    program: str | None = None

    @property
    def chooses_a_state(self) -> bool:
        return (self.pass_, self.before, self.program) != (None, None, None)

    def prepare(self, graph: Graph) -> Graph:
        return prepared(graph, self.ties, self.nonzero, self.infer, self.inline)

    def load(self, dump: object, partial: bool = False) -> Graph:
        if isinstance(dump, DumpPath):
            return (self if dump.program is None else self._replace(program=dump.program)).load(
                dump.path, partial
            )
        return load(dump, partial=partial, **self._asdict())


def standard_input() -> Source:
    return Source(STANDARD_INPUT, sys.stdin.buffer.read(limits.BINARY_BYTES + 1))


def sendable(dump: DumpPath | Source) -> DumpPath | Source:
    """The dump in a form that a worker can open. Another process cannot read our standard input or pipes."""
    if isinstance(dump, Source):
        return dump
    if dump.path == STANDARD_INPUT:
        return standard_input()
    if dump.path.startswith(("/dev/fd/", "/dev/stdin", "/proc/self/")):
        return Source(dump.path, bytes(open_source(dump.path).data))
    return dump


def open_log(dump: object, format: str | None = None, infer: bool = False) -> PassLog:
    from logicmatch.dumps.passes.log import PassLog

    is_folder = isinstance(dump, str | os.PathLike) and os.path.isdir(dump)  # noqa: PTH112 (never raises)
    return PassLog(
        str(dump) if is_folder else source_of(dump), format, lambda one, name: _read(one, name, infer)
    )


def _read(source: Source, format: str | None, infer: bool) -> Graph:
    source.infer = infer
    return read(source, format)


def source_of(dump: object) -> Source:
    if isinstance(dump, Source):
        return dump
    if isinstance(dump, bytes):
        return Source("<bytes>", dump)
    if isinstance(dump, str) and "\n" in dump and not os.path.isfile(dump):  # noqa: PTH113 (never raises)
        return Source("<text>", dump.encode("utf-8", "replace"))
    if isinstance(dump, str | os.PathLike):
        source = open_source(dump)
        source.folder = Path(dump).absolute().parent
        return source
    for format in FORMATS:
        live: Source | None = format.module(format.live).to_source(dump) if format.live else None
        if live is not None:
            return live
    raise DumpError(
        f"a {type(dump).__name__} is no dump",
        advice="Pass a path, a dump's text, or a model of ONNX, TVM, TensorFlow, Paddle, torch, JAX or MLIR.",
    )
