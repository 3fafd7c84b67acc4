"""Short cuts for FX code: long signatures, and calls that differ from an earlier one only in their names."""

from __future__ import annotations

import re
from collections.abc import Sequence
from operator import attrgetter

from logicmatch.formats.common.templates import TemplateReader
from logicmatch.formats.fx.read.builder import Builder
from logicmatch.formats.fx.read.expressions import WORDS
from logicmatch.formats.fx.read.sizes import parse_annotation

_NAME = r"[a-zA-Z_][a-zA-Z0-9_]*+"
_OPERAND = rf"(?!(?:{'|'.join(WORDS)})\b){_NAME}(?=[,)\]])"
# The four groups that `TemplateReader.take` asks for.
_CALL = re.compile(
    rf' *+({_NAME})((?:: "[^"]*+")?+ = torch\.ops\.(?!higher_order)[a-zA-Z0-9_.]++\(\[?+)'
    rf"({_OPERAND}(?:, {_OPERAND})*+)([^;]*+)(?:;  (?:\w++ = )++None)?"
)
_PARAMETER = re.compile(rf', ({_NAME}): "([^"\\]*+)"(?=[,)])|(.+)')
_OPENING = "def forward(self"
_LONG_SIGNATURE = 1000


def take_parameters(builder: Builder, signature: str) -> str:
    """Takes the typed parameters that a long signature starts with, and gives it without them."""
    if len(signature) < _LONG_SIGNATURE or not signature.startswith(f"{_OPENING}, "):
        return signature
    *found, (_, _, rest) = _PARAMETER.findall(signature, len(_OPENING))
    names = [name for name, _, _ in found]
    if not rest or len(set(names)) < len(names):
        return signature
    numbers = builder.body_builder.add_arguments(
        names, [annotation for _, annotation, _ in found], parse_annotation
    )
    builder.numbers.update(zip(names, numbers, strict=True))
    builder.packed_arguments = numbers
    return f"{_OPENING}{rest}"


class QuickLines:
    """The line templates of one FX graph. Call `take` before parsing a line, and `learn` afterwards."""

    def __init__(self, builder: Builder, texts: Sequence[str]) -> None:
        self.builder = builder
        self._texts = texts
        self._templates = TemplateReader(builder.body_builder, builder.numbers, attrgetter("name"), {})

    def take(self, start: int) -> int:
        """Takes the lines from index `start` that fit a template, and gives the index after the last one."""
        return self._templates.take(_CALL, self._texts, start, len(self._texts), self.builder.names())

    def learn(self) -> None:
        """Keeps the op of the line that was just parsed as a template, if it can serve as one."""
        call = self._templates.unknown
        if call and (template := self.builder.line_template(call[1], call[3].split(", "))):
            self._templates.learn(call, template)
