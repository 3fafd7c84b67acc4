"""Runs nodes on fake tensors, and compares the results' types, strides and memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses.fake_tensor import FakeTensor
from torch.fx import Node, map_arg
from torch.fx.experimental.symbolic_shapes import (
    compute_unbacked_bindings,
    free_symbols,
    statically_known_true,
)

from logicmatch.formats.fx.write.calls import Call
from logicmatch.formats.fx.write.drafts import VALUE_KEYS, Draft


class FakeRunner:
    """Runs calls in the fake mode of a graph's own metadata.

    An exported program checks no guard when it runs, so none is added to it.
    """

    def __init__(self, draft: Draft, is_exported: bool) -> None:
        self._draft, self._is_exported = draft, is_exported
        typed = (node for node in draft.nodes if isinstance(draft.fake(node), FakeTensor))
        first = next(typed, None)
        self._mode = None if first is None else draft.fake(first).fake_mode
        self.key = next(key for key in VALUE_KEYS if first is None or key in draft.state(first).meta)
        self.autocasts: list[Sequence[Any]] = []  # the arguments of each that is in force

    def metadata(self, call: Call) -> dict[str, Any]:
        """The metadata that holds a call's result. Empty if the graph does not say what its arguments are."""
        missing: list[Node] = []

        def fake(node: Node) -> Any:
            held = self._draft.fake(node)
            if held is None and node.op == "get_attr":
                held = self._draft.attribute(node.target)
            missing.extend([node] if held is None else [])
            return self.faked(held)

        if self._mode is None or call.op == "call_module":
            return {}
        args, kwargs = map_arg((call.args, call.kwargs), fake)
        if missing:
            return {}
        shapes = self._mode.shape_env
        with ExitStack() as stack:
            modes = [
                self._mode,
                enable_python_dispatcher(),
                *(torch.autocast(*its) for its in self.autocasts),
            ]
            for mode in (*modes, *([shapes.suppress_guards()] if shapes and self._is_exported else [])):
                stack.enter_context(mode)
            if call.op == "call_method":
                result = getattr(args[0], call.target)(*args[1:], **kwargs)
            else:
                result = call.target(*args, **kwargs)
        bindings = compute_unbacked_bindings(shapes, result)
        return {self.key: result} | ({"unbacked_bindings": bindings} if bindings else {})

    def faked(self, held: Any) -> Any:
        if self._mode is None or not isinstance(held, torch.Tensor) or isinstance(held, FakeTensor):
            return held
        return self._mode.from_tensor(held, static_shapes=True)


def tensors_in(fake: Any) -> Iterator[torch.Tensor]:
    """The strided tensors of a node's result."""
    items = fake if isinstance(fake, list | tuple) else (fake,)
    return (one for one in items if isinstance(one, torch.Tensor) and one.layout is torch.strided)


def memory_of(fake: Any) -> set[int]:
    return {tensor.untyped_storage()._cdata for tensor in tensors_in(fake)}


def are_equal(one: Any, other: Any) -> bool:
    """Whether two sizes are equal. Those that cannot be proved so must have the same symbols and example."""
    if type(one) is int and type(other) is int:
        return one == other
    if statically_known_true(one == other):
        return True
    return _example(one) is not None and (free_symbols(one), _example(one)) == (
        free_symbols(other),
        _example(other),
    )


def has_same_shape(one: torch.Tensor, other: torch.Tensor) -> bool:
    return one.dim() == other.dim() and all(map(are_equal, one.shape, other.shape))


def has_same_strides(one: Any, other: Any) -> bool:
    """Whether two results are laid out alike. The stride of an axis with one element means nothing."""
    return all(
        are_equal(own, its) or (type(size) is int and size <= 1)
        for first, second in zip(tensors_in(one), tensors_in(other), strict=False)
        if has_same_shape(first, second)
        for size, own, its in zip(first.shape, first.stride(), second.stride(), strict=True)
    )


def memory_order(tensor: torch.Tensor) -> list[int]:
    """A tensor's axes from the outermost in memory to the innermost."""
    if _is_contiguous(tensor):
        return list(range(tensor.dim()))
    strides = [_example(stride) for stride in tensor.stride()]
    return sorted(range(tensor.dim()), key=lambda axis: -(strides[axis] or float("inf")))


def _is_contiguous(tensor: torch.Tensor) -> bool:
    step = 1
    for size, stride in zip(reversed(tensor.shape), reversed(tensor.stride()), strict=True):
        if not (are_equal(size, 1) or are_equal(stride, step)):
            return False
        step = step * size
    return True


def _example(size: Any) -> Any:
    return size if type(size) is int else size.node.hint
