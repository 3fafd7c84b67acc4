"""Idioms in ONNX, spelled at random, and spoiled at random so that they only look the same.

Every size is 4, so that no shape gives a wrong axis away.
"""

import numpy as np
from onnx import TensorProto, helper, numpy_helper

SIZE = 4


class Model:
    """`is_spoiled` says whether one step was made wrong."""

    def __init__(self, rng, spoils):
        self.rng, self.is_spoiled, self._may_spoil = rng, False, spoils
        self.graph = helper.make_graph([], "main", [], [])
        self.may_transpose = True
        self._numbers = np.random.default_rng(rng.randrange(1000))

    def finished(self, result):
        self.graph.output.append(
            helper.make_tensor_value_info(self.op("Neg", result), TensorProto.FLOAT, None)
        )
        return helper.make_model(self.graph, opset_imports=[helper.make_opsetid("", 23)], ir_version=10)

    def spoil(self, chance=0.12):
        now = self._may_spoil and not self.is_spoiled and self.rng.random() < chance
        self.is_spoiled |= now
        return now

    def pick(self, *ways):
        return self.rng.choice(ways)()

    def input(self, rank):
        name = f"x{len(self.graph.input)}"
        self.graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [SIZE] * rank))
        return self.op("Sin", name)

    def weight(self, *shape):
        return self.constant(self._numbers.uniform(0.5, 1.5, shape).astype("float32"))

    def constant(self, numbers):
        array = np.asarray(numbers, "int64" if isinstance(numbers, list) else "float32")
        self.graph.initializer.append(numpy_helper.from_array(array, f"c{len(self.graph.initializer)}"))
        return self.graph.initializer[-1].name

    def op(self, kind, *operands, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in operands]
        self.graph.node.append(helper.make_node(kind, names, [f"t{len(self.graph.node)}"], **attributes))
        return self.graph.node[-1].output[0]

    def step(self, kind, *operands, **attributes):
        """An op, in either order if it commutes, and perhaps with something harmless or harmful after it."""
        if kind in ("Add", "Mul"):
            operands = self.rng.sample(operands, 2)
        value = self.op(kind, *operands, **attributes)
        if self.spoil(0.04):
            return self.pick(
                lambda: self.op("Mul", value, 1.5),
                lambda: self.op("Cast", self.op("Cast", value, to=TensorProto.FLOAT16), to=TensorProto.FLOAT),
                lambda: self.op("Cast", self.op("Cast", value, to=TensorProto.INT32), to=TensorProto.FLOAT),
                lambda: self.op("Transpose", value),
                lambda: self.op("DequantizeLinear", self.op("QuantizeLinear", value, 0.25), 0.25),
            )
        if self.rng.random() < 0.8:
            return value
        return self.pick(
            lambda: self.op("Identity", value),
            lambda: self.op("Cast", value, to=TensorProto.FLOAT),
            lambda: self.op("Mul", value, 1.0),
            *[lambda: self.op("Transpose", self.op("Transpose", value))] * self.may_transpose,
        )

    def scale(self, value, number):
        return self.pick(lambda: self.step("Mul", value, number), lambda: self.step("Div", value, 1 / number))

    def divide(self, value, by):
        return self.pick(
            lambda: self.step("Div", value, by),
            lambda: self.step("Mul", value, self.step("Reciprocal", by)),
            lambda: self.step("Mul", value, self.step("Div", 1.0, by)),
        )

    def square(self, value):
        return self.pick(lambda: self.step("Mul", value, value), lambda: self.step("Pow", value, 2.0))

    def reduce(self, kind, value, axis, rank):
        axis = (axis + 1) % rank if self.spoil() else axis
        named = [self.rng.choice((axis, axis - rank))]
        if self.rng.random() < 0.5:
            return self.step(kind, value, named)
        dropped, place = self.op(kind, value, named, keepdims=0), (axis + 1) % rank if self.spoil() else axis
        return self.pick(
            lambda: self.step("Unsqueeze", dropped, [place]),
            lambda: self.step("Reshape", dropped, [1 if each == place else SIZE for each in range(rank)]),
        )

    def mean(self, value, axis, rank):
        count = SIZE - 1 if self.spoil(0.05) else SIZE
        return self.pick(
            lambda: self.scale(self.reduce("ReduceMean", value, axis, rank), SIZE / count),
            lambda: self.scale(self.reduce("ReduceSum", value, axis, rank), 1 / count),
        )

    def root(self, value):
        if self.spoil():
            return self.step("Add", self.step("Sqrt", value), 0.1)
        guarded = self.step("Max" if self.spoil(0.05) else "Add", value, 0.1)
        return self.pick(lambda: self.step("Sqrt", guarded), lambda: self.step("Pow", guarded, 0.5))

    def along(self, axis, rank):
        """A vector that runs along this axis."""
        axis = (axis + 1) % rank if self.spoil() else axis
        shape = [SIZE] + [1] * (rank - 1 - axis)
        return self.pick(lambda: self.weight(*shape), lambda: self.op("Reshape", self.weight(SIZE), shape))


