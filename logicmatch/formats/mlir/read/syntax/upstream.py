"""Translates the custom syntax of MLIR's own dialects into the attributes of the generic form."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from logicmatch.formats.mlir.read.syntax.attributes import flag_list, parse_attribute
from logicmatch.formats.mlir.read.syntax.tokens import by_commas, inside
from logicmatch.ir.parts import Attribute

# In a static list, this stands for a size that is an operand.
_DYNAMIC = -(2**63)
_SEGMENTS = "operandSegmentSizes"

# The generic form numbers these.
ROUNDINGS = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")
_INTEGER_PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge"
_FLOAT_PREDICATES = "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"
PREDICATES = {
    **{f"{dialect}.cmpi": _INTEGER_PREDICATES.split() for dialect in ("arith", "std")},
    **{f"{dialect}.cmpf": _FLOAT_PREDICATES.split() for dialect in ("arith", "std")},
}
_FLAG_LISTS = {"fastmath": "fastmath", "overflow": "overflowFlags"}
_KEYWORDS = {
    **{"exact": "isExact", "nneg": "nonNeg", "unsigned": "unsignedCmp"},
    **{word: word for word in ("nofold", "unique", "no_inline")},
}
_HAS_FASTMATH = re.compile(
    r"arith\.(?:add|sub|mul|div|rem|neg|cmp|m(?:in|ax)(?:imum|num))f|math\.(?!absi|ipowi|ct[lt]z|ctpop)\w+"
)
_HAS_OVERFLOW = re.compile(r"arith\.(?:add|sub|mul|shl|trunc)i")
_HAS_NAN_MODE = re.compile(r"tosa\.(?:clamp|m(?:in|ax)imum|reduce_m(?:in|ax)|argm(?:in|ax)|max_pool2d\w*)")
_SLICES = ("tensor.extract_slice", "tensor.insert_slice", "tensor.parallel_insert_slice", "memref.subview")
_RESHAPES = tuple(
    f"{dialect}.{way}_shape" for dialect in ("tensor", "memref") for way in ("collapse", "expand")
)
PACKS = tuple(f"{dialect}.{way}" for dialect in ("tensor", "linalg") for way in ("pack", "unpack"))
_UNSEGMENTED = ("linalg.map", "linalg.reduce", "linalg.transpose", "linalg.broadcast", "linalg.softmax")
_CONTRACTIONS = {
    "linalg.matmul": (3, "02", "21", "01"),
    "linalg.batch_matmul": (4, "013", "032", "012"),
    "linalg.batch_reduce_matmul": (4, "013", "032", "12"),
}


def attributes(
    kind: str, loose: Sequence[str], clauses: Mapping[str, list[str]], read: set[str]
) -> dict[str, Attribute]:
    """The attributes in an op's `name = value` clauses and other tokens. The tokens used go into `read`."""
    found = {key: parse_attribute(tokens) for key, tokens in clauses.items() if "%" not in tokens[0]}
    groups = {word: group for word, group in pairwise(loose) if word.isidentifier() and group[0] in "(["}
    for word, group in groups.items():
        if group[0] == "(" and "%" not in group and inside(group) and not kind.startswith("scf."):
            found[word] = parse_attribute(inside(group))
            read |= {word, group}
    for token in loose:
        word, bracket, rest = token.partition("<")
        if token in _KEYWORDS:
            found[_KEYWORDS[token]] = True
        elif token in ROUNDINGS:
            found["roundingmode"] = ROUNDINGS.index(token)
        elif bracket and word.strip().isidentifier() and kind.startswith("tosa."):
            found[word.strip()] = rest[:-1].strip()
        elif bracket and not word and kind == "linalg.elementwise":
            found["kind"] = rest[:-1].strip()
        else:
            continue
        read.add(token)
    if kind in PREDICATES and loose:
        found["predicate"] = loose[0].strip('"')
        read.add(loose[0])
    elif kind == "linalg.index" and loose:
        found["dim"] = parse_attribute(loose[:1])
        read.add(loose[0])
    elif kind == "scf.index_switch":
        cases = [value for word, value in pairwise(loose) if word == "case"]
        found["cases"] = tuple(parse_attribute([value]) for value in cases)
        read.update(cases)
    elif kind in PACKS and "inner_tiles" in clauses:
        found.pop("inner_tiles", None)
        tiles = clauses["inner_tiles"][0]
        found["static_inner_tiles"] = _static(tiles)
        found[_SEGMENTS] = (1, 1, int("padding_value" in groups), tiles.count("%"))
        read |= {"inner_tiles", tiles}
    return found | _operand_lists(kind, loose, groups, read)


