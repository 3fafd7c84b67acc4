"""The tree of nodes that the builder's objects record. lowering.py makes a pattern of it."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import ContextVar
from itertools import count
from typing import Any, Self

recorded: ContextVar[list[Node] | None] = ContextVar("recorded", default=None)
"""The objects made inside the open PatternContext."""

_serials = count(1)
SELF = "#self"
"""In a node's condition, the value that it stands for."""


class Node:
    """A builder's object, which stands for one value. `form` says how, `parts` are the objects that it is made of.

    Forms: value (any), kinds (an op not yet called), function (a callee), call, item, tuple, with (a condition on
    its first part), attributes, or, and, not, and chain (what `used_by` gives).
    """

    def __init__(self, form: str, parts: Sequence[Self] = (), **details: Any) -> None:
        self.form, self.details = form, details
        self.parts: tuple[Self, ...] = tuple(parts)
        self.serial = next(_serials)
        self.label: str = f"p{self.serial}"
        if (made := recorded.get()) is not None:
            made.append(self)
