"""A graph's cost: its total, and its rows by kind, idiom, scope, op or kernel."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from logicmatch.base import collector, spelling
from logicmatch.base.errors import DumpError, LogicmatchError
from logicmatch.costing import formulas, grouping, profiles, weights
from logicmatch.costing.walking import Walk, Work
from logicmatch.dumps.loading import LoadOptions
from logicmatch.dumps.passes.last_states import holds_states, last_states
from logicmatch.ir.dims import Dim, Size, from_terms, symbol, terms
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.meaning.program import nodes_of

MEASURES = ("product_flops", "flops", "bytes")
MOVERS = {"copy": "copies", "cast": "casts", "collective": "collectives"}

# The kind of a nest of loops says nothing of what it does.
_NESTS = ("linalg.generic", "tir.block")


@dataclass(frozen=True)
class CostRow:
    """What `count` ops cost. A measure is a number, a formula in the open sizes, or None if no op's is known.

    `unknown` counts the ops that it leaves out in part or in whole. `seconds` is the time that a profile gives.
    A row that is one op of the dump has it in `op`, and the kinds of those inside it in `holds`.
    """

    name: str
    count: int
    product_flops: Dim
    flops: Dim
    bytes: Dim
    unknown: int = 0
    seconds: float | None = None
    op: Op | None = field(default=None, repr=False)
    holds: Mapping[str, int] = field(default_factory=dict, repr=False)

    def measures(self) -> dict[str, Any]:
        """The row's measures for JSON, in which a formula is its text."""
        found = {name: plain(getattr(self, name)) for name in MEASURES}
        return found if self.seconds is None else found | {"seconds": self.seconds}


class Uncosted(NamedTuple):
    op: Op
    reason: str


def plain(size: Dim) -> int | str | None:
    return size if size is None or isinstance(size, int) else str(size)


