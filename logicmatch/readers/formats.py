"""The formats, and how each is told from a dump's content."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from logicmatch.errors import DumpError, NotADumpError
from logicmatch.readers.source import Source


class Format(NamedTuple):
    """`reader` is a module of this package with a `read(source) -> Graph`, imported on first use."""

    name: str
    reader: str
    is_binary: bool
    signature: str


_LENGTH = r"[\x80-\xff]{0,4}[\x01-\x7f]"
ONNX_HEADER = (
    r"<\s*+(?:#.*+\s*+)*+"
    r"(?:ir_version|opset_import|producer_name|producer_version|model_version|doc_string|metadata_props"
    r"|domain(?=[^>]{0,2000}\bir_version)) *:"
)
# ONNX's other printouts are known only to say how to get the one that is read.
ONNX_OTHER_TEXT = r"ir_version: \d+\n\w+(?::| \{)|[\w.-]++ \(\w+\[[^\]\n]*\] [^()\n]*\) => \("

# A binary signature matches the first bytes. A text signature matches at the start of a line, past
# its indentation, and the earliest in the file wins: dumps quote other languages further down.
FORMATS = (
    Format("facts", "facts", False, r"logicmatch_facts\("),
    # A SavedModel, which would pass for ONNX's version 1 if that came first.
    Format("graphdef", "graphdef.binary", True, rf"\x08\x01\x12{_LENGTH}[\x0a\x12]"),
    Format("onnx", "onnx.binary", True, r"\x08[\x01-\x3f](?:[\x12\x1a\x22\x28\x32\x3a\x42]|\Z)"),
    Format("onnx", "onnx.text", False, f"{ONNX_HEADER}|{ONNX_OTHER_TEXT}"),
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
        # A node's name or a function's, perhaps after the versions and an empty library.
        rf"(?:\x22\x00|\x22[\x02-\x09]\x08[\x00-\xff]{{1,8}}?|\x12\x00){{0,2}}"
        rf"(?:\x12{_LENGTH}\x0a{_LENGTH})?\x0a{_LENGTH}\x0a[\x80-\xff]?[\x01-\x7f][\w.]",
    ),
    Format(
        "graphdef",
        "graphdef.text",
        False,
        r"(?:node|library|meta_graphs) *:? *(?:\[\s*)?[{<]\s*+(?:#.*+\s*+)*+"
        r"(?:(?:name|op|input|device) *:|(?:attr|function|gradient|meta_info_def|graph_def)\b|\w*\Z)"
        r"|saved_model_schema_version:",
    ),
    Format("pir", "pir.text", False, r'\((?:%\w+(?:, %\w+)*\) = "?|\) = ")\w+(?:\.\w+|\(phi_kernel)|\^kw:'),
    Format("pir", "pir.saved", False, r'\{\s*"(?:base_code" *:|program" *:\s*\{\s*"regions")'),
    Format("fx", "fx.archive", True, r"PK\x03\x04"),
    Format("fx", "fx.text", False, r"ExportedProgram:|(?:\w.*: )?graph\(.*\):$|def forward\(\s*self\b"),
    Format(
        "mlir",
        "mlir.module",
        False,
        r"(?:builtin\.)?module(?: @\S+)?(?: attributes)? ?\{|(?:\w+\.)?func (?:\w+ )?@[^\s(]*+ ?(?:[(<]|$)"
        r'|(?:%.* = )?"\w+\.[\w.]+"\([%)]|%[\w:]+ = \w+\.[\w.]+ .*: \S',
    ),
)
NAMES = tuple(dict.fromkeys(format.name for format in FORMATS))

_HEAD_BYTES = 4096
_TRIPLE_QUOTED = re.compile(r"(\"{3}|'{3}).*?\1", re.DOTALL)
_CONTROL_BYTE = re.compile(rb"[\x00-\x07\x0e-\x1a\x1c-\x1f]")


def recognise(source: Source, name: str | None = None) -> Iterator[Format]:
    """The formats that `source` may be in, likeliest first; with `name`, the forms of that format."""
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
    if forms[0].is_binary:
        yield from (form for form in forms if re.match(form.signature.encode(), head))
    elif name is None and source.name.endswith(".py"):
        # A dump that a Python source quotes, in a docstring or a test, does not make it one.
        yield from _by_first_line(_TRIPLE_QUOTED.sub("", source.text), forms)
    else:
        yield from _by_first_line(source.text, forms)
    if name is not None:
        yield forms[0]


def _by_first_line(text: str, forms: list[Format]) -> Iterator[Format]:
    remaining = list(forms)
    while remaining:
        choices = "|".join(f"({form.signature})" for form in remaining)
        found = re.search(rf"^[ \t]*+(?:{choices})", text, re.MULTILINE)
        if found is None or found.lastindex is None:
            return
        yield remaining.pop(found.lastindex - 1)
