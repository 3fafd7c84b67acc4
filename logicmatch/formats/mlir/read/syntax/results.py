"""Works out the result types of an op in custom syntax."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.syntax.kinds import HLO, Kind
from logicmatch.formats.mlir.read.syntax.tokens import by_commas, inside, shown
from logicmatch.formats.mlir.read.syntax.types import parse_optional_type, parse_types, with_parts
from logicmatch.ir.parts import UNKNOWN_TYPE, Type

# After the colon, most ops print their result's type; these print an operand's.
_GIVE_INDEX = {"tensor.dim", "tensor.rank", "memref.dim", "memref.rank", "affine.apply", "linalg.index"}
_GIVE_INDEX |= {"hal.buffer_view.dim", "iree_tensor_ext.dispatch.workload.ordinal"}
_GIVE_ELEMENT = {"tensor.extract", "memref.load", "affine.load"}
_GIVES_BOOL = re.compile(r"(?:arith|std)\.cmp[if]|math\.is(?:nan|inf|finite|normal)")
_GIVE_LAST_TYPE = (
    *HLO,
    *("arith.", "math.", "sdy.", "memref.alloc", "memref.get_global", "util.global.load"),
    *("tensor.empty", "tensor.from_elements", "tensor.insert", "tensor.splat", "tensor.generate"),
    *("flow.tensor.splat", "flow.tensor.empty", "flow.tensor.clone", "util.optimization_barrier"),
)
_OLD_ARITHMETIC = re.compile(r"std\.(?:(?:add|sub|mul|div|neg)[if]|select|alloca?)")
_PLAIN_SIGNATURES = ("arith.", "math.", "tensor.", "func.")


def result_types(kind: Kind, head: list[str], signature: list[str], count: int) -> Sequence[Type]:
    """The result types in `signature`, which follows the last colon. Unnamed results count, where that is sure."""
    name = kind.name
    signature = [token for token in signature if token[0] != "{"]
    if name.startswith(HLO) and (count or ("->" in signature and not kind.is_terminator)):
        return _hlo_types(kind, head, signature, count)
    if name.startswith(_PLAIN_SIGNATURES):
        _check_signature(signature)
    if not count:
        return types_in(signature[-1]) if name == "func.call" and signature[-2:-1] == ["->"] else ()
    types = parse_types(signature) if name == "func.constant" else _stated_types(kind, head, signature, count)
    return types if len(types) == count else [UNKNOWN_TYPE] * count


@lru_cache(maxsize=4096)
def types_in(token: str) -> Sequence[Type]:
    return parse_types([token])


def check_count(what: str, named: int, typed: int) -> None:
    if named != typed:
        raise ParseError(f"the op has {named} {what}, but its type has {typed}")


def _check_signature(signature: list[str]) -> None:
    for token in signature:
        if token not in (",", "->", "to", "into") and parse_optional_type(token) is None:
            raise ParseError(f"expected a type, not `{shown(token)}`")


def _hlo_types(kind: Kind, head: list[str], signature: list[str], count: int) -> Sequence[Type]:
    """The result types of an HLO op. Its syntax is known, so whatever departs from it is refused."""
    for keyword in ("attributes", "cond", "reducer"):
        if keyword in signature:
            signature = signature[: signature.index(keyword)]
    if not signature:
        raise ParseError(f"expected `:` and the types of `{kind.name}`")
    if "->" not in signature:
        return _from_list(kind, parse_types(signature), count)
    arrow = signature.index("->")
    inputs, outputs = signature[:arrow], signature[arrow + 1 :]
    types = types_in(outputs[0]) if len(outputs) == 1 else parse_types(outputs)
    if arrow == 1 and inputs[0][0] == "(":
        operand_count = sum(token.count("%") for token in head if token[0] in "%(")
        check_count("operands", operand_count, len(types_in(inputs[0])))
    check_count("results", count or len(types), len(types))
    return types


def _stated_types(kind: Kind, head: list[str], signature: list[str], count: int) -> Sequence[Type]:
    """The result types by MLIR's usual conventions. Empty where none applies."""
    for tokens, keyword in ((signature, "->"), (signature, "to"), (signature, "into"), (head, "->")):
        if keyword in tokens:
            return _leading_types(after_last(keyword, tokens))
    if kind.name.startswith("linalg.") and "outs" in head[:-1]:
        outs = inside(head[head.index("outs") + 1])
        return _leading_types(outs[outs.index(":") + 1 :]) if ":" in outs else ()
    if kind.is_constant and "=" in head and ":" in head:
        return ()  # in `: type = elements : type`, the last is not the result's
    return _from_list(kind, _leading_types(signature), count)


def after_last(keyword: str, tokens: list[str]) -> list[str]:
    return tokens[len(tokens) - tokens[::-1].index(keyword) :]


def listed_results(tokens: list[str]) -> list[list[str]]:
    """The tokens of each result, from those after an arrow."""
    return by_commas(inside(tokens[0]) if tokens and tokens[0][0] == "(" else tokens)


def _leading_types(tokens: list[str]) -> Sequence[Type]:
    # IREE writes `%tied as type`, and `tensor in resource` for a result that is the resource.
    items = [item[2:] if item[1:2] == ["as"] else item for item in listed_results(tokens)]
    return [
        (parse_optional_type(item[0]) if item and "in" not in item else None) or UNKNOWN_TYPE
        for item in items
    ]


def _from_list(kind: Kind, stated: Sequence[Type], count: int) -> Sequence[Type]:
    """The result types in a list with no arrow. Empty if the list may describe something else."""
    name = kind.name
    if name in _GIVE_INDEX:
        return [Type("index", ())]
    if not stated:
        return ()
    if name in _GIVE_ELEMENT:
        return [with_parts(Type(stated[0].dtype, ()), stated[0], "element")]
    if _GIVES_BOOL.fullmatch(name):
        return [with_parts(Type("bool", stated[0].shape), stated[0], "container", "sizes", "encoding")]
    if name == "math.fpowi":
        return stated[:1]
    if kind.is_constant or name.startswith(_GIVE_LAST_TYPE) or _OLD_ARITHMETIC.fullmatch(name):
        return stated if len(stated) == count else [stated[-1]] * count
    return ()
