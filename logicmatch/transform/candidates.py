"""The matches that a transform could take or must skip, stated in the dump's own ops."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from logicmatch.ir.edits import NewOp
from logicmatch.ir.parts import Op, Value, op_in_dump
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.variants import Variant
from logicmatch.querying.match import Match

_NAME_WIDTH = 70
_REASON_WIDTH = 250
_NAMES = re.compile(r"`[^`]*`(?:, `[^`]*`)*(?: and [\d,]+ more)?")


class StatedMatch(Match):
    """An op, and the values that take the place of its results. With none, the op is only to be removed."""

    __slots__ = ("_pattern", "replacements")

    def __init__(self, pattern: Pattern, op: Op, replacements: Mapping[Value, Value]) -> None:
        self._pattern, self.ops, self.passed, self.replacements = pattern, (op,), (), replacements

    @property
    def pattern(self) -> Pattern:
        return self._pattern

    @property
    def bindings(self) -> Mapping[str, Value]:
        return {}

    @property
    def variant(self) -> Variant:
        return Variant(self._pattern, {}, {}, {}, {}, (), (), (), ())


@dataclass(eq=False)
class Supernode:
    """A match as one node of its region's order: all that it `needs` comes before all that it `provides`."""

    needs: Sequence[Op | Value]
    provides: Sequence[Op | Value]


@dataclass(eq=False)
class Candidate:
    """A match that could be taken. `ops` are the dump's own.

    A rewrite puts `replacements` in place of its values, with `new_ops`. `finish` computes their constants.
    `only_read` holds those of its ops that it leaves as they are, and so can share with other matches.
    """

    match: Match
    ops: tuple[Op, ...]
    supernodes: Sequence[Supernode] = ()
    replacements: Mapping[Value, Value] = field(default_factory=dict)
    new_ops: Sequence[NewOp] = ()
    finish: Callable[[], None] | None = None
    only_read: frozenset[Op] = frozenset()


class Skipped(NamedTuple):
    """A match that was not taken, and the reason."""

    match: Match
    reason: str

    @property
    def cause(self) -> str:
        """The reason without the names of this place, so that like skips can be counted together."""
        return _NAMES.sub("_", self.reason)


class UnfitError(Exception):
    """The reason why a match is skipped, as the end of the sentence "It is skipped, as ..."."""

    def about(self, match: Match) -> Skipped:
        line = " ".join(str(self).split())
        return Skipped(match, line if len(line) <= _REASON_WIDTH else f"{line[: _REASON_WIDTH - 3]}...")


class UnstatedError(UnfitError):
    """A match that is skipped because its replacement needs a type that the dump does not state."""


def quoted(named: Op | Value) -> str:
    return f"`{shortened(named.name)}`"


def shortened(name: str) -> str:
    """A name cut to fit a message. Its end is kept, as that says the most."""
    return name if len(name) <= _NAME_WIDTH else f"...{name[3 - _NAME_WIDTH :]}"


def identity(match: Match) -> Hashable:
    """A key that tells a match from all others, and is the same when a second search finds it again."""
    ops = tuple((op.source.id, *(call.id for call in op.via)) for op in match.ops)
    bound = frozenset((label, value.name) for label, value in match.bindings.items())
    return match.pattern.name, match.pattern.span, ops, bound, repr(match.attributes)


def ops_in_dump(match: Match) -> tuple[Op, ...]:
    """A match's ops. A call that it looked through stands for its callee's, if the match covers them."""
    ops = match.ops + match.passed
    for call, op in {op.via[0]: op for op in reversed(ops) if op.via}.items():
        if not _covers_the_call(set(ops), op):
            raise UnfitError(f"{quoted(op)} lies inside the call {quoted(call)}")
    return tuple(dict.fromkeys(map(op_in_dump, ops)))


def _covers_the_call(matched: Set[Op], inlined: Op) -> bool:
    """Whether a match has all the ops of the call that an op came from, but for those that only make constants."""
    ops, call = inlined.region.ops, inlined.via[0]
    if inlined.region.parent and inlined.region.parent.via:  # it lies in a region of one of the callee's ops
        return False
    first = bisect_left(ops, inlined.id, key=lambda op: op.id)
    while first and ops[first - 1].via[:1] == (call,):
        first -= 1
    constants: set[Value | None] = {None}
    for op in takewhile(lambda op: op.via[:1] == (call,), map(ops.__getitem__, range(first, len(ops)))):
        if constants.issuperset(op.operands) and (op.operands or all(v and v.is_const for v in op.results)):
            constants.update(op.results)
        elif op not in matched:
            return False
    return True


def result_in_dump(value: Value) -> Value:
    """The dump's own value for a result in a view. For what an inlined call returns, that is the call's result."""
    own, calls = value.source, value.producer.via if value.producer else ()
    for call in reversed(calls):
        outputs = own.producer.region.outputs if own.producer else []
        result = call.results[outputs.index(own)] if own in outputs[: len(call.results)] else None
        if result is None:
            raise UnfitError(f"{quoted(value)} lies inside the call {quoted(calls[0])}")
        own = result
    return own


def value_in_dump(value: Value, match: Match) -> Value:
    """The dump's own value for one of a view. For what an inlined call returns, that is the call's result."""
    if value.source is value:
        return value
    for op in match.ops + match.passed:
        if value in op.operands and not op.via and len(op.operands) == len(op.source.operands):
            return op.source.operands[op.operands.index(value)] or value.source
    return result_in_dump(value)
