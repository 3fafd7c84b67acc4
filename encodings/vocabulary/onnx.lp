% ONNX. Read with common.lp.

ignored_in(onnx, "consumed_inputs").

%%% Products and convolutions

spells("MatMul", matmul).
signature("Gemm", (0, "A"; 1, "B"; 2, "C")).
spells("Gemm", plus(times((matmul, "A", "B"), "alpha"), times("C", "beta"))).
renames("Gemm", "transA", transpose_a; "Gemm", "transB", transpose_b).
ignores("Gemm", "broadcast").

einsum(Op, in(0), in(1), Equation) :- is(Op, "Einsum"), operand_total(Op, 2), has(Op, "equation", Equation).
ignores("Einsum", "equation").

spells("Conv", conv; "ConvTranspose", conv_transpose).
onnx_convolution("Conv"; "ConvTranspose"; "ConvInteger"; "QLinearConv").
renames(Kind, "group", groups) :- onnx_convolution(Kind).
ignores(Kind, "kernel_shape") :- onnx_convolution(Kind).
assumes(Kind, ("strides"; "dilations"), ones; Kind, "auto_pad", ("NOTSET"; "VALID")) :- onnx_convolution(Kind).

%%% Arithmetic

spells("Add", add; "Sub", sub; "Mul", mul; "Div", div; "Pow", pow; "Where", where; "IsNaN", is_nan).
spells("Neg", neg; "Abs", abs; "Sqrt", sqrt; "Reciprocal", reciprocal; "Exp", exp; "Log", log).
spells("Sin", sin; "Cos", cos; "Erf", erf).
spells("Expm1", (sub, exp, lit(1)); "Log1p", (log, (add, in(0), lit(1)))).

% Before opset 7, `axis` lines the second operand up elsewhere than at the right.
ignores(("Add"; "Sub"; "Mul"; "Div"; "Pow"), "broadcast").
assumes(("Add"; "Sub"; "Mul"; "Div"; "Pow"), "axis", none).

% These take any number of operands. A term grows with that number, so there is a limit.
onnx_folds("Max", maximum; "Min", minimum; "Sum", add; "Mean", add).
onnx_folded(Op, 1, in(0)) :- is(Op, Kind), onnx_folds(Kind, _).
onnx_folded(Op, Count + 1, (Operation, Term, in(Count))) :-
    onnx_folded(Op, Count, Term), reads(Op, Count, _), Count < 16, is(Op, Kind), onnx_folds(Kind, Operation).
means(Op, Term) :- onnx_folded(Op, Count, Term), operand_total(Op, Count), not is(Op, "Mean").
means(Op, (div, Term, lit(Count))) :- onnx_folded(Op, Count, Term), operand_total(Op, Count), is(Op, "Mean").

% The bounds were attributes before opset 11.
signature("Clip", (1, "min"; 2, "max")).
spells("Clip", (clip, in(0), "min", "max")).

%%% Activations

spells("Relu", relu; "Tanh", tanh; "Sigmoid", sigmoid; "LeakyRelu", leaky_relu; "Elu", elu; "Gelu", gelu).
spells("Softplus", softplus; "Mish", mish; "HardSigmoid", hard_sigmoid; "HardSwish", hard_swish).
renames(("LeakyRelu"; "Elu"; "HardSigmoid"), "alpha", alpha; "HardSigmoid", "beta", beta).
spells("GeGLU", (mul, gelu, in(1))).
renames(("Gelu"; "GeGLU"), "approximate", approximate).

% x * sigmoid(alpha * x) is SiLU only where alpha is 1.
onnx_swishes("Swish"; "SwiGLU").
onnx_swish(Op, silu) :- is(Op, Kind), onnx_swishes(Kind), given(Op, "alpha", 1).
onnx_swish(Op, (mul, in(0), (sigmoid, (mul, in(0), "alpha")))) :-
    is(Op, Kind), onnx_swishes(Kind), not given(Op, "alpha", 1).
