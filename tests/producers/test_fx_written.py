"""`logicmatch.fx` against real torch: exported programs, traced modules, backends and Inductor."""

import copy
import doctest
import io
import re

import pytest

torch = pytest.importorskip("torch")

from support import ROOT  # noqa: E402
from torch._dynamo.backends.common import aot_autograd  # noqa: E402
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402
from torch.nn import functional  # noqa: E402

import logicmatch  # noqa: E402
from logicmatch import LogicmatchError, fx  # noqa: E402

aten = torch.ops.aten
ADD_RMS = """
total = ml.add(x, residual)
y = ml.rms_norm(total, w, eps)
replace((total, y), tests.add_rms.default(x, residual, w, eps))
"""
RELU = "y = aten.relu.default(x)"
CLAMP = f"{RELU}; replace(y, aten.clamp.default(x, min=0))"


def rms_norm(x, w, eps):
    wide = x.float()
    return w * (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + eps)).to(x.dtype)


@torch.library.custom_op("tests::add_rms", mutates_args=())
def add_rms(
    x: torch.Tensor, residual: torch.Tensor, w: torch.Tensor, eps: float
) -> tuple[torch.Tensor, torch.Tensor]:
    return x + residual, rms_norm(x + residual, w, eps)


@torch.library.custom_op("tests::turned_relu", mutates_args=())
def turned_relu(x: torch.Tensor) -> torch.Tensor:
    return x.t().contiguous().relu().t()


@torch.library.custom_op("tests::bump", mutates_args=("x",))
def bump(x: torch.Tensor) -> torch.Tensor:
    return x.add_(1).clone()


@torch.library.custom_op("tests::unfaked", mutates_args=())
def unfaked(x: torch.Tensor) -> torch.Tensor:
    return x.relu()


add_rms.register_fake(lambda x, residual, w, eps: (torch.empty_like(x), torch.empty_like(x)))
turned_relu.register_fake(lambda x: x.new_empty(x.shape[::-1]).t())
bump.register_fake(torch.empty_like)


