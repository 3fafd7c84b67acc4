"""What the readers do not understand is kept as text: `diff` compares it, and patterns match it."""

import pytest
from support import DUMPS, run

import logicmatch

TEXTS = {path.suffix[1:]: path.read_text() for path in (DUMPS / "unread").iterdir()}


def changed(format, old, new):
    assert old in TEXTS[format]
    return TEXTS[format].replace(old, new)


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        ("mlir", "%v[3]", "%v[0]"),
        ("mlir", "dense<[1.0, 2.0]>", "dense<[1.0, 7.0]>"),
        ("mlir", "dense<[5, 6]>", "dense<[5, 7]>"),
        ("mlir", "7 : index", "8 : index"),
        ("mlir", "0000803F00000040", "0000004000008040"),
        ("mlir", "0 to 8", "0 to 4"),
        ("mlir", "%i + 1", "%i + 2"),
        ("mlir", "^less, ^more", "^more, ^less"),
        ("mlir", "<add>", "<mul>"),
        ("mlir", '"olt"', '"ogt"'),
        ("mlir", "id x", "id y"),
        ("mlir", '[{"x"}]', "[{}]"),
        ("mlir", "sizePerThread = [1]", "sizePerThread = [4]"),
        ("mlir", "ptr<i32>", "ptr<i16>"),
        ("mlir", "buffer<4>", "buffer<8>"),
        ("mlir", "0.5:3", "0.25:3"),
        ("mlir", "{replicated}", "{maximal device=0}"),
        ("mlir", "8x8xf32, 1", "8x8xf32"),
        ("mlir", "num_warps = 4", "num_warps = 8"),
        ("mlir", "@sin", "@cos"),
        ("mlir", "1.5 : f32", "1.5 : f64"),
        ("mlir", " {my.pinned}", ""),
        ("hlo", "input_output_alias={ {0}: (0, {}, may-alias) }, ", ""),
        ("hlo", "<=8", "<=9"),
        ("hlo", "device=0", "device=1"),
        ("hlo", "devices=[2,1]", "devices=[1,2]"),
        ("relax", "a[i] +", "a[i] *"),
        ("relax", "b[i] = a[i]", "a[i] = b[i]"),
        ("relax", ', vdevice="cuda:0"', ""),
        ("relax", '"keys"', '"values"'),
        ("relax", "cache.add", "cache.drop"),
        ("relax", "R.shape([n, 4])", "R.shape([4, n])"),
        ("relay", "Cons(%h, _)", "Cons(_, %h)"),
        ("relay", "match (", "match? ("),
        ("relay", "device_type=2", "device_type=1"),
    ],
)
def test_a_change_is_found(format, old, new):
    assert logicmatch.diff(TEXTS[format], changed(format, old, new)).changes


@pytest.mark.parametrize(
    ("format", "old", "new"),
    [
        ("mlir", "#blocked", "#layout"),
        ("mlir", "@gain", "@scale"),
        ("mlir", "@kernels", "@other"),
        ("mlir", "%v[3] : f32", "%v [ 3 ]:f32"),
        ("hlo", "f32[2,3]{1,0} %", "%"),
        ("relax", "bump", "step"),
        ("relax", "for i in range(4):\n", "for i in range(4):  # all\n"),
    ],
)
def test_names_and_spacing_are_no_change(format, old, new):
    assert not logicmatch.diff(TEXTS[format], changed(format, old, new))


def test_a_kernels_variables_are_only_names():
    assert not logicmatch.diff(TEXTS["relax"], changed("relax", "[i]", "[j]").replace("for i", "for j"))


def test_no_weights_leaves_a_globals_elements_out():
    assert not logicmatch.diff(TEXTS["mlir"], changed("mlir", "[1.0, 2.0]", "[2.0, 4.0]"), weights=False)


@pytest.mark.parametrize(
    "elements", ["dense_resource<__elided__>", '#stream.parameter.named<"model"::"gain">']
)
def test_a_global_without_its_elements_cannot_be_compared(elements):
    text = changed("mlir", "dense<[1.0, 2.0]>", elements)
    difference = logicmatch.diff(text, text)
    assert (difference.changes, "`gain`" in difference.uncompared[0]) == ([], True)


