"""The writer of Relay."""

import pytest
from tvm_edits import check_pairs
from tvm_text import load

import logicmatch
from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.tvm.relay.read.function import FunctionReader

T = "Tensor[(?, 4), float32]"
CONV_RELU = "nn.relu(conv := nn.conv2d(x, w))"
BATCH_NORM = "add(divide(multiply(gamma, subtract(x, mean)), sqrt(add(var, eps))), beta)"
BATCH_NORM_TAG = "subtract_multiply_add_sqrt_divide_add_"
PROGRAMS = {
    "typed": f"""#[version = "0.0.5"]
def @main(%x: {T}, %flag: bool) {{
  // the stem
  %0 = exp(%x) /* ty={T} */; // first
  %1 = split(%0, indices_or_sections=2, axis=0) /* ty=({T}, {T}) */;
  %2 = %1.0;
  %3 = negative(%2) /* ty={T} */;
  %4 = (%3, %1.1);
  let %joined: {T} = concatenate(%4, axis=0);
  %5 = fn (%p: {T}, Primitive=1) -> {T} {{
    %6 = abs(%p) /* ty={T} */;
    sqrt(%6) /* ty={T} */
  }} /* ty=fn ({T}) -> {T} */;
  %7 = %5(%joined) /* ty={T} */;
  %9 = if (%flag) {{
    %8 = add(%7, 1f /* ty=float32 */) /* ty={T} */;
    tanh(%8) /* ty={T} */
  }} else {{
    %0
  }};
  (multiply(sigmoid(%9), meta[relay.Constant][0]), %1)
}}
""",
    "untyped": """free_var %x;
%0 = (
  let %a = exp(%x);
  abs(%a)
);
free_var %y;
%1 = nn.dropout(add(%0, %y)).0;
let %c = 2f;
%2 = fn (%p) { sqrt(negative(%p)) }(multiply(%1, %c));
match (%y) {
  Cons(%h, _) => tanh(cos(%h)),
  Nil => {
    sin(%2)
  },
}
""",
}


def conv_relu(batch=1, keywords=""):
    shape = f"Tensor[({batch}, 10, 8, 8), float32]"
    return load(f"""def @main(%input: Tensor[({batch}, 10, 10, 10), float32], %weight) {{
  %0 = nn.conv2d(%input, %weight{keywords}) /* ty={shape} */;
  nn.relu(%0) /* ty={shape} */
}}
""")


def batch_norm(x):
    return f"add(divide(multiply(%gamma, subtract({x}, %mean)), sqrt(add(%var, 1e-05f))), %beta)"


def is_nchw(match):
    return match.ops[0].attributes["data_layout"] == "NCHW"


@pytest.mark.parametrize("name", PROGRAMS)
def test_op_pairs_read_back_as_their_facts_do(name):
    assert check_pairs(load(PROGRAMS[name])) > 10


@pytest.mark.parametrize("name", PROGRAMS)
def test_ordinary_lines_are_written_as_parsed_ones_are(name, monkeypatch):
    def written():
        graph = load(PROGRAMS[name])
        kinds = [kind for kind in graph.ops_by_kind if not kind.startswith("relay.")]
        return [logicmatch.partition(f"y = {kind}(x, ...)", graph).data for kind in kinds]

    quickly = written()
    monkeypatch.setattr(FunctionReader, "_take_ordinary_lines", lambda reader: None)
    assert written() == quickly


def test_a_check_sees_attributes():
    outcome = logicmatch.partition(CONV_RELU, conv_relu(), check=is_nchw)
    shape = "Tensor[(1, 10, 8, 8), float32]"
    assert outcome.data.decode().split("\n")[1:] == [
        "  %2 = fn (%FunctionVar_0_0: Tensor[(1, 10, 10, 10), float32], %FunctionVar_0_1, "
        f'PartitionedFromPattern="nn.conv2d_nn.relu_") -> {shape} {{',
        f"    %1 = nn.conv2d(%FunctionVar_0_0, %FunctionVar_0_1) /* ty={shape} */;",
        f"    nn.relu(%1) /* ty={shape} */",
        "  };",
        f"  %2(%input, %weight) /* ty={shape} */",
        "}",
        "",
    ]
    other = conv_relu(keywords=', data_layout="NHWC"')
    assert logicmatch.partition(CONV_RELU, other, check=is_nchw).data.decode() == other.source.text


