"""The short cut that rules out products which cannot be 0 loses no proof."""

import random

import pytest

from logicmatch.ir import dims
from logicmatch.ir.parts import Tie
from logicmatch.shapes.products import ZERO, Equation, Product
from logicmatch.shapes.theory import Theory, stated_facts

NAMES = "abcde"
PRODUCTS = [Product(1, tuple(names)) for names in (*NAMES, "ab", "cd", "ace")]


@pytest.mark.parametrize("seed", range(3))
def test_the_zeros_are_those_that_the_whole_search_proves(seed):
    draw, found = random.Random(seed), []

    def side():
        factors = [str(draw.choice([0, 1, 1, 1, 1, 2, 3])), *draw.choices(NAMES, k=draw.randint(1, 2))]
        return dims.parse("*".join(factors) + draw.choice(["", "", "", f" + {draw.choice(NAMES)}"]))

    for _ in range(10):
        facts = stated_facts([Tie(side(), side(), "given") for _ in range(draw.randint(1, 3))], {})
        short, whole = (Theory(facts, set(), set()) for _ in range(2))
        found.append(short.zeros(PRODUCTS))
        assert found[-1] == {goal.left for goal in whole.proved([Equation(one, ZERO) for one in PRODUCTS])}
    assert any(found)
