"""Raises a model's opset by converting one node of each sort whose definition changes.

ONNX's converter infers and checks all that it is given three times over, though most ops only gain dtypes.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import combinations
from typing import Any

from logicmatch.formats.onnx.attributes import GRAPH, TENSOR, canonical_domain, schema_defaults, schema_of
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.write import inference, protos
from logicmatch.formats.onnx.write.literals import is_runtime_op
from logicmatch.ir.edits import FreshNames

# From earlier opsets, the converter goes by ranks, and replaces some nodes.
_FIRST_OPSET = 13

Place = tuple[int, Any]
"""The number of a graph, and a node of it."""


def convert_in_part(model: Any, bodies: Sequence[Any], opset: int) -> bool:
    """Converts the nodes of a model's graphs where they stand, and says whether it could.

    If not, nothing has changed and the converter must see the whole model, which is also how any fault is reported.
    """
    own = protos.opsets_of(model).get("", 1)
    by_kind: defaultdict[str, list[Place]] = defaultdict(list)
    for number, body in enumerate(bodies):
        for node in body.node:
            if not (node.domain and canonical_domain(node.domain)):
                by_kind[node.op_type].append((number, node))
    kinds = _changing(by_kind, own, opset) if _FIRST_OPSET <= own < opset else None
    if kinds is None:
        return False
    sorts: defaultdict[Hashable, list[Place]] = defaultdict(list)
    for place in (place for kind in kinds for place in by_kind[kind]):
        sorts[_sort(place[1])].append(place)
    samples = [_sample(places[0][1], number) for number, places in enumerate(sorts.values())]
    runs = _converted(samples, model, opset) if samples else []
    if runs is None:
        return False
    fresh = FreshNames(_names(bodies) if any(len(run) > 1 for run in runs) else set())
    added: defaultdict[int, dict[int, list[Any]]] = defaultdict(dict)
    for sample, run, places in zip(samples, runs, sorts.values(), strict=True):
        for number, node in places if run != [sample] else ():
            if earlier := _follow(node, sample, run, fresh):
                added[number][id(node)] = earlier
    for number, before in added.items():
        nodes = bodies[number].node
        protos.set_nodes(bodies[number], [one for node in nodes for one in (*before.get(id(node), ()), node)])
    return True


def _changing(kinds: Iterable[str], old: int, new: int) -> list[str] | None:
    """The ops that two opsets define differently, but for added dtypes. None if one cannot be converted by itself."""
    found = []
    for kind in (kind for kind in kinds if not is_runtime_op(kind, old)):
        before, after = (schema_of(kind, opset, "") for opset in (old, new))
        if not (before and after) or _takes_fewer_types(before, after):
            return None
        # The converter may hand a tensor back in another encoding, and a graph's nodes are converted on their own.
        is_holder = any(one.type.value in (GRAPH, TENSOR) for one in before.attributes.values())
        if _signature(before, old) != _signature(after, new) or (before.doc != after.doc and not is_holder):
            if is_holder:
                return None
            found.append(kind)
    return found


def _signature(schema: Any, opset: int) -> object:
    slots = [[(one.name, one.option) for one in side] for side in (schema.inputs, schema.outputs)]
    attributes = {key: (one.type, one.required) for key, one in schema.attributes.items()}
    return schema.deprecated, slots, attributes, schema_defaults(schema.name, opset, "")


def _takes_fewer_types(before: Any, after: Any) -> bool:
    """Whether the later schema drops a dtype, or ties two operands or results to one."""
    slots = [
        *zip(before.inputs, after.inputs, strict=False),
        *zip(before.outputs, after.outputs, strict=False),
    ]
    return not all(old.types <= new.types for old, new in slots) or any(
        new.type_str == other_new.type_str and old.type_str != other_old.type_str
        for (old, new), (other_old, other_new) in combinations(slots, 2)
    )


def _sort(node: Any) -> Hashable:
    """All of a node but its names."""
    attributes = [attribute.SerializeToString() for attribute in node.attribute]
    return node.op_type, tuple(map(bool, node.input)), tuple(map(bool, node.output)), *attributes


def _sample(node: Any, number: int) -> Any:
    """A node of the same sort, which shares no name with the other samples."""
    inputs, outputs = (
        [name and f"{side}_{number}_{index}" for index, name in enumerate(names)]
        for side, names in (("input", node.input), ("output", node.output))
    )
    return messages().NodeProto(op_type=node.op_type, input=inputs, output=outputs, attribute=node.attribute)


def _converted(samples: Sequence[Any], model: Any, opset: int) -> list[list[Any]] | None:
    """Each sample in the new opset, after any nodes that the converter makes for it."""
    from onnx import version_converter

    inputs = [{"name": name} for node in samples for name in node.input if name]
    body = {"name": "samples", "node": samples, "input": inputs}
    part = messages().ModelProto(ir_version=model.ir_version, opset_import=model.opset_import, graph=body)
    try:
        result = version_converter.convert_version(part, opset)
        inference.check_nodes(result.graph.node, result.ir_version, protos.opsets_of(result))
    except inference.faults():
        return None
    runs: list[list[Any]] = [[]]
    for node in result.graph.node:
        runs[-1].append(node)
        if len(runs) <= len(samples) and node.output == samples[len(runs) - 1].output:
            runs.append([])
    return runs[:-1] if len(runs) > len(samples) and not (runs[-1] or result.graph.initializer) else None


def _follow(node: Any, sample: Any, run: Sequence[Any], fresh: FreshNames) -> list[Any]:
    """Changes a node as its sample was changed, and gives the new nodes that must come before it."""
    *made, last = run
    names = dict(zip(sample.input, node.input, strict=True))
    earlier = []
    for one in made:
        names |= {name: fresh(f"{node.output[0]}_operand") for name in one.output}
        inputs, outputs = ([names.get(name, name) for name in side] for side in (one.input, one.output))
        earlier.append(
            messages().NodeProto(op_type=one.op_type, input=inputs, output=outputs, attribute=one.attribute)
        )
    node.op_type, node.input[:] = last.op_type, [names.get(name, name) for name in last.input]
    if last.attribute != sample.attribute:
        del node.attribute[:]
        node.attribute.extend(last.attribute)
    return earlier


def _names(bodies: Collection[Any]) -> set[str]:
    names = {name for body in bodies for node in body.node for name in node.output}
    names.update(one.name for body in bodies for one in (*body.input, *body.initializer, *body.value_info))
    return names | {one.values.name for body in bodies for one in body.sparse_initializer}
