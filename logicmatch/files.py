"""Reading the small text files that users type, and writing output whole or not at all."""

from __future__ import annotations

import os
from pathlib import Path

from logicmatch import limits
from logicmatch.errors import LogicmatchError


def read_typed(path: str | os.PathLike[str], error: type[LogicmatchError] = LogicmatchError) -> str:
    """The text of a pattern, rules or suite file."""
    name = os.fspath(path)
    try:
        with Path(path).open(encoding="utf-8-sig") as stream:
            text = stream.read(limits.TYPED_FILE_CHARACTERS + 1)
    except OSError as fault:
        raise error(fault.strerror or str(fault), file=name, advice="Name a file that can be read.") from None
    except UnicodeDecodeError:
        raise error("this is not UTF-8 text", file=name, advice="Save the file as UTF-8.") from None
    if len(text) > limits.TYPED_FILE_CHARACTERS:
        raise error(
            f"this file is longer than {limits.TYPED_FILE_CHARACTERS:,} characters",
            file=name,
            advice="Check that it is the file you meant, or split it.",
        )
    return text


def write_whole(path: str | os.PathLike[str], data: bytes) -> None:
    """Write beside the target and rename, so that a failure leaves no partial file."""
    target = Path(path)
    try:
        if target.exists() and not target.is_file():
            target.write_bytes(data)  # a pipe or a device, which a rename would replace
            return
        target = target.resolve()
        draft = target.with_name(f".logicmatch-{os.urandom(6).hex()}.tmp")
        try:
            draft.write_bytes(data)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as fault:
        raise LogicmatchError(
            f"cannot be written: {fault.strerror or fault}",
            file=os.fspath(path),
            advice="Name a file in a folder that exists and can be written.",
        ) from None
