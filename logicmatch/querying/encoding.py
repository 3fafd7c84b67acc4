"""A pattern's program as text, for people to read and for the stock engines to run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.base.errors import LogicmatchError
from logicmatch.compiler import answer_sets as choice
from logicmatch.compiler import asp
from logicmatch.compiler.plan import Plan
from logicmatch.compiler.planning import compile_open_choices
from logicmatch.compiler.rules import Atom, Rule
from logicmatch.compiler.shared_rules import answer_set_encodings, encodings_for
from logicmatch.engines.asp import grounding
from logicmatch.engines.interface import EngineName
from logicmatch.facts import library
from logicmatch.facts.terms import tuple_term
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Value
from logicmatch.patterns.model import Pattern, labels_of
from logicmatch.patterns.portable import is_portable
from logicmatch.querying import output_rules
from logicmatch.querying.matching import Patterns, as_patterns, oracle_for
from logicmatch.slicing.slice_facts import CALL_COLUMNS, FactSet, call_tables, call_view, op_order
from logicmatch.slicing.slicer import Slice, Slicer, values_at
from logicmatch.slicing.value_facts import IN_STRUCTURE_LP, RELATIONS

_COUNT_VIEW = """\
% Where the format allows it, an op also counts as written without the omitted operands at its end.
#defined dump_allows/1.
operand_count(Op, Count) :- arity(Op, Count, _).
operand_count(Op, Last) :- dump_allows("trimmed operands"), operand(Op, Last, none), operand_count(Op, Last + 1).

"""
_PADDING_VIEW = """\
% A slot that an op lacks reads as omitted.
lacks_operand(Op, Index) :- arity(Op, Count, _), Index = Count..{width} - 1.
padded_operand(Op, Index, Value) :- operand(Op, Index, Value).
padded_operand(Op, Index, none) :- lacks_operand(Op, Index).

"""
_REST_VIEW = """\
% The operands from an index on, as nested pairs.
rest(Op, Count, ()) :- arity(Op, Count, _).
rest(Op, Index, (Value, Others)) :- operand(Op, Index, Value), rest(Op, Index + 1, Others).
"""


def encode(
    patterns: Patterns,
    graph: Graph | None = None,
    *,
    answer_sets: bool = False,
    permutations: bool = False,
    engine: EngineName = "clingo",
) -> str:
    """The logic program for some patterns, as text.

    With `graph`, a whole program. Without, rules to run beside what `logicmatch facts` prints.
    """
    listed = as_patterns(patterns)
    if any(map(is_portable, listed)):
        from logicmatch.querying.portable import on_its_view
        from logicmatch.querying.portable_patterns import lenient

        if graph and len(listed) > 1:
            raise LogicmatchError(
                "a pattern that uses `ml.` has a view of its own, which other patterns cannot share",
                advice="Give it inline, or in a file of its own.",
            )
        if graph and engine != "datalog":
            return _whole_portable_program(listed[0], graph, answer_sets, permutations)
        if graph:
            pattern, graph = on_its_view(listed[0], graph)
        listed = [pattern] if graph else [lenient(one) if is_portable(one) else one for one in listed]
    program = _Program(listed, graph, permutations)
    if engine == "datalog":
        from logicmatch.compiler import datalog

        return datalog.script(
            program.rules(), encodings_for(program.plans), program.facts(False), program.proofs
        )
    return "".join(program.sections(answer_sets))


def needs_the_dump(patterns: Sequence[Pattern]) -> bool:
    """Whether the patterns' rules read more than a facts file states."""
    plans = (
        plan for pattern in patterns for top in compile_open_choices(pattern, {}) for plan in top.with_inner()
    )
    return any(map(is_portable, patterns)) or any(plan.size_tests for plan in plans)


def _whole_portable_program(pattern: Pattern, graph: Graph, answer_sets: bool, permutations: bool) -> str:
    """The whole program for a pattern of portable ops.

    The pattern is an ordinary one, over a view that the rules before it derive from the dump's ops.
    """
    from logicmatch.querying import portable_encoding
    from logicmatch.querying.portable import fitted, view_of_pattern

    view = view_of_pattern(pattern, graph)
    program = _Program([fitted(pattern, view, view.sides["normal"])], None, permutations, view.graph)
    rules = (
        "".join(program.sections(False))
        .replace("\nmatch(", "\nmatch_in_view(")
        .replace("#show match/3.\n", "")
    )
    rules += _heading("A match that both views have is shown once") + _in_either_view(program.plans)
    rules += output_rules.one_of_the_matches(program.plans) if answer_sets else ""
    rules += "#show match/1. #show chosen/2. #show binding/2.\n\n" if answer_sets else "#show match/3.\n\n"
    return "".join(portable_encoding.sections(view, program.plans, rules))


def _in_either_view(plans: Sequence[Plan]) -> str:
    """The rules that show each match once, whichever of the two views has it.

    An op of the normal view has an odd number, one more than its twin in the literal view.
    """
    lines = []
    for count in range(1, max(len(plan.ops) for plan in plans) + 1):
        ops = [f"Op{position}" for position in range(count)]
        own, twins = tuple_term(ops, ", "), tuple_term([f"{op} + 1" for op in ops], ", ")
        found = f"match(Pattern, {own}, Bindings) :- match_in_view(Pattern, {own}, Bindings)"
        lines += [f"{found}, Op0 \\ 2 = 1.", f"{found}, not match_in_view(Pattern, {twins}, _)."]
    return "\n".join(lines) + "\n\n"


