"""The ops that could take part in each rule's findings. Only these become facts, and the rule decides among them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from functools import cache

from logicmatch.costing.tensors import is_literal
from logicmatch.ir.tensors import Packed
from logicmatch.linting.contents import filling, holds_sizes
from logicmatch.linting.subject import Subject
from logicmatch.slicing.columns import NONE

_HEAD_BYTES = 256
_CASTS, _LAYOUTS = ("cast", "truncate"), ("reshape", "transpose")
_PASSING = (*_CASTS, *_LAYOUTS, "identity", "dropout", "broadcast", "tile", "slice", "concat")


def _dead(subject: Subject) -> Iterable[int]:
    """Ops whose results are not read, or only by such ops. Where the outputs are not stated, only the first."""
    reads, results, makers = subject.reads.copy(), subject.results, subject.columns.producers
    reads.update(subject.returned)
    del reads[NONE]
    found = [op for op, its in enumerate(results) if not any(map(reads.get, its))]
    for op in found:
        for value in () if subject.columns.regions[op] in subject.without_outputs else subject.inputs[op]:
            if value != NONE:
                reads[value] -= 1
                if makers[value] != NONE and not any(map(reads.get, results[makers[value]])):
                    found.append(makers[value])
    return found


def look_alikes(subject: Subject) -> list[tuple[int, int]]:
    """Pairs of ops of one kind and region whose inputs look alike. A weight's start is read only if all else agrees."""
    tensors, kinds, constants = subject.tensors, subject.columns.kinds, subject.constants
    looks: list[Hashable] = [*range(subject.graph.value_count), NONE]
    numbers: dict[Hashable, int] = {}
    samples, format = subject.nodes.value_samples, subject.graph.format
    is_held = cache(lambda one: one.scalar is not None or one.tensor is not None or is_literal(one, format))
    for value in constants:
        if is_held(samples[value]):
            looks[value] = numbers.setdefault(tensors[value], -2 - len(numbers))

    @cache
    def starts(op: int) -> Hashable:
        weights = (value for value in subject.inputs[op] if value in constants and not tensors[value].items)
        held = (samples[value].tensor for value in weights)
        return tuple(one.start(_HEAD_BYTES) for one in held if isinstance(one, Packed))

    earliest: dict[Hashable, int] = {}
    found, regions = [], subject.columns.regions
    for op in subject.order:
        if inputs := subject.inputs[op]:
            key = kinds[op], regions[op], *map(looks.__getitem__, inputs)
            first = earliest.setdefault(key, op)
            if first != op and starts(first) != starts(op):
                first = earliest.setdefault((key, starts(op)), op)
            if first != op:
                found.append((first, op))
                for own, earlier in zip(subject.results[op], subject.results[first], strict=False):
                    if NONE not in (own, earlier) and own not in constants:
                        looks[own] = looks[earlier]
    return found


def _from_known(subject: Subject, seeds: Collection[int] = ()) -> list[int]:
    """These ops, and those that read only constants and results of such ops."""
    known, found = {*subject.constants, NONE}, []
    for op in subject.order:
        if op in seeds or (subject.inputs[op] and known.issuperset(subject.inputs[op])):
            known.update(subject.results[op])
            found.append(op)
    return found


def _known_shape(subject: Subject) -> Iterable[int]:
    measuring = subject.ops_doing("shape")
    listing = _onwards(
        subject, measuring, subject.ops_doing("slice", "gather", "concat", "reshape", "cast", "identity")
    )
    listing |= {op.id for op in subject.graph.ops_by_kind.get("ConstantOfShape", ())}
    seeds = {
        op for op in listing if any(holds_sizes(subject.tensors[value]) for value in subject.results[op])
    }
    unshaped = [
        op for op in measuring if any(subject.tensors[one].shape is None for one in subject.inputs[op])
    ]
    behind = _backwards(subject, seeds, listing)
    return [*behind, *unshaped, *(_from_known(subject, seeds) if seeds else ())]


