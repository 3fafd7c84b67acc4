"""The parts of a graph, whatever its format: values, ops, regions and functions."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from logicmatch.ir.dims import Dim, Size
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.tensors import Listed, Tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray


Attribute = Scalar | str | tuple["Attribute", ...] | None
"""Lists are tuples, a dictionary is a tuple of (key, value) pairs, and anything else is its text."""


class Placeholder(str):
    """An attribute that each call of its function sets, such as ONNX's `@axis`. The dump does not state it there."""

    __slots__ = ()


class Referred(Placeholder):
    """A placeholder that a call may leave unset.

    The op then has `default` or, where that is None, lacks the attribute.
    """

    default: Attribute = None


def plain_attribute(value: Any) -> Attribute:
    """A script's value as an attribute: its lists become tuples."""
    plain: Attribute = tuple(map(plain_attribute, value)) if isinstance(value, list | tuple) else value
    return plain


NO_ATTRIBUTES: Mapping[str, Attribute] = MappingProxyType({})

SYNTAX = "syntax"
"""The attribute that holds the words which a reader does not understand, without values' names or comments."""
ELEMENTS = "elements"
"""The attribute or detail that stands for a constant's elements, where they are no numbers."""
VERSIONS = "versions"
"""The kind of the definition that holds a version for the IR, under `IR_VERSION`, and for each set of ops."""
IR_VERSION = "IR version"
UNREAD = "(not read)"
"""The value of a detail that could change a result, and that a reader cannot get at."""


class Type(NamedTuple):
    """A value's dtype and shape.

    `dtype` is spelled as NumPy and ml_dtypes do. Either part is None where the dump does not state it.
    """

    dtype: str | None = None
    shape: tuple[Dim, ...] | None = None

    def __str__(self) -> str:
        dims = "..." if self.shape is None else ", ".join("?" if d is None else str(d) for d in self.shape)
        return f"{self.dtype or '?'}[{dims}]"


UNKNOWN_TYPE = Type()


class Value:
    """An op's result, an argument or a constant.

    A result can be one of the others too: that of a `Constant` op is a constant, and that of a
    `Placeholder` an argument. `scalar` is the number that a rank-0 constant holds, and `tensor`
    the way to the elements of a constant of any rank.
    """

    UNSTATED: ClassVar = (UNKNOWN_TYPE, False, False, None, None)
    filler: Any  # see lazy_body.py

    __slots__ = (
        "filler",
        "id",
        "is_arg",
        "is_const",
        "name",
        "producer",
        "returned",
        "scalar",
        "tensor",
        "type",
        "users",
    )

    def __init__(
        self,
        name: str,
        type: Type = UNKNOWN_TYPE,
        is_arg: bool = False,
        is_const: bool = False,
        scalar: Scalar | None = None,
        tensor: Tensor | None = None,
    ) -> None:
        self.name = name
        self.type = type
        self.is_arg = is_arg
        self.is_const = is_const
        self.scalar = scalar
        self.tensor = tensor
        self.id = -1
        self.producer: Op | None = None
        self.users: list[Op] = []  # one entry for each operand slot
        self.returned = False

    @property
    def data(self) -> NDArray[Any] | None:
        """A constant's elements, read at each call. None where the dump does not hold them."""
        if self.tensor is None and self.scalar is not None:
            dtype = self.type.dtype or {bool: "bool", int: "int64"}.get(type(self.scalar), "float64")
            return Listed(dtype, (), partial(list, [self.scalar])).array()
        return self.tensor.array() if self.tensor else None

    @property
    def source(self) -> Value:
        """The dump's value that this one stands for. Outside a view, that is the value itself."""
        return self

    @property
    def use_count(self) -> int:
        """The number of operand slots that read the value, and one more if it is returned."""
        return len(self.users) + self.returned

    @property
    def name_hint(self) -> str:
        """The name, as scripts written for TVM ask for it."""
        return self.name

    @property
    def scope(self) -> ShapeScope | None:
        """The scope in which the symbols of the value's shape have their meaning; None if no op makes or reads it."""
        op = self.producer or next(iter(self.users), None)
        return op.region.function.scope if op else None

    def __repr__(self) -> str:
        return f"<Value {self.name}: {self.type}>"


def listed(values: Sequence[Value | None], most: int = 8) -> str:
    names = [value.name if value else "None" for value in values[: most + 1]]
    return ", ".join(names if len(names) <= most else [*names[: most - 1], "..."])


