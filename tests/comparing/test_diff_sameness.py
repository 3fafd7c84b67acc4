"""`diff` exits 0 only for two dumps that compute the same."""

import json
import random
import re

import numpy
import onnx
import pytest
from support import DUMPS, EXAMPLES, onnx_text, run

import logicmatch
from logicmatch.base.errors import DumpError
from logicmatch.facts.of_graph import facts_text
from logicmatch.ir.dialect import Dialect
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import SYNTAX, Definition, Function, Op, Region, Type, Value
from logicmatch.ir.tensors import Listed

END = "versions { producer: 2000 }\n"


@pytest.fixture
def diffed(tmp_path):
    def of(old, new, *flags):
        for name, dump in (("old", old), ("new", new)):
            (tmp_path / name).write_bytes(dump.encode() if isinstance(dump, str) else dump)
        return run("diff", tmp_path / "old", tmp_path / "new", *flags)

    return of


def facts(dump):
    return facts_text(dump if isinstance(dump, Graph) else logicmatch.load(dump))


def weighted(weight, node="y = MatMul(x, w)", *others):
    model = onnx.parser.parse_model(onnx_text("x", "y", *others, node))
    model.graph.initializer.append(onnx.numpy_helper.from_array(numpy.float32(weight), "w"))
    return model.SerializeToString()


@pytest.mark.parametrize("saved", [str, facts])
@pytest.mark.parametrize(
    ("inputs", "outputs", "nodes", "status"),
    [
        ("b, a", "key, val", ["key = Sub(b, a)", "val = Neg(b)"], 1),
        ("b, a", "key, val", ["key = Sub(a, b)", "val = Neg(a)"], 0),
        ("a, b", "val, key", ["val = Sub(a, b)", "key = Neg(a)"], 1),
        ("a, b", "val, key", ["key = Sub(a, b)", "val = Neg(a)"], 0),
        ("p, q", "r, s", ["r = Sub(p, q)", "s = Neg(p)"], 0),
        ("p, q", "r, s", ["r = Sub(q, p)", "s = Neg(q)"], 1),
    ],
)
def test_onnx_is_fed_and_fetched_by_name(diffed, saved, inputs, outputs, nodes, status):
    old = onnx_text("a, b", "key, val", "key = Sub(a, b)", "val = Neg(a)")
    assert diffed(saved(old), onnx_text(inputs, outputs, *nodes)).status == status


def test_another_order_of_inputs_is_said(diffed):
    done = diffed(*(onnx_text(inputs, "y", "y = Sub(a, b)") for inputs in ("a, b", "b, a")))
    assert "no difference: only the order of the inputs changed" in done.out


@pytest.mark.parametrize("saved", [str, facts])
def test_tensorflow_is_fed_and_fetched_by_name(diffed, saved):
    def graph(first, second, relu, neg):
        shaped = 'node {{ name: "{}" op: "Placeholder" '
        shaped += 'attr {{ key: "shape" value {{ shape {{ dim {{ size: {} }} }} }} }} }}'
        reader = 'node {{ name: "{}" op: "{}" input: "{}" }}'
        nodes = [shaped.format(first, 2), shaped.format(second, 3)]
        return "\n".join([*nodes, reader.format(relu, "Relu", first), reader.format(neg, "Neg", second), END])

    names = ["abkv", "abvk", "bakv", "pqrs"]
    assert [diffed(saved(graph(*names[0])), graph(*other)).status for other in names] == [0, 1, 1, 0]


def test_a_saved_models_signature(diffed):
    def model(key, val):
        nodes = 'node { name: "x" op: "Placeholder" } node { name: "s" op: "Unique" input: "x" }'
        outputs = (f'outputs {{ key: "{name}" value {{ name: "{tensor}" }} }}' for name, tensor in (key, val))
        signature = f'signature_def {{ key: "serve" value {{ {" ".join(outputs)} }} }}'
        return f"saved_model_schema_version: 1\nmeta_graphs {{ graph_def {{ {nodes} {END} }} {signature} }}\n"

    old = model(("key", "s:0"), ("val", "s:1"))
    assert diffed(old, model(("val", "s:1"), ("key", "s:0"))).status == 0
    assert diffed(old, model(("key", "s:1"), ("val", "s:0"))).status == 1


