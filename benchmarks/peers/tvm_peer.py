"""TVM's Relax matchers. usage: tvm_peer.py chain|qkv OPS, or file DUMP. Prints the matches and the time."""

import json
import sys
import time

import layers
import tvm
from tvm import relax
from tvm.relax import dpl


def build(count):
    type_ = relax.TensorType((layers.WIDTH, layers.WIDTH), "float32")
    values = {name: relax.Var(name, type_) for name in ["x", *layers.weights(count)]}
    makers = {"matmul": relax.op.matmul, "add": relax.op.add, "mul": relax.op.multiply}
    makers |= {"transpose": relax.op.permute_dims, "softmax": relax.op.nn.softmax, "relu": relax.op.nn.relu}
    makers["norm"] = lambda x: relax.op.nn.layer_norm(x, values["scale"], values["scale"], [0, 1])
    builder = relax.BlockBuilder()
    with builder.function("main", list(values.values())):
        with builder.dataflow():
            for result, kind, operands in layers.nodes(count):
                values[result] = builder.emit(makers[kind](*map(values.get, operands)), result)
            last = builder.emit_output(values[layers.output(count)])
        builder.emit_func_output(last)
    return builder.get()["main"]


def chain(function):
    """`rewrite_call` with a callback that changes nothing is TVM's one pass over all matches."""
    weight, found = dpl.wildcard(), []
    matmul = dpl.is_op("relax.matmul")(dpl.wildcard(), weight)
    pattern = dpl.is_op("relax.nn.relu")(dpl.is_op("relax.add")(matmul, dpl.wildcard()))

    def note(expression, matched):
        found.append(matched[weight].name)
        return expression

    dpl.rewrite_call(pattern, note, function)
    return found


def qkv(function):
    """`match_dfb` stops at one match, and `rewrite_bindings` goes on only past a match that it has changed."""
    found = []
    with dpl.PatternContext() as context:
        shared, weights = dpl.wildcard(), [dpl.wildcard() for _ in range(3)]
        matmuls = [dpl.is_op("relax.matmul")(shared, weight) for weight in weights]

    def note(matched, _):
        found.append(min(matched[weight].name for weight in weights))
        return {matched[matmuls[0]]: relax.op.add(matched[shared], matched[weights[0]])}

    dpl.rewrite_bindings(context, note, function)
    return found


def main(job, argument):
    if job == "file":
        with open(argument, encoding="utf-8") as stream:  # noqa: PTH123
            subject, job = tvm.script.from_source(stream.read())["main"], "chain"
    else:
        subject = build(int(argument))
    seconds = []
    for _ in range(1 if sys.argv[1] == "file" else 3):
        start = time.perf_counter()
        found = {"chain": chain, "qkv": qkv}[job](subject)
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"seconds": seconds, "answer": sorted(set(found))}))


main(*sys.argv[1:])
