"""Works out which ops of a region must come before which."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from logicmatch.formats.writing import writer_of
from logicmatch.ir.graph import Graph
from logicmatch.ir.modes import last_switches
from logicmatch.ir.parts import Op, Region, Value
from logicmatch.slicing.columns import columns_of, gatherer
from logicmatch.transform.aliasing import AliasAnalysis
from logicmatch.transform.candidates import UnfitError, quoted


def reads(op: Op) -> Iterator[Value]:
    """The values that an op reads: its operands, and all that its regions read or return."""
    yield from filter(None, op.operands)
    for region in op.regions:
        yield from region.outputs
        for inner in region.walk():
            yield from filter(None, inner.operands)
            yield from (output for nested in inner.regions for output in nested.outputs)


def is_self_contained(op: Op) -> bool:
    """Whether an op's regions read nothing from outside, as a reduction's body does not."""
    inner = [inner for region in op.regions for inner in region.walk()]
    regions = [region for holder in (op, *inner) for region in holder.regions]
    own = {
        None,
        *(v for region in regions for v in region.arguments),
        *(v for one in inner for v in one.results),
    }
    return all(
        map(own.issuperset, [*(one.operands for one in inner), *(region.outputs for region in regions)])
    )


def captured(op: Op) -> list[Value]:
    """The values from outside that the ops in an op's regions read, once for each operand."""
    if not op.regions:
        return []
    inner = [inner for region in op.regions for inner in region.walk()]
    own = {v for holder in (op, *inner) for region in holder.regions for v in region.arguments}
    own.update(v for one in inner for v in one.results if v)
    return [value for one in inner for value in one.operands if value and value not in own]


def named_ops(ops: Sequence[Op], most: int = 3) -> str:
    more = f" and {len(ops) - most:,} more" if len(ops) > most else ""
    return ", ".join(map(quoted, ops[:most])) + more


class Dependencies:
    """The dependency graph of one region's ops.

    `constraints` holds the edges that carry no value: control edges, writes, and the order of effects.
    """

    def __init__(self, region: Region, regions: RegionDependencies) -> None:
        self.region, graph, aliases = region, regions.graph, regions.aliases
        self._switches = last_switches(region, graph.dialect.mode_switches)
        self._loops_back = graph.dialect.loops_back
        self._inputs: dict[Op, list[Value]] = {}
        self.holders = [op for op in region.ops if op in regions.holders]
        self.constraints = [
            (source, op)
            for op in (region.ops if graph.controls else ())
            for source in op.control_inputs
            if source.region is region
        ]
        suspects = [*self.holders, *(op for op in region.ops if op.id in regions.reading_ahead)]
        self.in_order = all(
            value.producer and value.producer.id < op.id for op in suspects for value in self.inputs(op)
        ) and all(source.id < op.id for source, op in self.constraints)
        if self.in_order:
            acting = () if regions.is_pure else filter(graph.dialect.has_effects, region.ops)
            self.constraints += pairwise(acting)
            self.constraints += _around_writes(region, aliases) if aliases else ()
        self.constrained_by: defaultdict[Op, list[Op]] = defaultdict(list)
        for source, op in self.constraints:
            self.constrained_by[op].append(source)

    def inputs(self, op: Op) -> list[Value]:
        """The values of this region's ops that one of them must wait for."""
        if op not in self._inputs:
            self._inputs[op] = [
                value
                for value in (reads(op) if op.regions else op.operands)
                if value
                and (maker := value.producer)
                and maker.region is self.region
                and maker.kind not in self._loops_back
            ]
        return self._inputs[op]

    def check_one_mode(self, ops: Sequence[Op]) -> None:
        """Raises if another op changes the mode between two of these, as they would then run in one."""
        first = min(op.id for op in ops)
        for switch in filter(None, map(self._switches.get, ops)):
            if switch.id > first and switch not in ops:
                raise UnfitError(f"it spans {quoted(switch)}, which changes how the later ops compute")

    @cached_property
    def constrained(self) -> set[Op]:
        """The ops at either end of a constraint."""
        return {op for edge in self.constraints for op in edge}

    @cached_property
    def followers(self) -> Mapping[Hashable, Sequence[Hashable]]:
        """The successors of each node: an op's results and the ops that wait for it, and a value's readers."""
        followers: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
        for op in self.region.ops:
            followers[op] += filter(None, op.results)
            for value in self.inputs(op):
                followers[value].append(op)
        for first, second in self.constraints:
            followers[first].append(second)
        return followers


class RegionDependencies(dict[Region, Dependencies]):
    """Each region's dependencies, worked out when first asked for."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self.is_pure = graph, writer_of(graph.format).is_pure

    @cached_property
    def aliases(self) -> AliasAnalysis:
        return AliasAnalysis(self.graph)

    @cached_property
    def holders(self) -> set[Op]:
        """The ops that hold regions."""
        return {region.parent for region in self.graph.regions if region.parent}

    @cached_property
    def reading_ahead(self) -> set[int]:
        """The ids of the ops that read what they or a later op make. The columns tell without making any op."""
        columns = columns_of(self.graph)
        makers = gatherer(columns.slots)(columns.producers)
        spans = enumerate(zip(columns.starts, columns.middles, strict=True))
        return {op for op, (start, end) in spans if start < end and max(makers[start:end]) >= op}

    def __missing__(self, region: Region) -> Dependencies:
        self[region] = Dependencies(region, self)
        return self[region]


def _around_writes(region: Region, aliases: AliasAnalysis) -> Iterator[tuple[Op, Op]]:
    """The edges that keep each read between the writes that it stands between."""
    last_write: dict[Value, Op] = {}
    readers: defaultdict[Value, list[Op]] = defaultdict(list)
    for op in region.ops:
        for alias_set in dict.fromkeys(map(aliases.alias_set, reads(op))):
            if alias_set in last_write:
                yield last_write[alias_set], op
            readers[alias_set].append(op)
        for alias_set in aliases.written_by(op):
            yield from ((reader, op) for reader in readers.pop(alias_set, ()) if reader is not op)
            last_write[alias_set] = op