means(Op, Term) :- onnx_swish(Op, Term), not is(Op, "SwiGLU").
means(Op, (mul, Term, in(1))) :- onnx_swish(Op, Term), is(Op, "SwiGLU").
ignores(Kind, "alpha") :- onnx_swishes(Kind).

% Before opset 13 a softmax spans its axis and all after it.
spells("Softmax", softmax; "LogSoftmax", log_softmax).
versioned("Softmax").
versioned("LogSoftmax").
onnx_softmax("Softmax"; "LogSoftmax").
onnx_spans(Op) :- is(Op, ("Softmax"; "LogSoftmax")), opset(Op, Version), Version < 13.
says(Op, axes, (Axis,)) :- is(Op, Kind), onnx_softmax(Kind), not onnx_spans(Op), given(Op, "axis", Axis).
ignores(Kind, "axis") :- onnx_softmax(Kind).

% Facts before version 3 do not hold the opset. Every opset agrees on the last axis.
left_out(Op, "opset", "unknown") :-
    is(Op, ("Softmax"; "LogSoftmax")), dialect(Op, onnx), not opset(Op, _), given(Op, "axis", Axis), Axis != -1,
    not input_rank(Op, Axis + 1).

says(Op, axes, from(Axis)) :- onnx_spans(Op), given(Op, "axis", Axis), Axis != -1.
says(Op, axes, (-1,)) :- onnx_spans(Op), given(Op, "axis", -1).
accounts(Op, "axis") :- onnx_spans(Op).

%%% Reductions and pools

% onnx_reduction(Kind, Term, Unreduced): with `noop_with_empty_axes`, its other steps are still taken.
onnx_reduction("ReduceSum", reduce_sum, identity; "ReduceMean", reduce_mean, identity).
onnx_reduction("ReduceMax", reduce_max, identity; "ReduceMin", reduce_min, identity).
onnx_reduction("ReduceProd", reduce_prod, identity; "ReduceSumSquare", (reduce_sum, square), square).
onnx_reduction("ReduceL1", (reduce_sum, abs), abs; "ReduceL2", (sqrt, (reduce_sum, square)), abs).
onnx_reduction("ReduceLogSum", (log, reduce_sum), log; "ReduceLogSumExp", (log, (reduce_sum, exp)), identity).
signature(Kind, (1, "axes")) :- onnx_reduction(Kind, _, _).
renames(Kind, "keepdims", keepdims) :- onnx_reduction(Kind, _, _).
ignores(Kind, ("axes"; "keepdims"; "noop_with_empty_axes")) :- onnx_reduction(Kind, _, _).

onnx_names_axes(Op) :- is_present(Op, "axes"), not given(Op, "axes", ()).
onnx_reduces_nothing(Op) :- given(Op, "noop_with_empty_axes", 1), not onnx_names_axes(Op).
means(Op, Term) :- is(Op, Kind), onnx_reduction(Kind, Term, _), not onnx_reduces_nothing(Op).
means(Op, Term) :- is(Op, Kind), onnx_reduction(Kind, _, Term), onnx_reduces_nothing(Op).
renamed(Op, "axes", axes) :- is(Op, Kind), onnx_reduction(Kind, _, _), onnx_names_axes(Op).

spells(("MaxPool"; "GlobalMaxPool"), max_pool; ("AveragePool"; "GlobalAveragePool"), avg_pool).
onnx_pool("MaxPool"; "AveragePool").
assumes(Kind, ("strides"; "dilations"), ones; Kind, "auto_pad", ("NOTSET"; "VALID")) :- onnx_pool(Kind).
ignores("MaxPool", "storage_order").

%%% Norms

