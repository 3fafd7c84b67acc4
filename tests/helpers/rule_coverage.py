"""`pytest --rule-coverage` fails if a rule of encodings/idioms fires in no test."""

import pytest
from asp_rules import rules_of

from logicmatch.facts import library
from logicmatch.meaning.solving import Grounding

UNFIRED = {}
"""The bodies of each file's rules that have not fired yet, by their lines."""


def probes(name):
    return "".join(f'fired("{name}", {line}) :- {body}.\n' for line, body in UNFIRED.get(name, {}).items())


def record(control):
    for atom in control.symbolic_atoms.by_signature("fired", 2):
        name, line = atom.symbol.arguments
        UNFIRED[name.string].pop(line.number, None)


def _probing(add):
    def add_with_probes(grounding, rules, runs=()):
        # Each view has its own prefix in place of `view_`.
        prefix = rules.partition("names/1")[0].rpartition(" ")[2] if "_names/1" in rules else "view_"
        held = (name for name in UNFIRED if library.encoding(name).replace("view_", prefix) in rules)
        add(grounding, rules + "\n" + "".join(map(probes, held)).replace("view_", prefix), runs)
        record(grounding.control)

    return add_with_probes


class RuleCoverage:
    def __init__(self):
        for name in library.names("idioms"):
            rules = (rule for rule in rules_of(library.encoding(name)) if rule.body)
            UNFIRED[name] = {rule.location.begin.line: "; ".join(map(str, rule.body)) for rule in rules}
        Grounding.add = _probing(Grounding.add)

    def pytest_terminal_summary(self, terminalreporter):
        for name, bodies in UNFIRED.items():
            for line in bodies:
                terminalreporter.write_line(f"encodings/{name}:{line}: this rule fired in no test")

    def pytest_sessionfinish(self, session):
        if any(UNFIRED.values()):
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
