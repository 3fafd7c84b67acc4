"""Saves and loads a scope as JSON. A size is a list of terms, each a factor followed by its symbols."""

from __future__ import annotations

import json
import os
from pathlib import Path

from logicmatch.base.errors import LogicmatchError
from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.parts import Known, ShapeScope, Tie
from logicmatch.shapes.assumptions import symbols_in

_FORMAT = "logicmatch shapes 1"


def spell(scope: ShapeScope) -> str:
    symbols = {name: flag_names(known) for name, known in scope.known.items()}
    ties = [tie._asdict() | {"left": _terms(tie.left), "right": _terms(tie.right)} for tie in scope.ties]
    return json.dumps({"format": _FORMAT, "symbols": symbols, "ties": ties}) + "\n"


def flag_names(known: Known) -> list[str]:
    return [flag for flag, is_set in known._asdict().items() if is_set]


def read(path: str | os.PathLike[str]) -> ShapeScope:
    def fault(cause: str, line: int | None = None, column: int | None = None) -> LogicmatchError:
        advice = "Name a file that SymbolicDimManager.save wrote. For a dump, pass its graph."
        return LogicmatchError(cause, file=os.fspath(path), line=line, column=column, advice=advice)

    try:
        with Path(path).open(encoding="utf-8") as stream:
            match json.load(stream):
                case {"format": name, "symbols": dict(symbols), "ties": list(ties)} if name == _FORMAT:
                    known = {symbol: Known(**dict.fromkeys(flags, True)) for symbol, flags in symbols.items()}
                    scope = ShapeScope([*map(_tie, ties)], known)
                    scope.known |= dict.fromkeys(sorted(symbols_in(scope) - known.keys()), Known())
                    return scope
    except OSError as error:
        raise fault(error.strerror or str(error)) from None
    except json.JSONDecodeError as error:
        raise fault(f"this is not JSON: {error.msg}", error.lineno, error.colno) from None
    except (ValueError, TypeError, RecursionError):
        pass
    raise fault("this is not a saved set of symbols and ties")


def _terms(size: Size) -> list[list[int | str]]:
    return [[factor, *names] for names, factor in dims.terms(size)]


def _tie(entry: object) -> Tie:
    match entry:
        case {"left": list(left), "right": list(right), "origin": str(origin), "line": int() | None as line}:
            return Tie(_size(left), _size(right), origin, line)
    raise ValueError(entry)


def _size(terms: list[object]) -> Size:
    size: Size = 0
    for term in terms:
        match term:
            case [int(factor), *names] if all(isinstance(name, str) for name in names):
                size = dims.add(size, dims.from_terms({tuple(sorted(map(str, names))): factor}))
            case _:
                raise ValueError(term)
    return size
