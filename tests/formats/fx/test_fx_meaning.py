"""What torch's graphs say of their calls, views, effects, constants and places."""

import io
import json
import struct
import zipfile

import pytest
from support import DUMPS

import logicmatch
from logicmatch.describing import summary
from logicmatch.ir.dialect import Location
from logicmatch.ir.parts import Known


def forward(*lines, more=""):
    body = "".join(f"        {line}\n" for line in lines)
    heading = 'class GraphModule(torch.nn.Module):\n    def forward(self, x: "f32[4, 4]", w: "f32[4, 4]"):\n'
    return logicmatch.load(f"{heading}{body}        return (x,)\n{more}".replace("@", "torch.ops.").encode())


def subgraph(name, line):
    heading = f"    class {name}(torch.nn.Module):\n        def forward(self, a):\n"
    return f"{heading}            b = {line}\n            return (b,)\n"


@pytest.mark.parametrize(
    ("call", "shared"),
    [
        ("@aten.select.int(x, 0, 0)", ["x"]),
        ("@aten._unsafe_view.default(x, [16])", ["x"]),
        ("@aten.dropout.default(x, 0.5, False)", ["x"]),
        ("@aten.expand_as.default(x, w)", ["x"]),
        ("@aten.broadcast_tensors.default([x, w])", ["x", "w"]),
        ("@aten.add_.Tensor(w, x)", ["w"]),
        ("@prims.broadcast_in_dim.default(x, [4, 4], [0, 1])", ["x"]),
        ("x.transpose(0, 1)", ["x"]),
        ("x[slice(None, 2, None)]", ["x"]),
        ("@aten.clone.default(x)", []),
        ("@aten.view_copy.default(x, [16])", []),
    ],
)
def test_aliases(call, shared):
    graph = forward(f"y = {call}")
    assert [operand.name for _, operand in graph.dialect.aliases(graph.ops[0])] == shared


@pytest.mark.parametrize(
    ("call", "acts"),
    [
        ("@aten.rand_like.default(x)", True),
        ("@aten._assert_async.msg(x, 'no')", True),
        ("@aten.dropout.default(x, 0.5, True)", True),
        ("@aten.dropout.default(x, 0.5, False)", False),
        ("@aten.scaled_dot_product_attention.default(x, x, x)", False),
        ("@aten.sin.default(x)", False),
    ],
)
def test_effects(call, acts):
    graph = forward(f"y = {call}")
    assert graph.dialect.has_effects(graph.ops[0]) is acts


def test_wrappers_are_plain_calls_and_branches_only_named():
    graph = logicmatch.load(DUMPS / "fx/cond_exported_program.txt")
    assert [
        (c.name, c.arguments is not None, bool(c.body)) for op in graph.ops for c in graph.callees(op)
    ] == [
        ("submod_1", True, True),
        ("true_graph_0", False, True),
        ("false_graph_0", False, True),
    ]


@pytest.mark.parametrize(
    ("line", "written"), [("@aten.relu_.default(a)", ["x"]), ("@aten.relu.default(a)", [])]
)
def test_a_submodule_is_a_plain_call_if_it_is_printed(line, written):
    graph = forward("y = self.part(x)", "z = self.leaf(y)", more=subgraph("part", line))
    (part,), (leaf,) = map(graph.callees, graph.ops[:2])
    assert (part.arguments, part.body) == (graph.ops[0].operands, graph.functions[1].body)
    assert (leaf.arguments, leaf.body) == (None, None)
    assert [value.name for value in graph.ops[0].writes] == written


def test_a_printed_list_is_a_constant():
    graph = forward("y = @aten.permute.default(x, [1, 0])")
    assert graph.ops[0].operands[1].data.tolist() == [1, 0]


def test_a_comment_places_the_nodes_below_it():
    graph = forward(
        "a = @aten.sin.default(x)",
        "# File: /src/net.py:12 in forward, code: x.cos().exp()",
        "b = @aten.cos.default(a)",
        "c = @aten.exp.default(b)",
        "# No stacktrace found for following nodes",
        "d = @aten.abs.default(c)",
    )
    assert list(map(graph.dialect.location, graph.ops)) == [None, *[Location("/src/net.py:12")] * 2, None]


@pytest.mark.parametrize(
    ("least", "known"), [(2, (True, False, False, False)), (3, (True, False, True, True))]
)
def test_a_range_from_two_promises_nothing(least, known):
    text = (DUMPS / "fx/cond_exported_program.txt").read_text().replace("VR[0,", f"VR[{least},")
    assert list(logicmatch.load(text.encode()).functions[0].scope.known.values()) == [Known(*known)]


