"""Types for a rewrite's new values, where the output is facts and no writer states them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import reduce

from logicmatch.formats.common import shapes
from logicmatch.formats.common.clashes import check_results, fitting
from logicmatch.ir.edits import Edit, Lifted, NewConstant, NewOp, is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Region, Type, Value

# In every format, an op of one of these names gives floats of the type that all its operands have.
_ELEMENTWISE = re.compile(
    r"(?:(?:aten|torch|stablehlo|mhlo|chlo|arith|math|pd_op|relax|nn|tosa|tf|operator)\.)*"
    r"(?:abs|neg(?:ative|ate)?|exp(?:onential)?|log|sqrt|rsqrt|sin|cos|tanh?|erf|sigmoid|logistic|relu|gelu|silu"
    r"|square|reciprocal|floor|ceil|add(?:v2)?|sub(?:tract)?|mul(?:tiply)?|(?:real|true)?div(?:ide)?|pow(?:er)?"
    r"|maximum|minimum|clone|identity)f?(?:\.(?:default|tensor|scalar|tensor_scalar|tensor_tensor))?",
    re.IGNORECASE,
)
_PRODUCTS = re.compile(
    r"(?:(?:aten|torch|tosa|tf)\.)*(?:b?mm|(?:batch_)?matmul)(?:\.default)?", re.IGNORECASE
)


def find_types(edit: Edit, written: Graph | None) -> None:
    """Fills `edit.types`. `written` is the same edit as the dump's own writer gave it, if it could."""
    ops = [op for function in edit.graph.functions for op in _ops_in(function.body, edit)]
    ours, theirs = defaultdict(list), written.ops_by_kind if written else {}
    for op in ops:
        ours[op.kind].append(op)
    for kind, group in ours.items():
        # A writer may add ops of its own, such as constants. Any other kind keeps its order.
        for op, twin in (
            zip(group, theirs[kind], strict=True) if len(theirs.get(kind, ())) == len(group) else ()
        ):
            if isinstance(op, NewOp):
                literals = [value if isinstance(value, NewConstant) else None for value in op.operands]
                pairs = (
                    *zip(op.results, twin.results, strict=False),
                    *zip(literals, twin.operands, strict=False),
                )
                for value, stated in pairs:
                    if (
                        value
                        and stated
                        and stated.type.dtype
                        and (value in literals or value.type.shape is None)
                    ):
                        edit.types[value] = stated.type
    olds = {new: old for old, new in edit.replacements.items() if is_new(new)}
    for op in ops:
        result = op.results[0] if isinstance(op, NewOp) and len(op.results) == 1 else None
        if result and isinstance(op, NewOp):
            with fitting(op):
                check_results(op, [Type(None, _shape(op, edit))], olds)
            if not edit.types.get(result, result.type).dtype and _ELEMENTWISE.fullmatch(op.kind):
                edit.types[result] = _common_type(op, edit)


def _shape(op: Op, edit: Edit) -> shapes.Shape | None:
    """The shape of an elementwise op's or a plain matrix product's result, if its operands' are known."""
    stated = [edit.types.get(value, value.type).shape if value else None for value in op.operands]
    known = [shape for shape in stated if shape is not None]
    if not known or len(known) < len(stated):
        return None
    if _ELEMENTWISE.fullmatch(op.kind):
        return reduce(shapes.broadcast, known)
    is_plain = len(known) == 2 and not any(op.attributes.values())
    return shapes.matmul(known[0], known[1]) if is_plain and _PRODUCTS.fullmatch(op.kind) else None


def _common_type(op: Op, edit: Edit) -> Type:
    def is_number(value: Value) -> bool:
        return isinstance(value, NewConstant) and value.scalar is not None

    types = [edit.types.get(value, value.type) for value in op.operands if value and not is_number(value)]
    dtypes, shapes = {type_.dtype for type_ in types}, {type_.shape for type_ in types}
    if len(dtypes) != 1 or "float" not in (types[0].dtype or ""):
        return Type()
    shape = types[0].shape
    return Type(
        types[0].dtype, shape if len(shapes) == 1 and (len(types) == 1 or None not in (shape or ())) else None
    )


def _ops_in(region: Region, edit: Edit) -> Iterator[Op]:
    for op in edit.bodies.get(region, region.ops):
        if not isinstance(op, Lifted):
            yield op
            for inner in op.regions:
                yield from _ops_in(inner, edit)
