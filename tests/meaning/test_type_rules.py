"""The one table of type rules, and the lists of op names that must agree with the vocabulary."""

import re
import warnings
from importlib import import_module

import pytest
from support import DUMPS, EXAMPLES

from logicmatch import LogicmatchError, load, rewrite
from logicmatch.facts import library, operations
from logicmatch.formats.common import clashes
from logicmatch.ir.edits import NewConstant, NewOp
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Type, Value
from logicmatch.meaning.dialects import dialects
from logicmatch.meaning.result_types import TypeInference
from logicmatch.meaning.shapes import MisfitError
from logicmatch.meaning.solving import Grounding
from logicmatch.meaning.type_rules import FILE, rules_for

UNKNOWN = Type()


def f32(*shape):
    return Type("float32", shape)


def f16(*shape):
    return Type("float16", shape)


def i32(*shape):
    return Type("int32", shape)


def empty(format):
    graph = Graph([])
    graph.format = format
    return graph


def new(kind, operands, attributes=None, count=1):
    values = [Value("x", each) if isinstance(each, Type) else NewConstant(each) for each in operands]
    return NewOp(kind, values, [Value("y") for _ in range(count)], attributes or {})


def inferred(format, kind, operands, attributes=None, count=1):
    op = new(kind, operands, attributes, count)
    return TypeInference(empty(format), [op]).result_types(op)


@pytest.mark.parametrize(
    ("format", "kind", "attributes"),
    [
        ("relay", "nn.dense", {}),
        ("relay", "nn.batch_matmul", {}),
        ("graphdef", "MatMul", {"transpose_b": True}),
        ("pir", "pd_op.matmul", {"transpose_y": True}),
        ("onnx", "Gemm", {"transB": 1}),
        ("fx", "aten.linear.default", {}),
    ],
)
def test_one_rule_types_a_product_in_every_format(format, kind, attributes):
    assert inferred(format, kind, [f32(2, 3), f32(5, 3)], attributes) == [f32(2, 5)]
    with pytest.raises(MisfitError, match="multiply"):
        inferred(format, kind, [f32(2, 3), f32(3, 5)], attributes)


@pytest.mark.parametrize(
    ("format", "kind", "operands", "attributes", "expected"),
    [
        ("relax", "relax.add", [1.5, f16(2, 3)], {}, f16(2, 3)),
        ("relax", "relax.less", [f32(2, 1), f32(3)], {}, Type("bool", (2, 3))),
        ("relax", "relax.floor_divide", [i32(4), 2], {}, i32(4)),
        ("relax", "relax.matmul", [f16(2, 3), f16(3, 4)], {"out_dtype": "float32"}, f32(2, 4)),
        ("relax", "relax.sum", [f32(2, 3)], {"axis": (1,)}, f32(2)),
        ("relax", "relax.permute_dims", [f32(2, 3)], {}, f32(3, 2)),
        ("relax", "relax.zeros_like", [f32(2)], {"dtype": "int32"}, i32(2)),
        ("relay", "nn.bias_add", [f32(1, 8, 4, 4), UNKNOWN], {"axis": 1}, f32(1, 8, 4, 4)),
        ("graphdef", "ConcatV2", [f32(2, 3), f32(2, 4), -1], {}, f32(2, 7)),
        ("graphdef", "SquaredDifference", [f32(2, 1), f32(3)], {}, f32(2, 3)),
        ("graphdef", "Reshape", [f32(2, 6), (3, -1)], {}, f32(3, 4)),
        ("pir", "pd_op.scale", [f16(), f32(1)], {"bias": 0.0}, f16()),
        ("pir", "pd_op.cast", [f32(2)], {"dtype": "int32"}, i32(2)),
        ("pir", "pd_op.softplus", [f32(2)], {"beta": 2.0}, f32(2)),
        ("pir", "pd_op.full_int_array", [], {"dtype": "int64", "value": (1, 2)}, Type("int64", (2,))),
        ("fx", "aten.mul.Tensor", [f16(2), 0.5], {}, f16(2)),
        ("mlir", "stablehlo.tanh", [f32(2)], {}, f32(2)),
        ("relax", "relax.squeeze", [f32(1, 3, 1)], {"axis": (-1,)}, f32(1, 3)),
        ("relax", "relax.expand_dims", [f32(2, 3)], {"axis": (0, -1)}, f32(1, 2, 3, 1)),
        ("relax", "relax.flip", [f32(2, 3)], {"axis": 0}, f32(2, 3)),
        ("fx", "aten.mT.default", [f32(5, 2, 3)], {}, f32(5, 3, 2)),
        (
            "mlir",
            "stablehlo.einsum",
            [f32(2, 3), f32(4, 3)],
            {"einsum_config": "ij,kj->ki"},
            Type(None, (4, 2)),
        ),
        ("mlir", "arith.cmpf", [f32(), f32()], {"predicate": "olt"}, Type("bool", ())),
        ("mlir", "arith.addf", [f32(), f32()], {}, f32()),
    ],
)
def test_a_known_type(format, kind, operands, attributes, expected):
    assert inferred(format, kind, operands, attributes) == [expected]


