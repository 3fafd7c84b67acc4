"""The pattern as plain data. Every syntax produces this, and no engine is known here."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from logicmatch.base.errors import PatternError
from logicmatch.ir.parts import Attribute
from logicmatch.patterns.functions import CONNECTIVES, FUNCTIONS

Label = str
"""Names a value, an attribute or an operand list. One that starts with `#` is not reported."""

ANY: Label = "_"
OMITTED: Label = "None"

_OF_TRUTHS = (*CONNECTIVES, "all", "any_element")
_AN_EXAMPLE = "A pattern reads like `c = Conv(x, ...); y = Relu(c); assert uses(c) == 1`."


def is_reported(label: Label) -> bool:
    return not label.startswith("#")


class Span(NamedTuple):
    """The place where a part of a pattern was written: `text` is that part, and `excerpt` its whole line."""

    text: str = ""
    file: str | None = None
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None

    def error(self, cause: str, advice: str = _AN_EXAMPLE) -> PatternError:
        return PatternError(
            cause, file=self.file, line=self.line, column=self.column, excerpt=self.excerpt, advice=advice
        )


@dataclass(frozen=True)
class Reference:
    """A label in an expression."""

    label: Label


@dataclass(frozen=True)
class Literal:
    """A number, a text or a list, as written."""

    value: Attribute


class Apply(NamedTuple):
    """A function or an operator of functions.py: `uses`, `==`, `and`, `*`."""

    function: str
    arguments: tuple[Expression, ...]


class Exists(NamedTuple):
    """A condition that holds when `pattern` matches, with the labels that it shares with its owner already bound.

    With `within`, its ops lie in a region of that label's op, or in what it calls, at any depth.
    """

    pattern: Pattern
    within: Label | None = None


Expression = Reference | Literal | Apply | Exists


class Condition(NamedTuple):
    """An expression that must hold of a match, with the place where it was written."""

    expression: Expression
    span: Span


class Call(NamedTuple):
    """An op of one of `kinds`, or of any kind if there are none.

    `rest` stands for further operands: ANY, a label, or None if there are none. A `conditional` step
    is left out unless a step that is present reads it. With `any_result`, the one result label may
    be any of the op's results. `other_attributes` labels those that `attributes` does not name.
    Only in a replacement is an attribute more than a `Reference` or a `Literal`.
    """

    kinds: tuple[str, ...]
    operands: tuple[Label, ...]
    results: tuple[Label, ...]
    span: Span
    rest: Label | None = None
    exact_results: bool = False
    attributes: tuple[tuple[str, Expression], ...] = ()
    commutative: bool = False
    any_result: bool = False
    conditional: bool = False
    other_attributes: Label | None = None


class Through(NamedTuple):
    """A step whose one result is its one operand, seen through any number of ops of `kinds`."""

    kinds: tuple[str, ...]
    operands: tuple[Label, ...]
    results: tuple[Label, ...]
    span: Span
    conditional: bool = False


class Either(NamedTuple):
    """A choice: a step whose one result is one of its operands. With a single operand it is a second name.

    In `maybe(b)` the last operand is OMITTED: the slot is then empty, and the result is absent.
    """

    operands: tuple[Label, ...]
    results: tuple[Label, ...]
    span: Span
    conditional: bool = False


Step = Call | Through | Either


class Replacement(NamedTuple):
    """A `replace` statement: `calls` make new values, `constants` are its literals, and `sources` replace `targets`."""

    targets: tuple[Label, ...]
    sources: tuple[Label, ...]
    calls: tuple[Call, ...]
    constants: tuple[tuple[Label, Attribute], ...]
    span: Span


class Computed(NamedTuple):
    """A constant that a rewrite works out: `const(...)`, or a bare operand such as `[dim(x, 0), -1]`."""

    label: Label
    expression: Expression
    span: Span


@dataclass(frozen=True)
class Pattern:
    """A subgraph to look for, with its conditions and its replacements.

    Steps stand in declaration order, and `labels` in the order they are reported. Each of `computed` comes after
    those that it reads. `linked` labels are bound by no step, but by a link that leads from them, such as
    `used_by`. A place matches only if it does whatever the dump leaves out; with `supposes`, also if it might.
    """

    name: str
    steps: tuple[Step, ...] = field(repr=False)
    conditions: tuple[Condition, ...] = field(default=(), repr=False)
    labels: tuple[Label, ...] = ()
    replacements: tuple[Replacement, ...] = field(default=(), repr=False)
    strict: bool = field(default=False, repr=False)
    span: Span = field(default=Span(), repr=False)
    computed: tuple[Computed, ...] = field(default=(), repr=False)
    linked: tuple[Label, ...] = field(default=(), repr=False)
    supposes: bool = field(default=False, repr=False)

    def strictly(self) -> Pattern:
        """A copy of this pattern under DRR's rules: exact counts of operands, results and inner values' uses."""
        return replace(self, strict=True)

    def preserving(self, *ops: str) -> Pattern:
        """A copy of this pattern in which no `del` removes an op of one of these names."""
        kept = [
            Condition(
                guarded(
                    apply("not", apply("==", apply("made_by", test.arguments[0]), Literal(name))),
                    *mentioned(test)[1:],
                ),
                Span(f"--preserve {name}"),
            )
            for test, _ in self.conditions
            if isinstance(test, Apply) and test.function == "removable"
            for name in ops
        ]
        return replace(self, conditions=(*self.conditions, *kept))

    def at(self, /, **names: str) -> Pattern:
        """A copy of this pattern with some labels anchored, each to the name of a value or a node, or to a glob."""
        anchors = []
        for label, name in names.items():
            span = Span(f"--at {label}={name}")
            if label not in value_labels(self.steps):
                known = ", ".join(self.labels) or "none"
                raise span.error(f"the pattern has no value labelled `{label}`", f"Its labels are: {known}.")
            anchors.append(Condition(apply("is_called", Reference(label), Literal(name)), span))
        return replace(self, conditions=(*self.conditions, *anchors))


def apply(function: str, *arguments: Expression) -> Apply:
    return Apply(function, arguments)


def guarded(test: Expression, guard: Label | None = None) -> Expression:
    """Wraps a test so that it is dropped wherever `guard` is absent."""
    if guard is None:
        return test
    if isinstance(test, Apply) and test.function == "removable":
        return apply("removable", test.arguments[0], Reference(guard))
    return apply("when", Reference(guard), test)


def labels_of(step: Step) -> list[Label]:
    """The labels of the values that a step makes and reads."""
    return [label for label in (*step.results, *step.operands) if label not in (ANY, OMITTED)]


def value_labels(steps: tuple[Step, ...]) -> set[Label]:
    return {label for step in steps for label in labels_of(step)}


def attribute_labels(step: Step) -> list[Label]:
    attributes = step.attributes if isinstance(step, Call) else ()
    items = (item for _, value in attributes for item in _items(value))
    return [item.label for item in items if isinstance(item, Reference)]


def _items(attribute: Expression) -> tuple[Expression, ...]:
    return (
        attribute.arguments
        if isinstance(attribute, Apply) and attribute.function == "tuple"
        else (attribute,)
    )


def all_labels(step: Step) -> list[Label]:
    if not isinstance(step, Call):
        return labels_of(step)
    rest = [step.rest] if step.rest and step.rest != ANY else []
    return [*labels_of(step), *rest, *attribute_labels(step), *filter(None, [step.other_attributes])]


def looks_inside(pattern: Pattern) -> bool:
    """Whether a pattern has a `contains`."""
    tests = (part for condition in pattern.conditions for part in parts(condition.expression))
    return any(isinstance(test, Exists) and (test.within or looks_inside(test.pattern)) for test in tests)


def parts(expression: Expression) -> Iterator[Expression]:
    """An expression and those inside it, not entering an `Exists`."""
    yield expression
    if isinstance(expression, Apply):
        for argument in expression.arguments:
            yield from parts(argument)


def mentioned(expression: Expression) -> list[Label]:
    """The labels in an expression, those inside an `Exists` included, each once."""
    labels = []
    for part in parts(expression):
        if isinstance(part, Reference):
            labels.append(part.label)
        elif isinstance(part, Exists):
            labels += [label for step in part.pattern.steps for label in all_labels(step)]
            labels += [label for test, _ in part.pattern.conditions for label in mentioned(test)]
            labels += filter(None, [part.within])
    return list(dict.fromkeys(labels))


def needed(expression: Expression) -> list[Label]:
    """The labels that an expression reads, but for those that it has a default for."""
    return mentioned(_with_defaults(expression, mentioned(expression)))


def comparisons(test: Expression) -> Iterator[Expression]:
    """The parts of a condition that stay or fall away whole, where a label is absent."""
    if isinstance(test, Apply) and test.function in _OF_TRUTHS:
        for argument in test.arguments:
            yield from comparisons(argument)
    else:
        yield test


def settled(test: Expression, absent: Collection[Label]) -> Expression | None:
    """A condition as it reads where these labels are absent: without the comparisons that need one.

    None if no part is left.
    """
    match test:
        case Apply("when", (Reference(guard) as reference, inner)):
            rest = None if guard in absent else settled(inner, absent)
            return rest and apply("when", reference, rest)
        case Apply(function, arguments) if function in _OF_TRUTHS:
            left = tuple(filter(None, (settled(argument, absent) for argument in arguments)))
            return Apply(function, left) if left else None
    rest = _with_defaults(test, absent)
    return _items_left(rest, absent) if _reads(rest, absent) else rest


def _reads(expression: Expression, labels: Collection[Label]) -> bool:
    return any(label in labels for label in mentioned(expression))


def _items_left(test: Expression, absent: Collection[Label]) -> Expression | None:
    """A comparison of written lists, or of a shape with one, without the items that need an absent label."""
    if not (isinstance(test, Apply) and test.function in ("==", "!=")):
        return None
    match sorted(map(_spelled_out, test.arguments), key=lambda side: getattr(side, "function", "")):
        case [Apply("tuple", left), Apply("tuple", right)] if len(left) == len(right):
            pairs = [
                pair for pair in zip(left, right, strict=True) if not _reads(apply("tuple", *pair), absent)
            ]
            if pairs:
                return apply(test.function, *(apply("tuple", *side) for side in zip(*pairs, strict=True)))
        case [Apply("shape") as shape, Apply("tuple", sizes)] if not _reads(shape, absent):
            kept = [apply("any") if _reads(size, absent) else size for size in sizes]
            if any(size != apply("any") for size in kept):
                return apply(test.function, shape, apply("tuple", *kept))
    return None


def _spelled_out(side: Expression) -> Expression:
    """A literal list as a list of literals."""
    if isinstance(side, Literal) and isinstance(side.value, tuple):
        return apply("tuple", *map(Literal, side.value))
    return side


def _with_defaults(expression: Expression, absent: Collection[Label]) -> Expression:
    match expression:
        case Apply("value", (Reference(label), default)) if label in absent:
            return _with_defaults(default, absent)
        case Apply("value", (subject, default)) if any(label in absent for label in mentioned(default)):
            return apply("value", subject)
        case Apply(function, arguments):
            return Apply(function, tuple(_with_defaults(argument, absent) for argument in arguments))
    return expression


def renamed_step(step: Step, rename: Callable[[Label], Label]) -> Step:
    step = step._replace(operands=tuple(map(rename, step.operands)), results=tuple(map(rename, step.results)))
    if not isinstance(step, Call):
        return step
    return step._replace(
        attributes=tuple((key, renamed(value, rename)) for key, value in step.attributes),
        rest=step.rest and rename(step.rest),
        other_attributes=step.other_attributes and rename(step.other_attributes),
    )


def renamed(expression: Expression, rename: Callable[[Label], Label]) -> Expression:
    if isinstance(expression, Reference):
        return Reference(rename(expression.label))
    if isinstance(expression, Apply):
        return Apply(
            expression.function, tuple(renamed(argument, rename) for argument in expression.arguments)
        )
    if isinstance(expression, Exists):
        inner = expression.pattern
        steps = tuple(renamed_step(step, rename) for step in inner.steps)
        conditions = tuple(Condition(renamed(part, rename), span) for part, span in inner.conditions)
        within = expression.within and rename(expression.within)
        linked = tuple(map(rename, inner.linked))
        return Exists(replace(inner, steps=steps, conditions=conditions, linked=linked), within)
    return expression


def constants_read(expression: Expression) -> list[Label]:
    """The labels of the constants on whose numbers an expression relies, those inside an `Exists` included."""
    labels = []
    for part in parts(expression):
        if isinstance(part, Exists):
            labels += [label for test, _ in part.pattern.conditions for label in constants_read(test)]
        elif isinstance(part, Apply) and FUNCTIONS[part.function].about == "data":
            labels += mentioned(part.arguments[0])
    return list(dict.fromkeys(labels))
