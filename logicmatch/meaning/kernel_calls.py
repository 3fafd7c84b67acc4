"""Which kernel holds each op: a fusion, a dispatch, or the call of a TIR or primitive function."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Op
from logicmatch.meaning.kernel_view import DISPATCHES
from logicmatch.slicing.columns import columns_of

Kernel = tuple[Op, ...]
"""The dump's calls that lead to one run of a kernel, and then the op that runs it."""

_KINDS = DISPATCHES | {
    *("fusion", "mhlo.fusion", "lmhlo.fusion", "cinn_op.fusion", "cinn_op.group"),
    *("relax.call_tir", "relax.call_tir_inplace"),
}
# TVM compiles a function with one of these attributes as one piece.
_MARKS = ("Primitive", "Codegen", "Compiler")


def kernels_by_op(graph: Graph) -> Mapping[int, Kernel]:
    """The outermost kernel of each op that is in one, by the op's id. It is kept with the graph."""
    if "kernels_by_op" not in vars(graph):
        may_have_any = graph.viewed or not _KINDS.isdisjoint(graph.ops_by_kind)
        vars(graph)["kernels_by_op"] = dict(_held(graph)) if may_have_any else {}
    found: Mapping[int, Kernel] = vars(graph)["kernels_by_op"]
    return found


def kernels_of(graph: Graph, ops: Iterable[int]) -> tuple[Op, ...]:
    """The kernels that hold some of these ops, in the order in which they run."""
    held = kernels_by_op(graph)
    return tuple(kernel[-1] for kernel in dict.fromkeys(held[op] for op in sorted(ops) if op in held))


def kernel_facts(graph: Graph) -> Iterator[tuple[str, int]]:
    """The template of an atom for each value that a kernel computes, with the value's id.

    A kernel goes by its first value, stated as a distance, so that like layers get like facts.
    """
    firsts: dict[Kernel, int] = {}
    for id_, kernel in kernels_by_op(graph).items():
        op = graph.op_at(id_)
        for value in filter(None, op.results) if op.operands else ():
            yield f"kernel_offset(%d,{value.id - firsts.setdefault(kernel, value.id)})", value.id


def _held(graph: Graph) -> Iterator[tuple[int, Kernel]]:
    dump = dump_of(graph)

    @cache
    def kernel_among(calls: Kernel) -> Kernel:
        return next((calls[: depth + 1] for depth, call in enumerate(calls) if is_kernel(call, dump)), ())

    held, columns = dict[int, Kernel](), columns_of(graph)
    for id_, (kind, region, via) in enumerate(zip(columns.kinds, columns.regions, graph.vias, strict=True)):
        parent = graph.regions[region].parent
        kernel = (parent and held.get(parent.id)) or kernel_among(via)
        if kernel := kernel or ((*via, graph.op_at(id_).source) if kind in _KINDS else ()):
            held[id_] = kernel
            yield id_, kernel


def is_kernel(call: Op, dump: Graph) -> bool:
    """Whether one of the dump's calls runs as one piece."""
    if call.kind in _KINDS or any(one.kind == "kernel" for one in dump.referred(call)):
        return True
    bodies = (callee.body for callee in dump.callees(call) if callee.body)
    return any(mark in (body.parent or body.function).attributes for body in bodies for mark in _MARKS)
