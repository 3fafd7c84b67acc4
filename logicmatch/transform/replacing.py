"""Puts replacements in place of matches, and removes what that leaves dead."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from logicmatch.base.errors import LogicmatchError
from logicmatch.facts.operations import PREFIX
from logicmatch.formats.writing import Writer, own_writer, unwritable
from logicmatch.ir.edits import Edit, Item, NewConstant, NewOp, is_new
from logicmatch.ir.parts import Op, Value
from logicmatch.querying.match import Match
from logicmatch.transform import replacement_ops
from logicmatch.transform.candidates import (
    Candidate,
    StatedMatch,
    Supernode,
    UnfitError,
    ops_in_dump,
    quoted,
    result_in_dump,
    value_in_dump,
)
from logicmatch.transform.dependencies import RegionDependencies, captured, is_self_contained
from logicmatch.transform.mutable_constants import MutableConstants
from logicmatch.transform.scheduling import schedule

if TYPE_CHECKING:
    from logicmatch.transform.portable.fitting import Fitter
    from logicmatch.transform.portable.lowerer import Lowerer

Build = Callable[[Match], Mapping[Value, Any] | None]
"""Gives the replacement of each value that is replaced, or None to leave the match as it is."""


class Replacing:
    """The part of `rewrite` that builds each match's replacement, and the edit that applies those taken."""

    def __init__(
        self, regions: RegionDependencies, build: Build | None, mutable: MutableConstants, writer: Writer
    ) -> None:
        self._regions, self._graph = regions, regions.graph
        self._build, self._mutable = build, mutable
        self._awaited = {source for source, _ in self._graph.controls}
        self._writer = own_writer(self._graph)
        self._objection = writer.objection_of_calls(self._graph)
        self._drops_regions = self._graph.format == "facts" or unwritable(self._graph) is not None
        self._fitter: Fitter | None = None
        self._lowerer: Lowerer | None = None
        self._readable: dict[Value, bool] = {}
        self._as_built: dict[NewOp, tuple[Sequence[Value | None], Sequence[Value | None]]] = {}

    def candidate(self, match: Match) -> Candidate:
        fitted = self._fitted(match)
        ops = ops_in_dump(fitted)
        self._regions[ops[0].region].check_one_mode(ops)
        stated, evaluator = (
            (self._built(fitted), None)
            if self._build or isinstance(match, StatedMatch)
            else replacement_ops.replacements_for(fitted, self._readable)
        )
        if not all(
            isinstance(old, Value) and not isinstance(new, NewConstant) for old, new in stated.items()
        ):
            raise LogicmatchError(
                f"`{match.pattern.name}` must replace values with values",
                advice="Replace with a value of the match, the result of a new op, or const(...).",
            )
        stated, ops = self._lowered(fitted.restored(stated), fitted, ops)
        replacements = {
            result_in_dump(old): value_in_dump(new, fitted) for old, new in stated.items() if old is not new
        }
        if not replacements:
            raise UnfitError("its replacement changes nothing")
        if not any(old.use_count for old in replacements) and all(
            any(value.use_count for value in _siblings(old)) for old in replacements
        ):
            raise UnfitError(
                f"nothing reads {quoted(next(iter(replacements)))}, and its op stays for another result"
            )
        new_ops = _new_ops(replacements.values())
        for op in new_ops:
            op.operands = [value and value_in_dump(value, fitted) for value in op.operands]
            op.region = ops[0].region
            if op.kind.startswith("com.microsoft.") and self._graph.format not in ("onnx", "facts"):
                raise UnfitError(f"`{op.kind}` is an op of ONNX models")
            if reason := self._writer.too_new(self._graph, op):
                raise UnfitError(reason)
            op.like = next((old for old in ops if old.kind == op.kind), None)
            self._as_built[op] = op.operands, op.results
        if reason := self._objection(new_ops, replacements):
            raise UnfitError(reason)
        candidate = Candidate(
            match,
            ops,
            [self._supernode(old, replacements, ops) for old in replacements],
            replacements,
            new_ops,
        )
        read = {*replacements.values(), *(value for op in new_ops for value in op.operands if value)}
        candidate.only_read = self._only_read(ops, replacements)
        self._mutable.check(match, evaluator.read if evaluator else (), read)
        if self._regions.aliases and (hazard := self._regions.aliases.hazard(replacements)):
            raise UnfitError(hazard)
        candidate.finish = partial(evaluator.finish, read) if evaluator and match.pattern.computed else None
        return candidate

    def _fitted(self, match: Match) -> Match:
        """The match itself or, for one of `ml.` names, a match whose labels say all that it computes."""
        if type(match) in (Match, StatedMatch):
            return match
        from logicmatch.querying.portable_match import PortableMatch
        from logicmatch.transform.portable.fitting import Fitter

        assert isinstance(match, PortableMatch)
        self._fitter = self._fitter or Fitter()
        return self._fitter.fitted(match, self._build is not None)

    def _lowered(
        self, stated: dict[Value, Value], match: Match, ops: tuple[Op, ...]
    ) -> tuple[dict[Value, Value], tuple[Op, ...]]:
        """The replacements with the format's own op for each `ml.` op, and the ops that they take the place of."""
        new_ops = _new_ops(stated.values())
        if not any(op.kind.startswith(PREFIX) for op in new_ops):
            return stated, ops
        from logicmatch.transform.portable.lowerer import Lowerer

        self._lowerer = self._lowerer or Lowerer(self._graph)
        return self._lowerer.lowered(stated, new_ops, ops, getattr(match, "values", None))

    def _only_read(self, ops: Sequence[Op], replacements: Mapping[Value, Value]) -> frozenset[Op]:
        """The ops that a match can share: they are not replaced, have other readers, and have no effects."""
        own = {old.producer for old in replacements}
        shared = set()
        for op in sorted((op for op in ops if op not in own), key=lambda op: -op.id):
            results = list(filter(None, op.results))
            is_private = any(value.users for value in results) and all(
                not value.returned and own.issuperset(value.users) for value in results
            )
            if is_private:
                own.add(op)
            elif op not in self._regions[op.region].constrained and not self._graph.dialect.has_effects(op):
                shared.add(op)
        return frozenset(shared)

    def _built(self, match: Match) -> dict[Value, Value]:
        if isinstance(match, StatedMatch):
            return dict(match.replacements)
        built = self._build(match) if self._build else None
        return {old: replacement_ops.as_value(new) for old, new in (built or {}).items()}

    def _supernode(self, old: Value, replacements: Mapping[Value, Value], ops: Sequence[Op]) -> Supernode:
        maker, new = old.producer, replacements[old]
        if maker is None or maker not in ops:
            raise UnfitError(f"{quoted(old)} is not made by one of its ops")
        read = [value for op in _new_ops([new]) for value in op.operands if value] if is_new(new) else [new]
        is_awaited = maker in self._awaited
        if maker.control_inputs or (is_awaited and not _has_one_successor(maker, replacements, read)):
            raise UnfitError(f"{quoted(old)} has a control edge")
        # A replacement that reads what it replaces means the old value, as its op makes it.
        needs = [value.producer if value in replacements else value for value in read if not is_new(value)]
        return Supernode([need for need in needs if need], [old, maker] if is_awaited else [old])

    def edit(self, taken: Sequence[Candidate]) -> Edit:
        """The edit that applies these matches. A second call invalidates the first edit, as they share new ops."""
        stated = {old: new for candidate in taken for old, new in candidate.replacements.items()}
        edit = Edit(self._graph, replacements=_final_replacements(stated))
        for candidate in taken:
            for op in candidate.new_ops:
                operands, op.results = self._as_built[op]
                op.operands = [
                    v if v is None or v in candidate.replacements else edit.replacements.get(v, v)
                    for v in operands
                ]
        for old, new in stated.items():
            if old.producer in self._awaited and old.producer and isinstance(new.producer, NewOp):
                edit.heirs[old.producer] = new.producer
        # Matches may share a new op, which then goes with the first.
        owners = {op: candidate for candidate in reversed(taken) for op in candidate.new_ops}
        everything = [op for candidate in taken for op in candidate.new_ops if owners[op] is candidate]
        self.remove_dead(edit, everything)
        edit.warnings += _warnings_of_kept_ops(edit, taken)
        _reuse_names(edit, everything)
        added: dict[Op, list[Item]] = {}
        homes: dict[Op, Item] = {}
        for candidate in taken:
            ops = [op for op in candidate.new_ops if op not in edit.removed and owners[op] is candidate]
            added.setdefault(max(candidate.ops, key=lambda op: op.id), []).extend(ops)
            homes |= {op: ops[-1] for op in candidate.ops if ops and op in edit.removed}
        homes |= edit.heirs
        edit.removed = {op for op in edit.removed if not isinstance(op, NewOp)}
        rewired = edit.rewired()
        for region in sorted({op.region for op in (*added, *edit.removed)}, key=lambda region: region.id):
            schedule(edit, self._regions[region], added, homes, rewired)
        return edit

    def remove_dead(self, edit: Edit, new_ops: Sequence[NewOp]) -> None:
        """Removes the ops that the rewrite leaves unused. One that nothing read before may be an unlisted output."""
        change = Counter(value for op in new_ops for value in op.operands if value)
        for old, new in edit.replacements.items():
            change[new] += old.use_count or not any(value.use_count for value in _siblings(old))
            change[old] -= old.use_count
        change.update(value for heir in edit.heirs.values() for value in heir.results if value)
        replaced = {old.producer for old in edit.replacements}
        waiting, checked = [*replaced, *new_ops], set[Op]()
        while waiting:
            op = waiting.pop()
            if op is None or op in edit.removed:
                continue
            checks = self._type_checks(op, edit)
            if sum(v.use_count + change[v] for v in op.results if v) > len(checks):
                continue
            if op in replaced or isinstance(op, NewOp) or op in checked or not self.must_stay(op):
                edit.removed.add(op)
                waiting += checks
                checked.update(checks)
                for value in filter(None, (*op.operands, *captured(op))):
                    read = value if isinstance(op, NewOp) else edit.replacements.get(value, value)
                    change[read] -= 1
                    waiting.append(read.producer)
        edit.unused = {
            value
            for value, count in change.items()
            if value.is_const and value.users and not value.producer and not value.use_count + count
        }

    def _type_checks(self, op: Op, edit: Edit) -> list[Op]:
        """The ops that only assert the type of one of an op's results, where nothing takes that result's place."""
        kinds = self._graph.dialect.type_checks
        results = (value for value in op.results if kinds and value and value not in edit.replacements)
        users = (user for value in results for user in value.users)
        return [user for user in users if user.kind in kinds and user not in edit.removed]

    def must_stay(self, op: Op) -> bool:
        """Whether an op is kept even if nothing reads its results."""
        is_input = any(result and result.is_arg for result in op.results)
        is_controlled = op.control_inputs or op in self._awaited
        # Most writers leave branches and functions in place, which their formats keep in regions.
        is_held = op.regions and not (
            self._writer.moves_regions or (self._drops_regions and is_self_contained(op))
        )
        parts = (op, *(inner for region in op.regions for inner in region.walk()))
        has_effects = self._graph.dialect.has_effects
        return bool(
            is_input or is_controlled or is_held or any(one.writes or has_effects(one) for one in parts)
        )