@pytest.mark.parametrize(("old", "new"), [("[1, ", "[2, "), ("0000803F", "0000803E")])
def test_aliases_that_double_are_still_compared(old, new):
    doubling = "".join(f"#a{level + 1} = [#a{level}, #a{level}]\n" for level in range(60))
    text = f"#a0 = [1, dense_resource<blob> : tensor<2xf32>]\n{doubling}" + changed(
        "mlir", "1.5 : f32", "#a60"
    )
    text = text.replace("[dense_resource<blob> : tensor<2xf32>]", "[]")
    assert logicmatch.diff(text, text.replace(old, new, 1)).changes


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("memref.store %f, %m[] : memref<f32>", "%0 = memref.load %m[] : memref<f32>"),
        ("util.global.store %f, @g : f32", "%0 = util.global.load @g : f32"),
        ("my.fill %m, %f : memref<f32>", "%0 = my.peek %m : memref<f32> -> f32"),
        ("^next:", "%0 = math.exp %f : f32"),
    ],
)
def test_an_op_may_not_move_past_a_store_or_into_another_block(first, second):
    def function(*lines):
        return "\n".join(
            ["func.func @f(%m: memref<f32>, %f: f32) -> f32 {", "my.start", *lines, "return %0 : f32\n}"]
        )

    assert logicmatch.diff(function(first, second), function(second, first)).changes


def test_the_operand_that_a_result_is_tied_to_is_compared():
    text = (
        "util.func @f(%a: T, %b: T) -> T {\n%0 = flow.call @g(%a, %b) : (T, T) -> %a\nutil.return %0 : T\n}"
    )
    text = text.replace("T", "tensor<4xf32>")
    assert logicmatch.diff(text, text.replace("-> %a", "-> %b")).changes


@pytest.mark.parametrize(
    ("format", "pattern"),
    [
        ("mlir", 'tt.get_program_id(syntax="x")'),
        ("mlir", 'vector.reduction(v, syntax="<add>, %")'),
        ("mlir", "cf.cond_br(c, successors=[1, 2])"),
        ("mlir", "func.call(x, block=1)"),
        ("mlir", 'op("util.global")(sym_name="gain", initial_value=[1.0, 2.0])'),
        ("relay", 'relay.Match(l, patterns=["Cons(%, _)", "Nil"])'),
    ],
)
def test_it_can_be_matched(format, pattern):
    assert run("query", pattern, "-", "-c", stdin=TEXTS[format]).out == "1\n"


@pytest.mark.parametrize(
    ("format", "pattern"),
    [
        ("mlir", 'y = tt.splat(x); assert glob(detail(y, "encoding"), "*threadsPerWarp*")'),
        ("mlir", 'sdy.sharding_constraint(w); assert detail(w, "mhlo.sharding") == "{replicated}"'),
        (
            "mlir",
            'sdy.sharding_constraint(w); assert detail(w, "element") == "!quant.uniform<i8:f32, 0.5:3>"',
        ),
        (
            "hlo",
            'y = custom_call(x); assert detail(y, "bounds") == [8] and detail(x, "sharding") == "{replicated}"',
        ),
        ("relax", 'relax.call_tir(x); assert detail(x, "vdevice") == "cuda:0"'),
    ],
)
def test_a_condition_reads_the_details(format, pattern):
    assert run("query", pattern, "-", "-c", stdin=TEXTS[format]).out == "1\n"


def test_the_keywords_that_pass_variables_are_compared():
    text = "@R.function\ndef main(x, a, b):\n    y = R.clip(x, min=a, max=b)\n    return y\n"
    assert logicmatch.diff(text, text.replace("min=a, max=b", "max=a, min=b")).changes


@pytest.mark.parametrize("second", ["dense<[1.0, 2.0]>", "dense<[3.0, 4.0]>"])
def test_two_globals_do_not_stand_for_each_other(second):
    text = (
        f"util.global mutable @a = dense<[1.0, 2.0]> : T\nutil.global mutable @b = {second} : T\n"
        "util.func @f(%x: T) -> T {\nutil.global.store %x, @a : T\n%0 = util.global.load @b : T\nutil.return %0 : T\n}"
    ).replace("T", "tensor<2xf32>")
    assert logicmatch.diff(text, text.replace("load @b", "load @a")).changes
