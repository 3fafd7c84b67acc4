"""Works out a graph's values with numpy, from nothing but the portable nodes that the vocabulary gives it."""

import math
from collections import defaultdict
from functools import cache

import clingo
import numpy
from numpy.lib.stride_tricks import sliding_window_view

from logicmatch.facts import library, operations
from logicmatch.meaning.nodes import Nodes

PLAIN_DTYPES = {"bool", "float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8"}


class UntoldError(Exception):
    """The nodes do not claim to say all that a value depends on."""


def plain(symbol):
    """A number, a string, a tuple or None. A name is its text, and `f(1)` is `("f", 1)`."""
    if symbol.type == clingo.SymbolType.Number:
        return symbol.number
    if symbol.type == clingo.SymbolType.String:
        return symbol.string
    name, parts = symbol.name, tuple(map(plain, symbol.arguments))
    if name in ("float", "int"):
        return {"float": float, "int": int}[name](parts[0])
    if not name:
        return parts
    return (name, *parts) if parts else None if name == "none" else name


def rows(files, predicate, arity):
    """The rows of a table that these encodings state."""
    control = clingo.Control(["--warn=none"])
    control.add("".join(map(library.encoding, files)))
    control.ground()
    return [plain(atom.symbol)[1:] for atom in control.symbolic_atoms.by_signature(predicate, arity)]


def atoms(graph, *predicates):
    return [plain(clingo.parse_term(atom)) for run in Nodes(graph).facts(predicates) for atom in run]


@cache
def defaults():
    table = defaultdict(dict)
    for operation, key, default in rows([operations.FILE], "option", 3):
        table[operation][key] = default
    return table


class Interpreter:
    """`fed` holds arrays by name. `idle` names the operations and attributes that they leave without effect:
    `dequantize` where each scale is 1, or `cached` where the cache is empty.
    """

    def __init__(self, graph, fed, idle=()):
        self.values = {value.id: value for value in graph.values}
        self.known = {id_: fed[value.name] for id_, value in self.values.items() if value.name in fed}
        self.idle = set(idle)
        self.nodes, self.unaccounted = {}, set()
        self.joined, self.attributes = defaultdict(dict), defaultdict(lambda: defaultdict(list))
        for atom in atoms(graph, "node", "joined", "node_attribute", "unaccounted", "numeral"):
            self._read(*atom)

    def _read(self, predicate, value, *rest):
        if predicate == "node":
            assert self.nodes.setdefault(value, rest) == rest, "a value has two nodes"
        elif predicate == "joined":
            self.joined[value][rest[0]] = rest[1]
        elif predicate == "node_attribute":
            self.attributes[value][rest[0]].append(rest[1])
        elif predicate == "unaccounted":
            self.unaccounted.add(value)
        elif isinstance(rest[0], tuple):
            _, stored, scale, zero = rest[0]
            self.known[value] = numpy.asarray((stored - zero) * scale)
        else:
            self.known[value] = numpy.asarray(rest[0])

    def named(self, name):
        return self.array(next(id_ for id_, value in self.values.items() if value.name == name))

    def array(self, id_):
        if id_ is not None and id_ not in self.known:
            self.known[id_] = self._work_out(id_)
        found = self.known.get(id_)
        return found.astype("float64") if found is not None and "float" in found.dtype.name else found

    def _work_out(self, id_):
        value = self.values.get(id_)
        if value and value.is_const:
            return value.data
        if id_ not in self.nodes or id_ in self.unaccounted:
            raise UntoldError
        operation, *operands = self.nodes[id_]
        if operation == "concat":
            operands = [operand for _, operand in sorted(self.joined[id_].items())]
        if operation in {"quantize", "dequantize", "quantization_step"} - self.idle:
            raise UntoldError
        settings = dict(defaults()[operation])
        for key, terms in self.attributes[id_].items():
            assert key == "cut" or len(terms) == 1, f"{key} has two values"
            if key not in self.idle:
                settings[key] = self._setting(tuple(terms) if key == "cut" else terms[0])
        with numpy.errstate(all="ignore"):
            result = numpy.asarray(OPERATIONS[operation](*map(self.array, operands), **settings))
            is_whole = value and "int" in (value.type.dtype or "") and operation != "quantize"
            return result.astype(value.type.dtype) if is_whole else result

    def _setting(self, term):
        if not isinstance(term, tuple):
            return term
        if term[:1] == ("value",):
            numbers = tuple(self.array(term[1]).ravel().tolist())
            return numbers[term[2]] if len(term) == 3 else numbers
        return tuple(map(self._setting, term))


