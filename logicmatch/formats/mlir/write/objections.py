"""The reasons why a match cannot be lifted or replaced in MLIR's text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from logicmatch.formats.common.clashes import clash
from logicmatch.formats.common.details import details_of
from logicmatch.formats.mlir.write import decompositions, spelling
from logicmatch.formats.mlir.write.dump_text import is_implied
from logicmatch.formats.mlir.write.new_types import RESHAPE
from logicmatch.ir import dims
from logicmatch.ir.edits import Lifted, NewOp, is_new
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Region, Value

# These mean something only in the op or the function around them.
_STAYS = re.compile(
    r"linalg\.index|affine\..*|tensor\.parallel_insert_slice|scf\.(?:reduce|forall\.in_parallel)|.*\.alloca"
    r"|tf_executor\..*|flow\.dispatch\.workload\.ordinal|stream\.cmd\.(?!execute).*"
)
# The regions of these hold only ops of certain kinds.
_TAKES_NO_CALL = re.compile(
    r"tf_executor\.graph|scf\.forall\.in_parallel|stream\.(?:cmd|async)\.\w+|[\w.]*\.(?:executable|module)\b.*"
)
_SYMBOLS_IN_A_TYPE = re.compile(r", *\[@\w+(?:, *@\w+)*\]>")


def block_of(op: Op) -> Attribute:
    """The number of the block that an op lies in."""
    return op.attributes.get("block", 0)


class Objections:
    """The tests of one dump's matches. Each gives the reason to skip one, or None."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def to_lifting(self, lifted: Lifted) -> str | None:
        first, region = lifted.ops[0], lifted.ops[0].region
        if region.function.body.origin is None:
            return f"`{first.name}` lies outside any function"
        if region.parent and _TAKES_NO_CALL.fullmatch(region.parent.kind):
            return f"`{first.name}` lies in a {region.parent.kind}, which can hold no call"
        if len(set(map(block_of, lifted.ops))) > 1:
            return "it lies in several blocks"
        given = {*lifted.operands, *(value for op in lifted.ops for value in op.results)}
        for op in lifted.ops:
            inner = (one for region in op.regions for one in region.walk() if one.kind.startswith("affine."))
            if _STAYS.fullmatch(op.kind) or {"successors", "sym_name"} & op.attributes.keys() or any(inner):
                return f"`{op.name}` has its meaning only where it stands"
            if op.regions and not given.issuperset(decompositions.read_from_outside(op)):
                return f"a region of `{op.name}` returns a value from outside"
        for value in lifted.results:
            if value.type.dtype == "index" and any(user.kind.startswith("affine.") for user in value.users):
                return f"an affine op reads `{value.name}`, which then cannot come from a call"
        spelled = [value for value in lifted.operands if not is_held(value)]
        return _in_implied(region) or self._untyped([*spelled, *lifted.results])

    def to_replacing(self, new_ops: Sequence[NewOp], replacements: Mapping[Value, Value]) -> str | None:
        read = [value for op in new_ops for value in op.operands if value and not is_new(value)]
        for old, new in replacements.items():
            assert old.producer
            if reason := _in_implied(old.producer.region):
                return reason
            for value in (*read, new):
                if not is_new(value) and not _reaches(value, old.producer):
                    return f"`{value.name}` may not be defined in the block of `{old.name}`"
            types = [spelling.stated_type(value) for value in (old, new) if not is_new(value)]
            if None not in types and len(set(types)) > 1 and not clash(old.type, new.type):
                return f"`{old.name}` is a {types[0]}, and `{new.name}` a {types[1]}"
        made = [old for old, new in replacements.items() if is_new(new)]
        kept = [new for new in replacements.values() if not is_new(new)]
        if reason := self._untyped([*read, *made]) or _unshown([*replacements, *kept]):
            return reason
        if any(RESHAPE.fullmatch(op.kind) for op in new_ops):
            for value in (*read, *made):
                if not all(isinstance(size, int) for size in value.type.shape or ()):
                    return f"it needs a reshape, and a size of `{value.name}` is only known at run time"
        return self._undecomposed(new_ops, replacements)

    def _undecomposed(self, new_ops: Sequence[NewOp], replacements: Mapping[Value, Value]) -> str | None:
        for op in filter(decompositions.needs_one, new_ops):
            olds = {new: old for old, new in replacements.items() if is_new(new)}
            readers = decompositions.layout_readers(new_ops)
            if op.region.function.body.origin is None:
                return "it lies outside any function"
            try:
                decompositions.decomposition(op, readers, olds, {}, self._graph.dialect.has_effects)
            except ValueError as fault:
                return f"its {op.kind} can have no decomposition: {fault}"
        return None

    def _untyped(self, values: Sequence[Value]) -> str | None:
        """The reason why the type of one of these values cannot be spelled."""
        for value in values:
            if any(map(dims.symbols, value.type.shape or ())) and self._has_symbols_in_types:
                return f"the type of `{value.name}` names its sizes, which cannot be written"
        return _unshown(values)

    @cached_property
    def _has_symbols_in_types(self) -> bool:
        return bool(_SYMBOLS_IN_A_TYPE.search(self._graph.source.text))


def is_held(value: Value) -> bool:
    """Whether a lifted function holds a copy of a value's op, as it does of a constant's."""
    op = value.producer
    return bool(value.is_const and op and not op.operands and not op.regions and len(op.results) == 1)


def _unshown(values: Iterable[Value]) -> str | None:
    if value := next((value for value in values if spelling.stated_type(value) is None), None):
        return f"the dump does not show the type of `{value.name}`; --mlir-print-op-generic prints it"
    return None


def _in_implied(region: Region) -> str | None:
    if region.parent and is_implied(region):
        return (
            f"it lies in a region that `{region.parent.name}` only implies; --mlir-print-op-generic prints it"
        )
    return None


def _reaches(value: Value, op: Op) -> bool:
    """Whether a value is sure to be defined in an op's block: it comes from the entry, or that block has it."""
    home = block_of(value.producer) if value.producer else details_of(value).get("block", 0)
    if home in (0, block_of(op)) or (value.producer and value.producer.region is not op.region):
        return True
    return any(user.region is op.region and block_of(user) == block_of(op) for user in value.users)
