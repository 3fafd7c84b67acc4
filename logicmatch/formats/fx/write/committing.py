"""Gives live graphs, and an exported program's signature, the state that their drafts have."""

from __future__ import annotations

from typing import Any

from torch.export.graph_signature import InputKind, InputSpec, TensorArgument
from torch.fx import GraphModule, Node, map_arg

from logicmatch.formats.fx.meaning import OUTERMOST
from logicmatch.formats.fx.write.drafts import Draft, Drafts


def commit(drafts: Drafts, program: Any) -> None:
    if program is not None:
        _update_signature(drafts[OUTERMOST], program)
    for draft in drafts.values():
        if draft.states or len(draft.nodes) != len(draft.graph.nodes):
            _commit(draft, is_exported=program is not None)


def _commit(draft: Draft, is_exported: bool) -> None:
    graph, real = draft.graph, dict[Node, Node]()
    used = {node.target for node in draft.nodes if node.op in ("get_attr", "call_module")}
    for name in used.intersection(draft.attributes):
        if isinstance(draft.attributes[name], GraphModule):
            draft.owner.add_module(name, draft.attributes[name])
        else:  # it moves with the module, and no checkpoint needs to hold it
            draft.owner.register_buffer(name, draft.attributes[name], persistent=False)
    staying = set(draft.nodes)
    gone = [node for node in graph.nodes if node not in staying]
    previous = None
    for node in draft.nodes:
        if node.graph is not graph:
            with graph.inserting_before(next(iter(graph.nodes))):
                real[node] = graph.create_node(node.op, node.target, name=node.name)
        own = real.get(node, node)
        if state := draft.states.get(node):
            own.args, own.kwargs = map_arg(state[:2], lambda one: real.get(one, one))
            own.meta = state.meta
        if previous is not None and previous.next is not own:
            previous.append(own)
        previous = own
    for node in gone:
        node.args, node.kwargs = (), {}
    for node in gone:
        graph.erase_node(node)
    # A name is free only now, and the graph never hands one out twice.
    freed = {node.name for node in gone}
    for node, own in real.items():
        own.name = node.name if node.name in freed or is_exported else own.name
    if isinstance(draft.owner, GraphModule) and draft.owner.graph is graph:
        draft.owner.recompile()


def _update_signature(draft: Draft, program: Any) -> None:
    """Names each output's new node, and lists the new constants after the old ones."""
    signature = program.graph_signature
    for spec, output in zip(signature.output_specs, draft.state(draft.nodes[-1]).args[0], strict=True):
        if isinstance(output, Node) and output.name != spec.arg.name:
            spec.arg = type(spec.arg)(name=output.name)
    names = {node.name for node in draft.nodes}
    for entry in program.module_call_graph:
        for argument in (*entry.signature.inputs, *entry.signature.outputs) if entry.signature else ():
            for _ in draft.successors:
                if argument.name in names or argument.name not in draft.successors:
                    break
                argument.name = draft.successors[argument.name]
    placeholders = [node for node in draft.nodes if node.op == "placeholder"]
    old = [node for node in placeholders if node.graph is draft.graph]
    new = [node for node in placeholders if node.graph is not draft.graph]
    kinds = [spec.kind for spec in signature.input_specs]
    place = kinds.index(InputKind.USER_INPUT) if InputKind.USER_INPUT in kinds else len(kinds)
    specs = [InputSpec(InputKind.CONSTANT_TENSOR, TensorArgument(node.name), node.name) for node in new]
    signature.input_specs[place:place] = specs
    program.constants.update((node.name, draft.attributes[node.name]) for node in new)
    draft.nodes[: len(placeholders)] = [*old[:place], *new, *old[place:]]
