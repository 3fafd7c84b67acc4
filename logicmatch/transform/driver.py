"""Runs one pass of `partition` or `rewrite`: finds the matches, chooses among them, and writes the result."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby

from logicmatch.base import limits
from logicmatch.base.errors import DumpError, LogicmatchError, TooManyMatchesError
from logicmatch.formats.common.clashes import ClashError, check_replacements
from logicmatch.formats.writing import unwritable, writer_for
from logicmatch.ir.edits import Edit, Lifted, NewOp, NewOpError, is_new
from logicmatch.ir.graph import Graph, dump_of
from logicmatch.ir.parts import Value
from logicmatch.patterns.model import Pattern
from logicmatch.querying.match import Match
from logicmatch.querying.matching import Check, Options, could_exceed, find_with, largest_first
from logicmatch.querying.undecided import Undecided, undecided
from logicmatch.querying.unknowns import Unknowns
from logicmatch.transform.candidates import Candidate, Skipped, UnfitError, UnstatedError, quoted
from logicmatch.transform.cycles import own_cycle
from logicmatch.transform.dependencies import RegionDependencies
from logicmatch.transform.fact_types import type_for_facts
from logicmatch.transform.merging import Merging
from logicmatch.transform.outcome import Outcome
from logicmatch.transform.outlining import Outlining
from logicmatch.transform.replacing import Replacing
from logicmatch.transform.selection import select

Test = Callable[[Outcome], None]
"""A check that raises a LogicmatchError if an outcome is not to be kept."""

_MANY = 1 / 4  # of the ops
_NAMES_AN_OUTPUT = "it is needed to keep the name of an output"
_UNDECIDED = "it is undecided: a condition rests on what the dump does not state"


class UntypedError(Exception):
    """A request to infer the graph's types and start again, as some matches are undecided without them."""


