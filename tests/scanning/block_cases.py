"""Spellings and lookalikes of the larger blocks, as ONNX models written as arithmetic."""

import numpy as np
from formulas import Builder
from onnx import TensorProto, helper

import logicmatch

FLOAT, INT64, BOOL, INT8 = TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL, TensorProto.INT8

# Sizes that could be confused are equal, so that only the axes tell a lookalike.
INPUTS = {
    **dict.fromkeys(("q", "k", "v", "past", "image"), (FLOAT, [4, 4, 4, 4])),
    **dict.fromkeys(("k2", "k3"), (FLOAT, [4, 2, 4, 4])),
    **dict.fromkeys(("x", "z", "dense"), (FLOAT, [4, 4])),
    "prefix": (FLOAT, [1, 4, 4, 4]),
    "half": (FLOAT, [2, 4, 4, 4]),
    "short": (FLOAT, [4, 4, 2, 4]),
    "nothing": (FLOAT, [4, 4, 0, 4]),
    "unranked": (FLOAT, None),
    "tokens": (FLOAT, [4, 4, 16]),
    "bytes": (INT8, [4, 4, 4, 4]),
    "counts": (TensorProto.INT32, [4, 4]),
    "marks": (TensorProto.INT32, [2, 4, 4]),
    "sizes": (INT64, [None]),
    "t": (INT64, [4]),
    "column": (INT64, [4, 1]),
    "places": (INT64, [4, 4, 4, 4]),
    "here": (BOOL, [4, 1]),
    "pixels": (INT8, [4, 4]),
    "present": (INT64, [2, 4, 4]),
}
CONSTANTS = {
    "I": ("int8", (4, 4)),
    "U": ("uint8", (4, 2)),
    "N": ("uint8", (4, 1, 8)),
    "J": ("int32", (4, 4)),
    "Z": ("int8", (4,)),
    "F": ("float32", (4, 4, 1, 1)),
    "G": ("float32", (4, 1, 1)),
    "S": ("float32", (4, 4, 4)),
}


class TypedBuilder(Builder):
    def free(self, name):
        if name not in self.known and name in INPUTS:
            self.graph.input.append(helper.make_tensor_value_info(name, *INPUTS[name]))
        elif name not in self.known and name[0] in CONSTANTS:
            dtype, shape = CONSTANTS[name[0]]
            self.constant(name, np.arange(1, np.prod(shape) + 1).reshape(shape).astype(dtype))
        elif name.startswith(("ones", "zeros")) and name not in self.known:
            self.constant(name, np.full(int(name[-1]), name.startswith("ones"), "float32"))
        else:
            return super().free(name)
        self.known.add(name)
        return name


def block_model(text):
    return TypedBuilder().model(text)


def block_graph(text, infer=True):
    return logicmatch.load(block_model(text), infer=infer)


def attended(keys="k", values="v"):
    return f"; o = Softmax(q @ Transpose({keys}, perm=[0, 1, 3, 2])) @ {values}"


def repeated(name, axis, spread):
    return f"y = Reshape(Expand(Unsqueeze({name}, [{axis}]), {spread}), [4, 4, 4, 4])"


def normed(x, axes):
    return f"d = {x} - mean({x}, {axes}); n = d / Sqrt(mean(d * d, {axes}) + 1e-5); "


def by_instances(groups):
    grouped = f"Reshape(image, [0, {groups}, -1])"
    return f"n = Reshape(InstanceNormalization({grouped}, ones{groups}, zeros{groups}), Shape(image))"


NEW = "new = k @ W; "
GROUPS = "g = Reshape(image, [4, 2, 32]); " + normed("g", [2])
BACK = "Reshape(n, [4, 4, 4, 4])"
LOGITS = "h = x @ W; "
ONE_HOT = "OneHot(t, [4], Concat(zeros1, ones1, axis=0))"
ROUTED = "s = x @ Wr; p = Softmax(s); top, i = TopK(p, [2]); "
EXPERTS = "e = Einsum(Relu(Einsum(x, Su, equation='td,edf->tef')), Sd, equation='tef,efd->ted'); "
GATES = "gates = ScatterElements(p * 0, i, top, axis=1); "
MIXED = "y = Einsum(gates, e, equation='te,ted->td')"