signature("LayerNormalization", (0, "X"; 1, "Scale"; 2, "B")).
spells("LayerNormalization", (layer_norm, "X", "Scale", "B", "epsilon")).
spells(("RMSNormalization"; "SimplifiedLayerNormalization"), (rms_norm, in(0), in(1), "epsilon")).
onnx_norm("LayerNormalization"; "RMSNormalization"; "SimplifiedLayerNormalization").
onnx_spans(Op) :- is(Op, Kind), onnx_norm(Kind).
ignores(Kind, "stash_type") :- onnx_norm(Kind).

% onnxruntime had these before ONNX did, and in such an opset the reader knows no defaults.
defaults(Kind, "axis", -1; Kind, "epsilon", float("1e-05")) :- onnx_norm(Kind).

spells("InstanceNormalization", (instance_norm, in(0), in(1), in(2), "epsilon")).
spells("GroupNormalization", (group_norm, in(0), in(1), in(2), "epsilon")).
renames("GroupNormalization", "num_groups", groups).
ignores("GroupNormalization", "stash_type").
versioned("GroupNormalization").
left_out(Op, "scale", "for each group") :- is(Op, "GroupNormalization"), opset(Op, Version), Version < 21.

% Before opset 14, a batch norm is in training if it gives its statistics.
signature("BatchNormalization", (0, "X"; 1, "scale"; 2, "B"; 3, "input_mean"; 4, "input_var")).
spells("BatchNormalization", (batch_norm, "X", "scale", "B", "input_mean", "input_var", "epsilon")).
says(Op, training, 1) :- is(Op, "BatchNormalization"), given(Op, "training_mode", 1; Op, "is_test", 0).
says(Op, training, 1) :- is(Op, "BatchNormalization"), gives(Op, 1, _).
ignores("BatchNormalization", ("momentum"; "training_mode"; "is_test")).
assumes("BatchNormalization", "spatial", 1).

%%% Attention

signature("Attention", (0, "Q"; 1, "K"; 2, "V"; 3, "attn_mask"; 4, "past_key"; 5, "past_value")).
signature("Attention", (6, "nonpad_kv_seqlen")).
onnx_attends(Op, "Q", "K", "V") :- is(Op, "Attention").
onnx_masks("Attention", "attn_mask", "nonpad_kv_seqlen").
onnx_flag("Attention", ("past_key"; "past_value"), cached).
renames("Attention", "scale", scale; "Attention", "softcap", softcap; "Attention", "is_causal", is_causal).
ignores("Attention", ("kv_num_heads"; "softmax_precision"; "qk_matmul_output_mode")).
assumes("Attention", ("left_window_size"; "right_window_size"), -1).
onnx_heads("Attention", "q_num_heads").

% A count of heads has an effect only where they lie side by side in the last axis. Exporters state it regardless.
onnx_rank(Op, Rank) :- is(Op, Kind), onnx_heads(Kind, _), input_rank(Op, Rank).
onnx_rank(Op, Rank) :- is(Op, Kind), onnx_heads(Kind, _), gives(Op, 0, Value), value_rank(Value, Rank).
says(Op, heads, Count) :- is(Op, Kind), onnx_heads(Kind, Key), given(Op, Key, Count), not onnx_rank(Op, 4).
ignores(Kind, Key) :- onnx_heads(Kind, Key).

% onnx_masks(Kind, Plain, Padding): the first is added to the scores, or true to keep. The second holds lengths, or
% has a layout of its own.
onnx_mask(Op, Plain) :- is(Op, Kind), onnx_masks(Kind, Plain, Padding), not is_present(Op, Padding).
onnx_mask(Op, Plain) :- is(Op, Kind), onnx_masks(Kind, Plain, _), is_present(Op, Plain).
onnx_mask(Op, Padding) :-
    is(Op, Kind), onnx_masks(Kind, Plain, Padding), is_present(Op, Padding), not is_present(Op, Plain).
onnx_flag(Kind, Padding, reordered) :- onnx_masks(Kind, _, Padding).
means(Op, (attention, Q, K, V, Mask)) :- onnx_attends(Op, Q, K, V), onnx_mask(Op, Mask).

