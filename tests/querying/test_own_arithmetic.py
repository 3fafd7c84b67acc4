"""A user's own rules get the right number or an error, never one that has wrapped."""

import pytest
from support import run

DUMP = """HloModule big

ENTRY %main (x: bf16[2048,4096], w: bf16[4096,4096]) -> bf16[2048,4096] {
  %x = bf16[2048,4096]{1,0} parameter(0)
  %w = bf16[4096,4096]{1,0} parameter(1)
  ROOT %y = bf16[2048,4096]{1,0} dot(%x, %w), lhs_contracting_dims={1}, rhs_contracting_dims={0}
}
"""
SIZES = 'op(O,"dot",_), result(O,0,V), dim(V,0,M), dim(V,1,N), operand(O,0,A), dim(A,1,K)'


def query(folder, rules):
    (folder / "my.lp").write_text(rules)
    (folder / "dot.hlo").write_text(DUMP)
    return run("query", "--rules", folder / "my.lp", folder / "dot.hlo")


@pytest.mark.parametrize(
    "rules",
    [
        f"match(op(O), 2*M*N*K) :- {SIZES}.",
        f"match(op(O)) :- {SIZES}, M*N*K > 1000.",
        f"match(F) :- {SIZES}, F = M**3.",
        "match(S) :- S = #sum { 2000000000, X : X = 1..2 }.",
        "p(1..2). match(P) :- p(P), #sum { -2000000000, X : X = 1..P } < 0.",
        "match(X + 1) :- X = 2147483647.",
        "match(1) :- dim(_, 0, D), D < 5000000000.",
        "#const giga = 2**40. match(giga).",
        'p(int("5000000000")). match(X * 2) :- p(X).',
    ],
)
def test_an_overflow_is_an_error(tmp_path, rules):
    result = query(tmp_path, rules)
    assert (result.status, result.out) == (2, "")
    assert "my.lp:1:" in result.err and "overflows clingo's 32-bit integers" in result.err


@pytest.mark.parametrize(
    ("rules", "shown"),
    [
        (f"match(2*(M/1024)*(N/1024)*K) :- {SIZES}.", ["match(65536)"]),
        ("p(3). match(X) :- p(X + 1).", ["match(2)"]),
        ("#const step = 2. p(3). match(X * X) :- p(X + step).", ["match(1)"]),
        (
            "p(1..2). match(P, S / 1000000000) :- p(P), S = #sum { 2000000000, P }.",
            ["match(1, 2)", "match(2, 2)"],
        ),
        ("match(-2147483648, 2 ** -1, (-1) ** 99).", ["match(-2147483648, 0, -1)"]),
    ],
)
def test_what_fits_is_computed(tmp_path, rules, shown):
    result = query(tmp_path, rules)
    assert [line.rpartition(": ")[2] for line in result.out.splitlines()] == shown


def test_arithmetic_on_a_text_is_noted(tmp_path):
    assert "operation undefined" in query(tmp_path, 'p("n"; 1). match(X * 2) :- p(X).').err
