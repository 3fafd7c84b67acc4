"""A log of Relax, Relay, PIR, GraphDef or FX keeps its good modules, whatever befell the others."""

import pytest
from support import DUMPS

import logicmatch
from logicmatch.base.errors import DumpError

RELAY = """def @twice(%y: Tensor[(4), float32]) {
  %0 = add(%y, %y);
  %1 = tanh(%0);
  nn.relu(%1)
}

def @main(%x: Tensor[(4), float32]) {
  %2 = exp(%x);
  %3 = @twice(%2);
  nn.relu(%3)
}
"""
TEXTS = {
    "relax": (DUMPS / "relax_cnn_composite.py.txt").read_text(),
    "relay": RELAY,
    "pir": (DUMPS / "pir/decode_loop.pir").read_text(),
    "pir json": (DUMPS / "pir/decode_loop.json").read_text(),
    "graphdef": (DUMPS / "graphdef/function_library.pbtxt").read_text(),
    "fx": (DUMPS / "fx/cond_exported_program.txt").read_text(),
}
TITLES = [f"After Running Pass: {name}" for name in ("first", "second", "third")]


def log(*texts):
    return "".join(f"{title}\n{text.rstrip()}\n" for title, text in zip(TITLES, texts, strict=False))


def load(text):
    return logicmatch.load(text.encode(), partial=True)


def op_counts(graph):
    return [
        sum(op.region.function.module == module for op in graph.ops) for module in range(len(graph.modules))
    ]


@pytest.mark.parametrize("part", [0.3, 0.55])
@pytest.mark.parametrize("name", TEXTS)
def test_a_cut_module_is_named_and_the_others_are_kept(name, part):
    text = TEXTS[name]
    whole = load(text).op_count
    damaged = log(text, text[: int(len(text) * part)] + "(", text)
    graph = load(damaged)
    assert (list(graph.modules), op_counts(graph), list(graph.faults)) == (TITLES, [whole, 0, whole], [1])
    assert [damaged.split("\n")[line - 1] for line in graph.module_lines] == TITLES
    assert graph.module_lines[1] <= graph.faults[1].line <= graph.module_lines[2] + 4
    with pytest.raises(DumpError):
        logicmatch.load(damaged.encode())


@pytest.mark.parametrize("name", TEXTS)
def test_the_log_of_a_crash(name):
    text = TEXTS[name]
    graph = load(log(text, text[: len(text) // 3]))
    assert (op_counts(graph), list(graph.faults)) == ([load(text).op_count, 0], [1])


@pytest.mark.parametrize("name", sorted(TEXTS.keys() - {"pir json", "graphdef"}))
def test_a_log_that_lost_its_head_has_a_fault(name):
    text = TEXTS[name]
    lines = text.splitlines(keepends=True)
    start = {"relay": 8, "fx": 6}.get(name, len(lines) // 3)
    graph = load("".join(lines[start:]) + log(text))
    assert (op_counts(graph), list(graph.faults)) == ([0, load(text).op_count], [0])
    assert "starts inside a module" in str(graph.faults[0])
    assert load(log(text, text)).warnings == []


@pytest.mark.parametrize("name", sorted(TEXTS.keys() - {"pir json"}))
def test_a_stray_line_of_code_is_no_title(name):
    stray = "model.py:3: UserWarning: slow\n  warnings.warn(message)\nfrom __future__ import annotations\n"
    assert list(load(f"after fusion\n{stray}{TEXTS[name]}").modules) == ["after fusion"]


@pytest.mark.parametrize(
    "text",
    [
        "@R.function\ndef main(x):\n    y = gone(x)\n    return y\n",
        "fn (%x) {\n  @gone(%x)\n}\n",
        'node { name: "y" op: "PartitionedCall" attr { key: "f" value { func { name: "gone" } } } }\n'
        "versions { producer: 1 }\n",
    ],
)
def test_a_call_that_leads_nowhere_gets_a_warning(text):
    assert "calls `gone` but does not hold it" in load(text).warnings[0]


def test_a_relax_module_that_ends_before_its_public_function_may_be_cut():
    text = (DUMPS / "relax_control_flow.py.txt").read_text()
    assert "only private functions" in load("".join(text.splitlines(keepends=True)[:15])).may_be_cut
    assert load(text).may_be_cut is None
