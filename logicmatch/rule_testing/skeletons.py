"""Has clingo pick the skeleton of a graph for a rule, with encodings/skeleton.lp."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import product
from random import Random
from typing import NamedTuple

import numpy
from clingo import Function, Number, String, Symbol

from logicmatch.base.clingo_control import grounded
from logicmatch.facts import library
from logicmatch.facts.terms import quote
from logicmatch.formats.onnx.tensors import DTYPES
from logicmatch.formats.onnx.write.literals import Signature, signature_of
from logicmatch.patterns.functions import functions_about
from logicmatch.patterns.model import (
    OMITTED,
    Apply,
    Call,
    Either,
    Expression,
    Label,
    Literal,
    Reference,
    all_labels,
    apply,
    constants_read,
    is_reported,
    mentioned,
    parts,
    renamed,
    settled,
)
from logicmatch.rule_testing.conditions import Tensor, fails, worked_out
from logicmatch.rule_testing.outline import Outline

DTYPE_KEYS = ("to", "dtype", "output_dtype")
"""The attributes that give the dtype of an op's result."""

_WEIGHTS = {
    "float32": 12,
    "int64": 4,
    "float64": 2,
    "float16": 2,
    "int32": 2,
    "int8": 1,
    "uint8": 1,
    "bool": 1,
}
_ONLY_IF_NAMED = ("int16", "uint16", "uint32", "uint64")
_MOST_LABELS_IN_A_CLASH = 3
_GRAPH_ATTRIBUTE = 5


class Site(NamedTuple):
    """An op of a skeleton. `step` is its place in the outline, and an omitted operand is ""."""

    step: int
    kind: str
    operands: tuple[Label, ...]
    results: tuple[Label, ...]
    attributes: Mapping[str, Expression]
    has_exact_results: bool


class Skeleton(NamedTuple):
    """A graph without its sizes, attributes and numbers.

    `tests` are the conditions of its branches, and `names` what the rule calls its values. `choices` are the atoms
    that it was read from, as text. The ops of the `swapped` steps have their operands the other way round.
    """

    opset: int
    sites: tuple[Site, ...]
    dtypes: Mapping[Label, str]
    tests: tuple[Expression, ...]
    constants: frozenset[Label]
    names: Mapping[Label, str]
    choices: tuple[Choice, ...]
    swapped: frozenset[int]
    replaced: frozenset[Label]


Choice = tuple[str | int, ...]
"""An atom that the encoding shows, such as `("taken", 3, 0)`."""


def signature(kind: str, opset: int) -> Signature | None:
    domain, _, op_type = kind.rpartition(".")
    return signature_of(op_type, 1 if domain else opset, domain)


