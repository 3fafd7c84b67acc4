"""`rewrite` and `partition` patch MLIR's text, and leave all else as it was."""

import pytest
from mlir_edits import BLOCKS, CASES, DENSE, DYNAMIC, LINALG, RELU, SILU, TWICE, T
from support import DUMPS, run

import logicmatch
from logicmatch import LogicmatchError, diff, load, partition, rewrite

ABS = f"{RELU}; replace(y, stablehlo.abs(x))"
NARROWED = """\
func.func @main(%x: f32) -> f16 {
  %0 = arith.truncf %x : f32 to f16
  %1 = arith.negf %0 : f16
  return %1 : f16
}
"""


@pytest.mark.parametrize("name", CASES)
def test_an_edit(name):
    case = CASES[name]
    outcome = case.outcome()
    text = outcome.data.decode()
    assert outcome.applied, outcome.skipped
    assert [part for part in case.holds if part not in text] == [], text
    assert [part for part in case.lacks if part in text] == [], text


def test_only_the_matchs_lines_change():
    lines = DENSE.splitlines(keepends=True)
    lines[8:10] = [f'    %3 = "stablehlo.abs"(%2) : ({T}) -> {T} loc("relu")\n']
    assert rewrite(ABS, load(DENSE)).data.decode() == "".join(lines)


@pytest.mark.parametrize("rule", [ABS, f"{TWICE}; replace(y, x)", "stablehlo.add(...)"])
def test_a_file_as_people_save_it_keeps_its_bytes(rule):
    def saved(text):
        return b"\xef\xbb\xbf" + text.replace(b"@model {", b"@model {  ").replace(b"\n", b"\r\n")

    change = rewrite if "replace" in rule else partition
    assert change(rule, load(saved(DENSE.encode()))).data == saved(change(rule, load(DENSE)).data)


def test_a_module_on_one_line():
    text = " ".join(line.partition("//")[0] for line in DENSE.splitlines()) + "\n"
    for change, rule in ((rewrite, ABS), (partition, "stablehlo.negate(stablehlo.maximum(...))")):
        assert not diff(change(rule, load(text)).graph, change(rule, load(DENSE)).graph)


def test_a_function_that_a_log_repeats_is_patched_at_each_place():
    def log(text):
        return "".join(f"// -----// IR Dump After {name} //----- //\n{text}" for name in ("CSE", "Inliner"))

    for change, rule in ((rewrite, ABS), (partition, "stablehlo.add(...)")):
        written = change(rule, load(log(DENSE))).data.decode()
        assert written.replace("add_1", "add") == log(change(rule, load(DENSE)).data.decode())


@pytest.mark.parametrize("path", sorted((DUMPS / "mlir").glob("*.mlir")), ids=lambda path: path.name)
def test_lifting_keeps_what_a_real_dump_computes(path):
    outcome = partition("_(_(...), ...)", load(path))
    assert len(outcome.applied) > 5
    before, after = (load(text, inline=True) for text in (path, outcome.data))
    assert sorted(op.kind for op in after.ops if op.operands) == sorted(
        op.kind for op in before.ops if op.operands
    )


@pytest.mark.parametrize(
    ("dump", "rule", "message"),
    [
        (
            DENSE,
            f"{RELU}; replace(y, my.a(my.b(x)))",
            r"type of the new `my.b` cannot be known(?s:.*)result_type=",
        ),
        (DENSE, f"{RELU}; replace(y, my.a(stablehlo.convert(x)))", "dtype of the new `stablehlo.convert`"),
        (DENSE, f'{RELU}; replace(y, my.a(my.b(x, result_type="wide")))', "is no type of MLIR"),
        (DENSE, f"{RELU}; replace(y, stablehlo.transpose(x, permutation=[1, 0]))", r"gives float32\[4, 2\]"),
        (DENSE, f"{RELU}; replace(y, stablehlo.reduce(x, 0, dimensions=[]))", "applies="),
        (DENSE, f"{RELU}; replace(y, stablehlo.sort(x))", "regions"),
        (DENSE, f"{RELU}; replace(y, my.a(x, other=x))", "only by position"),
        (DENSE, f"{RELU}; replace(y, my.a(x, None, x))", "leave an operand out"),
        (
            DENSE,
            f'{RELU}; replace(y, stablehlo.add(x, stablehlo.convert(x, result_dtype="float16")))',
            "both float16 and float32",
        ),
        (
            NARROWED,
            "y = arith.truncf(x); replace(y, x)",
            r"`%0` is float16\[\], but its replacement is float32",
        ),
        (DENSE, "y = stablehlo.broadcast_in_dim(b); replace(y, b)", r"its replacement is float32\[4\]"),
        (DYNAMIC, "y = stablehlo.add(x, x); replace(y, arith.mulf(x, 2))", "only known at run time"),
    ],
)
def test_what_cannot_be_written_is_refused(dump, rule, message, tmp_path):
    with pytest.raises(LogicmatchError, match=message):
        rewrite(rule, load(dump))
    (tmp_path / "in.mlir").write_text(dump)
    assert run("rewrite", rule, tmp_path / "in.mlir", "-o", tmp_path / "out.mlir").status == 2
    assert not (tmp_path / "out.mlir").exists()


