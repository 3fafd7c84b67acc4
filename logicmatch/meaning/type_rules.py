"""Asks encodings/type_rules.lp which rule types each result of an op, whatever the op's format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from logicmatch.facts import library
from logicmatch.ir.edits import NewConstant
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Value
from logicmatch.meaning import fx_arguments
from logicmatch.meaning.dialects import Vocabulary, vocabulary_for
from logicmatch.meaning.op_facts import OpFacts, ValueFacts, op_facts, setting_facts, setting_in, value_facts
from logicmatch.meaning.solving import Grounding, Term

FILE = "type_rules.lp"
UNKNOWN = "unknown"
"""Stands for a setting that is computed, or that the vocabulary cannot tell."""

Attributes = Callable[[Op], Mapping[str, Attribute]]
"""Gives the attributes that bear on what an op computes, with their defaults."""

_ANY_FLOAT = 0.5


@dataclass
class TypedNode:
    """A value that an op computes, and the rule that types it.

    An operand is the index of one of the op's own, the name of another node, or None for a number in an attribute.
    """

    rule: str
    operands: dict[int, Term] = field(default_factory=dict)
    settings: dict[str, Attribute] = field(default_factory=dict)
    policies: set[str] = field(default_factory=set)
    cuts: list[Attribute] = field(default_factory=list)  # a slice has this setting once for each axis


@dataclass(eq=False)
class OpRules:
    """The nodes of one op, by name. That of a result is `("result", index)`."""

    nodes: dict[Term, TypedNode] = field(default_factory=dict)
    broadcasts_pair: bool = False
    needs_one_dtype: bool = False


class _Question(NamedTuple):
    """All that the rules see of an op. It has no types, so that one grounding serves a whole chain of new ops."""

    op: OpFacts
    operands: tuple[ValueFacts | None, ...]
    result_count: int


def rules_for(graph: Graph, ops: Iterable[Op], attributes: Attributes) -> dict[Op, OpRules]:
    """The rules of some ops of `graph`, or of ops that are to join it. An op of an unknown kind is left out."""
    ops = list(ops)
    if not ops:
        return {}
    kinds = {op.kind: [op] for op in ops}
    vocabulary, table = _vocabulary(graph, kinds), library.encoding(FILE)
    known = {kind for kind in kinds if kind in vocabulary.rows or f'"{kind}"' in table}
    numbers: dict[_Question, int] = {}
    asked = {
        op: numbers.setdefault(_question(op, graph, vocabulary, attributes(op)), len(numbers))
        for op in ops
        if op.kind in known
    }
    answers = _answers(vocabulary.files, tuple(numbers)) if numbers else []
    return {op: answers[number] for op, number in asked.items()}


def _vocabulary(graph: Graph, kinds: dict[str, list[Op]]) -> Vocabulary:
    """Saved facts do not name their format, so there the dump's own kinds help to tell it."""
    widened = copy(graph)
    widened.ops_by_kind = {**kinds, **graph.ops_by_kind} if graph.format == "facts" else {**kinds}
    return vocabulary_for(widened)


def _question(op: Op, graph: Graph, vocabulary: Vocabulary, attributes: Mapping[str, Attribute]) -> _Question:
    kind, dialect = vocabulary.rows.get(op.kind, (op.kind, "none"))
    is_fx = dialect in fx_arguments.DIALECTS
    keywords, literals = (fx_arguments.keywords(op), fx_arguments.literals(op)) if is_fx else ((), ())
    opset = graph.opset(op) if kind in vocabulary.versioned else None
    facts = OpFacts(kind, dialect, tuple(attributes.items()), None, opset, keywords, literals)
    operands = tuple([_operand(value) if value else None for value in op.operands])
    return _Question(facts, operands, len(op.results))


def _operand(value: Value) -> ValueFacts:
    """No type depends on which float a constant is, so ops that differ only in that are asked about once."""
    constant = value.literal if isinstance(value, NewConstant) else setting_in(value)
    return ValueFacts(None, None, _ANY_FLOAT if isinstance(constant, float) else constant, ())


@lru_cache(maxsize=64)
def _answers(files: tuple[str, ...], questions: tuple[_Question, ...]) -> list[OpRules]:
    facts: dict[str, None] = {}
    for number, (op, operands, result_count) in enumerate(questions):
        names = [seen and f"operand({number},{index})" for index, seen in enumerate(operands)]
        results = [f"result({number},{index})" for index in range(result_count)]
        facts |= dict.fromkeys(op_facts(str(number), op, names, results))
        for _, setting in op.attributes:
            facts |= dict.fromkeys(setting_facts(setting))
        for name, seen in zip(names, operands, strict=True):
            if name and seen:
                facts |= dict.fromkeys([*value_facts(name, seen), *setting_facts(seen.constant)])
    grounding = Grounding("".join(map(library.encoding, (*files, FILE))) + "\n".join(facts))
    answers = [OpRules() for _ in questions]
    nodes: dict[Term, TypedNode] = {}
    for number, value, (rule,) in grounding.rows("typed_by", 3):
        nodes[value] = answers[number].nodes[_name(value)] = TypedNode(rule)
    numerals = {value for value, _ in grounding.rows("numeral", 2)}
    for value, index, operand in grounding.rows("type_operand", 3):
        if value in nodes:
            nodes[value].operands[index] = None if operand in numerals else _name(operand)
    for value, (key,), term in grounding.rows("type_setting", 3):
        if value in nodes:
            nodes[value].settings[key] = _setting(term)
            nodes[value].cuts += [_setting(term)] if key == "cut" else []
    for value, (policy,) in grounding.rows("dtype_policy", 2):
        if value in nodes:
            nodes[value].policies.add(policy)
    for (number,) in grounding.rows("broadcasts_pair", 1):
        answers[number].broadcasts_pair = True
    for (number,) in grounding.rows("needs_one_dtype", 1):
        answers[number].needs_one_dtype = True
    return answers


def _name(value: Term) -> Term:
    sort, _, place = value
    return place if sort == "operand" else (sort, place)


def _setting(term: Term) -> Attribute:
    if not isinstance(term, tuple):
        return term if isinstance(term, int) else str(term)
    if term[0] == "int":
        return int(term[1])
    return tuple(map(_setting, term[1:])) if term[0] == "" else "end" if term == ("end",) else UNKNOWN
