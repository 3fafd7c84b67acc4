"""The rules of a stratified program that are worth grounding: those that could fire, and whose heads are wanted.

clingo indexes every relation that a rule mentions, even if the rule cannot fire, and most rules are about ops that a
model lacks. So the names that each argument of a predicate could be, such as `matmul`, are first followed from the
facts through the rules. That errs only towards keeping a rule.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from logicmatch.meaning.outlines import Atom, Rule, Signature, atoms_of, outlined

Names = frozenset[str] | None
"""The names that an argument could be. None says that it could be anything."""

_NEGATED = re.compile(r",\s*not (\w+\([\w, ]+\))(?=[,;.])")


class Agenda:
    """The rules that have not been grounded yet."""

    def __init__(self) -> None:
        self._possible: dict[Signature, tuple[Names, ...]] = {}
        self._waiting: defaultdict[Signature, list[Rule]] = defaultdict(list)
        self._needing: defaultdict[Signature, list[Rule]] = defaultdict(list)

    def add(self, program: str, facts: Iterable[Atom]) -> str:
        """Takes in a program's rules, and gives back its directives. `facts` are samples of its facts."""
        directives, rules = outlined(program)
        for rule in rules:
            self._waiting[rule.head.signature].append(rule)
            for atom in rule.needs:
                self._needing[atom.signature].append(rule)
        pending = [*reversed(rules), *(Rule("", atom, (), frozenset()) for atom in set(facts))]
        while pending:
            rule = pending.pop()
            if (names := self._derived(rule)) is not None and self._widen(rule.head.signature, names):
                pending += self._needing[rule.head.signature]
        return directives

    def take(self, wanted: Signature | None) -> str:
        """The rules that a predicate, or every predicate, still needs."""
        pending, due = [wanted] if wanted else list(self._waiting), list[str]()
        while pending:
            for rule in self._waiting.pop(pending.pop(), ()):
                if self._derived(rule) is not None:
                    due.append(_NEGATED.sub(self._unless_true, rule.text))
                    pending += sorted(rule.reads)
        return "\n".join(due)

    def _derived(self, rule: Rule) -> tuple[Names, ...] | None:
        """What the head's arguments could be, if the rule could fire."""
        bound: dict[str, frozenset[str]] = {}
        for signature, arguments in rule.needs:
            if signature not in self._possible:
                return None
            for argument, names in zip(arguments, self._possible[signature], strict=True):
                if not (names and argument):
                    continue
                if isinstance(argument, str):
                    both = bound[argument] = bound.get(argument, names) & names
                else:
                    both = argument & names
                if not both:
                    return None
        return tuple([bound.get(one) if isinstance(one, str) else one for one in rule.head.arguments])

    def _widen(self, signature: Signature, names: tuple[Names, ...]) -> bool:
        known = self._possible.get(signature)
        if known is not None:
            names = tuple([old and new and old | new for old, new in zip(known, names, strict=True)])
        self._possible[signature] = names
        return names != known

    def _unless_true(self, negated: re.Match[str]) -> str:
        """clingo would build the atom, each time, only to find that there is none."""
        (atom,) = atoms_of([negated[1]])
        return "" if self._derived(Rule("", atom, (atom,), frozenset())) is None else negated[0]
