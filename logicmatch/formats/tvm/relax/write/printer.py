"""Spells what is new in an edited Relax dump: bindings, dataflow blocks and lifted functions."""

from __future__ import annotations

import re
from dataclasses import replace
from itertools import groupby

from logicmatch.formats.common.literals import printed_elements
from logicmatch.formats.common.patching import Patch
from logicmatch.formats.tvm.relax.meaning import allows_effects, has_effects, is_impure
from logicmatch.formats.tvm.relax.write.calls import attribute, new_call
from logicmatch.formats.tvm.relax.write.outlining import LiftedFunction
from logicmatch.formats.tvm.relax.write.printer_state import RelaxState
from logicmatch.formats.tvm.relax.write.used_names import used_unbound, words_in
from logicmatch.formats.tvm.source_map import Block, Statement
from logicmatch.formats.tvm.tuples import Meaning
from logicmatch.formats.tvm.write.literals import quote, refusal
from logicmatch.formats.tvm.write.printer import Line
from logicmatch.ir.edits import Item, Lifted, NewOp, NewTensor


class RelaxPrinter(RelaxState):
    """The printer of an edited Relax dump."""

    def function(self, body: Block) -> Patch:
        start, variables = self.enter(body)
        self._functions: list[list[str]] = []
        header = self.text[start : body.start]
        indent = header[: len(header) - len(header.lstrip())]
        text = header + self.block(body)
        functions = ["".join(f"{indent}{line}\n" for line in lines) + "\n" for lines in self._functions]
        unbound = [used_unbound(written, variables, self.symbols) for written in (*functions, text)]
        expected = used_unbound(self.text[start : body.end], variables, self.symbols) if any(unbound) else ()
        for names in unbound:
            if lost := names.difference(expected):
                raise refusal(
                    self.edit,
                    f"a type or a shape needs `{min(lost)}`, and the edit would part it from what defines it",
                )
        return Patch(start, body.end, "".join([*functions, text]))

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
        return all(self.index.statements[op].dataflow for op in suspects)

    def call_of_lifted(self, lifted: Lifted, place: Statement) -> str:
        lifted = replace(lifted, name=self._fresh(lifted.name))
        function = LiftedFunction(self, lifted, self._is_pure(lifted))
        if self.module_name:
            self._functions.append(function.lines)
        else:
            text = f"\n{place.indent}".join(function.lines)
            self.lines.append(Line(text, place.indent, place.dataflow, lifted.name))
        return f"{self.global_name(lifted.name)}({', '.join(function.arguments)})"

    def constant(self, tensor: NewTensor) -> str:
        try:
            return f"R.const({attribute(printed_elements(tensor))}, {quote(str(tensor.type.dtype))})"
        except ValueError as fault:
            raise refusal(self.edit, f"a computed constant cannot be written: {fault}") from None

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
        first_flow = next((at for at, (flow, _) in enumerate(groups) if flow), len(groups))
        for at, (flow, lines) in reversed(list(enumerate(groups))):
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
            if at > first_flow:  # only a dataflow block above asks what these lines read
                later.update(word for line in lines for word in words_in(line.text))
            backwards += reversed(lines)
        return "\n".join(line.indent + line.text for line in reversed(backwards)).lstrip()

    def _end_branch(self, block: Block, name: str) -> None:
        """Makes a branch end by binding its value to the name of the `if`."""
        last = block.statements[-1]
        assert last.expression
        meaning, written = last.expression.meaning, self.lines[-1] if self.lines else None
        is_in_place = written and written.name == name and not written.dataflow
        is_current = not any(value in self.edit.replacements for value in block.region.outputs)
        is_alias = not last.expression.op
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
