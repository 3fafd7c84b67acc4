"""Reads the attributes of an op in custom syntax, whether or not that syntax is known."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.syntax import hlo, upstream, wording
from logicmatch.formats.mlir.read.syntax.attributes import parse_attribute, parse_dictionary
from logicmatch.formats.mlir.read.syntax.kinds import HLO, SHARED_SYNTAX, Kind
from logicmatch.formats.mlir.read.syntax.tokens import inside
from logicmatch.ir.parts import Attribute

_CLAUSE_GROUP = re.compile(r"\([%,\s]*\w+\s*=(?!=)")
# The attribute that an op's first symbol or string is.
_NAMED_BY = {
    **{f"{dialect}.call": "callee" for dialect in ("func", "llvm", "util", "vm", "tt", "emitc", "flow")},
    **{f"vm.call.{way}": "callee" for way in ("variadic", "yieldable", "variadic.yieldable")},
    **{f"stream.{phase}.call": "callee" for phase in ("async", "cmd")},
    **{f"util.global.{way}": "global" for way in ("load", "store", "address")},
    **{"gpu.launch_func": "kernel", "memref.get_global": "name", "sdy.mesh": "sym_name"},
    **{"torch.operator": "name", "func.constant": "value"},
}
_DISPATCHES = ("flow.dispatch", *(f"stream.{phase}.dispatch" for phase in ("tensor", "async", "cmd")))


class Head(NamedTuple):
    """The part of an op before its types. `words` are its tokens, less dictionaries and the symbols that it names."""

    attributes: dict[str, Attribute]
    words: list[str]
    has_unread_words: bool


@lru_cache(maxsize=4096)
def read_head(kind: Kind, head: tuple[str, ...]) -> Head:
    """Reads dictionaries, `name = value` clauses and bare words."""
    tokens: list[str] = []
    for token in head:
        tokens += inside(token) if _CLAUSE_GROUP.match(token) else [token]
    stated: dict[str, Attribute] = {}
    clauses: dict[str, list[str]] = {}
    loose: list[str] = []
    dictionaries, keys, index = set(), list[str](), 0
    while index < len(tokens):
        token, end = tokens[index], index + 1
        if end + 1 < len(tokens) and tokens[end] == "=" and token.isidentifier() and token != "attrs":
            end += 2
            while end + 1 < len(tokens) and tokens[end] in ("x", "->") and tokens[end + 1][0] == "[":
                end += 2
            clauses[token] = tokens[index + 2 : end]
            keys.append(token)
        elif entries := dictionary(kind, token):
            stated.update(entries)
            dictionaries.add(token)
            keys += (key for key, _ in entries)
        elif token != ",":
            loose.append(token)
        index = end
    read: set[str] = set()
    attributes = _implied(kind, loose, clauses, read) | stated
    unread = [*loose, *(token for key in clauses if "%" in clauses[key][0] for token in (key, *clauses[key]))]
    if has_repeats := len(set(keys)) < len(keys):  # as where each operand has its own `<min = 0>`
        dictionaries.clear()
    words = [
        "@" if token in read and token[0] == "@" else token for token in head if token not in dictionaries
    ]
    return Head(attributes, words, has_repeats or wording.has_unread_words(kind, unread, read))


def dictionary(kind: Kind, token: str) -> Sequence[tuple[str, Attribute]]:
    """The entries of `{a = 1}`, `<{a = 1}>` or `<a = 1>`. In unknown syntax, brackets may hold other things."""
    if token[0] == "<" and ("=" in token or kind.name.startswith("func.")):
        inner = token[1:-1].strip()
        token = inner if inner.startswith("{") else token
    elif token[0] != "{":
        return ()
    try:
        return parse_dictionary(token) if _is_free_of_values(token) else ()
    except ParseError:
        if kind.name.startswith(HLO):
            raise
        return ()


def _is_free_of_values(token: str) -> bool:
    return "%" not in token or '"' in token


def _implied(
    kind: Kind, loose: list[str], clauses: dict[str, list[str]], read: set[str]
) -> dict[str, Attribute]:
    name = kind.name
    if name.startswith(HLO):
        return hlo.attributes(name.partition(".")[2], loose, clauses, read)
    if name.startswith(SHARED_SYNTAX):
        found = upstream.attributes(name, loose, clauses, read)
    else:
        found = {key: parse_attribute(tokens) for key, tokens in clauses.items() if "%" not in tokens[0]}
    key = "sym_name" if kind.defines_symbol else _NAMED_BY.get(name)
    # A string may come first, as in `memref.global "private" @w`.
    if key and (symbols := [token for mark in '@"' for token in loose if token[0] == mark]):
        found[key] = parse_attribute(symbols[:1])
        read.add(symbols[0])
    elif name in _DISPATCHES:
        listed = [inner for token in loose for inner in (inside(token) if token[0] == "{" else [token])]
        found["entry_points"] = tuple(parse_attribute([token]) for token in listed if token[0] == "@")
        read.update(token for token in loose if token[0] == "@")
    return found | upstream.flag_lists(loose, read)
