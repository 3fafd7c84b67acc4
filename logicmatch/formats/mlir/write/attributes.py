"""Spells a new op's attributes as the generic form wants them. A pattern has only their plain values."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache

from logicmatch.formats.common.literals import literal_tensor
from logicmatch.formats.mlir.read.syntax.attributes import unquote
from logicmatch.formats.mlir.read.syntax.forms import ALSO_AS_PRINTED
from logicmatch.formats.mlir.read.syntax.kinds import KNOWN_SYNTAX, kind_of
from logicmatch.formats.mlir.read.syntax.tokens import by_commas, inside, split, tidy
from logicmatch.formats.mlir.read.syntax.upstream import PREDICATES, ROUNDINGS
from logicmatch.formats.mlir.write import spelling
from logicmatch.ir.edits import NewOp
from logicmatch.ir.keywords import index_in
from logicmatch.ir.parts import SYNTAX, Attribute, Op, Type

# A text that starts like this is an attribute already.
_VERBATIM = re.compile(r"[#@!]|(?:dense|dense_resource|array|affine_map|affine_set)<|-?\d[\w.+-]* : \w+$")
_HLO = r"(?:stable|m)hlo\..*"
# The reader adds these where a dump leaves them out.
_DEFAULTS = {"fastmath": "none", "overflowFlags": "none", "nan_mode": "PROPAGATE", "block": None}
# The attribute that holds an op's dimension numbers, what those are called, and their fields.
_STRUCTS = {
    "dot_general": ("dot_dimension_numbers", "dot", r"[lr]hs_(?:batching|contracting)_dimensions"),
    "gather": ("dimension_numbers", "gather", r"\w+_dims|start_index_map|index_vector_dim"),
    "scatter": ("scatter_dimension_numbers", "scatter", r"\w+_dims|index_vector_dim"),
}
# Ops, keys and spellings; the first row that fits counts. In a spelling with `{}`, `D` stands for the dialect.
_SPELLINGS = (
    (".*", "callee|decomposition|called_computations", "symbol"),
    (".*", "operandSegmentSizes", "array<i32>"),
    (r"(?:stable|m|c)hlo\..*", "comparison_direction", "#D<comparison_direction {}>"),
    (r"(?:stable|m|c)hlo\..*", "compare_type", "#D<comparison_type {}>"),
    (_HLO, "precision_config", "#D<precision {}>"),
    (_HLO, "fft_type", "#D<fft_type {}>"),
    (_HLO, "rng_distribution", "#D<rng_distribution {}>"),
    (_HLO, "rng_algorithm", "#D<rng_algorithm {}>"),
    (_HLO, "transpose_a", "#D<transpose {}>"),
    (r".*hlo\.(?:convolution|dynamic_conv)", "dimension_numbers", "#D.conv<{}>"),
    (_HLO, "exponent_bits|mantissa_bits|index|version|api_version", "int32"),
    (_HLO, "algorithm", "algorithm"),
    (_HLO, "composite_attributes", "dictionary"),
    (_HLO, "padding|replica_groups|source_target_pairs", "dense"),
    (r"stablehlo\..*", "window_reversal", "array<i1>"),
    (r"mhlo\..*", ".*", "dense"),
    (r"(?:arith|math)\..*", "fastmath", "#arith.fastmath<{}>"),
    (r"arith\..*", "overflowFlags", "#arith.overflow<{}>"),
    (r"(?:arith|tensor|scf)\..*", "isExact|nonNeg|nofold|unique", "unit"),
    (r"arith\..*", "roundingmode", "rounding"),
    (r"arith\.cmp[if]", "predicate", "predicate"),
    (r"tosa\..*", "axis", "int32"),
    (r"tosa\..*", "perms", "array<i32>"),
    (r"tosa\..*", "nan_mode", "#tosa.nan_mode<{}>"),
    (r"tosa\..*", "acc_type", "type"),
    (r"tosa\.clamp|chlo\.constant_like", "m(?:in|ax)_val|value", "element"),
    (r"linalg\..*", "indexing_maps", "list"),
    (r"onnx\..*", ".*", "signed"),
    (r"tfl?\..*", ".*", "list"),
)


def dictionary(entries: Iterable[tuple[str, Attribute]]) -> str:
    """Attributes that no table knows, such as a function's tags."""
    return _braced({key: _plain(value) for key, value in entries if value is not None})


