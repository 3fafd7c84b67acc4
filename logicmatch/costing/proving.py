"""The types that hold at every run. `cost` may guess a size to rank by, and a finding or a fix must not."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from logicmatch.costing import shapes
from logicmatch.costing.evaluating import Evaluation
from logicmatch.costing.recipes import Recipe, Recipes, Step
from logicmatch.costing.renaming import Answer, Renamer
from logicmatch.costing.settings import axes_in, sizes_in
from logicmatch.costing.stretching import broadcast, cut_length
from logicmatch.costing.tensors import FEW_ITEMS, UNKNOWN, Shape, Tensor, fixed, is_literal
from logicmatch.ir import dims
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import Type, Value
from logicmatch.meaning.nodes import Nodes

T = TypeVar("T")

_FEW_FLOATS = 8
# Runtimes round the sizes of these in more ways than their steps tell.
_ROUNDED = ("interpolate", "attention")


def proved_types(nodes: Nodes, recipes: Recipes, order: Iterable[int], defaults_hold: bool) -> list[Tensor]:
    """Each value's type, by its id. A size that nothing proves is a symbol of its own."""
    prover, homes = _Prover(nodes, recipes, defaults_hold), nodes.columns.regions
    parents = [region.parent and region.parent.id for region in nodes.graph.regions]
    holders, entered = set(parents), list[int]()
    for op in order:
        # An op waits for those in its regions, as a branch's types follow from theirs.
        while entered and entered[-1] != parents[homes[op]]:
            prover.leave(entered.pop())
        (entered.append if op in holders else prover.run)(op)
    for op in reversed(entered):
        prover.leave(op)
    return prover.tensors


