"""`--check` reaches what a model guards against, so a rule that drops the guard fails."""

import pytest
from support import onnx_text, run

ZERO = "zero = Constant<value = float {0}>()"
SMALL = ["w = Constant<value = float {0.001}>()", "six = Constant<value = float {6}>()", "s = Mul(x, w)"]


@pytest.mark.parametrize(
    ("rule", "nodes", "status"),
    [
        (
            "y = Where(_, _, x); replace(y, Identity(x))",
            [ZERO, "bad = IsNaN(x)", "y = Where(bad, zero, x)"],
            1,
        ),
        (
            "y = Where(_, _, x); replace(y, Identity(x))",
            [ZERO, "bad = IsInf(x)", "y = Where(bad, zero, x)"],
            1,
        ),
        (
            "y = IsNaN(x); replace(y, Not(Equal(x, x)))",
            [ZERO, "bad = IsNaN(x)", "y = Where(bad, zero, x)"],
            0,
        ),
        ("y = Min(s, _); replace(y, Identity(s))", [*SMALL, "y = Min(s, six)"], 1),
        ("s = Mul(x, w); replace(s, Div(x, const(1 / value(w))))", [*SMALL, "y = Min(s, six)"], 0),
    ],
)
def test_a_guard(tmp_path, rule, nodes, status):
    model = onnx_text("x", "y", *nodes)
    done = run("rewrite", rule, "-", "-o", tmp_path / "out.onnxtxt", "--check", stdin=model)
    assert (done.status, "diverges" in done.err) == (status, status == 1)
