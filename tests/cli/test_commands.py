"""query, stats, facts and encode, as a user runs them."""

import json
import os
import pty
import shutil
import subprocess
import sys

import pytest
from support import EXAMPLES, ROOT, onnx_text, run, run_process

QKV = "q = relax.matmul(x, wq); k = relax.matmul(x, wk); v = relax.matmul(x, wv)"
COMMAND = [sys.executable, "-m", "logicmatch"]


def records(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_json_has_the_contracts_keys():
    (record,) = records(run("query", QKV, EXAMPLES / "qkv.relax", "--json"))
    assert record["file"].endswith("qkv.relax")
    assert (record["pattern"], record["function"], record["bindings"]["wq"]) == ("pattern", "main", "w0")
    assert record["ops"][0] == {"op": "relax.matmul", "name": "lv0", "line": 9}


def test_count_limit_and_exit_status():
    dumps = EXAMPLES / "qkv.relax", EXAMPLES / "fake_qkv.relax"
    assert run("query", QKV, dumps[0], "--count", "--permutations")[:2] == (0, "6\n")
    assert run("query", QKV, dumps[1], "--count")[:2] == (1, "0\n")
    assert run("query", QKV, *dumps, "--count").out == f"{dumps[0]}:1\n{dumps[1]}:0\n"
    limited = records(run("query", "y = relax.matmul(_, _)", *dumps, "--json", "--limit", 4))
    assert [record["file"] for record in limited] == [str(dumps[0])] * 3 + [str(dumps[1])]
    assert len(records(run("query", "y = relax.matmul(_, _)", *dumps, "--json", "--first"))) == 1


def test_a_folder_of_mixed_files(tmp_path):
    (tmp_path / "b").mkdir()
    shutil.copy(EXAMPLES / "qkv.relax", tmp_path / "b" / "out.txt")
    shutil.copy(EXAMPLES / "bert.onnx", tmp_path / "a.bin")
    (tmp_path / "notes.txt").write_bytes("caf\u00e9\n".encode("latin-1"))
    (tmp_path / "weights.data").write_bytes(bytes(range(256)))
    (tmp_path / "empty").touch()
    words = ["query", "(MatMul | relax.matmul)(_, _)", tmp_path, "--count"]
    answered = f"{tmp_path}/a.bin:16\n{tmp_path}/b/out.txt:3\n"
    assert run(*words)[:2] == (0, answered)
    (tmp_path / "a_cut.onnx").write_bytes((EXAMPLES / "bert.onnx").read_bytes()[:5000])
    result = run(*words)
    assert result[:2] == (2, answered)
    assert "a_cut.onnx: this ModelProto is cut short" in result.err


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"", "empty"),
        (b"hello\n", "no dump in a known format"),
        ("@I.ir_module\n".encode("utf-16"), "UTF-16"),
        ((EXAMPLES / "qkv.relax").read_bytes()[:700], "dump.txt:"),
    ],
)
def test_a_bad_dump_is_named_with_its_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "dump.txt").write_bytes(content)
    result = run("query", QKV, tmp_path / "dump.txt")
    assert (result.status, result.out) == (2, "")
    assert "dump.txt" in result.err
    assert cause in result.err


@pytest.mark.parametrize(
    ("pattern", "warning"),
    [
        ("R.matmul(_, _)", "Did you mean `relax.matmul`?"),
        ("relax.matmul(_, _, out_dtpye=None)", "Did you mean `out_dtype`?"),
        ("relax.matmul(_, _, out_dtype=VOID)", 'write "VOID"'),
        ('relax.matmul(x, _); assert dtype(x) == "fp32"', "The dump has float32."),
        ("relax.matmul(a, _); relax.matmul(b, _)", "share no label"),
    ],
)
def test_a_likely_mistake_earns_a_warning(pattern, warning):
    assert warning in run("query", pattern, EXAMPLES / "qkv.relax").err


def test_output_does_not_depend_on_the_hash_seed():
    patterns, dump = ROOT / "examples" / "transformer.lm", EXAMPLES / "bert.onnx"
    for words in (
        ["query", patterns, dump],
        ["encode", patterns, dump],
        ["explain", "Erf(Sub(Add(a, b), a))", dump],
    ):
        first, second = (run_process(*words, PYTHONHASHSEED=seed) for seed in ("1", "2"))
        assert first == second
        assert first.out


def on_a_terminal(*words, **environment):
    reading, writing = pty.openpty()
    clean = {key: value for key, value in os.environ.items() if key != "NO_COLOR"} | {"TERM": "xterm"}
    subprocess.run([*COMMAND, *map(str, words)], stdout=writing, env=clean | environment, check=True)
    return os.read(reading, 1 << 16).decode()


