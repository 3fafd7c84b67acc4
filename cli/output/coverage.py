"""The report of `partition --merge`."""

from __future__ import annotations

from logicmatch.ir.parts import UNKNOWN_TYPE
from logicmatch.transform.candidates import shortened
from logicmatch.transform.outcome import Outcome

from .terminal import counted

_NAMED = 5


def coverage_lines(outcome: Outcome) -> list[str]:
    found = outcome.coverage
    flops = "an unknown share" if found.flops is None else f"{found.flops:.1%}"
    uncosted = f", leaving out {counted(found.uncosted, 'op')} of unknown cost" if found.uncosted else ""
    ops = f"{found.ops:,} of {counted(found.all_ops, 'op')} ({found.ops / (found.all_ops or 1):.1%})"
    lines = [f"{counted(found.regions, 'region')} with {ops} and {flops} of the FLOPs{uncosted}"]
    if found.crossing:
        lines.append(f"{counted(len(found.crossing), 'tensor crosses', 'tensors cross')}:")
        for value in found.crossing[:_NAMED]:
            lines.append(f"  {shortened(value.name)}" + f"  {value.type}" * (value.type != UNKNOWN_TYPE))
        lines += [f"  and {len(found.crossing) - _NAMED:,} more"] * (len(found.crossing) > _NAMED)
    if found.fallbacks:
        lines.append(f"{counted(found.all_ops - found.ops, 'op falls', 'ops fall')} back:")
        lines += (
            f"  {len(ops):,} {kind}, first at {shortened(ops[0].name)}: {reason}"
            for kind, reason, ops in found.fallbacks
        )
    return lines


def coverage_record(outcome: Outcome) -> dict[str, object]:
    found = outcome.coverage
    fallbacks = [
        {"kind": kind, "reason": reason, "ops": [op.name for op in ops]}
        for kind, reason, ops in found.fallbacks
    ]
    crossing = [value.name for value in found.crossing]
    return {"coverage": found._asdict() | {"crossing": crossing, "fallbacks": fallbacks}}
