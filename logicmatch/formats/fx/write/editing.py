"""Carries an edit out on the draft of one graph."""

from __future__ import annotations

from typing import Any

import torch
from torch.fx import Graph, GraphModule, Node, map_arg

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.clashes import ADVICE, check_replacement, clash
from logicmatch.formats.fx.write import fakes
from logicmatch.formats.fx.write.calls import Binder
from logicmatch.formats.fx.write.drafts import Draft
from logicmatch.formats.fx.write.nodes import NodeList, provenance
from logicmatch.formats.fx.write.reading import item_of, type_of
from logicmatch.formats.fx.write.strides import StrideKeeper
from logicmatch.ir.edits import Edit, Lifted, NewOp, NewOpError, NewTensor, is_new
from logicmatch.ir.parts import Op, Region, Value

_ENTERS_AUTOCAST, _LEAVES_AUTOCAST = (f"torch.amp.autocast_mode._{way}_autocast" for way in ("enter", "exit"))


class Editor:
    """Makes the next draft of a graph, by going through the ops that an edit leaves in it, in their order."""

    def __init__(self, edit: Edit, region: Region, draft: Draft, nodes: NodeList) -> None:
        self._edit, self._region, self._old, self._nodes = edit, region, draft, nodes
        self._named = {node.name: node for node in draft.nodes}
        self._ops = {op.origin: op for op in region.ops}
        self._made: dict[Value, Node] = {}  # the values that have new nodes
        self._olds = {new: old for old, new in edit.replacements.items() if is_new(new)}
        self._homes = edit.homes()
        self._read_anew = {value for op in self._homes for value in op.operands}
        self._items: dict[Node, list[Node]] = {}  # the nodes that take the results of each that has several
        self._values = {value.name: value for op in region.ops for value in op.results if value}
        for node in draft.nodes:
            if node not in self._ops and (item := item_of(draft, node)):
                self._items.setdefault(item[0], []).append(node)
                if result := self._ops[item[0]].results[item[1]]:
                    self._values[node.name] = result
        self._binder = Binder(nodes.draft, self._node_of, nodes.tensor)
        self._strides = StrideKeeper(draft, nodes, region)

    def draft(self) -> Draft:
        old, nodes = self._old, self._nodes
        read = {source for node in old.nodes for source in old.inputs(node) if source.op == "get_attr"}
        for node in old.nodes:
            if node.op == "placeholder" or (node.op == "get_attr" and node not in read):
                nodes.keep(node)
        for item in self._edit.bodies.get(self._region, self._region.ops):
            if isinstance(item, Lifted):
                self._lift(item)
            elif isinstance(item, NewOp):
                self._add(item)
            else:
                self._keep(item)
        self._rewire(old.nodes[-1])
        for name, value in self._values.items():
            final = self._edit.replacements.get(value, value)
            if now := self._made.get(final) or self._named.get(final.name):
                nodes.draft.successors |= {name: now.name} if now.name != name else {}
        return nodes.finished()

    def _node_of(self, value: Value) -> Node | None:
        """The node that has a value now. None for a literal."""
        if isinstance(value, NewTensor) and value not in self._made:
            sibling = self._olds[value].producer if value in self._olds else next(iter(self._region.ops))
            self._made[value] = self._nodes.tensor(value, sibling.origin if sibling else None)
        if value in self._made:
            return self._made[value]
        if value.name in self._named or not value.producer:
            return self._named.get(value.name)
        self._made[value] = self._nodes.item(value.producer.origin, value.producer.results.index(value))
        return self._made[value]

    def _current(self, node: Node) -> Any:
        """What the readers of one of the old nodes read now."""
        value = self._values.get(node.name)
        if value is None:
            op = self._ops.get(node)
            results = [one for one in op.results if one] if op else []
            if any(one in self._made or one in self._edit.replacements for one in results):
                return [self._node_of(self._edit.replacements.get(one, one)) for one in results]
            return node
        if value in self._edit.replacements:
            new = self._edit.replacements[value]
            found = self._node_of(new)
            if found is None:
                raise LogicmatchError(f"`{value.name}` is replaced by the literal {new.name}", advice=ADVICE)
            return found
        return self._made.get(value, node)

    def _keep(self, op: Op) -> None:
        self._rewire(op.origin)
        for item in self._items.get(op.origin, ()):
            value = self._values.get(item.name)
            if value not in self._edit.replacements or value in self._read_anew:
                self._strides.keep_item(item)
        if op.kind == _ENTERS_AUTOCAST:
            self._nodes.runner.autocasts.append(self._old.state(op.origin).args)
        elif op.kind == _LEAVES_AUTOCAST:
            del self._nodes.runner.autocasts[-1:]

    def _rewire(self, node: Node) -> None:
        sources = {source: self._current(source) for source in self._old.inputs(node)}
        for source, current in sources.items():
            if (
                isinstance(current, Node)
                and (value := self._values.get(source.name)) in self._edit.replacements
            ):
                self._check(value, current, None)
        self._strides.keep(node, sources)

    def _add(self, op: NewOp) -> None:
        call, home = self._binder.call(op), self._old.state(self._homes[op].origin)
        try:
            stem = op.kind.split(".")[
                -2 if op.kind.count(".") > 1 and not op.kind.startswith("torch.") else -1
            ]
            node = self._nodes.call(call, stem, provenance(home.meta))
        except Exception as fault:  # torch's own checks raise anything
            cause = next(iter(str(fault).strip().splitlines()), type(fault).__name__)
            advice = (
                "Correct the replacement. A custom op needs a fake implementation: see its register_fake."
            )
            raise NewOpError(op, f"the new `{op.kind}` fails on fake tensors: {cause}", advice) from None
        fake, schema = self._nodes.draft.fake(node), getattr(call.target, "_schema", None)
        count = len(fake) if isinstance(fake, list | tuple) else None
        if (
            fake is None
            and schema
            and not str(schema.returns[0].type if schema.returns else "").startswith("List")
        ):
            count = None if len(schema.returns) == 1 else len(schema.returns)
        elif fake is None and (schema or len(op.results) > 1):
            count = len(op.results)
        if len(op.results) > (1 if count is None else count):
            raise NewOpError(op, f"the new `{op.kind}` gives {1 if count is None else count} result(s)")
        for index, value in enumerate(op.results):
            if value and (not is_new(value) or value in self._read_anew or value in self._olds):
                self._settle(value, node if count is None else self._nodes.item(node, index), op)

    def _settle(self, value: Value, node: Node, op: NewOp | None) -> None:
        """Makes a new node stand for a value. One that takes an old value's place keeps its name and its type."""
        old = self._olds.get(value, value)
        if not is_new(old) and (before := self._named.get(old.name)):
            self._check(old, node, op)
            node = self._strides.succeeding(before, node)
            if old is value:
                node.name = before.name
        self._made[value] = node

    def _check(self, old: Value, node: Node, op: NewOp | None) -> None:
        """Refuses a node of another type than the value that it replaces."""
        before, after = self._old.fake(self._named[old.name]), self._nodes.draft.fake(node)
        if before is None or after is None or before is after:
            return
        are_tensors = isinstance(before, torch.Tensor), isinstance(after, torch.Tensor)
        if not any(are_tensors):
            return
        is_alike = all(are_tensors) and (before.dtype, before.device) == (after.dtype, after.device)
        if is_alike and fakes.has_same_shape(before, after):
            return
        was, now = type_of(before), type_of(after)
        if is_alike and op is None and clash(was, now):  # its readers may broadcast it back
            check_replacement(self._edit, old, was, now, lambda value: value.type)
            return
        devices = [f" on {one.device}" if was == now else "" for one in (before, after)]
        cause = f"`{old.name}` is {was}{devices[0]}, but its replacement is {now}{devices[1]}"
        raise NewOpError(op, cause, ADVICE) if op else LogicmatchError(cause, advice=ADVICE)

    def _lift(self, lifted: Lifted) -> None:
        """Moves some ops to a submodule. An exported program can call one only through `invoke_subgraph`."""
        old, graph = self._old, Graph()
        copies: dict[Node, Node] = {}
        members = [node for op in lifted.ops for node in (op.origin, *self._items.get(op.origin, ()))]
        inside = set(members)
        outside = list(
            dict.fromkeys(one for node in members for one in old.inputs(node) if one not in inside)
        )
        for node in (*outside, *members):
            state = old.state(node)
            if node not in inside:
                copies[node] = graph.placeholder(node.name)
                copies[node].meta = {
                    key: state.meta[key] for key in (self._nodes.runner.key,) if key in state.meta
                }
            else:
                args, kwargs = map_arg((state.args, state.kwargs), copies.__getitem__)
                copies[node] = graph.create_node(node.op, node.target, args, kwargs, node.name, node.type)
                copies[node].meta = dict(state.meta)
        results = [value for value in lifted.results if value.use_count]
        graph.output(tuple(copies[self._named[value.name]] for value in results))
        called = {node.target: old.attribute(node.target) for node in members if node.op == "call_module"}
        module = GraphModule(called, graph, lifted.name)
        module.meta.update(lifted.attributes)
        meta = provenance(old.state(lifted.ops[-1].origin).meta)
        meta["custom"] = {**meta.get("custom", {}), **lifted.attributes}
        returned = tuple(old.fake(self._named[value.name]) for value in results)
        meta |= {} if any(one is None for one in returned) else {self._nodes.runner.key: returned}
        node = self._nodes.submodule(lifted.name, module, tuple(map(self._current, outside)), meta)
        for index, value in enumerate(results):
            self._made[value] = self._nodes.item(node, index)
            self._made[value].name = value.name
