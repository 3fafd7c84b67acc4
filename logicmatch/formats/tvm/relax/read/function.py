"""Reads one `@R.function`: its signature, and its statements by their indentation.

The `origin` of an op is the first and last line of its statement. That of a region runs from its
decorator, `if` or `else` to its last statement.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.formats.tvm.relax.read import notation
from logicmatch.formats.tvm.relax.read.expressions import Builder, Module
from logicmatch.formats.tvm.relax.read.syntax import Node, Parser, open_brackets, tokenize
from logicmatch.formats.tvm.tuples import VOID, Meaning, Stated, Tuples
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Function, Op, Region, Value

Binding = tuple[str, Stated]
"""A name, and the type that it was bound with."""

_DEF = re.compile(r"def ([^\s(\[]+)")


def next_statement(lines: Lines) -> tuple[int, str]:
    """The indentation and text of the next line that is no comment; -1 at the end of the dump."""
    while (line := lines.take()) is not None:
        text = line.lstrip()
        if text[0] != "#":
            return len(line) - len(text), text
    return -1, ""


def whole_statement(text: str, lines: Lines) -> list[str]:
    """The tokens of `text`, and of the lines that its open brackets run on to."""
    opening, unclosed = _line_tokens(text)
    tokens, first = list(opening), lines.number
    while unclosed > 0:
        line = lines.take()
        if line is None or line.lstrip().startswith(("@I.ir_module", "@R.function")):
            raise lines.source.error("a bracket is never closed; the dump may be cut short", first)
        more, opened = _line_tokens(line)
        unclosed += opened
        tokens += more
    return tokens


@lru_cache(maxsize=1024)
def _line_tokens(line: str) -> tuple[tuple[str, ...], int]:
    """A line's tokens, and how many brackets it leaves open. The same line recurs in many functions and passes."""
    tokens = tokenize(line)
    return tuple(tokens), open_brackets(tokens)


