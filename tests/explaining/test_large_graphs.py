"""`explain` on wide and on repeated graphs gives what it would without its short cuts, for less work."""

import pytest

import logicmatch
from logicmatch.explaining import neighbourhood, pieces, searching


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

    def counting(slices, facts, graph):
        sizes.append(len(facts["near", 3]))
        return real(slices, facts, graph)

    monkeypatch.setattr(searching, "Relaxation", counting)
    return sizes


@pytest.mark.parametrize(
    "pattern",
    [
        "Softmax(Add(MatMul(x, w), x))",
        "Softmax(through(Add(m, x), Tanh), axis=0)",
        "y = Tanh(Add(m, x)); assert uses(x) == 1",
    ],
)
def test_repeated_layers_are_solved_once(pattern, programs, monkeypatch):
    monkeypatch.setattr(searching, "_SEEDS_AT_ONCE", 6)
    graph, parsed = layers(36, odd=25), logicmatch.parse_pattern(pattern)

    def misses():
        return [(miss.ops, miss.causes) for miss in searching.MissFinder(parsed, graph).every_miss()]

    remembered, solved = misses(), len(programs)
    monkeypatch.setattr(pieces, "_COLUMNS", {})
    assert len(remembered) >= 30
    assert remembered == misses()
    assert solved < len(programs) - solved


@pytest.mark.parametrize("misses", [False, True])
def test_a_few_of_many_branches_are_tried(misses, programs, monkeypatch):
    lines = [f"m{at} = MatMul(y0, w)\n r{at} = {'Tanh' if at == 120 else 'Relu'}(m{at})" for at in range(130)]
    graph = model(lines, [f"r{at}" for at in range(130)])
    pattern = "a = Tanh(MatMul(x, _)); b = Erf(MatMul(x, _))"
    monkeypatch.setattr(neighbourhood, "_FEW_CANDIDATES", 100)
    thinned, size = str(logicmatch.explain(pattern, graph, misses=misses)), programs[0]
    programs.clear()
    monkeypatch.setattr(neighbourhood, "_MANY_READERS", 1000)
    assert thinned == str(logicmatch.explain(pattern, graph, misses=misses))
    assert misses or size < programs[0] / 2
