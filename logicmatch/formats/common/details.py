"""Keeps what a dump says beyond the graph: the details of a value's type, and words that it only restates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property

from logicmatch.ir.parts import ELEMENTS, NO_ATTRIBUTES, Attribute, Type, Value


class _DetailedType(Type):
    """A type with details. It equals the plain type, so only code that asks for them sees a difference."""

    details: Mapping[str, Attribute] = NO_ATTRIBUTES

    def __repr__(self) -> str:
        return repr(Type(*self))


def detailed(stated: Type, details: Mapping[str, Attribute]) -> Type:
    """The type `stated`, with these details beside those that it has."""
    if not details:
        return stated
    result = _DetailedType(*stated)
    result.details = {**details_in(stated), **details}
    return result


def with_elements(stated: Type, elements: Attribute) -> Type:
    """The type of a constant whose elements are no numbers, such as a string, with those as a detail."""
    return detailed(stated, {ELEMENTS: elements})


def details_in(stated: Type) -> Mapping[str, Attribute]:
    return stated.details if isinstance(stated, _DetailedType) else NO_ATTRIBUTES


def details_of(value: Value) -> Mapping[str, Attribute]:
    return details_in(value.type)


def tally(what: str, found: Iterable[str], spell: Callable[[str], str] = str) -> dict[str, str]:
    """A count of each word in a function, for `Dialect.restated`. The order of the ops does not change it.

    The key holds their number, so a print that leaves some out is not compared with one that has them.
    """
    counts: Counter[str] = Counter()
    for word, count in Counter(found).items():
        counts[word and spell(word)] += count
    del counts[""]
    listed = ", ".join(f"{word} ({counts[word]})" for word in sorted(counts))
    return {f"its {counts.total():,} {what}": listed}


class LazyTally(Mapping[str, str]):
    """The tally that `count` makes of a function's text. Two of one text are equal, and need not be made."""

    def __init__(self, text: str, count: Callable[[str], Mapping[str, str]]) -> None:
        self._text, self._count = text, count

    @cached_property
    def _made(self) -> Mapping[str, str]:
        return self._count(self._text)

    def __eq__(self, other: object) -> bool:
        return (isinstance(other, LazyTally) and other._text == self._text) or self._made == other

    def __getitem__(self, key: str) -> str:
        return self._made[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._made)

    def __len__(self) -> int:
        return len(self._made)
