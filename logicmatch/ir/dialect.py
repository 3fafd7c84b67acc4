"""The `Dialect`, in which a format says what its ops mean beyond their edges."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from logicmatch.ir.parts import Attribute, Definition, Op, Region, Type, Value

if TYPE_CHECKING:
    from logicmatch.ir.kernels import Kernel

Access = Literal["reads", "changes"]


class Callee(NamedTuple):
    """A function that an op names.

    A plain call has `arguments`: its results are then what the body returns for those. `body` is left out
    where `name` is a function of the op's module, and stays None where the dump does not hold it.
    """

    name: str
    arguments: Sequence[Value | None] | None = None
    body: Region | None = None


class Location(NamedTuple):
    """An op's place in the model's source: `model.py:12`, and `encoder/layer.0/attention`."""

    source: str = ""
    scope: str = ""
    node: str = ""  # the op's own name, where ops go by their results' names


# Named, as a graph with a lambda in it cannot be pickled.
def _writes(op: Op) -> bool:
    return bool(op.writes)


def _none_of(op: Op) -> tuple[()]:
    return ()


def _nowhere(part: Op | Definition) -> None:
    return None


class Dialect(NamedTuple):
    """The meaning of a format's ops beyond their edges. Each format states its own, in its `meaning.py`."""

    reshapes: frozenset[str] = frozenset()
    """Kinds whose first result has as many elements as their first operand."""
    loops_back: frozenset[str] = frozenset()
    """Kinds whose result feeds a loop's next round."""
    has_effects: Callable[[Op], bool] = _writes
    """Such an op is never removed as dead, nor moved past another like it."""
    aliases: Callable[[Op], Sequence[tuple[Value, Value]]] = _none_of
    """Each result that may share memory with an operand, paired with that operand."""
    callees: Callable[[Op], Sequence[Callee]] = _none_of
    location: Callable[[Op], Location | None] = _nowhere
    printed_digits: int | None = None
    """The significant digits that the dump keeps of a float, if it rounds them."""
    trims_operands: bool = False
    """Whether an op with omitted operands at its end is the same op as one that leaves them off."""
    states_calls: bool = True
    """False for facts of version 1, whose ops may call functions without saying so."""
    details: Callable[[Value], Mapping[str, Attribute]] | None = None
    """What the dump says of a value beyond its type, and beyond the attributes of the op that makes it."""
    op_details: Callable[[Op], Mapping[str, Attribute]] | None = None
    """What the dump says of an op beyond its attributes, such as its device."""
    mode_switches: frozenset[str] = frozenset()
    """Kinds that change how the later ops compute, as the start of autocast does. No op may move past one."""
    type_checks: frozenset[str] = frozenset()
    """Kinds that only assert their one operand's type. They go with a value that nothing else reads any more."""
    result_types: Callable[..., Sequence[Type]] | None = None
    """The format's own rule for the types of an op's results, from its opset and its operands' types and elements."""
    read_kernel: Callable[[Definition], Kernel | None] = _nowhere
    """Reads a kernel whose body was kept as text. None if that is not made of blocks."""

    # Only `diff` reads the rest.
    states_details: bool = True
    """False for facts before version 3, which keep no details, no definitions and no use of state."""
    runs_in_order: bool = True
    """False if only edges order the ops, and their order in the dump means nothing."""
    fetches_by_name: bool = False
    """Whether callers feed and fetch the ops of a graph by their own names."""
    state_access: Callable[[Op], Access | None] = _nowhere
    """How an op uses state that no edge shows, such as the random generator, where ops run in the dump's order."""
    restated: Callable[[Op | Region], Mapping[str, str]] | None = None
    """What the dump says a second time, or only in one of the format's forms, such as the types of operands."""
    region_keys: Callable[[Op], Sequence[str]] = _none_of
    """The attribute that holds each region, where a region's role goes by that and not by its position."""
    naming_keys: frozenset[str] = frozenset()
    """Attributes with the name by which an input is fed, a weight found or an output fetched."""
    location_keys: frozenset[str] = frozenset()
    """Attributes that only say where an op came from."""
    signature_keys: frozenset[str] = frozenset()
    """A function's attributes that only one of the format's forms prints, as the other has syntax for them."""
    optional_details: frozenset[str] = frozenset()
    """Details of values that only some of the format's forms print. They count where both dumps state them."""
    variables: frozenset[str] = frozenset()
    """Kinds whose values lie in a checkpoint, not in the dump."""
    size_keys: frozenset[str] = frozenset()
    """Attributes whose text may name size symbols."""
