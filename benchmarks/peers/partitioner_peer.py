"""Regions for a device in a live FX graph. usage: partitioner_peer.py torch|logicmatch OPS.

The time runs from the graph to the same graph with its regions as submodules.
"""

import json
import sys
import time

import torch
from torch.fx.passes.infra.partitioner import CapabilityBasedPartitioner
from torch.fx.passes.operator_support import create_op_support

aten = torch.ops.aten
SUPPORTED = (aten.mm.default, aten.add.Tensor, aten.relu.default)


def layers(op_count):
    graph = torch.fx.Graph()
    x, w = graph.placeholder("x"), graph.placeholder("w")
    for _ in range(op_count // 10):
        q, k, v = (graph.call_function(aten.mm.default, (x, w)) for _ in range(3))
        weights = graph.call_function(
            aten._softmax.default, (graph.call_function(aten.mm.default, (q, k)), -1, False)
        )
        x = graph.call_function(aten.add.Tensor, (x, graph.call_function(aten.mm.default, (weights, v))))
        hidden = graph.call_function(aten.relu.default, (graph.call_function(aten.mm.default, (x, w)),))
        x = graph.call_function(aten.add.Tensor, (x, hidden))
    graph.output(x)
    return torch.fx.GraphModule({}, graph)


def main(whose, op_count):
    module = layers(op_count)
    if whose == "logicmatch":
        from logicmatch import fx
    start = time.process_time()
    if whose == "logicmatch":
        fx.partition(" | ".join(f"{op}(...)" for op in SUPPORTED), module, merge=True)
    else:
        support = create_op_support(lambda _, node: node.target in SUPPORTED)
        module = CapabilityBasedPartitioner(
            module, support, allows_single_node_partition=True
        ).partition_and_fuse()
    seconds = time.process_time() - start
    print(
        json.dumps(
            {"seconds": seconds, "answer": sum(node.op == "call_module" for node in module.graph.nodes)}
        )
    )


main(sys.argv[1], int(sys.argv[2]))
