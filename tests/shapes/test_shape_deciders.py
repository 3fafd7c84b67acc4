"""Which verdicts need the encoding, as docs/shapes.md says."""

import pytest
from support import DUMPS, named

from logicmatch import find, load
from logicmatch.shapes import solver
from logicmatch.shapes.assumptions import parse_equation, stated_scope
from logicmatch.shapes.prover import Prover


@pytest.fixture
def without_verdicts(monkeypatch):
    """Makes the encoding prove nothing, when called."""
    return lambda: monkeypatch.setattr(solver.ShapeGrounding, "goals", lambda *_: set())


@pytest.mark.parametrize(
    ("ties", "goal", "needs_encoding"),
    [
        ([], "(n + 8) - n == 8", False),
        (["a*b == c", "c == d"], "a*b*e == d*e", False),
        ([], "(h//2)//2 == h//4", False),
        (["n*d == h"], "h//n == d", False),
        (["4*a == b", "4*c == d"], "b*c == a*d", True),
        (["n*a == n*b"], "a == b", True),
        (["a*a == b*b"], "a == b", True),
        (["n*a == n*n*b"], "a//n == b", True),
    ],
)
def test_a_goal(ties, goal, needs_encoding, without_verdicts):
    def verdict():
        return Prover(stated_scope(ties, ["n"])).equal([parse_equation(goal, "test")])[0]

    assert verdict()
    without_verdicts()
    assert verdict() != needs_encoding


def test_a_query(without_verdicts):
    pattern = "y = mhlo.dynamic_reshape(x, _); assert dim(y, 0) == 64*dim(x, 0)"
    graph = load(DUMPS / "shapes" / "flatten.mlir", ties="S1 == 16")
    assert named(find(pattern, graph)) == [{"y": "%0", "x": "%arg0"}]
    without_verdicts()
    assert not named(find(pattern, graph))
