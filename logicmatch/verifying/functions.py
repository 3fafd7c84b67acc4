"""Finds the function of a dump that a check is held to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from logicmatch.base.errors import DumpError
from logicmatch.base.spelling import did_you_mean
from logicmatch.dumps.passes.last_states import holds_states
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.querying.match import Match
from logicmatch.verifying.checks import FunctionName
from logicmatch.verifying.report import Problem

_LISTED = 8


def inside(wanted: FunctionName, graph: Graph) -> Callable[[Op], bool] | None:
    """A test of whether an op lies in that function, or None if the dump has none of its name."""
    modules = sorted({one.module for one in graph.functions if one.name == wanted.name})
    if len(modules) > 1 and not holds_states(graph):
        modules = [_of_its_part(wanted, modules, graph)]
    elif len(wanted.labelled) > 1 and wanted.parts == len(graph.modules) and not holds_states(graph):
        modules = [module for module in modules if module == wanted.part]

    def is_inside(op: Op) -> bool:
        """Whether an op lies in the function. With calls looked through, it also lies in each that leads to it."""
        functions = (one.region.function for one in (op.source, *op.via))
        return any(one.name == wanted.name and one.module in modules for one in functions)

    return is_inside if modules else None


def once_each(matches: Iterable[Match], is_inside: Callable[[Op], bool]) -> Iterator[Match]:
    """Drops the copies of a match that further calls of the function give."""
    callers: dict[object, object] = {}
    for match in matches:
        outer = list(takewhile(lambda call: not is_inside(call), match.ops[0].via))
        inner = tuple((op.source, *op.via[len(outer) :]) for op in match.ops)
        if callers.setdefault((match.pattern.name, inner), outer) == outer:
            yield match


def absent(wanted: FunctionName, graph: Graph) -> Problem:
    names = list(dict.fromkeys(function.name for function in graph.functions))
    listed = f"It has {', '.join(names[:_LISTED])}{' and more' * (len(names) > _LISTED)}."
    hint = did_you_mean(wanted.name, names) or listed
    return Problem("function", f"the dump has no function `{wanted.name}`", (hint,))


def _of_its_part(wanted: FunctionName, modules: list[int], graph: Graph) -> int:
    """The parts of a split file may use one name. A label then means the function of its own part."""
    if wanted.parts == len(graph.modules) and wanted.part in modules:
        return wanted.part
    if len(wanted.labelled) == len(modules):
        return modules[wanted.labelled.index(wanted.part)]
    raise DumpError(
        f"{len(modules)} parts of the dump have a function `{wanted.name}`, and it is not clear which is meant",
        file=graph.file,
        advice="Give the functions different names, or a label each.",
    )
