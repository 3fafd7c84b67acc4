"""Reads ops with their regions, and collects the functions among them."""

from __future__ import annotations

import re

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import detailed
from logicmatch.formats.mlir.read import implied_regions
from logicmatch.formats.mlir.read.aliases import Aliases
from logicmatch.formats.mlir.read.blocks import LABEL, Blocks, without_successors
from logicmatch.formats.mlir.read.bodies import Body
from logicmatch.formats.mlir.read.extents import Position, RegionText
from logicmatch.formats.mlir.read.fast_path import RunReader
from logicmatch.formats.mlir.read.operands import Arguments, operands_and_types, without_arguments
from logicmatch.formats.mlir.read.repeats import FunctionCache, ParsedFunction
from logicmatch.formats.mlir.read.ssa_scopes import SsaScopes
from logicmatch.formats.mlir.read.statements import HEAD, START, Cursor
from logicmatch.formats.mlir.read.syntax import templates, wording
from logicmatch.formats.mlir.read.syntax.attributes import parse_dictionary
from logicmatch.formats.mlir.read.syntax.forms import OpForm, OpFormCache
from logicmatch.formats.mlir.read.syntax.functions import function_head
from logicmatch.formats.mlir.read.syntax.kinds import HLO, MODULE, UPSTREAM, Kind, kind_of, with_dialect
from logicmatch.formats.mlir.read.syntax.tokens import UnclosedError, group_end, shown, split
from logicmatch.ir.parts import Attribute, Definition

_LABEL_NEXT = re.compile(r"\s*+\^")
_NAME = re.compile(r"[%^][\w$.-]++")
_WRAPS = re.compile(r"\bwraps\b")
# The arguments that the head of one of these declares serve all its regions.
_SHARE_ARGUMENTS = ("stablehlo.while", "mhlo.while", "tosa.cond_if")


