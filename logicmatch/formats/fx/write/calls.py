"""Turns a new op into a node's target and arguments. An op's operands are flat, so its schema groups them."""

from __future__ import annotations

import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from typing import Any, NamedTuple

import torch
from torch.fx import Node

from logicmatch.base.spelling import did_you_mean
from logicmatch.formats.fx.read.builder import literal_value
from logicmatch.formats.fx.write.drafts import Draft
from logicmatch.formats.fx.write.reading import argument
from logicmatch.ir.edits import NewConstant, NewOp, NewOpError
from logicmatch.ir.keywords import index_in
from logicmatch.ir.parts import SYNTAX, Attribute, Value

# A pattern is data, so it may name only functions that compute on tensors.
_PYTHON_NAME = re.compile(r"(Tensor|torch(?:\.nn\.functional|\._C\._nn|\.linalg|\.special|\.fft)?)\.(\w+)")
_OPERATOR = re.compile(
    r"operator\.(add|sub|mul|truediv|floordiv|mod|pow|matmul|neg|pos|invert|and_|or_|xor|[lr]shift|eq|ne|[lg][te]|getitem)"
)
_CONVERSIONS = ("float", "half", "bfloat16", "double", "long", "int", "bool")
_NOT_COMPUTATIONS = ("save", "from_file", "manual_seed", "seed", "warn", "backward")
_ENUMS = {"ScalarType": torch.dtype, "Layout": torch.layout, "MemoryFormat": torch.memory_format}
_ENUM_OF_KEY = {
    "dtype": "ScalarType",
    "layout": "Layout",
    "memory_format": "MemoryFormat",
    "device": "Device",
}


class Call(NamedTuple):
    """What a node does."""

    op: str
    target: Any
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]


def target_of(op: NewOp) -> tuple[str, Any]:
    """The opcode and the target of a new op. Raises if torch has no such op."""
    if op.like:
        return op.like.origin.op, op.attributes.get(
            "target"
        ) if op.kind == "call_module" else op.like.origin.target
    if found := _resolved(op.kind):
        return found
    namespace, _, name = op.kind.partition(".")
    prefix = f"{namespace}::"
    known = [
        one.replace("::", ".") for one in torch._C._dispatch_get_all_op_names() if one.startswith(prefix)
    ]
    advice = did_you_mean(op.kind, [one if one.count(".") > 1 else f"{one}.default" for one in known])
    raise NewOpError(
        op,
        f"torch has no op `{op.kind}`",
        advice or f"Register it first, as with torch.library.custom_op('{prefix}{name.partition('.')[0]}').",
    )


def _resolved(kind: str) -> tuple[str, Any] | None:
    if found := _OPERATOR.fullmatch(kind):
        return "call_function", getattr(operator, found[1])
    if found := _PYTHON_NAME.fullmatch(kind):
        owner, name = found.groups()
        held = getattr(
            reduce(getattr, owner.removeprefix("torch").split(".")[owner != "Tensor" :], torch), name, None
        )
        is_an_op = (
            hasattr(torch.ops.aten, name) or name in _CONVERSIONS or not owner.endswith(("torch", "Tensor"))
        )
        if not callable(held) or not is_an_op or name in _NOT_COMPUTATIONS or name.startswith("__"):
            return None
        return ("call_method", name) if owner == "Tensor" else ("call_function", held)
    held = reduce(lambda holder, part: getattr(holder, part, None), kind.split("."), torch.ops)
    if isinstance(held, torch._ops.OpOverloadPacket) and len(held.overloads()) == 1:
        held = getattr(held, held.overloads()[0])
    return ("call_function", held) if isinstance(held, torch._ops.OperatorBase) else None


