"""Finds the predicates and names in a user's own ASP that can hold in no dump, which a gate must refuse."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

import clingo
from clingo.ast import AST, ASTType, ComparisonOperator, Position, Sign, parse_string

from logicmatch.base import spelling
from logicmatch.facts import operations, schema, terms
from logicmatch.ir.graph import Graph
from logicmatch.patterns.model import Span
from logicmatch.patterns.opcodes import spellings
from logicmatch.querying import names, own_rules, portable_facts
from logicmatch.querying.dtype_names import unknown_among
from logicmatch.querying.names import Name, UnknownName, UnknownNames

Signature = tuple[str, int]

_MEASURES = ("flops", "product_flops", "bytes")
_OF_IDIOMS = ("instance", "exact", "fused", "part", "member", "instance_attribute", "instance_axis")
# What the second argument of a predicate names.
_NAMED = {
    **dict.fromkeys(("op", "call", "swappable"), "op"),
    **{"attribute": "attribute", "dtype": "dtype", "ml_node": "operation"},
    **{f"ml_{name}": "idiom" for name in _OF_IDIOMS},
    **dict.fromkeys(("ml_cost", "ml_share"), "measure"),
}
_ESCAPE = 'If the name is right, as a custom or newer one may be, add the fact custom("{}").'


class _Atom(NamedTuple):
    """An argument is a constant, a variable's name, or None for any other term."""

    signature: Signature
    arguments: tuple[clingo.Symbol | str | None, ...]
    position: Position


class _Rule(NamedTuple):
    """A statement. It `needs` the plain atoms of its body, and has the constants that a variable `equals`.

    The variables that are `compared` with a constant in any way may pick some rows of a table.
    """

    gives: Sequence[_Atom] = ()
    reads: Sequence[_Atom] = ()
    needs: Sequence[_Atom] = ()
    equals: Sequence[tuple[str, clingo.Symbol]] = ()
    compared: Collection[str] = ()
    is_shown: bool = False


def unknown_in_rules(file: str, text: str, graph: Graph) -> UnknownNames:
    """What some rules that clingo has accepted can never find.

    Rules may be written for several formats, so another format's name counts only if nothing can be shown.
    """
    rules, lines = _parsed(text), text.split("\n")

    def span(atom: _Atom) -> Span:
        included, line, column = atom.position
        if included != "<string>":
            return Span("", included, line, column)
        return Span("", file, line, column, "".join(lines[line - 1 : line]))

    derivable = _derivable(rules)
    defined = {atom.signature for rule in rules for atom in rule.gives}
    empty = [atom for rule in rules for atom in rule.reads if atom.signature not in derivable]
    # A predicate that is in no head is the cause of the others.
    found = {
        Name(term=_worded(atom.signature)): _underivable(atom.signature, span(atom), defined, derivable)
        for atom in sorted(empty, key=lambda atom: atom.signature in defined)[:1]
    }
    failing = set()
    custom = {atom.arguments[0] for atom in _facts(rules) if atom.signature == ("custom", 1)}
    for atom, at, constant in _constants(rules, defined):
        if constant not in custom and (why := _impossible(atom.signature, at, constant, graph, span(atom))):
            found.setdefault(Name(term=f"{atom.signature[0]} {constant}"), why)
            failing |= {atom} if constant in atom.arguments else set()
    alive = [rule for rule in rules if failing.isdisjoint(rule.needs)]
    derivable = _derivable(alive)
    shows = [[atom.signature for atom in rule.needs] for rule in alive if rule.is_shown]
    if not any(rule.is_shown for rule in rules):
        shows = [[one] for one in defined if one[0] == "match"]
    can_show = any(map(derivable.issuperset, shows))
    return {name: why for name, why in found.items() if not (why.is_foreign and can_show)}


def derives(text: str, signature: Signature) -> bool:
    return any(atom.signature == signature for rule in _parsed(text) for atom in rule.gives)


def _facts(rules: Sequence[_Rule]) -> Iterator[_Atom]:
    return (atom for rule in rules if not rule.reads for atom in rule.gives)