% onnx_flag(Kind, Source, Key): if this operand is there, that attribute is 1.
says(Op, Key, 1) :- is(Op, Kind), onnx_flag(Kind, Source, Key), is_present(Op, Source).
ignores(Kind, Source) :- onnx_flag(Kind, Source, _).

% With no positions, cos and sin are [batch, tokens, pairs].
signature("RotaryEmbedding", (0, "X"; 1, "cos_cache"; 2, "sin_cache"; 3, "position_ids")).
onnx_lines_up(Op) :- is(Op, "RotaryEmbedding"), not is_present(Op, "position_ids"), not says(Op, heads, _).
means(Op, (rope, "X", Cos, Sin)) :-
    onnx_lines_up(Op), Cos = with((reshape, "cos_cache"), unsqueezes, (1,)),
    Sin = with((reshape, "sin_cache"), unsqueezes, (1,)).
means(Op, with(rope, gathered, 1)) :- is(Op, "RotaryEmbedding"), not onnx_lines_up(Op).
ignores("RotaryEmbedding", "position_ids").

onnx_rope("RotaryEmbedding").
onnx_heads(Kind, "num_heads") :- onnx_rope(Kind).
renames(Kind, "interleaved", interleaved) :- onnx_rope(Kind).
ignores(Kind, "rotary_embedding_dim") :- onnx_rope(Kind).
says(Op, half_width, 1) :- is(Op, Kind), onnx_rope(Kind).
says(Op, rotary_width, Width) :-
    is(Op, Kind), onnx_rope(Kind), given(Op, "rotary_embedding_dim", Width), reads(Op, 0, Value),
    not value_size(Value, 3, Width).

%%% Quantised ops

spells(("QuantizeLinear"; "DynamicQuantizeLinear"), quantize; "DequantizeLinear", real(in(0), in(1), in(2))).
means(Op, 1, quantization_step) :- is(Op, "DynamicQuantizeLinear").
ignores("QuantizeLinear", (in(1); in(2); "saturate"; "precision")).
ignores(("QuantizeLinear"; "DequantizeLinear"), ("axis"; "block_size"; "output_dtype")).

% These take the zero points off, and leave the scales to a later op.
spells("MatMulInteger", (matmul, real(in(0), lit(1), in(2)), real(in(1), lit(1), in(3)))).
spells("ConvInteger", (conv, real(in(0), lit(1), in(2)), real(in(1), lit(1), in(3)))).

% From here on, each tensor is followed by its scale and its zero point. A bias has the product of the scales.
spells("QLinearMatMul", (quantize, (matmul, real(in(0), in(1), in(2)), real(in(3), in(4), in(5))))).
spells("QLinearConv", (quantize, (conv, real(in(0), in(1), in(2)), real(in(3), in(4), in(5)), (dequantize, in(8))))).
ignores(("QLinearMatMul"; "QLinearConv"), (in(6); in(7))).

%%% Casts and copies

onnx_dtype(1, "float32"; 2, "uint8"; 3, "int8"; 4, "uint16"; 5, "int16"; 6, "int32"; 7, "int64"; 8, "string").
onnx_dtype(9, "bool"; 10, "float16"; 11, "float64"; 12, "uint32"; 13, "uint64"; 16, "bfloat16").
onnx_dtype(17, "float8_e4m3fn"; 18, "float8_e4m3fnuz"; 19, "float8_e5m2"; 20, "float8_e5m2fnuz"; 21, "uint4").
onnx_dtype(22, "int4"; 23, "float4_e2m1fn"; 24, "float8_e8m0fnu"; 25, "uint2"; 26, "int2").
onnx_target(Op, Dtype) :- is(Op, "Cast"), has(Op, "to", Code), onnx_dtype(Code, Dtype).
onnx_target(Op, Dtype) :- is(Op, "CastLike"), reads(Op, 1, Value), value_dtype(Value, Dtype).
converts(Op, Dtype) :- onnx_target(Op, Dtype).
casts(Op) :- is(Op, ("Cast"; "CastLike")), not onnx_target(Op, _).
ignores("Cast", "to"; "CastLike", in(1)).
assumes(("Cast"; "CastLike"), "saturate", 1; ("Cast"; "CastLike"), "round_mode", "up").

