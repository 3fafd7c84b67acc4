"""XLA's HLO text."""

import json
import math
import random
import shutil

import pytest
from support import DUMPS, named, run

from logicmatch import find, load
from logicmatch.base.errors import DumpError
from logicmatch.facts.of_graph import facts_text

FILES = sorted((DUMPS / "hlo").glob("*.hlo"))
CNN = DUMPS / "hlo" / "cnn.opt.hlo"
SUM = "sum {\n  a = f32[] parameter(0)\n  b = f32[] parameter(1)\n  ROOT c = f32[] add(a, b)\n}\n"
CHAIN = [f"v{n} = f32[] add(x, x)" for n in range(6)]


def module(*instructions, before=""):
    body = "".join(f"  {line}\n" for line in ("x = f32[4,4]{1,0} parameter(0)", *instructions))
    return f"HloModule m\n{before}ENTRY main {{\n{body}}}\n"


def without_lines(graph):
    return [(str(op), op.attributes, [value.type for value in op.results]) for op in graph.ops]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_the_ops_are_those_that_xla_counts(path):
    counts = {kind: len(ops) for kind, ops in load(path).ops_by_kind.items()}
    assert counts == json.loads(path.with_name(f"{path.name}.truth.json").read_text())["ops"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_line_breaks_and_comments_change_nothing(path):
    head, mark, body = path.read_text().partition(" parameter(")
    wrapped = (
        body.replace("), ", ") /* next */ ,\n      ").replace(" = ", "\n    = ").replace("\n}", " // end\n}")
    )
    graph, other = load(path), load(head + mark + wrapped)
    assert without_lines(other) == without_lines(graph)
    assert list(map(other.dialect.location, other.ops)) == list(map(graph.dialect.location, graph.ops))


@pytest.mark.parametrize("name", ['op("reduce-window")', "reduce_window"])
def test_an_opcode_with_a_hyphen(name):
    matches = find(f"{name}(x, low, window_size=[1, 2, 2, 1], window_pad=pad)", load(CNN))
    assert [match.bindings["x"].name for match in matches] == ["%param_0.17"]


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_an_item_that_is_taken_where_it_is_used(gap):
    graph = load(
        module(
            "%t = (s32[], (f32[2], pred[])) custom-call(x)",
            f"%a ={gap}f32[2] select(%t#1#1, f32[2] %t#1#0, %t#1#0)",
            f"%u = (f32[2], s32[]){gap}tuple(%a, %t#0)",
            f"%b = s32[]{gap}negate(%t#0), control-predecessors={{%u#0}}",
            f"ROOT %c = s32[]{gap}custom-call(%t#1, %u#1)",
        )
    )
    assert list(map(str, graph.ops)) == [
        "%t#0, %t#1#0, %t#1#1 = custom-call(x)",
        "%a = select(%t#1#1, %t#1#0, %t#1#0)",
        "%b = negate(%t#0)",
        "%c = custom-call(%t#1#0, %t#1#1, %t#0)",
    ]
    assert [value.type.dtype for value in graph.ops[1].operands] == ["bool", "float32", "float32"]
    assert graph.ops[2].control_inputs == [graph.ops[1]]


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("replica_groups", "mesh['a'=2,'b'=2] {'b'}"),
        ("replica_groups", "mesh['a'=2,'b'=2], device_ids=([2,2]T(1,0)) {'a','b'}"),
        ("literal", "s32[] -3"),
        ("literal", "pred[] true"),
        ("literal", "f32[2]{0} {1, 2}"),
        ("outfeed_shape", "f32[2]{0}"),
    ],
)
@pytest.mark.parametrize("after", [", channel_id=1\n", "\n", " ", " ROOT "])
def test_a_value_with_a_space_in_it(key, value, after):
    first, second = load(module(f"y = f32[] custom-call(x), {key}={value}{after}z = f32[] abs(y)")).ops
    assert first.attributes[key] == value
    assert first.attributes.get("channel_id") == (1 if "," in after else None)
    assert str(second) == "z = abs(y)"


def test_tuples_are_operands_and_results():
    graph = load(DUMPS / "hlo" / "conditional.unopt.hlo")
    (loop,) = graph.ops_by_kind["while"]
    assert (loop.name, str(loop)) == (
        "while.5",
        "while.6, while.7, while.5{2} = while(constant.14, cond.10, cond.11)",
    )
    condition, body = (callee.body for callee in graph.callees(loop))
    assert [value.name for value in body.arguments] == [f"get-tuple-element.{n}" for n in (3, 4, 5)]
    assert body.outputs[2] is body.arguments[2] and condition.outputs[0].type == ("bool", ())


