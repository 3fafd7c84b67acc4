"""Grounding only the rules that can matter gives what grounding them all does."""

import pytest
from asp_rules import rules_of, signatures
from clingo import ast
from support import DUMPS, EXAMPLES

import logicmatch
from logicmatch.facts import library, operations
from logicmatch.linting.rules import shipped
from logicmatch.meaning.agenda import Agenda
from logicmatch.meaning.outlines import atoms_of, outlined
from logicmatch.meaning.program import Depth, files_at, meaning_of
from logicmatch.meaning.solving import Grounding
from logicmatch.meaning.view import Request, view_for

FIRST = [operations.FILE, *files_at(Depth.LAYOUTS)]
LATER = [name for name in library.names("idioms") if name not in FIRST and "as_facts" not in name]
LATER += [f"lints/{rule.name}.lp" for rule in shipped() if rule.reads_idioms]


def is_needed(literal):
    is_atom = literal.ast_type == ast.ASTType.Literal and literal.atom.ast_type == ast.ASTType.SymbolicAtom
    return is_atom and literal.sign == ast.Sign.NoSign


@pytest.mark.parametrize("name", FIRST + LATER)
def test_an_outline_says_what_clingo_parses(name):
    text = library.encoding(name)
    for outline, rule in zip(outlined(text)[1], rules_of(text), strict=True):
        assert list(map(str, rules_of(outline.text))) == [str(rule)]
        assert signatures(rule.head) == {outline.head.signature}
        needs = [signatures(literal) for literal in rule.body if is_needed(literal)]
        assert [{atom.signature} for atom in outline.needs] == needs
        assert outline.reads >= set().union(*map(signatures, rule.body))


def test_later_rules_derive_nothing_that_the_first_read():
    """Or else an answer would depend on what had been asked before."""
    first, later = (outlined("".join(map(library.encoding, names)))[1] for names in (FIRST, LATER))
    read = set().union(*(rule.reads for rule in first))
    assert read.isdisjoint(rule.head.signature for rule in later)


PROGRAM = """
step(Value, Operation) :- node(Value, Operation).
root(Value) :- step(Value, (sqrt; rsqrt)).
sum(Value) :- step(Value, add), not root(Value).
norm(Value) :- root(Value), sum(Value).
"""


@pytest.mark.parametrize(
    ("operation", "wanted", "heads"),
    [("add", "sum", "sum step"), ("add", "norm", ""), ("rsqrt", "root", "root step"), ("rsqrt", "sum", "")],
)
def test_a_rule_is_due_if_it_is_wanted_and_could_fire(operation, wanted, heads):
    agenda = Agenda()
    agenda.add(PROGRAM, atoms_of([f"node(1,{operation})"]))
    assert [rule.head.signature[0] for rule in outlined(agenda.take((wanted, 1)))[1]] == heads.split()
    assert agenda.take((wanted, 1)) == ""


@pytest.mark.parametrize(("key", "is_kept"), [("axis", True), ("keepdims", False)])
def test_a_negation_goes_if_no_such_atom_could_hold(key, is_kept):
    agenda = Agenda()
    agenda.add(
        "plain(Value) :- node(Value), not states(Value, axis).", atoms_of(["node(1)", f"states(1,{key})"])
    )
    assert ("not" in agenda.take(None)) == is_kept


@pytest.mark.parametrize(
    "dump",
    [
        EXAMPLES / "llama.relax",
        EXAMPLES / "resnet.onnx",
        DUMPS / "idioms" / "decoder_flax.hlo.txt",
        DUMPS / "kernels" / "qwen3_dispatch.mlir",
        *(DUMPS / "blocks" / f"{name}.fx.txt" for name in ("losses", "switch", "quant")),
    ],
    ids=lambda path: path.name,
)
@pytest.mark.parametrize("few_facts", [0, 10**9])
def test_no_atom_is_lost(dump, few_facts, monkeypatch):
    def atoms():
        graph = logicmatch.load(dump)
        meaning = meaning_of(graph, Depth.LAYOUTS)
        view_for(graph, Request(frozenset(["scaled", "product", "linear"]), joins=True, whole=True))
        meaning.include("idioms/tables.lp")
        symbols = (atom.symbol for atom in meaning.grounding.control.symbolic_atoms)
        return {symbol for symbol in symbols if symbol.name != "fired"}  # a probe of --rule-coverage

    monkeypatch.setattr("logicmatch.meaning.solving._READ", {})
    monkeypatch.setattr("logicmatch.meaning.solving._FEW_FACTS", few_facts)
    lazily = atoms()
    monkeypatch.setattr(
        "logicmatch.meaning.program.Grounding", lambda rules, runs, is_lazy: Grounding(rules, runs)
    )
    assert len(lazily) > 1000
    assert len(lazily ^ atoms()) == 0
