"""Asks encodings/own_ops.lp which of a format's ops computes each portable operation."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from logicmatch.facts import library
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.graph import Graph
from logicmatch.meaning.dialects import SHARED, vocabulary_for, vocabulary_of
from logicmatch.meaning.solving import Grounding, Term, term_text

FILE = "own_ops.lp"

Source = int | str
"""The position of an operand, or the name of an attribute."""

# The dialect whose ops are written beside those of each.
_WRITTEN = {name: name for name in ("relax", "relay", "stablehlo", "hlo", "tensorflow", "paddle")}
_WRITTEN |= dict.fromkeys(("onnx", "onnxruntime"), "onnx") | dict.fromkeys(
    ("aten", "torch", "inductor"), "aten"
)
_OF_FORMAT = {"onnx": "onnx", "relax": "relax", "fx": "aten"}


@dataclass
class OwnOp:
    """A kind of op that computes one portable operation.

    `slots` says where each of the operation's operands goes, and `keys` where each option does.
    `settings` holds the options that the kind always has, as terms.
    """

    kind: str
    slots: dict[int, Source] = field(default_factory=dict)
    keys: dict[str, Source] = field(default_factory=dict)
    settings: dict[str, str] = field(default_factory=dict)


def written_dialect(graph: Graph) -> str | None:
    """The dialect of most of a graph's ops, if a replacement can write its ops."""
    if graph.format in _OF_FORMAT:
        return _OF_FORMAT[graph.format]
    counts = Counter[str | None]()
    for kind, (_, dialect) in vocabulary_for(graph).rows.items():
        counts[_WRITTEN.get(dialect)] += len(graph.ops_by_kind[kind])
    return max(counts, key=counts.__getitem__, default=None)


@cache
def own_ops(dialect: str) -> dict[str, list[OwnOp]]:
    """Each operation's ops, in the order of the dialect's file."""
    files, kinds = vocabulary_of(dialect)
    facts = "".join(f"listed_at({attribute_term(kind)},{place})." for place, kind in enumerate(kinds))
    grounding = Grounding("".join(map(library.encoding, (*SHARED[:2], *files, FILE))) + facts)
    found: dict[str, list[OwnOp]] = {}
    by_kind: dict[str, OwnOp] = {}
    for (operation,), kind in sorted(grounding.rows("own_op", 2), key=lambda row: kinds.index(row[1])):
        found.setdefault(operation, []).append(by_kind.setdefault(kind, OwnOp(kind)))
    for kind, index, source in grounding.rows("own_slot", 3):
        by_kind.setdefault(kind, OwnOp(kind)).slots[index] = _source(source)
    for kind, (key,), source in (row for row in grounding.rows("own_key", 3) if row[0] in by_kind):
        by_kind[kind].keys[key] = _source(source)
    for kind, (key,), term in (row for row in grounding.rows("own_setting", 3) if row[0] in by_kind):
        by_kind[kind].settings[key] = term_text(term)
    return found


def _source(term: Term) -> Source:
    return term if isinstance(term, str) else int(term[1])
