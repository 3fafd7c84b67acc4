"""What is new in an edited Relax dump: bindings, dataflow blocks and the functions before a caller."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import groupby

from logicmatch.edits import Edit, FreshNames, Item, Lifted, NewOp
from logicmatch.graph import Function, Value
from logicmatch.readers.relax.tracing import trace
from logicmatch.readers.tvm.outline import Block, Statement
from logicmatch.readers.tvm.tuples import Meaning
from logicmatch.writers.relax.annotations import Annotations
from logicmatch.writers.relax.calls import allows_effects, has_effects, is_impure, new_call
from logicmatch.writers.relax.lifting import LiftedFunction
from logicmatch.writers.relax.words import used_unbound, words_in
from logicmatch.writers.tvm.literals import refusal
from logicmatch.writers.tvm.printer import Line, Printer

_OLD_SPELLING = re.compile(r'out_sinfo=|sinfo_args=|dtype="void"|R\.Object\b')


class RelaxPrinter(Printer):
    """Its public fields describe the top-level function that is being written."""

    def __init__(self, edit: Edit) -> None:
        outline = trace(edit.graph)
        super().__init__(edit, outline, "{}[{}]")
        self.annotations = Annotations(edit, outline.annotations)
        self.says_sinfo = _OLD_SPELLING.search(self.text) is not None
        self._builders = dict(zip(edit.graph.functions, outline.builders, strict=True))
        self._fresh = FreshNames(set(re.findall(r"\w+", self.text)))
        self._variables: dict[Function, set[str]] = {}
        for block in outline.blocks:
            names = self._variables.setdefault(block.region.function, set())
            names.update(dict(block.parameters), (statement.name for statement in block.statements))

    def function(self, body: Block) -> tuple[int, str]:
        builder, variables = self._builders[body.region.function], self._variables[body.region.function]
        self.module_name = builder.module.name or ""  # empty for a function printed alone
        self.own_symbols = builder.symbols
        self.symbols = (builder.symbols | builder.module.symbols) - variables
        self._alias = self.module_name if "cls" in variables else "cls"
        self.aliases = (
            {*builder.module_aliases, self._alias} - {self.module_name} if self.module_name else set()
        )
        self._needs_alias = False
        self._functions: list[list[str]] = []
        start = self.outline.line_starts[body.region.origin[0] - 1]
        self._start, self._end, self._first_uses = start, body.end, dict[str, int]()
        header = self.text[start : body.start]
        indent = header[: len(header) - len(header.lstrip())]
        text = header + self.block(body)
        functions = ["".join(f"{indent}{line}\n" for line in lines) + "\n" for lines in self._functions]
        expected = used_unbound(self.text[start : body.end], variables, self.symbols)
        for written in (*functions, text):
            if lost := used_unbound(written, variables, self.symbols) - expected:
                raise refusal(
                    self.edit,
                    f"a type or a shape needs `{min(lost)}`, and the edit would part it from what defines it",
                )
        return start, "".join([*functions, text])

    def first_binds(self, cast: Statement, symbol: str) -> bool:
        """Whether a cast is the first in its function to mention a symbol."""
        if not self._first_uses:
            for line in re.finditer(r"(?m)^(?!.* = T\.\w+\(\)$).+", self.text[self._start : self._end]):
                for word in re.findall(r"\w+", line[0]) if "def " in line[0] else words_in(line[0]):
                    self._first_uses.setdefault(word, self._start + line.end())
        return self._first_uses.get(symbol, 0) > cast.start

    def global_name(self, name: str) -> str:
        self._needs_alias = self._alias in self.aliases
        return f"{self._alias}.{name}" if self.module_name else name

    def remark(self, statement: Statement) -> str:
        """The comment at the end of its line."""
        return self.text[statement.phrase.end : statement.end] if statement.phrase else ""

    def fresh(self, stem: str) -> str:
        return self._fresh(stem if stem.isidentifier() else "lv")

    def binding(self, name: str, meaning: Meaning, expression: str, maker: Item) -> str:
        if meaning == [] and expression != "R.tuple()":
            return expression
        annotation = self._annotation(meaning)
        return f"{name}: {annotation} = {expression}" if annotation else f"{name} = {expression}"

    def _annotation(self, meaning: Meaning) -> str | None:
        if isinstance(meaning, Value):
            return self.annotations.known(meaning)
        fields = list(filter(None, map(self._annotation, meaning)))
        return (
            f"R.Tuple({', '.join(fields)})" if len(fields) == len(meaning) and type(meaning) is list else None
        )

    def placed(self, block: Block, item: Item, place: Statement) -> Statement:
        if self._is_pure(item):
            return place
        if isinstance(item, NewOp) and not allows_effects(block.region.ops[0]):
            raise refusal(
                self.edit,
                f"`{item.kind}` is impure, and `{block.region.function.name}` is a pure function",
                "Use a pure op, such as relax.call_pure_packed or relax.call_dps_packed.",
            )
        return replace(place, indent=block.indent, dataflow=None)

    def _is_pure(self, item: Item) -> bool:
        if not isinstance(item, Lifted):
            return not is_impure(item.kind)
        suspects = [
            op for op in item.ops if is_impure(op.kind) or (op.kind == "relax.Call" and has_effects(op))
        ]
        return all(self.places.statements[op].dataflow for op in suspects)

    def call_of_lifted(self, lifted: Lifted, place: Statement) -> str:
        lifted = replace(lifted, name=self._fresh(lifted.name))
        function = LiftedFunction(self, lifted, self._is_pure(lifted))
        if self.module_name:
            self._functions.append(function.lines)
        else:
            text = f"\n{place.indent}".join(function.lines)
            self.lines.append(Line(text, place.indent, place.dataflow, lifted.name))
        return f"{self.global_name(lifted.name)}({', '.join(function.arguments)})"

    def call_of_new(self, op: NewOp, meaning: Meaning) -> str:
        return new_call(self, op, meaning)

    def joined(self, block: Block, name: str) -> str:
        if block.result is None:
            self._end_branch(block, name)
        elif block.region.parent is None and self._needs_alias:
            self._declare_alias(block)
        groups = [(flow, list(lines)) for flow, lines in groupby(self.lines, lambda line: line.dataflow)]
        backwards: list[Line] = []
        later: set[str] = set()
        for flow, lines in reversed(groups):
            if flow and any(line.text and line.text[0] != "#" for line in lines):
                # A local function may not capture a variable that ends with the block.
                for line in lines:
                    later.update(set(words_in(line.text)) - {line.name} if line.text[:1] == "@" else ())
                names = dict.fromkeys(line.name for line in lines if line.name)
                outputs = [output for output in flow.outputs if output in names]
                outputs = list(dict.fromkeys([*outputs, *(bound for bound in names if bound in later)]))
                closing = flow.closing if outputs == flow.outputs else f"R.output({', '.join(outputs)})"
                inner = next(line.indent for line in lines if line.text and line.text[0] != "#")
                lines[:] = [Line(flow.opening, block.indent), *lines, Line(closing, inner)]
            later.update(word for line in lines for word in words_in(line.text))
            backwards += reversed(lines)
        return "\n".join(line.indent + line.text for line in reversed(backwards)).lstrip()

    def _end_branch(self, block: Block, name: str) -> None:
        """The last binding of a branch is its value, and has the name of the `if`."""
        last = block.statements[-1]
        assert last.phrase
        meaning, written = last.phrase.meaning, self.lines[-1] if self.lines else None
        is_in_place = written and written.name == name and not written.dataflow
        is_current = not any(value in self.edit.successors for value in block.region.outputs)
        is_alias = not last.phrase.op
        if not (is_in_place and self.names.visible.get(name) is meaning and (is_current or is_alias)):
            annotation = self._annotation(meaning)
            head = f"{name}: {annotation}" if annotation else name
            self.lines.append(Line(f"{head} = {self.spell(meaning)}", block.indent))

    def _declare_alias(self, block: Block) -> None:
        declaration = f"{self._alias} = {self.module_name}"
        for at, line in enumerate(self.lines):
            if line.text == declaration:
                return
            if line.dataflow or line.name or not re.match(r"R\.func_attr\(|[\w, ]+ = T\.", line.text):
                self.lines.insert(at, Line(declaration, block.indent))
                return
