"""What holds for the vocabulary of every IR. Asking it about one op of each sort is only a cache."""

import clingo
import pytest
from support import ROOT

import logicmatch
from logicmatch.facts import operations
from logicmatch.meaning.nodes import Nodes
from logicmatch.views.inlining import inlined

PREDICATES = {
    "node",
    "joined",
    "node_attribute",
    "unaccounted",
    "node_op",
    "shares_op",
    "numeral",
    "opaque_edge",
}
PREDICATES |= {"entry", "entry_total", "is_opaque", "is_unraised", "is_silent"}
DUMPS = sorted(path for path in (ROOT / "tests" / "dumps" / "idioms").iterdir() if path.suffix != ".json")


@pytest.mark.parametrize("path", DUMPS, ids=lambda path: path.name)
def test_stock_clingo_derives_the_same_atoms_from_every_op(path):
    nodes = Nodes(inlined(logicmatch.load(path)))
    control = clingo.Control(["--warn=none"])
    control.add(nodes.vocabulary.text + "\n".join(nodes.as_rules()))
    control.ground()
    # A scan only grounds, which is enough where no rule depends on its own negation.
    assert all(atom.is_fact for atom in control.symbolic_atoms)
    derived = {str(atom.symbol) for atom in control.symbolic_atoms if atom.symbol.name in PREDICATES}
    assert any(atom.startswith("node(") for atom in derived)
    assert {atom for run in nodes.facts(PREDICATES) for atom in run} == derived


def test_every_idiom_has_its_file():
    files = {path.stem for path in (ROOT / "encodings" / "formulas").glob("*.lm")}
    assert files == set(operations.table().idioms)