class Blocks(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.ModuleList(torch.nn.Linear(8, 8) for _ in range(2))
        self.weights = torch.nn.ParameterList(torch.rand(8) for _ in range(2))

    def forward(self, x):
        normed = x
        for layer, weight in zip(self.layers, self.weights, strict=True):
            x = x + layer(normed)
            normed = rms_norm(x, weight, 1e-6)
        return normed, x


class Wrapped(torch.nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.weight = torch.nn.Parameter(torch.rand(4) + 1)

    def forward(self, x):
        return self.function(x, self.weight) if self.function.__code__.co_argcount > 1 else self.function(x)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)
    torch._dynamo.reset()


def exported(model, x=None):
    model = model if isinstance(model, torch.nn.Module) else Wrapped(model)
    x = torch.randn(3, 4) if x is None else x
    return torch.export.export(model, (x,), dynamic_shapes=({0: torch.export.Dim.AUTO},))


def saved_and_loaded(program):
    stream = io.BytesIO()
    torch.export.save(program, stream)
    stream.seek(0)
    return torch.export.load(stream)


def kinds(target):
    return [
        op.kind for op in logicmatch.load(target).ops if not op.kind.startswith(("aten.sym_", "aten._assert"))
    ]


def changed(rule, function, change=fx.rewrite, **options):
    """The program after a change, which can be saved, and gives the same numbers at another size."""
    program, x = exported(function), torch.randn(5, 4)
    expected = program.module()(x.clone())
    outcome = change(rule, program, **options)
    assert outcome.applied, outcome.skipped
    program.validate()
    program.graph.lint()
    torch.testing.assert_close(saved_and_loaded(program).module()(x), expected, check_stride=True)
    return program


def snapshot(module):
    nodes = [
        (node, node.name, node.args, node.kwargs, dict(node.meta), list(node.users))
        for node in module.graph.nodes
    ]
    return (
        module.code,
        list(module.state_dict()),
        dir(module),
        [(*one[:4], list(one[4]), one[5]) for one in nodes],
    )


def test_an_exported_program_in_bfloat16_with_dynamic_shapes():
    model, x = Blocks().bfloat16(), torch.randn(7, 8).bfloat16()
    program = exported(model, torch.randn(3, 8).bfloat16())
    signature = str(program.graph_signature)
    outcome = fx.rewrite(ADD_RMS, program)
    assert (len(outcome.applied), outcome.skipped) == (2, [])
    assert kinds(program) == ["aten.linear.default", "tests.add_rms.default"] * 2
    assert [op.kind for op in outcome.graph.ops].count("tests.add_rms.default") == 2
    assert str(program.graph_signature) == signature
    assert all("val" in node.meta for node in program.graph.nodes if node.op == "call_function")
    torch.testing.assert_close(saved_and_loaded(program).module()(x), model(x), rtol=0, atol=0)


@pytest.mark.parametrize("level", ["dynamo", "aten"])
def test_a_backend(level):
    counts = []

    def backend(module, inputs):
        counts.append(len(fx.rewrite(ADD_RMS, module).applied))
        return module

    model = Blocks().bfloat16()
    compiled = torch.compile(
        model, backend=backend if level == "dynamo" else aot_autograd(fw_compiler=backend), dynamic=True
    )
    with torch.no_grad():
        for x in (torch.randn(rows, 8).bfloat16() for rows in (3, 5)):
            torch.testing.assert_close(compiled(x), model(x), rtol=0, atol=0)
    assert counts == [2]


def test_the_guide():
    """It compiles with Inductor."""
    text = (ROOT / "docs" / "torch-guide.md").read_text()
    blocks = "\n".join(re.findall(r"^```pycon\n(.*?)^```", text, re.MULTILINE | re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(blocks, {}, "torch-guide.md", None, 0)
    with torch._inductor.config.patch(fx_graph_cache=False, post_grad_custom_post_pass=None):
        results = doctest.DocTestRunner().run(examples)
    assert results.attempted and not results.failed


def test_the_cache_key_follows_the_rules():
    key = fx.InductorPass(CLAMP).uuid()
    assert key == fx.InductorPass(f"# moved\n{CLAMP}").uuid() == copy.deepcopy(fx.InductorPass(CLAMP)).uuid()
    others = [CLAMP.replace("min=0", "min=0.0"), CLAMP.replace("min", "max"), f"{CLAMP}; assert rank(x) == 2"]
    keys = {
        key,
        fx.InductorPass(CLAMP, fixpoint=True).uuid(),
        *(fx.InductorPass(one).uuid() for one in others),
    }
    assert len(keys) == 5


@pytest.mark.parametrize(
    ("function", "rule", "expected"),
    [
        (lambda x: x.relu(), CLAMP, ["aten.clamp.default"]),
        (
            lambda x: x.relu(),
            f"{RELU}; replace(y, aten.maximum.default(x, 0))",
            ["aten.full.default", "aten.maximum.default"],
        ),
        (lambda x: x.exp() * 1, "y = aten.mul.Tensor(x, 1); replace(y, x)", ["aten.exp.default"]),
        (lambda x: x * 1, "y = aten.mul.Tensor(x, 1); replace(y, x)", ["aten.clone.default"]),
        (
            lambda x: torch.concat([x, x.exp()], 1),
            "y = aten.concat.default(*xs); replace(y, aten.cat.default(*xs))",
            ["aten.exp.default", "aten.cat.default"],
        ),
        (
            lambda x: x.exp().reshape(x.shape[0], 2, 2),
            "y = aten.reshape.default(x, *sizes); replace(y, aten.view.default(x, *sizes))",
            ["aten.exp.default", "aten.view.default"],
        ),
        (
            lambda x: x.sum([1], dtype=torch.float64),
            "y = aten.sum.dim_IntList(x, axes, **attrs)"
            "; replace(y, aten.mul.Tensor(aten.mean.dim(x, axes, **attrs), 4))",
            ["aten.mean.dim", "aten.mul.Tensor"],
        ),
        (
            lambda x: x.half(),
            'y = aten.to.dtype(x, ...); replace(y, aten._to_copy.default(x, dtype="float16"))',
            ["aten._to_copy.default"],
        ),
        (
            lambda x: x.amax(1),
            "y = aten.amax.default(x, [1]); replace(y, aten.max.dim(x, 1))",
            ["aten.max.dim"],
        ),
        (
            lambda x: (lambda pair: pair[0] * pair[1])(x.max(1)),
            "y, i = aten.max.dim(x, 1); replace(y, aten.amax.default(x, [1]))",
            ["aten.max.dim", "aten.amax.default", "aten.mul.Tensor"],
        ),
        (
            lambda x: x * x.sigmoid(),
            "y = ml.silu(x); replace(y, aten.silu.default(x))",
            ["aten.silu.default"],
        ),
    ],
)
def test_a_replacement(function, rule, expected):
    assert kinds(changed(rule, function)) == expected


@pytest.mark.parametrize(
    ("function", "rule"),
    [
        (
            lambda x: x + x.long() * 0.5,
            "y = aten.add.Tensor(x, aten.mul.Tensor(i, _)); replace(y, aten.add.Tensor(x, aten.mul.Tensor(0.5, i)))",
        ),
        (
            lambda x: (torch.where(x > 0, 0.1, x.double()) - 0.1) * 1e9,
            "y = aten.where.ScalarSelf(c, _, x); replace(y, aten.where.self(c, 0.1, x))",
        ),
    ],
    ids=["beside integers", "beside a condition"],
)
def test_a_number_that_must_be_a_tensor_keeps_its_value(function, rule):
    assert "aten.full.default" in kinds(changed(rule, function))


def test_a_number_that_its_neighbour_cannot_hold_is_refused():
    with pytest.raises(LogicmatchError, match="float16 cannot hold 100000"):
        changed(f"{RELU}; replace(y, aten.div.Tensor(1e5, x))", lambda x: x.half().relu())


def test_a_traced_norm_is_fused_for_an_input_of_any_width():
    class Norm(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.w = torch.nn.Parameter(torch.randn(4))

        def forward(self, x):
            return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + 0.1) * self.w

    module, inputs = torch.fx.symbolic_trace(Norm()), [torch.randn(3, width) for width in (4, 1)]
    expected = list(map(module, inputs))
    assert fx.rewrite("@fuse", module).applied
    torch.testing.assert_close(list(map(module, inputs)), expected)


def test_a_fixpoint():
    rule = "y = aten.relu.default(aten.relu.default(x)); replace(y, aten.relu.default(x))"
    assert kinds(changed(rule, lambda x: x.relu().relu().relu().relu(), fixpoint=True)) == [
        "aten.relu.default"
    ]


def test_a_branch_is_rewritten():
    program = changed(CLAMP, lambda x: torch.cond(x.sum() > -99, torch.relu, torch.exp, (x,)))
    assert "aten.clamp.default" in kinds(program)


def test_autocast_is_in_force_for_a_new_op():
    def product(x):
        with torch.autocast("cpu", torch.bfloat16):
            return x @ x.t()

    assert "aten.mm.default" in kinds(
        changed("y = aten.matmul.default(a, b); replace(y, aten.mm.default(a, b))", product)
    )


FOLD = "y = aten.div.Tensor(x, w); r = const(1 / value(w)); replace(y, aten.mul.Tensor(x, r))"


def test_a_parameter_is_folded_only_if_it_is_frozen():
    assert not fx.rewrite(FOLD, exported(lambda x, w: x / w)).applied
    assert kinds(changed(FOLD, lambda x, w: x / w, frozen=True)) == ["aten.mul.Tensor"]
    module, x = exported(lambda x, w: x / w).module(), torch.randn(3, 4)
    expected, keys = module(x), list(module.state_dict())
    assert fx.rewrite(FOLD, module, frozen=True).applied
    torch.testing.assert_close(module(x), expected)
    assert list(module.state_dict()) == keys


def bumped(x):
    """Only its schema says that the custom op writes, as its result is read."""
    y = x.exp()
    return y.neg() + bump(y)


TURNED = f"{RELU}; replace(y, tests.turned_relu.default(x))"


@pytest.mark.parametrize(
    ("function", "copies"),
    [
        (lambda x: x.relu().sum(), 0),
        (lambda x: x.relu(), 1),
        (lambda x: x.relu().exp().view(-1).sum(), 1),
        (lambda x: x.relu().as_strided((2,), (1,)).exp(), 1),
        (lambda x: (lambda y: (y.view(-1).add_(1), y.sum())[1])(x.relu()), 1),
    ],
)
def test_strides_are_restored_for_the_readers_that_could_tell(function, copies):
    assert kinds(changed(TURNED, function)).count("aten.clone.default") == copies


@pytest.mark.parametrize(
    ("function", "rule", "reason"),
    [
        (lambda x: x.clone(), "y = aten.clone.default(x); replace(y, x)", "would share memory"),
        (
            lambda x: x.t().contiguous().view(-1),
            "y = aten.contiguous.default(x); replace(y, x)",
            "other strides",
        ),
        (lambda x: x.relu(), f"{RELU}; replace(y, aten.relu_.default(x))", "writes in place"),
        (
            lambda x: x.nonzero(),
            "y = aten.nonzero.default(x); replace(y, aten.argwhere.default(x))",
            "on the data",
        ),
        (
            bumped,
            "y = aten.add.Tensor(aten.neg.default(x), b); replace(y, aten.sub.Tensor(b, x))",
            "write",
        ),
    ],
)
def test_a_match_is_skipped(function, rule, reason):
    program = exported(function)
    before, outcome = snapshot(program.graph_module), fx.rewrite(rule, program)
    assert not outcome.applied and reason in outcome.skipped[0].reason
    assert snapshot(program.graph_module) == before


@pytest.mark.parametrize(
    ("replacement", "options", "message"),
    [
        ("aten.rellu.default(x)", {}, r"no op `aten.rellu.default`(?s:.*)aten.relu.default"),
        ("nowhere.op.default(x)", {}, "Register it first"),
        ('torch.load("model.pt")', {}, "no op `torch.load`"),
        ("aten.exp.default(x, x)", {}, "too many"),
        ("aten.exp.default(x, base=2)", {}, "no argument `base`"),
        ("aten.mm.default(x)", {}, "needs its argument `mat2`"),
        ("aten.mm.default(x, aten.sum.default(x))", {}, "fails on fake tensors"),
        ("tests.unfaked.default(x)", {}, "register_fake"),
        ("aten.t.default(x)", {}, "but its replacement is"),
        ("aten.gt.Scalar(x, 0)", {}, r"but its replacement is bool"),
        ("aten.relu.default(aten.abs.default(x))", {"fixpoint": True, "max_passes": 3}, "no fixpoint"),
    ],
)
def test_a_failure_leaves_the_program_as_it_was(replacement, options, message):
    program = exported(lambda x: x.exp().relu().sin())
    rules = logicmatch.parse_patterns("y = aten.exp.default(x); replace(y, aten.exp2.default(x))")
    rules += logicmatch.parse_patterns(f"{RELU}; replace(y, {replacement})")
    before = snapshot(program.graph_module), str(program)
    with pytest.raises(LogicmatchError, match=message):
        fx.rewrite(rules, program, **options)
    assert (snapshot(program.graph_module), str(program)) == before


def test_a_traced_module_without_types():
    module = torch.fx.symbolic_trace(lambda x: torch.cat([x * x.sigmoid(), x], 1)[:, 1:])
    rule = "y = operator.mul(x, Tensor.sigmoid(x)); replace(y, torch.nn.functional.silu(x))"
    x = torch.randn(3, 4)
    expected = module(x)
    assert fx.rewrite(rule, module).applied and "sigmoid" not in module.code
    for kind in ("torch.cat", "operator.getitem"):
        assert fx.rewrite(f"y = {kind}(*xs); replace(y, {kind}(*xs))", module).applied
    torch.testing.assert_close(module(x), expected)


def test_a_graph_is_changed_in_place():
    module, x = make_fx(lambda x: x.relu().exp(), tracing_mode="symbolic")(torch.randn(3)), torch.randn(5)
    _, _, exp, _ = module.graph.nodes
    assert fx.rewrite(CLAMP, module.graph).applied
    assert exp.args[0].target is aten.clamp.default and "clamp" in module.code
    torch.testing.assert_close(module(x), x.relu().exp())
    with pytest.raises(TypeError, match="ExportedProgram"):
        fx.rewrite(CLAMP, Blocks())


def test_a_live_graph_is_read_as_its_printout_is():
    def varied(x, w):
        first, second = functional.layer_norm(x, (4,), w).chunk(2, dim=1)
        return torch.cat([first[:, None], second.max(1, keepdim=True)[0][..., None].expand(-1, 1, 2)]).half()

    def rows(graph):
        return [
            (str(op), dict(op.attributes), [value.type for value in op.results if value.users])
            for op in graph.ops
        ]

    modules = [
        exported(varied).graph_module,
        torch.fx.symbolic_trace(lambda x: x[:, 1:].to(torch.half) + x.shape[0]),
    ]
    for module in modules:
        assert rows(fx.partition("aten.tan.default(x)", module).original) == rows(logicmatch.load(module))


def layer(x, w):
    values, indices = x.max(0)
    return (values + w).relu() * indices


def test_a_program_is_partitioned():
    program = changed(
        "y, _ = aten.max.dim(...); aten.add.Tensor(y, _)", layer, fx.partition, attrs={"Composite": "npu"}
    )
    (call,) = program.graph.find_nodes(op="call_function", target=torch.ops.higher_order.invoke_subgraph)
    assert call.meta["custom"]["Composite"] == "npu" and len(call.meta["val"]) == 2


def test_supported_ops_are_merged():
    supported = "aten.exp.default(x) | aten.add.Tensor(x, _)"
    program = changed(supported, lambda x: x.exp() + x.sin().exp(), fx.partition, merge=True)
    assert [node.target for node in program.graph.nodes].count(torch.ops.higher_order.invoke_subgraph) == 1


def test_an_assertion_is_lifted_only_with_a_result():
    check = "aten._assert_tensor_metadata.default"
    changed(f"x = aten.exp.default(_); {check}(x, ...)", lambda x: x.exp().half(), fx.partition)
    assert "nothing reads" in fx.partition(f"{check}(...)", exported(lambda x: x.half())).skipped[0].reason


def test_a_module_is_partitioned():
    model, x = Blocks(), torch.randn(3, 8)
    module = exported(model, x).module()
    assert len(fx.partition("ml.rms_norm(x, ...)", module, attrs={"Composite": "npu"}).applied) == 2
    lifted = [one for one in module.children() if isinstance(one, torch.fx.GraphModule)]
    assert [one.meta["Composite"] for one in lifted] == ["npu"] * 2 and "rsqrt" not in module.code
    torch.testing.assert_close(module(x), model(x))
