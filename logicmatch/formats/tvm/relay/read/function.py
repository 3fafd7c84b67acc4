"""Reads one top-level function or expression straight into ops.

The `origin` of an op, or of a region, is its first and last line.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import detailed, with_elements
from logicmatch.formats.common.literals import literal_tensor
from logicmatch.formats.tvm.read.lines import Lines, check_depth
from logicmatch.formats.tvm.relay.defaults import DEFAULTS
from logicmatch.formats.tvm.relay.read import notation
from logicmatch.formats.tvm.relay.read.scopes import RelayScopes
from logicmatch.formats.tvm.relay.read.tokens import Tokens
from logicmatch.formats.tvm.tuples import Meaning, Stated, Tuples, implied_type
from logicmatch.ir.parts import NO_ATTRIBUTES, UNKNOWN_TYPE, Attribute, Definition, Op, Region, Type, Value

HIDDEN_ATTRIBUTES = "attrs"
"""The key that holds a call's `meta[relay.attrs.X][i]` until the metadata is read."""

# Most lines are `%1 = op(%names, keywords) /* type */;`, whose keywords and type recur and are cached.
_ORDINARY = re.compile(
    r" *+(?:let )?(%\w++)(?:: ([^=/]+?))? = (?!fn\b|if\b|match\b)([a-z][\w.]*+)"
    r"\(((?:%[^\s,()]++(?:, )?+)*+)((?:\w++=[^()/%]*+)?)\)((?: /\*(?:[^*]++|\*(?!/))*+\*/)*+);"
)


@dataclass
class Module:
    """The state that a module's functions share, with the checks that wait for its end."""

    constructors: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)
    first_calls: dict[str, int] = field(default_factory=dict)  # the line, by the global's name
    entries: list[Value] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    kernel_lines: list[str] = field(default_factory=list)


@lru_cache(maxsize=4096)
def _attributes_in(kind: str, text: str) -> Mapping[str, Attribute]:
    tokens = Tokens(text + ")")
    written = dict(notation.keyword(tokens) for _ in tokens.each_until(")"))
    return {**DEFAULTS.get(kind, {}), **written} or NO_ATTRIBUTES


