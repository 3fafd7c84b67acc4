"""Builds the NodeProtos of a replacement's ops, typed by their schemas."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from logicmatch.base.spelling import did_you_mean
from logicmatch.formats.onnx.attributes import canonical_domain
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.write import inference, protos
from logicmatch.formats.onnx.write.attributes import literal_attribute
from logicmatch.formats.onnx.write.calls import Calls
from logicmatch.formats.onnx.write.dtypes import Dtypes, NewNode
from logicmatch.formats.onnx.write.literals import (
    STANDARD_DOMAINS,
    Signature,
    contrib_table,
    natural_dtype,
    signature_of,
    tensor_of,
)
from logicmatch.formats.onnx.write.names import OutputNames
from logicmatch.formats.onnx.write.weights import Weights
from logicmatch.ir.dtypes import checked_array
from logicmatch.ir.edits import UNREAD, Edit, NewConstant, NewOp, NewOpError, NewTensor, is_new
from logicmatch.ir.parts import Attribute, Op

_FIRST_OPSET_WITH_CAST_LIKE = 15
_FIRST_OPSET_WITH_ANY_CONSTANT = 9


class NodeMaker:
    """Makes the node of each new op, and keeps it in `made`."""

    def __init__(
        self, edit: Edit, model: Any, old_nodes: Mapping[Op, Any], names: OutputNames, weights: Weights
    ) -> None:
        self._edit, self._old_nodes, self._names, self._weights = edit, old_nodes, names, weights
        self._overloads: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        for function in model.functions:
            self._overloads[function.domain, function.name].append(function.overload)
        self._calls = Calls(edit.graph)
        self._unknown: set[str] = set()
        self.types = inference.InputTypes(edit.graph)
        self.made: dict[NewOp, NewNode] = {}
        self._dtypes = Dtypes(edit, self.types, self.made)

    def nodes(self, op: NewOp, owners: list[Any]) -> list[Any]:
        """The op's node, after those that make its literals. `owners` are its function, if any, and the model."""
        domain, op_type, overload = self._identity(op)
        version = protos.imported(domain, owners)
        signature = self._signature(op, op_type, version, domain)
        inputs = ["" if isinstance(value, NewConstant) else self._names.of(value) for value in op.operands]
        outputs = [
            ""
            if value and is_new(value) and value.name == UNREAD and _is_optional(signature, at)
            else self._names.of(value)
            for at, value in enumerate(op.results)
        ]
        node = self._names.node(op_type, inputs, outputs, domain=domain or None, overload=overload or None)
        made = self.made[op] = NewNode(node, signature, op.region.function, protos.opsets_of(owners[0]))
        for key, value in op.attributes.items():
            try:
                node.attribute.extend(self._attribute(op, made, key, value))
            except (ValueError, OverflowError) as fault:
                raise NewOpError(
                    op, f"the attribute `{key}` of `{op.kind}` cannot be written: {fault}"
                ) from None
        constants = []
        for index, operand in enumerate(op.operands):
            if isinstance(operand, NewConstant):
                node.input[index] = self._names.fresh("constant")
                try:
                    constants += self._literal(op, made, index, operand)
                except (ValueError, OverflowError) as fault:
                    raise NewOpError(
                        op,
                        f"operand {index} of `{op.kind}` cannot be {operand.literal!r:.60}: {fault}",
                        'Change the number, or narrow the pattern, as with `assert dtype(x) == "float32"`.',
                    ) from None
        # The checker sees no types past an op that it does not know.
        if signature and (not signature.schema or any(isinstance(v, NewTensor) for v in op.operands)):
            self._dtypes.check_agreement(op, made)
        while len(node.input) > (signature.operand_counts[0] if signature else 0) and not node.input[-1]:
            del node.input[-1]
        return [*constants, node]

    def is_call(self, node: Any) -> bool:
        return (node.domain, node.op_type) in self._overloads

    def _signature(self, op: NewOp, op_type: str, version: int, domain: str) -> Signature | None:
        if domain in STANDARD_DOMAINS:
            signature: Signature | None = self._standard(op, op_type, version, domain)
        elif (domain, op_type) in self._overloads:
            signature = None
            self._edit.warnings += self._calls.faults(op)
        elif not (signature := signature_of(op_type, version, domain)) and op.kind not in self._unknown:
            self._unknown.add(op.kind)
            self._warn_of_a_near_miss(op.kind, domain)
        if signature and (fault := _misfit(op, signature)):
            self._refuse_or_warn(op, signature, version, fault)
        return signature

    def _standard(self, op: NewOp, op_type: str, version: int, domain: str) -> Signature:
        """The signature of an op in a standard domain. Raises if the model's opset lacks the op.

        onnxruntime's early form of an op that ONNX took up later is written only where the model has it already.
        """
        signature, latest = (signature_of(op_type, opset, domain) for opset in (version, 2**31))
        later = latest.schema if latest and latest.schema and not latest.schema.deprecated else None
        if signature and signature.schema and not signature.schema.deprecated:
            return signature
        if signature and not signature.schema:
            if op.kind in self._edit.graph.ops_by_kind:
                return signature
            if not later:
                self._edit.warnings.append(
                    f"`{op.kind}` is onnxruntime's own op, so other runtimes and ONNX's checker refuse it"
                )
                return signature
        advice = f"Use an op of that opset, or give one of your own a domain, as in `custom.{op_type}`."
        if later and later.since_version > version:
            advice = (
                f"Convert the model to opset {later.since_version} with onnx.version_converter, "
                f'or write op("{op.kind}-{later.since_version}") to skip the match in older models.'
            )
        raise NewOpError(op, f"`{op.kind}` is no op of this model's opset {version}", advice)

    def _warn_of_a_near_miss(self, kind: str, domain: str) -> None:
        """Warns of an unknown op that may be a misspelling of a function or of one of onnxruntime's ops."""
        known = [*map(".".join, self._overloads), *(contrib_table() if "microsoft" in domain else ())]
        siblings = [other for other in known if other.rpartition(".")[0] == domain]
        if kind not in self._edit.graph.ops_by_kind and (
            (close := get_close_matches(kind, known, 1, 0.9)) or siblings
        ):
            hint = did_you_mean(kind, siblings) or "".join(f"Did you mean `{one}`?" for one in close)
            warning = (
                f"`{kind}` is no function of the model and no known op, so a runtime may refuse it. {hint}"
            )
            self._edit.warnings.append(warning.rstrip(". "))

    def _refuse_or_warn(
        self,
        op: NewOp,
        signature: Signature,
        version: int,
        fault: str,
        advice: str = "Correct the replacement.",
    ) -> None:
        """Raises for an op that breaks its schema. Only warns for onnxruntime's own, which change by release."""
        if signature.schema:
            raise NewOpError(op, f"in opset {version}, `{op.kind}` {fault}", advice)
        self._edit.warnings.append(f"`{op.kind}` {fault}, so onnxruntime may refuse it")

    def _identity(self, op: NewOp) -> tuple[str, str, str]:
        """The domain, type and overload of a new op. A call has the overload of the one that it replaces."""
        if op.like:
            old = self._old_nodes[op.like]
            return canonical_domain(old.domain), old.op_type, old.overload
        kind, _, overload = op.kind.partition(":")
        domain, _, op_type = kind.rpartition(".")
        overloads = self._overloads.get((domain, op_type), [overload])
        if overload not in overloads and (overload or len(overloads) > 1):
            raise NewOpError(
                op, f"`{op.kind}` has the overloads {', '.join(overloads)}, and the match calls none"
            )
        return canonical_domain(domain), op_type, overload if overload in overloads else overloads[0]

    def _attribute(self, op: NewOp, made: NewNode, key: str, value: Attribute) -> Iterator[Any]:
        wanted = made.signature.attributes.get(key) if made.signature else None
        source, source_key = op.carried.get(key, (None, None))
        stated = (
            next((a for a in self._old_nodes[source].attribute if a.name == source_key), None)
            if source
            else None
        )
        is_default = source is not None and stated is None and key == source_key
        if value is None or (
            is_default and source and (source.kind == op.kind or (made.signature and not wanted))
        ):
            return
        if made.signature and not wanted:
            hint = did_you_mean(key, made.signature.attributes) or "Correct the replacement."
            self._refuse_or_warn(op, made.signature, _version(made), f"has no attribute {key}", hint)
        if stated is not None and wanted in (None, stated.type):
            # As the dump has it, which keeps tensors and references.
            copy = messages().AttributeProto()
            copy.CopyFrom(stated)
            copy.name = key
            yield copy
            return
        dtype = None
        if op.kind in ("Constant", "ConstantOfShape") and key == "value":
            value = (value,) if op.kind == "ConstantOfShape" and not isinstance(value, tuple) else value
            dtypes = self._dtypes.of_old(op.results[0], made.function)
            dtype = dtypes[0] if len(dtypes) == 1 else None
        yield literal_attribute(key, value, wanted, dtype)

    def _literal(self, op: NewOp, made: NewNode, index: int, constant: NewConstant) -> list[Any]:
        name, literal = made.node.input[index], constant.literal
        peer, dtypes = self._dtypes.for_literal(op, made, index)
        arrays = [checked_array(literal, dtype) for dtype in dtypes if dtype]
        version, is_main = made.opsets.get("", 0), made.function is self._edit.graph.functions[0]
        if len(dtypes) == len(arrays) == 1:
            tensor = tensor_of(name, arrays[0])
            if is_main and (constant.is_computed or version < _FIRST_OPSET_WITH_ANY_CONSTANT):
                self._weights.add(tensor)
                return []
            return [self._names.constant(tensor)]
        natural = natural_dtype([literal])
        if None in dtypes and made.signature and natural == "float32":
            self._edit.warnings.append(
                f"`{op.kind}` reads a value whose dtype cannot be inferred, so {literal!r:.40} is not checked"
            )
        if version < _FIRST_OPSET_WITH_CAST_LIKE or peer is None:
            if len(arrays) > 1:
                raise ValueError(f"its function is called with {' and '.join(filter(None, dtypes))}")
            return [
                self._names.constant(
                    tensor_of(name, arrays[0] if arrays else checked_array(literal, natural))
                )
            ]
        exact = self._names.fresh(f"{name}_literal")
        cast = self._names.node("CastLike", [exact, self._names.of(peer)], [name])
        wide = "float64" if "float64" in dtypes else natural
        return [self._names.constant(tensor_of(exact, checked_array(literal, wide))), cast]


def _is_optional(signature: Signature | None, index: int) -> bool:
    """Whether an op can leave this result out. One that gives any number cannot."""
    counts = signature.result_counts if signature else range(0)
    return bool(signature and counts.start <= index and counts.stop - 1 == len(signature.outputs))


def _version(made: NewNode) -> int:
    return made.opsets[canonical_domain(made.node.domain)]


def _misfit(op: NewOp, signature: Signature) -> str | None:
    missing = [key for key in signature.required if op.attributes.get(key) is None]
    count = len(op.operands)
    while count > signature.operand_counts[0] and op.operands[count - 1] is None:
        count -= 1
    if missing:
        return f"needs the attribute {', '.join(missing)}"
    if len(op.results) not in signature.result_counts:
        return f"cannot have {len(op.results)} result(s)"
    return None if count in signature.operand_counts else f"cannot have {count} operand(s)"
