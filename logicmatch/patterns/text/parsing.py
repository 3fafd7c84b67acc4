"""Parses patterns from text: statements, `def` blocks and the sub-patterns that they call."""

from __future__ import annotations

import ast
import os
from collections.abc import Sequence
from pathlib import Path

from logicmatch.base import files
from logicmatch.base.errors import PatternError
from logicmatch.patterns.axes import with_axes_either_way
from logicmatch.patterns.dtypes import with_dtype_codes
from logicmatch.patterns.keywords import with_keyword_operands
from logicmatch.patterns.model import Condition, Pattern, Reference, Span, all_labels, apply, is_reported
from logicmatch.patterns.text import assertions
from logicmatch.patterns.text.replacements import read_replacement
from logicmatch.patterns.text.steps import Results, StepReader
from logicmatch.patterns.text.syntax import PatternText, called_name, listed_items
from logicmatch.patterns.validation import validated

_SUBPATTERN_DEPTH = 8


def parse_patterns(text: str, file: str = "<pattern>", name: str = "pattern") -> list[Pattern]:
    """Every pattern in `text`, in order. `name` is for the one that statements outside any `def` make."""
    text = text.removeprefix("\ufeff")
    if text.strip().startswith("@") and (idiom := text.strip()[1:]).isidentifier():
        from logicmatch.patterns.portable import idiom_text

        text, name = idiom_text(idiom), idiom
    if "{" in text:
        from logicmatch.patterns.braces import syntax as braces

        if braces.is_brace_text(text):
            return braces.parse(text, file, name)
    return _File(PatternText(text, file)).patterns(name)


def parse_pattern(text: str) -> Pattern:
    """The one pattern in `text`."""
    first, *others = parse_patterns(text)
    if others:
        raise others[0].span.error(
            "expected one pattern, and this is a second", "Use parse_patterns for several."
        )
    return first


def load_patterns(path: str | os.PathLike[str]) -> list[Pattern]:
    """Every pattern in a `.lm` file."""
    return parse_patterns(files.read_typed(path, PatternError), os.fspath(path), Path(path).stem)


def patterns_from(argument: str, folder: Path = Path()) -> list[Pattern]:
    """The patterns in a command's or a suite's argument: a file under `folder`, or inline text."""
    path = folder / argument
    if os.path.isfile(path) or (argument.endswith(".lm") and "(" not in argument):  # noqa: PTH113 (never raises)
        return load_patterns(path)
    return parse_patterns(argument)


