"""Lists the dumps that a command goes through, when the user has chosen one pass."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress

from logicmatch.base.errors import DumpError
from logicmatch.dumps.folders import DumpPath, dump_paths
from logicmatch.dumps.loading import LoadOptions, open_log


def dumps_named(arguments: Iterable[str], load_options: LoadOptions) -> Iterator[DumpPath]:
    """The dumps that the arguments name. With a pass chosen, a folder is one log, and each program is a dump."""
    choice = load_options.before if load_options.pass_ is None else load_options.pass_
    if choice is None and load_options.program is None:
        yield from dump_paths(arguments)
        return
    for argument in arguments:
        names = []
        # A pipe can be read only once. A fault is reported when the dump is loaded.
        if choice is not None and (os.path.isfile(argument) or os.path.isdir(argument)):  # noqa: PTH112, PTH113
            with suppress(DumpError):
                found = open_log(argument, load_options.format).programs_with(choice, load_options.program)
                names = [timeline.program for timeline in found]
        yield from [DumpPath(argument, program=name) for name in names] if names[1:] else [DumpPath(argument)]
