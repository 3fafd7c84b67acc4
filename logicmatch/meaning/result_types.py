"""Works out the types of an op's results from its operands', by the rules in encodings/type_rules.lp."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from logicmatch.ir.edits import NewConstant, NewTensor
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Op, Type, Value
from logicmatch.meaning import shapes
from logicmatch.meaning.shapes import Shape
from logicmatch.meaning.solving import Term
from logicmatch.meaning.type_rules import UNKNOWN, Attributes, OpRules, TypedNode, rules_for

_DTYPE = re.compile(r"bool|u?int\d+|b?float\d\w*|complex\d+")
_NO_RULES = OpRules()


class _Operand(NamedTuple):
    """An operand's type, and whether it is a number: of a replacement, of the dump's text, or any lone constant."""

    type: Type
    is_new_number: bool = False
    is_literal: bool = False
    is_scalar: bool = False


_UNKNOWN = _Operand(UNKNOWN_TYPE)
_ATTRIBUTE = _Operand(Type(None, ()), is_new_number=True)


class TypeInference:
    """Result types for some ops of `graph`, or for ops that are to join it. What the rules leave open is unknown."""

    def __init__(
        self, graph: Graph, ops: Iterable[Op], attributes: Attributes = lambda op: op.attributes
    ) -> None:
        self._rules = rules_for(graph, ops, attributes)
        self._known: dict[tuple[OpRules, tuple[_Operand, ...]], list[Type]] = {}

    def result_types(self, op: Op, type_of: Callable[[Value], Type] = lambda value: value.type) -> list[Type]:
        """One type for each result. Raises a MisfitError if the operands' shapes are known not to fit."""
        rules = self._rules.get(op)
        if rules is None:
            return [UNKNOWN_TYPE] * len(op.results)
        key = rules, tuple([_operand(value, type_of(value)) if value else _UNKNOWN for value in op.operands])
        if key not in self._known:
            self._known[key] = [_type(("result", index), *key) for index in range(len(op.results))]
        return self._known[key]

    def broadcasts_pair(self, op: Op) -> bool:
        """Whether an op combines two operands element by element, as arithmetic and comparisons do."""
        return self._rules.get(op, _NO_RULES).broadcasts_pair

    def is_elementwise(self, op: Op) -> bool:
        """Whether an op combines several operands element by element, a selection and a clip included."""
        node = self._rules.get(op, _NO_RULES).nodes.get(("result", 0))
        return node is not None and node.rule in ("broadcast", "predicate", "select", "clip")

    def is_comparison(self, op: Op) -> bool:
        return any(node.rule == "predicate" for node in self._rules.get(op, _NO_RULES).nodes.values())

    def needs_one_dtype(self, op: Op) -> bool:
        """Whether an op's operands, but for a condition, must have one dtype."""
        return self._rules.get(op, _NO_RULES).needs_one_dtype


def _operand(value: Value, type: Type) -> _Operand:
    if isinstance(value, NewConstant):
        return _Operand(type if value.scalar is None else Type(type.dtype, ()), is_new_number=True)
    if value.scalar is None:
        return _Operand(type)
    is_literal = not (value.producer or value.is_arg or isinstance(value, NewTensor))
    return _Operand(type, is_literal=is_literal, is_scalar=True)


def _type(name: Term, rules: OpRules, of_op: Sequence[_Operand]) -> Type:
    """The type of one of an op's nodes, given the op's own operands."""

    def operand(name: Term) -> _Operand:
        if name is None:
            return _ATTRIBUTE
        return of_op[name] if isinstance(name, int) else _Operand(_type(name, rules, of_op))

    node = rules.nodes.get(name)
    if node is None:
        return UNKNOWN_TYPE
    operands = [operand(node.operands[index]) for index in sorted(node.operands)]
    return Type(_dtype(node, operands), _shape(node, [each.type.shape for each in operands]))