class _File:
    """Reads the patterns and sub-patterns of one text."""

    def __init__(self, text: PatternText) -> None:
        self._text = text
        self._statements = text.parse()
        self._definitions: dict[str, ast.FunctionDef] = {}
        self._expanding: list[str] = []
        self._replacements: list[ast.Call] = []
        for node in self._statements:
            if isinstance(node, ast.FunctionDef):
                self._define(node)

    def patterns(self, name: str) -> list[Pattern]:
        loose = [
            node for node in self._statements if not isinstance(node, ast.FunctionDef) and not _is_prose(node)
        ]
        called = {
            called_name(node)
            for top in self._statements
            for node in ast.walk(top)
            if isinstance(node, ast.Call)
        }
        definitions = list(self._definitions.values())
        queried = [
            node for node in definitions if not (_returns(node) and (node.args.args or node.name in called))
        ]
        # A file of nothing but sub-patterns is searched for those.
        blocks = [(node.name, node, node.body) for node in (queried if queried or loose else definitions)]
        found = [self._pattern(title, self._text.span(node), body) for title, node, body in blocks]
        if loose:
            found.append(self._pattern(name, self._text.span(loose[0]), loose))
        if not found:
            raise Span(file=self._text.file).error(
                "there is no pattern here", "Write one, as in `y = Relu(x)`."
            )
        return sorted(found, key=lambda pattern: pattern.span.line or 0)

    def _define(self, node: ast.FunctionDef) -> None:
        span, arguments = self._text.span(node), node.args
        if node.name in self._definitions:
            raise span.error(f"`{node.name}` is defined twice", "Give each pattern its own name.")
        extras = (
            arguments.vararg,
            arguments.kwarg,
            arguments.kwonlyargs,
            arguments.posonlyargs,
            arguments.defaults,
        )
        if any(extras) or node.decorator_list:
            raise span.error("a pattern takes plain parameters and no decorator")
        self._definitions[node.name] = node

    def _pattern(self, name: str, span: Span, body: Sequence[ast.stmt]) -> Pattern:
        defined = [title for title, node in self._definitions.items() if _returns(node)]
        reader, self._replacements = StepReader(self._text, self._expand, None, defined), []
        self._read_block(reader, body)
        labels = dict.fromkeys(
            label for step in reader.steps for label in all_labels(step) if is_reported(label)
        )
        # Read last, when it is known which labels are attributes.
        replacements = tuple(read_replacement(reader, call) for call in self._replacements)
        steps, conditions = reader.branches.finished()
        computed = tuple(reader.computed.values())
        pattern = Pattern(name, steps, conditions, tuple(labels), replacements, span=span, computed=computed)
        pattern = with_dtype_codes(with_keyword_operands(pattern, reader.hidden), reader.hidden)
        return validated(with_axes_either_way(pattern, reader.hidden))

    def _read_block(self, reader: StepReader, body: Sequence[ast.stmt]) -> Results:
        for node in body:
            span = self._text.span(node)
            match node:
                case _ if _is_prose(node):
                    pass
                case ast.Expr(value=ast.Call(func=ast.Name(id="replace")) as call):
                    # A sub-pattern's own replacement is not its caller's.
                    self._replacements += [] if self._expanding else [call]
                case ast.Expr(value=ast.Call() | ast.NamedExpr() | ast.BinOp(op=ast.BitOr()) as value):
                    reader.bind(value, (), False, span)
                case ast.Assign(targets=[target], value=value):
                    reader.assign(target, value, span)
                case ast.Assert(test=test):
                    reader.conditions += assertions.conditions(reader, test)
                case ast.Delete(targets=targets):
                    for label in map(reader.label, listed_items(targets)):
                        reader.conditions.append(Condition(apply("removable", Reference(label)), span))
                case ast.Return(value=ast.expr() as value) if node is body[-1]:
                    return tuple(map(reader.value, listed_items([value])))
                case ast.Expr(value=ast.Name() | ast.Attribute()):
                    raise span.error(
                        "an op needs its operands", f"For any operands, write `{span.text}(...)`."
                    )
                case _:
                    raise span.error(
                        "this statement has no meaning in a pattern",
                        "A pattern is made of ops, assignments, `assert`, `del`, `replace` and a last `return`.",
                    )
        return ()

    def _expand(self, reader: StepReader, call: ast.Call) -> Results:
        definition = self._definitions[called_name(call) or ""]
        span, name = self._text.span(call), definition.name
        if name in self._expanding:
            raise span.error(
                f"`{name}` is recursive: it calls itself", "For a chain of any length, use through()."
            )
        if len(self._expanding) >= _SUBPATTERN_DEPTH or (number := next(reader.numbers)) > 10_000:
            raise span.error("sub-patterns nest too deeply, or are called too often")
        parameters = [parameter.arg for parameter in definition.args.args]
        given = [
            *zip(parameters, call.args, strict=False),
            *((word.arg or "", word.value) for word in call.keywords),
        ]
        if len(call.args) > len(parameters) or sorted(key for key, _ in given) != sorted(parameters):
            raise span.error(f"the arguments do not fit `{name}({', '.join(parameters)})`")
        names = {key: reader.argument(node) for key, node in given}
        outer = reader.names, reader.prefix
        reader.names, reader.prefix = names, f"#{number}."
        self._expanding.append(name)
        results = self._read_block(reader, definition.body)
        self._expanding.pop()
        reader.names, reader.prefix = outer
        return results


def _returns(definition: ast.FunctionDef) -> bool:
    return isinstance(definition.body[-1], ast.Return)


def _is_prose(node: ast.stmt) -> bool:
    is_text = (
        isinstance(node, ast.Expr)
        and isinstance(node.value, ast.Constant)
        and isinstance(node.value.value, str)
    )
    return is_text or isinstance(node, ast.Pass)
