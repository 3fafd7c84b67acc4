"""Tells a change that only rounds otherwise from one that computes something else.

A quantiser, a `Ceil` or an `ArgMax` turns the last bit of a number into a large difference, so the outputs cannot tell.
The nodes that changed are run by themselves instead, old and new, on the values that the old model gave them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import ml_dtypes
import numpy

from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.tensors import CODES, DTYPES
from logicmatch.formats.onnx.write import protos
from logicmatch.formats.onnx.write.attributes import literal_attribute
from logicmatch.ir.dtypes import numpy_dtype
from logicmatch.running.changes import Changes, made_by, reads, within
from logicmatch.running.differences import (
    COARSE_DOUBLE_SHARE,
    DOUBLE_SHARE,
    Tolerance,
    difference,
    is_float,
    magnitudes,
    typical_magnitude,
)
from logicmatch.running.input_roles import TIE_BREAKERS
from logicmatch.running.models import RunnableModel, nodes_in
from logicmatch.running.runtime import Arrays, RunError

_FLOAT32_STEP = 2.0**-23
_FLOAT32_SHARE = 1e-5  # long sums round by many steps
_STEPS_ALLOWED = 4
_SHAKES = 8
# Their results jump, so what leads to them is not shaken: at a tie, that would excuse any difference.
_JUMPING = frozenset(
    {"Equal", "Less", "LessOrEqual", "Greater", "GreaterOrEqual", "Floor", "Ceil", "Round", "Sign", "Mod"}
    | {"ArgMax", "ArgMin", "TopK", "Hardmax", "ThresholdedRelu", "Shrink", "NonZero", "NonMaxSuppression"}
    | {"Unique", "Range", "Resize", "Upsample", "CastLike"}
)
# These only place an infinity that the model holds.
_PLACING = ("Constant", "ConstantOfShape", "Where", "Expand", "Pad")


class UnclearError(Exception):
    """The changed nodes cannot be run by themselves."""


def first_fault(
    before: RunnableModel,
    after: RunnableModel,
    changes: Changes,
    feeds: Arrays,
    is_strict: bool,
    with_ties: bool = False,
) -> str | None:
    """The first changed value that differs by more than rounding, and how; None if there is no such value.

    Unless it `is_strict`, a value for which the old nodes overflow is passed over. `with_ties` gives the
    old nodes that choose among numbers many equal ones, which the model's inputs may seldom lead to.
    """
    if not changes.is_closed():
        raise UnclearError
    pieces = [_Piece(before, changes.old, changes.shared), _Piece(after, changes.new, changes.shared)]
    try:
        wanted = [name for piece in pieces for name in piece.needs(feeds) if name not in feeds]
        given = {**before.values(feeds, wanted), **feeds}
        if with_ties:
            given |= _tied(pieces[0].needs(feeds), pieces[1].needs(feeds), changes, given)
        old, new = (piece.run(given) for piece in pieces)
        steps = pieces[0].steps(given, old, is_strict)
        noise: dict[str, Any] = {}
        finest = COARSE_DOUBLE_SHARE if changes.rounds_settings() else DOUBLE_SHARE

        def faults() -> Iterator[str]:
            for name in changes.shared:
                if fault := _fault(old[name], new[name], steps[name], noise.get(name, 0), is_strict, finest):
                    yield f"`{name}`: {fault}"

        if next(faults(), None):
            noise |= pieces[0].noise(given, old)
            # Rounding that the new nodes bring by a narrower dtype is no excuse.
            new_steps = pieces[1].steps(given, new, is_strict=True)
            for name, spread in pieces[1].noise(given, new).items():
                if spread.shape == numpy.shape(old[name]) and new_steps[name] <= max(
                    steps[name], _FLOAT32_STEP
                ):
                    noise[name] = numpy.maximum(noise.get(name, 0), spread)
        return next(faults(), None)
    except RunError:
        raise UnclearError from None


def _tied(old_needs: Sequence[str], new_needs: Sequence[str], changes: Changes, given: Arrays) -> Arrays:
    """What the old nodes choose among, with each number raised to the greatest or lowered to the least.

    The new nodes must read the same, and nothing else that varies, or they would not see these ties.
    """
    chosen = {node.input[0] for node in changes.old if node.op_type in TIE_BREAKERS}
    names = chosen.intersection(old_needs, new_needs)
    others = (given[name] for name in {*old_needs, *new_needs} - names)
    if not names or any(is_float(one) and one.size > 1 for one in others):
        raise UnclearError
    return {
        name: numpy.where(numbers > numpy.median(numbers), numbers.max(), numbers.min())
        for name in names
        if (numbers := given[name]).size
    }


def _fault(old: Any, new: Any, step: float, noise: Any, is_strict: bool, finest: float) -> str | None:
    """`finest` is the share that is allowed where nothing narrower than float64 leads to a value."""
    if step == numpy.inf:
        return None
    if not is_float(old):
        return difference(old, new, Tolerance()).fault
    share = finest if step < _FLOAT32_STEP else max(_FLOAT32_SHARE, _STEPS_ALLOWED * step)
    # The noise comes of shaking by float32's step, and shrinks as the step does.
    shrunk = min(share / COARSE_DOUBLE_SHARE, 1)
    least = _STEPS_ALLOWED * _FLOAT32_STEP * min(float(magnitudes(old).max(initial=0)), 1)
    atol = max(share * typical_magnitude(old), shrunk * least) + _STEPS_ALLOWED * shrunk * noise
    return difference(old, new, Tolerance(share, atol, is_strict=is_strict)).fault


class _Piece:
    """A model made of some nodes of another. Each reads the `shared` values from the old model's run."""

    def __init__(self, model: RunnableModel, nodes: Sequence[Any], shared: Sequence[str]) -> None:
        self._model, self._nodes, self._shared = model, nodes, set(shared)
        graph = model.proto.graph
        self._read = dict.fromkeys(name for node in nodes for name in reads(node))
        outside = {*made_by(graph.node), *(info.name for info in graph.input)}
        outside -= set(made_by(nodes)) - self._shared
        self._outside = [name for name in self._read if name in outside]
        self._weights = {tensor.name: tensor for tensor in graph.initializer if tensor.name in self._read}
        self._in_functions = list(nodes_in(*model.proto.functions))
        self._functions = {(one.domain, one.name) for one in model.proto.functions}

    def needs(self, feeds: Arrays) -> list[str]:
        return [name for name in self._outside if name in feeds or name not in self._weights]

    def run(self, given: Arrays) -> Arrays:
        """Runs the piece, and gives every value that it makes."""
        made = made_by(self._nodes)
        found = self._built(given, {}, made).values(self._feeds(given), ())
        return {name: found[self._own(name)] for name in made}

    def noise(self, given: Arrays, values: Arrays) -> dict[str, Any]:
        """The distance that each shared value moves when the floats that lead to it are shaken in their last bit."""
        shaken = {name: given[name] for name in self.needs(given)}
        shaken |= {self._own(name): array for name, array in values.items()}
        steady = self._steady()
        shaken = {name: array for name, array in shaken.items() if name not in steady and _can_shake(array)}
        shared = [name for name in values if name in self._shared and is_float(values[name])]
        if not shared or self._built(given, {}, shared).random_nodes:
            return {}
        model = self._built(given, shaken, shared)
        model.random_nodes = []  # so that one session's runs are shaken anew
        spreads = {name: numpy.zeros(values[name].shape) for name in shared}
        for result in model.run([self._feeds(given)] * _SHAKES):
            for name in shared:
                if (
                    isinstance(result, dict)
                    and (moved := result[self._own(name)]).shape == values[name].shape
                ):
                    with numpy.errstate(invalid="ignore"):
                        spread = numpy.abs(moved.astype(float) - values[name].astype(float))
                    spreads[name] = numpy.maximum(spreads[name], numpy.nan_to_num(spread, posinf=0))
        return spreads

    def steps(self, given: Arrays, values: Arrays, is_strict: bool) -> dict[str, float]:
        """The relative step, for each value, between the floats of the narrowest dtype that leads to it."""
        steps: dict[str, float] = {}
        for node in self._nodes:
            inner = [name for name in reads(node) if name in values and name not in self._shared]
            operands: list[Any] = [values[name] if name in inner else given.get(name) for name in reads(node)]
            casts = (_cast_to(one) for one in self._inside(node))
            dtypes = [*(array.dtype for array in operands if is_float(array)), *filter(None, casts)]
            for name in filter(None, node.output):
                own = [values[name].dtype] if is_float(values[name]) else []
                steps[name] = max([0, *map(_step, (*dtypes, *own)), *(steps[one] for one in inner)])
                can_overflow = node.op_type not in _PLACING and all(map(_is_bounded, operands))
                if not is_strict and can_overflow and not _is_bounded(values[name]):
                    steps[name] = numpy.inf
        return steps

    def _inside(self, node: Any) -> list[Any]:
        """The nodes that may run as part of this one."""
        nodes = within(node)
        is_call = any((one.domain, one.op_type) in self._functions for one in nodes)
        return nodes + self._in_functions if is_call else nodes

    def _steady(self) -> set[str]:
        steady: set[str] = set()
        for node in reversed(self._nodes):
            if not steady.isdisjoint(map(self._own, node.output)) or any(map(_jumps, self._inside(node))):
                steady.update(reads(node))
        return steady

    def _own(self, name: str) -> str:
        """The name under which the piece makes a value."""
        return f"{name} (made)" if name in self._shared else name

    def _feeds(self, given: Arrays) -> Arrays:
        return {name: given[name] for name in self._outside if name in given}

    def _built(self, given: Arrays, shaken: Arrays, outputs: Sequence[str]) -> RunnableModel:
        whole = self._model.proto
        proto = messages().ModelProto(
            ir_version=max(whole.ir_version, protos.FIRST_IR_WITH_PLAIN_INITIALIZERS),
            opset_import=whole.opset_import,
            functions=whole.functions,
            graph={"name": "piece", "output": [{"name": self._own(name)} for name in outputs]},
        )
        protos.imported("", [proto])
        graph, feeds = proto.graph, self._feeds(given)
        graph.initializer.extend(tensor for name, tensor in self._weights.items() if name not in feeds)
        graph.sparse_initializer.extend(whole.graph.sparse_initializer)
        for name, array in feeds.items():
            if not isinstance(array, numpy.ndarray):
                raise UnclearError
            graph.input.add(name=name).type.tensor_type.elem_type = CODES.get(array.dtype.name, 0)
        # An input keeps its name, so its readers take the shaken one. A result is made under another name.
        renamed = {name: f"{name} (shaken)" for name in feeds if name in shaken}
        for name, new_name in renamed.items():
            _shake(graph, name, new_name, shaken[name])
        for node in self._nodes:
            graph.node.append(node)
            copy, results = graph.node[-1], [name and self._own(name) for name in node.output]
            copy.input[:] = [renamed.get(name, name) for name in node.input]
            copy.output[:] = [f"{name} (still)" if name in shaken else name for name in results]
            for name in (name for name in results if name in shaken):
                _shake(graph, f"{name} (still)", name, shaken[name])
        return RunnableModel(proto, self._model.folder)


