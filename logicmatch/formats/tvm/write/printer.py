"""Writes a function's blocks anew, copying every statement and expression that still means what it says."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from logicmatch.formats.tvm.outline import Block, Dataflow, OpenTuple, Outline, Phrase, Statement
from logicmatch.formats.tvm.tuples import Meaning, TupleType, implied_type
from logicmatch.formats.tvm.write.literals import keywords_in, refusal, tuple_of
from logicmatch.formats.tvm.write.names import VisibleNames, values_in
from logicmatch.formats.tvm.write.order import Bystanders, Places
from logicmatch.ir.edits import Edit, Item, Lifted, NewOp, NewTensor
from logicmatch.ir.parts import Op, Value


class Line(NamedTuple):
    """A written statement. `expression` is given if its name is a new one, which could be done without."""

    text: str
    indent: str = ""
    dataflow: Dataflow | None = None
    name: str = ""
    expression: str = ""


class Printer(ABC):
    """A format supplies the spelling of what is new, and joins the lines of a block."""

    def __init__(self, edit: Edit, outline: Outline, item_name: str) -> None:
        self.edit = edit
        self.outline = outline
        self.text = outline.text
        self.places = Places(outline, edit)
        self.places.literals |= {tensor: self.constant(tensor) for tensor in edit.tensors()}
        self.names = VisibleNames(item_name)
        self.lines: list[Line] = []
        self._taken_over: set[Statement] = set()

    @abstractmethod
    def constant(self, tensor: NewTensor) -> str: ...

    @abstractmethod
    def fresh(self, stem: str) -> str: ...

    @abstractmethod
    def binding(self, name: str, meaning: Meaning, expression: str, maker: Item) -> str: ...

    @abstractmethod
    def call_of_lifted(self, lifted: Lifted, place: Statement) -> str: ...

    @abstractmethod
    def call_of_new(self, op: NewOp, meaning: Meaning) -> str: ...

    @abstractmethod
    def joined(self, block: Block, name: str) -> str:
        """`lines` as the block's text. `name` is that of the statement that the block is in."""

    @abstractmethod
    def function(self, body: Block) -> tuple[int, str]:
        """The text of a top-level function up to the end of its body, and the offset that it starts at."""

    def placed(self, block: Block, item: Item, place: Statement) -> Statement:
        """Where a new statement goes that takes the place of `place`."""
        return place

    def dump(self) -> bytes:
        changed = {region.function.body for region in self.edit.bodies}
        pieces, at = [], 0
        for block in self.outline.blocks:
            if block.region in changed:
                self.names = VisibleNames(self.names.item_name)
                start, text = self.function(block)
                pieces += [self.text[at:start], text]
                at = block.end
        return "".join([*pieces, self.text[at:]]).encode("utf-8", "backslashreplace")

    def block(self, block: Block, name: str = "") -> str:
        outer, self.lines = self.lines, []
        with self.names.nested():
            for parameter, meaning in block.parameters:
                self.names.define(parameter, meaning)
            self._fill(block)
            text = self.joined(block, name)
        self.lines = outer
        return text

    @contextmanager
    def apart(self, parameters: Iterable[tuple[str, Value]]) -> Iterator[None]:
        """Inside a lifted function, only its parameters have names."""
        outer, self.names = self.names, VisibleNames(self.names.item_name)
        for name, value in parameters:
            self.names.define(name, value)
        yield
        self.names = outer

    def spell(self, meaning: Meaning) -> str:
        """What stands for `meaning` after the edit."""
        if isinstance(meaning, Value):
            return self.spell_value(self.edit.replacements.get(meaning, meaning))
        if not self._is_replaced(meaning) and (spelling := self.names.find(meaning)):
            return spelling
        if isinstance(meaning, OpenTuple):
            raise refusal(
                self.edit,
                f"the tuple that holds `{next(values_in(meaning)).name}` is used whole, and its length is not stated",
                "Print the dump with its types.",
            )
        return tuple_of([self.spell(item) for item in meaning])

    def spell_value(self, value: Value) -> str:
        if spelling := self.names.find(value) or self.places.literals.get(value):
            return spelling
        raise refusal(self.edit, f"`{value.name}` would be needed where it is out of reach")

    def call_text(self, op: Op) -> str:
        """An op of the dump, with the calls that were nested in it taken out."""
        return self._with_parts(self.places.phrases[op], is_whole=False)

    def carried_text(self, op: NewOp, key: str) -> str | None:
        if key not in op.carried:
            return None
        source, source_key = op.carried[key]
        phrase = self.places.phrases[source]
        return keywords_in(self.text[phrase.start : phrase.end]).get(source_key)

    def _fill(self, block: Block) -> None:
        steps = self.places.steps(block, self.edit.bodies.get(block.region, block.region.ops))
        whole = {step for step, _ in steps}
        bystanders = Bystanders(
            [s for s in block.statements if s not in whole and not (s.phrase and s.phrase.op)],
            lambda value: value in self.places.literals or self.names.find(value) is not None,
        )
        for step, place in steps:
            self._copy_all(bystanders.before(self._first_index(step, place), self.edit.replacements))
            if step is not block.result:
                self._copy_all(bystanders.after(self._write(block, step, place)))
        self._copy_all(bystanders.before(len(block.statements), self.edit.replacements))
        if (result := block.result) and result.phrase:
            text = self._around(result, self._render(result.phrase, result in whole))
            self.lines.append(Line(text, result.indent))

    def _first_index(self, step: Item | Statement, place: Statement) -> int:
        """A new op may read a free variable that is declared after the op that it takes over from."""
        read = step.operands if isinstance(step, NewOp) else ()
        namings = [self.places.namings.get(value) for value in read if value and value.is_arg]
        return max([place.index, *(naming.index + 1 for naming in namings if naming and not naming.phrase)])

    def _write(self, block: Block, step: Item | Statement, place: Statement) -> Meaning:
        if isinstance(step, Statement):
            return self._copy(step, is_whole=True)
        if isinstance(step, Lifted | NewOp):
            return self._write_new(step, self.placed(block, step, place))
        if place.phrase and place.phrase.op is step and place is not block.result:
            return self._copy(place, is_whole=False)
        meaning = self.places.phrases[step].meaning
        self._bind_new(step.kind, meaning, self.call_text(step), step, place)
        return meaning

    def _write_new(self, item: Lifted | NewOp, place: Statement) -> Meaning:
        results: list[Meaning] = [value or Value("") for value in item.results]
        meaning = results[0] if len(results) == 1 else results
        if isinstance(item, Lifted):
            stem, expression = "lv", self.call_of_lifted(item, place)
        else:
            if isinstance(
                implied := implied_type(item.kind.removeprefix("relax."), item.attributes), TupleType
            ):
                meaning = [*results, *(Value("") for _ in implied.fields[len(results) :])]
            stem, expression = item.kind, self.call_of_new(item, meaning)
        if not self._take_over(meaning, expression, place):
            self._bind_new(stem, meaning, expression, item, place)
            for result in results if isinstance(meaning, list) else ():
                self._take_over(result, self.spell_value(next(values_in(result))), place)
        return meaning

    def _take_over(self, meaning: Meaning, expression: str, place: Statement) -> bool:
        """Bind a value as the dump did, so that it keeps its name and its annotation."""
        naming = self.places.namings.get(meaning) if isinstance(meaning, Value) else None
        if not naming or not naming.phrase or naming.phrase.start == naming.start:
            return False
        if self.places.blocks[naming.start] is not self.places.blocks[place.start]:
            return False
        name = self._unused(naming.name)
        self._taken_over.add(naming)
        self.lines.append(Line(self._around(naming, expression, name), place.indent, place.dataflow, name))
        self.names.define(name, meaning)
        return True

    def _bind_new(self, stem: str, meaning: Meaning, expression: str, maker: Item, place: Statement) -> None:
        name = self.fresh(stem.rpartition(".")[2].lower())
        text = self.binding(name, meaning, expression, maker)
        self.lines.append(Line(text, place.indent, place.dataflow, name, expression))
        self.names.define(name, meaning)

    def _copy_all(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            if statement not in self._taken_over:
                self._copy(statement, is_whole=False)

    def _copy(self, statement: Statement, is_whole: bool) -> Meaning:
        phrase, name = statement.phrase, statement.name
        if phrase is None:
            text = self.text[statement.start : statement.end]
            self.lines.append(Line(text, statement.indent, statement.dataflow))
            return []
        if phrase.op and phrase.op.kind.endswith(".Function"):
            self.names.define(name, phrase.meaning)  # it may call itself
        elif name:
            name = self._unused(name)
        expression = self._with_parts(phrase, is_whole, name) if phrase.op else self._render(phrase, is_whole)
        self.lines.append(
            Line(self._around(statement, expression, name), statement.indent, statement.dataflow, name)
        )
        is_maker = phrase.op or (is_whole and phrase.form != "name")
        is_naming = isinstance(phrase.meaning, Value) and self.places.namings.get(phrase.meaning) is statement
        if name and (phrase.op or not self._is_replaced(phrase.meaning)) and (is_maker or is_naming):
            self.names.define(name, phrase.meaning)
        elif name:
            self.names.declare(name, phrase.meaning)
        return phrase.meaning

    def _unused(self, name: str) -> str:
        """A name that is bound twice would hide a value that the edit may need later."""
        return self.fresh(name) if name in self.names.visible else name

    def _around(self, statement: Statement, expression: str, name: str = "") -> str:
        assert statement.phrase
        head = self.text[statement.start : statement.phrase.start].replace(statement.name, name, 1)
        return head + expression + self.text[statement.phrase.end : statement.end]

    def _render(self, phrase: Phrase, is_whole: bool) -> str:
        """`is_whole` says that the calls nested in its statement stay where they are."""
        if phrase.form == "name":
            if self.names.visible.get(phrase.name) is phrase.whole and not self._is_replaced(phrase.meaning):
                return self.text[phrase.start : phrase.end]
            return self.spell(phrase.meaning)
        if phrase.form == "chain" and isinstance(last := phrase.parts[-1], Phrase):
            return self._render(last, is_whole)
        if phrase.form in ("op", "item") and not (is_whole and phrase.ops()):
            return self.spell(phrase.meaning)
        return self._with_parts(phrase, is_whole)

    def _with_parts(self, phrase: Phrase, is_whole: bool, name: str = "") -> str:
        pieces, at = [], phrase.start
        for part in phrase.parts:
            text = self.block(part, name) if isinstance(part, Block) else self._render(part, is_whole)
            pieces += [self.text[at : part.start], text]
            at = part.end
        return "".join([*pieces, self.text[at : phrase.end]])

    def _is_replaced(self, meaning: Meaning) -> bool:
        replacements = self.edit.replacements
        return bool(replacements) and any(value in replacements for value in values_in(meaning))
