"""Refuses the names of ops, attributes and dtypes that can never match, as finding nothing would say nothing."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from logicmatch.base import spelling
from logicmatch.base.errors import PatternError
from logicmatch.facts import operations
from logicmatch.ir.graph import Graph
from logicmatch.patterns import misspelt_dtypes
from logicmatch.patterns.model import Apply, Call, Either, Exists, Pattern, Span, Step, parts
from logicmatch.patterns.opcodes import CustomName, as_written, spellings
from logicmatch.patterns.portable import portable_name
from logicmatch.patterns.variants import via_kinds
from logicmatch.querying.dtype_names import unknown_dtypes
from logicmatch.registries.registry import FORMATS, Registry, registry_for, registry_of

_WITH_SETTINGS_OF_THEIR_OWN = ("conv", "conv_transpose", "max_pool", "avg_pool", "sum_pool", "pad")
_REMEMBERED = 256  # each check of a suite asks about the same names, for each dump


class Name(NamedTuple):
    """An op's name; or an attribute, with the names that its op may have; or a dtype; or a `call` that no op fits;
    or a `term` of a user's own rules.
    """

    kinds: tuple[str, ...] = ()
    key: str = ""
    dtype: str = ""
    call: Call | None = None
    term: str = ""


class UnknownName(NamedTuple):
    """The reason why a dump cannot have a name. One that `is_foreign` is right in another format."""

    span: Span
    cause: str
    hint: str = ""
    is_foreign: bool = False
    format: str = ""  # whose registry may have the op that was meant
    lacks_domain: bool = False


UnknownNames = dict[Name, UnknownName]


def require(patterns: Sequence[Pattern], graph: Graph, only_searches: bool = False) -> None:
    if error := refusal(patterns, [unknown_names(patterns, graph)], only_searches):
        raise error


def refusal(
    patterns: Sequence[Pattern], of_each_dump: Sequence[UnknownNames], only_searches: bool = False
) -> PatternError | None:
    """The error for a name that none of the dumps can have.

    Patterns may be written for several formats, so another format's name is refused only if nothing can match.
    A search may ask whether a real op also stands in ONNX's default domain, where onnxruntime puts some of its own.
    """
    first, *others = of_each_dump or [{}]
    names = [name for name in first if all(name in other for other in others)]
    names = [name for name in names if not (only_searches and first[name].lacks_domain)]
    wrong = [name for name in names if not all(one[name].is_foreign for one in of_each_dump)]
    if not wrong and any(
        misspelt_dtypes.can_match(one, (), lambda step: _needs(step, names)) for one in patterns
    ):
        return None
    for name in wrong or names:
        unknown = max((one[name] for one in of_each_dump), key=lambda unknown: bool(unknown.hint))
        return unknown.span.error(unknown.cause, _advice(name, unknown))
    return None


def unknown_names(patterns: Iterable[Pattern], graph: Graph) -> UnknownNames:
    """The names that the dump lacks, and that no dump of its format could have."""
    found: UnknownNames = {}
    for pattern in patterns:
        for kinds, keys, span in _calls(pattern):
            found |= dict(_unknown_portable(kinds, keys, span, graph))
            if any(map(_needs_no_registry, kinds)):
                continue
            ops = {Name((kind,)): unknown_op(kind, graph, span) for kind in _needed_spellings(kinds, graph)}
            found |= {name: unknown for name, unknown in ops.items() if unknown and name not in found}
            known = [kind for kind in as_written(kinds) if not ops.get(Name((kind,)))]
            for key in keys if known or not kinds else ():
                if unknown := unknown_attribute(known, key, graph, span):
                    found.setdefault(Name(kinds, key), unknown)
        for dtype in unknown_dtypes(pattern, graph):
            if dtype.fatal:
                cause = f"the pattern can never match: {dtype.cause}"
                found.setdefault(
                    Name(dtype=dtype.name), UnknownName(Span(file=pattern.span.file), cause, dtype.hint)
                )
    return found


def _unknown_portable(
    kinds: Sequence[str], keys: Sequence[str], span: Span, graph: Graph
) -> Iterator[tuple[Name, UnknownName]]:
    """Each `ml.` name or attribute that does not exist. A portable op may keep an attribute of the dump's own."""
    for kind in (kind for kind in kinds if kind.startswith(operations.PREFIX)):
        table, name = operations.table(), portable_name(kind)
        if not name and kind not in graph.ops_by_kind:
            hint = spelling.did_you_mean(kind, [operations.PREFIX + name for name in table.operands])
            hint = hint or "`logicmatch scan --list` names those that there are."
            yield Name((kind,)), UnknownName(span, f"there is no operation `{kind}`", hint)
        elif name and len(kinds) == 1:
            known = table.attributes_of(name)
            for key in (key for key in keys if key not in known):
                hint = spelling.did_you_mean(key, known)
                is_own = any(key in op.attributes for op in set(graph.samples()[0]))
                if not is_own and (hint or name not in _WITH_SETTINGS_OF_THEIR_OWN):
                    listed = f"Its attributes are {', '.join(known)}." if known else "It has no attributes."
                    yield (
                        Name((kind,), key),
                        UnknownName(span, f"`{kind}` has no attribute `{key}`", hint or listed),
                    )


