"""ONNX models written as arithmetic, so that a test reads like the formula that it is about."""

import ast
from collections import Counter

import numpy as np
from onnx import TensorProto, helper, numpy_helper

import logicmatch

OPERATORS = {
    ast.Add: "Add",
    ast.Sub: "Sub",
    ast.Mult: "Mul",
    ast.Div: "Div",
    ast.Pow: "Pow",
    ast.MatMult: "MatMul",
}
REDUCTIONS = {"mean": "ReduceMean", "sum": "ReduceSum", "max": "ReduceMax"}
WEIGHTS = {"W": (4, 4), "K": (4, 4, 1), "C": (4, 1), "w": (4,), "b": (4,)}
"""The shape of an initializer, by the first letter of its name. Any other free name is an input."""


class Builder:
    def __init__(self):
        self.graph, self.known = helper.make_graph([], "main", [], []), set()

    def constant(self, name, array):
        self.graph.initializer.append(numpy_helper.from_array(array, name))
        return name

    def node(self, kind, operands, results, **attributes):
        domain, _, kind = kind.rpartition(".")
        results = results or [f"t{len(self.graph.node)}"]
        self.graph.node.append(helper.make_node(kind, operands, results, domain=domain, **attributes))
        self.known.update(results)
        return results[0]

    def free(self, name):
        if name not in self.known and (shape := WEIGHTS.get(name[0])):
            self.constant(name, np.arange(np.prod(shape), dtype="float32").reshape(shape))
        elif name not in self.known:
            self.graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [2, 4, 4, 4]))
        self.known.add(name)
        return name

    def value(self, tree, results=None):
        match tree:
            case ast.Name(name):
                return self.free(name)
            case ast.Constant() | ast.List() | ast.UnaryOp(operand=ast.Constant()):
                array = np.array(ast.literal_eval(tree), "int64" if isinstance(tree, ast.List) else "float32")
                return self.constant(f"c{len(self.graph.initializer)}", array)
            case ast.UnaryOp(operand=operand):
                return self.node("Neg", [self.value(operand)], results)
            case ast.BinOp(left, operator, right):
                return self.node(OPERATORS[type(operator)], [self.value(left), self.value(right)], results)
        kind = ast.unparse(tree.func)
        arguments = tree.args + [ast.parse("[-1]", mode="eval").body] * (
            kind in REDUCTIONS and len(tree.args) == 1
        )
        attributes = {keyword.arg: ast.literal_eval(keyword.value) for keyword in tree.keywords}
        return self.node(REDUCTIONS.get(kind, kind), list(map(self.value, arguments)), results, **attributes)

    def model(self, text):
        """Its last value is its output."""
        for statement in ast.parse(text).body:
            self.value(statement.value, ast.unparse(statement.targets[0]).strip("()").split(", "))
        self.graph.output.add(name=self.graph.node[-1].output[0])
        opsets = [helper.make_opsetid("", 23), helper.make_opsetid("com.microsoft", 1)]
        return helper.make_model(self.graph, opset_imports=opsets)


def model(text):
    return Builder().model(text)


def graph(text):
    return logicmatch.load(model(text), infer=True)


def saved(text, path):
    path.write_bytes(model(text).SerializeToString())
    return path


def counts(graph):
    return Counter(instance.idiom for instance in logicmatch.scan(graph))