class _Prover:
    def __init__(self, nodes: Nodes, recipes: Recipes, defaults_hold: bool) -> None:
        self._graph, self._recipes, self._defaults_hold = nodes.graph, recipes, defaults_hold
        # An ONNX model's stated types are often left over from before its inputs were made dynamic.
        self._doubts_stated, self._is_stale = nodes.graph.dialect.result_types is not None, False
        self._seen: dict[object, tuple[Sequence[Tensor], bool]] = {}
        self._renamer = Renamer()
        stated = {sample: self._stated(sample) for sample in set(nodes.value_samples)}
        self.tensors = [*map(stated.__getitem__, nodes.value_samples), UNKNOWN]
        for op in self._graph.ops_by_kind.get("ConstantOfShape", ()):
            for value in filter(None, op.results):
                dtype = str(self._graph.details(value).get("value.type", "float32")).partition("[")[0]
                self.tensors[value.id] = self.tensors[value.id]._replace(dtype=dtype)
        for region in self._graph.regions:
            for argument in region.arguments:
                tensor = self.tensors[argument.id]
                if (
                    self._doubts_stated and region.parent and tensor.shape
                ):  # they may be the first trip's sizes
                    tensor = tensor._replace(shape=(None,) * len(tensor.shape))
                self.tensors[argument.id] = _named(argument.id, tensor)

    def _stated(self, value: Value) -> Tensor:
        dtype, shape = value.type
        shape = shape and tuple(None if isinstance(size, int) and size < 0 else size for size in shape)
        if not value.is_const or (value.is_arg and not self._defaults_hold):
            return Tensor(dtype, shape)
        if value.scalar is not None:
            return Tensor(dtype, shape or (), _items((value.scalar,)))
        if held := value.tensor:
            is_small = 0 <= held.size <= (FEW_ITEMS if "int" in held.dtype else _FEW_FLOATS)
            return Tensor(dtype, held.shape, _items(held.numbers()) if is_small else None)
        return (
            Tensor(None, ())
            if shape is None and is_literal(value, self._graph.format)
            else Tensor(dtype, shape)
        )

    def run(self, op: int) -> None:
        recipe, ids, tensors = self._recipes.of_op[op], self._recipes.values[op], self.tensors
        key = self._recipes.sorts[op], self._is_stale, *map(tensors.__getitem__, ids)
        if not (known := self._seen.get(key)):
            values = [tensors[id_] for id_ in ids]
            question = self._renamer.question(key[:2], values)
            if not (answer := self._renamer.answer(question)):
                answer = Answer(self._results(op, recipe, values))
                self._renamer.remember(question, answer)
            known = self._seen[key] = answer.results, any(None in (one.shape or ()) for one in answer.results)
        for at, result in zip(recipe.results, known[0], strict=True):
            if ids[at] >= 0:
                tensors[ids[at]] = _named(ids[at], result) if known[1] else result

    def leave(self, op: int) -> None:
        """Types an op that has regions. The result of a branch has what all its regions agree on."""
        if self._recipes.of_op[op].role != "branch":
            return self.run(op)
        recipe, ids, tensors = self._recipes.of_op[op], self._recipes.values[op], self.tensors
        outputs = ([tensors[one.id] for one in region.outputs] for region in self._graph.op_at(op).regions)
        for at, choices in zip(recipe.results, zip(*outputs, strict=False), strict=False):
            if ids[at] >= 0:
                tensors[ids[at]] = _named(ids[at], self._merged(tensors[ids[at]], _common(choices)))

    def _results(self, op: int, recipe: Recipe, values: list[Tensor]) -> list[Tensor]:
        stated, operands = values[recipe.results.start : recipe.results.stop], values[: recipe.results.start]
        if not operands or (not self._doubts_stated and all(map(_needs_nothing, stated))):
            return stated
        evaluation = Evaluation(recipe, values)
        steps = {step.value.key: step for step in recipe.steps}
        settled: dict[int, Tensor] = {}

        def settle(at: int, derived: Tensor) -> Tensor:
            shape = derived.shape and _sure(derived.shape, steps[at], evaluation)
            settled[at] = self._merged(values[at], derived._replace(shape=shape))
            return settled[at]

        evaluation.infer(settle)
        results = [evaluation.values[at] if at in settled else values[at] for at in recipe.results]
        own, rule = self._graph.op_at(op), self._graph.dialect.result_types
        is_typed = all(one.dtype and one.shape is not None for one in operands if one is not UNKNOWN)
        if rule and "asks_onnx" in recipe.flags and is_typed and _lacks_a_type(results, own.results):
            given = [(Type(dtype, shape), items) for dtype, shape, items in operands]
            if asked := rule(own.source, self._graph.opset(own), given):
                return [self._merged(one, Tensor(*type_)) for one, type_ in zip(results, asked, strict=True)]
        return results

    def _merged(self, stated: Tensor, derived: Tensor) -> Tensor:
        dtype = stated.dtype or derived.dtype
        if stated.shape is None or derived.shape is None or len(stated.shape) != len(derived.shape):
            is_stated = stated.shape is not None and not (self._doubts_stated and derived.shape is not None)
            return Tensor(
                dtype, stated.shape if is_stated and not self._is_stale else derived.shape, stated.items
            )
        pairs = list(zip(stated.shape, derived.shape, strict=True))
        if not self._doubts_stated:
            return Tensor(dtype, tuple(other if own is None else own for own, other in pairs), stated.items)
        self._is_stale |= any(isinstance(own, int) and other not in (None, own) for own, other in pairs)
        shape = tuple(own if other is None and not self._is_stale else other for own, other in pairs)
        return Tensor(dtype, shape, stated.items)


def _common(choices: Sequence[Tensor]) -> Tensor:
    def agreed(items: Iterable[T]) -> T | None:
        first, *others = items
        return first if all(one == first for one in others) else None

    rank = agreed(None if one.shape is None else len(one.shape) for one in choices)
    shape = None if rank is None else tuple(agreed(one.size(at) for one in choices) for at in range(rank))
    return Tensor(agreed(one.dtype for one in choices), shape)


