"""Safe text, colour and messages for a terminal."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple, TextIO

import click

FAILED = "logicmatch.failed"
"""Set in the `meta` of click's context by a command that reports an error and goes on."""


def printable(text: str) -> str:
    """Spells out the control characters of a text, so that a name cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)


def printable_lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


class Paint(NamedTuple):
    """A function that makes users' text printable, and colours it if `enabled`."""

    enabled: bool = False

    def __call__(self, text: str, colour: str | None = None, bold: bool = False, dim: bool = False) -> str:
        text = printable(text)
        return (
            click.style(text, colour, bold=bold or None, dim=dim or None) if self.enabled and text else text
        )


def paint_for(stream: TextIO) -> Paint:
    return Paint(stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb")


def error(message: str) -> None:
    _tell("error", "red", message)


def warn(message: str) -> None:
    _tell("warning", "yellow", message)


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[:width]}..."


def _tell(label: str, colour: str, message: str) -> None:
    print(paint_for(sys.stderr)(f"{label}:", colour, bold=True), printable_lines(message), file=sys.stderr)
