% ONNX, with onnxruntime's contrib ops. Read with common.lp.

%%% Products and convolutions

spells("MatMul", matmul).
signature("Gemm", (0, "A"; 1, "B"; 2, "C")).
spells("Gemm", plus(times((matmul, "A", "B"), "alpha"), times("C", "beta"))).
renames("Gemm", "transA", transpose_a; "Gemm", "transB", transpose_b).
einsum(Op, in(0), in(1), Equation) :- is(Op, "Einsum"), operand_total(Op, 2), has(Op, "equation", Equation).
ignores("Einsum", "equation").

spells("Conv", conv; "ConvTranspose", conv_transpose).
renames(("Conv"; "ConvTranspose"), "group", groups).
ignores(("Conv"; "ConvTranspose"), "kernel_shape").
assumes(("Conv"; "ConvTranspose"), ("strides"; "dilations"), ones; ("Conv"; "ConvTranspose"), "auto_pad", "NOTSET").

%%% Arithmetic and activations

spells("Add", add; "Sub", sub; "Mul", mul; "Div", div; "Pow", pow; "Where", where; "IsNaN", is_nan).
spells("Neg", neg; "Abs", abs; "Sqrt", sqrt; "Reciprocal", reciprocal; "Exp", exp; "Log", log).
spells("Sin", sin; "Cos", cos; "Erf", erf; "Relu", relu; "Tanh", tanh; "Sigmoid", sigmoid).
means(Op, maximum) :- is(Op, "Max"), operand_total(Op, 2).
signature("Clip", (1, "min"; 2, "max")).
spells("Clip", (clip, in(0), "min", "max")).
spells("Gelu", gelu).
renames("Gelu", "approximate", approximate).

% Before opset 13 a softmax spans its axis and all after it.
spells("Softmax", softmax; "LogSoftmax", log_softmax).
onnx_flattens(Op) :- is(Op, ("Softmax"; "LogSoftmax")), opset(Op, Version), Version < 13.
says(Op, axes, from(Axis)) :- onnx_flattens(Op), has(Op, "axis", Axis).
says(Op, axes, (Axis,)) :- is(Op, ("Softmax"; "LogSoftmax")), not onnx_flattens(Op), has(Op, "axis", Axis).
ignores(("Softmax"; "LogSoftmax"), "axis").

%%% Reductions

onnx_reduction("ReduceSum", reduce_sum; "ReduceMean", reduce_mean; "ReduceMax", reduce_max).
onnx_reduction("ReduceL2", (sqrt, (reduce_sum, (square, in(0)))); "ReduceLogSumExp", (log, (reduce_sum, (exp, in(0))))).
spells(Kind, Term) :- onnx_reduction(Kind, Term).
signature(Kind, (1, "axes")) :- onnx_reduction(Kind, _).
renames(Kind, "axes", axes; Kind, "keepdims", keepdims) :- onnx_reduction(Kind, _).

%%% Norms

signature("LayerNormalization", (0, "X"; 1, "Scale"; 2, "B")).
spells("LayerNormalization", (layer_norm, "X", "Scale", "B", "epsilon")).
spells("RMSNormalization", (rms_norm, in(0), in(1), "epsilon")).
says(Op, axes, from(Axis)) :- is(Op, ("LayerNormalization"; "RMSNormalization")), has(Op, "axis", Axis).
ignores(("LayerNormalization"; "RMSNormalization"), ("axis"; "stash_type")).
spells("BatchNormalization", (batch_norm, in(0), in(1), in(2), in(3), in(4), "epsilon")).
ignores("BatchNormalization", "momentum").

%%% Layout and casts

spells("Identity", identity; "Transpose", transpose; "Expand", broadcast; "Shape", shape).
onnx_dtype(1, "float32"; 6, "int32"; 7, "int64"; 9, "bool"; 10, "float16").
converts(Op, Dtype) :- is(Op, "Cast"), has(Op, "to", Code), onnx_dtype(Code, Dtype).
ignores("Cast", ("to"; "saturate"; "round_mode")).
spells(("Reshape"; "Squeeze"; "Unsqueeze"), reshape).
signature("Reshape", (1, "shape"); "Expand", (1, "shape"); ("Squeeze"; "Unsqueeze"), (1, "axes")).
renames(("Reshape"; "Expand"), "shape", sizes; "Squeeze", "axes", squeezes; "Unsqueeze", "axes", unsqueezes).
renames("Transpose", "perm", permutation; "Concat", "axis", axis).
says(Op, reverses, 1) :- is(Op, "Transpose"), not is_present(Op, "perm").
spells("Concat", (concat, from(0))).
splits(Op, in(0), Axis) :- is(Op, "Split"), has(Op, "axis", Axis).
ignores("Split", ("axis"; "num_outputs")).
