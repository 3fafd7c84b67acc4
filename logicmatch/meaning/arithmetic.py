"""Works out the numbers that the rules leave as expressions, since they hold only logarithms."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import cached_property

from logicmatch.facts.terms import restore
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import Attribute
from logicmatch.meaning.numbers import DOUBLING, dequantised
from logicmatch.meaning.program import Meaning
from logicmatch.meaning.solving import Term

_OPERATIONS: dict[str, Callable[..., Scalar]] = {
    "identity": lambda number: number,
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "pow": math.pow,
    "neg": operator.neg,
    "square": lambda number: number * number,
    "sqrt": math.sqrt,
    "rsqrt": lambda number: 1 / math.sqrt(number),
    "reciprocal": lambda number: 1 / number,
}
_EXPRESSIONS = ("value", "one", "by", "both", "inverse_root", "from_log")
_NONE = ("none",)


class Arithmetic:
    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning
        self._known: dict[Term, Scalar] = {}

    @cached_property
    def _steps(self) -> dict[Term, tuple[str, Term, Term]]:
        rows = self._meaning.rows("number_step", 4, values=[0, 2, 3])
        return {value: (name, left, right) for value, (name,), left, right in rows}

    def is_number(self, value: Term) -> bool:
        return value in self._steps

    def number(self, value: Term) -> Scalar:
        """What every element of a value is, which the rules have found to be a number."""
        known, pending = self._known, [value]
        while pending:
            name, *operands = self._steps[current := pending[-1]]
            if name == "numeral":
                known[current] = self._numeral(current, operands[0][1])
            elif name == "size":
                known[current] = _count(operands[0][1])
            elif unknown := [one for one in operands if one != _NONE and one not in known]:
                pending += unknown
                continue
            else:
                known[current] = _OPERATIONS[name](*(known[one] for one in operands if one != _NONE))
            pending.pop()
        return known[value]

    def attribute(self, term: Term) -> Attribute:
        """The attribute that a term stands for, be it an expression or not."""
        if isinstance(term, int | str):
            return restore(term) if isinstance(term, str) else term
        name, *arguments = term
        if name in _EXPRESSIONS and (name != "value" or self.is_number(arguments[0])):
            return self._evaluated(term)
        if name in ("float", "int"):
            return float(arguments[0]) if name == "float" else int(arguments[0])
        if name == "":
            return tuple(map(self.attribute, arguments))
        return None if name == "none" else name

    def _numeral(self, value: Term, term: Term) -> Scalar:
        """A dump's own constant may have more digits than its term."""
        if type(value) is int and (scalar := self._meaning.graph.value_at(value).scalar) is not None:
            return scalar
        if isinstance(term, tuple) and term[0] == "real":
            return dequantised(*map(self.attribute, term[1:]))
        number = self.attribute(term)
        assert isinstance(number, int | float)
        return number

    def _evaluated(self, expression: Term) -> Scalar:
        match expression:
            case ("value", value):
                return self.number(value)
            case ("by", scale, ("neg",)):
                return -self._evaluated(scale)
            case ("by", scale, (operation, value)):
                return _OPERATIONS[operation](self._evaluated(scale), self.number(value))
            case ("both", first, second):
                return self._evaluated(first) * self._evaluated(second)
            case ("inverse_root", log):
                return 1 / math.sqrt(_count(log))
            case ("from_log", sign, log):
                return sign * float(f"{2 ** (log / DOUBLING):.5g}")  # type: ignore[no-any-return]
        return 1.0


def is_expression(term: Term) -> bool:
    return isinstance(term, tuple) and term[0] in _EXPRESSIONS


def _count(log: int) -> int:
    return round(2 ** (log / DOUBLING))