def test_a_graphdef_is_the_same_in_both_forms_and_in_any_order():
    folder = DUMPS / "graphdef"
    assert not logicmatch.diff(folder / "residual_cnn.pb", folder / "residual_cnn.pbtxt", weights=False)
    nodes = [
        'node { name: "v" op: "VariableV2" }\n',
        'node { name: "x" op: "Placeholder" }\n',
        'node { name: "w" op: "Assign" input: "v" input: "x" }\n',
        'node { name: "r" op: "Neg" input: "v" }\n',
    ]
    assert not logicmatch.diff("".join(nodes) + END, "".join(nodes[::-1]) + END, weights=False)


def test_what_cannot_be_compared_is_named_and_is_no_pass(diffed):
    model = onnx.load_from_string(weighted(numpy.eye(4)))
    model.graph.initializer[0].ClearField("raw_data")
    variable = f'node {{ name: "w" op: "VarHandleOp" }}\n{END}'
    for dump in (model.SerializeToString(), variable):
        done = diffed(dump, dump)
        assert (done.status, "no difference" in done.out, "`w`" in done.err) == (2, False, True)
        assert diffed(dump, dump, "--json").status == 2
        assert diffed(dump, dump, "--no-weights").status == 0
        assert logicmatch.diff(dump, dump)
    assert diffed(variable, variable.replace("VarHandleOp", "VariableV2")).status == 1


def test_a_model_that_may_have_lost_its_functions_is_no_pass(diffed):
    dump = onnx_text("a", "y", "y = local.act(a)")
    assert diffed(dump, dump).status == 2


def test_a_size_symbol_may_be_renamed_in_a_shape_that_is_an_operand():
    text = (EXAMPLES / "llama.relax").read_text()
    renamed = re.sub(r"\bseq\b", "length", text)
    assert not logicmatch.diff(text, renamed, weights=False)
    assert logicmatch.diff(text, renamed.replace("[batch, length,", "[length, batch,", 1)).changes


def test_two_irs_are_never_the_same(diffed):
    hlo = "HloModule m\n\nENTRY e {\n  p = f32[9] parameter(0)\n  ROOT n = f32[9] exponential(p)\n}\n"
    assert diffed(onnx_text("a", "y", "y = Exp(a)"), hlo).status == 2
    assert diffed(onnx_text("a", "y", "y = Tanh(a)"), hlo).status == 1


def test_facts_tell_that_a_weight_or_an_opset_changed(diffed):
    weight = numpy.arange(100).reshape(10, 10)
    old = facts(weighted(weight))
    assert [diffed(old, new).status for new in (old, weighted(weight), facts(weighted(weight * 2)))] == [
        0,
        0,
        1,
    ]
    assert diffed(old, facts(weighted(weight * 2)), "--no-weights").status == 0
    assert diffed(*(facts(onnx_text("a", "y", "y = Exp(a)", opset=opset)) for opset in (12, 13))).status == 1


def test_older_facts_cannot_show_that_they_are_their_dump(diffed):
    dump = onnx_text("a", "y", "y = Exp(a)")
    older = facts(dump).replace("logicmatch_facts(3)", "logicmatch_facts(2)")
    done = diffed(older, dump)
    assert (done.status, "before version 3" in done.err) == (2, True)


def test_how_far_weights_are_apart(diffed):
    weight = numpy.arange(16.0).reshape(4, 4)
    moved, lost = weight.copy(), weight.copy()
    moved[1, 2] -= 0.5
    lost[3, 3] = numpy.nan

    def found(old, new):
        (record,) = map(json.loads, diffed(old, new, "--json").out.splitlines())
        return record.get("largest_difference"), record.get("transposed")

    old = weighted(weight)
    assert [found(old, weighted(new)) for new in (moved, lost, weight.T)] == [
        (0.5, None),
        ("inf", None),
        (9, [1, 0]),
    ]
    assert found(weighted(weight[:2]), weighted(weight[:2].T)) == (None, [1, 0])
    assert found(old, weighted(weight.T, "y = Gemm<transB=1>(x, w)"))[1] == [1, 0]
    assert "the new weight is the old one transposed" in diffed(old, weighted(weight.T)).out


