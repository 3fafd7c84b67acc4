"""The line that counts seconds on a terminal."""

import os
import re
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


COUNT = rb"(?:\r\033\[Kworking, \d+ s)+\r\033\[K"


def screen_of(quiet_seconds, *dumps, awaited):
    """Runs `stats`. Its last dump, on standard input, comes only once the terminal shows what is `awaited`."""
    screen, terminal = pty.openpty()
    words = [sys.executable, "-c", START.format(quiet_seconds), "stats", *dumps, "-", "--json"]
    environment = os.environ | {"TERM": "xterm"}
    child = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=terminal, stderr=terminal, env=environment)
    shown = b""

    def read_until(pattern):
        nonlocal shown
        while not re.search(pattern, shown, re.DOTALL):
            assert select.select([screen], [], [], 60)[0]
            shown += os.read(screen, 4096)

    read_until(awaited)
    child.communicate(MODEL, timeout=60)
    read_until(rb"<stdin>.*\n")
    os.close(screen)
    os.close(terminal)
    assert child.returncode == 0
    return shown[: shown.rindex(b"\n")]


def test_quick_work_is_not_counted():
    assert screen_of(600, awaited=b"").startswith(b'{"file": "<stdin>"')


def test_slow_work_is_counted_and_the_count_is_erased_before_the_output():
    assert re.match(COUNT + rb'{"file": "<stdin>"', screen_of(0.2, awaited=b"working"))


def test_the_count_goes_on_after_some_output(tmp_path):
    (first := tmp_path / "first.onnxtxt").write_bytes(MODEL)
    shown = screen_of(0.2, first, awaited=rb"first.*\n.*working")
    assert re.search(rb"}\r\n" + COUNT + rb'{"file": "<stdin>"', shown)