def _shake(graph: Any, source: str, target: str, like: Any) -> None:
    reach = 1.5 * max(_step(like.dtype), _FLOAT32_STEP)
    draw, factor = f"{target} (draw)", f"{target} (factor)"
    seed = float(len(graph.node) * 2654435761 % 2**24)
    for op_type, inputs, output, attributes in (
        (
            "RandomUniformLike",
            [source],
            draw,
            {"low": 1 - reach, "high": 1 + reach, "dtype": 1, "seed": seed},
        ),
        ("Cast", [draw], factor, {"to": CODES[like.dtype.name]}),
        ("Mul", [source, factor], target, {}),
    ):
        stated = [literal_attribute(key, value) for key, value in attributes.items()]
        graph.node.add(op_type=op_type, input=inputs, output=[output], attribute=stated)


def _can_shake(array: Any) -> bool:
    """Whether an array's last bits may be shaken. One whole number is exact, and may be an exponent."""
    if not is_float(array) or array.dtype.name not in ("float16", "float32", "float64"):
        return False
    return array.size > 1 or (array.size == 1 and not float(array.item()).is_integer())


def _jumps(node: Any) -> bool:
    if node.op_type == "Cast":
        return _cast_to(node) is None
    return node.op_type in _JUMPING or "Quantize" in node.op_type


def _cast_to(node: Any) -> Any:
    """The float dtype that a Cast gives."""
    codes = (one.i for one in node.attribute if one.name == "to" and node.op_type == "Cast")
    name = DTYPES.get(next(codes, 0), "")
    return numpy_dtype(name) if "float" in name else None


def _step(dtype: Any) -> float:
    return float(ml_dtypes.finfo(dtype).eps)  # type: ignore[no-untyped-call]


def _is_bounded(value: Any) -> bool:
    return not (is_float(value) and numpy.isinf(value).any())
