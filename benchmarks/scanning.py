"""`scan` against a plain query, against itself on a larger model, and against onnxruntime's optimiser."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from against_peers import CHAIN
from measuring import Bench, Row, agree, faster, within
from onnx import ModelProto, TensorProto, helper

WIDTH = 8


def norm(x: str, y: str) -> str:
    return f"""
        {y}_mean ReduceMean {x} axes=-1; {y}_d Sub {x} {y}_mean; {y}_square Pow {y}_d 2.0
        {y}_variance ReduceMean {y}_square axes=-1; {y}_sum Add {y}_variance 1e-12; {y}_root Sqrt {y}_sum
        {y}_unit Div {y}_d {y}_root; {y}_scaled Mul {y}_unit b_{y}_weight; {y} Add {y}_scaled b_{y}
    """


def linear(x: str, y: str) -> str:
    return f"{y}_product MatMul {x} w_{y}; {y} Add b_{y} {y}_product;"


def heads(y: str, order: str) -> str:
    return linear("x", y) + f"{y}_split Reshape {y} 1,-1,2,4; {y}_heads Transpose {y}_split perm={order};"


# A layer of BERT as torch's exporter spells it out: each op's result, kind and operands. `w_*` and `b_*` are
# the layer's own weights, and each number is a Constant op.
LAYER = f"""
    {heads("q", "0,2,1,3")} {heads("k", "0,2,3,1")} {heads("v", "0,2,1,3")}
    products MatMul q_heads k_heads; scores Mul products 0.5; masked Add scores mask; p Softmax masked axis=-1
    cast Cast p to=1; mixed MatMul cast v_heads; back Transpose mixed perm=0,2,1,3; joined Reshape back 1,-1,8
    {linear("joined", "o")} attended Add o x; {norm("attended", "n")} {linear("n", "h")}
    shrunk Div h 1.4142135; erf Erf shrunk; twice Add erf 1.0; gated Mul h twice; g Mul gated 0.5
    {linear("g", "d")} fed Add d n; {norm("fed", "y")}
"""
STEPS = [step.split() for step in LAYER.replace("\n", ";").split(";") if step.strip()]
IN_A_LAYER = {"attention": 1, "softmax": 1, "layer_norm": 2, "gelu": 1, "linear": 6, "qkv": 1, "residual": 2}


def transformer(bench: Bench, op_count: int, has_shapes: bool = False) -> tuple[Path, int]:
    """The dump, and how many layers it has."""
    model, layers = ModelProto(ir_version=8), 0
    model.opset_import.add(domain="", version=14)
    graph = model.graph
    graph.name = "main"
    graph.input.extend(
        helper.make_tensor_value_info(name, TensorProto.FLOAT, shape if has_shapes else None)
        for name, shape in (("y.-1", [1, "tokens", WIDTH]), ("mask", [1, 1, 1, "tokens"]))
    )
    while len(graph.node) < op_count:
        for result, kind, *words in STEPS:
            settings = dict(word.split("=") for word in words if "=" in word)
            operands = [_operand(graph, word, layers) for word in words if "=" not in word]
            attributes = {
                key: list(map(int, text.split(","))) if key in ("axes", "perm") else int(text)
                for key, text in settings.items()
            }
            graph.node.append(helper.make_node(kind, operands, [f"{result}.{layers}"], **attributes))
        layers += 1
    graph.output.add(name=f"y.{layers - 1}")
    path = bench.folder / f"transformer-{op_count}.onnx"
    path.write_bytes(model.SerializeToString())
    return path, layers


def _operand(graph, word: str, layer: int) -> str:
    name = {"x": f"y.{layer - 1}", "mask": "mask"}.get(word, f"{word}.{layer}")
    if word[0].isdigit():
        name, numbers = f"constant.{len(graph.node)}", json.loads(f"[{word}]")
        kind, shape = (TensorProto.INT64, [len(numbers)]) if len(numbers) > 1 else (TensorProto.FLOAT, [])
        graph.node.append(
            helper.make_node("Constant", [], [name], value=helper.make_tensor("", kind, shape, numbers))
        )
    elif word[:2] in ("w_", "b_"):
        shape = [WIDTH] * (2 if word[0] == "w" else 1)
        graph.initializer.append(
            helper.make_tensor(name, TensorProto.FLOAT, shape, range(WIDTH ** len(shape)))
        )
    return name


def counts(table: str) -> Counter[str]:
    rows = (
        line[2:].split()
        for line in table.splitlines()[2:]
        if "in no idiom" not in line and "the shares" not in line
    )
    return Counter(
        {row[0]: sum(int(cell.replace(",", "")) for cell in row[1:3] if cell != "-") for row in rows}
    )


def scanning(bench: Bench) -> Iterator[Row]:
    runs = []
    for op_count in (10_000, 100_000):
        dump, layers = transformer(bench, op_count)
        runs.append(
            bench.command("scan", dump, repeats=None if op_count == 10_000 else min(bench.repeats, 3))
        )
        agree(
            counts(runs[-1].output),
            Counter({name: count * layers for name, count in IN_A_LAYER.items()}),
            "the model",
        )
        if op_count == 10_000:
            query = bench.command(
                "query", CHAIN.replace("Relu", "Sqrt").replace("MatMul(x, w)", "ReduceMean(x)"), dump
            )
            yield within(
                "`scan`, a 10,000-op transformer, whole process",
                runs[0].seconds,
                "a 3-op query",
                query.seconds,
                6,
            )
    small, large = runs
    yield within("`scan`, 100,000 ops, whole process", large.seconds, "10,000 ops", small.seconds, 12)
    sizes = f"{large.megabytes:.0f} MB", f"10,000 ops {small.megabytes:.0f} MB"
    yield Row("the same, peak memory", *sizes, large.megabytes / small.megabytes, 12)


def scanning_against_onnxruntime(bench: Bench) -> Iterator[Row]:
    for width, target in ((768, 10), (48, None)):
        dump = bench.folder / f"bert-{width}.onnx"
        bench.peer("onnxruntime", "export", dump, width)
        theirs, result = bench.peer("onnxruntime", "optimise", dump, width, repeats=min(bench.repeats, 3))
        ours = bench.command("scan", dump)
        found = counts(ours.output)
        agree([found[name] for name in ("attention", "gelu", "layer_norm")], result["answer"], "onnxruntime")
        work = f"the idioms of a 12-layer BERT, {width} wide, whole process"
        yield faster(work, ours.seconds, "onnxruntime's optimiser", theirs.seconds, target)
        dump.unlink()


GROUPS = {"scanning": scanning}
GROUPS_WITH_PEERS = {"peers-scanning": scanning_against_onnxruntime}
