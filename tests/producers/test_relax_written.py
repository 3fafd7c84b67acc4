"""TVM parses the Relax that is written, finds it well formed, and computes the same numbers with it."""

import pytest
from op_pairs import pair_patterns
from support import DUMPS
from tvm_edits import edits

import logicmatch

tvm = pytest.importorskip("tvm")
numpy = pytest.importorskip("numpy")
relax = tvm.relax

AWKWARD = DUMPS / "relax_awkward.py.txt"
NAMES = ["awkward", "control_flow", "cnn_composite", "llama_symbolic"]


def parsed(data):
    module = tvm.script.from_source(data.decode())
    check = getattr(relax.analysis, "check_well_formed", relax.analysis.well_formed)
    assert check(module) is not False
    return module


def numbers(data):
    machine = relax.VirtualMachine(tvm.compile(parsed(data), target="llvm"), tvm.cpu())
    chance = numpy.random.default_rng(0)
    arrays = [chance.normal(size=shape).astype("float32") for shape in ((3, 8), (8, 8))]
    found = []
    for flag in (True, False):
        result, parts = machine["main"](*map(tvm.runtime.tensor, [*arrays, numpy.array(flag)]))
        found += [tensor.numpy().ravel() for tensor in (result, *parts)]
    return numpy.concatenate(found)


@pytest.mark.parametrize("name", NAMES)
def test_every_edited_pair_is_well_formed(name):
    graph = logicmatch.load(DUMPS / f"relax_{name}.py.txt")
    modules = []
    for pattern in pair_patterns(graph, ["relax.match_cast"])[:: 1 if len(graph.ops) < 30 else 9]:
        modules += [parsed(outcome.data) for edit in edits(pattern, graph) if (outcome := edit()).applied]
    assert len(modules) > 5


def test_a_call_of_a_local_function_can_be_lifted():
    outcome = logicmatch.partition("relax.Call(...)", logicmatch.load(DUMPS / "relax_cnn_composite.py.txt"))
    assert len(outcome.applied) == 5
    parsed(outcome.data)


def test_lifted_and_rewritten_modules_give_the_same_numbers():
    graph = logicmatch.load(AWKWARD)
    expected = numbers(AWKWARD.read_bytes())
    rule = "y = relax.nn.relu(x); replace(y, relax.maximum(x, 0))"
    outcomes = [logicmatch.rewrite(rule, graph)]
    outcomes += [logicmatch.partition(pattern, graph) for pattern in pair_patterns(graph)[::2]]
    changed = [outcome for outcome in outcomes if outcome.applied]
    assert len(changed) > 5
    for outcome in changed:
        numpy.testing.assert_allclose(numbers(outcome.data), expected, rtol=1e-5, atol=1e-6)
