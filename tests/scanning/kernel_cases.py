"""Small kernels, each with what numpy makes of its arguments, or with the portable operations that it holds."""

import numpy as np
from mlir_kernels import filled, function, generic, maps

ADD, MAX = "%r = arith.addf %out, %a_ : f32", "%r = arith.maximumf %a_, %out : f32"
DOT = "%p = arith.mulf %a_, %b_ : f32", "%r = arith.addf %out, %p : f32"
TURN = (
    "%back = arith.subi %c1, %half : index",
    "%e = tensor.extract %a[%row, %back, %place] : <3x2x2>",
    "%n = arith.negf %e : f32",
    "%t = arith.cmpi eq, %back, %c1 : index",
    "%r = arith.select %t, %n, %e : f32",
)


def turned(a):
    return np.concatenate([-a[:, 1], a[:, 0]], -1)


def nest(loops, inputs, output, *body, others="", **options):
    arguments = " ".join(word.partition("[")[0] for word in inputs.replace(", ", ",").split() if ":" in word)
    return function(f"{arguments} {others}", generic(loops, inputs, output, *body, **options))


def named(kind, arguments, shape, start=None, before="", after=""):
    names, shapes = zip(*(word.split(":") for word in arguments.split()), strict=True)
    ins = f"ins({', '.join('%' + each for each in names)} : {', '.join(f'<{each}>' for each in shapes)})"
    op = f"%y = {kind} {before} {ins} outs(%o : <{shape}>) {after or f'-> <{shape}>'}"
    return function(arguments, filled("o", shape, start), op)


def attention(loops, arguments, subscripts, shape, body="iree_linalg_ext.yield %s : f32"):
    shapes = [f"<{word.partition(':')[2]}>" for word in arguments.split()]
    names, types = (
        "%q, %k, %v, %two" + ", %m" * (len(shapes) > 3),
        ", ".join([*shapes[:3], "f32", *shapes[3:]]),
    )
    return function(
        arguments,
        filled("o", shape),
        f"%y = iree_linalg_ext.attention {{indexing_maps = {maps(loops, *subscripts)}}} ins({names} : {types}) "
        f"outs(%o : <{shape}>) {{\n^bb0(%s: f32):\n{body}\n}} -> <{shape}>",
    )


def attended(q, k, v, mask=0):
    weights = np.exp(2 * q @ k.swapaxes(-1, -2) + mask)
    return weights / weights.sum(-1, keepdims=True) @ v


def tosa(arguments, op, *shapes):
    lines = (
        f"%s{at} = tosa.const_shape {{values = dense<{each}> : tensor<{len(each)}xindex>}} "
        f": () -> !tosa.shape<{len(each)}>"
        for at, each in enumerate(shapes)
    )
    zero = '%z = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>'
    return function(arguments, *lines, zero, op)


BUFFER = "!iree_tensor_ext.dispatch.tensor"
LOAD, STORE = "iree_tensor_ext.dispatch.tensor.load", "iree_tensor_ext.dispatch.tensor.store"