def flag_lists(loose: Sequence[str], read: set[str]) -> dict[str, Attribute]:
    """The flags, such as `fastmath<...>`, that other dialects write as `arith` does."""
    found: dict[str, Attribute] = {}
    for token in loose:
        word, _, rest = token.partition("<")
        if token[-1] == ">" and word.strip() in _FLAG_LISTS:
            found[_FLAG_LISTS[word.strip()]] = flag_list(word.strip(), rest[:-1])
            read.add(token)
    return found


def _operand_lists(
    kind: str, loose: Sequence[str], groups: Mapping[str, str], read: set[str]
) -> dict[str, Attribute]:
    """The numbers in lists that mix them with operands, and how many operands each list has."""
    squares = [token for token in loose if token[0] == "["]
    if kind in _SLICES and len(squares) == 3:
        read.update(squares)
        lists = dict(zip(("static_offsets", "static_sizes", "static_strides"), squares, strict=True))
        return _mixed(lists, [1] * loose.count("%"))
    if kind == "tensor.pad" and len(squares) == 2:
        read.update(squares)
        return _mixed(dict(zip(("static_low", "static_high"), squares, strict=True)), [1])
    if kind in _RESHAPES and squares:
        read.update(squares[:2])
        shape = {"static_output_shape": _static(squares[1])} if squares[1:] else {}
        return {"reassociation": parse_attribute(squares[:1]), **shape}
    if kind.startswith("linalg.") and "outs" in groups and kind not in _UNSEGMENTED:
        return {_SEGMENTS: (groups.get("ins", "").count("%"), groups["outs"].count("%"))}
    if kind in ("scf.forall", "scf.parallel"):
        return _loop_bounds(kind, loose, groups, read)
    return {}


def _loop_bounds(
    kind: str, loose: Sequence[str], groups: Mapping[str, str], read: set[str]
) -> dict[str, Attribute]:
    upper = groups.get("in") or groups.get("to", "()")
    rank = len(_static(upper))
    lower = next((group for word, group in pairwise(loose) if word == "="), f"({','.join('0' * rank)})")
    step = groups.get("step", f"({','.join('1' * rank)})")
    carried = groups.get("shared_outs") or groups.get("init", "")
    lists = {"staticLowerBound": lower, "staticUpperBound": upper, "staticStep": step}
    read.update(lists.values())
    found = _mixed(lists, [], [carried.count("%")])
    return found if kind == "scf.forall" else {_SEGMENTS: found[_SEGMENTS]}


def _mixed(
    lists: Mapping[str, str], before: Sequence[int], after: Sequence[int] = ()
) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {name: _static(group) for name, group in lists.items()}
    return found | {_SEGMENTS: (*before, *(group.count("%") for group in lists.values()), *after)}


def _static(group: str) -> tuple[Attribute, ...]:
    return tuple(_DYNAMIC if "%" in item else parse_attribute(item) for item in by_commas(inside(group)))


def complete(kind: str, found: dict[str, Attribute], operand_count: int, rank: int | None) -> None:
    """Adds what either form may leave out, and drops what only records the printer's work."""
    if _HAS_FASTMATH.fullmatch(kind):
        found.setdefault("fastmath", "none")
    elif _HAS_OVERFLOW.fullmatch(kind):
        found.setdefault("overflowFlags", "none")
    elif _HAS_NAN_MODE.fullmatch(kind):
        found.setdefault("nan_mode", "PROPAGATE")
    elif kind in _CONTRACTIONS:
        count, *maps = _CONTRACTIONS[kind]
        found.setdefault("indexing_maps", tuple(_projection(int(count), str(axes)) for axes in maps))
    elif kind == "linalg.elementwise" and rank is not None:
        found.setdefault("indexing_maps", (_projection(rank, range(rank)),) * operand_count)
    if kind in PREDICATES and isinstance(number := found.get("predicate"), int):
        found["predicate"] = dict(enumerate(PREDICATES[kind])).get(number, number)
    found.pop("linalg.memoized_indexing_maps", None)


def _projection(rank: int, axes: Sequence[int] | str) -> str:
    domain, image = (", ".join(f"d{axis}" for axis in each) for each in (range(rank), axes))
    return f"affine_map<({domain}) -> ({image})>"
