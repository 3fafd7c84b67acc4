"""A reader that leaves early changes no exit status, a full disk is an error, and a dump may come down a pipe."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from support import onnx_text

SUITE = "[[check]]\npattern = 'Relu(x)'\ncount = 0\n[[check]]\npattern = 'Neg(x)'\ncount = 0\ninfer = true\n"


def command(*words):
    return [sys.executable, "-m", "logicmatch", *words]


@pytest.fixture
def folder(tmp_path):
    for kind in ("Relu", "Abs"):
        nodes = (f"v{n + 1} = {kind}(v{n})" for n in range(400))
        (tmp_path / f"{kind}.onnxtxt").write_text(onnx_text("v0", "v400", *nodes))
    (tmp_path / "suite.toml").write_text(SUITE)
    return tmp_path


@pytest.mark.parametrize(
    ("words", "status"),
    [
        (["query", "Relu(x)", "Relu.onnxtxt"], 0),
        (["query", "Neg(x)", "Relu.onnxtxt", "--count"], 1),
        (["query", "Relu(x)", "Relu.onnxtxt", "missing.onnx"], 2),
        (["diff", "Relu.onnxtxt", "Abs.onnxtxt"], 1),
        (["verify", "suite.toml", "Relu.onnxtxt"], 1),
    ],
    ids=str,
)
def test_the_status_survives_a_closed_pipe(folder, words, status):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(command(*words), cwd=folder, stdout=writer, stderr=writer, timeout=120)
    os.close(writer)
    assert done.returncode == status


def redirected(folder, words, redirection):
    shell = ["sh", "-c", f'"$@" {redirection}', "sh", *command(*words)]
    return subprocess.run(shell, cwd=folder, capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize(
    ("words", "redirection", "status"),
    [
        (["query", "Relu(x)", "Relu.onnxtxt"], ">&-", 0),
        (["query", "Neg(x)", "Relu.onnxtxt", "--count"], ">&-", 1),
        (["query", "Relu(x)", "missing.onnx"], "2>&-", 2),
        (["stats", "-"], "<&-", 2),
        (["query", "Relu(x)", "Relu.onnxtxt", "Abs.onnxtxt", "--jobs", "2"], ">&- 2>&-", 0),
    ],
    ids=str,
)
def test_the_status_survives_a_closed_stream(folder, words, redirection, status):
    done = redirected(folder, words, redirection)
    assert (done.returncode, done.stdout) == (status, "")
    assert "Traceback" not in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="no device here is always full")
@pytest.mark.parametrize(
    ("words", "redirection", "errors"),
    [
        (["stats", "Relu.onnxtxt"], ">/dev/full", 1),
        (["query", "Relu(x)", "Relu.onnxtxt"], ">/dev/full", 1),
        (["--help"], ">/dev/full", 1),
        (["stats", "missing.onnx"], "2>/dev/full", 0),
    ],
    ids=str,
)
def test_a_full_disk_is_one_error(folder, words, redirection, errors):
    done = redirected(folder, words, redirection)
    assert (done.returncode, done.stderr) == (2, "error: [Errno 28] No space left on device\n" * errors)


@pytest.mark.parametrize(
    ("name", "dump", "status"), [("-", "Relu", 1), ("/dev/stdin", "Abs", 0), ("-", None, 2)]
)
def test_a_suite_reads_standard_input(folder, name, dump, status):
    data = (folder / f"{dump}.onnxtxt").read_bytes() if dump else b""
    done = subprocess.run(
        command("verify", "suite.toml", name), cwd=folder, input=data, capture_output=True, timeout=120
    )
    assert done.returncode == status