def _axes(x, axes):
    if axes == "all":
        return tuple(range(x.ndim))
    return tuple(range(axes[1] % x.ndim, x.ndim)) if axes[:1] == ("from",) else axes


def _only(number):
    return number[0] if isinstance(number, tuple) else number


def _or(array, default):
    return default if array is None else array


def _require_off(flags):
    if any(flags.values()):
        raise UntoldError


def _sigmoid(x):
    return 1 / (1 + numpy.exp(-x))


_erf = numpy.vectorize(math.erf, otypes=["float64"])


def _gelu(x, approximate):
    if approximate == "tanh":
        return x / 2 * (1 + numpy.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x**3)))
    return x / 2 * (1 + _erf(x / math.sqrt(2)))


def _log_softmax(x, axes, **flags):
    _require_off(flags)
    shifted = x - x.max(_axes(x, axes), keepdims=True)
    return shifted - numpy.log(numpy.exp(shifted).sum(_axes(x, axes), keepdims=True))


def _reduction(function):
    return lambda x, axes, keepdims: function(x, _axes(x, axes), keepdims=bool(keepdims))


def _extreme(function, of_nothing):
    def reduce(x, axes, keepdims):
        if x.size:
            return function(x, axes, keepdims=keepdims)
        return function(x, axes, keepdims=keepdims, initial=of_nothing > 0 if x.dtype == bool else of_nothing)

    return _reduction(reduce)


def _matmul(a, b, transpose_a, transpose_b, contraction):
    a, b = (x.swapaxes(-1, -2) if swaps else x for x, swaps in ((a, transpose_a), (b, transpose_b)))
    if contraction is None:
        return a @ b
    return numpy.einsum("{},{}->{}".format(*map("".join, contraction[1:])), a, b)


def _along(vector, x, axis):
    return numpy.reshape(vector, [-1 if each == axis % x.ndim else 1 for each in range(x.ndim)])


def _conv(x, weight, bias, groups, channel_axis):
    x, spatial = numpy.moveaxis(x, channel_axis, 1), range(2, x.ndim)
    windows = sliding_window_view(x, weight.shape[2:], tuple(spatial))
    summed = ([1, *range(x.ndim, windows.ndim)], [1, *spatial])
    pairs = zip(numpy.split(windows, groups, 1), numpy.split(weight, groups), strict=True)
    y = numpy.concatenate([numpy.tensordot(part, filters, summed) for part, filters in pairs], -1)
    return numpy.moveaxis(y + _or(bias, 0), -1, channel_axis)


def _conv_transpose(x, weight, bias, groups, channel_axis):
    padded = numpy.pad(x, [(0, 0), (0, 0), *((size - 1, size - 1) for size in weight.shape[2:])])
    filters = numpy.concatenate([part.swapaxes(0, 1) for part in numpy.split(weight, groups)])
    return _conv(padded, numpy.flip(filters, range(2, x.ndim)), bias, groups, channel_axis)


def _standardised(x, axes, eps):
    return (x - x.mean(axes, keepdims=True)) / numpy.sqrt(x.var(axes, keepdims=True) + eps)


def _layer_norm(x, weight, bias, epsilon, axes, eps, **flags):
    _require_off(flags)
    return _standardised(x, _axes(x, axes), _or(epsilon, eps)) * _or(weight, 1) + _or(bias, 0)


def _rms_norm(x, weight, epsilon, axes, eps, **flags):
    _require_off(flags)
    return x / numpy.sqrt((x * x).mean(_axes(x, axes), keepdims=True) + _or(epsilon, eps)) * _or(weight, 1)


