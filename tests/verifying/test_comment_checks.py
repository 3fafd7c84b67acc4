"""Checks that stand beside the IR, and the suite's keys `function`, `rules` and `max_spelled_out`."""

import pytest
from support import EXAMPLES, run


def function(name, *kinds):
    ops = "".join(f"  %{n} = arith.{kind} %x, %x : i32\n" for n, kind in enumerate(kinds))
    return f"func.func @{name}(%x: i32) -> i32 {{\n{ops}  return %x : i32\n}}\n"


DUMP = function("fold", "addi", "addi") + function("fold_more", "muli", "subi")


@pytest.fixture
def verify(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def verified(text, *words, dump=DUMP, name="t.mlir"):
        (tmp_path / name).write_bytes(text.encode())
        return run("verify", name, "-", *words, stdin=dump)

    return verified


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("// MATCH: arith.muli(a, b)", 0),
        ("\ufeff# MATCH: arith.muli(a, b)\r\n", 0),
        ("%0 = x  //MATCH-COUNT-2:arith.addi(a, a)", 0),
        ("// MATCH-COUNT-1: arith.addi(a, b)", 1),
        ("// MATCH-NOT: arith.muli(...)", 1),
        ("// MATCH-LABEL: @fold\n// MATCH-NOT: arith.muli(...)", 0),
        ("// MATCH-LABEL: fold\n// MATCH: arith.muli(...)", 1),
        ("// MATCH-LABEL: @fold\n// MATCH: ml.mul(a, b)", 1),
        ("// MATCH-LABEL: @fold_more\n// MATCH: arith.subi(...)\n// MATCH: ml.mul(a, b)", 0),
        ("// MATCH-LABEL: @fol\n// MATCH-NOT: arith.muli(...)", 1),
        ("// MATCH: arith.muli(...)\n// MATCH-LABEL: @gone", 1),
        ("// MATCHES are found\n// COM: MATCH: arith.ori(...)\n// MATCH: arith.addi(...)", 0),
        ("// RUN: verify --prefix MATCH-FAST\n// MATCH-FAST: arith.ori(...)\n// MATCH: arith.addi(...)", 0),
    ],
)
def test_the_verdict(verify, text, status):
    assert verify(text).status == status


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n// MATCH-NEXT: arith.addi(a, b)", "t.mlir:2:4: `MATCH-NEXT` is no kind of check"),
        ("// MATCH-COUNT-two: arith.addi(a, b)", "is no kind of check"),
        ("// MATCH-NOT arith.addi(a, b)", "has no colon"),
        ("// MATCH:", "has nothing after it"),
        ("\n\n// MATCH: arith.addi(a, b", "t.mlir:3:21:"),
        ("// MATCH-NOT: arith.adi(a, b)", "can never match"),
        ("// CHECK: arith.addi", "no check with the prefix MATCH"),
    ],
)
def test_a_malformed_check_is_an_error(verify, text, message):
    done = verify(text)
    assert (done.status, message in done.err) == (2, True), done.err


@pytest.mark.parametrize("dump", ["", "\n\n"])
def test_an_empty_dump_is_an_error(verify, dump):
    assert verify("// MATCH-NOT: arith.addi(a, b)", dump=dump).status == 2


def test_a_prefix_picks_its_own_checks(verify):
    text = "// MATCH: arith.ori(...)\n// FAST: arith.addi(...)"
    assert (verify(text).status, verify(text, "--prefix", "FAST").status) == (1, 0)


def test_a_failure_names_its_line_and_the_nearest_miss_in_its_function(verify):
    out = verify("// MATCH-LABEL: @fold_more\n\n// MATCH: arith.addi(a, b) | arith.muli(a, 3)").out
    assert "FAIL  t.mlir:3: MATCH: arith.addi" in out
    assert "arith.muli(%x, %x)" in out
    assert "arith.addi(%x" not in out


