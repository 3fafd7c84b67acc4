"""Classifies ops by name alone: functions, terminators, constants, and ops with a body."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from logicmatch.formats.mlir.read.syntax.attributes import unquote

HLO = ("stablehlo.", "mhlo.", "chlo.")
UPSTREAM = ("arith.", "math.", "func.", "tensor.", "linalg.", "scf.", "tosa.")
"""With `HLO`, the dialects whose custom syntax is known."""
SHARED_SYNTAX = (*UPSTREAM, "std.", "memref.subview", "memref.collapse_shape", "memref.expand_shape")
KNOWN_SYNTAX = (*HLO, *SHARED_SYNTAX)
MODULE = "builtin.module"

# The printer drops the dialect from these. It once did from all of `std`.
_BARE_NAMES = {
    **{name: f"func.{name}" for name in ("func", "return", "call", "call_indirect", "constant")},
    **{name: f"builtin.{name}" for name in ("module", "unrealized_conversion_cast", "module_terminator")},
}
# In the regions of these dialects' ops, their name may be left off.
_DEFAULT_DIALECTS = ("pdl", "transform", "emitc", "irdl")

_TERMINATOR = re.compile(
    r".*[._](?:[rR]eturn|[yY]ield|terminator|terminate|(?:module|executable|variant|source|interface)[._]end)"
    r"|(?:scf|torch\.prim\.Loop)\.condition|torch\.\w+\.calculate\.yield\.\w+|tf_executor\.fetch"
)
_CONSTANT = re.compile(
    r".*\.(?:[cC]onstant|[cC]onst|pseudo_q?const|const_shape|const_size)"
    r"|torch\.(?:constant\..*|v?tensor\.literal)|vm\.const\.[if]\d+"
)
_HAS_BODY = re.compile(
    r"builtin\.module|.*\.(?:func|initializer)|scf\.(?!yield|condition)\w+|affine\.(?:for|if|parallel)"
    r"|transform\.(?:apply_\w*patterns|\w*sequence)"
)
_DEFINES_SYMBOL = re.compile(
    r".*\.(?:global(?:\.[if]\d+|\.ref)?|global_slot|executable(?:\.(?:variant|export|binary|source))?"
    r"|module|rodata|named_sequence|subgraph|pattern|class_type)|vm\.import"
)
_LINALG_WITH_OWN_BODY = ("generic", "indexed_generic", "map", "reduce", "pad_tensor", "tiled_loop")


class Kind(NamedTuple):
    """An op's name, and the traits that follow from it.

    `has_body`: its first plain braces hold a region. `implies_body`: its name says all that its region does.
    """

    name: str
    is_generic: bool
    is_function: bool
    is_terminator: bool
    is_constant: bool
    has_body: bool
    implies_body: bool
    defines_symbol: bool


@lru_cache(maxsize=4096)
def kind_of(spelling: str) -> Kind:
    """The kind for an op's name as the dump has it, which is in quotes in the generic form."""
    name = unquote(spelling)
    is_generic = name != spelling
    if "." not in name:
        name = _BARE_NAMES.get(name, name if is_generic else f"std.{name}")
    return Kind(
        name,
        is_generic,
        name.endswith(".func"),
        bool(_TERMINATOR.fullmatch(name)),
        bool(_CONSTANT.fullmatch(name)),
        bool(_HAS_BODY.fullmatch(name)),
        name.startswith("linalg.") and name[7:] not in _LINALG_WITH_OWN_BODY,
        bool(_DEFINES_SYMBOL.fullmatch(name)),
    )


def with_dialect(word: str, parent: str, following: str) -> str:
    """The name of an op that is written without its dialect, in a region of `parent`."""
    dialect = parent.partition(".")[0]
    if dialect in _DEFAULT_DIALECTS and word not in ("module", "func"):
        return f"{dialect}.{word}"
    return "std.constant" if word == "constant" and "@" not in following else word
