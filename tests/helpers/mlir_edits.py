"""Edits of MLIR, each with lines that its result must hold. tests/producers has IREE verify the results."""

from typing import NamedTuple

from support import DUMPS

import logicmatch

T = "tensor<2x4xf32>"
DENSE = f"""\
// A comment that mentions %0.
module @model {{
  func.func @main(%x: {T}, %w: tensor<4x4xf32>, %b: tensor<4xf32>) -> {T} {{
    %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]
      : ({T}, tensor<4x4xf32>) -> {T}
    %1 = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<4xf32>) -> {T}
    %2 = stablehlo.add %0, %1 : {T} // the bias

    %cst = stablehlo.constant dense<0.0> : {T}
    %3 = stablehlo.maximum %2, %cst : {T} loc("relu")
    %4 = stablehlo.negate %3 : {T}
    %5 = stablehlo.negate %4 : {T}
    return %5 : {T} // not %5
  }}
}}
"""
BRANCHES = """\
func.func @main(%c: i1, %x: f32) -> (f32, f32) {
  %r:2 = scf.if %c -> (f32, f32) {
    %0 = arith.negf %x : f32
    %1 = arith.negf %0 : f32
    scf.yield %1, %0 : f32, f32
  } else {
    %0 = math.exp %x : f32
    %1 = math.log %0 : f32
    scf.yield %1, %0 : f32, f32
  }
  %s = arith.addf %r#1, %r#0 : f32
  return %s, %r#1 : f32, f32
}
"""
BLOCKS = """\
func.func @main(%c: i1, %x: f32) -> f32 {
  %0 = math.exp %x : f32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.negf %0 : f32
  return %1 : f32
^right:
  %2 = arith.negf %0 : f32
  return %2 : f32
}
"""
DYNAMIC = """\
func.func @main(%x: tensor<?x4xbf16>) -> tensor<?x4xbf16> {
  %0 = stablehlo.add %x, %x : tensor<?x4xbf16>
  return %0 : tensor<?x4xbf16>
}
"""
LINALG = """\
#map = affine_map<(i) -> (i)>
func.func @main(%x: tensor<4xf32>, %s: f32) -> tensor<4xf32> {
  %two = arith.constant 2.0 : f32
  %e = tensor.empty() : tensor<4xf32>
  %0 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel"]}
      ins(%x : tensor<4xf32>) outs(%e : tensor<4xf32>) {
  ^bb0(%in: f32, %out: f32):
    %m = arith.mulf %in, %two : f32
    %a = arith.addf %m, %s : f32
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
"""
TORCH = """\
func.func @main(%x: !torch.vtensor<[2,4],f32>) -> !torch.vtensor<[2,4],f32> {
  %0 = torch.aten.relu %x : !torch.vtensor<[2,4],f32> -> !torch.vtensor<[2,4],f32>
  return %0 : !torch.vtensor<[2,4],f32>
}
"""
TOSA = f"""\
func.func @main(%x: {T}) -> {T} {{
  %0 = tosa.abs %x : ({T}) -> {T}
  return %0 : {T}
}}
"""
AFFINE = """\
func.func @main(%i: index) -> index {
  %c = arith.constant 0 : index
  %0 = arith.addi %i, %c : index
  %1 = affine.apply affine_map<(d0) -> (d0 + 1)>(%0)
  return %1 : index
}
"""
CONSTANTS = """\
func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %k = stablehlo.constant dense<[2.0, 4.0]> : tensor<2xf32>
  %0 = stablehlo.divide %x, %k : tensor<2xf32>
  %1 = stablehlo.negate %k : tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}
"""
SILU = (DUMPS / "meaning" / "silu_call.mlir").read_text()
ATTENTION = (DUMPS / "mlir" / "attention_generic.mlir").read_text()

RELU = "y = stablehlo.maximum(x, _)"
TWICE = "y = stablehlo.negate(stablehlo.negate(x))"
PRODUCT = "y = stablehlo.dot_general(x, w, **attrs)"


class Case(NamedTuple):
    """A rule with a `replace` rewrites, and any other partitions."""

    dump: str
    rule: str
    holds: tuple[str, ...]
    lacks: tuple[str, ...] = ()
    inline: bool = False

    def outcome(self):
        change = (
            logicmatch.rewrite if self.rule == "@fuse" or "replace(" in self.rule else logicmatch.partition
        )
        return change(self.rule, logicmatch.load(self.dump, inline=self.inline))