class Binder:
    """Gives new ops their arguments. `node_of` finds a value's node, and `tensor_of` makes one for a number."""

    def __init__(
        self,
        draft: Draft,
        node_of: Callable[[Value], Node | None],
        tensor_of: Callable[[Any, Node | None], Node],
    ) -> None:
        self._draft, self._node_of, self._tensor_of = draft, node_of, tensor_of

    def call(self, op: NewOp) -> Call:
        opcode, target = target_of(op)
        operands = [value and self._operand(value) for value in op.operands]
        by_keyword: set[int] = set()
        keywords = {
            key: self._keyword(op, key, given, operands, by_keyword)
            for key, given in op.attributes.items()
            if key != SYNTAX and (key, opcode) != ("target", "call_module")
        }
        flat = [one for index, one in enumerate(operands) if index not in by_keyword]
        if isinstance(target, torch._ops.OpOverload):
            return Call(opcode, target, *self._by_schema(op, target, flat, keywords))
        keywords = {key: _converted(given, _ENUM_OF_KEY.get(key, "")) for key, given in keywords.items()}
        return Call(opcode, target, self._without_schema(op, flat), keywords)

    def _operand(self, value: Value) -> Any:
        if isinstance(value, NewConstant):
            return _listed(value.literal)
        if (node := self._node_of(value)) is not None:
            return node
        if value.scalar is not None:
            return value.scalar
        # The graph has only the text of any other literal, so this finds it among its node's arguments.
        state = self._draft.state(value.users[0].origin)
        for given in _nested((*state.args, *state.kwargs.values())):
            if isinstance(read := argument(given), str | tuple) and literal_value(read).name == value.name:
                return given
        raise LookupError(value.name)

    def _keyword(self, op: NewOp, key: str, given: Attribute, operands: list[Any], used: set[int]) -> Any:
        if (index := index_in(given)) is not None:
            used.add(index)
            return operands[index]
        source, its_key = op.carried.get(key, (None, key))
        if source and argument(own := self._draft.state(source.origin).kwargs.get(its_key)) == given:
            return own
        if not isinstance(given, tuple):
            return given
        # Each item of a list that holds a value is an operand.
        firsts = [index - place for place, index in enumerate(map(index_in, given)) if index is not None]
        used.update(range(firsts[0], firsts[0] + len(given)) if firsts else ())
        return operands[firsts[0] : firsts[0] + len(given)] if firsts else _listed(given)

    def _by_schema(
        self, op: NewOp, target: Any, flat: list[Any], keywords: dict[str, Any]
    ) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """The arguments as export has them: by position where the schema allows, and without defaults at the end."""
        schema, parameters = target._schema, _parameters(target)
        positional = [one for one in parameters.values() if not one.is_keyword]
        advice = f"Its schema is {schema}."
        if unknown := next((key for key in keywords if key not in parameters), None):
            raise NewOpError(op, f"`{op.kind}` has no argument `{unknown}`", advice)
        given: dict[str, Any] = {}
        for index, one in enumerate(positional):
            if not flat:
                break
            later = positional[index + 1 :]
            count = self._width(one, flat, sum(its.is_required and its.name not in keywords for its in later))
            given[one.name], flat = (flat[0], flat[1:]) if count is None else (flat[:count], flat[count:])
        if flat:
            raise NewOpError(op, f"`{op.kind}` is given {len(flat)} operand(s) too many", advice)
        for key in given.keys() & keywords.keys() - op.carried.keys():
            if argument(given[key]) != argument(keywords[key]):
                raise NewOpError(op, f"`{op.kind}` is given `{key}` twice", advice)
        stated = {key: its for key, its in keywords.items() if not parameters[key].is_default(its)} | given
        if missing := next(
            (one for one in parameters.values() if one.is_required and one.name not in stated), None
        ):
            raise NewOpError(op, f"`{op.kind}` needs its argument `{missing.name}`", advice)
        sibling = self._sibling(given)
        try:
            stated = {key: self._fitted(its, parameters[key], schema, sibling) for key, its in stated.items()}
        except ValueError as fault:
            raise NewOpError(op, f"`{op.kind}` cannot be given its numbers: {fault}") from None
        count = max((index + 1 for index, one in enumerate(positional) if one.name in stated), default=0)
        return tuple(stated.pop(one.name, one.default) for one in positional[:count]), stated

    def _sibling(self, given: Mapping[str, Any]) -> Node | None:
        """The operand whose dtype a number takes, which is no condition if there is another."""
        nodes = [one for one in _nested(tuple(given.values())) if isinstance(one, Node)]
        dtypes = [getattr(self._draft.fake(one), "dtype", torch.bool) for one in nodes]
        others = (one for one, dtype in zip(nodes, dtypes, strict=True) if dtype is not torch.bool)
        return next(others, nodes[0] if nodes else None)

    def _width(self, parameter: _Parameter, flat: Sequence[Any], needed_later: int) -> int | None:
        """How many operands a list takes. None for a parameter that takes one as it is."""
        first = flat[0]
        if "List[" not in parameter.type or isinstance(first, list | tuple):
            return None
        takes_tensors = "Tensor" in parameter.type
        if first is None and not parameter.type.startswith("List[Optional"):
            return None
        most = max(len(flat) - needed_later, 1)
        for index, one in enumerate(flat[:most]):
            fake = self._draft.fake(one) if isinstance(one, Node) else one
            if takes_tensors:
                fits = isinstance(fake, torch.Tensor) or (
                    fake is None and (one or "[Optional" in parameter.type)
                )
            else:
                is_flag = isinstance(one, bool) and "bool" not in parameter.type
                fits = (
                    one is not None
                    and not is_flag
                    and not isinstance(fake, torch.Tensor | list | tuple | str)
                )
                fits = fits and not (isinstance(one, float) and "float" not in parameter.type)
            if not fits:
                return index or None
        return most

    def _fitted(self, given: Any, parameter: _Parameter, schema: Any, sibling: Node | None) -> Any:
        sort = parameter.type.removeprefix("Optional[").removesuffix(
            "]" * parameter.type.startswith("Optional[")
        )
        if sort == "Tensor" and isinstance(given, int | float | list):
            takes_numbers = torch._C._should_allow_numbers_as_tensors(schema.name.removeprefix("aten::"))
            is_kept = takes_numbers and not isinstance(given, list) and parameter.name != "self"
            return given if is_kept else self._tensor_of(given, sibling)
        if sort.startswith("List[") and isinstance(given, int | float):
            return [given]
        return float(given) if sort == "float" and isinstance(given, int) else _converted(given, sort)

    def _without_schema(self, op: NewOp, flat: list[Any]) -> tuple[Any, ...]:
        if op.kind.startswith("higher_order.") and flat and isinstance(flat[0], str):
            flat = [(_resolved(flat[0]) or (None, flat[0]))[1], *flat[1:]]
        if op.kind in ("Tensor.to", "Tensor.type"):
            flat = [_converted(one, "ScalarType") for one in flat]
        if op.like and len(op.like.operands) == len(op.operands):
            model, items = self._draft.state(op.like.origin).args, iter(flat)
            if sum(1 for _ in _leaves(model)) == len(flat):
                return tuple(_nested_like(one, items) for one in model)
        packet = getattr(torch.ops.aten, op.kind.removeprefix("torch."), None)
        first = packet.default._schema.arguments[:1] if packet and "default" in packet.overloads() else ()
        if first and str(first[0].type) == "List[Tensor]":
            count = next((index for index, one in enumerate(flat) if not isinstance(one, Node)), len(flat))
            return flat[:count], *flat[count:]
        return tuple(flat)


