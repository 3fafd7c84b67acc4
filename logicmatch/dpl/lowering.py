"""Turns the builder's objects into the one pattern value."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count, product

from logicmatch.base import limits
from logicmatch.base.errors import PatternError
from logicmatch.dpl.fusion_classes import narrowed
from logicmatch.dpl.tree import SELF, Node
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Apply,
    Call,
    Condition,
    Either,
    Exists,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    Span,
    Step,
    apply,
    renamed,
)
from logicmatch.patterns.validation import validated

_OPS = ("kinds", "function", "call")
_CALLS_OF_KERNELS = ("call_lowered", "relax.call_tir", "relax.call_tir_inplace")
_WRAPPERS = ("with", "attributes")
_ON_PATH = "#path"


def lower(roots: Sequence[Node], name: str) -> Pattern:
    return validated(_Lowering(roots).pattern(name))


def reachable(
    roots: Iterable[Node], parts: Callable[[Node], Iterable[Node]] = lambda node: node.parts
) -> list[Node]:
    """The nodes that `roots` reach, in the order that they were made, which is their declaration order."""
    found: set[Node] = set()
    frontier = set(roots)
    while frontier:
        found |= frontier
        frontier = {part for node in frontier for part in parts(node)} - found
    return sorted(found, key=lambda node: node.serial)


def has_ops(node: Node) -> bool:
    below = reachable([node], lambda part: () if part.form == "not" else part.parts)
    return any(part.form in (*_OPS, "item") for part in below)


def lone_inputs(node: Node) -> list[Node]:
    """The alternatives of a pattern that are an `is_const` or an `is_var`, with no op."""
    if not has_ops(node):
        return [node] if any(part.details.get("is_input") for part in reachable([node], _bound_parts)) else []
    options = _base(node).parts if _base(node).form == "or" else ()
    return [lone for option in options for lone in lone_inputs(option)]


def with_a_reader(node: Node) -> Pattern:
    """The pattern of a node that has no op, as an operand of any op."""
    lowering, span = _Lowering([node]), _span(node)
    alone = lowering.pattern("operand")
    operands = tuple(step.results[0] for step in alone.steps if isinstance(step, Call))
    reads = [Condition(apply("used_by", Reference(label), Reference("#reader")), span) for label in operands]
    steps = (*(step for step in alone.steps if not isinstance(step, Call)), _maker((), "#reader", span))
    return replace(alone, steps=steps, conditions=(*alone.conditions, *reads), linked=operands)


def _bound_parts(node: Node) -> Sequence[Node]:
    """The parts that become steps. The others are only tested, as one value has one op."""
    if node.form == "and":
        return [max(node.parts, key=has_ops)]
    if node.form == "not" or (node.form == "or" and not has_ops(node)):
        return ()
    return node.parts


def _base(node: Node) -> Node:
    while node.form in _WRAPPERS:
        node = node.parts[0]
    return node


def _wrappers(node: Node) -> Iterator[Node]:
    while node.form in _WRAPPERS:
        yield node
        node = node.parts[0]


def _span(node: Node) -> Span:
    kinds = " | ".join(node.details.get("kinds", ())) or node.form
    return Span(f"{node.label} = {kinds}({', '.join(part.label for part in node.parts)})", "<builder>")


class _Lowering:
    """Turns the builder's nodes into the steps and conditions of a pattern."""

    def __init__(self, roots: Sequence[Node]) -> None:
        self._nodes = reachable(roots, _bound_parts)
        if len(reachable(roots)) > 4 * limits.PATTERN_OPS:
            raise PatternError(
                f"a pattern may have {limits.PATTERN_OPS} ops at most", advice="Split it into several."
            )
        self._certain = set(reachable(roots, lambda node: () if node.form == "or" else _bound_parts(node)))
        self._steps: dict[Node, Step] = {}
        self._conditions: list[Condition] = []
        self._numbers = count(1)

    def pattern(self, name: str) -> Pattern:
        for node in self._nodes:
            self._lower(node)
        read = {label for step in self._steps.values() if isinstance(step, Call) for label in step.operands}
        unread = [node for node in self._nodes if node.form == "value" and node not in self._steps]
        unread = [node for node in unread if not self._aliases(node) & read]
        links = [link for node in self._nodes for link in node.details.get("links", ())]
        sources = {_base(producer) for producer, *_ in links} - {_base(consumer) for _, consumer, *_ in links}
        # A wildcard that no op reads is any op, unless edges only start at it: then it is any of their operands.
        for node in unread:
            if node not in sources:
                self._call_of(node)
        operands = [node for node in unread if node in sources]
        for one, other in product(
            operands, sorted({_base(link[0]) for link in links}, key=lambda n: n.serial)
        ):
            if other not in operands or one.serial < other.serial:
                self._conditions.append(
                    Condition(apply("!=", Reference(one.label), Reference(other.label)), _span(one))
                )
        nodes = sorted(self._steps, key=lambda node: node.serial)
        steps = tuple(self._steps[node]._replace(conditional=node not in self._certain) for node in nodes)
        labels = tuple(node.label for node in self._nodes if node.form != "chain")
        return Pattern(
            name,
            steps,
            tuple(self._conditions),
            labels,
            span=Span(file="<builder>"),
            linked=tuple(node.label for node in operands),
        )

    def _aliases(self, node: Node) -> set[Label]:
        labels = {node.label}
        for step in self._steps.values():
            if isinstance(step, Either) and labels.intersection(step.operands):
                labels.update(step.results)
        return labels

    def _lower(self, node: Node) -> None:
        parts, tests = _bound_parts(node), list[Expression]()
        if node.form == "tuple":
            raise PatternError(
                "a tuple is no value here", advice="Pass is_tuple(...) to an op as its operand, or index it."
            )
        if node.form in _OPS:
            self._steps[node] = _call(node, node.label, [self._value_label(part) for part in node.parts])
        elif node.form == "item":
            self._alias(node, [self._result(node.parts[0], node.details["index"])])
            # Under `|` nothing reads a wrapper of the tuple's op, so the item has to carry its tests.
            wrappers = [part for part in _wrappers(node.parts[0]) if part not in self._certain]
            tests = [test for wrapper in wrappers for test in self._own_tests(wrapper, node.label)]
        elif node.form == "chain":
            tests = [test for link in node.details["links"] for test in self._link(*link)]
        elif parts:
            self._alias(
                node, [self._value_label(part) for part in (parts if node.form == "or" else parts[:1])]
            )
        if node.form == "attributes" and node in self._certain and _base(node).form in _OPS:
            call = self._call_of(_base(node))
            attributes = (
                *call.attributes,
                *((key, Literal(v)) for key, v in node.details["attributes"].items()),
            )
            self._steps[_base(node)] = call._replace(
                kinds=narrowed(call.kinds, node.details["fusion_class"]), attributes=attributes
            )
        elif node.form in _WRAPPERS:
            tests = self._own_tests(node, node.label)
        elif node.form == "and":
            tests = [
                test for part in node.parts if part not in parts for test in self._holds(part, node.label)
            ]
        elif node.form in ("not", "or") and not parts:
            tests = self._holds(node, node.label, itself=True)
        self._conditions += [Condition(test, _span(node)) for test in tests]

    def _value_label(self, node: Node) -> Label:
        return node.parts[-1].label if node.form == "chain" else node.label

    def _alias(self, node: Node, options: Sequence[Label]) -> None:
        self._steps[node] = Either(tuple(options), (node.label,), _span(node))

    def _call_of(self, node: Node) -> Call:
        """The step of an op. A wildcard that has to be one becomes any op."""
        if node.form == "value" and node not in self._steps:
            self._steps[node] = Call((), (), (node.label,), _span(node), rest=ANY)
        step = self._steps.get(node)
        if not isinstance(step, Call):
            raise PatternError(
                "is_tuple_get_item takes the pattern of one op", advice="Apply `|` outside it."
            )
        return step

    def _result(self, source: Node, index: int | None) -> Label:
        call = self._call_of(_base(source))
        slot = index or 0
        # Of an op that may be of any kind, only a second result shows that it makes a tuple.
        least = max(slot + 1, 1 if call.kinds else 2)
        results = [*call.results, *[ANY] * (least - len(call.results))]
        if results[slot] == ANY:
            results[slot] = f"#{next(self._numbers)}"
        self._steps[_base(source)] = call._replace(
            results=tuple(results), any_result=call.any_result or index is None
        )
        return results[slot]

    def _link(self, producer: Node, consumer: Node, index: int, only: bool) -> Iterator[Expression]:
        ends = Reference(producer.label), Reference(consumer.label)
        call = self._steps.get(_base(consumer))
        if _base(consumer).form == "item" and _base(_base(consumer).parts[0]) is _base(producer):
            return  # to TVM, taking an item is a use of the tuple
        is_slot_open = isinstance(call, Call) and call.rest == ANY and index >= len(call.operands)
        if isinstance(call, Call) and is_slot_open:
            padding = [ANY] * (index - len(call.operands))
            self._steps[_base(consumer)] = call._replace(operands=(*call.operands, *padding, producer.label))
        elif isinstance(call, Call) and producer.label in (
            call.operands if index < 0 else call.operands[index : index + 1]
        ):
            pass  # the call says so already
        elif index >= 0:
            yield apply("used_at", *ends, Literal(index))
        elif not only:
            yield apply("used_by", *ends)
        if only:
            yield apply("only_used_by", *ends)

    def _own_tests(self, node: Node, label: Label) -> list[Expression]:
        if node.form == "attributes":
            attributes = tuple((key, Literal(value)) for key, value in node.details["attributes"].items())
            maker = _maker(narrowed((), node.details["fusion_class"]), label, _span(node))
            return [_exists([maker._replace(attributes=attributes)], [], _span(node))]
        tests = [*node.details["conditions"], *_path_tests(node)]
        return [renamed(test, lambda name: label if name == SELF else name) for test in tests]

    def _holds(self, node: Node, label: Label, itself: bool = False) -> list[Expression]:
        """Conditions that say: the value of `label` matches `node`."""
        if not itself and node in self._nodes and node.form == "value":
            return [apply("==", Reference(label), Reference(node.label))]
        if node.form in _OPS:
            steps: list[Step] = []
            tests = self._flatten(node, label, steps)
            return [_exists(steps, tests, _span(node))]
        if node.form in ("item", "chain"):
            raise PatternError(
                f"~, & and a dominator's path cannot take {node.form} patterns",
                advice="Use a check callback for this.",
            )
        if node.form in _WRAPPERS:
            return [*self._holds(node.parts[0], label), *self._own_tests(node, label)]
        each = [Apply("and", tuple(self._holds(part, label))) for part in node.parts]
        return [] if node.form == "value" else [Apply(node.form, tuple(each))]

    def _flatten(self, node: Node, label: Label, steps: list[Step]) -> list[Expression]:
        """Adds the ops under `node` to `steps`, and gives the conditions on them."""
        labels = [part.label if part.form == "value" else f"#{next(self._numbers)}" for part in node.parts]
        tests = [
            test
            for part, inner in zip(node.parts, labels, strict=True)
            if part.form != "value"
            for test in (self._flatten(part, inner, steps) if part.form in _OPS else self._holds(part, inner))
        ]
        steps.append(_call(node, label, labels)._replace(any_result=label == _ON_PATH))
        return tests


