"""No command adds up the states of a log."""

import json

import pytest
from support import DUMPS, EXAMPLES, run

import logicmatch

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


def test_python_scans_the_last_state_too():
    with pytest.warns(logicmatch.LogicmatchWarning, match="last state"):
        assert not logicmatch.scan(logicmatch.load(DUMPS / "three_passes.log"))
    assert len(logicmatch.scan(logicmatch.load(DUMPS / "three_passes.log", pass_=2))) == 1


def test_a_count_of_query_never_adds_up_a_logs_states():
    done = run("query", "@silu", DUMPS / "three_passes.log", "--count")
    assert (done.status, done.out, "a count needs one state" in done.err) == (2, "", True)
    assert run("query", "stablehlo.cosine(x)", DUMPS / "three_passes.log", "--count")[:3] == (1, "0\n", "")


def test_a_lost_head_is_a_dump_that_cannot_be_read():
    done = run("passes", "stablehlo.tanh(x)", DUMPS / "nohead.log")
    assert (done.status, "starts inside a module" in done.err) == (2, True)
    assert run("query", "stablehlo.tanh(x)", DUMPS / "nohead.log", "--pass", "last")[::2] == (0, "")


def test_a_value_may_be_named_without_its_percent_sign():
    rows = run("passes", "y = math.exp(x)", DUMPS / "swap.log", "--at", "y=0", "--json").out.splitlines()
    assert [json.loads(row)["count"] for row in rows] == [0, 1, 1]
    assert "no value `nine`" in run("passes", "y = math.exp(x)", DUMPS / "swap.log", "--at", "y=nine").err


def test_the_work_of_a_nested_pipeline_belongs_to_the_pass_that_ran_it(tmp_path):
    reduced = HLO.replace("logistic", "all-reduce")
    steps = [
        ("spmd.after_pipeline-start.before_shardy", HLO),
        ("spmd.after_shardy.before_spmd-partitioning", HLO),
        ("cleanup.after_pipeline-start.before_dce", reduced.replace("ROOT", "d = f32[4] negate(a)\n ROOT")),
        ("cleanup.after_dce.before_cse", reduced),
        ("spmd.after_spmd-partitioning.before_simplify", reduced),
        ("simplify.after_pipeline-start.before_algsimp", reduced),
        ("simplify.after_algsimp.before_pipeline-end", HLO),
        ("spmd.after_simplify.before_pipeline-end", HLO),
    ]
    for number, (name, text) in enumerate(steps):
        (tmp_path / f"module_0001.f.{number:04}.{name}.txt").write_text(text)
    rows = logicmatch.passes(tmp_path, "all_reduce(...)")
    changed = [(row.number, row.title, row.change) for row in rows if row.change or row.unlogged]
    assert changed == [(5, "spmd-partitioning", {"pattern": 1}), (7, "algsimp", {"pattern": -1})]
    assert run("query", "negate(x)", tmp_path, "--pass", 3, "--count").out == "1\n"
