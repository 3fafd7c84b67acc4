% What TensorFlow's ops mean, with those that Grappler fuses. Read with common.lp.

% Attributes that repeat the operands' types and count, or that steer gradients and kernels.
ignored_in(tensorflow, ("T"; "U"; "Ta"; "Tb"; "Tout"; "TArgs"; "Tidx"; "Tdim"; "Tperm"; "Tshape"; "Tlen"; "Taxis")).
ignored_in(tensorflow, ("Tindices"; "Tparams"; "Tmultiples"; "Tpaddings"; "Index"; "index_type"; "out_type"; "dtype")).
ignored_in(tensorflow, ("N"; "num"; "num_split"; "num_args"; "grad_a"; "grad_b"; "grad_x"; "grad_y")).
ignored_in(tensorflow, ("use_cudnn_on_gpu"; "is_filter_const"; "validate_indices")).

% A name that starts with an underscore is a note of the runtime's. The backquote is the next character.
accounts(Op, Key) :- dialect(Op, tensorflow), has(Op, Key, _), "_" < Key, Key < "`".

% The layout pass gives an op that oneDNN runs another name.
prefix("_MklNative", "", "").
alias("_MklMatMul", "MatMul"; "_MklBatchMatMul", "BatchMatMul"; "_MklBatchMatMulV2", "BatchMatMulV2").
alias("_MklEinsum", "Einsum"; "_MklSoftmax", "Softmax"; "_MklTranspose", "Transpose").
alias("_MklNativeFusedMatMul", "_FusedMatMul"; "_MklNativeFusedConv2D", "_FusedConv2D").
alias("_MklNativeFusedConv3D", "_FusedConv3D"; "_MklNativeFusedDepthwiseConv2dNative", "_FusedDepthwiseConv2dNative").
alias("_MklNativeFusedBatchNormEx", "_FusedBatchNormEx").

tf_channels(("NHWC"; "NDHWC"), -1; ("NCHW"; "NCDHW"), 1).
tf_channel_axis(Op, Axis) :- has(Op, "data_format", Format), tf_channels(Format, Axis).
says(Op, channel_axis, Axis) :- tf_channel_axis(Op, Axis).

% An operand's size along an axis, which may count from the end.
tf_size(Op, Index, (Axis; Axis - Rank), Size) :-
    reads(Op, Index, Value), value_rank(Value, Rank), value_size(Value, Axis, Size).
tf_rank(Op, Index, Rank) :- reads(Op, Index, Value), value_rank(Value, Rank).

%%% Products

spells(("MatMul"; "BatchMatMul"; "BatchMatMulV2"; "BatchMatMulV3"), matmul).
renames(("MatMul"; "_FusedMatMul"), "transpose_a", transpose_a; ("MatMul"; "_FusedMatMul"), "transpose_b", transpose_b).
tf_batched("BatchMatMul"; "BatchMatMulV2"; "BatchMatMulV3"; "_MklFusedBatchMatMulV2").
renames(Kind, "adj_x", transpose_a; Kind, "adj_y", transpose_b) :- tf_batched(Kind).
left_out(Op, "conjugates", 1) :-
    has(Op, ("adj_x"; "adj_y"), 1), gives(Op, 0, Value), value_dtype(Value, ("complex64"; "complex128")).

einsum(Op, in(0), in(1), Equation) :- is(Op, "Einsum"), operand_total(Op, 2), has(Op, "equation", Equation).
ignores("Einsum", "equation").

%%% Convolutions

% A depthwise filter is [height, width, channels, multiplier]. With those two joined it is one for groups.
tf_convolution(("Conv2D"; "Conv3D"; "_FusedConv2D"; "_FusedConv3D"), in(1)).
tf_convolution(Kind, with((reshape, with((reshape, in(1)), flattens, (2, 3))), unsqueezes, (2,))) :- tf_depthwise(Kind).
tf_depthwise("DepthwiseConv2dNative"; "_FusedDepthwiseConv2dNative").
tf_convolves(Op, (conv, in(0), Filter)) :- is(Op, Kind), tf_convolution(Kind, Filter).
means(Op, Term) :- tf_convolves(Op, Term), not has(Op, "fused_ops", _).

