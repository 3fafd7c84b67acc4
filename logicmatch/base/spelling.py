"""Suggestions for names that are nearly right."""

from __future__ import annotations

from collections.abc import Iterable
from os.path import commonprefix

_SHORTEST_SLIP = 4  # shorter names are all alike


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` most likely means: the same but for case or a prefix, or a typo away."""
    from difflib import get_close_matches

    by_lower = {other.lower(): other for other in sorted(known, reverse=True)}
    lower = name.lower()
    if lower in by_lower:
        return by_lower[lower]
    core = _core(lower)
    same_core = sorted(other for other in by_lower if _core(other) == core)
    by_core = {_core(other): other for other in by_lower}
    close = get_close_matches(lower, same_core, 1, 0) or [
        by_core[other] for other in get_close_matches(core, by_core, 1, 0.8)
    ]
    return by_lower[close[0]] if close else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    found = nearest(name, known)
    return f"Did you mean `{found}`?" if found else ""


def is_a_slip_of(name: str, other: str) -> bool:
    """Whether two names differ only in case, in one letter, or in the order of two. Numbered names are no slips."""
    if name == other or len(name) < _SHORTEST_SLIP or abs(len(name) - len(other)) > 1:
        return False
    left, right = name.lower(), other.lower()
    for _ in ("start", "end"):
        shared = len(commonprefix([left, right]))  # noqa: RUF071 (these are no paths)
        left, right = left[shared:][::-1], right[shared:][::-1]
    is_near = max(len(left), len(right)) < 2 or (len(left) == 2 and left == right[::-1])
    return is_near and not any(map(str.isdigit, left + right))


def _core(name: str) -> str:
    """An op's name without its prefix and overload: `relu` for `relax.nn.relu` and `torch.ops.aten.relu.default`."""
    words = name.split(".")
    return words[words.index("aten") + 1] if "aten" in words[:-1] else words[-1]