def test_arguments_go_by_their_numbers():
    graph = load(
        module("z = s32[] parameter(2)", "y = (f16[], (pred[2])) parameter(1)", "ROOT n = f32[4,4] negate(x)")
    )
    assert [value.name for value in graph.functions[0].body.arguments] == ["x", "y{0}", "y{1,0}", "z"]


def test_calls_and_fusions_can_be_looked_into():
    pattern = "maximum(add(convolution(x, w), broadcast(b)), broadcast(0.0))"
    assert [len(named(find(pattern, load(CNN, inline=inline)))) for inline in (False, True)] == [0, 2]
    graph = load(CNN)
    reducers = [graph.callees(op) for op in graph.ops_by_kind["reduce"]]
    assert [(callee.body.ops[0].kind, callee.arguments) for (callee,) in reducers] == [
        ("add", None),
        ("maximum", None),
        ("add", None),
    ]


def test_locations():
    graph = load(CNN)
    first = graph.dialect.location(graph.ops_by_kind["convolution"][0])
    assert first[:2] == ("linear.py:700", "jit(apply)/Cnn/Conv_0/conv_general_dilated")
    older = load(
        module(r'y = f32[] abs(x), metadata={op_name="a[\'}, b=1\']" source_file="m.py" source_line=7}, k=2')
    )
    assert older.dialect.location(older.ops[0])[:2] == ("m.py:7", "a['}, b=1']")
    assert older.ops[0].attributes == {"k": 2, "layout": ()}


@pytest.mark.parametrize(
    ("shape", "stated", "attributes"),
    [
        (
            "bf16[8,128]{0,1:T(8,128)(2,1)S(1)}",
            ("bfloat16", (8, 128)),
            {"layout": (0, 1), "tiling": "T(8,128)(2,1)S(1)"},
        ),
        ("f8e4m3fn[<=4,?,2]", ("float8_e4m3fn", (None, None, 2)), {}),
        ("u4[3]{0:E(4)}", ("uint4", (3,)), {"layout": (0,), "tiling": "E(4)"}),
        ("(c64[2,3]{0,1}, token[])", ("complex64", (2, 3)), {"layout": ((0, 1), ())}),
    ],
)
def test_shapes_and_layouts(shape, stated, attributes):
    (op,) = load(module(f"y = {shape} copy(f32[4,4]{{1,0:T(4,128)}} %x)")).ops
    assert (op.results[0].type, op.attributes, op.operands[0].name) == (stated, attributes, "x")


@pytest.mark.parametrize(
    ("printed", "key", "value"),
    [
        ("slice={[1:5:2], [0:3]}", "slice", ((1, 5, 2), (0, 3, 1))),
        ("padding=1_2_3x-1_0", "padding", ((1, 2, 3), (-1, 0, 0))),
        ("window={size=2x2 pad=0_1x-1_1}", "window_pad", ((0, 1), (-1, 1))),
        ("window={size=2x2 pad=0_1x-1_1}", "window_stride", (1, 1)),
        ("dim_labels=b01f_01io->b01f, k=1", "dim_labels", "b01f_01io->b01f"),
        ("replica_groups={{0,1},{2,3}}", "replica_groups", ((0, 1), (2, 3))),
        ("replica_groups=[2,2]<=[2,2]T(1,0), k=1", "replica_groups", "[2,2]<=[2,2]T(1,0)"),
        ("sharding={devices=[2,1]<=[2]}", "sharding", "{devices=[2,1]<=[2]}"),
        ('frontend_attributes={a="1, }",b="2"}', "frontend_attributes", (("a", "1, }"), ("b", "2"))),
        ('backend_config={"n":", metadata={"}', "backend_config", '{"n":", metadata={"}'),
        (r'custom_call_target="__cublas$gemm\303\251"', "custom_call_target", "__cublas$gemmé"),
        ("epsilon=1e-05", "epsilon", 1e-5),
        ("direction=LT", "custom_call_has_side_effect", False),
    ],
)
def test_attributes(printed, key, value):
    assert load(module(f"y = f32[] custom-call(x), {printed}")).ops[0].attributes[key] == value


