"""A drawn graph, and the request for one. They pass between the search and the process that draws."""

from __future__ import annotations

from collections.abc import Mapping
from importlib import import_module
from typing import Any, NamedTuple

from logicmatch.patterns.model import Label
from logicmatch.rule_testing.skeletons import Skeleton
from logicmatch.running.isolation import CrashError, in_own_process

Key = Label | tuple[int, str]
"""Names one thing that is drawn: a value that no op makes, or a step's attribute."""


class Request(NamedTuple):
    """What to draw.

    The draws of `like` are kept where they still fit, but for the one to `redraw`. Those `fixed` are always kept.
    A `plain` graph gains no attribute that it can do without. With `has_readers`, each output is read by an op.
    """

    skeleton: Skeleton
    seed: int
    like: dict[Key, Any] = {}  # noqa: RUF012 (never changed)
    fixed: dict[Key, Any] = {}  # noqa: RUF012
    redraw: Key | None = None
    plain: bool = False
    has_readers: bool = False


class Sample(NamedTuple):
    """A valid graph. `draws` holds a Tensor for each input and constant, and each attribute, or None if omitted."""

    skeleton: Skeleton
    draws: dict[Key, Any]
    names: Mapping[Label, str]
    model: bytes
    has_readers: bool


class Miss(NamedTuple):
    """A failure to draw a graph: how many ops were drawn, the step that was not, and its last fault."""

    drawn: int
    step: int | None
    cause: str


def draw(request: Request) -> Sample | Miss:
    try:
        result: Sample | Miss = in_own_process(_draw_here, request)
    except CrashError:
        return Miss(0, None, "onnxruntime crashes on it")
    return result


def _draw_here(request: Request) -> Sample | Miss:
    # Only the worker needs onnxruntime. The name is a text, as that module imports this one.
    result: Sample | Miss = import_module(f"{__package__}.drawing").Drawing(request).sample()
    return result
