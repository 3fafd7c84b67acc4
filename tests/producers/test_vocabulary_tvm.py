"""The nodes of each Relax op must give the numbers that TVM computes for it."""

import re

import numpy
import pytest

tvm = pytest.importorskip("tvm")

from interpreter import UntoldError  # noqa: E402
from tvm import relax  # noqa: E402
from typed_interpreter import TypedInterpreter  # noqa: E402

import logicmatch  # noqa: E402
from logicmatch.facts import library  # noqa: E402

# The sizes are equal where they can be, so that a wrong axis shows only in the numbers.
SHAPES = {"x": (4, 4, 4, 4), "y": (4, 4, 4, 4), "m": (4, 4), "v": (4,), "u": (4,), "k": (4, 2, 3, 3)}
ARRAYS = {name: numpy.random.default_rng(at).normal(size=SHAPES[name]) for at, name in enumerate(SHAPES)}
ARRAYS = {name: array.astype("float32") for name, array in ARRAYS.items()} | {"rows": numpy.array([2, 0, 3])}

CALLS = """
matmul(x, m); matmul(x, y, out_dtype='float64'); einsum([x, y], 'bhqd,bhkd->bhqk'); outer(v, u)
nn.conv2d(x, k, groups=2); nn.conv2d(x, k, groups=2, data_layout='NHWC'); nn.conv2d_transpose(x, k)
subtract(x, m); clip(x, 0.0, 0.5); nn.gelu(x); nn.gelu_tanh(x); nn.silu(x); nn.leakyrelu(x, 0.0)
nn.softplus(x); nn.softmax(x, 1); nn.log_softmax(x); sum(x); mean(x, [1, -1], True); max(x, 0); std(x, 2)
nn.layer_norm(x, m, m, [-2, -1], 0.1); nn.rms_norm(x, m, [2, 3]); nn.group_norm(x, v, u, 2, 1, [2, 3])
nn.batch_norm(x, v, u, u, abs(v), 2, training=False)[0]; nn.batch_norm(x, v, u, u, v, 1)[0]
nn.attention(x, y, x); nn.attention(x, y, x, y, scale=tvm.tirx.FloatImm('float32', 0.1))
nn.attention(x, y, x, causal_mask='TopLeft'); nn.attention(x, y, x, causal_mask='BottomRight')
astype(x, 'int32'); reshape(x, (16, 16)); flatten(x); expand_dims(x, [0, -1]); squeeze(expand_dims(m, 1), 1)
permute_dims(x); permute_dims(x, [0, -1, 1, 2]); broadcast_to(v, (2, 4)); tile(m, [2, 3]); add(x, ones_like(x))
concat([x, y], 2); stack([x, y], 1); flip(x, 1); split(x, 2, -1)[1]; split(x, [1, 3], 1)[2]
strided_slice(x, [1, 3], [1, 0], [3, 2**63 - 1], [1, 2]); strided_slice(x, [2], [3], [-5], [-1])
take(x, relax.const(2), 1); take(x, rows, 2); take(v, rows)
gather_elements(m, broadcast_to(rows, (4, 3)), 1); gather_nd(x, expand_dims(rows, 0))
"""


class Interpreter(TypedInterpreter):
    def _transpose(self, shape, x, permutation, reverses=0):
        return x.T if reverses else x.transpose(permutation)

    def _variance(self, shape, x, axes, keepdims, correction):
        return x.var(None if axes == "all" else axes, ddof=correction, keepdims=bool(keepdims))


def module_of(call):
    tensor = getattr(relax, "TensorType", None) or relax.TensorStructInfo
    variables = {
        name: relax.Var(name, tensor(array.shape, array.dtype.name)) for name, array in ARRAYS.items()
    }
    builder = relax.BlockBuilder()
    with builder.function("main", list(variables.values())):
        builder.emit_func_output(
            builder.emit(eval(call, vars(relax.op) | variables | {"tvm": tvm, "relax": relax}))
        )
    return builder.get()


def numbers_of(module):
    graph = logicmatch.load(module)
    return Interpreter(graph, ARRAYS).array(graph.functions[0].body.outputs[0].id)


def test_every_op_is_in_the_registry():
    kinds = set(re.findall(r'"(relax\.[\w.]+)"', library.encoding("vocabulary/relax.lp")))
    assert kinds - set(tvm.ir.Op.list_op_names()) <= {
        "relax.match_cast",
        "relax.nn.relu6",
        "relax.call_packed",
    }


@pytest.mark.parametrize("call", [call.strip() for call in CALLS.strip().replace("\n", ";").split(";")])
def test_nodes_give_the_same_numbers(call):
    module = module_of(call)
    machine = relax.VirtualMachine(tvm.compile(module, "llvm"), tvm.cpu())
    wanted = machine["main"](*map(tvm.runtime.tensor, ARRAYS.values())).numpy()
    found = numbers_of(module)
    assert found.shape == wanted.shape
    numpy.testing.assert_allclose(found, wanted, rtol=2e-4, atol=2e-5)


@pytest.mark.parametrize(
    "call",
    [
        "nn.conv2d(x, k, groups=2, strides=2)",
        "nn.softplus(x, 2.0)",
        "nn.layer_norm(x, v, u, -1, center=False)",
        "nn.group_norm(x, v, u, 2, 1, [2])",
        "nn.attention(x, y, x, window_size=2)",
        "take(x, rows, 1, mode='clip')",
    ],
)
def test_nodes_claim_nothing_of_what_they_cannot_say(call):
    with pytest.raises(UntoldError):
        numbers_of(module_of(call))
