"""Dumps of any size in the shapes that strain different parts of logicmatch, each with what to ask of it."""

import random
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import dumps
import layers
import onnx
from layers import Node

import logicmatch

ROOT = Path(__file__).parent.parent
DEPTH = 25


class Shape(NamedTuple):
    """A maker of dumps. The dump has an op of kind `outer` that reads one of kind `inner`."""

    make: Callable[[int], bytes]
    inner: str = "MatMul"
    outer: str = "Add"
    can_be_written: bool = True


def bert(count: int) -> bytes:
    """An export of BERT with its last layer repeated. As torch left it, it states no inner types."""
    model = onnx.load(ROOT / "examples/dumps/bert.onnx")
    graph = model.graph
    entry = "/m/encoder/layer.0/output/LayerNorm/Add_1_output_0"
    start = 1 + next(index for index, node in enumerate(graph.node) if entry in node.output)
    layer, end = list(graph.node[start:]), graph.output[0].name
    read = {name for node in layer for name in node.input}
    weights = [tensor for tensor in graph.initializer if tensor.name in read]
    own = [*(tensor.name for tensor in weights), *(name for node in layer for name in node.output)]
    for copy in range((count - len(graph.node)) // len(layer)):
        names = {name: f"{name}.{copy}" for name in own} | {entry: graph.output[0].name}
        for tensor in weights:
            graph.initializer.append(tensor)
            graph.initializer[-1].name = names[tensor.name]
        for node in layer:
            inputs, outputs = ([names.get(name, name) for name in side] for side in (node.input, node.output))
            graph.node.add(op_type=node.op_type, input=inputs, output=outputs, attribute=node.attribute)
        graph.output[0].name = names[end]
    return model.SerializeToString()


def irregular(count: int) -> bytes:
    """The flat layers with an activation after a random tenth of their ops, so that no run of them repeats."""
    rng, nodes, layered = random.Random(0), [], count * 10 // 11
    for node in layers.nodes(layered):
        if rng.random() < 0.1:
            inner, kind = (
                f"{node.result}_in",
                rng.choice(["Tanh", "Sigmoid", "Exp", "Abs", "Sin", "Softplus"]),
            )
            nodes += [node._replace(result=inner), Node(node.result, kind, [inner])]
        else:
            nodes.append(node)
    return dumps.onnx_model(nodes, layers.weights(layered), [layers.output(layered)]).SerializeToString()


def _branch(source: str, tag: object) -> list[Node]:
    return [
        Node(f"m{tag}", "matmul", [source, "w"]),
        Node(f"a{tag}", "add", [f"m{tag}", "b"]),
        Node(f"y{tag}", "relu", [f"a{tag}"]),
    ]


def fan_out(count: int) -> bytes:
    """One input with many branches, each of which is returned."""
    branches = [_branch("x", index) for index in range(count // 3)]
    nodes, outputs = [node for one in branches for node in one], [one[-1].result for one in branches]
    return dumps.onnx_model(nodes, ["w", "b"], outputs).SerializeToString()


def _text(nodes: list[Node]) -> str:
    return " ".join(f"{name} = {dumps.ONNX_KINDS[kind]}({', '.join(reads)})" for name, kind, reads in nodes)


def _parsed(body: str, last: str, functions: str = "") -> bytes:
    header = '<ir_version: 10, opset_import: ["" : 18, "local" : 1]>'
    inputs = "float[4,4] v0, float[4,4] w, float[4,4] b, bool c"
    text = f"{header} main ({inputs}) => (float[4,4] {last}) {{ {body} }} {functions}"
    return onnx.parser.parse_model(text).SerializeToString()


def functions(count: int) -> bytes:
    """Many functions of seven ops, each called once."""
    body = _text([*_branch("x", 0), *_branch("y0", 1), Node("y", "softmax", ["y1"])])
    header, indices = '<domain: "local", opset_import: ["" : 18]>', range(count // 8)
    calls = " ".join(f"v{index + 1} = local.f{index}(v{index}, w, b)" for index in indices)
    bodies = " ".join(f"{header} f{index} (x, w, b) => (y) {{ {body} }}" for index in indices)
    return _parsed(calls, f"v{len(indices)}", bodies)


def nested(count: int) -> bytes:
    """Towers of `If`s, each in the `then` branch of the one above. Every branch has three ops of its own."""

    def branch(source: str, tag: str, rest: str = "", last: str = "") -> str:
        return f"g{tag} () => (float[4,4] {last or f'y{tag}'}) {{ {_text(_branch(source, tag))} {rest} }}"

    towers = []
    for tower in range(max(count // (7 * DEPTH), 1)):
        inner = result = ""
        for level in reversed(range(DEPTH)):
            source = f"y{tower}_{level - 1}t" if level else f"v{tower}"
            then = branch(source, f"{tower}_{level}t", inner, result)
            result = f"r{tower}_{level}" if level else f"v{tower + 1}"
            inner = f"{result} = If(c) <then_branch = {then}, else_branch = {branch(source, f'{tower}_{level}e')}>"
        towers.append(inner)
    return _parsed(" ".join(towers), f"v{len(towers)}")


def repeated(path: str, block: str, definition: str, count: int) -> bytes:
    """A real export with the text that `block` finds repeated. Each copy renames what `definition` finds in it."""
    text = (ROOT / path).read_text()
    start, end = re.search(block, text, re.DOTALL | re.MULTILINE).span()
    original = text[start:end]
    names = "|".join(map(re.escape, set(re.findall(definition, original, re.MULTILINE))))
    # A GraphDef may name a node as its op is named.
    pieces = re.split(rf'(?<![\w.])(?<!op: ")({names})(?![\w./])', original)

    def with_copies(copies: int) -> bytes:
        renamed = (
            piece + f"9{copy:05}" * (index % 2)
            for copy in range(copies)
            for index, piece in enumerate(pieces)
        )
        return "".join([text[:start], *renamed, text[start:]]).encode()

    alone, with_one = (logicmatch.load(with_copies(copies)).op_count for copies in (0, 1))
    return with_copies((count - alone) // (with_one - alone))


def _export(path: str, block: str, definition: str) -> Callable[[int], bytes]:
    return partial(repeated, path, block, definition)


SHAPES = {
    "flat": Shape(dumps.onnx),
    "bert": Shape(bert),
    "irregular": Shape(irregular),
    "fan-out": Shape(fan_out),
    "functions": Shape(functions),
    "nested": Shape(nested),
    "onnx-text": Shape(lambda count: onnx.printer.to_text(onnx.load_from_string(bert(count))).encode()),
    "relax": Shape(
        _export("examples/dumps/llama.relax", r"^    @R.function.*", r"def (\w+)"),
        "relax.matmul",
        "relax.add",
    ),
    # The project holds no real export of a whole model in Relay.
    "relay": Shape(dumps.relay, "nn.dense", "add"),
    "mlir": Shape(
        _export("tests/dumps/idioms/normed_attention.mlir", r"^  func.func.*?^  }\n", r"public (@\w+)"),
        "stablehlo.dot_general",
        "stablehlo.add",
    ),
    "hlo": Shape(
        _export("tests/dumps/idioms/decoder_flax.hlo.txt", r"(?<=\n)ENTRY.*", r"ENTRY (\S+)"),
        "dot",
        "add",
        can_be_written=False,
    ),
    "fx": Shape(
        _export("tests/dumps/idioms/native_export.fx.txt", r"^ +rms_norm:.*?(?=^ +return)", r"^ +(\w+)[: ]"),
        "aten.linear.default",
        "aten.add.Tensor",
        can_be_written=False,
    ),
    "pir": Shape(
        _export("tests/dumps/idioms/llama_paddle.pir", r"^    \(%0\).*(?=^})", r"%\d+"),
        "pd_op.matmul",
        "pd_op.add",
    ),
    "pbtxt": Shape(
        _export(
            "tests/dumps/graphdef/residual_cnn.pbtxt", r"^node {.*?(?=^library|^versions)", r'^  name: "(.*)"'
        ),
        "Conv2D",
        "BiasAdd",
    ),
}
