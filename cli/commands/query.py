"""The `query` command, which lists a pattern's matches in some dumps."""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from itertools import islice

import click

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError
from logicmatch.dumps.folders import DumpPath
from logicmatch.dumps.loading import LoadOptions, sendable
from logicmatch.dumps.passes.programs import dumps_named
from logicmatch.engines.interface import EngineName
from logicmatch.formats.common.source import Source
from logicmatch.formats.table import NAMES
from logicmatch.patterns.model import Pattern
from logicmatch.querying import names
from logicmatch.querying.matching import Options

from .. import options
from ..output import pipes, terminal
from .answering import Answer, Question


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="PATTERN DUMP...")
@options.json_option
@click.option("--count", "-c", is_flag=True, help="Print only how many matches there are.")
@click.option("--limit", type=click.IntRange(0, 2**62), metavar="N", help="Keep the least N matches.")
@click.option("--first", is_flag=True, help="The same as --limit 1.")
@click.option("--disjoint", is_flag=True, help="Skip a match that shares an op with an earlier one.")
@click.option("--largest", is_flag=True, help="As --disjoint, but of overlapping matches the larger first.")
@click.option("--permutations", is_flag=True, help="Report symmetric matches each on its own.")
@options.pattern_options
@click.option("--rules", metavar="FILE.lp", help="Run your own ASP, in place of PATTERN.")
@click.option("--picture", metavar="FILE", help="Also draw the matches, to a .dot or .svg file.")
@options.engine_option
@options.dump_options
@options.worker_options
def command(
    arguments: tuple[str, ...],
    as_json: bool,
    count: bool,
    limit: int | None,
    first: bool,
    disjoint: bool,
    largest: bool,
    permutations: bool,
    read_patterns: Callable[[str], list[Pattern]],
    rules: str | None,
    picture: str | None,
    engine: EngineName,
    load_options: LoadOptions,
    jobs: int,
    scheduler: str | None,
    timeout: float | None,
) -> None:
    """List a pattern's matches.

    PATTERN is inline text or a .lm file. DUMP is a file, a folder, or - for standard input.
    """
    paths = arguments if rules else arguments[1:]
    if not paths:
        raise click.UsageError("Name a pattern and at least one dump.")
    if rules and (disjoint or largest or permutations or picture or engine != "clingo"):
        raise click.UsageError(
            "--rules goes with none of --disjoint, --largest, --permutations, --picture and --engine."
        )
    if picture:
        files.check_output(picture, files.PICTURE)
    question = Question(
        [] if rules else read_patterns(arguments[0]),
        (rules, files.read_typed(rules)) if rules else None,
        load_options,
        Options(1 if first else limit, disjoint, permutations, engine=engine, largest=largest),
        "count" if count else "json" if as_json else "text",
        terminal.paint_for(sys.stdout),
        picture,
    )
    dumps = [
        options.standard_input() if dump.path == "-" else dump for dump in dumps_named(paths, load_options)
    ]
    if len(dumps) > 1:
        gc.enable()
    if picture and len(dumps) > 1:
        raise click.UsageError("--picture draws the matches of one dump.")
    is_single = len(paths) == 1 and [dump.path for dump in dumps if isinstance(dump, DumpPath)] in (
        [],
        list(paths),
    )
    printer = _Printer(question, as_json, is_single)
    with closing(_answers(question, dumps, jobs, scheduler, timeout)) as answers:
        printer.print_all(answers, len(dumps))
    if not printer.dumps:
        raise LogicmatchError(
            f"there is no dump in {', '.join(paths)}",
            advice=f"The formats that are read are {', '.join(NAMES)}.",
        )
    sys.exit(2 if printer.failed else 0 if printer.matches else 1)


def _answers(
    question: Question,
    dumps: list[DumpPath | Source],
    jobs: int,
    scheduler: str | None,
    timeout: float | None,
) -> Generator[Answer, None, None]:
    if jobs == 1 and scheduler is None and timeout is None:
        yield from map(question.stream, dumps)
        return
    from logicmatch.workers import running as workers

    outcomes = workers.run(question.whole, map(sendable, dumps), jobs, scheduler, timeout)
    with closing(outcomes):
        for dump, outcome in outcomes:
            name = dump.name if isinstance(dump, Source) else dump.path
            yield Answer(name, error=outcome.message(name)) if isinstance(outcome, workers.Lost) else outcome


class _Printer:
    def __init__(self, question: Question, as_json: bool, is_single: bool) -> None:
        self._question, self._as_json, self._is_single = question, as_json, is_single
        self._warned: set[str] = set()
        self.matches = self.dumps = 0
        self.failed = False

    def print_all(self, answers: Iterable[Answer], total: int) -> None:
        limit, unknown = self._question.options.limit, []
        for number, answer in enumerate(answers, 1):
            self.dumps += answer.is_dump
            unknown += [] if answer.unknown is None else [answer.unknown]
            # A name is wrong only if no dump can have it, which the last one tells.
            if number == total and (
                refusal := names.refusal(self._question.patterns, unknown, only_searches=True)
            ):
                if total == 1:
                    raise refusal
                answer = answer._replace(faults=[*answer.faults, str(refusal)])
            for message in answer.faults:
                self.failed = True
                terminal.error(message)
            try:
                if answer.error:
                    raise LogicmatchError(answer.error)
                # Once the reader has left with a match, only an unreadable dump can change the status.
                if answer.is_dump and not (self.matches and pipes.is_closed(sys.stdout)):
                    self._print(answer, None if limit is None else limit - self.matches)
            except LogicmatchError as fault:
                self.failed = True
                terminal.error(str(fault))
            if self.dumps and self.matches == limit:
                return

    def _print(self, answer: Answer, room: int | None) -> None:
        texts, before = iter(answer.texts), self.matches
        for text in islice(texts, room):
            self.matches += 1
            if text and self._question.style != "count":
                sys.stdout.write(text + "\n")
                if pipes.is_closed(sys.stdout) and not self._question.picture:
                    return
        for _ in texts:
            pass  # the warnings and the picture come after the last match
        if self._question.style == "count":
            print(self._count(answer.file, self.matches - before))
        for warning in answer.warnings:
            if warning not in self._warned:
                self._warned.add(warning)
                terminal.warn(
                    warning if self._is_single or answer.file in warning else f"{answer.file}: {warning}"
                )

    def _count(self, file: str, count: int) -> str:
        if self._is_single:
            return str(count)
        return (
            json.dumps({"file": file, "count": count})
            if self._as_json
            else f"{self._question.paint(file)}:{count}"
        )