def _has_one_successor(op: Op, replacements: Mapping[Value, Value], read: Sequence[Value]) -> bool:
    """Whether one new op takes an op's place, result for result, and so can take over its control edges."""
    news = [value and replacements.get(value) for value in op.results]
    heir = news[0].producer if news[0] else None
    is_sole = sum(new in news for new in replacements.values()) == len(news)
    return (
        isinstance(heir, NewOp)
        and list(heir.results) == news
        and is_sole
        and set(read).isdisjoint(op.results)
    )


def _warnings_of_kept_ops(edit: Edit, taken: Sequence[Candidate]) -> list[str]:
    """A warning for each rule whose replaced ops stay, because their other results are still used."""
    staying: dict[str, dict[Op, Value]] = {}
    for candidate in taken:
        for op in (old.producer for old in candidate.replacements if old.producer not in edit.removed):
            for value in filter(None, op.results if op else ()):
                is_used = value.returned or not edit.removed.issuperset(value.users)
                if op and is_used and value not in edit.replacements:
                    staying.setdefault(candidate.match.pattern.name, {}).setdefault(op, value)
    warnings = []
    for rule, ops in staying.items():
        op, value = next(iter(ops.items()))
        more = f" and {len(ops) - 1:,} more" if len(ops) > 1 else ""
        warnings.append(
            f"`{rule}` leaves the {op.kind} {quoted(op)}{more}, as its result {quoted(value)} is still used. "
            "Unless a later pass removes it, replace that too, or leave such matches out with `assert uses(...) == 0`"
        )
    return warnings


