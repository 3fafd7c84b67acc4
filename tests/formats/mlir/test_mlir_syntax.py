"""Custom syntax, known and unknown."""

from pathlib import Path

import pytest
from mlir_rows import load, rows

import logicmatch
from logicmatch.ir.parts import Type

FORMS = Path(__file__).parents[2] / "dumps/mlir_forms"
T, DYNAMIC = "tensor<4xf32>", -(2**63)


def in_function(text):
    return load(f"func.func @f(%a: {T}, %b: {T}, %f: f32, %n: index) {{\n{text}\nreturn\n}}")


def names(values):
    return [value.name for value in values]


@pytest.fixture(scope="module")
def runtime():
    return load((FORMS / "runtime.mlir").read_text())


@pytest.mark.parametrize(
    ("custom", "generic"),
    [
        (
            "%0 = arith.negf %f : f32",
            '%0 = "arith.negf"(%f) <{fastmath = #arith.fastmath<none>}> : (f32) -> f32',
        ),
        (
            "%0 = arith.addi %n, %n overflow<nsw,nuw> : index",
            '%0 = "arith.addi"(%n, %n) <{overflowFlags = #arith.overflow<nsw, nuw>}> : (index, index) -> index',
        ),
        (
            f"%0 = tensor.concat dim(0) %a, %b : ({T}, {T}) -> tensor<8xf32>",
            f'%0 = "tensor.concat"(%a, %b) <{{dim = 0 : i64}}> : ({T}, {T}) -> tensor<8xf32>',
        ),
        (
            f"%0 = tensor.extract_slice %a[%n] [4] [1] : {T} to {T}",
            '%0 = "tensor.extract_slice"(%a, %n) <{operandSegmentSizes = array<i32: 1, 1, 0, 0>, static_offsets = '
            f"array<i64: {DYNAMIC}>, static_sizes = array<i64: 4>, static_strides = array<i64: 1>}}> "
            f": ({T}, index) -> {T}",
        ),
        (
            f"%0 = linalg.pack %a padding_value(%f : f32) inner_dims_pos = [0] inner_tiles = [4] into %b : {T} -> {T}",
            '%0 = "linalg.pack"(%a, %b, %f) <{inner_dims_pos = array<i64: 0>, static_inner_tiles = array<i64: 4>, '
            f"operandSegmentSizes = array<i32: 1, 1, 1, 0>}}> : ({T}, {T}, f32) -> {T}",
        ),
        (
            f"%0 = linalg.map {{ math.exp }} ins(%a: {T}) outs(%b: {T})",
            '%0 = "linalg.map"(%a, %b) ({ ^bb0(%x: f32, %o: f32): %1 = "math.exp"(%x) : (f32) -> f32 '
            f'"linalg.yield"(%1) : (f32) -> () }}) : ({T}, {T}) -> {T}',
        ),
        (
            f"%0 = linalg.fill ins(%f : f32) outs(%b : {T}) -> {T}",
            '%0 = "linalg.fill"(%f, %b) <{operandSegmentSizes = array<i32: 1, 1>}> ({ ^bb0(%x: f32, %o: f32): '
            f'"linalg.yield"(%x) : (f32) -> () }}) : (f32, {T}) -> {T}',
        ),
        (
            f"%0 = tosa.reduce_max %a axis(0) : ({T}) -> {T}",
            f'%0 = "tosa.reduce_max"(%a) <{{axis = 0 : i32, nan_mode = #tosa.nan_mode<PROPAGATE>}}> : ({T}) -> {T}',
        ),
        (
            f'%0 = stablehlo.einsum %a, %b, config = "i,i->i" : ({T}, {T}) -> {T}',
            f'%0 = "stablehlo.einsum"(%a, %b) <{{einsum_config = "i,i->i"}}> : ({T}, {T}) -> {T}',
        ),
        (
            "scf.index_switch %n case 2 { a.first %f } default { a.last %f }",
            '"scf.index_switch"(%n) <{cases = array<i64: 2>}> ({ a.last %f }, { a.first %f }) : (index) -> ()',
        ),
        ("%0 = mulf %f, %f : f32", '%0 = "std.mulf"(%f, %f) : (f32, f32) -> f32'),
    ],
    ids=lambda text: text[:28],
)
def test_both_forms_agree(custom, generic):
    assert rows(in_function(custom).ops) == rows(in_function(generic).ops) != []


def test_ops_at_the_top_level_are_kept_and_declarations_are_none(runtime):
    (outer,) = [function for function in runtime.functions if function.name == "<module>"]
    assert [op.kind for op in outer.body.ops] == [
        "util.global",
        "util.initializer",
        "hal.executable",
        "pdl.pattern",
    ]
    assert [op.kind for op in outer.body.ops[1].regions[0].ops] == ["arith.constant", "cf.br", "arith.addi"]
    assert outer.body.ops[0].attributes["sym_name"] == "table"
    assert [function.name for function in runtime.functions[1:]] == [
        "entry",
        "flow",
        "stream",
        "affine",
        "torch",
    ]
    assert (len(runtime.modules), runtime.warnings) == (1, [])