def _gives_way(operand: _Operand, node: TypedNode) -> bool:
    """Whether an operand is a number that takes the dtype of the tensors beside it."""
    return (
        operand.is_new_number
        or (operand.is_scalar and "strict" in node.policies)
        or (operand.is_literal and "numbers_promote" in node.policies)
    )


def _dtype(node: TypedNode, operands: Sequence[_Operand]) -> str | None:
    if "result_dtype" in node.settings or node.rule == "cast":
        stated = node.settings.get("result_dtype", node.settings.get("dtype"))
        return stated if isinstance(stated, str) and _DTYPE.fullmatch(stated) else None
    if node.rule == "predicate":
        return "bool"
    if "free" in node.policies:
        return None
    is_strict = "strict" in node.policies
    if node.rule == "select":
        operands = operands[1:]
    elif is_strict and node.rule in ("same", "clip"):
        operands = operands[:1]
    tensors = [each for each in operands if not _gives_way(each, node)]
    if not tensors and (node.rule == "select" or "numbers_promote" in node.policies):
        return None
    dtypes = {each.type.dtype for each in tensors or operands[:1]}
    if is_strict:
        dtypes.discard(None)
        if len(dtypes) > 1 and node.rule in ("matmul", "concat"):
            raise shapes.MisfitError(f"take both {' and '.join(sorted(map(str, dtypes)))}")
    dtype = dtypes.pop() if len(dtypes) == 1 else None
    may_widen = "numbers_promote" in node.policies and len(tensors) < len(operands)
    is_kept = is_strict or "float" in (dtype or "") or ("agreed" in node.policies and not may_widen)
    return dtype if is_kept else None


def _shape(node: TypedNode, operands: Sequence[Shape | None]) -> Shape | None:
    rule, settings = node.rule, node.settings
    if rule == "constant":
        sizes = settings.get("sizes")
        return tuple(_size(size) for size in sizes) if isinstance(sizes, tuple) else None
    first = operands[0] if operands else None
    if rule in ("same", "same_if_float", "by_channel", "cast") or (
        rule == "clip" and "strict" in node.policies
    ):
        return first
    known = [shape for shape in operands if shape is not None]
    if first is None or len(known) < len(operands):
        return None
    match rule:
        case "broadcast" | "predicate" | "select" | "clip":
            return reduce(shapes.broadcast, known)
        case "matmul" if "contraction" not in settings:
            return shapes.matmul(first, known[1], settings.get("transpose_a"), settings.get("transpose_b"))
        case "matmul":
            return shapes.contracted(first, known[1], settings["contraction"])
        case "reduce" if settings.get("keepdims") in (0, 1):
            return shapes.reduced(first, settings.get("axes"), settings["keepdims"])
        case "reshape" if "squeezes" in settings:
            return shapes.squeezed(first, settings["squeezes"])
        case "reshape" if "unsqueezes" in settings:
            return shapes.unsqueezed(first, settings["unsqueezes"])
        case "reshape":
            return shapes.reshaped(first, settings.get("sizes"))
        case "transpose" if "permutation" in settings or "reverses" in settings:
            return shapes.permuted(first, settings.get("permutation"))
        case "transpose" if "swaps" in settings:
            return shapes.swapped(first, settings["swaps"])
        case "slice":
            return shapes.sliced(first, node.cuts, settings.get("drops", ()))
        case "concat" if not settings.get("stacks"):
            return shapes.concatenated(known, settings.get("axis", UNKNOWN))
        case "split":
            return _piece(first, settings)
    return None


def _size(stated: Attribute) -> int | None:
    return stated if isinstance(stated, int) and stated >= 0 else None


def _piece(whole: Shape, settings: Mapping[str, Attribute]) -> Shape | None:
    match settings.get("cut"), settings["piece"]:
        case (axis, int(start), stop, 1), _ if stop == "end" or isinstance(stop, int):
            return shapes.cut(whole, axis, start, stop if isinstance(stop, int) else None)
        case None, (axis, _, int(count)) if settings.get("even"):
            return shapes.divided(whole, axis, count)
    return None
