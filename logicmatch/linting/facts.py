"""The facts that encodings/lints/common.lp lists, for some of a graph's ops.

Like ops, and like values, have one sample. What the samples tell is worked out once, and no op or value is made.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Set
from itertools import chain, product
from typing import NamedTuple

from logicmatch.costing.recipes import Recipe, split_kind
from logicmatch.costing.tensors import Tensor, fixed, is_literal
from logicmatch.facts.terms import quote
from logicmatch.ir.parts import Op, Value
from logicmatch.linting import contents
from logicmatch.linting.subject import Subject
from logicmatch.meaning.solving import Runs
from logicmatch.registries.registry import registry_for

_NODES = ("node", "joined", "node_attribute", "unaccounted", "node_op", "shares_op", "numeral", "entry")
_LARGEST_TERM = 2**31 - 1
# The other details of a value say where and how it lies in memory.
_NOT_OF_MEMORY = ("elements", "hint", "requires_grad")


class Scope(NamedTuple):
    """The ops that become facts. Only those in `typed` get nodes and types, and only those in `compared` a sort."""

    ops: Set[int]
    typed: Set[int]
    compared: Set[int]


def facts_of(subject: Subject, scope: Scope) -> Runs:
    facts = _Facts(subject)
    facts.add_ops(scope)
    facts.add_values(scope)
    nodes = subject.nodes.facts(_NODES, lambda rows: [row for row in rows if row[0] in scope.typed])
    described = (
        (f"{start}0{end}", [f"{start}{id_}{end}" for id_ in ids]) for (start, end), ids in facts.of.items()
    )
    return [
        run for run in (*nodes, *((atoms[0], atoms) for atoms in facts.runs if atoms), *described) if run[1]
    ]


Template = tuple[str, str]
"""An atom's text before and after its first argument."""


def _template(predicate: str, *rest: object) -> Template:
    return f"{predicate}(", "".join(f",{term}" for term in rest) + ")"


