import contextlib
import json
import random
from pathlib import Path

import pytest

from logicmatch.base.errors import DumpError
from logicmatch.formats.common.source import Source
from logicmatch.formats.pir import live
from logicmatch.formats.reading import read
from logicmatch.ir import dims
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Type, Value

DUMPS = Path(__file__).parents[2] / "dumps" / "pir"
LOOP = (DUMPS / "decode_loop.pir").read_text()
SAVED = (DUMPS / "decode_loop.json").read_text()
BACKWARD = (DUMPS / "mlp_backward.pir").read_text()
SYMBOLIC = (DUMPS / "symbolic_shapes.pir").read_text()
DATA = '(%0) = "pd_op.data" () {name:"x"} : () -> tensor<-1x8xf32>'


def load(text: str, format: str | None = None) -> Graph:
    return read(Source("out.txt", text.encode()), format)


def program(*lines: str) -> Graph:
    return load("\n".join(["{", *lines, "}"]))


def value(graph: Graph, name: str) -> Value:
    return next(value for value in graph.values if value.name == name)


def outline(graph: Graph) -> list:
    return [
        (op.kind, dict(op.attributes), [v and v.id for v in op.operands], [v.type for v in op.results])
        for op in graph.ops
    ]


def test_regions_take_arguments_and_yield_outputs():
    graph = load(LOOP)
    (loop,), (branch,) = graph.ops_by_kind["pd_op.while"], graph.ops_by_kind["pd_op.if"]
    assert "cf.yield" not in graph.ops_by_kind
    assert [v.name for v in loop.operands] == ["%16", "%13", "%14"]
    assert [(v.name, v.producer, v.is_arg) for v in loop.regions[0].arguments] == [
        ("%arg_0", None, True),
        ("%arg_1", None, True),
    ]
    assert [[v.name for v in region.outputs] for region in branch.regions] == [["%30"], ["%35"]]
    assert branch.region is loop.regions[0]
    assert (loop.origin, branch.regions[1].origin) == ((19, 44), (34, 39))
    assert graph.ops_by_kind["pd_op.layer_norm"][0].operands[2] is None


def test_untyped_values_take_the_type_that_their_users_state():
    assert value(load(LOOP), "%arg_0").type == value(load(LOOP), "%17").type == Type("float32", (2, 8))
    assert value(load(BACKWARD), "%kwarg_linear_49.w_0").type == Type("float32", (16, 4))
    assert value(load(BACKWARD), "%12").type == Type()


def test_constants_and_inputs():
    graph = load(LOOP)
    found = [(v.is_const, v.is_arg, v.scalar) for v in (value(graph, n) for n in ("%0", "%9", "%27", "%36"))]
    assert found == [(True, False, None), (False, True, None), (True, False, 1.0), (True, False, None)]


def test_a_rounded_integer_is_no_scalar():
    graph = program('(%0) = "pd_op.full" () {value:1.09951e+12} : () -> tensor<i64>')
    assert graph.values[0].scalar is None


def test_saved_and_printed_forms_agree():
    def comparable(graph: Graph) -> set:
        # The two were traced apart, so their layers' names and their last ops differ.
        names = ("parameter_name", "struct_name")
        return {
            (kind, repr(sorted(item for item in attributes.items() if item[0] not in names)), len(operands))
            for kind, attributes, operands, _ in outline(graph)[:-1]
        }

    assert comparable(load(SAVED)) == comparable(load(LOOP))
    assert outline(load(json.dumps(json.loads(SAVED), indent=4))) == outline(load(SAVED))


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("[1,-2]", (1, -2)),
        ("[[true],[]]", ((True,), ())),
        ("1e-05", 1e-05),
        ("-inf", float("-inf")),
        ('"a,\\"} : (b"', 'a,"} : (b'),
        ('"two\nlines"', "two\nlines"),
        ("Place(undefined:0)", "Place(undefined:0)"),
        ("(pd_op.IntArray)[2,8]", (2, 8)),
        ("<backend:CPU|dtype:float32>", "<backend:CPU|dtype:float32>"),
        ("{mesh:{shape:[2]},result(0):{}}", "{mesh:{shape:[2]},result(0):{}}"),
    ],
)
def test_attribute_values(printed, expected):
    graph = program(f'(%0) = "pd_op.x" [id:3] () {{a:{printed},z:1}} : () -> tensor<f32>')
    assert graph.ops[0].attributes == {"a": expected, "z": 1}


def test_notes_name_the_dimensions():
    graph = load(SYMBOLIC)
    assert value(graph, "%7").type.shape == (dims.parse("S1*S0"), 8)
    assert value(graph, "%27").type.shape[1] == dims.parse("2*S1")
    assert value(graph, "%17").type.shape[0] == dims.symbol("S0")  # where the type says 1
    assert value(graph, "%11").type == Type()
    assert program(DATA).values[0].type.shape == (None, 8)


