"""The outline of each rule in one of our own encodings: what it derives, and from what.

clingo's syntax trees say the same, but walking them from Python takes longer than most groundings do.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

Signature = tuple[str, int]

Argument = frozenset[str] | str | None
"""The plain names that a term is one of, or the variable that it is. None is any other term."""

STRING = r'"(?:[^"\\]|\\.)*"'
_STRING_OR_COMMENT = re.compile(rf"({STRING})|%.*")
_STATEMENT = re.compile(rf'\s*([^."]*(?:(?:\.\.|{STRING})[^."]*)*\.)')
_NAME = r"[a-z]\w*"
_POOL = re.compile(rf"(?<!\w)\(({_NAME}(?:;\s*{_NAME})+)\)")
_NAMES = re.compile(rf"{_NAME}(?:\|{_NAME})*")
_VARIABLE = re.compile(r"[A-Z]\w*")
_INNERMOST = re.compile(r"\(([^()]*)\)")
_AGGREGATE = re.compile(r"\{[^}]*\}")
_ATOM = re.compile(rf"\b{_NAME}(?:/[\w|/]*)?")


class Atom(NamedTuple):
    signature: Signature
    arguments: tuple[Argument, ...]


class Rule(NamedTuple):
    """`needs` holds the body's positive literals that lie in no condition or aggregate. `reads` has every predicate."""

    text: str
    head: Atom
    needs: tuple[Atom, ...]
    reads: frozenset[Signature]


@lru_cache(maxsize=32)
def outlined(program: str) -> tuple[str, list[Rule]]:
    """A program's directives, and its rules."""
    statements = _STATEMENT.findall(_STRING_OR_COMMENT.sub(r"\1", program).rstrip())
    directives = [one for one in statements if one[0] == "#" and not one.startswith("#defined")]
    texts = [one for one in statements if one[0] != "#"]
    return "".join(directives), list(map(_rule, texts, _flattened(texts)))


def atoms_of(facts: Iterable[str]) -> list[Atom]:
    return list(map(_atom, _flattened(facts)))


def _flattened(texts: Iterable[str]) -> list[str]:
    """Each text with no brackets: `node(Value, (add; sub), f(1))` becomes `node/Value/add|sub/`."""
    text = re.sub(STRING, "", "".join(f"{one}\0" for one in texts))
    text, count = _POOL.sub(lambda pool: "|".join(map(str.strip, pool[1].split(";"))), text), 1
    while count:
        text, count = _INNERMOST.subn(lambda found: _flat_arguments(found[1]), text)
    return text.split("\0")[:-1]


@lru_cache(maxsize=10_000)
def _flat_arguments(text: str) -> str:
    """The alternatives of `p(a, X; b, X)` are taken place by place."""
    flat = ""
    for terms in zip(*(map(str.strip, one.split(",")) for one in text.split(";")), strict=False):
        term = "|".join(dict.fromkeys(terms))
        flat += f"/{term}" if _NAMES.fullmatch(term) or _VARIABLE.fullmatch(term) else "/"
    return flat


def _rule(text: str, flat: str) -> Rule:
    head, _, body = flat.removesuffix(".").partition(":-")
    literals: list[str] = []
    for part in _AGGREGATE.sub("{}", body).split(";"):
        plain, has_condition, _ = part.partition(":")
        literals += map(str.strip, plain.split(",")[: -1 if has_condition else None])
    needs = tuple(map(_atom, filter(_ATOM.fullmatch, literals)))
    return Rule(
        text, _atom(head.strip()), needs, frozenset([_atom(one).signature for one in _ATOM.findall(body)])
    )


@lru_cache(maxsize=10_000)
def _atom(flat: str) -> Atom:
    name, *terms = flat.split("/")
    arguments = (frozenset(term.split("|")) if term[:1].islower() else term or None for term in terms)
    return Atom((name, len(terms)), tuple(arguments))