class Skeletons:
    """The skeletons of one rule, in these opsets. Raises a PatternError if there is none."""

    def __init__(self, outline: Outline, opsets: Sequence[int]) -> None:
        self._outline, self._opsets = outline, opsets
        literals = [part.value for test in outline.tests for part in parts(test) if isinstance(part, Literal)]
        self._dtypes = _WEIGHTS | {dtype: 1 for dtype in _ONLY_IF_NAMED if dtype in repr(literals)}
        self._forms: dict[tuple[str, int], int] = {}
        self._forms_of: dict[int, list[int]] = {}
        self._control = grounded("\n".join([library.encoding("skeleton.lp"), *self._facts()]))
        self._assumed: list[int] = []
        self._model: set[Symbol] = set()
        if not self._solves([]):
            raise outline.rule.span.error(
                f"no graph can be made for `{outline.rule.name}`: in {self._opsets_in_words()}, "
                "its ops take no such operands, attributes and dtypes together",
                "Compare the pattern with the ops' schemas.",
            )

    def drawn(self, random: Random, opset: int | None = None) -> Skeleton:
        main = self._shuffled_dtypes(random)[0]
        self._assumed = []
        opsets = [self._opsets[0], self._opsets[-1], *self._opsets]
        self._prefer(("opset", one) for one in (opset, *random.sample(opsets, len(opsets))) if one)
        # A choice comes after its branches, and decides which of those are there.
        for number, step in reversed(list(enumerate(self._outline.steps))):
            options = range(len(step.operands)) if isinstance(step, Either) else self._forms_of[number]
            name = "taken" if isinstance(step, Either) else "form"
            wishes = [(name, number, option) for option in random.sample(options, len(options))]
            if any(_atom(wish) in self._model for wish in wishes) and (len(wishes) > 1):
                self._prefer(wishes)
        for place, label in enumerate(self._live_labels()):
            first = [main] if not place or random.random() < 0.5 else []
            self._prefer(("dtype", label, dtype) for dtype in first + self._shuffled_dtypes(random))
        commutative = [
            number for number, step in enumerate(self._outline.steps) if getattr(step, "commutative", 0)
        ]
        return self._read(frozenset(number for number in commutative if random.random() < 0.5))

    def varied(self, skeleton: Skeleton, changes: Sequence[Choice]) -> Skeleton:
        """The skeleton with as many of these changes as can be made, and as few others."""
        self._assumed = []
        for choice in (*changes, *skeleton.choices):
            self._prefer([choice])
        return self._read(skeleton.swapped)

    def omissions(self, skeleton: Skeleton) -> Iterator[Choice]:
        """The changes that each leave out an optional operand of a skeleton."""
        for number, step in enumerate(self._outline.steps):
            if (
                isinstance(step, Either)
                and step.operands[1:] == (OMITTED,)
                and ("taken", number, 0) in skeleton.choices
            ):
                yield ("taken", number, 1)

    def _shuffled_dtypes(self, random: Random) -> list[str]:
        return sorted(self._dtypes, key=lambda dtype: random.expovariate(self._dtypes[dtype]))

    def _prefer(self, wishes: Iterable[Choice]) -> None:
        """Settles on the first of these that goes with what is settled. The solver's own order would favour a few."""
        for atom in map(_atom, wishes):
            if (found := self._control.symbolic_atoms[atom]) is None or not found.literal:
                continue
            if atom in self._model or self._solves([*self._assumed, found.literal]):
                self._assumed.append(found.literal)
                return

    def _solves(self, assumptions: list[int]) -> bool:
        with self._control.solve(assumptions, yield_=True) as models:
            for model in models:
                self._model = set(model.symbols(shown=True))
                return True
        return False

    def _live_labels(self) -> list[Label]:
        live = {atom.arguments[0].string for atom in self._model if atom.name == "dtype"}
        labels = (label for step in self._outline.steps for label in (*step.operands, *step.results))
        return [label for label in dict.fromkeys(labels) if label in live]

    def _read(self, swapped: frozenset[int]) -> Skeleton:
        steps, kinds = self._outline.steps, [kind for kind, _ in self._forms]
        atoms = sorted(
            self._model, key=lambda atom: (("opset", "taken", "form", "dtype").index(atom.name), atom)
        )
        rows = {
            name: [atom.arguments for atom in atoms if atom.name == name]
            for name in ("taken", "form", "dtype")
        }
        same = {steps[at.number].results[0]: steps[at.number].operands[to.number] for at, to in rows["taken"]}
        dtypes = {label.string: dtype.string for label, dtype in rows["dtype"]}

        def root(label: Label) -> Label:
            while label in same:
                label = same[label]
            return label

        sites = {}
        for at, form in rows["form"]:
            call = steps[at.number]
            assert isinstance(call, Call)
            operands = [root(label) if label in dtypes else "" for label in call.operands]
            while operands and not operands[-1]:
                operands.pop()
            if at.number in swapped:
                operands[:2] = operands[:2][::-1]
            sites[at.number] = Site(
                at.number,
                kinds[form.number],
                tuple(operands),
                call.results,
                dict(call.attributes),
                call.exact_results,
            )
        makers = {label: number for number, site in sites.items() for label in site.results}
        order = TopologicalSorter(
            {
                number: [makers[one] for one in site.operands if one in makers]
                for number, site in sites.items()
            }
        )
        bound = {label for number in sites for label in all_labels(steps[number]) if label not in same}
        absent = {label for step in steps for label in all_labels(step)} - bound - set(dtypes)
        tests = [renamed(left, root) for test in self._outline.tests if (left := settled(test, absent))]
        constants = {root(label) for label in self._outline.constants}
        constants.update(label for test in tests for label in constants_read(test))
        return Skeleton(
            atoms[0].arguments[0].number,
            tuple(sites[number] for number in order.static_order()),
            dtypes,
            tuple(map(_unguarded, tests)),
            frozenset(constants),
            {root(label): label for label in dtypes if is_reported(label)},
            tuple(map(_choice, atoms)),
            swapped,
            frozenset(root(label) for one in self._outline.rule.replacements for label in one.targets),
        )

    def _facts(self) -> Iterator[str]:
        yield from (f"known_opset({opset})." for opset in self._opsets)
        yield from (f'known_dtype("{dtype}").' for dtype in self._dtypes)
        yield from (f"owes({quote(label)},{quote(part)})." for label, part in self._outline.owed)
        tests = list(self._outline.tests)
        for number, step in enumerate(self._outline.steps):
            yield f"step({number})." if step.conditional else f"step({number}). always({number})."
            relation = "branch" if isinstance(step, Either) else "operand"
            for slot, label in enumerate(step.operands):
                yield f"{relation}({number},{slot},{'none' if label == OMITTED else quote(label)})."
            yield from (f"result({number},{at},{quote(label)})." for at, label in enumerate(step.results))
            if isinstance(step, Call):
                yield from self._call_facts(number, step)
                tests += _dtype_tests(step)
        for number, test in enumerate(tests):
            yield from self._clashes(number, test)

    def _call_facts(self, number: int, call: Call) -> Iterator[str]:
        forms = []
        for written, opset in product(call.kinds, self._opsets):
            kind, since = re.fullmatch(r"(.*?)(?:-(\d+))?", written, re.DOTALL).groups()  # type: ignore[union-attr]
            found = signature(kind, opset)
            if not found or not _suits(found, call) or int(since or 0) > opset:
                continue
            key = (kind, found.schema.since_version if found.schema else 0)
            if key not in self._forms:
                self._forms[key] = len(self._forms)
                yield from self._form_facts(self._forms[key], found)
            forms.append(self._forms[key])
            yield f"in_opset({forms[-1]},{opset})."
        self._forms_of[number] = list(dict.fromkeys(forms))
        if not forms and not call.conditional:
            is_known = any(
                signature(kind.partition("-")[0], opset) for kind in call.kinds for opset in self._opsets
            )
            cause = "cannot be drawn with these attributes and results" if is_known else "is no op of ONNX"
            raise call.span.error(
                f"no graph can be made for `{self._outline.rule.name}`: "
                f"`{call.kinds[0]}` {cause} in {self._opsets_in_words()}",
                "Only ONNX's ops on tensors are drawn, and none that holds a graph. Choose other rules with --only.",
            )
        yield f"call({number})."
        yield from (f"may_be({number},{form})." for form in self._forms_of[number])

    def _form_facts(self, form: int, found: Signature) -> Iterator[str]:
        steps = self._outline.steps
        most = max(len(side) for step in steps for side in (step.operands, step.results))
        for slot in range(found.operand_counts[0]):
            if not (
                found.schema
                and found.schema.inputs[min(slot, len(found.inputs) - 1)].option.name == "Optional"
            ):
                yield f"needs({form},{slot})."
        if found.operand_counts[-1] > len(found.inputs):
            yield f"repeats({form},{len(found.inputs) - 1}..{most})."
        sides = (("takes", found.operand_counts, found.input), ("gives", found.result_counts, found.output))
        for relation, counts, slot_at in sides:
            for slot in range(min(counts[-1], most)):
                variable = quote(slot_at(slot).variable or f"{relation}{slot}")
                yield f"{relation}({form},{slot},{variable})."
                yield from (f'allows({form},{variable},"{dtype}").' for dtype in slot_at(slot).allowed)

    def _clashes(self, number: int, test: Expression) -> Iterator[str]:
        """The facts of the dtypes with which a condition is false, whatever the sizes and numbers."""
        guards = []
        while isinstance(test, Apply) and test.function == "when":
            guards += mentioned(test.arguments[0])
            test = test.arguments[1]
        labels, functions = (
            mentioned(test),
            {part.function for part in parts(test) if isinstance(part, Apply)},
        )
        match test:
            case Apply("is_scalar" | "is_tensor", (_, wanted)) if (
                numbers := worked_out(wanted, {})
            ) is not None:
                rows = [(dtype,) for dtype in self._dtypes if not _holds_numbers(dtype, numbers)]
            case _ if (
                "dtype" in functions
                and not functions & {"is_const", "is_arg", *functions_about("shape", "data")}
                and len(labels) <= _MOST_LABELS_IN_A_CLASH
            ):
                tensors = {dtype: Tensor(numpy.zeros((), dtype)) for dtype in self._dtypes}
                rows = [
                    row  # type: ignore[misc]
                    for row in product(self._dtypes, repeat=len(labels))
                    if fails(test, dict(zip(labels, map(tensors.get, row), strict=True)))
                ]
            case _:
                return
        for place, row in enumerate(rows):
            clash = f"({number},{place})"
            yield f"clash({clash})."
            yield from (f"guard({clash},{quote(guard)})." for guard in guards)
            for label, dtype in zip(labels, row, strict=True):
                yield f'clashing({clash},{quote(label)},"{dtype}").'

    def _opsets_in_words(self) -> str:
        first, last = self._opsets[0], self._opsets[-1]
        return f"opset {first}" if first == last else f"opsets {first} to {last}"


