"""Takes an ONNX model to the opset that a rewrite is asked for, or that its `ml.` replacements need."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from logicmatch.base.errors import LogicmatchError
from logicmatch.dumps.loading import load
from logicmatch.formats.writing import writer_of
from logicmatch.ir.graph import Graph, dump_of
from logicmatch.patterns.model import Pattern
from logicmatch.patterns.portable import portable_name
from logicmatch.transform.inferring import inferred
from logicmatch.transform.outcome import Outcome
from logicmatch.transform.portable.onnx_lowering import opset_for
from logicmatch.transform.portable.onnxruntime_lowering import FIRST_OPSET

Change = Callable[[Graph], Outcome]


def in_the_opset_it_needs(
    change: Change, rules: Sequence[Pattern], graph: Graph, asked: int | None
) -> Outcome:
    """Runs `change` in the opset that is asked for, or else in the lowest that has the ops which it writes."""
    own = writer_of(graph.format).opset_of(dump_of(graph))
    if own is None:
        raise LogicmatchError(
            f"--opset converts ONNX models only, and this is {graph.format}",
            file=graph.file,
            advice="Leave out --opset.",
        )
    if asked is not None:
        return change(graph) if asked == own else _converted(change, graph, own, asked, asked)
    # Most models that match at all need the highest, so that is tried first.
    opset, fault = _needed(rules), None
    while opset > own > 0:
        try:
            outcome = _converted(change, graph, own, opset, None)
        except _ConversionError as refusal:
            fault = fault or refusal.cause
            opset = max((one for rule in rules if (one := _needed([rule])) < opset), default=0)
            continue
        needed = _needed(match.pattern for match in outcome.applied)
        if needed >= opset or not outcome.applied:
            outcome.warnings += [fault] if fault else []
            return outcome
        opset = needed
    outcome = change(graph)
    outcome.warnings += [fault] if fault and outcome.skipped else []
    return outcome


class _ConversionError(LogicmatchError):
    """A model that ONNX's converter refuses."""


def _needed(rules: Iterable[Pattern]) -> int:
    calls = (call for rule in rules for replacement in rule.replacements for call in replacement.calls)
    named = {(portable_name(call.kinds[0]) or "", "domain" in dict(call.attributes)) for call in calls}
    return max(
        (FIRST_OPSET.get(name, 0) if has_domain else opset_for(name) for name, has_domain in named), default=0
    )


def _converted(change: Change, graph: Graph, own: int, opset: int, asked: int | None) -> Outcome:
    dump = dump_of(graph)
    try:
        data, warnings = writer_of(dump.format).in_opset(dump, opset)
    except LogicmatchError as fault:
        raise _ConversionError(fault.cause, file=dump.file, advice=fault.advice) from None
    source = Outcome(dump, dump.format, data, [], []).source()
    # An idiom's layouts need types, so a first search without them would be wasted.
    current = inferred(source, graph, by_meaning=True) or load(source, **graph.load_flags, format=dump.format)
    outcome = change(current)
    if not outcome.applied:
        if outcome.format == "onnx":
            outcome = replace(outcome, _written=bytes(dump.source.data))
        return replace(outcome, original=graph)
    why = "" if asked else ", which the new ops need"
    said = f"the model was converted from opset {own} to {opset}{why}"
    return replace(outcome, original=graph, warnings=[said, *warnings, *outcome.warnings])
