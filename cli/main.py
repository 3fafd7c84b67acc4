"""The `logicmatch` command: finds the subcommand, and turns errors into messages and exit 2."""

from __future__ import annotations

import gc
import os
import signal
import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib import import_module
from types import FrameType
from typing import Any

import click

from logicmatch.base import files
from logicmatch.base.errors import LogicmatchError

from .output import pipes, terminal

_COMMANDS_BY_JOB = {
    "Search a dump": ("query", "explain", "scan"),
    "Look at a dump": ("lint", "cost", "stats", "show", "shapes"),
    "See what a compiler changed": ("passes", "diff"),
    "Change a model": ("rewrite", "partition", "test"),
    "Check dumps in CI": ("verify",),
    "Read the logic": ("facts", "encode"),
}
_COMMANDS = [name for names in _COMMANDS_BY_JOB.values() for name in names]
_INTERRUPTED = 130


def _import_command(name: str) -> click.Command:
    command: click.Command = import_module(f"logicmatch.cli.commands.{name}").command
    return command


def _summary(name: str) -> str:
    return (_import_command(name).help or "").partition("\n")[0]


class _LazyGroup(click.Group):
    """The group of all commands. It imports one only when it is run, which keeps a small query quick."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return _import_command(cmd_name) if cmd_name in _COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for job, names in _COMMANDS_BY_JOB.items():
            with formatter.section(job):
                formatter.write_dl([(name.ljust(width), _summary(name)) for name in names])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                with files.guarded():
                    return super().invoke(ctx)
            finally:
                sys.stdout.flush()
                if ctx.meta.get(terminal.FAILED) and isinstance(sys.exception(), SystemExit | None):
                    sys.exit(2)
        except KeyboardInterrupt:
            sys.exit(_INTERRUPTED)
        except (LogicmatchError, OSError) as fault:
            terminal.error(str(fault))
        except MemoryError:
            terminal.error("out of memory\nNarrow the pattern, or take fewer matches with --limit.")
        sys.exit(2)


@click.group(
    cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(package_name="logicmatch", prog_name="logicmatch")
def logicmatch() -> None:
    """grep for the graphs inside ML compilers.

    \b
      logicmatch query 'y = Relu(Conv(x, ...))' model.onnx

    Exits 0 on a match or a pass, 1 on no match or a failed check, and 2 on an error.
    """


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Handles Ctrl-C. clingo would exit with 1, which means "no match", if one of its callbacks raised."""
    while frame:
        if frame.f_globals.get("__package__") == "clingo":
            sys.stdout.flush()
            os._exit(_INTERRUPTED)
        frame = frame.f_back
    raise KeyboardInterrupt


def _seconds_shown() -> AbstractContextManager[None]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return nullcontext()
    from .output.waiting import seconds_shown

    return seconds_shown()


def main() -> None:
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    pipes.open_missing()
    sys.stdout, sys.stderr = pipes.guarded(sys.stdout), pipes.guarded(sys.stderr)
    # Most commands hold one graph until they exit. Those that go through many turn the collector back on.
    gc.disable()
    try:
        with _seconds_shown():
            logicmatch(prog_name="logicmatch")
    except OSError as fault:  # the help or an error's own message could not be written
        with suppress(OSError):
            terminal.error(str(fault))
        sys.exit(2)
    finally:
        gc.freeze()  # spares the exit a last walk over a large graph
