"""A change to a graph, as `partition` and `rewrite` hand it to a format's writer. The graph itself stays as read."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from logicmatch.base.errors import LogicmatchError
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Region, Type, Value
from logicmatch.ir.tensors import Packed, packed

if TYPE_CHECKING:
    from numpy.typing import NDArray

UNREAD = "unread"
"""The name of a new op's result that a replacement passes over, and that a writer may leave out."""


class NewOp(Op):
    """An op that a replacement adds.

    Its operands are final: `Edit.replacements` does not apply to them. Each result is either a value of
    the graph, whose op is removed and whose name and type it keeps, or a new one that the writer names.
    `carried` says which attributes were bound from the dump, as (op, key), so that a writer can copy
    them in their own spelling. `like` is an op of the match that has the same kind, if there is one.
    """

    __slots__ = ("carried", "like")

    def __init__(
        self,
        kind: str,
        operands: Sequence[Value | None],
        results: Sequence[Value | None],
        attributes: Mapping[str, Attribute],
        carried: Mapping[str, tuple[Op, str]] | None = None,
    ) -> None:
        super().__init__(kind, operands, results, attributes)
        self.carried = carried or {}
        self.like: Op | None = None


class NewOpError(LogicmatchError):
    """A new op that cannot be written. Whoever drafted it can say from which rule and match."""

    def __init__(self, op: NewOp, cause: str, advice: str = "Correct the replacement.") -> None:
        super().__init__(cause, advice=advice)
        self.op = op


class NewConstant(Value):
    """A literal operand of a new op. Its dtype, where it has one, is that of the op's first typed operand."""

    __slots__ = ("is_computed", "literal")

    def __init__(self, literal: Attribute, is_computed: bool = False) -> None:
        super().__init__(
            repr(literal), is_const=True, scalar=literal if isinstance(literal, int | float) else None
        )
        self.literal = literal
        self.is_computed = is_computed


class NewTensor(Value):
    """A constant that a replacement computes, in a dtype of its own. No op makes it.

    By the time a writer sees it, it has its whole `type`, its `data`, and `raw`: the elements as
    `tensors.packed` gives them. Several new ops may read it, all of one match, and it may be a replacement.
    """

    __slots__ = ("raw",)

    def __init__(self, name: str = "constant") -> None:
        super().__init__(name, is_const=True)
        self.raw = b""

    def hold(self, array: NDArray[Any]) -> None:
        raw = self.raw = packed(array)
        self.type = Type(array.dtype.name, array.shape)
        self.tensor = Packed(array.dtype.name, array.shape, lambda: raw)
        self.scalar = self.tensor.scalar()


@dataclass(eq=False, repr=False)
class Lifted:
    """Ops that become a function, and the call that takes their place.

    `ops` stand in a valid order, and have no control edges; nor regions, but in facts. The call reads `operands`, each
    once, and makes `results`, which keep their names. `name` is an identifier, new to the dump.
    """

    name: str
    ops: Sequence[Op]
    operands: Sequence[Value]
    results: Sequence[Value]
    attributes: Mapping[str, Attribute]


Item = Op | Lifted

Objection = Callable[[Lifted], str | None]
"""Why a format cannot make a function of these ops, if it cannot."""


@dataclass(eq=False, repr=False)
class Edit:
    """A change to a graph, for a format's writer to carry out.

    `bodies` holds all that is left in each region that changed, in a valid order. Wherever one of the graph's own
    ops reads a key of `replacements`, in any region, or a region returns it, its replacement is meant. `removed`
    holds the ops that are gone, not counting the lifted ones. `unused` holds the constants that no op makes, and
    that nothing reads any more. `heirs` gives the new op that takes over a removed one's control edges. `types`
    holds those that were found for new values. A writer adds to `warnings`, and to `attached` the files that its
    output refers to.
    """

    graph: Graph
    bodies: dict[Region, list[Item]] = field(default_factory=dict)
    replacements: dict[Value, Value] = field(default_factory=dict)
    removed: set[Op] = field(default_factory=set)
    warnings: list[str] = field(default_factory=list)
    unused: set[Value] = field(default_factory=set)
    heirs: dict[Op, NewOp] = field(default_factory=dict)
    types: dict[Value, Type] = field(default_factory=dict)
    attached: dict[str, bytes] = field(default_factory=dict)

    def items(self) -> Iterator[Item]:
        return (item for body in self.bodies.values() for item in body)

    def tensors(self) -> list[NewTensor]:
        """The computed constants that new ops read, or that succeed a value, each once."""
        read = (value for item in self.items() if isinstance(item, NewOp) for value in item.operands)
        return [v for v in dict.fromkeys([*read, *self.replacements.values()]) if isinstance(v, NewTensor)]

    def homes(self) -> dict[Op, Op]:
        """The graph's own op that each new one helps to replace, and whose source location it can take."""
        homes: dict[Op, Op] = {}
        waiting = [(new.producer, old.producer) for old, new in self.replacements.items()]
        for op in (item for item in self.items() if isinstance(item, NewOp)):
            waiting += [(op, value.producer) for value in op.results if value and not is_new(value)]
        while waiting:
            new, old = waiting.pop()
            if isinstance(new, NewOp) and old and new not in homes:
                homes[new] = old
                waiting += [(value.producer, old) for value in new.operands if value]
        return homes

    def rewired(self) -> set[Op]:
        """The graph's own ops that stay, and must read a replacement."""
        return {user for value in self.replacements for user in value.users} - self.removed


def is_new(value: Value) -> bool:
    """Whether the dump has no name for a value yet."""
    return value.id < 0


class FreshNames:
    """A source of names that a dump does not use yet."""

    def __init__(self, used: set[str]) -> None:
        self._used = used
        self._counts: dict[str, int] = {}

    def __call__(self, stem: str) -> str:
        name = stem
        while name in self._used:
            self._counts[stem] = self._counts.get(stem, 0) + 1
            name = f"{stem}_{self._counts[stem]}"
        self._used.add(name)
        return name
