"""A gate on a user's own rules is refused if they can hold in no dump."""

import pytest
from support import DUMPS, EXAMPLES, run

import logicmatch
from logicmatch.querying import own_rules
from logicmatch.querying.rule_names import unknown_in_rules

RESNET, RELAX = EXAMPLES / "resnet.onnx", EXAMPLES / "qkv.relax"
REACH = "reach(A, C) :- reach(A, B), consumer(B, C). match(A) :- reach(A, A)."


@pytest.fixture
def gate(tmp_path):
    def verified(rules, *dumps, expected="count = 0"):
        (tmp_path / "own.lp").write_text(rules)
        (tmp_path / "suite.toml").write_text(f'[[check]]\nrules = "own.lp"\n{expected}\n')
        return run("verify", tmp_path / "suite.toml", *(dumps or [RESNET]))

    return verified


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('match(Op) :- op(Op, "Erf").', "Did you mean `op/3`?"),
        ("match(Op) :- op(Op, _, _), #count { V : operand(Op, V) } > 9.", "nothing derives `operand/2`"),
        ('found(Op) :- op(Op, "Conv", _). #show found/2.', "Did you mean `found/1`?"),
        (f"raech(A, B) :- consumer(A, B). {REACH}", "`reach/2` can never hold"),
        ("match(M) :- leaks(M).", "`leaks/1`"),
        ('match(Op) :- op(Op, "Convv", _).', "Did you mean `Conv`?"),
        ('match(Op) :- op(Op, ("Erf"; "Sofmax"), _).', "Did you mean `Softmax`?"),
        ('match(Op) :- op(Op, Kind, _), Kind = "Convv".', "Did you mean `Conv`?"),
        ('#const own = "Convv". match(Op) :- op(Op, own, _).', 'add the fact custom("Convv").'),
        ('#const a = b. #const b = "Convv". slow(a). match(Op) :- op(Op, K, _), slow(K).', "`Conv`?"),
        ('custom("Mix"). match(Op) :- op(Op, ("Mix"; "Convv"), _).', "Did you mean `Conv`?"),
        ("#const a = b. #const b = a. match(Op) :- op(Op, a, _).", "cyclic"),
        ('slow("Erf"; "Convv"). match(Op) :- op(Op, Kind, _), slow(Kind).', "Did you mean `Conv`?"),
        (
            'most("Convv", 1). match(Op) :- most(Kind, Most), op(Op, Kind, _), arity(Op, N, _), N > Most.',
            "`Conv`?",
        ),
        (
            'bad(op, "Convv"; dtype, "int8"). match(Op) :- bad(op, Kind), op(Op, Kind, _).',
            "Did you mean `Conv`?",
        ),
        ('match(Op) :- call(Op, "Convv", _, _, _, _).', "Did you mean `Conv`?"),
        ('match(Op) :- op(Op, "relax.add", _).', "is no op of the dump, nor of ONNX"),
        ("match(Op) :- op(Op, relu, _).", "It is a text, in quotes."),
        ('match(V) :- rank(V, "5").', "It is a number."),
        ('match(Op) :- attribute(Op, "kernel_shpae", _).', "Did you mean `kernel_shape`?"),
        ('match(V) :- dtype(V, "fp64").', 'Did you mean "float64"?'),
        ("match(V) :- ml_node(V, sofmax).", "Did you mean `softmax`?"),
        ('match(V) :- ml_node(V, "softmax").', "Did you mean `softmax`?"),
        ("match(V) :- ml_instance(V, atention).", "Did you mean `attention`?"),
        ("match(Op) :- ml_cost(Op, flop, _).", "Did you mean `flops`?"),
    ],
)
def test_rules_that_can_never_hold_are_refused(gate, rules, message):
    done = gate(rules)
    assert done.status == 2 and message in done.err and "own.lp:1:" in done.err


def test_a_misspelt_negation_does_not_meet_a_least_count(gate):
    done = gate("match(V) :- value(V), not is_cosnt(V).", expected="min = 1")
    assert done.status == 2 and "Did you mean `is_const/1`?" in done.err


