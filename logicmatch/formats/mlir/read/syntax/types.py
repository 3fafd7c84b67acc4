"""Parses tensor, memref, vector and scalar types. All but the dtype and shape is kept as details."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import detailed, details_in
from logicmatch.formats.mlir.read.syntax.tokens import by_commas, inside, shown, tidy
from logicmatch.ir import dims
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Type

_SHAPED = re.compile(r"(tensor|memref|vector)<(\*x|(?:(?:\d+|\?|\[\d+\])x)*+)(.+)>")
_TORCH_TENSOR = re.compile(r"!torch\.v?tensor<(?:\*|\[([\d?,]*)\]),(.+)>")
_SIZES = re.compile(r"(?:[\d?*\[\]\s]++x\s*+)*+")
_ELEMENT = re.compile(r"complex<\w+>|[\w!.]+(?=$|,)")
_QUANTISED = re.compile(r"!quant\.(?:uniform|any)<(?:u(\d+)|(\w+))")
_SCALE = re.compile(r"\b\d++\.\d*+(?:[eE][-+]?\d++)?")
_INTEGER = re.compile(r"(s?|u)i(\d{1,8})")
_SMALL_FLOAT = re.compile(r"f([468])(E\dM\d\w*)")
_SYMBOL_LIST = re.compile(r",\[(@\w+(?:,@\w+)*)\]$")
_OTHER_TYPE = re.compile(r"[!(].+|(?:tuple|complex)<.*>|none")
DTYPES = {
    "i1": "bool",
    "f16": "float16",
    "bf16": "bfloat16",
    "f32": "float32",
    "f64": "float64",
    "complex<f32>": "complex64",
    "complex<f64>": "complex128",
    **dict.fromkeys(("!tf_type.string", "!tf.string", "!onnx.String"), "string"),
    **{name: name for name in ("index", "tf32", "f80", "f128")},
}


def dtype(spelling: str) -> str | None:
    if spelling in DTYPES:
        return DTYPES[spelling]
    if found := _INTEGER.fullmatch(spelling):
        return f"{'u' if found[1] == 'u' else ''}int{found[2]}"
    if found := _SMALL_FLOAT.fullmatch(spelling):
        return f"float{found[1]}_{found[2].lower()}"
    return None


@lru_cache(maxsize=8192)
def parse_optional_type(written: str) -> Type | None:
    token = "".join(written.split())
    if found := _SHAPED.fullmatch(token):
        container, sizes, rest = found.groups()
        stated = Type(_element(rest), _shape(sizes, rest))
        details = {} if _is_plain(rest) else _element_and_encoding(written)
        # A tensor of rank 0 has the dtype and the shape of a scalar.
        details |= {"container": container} if container != "tensor" or not sizes else {}
        return detailed(stated, details | ({"sizes": sizes[:-1]} if "[" in sizes else {}))
    if found := _TORCH_TENSOR.fullmatch(token):
        listed = re.findall(r"\d+|\?", found[1] or "")
        stated = Type(_element(found[2]), None if found[1] is None else tuple(map(_size, listed)))
        details = {"container": token.partition("<")[0]}
        return detailed(stated, details | ({} if dtype(found[2]) else {"element": found[2]}))
    if name := dtype(token):
        return detailed(Type(name, ()), {} if _is_plain(token) else {"element": token})
    if not _OTHER_TYPE.fullmatch(token):
        return None
    return detailed(UNKNOWN_TYPE, {"type": tidy(written) if token[0] == "!" else token.replace(",", ", ")})


def _is_plain(element: str) -> bool:
    """Whether its dtype says all about an element type. `si32` has the dtype of `i32`, so it does not."""
    return bool(dtype(element)) and not element.startswith("si")


def _element_and_encoding(written: str) -> dict[str, Attribute]:
    """The details of a shaped type.

    A memref's layout and memory space count as its encoding. BladeDISC's symbols are in the shape.
    """
    group = written[written.index("<") :].rstrip()
    try:
        first, *rest = (tidy(" ".join(item)) for item in by_commas(inside(group)))
    except ParseError:
        return {"element": tidy(group)}
    element = with_short_scales(_SIZES.sub("", first, count=1))
    encoding = ", ".join(item for item in rest if not _SYMBOL_LIST.match("," + item.replace(" ", "")))
    details: dict[str, Attribute] = {} if _is_plain(element) else {"element": element}
    return details | ({"encoding": encoding} if encoding else {})


def with_short_scales(text: str) -> str:
    """The text with a quantised type's scales shortened: `5.000000e-01` becomes `0.5`."""
    return _SCALE.sub(lambda scale: repr(float(scale[0])), text) if "!quant." in text else text


def with_parts(stated: Type, model: Type, *keys: str) -> Type:
    """The type `stated`, with those details of `model` that have these keys."""
    return detailed(stated, {key: value for key, value in details_in(model).items() if key in keys})


def parse_types(tokens: Sequence[str]) -> list[Type]:
    """Parses a list of types, in parentheses or not."""
    if len(tokens) == 1 and tokens[0][0] == "(":
        tokens = inside(tokens[0])
    types = []
    for item in by_commas(tokens):
        is_function = len(item) == 3 and item[1] == "->"
        found = parse_optional_type(" ".join(item)) if len(item) == 1 or is_function else None
        if found is None:
            raise ParseError(f"expected a type, not `{shown(*item)}`")
        types.append(found)
    return types


def _element(text: str) -> str | None:
    """The dtype of an element type. A quantised tensor has the one that it is stored in, as in TFLite."""
    if stored := _QUANTISED.match(text):
        return dtype(f"ui{stored[1]}" if stored[1] else stored[2])
    element = _ELEMENT.match(text)
    return dtype(element[0]) if element else None


def _shape(sizes: str, rest: str) -> tuple[dims.Dim, ...] | None:
    if sizes == "*x":
        return None
    shape = [_size(size) for size in sizes.split("x")[:-1]]
    if encoding := _SYMBOL_LIST.search(rest):
        # BladeDISC lists a symbol for every dimension, or for each dynamic one.
        names = re.findall(r"\w+", encoding[1])
        axes = [axis for axis, size in enumerate(shape) if size is None or len(names) == len(shape)]
        if len(axes) == len(names):
            for axis, name in zip(axes, names, strict=True):
                if shape[axis] is None:
                    shape[axis] = dims.symbol(name)
    return tuple(shape)


def _size(text: str) -> dims.Dim:
    if len(text) > len(str(2**64)):
        raise ParseError(f"`{shown(text)}` is too large for a size")
    return int(text) if text.isdigit() else None
