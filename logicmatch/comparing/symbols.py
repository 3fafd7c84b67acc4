"""Finds the size symbols that were only renamed, and gives them their old names back."""

from __future__ import annotations

import re
from collections import Counter
from functools import reduce

from logicmatch.ir import dims
from logicmatch.ir.parts import Attribute, Type

_WORD = re.compile(r"\b[^\W\d]\w*+(?!\()")


class Renaming:
    """A renaming of size symbols. It is one to one, so that symbols that were merged or split still differ."""

    def __init__(self, pairs: Counter[tuple[Type, Type, bool]]) -> None:
        """Finds the renamed symbols by a vote.

        `pairs` counts each old type with its new one, and says whether they are an argument's.
        """
        votes = Counter[tuple[bool, bool, dims.Size, dims.Size]]()
        for (old, new, is_argument), number in pairs.items():
            if old.shape and new.shape and len(old.shape) == len(new.shape):
                for then, now in zip(old.shape, new.shape, strict=True):
                    if isinstance(then, dims.Polynomial) and isinstance(now, dims.Polynomial):
                        votes[then == now, is_argument, then, now] += number
        names: dict[str, str] = {}
        taken: set[str] = set()
        # Sizes that kept their names decide first, then those of one symbol, and of those the arguments'.
        for _, _, then, now in sorted(
            votes, key=lambda vote: (not vote[0], len(_names(vote[3])), not vote[1], -votes[vote])
        ):
            olds = [name for name in _names(then) if name not in taken]
            news = [name for name in _names(now) if name not in names]
            if len(olds) == len(news):
                names.update(zip(news, olds, strict=True))
                taken.update(olds)
        # A new symbol may have the name that a renamed one gets back.
        self.names = {name: f"{name}_new" for name in taken} | names
        self.names = {new: old for new, old in self.names.items() if new != old}
        self._types: dict[Type, Type] = {}

    def of_type(self, type_: Type) -> Type:
        if type_ not in self._types:
            self._types[type_] = type_._replace(shape=type_.shape and tuple(map(self._of_dim, type_.shape)))
        return self._types[type_]

    def of_attribute(self, value: Attribute) -> Attribute:
        if isinstance(value, tuple):
            return tuple(map(self.of_attribute, value))
        if not isinstance(value, str) or (text := self._of_text(value)) == value:
            return value
        return str(dims.parse(text)) if str(dims.parse(value)) == value else text

    def _of_dim(self, dim: dims.Dim) -> dims.Dim:
        if not isinstance(dim, dims.Polynomial):
            return dim
        terms = (dims.product([factor, *map(self._of_symbol, names)]) for names, factor in dim.terms)
        return reduce(dims.add, terms)

    def _of_symbol(self, name: str) -> dims.Size:
        if name.endswith(")") and (text := self._of_text(name)) != name:
            return dims.parse(text)
        return dims.symbol(self.names.get(name, name))

    def _of_text(self, text: str) -> str:
        return _WORD.sub(lambda word: self.names.get(word[0], word[0]), text)


def _names(size: dims.Size) -> list[str]:
    """The symbols of a size, with those inside `(n // 2)` and `max(m, n)`."""
    symbols = (name for names, _ in dims.terms(size) for name in names)
    inner = (_WORD.findall(name) if name.endswith(")") else [name] for name in symbols)
    return list(dict.fromkeys(name for names in inner for name in names))