class FunctionReader:
    """A recursive descent parser of one Relay function, which builds its ops as it goes."""

    def __init__(self, lines: Lines, module: Module, tuples: Tuples, name: str, opening: str) -> None:
        self._lines = lines
        self._module = module
        self._tuples = tuples
        self._tokens = Tokens(opening, lines, f"function {name}")
        self._names = RelayScopes(lines.source, tuples)
        self._entries: dict[str, Value] = {}
        self._depth = 0
        self.body = self._region = Region()

    def read(self, has_signature: bool) -> dict[str, Attribute]:
        """Fills `body`, and gives the function's attributes."""
        first, attributes = self._lines.number, {}
        if has_signature:
            attributes = self._function()
            self._tokens.comments()
        else:
            self.body.outputs = self._tuples.flatten(self._sequence())
        self._tokens.expect_line_end()
        self.body.origin = (first, self._lines.number)
        self._tuples.finish_function(self.body)
        return attributes

    def _function(self) -> dict[str, Attribute]:
        tokens, attributes = self._tokens, {}
        if tokens.ahead() == "[":
            tokens.group()
        tokens.expect("(")
        for _ in tokens.each_until(")"):
            if tokens.peek()[:1] != "%" and notation.at_keyword(tokens):
                key, attributes[key] = notation.keyword(tokens)
            else:
                self._parameter(self._region)
        if tokens.accept("->"):
            notation.take_type(tokens)
        self._braced_body()
        return attributes

    def _braced_body(self) -> None:
        self._tokens.expect("{")
        self._region.outputs = self._tuples.flatten(self._sequence())
        self._tokens.expect("}")

    def _declaration(self) -> tuple[str, Stated]:
        tokens = self._tokens
        if not tokens.ahead().startswith("%") or tokens.peek() == "%":
            raise tokens.unexpected("a variable")
        if declared := tokens.take_optional_tensor_declaration():
            return declared[0], notation.type_in(declared[1])
        name = tokens.take()
        device = {"device": tokens.group()[1:-1]} if tokens.peek() == "{" else {}
        stated = self._commented(notation.take_type(tokens) if tokens.accept(":") else UNKNOWN_TYPE)
        return name, detailed(stated, device) if isinstance(stated, Type) else stated

    def _parameter(self, region: Region) -> tuple[str, Meaning]:
        name, stated = self._declaration()
        parameter = self._tuples.make(name, stated, is_arg=True)
        region.arguments += self._tuples.flatten(parameter)
        self._names.define(name, parameter)
        return name, parameter

    def _commented(self, otherwise: Stated) -> Stated:
        comments = self._tokens.comments()
        stated = notation.commented_type(comments) if comments else UNKNOWN_TYPE
        return otherwise if stated is UNKNOWN_TYPE else stated

    def _sequence(self) -> Meaning:
        """Reads bindings, then the expression that they lead to. A `let` chain is a loop, not a recursion."""
        self._take_ordinary_lines()
        while self._statement():
            self._take_ordinary_lines()
        return self._expression()

    def _statement(self) -> tuple[str, Meaning] | None:
        """Reads a binding or a free variable, if one comes next."""
        tokens = self._tokens
        if tokens.accept("free_var"):
            name, meaning = self._parameter(self.body)
        elif tokens.accept("let") or (tokens.peek().startswith("%") and tokens.peek(1) == "="):
            name, stated = self._declaration()
            tokens.expect("=")
            meaning = self._expression(name, stated)
            self._tuples.bind(name, meaning, stated)
            self._names.define(name, meaning)
        else:
            return None
        tokens.expect(";")
        return name, meaning

    def _take_ordinary_lines(self) -> None:
        tokens = self._tokens
        while not tokens.peek():
            line = tokens.take_line()
            if found := _ORDINARY.fullmatch(line):
                self._ordinary(found)
            else:
                tokens.load(line)

    def _ordinary(self, found: re.Match[str]) -> None:
        name, annotation, kind, leading, keywords, comments = found.groups()
        operands: list[Value] = []
        for word in leading.removesuffix(", ").split(", ") if leading else ():
            operands += self._tuples.flatten(self._names.get(word))
        stated = notation.commented_type(comments)
        if annotation and stated is UNKNOWN_TYPE:
            stated = notation.type_in(annotation)
        op = Op(kind, operands, (), _attributes_in(kind, keywords), self._lines.number)
        self._names.define(name, self._finish(op, name, stated))

    def _finish(self, op: Op, name: str | None, stated: Stated) -> Meaning:
        if stated is UNKNOWN_TYPE:
            stated = implied_type(op.kind, op.attributes)
        result = self._tuples.make(name or self._tuples.fresh_name(op.kind), stated)
        op.results, op.origin = self._tuples.flatten(result), (op.line, self._lines.number)
        self._region.ops.append(op)
        return result

    def _expression(self, name: str | None = None, stated: Stated = UNKNOWN_TYPE) -> Meaning:
        """Reads an expression. `name` and `stated` are those of the binding whose right side this is."""
        tokens = self._tokens
        self._depth += 1
        check_depth(self._depth)
        meaning = self._primary(name, stated)
        while True:
            if comments := tokens.comments():
                self._tuples.learn_type(meaning, notation.commented_type(comments))
            following = tokens.peek()
            if following == "(" and isinstance(meaning, Value):
                if meaning.name == name:
                    meaning.name = self._tuples.fresh_name("callee")
                meaning = self._call("relay.Call", [meaning], {"callee": meaning.name}, name, stated)
            elif following[:1] == "." and following != ".":
                if isinstance(meaning, Value) and meaning.name == name:
                    meaning.name = self._tuples.fresh_name("tuple")
                meaning = self._names.item(meaning, tokens.take()[1:])
            else:
                self._depth -= 1
                return meaning

    def _primary(self, name: str | None, stated: Stated) -> Meaning:
        tokens = self._tokens
        token = tokens.ahead()
        if token == "let":
            return self._sequence()
        if token[0] not in "%@(" and not notation.is_word(token) and not notation.number(token):
            raise tokens.unexpected("an expression")
        tokens.take()
        if token[0] == "%":
            return self._names.get(token)
        if token == "(":
            return self._bracketed()
        if token == "fn":
            return self._inline_function(name)
        if token in ("if", "match", "match?"):
            return self._choice(token, name, stated)
        if token.startswith("meta["):
            if token not in self._entries:
                self._entries[token] = Value(token, is_const=True)
                self._module.entries.append(self._entries[token])
            return self._entries[token]
        if parsed := notation.number(token):
            scalar_type = self._commented(Type(parsed[1], ()))
            scalar_type = scalar_type if isinstance(scalar_type, Type) else UNKNOWN_TYPE
            tensor = literal_tensor(parsed[0], scalar_type.dtype)
            return Value(
                name or self._tuples.fresh_name("const"), scalar_type, False, True, parsed[0], tensor
            )
        if tokens.peek() == "(":
            if token[0] != "@":
                return self._call(token, [], {}, name, stated)
            self._module.first_calls.setdefault(token[1:], self._lines.number)
            return self._call("relay.Call", [], {"callee": token[1:]}, name, stated)
        if token[0] == "@" or token in self._module.constructors or token in ("Nil", "None"):
            return Value(name or token, with_elements(UNKNOWN_TYPE, token), is_const=True)
        raise ParseError(f"`{token[:40]}` is used but never defined")

    def _bracketed(self) -> Meaning:
        """Reads a tuple, or a `let` chain that the printer has set in brackets."""
        tokens = self._tokens
        if tokens.accept(")"):
            return []
        first = self._sequence()
        if tokens.accept(")"):
            return first
        tokens.expect(",")
        return [first, *[self._expression() for _ in tokens.each_until(")")]]

    def _call(
        self,
        kind: str,
        operands: list[Value | None],
        attributes: dict[str, Attribute],
        name: str | None,
        stated: Stated,
    ) -> Meaning:
        tokens, first = self._tokens, self._lines.number
        tokens.expect("(")
        for _ in tokens.each_until(")"):
            token = tokens.ahead()
            if token[0] == "%" and tokens.peek(1) in (",", ")"):
                operands += self._variable()
            elif notation.at_keyword(tokens):
                key, attributes[key] = notation.keyword(tokens)
            elif token.startswith("meta[") and ("attrs." in token or "Attrs]" in token):
                attributes[HIDDEN_ATTRIBUTES] = tokens.take()
            elif kind == "call_lowered" and token.startswith("@"):
                attributes["callee"] = tokens.take()[1:]
                tokens.comments()
            elif tokens.accept("None"):
                operands.append(None)
                tokens.comments()
            else:
                operands += self._tuples.flatten(self._expression())
        # Hidden attributes may differ from any default.
        if HIDDEN_ATTRIBUTES not in attributes:
            attributes = {**DEFAULTS.get(kind, {}), **attributes}
        return self._finish(Op(kind, operands, (), attributes, first), name, self._commented(stated))

    def _variable(self) -> list[Value]:
        return self._tuples.flatten(self._names.get(self._tokens.take()))

    def _inline_function(self, name: str | None) -> Value:
        first, value = self._lines.number, Value(name or self._tuples.fresh_name("relay.Function"))
        with self._new_region() as region:
            if name:
                self._names.define(name, value)  # a loop is a function that calls itself
            attributes = self._function()
        op = Op("relay.Function", (), [value], attributes, first, region.origin)
        op.regions = [region]
        self._region.ops.append(op)
        return value

    def _choice(self, keyword: str, name: str | None, stated: Stated) -> Meaning:
        tokens, first, regions = self._tokens, self._lines.number, []
        tokens.expect("(")
        operands = self._tuples.flatten(self._expression())
        tokens.expect(")")
        patterns: list[str] = []
        if keyword == "if":
            regions.append(self._branch())
            tokens.expect("else")
            regions.append(self._branch())
        else:
            tokens.expect("{")
            regions += [self._branch(patterns) for _ in tokens.each_until("}")]
        attributes: dict[str, Attribute] = {"patterns": tuple(patterns), "complete": keyword == "match"}
        op = (
            Op("relay.If", operands, (), line=first)
            if keyword == "if"
            else Op("relay.Match", operands, (), attributes, first)
        )
        op.regions = regions
        return self._finish(op, name, self._commented(stated))

    def _branch(self, patterns: list[str] | None = None) -> Region:
        """Reads a branch as a region.

        A clause of a `match` adds its pattern to `patterns`, with `%` for each variable.
        """
        tokens, pattern = self._tokens, ""
        with self._new_region() as region:
            while patterns is not None and not tokens.accept("=>"):
                if tokens.peek().startswith("%"):
                    self._parameter(region)
                    pattern += "%"
                elif notation.is_word(tokens.peek()) or tokens.peek() in ("(", ")", ","):
                    pattern += tokens.take()
                else:
                    raise tokens.unexpected("`=>`")
            if patterns is not None:
                patterns.append(pattern.replace(",", ", "))
            if tokens.ahead() == "{":
                self._braced_body()
            else:
                region.outputs = self._tuples.flatten(self._sequence())
        return region

    @contextmanager
    def _new_region(self) -> Iterator[Region]:
        outer, first = self._region, self._lines.number
        with self._names.scopes.nested(first):
            self._region = Region()
            yield self._region
        self._region.origin = (first, self._lines.number)
        self._region = outer
