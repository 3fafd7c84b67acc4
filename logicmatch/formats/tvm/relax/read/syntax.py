"""Parses TVMScript's expressions. Python's parser will not do: `lambda` and `2` can be names here."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from logicmatch.base.errors import ParseError
from logicmatch.formats.tvm.read.lines import check_depth

# The commonest annotation is a single token, so that its parsed type can be looked up by its text.
PLAIN_TENSOR = r'R\.Tensor\(\([\w, *+"-]*+\), dtype="\w++"\)'
_REST = (
    r"cls\.[^\s(),]++|[0-9]++(?:\.[0-9]*+)?e[+-][0-9]++|\w[\w.]*+"
    r"""|"(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|#.*|->|//|\*\*|<<|>>|[<>=!]=|\S"""
)
_TOKEN = re.compile(f"{PLAIN_TENSOR}|{_REST}")
_FINE_TOKEN = re.compile(_REST)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_BRACKETED = {"(": "tuple", "[": "list", "{": "dict"}
_OPERATORS = frozenset("+ - * / // % ** << >> < > <= >= == != & | ^ and or".split())  # noqa: SIM905


class Node(NamedTuple):
    """A parsed expression.

    `kind` is word, string, tensor, tuple, list, dict, pair, keyword, call, index, arithmetic or lambda.
    `text` is a token, the name of a callee or a keyword, or all the tokens of arithmetic or a lambda.
    `span` holds the index of its first token, and the index after its last. Pairs and keywords have none.
    """

    kind: str
    text: str = ""
    parts: tuple[Node, ...] = ()
    span: tuple[int, int] = (0, 0)

    def __str__(self) -> str:
        inner = ", ".join(map(str, self.parts))
        match self.kind:
            case "call":
                return f"{self.text}({inner})"
            case "tuple":
                return f"({inner})"
            case "list":
                return f"[{inner}]"
            case "dict":
                return f"{{{inner}}}"
            case "keyword":
                return f"{self.text}={inner}"
            case "pair":
                return f"{self.parts[0]}: {self.parts[1]}"
            case "index":
                return f"{self.parts[0]}[{self.parts[1]}]"
        return self.text


def tokenize(line: str) -> list[str]:
    tokens: list[str] = _TOKEN.findall(line)
    if tokens and tokens[-1][0] == "#":
        tokens.pop()
    return tokens


def open_brackets(tokens: list[str]) -> int:
    count = tokens.count
    return count("(") + count("[") + count("{") - count(")") - count("]") - count("}")


def tensor_call(token: str) -> Node:
    """The call that a one-token tensor annotation spells."""
    return Parser(_FINE_TOKEN.findall(token)).expression()


class Parser:
    """A recursive-descent parser of one statement's tokens, from the index `start` on."""

    def __init__(self, tokens: Sequence[str], start: int = 0) -> None:
        self._tokens = [*tokens, "", ""]
        self._at = start

    def peek(self) -> str:
        return self._tokens[self._at]

    def accept(self, token: str) -> bool:
        found = self._tokens[self._at] == token
        self._at += found
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self._unexpected(f"`{token}`" if token else "the end of the statement")

    def word(self) -> str:
        token = self._tokens[self._at]
        if not (token[:1].isalnum() or token[:1] == "_"):
            raise self._unexpected("a name")
        self._at += 1
        return token

    def to_end(self) -> Node:
        """Parses the rest of the statement: an expression, or a tuple without brackets."""
        start, node = self._at, self.expression()
        if self.accept(","):
            return Node("tuple", "", (node, *self.items("")), (start, self._at - 1))
        self.expect("")
        return node

    def items(self, closer: str, depth: int = 0) -> tuple[Node, ...]:
        tokens, items = self._tokens, []
        while tokens[self._at] != closer:
            if tokens[self._at + 1] == "=":
                key = self.word()
                self._at += 1
                items.append(Node("keyword", key, (self.expression(depth),)))
            else:
                item = self.expression(depth)
                if closer == "}":
                    self.expect(":")
                    item = Node("pair", "", (item, self.expression(depth)))
                items.append(item)
            if tokens[self._at] != ",":
                break
            self._at += 1
        self.expect(closer)
        return tuple(items)

    def expression(self, depth: int = 0) -> Node:
        tokens, start = self._tokens, self._at
        node = self._term(depth + 1)
        if tokens[self._at] not in _OPERATORS:
            return node
        terms = [node]
        while tokens[self._at] in _OPERATORS:
            self._at += 1
            terms.append(self._term(depth + 1))
        return Node("arithmetic", " ".join(tokens[start : self._at]), tuple(terms), (start, self._at))

    def _term(self, depth: int) -> Node:
        start, node = self._at, self._atom(depth)
        while self._tokens[self._at] == "[":
            self._at += 1
            depth += 1
            index = self.expression(depth)
            self.expect("]")
            node = Node("index", "", (node, index), (start, self._at))
        return node

    def _atom(self, depth: int) -> Node:
        check_depth(depth)
        tokens, start = self._tokens, self._at
        token = tokens[start]
        first = token[:1]
        self._at += 1
        text = token
        parts: tuple[Node, ...] = ()
        if first.isalnum() or first == "_":
            if tokens[self._at] == "(":
                self._at += 1
                kind, parts = "call", self.items(")", depth)
            elif token == "lambda" and (tokens[self._at] == ":" or tokens[self._at].isidentifier()):
                kind, text = "lambda", self._lambda(start, depth)
            else:
                kind = "tensor" if token[-1] == ")" else "word"
        elif token in _CLOSERS:
            kind, text, parts = _BRACKETED[token], "", self.items(_CLOSERS[token], depth)
            if token == "(" and len(parts) == 1 and tokens[self._at - 2] != ",":
                kind, text, parts, _ = parts[0]
        elif first in ("'", '"') and len(token) > 1 and token[-1] == first:
            kind = "string"
        elif token in ("-", "~"):
            inner = self._term(depth + 1)
            if token == "-" and inner.kind == "word" and inner.text[0].isdigit():
                kind, text = "word", "-" + inner.text
            else:
                kind, text, parts = "arithmetic", " ".join(tokens[start : self._at]), (inner,)
        else:
            self._at = start
            raise self._unexpected("an expression")
        return Node(kind, text, parts, (start, self._at))

    def _lambda(self, start: int, depth: int) -> str:
        """The text of an index map, as in `R.layout_transform`."""
        while not self.accept(":"):
            self.word()
            self.accept(",")
        self.expression(depth)
        return " ".join(self._tokens[start : self._at])

    def _unexpected(self, wanted: str) -> ParseError:
        token = self._tokens[self._at]
        return ParseError(
            f"expected {wanted}, not " + (f"`{token[:40]}`" if token else "the end of the line")
        )
