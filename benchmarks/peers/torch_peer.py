"""torch's SubgraphMatcher. usage: torch_peer.py OPS."""

import json
import sys
import time

import layers
import torch
from torch.fx.passes.utils.matcher_utils import SubgraphMatcher

aten = torch.ops.aten
TARGETS = {
    "norm": aten.rsqrt.default,
    "matmul": aten.matmul.default,
    "add": aten.add.Tensor,
    "mul": aten.mul.Tensor,
}
TARGETS |= {"transpose": aten.t.default, "softmax": aten.exp.default, "relu": aten.relu.default}


def build(inputs, nodes):
    graph = torch.fx.Graph()
    values = {name: graph.placeholder(name) for name in inputs}
    for result, kind, operands in nodes:
        values[result] = graph.call_function(TARGETS[kind], tuple(map(values.get, operands)))
    graph.output(values[result])
    return graph


count, seconds = int(sys.argv[1]), []
subject = build(["x", *layers.weights(count)], layers.nodes(count))
chain = build(["x", "w", "b"], [("m", "matmul", ["x", "w"]), ("a", "add", ["m", "b"]), ("r", "relu", ["a"])])
for _ in range(3):
    start = time.perf_counter()
    found = SubgraphMatcher(chain, remove_overlapping_matches=False).match(subject)
    seconds.append(time.perf_counter() - start)
print(json.dumps({"seconds": seconds, "answer": sorted(match.placeholder_nodes[1].name for match in found)}))
