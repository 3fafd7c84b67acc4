"""The type of each value of a graph, as the dump states it or as it follows from the ops before it."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from logicmatch.costing import formulas
from logicmatch.costing.evaluating import Counts, Evaluation
from logicmatch.costing.recipes import Recipe, Recipes
from logicmatch.costing.renaming import Answer, Renamer
from logicmatch.costing.tensors import FEW_ITEMS, UNKNOWN, Shape, Tensor, has_counter, is_literal
from logicmatch.ir import dims
from logicmatch.ir.dims import Dim, Polynomial, Size
from logicmatch.ir.parts import Type, Value
from logicmatch.meaning.nodes import Nodes

_FEW_FLOATS = 8
_ASSUMED_BATCH, _ASSUMED_SIZE = 1, 128


class Inference:
    """`tensors` goes by the values' ids. `made_up` says what each symbol is that the dump does not have."""

    def __init__(self, nodes: Nodes, recipes: Recipes, given: Mapping[str, int]) -> None:
        self._graph, self._recipes, self._given = nodes.graph, recipes, given
        self.symbols: set[str] = set()
        self.made_up: dict[str, str] = {}
        self._trusted: set[str] = set()
        self._learned: dict[str, Size] = {}
        self._learns = len(self._graph.functions) == 1  # elsewhere, one name may be several sizes
        self._batches: set[str] = set()
        self._symbols_made = 0
        self._types: dict[Type, Tensor] = {}
        stated = {sample: self._stated(sample) for sample in set(nodes.value_samples)}
        # The last stands for an omitted value, whose id is -1.
        self._as_stated = [*map(stated.__getitem__, nodes.value_samples), UNKNOWN]
        self._type_fills()
        self.tensors = self._as_stated.copy()
        self._seen: dict[object, Answer] = {}
        self._renamer = Renamer()

    def _type_fills(self) -> None:
        """ONNX states the dtype of a ConstantOfShape only in the tensor that it repeats."""
        for op in self._graph.ops_by_kind.get("ConstantOfShape", ()):
            for value in filter(None, op.results):
                dtype = str(self._graph.details(value).get("value.type", "float32")).partition("[")[0]
                self._as_stated[value.id] = self._as_stated[value.id]._replace(dtype=dtype)

    def enter(self, arguments: Sequence[Value]) -> None:
        """Takes these for the model's inputs. Their symbols are preferred to any that the dump makes up later."""
        for argument in arguments:
            tensor = self.tensors[argument.id] = self._with_symbols(argument.id, self.tensors[argument.id])
            self._trusted.update(*map(formulas.symbols, tensor.shape or ()))
            if len(tensor.shape or ()) > 1 and not self._batches:
                self._batches = formulas.symbols(tensor.size(0))

    def assumed(self, symbol: str) -> int:
        """What a size that was left open is taken to be, so that formulas can be ranked."""
        return _ASSUMED_BATCH if symbol in self._batches or "batch" in symbol.lower() else _ASSUMED_SIZE

    def estimate(self, size: Dim) -> int:
        return max(0, formulas.estimate(size or 0, self.assumed))

    def bind(self, value: Value, tensor: Tensor) -> None:
        """Gives the argument of a body, or the result of its op, what is known of the value that it stands for."""
        merged = self._merged(self._as_stated[value.id], tensor)
        self.tensors[value.id] = self._with_symbols(value.id, merged._replace(items=tensor.items))

    def run(self, op: int) -> Counts:
        recipe, ids, tensors = self._recipes.of_op[op], self._recipes.values[op], self.tensors
        for at in recipe.results:
            tensors[ids[at]] = self._as_stated[ids[at]]
        about = self._recipes.sorts[op]
        if len(recipe.results) > 1:
            is_read = (ids[at] >= 0 and self._graph.value_at(ids[at]).use_count > 0 for at in recipe.results)
            about = about, *is_read
        key = about, *map(tensors.__getitem__, ids)
        results, counts = self._seen.get(key) or self._work_out(op, recipe, key)
        for at, result in zip(recipe.results, results, strict=True):
            tensors[ids[at]] = result
        return counts

    def forget_answers(self) -> None:
        """Frees what only makes `run` quicker. With open sizes, that is most of the objects of a cost."""
        self._seen, self._renamer = {}, Renamer()

    def _work_out(self, op: int, recipe: Recipe, key: tuple[Any, ...]) -> Answer:
        about, *stated = key
        # A result's symbol that is not trusted may give way to what has been learned of it.
        is_settled = all(self._is_trusted(stated[at].shape) for at in recipe.results)
        question = self._renamer.question(about, stated) if is_settled else None
        if not (answer := self._renamer.answer(question)):
            symbols_before, answer = self._symbols_made, self._evaluate(op, recipe, stated)
            if self._symbols_made != symbols_before:
                return answer
            self._renamer.remember(question, answer)
        self._seen[key] = answer
        return answer

    def _is_trusted(self, shape: Shape | None) -> bool:
        return all(
            formulas.symbols(size) <= self._trusted for size in shape or () if isinstance(size, Polynomial)
        )

    def _evaluate(self, op: int, recipe: Recipe, stated: Sequence[Tensor]) -> Answer:
        ids = self._recipes.values[op]
        evaluation = Evaluation(recipe, stated)
        from_onnx: list[Tensor] = []
        settled: set[int] = set()

        def settle(at: int, derived: Tensor) -> Tensor:
            settled.add(at)
            if at in recipe.shaped_as:
                derived = stated[recipe.shaped_as[at]]
            tensor = self._merged(stated[at], derived)
            if (tensor.shape is None or not tensor.dtype or None in tensor.shape) and self._may_ask_onnx(
                op, at
            ):
                from_onnx[:] = from_onnx or self._ask_onnx(op, stated[: recipe.results.start])
                if from_onnx:
                    tensor = self._merged(tensor, from_onnx[at - recipe.results.start])
            is_spare = at > recipe.results.start and not self._graph.value_at(ids[at]).use_count
            return tensor if is_spare else self._with_symbols(ids[at], tensor)

        evaluation.infer(settle)
        for at in recipe.results:
            if at not in settled and ids[at] >= 0:
                evaluation.values[at] = settle(at, UNKNOWN)
        return Answer([evaluation.values[at] for at in recipe.results], evaluation.counts())

    def _may_ask_onnx(self, op: int, at: int) -> bool:
        """Importing onnx takes a second, so it is asked only about an op that nothing here has a rule for."""
        recipe, ids = self._recipes.of_op[op], self._recipes.values[op]
        if not self._graph.dialect.result_types or "asks_onnx" not in recipe.flags:
            return False
        operands = (self.tensors[id_] for id_ in ids[: recipe.results.start] if id_ >= 0)
        is_needed = at == recipe.results.start or self._graph.value_at(ids[at]).use_count > 0
        return is_needed and all(operand.shape is not None and operand.dtype for operand in operands)

    def _ask_onnx(self, op: int, operands: Sequence[Tensor]) -> list[Tensor]:
        given = [(Type(dtype, shape), items) for dtype, shape, items in operands]
        own, rule = self._graph.op_at(op), self._graph.dialect.result_types
        return [Tensor(*type_) for type_ in rule(own.source, self._graph.opset(own), given)] if rule else []

    def _merged(self, stated: Tensor, derived: Tensor) -> Tensor:
        shape = derived.shape if stated.shape is None else stated.shape
        if stated.shape and derived.shape and len(stated.shape) == len(derived.shape):
            shape = tuple(map(self._better, stated.shape, derived.shape))
        return Tensor(stated.dtype or derived.dtype, shape, stated.items)

    def _better(self, stated: Dim, derived: Dim) -> Dim:
        """A symbol that a tool made up for an inner size gives way to a formula, here and wherever it comes again."""
        if isinstance(stated, int) or stated == derived:
            return stated
        if stated is None:
            return derived
        names = formulas.symbols(stated)
        if names <= self._trusted:
            return stated
        if derived is None:
            return formulas.substituted(stated, self._learned)
        if self._learns and stated == dims.symbol(name := min(names)) and not has_counter(derived):
            self._learned.setdefault(name, derived)
        return derived

    def _with_symbols(self, id_: int, tensor: Tensor) -> Tensor:
        """A size that nothing tells, or that changes from trip to trip, gets a symbol of its own."""
        if not tensor.shape or all(isinstance(size, int) and size >= 0 for size in tensor.shape):
            return tensor
        shape = (
            self._new_symbol(id_, axis) if _is_open(size) else size for axis, size in enumerate(tensor.shape)
        )
        return tensor._replace(shape=tuple(shape))

    def _new_symbol(self, id_: int, axis: int) -> Size:
        self._symbols_made += 1
        value = self._graph.value_at(id_).name
        stem, meaning = (
            re.sub(r"_output_0$|\W+", "_", value, flags=re.ASCII).strip("_"),
            f"axis {axis} of {value}",
        )
        stem = f"{'v' * (not stem[:1].isalpha())}{stem}_dim{axis}"
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if self.made_up.get(name, meaning) == meaning)
        self.made_up[name] = meaning
        self.symbols.add(name)
        return self._given.get(name, dims.symbol(name))

    def _stated(self, value: Value) -> Tensor:
        type_ = value.type
        if type_ not in self._types:
            self.symbols.update(*map(formulas.symbols, type_.shape or ()))
            shape = type_.shape and tuple(
                size and formulas.substituted(size, self._given) for size in type_.shape
            )
            self._types[type_] = Tensor(type_.dtype, shape)
        tensor = self._types[type_]
        if value.scalar is not None:
            return Tensor(tensor.dtype, tensor.shape or (), (value.scalar,))
        held = value.tensor if value.is_const else None
        if type_.shape is None and is_literal(value, self._graph.format):
            return Tensor(None, ())
        if held and 0 <= math.prod(held.shape) <= (FEW_ITEMS if "int" in held.dtype else _FEW_FLOATS):
            return Tensor(tensor.dtype, held.shape, held.numbers())
        return tensor


def _is_open(size: Dim) -> bool:
    if isinstance(size, int):
        return size < 0
    return size is None or has_counter(size)
