"""Finds the names in a pattern that are no dtype of any format, nor of the dump."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from logicmatch.ir.graph import Graph
from logicmatch.patterns import misspelt_dtypes
from logicmatch.patterns.dtypes import KNOWN
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.variants import kinds_named

# MLIR has integers of any width, and each of its dialects has types of its own.
_MLIR_DTYPE = re.compile(r"u?int\d+|!.*")


class UnknownDtype(NamedTuple):
    """A name that is no dtype. It is `fatal` if the pattern can never match for it.

    It `matters` if the dump has the dtype that was probably meant.
    """

    name: str
    hint: str
    matters: bool
    fatal: bool = False

    @property
    def cause(self) -> str:
        return f'no value has the dtype "{self.name}"'

    @property
    def message(self) -> str:
        return f"{self.cause}. {self.hint}"


def unknown_dtypes(pattern: Pattern, graph: Graph) -> list[UnknownDtype]:
    if not (strange := misspelt_dtypes.strange_dtypes(pattern)):
        return []
    found = unknown_among(strange, graph, kinds_named(pattern))
    fatal = not misspelt_dtypes.can_match(pattern, [one.name for one in found])
    return [one._replace(fatal=fatal) for one in found]


def unknown_among(names: Iterable[str], graph: Graph, kinds: Iterable[str] = ()) -> list[UnknownDtype]:
    """The names that are no dtype. The attributes of the dump's ops of these `kinds` may name some too."""
    is_mlir = graph.format == "mlir"
    strange = [name for name in names if name not in KNOWN and not (is_mlir and _MLIR_DTYPE.fullmatch(name))]
    if not strange:
        return []
    stated = sorted({value.type.dtype for value in graph.values if value.type.dtype})
    ops = (op for kind in kinds for op in graph.ops_by_kind.get(kind, ()))
    held = (
        value for op in ops for key, value in op.attributes.items() if misspelt_dtypes.may_hold_dtypes(key)
    )
    real = {*stated, *(text for value in held for text in misspelt_dtypes.texts_in(value))}
    has = (
        f"The dump has {', '.join(stated)}."
        if stated
        else "Dtypes are spelled as in NumPy: float32, int64, bool."
    )
    return [
        UnknownDtype(
            name,
            f"{misspelt_dtypes.dtype_hint(name)} {has}".strip(),
            misspelt_dtypes.meant_by(name) in real,
        )
        for name in strange
        if name not in real
    ]
