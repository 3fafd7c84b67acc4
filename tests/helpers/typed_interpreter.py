"""The interpreter of portable nodes, for IRs whose layout ops lean on their results' stated shapes."""

import math
import string

import numpy
from interpreter import OPERATIONS, Interpreter, UntoldError, defaults

from logicmatch.views.inlining import inlined


def assert_same_numbers(graph, inputs, expected, kernel="oi"):
    """The nodes of `graph` give `expected` as its output, or as what its last op reads.

    `kernel` is how a convolution with its channels last orders its weights: "io" is HWIO, and "ohwi" is TFLite's.
    """
    graph = inlined(graph)
    body = max(graph.functions, key=lambda each: "entry" in each.attributes).body
    interpreter = TypedInterpreter(graph, {}, ("quantize", "dequantize"))
    interpreter.kernel = kernel
    arguments = body.arguments or [value for value in graph.values if value.is_arg]
    interpreter.known |= {value.id: array for value, array in zip(arguments, inputs, strict=True)}
    found = interpreter.array((body.outputs or body.ops[-1].operands)[0].id)
    assert found.shape == numpy.shape(expected)
    numpy.testing.assert_allclose(found, expected, rtol=2e-4, atol=2e-4)


class TypedInterpreter(Interpreter):
    kernel = "oi"

    def _work_out(self, id_):
        value, (operation, *operands) = self.values.get(id_), self.nodes.get(id_, [None])
        own = getattr(self, f"_{operation}", None)
        if (value and value.is_const) or id_ in self.unaccounted or not (own or operation in _MORE):
            return super()._work_out(id_)
        stated = {key: terms if key == "cut" else terms[0] for key, terms in self.attributes[id_].items()}
        settings = defaults()[operation] | {key: self._setting(term) for key, term in stated.items()}
        settings.pop("layout", None)
        arrays = list(map(self.array, operands))
        if not own:
            return _MORE[operation](*arrays, **settings)
        return own(value and value.type.shape, *arrays, **settings)

    def _reshape(self, shape, x, flattens=None, **details):
        if flattens:
            first, last = (axis % x.ndim for axis in flattens)
            return x.reshape(*x.shape[:first], -1, *x.shape[last + 1 :])
        return OPERATIONS["reshape"](x, None, **details) if details or shape is None else x.reshape(shape)

    def _broadcast(self, shape, x, places=None, sizes=None, operand_of=None):
        if operand_of:
            form, side = operand_of
            return OPERATIONS["broadcast"](x, None, operand_of=(_lettered(form), side))
        if places is not None:
            rank = len(shape) if shape else self.widest
            x = numpy.moveaxis(x.reshape(x.shape + (1,) * (rank - x.ndim)), range(x.ndim), places)
        return numpy.broadcast_to(x, shape or sizes or x.shape)

    @property
    def widest(self):
        return max(array.ndim for array in self.known.values() if array is not None)

    def _transpose(self, shape, x, permutation, bitcast=None):
        if not bitcast:
            return x.transpose(permutation)
        before, after = (order[::-1] for order in bitcast)
        return x.transpose(before).reshape([shape[axis] for axis in after]).transpose(numpy.argsort(after))

    def _matmul(self, shape, a, b, contraction, **swaps):
        return OPERATIONS["matmul"](a, b, contraction=_lettered(contraction), **swaps)

    def _conv(self, shape, x, weight, bias, groups, channel_axis):
        if self.kernel == "io" and (channel_axis != 1 or weight.shape[-2] * groups == x.shape[1]):
            weight = numpy.moveaxis(weight, (-1, -2), (0, 1))
        elif self.kernel == "ohwi":
            is_depthwise = len(weight) == 1 and groups == x.shape[-1]
            weight = numpy.moveaxis(weight, -1, 0 if is_depthwise else 1)
        return OPERATIONS["conv"](x, weight, bias, groups, channel_axis)

    def _slice(self, shape, x, cut=(), piece=None, even=0, drops=(), index=None):
        if any("unknown" in each for each in cut):
            raise UntoldError
        return OPERATIONS["slice"](x, None, cut, piece, even, ()).squeeze(drops)

    def _tile(self, shape, x, repeats=None):
        if repeats is None:
            raise UntoldError
        return numpy.tile(x, repeats)

    def _shape(self, shape, x, entry=slice(None)):
        return numpy.array(x.shape)[entry]

    def _sum_pool(self, shape, x, tiles=None):
        return _tiled(numpy.sum, 0, shape, x, tiles)

    def _max_pool(self, shape, x, tiles=None):
        return _tiled(numpy.max, -math.inf, shape, x, tiles)


def _tiled(function, neutral, shape, x, tiles):
    """`tiles` does not say where the padding is, so only a reduction of the result can rely on this."""
    if tiles is None:
        raise UntoldError
    missing = [(0, count * tile - size) for count, tile, size in zip(shape, tiles, x.shape, strict=True)]
    apart = numpy.pad(x, missing, constant_values=neutral).reshape(numpy.ravel([shape, tiles], "F"))
    return function(apart, tuple(range(1, apart.ndim, 2)))


def _lettered(contraction):
    """XLA's form of a contraction as an einsum."""
    if not contraction or contraction[0] == "einsum":
        return contraction
    _, left_batch, right_batch, left_summed, right_summed, left_rank, right_rank = contraction
    left, right = list(string.ascii_lowercase[:left_rank]), list(string.ascii_uppercase[:right_rank])
    for own, other in zip(left_batch + left_summed, right_batch + right_summed, strict=True):
        right[other] = left[own]
    free = [letter for letter in left + right if (letter in left) != (letter in right)]
    return "einsum", left, right, [left[axis] for axis in left_batch] + free


_MORE = {
    "rsqrt": lambda x: x**-0.5,
    "erfc": numpy.vectorize(math.erfc),
    "as_complex": lambda x: x[..., 0] + 1j * x[..., 1],
    "as_real": lambda x: numpy.stack([x.real, x.imag], -1),
}
