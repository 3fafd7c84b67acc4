"""Which kernels hold each instance."""

import json

import pytest
from support import EXAMPLES, run

from logicmatch import find, load, scan

SIGMOID = "%s = f32[4] logistic(%p)"


def hlo(computations, *calls):
    texts = [f"%{name} {{\n  %p = f32[4] parameter(0)\n  {body}\n}}\n" for name, body in computations.items()]
    entry = "\n  ".join(("%x = f32[4] parameter(0)", *calls))
    return f"HloModule m\n{''.join(texts)}ENTRY %main {{\n  {entry}\n}}\n"


BODIES = {
    "whole": f"{SIGMOID}\n  ROOT %y = f32[4] multiply(%p, %s)",
    "gate": f"ROOT {SIGMOID}",
    "product": "%q = f32[4] parameter(1)\n  ROOT %y = f32[4] multiply(%p, %q)",
}
GATE = "%a = f32[4] fusion(%x), kind=kLoop, calls=%gate"
CASES = {
    "one": (["whole"], ["%a = f32[4] fusion(%x), kind=kLoop, calls=%whole"], True, ["%a"]),
    "two": (
        ["gate", "product"],
        [GATE, "%b = f32[4] fusion(%x, %a), kind=kLoop, calls=%product"],
        False,
        ["%a", "%b"],
    ),
    "a part": (["gate"], [GATE, "%b = f32[4] multiply(%x, %a)"], False, ["%a"]),
    "a plain call": (["whole"], ["%a = f32[4] call(%x), to_apply=%whole"], False, []),
}


@pytest.mark.parametrize(("names", "calls", "fused", "kernels"), CASES.values(), ids=CASES)
def test_an_instance_is_fused_if_one_kernel_holds_it_all(names, calls, fused, kernels):
    text = hlo({name: BODIES[name] for name in names}, *calls)
    record = json.loads(run("scan", "-", "--json", stdin=text).out)
    assert (record["idiom"], record["fused"], record["kernels"]) == ("silu", fused, kernels)
    own = "def mine():\n    ml.mul(x, ml.sigmoid(x))"
    found = scan(load(text), catalogue=own)
    assert [(one.fused, [op.name for op in one.kernels]) for one in found] == [(fused, kernels)] * 2
    assert len(list(find("ml.silu(x, fused=True)", load(text)))) == fused
    assert ("kernels" in run("scan", "-", stdin=text).out) == bool(kernels)


def test_one_layer_that_is_fused_otherwise_is_not_taken_for_its_neighbours():
    calls = []
    for layer in range(600):
        x = f"%y{layer - 1}" if layer else "%x"
        whole = [f"%y{layer} = f32[4] fusion({x}), kind=kLoop, calls=%whole"]
        gate = f"%g{layer} = f32[4] fusion({x}), kind=kLoop, calls=%gate"
        apart = [gate, f"%y{layer} = f32[4] fusion({x}, %g{layer}), kind=kLoop, calls=%product"]
        calls += apart if layer == 170 else whole
    found = scan(load(hlo(BODIES, *calls)))
    assert [at for at, one in enumerate(found) if not one.fused] == [170]
    assert [one.kernels[-1].name for one in found] == [f"%y{layer}" for layer in range(600)]


def test_dispatches_are_counted_and_named():
    out = run("scan", EXAMPLES / "attention_iree.log", "--instances").out
    assert "in 3 kernels: %3 (main_dispatch_0_batch_matmul_2x8x8x16_f32), %4 (" in out
    for choice, kernels in ((19, [0, 0]), (20, [3, 1]), (25, [3, 1])):
        assert [
            len(one.kernels) for one in scan(load(EXAMPLES / "attention_iree.log", pass_=choice))
        ] == kernels


@pytest.mark.parametrize(("attribute", "fused"), [('"Primitive": True', True), ('"inline": True', False)])
def test_a_primitive_function_is_a_kernel(attribute, fused):
    text = f"""
@I.ir_module
class Module:
    @R.function(private=True)
    def both(p: R.Tensor((4,), "float32")):
        R.func_attr({{{attribute}}})
        s = R.sigmoid(p)
        y = R.multiply(p, s)
        return y

    @R.function
    def main(x: R.Tensor((4,), "float32")):
        cls = Module
        a = cls.both(x)
        return a
"""
    (instance,) = scan(load(text))
    assert (instance.fused, [op.name for op in instance.kernels]) == (fused, ["a"] * fused)
