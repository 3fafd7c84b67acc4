"""Reads an exported program's signature: the roles of its inputs and outputs, and its symbols' ranges."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from logicmatch.formats.fx.meaning import OUTERMOST
from logicmatch.ir.parts import Op, Region, Value
from logicmatch.ir.tensors import Packed

_SYMBOL = re.compile(r"\b[a-z]+\d+\b")
_RANGE = re.compile(
    r"(?:\{|, )([^{}:]+): (?:VR\[|ValueRanges\(lower=|RangeConstraint\(min_val=)"
    r"([^,]+), (?:\w+=)?([^],)]+)"
)
_INTEGER = re.compile(r"-?\d{1,40}")
# Older versions print every spec on one line.
_SPEC = re.compile(
    r"(?m)^(?P<name>.*): (?P<role>[A-Z]\w*)(?P<rest>(?: \w+=.*)?)$"
    r"|Kind\.(?P<old_role>\w+): \d+>, arg=\w+\((?:name='(?P<old_name>\w*)')?(?P<old_rest>.*?)\)(?=, \w+Spec\(|\])"
)
_TARGET = re.compile(r"target='([^']*)'")
HELD_ROLES = ("PARAMETER", "BUFFER", "CONSTANT_TENSOR")

Bound = int | str


class Spec(NamedTuple):
    """An input or an output. `target` names the weight that it is or changes, and `rest` is all else of it."""

    name: str
    role: str
    target: str | None
    rest: str


class Signatures:
    """The signature of each module, as the dialect's `restated`. Only some forms of a program have one."""

    def __init__(self) -> None:
        self.texts: dict[int, dict[str, str]] = {}
        self.ranges: dict[int, Mapping[str, tuple[Bound, Bound]]] = {}

    def __call__(self, part: Op | Region) -> Mapping[str, str]:
        if not isinstance(part, Region) or part.function.name != OUTERMOST:
            return {}
        module = part.function.module
        if module not in self.ranges:
            return {}
        # Symbols go by the order in which the arguments show them, as each export names them anew.
        shown = (name for value in part.arguments for name in _SYMBOL.findall(str(value.type.shape)))
        named = (name for size in self.ranges[module] for name in _SYMBOL.findall(size))
        numbers = {name: f"size {at}" for at, name in enumerate(dict.fromkeys([*shown, *named]))}
        ranges = sorted(
            f"{least} <= {_SYMBOL.sub(lambda name: numbers[name[0]], size)} <= {most}"
            for size, (least, most) in self.ranges[module].items()
        )
        return {**self.texts[module], "ranges": ", ".join(ranges)}


def roles_text(specs: Sequence[Spec]) -> str:
    """The roles as text, without names. An output that changes an input gives that input's position."""
    places: dict[str | None, int] = {}
    words = []
    for at, spec in enumerate(specs):
        changed = places.get(spec.target) if spec.target and spec.role not in HELD_ROLES else None
        words.append(
            " ".join(filter(None, [spec.role, "" if changed is None else f"of input {changed}", spec.rest]))
        )
        places.setdefault(spec.target or spec.name, at)
    runs = ((word, len(list(run))) for word, run in groupby(words))
    return ", ".join(f"{count} x {word}" if count > 1 else word for word, count in runs)


def printed_specs(lines: Iterable[str]) -> list[Spec] | None:
    """Parses the lines of a printed signature. None if a line is no spec."""
    specs = []
    for line in lines:
        found = list(_SPEC.finditer(line))
        if not found and "Spec(" not in line and "specs=[]" not in line:
            return None
        for one in found:
            name, rest = one["name"] or one["old_name"] or "", one["rest"] or one["old_rest"] or ""
            target = _TARGET.search(rest)
            # A constant is printed in place of a name.
            constant = "" if name.isidentifier() else re.sub(r"name='\w*'", "", name)
            rest = f"{constant} {_TARGET.sub('', rest).strip(' ,')}".strip()
            specs.append(Spec(name, one["role"] or one["old_role"], target and target[1], rest))
    return specs


def printed_ranges(text: str) -> dict[str, tuple[Bound, Bound]] | None:
    """Parses `Range constraints: {...}`. None if it holds anything but ranges."""
    found = _RANGE.findall(text)
    if len(found) != text.count(": ") - 1:
        return None
    return {size: (_bound(least), _bound(most)) for size, least, most in found}


def _bound(text: str) -> Bound:
    return int(text) if _INTEGER.fullmatch(text) else text.replace("int_oo", "inf").replace("oo", "inf")


def leave_weights_unread(arguments: Sequence[Value], specs: Sequence[Spec]) -> None:
    """Marks the weights of a printed program as constants whose elements are not shown."""
    held = {spec.name for spec in specs if spec.role in HELD_ROLES}
    for value in arguments:
        if value.name in held and (layout := static_layout(value)):
            value.tensor = Packed(*layout, _unread)


def static_layout(value: Value) -> tuple[str, tuple[int, ...]] | None:
    """A value's dtype and shape, if every size is a number."""
    dtype, shape = value.type
    sizes = tuple(size for size in shape or () if isinstance(size, int))
    return (dtype, sizes) if dtype and sizes == shape else None


def _unread() -> None:
    return None
