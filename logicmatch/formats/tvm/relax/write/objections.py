"""Finds the matches that cannot become Relax functions, and says why."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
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
        for cast, symbol in self._escaping_sizes(lifted):
            return f"`{cast.name}` defines the size `{symbol}`, which is needed outside the match"
        values = [*lifted.operands, *(value for op in lifted.ops for value in op.results if value)]
        variables, own = self._variables[lifted.ops[0].region.function], {value.name for value in values}
        for value in values:
            for word in words_in(self._source_map.annotations.get(value, "")):
                if word in variables and word not in own:
                    return f"the type of `{value.name}` needs `{word}`, which the match does not read"
        return None

    def _escaping_sizes(self, lifted: Lifted) -> Iterator[tuple[Op, str]]:
        """Each size that a cast of the match defines and that is needed outside, with the cast."""
        if not (casts := [op for op in lifted.ops if op.kind == "relax.match_cast"]):
            return
        inside = {op.line for op in lifted.ops}
        result_types = (self._source_map.annotations.get(value, "") for value in lifted.results)
        returned = set(words_in(" ".join(result_types)))
        for cast in casts:
            for symbol, lines in self._mentions.get(cast.line, ()):
                if symbol in returned or not inside.issuperset(lines):
                    yield cast, symbol

    @cached_property
    def _variables(self) -> dict[Function, set[str]]:
        variables: defaultdict[Function, set[str]] = defaultdict(set)
        for block in self._source_map.blocks:
            names = (statement.name for statement in block.statements if statement.expression)
            variables[block.region.function].update(dict(block.parameters), names)
        return variables

    @cached_property
    def _mentions(self) -> dict[int | None, list[tuple[str, list[int]]]]:
        """Each symbolic size with the lines of its function that mention it, under the first of those."""
        text, mentions = self._source_map.text, dict[int | None, list[tuple[str, list[int]]]]()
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
            for symbol, numbers in lines.items():
                mentions.setdefault(numbers[0], []).append((symbol, numbers))
        return mentions
