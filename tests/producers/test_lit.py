"""examples/fold.mlir under LLVM's own test runner, with IREE's `iree-opt`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT

pytest.importorskip("lit")
pytest.importorskip("iree.compiler")


@pytest.mark.parametrize(
    ("constant", "status", "shown"), [(3, 0, "PASS"), (4, 1, "fold.mlir:4: MATCH: arith.addi(x, 4)")]
)
def test_lit_runs_the_checks_beside_the_ir(tmp_path, constant, status, shown):
    shutil.copy(ROOT / "examples" / "lit.cfg", tmp_path)
    text = (ROOT / "examples" / "fold.mlir").read_text()
    (tmp_path / "fold.mlir").write_text(text.replace("addi(x, 3)", f"addi(x, {constant})"))
    programs = Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([programs / "lit", "-v", tmp_path], env=environment, capture_output=True, text=True)
    assert (done.returncode, shown in done.stdout) == (status, True), done.stdout
