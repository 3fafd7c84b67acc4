import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from proof_checker import check

from logicmatch.base.errors import LogicmatchError
from logicmatch.cli.commands.shapes import command
from logicmatch.shapes import assumptions, prover

FLATTEN = str(Path(__file__).parents[1] / "dumps/shapes/flatten.mlir")


def shapes(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False)


def test_a_proof_names_where_each_tie_is_from():
    result = shapes(FLATTEN, "--tie", "S2 == 8*S0", "--prove", "S1 == 2")
    assert result.exit_code == 0
    assert result.stdout.startswith("proved: S1 == 2\n")
    assert "tie_product_equal, line 16" in result.stdout and "--tie" in result.stdout


def test_json_proofs_replay():
    result = shapes("--tie", "a*b == a*c", "--nonzero", "a", "--prove", "b*d == c*d", "--json")
    check(json.loads(result.stdout), ["a*b == a*c", "a != 0"], "b*d == c*d")


def test_not_proved_and_a_symbol_that_the_dump_lacks():
    result = shapes(FLATTEN, "--prove", "s0 == S1")
    assert (result.exit_code, result.stdout) == (1, "not proved: s0 == S1\n")
    assert "Did you mean `S0`?" in result.stderr


def test_listing():
    record = json.loads(shapes(FLATTEN, "--tie", "S1 == 16", "--json").stdout)
    assert set(record["functions"]) >= {"main", "shape_constraint_graph"}
    assert record["classes"] == [["C16", "S1"]]
    assert {"name": "S0", "value": None, "known": ["not_zero"]} in record["symbols"]
    assert {"left": "4*S0*S1", "right": "S2", "origin": "tie_product_equal", "line": 16} in record["ties"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--tie", "2*a == 7", "--prove", "c == d"], "contradiction"),
        ([], "nothing to show"),
        (["--prove", "a =="], "--prove:1:5"),
        ([FLATTEN, "--function", "mian"], "no function"),
    ],
)
def test_errors(arguments, message):
    with pytest.raises(LogicmatchError, match=message):
        shapes(*arguments)


def test_sizes_that_a_zero_leaves_free_are_not_compared_in_pairs(monkeypatch):
    ties = [f"batch*rest{at} == 4*batch" for at in range(30)] + ["one == rest0", "other == one"]
    asked, equal = [], prover.Prover.equal
    monkeypatch.setattr(prover.Prover, "equal", lambda self, goals: asked.append(goals) or equal(self, goals))
    for nonzero, size in (([], 3), (["batch"], 32)):
        scope = assumptions.stated_scope(ties, nonzero)
        classes = prover.Prover(scope).classes(assumptions.symbols_in(scope))
        assert [len(members) for members in classes if len(members) > 1] == [size]
    assert len(asked) <= 2
