"""Reads a Relax function by line templates: a call that differs from an earlier one only in its names is not parsed.

Each name must be bound once. If one is not, or anything else is wrong, this raises, and `FunctionReader` reads
the function again and reports the error.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from functools import lru_cache
from itertools import islice
from operator import itemgetter

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.body_builder import BodyBuilder, LineTemplate, Numbers
from logicmatch.formats.common.scopes import Scopes
from logicmatch.formats.common.templates import TemplateReader
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.relax.read import notation
from logicmatch.formats.tvm.relax.read.expressions import Module
from logicmatch.formats.tvm.relax.read.function import Binding, FunctionReader
from logicmatch.formats.tvm.relax.read.syntax import PLAIN_TENSOR, Node
from logicmatch.formats.tvm.tuples import Meaning, Tuples
from logicmatch.ir.parts import UNKNOWN_TYPE, Op, Region, Value

_NAME = r"[a-zA-Z_][a-zA-Z0-9_]*+"
_OPERAND = rf'(?!None\b)(?:{_NAME}|metadata\["[\w.]++"\]\[[0-9]++\])(?=[,)])'
# The four groups that `TemplateReader.take` asks for.
_CALL = (
    rf"({_NAME})((?::[^=]*+(?:(?<! )=[^=]*+)*+| )= (?:R|cls)\.[a-zA-Z0-9_.]++\((?:cls\.\w++, )?+\(?+)"
    rf"({_OPERAND}(?:, {_OPERAND})*+)(.*)"
)
_PARAMETER = re.compile(rf"({_NAME}): ({PLAIN_TENSOR}), |(.+)", re.ASCII)
_WORD = re.compile(r"\w+")
_LITERAL_WORDS = ("None", "True", "False", "inf", "nan")
_LONG_SIGNATURE = 1000


@lru_cache(maxsize=16)
def _call_at(indent: int) -> re.Pattern[str]:
    return re.compile(f" {{{indent}}}{_CALL}")


class _Scopes(Scopes[Meaning]):
    """Scopes that also find the values of templated lines, which have a number and no object."""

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
    """A function reader that parses only the first line of each template."""

    def __init__(self, lines: Lines, module: Module, tuples: Tuples) -> None:
        super().__init__(lines, module, tuples)
        scopes = self._builder.scopes = _Scopes(lines.source)
        self.body_builder = scopes.body_builder = BodyBuilder(self._builder.body)
        self._numbers = scopes.numbers = Numbers(self._number_of_parsed)
        self._function_names = scopes.innermost
        self._templates = TemplateReader(
            self.body_builder, self._numbers, lambda _: tuples.fresh_name("const"), module.templates
        )

    def _number_of_parsed(self, name: str) -> int:
        meaning = self._find(name)
        # A value of no stated type may yet prove to be a tuple, and then the ops that read it change.
        if not isinstance(meaning, Value) or (meaning.type == UNKNOWN_TYPE and not meaning.is_const):
            raise KeyError(name)
        return self.body_builder.number(meaning)

    def _find(self, word: str) -> Meaning | None:
        return self._builder.metadata_entry(word) if word[-1] == "]" else self._builder.scopes.find(word)

    def _signature(self, text: str) -> None:
        is_long = (
            len(text) >= _LONG_SIGNATURE and text[0] == "(" and self._builder.region is self._builder.body
        )
        super()._signature(self._take_parameters(text) if is_long else text)

    def _take_parameters(self, signature: str) -> str:
        """Takes the plain tensors that a signature starts with, and gives it without them."""
        *found, (_, _, rest) = _PARAMETER.findall(signature, 1)
        names, annotations = (list(map(itemgetter(column), found)) for column in (0, 1))
        if not rest or len(set(names)) < len(names):
            return signature
        numbers = self.body_builder.add_arguments(names, annotations, notation.tensor_type_in)
        self._numbers.update(zip(names, numbers, strict=True))
        return f"({rest}"

    def _statement(self, text: str, indent: int, ending: str) -> Binding | Node | None:
        builder, lines, line = self._builder, self._lines, self._lines.number
        if builder.region is not builder.body:
            return super()._statement(text, indent, ending)
        last = self._templates.take(
            _call_at(indent), lines.all, line - 1, lines.last, builder.scopes.innermost
        )
        if last >= line:
            lines.number, builder.span = last, (last, last)
            return self.body_builder.names[-1], UNKNOWN_TYPE
        call, ops, unnamed = self._templates.unknown, builder.body.ops, self._tuples.unnamed_count
        count = len(ops)
        result = super()._statement(text, indent, ending)
        if call and len(ops) == count + 1 and ops[-1].origin == (line, line):
            self._learn(call, ops[-1], unnamed)
        return result

    def _learn(self, call: re.Match[str], op: Op, unnamed: int) -> None:
        """Keeps `op` as the template of `call`, if it can serve. `unnamed` counts the unnamed values before it."""
        result = op.results[0] if len(op.results) == 1 else None
        if not result or result.name != call[1] or result.type == UNKNOWN_TYPE:
            return
        if op.writes or "match_cast" in op.kind:
            return
        words = call[3].split(", ")
        named, later = op.operands[: len(words)], op.operands[len(words) :]
        literals = [f"const#{number + 1}" for number in range(unnamed, self._tuples.unnamed_count)]
        if named == list(map(self._find, words)) and [value.name for value in later if value] == literals:
            rest = [value or self.body_builder.number(None) for value in later]
            template = LineTemplate(op, len(words), rest, Value("", result.type))
            self._templates.learn(call, template, not self._names_a_local(call))

    def _names_a_local(self, call: re.Match[str]) -> bool:
        """Whether a call names, beside its operands, anything that another function may lack. `cls` is such a name."""
        builder = self._builder
        return "cls." in call[2] or any(
            word in builder.symbols or word in builder.module_aliases or builder.scopes.find(word) is not None
            for word in _WORD.findall(call[4])
        )

    def _block(self, outer_indent: int, ending: str) -> Binding | Node:
        builder, numbers, before = self._builder, self._numbers, len(self._numbers)
        last = super()._block(outer_indent, ending)
        if builder.region is builder.body:
            self._check_names(builder.scopes.innermost)
            if ending == "R.output" and isinstance(last, Node):
                self._end_dataflow(last, len(numbers) - before)
        return last

    def _end_dataflow(self, output: Node, count: int) -> None:
        """Forgets the `count` templated values of a dataflow block, except for its outputs."""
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
        scopes.innermost.update(kept)

    def _check_names(self, parsed: Collection[str]) -> None:
        numbers = self._numbers
        if any(map(numbers.__contains__, (*parsed, *_LITERAL_WORDS))):
            raise ParseError("a name is bound twice")
        if self.body_builder.has_rows() and any(
            name[0].isdigit() or name in _LITERAL_WORDS for name in parsed
        ):
            raise ParseError("a name could be taken for a literal")
        if any(symbol in numbers or symbol in parsed for symbol in self._builder.module.symbols):
            raise ParseError("a name could be taken for a symbol")

    def _return(self, node: Node) -> None:
        if self._lines.number == len(self._lines.all) and node.kind == "word":
            newest = next(reversed(self._numbers), "")
            if newest != node.text and newest.startswith(node.text):
                raise ParseError("the last line may be cut short")
        super()._return(node)

    def finish(self) -> Callable[[int], Region] | None:
        """A maker of the function's columnar body, or None if every line was parsed."""
        self._numbers.clear()
        return self.body_builder.finish() if self.body_builder.has_rows() else None
