"""Says what the dump has where a condition failed. Whether it holds was decided in ASP."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

from logicmatch.compiler.plan import SizeTest
from logicmatch.engines.oracles.data import DataOracle
from logicmatch.engines.oracles.sizes import Measurer, UnknownSizeError
from logicmatch.explaining.raw_miss import RawMiss
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.graph import Graph
from logicmatch.ir.keywords import index_in, value_in
from logicmatch.ir.parts import Attribute, Op, Type, Value
from logicmatch.ir.places import place_of
from logicmatch.patterns.arrays import widened
from logicmatch.patterns.deciders import decider
from logicmatch.patterns.functions import DATA, FUNCTIONS, PLACES, functions_about
from logicmatch.patterns.model import (
    Apply,
    Call,
    Exists,
    Expression,
    Label,
    Literal,
    Reference,
    Span,
    apply,
    is_reported,
    labels_of,
    mentioned,
    parts,
)
from logicmatch.patterns.variants import via_kinds
from logicmatch.slicing.value_facts import may_hold_numbers, unstated_part

_USERS_SHOWN = 3
_ITEMS_SHOWN = 8
_NEARLY = 0.1
_ABOUT_USERS, _ABOUT_SHAPES = functions_about("users"), functions_about("shape")
_NOT_PROVED = {"==": "equal", "!=": "different"}


def mention(op: Op) -> str:
    return f"{op.source.kind} `{op.name}`" + (f" on line {op.line}" if op.line else "")


def shown_label(label: Label) -> str:
    return f"`{label}`" if is_reported(label) else "one value of the pattern"


def spelled(value: Attribute) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(spelled, value))}]"
    if isinstance(value, float) and '"' in (term := attribute_term(value)):
        return term.split('"')[1]
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)


def users_text(value: Value) -> str:
    """The users of a value, in words. A view may have regrouped a value's readers away, as it does a product's."""
    value = value if value.use_count else value.source
    users = list(dict.fromkeys(value.users))
    shown = [mention(user) for user in users[:_USERS_SHOWN]]
    shown += [f"{len(users) - _USERS_SHOWN} more"] if len(users) > _USERS_SHOWN else []
    uses = [*([f"used by {', '.join(shown)}"] if shown else []), *(["returned"] if value.returned else [])]
    return " and ".join(uses) or "not used"


class Observer:
    """Words what the dump has at the places where one near miss fails its conditions."""

    def __init__(self, miss: RawMiss, graph: Graph) -> None:
        self._miss, self._graph = miss, graph
        self._steps = steps = miss.plan.variant.steps
        labels = {label for step in steps for label in labels_of(step)}
        self._values = {
            label: graph.value_at(bound)
            for label, bound in miss.bindings.items()
            if label in labels and isinstance(bound, int) and bound >= 0
        }

    def why_not(self, condition: Expression) -> tuple[str, str]:
        """The kind of cause, and its message."""
        functions = {part.function for part in parts(condition) if isinstance(part, Apply)}
        kind = "shape" if functions & _ABOUT_SHAPES else "user" if functions & _ABOUT_USERS else "condition"
        seen = "; ".join(dict.fromkeys(text for part in parts(condition) for text in self._observe(part)))
        return kind, self._unproved(condition) + (seen or "this does not hold")

    def is_nearly_met(self, condition: Expression) -> bool:
        """Whether a number that is wanted of a constant or an attribute is within a tenth of the dump's."""
        loose = _loosened(condition)
        if loose == condition or not isinstance(loose, Apply) or decider(loose) != DATA:
            return False
        labels = mentioned(loose)
        test = SizeTest(loose, tuple(("label", label) for label in labels), Span())
        return DataOracle(self._graph).holds(test, [self._miss.bindings.get(label) for label in labels])

    def _unproved(self, condition: Expression) -> str:
        test = next(
            (test for test in self._miss.plan.size_tests.values() if test.comparison == condition), None
        )
        if test is None or test.comparison.function not in _NOT_PROVED or decider(condition) == DATA:
            return ""
        terms = [
            self._values[label].use_count if topic == "uses" else self._miss.bindings[label]
            for topic, label in test.keys
        ]
        shapes = [self._values[label].type.shape for topic, label in test.keys if topic == "shape_id"]
        if not shapes or None in shapes:
            return ""
        try:
            claim = Measurer(test, terms, self._graph).claim()
        except UnknownSizeError:
            return ""
        differing = [pair for pair in claim.pairs if pair[0] != pair[1]] or claim.pairs
        if differing == [(0, 1)] and len(set(map(len, filter(None, shapes)))) > 1:
            return "the ranks differ: "
        pairs = ", ".join(f"{_size_text(left)} and {_size_text(right)}" for left, right in differing)
        return f"these dims are not proved {_NOT_PROVED[claim.relation]}: {pairs}; "

    def _observe(self, part: Expression) -> Iterator[str]:
        if isinstance(part, Exists):
            yield from [self._inside(part.within)] if part.within else self._neighbours(part)
        if not isinstance(part, Apply) or part.function == "when":
            return
        labels = [side.label for side in part.arguments if isinstance(side, Reference)]
        for label in labels:
            if label not in self._values and label in self._miss.bindings:
                yield self._about_bound(label)
        if values := [label for label in labels if label in self._values]:
            yield self._about(part, values)

    def _about_bound(self, label: Label) -> str:
        """Says what a label holds: a list of operands, or an attribute.

        One that is compared in place goes by its key.
        """
        bound, calls = self._miss.bindings[label], [step for step in self._steps if isinstance(step, Call)]
        if any(call.rest == label for call in calls):
            return f"`{label}` has {len(bound)} operand(s)"
        keys = (key for call in calls for key, value in call.attributes if value == Reference(label))
        return f"`{label if is_reported(label) else next(keys, label)}` is {spelled(bound)}"

    def _about(self, part: Apply, labels: list[Label]) -> str:
        value, function = self._values[labels[0]], part.function
        name = f"`{value.name}`"
        if function in ("==", "!="):
            return " and ".join(f"{shown_label(label)} is `{self._values[label].name}`" for label in labels)
        if function == "uses":
            return f"{name} has {value.use_count} use(s): it is {users_text(value)}"
        if function in ("flops", "bytes"):
            from logicmatch.costing.lookups import measure_of

            cost = measure_of(self._graph, value.producer, function) if value.producer else None
            return f"the {function} of {name} are {'no known number' if cost is None else f'{cost:,}'}"
        if function in PLACES:
            place = place_of(self._graph, value, function)
            return (
                f"the dump states no {function}"
                if place is None
                else f"the {function} of {name} is {spelled(place)}"
            )
        if function == "detail":
            stated = [f"{key}={spelled(each)}" for key, each in self._graph.details(value).items()]
            return f"{name} has {_first_few(stated) or 'no details'}"
        if function == "passed_as" and (op := self._values[labels[-1]].producer):
            return _keyword_text(op, part, name)
        if function == "dominates":
            via = " or ".join(via_kinds(part))
            target = f"`{self._values[labels[-1]].name}`{f' through only {via}' if via else ''}"
            return f"not every use of {name} leads to {target}: it is {users_text(value)}"
        if function in _ABOUT_USERS:
            return f"{name} is {users_text(value)}"
        if function in _ABOUT_SHAPES or function == "dtype":
            is_stated = (value.type.dtype if function == "dtype" else value.type.shape) is not None
            return (
                f"{name} is {value.type}"
                if is_stated
                else f"the dump states no type for {name} (--infer may add one)"
            )
        if function == "is_scalar" and isinstance(wanted := part.arguments[1], Literal):
            found = (
                spelled(value.scalar) if value.scalar is not None else f"no rank-0 constant ({value.type})"
            )
            if unstated_part("scalar", value):
                return _elements_text(value)
            subject = "the operand" if value.name == found else name
            return f"{subject} is {found}, and the pattern wants {spelled(wanted.value)}"
        if function == "is_tensor" and value.scalar is not None and (number := _wanted(part.arguments[1])):
            subject = "the number there" if value.name == f"{value.scalar:.7g}" else name
            return f"{subject} is {spelled(value.scalar)}, and the pattern wants {number}"
        if FUNCTIONS[function].about == "data" and may_hold_numbers(value):
            return _elements_text(value)
        if function == "name" and not is_reported(labels[0]):
            return f"the operand is {name}"
        if function in ("name", "is_called", "in", "not in"):
            return f"{shown_label(labels[0])} is {name}"
        only = ", and is no constant of numbers" if FUNCTIONS[function].about == "data" else ""
        if value.producer and not (value.is_const or value.is_arg):
            return f"{name} is made by {mention(value.producer)}{only}"
        return f"{name} is {'a constant' if value.is_const else 'an argument'}{only}"

    def _inside(self, label: Label) -> str:
        value = self._values[label]
        if value.producer is None:
            return f"no op makes `{value.name}`"
        op, callees = value.producer, self._graph.callees(value.producer)
        regions = [*op.regions, *(callee.body for callee in callees if callee.body)]
        if not regions:
            lost = f"calls `{callees[0].name}`, whose body the dump lacks" if callees else ""
            return f"{mention(op)} {lost or 'has no region and calls nothing'}"
        kinds = list(dict.fromkeys(inner.kind for region in regions for inner in region.walk()))
        return f"{mention(op)} holds {_first_few(kinds) or 'no op'}"

    def _neighbours(self, exists: Exists) -> Iterator[str]:
        kinds = {kind for step in exists.pattern.steps if isinstance(step, Call) for kind in step.kinds}
        for label in mentioned(exists):
            if value := self._values.get(label):
                user = next((user for user in value.users if user.kind in kinds), None)
                yield f"`{value.name}` is " + (f"used by {mention(user)}" if user else users_text(value))


