"""A pass leaves out the work that its edit cannot need, and the answer and the refusals stay the same."""

import random

import onnx
import pytest
from fusing import ints
from support import DUMPS, EXAMPLES, onnx_graph, onnx_text

from logicmatch import LogicmatchError, fix, load, new_op, rewrite
from logicmatch.base import limits
from logicmatch.transform import entry_points

# Each makes `{y}` from `{x}` and `{z}`, and all are float[4,4].
STEPS = [
    "{y} = Relu ({x})",
    "{y} = Identity ({x})",
    "{y} = Transpose <perm = [1, 0]> ({x})",
    "{y} = Cast <to = 1> ({x})",
    "{y} = Add ({x}, {z})",
    "{y}_k = Constant <value = float {{1}}> () {y} = Mul ({x}, {y}_k)",
]
OF_EACH_FORMAT = [
    *sorted(EXAMPLES.iterdir()),
    *(min((DUMPS / name).iterdir()) for name in ("fx", "mlir", "pir", "graphdef")),
]


def drawn(seed):
    draw = random.Random(seed)
    steps = [
        draw.choice(STEPS).format(
            x=f"t{draw.randint(max(at - 1, 0), at)}", z=f"t{draw.randint(0, at)}", y=f"t{at + 1}"
        )
        for at in range(14)
    ]
    return onnx_text("x", "y", "t0 = Neg (x)", *steps, "y = Sum (t12, t13, t14)")


@pytest.mark.parametrize("dump", [*OF_EACH_FORMAT, *range(12)], ids=lambda one: getattr(one, "name", one))
def test_facts_need_not_be_read_back_between_passes(dump, monkeypatch):
    graph = load(drawn(dump) if isinstance(dump, int) else dump)
    kept = fix(graph, as_facts=True)
    monkeypatch.setattr(entry_points, "_loaded_like", lambda _, outcome: outcome.graph)
    read = fix(graph, as_facts=True)
    assert kept.data == read.data and len(kept.applied) == len(read.applied)
    assert kept.graph.op_count <= graph.op_count


@pytest.mark.parametrize("flags", [{}, {"infer": True}, {"ties": ["n == 4"]}, {"nonzero": ["n"]}], ids=str)
def test_a_later_pass_on_facts_tells_doubles_apart_that_a_float_does_not(flags):
    nodes = [f"k{at} = Constant <value = double {{{one}}}> ()" for at, one in enumerate((0.1, 0.1 + 1e-12))]
    nodes += (
        "d = Cast <to = 11> (x)",
        "i = Identity (d)",
        "a = Add (d, k0)",
        "b = Add (i, k1)",
        "s = Sub (a, b)",
    )
    graph = load(onnx_text("x", "y", *nodes, "y = Cast <to = 1> (s)"), **flags)
    assert len(fix(graph, as_facts=True).graph.ops_by_kind["Add"]) == 2


def test_passes_on_facts_state_each_tie_once_and_add_none_to_the_original():
    nodes = "r = Reshape (x, s)", "a = Neg (r)", "b = Neg (a)", "y = Neg (b)"
    text = onnx_graph("float[n,m] x, int64[1] s", "float[k] y", *nodes).source.text
    graph = load(text, infer=True, ties=["n == 4"])
    ties = list(graph.functions[0].scope.ties)
    outcome = rewrite("y = Neg(Neg(x)); replace(y, Neg(Abs(x)))", graph, as_facts=True, fixpoint=True)
    assert outcome.applied and graph.functions[0].scope.ties == ties
    assert [tie.origin for tie in outcome.graph.functions[0].scope.ties] == ["Reshape r", "--tie"]


def test_a_new_op_that_facts_cannot_hold_is_refused():
    deep = ()
    for _ in range(limits.NESTING + 1):
        deep = (deep,)
    graph = load(
        rewrite("y = Abs(x); replace(y, x)", load(onnx_text("x", "y", "y = Neg (x)")), as_facts=True).data
    )
    with pytest.raises(LogicmatchError, match="would not be a valid facts dump"):
        rewrite("y = Neg(x)", graph, build=lambda match: {match["y"]: new_op("Own", match["x"], key=deep)})


@pytest.mark.parametrize("other", ["ReduceSum <keepdims = 0> (t)", "ReduceSum (u)", "Neg (t)"])
def test_only_a_true_twin_is_spared_the_check_of_its_shape(other):
    nodes = ["t = Relu (x)", 'u = Einsum <equation = "ii->i"> (t)', f"b = {other}", "a = ReduceSum (t)"]
    nodes += "s = Size (a)", "r = Size (b)", "n = Add (s, r)", "f = Cast <to = 1> (n)", "y = Mul (x, f)"
    graph = load(onnx_text("x", "y", *nodes))
    named = {value.name: value for value in graph.values}
    with pytest.raises(LogicmatchError, match="but its replacement is"):
        rewrite(
            "a = ReduceSum(t)",
            graph,
            check=lambda match: match["a"].name == "a",
            build=lambda match: {match["a"]: named["b"]},
        )


@pytest.mark.parametrize(
    ("stated", "nodes"),
    [
        ("", f"{ints('s', 2, 8)} {ints('t', 4, 4)} a = Reshape (x, s) b = Reshape (x, t)"),
        ("<float[2,8] a, float[4,4] b>", "s = own.One (x) t = own.Two (x) a = Relu (s) b = Relu (t)"),
    ],
    ids=["other numbers", "unknown shapes"],
)
def test_like_ops_are_no_twins_if_their_operands_are_none(stated, nodes):
    graph = load(f"""<ir_version: 9, opset_import: ["": 18, "own": 1]>
        g (float[16] x) => (float[?,?] y, float[?,?] z) {stated} {{ {nodes} y = Abs (a) z = Abs (b) }}""")
    s, t, a, b = map({value.name: value for value in graph.values}.get, "stab")
    pattern = f"s = {s.producer.kind}(...); a = {a.producer.kind}({'_, ' * a.producer.operands.index(s)}s)"
    with pytest.raises(LogicmatchError, match=r"`a` is float32\[2, 8\], but its replacement is"):
        rewrite(pattern, graph, check=lambda match: match["a"] is a, build=lambda match: {s: t, a: b})


@pytest.mark.parametrize("seed", range(12))
def test_the_ops_stay_in_order_when_a_replacement_reads_a_later_value(seed):
    graph, draw = load(drawn(seed)), random.Random(seed)
    old, new = draw.sample([value for value in graph.values if value.name[1:].isdigit() and value.users], 2)
    outcome = rewrite(
        f"y = {old.producer.kind}(...)",
        graph,
        check=lambda match: match["y"] is old,
        build=lambda match: {old: new_op("Sin", new)},
    )
    assert outcome.applied or "cycle" in outcome.skipped[0].reason
    onnx.checker.check_model(onnx.parser.parse_model(outcome.data.decode()), full_check=True)
