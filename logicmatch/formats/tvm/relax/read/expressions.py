"""Turns parsed expressions into ops and values."""

from __future__ import annotations

from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import with_elements
from logicmatch.formats.common.literals import literal_tensor
from logicmatch.formats.common.scopes import Scopes
from logicmatch.formats.common.source import Source
from logicmatch.formats.common.templates import Templates
from logicmatch.formats.tvm.literals import dtype_named, unquote
from logicmatch.formats.tvm.read.saved_tensors import Saved
from logicmatch.formats.tvm.relax.read import notation
from logicmatch.formats.tvm.relax.read.notation import Arguments
from logicmatch.formats.tvm.relax.read.syntax import Node
from logicmatch.formats.tvm.tuples import Meaning, Stated, Tuples, implied_type
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Op, Region, ShapeScope, Tie, Type, Value
from logicmatch.ir.tensors import Tensor

_LITERAL_CALLS = (
    "R.const",
    "R.dist.const",
    "R.shape",
    "R.prim_value",
    "R.str",
    "R.dtype",
    "R.device",
    "R.ExternFunc",
    "float",
)
_SCALAR_DTYPES = {bool: "bool", int: "int64", float: "float64"}
# A variable can be called `2`. From these slots on, an op takes no tensors, so `2` is the number.
FIRST_NUMBER_SLOT = {"arange": 0, "eye": 0, "clip": 1, "strided_slice": 1, "tril": 1, "triu": 1, "unique": 1}


class Module:
    """The state that a module's functions share. `name` is that of its class, or None for a function printed alone."""

    def __init__(self) -> None:
        self.name: str | None = None
        self.symbols: set[str] = set()
        self.constants: dict[str, Saved] = {}
        self.first_uses: dict[str, int] = {}  # the line, by the global's name
        self.warnings: list[str] = []
        self.templates: Templates = {}


def is_plain_op(callee: str) -> bool:
    """Whether a call's arguments are just operands and attributes."""
    is_special = callee in _LITERAL_CALLS or callee in ("R.tuple", "R.match_cast", "R.output", "R.func_attr")
    return callee.startswith("R.") and not is_special and not _takes_callee(callee)


def _takes_callee(callee: str) -> bool:
    return ".call_" in callee or callee == "R.make_closure"


