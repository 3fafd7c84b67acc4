"""The `verify` command, which runs a suite of checks."""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from logicmatch.base import files
from logicmatch.engines.interface import EngineName
from logicmatch.verifying.verification import verify

from .. import options
from ..output import report as reporting
from ..output import terminal

_EXIT_STATUS = {"passed": 0, "failed": 1, "error": 2}


@click.command()
@click.argument("suite", metavar="SUITE.toml|FILE")
@click.argument("dumps", nargs=-1, metavar="[DUMP]...")
@click.option(
    "--prefix",
    multiple=True,
    metavar="NAME",
    help="Take the checks in comments that start so, and not with MATCH.",
)
@options.json_option
@click.option("--junit", metavar="FILE", help="Also write a JUnit XML report, for CI.")
@click.option("--update", is_flag=True, help="Record today's matches as the suite's snapshot.")
@options.engine_option
@click.option("--cross-check", is_flag=True, help="Run both engines, and fail on any difference.")
@click.option(
    "--pass", "pass_", metavar="N|TITLE|last", help="In every check, only the state after this pass."
)
@click.option("--before", metavar="N|TITLE", help="In every check, only the state that this pass was given.")
@options.worker_options
def command(
    suite: str,
    dumps: tuple[str, ...],
    prefix: tuple[str, ...],
    as_json: bool,
    junit: str | None,
    update: bool,
    engine: EngineName,
    cross_check: bool,
    pass_: str | None,
    before: str | None,
    jobs: int,
    scheduler: str | None,
    timeout: float | None,
) -> None:
    """Check expectations over many dumps.

    A FILE that is no suite has its checks in comments, as in `// MATCH: arith.addi(x, 3)`.
    DUMPs, if any, take the place of each check's own, and - is standard input. Exits 0 if every check
    passes, 1 if one fails, and 2 if one could not be run.
    """
    gc.enable()
    if junit:
        files.check_output(junit, files.JUNIT)
    with _progress_bar() as progress:
        report = verify(
            suite,
            dumps,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            engine=engine,
            cross_check=cross_check,
            update=update,
            pass_=pass_,
            before=before,
            prefix=prefix,
            progress=progress,
        )
    for warning in report.warnings:
        terminal.warn(warning)
    for error in dict.fromkeys(result.error for result in report.results if result.error):
        terminal.error(error)
    paint = terminal.paint_for(sys.stdout)
    for line in reporting.json_lines(report) if as_json else reporting.text_lines(report, paint):
        print(line)
    if junit:
        from ..output.junit import junit_xml

        files.write_whole(junit, junit_xml(report, suite), files.JUNIT)
    sys.exit(_EXIT_STATUS[report.status])


@contextmanager
def _progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    with ExitStack() as stack:
        bar = None

        def advance(done: int, total: int) -> None:
            nonlocal bar
            if bar is None:
                bar = stack.enter_context(
                    click.progressbar(length=total, label="dumps", show_pos=True, file=sys.stderr)
                )
            bar.update(done - bar.pos)

        yield advance