def expert(number):
    return (
        f"at{number} = NonZero(Equal(i, [{number}])); rows{number} = Gather(at{number}, [0]); "
        f"r{number} = Relu(Gather(x, rows{number}) @ Wa{number}) @ Wb{number}"
        f" * GatherND(top, Transpose(at{number})); "
    )


# The idiom, its parts as `part=value`, attributes that it has, and a model that holds one instance, which gives `y`.
FOUND = [
    ("kv_cache", "cache=past x=new", "written=0", NEW + "y = Concat(past, new, axis=2)" + attended("y")),
    ("kv_cache", "cache=past x=new", "", NEW + "y = Concat(past, new, axis=-2)" + attended(values="y")),
    ("kv_cache", "cache=past x=k", "", "y = Concat(past, k, axis=2); o = Attention(q, y * 0.5, v)"),
    ("kv_cache", "x=new", "", NEW + "y = Concat(Concat(nothing, past, axis=2), new, axis=2)" + attended("y")),
    (
        "kv_cache",
        "x=new",
        "",
        NEW + "y = Concat(Slice(past, [1], [4], [2]), new, axis=2)" + attended("RMSNormalization(y, w)"),
    ),
    (
        "kv_cache",
        "cache=past x=new",
        "written=1",
        NEW + "y = ScatterElements(past, places, new, axis=2)" + attended("Slice(y, [0], [3], [2])"),
    ),
    ("kv_cache", "cache=past x=new", "written=1", NEW + "y = Where(here, new, past)" + attended("y")),
    ("kv_cache", "cache=past x=new", "written=1", NEW + "y = past + new * Cast(here, to=1)" + attended("y")),
    ("kv_cache", "cache=past x=k", "fused=True", "o, y = Attention(q, k, v, dense, past, image)"),
    ("repeat_kv", "x=k2", "repeats=2, tiled=0", repeated("k2", 2, [4, 2, 2, 4, 4]) + attended("y")),
    ("repeat_kv", "x=k2", "tiled=1", repeated("k2", 1, [4, 2, 2, 4, 4]) + attended(values="y")),
    ("repeat_kv", "x=k2", "repeats=2, tiled=1", "y = Tile(k2, [1, 2, 1, 1]); o = Attention(q, y, v)"),
    ("dequant_matmul", "x=x weight=I scale=w", "scaled_after=0", "y = x @ (Cast(I, to=1) * w)"),
    ("dequant_matmul", "weight=I scale=w", "scaled_after=1", "y = x @ Cast(I, to=1) * w"),
    ("dequant_matmul", "weight=I scale=C", "scaled_after=1", "y = Cast(I, to=1) @ x / C"),
    ("dequant_matmul", "weight=I zero_point=Z", "", "y = x @ ((Cast(I, to=1) - Cast(Z, to=1)) / w)"),
    ("dequant_matmul", "weight=I", "", "y = x @ Transpose((Cast(I, to=1) + 8) * Exp(w) + b)"),
    ("dequant_matmul", "weight=J", "", "y = x @ Gather(Cast(J, to=1) * (w * b), t)"),
    (
        "dequant_matmul",
        "weight=U",
        "",
        "y = x @ (Cast(Concat(BitwiseAnd(U, U2), BitwiseNot(U), axis=1), to=1) * Gather(W, t))",
    ),
    ("dequant_matmul", "weight=I scale=w zero_point=Z", "", "y = x @ DequantizeLinear(I, w, Z)"),
    (
        "dequant_matmul",
        "weight=I",
        "quantized_input=1",
        "y = DequantizeLinear(QuantizeLinear(x, 0.1), 0.1) @ DequantizeLinear(I, w)",
    ),
    (
        "dequant_matmul",
        "x=x weight=N scale=w",
        "fused=True",
        "y = com.microsoft.MatMulNBits(x, N, w, K=4, N=4, bits=4, block_size=16)",
    ),
    (
        "group_norm",
        "x=image weight=w bias=b",
        "groups=2",
        "y = GroupNormalization(image, w, b, num_groups=2)",
    ),
    (
        "group_norm",
        "x=image weight=G bias=Gb",
        "groups=2, channel_axis=1, eps=approx(1e-5)",
        GROUPS + f"y = {BACK} * G + Gb",
    ),
    ("group_norm", "x=image", "groups=2", GROUPS + f"y = {BACK}"),
    (
        "group_norm",
        "x=image weight=w",
        "groups=2, channel_axis=-1",
        "g = Reshape(image, [4, 16, 2, 2]); " + normed("g", [1, 3]) + f"y = {BACK} * w",
    ),
    (
        "group_norm",
        "x=x weight=w",
        "groups=2",
        "g = Reshape(x, [4, 2, 2]); " + normed("g", [2]) + "y = Reshape(n, [4, 4]) * w",
    ),
    ("group_norm", "x=image weight=G bias=Gb", "groups=2", by_instances(2) + "; y = n * G + Gb"),
    ("group_norm", "x=image weight=G", "", by_instances(2) + "; y = n * G"),
    ("group_norm", "x=image", "", by_instances(2).replace("n =", "y =")),
    ("cross_entropy", "x=x labels=t", 'reduction="mean", fused=True', "y = SoftmaxCrossEntropyLoss(x, t)"),
    (
        "cross_entropy",
        "x=x labels=t",
        'reduction="sum", weighted=1, ignore_index=0',
        "y = NegativeLogLikelihoodLoss(LogSoftmax(x), t, w, reduction='sum', ignore_index=0)",
    ),
    (
        "cross_entropy",
        "x=x labels=column",
        'reduction="none"',
        "y = -GatherElements(LogSoftmax(x), column, axis=1)",
    ),
    ("cross_entropy", "x=x", "channel_axis=0", "y = -GatherElements(LogSoftmax(x, axis=0), column, axis=0)"),
    (
        "cross_entropy",
        "x=x labels=column",
        'reduction="mean", weighted=1',
        "y = -mean(Where(here, GatherElements(LogSoftmax(x) * w, column, axis=1), 0), [0, 1])",
    ),
    (
        "cross_entropy",
        "x=x",
        'reduction="sum", weighted=1',
        "y = -sum(GatherElements(LogSoftmax(x), column, axis=1) * z / z, [0, 1])",
    ),
    ("cross_entropy", "x=x", "", "y = -Log(GatherElements(Softmax(x), column, axis=1) + 1e-9)"),
    ("cross_entropy", "x=x", "dense=1", "e = Exp(x); y = -sum(dense * Log(Clip(e / sum(e), 1e-7)))"),
    ("cross_entropy", "x=h", "", LOGITS + "y = ReduceLogSumExp(h, [1]) - GatherElements(h, column, axis=1)"),
    (
        "cross_entropy",
        "x=h",
        "dense=1",
        LOGITS + f"m = max(h); y = Log(sum(Exp(h - m))) + m - sum(h * {ONE_HOT})",
    ),
    (
        "cross_entropy",
        "x=h",
        "dense=1",
        LOGITS + f"d = h - max(h); y = sum(({ONE_HOT} * 0.9 + 0.025) * (Log(sum(Exp(d))) - d))",
    ),
    ("cross_entropy", "x=x", "dense=1", "y = -sum(Where(Equal(column, t), LogSoftmax(x), 0))"),
    (
        "cross_entropy",
        "x=x",
        "dense=1",
        "y = -sum(Where(Equal(column, t), 1, 0) * Log(Max(Softmax(x), 1e-7)))",
    ),
    ("cross_entropy", "x=x", "dense=1", "y = -Einsum(Gather(W, t), LogSoftmax(x), equation='tc,tc->t')"),
    ("moe", "x=x scores=s", "k=2", ROUTED + EXPERTS + GATES + MIXED),
    (
        "moe",
        "x=x scores=s",
        "k=1",
        "s = x @ Wr; p = Sigmoid(s); i = ArgMax(p + b, axis=1); "
        + EXPERTS
        + "y = sum(e * Unsqueeze(Where(Equal(i, t), p, 0), [2]), [1])",
    ),
    (
        "moe",
        "x=x scores=s",
        "k=2",
        ROUTED
        + expert(0)
        + expert(1)
        + "y = ScatterND(ScatterND(z, rows0, r0, reduction='add'), rows1, r1, reduction='add')",
    ),
    (
        "moe",
        "x=x scores=s",
        "weights_input=1",
        ROUTED + GATES + "y = sum(Relu(Unsqueeze(Transpose(gates), [2]) * x @ Su) @ Sd, [0])",
    ),
    (
        "moe",
        "scores=s",
        "",
        ROUTED.replace("x @ Wr", "Tanh(x) @ (Wr / ReduceL2(Wr, [0]))") + EXPERTS + GATES + MIXED,
    ),
    ("dequant_matmul", "weight=I scale=w", "rescaled=1", "y = x @ (Cast(I, to=1) * w / 127)"),
    ("kv_cache", "x=v", "", "y = ScatterND(ScatterND(past, places, k), places, v)" + attended("y")),
    (
        "kv_cache",
        "x=new",
        "",
        NEW + "y = Concat(Concat(Cast(nothing, to=1), past, axis=2), new, axis=2)" + attended("y"),
    ),
    (
        "kv_cache",
        "cache=bytes",
        "",
        "y = Concat(bytes, Cast(k, to=3), axis=2)" + attended("Cast(y, to=1) * w"),
    ),
    ("repeat_kv", "x=z", "repeats=4", "y = Expand(z, [1, 4, 4, 4]); o = Attention(prefix, y, prefix)"),
    (
        "repeat_kv",
        "x=x",
        "tiled=1",
        "y = Tile(x, [1, 4]); o = com.microsoft.MultiHeadAttention(tokens, Unsqueeze(y, [0]), tokens, num_heads=4)",
    ),
    ("dequant_matmul", "weight=I", "", "y = x @ Transpose(DequantizeLinear(I, w))"),
    ("group_norm", "x=image", "eps=0", GROUPS.replace(" + 1e-5", "") + f"y = {BACK}"),
    (
        "group_norm",
        "eps=b",
        "offset=1",
        GROUPS.replace("1e-5", "b").replace("[4, 2, 32]", "[4, 2, 8, 4]").replace("[2])", "[2, 3])")
        + f"y = {BACK} * (G + 1)",
    ),
    ("group_norm", "weight=G", "", GROUPS + "y = Reshape(Reshape(n, [4, 4, 16]), [4, 4, 1, 16]) * G"),
    (
        "group_norm",
        "weight=C",
        "channel_axis=2",
        "g = Reshape(image, [4, 4, 2, 2, 4]); " + normed("g", [1, 3, 4]) + f"y = {BACK} * C",
    ),
    ("cross_entropy", "labels=dense", "dense=1", "y = SoftmaxCrossEntropyLoss(x, dense)"),
    (
        "cross_entropy",
        "x=x",
        "weighted=1",
        "y = -Where(here, 0, GatherElements(LogSoftmax(x), column, axis=1))",
    ),
    ("cross_entropy", "x=x", "", "y = -GatherND(LogSoftmax(x), Concat(column, column, axis=1))"),
    ("cross_entropy", "x=x", "dense=1", "y = -Einsum(LogSoftmax(x), dense, equation='tc,tc->t')"),
    (
        "moe",
        "scores=s",
        "",
        ROUTED.replace("Softmax(s)", "Where(here, Clip(LogSoftmax(s), -9), 0)") + EXPERTS + GATES + MIXED,
    ),
    ("moe", "x=x scores=s", "", ROUTED.replace("Wr", "(Cast(I, to=1) * w)") + EXPERTS + GATES + MIXED),
    (
        "moe",
        "scores=s",
        "",
        ROUTED.replace("x @", "com.microsoft.BiasGelu(x, b) @") + EXPERTS + GATES + MIXED,
    ),
    (
        "moe",
        "scores=s",
        "",
        ROUTED
        + EXPERTS
        + GATES
        + MIXED.replace("y =", "m =")
        + "; y = Gather(Where(here, m, 0) + 1, ArgMax(i, axis=1, keepdims=0))",
    ),
    (
        "moe",
        "scores=s",
        "",
        ROUTED.replace("s = x @ Wr", "s = com.microsoft.DynamicQuantizeMatMul(x, I, w)")
        + EXPERTS
        + GATES
        + MIXED,
    ),
    (
        "moe",
        "scores=s",
        "",
        ROUTED.replace("s = x @ Wr", "h = Relu(x); s = h @ Wr")
        + EXPERTS
        + GATES
        + "m = Reshape(gates, Shape(gates)); "
        + MIXED.replace("gates", "m"),
    ),
    (
        "moe",
        "scores=s",
        "",
        ROUTED.replace("x @", "DequantizeLinear(com.microsoft.QLinearSigmoid(pixels, w, Z, w, Z), w) @")
        + EXPERTS
        + GATES
        + MIXED,
    ),
    ("moe", "x=x scores=z", "k=2, fused=True", "y = com.microsoft.MoE(x, z, Su, W, Sd, k=2)"),
]

