"""The nodes of each call must give PyTorch's own numbers, in each graph that it makes of the call."""

import numpy
import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("torch._inductor.inductor_prims")
F = torch.nn.functional

from interpreter import OPERATIONS, UntoldError  # noqa: E402
from typed_interpreter import TypedInterpreter  # noqa: E402

import logicmatch  # noqa: E402

# The sizes are equal where they can be, so that a wrong axis shows only in the numbers.
SHAPES = {
    "x": (4, 4, 4, 4),
    "y": (4, 4, 4, 4),
    "m": (4, 4),
    "n": (4, 4),
    "v": (4,),
    "u": (4,),
    "k": (4, 2, 3, 3),
}
sdpa = F.scaled_dot_product_attention

CALLS = """
x @ y; torch.mm(m, n); x[0].bmm(y[0]); torch.mv(m, v); torch.outer(v, u); F.linear(x, m, v)
F.linear(x, bias=v, weight=m)
torch.addmm(v, m, n, beta=0.5, alpha=2); torch.baddbmm(m, x[0], y[0]); torch.addmm(v, m, n, beta=0)
torch.einsum('bhqd,bhkd->bhqk', x, y); torch.einsum('ij,ji->ij', [m, n])
F.conv2d(x, k, v, groups=2); F.conv2d(x, k, padding='valid', groups=2); F.conv_transpose2d(x, k, groups=2)
x + 1; 2 - x; x * y / 3; x ** 2; 2 ** x; -x; torch.add(x, y, alpha=2); x.sub(y, alpha=3); torch.rsub(x, y, alpha=2)
x.clone().mul_(y).add_(1); torch.addcmul(x, y, m, value=3); x.abs().rsqrt(); x.exp().log().sin().cos().erf()
x.square().sqrt().reciprocal(); torch.special.ndtr(x); torch.erfc(x); torch.max(x, y); x.min(y); x.clamp_min(0.5)
x.clamp(max=0.5); x.clamp(-1, 0); torch.clamp(x, max=y, min=m); F.hardtanh(x); F.hardtanh(x, 0, 0.5); F.relu6(x * 9)
torch.where(keep, x, y); torch.where(keep, x, 0.0); x.where(keep, y); x.masked_fill(keep, -3.0)
torch.nan_to_num(x.log()); torch.nan_to_num(x.log(), 2.0)
F.relu(x + 1, True); F.silu(x); F.mish(x); x.sigmoid().tanh(); F.hardswish(x); F.hardsigmoid(x); F.softplus(x)
F.gelu(x); F.gelu(x.tanh() * 3, approximate='tanh'); F.leaky_relu(x); F.leaky_relu(x, 0.0); F.elu(x, 0.5)
x.softmax(0); F.softmax(x, dim=-2, dtype=torch.float64); torch.log_softmax(x, 1); F.log_softmax(x, 2)
x.sum(); x.sum(0); x.sum((1, 2), keepdim=True); x.sum(axis=1, keepdims=True); x.mean(); x.mean(-1, True); x.prod(1)
x.amax(); x.amax(0); x.amin((0, 2), True); x.max(); x.max(0)[0] + 1; torch.min(x, dim=1, keepdim=True)[0] + 1
x.var(); x.var(1); x.var(1, False, True); x.var(0, correction=2); x.std(-1, unbiased=False); x.logsumexp(0)
torch.var_mean(x, 1)[0] - torch.var_mean(x, 2, correction=0)[1]
torch.linalg.vector_norm(x, dim=1); torch.linalg.vector_norm(x, 1, 0, True); x.norm(dim=2); F.normalize(x)
F.layer_norm(x, (4,)); F.layer_norm(x, (4, 4), m, n, 0.1); F.layer_norm(x, [4], bias=u, weight=v, eps=0.0)
F.rms_norm(x / 1000, (4,)); F.rms_norm(x, (4, 4), m, 0.1); F.group_norm(x, 2, v, u); F.group_norm(x, 1, v, u, 0.1)
F.batch_norm(x, v, u * u, u, v); F.batch_norm(x, None, None, v, u, True, 0.1, 0.2); F.instance_norm(x, weight=v, bias=u)
sdpa(x, y, x); sdpa(x, y, x, m); sdpa(x, y, x, is_causal=True, scale=0.1); sdpa(x, y, x, attn_mask=keep, dropout_p=0.0)
sdpa(value=y, key=x, query=x + 1); sdpa(x, y[:, :2], y[:, 2:], enable_gqa=True)
F.dropout(x, 0.5, False) + 1; F.dropout(x, 0.0) + 1; x.detach().contiguous().clone() + 1
x.double(); (x * 3).long(); (x * 3).to(torch.int32); x.to(dtype=torch.float64); (x * 3).type_as(rows); keep.float()
x.view(16, -1); x.reshape((2, 128)); x.flatten(1, 2); torch.flatten(x); x.unflatten(1, (2, 2)); x.unsqueeze(-2)
x[:, :1].squeeze(1); x[:1, :, :1].squeeze(); x[:1].squeeze((0, 1)); x.view_as(y) + 1; v.expand(2, 4); v.expand_as(x)
x.as_strided((16, 16), (16, 1)); m.repeat(2, 1, 3); torch.tile(m, (2,))
x.transpose(0, -2); m.t(); m.T + 1; x.mT + 1; x.permute(0, -1, 1, 2); x.permute((3, 2, 0, 1)); x.movedim(0, 2)
x.swapaxes(1, 2)
x + torch.full((4,), 2.0); x * torch.ones_like(x); x + x.new_zeros(4); x + torch.full_like(x, 3)
x[1]; x[-1]; x[:, 1:3]; x[..., ::2]; x[..., 1::2]; x[1:]; x[..., :-1, 2]; x[:, None, 1, ..., None, 2:]; x[None]; x[1, 2]
x[:, :] + 1; x[...] + 1; x[:, -1]; x.narrow(1, 1, 2); x.narrow(1, -2, 2); x.select(2, -2); x.flip(1); x.flip((0, -1))
x.chunk(2, -1)[1] + 1; x.chunk(3, dim=1)[1] + 1; x.split(1, 2)[1] + 1; x.split(3)[1] + 1; x.split([1, 3], 3)[1] + 1
torch.split(x, [2, 2], dim=1)[0] + 1; x.unbind(1)[2] + 1
torch.cat([x, y]); torch.cat((x, y, x), -1); torch.cat([x, y], dim=1); torch.stack([x, y], 2); torch.cat(tensors=[m, n])
F.embedding(rows, m); x.index_select(2, rows); m.gather(1, rows.expand(4, 3))
"""

