"""The rows of aten.lp against the table of PyTorch's schemas that the FX reader has."""

import re
from collections import defaultdict

import pytest
from interpreter import rows

from logicmatch.facts import library
from logicmatch.formats.fx import schemas
from logicmatch.meaning.dialects import SHARED

FILES = [*SHARED, "vocabulary/aten.lp"]
KINDS = sorted(set(re.findall(r'"(aten\.\w+\.\w+)"', library.encoding("vocabulary/aten.lp"))))
ALIASES = dict(rows(FILES, "alias", 2))
PLACES = defaultdict(dict)
for kind, (position, name) in rows(FILES, "aten_takes", 2):
    assert PLACES[kind].setdefault(position, name) == name


def test_every_op_is_in_the_registry():
    assert len(KINDS) > 250
    assert [kind for kind in KINDS if not schemas.find(kind)] == []


def test_an_alias_leads_straight_to_a_row():
    assert not ALIASES.keys() & set(ALIASES.values())


@pytest.mark.parametrize("kind", [kind for kind in KINDS if ALIASES.get(kind, kind) in PLACES])
def test_arguments_have_the_schemas_names(kind):
    positional = schemas.find(kind).positional
    for position, name in PLACES[ALIASES.get(kind, kind)].items():
        assert positional[position] == name if position < len(positional) else name not in positional


def test_defaults_are_the_schemas():
    stated = [
        (kind, name, default, schemas.find(kind).defaults[name])
        for kind, name, default in rows(FILES, "defaults", 3)
        if kind in KINDS and name in schemas.find(kind).defaults
    ]
    assert len(stated) > 20
    assert [row for row in stated if row[2] != row[3]] == []
