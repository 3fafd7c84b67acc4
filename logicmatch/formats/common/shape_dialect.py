"""Reads the ops in which BladeDISC (`disc_shape`) and Paddle (`shape`) record symbols and their ties."""

from __future__ import annotations

from logicmatch.base import limits
from logicmatch.base.errors import DumpError
from logicmatch.formats.common.details import detailed, details_of
from logicmatch.formats.common.source import Source
from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Known, Op, ShapeScope, Tie, Type, Value

_DIALECTS = ("disc_shape", "shape")
_SYMBOL_LISTS = ("kDiscSymbolicDimAttr", "kSymbolicDimAttr")
# Each has stood for "no value" in some release.
_UNKNOWN_VALUES = (-(2**63), -100_000, -1)
_FLAGS = (
    ("knownNonNegative", "known_non_negative"),
    ("knownNegativeOne", "known_negative_one"),
    ("knownNonSizeOne", "known_non_size_one"),
    ("knownNonSizeZero", "known_non_size_zero"),
)
_ADVICE = "Declare each symbol once, in a SymbolicDim op, and tie only dim ops and integer constants."


def apply(graph: Graph, source: Source) -> None:
    """Reads symbols and ties into a scope that each module's functions share, and into values' types."""
    for fault in apply_to_each(graph, source).values():
        raise fault


def apply_to_each(graph: Graph, source: Source) -> dict[int, DumpError]:
    """Reads symbols and ties as `apply` does, and gives the first fault of each module that has one."""
    declarations, ties = _ops(graph, "SymbolicDim", "symbolic_dim"), _ops(graph, "tie_product_equal")
    annotated = []
    if "SymbolicDimAttr" in source.text:
        annotated = [op for op in graph.ops if any(key in op.attributes for key in _SYMBOL_LISTS)]
    numbers = sorted({op.region.function.module for op in (*declarations, *ties, *annotated)})
    modules = {number: _Module(graph, source) for number in numbers}
    for function in graph.functions:
        if function.module in modules:
            function.scope = modules[function.module].adopt(function.scope)
    faults: dict[int, DumpError] = {}
    # Symbols may be declared after their uses.
    for ops, take in ((declarations, _Module.declare), (ties, _Module.tie), (annotated, _Module.annotate)):
        for op in ops:
            number = op.region.function.module
            try:
                if number not in faults:
                    take(modules[number], op)
            except DumpError as fault:
                faults[number] = fault
    return faults


def _ops(graph: Graph, *names: str) -> list[Op]:
    kinds = [f"{dialect}.{name}" for dialect in _DIALECTS for name in names]
    return sorted((op for kind in kinds for op in graph.ops_by_kind.get(kind, ())), key=lambda op: op.id)


class _Module:
    """The symbols and ties of one module."""

    def __init__(self, graph: Graph, source: Source) -> None:
        self._graph, self._source = graph, source
        self._scope = ShapeScope()
        self._adopted: set[ShapeScope] = set()
        self._declared: set[str] = set()

    def adopt(self, scope: ShapeScope) -> ShapeScope:
        if scope not in self._adopted:
            self._adopted.add(scope)
            self._scope.ties += scope.ties
            self._scope.known.update(scope.known)
        return self._scope

    def declare(self, op: Op) -> None:
        name, value = op.attributes.get("sym_name"), op.attributes.get("value", -1)
        if not isinstance(name, str) or not name:
            raise self._error(op, "needs a sym_name")
        if name in self._declared:
            raise self._error(op, f"declares {name} a second time")
        if not isinstance(value, int) or (value < 0 and value not in _UNKNOWN_VALUES):
            raise self._error(op, f"gives {name} the value {value}, which is no size")
        known = Known(*(any(op.attributes.get(key) in (True, "true") for key in keys) for keys in _FLAGS))
        if known.negative_one and known.non_negative:
            raise self._error(op, f"is a contradiction: {name} is known to be -1, and not to be negative")
        self._declared.add(name)
        self._scope.known[name] = known
        if value >= 0:
            self._scope.ties.append(Tie(dims.symbol(name), value, "SymbolicDim", op.line))

    def tie(self, op: Op) -> None:
        attributes = op.attributes
        lengths = (
            attributes.get("operand_segment_sizes")
            or attributes.get("operandSegmentSizes")
            or (attributes.get("lhs_len"), attributes.get("rhs_len"))
        )
        match lengths:
            case (int(left), int(right)) if min(left, right) >= 0 and left + right == len(op.operands):
                if len(op.operands) > 2 * limits.DIM_DEGREE:
                    raise self._error(op, f"may have {2 * limits.DIM_DEGREE} operands at most")
                sizes = [self._factor(op, operand) for operand in op.operands]
                sides = dims.product(sizes[:left]), dims.product(sizes[left:])
                self._scope.ties.append(Tie(*sides, "tie_product_equal", op.line))
            case _:
                raise self._error(
                    op,
                    f"needs two lengths that add up to its {len(op.operands)} operands, "
                    "in operand_segment_sizes or in lhs_len and rhs_len",
                )

    def annotate(self, op: Op) -> None:
        names = next(op.attributes[key] for key in _SYMBOL_LISTS if key in op.attributes)
        if not isinstance(names, tuple) or not all(isinstance(name, str) and name for name in names):
            raise self._error(op, "needs a list of symbols for its dimensions")
        values = [*op.results[:1], *(op.operands[:1] if op.kind.endswith(".tie_shape") else ())]
        for value in filter(None, values):
            shape = (None,) * len(names) if value.type.shape is None else value.type.shape
            if len(shape) != len(names):
                raise self._error(op, f"lists {len(names)} symbols for {value.name}, of rank {len(shape)}")
            named = tuple(self._name(op, dim, name) for dim, name in zip(shape, names, strict=True))
            self._graph.retype({value: detailed(Type(value.type.dtype, named), details_of(value))})

    def _name(self, op: Op, dim: dims.Dim, name: Attribute) -> Size:
        """The size of a dimension that a symbol names.

        A dimension that the type already states keeps that spelling, and is tied to the symbol.
        """
        size = dims.symbol(str(name))
        if dim is None:
            return size
        if dim != size and name != f"C{dim}":
            self._scope.ties.append(Tie(size, dim, op.kind, op.line))
        return dim

    def _factor(self, op: Op, operand: Value | None) -> Size:
        producer = operand.producer if operand else None
        if operand and producer and producer.kind in [f"{dialect}.dim" for dialect in _DIALECTS]:
            name = producer.attributes.get("name")
            if isinstance(name, str) and name in self._declared:
                return dims.symbol(name)
            raise self._error(op, f"reads the symbol {name}, which no SymbolicDim declares")
        number: Attribute = operand.scalar if operand else None
        if number is None and producer and producer.kind.endswith("constant"):
            number = producer.attributes.get("value")
        if isinstance(number, int) and abs(number) < 2**63:
            return number
        shown = operand.name if operand else "an omitted operand"
        raise self._error(op, f"reads {shown}, which is neither a dim op nor an integer constant")

    def _error(self, op: Op, cause: str) -> DumpError:
        return self._source.error(f"{op.kind} {cause}", op.line, advice=_ADVICE)
