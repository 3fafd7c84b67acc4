"""The `facts` command, which prints a dump as ASP facts."""

from __future__ import annotations

import click

from logicmatch.dumps.loading import LoadOptions
from logicmatch.facts.of_graph import facts_text

from .. import options


@click.command()
@click.argument("dump")
@click.option("--portable", is_flag=True, help="Name each op by its meaning, as `ml.` patterns do.")
@options.output_option
@options.dump_options
def command(dump: str, portable: bool, output: str, load_options: LoadOptions) -> None:
    """Print a dump as ASP facts.

    The saved file is itself a dump that every command reads.
    """
    graph = options.load_dump(dump, load_options)
    if portable:
        from logicmatch.meaning.view import plain_view

        graph = plain_view(graph)
    options.emit(facts_text(graph).encode(), output)
