"""The rules' answer for a whole graph, from their answer for a few of each run of like layers.

A row of the answer lies in the last layer that it mentions. The layers in a gap get the rows of the one before the
gap, each moved along. That is done only if the same move turns the layer before into that one, and that one into the
first layer after the gap.

That is right by induction. Like layers have the same facts, so a layer's atoms can differ from its neighbour's only by
what the rules carry into it. Most rules see a fixed number of steps, or count to 3 at most, and that many layers are
kept on each side. The others follow a longer chain, and encodings/idioms/drift.lp states what they carry along
it: sizes, numbers, the steps of a walk, and the depth of a class. Its rows are held to the same test. What three layers
in a row hand on unchanged, every further one does. A run that fails is solved whole.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import islice, repeat
from typing import Any, NamedTuple

from logicmatch.meaning.repeats import KEPT_AFTER, KEPT_BEFORE, Run, Shortened
from logicmatch.meaning.solving import Term

Row = tuple[Term, ...]
Template = Any
"""A term with a `_Mention` for each id in it. Each tuple that holds one, however deep, is a list."""

_MODEL = KEPT_BEFORE - 1  # the layer whose rows are copied
# The first argument of each of these is a value, whatever the term stands in.
_OF_A_VALUE = {("value", 1), ("value", 2), ("at", 1), ("of", 1), ("mul", 1), ("div", 1)}


class _Mention(NamedTuple):
    """The id of `value`, or of the op that makes it."""

    id: int
    value: int
    is_op: bool


class Filling:
    """The rows of one predicate. `values` are the places of its arguments that are values.

    `rows` gives them for the whole graph, unless some runs are `unlike`: their layers do not agree.
    """

    def __init__(self, short: Shortened, rows: Iterable[Row], values: Collection[int]) -> None:
        self._short = short
        self._outside: list[Row] = []
        self.unlike: set[Run] = set()
        self._by_run: defaultdict[Run, defaultdict[int, list[Template]]] = defaultdict(
            lambda: defaultdict(list)
        )
        for row in rows:
            mentioned: list[int] = []
            template = [self._template(term, at in values, mentioned) for at, term in enumerate(row)]
            homes = sorted([short.homes.get(value, -1) for value in mentioned]) or [-1]
            *others, (run, layer) = map(short.layer_at, homes)
            if run:
                self._by_run[run][layer].append(template)
            else:
                self._outside.append(row)
            # What reaches over a gap from outside its run could hold any part of the gap.
            self.unlike.update(
                its for its, index in others if its and its != run and KEPT_BEFORE - 2 <= index < KEPT_BEFORE
            )
            # So could what reaches over it to a layer after those that `_agrees` compares.
            if run and layer > run.length - KEPT_AFTER:
                self.unlike.update(run for its, index in others if its == run and index < KEPT_BEFORE - 1)
        self.unlike.update(run for run in self._by_run if not self._agrees(run))

    def rows(self) -> list[Row]:
        rows = list(self._outside)
        for run, layers in self._by_run.items():
            # The layers after the gap were solved as if they came right after those before it.
            for layer in layers:
                rows += self._moved(run, layer, 0 if layer <= _MODEL else run.gap)
            rows += self._moved(run, _MODEL, 1, run.gap)
        return rows

    def _agrees(self, run: Run) -> bool:
        resumed = KEPT_BEFORE + run.gap
        return (
            not any(_MODEL < layer < resumed for layer in self._by_run[run])
            and set(self._moved(run, _MODEL - 1, 1)) == set(self._moved(run, _MODEL, 0))
            and set(self._moved(run, _MODEL, run.gap + 1)) == set(self._moved(run, resumed, run.gap))
        )

    def _moved(self, run: Run, layer: int, by: int, count: int = 1) -> list[Row]:
        steps, templates = range(by, by + count), self._by_run[run].get(layer, ())
        return [row for one in templates for row in islice(self._copies(one, run, steps), count)]

    def _template(self, term: Term, is_value: bool, mentioned: list[int], op: int | None = None) -> Template:
        """Adds to `mentioned`. `is_value` says whether integers are values. Within an op's term, one may be that op."""
        if type(term) is int and (is_value or term == op):
            mentioned.append(term if is_value else self._short.result_of(term))
            return _Mention(term, mentioned[-1], not is_value)
        if type(term) is not tuple or len(term) == 1:
            return term
        (name, first, *rest), before = term, len(mentioned)
        op = first if name == "inner" else op
        is_value &= name not in ("inner", "number", "value")
        parts = [name, self._template(first, is_value or (name, len(term) - 1) in _OF_A_VALUE, mentioned, op)]
        parts += [self._template(part, is_value, mentioned, op) for part in rest]
        return parts if len(mentioned) > before else term

    def _copies(self, template: Template, run: Run, steps: range) -> Iterable[Term]:
        """The term as it is each of these numbers of layers later. Only what lies before the run's gap moves."""
        if type(template) is list:
            return zip(*[self._copies(part, run, steps) for part in template], strict=False)
        if type(template) is not _Mention:
            return repeat(template)
        short, (id_, value, is_op) = self._short, template
        its, layer = short.layer_at(short.homes.get(value, -1))
        if its != run or layer >= KEPT_BEFORE:
            return repeat(id_)
        twins = short.twins(value, run, steps)
        return map(short.columns.producers.__getitem__, twins) if is_op else twins
