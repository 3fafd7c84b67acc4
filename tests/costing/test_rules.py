"""The rules of cost build on the vocabulary, and have one answer."""

import pytest
from clingo import ast
from support import DUMPS

import logicmatch
from logicmatch.costing.recipes import FILES
from logicmatch.facts import library


def derived(files):
    statements = []
    ast.parse_string("".join(map(library.encoding, files)), statements.append)
    heads = (one.head for one in statements if one.ast_type == ast.ASTType.Rule)
    atoms = (one.atom.symbol for head in heads for one in head.unpool())
    return {(atom.name, len(atom.arguments)) for atom in atoms}


def test_they_derive_no_predicate_of_the_vocabulary():
    assert sorted(FILES) == library.names("cost")
    assert derived(FILES) & derived(library.names("vocabulary")) == set()


@pytest.mark.parametrize("name", ["block.opt.hlo", "cnn_int8.onnx", "train_step.fx.txt", "scan_layers.mlir"])
def test_grounding_settles_every_atom_and_gives_an_op_one_role(name):
    grounding = logicmatch.cost(logicmatch.load(DUMPS / "cost" / name)).walk.nodes.grounding
    assert [str(atom.symbol) for atom in grounding.control.symbolic_atoms if not atom.is_fact] == []
    roles = grounding.rows("role", 2)
    assert len(roles) == len(dict(roles))
