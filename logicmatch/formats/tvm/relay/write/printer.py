"""Spells what is new in an edited Relay dump: temporaries, inline functions and calls."""

from __future__ import annotations

import re
from itertools import count

from logicmatch.formats.common.clashes import check_operands
from logicmatch.formats.common.integers import settle_integers
from logicmatch.formats.common.new_types import type_new_values
from logicmatch.formats.common.patching import Patch
from logicmatch.formats.tvm.relay.defaults import DEFAULTS
from logicmatch.formats.tvm.relay.meaning import has_effects
from logicmatch.formats.tvm.relay.read.function import HIDDEN_ATTRIBUTES
from logicmatch.formats.tvm.relay.read.source_map import source_map_of
from logicmatch.formats.tvm.relay.write import spelling
from logicmatch.formats.tvm.source_map import Block, Statement
from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.formats.tvm.write.literals import keyword, refusal, tuple_of, typed_number
from logicmatch.formats.tvm.write.printer import Line, Printer
from logicmatch.ir.edits import Edit, FreshNames, Item, Lifted, NewConstant, NewOp, NewTensor
from logicmatch.ir.parts import Value

_TAKE_A_TUPLE = frozenset({"concatenate", "stack", "einsum", "meshgrid", "adv_index"})
_OP_NAME = re.compile(r"(?!(?:fn|if|let|match|relay\.\w+)$)[A-Za-z_][\w.]*")


