import pytest
from support import EXAMPLES, onnx_graph

from logicmatch import PatternError, find, load
from logicmatch.dpl import PatternContext, dominates, is_const, is_op, is_tuple_get_item, is_var, wildcard


@pytest.fixture(scope="module")
def graph():
    return onnx_graph(
        "x, w, int64[2] i",
        "y, lo",
        "m = MatMul(x, w)",
        "k = Constant <value=float {2}> ()",
        "a = Add(m, k)",
        "r = Relu(a)",
        "t = Tanh(a)",
        "s = Sub(r, t)",
        "lo, hi = Split <axis=1, num_outputs=2> (s)",
        "y = Gather(hi, i)",
    )


def roots(pattern, graph):
    return [match[pattern].name for match in find(pattern.to_pattern(), graph)]


def any_of(kind):
    return is_op(kind)(...)


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (lambda: is_op("Add")(is_op("MatMul")(wildcard(), wildcard()), is_const()), ["a"]),
        (lambda: is_op("Add")(is_const(), wildcard()), []),
        (lambda: is_op("Add")(wildcard(), 2), ["a"]),
        (lambda: (is_op("Relu") | is_op("Tanh"))(wildcard()), ["r", "t"]),
        (lambda: is_op("Relu")(wildcard()) | is_op("Sub")(wildcard(), wildcard()), ["r", "s"]),
        (lambda: wildcard()(any_of("Add")), ["r", "t"]),
        (lambda: is_op("MatMul")(is_var("x"), is_var()), ["m"]),
        (lambda: is_op("MatMul")(is_var("w"), is_var()), []),
        (lambda: is_op("Gather")(is_tuple_get_item(any_of("Split"), 1), wildcard()), ["y"]),
        (lambda: is_op("Gather")(is_tuple_get_item(any_of("Split"), 0), wildcard()), []),
        (lambda: is_op("Gather")(is_tuple_get_item(any_of("Split")), wildcard()), ["y"]),
        (lambda: is_op("Gather")(is_tuple_get_item(wildcard()), wildcard()), ["y"]),
        (lambda: is_tuple_get_item(wildcard(), 0), ["lo"]),
        (lambda: any_of("Relu") | any_of("Split").has_attr({"axis": 1})[1], ["r", "hi"]),
        (lambda: any_of("Relu") | any_of("Split").has_attr({"axis": 0})[1], ["r"]),
        (lambda: any_of("Split").has_attr({"axis": 1}), ["lo"]),
        (lambda: any_of("Split").has_attr({"axis": 0}), []),
        (lambda: (s := any_of("Split")).has_attr({"axis": 0}) | s.has_attr({"axis": 1}), ["lo"]),
        (lambda: wildcard()(wildcard(), wildcard().has_dtype("int64")), ["y"]),
        (lambda: is_op("MatMul")(wildcard().has_shape([4, None]), wildcard()), ["m"]),
        (lambda: is_op("MatMul")(wildcard().has_shape([4]), wildcard()), []),
        (lambda: is_op("MatMul")((x := wildcard()), wildcard().same_shape_as(x)), ["m"]),
        (lambda: wildcard()(any_of("Add")) & ~any_of("Relu"), ["t"]),
        (lambda: any_of("Sub") & wildcard()(any_of("Relu"), any_of("Tanh")), ["s"]),
        (lambda: any_of("Sub") & wildcard()(any_of("Tanh"), wildcard()), []),
        (lambda: is_op("Add")(~is_const(), is_const() | is_var()), ["a"]),
        (lambda: is_op("Add")(wildcard(), ~is_const()), []),
        (lambda: any_of("Add").optional(lambda inner: is_op("Relu")(inner)), ["a", "r"]),
        (lambda: dominates(any_of("Add"), is_op("Relu") | is_op("Tanh"), any_of("Sub")), ["s"]),
        (lambda: dominates(any_of("Add"), is_op("Relu")(wildcard()), any_of("Sub")), []),
    ],
)
def test_a_pattern_object(build, expected, graph):
    assert roots(build(), graph) == expected