class Op:
    """One operation. `kind` is the producer's registered name for it; `id` is its position in the dump.

    An omitted operand or result is None. `attributes` include the defaults that the dump leaves out.
    `origin` is whatever the format's writer needs to find the op again.
    """

    __slots__ = (
        "attributes",
        "control_inputs",
        "filler",
        "id",
        "kind",
        "line",
        "operands",
        "origin",
        "own_name",
        "region",
        "regions",
        "results",
        "writes",
    )
    UNSTATED: ClassVar = (NO_ATTRIBUTES, None, None, None, (), ())
    filler: Any  # see lazy_body.py
    region: Region

    def __init__(
        self,
        kind: str,
        operands: Sequence[Value | None],
        results: Sequence[Value | None],
        attributes: Mapping[str, Attribute] = NO_ATTRIBUTES,
        line: int | None = None,
        origin: Any = None,
    ) -> None:
        self.kind = kind
        self.operands = operands
        self.results = results
        self.attributes = attributes
        self.line = line
        self.origin = origin
        self.id = -1
        self.own_name: str | None = None
        self.regions: Sequence[Region] = ()
        self.control_inputs: Sequence[Op] = ()
        self.writes: Sequence[Value] = ()  # operands that it changes in place

    @property
    def source(self) -> Op:
        """The dump's op that this one stands for. Outside a view, that is the op itself."""
        return self

    @property
    def via(self) -> tuple[Op, ...]:
        """The dump's calls that a view entered to reach this op, outermost first."""
        return ()

    @property
    def name(self) -> str:
        """The name that the dump gives the op, or else its first result's."""
        if self.own_name:
            return self.own_name
        for result in filter(None, self.results):
            return result.name or f"{self.kind}#{self.id}"
        return f"{self.kind}#{self.id}"

    def __str__(self) -> str:
        return f"{f'{listed(self.results)} = ' if self.results else ''}{self.kind}({listed(self.operands)})"

    def __repr__(self) -> str:
        return f"<Op {self.name} = {self.kind}>"


def op_in_dump(op: Op) -> Op:
    """The dump's op that a view's op is, or else the first of the calls that lead to it."""
    return op.via[0] if op.via else op.source


@dataclass(slots=True, eq=False, repr=False)
class Region:
    """A function's body, a branch or a loop body. Its terminator is no op: it gives the `outputs`."""

    arguments: list[Value] = field(default_factory=list)
    ops: list[Op] = field(default_factory=list)
    outputs: list[Value] = field(default_factory=list)
    origin: Any = None
    id: int = field(default=-1, init=False)
    parent: Op | None = field(default=None, init=False)
    function: Function = field(init=False)

    def outwards(self) -> Iterator[Region]:
        """This region, and those that it lies in."""
        region = self
        yield region
        while region.parent:
            yield (region := region.parent.region)

    def walk(self) -> Iterator[Op]:
        """Yields the region's ops and those nested in them, each parent before its regions."""
        pending = [iter(self.ops)]
        while pending:
            for op in pending[-1]:
                yield op
                if op.regions:
                    pending += [iter(region.ops) for region in reversed(op.regions)]
                    break
            else:
                pending.pop()


class Tie(NamedTuple):
    """Two sizes that are equal, and who says so: `tie_product_equal`, `match_cast of y`, `--tie`."""

    left: Size
    right: Size
    origin: str
    line: int | None = None


class Known(NamedTuple):
    """The flags that are known of a symbol. A false flag means "not known", never the opposite."""

    non_negative: bool = False
    negative_one: bool = False
    not_one: bool = False
    not_zero: bool = False


@dataclass(slots=True, eq=False)
class ShapeScope:
    """The part of a dump in which one symbol name means one size, with what the dump says of its symbols."""

    ties: list[Tie] = field(default_factory=list)
    known: dict[str, Known] = field(default_factory=dict)


@dataclass(slots=True, eq=False, repr=False)
class Function:
    """A named body of ops, with its arguments and outputs.

    `module` numbers the modules of a log from 0. Functions that share symbols share a `scope`. Where callers feed
    and fetch by name, `input_names` and `output_names` have a name for each of the body's arguments and outputs.
    `details` are what the dump says of it beyond its attributes.
    """

    name: str
    body: Region
    module: int = 0
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    scope: ShapeScope = field(default_factory=ShapeScope)
    input_names: Sequence[str] = ()
    output_names: Sequence[str] = ()
    details: Mapping[str, Attribute] = field(default_factory=dict)


@dataclass(slots=True, eq=False)
class Definition:
    """An item that a module holds beside its functions: a global, a mesh, or a kernel whose body is kept as text.

    One with no `name` holds the module's own attributes. `value` is a global's first value: a constant, which has
    no tensor where the dump leaves its elements out.
    """

    kind: str
    name: str = ""
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    value: Value | None = None
    module: int = 0
    line: int | None = None
