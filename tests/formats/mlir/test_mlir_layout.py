"""Spacing never changes what is read, and damage gives a located error."""

import random
import re
from pathlib import Path

import pytest
from mlir_rows import load, rows

from logicmatch.base.errors import DumpError, NotADumpError
from logicmatch.formats.mlir.read.fast_path import RunReader

FOLDERS = [Path(__file__).parents[2] / "dumps" / name for name in ("mlir", "mlir_forms")]
DUMPS = {path.stem: path.read_text() for folder in FOLDERS for path in sorted(folder.iterdir())}
# A dialect's own attributes and types are text to MLIR, so they are one token here.
TOKEN = re.compile(
    r'@?"(?:[^"\\]|\\.)*"|[#!][\w.]+<(?:->|[^<>]|<(?:[^<>]|<[^<>]*>)*>)*>|%[\w$.-]+(?:#\d+)?'
    r"|->|=>|[<>=]=|::|-?\d[\w.]*(?:(?<=[eE])[-+]\d+)?|[@#!^]?[\w$.]+|\S"
)


def respaced(text, chance, gaps):
    parts, previous = [], " "
    for token in TOKEN.findall(re.sub(r"  // .*", "", text)):
        may_touch = previous[-1] in "()[]{},:" or token[0] in "()[]{},:"
        parts += [chance.choice(gaps) or ("" if may_touch else " "), token]
        previous = token
    return "".join(parts)


def content(graph):
    return rows(graph.ops), [function.name for function in graph.functions], len(graph.modules)


@pytest.mark.parametrize("name", DUMPS)
@pytest.mark.parametrize(
    "gaps", [[""], [" "], ["\n"], ["", " ", "\t", "  ", "\n", " // %a {\n\n  "]], ids=repr
)
def test_spacing_changes_nothing(name, gaps):
    expected, chance = content(load(DUMPS[name])), random.Random(name)
    for _ in range(len(gaps)):
        assert content(load(respaced(DUMPS[name], chance, gaps), "mlir")) == expected


def damaged(text, chance):
    at = chance.randrange(len(text))
    lines = text.splitlines(keepends=True)
    row = chance.randrange(len(lines))
    return chance.choice(
        [
            text[:at],
            text[at:],
            text[:at]
            + chance.choice(["", *'(){}[]<>"%#:,=^@\nx9!-'])
            + text[at + chance.choice([0, 1, 9]) :],
            text[:at] + " ".join(chance.choices(TOKEN.findall(text), k=2)) + text[at:],
            "".join(lines[:row] + lines[row + 1 :]),
            "".join([*lines[:row], chance.choice(lines), *lines[row:]]),
        ]
    )


def outcome(text):
    try:
        graph = load(text, "mlir")
    except DumpError as fault:
        assert fault.line or isinstance(fault, NotADumpError)
        return str(fault)
    dialect = graph.dialect
    asked = [
        (op.line, dialect.location(op), dialect.has_effects(op), len(graph.callees(op))) for op in graph.ops
    ]
    return content(graph), asked, [value.tensor and repr(value.tensor.small()) for value in graph.values]


def test_damage_gives_a_graph_or_a_located_error_with_or_without_runs(monkeypatch):
    chance = random.Random(2)
    for _ in range(250):
        text = damaged(chance.choice(list(DUMPS.values())), chance)
        with monkeypatch.context() as patched:
            patched.setattr(RunReader, "read", lambda *_: None)
            op_by_op = outcome(text)
        assert outcome(text) == op_by_op


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("%700 = math.exp %900 : f32", "`%900` is used before it is defined"),
        ("%700 = math.exp %700 : f32", "`%700` is used before it is defined"),
        ("%700 = math.exp %absent : f32", "never defined"),
        ("%699 = math.exp %0 : f32", "`%699` is defined twice"),
        ("%3 = math.exp %0 : f32", "`%3` is defined twice"),
    ],
)
def test_a_misused_name_in_a_long_run_is_pointed_at(line, cause):
    lines = ["func.func @f(%0: f32) {", *(f"%{n} = math.exp %0 : f32" for n in range(1, 1000)), "}"]
    lines[700] = line
    with pytest.raises(DumpError, match=cause) as caught:
        load("\n".join(lines))
    assert caught.value.line == 701