# The idiom, a model that has none, and what `explain` says of it if the rules have refuted it.
NOT_FOUND = [
    ("kv_cache", NEW + "y = Concat(past, new, axis=2) @ W", ""),
    ("kv_cache", "y = Concat(k2, k3 @ W, axis=1)" + attended("y"), "another axis than the tokens"),
    (
        "kv_cache",
        NEW + "y = Concat(past, new, axis=3)" + attended(values="y"),
        "another axis than the tokens",
    ),
    ("kv_cache", NEW + "y = Concat(Expand(prefix, [4, 4, 4, 4]), new, axis=2)" + attended("y"), ""),
    ("kv_cache", NEW + "y = Concat(nothing, new, axis=2)" + attended("y"), ""),
    ("kv_cache", NEW + "y = Concat(past @ W, new, axis=2)" + attended("y"), ""),
    ("kv_cache", NEW + "y = Concat(past, new, axis=2); o = Softmax(y @ k) @ v", ""),
    ("kv_cache", "y = Where(here, past, 0)" + attended("y"), ""),
    ("kv_cache", NEW + "y = past + new * v" + attended("y"), ""),
    ("repeat_kv", repeated("k2", 2, [4, 2, 2, 4, 4]) + "; o = y @ W", ""),
    ("repeat_kv", repeated("short", 3, [4, 4, 2, 2, 4]) + attended("y"), "another axis than the heads"),
    ("repeat_kv", repeated("half", 1, [2, 2, 4, 4, 4]) + attended("y"), "another axis than the heads"),
    ("repeat_kv", repeated("k2", 2, [4, 2, 2, 4, 4]) + "; o = Attention(y, k, v)", ""),
    ("repeat_kv", repeated("k", 2, [4, 4, 1, 4, 4]) + attended("y"), ""),
    ("dequant_matmul", "y = x @ (W * w)", ""),
    ("dequant_matmul", "y = x @ Cast(I, to=1)", ""),
    ("dequant_matmul", "y = x @ Cast(I, to=1) * C", "does not run along the weight's axes"),
    ("dequant_matmul", "y = x @ (Cast(I, to=1) * Relu(z @ W))", ""),
    ("dequant_matmul", "y = x @ DequantizeLinear(QuantizeLinear(W, 0.1), 0.1)", ""),
    ("dequant_matmul", "y = Cast(MatMulInteger(pixels, I), to=1) * w", ""),
    ("dequant_matmul", "y = Cast(pixels, to=1) / 255 @ W", ""),
    ("dequant_matmul", "y = Cast(pixels, to=1) / 255 @ z", ""),
    ("dequant_matmul", "y = Cast(pixels, to=1) * x @ z", ""),
    ("dequant_matmul", "y = Relu(x) @ Cast(present, to=1) / 4", ""),
    ("group_norm", "y = GroupNormalization(image, w, b, num_groups=1)", "has one group"),
    ("group_norm", "y = GroupNormalization(image, w, b, num_groups=4)", "one channel in each"),
    ("group_norm", by_instances(1), "has one group"),
    ("group_norm", by_instances(4) + "; y = n * G", "one channel in each"),
    ("group_norm", normed("image", [2, 3]) + "y = n * G", ""),
    ("group_norm", GROUPS + f"y = {BACK} * w", ""),
    ("group_norm", "g = Reshape(image, [4, 4, 4, 2, 2]); " + normed("g", [4]) + f"y = {BACK}", ""),
    (
        "group_norm",
        "g = Reshape(image, [4, 2, 32]); d = g - mean(g, [0]); n = d / Sqrt(mean(d * d) + 1e-5); "
        + f"y = {BACK} * G",
        "",
    ),
    ("cross_entropy", "y = GatherElements(LogSoftmax(x), column, axis=1)", ""),
    ("cross_entropy", "y = -GatherElements(Softmax(x), column, axis=1)", ""),
    ("cross_entropy", "y = -GatherElements(LogSoftmax(x), column, axis=0)", "reduce different axes"),
    ("cross_entropy", "y = -sum(LogSoftmax(x) * dense, [0])", "reduce different axes"),
    ("cross_entropy", "y = NegativeLogLikelihoodLoss(LogSoftmax(x, axis=0), t)", "reduce different axes"),
    ("cross_entropy", "y = NegativeLogLikelihoodLoss(x, t)", ""),
    ("cross_entropy", "y = -sum(Softmax(x) * LogSoftmax(x))", ""),
    ("cross_entropy", "y = -sum(Softmax(z) * LogSoftmax(x))", ""),
    ("cross_entropy", "y = ReduceLogSumExp(x, [1]) - GatherElements(z, column, axis=1)", ""),
    (
        "cross_entropy",
        "y = Transpose(ReduceLogSumExp(x, [1])) - GatherElements(x, column, axis=1)",
        "in two layouts",
    ),
    ("dequant_matmul", "y = Softmax(q @ (Cast(bytes, to=1) * w)) @ (Cast(bytes, to=1) * b)", ""),
    ("dequant_matmul", "y = Relu(x) @ Cast(counts, to=1) / 4", ""),
    ("dequant_matmul", "y = Relu(x) @ Cast(marks, to=1) * w", ""),
    ("dequant_matmul", "y = Cast(Cast(Relu(x), to=6) @ J, to=1) * w", "integers by integers"),
    ("group_norm", by_instances(2).replace("[0, 2, -1]", "[8, 2, -1]"), ""),
    ("moe", ROUTED + "y = Softmax(top)", ""),
    ("moe", ROUTED + "y = sum(Gather(W, i) * Unsqueeze(top, [2]), [1]) @ W2", ""),
    ("moe", ROUTED + EXPERTS + "gates = Identity(p); " + MIXED, ""),
    ("moe", ROUTED + "y = sum(top) * (x @ W)", ""),
    ("moe", ROUTED.replace("[2]", "[2], largest=0") + EXPERTS + GATES + MIXED, ""),
    ("moe", ROUTED.replace("[2]", "[2], axis=0") + EXPERTS + GATES + MIXED, "another axis than the experts"),
]

