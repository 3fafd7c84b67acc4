"""The writer of Relax."""

import pytest
from support import DUMPS, EXAMPLES, run, run_process
from tvm_edits import check_pairs
from tvm_text import listing, load

import logicmatch
from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.tvm.relax.read import source_map
from logicmatch.formats.tvm.write.names import values_in

T = 'R.Tensor((4, 8), dtype="float32")'
AWKWARD = DUMPS / "relax_awkward.py.txt"
PATHS = [*sorted(DUMPS.glob("relax_*")), *sorted(EXAMPLES.glob("*.relax"))]


def module(*lines, parameters=f"x: {T}"):
    body = "".join(f"        {line}\n" for line in lines)
    return load(f"@I.ir_module\nclass Module:\n    @R.function\n    def main({parameters}):\n{body}")


def lines_of(outcome):
    return [line.strip().replace(f": {T}", "") for line in outcome.data.decode().split("\n")]


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_op_pairs_read_back_as_their_facts_do(path):
    graph = logicmatch.load(path)
    check_pairs(graph, skipped=["relax.match_cast"], step=1 if len(graph.ops) < 30 else 7)


def test_a_match_becomes_a_private_function_and_the_rest_stays():
    graph = module(f"a: {T} = R.exp(x)  # kept", "# between", f"b: {T} = R.add(a, x)", "return (a, b)")
    outcome = logicmatch.partition("relax.add(relax.exp(x), x)", graph, attrs={"Composite": 'a"b', "n": "1"})
    assert lines_of(outcome)[2:] == [
        "@R.function(private=True)",
        f"def fused_relax_exp_relax_add(x) -> R.Tuple({T}, {T}):",
        r'R.func_attr({"PartitionedFromPattern": "relax.exp_relax.add_", "Composite": "a\"b", "n": "1"})',
        "with R.dataflow():",
        "a = R.exp(x)  # kept",
        "b = R.add(a, x)",
        f"gv: R.Tuple({T}, {T}) = (a, b)",
        "R.output(gv)",
        "return gv",
        "",
        "@R.function",
        "def main(x):",
        "cls = Module",
        "# between",
        f"lv: R.Tuple({T}, {T}) = cls.fused_relax_exp_relax_add(x)",
        "a = lv[0]  # kept",
        "b = lv[1]",
        "return (a, b)",
        "",
    ]


def test_a_value_that_now_leaves_its_block_is_an_output():
    outcome = logicmatch.partition("relax.reshape(relax.tanh(x), _)", logicmatch.load(AWKWARD))
    assert "R.output(a, flat)" in lines_of(outcome)


def test_symbols_that_no_parameter_binds_are_passed_as_a_shape():
    text = logicmatch.partition("relax.tanh(x)", logicmatch.load(AWKWARD)).data.decode()
    assert "sizes: R.Shape([n]))" in text and "cls.fused_relax_tanh(flat, R.shape([n]))" in text


def test_the_old_spelling_quotes_and_declares_symbols():
    graph = logicmatch.load(DUMPS / "relax_llama_symbolic_v025.py.txt")
    lines = lines_of(logicmatch.partition("relax.reshape(relax.matmul(x, w), _)", graph))
    at = lines.index("@R.function(private=True)")
    assert 'R.Tensor(("batch * seq", 64)' in lines[at + 1] and 'R.Shape(["batch", "seq"])' in lines[at + 1]
    assert lines[at + 2 : at + 4] == ["batch = T.int64()", "seq = T.int64()"]


def test_a_nested_call_is_taken_out_and_given_its_type():
    outcome = logicmatch.partition("relax.nn.relu(relax.add(x, y))", logicmatch.load(AWKWARD))
    assert 'matmul_1: R.Tensor((n, 8), dtype="float32") = R.matmul(x, w, out_dtype=None)' in lines_of(outcome)
    assert "return (R.sigmoid(R.subtract(y, x)), parts)" in lines_of(outcome)
    assert not outcome.warnings


def test_a_function_printed_alone_gets_a_local_function():
    graph = load(f"@R.function\ndef main(x: {T}):\n    return R.exp(R.abs(x))\n")
    written = logicmatch.partition("relax.abs(x)", graph).graph
    assert [op.kind for op in written.ops] == ["relax.Function", "relax.abs", "relax.Call", "relax.exp"]


def test_a_name_that_is_bound_again_does_not_hide_a_successor():
    graph = module("a = R.abs(x)", "x = R.exp(x)", "return R.add(a, x)")
    outcome = logicmatch.rewrite("y = relax.abs(x); replace(y, x)", graph)
    assert lines_of(outcome)[4:-1] == ["x_1 = R.exp(x)", "return R.add(x, x_1)"]


def test_only_the_modules_of_a_log_that_match_are_changed():
    first, second = (module(f"return R.{name}(x)").source.text for name in ("abs", "exp"))
    outcome = logicmatch.partition("relax.exp(x)", load(f"Before\n{first}After\n{second}"))
    assert outcome.data.decode().startswith(f"Before\n{first}After\n")
    assert [function.module for function in outcome.graph.functions] == [0, 1, 1]


@pytest.mark.parametrize(
    ("replacement", "written"),
    [
        ("relax.maximum(x, 0)", 'R.maximum(x, R.const(0.0, "float32"))'),
        ("relax.clip(x, 0, 6)", "R.clip(x, 0, 6)"),
        ("relax.reshape(x, [4, 8])", "R.reshape(x, R.shape([4, 8]))"),
        ("relax.concat(x, axis=k)", "R.concat((x,), axis=-1)"),
        ('relax.call_dps_packed(x, callee="f")', f'R.call_dps_packed("f", (x,), out_ty={T})'),
        ('relax.nn.pad(x, pad_mode="1", pad_width=[0, 0])', 'R.nn.pad(x, pad_mode="1", pad_width=[0, 0])'),
    ],
)
def test_new_ops(replacement, written):
    graph = module(f"y: {T} = R.nn.softmax(x, axis=-1)", "return y")
    outcome = logicmatch.rewrite(f"y = relax.nn.softmax(x, axis=k); replace(y, {replacement})", graph)
    assert lines_of(outcome)[4] == f"y = {written}"


