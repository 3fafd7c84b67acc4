"""The `show` command, which prints the ops around a value."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator

import click

from logicmatch.base import files, spelling
from logicmatch.describing.surroundings import Surroundings, places_called, surroundings
from logicmatch.dumps.loading import LoadOptions
from logicmatch.ir.names import node_name
from logicmatch.ir.parts import UNKNOWN_TYPE, Op, Value
from logicmatch.patterns import notation
from logicmatch.querying.records import Record, for_json, op_record

from .. import options
from ..output import terminal
from ..output.matches import TYPES_SHOWN, function_title, op_text, place
from ..output.terminal import Paint, clipped, counted
from ..output.timeline import packed_lines

_ELEMENTS_SHOWN = 16
_ATTRIBUTE_WIDTH = 80


@click.command()
@click.argument("dump")
@click.argument("name")
@click.option("--up", type=click.IntRange(0), default=2, metavar="N", help="Go N ops towards the inputs (2).")
@click.option(
    "--down", type=click.IntRange(0), default=1, metavar="N", help="Go N ops towards the outputs (1)."
)
@click.option(
    "--limit", type=click.IntRange(1), default=10, metavar="N", help="Show the first N places (10)."
)
@click.option("--as-pattern", is_flag=True, help="Print only a pattern that matches at the first place.")
@click.option(
    "--output", "-o", metavar="PIECE.onnx", help="Save the first place as an ONNX model, with its inputs."
)
@click.option(
    "--input",
    "inputs",
    multiple=True,
    metavar="NAME=FILE.npy",
    help="With -o, give the whole model an input.",
)
@options.dim_option
@options.json_option
@options.dump_options
def command(
    dump: str,
    name: str,
    up: int,
    down: int,
    limit: int,
    as_pattern: bool,
    output: str | None,
    inputs: tuple[str, ...],
    dims: dict[str, int],
    as_json: bool,
    load_options: LoadOptions,
) -> None:
    """Show the ops around a value or a node.

    NAME is its name in the dump, or a glob such as '*layer.0*Softmax'. Exits 1 if there is none.
    """
    if (inputs or dims) and not output:
        raise click.UsageError("--input and --dim go with -o.")
    if output and not output.endswith(".onnx"):
        raise click.BadParameter("name a file that ends in .onnx", param_hint="-o")
    graph = options.load_dump(dump, load_options, partial=True)
    places, limit = places_called(graph, name), 1 if as_pattern or output else limit
    if not places:
        names = {value.name for value in graph.values}
        hint = spelling.did_you_mean(name, names) or "A glob, such as '*relu*', finds part of a name."
        terminal.warn(f"{graph.file} has no value or node `{name}`. {hint}")
        sys.exit(1)
    found, paint = list(surroundings(graph, places[:limit], up, down)), terminal.paint_for(sys.stdout)
    if as_pattern:
        print(found[0].as_pattern())
    elif as_json:
        print("\n".join(json.dumps(_record(one)) for one in found))
    else:
        print("\n\n".join("\n".join(_lines(one, paint)) for one in found))
    if output:
        _save(found[0], output, dims, inputs, is_quiet=as_json or as_pattern)
    if len(places) > limit:
        advice = (
            "Give a name that only one has, or --pass." if as_pattern or output else "--limit shows more."
        )
        terminal.warn(
            f"`{name}` names {len(places):,} places, {len(places) - limit:,} of them left out. {advice}"
        )


def _save(
    around: Surroundings, output: str, dims: dict[str, int], inputs: tuple[str, ...], is_quiet: bool
) -> None:
    from logicmatch.running.pieces import piece

    from ..input_arrays import arrays_named

    beside, given = f"{output.removesuffix('.onnx')}.inputs.npz", arrays_named(inputs)
    for path in (output, beside):
        files.check_output(path)
    model, arrays, why_not = piece(around.graph, around.ops, around.value, dims, given)
    files.write_whole(output, model)
    if arrays is None:
        terminal.warn(f"its inputs are not saved, as {why_not}")
    else:
        files.write_whole(beside, arrays)
    if not is_quiet:
        print(terminal.printable(f"wrote {output}{f' and {beside}' * (arrays is not None)}"))


def _outside(around: Surroundings) -> list[Value]:
    """Finds the values that these ops read and do not make."""
    ops = set(around.ops)
    read = (around.value, *(value for op in around.ops for value in op.operands))
    return [value for value in dict.fromkeys(read) if value and value.producer not in ops]


def _lines(around: Surroundings, paint: Paint) -> Iterator[str]:
    graph, value, first = around.graph, around.value, around.op or next(iter(around.ops), None)
    name = value.name if value else first.name if first else ""
    where = f" in {function_title(first.region.function, graph)}" if first else ""
    file = place(graph, first, paint) if first else f"{paint(graph.file, 'magenta')}:"
    yield f"{file} {paint(name, bold=True)}{paint(where)}"
    width = max((len(str(op.line or "")) for op in around.ops), default=0)
    margin, shown = " " * (width + 2 * bool(width)), set(around.ops)
    for one in _outside(around):
        mark = ">" if one is value else " "
        yield f"{mark} {margin}{paint(one.name)}: {paint(_value_words(one), dim=one is not value)}"
    for op in around.ops:
        line = paint(f"{op.line or '':>{width}}", "green") + "  " if width else ""
        yield f"{'>' if op is around.op else ' '} {line}{op_text(op, graph, paint)}"
        yield from (f"  {margin}    {paint(text, dim=True)}" for text in _details(op, around, shown) if text)


def _value_words(value: Value) -> str:
    role = "constant" if value.is_const else "argument" if value.is_arg else ""
    role = role or (f"from {value.producer.kind}" if value.producer else "from outside")
    words = [role, _type_words(value), _elements(value)]
    return "  ".join(filter(None, words))


def _type_words(value: Value) -> str:
    return "" if value.type == UNKNOWN_TYPE else str(value.type)


def _numbers(value: Value) -> object:
    if value.is_const and value.tensor and value.tensor.shape:
        return value.tensor.numbers() if value.tensor.size <= _ELEMENTS_SHOWN else None
    return value.scalar


def _elements(value: Value) -> str:
    numbers = _numbers(value)
    return f"= {notation.literal(numbers)}" if isinstance(numbers, int | float | tuple) else ""


def _details(op: Op, around: Surroundings, shown: set[Op]) -> Iterator[str]:
    results = [value for value in op.results if value]
    held = [_elements(value) for value in results]
    stated = (
        (key, notation.literal(value))
        for key, value in op.attributes.items()
        if not (any(held) and "value" in key)
    )
    words = (f"{key}={clipped(text, _ATTRIBUTE_WIDTH)}" for key, text in stated)
    yield from packed_lines([*filter(None, held), *words])
    if len(op.results) > TYPES_SHOWN:
        yield "  ".join(f"{value.name}: {value.type}" for value in results if value.type != UNKNOWN_TYPE)
    notes = []
    if op is around.op:
        location, node = around.graph.dialect.location(op), node_name(around.graph, op)
        notes += [f"node {node}"] if node and node != op.name else []
        notes += filter(None, location[:2]) if location else ()
        if others := len({user for value in results for user in value.users} - shown):
            notes.append(f"read by {counted(others, 'op')} not shown")
    notes += ["returned"] * any(value.returned for value in results)
    notes += [f"holds {counted(sum(1 for region in op.regions for _ in region.walk()), 'op')}"] * bool(
        op.regions
    )
    notes += [f"after {', '.join(source.name for source in op.control_inputs)}"] * bool(op.control_inputs)
    yield "; ".join(notes)


def _record(around: Surroundings) -> Record:
    def described(value: Value | None) -> Record | None:
        if value is None:
            return None
        numbers = _numbers(value)
        held = {"elements": for_json(numbers)} if isinstance(numbers, int | float | tuple) else {}
        return {"name": value.name, "type": str(value.type), **held}

    ops = [
        op_record(op, around.graph)
        | {"operands": list(map(described, op.operands)), "results": list(map(described, op.results))}
        | {"attributes": {key: for_json(value) for key, value in op.attributes.items()}}
        for op in around.ops
    ]
    return {"file": around.graph.file, "value": described(around.value), "ops": ops}
