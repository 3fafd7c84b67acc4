"""Spelled-out idioms as ONNX nodes, and what the tests ask of a model once it is fused."""

from collections import Counter

from onnx_runs import model_of
from support import onnx_text

import logicmatch

LOWEST = "-3.4028234663852886e38"
QKV = "float[b,4,s,8] q, float[b,4,t,8] k, float[b,4,t,8] v"


def number(name, value, dtype="float"):
    return f"{name} = Constant <value = {dtype} {{{value}}}> ()"


def ints(name, *values):
    return f"{name} = Constant <value = int64[{len(values)}] {{{', '.join(map(str, values))}}}> ()"


def attention(*masking, k="k", v="v"):
    """The nodes of an attention. Those given make `masked` of `scaled`."""
    return [
        number("scale", 0.25),
        f"turned = Transpose <perm = [0, 1, 3, 2]> ({k})",
        "scores = MatMul (q, turned)",
        "scaled = Mul (scores, scale)",
        *(masking or ["masked = Identity (scaled)"]),
        "weights = Softmax <axis = -1> (masked)",
        f"y = MatMul (weights, {v})",
    ]


def rotation(*tables):
    return [
        *tables,
        *(ints("zero", 0), ints("half", 4), ints("end", 8), ints("last", -1)),
        "x1 = Slice (x, zero, half, last)",
        "x2 = Slice (x, half, end, last)",
        "negated = Neg (x2)",
        "swapped = Concat <axis = -1> (negated, x1)",
        "straight = Mul (x, cos)",
        "across = Mul (swapped, sin)",
        "y = Add (straight, across)",
    ]


DOUBLED = ("both = Concat <axis = -1> (angles, angles)", "cos = Cos (both)", "sin = Sin (both)")
GELU = (
    *(number("root", 1.4142135), number("one", 1), number("half", 0.5)),
    *("a = Div (x, root)", "e = Erf (a)", "p = Add (e, one)", "m = Mul (x, p)", "y = Mul (m, half)"),
)


def rms_norm(axis=-1, *weighting):
    return [
        *(number("eps", 1e-3), "square = Mul (x, x)", f"mean = ReduceMean <axes = [{axis}]> (square)"),
        *("sum = Add (mean, eps)", "root = Sqrt (sum)", "normed = Div (x, root)"),
        *(weighting or ["y = Identity (normed)"]),
    ]


def fused(inputs, outputs, nodes, rules="@fuse", model_opset=14, **options):
    graph = logicmatch.load(onnx_text(inputs, outputs, *nodes, opset=model_opset))
    return logicmatch.rewrite(rules, graph, **options)


def kinds(outcome):
    return Counter(op.kind for op in outcome.graph.ops)


def opset(outcome):
    return model_of(outcome.data).opset_import[0].version


def only(outcome, kind):
    (op,) = outcome.graph.ops_by_kind[kind]
    return op
