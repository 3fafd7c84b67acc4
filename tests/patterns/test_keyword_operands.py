"""A call with tensors passed by keyword matches as FX prints it, with no `...`."""

import pytest
from support import named

import logicmatch

DUMP = """class GraphModule(torch.nn.Module):
    def forward(self, a: "bf16[4, 8]", g: "f32[8]"):
        at = torch.ops.higher_order.auto_functionalized(torch.ops.kern.norm.default, input = a, weight = g)
        out: "bf16[4, 8]" = at[1]
        scaled: "bf16[4, 8]" = torch.ops.kern.scale.default(out, by = g)
        return (scaled,)
"""


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("higher_order.auto_functionalized(kern.norm.default, input=x); assert rank(x) == 2", [{"x": "a"}]),
        ("higher_order.auto_functionalized(kern.norm.default, input=x); assert rank(x) == 1", []),
        ("higher_order.auto_functionalized(kern.rotate.default, input=x); assert rank(x) == 2", []),
        ("kern.scale.default(x, by=w); assert rank(w) == 1", [{"x": "out", "w": "g"}]),
        ("kern.scale.default(x, by=w); assert rank(x) == 1 and rank(w) == 1", []),
        ("kern.scale.default(x)", []),
    ],
)
def test_as_printed(pattern, found):
    assert named(logicmatch.find(pattern, logicmatch.load(DUMP))) == found


def test_a_wrapper_whose_keywords_nothing_else_uses():
    pattern = "higher_order.auto_functionalized(kern.norm.default, input=x, weight=w)"
    assert len(list(logicmatch.find(pattern, logicmatch.load(DUMP)))) == 1