@pytest.mark.parametrize("between", ["// -----\n", "// -----\n// nothing here\n// -----\n"])
def test_parts_may_use_one_name(verify, between):
    dump = between.join([function("f", "addi"), function("f", "muli")])
    first, second = (
        f"// MATCH-LABEL: @f\n// MATCH-COUNT-1: arith.{kind}(...)\n" for kind in ("addi", "muli")
    )
    assert verify(first + between + second, dump=dump).status == 0
    assert verify(second + between + first, dump=dump).status == 1
    assert verify(first, dump=dump).status == 2


@pytest.mark.parametrize(
    ("keys", "status"),
    [
        ('pattern = "arith.muli(...)"\nfunction = "fold"\ncount = 0', 0),
        ('pattern = "arith.muli(...)"\nfunction = "gone"\ncount = 0', 1),
        ('allowed_ops = ["arith.addi"]\nfunction = "@fold"', 0),
        ('allowed_ops = ["arith.addi"]', 1),
        ('rules = "own.lp"\ncount = 2', 0),
        ('rules = "own.lp"\nmin = 3', 1),
        ('rules = "own.lp"', 2),
        ('rules = "gone.lp"\ncount = 0', 2),
        ('rules = "own.lp"\nfunction = "fold"\ncount = 2', 2),
        ("max_spelled_out = { atention = 0 }", 2),
    ],
)
def test_a_suites_keys(verify, tmp_path, keys, status):
    (tmp_path / "own.lp").write_text('match(op(Op)) :- op(Op, "arith.addi", _).')
    assert verify(f"[[check]]\n{keys}", name="suite.toml").status == status


@pytest.mark.parametrize(
    ("bound", "status"), [("0", 1), ("2", 0), ("{ rms_norm = 0 }", 0), ("{ rope = 1 }", 1)]
)
def test_a_bound_on_spelled_out_idioms(verify, bound, status):
    dump = (EXAMPLES / "llama.relax").read_text()
    assert verify(f"[[check]]\nmax_spelled_out = {bound}", dump=dump, name="suite.toml").status == status


def test_each_prefix_must_have_a_check(verify):
    done = verify("// FAST: arith.addi(...)\n// SLOW: arith.ori(...)", "--prefix", "FAST", "--prefix", "SLOV")
    assert (done.status, "no check with the prefix SLOV" in done.err) == (2, True)


@pytest.mark.parametrize(
    ("label", "check", "status"),
    [
        ("inner", "-NOT: ml.mul(...)", 1),
        ("inner", "-COUNT-1: ml.mul(...)", 0),
        ("inner", "-NOT: ml.mul(ml.add(...), _)", 0),
        ("outer", "-COUNT-2: ml.mul(...)", 0),
        ("outer", "-COUNT-1: ml.mul(ml.add(...), _)", 0),
    ],
)
def test_a_label_may_name_a_function_that_another_calls(verify, label, check, status):
    calls = "".join(f"  %{n + 1} = func.call @inner(%{n}) : (i32) -> i32\n" for n in range(2))
    outer = function("outer", "addi").replace("  return %x", f"{calls}  return %2")
    dump = function("inner", "muli").replace("return %x", "return %0") + outer
    assert verify(f"// MATCH-LABEL: @{label}\n// MATCH{check}", dump=dump).status == status


def test_a_label_does_not_take_the_function_that_another_part_has_labelled(verify):
    checks = "// MATCH-LABEL: @f\n// MATCH: arith.addi(...)\n"
    dump = f"{function('g', 'addi')}// -----\n{function('f', 'addi')}"
    assert "2 passed, 2 failed" in verify(f"{checks}// -----\n{checks}", dump=dump).out


@pytest.mark.parametrize(("declared", "status"), [("", 2), ("#defined opp/3.", 0)])
def test_rules_with_a_misspelt_predicate_do_not_pass_for_finding_nothing(verify, tmp_path, declared, status):
    (tmp_path / "own.lp").write_text(f'found(Op) :- opp(Op, "arith.addi", _). #show found/1. {declared}')
    assert verify('[[check]]\nrules = "own.lp"\ncount = 0', name="suite.toml").status == status
