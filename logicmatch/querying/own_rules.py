"""Runs a user's own ASP over a dump's facts and the shipped predicates."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import clingo
import clingo.ast

from logicmatch.base import limits
from logicmatch.base.clingo_control import new_control
from logicmatch.base.errors import LogicmatchError, TooManyMatchesError
from logicmatch.compiler import asp
from logicmatch.engines.asp import grounding
from logicmatch.facts import terms
from logicmatch.facts.of_graph import facts_text
from logicmatch.facts.schema import PREDICATES
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op, Value
from logicmatch.querying.overflow_checks import CheckedArithmetic, RefusedTerm, check_literals
from logicmatch.slicing.slice_facts import call_view

_SHIPPED = ("views", "uses", "consumers", "operands", "escapes", "paths", "dominance")
_CALL_WIDTHS = range(5)
_MESSAGE = re.compile(r"<string>:(\d+):(\d+)[-\d:]*: (?:error|info|warning): ")
_ADVICE = (
    "Rules read the predicates that `logicmatch facts DUMP` prints, such as op/3, operand/3 and result/3."
)
_NOT_CODE = re.compile(r'"(?:[^"\\\n]|\\.)*"|%\*.*?\*%|%[^\n]*', re.DOTALL)


class ShownAtom(NamedTuple):
    """One shown atom, in which `value(V)` and `op(O)` stand for their names."""

    predicate: str
    arguments: list[Any]
    text: str
    line: int | None
    answer_set: int

    def record(self) -> dict[str, Any]:
        return {
            "predicate": self.predicate,
            "arguments": self.arguments,
            "line": self.line,
            "answer_set": self.answer_set,
        }


def run(file: str, text: str, graph: Graph, warnings: list[str]) -> list[ShownAtom]:
    """The atoms that the rules `#show`, or else their `match` atoms, sorted. Adds clingo's notes to `warnings`."""
    messages: list[str] = []
    control = new_control([f"--models={limits.MATCHES_SEARCHED + 1}", "--opt-mode=optN"], messages.append)
    _refuse_what_cannot_run(file, text)
    meaning = ""
    if re.search(r"\bml_\w+\(", _code(text)):
        from logicmatch.querying.portable_facts import facts_for_rules

        graph, meaning = facts_for_rules(_code(text), graph)
    statements: list[clingo.ast.AST] = []
    arithmetic = CheckedArithmetic(messages)
    try:
        check_literals(_code(text))
        clingo.ast.parse_string(text, statements.append, logger=lambda _, message: messages.append(message))
        with clingo.ast.ProgramBuilder(control) as builder:
            for statement in arithmetic.checked(statements):
                builder.add(statement)
        facts = facts_text(graph, with_digests=False)
        control.add("base", [], facts + shipped_text() + _declarations() + meaning)
        control.ground([("base", [])], context=arithmetic)
        arithmetic.check_sums()
    except RefusedTerm as fault:
        raise _located(file, text, str(fault), fault.advice) from None
    except RuntimeError as fault:
        errors = [message for message in messages if ": error: " in message]
        raise _located(file, text, (errors or [str(fault)])[0]) from None
    warnings += [str(_located(file, "", message, None)) for message in messages if _MESSAGE.match(message)]
    shows = (clingo.ast.ASTType.ShowSignature, clingo.ast.ASTType.ShowTerm)
    answers = _answer_sets(
        control, file, any(statement.ast_type in shows for statement in statements), statements
    )
    several = len(answers) > 1
    return [_shown(atom, number, several, graph) for number, atoms in enumerate(answers, 1) for atom in atoms]


def shipped_text() -> str:
    """The rules that a user's own can build on."""
    return grounding.shared_text(_SHIPPED) + asp.rules(map(call_view, _CALL_WIDTHS))


def _declarations() -> str:
    return "".join(f"#defined {name}/{len(types)}." for name, types in PREDICATES.items())


def _code(text: str) -> str:
    """The text with blanks for its strings and comments."""
    return _NOT_CODE.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), text)


