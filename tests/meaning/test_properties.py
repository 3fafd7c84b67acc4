"""Seeded properties of `ml.` patterns. LOGICMATCH_SEEDS=200 makes a longer hunt."""

import os
import random

import numpy as np
import onnxruntime
import pytest
from random_idioms import RULES, Model

import logicmatch

SEEDS = range(int(os.environ.get("LOGICMATCH_SEEDS", "4")))
each_idiom = pytest.mark.parametrize("idiom", RULES, ids=lambda idiom: idiom.__name__)
each_seed = pytest.mark.parametrize("seed", SEEDS)


def numbers(encoded):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level, options.intra_op_num_threads = 3, 1
    session, rng = onnxruntime.InferenceSession(encoded, options), np.random.default_rng(0)
    feeds = {each.name: rng.normal(size=each.shape).astype("float32") for each in session.get_inputs()}
    return session.run(None, feeds)[0]


def rewritten(idiom, seed, spoils):
    """The outcome of the idiom's true rule, once its numbers have been compared."""
    rng = random.Random(f"{idiom.__name__} {seed}")
    while (
        (model := Model(rng, spoils))
        and (proto := model.finished(idiom(model)))
        and model.is_spoiled != spoils
    ):
        pass
    outcome = logicmatch.rewrite(RULES[idiom], logicmatch.load(proto))
    if outcome.applied:
        np.testing.assert_allclose(
            numbers(outcome.data), numbers(proto.SerializeToString()), rtol=2e-5, atol=2e-5
        )
    return outcome


@each_idiom
@each_seed
def test_a_true_rule_replaces_any_spelling_and_keeps_the_numbers(idiom, seed):
    outcome = rewritten(idiom, seed, spoils=False)
    assert len(outcome.applied) == 1, [skipped.reason for skipped in outcome.skipped]


@each_idiom
@each_seed
def test_a_true_rule_skips_what_is_spoiled_or_keeps_the_numbers(idiom, seed):
    assert len(rewritten(idiom, seed, spoils=True).applied) <= 1


UNARY = {
    "Neg": "neg",
    "Exp": "exp",
    "Sqrt": "sqrt",
    "Sigmoid": "sigmoid",
    "Relu": "relu",
    "Identity": "identity",
}
UNARY |= {"Transpose": "transpose", "Softmax": "softmax", "Gelu": "gelu", "Reciprocal": "reciprocal"}
BINARY = {"Add": "add", "Mul": "mul", "Sub": "sub", "Div": "div", "Max": "maximum", "MatMul": "matmul"}


def random_graph(rng):
    """It repeats its work, and has products with 1 and sums with 0."""
    model = Model(rng, spoils=False)
    values = [model.input(2)]
    for _ in range(30):
        kind = rng.choice([*UNARY, *BINARY, *BINARY])
        operands = [rng.choice(values[-4:]), *[rng.choice([*values[-4:], 0.0, 1.0, -1.0])] * (kind in BINARY)]
        values += [model.op(kind, *operands) for _ in range(rng.choice((1, 1, 2)))]
    return logicmatch.load(model.finished(values[-1]))


def random_pattern(rng, value, depth):
    """The ops above a value, with a `{}` for each one's name."""
    op = value.producer
    if value.scalar is not None and rng.random() < 0.7:
        return repr(value.scalar)
    if not depth or not op or op.kind == "Sin":
        return value.name
    operands = (random_pattern(rng, operand, rng.randrange(depth)) for operand in op.operands)
    return f"{{{op.kind}}}({', '.join(operands)})"


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@each_seed
def test_a_pattern_finds_all_that_the_dumps_own_names_find(seed, engine):
    rng = random.Random(seed)
    graph, names = random_graph(rng), UNARY | BINARY
    for op in rng.sample(graph.ops[1:], 12 if engine == "clingo" else 2):
        text = (
            f"y = {random_pattern(rng, op.results[0], 3)}; assert uses(y) >= 0"
            if rng.random() < 0.3
            else None
        )
        text = text or random_pattern(rng, op.results[0], 3)
        own, portable = (
            {
                frozenset(match.ops)
                for match in logicmatch.find(text.format_map(spelled), graph, engine=engine)
            }
            for spelled in (
                {kind: kind for kind in names},
                {kind: f"ml.{name}" for kind, name in names.items()},
            )
        )
        assert all(any(ops <= others for others in portable) for ops in own), text
