"""The nodes of ONNX's ops give the numbers that ONNX's own test cases expect."""

import importlib
import pkgutil
import re
import warnings
from collections import defaultdict

import numpy
import onnx
import pytest
from interpreter import Interpreter, UntoldError
from onnx.backend.test.case import node as node_cases

import logicmatch
from logicmatch.facts import library

# No attribute of a node states a scale, a window or a padding. test_onnxruntime_numbers.py has the quantised ops.
UNTOLD = {"MaxPool", "AveragePool", "Pad", "QuantizeLinear", "DequantizeLinear", "DynamicQuantizeLinear"}
UNTOLD |= {"MatMulInteger", "ConvInteger", "QLinearMatMul", "QLinearConv"}

# Some of their cases have strides, a cache, random numbers or the like.
PARTLY_TOLD = {"Attention", "Cast", "CastLike", "Conv", "ConvTranspose", "Dropout", "Einsum", "GatherND"}
PARTLY_TOLD |= {"Reshape", "RotaryEmbedding", "Split"}

# An op that only has a role has no node, and so no numbers.
QUOTED = set(re.findall(r'"(\w+)"', library.encoding("vocabulary/onnx.lp").partition("%%% Roles")[0]))
KINDS = sorted(QUOTED & {schema.name for schema in onnx.defs.get_all_schemas()} - UNTOLD)
SETTINGS = {"axes", "shape", "starts", "ends", "steps", "split", "repeats", "indices", "training_mode"}
MODULES = {
    module.name.replace("_", "").replace("normalization", "norm"): module.name
    for module in pkgutil.iter_modules(node_cases.__path__)
}


def cases_of(kind):
    """Importing a module makes its cases. To make those of every op would take a minute."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        name = MODULES[kind.lower().replace("normalization", "norm")]
        importlib.import_module(f"{node_cases.__name__}.{name}")
    return [
        case
        for case in node_cases._NodeTestCases
        if [node.op_type for node in case.model.graph.node] == [kind] and "expanded" not in case.name
        if all(each.type.HasField("tensor_type") for each in case.model.graph.input)
    ]


def as_array(tensor):
    return (
        onnx.numpy_helper.to_array(tensor) if isinstance(tensor, onnx.TensorProto) else numpy.asarray(tensor)
    )


def side_by_side(cases, constant_settings):
    """One model for cases of one opset, with what it is fed and what it should give, by name."""
    graph, fed, expected = onnx.GraphProto(name="cases"), {}, {}
    for case in cases:
        own = onnx.compose.add_prefix_graph(case.model.graph, f"{case.name}/")
        (node,), (inputs, outputs) = own.node, case.data_sets[0]
        schema = onnx.defs.get_schema(node.op_type, case.model.opset_import[0].version)
        settings = {
            name for name, slot in zip(node.input, schema.inputs, strict=False) if slot.name in SETTINGS
        }
        for stated, array in zip(own.input, map(as_array, inputs), strict=True):
            if constant_settings and stated.name in settings:
                graph.initializer.append(onnx.numpy_helper.from_array(array, stated.name))
            else:
                graph.input.append(stated)
                fed[stated.name] = array
        graph.node.append(node)
        graph.output.extend(own.output)
        expected |= {stated.name: as_array(array) for stated, array in zip(own.output, outputs, strict=True)}
    return onnx.helper.make_model(graph, opset_imports=cases[0].model.opset_import), fed, expected


def compared(kind, *, constant_settings):
    """The names of the cases that the nodes account for. Each has been held to its numbers."""
    by_opset, names = defaultdict(list), set()
    for case in cases_of(kind):
        by_opset[case.model.opset_import[0].version].append(case)
    for cases in by_opset.values():
        model, fed, expected = side_by_side(cases, constant_settings)
        interpreter = Interpreter(logicmatch.load(model), fed)
        for name, numbers in expected.items():
            try:
                found = interpreter.named(name)
            except UntoldError:
                continue
            names.add(name.partition("/")[0])
            assert found.shape == numbers.shape, name
            if numbers.dtype.kind in "OU":
                assert (found == numbers).all(), name
                continue
            tolerance = 2e-2 if numbers.dtype.itemsize < 4 and "float" in numbers.dtype.name else 1e-4
            with numpy.errstate(all="ignore"):
                found, numbers = found.astype(numbers.dtype).astype("float64"), numbers.astype("float64")
            numpy.testing.assert_allclose(found, numbers, rtol=tolerance, atol=tolerance, err_msg=name)
    return names


@pytest.mark.parametrize("kind", KINDS)
def test_an_op_gives_what_its_cases_expect(kind):
    names = compared(kind, constant_settings=True)
    assert names if kind in PARTLY_TOLD else names == {case.name for case in cases_of(kind)}


@pytest.mark.parametrize("kind", ["Slice", "Reshape", "Expand", "Tile", "Unsqueeze", "Squeeze", "Gather"])
def test_so_it_does_where_its_settings_are_computed(kind):
    assert compared(kind, constant_settings=False)
