"""What `explain` says of ops that a dump lacks or adds, and of many misses at once."""

import json
import random

import pytest
from support import EXAMPLES, onnx_graph, onnx_text, run

from logicmatch import explain, load
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Value

CHAIN = "Softmax(Add(Div(MatMul(q, k), _), m))"


def first(pattern, *nodes, inputs="x, w, k, m", outputs="y"):
    miss = explain(pattern, onnx_graph(inputs, outputs, *nodes)).misses[0]
    return [op.name for op in miss.ops], [cause.message for cause in miss.causes]


def test_a_missing_op_is_named_where_the_rest_is():
    nodes = ("proj = MatMul(x, w)", "q = Relu(proj)", "s = MatMul(q, k)", "a = Add(s, m)", "y = Softmax(a)")
    assert first(CHAIN, *nodes) == (["s", "a", "y"], ["the same, but without `Div`"])


@pytest.mark.parametrize(
    ("between", "kinds"),
    [
        (["n = IsNaN(p)", "t = Where(n, m, p)"], "`Where`"),
        (["t = Cast<to=1>(p)"], "`Cast`"),
        (["r = Reshape(p, k)", "t = Transpose(r)"], "`Reshape`, `Transpose`"),
    ],
)
def test_added_ops_are_named(between, kinds):
    nodes = ("other = MatMul(x, w)", "p = Softmax(other)", *between, "y = MatMul(t, w)")
    assert first("MatMul(Softmax(s), v)", *nodes) == (["p", "y"], [f"the same, but with {kinds} in between"])


def test_a_swap_is_blamed_only_if_it_would_match():
    nodes = (
        "mq = Mul(x, w)",
        "q0 = Add(k, mq)",
        "mk = Mul(m, m)",
        "k0 = Add(u, mk)",
        "q = Relu(q0)",
        "y = Tanh(k0)",
    )
    pattern = "q = Relu(Add(bq, MatMul(x, wq))); k = Tanh(Add(bk, MatMul(x, wk)))"
    explanation = explain(pattern, onnx_graph("x, w, k, m, u", "q, y", *nodes))
    assert "`mq` is made by Mul" in str(explanation)
    assert "swapped" not in json.dumps(explanation.record())
    assert "no Add that fits" not in str(explanation)
    _, messages = first("Relu(Sub(Exp(x), w), alpha=1)", "e = Exp(x)", "s = Sub(w, e)", "y = Relu(s)")
    assert len(messages) == 2
    assert "match if swapped" not in " ".join(messages)


def test_a_miss_lies_in_one_module_and_names_its_pass():
    log = "".join(
        f"// -----// IR Dump After {title} (p) //----- //\nfunc.func @main(%a: f32) -> f32 {{\n"
        f"  %0 = math.{op} %a : f32\n  return %0 : f32\n}}\n\n"
        for title, op in (("First", "exp"), ("Second", "tanh"))
    )
    explanation = explain("math.exp(x); math.tanh(y)", load(log))
    assert [len(miss.ops) for miss in explanation.misses] == [1, 1]
    assert "After First" in str(explanation)


def test_a_nearly_equal_constant_is_nearer_than_an_unrelated_op():
    constants = ("far = Constant<value_float=7.0>()", "near = Constant<value_float=0.49>()")
    nodes = (*constants, "a = Mul(x, w)", "b = Mul(a, far)", "y = Mul(b, near)")
    assert first("Mul(v, 0.5)", *nodes)[0] == ["y"]


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    graph, pattern = load(EXAMPLES / "resnet.onnx"), "Tanh(Mul(Add(Mul(Relu(x), x), x), Conv(x, ...)))"
    assert "cut short" not in str(explain(pattern, graph))
    monkeypatch.setattr("logicmatch.base.limits.EXPLAIN_CONFLICTS", 1)
    assert "cut short" in str(explain(pattern, graph))


def layers(*middles):
    nodes = []
    for index, middle in enumerate(middles):
        nodes.append(f"p{index} = Softmax(v{index})")
        nodes += [f"t{index} = {middle}(p{index})"] if middle else []
        nodes.append(f"v{index + 1} = MatMul({'t' if middle else 'p'}{index}, w)")
    return onnx_text("v0, w", f"v{len(middles)}", *nodes)


def test_a_list_that_is_cut_says_so():
    for count, is_cut in ((3, False), (4, True)):
        out = run("explain", "MatMul(Softmax(s), w)", "-", stdin=layers(*["Abs"] * count)).out
        assert ("raise --limit" in out) == is_cut


@pytest.mark.parametrize("repeats", [32, 70])
def test_repeated_layers_give_one_line(repeats):
    done = run(
        "explain", "MatMul(Softmax(s), w)", "-", "--misses", stdin=layers("", *["Abs"] * repeats, "Neg", "")
    )
    assert done.status == 0
    assert [line.strip() for line in done.out.splitlines()] == [
        f"pattern matches 2 times in <stdin>, with {repeats + 1} near misses",
        f"{repeats}x  the same, but with `Abs` in between  (first at t1 in main, line 6)",
        f"1x  the same, but with `Neg` in between  (at t{repeats + 1} in main, line {3 * repeats + 6})",
    ]


def test_groups_in_json_have_their_counts():
    out = run("explain", "MatMul(Softmax(s), w)", "-", "--misses", "--json", stdin=layers("Abs", "Abs")).out
    assert [(miss["count"], miss["causes"][0]["kind"]) for miss in json.loads(out)["misses"]] == [
        (2, "inserted")
    ]


