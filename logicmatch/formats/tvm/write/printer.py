"""Rewrites the blocks of a Relax or Relay function, copying each statement and expression that is still right."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from logicmatch.formats.common.patching import Patch, patched
from logicmatch.formats.tvm.source_map import Block, Dataflow, Expression, OpenTuple, SourceMap, Statement
from logicmatch.formats.tvm.tuples import Meaning, TupleType, implied_type
from logicmatch.formats.tvm.write.literals import keywords_in, refusal, tuple_of
from logicmatch.formats.tvm.write.names import VisibleNames, values_in
from logicmatch.formats.tvm.write.statement_order import NonOpStatements, StatementIndex
from logicmatch.ir.edits import Edit, Item, Lifted, NewOp, NewTensor
from logicmatch.ir.parts import Op, Value


class Line(NamedTuple):
    """A written statement. `code` is its right side, if its name is new and so could be left out."""

    text: str
    indent: str = ""
    dataflow: Dataflow | None = None
    name: str = ""
    code: str = ""


class Printer(ABC):
    """The base of the Relax and Relay printers. A subclass spells what is new, and joins the lines of a block."""

    def __init__(self, edit: Edit, source_map: SourceMap, item_name: str) -> None:
        self.edit = edit
        self.source_map = source_map
        self.text = source_map.text
        self.index = StatementIndex(source_map, edit)
        self.index.literals |= {tensor: self.constant(tensor) for tensor in edit.tensors()}
        self.names = VisibleNames(item_name)
        self.lines: list[Line] = []
        self._taken_over: set[Statement] = set()

    @abstractmethod
    def constant(self, tensor: NewTensor) -> str: ...

    @abstractmethod
    def fresh(self, stem: str) -> str: ...

    @abstractmethod
    def binding(self, name: str, meaning: Meaning, code: str, maker: Item) -> str: ...

    @abstractmethod
    def call_of_lifted(self, lifted: Lifted, place: Statement) -> str: ...

    @abstractmethod
    def call_of_new(self, op: NewOp, meaning: Meaning) -> str: ...

    @abstractmethod
    def joined(self, block: Block, name: str) -> str:
        """Joins `lines` into the block's text. `name` is that of the statement that the block is in."""

    @abstractmethod
    def function(self, body: Block) -> Patch:
        """The patch that rewrites the top-level function whose body this is."""

    def placed(self, block: Block, item: Item, place: Statement) -> Statement:
        """The statement whose indent and dataflow block a new statement gets, when it replaces `place`."""
        return place

    def dump(self) -> bytes:
        changed = {region.function.body for region in self.edit.bodies}
        patches = []
        for block in self.source_map.blocks:
            if block.region in changed:
                self.names = VisibleNames(self.names.item_name)
                patches.append(self.function(block))
        return patched(self.text, patches).encode("utf-8", "backslashreplace")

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
    def function_scope(self, parameters: Iterable[tuple[str, Value]]) -> Iterator[None]:
        """Opens the scope of a lifted function, in which only its parameters have names."""
        outer, self.names = self.names, VisibleNames(self.names.item_name)
        for name, value in parameters:
            self.names.define(name, value)
        yield
        self.names = outer

    def spell(self, meaning: Meaning) -> str:
        """The text that refers to `meaning` after the edit."""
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
        if spelling := self.names.find(value) or self.index.literals.get(value):
            return spelling
        raise refusal(self.edit, f"`{value.name}` would be needed where it is out of reach")

    def call_text(self, op: Op) -> str:
        """The text of an op of the dump, with names in place of the calls that were nested in it."""
        return self._with_parts(self.index.expressions[op], is_whole=False)

    def carried_text(self, op: NewOp, key: str) -> str | None:
        if key not in op.carried:
            return None
        source, source_key = op.carried[key]
        expression = self.index.expressions[source]
        return keywords_in(self.text[expression.start : expression.end]).get(source_key)

    def _fill(self, block: Block) -> None:
        steps = self.index.steps(block, self.edit.bodies.get(block.region, block.region.ops))
        whole = {step for step, _ in steps}
        non_ops = NonOpStatements(
            [s for s in block.statements if s not in whole and not (s.expression and s.expression.op)],
            lambda value: value in self.index.literals or self.names.find(value) is not None,
        )
        for step, place in steps:
            self._copy_all(non_ops.before(self._first_index(step, place), self.edit.replacements))
            if step is not block.result:
                self._copy_all(non_ops.after(self._write(block, step, place)))
        self._copy_all(non_ops.before(len(block.statements), self.edit.replacements))
        if (result := block.result) and result.expression:
            text = self._around(result, self._render(result.expression, result in whole))
            self.lines.append(Line(text, result.indent))

    def _first_index(self, step: Item | Statement, place: Statement) -> int:
        """The index of the first old statement that may come after `step`.

        A new op may read a free variable that is declared after the op that it takes over from.
        """
        read = step.operands if isinstance(step, NewOp) else ()
        bindings = [self.index.bindings.get(value) for value in read if value and value.is_arg]
        return max(
            [place.index, *(binding.index + 1 for binding in bindings if binding and not binding.expression)]
        )

    def _write(self, block: Block, step: Item | Statement, place: Statement) -> Meaning:
        if isinstance(step, Statement):
            return self._copy(step, is_whole=True)
        if isinstance(step, Lifted | NewOp):
            return self._write_new(step, self.placed(block, step, place))
        if place.expression and place.expression.op is step and place is not block.result:
            return self._copy(place, is_whole=False)
        meaning = self.index.expressions[step].meaning
        self._bind_new(step.kind, meaning, self.call_text(step), step, place)
        return meaning

    def _write_new(self, item: Lifted | NewOp, place: Statement) -> Meaning:
        results: list[Meaning] = [value or Value("") for value in item.results]
        meaning = results[0] if len(results) == 1 else results
        if isinstance(item, Lifted):
            stem, code = "lv", self.call_of_lifted(item, place)
        else:
            if isinstance(
                implied := implied_type(item.kind.removeprefix("relax."), item.attributes), TupleType
            ):
                meaning = [*results, *(Value("") for _ in implied.fields[len(results) :])]
            stem, code = item.kind, self.call_of_new(item, meaning)
        if not self._take_over(meaning, code, place):
            self._bind_new(stem, meaning, code, item, place)
            for result in results if isinstance(meaning, list) else ():
                self._take_over(result, self.spell_value(next(values_in(result))), place)
        return meaning

    def _take_over(self, meaning: Meaning, code: str, place: Statement) -> bool:
        """Binds a value as the dump did, so that it keeps its name and its annotation."""
        binding = self.index.bindings.get(meaning) if isinstance(meaning, Value) else None
        if not binding or not binding.expression or binding.expression.start == binding.start:
            return False
        if self.index.blocks[binding.start] is not self.index.blocks[place.start]:
            return False
        name = self._unused(binding.name)
        self._taken_over.add(binding)
        self.lines.append(Line(self._around(binding, code, name), place.indent, place.dataflow, name))
        self.names.define(name, meaning)
        return True

    def _bind_new(self, stem: str, meaning: Meaning, code: str, maker: Item, place: Statement) -> None:
        name = self.fresh(stem.rpartition(".")[2].lower())
        text = self.binding(name, meaning, code, maker)
        self.lines.append(Line(text, place.indent, place.dataflow, name, code))
        self.names.define(name, meaning)

    def _copy_all(self, statements: Iterable[Statement]) -> None:
        for statement in statements:
            if statement not in self._taken_over:
                self._copy(statement, is_whole=False)

    def _copy(self, statement: Statement, is_whole: bool) -> Meaning:
        expression, name = statement.expression, statement.name
        if expression is None:
            text = self.text[statement.start : statement.end]
            self.lines.append(Line(text, statement.indent, statement.dataflow))
            return []
        if expression.op and expression.op.kind.endswith(".Function"):
            self.names.define(name, expression.meaning)  # it may call itself
        elif name:
            name = self._unused(name)
        code = (
            self._with_parts(expression, is_whole, name)
            if expression.op
            else self._render(expression, is_whole)
        )
        self.lines.append(
            Line(self._around(statement, code, name), statement.indent, statement.dataflow, name)
        )
        is_maker = expression.op or (is_whole and expression.form != "name")
        is_binding = (
            isinstance(expression.meaning, Value) and self.index.bindings.get(expression.meaning) is statement
        )
        if name and (expression.op or not self._is_replaced(expression.meaning)) and (is_maker or is_binding):
            self.names.define(name, expression.meaning)
        elif name:
            self.names.declare(name, expression.meaning)
        return expression.meaning

    def _unused(self, name: str) -> str:
        """A name that is not yet in scope. Binding one twice would hide a value that the edit may need later."""
        return self.fresh(name) if name in self.names.visible else name

    def _around(self, statement: Statement, code: str, name: str = "") -> str:
        assert statement.expression
        head = self.text[statement.start : statement.expression.start].replace(statement.name, name, 1)
        return head + code + self.text[statement.expression.end : statement.end]

    def _render(self, expression: Expression, is_whole: bool) -> str:
        """The text of an expression after the edit.

        `is_whole` says that the calls nested in its statement stay where they are.
        """
        if expression.form == "name":
            if self.names.visible.get(expression.name) is expression.whole and not self._is_replaced(
                expression.meaning
            ):
                return self.text[expression.start : expression.end]
            return self.spell(expression.meaning)
        if expression.form == "chain" and isinstance(last := expression.parts[-1], Expression):
            return self._render(last, is_whole)
        if expression.form in ("op", "item") and not (is_whole and expression.ops()):
            return self.spell(expression.meaning)
        return self._with_parts(expression, is_whole)

    def _with_parts(self, expression: Expression, is_whole: bool, name: str = "") -> str:
        patches = []
        for part in expression.parts:
            text = self.block(part, name) if isinstance(part, Block) else self._render(part, is_whole)
            patches.append(Patch(part.start, part.end, text))
        return patched(self.text, patches, (expression.start, expression.end))

    def _is_replaced(self, meaning: Meaning) -> bool:
        replacements = self.edit.replacements
        return bool(replacements) and any(value in replacements for value in values_in(meaning))