def _group_norm(x, weight, bias, epsilon, channel_axis, eps, groups=None, **variants):
    assert not any(variants.values()), "no op has these variants"
    x = numpy.moveaxis(x, channel_axis, 1)
    y = _standardised(x.reshape(len(x), groups or x.shape[1], -1), -1, _or(epsilon, eps)).reshape(x.shape)
    return numpy.moveaxis(y * _along(weight, y, 1) + _along(bias, y, 1), 1, channel_axis)


def _batch_norm(x, weight, bias, mean, variance, epsilon, channel_axis, eps, training):
    if training:
        others = tuple(axis for axis in range(x.ndim) if axis != channel_axis % x.ndim)
        mean, variance = x.mean(others), x.var(others)
    weight, bias, mean, variance = (_along(each, x, channel_axis) for each in (weight, bias, mean, variance))
    return (x - mean) / numpy.sqrt(variance + _or(epsilon, eps)) * weight + bias


def _heads_apart(x, heads):
    return x.reshape(*x.shape[:2], heads, -1).swapaxes(1, 2)


def _heads_together(x):
    return x.swapaxes(1, 2).reshape(len(x), x.shape[2], -1)


def _attention(q, k, v, mask, scale, fill, softcap, is_causal, heads, **flags):
    _require_off(flags)
    if heads:
        shared = heads * k.shape[-1] // q.shape[-1]
        q, k, v = _heads_apart(q, heads), _heads_apart(k, shared), _heads_apart(v, shared)
    k, v = (x.repeat(q.shape[1] // x.shape[1], 1) for x in (k, v))
    scores = q @ k.swapaxes(-1, -2) * _or(scale, q.shape[-1] ** -0.5)
    if softcap:
        scores = softcap * numpy.tanh(scores / softcap)
    if mask is not None:
        scores = numpy.where(mask, scores, fill) if mask.dtype == bool else scores + mask
    if is_causal:
        scores = numpy.where(numpy.tri(*scores.shape[-2:], dtype=bool), scores, -math.inf)
    y = numpy.nan_to_num(numpy.exp(_log_softmax(scores, (-1,)))) @ v
    return _heads_together(y) if heads else y


def _rope(x, cos, sin, interleaved, half_width, heads, rotary_width, axis, **flags):
    _require_off(flags)
    assert half_width
    assert axis == -1
    y = (_heads_apart(x, heads) if heads else x).copy()
    width = rotary_width or y.shape[-1]
    first, second = (
        (slice(0, width, 2), slice(1, width, 2))
        if interleaved
        else (slice(width // 2), slice(width // 2, width))
    )
    a, b = y[..., first].copy(), y[..., second].copy()
    y[..., first], y[..., second] = a * cos - b * sin, a * sin + b * cos
    return _heads_together(y) if heads else y


def _cast(x, dtype):
    if dtype not in PLAIN_DTYPES or x.dtype == object:
        raise UntoldError
    return x.astype(dtype)


def _dropout(x, training):
    _require_off({"training": training})
    return x


def _reshape(x, layout, sizes=None, squeezes=None, unsqueezes=None, matrix_at=None):
    if sizes is not None:
        return x.reshape([size or x.shape[axis] for axis, size in enumerate(sizes)])
    if matrix_at is not None:
        return x.reshape(math.prod(x.shape[:matrix_at]), math.prod(x.shape[matrix_at:]))
    if squeezes is None and unsqueezes is None:
        raise UntoldError
    return numpy.expand_dims(x, unsqueezes) if squeezes is None else x.squeeze(squeezes)


def _transpose(x, permutation, reverses=0):
    if permutation == "required" and not reverses:
        raise UntoldError
    return x.T if reverses else x.transpose(permutation)


def _broadcast(x, layout, sizes=None, operand_of=None):
    if operand_of is None:
        return numpy.broadcast_to(x, numpy.broadcast_shapes(x.shape, sizes))
    (_, *letters, result), side = operand_of
    kept = [letter for letter in result if letter in letters[side]]
    ordered = numpy.einsum(f"{''.join(letters[side])}->{''.join(kept)}", x)
    return numpy.expand_dims(ordered, [axis for axis, letter in enumerate(result) if letter not in kept])


def _slice(x, layout, cut=(), piece=None, even=0, drops=(), index=None):
    if not cut and not even:
        raise UntoldError
    ranges = [slice(None)] * x.ndim
    for axis, start, stop, step in cut:
        ranges[axis] = slice(_only(start), None if stop == "end" else _only(stop), _only(step))
    y = x[tuple(ranges)].squeeze(drops)
    if not even:
        return y
    axis, number, count = piece
    evenly = numpy.split(x, count, axis)[number]
    assert not cut or numpy.array_equal(y, evenly)
    return evenly


def _gather(x, indices, axis, indexing):
    if indexing == "coordinates":
        return x[tuple(numpy.moveaxis(indices, -1, 0))]
    return x.take(indices, axis) if indexing == "slices" else numpy.take_along_axis(x, indices, axis)


def _pool(function):
    """One that states no window has the whole image for its window."""
    return lambda x, layout: function(x, tuple(range(2, x.ndim)), keepdims=True)


def _hard_sigmoid(x, alpha, beta):
    return numpy.clip(alpha * x + beta, 0, 1)


def _same(x, layout=None):
    return x


OPERATIONS = {
    "add": numpy.add,
    "sub": numpy.subtract,
    "mul": numpy.multiply,
    "div": numpy.divide,
    "pow": numpy.float_power,
    "neg": numpy.negative,
    "is_nan": numpy.isnan,
    **{name: getattr(numpy, name) for name in ("abs", "square", "sqrt", "reciprocal", "exp", "log")},
    **{name: getattr(numpy, name) for name in ("sin", "cos", "tanh", "maximum", "minimum", "where")},
    "clip": lambda x, low, high: numpy.minimum(numpy.maximum(x, _or(low, -math.inf)), _or(high, math.inf)),
    "rsqrt": lambda x: x**-0.5,
    "erf": _erf,
    "sigmoid": _sigmoid,
    "silu": lambda x: x * _sigmoid(x),
    "gelu": _gelu,
    "relu": lambda x: numpy.maximum(x, 0),
    "leaky_relu": lambda x, alpha: numpy.where(x < 0, alpha * x, x),
    "elu": lambda x, alpha: numpy.where(x < 0, alpha * numpy.expm1(x), x),
    "softplus": lambda x: numpy.logaddexp(x, 0),
    "mish": lambda x: x * numpy.tanh(numpy.logaddexp(x, 0)),
    "hard_sigmoid": _hard_sigmoid,
    "hard_swish": lambda x: x * _hard_sigmoid(x, 1 / 6, 0.5),
    "softmax": lambda x, **settings: numpy.exp(_log_softmax(x, **settings)),
    "log_softmax": _log_softmax,
    "reduce_sum": _reduction(numpy.sum),
    "reduce_mean": _reduction(numpy.mean),
    "reduce_prod": _reduction(numpy.prod),
    "reduce_max": _extreme(numpy.max, -math.inf),
    "reduce_min": _extreme(numpy.min, math.inf),
    "max_pool": _pool(numpy.max),
    "avg_pool": _pool(numpy.mean),
    "matmul": _matmul,
    "conv": _conv,
    "conv_transpose": _conv_transpose,
    "layer_norm": _layer_norm,
    "rms_norm": _rms_norm,
    "group_norm": _group_norm,
    "instance_norm": _group_norm,
    "batch_norm": _batch_norm,
    "attention": _attention,
    "rope": _rope,
    "cast": _cast,
    "truncate": _cast,
    "dropout": _dropout,
    **dict.fromkeys(("identity", "quantize", "pad"), _same),
    "dequantize": lambda x, layout: x.astype("float64"),
    "reshape": _reshape,
    "transpose": _transpose,
    "broadcast": _broadcast,
    "tile": lambda x, layout, repeats: numpy.tile(x, repeats),
    "slice": _slice,
    "concat": lambda *xs, axis, stacks: (numpy.stack if stacks else numpy.concatenate)(xs, axis),
    "gather": _gather,
    "shape": lambda x, start=0, stop=None: numpy.array(x.shape[start:stop], "int64"),
}