def _refuse_what_cannot_run(file: str, text: str) -> None:
    code = _code(text)
    # clingo's own message would cut a character in half, which crashes its Python logger.
    if found := re.search(r"#script|[^\t\n\r -~]", code):
        cause = (
            "scripts are not run"
            if found[0] == "#script"
            else f"{found[0]!r} can only stand in a string or a comment"
        )
        line = code.count("\n", 0, found.start()) + 1
        column = found.start() - code.rfind("\n", 0, found.start())
        excerpt = text.split("\n")[line - 1]
        raise LogicmatchError(
            cause, file=file, line=line, column=column, excerpt=excerpt, advice="Write plain ASP."
        )


def _located(file: str, text: str, message: str, advice: str | None = _ADVICE) -> LogicmatchError:
    found = _MESSAGE.match(message)
    cause = " ".join(re.sub(r"<string>:[-\d:]+: \w+: ", "", message).split())
    line, column = map(int, found.groups()) if found else (None, None)
    excerpt = "".join(text.split("\n")[line - 1 : line]) if line else None
    return LogicmatchError(cause, file=file, line=line, column=column, excerpt=excerpt, advice=advice)


def _answer_sets(
    control: clingo.Control, file: str, has_show: bool, statements: list[clingo.ast.AST]
) -> list[list[clingo.Symbol]]:
    if not has_show and not any(name == "match" for name, _, _ in control.symbolic_atoms.signatures):
        raise LogicmatchError(
            "the rules show nothing", file=file, advice="Derive `match(...)` atoms, or add a #show."
        )
    # `#show term : body.` hides nothing by itself, and nobody wants the dump's facts back.
    if not any(statement.ast_type == clingo.ast.ASTType.ShowSignature for statement in statements):
        matches = [
            f"#show match/{arity}." for name, arity, _ in control.symbolic_atoms.signatures if name == "match"
        ]
        control.add("shown", [], "#show." + ("" if has_show else "".join(matches)))
        control.ground([("shown", [])])
    answers = set()
    with control.solve(yield_=True) as models:
        for count, model in enumerate(models):
            if count == limits.MATCHES_SEARCHED:
                raise TooManyMatchesError(
                    f"the rules have more than {count:,} answer sets", file=file, advice="Add constraints."
                )
            if model.optimality_proven or not model.cost:
                answers.add(tuple(sorted(model.symbols(shown=True))))
    return [list(atoms) for atoms in sorted(answers)]


def _shown(atom: clingo.Symbol, answer_set: int, several: bool, graph: Graph) -> ShownAtom:
    lines: list[int] = []

    def plain(symbol: clingo.Symbol) -> tuple[Any, str]:
        if symbol.type == clingo.SymbolType.Number:
            return symbol.number, str(symbol)
        if symbol.type == clingo.SymbolType.String:
            return terms.restore(symbol.string), str(symbol)
        if thing := _named(symbol, graph):
            op = thing if isinstance(thing, Op) else thing.producer
            lines.extend([op.line] if op and op.line else [])
            return thing.name, thing.name
        if symbol.type != clingo.SymbolType.Function or not symbol.arguments:
            return str(symbol), str(symbol)
        values, texts = zip(*map(plain, symbol.arguments), strict=True)
        return {symbol.name: list(values)} if symbol.name else list(
            values
        ), f"{symbol.name}({', '.join(texts)})"

    value, text = plain(atom)
    ((predicate, arguments),) = value.items() if isinstance(value, dict) else [("", [value])]
    return ShownAtom(
        predicate,
        arguments,
        f"answer set {answer_set}: {text}" if several else text,
        next(iter(lines), None),
        answer_set,
    )


def _named(symbol: clingo.Symbol, graph: Graph) -> Op | Value | None:
    for name, things in (("op", graph.ops), ("value", graph.values)):
        if symbol.match(name, 1) and (index := symbol.arguments[0]).type == clingo.SymbolType.Number:
            return things[index.number] if 0 <= index.number < len(things) else None
    return None
