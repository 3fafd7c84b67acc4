"""What each transparent node of a graph does to its operand, as far as a rewrite must keep it."""

from __future__ import annotations

from collections import defaultdict
from enum import Enum
from functools import cached_property

from logicmatch.ir.dtypes import is_lossless_cast
from logicmatch.ir.parts import Attribute
from logicmatch.meaning.numbers import DOUBLING
from logicmatch.meaning.solving import Term
from logicmatch.meaning.view import View, key_name

# Up to here, a size's logarithm tells it from its neighbours.
_LARGEST_TOLD = 13 * DOUBLING
_KEEP_NO_DTYPE = frozenset(
    ("shape", "is_nan", "quantize", "dequantize", "quantization_step", "as_complex", "as_real")
)


class Effect(Enum):
    NOTHING = "nothing"
    LAYOUT = "a layout"
    CAST = "a cast"
    GUARD = "a guard against NaN"
    QUANTISATION = "a quantisation's scale"
    UNKNOWN = "a step whose types the dump does not state"


class Steps:
    """The transparent nodes of a view's graph, with the dtypes and shapes of its values."""

    def __init__(self, view: View) -> None:
        self.view, self.meaning, self.node = view, view.meaning, view.meaning.node
        self.passes: dict[Term, Term] = dict(self.meaning.rows("passes", 2, values=[0, 1]))
        self._dtypes: dict[Term, str | None] = {}

    def effect(self, value: Term) -> Effect:
        operation, operands = self.node[value]
        operand = self.passes[value]
        if operation == "cast":
            before, after = self.dtype(operand), self.dtype(value)
            return (
                Effect.UNKNOWN
                if not (before and after)
                else Effect.NOTHING
                if before == after
                else Effect.CAST
            )
        if operation in ("identity", "dropout"):
            return Effect.NOTHING
        if operation == "transpose":
            order = self.attribute(value, "permutation")
            return (
                Effect.NOTHING
                if isinstance(order, tuple) and order == tuple(range(len(order)))
                else Effect.LAYOUT
            )
        if operation in ("reshape", "broadcast", "tile"):
            places = self.attribute(value, "places")
            is_turned = self.attribute(value, "operand_of") or (
                isinstance(places, tuple) and places != tuple(range(len(places)))
            )
            return Effect.NOTHING if self.have_one_shape(value, operand) and not is_turned else Effect.LAYOUT
        if operation == "where":
            return Effect.GUARD
        others = [other for other in operands if other != operand]
        if operation in ("quantize", "dequantize") or not all(map(self.view.arithmetic.is_number, others)):
            return Effect.QUANTISATION
        return Effect.NOTHING if all(self.keeps_shape(operand, other) for other in others) else Effect.UNKNOWN

    def keeps_shape(self, value: Term, number: Term) -> bool:
        """Whether a tensor of one number broadcasts to this value's shape, and so acts as a scalar does."""
        own, other = self.logs(number), self.logs(value)
        if own is None or other is None:
            return own is not None and own in ([], [0])
        pairs = zip(reversed(own), reversed(other), strict=False)
        return len(own) <= len(other) and all(
            log == 0 or (log is not None and log == its) for log, its in pairs
        )

    def have_one_shape(self, first: Term, second: Term) -> bool:
        logs = self.logs(first)
        return logs is not None and None not in logs and logs == self.logs(second)

    def is_widening(self, cast: Term) -> bool:
        return is_lossless_cast(self.dtype(self.passes[cast]), self.dtype(cast))

    def attribute(self, value: Term, key: str) -> Attribute:
        return self.view.arithmetic.attribute(self._attributes.get((value, key), ("none",)))

    def dtype(self, value: Term) -> str | None:
        """A value's dtype, as the dump states it, or as that of the operand which it is computed from."""
        trail: list[Term] = []
        while value not in self._dtypes and value not in trail[-1:]:
            stated = self.meaning.graph.value_at(value).type.dtype if type(value) is int else None
            operation, operands = self.node.get(value, ("shape", ()))
            if stated or operation in ("cast", "truncate"):
                self._dtypes[value] = (
                    stated or str(self.attribute(value, "dtype")).replace("unknown", "") or None
                )
            else:
                self._dtypes[value] = None
                if operation not in _KEEP_NO_DTYPE:
                    trail.append(value)
                    computed = [one for one in operands[operation == "where" :] if one is not None]
                    value = next(
                        (one for one in computed if type(one) is int or one in self.node), computed[0]
                    )
        self._dtypes |= dict.fromkeys(trail, self._dtypes[value])
        return self._dtypes[value]

    def logs(self, value: Term) -> list[int | None] | None:
        """The logarithm of each size, if the rank is known."""
        if not (shapes := self._shapes.get(value)):
            return None
        known = ([self._sizes.get((shape, axis)) for shape, _ in shapes] for axis in range(-shapes[0][1], 0))
        return [next((log for log in logs if log is not None), None) for logs in known]

    def sizes(self, value: Term) -> list[int | None] | None:
        """Each size that is a number, if the rank is known."""
        stated = self.meaning.graph.value_at(value).type.shape if type(value) is int else None
        if stated is not None:
            return [size if isinstance(size, int) else None for size in stated]
        if (logs := self.logs(value)) is None:
            return None
        return [None if log is None or log > _LARGEST_TOLD else round(2 ** (log / DOUBLING)) for log in logs]

    @cached_property
    def _attributes(self) -> dict[tuple[Term, str], Term]:
        return {
            (value, key_name(key)): term
            for value, key, term in self.meaning.rows("node_attribute", 3, values=[0])
        }

    @cached_property
    def _shapes(self) -> defaultdict[Term, list[tuple[Term, int]]]:
        shapes: defaultdict[Term, list[tuple[Term, int]]] = defaultdict(list)
        for value, shape, rank in self.meaning.rows("value_shape", 3, values=[0]):
            shapes[value].append((shape, rank))
        return shapes

    @cached_property
    def _sizes(self) -> dict[tuple[Term, int], int]:
        return {(shape, axis): log for shape, axis, log in self.meaning.rows("size", 3, values=[])}
