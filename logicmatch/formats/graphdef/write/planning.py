"""Turns an edit into a `BodyPlan` for each changed body, keeping the names that others refer to."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.clashes import check_operands
from logicmatch.formats.common.integers import settle_integers
from logicmatch.formats.common.new_types import type_new_values
from logicmatch.formats.graphdef.write import arguments, encoding, functions, nodes
from logicmatch.formats.graphdef.write.body_plan import COLOCATION, BodyPlan, FindAttribute, Kept, NodeDef
from logicmatch.formats.graphdef.write.context import Context, port_of
from logicmatch.formats.graphdef.write.inference import Inferred
from logicmatch.ir.edits import Edit, Lifted, NewOp, NewTensor, is_new
from logicmatch.ir.parts import Op, Region, Value

_LOWERED = frozenset({"Enter", "RefEnter", "Switch", "RefSwitch", "_SwitchN"})
_New = NewOp | Lifted


def plan(edit: Edit, find: FindAttribute) -> list[BodyPlan]:
    settle_integers(edit, arguments.takes_integers)
    inference = type_new_values(edit, arguments.significant_attributes)
    # Each op's definition holds it to its dtypes.
    check_operands(edit, inference.broadcasts_pair, lambda op: ())
    context_of = contexts(edit, find)
    return [_Planner(context_of(region), region).plan() for region in edit.bodies]


def contexts(edit: Edit, find: FindAttribute) -> Callable[[Region], Context]:
    libraries = [{body.name: body.definition for body in module.library} for module in edit.graph.origin]
    return lambda region: Context(edit, region, libraries[region.function.module], find)


class _Planner:
    """Makes the `BodyPlan` of one edited body."""

    def __init__(self, context: Context, region: Region) -> None:
        self._context, self._edit, self._region = context, context.edit, region
        self._items = context.edit.bodies[region]
        self._results: dict[_New, Sequence[Value]] = {
            item: functions.returned(context, item)
            if isinstance(item, Lifted)
            else list(filter(None, item.results))
            for item in self._items
            if isinstance(item, _New)
        }
        self._made = {value for results in self._results.values() for value in results}
        self._names = {item: self._name(item) for item in self._results}

    def plan(self) -> BodyPlan:
        context, plan = self._context, BodyPlan(self._region)
        inferred = self._declare()
        devices = self._devices()
        plan.nodes += self._folded()
        for item in self._items:
            with self._writing(item):
                if isinstance(item, Lifted):
                    call, function = functions.lift(context, item, self._results[item], self._names[item])
                    plan.nodes.append(call)
                    plan.functions.append(function)
                elif isinstance(item, NewOp):
                    plan.nodes += nodes.build(
                        context, item, inferred[item], self._names[item], devices.get(item, "")
                    )
                else:
                    plan.nodes.append(self._kept(item))
        plan.nodes += self._stand_ins()
        outputs = context.body.definition.outputs if context.body.definition else ()
        if len(outputs) != len(self._region.outputs):
            with self._writing(None):
                raise ValueError("it returns a list of tensors")
        for output, value in zip(outputs, self._region.outputs, strict=True):
            with self._writing(value.producer):
                if reference := self._new_reference(value):
                    plan.returns[output.name] = reference
        return plan

    def _folded(self) -> Iterator[NodeDef]:
        """The computed constants that stand for old values."""
        context = self._context
        for old, new in self._edit.replacements.items():
            op = old.producer
            if (
                isinstance(new, NewTensor)
                and op
                and op.region is self._region
                and new not in context.references
            ):
                with self._writing(op):
                    if not context.kinds.isdisjoint(_LOWERED):
                        raise ValueError(
                            "a constant in its place would lie outside this graph's lowered control flow"
                        )
                    yield nodes.constant(context, new, f"{op.name}/folded", [], context.node(op).device)

    def _name(self, item: _New) -> str:
        """The name of a new node: that of an old node, if its results are that one's, port for port."""
        results = self._results[item]
        old = results[0].producer if results and not is_new(results[0]) else None
        if old and list(old.results[: len(results)]) == results:
            others = filter(None, old.results[len(results) :])
            if not any(value in self._made or value in self._edit.replacements for value in others):
                return old.name
        return self._context.fresh(item.name if isinstance(item, Lifted) else item.kind.lstrip("_") or "op")

    def _declare(self) -> dict[NewOp, Inferred]:
        """Names the results of all new nodes before any node is made, as a loop reads values from further down."""
        inferred = {}
        for item, name in self._names.items():
            if isinstance(item, NewOp):
                with self._writing(item):
                    inferred[item] = nodes.declare(self._context, item, name)
            else:
                for index, value in enumerate(self._results[item]):
                    self._context.place(value, name, index, f"output:{index}")
        return inferred

    def _devices(self) -> dict[Op, str]:
        """The device of each new op: that of the op which it replaces, or else that of its user."""
        replaced = {
            self._edit.replacements.get(value, value): self._context.node(op).device
            for op in self._region.ops
            for value in op.results
            if value and (value in self._made or value in self._edit.replacements)
        }
        devices: dict[Op, str] = {}
        for item in reversed(self._results):
            if isinstance(item, NewOp):
                devices[item] = next((replaced[v] for v in self._results[item] if v in replaced), "")
                for value in filter(None, item.operands):
                    replaced.setdefault(value, devices[item])
        return devices

    def _new_reference(self, value: Value) -> str | None:
        if value in self._edit.replacements:
            replacement = self._edit.replacements[value]
            old, new = value.type.dtype, self._context.dtype(replacement)
            if old and new and old != new:
                raise ValueError(f"`{value.name}` is {old}, but what replaces it is {new}")
            return self._context.reference(replacement)
        return self._context.references.get(value)

    def _kept(self, op: Op) -> Kept:
        changed = [self._new_reference(value) for value in op.operands if value]
        if not any(changed):
            return Kept(op)
        old, references = self._context.node(op).inputs, iter(changed)
        inputs = [name if name[:1] == "^" else next(references) or name for name in old]
        return Kept(op, None if inputs == old else inputs)

    def _stand_ins(self) -> Iterator[NodeDef]:
        """Nodes that keep the names of those that are gone, for fetches, `control_ret` and colocations."""
        context = self._context
        present, taken = set(self._items), set(self._names.values())
        calls = {
            op: name for item, name in self._names.items() if isinstance(item, Lifted) for op in item.ops
        }
        awaited = set(context.body.control_returns) | self._colocated()
        for op in self._region.ops:
            if op in present:
                continue
            with self._writing(op):
                values = self._fetchable(op) if context.is_top else []
                if op.name in taken:
                    continue
                if values:
                    yield self._alias(op, values)
                elif op.name in awaited:
                    makers = [
                        calls.get(op),
                        *(context.maker(v) for v in map(self._replacement, op.results) if v),
                    ]
                    waits = [f"^{maker}" for maker in dict.fromkeys(makers) if maker]
                    yield context.new_node(op.name, "NoOp", waits, context.node(op).device)

    def _replacement(self, value: Value | None) -> Value | None:
        """What stands for an old value. Nothing does if its replacement has lost its readers, and is gone too."""
        new = value and self._edit.replacements.get(value, value if value in self._made else None)
        return None if new and new not in self._made and new.producer in self._edit.removed else new

    def _fetchable(self, op: Op) -> list[Value]:
        """The replacements of an op's results, up to the first result that has none."""
        results = list(filter(None, op.results))
        # To put an Identity in place of an inner Identity would undo the rule that removes it.
        is_bypassed = op.kind == "Identity" and results[0] in self._edit.replacements and results[0].users
        if is_bypassed and op.name not in self._context.fetched:
            return []
        replacements: list[Value] = []
        for value in results:
            replacement = self._replacement(value)
            if replacement and port_of(value) == len(replacements):
                replacements.append(replacement)
            elif value.name in self._context.fetched:
                raise ValueError(f"`{value.name}` would be gone, but a signature of the SavedModel names it")
            elif replacement:
                self._edit.warnings.append(f"`{value.name}` can no longer be fetched, as `{op.name}` is gone")
        return replacements

    def _alias(self, op: Op, values: Sequence[Value]) -> NodeDef:
        context = self._context
        olds = list(filter(None, op.results[: len(values)]))
        dtypes = tuple(context.dtype(new) or old.type.dtype for old, new in zip(olds, values, strict=True))
        if not all(dtypes):
            raise ValueError("its name is kept by an Identity, but the dump does not give the dtype for that")
        is_single = len(values) == 1
        inputs = list(map(context.reference, values))
        node = context.new_node(
            op.name, "Identity" if is_single else "IdentityN", inputs, context.node(op).device
        )
        encoding.encode(
            node.attr["T"], dtypes[0] if is_single else dtypes, "type" if is_single else "list(type)"
        )
        encoding.note_shapes(node.attr, [value.type for value in olds])
        return node

    def _colocated(self) -> set[str]:
        groups = (item.attributes.get(COLOCATION) for item in self._items)
        return {
            str(name).removeprefix("loc:@") for group in groups if isinstance(group, tuple) for name in group
        }

    @contextmanager
    def _writing(self, item: Op | Lifted | None) -> Iterator[None]:
        try:
            yield
        except ValueError as fault:
            advice = "Change the replacement, or narrow the pattern. Nothing was written."
            if isinstance(item, Lifted):
                what = f"the match at `{item.ops[-1].name}` cannot become a function"
                advice = "Narrow the pattern, or name an output that ends in .lp. Nothing was written."
            elif isinstance(item, NewOp):
                what = f"the new {item.kind} cannot be written"
            else:
                what = f"`{item.name if item else self._region.function.name}` cannot be written"
            raise LogicmatchError(f"{what}: {fault}", file=self._edit.graph.file, advice=advice) from None