@pytest.mark.parametrize(
    ("shape", "literal", "elements"),
    [
        (
            "bf16[2,2]",
            "{ /*i0=0*/ { 1.102, 2.203 },\n { 0, -inf } }",
            [[1.1015625, 2.203125], [0, -math.inf]],
        ),
        ("f8e4m3fn[]", "0.1", 0.1015625),
        ("pred[2]", "{1, false}", [True, False]),
        ("u64[1]", "{18446744073709551615}", [2**64 - 1]),
        ("c64[2]", "{(1, 2), (3, -1)}", [1 + 2j, 3 - 1j]),
        ("f32[64,64]", "{...}", None),
        ("(s32[], s32[2])", "( s32[] 1, s32[2] {2, 3} )", [2, 3]),
    ],
)
def test_constants(shape, literal, elements):
    constant = load(module(f"c = {shape} constant({literal})", "y = f32[] copy(c)")).ops[0].operands[-1]
    assert constant.is_const and (None if constant.data is None else constant.data.tolist()) == elements


def test_a_literal_matches_a_half_precision_constant():
    graph = load(module("c = f16[] constant(0.044708)", "y = f16[] multiply(x, c)"))
    assert named(find("y = multiply(x, 0.044715)", graph)) == [{"y": "y", "x": "x"}]


def test_control_edges_and_effects():
    noisy = "noisy {\n  ROOT p = () custom-call(), custom_call_has_side_effect=true\n}\n"
    graph = load(
        module(
            "a = () call(), to_apply=noisy",
            "b = f32[] reduce(x, x), to_apply=sum",
            "c = f32[] abs(b), control-predecessors={a, %b, x}",
            before=noisy + SUM,
        )
    )
    call, reduce, last = graph.functions[-1].body.ops
    assert (last.control_inputs, graph.controls) == ([call, reduce], [(call, last), (reduce, last)])
    assert list(map(graph.dialect.has_effects, (call, reduce, last))) == [True, False, False]
    assert not named(find("b = reduce(...); abs(b); del b", graph))


def test_what_only_people_write():
    graph = load(
        "// RUN: hlo-opt %s\nENTRY e {\n p = f32[4] parameter(0)\n n = negate(p)\n"
        " r = f32[] reduce(n, f32[] constant(0)), dimensions={0},\n"
        "   to_apply={ a = f32[] parameter(0) b = f32[] parameter(1) ROOT s = f32[] add(a, b) }\n}\n"
    )
    assert named(find("r = reduce(negate(p), 0.0); assert is_arg(p)", graph)) == [{"r": "r", "p": "p"}]
    assert graph.callees(graph.ops_by_kind["reduce"][0])[0].body.ops[0].kind == "add"


