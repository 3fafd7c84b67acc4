"""Each form of the language, with a near miss beside each match."""

import pytest
from support import EXAMPLES, named, onnx_graph

from logicmatch import PatternError, find, load, load_patterns, parse_pattern, parse_patterns

QKV = "q = relax.matmul(x, wq); k = relax.matmul(x, wk); v = relax.matmul(x, wv)"


@pytest.fixture(scope="module")
def graph():
    return onnx_graph(
        "x, w, float[N,4] n, int64[2] i",
        "y, z, lo",
        "m = MatMul(x, w)",
        "half = Constant <value=float {0.5}> ()",
        "a = Mul(m, half)",
        "t = Transpose <perm=[1,0]> (a)",
        "r = Relu(t)",
        'c = Clip(r, "", half)',
        "lo, hi = Split <axis=1, num_outputs=2> (c)",
        "y = Concat <axis=1> (hi, lo)",
        "z = LeakyRelu(n)",
    )


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize(
    ("hit", "miss"),
    [
        ("MatMul(a, b)", "MatMul(a)"),
        ("MatMul(a, ...)", "Relu(a, b, ...)"),
        ("MatMul(a, b); assert a != b", "MatMul(a, a)"),
        ("_(MatMul(_, _), _)", "_(_, MatMul(_, _))"),
        ("commutative(Mul(_, MatMul(...)))", "Mul(_, MatMul(...))"),
        ("(Relu | Tanh)(_)", "(Exp | Tanh)(_)"),
        ('op("Relu")(_)', 'op("relu", custom=True)(_)'),
        ("a, b = Split(_)", "a, b, c = Split(_)"),
        ("_, b, *_ = Split(_)", "_, _, _, *_ = Split(_)"),
        ("Transpose(_, perm=(1, 0))", "Transpose(_, perm=[0, 1])"),
        ('Split(_, **{"axis": True})', "Split(_, axis=2)"),
        ("LeakyRelu(_, alpha=0.01)", "LeakyRelu(_, alpha=0.0100001)"),
        ("Clip(_, None, top)", "Clip(_, bottom, top)"),
        ("Clip(_, _, _)", "Clip(_, None, None)"),
        ("Concat([a, b], axis=1)", "Concat([a], axis=1)"),
        ("m = MatMul(_, _); Mul(m, _); del m", "c = Constant(); Mul(_, c); del c"),
        ("a, b = Split(_); assert uses(a) == 2", "a, b = Split(_); Concat(b, a); del b"),
        ("Mul(_, c); assert is_const(c) and uses(c) > 1", "Mul(c, _); assert is_const(c) or is_arg(c)"),
        (
            'MatMul(a, _); assert dtype(a) in ("float32", "float16")',
            'MatMul(a, _); assert dtype(a) == "int64"',
        ),
        ("LeakyRelu(a); assert rank(a) == 2", "Relu(a); assert rank(a) != 2"),
        ('LeakyRelu(a); assert shape(a) == ("N", _)', "LeakyRelu(a); assert shape(a) == (4, 4)"),
        ('LeakyRelu(a); assert numel(a) == "4*N"', "LeakyRelu(a); assert dim(a, 0) != 4"),
        ("LeakyRelu(a); assert not dim(a, 0) == 4", "LeakyRelu(a); assert dim(a, 5) == 4"),
        ("LeakyRelu(a); assert numel(a) % 2 == 0", "LeakyRelu(a); assert dim(a, 0) % 2 == 0"),
        ("MatMul(a, _); assert 2 < dim(a, -1) <= 4", "LeakyRelu(a); assert dim(a, 0) > 0"),
        ("Mul(_, 0.5)", "Mul(_, 2)"),
        ("Concat(*xs, axis=k); assert len(xs) == 2 and k > 0", "Concat(*xs, axis=k); assert len(xs) == k"),
        ("LeakyRelu(_, alpha=e); assert e < 0.1", "LeakyRelu(_, alpha=e); assert e > 0.01"),
        (
            "a, b = Split(_, axis=k); Concat(b, a, axis=k)",
            "a, b = Split(_, num_outputs=k); Concat(b, a, axis=k)",
        ),
        ("Relu(optional(Transpose(Mul(...))))", "Relu(optional(Neg(Mul(...))))"),
        ("Clip(through(Mul(...), Relu | Transpose), ...)", "Clip(through(Mul(...), Relu), ...)"),
        ("m = MatMul(...); assert not exists(Relu(m))", "m = MatMul(...); assert not exists(Mul(m, 0.5))"),
        (
            "m = MatMul(...); r = Relu(_); assert dominates(m, r)",
            "m = Constant(); r = Relu(_); assert dominates(m, r)",
        ),
    ],
)
def test_a_form_and_its_near_miss(graph, hit, miss, engine):
    assert len(list(find(hit, graph, engine=engine))) == 1
    assert not list(find(miss, graph, engine=engine))


def test_qkv_binds_its_weights_in_order():
    assert named(find(QKV, load(EXAMPLES / "qkv.relax"))) == [
        {"q": "lv0", "x": "x", "wq": "w0", "k": "lv1", "wk": "w1", "v": "lv2", "wv": "w2"}
    ]
    assert len(list(find(QKV, load(EXAMPLES / "qkv.relax"), permutations=True))) == 6
    assert not list(find(QKV, load(EXAMPLES / "fake_qkv.relax")))


def test_a_check_is_asked_before_the_least_is_chosen():
    (match,) = find(QKV, load(EXAMPLES / "qkv.relax"), check=lambda match: match["wq"].name == "w2")
    assert [match[label].name for label in ("wq", "wk", "wv")] == ["w2", "w0", "w1"]


