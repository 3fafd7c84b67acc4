"""Spells the types of a lifted function's parameters and results in TVMScript."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress

from logicmatch.formats.tvm.literals import unquote
from logicmatch.formats.tvm.relax.read.syntax import Node, Parser, tensor_call, tokenize
from logicmatch.formats.tvm.relax.write.used_names import words_in
from logicmatch.formats.tvm.write.literals import tuple_of
from logicmatch.ir.edits import Edit, NewOp
from logicmatch.ir.parts import UNKNOWN_TYPE, Op, Type, Value
from logicmatch.meaning.result_types import TypeInference
from logicmatch.meaning.shapes import MisfitError

_NO_TENSORS = ("Call", "If", "Function", "call_", "closure", "shape_of", "to_shape", "null_value", "storage")


def is_untyped(op: Op) -> bool:
    """Whether an op has one result, of which the dump states neither dtype nor shape."""
    return len(op.results) == 1 and (result := op.results[0]) is not None and result.type == UNKNOWN_TYPE


class Annotations:
    """The annotation of each value. A nested call has none in the dump, so the commonest ops' types are inferred."""

    def __init__(self, edit: Edit, stated: Mapping[Value, str], inference: TypeInference) -> None:
        self._stated = {new: stated[old] for old, new in edit.replacements.items() if old in stated} | dict(
            stated
        )
        self._inferred: dict[Value, Type] = {}
        for op in (*edit.graph.ops, *(item for item in edit.items() if isinstance(item, NewOp))):
            if is_untyped(op) and (result := op.results[0]) and self.type_of(result) == UNKNOWN_TYPE:
                with suppress(MisfitError):  # an op of the dump itself is not ours to refuse
                    self._inferred[result] = inference.result_types(op, self.type_of)[0]

    def type_of(self, value: Value) -> Type:
        return self._inferred.get(value, value.type)

    def whole(self, value: Value) -> str | None:
        """A value's annotation, unless it is partial: TVM takes an annotation in place of what it would infer."""
        dtype, shape = self.type_of(value)
        is_vague = (dtype or shape is not None) and (dtype is None or shape is None or None in shape)
        return None if is_vague and value not in self._stated else self.known(value)

    def known(self, value: Value) -> str | None:
        if value in self._stated:
            return respelled(self._stated[value], frozenset())
        if value.producer and value.producer.kind == "relax.Function":
            return self._callable(value.producer)
        dtype, shape = self.type_of(value)
        if dtype is None and shape is None:
            return None
        fields = [f'dtype="{dtype}"'] if dtype else []
        if shape is not None and None in shape:
            fields.append(f"ndim={len(shape)}")
        elif shape is not None:
            sizes = [re.sub(r"\b(min|max)\(", r"T.\1(", str(size)) for size in shape]
            fields.insert(0, tuple_of(sizes))
        return f"R.Tensor({', '.join(fields)})"

    def vague(self, value: Value, anything: str) -> str:
        kind = value.producer.kind if value.producer else "Call"
        if kind.endswith(("shape_of", "to_shape")):
            return "R.Shape"
        return anything if any(mark in kind for mark in _NO_TENSORS) else "R.Tensor"

    def _callable(self, function: Op) -> str | None:
        body = function.regions[0]
        if any(value.producer is function for value in body.outputs):
            return None
        parameters = [self.known(value) or "R.Tensor" for value in body.arguments]
        results = [self.known(value) or "R.Tensor" for value in body.outputs]
        returns = results[0] if len(results) == 1 else f"R.Tuple({', '.join(results)})"
        return (
            f"R.Callable({tuple_of(parameters)}, {returns}, {function.attributes.get('pure') is not False})"
        )


def respelled(annotation: str, quoted: Set[str]) -> str:
    """An annotation with the sizes that mention a `quoted` symbol in quotes.

    A signature needs that for the symbols that only its body declares.
    """
    if not quoted and not re.search(r'[(\[] ?"|, "|\n', annotation):
        return annotation
    return _spell(_parse(annotation), quoted)


def lone_sizes(annotation: str) -> Iterator[str]:
    """The words that are a whole dimension: a parameter of this type binds them."""
    pending = [_parse(annotation)]
    while pending:
        node = pending.pop()
        if node.kind in ("tuple", "list"):
            yield from (part.text for part in node.parts if part.kind == "word")
        elif node.text != "R.Callable":
            pending += tensor_call(node.text).parts if node.kind == "tensor" else node.parts


def _parse(annotation: str) -> Node:
    return Parser([token for line in annotation.split("\n") for token in tokenize(line)]).to_end()


def _spell(node: Node, quoted: Set[str]) -> str:
    kind, text, parts, _ = tensor_call(node.text) if node.kind == "tensor" else node
    if kind == "call":
        return f"{text}({', '.join(_spell(part, quoted) for part in parts)})"
    if kind == "keyword":
        return f"{text}={(_size if text == 'value' else _spell)(parts[0], quoted)}"
    if kind in ("tuple", "list"):
        sizes = [_size(part, quoted) for part in parts]
        return tuple_of(sizes) if kind == "tuple" else f"[{', '.join(sizes)}]"
    return str(node)


def _size(node: Node, quoted: Set[str]) -> str:
    if node.text.startswith("R."):
        return _spell(node, quoted)
    size = unquote(node.text) if node.kind == "string" else str(node)
    return size if quoted.isdisjoint(words_in(size)) else f'"{size}"'