class _Parameter(NamedTuple):
    name: str
    type: str
    is_keyword: bool
    is_required: bool
    default: Any

    def is_default(self, given: Any) -> bool:
        return not self.is_required and type(given) is type(self.default) and given == self.default


@lru_cache(maxsize=1024)
def _parameters(target: Any) -> dict[str, _Parameter]:
    return {
        one.name: _Parameter(
            one.name, str(one.real_type), one.kwarg_only, not one.has_default_value(), one.default_value
        )
        for one in target._schema.arguments
    }


def _converted(given: Any, sort: str) -> Any:
    """A dtype, a layout, a memory format or a device for its name."""
    if not isinstance(given, str):
        return given
    if sort == "Device":
        return torch.device(given)
    held = vars(torch).get(given) if sort in _ENUMS else None
    return held if held is not None and isinstance(held, _ENUMS[sort]) else given


def _listed(literal: Attribute) -> Any:
    return list(map(_listed, literal)) if isinstance(literal, tuple) else literal


def _parts(given: Any) -> Sequence[Any] | None:
    if isinstance(given, slice):
        return given.start, given.stop, given.step
    return (
        list(given.values())
        if isinstance(given, dict)
        else given
        if isinstance(given, list | tuple)
        else None
    )


def _nested(items: Sequence[Any]) -> Iterator[Any]:
    """Each of these arguments, and all that it holds."""
    for item in items:
        yield item
        yield from _nested(_parts(item) or ())


def _holds_a_node(given: Any) -> bool:
    return any(isinstance(item, Node) for item in _nested(_parts(given) or ()))


def _leaves(items: Sequence[Any]) -> Iterator[Any]:
    """The arguments as operands: one that holds a node is spread out."""
    for item in items:
        yield from _leaves(_parts(item) or ()) if _holds_a_node(item) else [item]


def _nested_like(model: Any, items: Iterator[Any]) -> Any:
    if not _holds_a_node(model):
        return next(items)
    parts = [_nested_like(part, items) for part in _parts(model) or ()]
    if isinstance(model, slice):
        return slice(*parts)
    if isinstance(model, dict):
        return dict(zip(model, parts, strict=True))
    return tuple(parts) if isinstance(model, tuple) else parts