def test_many_optional_ops_are_explained():
    kinds = ["Abs", "Neg", "Exp", "Log", "Sin", "Cos", "Tan", "Sqrt", "Ceil", "Floor", "Sign", "Erf"]
    pattern = "Relu(x)"
    for kind in kinds:
        pattern = f"optional({kind}({pattern}))"
    nodes = ("r = Relu(x)", "n = Neg(r)", "s = Sin(n)", "y = Softmax<axis=0>(s)")
    assert first(f"Softmax({pattern}, axis=1)", *nodes) == (
        ["r", "n", "s", "y"],
        ["`axis` is 0, and the pattern wants 1"],
    )


def test_an_operand_that_may_be_left_off_is_not_missed():
    assert first("MatMul(x, w, maybe(b)); assert rank(x) == 3", "y = MatMul(x, w)")[1] == [
        "`x` is float32[4, 4]"
    ]


@pytest.mark.parametrize("name", ["y", "second", "sec*"])
def test_an_anchor_may_be_a_node_or_a_glob(name):
    text = onnx_text("x", "b, y", "a = Log(x)", "[first] b = Relu(a)", "c = Abs(x)", "[second] y = Relu(c)")
    assert "at c, y in main" in run("explain", "r = Relu(Exp(_))", "-", "--at", f"r={name}", stdin=text).out


def edited_copy(graph, victim, defect):
    """With `victim` bypassed, or with a new op after it."""
    values = {
        value: Value(value.name, value.type, value.is_arg, value.is_const, value.scalar)
        for value in graph.values
    }
    ops = []
    for op in graph.ops:
        if op is victim and defect == "skipped":
            values[op.results[0]] = values[op.operands[0]]
            continue
        ops.append(
            Op(
                op.kind,
                [values.get(v) for v in op.operands],
                [values.get(v) for v in op.results],
                op.attributes,
            )
        )
        if op is victim:
            ops.append(Op("Planted", ops[-1].results[:1], [Value("planted")]))
            values[op.results[0]] = ops[-1].results[0]
    body = graph.functions[0].body
    return Graph(
        [
            Function(
                "main", Region([values[v] for v in body.arguments], ops, [values[v] for v in body.outputs])
            )
        ]
    )


@pytest.mark.parametrize("dump", ["bert.onnx", "resnet.onnx", "llama.relax"])
@pytest.mark.parametrize("defect", ["inserted", "skipped"])
def test_a_defect_planted_in_a_real_model_is_named_first(dump, defect):
    graph, rng, named, trials = load(EXAMPLES / dump), random.Random(dump + defect), 0, 0
    for last in rng.sample(graph.ops, len(graph.ops)):
        chain = [last]
        while (
            len(chain) < 4
            and chain[0].operands
            and (maker := chain[0].operands[0].producer)
            and maker.operands
        ):
            chain.insert(0, maker)
        if len(chain) < 4 or chain[1].kind == chain[2].kind or any(len(op.results) != 1 for op in chain):
            continue
        victim, pattern = rng.choice(chain[1:-1]), "_"
        for op in chain:
            pattern = f"op({op.kind!r})({', '.join([pattern, *'_' * (len(op.operands) - 1)])})"
        explanation = explain(
            f"y = {pattern}; assert name(y) == {last.name!r}", edited_copy(graph, victim, defect)
        )
        wanted = f"without `{victim.kind}`" if defect == "skipped" else "with `Planted` in between"
        named += [cause.message for cause in explanation.misses[0].causes] == [f"the same, but {wanted}"]
        if (trials := trials + 1) == 8:
            break
    # A model of like blocks may hold a reading of the same place that is as near, and as true.
    assert named >= trials - 1 > 0


@pytest.mark.parametrize("between", [["t = Identity(p)"], ["c = Identity(p)", "t = Identity(c)"]])
@pytest.mark.parametrize("operand", ["p", "through(p, Cast)"])
def test_an_added_op_is_not_also_a_user_outside(between, operand):
    pattern = f"p = MatMul(x, w); y = Exp(Relu({operand})); del p"
    nodes = ("p = MatMul(x, w)", *between, "r = Relu(t)", "y = Exp(r)")
    (message,) = first(pattern, *nodes)[1]
    assert message.endswith("in between")
    assert "`p` is also used by Tanh `z`" in " ".join(
        first(pattern, *nodes, "z = Tanh(p)", outputs="y, z")[1]
    )


def test_a_dominance_that_holds_is_not_blamed_for_a_wrong_reader():
    pattern = "s = Add(x, w); y = Relu(u := Mul(t, w)); assert dominates(s, u, via=Exp)"
    _, messages = first(pattern, "s = Add(x, w)", "t = Exp(s)", "u = Mul(t, w)", "y = Tanh(u)")
    assert messages == ["`y` is made by Tanh, and the pattern wants Relu"]


def test_a_value_is_used_as_the_dump_has_it():
    nodes = ("s = Exp(x)", "r = Sqrt(s)", "y = Div(k, r)")
    _, messages = first("ml.quotient(a, b); ml.tanh(ml.sqrt(ml.exp(x)))", *nodes)
    assert messages == ["no ml.tanh that fits reads `r`, which is used by Div `y` on line 5"]
