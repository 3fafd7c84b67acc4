"""Gives the spellings of an op's name: `reduce_window` also names HLO's `reduce-window`."""

from __future__ import annotations

_COLLECTIVES = """
    all-gather all-reduce all-to-all collective-broadcast collective-permute ragged-all-to-all reduce-scatter
"""
_OTHERS = """
    add-dependency after-all batch-norm-grad batch-norm-inference batch-norm-training bitcast-convert
    count-leading-zeros custom-call dynamic-reshape dynamic-slice dynamic-update-slice exponential-minus-one
    get-dimension-size is-finite log-plus-one opt-barrier partition-id ragged-dot recv-done reduce-precision
    reduce-window replica-id rng-bit-generator rng-get-and-update-state round-nearest-afz round-nearest-even
    scaled-dot select-and-scatter send-done set-dimension-size shift-left shift-right-arithmetic
    shift-right-logical stochastic-convert triangular-solve
"""
_ASYNCHRONOUS = f"{_COLLECTIVES} async call copy custom-call dynamic-slice dynamic-update-slice fusion slice"
_HYPHENATED = frozenset(
    [*_COLLECTIVES.split(), *_OTHERS.split()]
    + [f"{name}-{stage}" for name in _ASYNCHRONOUS.split() for stage in ("start", "update", "done")]
)


class CustomName(str):
    """An op's name that was written `op("Name", custom=True)`, so no registry need list it."""


def spellings(name: str) -> tuple[str, ...]:
    """The op names that a bare name stands for. Its own stays, since another format may have it."""
    opcode = name.replace("_", "-")
    return (opcode, name) if "_" in name and opcode in _HYPHENATED else (name,)


def as_written(kinds: tuple[str, ...]) -> tuple[str, ...]:
    """The kinds that the user wrote, without those that `spellings` added."""
    added = {other for name in kinds for other in spellings(name)[:-1]}
    return tuple(name for name in kinds if name not in added)
