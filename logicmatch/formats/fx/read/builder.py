"""Turns one FX graph's nodes into a region."""

from __future__ import annotations

import re
from collections.abc import KeysView, Sequence
from functools import lru_cache
from typing import cast

from logicmatch.base import limits
from logicmatch.formats.common.body_builder import BodyBuilder, LineTemplate, Numbers
from logicmatch.formats.common.literals import literal_tensor
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx import schemas
from logicmatch.formats.fx.meaning import is_literal
from logicmatch.formats.fx.read.nodes import (
    ALIAS,
    GET_ATTR,
    GETITEM,
    OUTPUT,
    PLACEHOLDER,
    Argument,
    Fields,
    Node,
    Ref,
    template,
)
from logicmatch.formats.fx.read.sizes import SCALAR
from logicmatch.ir.keywords import OPERAND
from logicmatch.ir.parts import SYNTAX, UNKNOWN_TYPE, Attribute, Op, Region, Type, Value

_INPLACE = "(?:add|sub|mul|truediv|floordiv|mod|pow|matmul|and|or|xor|lshift|rshift)"
_WRITES_FIRST = re.compile(
    rf"(?!operator\.)\w+(?:\.\w+)*\.(?:\w*[a-z0-9]_|__i{_INPLACE}__|__setitem__)(?:\.\w+)?"
    rf"|operator\.(?:i{_INPLACE}|setitem|delitem)"
)
_WRITES_ONLY_AS_STATED = re.compile(
    r"(?:aten|prims|torch|Tensor|operator|math|profiler)\..*|higher_order\.(?!triton_kernel_wrapper_mutation).*"
    r"|getattr|len|print|int|float|bool|min|max|abs|round"
)
_PYTHON_CALL = ("torch.", "Tensor.", "operator.", "call_module", "getattr")
_GIVES_TUPLE = re.compile(
    r"(?:torch|Tensor)\.(?:\w+\.)*(?:\w*split\w*|chunk|unbind|topk|sort|kthvalue|(?:var|std)_mean|aminmax)"
)


