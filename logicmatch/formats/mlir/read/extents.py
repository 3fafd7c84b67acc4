"""Where ops and regions stand in a dump's text, for the writer."""

from __future__ import annotations

from logicmatch.formats.mlir.read.syntax.wording import OpText

Position = tuple[int, int]
"""A line, from 1, and a column, from 0. Taking comments out changes neither."""

Extent = tuple[Position, Position]
"""Where a piece of text starts and ends."""


class RegionText(list[OpText]):
    """A region's `origin`: how its terminators, and its function's head, were printed.

    `inner` is what lies between its braces. A function's body has the whole `function` too.
    """

    inner: Extent | None = None
    function: Extent | None = None
