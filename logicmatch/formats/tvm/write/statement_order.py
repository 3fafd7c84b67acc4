"""Orders the statements of an edited block. Most statements are ops, but some only give names."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence

from logicmatch.formats.tvm.source_map import Block, SourceMap, Statement
from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.formats.tvm.write.names import values_in
from logicmatch.ir.edits import Edit, Item, Lifted, NewOp
from logicmatch.ir.parts import Op, Value


class StatementIndex:
    """An index of a source map: each op's expression and statement, each value's binding, and each literal's text."""

    def __init__(self, source_map: SourceMap, edit: Edit) -> None:
        self.expressions = {
            expression.op: expression for expression in source_map.expressions if expression.op
        }
        self.literals = {
            expression.meaning: source_map.text[expression.start : expression.end]
            for expression in source_map.expressions
            if expression.form == "literal" and isinstance(expression.meaning, Value)
        }
        self.statements: dict[Op, Statement] = {}
        self.bindings: dict[Value, Statement] = {}
        self.blocks: dict[int, Block] = {}  # by the start of a statement
        self._ops: dict[Statement, list[Op]] = {}
        for block in source_map.blocks:
            parameters = dict(block.parameters)
            for statement in filter(None, (*block.statements, block.result)):
                self.blocks[statement.start] = block
                if expression := statement.expression:
                    self._ops[statement] = expression.ops()
                    self.statements |= dict.fromkeys(self._ops[statement], statement)
                    if isinstance(expression.meaning, Value) and expression.meaning.name == statement.name:
                        self.bindings.setdefault(expression.meaning, statement)
                elif statement.name in parameters:
                    self.bindings |= dict.fromkeys(values_in(parameters[statement.name]), statement)
        self._rewired = {*edit.replacements, *edit.replacements.values()}
        self._rewired.update(v for op in edit.items() if isinstance(op, NewOp) for v in op.operands if v)

    def steps(self, block: Block, body: Sequence[Item]) -> list[tuple[Item | Statement, Statement]]:
        """The ops and whole statements to write, each with the statement whose place it takes.

        A statement stays whole if its ops still stand together and nothing else needs those nested in it.
        """
        steps: list[tuple[Item | Statement, Statement]] = []
        at = 0
        while at < len(body):
            item = body[at]
            if isinstance(item, Lifted):
                steps.append((item, self.statements[max(item.ops, key=lambda op: op.id)]))
            elif isinstance(item, NewOp):
                steps.append((item, self._place_of_new(block, body, at, steps[-1][1] if steps else None)))
            else:
                statement = self.statements[item]
                count = self._whole_count(statement, body, at, statement is block.result)
                steps.append((statement if count else item, statement))
                at += max(count - 1, 0)
            at += 1
        return steps

    def _whole_count(self, statement: Statement, body: Sequence[Item], at: int, is_result: bool) -> int:
        assert statement.expression
        ops = self._ops[statement]
        if ops[0] is not body[at] or list(body[at : at + len(ops)]) != ops:
            return 0
        nested = (
            value for op in ops if op is not statement.expression.op or is_result for value in op.results
        )
        if not self._rewired.isdisjoint(nested) or (is_result and at + len(ops) < len(body)):
            return 0
        return len(ops)

    def _place_of_new(
        self, block: Block, body: Sequence[Item], at: int, previous: Statement | None
    ) -> Statement:
        """The statement whose place a new op takes: that of the op which it, or a new op just after it, replaces."""
        while at < len(body) and isinstance(body[at], NewOp):
            for value in body[at].results:
                if value and value.producer in self.statements:
                    return self.statements[value.producer]
            at += 1
        return previous or self.statements[block.region.ops[0]]


class NonOpStatements:
    """The statements that make no op. Each keeps its place, waits for its values, or is dropped with them."""

    def __init__(self, statements: Sequence[Statement], is_ready: Callable[[Value], bool]) -> None:
        self._left = list(reversed(statements))
        self._is_ready = is_ready
        self._waiting: defaultdict[Value, list[tuple[Statement, Iterator[Value]]]] = defaultdict(list)

    def before(self, index: int, replacements: Mapping[Value, Value]) -> Iterator[Statement]:
        while self._left and self._left[-1].index < index:
            statement = self._left.pop()
            values = values_in(statement.expression.meaning if statement.expression else [])
            yield from self._if_ready(statement, (replacements.get(value, value) for value in values))

    def after(self, made: Meaning) -> Iterator[Statement]:
        for value in values_in(made) if self._waiting else ():
            for statement, rest in self._waiting.pop(value, ()):
                yield from self._if_ready(statement, rest)

    def _if_ready(self, statement: Statement, values: Iterator[Value]) -> Iterator[Statement]:
        for value in values:
            if not self._is_ready(value):
                self._waiting[value].append((statement, values))
                return
        yield statement