% The result's sizes only settle what the strides leave open.
tf_transposed("Conv2DBackpropInput"; "Conv3DBackpropInputV2").
spells(Kind, (conv_transpose, in(2), in(1))) :- tf_transposed(Kind).
accounts(Op, in(0)) :- is(Op, Kind), tf_transposed(Kind), accounted(Op, "strides").

tf_windowed(Kind) :- tf_convolution(Kind, _).
tf_windowed(Kind) :- tf_transposed(Kind).
assumes(Kind, ("strides"; "dilations"), ones; Kind, "padding", "VALID") :- tf_windowed(Kind).
assumes("_FusedConv2D", "filter_format", "HWIO").
accounts(Op, "data_format") :- is(Op, Kind), tf_windowed(Kind), tf_channel_axis(Op, _).

% No attribute gives the groups: the filter has one group's channels.
tf_groups(Op, Count) :- is(Op, Kind), tf_depthwise(Kind), tf_size(Op, 1, 2, Count).
tf_groups(Op, Channels / Own) :-
    is(Op, Kind), tf_convolution(Kind, in(1)), tf_channel_axis(Op, Axis), tf_size(Op, 0, Axis, Channels),
    tf_size(Op, 1, -2, Own).
says(Op, groups, Count) :- tf_groups(Op, Count).
says(Op, groups, unknown) :- is(Op, Kind), tf_depthwise(Kind), not tf_groups(Op, _).

%%% Arithmetic and activations

spells(("Add"; "AddV2"; "BiasAddV1"), add; "Sub", sub; "Mul", mul; "Pow", pow; "Maximum", maximum; "Minimum", minimum).
spells("SquaredDifference", (square, sub); "SelectV2", where; "ClipByValue", clip; "IsNan", is_nan).
means(Op, add) :- is(Op, "AddN"), operand_total(Op, 2).
means(Op, (add, add, in(2))) :- is(Op, "AddN"), operand_total(Op, 3).

% A quotient of whole numbers is rounded towards zero.
tf_divides(Op) :- is(Op, ("Div"; "RealDiv"; "DivNoNan")).
tf_truncates(Op, Dtype) :- tf_divides(Op), has(Op, "T", Dtype), is_whole(Dtype).
means(Op, div) :- tf_divides(Op), not tf_truncates(Op, _).
means(Op, with((truncate, div), dtype, Dtype)) :- tf_truncates(Op, Dtype).
left_out(Op, "no_nan", 1) :- is(Op, "DivNoNan").

% The first Select lines a vector of conditions up with the first axis.
tf_picks_rows(Op) :- is(Op, "Select"), tf_rank(Op, 0, 1), tf_rank(Op, (1; 2), Rank), Rank > 1.
tf_picks_elements(Op) :- is(Op, "Select"), tf_rank(Op, 0, Rank), Rank != 1.
tf_picks_elements(Op) :- is(Op, "Select"), tf_rank(Op, (1; 2), 1).
means(Op, (where, with((broadcast, in(0)), places, (0,)), in(1), in(2))) :- tf_picks_rows(Op).
means(Op, where) :- is(Op, "Select"), not tf_picks_rows(Op).
left_out(Op, "condition_rank", unknown) :- is(Op, "Select"), not tf_picks_rows(Op), not tf_picks_elements(Op).

tf_unary("Neg", neg; "Abs", abs; "Square", square; "Sqrt", sqrt; "Rsqrt", rsqrt; ("Reciprocal"; "Inv"), reciprocal).
tf_unary("Exp", exp; "Log", log; "Sin", sin; "Cos", cos; "Erf", erf; "Erfc", erfc; "Relu", relu; "Tanh", tanh).
tf_unary("Sigmoid", sigmoid; "LeakyRelu", leaky_relu; "Elu", elu; "Softplus", softplus).
tf_unary("_MklSwish", silu; "_MklFusedMish", mish).
spells(Kind, Name) :- tf_unary(Kind, Name).
spells("Relu6", (clip, in(0), lit(0), lit(6)); "Expm1", (sub, exp, lit(1)); "Log1p", (log, (add, in(0), lit(1)))).
spells("Softmax", softmax; "LogSoftmax", log_softmax).
renames("LeakyRelu", "alpha", alpha).

