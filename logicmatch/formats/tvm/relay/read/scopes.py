"""Resolves Relay's variables, and the temporaries `%0`, `%1`, ... that its printer makes up."""

from __future__ import annotations

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.common.scopes import Scopes
from logicmatch.formats.common.source import Source
from logicmatch.formats.tvm.tuples import Meaning, Tuples

# What the printer appends to a variable that is bound for a second time.
REBOUND = "-malformed-ir"


class RelayScopes:
    """The variables and temporaries of one function."""

    def __init__(self, source: Source, tuples: Tuples) -> None:
        self.scopes: Scopes[Meaning] = Scopes(source)
        self._tuples = tuples
        # A shared expression is printed where it is first met, be that in a branch, and named ever after.
        self._temporaries: dict[str, Meaning] = {}

    def define(self, name: str, meaning: Meaning) -> None:
        self.scopes.innermost[name.removesuffix(REBOUND)] = meaning
        if name[1].isdigit():
            self._temporaries[name] = meaning

    def get(self, token: str) -> Meaning:
        """The value or tuple that a token names.

        `%a.1` is a variable if one has that name, and otherwise an item of `%a`.
        """
        if (meaning := self.scopes.innermost.get(token)) is not None:
            return meaning
        name = token
        indices: list[str] = []
        while (meaning := self.scopes.find(name)) is None and name not in self._temporaries:
            name, _, index = name.rpartition(".")
            if not index.isdecimal() or len(indices) > limits.NESTING:
                raise ParseError(f"`{token[:80]}` is used but never defined")
            indices.append(index)
        if meaning is None:
            meaning = self._temporaries[name]
        for index in reversed(indices):
            meaning = self.item(meaning, index)
        return meaning

    def item(self, whole: Meaning, digits: str) -> Meaning:
        if len(digits) > len(str(limits.RESULTS_PER_OP)):
            raise ParseError(f"an op may have {limits.RESULTS_PER_OP} results at most")
        return self._tuples.item(whole, int(digits))
