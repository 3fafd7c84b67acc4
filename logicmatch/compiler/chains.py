"""Writes a join as a chain of rules, each adding one relation to the last.

A grounder left to order a long join itself may begin with a cross product. At a choice the chain forks: every
branch leads from the same step to one shared head, so the rules grow with the pattern and not with its choices.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import MappingProxyType
from typing import NamedTuple

from logicmatch.compiler.plan import Plan, SameValue
from logicmatch.compiler.rules import (
    AnyLiteral,
    Atom,
    BodyLiteral,
    Comparison,
    Rule,
    Term,
    Variable,
    atom,
    substituted,
    variables_in,
)
from logicmatch.patterns.model import Span


class Split(NamedTuple):
    """An open choice in a chain, with the stages of each branch by its option."""

    branches: dict[int, list[Stage]]
    column: Variable | None


@dataclass(eq=False, repr=False)
class Stage:
    """A step of a chain: one thing to join in, and the filters that can be applied after that."""

    joined: Atom | SameValue | Split
    filters: list[BodyLiteral] = field(default_factory=list)
    sources: list[Span] = field(default_factory=list)


class _Rows(NamedTuple):
    """A rule's body in the making: one of `starts`, then `rest`.

    `meanings` has a term for every variable so far, and `unsure` are those that some rows hold as absent.
    """

    starts: tuple[Atom, ...] = ()
    rest: tuple[BodyLiteral, ...] = ()
    sources: tuple[Span, ...] = ()
    meanings: Mapping[Variable, Term] = MappingProxyType({})
    unsure: frozenset[Variable] = frozenset()
    is_full: bool = False


def chain(plan: Plan, stages: Sequence[Stage], head: Atom) -> list[Rule]:
    """The rules that join the stages one at a time.

    Each step carries only the variables that are still to be read.
    """
    writer = _ChainWriter(plan)
    writer.end(writer.joined(_Rows(), stages, set(variables_in([head]))), head)
    return writer.rules


class _ChainWriter:
    """Collects the rules of one chain."""

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self.rules: list[Rule] = []

    def joined(self, rows: _Rows, stages: Sequence[Stage], wanted: set[Variable]) -> _Rows:
        """The rows after joining in some stages. `wanted` are the variables that are read after these stages."""
        ahead = [wanted]
        for stage in reversed(stages):
            ahead.append(ahead[-1].union(_variables(stage)))
        for stage in stages:
            needed, joined = ahead.pop(), stage.joined
            if isinstance(joined, SameValue):
                is_cluttered = len(rows.starts) > 1 and joined.other in rows.unsure
                rows = self._aliased(self._stepped(rows, needed) if is_cluttered else rows, joined)
            elif isinstance(joined, Split):
                rows = self._split(rows, joined, needed, ahead[-1].union(variables_in(stage.filters)))
            else:
                rows = self._with(self._stepped(rows, needed) if rows.is_full else rows, joined)
            rows = rows._replace(
                rest=(*rows.rest, *(self._meant(rows, part) for part in stage.filters)),
                sources=(*rows.sources, *stage.sources),
                is_full=rows.is_full or (bool(stage.filters) and isinstance(joined, Atom)),
            )
        return rows

    def end(self, rows: _Rows, head: Atom) -> None:
        stated = self._meant(rows, head)
        self.rules += [Rule(stated, (start, *rows.rest), rows.sources) for start in rows.starts]

    def _meant(self, rows: _Rows, literal: AnyLiteral) -> AnyLiteral:
        return substituted(literal, lambda each: rows.meanings.get(each, self._plan.absence(each)))

    def _stepped(self, rows: _Rows, needed: set[Variable]) -> _Rows:
        """The same rows, as the head of a rule."""
        return self._merged([rows], needed)

    def _merged(self, parts: Sequence[_Rows], needed: set[Variable]) -> _Rows:
        carried = [
            each for each in dict.fromkeys(v for rows in parts for v in rows.meanings) if each in needed
        ]
        head = atom(self._plan.tag("step"), *carried)
        for rows in parts:
            self.end(rows, head)
        unsure = {
            each for each in carried for rows in parts if each in rows.unsure or each not in rows.meanings
        }
        return _Rows((head,), meanings={each: each for each in carried}, unsure=frozenset(unsure))

    def _with(self, rows: _Rows, relation: Atom) -> _Rows:
        variables = variables_in([relation])
        meanings = {**rows.meanings, **{each: each for each in variables if each not in rows.meanings}}
        if not rows.starts:
            return _Rows((relation,), meanings=meanings)
        for variable in variables:
            rows = self._settled(rows, variable, variable)
        rows = rows._replace(meanings=meanings, is_full=True)
        return rows._replace(rest=(*rows.rest, self._meant(rows, relation)))

    def _aliased(self, rows: _Rows, same: SameValue) -> _Rows:
        known, other = rows.meanings[same.known], same.other
        filters = [Comparison(known, "!=" if other else "=", None)] if same.may_be_none else []
        if other and other in rows.meanings and other not in rows.unsure:
            filters.append(Comparison(known, "=", rows.meanings[other]))
        elif other:
            rows = self._settled(rows, other, known)._replace(meanings={**rows.meanings, other: known})
        return rows._replace(rest=(*rows.rest, *filters))

    def _settled(self, rows: _Rows, variable: Variable, value: Term) -> _Rows:
        """The rows in which a variable that may be absent either is, or has this value."""
        if variable not in rows.unsure:
            return rows
        starts = (
            _with_term(start, variable, term)
            for term in (value, self._plan.absence(variable))
            for start in rows.starts
        )
        return rows._replace(starts=tuple(starts), unsure=rows.unsure - {variable})

    def _split(self, rows: _Rows, split: Split, needed: set[Variable], wanted: set[Variable]) -> _Rows:
        if len(split.branches) > 1 and (rows.is_full or len(rows.starts) > 1):
            rows = self._stepped(rows, needed)
        ends = []
        for option, stages in split.branches.items():
            column = {split.column: option} if split.column else {}
            ends.append(self.joined(rows._replace(meanings={**rows.meanings, **column}), stages, wanted))
        return self._merged(ends, wanted) if len(ends) > 1 else ends[0]


def _with_term(start: Atom, variable: Variable, term: Term) -> Atom:
    return substituted(start, lambda each: term if each == variable else each)


def _variables(stage: Stage) -> Iterator[Variable]:
    joined = stage.joined
    if isinstance(joined, Split):
        yield from (
            each for stages in joined.branches.values() for inner in stages for each in _variables(inner)
        )
    else:
        yield from (
            filter(None, [joined.known, joined.other])
            if isinstance(joined, SameValue)
            else variables_in([joined])
        )
    yield from variables_in(stage.filters)
