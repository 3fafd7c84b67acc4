"""The shared graph algorithms, held to plain reachability on small random graphs."""

import random

import pytest

from logicmatch.base.graphs import (
    connected_components,
    postorder,
    strongly_connected_components,
    topological_order,
)

SEEDS = range(20)


def random_graph(seed):
    """Shuffled nodes and their edges. Even seeds give no cycle."""
    chance = random.Random(seed)
    nodes = chance.sample(range(10), 10)
    edges = [tuple(chance.sample(nodes, 2)) for _ in range(chance.randint(4, 16))]
    return nodes, edges if seed % 2 else [tuple(sorted(edge)) for edge in edges]


def paths(edges):
    found = set(edges)
    while more := {(a, d) for a, b in found for c, d in edges if b == c} - found:
        found |= more
    return found


@pytest.mark.parametrize("stable", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_a_topological_order_holds_all_that_no_cycle_leads_to(seed, stable):
    nodes, edges = random_graph(seed)
    reaches, order = paths(edges), topological_order(nodes, edges, stable=stable)
    assert sorted(order) == sorted(set(nodes) - {end for start, end in reaches if (start, start) in reaches})
    assert all(order.index(start) < order.index(end) for start, end in edges if end in order)


def test_a_stable_order_moves_only_what_must_wait():
    assert topological_order("abcd", [("c", "b")], stable=True) == list("acbd")


@pytest.mark.parametrize("seed", SEEDS)
def test_a_postorder_holds_every_node_after_the_inputs_that_are_on_no_cycle(seed):
    nodes, edges = random_graph(seed)
    order = postorder(nodes, [[start for start, end in edges if end == node] for node in range(10)])
    reaches = paths(edges)
    assert sorted(order) == sorted(nodes)
    assert all(order.index(start) < order.index(end) for start, end in edges if (end, end) not in reaches)


@pytest.mark.parametrize("seed", SEEDS)
def test_components_are_the_nodes_that_reach_each_other(seed):
    nodes, edges = random_graph(seed)
    followers = {node: [end for start, end in edges if start == node] for node in nodes}
    strong, reaches = list(strongly_connected_components(nodes, followers)), paths(edges)
    assert {(a, b) for group in strong for a in group for b in group} == {
        (a, b) for a, b in reaches if (b, a) in reaches
    }
    numbers = connected_components(edges)
    assert {(a, b) for a in numbers for b in numbers if numbers[a] == numbers[b]} == paths(
        edges + [edge[::-1] for edge in edges]
    )


def test_a_long_ring_needs_no_recursion():
    count = 20_000
    ring = [[(node + 1) % count] for node in range(count)]
    assert [len(group) for group in strongly_connected_components([0], dict(enumerate(ring)))] == [count]
    assert postorder([0], ring) == list(reversed(range(count)))
