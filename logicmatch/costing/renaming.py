"""Shares what was worked out for an op with those whose types differ from its own only in their symbols' names.

Each layer of a model may have open sizes of its own, such as the number of tokens that go to an expert.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from logicmatch.costing.evaluating import Counts
from logicmatch.costing.tensors import COUNTER, Comparison, Tensor
from logicmatch.ir.dims import Polynomial

Names = tuple[str, ...]


class Answer(NamedTuple):
    """The types of an op's results, and its cost."""

    results: Sequence[Tensor]
    counts: Counts = Counts()


class Question(NamedTuple):
    """An op's types with their symbols left blank, and the `names` of those in order."""

    key: Hashable
    names: Names


class Renamer:
    """Answers by their questions. A renaming keeps the symbols' order, so the terms of a size stay sorted."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, tuple[Names, Answer]] = {}
        self._blanks: dict[Tensor, int] = {}
        self._split = cache(self._blank_and_names)
        self._renaming = cache(_Renaming)

    def question(self, about: Hashable, tensors: Iterable[Tensor]) -> Question | None:
        """None if there is no symbol, or one that means more than its name: a function, or a loop's counter."""
        parts = list(map(self._split, tensors))
        if None in parts:
            return None
        blanks, own = zip(*parts, strict=True) if parts else ((), ())
        names = tuple(sorted(set().union(*own)))
        places = [names.index(name) for its in own for name in its]
        return Question((about, blanks, *places), names) if names else None

    def answer(self, question: Question | None) -> Answer | None:
        if not (question and (known := self._answers.get(question.key))):
            return None
        names, (results, counts) = known
        renaming = self._renaming(names, question.names)
        return Answer([renaming.tensor(one) for one in results], renaming.counts(counts))

    def remember(self, question: Question | None, answer: Answer) -> None:
        """Keeps an answer, unless it brings a symbol that the question lacks."""
        if question and _names_in(answer) <= set(question.names):
            self._answers[question.key] = question.names, answer

    def _blank_and_names(self, tensor: Tensor) -> Any:
        names = tuple(sorted(_names_in(tensor)))
        if any(name.endswith(")") or name.startswith(COUNTER) for name in names):
            return None
        blank = self._renaming(names, tuple(map(str, range(len(names))))).tensor(tensor)
        return self._blanks.setdefault(blank, len(self._blanks)), names


class _Renaming:
    def __init__(self, old: Names, new: Names) -> None:
        self._new, self._made = dict(zip(old, new, strict=True)), dict[Any, Any]()

    def size(self, size: Any) -> Any:
        if isinstance(size, Comparison):
            return Comparison(size.relation, self.size(size.difference))
        if not isinstance(size, Polynomial):
            return size
        if not (made := self._made.get(size)):
            terms = [(tuple(map(self._new.__getitem__, names)), factor) for names, factor in size.terms]
            made = self._made[size] = Polynomial(tuple(terms))
        return made

    def tensor(self, tensor: Tensor) -> Tensor:
        dtype, shape, items = tensor
        return Tensor(dtype, shape and tuple(map(self.size, shape)), items and tuple(map(self.size, items)))

    def counts(self, counts: Counts) -> Counts:
        pieces = counts.pieces and tuple((at, self.size(size)) for at, size in counts.pieces)
        return Counts(
            self.size(counts.product_flops), self.size(counts.flops), self.size(counts.bytes), pieces
        )


def _names_in(part: object) -> set[str]:
    """The symbols of the sizes in any nest of tuples and lists."""
    if isinstance(part, Polynomial):
        return {name for names, _ in part.terms for name in names}
    return set().union(*map(_names_in, part)) if isinstance(part, tuple | list) else set()