@pytest.mark.parametrize(
    ("dump", "line", "cause"),
    [
        (module("y = f32[] abs(z)"), 4, "`z` is used but not defined"),
        (module(*CHAIN, "y = f32[] abs(y)"), 10, "`y` is used but not defined"),
        (module("y = f32[] abs(v5)", *CHAIN), 4, "`v5` is used but not defined"),
        (module(*CHAIN, CHAIN[0]), 10, "`v0` is defined twice"),
        (module(*(f"p{n} = f32[] parameter({n % 5 + 1})" for n in range(6))), 9, "a number of its own"),
        (module("x = f32[] abs(x)"), 4, "`x` is defined twice"),
        (module("y = f32[] call(x), to_apply=gone"), 4, "`gone` is used but never defined"),
        (module("y = f32[] get-tuple-element(x), index=0"), 4, "whose shape is a tuple"),
        (module("t = (f32[]) tuple(x)", "y = f32[] get-tuple-element(t), index=1"), 5, "none of index 1"),
        (module("t = (f32[]) tuple(x)", "y = f32[] abs(t#1)"), 5, "none of index 1"),
        (module("y = f32[] abs(x#0)"), 4, "whose shape is a tuple"),
        (module("y = f32[] abs(z#0)"), 4, "`z` is used but not defined"),
        (module(f"y = f32[] abs(x{'#0' * 2000})"), 4, "is used but not defined"),
        (module("y = f32[] parameter(2)"), 5, "no parameter 1"),
        (module("y = f32[] abs(x), dimensions={0"), 5, "cut short"),
        (module("y = f32[] abs(x)")[:-2], 4, "cut short: it ends inside `main`"),
        (module(before=SUM[6:]), 2, "in no computation"),
        (module(before=SUM + SUM), 7, "`sum` is defined twice"),
        (f"HloModule m, entry_computation_layout={{()->()}}\n{SUM}", 6, "no ENTRY"),
        (module(f"y = {'(' * 500}f32[]{')' * 500} copy(x)"), 4, "nest more than 100"),
        (module("t0 = tuple(x)", *(f"t{n + 1} = tuple(t{n}, t{n})" for n in range(60))), 65, "at most"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_faults_are_located(dump, line, cause):
    with pytest.raises(DumpError, match=cause) as fault:
        load(dump)
    assert fault.value.line == line


def test_one_bad_module_does_not_lose_a_log():
    good = module("y = f32[] abs(x)")
    log = f"after fusion\n{good}{good[:-2]}after layout\n{good}error: ROOT y = f32[] abs(x)\n"
    graph = load(log, partial=True)
    assert (graph.modules, graph.module_lines) == (["after fusion", "m", "after layout"], [1, 7, 11])
    assert ([function.module for function in graph.functions], list(graph.faults)) == ([0, 2], [1])
    assert "starts inside" in str(load(log[log.index("  x =") :], partial=True).faults[0])


def test_the_other_files_of_a_dump_folder_are_passed_over(tmp_path):
    shutil.copy(CNN, tmp_path / "module_0001.jit_f.cpu_after_optimizations.txt")
    others = {
        "buffer-assignment.txt": b"Used values:\n from instruction: %x = f32[2]{0} parameter(0)\n",
        "ir-no-opt.ll": b"; ModuleID = 'k'\ndefine ptr @k(ptr %0) {\n  %2 = load ptr, ptr %0, align 8\n}\n",
        "hlo.pb": b"\x0a\x20\x0a\x05jit_f\x12\x06main.1\x1a\x0f\x0a\x06main.1\x12\x05\x0a\x03x.1",
    }
    for name, content in others.items():
        (tmp_path / f"module_0001.jit_f.{name}").write_bytes(content)
    done = run("query", "convolution(x, w)", tmp_path, "--json")
    assert (done.status, len(done.out.splitlines())) == (0, 2)


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_a_cut_or_damaged_file_is_refused_or_read(path):
    text, chance = path.read_text().rstrip(), random.Random(path.name)
    for _ in range(60):
        with pytest.raises(DumpError):
            load(text[: chance.randrange(len(text))].encode())
    refused = 0
    for _ in range(120):
        at = chance.randrange(len(text))
        noise = chance.choice(
            ["", "\n", "9" * 40, *'(){}[],"=%/*-x0', text[chance.randrange(len(text)) :][:40]]
        )
        try:
            assert facts_text(load((text[:at] + noise + text[at + chance.randrange(4) :]).encode()))
        except DumpError:
            refused += 1
    assert 10 < refused < 120


NEGATE = "ENTRY e {\n x = f32[4] parameter(0)\n ROOT y = f32[4] negate(x)\n}\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" ROOT", " /* two\n lines */\n ROOT"),
        ("ENTRY", "/*\nold {\n a = f32[4] parameter(0)\n ROOT b = f32[4] negate(a)\n}\n*/\nENTRY"),
        ("ENTRY", "// ENTRY old {\n//  ROOT b = f32[4] negate(a)\n// }\nENTRY"),
        ("ENTRY", "/*\nHloModule old\n*/\nENTRY"),
        ("(0)", "(0 /* ) */)"),
        ("(x)\n", '(x), backend_config="a\nb /* c"\n'),
    ],
)
def test_comments_and_strings_may_span_lines(old, new):
    text = f"HloModule m\n{NEGATE}".replace(old, new)
    graph = load(text)
    (op,) = graph.ops
    assert ("negate(x)" in text.split("\n")[op.line - 1], len(graph.modules)) == (True, 1)


def test_a_path_in_a_log_opens_no_comment():
    module = f"HloModule m\n{NEGATE}"
    assert len(load(f"reading out/*\n{module}rm /*\n{module.replace('(x)', '(/*index=0*/x)')}").ops) == 2


def test_a_module_without_its_entry_is_cut_short():
    with pytest.raises(DumpError, match="cut short"):
        load(f"HloModule m\n{NEGATE.removeprefix('ENTRY ')}")
