"""The state that the parts of the Relax writer share: the function that is being written, its names and types."""

from __future__ import annotations

import re

from logicmatch.formats.common.clashes import check_operands
from logicmatch.formats.common.integers import settle_integers
from logicmatch.formats.common.new_types import type_new_values
from logicmatch.formats.tvm.literals import dtype_named
from logicmatch.formats.tvm.relax.read.source_map import source_map_of
from logicmatch.formats.tvm.relax.write.annotations import Annotations, is_untyped
from logicmatch.formats.tvm.relax.write.signatures import takes_integers
from logicmatch.formats.tvm.relax.write.used_names import words_in
from logicmatch.formats.tvm.source_map import Block, Statement
from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.formats.tvm.write.printer import Printer
from logicmatch.ir.edits import Edit, FreshNames, Item
from logicmatch.ir.parts import Attribute, Function, Op, Value

_OLD_SPELLING = re.compile(r'out_sinfo=|sinfo_args=|dtype="void"|R\.Object\b')


def _attributes(op: Op) -> dict[str, Attribute]:
    """An op's attributes, with each dtype under its present name."""
    return {
        key: dtype_named(value) if key.endswith("dtype") and isinstance(value, str) else value
        for key, value in op.attributes.items()
    }


class RelaxState(Printer):
    """The base of `RelaxPrinter`. Its public fields describe the top-level function that is being written."""

    def __init__(self, edit: Edit) -> None:
        source_map = source_map_of(edit.graph)
        super().__init__(edit, source_map, "{}[{}]")
        settle_integers(edit, takes_integers)
        self.inference = type_new_values(edit, _attributes, filter(is_untyped, edit.graph.ops))
        check_operands(edit, self.inference.broadcasts_pair, self._agreeing)
        self.annotations = Annotations(edit, source_map.annotations, self.inference)
        self.uses_sinfo = _OLD_SPELLING.search(self.text) is not None
        self._builders = dict(zip(edit.graph.functions, source_map.builders, strict=True))
        self._fresh = FreshNames(set(re.findall(r"\w+", self.text)))
        self._variables: dict[Function, set[str]] = {}
        for block in source_map.blocks:
            names = self._variables.setdefault(block.region.function, set())
            names.update(dict(block.parameters), (statement.name for statement in block.statements))

    def is_bare(self, value: Value) -> bool:
        """Whether the dump writes `value` as a plain number, which has no dtype until an op reads it."""
        written = self.index.literals.get(value, "")
        return bool(written) and not written.startswith(("R.const", "R.dist.const", "metadata"))

    def _agreeing(self, op: Op) -> list[Value]:
        """The operands that must have one dtype. A comparison has none, as it promotes its operands."""
        is_arithmetic = not self.inference.is_comparison(op)
        return [value for value in op.operands if value and is_arithmetic and not self.is_bare(value)]

    def enter(self, body: Block) -> tuple[int, set[str]]:
        """Turns to a top-level function, and gives where it starts and its variables."""
        builder, variables = self._builders[body.region.function], self._variables[body.region.function]
        self.module_name = builder.module.name or ""  # empty for a function printed alone
        self.own_symbols = builder.symbols
        self.symbols = (builder.symbols | builder.module.symbols) - variables
        self._alias = self.module_name if "cls" in variables else "cls"
        self.aliases = (
            {*builder.module_aliases, self._alias} - {self.module_name} if self.module_name else set()
        )
        self._needs_alias = False
        start = self.source_map.line_starts[body.region.origin[0] - 1]
        self._start, self._end, self._first_uses = start, body.end, dict[str, int]()
        return start, variables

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

    def comment(self, statement: Statement) -> str:
        """The comment at the end of a statement's line."""
        return self.text[statement.expression.end : statement.end] if statement.expression else ""

    def fresh(self, stem: str) -> str:
        return self._fresh(stem if stem.isidentifier() else "lv")

    def binding(self, name: str, meaning: Meaning, code: str, maker: Item) -> str:
        if meaning == [] and code != "R.tuple()":
            return code
        annotation = self._annotation(meaning)
        return f"{name}: {annotation} = {code}" if annotation else f"{name} = {code}"

    def _annotation(self, meaning: Meaning) -> str | None:
        if isinstance(meaning, Value):
            return self.annotations.whole(meaning)
        fields = list(filter(None, map(self._annotation, meaning)))
        return (
            f"R.Tuple({', '.join(fields)})" if len(fields) == len(meaning) and type(meaning) is list else None
        )