def test_changes_that_can_alter_the_numbers_come_first():
    copies = [f"c{n + 1} = {kind}(c{n})" for n, kind in enumerate(["Identity", "Exp"] * 3)]
    old = weighted(numpy.eye(4), "y = MatMul(e, w)", "c0 = Neg(x)", *copies, "e = Abs(c6)")
    plain = [f"c{n + 1} = Exp(c{n})" for n in range(3)]
    new = weighted(numpy.ones((4, 4)), "y = MatMul(e, w)", "c0 = Neg(x)", *plain, "e = Abs(c3)")
    assert [(change.what, change.count) for change in logicmatch.diff(old, new).changes] == [
        ("constant", 1),
        ("ops", 3),
    ]


def test_a_long_attribute_is_shown_where_it_differs():
    old, new = (
        onnx_text("a", "y", f'y = Foo<text="{"x" * 900}{word}{"z" * 900}">(a)') for word in ("cat", "dog")
    )
    (change,) = logicmatch.diff(old, new).changes
    assert ("cat" in change.before, "dog" in change.after, len(change.after) < 200) == (True, True, True)


PLAIN = """HloModule m

ENTRY e {
  p = f32[4] parameter(0)
  a = f32[4] exponential(p)
  b = f32[4] add(a, p)
  ROOT c = f32[4] tanh(b)
}
"""
FUSED = """HloModule m

fused {
  q = f32[4] parameter(0)
  a = f32[4] exponential(q)
  ROOT b = f32[4] add(a, q)
}

ENTRY e {
  p = f32[4] parameter(0)
  f = f32[4] fusion(p), kind=kLoop, calls=fused
  ROOT c = f32[4] tanh(f)
}
"""


def worded(old, new):
    return [(change.before, change.after, change.remark) for change in logicmatch.diff(old, new).changes]


def test_ops_that_went_into_a_fusion_or_came_out():
    assert worded(PLAIN, FUSED) == [("exponential, add", "fusion(...)", "these ops went into this fusion")]
    assert worded(FUSED, PLAIN) == [("fusion(...)", "exponential, add", "these ops came out of this fusion")]


def test_what_changed_on_the_way_into_a_fusion_comes_first():
    first, second = worded(PLAIN, FUSED.replace("add(a, q)", "add(q, a)"))
    assert (first[:2], second[2]) == (("add(x, y)", "add(y, x)"), "these ops went into this fusion")
    assert [change.what for change in logicmatch.diff(FUSED, FUSED.replace("kLoop", "kInput")).changes] == [
        "attribute"
    ]


def test_no_op_moved_where_calls_are_only_removed():
    body = "a = Mul (x, w) b = Relu (a) c = Mul (b, w) y = Softmax (c)"

    def chain(length):
        nodes = " ".join(f"v{at + 1} = local.f{at} (v{at}, w)" for at in range(length))
        functions = "".join(
            f'<domain: "local", opset_import: ["": 18]> f{at} (x, w) => (y) {{ {body} }}\n'
            for at in range(length)
        )
        head = '<ir_version: 9, opset_import: ["": 18, "local": 1]>'
        return f"{head}\ng (float[4] v0, float[4] w) => (float[4] v{length}) {{ {nodes} }}\n{functions}"

    for old, new in ((chain(30), chain(25)), (chain(25), chain(30))):
        assert [change.what for change in logicmatch.diff(old, new).changes] == ["ops"]


def test_ops_that_went_into_the_region_of_a_dispatch():
    def function(is_fused):
        x, e, y, out = Value("x", is_arg=True), Value("e"), Value("y"), Value("out")
        ops = [Op("exp", [x], [e]), Op("add", [e, x], [y])]
        dispatch = Op("flow.dispatch.region", [], [out])
        dispatch.regions = [Region([], ops, [y])]
        return Graph([Function("f", Region([x], [dispatch], [out]) if is_fused else Region([x], ops, [y]))])

    expected = ("exp, add", "flow.dispatch.region(...)", "these ops went into this fusion")
    assert worded(function(False), function(True)) == [expected]


@pytest.mark.parametrize("saved", [lambda graph: graph, facts], ids=["graph", "facts"])
def test_the_order_of_ops_that_share_state(saved):
    def program(kinds):
        results = {kind: Value(kind) for kind in sorted(kinds)}
        ops = [Op(kind, [], [results[kind]]) for kind in kinds]
        access = {"r": "reads", "s": "reads", "W": "changes", "X": "changes"}
        dialect = Dialect(state_access=lambda op: access.get(op.kind))
        return Graph([Function("f", Region([], ops, [*results.values()]))], dialect=dialect)

    orders = ["WrsXp", "pWsrX", "rWsXp", "WrXsp", "XrsWp"]
    differs = [bool(logicmatch.diff(saved(program(orders[0])), program(order))) for order in orders]
    assert differs == [False, False, True, True, True]