@pytest.mark.parametrize(
    ("kind", "operands", "arguments"),
    [
        ("hal.element_type", [], []),
        ("hal.tensor.import", ["%ready", "%v", "%n"], []),
        ("util.assume.int", ["%n", "%n"], []),
        ("flow.dispatch", ["%1#1", "%0", "%n", "%n"], []),
        ("flow.dispatch.workgroups", ["%n", "%2", "%n", "%n"], [["%v"], ["%x"]]),
        ("stream.cmd.execute", ["%r", "%n"], [["%in"]]),
        ("stream.cmd.dispatch", ["%n", "%in", "%n", "%n", "%n"], []),
        ("affine.for", ["%n"], [["%i"]]),
        ("affine.if", ["%i", "%n"], [[], []]),
        ("gpu.barrier", [], []),
        ("my.sink", ["%none"], []),
        ("torch.operator", ["%x", "%w"], []),
        ("pdl.operation", ["%x", "%t"], []),
        ("pdl.replace", ["%op", "%x"], []),
    ],
)
def test_unknown_syntax_keeps_its_operands_and_regions(runtime, kind, operands, arguments):
    (op,) = runtime.ops_by_kind[kind]
    assert names(op.operands) == operands
    assert [names(region.arguments) for region in op.regions] == arguments


def test_a_dispatch_names_its_callee_and_a_tied_result_has_its_operands_type(runtime):
    (op,) = runtime.ops_by_kind["flow.dispatch"]
    (callee,) = runtime.callees(op)
    assert (callee.name, callee.arguments, callee.body.function.name) == ("entry", None, "entry")
    assert op.results[0].type == Type("float32", (None,))


def test_a_dictionary_on_its_own_lines_holds_no_ops():
    assert not load("module {\n  func.func private @f(f32) attributes {\n    my.flag\n  }\n}").ops
    (op,) = in_function("my.op %f {\n my.flag\n}").ops
    assert (op.attributes, op.regions) == ({"my.flag": True}, ())


@pytest.mark.parametrize(
    "dictionary", ["{my.deep = {a = [[[[1]]]]}}", "{my.flag}", '{a, b = "{ %x = add"}', "{}"]
)
def test_no_dictionary_is_taken_for_a_region(dictionary):
    (_, op) = in_function(f"%cond = my.first %f\nmy.op %cond {dictionary} : f32").ops
    assert (names(op.operands), op.regions) == (["%cond"], ())


@pytest.mark.parametrize(
    ("text", "operands", "arguments"),
    [
        ("my.run with(%f as %g: f32) {}", ["%f"], [["%g"]]),
        (
            "my.par init { my.yield %n } -> (%i: index) run(%r = %a, %s)[%id: index] { my.use %i }",
            ["%a"],
            None,
        ),
        ("my.extern(%f) objects({ #a if(%d: i1) { %x = my.test %d } = [] })", ["%f"], [["%d"]]),
        ("gpu.launch blocks(%i) in (%size = %n) { gpu.terminator }", ["%n"], [["%i", "%size"]]),
        ("my.loop (%i) : index = (%n) to (%n) { my.use %i }", ["%n", "%n"], [["%i"]]),
        ("my.reduce(%f : f32) { my.yield }", ["%f"], [[]]),
    ],
)
def test_an_unknown_head_declares_its_regions_arguments(text, operands, arguments):
    op = in_function(text).ops[0]
    assert names(op.operands) == operands
    assert [names(region.arguments) for region in op.regions] == (
        arguments or [[], ["%i", "%r", "%s", "%id"]]
    )


def test_a_message_that_iree_prints_unescaped_holds_no_op():
    (op,) = in_function('vm.cond_fail %n, "no device: #a.b<"hip", {spec = #c.d<"tuning.mlir">}>"').ops
    assert (op.kind, names(op.operands)) == ("vm.cond_fail", ["%n"])


def test_the_generic_form_of_2021():
    graph = load(
        '"module"() ( {\n"func"() ( {\n^bb0(%a: f32):\n%0 = "std.negf"(%a) : (f32) -> f32\n'
        '"std.return"(%0) : (f32) -> ()\n}) {sym_name = "f", type = (f32) -> f32} : () -> ()\n}) : () -> ()'
    )
    assert [(op.kind, op.region.function.name) for op in graph.ops] == [("std.negf", "f")]