def _keyword_text(op: Op, link: Apply, wanted: str) -> str:
    key, index, length = (part.value for part in link.arguments[2:] if isinstance(part, Literal))
    stated = op.attributes.get(str(key))
    if length and isinstance(index, int):
        if not isinstance(stated, tuple) or index_in(stated) is not None or len(stated) != length:
            return f"`{key}` is no list of {length} value(s)"
        key, stated = f"{key}[{index}]", stated[index]
    found = f"`{value.name}`" if (value := value_in(stated, op)) else spelled(stated)
    return f"`{key}` is {found}, and the pattern wants {wanted}"


def _wanted(number: Expression) -> str | None:
    match number:
        case Apply("approx", (Literal(centre), *_)):
            return f"about {spelled(centre)}"
    return None


def _size_text(size: object) -> str:
    return "an unnamed dim" if str(size).startswith("?") else str(size)


def _first_few(words: Sequence[str]) -> str:
    return ", ".join([*words[:_ITEMS_SHOWN], *(["..."] if len(words) > _ITEMS_SHOWN else [])])


def _elements_text(value: Value) -> str:
    name, tensor = f"`{value.name}`", value.tensor
    if value.scalar is not None:
        return f"{name} is {spelled(value.scalar)}"
    if tensor is None or (array := tensor.array()) is None:
        return f"the dump does not hold the elements of {name}"
    numbers = widened(array.flat[: _ITEMS_SHOWN + 1]).tolist()
    return f"{name} is {Type(tensor.dtype, tensor.shape)}, with the elements {_first_few(list(map(spelled, numbers)))}"


def _loosened(test: Expression) -> Expression:
    def near(number: Expression) -> Expression:
        match number:
            case Apply("splat" | "tuple" as function, items):
                return Apply(function, tuple(map(near, items)))
            case Apply("approx", (centre, _)):
                return apply("approx", centre, Literal(_NEARLY))
        return apply("approx", number, Literal(_NEARLY))

    match test:
        case Apply("when", (_, inner)):
            return _loosened(inner)
        case Apply("is_scalar" | "is_tensor", (subject, number)):
            return apply("is_tensor", subject, near(number))
        case Apply("==", (left, Apply("approx", _) as number)) | Apply(
            "==", (Apply("value", _) as left, Literal() as number)
        ):
            return apply("==", left, near(number))
    return test