@pytest.mark.parametrize(
    ("replacement", "cause"),
    [
        ("Gelu(x)", "cannot be written as a Relax op"),
        ('relax.call_packed(x, callee="f")', "is impure"),
        ("relax.call_tir(x)", "does not say what it calls"),
        ('relax.call_tir(x, callee="lost")', "no function `lost`"),
    ],
)
def test_what_relax_cannot_say_is_refused(replacement, cause):
    with pytest.raises(LogicmatchError, match=cause):
        logicmatch.rewrite(f"y = relax.exp(x); replace(y, {replacement})", module("return R.exp(x)"))


def test_a_match_whose_types_need_a_shape_from_outside_is_skipped():
    graph = module(
        "s: R.Shape(ndim=2) = R.shape_of(x)",
        'a: R.Tensor(s, dtype="float32") = R.reshape(x, s)',
        "return (R.exp(a), R.exp(x))",
    )
    outcome = logicmatch.partition("relax.exp(v)", graph)
    assert [match["v"].name for match in outcome.applied] == ["x"]
    assert "needs `s`" in outcome.skipped[0].reason


def test_a_cast_is_not_parted_from_the_users_of_its_symbol():
    graph = logicmatch.load(DUMPS / "relax_control_flow.py.txt")
    outcome = logicmatch.partition("(relax.match_cast | relax.tanh)(x)", graph)
    assert [match.ops[0].kind for match in outcome.applied] == ["relax.tanh"]
    assert "defines the size `k`" in outcome.skipped[0].reason


def test_a_tuple_of_unknown_length_is_not_rebuilt():
    graph = module("t = R.mystery(x)", "a = R.exp(t[0])", "return (a, t)")
    assert "length is not stated" in logicmatch.partition("relax.mystery(x)", graph).skipped[0].reason


def test_the_command_writes_the_same_bytes_under_any_hash_seed(tmp_path):
    words = ["partition", "relax.reshape(x, _)", AWKWARD, "-o"]
    assert run(*words, tmp_path / "a.py").status == 0
    assert run_process(*words, tmp_path / "b.py", PYTHONHASHSEED="7").status == 0
    assert (tmp_path / "a.py").read_bytes() == (tmp_path / "b.py").read_bytes()
    assert "flat = relax.Call(a)" in listing(logicmatch.load(tmp_path / "a.py"))


def replaced(successor):
    graph = module(f"y: {T} = R.exp(x)", "return y")
    return logicmatch.rewrite(f"y = relax.exp(x); replace(y, {successor})", graph)


@pytest.mark.parametrize(
    ("successor", "written"),
    [
        ("relax.take(x, [0, 1, 2, 3], axis=0)", 'R.take(x, R.const([0, 1, 2, 3], "int64"), axis=0)'),
        ("relax.add(x, relax.take(x, 0, axis=0))", 'R.take(x, R.const(0, "int64"), axis=0)'),
        ("relax.nn.prelu(x, [1])", 'R.nn.prelu(x, R.const([1.0], "float32"))'),
        ("relax.nn.softmax(x, 1)", "R.nn.softmax(x, 1)"),
        ("relax.reshape(x, [4, 8])", "R.reshape(x, R.shape([4, 8]))"),
        ("relax.clip(x, -1e999, 1e999)", 'R.clip(x, float("-inf"), float("inf"))'),
    ],
)
def test_a_literal_is_what_its_slot_takes(successor, written):
    outcome = replaced(successor)
    assert (written in outcome.data.decode(), outcome.warnings) == (True, [])


def test_an_infinite_bound_reads_back():
    assert replaced("relax.clip(x, 0, 1e999)").graph.ops[0].operands[2].scalar == float("inf")


@pytest.mark.parametrize(
    ("successor", "cause"),
    [
        ("relax.maximum(x)", "needs `x2`"),
        ("relax.nn.relu(x, x)", "cannot have 2 operands"),
        ("relax.nn.softmax(x, 1, axis=1)", "is given `axis` twice"),
        ("relax.take(x, [0.5])", "takes whole numbers"),
    ],
)
def test_a_call_that_tvm_would_not_take_is_refused(successor, cause):
    with pytest.raises(LogicmatchError, match=cause):
        replaced(successor)


@pytest.mark.parametrize(
    ("successor", "words"),
    [("relax.nn.rellu(x)", "relax.nn.relu"), ("relax.nn.relu(x, foo=1)", "no known attribute `foo`")],
)
def test_what_only_another_tvm_may_know_gets_a_warning(successor, words):
    (warning,) = replaced(successor).warnings
    assert words in warning


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.name)
def test_the_short_cut_finds_the_spans_that_the_parser_does(path, monkeypatch):
    def spans():
        mapped = source_map.source_map_of(graph)
        statements = [s for block in mapped.blocks for s in block.statements]
        return (
            [
                (p.form, p.start, p.end, p.name, p.op, len(p.parts), [*values_in(p.meaning)])
                for p in mapped.expressions
            ],
            [(s.start, s.end, s.name, s.index, s.expression and s.expression.start) for s in statements],
            mapped.annotations,
        )

    graph = logicmatch.load(path)
    quick = spans()
    monkeypatch.setattr(source_map._MappingReader, "_call_of_names", lambda self, text, start: None)
    assert repr(spans()) == repr(quick)
