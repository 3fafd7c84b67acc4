"""What the rules in encodings/cost say of each sort of op."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from logicmatch.facts import library
from logicmatch.facts.terms import attribute_term, quote
from logicmatch.ir.parts import SYNTAX, Op
from logicmatch.meaning.nodes import Nodes
from logicmatch.meaning.op_facts import setting_facts
from logicmatch.meaning.solving import Grounding, Term

FILES = tuple(f"cost/{name}.lp" for name in ("steps", "kinds", "flops", "nests", "bytes", "control"))

_TRIPS = re.compile(r"known_trip_count\W+n\W+(\d+)")
_LABELS = re.compile(r"(\w+)_(\w+)->(\w+)|\[(.*)\]x\[(.*)\]->\[(.*)\]")
_MAP = re.compile(r"affine_map<.*\)>")
_LARGEST_TERM = 2**31 - 1


class Place(NamedTuple):
    """A value of an op: its position among the op's values, or the text of one that lies inside the op."""

    key: int | str


class Call(NamedTuple):
    """A term with a name, such as `size(x, 0)`."""

    name: str
    arguments: tuple[Any, ...]


@dataclass(eq=False)
class Step:
    value: Place
    operation: str
    operands: list[Place | None] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)


class Traffic(NamedTuple):
    value: Place
    elements: Any


@dataclass(eq=False)
class Recipe:
    """How to cost one sort of op. Each step comes after those that it reads. With no `role`, the cost is unknown."""

    results: range
    role: str | None = None
    operation: str | None = None  # the portable operation that it goes by
    steps: list[Step] = field(default_factory=list)
    products: list[Any] = field(default_factory=list)
    arithmetic: list[Any] = field(default_factory=list)
    traffic: list[Traffic] = field(default_factory=list)
    shaped_as: dict[int, int] = field(default_factory=dict)  # for a result, the operand whose type it has
    flags: set[str] = field(default_factory=set)
    trips: Any = None
    carries: tuple[int, int, int] | None = None


class Recipes:
    """`of_op` has each op's recipe, and `values` the ids of the values that its places stand for.

    Ops with equal `sorts` make the same of the same types.
    """

    def __init__(self, nodes: Nodes) -> None:
        graph = nodes.graph
        recipes = [
            Recipe(range(sort.operand_count, sort.operand_count + sort.result_count)) for sort in nodes.rows
        ]
        all_rows = list(nodes.rows.values())
        facts = [fact for at, rows in enumerate(all_rows) for fact in _noted(at, graph.op_at(rows[0][0]))]
        for op, rows in _without_vocabulary(nodes):
            facts += _plain(len(recipes), op)
            recipes.append(Recipe(range(len(op.operands), len(op.operands) + len(op.results))))
            all_rows.append(rows)
        nodes.grounding.add(_rules() + "\n".join(dict.fromkeys(facts)))
        _fill(recipes, nodes.grounding)
        self.of_op: list[Recipe] = [Recipe(range(0))] * nodes.graph.op_count
        self.values: list[Sequence[int]] = [()] * nodes.graph.op_count
        for recipe, rows in zip(recipes, all_rows, strict=True):
            for row in rows:
                self.of_op[row[0]], self.values[row[0]] = recipe, row[1:]
        self.sorts: list[Hashable] = [*self.of_op]
        for recipe, rows in zip(recipes, all_rows, strict=True):
            # ONNX's own rule reads attributes that no recipe does.
            if graph.dialect.result_types and "asks_onnx" in recipe.flags and recipe.results.start:
                for row in rows:
                    self.sorts[row[0]] = recipe, nodes.op_samples[row[0]]


def recipes_of(nodes: Nodes) -> Recipes:
    """The recipe for each sort of op. They are kept with the nodes, whose grounding they extend."""
    if "recipes" not in vars(nodes):
        vars(nodes)["recipes"] = Recipes(nodes)
    found: Recipes = vars(nodes)["recipes"]
    return found


def _without_vocabulary(nodes: Nodes) -> Iterator[tuple[Op, list[Sequence[int]]]]:
    """The ops whose kind has no row there, in groups that differ only in their values."""
    columns, known = nodes.columns, nodes.vocabulary.rows
    groups: dict[object, list[Sequence[int]]] = {}
    seen = cache(lambda sample: (*_settings(0, sample), *_noted(0, sample)))
    ops = zip(columns.kinds, nodes.op_samples, columns.starts, columns.middles, columns.ends, strict=True)
    for id_, (kind, sample, start, middle, end) in enumerate(ops):
        if kind not in known:
            ids = columns.slots[start:end].tolist()
            if start == middle and not sample.regions:
                key: object = kind, end - start  # each constant has attributes of its own
            else:
                ranks = [-2 if one < 0 else len(nodes.value_samples[one].type.shape or ()) for one in ids]
                key = kind, seen(sample), middle - start, *ranks
            groups.setdefault(key, []).append((id_, *ids))
    return ((nodes.graph.op_at(rows[0][0]), rows) for rows in groups.values())


