"""onnxscript's matcher and rewriter.

usage: onnxscript_peer.py memory|every-node|file MODEL KINDS, or rewrite MODEL OUT.
"""

import json
import sys
import time

import onnx_ir
from onnxscript.rewriter import pattern


def chain(model, kinds, every_node):
    """KINDS is innermost first. Its rewriter tries every node; trying only the root's kind is its fastest use."""
    inner, *middle, root = kinds

    def target(op, x, w):
        value = getattr(op, inner)(x, w, _allow_other_inputs=True)
        for kind in [*middle, root]:
            value = getattr(op, kind)(value, _allow_other_inputs=True)
        return value

    matcher, graph = pattern.Pattern(target), model.graph
    results = (
        matcher.match(model, graph, node, check_nodes_are_removable=False)
        for node in graph
        if every_node or node.op_type == root
    )
    return [result.bindings["w"].name for result in results if result]


def rewrite(source, target):
    rule = pattern.RewriteRule(
        lambda op, x, w, b: op.Relu(op.Add(op.MatMul(x, w), b)),
        lambda op, x, w, b: op.FusedGemm(x, w, b, activation="Relu", _domain="com.microsoft"),
    )
    model = onnx_ir.load(source)
    count = rule.apply_to_model(model)
    onnx_ir.save(model, target)
    return {"seconds": [], "answer": count}


def match(job, path, kinds):
    model, seconds = onnx_ir.load(path), []
    for _ in range(1 if job == "file" else 3):
        start = time.perf_counter()
        found = chain(model, kinds.split(","), job == "every-node")
        seconds.append(time.perf_counter() - start)
    return {"seconds": seconds, "answer": sorted(found)}


print(json.dumps(rewrite(*sys.argv[2:]) if sys.argv[1] == "rewrite" else match(*sys.argv[1:])))
