"""Translates the custom syntax of StableHLO, MHLO and CHLO into the attributes of the generic form."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.syntax.attributes import convolution_layout, parse_attribute
from logicmatch.formats.mlir.read.syntax.tokens import by_commas, inside
from logicmatch.ir.parts import Attribute

_WINDOW = {
    "stride": "window_strides",
    "pad": "padding",
    "lhs_dilate": "lhs_dilation",
    "rhs_dilate": "rhs_dilation",
    "reverse": "window_reversal",
}
# The tables leave the dialect off.
_REGISTERED_NAMES = {
    "broadcast": {"sizes": "broadcast_sizes"},
    "broadcast_in_dim": {"dims": "broadcast_dimensions"},
    "concatenate": {"dim": "dimension"},
    "convolution": _WINDOW,
    "dot": {"precision": "precision_config"},
    "dot_general": {"precision": "precision_config"},
    "dynamic_broadcast_in_dim": {"dims": "broadcast_dimensions"},
    "dynamic_conv": _WINDOW,
    "dynamic_iota": {"dim": "iota_dimension"},
    "dynamic_slice": {"sizes": "slice_sizes"},
    "einsum": {"config": "einsum_config"},
    "fft": {"type": "fft_type", "length": "fft_length"},
    "get_dimension_size": {"dim": "dimension"},
    "iota": {"dim": "iota_dimension"},
    "pad": {"low": "edge_padding_low", "high": "edge_padding_high", "interior": "interior_padding"},
    "reverse": {"dims": "dimensions"},
    "rng": {"distribution": "rng_distribution"},
    "rng_bit_generator": {"algorithm": "rng_algorithm"},
    "set_dimension_size": {"dim": "dimension"},
    "transpose": {"dims": "permutation"},
    "unary_einsum": {"config": "einsum_config"},
}
_UNNAMED = {
    "compare": ("comparison_direction", "compare_type"),
    "composite": ("name",),
    "custom_call": ("call_target_name",),
    "trace": ("tag",),
}
_DEFAULTS: dict[str, dict[str, Attribute]] = {
    "cholesky": {"lower": False},
    "composite": {"composite_attributes": (), "version": 0},
    "custom_call": {
        "api_version": 1,
        "backend_config": "",
        "called_computations": (),
        "has_side_effect": False,
    },
    "gather": {"indices_are_sorted": False},
    "scatter": {"indices_are_sorted": False, "unique_indices": False},
    "sort": {"dimension": -1, "is_stable": False},
}


def attributes(
    name: str, loose: Sequence[str], clauses: Mapping[str, list[str]], read: set[str]
) -> dict[str, Attribute]:
    """The attributes in an op's `name = value` clauses and other tokens. The tokens used go into `read`."""
    words = [token for token in loose if token[0] not in "([<%"]
    found = {key: parse_attribute([word]) for key, word in zip(_UNNAMED.get(name, ()), words, strict=False)}
    read.update(words[: len(found)], (op for word, op in pairwise(loose) if word == "applies"))
    bracketed = next((token for token in loose if token[0] == "["), None)
    if bracketed and name in ("slice", "get_tuple_element"):
        read.add(bracketed)
    if bracketed and name == "slice":
        ranges = [[int(number) for number in item[::2]] for item in by_commas(inside(bracketed))]
        if any(len(bounds) not in (2, 3) for bounds in ranges):
            raise ParseError("expected `start:limit` or `start:limit:stride`")
        for index, key in enumerate(("start_indices", "limit_indices", "strides")):
            found[key] = tuple([*bounds, 1][index] for bounds in ranges)
    elif bracketed and name == "get_tuple_element":
        found["index"] = int(bracketed[1:-1])
    names = _REGISTERED_NAMES.get(name, {})
    return found | {names.get(key, key): value for key, value in _named(name, clauses).items()}


def _named(name: str, clauses: Mapping[str, list[str]]) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {}
    dot: list[tuple[str, Attribute]] = []
    for key, tokens in clauses.items():
        if name == "dot_general" and key in ("batching_dims", "contracting_dims"):
            for side, token in zip(("lhs", "rhs"), tokens[::2], strict=False):
                if axes := parse_attribute([token]):
                    dot.append((f"{side}_{key.removesuffix('dims')}dimensions", axes))
            found["dot_dimension_numbers"] = tuple(dot)
        elif key == "dim_numbers":
            found["dimension_numbers"] = convolution_layout("".join(tokens))
        elif key == "window":
            found |= {item[0]: parse_attribute(item[2:]) for item in by_commas(inside(tokens[0])) if item}
        elif name == "reduce_precision" and key == "format":
            exponent, _, mantissa = tokens[0][1:].partition("m")
            found |= {"exponent_bits": int(exponent), "mantissa_bits": int(mantissa)}
        else:
            found[key] = parse_attribute(tokens)
    return found


def defaults(name: str) -> Mapping[str, Attribute]:
    return _DEFAULTS.get(name, {})
