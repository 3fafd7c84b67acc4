"""Runs ONNX's checker on an edited model, and states the types that it infers for the new values."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.clashes import check_replacement, clash
from logicmatch.formats.onnx import tensors
from logicmatch.formats.onnx.write import inference, protos
from logicmatch.formats.onnx.write.dtypes import NewNode
from logicmatch.formats.onnx.write.excerpt import excerpt, is_large_and_flat
from logicmatch.formats.onnx.write.functions import MOST_FUNCTIONS
from logicmatch.formats.onnx.write.inference import Types
from logicmatch.formats.onnx.write.literals import STANDARD_DOMAINS, is_runtime_op
from logicmatch.formats.onnx.write.model import Editor
from logicmatch.ir.edits import NewOp, NewOpError, is_new
from logicmatch.ir.parts import Function, Op, Type, Value

# What follows from another fault, or from the weights that the check leaves out.
_FOLLOWING = re.compile(
    r"from external tensors|(?:is|was) null|expected to have [\w ]*type(?! \w+ )|[Tt]ype [\w ]*(?:unknown|not known)"
    r"|NOT_SET|Got 0$"
)
_ERROR_PREFIX = re.compile(r"\[\w+Error\] |Inference error\(s\): ")
_NODE = re.compile(r"\(op_type:[^)]*\): ")
_REFUSAL = "ONNX's checker would refuse the result"


class CheckResult(NamedTuple):
    """The faults that ONNX finds in a model.

    The checker stops at the first fault of `structure`; inference lists all of its own.
    """

    structure: str | None
    inference: list[str]
    model: Any


def check(editor: Editor) -> None:
    """Checks the edited model, and raises for a fault that the input did not have."""
    made, types = editor.maker.made, _checked_in_part(editor) or _checked_whole(editor)
    _check_shapes(editor, types)
    by_function = defaultdict(list)
    for op, new in made.items():
        by_function[new.function].append((op, new))
    for function, nodes in by_function.items():
        # What inference cannot work out still has the type of the value that it replaces.
        for op, new in nodes:
            for value, name in zip(op.results, new.node.output, strict=True):
                if value and not (is_new(value) or value.type.dtype) and types[function].get(name) is None:
                    types[function][name] = editor.maker.types.of(value, function)
        _state_types(editor.tops[function], nodes, types[function])


def _check_shapes(editor: Editor, types: Mapping[Function, Types]) -> None:
    """Raises for a replacement of another shape, which the checker passes if its readers take that shape too."""
    edit = editor.edit
    remade = {value: value for op in editor.maker.made for value in op.results if value and not is_new(value)}
    twins = _twins(editor)
    pairs = [(old, new) for old, new in (remade | edit.replacements).items() if old not in twins]
    early = editor.maker.types.of_early(value for pair in pairs for value in pair if _is_open(value))
    for old, new in pairs:
        if not old.producer:
            continue
        function = old.producer.region.function

        def type_of(value: Value, function: Function = function) -> Type:
            if not _is_open(value):
                return value.type
            proto = early[value] if value in early else editor.maker.types.of(value, function)
            return tensors.value_type(proto) if proto else value.type

        is_made = new in remade or isinstance(new.producer, NewOp)
        found = types.get(function, {}).get(editor.names.of(new)) if is_made else None
        if found or not is_made:
            after = tensors.value_type(found) if found else type_of(new)
            check_replacement(edit, old, type_of(old), after, type_of)


def _is_open(value: Value) -> bool:
    return value.type.shape is None and not is_new(value)


def _twins(editor: Editor) -> dict[Value, Value]:
    """The replacements that are computed just as what they replace is, so that no type need be inferred for them.

    Only twins count as one operand: any other replacement may hold other numbers, and so lead to another shape.
    """
    twins: dict[Value, Value] = {}

    def recipe(op: Op, value: Value) -> object:
        node, operands = editor.node_of(op), [one and twins.get(one, one) for one in op.operands]
        return op.kind, node.overload, op.results.index(value), len(op.results), operands, node.attribute

    for old, new in sorted(editor.edit.replacements.items(), key=lambda pair: pair[0].id):
        one, other = old.producer, None if is_new(new) else new.producer
        if one and other and other not in editor.edit.removed and recipe(one, old) == recipe(other, new):
            twins[old] = new
    return twins


def _checked_in_part(editor: Editor) -> dict[Function, Types] | None:
    """The types from checking only the new nodes, or None if the whole model must be checked after all."""
    part, made = excerpt(editor), editor.maker.made
    if part is None:
        return None
    types: Types = {}
    if any(new.schema for new in made.values()):
        result = _run_checker(part)
        if result.structure or result.inference:
            return None
        types = inference.types_in(result.model.graph, is_nested=False)
        has_unknown_ops = not all(new.schema for new in made.values())
        for op, new in made.items():
            if has_unknown_ops:
                _check_node(editor, op, new, types)
            for value, name in zip(op.results, new.node.output, strict=True):
                # Inference may have made a type more exact, which the nodes further down could object to.
                if value and not is_new(value) and tensors.value_type(types[name]) != value.type:
                    return None
    return {editor.edit.graph.functions[0]: types}


def _checked_whole(editor: Editor) -> dict[Function, Types]:
    edit, made = editor.edit, editor.maker.made
    model = protos.weightless(editor.model, bool(edit.graph.companions or edit.attached))
    opset = protos.opsets_of(model).get("", 1)
    has_runtime_ops = any(
        is_runtime_op(kind, opset) for kind in {*edit.graph.ops_by_kind, *(op.kind for op in made)}
    )
    model = _with_contrib_domain(model) if has_runtime_ops else model
    result = _run_checker(
        model, editor.new_nodes if is_large_and_flat(editor) and not has_runtime_ops else None
    )
    is_clean = not (result.structure or result.inference)
    # Past an op that it does not know, inference reports nothing, or else that types are missing.
    known = {*STANDARD_DOMAINS, *(function.domain for function in model.functions)}
    has_unknown_ops = bool(protos.opsets_of(model).keys() - known) or any(
        new.schema is None and not editor.maker.is_call(new.node) for new in made.values()
    )
    unchecked = {op: new for op, new in made.items() if new.schema} if has_unknown_ops or not is_clean else {}
    names = {name for op, new in made.items() for name in _untyped(op, new)}
    names.update(name for new in made.values() for name in new.node.output)
    names.update(name for new in unchecked.values() for name in new.node.input)
    types = _types_by_function(editor, model, result.model, names)
    for op, new in unchecked.items():
        _check_node(editor, op, new, types[new.function])
    if not is_clean:
        _compare_with_the_input(editor, result, has_unknown_ops)
    return types


def _with_contrib_domain(model: Any) -> Any:
    """A copy in which onnxruntime's own ops have left the default domain, where the checker refuses them."""
    copy = deepcopy(model)
    for top in (copy.graph, *copy.functions):
        owners = [copy] if top is copy.graph else [top, copy]
        opset = protos.opsets_of(owners[0]).get("", 1)
        for node in (node for body in protos.bodies_in(top) for node in body.node):
            if not node.domain and is_runtime_op(node.op_type, opset):
                node.domain = "com.microsoft"
                protos.imported(node.domain, owners)
    return copy