class OpReader:
    """A reader of ops. `functions` gathers the functions met, and `globals` the ops that initialise a global.

    `definitions` gathers modules' attributes and functions without a body. `line` is that of the op being read.
    """

    def __init__(self, aliases: Aliases) -> None:
        self.forms = OpFormCache()
        self.cursor = Cursor("", 1)
        self.line = 0
        self.functions: list[ParsedFunction] = []
        self.definitions: list[Definition] = []
        self.globals: list[tuple[OpForm, int]] = []
        self._aliases = aliases
        self._runs = RunReader(self.forms, aliases)
        self._repeats = FunctionCache(aliases)
        self._depth = 0

    def read_outermost(self, names: SsaScopes) -> bool:
        """Reads an op at the top level, and tells whether it was a function."""
        self._depth = 0
        if not names.body.forms:
            names.body.functions_before = len(self.functions)
        head = HEAD.match(self.cursor.text, self.cursor.position)
        self._read_op(names, Blocks(names.body), MODULE)
        return bool(head and kind_of(head[2]).is_function and not head[1])

    def _read_op(self, names: SsaScopes, blocks: Blocks, parent: str) -> None:
        cursor = self.cursor
        text, start = cursor.text, cursor.position
        first = cursor.position_at(start)
        line = self.line = first[0]
        head = HEAD.match(text, start)
        spelling = head[2] if head else ""
        if head and "." not in spelling and spelling[0] != '"' and (head[1] or START.match(text, start)):
            spelling = with_dialect(spelling, parent, text[head.end() : head.end() + 9].lstrip()[:1])
        elif not head or ("." not in spelling and spelling[0] != '"'):
            raise ParseError(f"expected an op, not `{shown(text[start : start + 80].splitlines()[0])}`")
        kind, cursor.position = kind_of(spelling), head.end()
        if kind.is_function and not head[1]:
            self._read_function(kind, start, first)
        elif kind.name == MODULE:
            self._read_module(kind, names, line)
        else:
            row = len(names.body.forms)
            self._read_other(kind, templates.result_names(head[1]) if head[1] else [], names, blocks)
            if row < len(names.body.forms):
                names.body.extents[row] = first, cursor.position_at(cursor.position)

    def _read_other(self, kind: Kind, defined: list[str], names: SsaScopes, blocks: Blocks) -> None:
        cursor, line, body = self.cursor, self.line, names.body
        template, row, location, default, implied_body = "", None, None, 0, ""
        used: list[str] = []
        arguments: Arguments = ()
        for piece, opens_region in cursor.pieces(kind, not self._depth):
            if piece[-1:] == ")" and "loc" in piece and not opens_region:
                piece, location = templates.without_location(piece)
            if kind.name == "tf_executor.island" and (wraps := _WRAPS.search(piece)):
                row = body.reserve(line)
                body.locations[row] = location
                self._read_wrapped(piece[wraps.end() :], defined[:-1], names, row)
                piece = piece[: wraps.start()]
            piece, mentioned = templates.without_values(piece)
            piece = self._aliases.expand(piece)
            if (opens_region or kind.defines_symbol) and not kind.is_generic:
                shared = arguments if kind.name in _SHARE_ARGUMENTS else ()
                piece, mentioned, arguments = without_arguments(kind, piece, mentioned, names, line)
                arguments = arguments or shared
            template, used = f"{template} {piece}" if template else piece, used + mentioned
            if opens_region and kind.implies_body and kind.is_generic:
                start = cursor.position
                self._read_isolated(kind, ())
                implied_body = self._aliases.expand(_numbered(cursor.text[start : cursor.position - 1]))
            elif opens_region and row is None and kind.is_generic and kind.name == "scf.index_switch":
                # The default comes first here, and last in the custom form.
                row, default = body.reserve(line), cursor.position
                cursor.position = group_end(cursor.text, default - 1)
            elif opens_region:
                row = body.reserve(line) if row is None else row
                self._read_region(kind, arguments, names, row)
            self.line = line
        if default and row is not None:
            end, cursor.position = cursor.position, default
            self._read_region(kind, (), names, row)
            self.line, cursor.position = line, end
        template, successors = without_successors(template) if "^" in template else (template, [])
        form = self.forms.get(kind, template, len(defined))
        used, types, ties = operands_and_types(form, template, used, names, line)
        operands = names.uses(used, line)
        if form.is_terminator and row is None and not successors:
            blocks.outputs += operands
            blocks.terminators += filter(None, [form.printed])
            return
        form = self.forms.extended(form, "tied_operands", ties) if ties else form
        form = self.forms.with_body(form, implied_body) if implied_body else form
        if successors:
            blocks.branches[len(body.forms) if row is None else row] = successors
        if form.initial_key:
            self.globals.append((form, line))
        elif kind.name == "vm.import" and isinstance(symbol := form.attributes.get("sym_name"), str):
            self.definitions.append(Definition(kind.name, symbol, {"external": symbol}, line=line))
        defined = defined or [f"%unnamed.{len(body.types) + index}" for index in range(len(types))]
        results = [names.define(name, type_, form) for name, type_ in zip(defined, types, strict=True)]
        if row is not None:
            body.fill(row, form, location, operands, results)
            return
        row = body.add_op(form, line, location, operands, results)
        if form.payload:
            implied_regions.add_payload(
                body, row, form.payload, operands, defined[0] if defined else f"%op.{row}"
            )

    def _read_region(self, kind: Kind, arguments: Arguments, names: SsaScopes, row: int) -> None:
        # An unknown op may hold a graph, in which a value can be used before it is made.
        is_ordered = kind.name.startswith((*HLO, *UPSTREAM)) or (kind.is_function and kind.name != "tfg.func")
        names.enter(any_order=not is_ordered)
        blocks, origin = Blocks(names.body), RegionText()
        first = self.cursor.position_at(self.cursor.position)
        names.body.columnar.open(blocks.arguments, row, origin)
        self._read_blocks(kind, arguments, names, blocks)
        names.body.columnar.close(blocks.outputs)
        origin += blocks.terminators
        origin.inner = first, self.cursor.position_at(self.cursor.position - 1)
        names.leave()

    def _read_blocks(self, kind: Kind, arguments: Arguments, names: SsaScopes, blocks: Blocks) -> None:
        """Reads a region's blocks, up to its closing brace."""
        cursor, line = self.cursor, self.line
        self._depth += 1
        if self._depth > limits.NESTING:
            raise ParseError(f"regions nest more than {limits.NESTING} deep")
        if _LABEL_NEXT.match(cursor.text, cursor.position):
            label, listed = self._read_label()
            arguments, blocks.numbers[label] = listed or arguments, 0
        blocks.arguments += names.define_arguments(arguments)
        while True:
            if not names.body.forms:
                names.body.functions_before = len(self.functions)
            self._runs.read(cursor, names)
            if (first := cursor.peek()) == "}":
                break
            if not first:
                raise UnclosedError(f"the region opened on line {line}")
            if first == "^":
                names.any_order = True
                label, listed = self._read_label()
                blocks.begin(label, list(names.define_arguments(listed)))
            else:
                self._read_op(names, blocks, kind.name)
        blocks.finish(self.forms)
        cursor.position += 1
        self._depth -= 1

    def _read_label(self) -> tuple[str, Arguments]:
        cursor = self.cursor
        cursor.peek()
        self.line, label = cursor.line_at(cursor.position), LABEL.match(cursor.text, cursor.position)
        listed = cursor.label()
        if listed is None or label is None:
            raise ParseError("expected `^name(arguments):`")
        return label[0], templates.typed_names(listed, self._aliases.expand)

    def _read_wrapped(self, text: str, defined: list[str], names: SsaScopes, row: int) -> None:
        """Reads a region of one op, whose results have the names of its parent's."""
        if not (head := HEAD.match(text)):
            raise ParseError("expected an op after `wraps`")
        template, used = templates.without_values(text[head.end() :])
        form = self.forms.get(kind_of(head[2]), self._aliases.expand(template), len(defined))
        implied_regions.add_wrapped(names.body, row, form, names.uses(used, self.line), defined)

    def _read_isolated(self, kind: Kind, arguments: Arguments) -> Body:
        names = SsaScopes(Body())
        self._read_region(kind, arguments, names, -1)
        names.check_all_defined()
        names.body.finish()
        return names.body

    def _read_module(self, kind: Kind, names: SsaScopes, line: int) -> None:
        """Reads a `module` op, whose contents join the region around it."""
        template, has_body = "", kind.is_generic
        for piece, opens_region in self.cursor.pieces(kind, not self._depth):
            template += piece
            if opens_region:
                names.enter(any_order=True)
                self._read_blocks(kind, (), names, Blocks(names.body))
                names.leave()
                self.line, has_body = line, True
        if not has_body:
            raise ParseError("expected the module's body")
        template = self._aliases.expand(templates.without_location(template)[0])
        if kind.is_generic:
            self.forms.get(kind, template, 0)
        if attributes := _module_attributes(split(template)):
            self.definitions.append(Definition(MODULE, "", attributes, line=line))

    def _read_function(self, kind: Kind, start: int, first: Position) -> None:
        line = first[0]
        if repeated := self._repeats.take(self.cursor, start, line):
            self.functions.append(repeated)
            return
        text, body, count = "", None, len(self.functions)
        for piece, opens_region in self.cursor.pieces(kind, not self._depth):
            text += piece
            if opens_region:
                arguments = () if kind.is_generic else templates.typed_names(piece, self._aliases.expand)
                inner = self._read_isolated(kind, arguments)
                self.line, body = line, body or inner
        text = self._aliases.expand(templates.without_location(text)[0] if "loc" in text else text)
        name, attributes = function_head(kind, text, self.forms, bool(body))
        if body:
            _describe_entry(body, wording.OpText(kind, text), attributes.get("arg_attrs"))
            body.columnar.blocks[0].origin.function = first, self.cursor.position_at(self.cursor.position)
            # Those that are nested in it were met first, but stand after it.
            self.functions.insert(count, ParsedFunction(name, attributes, body, line))
            if len(self.functions) == count + 1:
                self._repeats.keep(self.cursor, start, self.functions[count])
        elif (
            self._depth
            or kind.is_generic
            or kind.name != "func.func"
            or "private" in text
            or self.cursor.peek()
        ):
            self.definitions.append(Definition(kind.name, name, attributes, line=line))
        else:
            # At the very end and outside any module, this is more likely a dump cut short.
            raise ParseError("expected the function's body")


