"""Writes the function that a match is lifted into."""

from __future__ import annotations

from logicmatch.formats.tvm.relax.write.annotations import lone_sizes, respelled
from logicmatch.formats.tvm.relax.write.calls import attribute
from logicmatch.formats.tvm.relax.write.printer_state import RelaxState
from logicmatch.formats.tvm.relax.write.used_names import words_in
from logicmatch.formats.tvm.write.literals import quote, tuple_of
from logicmatch.ir.edits import FreshNames, Lifted
from logicmatch.ir.parts import Value

INDENT = "    "


class LiftedFunction:
    """The function that a match becomes.

    `lines` is its text, not indented, and `arguments` what its call passes. Literals stay inline.
    """

    def __init__(self, printer: RelaxState, lifted: Lifted, is_pure: bool) -> None:
        self._printer, self._lifted = printer, lifted
        self._fresh = FreshNames({*printer.symbols, *printer.aliases, "R", "T", "I", "cls", "metadata"})
        operands = [value for value in lifted.operands if not value.is_const]
        self.arguments = list(map(printer.spell_value, operands))
        names = [self._name(value.name, "arg") for value in operands]
        with printer.function_scope(zip(names, operands, strict=True)):
            body = self._body(is_pure)
        parameters = dict(zip(names, map(self._type, operands), strict=True))
        results = list(map(self._type, lifted.results))
        returns = results[0] if len(results) == 1 else f"R.Tuple({', '.join(results)})"
        words = dict.fromkeys(words_in("\n".join([*parameters.values(), *body, returns])))
        symbols = [word for word in words if word in printer.symbols]
        # A local function sees the symbols and aliases around it.
        declared = [word for word in symbols if word in printer.own_symbols and printer.module_name]
        if printer.module_name:
            self._pass_unbound(symbols, parameters)
        tags = ", ".join(f"{quote(key)}: {attribute(value)}" for key, value in lifted.attributes.items())
        flags = ["private=True"] * bool(printer.module_name) + ["pure=False"] * (not is_pure)
        signature = ", ".join(
            f"{name}: {respelled(text, set(declared))}" for name, text in parameters.items()
        )
        opening = [
            *(f"{symbol} = T.int64()" for symbol in declared),
            f"R.func_attr({{{tags}}})",
            *(f"{word} = {printer.module_name}" for word in words if word in printer.aliases),
        ]
        self.lines = [
            f"@R.function({', '.join(flags)})" if flags else "@R.function",
            f"def {lifted.name}({signature}) -> {respelled(returns, set(declared))}:",
            *(INDENT + line for line in (*opening, *body)),
        ]

    def _body(self, is_pure: bool) -> list[str]:
        printer, lifted = self._printer, self._lifted
        lines, name = [], ""
        for op in lifted.ops:
            meaning, statement = printer.index.expressions[op].meaning, printer.index.statements[op]
            is_root = statement.expression is not None and statement.expression.op is op
            name = self._name(statement.name if is_root else "", op.kind.rpartition(".")[2].lower())
            comment = printer.comment(statement) if is_root else ""
            lines.append(printer.binding(name, meaning, printer.call_text(op), op) + comment)
            printer.names.define(name, meaning)
        results = list(map(printer.spell_value, lifted.results))
        output = results[0] if len(results) == 1 else tuple_of(results) if results else "R.tuple()"
        if not is_pure:
            return [*lines, f"return {output}"]
        if output != name:
            name = self._fresh("gv")
            meaning = lifted.results[0] if len(results) == 1 else [*lifted.results]
            lines.append(printer.binding(name, meaning, output, lifted))
        inside = [INDENT + line for line in (*lines, f"R.output({name})")]
        return ["with R.dataflow():", *inside, f"return {name}"]

    def _pass_unbound(self, symbols: list[str], parameters: dict[str, str]) -> None:
        """Adds a shape parameter for the symbols that no other binds, as `n` in a tensor of `n * m` rows."""
        bound = {size for text in parameters.values() for size in lone_sizes(text)} if symbols else set()
        casts = [
            self._printer.index.statements[op] for op in self._lifted.ops if op.kind == "relax.match_cast"
        ]
        unbound = [
            symbol
            for symbol in symbols
            if symbol not in bound and not any(self._printer.first_binds(cast, symbol) for cast in casts)
        ]
        if unbound:
            sizes = ", ".join(sorted(unbound))
            parameters[self._fresh("sizes")] = f"R.Shape([{sizes}])"
            self.arguments.append(f"R.shape([{sizes}])")

    def _name(self, name: str, otherwise: str) -> str:
        return self._fresh(name if name.isidentifier() else otherwise)

    def _type(self, value: Value) -> str:
        printer = self._printer
        if known := printer.annotations.known(value):
            return known
        printer.edit.warnings.append(
            f"the dump states no type for `{value.name}`, so `{self._lifted.name}` leaves it open; "
            "print the module after relax.transform.Normalize to have every type"
        )
        return printer.annotations.vague(value, "R.Object" if printer.uses_sinfo else "R.Any")