NUMBERS = {
    "maps": (
        nest(
            "ijk",
            "a:4x2[k, i] b:3[j] c:2x1x4[i, 0, k]",
            "3x2x4[j, i, k]",
            "%r = math.fma %a_, %b_, %c_ : f32",
        ),
        lambda a, b, c: (a.T[:, None] * b[:, None] + c).swapaxes(0, 1),
    ),
    "broadcast": (nest("ij", "a:2[i]", "2x3[i, j]"), lambda a: np.stack([a] * 3, 1)),
    "leading one": (nest("ij", "a:3[j]", "1x3[i, j]"), lambda a: a[None]),
    "open sizes": (nest("ijk", "a:?x?[k, i]", "?x?x?[i, j, k]"), lambda a: np.stack([a.T] * 3, 1)),
    "functions": (
        nest(
            "i",
            "a:4xf16[i]",
            "4[i]",
            "%w = arith.extf %a_ : f16 to f32",
            "%h = arith.constant 0.5 : f32",
            "%e = math.expm1 %w : f32",
            "%l = math.log1p %e : f32",
            "%m = arith.mulf %l, %h : f32",
            "%t = arith.cmpf uno, %m, %m : f32",
            "%r = arith.select %t, %two, %m : f32",
        ),
        lambda a: a / 2,
    ),
    "casts": (
        nest(
            "i",
            "a:4[i]",
            "4xi64[i]",
            "%w = arith.fptosi %a_ : f32 to i32",
            "%r = arith.extsi %w : i32 to i64",
        ),
        lambda a: a.astype(int),
    ),
    "strides": (nest("ij", "a:6x9[i * 2 + 1, 8 - j]", "3x4[i, j]"), lambda a: a[1::2, 8:4:-1]),
    "eight axes": (
        nest(
            "abcdefgh", "x:2x1x2x1x2x1x2x3[h, g, f, e, d, c, b, a]", "3x2x1x2x1x2x1x2[a, b, c, d, e, f, g, h]"
        ),
        lambda x: x.T,
    ),
    "flip": (nest("i", "a:4[-i + 3]", "4[i]"), lambda a: a[::-1]),
    "flatten": (nest("i", "a:2x3[i mod 2, i floordiv 2]", "6[i]"), lambda a: a.T.ravel()),
    "unflatten": (
        nest("ijk", "a:6[i * 3 + j]", "2x3x2[i, j, k]"),
        lambda a: np.stack([a.reshape(2, 3)] * 2, 2),
    ),
    "repeat": (nest("ij", "a:?x2[i, j floordiv 3]", "?x6[i, j]"), lambda a: a.repeat(3, 1)),
    "rows again": (
        nest("ij", "a:2x12[(i * 6 + j) floordiv 12, (i * 6 + j) mod 12]", "4x6[i, j]"),
        lambda a: a.reshape(4, 6),
    ),
    "applied map": (
        nest(
            "i",
            "",
            "3[i]",
            "%at = affine.apply affine_map<(d0)[s0] -> (d0 * 2 + s0)>(%i)[%c1]",
            "%r = tensor.extract %a[%at] : <6>",
            others="a:6",
        ),
        lambda a: a[1::2],
    ),
    "stretched": (
        function(
            "a:?",
            "%n = tensor.dim %a, %c0 : <?>",
            generic(
                "ij",
                "",
                "2x?[i, j]",
                "%t = arith.cmpi eq, %n, %c1 : index",
                "%at = arith.select %t, %c0, %j : index",
                "%e = tensor.extract %a[%at] : <?>",
                "%r = arith.negf %e : f32",
            ),
        ),
        lambda a: -np.stack([a, a]),
    ),
    "halves": (
        nest(
            ["row", "j"],
            "",
            "3x4[row, j]",
            "%half = arith.divsi %j, %c2 : index",
            "%place = arith.remsi %j, %c2 : index",
            *TURN,
            others="a:3x2x2",
        ),
        turned,
    ),
    "halves in one loop": (
        nest(
            "hj",
            "",
            "2x12[h, j]",
            "%none = arith.muli %h, %c0 : index",
            "%first = arith.divsi %j, %c4 : index",
            "%row = arith.addi %first, %none : index",
            "%pair = arith.divsi %j, %c2 : index",
            "%half = arith.remsi %pair, %c2 : index",
            "%place = arith.remsi %j, %c2 : index",
            *TURN,
            others="a:3x2x2",
        ),
        lambda a: np.stack([turned(a).ravel()] * 2),
    ),
    "choice of two": (
        nest(
            "i",
            "",
            "5[i]",
            "%t = arith.cmpi sgt, %i, %c1 : index",
            "%at = arith.subi %i, %c2 : index",
            "%e = tensor.extract %a[%at] : <3>",
            "%r = arith.select %t, %e, %two : f32",
            others="a:3",
        ),
        lambda a: np.concatenate([[2, 2], a]),
    ),
    "embedding": (
        nest(
            "hijk",
            "n:2x3xi64[i, j]",
            "2x2x3x4[h, i, j, k]",
            "%at = arith.index_cast %n_ : i64 to index",
            "%r = tensor.extract %a[%h, %at, %k] : <2x5x4>",
            others="a:2x5x4",
        ),
        lambda n, a: a[:, n],
    ),
    "sum": (nest("ijk", "a:2x3x4[i, j, k]", "4x2[k, i]", ADD, start="%zero"), lambda a: a.sum(1).T),
    "kept maximum": (
        nest("ij", "a:2x3[i, j]", "2x1[i, 0]", MAX, start="%low"),
        lambda a: a.max(1, keepdims=True),
    ),
    "wrapped scalars": (
        nest(
            "ij",
            "a:2x3[i, j]",
            "2[i]",
            "%t = tensor.from_elements %a_ : <>",
            "%e = tensor.extract %t[] : <>",
            "%r = arith.addf %out, %e : f32",
            start="%zero",
        ),
        lambda a: a.sum(1),
    ),
    "sum from two": (nest("ij", "a:2x3[i, j]", "2[i]", ADD, start="%two"), lambda a: a.sum(1) + 2),
    "sum onto": (nest("ij", "a:2x3[i, j]", "2[i]", ADD, into="b", others="b:2"), lambda a, b: a.sum(1) + b),
    "in place": (nest("i", "a:2[i]", "2[i]", ADD, into="b", others="b:2"), lambda a, b: a + b),
    "inner products": (
        nest("ij", "a:2x3[i, j] b:2x3[i, j]", "2[i]", *DOT, start="%zero"),
        lambda a, b: (a * b).sum(1),
    ),
    "factor outside": (
        nest("ij", "a:2x3[i, j] b:2[i]", "2[i]", *DOT, start="%zero"),
        lambda a, b: a.sum(1) * b,
    ),
    "repeated product": (
        nest("hij", "a:2x3[i, j] b:3[j]", "4x2[h, i]", *DOT, start="%zero"),
        lambda a, b: np.stack([a @ b] * 4),
    ),
    "product": (
        nest("hijk", "a:4x1x2[k, 0, i] b:3x4[j, k]", "1x3x2[h, j, i]", *DOT, start="%zero"),
        lambda a, b: (b @ a[:, 0])[None],
    ),
    "product of steps": (
        nest(
            "ijk",
            "a:2x4[i, k] w:3x4[j, k] s:3[j]",
            "2x3[i, j]",
            "%b_ = arith.mulf %w_, %s_ : f32",
            *DOT,
            start="%zero",
        ),
        lambda a, w, s: a @ w.T * s,
    ),
    "matmul": (named("linalg.matmul", "a:2x3 b:3x4", "2x4", "%zero"), lambda a, b: a @ b),
    "matmul onto": (named("linalg.batch_matmul", "a:2x2x3 b:2x3x4", "2x2x4", "%two"), lambda a, b: a @ b + 2),
    "matmul with maps": (
        named(
            "linalg.matmul",
            "a:2x3 b:4x3",
            "2x4",
            "%zero",
            f"indexing_maps = {maps('ijk', 'i, k', 'j, k', 'i, j')}",
        ),
        lambda a, b: a @ b.T,
    ),
    "matvec": (
        named("linalg.batch_matvec", "a:2x3x4 b:2x4", "2x3", "%zero"),
        lambda a, b: (a @ b[..., None])[..., 0],
    ),
    "div": (named("linalg.div", "a:2 b:2", "2"), lambda a, b: a / b),
    "copy": (named("linalg.copy", "a:2", "2"), lambda a: a),
    "elementwise": (
        named("linalg.elementwise", "a:2 b:2", "2", before="kind=#linalg.elementwise_kind<sub>"),
        lambda a, b: a - b,
    ),
    "named broadcast": (
        named("linalg.broadcast", "a:2", "2x3", after="dimensions = [1]"),
        lambda a: np.stack([a] * 3, 1),
    ),
    "map": (named("linalg.map", "a:2 b:2", "2", before="{ arith.subf }", after=" "), lambda a, b: a - b),
    "reduce": (
        named("linalg.reduce", "a:2x3", "3", "%zero", "{ arith.addf }", "dimensions = [0]"),
        lambda a: a.sum(0),
    ),
    "softmax": (
        named("linalg.softmax", "a:2x3", "2x3", before="dimension(0)"),
        lambda a: np.exp(a) / np.exp(a).sum(0),
    ),
    "conv": (
        named("linalg.conv_1d_ncw_fcw", "a:1x1x4 b:1x1x2", "1x1x3", "%zero"),
        lambda a, b: a[..., :3] * b[0, 0, 0] + a[..., 1:] * b[0, 0, 1],
    ),
    "attention": (
        attention(
            "bhmnkt",
            "q:1x2x3x4 k:1x2x5x4 v:1x2x6x5 m:3x5",
            ("b, h, m, k", "b, h, t, k", "b, h, n, t", "", "m, t", "b, m, h, n"),
            "1x3x2x6",
        ),
        lambda q, k, v, m: attended(q, k, v.swapaxes(2, 3), m).swapaxes(1, 2),
    ),
    "attention of one query": (
        attention(
            "bhnkt",
            "q:1x2x4 k:1x2x5x4 v:1x2x5x6",
            ("b, h, k", "b, h, t, k", "b, h, t, n", "", "b, h, n"),
            "1x2x6",
        ),
        lambda q, k, v: attended(q[:, :, None], k, v)[:, :, 0],
    ),
    "attention of torch-mlir": (
        named("tm_tensor.attention", "q:1x1x3x4 k:1x1x5x4 v:1x1x5x4", "1x1x3x4"),
        lambda q, k, v: attended(q / 4, k, v),
    ),
    "masked attention of torch-mlir": (
        named("tm_tensor.attention", "q:1x1x3x4 k:1x1x5x4 v:1x1x5x4 m:1x1x3x5", "1x1x3x4"),
        lambda q, k, v, m: attended(q / 4, k, v, m),
    ),
    "scalars": (
        function(
            "a:1x1",
            "%e = tensor.extract %a[%c0, %c0] : <1x1>",
            "%f = tensor.from_elements %e : <>",
            "%g = tensor.extract %f[] : <>",
            "%h = arith.truncf %g : f32 to f16",
            "%y = tensor.splat %h : <2xf16>",
        ),
        lambda a: np.full(2, a[0, 0]),
    ),
    "slices": (
        function(
            "a:1x4x6",
            "%b = tensor.extract_slice %a[0, 0, 1] [1, 4, 3] [1, 1, 2] : <1x4x6> to <4x3>",
            "%c = tensor.extract_slice %b[0, 0] [4, 3] [1, 1] : <4x3> to <4x3>",
            "%y = tensor.extract_slice %c[2, 0] [1, 3] [1, 1] : <4x3> to <3>",
        ),
        lambda a: a[0, 2, 1::2],
    ),
    "insertions": (
        function(
            "a:2 b:2x2 c:2x5",
            "%d = tensor.insert_slice %b into %c[0, 3] [2, 2] [1, 1] : <2x2> into <2x5>",
            "%y = tensor.insert_slice %a into %d[0, 1] [2, 1] [1, 1] : <2> into <2x5>",
        ),
        lambda a, b, c: np.concatenate([c[:, :1], a[:, None], c[:, 2:3], b], 1),
    ),
    "insertions of open size": (
        function(
            "a:?x2",
            "%n = tensor.dim %a, %c0 : <?x2>",
            "%e = tensor.empty(%n) : <?x4>",
            "%d = tensor.insert_slice %a into %e[0, 0] [%n, 2] [1, 1] : <?x2> into <?x4>",
            "%y = tensor.insert_slice %a into %d[0, 2] [%n, 2] [1, 1] : <?x2> into <?x4>",
        ),
        lambda a: np.tile(a, 2),
    ),
    "insertion of all": (
        function("a:2 b:2", "%y = tensor.insert_slice %a into %b[0] [2] [1] : <2> into <2>"),
        lambda a, b: a,
    ),
    "flow": (
        function(
            "a:4x2 b:3x2",
            "%c = flow.tensor.slice %a[%c1, %c0 for %c2, %c2] : <4x2> -> <2x2>",
            "%d = flow.tensor.update %c, %b[%c1, %c0] : <2x2> -> %b as <3x2>",
            "%e = util.optimization_barrier %d : <3x2>",
            "%f = flow.tensor.clone %e : <3x2>",
            "%y = flow.tensor.reshape %f : <3x2> -> <6>",
        ),
        lambda a, b: np.concatenate([b[:1], a[1:3]]).ravel(),
    ),
    "dispatch region": (
        function(
            "a:2",
            "%y = flow.dispatch.region -> (<2>) {\n%e = math.exp %a : <2>\nflow.return %e : <2>\n}",
        ),
        lambda a: np.exp(a),
    ),
    "dispatch with a workload": (
        function(
            "a:?x2 b:4",
            "%n = tensor.dim %a, %c0 : <?x2>",
            "%x, %z = flow.dispatch.workgroups[%n](%a, %b, %n) : (<?x2>{%n}, <4>, index) -> (<?x2>{%n}, %b) =",
            f"(%in: {BUFFER}<readonly:tensor<?x2xf32>>, %both: {BUFFER}<readwrite:tensor<4xf32>>, %m: index, "
            f"%out: {BUFFER}<writeonly:tensor<?x2xf32>>) {{",
            f"%tied = flow.dispatch.tie_shape %in : {BUFFER}<readonly:tensor<?x2xf32>>{{%m}}",
            f"%l = {LOAD} %tied, offsets = [0, 0], sizes = [%m, 2], strides = [1, 1] : "
            f"{BUFFER}<readonly:tensor<?x2xf32>>{{%m}} -> <?x2>",
            f"%k = {LOAD} %both, offsets = [0], sizes = [2], strides = [1] : {BUFFER}<readwrite:tensor<4xf32>> -> <2>",
            f"{STORE} %k, %both, offsets = [2], sizes = [2], strides = [1] : <2> -> {BUFFER}<readwrite:tensor<4xf32>>",
            "%e = math.exp %l : <?x2>",
            f"{STORE} %e, %out, offsets = [0, 0], sizes = [%m, 2], strides = [1, 1] : <?x2> -> "
            f"{BUFFER}<writeonly:tensor<?x2xf32>>{{%m}}",
            "flow.return\n}",
            "%w = tensor.expand_shape %z [[0, 1]] output_shape [2, 2] : <4> into <2x2>",
            "%y = tensor.concat dim(0) %x, %w : (<?x2>, <2x2>) -> <?x2>",
        ),
        lambda a, b: np.concatenate([np.exp(a), [b[:2], b[:2]]]),
    ),
    "tosa slice": (
        tosa(
            "a:3x4",
            "%y = tosa.slice %a, %s0, %s1 : (<3x4>, !tosa.shape<2>, !tosa.shape<2>) -> <3x2>",
            [0, 1],
            [3, 2],
        ),
        lambda a: a[:, 1:3],
    ),
    "tosa in attributes": (
        tosa(
            "a:3x4",
            "%b = tosa.slice %a {start = array<i64: 1, 0>, size = array<i64: 1, 4>} : (<3x4>) -> <1x4>\n"
            "%c = tosa.tile %b {multiples = array<i64: 2, 1>} : (<1x4>) -> <2x4>\n"
            "%y = tosa.clamp %c {min_fp = 1.0 : f32, max_fp = 3.40282347E+38 : f32, min_int = 1 : i64, "
            "max_int = 9 : i64} : (<2x4>) -> <2x4>",
        ),
        lambda a: np.maximum(a[[1, 1]], 1),
    ),
    "tosa tile": (
        tosa("a:2x2", "%y = tosa.tile %a, %s0 : (<2x2>, !tosa.shape<2>) -> <2x4>", [1, 2]),
        lambda a: np.tile(a, 2),
    ),
    "tosa reverse": (
        tosa(
            "a:2x3",
            "%b = tosa.reverse %a {axis = 1 : i32} : (<2x3>) -> <2x3>\n%y = tosa.cast %b : (<2x3>) -> <2x3xi32>",
        ),
        lambda a: a[:, ::-1].astype(int),
    ),
    "tosa product": (
        tosa(
            "a:1x2x3 b:1x3x2",
            "%c = tosa.matmul %a, %b, %z, %z : (<1x2x3>, <1x3x2>, <1>, <1>) -> <1x2x2>\n"
            "%y = tosa.reduce_max %c {axis = 1 : i32} : (<1x2x2>) -> <1x1x2>",
        ),
        lambda a, b: (a @ b).max(1, keepdims=True),
    ),
    "tosa gather": (
        tosa("a:1x4x2 n:1x3xi32", "%y = tosa.gather %a, %n : (<1x4x2>, <1x3xi32>) -> <1x3x2>"),
        lambda a, n: a[:, n[0]],
    ),
    "tosa step": (
        tosa(
            "a:2x6x1",
            '%n = "tosa.const"() <{values = dense<[[1, 3, 5]]> : tensor<1x3xi32>}> : () -> tensor<1x3xi32>\n'
            "%m = tosa.tile %n, %s0 : (<1x3xi32>, !tosa.shape<2>) -> <2x3xi32>\n"
            "%y = tosa.gather %a, %m : (<2x6x1>, <2x3xi32>) -> <2x3x1>",
            [2, 1],
        ),
        lambda a: a[:, 1::2],
    ),
}


