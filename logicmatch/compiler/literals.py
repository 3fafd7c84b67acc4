"""Rules for a number in an operand's place, which a float constant holds only as its dtype and its format can."""

from __future__ import annotations

import math
from collections import defaultdict

from logicmatch.compiler.rules import Atom, Pool, Rule, Variable, atom
from logicmatch.facts.terms import as_float32, attribute_term
from logicmatch.ir.dtypes import NARROW_FLOATS, Scalar, rounded
from logicmatch.patterns.model import Span
from logicmatch.patterns.rounding import PRINTED_DIGITS, printed

_VALUE, _NUMBER, _DTYPE, _DIGITS = map(Variable, ("Constant", "Number", "Dtype", "Digits"))


def has_a_term(number: Scalar) -> bool:
    """Whether a number survives as a term, whose float is a float32: not as zero, infinity or another integer."""
    if not isinstance(number, float) or math.isnan(number) or (single := as_float32(number)) == number:
        return True
    return math.isfinite(single) and not (single.is_integer() and abs(single) <= 2**63)


def roundings(number: Scalar) -> dict[tuple[int | None, Scalar], list[str]]:
    """The dtypes in which `number` becomes another number, by the count of printed digits and that other number."""
    found: defaultdict[tuple[int | None, Scalar], list[str]] = defaultdict(list)
    for dtype in (*NARROW_FLOATS, "float64"):
        stored = rounded(number, "float32" if dtype == "float64" else dtype)
        if attribute_term(stored) != attribute_term(number):
            found[None, stored].append(dtype)
        for digits in PRINTED_DIGITS:
            if attribute_term(shown := printed(number, dtype, digits)) != attribute_term(stored):
                found[digits, shown].append(dtype)
    return found


def number_rules(name: str, number: Scalar, span: Span) -> list[Rule]:
    """Rules for `name(Constant)`: it is of rank 0, and holds `number` or what that rounds to."""
    head, rows = atom(name, _VALUE), roundings(number)
    stated = (atom("scalar", _VALUE, _NUMBER), atom("dtype", _VALUE, _DTYPE))
    rules: list[Rule] = []
    for (digits, other), dtypes in rows.items():
        where = Pool(tuple(dtypes)) if len(dtypes) > 1 else dtypes[0]
        row = (
            (f"{name}_rounded", (other, where))
            if digits is None
            else (f"{name}_printed", (digits, other, where))
        )
        rules.append(Rule(Atom(*row), (), () if rules else (Span(f"what {number} becomes in each dtype"),)))
    rules.append(Rule(head, (atom("scalar", _VALUE, number),), (span,)))
    if any(digits is None for digits, _ in rows):
        rules.append(Rule(head, (*stated, atom(f"{name}_rounded", _NUMBER, _DTYPE)), (span,)))
    if any(digits for digits, _ in rows):
        in_print = (atom("dump_digits", _DIGITS), *stated, atom(f"{name}_printed", _DIGITS, _NUMBER, _DTYPE))
        rules.append(Rule(head, in_print, (span,)))
    return rules
