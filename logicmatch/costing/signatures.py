"""The signatures of a SavedModel. Its one graph holds them all, and the ops that save and restore it."""

from __future__ import annotations

from collections import defaultdict

from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Op

_DEFAULT = "serving_default"


def signatures_of(graph: Graph) -> dict[str, set[Op]]:
    """The dump's ops that each signature runs, the default one first. Other dumps have none."""
    dump, ends = dump_of(graph), defaultdict[str, list[Op]](list)
    for function in dump.functions if dump.format == "graphdef" else ():
        roles = dump.origin[function.module].signatures
        for op in function.body.ops if roles and function.body.origin is None else ():
            for name, is_output, _ in (role.partition("/outputs/") for role in roles.get(op.name, ())):
                if is_output and not name.startswith("__saved_model_"):
                    ends[name].append(op)
    return {name: _behind(ends[name]) for name in sorted(ends, key=lambda name: (name != _DEFAULT, name))}


def _behind(ends: list[Op]) -> set[Op]:
    found, pending = set(ends), list(ends)
    for op in pending:
        makers = {*op.control_inputs, *(value.producer for value in op.operands if value and value.producer)}
        pending += makers - found
        found |= makers
    return found
