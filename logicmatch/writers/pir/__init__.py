"""Writes printed PIR, by patching the dump's lines."""

from __future__ import annotations

import re

from logicmatch.edits import Edit, Objection
from logicmatch.graph import Graph, Op
from logicmatch.writers.pir.printer import Printer

# Stacks, shape constraints, outputs, random numbers and collectives.
_EFFECTS = re.compile(
    r"(?:cf|shape|custom_op)\..*|(?:pd_op\.)?(?:fetch|print|assert|py_func|seed|save\w*|\w*dropout\w*|rand\w+|rrelu"
    r"|uniform\w*|\w*gaussian\w*|bernoulli|binomial|multinomial|poisson|gumbel_softmax|c_\w+|all_(?:reduce|gather|to_all)"
    r"|reduce|reduce_scatter|broadcast|barrier|p_send|p_recv|send_v2|recv_v2)(?:\(phi_kernel\))?"
)


def write(edit: Edit) -> bytes:
    return "\n".join(Printer(edit).log()).encode()


def has_effects(op: Op) -> bool:
    return _acts(op) or any(_acts(inner) for region in op.regions for inner in region.walk())


def objection_in(graph: Graph) -> Objection:
    return lambda lifted: None


def _acts(op: Op) -> bool:
    return not op.results or bool(_EFFECTS.fullmatch(op.kind))
