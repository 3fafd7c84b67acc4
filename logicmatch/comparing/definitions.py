"""Pairs the globals, kernels and other definitions of two graphs, and finds those that were only renamed."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from functools import cache, partial

from logicmatch.comparing.constant_keys import IGNORED, is_weight
from logicmatch.ir.digests import digest_of
from logicmatch.ir.graph import SYMBOL
from logicmatch.ir.parts import ELEMENTS, Attribute, Definition, Value

_ELEMENTS_HELD = b"in the attributes"
_EXTERNAL = "external"  # the name by which a definition is found outside the dump, which is all that it is


class PairedDefinitions:
    """The definitions of two graphs, in pairs.

    `to_old` holds, for each module, the old name of each of the new graph's definitions that has another.
    """

    def __init__(
        self,
        old: Sequence[Definition],
        new: Sequence[Definition],
        with_weights: bool,
        spell: Callable[[Attribute], str],
    ) -> None:
        self.spell = spell
        self.content = cache(partial(_content, with_weights=with_weights))
        self.pairs: list[tuple[Definition, Definition]] = []
        self.removed, self.added = list(old), list(new)
        # What one holds says more than its name does, as compilers number their kernels and constants afresh.
        self._pair(lambda one: (self._holding(one), one.name))
        self._pair(self._holding)
        self._pair(lambda one: one.name)
        self._pair(lambda one: (_keys(one), one.value and one.value.type), only_as_many=True)
        self.to_old = _old_names(self.pairs, self.added, old)

    def attributes(
        self, old: Definition, new: Definition
    ) -> tuple[dict[str, Attribute], dict[str, Attribute]]:
        """The attributes of a pair of definitions, with the old names on both sides."""
        names = self.to_old.get(new.module, {})
        stated = new.attributes.items()
        return dict(old.attributes), {
            key: its if key == _EXTERNAL else renamed(its, names) for key, its in stated
        }

    def lacking(self) -> Iterator[Value]:
        """The new values of the pairs whose elements a dump leaves out."""
        for old, new in self.pairs:
            if old.value and new.value and None in (self.content(old), self.content(new)):
                yield new.value

    def _holding(self, one: Definition) -> Hashable:
        text = SYMBOL.sub("@", self.spell(tuple(sorted(one.attributes.items()))))
        return text, one.value and (one.value.type, self.content(one))

    def _pair(self, key: Callable[[Definition], Hashable], only_as_many: bool = False) -> None:
        """Pairs the definitions of one module, kind and key, in order."""
        groups: dict[Hashable, tuple[list[Definition], list[Definition]]] = {}
        for half, own in enumerate((self.removed, self.added)):
            for one in own:
                groups.setdefault((one.module, one.kind, key(one)), ([], []))[half].append(one)
        for old, new in groups.values():
            if len(old) == len(new) or not only_as_many:
                self.pairs += zip(old, new, strict=False)
        taken_old, taken_new = ({pair[half] for pair in self.pairs} for half in (0, 1))
        self.removed = [one for one in self.removed if one not in taken_old]
        self.added = [one for one in self.added if one not in taken_new]


def _keys(definition: Definition) -> tuple[str, ...]:
    return tuple(sorted(definition.attributes))


def _content(definition: Definition, with_weights: bool) -> bytes | None:
    if (value := definition.value) is None or ELEMENTS in definition.attributes:
        return _ELEMENTS_HELD
    held = digest_of(value) if with_weights or not is_weight(value) else None
    return IGNORED if held is None and not with_weights else held


def _old_names(
    pairs: Sequence[tuple[Definition, Definition]], added: Sequence[Definition], old: Sequence[Definition]
) -> dict[int, dict[str, str]]:
    names: dict[int, dict[str, str]] = {}
    for before, after in pairs:
        if after.name and before.name != after.name:
            names.setdefault(after.module, {})[after.name] = before.name
    # A new definition may have the name that a renamed one gets back.
    taken = {(one.module, one.name) for one in old}
    for one in added:
        if one.name and (one.module, one.name) in taken:
            names.setdefault(one.module, {})[one.name] = f"{one.name} (new)"
    return names


def renamed(value: Attribute, names: Mapping[str, str]) -> Attribute:
    """An attribute with each of `names` replaced, where it is a whole string or follows an `@`."""
    if isinstance(value, tuple) and names:
        return tuple(renamed(item, names) for item in value)
    if not (isinstance(value, str) and names):
        return value

    def symbol(found: re.Match[str]) -> str:
        name = found[1] or found[2] or ""
        return found[0].replace(name, names[name]) if name in names else found[0]

    return names[value] if value in names else SYMBOL.sub(symbol, value)