def of_new_op(op: NewOp, attributes: Mapping[str, Attribute], result: Type) -> str:
    """These attributes of an op, in braces. `result` is the type of its first result."""
    spelled, left = _dimension_numbers(op.kind, attributes)
    repeats = {printed for key, printed in ALSO_AS_PRINTED.items() if key in left}
    for key, value in left.items():
        if value is None or key in repeats or _DEFAULTS.get(key, ...) in (value, None):
            continue
        if value is False and _style(op.kind, key) == "unit":
            continue
        if index_in(value) is not None:
            raise ValueError(f"`{key}` is given a value, and MLIR passes operands only by position")
        spelled[key] = _attribute(op, key, value, result)
    return _braced(spelled) if spelled else ""


def has_unknown_syntax(op: Op) -> bool:
    """Whether one of the dump's ops is in a custom syntax that the reader cannot turn into the generic form."""
    printed = op.origin and op.origin[1]
    is_known = op.kind.startswith(KNOWN_SYNTAX) and SYNTAX not in op.attributes
    return bool(printed and not (printed.kind.is_generic or printed.kind.is_constant or is_known))


def _braced(spelled: Mapping[str, str]) -> str:
    entries = (spelling.name(key) + f" = {spelled[key]}" * bool(spelled[key]) for key in sorted(spelled))
    return f"{{{', '.join(entries)}}}"


def _attribute(op: NewOp, key: str, value: Attribute, result: Type) -> str:
    source, its_key = op.carried.get(key, (None, key))
    printed = _as_printed(source).get(its_key) if source else None
    if printed is not None and source and source.kind == op.kind and source.origin[1].kind.is_generic:
        return printed
    if source and printed is None and (key == SYNTAX or has_unknown_syntax(source)):
        raise ValueError(
            f"`{key}` is in a syntax that only its dialect knows; --mlir-print-op-generic prints it"
        )
    is_verbatim = isinstance(value, str) and _VERBATIM.match(value)
    if (
        kind_of(op.kind).is_constant
        and key in ("value", "values")
        and not op.kind.startswith(("torch", "chlo"))
    ):
        if is_verbatim:
            return str(value) if " : " in str(value) else f"{value} : {spelling.type_text(result)}"
        return spelling.typed_numbers(value, result)
    style = None if is_verbatim else _style(op.kind, key)
    if style:
        return _styled(style, value, op.kind, result)
    return _plain(value) if printed is None else printed


@lru_cache(maxsize=1024)
def _style(kind: str, key: str) -> str | None:
    rows = (row for row in _SPELLINGS if re.fullmatch(row[0], kind) and re.fullmatch(row[1], key))
    return next((style for _, _, style in rows), None)


def _styled(style: str, value: Attribute, kind: str, result: Type) -> str:
    match style, value:
        case "dictionary", tuple():
            return dictionary(_pairs(value))
        case "algorithm", tuple():
            fields = (f"{key} = {_styled('type', its, kind, result)}" for key, its in _pairs(value))
            return f"#{kind.partition('.')[0]}.dot_algorithm<{', '.join(fields).replace(' : i64', '')}>"
        case "unit", True:
            return ""
        case "rounding", str() | int():
            return f"{ROUNDINGS.index(value) if isinstance(value, str) else value} : i32"
        case "array<i32>" | "array<i1>", tuple():
            return _array(value, "bool" if style == "array<i1>" else "int32")
        case "dense", tuple() if (tensor := literal_tensor(value)) is not None:
            return spelling.typed_numbers(value, Type(tensor.dtype, tensor.shape))
        case _, tuple():
            return _listed(value, lambda item: _styled(style, item, kind, result))
        case "symbol", str():
            return "::".join(f"@{spelling.name(part)}" for part in value.split("::"))
        case "type", str():
            return spelling.element_of(Type(value, ()))
        case "predicate", str() if value in PREDICATES[kind]:
            return f"{PREDICATES[kind].index(value)} : i64"
        case "predicate", str():
            raise ValueError(f"its predicate must be one of {', '.join(PREDICATES[kind])}")
        case "int32" | "element", int() | float():
            return spelling.typed_numbers(value, Type("int32" if style == "int32" else result.dtype, ()))
        case "signed", int() if not isinstance(value, bool):
            return f"{value} : si64"
        case _, str() if "{}" in style:
            return style.replace("D", kind.partition(".")[0]).format(value)
    return _plain(value)


