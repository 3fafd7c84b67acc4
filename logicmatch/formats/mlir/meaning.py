"""What MLIR's ops mean beyond their edges."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache

from logicmatch.formats.common.details import details_of
from logicmatch.formats.common.effects import functions_with_effects
from logicmatch.ir.dialect import Access, Callee, Dialect, Location
from logicmatch.ir.parts import Attribute, Function, Op, Value

_RESHAPES = frozenset(
    [f"{dialect}.{name}" for dialect in ("stablehlo", "mhlo") for name in ("reshape", "dynamic_reshape")]
    + [
        f"{dialect}.{name}"
        for dialect in ("tensor", "memref")
        for name in ("reshape", "collapse_shape", "expand_shape")
    ]
    + ["tosa.reshape", "tf.Reshape", "tfl.reshape", "vector.shape_cast"]
    + ["torch.aten.view", "torch.aten.reshape"]
)

# The attribute that names what each of these calls, with its operands as the arguments.
_PLAIN_CALLS = {
    **{f"{dialect}.call": "callee" for dialect in ("func", "std", "util", "llvm", "vm", "tt", "emitc")},
    **{f"tf.{name}": "f" for name in ("PartitionedCall", "StatefulPartitionedCall", "LegacyCall")},
    **{f"{dialect}.composite": "decomposition" for dialect in ("stablehlo", "mhlo")},
}
_NAMING_ATTRIBUTES = (
    *("callee", "called_computations", "entry_points", "entry_point", "kernel"),
    *("then_branch", "else_branch", "branches", "cond", "body"),
)

# These have results, and effects too. An op without results is there only for its effects.
_HAS_EFFECTS = (
    r"(?:stable|m)hlo\.(?:infeed|outfeed|send|recv|rng|all_\w+|collective_\w+|reduce_scatter|cross-replica-sum)"
    r"|func\.call_indirect|.*atomic.*|util\.optimization_barrier|(?:hal|vm)\..*(?:queue|await|call\.).*"
    r"|stream\.(?:cmd|file|parameter)\..*|tf\.(?:CheckNumerics|Print|Random\w+|Stateful\w+)|torch\.aten\.rand.*"
)
_VIEWS = (
    r"memref\.(?:subview|view|cast|reinterpret_cast|reshape|collapse_shape|expand_shape|transpose"
    r"|memory_space_cast|assume_alignment|extract_strided_metadata)|bufferization\.to_(?:memref|buffer|tensor)"
    r"|torch\.aten\.(?:view|reshape|flatten|squeeze|unsqueeze|permute|transpose|t|expand|slice|select|narrow"
    r"|as_strided|detach|contiguous|alias|[a-z]\w*[^_]_)(?:\.\w+)?"
)
_IN_PLACE = re.compile(r"torch\.aten\.[a-z]\w*[^_]_(?:\.\w+)?")
_WRITTEN_OPERAND = {
    **{f"{dialect}.store": 1 for dialect in ("memref", "affine", "vector", "std", "llvm")},
    **{
        "memref.copy": 1,
        "memref.atomic_rmw": 1,
        "vector.maskedstore": 0,
        "torch.overwrite.tensor.contents": 1,
    },
}
_SIZE_KEYS = frozenset({"sym_name", "symbol_name", "name", "kDiscSymbolicDimAttr"})
# The types and details of a function's values say the same.
_SIGNATURE_KEYS = frozenset({"sym_name", "function_type", "type", "arg_attrs"})
_READS_STATE = r".*[._](?:[lL]oad|[rR]ead|call).*"
_ONLY_READS_ITS_TYPE = ("memref.dim", "memref.rank")


def dialect(functions: Sequence[Function], location: Callable[[Op], Location | None]) -> Dialect:
    @cache
    def pure_functions() -> set[tuple[int, str]]:
        held = {(function.module, function.name) for function in functions}

        def has_own_effects(op: Op) -> bool:
            name = plain_callee(op.kind, op.attributes)
            return _has_own_effects(op) or bool(name and (op.region.function.module, name) not in held)

        return held - functions_with_effects(functions, has_own_effects, callees)

    def has_effects(op: Op) -> bool:
        for each in (op, *(inner for region in op.regions for inner in region.walk())):
            name = plain_callee(each.kind, each.attributes)
            if _has_own_effects(each) or (
                name and (each.source.region.function.module, name) not in pure_functions()
            ):
                return True
        return False

    def state_access(op: Op) -> Access | None:
        if "sym_name" in op.attributes:  # a definition does not run
            return None
        if has_effects(op):
            return "changes"
        inner = (each for region in op.regions for each in region.walk())
        return "reads" if _may_read_state(op) or any(map(_may_read_state, inner)) else None

    return Dialect(
        _RESHAPES,
        has_effects=has_effects,
        aliases=_aliases,
        callees=callees,
        location=location,
        signature_keys=_SIGNATURE_KEYS,
        size_keys=_SIZE_KEYS,
        details=details_of,
        state_access=state_access,
    )


def plain_callee(kind: str, attributes: Mapping[str, Attribute]) -> str | None:
    name = attributes.get(_PLAIN_CALLS[kind]) if kind in _PLAIN_CALLS else None
    return name.rpartition("::")[2] if isinstance(name, str) else None


def callees(op: Op) -> list[Callee]:
    attributes = op.attributes
    if name := plain_callee(op.kind, attributes):
        return [Callee(name, op.operands)]
    # `@executable::@entry` names the function `entry`.
    return [
        Callee(name.rpartition("::")[2])
        for key in _NAMING_ATTRIBUTES
        if key in attributes
        for name in _names(attributes[key])
    ]


def _names(value: Attribute) -> list[str]:
    return [item for item in (value if isinstance(value, tuple) else (value,)) if isinstance(item, str)]


def written_operands(op: Op) -> Sequence[Value]:
    kind, operands = op.kind, op.operands
    if kind in _WRITTEN_OPERAND:
        written = operands[_WRITTEN_OPERAND[kind] :][:1]
    elif not op.results and kind.startswith("linalg."):
        counts = op.attributes.get("operandSegmentSizes")
        inputs = counts[0] if isinstance(counts, tuple) and counts else None
        written = operands[inputs if isinstance(inputs, int) else -1 :]
    elif not op.results and kind == "vector.transfer_write":
        written = operands[1:2]
    elif kind.startswith("torch.") and _IN_PLACE.fullmatch(kind):
        written = operands[:1]
    else:
        return ()
    return [value for value in written if value]


@lru_cache(maxsize=4096)
def _is(kinds: str, kind: str) -> bool:
    return bool(re.fullmatch(kinds, kind))


def _has_own_effects(op: Op) -> bool:
    if op.writes or op.attributes.get("has_side_effect") is True or _is(_HAS_EFFECTS, op.kind):
        return True
    return not op.results and op.kind not in ("scf.forall.in_parallel", "tensor.parallel_insert_slice")


def _may_read_state(op: Op) -> bool:
    """A load or a call does, and so may any op that is given a buffer, a pointer or a value of an unknown type."""
    if op.kind in _ONLY_READS_ITS_TYPE or _is(_VIEWS, op.kind):
        return False
    details = (details_of(value) for value in op.operands if value)
    return _is(_READS_STATE, op.kind) or any(
        one.get("container") == "memref" or "type" in one or "ptr" in str(one.get("element"))
        for one in details
    )


def _aliases(op: Op) -> list[tuple[Value, Value]]:
    result, operand = next(iter(op.results), None), next(iter(op.operands), None)
    return [(result, operand)] if result and operand and _is(_VIEWS, op.kind) else []
