"""Meaning is one logic program: stock clingo, on what `encode` prints, finds what the commands do."""

import contextlib
import json
import re

import clingo
import pytest
import rule_coverage
from asp_rules import rules_of, signatures
from support import DUMPS, EXAMPLES, ROOT, onnx_text, run

import logicmatch
from logicmatch.facts import library
from logicmatch.meaning.program import Depth, Meaning, meaning_of, nodes_of
from logicmatch.meaning.solving import Grounding


def by_stock_clingo(program):
    """The bindings of each match in its one answer set."""
    control = clingo.Control(["--warn=none", "0"])
    control.add(program + rule_coverage.probes("idioms/as_facts.lp"))
    control.ground()
    rule_coverage.record(control)
    with control.solve(yield_=True) as models:
        (atoms,) = [list(model.symbols(shown=True)) for model in models]
    pairs = ([pair.arguments for pair in atom.arguments[2].arguments] for atom in atoms)
    return sorted(sorted((label.string, name.string) for label, name in its) for its in pairs)


def by_query(pattern, dump, labels):
    records = map(json.loads, run("query", pattern, dump, "--json").out.splitlines())
    return sorted(
        sorted(pair for pair in record["bindings"].items() if pair[0] in labels) for record in records
    )


@pytest.mark.parametrize(
    ("pattern", "dump"),
    [
        *(
            (f"@{idiom}", EXAMPLES / "llama.relax")
            for idiom in ("attention", "rope", "qkv", "gated_mlp", "residual")
        ),
        ("@rope", DUMPS / "kernels" / "qwen3_dispatch.mlir"),
        ("@layer_norm", EXAMPLES / "bert.onnx"),
        ("ml.conv(x, w, ..., strides=[2, 2])", EXAMPLES / "resnet.onnx"),
        ("@attention", DUMPS / "idioms" / "decoder_flax.hlo.txt"),
        ("ml.attention(q, k, v, scale=s); assert s < 1", EXAMPLES / "bert.onnx"),
        ("ml.layer_norm(Add(a, b), axis=-1)", EXAMPLES / "bert.onnx"),
        ("y = ml.add(ml.matmul(x, w), b); assert uses(y) == 1 and is_const(w)", EXAMPLES / "bert.onnx"),
        ("ml.scaled(ml.product(x, t), 0.5)", EXAMPLES / "bert.onnx"),
        ("ml.linear(ml.rms_norm(x), w); assert dim(w, 0) > 64", EXAMPLES / "llama.relax"),
    ],
)
def test_stock_clingo_finds_what_query_does(pattern, dump):
    found = by_stock_clingo(run("encode", pattern, dump).out)
    assert found
    assert found == by_query(pattern, dump, {label for pairs in found for label, _ in pairs})


def test_a_match_of_both_views_is_shown_once(tmp_path):
    nodes = "m = Mul(a, one)", "s = Add(m, b)", "n = Mul(a, b)", "y = Add(n, s)"
    text = onnx_text("a, b", "y", "one = Constant <value = float {1}> ()", *nodes)
    (tmp_path / "m.onnxtxt").write_text(text)
    assert len(by_stock_clingo(run("encode", "ml.add(ml.mul(x, k), z)", tmp_path / "m.onnxtxt").out)) == 2


def test_no_fact_states_the_answer():
    program = run("encode", "@attention", EXAMPLES / "bert.onnx").out
    assert len(by_stock_clingo(program)) == 2
    assert by_stock_clingo(re.sub(r'(kind\(\d+,)"Softmax"', r'\1"LogSoftmax"', program)) == []


@pytest.mark.parametrize("name", ["decoder_flax.hlo.txt", "llama_paddle.pir", "bert_ort_transformers.onnx"])
def test_grounding_alone_decides_every_atom(name):
    meaning = meaning_of(logicmatch.load(DUMPS / "idioms" / name), Depth.LAYOUTS)
    for file in ("products", "public"):
        meaning.include(f"idioms/{file}.lp")
    assert [
        str(atom.symbol)[:80] for atom in meaning.grounding.control.symbolic_atoms if not atom.is_fact
    ] == []


def predicates(files):
    """The signatures that these files derive, and those that they mention."""
    derived, mentioned = set(), set()
    for rule in rules_of("".join(map(library.encoding, files))):
        derived |= signatures(rule.head)
        mentioned |= signatures(rule)
    return derived, mentioned


