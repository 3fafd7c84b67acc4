"""The table in encodings/vocabulary/operations.lp: what a pattern can name as `ml.NAME`."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from logicmatch.facts import library

if TYPE_CHECKING:
    from clingo import Symbol

PREFIX = "ml."
FILE = "vocabulary/operations.lp"
ANY_NUMBER = ("xs",)
"""The operands of an operation that takes any number of them."""

Signatures = dict[str, tuple[str, ...]]


class Operations(NamedTuple):
    """The table of portable operations.

    `operands` covers the operations, the forms and the idioms. `options` has each attribute's default, as a term.
    """

    operands: Signatures
    operations: Signatures
    forms: Signatures
    idioms: Signatures
    results: Signatures
    formulas: dict[str, str]
    options: dict[str, dict[str, str]]
    commutative: frozenset[str]
    elementwise: frozenset[str]
    required: frozenset[str]

    def attributes_of(self, name: str) -> list[str]:
        """The attributes of an operation that a pattern can name."""
        keys = [key for key in self.options[name] if key != "layout"]
        return keys + ["axis"] * ("axes" in keys) + ["fused", "exact"] * (name in self.idioms)

    def results_of(self, idiom: str) -> tuple[str, ...]:
        return self.results.get(idiom, ("y",))


@cache
def table() -> Operations:
    from logicmatch.base.clingo_control import grounded

    text = library.encoding(FILE)
    control = grounded(text)

    def rows(predicate: str, arity: int = 1) -> list[list[Symbol]]:
        return [atom.symbol.arguments for atom in control.symbolic_atoms.by_signature(predicate, arity)]

    def signatures(predicate: str) -> Signatures:
        """The signatures that a predicate states, in the order of the file, which is that of `scan`'s rows."""
        terms = sorted((row[0] for row in rows(predicate)), key=lambda term: text.find(f"{term.name}("))
        return {term.name: tuple(operand.name for operand in term.arguments) for term in terms}

    operations, forms = signatures("operation"), signatures("form")
    idioms = sorted(rows("idiom", 2), key=lambda row: text.find(f"idiom({row[0].name}("))
    parts = {term.name: tuple(part.name for part in term.arguments) for term, _ in idioms}
    options: dict[str, dict[str, str]] = {name: {} for name in operations | forms | parts}
    for name, key, default in rows("option", 3):
        options[name.name][key.name] = str(default)
    return Operations(
        operations | forms | parts,
        operations,
        forms,
        parts,
        signatures("results"),
        {term.name: formula.string for term, formula in idioms},
        options,
        *(frozenset(signatures(predicate)) for predicate in ("commutes", "elementwise", "required")),
    )
