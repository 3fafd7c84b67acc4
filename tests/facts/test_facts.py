"""Facts hold a whole dump, and users' text passes through them unharmed."""

import random
import re

import clingo
import pytest
from hypothesis import given, settings, strategies
from support import DUMPS, EXAMPLES, run

import logicmatch
from logicmatch import DumpError, find, load
from logicmatch.facts.of_graph import facts_text
from logicmatch.facts.schema import PREDICATES
from logicmatch.facts.terms import attribute_term
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Function, Op, Region, Value
from logicmatch.querying.encoding import encode

STORED = DUMPS / "facts_version_1.lp"
EVERY_DUMP = [
    *sorted(EXAMPLES.iterdir()),
    *(min((DUMPS / name).iterdir()) for name in ("fx", "mlir", "pir", "graphdef", "shapes")),
]

texts = strategies.text(
    strategies.characters() | strategies.sampled_from('"\\\n\t\0%.)\ue000\x1b'), max_size=8
)
attributes = strategies.recursive(
    texts
    | strategies.integers(-(2**64), 2**64)
    | strategies.floats(allow_nan=False, allow_infinity=False)
    | strategies.none(),
    lambda items: strategies.lists(items, max_size=3).map(tuple),
    max_leaves=4,
)


@pytest.mark.parametrize("dump", EVERY_DUMP, ids=lambda path: path.name)
def test_facts_of_facts_are_the_same_facts(dump):
    facts = facts_text(load(dump))
    assert facts_text(load(facts)) == facts


def test_facts_stored_as_version_1_open_whole():
    stored, written = STORED.read_text().split(), facts_text(load(STORED)).split()
    assert (stored[0], written[0]) == ("logicmatch_facts(1).", "logicmatch_facts(2).")
    assert [fact for fact in written[1:] if not fact.startswith("op_has_effects")] == stored[1:]


@pytest.mark.parametrize("version", [2, 3])
def test_facts_stored_as_a_later_version_open_whole(version):
    stored = (DUMPS / f"facts_version_{version}.lp").read_text()
    assert facts_text(load(stored)) == stored


def test_every_predicate_is_stored():
    stored = "".join(path.read_text() for path in DUMPS.glob("facts_version_*.lp"))
    assert [predicate for predicate in PREDICATES if f"{predicate}(" not in stored] == []


def test_facts_may_be_laid_out_in_any_way():
    text = STORED.read_text()
    first, *facts, last = re.split(r"(?<=\)\.)\s", text)
    random.Random(0).shuffle(facts)
    mixed = f'{first} % "quoted, 12\n' + "".join(
        fact + ("\n" if n % 3 else " ") for n, fact in enumerate(facts)
    )
    assert sorted(facts_text(load(f"{mixed}\n{last}")).split()) == sorted(facts_text(load(text)).split())


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(texts, texts, texts, attributes)
def test_any_name_and_value_survives(kind, name, key, value):
    argument = Value(name, is_arg=True)
    graph = Graph([Function(name, Region([argument], [Op(kind, [argument], [Value("y")], {key: value})]))])
    pattern = f"op({kind!r})(x, **{{{key!r}: {value!r}}}); assert name(x) == {name!r}"
    for source, engine in ((graph, "clingo"), (graph, "datalog"), (load(facts_text(graph)), "clingo")):
        (match,) = find(pattern, source, engine=engine)
        assert (match["x"].name, attribute_term(match.ops[0].attributes[key])) == (
            name,
            attribute_term(value),
        )
    control = clingo.Control()
    control.add("base", [], encode(pattern, graph))
    control.ground([("base", [])])
    assert len(list(control.symbolic_atoms.by_signature("match", 3))) == 1


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
def test_wide_integers_do_not_wrap(engine):
    graph = Graph([Function("main", Region([], [Op("Fill", [], [Value("y")], {"n": 2**32 + 5})]))])
    counts = [len(list(find(f"Fill(n={n})", graph, engine=engine))) for n in (2**32 + 5, 5, 2**32 + 6)]
    assert counts == [1, 0, 0]
    assert len(list(find("Fill(n=k); assert k > 2147483648", graph, engine=engine))) == 1


def test_a_name_cannot_steer_the_terminal():
    facts = facts_text(Graph([Function("main", Region([], [Op("A", [], [Value("\x1b[2J\n")])]))]))
    assert r"\x1b[2J\n = A()" in run("query", "A()", "-", stdin=facts).out


def test_a_newer_version_is_refused():
    with pytest.raises(DumpError, match="Upgrade"):
        load(STORED.read_text().replace("logicmatch_facts(1)", "logicmatch_facts(4)"))


def test_damaged_facts_give_located_errors():
    rng, text = random.Random(0), facts_text(load(EXAMPLES / "control_flow.onnxtxt"))
    for _ in range(30):
        with pytest.raises(DumpError):
            load(text[: rng.randrange(30, len(text) - 2)])
    refused = 0
    for _ in range(150):
        at = rng.randrange(30, len(text))
        try:
            facts_text(
                load(text[:at] + rng.choice(["", "9", '"', "(", "none", "-"]) + text[at + rng.randrange(3) :])
            )
        except DumpError as fault:
            refused += fault.line is not None
    assert refused > 100


def doubles(one, other):
    return load(
        f"""<ir_version: 10, opset_import: ["" : 18]>
        main (double[4] x) => (double[4] y) {{
            a = Constant <value = double {{{one}}}> ()
            b = Constant <value = double {{{other}}}> ()
            p = Mul(x, a)
            q = Mul(x, b)
            y = Sub(p, q)
        }}""".encode()
    )


@pytest.mark.parametrize("numbers", [(0.1, 0.100000000001), (2, 1.000000000001), (1e300, 1e301)])
def test_doubles_that_float32_would_round_stay_apart(numbers):
    dump, saved = doubles(*numbers), load(facts_text(doubles(*numbers)))
    assert {finding.rule for finding in logicmatch.lint(saved)} == {"float64"}
    assert not logicmatch.diff(dump, saved)
    assert logicmatch.diff(saved, load(facts_text(doubles(numbers[0], numbers[1] * (1 + 1e-12)))))


def test_a_double_must_agree_with_its_scalar():
    with pytest.raises(DumpError, match="`const_double` does not fit"):
        load(facts_text(doubles(0.1, 2)).replace('scalar(1,float("0.1"))', "scalar(1,3)"))
