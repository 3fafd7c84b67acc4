"""Runs a suite: sends each dump to a worker with its checks, and gathers a report."""

from __future__ import annotations

import os
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.dumps.folders import DumpPath
from logicmatch.dumps.loading import sendable
from logicmatch.engines.interface import EngineName, engine_named
from logicmatch.formats.table import NAMES
from logicmatch.querying import hints, names
from logicmatch.querying.names import UnknownNames
from logicmatch.verifying import snapshots
from logicmatch.verifying.dump_task import CheckVerdict, DumpTask, DumpToCheck, Findings
from logicmatch.verifying.report import Problem, Report, Result, worst
from logicmatch.verifying.suite import Suite, load_suite, snapshot_file
from logicmatch.workers.child import Lost, lost_to


@files.guarded()
def verify(
    suite_path: str | os.PathLike[str],
    dumps: Iterable[str | os.PathLike[str]] | str | os.PathLike[str] = (),
    *,
    jobs: int = 1,
    scheduler: str | None = None,
    timeout: float | None = None,
    engine: EngineName = "clingo",
    cross_check: bool = False,
    update: bool = False,
    pass_: int | str | None = None,
    before: int | str | None = None,
    prefix: str | Sequence[str] = (),
    progress: Callable[[int, int], object] | None = None,
) -> Report:
    """Run every check of a suite on its own dumps, or on `dumps` if any are given.

    A file that is no suite has its checks in comments that start with MATCH, or with `prefix`.
    A fault in the suite raises; one in a dump becomes a result with an `error`. `update` records the
    matches as the suite's snapshot. `progress` is told how many dumps are done, and how many there are.
    """
    engine_named(engine)
    given = [os.fspath(dump) for dump in ([dumps] if isinstance(dumps, str | os.PathLike) else dumps)]
    suite = load_suite(suite_path, given, pass_, before, [prefix] if isinstance(prefix, str) else prefix)
    run = _Run(suite, update, is_partial=bool(given))
    visitor = DumpTask(suite.checks, engine, cross_check, run.recorded)
    tell = progress or (lambda done, total: None)
    tell(0, run.dump_count)
    if run.dump_count == 1 and (jobs, scheduler, timeout) == (1, None, None):
        outcomes = _without_workers(visitor, run.visits())
    else:
        from logicmatch.workers import running as workers

        outcomes = workers.run(visitor, run.visits(), jobs, scheduler, timeout)
    with closing(outcomes):
        for done, (visit, outcome) in enumerate(outcomes, 1):
            if isinstance(outcome, Lost):
                outcome = Findings(
                    dict.fromkeys(visit.checks, CheckVerdict(error=outcome.message(visit.file))), []
                )
            run.add(visit, outcome)
            tell(done, run.dump_count)
    return run.finish()


def _without_workers(
    task: DumpTask, visits: Iterable[DumpToCheck]
) -> Generator[tuple[DumpToCheck, Findings | Lost], None, None]:
    """Checks in this process. A lone dump can spoil no other's results, and a worker would double a small run."""
    for visit in visits:
        outcome: Findings | Lost
        try:
            outcome = task(visit)
        except Exception as fault:
            outcome = lost_to(fault)
        yield visit, outcome


