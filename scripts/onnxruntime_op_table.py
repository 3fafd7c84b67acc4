"""Writes logicmatch/formats/onnx/write/contrib.json from the installed onnxruntime: the schemas of its own ops."""

import json
from pathlib import Path

from onnx import defs
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

from logicmatch.formats.onnx.meaning import kind_of
from logicmatch.formats.onnx.write.literals import dtypes_among

TABLE = Path(__file__).parents[1] / "logicmatch/formats/onnx/write/contrib.json"
SCHEMAS = get_all_operator_schema()


def slots(parameters):
    return [
        [each.typeStr if each.isHomogeneous else None, " ".join(dtypes_among(each.types))]
        for each in parameters
    ]


def row(schema):
    """The fields of a `Signature`."""
    fields = sorted(schema.attributes.items())
    return [
        slots(schema.inputs),
        slots(schema.outputs),
        [schema.min_input, schema.max_input + 1],
        [schema.min_output, schema.max_output + 1],
        {key: int(field.type) for key, field in fields},
        [key for key, field in fields if field.required],
    ]


def is_own(schema):
    """Some lie in the default domain. Those that ONNX had once, and then dropped, are left out."""
    if schema.domain:
        return schema.domain.startswith("com.microsoft")
    versions = [other for other in SCHEMAS if (other.domain, other.name) == ("", schema.name)]
    return not defs.has(schema.name, schema.since_version) and not any(other.deprecated for other in versions)


def main():
    lines = sorted(
        f'"{kind_of(schema.domain, schema.name)}":{json.dumps(row(schema), separators=(",", ":"))}'
        for schema in SCHEMAS
        if is_own(schema) and schema.inputs and schema.outputs
    )
    TABLE.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