@pytest.mark.parametrize(
    ("format", "kind", "operands", "attributes", "expected"),
    [
        ("relax", "relax.made_up", [f32(2)], {}, UNKNOWN),
        ("relax", "relax.add", [f32(2)], {}, UNKNOWN),
        ("relax", "relax.add", [f32(2), Type("float32")], {}, Type("float32")),
        ("relax", "relax.matmul", [f32(2, 2), f32(2, 2)], {"made_up": 1}, UNKNOWN),
        ("relax", "relax.reshape", [f32(6), UNKNOWN], {}, Type("float32")),
        ("relay", "sum", [f32(2, 3)], {"axis": (1,), "exclude": True, "keepdims": False}, UNKNOWN),
        ("graphdef", "Sum", [f32(2, 3), i32(1)], {}, UNKNOWN),
        ("graphdef", "ReadVariableOp", [Type("resource", ())], {}, UNKNOWN),
        ("pir", "pd_op.exp", [i32(2)], {}, Type(None, (2,))),
        ("pir", "pd_op.add", [f32(2), f16(2)], {}, Type(None, (2,))),
        ("pir", "pd_op.split", [f32(4), (2, 2), 0], {}, UNKNOWN),
        ("fx", "aten.mul.Tensor", [i32(2), 0.5], {}, Type(None, (2,))),
        ("fx", "aten.div.Tensor", [i32(2), i32(2)], {}, Type(None, (2,))),
    ],
)
def test_what_cannot_be_known_is_left_open(format, kind, operands, attributes, expected):
    assert inferred(format, kind, operands, attributes) == [expected]


@pytest.mark.parametrize(
    ("sections", "expected"),
    [(2, [f32(3), f32(3)]), ((1, 4), [f32(1), f32(3), f32(2)]), (4, [Type("float32")] * 4)],
)
def test_the_pieces_of_a_split(sections, expected):
    attributes = {"indices_or_sections": sections}
    assert inferred("relax", "relax.split", [f32(6)], attributes, len(expected)) == expected


def test_the_rules_agree_with_the_types_that_real_dumps_state():
    formats = set()
    for path in sorted((DUMPS / "idioms").glob("*")):
        if path.suffix == ".json":
            continue
        with warnings.catch_warnings(action="ignore"):
            graph = load(path)
        inference = TypeInference(graph, graph.ops)
        for op in graph.ops:
            for value, type in zip(op.results, inference.result_types(op), strict=True):
                assert not (value and clashes.clash(value.type, type)), (path.name, op.name, type)
                if value and type.shape and type == value.type:
                    formats.add(graph.format)
    assert formats >= {"fx", "hlo", "mlir", "pir", "relax"}


def column(predicate, arity):
    return {row[0] for row in Grounding(library.encoding(FILE)).rows(predicate, arity)}


def kinds_in_vocabulary():
    text = "".join(library.encoding(f"vocabulary/{dialect}.lp") for dialect in dialects())
    return set(re.findall(r'"([^"\n]*)"', text))


def test_the_table_names_the_vocabularys_operations():
    named = {name for (name,) in column("type_rule", 2) | column("keeps_integers", 1)}
    assert len(named) > 40
    assert named <= operations.table().operands.keys()
    assert {name for (name,) in column("never_promotes", 1) | column("numbers_promote", 1)} <= set(dialects())


def test_the_table_overrides_only_kinds_that_the_vocabulary_has():
    assert column("overrides", 2) <= kinds_in_vocabulary()


def test_the_table_lists_no_kind_that_the_vocabulary_has():
    assert not column("kind_rule", 2) & kinds_in_vocabulary()


def rule_of(format, kind, operand_count):
    op = new(kind, [UNKNOWN] * operand_count)
    rules = rules_for(empty(format), [op], lambda op: {}).get(op)
    return rules and (node := rules.nodes.get(("result", 0))) and node.rule


@pytest.mark.parametrize(
    "package", ["fx", "graphdef", "hlo", "mlir", "onnx", "pir", "tflite", "tvm.relax", "tvm.relay"]
)
def test_a_formats_reshapes_are_reshapes_in_the_vocabulary(package):
    kinds = import_module(f"logicmatch.formats.{package}.meaning")._RESHAPES
    rules = {rule_of(package.removeprefix("tvm."), kind, 1) for kind in kinds}
    assert rules - {None} == {"reshape"}


def test_the_readers_that_broadcast_a_replacement_back_do_so_in_the_vocabulary():
    relay = {rule_of("relay", kind, 3 if kind == "where" else 2) for kind in clashes._RELAY_BROADCASTING}
    assert relay == {"broadcast", "select"}
    for format, prefix in (("relax", "relax."), ("pir", "pd_op."), ("fx", "aten.")):
        kinds = [
            k for k in kinds_in_vocabulary() if k.startswith(prefix) and clashes._BROADCASTING.fullmatch(k)
        ]
        rules = {rule_of(format, kind, 3 if "where" in kind else 2) for kind in kinds}
        assert {"broadcast"} <= rules <= {"broadcast", "select", None}


@pytest.mark.parametrize(
    ("format", "without_rows"),
    [
        ("graphdef", set()),
        ("pir", {f"pd_op.{name}" for name in ("argmax", "argmin", "cumsum", "roll", "topk")}),
    ],
)
def test_the_ops_that_take_sizes_are_the_vocabularys(format, without_rows):
    kinds = import_module(f"logicmatch.formats.{format}.write.arguments").TAKE_SIZES
    assert kinds - without_rows <= kinds_in_vocabulary()


def test_a_product_of_two_dtypes_is_refused_where_nothing_promotes():
    rule = "y = relax.matmul(relax.astype(p), v); replace(y, relax.matmul(p, v))"
    with pytest.raises(LogicmatchError, match="cannot take both float16 and float32"):
        rewrite(rule, load(EXAMPLES / "llama.relax"))