def _derivable(rules: Sequence[_Rule]) -> set[Signature]:
    """The predicates that may hold in some dump."""
    found = {(name, len(types)) for name, types in schema.PREDICATES.items()}
    found |= {*portable_facts.PREDICATES.items(), ("logicmatch_facts", 1), ("end_of_facts", 0)}
    # What the shipped rules only declare, the user must derive.
    waiting = [*rules, *(rule for rule in _parsed(own_rules.shipped_text()) if rule.reads)]
    while ready := [rule for rule in waiting if all(atom.signature in found for atom in rule.needs)]:
        waiting = [rule for rule in waiting if not all(atom.signature in found for atom in rule.needs)]
        found.update(atom.signature for rule in ready for atom in rule.gives)
    return found


def _underivable(
    signature: Signature, span: Span, defined: Collection[Signature], known: Collection[Signature]
) -> UnknownName:
    if signature in defined:
        cause = f"`{_worded(signature)}` can never hold, as each rule for it needs an atom that cannot"
        return UnknownName(span, cause, "Give it a rule to start from, and check the spelling of its heads.")
    nearest = spelling.nearest(signature[0], {name for name, _ in known})
    meant = " or ".join(f"`{_worded(one)}`" for one in sorted(known) if one[0] == nearest)
    hint = f"Did you mean {meant}?" if meant else "Mend its name, or declare it with #defined."
    return UnknownName(span, f"nothing derives `{_worded(signature)}`, so it can never hold", hint)


def _constants(
    rules: Sequence[_Rule], defined: Collection[Signature]
) -> Iterator[tuple[_Atom, int, clingo.Symbol]]:
    """The constants in the atoms about the dump. A name may also come from an equation or from a table of facts."""
    tables: defaultdict[Signature, list[_Atom]] = defaultdict(list)
    for fact in _facts(rules):
        tables[fact.signature].append(fact)
    # A constant that some rule looks up in a table, as in `follows(Kind, any)`, is a mark and no name.
    marks = {(atom.signature, one) for rule in rules for atom in rule.reads for one in atom.arguments}
    for rule in rules:
        listed = (
            (argument, one)
            for atom in rule.needs
            for fact in _rows_read(atom, rule, tables[atom.signature], defined)
            for argument, one in zip(atom.arguments, fact.arguments, strict=False)
            if (atom.signature, one) not in marks
        )
        bound = [*rule.equals, *listed]
        for atom in (atom for atom in rule.reads if atom.signature not in defined):
            for at, argument in enumerate(atom.arguments):
                is_name = isinstance(argument, str) and at == 1 and atom.signature[0] in _NAMED
                for one in [one for name, one in bound if name == argument] if is_name else [argument]:
                    if isinstance(one, clingo.Symbol):
                        yield atom, at, one


def _rows_read(
    atom: _Atom, rule: _Rule, table: Sequence[_Atom], defined: Collection[Signature]
) -> Iterator[_Atom]:
    """The facts that surely meet an atom. None is sure if the rest of the rule picks among them."""
    others = (other for other in rule.reads if other != atom and other.signature in defined)
    picking = {*rule.compared, *(one for other in others for one in other.arguments if isinstance(one, str))}
    for fact in table if picking.isdisjoint(atom.arguments) else ():
        pairs = zip(atom.arguments, fact.arguments, strict=False)
        if all(own == one for own, one in pairs if isinstance(own, clingo.Symbol)):
            yield fact


def _impossible(
    signature: Signature, at: int, constant: clingo.Symbol, graph: Graph, span: Span
) -> UnknownName | None:
    named = _NAMED.get(signature[0]) if at == 1 else None
    text = terms.restore(constant.string) if constant.type == clingo.SymbolType.String else None
    if named in ("operation", "idiom", "measure"):
        table = operations.table()
        known = {"operation": table.operands, "idiom": table.idioms}.get(named, _MEASURES)
        if str(constant) in known:
            return None
        hint = spelling.did_you_mean(text or str(constant), known) or f"It is one of {', '.join(known)}."
        return UnknownName(span, f"there is no {named} `{constant}`, so it can never match", hint)
    types = schema.PREDICATES.get(signature[0], ())
    wanted = str if named else types[at] if len(types) == signature[1] else None
    if (wanted is str and text is None) or (wanted is int and text is not None):
        cause = f"argument {at + 1} of `{_worded(signature)}` is never `{constant}`, so it can never match"
        return UnknownName(span, cause, "It is a text, in quotes." if wanted is str else "It is a number.")
    return _unknown_name(named, text, graph, span) if named and text is not None else None


