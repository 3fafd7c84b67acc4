"""The report of a suite's run: each check's result on each dump."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from logicmatch.querying.records import Record

Status = Literal["passed", "failed", "error"]


class Problem(NamedTuple):
    """One expectation that was not met. `details` word the first few `matches` and the `nearest` misses."""

    expectation: str
    message: str
    details: tuple[str, ...] = ()
    matches: tuple[Record, ...] = ()
    nearest: tuple[Record, ...] = ()

    def __str__(self) -> str:
        return "\n  ".join([self.message, *self.details])


@dataclass(frozen=True, slots=True)
class Result:
    """One check on one dump. With an `error`, the check could not be run or could not be decided."""

    check: str
    file: str
    count: int | None = None
    problems: tuple[Problem, ...] = ()
    error: str | None = None

    @property
    def status(self) -> Status:
        return "error" if self.error else "failed" if self.problems else "passed"

    def record(self) -> Record:
        record: Record = {"check": self.check, "file": self.file, "status": self.status, "count": self.count}
        if self.problems:
            record["problems"] = [problem._asdict() for problem in self.problems]
        return record | ({"error": self.error} if self.error else {})

    def __str__(self) -> str:
        return self.error or "\n".join(f"{self.file}: {problem}" for problem in self.problems or ["passed"])


@dataclass(frozen=True)
class Report:
    """The outcome of a suite.

    `results` come by dump, then by check. `snapshot` names the file that an update wrote. A report is true only if
    it passed, so that `assert verify(...)` means what it says.
    """

    checks: Sequence[str]
    results: Sequence[Result]
    warnings: Sequence[str] = ()
    snapshot: str | None = None

    @property
    def status(self) -> Status:
        return worst(self.results)

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    def by_check(self) -> dict[str, list[Result]]:
        grouped: dict[str, list[Result]] = {name: [] for name in self.checks}
        for result in self.results:
            grouped[result.check].append(result)
        return grouped

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<Report {self.status}: {len(self.checks)} checks, {len(self.results)} results>"

    def __str__(self) -> str:
        faults = [f"[{result.check}] {result}" for result in self.results if result.status != "passed"]
        return "\n".join(faults) or "passed"


def worst(results: Sequence[Result]) -> Status:
    statuses = {result.status for result in results}
    return "error" if "error" in statuses else "failed" if "failed" in statuses else "passed"


def match_line(record: Record, located: bool = True) -> str:
    """A match in one line. Unless `located`, it stays the same when the dump's lines move."""
    line = min((op["line"] for op in record["ops"] if op["line"]), default=None)
    place = f"line {line}: " if located and line else ""
    module = f", module {record['module']}" if "module" in record else ""
    ops = ", ".join(f"{op['op']} {op['name']}" for op in [*record["ops"], *record.get("passed", ())])
    bindings = f" ({bindings_line(record['bindings'])})" if record["bindings"] else ""
    return f"{place}{record['pattern']} in {record['function']}{module}: {ops}{bindings}"


def bindings_line(bindings: Record) -> str:
    return " ".join(
        f"{label}={value if isinstance(value, str) else json.dumps(value)}"
        for label, value in bindings.items()
    )