class _Program:
    """A program to print. With no `graph`, its rules read a facts file: of `view`, if that is given."""

    def __init__(
        self, patterns: Patterns, graph: Graph | None, permutations: bool, view: Graph | None = None
    ) -> None:
        self._graph = graph
        self._titles: dict[Plan, str] = {}
        self._patterns = as_patterns(patterns)
        for pattern in self._patterns:
            plans = compile_open_choices(
                pattern,
                known.ops_by_kind if (known := graph or view) else {},
                permutations,
                len(self._titles) + 1,
            )
            self._titles |= dict.fromkeys(plans, pattern.name)
        self.plans = list(self._titles)
        self.proofs: list[str] = []

    def rules(self) -> list[Rule]:
        return [rule for pair in self._titles.items() for rule in output_rules.one_model_rules(*pair)]

    def sections(self, answer_sets: bool) -> Iterator[str]:
        picks = answer_sets and not any(map(output_rules.may_repeat, self._patterns))
        for plan, title in self._titles.items():
            yield _heading(f"Pattern {title}" + (f", number {plan.number}" if len(self.plans) > 1 else ""))
            if not plan.ordering.is_complete:
                yield "% Too many choices are symmetric to rule out: this shows what --permutations does.\n\n"
            yield (
                output_rules.answer_set_text(plan, title)
                if picks
                else asp.rules(output_rules.one_model_rules(plan, title))
            )
        if answer_sets and not picks:
            yield output_rules.one_of_the_matches(self.plans)
        yield "#show match/1. #show chosen/2. #show binding/2.\n" if answer_sets else "#show match/3.\n"
        read = sorted({signature for plan in self.plans for signature in _signatures(plan)} | {("name", 2)})
        read += [("binding", 2)] * answer_sets
        yield " ".join(f"#defined {name}/{arity}." for name, arity in read) + "\n\n"
        shared = answer_set_encodings(self.plans) if picks else encodings_for(self.plans)
        views = ["views", *(["structure"] if any(name in IN_STRUCTURE_LP for name, _ in read) else [])]
        for name in shared if self._graph else [*shared, *views]:
            yield _heading(f"encodings/{name}.lp") + library.encoding(f"{name}.lp") + "\n"
        if self._graph is None:
            yield _heading("Views of the facts, which a query's slice states directly") + _views(read)
            return
        facts = self.facts(picks)
        if self.proofs:
            yield _heading(
                "What the rules ask: sizes as the shape prover proved them, and data as it was read"
            )
            yield "".join(f"{asp.comment(line)}\n" for line in self.proofs)
            yield asp.facts({("proved", 2): facts.pop(("proved", 2))}) + "\n"
        yield _heading(f"Facts: the part of {self._graph.file} that could match") + asp.facts(facts)

    def facts(self, answer_sets: bool) -> asp.Facts:
        if self._graph is None:
            return {}
        slices = list(map(Slicer(self._graph).slice, self.plans))
        wanted = FactSet(slices)
        for part in slices:
            wanted.values["name"] |= _reported_values(part)
        facts = wanted.tables(self._graph) | (op_order(slices) if answer_sets else {})
        if oracle := oracle_for(self.plans, self._graph):
            asking = (
                [choice.program(plan).early for plan in self.plans]
                if answer_sets
                else [asp.rules(self.rules())]
            )
            shared = grounding.shared_text(
                answer_set_encodings(self.plans) if answer_sets else encodings_for(self.plans)
            )
            questions = grounding.questions(grounding.ground(facts, shared + "".join(asking)), oracle)
            facts["proved", 2] = proved = oracle.proved(sorted(questions, key=repr))
            self.proofs = [f"{len(proved)} of {len(questions)} questions were proved."]
            self.proofs += [line for question in proved for line in oracle.proof(question)]
        return {signature: sorted(rows, key=_row_order) for signature, rows in sorted(facts.items())}


def _reported_values(part: Slice) -> set[Value]:
    calls = enumerate(part.plan.variant.calls)
    values = {
        value
        for at, call in calls
        for label in labels_of(call)
        for value in values_at(call, label, part.ops[at])
    }
    return values.union(*(part.values[label] for label in part.plan.variant.labels))


def _signatures(top: Plan) -> Iterator[tuple[str, int]]:
    """The predicates that a plan reads from the facts, which may have no rows."""
    for plan in top.with_inner():
        for goal in plan.goals:
            for literal in (part for part in goal.literals if isinstance(part, Atom)):
                tables = [(name, CALL_COLUMNS + width) for name, width in call_tables(literal)]
                yield from tables or [(literal.predicate, len(literal.arguments))]
        yield from [("call", CALL_COLUMNS + 1)] if plan.variant.paths else []
        if any(call.attributes for call in plan.variant.calls):
            yield from [("attribute", 3), ("dump_placeholder", 1)]
        yield from [("proved", 2)] if plan.size_tests else []
        yield from (signature for need in plan.needs for signature in RELATIONS.get(need.topic, ()))


def _views(read: Sequence[tuple[str, int]]) -> str:
    widths = [(name, arity - CALL_COLUMNS) for name, arity in read if name in ("call", "padded_call")]
    padded = [width for name, width in widths if name == "padded_call"]
    text = _COUNT_VIEW + asp.rules(call_view(width, name, "operand_count") for name, width in widths)
    text += _PADDING_VIEW.format(width=max(padded)) if padded else ""
    text += _REST_VIEW if ("rest", 3) in read else ""
    text += "rest(Op, Index + 1, ()) :- lacks_operand(Op, Index).\n" if padded and ("rest", 3) in read else ""
    if ("proved", 2) in read:
        text += "% proved/2 holds verdicts on sizes, constants and texts. `logicmatch encode PATTERN DUMP` adds them.\n"
    return text


def _row_order(row: tuple[object, ...]) -> tuple[int, str]:
    return row[0] if isinstance(row[0], int) else 0, repr(row)


def _heading(title: str) -> str:
    return f"{asp.comment(title, '%%%')}\n\n"
