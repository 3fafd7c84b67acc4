"""What TensorFlow makes of a new op's attributes and literal operands."""

from __future__ import annotations

from logicmatch.formats.graphdef import registry
from logicmatch.ir.parts import Attribute, Op

# The dtype of their sizes has no default, and would be taken from the literal.
TAKE_SIZES = frozenset({"Gather", "GatherNd", "GatherV2", "Slice", "StridedSlice"})


def significant_attributes(op: Op) -> dict[str, Attribute]:
    """An op's attributes with their defaults, less the private ones and those that repeat its operands' dtypes."""
    definition = registry.registered(op.kind)
    stated = {**(definition.defaults if definition else {}), **op.attributes}
    repeated = {argument.dtype_attribute for argument in definition.inputs} if definition else ()
    return {key: value for key, value in stated.items() if key not in repeated and not key.startswith("_")}


def takes_integers(op: Op, slot: int) -> bool:
    return slot > 0 and op.kind in TAKE_SIZES