def test_no_layer_derives_a_predicate_of_one_before_it():
    vocabulary = predicates(library.names("vocabulary"))
    idioms = predicates(name for name in library.names("idioms") if "as_facts" not in name)
    of_patterns = [name.replace(".dl", ".lp") for name in library.names() if name.endswith(".dl")]
    assert idioms[0] & vocabulary[1] == set()
    assert predicates(of_patterns)[1] & (idioms[1] | vocabulary[1]) == set()
    assert "found" not in {name for name, _ in idioms[1] | vocabulary[1]}


def test_encode_shows_every_file():
    files = {path.relative_to(ROOT / "encodings").as_posix() for path in (ROOT / "encodings").rglob("*.*")}
    listed = {line.split()[0] for line in run("encode", "--list").out.splitlines()}
    assert listed == {name for name in files if not name.endswith(".pyc")}
    assert run("encode", "--show", "idioms/noise.lp").out == library.encoding("idioms/noise.lp")


def test_users_rules_read_nodes_axes_and_instances(tmp_path):
    (tmp_path / "own.lp").write_text(
        """match(value(Result), Axis, Eps) :-
            ml_exact(Result, layer_norm), ml_instance_axis(Result, layer_norm, Axis),
            ml_instance_attribute(Result, layer_norm, "eps", Eps),
            ml_part(Result, layer_norm, x, Sum), ml_node(Sum, add).
        """
    )
    lines = run("query", "--rules", tmp_path / "own.lp", EXAMPLES / "bert.onnx").out.splitlines()
    assert len(lines) == 5 and all('-1, float("1e-12"))' in line for line in lines)


def test_a_predicate_that_users_rules_define_is_theirs(tmp_path):
    (tmp_path / "own.lp").write_text("ml_node(1, mine). match(Kind) :- ml_node(_, Kind).")
    assert run("query", "--rules", tmp_path / "own.lp", EXAMPLES / "bert.onnx").out.endswith(
        ": match(mine)\n"
    )


def test_models_of_one_architecture_are_grounded_once(monkeypatch):
    def idioms(name, count):
        nodes = f"n = Constant <value = float {{{count}}}> ()", "k = Constant <value = int64[1] {-1}> ()"
        nodes += f"s = Mul({name}, {name})", "t = ReduceSum(s, k)", "m = Div(t, n)", "r = Sqrt(m)"
        graph = logicmatch.load(onnx_text(name, "y", *nodes, f"y = Div({name}, r)"))
        return [instance.idiom for instance in logicmatch.scan(graph)]

    monkeypatch.setattr("logicmatch.meaning.solving._READ", {})
    assert (idioms("x", 4), idioms("x", 7)) == (["rms_norm"], [])
    monkeypatch.delattr(Grounding, "_control_for")
    if not rule_coverage.UNFIRED:  # that count has every program grounded
        assert (idioms("other", 4), idioms("other", 7)) == (["rms_norm"], [])


def test_a_scan_that_was_interrupted_can_be_run_again(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("logicmatch.meaning.solving._READ", {})
    graph = logicmatch.load(onnx_text("x", "y", "y = Softmax(x)"))
    meaning_of(graph, Depth.COUNTS)
    with monkeypatch.context() as patch, contextlib.suppress(KeyboardInterrupt):
        patch.setattr(clingo.Control, "ground", interrupt)
        logicmatch.scan(graph)
    assert [instance.idiom for instance in logicmatch.scan(graph)] == ["softmax"]


@pytest.mark.parametrize("dump", [EXAMPLES / "llama.relax", DUMPS / "kernels" / "qwen3_dispatch.mlir"])
def test_the_formulas_need_no_later_idiom(dump):
    def found(depth):
        meaning = Meaning(nodes_of(logicmatch.load(dump)), depth)
        signatures = (
            ("instance_at", 4),
            ("instance_part", 4),
            ("instance_member", 3),
            ("instance_attribute", 4),
        )
        signatures += ("instance_entry", 4), ("lands_at", 6), ("summed_at", 4), ("kept_at", 4)
        return [
            {row for row in meaning.rows(*signature) if row[1][0] not in later} for signature in signatures
        ]

    later = "linear", "residual", "gated_mlp", "qkv", "kv_cache", "repeat_kv"
    assert all(found(Depth.FORMULA_LAYOUTS))
    assert found(Depth.FORMULA_LAYOUTS) == found(Depth.LAYOUTS)
