"""The blocks of TIR kernels are raised to nodes that give TVM's numbers. A kernel that cannot be raised is named."""

import json
import math
import random
from itertools import pairwise

import clingo
import numpy
import pytest
from asp_rules import rules_of
from interpreter import Interpreter, UntoldError
from support import DUMPS, run

import logicmatch
from logicmatch.facts import library
from logicmatch.formats.tvm.relax.read import kernels
from logicmatch.meaning.program import nodes_of

OPS, LOG = DUMPS / "tir" / "ops.relax", DUMPS / "tir" / "attention.log"
INPUTS, OUTPUTS = (json.loads((DUMPS / "tir" / f"{name}.json").read_text()) for name in ("inputs", "outputs"))
SYMBOLS = {"n": 3, "m": 2}


def worked_out(expression, **names):
    return eval(str(expression), SYMBOLS | names)


class BlockInterpreter(Interpreter):
    """A reshape with no attribute goes by its result's type, and an entry of a shape is one number."""

    def __init__(self, graph, fed):
        self.raised = nodes_of(graph)
        super().__init__(self.raised.graph, {name: numpy.array(array) for name, array in fed.items()})

    def _work_out(self, id_):
        operation, operand, *_ = self.nodes.get(id_, (None, None))
        if operation == "reshape" and not self.attributes[id_]:
            return self.array(operand).reshape([worked_out(size) for size in self.values[id_].type.shape])
        if operation == "shape":
            return numpy.array(self.array(operand).shape[self.attributes[id_]["entry"][0]])
        return super()._work_out(id_)

    def operation(self, name):
        id_ = next(id_ for id_, value in self.values.items() if value.name == name)
        return self.nodes.get(id_, [None])[0]

    @property
    def unraised(self):
        return {self.raised.graph.op_at(id_).source.name for id_ in self.raised.ops_with("is_unraised")}


def module(**cases):
    """For each name, a kernel from `A` to `B` with these shapes and this body, which takes `x_NAME` to `NAME`."""
    members, parameters, calls = [], [], []
    for name, (before, after, body) in cases.items():
        buffers = f'A: T.Buffer({before}, "float32"), B: T.Buffer({after}, "float32")'
        lines = "".join(f"        {line}\n" for line in body.split("\n"))
        members.append(f"    @T.prim_func\n    def kernel_{name}({buffers}):\n{lines}")
        parameters.append(f'x_{name}: R.Tensor({before}, dtype="float32")')
        stated = f'R.Tensor({after}, dtype="float32")'
        calls.append(f"        {name} = R.call_tir(cls.kernel_{name}, (x_{name},), out_ty={stated})\n")
    head = 'n = TypeVar("n")\nm = TypeVar("m")\n@I.ir_module\nclass Module:\n'
    main = f"    @R.function\n    def main({', '.join(parameters)}):\n        cls = Module\n"
    return f"{head}{''.join(members)}{main}{''.join(calls)}        return ({', '.join(cases)},)\n"


def copy(before, after, element):
    loops = ", ".join("ijkl"[: len(worked_out(after))])
    return before, after, f"for {loops} in T.grid{after}:\n  B[{loops}] = {element}"


def reduction(kinds, start, after="(4,)", place="i"):
    axes = f'i, k = T.axis.remap("{kinds}", [a, b])'
    block = f"{axes}\n    with T.init():\n      B[{place}] = {start}\n    B[{place}] = B[{place}] + A[i, k]"
    return "(4, 4)", after, f'for a, b in T.grid(4, 4):\n  with T.sblock("sum"):\n    {block}'


def running(case):
    before = worked_out(case[0])
    x = numpy.arange(1.0, math.prod(before) + 1).reshape(before)
    return BlockInterpreter(logicmatch.load(module(y=case)), {"x_y": x}), x