LOWERED = """
ops.mkl._mkl_linear(m, n, n, v, 1); ops.mkldnn._linear_pointwise(x, m, v, 'none', [], '')
ops.mkldnn._linear_pointwise(x, m, None, 'gelu', [], 'tanh'); ops.mkldnn._linear_pointwise(x, m, v, 'swish', [], '')
ops.mkldnn._linear_pointwise(x, m, v, 'hardtanh', [-0.5, 1], ''); ops.mkldnn._linear_pointwise.binary(x, y, m, v, 'sub')
ops.mkldnn._linear_pointwise(x, m, v, 'leaky_relu', [0.3], '')
ops.mkldnn._linear_pointwise(x, m, v, 'hardsigmoid', [], '')
ops.mkldnn._convolution_pointwise(x, k, v, [0, 0], [1, 1], [1, 1], 2, 'hardswish', [], '')
ops.mkldnn._convolution_pointwise.binary(x, y[..., 2:, 2:], k, v, [0, 0], [1, 1], [1, 1], 2, 'add', 1, 'relu', [], '')
ops.prims.prepare_softmax_online(x, 1)[0]; ops.prims.prepare_softmax_online(x, 2)[1]; ops.prims.fma(x, y, x)
ops.prims.sum(x, [0, 2]); ops.prims.var(x, [1], correction=0); ops.prims.broadcast_in_dim(m, [4, 4, 4], [0, 2])
ops.prims.transpose(x, [1, 2, 0, 3]); ops.prims.collapse_view(x, 1, 2); ops.prims.cat([x, y], 1); ops.prims.rev(x, [1])
ops.aten._scaled_dot_product_flash_attention_for_cpu(x, y, x, attn_mask=m, scale=0.2)[0]
ops.aten._scaled_dot_product_flash_attention_for_cpu(x, y, x, 0.0, True)[0]
ops.aten.permute_copy(x, [1, 0, 3, 2]); ops.aten.slice_copy(x, 1, 1, 3); ops.aten.select_copy(x, 1, 2)
ops.aten.split_with_sizes_copy(x, [1, 3], 2)[1]; ops.aten.expand_copy(v, [2, 4]); ops.aten.unsqueeze_copy(v, 1)
"""


def each_of(calls):
    return [call.strip() for call in calls.strip().replace("\n", ";").split(";")]