def _unknown_name(named: str, text: str, graph: Graph, span: Span) -> UnknownName | None:
    if named == "dtype":
        unknown = (UnknownName(span, one.cause, one.hint) for one in unknown_among([text], graph))
        return next(unknown, None)
    if named == "attribute":
        why = names.unknown_attribute((), text, graph, span)
    elif text in graph.ops_by_kind:
        return None
    elif graph.format == "hlo" and (opcode := spellings(text)[0]) != text:
        why = UnknownName(
            span, f"rules must spell `{text}` as the dump does", f"Did you mean `{opcode}`?", True
        )
    else:
        why = names.unknown_op(text, graph, span)
    hint = why and names.hint_for(Name((text,)), why)
    return why and why._replace(hint=f"{hint}\n{_ESCAPE.format(text)}".strip())


def _worded(signature: Signature) -> str:
    return f"{signature[0]}/{signature[1]}"


@cache
def _parsed(text: str) -> list[_Rule]:
    statements: list[AST] = []
    parse_string(text, statements.append, logger=lambda _code, _message: None)
    macros = {one.name: one.value for one in statements if one.ast_type == ASTType.Definition}
    return [_rule(one, macros) for statement in statements for one in statement.unpool()]


def _rule(statement: AST, macros: Mapping[str, AST]) -> _Rule:
    if statement.ast_type in (ASTType.Defined, ASTType.ShowSignature) and statement.name:
        begin, name = statement.location.begin, "-" * (not statement.positive) + statement.name
        own = [_Atom((name, statement.arity), (), begin)]
        return _Rule(own) if statement.ast_type == ASTType.Defined else _Rule((), own, own, is_shown=True)
    gives, reads, needs = list[_Atom](), list[_Atom](), list[_Atom]()
    equals, compared = list[tuple[str, clingo.Symbol]](), set[str]()
    pending = [(statement, False)]
    for node, is_head in pending:
        if node.ast_type == ASTType.SymbolicAtom:
            (gives if is_head else reads).append(_atom(node.symbol, macros))
            continue
        if node.ast_type == ASTType.Comparison:
            compared.update(name for name, _ in _compared_in(node, macros))
        for key in node.child_keys:
            child = getattr(node, key)
            is_given = key == "head" or (node.ast_type, key) == (ASTType.External, "atom")
            # In an aggregate of the head, the first `condition` holds the literal too.
            is_kept = is_head and (key != "condition" or isinstance(child, AST))
            pending += (
                (one, is_given or is_kept) for one in ([child] if isinstance(child, AST) else child or ())
            )
    body = statement.body if "body" in statement.child_keys else ()
    for atom in (one.atom for one in body if one.ast_type == ASTType.Literal and one.sign == Sign.NoSign):
        if atom.ast_type == ASTType.SymbolicAtom:
            needs.append(_atom(atom.symbol, macros))
        elif atom.ast_type == ASTType.Comparison and atom.guards[0].comparison == ComparisonOperator.Equal:
            equals += (pair for pair in _compared_in(atom, macros) if isinstance(pair[1], clingo.Symbol))
    return _Rule(gives, reads, needs, equals, compared, statement.ast_type == ASTType.ShowTerm)


def _compared_in(comparison: AST, macros: Mapping[str, AST]) -> Iterator[tuple[str, Any]]:
    """A variable that is one side of a comparison, with the other side if that is no variable."""
    sides = _argument(comparison.term, macros), _argument(comparison.guards[0].term, macros)
    return ((a, b) for a, b in (sides, sides[::-1]) if isinstance(a, str) and not isinstance(b, str))


def _atom(term: AST, macros: Mapping[str, AST]) -> _Atom:
    begin, sign = term.location.begin, ""
    while term.ast_type == ASTType.UnaryOperation:
        term, sign = term.argument, "" if sign else "-"
    arguments = tuple(_argument(one, macros) for one in term.arguments)
    return _Atom((sign + term.name, len(arguments)), arguments, begin)


def _argument(term: AST, macros: Mapping[str, AST]) -> clingo.Symbol | str | None:
    if term.ast_type == ASTType.Variable and term.name != "_":
        return str(term.name)
    for _ in macros:  # one #const may name another
        term = macros.get(str(term), term)
    return term.symbol if term.ast_type == ASTType.SymbolicTerm else None