def _suits(found: Signature, call: Call) -> bool:
    return (
        not (found.schema and found.schema.deprecated)
        and all(key in found.attributes for key, _ in call.attributes)
        and _GRAPH_ATTRIBUTE not in found.attributes.values()
        and len(call.results) <= found.result_counts[-1]
    )


def _dtype_tests(call: Call) -> Iterator[Expression]:
    for key, value in call.attributes:
        if key in DTYPE_KEYS and isinstance(value, Literal) and value.value:
            dtype = DTYPES.get(value.value) if isinstance(value.value, int) else value.value
            yield apply("==", apply("dtype", Reference(call.results[0])), Literal(dtype))


def _holds_numbers(dtype: str, numbers: object) -> bool:
    with numpy.errstate(all="ignore"):
        array = numpy.asarray(numbers)
        held = array.astype(dtype)
        return bool(
            (numpy.isfinite(held) == numpy.isfinite(array) if "float" in dtype else held == array).all()
        )


def _unguarded(test: Expression) -> Expression:
    while isinstance(test, Apply) and test.function == "when":
        test = test.arguments[1]
    return test


def _atom(choice: Choice) -> Symbol:
    return Function(
        str(choice[0]), [Number(one) if isinstance(one, int) else String(one) for one in choice[1:]]
    )


def _choice(atom: Symbol) -> Choice:
    return (atom.name, *(one.string if atom.name == "dtype" else one.number for one in atom.arguments))