def _plain(value: Attribute) -> str:
    """An attribute by its Python type: an `i64`, an `f32`, a string, an `array<i64>`, a dictionary or a list."""
    if isinstance(value, str):
        return value if _VERBATIM.match(value) else spelling.string(value)
    if isinstance(value, int | float):
        dtype = "bool" if isinstance(value, bool) else "int64" if isinstance(value, int) else "float32"
        return spelling.typed_numbers(value, Type(dtype, ()))
    if value is None:
        return "unit"
    if all(type(item) is int for item in value):
        return _array(value, "int64")
    return dictionary(_pairs(value)) if len(_pairs(value)) == len(value) else _listed(value, _item)


def _item(value: Attribute) -> str:
    return _listed(value, _item) if isinstance(value, tuple) else _plain(value)


def _listed(items: tuple[Attribute, ...], spell: Callable[[Attribute], str]) -> str:
    return f"[{', '.join(spell(item).removesuffix(' : i64').removesuffix(' : si64') for item in items)}]"


def _array(items: tuple[Attribute, ...], dtype: str) -> str:
    element = spelling.element_of(Type(dtype, ()))
    return f"array<{element}: {spelling.numbers(items, dtype)[1:-1]}>" if items else f"array<{element}>"


def _pairs(value: Attribute) -> list[tuple[str, Attribute]]:
    items = value if isinstance(value, tuple) else ()
    return [
        (one[0], one[1]) for one in items if isinstance(one, tuple) and len(one) == 2 and type(one[0]) is str
    ]


def _dimension_numbers(
    kind: str, attributes: Mapping[str, Attribute]
) -> tuple[dict[str, str], Mapping[str, Attribute]]:
    """An op's dimension numbers, whose fields a pattern names one by one, and its other attributes."""
    dialect, _, name = kind.partition(".")
    if name not in _STRUCTS or not re.fullmatch(_HLO, kind):
        return {}, attributes
    holder, struct, fields = _STRUCTS[name]
    if isinstance(attributes.get(holder), str):
        return {}, attributes
    own = {key: value for key, value in attributes.items() if re.fullmatch(fields, key)}
    entries = (dict(_pairs(attributes.get(holder))) | own).items()
    listed = ", ".join(f"{key} = {spelling.numbers(value, 'int64')}" for key, value in entries if value != ())
    others = {key: value for key, value in attributes.items() if key != holder and key not in own}
    return {holder: f"#{dialect}.{struct}<{listed}>"}, others


def _as_printed(op: Op) -> Mapping[str, str]:
    return _entries(op.origin[1].template) if op.origin and op.origin[1] else {}


@lru_cache(maxsize=1024)
def _entries(template: str) -> dict[str, str]:
    """The text of each attribute in an op's braces. That of a unit attribute is empty."""
    groups = (token[1:-1].strip() if token[0] == "<" else token for token in split(template))
    items = (item for group in groups if group[:1] == "{" for item in by_commas(inside(group)) if item)
    entries = {unquote(item[0]): tidy(" ".join(item[2:])) for item in items if item[1:2] in ([], ["="])}
    return {
        key: text for key, text in entries.items() if not text.startswith("dense<>")
    }  # weights are left out
