"""Writes ONNX, binary or text."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx.attributes import canonical_domain
from logicmatch.formats.onnx.meaning import FIRST_IR_WITH_DEFAULTS
from logicmatch.formats.onnx.read import protobuf_text
from logicmatch.formats.onnx.write import conversion, large_weights, names, protos, validity, weights
from logicmatch.formats.onnx.write.calls import Calls
from logicmatch.formats.onnx.write.model import Editor
from logicmatch.formats.onnx.write.text import as_text
from logicmatch.formats.writing import CopyWeights, ReplacementObjection, Writer
from logicmatch.ir.edits import Edit, NewOp
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.ir.tensors import Bytes


class OnnxWriter(Writer):
    """The writer of ONNX models."""

    is_pure = True

    def write(self, edit: Edit) -> bytes:
        editor = Editor(edit)
        validity.check(editor)
        return _serialised(editor.model, edit.graph.source)

    def objection_of_calls(self, graph: Graph) -> ReplacementObjection:
        return Calls(graph).objection if len(graph.functions) > 1 else super().objection_of_calls(graph)

    def restored_identities(self, edit: Edit) -> set[Value]:
        outputs = {
            old
            for old in edit.replacements
            if old.returned and old.producer and old.producer.kind == "Identity"
        }
        return outputs - names.name_takers(edit).keys()

    def too_new(self, graph: Graph, op: NewOp) -> str | None:
        """The reason why the model's opset is too old for a new op, or None.

        `Gelu-20` is how ONNX names an op's version. It becomes `Gelu` here.
        """
        kind, _, version = op.kind.rpartition("-")
        if not (kind and version.isdecimal()):
            return None
        op.kind, domain = kind, canonical_domain(kind.rpartition(".")[0])
        own = op.region.function.body.origin if op.region.function is not graph.functions[0] else graph.origin
        opset = (protos.opsets_of(graph.origin) | protos.opsets_of(own)).get(domain, 1)
        return (
            f"its `{kind}` needs opset {version}, and the model has {opset}"
            if opset < int(version[:9])
            else None
        )

    def opset_of(self, graph: Graph) -> int | None:
        return protos.opsets_of(graph.origin).get("", 0)

    def in_opset(self, graph: Graph, opset: int) -> tuple[bytes, list[str]]:
        model, warnings = conversion.converted(graph.source, bool(graph.companions), opset)
        return _serialised(model, graph.source), warnings

    def can_be_fed(self, graph: Graph) -> bool:
        return bool(graph.origin.ir_version >= FIRST_IR_WITH_DEFAULTS)

    def with_weights_gathered(
        self, source: Source, location: str, copy: CopyWeights, write: Callable[[Bytes], object]
    ) -> bytes:
        model = protos.parsed(source)
        weights.gather(model, location, copy, write)
        return _serialised(model, source)


WRITER = OnnxWriter()


def _serialised(model: Any, source: Source) -> bytes:
    from google.protobuf.message import EncodeError

    try:
        if source.reader == ".read.protobuf_text":
            return protobuf_text.printed(model, protobuf_text.is_json(source)).encode()
        return large_weights.serialised(model, source) if source.is_binary else as_text(model).encode()
    except EncodeError:
        raise LogicmatchError(
            "the result would be larger than the 2 GiB that an ONNX file can hold",
            advice="Save the model with its weights in a separate file first.",
        ) from None
