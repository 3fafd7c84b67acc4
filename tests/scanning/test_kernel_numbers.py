"""The nodes of a raised kernel give the kernel's numbers, and a kernel that cannot be raised is named."""

import random

import clingo
import numpy
import pytest
from asp_rules import rules_of
from interpreter import UntoldError
from kernel_cases import INEXACT, NUMBERS, OPEN_SLICES, STORE_IN_A_LOOP, UNRAISED
from mlir_kernels import KernelInterpreter, function, generic

import logicmatch
from logicmatch.facts import library
from logicmatch.meaning.program import nodes_of

FILES = ("arith", "iree", "kernels", "linalg", "relayouts", "subscripts", "tensor", "tosa")


def id_of(interpreter, name):
    return next(id_ for id_, value in interpreter.values.items() if value.name == name)


@pytest.mark.parametrize("name", NUMBERS)
def test_the_nodes_give_the_numbers(name):
    text, formula = NUMBERS[name]
    interpreter = KernelInterpreter(text)
    expected, found = formula(*interpreter.fed.values()), interpreter.named("%y")
    assert found.shape == expected.shape
    numpy.testing.assert_allclose(found, expected, rtol=1e-3)
    assert not interpreter.unraised


@pytest.mark.parametrize("name", INEXACT)
def test_what_the_nodes_leave_out_is_unaccounted(name):
    text, operation = INEXACT[name]
    interpreter = KernelInterpreter(text)
    assert interpreter.nodes.get(id_of(interpreter, "%y"), [None])[0] == operation
    assert not interpreter.unraised
    with pytest.raises(UntoldError):
        interpreter.named("%y")


@pytest.mark.parametrize("name", OPEN_SLICES)
def test_a_bound_that_is_not_known_is_not_guessed(name):
    interpreter = KernelInterpreter(OPEN_SLICES[name])
    assert any("unknown" in cut for cut in interpreter.attributes[id_of(interpreter, "%y")]["cut"])


@pytest.mark.parametrize("name", UNRAISED)
def test_a_kernel_that_cannot_be_raised_is_named(name):
    interpreter = KernelInterpreter(UNRAISED[name])
    assert interpreter.unraised == {"%y"}
    with pytest.raises(UntoldError):
        interpreter.named("%y")


def test_so_is_a_store_in_a_loop():
    (name,) = KernelInterpreter(STORE_IN_A_LOOP).unraised
    assert "dispatch.tensor.store" in name


def test_every_rule_fires_and_grounding_decides_every_atom():
    texts = [text for text, _ in (*NUMBERS.values(), *INEXACT.values())]
    texts += [*OPEN_SLICES.values(), *UNRAISED.values(), STORE_IN_A_LOOP]
    whole = "".join(text.replace("@main", f"@case{number}") for number, text in enumerate(texts))
    nodes = nodes_of(logicmatch.load(f"module {{\n{whole}}}\n"))
    probes = {
        f'fired("{file}",{rule.location.begin.line})': "; ".join(map(str, rule.body))
        for file in FILES
        for rule in rules_of(library.encoding(f"vocabulary/{file}.lp"))
        if rule.body
    }
    control = clingo.Control(["--warn=none"])
    control.add(nodes.vocabulary.text + "\n".join(nodes.as_rules()))
    control.add("".join(f"{head} :- {body}.\n" for head, body in probes.items()))
    control.ground()
    assert all(atom.is_fact for atom in control.symbolic_atoms)
    fired = {str(atom.symbol) for atom in control.symbolic_atoms.by_signature("fired", 2)}
    assert not probes.keys() - fired, " ".join(sorted(probes.keys() - fired))
    for signature in (("node", 3), ("node", 4), ("node_attribute", 3), ("opaque_edge", 2)):
        derived = {str(atom.symbol) for atom in control.symbolic_atoms.by_signature(*signature)}
        assert derived <= {atom for run in nodes.facts([signature[0]]) for atom in run}


class RandomKernel:
    """It chooses, by its indices, between two elements whose subscripts are random arithmetic on those."""

    def __init__(self, chance, name):
        self.chance, self.name, self.lines = chance, name, []
        self.shape = [chance.choice((1, 2, 3, 4, 6, 8)) for _ in range(2)]
        self.grids = dict(zip(("%i", "%j"), numpy.indices(self.shape), strict=True))

    def index(self, depth):
        chance = self.chance
        if depth == 0 or chance.random() < 0.25:
            return chance.choice(list(self.grids.items()))
        number = chance.choice((1, 2, 2, 3, 4, 6))
        kind = chance.choice(("addi", "subi", "muli", "divsi", "remsi"))
        sides = [self.index(depth - 1), (f"%c{number}", numpy.full(self.shape, number))]
        if kind in ("addi", "subi"):
            sides = chance.sample([sides[0], chance.choice((sides[1], self.index(depth - 1)))], 2)
        (left, a), (right, b) = sides
        results = {"addi": a + b, "subi": a - b, "muli": a * b}
        quotient = numpy.trunc(a / number).astype(int)
        results |= {"divsi": quotient, "remsi": a - quotient * number}
        return self.step(f"arith.{kind} {left}, {right} : index"), results[kind]

    def step(self, text):
        self.lines.append(f"%s{len(self.lines)} = {text}")
        return f"%s{len(self.lines) - 1}"

    def element(self):
        (row, rows), (column, columns) = self.index(2), self.index(2)
        return self.step(f"tensor.extract %a[{row}, {column}] : <8x12>"), rows, columns

    def text(self):
        first, *self.first = self.element()
        second, *self.second = self.element()
        (index, at), number = self.index(2), self.chance.randrange(4)
        tests = {"slt": at < number, "sle": at <= number, "sgt": at > number, "sge": at >= number}
        predicate, self.test = self.chance.choice(
            [*tests.items(), ("eq", at == number), ("ne", at != number)]
        )
        test = self.step(f"arith.cmpi {predicate}, {index}, %c{number} : index")
        self.lines.append(f"%r = arith.select {test}, {first}, {second} : f32")
        return generic("ij", "", "{}x{}[i, j]".format(*self.shape), *self.lines, name=self.name)

    def result(self, a):
        """None if it reads out of bounds."""
        rows, columns = (numpy.where(self.test, *pair) for pair in zip(self.first, self.second, strict=True))
        is_inside = rows.min() >= 0 and columns.min() >= 0 and rows.max() < 8 and columns.max() < 12
        return a[rows, columns] if is_inside else None


@pytest.mark.parametrize("seed", range(2))
def test_random_subscripts_are_raised_rightly_or_not_at_all(seed):
    chance = random.Random(seed)
    kernels = [RandomKernel(chance, f"y{number}_") for number in range(250)]
    interpreter = KernelInterpreter(function("a:8x12", *(kernel.text() for kernel in kernels)))
    checked = 0
    for kernel in kernels:
        expected = kernel.result(interpreter.fed["%a"])
        try:
            found = interpreter.named(f"%{kernel.name}")
        except UntoldError:
            continue
        checked += 1
        assert expected is not None, kernel.lines
        assert found.tolist() == expected.tolist(), (kernel.shape, kernel.lines)
    assert checked > 25
