"""The formats: a row for each. All else that is known of one lies in its folder, which is imported on first use."""

from __future__ import annotations

from importlib import import_module
from typing import Any, NamedTuple

from logicmatch.formats.onnx.signatures import ONNX_HEADER, ONNX_JSON, ONNX_OTHER_TEXT, ONNX_TEXTPROTO


class Form(NamedTuple):
    """One way to save a format. `reader` is a module of its folder with a `read(source) -> Graph`.

    A binary signature matches the first bytes. A text signature matches at the start of a line, past its
    indentation, and the earliest in the file wins: dumps quote other languages further down.
    """

    reader: str
    signature: str
    is_binary: bool = False
    read_only_as: str | None = None  # what to call it, if the format's writer cannot give this form back
    has_size_limit: bool = True  # false if weights of any size can lie in the file, untouched


class Format(NamedTuple):
    """A row of the table of formats.

    `writer` and `live` are modules of its folder: see `writing.Writer`, and `to_source(object)`. A file in a folder
    with one of `suffixes` was meant as a dump, so it is not passed over if it is none.
    """

    name: str
    folder: str
    forms: tuple[Form, ...]
    suffixes: tuple[str, ...] = ()
    writer: str | None = None
    live: str | None = None
    passes: str | None = None  # a module with a `LAYOUT`: see common/logs/layout.py

    def module(self, name: str) -> Any:
        return import_module(name, f"{__package__}.{self.folder}")


LENGTH = r"[\x80-\xff]{0,4}[\x01-\x7f]"
"""The length of a protobuf field."""

FORMATS = (
    Format("facts", "facts", (Form(".read", r"logicmatch_facts\("),), writer=".write"),
    # Before ONNX, as a SavedModel would pass for its version 1.
    Format(
        "graphdef",
        "graphdef",
        (
            Form(
                ".read.binary",
                # A SavedModel; or a node's name or a function's, perhaps after the versions and an empty library.
                rf"\x08\x01\x12{LENGTH}[\x0a\x12]"
                rf"|(?:\x22\x00|\x22[\x02-\x09]\x08[\x00-\xff]{{1,8}}?|\x12\x00){{0,2}}"
                rf"(?:\x12{LENGTH}\x0a{LENGTH})?\x0a{LENGTH}\x0a[\x80-\xff]?[\x01-\x7f][\w.]",
                is_binary=True,
            ),
            Form(
                ".read.text",
                r"(?:node|library|meta_graphs) *:? *(?:\[\s*)?[{<]\s*+(?:#.*+\s*+)*+"
                r"(?:(?:name|op|input|device) *:|(?:attr|function|gradient|meta_info_def|graph_def)\b|\w*\Z)"
                r"|saved_model_schema_version:",
            ),
        ),
        writer=".write.writer",
        live=".live",
        passes=".passes",
    ),
    Format(
        "onnx",
        "onnx",
        (
            Form(".read.binary", r"\x08[\x01-\x3f](?:[\x12\x1a\x22\x28\x32\x3a\x42]|\Z)", is_binary=True),
            Form(".read.text", f"{ONNX_HEADER}|{ONNX_OTHER_TEXT}"),
            Form(".read.protobuf_text", f"{ONNX_TEXTPROTO}|{ONNX_JSON}"),
        ),
        (".onnx", ".onnxtxt"),
        writer=".write.writer",
        live=".live",
    ),
    Format(
        "relax",
        "tvm.relax",
        (
            Form(
                ".read.module",
                r"@(?:I\.ir_module|R\.function|tvm\.script\.ir_module)|metadata = tvm\.ir\.load_json",
            ),
        ),
        writer=".write.writer",
        live="..live",
        passes="..passes",
    ),
    Format(
        "relay",
        "tvm.relay",
        (Form(".read.module", r"#\[version *=|def @[^\s(\[]+ *[(\[]|fn \([%)]|free_var %"),),
        (".relay",),
        writer=".write.writer",
        live="..live",
        passes="..passes",
    ),
    Format(
        "pir",
        "pir",
        (
            Form(".read.text", r'\((?:%\w+(?:, %\w+)*\) = "?|\) = ")\w+(?:\.\w+|\(phi_kernel)|\^kw:'),
            Form(
                ".read.saved",
                r'\{\s*"(?:base_code" *:|program" *:\s*\{\s*"regions")',
                read_only_as="PIR saved as JSON",
            ),
        ),
        (".pir",),
        writer=".write.writer",
        live=".live",
        passes=".passes",
    ),
    Format(
        "fx",
        "fx",
        (
            Form(".read.archive", r"PK\x03\x04", is_binary=True),
            Form(".read.text", r"ExportedProgram:|(?:\w.*: )?graph\(.*\):$|def forward\(\s*self\b"),
        ),
        (".pt2",),
        live=".live",
        passes=".passes",
    ),
    Format(
        "mlir",
        "mlir",
        (
            Form(
                ".read.module",
                r'(?:builtin\.)?module\s*+(?:@(?:"[^"\n]*"|[\w$.]++)\s*+)?(?:attributes\s*+)?\{'
                r"|(?:\w+\.)*func\s++(?:\w++\s++)*+@[^\s(]*+\s*(?:[(<]|\Z)"
                r'|(?:%.* = )?"(?:\w+\.[\w.]+|module)"\s*\(\s*[%)]|%[\w:]+ = \w+\.[\w.]+ .*: \S'
                r"|%[\w$.-]++\s*=\s*+(?:arith|tensor|stablehlo|tosa|onnx|torch)\.[\w.]++(?![\w.(\[])"
                r"|(?:util|hal|flow|stream|vm|gpu|spirv|llvm|memref|ml_program|pdl|transform|torch|emitc)\.[\w.]++"
                r"(?:\s++(?:[a-z]++\s++)*+@[\w\"]|(?: [^\n=]*)? \{$)"
                r"|[#!][A-Za-z_][\w$-]*+ *= .*? (?:(?:builtin\.)?module *(?:@|attributes|\{)"
                r'|(?:\w+\.)?func (?:\w+ )*@|"builtin\.module")',
            ),
        ),
        (".mlir",),
        writer=".write.writer",
        live=".live",
        passes=".passes",
    ),
    Format(
        "hlo",
        "hlo",
        (
            Form(
                ".read.module",
                r"HloModule +[^\s,:]*+:?(?: *+(?:,|//|$)| ENTRY )"
                r"|(?:ENTRY )?%?[\w.-]++ *+(?:\(.*+(?<=\{)|\{)\s*+(?:ROOT )?%?[\w.-]++ = "
                r"\(*+(?:pred|token|[sufc]\d|bf16)\w*+\[",
            ),
        ),
        (".hlo",),
        live=".live",
        passes=".passes",
    ),
    Format(
        "tflite",
        "tflite",
        (Form(".read.model", r"[\x00-\xff]{4}TFL3", is_binary=True, has_size_limit=False),),
        (".tflite",),
    ),
)
BY_NAME = {format.name: format for format in FORMATS}
NAMES = tuple(BY_NAME)
SUFFIXES = tuple(suffix for format in FORMATS for suffix in format.suffixes)