% A bias runs along the channels.
tf_bias(Op, Index, in(Index)) :- tf_adds_bias(Op, Index), not tf_channel_axis(Op, 1).
tf_bias(Op, Index, Term) :- tf_adds_bias(Op, Index), tf_channel_axis(Op, 1), tf_spread(Op, Index, Term).
tf_whole_rank(Op, Rank) :- is(Op, "BiasAdd"), input_rank(Op, Rank).
tf_whole_rank(Op, 4) :- is(Op, ("_FusedConv2D"; "_FusedDepthwiseConv2dNative")).
tf_whole_rank(Op, 5) :- is(Op, "_FusedConv3D").
tf_after_channels(3, (-1,); 4, (-2, -1); 5, (-3, -2, -1)).
tf_spread(Op, Index, in(Index)) :- tf_adds_bias(Op, Index), tf_whole_rank(Op, 2).
tf_spread(Op, Index, with((reshape, in(Index)), unsqueezes, Axes)) :-
    tf_adds_bias(Op, Index), tf_whole_rank(Op, Rank), tf_after_channels(Rank, Axes).
tf_spread(Op, Index, with((broadcast, in(Index)), places, (1,))) :-
    tf_adds_bias(Op, Index), not tf_whole_rank(Op, 2), not tf_whole_rank(Op, 3), not tf_whole_rank(Op, 4),
    not tf_whole_rank(Op, 5).
tf_adds_bias(Op, 1) :- is(Op, "BiasAdd").
means(Op, (add, in(0), Bias)) :- is(Op, "BiasAdd"), tf_bias(Op, 1, Bias).
ignores("BiasAdd", "data_format").

%%% Fused ops

% A fused op lists the steps that follow its own work. Each step takes the next of the op's operands that it needs.
% tf_done(Op, Count, Term, Next): after so many steps it has computed this, and has come to that operand.
tf_done(Op, 0, matmul, 2) :- is(Op, ("_FusedMatMul"; "_MklFusedBatchMatMulV2")).
tf_done(Op, 0, Term, 2) :- tf_convolves(Op, Term).
tf_done(Op, 0, in(0), 1) :- is(Op, "_UnaryOpsComposition").
tf_step(Op, Count, Step) :- listed(Op, ("fused_ops"; "op_names"), Count, Step).
tf_step_total(Op, Count) :- has(Op, ("fused_ops"; "op_names"), Steps), element_total(Steps, Count).
tf_next(Op, Count + 1, Step, Term, Next) :- tf_done(Op, Count, Term, Next), tf_step(Op, Count, Step).

tf_adds_bias(Op, 2) :- tf_step(Op, 0, "BiasAdd").
tf_done(Op, Count, (add, Term, Bias), 3) :- tf_next(Op, Count, "BiasAdd", Term, 2), tf_bias(Op, 2, Bias).
tf_done(Op, Count, (add, Term, in(Next)), Next + 1) :- tf_next(Op, Count, "Add", Term, Next).
tf_done(Op, Count, (mul, Term, in(Next)), Next + 1) :- tf_next(Op, Count, "Mul", Term, Next).
tf_done(Op, Count, (batch_norm, Term, in(2), in(3), in(4), in(5), "epsilon"), 6) :-
    tf_next(Op, Count, "FusedBatchNorm", Term, 2).
tf_done(Op, Count, (Name, Term), Next) :- tf_next(Op, Count, Step, Term, Next), tf_unary(Step, Name).
tf_done(Op, Count, (Name, Term), Next) :- tf_next(Op, Count, Step, Term, Next), tf_activation(Step, Name).
tf_done(Op, Count, (clip, Term, lit(0), lit(6)), Next) :- tf_next(Op, Count, "Relu6", Term, Next).
tf_activation(("GeluExact"; "GeluApproximate"), gelu; "Mish", mish; "_FusedHardSwish", hard_swish).
says(Op, approximate, "tanh") :- tf_step(Op, _, "GeluApproximate").
says(Op, alpha, Slope) :- tf_step(Op, _, "LeakyRelu"), has(Op, "leakyrelu_alpha", Slope).

means(Op, Term) :- tf_step_total(Op, Count), tf_done(Op, Count, Term, _).
accounts(Op, ("fused_ops"; "op_names"; "epsilon"; "leakyrelu_alpha")) :- tf_step_total(Op, _).