EACH = "for i in range(4):\n  "
BY_HAND = {
    "in_place": (("(4,)", "(4,)", f"{EACH}B[i] = A[i] + T.float32(1)\n{EACH}B[i] = -B[i]"), lambda x: -x - 1),
    "started_apart": (
        ("(4, 3)", "(4,)", f"{EACH}B[i] = T.float32(2)\nfor i, k in T.grid(4, 3):\n  B[i] = B[i] + A[i, k]"),
        lambda x: x.sum(1) + 2,
    ),
    "started_at_one": (reduction("SR", "T.float32(1)"), lambda x: x.sum(1) + 1),
    "by_a_symbol": (copy("(2 * n,)", "(2, n)", "A[n * i + j]"), lambda x: x.reshape(2, 3)),
    "sum_of_symbols": (copy("(2, n + m)", "(2 * n + 2 * m,)", "A[i // (n + m), i % (n + m)]"), numpy.ravel),
    "as_in_older_releases": (
        (
            "(n,)",
            "(n,)",
            'n = T.int64()\nwith T.block("root"):\n  C = T.alloc_buffer((n,))\n  for a in T.serial(n):\n'
            '    with T.block("c"):\n      i = T.axis.spatial(n, a)\n      C[i] = T.exp(A[i])\n'
            "  for i in T.parallel(n):\n    B[i] = C[i]",
        ),
        numpy.exp,
    ),
}
UNRAISED = {
    "scan": ("(4,)", "(4,)", f"{EACH}B[i] = A[i]\n{EACH}B[i] = B[T.max(i - 1, 0)] + A[i]"),
    "triangle": ("(4, 4)", "(4,)", f"{EACH}for k in range(i):\n    B[i] = A[i, k]"),
    "half_written": ("(4,)", "(8,)", f"{EACH}B[i] = A[i]"),
    "never_written": ("(4,)", "(4,)", f"{EACH}B[i] = B[i] + A[i]"),
    "writes_its_input": ("(4,)", "(4,)", f"{EACH}A[i] = A[i] * A[i]\n{EACH}B[i] = A[i]"),
    "guarded": ("(4,)", "(4,)", f"{EACH}if i < 2:\n    B[i] = A[i]"),
    "external": ("(4,)", "(4,)", 'T.call_packed("sort", A, B)'),
    "no_python": ("(4,)", "(4,)", f"{EACH}B[i] = A[i] $ 2"),
    "too_deep": ("(4,)", "(4,)", f"{EACH}B[i] = A[i]{' + A[i]' * 5000}"),
    "no_node": copy("(4,)", "(4,)", "T.atan(A[i])"),
    "restarted": reduction("SS", "T.float32(0)"),
    "reduced_and_stored": reduction("SR", "T.float32(0)", "(4, 4)", "i, k"),
    "started_from_data": reduction("SR", "A[i, 0]"),
    "rolled": copy("(n,)", "(n,)", "A[(i + 1) % n]"),
    "rounded_twice": copy("(2 * n,)", "(2, n)", "A[i * n // 2 + j // 2]"),
    "rounded_and_scaled": copy("(2 * n,)", "(2, n)", "A[i * n + j // 2 * 2]"),
    "counted_twice": copy("(2 * n,)", "(2, n)", "A[(i * n + j + j) % (2 * n)]"),
    "columns_first": copy("(2 * n,)", "(2, n)", "A[(j * 2 + i) % (2 * n)]"),
    "wraps_early": copy("(2 * n,)", "(2, n)", "A[(i * n + j) % n]"),
    "backwards": copy("(2 * n,)", "(2, n)", "A[(i * n - j) % (2 * n)]"),
    "one_row": copy("(2, n)", "(2 * n,)", "A[0, i % n]"),
    "from_nothing": copy("(0, n)", "(n,)", "A[i // n, i % n]"),
    "joined_askew": copy("(n, 2)", "(2 * n, 2)", "T.if_then_else(n <= i, A[i - n, 0], A[i, j])"),
    "joined_in_part": copy("(n, 3)", "(2 * n, 2)", "T.if_then_else(n <= i, A[i - n, j], A[i, j])"),
    "banded": copy("(2, 2)", "(4, 4)", "T.if_then_else(j < i and i < 3 and 0 < j, A[i - 1, j - 1], 0.0)"),
    "padded_and_turned": copy("(2, 2)", "(4, 4)", "T.if_then_else(1 < i and 1 < j, A[j - 2, i - 2], 0.0)"),
}
LAST_ROW = copy("(n, 4)", "(4,)", "A[n - 1, i]")


@pytest.fixture(scope="module")
def lowered():
    return BlockInterpreter(logicmatch.load(OPS), INPUTS)


@pytest.mark.parametrize("name", OUTPUTS)
def test_the_nodes_give_the_numbers_that_tvm_does(lowered, name):
    expected = numpy.array(OUTPUTS[name])
    assert lowered.named(name).shape == expected.shape
    numpy.testing.assert_allclose(lowered.named(name), expected, atol=2e-5)


