"""Reads the lines of generated code that differ from an earlier line only in their names, without parsing them.

Such a line adds a row to a `BodyBuilder` and makes no objects. The Relax and FX readers share this loop.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Sequence

from logicmatch.formats.common.body_builder import BodyBuilder, LineTemplate, Numbers
from logicmatch.ir.parts import Value

Templates = dict[tuple[str, str], LineTemplate]
"""By a line's text before and after its operands' names."""


class TemplateReader:
    """The line templates of one function. Call `take` before parsing a line, and `learn` afterwards.

    `name_literal` names a line's own copy of a literal operand. `shared` holds the templates that mean the same in
    every function of the module.
    """

    def __init__(
        self,
        body_builder: BodyBuilder,
        numbers: Numbers,
        name_literal: Callable[[Value], str],
        shared: Templates,
    ) -> None:
        self._body_builder = body_builder
        self._numbers = numbers
        self._name_literal = name_literal
        self._templates: Templates = {}
        self._shared = shared
        self.unknown: re.Match[str] | None = None  # the call at which `take` stopped for lack of a template

    def take(
        self, call: re.Pattern[str], lines: Sequence[str], start: int, stop: int, bound: Container[str]
    ) -> int:
        """Takes lines from index `start` while they fit a template, and gives the index after the last one.

        `call` has four groups: the result's name, the text up to the operands' names, those names, and the
        rest. `bound` holds the names that the parser has bound. This loop runs for most lines of a dump.
        """
        body_builder, numbers, name_literal = self._body_builder, self._numbers, self._name_literal
        match, template_of, number_of = call.fullmatch, self._templates.get, numbers.__getitem__
        names, models = body_builder.names, body_builder.models
        taken: list[LineTemplate] = []
        slots: list[int] = []
        line_numbers: list[int] = []
        self.unknown = None
        for at in range(start, stop):
            found = match(lines[at])
            if found is None:
                if lines[at].lstrip()[:1] in ("", "#"):
                    continue
                break
            name, head, words, tail = found.groups()
            template = template_of((head, tail)) or self._shared.get((head, tail))
            if template is None:
                self.unknown = found
                break
            operands = words.split(", ")
            if len(operands) != template.named or name in numbers or name in bound:
                break
            try:
                slots += [*map(number_of, operands)]
            except KeyError:  # a name that needs the parser
                break
            for later in template.rest:
                slots.append(
                    later if isinstance(later, int) else body_builder.add_like(name_literal(later), later)
                )
            numbers[name] = number = len(names)
            slots.append(number)
            names.append(name)
            models.append(template.result)
            taken.append(template)
            line_numbers.append(at + 1)
        if not taken:
            return start
        body_builder.add_rows(taken, slots, line_numbers)
        return line_numbers[-1]

    def learn(self, call: re.Match[str], template: LineTemplate, is_shared: bool = False) -> None:
        """Keeps `template` for the lines that differ from `call` only in their names."""
        self._templates[call[2], call[4]] = template
        if is_shared:
            self._shared[call[2], call[4]] = template
