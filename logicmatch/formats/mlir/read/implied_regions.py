"""Builds the regions that custom syntax abbreviates to the one op in them."""

from __future__ import annotations

from collections.abc import Sequence

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.bodies import Body
from logicmatch.formats.mlir.read.syntax.forms import OpForm
from logicmatch.formats.mlir.read.syntax.types import with_parts
from logicmatch.ir.parts import Type


def add_payload(body: Body, row: int, payload: OpForm, operands: Sequence[int], name: str) -> None:
    """Adds the region of `applies stablehlo.add` or `linalg.map { math.exp }`. Its values are named after `name`."""
    if not operands:
        raise ParseError("expected operands")
    kind = body.forms[row].kind
    if kind.startswith("linalg."):
        tensors = [body.types[number] for number in operands]
        types = [with_parts(Type(tensor.dtype, ()), tensor, "element") for tensor in tensors]
        sides = [*(f"in{index}" for index in range(len(operands) - 1)), "init"]
    else:
        types, sides = [body.types[operands[-1]]] * 2, ["lhs", "rhs"]
    arguments = [
        body.add_value(f"{name}.{side}", type_, None) for side, type_ in zip(sides, types, strict=True)
    ]
    read = {"linalg.map": arguments[:-1], "linalg.reduce": [arguments[-1], *arguments[:-1]]}.get(
        kind, arguments
    )
    results = [body.add_value(f"{name}.result", types[-1], payload)]
    _add_region(body, row, payload, arguments, read, results)


def add_wrapped(body: Body, row: int, form: OpForm, operands: list[int], names: Sequence[str]) -> None:
    """Adds the region of `tf_executor.island wraps ...`."""
    results = [
        body.add_value(name, type_, form) for name, type_ in zip(names, form.result_types, strict=False)
    ]
    _add_region(body, row, form, [], operands, results)


def _add_region(
    body: Body, row: int, form: OpForm, arguments: list[int], operands: list[int], results: list[int]
) -> None:
    body.columnar.open(arguments, row)
    body.add_op(form, body.lines[row], body.locations[row], operands, results)
    body.columnar.close(results)
