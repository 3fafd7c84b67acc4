"""On random graphs and patterns, every way of running the rules agrees with the brute-force oracle."""

import os
import random
from collections import Counter
from dataclasses import replace

import brute_force
import clingo
import pytest
from random_cases import random_choices, random_graph, random_mixed_condition, random_pattern

from logicmatch import PatternError, load, parse_pattern
from logicmatch.compiler.planning import compile_pattern
from logicmatch.facts.of_graph import facts_text
from logicmatch.querying import query
from logicmatch.querying.encoding import encode
from logicmatch.querying.matching import Options, Query, find, find_with
from logicmatch.querying.undecided import undecided

# More seeds make a longer hunt: LOGICMATCH_SEEDS=200 pytest tests/querying/test_against_brute_force.py
SEEDS = range(int(os.environ.get("LOGICMATCH_SEEDS", "4")))
CASES_A_SEED = 20
FAMILIES = {
    "core": lambda rng, graph: random_pattern(rng, graph, False),
    "extended": lambda rng, graph: random_pattern(rng, graph, True),
    "choices": random_choices,
    "mixed conditions": random_mixed_condition,
}


def cases(seed, family):
    rng = random.Random(f"{family} {seed}")
    for _ in range(CASES_A_SEED):
        graph = random_graph(rng)
        text = FAMILIES[family](rng, graph)
        options = rng.choice([{}, {}, {"permutations": True}, {"disjoint": True}, {"largest": True}])
        try:
            pattern = parse_pattern(text)
            compile_pattern(pattern, {})
        except PatternError:
            assert family == "choices", text
            continue
        if len(pattern.steps) <= 10:
            yield text, pattern, graph, options


def identity(match):
    return tuple(op.id for op in match.ops), frozenset(
        (label, value.id) for label, value in match.bindings.items()
    )


def described(matches):
    return [(identity(match), match.passed, match.removed, match.attributes) for match in matches]


def held_to_the_oracle(pattern, graph, text, permutations=False, disjoint=False, largest=False):
    """The matches under these options, once the oracle has agreed to each."""
    found = list(find(pattern, graph, permutations=permutations))
    expected = brute_force.matches(pattern, graph, permutations)
    assert [identity(match)[0] for match in found] == [same[0].positions for same in expected], text
    for same in expected:
        ways = {(each.identity, each.passed - set(each.ops.values())) for each in same}
        assert sum((identity(match), frozenset(match.passed)) in ways for match in found) == 1, text
    # The contract leaves open which of two paths or branches over the same ops comes first.
    if all(isinstance(step, brute_force.Call) for step in pattern.steps):
        assert [identity(match) for match in found] == [same[0].identity for same in expected], text
    if disjoint or largest:
        return [found[index] for index in brute_force.disjoint([m.ops + m.passed for m in found], largest)]
    return found


def unfolded(pattern, ops_by_kind, permutations, most):
    return compile_pattern(pattern, ops_by_kind, permutations)


SEARCHING = Query, "_fits_at_once", False
# Each other way of running the rules: its options, and what makes a small case take it.
WAYS = {
    "answer sets, in order": ({"limit": 10**6}, SEARCHING),
    "answer sets, all": ({}, SEARCHING),
    "with a check": ({"check": lambda _: True}, None),
    "with every choice made first": ({}, (query, "compile_open_choices", unfolded)),
    "with symmetries left in": ({}, (query, "_PLANS_FOR_SYMMETRY", 0)),
    "unsliced": ({}, None),
    "datalog": ({"engine": "datalog"}, None),
    "datalog, in windows": ({"limit": 10**6, "engine": "datalog"}, SEARCHING),
}


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", SEEDS)
def test_both_forms_and_both_engines(seed, family, monkeypatch):
    matched = 0
    for text, pattern, graph, options in cases(seed, family):
        expected = described(held_to_the_oracle(pattern, graph, text, **options))
        assert described(find(pattern, graph, **options)) == expected, f"{text} {options}"
        for way in random.Random(text).sample(sorted(WAYS), 3 if expected else 1):
            more, forced = WAYS[way]
            with monkeypatch.context() as patch:
                if forced:
                    patch.setattr(*forced)
                found = find_with(pattern, graph, Options(**options, **more), sliced=way != "unsliced")
                assert described(found) == expected, f"{way}: {text} {options}"
        matched += bool(expected)
    assert matched


@pytest.mark.parametrize("seed", SEEDS)
def test_the_places_that_might_match(seed):
    for text, pattern, graph, _ in cases(seed, "mixed conditions"):
        might = held_to_the_oracle(replace(pattern, supposes=True), graph, text)
        told = [*find(pattern, graph), *undecided(pattern, graph).gained]
        assert Counter(map(identity, told)) == Counter(map(identity, might)), text


def stock_clingo(program):
    complaints, answers = [], []
    control = clingo.Control(["0"], logger=lambda _, message: complaints.append(message))
    control.add("base", [], program)
    control.ground([("base", [])])
    control.solve(on_model=lambda model: answers.append(model.symbols(shown=True)))
    assert not complaints
    return answers


def named(match):
    return tuple(op.id for op in match.ops), frozenset(
        (label, value.name) for label, value in match.bindings.items()
    )


def pairs(symbols):
    return frozenset((label.string, name.string) for label, name in (symbol.arguments for symbol in symbols))


def from_one_model(program):
    (atoms,) = stock_clingo(program)
    return Counter(
        (tuple(op.number for op in a.arguments[1].arguments), pairs(a.arguments[2].arguments)) for a in atoms
    )


def from_answer_sets(program):
    return Counter(
        (
            tuple(atom.arguments[1].number for atom in sorted(atoms) if atom.name == "chosen"),
            pairs(atom for atom in atoms if atom.name == "binding"),
        )
        for atoms in stock_clingo(program)
    )


@pytest.mark.parametrize("family", ["extended", "choices", "mixed conditions"])
@pytest.mark.parametrize("seed", SEEDS)
def test_printed_programs_and_saved_facts(seed, family):
    for text, pattern, graph, _ in cases(seed, family):
        expected = list(map(named, find(pattern, graph)))
        if not expected and len(text) % 3:
            continue
        facts, once = facts_text(graph), Counter(set(expected))
        assert list(map(named, find(pattern, load(facts)))) == expected, text
        assert from_one_model(encode(pattern, graph)) == once, text
        # Matches that differ only in an attribute are shown alike.
        shown = from_answer_sets(encode(pattern, graph, answer_sets=True))
        assert shown == once or ("=k" in text and shown.keys() == once.keys()), text
        if "proved(" not in encode(pattern):
            assert from_one_model(encode(pattern) + facts) == once, text