def looked_up(*subscripts, table="4x4"):
    extract = f"%r = tensor.extract %a[{', '.join(subscripts)}] : <{table}>"
    lines = "%at = arith.index_cast %n_ : i64 to index", "%half = arith.divsi %j, %c2 : index", extract
    return nest("ij", "n:4xi64[i]", "4x4[i, j]", *lines, others=f"a:{table}")


def insertions(*windows, start=None):
    lines = (
        f"%{'y' if at == len(windows) else f'o{at}'} = tensor.insert_slice %a into %o{at - 1}{window} "
        ": <2x2> into <4x4>"
        for at, window in enumerate(windows, 1)
    )
    return function("a:2x2", filled("o0", "4x4", start), *lines)


# The operation that gives %y, which leaves something unaccounted. With None, %y has no node.
INEXACT = {
    "convolution": (
        nest(
            "fhck",
            "a:2x9xf16[c, h * 2 + k] b:3x2x3[f, c, k]",
            "3x4[f, h]",
            "%w = arith.extf %a_ : f16 to f32",
            "%p = arith.mulf %w, %b_ : f32",
            DOT[1],
            start="%zero",
        ),
        "conv",
    ),
    "one filter": (nest("hk", "a:6[h + k] b:3[k]", "4[h]", *DOT, start="%zero"), "conv"),
    "pool": (nest("hk", "a:6[h * 2 + k] b:2[k]", "3[h]", MAX, start="%low"), "max_pool"),
    "depthwise": (named("linalg.depthwise_conv_1d_ncw_cw", "a:1x2x4 b:2x2", "1x2x3", "%zero"), "conv"),
    "named pool": (named("linalg.pooling_ncw_sum", "a:1x2x4 b:2", "1x2x3", "%zero"), "sum_pool"),
    "two lookups": (looked_up("%at", "%at", "%j", table="4x4x4"), "gather"),
    "lookup of elements": (looked_up("%i", "%at", "%j", table="4x4x4"), "gather"),
    "lookup with a repeat": (looked_up("%at", "%half", table="4x2"), "gather"),
    "padding": (insertions("[1, 1] [2, 2] [1, 1]", start="%zero"), "pad"),
    "corner": (insertions("[0, 0] [2, 2] [1, 1]"), None),
    "spread": (insertions("[0, 0] [2, 2] [2, 2]"), None),
    "overlap": (
        function(
            "a:2 b:4",
            "%c = tensor.insert_slice %a into %b[0] [2] [1] : <2> into <4>",
            "%y = tensor.insert_slice %a into %c[1] [2] [1] : <2> into <4>",
        ),
        None,
    ),
    "attention that changes its scores": (
        attention(
            "mnkt",
            "q:3x4 k:5x4 v:5x6",
            ("m, k", "t, k", "t, n", "", "m, n"),
            "3x6",
            "%u = math.tanh %s : f32\niree_linalg_ext.yield %u : f32",
        ),
        "attention",
    ),
    "attention over two axes": (
        attention("mnktu", "q:3x4 k:5x2x4 v:5x2x6", ("m, k", "t, u, k", "t, u, n", "", "m, n"), "3x6"),
        "attention",
    ),
    "attention with a lone axis": (
        attention("mnktu", "q:3x4x2 k:5x4 v:5x6", ("m, k, u", "t, k", "t, n", "", "m, n"), "3x6"),
        "attention",
    ),
    "gather of iree": (
        named("iree_linalg_ext.gather", "a:4x2 n:3xi32", "3x2", before="dimension_map = [0]"),
        "gather",
    ),
    "gather by batch": (
        tosa("a:2x4x2 n:2x3xi32", "%y = tosa.gather %a, %n : (<2x4x2>, <2x3xi32>) -> <2x3x2>"),
        "gather",
    ),
    "zero points": (
        tosa("a:1x2x2 b:1", "%y = tosa.matmul %a, %a, %b, %z : (<1x2x2>, <1x2x2>, <1>, <1>) -> <1x2x2>"),
        "matmul",
    ),
    "mask": (nest("ij", "", "2x2xi1[i, j]", "%r = arith.cmpi sle, %j, %i : index"), None),
}

