"""The command checks and converts ONNX models without importing onnx, and gives what the library gives."""

import subprocess
import sys

import pytest
from onnx import defs, helper
from support import EXAMPLES

import logicmatch
from logicmatch.formats.onnx import toolkit

COMMAND = """
import sys
from logicmatch.cli.main import main
try:
    main()
finally:
    print("imported" if "onnx" in sys.modules else "spared")
"""
BERT = EXAMPLES / "bert.onnx"


def command(*words):
    return subprocess.run(
        [sys.executable, "-c", COMMAND, *map(str, words)], capture_output=True, text=True, check=False
    )


@pytest.mark.parametrize("rule", ["@fuse", "y = Add(a, b); replace(y, Add(b, a))"])
def test_the_command_writes_what_the_library_does(rule, tmp_path):
    ran = command("rewrite", rule, BERT, "-o", tmp_path / "out.onnx")
    assert ran.stdout.endswith("spared\n"), ran.stderr
    assert (tmp_path / "out.onnx").read_bytes() == logicmatch.rewrite(rule, logicmatch.load(BERT)).data


@pytest.mark.parametrize("new", ["MatMul(y0, Shape(y0))", "Concat(y0, Unsqueeze(y0, [0]), axis=0)"])
def test_the_command_refuses_what_the_library_does(new, tmp_path):
    rule = f"y = Erf(y0); replace(y, {new})"
    with pytest.raises(logicmatch.LogicmatchError) as refusal:
        logicmatch.rewrite(rule, logicmatch.load(BERT))
    ran = command("rewrite", rule, BERT, "-o", tmp_path / "out.onnx")
    assert ran.returncode == 2 and refusal.value.cause in ran.stderr
    assert not (tmp_path / "out.onnx").exists()


def test_each_opset_needs_the_ir_version_that_onnx_says():
    latest = defs.onnx_opset_version()
    for opset in range(1, latest + 1):
        own = helper.find_min_ir_version_for([helper.make_opsetid("", opset)], ignore_unknown=True)
        assert toolkit.ir_version_for(opset) == own
    assert toolkit.ir_version_for(0) is toolkit.ir_version_for(latest + 1) is None
