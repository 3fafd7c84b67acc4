"""Turns the objects of the `tflite` package's generated classes into names and plain values."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from typing import Any

import tflite
from flatbuffers import Builder, flexbuffers, number_types

from logicmatch.ir.parts import Attribute

# The generated getters give an enum as a bare number, so which enum it is stands here.
_ENUMS = {
    "fused_activation_function": "ActivationFunctionType",
    "padding": "Padding",
    "weights_format": "FullyConnectedOptionsWeightsFormat",
    "combiner": "CombinerType",
    "kernel_type": "LSTMKernelType",
    "mode": "MirrorPadMode",
    "type": "LSHProjectionType",
    "comparison_direction": "StablehloComparisonDirection",
    "compare_type": "StablehloComparisonType",
    "precision_config": "StablehloPrecisionConfig",
    "algorithm": "RngAlgorithm",
    "reduce_function": "ReduceWindowFunction",
}
_DTYPE_KEYS = ("output_type", "out_type", "_data_type", "_bias_type", "_dtype")
# The schema has had these since the `tflite` package was last released.
_LATER_DTYPES = {19: "int2", 20: "uint4", 21: "float8_e4m3fn", 22: "float8_e5m2"}
_NO_FIELD = re.compile(r"_|Init$|GetRootAs|.*(?:HasIdentifier|AsNumpy|IsNone)$")
_BUILTIN_CODE_SLOT = 10
_FIRST_SLOT, _LAST_SLOT = 4, 256
_OPTION_BYTES = 2**16
_SHORTEST_MAP = 10  # in bytes, of a flexbuffer that has an entry


@cache
def enum_names(enum: str) -> dict[int, str]:
    return {code: name for name, code in vars(getattr(tflite, enum)).items() if not name.startswith("_")}


def dtype_of(code: int) -> str | None:
    """The dtype for a TensorType code. None for a type that is newer than the schema."""
    name = enum_names("TensorType").get(code)
    return name.lower() if name and code not in _LATER_DTYPES else _LATER_DTYPES.get(code)


def builtin_code(entry: Any) -> int:
    """An op's code: the larger of the old field and the new, as in the runtime. The package reads only one."""
    newer = entry._tab.GetSlot(_BUILTIN_CODE_SLOT, 0, number_types.Int32Flags)
    return int(max(entry.DeprecatedBuiltinCode(), newer))


def text(raw: bytes | None) -> str:
    return (raw or b"").decode(errors="backslashreplace")


def numbers(table: Any, field: str) -> tuple[Any, ...]:
    """The items of a vector. Unlike the getter of one item, this fails on a length that passes the file's end."""
    return tuple(getattr(table, f"{field}AsNumpy")().tolist()) if getattr(table, f"{field}Length")() else ()


def builtin_options(operator: Any) -> dict[str, Attribute]:
    options: dict[str, Attribute] = {}
    for union in ("BuiltinOptions", "BuiltinOptions2"):
        name = enum_names(union).get(getattr(operator, f"{union}Type")(), "NONE")
        if name != "NONE" and (found := getattr(operator, union)()):
            table = getattr(tflite, name)()
            table.Init(found.Bytes, found.Pos)
            options.update(_options(table))
    return options


def has_newer_options(operator: Any) -> bool:
    """Whether an op has a table of options, or a field in one, that the installed schema lacks."""
    for union in ("BuiltinOptions", "BuiltinOptions2"):
        code, found = getattr(operator, f"{union}Type")(), getattr(operator, union)()
        name = enum_names(union).get(code)
        if code and found and (name is None or has_more_fields(found, _field_count(name))):
            return True
    return False


def has_more_fields(table: Any, known: int) -> bool:
    """Whether a table sets a field past its first `known`."""
    vtable = table.Pos - table.Get(number_types.SOffsetTFlags, table.Pos)
    end = min(table.Get(number_types.VOffsetTFlags, vtable), _LAST_SLOT)
    return any(map(table.Offset, range(_FIRST_SLOT + 2 * known, end, 2)))


@cache
def _field_count(table: str) -> int:
    """The number of a table's fields, with the deprecated ones, which have no getter."""
    builder = Builder(0)
    getattr(tflite, f"{table}Start")(builder)
    return len(builder.current_vtable)


def integer(table: Any, field: int) -> int:
    """An integer field by its position, for a table that the installed schema lacks."""
    return int(table.GetSlot(_FIRST_SLOT + 2 * field, 0, number_types.Int32Flags))


def is_whole(options: Attribute) -> bool:
    """Whether `custom_options` made out every part."""
    return all(map(is_whole, options)) if isinstance(options, tuple) else options is not None


def custom_options(raw: bytes) -> dict[str, Attribute]:
    """Decodes a custom op's options. They are a flexbuffer's map by convention, but may be any bytes."""
    try:
        root = flexbuffers.GetRoot(raw)
        if len(raw) > _OPTION_BYTES or not root.IsMap or len(root.AsMap) > len(raw):
            return {}
        pairs = zip(root.AsMap.Keys, root.AsMap.Values, strict=True)
        return {key.AsKey: _flexible(value, len(raw)) for key, value in pairs}
    except Exception:  # flexbuffers checks nothing, and fails in many ways
        return {}


def _flexible(value: Any, most_items: int) -> Attribute:
    if value.IsBool or value.IsInt or value.IsFloat or value.IsString:
        plain: Attribute = value.Value
        return plain
    if value.IsMap or not (value.IsVector or value.IsTypedVector or value.IsFixedTypedVector):
        return None
    kind = "Vector" if value.IsVector else "TypedVector" if value.IsTypedVector else "FixedTypedVector"
    items = getattr(value, f"As{kind}")
    return tuple(_flexible(item, 0) for item in items) if len(items) <= most_items else None


def _options(table: Any) -> Iterator[tuple[str, Attribute]]:
    for getter, key, is_vector in _fields(type(table).__name__):
        value = numbers(table, getter) if is_vector else getattr(table, getter)()
        if key == "composite_attributes":
            stated = tuple(custom_options(bytes(value)).items())
            is_read = is_whole(stated) and (stated or len(value) < _SHORTEST_MAP)
            yield key, stated if is_read else (*stated, ("digest", sha256(bytes(value)).hexdigest()))
        elif is_vector:
            yield key, value if key == "padding" else tuple(_named(key, item) for item in value)
        else:
            yield key, text(value) if value is None or isinstance(value, bytes) else _named(key, value)


@cache
def _fields(options: str) -> list[tuple[str, str, bool]]:
    """The fields of a table of options: each one's getter, its name in the schema, and whether it is a vector."""
    names = vars(getattr(tflite, options))
    return [
        (name, re.sub(r"(?<!^)(?=[A-Z])", "_", name).lower(), f"{name}Length" in names)
        for name in names
        if not _NO_FIELD.match(name)
        and not (name.endswith("Length") and name.removesuffix("Length") in names)
    ]


def _named(key: str, value: Any) -> Attribute:
    name = (
        dtype_of(value) if key.endswith(_DTYPE_KEYS) else key in _ENUMS and enum_names(_ENUMS[key]).get(value)
    )
    named: Attribute = name or value
    return named
