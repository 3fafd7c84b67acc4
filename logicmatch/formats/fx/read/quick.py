"""Takes the lines of generated code that are like an earlier one, without parsing them or making objects."""

from __future__ import annotations

import re
from collections.abc import Sequence

from logicmatch.formats.common.body_builder import LineTemplate
from logicmatch.formats.fx.read.building import Builder
from logicmatch.formats.fx.read.expressions import WORDS
from logicmatch.formats.fx.read.sizes import parse_annotation

_NAME = r"[a-zA-Z_][a-zA-Z0-9_]*+"
_OPERAND = rf"(?!(?:{'|'.join(WORDS)})\b){_NAME}(?=[,)\]])"
# Its name, all up to the names that it reads, those names, and the rest of the call.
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
    """Offer it each line before that is parsed, and let it learn afterwards."""

    def __init__(self, builder: Builder, texts: Sequence[str]) -> None:
        self.builder = builder
        self._texts = texts
        self._line_templates: dict[tuple[str, str], LineTemplate] = {}
        self._unlike: re.Match[str] | None = None

    def take(self, at: int) -> int:
        """From this index on; gives that of the first line left. It runs for most lines of a dump."""
        texts = self._texts
        body_builder = self.builder.body_builder
        numbers = self.builder.numbers
        real = self.builder.names()
        match, line_template_of, number_of = _CALL.fullmatch, self._line_templates.get, numbers.__getitem__
        names, models = body_builder.names, body_builder.models
        taken: list[LineTemplate] = []
        slots: list[int] = []
        lines: list[int] = []
        self._unlike = None
        try:
            while True:
                found = match(texts[at])
                if found is None:
                    if texts[at].lstrip()[:1] not in ("", "#"):
                        break
                    at += 1
                    continue
                name, head, words, tail = found.groups()
                line_template = line_template_of((head, tail))
                if line_template is None:
                    self._unlike = found
                    break
                operands = words.split(", ")
                if len(operands) != line_template.named or name in numbers or name in real:
                    break
                slots += [*map(number_of, operands)]
                for operand in line_template.rest:
                    slots.append(
                        operand if isinstance(operand, int) else body_builder.add_like(operand.name, operand)
                    )
                numbers[name] = number = len(names)
                slots.append(number)
                names.append(name)
                models.append(line_template.result)
                taken.append(line_template)
                at += 1
                lines.append(at)
        except LookupError:  # a name that needs the parser, or the end of the file
            pass
        if taken:
            body_builder.add_rows(taken, slots, lines)
        return at

    def learn(self) -> None:
        """The line that was left has been parsed, and its op may serve as a model."""
        found = self._unlike
        if found and (line_template := self.builder.line_template(found[1], found[3].split(", "))):
            self._line_templates[found[2], found[4]] = line_template
