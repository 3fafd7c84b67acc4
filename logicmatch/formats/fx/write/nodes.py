"""Lists the nodes of a graph's next draft, and makes the new ones."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import Any

import torch
from torch._subclasses.fake_tensor import unset_fake_temporarily
from torch.fx import GraphModule, Node

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.fx.write import fakes
from logicmatch.formats.fx.write.calls import Call
from logicmatch.formats.fx.write.drafts import Draft, NodeState
from logicmatch.formats.fx.write.reading import CONSTANT_STEM
from logicmatch.ir.dtypes import checked_scalar
from logicmatch.ir.edits import FreshNames, NewTensor

# These say where in the model a node came from, and which part of a training step it belongs to.
_PROVENANCE = (
    *("stack_trace", "nn_module_stack", "source_fn_stack", "torch_fn", "from_node", "custom"),
    *("seq_nr", "partitioner_tag", "recompute", "ac_graph_id"),
)


def provenance(meta: Mapping[str, Any]) -> dict[str, Any]:
    """The metadata that a new node takes from the one that it replaces."""
    return {key: meta[key] for key in _PROVENANCE if key in meta}


def _numbers(given: Any, beside: torch.dtype) -> torch.Tensor:
    """Numbers in the dtype that torch would give them beside a tensor. Raises a ValueError if it cannot hold them."""
    own = torch.tensor(given)
    dtype = torch.result_type(torch.empty(1, dtype=beside), torch.empty((), dtype=own.dtype))
    for number in (
        torch.tensor(given, dtype=torch.float64 if own.is_floating_point() else None).flatten().tolist()
    ):
        checked_scalar(str(dtype).removeprefix("torch."), number)
    return torch.tensor(given, dtype=dtype)


class NodeList:
    """The next draft of a graph, as it grows. An exported program takes a constant as one more placeholder."""

    def __init__(self, old: Draft, is_exported: bool, is_outermost: bool) -> None:
        self.runner = fakes.FakeRunner(old, is_exported)
        self.draft, self._is_exported, self._is_outermost = old.copy(), is_exported, is_outermost
        self._listed: dict[Node, None] = {}
        self._constants: list[Node] = []
        taken = {*(node.name for node in old.nodes), *old.attributes, *dir(old.owner)}
        self._fresh = FreshNames(taken | set(old.successors))

    def finished(self) -> Draft:
        self.draft.nodes = [*self._constants, *self._listed]
        return self.draft

    def keep(self, node: Node) -> None:
        """Lists a node, after the attributes that it is the first to read."""
        if node.op != "placeholder":
            self._listed.update((one, None) for one in self.draft.inputs(node) if one.op == "get_attr")
        self._listed[node] = None

    def call(self, call: Call, stem: str, meta: dict[str, Any]) -> Node:
        return self._add(call, self._fresh(stem), meta | self.runner.metadata(call))

    def item(self, whole: Node, index: int) -> Node:
        meta, fake = provenance(self.draft.state(whole).meta), self.draft.fake(whole)
        meta |= {} if fake is None else {self.runner.key: fake[index]}
        return self._add(
            Call("call_function", operator.getitem, (whole, index), {}), self._fresh("getitem"), meta
        )

    def submodule(self, stem: str, module: GraphModule, args: tuple[Any, ...], meta: dict[str, Any]) -> Node:
        """Adds a submodule, and the node that calls it."""
        name = self._held(stem, module)
        if not self._is_exported:
            return self._add(Call("call_module", name, args, {}), name, meta)
        subgraph = self._add(Call("get_attr", name, (), {}), name, {})
        call = Call("call_function", torch.ops.higher_order.invoke_subgraph, (subgraph, name, *args), {})
        return self._add(call, self._fresh("invoke_subgraph"), meta)

    def tensor(self, given: Any, sibling: Node | None) -> Node:
        """A node for a computed constant, or for numbers that take the dtype of `sibling`. It has its device."""
        like = next(fakes.tensors_in(sibling and self.draft.fake(sibling)), None)
        with unset_fake_temporarily():
            if isinstance(given, NewTensor):
                dtype, shape = getattr(torch, str(given.type.dtype)), given.type.shape
                flat = (
                    torch.frombuffer(bytearray(given.raw), dtype=dtype)
                    if given.raw
                    else torch.empty(0, dtype=dtype)
                )
                held = flat.reshape(shape)
            else:
                held = _numbers(given, torch.bool if like is None else like.dtype)
            device, number = held.device if like is None else like.device, None if held.dim() else held.item()
            held = held if number is not None else held.to(device)
        meta = provenance(self.draft.state(sibling).meta) if sibling else {}
        if number is not None:
            keywords = {"dtype": held.dtype, "device": device}
            return self.call(
                Call("call_function", torch.ops.aten.full.default, ([], number), keywords), "full", meta
            )
        name, fake = self._held(CONSTANT_STEM, held), self.runner.faked(held)
        meta = {} if fake is held else {self.runner.key: fake}
        if not self._is_exported:
            return self._add(Call("get_attr", name, (), {}), name, meta)
        if not self._is_outermost:
            raise LogicmatchError(
                "a subgraph of an exported program cannot hold a new tensor",
                advice="Compute it with ops instead.",
            )
        self._constants.append(self._made(Call("placeholder", name, (), {}), name, meta))
        return self._constants[-1]

    def _held(self, stem: str, attribute: Any) -> str:
        if self.draft.owner is None:
            raise LogicmatchError(
                "the graph has no module that could hold a new tensor or submodule",
                advice="Pass its GraphModule.",
            )
        name = self._fresh(stem)
        self.draft.attributes[name] = attribute
        return name

    def _add(self, call: Call, name: str, meta: dict[str, Any]) -> Node:
        node = self._made(call, name, meta)
        self.keep(node)
        return node

    def _made(self, call: Call, name: str, meta: dict[str, Any]) -> Node:
        # Its arguments stay in the draft: a node that held them would count among their users.
        node = self.draft.scratch.create_node(call.op, call.target, name=name)
        node.name, node.meta = name, meta
        self.draft.states[node] = NodeState(call.args, call.kwargs, meta)
        return node
