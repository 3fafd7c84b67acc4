"""In a comparison of written lists, only the items on an absent label fall away."""

import pytest
from support import onnx_graph

import logicmatch


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize("step", ["y = Mul(x, k) | Div(x, j)", "y = Mul(x, k, maybe(j))"])
@pytest.mark.parametrize(
    ("condition", "count"),
    [
        ("(value(k), value(j)) == (1, 1)", 0),
        ("(value(k), value(j)) == (3, 1)", 1),
        ("(value(k), value(j)) != (3, 1)", 0),
        ("not (value(k), 1) == (1, value(j))", 1),
        ("shape(x) == (7, dim(j, 0))", 0),
        ("(4, dim(j, 0)) == shape(x)", 1),
        ("not shape(x) == (4, dim(j, 0))", 0),
        ("not shape(x) == (_, dim(j, 0))", 1),
        ("shape(j) == (7, dim(x, 0))", 1),
    ],
)
def test_the_other_items_decide(engine, step, condition, count):
    graph = onnx_graph("x", "y", "k = Constant<value = float {3}>()", "y = Mul(x, k)")
    assert len(list(logicmatch.find(f"{step}; assert {condition}", graph, engine=engine))) == count
