"""Saves a changed dump with its weights, without harm to the one that it came from."""

from __future__ import annotations

import filecmp
import os
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.source import Source
from logicmatch.formats.writing import writer_of
from logicmatch.ir.graph import Graph
from logicmatch.ir.tensors import Bytes

_CHUNK_BYTES = 2**24


def save(output: Source, format: str, original: Graph, path: str | os.PathLike[str]) -> list[str]:
    """Writes a dump and its weights, and gives a warning for each file of weights that is left behind."""
    target, folder = Path(path), output.folder
    on_disk = [name for name in original.companions if name not in output.attached]
    files.note_dump(original.file, on_disk)
    if folder:  # the working directory may have changed since
        files.note_dump(str(folder / Path(original.file).name), on_disk)
    files.check_output(target)
    names = on_disk if format == original.format else []
    if any(os.path.normpath(name) == target.name for name in names):
        raise LogicmatchError(
            "the model keeps its weights in a file of this name",
            file=str(target),
            advice="Name another file.",
        )
    obstacles = {name: why for name in names if (why := obstacle(original, name))}
    movable = [name for name in names if name not in obstacles]
    if target.exists() and not target.is_file():
        files.write_whole(target, bytes(output.data))
        lost = [*names, *output.attached] if format == original.format else []
        return [f"the weights in `{name}` were not copied, as {target} is not a file" for name in lost]
    warnings = []
    if output.attached and format == original.format:
        warnings = _gather(output, format, movable, target, obstacles)
    else:
        _copy(output, movable, target)
    return warnings + [
        f"the weights in `{name}` were not copied, as {why}. Put that file beside {target}"
        for name, why in obstacles.items()
        if not (folder and _is_same(folder / name, target.parent / name))
    ]


def obstacle(original: Graph, name: str) -> str | None:
    """The reason why a file of weights cannot be copied, if there is one.

    A dump may name any path, so only files in its own folder are copied, or in the one that it is a link into.
    """
    folder: Path | None = original.source.folder
    if folder is None:
        return "the model was not read from a folder"
    if "\0" in name or Path(name).is_absolute() or ".." in Path(name).parts:
        return "that name leads out of the model's folder"
    if not os.path.isfile(folder / name):  # noqa: PTH113 (never raises)
        return "there is no such file beside the input"
    homes = (folder.resolve(), (folder / Path(original.file).name).resolve().parent)
    if not any(map((folder / name).resolve().is_relative_to, homes)):
        return f"it is a link out of the model's folder, to {(folder / name).resolve()}"
    return None


def _copy(output: Source, names: Sequence[str], target: Path) -> None:
    folder = output.folder or Path()
    missing = [name for name in names if not _has_copy(folder / name, target.parent / name)]
    copied: list[Path] = []
    try:
        with files.drafted(target) as draft:
            draft.write_bytes(output.data)
            for name in missing:
                files.copy_whole(folder / name, target.parent / name)
                copied.append(target.parent / name)
    except BaseException:
        for copy in copied:
            copy.unlink()
        raise


def _gather(
    output: Source, format: str, names: Collection[str], target: Path, kept: Collection[str]
) -> list[str]:
    """Writes the changed weights into one file, with the others that are still read.

    No file of weights is ever replaced: there is no telling which other models point into it.
    """

    def gathered(location: str, write: Callable[[Bytes], object]) -> bytes:
        copy = partial(_copy_out, output, names, write)
        return writer_of(format).with_weights_gathered(output, location, copy, write)

    taken: list[Path] = []
    for number in count():
        file = target.with_name(f"{target.name}{f'.{number}' if number else ''}.data")
        if file.name not in kept:
            if not os.path.lexists(file):
                break
            taken.append(file)
    with files.drafted(target) as draft:
        with files.drafted(file) as weights, weights.open("wb") as stream:
            draft.write_bytes(gathered(file.name, stream.write))
        for old in taken:
            if not old.is_symlink() and filecmp.cmp(file, old, shallow=False):
                file.unlink()
                draft.write_bytes(gathered(old.name, lambda _: None))
                return []
    return [
        f"the weights are in {file}, as {old} holds others. Delete that file if no model needs it"
        for old in taken[-1:]
    ]


def _copy_out(
    output: Source,
    names: Collection[str],
    write: Callable[[Bytes], object],
    name: str,
    offset: int,
    length: int,
) -> bool:
    if name in output.attached:
        write(memoryview(output.attached[name])[offset : offset + length])
        return True
    if name not in names or output.folder is None:
        return False
    with (output.folder / name).open("rb") as stream:
        if offset + length > os.fstat(stream.fileno()).st_size:
            raise LogicmatchError(
                "this file of weights is cut short", file=stream.name, advice="Fetch or save the model again."
            )
        stream.seek(offset)
        for start in range(0, length, _CHUNK_BYTES):
            write(stream.read(min(_CHUNK_BYTES, length - start)))
    return True


def _is_same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False


def _has_copy(source: Path, target: Path) -> bool:
    if not os.path.lexists(target):
        return False
    if _is_same(source, target) or (target.is_file() and filecmp.cmp(source, target, shallow=False)):
        return True
    raise LogicmatchError(
        "the model's weights belong in this file, but it holds something else",
        file=str(target),
        advice="Write the model to another folder.",
    )
