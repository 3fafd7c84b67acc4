"""Proves equations with `//` and `%`: by rewriting, then from the ties between products, then by cases."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise

from logicmatch.ir import dims
from logicmatch.ir.dims import Size
from logicmatch.ir.parts import Tie
from logicmatch.shapes import opaque, quotients, remainders
from logicmatch.shapes.definitions import ProvedEquation, SymbolDefinitions
from logicmatch.shapes.proof import Proof
from logicmatch.shapes.theory import SUBSTITUTIONS, Theory, stated_facts
from logicmatch.shapes.wording import write_proof

_GUESSES = 8


class DivisionProver:
    """A prover for equations with `//` and `%`.

    Its private methods return the step that concludes what they were asked, or None.
    """

    def __init__(self, definitions: SymbolDefinitions) -> None:
        self.definitions = definitions
        self._steps, self._ties = definitions.steps, definitions.unsolved
        self._bounded = False

    def holds(self, left: Size, right: Size) -> bool:
        return self._equation(left, right) is not None

    def prove(self, left: Size, right: Size) -> Proof:
        self._bounded = False
        last = self._equation(left, right)
        if last is None:
            return Proof(f"{left} == {right}", False, bounded=self._bounded or self.definitions.bounded)
        return Proof(f"{left} == {right}", True, self._steps.leading_to(last))

    def simplified(self, size: Size) -> Size:
        return self.definitions.rewritten(size, 0)[-1].left

    def _equation(self, left: Size, right: Size) -> int | None:
        lemmas: dict[str, ProvedEquation] = {}
        for _ in range(SUBSTITUTIONS):
            rounds = self.definitions.rewritten(left, right, lemmas)
            sides = rounds[-1][:2]
            if last := self._by_products(*sides) or self._by_cases(*sides):
                for after, before in pairwise(reversed(rounds)):
                    uses = *after.by, *self._steps.unless_plain(last)
                    last = self._steps.concluded(f"{before.left} == {before.right}", *uses)
                return last
            if (lemma := self._exact_quotient(*sides)) is None:
                break
            lemmas[str(lemma.left)] = lemma
        return None

    def _by_products(self, left: Size, right: Size) -> int | None:
        """Proves an equation from the unsolved ties with shapes.lp, and takes its steps over."""
        if left == right:
            return self.definitions.show(left, right, "identity").step
        if self._tied.isdisjoint(opaque.mentioned(dims.subtract(left, right))) or self._theory.contradictory:
            return None
        proof = write_proof(self._theory, left, right, {})
        self._bounded |= proof.bounded
        numbers = [0]
        for step in proof.steps:
            uses = (numbers[use] for use in step.uses)
            numbers.append(
                self._givens[step.claim] if step.rule == "given" else self._steps.add(*step[:2], *uses)
            )
        return numbers[-1] or None

    def _by_cases(self, left: Size, right: Size) -> int | None:
        gap = dims.subtract(left, right)
        names = set(opaque.mentioned(gap))
        related = [tie for tie in self._ties if not names.isdisjoint(remainders.moduli([tie.gap]))]
        for ties in ([], related) if related else ([],):
            gaps = [tie.gap for tie in ties]
            modulus = remainders.moduli([gap, *gaps])
            verdict = bool(modulus) and remainders.holds_by_cases(gap, gaps, modulus)
            self._bounded |= verdict is None
            if verdict:
                cases = ", ".join(f"{name} modulo {divisor}" for name, divisor in modulus.items())
                return self.definitions.show(
                    left, right, "each", *(tie.step for tie in ties), origin=cases
                ).step
        return None

    def _exact_quotient(self, left: Size, right: Size) -> ProvedEquation | None:
        """A division in the goal that the ties show to leave nothing over."""
        gap = dims.subtract(left, right)
        for name in dict.fromkeys(reversed(opaque.mentioned(gap))) if self._ties else ():
            dividend, divisor = quotients.operands(name) or (0, 0)
            if (nonzero := self.definitions.why_nonzero(divisor)) is None:
                continue
            guesses = (quotients.divide(*pair) for pair in self._fractions(name, dividend, divisor, gap))
            whole = (value for value, rest in guesses if rest == 0 and name not in opaque.mentioned(value))
            for value in islice(dict.fromkeys(whole), _GUESSES):
                if step := self._by_products(dividend, dims.multiply(divisor, value)):
                    return self.definitions.show(dims.symbol(name), value, "exact", step, *nonzero)
        return None

    def _fractions(self, name: str, dividend: Size, divisor: Size, gap: Size) -> Iterator[tuple[Size, Size]]:
        """What the quotient `name` may be: what the goal needs, or the division with a tie's sides exchanged."""
        times, rest = quotients.divide(gap, dims.symbol(name))
        if times != 0:
            yield dims.multiply(-1, rest), times
        names = {*dims.symbols(dividend), *dims.symbols(divisor)}
        for tie in self._ties:
            if not names.isdisjoint(dims.symbols(tie.gap)):
                sides = _sides(tie.gap)
                for one, other in (sides, sides[::-1]):
                    if other != 0:
                        yield dims.multiply(dividend, one), dims.multiply(divisor, other)

    @cached_property
    def _tied(self) -> set[str]:
        return {name for tie in self._ties for name in opaque.mentioned(tie.gap)}

    @cached_property
    def _nonzero(self) -> dict[str, int]:
        reasons = {name: self.definitions.why_nonzero(dims.symbol(name)) for name in sorted(self._tied)}
        return {name: steps[0] for name, steps in reasons.items() if steps}

    @cached_property
    def _givens(self) -> dict[str, int]:
        """The step for each claim that the theory takes as given."""
        equations = {f"{tie.left} == {tie.right}": tie.step for tie in self._ties}
        return equations | {f"{name} != 0": step for name, step in self._nonzero.items()}

    @cached_property
    def _theory(self) -> Theory:
        ties = [Tie(tie.left, tie.right, "") for tie in self._ties]
        return Theory(stated_facts(ties, {}), self._nonzero.keys(), set())


def _sides(gap: Size) -> tuple[Size, Size]:
    """The terms that are added, and those that are taken away."""
    added = dims.from_terms({names: factor for names, factor in dims.terms(gap) if factor > 0})
    return added, dims.subtract(added, gap)
