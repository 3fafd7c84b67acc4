"""Choices, omitted operands, and which of overlapping or symmetric matches is kept."""

import re
from functools import reduce

import clingo
import pytest
from pyDatalog import pyDatalog
from support import named, onnx_graph, onnx_text, run

from logicmatch import find, load
from logicmatch.facts.of_graph import facts_text
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Value
from logicmatch.querying.encoding import encode
from logicmatch.querying.matching import Options, could_exceed, find_with, largest_first
from logicmatch.slicing.columns import Columns

ENGINES = pytest.mark.parametrize("engine", ["clingo", "datalog"])
FORMS = {
    "optional": lambda inner, n: f"optional(K{n}({inner}))",
    "the same optional": lambda inner, n: f"optional(Neg({inner}))",
    "either": lambda inner, n: f"Mul({inner}, Pow(d{n}, 2) | Mul(d{n}, d{n}))",
    "nested": lambda inner, n: f"(K{n}({inner}) | L{n}(v{n}))",
    "maybe": lambda inner, n: f"K{n}({inner}, maybe(b{n}))",
    "commutative": lambda inner, n: f"commutative(Add({inner}, b{n}))",
}


def nested(form, count):
    return f"Relu({reduce(FORMS[form], range(count), 'Exp(x)')})"


def chain(*kinds):
    nodes = [f"v{index + 1} = {kind}(v{index})" for index, kind in enumerate(kinds)]
    return onnx_graph("v0", f"v{len(kinds)}", *nodes)


def kinds(matches):
    return [" ".join(op.kind for op in match.ops) for match in matches]


def answer_sets(program):
    control, found = clingo.Control(["0"]), []
    control.add("base", [], program)
    control.ground([("base", [])])
    control.solve(on_model=lambda model: found.append(model.symbols(shown=True)))
    return found


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("options", [{}, {"answer_sets": True}, {"engine": "datalog"}], ids=str)
def test_rules_grow_with_the_pattern(form, options):
    few, more, most = (len(re.findall(":-|<=", encode(nested(form, n), **options))) for n in (4, 8, 16))
    assert most - more <= 2 * (more - few) + 2


@ENGINES
def test_twenty_optional_ops(engine):
    graph = chain("Exp", "K3", "K7", "K19", "Relu", "Exp", "Relu", "Exp", "K7", "K3", "Relu")
    pattern = re.sub(r"K\d+", r'op("\g<0>", custom=True)', nested("optional", 20))
    assert kinds(find(pattern, graph, engine=engine)) == ["Exp K3 K7 K19 Relu", "Exp Relu"]


def test_like_optional_ops_match_a_run_in_one_way():
    graph = chain("Exp", *["Neg"] * 15, "Relu")
    assert not could_exceed(nested("the same optional", 30), graph, 100)
    assert [len(match.ops) for match in find(nested("the same optional", 30), graph)] == [17]


def test_many_commutative_ops_are_not_taken_for_many_matches():
    adds = [f"v{index + 1} = Add(w, v{index})" for index in range(30)]
    graph = onnx_graph("x, w", "y", "v0 = Exp(x)", *adds, "y = Relu(v30)")
    assert not could_exceed(nested("commutative", 30), graph, 100)
    assert len(list(find(nested("commutative", 30), graph))) == 1


@ENGINES
def test_symmetric_arms_with_many_choices_match_once(engine):
    arm = "optional(Abs(optional(Neg(optional(Exp(optional(Log(Mul(x, {}))))))))) "
    pattern = f"Sum({arm.format('a')}); Sum({arm.format('b')}); Sum({arm.format('c')})"
    nodes = (
        "p = Mul(x, u)",
        "q = Mul(x, v)",
        "r = Mul(x, w)",
        "n = Neg(q)",
        "i = Sum(p)",
        "j = Sum(n)",
        "k = Sum(r)",
    )
    graph = onnx_graph("x, u, v, w", "i, j, k", *nodes)
    assert named(find(pattern, graph, engine=engine)) == [{"x": "x", "a": "u", "b": "v", "c": "w"}]
    assert len(list(find(pattern, graph, engine=engine, permutations=True))) == 6


def test_a_printed_datalog_program_leaves_out_what_is_absent():
    pyDatalog.clear()
    pyDatalog.load(encode("y = Relu(optional(n := Neg(x)))", chain("Neg", "Relu"), engine="datalog"))
    shown = {
        (ops, frozenset(pairs)) for _, ops, pairs in pyDatalog.ask("match(Pattern, Ops, Bindings)").answers
    }
    assert shown == {
        ((0, 1), frozenset({"x": "v0", "n": "v1", "y": "v2"}.items())),
        ((1,), frozenset({"x": "v1", "y": "v2"}.items())),
    }


