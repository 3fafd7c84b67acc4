"""Reads a function with no objects for the lines that are like an earlier one.

It takes each name to be bound once. Where that is not so, or anything is amiss, it raises, and the function is
read again the plain way, which knows what to say.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.body_builder import BodyBuilder, LineTemplate, Numbers
from logicmatch.formats.common.scopes import Scopes
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.relax.read import notation
from logicmatch.formats.tvm.relax.read.expressions import Module
from logicmatch.formats.tvm.relax.read.function import FunctionReader
from logicmatch.formats.tvm.relax.read.ordinary import Binding
from logicmatch.formats.tvm.relax.read.syntax import PLAIN_TENSOR, Node, Parser
from logicmatch.formats.tvm.tuples import Meaning, Tuples
from logicmatch.ir.parts import UNKNOWN_TYPE, Region, Value

_NAME = r"[a-zA-Z_][a-zA-Z0-9_]*+"
_OPERAND = rf'(?!None\b)(?:{_NAME}|metadata\["[\w.]++"\]\[[0-9]++\])(?=[,)])'
# Its name, all up to the names that it reads, those names, and the rest.
_CALL = (
    rf"({_NAME})((?::[^=]*+(?:(?<! )=[^=]*+)*+| )= (?:R|cls)\.[a-zA-Z0-9_.]++\((?:cls\.\w++, )?+\(?+)"
    rf"({_OPERAND}(?:, {_OPERAND})*+)(.*)"
)
_PARAMETER = re.compile(rf"({_NAME}): ({PLAIN_TENSOR}), |(.+)", re.ASCII)
_LITERAL_WORDS = ("None", "True", "False", "inf", "nan")
_LONG_SIGNATURE = 1000


@lru_cache(maxsize=16)
def _call_at(indent: int) -> re.Pattern[str]:
    return re.compile(f" {{{indent}}}{_CALL}")


class _Scopes(Scopes[Meaning]):
    """Also finds the values that have only a number."""

    numbers: Numbers
    body_builder: BodyBuilder

    def find(self, name: str) -> Meaning | None:
        meaning = super().find(name)
        return (
            self.body_builder.value(self.numbers[name])
            if meaning is None and name in self.numbers
            else meaning
        )


class QuickReader(FunctionReader):
    def __init__(self, lines: Lines, module: Module, tuples: Tuples) -> None:
        super().__init__(lines, module, tuples)
        scopes = self._builder.scopes = _Scopes(lines.source)
        self.body_builder = scopes.body_builder = BodyBuilder(self._builder.body)
        self._numbers = scopes.numbers = Numbers(self._number_of_real)
        self._function_names = scopes.innermost
        self._bound = 0  # how many names `_numbers` was given, less those that have expired
        self._line_templates: dict[tuple[str, str], LineTemplate] = {}
        self._lesson: Callable[[], None] | None = None

    def _number_of_real(self, name: str) -> int:
        """A value of no stated type may yet prove to be a tuple, and then the ops that read it change."""
        builder = self._builder
        meaning = builder.metadata_entry(name) if name[-1] == "]" else builder.scopes.find(name)
        if not isinstance(meaning, Value) or (meaning.type == UNKNOWN_TYPE and not meaning.is_const):
            raise KeyError(name)
        return self.body_builder.number(meaning)

    def _signature(self, text: str) -> Parser:
        if len(text) < _LONG_SIGNATURE or text[0] != "(" or self._builder.region is not self._builder.body:
            return super()._signature(text)
        *found, (_, _, rest) = _PARAMETER.findall(text, 1)
        if not rest:
            return super()._signature(text)
        names, annotations = (list(map(itemgetter(column), found)) for column in (0, 1))
        numbers = self.body_builder.add_arguments(names, annotations, notation.tensor_type_in)
        self._numbers.update(zip(names, numbers, strict=True))
        self._bound += len(names)
        return super()._signature(f"({rest}")

    def _ordinary(self, text: str) -> Binding | None:
        builder, lines = self._builder, self._lines
        if self._lesson:
            self._lesson()
            self._lesson = None
        if builder.region is builder.body and (found := _call_at(0).fullmatch(text)):
            if (found[2], found[4]) not in self._line_templates:
                self._lesson = self._lesson_from(found)
            elif self._take_alike(len(lines.all[lines.number - 1]) - len(text)):
                return self.body_builder.names[-1], UNKNOWN_TYPE
        return super()._ordinary(text)

    def _take_alike(self, indent: int) -> bool:
        """Takes the lines from this one on that have a known outline. It runs for most lines of a dump."""
        numbers, lines, names, models = (
            self._numbers,
            self._lines,
            self.body_builder.names,
            self.body_builder.models,
        )
        match, line_template_of, number_of = (
            _call_at(indent).fullmatch,
            self._line_templates.get,
            numbers.__getitem__,
        )
        start, texts = lines.number - 1, lines.all
        taken: list[LineTemplate] = []
        slots: list[int] = []
        with suppress(KeyError):
            for at in range(start, len(texts)):
                found = match(texts[at])
                if found is None:
                    break
                name, head, words, tail = found.groups()
                line_template = line_template_of((head, tail))
                operands = words.split(", ")
                if line_template is None or len(operands) != line_template.named:
                    break
                slots += [*map(number_of, operands)]
                if line_template.rest:
                    slots += map(self._later_operand, line_template.rest)
                numbers[name] = number = len(names)
                slots.append(number)
                names.append(name)
                models.append(line_template.result)
                taken.append(line_template)
        at = start + len(taken)
        self.body_builder.add_rows(taken, slots, range(start + 1, at + 1))
        self._bound += at - start
        lines.number = max(at, start + 1)
        self._builder.span = (lines.number, lines.number)
        return at > start

    def _later_operand(self, operand: int | Value) -> int:
        if isinstance(operand, int):
            return operand
        return self.body_builder.add_like(self._tuples.fresh_name("const"), operand)

    def _lesson_from(self, found: re.Match[str]) -> Callable[[], None]:
        """What to do once the line has been read: keep its op as a model, if it made just that one."""
        ops, tuples = self._builder.body.ops, self._tuples
        count, unnamed, line = len(ops), tuples.unnamed_count, self._lines.number
        words = found[3].split(", ")

        def learn() -> None:
            if len(ops) != count + 1 or ops[-1].origin != (line, line) or ops[-1].writes:
                return
            op, fresh = ops[-1], [f"const#{n + 1}" for n in range(unnamed, tuples.unnamed_count)]
            named, later = op.operands[: len(words)], op.operands[len(words) :]
            result = op.results[0] if len(op.results) == 1 else None
            if (
                not result
                or result.name != found[1]
                or result.type == UNKNOWN_TYPE
                or "match_cast" in op.kind
            ):
                return
            if named == list(map(self._real, words)) and [value.name for value in later if value] == fresh:
                rest = [value or self.body_builder.number(None) for value in later]
                self._line_templates[found[2], found[4]] = LineTemplate(
                    op, len(words), rest, Value("", result.type)
                )

        return learn

    def _real(self, word: str) -> Meaning | None:
        return self._builder.metadata_entry(word) if word[-1] == "]" else self._builder.scopes.find(word)

    def _block(self, outer_indent: int, ending: str) -> Binding | Node | None:
        builder, numbers, before = self._builder, self._numbers, len(self._numbers)
        last = super()._block(outer_indent, ending)
        if builder.region is builder.body:
            self._check_names(builder.scopes.innermost)
            if isinstance(last, Node):
                self._end_dataflow(last, len(numbers) - before)
        return last

    def _end_dataflow(self, output: Node, count: int) -> None:
        """Its numbered values expire, but for its outputs."""
        scopes, numbers = self._builder.scopes, self._numbers
        kept = {part.text: scopes.get(str(part), self._lines.number) for part in output.parts}
        expired = list(islice(reversed(numbers), count))
        if 2 * count > len(numbers):  # a function's one block holds nearly all
            older = list(islice(numbers.items(), len(numbers) - count))
            numbers.clear()
            numbers.update(older)
        else:
            for name in expired:
                del numbers[name]
        if not self._function_names.keys().isdisjoint(expired):
            raise ParseError("a name is bound twice")
        self._bound -= count
        scopes.innermost.update(kept)

    def _check_names(self, real: Collection[str]) -> None:
        numbers = self._numbers
        if len(numbers) != self._bound or any(map(numbers.__contains__, (*real, *_LITERAL_WORDS))):
            raise ParseError("a name is bound twice")
        if self.body_builder.has_rows() and any(name[0].isdigit() or name in _LITERAL_WORDS for name in real):
            raise ParseError("a name could be taken for a literal")

    def _return(self, node: Node) -> None:
        if self._lines.number == len(self._lines.all) and node.kind == "word":
            newest = next(reversed(self._numbers), "")
            if newest != node.text and newest.startswith(node.text):
                raise ParseError("the last line may be cut short")
        super()._return(node)

    def finish(self) -> Callable[[int], Region] | None:
        """A maker of its body, unless all its ops are real."""
        self._numbers.clear()
        return self.body_builder.finish() if self.body_builder.has_rows() else None
