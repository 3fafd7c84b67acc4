"""Formats that are known but not read, each with the way to a dump that is."""

from __future__ import annotations

import re
from typing import NamedTuple

from logicmatch.base.errors import NotADumpError
from logicmatch.formats.common.source import Source
from logicmatch.formats.recognition import is_binary
from logicmatch.formats.table import LENGTH


class Unread(NamedTuple):
    """A format that is recognised, only to say that it is not read.

    `signature` is as a `Form`'s. `passes_for` names a format whose own signature also fits.
    """

    name: str
    signature: str
    advice: str
    is_binary: bool = False
    passes_for: str | None = None


_END_BYTES = 2**18
_EXPORT = "Export the model instead: print(torch.export.export(model, example_inputs))."

UNREAD = (
    Unread(
        "a jaxpr",
        r"(?:.{0,200} )?\{ lambda [^;\n]*+(?:;|\n)",
        "Print its StableHLO instead: print(jax.jit(f).lower(*args).as_text()).",
    ),
    Unread(
        "TorchScript",
        r"(?:\w.{0,200}: )?graph\(%[\w.]++ : |%[\w.]++ : .{1,300} = (?:aten|prim)::\w"
        r"|def forward\(self,\n[^)]{0,2000}\) -> (?:Tensor|Tuple\[)",
        _EXPORT,
        passes_for="fx",
    ),
    Unread(
        "a TorchScript archive",
        r"(?s)PK\x03\x04.*?(?:/code/__torch__|/constants\.pkl)",
        _EXPORT,
        is_binary=True,
    ),
    Unread(
        "ONNX's `printable_graph`",
        r"graph [^\n(]{0,200}(?:\(\s++%[^\n\[]++\[|\{\n\s*+%)",
        "Save the model with onnx.save(model, path), or print onnx.printer.to_text(model).",
    ),
    Unread(
        "an ONNX Runtime `.ort` model",
        r"(?s)....ORTM",
        'Have the session save ONNX instead: options.optimized_model_filepath = "model.optimised.onnx".',
        is_binary=True,
    ),
    Unread(
        "MLIR bytecode",
        r"ML\xefR",
        "Turn it into text: mlir-opt model.mlirbc -o model.mlir (or iree-opt, or your dialect's own tool).",
        is_binary=True,
    ),
    Unread(
        "Inductor's scheduler IR",
        r"\w++: \w*SchedulerNode\(",
        "Read the fx_graph_transformed.py that lies beside it, or log with TORCH_LOGS=post_grad_graphs.",
    ),
    Unread(
        "an HLO protobuf",
        # A module's name, its entry's, and a computation; perhaps inside an HloProto.
        rf"(?:\x0a{LENGTH}){{1,3}}[ -~]++\x12{LENGTH}[ -~]++\x1a{LENGTH}\x0a",
        "Have XLA dump text: XLA_FLAGS='--xla_dump_to=folder --xla_dump_hlo_as_text'.",
        is_binary=True,
        passes_for="graphdef",
    ),
)


def refusal(source: Source, taken_for: str | None = None) -> NotADumpError | None:
    """The error that names the format of `source`, which no reader took, or that of `taken_for` failed on."""
    ends = source.data[:_END_BYTES] + source.data[-_END_BYTES:]  # a zip archive lists its files last
    for format in UNREAD:
        if taken_for not in (None, format.passes_for):
            continue
        if format.is_binary:
            fits = bool(re.match(format.signature.encode(), ends))
        else:
            line = re.compile(rf"^[ \t]*+(?:{format.signature})", re.MULTILINE)
            fits = not is_binary(source) and bool(line.search(source.text))
        if fits:
            cause = f"this is {format.name}, which logicmatch does not read"
            return NotADumpError(cause, file=source.name, advice=format.advice)
    return None
