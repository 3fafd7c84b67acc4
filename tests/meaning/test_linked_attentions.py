"""Attentions that share scores, masks or a cache are each read alone, with no walk through all the earlier ones."""

import pytest
from support import onnx_graph

import logicmatch
from logicmatch.meaning.program import Depth, Meaning, nodes_of

CONSTANTS = ["half = Constant <value = float {0.5}> ()", "last = Constant <value = int64[1] {-1}> ()"]


def stack(layer, count):
    """`@` stands for a layer's number, and `#` for the next one's."""
    layers = (layer.replace("@", str(at)).replace("#", str(at + 1)) for at in range(count))
    return onnx_graph("x0, past0, given, wq, wk, wv", f"x{count}", *CONSTANTS, *layers)


def grows_linearly(layer, predicate, arity):
    few, many = (
        len(Meaning(nodes_of(stack(layer, count)), Depth.COUNTS, may_shorten=False).rows(predicate, arity))
        for count in (10, 40)
    )
    return 0 < many < 5 * few


@pytest.mark.parametrize(
    "scores",
    [
        "past# = Add(s@, past@)  p@ = Softmax(past#)",
        "past# = Add(past@, s@)  p@ = Softmax(past#)",
        "past# = Add(past@, s@)  masked@ = Add(past#, given)  p@ = Softmax(masked@)",
        "less@ = Mul(past@, half)  past# = Add(less@, s@)  p@ = Softmax(past#)",
    ],
)
def test_scores_of_the_layer_before_are_a_mask(scores):
    layer = f"q@ = Sin(x@)  k@ = Cos(x@)  s@ = MatMul(q@, k@)  {scores}  x# = MatMul(p@, x@)"
    found = logicmatch.find("ml.attention(q, k, v, mask)", stack(layer, 4))
    assert [match.bindings["q"].name for match in found] == ["q0", "q1", "q2", "q3"]
    assert grows_linearly(layer, "route", 4)


def test_of_two_products_that_only_one_softmax_reads_the_first_is_the_scores():
    layer = "q@ = Sin(x@)  k@ = Cos(x@)  s@ = MatMul(q@, k@)  t@ = MatMul(k@, k@)  u@ = Add(s@, t@)"
    graph = stack(f"{layer}  p@ = Softmax(u@)  x# = MatMul(p@, x@)", 1)
    (match,) = logicmatch.find("ml.attention(q, k, v, mask)", graph)
    assert (match.bindings["q"].name, match.bindings["mask"].name) == ("q0", "t0")


def test_a_mask_that_is_computed_again_wherever_it_is_read():
    layer = """k@ = Cos(x@)  s@ = MatMul(x@, k@)  mask@ = Mul(given, half)  copy@ = Mul(given, half)
        a@ = Add(s@, mask@)  b@ = Add(s@, copy@)  e@ = Exp(a@)  f@ = Exp(b@)  total@ = ReduceSum(f@, last)
        p@ = Div(e@, total@)  x# = MatMul(p@, x@)"""
    found = logicmatch.find("@attention", stack(layer, 2))
    assert [{op.name for op in match.ops} for match in found] == [
        {f"x{at + 1}", *(f"{name}{at}" for name in ("s", "a", "b", "e", "f", "total", "p"))}
        for at in range(2)
    ]
    assert grows_linearly(layer, "is_end", 2)


def test_unrolled_decoding():
    layer = """h@ = Sin(x@)  q@ = MatMul(h@, wq)  k@ = MatMul(h@, wk)  v@ = MatMul(h@, wv)
        past# = Concat <axis = 0> (past@, k@)  t@ = Transpose(past#)  s@ = MatMul(q@, t@)  p@ = Softmax(s@)
        x# = MatMul(p@, v@)"""
    assert len(logicmatch.scan(stack(layer, 6), only="qkv")) == 6
    assert grows_linearly(layer, "head_of", 4)
