"""What Paddle's ops mean for the graph, whichever form the program came in."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from logicmatch.formats.common import shape_dialect
from logicmatch.formats.common.details import detailed, details_in, details_of
from logicmatch.formats.common.logs.modules import ModuleList
from logicmatch.formats.common.source import Source
from logicmatch.ir.dialect import Access, Dialect, Location
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import UNKNOWN_TYPE, Op, Region, Type, Value
from logicmatch.ir.tensors import Listed

TERMINATOR = "cf.yield"
WHILE = "pd_op.while"

DTYPES = {
    "b": "bool",
    "bool": "bool",
    "bf16": "bfloat16",
    "f8e4m3fn": "float8_e4m3fn",
    "f8e5m2": "float8_e5m2",
    "index": "int64",
    "u8": "uint8",
    "ui8": "uint8",
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"i{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"c{bits}": f"complex{bits}" for bits in (64, 128)},
}

_CONSTANTS = frozenset(
    {"pd_op.full", "pd_op.full_int_array", "pd_op.assign_value", "pd_op.assign_value_"}
    | {"builtin.parameter", "builtin.constant", "builtin.constant_tensor"}
)
_INPUTS = frozenset({"pd_op.data", "pd_op.feed"})
_RESHAPES = frozenset(
    f"pd_op.{name}{in_place}"
    for name in ("reshape", "flatten", "squeeze", "unsqueeze")
    for in_place in ("", "_")
)

# Paddle's strided kernels, which give a view of their first operand, and the ops that take a list apart.
_VIEWS = _RESHAPES | {
    *("builtin.split", "builtin.slice"),
    *(
        f"pd_op.{name}"
        for name in (
            *(
                "as_complex",
                "as_real",
                "as_strided",
                "diagonal",
                "expand",
                "imag",
                "index_select_strided",
                "real",
            ),
            *(
                "share_data",
                "slice",
                "split",
                "split_with_num",
                "strided_slice",
                "tensor_unfold",
                "transpose",
            ),
            *("unbind", "view_dtype", "view_shape", "view_slice"),
        )
    ),
}
_IN_ANY_ORDER = ("builtin.shadow_output", "builtin.set_parameter", "pd_op.fetch", "shape.")
_PRINTED_DIGITS = 6
_FRAME = re.compile(r'File "(.*)", line (\d+)')

# An in-place op writes its first operand, but for these.
_NORMALISATIONS = frozenset({"pd_op.batch_norm_", "pd_op.sync_batch_norm_", "pd_op.fused_bn_add_activation_"})
_WRITTEN_OPERANDS = {
    "pd_op.assign_out_": (1,),
    "pd_op.where_": (1,),
    "pd_op.fused_bn_add_activation_": (4, 5),
    "pd_op.batch_norm_": (1, 2),
    "pd_op.sync_batch_norm_": (1, 2),
}
_OPTIMISERS = frozenset(
    f"pd_op.{name}_"
    for name in (
        *("adadelta", "adagrad", "adam", "adamax", "adamw", "asgd", "lamb", "lars_momentum", "merged_adam"),
        *("merged_momentum", "momentum", "nadam", "radam", "rmsprop", "rprop", "sgd"),
    )
)


# Stacks, shape constraints, outputs, random numbers and collectives.
_EFFECTS = re.compile(
    r"(?:cf|shape|custom_op)\..*|(?:pd_op\.)?(?:fetch|print|assert|py_func|seed|save\w*|\w*dropout\w*|rand\w+|rrelu"
    r"|uniform\w*|\w*gaussian\w*|bernoulli|binomial|multinomial|poisson|gumbel_softmax|c_\w+|all_(?:reduce|gather|to_all)"
    r"|reduce|reduce_scatter|broadcast|barrier|p_send|p_recv|send_v2|recv_v2)(?:\(phi_kernel\))?"
)


def has_effects(op: Op) -> bool:
    return _acts(op) or any(_acts(inner) for region in op.regions for inner in region.walk())


def _acts(op: Op) -> bool:
    return not op.results or bool(_EFFECTS.fullmatch(op.kind))


def _state_access(op: Op) -> Access | None:
    """Outputs and shape constraints may stand in any order."""
    return "changes" if has_effects(op) and not op.kind.startswith(_IN_ANY_ORDER) else None


def vector_of(items: Iterable[Type]) -> Type:
    """The type of a `vec[...]`, which is the same in both forms."""
    listed = (f"{item}{''.join(f' {words}' for words in details_in(item).values())}" for item in items)
    return detailed(UNKNOWN_TYPE, {"type": f"vec[{', '.join(listed)}]"})


def _aliases(op: Op) -> list[tuple[Value, Value]]:
    kind = op.kind.removesuffix("(phi_kernel)")
    shared = op.operands if kind == "builtin.combine" else op.operands[:1] if kind in _VIEWS else op.writes
    return [(result, operand) for result in op.results if result for operand in shared if operand]


def _location(op: Op) -> Location | None:
    """The innermost frame of the call stack that is not Paddle's own, and the layer."""
    stack, layer = op.attributes.get("op_callstack"), op.attributes.get("struct_name")
    frames = [
        found for line in (stack if isinstance(stack, tuple) else ()) if (found := _FRAME.search(str(line)))
    ]
    frames = [frame for frame in frames if "/paddle/" not in frame[1]] or frames
    source = f"{frames[-1][1]}:{frames[-1][2]}" if frames else ""
    scope = layer.strip("/") if isinstance(layer, str) else ""
    return Location(source, scope) if source or scope else None


