"""Patterns built from objects, under the names of TVM's dataflow pattern languages, Relax's and Relay's."""

from logicmatch.dpl.constructors import (
    dominates,
    has_attr,
    has_dtype,
    has_shape,
    is_call_dps_packed,
    is_call_packed,
    is_call_tir,
    is_const,
    is_dfv,
    is_gv,
    is_op,
    is_tuple,
    is_tuple_get_item,
    is_var,
    match,
    only_used_by,
    partition,
    used_by,
    wildcard,
)
from logicmatch.dpl.context import PatternContext
from logicmatch.dpl.pattern_objects import DFPattern
from logicmatch.dpl.rewriters import DFPatternCallback, rewrite, rewrite_bindings, rewrite_call

is_constant = is_const
TupleGetItemPattern = is_tuple_get_item

__all__ = [
    "DFPattern",
    "DFPatternCallback",
    "PatternContext",
    "TupleGetItemPattern",
    "dominates",
    "has_attr",
    "has_dtype",
    "has_shape",
    "is_call_dps_packed",
    "is_call_packed",
    "is_call_tir",
    "is_const",
    "is_constant",
    "is_dfv",
    "is_gv",
    "is_op",
    "is_tuple",
    "is_tuple_get_item",
    "is_var",
    "match",
    "only_used_by",
    "partition",
    "rewrite",
    "rewrite_bindings",
    "rewrite_call",
    "used_by",
    "wildcard",
]
