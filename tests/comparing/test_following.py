"""`passes --follow`, `--at` and `--rules`, and the passes that an inliner runs."""

import json

import pytest
from support import DUMPS, EXAMPLES, run

import logicmatch

IREE = EXAMPLES / "attention_iree.log"


def module(entry, *computations):
    lines = "".join(f"  {line}\n" for line in ("%x = f32[4,8] parameter(0)", *entry))
    return f"HloModule m\n\n{''.join(computations)}ENTRY %main (x: f32[4,8]) -> f32[4,8] {{\n{lines}}}\n"


def fused(name, copy, kind):
    lines = f"%p = f32[4,8] parameter(0)\n  {copy} = f32[4,8] copy(%p)\n  ROOT %{kind}.9 = f32[4,8] {kind}({copy})"
    return f"%{name} (p: f32[4,8]) -> f32[4,8] {{\n  {lines}\n}}\n\n"


def plain(read, *more):
    ops = (
        f"%n = f32[4,8] negate({read})",
        f"%e = f32[4,8] exponential({read})",
        "ROOT %s = f32[4,8] add(%n, %e)",
    )
    return module([*more, *ops])


FUSED = module(
    [
        "%fusion = f32[4,8] fusion(%x), kind=kLoop, calls=%first",
        "%fusion.1 = f32[4,8] fusion(%x), kind=kLoop, calls=%second",
        "ROOT %s = f32[4,8] add(%fusion, %fusion.1)",
    ],
    fused("first", "%copy.5", "negate"),
    fused("second", "%copy.6", "exponential"),
)
STEPS = {
    "0_start.hlo": plain("%x"),
    "1_layout.hlo": plain("%copy", "%copy = f32[4,8] copy(%x)"),
    "2_renumber.hlo": plain("%copy.3", "%copy.3 = f32[4,8] copy(%x)"),
    "3_fusion.hlo": FUSED,
    "4_idle.hlo": FUSED,
}


@pytest.fixture
def folder(tmp_path):
    for name, text in STEPS.items():
        (tmp_path / name).write_text(text)
    return tmp_path


def columns(keys, *words):
    done = run("passes", *words, "--json")
    rows = [tuple(map(json.loads(line).get, keys.split())) for line in done.out.splitlines()]
    return rows if " " in keys else [row[0] for row in rows]


@pytest.mark.parametrize(("name", "kernel"), [("%copy.5", "%fusion"), ("%copy.6", "%fusion.1")])
def test_each_copy_in_a_fusion_leads_back_to_the_pass_that_made_the_op(folder, name, kernel):
    assert columns("title name within change", folder, "--follow", name[1:]) == [
        ("layout", "%copy", [], "made"),
        ("renumber", "%copy.3", [], "renamed"),
        ("fusion", name, [kernel], "moved"),
        ("idle", name, [kernel], None),
    ]
    assert f"{name} was made by pass 2, layout" in run("passes", folder, "--follow", name).out


def test_a_fusion_is_followed_as_the_value_that_it_gives(folder):
    found = columns("name op", folder, "--follow", "fusion.1")
    assert found == [("%e", "exponential")] * 3 + [("%fusion.1", "fusion")] * 2


def test_a_value_of_an_earlier_state(folder):
    assert columns("name", folder, "--follow", "copy.3", "--pass", "renumber") == ["%copy", "%copy.3"]
    assert columns("name", folder, "--follow", "copy.3", "--before", "fusion") == ["%copy", "%copy.3"]
    done = run("passes", folder, "--follow", "nothing_like_it")
    assert (done.status, "choose an earlier one with --pass" in done.err) == (2, True)


def test_no_pass_is_blamed_across_a_dump_that_cannot_be_read(folder):
    (folder / "1_layout.hlo").write_text(STEPS["1_layout.hlo"][:-30])
    assert columns("title change", folder, "--follow", "copy.5")[0] == ("renumber", "first shown")
    done = run("passes", folder, "--follow", "copy.5")
    assert (done.status, "1_layout.hlo" in done.err, "was made by" in done.out) == (2, True, False)


def test_an_op_that_only_has_the_name_is_not_the_same(folder):
    (folder / "0_start.hlo").write_text(plain("%x", "%copy = f32[4,8] tanh(%x)"))
    assert columns("title", folder, "--follow", "copy.5")[0] == "layout"


def test_an_op_is_followed_out_of_a_dispatch():
    inner = "main_dispatch_1_softmax_2x8x8xf32_dispatch_tensor_store:%2"
    for name, last in (("%4", "flow.dispatch"), (inner, "linalg.softmax")):
        found = columns("pass op", IREE, "--follow", name)
        assert (found[0], found[-1], len(found)) == ((15, "linalg.softmax"), (30, last), 16)


