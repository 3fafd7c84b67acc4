"""The `stats` command, which summarises a dump's ops, inputs, outputs and weights."""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import click

from logicmatch.base.errors import LogicmatchError, NotADumpError
from logicmatch.describing import summary
from logicmatch.dumps.loading import LoadOptions
from logicmatch.dumps.passes.last_states import holds_states
from logicmatch.dumps.passes.programs import dumps_named
from logicmatch.formats.table import NAMES
from logicmatch.ir.graph import Graph

from .. import options
from ..output import terminal
from ..output.terminal import counted, printable
from ..output.totals import op_total

_ENDS_LISTED = 6


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="DUMP...")
@options.json_option
@options.dump_options
def command(paths: tuple[str, ...], as_json: bool, load_options: LoadOptions) -> None:
    """Count a dump's ops, under the names that patterns use.

    Also gives its inputs, outputs, opsets and bytes of weights. DUMP is a file, a folder, or - for standard input.
    """
    dumps, shown, has_failed = list(dumps_named(paths, load_options)), 0, False
    if len(dumps) > 1:
        gc.enable()
    for dump in dumps:
        try:
            graph = load_options.load(options.standard_input() if dump.path == "-" else dump, partial=True)
        except LogicmatchError as fault:
            if not (dump.if_a_dump and isinstance(fault, NotADumpError)):
                terminal.error(str(fault))
                has_failed = True
            continue
        for unread in graph.faults.values():
            terminal.error(str(unread))
            has_failed = True
        for warning in graph.warnings:
            terminal.warn(warning)
        if holds_states(graph):
            terminal.warn(
                f"{graph.file}: the counts add up {len(graph.modules):,} states of a log. --pass last gives one."
            )
        record = _record(graph) | ({"program": dump.program} if dump.program else {})
        print(
            json.dumps(record)
            if as_json
            else "\n" * bool(shown) + "\n".join(map(printable, _lines(record, graph)))
        )
        shown += 1
    if has_failed:
        sys.exit(2)
    if not shown:
        raise LogicmatchError(
            f"there is no dump in {', '.join(paths)}",
            advice=f"The formats that are read are {', '.join(NAMES)}.",
        )


def _record(graph: Graph) -> dict[str, Any]:
    record: dict[str, Any] = {"file": graph.file, "format": graph.format, "modules": len(graph.modules)}
    record |= {"functions": [function.name for function in graph.functions]}
    record |= {"total": graph.op_count, "constant_nodes": graph.constant_op_count}
    record |= {"ops": summary.op_counts(graph)}
    # A log's modules each have their own.
    if len(graph.modules) == 1 and (entry := summary.entry(graph)):
        for key, values in (("inputs", summary.inputs(graph, entry)), ("outputs", entry.body.outputs)):
            record[key] = [{"name": value.name, "type": str(value.type)} for value in values]
        record["opsets"] = summary.opsets(graph)
        record["weights"], record["weight_bytes"] = summary.weights(graph)
    return record


def _lines(record: dict[str, Any], graph: Graph) -> Iterator[str]:
    modules = f" in {record['modules']} modules" if record["modules"] > 1 else ""
    sizes = f"{op_total(graph)}, {counted(len(record['functions']), 'function')}{modules}"
    program = f" ({record['program']})" if "program" in record else ""
    yield f"{record['file']}{program}: {record['format']}, {sizes}"
    counts = record["ops"]
    width = len(str(max(counts.values(), default=0)))
    kinds = sorted(counts, key=lambda kind: (kind in graph.constant_kinds, -counts[kind]))
    yield from (f"  {counts[kind]:>{width}}  {kind}" for kind in kinds)
    yield from (f"{key}: {_ends(record[key])}" for key in ("inputs", "outputs") if record.get(key))
    if record.get("opsets"):
        yield "opsets: " + ", ".join(f"{domain} {version}" for domain, version in record["opsets"].items())
    if record.get("weights"):
        yield f"weights: {counted(record['weight_bytes'], 'byte')} in {counted(record['weights'], 'constant')}"


def _ends(ends: Sequence[dict[str, str]]) -> str:
    rest = f", and {len(ends) - _ENDS_LISTED:,} more" if len(ends) > _ENDS_LISTED else ""
    return (
        ", ".join(f"{end['name']} {end['type']}".removesuffix(" ?[...]") for end in ends[:_ENDS_LISTED])
        + rest
    )