class Builder:
    """A builder of one graph. `region` holds its real ops, and `body_builder` also those that are only rows."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._values: dict[str, Value] = {}
        # The ops that may yet prove to give a tuple: nothing has used their result whole.
        self._unused: dict[str, Op] = {}
        self._tuples: dict[str, list[Value | None]] = {}
        self._taken: set[tuple[str, int]] = set()
        self._filled = 0
        self._custom: list[Op] = []
        self._read_quickly: set[Value | None] = set()  # by lines that have no objects
        self.details: dict[str, Attribute] = {}  # the function's
        self.packed_arguments = range(0)
        self.region = Region()
        self.body_builder = BodyBuilder(self.region)
        self.numbers = Numbers(self._number_of_real)

    def names(self) -> KeysView[str]:
        """The names of the values that have objects."""
        return self._values.keys()

    def arguments(self) -> list[Value]:
        """The graph's arguments as objects, whose changes reach the finished function."""
        return [*map(self.body_builder.value, self.packed_arguments), *self.region.arguments]

    def value(self, name: str) -> Value:
        """The value of a name that has an object."""
        return self._values[name]

    def defines(self, name: str) -> bool:
        return name in self._values or name in self.numbers

    def line_template(self, name: str, words: Sequence[str]) -> LineTemplate | None:
        """The last op as a template for later lines, if it gives just `name` and starts by reading `words`."""
        op = self.region.ops[-1]
        if (
            name in self._unused
            or name in self._tuples
            or op.writes
            or _may_write_unseen(op.kind)
            or any(map(self._tuples.__contains__, words))
        ):
            return None
        if [value and value.name for value in op.results] != [name] or not all(map(self.defines, words)):
            return None
        rest = [
            value
            if value and value.is_const and not self.defines(value.name)
            else self.body_builder.number(value)
            for value in op.operands[len(words) :]
        ]
        return LineTemplate(op, len(words), rest, Value("", self._values[name].type))

    def _number_of_real(self, name: str) -> int:
        if name in self._tuples:
            raise KeyError(name)
        self._unused.pop(name, None)
        if self._custom:
            self._read_quickly.add(self._values[name])
        return self.body_builder.number(self._values[name])

    def add(self, node: Node) -> None:
        kind = node.kind
        if kind == PLACEHOLDER:
            self.region.arguments.append(self._define(node, Value(node.name, node.type, is_arg=True)))
        elif kind == GET_ATTR:
            self._define(node, Value(node.name, node.type, is_const=True))
        elif kind == OUTPUT:
            self._close(node)
        elif kind == ALIAS:
            self._define(node, self._operands(node.arguments, node)[0] or Value(node.name, is_const=True))
        elif kind != GETITEM or not self._take_item(node):
            self._add_op(node)

    def _define(self, node: Node, value: Value, name: str | None = None) -> Value:
        name = name or node.name
        if name in self._values or name in self.numbers:
            raise self._source.error(f"`{name}` is defined twice", node.line)
        self._values[name] = value
        return value

    def _add_op(self, node: Node) -> None:
        schema = schemas.find(node.kind)
        attributes = dict(schema.defaults) if schema else {}
        names = node.argument_names or (schema.positional if schema else ())
        operands = self._operands(node.arguments, node)
        for name, argument in zip(names, node.arguments, strict=False):
            if isinstance(argument, Ref) or _holds_value(argument):
                attributes.pop(name, None)
            elif name:
                attributes[name] = cast(Attribute, argument)
        for name, argument in node.keywords.items():
            attributes[name] = self._keyword(argument, operands, node)
        if _has_fields(node.arguments):
            attributes[SYNTAX] = template(tuple(node.arguments))
        results: list[Value | None] = []
        op = Op(node.kind, operands, results, attributes, node.line, node.metadata)
        if written := _written(node, schema):
            op.writes = [value for value in self._operands(written, node) if value is not None]
        self.region.ops.append(op)
        if _may_write_unseen(node.kind):
            self._custom.append(op)
        if node.items is not None:
            results += [self._define(node, Value(name, stated), name) for name, stated in node.items]
            return
        results.append(self._define(node, Value(node.name, node.type)))
        if schema and schema.result_count != 1:
            self._make_tuple(node.name, op, max(schema.result_count, _piece_count(node)), node)
        elif not schema and node.type == UNKNOWN_TYPE:
            self._unused[node.name] = op

    def _keyword(self, argument: Argument, operands: list[Value | None], node: Node) -> Attribute:
        """The attribute for a keyword argument. A value in it joins `operands`, and the attribute says where."""
        if not _holds_value(argument):
            return cast(Attribute, argument)
        if not isinstance(argument, tuple):
            first, added = len(operands), self._operands([argument], node)
            operands += added
            places = tuple((OPERAND, index) for index in range(first, len(operands)))
            return places if isinstance(argument, Ref) and argument.name in self._tuples else places[0]
        items: list[Attribute] = []
        for item in argument:
            items.append(self._keyword(item, operands, node))
            operands += [] if _holds_value(item) else self._operands([item], node)
        if not isinstance(argument, Fields):
            return tuple(items)
        pairs = tuple(zip(cast(tuple[Attribute, ...], argument.keys), items, strict=True))
        return (argument.maker, *pairs) if argument.maker else pairs

    def _close(self, output: Node) -> None:
        outputs = self._operands(output.arguments, output)
        self.region.outputs = [value for value in outputs if value is not None]
        if _has_fields(output.arguments):
            self.details["returns"] = template(tuple(output.arguments))[1:-1]
        elif None in outputs:
            self.details["returns"] = f"[{', '.join('%' if value else 'None' for value in outputs)}]"
        if not self._custom:
            return
        # A custom op whose results nothing reads is there for what it does, so it may write any tensor.
        read = self._read_quickly.union(outputs, *(op.operands for op in self.region.ops))
        for op in self._custom:
            if read.isdisjoint(op.results):
                op.writes = [value for value in dict.fromkeys(op.operands) if value and _is_tensor(value)]

    def _make_tuple(self, name: str, op: Op, count: int, node: Node) -> None:
        """Gives an op a tuple of results. A list of unknown length stays one value until an item is taken."""
        if count:
            op.results = self._tuples[name] = []
            self._fill(name, count, node)
        else:
            self._unused[name] = op

    def _fill(self, name: str, count: int, node: Node) -> None:
        items = self._tuples[name]
        # Items that nothing takes cost no text, so a short dump could ask for any number of them.
        self._filled += max(count - len(items), 0)
        if count > limits.RESULTS_PER_OP or self._filled > limits.RESULTS_PER_OP + 100 * (
            len(self._values) + len(self.numbers)
        ):
            raise self._source.error(f"an op may have {limits.RESULTS_PER_OP:,} results at most", node.line)
        items += [Value(f"{name}[{index}]") for index in range(len(items), count)]

    def _take_item(self, node: Node) -> bool:
        """Names an item of a tuple-valued op. False where `getitem` may be indexing a tensor."""
        match node.arguments:
            case [Ref(name=name), int(index)] if index >= 0:
                pass
            case _:
                return False
        if name not in self._tuples:
            op = self._unused.get(name)
            if op is None or not (node.type != UNKNOWN_TYPE or _gives_tuple(op.kind)):
                return False
            self._make_tuple(name, op, index + 1, node)
        self._fill(name, index + 1, node)
        item = self._tuples[name][index]
        assert item is not None
        if (name, index) not in self._taken:
            self._taken.add((name, index))
            item.name, item.type = node.name, node.type
        self._define(node, item)
        return True

    def _operands(self, arguments: Sequence[Argument], node: Node) -> list[Value | None]:
        operands: list[Value | None] = []
        for argument in arguments:
            if isinstance(argument, Ref):
                name = argument.name
                if name in self._tuples:
                    operands += self._tuples[name]
                elif name in self._values:
                    operands.append(self._values[name])
                    self._unused.pop(name, None)
                elif name in self.numbers:
                    operands.append(self.body_builder.value(self.numbers[name]))
                else:
                    raise self._source.error(f"`{name}` is used but never defined", node.line)
            elif argument is None:
                operands.append(None)
            elif isinstance(argument, (int, float)):
                operands.append(
                    Value(repr(argument), SCALAR, False, True, argument, literal_tensor(argument))
                )
            elif isinstance(argument, tuple) and (node.kind == OUTPUT or _holds_value(argument)):
                operands += self._operands(argument, node)
            else:
                operands.append(literal_value(argument))
        return operands


