"""Fits an `ml.` match to the dump, so that its labels say all that it computes; or says what would be lost."""

from __future__ import annotations

from functools import partial

from logicmatch.facts import operations
from logicmatch.facts.operations import PREFIX
from logicmatch.ir.edits import NewConstant
from logicmatch.ir.parts import Op, Value
from logicmatch.meaning.program import Meaning
from logicmatch.meaning.solving import Term
from logicmatch.meaning.steps import Effect
from logicmatch.meaning.view import PortableOp
from logicmatch.patterns.model import Apply, Label, Pattern, mentioned, parts
from logicmatch.querying.portable_match import PortableMatch
from logicmatch.transform.candidates import UnfitError
from logicmatch.transform.portable.fitted_match import FittedMatch, Way
from logicmatch.transform.portable.omissions import Omissions, read_by_replacements
from logicmatch.transform.portable.operands import Operands
from logicmatch.transform.portable.parts import Placed, Routes
from logicmatch.transform.portable.values import Values

_MEASURES = frozenset(("rank", "shape", "dim", "numel", "dtype", "value", "detail", "is_tensor"))


class Fitter:
    """Keeps what it has read of each graph's meaning, which the views of all rules share."""

    def __init__(self) -> None:
        self._read: dict[Meaning, tuple[Values, Routes]] = {}

    def fitted(self, match: PortableMatch, has_callback: bool) -> FittedMatch:
        if (meaning := match.view.meaning) not in self._read:
            values = Values(match.view)
            self._read[meaning] = values, Routes(values)
        return _Fitting(match, *self._read[meaning]).result(has_callback)