def _plain(number: int, op: Op) -> Iterator[str]:
    """The facts that kinds.lp reads of an op that has no row in the vocabulary."""
    name, count = f"sort({number})", len(op.operands)
    yield f"operand_total({name},{count}). result_total({name},{len(op.results)})."
    for at, value in enumerate((*op.operands, *op.results)):
        slot = f"slot({number},{at})"
        if value:
            yield f"reads({name},{at},{slot})." if at < count else f"gives({name},{at - count},{slot})."
        if value and value.type.shape is not None:
            yield f"value_rank({slot},{len(value.type.shape)})."
    yield from _settings(number, op) if count else ()
    yield from _noted(number, op)


def _settings(number: int, op: Op) -> Iterator[str]:
    """Its attributes that a rule names. Others, such as a branch's name, would make each op a sort of its own."""
    for key in op.attributes:
        if _is_named(key):
            yield f"has(sort({number}),{quote(key)},{attribute_term(op.attributes[key])})."
            yield from setting_facts(op.attributes[key])


@cache
def _is_named(key: str) -> bool:
    return quote(key) in _rules()


@cache
def _rules() -> str:
    return "".join(map(library.encoding, FILES))


def _noted(number: int, op: Op) -> Iterator[str]:
    """The facts that only the rules of cost read."""
    name, attributes = f"sort({number})", op.attributes
    namespace, stem = split_kind(op.kind)
    yield f"named({name},{quote(namespace)},{quote(stem)})."
    if (trips := _TRIPS.search(str(attributes.get("backend_config")))) and int(trips[1]) <= _LARGEST_TERM:
        yield f"stated_trips({name},{trips[1]})."
    if op.kind == "affine.apply" and (
        found := _MAP.match(str(attributes.get("map") or attributes.get(SYNTAX)))
    ):
        yield f"applies_map({name},{quote(found[0])})."
        yield from setting_facts(found[0])
    if labels := _LABELS.fullmatch(str(attributes.get("dim_labels") or attributes.get("dimension_numbers"))):
        for side, text in enumerate(filter(None, labels.groups())):
            for axis, letter in enumerate(re.findall(r"\w", text)):
                yield f"label({name},{side},{axis},{quote(letter)})."


def split_kind(kind: str) -> tuple[str, str]:
    """`aten.logical_not.default` is `aten` and `logicalnot`."""
    parts = kind.removeprefix("torch." if kind.startswith("torch.aten.") else "").split(".")
    has_overload = len(parts) == 3 and (parts[0] in ("aten", "prims") or "c10d" in parts[0])
    *namespace, name = parts[:2] if has_overload else parts
    return ".".join(namespace), re.sub(r"[\W_]", "", name).lower()


def _fill(recipes: Sequence[Recipe], grounding: Grounding) -> None:
    def rows(predicate: str, arity: int) -> Iterator[tuple[Any, ...]]:
        for (_, number), *rest in sorted(grounding.rows(predicate, arity), key=repr):
            yield recipes[number], *map(_decoded, rest)

    steps: dict[Term, Step] = {}
    for (_, number), value, (operation,) in sorted(grounding.rows("step", 3), key=repr):
        steps[value] = Step(_decoded(value), operation)
        recipes[number].steps.append(steps[value])
    for value, index, operand in grounding.rows("step_operand", 3):
        if value in steps:
            operands = steps[value].operands
            operands += [None] * (index + 1 - len(operands))
            operands[index] = _decoded(operand)
    for value, (key,), term in sorted(grounding.rows("step_setting", 3), key=repr):
        if value in steps:
            settings = steps[value].settings
            settings[key] = (*settings.get(key, ()), _decoded(term)) if key == "cut" else _decoded(term)
    for recipe, role in rows("role", 2):
        recipe.role = role
    for recipe, operation in rows("goes_by", 2):
        recipe.operation = operation
    for recipe, _, count in rows("counts_products", 3):
        recipe.products.append(count)
    for recipe, _, count in rows("counts_arithmetic", 3):
        recipe.arithmetic.append(count)
    for recipe, _, value, count in rows("traffic", 4):
        recipe.traffic.append(Traffic(value, count))
    for recipe, operand, result in rows("stands_for", 3):
        recipe.shaped_as[result.key] = operand.key
    for recipe, count in rows("trips", 2):
        recipe.trips = count
    for recipe, operand, argument, output in rows("carries", 4):
        recipe.carries = operand, argument, output
    for flag in ("runs_whole", "is_opaque", "is_flat_loop", "cuts_piece", "asks_onnx"):
        for (recipe,) in rows(flag, 1):
            recipe.flags.add(flag)
    for recipe in recipes:
        recipe.steps = _in_order(recipe.steps)


def _in_order(steps: list[Step]) -> list[Step]:
    if len(steps) < 2:
        return steps
    from graphlib import TopologicalSorter

    by_value = {step.value: step for step in steps}
    edges = {step: [by_value[one] for one in step.operands if one and one in by_value] for step in steps}
    return list(TopologicalSorter(edges).static_order())


def _decoded(term: Term) -> Any:
    if not isinstance(term, tuple):
        return term
    name, *arguments = term
    if name == "slot":
        return Place(arguments[1])
    if name == "inner":
        return Place(repr(arguments[1]))
    if name in ("int", "float") and len(arguments) == 1:
        return int(arguments[0]) if name == "int" else float(arguments[0])
    if not name:
        return tuple(map(_decoded, arguments))
    return Call(name, tuple(map(_decoded, arguments))) if arguments else None if name == "none" else name