CASES = {
    "a new op takes the name, the type and the location": Case(
        DENSE,
        f"{RELU}; replace(y, stablehlo.abs(x))",
        (f'    %3 = "stablehlo.abs"(%2) : ({T}) -> {T} loc("relu")\n',),
        ("%cst",),
    ),
    "a returned value is renamed, and no comment is": Case(
        DENSE, f"{TWICE}; replace(y, x)", (f"    return %3 : {T} // not %5\n",), ("negate",)
    ),
    "a number gets the shape of its neighbour": Case(
        DENSE, f"{TWICE}; replace(y, stablehlo.multiply(x, 1e-5))", (f"dense<1.0e-05> : {T}",)
    ),
    "a choice between numbers has the result's dtype": Case(
        DENSE,
        f"{TWICE}; replace(y, stablehlo.select(stablehlo.compare(x, 0, comparison_direction='GT'), 1, 0))",
        (f"dense<1.0> : {T}",),
    ),
    "a list of whole numbers has its neighbour's dtype": Case(
        DENSE, f"{TWICE}; replace(y, stablehlo.add(x, [1, 2, 3, 4]))", ("dense<[1.0, 2.0, 3.0, 4.0]>",)
    ),
    "a whole exponent is an integer": Case(
        BLOCKS, "y = math.exp(x); replace(y, math.fpowi(x, 2))", ("{value = 2 : i32}",)
    ),
    "a list and a shift are as TOSA wants them": Case(
        f"func.func @main(%x: {T}) -> {T} {{\n  %0 = tosa.abs %x : ({T}) -> {T}\n  return %0 : {T}\n}}\n",
        "y = tosa.abs(x); replace(y, tosa.mul(x, [1, 2, 3, 4], 0))",
        ("dense<[[1.0, 2.0, 3.0, 4.0]]> : tensor<1x4xf32>", "dense<0> : tensor<1xi8>"),
    ),
    "an infinite number is spelled by its bits": Case(
        DENSE, f"{TWICE}; replace(y, stablehlo.maximum(x, -1e999))", ("dense<0xFF800000>",)
    ),
    "a number gets a dynamic shape": Case(
        DYNAMIC, "y = stablehlo.add(x, x); replace(y, stablehlo.multiply(x, 2))", ("{value = 2.0 : bf16}",)
    ),
    "an operand is broadcast": Case(
        DENSE,
        "y = stablehlo.add(x, stablehlo.broadcast_in_dim(b)); replace(y, stablehlo.subtract(x, b))",
        ("{broadcast_dimensions = array<i64: 1>}", "// the bias"),
    ),
    "dimension numbers are carried over": Case(
        DENSE,
        f"{PRODUCT}; replace(y, stablehlo.tanh(stablehlo.dot_general(x, w, **attrs)))",
        ("#stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>",),
    ),
    "a contraction and a transposition are typed": Case(
        DENSE,
        f"{PRODUCT}; replace(y, stablehlo.transpose(stablehlo.negate(stablehlo.dot_general("
        "w, x, lhs_contracting_dimensions=[0], rhs_contracting_dimensions=[1])), permutation=[1, 0]))",
        (f"(tensor<4x4xf32>, {T}) -> tensor<4x2xf32>",),
    ),
    "a slice and a reshape are typed": Case(
        DENSE,
        f"{RELU}; replace(y, stablehlo.reshape(stablehlo.concatenate(t := stablehlo.reshape(stablehlo.slice("
        "x, start_indices=[0, 0], limit_indices=[2, 4], strides=[1, 2]), shape=[-1]), t, dimension=0)))",
        ("-> tensor<2x2xf32>", "-> tensor<4xf32>", "-> tensor<8xf32>"),
    ),
    "a comparison is typed": Case(
        DENSE,
        f'{RELU}; replace(y, stablehlo.select(stablehlo.compare(x, 0, comparison_direction="GT"), x, 0))',
        ("#stablehlo<comparison_direction GT>", "-> tensor<2x4xi1>"),
    ),
    "a reduction gets its region": Case(
        DENSE,
        f"{RELU}; replace(y, stablehlo.broadcast_in_dim(stablehlo.reduce(x, 0, dimensions=[1],"
        ' applies="stablehlo.add"), broadcast_dimensions=[0]))',
        ("^bb0(%lhs: tensor<f32>, %rhs: tensor<f32>):", "-> tensor<2xf32>"),
    ),
    "a type is stated in each way": Case(
        DENSE,
        f'{RELU}; replace(y, my.last(my.third(stablehlo.convert(my.first(x, result_type="tensor<8xf32>"),'
        ' result_dtype="float16"), result_type=x, result_shape=[-1, 2]), n=1, e=0.5, l=[1, 2], s="a", t="3 : i8"))',
        (
            "-> tensor<8xf16>",
            "(tensor<8xf16>) -> tensor<?x2xf32>",
            '{e = 0.5 : f32, l = array<i64: 1, 2>, n = 1 : i64, s = "a", t = 3 : i8}',
        ),
        ("result_",),
    ),
    "computed constants": Case(
        CONSTANTS,
        "y = stablehlo.divide(x, k); r = const(1 / value(k)); replace(y, stablehlo.multiply(x, r))",
        ("dense<[0.5, 0.25]> : tensor<2xf32>",),
    ),
    "a folded constant": Case(
        CONSTANTS,
        "y = stablehlo.negate(k); r = const(-value(k)); replace(y, r)",
        ("dense<[-2.0, -4.0]>", "return %0, %cst :"),
    ),
    "a name of one branch is left alone in the other": Case(
        BRANCHES,
        "y = arith.negf(arith.negf(x)); replace(y, x)",
        ("    scf.yield %x, %0 : f32, f32\n  } else", "    scf.yield %1, %0 : f32, f32\n  }\n"),
    ),
    "one result of a group is replaced": Case(
        BRANCHES,
        'a, b = op("scf.if")(c); replace(b, arith.uitofp(c))',
        ("arith.addf %uitofp, %r#0", "return %s, %uitofp"),
    ),
    "a group is lifted": Case(
        BRANCHES, '_, _ = op("scf.if")(c)', ("%result, %result_1 = func.call", "return %s, %result_1")
    ),
    "one of a group is a parameter": Case(
        BRANCHES, "arith.addf(...)", ("(%r#1, %r#0) :", "arith.addf %arg, %arg_1")
    ),
    "each block gets its own op": Case(
        BLOCKS,
        "y = arith.negf(x); replace(y, arith.subf(0, x))",
        ('^left:\n  %cst = "arith.constant"', '^right:\n  %cst_1 = "arith.constant"'),
    ),
    "a function holds its constants": Case(
        DENSE,
        "stablehlo.maximum(stablehlo.add(...), _)",
        (
            f'    %3 = func.call @fused_stablehlo_add_stablehlo_maximum(%0, %1) : ({T}, {T}) -> {T} loc("relu")\n',
            f"}} {{\n    %cst = stablehlo.constant dense<0.0> : {T}\n    %2 = stablehlo.add",
        ),
        (f"{T}\n    %3 = func.call",),
    ),
    "a constant that another op reads stays too": Case(
        CONSTANTS,
        "stablehlo.divide(...)",
        ("  %k = stablehlo.constant dense<[2.0, 4.0]> : tensor<2xf32>\n  %0 = func",),
    ),
    "a region's captures become parameters": Case(
        LINALG, "linalg.generic(...)", ("@fused_linalg_generic(%x, %e, %s)", "} {\n  %two = arith.constant")
    ),
    "a match in a region is lifted": Case(
        LINALG, "arith.addf(arith.mulf(...), _)", ("(%in, %s) : (f32, f32) -> f32",)
    ),
    "a named op of linalg": Case(
        LINALG,
        "y = linalg.generic(x, e); replace(y, linalg.copy(x, e))",
        ("%0 = linalg.copy ins(%x : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>",),
        ("%two",),
    ),
    "torch's literals are ops": Case(
        TORCH,
        "y = torch.aten.relu(x); replace(y, torch.aten.clamp(x, 0.0, None))",
        ("() -> !torch.float", "() -> !torch.none"),
    ),
    "an op in an unknown syntax is repeated in that syntax": Case(
        AFFINE,
        "y = affine.apply(arith.addi(i, 0), **attrs); replace(y, affine.apply(i, **attrs))",
        ("  %1 = affine.apply affine_map<(d0) -> (d0 + 1)>(%i)\n",),
    ),
    "TOSA's numbers have their neighbour's rank": Case(
        TOSA, "y = tosa.abs(x); replace(y, tosa.maximum(x, 0))", ("{values = dense<0.0> : tensor<1x1xf32>}",)
    ),
    "an idiom replaces a whole call, and its callee goes": Case(
        SILU,
        "y = ml.silu(x); replace(y, stablehlo.multiply(x, stablehlo.logistic(x)))",
        ('%1 = "stablehlo.multiply"(%0, %logistic)',),
        ("@silu",),
    ),
    "a match that covers an inlined call replaces the call": Case(
        SILU,
        "y = stablehlo.multiply(x, stablehlo.divide(_, stablehlo.add(_, stablehlo.exponential(stablehlo.negate(x)))))"
        "; replace(y, my.silu(x))",
        ('%1 = "my.silu"(%0)',),
        ("@silu",),
        inline=True,
    ),
    "an idiom's call is lifted": Case(
        SILU, "ml.silu(stablehlo.tanh(x))", ("    %1 = call @silu(%0)", "func.call @fused")
    ),
    "a composite's decomposition is what it replaces": Case(
        DENSE,
        f'{RELU}; replace(y, stablehlo.composite(x, name="my.relu"))',
        (f"private @my.relu.impl(%arg: {T}) -> {T} {{\n    %cst =", "stablehlo.maximum %arg, %cst"),
    ),
    "a decomposition undoes the layout steps around its composite": Case(
        DENSE,
        f"{RELU}; replace(y, stablehlo.transpose(stablehlo.composite(stablehlo.reshape(stablehlo.transpose("
        'x, permutation=[1, 0]), shape=[8]), name="my.relu"), permutation=[1, 0]))',
        ("@my.relu.impl(%arg: tensor<8xf32>) -> tensor<4x2xf32>",),
    ),
    "attention becomes a composite": Case(
        ATTENTION,
        'y = ml.attention(q, k, v, mask, **all); replace(y, stablehlo.composite(q, k, v, mask, name="my.attention"))',
        ("decomposition = @my.attention.impl",),
    ),
    "the shipped rules make composites": Case(
        ATTENTION, "@fuse", ('name = "ml.attention"', 'name = "ml.layer_norm"')
    ),
    "softmax is lifted with its reductions": Case(ATTENTION, "ml.softmax(x)", ("func.func private @fused_",)),
}
