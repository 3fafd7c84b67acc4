"""The `ml_` facts that a user's own rules can read: a dump's nodes, their axes, and its idioms' instances."""

from __future__ import annotations

import re
from collections.abc import Iterator

from logicmatch.facts.terms import attribute_term, quote
from logicmatch.ir.graph import Graph
from logicmatch.meaning.arithmetic import Arithmetic
from logicmatch.meaning.program import Depth, meaning_of, nodes_of
from logicmatch.meaning.solving import term_text
from logicmatch.meaning.view import key_name

PREDICATES = {
    "ml_node": 2,
    "ml_operand": 3,
    "ml_attribute": 3,
    "ml_origin": 2,
    "ml_number": 2,
    "ml_axis": 2,
    "ml_axis_goes": 4,
    "ml_instance": 2,
    "ml_exact": 2,
    "ml_fused": 2,
    "ml_part": 4,
    "ml_member": 3,
    "ml_instance_attribute": 4,
    "ml_instance_axis": 3,
    "ml_cost": 3,
    "ml_share": 3,
}
_OF_COST = frozenset(("ml_cost", "ml_share"))


def facts_for_rules(code: str, graph: Graph) -> tuple[Graph, str]:
    """The dump with its calls inlined, and the facts that these rules read. A predicate that they define is theirs."""
    heads = " ".join(re.split(r":|#show", statement)[0] for statement in re.split(r"\.\s", code))
    wanted = {
        name: arity for name, arity in PREDICATES.items() if f"{name}(" in code and f"{name}(" not in heads
    }
    if not wanted:
        return graph, ""
    costs = ""
    if asked := _OF_COST.intersection(wanted):
        from logicmatch.costing.lookups import cost_facts

        costs = "#defined ml_cost/3. #defined ml_share/3." + "\n".join(
            cost_facts(nodes_of(graph).graph, asked)
        )
        if asked == wanted.keys():
            return nodes_of(graph).graph, costs
    meaning = meaning_of(graph, Depth.INSTANCES)
    meaning.include("idioms/public.lp")
    arithmetic = Arithmetic(meaning)

    def facts() -> Iterator[str]:
        for predicate, arity in wanted.items():
            yield f"#defined {predicate}/{arity}."
            for row in meaning.rows(predicate, arity):
                cells = list(map(term_text, row))
                if predicate.endswith(("attribute", "number")):
                    cells[-1] = attribute_term(arithmetic.attribute(row[-1]))
                if predicate.endswith("attribute"):
                    cells[-2] = quote(key_name(row[-2]))
                yield f"{predicate}({','.join(cells)})."

    return meaning.graph, costs + "\n".join(facts())
