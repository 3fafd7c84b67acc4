"""What a node leaves to its op's definition: its inputs, its outputs and its attributes."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from logicmatch.formats.graphdef.attributes import dtype_name, plain
from logicmatch.ir.parts import Attribute


class Argument(NamedTuple):
    """An input or output: one tensor, or a list whose length or dtypes an attribute holds."""

    name: str
    dtype: str = ""
    dtype_attribute: str = ""
    count_attribute: str = ""
    dtypes_attribute: str = ""


class Definition(NamedTuple):
    """The definition of a TensorFlow op. `sorts` holds each attribute's declared type, such as `list(int)`."""

    outputs: tuple[Argument, ...]
    defaults: Mapping[str, Attribute]
    inputs: tuple[Argument, ...]
    sorts: Mapping[str, str]
    is_stateful: bool
    has_references: bool


def argument(arg_def: Any) -> Argument:
    dtype = dtype_name(arg_def.type) if arg_def.type else ""
    return Argument(arg_def.name, dtype, arg_def.type_attr, arg_def.number_attr, arg_def.type_list_attr)


def definition(op_def: Any) -> Definition:
    defaults = {
        attr.name: plain(attr.default_value) for attr in op_def.attr if attr.HasField("default_value")
    }
    return Definition(
        tuple(map(argument, op_def.output_arg)),
        defaults,
        tuple(map(argument, op_def.input_arg)),
        {attr.name: attr.type for attr in op_def.attr},
        op_def.is_stateful,
        any(arg_def.is_ref for arg_def in (*op_def.input_arg, *op_def.output_arg)),
    )


@lru_cache(maxsize=4096)
def registered(kind: str) -> Definition | None:
    """An op's definition, from the table that scripts/tensorflow_op_table.py writes."""
    if kind not in _table():
        return None
    outputs, defaults, inputs, sorts, is_stateful, has_references = _table()[kind]
    return Definition(
        tuple(Argument(*output.split(":")) for output in outputs),
        {name: _with_tuples(value) for name, value in defaults.items()},
        tuple(Argument(*input.split(":")) for input in inputs),
        sorts,
        bool(is_stateful),
        bool(has_references),
    )


@cache
def _table() -> Any:
    return json.loads(files(__package__).joinpath("ops.json").read_bytes())["ops"]


def _with_tuples(value: Any) -> Attribute:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
