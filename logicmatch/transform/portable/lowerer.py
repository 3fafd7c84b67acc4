"""Hands each `ml.` op of a replacement to the lowering of its dialect and domain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from logicmatch.ir.edits import NewOp
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Type, Value
from logicmatch.meaning.own_ops import written_dialect
from logicmatch.patterns.portable import portable_name
from logicmatch.transform.candidates import UnfitError
from logicmatch.transform.portable import onnxruntime_lowering
from logicmatch.transform.portable.dialect_lowerings import AtenLowering, RelaxLowering, StablehloLowering
from logicmatch.transform.portable.lowering import Lowering
from logicmatch.transform.portable.onnx_lowering import OnnxLowering
from logicmatch.transform.portable.values import Values

_LOWERINGS: dict[str | None, type[Lowering]] = {
    "onnx": OnnxLowering,
    "aten": AtenLowering,
    "relax": RelaxLowering,
    "stablehlo": StablehloLowering,
}


class Lowerer:
    """The lowerings of one dump."""

    def __init__(self, graph: Graph) -> None:
        dialect, types = written_dialect(graph), dict[Value, Type]()
        self._by_domain: dict[Attribute, Lowering] = {
            None: _LOWERINGS.get(dialect, Lowering)(graph, dialect, types)
        }
        if dialect == "onnx":
            lowering = onnxruntime_lowering.OnnxRuntimeLowering(graph, dialect, types)
            self._by_domain[onnxruntime_lowering.DOMAIN] = lowering

    def lowered(
        self,
        stated: Mapping[Value, Value],
        new_ops: Sequence[NewOp],
        ops: Sequence[Op],
        values: Values | None,
    ) -> tuple[dict[Value, Value], tuple[Op, ...]]:
        """One match's replacements with no `ml.` op behind them, and all the ops that they take the place of.

        `new_ops` has each op after its operands.
        """
        own: dict[Value | None, Value] = {}
        taken_over: dict[Value, Value] = {}
        for op in new_ops:
            op.operands = [own.get(value, value) for value in op.operands]
            if (name := portable_name(op.kind)) and (result := op.results[0]):
                if (lowering := self._by_domain.get(domain := op.attributes.get("domain"))) is None:
                    raise UnfitError(f"no op of the domain {domain!r} is written in this dump's format")
                lowering.values, lowering.ops, lowering.taken_over = values, ops, taken_over
                own[result] = lowering.lowered(name, op)
                if values and values.knows(result):
                    lowering.typed(own[result], values.type_of(result))
        replacements = taken_over | {old: own.get(new, new) for old, new in stated.items()}
        return replacements, tuple(
            dict.fromkeys([*(old.producer for old in taken_over if old.producer), *ops])
        )
