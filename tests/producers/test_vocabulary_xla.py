"""The rows for StableHLO and HLO name jaxlib's own ops, and their nodes give the numbers that JAX does."""

import re

import numpy
import pytest
from interpreter import UntoldError
from typed_interpreter import assert_same_numbers

import logicmatch
from logicmatch.facts import library

jax = pytest.importorskip("jax")
jnp, lax = jax.numpy, jax.lax

QUOTED = set(re.findall(r'"([^"\n]*)"', library.encoding("vocabulary/stablehlo.lp")))


def registered(dialect):
    classes = vars(pytest.importorskip(f"jaxlib.mlir.dialects.{dialect}")).values()
    return {each.OPERATION_NAME: each for each in classes if hasattr(each, "OPERATION_NAME")}


def test_each_row_is_of_a_registered_op():
    ops = {name for dialect in ("stablehlo", "chlo", "mhlo", "sdy") for name in registered(dialect)}
    named = {word for word in QUOTED if re.fullmatch(r"(stablehlo|chlo|mhlo|sdy)\.\w+", word)}
    attributes = {"sharding", "frontend_attributes", "original_value", "version"}
    assert {name.partition(".")[2] for name in named - ops} <= attributes


def test_the_attributes_that_no_row_mentions_are_off_when_empty():
    ops = registered("stablehlo") | registered("chlo")
    getters = {
        key
        for name in QUOTED & ops.keys()
        for key, member in vars(ops[name]).items()
        if isinstance(member, property) and "attributes" in member.fget.__code__.co_names
    }
    assert getters - QUOTED == {"edge_padding_low", "edge_padding_high", "interior_padding"} | {
        *("window_reversal", "called_computations", "output_operand_aliases")
    }


def convolved(labels, groups=1):
    return lambda x, w: lax.conv_general_dilated(
        x, w, (1, 1), "VALID", dimension_numbers=labels, feature_group_count=groups
    )


def attention(q, k, v):
    scores = jnp.einsum("bthw,bshw->bhts", q, k) / 2
    return jnp.einsum("bhts,bshw->bthw", jax.nn.softmax(scores), v)


def layer_norm(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred * lax.rsqrt(jnp.square(centred).mean(-1, keepdims=True) + 1e-5)


CUBE, HEADS = (4, 4, 4), (2, 3, 3, 3)
CASES = {
    "attention": (attention, HEADS, HEADS, HEADS),
    "norm": (layer_norm, CUBE),
    "long norm": (layer_norm, (2, 64)),
    "padded softmax": (jax.nn.softmax, (3, 100)),
    "middle softmax": (lambda x: jax.nn.softmax(x, 1), CUBE),
    "reductions": (lambda x: x.min(0) * x.prod(2) + x.max((0, 2)), CUBE),
    "contraction": (lambda a, b: jnp.einsum("ibk,kjb->jib", a, b), CUBE, CUBE),
    "outer product": (lambda a, b: lax.dot_general(a, b, (((), ()), ((1,), (0,)))), (4, 4), (4, 4)),
    "turns": (lambda x, y: jnp.tanh(x.transpose(2, 0, 1)).reshape(16, 4).T @ y, CUBE, (16, 2)),
    "unit axes": (lambda x: jnp.exp(x.transpose(1, 0, 2)) + x.transpose(2, 1, 0)[0].sum(), (4, 1, 4)),
    "halves": (lambda x: jnp.concatenate([-x[..., 2:], x[..., :2]], -1), CUBE),
    "strides": (lambda x: lax.slice(x, (0, 1, 0), (4, 4, 4), (1, 2, 1)), CUBE),
    "window": (lambda x: lax.dynamic_slice(x, (1, 0, 2), (2, 4, 2), allow_negative_indices=False), CUBE),
    "activations": (lambda x: jax.nn.silu(x) + jax.nn.gelu(x) + lax.clamp(-0.5, x, 0.2), CUBE),
    "logarithms": (lambda x: jnp.log1p(jnp.abs(x)) - jnp.expm1(x) * jnp.sin(x) / jnp.exp(jnp.cos(x)), CUBE),
    "whole numbers": (lambda x: lax.div((x * 9).astype("int32"), (x * x + 1).astype("int32").max()), CUBE),
    "complex": (lambda a, b: (lax.complex(a, b) * lax.complex(b, b)).imag, CUBE, CUBE),
    "channels last": (convolved(("NHWC", "HWIO", "NHWC"), 2), (1, 4, 4, 4), (2, 2, 2, 4)),
    "tiles": (lambda x: lax.reduce_window(x, 0.0, lax.add, (2, 1, 2), (2, 1, 2), "VALID"), CUBE),
}
FORMS = {
    "stablehlo": lambda lowered: lowered.as_text(),
    "hlo": lambda lowered: lowered.as_text("hlo"),
    "optimised": lambda lowered: lowered.compile().as_text(),
}


def check(form, function, *shapes):
    random = numpy.random.default_rng(0)
    inputs = [random.normal(size=shape).astype("float32") for shape in shapes]
    graph = logicmatch.load(FORMS[form](jax.jit(function).lower(*inputs)))
    assert_same_numbers(graph, inputs, function(*inputs), kernel="io")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", CASES)
def test_numbers(name, form):
    check(form, *CASES[name])


@pytest.mark.parametrize("form", ["stablehlo", "hlo"])
@pytest.mark.parametrize("axis", [0, 1, 2])
def test_a_plain_gather(form, axis):
    numbers = lax.GatherDimensionNumbers(
        tuple(place for place in range(4) if place not in (axis, axis + 1)), (axis,), (axis,)
    )
    sizes = tuple(1 if each == axis else 4 for each in range(3))

    def taken(x, y):
        return lax.gather(x, jnp.abs(y).astype("int32"), numbers, sizes, mode="promise_in_bounds")

    check(form, taken, CUBE, (2, 3, 1))


@pytest.mark.parametrize("form", ["stablehlo", "hlo"])
@pytest.mark.parametrize(
    "function",
    [
        lambda x: lax.reduce(x, 1.0, lax.add, (0,)),
        lambda x: lax.reduce(x, 0.0, lax.max, (0,)),
        lambda x: lax.reduce_window(x, 0.0, lax.add, (2, 1, 1), (1, 1, 1), "VALID"),
        lambda x: lax.reduce_window(x, 0.0, lax.add, (3, 1, 1), (3, 1, 1), "VALID"),
    ],
)
def test_what_is_no_plain_reduction_is_not_told(form, function):
    with pytest.raises(UntoldError):
        check(form, function, CUBE)
