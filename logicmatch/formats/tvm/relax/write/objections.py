"""Finds the matches that cannot become Relax functions, and says why."""

from __future__ import annotations

import re
from collections import defaultdict
from functools import cached_property

from logicmatch.formats.tvm.relax.read.source_map import RelaxSourceMap, source_map_of
from logicmatch.formats.tvm.relax.write.used_names import is_declaration, words_in
from logicmatch.formats.tvm.write.open_tuples import OpenTuples
from logicmatch.ir.edits import Lifted, Objection
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op


def objection_in(graph: Graph) -> Objection:
    source_map = source_map_of(graph, keep=True)
    names, tuples = _NamesInTypes(graph, source_map), OpenTuples(source_map)
    return lambda lifted: names.objection(lifted) or tuples.objection(lifted)


class _NamesInTypes:
    """The sizes and shapes that types mention by name. The graph has no edges for those."""

    def __init__(self, graph: Graph, source_map: RelaxSourceMap) -> None:
        self._source_map = source_map
        self._builders = dict(zip(graph.functions, self._source_map.builders, strict=True))

    def objection(self, lifted: Lifted) -> str | None:
        for cast in (op for op in lifted.ops if op.kind == "relax.match_cast"):
            if symbol := self._escaping_symbol(cast, lifted):
                return f"`{cast.name}` defines the size `{symbol}`, which is needed outside the match"
        values = [*lifted.operands, *(value for op in lifted.ops for value in op.results if value)]
        variables, own = self._variables[lifted.ops[0].region.function], {value.name for value in values}
        for value in values:
            for word in words_in(self._source_map.annotations.get(value, "")):
                if word in variables and word not in own:
                    return f"the type of `{value.name}` needs `{word}`, which the match does not read"
        return None

    def _escaping_symbol(self, cast: Op, lifted: Lifted) -> str | None:
        function, inside = cast.region.function, {op.line for op in lifted.ops}
        result_types = " ".join(self._source_map.annotations.get(value, "") for value in lifted.results)
        for symbol, lines in self._mentions[function].items():
            is_needed = not inside.issuperset(lines) or symbol in words_in(result_types)
            if lines[0] == cast.line and is_needed:
                return symbol
        return None

    @cached_property
    def _variables(self) -> dict[Function, set[str]]:
        variables: defaultdict[Function, set[str]] = defaultdict(set)
        for block in self._source_map.blocks:
            names = (statement.name for statement in block.statements if statement.expression)
            variables[block.region.function].update(dict(block.parameters), names)
        return variables

    @cached_property
    def _mentions(self) -> dict[Function, dict[str, list[int]]]:
        """The lines of each function that mention each symbolic size."""
        text, mentions = self._source_map.text, {}
        for block in self._source_map.blocks:
            function = block.region.function
            if block.region is not function.body:
                continue
            builder, first = self._builders[function], block.region.origin[0]
            symbols = (builder.symbols | builder.module.symbols) - self._variables[function]
            lines: defaultdict[str, list[int]] = defaultdict(list)
            source = text[self._source_map.line_starts[first - 1] : block.end]
            for number, line in enumerate(source.split("\n"), first):
                words = re.findall(r"\w+", line) if "def " in line else words_in(line)
                for symbol in () if is_declaration(line) else sorted(symbols.intersection(words)):
                    lines[symbol].append(number)
            mentions[function] = dict(lines)
        return mentions
