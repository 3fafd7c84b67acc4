"""`iree-opt` accepts the MLIR that `rewrite` and `partition` write."""

import subprocess

import pytest

pytest.importorskip("iree.compiler")

from iree.compiler.tools import binaries
from mlir_edits import CASES
from support import DUMPS

import logicmatch

REAL = sorted(
    path for folder in ("mlir", "mlir_forms", "idioms", "cost") for path in (DUMPS / folder).glob("*.mlir")
)
# Each of these has a constant that is no number.
NOT_REBUILT = ("func.constant", "stablehlo.constant")


def verified(text, *flags):
    """The text as IREE prints it in the generic form."""
    command = [
        binaries.find_tool("iree-opt"),
        "-",
        "--allow-unregistered-dialect",
        "--mlir-print-op-generic",
        *flags,
    ]
    done = subprocess.run(command, input=text, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.mark.parametrize("name", CASES)
def test_an_edit(name):
    assert verified(CASES[name].outcome().data)


@pytest.mark.parametrize("path", REAL, ids=lambda path: path.name)
def test_any_two_ops_can_be_lifted(path):
    outcome = logicmatch.partition("_(_(...), ...)", logicmatch.load(path))
    assert verified(outcome.data).count(b"PartitionedFromPattern") == len(outcome.applied)


@pytest.mark.parametrize(
    "path", [path for path in REAL if path.stem != "runtime"], ids=lambda path: path.name
)
def test_an_op_that_is_built_anew_is_the_same_op(path):
    graph = logicmatch.load(path)
    rules = [
        logicmatch.parse_pattern(f'y = op("{kind}")(*xs, **attrs); replace(y, op("{kind}")(*xs, **attrs))')
        for kind, ops in graph.ops_by_kind.items()
        if kind not in NOT_REBUILT and all(len(op.results) == 1 and not op.regions for op in ops)
    ]
    outcome = logicmatch.rewrite(rules, graph)
    assert outcome.applied
    assert not logicmatch.diff(
        *(logicmatch.load(verified(text)) for text in (path.read_bytes(), outcome.data))
    )
