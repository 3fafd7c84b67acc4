"""Reads the small text files that users type, and writes every output: whole, and never over an input."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import NamedTuple

from logicmatch.base import limits
from logicmatch.base.errors import LogicmatchError

MACOS_METADATA = "._"  # such a file lies beside each one that macOS archives or copies to another system
_HEAD_BYTES = 4096
_XML_PROLOGUE = rb"(?:\s*+<[?!][^>]*+>)*+\s*+"

# Paths and file descriptors. They are looked up only when something is written.
_inputs: ContextVar[list[str | int] | None] = ContextVar("inputs", default=None)


class Kind(NamedTuple):
    """A sort of report, and how its files start. One replaces only an empty file, or another like it."""

    name: str
    start: bytes


PICTURE = Kind(
    "picture", rb"(?:\s|//.*\n|/\*(?s:.*?)\*/)*+(?:strict )?digraph\b|" + _XML_PROLOGUE + rb"<svg\b"
)
JUNIT = Kind("JUnit report", _XML_PROLOGUE + rb"<testsuites?\b")


@contextmanager
def guarded() -> Iterator[list[str | int]]:
    """Marks one job, such as a command: no file that is noted as read during it is replaced during it.

    A job inside another is part of it. It yields what has been noted.
    """
    noted = _inputs.get()
    token = _inputs.set(noted := [] if noted is None else noted)
    try:
        yield noted
    finally:
        _inputs.reset(token)


def note_read(*inputs: str | os.PathLike[str] | int) -> None:
    """Notes inputs, so that no output replaces them.

    Each is a file, a folder read as a whole, or a file descriptor.
    """
    if (noted := _inputs.get()) is not None:
        noted += [entry if isinstance(entry, int) else os.fspath(entry) for entry in inputs]


def note_dump(name: str, companions: Iterable[str]) -> None:
    """Notes a dump and the files that it refers to: beside its name, and beside the file that this leads to."""
    if _inputs.get() is None:
        return
    path = Path("/dev/stdin" if name == "<stdin>" else name)
    folders = dict.fromkeys([Path(name).parent, Path(os.path.realpath(path)).parent])
    named = (folder / companion for folder in folders for companion in companions)
    note_read(0 if name == "<stdin>" else path, *filter(os.path.isfile, named))


def check_output(path: str | os.PathLike[str], kind: Kind | None = None) -> None:
    """Refuses what `write_whole` would, so that a command can do so before its work."""
    # `missing/../model.onnx` names a file only once it is resolved.
    name, final = os.fspath(path), Path(os.path.realpath(path))
    if not os.path.isfile(final):  # noqa: PTH113 (never raises)
        return
    target = final.stat()
    for entry in _input_files():
        with suppress(OSError, ValueError):
            if os.path.samestat(target, os.stat(entry)):  # noqa: PTH116 (takes a descriptor)
                alias = "" if isinstance(entry, int) or Path(entry) == Path(name) else f" ({entry})"
                raise LogicmatchError(
                    f"this is the input{alias}, which is never written over",
                    file=name,
                    advice="Name another file.",
                )
    if kind and target.st_size:
        with _reporting(Path(name)), final.open("rb") as stream:
            head = stream.read(_HEAD_BYTES).removeprefix(b"\xef\xbb\xbf")
        if not re.match(kind.start, head):
            raise LogicmatchError(
                f"this file is no {kind.name}, so it is not replaced by one",
                file=name,
                advice="Name another file, or delete this one first.",
            )


def _input_files() -> Iterator[str | int]:
    for entry in _inputs.get() or ():
        yield entry
        if isinstance(entry, str) and os.path.isdir(entry):  # noqa: PTH112 (never raises)
            yield from (str(Path(folder, name)) for folder, _, names in os.walk(entry) for name in names)


def read_typed(path: str | os.PathLike[str], error: type[LogicmatchError] = LogicmatchError) -> str:
    """The text of a pattern, rules or suite file."""
    name = os.fspath(path)
    note_read(name)
    try:
        with Path(path).open(encoding="utf-8-sig") as stream:
            text = stream.read(limits.TYPED_FILE_CHARACTERS + 1)
    except OSError as fault:
        raise error(fault.strerror or str(fault), file=name, advice="Name a file that can be read.") from None
    except UnicodeDecodeError:
        raise error(
            "this is not UTF-8 text",
            file=name,
            advice="Save it as UTF-8. If it is a dump, name it after the pattern.",
        ) from None
    if len(text) > limits.TYPED_FILE_CHARACTERS:
        raise error(
            f"this file is longer than {limits.TYPED_FILE_CHARACTERS:,} characters",
            file=name,
            advice="Check that it is the file you meant, or split it.",
        )
    return text


def write_whole(path: str | os.PathLike[str], data: bytes, kind: Kind | None = None) -> None:
    with drafted(Path(path), kind) as draft:
        draft.write_bytes(data)


def copy_whole(source: Path, target: Path) -> None:
    import shutil

    with _reporting(target):
        target.parent.mkdir(parents=True, exist_ok=True)
    with drafted(target) as draft:
        shutil.copyfile(source, draft)


@contextmanager
def drafted(target: Path, kind: Kind | None = None) -> Iterator[Path]:
    """A file beside the target that is renamed to it, so that a failure leaves no partial file."""
    check_output(target, kind)
    with _reporting(target):
        if target.exists() and not target.is_file():
            yield target  # a pipe or a device, which a rename would replace
            return
        final = Path(os.path.realpath(target))
        draft = final.with_name(f".logicmatch-{os.urandom(6).hex()}.tmp")
        try:
            yield draft
            draft.replace(final)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def _reporting(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as fault:
        raise LogicmatchError(
            f"cannot be written: {fault.strerror or fault}",
            file=str(target),
            advice="Name a file in a folder that exists and can be written.",
        ) from None