def test_a_read_that_moves_past_a_write_through_a_view():
    header = 'class GraphModule(torch.nn.Module):\n    def forward(self, x: "f32[4]", other: "f32[4]"):\n'
    view, write = "v = torch.ops.aten.view.default(x, [2, 2])", "w = torch.ops.aten.relu_.default(v)"

    def differs(read):
        bodies = ([view, write, read], [view, read, write])
        old, new = (
            header + "".join(f"        {line}\n" for line in [*body, "return (a, w)"]) for body in bodies
        )
        return bool(logicmatch.diff(old, new))

    assert [differs(f"a = torch.ops.aten.exp.default({name})") for name in ("x", "other")] == [True, False]


def with_definitions(calls, **definitions):
    """A call of each name in turn. A number is a global's elements, and a text a kernel's body."""
    values = [Value(f"v{n}", is_arg=not n) for n in range(len(calls) + 1)]
    ops = [Op("use", [values[n]], [values[n + 1]], {SYNTAX: f"of @{name}"}) for n, name in enumerate(calls)]
    defined = []
    for name, held in definitions.items():
        weight = Value(name, Type("float32", (3,)), is_const=True)
        weight.tensor = None if held is None else Listed("float32", (3,), lambda held=held: [held])
        is_kernel = isinstance(held, str)
        defined += [
            Definition("kernel", name, {SYNTAX: held})
            if is_kernel
            else Definition("global", name, {}, weight)
        ]
    random.Random(str(calls)).shuffle(defined)
    return Graph([Function("f", Region(values[:1], ops, values[-1:]))], definitions=defined)


@pytest.mark.parametrize("saved", [lambda graph: graph, facts], ids=["graph", "facts"])
@pytest.mark.parametrize(
    ("calls", "definitions", "whats"),
    [
        ("xyz", {"x": "add", "y": "mul", "z": 1.0}, []),
        ("baw", {"b": "add", "a": "mul", "w": 1.0}, []),
        ("abw", {"b": "add", "a": "mul", "w": 1.0}, ["attribute", "attribute"]),
        ("abw", {"a": "sub", "b": "mul", "w": 1.0}, ["definition"]),
        ("xyz", {"x": "add", "y": "mul", "z": 2.0}, ["constant"]),
        ("abw", {"a": "add", "b": "mul", "w": 1.0, "unused": "neg"}, ["definition"]),
    ],
)
def test_globals_and_kernels_go_by_what_they_hold(saved, calls, definitions, whats):
    old = saved(with_definitions("abw", a="add", b="mul", w=1.0))
    difference = logicmatch.diff(old, with_definitions(calls, **definitions))
    assert (set(whats), difference.uncompared) == ({change.what for change in difference.changes}, [])


def test_a_global_whose_elements_are_left_out_or_ignored():
    old, doubled, elided = (with_definitions("w", w=held) for held in (1.0, 2.0, None))
    assert logicmatch.diff(old, doubled).changes[0].largest_difference == 1
    assert logicmatch.diff(elided, elided).uncompared
    assert not (logicmatch.diff(old, doubled, weights=False) or logicmatch.diff(old, elided, weights=False))


@pytest.mark.parametrize("is_external", [False, True])
def test_a_graph_does_not_change_with_its_file(tmp_path, monkeypatch, is_external):
    monkeypatch.setattr("logicmatch.formats.reading._MAPPED_FROM_BYTES", 2**10)
    monkeypatch.setattr("logicmatch.formats.common.wire._SMALL_FILE_BYTES", 2**10)

    def save(path, factor, size=4000):
        model = onnx.load_from_string(weighted(numpy.arange(size) * factor))
        onnx.save(model, path, save_as_external_data=is_external, location="data")

    save(path := tmp_path / "model.onnx", 1)
    weight = logicmatch.load(path).ops[0].operands[1]
    assert weight.data[1] == 1
    (tmp_path / "data").unlink(missing_ok=True)
    save(path, 2, size=5000)
    with pytest.raises(DumpError, match="written after it was loaded"):
        weight.data  # noqa: B018