class _Run:
    """The state of one run of a suite."""

    def __init__(self, suite: Suite, update: bool, is_partial: bool) -> None:
        """Starts a run. A run that `is_partial` says nothing of the snapshot's other dumps."""
        self._suite, self._update, self._is_partial = suite, update, is_partial
        self._snapshot_file = snapshot_file(suite.file)
        marked = [number for number, check in enumerate(suite.checks) if check.snapshot]
        pinned = marked or range(len(suite.checks))
        self.recorded = frozenset(pinned if update else ())
        self._old = self._old_snapshot(marked) if not update else {}
        self._new: snapshots.Snapshot = snapshots.read(self._snapshot_file) if update and is_partial else {}
        self._checks_of: dict[DumpPath, dict[int, bool]] = {}
        for number, entries in enumerate(suite.dumps):
            for dump in (dump for entry in entries for dump in entry.files):
                checks = self._checks_of.setdefault(dump._replace(if_a_dump=False), {})
                checks[number] = dump.if_a_dump and checks.get(number, True)
        self.dump_count = len(self._checks_of)
        self._results: list[Result] = []
        self._passed_over: set[tuple[int, str]] = set()
        # Most dumps lack the same names, so each check keeps every answer once.
        self._unknown: list[dict[Hashable, UnknownNames]] = [{} for _ in suite.checks]
        self._warnings: dict[tuple[int | None, str], str] = {}

    def visits(self) -> Iterator[DumpToCheck]:
        for dump, checks in self._checks_of.items():
            key = self._key(dump.name)
            recorded = {number: dumps[key] for number, dumps in self._old.items() if key in dumps}
            yield DumpToCheck(
                sendable(dump), list(checks), frozenset(filter(checks.__getitem__, checks)), recorded
            )

    def add(self, visit: DumpToCheck, findings: Findings) -> None:
        file, key = visit.file, self._key(visit.file)
        if findings.verdicts and isinstance(visit.dump, DumpPath):
            files.note_read(visit.dump.path)  # even if its worker failed to
        for warning in findings.warnings:
            self._warnings.setdefault((None, warning), warning if file in warning else f"{file}: {warning}")
        for number in visit.checks:
            name, verdict = self._suite.checks[number].name, findings.verdicts.get(number)
            if verdict is None:
                self._passed_over.add((number, file))
                continue
            problems = verdict.problems
            if number in self._old and self._old[number].pop(key, None) is None and not verdict.error:
                problems += (Problem("snapshot", "the snapshot lacks this dump", (snapshots.RECORD_AGAIN,)),)
            if verdict.snapshot is not None:
                self._new.setdefault(name, {})[key] = verdict.snapshot
            for hint in verdict.hints:
                self._warnings.setdefault((number, hint), f"check `{name}`: {file}: {hint}")
            if verdict.unknown is not None:
                self._unknown[number].setdefault(tuple(verdict.unknown.items()), verdict.unknown)
            self._results.append(Result(name, file, verdict.matches, problems, verdict.error))

    def finish(self) -> Report:
        refusals = dict(self._refusals())
        results = [
            replace(result, problems=(), error=refusals[result.check])
            if result.check in refusals and result.count is not None
            else result
            for result in self._results
        ]
        results += self._absent_dumps()
        refused = {number for number, check in enumerate(self._suite.checks) if check.name in refusals}
        warnings = [*self._pattern_warnings()]
        warnings += (text for (number, _), text in self._warnings.items() if number not in refused)
        written = None
        if self._update and worst(results) == "error":
            warnings.append(f"{self._snapshot_file} was not updated, because some checks could not be run")
        elif self._update:
            snapshots.write(self._snapshot_file, self._new)
            written = str(self._snapshot_file)
        return Report([check.name for check in self._suite.checks], results, warnings, written)

    def _key(self, file: str) -> str:
        return snapshots.key_of(file, self._snapshot_file) if self._update or self._old else file

    def _old_snapshot(self, marked: list[int]) -> dict[int, dict[str, Sequence[str]]]:
        """The stored snapshot of the marked checks, or of all if none is marked.

        A dump is struck off once it has been compared.
        """
        snapshot, checks = snapshots.read(self._snapshot_file), self._suite.checks
        numbers = marked or range(len(checks) if snapshot else 0)
        for name in (checks[number].name for number in numbers if checks[number].name not in snapshot):
            raise LogicmatchError(
                f"there is no snapshot of the check `{name}`",
                file=str(self._snapshot_file),
                advice=snapshots.RECORD_AGAIN,
            )
        return {number: snapshot[checks[number].name] for number in numbers}

    def _absent_dumps(self) -> Iterator[Result]:
        for number, check in enumerate(self._suite.checks):
            for path, found in self._suite.dumps[number]:
                if all((number, dump.path) in self._passed_over for dump in found):
                    error = f"{path}: this folder holds no dump\nThe formats that are read are {', '.join(NAMES)}."
                    yield Result(check.name, path, error=error)
            for key in () if self._is_partial else self._old.get(number, ()):
                gone = Problem("snapshot", "this dump of the snapshot is gone", (snapshots.RECORD_AGAIN,))
                yield Result(check.name, os.path.normpath(self._snapshot_file.parent / key), None, (gone,))

    def _refusals(self) -> Iterator[tuple[str, str]]:
        """The checks with a name that none of their dumps can have."""
        for check, unknown in zip(self._suite.checks, self._unknown, strict=True):
            groups = check.patterns, check.same_count_as, *(claim.patterns for claim in check.claims)
            for patterns in [()] if check.rules else filter(None, groups):
                if error := names.refusal(patterns, [*unknown.values()]):
                    yield check.name, f"check `{check.name}`: {error}"
                    break

    def _pattern_warnings(self) -> Iterator[str]:
        for check in self._suite.checks:
            for pattern in check.patterns + check.same_count_as:
                yield from (f"check `{check.name}`: {hint}" for hint in hints.about_pattern(pattern))
