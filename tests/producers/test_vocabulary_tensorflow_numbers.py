"""The nodes of TensorFlow's ops give its numbers: as traced, after Grappler, and as TFLite."""

import numpy
import pytest
from typed_interpreter import TypedInterpreter, assert_same_numbers

import logicmatch

tf = pytest.importorskip("tensorflow")
raw, nn = tf.raw_ops, tf.nn

CUBE, IMAGE, ROW = (4, 4, 4), (1, 4, 4, 4), (4,)
RANDOM = numpy.random.default_rng(0)
MATRIX, VECTOR, FILTER = (
    RANDOM.normal(size=shape).astype("float32") for shape in ((4, 4), ROW, (2, 2, 4, 2))
)
INDICES = [
    numpy.s_[..., ::-1],
    numpy.s_[:, 1::2],
    numpy.s_[1],
    numpy.s_[-1, :, 2],
    numpy.s_[None, 1, ..., None, :2],
    numpy.s_[..., 0, None],
    numpy.s_[:, None, :, None],
    numpy.s_[2:0:-1, ..., -3:-1],
    numpy.s_[:, :4],
]


def batch_norm(x, **settings):
    return raw.FusedBatchNormV3(
        x=x, scale=VECTOR, offset=-VECTOR, mean=VECTOR, variance=VECTOR**2, **settings
    ).y


def bare_rows(x):
    """Keras 2's layer norm."""
    ones, zeros = (raw.Fill(dims=ROW, value=number) for number in (1.0, 0.0))
    return tf.compat.v1.nn.fused_batch_norm(x, ones, zeros, data_format="NCHW")[0]


def dense(x):
    return nn.bias_add(tf.reshape(x, (-1, 4)) @ MATRIX, VECTOR)


def convolved(x):
    return nn.conv2d(x, numpy.tile(FILTER, 2), 1, "VALID")


EVERYWHERE = {
    **{str(index): (lambda x, index=index: tf.exp(x)[index], CUBE) for index in INDICES},
    "slice": (lambda x: tf.slice(x, (0, 1, 2), (4, -1, 1)), CUBE),
    "split": (lambda x: tf.subtract(*tf.split(x, 2, 1)), CUBE),
    "uneven split": (lambda x: tf.concat(tf.split(x, [1, 3], -1)[::-1], -1), CUBE),
    "stacks": (lambda x: tf.stack(tf.unstack(x, axis=1)[1:], -1), CUBE),
    "gather": (lambda x: tf.gather(x, [[3, 0]], axis=1), CUBE),
    "gather_nd": (lambda x: tf.gather_nd(x, [[3, 0], [1, 1]]), CUBE),
    "layout": (
        lambda x: tf.tile(tf.squeeze(tf.transpose(tf.expand_dims(x, 1), (2, 1, 3, 0)), 1), (1, 2, 1)),
        CUBE,
    ),
    "reductions": (lambda x: tf.reduce_max(x, 1, True) * tf.reduce_mean(x, (0, 2)) + tf.reduce_sum(x), CUBE),
    "products": (
        lambda a, b: tf.matmul(a, b, transpose_a=True) - tf.matmul(a, b, adjoint_b=True),
        CUBE,
        CUBE,
    ),
    "einsum": (lambda a, b: tf.einsum("ibk,kjb->jib", a, b), CUBE, CUBE),
    "activations": (lambda x: nn.relu6(x * 9) + nn.elu(x) * nn.leaky_relu(x, 0.3) - nn.log_softmax(x), CUBE),
    "squared difference": (tf.math.squared_difference, CUBE, ROW),
    "dense": (lambda x: nn.relu(dense(x)), CUBE),
    "dense gelu": (lambda x: nn.gelu(dense(x), approximate=True), CUBE),
    "dense leaky": (lambda x: nn.leaky_relu(dense(x), 0.3), CUBE),
    "dense sum": (lambda x, y: dense(x) + y, CUBE, (16, 4)),
    "silu": (lambda x: x * tf.sigmoid(x), CUBE),
    "mish": (lambda x: x * tf.tanh(nn.softplus(x)), CUBE),
    "chain": (lambda x: tf.sin(tf.exp(tf.tanh(x))), CUBE),
    "scores": (lambda q, k: nn.softmax(tf.matmul(q, k, adjoint_b=True) * 0.5 + k), IMAGE, IMAGE),
    "convolution": (lambda x: nn.relu6(nn.bias_add(convolved(x), VECTOR)), IMAGE),
    "normed convolution": (lambda x: nn.relu(batch_norm(convolved(x), is_training=False)), IMAGE),
    "depthwise": (lambda x: nn.depthwise_conv2d(x, FILTER, (1, 1, 1, 1), "VALID"), IMAGE),
}
NOT_IN_TFLITE = {
    "exact gelu": (lambda x: nn.gelu(dense(x)), CUBE),
    "no axes": (lambda x: tf.reduce_sum(x, ()), CUBE),
    "bias of channels": (lambda x: nn.bias_add(x, VECTOR, "NCHW"), IMAGE),
    "training": (lambda x: batch_norm(x, is_training=True), IMAGE),
    "rows": (lambda x: batch_norm(x, is_training=True, data_format="NCHW"), (1, 4, 4, 1)),
    "bare rows": (bare_rows, (1, 4, 4, 1)),
    "picked rows": (lambda a, b: raw.Select(condition=[True, False, False, True], x=a, y=b), CUBE, CUBE),
    "whole numbers": (lambda x: raw.Div(x=tf.cast(x * 9, "int32"), y=4), CUBE),
    "complex": (lambda a, b: tf.math.imag(tf.complex(a, b) * tf.complex(b, b)), CUBE, CUBE),
    "sizes": (lambda x: raw.Size(input=x) + raw.Rank(input=x), CUBE),
}
CASES = EVERYWHERE | NOT_IN_TFLITE


