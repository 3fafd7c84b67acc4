"""Runs a builder's pattern on whatever holds a dump."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from importlib import import_module
from typing import Any

from logicmatch.base.errors import PatternError
from logicmatch.dpl.lowering import lone_inputs, reachable, with_a_reader
from logicmatch.dpl.tree import Node
from logicmatch.dumps.loading import load
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.patterns.model import Condition, Pattern, Reference, Span, apply
from logicmatch.querying.match import Match
from logicmatch.querying.matching import find

_OUTPUTS = re.compile(r"^    R\.output\((.+)\)$", re.MULTILINE)
_PARAMETER = re.compile(r"\w+: R\.")
_LONE_INPUT = "a constant or an argument that no op makes is not a match by itself"
_MATCH_ITS_READER = "Match the op that reads it, as in wildcard()(wildcard(), is_constant())."


def first_match(pattern: Pattern, graph: Graph, root: Node | None = None) -> Match | None:
    """The first match of a pattern, or None.

    `root` must be all that the main function returns; where none is named so, any function.
    """
    if root is None:
        return next(find(pattern, graph, limit=1), None)
    returned = Condition(apply("is_output", Reference(root.label)), Span("root=True", "<builder>"))
    pattern = replace(pattern, conditions=(*pattern.conditions, returned))
    has_main, nodes = any(function.name == "main" for function in graph.functions), reachable([root])

    def is_the_body(match: Match) -> bool:
        function = match.function
        is_all = root in match and list(function.body.outputs) == expression_at(match[root], nodes, match)
        return is_all and (function.name == "main" or not has_main)

    return next(find(pattern, graph, limit=1, check=is_the_body), None)


def expression_at(value: Value, nodes: Iterable[Node], match: Match) -> list[Value]:
    """The values that TVM sees as one expression at `value`.

    An op's pattern binds its first result, but means the tuple of them all.
    """
    is_item = any(node.form == "item" and node in match and match[node] is value for node in nodes)
    results = (
        list(filter(None, value.producer.results)) if value.producer in match.ops and value.producer else []
    )
    return results if results[:1] == [value] and not is_item else [value]


def passes_over_inputs(pattern: Node, graph: Graph) -> bool:
    """Whether a pattern misses inputs of the graph.

    A match is made of ops, so `is_const()` or `is_var()` alone misses the values that no op makes.
    """
    return any(
        not graph.op_count or any(match[node].producer is None for match in find(with_a_reader(node), graph))
        for node in lone_inputs(pattern)
    )


def refuse_lone_inputs(pattern: Node, graph: Graph) -> None:
    if passes_over_inputs(pattern, graph):
        raise PatternError(_LONE_INPUT, advice=_MATCH_ITS_READER)


def warn_of_lone_inputs(pattern: Node, graph: Graph) -> None:
    if passes_over_inputs(pattern, graph):
        warnings.warn(f"{_LONE_INPUT}. {_MATCH_ITS_READER}", stacklevel=3)


def as_graph(dump: object) -> Graph:
    if is_one_call(dump) or _relax_class(dump) == "DataflowBlock":
        dump = _as_function(dump)
    return dump if isinstance(dump, Graph) else load(dump)


def is_one_call(dump: object) -> bool:
    return _relax_class(dump) == "Call"


def _relax_class(dump: object) -> str | None:
    """The class name of a live Relax object, or None for anything else.

    Relay's objects, which print through `astext`, are dumps as they are.
    """
    is_relaxs = type(dump).__module__.startswith("tvm.") and not hasattr(dump, "astext")
    return type(dump).__name__ if is_relaxs else None


def _as_function(fragment: Any) -> str:
    """The text of a function around a fragment of Relax.

    Scripts for TVM match on one block or call. A block prints as its free variables and then itself.
    """
    if is_one_call(fragment):
        relax = import_module("tvm.relax")
        fragment = relax.DataflowBlock([relax.VarBinding(relax.Var("result"), fragment)])
    head, mark, block = fragment.script().partition("with R.dataflow():")
    parameters = [line for line in head.splitlines() if _PARAMETER.match(line)]
    symbols = [line for line in head.splitlines() if line not in parameters]
    body = [*symbols, *(mark + block).splitlines(), f"return ({', '.join(_OUTPUTS.findall(block))})"]
    return "\n    ".join([f"@R.function\ndef main({', '.join(parameters)}):", *body]) + "\n"
