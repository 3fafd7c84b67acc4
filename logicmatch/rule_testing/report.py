"""What testing a rule found."""

from __future__ import annotations

from dataclasses import dataclass, field

from logicmatch.base.errors import LogicmatchError
from logicmatch.patterns.model import Pattern


@dataclass(frozen=True)
class Counterexample:
    """An ONNX model, as `text`, on which `rewrite --check` fails.

    `fault` is "differs", "breaks" or "refused". `cause` says how, and `inputs` on what. Without any one of the
    traits that are `special`, the rule was right on a like graph.
    """

    text: str = field(repr=False)
    fault: str
    cause: str
    inputs: str
    special: tuple[str, ...]


@dataclass(frozen=True)
class RuleReport:
    """The result of testing one rule. That it has no `counterexample` is no proof.

    The rule fired on so many `graphs`, with these `opsets` and `dtypes`. It was never tried with the ops that are
    `unreached`. If it could not be tested, `error` says why.
    """

    rule: Pattern
    graphs: int = 0
    opsets: tuple[int, ...] = ()
    dtypes: tuple[str, ...] = ()
    unreached: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    error: LogicmatchError | None = None

    @property
    def passed(self) -> bool:
        return not (self.counterexample or self.error)