def test_colour_only_on_a_terminal_that_wants_it():
    words = ["query", QKV, EXAMPLES / "qkv.relax"]
    assert "\x1b[" in on_a_terminal(*words)
    assert "\x1b" not in on_a_terminal(*words, NO_COLOR="1") + run(*words).out


def test_a_closed_pipe_is_no_error():
    words = ["query", "_(...); _(...)", EXAMPLES / "bert.relax"]
    with subprocess.Popen(
        [*COMMAND, *map(str, words)], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


def test_stats():
    assert json.loads(run("stats", "-", "--json", stdin=onnx_text("x", "b", "a = Exp(x)", "b = Exp(a)")).out)[
        "ops"
    ] == {"Exp": 2}


@pytest.mark.parametrize("form", [[], ["--answer-sets"]])
def test_an_encoded_program_runs_in_stock_clingo(tmp_path, form):
    pattern = "y = relax.reshape(x, _); assert numel(x) == numel(y)"
    run("encode", pattern, EXAMPLES / "llama.relax", *form, "-o", tmp_path / "p.lp")
    done = subprocess.run(
        [sys.executable, "-m", "clingo", tmp_path / "p.lp", "0"], capture_output=True, text=True
    )
    assert (done.stdout.count("match("), done.stderr) == (6, "")


def test_encode_shows_each_rules_line_and_the_proof_of_a_size():
    text = onnx_text("float[N,4] a, float[M,4] b", "y", "y = Add(a, b)")
    program = run(
        "encode",
        "y = Add(left, right)\nassert shape(left) == shape(right)",
        "-",
        "--tie",
        "N == M",
        stdin=text,
    ).out
    assert "% line 1: y = Add(left, right)\n" in program
    assert "Left" in program
    assert "--tie" in program


def test_the_shipped_encodings_can_be_listed_and_printed():
    assert "escapes.lp" in run("encode", "--list").out
    assert run("encode", "--show", "escapes").out == (ROOT / "encodings" / "escapes.lp").read_text()
    assert run("encode", "--show", "../pyproject.toml").status == 2


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ("match(value(V), N) :- uses(V, N), N > 1.", ["match(x, 3)"]),
        ('late(op(O)) :- call(O, "relax.matmul", _, _, _), O > 1. #show late/1.', ["late(lv2)"]),
        ("#show W : operand(0, 1, V), name(V, W).", ['"w0"']),
        (
            "{ match(op(O)) : op(O, _, _), O < 2 } = 1.",
            ["answer set 1: match(lv0)", "answer set 2: match(lv1)"],
        ),
        ('match(O) :- op(O, "relax.add", _).', []),
    ],
)
def test_a_users_own_rules(tmp_path, rules, expected):
    (tmp_path / "my.lp").write_text(rules)
    result = run("query", "--rules", tmp_path / "my.lp", EXAMPLES / "qkv.relax")
    assert [line.split(": ", 1)[1] for line in result.out.splitlines()] == expected
    assert (result.status, result.err) == (0 if expected else 1, "")


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ("a.\nmatch(X) :- op(X, _, _)\nb.", "my.lp:3:1: syntax error"),
        ("match(X) :- not op(X, 1, 1).", "my.lp:1:1: unsafe variables"),
        ("#script (python)\nprint(1)\n#end.", "scripts are not run"),
        ("match(\u201cx\u201d).", "my.lp:1:7"),
        ("a(1).", "show nothing"),
    ],
)
def test_bad_rules_are_located(tmp_path, rules, cause):
    (tmp_path / "my.lp").write_text(rules, encoding="utf-8")
    result = run("query", "--rules", tmp_path / "my.lp", EXAMPLES / "qkv.relax")
    assert result.status == 2
    assert cause in result.err


def test_a_program_that_runs_the_command_keeps_its_own_exit():
    script = """
import atexit, contextlib, runpy, sys
atexit.register(print, "tidied")
with contextlib.suppress(SystemExit):
    runpy.run_module("logicmatch", run_name="__main__")
sys.exit(5)
"""
    done = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (5, "tidied")


def test_ctrl_c_inside_the_solver_exits_130():
    script = """
import signal, clingo.control
clingo.control._SolveEventHandler.on_finish = lambda *_: signal.raise_signal(signal.SIGINT)
signal.signal(signal.SIGINT, signal.default_int_handler)
from logicmatch.cli.main import main
main()
"""
    words = ["explain", "relax.exp(relax.matmul(x, w))", EXAMPLES / "qkv.relax"]
    done = subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")
