"""Idioms and `ml.` patterns in models that torch-mlir and IREE have lowered. The counts are model-labelled."""

import json
from collections import Counter

import pytest
from kernel_cases import UNRAISED
from mlir_kernels import function, generic
from support import DUMPS, run

import logicmatch

KERNELS = DUMPS / "kernels"
DECODER = {"softmax": 1, "attention": 1, "rope": 2, "qkv": 1}
COUNTS = {
    "qwen3_dispatch.mlir": DECODER | {"rms_norm": 5, "silu": 1, "gated_mlp": 1, "layer_norm": 0},
    "decode_flow.mlir": DECODER | {"rms_norm": 2, "silu": 1, "gated_mlp": 1, "gelu": 0, "qkv": 0},
    "gptj_tosa.mlir": DECODER | {"layer_norm": 2, "gelu": 1, "rms_norm": 0, "gated_mlp": 0},
    "neox_linalg.mlir": DECODER | {"layer_norm": 3, "gelu": 1, "rms_norm": 0, "silu": 0},
    "resnet_dispatch.mlir": {"conv_bn": 6, "layer_norm": 0, "attention": 0},
}
SILU = (
    "%n = arith.negf %a_ : f32",
    "%e = math.exp %n : f32",
    "%one = arith.constant 1.0 : f32",
    "%d = arith.addf %e, %one : f32",
    "%r = arith.divf %b_, %d : f32",
)


def counted(dump):
    return Counter(instance.idiom for instance in logicmatch.scan(logicmatch.load(dump)))


@pytest.mark.parametrize("name", COUNTS)
def test_a_lowered_model_has_the_idioms_of_its_source(name):
    status, out, err = run("scan", KERNELS / name, "--json")
    found = Counter(json.loads(line)["idiom"] for line in out.splitlines())
    assert {idiom: found[idiom] for idiom in COUNTS[name]} == COUNTS[name]
    assert (status, err) == (0, "")


def test_its_facts_hold_the_same(tmp_path):
    dump = KERNELS / "qwen3_dispatch.mlir"
    assert run("facts", dump, "-o", tmp_path / "dump.lp").status == 0
    assert counted(tmp_path / "dump.lp") == counted(dump)


@pytest.mark.parametrize(("subscripts", "count"), [("i, j", 1), ("j, i", 0)])
def test_the_steps_of_an_idiom_must_agree_on_their_maps(subscripts, count):
    text = generic("ij", f"a:3x3[i, j] b:3x3[{subscripts}]", "3x3[i, j]", *SILU).replace("%b :", "%a :")
    assert counted(function("a:3x3", text))["silu"] == count


@pytest.mark.parametrize(("shape", "count"), [("2x4x3x3", 0), ("2x4x9", 1)])
def test_a_norm_over_flattened_pixels_is_no_layer_norm(shape, count):
    mean = "%n = arith.constant 9.0 : f32", "%m = arith.divf %s_, %n : f32"
    square = "%p = arith.mulf %d_, %d_ : f32", "%r = arith.addf %out, %p : f32"
    root = "%e = arith.addf %m, %two : f32", "%k = math.rsqrt %e : f32", "%r = arith.mulf %d_, %k : f32"
    text = function(
        f"a:{shape}",
        f"%x = flow.tensor.reshape %a : <{shape}> -> <8x9>",
        generic("ij", "x:8x9[i, j]", "8[i]", "%r = arith.addf %out, %x_ : f32", start="%zero", name="s"),
        generic("ij", "x:8x9[i, j] s:8[i]", "8x9[i, j]", *mean, "%r = arith.subf %x_, %m : f32", name="d"),
        generic("ij", "d:8x9[i, j]", "8[i]", *square, start="%zero", name="v"),
        generic("ij", "d:8x9[i, j] v:8[i]", "8x9[i, j]", *mean, *root).replace("%s_", "%v_"),
    )
    assert counted(text)["layer_norm"] == count


