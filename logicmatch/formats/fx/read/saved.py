"""Reads the JSON of an exported program. JSON of another layout raises Python's own lookup errors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from logicmatch.base import limits
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx import schemas
from logicmatch.formats.fx.meaning import OUTERMOST, aliases
from logicmatch.formats.fx.read.builder import Builder
from logicmatch.formats.fx.read.nodes import (
    GET_ATTR,
    OUTPUT,
    PLACEHOLDER,
    Argument,
    Node,
    Ref,
    dictionary,
    op_kind,
)
from logicmatch.formats.fx.read.signatures import HELD_ROLES, Signatures, Spec, roles_text, static_layout
from logicmatch.formats.fx.read.sizes import SCALAR, detailed, known_ranges, parse_srepr, size_attribute
from logicmatch.formats.fx.read.subgraphs import mark_subgraphs, mark_writing_calls
from logicmatch.formats.fx.read.weights import MutableWeight, Weights
from logicmatch.ir import dims
from logicmatch.ir.parts import UNKNOWN_TYPE, Function, Region, ShapeScope, Type


def _numbered(first: int, names: str) -> dict[int, str]:
    return dict(enumerate(names.split(), first))


_DTYPES = (
    _numbered(1, "uint8 int8 int16 int32 int64 float16 float32 float64 complex32 complex64 complex128")
    | _numbered(12, "bool bfloat16")
    | _numbered(28, "uint16 float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz float8_e8m0fnu")
    | _numbered(34, "uint32 uint64")
)
_ENUMS = {
    "as_scalar_type": _DTYPES,
    "as_layout": _numbered(1, "sparse_coo sparse_csr sparse_csc sparse_bsr sparse_bsc _mkldnn strided"),
    "as_memory_format": _numbered(1, "contiguous_format channels_last channels_last_3d preserve_format"),
}
_POSITIONAL = 1


def read_program(
    program: Any, module: int, source: Source, weights: Weights, signatures: Signatures
) -> list[Function]:
    ranges = {
        _text(size): (_bound(bounds["min_val"], "-inf"), _bound(bounds.get("max_val"), "inf"))
        for size, bounds in program["range_constraints"].items()
    }
    scope, signature = ShapeScope(known=known_ranges(ranges)), program["graph_module"]["signature"]
    functions = []
    pending = [("", program["graph_module"]["graph"], 0)]
    while pending:
        path, saved, depth = pending.pop()
        if depth > limits.NESTING:
            raise source.too_deep()
        graph, builder = _SavedGraph(saved), Builder(source)
        if not path:
            graph.name_constant_inputs(signature["input_specs"])
        for node in graph.nodes:
            builder.add(node)
        builder.region.origin = {name: name for name in graph.subgraphs}
        functions.append(
            Function(path[1:] or OUTERMOST, builder.region, module, scope=scope, details=builder.details)
        )
        pending += [(f"{path}.{name}", inner, depth + 1) for name, inner in reversed(graph.subgraphs.items())]
    regions = {function.name: function.body for function in functions}
    mark_subgraphs(regions)
    mark_writing_calls(regions)
    specs = [_spec(saved) for saved in (*signature["input_specs"], *signature.get("output_specs", ()))]
    _attach_weights(functions[0].body, specs, weights)
    calls = program["graph_module"].get("module_call_graph") or [{}]
    nesting = {key: its for key, its in (calls[0].get("signature") or {}).items() if key.endswith("_spec")}
    signatures.texts[module] = {"saved signature": roles_text(specs), **nesting}
    signatures.texts[module] |= (
        {"guards": "; ".join(program["guards_code"])} if "guards_code" in program else {}
    )
    signatures.ranges[module] = ranges
    return functions


def _bound(saved: Any, otherwise: str) -> int | str:
    return otherwise if saved is None else int(saved)


def _spec(saved: Any) -> Spec:
    ((role, fields),) = saved.items()
    named = fields.get("arg") or fields
    name = named.get("name") or next((its.get("name") for its in named.values() if isinstance(its, dict)), "")
    target = next((its for key, its in fields.items() if key.endswith("_name")), None)
    rest = (f"{key}={its}" for key, its in fields.items() if key != "arg" and not key.endswith("name"))
    return Spec(str(name), role.upper().replace("TENSOR_CONSTANT", "CONSTANT_TENSOR"), target, " ".join(rest))


def _attach_weights(body: Region, specs: Sequence[Spec], weights: Weights) -> None:
    """Gives their tensors to the arguments that are weights. One that the program changes is no constant."""
    changed = {spec.target for spec in specs if spec.role.endswith("_MUTATION")}
    written = {value for op in body.ops for value in op.writes}
    for op in reversed(body.ops) if written else ():
        written.update(operand for result, operand in aliases(op) if result in written)
    for value, spec in zip(body.arguments, specs, strict=False):
        if spec.role in HELD_ROLES and spec.target and (layout := static_layout(value)):
            tensor = weights.tensor(spec.target, *layout)
            value.tensor = MutableWeight(tensor) if spec.target in changed or value in written else tensor


class _SavedGraph:
    """The nodes of one graph in the JSON."""

    def __init__(self, saved: Any) -> None:
        self._tensors = saved["tensor_values"]
        self._sizes = saved.get("sym_int_values", {})
        self._scalars = {
            name for sort in ("int", "bool", "float") for name in saved.get(f"sym_{sort}_values", ())
        }
        self.subgraphs: dict[str, Any] = {}
        self.nodes: list[Node] = []
        for index, given in enumerate(saved["inputs"]):
            value = self._argument(given)
            name = value.name if isinstance(value, Ref) else f"input#{index}"
            self.nodes.append(Node(name, PLACEHOLDER, type=self._type(name)))
        for index, node in enumerate(saved["nodes"]):
            self.nodes.append(self._node(node, index))
        self.nodes.append(Node("", OUTPUT, [self._argument(output) for output in saved["outputs"]]))

    def name_constant_inputs(self, specs: Any) -> None:
        for node, spec in zip(self.nodes, specs, strict=False):
            if node.name.startswith("input#") and "constant_input" in spec:
                node.name = _text(spec["constant_input"]["name"])

    def _node(self, saved: Any, index: int) -> Node:
        kind = op_kind(_text(saved["target"]))
        schema = schemas.find(kind)
        names: list[str] = []
        arguments: list[Argument] = []
        keywords: dict[str, Argument] = {}
        for given in saved["inputs"]:
            name, argument = _text(given["name"]), self._argument(given["arg"])
            if given.get("kind"):
                is_positional = given["kind"] == _POSITIONAL
            else:  # older archives do not say
                is_positional = not schema or schema.positional[len(names) : len(names) + 1] == [name]
            if is_positional:
                # The parameters of Python's operators have names that no printed form shows.
                names.append("" if kind.startswith("operator.") else name)
                arguments.append(argument)
            else:
                keywords[name] = argument
        name = _text(saved.get("name") or f"{kind}#{index}")
        node = Node(name, kind, arguments, keywords, argument_names=names, metadata=saved.get("metadata"))
        outputs = [self._argument(output) for output in saved["outputs"]]
        if any(output is not None for output in outputs):
            items: list[Argument] = []
            for output in outputs:
                items += output if isinstance(output, tuple) else [output]
            node.items = [
                (item.name, self._type(item.name))
                if isinstance(item, Ref)
                else (f"{name}[{position}]", UNKNOWN_TYPE)
                for position, item in enumerate(items)
            ]
        return node

    def _type(self, name: str) -> Type:
        tensor = self._tensors.get(name)
        if tensor is None:
            size = size_attribute(_size(self._sizes[name])) if name in self._sizes else None
            return detailed(SCALAR, size=size) if name in self._scalars else UNKNOWN_TYPE
        offset, strides = tensor.get("storage_offset"), tensor.get("strides")
        return detailed(
            Type(_DTYPES.get(tensor["dtype"]), tuple(map(_size, tensor["sizes"]))),
            strides=None if strides is None else tuple(size_attribute(_size(stride)) for stride in strides),
            storage_offset=offset and size_attribute(_size(offset)),
            device=_device(tensor["device"]) if "device" in tensor else None,
            layout=_ENUMS["as_layout"].get(tensor.get("layout")),
            annotation=None if tensor["dtype"] in _DTYPES else f"dtype {tensor['dtype']}",
        )

    def _argument(self, saved: Any, depth: int = 0) -> Argument:
        """Decodes an argument: an object whose one key says what it is. The items of a list have no key."""
        if depth > limits.NESTING:
            raise RecursionError
        if isinstance(saved, list):
            return tuple([self._argument(item, depth + 1) for item in saved])
        if not isinstance(saved, dict):
            literal: Argument = saved
            return literal
        if "name" in saved:
            return Ref(_text(saved["name"]))
        ((sort, content),) = saved.items()
        if sort in _ENUMS:
            return _ENUMS[sort].get(content, str(content))
        match sort:
            case "as_none":
                return None
            case "as_name":
                return Ref(_text(content))
            case "as_float":  # infinities are saved as strings
                return float(content)
            case "as_floats":
                return tuple(map(float, content))
            case "as_complex":
                return repr(complex(float(content["real"]), float(content["imag"])))
            case "as_device":
                return _device(content)
            case "as_operator":
                return op_kind(content)
            case "as_string_to_argument":
                values = self._argument(list(content.values()), depth + 1)
                assert isinstance(values, tuple)
                return dictionary(list(content), values)
            case "as_graph" if content["name"] not in self.subgraphs:
                self.subgraphs[content["name"]] = content["graph"]
                self.nodes.append(Node(_text(content["name"]), GET_ATTR))
        return self._argument(content, depth + 1)


def _device(saved: Any) -> str:
    return ":".join(str(saved[part]) for part in ("type", "index") if saved.get(part) is not None)


def _size(saved: Any) -> dims.Size:
    return int(saved["as_int"]) if "as_int" in saved else parse_srepr(saved["as_expr"]["expr_str"])


def _text(saved: Any) -> str:
    if not isinstance(saved, str):
        raise TypeError("expected a name")
    return saved
