"""The MLIR reader against IREE's printers: both forms of an op, and every dump of a pipeline."""

import subprocess
from collections import Counter
from pathlib import Path

import pytest

pytest.importorskip("iree.compiler")

from iree.compiler import ir
from iree.compiler.tools import binaries
from mlir_rows import load, rows

import logicmatch

FORMS = Path(__file__).parents[1] / "dumps/mlir_forms"
KNOWN = ("func", "arith", "math", "tensor", "linalg", "scf", "tosa", "stablehlo")
MODEL = """
func.func @main(%x: tensor<?x8xf32>, %w: tensor<8x8xf32>, %b: tensor<4x8xf32>) -> (tensor<?x8xf32>, tensor<4xf32>) {
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]
    : (tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
  %1 = stablehlo.tanh %0 : tensor<?x8xf32>
  %c = stablehlo.constant dense<0.0> : tensor<f32>
  %2 = stablehlo.reduce(%b init: %c) applies stablehlo.add across dimensions = [1]
    : (tensor<4x8xf32>, tensor<f32>) -> tensor<4xf32>
  return %1, %2 : tensor<?x8xf32>, tensor<4xf32>
}
"""
TO_VM = (
    *("--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"),
    *("--iree-llvmcpu-target-cpu=generic", "--compile-to=vm", "--mlir-disable-threading"),
)


def run(tool, text, *flags):
    command = [binaries.find_tool(tool), "-", *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True)


@pytest.mark.parametrize("name", ["scalar", "tensor", "tosa", "stablehlo"])
def test_every_form_gives_the_same_ops(name):
    text = (FORMS / f"{name}.mlir").read_text()
    expected = rows(load(text).ops)
    for form in ([], ["--mlir-print-op-generic"]):
        for more in ([], ["--mlir-print-debuginfo"], ["--mlir-print-debuginfo", "--mlir-print-local-scope"]):
            assert rows(load(run("iree-opt", text, *form, *more).stdout).ops) == expected


def outline(function):
    """Of unknown syntax, only this much is promised."""
    return [
        (op.kind, dict(op.attributes), len(op.operands), [value.type for value in op.results])
        if op.kind.partition(".")[0] in KNOWN
        else (op.kind, [len(region.arguments) for region in op.regions])
        for op in function.body.walk()
    ]


def test_every_dump_of_a_pipeline_is_read_alike_in_both_forms():
    logs = [
        run("iree-compile", MODEL, *TO_VM, "--mlir-print-ir-after-all", *form).stderr
        for form in ([], ["--mlir-print-op-generic"])
    ]
    custom, generic = map(load, logs)
    assert custom.faults == generic.faults == {}
    assert len(custom.modules) == len(generic.modules) == logs[0].count("IR Dump After") > 500
    for first, second in zip(custom.functions, generic.functions, strict=True):
        assert (first.name, outline(first)) == (second.name, outline(second))


@pytest.mark.parametrize("phase", ["flow", "stream", "executable-targets", "hal", "vm"])
def test_no_op_is_dropped_or_invented(phase):
    text = run("iree-compile", MODEL, *TO_VM[:3], f"--compile-to={phase}").stdout
    counts = Counter()

    def count(operation):
        is_structure = operation.name == "builtin.module" or operation.name.endswith(".func")
        is_terminator = operation.name.endswith(
            ("return", "yield", "terminator", "_end", ".end", ".condition")
        )
        parent = operation.parent.name if operation.parent else ""
        is_implied = parent.startswith("linalg.") and parent != "linalg.generic"
        counts[operation.name] += not (is_structure or is_terminator or is_implied)
        return ir.WalkResult.ADVANCE

    with ir.Context():
        module = ir.Module.parse(text)
        module.operation.walk(count)
    assert Counter(op.kind for op in load(text).ops) == +counts


@pytest.mark.parametrize("name", ["scalar", "tensor", "tosa", "stablehlo"])
def test_another_form_is_no_difference(name):
    text = (FORMS / f"{name}.mlir").read_text()
    for flags in ([], ["--mlir-print-op-generic", "--mlir-print-debuginfo"]):
        assert logicmatch.diff(text, run("iree-opt", text, *flags).stdout).changes == []


@pytest.mark.parametrize("phase", ["flow", "stream", "vm"])
def test_doubled_weights_are_a_difference(phase):
    def compiled(scale):
        weights = [[scale * (row + column / 8) for column in range(8)] for row in range(8)]
        model = MODEL.replace(
            "  %0 =", f"  %k = stablehlo.constant dense<{weights}> : tensor<8x8xf32>\n  %0 ="
        )
        flags = [flag.replace("=vm", f"={phase}") for flag in TO_VM]
        return run("iree-compile", model.replace("%x, %w,", "%x, %k,"), *flags).stdout

    once = compiled(1)
    assert (bool(logicmatch.diff(once, once)), bool(logicmatch.diff(once, compiled(2)).changes)) == (
        False,
        True,
    )