class Driver:
    """One pass of `partition` or `rewrite` over a graph.

    Matches are looked for in `graph`, which may be a view. What is changed is the dump that it shows.
    If it `can_infer`, it may raise an UntypedError, before it changes anything.
    """

    def __init__(self, graph: Graph, as_facts: bool, can_infer: bool = False) -> None:
        self._can_infer = can_infer
        self._graph, self.dump = graph, dump_of(graph)
        self.format = "facts" if as_facts else self.dump.format
        self.writer = writer_for(self.dump, as_facts)
        self.regions = RegionDependencies(self.dump)
        self._warnings: list[str] = []

    def run(
        self,
        patterns: Sequence[Pattern],
        job: Outlining | Replacing,
        check: Check | None,
        optimal: bool,
        test: Test | None = None,
        stated: Sequence[Match] = (),
    ) -> Outcome:
        """Applies the `stated` matches, which no pattern found, and those of `patterns`."""
        found = self._candidates(patterns, job, check, optimal) if patterns else []
        candidates = [*(self._candidate_for(job, match) for match in stated), *found]
        taken, skipped, edit = self._choose(candidates, job, optimal)
        try:
            outcome = self._written(edit, taken, test)
        except LogicmatchError as fault:
            raise self._blamed(fault, taken, job, test) from None
        may_be_undone = _only_bypass(taken) and not (outcome.draft and edit.removed)
        if may_be_undone and outcome.data == bytes(self.dump.source.data):
            skipped += [Skipped(candidate.match, _NAMES_AN_OUTPUT) for candidate in taken]
            outcome.applied = []
        outcome.skipped = skipped
        outcome.warnings = list(dict.fromkeys([*self._warnings, *edit.warnings, *outcome.warnings]))
        return outcome

    def _candidates(
        self, patterns: Sequence[Pattern], job: Outlining | Replacing, check: Check | None, optimal: bool
    ) -> list[Candidate | Skipped]:
        bound = max(limits.OVERLAPS_LISTED, 4 * self._graph.op_count)
        options = Options(check=check, for_rewrite=isinstance(job, Replacing), unknowns=Unknowns())
        if optimal or not could_exceed(patterns, self._graph, bound, options.for_rewrite):
            matches = list(find_with(patterns, self._graph, options))
            if sum(len(match.ops) for match in matches) > self.dump.op_count * _MANY:
                _ = self.dump.ops  # most are needed then, and are made quicker at once
            places = self._undecided(patterns, options, None if check else matches)
            return [
                *(self._candidate_for(job, match) for match in matches),
                *(Skipped(match, _UNDECIDED) for match in places.gained),
            ]
        self._warnings.append(
            f"there may be more than {bound:,} matches, so the overlaps that are skipped are no longer listed"
        )
        candidates: list[Candidate | Skipped] = []
        refused = 0

        def accept(match: Match) -> bool:
            nonlocal refused
            candidate = self._candidate_for(job, match)
            if isinstance(candidate, Candidate) and (
                reason := own_cycle(candidate, self.regions[candidate.ops[0].region])
            ):
                candidate = Skipped(match, reason)
            candidates.append(candidate)
            refused += isinstance(candidate, Skipped)
            if isinstance(candidate, Skipped) and refused > limits.MATCHES_SEARCHED:
                raise TooManyMatchesError(
                    f"`{match.pattern.name}` has too many matches that must be skipped; "
                    f"the last, as {candidate.reason}",
                    file=self.dump.file,
                    advice="Narrow the pattern, so that it leaves those out.",
                )
            return isinstance(candidate, Candidate)

        list(largest_first(patterns, self._graph, options, accept))
        self._undecided(patterns, options._replace(disjoint=True), None)
        order = {id(pattern): place for place, pattern in enumerate(patterns)}
        return sorted(
            candidates, key=lambda one: (order.get(id(one.match.pattern), 0), [op.id for op in one.match.ops])
        )

    def _undecided(
        self, patterns: Sequence[Pattern], options: Options, matches: list[Match] | None
    ) -> Undecided:
        """The undecided matches, which also get a warning. A user's `check` sees only real matches."""
        if not (options.unknowns and options.unknowns.lacking):
            return Undecided()
        places = undecided(patterns, self._graph, matches, options._replace(check=None))
        if places and self._can_infer and {"dtype", "shape"} & set(options.unknowns.lacking.values()):
            raise UntypedError
        self._warnings += [places.warning()] if places else []
        return places

    def _candidate_for(self, job: Outlining | Replacing, match: Match) -> Candidate | Skipped:
        try:
            return job.candidate(match)
        except UnfitError as unfit:
            if self._can_infer and isinstance(unfit, UnstatedError):
                raise UntypedError from None
            return unfit.about(match)

    def _choose(
        self, candidates: list[Candidate | Skipped], job: Outlining | Replacing, optimal: bool
    ) -> tuple[list[Candidate], list[Skipped], Edit]:
        """The matches taken, those skipped, and the edit.

        Some reasons to skip a match show only once it is taken, and then its rivals get their turn.
        """
        while True:
            if isinstance(job, Merging):
                taken, skipped = job.select(candidates, optimal)
            else:
                taken, skipped = select(candidates, self.regions, optimal)
            late = {candidate: reason for candidate in taken if (reason := _finished(candidate))}
            if not late:
                edit = job.edit(taken)
                same = self.writer.restored_identities(edit)
                late = {
                    candidate: Skipped(candidate.match, _NAMES_AN_OUTPUT)
                    for candidate in taken
                    if _undone(candidate, same)
                }
            if not late:
                return taken, skipped, edit
            candidates = [
                late.get(candidate, candidate) if isinstance(candidate, Candidate) else candidate
                for candidate in candidates
            ]

    def _written(self, edit: Edit, taken: Sequence[Candidate], test: Test | None) -> Outcome:
        dump, is_own = self.dump, self.format == self.dump.format
        if self.format == "facts":
            if any(isinstance(item, NewOp) for item in edit.items()):
                type_for_facts(edit, None if is_own else self._in_its_own_format(edit))
            check_replacements(edit, lambda value: edit.types.get(value, value.type))
        draft = self.writer.draft(edit) if taken else None
        data: bytes | Callable[[], bytes]
        if draft:
            data = partial(getattr, draft.graph.source, "data")  # a further pass needs only the graph
        elif taken:
            data = self.writer.write(edit)
        elif is_own:
            data = bytes(dump.source.data)
        else:
            data = partial(self.writer.write, edit)  # few callers want the facts of an unchanged dump
        outcome = Outcome(
            self._graph, self.format, data, [candidate.match for candidate in taken], [], [], edit.attached
        )
        outcome.functions = [item for item in edit.items() if isinstance(item, Lifted)]
        if draft:
            _read_back(replace(outcome, _written=draft.new_part))
            outcome.draft = draft.graph
        elif taken and not dump.source.is_binary:
            _read_back(outcome)
        if taken and test:
            test(outcome)
        return outcome

    def _in_its_own_format(self, edit: Edit) -> Graph | None:
        """The edited graph as the dump's own writer gives it, or None if that cannot write it.

        Facts can hold ops that the format cannot, so only a clash of shapes is a fault here.
        """
        if unwritable(self.dump):
            return None
        warnings, edit.warnings = edit.warnings, []
        try:
            return Outcome(self.dump, self.dump.format, writer_for(self.dump).write(edit), [], []).graph
        except ClashError:
            raise
        except LogicmatchError:
            return None
        finally:
            edit.warnings, edit.attached = warnings, {}

    def _blamed(
        self,
        fault: LogicmatchError,
        taken: Sequence[Candidate],
        job: Outlining | Replacing,
        test: Test | None,
    ) -> LogicmatchError:
        """The fault, in the name of its rule. Where it points at no op, the rules are applied one more at a time."""
        ends = list(
            accumulate(len(list(group)) for _, group in groupby(taken, lambda one: id(one.match.pattern)))
        )
        for end in ends[:-1] if not isinstance(fault, NewOpError) else ():
            try:
                self._written(job.edit(taken[:end]), taken[:end], test)
            except LogicmatchError as earlier:
                fault = earlier
                break
        else:
            end = len(taken)
        suspects = [
            candidate for candidate in taken[:end] if candidate.match.pattern is taken[end - 1].match.pattern
        ]
        if isinstance(fault, NewOpError):
            suspects = [candidate for candidate in taken if fault.op in candidate.new_ops]
        if suspects:
            match = suspects[0].match
            place = f" at {quoted(match.ops[-1])}" if len(suspects) == 1 else ""
            fault.cause = f"`{match.pattern.name}`{place}: {fault.cause}"
            fault.args = (fault.cause,)
        fault.file = fault.file or self.dump.file
        if "Nothing was written" not in (fault.advice or ""):
            fault.advice = f"{fault.advice or ''} Nothing was written.".lstrip()
        return fault


def _finished(candidate: Candidate) -> Skipped | None:
    try:
        if candidate.finish:
            candidate.finish()
    except UnfitError as unfit:
        return unfit.about(candidate.match)
    return None


def _undone(candidate: Candidate, put_back: Collection[Value]) -> bool:
    """Whether all that a match does is to bypass identities which the writer would put back."""
    return bool(put_back and candidate.replacements) and all(
        old in put_back and old.producer and new in old.producer.operands
        for old, new in candidate.replacements.items()
    )


def _only_bypass(taken: Sequence[Candidate]) -> bool:
    """Whether values are replaced, and only by values that the graph has already."""
    replacements = [value for candidate in taken for value in candidate.replacements.values()]
    return bool(replacements) and not any(map(is_new, replacements))


def _read_back(outcome: Outcome) -> None:
    """Refuses an outcome that does not parse: a replacement's names and attributes are the user's own."""
    try:
        _ = outcome.graph
    except DumpError as fault:
        raise LogicmatchError(
            f"the result would not be a valid {outcome.format} dump: {fault.cause}",
            excerpt=fault.excerpt,
            advice="Check the replacement's op names and attributes.",
        ) from None