def archive(strides, use_pickle=False):
    def sizes(*numbers):
        return [{"as_int": number} for number in numbers]

    meta = {"dtype": 7, "sizes": sizes(2, 2), "strides": sizes(*strides), "storage_offset": {"as_int": 1}}
    weight, result = ({"as_tensor": {"name": name}} for name in ("p_w", "y"))
    node = {
        "target": "torch.ops.aten.sin.default",
        "inputs": [{"name": "self", "arg": weight}],
        "outputs": [result],
    }
    node["metadata"] = {
        "stack_trace": 'File "a.py", line 1, in f\n  File "net.py", line 7, in forward\n    w.sin()',
        "nn_module_stack": "L__self__,,Net;L__self__a,layers.0,Layer",
    }
    graph = {"inputs": [weight], "outputs": [result], "nodes": [node], "tensor_values": {"p_w": meta}}
    signature = {"input_specs": [{"parameter": {"arg": {"name": "p_w"}, "parameter_name": "w"}}]}
    config = {"w": {"path_name": "weight_0", "use_pickle": use_pickle, "tensor_meta": meta}}
    program = {"graph_module": {"graph": graph, "signature": signature}, "range_constraints": {}}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as zipped:
        zipped.writestr("m/archive_format", "pt2")
        zipped.writestr("m/models/model.json", json.dumps(program))
        zipped.writestr("m/data/weights/model_weights_config.json", json.dumps({"config": config}))
        zipped.writestr("m/data/weights/weight_0", struct.pack("<5f", 9, 1, 2, 3, 4))
    return logicmatch.load(data.getvalue())


def test_an_archive_gives_the_weights_that_are_no_pickles():
    assert archive((2, 1)).values[0].data.tolist() == [[1, 2], [3, 4]]
    assert archive((1, 2)).values[0].data.tolist() == [[1, 3], [2, 4]]
    assert archive((1, 99)).values[0].data is None
    assert archive((2, 1), use_pickle=True).values[0].data is None


def test_an_archives_weights_are_compared_and_counted():
    old, new = archive((2, 1)), archive((1, 2))
    assert [change.what for change in logicmatch.diff(old, new).changes] == [
        "constant",
        "type",
    ]  # and strides
    assert not logicmatch.diff(old, archive((2, 1)))
    assert [change.what for change in logicmatch.diff(old, new, weights=False).changes] == ["type"]
    unread = logicmatch.diff(old, archive((2, 1), use_pickle=True))
    assert not unread.changes and "weights of 1 argument(s)" in unread.warnings[0]
    assert summary.weights(old) == (1, 16)


def test_an_archive_gives_the_module_of_a_node():
    graph = archive((2, 1))
    assert graph.dialect.location(graph.ops[0]) == Location("net.py:7", "layers.0")


@pytest.mark.parametrize(
    ("call", "writes"),
    [
        ("@aten.batch_norm.default(x, None, None, v, w, True, 0.1, 1e-05, False)", True),
        ("@aten.batch_norm.default(x, None, None, v, w, False, 0.1, 1e-05, False)", False),
        ("@aten.batch_norm.default(x, v, w, None, None, True, 0.1, 1e-05, False)", False),
        ("@aten.native_batch_norm.default(x, None, None, w, v, True, 0.1, 1e-05)", True),
        ("@aten.cudnn_batch_norm.default(x, w, w, v, w, True, 0.1, 1e-05)", True),
        ("@aten.instance_norm.default(x, None, None, v, w, True, 0.1, 1e-05, False)", True),
        ("@aten.instance_norm.default(x, None, None, v, w, False, 0.1, 1e-05, False)", False),
        ("@aten.batch_norm_update_stats.default(x, v, w, 0.1)", True),
        ("@aten._native_batch_norm_legit_functional.default(x, w, w, v, w, True, 0.1, 1e-05)", False),
        ("torch.batch_norm(x, None, None, v, w, True, 0.1, 1e-05, False)", True),
        ("torch.nn.functional.batch_norm(x, v, w, training = True)", True),
        ("torch.nn.functional.batch_norm(x, v, w)", False),
        ("torch.nn.functional.instance_norm(x, running_mean = v, running_var = w)", True),
        ("torch.nn.functional.instance_norm(x, v, w, None, None, False)", False),
    ],
)
def test_a_norm_in_training_writes_its_statistics(call, writes):
    graph = forward(
        "v = @aten.neg.default(w)", "s = @aten.sin.default(v)", f"n = {call}", "y = @aten.add.Tensor(v, s)"
    )
    rule = "y = aten.add.Tensor(v, aten.sin.default(v)); replace(y, my.fused(v))"
    outcome = logicmatch.rewrite(rule, graph, as_facts=True)
    assert (len(outcome.applied), len(outcome.skipped)) == (not writes, writes)


@pytest.mark.parametrize(
    ("flat", "kind"),
    [
        ("aten_mm_default", "aten.mm.default"),
        ("aten__softmax_default", "aten._softmax.default"),
        ("aten_div_Tensor_mode", "aten.div.Tensor_mode"),
        ("aten_mean_dim", "aten.mean.dim"),
        ("dim_order_ops__to_dim_order_copy_default", "dim_order_ops._to_dim_order_copy.default"),
        (
            "quantized_decomposed_quantize_per_tensor_default",
            "quantized_decomposed.quantize_per_tensor.default",
        ),
    ],
)
def test_edge_ops_are_the_ops_that_they_wrap(flat, kind):
    assert forward(f"y = executorch_exir_dialects_edge__ops_{flat}(x, w)").ops[0].kind == kind
    target = f"executorch.exir.dialects.edge._ops.{kind}"
    listing = f"graph():\n    %y : [num_users=1] = call_function[target={target}](args = (), kwargs = {{}})\n"
    assert logicmatch.load(f"{listing}    return (y,)\n".encode()).ops[0].kind == kind
