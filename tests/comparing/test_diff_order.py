"""An op that moves past a switch of mode, or past a custom op that may write, is a change."""

import pytest
from support import run

import logicmatch
from logicmatch.facts.of_graph import facts_text

FX = """class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[2, 2]"):
        {}
        {}
        z = torch.ops.aten.add.Tensor(y, x)
        return (z,)
"""
PRODUCT = "y = torch.ops.aten.mm.default(x, x)"
SWITCHES = [
    "mode = torch.amp.autocast_mode._enter_autocast('cpu', torch.bfloat16, True, None)",
    "mode = torch.autograd.grad_mode._enter_inference_mode(True)",
    "mode = torch._C._set_grad_enabled(False)",
]
RELAX = """@I.ir_module
class Module:
    @R.function(pure=False)
    def main(x: R.Tensor((2,), "float32"), w: R.Tensor((2,), "float32")):
        {}
        {}
        return y
"""
BUMP = 'p = R.call_packed("bump", x, sinfo_args=(R.Tensor((2,), "float32"),))'
MLIR = """func.func @main(%m: memref<f32>) -> f32 {{
  {}
  {}
  return %0 : f32
}}
"""


def differ(template, one, other):
    return bool(logicmatch.diff(template.format(one, other), template.format(other, one)).changes)


@pytest.mark.parametrize(
    ("template", "op", "passed"),
    [
        *((FX, PRODUCT, switch) for switch in SWITCHES),
        (RELAX, "y = R.negative(x)", BUMP),
        (MLIR, "%0 = memref.load %m[] : memref<f32>", "%1 = my.bump %m : memref<f32> -> f32"),
    ],
)
def test_a_move_is_a_change_in_the_dump_and_in_its_facts(template, op, passed):
    assert differ(template, op, passed)
    facts = facts_text(logicmatch.load(template.format(op, passed)))
    assert not logicmatch.diff(facts, template.format(op, passed)).changes
    assert logicmatch.diff(facts, template.format(passed, op)).changes


def test_other_moves_are_no_change():
    assert not differ(RELAX, "y = R.negative(w)", BUMP)
    assert not differ(
        FX.replace("{}", f"{SWITCHES[0]}\n        {{}}", 1), PRODUCT, "n = torch.ops.aten.neg.default(x)"
    )


@pytest.mark.parametrize(("lines", "status"), [((PRODUCT, SWITCHES[0]), 1), ((SWITCHES[0], PRODUCT), 0)])
def test_no_rewrite_spans_a_switch_of_mode(tmp_path, lines, status):
    rule = "z = aten.add.Tensor(aten.mm.default(a, b), c); replace(z, aten.addmm.default(c, a, b))"
    done = run("rewrite", rule, "-", "-o", tmp_path / "out.lp", stdin=FX.format(*lines))
    assert (done.status, "`mode`" in done.out) == (status, status == 1)