DIALECT = Dialect(
    _RESHAPES,
    has_effects=has_effects,
    aliases=_aliases,
    location=_location,
    details=details_of,
    state_access=_state_access,
    naming_keys=frozenset({"name", "parameter_name", "output_name", "tensor_name"}),
    location_keys=frozenset({"struct_name", "op_callstack", "op_namescope", "origin_id"}),
)


def mark_leaves(op: Op, floats_are_exact: bool) -> None:
    """Marks the constants and arguments that `op` stands for."""
    kind = op.kind
    if kind in _CONSTANTS:
        for result in filter(None, op.results):
            result.is_const = True
            result.tensor = _tensor(op, result, floats_are_exact)
            result.scalar = result.tensor and result.tensor.scalar()
    elif kind in _INPUTS:
        for result in filter(None, op.results):
            result.is_arg = True


def mark_writes(op: Op) -> None:
    if op.kind.endswith(("_", "_(phi_kernel)")):
        op.writes = [value for value in _written(op) if value is not None]


def make_graph(
    source: Source,
    modules: ModuleList,
    words: Callable[[Source, Region], Mapping[str, str]],
    floats_are_exact: bool,
) -> Graph:
    """`words` tallies those of a program's text that are neither names nor locations."""

    def restated(part: Op | Region) -> Mapping[str, str]:
        if isinstance(part, Op) or part.parent or part.origin is None:
            return {}
        return words(source, part)

    dialect = DIALECT._replace(
        printed_digits=None if floats_are_exact else _PRINTED_DIGITS, restated=restated
    )
    graph = modules.graph(dialect, lambda: source.error("there is no PIR program with ops here", 1))
    if any(kind.startswith("shape.") for kind in graph.ops_by_kind):
        shape_dialect.apply(graph, source)
    return graph


def _tensor(op: Op, result: Value, floats_are_exact: bool) -> Listed | None:
    stated = op.attributes.get("value", op.attributes.get("values"))
    dtype, shape = result.type
    if shape is None and op.kind == "builtin.constant":
        shape = (len(stated),) if isinstance(stated, tuple) else ()
    sizes = tuple(size for size in shape or () if isinstance(size, int))
    if stated is None or sizes != shape:
        return None
    listed = stated if isinstance(stated, tuple) else (stated,)
    read = partial(_numbers, listed, dtype or "", floats_are_exact)
    return Listed(dtype or ("float64" if float in map(type, listed) else "int64"), sizes, read)


def _numbers(listed: Sequence[object], dtype: str, floats_are_exact: bool) -> list[Scalar] | None:
    numbers = [number for item in listed if (number := _scalar(item, dtype, floats_are_exact)) is not None]
    return numbers if len(numbers) == len(listed) else None


def _scalar(number: object, dtype: str, floats_are_exact: bool) -> Scalar | None:
    if not isinstance(number, int | float):
        return None
    if dtype == "bool":
        return bool(number)
    if "int" not in dtype:
        return float(number) if dtype else number
    # The printer keeps six digits, so `1.09951e+12` does not say which integer it was.
    if isinstance(number, float) and not (math.isfinite(number) and (floats_are_exact or abs(number) < 1e6)):
        return None
    return int(number)


def _written(op: Op) -> Sequence[Value | None]:
    if op.kind in _NORMALISATIONS and (op.attributes.get("is_test") or op.attributes.get("use_global_stats")):
        return ()
    if op.kind in _WRITTEN_OPERANDS:
        return [op.operands[index] for index in _WRITTEN_OPERANDS[op.kind] if index < len(op.operands)]
    # The dump does not say which states or gradients these overwrite; too many is the safe side.
    if op.kind in _OPTIMISERS or op.kind.endswith("_grad_"):
        return op.operands
    return op.operands[:1]
