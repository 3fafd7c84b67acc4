"""The one logic program that says what a graph computes, grounded once for each graph."""

from __future__ import annotations

import re
from enum import IntEnum
from functools import cached_property

from logicmatch.base import collector
from logicmatch.facts import library, operations
from logicmatch.ir.graph import Graph
from logicmatch.meaning.block_view import with_blocks_opened
from logicmatch.meaning.kernel_view import with_kernels_opened
from logicmatch.meaning.nodes import Nodes
from logicmatch.meaning.repeats import Shortened
from logicmatch.meaning.solving import Grounding, Term
from logicmatch.meaning.value_facts import ValueFacts
from logicmatch.views.inlining import inlined


class Depth(IntEnum):
    """How much of the program is grounded. Each depth answers all that those before it do, but for COUNTS."""

    COUNTS = 0  # where each idiom's instances are, and no more
    NODES = 1
    INSTANCES = 2  # with their parts, members and attributes
    LAYOUTS = 3  # and what a rewrite must know of their axes


_NODES = ("layouts", "sizes", "noise", "axes", "functions", "layers")
_IDIOMS = ("instances", "activations", "softmax", "norms", "attention", "rope", "projections")
_BLOCKS = ("blocks", "caches", "quantised", "group_norm", "losses", "experts")
_DETAILS = ("attributes", "forms", "details", "block_details")
_FILES = {
    Depth.COUNTS: (*_NODES, *_IDIOMS, *_BLOCKS),
    Depth.NODES: (*_NODES, "attributes", "forms"),
    Depth.INSTANCES: (*_NODES, *_IDIOMS, *_BLOCKS, *_DETAILS),
    Depth.LAYOUTS: (*_NODES, *_IDIOMS, *_BLOCKS, *_DETAILS, "rewriting"),
}
# Grounding a file takes time even if none of its rules applies. These find nothing unless a fact has such a word.
_WORDS_NEEDED = {
    "idioms/losses.lp": {"log", "log_softmax", "cross_entropy"},
    "idioms/experts.lp": {"top_values", "top_indices", "moe"},
    "idioms/quantised.lp": {"narrow", "wide"},
}
COMPOSITES = frozenset(
    operations.PREFIX + name
    for name in ("attention", "layer_norm", "rms_norm", "gelu", "silu", "softmax", "rope")
)
"""The names of the StableHLO composites that a rewrite writes, and that the vocabulary reads."""

_READ = (
    "node",
    "joined",
    "node_attribute",
    "unaccounted",
    "shares_op",
    "numeral",
    "opaque_edge",
    "entry",
    "entry_total",
    "role",
    "role_setting",
)


def files_at(depth: Depth) -> list[str]:
    return [f"idioms/{name}.lp" for name in _FILES[depth]]


class Meaning:
    """The grounded meaning of one dump.

    `graph` is the dump with its calls inlined. The rules' values go by their ids in it.
    """

    def __init__(
        self, nodes: Nodes, depth: Depth, values: ValueFacts | None = None, short: Shortened | None = None
    ) -> None:
        self.nodes, self.graph, self.depth = nodes, nodes.graph, depth
        self.views: dict[object, object] = {}
        self._included: set[str] = set()
        with collector.paused():
            values = values or ValueFacts(nodes)
            kept, mentioned = (short.rows, short.values) if short else (list, None)
            runs = [*nodes.facts(_READ, kept), *values.runs(kept, mentioned)]
            words = set(re.findall(r"\w+", " ".join(sample for sample, _ in runs)))
            files = [
                file for file in files_at(depth) if file not in _WORDS_NEEDED or words & _WORDS_NEEDED[file]
            ]
            self.grounding = Grounding("".join(map(library.encoding, (operations.FILE, *files))), runs)

    def include(self, file: str) -> None:
        """Grounds one more file of rules, unless it has been."""
        if file not in self._included:
            self._included.add(file)
            self.grounding.add(library.encoding(file))

    def rows(self, predicate: str, arity: int) -> list[tuple[Term, ...]]:
        with collector.paused():
            return self.grounding.rows(predicate, arity)

    @cached_property
    def node(self) -> dict[Term, tuple[str, tuple[Term | None, ...]]]:
        """Each node's operation and operands, by its value."""
        found = {
            value: (operation, tuple([None if operand == ("none",) else operand for operand in operands]))
            for arity in (3, 4, 5, 6, 8)
            for value, (operation,), *operands in self.rows("node", arity)
        }
        joined: dict[Term, list[Term]] = {}
        for value, _, operand in sorted(self.rows("joined", 3), key=lambda row: row[1]):
            joined.setdefault(value, []).append(operand)
        return found | {value: ("concat", tuple(operands)) for value, operands in joined.items()}

    def op_id(self, value: Term) -> int:
        """The position of the op that makes a value, or holds it. It is -1 for an argument or a bare constant."""
        while type(value) is not int and value[0] == "subterm":
            value = value[1]
        return self.nodes.columns.producers[value] if type(value) is int else value[1]


def position(value: Term, op_id: int) -> tuple[int, int, int | str]:
    """A sort key for a value among those of its graph. What lies inside an op, or a form, comes before its result."""
    if type(value) is int:
        return op_id, 0, value
    text = repr(value)
    return op_id, -1 - (value[0] == "subterm"), f"{len(text):08}{text}"


def nodes_of(graph: Graph, opened: frozenset[str] = frozenset()) -> Nodes:
    """The nodes of a graph, which are kept with it.

    Calls of the kinds in `opened` stay, as a pattern looks into them.
    """
    kept: dict[frozenset[str], Nodes] = vars(graph).setdefault("meaning_nodes", {})
    if opened not in kept:
        with collector.paused():
            raised = with_blocks_opened(with_kernels_opened(graph, opened), opened)
            samples = raised.samples()
            has_calls = any(map(raised.dialect.callees, set(samples[0])))
            whole = inlined(raised, opened | COMPOSITES) if has_calls else raised
            kept[opened] = Nodes(whole, samples if whole is raised else None)
    return kept[opened]


def meaning_of(graph: Graph, depth: Depth, opened: frozenset[str] = frozenset()) -> Meaning:
    """The meaning of a graph, which is kept with it until a deeper one is asked for."""
    kept: dict[frozenset[str], Meaning] = vars(graph).setdefault("meaning", {})
    known = kept.get(opened)
    if not known or known.depth < depth or (depth, known.depth) == (Depth.COUNTS, Depth.NODES):
        del known
        depth = Depth.INSTANCES if opened in kept and depth == Depth.COUNTS else depth
        kept.pop(opened, None)
        kept[opened] = Meaning(nodes_of(graph, opened), depth)
    return kept[opened]