def _no_op(subject: Subject) -> Iterable[int]:
    """Ops that may keep the type of an input, if they only pass values on or read a constant of one number."""
    tensors, inputs, samples = subject.tensors, subject.inputs, subject.nodes.value_samples
    passing = subject.ops_doing(*_PASSING)
    arithmetic = subject.ops_doing("add", "sub", "mul", "div", "pow")
    read = subject.constants.intersection(value for op in (*passing, *arithmetic) for value in inputs[op])
    filled = {sample for sample in {samples[value] for value in read} if filling(sample) is not None}
    numbers = {value for value in read if samples[value] in filled}
    with_numbers = set(subject.ops_doing("number"))
    seeds = [op for op in passing if op in with_numbers or not numbers.isdisjoint(inputs[op][:1])]
    spreading = _onwards(
        subject, seeds, subject.ops_doing("broadcast", "reshape", "cast", "identity") if seeds else ()
    )
    numbers.update(value for op in spreading for value in subject.results[op])

    is_setting = cache(lambda sample: is_literal(sample, subject.graph.format))

    def may_keep_type(op: int) -> bool:
        own = tensors[subject.results[op][0]] if subject.results[op] else None
        given = ((tensors[value][:2], samples[value]) for value in inputs[op] if value != NONE)
        return own is not None and any(
            own[:2] == one or None in own[:2] or (None in one and not is_setting(sample))
            for one, sample in given
        )

    neutral = [op for op in arithmetic if op in with_numbers or not numbers.isdisjoint(inputs[op])]
    found = set(filter(may_keep_type, [*passing, *neutral]))
    return _backwards(subject, found, spreading)


def _pairs(subject: Subject, earlier: Iterable[str], later: Iterable[str]) -> list[int]:
    firsts, makers = set(subject.ops_doing(*earlier)), subject.columns.producers
    seconds = (op for op in subject.ops_doing(*later) if subject.inputs[op])
    return [
        one for op in seconds if (first := makers[subject.inputs[op][0]]) in firsts for one in (first, op)
    ]


def _upcast_product(subject: Subject) -> Iterable[int]:
    casts = [
        op
        for op in subject.ops_doing("cast")
        if any(
            subject.tensors[value].dtype in ("float16", "bfloat16", None) for value in subject.inputs[op][:1]
        )
    ]
    views = subject.ops_doing(*_LAYOUTS, "broadcast", "slice", "identity") if casts else []
    lifted = _onwards(subject, casts, views)
    values = {value for op in lifted for value in subject.results[op]}
    products = subject.ops_doing("matmul", "conv", "conv_transpose") if casts else []
    reading = {op for op in products if values.issuperset(subject.inputs[op][:2])}
    untyped = [op for op in casts if not subject.tensors[subject.inputs[op][0]].dtype]
    return [*_backwards(subject, reading, lifted), *untyped]


def _float_island(subject: Subject) -> Iterable[int]:
    """Every op, if there is a dequantiser, and a quantiser that does not find its own scale."""
    is_static = any(set(subject.results[op][1:2]) <= {NONE} for op in subject.ops_doing("quantize"))
    return subject.order if is_static and subject.ops_doing("dequantize") else ()


def _float64(subject: Subject) -> Iterable[int]:
    wide = {
        id_ for id_, one in enumerate(subject.tensors[:-1]) if one.dtype in ("float64", "complex128", None)
    }
    return {subject.columns.producers[value] for value in wide} - {NONE}


def _onwards(subject: Subject, seeds: Collection[int], among: Iterable[int]) -> set[int]:
    """The seeds, and the ops among these that are reached from them."""
    readers: defaultdict[int, list[int]] = defaultdict(list)
    for op in among if seeds else ():
        for value in subject.inputs[op]:
            readers[value].append(op)
    found, pending = set(seeds), list(seeds)
    for op in pending:
        for reader in (
            one for value in subject.results[op] if value != NONE for one in readers.pop(value, ())
        ):
            if reader not in found:
                found.add(reader)
                pending.append(reader)
    return found


def _backwards(subject: Subject, seeds: Collection[int], among: set[int]) -> set[int]:
    """The seeds, and the ops among these that lead to them."""
    found, last = set(seeds), seeds
    while last := (subject.makers(last) & among) - found:
        found.update(last)
    return found


SLICES: dict[str, Callable[[Subject], Iterable[int]]] = {
    "dead": _dead,
    "constant": _from_known,
    "known_shape": _known_shape,
    "no_op": _no_op,
    "cast_round_trip": lambda subject: _pairs(subject, _CASTS, _CASTS),
    "layout_chain": lambda subject: [op for one in _LAYOUTS for op in _pairs(subject, [one], [one])],
    "upcast_product": _upcast_product,
    "quantize_round_trip": lambda subject: _pairs(subject, ["dequantize"], ["quantize"]),
    "float_island": _float_island,
    "float64": _float64,
}
"""`duplicate` gets the ops of `look_alikes`, and any other rule gets every op."""

UNTYPED = ("dead", "duplicate")
"""These read no type, and no node but a dropout's, a broadcast's or one in a kernel."""