def test_a_name_that_several_functions_have_is_refused():
    done = run("passes", IREE, "--follow", "%cst")
    assert (done.status, "main_dispatch_0_batch_matmul_2x8x8x16_f32:%cst" in done.err) == (2, True)


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize(
    ("name", "counts"),
    [("copy.5", [0, 1, 1, 1, 1]), ("copy.3", [0, 1, 1, 2, 2]), ("copy.[56]", [0, 0, 0, 2, 2])],
)
def test_at_follows_its_value_both_ways_but_a_glob_goes_by_name(folder, name, counts, engine):
    assert columns("count", "y = copy(x)", folder, "--at", f"y={name}", "--engine", engine) == counts


def test_at_knows_a_kernels_result_by_either_name(folder):
    assert columns("count", "y = negate(x)", folder, "--at", "y=fusion") == [1] * 5
    assert columns("count", "y = fusion(x)", folder, "--at", "y=n") == [0, 0, 0, 1, 1]


def test_rules_count_what_they_show(folder, tmp_path_factory):
    rules = tmp_path_factory.mktemp("rules") / "copies.lp"
    rules.write_text('match(op(Op)) :- op(Op, "copy", _).')
    found = columns("count change", folder, "--rules", rules)
    assert found == [(0, None), (1, 1), (1, 0), (2, 1), (2, 0)]
    assert "layout  made 1" in run("passes", folder, "--rules", rules).out
    rules.write_text('match(op(Op)) :- op(Op, "tanh", _).')
    assert run("passes", folder, "--rules", rules).status == 1
    rules.write_text("match(")
    done = run("passes", folder, "--rules", rules)
    assert (done.status, "copies.lp" in done.err) == (2, True)


@pytest.mark.parametrize(
    "words",
    [
        ("copy(x)", "--follow", "n"),
        ("--follow", "n", "--cost"),
        ("--at", "y=n"),
        ("copy(x)", "--rules", "a.lp"),
    ],
)
def test_options_that_do_not_go_together(folder, words):
    assert run("passes", *words, folder).status == 2


def test_an_idiom_keeps_its_count_from_the_input_to_the_dispatches():
    for pattern in ("@attention", "ml.attention(q, k, v, scale=0.25)"):
        rows = logicmatch.passes(IREE, pattern)
        assert [row.count for row in rows] == [1] * 30
        assert not any(row.change or row.destroyed or row.unlogged for row in rows)


def test_states_that_are_searched_together_count_as_each_does_alone():
    pattern = 'y = ml.mul(a, b); assert function(y) == "main"'
    rows = [row for row in logicmatch.passes(IREE, pattern) if row.number in (1, 3, 7, 20, 29)]
    alone = [len(list(logicmatch.find(pattern, logicmatch.load(IREE, pass_=row.number)))) for row in rows]
    assert [row.count for row in rows] == alone
    assert set(alone) == {0, 1}


@pytest.mark.parametrize("name", ["mlir_after.log", "mlir_both.log", "mlir_scope.log"])
def test_what_an_inliner_did_is_not_put_down_to_the_pass_that_it_ran(name):
    found = {row[0]: row[1:] for row in columns("pass inside change", DUMPS / "logs" / name)}
    assert (found[8], found[9]) == ((9, {}), (None, {"func.call": -1}))
    assert [number for number, (inside, _) in found.items() if inside] == [8]


def test_a_callee_that_no_dump_shows_is_named():
    log = (DUMPS / "logs" / "mlir_generic.log").read_text()
    assert "does not hold it" not in run("passes", "ml.mul(a, b)", "-", stdin=log).err
    main = (DUMPS / "logs" / "mlir_after.log").read_text().split("// -----//")[2]
    log = f"// -----//{main}// -----//{main.replace('addf', 'subf')}"
    assert "calls `twice` but does not hold it" in run("passes", "ml.mul(a, b)", "-", stdin=log).err


def test_the_module_that_iree_compiles_for_its_constants_is_no_state_of_the_program(tmp_path):
    def dump(title, name, kind):
        body = (
            f"  func.func @{name}(%x: f32) -> f32 {{\n    %0 = {kind} %x : f32\n    return %0 : f32\n  }}\n"
        )
        return f"// -----// IR Dump After {title} //----- //\nmodule {{\n{body}}}\n\n"

    passes = [("Hoist (hoist)", "main", "math.exp"), ("Wrap (wrap)", "jit_eval", "math.cos")]
    passes += [("CSE (cse)", "jit_eval", "math.sin"), ("JitGlobalsPass (jit)", "main", "math.exp")]
    (tmp_path / "iree.log").write_text("".join(dump(*one) for one in passes))
    lines = run("passes", "math.exp(x)", tmp_path / "iree.log").out.splitlines()
    assert "no change in 3 passes" in lines[-1]