# Slices of which a bound is not known.
OPEN_SLICES = {
    "offset": function(
        "a:?", "%n = tensor.dim %a, %c0 : <?>", "%y = tensor.extract_slice %a[%n] [2] [1] : <?> to <2>"
    ),
    "length": nest("i", "", "?[i]", "%r = tensor.extract %a[%i] : <?>", others="a:?"),
    "tosa": tosa(
        "a:?x4",
        "%y = tosa.slice %a, %s0, %s1 : (<?x4>, !tosa.shape<2>, !tosa.shape<2>) -> <?x2>",
        [1, 0],
        [-1, 2],
    ),
}


STORE_IN_A_LOOP = function(
    "a:2",
    "%y = flow.dispatch.workgroups(%a) : (<2>) -> <2> =",
    f"(%in: {BUFFER}<readonly:tensor<2xf32>>, %out: {BUFFER}<writeonly:tensor<2xf32>>) {{",
    f"%l = {LOAD} %in, offsets = [0], sizes = [2], strides = [1] : {BUFFER}<readonly:tensor<2xf32>> -> <2>",
    "scf.forall (%i) in (1) {",
    f"{STORE} %l, %out, offsets = [0], sizes = [2], strides = [1] : <2> -> {BUFFER}<writeonly:tensor<2xf32>>",
    "}\nflow.return\n}",
)


