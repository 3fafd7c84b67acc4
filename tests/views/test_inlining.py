"""`--inline` matches as if each plain call were its callee's body."""

import json

import pytest
from support import named, onnx_text, run

from logicmatch import DumpError, find, load
from logicmatch.facts.of_graph import facts_text
from logicmatch.views.copying import copied


def model(nodes, *functions, inputs="x"):
    text = onnx_text(inputs, "y", *nodes).replace('["" : 18]', '["" : 18, "local" : 1]')
    return text + "".join(
        f'<domain: "local", opset_import: ["" : 18, "local" : 1]>\n{f}\n' for f in functions
    )


ACT = "act <alpha: float = 0.5> (a) => (b) {\n b = LeakyRelu<alpha: float = @alpha>(a) }"
TWICE = model(["m = Neg(x)", "n = local.act(m)", "y = local.act<alpha = 0.25>(n)"], ACT)


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
def test_a_match_crosses_a_call(engine):
    assert not list(find("LeakyRelu(Neg(v))", load(TWICE), engine=engine))
    assert named(find("LeakyRelu(Neg(v))", load(TWICE, inline=True), engine=engine)) == [{"v": "x"}]


def test_a_match_in_a_callee_is_reported_for_each_call():
    out = run("query", "LeakyRelu(v, alpha=a)", "-", "--inline", "--json", stdin=TWICE).out
    records = [json.loads(line) for line in out.splitlines()]
    assert [(r["bindings"]["a"], [call["name"] for call in r["via"]]) for r in records] == [
        (0.5, ["n"]),
        (0.25, ["y"]),
    ]
    assert "via n (line 4)" in run("query", "LeakyRelu(v)", "-", "--inline", stdin=TWICE).out


def test_saved_facts_inline_as_their_dump_does():
    assert facts_text(load(facts_text(load(TWICE)), inline=True)) == facts_text(load(TWICE, inline=True))


def test_uses_are_counted_after_inlining():
    graph = load(
        model(["m = Neg(x)", "y = local.square(m)"], "square (a) => (b) { b = Mul(a, a) }"), inline=True
    )
    assert len(list(find("m = Neg(x); assert uses(m) == 2", graph))) == 1
    assert [function.name for function in graph.functions] == ["main"]


def test_a_constant_takes_its_calls_number():
    scale = "scale <k> (a) => (b) { c = Constant<value_float: float = @k>()\n b = Mul(a, c) }"
    graph = load(model(["n = local.scale<k = 2.0>(x)", "y = local.scale<k = 3.0>(n)"], scale), inline=True)
    assert [len(list(find(f"Mul(v, {k})", graph))) for k in (2.0, 3.0, 4.0)] == [1, 1, 0]


def test_overloads_are_kept_apart():
    one = '<domain: "local", overload: "{0}", opset_import: ["" : 18]>\nf <k: int = {1}> (a) => (b) {{ b = {0}(a) }}\n'
    text = model(["n = local.f:Neg(x)", "y = local.f:Abs(n)"]) + one.format("Neg", 1) + one.format("Abs", 2)
    assert [op.attributes["k"] for op in load(text).functions[0].body.ops] == [1, 2]
    assert [op.kind for op in load(text, inline=True).ops] == ["Neg", "Abs"]


def test_a_recursive_call_stays():
    loop, outer = (
        "loop (a) => (b) { c = Neg(a)\n b = local.loop(c) }",
        "outer (a) => (b) { b = local.loop(a) }",
    )
    graph = load(model(["y = local.outer(x)"], outer, loop), inline=True)
    assert [op.kind for op in graph.ops] == ["local.loop", "Neg", "local.loop"]


def test_a_callees_symbols_are_those_of_each_call():
    body = "f (a) => (b) <float[k] a, float[k, j] c> { c = Neg(a)\n b = Abs(c) }"
    text = model(["p = local.f(u)", "q = local.f(v)", "y = Add(p, q)"], body, inputs="float[n] u, float[m] v")
    shapes = [op.results[0].type.shape for op in load(text, inline=True).ops_by_kind["Neg"]]
    assert [str(shape[0]) for shape in shapes] == ["n", "m"]
    assert shapes[0][1] != shapes[1][1]


def test_calls_that_double_at_each_level_are_refused():
    levels = [f"f{n} (a) => (b) {{ c = local.f{n + 1}(a)\n b = local.f{n + 1}(c) }}" for n in range(40)]
    with pytest.raises(DumpError, match="would inline to more than"):
        load(model(["y = local.f0(x)"], *levels, "f40 (a) => (b) { b = Neg(a) }"), inline=True)


def test_a_copy_has_the_same_facts():
    graph = load(TWICE)
    assert facts_text(copied(graph, graph.functions)) == facts_text(graph)


def test_a_model_that_has_lost_its_functions_warns():
    assert "calls lead nowhere" in run("stats", "-", stdin=model(["y = local.act(x)"])).err
    assert not run("stats", "-", stdin=TWICE).err


def test_a_reference_that_the_call_leaves_unset_is_the_default():
    elu = "f <w> (a) => (b) { t = Transpose<perm: ints = @w>(a)\n b = Elu<alpha: float = @w>(t) }"
    graph = load(model(["y = local.f(x)"], elu), inline=True)
    assert [dict(op.attributes) for op in graph.ops] == [{}, {"alpha": 1.0}]
    outer = "g <v> (a) => (b) { b = local.act<alpha: float = @v>(a) }"
    assert list(find("LeakyRelu(_, alpha=0.5)", load(model(["y = local.g(x)"], outer, ACT), inline=True)))


def test_copies_share_a_sample_unless_a_call_sets_their_attributes():
    negate = "negate (a) => (b) {\n b = Neg(a) }"
    calls = [
        "l = local.negate(x)",
        "m = local.negate(l)",
        "n = local.act(m)",
        "y = local.act<alpha = 0.25>(n)",
    ]
    view = load(model(calls, negate, ACT), inline=True)
    samples = view.samples()[0]
    assert [sample.id for sample in samples] == [0, 0, 2, 3]
    assert [sample.attributes["alpha"] for sample in samples[2:]] == [0.5, 0.25]
    assert [call.name for (call,) in view.vias] == ["l", "m", "n", "y"]
    assert [op.via for op in view.ops] == view.vias
