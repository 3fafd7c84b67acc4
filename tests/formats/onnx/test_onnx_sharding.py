"""A node's device configurations are compared, kept by `lint`, and follow a renamed tensor."""

import onnx
from support import onnx_text

import logicmatch

TEXT = """<ir_version: 11, opset_import: ["" : 18]>
g (float[4, 4] x) => (float[4, 4] y) { a = Relu(x) NAME = Identity(a) y = Tanh(NAME) }"""


def sharded(place, shards=2, name="b"):
    """The model, with the first operand of one node split along its first axis."""
    model = onnx.parser.parse_model(TEXT.replace("NAME", name))
    model.configuration.add(name="mesh", num_devices=4)
    node = model.graph.node[place]
    spec = node.device_configurations.add(configuration_id="mesh").sharding_spec.add(
        tensor_name=node.input[0]
    )
    spec.sharded_dim.add(axis=0).simple_sharding.add(num_shards=shards)
    return logicmatch.load(model)


def test_diff_sees_another_sharding_and_not_another_name():
    assert not logicmatch.diff(sharded(2), sharded(2, name="c")).changes
    assert logicmatch.diff(sharded(2), sharded(2, shards=4)).changes


def test_an_identity_that_shards_is_no_waste():
    assert logicmatch.lint(sharded(1)) == []


def test_a_sharding_follows_the_operand_that_replaces_its_tensor():
    last = onnx.ModelProto.FromString(logicmatch.fix(sharded(2)).data).graph.node[-1]
    assert last.input == ["a"]
    assert last.device_configurations[0].sharding_spec[0].tensor_name == "a"


def test_fixing_another_chain_leaves_one_that_shards():
    chain = "{1} = Transpose <perm = [1, 0, 2]> ({0}) {2} = Transpose <perm = [0, 2, 1]> ({1})".format
    nodes = chain("x", "a", "b"), "e = Exp(b)", chain("e", "c", "y")
    model = onnx.parser.parse_model(onnx_text("float[4,4,4] x", "float[4,4,4] y", *nodes))
    model.ir_version = 11
    model.configuration.add(name="mesh", num_devices=4)
    model.graph.node[3].device_configurations.add(configuration_id="mesh").sharding_spec.add(tensor_name="c")
    outcome = logicmatch.fix(logicmatch.load(model))
    fixed = onnx.ModelProto.FromString(outcome.data).graph.node
    assert [len(node.device_configurations) for node in fixed] == [0, 0, 1, 0]