def extracting(*lines):
    return nest("ij", "", "4x4[i, j]", *lines, "%r = tensor.extract %a[%at] : <32>", others="a:32")


UNRAISED = {
    "unknown function": nest("i", "a:2[i]", "2[i]", "%t = math.atan %a_ : f32", "%r = arith.negf %t : f32"),
    "diagonal": nest("i", "a:3x3[i, i]", "3[i]"),
    "sliding": nest("ij", "a:6[i + j]", "3x4[i, j]"),
    "gaps": nest("ij", "a:9[i * 3 + j]", "3x2[i, j]"),
    "backwards rows": nest("ij", "a:6[i * 3 + 2 - j]", "2x3[i, j]"),
    "before the start": nest("i", "a:4[1 - i]", "4[i]"),
    "past the end": nest("i", "a:4[i + 1]", "4[i]"),
    "uneven": nest("i", "a:2x2[i floordiv 2, i mod 2]", "3[i]"),
    "roll": nest("i", "a:8[((i + 1) mod 4) * 2]", "4[i]"),
    "backwards halves": nest("i", "a:2[(3 - i) floordiv 2]", "4[i]"),
    "twice": extracting("%at = arith.addi %i, %i : index"),
    "product of indices": extracting("%at = arith.muli %i, %j : index"),
    "index as divisor": extracting("%k = arith.addi %j, %c1 : index", "%at = arith.divui %c8, %k : index"),
    "test as index": extracting(
        "%t = arith.cmpi sle, %i, %c1 : index", "%at = arith.index_castui %t : i1 to index"
    ),
    "recurrence": nest("ij", "a:2x3[i, j]", "2[i]", "%r = arith.divf %out, %a_ : f32", start="%two"),
    "last one wins": nest("ij", "a:2x3[i, j]", "2[i]"),
    "unreadable map": nest("i", "a:2[i ? 1]", "2[i]"),
    "packing": function(
        "a:4 b:2x2", "%y = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : <4> -> <2x2>"
    ),
    "scatter": named("iree_linalg_ext.scatter", "a:2 n:2xi32", "4"),
    "dispatch with no body": function("a:2", "%y = flow.dispatch @absent::@entry(%a) : (<2>) -> <2>"),
}
