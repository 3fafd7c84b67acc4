"""The formats, and how each is told from a dump's content."""

from __future__ import annotations

import re
from typing import NamedTuple

from logicmatch.errors import DumpError, NotADumpError
from logicmatch.readers.source import Source


class Format(NamedTuple):
    """`reader` is a module of this package with a `read(source) -> Graph`, imported on first use."""

    name: str
    reader: str
    is_binary: bool
    signature: str


# A binary signature matches the first bytes. A text signature matches at the start of a line, past
# its indentation, and the earliest in the file wins: dumps quote other languages further down.
FORMATS = (
    Format("facts", "facts", False, r"logicmatch_facts\("),
    # A SavedModel, which would pass for ONNX's version 1 if that came first.
    Format("graphdef", "graphdef.binary", True, r"\x08\x01\x12[\x80-\xff]{0,4}[\x01-\x7f][\x0a\x12]"),
    Format("onnx", "onnx.binary", True, r"\x08[\x01-\x3f](?:[\x12\x1a\x22\x28\x32\x3a\x42]|\Z)"),
    Format("onnx", "onnx.text", False, r"<\s*(?:ir_version|opset_import) *:"),
    Format(
        "relax",
        "relax.module",
        False,
        r"@(?:I\.ir_module|R\.function|tvm\.script\.ir_module)|metadata = tvm\.ir\.load_json",
    ),
    Format("relay", "relay.module", False, r"#\[version *=|def @[^\s(\[]+ *[(\[]|fn \([%)]|free_var %"),
    Format(
        "graphdef",
        "graphdef.binary",
        True,
        r"\x0a[\x80-\xff]{0,4}[\x01-\x7f]\x0a[\x80-\xff]?[\x01-\x7f][\w.]",
    ),
    Format(
        "graphdef",
        "graphdef.text",
        False,
        r"(?:node|library|meta_graphs) *:? *\{|saved_model_schema_version:",
    ),
    Format("pir", "pir.text", False, r'\((?:%\w+(?:, %\w+)*)?\) = "?\w+(?:\.\w+|\(phi_kernel)|\^kw:'),
    Format("pir", "pir.saved", False, r'\{\s*"base_code" *:'),
    Format("fx", "fx.archive", True, r"PK\x03\x04"),
    Format("fx", "fx.text", False, r"ExportedProgram:|graph\(.*\):$|def forward\(\s*self\b"),
    Format(
        "mlir", "mlir.module", False, r'module\b.*\{$|(?:\w+\.)?func (?:\w+ )?@|(?:%.* = )?"\w+\.[\w.]+"\('
    ),
)
NAMES = tuple(dict.fromkeys(format.name for format in FORMATS))

_HEAD_BYTES = 4096
_CONTROL_BYTE = re.compile(rb"[\x00-\x07\x0e-\x1a\x1c-\x1f]")


def recognise(source: Source, name: str | None = None) -> Format:
    """The format of `source`; with `name`, which form of that format it is."""
    if name is not None and name not in NAMES:
        raise DumpError(f"there is no format `{name}`", advice=f"The formats are {', '.join(NAMES)}.")
    head = source.data[:_HEAD_BYTES]
    if not head:
        raise NotADumpError("the file is empty", file=source.name, advice="Write the dump again.")
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise DumpError("this is UTF-16 text", file=source.name, advice="Save the dump as UTF-8.")
    is_binary = bool(_CONTROL_BYTE.search(head))
    named = [format for format in FORMATS if name in (None, format.name)]
    forms = [format for format in named if format.is_binary == is_binary] or named
    found = _by_first_bytes(head, forms) if forms[0].is_binary else _by_first_line(source.text, forms)
    if found is None and name is None:
        raise NotADumpError(
            "this is no dump in a known format",
            file=source.name,
            advice=f"If it is one, name its format with --format ({', '.join(NAMES)}).",
        )
    return found or forms[0]


def _by_first_bytes(head: bytes, forms: list[Format]) -> Format | None:
    return next((form for form in forms if re.match(form.signature.encode(), head)), None)


def _by_first_line(text: str, forms: list[Format]) -> Format | None:
    choices = "|".join(f"({form.signature})" for form in forms)
    found = re.search(rf"^[ \t]*(?:{choices})", text, re.MULTILINE)
    return forms[found.lastindex - 1] if found and found.lastindex else None