# The idiom, and a model that has one as far as it says: it lacks a rank, a size or an axis.
LOST = "Reshape({}, sizes)"
INEXACT = [
    ("kv_cache", "y = Concat(unranked, k @ W, axis=2)" + attended("y")),
    ("kv_cache", "y = Concat(past, k, axis=2)" + attended(LOST.format("y"))),
    ("kv_cache", "y = Concat(unranked, k, axis=-2)" + attended("RMSNormalization(y, w)")),
    ("repeat_kv", "y = Reshape(Expand(Unsqueeze(k2, [2]), sizes), Shape(q)); o = Attention(q, y, v)"),
    ("repeat_kv", "y = Tile(k2, sizes); o = Attention(q, y, v)"),
    ("dequant_matmul", f"y = {LOST.format('x @ Cast(I, to=1)')} * w"),
    ("dequant_matmul", "y = x @ Cast(I, to=1) * unranked"),
    ("group_norm", "y = GroupNormalization(unranked, unranked, unranked, num_groups=2)"),
    ("group_norm", by_instances(2).replace("image", "unranked")),
    ("group_norm", by_instances(2).replace("[0, 2, -1]", "sizes")),
    ("group_norm", GROUPS + f"y = {BACK} * {LOST.format('G')}"),
    ("cross_entropy", "y = -GatherElements(LogSoftmax(unranked, axis=1), column, axis=1)"),
    (
        "moe",
        ROUTED.replace("Softmax(s)", LOST.format("s")).replace("[2]", "[2], axis=1")
        + EXPERTS
        + GATES
        + MIXED,
    ),
    (
        "moe",
        ROUTED.replace("p = Softmax(s)", f"u = Exp({LOST.format('s')}); p = u / sum(u)")
        + EXPERTS
        + GATES
        + MIXED,
    ),
]
