"""Changes a drawn input or constant, a little at a time, until the conditions on it hold."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy

from logicmatch.patterns.model import Apply, Expression, Label, Literal, Reference, mentioned, parts
from logicmatch.rule_testing.conditions import Bindings, Tensor, fails, worked_out
from logicmatch.rule_testing.numbers import Numbers, held
from logicmatch.rule_testing.onnx_models import MOST_ELEMENTS

_STEPS = 40
_MOST_AXES = 8


def mended(
    label: Label, tests: Sequence[Expression], bound: Bindings, numbers: Numbers, random: Random
) -> Tensor:
    """The tensor of `label`, changed so that as few of `tests` fail as could be managed."""
    best: Tensor = bound[label]
    failing = [test for test in tests if fails(test, bound)]
    for _ in range(_STEPS):
        if not failing:
            break
        test = random.choice(failing)
        while isinstance(test, Apply) and test.function in ("and", "or"):
            test = random.choice(test.arguments)
        tensor = _solved(label, test, best, bound, numbers) or _nudged(test, best, numbers, random)
        left = [test for test in tests if fails(test, {**bound, label: tensor})]
        if len(left) <= len(failing):
            best, failing = tensor, left
    return best


def _solved(
    label: Label, test: Expression, tensor: Tensor, bound: Bindings, numbers: Numbers
) -> Tensor | None:
    """A tensor that meets a condition which says outright what it should be."""
    array, subject = tensor.array, Reference(label)
    match test:
        case Apply("is_const" | "is_arg", _) | Apply("not", (Apply("is_const" | "is_arg", _),)):
            return Tensor(array, not tensor.is_const)
        case Apply("is_scalar" | "is_tensor", (_, wanted)) if (
            items := worked_out(wanted, bound)
        ) is not None:
            is_splat = isinstance(wanted, Apply) and wanted.function == "splat"
            return Tensor(held(numpy.full(array.shape, items) if is_splat else items, array.dtype.name), True)
        case Apply("==", sides) | Apply("all", (Apply("==", sides),)):
            for own, other in (sides, sides[::-1]):
                if label not in mentioned(other) and (wanted := worked_out(other, bound)) is not None:
                    try:
                        changed = _with(subject, own, wanted, array, bound, numbers, test.function == "all")
                    except (IndexError, TypeError, ValueError, OverflowError):
                        continue
                    if changed is not None:
                        return Tensor(changed, tensor.is_const)
    return None


def _with(
    subject: Reference,
    own: Expression,
    wanted: Any,
    array: Any,
    bound: Bindings,
    numbers: Numbers,
    is_each: bool,
) -> Any:
    """An array of which the expression `own` gives `wanted`."""
    dtype, shape = array.dtype.name, list(array.shape)
    match own:
        case Apply("value", (one, *_)) if one == subject:
            return held(numpy.broadcast_to(wanted, array.shape) if is_each else wanted, dtype)
        case Apply("index", (Apply("value", (one, *_)), *indices)) if one == subject:
            changed = array.copy()
            changed[tuple(worked_out(index, bound) for index in indices)] = wanted
            return changed
        case Apply("shape", (one,)) if one == subject:
            shape = [numbers.size() if size is ... else int(size) for size in wanted]
        case Apply("rank", (one,)) if one == subject and wanted <= _MOST_AXES:
            shape = [numbers.size() for _ in range(wanted - len(shape))] + shape[
                max(len(shape) - wanted, 0) :
            ]
        case Apply("numel", (one,)) if one == subject:
            shape = [1] * (len(shape) - 1) + [int(wanted)] * bool(shape or wanted != 1)
        case Apply("dim", (one, axis)) if one == subject:
            shape[worked_out(axis, bound)] = int(wanted)
        case _:
            return None
    return _resized(array, shape, numbers)


def _nudged(test: Expression, tensor: Tensor, numbers: Numbers, random: Random) -> Tensor:
    """A tensor with one size or some elements changed, whichever the condition reads."""
    array, dtype, chance = tensor.array, tensor.array.dtype.name, random.random()
    if any(isinstance(part, Apply) and part.function == "value" for part in parts(test)) and chance < 0.9:
        if chance < 0.3:
            return tensor._replace(array=held(random.choice((1, -1)) * numpy.abs(array.astype(float)), dtype))
        if chance < 0.45:
            return tensor._replace(array=numbers.elements(array.shape, dtype))
        changed = array.copy()
        changed.flat[random.randrange(array.size)] = held(numbers.element(dtype), dtype)
        return tensor._replace(array=changed)
    written = [
        part.value for part in parts(test) if isinstance(part, Literal) and isinstance(part.value, int)
    ]
    size = random.choice([numbers.size(), random.randint(1, 6), *written, *(one + 1 for one in written)])
    shape = list(array.shape)
    if not shape or chance < 0.25:
        shape.insert(0, numbers.size())
    elif chance < 0.5:
        del shape[0]
    else:
        shape[random.randrange(len(shape))] = size
    changed = _resized(array, shape, numbers)
    return tensor if changed is None else tensor._replace(array=changed)


def _resized(array: Any, shape: list[int], numbers: Numbers) -> Any:
    if min(shape, default=1) < 1 or math.prod(shape) > MOST_ELEMENTS or len(shape) > _MOST_AXES:
        return None
    if math.prod(shape) <= array.size:
        return numpy.resize(array, shape)
    return numbers.elements(tuple(shape), array.dtype.name)
