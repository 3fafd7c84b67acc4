"""`explain` on wide and on repeated graphs gives what it would without its short cuts, for less work."""

import random

import pytest
from random_cases import random_graph, random_pattern
from support import EXAMPLES

import logicmatch
from logicmatch.explaining import neighbourhood, pieces, relaxation, searching


def model(lines, outputs):
    returned = ", ".join(f"float[4,4] {name}" for name in outputs)
    header = '<ir_version: 10, opset_import: ["" : 18]>\nmain (float[4,4] y0, float[4,4] w)'
    return logicmatch.load(f"{header} => ({returned}) {{\n{chr(10).join(lines)}\n}}\n".encode())


def layers(count, odd):
    """Layers that are all alike but for one, which has another op and another attribute."""
    lines = [
        f"w{at} = Neg(y{at})\n m{at} = MatMul(y{at}, w{at})\n a{at} = {'Sub' if at == odd else 'Add'}(m{at}, y{at})\n"
        f"t{at} = Tanh(a{at})\n y{at + 1} = Softmax <axis = {0 if at == odd + 3 else 1}> (t{at})"
        for at in range(count)
    ]
    return model(lines, [f"y{count}"])


@pytest.fixture
def programs(monkeypatch):
    """The number of candidates in each program that is solved."""
    sizes, real = [], searching.Relaxation

    def counting(slices, facts, *rest):
        sizes.append(len(facts["near", 3]))
        return real(slices, facts, *rest)

    monkeypatch.setattr(searching, "Relaxation", counting)
    return sizes


def misses_of(pattern, graph, count=None):
    finder = searching.MissFinder(logicmatch.parse_pattern(pattern), graph, count)
    return [(miss.ops, miss.causes) for miss in finder.misses()], finder.has_more


@pytest.fixture
def small_pieces(monkeypatch):
    """Call it, and every graph is cut into pieces of a few seeds."""

    def cut():
        for name, value in (("_FEW_SEEDS", 0), ("_FEW_SAMPLED", 0), ("_SEEDS_FOR_AN_OP", 2)):
            monkeypatch.setattr(searching, name, value)

    return cut


@pytest.mark.parametrize(
    "pattern",
    [
        "Softmax(Add(MatMul(x, w), x))",
        "Softmax(through(Add(m, x), Tanh), axis=0)",
        "y = Tanh(Add(m, x)); assert uses(x) == 1",
        "y = Softmax(Tanh(MatMul(x, w))); assert dim(x, 0) == 4",
    ],
)
def test_repeated_layers_are_solved_once(pattern, programs, small_pieces, monkeypatch):
    graph = layers(36, odd=25)
    whole = misses_of(pattern, graph)
    small_pieces()
    programs.clear()
    assert len(whole[0]) >= 30
    assert misses_of(pattern, graph) == whole
    solved = len(programs)
    monkeypatch.setattr(pieces, "_COLUMNS", {})
    assert misses_of(pattern, graph) == whole
    assert solved < len(programs) - solved


def test_layers_whose_numbers_differ_are_told_apart(programs, small_pieces):
    lines = [
        f"c{at} = Constant <value = float[2] {{1, {-at if at == 17 else at + 1}}}> ()\n"
        f"m{at} = Mul(y{at}, c{at})\n y{at + 1} = Relu(m{at})"
        for at in range(30)
    ]
    small_pieces()
    found, _ = misses_of("Relu(Mul(x, c), alpha=1); assert all(value(c) > 0)", model(lines, ["y30"]))
    assert [ops[0].name for ops, causes in found if len(causes) == 2] == ["m17"]
    assert len(programs) < 15 < len(found)


def test_a_sample_holds_the_one_layer_whose_numbers_fit(monkeypatch):
    lines = [
        f"c{at} = Constant <value = float[2] {{1, {1 if at == 17 else -1}}}> ()\n"
        f"m{at} = Mul(y{at}, c{at})\n y{at + 1} = Relu(m{at})"
        for at in range(30)
    ]
    monkeypatch.setattr(neighbourhood, "_FEW_CANDIDATES", 10)
    found, _ = misses_of("Relu(Mul(x, c), alpha=1); assert all(value(c) > 0)", model(lines, ["y30"]), 1)
    assert [ops[0].name for ops, _ in found] == ["m17"]


def tangle(rng, size):
    """A graph with no repeats, in which an op reads what was made shortly before."""
    names, lines = ["w", "y0"], []
    for at in range(size):
        kind = rng.choice(["Add", "Mul", "Relu", "Tanh", "Exp", "Neg"])
        operands = [
            names[-1 - min(int(rng.expovariate(0.7)), at)] for _ in range(1 + (kind in ("Add", "Mul")))
        ]
        lines.append(f"v{at} = {kind}({', '.join(operands)})")
        names.append(f"v{at}")
    return model(lines, names[-1:])