@pytest.mark.parametrize(
    "rules",
    [
        f"reach(A, B) :- consumer(A, B). {REACH}",
        "consumer(A, C) :- consumer(A, B), consumer(B, C). match(A) :- consumer(A, A).",
        'match(Op) :- op(Op, ("Erf"; "relax.erf"), _).',
        'match(Op) :- op(Op, "my.domain.Mix", _).',
        'custom("Convv"). match(Op) :- op(Op, "Convv", _).',
        '#const own = "Convv". custom(own; "padss"). match(Op) :- op(Op, own, _), attribute(Op, "padss", _).',
        "#const wide = 2 + 3. #const five = 5. match(V) :- rank(V, wide), rank(V, five).",
        'match(V) :- dtype(V, "float64"), V != none.',
        'removes(1, Op) :- op(Op, "Erf", _). match(M) :- leaks(M).',
        '{ pick(Op) : op(Op, "Erf", _) } 1. match(Op) :- pick(Op).',
        '#count { Op : pick(Op) : op(Op, "Erf", _) } 1. #show Op : pick(Op).',
        '-fine(Op); odd :- op(Op, "Erf", _). match(Op) :- -fine(Op), not odd. #show match/1. #show -fine/1.',
        '#show. #show value(V) : dtype(V, "float64"). #minimize { 1, V : value(V) }. #project value/1.',
        "#program base. { on }. #heuristic on. [1, sign] #edge (1, 2) : on. :- on. match(1) :- on, 1 < 2 < 3.",
        'bad(op, "Erf"; dtype, "int8"). match(Op) :- bad(op, Kind), op(Op, Kind, _).',
        'bad(op, "Erf"; dtype, "int8"). match(V) :- bad(Sort, Dtype), Sort != op, dtype(V, Dtype).',
        'bad(1, "Erf"; 2, "int8"). of_ops(1). match(Op) :- bad(Row, Kind), of_ops(Row), op(Op, Kind, _).',
        'bad("Erf"; any). match(Op) :- bad(Kind), op(Op, Kind, _). match(Op) :- bad(any), op(Op, "Tan", _).',
        "#external off. match(1) :- off.",
        "match(V) :- ml_node(V, erf), ml_instance(V, gelu).",
    ],
)
def test_rules_that_some_dump_could_meet_pass(gate, rules):
    done = gate(rules)
    assert done.status == 0, done.err


def test_a_name_in_an_included_file_is_shown_there(gate, tmp_path):
    (tmp_path / "shared.lp").write_text('\nslow(Op) :- op(Op, "Convv", _).')
    done = gate(f'#include "{(tmp_path / "shared.lp").as_posix()}". match(Op) :- slow(Op).')
    assert done.status == 2 and "shared.lp:2:" in done.err


def test_a_name_need_only_suit_one_of_the_dumps(gate):
    assert gate('match(Op) :- op(Op, "Erf", _).', RESNET, RELAX).status == 0


def test_an_opcode_of_hlo_has_its_hyphens(gate):
    done = gate('match(Op) :- op(Op, "all_reduce", _).', min((DUMPS / "hlo").iterdir()))
    assert done.status == 2 and "Did you mean `all-reduce`?" in done.err


@pytest.mark.parametrize("dump", [EXAMPLES / "bert.onnx", EXAMPLES / "llama.relax", RESNET], ids=str)
def test_no_name_that_a_dump_has_is_refused(dump):
    graph = logicmatch.load(dump)
    names = "op(_, Name, _)", "attribute(_, Name, _)", "dtype(_, Name)", "ml_node(_, Name)"
    for atom in (*names, "ml_instance(_, Name)"):
        found = own_rules.run("own.lp", f"#show Name : {atom}.", graph, [])
        rules = "".join(f"match(1) :- {atom.replace('Name', one.text)}." for one in found)
        assert found and not unknown_in_rules("own.lp", rules, graph)


@pytest.mark.parametrize(
    ("name", "text", "status"),
    [
        ("own.lp", 'finding(Op) :- op(Op, "Convv", _).', 2),
        ("own.lp", 'finding(Op) :- opp(Op, "Conv", _).', 2),
        ("own.lp", 'finding(Op, 1) :- op(Op, "Conv", _).', 2),
        ("own.lp", 'finding(Op) :- op(Op, "relax.add", _).', 0),
        ("own.lm", "y = Conv(x)", 2),
    ],
)
def test_a_lint_rule_that_can_find_nothing_is_refused(tmp_path, name, text, status):
    (tmp_path / name).write_text(text)
    assert run("lint", RESNET, "--catalogue", tmp_path / name, "--select", "own").status == status
