"""Fits an `ml.` match to the dump, so that its labels say all that it computes; or says what would be lost."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from logicmatch.facts import operations
from logicmatch.facts.operations import PREFIX
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.edits import NewConstant
from logicmatch.ir.parts import Attribute, Op, Value, op_in_dump
from logicmatch.meaning.numbers import DOUBLING
from logicmatch.meaning.program import Meaning
from logicmatch.meaning.solving import Term
from logicmatch.meaning.steps import Effect
from logicmatch.meaning.view import PortableOp
from logicmatch.patterns.model import Apply, Call, Label, Pattern, mentioned, parts
from logicmatch.patterns.variants import Variant
from logicmatch.querying.match import Match
from logicmatch.querying.portable_match import PortableMatch
from logicmatch.transform.candidates import UnfitError, UnstatedError, quoted
from logicmatch.transform.portable.attention_parts import AttentionLayout
from logicmatch.transform.portable.parts import Layout, Placed, Routes
from logicmatch.transform.portable.values import Values

Way = Callable[[Value], Value]

# Each of these stands for several computations, which its operands do not tell apart.
_VAGUE = frozenset(("masked", "projection", "variance"))
_MEASURES = frozenset(("rank", "shape", "dim", "numel", "dtype", "value", "detail", "is_tensor"))
_SAME_KEY = {"axis": "axes"}


class FittedMatch(Match):
    """A portable match in the dump's own terms.

    Its ops and values are the dump's own. A value may be the result of new ops that lay one of those out.
    """

    __slots__ = ("_bound", "_lists", "_match", "_ways", "values")

    def __init__(
        self,
        match: PortableMatch,
        bound: Mapping[str, Value],
        lists: Mapping[str, tuple[Value | None, ...]],
        ways: Mapping[Value, Way],
        values: Values,
    ) -> None:
        self.values = values
        self._match, self._bound, self._lists, self._ways = match, bound, lists, ways
        self.ops, self.passed = (
            tuple(dict.fromkeys(map(op_in_dump, ops))) for ops in (match.ops, match.passed)
        )

    @property
    def pattern(self) -> Pattern:
        return self._match.pattern

    @property
    def bindings(self) -> Mapping[str, Value]:
        return self._bound

    @property
    def lists(self) -> Mapping[str, tuple[Value | None, ...]]:
        return self._lists

    @property
    def attributes(self) -> Mapping[str, Attribute]:
        return self._match.attributes

    @property
    def variant(self) -> Variant:
        return self._match.variant

    def value_of(self, label: Label) -> Value | None:
        return self._match.value_of(label)

    def other_attributes(self, label: Label) -> tuple[Op, list[str]] | None:
        """The op and the keys that a `**label` binds.

        Those at their defaults are left out, as the dump's own op may not know them.
        """
        found = self._match.other_attributes(label)
        if not found or not isinstance(op := found[0], PortableOp):
            return found
        silent = {"fused", "exact", *op.defaults}
        return op, [
            key for key in found[1] if key not in silent and (key != "axes" or "axis" not in op.attributes)
        ]

    def restored(self, replacements: dict[Value, Value]) -> dict[Value, Value]:
        """The replacements, each followed by the layout steps that the match looked through."""
        return {old: self._ways[old](new) if old in self._ways else new for old, new in replacements.items()}

    def _calls(self) -> Iterator[tuple[Call, Op]]:
        return self._match._calls()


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
        for op in self._ops:
            if isinstance(op, PortableOp):
                self._check_attributes(op)
            self._operands[op] = self._read(op)
            self._follow_edges(op)

    def result(self, has_callback: bool) -> FittedMatch:
        match, pattern = self._match, self._match.pattern
        targets = {label for replacement in pattern.replacements for label in replacement.targets}
        used = set(pattern.labels) if has_callback else _read_by_replacements(pattern)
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

    def _check_attributes(self, op: PortableOp) -> None:
        """Refuses an op unless each of its attributes and parts is named, or is at its default."""
        kind, table, call = op.kind.removeprefix(PREFIX), operations.table(), self._calls.get(op)
        if not op.attributes.get("exact", True):
            raise UnstatedError(f"the dump states too little to show that {quoted(op)} is an exact {kind}")
        if kind in _VAGUE and op.node in self._match.side.members:
            raise UnfitError(f"`{op.kind}` does not say all that {quoted(op)} computes")
        named = (
            {
                _SAME_KEY.get(key, key) if kind not in ("concat", "gather", "rope") else key
                for key, _ in call.attributes
            }
            if call
            else set()
        )
        signature = table.operands[kind]
        if call and signature != operations.ANY_NUMBER and call.rest not in self._match.inner.lists:
            named.update(signature[: len(call.operands)])
            for name, operand in zip(signature, op.operands, strict=True):
                if operand and name not in named and name != "eps":
                    raise UnfitError(f"the pattern does not name the {name} of {quoted(op)}")
        elif call and len(call.operands) < len(op.operands) and call.rest not in self._match.inner.lists:
            raise UnfitError(f"the pattern does not name every operand of {quoted(op)}")
        options, used = table.options[kind], _read_by_replacements(self._match.pattern)
        for key, bound in call.attributes if call else ():
            # A new op would leave such an attribute out, and so take its default.
            is_computed = key in op.stated and op.attributes[key] is None
            if is_computed and not used.isdisjoint(mentioned(bound)):
                raise UnfitError(f"the `{key}` of {quoted(op)} is no one number that the dump states")
        for key in (key for key in options if options[key] == "required" and key not in named):
            if not (call and call.other_attributes and key in op.attributes):
                raise UnfitError(f"`{op.kind}` does not say all that {quoted(op)} does")
        for key, value in op.attributes.items():
            is_alias = key == "axis" and "axis" not in options
            is_free = key in named or key in op.defaults or is_alias or key in ("fused", "exact")
            is_free |= key == "reordered" and bool(self._routes.rows("later_mask", op.node, kind))
            is_carried = call and call.other_attributes and not key.startswith("operand ")
            is_own = key in self._match.view.request.keys and key not in op.stated
            if not (is_free or is_carried or is_own or self._is_default(op, key, value, options.get(key))):
                shown = f"{value:.6g}" if isinstance(value, float) else repr(value)
                raise UnfitError(f"the `{key}` of {quoted(op)} is {shown}, and the pattern does not name it")

    def _is_default(self, op: PortableOp, key: str, value: Attribute, default: str | None) -> bool:
        if key == "scale" and default and isinstance(value, int | float):
            width = self._routes.widths.get(op.node)
            if width is None:
                raise UnstatedError(
                    f"the dump does not state the width that the scale of {quoted(op)} goes by"
                )
            coarse = self._values.dtype(op.node) in ("float16", "bfloat16")
            return math.isclose(value, 2 ** (-width / DOUBLING / 2), rel_tol=1e-2 if coarse else 1e-4)
        if key == "axes" and default == "all" and isinstance(value, tuple):
            logs = self._values.logs(self._match.reads(op)[0])
            return not self._values.attribute(op.node, "axes") if logs is None else len(value) == len(logs)
        return attribute_term(value) == default

    def _read(self, op: Op) -> dict[int, list[Placed]]:
        """Each operand of an op of the view, as each of its nodes reads it."""
        values, members = (
            self._values,
            self._match.side.members.get(op.node) if isinstance(op, PortableOp) else None,
        )
        reads = self._match.reads(op)
        kind = op.kind.removeprefix(PREFIX)
        if not isinstance(op, PortableOp) or (not members and op.node in values.node):
            return {index: [Placed(term)] for index, term in reads.items()}
        if kind in operations.table().idioms:
            return self._read_instance(op, kind)
        assert members
        for member in members:
            if member in values.passes and values.effect(member) is not Effect.NOTHING:
                raise values.lost(member)
        if kind == "matmul":
            raise UnfitError(f"{quoted(op)} takes its operands in another order")
        operands = [one for member in members for one in values.node[member][1] if one is not None]
        outside = [one for one in operands if one not in members]
        for number in (one for one in outside if values.view.arithmetic.is_number(one)):
            if not values.keeps_shape(next((one for one in outside if one != number), op.node), number):
                raise UnstatedError(
                    f"the constant {values.quoted(number)} may broadcast what it is applied to"
                )
        return {
            index: [Placed(one) for one in outside if self._origin(one) == self._origin(term)]
            or [Placed(term)]
            for index, term in reads.items()
        }

    def _read_instance(self, op: PortableOp, idiom: str) -> dict[int, list[Placed]]:
        names, node = operations.table().idioms[idiom], self._values.node.get(op.node, ("", ()))
        if node[0] == idiom and self._match.side.members[op.node] == [op.node]:
            return {index: [Placed(term)] for index, term in enumerate(node[1]) if term is not None}
        if idiom == "residual":
            reads = self._match.reads(op)
            return {
                index: [Placed(one) for one in node[1] if self._origin(one) == self._origin(term)]
                for index, term in reads.items()
            }
        layers = self._routes.rows("instance_layer", op.node, idiom) or [(None, op.node)]
        found: dict[int, list[Placed]] = {}
        if idiom == "qkv" and op.attributes["packed"]:
            raise UnfitError(
                f"{quoted(op)} is cut from one product, so its parts do not say which third is which"
            )
        for weight, result in layers:
            kind = AttentionLayout if idiom == "attention" else Layout
            layout = kind(self._values, self._routes, result, "linear" if weight else idiom, op.attributes)
            self._ways[result] = [layout.result] if layout.result else []
            for name, placed in layout.parts.items():
                if (name := weight[0] if weight and name == "weight" else name) in names:
                    found.setdefault(names.index(name), []).append(placed)
                else:
                    raise UnfitError(f"the {name} of {self._values.quoted(result)} is none of its parts")
        return found

    def _origin(self, term: Term) -> Term:
        while term in self._values.passes:
            term = self._values.passes[term]
        return term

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
            if first.way or other.way or not self._are_alike(first.term, other.term):
                raise UnfitError(f"it reads `{label}` through different casts or layouts")
        is_as_bound = not first.way and self._unchanged(first.term) == self._unchanged(self._terms[value])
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

    def _unchanged(self, term: Term) -> Term:
        values = self._values
        while term in values.passes and values.effect(term) is Effect.NOTHING:
            term = values.passes[term]
        return term

    def _are_alike(self, first: Term, second: Term) -> bool:
        """Whether two terms are one value, or the same steps from one."""
        values = self._values
        while (first := self._unchanged(first)) != (second := self._unchanged(second)):
            if (
                first not in values.passes
                or second not in values.passes
                or type(first) is not int is not type(second)
            ):
                return False
            one, other = (values.meaning.graph.op_at(values.meaning.op_id(term)) for term in (first, second))
            settings = [
                [
                    value and (value.data.tolist() if value.data is not None else value)
                    for value in op.operands[1:]
                ]
                for op in (one, other)
            ]
            if (one.kind, dict(one.attributes), settings[0], one.results[0] and one.results[0].type) != (
                other.kind,
                dict(other.attributes),
                settings[1],
                other.results[0] and other.results[0].type,
            ):
                return False
            first, second = values.passes[first], values.passes[second]
        return True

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


def _read_by_replacements(pattern: Pattern) -> set[Label]:
    labels = {label for computed in pattern.computed for label in mentioned(computed.expression)}
    for replacement in pattern.replacements:
        labels.update(replacement.sources)
        for call in replacement.calls:
            labels.update(call.operands)
            labels.update(label for _, value in call.attributes for label in mentioned(value))
    return labels


def _measured(pattern: Pattern) -> set[Label]:
    """The labels whose types or elements a condition tests."""
    tests = (part for condition in pattern.conditions for part in parts(condition.expression))
    return {
        label
        for test in tests
        if isinstance(test, Apply) and test.function in _MEASURES
        for label in mentioned(test)
    }
