"""The one logic program that says what a graph computes, grounded once for each graph."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from enum import Flag, auto
from functools import cached_property

from logicmatch.base import collector
from logicmatch.facts import library, operations
from logicmatch.ir.graph import Graph
from logicmatch.meaning.block_view import with_blocks_opened
from logicmatch.meaning.filling import Filling, Row
from logicmatch.meaning.kernel_view import with_kernels_opened
from logicmatch.meaning.nodes import Nodes
from logicmatch.meaning.places import place_facts
from logicmatch.meaning.repeats import Shortened
from logicmatch.meaning.solving import Grounding, Runs, Term
from logicmatch.meaning.value_facts import ValueFacts
from logicmatch.views.inlining import inlined


class Depth(Flag):
    """How much of the program there is. One depth answers all that another does, if that is `in` it."""

    NODES = auto()  # the nodes' attributes and forms
    FORMULA_COUNTS = auto()  # where activations, norms, attention and rope are
    LAYER_COUNTS = auto()  # where the other idioms are, which build on those
    AXES = auto()  # what a rewrite must know of an instance's axes

    COUNTS = FORMULA_COUNTS | LAYER_COUNTS
    FORMULAS = NODES | FORMULA_COUNTS  # with their parts, members and attributes
    INSTANCES = NODES | COUNTS
    FORMULA_LAYOUTS = FORMULAS | AXES
    LAYOUTS = INSTANCES | AXES


_FILES = {
    Depth(0): "layouts sizes noise axes functions layers",
    Depth.FORMULA_COUNTS: "instances activations softmax norms attention rope blocks group_norm",
    Depth.LAYER_COUNTS: "projections residuals caches quantised losses experts",
    Depth.NODES: "attributes forms",
    Depth.FORMULAS: "details block_details",
    Depth.AXES: "rewriting",
}
# These put weights in the order of their ids, in which like layers may differ.
_BY_IDS = ("idioms/products.lp",)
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
    return [f"idioms/{name}.lp" for part, names in _FILES.items() if part in depth for name in names.split()]


class Meaning:
    """The grounded meaning of one dump.

    `graph` is the dump with its calls inlined. The rules' values go by their ids in it. Of a run of like layers the
    rules see a few, and `rows` fills in the others. Where it cannot, it has the whole graph grounded after all.
    """

    def __init__(
        self, nodes: Nodes, depth: Depth, values: ValueFacts | None = None, may_shorten: bool = True
    ) -> None:
        self.nodes, self.graph, self.depth = nodes, nodes.graph, depth
        self.views: dict[object, object] = {}
        self._added: dict[str, Runs] = {}
        with collector.paused():
            self._values = values or ValueFacts(nodes)
            self._ground(Shortened(nodes, self._values) if may_shorten else None)

    def _ground(self, short: Shortened | None) -> None:
        self.short = short or None
        vars(self).pop("grounding", None)  # so that two are never in memory
        kept, hidden, symbols = (short.rows, short.hidden, short.symbols) if short else (list, set(), {})
        runs = [*self.nodes.facts(_READ, kept), *self._values.runs(kept, hidden, symbols)]
        runs += place_facts(self.nodes, kept) if Depth.LAYER_COUNTS in self.depth else ()
        files = map(library.encoding, (operations.FILE, *files_at(self.depth)))
        self.grounding = Grounding("".join(files), runs, is_lazy=True)
        for rules, facts in self._added.items():
            self.grounding.add(rules, facts)
        if short:
            self.grounding.add(library.encoding("idioms/drift.lp"))
            self._filling("worked_out", 4, values=[0])

    def add(self, rules: str, marked: Mapping[str, Collection[int]] | None = None) -> None:
        """Adds rules, unless they have been. `marked` gives further facts: the values that each predicate holds of."""
        if rules not in self._added:
            marked = marked or {}
            if self.short and not all(map(self.short.repeats, marked.values())):
                self._ground(None)
            self._added[rules] = [[f"{name}({id_})" for id_ in sorted(ids)] for name, ids in marked.items()]
            self.grounding.add(rules, self._added[rules])

    def include(self, file: str) -> None:
        if file in _BY_IDS and self.short:
            self._ground(None)
        self.add(library.encoding(file))

    def rows(self, predicate: str, arity: int, values: Collection[int] | None = None) -> list[Row]:
        """The arguments of each atom. Unless `values` gives the places of those that are values, no layer is spared."""
        with collector.paused():
            if values is not None and (filling := self._filling(predicate, arity, values)):
                return filling.rows()
            if self.short:
                self._ground(None)
            return self.grounding.rows(predicate, arity)

    def _filling(self, predicate: str, arity: int, values: Collection[int]) -> Filling | None:
        """Grounds again until the layers that are left agree in this predicate. None says that none is spared."""
        while self.short:
            filling = Filling(self.short, self.grounding.rows(predicate, arity), values)
            if not filling.unlike:
                return filling
            # Each try costs a grounding, so there is one more at most.
            self._ground(None if self.short.whole else Shortened(self.nodes, self._values, filling.unlike))
        return None

    @cached_property
    def node(self) -> dict[Term, tuple[str, tuple[Term | None, ...]]]:
        """Each node's operation and operands, by its value."""
        found = {
            value: (operation, tuple([None if operand == ("none",) else operand for operand in operands]))
            for arity in (3, 4, 5, 6, 8)
            for value, (operation,), *operands in self.rows("node", arity, values=[0, *range(2, arity)])
        }
        joined: dict[Term, list[Term]] = {}
        for value, _, operand in sorted(self.rows("joined", 3, values=[0, 2]), key=lambda row: row[1]):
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
            kept[opened] = Nodes(inlined(raised, opened | COMPOSITES))
    return kept[opened]


def meaning_of(graph: Graph, depth: Depth, opened: frozenset[str] = frozenset()) -> Meaning:
    """The meaning of a graph, which is kept with it until a deeper one is asked for."""
    kept: dict[frozenset[str], Meaning] = vars(graph).setdefault("meaning", {})
    known = kept.get(opened)
    if not known or depth not in known.depth:
        # After a scan, a pattern that names no idiom still needs none.
        if known and known.depth != Depth.COUNTS:
            depth |= known.depth
        del known
        kept.pop(opened, None)
        kept[opened] = Meaning(nodes_of(graph, opened), depth)
    return kept[opened]
