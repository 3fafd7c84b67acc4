"""No command adds up the states of a log."""

import json

import pytest
from support import DUMPS, EXAMPLES, run

SILU = """module {
  func.func @%s(%%a: tensor<4xf32>) -> tensor<4xf32> {
    %%0 = stablehlo.logistic %%a : tensor<4xf32>
    %%1 = stablehlo.multiply %%a, %%0 : tensor<4xf32>
    return %%1 : tensor<4xf32>
  }
}
"""
HLO = """HloModule m
ENTRY main {
  a = f32[4] parameter(0)
  b = f32[4] logistic(a)
  ROOT c = f32[4] multiply(a, b)
}
"""


def banner(when, title):
    return f"// -----// IR Dump {when} {title} //----- //\n"


def states(*words, stdin=None):
    done = run("scan", *words, "--json", stdin=stdin)
    return [json.loads(line).get("state") for line in done.out.splitlines()]


def test_scan_answers_for_the_last_state_and_says_so():
    done = run("scan", DUMPS / "three_passes.log")
    assert done.status == 1
    assert done.out.endswith("1 op, no idiom found\n  in the log's last state: after pass 3, C (c)\n")
    assert states(DUMPS / "three_passes.log", "--pass", 2) == [None]
    assert states(EXAMPLES / "mlp_passes.log") == ["after pass 5, DeadCodeElimination"] * 3


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        (banner("Before", "A") + SILU % "f" + banner("Before", "B") + SILU % "f", ["before pass 2, B"]),
        (f"after fusion:\n{HLO}after layout:\n{HLO}", ["after pass 2, after layout:"]),
        (SILU % "f" + "// -----\n" + SILU % "f", [None, None]),
        (SILU % "f" + SILU % "g", [None, None]),
        (
            "".join(
                banner("After", title) + (SILU % "f").replace("module", f"module @{name}")
                for name in "pq"
                for title in "AB"
            ),
            ["p, after pass 2, B", "q, after pass 2, B"],
        ),
    ],
    ids=["only before", "own titles", "split input", "two modules", "two programs"],
)
def test_scan_counts_each_program_once(log, expected):
    assert states("-", stdin=log) == expected


def test_scan_takes_a_compilers_folder_for_one_log(tmp_path):
    for name in ("before_optimizations", "0000.p.after_cse.before_dce", "cpu_after_optimizations"):
        (tmp_path / f"module_0001.f.{name}.txt").write_text(HLO)
    (tmp_path / "other.hlo").write_text(HLO)
    assert states(tmp_path) == ["after pass 2, cpu_after_optimizations", None]