def _run_checker(model: Any, nodes: Sequence[Any] | None = None) -> CheckResult:
    """Runs the checker and shape inference. With `nodes`, the checker sees only those."""
    from onnx import checker, shape_inference

    data, structure, faults, inferred = model.SerializeToString(), None, [], None
    try:
        if nodes is None:
            checker.check_model(data)
        else:
            inference.check_nodes(nodes, model.ir_version, protos.opsets_of(model))
    except inference.faults() as fault:
        structure = _one_line(fault)
    if (flat := inference.inlined_if_many_functions(model)) is not model:
        data = flat.SerializeToString()
    try:
        inferred = shape_inference.infer_shapes(data, check_type=True, strict_mode=True)
    except inference.faults() as fault:
        faults = [_ERROR_PREFIX.sub("", line) for line in str(fault).splitlines() if line.strip()]
    return CheckResult(structure, faults, inferred)


def _one_line(fault: Exception) -> str:
    return " ".join(_ERROR_PREFIX.sub("", str(fault).partition("==> Context")[0]).split())


def _compare_with_the_input(editor: Editor, after: CheckResult, has_unknown_ops: bool) -> None:
    warnings, count = editor.edit.warnings, len(editor.model.functions)
    if count > MOST_FUNCTIONS:
        warnings.append(
            f"the result has {count:,} functions, and ONNX's checker takes {MOST_FUNCTIONS:,} at most"
        )
        return
    before = _run_checker(_with_contrib_domain(editor.maker.types.model))
    known = {_NODE.sub("", fault) for fault in before.inference}
    new = [f for f in after.inference if _NODE.sub("", f) not in known and not _FOLLOWING.search(f)]
    if after.structure and not before.structure:
        new.insert(0, after.structure)
    elif not (before.inference or has_unknown_ops or any("external" in fault for fault in after.inference)):
        new = after.inference
    if new:
        raise LogicmatchError(
            f"{_REFUSAL}: {new[0]}", advice="Correct the replacement, or narrow the pattern."
        )
    for fault in [before.structure] if before.structure else before.inference[:1]:
        if "external" not in fault:
            warnings.append(
                f"ONNX's checker refuses the input too, so the result is checked in part: {fault}"
            )


