"""Runs one check on one graph, and lists the expectations that were not met."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, get_args

from logicmatch.engines.interface import EngineName
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.opcodes import spellings
from logicmatch.querying.match import Match
from logicmatch.querying.matching import find_with
from logicmatch.querying.query import Options
from logicmatch.querying.records import Record, match_record
from logicmatch.querying.undecided import Undecided, undecided
from logicmatch.querying.unknowns import Unknowns
from logicmatch.verifying import certainty, claims, functions
from logicmatch.verifying.checks import Check, Claim
from logicmatch.verifying.report import Problem, bindings_line, match_line

if TYPE_CHECKING:
    from logicmatch.costing.job import Cost
    from logicmatch.linting.job import Lint

_SHOWN = 5


class Judge:
    """Runs one check on one graph."""

    def __init__(
        self, check: Check, graph: Graph, engine: EngineName = "clingo", cross_check: bool = False
    ) -> None:
        certainty.require_one_state(check, graph)
        self._check, self._graph, self._engine, self._cross_check = check, graph, engine, cross_check
        self._taking = {"disjoint": check.disjoint, "largest": check.largest}
        self._unknowns = Unknowns()
        self._disagreements: list[Problem] = []
        self.warnings: list[str] = []
        self._is_inside = functions.inside(check.function, graph) if check.function else None
        self._lacks_function = bool(check.function and not self._is_inside)
        self.matches = [] if self._lacks_function else self._find(check.patterns, **self._taking)

    @property
    def count(self) -> int | None:
        """How many matches its pattern or its rules have, if it has either."""
        return len(self._atoms) if self._check.rules else len(self.matches) if self._check.patterns else None

    @cached_property
    def _atoms(self) -> list[str]:
        from logicmatch.querying import own_rules

        assert self._check.rules
        return [atom.text for atom in own_rules.run(*self._check.rules, self._graph, self.warnings)]

    def problems(self, snapshot: Sequence[str] | None = None) -> tuple[Problem, ...]:
        if self._check.function and self._lacks_function:
            return (functions.absent(self._check.function, self._graph),)
        found = [*self._count(), *self._same_count(), *self._bindings()]
        found += [problem for claim in self._check.claims for problem in self._claim(claim)]
        if snapshot is not None:
            found += self._compare(
                "snapshot", "the matches differ from the snapshot", snapshot, self.snapshot()
            )
        wanted = max(self._check.least, len(self._check.bindings or ()), len(snapshot or ()))
        if (
            self._check.patterns
            and len(self.matches) < wanted
            and not any(problem.nearest for problem in found)
        ):
            found[0] = self._with_nearest(found[0], self._check.patterns, self.matches)
        return (
            *found,
            *self._forbidden_ops(),
            *self._spelled_out(),
            *self._over_budget(),
            *self._findings(),
            *self._disagreements,
        )

    def false_pass(self, is_pinned: bool = False) -> str | None:
        """The reason why a check that found no problems may say nothing of the model."""
        check = self._check
        if cut := certainty.cut(self._graph):
            return f"this may be a false pass: {cut}"
        if check.cost_bounds:
            from logicmatch.costing import bounds

            if doubt := bounds.doubt(self._cost, check.cost_bounds):
                return doubt
        if check.lint and self._lint.doubts and not check.undecided_is_no_match:
            return f"this may be a false pass: {self._lint.doubts[0]}"
        is_bounded = check.most is not None or check.bindings is not None or bool(check.claims)
        if (is_bounded or not self.matches) and (blind := certainty.why_matches_may_hide(check, self._graph)):
            return blind
        if misspelling := certainty.misspelling(check, self._graph):
            return misspelling
        if check.undecided_is_no_match:
            return None
        if not self.matches and (lost := certainty.lost_call(check, self._graph)):
            return lost
        return certainty.uncertainty(check, len(self.matches), is_pinned, self._undecided)

    def _undecided(self, patterns: Sequence[Pattern]) -> Undecided:
        # Every search of this check has noted its unknowns, so with none there is nothing to look for.
        if not self._unknowns.lacking:
            return Undecided()
        return undecided(patterns, self._graph, None, self._options(self._engine, self._taking))

    def _options(self, engine: EngineName, options: Mapping[str, Any]) -> Options:
        is_inside = self._is_inside
        check = (lambda match: all(map(is_inside, match.ops))) if is_inside else None
        return Options(engine=engine, unknowns=self._unknowns, check=check, **options)

    def snapshot(self) -> list[str]:
        return [match_line(self._record(match), located=False) for match in self.matches]

    def _find(self, patterns: Sequence[Pattern], **options: Any) -> list[Match]:
        found = self._search(patterns, options)
        return list(functions.once_each(found, self._is_inside)) if self._is_inside else found

    def _search(self, patterns: Sequence[Pattern], options: Mapping[str, Any]) -> list[Match]:
        if not self._cross_check:
            return list(find_with(patterns, self._graph, self._options(self._engine, options)))
        # Only one engine is handed a slice, so that a fault of the slicer's shows too.
        clingo, datalog = (
            list(find_with(patterns, self._graph, self._options(name, options), sliced=name == self._engine))
            for name in get_args(EngineName)
        )
        for number, pair in enumerate(zip_longest(map(self._record, clingo), map(self._record, datalog)), 1):
            if pair[0] != pair[1]:
                message = (
                    f"the engines differ at match {number}: clingo has {len(clingo)}, datalog {len(datalog)}"
                )
                sides = zip(("clingo", "datalog"), pair, strict=True)
                details = tuple(
                    f"{name}: {match_line(one) if one else 'no such match'}" for name, one in sides
                )
                self._disagreements.append(
                    Problem("cross-check", message, details, tuple(filter(None, pair)))
                )
                break
        return clingo if self._engine == "clingo" else datalog

    def _count(self) -> Iterator[Problem]:
        least, most, found = self._check.least, self._check.most, self.count or 0
        if found < least or (most is not None and found > most):
            bound = "" if least == most else "at least " if found < least else "at most "
            wanted = least if found < least else most
            message = f"expected {bound}{wanted} {'match' if wanted == 1 else 'matches'}, found {found}"
            if self._check.rules:
                yield Problem("count", message, (*self._atoms[:_SHOWN], *_more(self._atoms)))
            else:
                yield self._showing("count", message, self.matches)

    def _spelled_out(self) -> Iterator[Problem]:
        if not (bounds := self._check.max_spelled_out):
            return
        from logicmatch.scanning.job import scan

        found = [one for one in scan(self._graph, only=list(bounds)) if not one.fused]
        for idiom, most in bounds.items():
            ops = list(filter(self._is_inside, (one.op for one in found if one.idiom == idiom)))
            if len(ops) > most:
                places = (f"`{op.name}`" + (f" on line {op.line}" if op.line else "") for op in ops[:_SHOWN])
                message = f"expected at most {most} spelled-out {idiom}, found {len(ops)}"
                yield Problem("max_spelled_out", message, (*places, *_more(ops)))

    def _forbidden_ops(self) -> Iterator[Problem]:
        allowed, by_kind = self._check.allowed_ops, self._graph.ops_by_kind
        if allowed is None:
            return
        if self._is_inside:
            by_kind = {
                kind: its for kind, ops in by_kind.items() if (its := list(filter(self._is_inside, ops)))
            }
        allowed = tuple(spelling for name in allowed for spelling in spellings(name))
        kinds = sorted(
            kind for kind in by_kind if not any(kind == one or fnmatchcase(kind, one) for one in allowed)
        )
        firsts = [by_kind[kind][0] for kind in kinds]
        details = [
            f"{len(by_kind[op.kind]):,} {op.kind}, first `{op.name}` in {op.region.function.name}"
            + (f" on line {op.line}" if op.line else "")
            for op in firsts
        ]
        if kinds:
            yield Problem("allowed_ops", f"ops that are not allowed: {', '.join(kinds)}", tuple(details))

    @cached_property
    def _cost(self) -> Cost:
        from logicmatch.costing.job import Cost

        return Cost(self._graph, self._check.dims)

    def _over_budget(self) -> Iterator[Problem]:
        if self._check.cost_bounds:
            from logicmatch.costing import bounds

            yield from (Problem(*found) for found in bounds.exceeded(self._cost, self._check.cost_bounds))

    @cached_property
    def _lint(self) -> Lint:
        from logicmatch.linting.job import Lint
        from logicmatch.linting.rules import chosen

        return Lint(self._graph, chosen(self._check.lint))

    def _findings(self) -> Iterator[Problem]:
        for rule, findings, _ in self._lint.grouped(self._lint.findings) if self._check.lint else ():
            shown = findings[:_SHOWN]
            details = tuple(
                f"{f'line {one.op.line}: ' if one.op.line else ''}{one.op}: {one.message}" for one in shown
            )
            message = f"expected no `{rule.name}` finding, found {len(findings):,}"
            yield Problem("lint", message, details, tuple(finding.record() for finding in shown))

    def _same_count(self) -> Iterator[Problem]:
        if not self._check.same_count_as:
            return
        others = self._find(self._check.same_count_as, **self._taking)
        if len(others) != len(self.matches):
            message = (
                f"expected as many matches as `same_count_as` has, {len(others)}, found {len(self.matches)}"
            )
            problem = self._showing("same_count_as", message, max(others, self.matches, key=len))
            if len(others) > len(self.matches):
                yield self._with_nearest(problem, self._check.patterns, self.matches)
            else:
                yield self._with_nearest(problem, self._check.same_count_as, others)

    def _bindings(self) -> Iterator[Problem]:
        expected = self._check.bindings
        if expected is None:
            return
        labels = dict.fromkeys(label for bound in expected for label in bound)

        def named(bound: Record) -> str:
            return json.dumps({label: bound[label] for label in labels if label in bound})

        found = [named(self._record(match)["bindings"]) for match in self.matches]
        yield from self._compare(
            "bindings",
            "the bindings differ from those expected",
            [*map(named, expected)],
            found,
            lambda key: bindings_line(json.loads(key)),
        )

    def _claim(self, claim: Claim) -> Iterator[Problem]:
        def types(match: Match) -> list[str]:
            return [f"{label}: {match[label].type}" for label in claim.labels if label in match]

        if failing := claims.unproved(claim, self.matches, self._find, self._taking):
            message = f"`{claim.text}` is not proved for {len(failing)} of {len(self.matches)} matches"
            yield self._showing("prove", message, failing, types)

    def _compare(
        self,
        expectation: str,
        message: str,
        expected: Sequence[str],
        found: Sequence[str],
        worded: Callable[[str], str] = str,
    ) -> Iterator[Problem]:
        """Yields a problem if what was found is not what was expected.

        `found` has an entry for each match. Order does not count.
        """
        missing, extra = Counter(expected), []
        for key, match in zip(found, self.matches, strict=True):
            if missing[key]:
                missing[key] -= 1
            else:
                extra.append(match)
        if (gone := list(missing.elements())) or extra:
            records = tuple(map(self._record, extra[:_SHOWN]))
            details = [f"- {worded(key)}" for key in gone[:_SHOWN]] + _more(gone)
            details += [f"+ {match_line(record)}" for record in records] + _more(extra)
            yield Problem(
                expectation, f"{message}: {len(gone)} missing, {len(extra)} new", tuple(details), records
            )

    def _showing(
        self,
        expectation: str,
        message: str,
        matches: Sequence[Match],
        notes: Callable[[Match], list[str]] = lambda _: [],
    ) -> Problem:
        records = tuple(map(self._record, matches[:_SHOWN]))
        details = []
        for match, record in zip(matches, records, strict=False):
            details += [match_line(record), *(f"  {note}" for note in notes(match))]
        return Problem(expectation, message, (*details, *_more(matches)), records)

    def _with_nearest(self, problem: Problem, patterns: Sequence[Pattern], matches: list[Match]) -> Problem:
        from logicmatch.explaining.explain import next_miss

        explanations = [next_miss(pattern, self._graph, matches, self._is_inside) for pattern in patterns]
        useful = [one for one in explanations if one.misses or one.notes]
        # An explanation's first line only says that the pattern does not match.
        lines = [line for one in useful for line in list(one.lines())[1:]]
        return problem._replace(
            details=(*problem.details, *lines),
            nearest=tuple(miss for one in useful for miss in one.record()["misses"]),
        )

    def _record(self, match: Match) -> Record:
        return match_record(match, self._graph)


def _more(items: Sequence[object]) -> list[str]:
    return [f"and {len(items) - _SHOWN:,} more"] if len(items) > _SHOWN else []