class _Facts:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._graph = subject, subject.graph
        self.runs: list[list[str]] = []
        self.of: defaultdict[Template, list[int]] = defaultdict(list)
        self._numbers: dict[Hashable, int] = {}
        self._kinds: dict[str, bool] = {}  # whether the rules of cost know each
        self._dtypes: set[str] = set()

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def add_ops(self, scope: Scope) -> None:
        subject, graph, ops = self._subject, self._graph, sorted(scope.ops)
        inputs, results, samples = subject.inputs, subject.results, subject.nodes.value_samples
        self.runs += [
            [
                f"input({op},{at},{'none' if one < 0 else one})"
                for op in ops
                for at, one in enumerate(inputs[op])
            ],
            [f"result({op},{at},{one})" for op in ops for at, one in enumerate(results[op]) if one >= 0],
        ]
        writes = self._writes()
        acting = {*(op.id for edge in graph.controls for op in edge), *chain.from_iterable(writes.values())}
        alike: defaultdict[Hashable, list[int]] = defaultdict(list)
        for op in ops:
            made = (samples[one] if one >= 0 else None for one in results[op])
            sample, region = subject.nodes.op_samples[op], subject.columns.regions[op]
            alike[sample.regions and op, sample, region, op in scope.compared, *made].append(op)
        for ids in alike.values():
            own = graph.op_at(ids[0])
            for template in self._of_op(own, subject.recipes.of_op[own.id], own.id in scope.compared):
                self.of[template] += ids
        self.of[_template("op_has_effects")] += acting & scope.ops
        self.of[_template("kernel_op")] += subject.kernels.keys() & scope.ops
        for op in scope.compared if subject.aliases else ():
            read = (graph.value_at(one) for one in inputs[op] if one >= 0)
            memory = set(map(subject.aliases.alias_set, read)) if subject.aliases else ()
            count = sum(bisect_left(writes.get(one, ()), op) for one in memory)
            self.of[_template("writes_before", count)].append(op)
        if graph.dialect.fetches_by_name or graph.may_be_cut:
            self.of[_template("lacks_outputs")] += (
                one.body.id for one in graph.functions if not one.body.outputs
            )
        self._add_kinds()

    def _of_op(self, op: Op, recipe: Recipe, is_compared: bool) -> Iterator[Template]:
        graph, dialect = self._graph, self._graph.dialect
        held = [op, *(contents.inner_ops(op, graph) if op.regions or dialect.callees(op) else ())]
        yield _template("op", quote(op.kind), op.region.id)
        for kind in {one.kind for one in held}:
            self._kinds.setdefault(kind, False)
            yield _template("holds", quote(kind))
        self._kinds[op.kind] |= bool(recipe.role) and "is_opaque" not in recipe.flags
        if any(map(dialect.has_effects, held)):
            yield _template("op_has_effects")
        if any(map(dialect.state_access, held)) or any(map(_reads_variable, held)):
            yield _template("uses_state")
        if recipe.role == "view" and all(step.operation in ("nothing", "alias") for step in recipe.steps):
            yield _template("is_idle")
        if is_compared:
            yield _template("op_sort", self._number(contents.sort_key(op, graph)))

    def _writes(self) -> Mapping[Value, list[int]]:
        """The ops that write each piece of memory, in order."""
        found: defaultdict[Value, list[int]] = defaultdict(list)
        if aliases := self._subject.aliases:
            for op in self._graph.ops:
                for memory in aliases.written_by(op):
                    found[memory].append(op.id)
        return found

    def _add_kinds(self) -> None:
        unknown = [kind for kind, is_known in self._kinds.items() if not is_known]
        registry = registry_for(self._graph.format, self._graph.ops_by_kind) if unknown else None
        self.runs += [
            [f"stem({quote(kind)},{quote(split_kind(kind)[1])})" for kind in self._kinds],
            [f"is_unlisted({quote(kind)})" for kind in unknown if not (registry and registry.has(kind))],
        ]

    def add_values(self, scope: Scope) -> None:
        subject, graph, samples = self._subject, self._graph, self._subject.nodes.value_samples
        reads = Counter(chain.from_iterable(map(subject.inputs.__getitem__, scope.ops)))
        values, typed = subject.values_of(scope.ops), subject.values_of(scope.typed)
        self.of[_template("returned")] += values & subject.returned
        self.of[_template("is_arg")] += (one for one in values if samples[one].is_arg)
        self.of[_template("read_elsewhere")] += (one for one in values if subject.reads[one] > reads[one])
        self.of[_template("has_one_use")] += (
            one for one in typed - subject.returned if subject.reads[one] == 1
        )
        self.of[_template("is_overwritten")] += filter(
            subject.is_overwritten, values if subject.aliases else ()
        )
        for value in map(graph.value_at, values) if graph.viewed else ():
            if value.source.use_count and not value.use_count:  # the view has left out the op that reads it
                self.of[_template("read_elsewhere")].append(value.id)
        alike: defaultdict[tuple[Value, Tensor, bool], list[int]] = defaultdict(list)
        for id_ in sorted(typed):
            alike[samples[id_], subject.tensors[id_], id_ in subject.constants].append(id_)
        for key, ids in alike.items():
            for template in self._of_value(*key):
                self.of[template] += ids
        keys: dict[Value, Hashable] = {}
        for id_ in sorted(subject.values_of(scope.compared) & subject.constants):
            if samples[id_] not in keys:
                keys[samples[id_]] = contents.contents_key(samples[id_], graph)
            if keys[samples[id_]] is not None:
                self.of["contents(", f",{self._number(keys[samples[id_]])})"].append(id_)
        pairs = product(sorted(self._dtypes), repeat=2)
        self.runs.append(
            [f"widens({quote(one)},{quote(other)})" for one, other in pairs if contents.widens(one, other)]
        )

    def _of_value(self, value: Value, tensor: Tensor, is_constant: bool) -> Iterator[Template]:
        format, details_of = self._graph.format, self._graph.dialect.details
        if is_literal(value, format) or (format == "fx" and value.scalar is not None and not value.producer):
            yield _template("is_literal")
        if tensor.dtype:
            self._dtypes.add(tensor.dtype)
            yield _template("dtype", quote(tensor.dtype))
        if tensor.shape is not None:
            yield _template("open_sizes", sum(not isinstance(size, int) for size in tensor.shape))
        if fixed(tensor.shape) is not None and isinstance(count := tensor.elements, int):
            yield _template("elements", min(count, _LARGEST_TERM))
        if tensor.dtype and tensor.shape is not None:
            details = details_of(value.source).items() if details_of else ()
            memory = [pair for pair in details if pair[0] not in _NOT_OF_MEMORY]
            yield _template("type_class", self._number((*tensor[:2], *memory)))
        if is_constant:
            yield _template("is_constant")
            if (number := contents.filling(value)) is not None:
                yield _template("filled_with", number)
        elif contents.holds_sizes(tensor):
            yield _template("holds_sizes")


def _reads_variable(op: Op) -> bool:
    return any(value and value.type.dtype == "resource" for value in op.operands)