def softmax(model, x=None, axis=None, rank=3):
    x, axis = x or model.input(rank), model.rng.randrange(rank) if axis is None else axis
    if model.rng.random() < 0.3:
        return model.step("Softmax", x, axis=(axis + 1) % rank if model.spoil() else axis)
    lowered = model.pick(lambda: x, lambda: model.step("Sub", x, model.reduce("ReduceMax", x, axis, rank)))
    exponential = model.step("Exp", lowered)
    return model.divide(exponential, model.reduce("ReduceSum", exponential, axis, rank))


def normalised(model, x, axis):
    root, gain = model.root(model.mean(model.square(x), axis, 3)), model.along(axis, 3)
    gain = model.op("Add", gain, 1.0) if model.spoil(0.05) else gain
    return model.pick(
        lambda: model.step("Mul", model.divide(x, root), gain),
        lambda: model.step("Mul", x, model.divide(gain, root)),
        lambda: model.divide(model.step("Mul", x, gain), root),
    )


def rms_norm(model):
    return normalised(model, model.input(3), model.rng.choice((1, 2, 2)))


def layer_norm(model):
    x, axis = model.input(3), model.rng.choice((1, 2, 2))
    centred = model.step("Sub", x, model.mean(x, axis, 3))
    return model.step("Add", normalised(model, centred, axis), model.along(axis, 3))


def gelu(model):
    x = model.input(2)
    if model.rng.random() < 0.5:
        odd = model.step("Erf", model.scale(x, 0.72 if model.spoil() else 0.5**0.5))
    else:
        cube = model.pick(lambda: model.step("Pow", x, 3.0), lambda: model.step("Mul", model.square(x), x))
        odd = model.step("Tanh", model.scale(model.step("Add", x, model.scale(cube, 0.044715)), 0.7978846))
    twice = model.step("Add", odd, 1.0)
    return model.pick(
        lambda: model.scale(model.step("Mul", x, twice), 0.5),
        lambda: model.step("Mul", model.scale(x, 0.5), twice),
        lambda: model.step("Mul", x, model.scale(twice, 0.5)),
    )


def silu(model):
    x = model.input(2)
    return model.pick(
        lambda: model.step("Mul", x, model.step("Sigmoid", model.step("Identity", x))),
        lambda: model.divide(x, model.step("Add", model.step("Exp", model.step("Neg", x)), 1.0)),
    )


def attention(model):
    q, k, v, mask = (model.input(4) for _ in range(4))
    scale, turned = model.rng.choice((0.5, 0.3)), [0, 1, 3, 2]
    when = model.rng.choice(("queries", "both", "scores"))
    q = q if when == "scores" else model.scale(q, scale if when == "queries" else scale**0.5)
    k = model.scale(k, scale**0.5) if when == "both" else k
    scores = model.pick(
        lambda: model.step("MatMul", q, model.op("Transpose", k, perm=turned)),
        lambda: model.step("Einsum", q, k, equation="bhqd,bhkd->bhqk"),
        lambda: model.step("Einsum", q, k, equation="bqhd,bkhd->bhqk"),
        lambda: model.op(
            "Transpose", model.step("MatMul", k, model.op("Transpose", q, perm=turned)), perm=turned
        ),
    )
    scores = model.scale(scores, scale) if when == "scores" else scores
    scores = model.pick(lambda: scores, lambda: model.step("Add", scores, mask))
    scores = model.scale(scores, 2.0) if model.spoil() else scores
    weights = softmax(model, scores, 3, 4)
    return model.pick(
        lambda: model.step("MatMul", weights, v),
        lambda: model.step("Einsum", v, weights, equation="bkhd,bhqk->bqhd"),
        lambda: model.step(
            "MatMul", model.op("Reshape", weights, [-1, 4, 4]), model.op("Reshape", v, [-1, 4, 4])
        ),
    )