def test_in_place_ops_write():
    tensor = "tensor<-1x8xf32>"
    graph = program(
        DATA,
        f'(%1) = "pd_op.relu" (%0) {{}} : ({tensor}) -> {tensor}',
        f'(%2) = "pd_op.add_" (%1, %0) {{}} : ({tensor}, {tensor}) -> {tensor}',
    )
    assert [[v.name for v in op.writes] for op in graph.ops] == [[], [], ["%1"]]


def test_a_region_printed_below_its_op():
    graph = program('() = "test.holder" () {} : () -> ', "{", DATA, "}")
    assert graph.ops[1].region.parent is graph.ops[0]


def test_a_log_gives_a_module_for_each_program():
    trace = '\t(%op_1_0) = "pd_op.relu(op_1)" (op_0_0) {} : (tensor<f32>) -> tensor<f32>\n'
    graph = load(f"=== before ===\n{LOOP}\n{trace}=== after ===\n{LOOP}\ndone\n")
    assert list(graph.modules) == ["before", "after"]
    assert [function.module for function in graph.functions] == [0, 1]
    assert graph.functions[0].scope is not graph.functions[1].scope


@pytest.mark.parametrize("text", [LOOP, BACKWARD, SYMBOLIC, SAVED], ids=["loop", "kw", "notes", "json"])
def test_noise_is_harmless(text):
    noisy = "\ufeffthe program:\n" + text.replace("\n", " \r\n\r\n") + "\ndone {1}\n"
    assert outline(load(noisy)) == outline(load(text))


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("(%9, %8)", "(%9, %99)", 13, "`%99` is used but never defined"),
        ('softmax" (%17)', 'softmax" (%30)', 45, "`%30` is used but never defined"),
        ("(%12) =", "(%11) =", 14, "defined twice"),
        ("(%12) =", "(%12, %77) =", 14, "2 results and 1 result types"),
        ("    (%13)", "oops\n    (%13)", 15, "expected an op"),
        ("shape:[2,8]", "shape:" + "[" * 5000, 11, "nest more than"),
        ("{\n", "", 1, "starts inside a module"),
    ],
    ids=range(7),
)
def test_faults_are_located(old, new, line, cause):
    with pytest.raises(DumpError, match=cause) as fault:
        load(LOOP.replace(old, new, 1))
    assert fault.value.line == line


def test_deep_regions_are_refused():
    with pytest.raises(DumpError, match="nest more than"):
        program(DATA, *['() = "pd_op.if" (%0) {} ->  {'] * 5000)
    with pytest.raises(DumpError, match="nest more than"):
        load('{"base_code":' + "[" * 100_000)


@pytest.mark.parametrize("text", [LOOP, BACKWARD, SYMBOLIC, SAVED], ids=["loop", "kw", "notes", "json"])
def test_cuts_are_refused_and_mutations_raise_only_dump_errors(text):
    chance = random.Random(1)
    for _ in range(100):
        with pytest.raises(DumpError):
            load(text[: chance.randrange(len(text.rstrip()))], "pir")
        at = chance.randrange(len(text))
        with contextlib.suppress(DumpError):
            load(
                text[:at] + chance.choice('{}[]()<>",:%0x\n ') + text[at + chance.choice((0, 1, 9)) :], "pir"
            )


def test_live_programs_are_told_by_their_type():
    kind = type("Program", (), {"__module__": "paddle.base.libpaddle.pir", "__str__": lambda _: LOOP})
    assert outline(read(live.to_source(kind()))) == outline(load(LOOP))
    assert live.to_source(LOOP) is None


def test_like_ops_share_a_sample_but_keep_their_own_lines_writes_and_notes():
    tail = "{} : (tensor<-1x8xf32>) -> tensor<-1x8xf32>"
    graph = program(
        DATA,
        f'(%1) = "pd_op.relu_" (%0) {tail}',
        f'(%2) = "pd_op.relu_" (%1) {tail}',
        f'(%3) = "pd_op.relu_" (<<NULL VALUE>>) {tail}',
        f'(%4) = "pd_op.relu_" (%2) {tail}',
        *("{", "} { (shape[4, 8], data[NULL]) }"),
    )
    assert [sample.id for sample in graph.samples()[0]] == [0, 1, 1, 3, 4]
    assert [op.origin for op in graph.ops[1:]] == [(3, 3), (4, 4), (5, 5), (6, 8)]
    assert [[value.name for value in op.writes] for op in graph.ops[1:]] == [["%0"], ["%1"], [], ["%2"]]
    assert [value.type.shape for value in graph.values] == [(None, 8)] * 4 + [(4, 8)]