spells("Identity", identity; "Dropout", dropout).
signature("Dropout", (1, "ratio"; 2, "training_mode")).
renames("Dropout", "training_mode", training).
says(Op, training, 1) :- is(Op, "Dropout"), given(Op, "is_test", 0).
ignores("Dropout", "is_test").
accounts(Op, ("ratio"; "seed")) :- is(Op, "Dropout"), Training = 0 : says(Op, training, Training).

%%% Layout

spells(("Reshape"; "Flatten"; "Squeeze"; "Unsqueeze"), reshape).
signature(("Reshape"; "Expand"), (1, "shape"); ("Squeeze"; "Unsqueeze"), (1, "axes"); "Tile", (1, "repeats")).
renames("Flatten", "axis", matrix_at; "Unsqueeze", "axes", unsqueezes).
renamed(Op, "axes", squeezes) :- is(Op, "Squeeze"), onnx_names_axes(Op).

% With `allowzero` a 0 is a size, which `sizes` cannot say. One that is computed is 0 only if the tensor is empty.
onnx_empties(Op) :- given(Op, "allowzero", 1), listed(Op, "shape", _, 0).
onnx_empties(Op) :- given(Op, "allowzero", 1), reads(Op, 0, Value), value_size(Value, _, 0).
renamed(Op, "shape", sizes) :- is(Op, "Reshape"), not onnx_empties(Op).
accounts(Op, "allowzero") :- is(Op, "Reshape"), not onnx_empties(Op).
assumes("Reshape", "shape", none).

spells("Transpose", transpose; "Expand", broadcast; "Tile", tile; "Concat", (concat, from(0))).
renames("Transpose", "perm", permutation; "Expand", "shape", sizes; "Tile", "repeats", repeats; "Concat", "axis", axis).
says(Op, reverses, 1) :- is(Op, "Transpose"), not is_present(Op, "perm").
defaults("Concat", "axis", 1).

spells("ConstantOfShape", (broadcast, "value")).
renames("ConstantOfShape", in(0), sizes).
defaults("ConstantOfShape", "value", 0).

spells("Pad", pad).
assumes("Pad", "mode", "constant").

spells("Shape", shape; "Size", with((reduce_prod, shape), keepdims, 0)).
renames("Shape", "start", start; "Shape", "end", stop).

%%% Slices

% The settings were attributes before opset 10.
signature("Slice", (1, "starts"; 2, "ends"; 3, "axes"; 4, "steps")).
slices(Op) :- is(Op, "Slice").
ignores("Slice", ("starts"; "ends"; "axes"; "steps")).

onnx_cut_total(Op, Count) :-
    is(Op, "Slice"), given(Op, ("starts"; "ends"; "axes"; "steps"), Tuple), element_total(Tuple, Count).
onnx_cut_total(Op, Count) :- is(Op, "Slice"), reads(Op, 1 .. 2, Value), value_size(Value, 0, Count), Count <= 16.
onnx_cut(Op, Index, Axis) :- is(Op, "Slice"), listed(Op, "axes", Index, Axis).
onnx_cut(Op, Index, Index) :- onnx_cut_total(Op, Count), not is_present(Op, "axes"), Index = 0 .. Count - 1.

onnx_bound(Op, Source, Index, Number) :- onnx_cut(Op, Index, _), listed(Op, Source, Index, Number).
onnx_bound(Op, "steps", Index, 1) :- onnx_cut(Op, Index, _), not is_present(Op, "steps").
onnx_bound(Op, Source, 0, value(Value)) :-
    onnx_cut(Op, 0, _), not onnx_cut(Op, 1, _), is_computed(Op, Source), operand_at(Op, Source, Value).
