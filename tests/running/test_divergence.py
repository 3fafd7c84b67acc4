"""`diff --run` names where two models' numbers part, and `show -o` cuts that place out."""

import json

import numpy
import onnx
import pytest
from onnx_runs import outputs
from support import EXAMPLES, onnx_text, run

from logicmatch.running import divergence

HALF = "k = Constant <value = float {0.5}> ()"
SILU = "a = Exp(x)", "g = Sigmoid(a)", "s = Mul(a, g)", "y = Tanh(s)"


@pytest.fixture
def parted(tmp_path):
    def places(old, new, ports=("x", "y")):
        for name, text in (("old", onnx_text("x", "y", *old)), ("new", onnx_text(*ports, *new))):
            (tmp_path / f"{name}.onnxtxt").write_text(text)
        done = run("diff", tmp_path / "old.onnxtxt", tmp_path / "new.onnxtxt", "--run", "--json")
        records = [one for one in map(json.loads, done.out.splitlines()) if one["change"] == "numbers"]
        assert done.status == bool(records), done.err
        assert all(one["max_error"] > 0 and one["changes"] for one in records)
        return [(one["old"], one["new"]) for one in records]

    return places


def test_a_changed_constant_is_named_by_its_reader(parted, monkeypatch):
    monkeypatch.setattr(divergence, "_TENSORS_AT_ONCE", 2)
    nodes = "a = Sin(x)", "m = Mul(a, k)", "c = Cos(m)", "y = Add(c, a)"
    assert parted((HALF, *nodes), (HALF.replace("0.5", "0.7"), *nodes)) == [("m", "m")]


def test_a_fused_op_pairs_with_the_last_that_it_replaces(parted):
    new = "b = Exp(p)", "h = HardSwish(b)", "x = Tanh(h)"
    assert parted(SILU, new, ("p", "x")) == [("s", "h")]


def test_another_structure_with_the_same_numbers_agrees(parted):
    assert parted(("a = Neg(x)", "b = Neg(a)", "y = Tanh(b)"), ("y = Tanh(x)",)) == []


def test_a_difference_that_later_values_no_longer_show_is_not_named(parted):
    old = "a = Sin(x)", "n = Neg(a)", "b = Abs(n)", "c = Exp(b)", "y = Sqrt(c)"
    new = "a = Sin(x)", "n = Identity(a)", "b = Abs(n)", "c = Cosh(b)", "y = Sqrt(c)"
    assert parted(old, new) == [("c", "c")]


def test_swapped_operands_are_named_only_where_they_matter(parted):
    nodes = "a = Sin(x)", "b = Cos(x)", "s = Add({})", "d = Sub({})", "y = Mul(s, d)"
    old, new = ([node.format(order) for node in nodes] for order in ("a, b", "b, a"))
    assert parted(old, new) == [("d", "d")]


def test_a_clamp_that_only_large_inputs_reach_is_found(parted):
    old = "k = Constant <value = float {60}> ()", "r = Min(x, k)", "y = Neg(r)"
    assert parted(old, ("r = Identity(x)", "y = Neg(r)")) == [("r", "r")]


def test_it_runs_only_onnx():
    done = run("diff", EXAMPLES / "llama.relax", EXAMPLES / "llama.relax", "--run")
    assert (done.status, "ONNX" in done.err) == (2, True)


def test_a_piece_gives_the_whole_models_numbers_on_its_saved_inputs(tmp_path):
    name, piece = "/m/encoder/layer.1/attention/self/Softmax_output_0", tmp_path / "piece.onnx"
    whole = onnx.load(EXAMPLES / "bert.onnx")
    given = {one.name: numpy.ones((2, 3), "int64") for one in whole.graph.input}
    numpy.savez(tmp_path / "given.npz", **given)
    onnx.save(whole, tmp_path / "bert.onnx", save_as_external_data=True, location="w", size_threshold=200)
    words = "--up", 7, "--input", tmp_path / "given.npz", "-o", piece
    assert run("show", tmp_path / "bert.onnx", name, *words).status == 0
    whole = onnx.load(tmp_path / "bert.onnx")
    whole.graph.output.add(name=name)
    (tmp_path / "w").unlink()
    onnx.checker.check_model(piece, full_check=True)
    found = outputs(onnx.load(piece), **numpy.load(tmp_path / "piece.inputs.npz"))
    numpy.testing.assert_allclose(found[name], outputs(whole, **given)[name], rtol=1e-6)