@pytest.mark.parametrize(
    ("batch", "keywords", "count"), [(1, "", 1), (1, ', data_layout="NHWC"', 0), (2, "", 0)]
)
def test_a_check_sees_types(batch, keywords, count):
    def check(match):
        return is_nchw(match) and match.bindings["conv"].type.shape[0] == 1

    written = logicmatch.partition(CONV_RELU, conv_relu(batch, keywords), check=check).graph
    assert len(written.ops_by_kind.get("relay.Function", [])) == count


@pytest.mark.parametrize("count", [1, 2])
def test_batch_norms(count):
    body = batch_norm("%x" if count == 1 else batch_norm("%x"))
    graph = load(f"def @main(%x, %var, %mean, %beta, %gamma) {{\n  {body}\n}}\n")
    written = logicmatch.partition(BATCH_NORM, graph).graph
    main = written.functions[0].body
    assert [op.kind for op in main.ops] == ["relay.Function", "relay.Call"] * count
    source = "%x"
    for function, call in zip(main.ops[::2], main.ops[1::2], strict=True):
        assert function.attributes == {"PartitionedFromPattern": BATCH_NORM_TAG}
        assert "".join(f"{op.kind}_" for op in function.regions[0].ops) == BATCH_NORM_TAG
        assert [value.name for value in call.operands[1:]] == ["%gamma", source, "%mean", "%var", "%beta"]
        source = call.name
    assert main.outputs == list(main.ops[-1].results)


def test_strings_stay_strings_and_comments_stay():
    attrs = {"Composite": 'a"b\n', "Compiler": "1", "Primitive": 1}
    outcome = logicmatch.partition("concatenate(...)", load(PROGRAMS["typed"]), attrs=attrs)
    assert attrs.items() < outcome.graph.ops_by_kind["relay.Function"][0].attributes.items()
    text = outcome.data.decode()
    assert text.startswith(PROGRAMS["typed"].partition("  let")[0]) and f"let %joined: {T} = %" in text


@pytest.mark.parametrize(
    ("replacement", "written"),
    [
        ("maximum(x, 0)", "maximum(%x, 0f)"),
        ("clip(x, a_min=0.0, a_max=6.5)", "clip(%x, a_min=0f, a_max=6.5f)"),
        ("concatenate(x, x)", "concatenate((%x, %x))"),
        ('cast(x, dtype="float32")', 'cast(%x, dtype="float32")'),
    ],
)
def test_new_ops(replacement, written):
    outcome = logicmatch.rewrite(f"y = exp(x); replace(y, {replacement})", load(PROGRAMS["typed"]))
    assert outcome.data.decode() == PROGRAMS["typed"].replace("exp(%x)", written)


def test_an_operand_that_relay_has_no_literal_for_is_refused():
    with pytest.raises(LogicmatchError, match="no literal"):
        logicmatch.rewrite("y = exp(x); replace(y, reshape(x, [-1, 4]))", load(PROGRAMS["typed"]))


def test_an_effect_stays_in_a_let():
    graph = load("def @main(%r, %x) {\n  let %u = ref_write(%r, exp(%x));\n  ref_read(%r)\n}\n")
    text = logicmatch.partition("ref_write(r, exp(x))", graph).data.decode()
    assert text.index("let %u = %") < text.index("ref_read")


def test_a_long_chain_needs_no_recursion():
    chain = "".join(f"let %v{index + 1} = exp(%v{index});\n" for index in range(1500))
    outcome = logicmatch.partition("exp(exp(x))", load(f"free_var %v0;\n{chain}%v1500\n"))
    assert len(outcome.graph.ops_by_kind["relay.Call"]) == 750


@pytest.mark.parametrize("kind", ["my.parts", "concatenate"])
def test_a_tuple_of_unknown_length_does_not_cross_a_call(kind):
    graph = load(
        "def @main(%x) {\n  %0 = my.parts(%x);\n  %1 = %0.0;\n  %2 = concatenate(%0);\n  add(%1, %2)\n}\n"
    )
    outcome = logicmatch.partition(f"(add | {kind})(...)", graph)
    assert [match.ops[0].kind for match in outcome.applied] == ["add"]
    assert "its length is not stated" in outcome.skipped[0].reason
