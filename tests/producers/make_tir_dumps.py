"""Writes tests/dumps/tir with TVM: lowered ops, the numbers that TVM gives for them, and a log of its pipelines."""

import json
from pathlib import Path

import numpy
import tvm
from tvm import relax
from tvm.relax import op

FOLDER = Path(__file__).parents[1] / "dumps" / "tir"
LOGGED = ("LegalizeOps", "FuseOps", "FuseTIR", "CallTIRRewrite", "VMShapeLower")
N, M = tvm.tirx.Var("n", "int64"), tvm.tirx.Var("m", "int64")


def tensors(**shapes):
    dtypes = {"ids": "int64"}
    return [relax.Var(name, relax.TensorType(shapes[name], dtypes.get(name, "float32"))) for name in shapes]


def module_of(parameters, body):
    builder = relax.BlockBuilder()
    with builder.function("main", parameters):
        with builder.dataflow():
            output = builder.emit_output(body(builder.emit))
        builder.emit_func_output(output)
    return builder.get()


def write_ops():
    shapes = {"x": (2, 3, 4), "w": (4, 5), "g": (4,), "rows": (2, N, 4), "past": (2, M, 4), "ids": (2,)}
    shapes |= {"image": (1, 2, 4, 4), "filters": (3, 2, 3, 3), "points": (3, 2, 1, 1)}
    x, w, g, rows, past, ids, image, filters, points = parameters = tensors(**shapes)
    exact = {
        "product": op.matmul(x, w),
        "softmax": op.nn.softmax(x, 1),
        "layer_norm": op.nn.layer_norm(x, g, g, -1),
        "group_norm": op.nn.group_norm(op.permute_dims(x, [0, 2, 1]), g, g, 2, 1, [2]),
        "gelu": op.nn.gelu_tanh(x),
        "least": op.min(x, [0, 2], keepdims=True),
        "regrouped": op.reshape(x, [4, 2, 3]),
        "heads": op.reshape(rows, [2 * N, 2, 2]),
        "odd": op.strided_slice(x, [2], [1], [4], [2]),
        "joined": op.concat([x, op.negative(x), x], 1),
        "stacked": op.stack([g, op.abs(g)], 1),
        "cached": op.concat([past, rows], 1),
        "mean": op.mean(rows, 1),
        "second": op.take(x, relax.const(1, "int64"), 1),
        "taken": op.take(w, ids, 0),
        "repeated": op.repeat(x, 2, 1),
        "finite": op.where(op.isnan(x), relax.const(0.0), x),
        "halved": op.astype(x, "float16"),
    }
    results = exact | {
        "convolved": op.nn.conv2d(image, filters, padding=1),
        "pointwise": op.nn.conv2d(image, points),
        "resized": op.image.resize2d(image, (8, 8), method="nearest_neighbor"),
        "empty": op.strided_slice(x, [2], [4], [4]),
        "best": op.argmax(x, 1),
    }
    module = module_of(parameters, lambda emit: relax.Tuple([emit(results[name], name) for name in results]))
    module = relax.transform.LegalizeOps()(module)
    (FOLDER / "ops.relax").write_text(module.script() + "\n")

    chance, sizes = numpy.random.default_rng(0), {"n": 3, "m": 2}
    fed = {
        name: chance.normal(size=[sizes.get(str(size), size) for size in shape]).round(2).astype("float32")
        for name, shape in shapes.items()
    } | {"ids": numpy.array([3, 0])}
    machine = relax.VirtualMachine(tvm.compile(module, "llvm"), tvm.cpu())
    found = machine["main"](*map(tvm.runtime.tensor, fed.values()))
    given = {name: tensor.numpy() for name, tensor in zip(exact, found, strict=False)}
    for file, arrays in (("inputs.json", fed), ("outputs.json", given)):
        lines = (f' "{name}": {json.dumps(listed(array))}' for name, array in arrays.items())
        (FOLDER / file).write_text("{\n" + ",\n".join(lines) + "\n}\n")


def listed(array):
    return (array if array.dtype.kind == "i" else array.astype("float64").round(5)).tolist()


@tvm.instrument.pass_instrument
class Printer:
    """Keeps the first state, and the first after each pass that changes the form."""

    def __init__(self, states):
        self.states = states

    def run_before_pass(self, module, info):
        if info.name == LOGGED[0]:
            self.states.setdefault("", f"Before Running Pass: {info}\n{module.script()}\n")

    def run_after_pass(self, module, info):
        if info.name in LOGGED:
            self.states.setdefault(info.name, f"After Running Pass: {info}\n{module.script()}\n")


def write_log():
    x, *weights = parameters = tensors(x=(N, 8), wq=(8, 8), wk=(8, 8), wv=(8, 8))

    def attention(emit):
        q, k, v = (emit(op.permute_dims(op.reshape(op.matmul(x, w), [N, 2, 4]), [1, 0, 2])) for w in weights)
        scores = op.multiply(op.matmul(q, op.permute_dims(k, [0, 2, 1])), relax.const(0.5))
        return op.reshape(op.matmul(op.nn.softmax(scores), v), [2 * N, 4])

    module, states = module_of(parameters, attention), {}
    with tvm.target.Target("llvm"), tvm.transform.PassContext(opt_level=3, instruments=[Printer(states)]):
        relax.get_pipeline("default_build")(relax.get_pipeline("zero")(module))
    (FOLDER / "attention.log").write_text("".join(states.values()))


if __name__ == "__main__":
    write_ops()
    write_log()
