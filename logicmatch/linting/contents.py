"""What the rules of `lint` may ask of a value's elements and of an op's body, and cannot work out themselves."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator

from logicmatch.costing.tensors import Tensor, is_literal, whole_numbers
from logicmatch.ir.digests import digest_of
from logicmatch.ir.dtypes import byte_size, is_lossless_cast
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNREAD, Op, Region, Value
from logicmatch.ir.tensors import Packed
from logicmatch.linting.subject import Subject
from logicmatch.meaning.numbers import splat

HIDDEN = "hidden"
_LONGEST_LIST = 16
_HEAD_BYTES = 64
_DEVICE = re.compile(r"'(?:cpu|cuda|mps|xpu|xla|meta)\b")
_LAYOUT_KEYS = ("layout", "tiling", "strides", "encoding", "container", "result_layout", "xla_shape")
_PLACEMENT_KEYS = (
    *("sharding", "tuple sharding", "get-tuple-element sharding", "mhlo.sharding", "sdy.sharding"),
    *("frontend_attributes", "mhlo.frontend_attributes", "mhlo.memory_kind", "stream.affinity"),
    *("device", "_class", "_XlaSharding", "vdevice", "device_mesh", "placement", "place", "op_device"),
)


def filling(constant: Value) -> int | str | None:
    """0 or 1 if each element is that, and HIDDEN if the dump leaves out its only element."""
    tensor, number = constant.tensor, constant.scalar
    if number is None and isinstance(tensor, Packed) and tensor.size > 1:
        start, width = tensor.start(_HEAD_BYTES) or b"", byte_size(tensor.dtype, 1) or 1
        number = splat(tensor) if start[width:] == start[:-width] else None
    elif number is None and tensor:
        number = splat(tensor) if tensor.size > 1 else next(iter(tensor.numbers() or ()), None)
    if number is None:
        is_one_number = constant.type.shape is not None and set(constant.type.shape) <= {1}
        return HIDDEN if is_one_number and "float" in str(constant.type.dtype) else None
    return int(number) if number in (0, 1) else None


def holds_sizes(tensor: Tensor) -> bool:
    is_list = tensor.dtype in ("int64", "int32", "index") and len(tensor.shape or ()) <= 1
    items = tensor.items or ()
    return is_list and 0 < len(items) <= _LONGEST_LIST and all(type(item) is int for item in items)


def contents_key(constant: Value, graph: Graph) -> Hashable:
    """A key that is equal for equal constants. None if the dump does not hold this one's elements."""
    details = repr(graph.dialect.details(constant.source)) if graph.dialect.details else ""
    if constant.scalar is not None:
        return constant.type, repr(constant.scalar), details
    if constant.tensor and (digest := digest_of(constant)) is not None:
        return constant.tensor.dtype, constant.tensor.shape, digest, details
    if is_literal(constant, graph.format) and (graph.format == "fx" or details != "{}"):
        return graph.format == "fx" and constant.name, details
    return None


def settings_in(call: Op) -> list[str]:
    """The keywords that a call in torch turns on. A method takes its device with no keyword."""
    keys = [key for key, setting in call.attributes.items() if setting and setting != "preserve_format"]
    return keys + ["device"] * any(value and _DEVICE.match(value.name) for value in call.operands)


def where_it_lies(value: Value, maker: Op | None, graph: Graph) -> dict[str, Hashable]:
    """What the dump says, of a value or of its op, about its `layout` in memory and its `placement` on devices."""
    dialect = graph.dialect
    # In torch these attributes are only wishes, and a convolution's `layout` or `strides` means something else.
    said = dict(maker.attributes) if maker and graph.format != "fx" else {}
    said.pop("strides", None)
    if not isinstance(said.get("layout"), tuple):
        said.pop("layout", None)
    said |= dialect.op_details(maker.source) if maker and dialect.op_details else {}
    said |= dialect.details(value.source) if dialect.details else {}
    found = {
        name: tuple((key, said[key]) for key in keys if said.get(key))
        for name, keys in (("layout", _LAYOUT_KEYS), ("placement", _PLACEMENT_KEYS))
    }
    return {name: pairs for name, pairs in found.items() if pairs}


def places_its_result(op: Op, graph: Graph) -> bool:
    """Whether an op states a placement, or gives a value whose type has another one than its first operand's."""
    if not (op.operands and (operand := op.operands[0])):
        return False
    given = where_it_lies(operand, None, graph).get("placement")
    return any(where_it_lies(one, op, graph).get("placement", given) != given for one in op.results if one)


def sort_key(op: Op, subject: Subject, enters_callees: bool = True) -> Hashable:
    """A key that is equal for ops which compute alike from the same inputs."""
    graph, dialect = subject.graph, subject.graph.dialect
    callees = graph.callees(op) if enters_callees else []
    bodies = {callee.name: callee.body for callee in callees if callee.body}
    attributes = {
        key: _body_key(bodies[value], subject, {}, False)
        if isinstance(value, str) and value in bodies
        else repr(value)
        for key, value in sorted(op.attributes.items())
        if key not in dialect.location_keys
    }
    details = repr(dialect.op_details(op.source)) if dialect.op_details else ""
    # ONNX's types follow from its ops, and a model may state only some of them.
    types = [
        value
        and (dialect.result_types or (value.type, repr(dialect.details and dialect.details(value.source))))
        for value in op.results
    ]
    numbers = {value: at for at, value in enumerate(subject.captured(op))}
    regions = tuple(_body_key(region, subject, dict(numbers), enters_callees) for region in op.regions)
    return op.kind, *attributes.items(), op.id if UNREAD in details else details, *types, regions


def _body_key(region: Region, subject: Subject, numbers: dict[Value, int], enters_callees: bool) -> Hashable:
    graph = subject.graph

    def key_of(value: Value | None) -> Hashable:
        if value is None or value in numbers:
            return value and numbers[value]
        return (value.is_const and contents_key(value, graph)) or value

    numbers |= {value: at for at, value in enumerate(region.arguments, len(numbers))}
    steps = []
    for op in region.ops:
        constants = [contents_key(one, graph) or one for one in op.results if one and one.is_const]
        reads = map(key_of, [*op.operands, *subject.captured(op)])
        steps.append((sort_key(op, subject, enters_callees), *reads, *constants))
        numbers |= {value: at for at, value in enumerate(filter(None, op.results), len(numbers))}
    return tuple(value.type for value in region.arguments), *steps, tuple(map(key_of, region.outputs))


def inner_ops(op: Op, graph: Graph) -> Iterator[Op]:
    """The ops in its regions and its callees, at any depth."""
    bodies = dict.fromkeys([*op.regions, *(callee.body for callee in graph.callees(op) if callee.body)])
    pending = list(bodies)
    for body in pending:
        for inner in body.walk():
            yield inner
            for callee in graph.callees(inner):
                if callee.body and callee.body not in bodies:
                    bodies[callee.body] = None
                    pending.append(callee.body)


def widens(narrow: str, wide: str) -> bool:
    """Whether the second dtype is another, and holds every value of the first."""
    least, most = whole_numbers(narrow) if "float" not in narrow else (None, None)
    low, high = whole_numbers(wide)
    if narrow.startswith("float8") and wide in ("float32", "float64"):
        return True
    if least is None or most is None or low is None or high is None:
        return narrow != wide and is_lossless_cast(narrow, wide)
    return narrow != wide and low <= least and most <= high
