"""Rules as data, so that one compilation serves clingo, pyDatalog and `explain`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from logicmatch.ir.dtypes import Scalar
from logicmatch.patterns.model import Span


@dataclass(frozen=True)
class Variable:
    """A variable of a rule. It is no named tuple, since a tuple is a term too."""

    name: str


@dataclass(frozen=True)
class Pool:
    """A pool of terms in a rule's head: the rule holds for each of them."""

    terms: tuple[Term, ...]


Term = Variable | Pool | Scalar | str | tuple["Term", ...] | None
ANYTHING = Variable("_")


class Atom(NamedTuple):
    """A predicate with its arguments, which may be negated."""

    predicate: str
    arguments: tuple[Term, ...]
    negated: bool = False


class Comparison(NamedTuple):
    """A comparison of two terms in a rule's body."""

    left: Term
    operator: str
    right: Term


BodyLiteral = Atom | Comparison
AnyLiteral = TypeVar("AnyLiteral", Atom, Comparison, BodyLiteral)


class Rule(NamedTuple):
    """A rule with one atom as its head.

    `sources` are the parts of the pattern that it came from. A `late` rule reads the prover's verdicts.
    """

    head: Atom
    body: tuple[BodyLiteral, ...] = ()
    sources: tuple[Span, ...] = ()
    late: bool = False


_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}


def atom(predicate: str, *arguments: Term) -> Atom:
    return Atom(predicate, arguments)


def negation(literal: BodyLiteral) -> BodyLiteral:
    if isinstance(literal, Atom):
        return literal._replace(negated=not literal.negated)
    return literal._replace(operator=_OPPOSITES[literal.operator])


def substituted(literal: AnyLiteral, meaning: Callable[[Variable], Term]) -> AnyLiteral:
    def of(term: Term) -> Term:
        if isinstance(term, Variable):
            return term if term == ANYTHING else meaning(term)
        return tuple(map(of, term)) if isinstance(term, tuple) else term

    if isinstance(literal, Atom):
        return literal._replace(arguments=tuple(map(of, literal.arguments)))
    return literal._replace(left=of(literal.left), right=of(literal.right))


def variables_in(literals: Iterable[BodyLiteral]) -> list[Variable]:
    """The named variables, each once, in the order that they first occur."""
    sides = (part.arguments if isinstance(part, Atom) else (part.left, part.right) for part in literals)
    return list(dict.fromkeys(variable for terms in sides for variable in _variables(terms)))


def _variables(term: Term) -> Iterator[Variable]:
    if isinstance(term, Variable):
        if term != ANYTHING:
            yield term
    elif isinstance(term, tuple | Pool):
        for item in term if isinstance(term, tuple) else term.terms:
            yield from _variables(item)
