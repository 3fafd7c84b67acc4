"""The facts that encodings/vocabulary/tir.lp reads of one block of a kernel."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from logicmatch.ir import dims
from logicmatch.ir.dims import Dim
from logicmatch.ir.kernels import Block, Step
from logicmatch.ir.parts import Attribute, Type
from logicmatch.meaning.kernel_facts import Row

_LARGEST_FACTOR = 1 << 12  # what is left of a size after these counts as one factor


class BlockFacts(NamedTuple):
    """`operands` are the buffers whose earlier contents the block needs."""

    operands: tuple[str, ...]
    rows: tuple[Row, ...]


def block_facts(block: Block, buffers: Mapping[str, Type], inputs: Sequence[str]) -> BlockFacts:
    """`inputs` are the buffers that the kernel is given, whose shapes hold its symbols."""
    results = {store.buffer: (index, store) for index, store in enumerate(block.stores)}
    operands: dict[str, int] = {}
    rows: list[Row] = [("block_loop", (loop, _term(size))) for loop, size in enumerate(block.extents)]
    rows += [("block_reduces", (loop,)) for loop in sorted(block.reduced)]

    def access(number: int, buffer: str) -> Iterator[Row]:
        shape = buffers[buffer].shape or ()
        return (("block_size", (number, axis, _term(size))) for axis, size in enumerate(shape))

    for number, step in enumerate(block.steps):
        rows += [("block_reads", (number, index, other)) for index, other in enumerate(step.operands)]
        rows += [("block_dtype", (number, step.dtype))] if step.dtype else []
        if step.form != "load":
            rows.append((f"block_{step.form}", (number, _term(step.what))))
            continue
        buffer = str(step.what)
        index, store = results.get(buffer, (0, None))
        if store:
            rows.append(("block_reloads", (number, index)))
        if not store or store.start is None:
            rows.append(("block_load", (number, operands.setdefault(buffer, len(operands)))))
        rows += access(number, buffer)
    for index, store in results.values():
        number = len(block.steps) + index
        rows += [("block_store", (number, index, store.value)), *access(number, store.buffer)]
        rows += [("block_reads", (number, axis, other)) for axis, other in enumerate(store.subscripts)]
        rows += [("block_starts", (index, store.start))] if store.start is not None else []
    for number in (step.operands[0] for step in block.steps if step.what == "T.Cast" and step.operands):
        size = block.steps[number].what if block.steps[number].form == "symbol" else None
        places = (
            (name, axis)
            for name in inputs
            for axis, own in enumerate(buffers[name].shape or ())
            if own == size
        )
        for name, axis in islice(places, 1):
            rows.append(("block_measures", (number, operands.setdefault(name, len(operands)), axis)))
    return BlockFacts(tuple(operands), (*rows, *dict.fromkeys(_arithmetic(block, buffers))))


def _term(what: Attribute | Dim) -> Attribute:
    """A size that is no number is a tuple of its text, so that no symbol of the caller's equals it."""
    return (str(what),) if isinstance(what, dims.Polynomial) else what


def _arithmetic(block: Block, buffers: Mapping[str, Type]) -> Iterator[Row]:
    """What the rules cannot work out of sizes, which may be symbols or have products of more than 32 bits."""
    amounts = {number: size for number, step in enumerate(block.steps) if (size := _amount(step)) is not None}
    for number, step in enumerate(block.steps):
        if step.what == "-" and step.operands[0] < len(block.extents) and step.operands[-1] in amounts:
            rest = dims.subtract(block.extents[step.operands[0]], amounts[step.operands[-1]])
            yield "block_leaves", (number, _term(rest))
    copied = block.steps[block.stores[0].value]
    if copied.form == "load" and any(step.form == "call" for step in block.steps):
        for size in (*block.extents, *(buffers[str(copied.what)].shape or ()), *amounts.values()):
            if size and not (isinstance(size, int) and size < 0):
                yield from (("size_factor", (_term(size), *power)) for power in _factors(size).items())


def _amount(step: Step) -> dims.Size | None:
    is_whole = step.form == "symbol" or (step.form == "number" and "int" in (step.dtype or ""))
    return step.what if is_whole and isinstance(step.what, int | dims.Polynomial) else None


def _factors(size: dims.Size) -> Counter[int | str]:
    """A size's primes and symbols. A sum is a multiple of one more symbol. 1 is a factor, to the power 0."""
    terms, factors = dims.terms(size), Counter[int | str]({1: 0})
    symbols, rest = terms[0]
    if terms[1:] or rest < 0:
        rest = math.gcd(*(factor for _, factor in terms))
        symbols = (str(dims.from_terms({names: factor // rest for names, factor in terms})),)
    factors.update(symbols)
    prime = 2
    while rest > 1:
        if prime * prime > rest or prime > _LARGEST_FACTOR:
            prime = rest
        while rest % prime == 0:
            factors[prime] += 1
            rest //= prime
        prime += 1
    return factors