def test_what_the_nodes_leave_out_is_unaccounted(lowered):
    operations = {
        "convolved": "conv",
        "pointwise": "conv",
        "resized": "gather",
        "empty": None,
        "best": "identity",
    }
    assert {name: lowered.operation(name) for name in operations} == operations
    assert not lowered.unraised
    for name in operations:
        with pytest.raises(UntoldError):
            lowered.named(name)
    assert running(LAST_ROW)[0].operation("y") == "gather"


@pytest.mark.parametrize("name", BY_HAND)
def test_a_kernel_written_by_hand_gives_its_numbers(name):
    interpreter, x = running(BY_HAND[name][0])
    numpy.testing.assert_allclose(interpreter.named("y"), BY_HAND[name][1](x))


def test_a_kernel_that_cannot_be_raised_is_named():
    text = module(**UNRAISED)
    assert BlockInterpreter(logicmatch.load(text), {}).unraised == set(UNRAISED)
    status, _, err = run("scan", "-", stdin=text)
    assert status == 2
    assert (
        f"{len(UNRAISED)} of its kernels could not be raised to portable ops (kernel_scan at line 10," in err
    )


def test_a_kernel_is_counted_once_for_each_call_however_many_blocks_fail():
    text = module(y=("(4,)", "(4,)", f"{EACH}B[i] = T.atan(A[i])\n{EACH}B[i] = T.atan(B[i])"))
    assert "1 of its kernels" in run("scan", "-", stdin=text).err


def test_every_rule_fires_and_grounding_decides_every_atom():
    cases = {name: case for name, (case, _) in BY_HAND.items()} | UNRAISED | {"last": LAST_ROW}
    rules = [rule for rule in rules_of(library.encoding("vocabulary/tir.lp")) if rule.body]
    probes = [f"fired({rule.location.begin.line}) :- {'; '.join(map(str, rule.body))}." for rule in rules]
    fired = set()
    for dump in (OPS, module(**cases)):
        nodes, control = nodes_of(logicmatch.load(dump)), clingo.Control(["--warn=none"])
        control.add("\n".join([nodes.vocabulary.text, *nodes.as_rules(), *probes]))
        control.ground()
        assert all(atom.is_fact for atom in control.symbolic_atoms)
        fired |= {atom.symbol.arguments[0].number for atom in control.symbolic_atoms.by_signature("fired", 1)}
    assert {rule.location.begin.line for rule in rules} - fired == set()


def random_copy(chance):
    """A reshape as TVM might spell it, with some of its terms, factors or remainders changed or left out."""
    factors = chance.choices(["2", "2", "3", "4", "n", "m"], k=4)

    def shape():
        edges = [0, *sorted(chance.choices(range(5), k=2)), 4]
        parts = chance.sample(factors, 4) if chance.random() < 0.3 else factors
        return [f"({' * '.join(parts[a:b]) or 1})" for a, b in pairwise(edges)]

    def near(size):
        return size if chance.random() < 0.96 else chance.choice(factors)

    before, after, subscripts = shape(), shape(), []
    for axis, size in enumerate(before):
        terms = [" * ".join([loop, *map(near, after[at + 1 :])]) for at, loop in enumerate("ijk")]
        flat = " + ".join(term for term in terms if chance.random() < 0.85) or "k"
        divided = " // ".join([f"({flat})", *map(near, before[axis + 1 :])])
        subscripts.append(f"{divided} % {near(size)}" if chance.random() < 0.9 else divided)
    return f"({', '.join(before)})", f"({', '.join(after)})", ", ".join(subscripts)


def test_only_a_true_reshape_is_raised_as_one():
    chance = random.Random(0)
    copies = {f"y{number}": random_copy(chance) for number in range(150)}
    text = module(
        **{name: copy(before, after, f"A[{place}]") for name, (before, after, place) in copies.items()}
    )
    interpreter, told = BlockInterpreter(logicmatch.load(text), {}), {True: 0, False: 0}
    for name, (before, after, place) in copies.items():
        id_ = next(id_ for id_, value in interpreter.values.items() if value.name == name)
        is_reshape = interpreter.operation(name) == "reshape" and not interpreter.attributes[id_]
        told[is_reshape] += 1
        for sizes in ({"n": 5, "m": 7}, {"n": 1, "m": 2}, {"n": 4, "m": 1}) if is_reshape else ():
            shape, grids = worked_out(before, **sizes), numpy.indices(worked_out(after, **sizes))
            places = numpy.broadcast_arrays(
                *worked_out(place, **sizes, **dict(zip("ijk", grids, strict=True)))
            )
            if all((each < size).all() for each, size in zip(places, shape, strict=True)):
                flat = numpy.ravel_multi_index(places, shape).ravel()
                assert flat.tolist() == list(range(math.prod(shape))), copies[name]
    assert min(told.values()) > 30


