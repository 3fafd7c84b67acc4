"""Fills the graph from an encoded ModelProto."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from typing import Any

from google.protobuf.message import DecodeError

from logicmatch.formats.common import wire
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx import details
from logicmatch.formats.onnx.attributes import canonical_domain, stated
from logicmatch.formats.onnx.meaning import FIRST_IR_WITH_DEFAULTS, dialect_for, function_name
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.read.bodies import BodyReader, Model
from logicmatch.formats.onnx.read.contents import Table, graph_table
from logicmatch.formats.onnx.read.rows import Rows, split, taken_apart
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import IR_VERSION, VERSIONS, Attribute, Definition, Function

# Exporters put only the model's own functions in the first domains. People use the others for custom ops too.
_EXPORTERS_DOMAINS = ("logicmatch", "pkg.", "torch.nn.", "__main__")
_LOCAL_DOMAINS = ("local", "this")


def to_graph(encoded: bytes, source: Source, lines: Iterator[int] | None = None) -> Graph:
    """The graph of an encoded model. `lines` gives each node's line, parents before their subgraphs.

    An op's origin is its node, less the nodes of its subgraphs. A body's is its GraphProto or FunctionProto, and the
    graph's the ModelProto, each without its nodes, initializers and inner types.
    """
    try:
        return _read(encoded, source, lines)
    except DecodeError:
        raise wire.corrupt(source, messages().ModelProto.DESCRIPTOR) from None
    except UnicodeError:
        raise source.error("a name in this model is not UTF-8 text: the file is corrupt") from None


def _read(encoded: bytes, source: Source, lines: Iterator[int] | None) -> Graph:
    proto, main, function_rows = _model_parts(encoded, source)
    can_be_fed = proto.ir_version >= FIRST_IR_WITH_DEFAULTS and not source.frozen
    if source.infer:
        initializers, names = main.initializers, main.initializer_names
        fed = set(main.inputs).intersection(names) if can_be_fed else set()
        inferred = _with_inferred_shapes(_without_initializers(encoded, fed) if fed else encoded, source)
        proto, main, function_rows = _model_parts(inferred, source)
        main.initializers, main.initializer_names = initializers, names
    proto.graph.CopyFrom(main.proto)
    defaults: dict[str, Mapping[str, Attribute]] = {}  # filled below, before any op is made
    model = Model(source, lines, defaults, b"location" in encoded, set(), can_be_fed)
    body = BodyReader(model, _opsets(proto), main).body(main.proto)
    functions = [Function(str(main.proto.name or "main"), body), *_functions(model, proto, function_rows)]
    weights = set(main.inputs).intersection(main.initializer_names)
    functions[0].input_names = ["" if name in weights else name for name in main.inputs]
    functions[0].output_names = main.outputs
    defaults |= {function.name: function.attributes for function in functions[1:]}
    graph = Graph(functions, origin=proto, dialect=dialect_for(frozenset(defaults), source, _opsets(proto)))
    graph.companions = sorted(model.weight_files)
    versions = {str(domain or "ai.onnx"): version for domain, version in _opsets(proto).items()}
    graph.definitions = [Definition(VERSIONS, attributes={IR_VERSION: proto.ir_version, **versions})]
    _check_functions(graph, defaults, source)
    return graph


def _model_parts(encoded: bytes, source: Source) -> tuple[Any, Table, Rows]:
    """A model without its graph and its functions, then those."""
    kind = messages().ModelProto
    whole, field = taken_apart(encoded, kind.GRAPH_FIELD_NUMBER), f"f{kind.GRAPH_FIELD_NUMBER}"
    graph = getattr(whole, field) if whole.HasField(field) else None
    whole.ClearField(field)
    proto, (functions,) = split(whole, kind, "functions")
    # The opsets come after the graph in a file, so they go missing when it is cut there.
    if graph is None or (proto.ir_version >= 3 and not proto.opset_import):
        raise source.error("this model has no graph or no opset: it is cut short, or no ONNX model")
    return proto, graph_table(graph), functions


def _functions(model: Model, proto: Any, rows: Rows) -> Iterator[Function]:
    """The model's functions, which `proto` gets too. Those with the same body share one reading of it."""
    readers: dict[Hashable, BodyReader] = {}
    model_opsets = _opsets(proto)
    for encoded in rows.encoded:
        own, (nodes, infos) = split(taken_apart(encoded), messages().FunctionProto, "node", "value_info")
        proto.functions.append(own)
        own, opsets = proto.functions[-1], model_opsets | _opsets(own)
        parts = own.input[:], own.output[:], nodes.encoded[:], infos.encoded[:], opsets.items()
        spelling = tuple(map(tuple, parts))
        if model.lines or spelling not in readers:  # in a text, each has its own lines
            readers[spelling] = BodyReader(model, opsets, Table(own, nodes, infos))
        name, declared = function_name(own.domain, own.name, own.overload), own.attribute_proto[:]
        found = {
            key: value for one in declared for key, value in details.of_attribute(model.source, one).items()
        }
        yield Function(name, readers[spelling].body(own), attributes=stated(declared), details=found)


def _without_initializers(encoded: bytes, names: Collection[str]) -> bytes:
    """The model without the initializers that a caller can replace, which inference takes for constants."""
    model = messages().ModelProto.FromString(encoded)
    tensors = model.graph.initializer
    for index in reversed(range(len(tensors))):
        if tensors[index].name in names:
            del tensors[index]
    return bytes(model.SerializeToString())


def _with_inferred_shapes(encoded: bytes, source: Source) -> bytes:
    from onnx import checker, shape_inference

    try:
        return bytes(shape_inference.infer_shapes(encoded, data_prop=True).SerializeToString())
    except (shape_inference.InferenceError, checker.ValidationError, ValueError, RuntimeError) as fault:
        raise source.error(f"ONNX's shape inference failed: {fault}", advice="Leave out --infer.") from None


def _opsets(owner: Any) -> dict[str, int]:
    return {canonical_domain(opset.domain): opset.version for opset in owner.opset_import}


def _check_functions(graph: Graph, functions: Iterable[str], source: Source) -> None:
    """Notices a file that was cut before or between its functions. They come last, so it still parses."""
    defined = {name.partition(":")[0] for name in functions}
    domains = {name.rpartition(".")[0] for name in defined} - {""}
    for kind in [kind for kind in graph.ops_by_kind if kind not in defined]:
        domain = kind.rpartition(".")[0]
        lost = f"{graph.origin.graph.name or 'the model'} calls `{kind}`, but holds no such function"
        if domain.startswith(_EXPORTERS_DOMAINS):
            raise source.error(f"the dump is cut short: {lost}", graph.ops_by_kind[kind][0].line)
        if not graph.may_be_cut and (domain in domains or domain in _LOCAL_DOMAINS):
            graph.may_be_cut = (
                f"{lost}, so the calls lead nowhere. If it is no custom op, the file may be cut short."
            )
            graph.warnings.append(graph.may_be_cut)
