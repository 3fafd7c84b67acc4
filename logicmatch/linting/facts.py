"""The facts that encodings/lints/common.lp lists, for some of a graph's ops."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import product

from logicmatch.costing.recipes import split_kind
from logicmatch.costing.tensors import fixed, is_literal
from logicmatch.facts.terms import quote
from logicmatch.ir.parts import Op, Value
from logicmatch.linting import contents
from logicmatch.linting.subject import Subject
from logicmatch.meaning.solving import Runs
from logicmatch.registries.registry import registry_for
from logicmatch.slicing.columns import NONE

_NODES = ("node", "joined", "node_attribute", "unaccounted", "node_op", "shares_op", "numeral", "entry")
_LARGEST_TERM = 2**31 - 1
# What a value's type says of where and how it lies in memory, beside its numbers.
_NOT_OF_MEMORY = ("elements", "hint", "requires_grad")


def facts_of(subject: Subject, ops: Collection[int], compared: Collection[int]) -> Runs:
    """Only the ops in `compared` get a sort, and only their constants are read."""
    facts = _Facts(subject)
    facts.add_ops(sorted(ops), compared)
    facts.add_values(ops, compared)
    runs = subject.nodes.facts(_NODES, lambda rows: [row for row in rows if row[0] in ops])
    return [*(run for run in runs if run[1]), *((atoms[0], atoms) for atoms in facts.atoms.values())]


class _Facts:
    def __init__(self, subject: Subject) -> None:
        self._subject, self._graph = subject, subject.graph
        self.atoms: defaultdict[str, list[str]] = defaultdict(list)
        self._numbers: dict[Hashable, int] = {}
        self._quoted: dict[str, str] = {}

    def _add(self, predicate: str, *terms: object) -> None:
        self.atoms[predicate].append(f"{predicate}({','.join(map(str, terms))})")

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _kind(self, kind: str) -> str:
        if kind not in self._quoted:
            self._quoted[kind] = quote(kind)
        return self._quoted[kind]

    def add_ops(self, ops: Collection[int], compared: Collection[int]) -> None:
        subject, graph, add = self._subject, self._graph, self._add
        awaited = {op.id for edge in graph.controls for op in edge}
        writes = self._writes()
        writers = {op for its in writes.values() for op in its}
        understood = set[str]()
        for id_ in ops:
            op, recipe = graph.op_at(id_), subject.recipes.of_op[id_]
            inner = list(contents.inner_ops(op, graph)) if op.regions or graph.dialect.callees(op) else []
            add("op", id_, self._kind(op.kind), op.region.id)
            for kind in {op.kind, *(one.kind for one in inner)}:
                add("holds", id_, self._kind(kind))
            for index, value in enumerate(subject.inputs[id_]):
                add("input", id_, index, "none" if value == NONE else value)
            for index, value in enumerate(subject.results[id_]):
                if value != NONE:
                    add("result", id_, index, value)
            if id_ in awaited or any(
                one.id in writers or graph.dialect.has_effects(one) for one in (op, *inner)
            ):
                add("op_has_effects", id_)
            if any(map(graph.dialect.state_access, (op, *inner))) or self._reads_variable(op):
                add("uses_state", id_)
            if id_ in subject.kernels:
                add("kernel_op", id_)
            if recipe.role == "view" and all(step.operation in ("nothing", "alias") for step in recipe.steps):
                add("is_idle", id_)
            if recipe.role and not recipe.flags & {"is_opaque"}:
                understood.add(op.kind)
            if id_ in compared:
                add("op_sort", id_, self._number(contents.sort_key(op, graph)))
            if subject.aliases and id_ in compared:
                memory = {
                    subject.aliases.alias_set(graph.value_at(one)) for one in subject.inputs[id_] if one >= 0
                }
                add("writes_before", id_, sum(bisect_left(writes.get(one, ()), id_) for one in memory))
        self._add_kinds(understood)
        for function in graph.functions:
            if not function.body.outputs and (graph.dialect.fetches_by_name or graph.may_be_cut):
                add("lacks_outputs", function.body.id)

    def _reads_variable(self, op: Op) -> bool:
        return any(value and value.type.dtype == "resource" for value in op.operands)

    def _writes(self) -> Mapping[Value, list[int]]:
        """The ops that write each piece of memory, in order."""
        found: defaultdict[Value, list[int]] = defaultdict(list)
        if aliases := self._subject.aliases:
            for op in self._graph.ops:
                for memory in aliases.written_by(op):
                    found[memory].append(op.id)
        return found

    def _add_kinds(self, understood: Collection[str]) -> None:
        registry = registry_for(self._graph.format, self._graph.ops_by_kind)
        for kind, term in self._quoted.items():
            self._add("stem", term, quote(split_kind(kind)[1]))
            if kind not in understood and not (registry and registry.has(kind)):
                self._add("is_unlisted", term)

    def add_values(self, ops: Collection[int], compared: Collection[int]) -> None:
        subject, graph, add = self._subject, self._graph, self._add
        reads = Counter(value for op in ops for value in subject.inputs[op])
        compared_values = {value for op in compared for value in subject.inputs[op]}
        dtypes = set[str]()
        for id_ in sorted({*reads, *(value for op in ops for value in subject.results[op])} - {NONE}):
            value, tensor = graph.value_at(id_), subject.tensors[id_]
            for fact in self._uses(value, reads[id_]):
                add(fact, id_)
            if tensor.dtype:
                dtypes.add(tensor.dtype)
                add("dtype", id_, quote(tensor.dtype))
            if tensor.shape is not None:
                add("open_sizes", id_, sum(not isinstance(size, int) for size in tensor.shape))
            if fixed(tensor.shape) is not None and isinstance(count := tensor.elements, int):
                add("elements", id_, min(count, _LARGEST_TERM))
            if tensor.dtype and tensor.shape is not None:
                details = graph.dialect.details(value.source).items() if graph.dialect.details else ()
                memory = [pair for pair in details if pair[0] not in _NOT_OF_MEMORY]
                add("type_class", id_, self._number((*tensor[:2], *memory)))
            if id_ not in subject.constants:
                if contents.holds_sizes(tensor):
                    add("holds_sizes", id_)
                continue
            if (number := contents.filling(value)) is not None:
                add("filled_with", id_, number)
            if id_ in compared_values and (key := contents.contents_key(value, graph)) is not None:
                add("contents", id_, self._number(key))
        for narrow, wide in product(sorted(dtypes), repeat=2):
            if contents.widens(narrow, wide):
                add("widens", quote(narrow), quote(wide))

    def _uses(self, value: Value, reads: int) -> Iterator[str]:
        subject, id_, format = self._subject, value.id, self._graph.format
        # A view may have left out the op that reads it.
        is_hidden = not value.use_count and value.source.use_count > 0
        holding = {
            "is_constant": id_ in subject.constants,
            "is_arg": value.is_arg,
            "is_literal": is_literal(value, format)
            or (format == "fx" and value.is_const and not value.producer),
            "is_overwritten": subject.is_overwritten(id_),
            "returned": id_ in subject.returned,
            "has_one_use": subject.reads[id_] == 1 and id_ not in subject.returned,
            "read_elsewhere": subject.reads[id_] > reads or is_hidden,
        }
        return (fact for fact, holds in holding.items() if holds)