@pytest.mark.parametrize(
    "pattern",
    [
        "Tanh(Exp(Relu(x)))",
        "Add(Neg(x), Mul(x, Exp(_)))",
        "Relu(through(Mul(x, x), Neg | Exp))",
        "Exp(_(Tanh(x)))",
    ],
)
def test_pieces_hold_every_miss_of_the_whole(pattern, monkeypatch):
    graph, parsed = tangle(random.Random(pattern), 90), logicmatch.parse_pattern(pattern)
    finder = searching.MissFinder(parsed, graph, None)
    candidates, seeds = finder._candidates, finder._candidates.seeds()

    def ranks(slices, seeds):
        facts = searching.candidate_facts(slices, graph) | {("seed", 1): [(op.id,) for op in seeds]}
        solved = finder._solve(slices, facts, may_overlap=True)
        return {miss.rank for miss in solved.misses}

    found = [ranks(candidates.slices_of_piece(run, 1)[0], run) for run in pieces.cut_into_pieces(seeds, 4)]
    monkeypatch.setattr(candidates, "_lists_all", False)
    whole = ranks(candidates.slices_of_all(seeds, len(seeds)), seeds)
    assert len(whole) >= 5
    assert set().union(*found) == whole


@pytest.mark.parametrize("pattern", ["Softmax(Tanh(Sub(m, x)), axis=0)", "Tanh(Add(x, x), alpha=1)"])
def test_the_nearest_misses_are_the_same_in_pieces(pattern, small_pieces):
    graph = layers(12, odd=7)
    whole = misses_of(pattern, graph, 3)
    small_pieces()
    assert len(whole[0]) == 3
    assert misses_of(pattern, graph, 3) == whole


def test_far_misses_are_looked_for_among_the_first_ops_and_say_so(monkeypatch):
    graph, pattern = layers(12, odd=7), "Tanh(Neg(Add(x, x, k=1), k=1), k=1)"
    whole = logicmatch.explain(pattern, graph)
    monkeypatch.setattr(searching, "_FEW_SAMPLED", 7)
    cut = logicmatch.explain(pattern, graph)
    assert cut.misses == whole.misses != []
    assert "cut short" in str(cut)
    assert "cut short" not in str(whole)


def test_misses_that_are_too_many_to_list_come_in_the_same_order(monkeypatch):
    rng = random.Random(5)
    cases = [(random_pattern(rng, graph := random_graph(rng), extended=True), graph) for _ in range(8)]

    def said():
        return [str(logicmatch.explain(*case, misses=misses)) for case in cases for misses in (False, True)]

    def too_many(*arguments):
        real(*arguments)

    listed, real = said(), relaxation.Relaxation._listed
    monkeypatch.setattr(relaxation.Relaxation, "_listed", too_many)
    assert said() == listed


@pytest.mark.parametrize("misses", [False, True])
def test_a_few_of_many_branches_are_tried(misses, programs, monkeypatch):
    lines = [f"m{at} = MatMul(y0, w)\n r{at} = {'Tanh' if at == 120 else 'Relu'}(m{at})" for at in range(130)]
    graph = model(lines, [f"r{at}" for at in range(130)])
    pattern = "a = Tanh(MatMul(x, _)); b = Erf(MatMul(x, _))"
    monkeypatch.setattr(neighbourhood, "_FEW_CANDIDATES", 100)
    thinned, size = str(logicmatch.explain(pattern, graph, misses=misses)), programs[0]
    programs.clear()
    monkeypatch.setattr(neighbourhood, "_MANY_READERS", 1000)
    monkeypatch.setattr(neighbourhood, "FEW_READERS", 1000)
    assert thinned == str(logicmatch.explain(pattern, graph, misses=misses))
    assert size < programs[0] / 2


def test_a_condition_sees_its_value_past_optional_ops():
    inner = "optional(Relu(optional(Exp(optional(Neg(optional(Abs(optional(Sin(x))))))))))"
    graph = model(["y = Softmax <axis = 1> (y0)"], ["y"])
    (miss,) = logicmatch.explain(f"Softmax({inner}, axis=0); assert rank(x) == 2", graph).misses
    assert [cause.kind for cause in miss.causes] == ["attribute"]


def test_larger_formulas_are_not_searched_further_off_than_enough_near_misses(monkeypatch):
    ceilings, real = [], searching.Relaxation

    def noting(slices, facts, graph, ceiling):
        ceilings.append(ceiling)
        return real(slices, facts, graph, ceiling)

    monkeypatch.setattr(searching, "Relaxation", noting)
    explanation = logicmatch.explain("@rope", logicmatch.load(EXAMPLES / "bert.onnx"))
    assert ceilings == [relaxation.ANY_WEIGHT, relaxation.NEAR_ENOUGH, relaxation.NEAR_ENOUGH]
    assert len(explanation.misses) == 3 and explanation.is_cut and not explanation.notes