def hint_for(name: Name, unknown: UnknownName) -> str:
    """A hint at what an unknown name was meant to be.

    The dump's own names come first. A registry is long, so it is searched only for a message.
    """
    if unknown.hint or not unknown.format:
        return unknown.hint
    return spelling.did_you_mean(name.kinds[0], registry_of(unknown.format).kinds())


def _advice(name: Name, unknown: UnknownName) -> str:
    if name.dtype or not name.kinds or name.kinds[0].startswith(operations.PREFIX):
        return unknown.hint or "`logicmatch show DUMP NAME` lists an op's attributes."
    escape = (
        f'If the name is right, as a custom or newer op\'s may be, write op("{name.kinds[0]}", custom=True).'
    )
    return "\n".join([hint_for(name, unknown) or "`logicmatch stats DUMP` lists the dump's ops.", escape])


def _needs_no_registry(kind: str) -> bool:
    """Whether an op's name is one that no registry need list.

    The builder makes up a name with spaces for an op that is outside the fusion class asked for.
    """
    return isinstance(kind, CustomName) or kind.startswith(operations.PREFIX) or " with " in kind


def _calls(pattern: Pattern) -> Iterator[tuple[tuple[str, ...], list[str], Span]]:
    """Yields the op names at each place in a pattern, with the attributes that it names."""
    for step in pattern.steps:
        if not isinstance(step, Either):
            yield step.kinds, [key for key, _ in step.attributes] if isinstance(step, Call) else [], step.span
    for test, span in pattern.conditions:
        for part in parts(test):
            if isinstance(part, Exists):
                yield from _calls(part.pattern)
            elif isinstance(part, Apply) and part.function == "dominates":
                yield via_kinds(part), [], span


def _needs(step: Step, names: Collection[Name]) -> bool:
    """Whether a step can match only by one of these names."""
    if not isinstance(step, Call):
        return False
    lacks_op = bool(step.kinds) and all(Name((kind,)) in names for kind in as_written(step.kinds))
    return (
        lacks_op
        or any(name.call == step for name in names)
        or any(Name(step.kinds, key) in names for key, _ in step.attributes)
    )


def _needed_spellings(kinds: tuple[str, ...], graph: Graph) -> list[str]:
    """The spellings of some kinds that the dump's format must know.

    The builder names an op for Relax and for Relay at once, and only one of the two need be right.
    """
    written = [kind for kind in as_written(kinds) if not _is_in(graph, kind)]
    twins = {kind: (f"relax.{kind}", kind.removeprefix("relax.")) for kind in written}
    return [
        kind
        for kind in written
        if not any(
            twin != kind and twin in kinds and (_is_in(graph, twin) or _is_registered(twin))
            for twin in twins[kind]
        )
    ]


