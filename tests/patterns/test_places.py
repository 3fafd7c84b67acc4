"""`scope`, `source` and `function` in conditions."""

import clingo
import pytest

from logicmatch import explain, find, load, parse_pattern
from logicmatch.facts.of_graph import facts_text
from logicmatch.querying.encoding import encode
from logicmatch.querying.undecided import undecided

MODULE = """
HloModule m

%inner (p: f32[4]) -> f32[4] {
  %p = f32[4] parameter(0)
  ROOT %deep = f32[4] negate(%p)
}

ENTRY %main (x: f32[4]) -> f32[4] {
  %x = f32[4] parameter(0)
  %a = f32[4] negate(%x), metadata={op_name="layer.0/neg" source_file="model.py" source_line=12}
  %b = f32[4] negate(%a), metadata={op_name="layer.1/neg" source_file="model.py" source_line=30}
  %bare = f32[4] negate(%b)
  ROOT %f = f32[4] fusion(%bare), kind=kLoop, calls=%inner, metadata={op_name="head/neg"}
}
"""
CASES = [
    ('y = negate(x); assert glob(scope(y), "layer.0/*")', ["%a"]),
    ('y = negate(x); assert not glob(scope(y), "layer.*")', ["%deep", "%bare"]),
    ('y = negate(x); assert source(y) == "model.py:30"', ["%b"]),
    ('y = negate(x); assert "layer" in scope(x) and scope(x) != scope(y)', ["%b", "%bare"]),
    ('y = negate(x); assert glob(function(y), "*inner")', ["%deep"]),
    ('y = negate(x); assert glob(function(x), "*inner")', ["%deep"]),
    ('y = ml.neg(x); assert glob(function(y), "*inner")', ["%deep"]),
    ('y = ml.neg(x); assert glob(scope(y), "head/*")', ["%deep"]),
    ('y = ml.neg(x); assert glob(scope(x), "layer.0/*")', ["%b"]),
]


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize(("pattern", "expected"), CASES)
def test_matches(pattern, expected, engine):
    graph = load(MODULE)
    for form in (graph, load(facts_text(graph))):
        assert [match.bindings["y"].name for match in find(pattern, form, engine=engine)] == expected


@pytest.mark.parametrize(("pattern", "expected"), [CASES[0], CASES[4], CASES[7]])
def test_stock_clingo_finds_the_same(pattern, expected):
    control = clingo.Control(["0", "--warn=none"])
    control.add("base", [], encode([parse_pattern(pattern)], load(MODULE)))
    control.ground([("base", [])])
    with control.solve(yield_=True) as models:
        shown = [str(atom) for model in models for atom in model.symbols(shown=True)]
    assert len(shown) == 1 and f'"{expected[0]}"' in shown[0]


def test_explain_says_what_the_scope_is():
    pattern = parse_pattern('y = negate(x); assert glob(scope(y), "layer.7/*")').at(y="a")
    assert 'the scope of `%a` is "layer.0/neg"' in str(explain(pattern, load(MODULE)))


@pytest.mark.parametrize("test", ['glob(scope(y), "*attn*")', 'not glob(source(y), "*attn*")'])
def test_a_dump_without_locations_decides_nothing(test):
    graph = load("\n".join(line.partition(", metadata")[0] for line in MODULE.splitlines()))
    pattern = f"y = negate(x); assert {test}"
    assert not list(find(pattern, graph))
    places = undecided(pattern, graph)
    assert len(places) == 4 and "with its ops' locations" in places.warning()
