"""Reads the arrays that `--input` names."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from tokenize import TokenError
from typing import Any

import click

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError


def arrays_named(texts: Iterable[str]) -> dict[str, Any]:
    """Each text is NAME=FILE.npy, or an .npz file that holds arrays by name."""
    arrays: dict[str, Any] = {}
    for text in texts:
        name, _, file = ("", "", text) if text.endswith(".npz") and "=" not in text else text.partition("=")
        if not file or not (name or file.endswith(".npz")):
            raise click.BadParameter(
                f"expected NAME=FILE.npy or FILE.npz, not {text!r}", param_hint="--input"
            )
        arrays |= _loaded(name, file)
    return arrays


def _loaded(name: str, file: str) -> dict[str, Any]:
    from zipfile import BadZipFile

    import numpy.lib.format

    files.note_read(file)
    try:
        with Path(file).open("rb") as stream:
            if name:
                return {name: numpy.lib.format.read_array(stream, allow_pickle=False)}
            return dict(numpy.lib.npyio.NpzFile(stream, allow_pickle=False))
    except (OSError, ValueError, EOFError, SyntaxError, TokenError, BadZipFile) as fault:
        cause = getattr(fault, "strerror", None) or f"this is no array of numbers: {fault}"
        raise LogicmatchError(cause, file=file, advice="Name a file that numpy.save wrote.") from None
