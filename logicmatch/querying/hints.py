"""Warnings about patterns that are valid, but probably not what was meant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from logicmatch.base import spelling
from logicmatch.base.graphs import connected_components
from logicmatch.compiler.choices import open_choice_variants
from logicmatch.compiler.joins import anchors, is_connected
from logicmatch.ir.graph import Graph
from logicmatch.ir.names import values_called
from logicmatch.ir.parts import UNKNOWN_TYPE
from logicmatch.patterns.deciders import asked_of
from logicmatch.patterns.model import Call, Pattern, all_labels, attribute_labels, looks_inside, mentioned
from logicmatch.patterns.portable import is_portable
from logicmatch.patterns.variants import kinds_named
from logicmatch.querying import names
from logicmatch.querying.dtype_names import unknown_dtypes as unknown_dtypes

_SAMPLE = 200


def about_pattern(pattern: Pattern) -> Iterator[str]:
    if not (_is_tied_together(pattern) or is_connected(open_choice_variants(pattern)[0])):
        yield (
            f"the parts of `{pattern.name}` share no label, so every combination of their matches is a match"
        )
    mentions = Counter(label for step in pattern.steps for label in attribute_labels(step))
    for label, count in mentions.items():
        if count == 1 and len(label) > 1 and label.isupper():
            yield f'`{label}` is a label, which matches any value of the attribute. For the text, write "{label}".'


def _is_tied_together(pattern: Pattern) -> bool:
    """Whether a pattern's steps are linked by labels of any sort, or by conditions that name several."""
    steps = [set(all_labels(step)) for step in pattern.steps]
    links = [*steps, *(set(mentioned(test)) for test, _ in pattern.conditions)]
    components = connected_components(links)
    first, *others = ({components[label] for label in labels} for labels in steps)
    return all(first & other for other in others)


def about_op_names(pattern: Pattern, graph: Graph) -> Iterator[str]:
    """Warnings about the names that can never match, and then `cautions`, for a command that goes on in spite of
    them.
    """
    for name, unknown in names.unknown_names([pattern], graph).items():
        if not (name.dtype or name.key) and (unknown.hint or not unknown.is_foreign):
            yield _no_such_op(name, unknown)
    yield from cautions(pattern, graph)


def cautions(pattern: Pattern, graph: Graph) -> Iterator[str]:
    """The warnings that are quick to work out, about dtypes and calls."""
    yield from (unknown.message for unknown in unknown_dtypes(pattern, graph))
    yield from filter(None, [about_unstated_calls(pattern, graph), about_inlined_calls(pattern, graph)])


def about_domains(pattern: Pattern, graph: Graph) -> Iterator[str]:
    """A warning for each ONNX op that a search names without its domain."""
    for name, unknown in names.unknown_names([pattern], graph).items() if graph.format == "onnx" else ():
        if unknown.lacks_domain:
            yield _no_such_op(name, unknown)


def _no_such_op(name: names.Name, unknown: names.UnknownName) -> str:
    return f"the dump has no op `{name.kinds[0]}`. {names.hint_for(name, unknown)}".strip()


def about_inlined_calls(pattern: Pattern, graph: Graph) -> str | None:
    if not (graph.viewed and graph.load_flags.get("inline")):
        return None
    for kind in kinds_named(pattern):
        if kind in graph.viewed.ops_by_kind and kind not in graph.ops_by_kind:
            return (
                f"inlining has left no `{kind}`, which the pattern names. "
                "Match the ops of the function's body instead, or do not inline."
            )
    return None


def about_unstated_calls(pattern: Pattern, graph: Graph) -> str | None:
    if graph.dialect.states_calls or not (looks_inside(pattern) or is_portable(pattern)):
        return None
    return (
        "facts of version 1 do not say which ops call a function, so no call is looked into. "
        "Write them again from the dump with `logicmatch facts`."
    )


def about_a_miss(pattern: Pattern, graph: Graph) -> Iterator[str]:
    """Warnings that take longer to work out, for when nothing matched."""
    from logicmatch.querying import misfits

    yield from misfits.warnings(pattern, graph)
    yield from about_what_the_dump_lacks(pattern, graph)


def about_what_the_dump_lacks(pattern: Pattern, graph: Graph) -> Iterator[str]:
    """Those of them that are not about misfits, which a check has worked out already."""
    if is_portable(pattern):
        from logicmatch.meaning.coverage import about_the_dump
        from logicmatch.querying.portable import on_its_view

        yield from filter(None, [about_the_dump(graph)])
        yield from _about_a_miss(pattern, on_its_view(pattern, graph)[1], graph)
    else:
        yield from _about_a_miss(pattern, graph, graph)


def _about_a_miss(pattern: Pattern, view: Graph, graph: Graph) -> Iterator[str]:
    if _asks_for_types(pattern) and _is_mostly_untyped(graph):
        yield "the dump states no type for most values, and conditions on those fail. --infer may add some."
    yield from about_anchors(pattern, graph).values()
    for call in pattern.steps:
        if isinstance(call, Call) and call.attributes:
            ops = [op for kind in call.kinds for op in view.ops_by_kind.get(kind, ())]
            for key, _ in call.attributes:
                if ops and not any(key in op.attributes for op in ops):
                    is_real = not names.unknown_names([pattern], graph) and view is graph
                    hint = (
                        ""
                        if is_real
                        else spelling.did_you_mean(key, {key for op in ops for key in op.attributes})
                    )
                    yield f"no {' or '.join(call.kinds)} of the dump has an attribute `{key}`. {hint}".strip()


def about_anchors(pattern: Pattern, graph: Graph) -> dict[str, str]:
    """A message for each value that the pattern names and the dump lacks."""
    wanted = anchors(open_choice_variants(pattern)[0]).values()
    lacking = [name for name in wanted if not values_called(graph, name)]
    hints = {name: spelling.did_you_mean(name, {value.name for value in graph.values}) for name in lacking}
    return {name: f"the dump has no value `{name}`. {hint}".strip() for name, hint in hints.items()}


def _asks_for_types(pattern: Pattern) -> bool:
    return any(about in ("dtype", "shape") for test, _ in pattern.conditions for about, _ in asked_of(test))


def _is_mostly_untyped(graph: Graph) -> bool:
    """Whether most results have no type. It is judged from a sample, so that a large dump need not be made whole."""
    ops = map(graph.op_at, range(0, graph.op_count, (graph.op_count // _SAMPLE) | 1))
    results = [value for op in ops for value in op.results if value and not value.is_const]
    return 2 * sum(value.type == UNKNOWN_TYPE for value in results) > len(results)