%%% Reductions and pools

tf_reduction("Sum", reduce_sum; "Mean", reduce_mean; "Max", reduce_max; "Min", reduce_min; "Prod", reduce_prod).
tf_reduces(Op, Name) :- is(Op, Kind), tf_reduction(Kind, Name).
renames(Kind, in(1), axes; Kind, "keep_dims", keepdims) :- tf_reduction(Kind, _).
defaults(Kind, "keep_dims", 0) :- tf_reduction(Kind, _).

% An empty list names no axis.
means(Op, Name) :- tf_reduces(Op, Name), not given(Op, in(1), ()).
means(Op, identity) :- tf_reduces(Op, _), given(Op, in(1), ()).
accounts(Op, "keep_dims") :- tf_reduces(Op, _).

spells(("MaxPool"; "MaxPoolV2"; "MaxPool3D"), max_pool; ("AvgPool"; "AvgPool3D"), avg_pool).

%%% Norms

tf_norm(Op) :- is(Op, ("FusedBatchNorm"; "FusedBatchNormV2"; "FusedBatchNormV3"; "_FusedBatchNormEx")).
says(Op, training, Flag) :- tf_norm(Op), has(Op, "is_training", Flag).
accounts(Op, ("is_training"; "data_format"; "exponential_avg_factor"; "num_side_inputs")) :- tf_norm(Op).

% Keras 2 runs a layer norm as a batch norm in training, over rows that it has laid out as channels.
tf_over_rows(Op) :-
    tf_norm(Op), has(Op, "is_training", 1), has(Op, "data_format", "NCHW"), tf_size(Op, 0, 0, 1), tf_size(Op, 0, 3, 1).
tf_rows(Op, with((layer_norm, in(0), none, none, "epsilon"), axes, (2,))) :- tf_over_rows(Op).
accounts(Op, in(1 .. 4)) :- tf_over_rows(Op).

% It fills each row's gain with 1 and its bias with 0.
inherits("FusedBatchNormV3", "kind").
inherits("FusedBatchNormV3", "operands").
tf_filled(Op, Index, Number) :-
    reads(Op, Index, Value), value_detail(Value, "kind", "Fill"), value_detail(Value, "operands", (_, Number)).
tf_is_bare(Op) :- tf_filled(Op, 1, 1), tf_filled(Op, 2, 0).
tf_normed(Op, Rows) :- tf_rows(Op, Rows), tf_is_bare(Op).
tf_normed(Op, (add, (mul, Rows, Gain), Bias)) :-
    tf_rows(Op, Rows), not tf_is_bare(Op),
    Gain = with((reshape, in(1)), unsqueezes, (-2, -1)), Bias = with((reshape, in(2)), unsqueezes, (-2, -1)).
tf_normed(Op, (batch_norm, in(0), in(1), in(2), in(3), in(4), "epsilon")) :- tf_norm(Op), not tf_over_rows(Op).

means(Op, Term) :- tf_normed(Op, Term), not is(Op, "_FusedBatchNormEx").
means(Op, plus(Term, in(5))) :- tf_normed(Op, Term), has(Op, "activation_mode", "Identity").
means(Op, (relu, plus(Term, in(5)))) :- tf_normed(Op, Term), has(Op, "activation_mode", "Relu").
ignores("_FusedBatchNormEx", "activation_mode").

spells("_MklLayerNorm", (layer_norm, in(0), in(1), in(2), "epsilon")).
tf_spatial(((1, 2); (1, 2, 3)), -1; ((2, 3); (2, 3, 4)), 1).
tf_done(Op, 0, with((instance_norm, in(0), in(1), in(2), "epsilon"), channel_axis, Axis), 3) :-
    is(Op, "_MklFusedInstanceNorm"), has(Op, "reduction_axes", Axes), tf_spatial(Axes, Axis).
ignores("_MklFusedInstanceNorm", "reduction_axes").

%%% Copies and casts

spells(("Identity"; "StopGradient"; "PreventGradient"; "Snapshot"; "EnsureShape"; "ReadVariableOp"), identity).
ignores("PreventGradient", "message"; "EnsureShape", "shape").
means(Op, Index, (identity, in(Index))) :- is(Op, "IdentityN"), gives(Op, Index, _).
accounts(Op, in(Index)) :- is(Op, "IdentityN"), reads(Op, Index, _).