class Cost:
    """What one run of a graph costs."""

    def __init__(
        self, graph: Graph, dims: Mapping[str, int], profile: profiles.Profile | None = None
    ) -> None:
        self._asked, self._wholes = list(dims), dict[str, float]()
        self.graph, self.dims = graph, _tied(graph) | dict(dims)
        with collector.paused():
            self.walk = walk_of(graph, self.dims)
        self.timing = profiles.Timing(profile, self.walk) if profile else None
        self.estimate = self.walk.inference.estimate

    def __repr__(self) -> str:
        return f"<Cost of {self.graph.file}: {self.total.flops} FLOPs, {self.total.bytes} bytes>"

    @cached_property
    def total(self) -> CostRow:
        row = self.summed("total", self.walk.works)
        seconds = self.timing.total if self.timing else None
        return CostRow(
            "total", row.count, row.product_flops or 0, row.flops or 0, row.bytes or 0, row.unknown, seconds
        )

    def rows(self, by: str = "kind", *, depth: int | None = None, sort: str | None = None) -> list[CostRow]:
        """Dearest first, by `sort`: "flops", "bytes", or with a profile "seconds". `depth` shortens the scopes."""
        if by not in grouping.GROUPINGS:
            raise LogicmatchError(
                f"cannot group by `{by}`", advice=f"Choose from {', '.join(grouping.GROUPINGS)}."
            )
        if sort not in (None, "flops", "bytes", *["seconds"] * bool(self.timing)):
            raise LogicmatchError(
                f"cannot sort by `{sort}`", advice="Choose flops or bytes, or seconds with a profile."
            )
        with collector.paused():
            rows = [self._row(group) for group in grouping.groups(self.graph, self.walk, by, depth)]
        if self.timing:
            strays = self.timing.strays()
            rows += (CostRow(name, count, None, None, None, 0, seconds) for name, count, seconds in strays)
        first = sort or ("seconds" if self.timing else "flops")
        return sorted(rows, key=lambda row: [-self.amount(row, one) for one in (first, "flops", "bytes")])

    def amount(self, row: CostRow, measure: str) -> float:
        """A row's measure as a number, with the open sizes as `assumed` has them."""
        return (row.seconds or 0.0) if measure == "seconds" else self.estimate(getattr(row, measure))

    def share(self, row: CostRow, measure: str) -> float:
        if measure not in self._wholes:
            self._wholes[measure] = self.amount(self.total, measure)
        return self.amount(row, measure) / self._wholes[measure] if self._wholes[measure] else 0.0

    def of(self, ops: Iterable[Op]) -> CostRow:
        """What these ops cost together, such as those of a match. A call or a loop costs all that is inside it.

        The cost of ops that the entry function never reaches is not known.
        """
        listed = list(ops)
        works = self.works_of(listed)
        return (
            self.summed("", works) if works or not listed else CostRow("", 0, None, None, None, len(listed))
        )

    def works_of(self, ops: Iterable[Op]) -> list[Work]:
        keys = ((op.source, *op.via) if op.via else op.source for op in ops)
        return list(dict.fromkeys(work for key in keys for work in self._by_op.get(key, ())))

    def of_ids(self, ids: Container[int]) -> CostRow:
        """The cost of some ops, by their ids in the graph with its calls inlined."""
        return self.summed("", [work for work in self.walk.works if work.op in ids])

    @cached_property
    def _by_op(self) -> dict[object, list[Work]]:
        index: defaultdict[object, list[Work]] = defaultdict(list)
        for works, counts_in_callers in ((self.walk.works, True), (self.walk.passed_over, False)):
            for work in works:
                op = self.walk.graph.op_at(work.op)
                own = [op.source, *[(op.source, *op.via)] * bool(op.via)]
                for key in (*own, *work.within) if counts_in_callers else own:
                    index[key].append(work)
        return index

    @cached_property
    def moved(self) -> dict[str, CostRow]:
        """The `copies`, `casts` and `collectives`. A kernel is one of them if it does nothing else."""
        roles: defaultdict[object, set[str | None]] = defaultdict(set)
        for work in self.walk.works:
            if work.kernel >= 0:
                roles[work.within[: work.kernel + 1]].add(work.role)
        found: dict[str, list[Work]] = {role: [] for role in MOVERS}
        for work in self.walk.works:
            held = roles[work.within[: work.kernel + 1]] if work.kernel >= 0 else (work.role,)
            if "compute" not in held and None not in held:
                for role in [role for role in MOVERS if role in held][-1:]:
                    found[role].append(work)
        counts = {
            role: len({one.within[: one.kernel + 1] or one for one in its}) for role, its in found.items()
        }
        return {
            name: replace(self.summed(name, found[role]), count=counts[role]) for role, name in MOVERS.items()
        }

    @cached_property
    def weights(self) -> Dim:
        """The bytes of its constants and parameters. None if the dump does not state the type of one."""
        return weights.bytes_of_weights(self.walk.nodes)

    @cached_property
    def unknown(self) -> list[Uncosted]:
        """The ops that could not be costed, each once."""
        found = {self.walk.graph.op_at(work.op).source: work for work in self.walk.works if _is_unknown(work)}
        return [Uncosted(op, self._reason(work)) for op, work in found.items()]

    def _reason(self, work: Work) -> str:
        if work.role:
            return "the dump does not state enough of their types"
        if "is_opaque" in self.walk.recipes.of_op[work.op].flags:
            return "what they compute is not in the graph"
        return "no rule gives their cost"

    @property
    def loops(self) -> list[Op]:
        """The loops that count once, as the dump does not say how many trips they make."""
        return list(self.walk.uncounted)

    @property
    def branches(self) -> list[Op]:
        """The ops of which only the dearest branch counts."""
        return list(self.walk.branches)

    @cached_property
    def assumed(self) -> dict[str, int]:
        """The sizes that were left open, each with the number that ranks the rows. Those of most FLOPs come first."""
        sizes = {
            size for work in self.walk.works for size in (work.flops, work.bytes) if not isinstance(size, int)
        }
        names = sorted(set[str]().union(*map(formulas.symbols, sizes)))
        parts = [from_terms({monomial: factor}) for monomial, factor in terms(self.total.flops or 0)]
        weight = Counter[str]()
        for part in parts:
            weight.update(dict.fromkeys(formulas.symbols(part), self.estimate(part)))
        names.sort(key=lambda name: -weight[name])
        return {name: self.walk.inference.assumed(name) for name in names}

    @property
    def made_up(self) -> dict[str, str]:
        """What each open size is that the dump has no symbol for."""
        meanings = self.walk.inference.made_up
        return {name: meanings[name] for name in self.assumed if name in meanings}

    def unused_dims(self) -> LogicmatchError | None:
        """The fault, if `dims` has a symbol that the graph does not."""
        known = self.walk.inference.symbols
        for name in (name for name in self._asked if name not in known):
            listed = (
                f"Its open sizes are {', '.join(list(self.assumed)[:8])}."
                if self.assumed
                else "No size is open."
            )
            advice = spelling.did_you_mean(name, known) or listed
            return LogicmatchError(f"it has no size `{name}`", file=self.graph.file, advice=advice)
        return None

    def summed(self, name: str, works: Sequence[Work]) -> CostRow:
        sums = [_sum([getattr(work, measure) for work in works]) for measure in MEASURES]
        unknown = {self.walk.graph.op_at(work.op).source for work in works if _is_unknown(work)}
        seconds = self.timing.of(works) if self.timing else None
        return CostRow(name, len(works), sums[0], sums[1], sums[2], len(unknown), seconds)

    def _row(self, group: grouping.Group) -> CostRow:
        row, kinds, holds = (
            self.summed(group.name, group.works),
            self.walk.nodes.columns.kinds,
            Counter[str](),
        )
        if group.op and any(group.op in work.within for work in group.works[-1:]):
            dearest = sorted(group.works, key=lambda work: -self.estimate(work.flops))
            holds.update(
                grouping.operation_of(self.walk, work) if kinds[work.op] in _NESTS else kinds[work.op]
                for work in dearest
                if work.role != "view"
            )
        return replace(row, count=group.count, op=group.op, holds=holds)


