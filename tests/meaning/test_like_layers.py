"""Solving a few of a run of like layers gives what solving them all does."""

import random

import pytest
from random_idioms import RULES, Model

import logicmatch
from logicmatch.meaning import instances
from logicmatch.meaning.program import nodes_of
from logicmatch.meaning.repeats import Shortened
from logicmatch.meaning.value_facts import ValueFacts


class Stack(Model):
    """Each idiom reads the result of the one before, and all share one input."""

    def __init__(self):
        super().__init__(random.Random(0), spoils=False)
        self.shared = self.last = super().input(3)

    def input(self, rank):
        return (
            self.op("Reshape", self.op("ReduceSum", self.last, [0]), [4, 4]) if rank == 2 else self.laid(rank)
        )

    def laid(self, rank):
        return self.op("Expand", self.op("Cos", self.last), [4] * rank)

    def layer(self, seed, spoils=False):
        self.rng, self._may_spoil, self.is_spoiled = random.Random(seed), spoils, False
        for idiom in self.rng.sample(list(RULES), 3):
            total = self.op("Mul", self.op("ReduceSum", idiom(self), keepdims=0), self.op("Sqrt", 4.0))
            self.last = self.op("Add", self.op("Mul", self.shared, total), self.last)


def both_ways(model, monkeypatch):
    graph = logicmatch.load(model.finished(model.last))
    monkeypatch.setattr(instances, "_FEW_OPS", 0)
    quick = instances.locate(graph, with_members=True)
    was_shortened = "meaning" not in vars(graph)
    monkeypatch.setattr(instances, "_FEW_OPS", 10**9)
    assert quick == instances.locate(graph, with_members=True)
    return quick, was_shortened


@pytest.mark.parametrize("seed", range(3))
def test_two_runs_and_an_odd_layer_between_them(seed, monkeypatch):
    model = Stack()
    for layer in [seed] * 11 + [seed + 100] + [seed + 200] * 10:
        model.layer(layer, spoils=layer >= 100)
    found, was_shortened = both_ways(model, monkeypatch)
    assert was_shortened
    assert len(found) >= 33


def test_a_run_that_a_later_op_reads_from_is_solved_whole():
    model, results = Stack(), []
    for _ in range(12):
        model.layer(1)
        results.append(model.last)
    nodes = nodes_of(logicmatch.load(model.finished(model.op("Concat", *results, axis=0))))
    assert Shortened(nodes, ValueFacts(nodes)).runs == []


def test_a_size_that_grows_from_layer_to_layer_is_followed(monkeypatch):
    """Only in the layer that has 16 rows is their sum over 16 a mean."""
    model = Stack()
    x, row = model.op("ReduceSum", model.last, [0], keepdims=0), model.weight(1, 4)
    for _ in range(30):
        x = model.op("Concat", x, row, axis=0)
        mean = model.op("Div", model.op("ReduceSum", model.op("Mul", x, x), [0]), 16.0)
        x = model.last = model.op("Div", x, model.op("Sqrt", model.op("Add", mean, 0.1)))
    found, was_shortened = both_ways(model, monkeypatch)
    assert ([one.idiom for one in found], was_shortened) == (["rms_norm"], False)
