"""Edits each kind of op pair in a dump, and holds what is written against the dump's own edges."""

from collections import Counter

import logicmatch
from logicmatch.transform.replacement_ops import new_op_results


def pair_patterns(graph, skipped=()):
    """A pattern for each (maker, user, slot) that the dump has."""
    pairs = {
        (value.producer.kind, value.producer.results.index(value), op.kind, slot)
        for op in graph.ops
        for slot, value in enumerate(op.operands)
        if value and value.producer and not (op.regions or value.producer.regions)
    }
    return [
        f'{"_, " * port}a, *_ = op("{maker}")(...); op("{user}")({"_, " * slot}a, ...)'
        for maker, port, user, slot in sorted(pairs)
        if maker not in skipped and user not in skipped
    ]


def edges(graph, ignored=(), callee=lambda op: None):
    """Each op by its attributes and the ops behind it, seen through calls. Names play no part.

    `callee` gives the region that an op stands for, if it is a call or a group.
    """
    calls = {op: region for op in graph.ops if (region := callee(op))}
    aliases = {}
    for op, region in calls.items():
        aliases |= zip(region.arguments, op.operands, strict=True)
        aliases |= zip(op.results, region.outputs, strict=True)

    def colour(value):
        while value in aliases:
            value = aliases[value]
        if value is None or value.producer is None:
            return value and value.name
        return colours[value.producer], value.producer.results.index(value)

    ops = [op for op in graph.ops if op not in calls and op not in ignored]
    colours = {op: hash((op.kind, *map(repr, sorted(op.attributes.items())))) for op in ops}
    for _ in range(4):
        colours = {op: hash((colours[op], *map(colour, op.operands))) for op in ops}
    outputs = [tuple(map(colour, region.outputs)) for region in graph.regions if region not in calls.values()]
    return Counter(colours.values()), outputs


def rebuild(match):
    """Replaces a match's last op with a copy of itself."""
    old = match.ops[-1]
    new = new_op_results(len(old.results), old.kind, *old.operands, **old.attributes)
    if new:
        new[0].producer.carried = {key: (old, key) for key in old.attributes}
    return dict(zip(old.results, new, strict=True))


def check_pairs(path, callee, skipped=(), step=1):
    """Returns how many matches were applied."""
    graph = logicmatch.load(path)
    expected, applied = edges(graph), 0
    for pattern in pair_patterns(graph, skipped)[::step]:
        lifted = logicmatch.partition(pattern, graph)
        written = lifted.graph
        assert sum(map(bool, map(callee(written), written.ops))) == len(lifted.applied), pattern
        assert edges(written, stand_ins(written, callee(written)), callee(written)) == expected, pattern
        copied = logicmatch.rewrite(pattern, graph, build=rebuild)
        assert edges(copied.graph) == expected, pattern
        applied += len(lifted.applied) + len(copied.applied)
    return applied


def stand_ins(written, callee):
    """The ops of a GraphDef that only keep the name of an op that a call now holds."""
    return {
        op
        for op in written.ops
        for source in (*op.control_inputs, *(value.producer for value in op.operands if value))
        if op.own_name
        and source
        and (body := callee(source))
        and op.name in {inner.name for inner in body.ops}
        if not callee(op)
    }