class RelayPrinter(Printer):
    """The printer of an edited Relay dump."""

    def __init__(self, edit: Edit) -> None:
        super().__init__(edit, source_map_of(edit.graph), "{}.{}")
        settle_integers(edit, lambda op, slot: (op.kind, slot) == ("take", 1))
        self._inference = type_new_values(edit, lambda op: {**DEFAULTS.get(op.kind, {}), **op.attributes})
        check_operands(edit, self._inference.broadcasts_pair, lambda op: op.operands)
        # TVM's parser keeps one table of temporaries for a whole module.
        self._numbers = count(max(map(int, re.findall(r"%([0-9]{1,18})", self.text)), default=-1) + 1)
        self._variables = FreshNames(set(re.findall(r"%\w+", self.text)))
        self._groups = count()

    def constant(self, tensor: NewTensor) -> str:
        if tensor.scalar is None:
            raise refusal(
                self.edit,
                f"Relay's text has literals only for scalars, and a computed constant is {tensor.type}",
                "Leave the arithmetic in the graph as ops, or write facts (.lp).",
            )
        return spelling.scalar(tensor.scalar, str(tensor.type.dtype))

    def fresh(self, stem: str) -> str:
        is_variable = stem.startswith("%") and not stem[1].isdigit()
        return self._variables(re.sub(r"(?<!^)\W", "_", stem)) if is_variable else f"%{next(self._numbers)}"

    def binding(self, name: str, meaning: Meaning, code: str, maker: Item) -> str:
        if not any(map(has_effects, maker.ops if isinstance(maker, Lifted) else [maker])):
            return f"{name} = {code};"
        # A temporary is worked out where it is read, if at all; only `let` keeps an effect in its place.
        variable = self.fresh("%effect")
        return f"let {variable} = {code}; {name} = {variable};"

    def function(self, body: Block) -> Patch:
        return Patch(body.start, body.end, self.block(body))

    def joined(self, block: Block, name: str) -> str:
        texts = [line.text for line in self.lines]
        if len(texts) > 1 and texts[-2] == f"{texts[-1]} = {self.lines[-2].code};":
            texts[-2:] = [self.lines[-2].code]
        if len(texts) > 1 and self.text[max(block.start - 8, 0) : block.start].rstrip().endswith("=>"):
            inside = "".join(f"\n{block.indent}  {text}" for text in texts)
            return f"{{{inside}\n{block.indent}}}"
        return texts[0] + "".join(f"\n{block.indent}{text}" if text else "\n" for text in texts[1:])

    def call_of_lifted(self, lifted: Lifted, place: Statement) -> str:
        operands, group = [value for value in lifted.operands if not value.is_const], next(self._groups)
        parameters = [(self.fresh(f"%FunctionVar_{group}_{at}"), value) for at, value in enumerate(operands)]
        result: Meaning = lifted.results[0] if len(lifted.results) == 1 else [*lifted.results]
        header = [
            f"{name}: {text}" if (text := spelling.type_text(value)) else name for name, value in parameters
        ]
        header += [
            keyword(self.edit, key, spelling.attribute(value)) for key, value in lifted.attributes.items()
        ]
        returns = f" -> {text}" if (text := spelling.type_text(result)) else ""
        with self.function_scope(parameters):
            body = self._lifted_body(lifted, result)
        indent, name = self.index.blocks[place.start].indent, self.fresh("fn")
        inside = "".join(f"\n{indent}  {line}" for line in body)
        self.lines.append(Line(f"{name} = fn ({', '.join(header)}){returns} {{{inside}\n{indent}}};"))
        return f"{name}({', '.join(map(self.spell_value, operands))}){self._comment(result)}"

    def _lifted_body(self, lifted: Lifted, result: Meaning) -> list[str]:
        lines: list[str] = []
        for op in lifted.ops:
            meaning, code = self.index.expressions[op].meaning, self.call_text(op)
            if meaning is result and op is lifted.ops[-1]:
                return [*lines, code]
            name = self.fresh(op.kind)
            lines.append(self.binding(name, meaning, code, op))
            self.names.define(name, meaning)
        return [*lines, self.spell(result)]

    def _comment(self, meaning: Meaning) -> str:
        """The comment that states a value's type, unless the statement that is taken over has one already."""
        binding = self.index.bindings.get(meaning) if isinstance(meaning, Value) else None
        has_type = binding and binding.expression and "ty=" in self.text[binding.expression.end : binding.end]
        return "" if has_type else spelling.type_comment(meaning)

    def call_of_new(self, op: NewOp, meaning: Meaning) -> str:
        operands = [self._operand(op, v) for v in op.operands]
        attributes = dict(op.attributes)
        callee = op.kind
        if op.kind == "relay.Call" and isinstance(called := attributes.pop("callee", None), str):
            is_local = called.startswith("%") or "#" in called
            callee = operands.pop(0) if is_local and operands else f"@{called}"
        elif op.kind == "call_lowered" and "callee" in attributes:
            operands = [f"@{attributes.pop('callee')}", tuple_of(operands)]
        elif not _OP_NAME.fullmatch(op.kind):
            raise refusal(
                self.edit, f"`{op.kind}` cannot be written as a Relay op", "Name one as in nn.relu."
            )
        elif op.kind in _TAKE_A_TUPLE:
            operands = [tuple_of(operands)]
        elif op.kind == "qnn.concatenate":
            size = (len(operands) - 2) // 3
            operands[:-2] = [tuple_of(operands[at * size : (at + 1) * size]) for at in range(3)]
        defaults = DEFAULTS.get(op.kind, {})
        for key, value in attributes.items():
            if key == HIDDEN_ATTRIBUTES and key in op.carried:
                operands.append(str(value))
            elif text := self.carried_text(op, key):
                operands.append(keyword(self.edit, key, text))
            elif key not in op.carried or key not in defaults or defaults[key] != value:
                operands.append(keyword(self.edit, key, spelling.attribute(value)))
        return f"{callee}({', '.join(operands)}){self._comment(meaning)}"

    def _operand(self, op: NewOp, value: Value | None) -> str:
        if not isinstance(value, NewConstant):
            return self.spell_value(value) if value else "None"
        if value.scalar is not None:
            must_agree = self._inference.needs_one_dtype(op)
            return spelling.scalar(*typed_number(self.edit, op, value.scalar, value.type.dtype, must_agree))
        raise refusal(
            self.edit, f"Relay has no literal for the operand {value.name}", "Pass it as an attribute."
        )
