"""A dump's values as TVM's callbacks see them: `pre.args[0].attrs.data_layout`, `pre.checked_type.shape`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from logicmatch.base.errors import LogicmatchError
from logicmatch.base.spelling import did_you_mean
from logicmatch.ir.edits import NewOp
from logicmatch.ir.parts import Attribute, Op, Type, Value
from logicmatch.transform.replacement_ops import new_op


class OpName(NamedTuple):
    """An op's name in the form of TVM's `call.op`."""

    name: str


class Attrs(Mapping[str, Attribute]):
    """An op's attributes, by name or by key."""

    def __init__(self, op: Op) -> None:
        self._op = op

    def __getattr__(self, key: str) -> Attribute:
        if key.startswith("_") or key not in self:
            hint = "" if key.startswith("_") else did_you_mean(key, self)
            raise AttributeError(f"the op has no attribute `{key}`. {hint}".strip())
        return self[key]

    def __getitem__(self, key: str) -> Attribute:
        return self._op.attributes[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._op.attributes)

    def __len__(self) -> int:
        return len(self._op.attributes)


def _operator(kind: str, is_reflected: bool = False) -> Callable[[Expr, Any], Expr]:
    def apply(self: Expr, other: Any) -> Expr:
        operands = (other, self) if is_reflected else (self, other)
        return Expr(new_op(self.prefix + kind, *operands), self.prefix)

    return apply


class Expr(Value):
    """A value as TVM's callbacks see it.

    The fields of `value` show through. `prefix` is that of the dump's op names.
    """

    __slots__ = ("prefix", "value")

    def __init__(self, value: Value, prefix: str) -> None:
        self.value, self.prefix = value, prefix

    def __getattr__(self, name: str) -> Any:
        if name in ("op", "args", "attrs"):
            raise AttributeError(f"no op makes `{self.value.name}`, so it has no `{name}`")
        return getattr(self.value, name)

    def __eq__(self, other: object) -> bool:
        return self.value is (other.value if isinstance(other, Expr) else other)

    def __hash__(self) -> int:
        return hash(self.value)

    @property
    def op(self) -> OpName:
        return OpName(self._maker().kind)

    @property
    def args(self) -> list[Expr | None]:
        return [Expr(value, self.prefix) if value else None for value in self._maker().operands]

    @property
    def attrs(self) -> Attrs:
        return Attrs(self._maker())

    @property
    def checked_type(self) -> Type:
        """The value's type. A check must not pass or fail on a shape that the dump does not state."""
        if self.type.shape is None:
            raise LogicmatchError(
                f"the dump does not state the type of `{self.name}`",
                advice="Print the module after InferType, or load an ONNX model with infer=True.",
            )
        return self.type

    struct_info = ty = checked_type

    def _maker(self) -> Op:
        if self.producer is None:
            raise AttributeError
        return self.producer

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)


def unwrapped(result: Any) -> Any:
    """A callback's result, with each `Expr` in it or under its new ops turned back into a value."""

    def plain(value: Any) -> Any:
        return value.value if isinstance(value, Expr) else value

    pending, seen = [plain(result)], set()
    while pending:
        op = getattr(pending.pop(), "producer", None)
        if isinstance(op, NewOp) and op not in seen:
            seen.add(op)
            op.operands = list(map(plain, op.operands))
            pending += op.operands
    return plain(result)