def _describe_entry(body: Body, head: wording.OpText, listed: Attribute) -> None:
    """Adds the arguments' attributes to their types. The generic form lists them apart, in `listed`."""
    entry = body.columnar.blocks[0]
    entry.origin.insert(0, head)
    for number, pairs in zip(entry.arguments, listed if isinstance(listed, tuple) else (), strict=False):
        entries = (pair for pair in (pairs if isinstance(pairs, tuple) else ()) if isinstance(pair, tuple))
        body.types[number] = detailed(
            body.types[number], {str(pair[0]): pair[-1] for pair in entries if pair}
        )


def _module_attributes(tokens: list[str]) -> dict[str, Attribute]:
    groups = [token[1:-1].strip() if token[0] == "<" else token for token in tokens if token[0] in "{<"]
    attributes = {
        key: value for group in groups for key, value in parse_dictionary(group) if key != "sym_name"
    }
    types = [f"{key}: {words}" for key, words in sorted(wording.attribute_types(groups).items()) if words]
    return attributes | ({"types": ", ".join(types)} if types else {})


def _numbered(region: str) -> str:
    """A region's text, with its values and blocks numbered in the order of their first mention."""
    numbers: dict[str, int] = {}
    text = _NAME.sub(lambda name: f"%{numbers.setdefault(name[0], len(numbers))}", region)
    return wording.spaced(split(text))
