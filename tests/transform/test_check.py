"""`--check`, and random rules on random models."""

import os
import random

import numpy
import pytest
from onnx_runs import assert_same_numbers
from support import DUMPS, onnx_graph, onnx_text, run

from logicmatch import Comparison, DivergenceError, LogicmatchError, load, partition, rewrite
from logicmatch.running import isolation, models

MODEL = onnx_text("float[batch,4] x", "float[batch,4] y", "a = Abs(x)", "r = Relu(a)", "y = Neg(r)")
FINE = "def fine():\n y = Abs(x)\n replace(y, Max(x, Neg(x)))\n"


def scaled(factor):
    return f"{FINE}def scaled():\n y = Neg(x)\n replace(y, Mul(x, {-factor}))\n"


@pytest.mark.parametrize("flags", [[], ["--fixpoint"]])
def test_the_first_rule_that_diverges_is_named(flags, tmp_path):
    rules = f"{scaled(2)}def also_wrong():\n y = Relu(x)\n replace(y, Sigmoid(x))"
    done = run("rewrite", rules, "-", "-o", tmp_path / "out", "--check", *flags, stdin=MODEL)
    assert (done.status, list(tmp_path.iterdir())) == (1, [])
    assert "`scaled` at `y`: the output `y` diverges" in done.err


@pytest.mark.parametrize(
    ("factor", "flags", "status"),
    [
        (1, "", 0),
        (1.01, "", 1),
        (1.01, "--rtol 0.1", 0),
        (1.01, "--atol 1", 0),
        (1.00001, "--rtol 0 --atol 0", 1),
    ],
)
def test_tolerances(factor, flags, status):
    assert (
        run("rewrite", scaled(factor), "-", "--dry-run", "--check", *flags.split(), stdin=MODEL).status
        == status
    )


def test_small_outputs_are_held_to_their_own_scale():
    graph = onnx_graph("x", "y", "c = Constant <value_float=1e-9> ()", "n = Neg(x)", "y = Mul(n, c)")
    with pytest.raises(DivergenceError):
        rewrite("y = Neg(x); replace(y, x)", graph, compare=True)


def test_sizes_and_inputs_can_be_given(tmp_path):
    rule, file = "y = Abs(x); replace(y, x)", tmp_path / "x.npy"
    numpy.save(file, numpy.ones((7, 4), "float32"))

    def check(*flags):
        return run("rewrite", rule, "-", "--dry-run", "--check", *flags, stdin=MODEL)

    assert "of 20 elements" in check("--dim", "batch=5").err
    assert check("--input", f"x={file}").status == 0
    for flags in (
        ["--dim", "bath=2"],
        ["--dim", "batch"],
        ["--input", f"z={file}"],
        ["--input", f"x={__file__}"],
    ):
        assert check(*flags).status == 2
    assert rewrite(rule, load(MODEL), compare=Comparison(inputs={"x": numpy.load(file)})).applied


@pytest.mark.parametrize("kind", ["Abs", "Neg"])
def test_both_branches_are_run(kind):
    branches = "then_branch = a () => (float[4,4] t) { t = Neg(x) }, "
    branches += "else_branch = b () => (float[4,4] e) { e = Abs(x) }"
    graph = onnx_graph("x, bool p", "y", f"y = If (p) <{branches}>")
    with pytest.raises(DivergenceError):
        rewrite(f"y = {kind}(x); replace(y, Relu(x))", graph, compare=True)


def test_what_cannot_be_checked_is_an_error():
    assert run("partition", "Neg(Relu(_))", "-", "--dry-run", "--check", stdin=MODEL).status == 0
    assert (
        run("partition", "Neg(_)", "-", "--dry-run", "--check", stdin=MODEL.replace("Abs", "Odd")).status == 2
    )
    assert run("partition", "_(...)", DUMPS / "pir" / "decode_loop.pir", "--dry-run", "--check").status == 2
    assert run("partition", "Neg(_)", "-", "--dry-run", "--rtol", "1", stdin=MODEL).status == 2


# Each is right wherever its numbers fit the dtype.
RULES = [
    "y = Neg(Neg(x)); replace(y, x)",
    "y = Identity(x); replace(y, x)",
    "y = Max(x, x); replace(y, x)",
    "y = Sub(a, b); replace(y, Add(a, Neg(b)))",
    "y = Neg(x); replace(y, Mul(x, -1))",
    "y = Abs(x); replace(y, Max(x, Sub(0, x)))",
    "y = Add(a, b); replace(y, Mul(Add(Mul(a, 0.5), Mul(b, 0.5)), 2))",
    "y = Add(x, x); replace(y, Sub(t := Mul(x, 2), Sub(t, t)))",
    "y = Mul(x, 1); replace(y, x)",
    "y = Sub(x, c); assert is_const(c); replace(y, Add(x, const(-value(c))))",
    "y = Neg(c); assert is_const(c); replace(y, const(-value(c)))",
    "y = Cast(x, **attrs); replace(y, Identity(Cast(x, **attrs)))",
    "a = Abs(x); n = Neg(x); replace((a, n), (Max(x, m := Sub(0, x)), m))",
    "y = local.f0(a, b); replace(y, local.f0(Neg(Neg(a)), b))",
]
DTYPES = {"float": 1, "double": 11, "int64": 7, "int32": 6}


