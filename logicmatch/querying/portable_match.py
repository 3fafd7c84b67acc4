"""A match of a pattern that names `ml.` operations, in the dump's own ops and values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from logicmatch.facts import operations
from logicmatch.ir.parts import Attribute, Op, Value
from logicmatch.meaning.solving import Term
from logicmatch.meaning.view import PortableOp, Side, View
from logicmatch.patterns.model import Call, Label, Pattern
from logicmatch.patterns.variants import Variant
from logicmatch.querying.match import Match
from logicmatch.views.copying import ViewOp


class PortableMatch(Match):
    """A match of a portable pattern.

    Its ops and values are those of the dump with its calls inlined. `inner` is the match in its view. `passed`
    includes the transparent ops between its own.
    """

    __slots__ = ("_pattern", "inner", "side", "view")

    def __init__(self, inner: Match, view: View, side: Side, pattern: Pattern) -> None:
        self.inner, self.view, self.side, self._pattern = inner, view, side, pattern
        self.ops = self._own(inner.ops)
        others = {*self._ops_of(self._looked_through(), self.ops[0]), *self._own(inner.passed)}
        self.passed = tuple(sorted(others.difference(self.ops), key=lambda op: op.id))

    @property
    def pattern(self) -> Pattern:
        return self._pattern

    @property
    def bindings(self) -> Mapping[str, Value]:
        bound, table, name = self.inner.bindings, operations.table(), self._pattern.name
        in_order = (*table.results_of(name), *table.idioms[name]) if name in table.idioms else ()
        return {label: self._back(bound[label]) for label in (*in_order, *bound) if label in bound}

    @property
    def lists(self) -> Mapping[str, tuple[Value | None, ...]]:
        lists = self.inner.lists.items()
        return {label: tuple(value and self._back(value) for value in values) for label, values in lists}

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        return self.inner.attributes

    @property
    def removed(self) -> tuple[Op, ...]:
        return self._own(self.inner.removed)

    @property
    def variant(self) -> Variant:
        return self.inner.variant

    @property
    def is_exact(self) -> bool:
        """Whether the dump states enough to follow the axes of every instance in the match."""
        return all(op.attributes.get("exact", True) for op in self.inner.ops if isinstance(op, PortableOp))

    @property
    def nodes(self) -> tuple[Term, ...]:
        """The term by which the rules know each of the match's ops."""
        return tuple(map(node_of, self.inner.ops))

    def value_of(self, label: Label) -> Value | None:
        value = self.inner.value_of(label)
        return value and self._back(value)

    def reads(self, op: Op) -> Mapping[int, Term]:
        """The operands of an op of the view, as it reads them: after any transparent ops."""
        assert isinstance(op, ViewOp)
        if isinstance(op, PortableOp):
            return self.side.reads[op.node]
        return {index: value.id for index, value in enumerate(op.original.operands) if value}

    def chain(self, term: Term) -> list[Term]:
        """A value, and each that it is but for a transparent op, back to the one that stands for them in the view."""
        chain = [term]
        while chain[-1] in self.side.hidden:
            chain.append(self.side.hidden[chain[-1]])
        return chain

    def _calls(self) -> Iterator[tuple[Call, Op]]:
        return self.inner._calls()

    def _looked_through(self) -> set[Term]:
        """The nodes between the match's ops, and between an input and its ops unless they all read it through those."""
        ops, hidden = self.inner.ops + self.inner.passed, self.side.hidden
        reads = [term for op in ops for term in self.reads(op).values()] if hidden else []
        if hidden.keys().isdisjoint(reads):
            return set()
        made = {self.view.terms[result] for op in ops for result in op.results if result}
        passed, chains = set[Term](), defaultdict[Term, list[list[Term]]](list)
        for chain in map(self.chain, reads):
            if chain[-1] in made:
                passed.update(chain[:-1])
            elif chain[-1] not in self.side.numbers:
                chains[chain[-1]].append(chain)
        for its in chains.values():
            shared = set(its[0]).intersection(*its)
            passed.update(term for chain in its for term in chain if term not in shared)
        return passed

    def _own(self, ops: tuple[Op, ...]) -> tuple[Op, ...]:
        own: dict[Op, None] = {}
        for op in ops:
            assert isinstance(op, ViewOp)
            members = self.side.members.get(op.node) if isinstance(op, PortableOp) else None
            own |= dict.fromkeys(self._ops_of(members, op.original) if members else [op.original])
        return tuple(own)

    def _ops_of(self, values: Iterable[Term], beside: Op) -> list[Op]:
        """A transparent op may lie in an outer region, and a match's ops lie in one."""
        meaning = self.view.meaning
        ops = map(meaning.graph.op_at, sorted(set(map(meaning.op_id, values)) - {-1}))
        return [op for op in ops if op.region is beside.region]

    def _back(self, value: Value) -> Value:
        """The dump's value for a view's. One that lies inside an op, or is an attribute, stays the view's."""
        return self.view.in_dump(self.view.terms[value]) or value


def node_of(op: Op) -> Term:
    """What the rules call an op of a view. It is the same in both views."""
    assert isinstance(op, ViewOp)
    return op.node if isinstance(op, PortableOp) else ("op", op.original.id)