def _types_by_function(editor: Editor, model: Any, inferred: Any, names: set[str]) -> dict[Function, Types]:
    """The inferred types of each function with new nodes. One that is called with several dtypes has none."""
    graph, types = editor.edit.graph, dict[Function, Types]()
    functions = inference.Functions(editor.model)
    for function in dict.fromkeys(new.function for new in editor.maker.made.values()):
        if not names:
            types[function] = {}
        elif function is not graph.functions[0]:
            signature, *others = editor.maker.types.signatures(function)
            types[function] = {} if others else functions.types(editor.tops[function], signature)
        elif inferred is None:
            types[function] = inference.inferred(model)
        else:
            types[function] = inference.types_in(
                inferred.graph, len(graph.regions) > len(graph.functions), names
            )
    return types


def _check_node(editor: Editor, op: NewOp, new: NewNode, types: Mapping[str, Any]) -> None:
    from onnx import shape_inference

    node = new.node
    if new.schema is None or any(
        a.ref_attr_name or a.HasField("g") or a.t.data_location for a in node.attribute
    ):
        return
    given: Types = {name: types.get(name) for name in node.input if name}
    try:
        inference.check_nodes([node], editor.model.ir_version, new.opsets)
        if None in given.values():
            return
        results = shape_inference.infer_node_outputs(new.schema, node, given)
    except inference.faults() as fault:
        raise NewOpError(op, f"{_REFUSAL}: in the new `{op.kind}`: {_one_line(fault)}") from None
    for value, name in zip(op.results, node.output, strict=True):
        found = tensors.value_type(results[name]) if name in results else Type()
        if value and not is_new(value) and clash(value.type, found):
            raise NewOpError(
                op, f"{_REFUSAL}: `{value.name}` is {value.type}, but the new `{op.kind}` gives {found}"
            )


def _state_types(top: Any, made: Sequence[tuple[NewOp, NewNode]], types: Types) -> None:
    wanted = {
        name: types[name] for op, new in made for name in _untyped(op, new) if types.get(name) is not None
    }
    is_nested = any(op.region.parent for op, _ in made)
    for body in (protos.bodies_in(top) if is_nested else [top]) if wanted else ():
        names = (
            [name for node in body.node for name in node.output if name in wanted] if is_nested else wanted
        )
        stated = {info.name for info in body.value_info}
        stated.update(info.name for info in body.output if not isinstance(info, str))
        for name in names:
            if name not in stated:
                for dim in body.value_info.add(name=name, type=wanted[name]).type.tensor_type.shape.dim:
                    if dim.dim_param.startswith("unk__"):
                        dim.ClearField("dim_param")  # inference makes such names up afresh on each run


def _untyped(op: NewOp, new: NewNode) -> list[str]:
    results = zip(op.results, new.node.output, strict=True)
    return [name for value, name in results if value and (is_new(value) or not value.type.dtype)]