def test_onnx_mlir():
    graph = in_function(
        "%c = onnx.Constant dense<0.5> : tensor<f16>\n%l = krnl.define_loops 1\n"
        f'"onnx.Relu"(%a) : ({T}) -> {T}\n'
        f"krnl.iterate(%l) with (%l -> %i = 0 to %n) {{ krnl.store %f, %a[%i] : {T} }}\nonnx.Return %a : {T}"
    )
    constant, _, relu, loop, store = graph.ops
    assert (constant.results[0].scalar, constant.results[0].type) == (0.5, Type("float16", ()))
    assert [value.type for value in relu.results] == [Type("float32", (4,))]
    assert names(loop.operands) == ["%l", "%l", "%n"]
    assert store.operands[2] is loop.regions[0].arguments[0]


BODY = "^bb0(%l: f32, %r: f32):\n  %s = arith.addf %l, %r : f32\n  my.yield %s : f32\n"


@pytest.mark.parametrize(
    ("op", "operands", "arguments"),
    [
        (f"scf.reduce(%a, %a : f32, f32) {{\n{BODY}}}, {{\n{BODY}}}", 2, [2, 2]),
        (f"%0 = my.binary %a : f32 overlap={{\n{BODY}}} left = {{\n{BODY}}}", 1, [2, 2]),
        ("my.parallel reduction(byref @add %a -> %p : f32) {\n  my.use %p : f32\n}", 1, [1]),
        (
            '"my.net"() ({\n  %x = "my.f"(%y) : (f32) -> f32\n  %y = "my.g"(%x) : (f32) -> f32\n}) : () -> ()',
            0,
            [0],
        ),
    ],
)
def test_regions_in_lists_under_keys_and_as_graphs(op, operands, arguments):
    graph = logicmatch.load(f"module @attributes {{\nfunc.func @main(%a: f32) {{\n{op}\nreturn\n}}\n}}\n")
    (outer,) = graph.functions[0].body.ops
    assert [value.name for value in outer.operands] == ["%a"] * operands
    assert [len(region.arguments) for region in outer.regions] == arguments
    assert all(region.ops for region in outer.regions)


@pytest.mark.parametrize("space", [" ", "\n    "])
def test_the_head_of_an_outermost_op_may_wrap(space):
    head = f"spirv.module Logical GLSL450{space}requires #spirv.vce<v1.0, [Shader], []> {{"
    graph = logicmatch.load(f"{head}\n  spirv.GlobalVariable @size : !spirv.ptr<i32, Input>\n}}\n")
    assert [op.kind for op in graph.ops] == ["spirv.module", "spirv.GlobalVariable"]


@pytest.mark.parametrize("after", ["tensor<8xf32>", "f32", "!my.type", "word", "#my.attribute"])
def test_an_operand_before_an_equals_sign_starts_no_op(after):
    first, second = in_function(f"my.match %f = {after} : f32\n%0 = math.exp %f : f32").ops
    assert (names(first.operands), second.kind) == (["%f"], "math.exp")


@pytest.mark.parametrize(
    "body",
    [
        "%ok, %has = my.query %d : i1, i1\nmy.return %has : i1",
        "my.return %d : i1",
        '"my.return"(%d) : (i1) -> ()',
    ],
)
def test_a_region_inside_braces(body):
    op = in_function(
        f'my.extern(%f) objects({{\n#my.target<"x"> if(%d: i1) -> i1 {{\n{body}\n}} ordinal(0) = []\n}})'
    ).ops[0]
    assert (names(op.operands), names(op.regions[0].arguments), len(op.regions[0].outputs)) == (
        ["%f"],
        ["%d"],
        1,
    )


def test_the_clauses_of_an_outermost_op_may_wrap():
    graph = load(
        "my.config @tiny\n    size = [8, 1, 1] lanes = 8\n    memory(256) {\n"
        "  %one = arith.constant 1 : index\n  my.yield %one : index\n}\nall done\n"
    )
    assert ([op.kind for op in graph.ops], graph.ops[0].attributes["lanes"]) == (
        ["my.config", "arith.constant"],
        8,
    )


def test_a_tie_to_a_name_that_is_gone_is_no_operand():
    (op,) = in_function(f"%0 = stream.async.fill %f, %a[%n to %n for %n] : f32 -> %old as {T}{{%n}}").ops
    assert names(op.operands) == ["%f", "%a", "%n", "%n", "%n", "%n"]


def test_aliases_and_a_module_on_one_line():
    text = '#loc1 = loc("x") module @m { func.func @f(%a: f32 loc(#loc1)) { %0 = math.exp %a : f32 return } }'
    assert [op.kind for op in load(text).ops] == ["math.exp"]


def test_a_composite_is_a_plain_call():
    graph = load(
        f"func.func @f(%a: {T}) -> {T} {{\n"
        f'%0 = stablehlo.composite "my.exp" %a {{decomposition = @g}} : ({T}) -> {T}\nreturn %0 : {T}\n}}\n'
        f"func.func private @g(%a: {T}) -> {T} {{\n%0 = stablehlo.exponential %a : {T}\nreturn %0 : {T}\n}}\n"
    )
    (callee,) = graph.callees(graph.ops[0])
    assert (callee.body.function.name, names(callee.arguments)) == ("g", ["%a"])