converts(Op, Dtype) :- is(Op, "Cast"), has(Op, "DstT", Dtype).
ignores("Cast", ("SrcT"; "DstT")).

% No rewrite drops such a step, so its range need not be spelled.
tf_rounding("QuantizeAndDequantizeV2"; "QuantizeAndDequantizeV3"; "QuantizeAndDequantizeV4").
tf_rounding("FakeQuantWithMinMaxArgs"; "FakeQuantWithMinMaxVars"; "FakeQuantWithMinMaxVarsPerChannel").
spells(Kind, quantize) :- tf_rounding(Kind).
accounts(Op, in(1 .. 3)) :- is(Op, Kind), tf_rounding(Kind).
accounts(Op, Key) :- is(Op, Kind), tf_rounding(Kind), has(Op, Key, _).

%%% Layout

spells(("Reshape"; "Squeeze"; "ExpandDims"), reshape; "Transpose", transpose; "BroadcastTo", broadcast; "Tile", tile).
renames(("Reshape"; "BroadcastTo"), in(1), sizes; "Transpose", in(1), permutation).
says(Op, squeezes, Axes) :- is(Op, "Squeeze"), has(Op, "squeeze_dims", Axes), Axes != ().
renames("ExpandDims", in(1), unsqueezes; "Tile", in(1), repeats).
ignores("Squeeze", "squeeze_dims"; ("OnesLike"; "ZerosLike"), in(0)).
spells("Fill", (broadcast, in(1)); "OnesLike", (broadcast, lit(1)); "ZerosLike", (broadcast, lit(0))).
renames("Fill", in(0), sizes).
spells("Shape", shape; "Size", with((reduce_prod, shape), keepdims, 0); "Rank", with((shape, shape), entry, 0)).

%%% Parts and wholes

spells(("Pad"; "PadV2"; "MirrorPad"), pad).
spells(("Gather"; "GatherV2"; "ResourceGather"), gather; "GatherNd", with(gather, indexing, "coordinates")).
renames("GatherV2", in(2), axis).
says(Op, axis, Axis) :- is(Op, "ResourceGather"), has(Op, "batch_dims", Axis).

spells("ConcatV2", (concat, but_last); "Concat", (concat, from(1)); "Pack", with((concat, from(0)), stacks, 1)).
renamed(Op, in(Count - 1), axis) :- is(Op, "ConcatV2"), operand_total(Op, Count).
renames("Concat", in(0), axis; "Pack", "axis", axis).

tf_split("Split", in(1), in(0); "SplitV", in(0), in(2); "Unpack", in(0), "axis").
splits(Op, Whole, Axis) :- is(Op, Kind), tf_split(Kind, Whole, Source), listed(Op, Source, 0, Axis).
splits(Op, Whole, unknown) :- is(Op, Kind), tf_split(Kind, Whole, Source), not given(Op, Source, _).
ignores(Kind, Source) :- tf_split(Kind, _, Source).
ignores("SplitV", in(1)).
says(Op, even, 1) :- is(Op, ("Split"; "Unpack")).
piece_sizes(Op, Sizes) :- is(Op, "SplitV"), given(Op, in(1), Sizes).
says(Op, drops, (Axis,)) :- is(Op, "Unpack"), splits(Op, _, Axis).

% A complex number is a pair along a last axis.
spells("Complex", (as_complex, with(with((concat, in(0), in(1)), axis, -1), stacks, 1))).
tf_half("Real", 0; "Imag", 1).
spells(Kind, with(with((slice, as_real), cut, (-1, Index, Index + 1, 1)), drops, (-1,))) :- tf_half(Kind, Index).

%%% Slices

tf_slices(Op) :- is(Op, ("Slice"; "StridedSlice")).
tf_entry(Op, Index) :- tf_slices(Op), tf_size(Op, 1 .. 3, 0, Count), Index = 0 .. Count - 1.
tf_entry(Op, Index) :- tf_slices(Op), listed(Op, in(1 .. 3), Index, _).
tf_bound(Op, Operand, Index, Number) :- tf_entry(Op, Index), Operand = 1 .. 3, listed(Op, in(Operand), Index, Number).
tf_bound(Op, Operand, Index, unknown) :- tf_entry(Op, Index), is_computed(Op, in(Operand)), Operand > 0.
accounts(Op, in(1 .. 3)) :- tf_slices(Op).

