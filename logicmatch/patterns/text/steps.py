"""Turns the expressions of a pattern into steps, in Python's evaluation order."""

from __future__ import annotations

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import count
from typing import TypeVar

from logicmatch.base import limits
from logicmatch.patterns.axes import with_axes_either_way
from logicmatch.patterns.dtypes import with_dtype_codes
from logicmatch.patterns.keywords import takes_keywords
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Apply,
    Call,
    Condition,
    Either,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    Span,
    Step,
    Through,
    apply,
    comparisons,
    needed,
)
from logicmatch.patterns.portable import named_parts, portable_key
from logicmatch.patterns.text.branches import Branches, alternatives, shared_operand
from logicmatch.patterns.text.expressions import expression
from logicmatch.patterns.text.scope import Scope
from logicmatch.patterns.text.syntax import PatternText, called_name, dotted_name, is_literal

_Reader = TypeVar("_Reader", bound="StepReader")
Results = tuple[Label, ...]
Expander = Callable[["StepReader", ast.Call], Results | None]
"""Reads a call of a sub-pattern into the given reader, and gives its results."""


class StepReader(Scope):
    """Collects steps, and the conditions that operands written as constants stand for."""

    def __init__(
        self,
        text: PatternText,
        expand: Expander,
        numbers: Iterator[int] | None = None,
        defined: Collection[str] = (),
    ) -> None:
        super().__init__(text, numbers or count(1), defined)
        self.expand = expand
        self.steps: list[Step] = []
        self.conditions: list[Condition] = []
        self.branches = Branches(self.steps, self.conditions)

    def sibling(self, kind: type[_Reader]) -> _Reader:
        """A reader with the same names and no steps yet."""
        reader = kind(self.text, self.expand, self.numbers, self.defined)
        reader.names, reader.prefix, reader.computed = self.names, self.prefix, self.computed
        return reader

    def nested(self, name: str, ops: Sequence[ast.expr], span: Span) -> Pattern:
        """The pattern inside an `exists` or a `contains`."""
        inner = self.sibling(StepReader)
        for node in ops:
            inner.bind(node, (), False, self.text.span(node))
        if not inner.steps:
            raise span.error(f"{name} takes an op", "Write it with its operands, as in `Relu(y)`.")
        pattern = with_dtype_codes(Pattern(name, *inner.branches.finished(), span=span), self.hidden)
        return with_axes_either_way(pattern, self.hidden)

    def assign(self, target: ast.expr, node: ast.expr, span: Span) -> None:
        if not isinstance(target, ast.Tuple | ast.List):
            self.bind(node, (self.label(target),), False, span)
            return
        items = target.elts
        is_open = bool(items) and isinstance(items[-1], ast.Starred)
        if is_open and ast.unparse(items[-1]) != "*_":
            raise self.text.span(items[-1]).error("further results cannot be labelled", "Write `*_`.")
        self.bind(node, tuple(map(self.label, items[:-1] if is_open else items)), not is_open, span)

    def bind(self, node: ast.expr, results: Results, exact: bool, span: Span) -> None:
        """Read `node` so that it gives `results`."""
        name = self.form(node)
        if len(options := alternatives(node)) > 1:
            self._choice(options, results, span)
        elif name in ("approx", "splat") or isinstance(node, ast.Name | ast.NamedExpr):
            self._alias(results, (self.value(node),), span)
        elif not isinstance(node, ast.Call):
            raise span.error("expected an op with its operands", "Write it as in `y = Relu(x)`.")
        elif called_name(node) in self.defined:
            self._subpattern(node, results, span)
        elif name == "const":
            (inner,) = self._arguments(node, 1, 'const(value(w) * 2), or op("const")(...) for the dump\'s op')
            self.compute(self._one(results, span)[0], apply("const", expression(self, inner)), span)
        elif name == "maybe":
            (inner,) = self._arguments(node, 1, "Conv(x, w, maybe(b))")
            self._choice([*alternatives(inner), ast.Constant(None)], results, span)
        elif name == "commutative":
            self._commutative(node, results, exact, span)
        elif name == "optional":
            self._optional(node, results, span)
        elif name == "through":
            inner, kinds = self._arguments(node, 2, "through(inner, Reshape | Transpose)")
            self._add(Through(self.text.kinds(kinds), (self.value(inner),), self._one(results, span), span))
        else:
            self._call(node, results, exact, span)

    def value(self, node: ast.expr) -> Label:
        """The label of the one value that `node` stands for."""
        label = self.operand(node)
        if label == OMITTED:
            raise self.text.span(node).error("expected a value, not None")
        return self.hidden() if label == ANY else label

    def operand(self, node: ast.expr) -> Label:
        span = self.text.span(node)
        if isinstance(node, ast.Attribute) and (name := dotted_name(node)):
            return self._constant(Literal(name.removeprefix("torch.ops.").removeprefix("torch.")), span)
        if constant := self.constant(node):
            return OMITTED if constant == Literal(None) else self._constant(constant, span)
        if isinstance(node, ast.Name):
            return self.label(node)
        if isinstance(node, ast.NamedExpr):
            label, node = self.label(node.target), node.value
        elif isinstance(node, ast.Call) or len(alternatives(node)) > 1:
            label = ANY
        else:
            raise span.error("expected an operand", "Write a label, `_`, a number, None or another op.")
        label = self.hidden() if label == ANY else label
        if self.constant(node):
            self._alias((label,), (self.value(node),), span)
        else:
            self.bind(node, (label,), False, span)
        return label

    def _constant(self, constant: Expression, span: Span) -> Label:
        label = self.hidden()
        if isinstance(constant, Literal) and isinstance(constant.value, str):
            # A text that is written in a call is named by its spelling, in one kind of quotes or the other.
            spellings = dict.fromkeys([repr(constant.value), f'"{constant.value}"'])
            tests = (apply("==", apply("name", Reference(label)), Literal(text)) for text in spellings)
            self.conditions.append(Condition(apply("or", *tests), span))
            return label
        is_scalar = isinstance(constant, Literal) and not isinstance(constant.value, tuple)
        test = apply("is_scalar" if is_scalar else "is_tensor", Reference(label), constant)
        self.conditions.append(Condition(test, span))
        return label

    def _subpattern(self, node: ast.Call, results: Results, span: Span) -> None:
        first = len(self.conditions)
        self._alias(results, self.expand(self, node) or (), span)
        guard = next((label for label in results if label != ANY), None)
        for index in range(first, len(self.conditions)):
            tests = comparisons(self.conditions[index].expression)
            if guard and any(all(map(self._is_callers, needed(test))) for test in tests):
                self.branches.guards.setdefault(index, guard)

    def _choice(self, options: Sequence[ast.expr], results: Results, span: Span) -> None:
        present = [node for node in options if not (isinstance(node, ast.Constant) and node.value is None)]
        labels = []
        for node in present:
            first = len(self.steps)
            labels.append(self.value(node))
            self.branches.note(labels[-1], first)
        if not labels:
            raise span.error("expected a value, not None", "Write None alone for an omitted operand.")
        omitted = [OMITTED] if len(present) < len(options) else []
        self._add(Either((*labels, *omitted), self._one(results, span), span))

    def _call(self, node: ast.Call, results: Results, exact: bool, span: Span) -> None:
        kinds = self.text.kinds(node.func)
        operands, rest = [], None
        for item in self._flattened(node.args):
            if rest is not None:
                raise self.text.span(item).error(
                    "nothing can follow `...` or `*name` among the operands", "Put it last."
                )
            if isinstance(item, ast.Starred):
                rest = self.label(item.value)
            elif isinstance(item, ast.Constant) and item.value is ...:
                rest = ANY
            else:
                operands.append(self.operand(item))
        parts = named_parts(kinds)[len(operands) :] if node.keywords and rest in (None, ANY) else ()
        named = {word.arg: word.value for word in node.keywords if word.arg in parts}
        operands += [self.operand(named[part]) if part in named else ANY for part in parts if named]
        keywords = [word for word in node.keywords if word.arg not in named]
        tables = [word.value for word in keywords if not word.arg and isinstance(word.value, ast.Name)]
        attributes = [
            pair for word in keywords if word.value not in tables for pair in self._attributes(word)
        ]
        attributes = [(portable_key(kinds, key), value) for key, value in attributes]
        keys = [key for key, _ in attributes]
        if len(set(keys)) < len(keys) or len(tables) > 1:
            raise span.error("an attribute is given twice", "Keep one of the two.")
        others = next((label for label in map(self.label, tables) if label != ANY), None)
        call = Call(kinds, tuple(operands), results, span, rest, exact, tuple(attributes))
        self._check_keywords(call, keywords)
        self._add(call._replace(other_attributes=others))

    def _check_keywords(self, call: Call, keywords: Sequence[ast.keyword]) -> None:
        for word in () if takes_keywords(call) else keywords:
            items = word.value.elts if isinstance(word.value, ast.List | ast.Tuple) else [word.value]
            if (
                not isinstance(word.value, ast.Name)
                and not self.constant(word.value)
                and any(map(_is_value, items))
            ):
                self.text.literal(word.value)  # refuses it

    def _attributes(self, keyword: ast.keyword) -> Iterator[tuple[str, Expression]]:
        if keyword.arg:
            yield keyword.arg, self._attribute(keyword.value)
            return
        table = keyword.value
        for key, node in (
            zip(table.keys, table.values, strict=True) if isinstance(table, ast.Dict) else [(None, table)]
        ):
            if not isinstance(key, ast.Constant) or not isinstance(key.value, str):
                raise self.text.span(keyword).error("expected quoted keys", 'Write `**{"some.key": value}`.')
            yield key.value, self._attribute(node)

    def _attribute(self, node: ast.expr) -> Expression:
        if isinstance(constant := self.constant(node), Apply):
            bound = Reference(self.hidden())
            self.conditions.append(Condition(apply("==", bound, constant), self.text.span(node)))
            return bound
        if isinstance(node, ast.List | ast.Tuple) and not is_literal(node) and any(map(_is_value, node.elts)):
            return apply("tuple", *(Reference(self.value(item)) for item in node.elts))
        if not isinstance(node, ast.Name):
            return Reference(self.value(node)) if _is_value(node) else Literal(self.text.literal(node))
        if node.id in ("true", "false"):
            # As a label, it would quietly match both.
            raise self.text.span(node).error(f"`{node.id}` is no literal", f"Write {node.id.title()}.")
        return Reference(self.hidden()) if node.id == ANY else self.meaning(node)

    def _commutative(self, node: ast.Call, results: Results, exact: bool, span: Span) -> None:
        usage = "commutative(Add(a, b))"
        (inner,) = self._arguments(node, 1, usage)
        first = len(self.steps)
        self.bind(inner, results, exact, span)
        calls = [index for index in range(first, len(self.steps)) if isinstance(self.steps[index], Call)]
        for index in self.branches.last_ops(first) or calls[-1:] or [-1]:
            call = self.steps[index] if index >= first else None
            if not isinstance(call, Call) or len(call.operands) != 2:
                raise self.text.span(inner).error(
                    "commutative takes an op with two operands", f"Write {usage}."
                )
            self.steps[index] = call._replace(commutative=True)

    def _optional(self, node: ast.Call, results: Results, span: Span) -> None:
        (argument,) = self._arguments(node, 1, "optional(Relu(inner))")
        if len(options := alternatives(argument)) > 1 and (inner := shared_operand(options)):
            self._choice([*options, inner], results, span)
            return
        first = len(self.steps)
        outer = self.value(argument)
        added = range(first, len(self.steps))
        call = next((step for step in self.steps[first:] if outer in step.results), None)
        if not isinstance(call, Call) or not call.operands or call.operands[0] == OMITTED:
            raise self.text.span(argument).error(
                "optional takes an op with at least one operand",
                "Write optional(Relu(inner)), or optional((Relu | Tanh)(inner)).",
            )
        if call.operands[0] == ANY:
            position = self.steps.index(call, first)
            call = self.steps[position] = call._replace(operands=(self.hidden(), *call.operands[1:]))
        # The inner steps stay in both cases, as the Either or the op reads them.
        for index in added:
            self.steps[index] = self.steps[index]._replace(conditional=True)
        self._add(Either((outer, call.operands[0]), self._one(results, span), span))

    def _alias(self, results: Results, values: Results, span: Span) -> None:
        if len(results) > len(values):
            raise span.error(f"this gives {len(values)} value(s), not {len(results)}")
        for result, value in zip(results, values, strict=False):
            if result != ANY and value in self.computed:
                self.compute(result, self.computed[value].expression, span)
            elif result != ANY:
                self._add(Either((value,), (result,), span))

    def _one(self, results: Results, span: Span) -> Results:
        if len(results) > 1:
            raise span.error("this gives one value", "Assign it to a single label.")
        return results if results and results != (ANY,) else (self.hidden(),)

    def _add(self, step: Step) -> None:
        if len(self.steps) >= limits.PATTERN_OPS:
            raise step.span.error(
                f"a pattern may have {limits.PATTERN_OPS} ops at most", "Split it into several."
            )
        self.steps.append(step)


def _is_value(node: ast.expr) -> bool:
    """Whether a keyword's argument is written as an operand would be, and not as an attribute."""
    options = alternatives(node)
    return all(
        isinstance(one, ast.Call | ast.Name | ast.NamedExpr) and not is_literal(one) for one in options
    )