def _path_tests(node: Node) -> list[Expression]:
    """The conditions that hold the ops of a dominator's path to the path's pattern.

    `dominates` knows only kinds. So: of the ops that lead only to the child, none misses the path's operands. Those
    include the makers of side inputs, which Relay holds to the path too.
    """
    path = node.details.get("path")
    if not path or not any(
        part.form == "call" and (part.parts or not part.details["is_open"]) for part in reachable([path])
    ):
        return []
    span, via, parent = _span(node), node.details["via"], node.parts[1]
    # Each op on the path binds the path's wildcards anew.
    fits = renamed(
        Apply("and", tuple(_Lowering([])._holds(path, _ON_PATH))),
        lambda name: name if name in (_ON_PATH, ANY, OMITTED) else f"{_ON_PATH}_{name.lstrip('#')}",
    )
    ops = [_maker(via, _ON_PATH, span), _maker((), SELF, span)]
    misfit = [apply("dominates", Reference(_ON_PATH), Reference(SELF), Literal(via)), apply("not", fits)]
    source = _maker((), parent.label, span)
    is_before = apply("dominates", Reference(_ON_PATH), Reference(parent.label), Literal(via))
    tests = [apply("not", _exists([*ops, source], [*misfit, apply("not", is_before)], span))]
    if _base(parent).form not in (*_OPS, "item"):
        tests.append(apply("or", _exists([source], [], span), apply("not", _exists(ops, misfit, span))))
    return list(tests)


def _exists(steps: Sequence[Step], tests: Iterable[Expression], span: Span) -> Exists:
    return Exists(Pattern("exists", tuple(steps), tuple(Condition(test, span) for test in tests)))


def _maker(kinds: tuple[str, ...], label: Label, span: Span) -> Call:
    return Call(kinds, (), (label,), span, ANY, any_result=True)


def _call(node: Node, label: Label, parts: Sequence[Label]) -> Call:
    details, labels = node.details, iter(parts)
    return Call(
        details["kinds"] + _CALLS_OF_KERNELS * (node.form == "function"),
        tuple(next(labels) if present else OMITTED for present in details.get("present", ())),
        (label,),
        _span(node),
        ANY if details.get("is_open", True) else None,
        attributes=tuple((key, Literal(value)) for key, value in details.get("attributes", {}).items()),
    )