def state(name):
    return next(
        text for text in LOG.read_text().split("After Running Pass: ")[1:] if f'"{name}"' in text[:99]
    )


def fused():
    return state("FuseTIR").partition("\n")[2]


def test_attention_stays_level_through_the_pipeline():
    records = [json.loads(line) for line in run("passes", "@attention", LOG, "--json").out.splitlines()]
    assert [record["count"] for record in records] == [1] * 6


def test_a_raised_op_keeps_its_call():
    (match,) = logicmatch.find("ml.softmax(x)", logicmatch.load(fused()))
    assert {call.kind for op in match.ops for call in op.via} == {"relax.call_tir"}
    assert len({op.line for op in match.ops}) == 4


def test_names_prove_nothing():
    text = fused().replace("softmax", "rms_norm").replace("matmul", "gelu")
    assert [one.idiom for one in logicmatch.scan(logicmatch.load(text))][:2] == ["attention", "softmax"]
    wrong_axis = fused().replace("T_softmax_expsum[v_i0, v_i1]\n", "T_softmax_expsum[v_i0, v_i2]\n")
    assert wrong_axis != fused()
    assert "softmax" not in {one.idiom for one in logicmatch.scan(logicmatch.load(wrong_axis))}


def test_a_pattern_may_still_name_the_call():
    text = module(y=copy("(4,)", "(4,)", "A[i]")).replace("return (y,)", "z = R.exp(y)\n        return z")
    assert len(list(logicmatch.find("ml.exp(relax.call_tir(x))", logicmatch.load(text)))) == 1


def test_a_kernel_that_writes_memory_in_use_is_not_opened():
    text = state("CallTIRRewrite").partition("\n")[2]
    call = next(line for line in text.splitlines() if "cls.softmax(" in line)
    target = call.rstrip(")").rpartition(" ")[2]
    viewed = text.replace(call, f"        view = R.flatten({target})\n{call}")
    assert "could not be raised to portable ops (softmax at line" in run("scan", "-", stdin=viewed).err


def test_every_state_costs_the_same_products():
    totals = [
        json.loads(run("cost", "-", "--dim", "n=5", "--json", stdin=text).out.splitlines()[-1])
        for text in (state(name).partition("\n")[2] for name in ("LegalizeOps", "FuseTIR", "CallTIRRewrite"))
    ]
    products = 3 * 2 * 5 * 8 * 8 + 2 * 2 * 2 * 5 * 5 * 4
    assert [(one["total"]["product_flops"], one["unknown"]) for one in totals] == [(products, 0)] * 3


def test_a_block_is_costed_under_its_portable_op():
    rows = {row.get("name"): row for row in map(json.loads, run("cost", OPS, "--json").out.splitlines())}
    assert (rows["matmul"]["product_flops"], rows["concat"]["flops"]) == (2 * 2 * 3 * 4 * 5, 0)


def test_a_rewrite_leaves_what_lies_in_a_kernel(tmp_path):
    rule, target = "y = ml.softmax(x); replace(y, relax.exp(x))", tmp_path / "new.relax"
    status, out, err = run("rewrite", rule, "-", "-o", target, stdin=fused())
    assert (status, target.exists()) == (1, False)
    assert "lies inside the call" in out + err


def test_explain_and_encode_see_into_kernels(tmp_path):
    (tmp_path / "fused.relax").write_text(fused())
    assert "is made by ml.exp" in run("explain", "ml.tanh(ml.sub(a, b))", tmp_path / "fused.relax").out
    control = clingo.Control(["--warn=none"])
    control.add(run("encode", "@attention", tmp_path / "fused.relax").out)
    control.ground()
    with control.solve(yield_=True) as models:
        assert [len(model.symbols(shown=True)) for model in models] == [1]


def test_a_plain_query_reads_no_kernel(monkeypatch):
    monkeypatch.setattr(kernels, "read_kernel", pytest.fail)
    assert len(list(logicmatch.find('relax.call_tir(..., callee="softmax")', logicmatch.load(fused())))) == 1