def _siblings(value: Value) -> list[Value]:
    return list(filter(None, value.producer.results)) if value.producer else []


def _new_ops(results: Iterable[Value]) -> list[NewOp]:
    """The new ops behind `results`, operands first."""
    order: dict[NewOp, None] = {}
    waiting = [(value.producer, False) for value in reversed(list(results))]
    while waiting:
        op, is_ready = waiting.pop()
        if isinstance(op, NewOp) and op not in order:
            if is_ready:
                order[op] = None
            else:
                waiting += [
                    (op, True),
                    *((value.producer, False) for value in reversed(op.operands) if value),
                ]
    return list(order)


def _final_replacements(stated: Mapping[Value, Value]) -> dict[Value, Value]:
    """Each value's final replacement, where a neighbouring match replaces the first one in turn."""
    final: dict[Value, Value] = {}
    for start in stated:
        trail: dict[Value, None] = {}
        value = start
        while value in stated and value not in final and value not in trail:
            trail[value] = None
            value = stated[value]
        if value in trail:
            raise LogicmatchError(
                f"`{value.name}` is replaced by itself, in a circle", advice="Drop one replace."
            )
        final |= dict.fromkeys(trail, final.get(value, value))
    return final


def _reuse_names(edit: Edit, new_ops: Sequence[NewOp]) -> None:
    """Makes each new result the old value whose op is gone, so that nothing else need be renamed.

    A name means something only in its own region, so it never passes to a value of another.
    """
    reused: dict[Value, Value] = {}
    for old in sorted(
        edit.replacements, key=lambda old: (old.producer not in edit.heirs, not old.returned, old.id)
    ):
        new = edit.replacements[old]
        if isinstance(new.producer, NewOp) and old.producer:
            new.type = old.type if old.type.dtype or not new.type.dtype else new.type
            if old.producer in edit.removed and old.producer.region is new.producer.region:
                reused.setdefault(new, old)
    for op in new_ops:
        op.operands = [value and reused.get(value, value) for value in op.operands]
        op.results = [value and reused.get(value, value) for value in op.results]
    edit.replacements = {
        old: reused.get(new, new) for old, new in edit.replacements.items() if reused.get(new) is not old
    }
