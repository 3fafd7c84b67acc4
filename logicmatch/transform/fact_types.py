"""Types a rewrite's new values when the output is facts, so that no format's writer states them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

from logicmatch.formats.common.clashes import check_results, fitting
from logicmatch.ir.edits import Edit, Lifted, NewConstant, NewOp, is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNKNOWN_TYPE, Op, Region, Type, Value
from logicmatch.meaning.result_types import TypeInference


def type_for_facts(edit: Edit, written: Graph | None) -> None:
    """Fills `edit.types`. `written` is the same edit as the dump's own writer gave it, if it could."""

    def type_of(value: Value) -> Type:
        return edit.types.get(value, value.type)

    ops = [op for function in edit.graph.functions for op in _ops_in(function.body, edit)]
    if written:
        _copy_types(edit, ops, written)
    new_ops = [op for op in ops if isinstance(op, NewOp)]
    inference = TypeInference(edit.graph, new_ops)
    olds = {new: old for old, new in edit.replacements.items() if is_new(new)}
    for op in new_ops:
        with fitting(op):
            types = inference.result_types(op, type_of)
        check_results(op, [Type(None, shape) for _, shape in types], olds)
        for result, inferred in zip(op.results, types, strict=True):
            if result and inferred != UNKNOWN_TYPE and not type_of(result).dtype:
                shape = type_of(result).shape
                edit.types[result] = inferred if shape is None else Type(inferred.dtype, shape)


def _copy_types(edit: Edit, ops: Sequence[Op], written: Graph) -> None:
    """Gives the results and literals of each new op the types that they have in the written dump."""
    by_kind = defaultdict(list)
    for op in ops:
        by_kind[op.kind].append(op)
    for kind, group in by_kind.items():
        # A writer may add ops of its own, such as constants. Any other kind keeps its order.
        twins = written.ops_by_kind.get(kind, ())
        for op, twin in zip(group, twins, strict=True) if len(twins) == len(group) else ():
            if not isinstance(op, NewOp):
                continue
            literals = [value if isinstance(value, NewConstant) else None for value in op.operands]
            untyped = [value if value and value.type.shape is None else None for value in op.results]
            pairs = (*zip(untyped, twin.results, strict=False), *zip(literals, twin.operands, strict=False))
            edit.types |= {value: its.type for value, its in pairs if value and its and its.type.dtype}


def _ops_in(region: Region, edit: Edit) -> Iterator[Op]:
    for op in edit.bodies.get(region, region.ops):
        if not isinstance(op, Lifted):
            yield op
            for inner in op.regions:
                yield from _ops_in(inner, edit)