def literal_value(argument: str | tuple[Argument, ...]) -> Value:
    """The operand for a text or a list of literals, which is named by how it is written."""
    if isinstance(argument, str):
        return Value(repr(argument), is_const=True)
    return Value(
        repr(list(argument)),
        Type(None, (len(argument),)),
        False,
        True,
        None,
        literal_tensor(cast(Attribute, argument)),
    )


def _holds_value(argument: Argument) -> bool:
    if not isinstance(argument, tuple):
        return isinstance(argument, Ref)
    sorts = set(map(type, argument))
    return Ref in sorts or Fields in sorts or (tuple in sorts and any(map(_holds_value, argument)))


def _has_fields(items: Sequence[Argument]) -> bool:
    for item in items:  # noqa: SIM110 (a generator costs more, and this runs for each op)
        if isinstance(item, tuple) and (isinstance(item, Fields) or _has_fields(item)):
            return True
    return False


def _is_tensor(value: Value) -> bool:
    return not (is_literal(value) or (value.type == SCALAR))


@lru_cache(maxsize=1024)
def _may_write_unseen(kind: str) -> bool:
    return not _WRITES_ONLY_AS_STATED.fullmatch(kind)


def _piece_count(node: Node) -> int:
    sizes = node.arguments[1] if "split_with_sizes" in node.kind and len(node.arguments) > 1 else None
    return len(sizes) if isinstance(sizes, tuple) else 0


def _gives_tuple(kind: str) -> bool:
    """Whether an untyped result that is indexed must be a tuple. Only Python-level graphs index tensors."""
    return ("." in kind and not kind.startswith(_PYTHON_CALL)) or bool(_GIVES_TUPLE.fullmatch(kind))


def _written(node: Node, schema: schemas.Schema | None) -> list[Argument]:
    if statistics := schemas.statistics_written(node.kind, node.arguments, node.keywords):
        return list(filter(_holds_value, statistics))
    if schema:
        if not schema.written:
            return []
        given = dict(zip(schema.positional, node.arguments, strict=False)) | dict(node.keywords)
        written = [given.get(name) for name in schema.written]
    else:
        in_place = _writes_first(node.kind) or node.keywords.get("inplace") is True
        written = list(node.arguments[:1]) if in_place else []
        # The tensors that ATen's out variants take by keyword are their outputs, whatever their names.
        is_out_variant = node.kind.startswith("aten.") and node.kind.count(".") == 2
        written += [value for name, value in node.keywords.items() if is_out_variant or name == "out"]
    return [argument for argument in written if _holds_value(argument)]


@lru_cache(maxsize=1024)
def _writes_first(kind: str) -> bool:
    return bool(_WRITES_FIRST.fullmatch(kind))
