"""Reads the text of a PrimFunc as blocks. The text is parsed, and never run."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Sequence
from functools import lru_cache

from logicmatch.base import limits
from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.kernels import Block, Kernel, Step, Store
from logicmatch.ir.parts import Type

# These only annotate, and are half of the text.
_ANNOTATION = re.compile(r"\w+\.(?:reads|writes|func_attr|s?block_attr)\(.*\)$", re.MULTILINE)
_WHOLE_NUMBER = re.compile(r"\bT\.int64\((-?\d+)\)")
_NAME = re.compile(r"\bdef [^\s(\[]*(?:\[[^\]]*\])?")
_DTYPE = re.compile(r"bool|u?int\d+|b?float\d\w*")
_LOOPS = ("range", "serial", "parallel", "vectorized", "unroll", "thread_binding")
_ALLOCATIONS = ("alloc_buffer", "sblock_alloc_buffer")
_BLOCKS = ("block", "sblock")
_SIZE_ARITHMETIC = (ast.Add, ast.Sub, ast.Mult, ast.FloorDiv, ast.Mod)
_OPERATORS: dict[type[ast.AST], str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!="},
    **{ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>"},
    **{ast.And: "and", ast.Or: "or", ast.Not: "not", ast.Invert: "~", ast.USub: "negative"},
}


@lru_cache(maxsize=4096)
def read_kernel(text: str) -> Kernel | None:
    """A TIR function as a kernel, or None unless it holds only buffers, and loops around one block each."""
    plain = _NAME.sub("def kernel", _WHOLE_NUMBER.sub(r"\1", _ANNOTATION.sub("pass", text)), 1)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(f"if 1:\n{plain}")
        match module.body:
            case [ast.If(body=[ast.FunctionDef() as function])]:
                return _KernelReader().read(function)
    except (SyntaxError, ValueError, KeyError, IndexError, RecursionError, MemoryError):
        pass
    return None


class _KernelReader:
    def __init__(self) -> None:
        self._parameters: list[str] = []
        self._buffers: dict[str, Type] = {}
        self._blocks: list[Block] = []

    def read(self, function: ast.FunctionDef) -> Kernel:
        for parameter in function.args.args:
            self._parameters.append(parameter.arg)
            stated = parameter.annotation
            if isinstance(stated, ast.Call) and _called(stated) in ("Buffer", "Tensor"):
                self._buffers[parameter.arg] = _buffer_type(stated.args, stated.keywords)
            elif isinstance(stated, ast.Attribute) and "float" in stated.attr:
                self._buffers[parameter.arg] = Type(stated.attr, ())
        self._statements(function.body)
        return Kernel(tuple(self._parameters), self._buffers, tuple(self._blocks))

    def _statements(self, body: list[ast.stmt]) -> None:
        for statement in _meant(body):
            match statement:
                case ast.Assign([ast.Name(name)], ast.Call() as call) if _called(call) in _ALLOCATIONS:
                    self._declare(name, _buffer_type(call.args, call.keywords))
                case ast.Assign([ast.Name(name)], ast.Call(args=[ast.Name(handle), *rest]) as call) if (
                    _called(call) == "match_buffer"
                ):
                    self._declare(name, _buffer_type(rest, call.keywords))
                    self._parameters[self._parameters.index(handle)] = name
                case ast.Assign([ast.Name() | ast.Tuple()], value) if _declares_sizes(value):
                    pass
                case ast.With([ast.withitem(call)], inner) if _called(call) in _BLOCKS and any(
                    isinstance(each, ast.For | ast.With) and not _is_init(each) for each in inner
                ):
                    self._statements(inner)
                case _:
                    self._blocks.append(_BlockReader(self._buffers).read(statement))

    def _declare(self, name: str, stated: Type) -> None:
        if name in self._buffers:
            raise ValueError(name)
        self._buffers[name] = stated


class _BlockReader:
    """Equal expressions become one step."""

    def __init__(self, buffers: dict[str, Type]) -> None:
        self._buffers = buffers
        self._extents: list[Size] = []
        self._reduced: set[int] = set()
        self._steps: dict[Step, int] = {}
        self._names: dict[str, int] = {}
        self._starts: dict[tuple[str, tuple[int, ...]], int] = {}
        self._stores: dict[str, Store] = {}

    def read(self, statement: ast.stmt) -> Block:
        body = [statement]
        while len(body) == 1 and isinstance(loop := body[0], ast.For):
            self._loop(loop)
            body = _meant(loop.body)
        match body:
            case [ast.With([ast.withitem(call)], inner)] if _called(call) in _BLOCKS:
                body = _meant(inner)
        for each in body:
            self._statement(each)
        if self._starts or not self._stores:
            raise ValueError("a store is missing")
        stores = tuple(self._stores.values())
        return Block(
            body[-1].lineno - 2, (*self._extents,), frozenset(self._reduced), (*self._steps,), stores
        )

    def _loop(self, loop: ast.For) -> None:
        match loop.iter:
            case ast.Call(args=extents, keywords=[]) if _called(loop.iter) == "grid":
                pass
            case ast.Call(args=[extent] | [ast.Constant(0), extent], keywords=keywords) if _called(
                loop.iter
            ) in _LOOPS and all(keyword.arg in ("thread", "annotations") for keyword in keywords):
                extents = [extent]
            case _:
                raise ValueError("not a loop from 0")
        for name, extent in zip(_targets(loop.target), extents, strict=True):
            mentioned = {each.id for each in ast.walk(extent) if isinstance(each, ast.Name)}
            if any(each in self._names or each in self._buffers for each in mentioned):
                raise ValueError("an extent varies")
            self._names[name] = self._add(Step("index", len(self._extents)))
            self._extents.append(_size(extent))

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign(
                [target], ast.Call(ast.Attribute(ast.Attribute(attr="axis"), kind), [first, bound])
            ):
                kinds = first.value if isinstance(first, ast.Constant) and kind == "remap" else [kind]
                if not isinstance(kinds, str | list):
                    raise ValueError(kinds)
                steps = [self._step(each, 0) for each in _items(bound)]
                for name, own, step in zip(_targets(target), kinds, steps, strict=True):
                    self._bind_axis(name, own, step)
            case ast.With(body=inner) if _is_init(statement):
                for each in _meant(inner):
                    store = self._store(each)
                    self._starts[store.buffer, store.subscripts] = store.value
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                self._names[name] = self._step(value, 0)
            case _:
                store = self._store(statement)
                if store.buffer in self._stores:
                    raise ValueError("a buffer is stored twice")
                start = self._starts.pop((store.buffer, store.subscripts), None)
                self._stores[store.buffer] = store._replace(start=start)

    def _bind_axis(self, name: str, kind: str, step: int) -> None:
        self._names[name] = step
        if kind in ("R", "reduce"):
            if step >= len(self._extents):
                raise ValueError("a reduced axis is no loop")
            self._reduced.add(step)

    def _store(self, statement: ast.stmt) -> Store:
        match statement:
            case ast.Assign([ast.Subscript(ast.Name(buffer), place)], value):
                return Store(buffer, self._subscripts(buffer, place, 0), self._step(value, 0))
        raise ValueError("not a store")

    def _subscripts(self, buffer: str, place: ast.expr, depth: int) -> tuple[int, ...]:
        subscripts = tuple([self._step(each, depth + 1) for each in _items(place)])
        if len(subscripts) != len(self._buffers[buffer].shape or ()):
            raise ValueError(buffer)
        return subscripts

    def _step(self, node: ast.expr, depth: int) -> int:
        if isinstance(node, ast.Name) and node.id in self._names:
            return self._names[node.id]
        if depth > limits.NESTING:
            raise ValueError("too deep")
        if (number := _number(node)) is not None:
            return self._add(number)
        if self._is_size(node):
            size = _size(node)
            return self._add(Step("number" if isinstance(size, int) else "symbol", size, (), "int64"))
        match node:
            case ast.Name(buffer) | ast.Subscript(ast.Name(buffer)) if buffer not in self._stores:
                place = node.slice if isinstance(node, ast.Subscript) else ast.Tuple([])
                subscripts = self._subscripts(buffer, place, depth)
                return self._add(Step("load", buffer, subscripts, self._buffers[buffer].dtype))
            case (
                ast.Call(args=[ast.Constant(str(dtype)), operand])
                | ast.Call(args=[operand, ast.Constant(str(dtype))])
            ) if _called(node) in ("Cast", "cast"):
                return self._call("T.Cast", [operand], depth, dtype)
            case ast.Call(ast.Attribute(ast.Name(), function), operands, []):
                return self._call(f"T.{function}", operands, depth)
            case ast.BinOp(left, sign, right):
                return self._call(_OPERATORS[type(sign)], [left, right], depth)
            case ast.Compare(left, [test], [right]):
                return self._call(_OPERATORS[type(test)], [left, right], depth, "bool")
            case ast.BoolOp(joint, operands):
                return self._call(_OPERATORS[type(joint)], operands, depth, "bool")
            case ast.UnaryOp(prefix, operand):
                return self._call(_OPERATORS[type(prefix)], [operand], depth)
        raise ValueError("not an expression")

    def _is_size(self, node: ast.expr) -> bool:
        if isinstance(node, ast.BinOp):
            return (
                isinstance(node.op, _SIZE_ARITHMETIC)
                and self._is_size(node.right)
                and self._is_size(node.left)
            )
        if isinstance(node, ast.Call):
            return _called(node) in ("min", "max") and all(map(self._is_size, node.args))
        if isinstance(node, ast.Name):
            return node.id not in self._names and node.id not in self._buffers
        return isinstance(node, ast.Constant) and type(node.value) is int

    def _call(self, function: str, operands: Sequence[ast.expr], depth: int, dtype: str | None = None) -> int:
        return self._add(
            Step("call", function, tuple([self._step(each, depth + 1) for each in operands]), dtype)
        )

    def _add(self, step: Step) -> int:
        return self._steps.setdefault(step, len(self._steps))


def _meant(body: list[ast.stmt]) -> list[ast.stmt]:
    return [statement for statement in body if not isinstance(statement, ast.Pass)]


def _called(node: ast.expr) -> str:
    """The last word of a call's function: `grid` for `T.grid(2, 3)`."""
    match node:
        case ast.Call(ast.Attribute(attr=name) | ast.Name(name)):
            return name
    return ""


