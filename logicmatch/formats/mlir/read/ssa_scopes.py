"""Resolves SSA names to values, given that a block may use what a later block defines."""

from __future__ import annotations

from collections.abc import Sequence

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.bodies import Body
from logicmatch.formats.mlir.read.syntax.forms import OpForm
from logicmatch.ir.parts import UNKNOWN_TYPE, Type


class SsaNameError(ParseError):
    """A name that is undefined or repeated. `line` is given where it is not the one being read."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


class SsaScopes:
    """The names of one function. `any_order`: the innermost region may define a name after its use."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.innermost: dict[str, int] = {}
        self.awaited: dict[str, tuple[int, int]] = {}
        self.any_order = False
        self._outer: list[tuple[dict[str, int], dict[str, tuple[int, int]], bool]] = []

    def enter(self, any_order: bool) -> None:
        self._outer.append((self.innermost, self.awaited, self.any_order))
        self.innermost, self.awaited, self.any_order = {}, {}, any_order

    def leave(self) -> None:
        awaited = self.awaited
        self.innermost, self.awaited, self.any_order = self._outer.pop()
        self.awaited.update(awaited)

    def find(self, name: str) -> int | None:
        number = self.innermost.get(name)
        if number is not None:
            return number
        for known, _, _ in reversed(self._outer):
            if name in known:
                return known[name]
        # `%0` and `%0#0` are one value.
        other = name[:-2] if name.endswith("#0") else name + "#0"
        scopes = (self.innermost, *(known for known, _, _ in reversed(self._outer)))
        return next((known[other] for known in scopes if other in known), None)

    def uses(self, names: Sequence[str], line: int) -> list[int]:
        known = self.innermost
        return [known[name] if name in known else self.use(name, line) for name in names]

    def use(self, name: str, line: int) -> int:
        number = self.find(name)
        if number is not None:
            return number
        key = name.removesuffix("#0")
        if key not in self.awaited:
            earlier = next((outer[1][key] for outer in self._outer if key in outer[1]), None)
            self.awaited[key] = earlier or (self.body.add_value(name, UNKNOWN_TYPE, None), line)
        return self.awaited[key][0]

    def define(self, name: str, type: Type, maker: OpForm | None) -> int:
        body = self.body
        if name in self.innermost:
            raise SsaNameError(f"`{name}` is defined twice")
        if self.awaited and (awaited := self.awaited.pop(name.removesuffix("#0"), None)):
            number, first_use = awaited
            if not self.any_order:
                raise SsaNameError(f"`{name}` is used before it is defined", first_use)
            body.columnar.names[number], body.types[number], body.makers[number] = name, type, maker
        else:
            number = body.add_value(name, type, maker)
        self.innermost[name] = number
        return number

    def define_arguments(self, arguments: Sequence[tuple[str, Type]]) -> Sequence[int]:
        names, body = [name for name, _ in arguments], self.body
        if self.awaited or self.innermost or len(set(names)) < len(names):
            return [self.define(name, type_, None) for name, type_ in arguments]
        numbers = range(len(body.types), len(body.types) + len(names))
        self.innermost.update(zip(names, numbers, strict=True))
        body.columnar.names += names
        body.types += [type_ for _, type_ in arguments]
        body.makers += [None] * len(names)
        return numbers

    def check_all_defined(self) -> None:
        for number, line in self.awaited.values():
            raise SsaNameError(f"`{self.body.columnar.names[number]}` is used but never defined", line)
