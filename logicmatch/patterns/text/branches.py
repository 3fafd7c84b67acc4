"""Works out which steps and conditions belong only to a branch of `a | b` or `maybe(b)`."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence

from logicmatch.patterns.model import ANY, Condition, Either, Label, Step, guarded


def alternatives(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        return [*alternatives(node.left), *alternatives(node.right)]
    return [node]


def shared_operand(options: Sequence[ast.expr]) -> ast.Name | None:
    """The label that each of these ops reads first."""
    firsts = [node.args[0] if isinstance(node, ast.Call) and node.args else None for node in options]
    labels = [node for node in firsts if isinstance(node, ast.Name)]
    return labels[0] if len(labels) == len(options) and len({node.id for node in labels}) == 1 else None


class Branches:
    """Tracks which steps and conditions lie in the branches of choices.

    `guards` maps the index of a sub-pattern's condition on its caller's labels to that call's result.
    """

    def __init__(self, steps: Sequence[Step], conditions: Sequence[Condition]) -> None:
        self._steps, self._conditions = steps, conditions
        self._values: list[Label] = []
        self.guards: dict[int, Label] = {}

    def note(self, value: Label, first: int) -> None:
        """Notes that the steps from `first` on were read for a branch that gives `value`."""
        self._values.append(value)
        for index in sorted(set(range(first, len(self._steps))) - self._behind([value])):
            raise self._steps[index].span.error(
                "this is in one branch of a choice, but does not lead to that branch's value",
                "Ask for it with `assert exists(...)`, or take it out of the choice.",
            )

    def last_ops(self, first: int) -> list[int]:
        """The step that ends each branch, or -1 for a label, if the steps from `first` on end in a choice."""
        makers, ends, is_choice = self._makers(), [], False
        waiting, seen = list(range(first, len(self._steps))[-1:]), set()
        while waiting:
            index = waiting.pop()
            step = self._steps[index] if index >= first and index not in seen else None
            seen.add(index)
            if isinstance(step, Either) and (len(step.operands) == 1 or step.operands[0] in self._values):
                is_choice |= len(step.operands) > 1
                waiting += [makers.get(label, -1) for label in step.operands]
            else:
                ends.append(index)
        return ends if is_choice else []

    def finished(self) -> tuple[tuple[Step, ...], tuple[Condition, ...]]:
        """The steps and conditions, with those of branches marked.

        A step that only branches read is conditional, wherever it is written, unless every one needs it.
        """
        steps = self._steps
        inside = self._behind(self._values)
        if inside:
            roots = [
                index for index, step in enumerate(steps) if index not in inside and not step.conditional
            ]
            inside -= self._always(roots)
        absent = {label for index in inside for label in steps[index].results}
        guards = {index: guard for index, guard in self.guards.items() if guard in absent}
        return (
            tuple(step._replace(conditional=True) if at in inside else step for at, step in enumerate(steps)),
            tuple(
                Condition(guarded(test, guards.get(index)), span)
                for index, (test, span) in enumerate(self._conditions)
            ),
        )

    def _makers(self) -> dict[Label, int]:
        return {label: at for at, step in enumerate(self._steps) for label in step.results if label != ANY}

    def _behind(self, values: Iterable[Label]) -> set[int]:
        makers, found, waiting = self._makers(), set[int](), list(values)
        while waiting:
            index = makers.get(waiting.pop())
            if index is not None and index not in found:
                found.add(index)
                waiting += self._steps[index].operands
        return found

    def _always(self, roots: Iterable[int]) -> set[int]:
        """The steps that `roots` need, whichever branches are taken."""
        makers, needs = self._makers(), dict[int, set[int]]()

        def needed_by(index: int) -> set[int]:
            if index not in needs:
                step, needs[index] = self._steps[index], {index}  # a cycle is refused later
                each = [needed_by(makers[label]) if label in makers else set() for label in step.operands]
                needs[index] |= set.intersection(*each) if isinstance(step, Either) else set().union(*each)
            return needs[index]

        return set().union(*map(needed_by, roots))
