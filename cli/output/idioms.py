"""The table of idioms, the instances and the catalogue that `scan` prints."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator, Mapping, Sequence

from logicmatch.costing.job import Cost
from logicmatch.facts import library, operations
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, op_in_dump
from logicmatch.meaning.dialects import dialects
from logicmatch.patterns.model import Pattern
from logicmatch.scanning import shares
from logicmatch.scanning.instance import Instance

from .cost_table import share
from .matches import MatchFormatter
from .terminal import Paint, counted
from .totals import op_total

_WIDTH = 100


def table(found: Sequence[Instance], graph: Graph, paint: Paint, is_whole: bool = True) -> list[str]:
    """Formats a row for each idiom, with the place of its first spelled-out instance, or else of its first.

    If `found` is the whole catalogue's, further rows give the dear operations that lie outside it.
    """
    modules = f" in {len(graph.modules)} modules" if len(graph.modules) > 1 else ""
    title = f"{paint(graph.file, 'magenta')}: {op_total(graph)}{modules}"
    if not found:
        return [f"{title}, no idiom found"]
    rows: dict[str, list[Instance]] = {}
    for instance in found:
        rows.setdefault(instance.idiom, []).append(instance)
    cost = Cost(graph, {})
    others = shares.outside(cost, found) if is_whole else []
    names = (*rows, *(row.name for row, _ in others), "idiom")
    width = max(len(paint._replace(enabled=False)(name)) for name in names)
    spelled_in_all = sum(not instance.fused for instance in found)
    spreads = _spreads(rows)
    lines = [
        f"{title}, {counted(len(found), 'instance')}, {paint(f'{spelled_in_all:,} spelled out', bold=True)}",
        paint(f"  {'idiom':<{width}}  fused  spelled out{spreads['']}  FLOPs  bytes  first at", dim=True),
    ]
    for idiom, instances in rows.items():
        spelled = [instance for instance in instances if not instance.fused]
        is_starred = shares.is_worth_fusing(cost, instances)
        mark, colour = ("*", "yellow") if is_starred else (" ", None)
        name = paint(f"{mark} {idiom:<{width}}", colour, bold=is_starred)
        counts = f"{_count(len(instances) - len(spelled)):>5}  "
        counts += paint(f"{_count(len(spelled)):>11}", colour, is_starred)
        counts += spreads[idiom] + _parts(shares.share_of(cost, instances))
        inexact = sum(not instance.exact for instance in instances)
        doubt = paint(f"  ({inexact:,} not exact)", "yellow") if inexact else ""
        lines.append(f"{name}  {counts}  {_place((spelled or instances)[0].op, graph, paint)}{doubt}")
    for row, parts in others:
        note = paint(f"{counted(row.count, 'op')} in no idiom", dim=True)
        lines.append(f"{paint(f'  {row.name:<{width}}')}{'':{20 + len(spreads[''])}}{_parts(parts)}  {note}")
    if remark := _about_shares(cost):
        lines.append(paint(f"  {remark}", dim=True))
    if not all(instance.exact for instance in found):
        can_infer = graph.format == "onnx" and not graph.load_flags.get("infer")
        advice = " --infer may find the shapes." if can_infer else ""
        lines.append(
            paint(
                f"  not exact: the dump states too little to follow every axis and setting.{advice}", dim=True
            )
        )
    return lines


def _spreads(rows: Mapping[str, Sequence[Instance]]) -> dict[str, str]:
    """The column of how many kernels hold each instance, with its heading under "". Empty if none is in any."""
    counts = {idiom: sorted({len(one.kernels) for one in own}) for idiom, own in rows.items()}
    texts = {idiom: f"{own[0]}-{own[-1]}" if own[1:] else _count(own[0]) for idiom, own in counts.items()}
    is_shown = any(own[-1] for own in counts.values())
    return {idiom: f"  {text:>7}" * is_shown for idiom, text in {"": "kernels", **texts}.items()}


def _about_shares(cost: Cost) -> str:
    sizes = [f"{name}={size}" for name, size in cost.assumed.items()]
    parts = [f"assume {', '.join(sizes[:3])}{', ...' * (len(sizes) > 3)}"] * bool(sizes)
    parts += [f"leave out {counted(len(cost.unknown), 'op')} of unknown cost"] * bool(cost.unknown)
    return f"the shares {' and '.join(parts)}; see `logicmatch cost`" if parts else ""


def _parts(parts: shares.Share) -> str:
    return "".join(f"  {'?' if part is None else share(part) if part else '-':>5}" for part in parts)


def _count(number: int) -> str:
    return f"{number:,}" if number else "-"


def _place(op: Op, graph: Graph, paint: Paint) -> str:
    """Formats an op's place. An op in a function that many layers call is placed at its outermost call."""
    op = op_in_dump(op)
    location = graph.dialect.location(op)
    scope = location and (location.scope or location.source)
    is_new = scope and scope not in op.name
    line = f"line {paint(str(op.line), 'green')}, " if op.line else ""
    return f"{line}{paint(op.name)}" + (paint(f"  ({scope})", dim=True) if is_new else "")


def each(found: Sequence[Instance], graph: Graph, paint: Paint) -> Iterator[str]:
    formatter = MatchFormatter(graph, paint)
    for instance in found:
        heading, _, rest = formatter.text(instance.match).partition("\n")
        how = "fused" if instance.fused else paint("spelled out", "yellow", True)
        how += "" if instance.exact else paint(", not exact", "yellow")
        names = [_kernel_name(kernel, graph) for kernel in instance.kernels]
        kernels = paint(f"  in {counted(len(names), 'kernel')}: {', '.join(names)}") + "\n" if names else ""
        yield f"{heading}, {how}\n{kernels}{rest}"


def _kernel_name(kernel: Op, graph: Graph) -> str:
    """The name of a kernel's call, and of what it calls. XLA only numbers its fused computations."""
    callees = graph.dialect.callees(kernel) if graph.format != "hlo" else ()
    return f"{kernel.name} ({callees[0].name})" if callees else kernel.name


def listing(own: Sequence[Pattern], paint: Paint) -> Iterator[str]:
    known = operations.table()
    yield paint("Idioms: @NAME is a pattern, and ml.NAME(...) an op of one", bold=True)
    usages = {name: _usage(name, known.idioms) for name in known.idioms}
    width = max(map(len, usages.values()))
    yield from (f"  {usage:<{width}}  {known.formulas[name]}" for name, usage in usages.items())
    if own:
        yield "\n" + paint("From --catalogue", bold=True)
        yield from (f"  {paint(pattern.name)}  {paint(pattern.span.file or '', dim=True)}" for pattern in own)
    for title, signatures in (
        ("Operations", known.operations),
        ("Forms: several operations as one", known.forms),
    ):
        yield "\n" + paint(f"{title}", bold=True)
        # A no-break space keeps each signature on one line.
        text = "  ".join(_usage(name, signatures).replace(" ", "\xa0") for name in signatures)
        yield textwrap.fill(text, _WIDTH, initial_indent="  ", subsequent_indent="  ").replace("\xa0", " ")
    yield "\n" + paint(f"Vocabularies, in {library.path_of('vocabulary')}", bold=True)
    for name in dialects():
        yield f"  {name + '.lp':<15} {library.summary(f'vocabulary/{name}.lp')}"


def _usage(name: str, signatures: Mapping[str, tuple[str, ...]]) -> str:
    operands = "..." if signatures[name] == operations.ANY_NUMBER else ", ".join(signatures[name])
    return f"{operations.PREFIX}{name}({operands})"