@pytest.mark.parametrize(("along", "count"), [("f", 1), ("h", 0)])
def test_a_batch_norm_whose_root_is_folded_runs_along_the_channels(along, count):
    product = "%p = arith.mulf %a_, %w_ : f32", "%r = arith.addf %out, %p : f32"
    norm = "%d = arith.subf %x_, %m_ : f32", "%r = arith.mulf %d, %k_ : f32"
    text = function(
        "a:2x4 w:3x2x2",
        "%m = arith.constant dense<[1.0, 2.0, 3.0]> : <3>",
        "%k = arith.constant dense<[4.0, 5.0, 6.0]> : <3>",
        generic("fhcj", "a:2x4[c, h + j] w:3x2x2[f, c, j]", "3x3[f, h]", *product, start="%zero", name="x"),
        generic("fh", f"x:3x3[f, h] m:3[{along}] k:3[{along}]", "3x3[f, h]", *norm),
    )
    assert counted(text)["conv_bn"] == count


def test_a_kernel_that_cannot_be_raised_is_counted_and_named():
    silu = generic("i", "a:2[i]", "2[i]", *(line.replace("%b_", "%a_") for line in SILU), name="s")
    text = UNRAISED["unknown function"]
    line = text[: text.index("%y =")].count("\n") + 1
    said = f"1 of its kernels could not be raised to portable ops (linalg.generic %y at line {line})"
    status, _, err = run("scan", "-", stdin=text)
    assert status == 2 and said in err
    odd = generic("i", "a:2[i]", "2[i]", "%r = math.atan %a_ : f32")
    status, out, err = run("scan", "-", stdin=function("a:2", odd, silu))
    assert status == 0 and "silu" in out and said in err


def test_a_long_body_is_named_briefly():
    steps = [f"%s{at + 1} = arith.mulf %s{at}, %s{at} : f32" for at in range(1200)]
    body = "%s0 = math.sin %a_ : f32", *steps, "%r = math.cos %s1200 : f32"
    text = function("a:2", generic("i", "a:2[i]", "2[i]", *body))
    (match,) = logicmatch.find("ml.cos(x)", logicmatch.load(text))
    assert len(match.bindings["x"].name) < 2000


def test_explain_names_what_a_kernel_has_instead():
    text = function(
        "a:2", generic("i", "a:2[i]", "2[i]", "%e = math.sin %a_ : f32", "%r = math.exp %e : f32")
    )
    assert "made by ml.sin" in run("explain", "ml.exp(ml.cos(x))", "-", stdin=text).out


GLOBALS = """module {
  util.global private MUTABLE @scale = dense<0.5> : tensor<2xf32>
  util.global private @root : tensor<2xf32>
  util.initializer {
    %scale = util.global.load @scale : tensor<2xf32>
    %0 = math.sqrt %scale : tensor<2xf32>
    util.global.store %0, @root : tensor<2xf32>
    util.return
  }
  util.func public @main(%x: tensor<2xf32>) -> tensor<2xf32> {
    %root = util.global.load @root : tensor<2xf32>
    %y = arith.mulf %x, %root : tensor<2xf32>
    util.return %y : tensor<2xf32>
  }
}
"""


@pytest.mark.parametrize(("word", "count"), [("", 1), ("mutable", 0)])
def test_a_global_that_never_changes_is_its_value(word, count):
    graph = logicmatch.load(GLOBALS.replace("MUTABLE", word))
    assert len(list(logicmatch.find("ml.mul(x, ml.sqrt(c)); assert is_const(c)", graph))) == count


def test_no_rewrite_reads_from_an_initializer(tmp_path):
    pattern = "y = ml.mul(x, ml.sqrt(c)); replace(y, arith.subf(x, c))"
    done = run("rewrite", pattern, "-", "-o", tmp_path / "out.lp", stdin=GLOBALS.replace("MUTABLE", ""))
    assert "skipped" in done.out + done.err
    assert not (tmp_path / "out.lp").exists()
