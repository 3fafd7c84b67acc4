"""Words what differs between paired graphs, as one `Change` for each shape of change."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from logicmatch.comparing.changes import Change, Occurrence
from logicmatch.comparing.constant_keys import IGNORED, is_weight
from logicmatch.comparing.definitions import PairedDefinitions
from logicmatch.comparing.hunks import Constant, HunkText, HunkWriter, attribute_texts
from logicmatch.comparing.indexed_graph import IndexedGraph, differing_keys
from logicmatch.comparing.node_pairs import Pairs, grouped, unique_pairs
from logicmatch.comparing.occurrences import Hunk, Restated
from logicmatch.comparing.weights import WeightDistance, largest_of, weight_distance
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import IR_VERSION, Attribute, Definition, Op, Region, Value
from logicmatch.patterns import notation

_ELEMENTS_SHOWN = 8
_MERGED = "merged with an equal op"
# These say where and how a result is kept, not what it is.
_PLACEMENT = frozenset({"layout", "sharding", "mhlo.sharding", "device", "strides", "_output_shapes"})


def of_hunks(pairs: Pairs, hunks: list[Hunk]) -> Iterator[Change]:
    writer, old, new = HunkWriter(pairs), pairs.old, pairs.new
    hunks = sorted(hunks, key=lambda hunk: (not hunk.old, hunk.old[:1] or hunk.new[:1]))
    drawn = [(hunk, writer.write(hunk), _remark(pairs, hunk)) for hunk in hunks]

    def shape(entry: tuple[Hunk, HunkText, str]) -> object:
        hunk, text, remark = entry
        kinds = (
            sorted(side.kinds[node] for node in own if node < side.op_count)
            for side, own in ((old, hunk.old), (new, hunk.new))
        )
        return text.old, text.new, remark, *map(tuple, kinds)

    for group in grouped(drawn, shape).values():
        occurrences = [Occurrence(_ops(old, hunk.old), _ops(new, hunk.new)) for hunk, _, _ in group]
        hunk, text, remark = group[0]
        columns = zip(*(text.constants for _, text, _ in group), strict=True)
        before, after = text.filled(_constant_words(list(columns)))
        kinds = ([op.kind for op in ops] for ops in occurrences[0][:2])
        change = Change(_what(pairs, hunk), before, after, occurrences, next(kinds), next(kinds), remark)
        gaps = [one for hunk, _, _ in group for one in _gaps(pairs, hunk)]
        yield _with_gaps(replace(change, is_minor=not gaps and _is_minor(pairs, hunk, remark)), gaps)


def _gaps(pairs: Pairs, hunk: Hunk) -> Iterator[WeightDistance]:
    """The gap between each weight that only the old ops read and the one of its size that only the new ops read."""
    old, new = _weights(pairs.old, hunk.old), _weights(pairs.new, hunk.new)
    if old and new:
        before, after = (
            grouped((own[key] for key in own if key not in other), lambda one: one.tensor and one.tensor.size)
            for own, other in ((old, new), (new, old))
        )
        gaps = (weight_distance(*weights) for weights in unique_pairs(before, after))
        yield from (one for one in gaps if one.largest or one.axes)


def _weights(side: IndexedGraph, nodes: list[int]) -> dict[object, Value]:
    """The weights that some nodes read, by content and type."""
    held = (
        one for node in nodes for one in side.inputs[node] if side.contents.get(one) not in (None, IGNORED)
    )
    values = ((side.contents[node], side.value(node)) for node in held)
    return {(key, value.type): value for key, value in values if value and is_weight(value)}


def _is_minor(pairs: Pairs, hunk: Hunk, remark: str) -> bool:
    """Whether a hunk only merges equal ops, adds or drops ops that change nothing, or moves a result in memory."""
    old, new = pairs.old, pairs.new
    if hunk.altered:
        stated = ((old.attributes(node), new.attributes(other)) for node, other in hunk.altered)
        keys = {key for both in stated for key in differing_keys(*both, old.spell)}
        return _what(pairs, hunk) == "attribute" and keys <= _PLACEMENT
    ops = [(side, op) for side, own in ((old, hunk.old), (new, hunk.new)) for op in _ops(side, own)]
    if not hunk.replaced:
        can_be_fetched = old.graph.dialect.fetches_by_name
        return bool(ops) and not (
            can_be_fetched or any(side.graph.dialect.has_effects(op) for side, op in ops)
        )
    return (remark == _MERGED and not hunk.new) or all(op.kind == "Identity" for _, op in ops)


def _ops(side: IndexedGraph, nodes: list[int]) -> list[Op]:
    return [side.op(node) for node in nodes if node < side.op_count]


def _what(pairs: Pairs, hunk: Hunk) -> str:
    old, new = pairs.old, pairs.new
    if len(hunk.altered) == len(hunk.old) == len(hunk.new):
        same = (dict(old.attributes(node)) == dict(new.attributes(other)) for node, other in hunk.altered)
        return "edge" if all(same) else "attribute"
    return "ops" if _ops(old, hunk.old) or _ops(new, hunk.new) else "signature"


def _remark(pairs: Pairs, hunk: Hunk) -> str:
    """A remark on what pattern syntax cannot show of a hunk."""
    old, new, remarks = pairs.old, pairs.new, set()
    for node, other in hunk.altered:
        if any(pairs.control_changes(node)):
            remarks.add("runs after other ops")
        if pairs.to_new[old.homes[node]] != new.homes[other]:
            remarks.add("moved to another region")
        bodies = [pairs.to_new[source] for source in old.inputs[node] if old.is_region(source)]
        if bodies != [source for source in new.inputs[other] if new.is_region(source)]:
            remarks.add("with another body")
        if node < old.op_count and len(old.op(node).results) != len(new.op(other).results):
            remarks.add("with another number of results")
    for source, theirs in hunk.replaced:
        twin = pairs.to_old[theirs]
        is_equal = twin is not None and (old.labels[twin], old.inputs[twin]) == (
            old.labels[source],
            old.inputs[source],
        )
        if is_equal and source < old.op_count:
            remarks.add(_MERGED)
    return ", ".join(sorted(remarks))


def _constant_words(columns: Sequence[Sequence[Constant]]) -> list[str]:
    """A word for each constant of a change: its numbers, where every occurrence has the same few; else a label."""
    words, labelled = [], 0
    for first_constant, *others in columns:
        first = _elements(*first_constant)
        if first is not None and all(_elements(*other) == first for other in set(others)):
            words.append(notation.literal(first))
        else:
            labelled += 1
            words.append(f"c{labelled}" if labelled > 1 else "c")
    return words


def _elements(side: IndexedGraph, node: int) -> Attribute:
    return None if side.contents[node] == IGNORED else notation.elements(side.value(node), _ELEMENTS_SHOWN)


def of_values(restated: list[Restated]) -> Iterator[Change]:
    def shape(
        entry: tuple[Restated, WeightDistance],
    ) -> tuple[bool, str, str, bool, bool, tuple[int, ...] | None]:
        one, own = entry
        stated = attribute_texts(*one.details, list({**one.details[0], **one.details[1]}))
        before, after = map(_restatement, (one.old, one.new), one.ops, stated, [one] * 2)
        return one.is_constant, before, after, one.is_lacking, one.has_other_elements, own.axes

    gaps = (
        weight_distance(one.old, one.new) if one.has_other_elements else WeightDistance() for one in restated
    )
    for group in grouped(zip(restated, gaps, strict=True), shape).values():
        first = group[0][0]
        is_constant, before, after, is_lacking, *_ = shape(group[0])
        occurrences = [
            Occurrence([*filter(None, one.ops[:1])], [*filter(None, one.ops[1:])], (one.old, one.new))
            for one, _ in group
        ]
        kinds = [op.kind for op in occurrences[0].removed if op is first.old.producer]
        remark = "only one dump holds the elements" if is_lacking else "other elements" * (before == after)
        is_minor = (
            not (is_constant or first.is_retyped)
            and {
                *first.details[0],
                *first.details[1],
            }
            <= _PLACEMENT
        )
        what = "constant" if is_constant else "type"
        change = Change(what, before, after, occurrences, kinds, kinds, remark, is_minor=is_minor)
        yield _with_gaps(change, [own for _, own in group], is_shown=not is_weight(first.new))


def _with_gaps(change: Change, gaps: Sequence[WeightDistance], is_shown: bool = False) -> Change:
    """A change with a remark on how far its weights moved. `is_shown` if the entry has the numbers themselves."""
    largest, axes = largest_of(gaps), {one.axes for one in gaps}
    transposed = axes.pop() if len(axes) == 1 else None
    words = [change.remark]
    if transposed:
        order = f" by {list(transposed)}" * (len(transposed) > 2)
        words.append(f"the new weight is the old one transposed{order}")
    if largest is not None and not (is_shown and change.before != change.after):
        words.append(f"largest difference {largest:.6g}")
    remark = ", ".join(filter(None, words))
    return replace(change, remark=remark, largest_difference=largest, transposed=transposed)


def _restatement(value: Value, op: Op | None, details: list[str], one: Restated) -> str:
    numbers = notation.elements(value, _ELEMENTS_SHOWN) if one.is_constant else None
    stated = ", ".join([str(value.type)] * one.is_retyped + details)
    word = "c" if numbers is None else notation.literal(numbers)
    if op is None or op is value.producer:
        text = (
            word
            if one.is_constant or value.is_const
            else f"{notation.op_name(op.kind)}(...)"
            if op
            else "argument"
        )
        return f"{text}: {stated}" if stated else text
    operands = [word if operand is value else "_" for operand in op.operands]
    return f"{notation.op_name(op.kind)}({', '.join(operands)})" + (f" of {stated}" if stated else "")


def of_versions(old: Graph, new: Graph) -> Iterator[Change]:
    """The changes of versions. An opset that only one graph imports counts if both have ops of it."""
    before, after = old.versions, new.versions
    used = [{kind.rpartition(".")[0] or "ai.onnx" for kind in graph.ops_by_kind} for graph in (old, new)]
    # Outlining raises the IR's version.
    is_inlined = any(graph.load_flags.get("inline") for graph in (old, new))
    for key in before | after if old.dialect.states_details and new.dialect.states_details else ():
        is_of_ir = key.startswith(IR_VERSION)
        counts = is_of_ir or (key in before and key in after) or all(key in domains for domains in used)
        if counts and before.get(key) != after.get(key) and not (is_of_ir and is_inlined):
            title = key if is_of_ir else f"opset {key}"
            texts = [f"{title} {own[key]}" if key in own else "" for own in (before, after)]
            yield Change("opset", texts[0], texts[1], [Occurrence((), ())], is_minor=is_of_ir)


def of_definitions(definitions: PairedDefinitions) -> Iterator[Change]:
    found: list[tuple[Change, WeightDistance]] = []
    for old, new in definitions.pairs:
        stated = definitions.attributes(old, new)
        before, after = attribute_texts(*stated, sorted(differing_keys(*stated, definitions.spell)))
        types = [one.value and one.value.type for one in (old, new)]
        if types[0] != types[1]:
            before, after = [str(types[0]), *before], [str(types[1]), *after]
        held = definitions.content(old), definitions.content(new)
        values = (old.value, new.value) if old.value and new.value else ()
        has_other_elements = bool(values) and None not in held and held[0] != held[1]
        if before or after or has_other_elements:
            what, remark = ("constant", "other elements") if has_other_elements else ("definition", "")
            texts = (_defined(one, words, not values) for one, words in ((old, before), (new, after)))
            change = Change(what, next(texts), next(texts), [Occurrence((), (), values)], remark=remark)
            found.append(
                (change, weight_distance(*values) if values and has_other_elements else WeightDistance())
            )
    for group in grouped(found, lambda entry: (entry[0].before, entry[0].after, entry[1].axes)).values():
        occurrences = [change.occurrences[0] for change, _ in group]
        yield _with_gaps(replace(group[0][0], occurrences=occurrences), [own for _, own in group])
    for is_added, own in enumerate((definitions.removed, definitions.added)):
        for alike in grouped(own, lambda one: one.kind).values():
            unnamed = {} if alike[0].name else alike[0].attributes
            text = _defined(
                alike[0], attribute_texts(unnamed, {}, list(unnamed))[0], True
            ) + f" and {len(alike) - 1:,} more" * (len(alike) > 1)
            before_text, after_text = ("", text) if is_added else (text, "")
            yield Change(
                "definition", before_text, after_text, [Occurrence((), ())] * len(alike), is_minor=True
            )


def _defined(definition: Definition, words: Sequence[str], with_name: bool) -> str:
    title = f"{definition.kind} {definition.name}" if with_name and definition.name else definition.kind
    return f"{title}: {', '.join(words)}" if words else title


def of_restatements(pairs: Pairs) -> Iterator[Change]:
    """The changes in what both dumps say a second time of an op or a region."""
    old, new = pairs.old, pairs.new
    if not (old.graph.dialect.restated and new.graph.dialect.restated):
        return
    found: list[tuple[str, str, int, int]] = []
    for node, other in enumerate(pairs.to_new[: old.omitted]):
        before, after = old.restated(node), new.restated(other) if other is not None else {}
        if before != after and (
            keys := [key for key in before if after.get(key, before[key]) != before[key]]
        ):
            owner: Op | Region = old.op(node) if node < old.op_count else old.region(node)
            title = f"{notation.op_name(owner.kind)}(...)" if isinstance(owner, Op) else "return"
            texts = [f"{title}: {', '.join(words)}" for words in attribute_texts(before, after, keys)]
            found.append((texts[0], texts[1], node, other or 0))
    for group in grouped(found, lambda entry: entry[:2]).values():
        occurrences = [Occurrence(_ops(old, [node]), _ops(new, [other])) for _, _, node, other in group]
        kinds = [op.kind for op in occurrences[0].removed]
        yield Change("type", *group[0][:2], occurrences, kinds, kinds)
