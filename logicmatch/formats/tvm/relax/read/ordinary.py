"""A short cut for the bindings that make up nearly all of a dump.

Their types and keywords recur, so each is parsed once and then looked up by its text. Any line
that does not fit, or that is at fault, is left to the full parser.
"""

from __future__ import annotations

import re
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.tvm.relax.read.expressions import Builder, is_plain_op
from logicmatch.formats.tvm.relax.read.notation import Arguments, arguments_in, tensor_type_in, type_in
from logicmatch.formats.tvm.relax.read.syntax import PLAIN_TENSOR
from logicmatch.formats.tvm.tuples import Meaning, Stated
from logicmatch.ir.parts import UNKNOWN_TYPE, Value

Binding = tuple[str, Stated]
"""A name, and the type that it was bound with."""

_NAMES = r'((?:(?:metadata\["[\w.]++"\]\[[0-9]++\]|[^\W\d]\w*+)(?=[,)]),?+ ?+)*+)'
_CALL = re.compile(rf"(R\.[\w.]++)\((?:(?:([\w.]++), )?\({_NAMES}\)(?:, |(?=\)))|{_NAMES})(.*)\)")
_PARAMETER = re.compile(rf"(\w++): ({PLAIN_TENSOR}), ")
_is_plain_op = lru_cache(maxsize=1024)(is_plain_op)


def read_ordinary(builder: Builder, text: str) -> Binding | None:
    """Read `name: type = R.op(names, keywords)`, the same for `R.call_tir`, or `name: type = tuple[0]`."""
    left, _, right = text.partition(" = ")
    name, _, annotation = left.partition(": ")
    if not right or not name.isidentifier():
        return None
    try:
        stated = type_in(annotation) if annotation else UNKNOWN_TYPE
        found = _CALL.fullmatch(right)
        meaning = _call(builder, found, name, stated) if found else _item(builder, right, name, stated)
    except ParseError:
        return None
    if meaning is None:
        return None
    builder.scopes.innermost[name] = meaning
    return name, stated


def read_ordinary_parameters(builder: Builder, signature: str) -> str:
    """Read the plain tensors that `(x: type, ...` starts with, and give the signature without them."""
    if not signature.startswith("("):
        return signature
    at, names, arguments = 1, builder.scopes.innermost, builder.region.arguments
    while found := _PARAMETER.match(signature, at):
        names[found[1]] = parameter = Value(found[1], tensor_type_in(found[2]), True)
        arguments.append(parameter)
        at = found.end()
    return "(" + signature[at:]


def _call(builder: Builder, found: re.Match[str], name: str, stated: Stated) -> Meaning | None:
    callee, kernel, bracketed, leading, rest = found.groups()
    if not (_is_plain_op(callee) if kernel is None else callee == "R.call_tir"):
        return None
    words = (bracketed or leading or "").rstrip(", ")
    names = builder.scopes.innermost
    operands: list[Value | None] = []
    for word in words.split(", ") if words else ():
        meaning = names.get(word) or builder.scopes.find(word)
        if isinstance(meaning, Value):
            operands.append(meaning)
        elif word[-1] == "]" and "," not in word:
            operands.append(builder.metadata_entry(word))
        else:
            return None
    arguments = arguments_in(rest)
    if kernel is not None:
        if (called := builder.global_name(kernel)) is None:
            return None
        arguments = Arguments(
            arguments.operands, {**arguments.attributes, "callee": called}, arguments.stated
        )
    return builder.emit(callee, operands, arguments, name, stated)


def _item(builder: Builder, text: str, name: str, stated: Stated) -> Meaning | None:
    whole, _, index = text.partition("[")
    items = builder.scopes.find(whole)
    if items is None or len(index) != 2 or index[1] != "]" or not index[0].isdecimal():
        return None
    item = builder.tuples.item(items, int(index[0]))
    builder.tuples.bind(name, item, stated)
    return item