def test_a_refused_match_does_not_block_another():
    chain = onnx_graph("x", "c", "a = Relu(x)", "b = Relu(a)", "c = Relu(b)")
    kept = find("y = Relu(Relu(_))", chain, disjoint=True, check=lambda match: match["y"].name != "b")
    assert named(kept) == [{"y": "c"}]


def test_disjoint_reaches_across_the_patterns_of_a_file():
    chain = onnx_graph("x", "c", "a = Relu(x)", "b = Neg(a)", "c = Neg(b)")
    text = "def first():\n y = Neg(Relu(_))\ndef second():\n y = Neg(_)\n"
    assert named(find(text, chain, disjoint=True)) == [{"y": "b"}, {"y": "c"}]


def test_lists_and_attributes_are_bound(graph):
    (match,) = find("Concat(*xs, axis=k)", graph)
    assert [value.name for value in match.lists["xs"]] == ["hi", "lo"]
    assert match.attributes == {"k": 1}


def test_one_list_label_is_one_list():
    twins = onnx_graph("x, y", "a, b, c", "a = Sum(x, y)", "b = Max(x, y)", "c = Max(y, x)")
    assert named(find("Sum(*xs); m = Max(*xs)", twins)) == [{"m": "b"}]


def test_a_sub_pattern_is_written_once_and_called_twice():
    text = """
    def silu(x):
        gate = Sigmoid(x)
        del gate
        return commutative(Mul(x, gate))

    def twice():
        y = silu(silu(start))
    """
    nodes = ["g = Sigmoid(x)", "a = Mul(x, g)", "h = Sigmoid(a)", "y = Mul(h, a)"]
    assert named(find(text, onnx_graph("x", "y", *nodes))) == [{"start": "x", "y": "y"}]
    assert not list(find(text, onnx_graph("x", "y, h", *nodes)))


def test_strict_counts_uses_and_results_but_not_inputs():
    graph = onnx_graph("x", "b, d, e", "a = Exp(x)", "b = Relu(a)", "c = Exp(x)", "d = Relu(c)", "e = Neg(c)")
    assert named(find(parse_pattern("y = Relu(Exp(v))").strictly(), graph)) == [{"v": "x", "y": "b"}]
    two_outputs = parse_pattern("t = Exp(_); Relu(t); Neg(t)").strictly()
    assert named(find(two_outputs, graph)) == [{"t": "c"}]
    split = onnx_graph("x", "a, b", "a, b = Split <num_outputs=2> (x)")
    assert not list(find(parse_pattern("a = Split(_)").strictly(), split))


def test_an_anchor_breaks_a_symmetry():
    (match,) = find(parse_pattern(QKV).at(q="lv1"), load(EXAMPLES / "qkv.relax"))
    assert [match[label].name for label in "qkv"] == ["lv1", "lv0", "lv2"]


def test_twelve_siblings_need_no_list_of_their_symmetries():
    graph = onnx_graph("x", "r0", *(f"r{index} = Relu(x)" for index in range(13)))
    assert len(list(find("; ".join(f"y{index} = Relu(x)" for index in range(12)), graph))) == 13


@pytest.mark.parametrize(
    ("text", "line", "column", "cause"),
    [
        ("y = Relu(x", 1, 9, "never closed"),
        ("y = Relu(x)\ny = Neg(x)", 2, 1, "assigned twice"),
        ("a = Relu(b); b = Neg(a)", 1, None, "cyclic"),
        ("y = Relu(x)\nassert ranks(x) == 2", 2, 8, "Did you mean `rank`"),
        ("y = Relu(x); assert rank(z) == 2", 1, 21, "binds `z`"),
        ("y = Relu(x); del x", 1, 14, "not the result of an op"),
        ("y = Relu(x); assert dtype(x) == rank(x)", 1, 21, "cannot be compared"),
        ("y = Relu(x); assert uses(x)", 1, 21, "expected a truth"),
        ("é = Relu(x, ..., w)", 1, 18, "nothing can follow"),
        ("commutative(Relu(x))", 1, 13, "two operands"),
        ("Relu", 1, 1, "Relu(...)"),
        ("stablehlo.and(a, b)", 1, 11, 'op("stablehlo.and")'),
        ("Relu(x, k=x)", 1, 1, "both a value and an attribute"),
        ("import os", 1, 1, "no meaning"),
        ("def f(x):\n    return Relu(f(x))\ny = f(_)", 2, 17, "recursive"),
        ("def f(x):\n    return Relu(x)\ny = f(a, b)", 3, 5, "do not fit"),
        ("y = " + "Relu(" * 150 + "x" + ")" * 150, 1, None, "nests more than"),
        ('{"Relu", {{"Conv2D"}}', 1, 1, "never closed"),
        ('{"Relu"}}', 1, 9, "closes nothing"),
        ("# nothing", None, None, "no pattern"),
    ],
)
def test_an_error_points_at_its_place(text, line, column, cause):
    with pytest.raises(PatternError) as caught:
        parse_patterns(text)
    assert caught.value.line == line
    assert column in (None, caught.value.column)
    assert cause in str(caught.value)


def test_a_pattern_is_never_executed(tmp_path):
    with pytest.raises(PatternError):
        parse_patterns(f"y = Relu(x, k=open({str(tmp_path / 'made')!r}, 'w'))")
    assert not list(tmp_path.iterdir())


def test_a_file_as_windows_saves_it(tmp_path, graph):
    path = tmp_path / "my patterns.lm"
    path.write_bytes(b'\xef\xbb\xbf\r\ndef one():\r\n\t"""Doc."""  \r\n\r\n\ty = Relu(_)\r\nz = Mul(...)\r\n')
    assert [match.pattern.name for match in find(load_patterns(path), graph)] == ["one", "my patterns"]