CAST = """\
func.func @main(%x: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}
"""
APPLIES = """\
func.func @main(%x: tensor<4xf32>, %c: tensor<f32>) -> tensor<f32> {
  %0 = stablehlo.reduce(%x init: %c) applies stablehlo.add across dimensions = [0]
    : (tensor<4xf32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
"""


@pytest.mark.parametrize(
    ("dump", "rule", "reason"),
    [
        (CAST, "y = tensor.cast(x); replace(y, x)", "`%0` is a tensor<?xf32>, and `%x` a tensor<4xf32>"),
        (APPLIES, "y = stablehlo.add(a, b); replace(y, a)", "only implies"),
        (
            NARROWED.replace("arith.truncf", "my.op").replace(" to f16", ""),
            "y = my.op(x); replace(y, x)",
            "does not show",
        ),
        (APPLIES, "stablehlo.add(a, b)", "only implies"),
        (BLOCKS, "arith.negf(math.exp(x))", "several blocks"),
        (
            LINALG.replace("arith.addf %m, %s : f32", "linalg.index 0 : index"),
            "linalg.index()",
            "where it stands",
        ),
        (DYNAMIC, "y = stablehlo.add(x, x); replace(y, stablehlo.reshape(x))", "only known at run time"),
        (DENSE, 'y = stablehlo.add(x, b); replace(y, stablehlo.composite(x, name="a.b"))', "depends on `%b`"),
        (SILU, "y = stablehlo.exponential(x); replace(y, x)", "inside the call"),
        (SILU, "stablehlo.negate(stablehlo.tanh(x))", "inside the call"),
    ],
)
def test_what_the_text_cannot_hold_is_skipped(dump, rule, reason):
    outcome = (rewrite if "replace" in rule else partition)(rule, load(dump, inline=True))
    assert not outcome.applied
    assert outcome.skipped and all(reason in skip.reason for skip in outcome.skipped), outcome.skipped


def test_facts_hold_what_the_text_cannot():
    assert rewrite("y = tensor.cast(x); replace(y, x)", load(CAST), as_facts=True).applied


def test_tags_and_a_name_that_a_declaration_has():
    text = f"func.func private @fused_stablehlo_add()\n{DYNAMIC}"
    lifted = partition("stablehlo.add(...)", load(text), attrs={"Composite": 'npu."add"'}).graph.functions[-1]
    assert (lifted.name, lifted.attributes["Composite"]) == ("fused_stablehlo_add_1", 'npu."add"')


def test_a_fixpoint():
    outcome = rewrite(f"{TWICE}; replace(y, stablehlo.abs(x))", load(DENSE), fixpoint=True)
    assert len(list(logicmatch.find("stablehlo.abs(x)", outcome.graph))) == 1


@pytest.mark.parametrize(
    ("replacement", "message"),
    [
        ("stablehlo.nagate(x)", "Write `stablehlo.negate`"),
        ("stablehlo.add(x)", "cannot take 1 operand"),
        ("arith.addi(x, x)", "cannot take bfloat16"),
        ("stablehlo.select(stablehlo.compare(x, x), x, x)", "needs a `comparison_direction`"),
        ("stablehlo.select(stablehlo.compare(x, x, comparison_direction='gt'), x, x)", "one of EQ, NE"),
        ("stablehlo.broadcast_in_dim(x, broadcast_dimensions=[0, 1])", "only known at run time"),
    ],
)
def test_an_op_that_no_verifier_would_take_is_refused(replacement, message):
    with pytest.raises(logicmatch.LogicmatchError, match=message):
        logicmatch.rewrite(f"y = stablehlo.add(x, x); replace(y, {replacement})", logicmatch.load(DYNAMIC))


def test_a_newer_op_is_taken_on_trust():
    rule = 'y = stablehlo.add(x, x); replace(y, op("stablehlo.negate2", custom=True)(x))'
    assert b'"stablehlo.negate2"(%x)' in logicmatch.rewrite(rule, logicmatch.load(DYNAMIC)).data
