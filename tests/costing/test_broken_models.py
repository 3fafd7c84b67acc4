"""A model whose ops make no sense is costed as far as it can be, and never ends in a traceback."""

import os
import random

import pytest
from onnx import TensorProto, helper

import logicmatch

KINDS = """Add Mul Div Mod Where Equal And Max MatMul Gemm Einsum Conv ConvTranspose MaxPool AveragePool Reshape Flatten
Squeeze Unsqueeze Transpose Expand Tile Concat Slice Split Gather GatherND GatherElements Pad Shape Size Range Cast
ConstantOfShape ReduceSum ReduceProd Resize TopK NonZero LSTM STFT Attention QuantizeLinear Softmax Neg""".split()  # noqa: SIM905
NUMBERS = (0, 1, 1, 2, 2, 3, -1, -2, -9, 2**62)
LISTS = ("axes", "perm", "strides", "pads", "dilations", "kernel_shape", "split")
LONE = ("axis", "group", "keepdims", "transA", "start", "to", "hidden_size", "q_num_heads")


def random_model(rng):
    def numbers():
        return rng.choices(NUMBERS, k=rng.randint(1, 4))

    shapes = [rng.choices((0, 1, 2, 3, "n", "m", None), k=rng.randint(0, 4)) for _ in range(12)]
    inputs = [
        helper.make_tensor_value_info(f"x{at}", TensorProto.FLOAT, one) for at, one in enumerate(shapes)
    ]
    lists = [numbers() for _ in range(12)]
    constants = [
        helper.make_tensor(f"c{at}", TensorProto.INT64, [len(one)] * (len(one) > 1 or at % 2), one)
        for at, one in enumerate(lists)
    ]
    given, nodes = [one.name for one in (*inputs, *constants)], []
    for at in range(150):
        settings = {key: numbers() for key in LISTS if rng.random() < 0.2}
        settings |= {key: rng.choice(NUMBERS) for key in LONE if rng.random() < 0.2}
        settings["equation"] = rng.choice(("ab,bc->ac", "...a,ab", "abc,c...->b"))
        names = given if rng.random() < 0.7 else given + [node.output[0] for node in nodes]
        operands = [rng.choice(names), *rng.choices([*names, ""], k=rng.randint(0, 4))]
        results = [f"y{at}", *[f"z{at}"] * (rng.random() < 0.2)]
        nodes.append(helper.make_node(rng.choice(KINDS), operands, results, **settings))
    graph = helper.make_graph(nodes, "main", inputs, [helper.make_empty_tensor_value_info("y0")], constants)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 23)])


@pytest.mark.parametrize("seed", range(int(os.environ.get("LOGICMATCH_SEEDS", 5))))
def test_random_ops(seed):
    cost = logicmatch.cost(logicmatch.load(random_model(random.Random(seed)).SerializeToString()))
    rows = cost.rows("op")
    assert len(rows) == 150
    assert sum(row.unknown for row in rows) == len(cost.unknown) < 150
    assert all(size >= 0 for row in rows for size in (row.flops, row.bytes) if isinstance(size, int))
