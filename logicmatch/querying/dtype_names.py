"""Finds the names in a pattern that are no dtype of any format, nor of the dump."""

from __future__ import annotations

import re
from typing import NamedTuple

from logicmatch.ir.graph import Graph
from logicmatch.patterns import misspelt_dtypes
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
    fatal: bool
    matters: bool

    @property
    def cause(self) -> str:
        return f'no value has the dtype "{self.name}"'

    @property
    def message(self) -> str:
        return f"{self.cause}. {self.hint}"


def unknown_dtypes(pattern: Pattern, graph: Graph) -> list[UnknownDtype]:
    strange = misspelt_dtypes.strange_dtypes(pattern)
    strange = [name for name in strange if not (graph.format == "mlir" and _MLIR_DTYPE.fullmatch(name))]
    if not strange:
        return []
    stated = sorted({value.type.dtype for value in graph.values if value.type.dtype})
    ops = (op for kind in kinds_named(pattern) for op in graph.ops_by_kind.get(kind, ()))
    held = (
        value for op in ops for key, value in op.attributes.items() if misspelt_dtypes.may_hold_dtypes(key)
    )
    real = {*stated, *(text for value in held for text in misspelt_dtypes.texts_in(value))}
    names = [name for name in strange if name not in real]
    fatal = not misspelt_dtypes.can_match(pattern, names)
    has = (
        f"The dump has {', '.join(stated)}."
        if stated
        else "Dtypes are spelled as in NumPy: float32, int64, bool."
    )
    return [
        UnknownDtype(
            name,
            f"{misspelt_dtypes.dtype_hint(name)} {has}".strip(),
            fatal,
            misspelt_dtypes.meant_by(name) in real,
        )
        for name in names
    ]
