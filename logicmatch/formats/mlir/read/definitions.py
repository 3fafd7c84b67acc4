"""Lists what a module holds beside functions: its globals' elements, and the resources that its ops name."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from logicmatch.formats.common.details import details_of
from logicmatch.formats.mlir.read.constants import describe_constant, resource_bytes, tensor_shape
from logicmatch.formats.mlir.read.contents import ModuleContent
from logicmatch.formats.mlir.read.syntax.attributes import unquote
from logicmatch.formats.mlir.read.syntax.forms import OpForm
from logicmatch.ir.parts import Definition, Type, Value
from logicmatch.ir.tensors import Packed

_RESOURCE = re.compile(r"dense_resource<\s*(.*?)\s*>")


def definitions(module: ModuleContent, number: int, has_resources: bool) -> Iterator[Definition]:
    yield from (replace(one, module=number) for one in module.definitions)
    for form, line in module.globals:
        name, elements = str(form.attributes.get("sym_name")), form.attributes[form.initial_key]
        value = Value(name, form.initial_type)
        describe_constant(value, {"value": elements}, module.resources.digits)
        yield Definition(form.kind, name, details_of(value), value, number, line)
    if has_resources:
        forms = dict.fromkeys(form for one in module.functions for form in dict.fromkeys(one.body.forms))
        for name in dict.fromkeys(name for form in forms for name in _undecoded_resources(form)):
            yield Definition("resource", name, {"external": name}, _as_bytes(module, name), number)


def _undecoded_resources(form: OpForm) -> list[str]:
    """The resources of an op that are no constant's elements, such as parts of IREE's packed weights."""
    stated = form.result_types[0] if form.is_const and form.result_types else form.initial_type
    if form.printed is None or tensor_shape(stated) is not None:
        return []
    return list(map(unquote, _RESOURCE.findall(form.printed.template)))


def _as_bytes(module: ModuleContent, name: str) -> Value:
    digits = module.resources.digits(name)
    if digits is None:
        return Value(name, is_const=True)
    shape = (max(len(digits) // 2 - 4, 0),)  # the first four give the alignment
    read = partial(resource_bytes, module.resources.digits, name, "uint8", shape)
    return Value(name, Type("uint8", shape), is_const=True, tensor=Packed("uint8", shape, read))
