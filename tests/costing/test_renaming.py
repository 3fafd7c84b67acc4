"""Sharing answers among ops whose types differ only in their symbols changes no type and no cost."""

import random

import pytest
from support import onnx_text

import logicmatch
from logicmatch.costing.renaming import Renamer
from logicmatch.linting.subject import Subject

STEPS = (
    "{y} = Relu({x})",
    "{y} = Add({x}, {z})",
    "{y} = Transpose({x})",
    "{y} = MatMul({x}, {z})",
    "{y} = Concat <axis = 0> ({x}, {z})",
    "{y} = Flatten <axis = 0> ({x})",
    "{y}s = Shape({z}); {y} = Reshape({x}, {y}s)",
    "{y}s = Shape({z}); {y} = Expand({x}, {y}s)",
    "{y}n = NonZero({x}); {y} = Cast <to = 1> ({y}n)",
    "{y} = Slice({x}, one, far)",
    "{y} = Slice({x}, one, far, one, two)",
)
LISTS = {"one": 1, "two": 2, "far": 2**40}


def layers(seed):
    """Copies of one layer, whose inputs have sizes that are drawn from a few symbols."""
    draw = random.Random(seed)
    steps = [(draw.choice(STEPS), draw.randrange(at), draw.randrange(at)) for at in range(2, 8)]
    nodes = [f"{name} = Constant <value = int64[1] {{{number}}}> ()" for name, number in LISTS.items()]
    inputs = []
    for layer in range(30):
        sizes = draw.choices(["a", "b", "c", "d", "?"], k=4)
        inputs += (f"float[{sizes[at]},{sizes[at + 2]}] v{layer}_{at}" for at in range(2))
        for at, (step, x, z) in enumerate(steps, 2):
            nodes += step.format(y=f"v{layer}_{at}", x=f"v{layer}_{x}", z=f"v{layer}_{z}").split("; ")
    return onnx_text(", ".join(inputs), "float[?,?] v0_7", *nodes)


def worked_out(text):
    graph = logicmatch.load(text)
    walk = logicmatch.cost(graph).walk
    costs = [(work.product_flops, work.flops, work.bytes) for work in walk.works]
    return costs, walk.inference.tensors, Subject(graph).tensors


@pytest.mark.parametrize("seed", range(10))
def test_renamed_answers_are_those_that_would_be_worked_out(seed, monkeypatch):
    answer, shared = Renamer.answer, []
    monkeypatch.setattr(Renamer, "answer", lambda *asked: shared.append(answer(*asked)) or shared[-1])
    found = worked_out(layers(seed))
    monkeypatch.setattr(Renamer, "answer", lambda *_: None)
    assert any(shared) and found == worked_out(layers(seed))