class Interpreter(TypedInterpreter):
    def _transpose(self, shape, x, permutation, reverses=0, swaps=None, moves=None):
        if swaps or moves:
            return x.swapaxes(*swaps) if swaps else numpy.moveaxis(x, *moves)
        return OPERATIONS["transpose"](x, permutation, reverses)

    def _variance(self, shape, x, axes, keepdims, correction):
        return x.var(None if axes == "all" else axes, ddof=correction, keepdims=bool(keepdims))

    def _broadcast(self, shape, x, sizes=None, **details):
        return super()._broadcast(shape, x, **details)

    def _batch_norm(self, shape, x, weight, bias, mean, variance, epsilon, **settings):
        weight, bias = numpy.ones(1) if weight is None else weight, numpy.zeros(1) if bias is None else bias
        return OPERATIONS["batch_norm"](x, weight, bias, mean, variance, epsilon, **settings)


def inputs():
    torch.manual_seed(0)
    floats = {name: torch.randn(shape) for name, shape in SHAPES.items()}
    return floats | {"keep": torch.ones(4, 4).tril().bool(), "rows": torch.tensor([2, 0, 3])}


def module_of(call):
    scope = {"torch": torch, "F": F, "ops": torch.ops, "sdpa": sdpa}
    exec(f"def forward(self, {', '.join(inputs())}): return {call}", scope)
    return type("Call", (torch.nn.Module,), {"forward": scope["forward"]})()


def exported(module, given):
    return torch.export.export(module, given), given


def decomposed(module, given):
    return torch.export.export(module, given).run_decompositions(), given


def from_dynamo(module, given):
    seen = []

    def backend(graph, examples):
        seen.append((logicmatch.load(graph), examples))
        return graph

    torch.compiler.reset()
    torch.compile(module, backend=backend, fullgraph=True, dynamic=False)(*given)
    return seen[0]


def in_torch_mlir(module, given):
    importer = pytest.importorskip("iree.compiler.extras.fx_importer").FxImporter()
    importer.import_frozen_program(torch.export.export(module, given))
    if any(kind in str(importer.module) for kind in ("torch.operator", "torch.aten.index.Tensor")):
        pytest.skip("the importer has no op for it, or makes a table of indices")
    return str(importer.module), given


def assert_close(found, wanted):
    assert found.shape == wanted.shape
    numpy.testing.assert_allclose(found, wanted, rtol=2e-4, atol=2e-5)


def numbers_of(dump, given):
    graph = dump if isinstance(dump, logicmatch.Graph) else logicmatch.load(dump)
    body = graph.functions[0].body
    interpreter = Interpreter(graph, {})
    interpreter.known |= {value.id: each.numpy() for value, each in zip(body.arguments, given, strict=True)}
    return interpreter.array(body.outputs[0].id)


@pytest.mark.parametrize("producer", [exported, decomposed, from_dynamo, in_torch_mlir])
@pytest.mark.parametrize("call", each_of(CALLS))
def test_nodes_give_the_same_numbers(call, producer):
    module, given = module_of(call), tuple(inputs().values())
    try:
        found = numbers_of(*producer(module, given))
    except UntoldError:
        # A decomposition may bring in comparisons and indexing, which have no portable operation.
        if producer is not decomposed:
            raise
        pytest.skip("it is decomposed into ops with no meaning")
    assert_close(found, module(*given).numpy())


@pytest.mark.parametrize("call", each_of(LOWERED))
def test_nodes_of_lowered_ops_give_the_same_numbers(call):
    module, given = module_of(call), tuple(inputs().values())
    traced = torch.fx.experimental.proxy_tensor.make_fx(module)(*given)
    assert_close(numbers_of(traced, given), module(*given).numpy())


@pytest.mark.parametrize("producer", [exported, from_dynamo, in_torch_mlir])
@pytest.mark.parametrize(
    "call",
    [
        "torch.div(x, y, rounding_mode='floor')",
        "F.softplus(x, 2)",
        "F.dropout(x)",
        "F.conv2d(x, k, stride=2, groups=2)",
        "F.conv2d(x, k, padding='same', groups=2)",
        "torch.nan_to_num(x, posinf=0.0)",
        "sdpa(x, y, x, dropout_p=0.5)",
        "x.view(torch.int32)",
        "m.as_strided((4, 4), (1, 4))",
        "m.t().as_strided((4, 4), (4, 1))",
        "torch.einsum('ii,ij->j', m, n)",
        "x[rows, rows]",
    ],
)
def test_nodes_claim_nothing_of_what_they_cannot_say(call, producer):
    with pytest.raises(UntoldError):
        numbers_of(*producer(module_of(call), tuple(inputs().values())))
