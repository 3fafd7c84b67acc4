"""Computes the figures that `stats` prints: op counts, opsets, inputs and weights."""

from __future__ import annotations

import math
from collections import Counter
from typing import NamedTuple

from logicmatch.ir.dtypes import byte_size
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import IR_VERSION, Attribute, Function, Value


class Weights(NamedTuple):
    """The constants that have at least one axis, and what they take when packed, as far as their types tell."""

    number: int
    bytes: int


def op_counts(graph: Graph) -> dict[str, int]:
    return {kind: len(ops) for kind, ops in sorted(graph.ops_by_kind.items())}


def opsets(graph: Graph) -> dict[str, Attribute]:
    return {
        domain: version for domain, version in graph.versions.items() if not domain.startswith(IR_VERSION)
    }


def entry(graph: Graph) -> Function | None:
    """The function that is run: of the last module, if there are several."""
    last = [function for function in graph.functions if function.module == graph.functions[-1].module]
    named = [one for one in last if one.attributes.get("entry") or one.name in ("main", "forward")]
    return next(iter(named or [one for one in last if one.body.arguments or one.body.outputs] or last), None)


def inputs(graph: Graph, function: Function) -> list[Value]:
    """Its arguments; or else the arguments that its ops stand for, which are found without making the other ops."""
    if arguments := [value for value in function.body.arguments if not (value.is_const or value.tensor)]:
        return arguments
    samples, span = graph.samples()[1], graph.value_spans[graph.functions.index(function)]
    makers = {graph.value_at(id_).producer for id_ in span if samples[id_].is_arg}
    sources = [op for op in makers if op and op.region is function.body and not op.operands]
    made = (value for op in sorted(sources, key=lambda op: op.id) for value in op.results)
    return [value for value in made if value and value.is_arg]


def weights(graph: Graph) -> Weights:
    number = size = 0
    for value, copies in Counter(graph.samples()[1]).items():
        if (value.is_const or value.tensor) and not (value.producer and value.producer.operands):
            dtype, shape = (value.tensor.dtype, value.tensor.shape) if value.tensor else value.type
            dims = [dim for dim in shape or () if isinstance(dim, int)]
            if dtype and shape and len(dims) == len(shape):
                number += copies
                size += copies * (byte_size(dtype, math.prod(dims)) or 0)
    return Weights(number, size)