def _is_init(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.With) and _called(statement.items[0].context_expr) == "init"


def _declares_sizes(node: ast.expr) -> bool:
    return all(
        isinstance(each, ast.Call) and not each.args and _called(each) in ("int32", "int64")
        for each in _items(node)
    )


def _items(node: ast.expr) -> list[ast.expr]:
    return node.elts if isinstance(node, ast.Tuple | ast.List) else [node]


def _targets(node: ast.expr) -> list[str]:
    return [each.id for each in _items(node) if isinstance(each, ast.Name)]


def _buffer_type(arguments: Sequence[ast.expr], keywords: Sequence[ast.keyword]) -> Type:
    stated = {keyword.arg: keyword.value for keyword in keywords}
    stated.update(zip(("shape", "dtype", "data"), arguments, strict=False))
    dtype = stated.get("dtype", ast.Constant("float32"))
    # With any of these, buffers may share their elements.
    if stated.keys() & {"data", "strides", "elem_offset"} or not isinstance(dtype, ast.Constant):
        raise ValueError("not a plain buffer")
    return Type(str(dtype.value), tuple(map(_size, _items(stated["shape"]))))


def _size(node: ast.expr) -> Size:
    try:
        return dims.evaluate(node)
    except ValueError:
        return dims.symbol(ast.unparse(node))


def _number(node: ast.expr) -> Step | None:
    match node:
        case ast.Constant(int(number) | float(number)):
            dtype = {bool: "bool", int: "int64"}.get(type(number), "float32")
            return Step("number", number, (), dtype)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(number) | float(number))):
            return _number(ast.Constant(-number))
        case ast.Call(ast.Attribute(attr=dtype), [argument]) if _DTYPE.fullmatch(dtype):
            if isinstance(argument, ast.Constant) and isinstance(argument.value, str):
                return Step("number", float(argument.value), (), dtype)
            inner = _number(argument)
            return inner and inner._replace(dtype=dtype)
    return None