class Builder:
    """The state of one top-level function. `span` is the first and last line of the current statement."""

    def __init__(self, source: Source, module: Module, tuples: Tuples) -> None:
        self.module = module
        self.tuples = tuples
        self.scopes: Scopes[Meaning] = Scopes(source)
        self.expired: dict[str, Meaning] = {}  # the variables of the dataflow blocks that have ended
        self.symbols: set[str] = set()
        self.module_aliases = {module.name} if module.name else set()
        self.shapes = ShapeScope()
        self.body = self.region = Region()
        self.span = (0, 0)
        self._entries: dict[str, Value] = {}

    def evaluate(self, node: Node, name: str | None = None, stated: Stated = UNKNOWN_TYPE) -> Meaning:
        """Adds the ops of an expression, and gives its value or tuple.

        `name` and `stated` are those of the binding, if `node` is the whole of its right side.
        """
        kind, text, parts, _ = node
        if kind == "word" and (meaning := self.scopes.find(text)) is not None:
            return meaning
        if kind == "word" and text in self.expired and notation.number(text) is None:
            self.module.warnings.append(
                f"`{text}` is used on line {self.span[0]}, after its dataflow block: TVM calls that ill-formed"
            )
            return self.scopes.innermost.setdefault(text, self.expired[text])
        if kind in ("tuple", "list") or (kind == "call" and text == "R.tuple"):
            return [self.evaluate(part) for part in parts]
        if kind == "index":
            return self._item(node)
        if kind == "call" and text not in _LITERAL_CALLS and not text.startswith("T."):
            return self._call(node, name, stated)
        return self._literal(node, name)

    def emit(
        self, callee: str, operands: list[Value | None], rest: Arguments, name: str | None, stated: Stated
    ) -> Meaning:
        """Adds the op `R.x`, whose first operands are at hand and whose others are still in `rest`."""
        op_name = callee[2:]
        for node in rest.operands:
            operands += self._operand(node, len(operands) >= FIRST_NUMBER_SLOT.get(op_name, 2**31))
        if stated is UNKNOWN_TYPE:
            stated = implied_type(op_name, rest.attributes) if rest.stated is UNKNOWN_TYPE else rest.stated
        kind = "relax." + op_name
        result = self.tuples.make(name or self.tuples.fresh_name(kind), stated)
        op = Op(kind, operands, self.tuples.flatten(result), rest.attributes, self.span[0], self.span)
        self.region.ops.append(op)
        return result

    def metadata_entry(self, text: str) -> Value:
        if text not in self._entries:
            self._entries[text] = self._constant(text, *self.module.constants.get(text, (UNKNOWN_TYPE, None)))
        return self._entries[text]

    def _operand(self, node: Node, prefer_number: bool) -> list[Value] | list[None]:
        if node.kind == "word":
            if prefer_number and notation.number(node.text) is not None:
                return [self._literal(node, None)]
            if node.text == "None" and self.scopes.find("None") is None:
                return [None]
        is_sequence = node.kind in ("tuple", "list") and node.parts
        if is_sequence and all(self._is_number(part, prefer_number) for part in node.parts):
            return [self._spelled(node, None, UNKNOWN_TYPE, self._numbers(node))]
        return self.tuples.flatten(self.evaluate(node))

    def _is_number(self, node: Node, prefer_number: bool) -> bool:
        if node.kind == "word":
            if self.scopes.find(node.text) is not None and not prefer_number:
                return False
            return self._is_symbol(node.text) or notation.number(node.text) is not None
        if node.kind == "arithmetic" or (
            node.kind == "call" and node.text.startswith(("T.", "R.prim_value"))
        ):
            self._check_sizes(node.parts)
            return True
        return False

    def _item(self, node: Node) -> Meaning:
        whole, index = node.parts
        position = notation.number(index.text) if index.kind == "word" else None
        if not isinstance(position, int) or position < 0:
            raise ParseError(f"`{str(index)[:40]}` is not an index into a tuple")
        if whole.kind == "index" and whole.parts[0].text == "metadata" and whole.parts[1].kind == "string":
            return self.metadata_entry(str(node))
        return self.tuples.item(self.evaluate(whole), position)

    def _call(self, node: Node, name: str | None, stated: Stated) -> Meaning:
        callee = node.text
        if callee == "R.match_cast":
            return self._match_cast(node, name)
        arguments = notation.split_arguments(node.parts)
        if callee in ("R.output", "R.func_attr"):
            raise ParseError(f"`{callee}` is out of place")
        if not callee.startswith("R."):
            return self._call_function(callee, arguments, name, stated)
        if _takes_callee(callee) and arguments.operands:
            return self._call_by_name(callee, arguments, name, stated)
        return self.emit(callee, [], arguments, name, stated)

    def _call_function(self, callee: str, arguments: Arguments, name: str | None, stated: Stated) -> Meaning:
        called = self.global_name(callee)
        operands: list[Value | None] = []
        if called is None:
            operands += self.tuples.flatten(self.scopes.get(callee, self.span[0]))
        else:
            self.module.first_uses.setdefault(called, self.span[0])
        arguments = arguments._replace(attributes={**arguments.attributes, "callee": called or callee})
        result = self.emit("R.Call", operands, arguments, name, stated)
        if not result:
            # A kernel that returns nothing writes to its arguments, and the dump does not say to which.
            self.region.ops[-1].writes = [value for value in operands if value and not value.is_const]
        return result

    def _call_by_name(self, form: str, arguments: Arguments, name: str | None, stated: Stated) -> Meaning:
        """Adds `R.call_tir(cls.f, (a, b))` or a like op, whose callee is an attribute and not an operand."""
        nodes, attributes = list(arguments.operands), dict(arguments.attributes)
        target = (
            nodes[0].parts[0] if nodes[0].text in ("R.ExternFunc", "R.str") and nodes[0].parts else nodes[0]
        )
        called = self.global_name(target.text) if target.kind == "word" else None
        if called is not None or target.kind == "string":
            attributes["callee"] = called or unquote(target.text)
            del nodes[0]
        if nodes and nodes[0].kind == "tuple" and not form.endswith(("call_packed", "pure_packed")):
            nodes[:1] = nodes[0].parts
        result = self.emit(form, [], Arguments(tuple(nodes), attributes, arguments.stated), name, stated)
        if (indices := attributes.get("inplace_indices")) is not None:
            op = self.region.ops[-1]
            written = set(indices) if isinstance(indices, tuple) else {indices}
            op.writes = [value for slot, value in enumerate(op.operands) if value and slot in written]
        return result

    def _match_cast(self, node: Node, name: str | None) -> Meaning:
        if len(node.parts) != 2:
            raise ParseError("`R.match_cast` takes a value and a type")
        before, stated = self.evaluate(node.parts[0]), notation.type_of(node.parts[1])
        operands: list[Value | None] = [*self.tuples.flatten(before)]
        after = self.emit("R.match_cast", operands, notation.split_arguments(()), name, stated)
        # A cast in a branch or a local function may never run, so it proves nothing of the whole function.
        if self.region is self.body and isinstance(before, Value) and isinstance(after, Value):
            old, new = before.type.shape, after.type.shape
            if old is not None and new is not None and len(old) == len(new):
                self.shapes.ties += [
                    Tie(left, right, f"match_cast of {before.name}", self.span[0])
                    for left, right in zip(old, new, strict=True)
                    if left is not None and right is not None and left != right
                ]
        return after

    def global_name(self, word: str) -> str | None:
        """The global that a word names: `f` for `cls.f`. A function printed alone names its module's others bare."""
        owner, _, member = word.partition(".")
        if member and owner in self.module_aliases:
            self.module.first_uses.setdefault(member, self.span[0])
            return member
        return word if self.module.name is None and not member and self.scopes.find(word) is None else None

    def _literal(self, node: Node, name: str | None) -> Value:
        kind, text, parts, _ = node
        if kind == "word":
            if (number := notation.number(text)) is not None:
                return self._typed_constant(name, _SCALAR_DTYPES[type(number)], number)
            if self._is_symbol(text):
                return self._spelled(node, name, Type("int64", ()), None)
            if "." not in text or (member := self.global_name(text)) is None:
                raise ParseError(f"`{text}` is used but never defined")
            return self._constant(name or text, with_elements(UNKNOWN_TYPE, f"@{member}"))
        if kind == "call" and text == "R.const" and parts:
            named = notation.attribute(parts[-1].parts[0] if parts[-1].kind == "keyword" else parts[-1])
            dtype = dtype_named(named) if len(parts) > 1 and isinstance(named, str) else None
            number = notation.scalar(parts[0])
            return self._typed_constant(
                name, dtype, notation.attribute(parts[0]) if number is None else number
            )
        if kind == "call" and text == "R.dist.const" and len(parts) == 2:
            stated = notation.type_of(parts[1])
            stated = stated if isinstance(stated, Type) else UNKNOWN_TYPE
            return self._spelled(
                parts[0], name, stated, literal_tensor(notation.scalar(parts[0]), stated.dtype)
            )
        if kind == "call" and text == "float" and isinstance(number := notation.scalar(node), float):
            return self._typed_constant(name, "float64", number)
        if kind == "call" and text == "R.prim_value" and len(parts) == 1:
            return self._literal(parts[0], name)
        if kind not in ("call", "string", "arithmetic"):
            raise ParseError(f"`{str(node)[:40]}` is not a value")
        self._check_sizes(parts)
        if dtype := notation.tir_dtype(text):
            return self._spelled(node, name, Type(dtype, ()), literal_tensor(notation.scalar(node), dtype))
        return self._spelled(node, name, UNKNOWN_TYPE, self._numbers(node) if text == "R.shape" else None)

    def _numbers(self, node: Node) -> Tensor | None:
        """The elements of a list or a shape, unless a symbol is among them."""
        return literal_tensor(notation.attribute(node))

    def _typed_constant(self, name: str | None, dtype: str | None, literal: Attribute) -> Value:
        tensor = literal_tensor(literal, dtype)
        stated = Type(dtype, tensor and tensor.shape)
        return self._constant(name, stated if tensor else with_elements(stated, literal), tensor)

    def _spelled(self, node: Node, name: str | None, type: Type, tensor: Tensor | None) -> Value:
        """A constant that keeps the words of `node`, where those are no numbers."""
        return self._constant(name, type if tensor else with_elements(type, notation.attribute(node)), tensor)

    def _constant(self, name: str | None, type: Type = UNKNOWN_TYPE, tensor: Tensor | None = None) -> Value:
        return Value(
            name or self.tuples.fresh_name("const"), type, False, True, tensor and tensor.scalar(), tensor
        )

    def _is_symbol(self, word: str) -> bool:
        return word in self.symbols or word in self.module.symbols

    def _check_sizes(self, nodes: tuple[Node, ...]) -> None:
        """Raises unless every name inside a literal is a symbol or a scalar."""
        for kind, text, parts, _ in nodes:
            if kind == "word":
                if not self._is_symbol(text) and notation.number(text) is None:
                    meaning = self.scopes.get(text, self.span[0])
                    if isinstance(meaning, list) or meaning.type.shape:
                        raise ParseError(f"`{text}` is not a size")
            elif kind == "call" and text.startswith("R.") and text not in _LITERAL_CALLS:
                raise ParseError(f"`{text}` does not give a size")
            else:
                self._check_sizes(parts)
