"""Infers a new op's dtype and count attributes from its definition. Raises ValueError where it cannot."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from logicmatch.formats.graphdef.registry import Argument, Definition
from logicmatch.formats.graphdef.write.encoding import natural_dtype
from logicmatch.ir.edits import NewConstant, NewOp
from logicmatch.ir.parts import Attribute


class Inferred(NamedTuple):
    """A new op's attributes and dtypes. `ports` names the results as a function's body does: `output:0`."""

    attributes: dict[str, Attribute]
    operand_dtypes: list[str]
    result_dtypes: list[str]
    ports: list[str]


class _Slot(NamedTuple):
    """One tensor of an argument."""

    argument: Argument
    position: int

    @property
    def key(self) -> tuple[str, int]:
        """The attribute that holds its dtype, and where in it."""
        listed = self.argument.dtypes_attribute
        return (listed, self.position) if listed else (self.argument.dtype_attribute, -1)


def infer(op: NewOp, definition: Definition, operand_dtypes: Sequence[str | None]) -> Inferred:
    """Infers the attributes and dtypes of a new op.

    `operand_dtypes` has None for a literal, which takes the dtype that the op asks for.
    """
    attributes = dict(op.attributes)
    inputs = _slots(definition.inputs, len(op.operands), "operand", attributes, definition)
    outputs = _slots(definition.outputs, len(op.results), "result", attributes, definition)
    dtypes = {slot.key: dtype for slot in inputs + outputs if (dtype := _stated(slot, attributes))}
    result_dtypes = [value.type.dtype if value else None for value in op.results]
    for role, slots, found in (("operand", inputs, operand_dtypes), ("result", outputs, result_dtypes)):
        for slot, dtype in zip(slots, found, strict=True):
            if dtype and dtype != (wanted := slot.argument.dtype or dtypes.setdefault(slot.key, dtype)):
                raise ValueError(f"its {role} `{slot.argument.name}` must be {wanted}, but is {dtype}")
    for slot in inputs + outputs:
        if default := _stated(slot, dict(definition.defaults)):
            dtypes.setdefault(slot.key, default)
    literals = [
        (slot.key, natural_dtype(value.literal))
        for slot, value in zip(inputs, op.operands, strict=True)
        if isinstance(value, NewConstant) and not slot.argument.dtype
    ]
    # Where 1 and 0.5 share a dtype, the float decides.
    for key, dtype in sorted(literals, key=lambda literal: literal[1] != "float32"):
        dtypes.setdefault(key, dtype)
    for slot in inputs + outputs:
        if not slot.argument.dtype and slot.key not in dtypes:
            raise ValueError(f"it needs `{slot.key[0]}`, which no known dtype gives")
    _record(attributes, definition, dtypes)
    return Inferred(
        attributes,
        [slot.argument.dtype or dtypes[slot.key] for slot in inputs],
        [slot.argument.dtype or dtypes[slot.key] for slot in outputs],
        [f"{slot.argument.name}:{slot.position}" for slot in outputs],
    )


def _record(
    attributes: dict[str, Attribute], definition: Definition, dtypes: dict[tuple[str, int], str]
) -> None:
    lists: dict[str, list[str]] = {
        argument.dtypes_attribute: []
        for argument in definition.inputs + definition.outputs
        if argument.dtypes_attribute
    }
    for (key, position), dtype in sorted(dtypes.items()):
        if position < 0:
            attributes.setdefault(key, dtype)
        else:
            lists[key].append(dtype)
    for key, listed in lists.items():
        attributes.setdefault(key, tuple(listed))
    # The fused convolutions count their `args` twice, and their definitions do not link the two.
    if "TArgs" in lists and "num_args" in definition.sorts:
        count = len(lists["TArgs"])
        if attributes.setdefault("num_args", count) != count:
            raise ValueError(
                f"`num_args` is {attributes['num_args']!r}, but it has {count} further operand(s)"
            )
    for key in definition.sorts:
        if key not in attributes and key not in definition.defaults:
            raise ValueError(f"it needs the attribute `{key}`")


def _stated(slot: _Slot, attributes: dict[str, Attribute]) -> str | None:
    key, position = slot.key
    value = attributes.get(key)
    if position >= 0:
        value = value[position] if isinstance(value, tuple) and position < len(value) else None
    return value if isinstance(value, str) else None


def _slots(
    arguments: Sequence[Argument],
    total: int,
    role: str,
    attributes: dict[str, Attribute],
    definition: Definition,
) -> list[_Slot]:
    """Shares `total` tensors out among the arguments, and adds the counts that this settles to `attributes`."""
    keys = [argument.count_attribute or argument.dtypes_attribute for argument in arguments]
    lengths = {"": 1} | {key: _length(key, attributes[key]) for key in keys if key in attributes}
    if len(set(keys) - lengths.keys()) > 1:
        defaults = definition.defaults
        lengths = {key: _length(key, defaults[key]) for key in keys if key in defaults} | lengths
    unknown = [key for key in keys if key not in lengths]
    if len(set(unknown)) > 1:
        names = " or ".join(f"`{key}`" for key in dict.fromkeys(unknown))
        raise ValueError(f"it needs {names}, to tell its lists of {role}s apart")
    if unknown:
        lengths[unknown[0]] = max(total - sum(lengths.get(key, 0) for key in keys), 0) // len(unknown)
    if (expected := sum(lengths[key] for key in keys)) != total:
        raise ValueError(f"it has {expected} {role}(s), not {total}")
    for argument in arguments:
        if argument.count_attribute:
            attributes.setdefault(argument.count_attribute, lengths[argument.count_attribute])
    return [
        _Slot(argument, position)
        for argument, key in zip(arguments, keys, strict=True)
        for position in range(lengths[key])
    ]


def _length(key: str, value: Attribute) -> int:
    if isinstance(value, tuple):
        return len(value)
    if not isinstance(value, int) or value < 0:
        raise ValueError(f"`{key}` cannot be {value!r}")
    return value
