"""Turns a lifted match into a library function and its call, or says why that cannot be done."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.formats.graphdef.write import encoding
from logicmatch.formats.graphdef.write.body_plan import Kept, NewFunction, NodeDef
from logicmatch.formats.graphdef.write.context import Context, port_of
from logicmatch.ir.edits import FreshNames, Lifted
from logicmatch.ir.parts import Op, Value

_SWITCHES = frozenset({"Switch", "RefSwitch", "_SwitchN"})
_CONTROL_FLOW = _SWITCHES | {"Merge", "Enter", "Exit", "NextIteration", "LoopCond", "_Retval"}


def returned(context: Context, lifted: Lifted) -> list[Value]:
    """The values that a lifted match's function returns.

    In the top graph `node:1` can be fetched only if there is a `node:0`, so that is returned too.
    """
    if not context.is_top:
        return list(lifted.results)
    last = {value.producer: port_of(value) for value in lifted.results}
    return [value for op in lifted.ops for value in op.results[: last.get(op, -1) + 1] if value]


def lift(
    context: Context, lifted: Lifted, results: Sequence[Value], name: str
) -> tuple[NodeDef, NewFunction]:
    stateful = [op for op in lifted.ops if _is_stateful(context, op)]
    input_dtypes, output_dtypes = _dtypes(lifted.operands), _dtypes(results)
    fresh = FreshNames({op.name for op in lifted.ops})
    arguments = {value: fresh(f"arg{index}") for index, value in enumerate(lifted.operands)}

    header = context.new_function()
    signature = header.signature
    signature.name, signature.is_stateful = lifted.name, bool(stateful)
    for index, (value, dtype) in enumerate(zip(lifted.operands, input_dtypes, strict=True)):
        signature.input_arg.add(name=arguments[value], type=encoding.dtype_number(dtype))
        if value.type.shape is not None:
            encoding.note_shapes(header.arg_attr[index].attr, [value.type])
    for index, (value, dtype) in enumerate(zip(results, output_dtypes, strict=True)):
        output = signature.output_arg.add(name=fresh(f"result{index}"), type=encoding.dtype_number(dtype))
        header.ret[output.name] = context.reference_in_function(value)
    for op in stateful:
        signature.control_output.append(op.name)
        header.control_ret[op.name] = op.name
    nodes = [
        Kept(op, [arguments.get(v) or context.reference_in_function(v) for v in filter(None, op.operands)])
        for op in lifted.ops
    ]

    devices = {context.node(op).device for op in lifted.ops}
    kind = "StatefulPartitionedCall" if stateful else "PartitionedCall"
    inputs = list(map(context.reference, lifted.operands))
    call = context.new_node(name, kind, inputs, devices.pop() if len(devices) == 1 else "")
    encoding.encode(call.attr["f"], lifted.name, "func")
    encoding.encode(call.attr["Tin"], input_dtypes, "list(type)")
    encoding.encode(call.attr["Tout"], output_dtypes, "list(type)")
    encoding.note_shapes(call.attr, [value.type for value in results])
    for key, tag in lifted.attributes.items():
        # `tf.saved_model.load` refuses a function with attributes that it does not know.
        target = header.attr[key] if context.module.fetched is None else call.attr[f"_{key}"]
        encoding.encode(target, tag, encoding.sort_of(tag))
    return call, NewFunction(header, nodes)


def _is_stateful(context: Context, op: Op) -> bool:
    definition = context.definition(op.kind)
    return definition is None or definition.is_stateful


def _dtypes(values: Sequence[Value]) -> tuple[str, ...]:
    return tuple(str(value.type.dtype) for value in values)


def objection(context: Context, lifted: Lifted) -> str | None:
    return next(_objections(context, lifted), None)


def _objections(context: Context, lifted: Lifted) -> Iterator[str]:
    for op in lifted.ops:
        yield from _objections_to_op(context, op)
    yield from _objections_to_branches(context, lifted)
    results = returned(context, lifted)
    for value in (*lifted.operands, *results):
        if not value.type.dtype:
            yield f"the dump does not give the dtype of `{value.name}`, which a function must state"
    for value in (value for op in lifted.ops for value in op.results if value):
        if value.name in context.fetched and value not in results:
            yield f"`{value.name}` would be gone, but a signature of the SavedModel names it"


def _objections_to_op(context: Context, op: Op) -> Iterator[str]:
    definition = context.definition(op.kind)
    if definition is None:
        yield f"{op.kind} is not registered, and a function must name its outputs as registered"
    elif op.kind in _CONTROL_FLOW:
        yield f"{op.kind} `{op.name}` is lowered control flow, which cannot cross a call"
    elif definition.has_references:
        yield f"{op.kind} `{op.name}` passes a variable by reference, which cannot cross a call"
    if context.body.definition and context.body.definition.sorts:
        for key, value in op.attributes.items():
            if isinstance(value, str) and value.startswith("$"):
                yield f"`{op.name}` takes its `{key}` from its function's caller"


def _objections_to_branches(context: Context, lifted: Lifted) -> Iterator[str]:
    """The objections to a match that spans the branches of a Switch.

    One operand from a branch not taken stops the whole call, and so results that never needed it.
    """
    if context.kinds.isdisjoint(_SWITCHES) or len(lifted.results) < 2:
        return
    needs = {value: {value} for value in lifted.operands}
    for op in lifted.ops:
        needed = {source for value in op.operands if value for source in needs[value]}
        needs |= dict.fromkeys(filter(None, op.results), needed)
    for value in lifted.results:
        if len(needs[value]) < len(lifted.operands):
            yield f"`{value.name}` would wait for operands that a Switch may never give"
