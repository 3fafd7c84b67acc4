"""The rows for ONNX and onnxruntime agree with their schemas."""

import re
from collections import defaultdict
from functools import cache

import onnx
import pytest
from interpreter import atoms, rows
from onnx import helper
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

import logicmatch
from logicmatch.facts import library
from logicmatch.meaning.dialects import SHARED

FILES = ("vocabulary/onnx.lp", "vocabulary/onnxruntime.lp")
NO_NAMES = re.compile(r'^(?:onnx_dtype|builds_on|opaque)\(.*|float\("[^"]*"\)', re.MULTILINE)
QUOTED = set(re.findall(r'"([^"\n]*)"', NO_NAMES.sub("", "".join(map(library.encoding, FILES)))))

# What attributes hold, and what the rows themselves say.
VALUES = {"NOTSET", "VALID", "NONE", "up", "constant", "tanh", "elements", "coordinates"}
VALUES |= {"format", "NCHWc", "for each group", "unknown"}


def schemas_by_kind():
    """Each version of each op that has a row. "Scale" is quoted as an operand, and not as the withdrawn op."""
    found = defaultdict(dict)
    for schema in [*get_all_operator_schema(), *onnx.defs.get_all_schemas_with_history()]:
        kind = f"{schema.domain}.{schema.name}".lstrip(".")
        if kind in QUOTED and kind != "Scale":
            found[kind][schema.since_version] = schema
    return {kind: list(versions.values()) for kind, versions in found.items()}


SCHEMAS = schemas_by_kind()


@cache
def table(predicate, arity):
    return rows([*SHARED, *FILES], predicate, arity)


def settings_of(kind):
    operands = {operand.name for schema in SCHEMAS[kind] for operand in schema.inputs}
    return operands.union(*(schema.attributes for schema in SCHEMAS[kind]))


def test_each_word_is_an_op_or_one_of_their_settings():
    assert QUOTED - SCHEMAS.keys() - set().union(*map(settings_of, SCHEMAS)) == VALUES


def test_operands_have_their_schemas_names():
    for kind, (index, name) in table("signature", 2):
        names = {operand.name for schema in SCHEMAS[kind] for operand in schema.inputs[index : index + 1]}
        assert name in names, (kind, index)


def test_a_setting_that_is_renamed_is_the_ops_own():
    named = [(kind, key) for kind, key, _ in table("renames", 3) if isinstance(key, str)]
    # Some of onnxruntime's attentions share their rows with those that can be causal.
    assert {key for kind, key in named if key not in settings_of(kind)} == {"unidirectional"}


def test_an_alias_of_onnx_mlir_is_of_an_opset_that_changed_the_op():
    aliases = rows(["vocabulary/onnx_mlir.lp"], "alias", 2)
    assert aliases
    for theirs, ours in aliases:
        version = re.fullmatch(rf"onnx\.{ours}(?:V(\d+)|SingleOut|InferenceMode)", theirs)[1]
        assert version is None or int(version) in {schema.since_version for schema in SCHEMAS[ours]}


def defaults_of(schema):
    """onnxruntime's schemas hold them as bytes."""
    fields = {
        key: getattr(field, "default_value", None) or onnx.AttributeProto.FromString(field._default_value)
        for key, field in schema.attributes.items()
    }
    return {key: helper.get_attribute_value(field) for key, field in fields.items() if field.type}


def graph_of(schema, choices):
    """The op with each choice of attributes, and with any value for those that it must have."""
    values = {"equation": "ij,jk", "to": 1, "activation": 0}
    required = {key: values.get(key, 2) for key, field in schema.attributes.items() if field.required}
    operands = [
        f"x{index}" for index in range({"Gemm": 3, "FusedGemm": 3}.get(schema.name, schema.min_input))
    ]
    graph = onnx.GraphProto(name="ops", input=[onnx.ValueInfoProto(name=name) for name in operands])
    for number, chosen in enumerate(choices):
        node = helper.make_node(
            schema.name, operands, [f"y{number}"], domain=schema.domain, **required | chosen
        )
        graph.node.append(node)
    versions = {"": 17, schema.domain: schema.since_version}
    imports = [helper.make_opsetid(domain, version) for domain, version in versions.items()]
    return logicmatch.load(helper.make_model(graph, opset_imports=imports))


def meanings(graph):
    """The atoms about each op, in which its own values are told apart only by their terms."""

    def unnamed(term):
        return term[2] if isinstance(term, tuple) and term[:1] == ("inner",) else term

    found, op_giving = [set() for _ in graph.ops], {op.results[0].id: op.id for op in graph.ops}
    predicates = ("node", "node_attribute", "unaccounted", "numeral", "role", "role_setting")
    for predicate, value, *rest in atoms(graph, *predicates):
        op, term = value[1:] if isinstance(value, tuple) else (op_giving[value], "result")
        found[op].add((predicate, term, *map(unnamed, rest)))
    return found


@pytest.mark.parametrize("kind", sorted(kind for kind in SCHEMAS if any(map(defaults_of, SCHEMAS[kind]))))
def test_defaults_are_known_and_accounted_for(kind):
    base = dict(table("alias", 2)).get(kind)
    ignored = {key for each, key in table("ignores", 2) if each in (kind, base)}
    for schema in {str(defaults_of(schema)): schema for schema in SCHEMAS[kind]}.values():
        defaults = defaults_of(schema)
        numbers = [key for key, default in defaults.items() if default and isinstance(default, int | float)]
        bare, stated, *zeroed = meanings(graph_of(schema, [{}, defaults, *({key: 0} for key in numbers)]))
        assert bare
        assert bare == stated
        # A Dropout's ratio counts only in training, where its first version is by default.
        assert {atom[2] for atom in stated if atom[0] == "unaccounted"} & defaults.keys() <= {"ratio"}
        # A 0 is taken to be off, so a row must mention each attribute whose default is another number.
        assert {key for key, meaning in zip(numbers, zeroed, strict=True) if meaning == bare} <= ignored | {
            "ratio"
        }