def _is_in(graph: Graph, kind: str) -> bool:
    return any(name in one.ops_by_kind for one in (graph, graph.viewed or graph) for name in spellings(kind))


@lru_cache(maxsize=_REMEMBERED)
def _is_registered(kind: str, registry: Registry | None = None) -> bool:
    registries = [registry] if registry else map(registry_of, FORMATS)
    return any(one.has(name) for one in registries for name in spellings(kind))


_did_you_mean = lru_cache(maxsize=_REMEMBERED)(spelling.did_you_mean)


def unknown_op(kind: str, graph: Graph, span: Span) -> UnknownName | None:
    registry, present = registry_for(graph.format, graph.ops_by_kind), graph.ops_by_kind
    if registry and _is_registered(kind, registry):
        return None
    if registry and any(map(registry.is_structure, (kind, kind.replace("_", "-")))):
        hint = "A function, an argument, a tuple or a terminator is no op. Use `is_arg` and `is_output`."
        return UnknownName(span, f"`{kind}` is not read as an op, so it can never match", hint)
    is_foreign = _is_registered(kind)
    if registry and (is_foreign or registry.rules_on(kind)):
        cause = f"`{kind}` is no op of the dump, nor of {registry.source}, so it can never match"
        hint = _did_you_mean(kind, frozenset(present))
        return UnknownName(span, cause, hint, is_foreign, registry.format, registry.has_in_a_domain(kind))
    # Of a domain or a dialect with no registry, only a name that is a slip away from a real one can be doubted.
    for other in (*present, *(registry.kinds() if registry else ())):
        if not is_foreign and spelling.is_a_slip_of(kind, other):
            return UnknownName(
                span, f"the dump has no op `{kind}`, which looks misspelt", f"Did you mean `{other}`?"
            )
    return None


def unknown_attribute(kinds: Sequence[str], key: str, graph: Graph, span: Span) -> UnknownName | None:
    """The complaint about an attribute that none of these ops can have, or None.

    `kinds` is empty for `_`, which is any op.
    """
    registry, spelled = (
        registry_for(graph.format, graph.ops_by_kind),
        [s for k in kinds for s in spellings(k)],
    )
    lists = _attribute_lists(registry, kinds)
    if any(key in keys for keys in lists.values()):
        return None
    if registry and (registry.is_free(key) or (not kinds and registry.some_op_has(key))):
        return None
    groups = [graph.ops_by_kind[kind] for kind in spelled if kind in graph.ops_by_kind]
    if any(key in ops[0].attributes for ops in groups):  # spares making the other ops
        return None
    held = {key for ops in (groups if kinds else [graph.samples()[0]]) for op in ops for key in op.attributes}
    if key in held:
        return None
    is_listed = len(lists) == len(kinds) if kinds else bool(registry)
    if not is_listed and not any(spelling.is_a_slip_of(key, other) for other in held):
        return None
    listed = sorted(held.union(*lists.values()))
    hint = spelling.did_you_mean(key, listed) or (f"It has {', '.join(listed)}." if kinds and listed else "")
    elsewhere = (_attribute_lists(registry_of(format), kinds).values() for format in FORMATS)
    is_foreign = any(key in keys for others in elsewhere for keys in others)
    owner = " or ".join(f"`{kind}`" for kind in kinds)
    lacks = f"{owner} has no" if kinds else "no op has an"
    return UnknownName(span, f"{lacks} attribute `{key}`, so it can never match", hint, is_foreign)


def _attribute_lists(registry: Registry | None, kinds: Iterable[str]) -> Mapping[str, list[str]]:
    """The attribute names of each op whose attributes the registry knows."""
    if registry is None:
        return {}
    found = ((kind, registry.attributes(name)) for kind in kinds for name in spellings(kind))
    return {kind: keys for kind, keys in found if keys is not None}
