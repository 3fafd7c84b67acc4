"""Symbols and ties, built up one call at a time, with the operations of Paddle's SymbolicDimMgr."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from math import gcd

from logicmatch.base.errors import LogicmatchError
from logicmatch.base.files import write_whole
from logicmatch.ir import dims
from logicmatch.ir.dims import Dim, Size
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Known, ShapeScope, Tie
from logicmatch.shapes import opaque, storage
from logicmatch.shapes.assumptions import symbols_by_scope
from logicmatch.shapes.proof import Proof
from logicmatch.shapes.prover import ContradictionError, Prover

SizeLike = Size | str
"""A size, a symbol's name, or an expression such as `"4*S0*S1"`."""


class SymbolicDimManager:
    """A consistent set of symbols and ties. A tie that would contradict them is refused and changes nothing.

    >>> manager = SymbolicDimManager()
    >>> rows, cells = manager.new_symbol("rows"), manager.new_symbol("cells")
    >>> manager.map_products_equal("4*rows", cells)
    True
    >>> manager.products_equal("cells*cells", "16*rows*rows")
    True
    """

    def __init__(self) -> None:
        self._scope = ShapeScope()
        self._prover = Prover(self._scope)
        self._classes: dict[str, list[str]] | None = None
        self._count = 0

    @classmethod
    def load(cls, source: Graph | str | os.PathLike[str], function: str | None = None) -> SymbolicDimManager:
        """Makes a manager from a graph, or from a file that `save` wrote. `function` picks among a graph's scopes."""
        if isinstance(source, Graph):
            scope, file = _scope_of(source, function), source.file
        else:
            scope, file = storage.read(source), os.fspath(source)
        manager = cls()
        manager._scope, manager._prover = scope, Prover(scope, file)
        manager._prover.check()
        return manager

    def save(self, path: str | os.PathLike[str]) -> None:
        write_whole(path, storage.spell(self._scope).encode())

    @property
    def symbols(self) -> list[str]:
        return list(self._scope.known)

    @property
    def ties(self) -> list[Tie]:
        return list(self._scope.ties)

    def new_symbol(self, name: str | None = None, known: Known | None = None) -> str:
        """A symbol of unknown value, named `S<n>` unless a name is given."""
        if name is None:
            while f"S{self._count}" in self._scope.known:
                self._count += 1
            name = f"S{self._count}"
        if name in self._scope.known or dims.parse(name) != dims.symbol(name) or opaque.is_opaque(name):
            raise LogicmatchError(f"`{name}` cannot name a new symbol", advice="Pick an unused identifier.")
        known = _joined([known or Known()])
        if known.negative_one and known.non_negative:
            raise ContradictionError(flags=[f"{name} == -1  (given)", f"{name} >= 0  (given)"])
        self._scope.known[name] = known
        self._adopt(self._scope, Prover(self._scope))
        return name

    def new_constant(self, value: int) -> str:
        """The symbol `C<value>`, made on first use."""
        if value < -1:
            raise LogicmatchError(f"{value} is no size", advice="Give a whole number from -1 up.")
        name = f"C{value}" if value >= 0 else "C_1"
        while name in self._scope.known and self.value(name) != value:
            name += "_"
        if name not in self._scope.known:
            if value >= 0:
                self._scope.ties.append(Tie(dims.symbol(name), value, "new_constant"))
            self.new_symbol(name, Known(value >= 0, value == -1, value != 1, value != 0))
        return name

    def symbols_for(self, shape: Sequence[Dim]) -> list[str]:
        """A symbol for each dimension: a constant for a number, and a new one for None."""
        names = []
        for dim in shape:
            if isinstance(dim, int):
                names.append(self.new_constant(dim))
            elif dim is not None and dim == dims.symbol(name := str(dim)) and not opaque.is_opaque(name):
                names.append(name if name in self._scope.known else self.new_symbol(name))
            else:
                names.append(self.new_symbol())
                if dim is not None:
                    self.map_products_equal(names[-1], dim)
        return names

    def root(self, name: str) -> str:
        """The first by name of the symbols proved equal to this one."""
        return self._class_of(name)[0]

    def value(self, size: SizeLike) -> int | None:
        return self._prover.constants([self._size(size)])[0]

    def known(self, name: str) -> Known:
        """The flags of all the symbols equal to this one, and those that the ties imply."""
        size, value = self._size(name), self.value(name)
        not_one, not_zero = self._prover.different([(size, 1), (size, 0)])
        implied = Known(value is not None and value >= 0, value == -1, not_one, not_zero)
        return _joined([implied, *(self._scope.known[other] for other in self._class_of(name))])

    def map_equal(self, left: str, right: str) -> bool:
        """Merge two symbols. False if their values or flags contradict each other."""
        members = [*self._class_of(left), *self._class_of(right)]
        flags = _joined([self._scope.known[name] for name in members])
        if flags.negative_one and flags.non_negative:
            return False
        known = self._scope.known | dict.fromkeys(members, flags)
        return self._add(Tie(dims.symbol(left), dims.symbol(right), "map_equal"), known)

    def map_products_equal(self, left: SizeLike, right: SizeLike) -> bool:
        """Tie two sizes. False if that contradicts what is known."""
        tie = Tie(self._size(left), self._size(right), "map_products_equal")
        if all(size == dims.symbol(str(size)) and str(size) in self._scope.known for size in tie[:2]):
            return self.map_equal(str(tie.left), str(tie.right))
        return self._add(tie, self._scope.known)

    def equal(self, left: str, right: str) -> bool:
        return self.products_equal(left, right)

    def products_equal(self, left: SizeLike, right: SizeLike) -> bool:
        return self._prover.equal([(self._size(left), self._size(right))])[0]

    def shapes_equal(self, left: Sequence[SizeLike], right: Sequence[SizeLike]) -> bool:
        goals = [(self._size(one), self._size(other)) for one, other in zip(left, right, strict=False)]
        return len(left) == len(right) and all(self._prover.equal(goals))

    def prove(self, left: SizeLike, right: SizeLike) -> Proof:
        return self._prover.prove(self._size(left), self._size(right))

    def simplify(self, size: SizeLike) -> Size:
        """The size with each symbol replaced by its value, or else by its root."""
        size = self._size(size)
        names = [name for name in opaque.mentioned(size) if not opaque.is_opaque(name)]
        values = zip(names, self._prover.constants([*map(dims.symbol, names)]), strict=True)
        return opaque.substitute(
            size, {name: dims.symbol(self.root(name)) if value is None else value for name, value in values}
        )

    def simplify_pair(self, left: SizeLike, right: SizeLike) -> tuple[Size, Size]:
        """Simplifies two products, and cancels their common divisor and the nonzero symbols that they share."""
        (left_factor, left_names), (right_factor, right_names) = self._product(left), self._product(right)
        common = gcd(left_factor, right_factor) or 1
        if min(right_factor, left_factor, key=abs) < 0:
            common = -common
        shared = left_names & right_names
        nonzero = self._prover.different([(dims.symbol(name), 0) for name in shared])
        cancelled = Counter({name: shared[name] for name, sure in zip(shared, nonzero, strict=True) if sure})
        return (
            _monomial(left_factor // common, left_names - cancelled),
            _monomial(right_factor // common, right_names - cancelled),
        )

    def divide(self, dividend: SizeLike, divisor: SizeLike) -> Size | None:
        """The product that `divisor` must be multiplied by to give `dividend`, if there is one in sight."""
        (factor, names), (divisor_factor, divisor_names) = self._product(dividend), self._product(divisor)
        if not factor or not divisor_factor or factor % divisor_factor or not divisor_names <= names:
            return None
        return _monomial(factor // divisor_factor, names - divisor_names)

    def _add(self, tie: Tie, known: dict[str, Known]) -> bool:
        scope = ShapeScope([*self._scope.ties, tie], known)
        prover = Prover(scope)
        if not prover.consistent(tie.left, tie.right):
            return False
        self._adopt(scope, prover)
        return True

    def _adopt(self, scope: ShapeScope, prover: Prover) -> None:
        self._scope, self._prover, self._classes = scope, prover, None

    def _class_of(self, name: str) -> list[str]:
        if name not in self._scope.known:
            raise _unknown(name)
        if self._classes is None:
            classes = self._prover.classes(self._scope.known)
            self._classes = {member: members for members in classes for member in members}
        return self._classes[name]

    def _size(self, size: SizeLike) -> Size:
        if isinstance(size, str):
            size = dims.symbol(size) if size in self._scope.known else dims.parse(size)
        for name in opaque.mentioned(size):
            if name not in self._scope.known and not opaque.is_opaque(name):
                raise _unknown(name)
        return size

    def _product(self, size: SizeLike) -> tuple[int, Counter[str]]:
        terms = dims.terms(self.simplify(size))
        if len(terms) > 1:
            raise LogicmatchError(f"`{size}` is a sum, not a product", advice="Tie a new symbol to the sum.")
        names, factor = terms[0] if terms else ((), 0)
        return factor, Counter(names)


def _scope_of(graph: Graph, function: str | None) -> ShapeScope:
    """A copy of a graph's scope, with an entry for every symbol."""
    names = symbols_by_scope(graph)
    scopes = list(dict.fromkeys(f.scope for f in graph.functions if function in (None, f.name)))
    holding = [scope for scope in scopes if names[scope]] or scopes[:1]
    if len(holding) != 1:
        raise LogicmatchError(
            "several scopes hold symbols" if holding else f"there is no function `{function}`",
            file=graph.file,
            advice=f"Name one of its functions: {', '.join(dict.fromkeys(f.name for f in graph.functions))}.",
        )
    (scope,) = holding
    return ShapeScope(list(scope.ties), dict.fromkeys(sorted(names[scope]), Known()) | scope.known)


def _joined(flags: Sequence[Known]) -> Known:
    known = Known(*map(any, zip(*flags, strict=True)))
    return known._replace(not_one=True, not_zero=True) if known.negative_one else known


def _monomial(factor: int, names: Counter[str]) -> Size:
    return dims.from_terms({tuple(sorted(names.elements())): factor})


def _unknown(name: str) -> LogicmatchError:
    return LogicmatchError(f"there is no symbol `{name}`", advice="Make it first, with new_symbol.")