def random_nodes(rng, values, prefix, depth, calls):
    """Adds to `values`, which lists the names of each dtype. Sibling branches use the same names."""
    nodes = []
    for index in range(rng.randint(2, 9 if depth == 0 else 4)):
        dtype, name = rng.choice(list(values)), f"{prefix}{index}"
        a, b = rng.choices(values[dtype][-3:] + values[dtype][:2], k=2)
        kind = rng.choice(["Neg", "Neg", "Abs", "Identity", "Add", "Sub", "Max", "Mul", "Cast", "If", "call"])
        if kind == "If" and depth < 2 and calls:
            bodies = []
            for branch in ("then", "else"):
                inner = {key: list(names) for key, names in values.items()}
                text = " ".join(random_nodes(rng, inner, f"{name}_", depth + 1, calls))
                last = f"{name}_out = {rng.choice(['Identity', 'Neg'])}({inner[dtype][-1]})"
                bodies.append(f"{branch}_branch = {branch} () => ({dtype}[3] {name}_out) {{ {text} {last} }}")
            nodes.append(f"{name} = If (p) <{', '.join(bodies)}>")
        elif kind == "Cast" and calls:
            nodes.append(f"{name} = Cast <to={DTYPES[dtype]}> ({rng.choice(values['int32'])})")
        elif kind == "call" and calls:
            nodes.append(f"{name} = local.f{rng.randrange(2)}({a}, {b})")
        elif kind == "Mul" and calls:
            nodes.append(f"{name} = Mul({a}, one_{dtype})")
        elif kind in ("Add", "Sub", "Max"):
            nodes.append(f"{name} = {kind}({a}, {b})")
        else:
            nodes.append(f"{name} = {kind if kind in ('Abs', 'Identity') else 'Neg'}({a})")
        values[dtype].append(name)
    return nodes


def random_model(rng):
    dtypes = ["int32", *rng.sample(list(DTYPES)[:3], 2)]
    values = {dtype: [f"c_{dtype}", f"x_{dtype}"] for dtype in dtypes}
    nodes = random_nodes(rng, values, "v", 0, calls=True)
    inputs = ", ".join(f"{dtype}[3] x_{dtype}" for dtype in dtypes)
    results = ", ".join(f"{dtype}[3] {name}" for dtype in dtypes for name in values[dtype][2:][-2:])
    constants = ", ".join(f"{d}[3] c_{d} = {{3, -5, 7}}, {d} one_{d} = {{1}}" for d in dtypes)
    opset = rng.choice([14, 18, 21])
    text = f'<ir_version: 10, opset_import: ["" : {opset}, "local" : 1]>\n'
    text += f"g (bool p, {inputs}) => ({results}) <{constants}> {{ {' '.join(nodes)} }}\n"
    for number in range(2):
        inner = {"any": ["a", "b"]}
        body = " ".join(random_nodes(rng, inner, "u", 1, calls=False))
        text += f'<domain: "local", opset_import: ["" : {opset}]>\n'
        text += f"f{number} (a, b) => ({inner['any'][-1]}) {{ {body} }}\n"
    return text


@pytest.mark.parametrize("batch", range(4))
def test_random_rules_on_random_models_are_refused_or_keep_the_numbers(batch):
    written = 0
    for seed in range(20 * batch, 20 * batch + 20):
        rng = random.Random(seed)
        graph = load(random_model(rng))
        rules = "".join(f"def rule{index}():\n {rule}\n" for index, rule in enumerate(rng.sample(RULES, 4)))
        outcomes = [partition(rules, graph)]
        try:
            outcomes.append(rewrite(rules, graph))
        except LogicmatchError as refusal:
            assert "cannot hold 0.5" in str(refusal) or "is called with" in str(refusal), seed
        written += len(outcomes) - 1
        for outcome in outcomes:
            for p in (False, True):
                assert_same_numbers(outcome, p=p, x_int32=[3, -7, 1], x_int64=[-9, 5, 1])
    assert written >= 8


def test_a_crash_of_the_runtime_names_the_rule(monkeypatch, tmp_path):
    def dying_on_a_sigmoid(function, request):
        if function is models.runtime.outputs and b"Sigmoid" in request.path.read_bytes():
            return isolation.in_own_process(os._exit, 139)
        return isolation.in_own_process(function, request)

    monkeypatch.setattr(models, "in_own_process", dying_on_a_sigmoid)
    rules = f"{FINE}def fatal():\n y = Relu(x)\n replace(y, Sigmoid(x))"
    done = run("rewrite", rules, "-", "-o", tmp_path / "out", "--check", stdin=MODEL)
    assert (done.status, list(tmp_path.iterdir())) == (1, [])
    assert "`fatal` at `r`: onnxruntime runs the model before, but not after: it crashes" in done.err
