import json
import pickle
from pathlib import Path

import pytest
from proof_checker import check

from logicmatch.ir import dims
from logicmatch.ir.parts import Known, ShapeScope, Tie
from logicmatch.shapes import theory
from logicmatch.shapes.assumptions import parse_equation, stated_scope
from logicmatch.shapes.prover import ContradictionError, Prover

CASES = [json.loads(line) for line in Path(__file__).with_name("shapes.jsonl").read_text().splitlines()]


def split(givens):
    return [given.strip() for given in givens.split(";") if given.strip()]


def prover_for(givens):
    """From text such as `a*b == c; a != 0; m == -1`, where the last two are flags."""
    flags = {" != 0": Known(not_zero=True), " != 1": Known(not_one=True), " == -1": Known(negative_one=True)}
    scope = ShapeScope()
    for given in split(givens):
        if flag := next((flag for flag in flags if given.removesuffix(flag).isidentifier()), None):
            scope.known[given.removesuffix(flag)] = flags[flag]
        else:
            scope.ties.append(Tie(*goal(given), origin="test"))
    return Prover(scope)


def goal(text):
    return parse_equation(text, "test")


@pytest.mark.parametrize("case", CASES, ids=[case["kind"] for case in CASES])
def test_recorded_case(case):
    prover = Prover(stated_scope(case["ties"], case["nonzero"]))
    if case["exit"] == 2:
        with pytest.raises(ContradictionError, match="contradiction"):
            prover.check()
        return
    prover.check()
    proof = prover.prove(*goal(case["prove"]))
    assert proof.proved == (case["exit"] == 0)
    assert not proof.bounded
    if proof.proved:
        check(proof.record(), case["ties"] + [f"{name} != 0" for name in case["nonzero"]], case["prove"])


@pytest.mark.parametrize(
    ("givens", "text"),
    [
        ("", "(n + 8) - n == 8"),
        ("a*a == b*b", "a == b"),
        ("a*a*a == 8*b*b*b", "a == 2*b"),
        ("a*b == 1", "a == 1"),
        ("a*b == c; c*d == 1", "b + d == 2"),
        ("a*b == a*c; a*d == 6", "b == c"),
        ("a*b == a*c; b == a*d; c == a*e", "b == c"),
        ("2*a == 3*a", "a*b == 0"),
        ("a*b == 0; b != 0", "a == 0"),
        ("a*b == 0", "a*b*c == a*b*d"),
        ("a == 128256; b == 16384", "8*a*b == 16810770432"),
        ("a == 1000003*1000033; b == 1000033*1000037", "1000037*a == 1000003*b"),
        ("past == 0", "past + seq == seq"),
        ("past == 0; total == past + seq", "batch*total == batch*seq"),
        ("total == past + seq", "batch*total == batch*past + batch*seq"),
        ("n == m", "n + 1 == m + 1"),
        ("n == m; x == n + 1; y == m + 1", "x == y"),
        ("x == n + 1; x == 5", "n == 4"),
        ("n == m", "n // 2 == m // 2"),
        ("n == 2*k; h == n // 2", "h == k"),
        ("n - 1 == m", "(n - 1)*(n - 1) == m*m"),
        ("a + b == 0", "a == b"),
        ("(n + 1)*a == (n + 1)*b", "a == b"),
        ("m == -1; a + m == b", "a == b + 1"),
        ("m == -1", "m*m == 1"),
    ],
)
def test_proved(givens, text):
    assert prover_for(givens).equal([goal(text)]) == [True]
    check(prover_for(givens).prove(*goal(text)).record(), split(givens), text)


@pytest.mark.parametrize(
    ("givens", "text"),
    [
        ("", "a == b"),
        ("a*b == a*c", "b == c"),
        ("a*b == 0", "a == 0"),
        ("a == 65536", "a*a == 0"),
        ("a == 65536; b == 0", "a*a == b"),
        ("h == n // 2", "2*h == n"),
        ("(a - b)*(a - b) == c*c", "a - b == c"),
        ("min(a - b, c)*min(a - b, c) == d*d", "min(a - b, c) == d"),
        ("f(a)*f(a) == 1", "f(a) == 1"),
        ("m == -1; m*m == a*a", "m == a"),
        ("a == 0; b == 1", "Broadcast(a, b) == 1"),
    ],
)
def test_not_proved(givens, text):
    assert prover_for(givens).equal([goal(text)]) == [False]
    assert str(prover_for(givens).prove(*goal(text))).startswith("not proved")


