"""What a text says beyond the graph: the details of a value's type, and the words that it only restates."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

from logicmatch.ir.parts import ELEMENTS, NO_ATTRIBUTES, Attribute, Type, Value


class _DetailedType(Type):
    """It equals the plain type, so that only what asks for the details tells the two apart."""

    details: Mapping[str, Attribute] = NO_ATTRIBUTES

    def __repr__(self) -> str:
        return repr(Type(*self))


def detailed(stated: Type, details: Mapping[str, Attribute]) -> Type:
    """`stated`, with these details beside those that it has."""
    if not details:
        return stated
    result = _DetailedType(*stated)
    result.details = {**details_in(stated), **details}
    return result


def with_elements(stated: Type, elements: Attribute) -> Type:
    """For a constant that the dump spells out, but not as numbers: a string, a symbol, a function's name."""
    return detailed(stated, {ELEMENTS: elements})


def details_in(stated: Type) -> Mapping[str, Attribute]:
    return stated.details if isinstance(stated, _DetailedType) else NO_ATTRIBUTES


def details_of(value: Value) -> Mapping[str, Attribute]:
    return details_in(value.type)


def tally(what: str, found: Iterable[str], spell: Callable[[str], str] = str) -> dict[str, str]:
    """How often each word stands in a function, for `Dialect.restated`. The order of its ops does not count.

    The key holds their number, so a print that leaves some out is not compared with one that has them.
    """
    counts: Counter[str] = Counter()
    for word, count in Counter(found).items():
        counts[word and spell(word)] += count
    del counts[""]
    listed = ", ".join(f"{word} ({counts[word]})" for word in sorted(counts))
    return {f"its {counts.total():,} {what}": listed}
