"""Writes logicmatch/formats/onnx/defaults.json from the installed `onnx` and onnxruntime: each op's defaults."""

import json
from pathlib import Path

from onnx import AttributeProto, defs
from onnxruntime.capi.onnxruntime_pybind11_state import get_all_operator_schema

from logicmatch.formats.onnx.attributes import defaults_in, stated
from logicmatch.formats.onnx.meaning import kind_of

TABLE = Path(__file__).parents[1] / "logicmatch" / "formats" / "onnx" / "defaults.json"


def runtime_defaults(schema):
    encoded = (field._default_value for _, field in sorted(schema.attributes.items()))
    return stated(default for default in map(AttributeProto.FromString, encoded) if default.type)


def rows(schemas, defaults_of):
    """For each op, the opsets at which its defaults change."""
    versions = {}
    for schema in sorted(schemas, key=lambda one: (one.domain, one.name, one.since_version)):
        earlier = versions.setdefault(kind_of(schema.domain, schema.name), [])
        if defaults_of(schema) != (earlier[-1][1] if earlier else {}):
            earlier.append((schema.since_version, defaults_of(schema)))
    lines = (
        f"{json.dumps(kind)}:{json.dumps(row, separators=(',', ':'))}"
        for kind, row in versions.items()
        if row
    )
    return "{\n" + ",\n".join(lines) + "\n}"


def main() -> None:
    standard = defs.get_all_schemas_with_history()
    known = {(schema.domain, schema.name) for schema in standard}
    ops = rows([schema for schema in standard if not schema.domain], defaults_in)
    own = [schema for schema in get_all_operator_schema() if (schema.domain, schema.name) not in known]
    runtime = rows(own, runtime_defaults)
    TABLE.write_text(f'{{"opset":{defs.onnx_opset_version()},"ops":{ops},"runtime":{runtime}}}\n')


if __name__ == "__main__":
    main()