@ENGINES
@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("y = Clip(x, lo)", "ab"),
        ("y = Clip(x, lo, None)", "ab"),
        ("y = Clip(x, lo, None, None)", "ab"),
        ("y = Clip(x, lo, _)", "bc"),
        ("y = Clip(x, lo, maybe(hi))", "abc"),
        ("y = Clip(x, maybe(lo), maybe(hi))", "abcde"),
        ("y = Clip(x)", "d"),
        ("y = Clip(x, None, ...)", "de"),
    ],
)
def test_both_ways_of_omitting_an_operand(pattern, expected, engine):
    nodes = "a = Clip(x, l)", 'b = Clip(x, l, "")', "c = Clip(x, l, h)", "d = Clip(x)", 'e = Clip(x, "", h)'
    graph = onnx_graph("x, l, h", "a", *nodes)
    for each in (graph, load(facts_text(graph))):
        assert "".join(match["y"].name for match in find(pattern, each, engine=engine)) == expected
    assert len(answer_sets(encode(pattern) + facts_text(graph))[0]) == len(expected)


def test_other_formats_write_their_omitted_operands():
    value = Value("x", is_arg=True)
    graph = Graph([Function("main", Region([value], [Op("F", [value, None], []), Op("F", [value], [])]))])
    assert [[m.ops[0].id for m in find(text, graph)] for text in ("F(x)", "F(x, None)")] == [[1], [0, 1]]


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("commutative(Add(through(a, Relu), through(b, Relu)))", 3),
        ("Add(through(_, Relu), _)", 1),
        ("Add(through(through(a, Relu), Relu), _)", 2),
        ("Add(Relu(x) | Relu(x), _)", 1),
    ],
)
def test_a_match_is_given_once_by_every_program(pattern, count):
    graph = onnx_graph("x", "y", "r = Relu(x)", "y = Add(r, r)")
    assert [len(list(find(pattern, graph, engine=engine))) for engine in ("clingo", "datalog")] == [count] * 2
    assert len(answer_sets(encode(pattern, graph))[0]) == count
    assert len(answer_sets(encode(pattern, graph, answer_sets=True))) == count


def test_other_attributes_are_bound():
    graph = onnx_graph("x", "y", "y = HardSigmoid<alpha = 0.25, beta = 0.5>(x)")
    (match,) = find("HardSigmoid(x, alpha=a, **others)", graph)
    assert match.attributes == {"a": 0.25, "others": (("beta", 0.5),)}


def test_largest_keeps_a_trailing_optional_op_and_weighs_all_patterns():
    graph = chain("Exp", "Relu", "Exp", "Neg", "Abs")
    assert kinds(find("optional(Relu(Exp(x)))", graph, disjoint=True)) == ["Exp", "Exp"]
    assert kinds(find("optional(Relu(Exp(x)))", graph, largest=True)) == ["Exp Relu", "Exp"]
    both = "def small():\n    Exp(x)\ndef large():\n    Abs(Neg(Exp(x)))\n"
    assert kinds(find(both, graph, largest=True)) == ["Exp", "Exp Neg Abs"]


def test_a_match_that_is_not_accepted_leaves_its_ops_free():
    taken = largest_first(
        "Neg(Neg(x))", chain(*["Neg"] * 4), Options(), lambda match: match["x"].name != "v0"
    )
    assert named(taken) == [{"x": "v1"}]


@ENGINES
def test_unsliced_facts_show_a_fault_of_the_slicer(engine, monkeypatch):
    graph, makers = chain("Exp", "Relu", "Exp", "Relu", "Exp"), Columns.makers
    monkeypatch.setattr(Columns, "makers", lambda *arguments: makers(*arguments)[1:])
    counts = [
        len(list(find_with("Relu(Exp(x))", graph, Options(engine=engine), way))) for way in (True, False)
    ]
    assert counts == [1, 2]


TIMES_THREE = ("x", "y", "k = Constant<value_float = 3.0>()", "y = Mul(x, k)")


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("value(k) == 1 or value(j) == 1", 0),
        ("value(k) == 3 or value(j) == 1", 1),
        ("not (value(k) != 1 or any(value(j) != 0))", 0),
        ("not (value(k) == 1 and value(j) == 1)", 1),
        ("all(value(k) == 1 or value(j) == 1)", 0),
        ("value(k, default=value(j)) == 1", 0),
        ("value(j) == 1 or not is_const(j)", 1),
    ],
)
def test_only_the_part_on_an_absent_label_falls_away(condition, count, engine):
    text = f"y = Mul(x, k) | Div(x, j); assert {condition}"
    assert len(list(find(text, onnx_graph(*TIMES_THREE), engine=engine))) == count


def test_a_mixed_condition_of_a_sub_pattern_holds_only_for_its_branch():
    text = "def halved(x):\n y = Div(x, j)\n assert is_const(x) or is_const(j)\n return y\n"
    assert (
        len(list(find(f"{text}def either():\n y = halved(x) | Mul(x, k)\n", onnx_graph(*TIMES_THREE)))) == 1
    )


def test_explain_and_prove_judge_what_is_left(tmp_path):
    (tmp_path / "m.onnxtxt").write_text(onnx_text(*TIMES_THREE))
    pattern, condition = "y = Mul(x, k) | Div(x, j)", "value(k) == 1 or value(j) == 1"
    explained = run("explain", f"{pattern}; assert {condition}", tmp_path / "m.onnxtxt")
    assert explained.status == 1 and "`k` is 3" in explained.out
    (tmp_path / "s.toml").write_text(
        f'[[check]]\npattern = "{pattern}"\ndumps = ["m.onnxtxt"]\nprove = ["{condition}"]\n'
    )
    assert run("verify", tmp_path / "s.toml").status == 1
