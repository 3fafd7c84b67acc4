"""The lower bounds that spare clingo most candidates never change what `explain` says."""

import random
from contextlib import suppress

import pytest
from random_cases import random_choices, random_graph, random_pattern
from test_large_graphs import layers, model, tangle

import logicmatch
from logicmatch.explaining import bounds, searching

# Between them, every fault that a bound counts, and every way past one.
PATTERNS = [
    "Tanh(Exp(Relu(x)))",
    "m = Mul(x, w); y = Add(m, x); z = Add(y, y)",
    "commutative(Add(Neg(x), Mul(x, Exp(_))))",
    "Relu(through(Mul(x, Tanh(y)), Neg | Exp))",
    "n = Neg(x); Add(Exp(n), Relu(n))",
    "Add(optional(Relu(optional(Exp(optional(Neg(Mul(x, x))))))), optional(Tanh(optional(Neg(x)))))",
]


def cases():
    for pattern in PATTERNS:
        yield pattern, tangle(random.Random(pattern), 14)
    for seed in range(24):
        rng = random.Random(seed)
        graph = random_graph(rng)
        pattern = random_choices(rng, graph) if seed % 2 else random_pattern(rng, graph, extended=True)
        with suppress(logicmatch.PatternError):
            list(logicmatch.find(pattern, graph, limit=1))
            yield pattern, random_graph(rng) if seed % 3 else graph


def test_no_miss_weighs_less_than_the_bound_of_an_op_in_it():
    slack = []
    for pattern, graph in cases():
        finder = searching.MissFinder(logicmatch.parse_pattern(pattern), graph, 1)
        slices = finder._candidates.slices_of_all(finder._candidates.seeds(), 1)
        least = {part.plan: finder._bounds.of(part, 180) for part in slices}
        relaxation = finder._relaxation(slices, searching.candidate_facts(slices, graph), 0, 180)
        for miss in relaxation._read_all(relaxation._solve("enum,180", 300, 2000)[0]):
            slack += [miss.weight - least[miss.plan][pick] for pick in miss.ops.items()]
    assert min(slack) == 0
    assert slack.count(0) > 100


def without_bounds(monkeypatch):
    def nothing_known(self, part, ceiling):
        return {(position, op): 0 for position, ops in part.ops.items() for op in ops}

    monkeypatch.setattr(bounds.Bounds, "of", nothing_known)


@pytest.mark.parametrize("misses", [False, True])
def test_the_misses_are_the_same_a_few_candidates_at_a_time(misses, monkeypatch):
    def said():
        return [str(logicmatch.explain(*case, misses=misses)) for case in cases()]

    monkeypatch.setattr(bounds, "_FIRST_CANDIDATES", 2)
    bounded = said()
    without_bounds(monkeypatch)
    assert bounded == said()
    assert sum("near miss" in text for text in bounded) > 15


def test_runs_of_pieces_with_no_near_miss_are_passed_over(monkeypatch):
    graph = layers(60, odd=41)
    searched, real = [], searching.MissFinder._search

    def counting(self, seeds):
        searched.append(seeds)
        return real(self, seeds)

    monkeypatch.setattr(searching.MissFinder, "_search", counting)
    monkeypatch.setattr(searching, "_SEEDS_FOR_AN_OP", 2)
    pattern = logicmatch.parse_pattern("Softmax(Tanh(Sub(Exp(_), _)))")
    found, pieces = searching.MissFinder(pattern, graph, None).misses(), len(searched)
    without_bounds(monkeypatch)
    assert found == searching.MissFinder(pattern, graph, None).misses()
    assert [miss.ops[-1].name for miss in found] == ["y42"]
    assert pieces < (len(searched) - pieces) / 2


def test_a_condition_sees_its_value_past_optional_ops():
    inner = "optional(Relu(optional(Exp(optional(Neg(optional(Abs(optional(Sin(x))))))))))"
    graph = model(["y = Softmax <axis = 1> (y0)"], ["y"])
    (miss,) = logicmatch.explain(f"Softmax({inner}, axis=0); assert rank(x) == 2", graph).misses
    assert [cause.kind for cause in miss.causes] == ["attribute"]