def _sure(shape: Shape, step: Step, evaluation: Evaluation) -> Shape | None:
    """The shape, less the sizes that rest on an assumption."""
    steps = [one for one in evaluation.recipe.steps if one.operation != "number"]
    operands = [evaluation[operand] for operand in step.operands]
    given, settings = [one.shape or () for one in operands], evaluation.settings_of(step)
    if any(one.operation in _ROUNDED or one.settings.get("rounds_up") for one in steps):
        return (None,) * len(shape)
    if len(steps) > 1 and fixed(shape) is None and not all(map(_is_exact, steps)):
        return tuple(size if isinstance(size, int) else None for size in shape)
    if any(one.operation == "range" for one in steps):
        is_whole = len(steps) == 1 and all("int" in (one.dtype or "") for one in operands)
        return tuple(size if is_whole and _has_one_sign(size, 1) else None for size in shape)
    if step.operation in shapes.BROADCASTING:
        return broadcast(given)
    if step.operation == "matmul":
        return _multiplied(shape, given, settings["contraction"])
    if step.operation == "broadcast" and "places" not in settings and operands[0].elements != 1:
        target = sizes_in(settings.get("sizes")) or ()
        return broadcast([given[0], tuple(1 if size == -1 else size for size in target)])
    if step.operation == "concat" and len(given[-1]) == len(shape):
        # The operands agree on the other axes. A cache comes first, and often has its own names for those.
        joined = axes_in(settings.get("axis"), len(shape)) or ()
        pairs = enumerate(zip(shape, given[-1], strict=True))
        return tuple(
            size if axis in joined or isinstance(size, int) else last for axis, (size, last) in pairs
        )
    if step.operation == "slice" and "cut" in settings and "drops" not in settings:
        is_placed = len(shape) == len(given[0]) and all(
            cut[0] in range(-len(shape), len(shape)) for cut in settings["cut"]
        )
        return _sliced(shape, given[0], settings["cut"]) if is_placed else (None,) * len(shape)
    return None if settings.get("squeezes_all") and fixed(operands[0].shape) is None else shape


def _multiplied(shape: Shape, given: Sequence[Shape], form: Any) -> Shape:
    """A product broadcasts its batches, and an einsum every axis that has a letter on both sides."""
    if form is None and min(map(len, given)) > 2:
        return *broadcast([one[:-2] for one in given]), *shape[-2:]
    if form is None or form[0] != "einsum":
        return shape
    sides = [shapes.lettered(one, letters) for one, letters in zip(given, form[1:3], strict=False)]
    met = ([side.get(letter, ()) for side in sides] for letter in form[3])
    return tuple(size for parts in met for size in broadcast(parts))


def _sliced(shape: Shape, whole: Shape, cuts: Sequence[tuple[Any, ...]]) -> Shape:
    """A bound may lie outside its axis, unless both are numbers."""
    sizes = list(shape)
    for axis, start, stop, step in cuts:
        length, end = sizes[axis], 0 if stop == "end" else stop
        is_plain = all(isinstance(one, int) for one in (whole[axis], start, end))
        if is_plain or (length == whole[axis] and start == 0):
            continue
        # A stop of mixed signs may count from either end.
        is_bounded = (
            step == 1 and _has_one_sign(length, 1) and (_has_one_sign(end, 1) or _has_one_sign(end, -1))
        )
        sizes[axis] = cut_length(whole[axis], start, stop, length) if is_bounded and length else None
    return tuple(sizes)


def _has_one_sign(size: object, sign: int) -> bool:
    return isinstance(size, int | dims.Polynomial) and all(
        sign * factor > 0 for _, factor in dims.terms(size)
    )


def _items(numbers: tuple[Scalar, ...] | None) -> tuple[Scalar, ...] | None:
    """A NaN would keep equal tensors from comparing equal."""
    return numbers if numbers is not None and all(number == number for number in numbers) else None


def _is_exact(step: Step) -> bool:
    """Whether a step inside an op can be taken at its word."""
    return step.operation not in ("slice", "broadcast") or "piece" in step.settings


def _needs_nothing(stated: Tensor) -> bool:
    """Whether its type is all there, and it cannot be a list of sizes."""
    is_whole = stated.dtype is not None and stated.shape is not None and None not in stated.shape
    return is_whole and ("float" in str(stated.dtype) or len(stated.shape or ()) > 1)


def _lacks_a_type(results: Sequence[Tensor], values: Sequence[Value | None]) -> bool:
    pairs = zip(results, values, strict=True)
    return any(value and value.use_count and (one.shape is None or not one.dtype) for one, value in pairs)


def _named(id_: int, tensor: Tensor) -> Tensor:
    if not tensor.shape or None not in tensor.shape:
        return tensor
    sizes = enumerate(tensor.shape)
    return tensor._replace(
        shape=tuple(dims.symbol(f"open {id_} {at}") if one is None else one for at, one in sizes)
    )
