"""The work of `query` on one dump, which runs in this process or in a worker."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from logicmatch.base.errors import LogicmatchError, NotADumpError
from logicmatch.dumps.folders import DumpPath
from logicmatch.dumps.loading import LoadOptions
from logicmatch.formats.common.source import Source
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Pattern
from logicmatch.querying.match import Match
from logicmatch.querying.matching import Options
from logicmatch.querying.names import UnknownNames, unknown_names
from logicmatch.querying.records import match_record
from logicmatch.querying.searching import search

from ..output.matches import MatchFormatter
from ..output.terminal import Paint

_as_json = json.JSONEncoder(check_circular=False).encode  # a fifth quicker than `json.dumps`


class Answer(NamedTuple):
    """The result for one dump. `texts` has an entry for each match; `warnings` is complete once all are read."""

    file: str
    texts: Iterable[str] = ()
    warnings: Sequence[str] = ()
    error: str | None = None
    is_dump: bool = True
    faults: Sequence[str] = ()  # the modules of a log that could not be read
    unknown: UnknownNames | None = None  # the patterns' names that it cannot have, if it was read


class Question(NamedTuple):
    """A query to put to each dump. `rules` holds a user's own program, as (file, text), in place of `patterns`."""

    patterns: list[Pattern]
    rules: tuple[str, str] | None
    load_options: LoadOptions
    options: Options
    style: str  # text, json or count
    paint: Paint
    picture: str | None = None

    def stream(self, dump: DumpPath | Source) -> Answer:
        """Answers lazily: matches are found as the caller reads them, so reading may raise."""
        name = dump.name
        try:
            graph = self.load_options.load(dump, partial=True)
        except NotADumpError as fault:
            optional = isinstance(dump, DumpPath) and dump.if_a_dump
            return Answer(name, is_dump=False) if optional else Answer(name, error=str(fault))
        except LogicmatchError as fault:
            return Answer(name, error=str(fault))
        warnings = list(graph.warnings)
        texts = self._own_rules(graph, warnings) if self.rules else self._matches(graph, warnings)
        faults = list(map(str, graph.faults.values()))
        return Answer(name, texts, warnings, faults=faults, unknown=unknown_names(self.patterns, graph))

    def whole(self, dump: DumpPath | Source) -> Answer:
        """Answers in full, so that a worker can send the result back."""
        answer = self.stream(dump)
        try:
            return answer._replace(texts=list(answer.texts))
        except LogicmatchError as fault:
            return Answer(answer.file, error=str(fault))

    def _matches(self, graph: Graph, warnings: list[str]) -> Iterator[str]:
        matches, text_of = list[Match](), self._formatter(graph)
        adds_states = self.style == "count" and _is_log_of_passes(graph)
        for match in search(self.patterns, graph, self.options, warnings.append):
            if adds_states:
                raise LogicmatchError(
                    f"this is a log of {len(graph.modules):,} dumps, and a count needs one state of the program",
                    file=graph.file,
                    advice="Choose it with --pass last, or see each state's count with `logicmatch passes`.",
                )
            matches += [match] if self.picture else ()
            yield text_of(match)
        if self.picture:
            from logicmatch.explaining import pictures

            pictures.save(pictures.draw_matches(matches), self.picture)

    def _formatter(self, graph: Graph) -> Callable[[Match], str]:
        if self.style == "count":
            return lambda _: ""
        if self.style == "json":
            return lambda match: _as_json(match_record(match, graph))
        return MatchFormatter(graph, self.paint).text

    def _own_rules(self, graph: Graph, warnings: list[str]) -> Iterator[str]:
        from logicmatch.querying import own_rules

        assert self.rules is not None
        for shown in own_rules.run(*self.rules, graph, warnings)[: self.options.limit]:
            if self.style == "json":
                yield json.dumps({"file": graph.file, **shown.record()})
            else:
                where = f":{shown.line}" if shown.line else ""
                yield f"{self.paint(graph.file, 'magenta')}{where}: {self.paint(shown.text)}"


def _is_log_of_passes(graph: Graph) -> bool:
    if len(graph.modules) < 2:
        return False
    from logicmatch.dumps.passes.last_states import holds_states

    return holds_states(graph)
