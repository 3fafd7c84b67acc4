"""Keeps the parts of a module that are not read as ops: its kernels' bodies, and entries of its metadata."""

from __future__ import annotations

import keyword
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property

from logicmatch.formats.tvm.read.saved_tensors import Saved
from logicmatch.ir.graph import Graph, names_in
from logicmatch.ir.parts import SYNTAX, UNKNOWN_TYPE, Attribute, Definition, Value

_STRING = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_ENTRY = r'meta(?:data)?\["?[\w.]++"?\]\[\d++\]'
_PART = (
    rf"(?P<named>(?<=\bdef )[^\s(\[]++|(?<=block\()(?:{_STRING})| *#.*+)|{_STRING}|\bcls\.(?P<member>\w++)"
    r"|(?<![\w.@])(?!(?:T|Ts|Tx|R|I|cls|Module|metadata)\b)(?P<variable>[^\W\d]\w*+)(?![(]|=(?!=))"
)


class KernelText(Mapping[str, Attribute]):
    """A kernel's one attribute: its text, with its variables numbered. That is worked out on first use."""

    def __init__(self, lines: Sequence[str]) -> None:
        self.lines = lines

    @cached_property
    def _attributes(self) -> dict[str, Attribute]:
        numbers: dict[str, int] = {}

        def without_name(part: re.Match[str]) -> str:
            if (name := part["variable"]) and not keyword.iskeyword(name):
                return f"v{numbers.setdefault(name, len(numbers))}"
            return "" if part["named"] else f"@{part['member']}" if part["member"] else part[0]

        # Depths are numbered, as a dump may be indented in any way.
        lines = [
            line for line in re.sub(_PART, without_name, "\n".join(self.lines)).split("\n") if line.strip()
        ]
        indents = [len(line) - len(line.lstrip()) for line in lines]
        depths = {indent: depth for depth, indent in enumerate(sorted(set(indents)))}
        indented = (" " * depths[indent] + line[indent:] for indent, line in zip(indents, lines, strict=True))
        return {SYNTAX: "\n".join(indented)}

    def __getitem__(self, key: str) -> Attribute:
        return self._attributes[key]

    def __iter__(self) -> Iterator[str]:
        return iter([SYNTAX])

    def __len__(self) -> int:
        return 1


def add_entries(graph: Graph, saved: Mapping[tuple[int, str], Saved]) -> None:
    """Defines the entries of the metadata that attributes refer to. `saved` has its tensors, by module.

    Any other entry has no elements, so it cannot be compared.
    """
    holders = [(function.module, function.attributes) for function in graph.functions]
    holders += [(definition.module, definition.attributes) for definition in graph.definitions]
    holders += [(op.region.function.module, op.attributes) for op in dict.fromkeys(graph.samples()[0])]
    entries = dict.fromkeys(
        (module, entry)
        for module, attributes in holders
        for words in (
            attributes.lines if isinstance(attributes, KernelText) else names_in((*attributes.values(),))
        )
        for entry in re.findall(_ENTRY, words)
    )
    definitions = list(graph.definitions)
    for module, entry in entries:
        stated, tensor = saved.get((module, entry), (UNKNOWN_TYPE, None))
        value = Value(entry, stated, is_const=True, tensor=tensor)
        definitions.append(Definition("metadata", entry, {}, value, module))
    graph.definitions = definitions
