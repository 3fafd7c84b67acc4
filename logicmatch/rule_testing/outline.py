"""Writes a rule's pattern out in ONNX's ops and plain choices, which is all that a skeleton is picked from."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from itertools import count

from logicmatch.facts import library, operations
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Apply,
    Call,
    Either,
    Exists,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    Span,
    Step,
    Through,
    all_labels,
    apply,
    constants_read,
    mentioned,
    renamed,
    renamed_step,
    value_labels,
)
from logicmatch.patterns.portable import portable_name
from logicmatch.patterns.text.parsing import parse_patterns

# What stands for `_(...)`.
_ANY_KIND = (
    *("Relu", "Neg", "Exp", "Abs", "Softmax", "Transpose", "Cast", "ReduceMax", "Flatten"),
    *("Add", "Sub", "Mul", "Div", "Max", "MatMul", "Reshape", "Concat", "Where", "Clip", "Gemm"),
)
_VARIED_BY_BRANCHES = ("fill", "mask_inverted", "approximate", "axes")
_FURTHER_OPERANDS = 4
_OPS_PASSED_THROUGH = 2


class Outline:
    """A pattern with no `ml.` name, `through`, `exists`, `_` or `...` left in it.

    `tests` are its conditions, split at each `and`. The replacement reads the elements of `constants`.
    `owed` pairs the result of an idiom with each part that its spelling must have.
    """

    def __init__(self, rule: Pattern) -> None:
        self.rule = rule
        self.steps: list[Call | Either] = []
        self.tests: list[Expression] = []
        self.owed: list[tuple[Label, Label]] = []
        self._numbers = count()
        self._add_pattern(rule.steps, [test for test, _ in rule.conditions])
        calls = (call for replacement in rule.replacements for call in replacement.calls)
        computed = [one.expression for one in rule.computed]
        computed += [value for call in calls for _, value in call.attributes]
        self.constants = {label for expression in computed for label in constants_read(expression)}

    def _add_pattern(self, steps: Iterable[Step], tests: Iterable[Expression]) -> None:
        steps = tuple(steps)
        optional = {
            step.results[0] for step in steps if isinstance(step, Either) and OMITTED in step.operands
        }
        for step in steps:
            self._add(step, optional)
        for test in (part for whole in tests for part in conjuncts(whole)):
            if isinstance(test, Exists) and not test.within:
                self._add_required(test.pattern, value_labels(steps))
            else:
                self.tests.append(test)

    def _add_required(self, inner: Pattern, shared: set[Label]) -> None:
        prefix = self._fresh()

        def rename(label: Label) -> Label:
            return label if label in (ANY, OMITTED, *shared) else f"{prefix}.{label}"

        self._add_pattern(
            (renamed_step(step, rename) for step in inner.steps),
            (renamed(test, rename) for test, _ in inner.conditions),
        )

    def _add(self, step: Step, optional: set[Label]) -> None:
        results = tuple(self._fresh() if label == ANY else label for label in step.results or (ANY,))
        if isinstance(step, Either):
            operands = tuple(self._fresh() if label == ANY else label for label in step.operands)
            self.steps.append(step._replace(operands=operands))
        elif isinstance(step, Through):
            chain = [self._fresh() if step.operands[0] == ANY else step.operands[0]]
            for _ in range(_OPS_PASSED_THROUGH):
                link = Call(step.kinds, (chain[-1],), (self._fresh(),), step.span, ANY, conditional=True)
                self._add(link, optional)
                chain += link.results
            self.steps.append(Either(tuple(chain), results, step.span, step.conditional))
        elif any(map(portable_name, step.kinds)):
            self._add_spellings(step._replace(results=results), optional)
        else:
            operands = (*step.operands, *[ANY] * (_FURTHER_OPERANDS if step.rest else 0))
            operands = tuple(self._anything(step.span) if label == ANY else label for label in operands)
            self.steps.append(
                step._replace(kinds=step.kinds or _ANY_KIND, operands=operands, results=results)
            )

    def _add_spellings(self, call: Call, optional: set[Label]) -> None:
        branches = []
        for kind in call.kinds:
            if name := portable_name(kind):
                self._require_varied(call, name)
                branches += [
                    self._add_spelling(call, name, one, optional) for one in _spellings_of(call, name)
                ]
            else:
                branches.append(self._fresh())
                self._add(call._replace(kinds=(kind,), results=(branches[-1],), conditional=True), optional)
        if not branches:
            raise call.span.error(
                f"no graph can be made for `{self.rule.name}`: no spelling of `{call.kinds[0]}` in ONNX is known",
                "Try the rule on a model, with `logicmatch rewrite --check`.",
            )
        self.steps.append(Either(tuple(branches), call.results[:1], call.span, call.conditional))

    def _require_varied(self, call: Call, name: str) -> None:
        """Refuses a rule that drops an attribute of an idiom which is the same in every graph, as it could not fail."""
        table, spellings = operations.table(), _spellings_of(call, name)
        made = (one for replacement in self.rule.replacements for one in replacement.calls)
        read = [value for one in made for _, value in one.attributes]
        read += (one.expression for one in (*self.rule.conditions, *self.rule.computed))
        kept = {label for value in read for label in mentioned(value)} - {ANY}
        varied = {*_VARIED_BY_BRANCHES, *(_how(one) for one in spellings)}
        varied.update(label for one in spellings for step in one.steps for label in all_labels(step))
        for key, value in call.attributes if name in table.idioms and spellings else ():
            is_dropped = isinstance(value, Reference) and value.label not in kept
            if is_dropped and key in table.options[name] and key not in varied:
                raise call.span.error(
                    f"`{self.rule.name}` drops the `{key}` of `{operations.PREFIX}{name}`, and no graph can be made "
                    "in which that is not the default",
                    f"Leave `{key}` out of the pattern, so that other instances are skipped, or carry it over.",
                )

    def _add_spelling(self, call: Call, name: str, spelling: Pattern, optional: set[Label]) -> Label:
        prefix, labels = self._fresh(), {label for step in spelling.steps for label in all_labels(step)}

        def rename(label: Label) -> Label:
            return label if label in (ANY, OMITTED) else f"{prefix}.{label}"

        names = operations.table().operands[name]
        names = ("a", "b", "c") if names == operations.ANY_NUMBER else names
        given = dict(zip(names, call.operands, strict=False))
        given |= {
            key: value.label
            for key, value in call.attributes
            if key in names and isinstance(value, Reference)
        }
        values, result = value_labels(spelling.steps), rename("y")
        for part in names:
            operand = given.get(part, ANY if call.rest else OMITTED)
            if part == "eps" and (part not in values or names.index(part) >= len(call.operands)):
                continue  # it is an attribute here
            operand = self._anything(call.span) if operand == ANY else operand
            self.steps.append(Either((operand,), (rename(part),), call.span, conditional=True))
            if given.get(part, ANY) not in (ANY, OMITTED, *optional):
                self.owed.append((result, rename(part)))
        named = _with_both_axis_keys(dict(call.attributes))
        tests = [part for test, _ in spelling.conditions for part in conjuncts(test)]
        tests = [test for test in tests if _defaulted(test) not in named]
        for key, value in named.items():
            if key in labels and isinstance(value, Literal):
                subject = apply("value", Reference(key)) if key in values else Reference(key)
                tests.append(apply("==", subject, value))
        self._add_pattern(
            (
                renamed_step(step, rename)._replace(span=call.span, conditional=True)
                for step in spelling.steps
            ),
            (apply("when", Reference(result), renamed(test, rename)) for test in tests),
        )
        return result

    def _anything(self, span: Span) -> Label:
        """The label of any value, or of an omitted operand."""
        label = self._fresh()
        self.steps.append(Either((self._fresh(), OMITTED), (label,), span, conditional=True))
        return label

    def _fresh(self) -> Label:
        return f"#new{next(self._numbers)}"


def conjuncts(test: Expression) -> Iterator[Expression]:
    match test:
        case Apply("and", inner):
            for one in inner:
                yield from conjuncts(one)
        case Apply("when", (guard, one)):
            yield from (apply("when", guard, part) for part in conjuncts(one))
        case _:
            yield test


def _with_both_axis_keys(named: dict[str, Expression]) -> dict[str, Expression]:
    match named:
        case {"axis": Literal(int(axis))}:
            return named | {"axes": Literal((axis,))}
        case {"axes": Literal((int(axis),))}:
            return named | {"axis": Literal(axis)}
        case {"axis": _} | {"axes": _}:
            return {"axis": Reference(ANY), "axes": Reference(ANY), **named}
    return named


def _defaulted(test: Expression) -> Label | None:
    """The attribute whose default a spelling's condition gives, if it does."""
    match test:
        case Apply("==", (Reference(key) | Apply("value", (Reference(key),)), _)):
            return key
    return None


def _spellings_of(call: Call, name: str) -> list[Pattern]:
    named = dict(call.attributes)
    fused, unnamed = named.get("fused"), operations.table().options[name].keys() - named.keys()
    return [
        spelling
        for spelling in _spellings()
        if spelling.name.partition("__")[0] == f"ml_{name}"
        and (call.other_attributes or _how(spelling) not in unnamed)
        and not (isinstance(fused, Literal) and bool(fused.value) != spelling.name.endswith("__fused"))
    ]


def _how(spelling: Pattern) -> str:
    return spelling.name.partition("__")[2]


@cache
def _spellings() -> list[Pattern]:
    return parse_patterns(library.encoding("spellings.lm"))
