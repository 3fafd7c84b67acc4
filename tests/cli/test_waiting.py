"""The line that counts seconds on a terminal."""

import os
import select
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")
MODEL = b'<ir_version: 10, opset_import: ["" : 18]>\nmain (float[2] x) => (float[2] y) { y = Neg(x) }\n'
START = (
    "from logicmatch.cli.output import waiting; waiting.QUIET_SECONDS = {};"
    "from logicmatch.cli.main import main; main()"
)


@pytest.mark.parametrize("is_slow", [True, False])
def test_slow_work_is_counted_and_the_count_is_erased_before_the_output(is_slow):
    screen, terminal = pty.openpty()
    words = [sys.executable, "-c", START.format(0 if is_slow else 600), "query", "Neg(x)", "-", "--count"]
    environment = os.environ | {"TERM": "xterm"}
    child = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=terminal, stderr=terminal, env=environment)
    if is_slow:
        assert select.select([screen], [], [], 60)[0]
    child.communicate(MODEL, timeout=60)
    shown = b""
    while not shown.endswith(b"\n") and select.select([screen], [], [], 5)[0]:
        shown += os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    before, _, output = shown.rpartition(b"\r\033[K")
    assert (child.returncode, output.strip()) == (0, b"1")
    assert (b"working, 0 s" in before) == is_slow
