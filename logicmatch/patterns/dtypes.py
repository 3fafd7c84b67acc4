"""The names of dtypes, and the numbers that stand for them in ONNX's attributes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from logicmatch.ir.dtypes import NARROW_FLOATS
from logicmatch.patterns.model import (
    Apply,
    Call,
    Condition,
    Exists,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    Step,
    apply,
)

STRING_NAMES = ("string", "object")

# In the order of TensorProto.DataType, from 1.
_ONNX = """float32 uint8 int8 uint16 int16 int32 int64 string bool float16 float64 uint32 uint64 complex64
    complex128 bfloat16 float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz uint4 int4 float4_e2m1fn
    float8_e8m0fnu uint2 int2 float6_e2m3fn float6_e3m2fn"""
CODES = {name: code for code, name in enumerate(_ONNX.split(), 1)} | {"object": 8}

_OTHERS = """int1 uint1 int128 uint128 complex32 float8_e5m3fnu index tf32 f80 f128 resource variant
    qint8 qint16 qint32 quint8 quint16"""
KNOWN = frozenset([*CODES, *NARROW_FLOATS, *_OTHERS.split()])

_CODED = {
    "to": "Cast BitCast",
    "dtype": "Bernoulli EyeLike Multinomial RandomNormal RandomNormalLike RandomUniform RandomUniformLike "
    "SequenceEmpty",
    "output_dtype": "DequantizeLinear QuantizeLinear",
    "output_datatype": "BlackmanWindow HammingWindow HannWindow MelWeightMatrix",
    "precision": "QuantizeLinear",
    "softmax_precision": "Attention",
    "stash_type": "GroupNormalization LayerNormalization RMSNormalization Range",
}
_TENSORFLOWS_TOO = "RandomUniform"


def dtype_attributes(step: Step) -> Iterator[tuple[str, Expression]]:
    """The attributes of a step in which an ONNX op holds a dtype's number."""
    if isinstance(step, Call):
        for key, value in step.attributes:
            if set(step.kinds) & set(_CODED.get(key, "").split()) or (key == "to" and not step.kinds):
                yield key, value


def with_dtype_codes(pattern: Pattern, hidden: Callable[[], Label]) -> Pattern:
    """The pattern with the names of dtypes turned into ONNX's numbers.

    `Cast(x, to="float32")` asks for the number of that dtype, and so does a comparison with a bound `to`.
    """
    if not any(True for step in pattern.steps for _ in dtype_attributes(step)):
        return pattern
    steps, conditions, coded = [], list(pattern.conditions), set()
    for step in pattern.steps:
        changed: dict[str, Expression] = {}
        for key, value in dtype_attributes(step):
            assert isinstance(step, Call)
            if isinstance(value, Literal) and value.value in CODES:
                if step.kinds and set(step.kinds) <= set(_CODED[key].split()) - {_TENSORFLOWS_TOO}:
                    changed[key] = Literal(CODES[value.value])
                else:
                    changed[key] = Reference(hidden())
                    conditions.append(Condition(apply("==", changed[key], value), step.span))
            coded.add(changed.get(key, value))
        if isinstance(step, Call):
            step = step._replace(attributes=tuple((k, changed.get(k, v)) for k, v in step.attributes))
        steps.append(step)
    labels = {value for value in coded if isinstance(value, Reference)}
    conditions = [Condition(_by_code(test, labels), span) for test, span in conditions]
    return replace(pattern, steps=tuple(steps), conditions=tuple(conditions))


def _by_code(test: Expression, coded: set[Reference]) -> Expression:
    if isinstance(test, Exists | Literal | Reference):
        return test
    if test.function in ("==", "!="):
        for bound, other in (test.arguments, test.arguments[::-1]):
            if bound in coded and isinstance(other, Literal) and other.value in CODES:
                by_number = apply(test.function, bound, Literal(CODES[other.value]))
                return apply("or" if test.function == "==" else "and", test, by_number)
            if bound in coded and isinstance(other, Apply) and other.function == "dtype":
                return apply(test.function, apply("dtype_named", bound), other)
    return Apply(test.function, tuple(_by_code(argument, coded) for argument in test.arguments))
