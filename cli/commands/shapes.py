"""The `shapes` command, which lists symbols and ties, or proves an equation between sizes."""

from __future__ import annotations

import json
import sys
from typing import Any, NamedTuple

import click

from logicmatch.base.errors import LogicmatchError
from logicmatch.base.spelling import did_you_mean
from logicmatch.dumps.loading import LoadOptions
from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Known, ShapeScope, Tie
from logicmatch.shapes import assumptions
from logicmatch.shapes.prover import ContradictionError, Prover, name_order
from logicmatch.shapes.storage import flag_names
from logicmatch.shapes.theory import origin

from ..options import dump_options, load_dump
from ..output.terminal import printable, warn

_FLAG_WORDS = {"non_negative": ">= 0", "negative_one": "== -1", "not_one": "!= 1", "not_zero": "!= 0"}


class _Place(NamedTuple):
    """A scope with its symbols, and the functions that share it."""

    scope: ShapeScope
    symbols: set[str]
    functions: list[str]
    module: int = 0


@click.command("shapes")
@click.argument("dump", required=False)
@click.option("--prove", "goal", metavar="EQUATION", help="Prove this, such as 'a*b*d == c*d'.")
@click.option("--function", metavar="NAME", help="Look only at the symbols of this function.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each scope.")
@dump_options
def command(
    dump: str | None, goal: str | None, function: str | None, as_json: bool, load_options: LoadOptions
) -> None:
    """List a dump's symbolic sizes, or prove that two are equal.

    Exits 0 if proved, 1 if not, and 2 if the ties contradict each other.
    """
    sides = None if goal is None else assumptions.parse_equation(goal, "--prove")
    graph = None if dump is None else load_dump(dump, load_options)
    if graph:
        places = _places(graph, function, sides)
    elif sides or load_options.ties:
        scope = assumptions.stated_scope(load_options.ties, load_options.nonzero)
        places = [_Place(scope, assumptions.symbols_in(scope), [])]
    else:
        raise LogicmatchError("there is nothing to show", advice="Name a dump, or give --tie or --prove.")
    all_proved = True
    for place in places:
        heading = {"functions": place.functions, "module": place.module} if graph else {}
        prover = Prover(place.scope, graph.file if graph else None)
        try:
            prover.check()
        except ContradictionError as error:
            if as_json:
                clash = {"ties": [*map(_tie_record, error.ties)], "flags": error.flags}
                click.echo(json.dumps(heading | {"contradiction": clash}))
            raise
        if sides:
            proof = prover.prove(*sides)
            all_proved &= proof.proved
            record, lines = proof.record(), proof.lines()
        else:
            record, lines = _listing(place, prover)
        if as_json:
            click.echo(json.dumps(heading | record))
            continue
        if graph and (len(places) > 1 or not sides):
            module = f"module {place.module}, " if len(graph.modules) > 1 else ""
            lines.insert(0, f"scope: {module}{', '.join(place.functions)}")
        click.echo("\n".join(map(printable, lines)))
    sys.exit(0 if all_proved else 1)


def _places(graph: Graph, function: str | None, sides: tuple[Size, Size] | None) -> list[_Place]:
    """Finds the scopes that have symbols or, for a goal, those that have the most of its symbols."""
    symbols = assumptions.symbols_by_scope(graph)
    places: dict[ShapeScope, _Place] = {}
    for member in graph.functions:
        if function in (None, member.name):
            place = _Place(member.scope, symbols[member.scope], [], member.module)
            places.setdefault(member.scope, place).functions.append(member.name)
    if function is not None and not places:
        hint = did_you_mean(function, (member.name for member in graph.functions))
        raise LogicmatchError(
            f"there is no function `{function}`", file=graph.file, advice=hint or "Leave out --function."
        )
    found = list(places.values()) or [_Place(ShapeScope(), set(), [])]
    if sides is None:
        return [place for place in found if place.symbols or place.scope.ties] or found[:1]
    present = set().union(*(place.symbols for place in found))
    for warning in assumptions.missing_symbols("--prove", sides, present):
        warn(warning)
    wanted = assumptions.symbols_in(ShapeScope(), sides)
    most = max(len(place.symbols & wanted) for place in found)
    return [place for place in found if len(place.symbols & wanted) == most] if most else found[:1]


def _listing(place: _Place, prover: Prover) -> tuple[dict[str, Any], list[str]]:
    names = sorted(place.symbols, key=name_order)
    values = dict(zip(names, prover.constants([*map(dims.symbol, names)]), strict=True))
    flags = {name: flag_names(place.scope.known.get(name, Known())) for name in names}
    classes = [members for members in prover.classes(names) if len(members) > 1]
    record = {
        "symbols": [{"name": name, "value": values[name], "known": flags[name]} for name in names],
        "classes": classes,
        "ties": [*map(_tie_record, place.scope.ties)],
    }
    known = {
        name: [_FLAG_WORDS[flag] for flag in flags[name]] if values[name] is None else [f"== {values[name]}"]
        for name in names
    }
    sections = {
        "symbols": [f"{name} {', '.join(known[name])}".strip() for name in names],
        "classes": [" == ".join(members) for members in classes],
        "ties": [f"{tie.left} == {tie.right}  ({origin(tie)})" for tie in place.scope.ties],
    }
    lines = []
    for title, entries in sections.items():
        lines += [f"{title}:", *(f"  {entry}" for entry in entries)] if entries else [f"{title}: none"]
    return record, lines


def _tie_record(tie: Tie) -> dict[str, Any]:
    return tie._asdict() | {"left": str(tie.left), "right": str(tie.right)}
