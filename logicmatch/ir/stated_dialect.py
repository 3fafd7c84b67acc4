"""A dialect that is stated op by op, for graphs that have no format to ask: saved facts, and copies."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from logicmatch.ir.dialect import Access, Callee, Dialect, Location
from logicmatch.ir.edits import NewOp
from logicmatch.ir.parts import Attribute, Op, Region, Value


class StatedMeaning:
    """Tables of what each op means: its effects, aliases, callees, location and details."""

    def __init__(self) -> None:
        self.effects: set[Op] = set()
        self.aliases: dict[Op, list[tuple[Value, Value]]] = {}
        self.callees: dict[Op, list[Callee]] = {}
        self.locations: dict[Op, Location] = {}
        self.accesses: dict[Op, Access] = {}
        self.details: dict[Value, dict[str, Attribute]] = {}
        self.op_details: dict[Op, dict[str, Attribute]] = {}

    def dialect(self, base: Dialect) -> Dialect:
        """The `Dialect` that answers from these tables. `base` gives what does not vary from op to op."""
        return base._replace(
            has_effects=lambda op: bool(op.writes) or op in self.effects,
            aliases=lambda op: self.aliases.get(op, ()),
            callees=lambda op: self.callees.get(op, ()),
            location=self.locations.get,
            state_access=self.accesses.get,
            details=(lambda value: self.details.get(value, {})) if self.details else None,
            op_details=(lambda op: self.op_details.get(op, {})) if self.op_details else None,
        )

    def carry(
        self,
        dialect: Dialect,
        op: Op,
        copy: Op,
        copy_of: Callable[[Value], Value],
        regions: Mapping[Region, Region],
    ) -> None:
        """States of `copy` what `dialect` says of `op`. `regions` holds the copies of the bodies that it calls."""
        if dialect.has_effects(op):
            self.effects.add(copy)
        if pairs := dialect.aliases(op):
            self.aliases[copy] = [(copy_of(result), copy_of(operand)) for result, operand in pairs]
        for name, arguments, body in dialect.callees(op):
            passed = None if arguments is None else [value and copy_of(value) for value in arguments]
            self.callees.setdefault(copy, []).append(Callee(name, passed, body and regions.get(body)))
        if location := dialect.location(op):
            self.locations[copy] = location
        if access := dialect.state_access(op):
            self.accesses[copy] = access
        if dialect.op_details and not isinstance(op, NewOp) and (details := dialect.op_details(op.source)):
            self.op_details[copy] = dict(details)