@pytest.mark.parametrize(
    ("connect", "count"),
    [
        (lambda: is_op("MatMul") >> is_op("Add") ^ is_op("Relu"), 1),
        (lambda: is_op("Add") >> is_op("Relu"), 0),
        (lambda: is_op("Tanh").used_by(is_op("Sub"), 1), 1),
        (lambda: is_op("Tanh").only_used_by(is_op("Sub"), 0), 0),
        (lambda: any_of("Tanh").used_by(is_op("Sub")(wildcard(), wildcard()), 1), 1),
        (lambda: is_op("Add").fork_to(is_op("Relu"), is_op("Tanh")), 1),
        (lambda: is_op("Add") ^ wildcard(), 2),
        (lambda: is_op("Add").fork_to((branch := wildcard() >> is_op("Sub")), branch[0].dup()), 2),
        (lambda: (is_op("MatMul") >> is_op("Add")).dup(), 0),
    ],
)
def test_a_context(connect, count, graph):
    with PatternContext() as context:
        connect()
    assert len(list(context.find(graph))) == count


def qkv():
    with PatternContext() as context:
        shared, weights = wildcard(), [wildcard() for _ in range(3)]
        matmuls = [is_op("relax.matmul")(shared, weight) for weight in weights]
    return context, shared, weights, matmuls


def test_qkv_by_pattern_object():
    context, shared, weights, _ = qkv()
    match = context.match_dfb(EXAMPLES / "qkv.relax")
    assert [match[part].name_hint for part in (shared, *weights)] == ["x", "w0", "w1", "w2"]
    assert context.match_dfb(EXAMPLES / "fake_qkv.relax") is None
    assert len(list(context.find(EXAMPLES / "qkv.relax"))) == 1


def test_a_start_hint_anchors_the_first_op():
    context, _, _, matmuls = qkv()
    match = context.match_dfb(load(EXAMPLES / "qkv.relax"), start_hint="lv2")
    assert [match[matmul].name for matmul in matmuls] == ["lv2", "lv0", "lv1"]


def test_a_start_hint_may_be_at_any_op():
    graph = onnx_graph("x", "b, d", "a = Neg(x)", "b = Relu(a)", "c = Neg(x)", "d = Relu(c)", "e = Exp(x)")
    with PatternContext() as context:
        first = is_op("Neg")(wildcard())
        is_op("Relu")(first)
    found = [context.match_dfb(graph, start_hint=hint) for hint in ("d", "c", "b", "x", "e", "nowhere")]
    assert [match and match[first].name for match in found] == ["c", "c", "a", "a", None, None]


def test_like_ops_that_only_edges_join():
    with PatternContext() as context:
        shared, weights = wildcard(), [wildcard() for _ in range(3)]
        for weight in weights:
            product = is_op("relax.matmul")(varg_default_wildcard=True)
            shared.used_by(product)
            weight.only_used_by(product, 1)
    (match,) = context.find(EXAMPLES / "qkv.relax")
    assert [match[part].name for part in (shared, *weights)] == ["x", "w0", "w1", "w2"]
    assert len(list(context.find(EXAMPLES / "qkv.relax", permutations=True))) == 6


def test_like_ops_with_like_values_that_only_edges_bind():
    with PatternContext() as context:
        for _ in range(2):
            wildcard().used_by(is_op("Neg")(varg_default_wildcard=True))
    assert len(list(context.find(onnx_graph("x, w", "a, b", "a = Neg(x)", "b = Neg(w)")))) == 1


def test_stating_what_a_call_implies_changes_nothing():
    context, shared, weights, matmuls = qkv()
    with context:
        for weight, matmul in zip(weights, matmuls, strict=True):
            shared.used_by(matmul, 0)
            weight.used_by(matmul)
    assert len(list(context.find(EXAMPLES / "qkv.relax"))) == 1


def test_an_operand_that_is_no_pattern_is_refused():
    with pytest.raises(PatternError, match="cannot be an operand"):
        is_op("Add")("x", wildcard())


def test_a_pattern_object_is_not_taken_for_a_list_of_patterns():
    with pytest.raises(PatternError, match="not a sequence"):
        list(any_of("Add"))
