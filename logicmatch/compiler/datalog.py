"""Spells rules and facts in pyDatalog's syntax."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from logicmatch.compiler import asp
from logicmatch.compiler.plan import REGION
from logicmatch.compiler.rules import ANYTHING, Atom, BodyLiteral, Comparison, Pool, Rule, Term, Variable
from logicmatch.facts import library
from logicmatch.facts.terms import attribute_term, parse_terms
from logicmatch.ir.parts import Attribute

Signature = tuple[str, int]

# What the shared encodings read. pyDatalog refuses a predicate that it has never seen a fact of.
_SHARED_INPUTS = """value/1 operand/3 result/3 returned/1 member/2 removes/2 passed/2 control/2 call/6 call/7
    one_of/2 any_kind/1 path_end/3 path_start/3 crosses/4 source/2 target/2 op/3 spans/4
    end_pair/3 padded_call/7"""

# pyDatalog looks a fact up by scanning those that share each bound column, so columns with few
# different values are left unbound, and compared afterwards.
_COARSE_COLUMNS = {
    **dict.fromkeys(("call", "swappable", "padded_call", "padded_swappable"), (1, 3)),
    **{"result": (1,), "attribute": (1, 2), "arity": (2,)},
}


def predicate(name: str) -> str:
    """A predicate's name in pyDatalog, which keeps `rank` for an aggregate."""
    return "rank_of" if name == "rank" else name


def constant(value: Attribute) -> object:
    """A value as a pyDatalog constant.

    Values that compare equal get one form. A float is the bytes of its term, which no user's string can equal.
    """
    if isinstance(value, tuple):
        return tuple(map(constant, value))
    if not isinstance(value, bool | float):
        return value
    spelled = attribute_term(value)
    return spelled.encode() if spelled.startswith("float") else parse_terms(spelled)[0]


def plain(value: object) -> Attribute:
    """The value that a `constant` stands for."""
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    assert value is None or isinstance(value, bytes | int | float | str)
    return parse_terms(value.decode())[0] if isinstance(value, bytes) else value


def term(value: Term) -> str:
    if isinstance(value, Variable):
        return value.name
    assert not isinstance(value, Pool)
    if isinstance(value, tuple):
        return (
            f"({''.join(f'{term(item)}, ' for item in value).removesuffix(', ' if len(value) > 1 else ' ')})"
        )
    return ascii(constant(value))


def literal(part: BodyLiteral) -> str:
    if isinstance(part, Comparison):
        return f"({term(part.left)} {'==' if part.operator == '=' else part.operator} {term(part.right)})"
    return f"{'~' * part.negated}{predicate(part.predicate)}({', '.join(map(term, part.arguments))})"


def heads(rule: Rule) -> Iterator[Atom]:
    """The rule's head, once for each term of its pool."""
    *leading, last = rule.head.arguments or (None,)
    if not isinstance(last, Pool):
        yield rule.head
        return
    yield from (rule.head._replace(arguments=(*leading, item)) for item in last.terms)


def clause(head: Atom, body: Sequence[BodyLiteral]) -> str:
    if not body:
        return f"+ {literal(head)}"
    numbers = count(1)
    parts = [
        literal(part) for index, original in enumerate(body) for part in _loosened(original, index, numbers)
    ]
    line = f"{literal(head)} <= {' & '.join(parts)}"
    return line if len(line) <= 100 else f"{literal(head)} <= (\n    " + "\n    & ".join(parts) + ")"


def _loosened(part: BodyLiteral, index: int, numbers: Iterator[int]) -> list[BodyLiteral]:
    if isinstance(part, Comparison) and not any(
        isinstance(side, Variable) for side in (part.left, part.right)
    ):
        # Python itself would compare two literals, and hand pyDatalog a bare truth value.
        left = Variable(f"Any_{next(numbers)}")
        return [Comparison(left, "=", part.left), part._replace(left=left)]
    if not isinstance(part, Atom) or part.negated:
        return [part]
    arguments: list[Term] = []
    checks: list[BodyLiteral] = []
    for column, argument in enumerate(part.arguments):
        is_coarse = index > 0 and (argument == REGION or column in _COARSE_COLUMNS.get(part.predicate, ()))
        arguments.append(Variable(f"Any_{next(numbers)}") if is_coarse or argument == ANYTHING else argument)
        if is_coarse and argument != ANYTHING:
            checks.append(Comparison(arguments[-1], "=", argument))
    return [part._replace(arguments=tuple(arguments)), *checks]


def signatures(rules: Iterable[Rule]) -> list[Signature]:
    """Every predicate that these rules, or the shared ones, may read."""
    shared = [(name, int(arity)) for name, arity in (word.split("/") for word in _SHARED_INPUTS.split())]
    atoms = (part for rule in rules for part in (rule.head, *rule.body) if isinstance(part, Atom))
    return sorted({*shared, ("found", 1), *((atom.predicate, len(atom.arguments)) for atom in atoms)})


def script(rules: Sequence[Rule], encodings: Iterable[str], facts: asp.Facts, proofs: Sequence[str]) -> str:
    """A program for `pyDatalog.load`, after which `match(Pattern, Ops, Bindings)` can be asked."""
    lines = ["# Pass this text to pyDatalog.load, then ask 'match(Pattern, Ops, Bindings)'.", ""]
    lines.append("# Stating a fact and taking it back declares its predicate.")
    for name, arity in signatures(rules):
        fact = literal(Atom(name, (-1,) * arity))
        lines.append(f"+ {fact}; - {fact}")
    for rule in rules:
        lines += ["", *asp.comments(rule.sources, "#"), *(clause(head, rule.body) for head in heads(rule))]
    lines += [f"\n{library.encoding(f'{name}.dl')}" for name in encodings]
    if any(signature == ("proved", 2) for signature in signatures(rules)):
        lines.append("# The proved facts are verdicts of the ASP shape prover, encodings/shapes.lp.")
    lines += [asp.comment(line, "#") for line in proofs]
    lines += [clause(Atom(name, row), ()) for (name, _), rows in facts.items() for row in rows]
    return "\n".join(lines) + "\n"
