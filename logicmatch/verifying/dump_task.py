"""The task that a worker runs on one dump: reads it once, and runs every check that names it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from logicmatch.base.errors import LogicmatchError, NotADumpError
from logicmatch.dumps.folders import DumpPath
from logicmatch.dumps.loading import LoadOptions
from logicmatch.engines.interface import EngineName
from logicmatch.formats.common.source import Source
from logicmatch.ir.graph import Graph
from logicmatch.querying import hints
from logicmatch.querying.misfits import misfits
from logicmatch.querying.names import UnknownNames, unknown_names
from logicmatch.verifying import certainty
from logicmatch.verifying.checks import Check
from logicmatch.verifying.judging import Judge
from logicmatch.verifying.report import Problem


class DumpToCheck(NamedTuple):
    """A dump, with the checks to run on it.

    Checks go by their number in the suite. Those in `if_a_dump` only found the file in a folder.
    """

    dump: DumpPath | Source
    checks: Sequence[int]
    if_a_dump: frozenset[int]
    snapshots: Mapping[int, Sequence[str]]

    @property
    def file(self) -> str:
        return self.dump.name


class CheckVerdict(NamedTuple):
    """The outcome of one check on one dump, as a worker sends it back."""

    matches: int | None = None
    problems: tuple[Problem, ...] = ()
    error: str | None = None
    hints: Sequence[str] = ()
    snapshot: Sequence[str] | None = None
    unknown: UnknownNames | None = None  # the check's names that the dump cannot have, if it was read


class Findings(NamedTuple):
    """The verdicts of the checks on one dump. A check that passes over the file has no verdict."""

    verdicts: dict[int, CheckVerdict]
    warnings: list[str]


@dataclass(frozen=True)
class DumpTask:
    """The task that runs a suite's checks on one dump.

    `recorded` numbers the checks whose matches are wanted for a new snapshot.
    """

    checks: Sequence[Check]
    engine: EngineName
    cross_check: bool
    recorded: frozenset[int]

    def __call__(self, visit: DumpToCheck) -> Findings:
        findings = Findings({}, [])
        for load_options in dict.fromkeys(self.checks[number].load_options for number in visit.checks):
            self._read(visit, load_options, findings)
        return findings

    def _read(self, visit: DumpToCheck, load_options: LoadOptions, findings: Findings) -> None:
        numbers = [number for number in visit.checks if self.checks[number].load_options == load_options]
        try:
            graph = load_options.load(visit.dump)
        except LogicmatchError as fault:
            excused = visit.if_a_dump if isinstance(fault, NotADumpError) else ()
            findings.verdicts.update({n: CheckVerdict(error=str(fault)) for n in numbers if n not in excused})
            return
        findings.warnings.extend(graph.warnings)
        for number in numbers:
            try:
                findings.verdicts[number] = self._judge(number, graph, visit.snapshots.get(number))
            except LogicmatchError as fault:
                error = str(fault) if fault.file == graph.file else f"{visit.file}: {fault}"
                findings.verdicts[number] = CheckVerdict(error=error)

    def _judge(self, number: int, graph: Graph, snapshot: Sequence[str] | None) -> CheckVerdict:
        check = self.checks[number]
        judge = Judge(check, graph, self.engine, self.cross_check)
        own, others = misfits(check.patterns, graph), misfits(check.further_patterns, graph)
        unknown = unknown_names(check.all_patterns, graph) | own.ruled_out | others.ruled_out
        problems = judge.problems(snapshot)
        if check.rules:
            from logicmatch.querying.rule_names import unknown_in_rules

            unknown |= unknown_in_rules(*check.rules, graph)
        false_pass = None if problems else judge.false_pass(snapshot is not None or number in self.recorded)
        warnings = [hint for hint in certainty.dtype_warnings(check, graph) if hint not in (false_pass or "")]
        if not judge.matches:
            warnings += own.warnings
            warnings += (
                hint for one in check.patterns for hint in hints.about_what_the_dump_lacks(one, graph)
            )
        return CheckVerdict(
            judge.count,
            problems,
            false_pass and f"{graph.file}: {false_pass}",
            hints=[*warnings, *judge.warnings],
            snapshot=judge.snapshot() if number in self.recorded else None,
            unknown=unknown,
        )
