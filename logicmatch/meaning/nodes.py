"""The facts of a graph's nodes, as encodings/vocabulary derives them.

Handing clingo every op would cost more than all the rest of a scan. So it gets one op of each sort, where ops are of
one sort if the rules can see no difference between them, and the answer is filled in for the others. `as_rules` is
the same without this cache.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from logicmatch.ir import dims
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Op, Value
from logicmatch.meaning import fx_arguments
from logicmatch.meaning.answers import Answer, entries_for, known_answers
from logicmatch.meaning.dialects import vocabulary_for
from logicmatch.meaning.op_facts import (
    OpFacts,
    ValueFacts,
    op_facts,
    progression_in,
    seen_of_op,
    seen_of_value,
    setting_facts,
    setting_in,
    value_facts,
)
from logicmatch.meaning.solving import Grounding
from logicmatch.slicing.columns import NONE, columns_of

_SHOWN = (
    *(("node", arity) for arity in (3, 4, 5, 6, 8)),
    *(("joined", 3), ("node_attribute", 3), ("unaccounted", 3), ("node_op", 2), ("shares_op", 2)),
    *(
        ("numeral", 2),
        ("opaque_edge", 2),
        ("entry", 3),
        ("entry_total", 2),
        ("is_opaque", 1),
        ("is_unraised", 1),
        ("is_silent", 1),
        ("role", 4),
        ("role_setting", 3),
    ),
)
# A string is matched only so that nothing is replaced inside it.
_PLACEHOLDER = re.compile(r'"(?:[^"\\]|\\.)*"|sort\((\d+)\)|slot\((\d+),(\d+)\)')
_LAST_NUMBER = re.compile(r',(-?\d+|(?:int|float)\("[^"]*"\)|real\((?:[^()]|\("[^"]*"\))*\))\)$')

Rows = Callable[[Iterable[Sequence[int]]], list[Sequence[int]]]
"""Chooses among rows that are each an op's id, and then its values' ids."""


class Sort(NamedTuple):
    """A class of ops that look alike to the vocabulary.

    `values` holds the operands, the results, and then the items of each operand that `lists` gives a length.
    """

    op: OpFacts
    operand_count: int
    result_count: int
    values: tuple[ValueFacts | None, ...]
    lists: tuple[tuple[int, int], ...]


class Nodes:
    """The portable nodes of a graph's ops.

    `rows` holds the ops of each sort, each as its id and then the ids of the sort's values.
    """

    def __init__(self, graph: Graph) -> None:
        self.graph, self.vocabulary, self.columns = graph, vocabulary_for(graph), columns_of(graph)
        self.op_samples, self.value_samples = graph.samples()
        self.rows: defaultdict[Sort, list[Sequence[int]]] = defaultdict(list)
        self._seen: dict[Value, ValueFacts] = {}
        self._group()

    def facts(self, predicates: Iterable[str], kept: Rows = list) -> Iterator[list[str]]:
        """The atoms of these predicates, in runs as a grounding takes them."""
        wanted, (shared, templates) = tuple(f"{name}(" for name in predicates), self._answers
        yield from ([atom] for atom in shared if atom.startswith(wanted))
        for rows, its in zip(map(kept, self.rows.values()), templates, strict=True):
            for template in its:
                if template.startswith(wanted):
                    yield [template.format(*row) for row in rows]
        if "opaque_edge(" in wanted:
            yield self._edges_of_unknown_kinds(kept)

    def as_rules(self) -> Iterator[str]:
        """The facts of every op, from which the vocabulary derives `facts`."""
        lines: dict[str, None] = {}
        for sort, row in sorted(
            ((sort, row) for sort, rows in self.rows.items() for row in rows), key=_position
        ):
            names = [
                None if seen is None else str(id_) for seen, id_ in zip(sort.values, row[1:], strict=True)
            ]
            own = [
                fact
                for fact in sort_facts(str(row[0]), sort, names, self._values_at(row))
                if fact not in lines
            ]
            lines |= dict.fromkeys(own)
            yield " ".join(own)
        yield from (f"{atom}." for atom in self._edges_of_unknown_kinds())

    def kinds_with(self, predicate: str) -> Counter[str]:
        """The number of ops of each kind that have an atom of this predicate."""
        return Counter(map(self.columns.kinds.__getitem__, self.ops_with(predicate)))

    def ops_with(self, predicate: str) -> set[int]:
        return {
            row[0]
            for rows, templates in zip(self.rows.values(), self._answers[1], strict=True)
            if any(template.startswith(f"{predicate}(") for template in templates)
            for row in rows
        }

    def count_made_of(self, operations: Collection[str]) -> int:
        """The number of ops that have nodes, all of these operations."""
        return sum(
            len(rows)
            for rows, templates in zip(self.rows.values(), self._answers[1], strict=True)
            if (nodes := [template for template in templates if template.startswith("node(")])
            and all(any(f",{name}," in node for name in operations) for node in nodes)
        )

    def has_operation(self, name: str) -> bool:
        return any(f",{name}," in template for its in self._answers[1] for template in its)

    @property
    def has_computed_settings(self) -> bool:
        return any("value({" in template for its in self._answers[1] for template in its)

    def value_ids(self) -> set[int]:
        """The values that a node makes or reads."""
        ids: set[int] = set()
        for rows, templates in zip(self.rows.values(), self._answers[1], strict=True):
            nodes = (
                one for one in templates if one.startswith(("node(", "joined(", "node_attribute(", "role("))
            )
            for field in {int(field) for one in nodes for field in re.findall(r"\{([1-9]\d*)\}", one)}:
                ids.update([row[field] for row in rows])
        return ids

    def numbers(self) -> set[str]:
        """The terms of the numbers in ops' attributes, and of the entries of their tuples."""
        shared, templates = self._answers
        atoms = [*shared, *(one for its in templates for one in its if one.startswith("numeral("))]
        return {found[1] for atom in atoms if (found := _LAST_NUMBER.search(atom))}

    def _values_at(self, row: Sequence[int]) -> list[ValueFacts | None]:
        return [None if id_ == NONE else self._value(id_) for id_ in row[1:]]

    def _value(self, id_: int) -> ValueFacts:
        sample = self.value_samples[id_]
        if sample not in self._seen:
            self._seen[sample] = seen_of_value(sample, self.graph, self.vocabulary)
        return self._seen[sample]

    def _group(self) -> None:
        columns, vocabulary = self.columns, self.vocabulary
        numbers: dict[Hashable, int] = {}
        of_sample = {
            sample: numbers.setdefault(self._value(sample.id), len(numbers))
            for sample in set(self.value_samples)
        }
        value_numbers = [*map(of_sample.__getitem__, self.value_samples), NONE]
        # An op that reads one of these needs a look at its operands' makers.
        special = {
            value.id
            for kind, (name, _) in vocabulary.rows.items()
            if name in vocabulary.lists or name in vocabulary.omits
            for op in self.graph.ops_by_kind[kind]
            for value in op.results
            if value
        }
        # An FX literal is a fact of the op that reads it, and is not among its value's facts.
        if any(dialect in fx_arguments.DIALECTS for _, dialect in vocabulary.rows.values()):
            special |= fx_arguments.literal_ids(self.graph, self.op_samples, self.value_samples)
        inheriting = {kind for kind, (name, _) in vocabulary.rows.items() if name in vocabulary.inherits}
        alike: defaultdict[Hashable, list[Sequence[int]]] = defaultdict(list)
        slots, known, number_of = columns.slots.tolist(), vocabulary.rows, value_numbers.__getitem__
        ops = zip(columns.kinds, self.op_samples, columns.starts, columns.middles, columns.ends, strict=True)
        for id_, (kind, sample, start, middle, end) in enumerate(ops):
            if kind in known:
                ids = slots[start:end]
                if kind in inheriting or (special and not special.isdisjoint(ids)):
                    self._add_alone(self.graph.op_at(id_))
                else:
                    alike[sample, middle - start, *map(number_of, ids)].append((id_, *ids))
        for rows in alike.values():
            op = self.graph.op_at(rows[0][0])
            self.rows[self._sort(op, self._values_at(rows[0]), ())] += rows

    def _add_alone(self, op: Op) -> None:
        vocabulary = self.vocabulary
        ids = [value.id if value else NONE for value in (*op.operands, *op.results)]
        seen, lists = self._values_at([op.id, *ids]), []
        keys = vocabulary.inherits.get(vocabulary.rows[op.kind][0], [])
        for index, value in enumerate(op.operands):
            maker, facts = value and value.producer, seen[index]
            if not maker or not facts:
                continue
            name = vocabulary.rows.get(maker.kind, ("",))[0]
            if name in vocabulary.omits:
                ids[index], seen[index] = NONE, None
            elif name in vocabulary.lists:
                items = [item.id if item else NONE for item in maker.operands]
                numbers = tuple(item.scalar for item in maker.operands if item and item.scalar is not None)
                seen[index] = facts._replace(constant=numbers if len(numbers) == len(items) else None)
                ids += items
                seen += self._values_at([op.id, *items])
                lists.append((index, len(items)))
            elif keys:
                constants = tuple(setting_in(each) if each else None for each in maker.operands)
                known: dict[str, Attribute] = {**maker.attributes, "kind": name, "operands": constants}
                if "progression" in keys:
                    known["progression"] = progression_in(maker.operands[0] if maker.operands else value)
                details = dict(facts.details) | {key: known[key] for key in keys if key in known}
                seen[index] = facts._replace(details=tuple(details.items()))
        self.rows[self._sort(op, seen, tuple(lists))].append((op.id, *ids))

    def _sort(self, op: Op, values: Sequence[ValueFacts | None], lists: tuple[tuple[int, int], ...]) -> Sort:
        """The rules only compare sizes, so symbols are numbered as they come."""
        symbols: dict[dims.Size, dims.Size] = {}

        def numbered(size: dims.Dim) -> dims.Dim:
            is_plain = size is None or isinstance(size, int)
            return size if is_plain else symbols.setdefault(size, dims.symbol(f"s{len(symbols)}"))  # type: ignore[arg-type]

        values = [
            seen._replace(shape=tuple(map(numbered, seen.shape))) if seen and seen.shape else seen
            for seen in values
        ]
        facts = seen_of_op(op, self.graph, self.vocabulary)
        return Sort(facts, len(op.operands), len(op.results), tuple(values), lists)

    @cached_property
    def grounding(self) -> Grounding:
        """The vocabulary, on one op of each sort."""
        return self._grounded(self.rows)

    def _grounded(self, sorts: Iterable[Sort]) -> Grounding:
        facts = dict.fromkeys(
            fact
            for number, sort in enumerate(sorts)
            for names in [[seen and f"slot({number},{at})" for at, seen in enumerate(sort.values)]]
            for fact in sort_facts(f"sort({number})", sort, names, sort.values)
        )
        return Grounding(self.vocabulary.text + "\n".join(facts))

    @cached_property
    def _answers(self) -> tuple[list[str], list[list[str]]]:
        """The atoms that are about no op, and for each sort its atoms as templates for its rows."""
        known = known_answers(self.vocabulary.text)
        is_grounded = "grounding" in vars(self)
        answers = {} if is_grounded else {sort: known[sort] for sort in self.rows if sort in known}
        shared, new = set(entries_for(answers.values())), [sort for sort in self.rows if sort not in answers]
        if new or not answers:
            loose, templates = _by_sort(self._grounded(new) if answers else self.grounding, len(new))
            answers |= {sort: Answer(its, loose) for sort, its in zip(new, templates, strict=True)}
            known.update(answers.items())
            shared.update(loose)
        return sorted(shared), [answers[sort].templates for sort in self.rows]

    def _edges_of_unknown_kinds(self, kept: Rows = list) -> list[str]:
        columns, known = self.columns, self.vocabulary.rows
        ops = zip(columns.kinds, columns.starts, columns.middles, columns.ends, strict=True)
        edges = (
            (op, operand, columns.slots[middle])
            for op, (kind, start, middle, end) in enumerate(ops)
            if start < middle < end and kind not in known and columns.slots[middle] != NONE
            for operand in columns.slots[start:middle]
            if operand != NONE
        )
        return [f"opaque_edge({operand},{result})" for _, operand, result in kept(edges)]


