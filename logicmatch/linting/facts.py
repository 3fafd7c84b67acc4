"""The facts that encodings/lints/common.lp lists, for some of a graph's ops.

Like ops, and like values, have one sample. What the samples tell is worked out once, and no op or value is made.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Set
from functools import cache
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


Template = tuple[str, str]
"""An atom's text before and after its first argument."""


def _template(predicate: str, *rest: object) -> Template:
    return f"{predicate}(", "".join(f",{term}" for term in rest) + ")"


class Facts:
    """The facts of a scope. `of_op` and `of_value` hold all that they say of each, but for edges and regions."""

    def __init__(self, subject: Subject, scope: Scope) -> None:
        self._subject, self._graph, self._scope = subject, subject.graph, scope
        self.of_op: dict[int, tuple[Template, ...]] = {}
        self.of_value: dict[int, tuple[Template, ...]] = dict.fromkeys(subject.values_of(scope.ops), ())
        self.with_contents: set[int] = set()  # the constants that their facts tell apart
        self._numbers: dict[Hashable, int] = {}
        self._kinds: dict[str, bool] = {}  # whether the rules of cost know each
        self._dtypes: set[str] = set()
        self._describe_ops()
        self._describe_uses()
        self._describe_contents()

    def runs(self, ops: Set[int]) -> Runs:
        """The atoms about these ops of the scope."""
        subject, typed = self._subject, ops & self._scope.typed
        atoms: defaultdict[str, list[str]] = defaultdict(list)
        for op in sorted(ops):
            atoms["op("].append(f"op({op},{quote(subject.columns.kinds[op])},{subject.columns.regions[op]})")
            reads = ("none" if one < 0 else one for one in subject.inputs[op])
            atoms["input("] += (f"input({op},{at},{one})" for at, one in enumerate(reads))
            made = enumerate(subject.results[op])
            atoms["result("] += (f"result({op},{at},{one})" for at, one in made if one >= 0)
        for described, ids in ((self.of_op, ops), (self.of_value, subject.values_of(ops))):
            for id_ in sorted(ids):
                for start, end in described[id_]:
                    atoms[start].append(f"{start}{id_}{end}")
        nodes = subject.nodes.facts(_NODES, lambda rows: [row for row in rows if row[0] in typed])
        return [*nodes, *atoms.values(), *self._of_the_whole()]

    def _number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def _describe_ops(self) -> None:
        subject, graph, scope = self._subject, self._graph, self._scope
        samples, known = [*subject.nodes.value_samples, None], dict[Hashable, tuple[Template, ...]]()
        for op in sorted(scope.ops):
            sample, region = subject.nodes.op_samples[op], subject.columns.regions[op]
            made = map(samples.__getitem__, subject.results[op])
            key = (
                sample.regions and op,
                sample,
                region in subject.without_outputs,
                op in scope.compared,
                *made,
            )
            if key not in known:
                known[key] = (*self._of_op(graph.op_at(op), subject.recipes.of_op[op], op in scope.compared),)
            self.of_op[op] = known[key]
        writes = self._writes()
        acting = {*(op.id for edge in graph.controls for op in edge), *chain.from_iterable(writes.values())}
        _add(self.of_op, _template("op_has_effects"), acting & scope.ops)
        _add(self.of_op, _template("kernel_op"), subject.kernel_ops & scope.ops)
        switches = sorted(
            op.id for kind in graph.dialect.mode_switches for op in graph.ops_by_kind.get(kind, ())
        )
        for op in scope.compared if writes or switches else ():
            read = (graph.value_at(one) for one in subject.inputs[op] if one >= 0)
            memory = set(map(subject.aliases.alias_set, read)) if subject.aliases else ()
            count = sum(bisect_left(ops, op) for ops in (switches, *(writes.get(one, ()) for one in memory)))
            _add(self.of_op, _template("writes_before", count), [op])

    def _of_op(self, op: Op, recipe: Recipe, is_compared: bool) -> Iterator[Template]:
        graph, dialect = self._graph, self._graph.dialect
        held = [op, *(contents.inner_ops(op, graph) if op.regions or dialect.callees(op) else ())]
        if op.region.id in self._subject.without_outputs:
            yield _template("lacks_outputs")
        for kind in sorted({one.kind for one in held}):
            self._kinds.setdefault(kind, False)
            yield _template("holds", quote(kind))
        self._kinds[op.kind] |= bool(recipe.role) and "is_opaque" not in recipe.flags
        if any(map(dialect.has_effects, held)):
            yield _template("op_has_effects")
        if any(map(dialect.state_access, held)) or any(map(_reads_variable, held)):
            yield _template("uses_state")
        if recipe.role == "view" and all(step.operation in ("nothing", "alias") for step in recipe.steps):
            yield _template("is_idle")
        if graph.format == "fx" and any(step.operation in ("cast", "truncate") for step in recipe.steps):
            yield from (_template("sets", quote(key)) for key in contents.settings_in(op))
        if is_compared:
            yield _template("op_sort", self._number(contents.sort_key(op, self._subject)))

    def _writes(self) -> Mapping[Value, list[int]]:
        """The ops that write each piece of memory, in order."""
        found: defaultdict[Value, list[int]] = defaultdict(list)
        if aliases := self._subject.aliases:
            for op in self._graph.ops:
                for memory in aliases.written_by(op):
                    found[memory].append(op.id)
        return found

    def _of_the_whole(self) -> Iterator[list[str]]:
        graph, unknown = self._graph, [kind for kind, is_known in self._kinds.items() if not is_known]
        registry = registry_for(graph.format, graph.ops_by_kind) if unknown else None
        yield [f"stem({quote(kind)},{quote(split_kind(kind)[1])})" for kind in self._kinds]
        yield [f"is_unlisted({quote(kind)})" for kind in unknown if not (registry and registry.has(kind))]
        pairs = product(sorted(self._dtypes), repeat=2)
        yield [f"widens({quote(one)},{quote(other)})" for one, other in pairs if contents.widens(one, other)]

    def _describe_uses(self) -> None:
        subject, graph, values = self._subject, self._graph, self.of_value
        reads = Counter(chain.from_iterable(map(subject.inputs.__getitem__, self._scope.ops)))
        # A view may have left out the op that reads a value.
        unread = (graph.value_at(one) for one in values if not subject.reads[one]) if graph.viewed else ()
        hidden = [value.id for value in unread if value.source.use_count]
        samples, constants = subject.nodes.value_samples, values.keys() & subject.constants
        is_in_call = cache(lambda sample: _is_in_call(sample, graph.format))
        holding = {
            "is_literal": [one for one in constants if is_in_call(samples[one])],
            "is_scalar": [one for one in constants if samples[one].scalar is not None],
            "returned": values.keys() & subject.returned,
            "leaves_callee": [one for one in values if graph.viewed and graph.value_at(one).source.returned],
            "is_arg": [one for one in values if samples[one].is_arg],
            "read_elsewhere": [one for one in values if subject.reads[one] > reads[one]] + hidden,
            "is_overwritten": [*filter(subject.is_overwritten, values if subject.aliases else ())],
        }
        for predicate, ids in holding.items():
            _add(values, _template(predicate), ids)

    def _describe_contents(self) -> None:
        subject, samples = self._subject, self._subject.nodes.value_samples
        typed, described = subject.values_of(self._scope.typed), cache(lambda *key: (*self._of_value(*key),))
        lying, makers = cache(self._lying), [*subject.nodes.op_samples, None]
        for id_ in sorted(typed):
            self.of_value[id_] += described(samples[id_], subject.tensors[id_], id_ in subject.constants)
            self.of_value[id_] += lying(samples[id_], makers[subject.columns.producers[id_]])
        single = (one for one in typed - subject.returned if subject.reads[one] == 1)
        _add(self.of_value, _template("has_one_use"), single)

        @cache
        def compared(sample: Value) -> tuple[Template, ...]:
            key = contents.contents_key(sample, self._graph)
            return () if key is None else (_template("contents", self._number(key)),)

        for id_ in sorted(subject.values_of(self._scope.compared) & subject.constants):
            if contents_fact := compared(samples[id_]):
                self.of_value[id_] += contents_fact
                self.with_contents.add(id_)

    def _lying(self, value: Value, maker: Op | None) -> tuple[Template, ...]:
        said = contents.where_it_lies(value, maker, self._graph)
        return tuple(_template(predicate, self._number(key)) for predicate, key in said.items())

    def _of_value(self, value: Value, tensor: Tensor, is_constant: bool) -> Iterator[Template]:
        details_of = self._graph.dialect.details
        if tensor.dtype:
            self._dtypes.add(tensor.dtype)
            yield _template("dtype", quote(tensor.dtype))
        if tensor.shape is not None:
            yield _template("open_sizes", sum(not isinstance(size, int) for size in tensor.shape))
        if fixed(tensor.shape) is not None and isinstance(count := tensor.elements, int):
            yield _template("elements", min(count, _LARGEST_TERM))
        if tensor.dtype and tensor.shape is not None:
            details = details_of(value.source) if details_of else {}
            memory = [pair for pair in details.items() if pair[0] not in _NOT_OF_MEMORY]
            yield _template("type_class", self._number((*tensor[:2], *memory)))
        if is_constant:
            yield _template("is_constant")
            if (number := contents.filling(value)) is not None:
                yield _template("filled_with", number)
        elif contents.holds_sizes(tensor):
            yield _template("holds_sizes")


def _add(described: dict[int, tuple[Template, ...]], template: Template, ids: Iterable[int]) -> None:
    for id_ in ids:
        described[id_] += (template,)


def _is_in_call(constant: Value, format: str) -> bool:
    return is_literal(constant, format) or (
        format == "fx" and constant.scalar is not None and not constant.producer
    )


def _reads_variable(op: Op) -> bool:
    return any(value and value.type.dtype == "resource" for value in op.operands)