class FunctionReader:
    """Parses every line of a function into ops and values."""

    def __init__(self, lines: Lines, module: Module, tuples: Tuples) -> None:
        self._lines = lines
        self._tuples = tuples
        self._builder = Builder(lines.source, module, tuples)
        self._name = ""
        self._attributes: dict[str, Attribute] = {}

    def read(self, decorator: str, indent: int, module_number: int) -> Function:
        builder = self._builder
        name, attributes = self._function(decorator, indent, None)
        self._tuples.finish_function(builder.body)
        return Function(name, builder.body, module_number, attributes, builder.shapes)

    def _function(self, decorator: str, indent: int, own: Value | None) -> tuple[str, dict[str, Attribute]]:
        """Fills the current region. `own` is a local function's value, which its body may call."""
        builder, lines, first = self._builder, self._lines, self._lines.number
        marker = _parse_decorator(tuple(whole_statement(decorator[1:], lines)))
        if marker.text != "R.function":
            raise ParseError("expected `@R.function`")
        found, text = next_statement(lines)
        header = _DEF.match(text)
        if header is None or found != indent:
            raise ParseError("expected `def` under `@R.function`")
        if own is not None:
            own.name = header[1]
            builder.scopes.innermost[own.name] = own
        self._signature(text[header.end() :])
        outer = self._name, self._attributes
        self._name, self._attributes = header[1], dict(notation.split_arguments(marker.parts).attributes)
        self._block(indent, "return")
        builder.region.origin = (first, builder.span[1])
        finished = self._name, self._attributes
        self._name, self._attributes = outer
        return finished

    def _signature(self, text: str) -> None:
        builder, parser = self._builder, Parser(self._tokens(text))
        if parser.accept("["):
            builder.symbols.update(symbol.text for symbol in parser.items("]"))
        parser.expect("(")
        while not parser.accept(")"):
            name, (annotation, stated) = parser.word(), _annotation(parser)
            parameter = self._tuples.make(name, stated, is_arg=True)
            self._define(name, parameter, annotation)
            builder.region.arguments += self._tuples.flatten(parameter)
            if parser.peek() != ")":
                parser.expect(",")
        if parser.accept("->"):
            notation.type_of(parser.expression())
        parser.expect(":")
        parser.expect("")

    def _define(self, name: str, meaning: Meaning, annotation: Node | None) -> None:
        self._builder.scopes.innermost[name] = meaning

    def _tokens(self, text: str) -> list[str]:
        return whole_statement(text, self._lines)

    def _block(self, outer_indent: int, ending: str) -> Binding | Node:
        """Reads statements up to `ending`: "return", "R.output", or "binding" for the last of a branch."""
        builder, lines = self._builder, self._lines
        last: Binding | None = None
        indent, text = next_statement(lines)
        block_indent = indent
        while indent > outer_indent:
            if indent != block_indent:
                raise ParseError("this line is indented unlike the one before it")
            builder.span = (lines.number, lines.number)
            result = self._statement(text, indent, ending)
            if isinstance(result, Node):
                return result
            last = result
            indent, text = next_statement(lines)
        if indent < 0:
            raise lines.cut_short(f"function {self._name}")
        if ending != "binding" or last is None:
            raise ParseError(f"the block above ends without its last {ending}")
        lines.put_back()
        return last

    def _return(self, node: Node) -> None:
        builder, lines = self._builder, self._lines
        # What is left of `return gv12` may be `return gv1`: only the missing newline gives that away.
        if lines.number == len(lines.all) and node.kind == "word":
            newest = next(reversed(builder.scopes.innermost), "")
            if newest != node.text and newest.startswith(node.text):
                raise lines.source.error(
                    f"the dump seems cut short inside `return {newest}`",
                    lines.number,
                    advice="If it is whole, end it with a newline.",
                )
        builder.region.outputs = self._tuples.flatten(builder.evaluate(node))

    def _statement(self, text: str, indent: int, ending: str) -> Binding | Node | None:
        """Reads one statement, and gives its binding or, if it is the block's `ending`, its expression."""
        if text.startswith("@"):
            return self._local_function(text, indent)
        builder, first = self._builder, self._lines.number
        tokens = self._tokens(text)
        builder.span = (first, self._lines.number)
        if tokens[0] == ending != "binding" and tokens[1:2] not in ([":"], ["="]):
            if ending == "R.output":
                return Parser(tokens).to_end()
            self._return(node := Parser(tokens, 1).to_end())
            return node
        if tokens[-1] == ":":
            if tokens == ["with", "R.dataflow", "(", ")", ":"]:
                self._dataflow(indent)
                return None
            if tokens[0] == "if":
                return self._if(Parser(tokens[:-1], 1).to_end(), indent)
        elif len(tokens) > 2 and tokens[1] in (":", "=", ","):
            return self._binding(*_parse_binding(tuple(tokens)))
        node = Parser(tokens).to_end()
        if node.kind != "call":
            raise ParseError("this is not a Relax statement")
        if node.text == "R.func_attr" and len(node.parts) == 1 and node.parts[0].kind == "dict":
            for pair in node.parts[0].parts:
                self._attributes[str(notation.attribute(pair.parts[0]))] = notation.attribute(pair.parts[-1])
        else:
            builder.evaluate(node, "_", VOID)
        return None

    def _binding(
        self, names: list[str], annotation: Node | None, stated: Stated, node: Node
    ) -> Binding | None:
        builder, name = self._builder, names[0]
        if stated is UNKNOWN_TYPE and all(map(_declares_symbol, node.parts if len(names) > 1 else [node])):
            builder.symbols.update(names)
            return None
        if len(names) > 1:
            raise ParseError("a binding has one name")
        if (
            node.kind == "word"
            and node.text == builder.module.name
            and builder.scopes.find(node.text) is None
        ):
            builder.module_aliases.add(name)
            return None
        meaning = builder.evaluate(node, name, stated)
        self._define(name, meaning, annotation)
        self._tuples.bind(name, meaning, stated)
        return name, stated

    def _dataflow(self, indent: int) -> None:
        """Reads a dataflow block. Its ops join the region around it; only the names in `R.output` outlive it."""
        scopes = self._builder.scopes
        with scopes.nested(self._lines.number):
            output = self._block(indent, "R.output")
            if not isinstance(output, Node) or output.kind != "call":
                raise ParseError("expected the outputs of the block")
            self._builder.expired |= scopes.innermost
            kept = {part.text: scopes.get(str(part), self._lines.number) for part in output.parts}
        scopes.innermost.update(kept)

    def _if(self, condition: Node, indent: int) -> Binding:
        builder, first = self._builder, self._lines.number
        op = Op("relax.If", self._tuples.flatten(builder.evaluate(condition)), (), line=first)
        builder.region.ops.append(op)
        then_region, (name, then_type) = self._branch(indent)
        if next_statement(self._lines) != (indent, "else:"):
            raise ParseError("expected `else:`")
        else_region, (other_name, else_type) = self._branch(indent)
        if other_name != name:
            raise ParseError(
                f"the branches above end by binding different names, `{name}` and `{other_name}`"
            )
        stated = then_type if then_type == else_type else UNKNOWN_TYPE
        builder.scopes.innermost[name] = result = self._tuples.make(name, stated)
        op.regions, op.results = [then_region, else_region], self._tuples.flatten(result)
        op.origin = (first, builder.span[1])
        return name, stated

    def _branch(self, indent: int) -> tuple[Region, Binding]:
        first = self._lines.number
        with self._new_region() as region:
            last = self._block(indent, "binding")
            assert not isinstance(last, Node)
            region.outputs = self._tuples.flatten(self._builder.scopes.innermost[last[0]])
        region.origin = (first, self._builder.span[1])
        return region, last

    def _local_function(self, decorator: str, indent: int) -> Binding:
        builder, value, first = self._builder, Value(""), self._lines.number
        with self._new_region() as region:
            name, attributes = self._function(decorator, indent, value)
        op = Op("relax.Function", (), [value], attributes, first, region.origin)
        op.regions = [region]
        builder.region.ops.append(op)
        builder.scopes.innermost[name] = value
        return name, UNKNOWN_TYPE

    @contextmanager
    def _new_region(self) -> Iterator[Region]:
        builder, outer = self._builder, self._builder.region
        with builder.scopes.nested(self._lines.number):
            builder.region = Region()
            yield builder.region
        builder.region = outer


@lru_cache(maxsize=1024)
def _parse_binding(tokens: tuple[str, ...]) -> tuple[list[str], Node | None, Stated, Node]:
    """A binding's names, annotation, type and right side."""
    parser = Parser(tokens)
    names = [parser.word()]
    while parser.accept(","):
        names.append(parser.word())
    annotation, stated = _annotation(parser)
    parser.expect("=")
    return names, annotation, stated, parser.to_end()


@lru_cache(maxsize=16)
def _parse_decorator(tokens: tuple[str, ...]) -> Node:
    return Parser(tokens).to_end()


def _annotation(parser: Parser) -> tuple[Node | None, Stated]:
    """Parses the annotation that comes next, if one does, and gives it with the type that it states."""
    if not parser.accept(":"):
        return None, UNKNOWN_TYPE
    node = parser.expression()
    return node, notation.type_of(node)


def _declares_symbol(node: Node) -> bool:
    """Whether `node` declares a symbol, as `T.int64()` does, unlike the number `T.int64(4)`."""
    if node.kind != "call":
        return False
    if node.text in ("T.SizeVar", "T.Var", "TypeVar"):
        return True
    return bool(notation.tir_dtype(node.text)) and all(part.kind == "keyword" for part in node.parts)