def _position(pair: tuple[Sort, Sequence[int]]) -> int:
    return pair[1][0]


def sort_facts(
    op: str, sort: Sort, names: Sequence[str | None], actual: Sequence[ValueFacts | None]
) -> Iterator[str]:
    """`actual` has the values' own shapes, whose symbols the sort has renamed."""
    first_item = sort.operand_count + sort.result_count
    yield from op_facts(op, sort.op, names[: sort.operand_count], names[sort.operand_count : first_item])
    yield from (fact for _, setting in sort.op.attributes for fact in setting_facts(setting))
    for name, seen, own in zip(names, sort.values, actual, strict=True):
        if name and seen and own:
            yield from value_facts(name, seen._replace(shape=own.shape))
            for setting in (seen.constant, *(detail for _, detail in seen.details)):
                yield from setting_facts(setting)
    items = iter(names[first_item:])
    for index, length in sort.lists:
        listed = [next(items) for _ in range(length)]
        yield from (f"list_item({names[index]},{at},{item})." for at, item in enumerate(listed) if item)


def _by_sort(grounding: Grounding, count: int) -> tuple[tuple[str, ...], list[list[str]]]:
    shared, templates = list[str](), [list[str]() for _ in range(count)]
    for atom in sorted(atom for signature in _SHOWN for atom in grounding.texts(*signature)):
        owner, template = _as_template(atom)
        (shared if owner is None else templates[owner]).append(atom if owner is None else template)
    return tuple(shared), templates


def _as_template(atom: str) -> tuple[int | None, str]:
    """The sort that an atom is about, and the atom with `{0}` for its op and `{1}` on for its values."""
    owners = []

    def field(found: re.Match[str]) -> str:
        if found[1] is None and found[2] is None:
            return found[0].replace("{", "{{").replace("}", "}}")
        owners.append(int(found[1] or found[2]))
        return "{0}" if found[1] else f"{{{int(found[3]) + 1}}}"

    template = _PLACEHOLDER.sub(field, atom)
    return owners[0] if owners else None, template