def test_a_piece_is_never_written_over_its_model(tmp_path):
    (model := tmp_path / "m.onnx").write_bytes((EXAMPLES / "resnet.onnx").read_bytes())
    assert run("show", model, "relu", "-o", model).status == 2
    assert model.read_bytes() == (EXAMPLES / "resnet.onnx").read_bytes()


def test_a_small_error_is_named_where_it_starts_and_not_where_it_grows(parted):
    nodes = "m = Mul(x, k)", "h = Add(m, m)", "d = Sub(h, x)", "y = Sign(d)"
    assert parted((HALF, *nodes), (HALF.replace("0.5", "0.50001"), *nodes)) == [("m", "m")]


def test_an_op_that_is_gone_after_an_input_is_the_change_at_that_place(parted):
    assert parted(("a = Abs(x)", "b = Sin(a)", "y = Exp(b)"), ("b = Sin(x)", "y = Exp(b)")) == [("b", "b")]


@pytest.mark.parametrize(("kind", "status"), [("Identity", 0), ("Neg", 1)])
@pytest.mark.parametrize("twice", ["x", "y"])
def test_an_output_may_be_an_input_or_another_output(tmp_path, kind, status, twice):
    (old := tmp_path / "old.onnxtxt").write_text(onnx_text("x", "y, u", "y = Sin(x)", f"u = {kind}({twice})"))
    (new := tmp_path / "new.onnxtxt").write_text(onnx_text("x", f"y, {twice}", "y = Sin(x)"))
    done = run("diff", old, new, "--run")
    assert (done.status, "the numbers part at `u`" in done.out) == (status, bool(status)), done.err


def test_a_piece_holds_the_external_weights_of_each_branch(tmp_path):
    branch = "{0}_branch = {0}_ () => (float[4,4] {0}_y) <float[1] w = {{{1}}}> {{ {0}_y = Mul(a, w) }}"
    choice = f"y = If(c) <{branch.format('then', 2)}, {branch.format('else', 3)}>"
    model = onnx.parser.parse_model(onnx_text("x, bool c", "y", HALF, "a = Add(x, k)", choice))
    branches = (one.g.initializer[0] for one in model.graph.node[2].attribute)
    for tensor in (model.graph.node[0].attribute[0].t, *branches):
        tensor.CopyFrom(onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(tensor), "w"))
    external = {"location": "w", "size_threshold": 0, "convert_attribute": True}
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, **external)
    assert run("show", tmp_path / "m.onnx", "a", "-o", tmp_path / "piece.onnx").status == 0
    piece, x = onnx.load(tmp_path / "piece.onnx"), numpy.ones((4, 4), "float32")
    assert [outputs(piece, x=x, c=numpy.array(c))["y"][0, 0] for c in (True, False)] == [3, 4.5]


@pytest.mark.parametrize(
    ("old", "new", "operands", "status"),
    [("x, z", "z, k", "k, z", 0), ("x, z", "z, k", "z, k", 1), ("v1, v2", "v2, v3", "v2, v3", 0)],
)
def test_an_input_that_keeps_its_name_pairs_by_it(tmp_path, old, new, operands, status):
    (tmp_path / "old.onnxtxt").write_text(onnx_text(old, "y", f"y = Sub({old})"))
    (tmp_path / "new.onnxtxt").write_text(onnx_text(new, "y", f"y = Sub({operands})"))
    assert run("diff", tmp_path / "old.onnxtxt", tmp_path / "new.onnxtxt", "--run").status == status