% A Slice has a start and a size for each axis. A size of -1 takes the rest.
tf_sized(Op, Axis, Start, Size) :- is(Op, "Slice"), tf_bound(Op, 1, Axis, Start), tf_bound(Op, 2, Axis, Size).
tf_range(Op, Axis, Start, end, 1) :- tf_sized(Op, Axis, Start, -1).
tf_range(Op, Axis, Start, Start + Size, 1) :-
    tf_sized(Op, Axis, Start, Size), Size != -1, Start != unknown, Size != unknown.
tf_range(Op, Axis, Start, unknown, 1) :- tf_sized(Op, Axis, Start, Size), Size != -1, unknown = (Start; Size).

% A StridedSlice has an entry for each index of Python's x[...]. A bit of each mask tells more of that entry.
tf_mask("begin_mask"; "end_mask"; "ellipsis_mask"; "new_axis_mask"; "shrink_axis_mask").
ignores("StridedSlice", Mask) :- tf_mask(Mask).
tf_bit(Op, Mask, Index) :- tf_entry(Op, Index), tf_mask(Mask), has(Op, Mask, Bits), Bits & 2 ** Index != 0.
tf_is_new(Op, Index) :- tf_bit(Op, "new_axis_mask", Index), not tf_bit(Op, "ellipsis_mask", Index).
tf_reads_axis(Op, Index) :-
    is(Op, "StridedSlice"), tf_entry(Op, Index), not tf_is_new(Op, Index), not tf_bit(Op, "ellipsis_mask", Index).
tf_is_dropped(Op, Index) :- tf_reads_axis(Op, Index), tf_bit(Op, "shrink_axis_mask", Index).

% Which axis of the operand, or of the result, an entry is about. After an ellipsis they count from the end.
tf_on(Op, operand, Index) :- tf_reads_axis(Op, Index).
tf_on(Op, result, Index) :- tf_reads_axis(Op, Index), not tf_is_dropped(Op, Index).
tf_on(Op, result, Index) :- tf_is_new(Op, Index).
tf_is_late(Op, Index) :- tf_entry(Op, Index), tf_bit(Op, "ellipsis_mask", Earlier), Earlier < Index.
tf_axis(Op, Side, Index, Axis) :-
    tf_on(Op, Side, Index), not tf_is_late(Op, Index), Axis = #count { Other : tf_on(Op, Side, Other), Other < Index }.
tf_axis(Op, Side, Index, -Count) :-
    tf_on(Op, Side, Index), tf_is_late(Op, Index), Count = #count { Other : tf_on(Op, Side, Other), Other >= Index }.

tf_start(Op, Index, Start) :- tf_bound(Op, 1, Index, Start), not tf_bit(Op, "begin_mask", Index).
tf_start(Op, Index, 0) :- tf_bit(Op, "begin_mask", Index), tf_bound(Op, 3, Index, Step), Step > 0, Step != unknown.
tf_start(Op, Index, -1) :- tf_bit(Op, "begin_mask", Index), tf_bound(Op, 3, Index, Step), Step < 0.
tf_start(Op, Index, unknown) :- tf_bit(Op, "begin_mask", Index), tf_bound(Op, 3, Index, unknown).
tf_stop(Op, Index, end) :- tf_bit(Op, "end_mask", Index).
tf_stop(Op, Index, Stop) :- tf_bound(Op, 2, Index, Stop), not tf_bit(Op, "end_mask", Index), not has(Op, "offset", 1).
tf_stop(Op, Index, unknown) :- tf_entry(Op, Index), not tf_bit(Op, "end_mask", Index), has(Op, "offset", 1).
tf_range(Op, Axis, Start, Stop, Step) :-
    tf_axis(Op, operand, Index, Axis), not tf_is_dropped(Op, Index),
    tf_start(Op, Index, Start), tf_stop(Op, Index, Stop), tf_bound(Op, 3, Index, Step).