def traced(name):
    function, *shapes = CASES[name]
    inputs = [
        numpy.random.default_rng(len(shapes) + at).normal(size=shape).astype("float32")
        for at, shape in enumerate(shapes)
    ]
    specs = [tf.TensorSpec(shape, name=f"x{index}") for index, shape in enumerate(shapes)]
    concrete = tf.function(
        lambda *xs: tf.identity(function(*xs), "y"), autograph=False
    ).get_concrete_function(*specs)
    return concrete, inputs, concrete(*inputs).numpy()


def remapped(concrete):
    from tensorflow.python.grappler import tf_optimizer

    graph_def = concrete.graph.as_graph_def(add_shapes=True)
    for node in graph_def.node:
        node.device = "/job:localhost/replica:0/task:0/device:CPU:0"
    whole = tf.compat.v1.train.export_meta_graph(graph_def=graph_def, graph=concrete.graph)
    whole.collection_def["train_op"].node_list.value.append("y")
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.optimizers.extend(["remap", "arithmetic"])
    config.graph_options.rewrite_options.min_graph_nodes = -1
    return tf_optimizer.OptimizeGraph(config, whole)


@pytest.mark.parametrize("optimised", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_graphdef(name, optimised):
    concrete, inputs, expected = traced(name)
    graph = logicmatch.load(remapped(concrete) if optimised else concrete.graph.as_graph_def(add_shapes=True))
    interpreter = TypedInterpreter(graph, {f"x{index}": array for index, array in enumerate(inputs)})
    interpreter.kernel = "io"
    numpy.testing.assert_allclose(interpreter.named("y"), expected.astype("float64"), rtol=2e-4, atol=2e-4)
    assert interpreter.named("y").shape == expected.shape


@pytest.mark.parametrize("name", EVERYWHERE)
def test_tflite(name, tmp_path):
    concrete, inputs, expected = traced(name)
    (tmp_path / "model.tflite").write_bytes(
        tf.lite.TFLiteConverter.from_concrete_functions([concrete]).convert()
    )
    assert_same_numbers(logicmatch.load(tmp_path / "model.tflite"), inputs, expected, kernel="ohwi")
