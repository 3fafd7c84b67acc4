"""Starts clingo. Every grounding and search in logicmatch gets its `Control` here."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import clingo


def new_control(
    options: Sequence[str] = (), on_message: Callable[[str], None] | None = None
) -> clingo.Control:
    """An empty `Control`. Its warnings and errors go to `on_message`; with none, warnings are turned off."""
    if on_message is None:
        return clingo.Control(["--warn=none", *options])
    return clingo.Control(list(options), logger=lambda _code, message: on_message(message))


def grounded(program: str, options: Sequence[str] = ()) -> clingo.Control:
    """A `Control` with the base part of a program grounded, ready to solve or to ground further parts."""
    control = new_control(options)
    control.add("base", [], program)
    control.ground([("base", [])])
    return control
