"""Finds the pass that a user names in a log, and loads the program's state before or after it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from logicmatch.base import spelling
from logicmatch.base.errors import DumpError, NotADumpError
from logicmatch.dumps.folders import files_under
from logicmatch.dumps.passes.pass_dumps import Read, pass_dumps_of_file, pass_dumps_of_folder
from logicmatch.dumps.passes.reading import graph_of
from logicmatch.dumps.passes.states import DumpPart, assembled
from logicmatch.dumps.passes.timelines import PassRun, Timeline, timelines
from logicmatch.formats.common.logs.layout import MODULE
from logicmatch.formats.common.source import Source
from logicmatch.ir.graph import Graph

Choice = int | str
_LISTED = 12
_SEE_PASSES = "`logicmatch passes LOG` lists the passes."


class PassLog:
    """A compiler's pass log, with a timeline for each program. `dump` is a file's content, or a folder's path."""

    def __init__(self, dump: Source | str, format: str | None, read: Read) -> None:
        self.read = read
        if isinstance(dump, Source):
            self.name, pass_dumps = dump.name, pass_dumps_of_file(dump, format, read)
        else:
            paths = list(map(Path, files_under(dump)))
            self.name, pass_dumps = dump, pass_dumps_of_folder(dump, paths, format, read)
        if not pass_dumps:
            raise NotADumpError(
                "there is no dump in this folder",
                file=self.name,
                advice="Name the folder that the compiler wrote its dumps to.",
            )
        self.pass_dumps = pass_dumps
        self.timelines = timelines(pass_dumps)

    def programs(self, name: str | None) -> list[Timeline]:
        """The timelines whose program is called `name`, or else contains it. With no name, all of them."""
        found = [timeline for timeline in self.timelines if name in (None, timeline.program)] or [
            timeline for timeline in self.timelines if str(name) in timeline.program
        ]
        if not found:
            names = _listed([timeline.program for timeline in self.timelines])
            advice = f"It has {names}." if names else "It has one, with no name: leave --program out."
            raise DumpError(f"there is no program `{name}`", file=self.name, advice=advice)
        return found

    def programs_with(self, choice: Choice | None, name: str | None) -> list[Timeline]:
        found = self.programs(name)
        if choice is None:
            return found
        return [timeline for timeline in found if _named(timeline, choice)] or found[-1:]

    def chosen(self, pass_: Choice | None, before: Choice | None, program: str | None) -> Graph:
        if (pass_ is None) == (before is None):
            raise DumpError(
                "--program goes with --pass or --before"
                if pass_ is None
                else "--pass and --before exclude each other",
                file=self.name,
                advice="Give one of them: --pass for the program after a pass, or --before for what it was given.",
            )
        return self.state(str(before if pass_ is None else pass_), program, is_before=pass_ is None)

    def state(self, choice: Choice, program: str | None = None, *, is_before: bool = False) -> Graph:
        """The program after, or before, a pass: `last`, a number or a title."""
        found = self.programs_with(choice, program)
        if len(found) > 1:
            raise DumpError(
                f"there are {len(found)} programs here: {_listed([timeline.program for timeline in found])}",
                file=self.name,
                advice="Choose one with --program NAME.",
            )
        runs = self.runs(found[0], choice)
        title = f"{'before' if is_before else 'after'} pass {runs[0 if is_before else -1].number}, {runs[0].title}"
        states = [state for run in runs if (state := run.before if is_before else run.after)]
        if len(states) < len(runs):
            raise DumpError(
                f"the log does not show the program {title}",
                file=self.name,
                advice=f"Have the compiler print {'before' if is_before else 'after'} each pass too.",
            )
        history = states[0].history()
        for run, state in zip(runs[1:], states[1:], strict=True):
            history += _as_shown(run, state.history())
        whose = f"{found[0].program}, " if self.timelines[1:] and found[0].program else ""
        graph = graph_of(assembled(history), self.read, whose + title)
        if history[0].part and history[0].part.kind != MODULE:
            lacking = f"{title}, the log has yet to show the whole module, so it may have more functions"
            later = (run.after for run in found[0].runs if run.number > runs[-1].number)
            graph.warnings.append(lacking)
            if any(state and state.reveals for state in later):
                graph.may_be_cut = f"{lacking}. Choose a later pass, or print the whole module after each."
        if states[-1].is_stale:
            stale = (
                f"{title}, some functions are as they were before a pass whose result the log does not show"
            )
            graph.warnings.append(stale)
            graph.may_be_cut = f"{stale}. Have the compiler print after each pass too."
        return graph

    def last_run(self, timeline: Timeline, pass_: Choice | None, before: Choice | None) -> PassRun | None:
        """The last pass whose result the log shows, up to `pass_` or ahead of `before`."""
        end = timeline.runs[-1].number
        if pass_ is not None:
            end = self.runs(timeline, pass_)[-1].number
        elif before is not None:
            end = self.runs(timeline, before)[0].number - 1
        shown = (run for run in reversed(timeline.runs) if run.number <= end and run.after)
        return next((run for run in shown if pass_ is not None or not run.pass_dump.heading.is_nested), None)

    def runs(self, timeline: Timeline, choice: Choice) -> list[PassRun]:
        """The pass that `choice` names. A pass that went from function to function has a run for each."""
        runs = _named(timeline, choice)
        if not runs:
            first, last = timeline.runs[0].number, timeline.runs[-1].number
            hint = spelling.did_you_mean(str(choice), {name for run in timeline.runs for name in _names(run)})
            raise DumpError(
                f"there is no pass `{choice}`: the log has passes {first} to {last}",
                file=self.name,
                advice=f"{hint} {_SEE_PASSES}".strip(),
            )
        between = [run for run in timeline.runs if runs[0].number <= run.number <= runs[-1].number]
        is_one = all(run.function for run in between) and len({run.function for run in runs}) == len(runs)
        if len(runs) > 1 and not is_one:
            raise DumpError(
                f"`{choice}` ran {len(runs)} times, as passes {_listed([str(run.number) for run in runs])}",
                file=self.name,
                advice=f"Give one by its number. {_SEE_PASSES}",
            )
        return runs


def _as_shown(run: PassRun, history: list[DumpPart]) -> list[DumpPart]:
    """The latest dump of the function that `run` ran on."""
    part = run.pass_dump.outline
    return [shown for shown in history if part and shown.part and shown.part[:2] == part[:2]][-1:] or history


def _named(timeline: Timeline, choice: Choice) -> list[PassRun]:
    words = str(choice).strip()
    if words == "last":
        return timeline.runs[-1:]
    if words.isascii() and words.isdigit():
        return [run for run in timeline.runs if str(run.number) == (words.lstrip("0") or "0")]
    runs = [run for run in timeline.runs if words.lower() in map(str.lower, _names(run))]
    return [run for run in runs if not run.is_aside] or runs


def _names(run: PassRun) -> tuple[str, ...]:
    return (run.title, *run.pass_dump.heading.other_titles * bool(run.number))


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")
