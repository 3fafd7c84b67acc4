"""Keeps the readers of a replaced value right, where its replacement has other strides or other memory.

Most ops read any strides, and only their metadata is brought up to date. One that could tell gets a copy.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import torch
from torch.fx import Node, map_arg

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.fx.write import fakes
from logicmatch.formats.fx.write.calls import Call
from logicmatch.formats.fx.write.drafts import Draft, NodeState
from logicmatch.formats.fx.write.nodes import NodeList, provenance
from logicmatch.formats.fx.write.reading import item_of, kind_of
from logicmatch.ir.parts import Region

_COMPUTES = re.compile(
    r"(?:aten|prims|torch|Tensor|operator)\.(?!.*(?:stride|storage|is_contiguous|_alias)).*"
)
# On fake tensors of symbolic sizes, these may pass where the real ones would fail.
NEEDS_STRIDES = re.compile(r"\w+\.(?:(?:_unsafe_)?view(?:_as|_as_complex)?|as_strided)(?:\.\w+)?")
_READS_MEMORY = re.compile(r".*(?:as_strided|_reshape_alias).*")


class StrideKeeper:
    """Lists the old nodes that stay, with the arguments and the metadata that they have after an edit."""

    def __init__(self, old: Draft, nodes: NodeList, region: Region) -> None:
        self._old, self._nodes, self._new = old, nodes, nodes.draft
        self._writers = {op.origin for op in region.ops if op.writes}
        # A copy that only some readers get would hide a write from the others.
        self._copies_at_once = any(not value.is_arg for op in region.ops for value in op.writes)
        self._copies: dict[Node, Node] = {}

    def succeeding(self, before: Node, node: Node) -> Node:
        """The node that stands for `before`, given the new one that computes it."""
        was, now = self._old.fake(before), self._new.fake(node)
        if not fakes.has_same_strides(was, now):
            return self._copy(node, was) if self._copies_at_once else node
        if was is not None and (now is None or self._is_interchangeable(before, node)):
            # With the old fake result, the views of it are still right.
            key, item = self._nodes.runner.key, item_of(self._new, node)
            self._new.state(node).meta[key] = was
            if item and now is not None:
                whole = self._new.state(item[0]).meta
                listed = [was if one is now else one for one in whole[key]]
                whole[key] = listed if isinstance(whole[key], list) else tuple(listed)
        return node

    def _is_interchangeable(self, before: Node, node: Node) -> bool:
        """Whether two nodes of one layout each give a tensor that shares its memory with no other."""
        return all(_has_its_own_memory(*pair) for pair in ((self._old, before), (self._new, node)))

    def keep_item(self, item: Node) -> None:
        state = self._old.state(item)
        whole = self._new.fake(state.args[0])
        if whole is not self._old.fake(state.args[0]):
            self._restate(item, {}, {self._nodes.runner.key: whole[state.args[1]]})
        self._nodes.keep(item)

    def keep(self, node: Node, sources: dict[Node, Any]) -> None:
        """Lists an old node. `sources` has what it now reads in place of each of its inputs."""
        old, new = self._old, self._new
        changed = [
            one
            for one, now in sources.items()
            if isinstance(now, Node) and old.fake(one) is not new.fake(now) and old.fake(one) is not None
        ]
        meta = self._refreshed(node, sources, changed) if changed else {}
        if meta or any(one is not now for one, now in sources.items()):
            self._restate(node, sources, meta)
        self._nodes.keep(node)

    def _refreshed(self, node: Node, sources: dict[Node, Any], changed: list[Node]) -> dict[str, Any]:
        """A node's new metadata, if it needs any. Each source that it cannot read as it is becomes a copy."""
        old, new = self._old, self._new
        restrided = [
            one for one in changed if not fakes.has_same_strides(old.fake(one), new.fake(sources[one]))
        ]
        if node.op == "output":
            self._restore(sources, [*restrided, *self._newly_shared(sources, changed)])
            return {}
        memory = fakes.memory_of(old.fake(node))
        is_view = any(memory & fakes.memory_of(old.fake(one)) for one in changed)
        kind = kind_of(node)
        if (
            not _COMPUTES.fullmatch(kind)
            or node in self._writers
            or "unbacked_bindings" in old.state(node).meta
        ):
            self._restore(sources, restrided)
            if _READS_MEMORY.fullmatch(kind) and not self._has_its_memory(sources, changed):
                raise LogicmatchError(
                    f"`{node.name}` reads the memory of a value that would be laid out anew",
                    advice="Leave that match out.",
                )
            return {}
        if not (restrided or is_view):
            return {}
        if NEEDS_STRIDES.fullmatch(kind):
            self._restore(sources, restrided)
        try:
            meta = self._run(node, sources)
        except Exception:  # an op that refuses some strides may raise anything
            self._restore(sources, restrided)
            meta = self._run_or_refuse(node, sources)
        now = meta.get(self._nodes.runner.key)
        is_shared = any(fakes.memory_of(now) & fakes.memory_of(new.fake(sources[one])) for one in changed)
        return meta if is_view or is_shared or not fakes.has_same_strides(old.fake(node), now) else {}

    def _run(self, node: Node, sources: Mapping[Node, Any]) -> dict[str, Any]:
        state = self._old.state(node)
        arguments = map_arg((state.args, state.kwargs), sources.__getitem__)
        return self._nodes.runner.metadata(Call(node.op, node.target, *arguments))

    def _run_or_refuse(self, node: Node, sources: Mapping[Node, Any]) -> dict[str, Any]:
        try:
            return self._run(node, sources)
        except Exception as fault:
            raise LogicmatchError(
                f"`{node.name}` fails on the replacement of what it reads: {str(fault).partition(chr(10))[0]}",
                advice="Leave that match out.",
            ) from None

    def _has_its_memory(self, sources: Mapping[Node, Any], changed: list[Node]) -> bool:
        """Whether each changed source still starts at the same place, in memory of the same size."""
        pairs = [(self._old.fake(one), self._new.fake(sources[one])) for one in changed]
        return all(
            fakes.has_same_strides(was, now)
            and fakes.are_equal(was.storage_offset(), now.storage_offset())
            and fakes.are_equal(was.untyped_storage().nbytes(), now.untyped_storage().nbytes())
            for was, now in pairs
            if isinstance(was, torch.Tensor)
        )

    def _newly_shared(self, outputs: Mapping[Node, Any], changed: list[Node]) -> list[Node]:
        """The outputs that would share memory with an input or with another output, which a caller may write."""
        owners: dict[int, Node] = {}
        given = [(node, node) for node in self._old.nodes if node.op in ("placeholder", "get_attr")]
        moved = set(changed)
        for before, now in (*given, *(pair for pair in outputs.items() if pair[0] not in moved)):
            owners |= dict.fromkeys(
                fakes.memory_of(self._new.fake(now)) if isinstance(now, Node) else (), before
            )
        shared = []
        for one in changed:
            for memory in fakes.memory_of(self._new.fake(outputs[one])):
                owner = owners.setdefault(memory, one)
                if not fakes.memory_of(self._old.fake(owner)) & fakes.memory_of(self._old.fake(one)):
                    shared.append(one)
        return shared

    def _restore(self, sources: dict[Node, Any], befores: list[Node]) -> None:
        for one in dict.fromkeys(befores):
            if one not in self._copies and isinstance(self._old.fake(one), torch.Tensor):
                self._copies[one] = self._copy(sources[one], self._old.fake(one))
            sources[one] = self._copies.get(one, sources[one])

    def _copy(self, node: Node, model: torch.Tensor) -> Node:
        """A copy of a node's tensor, with its axes in memory in the order that `model` has them."""
        order, meta, aten = fakes.memory_order(model), provenance(self._new.state(node).meta), torch.ops.aten
        steps: list[tuple[Any, tuple[Any, ...], dict[str, Any]]]
        steps = [(aten.clone.default, (), {"memory_format": torch.contiguous_format})]
        if order != sorted(order):
            back = [order.index(axis) for axis in range(len(order))]
            steps = [(aten.permute.default, (order,), {}), *steps, (aten.permute.default, (back,), {})]
        for target, more, keywords in steps:
            call = Call("call_function", target, (node, *more), keywords)
            node = self._nodes.call(call, target.overloadpacket.__name__, dict(meta))
        return node

    def _restate(self, node: Node, sources: Mapping[Node, Any], meta: Mapping[str, Any]) -> None:
        state = self._old.state(node)
        args, kwargs = map_arg((state.args, state.kwargs), lambda one: sources.get(one, one))
        # `tensor_meta` repeats the strides of the fake result.
        kept = {key: its for key, its in state.meta.items() if key != "tensor_meta" or not meta}
        self._new.states[node] = NodeState(args, kwargs, kept | dict(meta))


def _has_its_own_memory(draft: Draft, node: Node) -> bool:
    fake, item = draft.fake(node), item_of(draft, node)
    maker = item[0] if item else node
    others = [
        *map(draft.fake, draft.inputs(maker)),
        [one for one in fakes.tensors_in(draft.fake(maker)) if one is not fake],
    ]
    memory = fakes.memory_of(fake)
    return isinstance(fake, torch.Tensor) and not any(memory & fakes.memory_of(other) for other in others)