def _tied(graph: Graph) -> dict[str, int]:
    """The symbols that the user has tied to numbers, as with `--tie 'batch == 1'`."""
    if not graph.load_flags.get("ties"):
        return {}
    from logicmatch.shapes.assumptions import stated_scope

    pairs = (
        pair for tie in stated_scope(graph.load_flags["ties"], ()).ties for pair in (tie[:2], tie[1::-1])
    )
    return {
        name: size
        for other, size in pairs
        for name in formulas.symbols(other)
        if isinstance(size, int) and other == symbol(name)
    }


def _is_unknown(work: Work) -> bool:
    return work.flops is None or work.bytes is None


def _sum(sizes: Sequence[Dim]) -> Size | None:
    """What is unknown is never shown as free."""
    found = formulas.total(sizes)
    return None if found == 0 and None in sizes else found


def walk_of(graph: Graph, dims: Mapping[str, int]) -> Walk:
    """The costs of a graph's ops for these sizes. They are kept with the graph."""
    kept: dict[object, Walk] = vars(graph).setdefault("cost_walks", {})
    key = frozenset(dims.items())
    if key not in kept:
        kept[key] = Walk(nodes_of(graph), dims)
    return kept[key]


def cost(graph: Graph, dims: Mapping[str, int], profile: str | os.PathLike[str] | None = None) -> Cost:
    """The cost of a graph, once `dims` are checked and the profile is read."""
    for name, size in dims.items():
        if not isinstance(size, int) or size < 0:
            raise LogicmatchError(f"the size `{name}` is {size!r}", advice="Give a whole number, 0 or more.")
    found = Cost(graph, dims, None if profile is None else profiles.read(profile))
    if fault := found.unused_dims():
        raise fault
    return found


def only_program(graph: Graph, warn: Callable[[str], object]) -> Graph:
    """The graph itself or, as the states of a log must not be added up, the last state of its one program."""
    if not holds_states(graph):
        return graph
    (last, state), *others = last_states(graph.source, LoadOptions(graph.format, **graph.load_flags))
    if others:
        cause = f"this log holds {len(others) + 1:,} programs, each with a cost of its own"
        raise DumpError(
            cause, file=graph.file, advice="Choose one with `program` and its last state with `pass`."
        )
    if isinstance(last, DumpError):
        raise last
    warn(f"{graph.file} is a log, so only its last state is costed: {state}")
    return last
