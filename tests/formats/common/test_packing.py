"""The short cuts for lines and functions that repeat give the graph that parsing each one gives."""

import contextlib
import random

import pytest
from support import DUMPS

from logicmatch.base.errors import DumpError
from logicmatch.facts.of_graph import facts_text
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx.read import quick as fx_quick
from logicmatch.formats.fx.read import text as fx
from logicmatch.formats.tvm.relax.read import function as relax_function
from logicmatch.formats.tvm.relax.read import module as relax
from logicmatch.formats.tvm.relay.read import function as relay_function
from logicmatch.formats.tvm.relay.read import module as relay
from logicmatch.ir.deferred import DeferredBody

T = 'R.Tensor((4,), dtype="float32")'
RELAX_LINES = (
    f"{{y}}: {T} = R.add({{a}}, {{b}})",
    f"{{y}}: {T} = R.reshape({{a}}, R.shape([4]))",
    f"{{y}}: {T} = R.clip({{a}}, 2, None)",
    f"{{y}}: {T} = R.concat(({{a}}, {{b}}), axis=0)",
    f"{{y}}: {T} = R.concat(({{a}},), axis=0)",
    f'{{y}}: {T} = R.add({{a}}, metadata["C"][{{i}}])',
    f"{{y}}: {T} = R.add({{a}}, R.exp(x))",
    f"{{y}} = R.call_tir(k{{i}}, ({{a}}, {{b}}), out_ty={T})",
    f"{{y}} = R.call_tir_inplace(k, ({{a}}, {{b}}), out_ty={T}, inplace_indices=[1])",
    f"t{{y}} = R.unique({{a}})\n{{y}}: {T} = t{{y}}[{{i}}]",
    "{y} = {a}",
    f"if {{a}}:\n    {{y}}: {T} = R.add({{a}}, {{b}})\nelse:\n    {{y}}: {T} = R.add({{b}}, {{b}})",
)
FX_LINES = (
    '{y}: "f32[4]" = @add.Tensor({a}, {b})',
    '{y}: "f32[4]" = @add.Tensor({a}, 2);  {a} = None',
    '\n# File: a.py:{i} in f\n{y}: "f32[4]" = @view.default({a}, [4])',
    '{y}: "f32[4]" = @cat.default([{a}, {b}], 0)',
    '{y}: "f32[4]" = @cat.default([{a}], 0)',
    "{y} = @layer_norm.default({a}, [4], w1, None)",
    '{y}: "f32[4]" = @add_.Tensor({a}, {b})',
    't{y} = @split.Tensor({a}, 2)\n{y}: "f32[2]" = t{y}[{i}]',
    "{y} = @mul.Tensor({a}, -inf)",
    "{y} = self.weight",
)


def body(chance, forms, indent):
    """Now and then a name is bound again, or is none."""
    names, lines = ["x", "w0", "w1"], []
    for count in range(60):
        result = chance.choice([*names, "2", "inf"]) if chance.random() < 0.004 else f"v{count}"
        a, b = (chance.choice(names) if chance.random() > 0.002 else "v59" for _ in "ab")
        lines += chance.choice(forms).format(y=result, a=a, b=b, i=chance.randrange(2)).split("\n")
        names.append(result)
    return "".join(f"{indent}{line}\n" for line in lines), names[-1]


def outcome(read, text, *more):
    with contextlib.suppress(DumpError):
        graph = read(Source("dump", text.encode()), *more)
        places = [op.origin for op in graph.ops], [function.body.origin for function in graph.functions]
        return facts_text(graph), places, graph.warnings, isinstance(graph.functions[-1].body, DeferredBody)
    with pytest.raises(DumpError) as refusal:
        read(Source("dump", text.encode()), *more)
    return str(refusal.value), None, None, False


def test_random_relax_functions():
    chance, packed = random.Random(0), 0
    for _ in range(40):
        lines, last = body(chance, RELAX_LINES, " " * 8)
        parameters = ", ".join(f"w{index}: {T}" for index in range(chance.choice([2, 40])))
        text = f"@R.function\ndef main(x: {T}, {parameters}):\n    with R.dataflow():\n{lines}"
        text += f"        R.output({last})\n"
        text += f"    return {chance.choice([last] * 9 + ['v30'])}\n"
        quick = outcome(relax.read, text)
        assert quick[:3] == outcome(relax.read, text, relax_function.FunctionReader)[:3]
        packed += quick[3]
    assert packed > 15


def test_random_relax_modules():
    """A line of one function is no template for another that lacks what it names, or means another thing by it."""
    chance, packed = random.Random(0), 0
    forms = [
        *RELAX_LINES[:7],
        f"{{y}}: {T} = R.reshape({{a}}, R.shape([n]))",
        f"{{y}}: {T} = R.tile({{a}}, [m])",
        f"{{y}}: {T} = cls.f0({{a}})",
    ]
    openings = ["cls = Module", "n = T.int64()", f"m: {T} = R.exp(x)"]
    for _ in range(60):
        text = 'm = TypeVar("m")\n@I.ir_module\nclass Module:\n'
        for number in range(3):
            text += f"    @R.function\n    def f{number}(x: {T}, w0: {T}, w1: {T}):\n"
            lines = [
                line for line, odds in zip(openings, (0.9, 0.9, 0.1), strict=True) if chance.random() < odds
            ]
            lines += [form.format(y=f"v{at}", a="x", b="w0", i=0) for at, form in enumerate(forms)]
            text += "".join(f"        {line}\n" for line in [*lines, "return v0"])
        quick = outcome(relax.read, text)
        assert quick[:3] == outcome(relax.read, text, relax_function.FunctionReader)[:3]
        packed += quick[3]
    assert packed > 15


def test_random_fx_graphs(monkeypatch):
    chance, packed = random.Random(0), 0
    for _ in range(40):
        lines, last = body(chance, FX_LINES, " " * 4)
        parameters = ", ".join(f'w{index}: "f32[4]"' for index in range(chance.choice([2, 90])))
        text = f'def forward(self, x: "f32[4]", {parameters}):\n{lines}    return ({last},)\n'
        text = text.replace("@", "torch.ops.aten.")
        quick = outcome(fx.read, text)
        with monkeypatch.context() as plainly:
            plainly.setattr(fx_quick.QuickLines, "learn", lambda self: None)
            plainly.setattr(fx_quick, "_LONG_SIGNATURE", len(text))
            assert quick[:3] == outcome(fx.read, text)[:3]
        packed += quick[3]
    assert packed > 15


@pytest.mark.parametrize("name", ["control_flow", "cnn_composite", "llama_symbolic", "awkward"])
def test_a_repeated_relax_module(name):
    text = (DUMPS / f"relax_{name}.py.txt").read_text()
    log = f"{text}\nnext\n{text.replace('R.add(', 'R.subtract(', 1)}\nlast\n\n{text}\nsame\n{text}"
    assert outcome(relax.read, log) == (*outcome(relax.read, log, relax_function.FunctionReader)[:3], True)


def test_a_repeated_relay_module():
    text = (
        "def @f(%x) {\n  %0 = fn (%p) {\n exp(%p)\n };\n  %0(%x)\n}\ndef @main(%x) {\n  @f(add(%x, 1f))\n}\n"
    )
    log = f"{text}next\n{text.replace('exp', 'abs')}last\n{text}"
    assert outcome(relay.read, log) == (*outcome(relay.read, log, relay_function.FunctionReader)[:3], True)
