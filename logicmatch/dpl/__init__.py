"""Patterns built from objects, under the names of TVM's dataflow pattern language.

docs/porting.md says where this differs from TVM on purpose.
"""

from logicmatch.dpl.context import PatternContext
from logicmatch.dpl.nodes import (
    DFPattern,
    dominates,
    has_attr,
    has_dtype,
    has_shape,
    is_const,
    is_op,
    is_tuple_get_item,
    is_var,
    only_used_by,
    used_by,
    wildcard,
)

__all__ = [
    "DFPattern",
    "PatternContext",
    "dominates",
    "has_attr",
    "has_dtype",
    "has_shape",
    "is_const",
    "is_op",
    "is_tuple_get_item",
    "is_var",
    "only_used_by",
    "used_by",
    "wildcard",
]
