"""The portable names in the pattern language: `ml.NAME`, and `@idiom`."""

from __future__ import annotations

from collections.abc import Sequence

from logicmatch.base.spelling import did_you_mean
from logicmatch.facts import library, operations
from logicmatch.patterns.model import Pattern, Span
from logicmatch.patterns.variants import kinds_named

SHIPPED_RULES = ("fuse", "fuse_onnxruntime")


def portable_name(kind: str) -> str | None:
    """The portable operation that a kind names: `add` for `ml.add`.

    None for the name of a dump's own op, which may start with `ml.` too.
    """
    name = kind.removeprefix(operations.PREFIX)
    return name if name != kind and name in operations.table().operands else None


def is_portable(pattern: Pattern) -> bool:
    return any(map(portable_name, kinds_named(pattern)))


def named_parts(kinds: Sequence[str]) -> tuple[str, ...]:
    """The operands that a call may give by name, as in `ml.attention(q, k, v, mask=m)`. `eps` is an attribute."""
    if not all(kind.startswith(operations.PREFIX) for kind in kinds):
        return ()
    signatures = {operations.table().operands.get(portable_name(kind) or "", ()) for kind in kinds}
    return tuple(part for part in signatures.pop() if part != "eps") if len(signatures) == 1 else ()


def portable_key(kinds: Sequence[str], key: str) -> str:
    """An attribute's key. Stored patterns may call a norm's `eps` by ONNX's name."""
    return "eps" if key == "epsilon" and kinds and all(map(portable_name, kinds)) else key


def idiom_text(name: str) -> str:
    """What `@name` stands for: a shipped file of rules, or the idiom with a label on each of its parts."""
    if name in SHIPPED_RULES:
        return library.encoding(f"rules/{name}.lm")
    table = operations.table()
    if name not in table.idioms:
        advice = (
            did_you_mean(name, [*table.idioms, *SHIPPED_RULES])
            or f"The idioms are {', '.join(table.idioms)}."
        )
        raise Span(f"@{name}").error(f"there is no idiom `{name}`", advice)
    first, *others = table.idioms[name]
    operands = [first, *(part if part in table.required else f"maybe({part})" for part in others)]
    return f"{', '.join(table.results_of(name))} = {operations.PREFIX}{name}({', '.join(operands)})"