def linear(model):
    x, weight = model.input(3), model.weight(SIZE, SIZE)
    product = model.pick(
        lambda: model.step("MatMul", x, weight),
        lambda: model.step("Einsum", x, weight, equation="bti,oi->bto"),
        lambda: model.op(
            "Reshape", model.step("Gemm", model.op("Reshape", x, [-1, 4]), weight, transB=1), [4] * 3
        ),
    )
    return model.step("Add", product, model.along(2, 3))


def rope(model):
    model.may_transpose = False  # a rewrite skips a rotation that has a transposition inside
    x, cos, sin = model.input(3), model.input(2), model.input(2)
    axis = [1] if model.spoil() else [-1]
    first, second = model.op("Slice", x, [0], [2], axis), model.op("Slice", x, [2], [4], axis)
    halves = [model.step("Neg", second), first]
    halves = [second, model.op("Neg", first)] if model.spoil() else halves
    turned = model.op("Concat", *(halves[::-1] if model.spoil() else halves), axis=axis[0])
    return model.step("Add", model.step("Mul", x, cos), model.step("Mul", turned, sin))


def gated_mlp(model):
    x = model.input(3)
    gate, up = (model.step("MatMul", x, model.weight(SIZE, SIZE)) for _ in range(2))
    hidden = model.step("Mul", model.step("Mul", gate, model.step("Sigmoid", gate)), up)
    return model.step("MatMul", hidden, model.weight(SIZE, SIZE))


def _norms(name, parts, formula):
    return "".join(
        f"def {name}{-axis}():\n    y = ml.{name}(x, {parts}, eps=e, axis={axis})\n    replace(y, {formula(axis)})\n"
        for axis in (-1, -2)
    )


def _along(axis, kind, *parts):
    """The op on the last axis, between two transpositions."""
    order = [0, 2, 1] if axis == -2 else [0, 1, 2]
    return f"Transpose({kind}(Transpose(x, perm={order}), {', '.join(parts)}, epsilon=e), perm={order})"


# A true rule for each idiom, by the layouts and the attributes that the manual gives.
RULES = {
    softmax: "y = ml.softmax(x, axis=a); replace(y, Softmax(x, axis=a))",
    rms_norm: _norms("rms_norm", "w", lambda axis: _along(axis, "RMSNormalization", "w")),
    layer_norm: _norms("layer_norm", "w, b", lambda axis: _along(axis, "LayerNormalization", "w", "b")),
    gelu: "y = ml.gelu(x, approximate=a); replace(y, Gelu(x, approximate=a))",
    silu: "y = ml.silu(x); replace(y, Div(x, Add(Exp(Neg(x)), 1.0)))",
    attention: "y = ml.attention(q, k, v, maybe(m), scale=s); replace(y, Attention(q, k, v, m, scale=s))",
    linear: "y = ml.linear(x, w, b); replace(y, Add(Einsum(x, w, equation='...i,io->...o'), Reshape(b, [4])))",
    rope: "y = ml.rope(x, c, s); replace(y, Add(Mul(x, c), Mul(s,"
    " Concat(Neg(Slice(x, [2], [4], [-1])), Slice(x, [0], [2], [-1]), axis=-1))))",
    gated_mlp: "y = ml.gated_mlp(x, g, u, d);"
    " replace(y, MatMul(Mul(Mul(h := MatMul(x, g), Sigmoid(h)), MatMul(x, u)), d))",
}