@pytest.mark.parametrize(
    ("givens", "text", "expected"),
    [
        ("", "a == b", False),
        ("", "a + 1 == a", True),
        ("", "2*a == 7", True),
        ("", "2*a == a", False),
        ("", "f(a) + 1 == 0", False),
        ("a != 0", "2*a == a", True),
        ("a != 1", "a == 1", True),
        ("a == 3; b == 4", "a == b", True),
        ("a == 2*b", "a == b", False),
        ("a == 2*b; a*c == 8", "a == b", True),
        ("total == past + 1", "total == past", True),
        ("a*b == 12", "a == 0", True),
    ],
)
def test_different(givens, text, expected):
    assert prover_for(givens).different([goal(text)]) == [expected]


def test_constants():
    prover = prover_for("12*h == 768; a*b == 12; z == 0; 2*y == 3*y; m == -1; p + q == 9")
    expected = {"5": 5, "h": 64, "h // 3": 21, "a": None, "h*a*b + 1": 769, "z*n": 0, "y": 0, "m": -1}
    expected |= {"n": None, "2*p + 2*q": 18, "3 - a*b": -9}
    assert prover.constants([*map(dims.parse, expected)]) == list(expected.values())


def test_classes_are_led_by_the_first_name():
    prover = prover_for("S10 == S2; S2*S2 == S3*S3; a*x == a*y; p == 4; 2*q == 8")
    names = ["S10", "S2", "S3", "a", "p", "q", "x", "y"]
    assert prover.classes(names) == [["S2", "S3", "S10"], ["a"], ["p", "q"], ["x"], ["y"]]


@pytest.mark.parametrize(
    "givens",
    ["a*a == 2", "2*a*b == 7", "a + 3 == 1", "a*b == 1; a != 1", "a*b == 0; a != 0; b != 0", "3 == 4"],
)
def test_contradiction(givens):
    with pytest.raises(ContradictionError, match="contradiction"):
        prover_for(givens).check()


def test_a_contradiction_names_only_the_clash_and_spoils_only_connected_goals():
    prover = prover_for("a == 3; c == a*d; b == 4; a == b; x == 2*y")
    assert prover.equal([goal("2*x == 4*y"), goal("a == a")]) == [True, True]
    with pytest.raises(ContradictionError) as caught:
        prover.equal([goal("c == d")])
    assert [f"{tie.left} == {tie.right}" for tie in caught.value.ties] == ["a == 3", "b == 4", "a == b"]
    assert "a == b  (test)" in str(caught.value)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_powers_that_would_wrap_hit_the_bound():
    # x8 is x0 to the power 2^32, which 32 bits would take for 1.
    prover = prover_for(";".join(f"x{n + 1} == x{n}**16" for n in range(8)))
    proof = prover.prove(*goal("x8 == 1"))
    assert (proof.proved, proof.bounded) == (False, True)
    assert "bounds" in str(proof)


def test_sums_that_would_explode_hit_the_bound():
    prover = prover_for(";".join(f"x{n + 1} == (x{n} + y{n})*(x{n} + y{n})" for n in range(12)))
    proof = prover.prove(*goal("x12 + 1 == q"))
    assert (proof.proved, proof.bounded) == (False, True)


def test_easy_goals_start_no_solver(monkeypatch):
    monkeypatch.setattr(theory, "ShapeGrounding", None)
    prover = prover_for("a*b == c*d; c*d == e")
    goals = [goal("p*q == q*p"), goal("p == q"), goal("4*a*b == 4*e")]
    assert prover.equal(goals) == [True, False, True]


def test_only_connected_ties_are_stated(monkeypatch):
    stated, run = [], theory.ShapeGrounding
    monkeypatch.setattr(
        theory, "ShapeGrounding", lambda given, *rest: stated.extend(given.ties) or run(given, *rest)
    )
    assert prover_for("a == 2*b; x == 3*y").equal([goal("a*a == 4*b*b")]) == [True]
    assert [str(tie) for tie in stated] == ["a == 2*b"]


@pytest.mark.parametrize(("number", "claim"), [(0, "a*b == 2*c"), (1, "a*b*d == c"), (-1, "a*b*d == c*c*d")])
def test_the_checker_rejects_a_forged_step(number, claim):
    record = prover_for("a*b == c").prove(*goal("a*b*d == c*d")).record()
    record["steps"][number]["claim"] = claim
    with pytest.raises(AssertionError):
        check(record, ["a*b == c"], record["steps"][-1]["claim"])