onnx_bound(Op, Source, Index, value(Value, Index)) :-
    onnx_cut(Op, Index, _), onnx_cut(Op, 1, _), is_computed(Op, Source), operand_at(Op, Source, Value).
bounds(Op, Axis, Start, Stop, Step) :-
    onnx_cut(Op, Index, Axis), onnx_bound(Op, "starts", Index, Start), onnx_bound(Op, "ends", Index, Stop),
    onnx_bound(Op, "steps", Index, Step).

signature("Split", (1, "split")).
splits(Op, in(0), Axis) :- is(Op, "Split"), given(Op, "axis", Axis).
piece_sizes(Op, Sizes) :- is(Op, "Split"), given(Op, "split", Sizes).
ignores("Split", ("axis"; "split"; "num_outputs")).
defaults("Split", "axis", 0).

% With `num_outputs` the last piece may be shorter.
says(Op, even, 1) :- is(Op, "Split"), not is_present(Op, "split"), not is_present(Op, "num_outputs").
says(Op, even, 1) :-
    is(Op, "Split"), given(Op, "num_outputs", Count), given(Op, "axis", Axis), reads(Op, 0, Value),
    value_rank(Value, Rank), value_size(Value, (Axis + Rank) \ Rank, Size), Size < (), Size \ Count = 0.

% An exporter writes x[..., 0] as a gather of one constant index.
onnx_picks(Op, Index, 0) :- is(Op, "Gather"), given(Op, in(1), Index), reads(Op, 1, Value), value_rank(Value, 0).
onnx_picks(Op, Index, 1) :- is(Op, "Gather"), given(Op, in(1), (Index,)).
means(Op, slice) :- onnx_picks(Op, _, _).
says(Op, cut, (Axis, Index, Index + 1, 1)) :-
    onnx_picks(Op, Index, _), given(Op, "axis", Axis), Index != -1, Index < ().
says(Op, cut, (Axis, -1, end, 1)) :- onnx_picks(Op, -1, _), given(Op, "axis", Axis).
says(Op, drops, (Axis,)) :- onnx_picks(Op, _, 0), given(Op, "axis", Axis).
accounts(Op, (in(1); "axis")) :- onnx_picks(Op, _, _).

says(Op, index, value(Index)) :- onnx_picks(Op, _, _), reads(Op, 1, Index).
means(Op, gather) :- is(Op, "Gather"), not onnx_picks(Op, _, _).
spells("GatherElements", with(gather, indexing, "elements"); "GatherND", with(gather, indexing, "coordinates")).
renames(("Gather"; "GatherElements"), "axis", axis).

%%% Roles

ranks("TopK").
ranks_only("ArgMax").
ignores("TopK", "sorted"; "ArgMax", "keepdims"; "TensorScatter", "axis").
role_key(("TopK"; "ArgMax"), "axis", axis; "TopK", ("k"; in(1)), k; "TopK", "largest", largest).
role_says(Op, k, 1) :- is(Op, "ArgMax").

plays(("ScatterND"; "ScatterElements"; "Scatter"), 0, (write, in(0), in(2)); "TensorScatter", 0, (write, in(0), in(1))).

onnx_loss("SoftmaxCrossEntropyLoss", cross_entropy; "NegativeLogLikelihoodLoss", nll).
plays(Kind, 0, (Name, in(0), in(1))) :- onnx_loss(Kind, Name).
role_key(Kind, "reduction", reduction; Kind, "ignore_index", ignore_index) :- onnx_loss(Kind, _).
role_says(Op, weighted, 1) :- is(Op, Kind), onnx_loss(Kind, _), reads(Op, 2, _).

% An attention that is given earlier keys and values gives them back, with the new ones after them.
performs(Op, 1, (kv_cache, "past_key", Key); Op, 2, (kv_cache, "past_value", Values)) :-
    onnx_attends(Op, _, Key, Values).
