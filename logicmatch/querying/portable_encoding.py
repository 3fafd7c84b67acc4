"""The whole program of a pattern that names `ml.` operations: from a dump's ops to the pattern's matches."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain

from logicmatch.compiler import asp
from logicmatch.compiler.plan import Plan
from logicmatch.engines.asp import grounding
from logicmatch.facts import library, operations
from logicmatch.facts.of_graph import fact_groups, facts_text
from logicmatch.facts.terms import attribute_term, quote
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Op
from logicmatch.meaning.arithmetic import is_expression
from logicmatch.meaning.places import place_facts
from logicmatch.meaning.program import Depth, files_at, position
from logicmatch.meaning.solving import Term, term_text
from logicmatch.meaning.value_facts import ValueFacts
from logicmatch.meaning.view import LITERAL, NORMAL, View
from logicmatch.querying.query import oracle_for
from logicmatch.views.copying import ViewOp

_BRIDGE = "idioms/as_facts.lp"
_OF_OPS = ("op", "arity", "operand", "result", "attribute")


def sections(view: View, plans: Sequence[Plan], rules: str) -> Iterator[str]:
    """The sections of a portable pattern's program.

    `rules` are the pattern's own, which read a graph's facts. The rest derives those.
    """
    meaning, request = view.meaning, view.request
    files = [*meaning.nodes.vocabulary.files, *files_at(request.depth), *request.files, _BRIDGE]
    yield rules
    yield from (f"{heading(f'encodings/{name}')}{library.encoding(name)}\n" for name in files)
    yield heading("What the pattern asks of its view") + "".join(view.request_facts())
    yield "".join(f"{name}({id_}). " for name, ids in view.marked.items() for id_ in sorted(ids)) + "\n\n"
    yield heading(f"Facts: the ops of {meaning.graph.file}") + "\n".join(meaning.nodes.as_rules()) + "\n\n"
    yield heading("Facts: its values' types and numbers")
    yield "".join(f"{atom}.\n" for atoms in ValueFacts(meaning.nodes).runs() for atom in atoms) + "\n"
    if Depth.LAYER_COUNTS in request.depth and (places := [*chain(*place_facts(meaning.nodes))]):
        yield heading("Facts: the order of computing") + "".join(f"{atom}.\n" for atom in places) + "\n"
    yield heading("Numbers for the ops and values that a view may have, and what the dump states of each")
    yield "\n".join(_numbering(view)) + "\n\n"
    yield heading("Arithmetic that the rules leave as expressions")
    terms = {row[-1] for row in view.rows("attribute", 4, values=[1]) if is_expression(row[-1])}
    lines = (
        f"evaluated({term_text(term)},{attribute_term(view.arithmetic.attribute(term))}).\n" for term in terms
    )
    yield "".join(sorted(lines)) + "\n"
    if oracle := oracle_for(plans, view.graph):
        asked = grounding.questions(grounding.ground({}, rules + facts_text(view.graph)), oracle)
        proved = oracle.proved(sorted(asked, key=repr))
        yield heading("What the rules ask: sizes as the shape prover proved them, and data as it was read")
        yield "".join(f"{asp.comment(line)}\n" for question in proved for line in oracle.proof(question))
        yield asp.facts({("proved", 2): proved})


def heading(title: str) -> str:
    return f"{asp.comment(title, '%%%')}\n\n"


def _numbering(view: View) -> Iterator[str]:
    """The facts that number the nodes.

    Every node has a number, whether the view holds it or not. An op of the normal view has its twin's plus one.
    """
    meaning, graph = view.meaning, view.meaning.graph
    places = {("op", op.id): (op.id, 1, 0) for op in view.kept_ops}
    nodes = {*meaning.node, *(term for side in view.sides.values() for term in side.ops)}
    order: dict[Term, object] = places | {term: position(term, meaning.op_id(term)) for term in nodes}
    numbers = {term: 2 * number for number, term in enumerate(sorted(order, key=order.__getitem__))}  # type: ignore[arg-type]
    for name, side in view.sides.items():
        regions = {region.id: copy.id for region, copy in side.regions.items()}
        for term, number in numbers.items():
            region = graph.op_at(term[1] if term in places else meaning.op_id(term)).region.id
            yield f"op_number({name},{term_text(term)},{number + (name == NORMAL)},{regions.get(region, -1)})."
        ids = {term: value.id for term, value in side.values.items() if value.id >= 0}
        spare = view.graph.value_count + (name == LITERAL) * (graph.value_count + len(nodes))
        others = [
            term
            for term in (*range(graph.value_count), *sorted(nodes - ids.keys(), key=str))
            if term not in ids
        ]
        ids |= {term: id_ for id_, term in enumerate(dict.fromkeys(others), spare)}
        yield from (f"value_number({name},{term_text(term)},{id_})." for term, id_ in ids.items())
        for op in side.ops.values():
            for shaped in (one for one in op.results[1:] if one and view.terms[one] == ("input", op.node)):
                yield f"value_number({name},input({term_text(op.node)}),{shaped.id})."
    yield from _other_facts(view.graph, view, numbers)


def _other_facts(graph: Graph, view: View, numbers: dict[Term, int]) -> Iterator[str]:
    """The view's own facts, less those of its portable ops, which the rules derive."""

    def number_of(op: Op) -> int:
        assert isinstance(op, ViewOp)
        return numbers[getattr(op, "node", ("op", op.original.id))] + (op.id in view.sides[NORMAL].span)

    for group in fact_groups(graph):
        facts = []
        for predicate, *arguments in group:
            if predicate == "nested":
                arguments[1] = number_of(graph.op_at(arguments[1]))
            elif predicate in _OF_OPS or predicate.startswith("op_") or predicate in ("writes", "control"):
                op = graph.op_at(arguments[0])
                if predicate == "control" or hasattr(op, "node"):
                    is_own = predicate == "attribute" and arguments[1] not in (*op.stated, *op.defaults)  # type: ignore[attr-defined]
                    if not is_own:
                        continue
                arguments[0] = number_of(op)
            facts.append(f"{predicate}({','.join(map(attribute_term, arguments))}).")
        yield from [" ".join(facts)] if facts else ()
    table = operations.table()
    keys = {key for options in table.options.values() for key in options}
    yield " ".join(f"key_text({key},{quote(key)})." for key in sorted(keys | {"axis", "fused", "exact"}))
    for name, names in table.operands.items():
        yield f"kind_text({name},{quote(operations.PREFIX + name)},{len(names) * (names != operations.ANY_NUMBER)})."
