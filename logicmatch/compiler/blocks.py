"""A variant's parts as a tree: what every match has, and under each open choice what each branch adds."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass, field
from functools import cached_property

from logicmatch.patterns.model import OMITTED, Call, Either, Label, Step, Through, all_labels, labels_of
from logicmatch.patterns.variants import OPEN, Scope, Variant


@dataclass(eq=False, repr=False)
class PatternBlock:
    """The parts of a pattern that are present together.

    `calls` are by their positions; each of `aliases` has one operand.
    """

    calls: dict[int, Call] = field(default_factory=dict)
    paths: list[Through] = field(default_factory=list)
    aliases: list[Either] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)

    @cached_property
    def labels(self) -> set[Label]:
        """The labels that the block binds whichever branches are taken."""
        steps: list[Step] = [*self.calls.values(), *self.paths, *self.aliases]
        own = {label for step in steps for label in all_labels(step)}
        return own.union(*(choice.labels for choice in self.choices))


@dataclass(eq=False, repr=False)
class Choice:
    """An open choice. Each branch has an alias that makes its operand the choice's result."""

    index: int
    step: Either
    branches: list[PatternBlock]

    @cached_property
    def labels(self) -> set[Label]:
        return set.intersection(*(branch.labels for branch in self.branches))

    def is_reached_from(self, bound: Set[Label]) -> bool:
        """Whether every branch can be joined to these labels, with no cross product."""
        return not self.labels.isdisjoint(bound) and not any(unreached(each, bound) for each in self.branches)


Part = Call | Through | Either | Choice


def block_of(variant: Variant) -> PatternBlock:
    """A variant's parts as a tree. Each step must have one scope."""
    blocks: dict[Scope, PatternBlock] = {(): PatternBlock()}
    position = 0
    for index, step in variant.parts.items():
        (scope,) = variant.scopes[index]
        block = blocks.setdefault(scope, PatternBlock())
        if isinstance(step, Call):
            block.calls[position] = variant.calls[position]
            position += 1
        elif isinstance(step, Through):
            block.paths.append(step)
        elif variant.taken[index] != OPEN:
            block.aliases.append(step)
        else:
            block.choices.append(Choice(index, step, []))
            for option, operand in enumerate(step.operands):
                branch = blocks.setdefault((*scope, (index, option)), PatternBlock())
                branch.aliases.append(step._replace(operands=(operand,)))
                block.choices[-1].branches.append(branch)
    return blocks[()]


def unreached(block: PatternBlock, bound: Set[Label]) -> list[Part]:
    """The parts that no chain of labels leads to from `bound`."""
    reached = set(bound)
    waiting: list[Part] = [*block.calls.values(), *block.paths, *block.aliases, *block.choices]
    while (part := next((part for part in waiting if _touches(part, reached)), None)) is not None:
        waiting.remove(part)
        reached.update(part.labels if isinstance(part, Choice) else labels_of(part))
    return waiting


def nullable_labels(variant: Variant) -> set[Label]:
    """The labels of slots that may be empty: `None`, and the result of each open `maybe`."""
    return {OMITTED, *(step.results[0] for step in variant.eithers if OMITTED in step.operands)}


def certain_labels(variant: Variant) -> set[Label]:
    """The labels that every match binds."""
    return block_of(variant).labels.union(variant.pattern.linked) - nullable_labels(variant)


def _touches(part: Part, bound: Set[Label]) -> bool:
    return part.is_reached_from(bound) if isinstance(part, Choice) else not bound.isdisjoint(labels_of(part))
