"""The `diff` command, which compares two dumps, or two states of a log."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Mapping

import click

from logicmatch.base import files
from logicmatch.comparing.changes import Change, Difference
from logicmatch.comparing.diff import around_pass, diff
from logicmatch.dumps.loading import LoadOptions
from logicmatch.ir.graph import Graph

from .. import options
from ..output import terminal
from ..output.terminal import Paint
from ..output.timeline import count_changes
from ..output.totals import op_total

_ONE_LINE = 100


@click.command()
@click.argument("dumps", nargs=-1, required=True, metavar="OLD NEW | LOG --pass P")
@options.json_option
@click.option("--no-weights", is_flag=True, help="Compare the types of weights, but not their elements.")
@click.option("--picture", metavar="FILE", help="Also draw the changes, to a .dot or .svg file.")
@click.option("--cost", "with_cost", is_flag=True, help="Also say how the FLOPs and bytes changed.")
@click.option("--run", is_flag=True, help="Also run two ONNX models, and say where their numbers part.")
@click.option("--rtol", type=click.FloatRange(0), metavar="X", help="With --run, the relative tolerance.")
@click.option("--atol", type=click.FloatRange(0), metavar="X", help="With --run, the absolute tolerance.")
@click.option("--input", "inputs", multiple=True, metavar="NAME=FILE.npy", help="With --run, give an input.")
@options.dim_option
@options.dump_options
def command(
    dumps: tuple[str, ...],
    as_json: bool,
    no_weights: bool,
    picture: str | None,
    with_cost: bool,
    run: bool,
    rtol: float | None,
    atol: float | None,
    inputs: tuple[str, ...],
    dims: dict[str, int],
    load_options: LoadOptions,
) -> None:
    """Tell what changed, whatever the names and the order of ops.

    Compares two dumps, or what a pass of a log was given with what it left. With --before too, it compares
    across several passes. Exits 0 if they are the same, 1 if not, and 2 if they may differ only in what
    cannot be compared, such as weights that the dumps leave out. With --run, it exits 0 if the outputs agree.
    """
    if len(dumps) > 2 or dumps == ("-", "-"):
        raise click.UsageError("Name two dumps, at most one of them -, or a log and a pass.")
    if dims and not (with_cost or run):
        raise click.UsageError("--dim gives sizes for --cost or --run.")
    if not run and (inputs or (rtol, atol) != (None, None)):
        raise click.UsageError("--rtol, --atol and --input go with --run.")
    if picture:
        files.check_output(picture, files.PICTURE)
    if len(dumps) == 1:
        old, new = around_pass(options.standard_input() if dumps[0] == "-" else dumps[0], load_options)
    else:
        old, new = (options.load_dump(dump, load_options) for dump in dumps)
    costs = _cost_lines(old, new, dims, as_json) if with_cost else []
    difference = diff(old, new, weights=not no_weights)
    if picture:
        from logicmatch.comparing.drawing import draw_difference
        from logicmatch.explaining import pictures

        pictures.save(draw_difference(difference), picture)
    if as_json:
        for change in difference.changes:
            print(json.dumps(change.record()))
    else:
        print("\n".join(_lines(old, new, difference, terminal.paint_for(sys.stdout))))
    for line in costs:
        print(line)
    if run:
        from logicmatch.running.differences import Tolerance
        from logicmatch.running.divergence import divergence

        from ..input_arrays import arrays_named
        from ..output.divergence import divergence_lines

        found = divergence(old, new, difference, Tolerance(rtol, atol), dims, arrays_named(inputs))
        for line in divergence_lines(found, new, as_json, terminal.paint_for(sys.stdout)):
            print(line)
        sys.exit(1 if found else 0)
    if difference.uncompared and not difference.changes:
        for words in difference.uncompared:
            terminal.error(words if difference.meanings else f"not compared: {words}")
        print(_advice(difference), file=sys.stderr)
        sys.exit(2)
    for words in difference.warnings:
        is_gap = words in difference.uncompared and not difference.meanings
        terminal.warn(f"not compared: {words}" if is_gap else words)
    sys.exit(1 if difference else 0)


def _cost_lines(old: Graph, new: Graph, dims: Mapping[str, int], as_json: bool) -> list[str]:
    from logicmatch.costing.changes import changes, summary
    from logicmatch.costing.job import Cost, only_program

    from ..output.cost_changes import diff_lines

    costs = [Cost(only_program(graph, terminal.warn), dims) for graph in (old, new)]
    if costs[0].unused_dims() and (fault := costs[1].unused_dims()):
        raise fault
    before, after = map(summary, costs)
    if as_json:
        return [
            json.dumps({"change": "cost", "name": one.name, **one.record()}) for one in changes(before, after)
        ]
    return ["", *diff_lines(before, after, terminal.paint_for(sys.stdout))]


def _advice(difference: Difference) -> str:
    if difference.meanings:
        return "To show that two programs are the same, compare two dumps of one IR."
    if all(
        words.startswith(("the elements", "the values", "the weights")) for words in difference.uncompared
    ):
        return "Compare dumps that hold the weights, or leave those out with --no-weights."
    if any(words.endswith("cannot be read") for words in difference.uncompared):
        return "The dump may be newer than its reader: upgrade logicmatch and the format's package."
    return "Write both dumps again, whole."


def _lines(old: Graph, new: Graph, difference: Difference, paint: Paint) -> Iterator[str]:
    for sign, colour, graph in (("---", "red", old), ("+++", "green", new)):
        is_state = len(graph.modules) == 1 and graph.modules[0].startswith(("before pass", "after pass"))
        title = f", {graph.modules[0]}" if is_state else ""
        yield paint(f"{sign} {graph.file}{title}: {op_total(graph)}", colour)
    if difference.meanings:
        yield from _table(difference.meanings, paint)
        return
    yield from count_changes(difference.counts, paint)
    reordered = f"the order of the {' and the '.join(difference.reordered)} changed, and they go by name"
    if not difference:
        yield f"no difference: only {reordered}" if difference.reordered else "no difference"
    elif not difference.changes:
        yield "cannot tell: the two agree in all that can be compared"
    elif difference.reordered:
        yield reordered
    width = max((len(f"{change.count:,}") for change in difference.changes), default=0)
    for change in difference.changes:
        yield ""
        halves = [(f"- {change.before}", "red"), (f"+ {change.after}", "green")]
        painted = [paint(text, colour) for text, colour in halves if text[2:]]
        indent = " " * (width + 3)
        gap = "  " if len(change.before + change.after) <= _ONE_LINE else f"\n{indent}"
        yield f"{change.count:>{width},}x  {gap.join(painted)}"
        if note := "; ".join(filter(None, [change.remark, _place(change)])):
            yield indent + paint(note, dim=True)


def _table(meanings: Mapping[str, tuple[int, int]], paint: Paint) -> Iterator[str]:
    width = max(map(len, meanings))
    yield f"{'':{width}}  {'old':>6}  {'new':>6}"
    for name, (before, after) in sorted(meanings.items(), key=lambda entry: entry[1][0] == entry[1][1]):
        change = paint(f"  {after - before:+,}", "green" if after > before else "red") * (after != before)
        yield f"{paint(name.ljust(width))}  {before:>6,}  {after:>6,}{change}"


def _place(change: Change) -> str:
    removed, added, values = change.occurrences[0]
    ends = []
    for index, ops in enumerate((removed, added)):
        # A subgraph goes by its result.
        named = max(ops, key=lambda op: (op.region is ops[0].region, op.id), default=None)
        if change.what == "fusion":  # by the call, or by the first op that was moved
            named, ops = ops[0], ops[:1]
        name = values[index].name if values else named.name if named else ""
        line = min((op.line for op in ops if op.line), default=None)
        ends += [f"{name} (line {line})" if line else name] if name else []
    where = ", now ".join(dict.fromkeys(ends))
    return where and f"{'first at' if change.count > 1 else 'at'} {where}"