tf_taken(Op, Axis, Start) :- tf_axis(Op, operand, Index, Axis), tf_is_dropped(Op, Index), tf_bound(Op, 1, Index, Start).
tf_range(Op, Axis, Start, Start + 1, 1) :- tf_taken(Op, Axis, Start), Start != -1, Start != unknown.
tf_range(Op, Axis, -1, end, 1) :- tf_taken(Op, Axis, -1).
tf_range(Op, Axis, unknown, unknown, 1) :- tf_taken(Op, Axis, unknown).

tf_is_whole(Op, Axis) :- tf_range(Op, Axis, 0, end, 1).
tf_is_whole(Op, Axis) :- tf_range(Op, Axis, 0, Stop, 1), Stop != unknown, tf_size(Op, 0, Axis, Size), Stop >= Size.
tf_is_whole(Op, Axis) :- is(Op, "Slice"), tf_range(Op, Axis, _, _, _), keeps_shape(Op).
tf_cut(Op, Axis, Start, Stop, Step) :- tf_range(Op, Axis, Start, Stop, Step), not tf_is_whole(Op, Axis).
tf_cut(Op, Axis, Start, Stop, Step) :- tf_range(Op, Axis, Start, Stop, Step), tf_taken(Op, Axis, _).
says(Op, cut, (Axis, Start, Stop, Step)) :- tf_cut(Op, Axis, Start, Stop, Step).

% The tuples of the axes that it drops, and of those that it adds.
tf_member(Op, drops, Axis) :- tf_taken(Op, Axis, _).
tf_member(Op, unsqueezes, Axis) :- tf_is_new(Op, Index), tf_axis(Op, result, Index, Axis).
tf_nth(Op, Key, Place, Axis) :-
    tf_member(Op, Key, Axis), Place = #count { Other : tf_member(Op, Key, Other), Other < Axis }.
tf_first(Op, Key, 1, (A,)) :- tf_nth(Op, Key, 0, A).
tf_first(Op, Key, 2, (A, B)) :- tf_first(Op, Key, 1, (A,)), tf_nth(Op, Key, 1, B).
tf_first(Op, Key, 3, (A, B, C)) :- tf_first(Op, Key, 2, (A, B)), tf_nth(Op, Key, 2, C).
tf_first(Op, Key, 4, (A, B, C, D)) :- tf_first(Op, Key, 3, (A, B, C)), tf_nth(Op, Key, 3, D).
tf_axes(Op, Key, Axes) :- tf_first(Op, Key, Count, Axes), not tf_nth(Op, Key, Count, _).
says(Op, Key, Axes) :- tf_axes(Op, Key, Axes).
left_out(Op, Key, unknown) :- tf_nth(Op, Key, 4, _).

tf_takes_part(Op) :- tf_cut(Op, _, _, _, _).
tf_takes_part(Op) :- tf_slices(Op), not tf_entry(Op, _).
tf_part(Op, slice) :- tf_takes_part(Op).
tf_part(Op, in(0)) :- tf_slices(Op), not tf_takes_part(Op).
means(Op, Part) :- tf_part(Op, Part), not tf_is_new(Op, _).
means(Op, (reshape, Part)) :- tf_part(Op, Part), tf_is_new(Op, _).

opaque("XlaCallModule"; "XlaLaunch"; "_XlaRun"; "TRTEngineOp"; "EagerPyFunc").

%%% Roles

ranks("TopKV2").
ranks_only("ArgMax").
ignored_in(tensorflow, ("Tk"; "Tlabels"; "output_type"; "sorted")).
role_key("TopKV2", in(1), k; "ArgMax", in(1), axis).
role_says(Op, axis, -1) :- is(Op, "TopKV2").
plays(("TensorScatterUpdate"; "TensorScatterAdd"), 0, (write, in(0), in(2))).
plays("XlaDynamicUpdateSlice", 0, (write, in(0), in(1))).
tensorflow_loss("SoftmaxCrossEntropyWithLogits"; "SparseSoftmaxCrossEntropyWithLogits").
plays(Kind, 0, (cross_entropy, in(0), in(1))) :- tensorflow_loss(Kind).
role_says(Op, reduction, "none") :- is(Op, Kind), tensorflow_loss(Kind).