class _Fitting:
    def __init__(self, match: PortableMatch, values: Values, routes: Routes) -> None:
        self._match, self._values, self._routes, self._terms = match, values, routes, match.view.terms
        inner = match.inner
        self._calls = dict(zip(inner.ops, inner.variant.calls, strict=True))
        self._ops = sorted((*inner.ops, *inner.passed), key=lambda op: op.id)
        self._made = {self._terms[value]: op for op in self._ops for value in op.results if value}
        self._operands: dict[Op, dict[int, list[Placed]]] = {}
        # For each value that its ops make: the way from what the pattern says that it is, to what the dump has.
        self._ways: dict[Term, list[Way]] = {}
        omissions, operands = Omissions(match, values, routes), Operands(match, values, routes, self._ways)
        for op in self._ops:
            if isinstance(op, PortableOp):
                omissions.check(op, self._calls.get(op))
            self._operands[op] = operands.of(op)
            self._follow_edges(op)

    def result(self, has_callback: bool) -> FittedMatch:
        match, pattern = self._match, self._match.pattern
        targets = {label for replacement in pattern.replacements for label in replacement.targets}
        used = set(pattern.labels) if has_callback else read_by_replacements(pattern)
        bound: dict[str, Value] = {}
        ways: dict[Value, Way] = {}
        for label, value in match.inner.bindings.items():
            term = self._terms[value]
            if term in self._made and (label in targets or label in used):
                result, way = self._result(term)
                if way and label in used and not has_callback:
                    raise UnfitError(f"it reads `{label}`, whose layout in the dump is not the pattern's")
                bound[label] = result
                ways |= {result: way} if way else {}
            elif term not in self._made:
                placed = self._input(label, value)
                bound |= {label: self._laid_out(placed)} if label in used else {}
        lists = {
            call.rest: tuple(self._listed(op, index) for index in range(len(call.operands), len(op.operands)))
            for op, call in self._calls.items()
            if call.rest and call.rest in match.inner.lists
        }
        return FittedMatch(match, bound, lists, ways, self._values)

    def _follow_edges(self, op: Op) -> None:
        """A layout step between two of its ops is put back after the later, if that treats all elements alike."""
        values, terms = self._values, self._terms
        for index, reads in self._operands[op].items():
            maker = (operand := op.operands[index]) and terms[operand]
            if maker not in self._made:
                continue
            steps = [self._steps_between(maker, placed) for placed in reads]
            pending = [*self._ways.get(maker, ()), *(partial(values.copied, step) for step in steps[0])]
            if not pending and not any(steps):
                continue
            others = [terms[one] for at, one in enumerate(op.operands) if one and at != index]
            is_pointwise = op.kind.removeprefix(PREFIX) in operations.table().elementwise and len(reads) == 1
            are_numbers = all(
                values.view.arithmetic.is_number(one) and values.logs(one) in ([], [0]) for one in others
            )
            if not (is_pointwise and are_numbers):
                for step in (step for its in steps for step in its):
                    raise values.lost(step)
                raise UnfitError(f"{values.quoted(maker)} has a layout that the pattern does not say")
            assert isinstance(op, PortableOp)
            self._ways[op.node] = [*pending, *self._ways.get(op.node, ())]

    def _steps_between(self, maker: Term, placed: Placed) -> list[Term]:
        """The layout steps from a value that the match makes to where it is read."""
        values, steps, term = self._values, [], placed.term
        if placed.way:
            raise UnfitError(f"{values.quoted(maker)} is read in a layout that the pattern does not say")
        while term != maker:
            if term not in values.passes:
                raise UnfitError(
                    f"{values.quoted(maker)} is read through a step that the pattern does not say"
                )
            if (effect := values.effect(term)) is Effect.LAYOUT:
                steps.append(term)
            elif effect is not Effect.NOTHING:
                raise values.lost(term)
            term = values.passes[term]
        return steps[::-1]

    def _result(self, term: Term) -> tuple[Value, Way | None]:
        """The dump's value for one that the match makes. An op may transpose its own result."""
        values, ways = self._values, list(self._ways.get(term, ()))
        outer = values.view.in_dump(term) if type(term) is not int else None
        if (
            outer
            and values.passes.get(outer.id) == term
            and (order := values.attribute(outer.id, "permutation"))
        ):
            assert isinstance(order, tuple)
            ways.append(partial(values.transposed, order=order))  # type: ignore[arg-type]
            term = outer.id
        if type(term) is not int:
            raise UnfitError(f"{values.quoted(term)} lies inside one op of the dump")

        def way(value: Value) -> Value:
            for step in ways:
                value = step(value)
            return value

        return values.own(term), way if ways else None

    def _input(self, label: Label, value: Value) -> Placed:
        """A value that the match reads and does not make. All that read it must read it alike."""
        values, own = self._values, self._match.variant.names.get(label, label)
        slots = [(op, index) for op in self._ops for index, one in enumerate(op.operands) if one is value]
        labelled = [(op, index) for op, index in slots if self._label_at(op, index) == own]
        first, *others = [
            one for op, index in labelled or slots for one in self._operands[op].get(index, ())
        ] or [Placed(self._terms[value])]
        for other in others:
            if first.way or other.way or not values.are_alike(first.term, other.term):
                raise UnfitError(f"it reads `{label}` through different casts or layouts")
        is_as_bound = not first.way and values.unchanged(first.term) == values.unchanged(self._terms[value])
        is_number = values.view.arithmetic.is_number(first.term)
        if not is_as_bound and not is_number and label in _measured(self._match.pattern):
            raise UnfitError(
                f"a condition is on `{label}` before a cast or a layout that its op reads it through"
            )
        return first

    def _label_at(self, op: Op, index: int) -> Label | None:
        call = self._calls.get(op)
        if not call or index >= len(call.operands):
            return None
        names = {own: label for label, own in self._match.variant.names.items()}
        bound = [self._match.inner.value_of(names.get(label, label)) for label in call.operands[:2]]
        is_swapped = call.commutative and any(
            one and one is not op.operands[at] for at, one in enumerate(bound)
        )
        return call.operands[index ^ is_swapped if index < 2 else index]

    def _laid_out(self, placed: Placed) -> Value:
        values = self._values
        is_scalar = values.view.arithmetic.is_number(placed.term) and placed.term not in self._routes.vectors
        if is_scalar and not placed.way and all(self._acts_as_scalar(placed.term, op) for op in self._ops):
            return values.number(placed.term)
        value = values.own(placed.term)
        return placed.way(value) if placed.way and not isinstance(value, NewConstant) else value

    def _acts_as_scalar(self, number: Term, op: Op) -> bool:
        """A number that has been broadcast is a scalar again, unless it broadcasts what it is applied to."""
        reads = [placed.term for its in self._operands[op].values() for placed in its]
        if number not in reads or op.kind.removeprefix(PREFIX) in operations.table().idioms:
            return True
        return any(self._values.keeps_shape(other, number) for other in reads if other != number)

    def _listed(self, op: Op, index: int) -> Value | None:
        placed = self._operands[op].get(index)
        return self._laid_out(placed[0]) if placed else None


def _measured(pattern: Pattern) -> set[Label]:
    """The labels whose types or elements a condition tests."""
    tests = (part for condition in pattern.conditions for part in parts(condition.expression))
    return {
        label
        for test in tests
        if isinstance(test, Apply) and test.function in _MEASURES
        for label in mentioned(test)
    }
