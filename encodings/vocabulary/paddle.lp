% What the ops of Paddle's PIR mean, with oneDNN's, which the predictor puts in on a CPU. Read with common.lp.

prefix("onednn_op.", "pd_op.", "").
lists("builtin.combine").

ignored_in(paddle, ("stop_gradient"; "persistable"; "struct_name"; "comp_op_name"; "origin_id"; "chunk_id"; "place")).
ignored_in(paddle, ("op_callstack"; "op_role"; "op_namescope"; "op_device"; "sym_shape_str"; "is_test")).
ignored_in(paddle, ("mkldnn_data_type"; "onednn_data_type"; "use_quantizer"; "force_fp32_output")).

paddle_size(Op, Index, (Axis; Axis - Rank), Size) :-
    reads(Op, Index, Value), value_rank(Value, Rank), value_size(Value, Axis, Size).

paddle_channels(("NCHW"; "NCDHW"; "NCL"; "NC"; "AnyLayout"), 1; ("NHWC"; "NDHWC"; "NLC"), -1).
says(Op, channel_axis, Axis) :- has(Op, "data_format", Format), paddle_channels(Format, Axis).
accounts(Op, "data_format") :- has(Op, "data_format", Format), paddle_channels(Format, _), not paddle_pools(Op, _).

%%% Ops that work in place

alias("pd_op.add_", "pd_op.add"; "pd_op.subtract_", "pd_op.subtract"; "pd_op.multiply_", "pd_op.multiply").
alias("pd_op.divide_", "pd_op.divide"; "pd_op.scale_", "pd_op.scale"; "pd_op.pow_", "pd_op.pow").
alias("pd_op.abs_", "pd_op.abs"; "pd_op.square_", "pd_op.square"; "pd_op.sqrt_", "pd_op.sqrt").
alias("pd_op.rsqrt_", "pd_op.rsqrt"; "pd_op.reciprocal_", "pd_op.reciprocal"; "pd_op.exp_", "pd_op.exp").
alias("pd_op.log_", "pd_op.log"; "pd_op.sin_", "pd_op.sin"; "pd_op.cos_", "pd_op.cos"; "pd_op.erf_", "pd_op.erf").
alias("pd_op.clip_", "pd_op.clip"; "pd_op.where_", "pd_op.where"; "pd_op.masked_fill_", "pd_op.masked_fill").
alias("pd_op.relu_", "pd_op.relu"; "pd_op.leaky_relu_", "pd_op.leaky_relu"; "pd_op.elu_", "pd_op.elu").
alias("pd_op.tanh_", "pd_op.tanh"; "pd_op.sigmoid_", "pd_op.sigmoid"; "pd_op.silu_", "pd_op.silu").
alias("pd_op.softmax_", "pd_op.softmax"; ("pd_op.batch_norm_"; "pd_op.sync_batch_norm_"), "pd_op.batch_norm").
alias("pd_op.dropout_", "pd_op.dropout"; "pd_op.cast_", "pd_op.cast"; "pd_op.assign_", "pd_op.assign").
alias("pd_op.reshape_", "pd_op.reshape"; "pd_op.flatten_", "pd_op.flatten"; "pd_op.squeeze_", "pd_op.squeeze").
alias("pd_op.unsqueeze_", "pd_op.unsqueeze"; "pd_op.transpose_", "pd_op.transpose").

%%% Products

spells(("pd_op.matmul"; "pd_op.bmm"; "pd_op.mv"), matmul).
renames("pd_op.matmul", "transpose_x", transpose_a; "pd_op.matmul", "transpose_y", transpose_b).
spells("pd_op.linear_v2", plus(matmul, in(2))).
renames("pd_op.linear_v2", "transpose_weight", transpose_b).
spells(("pd_op.addmm"; "pd_op.baddbmm"), plus(times((matmul, in(1), in(2)), "alpha"), times(in(0), "beta"))).

% These read their operands from a list.
paddle_pair(Op, Left, Right) :-
    is(Op, ("pd_op.einsum"; "pd_op.add_n")), reads(Op, 0, List), list_item(List, 0, Left), list_item(List, 1, Right),
    not list_item(List, 2, _).
operand_at(Op, "left", Left) :- paddle_pair(Op, Left, _).
operand_at(Op, "right", Right) :- paddle_pair(Op, _, Right).
accounts(Op, (in(0); "equation")) :- paddle_pair(Op, _, _).
einsum(Op, "left", "right", Equation) :- paddle_pair(Op, _, _), has(Op, "equation", Equation).
means(Op, (add, "left", "right")) :- paddle_pair(Op, _, _), is(Op, "pd_op.add_n").

% A dense layer joins its operand's axes from in_num_col_dims on, and names the activation that follows its bias.
paddle_dense(Op, First) :- is(Op, "pd_op.fc"), given(Op, "in_num_col_dims", First).
paddle_rows(Op, in(0)) :- paddle_dense(Op, First), input_rank(Op, First + 1).
paddle_rows(Op, with((reshape, in(0)), flattens, (First, -1))) :-
    paddle_dense(Op, First), not input_rank(Op, First + 1).
paddle_layer(Op, plus((matmul, Rows, in(1)), in(2)), Text) :- paddle_rows(Op, Rows), has(Op, "activation_type", Text).
paddle_layer(Op, plus(matmul, in(2)), Text) :- is(Op, "pd_op.fused_gemm_epilogue"), has(Op, "activation", Text).
paddle_work(Op, Term) :- paddle_layer(Op, Term, (""; "none")).
paddle_work(Op, (relu, Term)) :- paddle_layer(Op, Term, "relu").
paddle_work(Op, with((gelu, Term), approximate, "tanh")) :-
    paddle_layer(Op, Term, "gelu"), is(Op, "pd_op.fused_gemm_epilogue").
defaults("pd_op.fc", "in_num_col_dims", 1).
ignores("pd_op.fc", ("in_num_col_dims"; "activation_type"); "pd_op.fused_gemm_epilogue", "activation").
renames(("pd_op.fused_gemm_epilogue"; "onednn_op.fused_matmul"), "trans_x", transpose_a).
renames(("pd_op.fused_gemm_epilogue"; "onednn_op.fused_matmul"), "trans_y", transpose_b).

%%% Convolutions

paddle_convolution(("pd_op.conv2d"; "pd_op.conv3d"; "pd_op.depthwise_conv2d"), conv).
paddle_convolution(("pd_op.conv2d_transpose"; "pd_op.conv3d_transpose"), (conv_transpose, in(0), in(1))).
paddle_convolution("pd_op.depthwise_conv2d_transpose", (conv_transpose, in(0), in(1))).
paddle_convolution("onednn_op.conv2d_transpose_bias", conv_transpose).
paddle_convolution(("onednn_op.fused_conv2d"; "onednn_op.fused_conv3d"), plus(conv, in(3))).
paddle_work(Op, Term) :- is(Op, Kind), paddle_convolution(Kind, Term).
renames(Kind, "groups", groups) :- paddle_convolution(Kind, _).
assumes(Kind, ("strides"; "dilations"), ones) :- paddle_convolution(Kind, _).
assumes(Kind, "padding_algorithm", ("EXPLICIT"; "VALID")) :- paddle_convolution(Kind, _).
ignores(("onednn_op.fused_conv2d"; "onednn_op.fused_conv3d"), "fuse_residual_connection").

%%% Arithmetic

spells("pd_op.add", add; "pd_op.subtract", sub; "pd_op.multiply", mul; "pd_op.elementwise_pow", pow).
spells("pd_op.pow", (pow, in(0), "y"); "pd_op.maximum", maximum; "pd_op.minimum", minimum; "pd_op.clip", clip).
spells("pd_op.where", where; "pd_op.masked_fill", (where, in(1), in(2), in(0)); "pd_op.isnan", is_nan).
spells("pd_op.abs", abs; "pd_op.square", square; "pd_op.sqrt", sqrt; "pd_op.rsqrt", rsqrt).
spells("pd_op.reciprocal", reciprocal; "pd_op.exp", exp; "pd_op.log", log).
spells("pd_op.expm1", (sub, exp, lit(1)); "pd_op.log1p", (log, (add, in(0), lit(1)))).
spells("pd_op.sin", sin; "pd_op.cos", cos; "pd_op.erf", erf).

% A quotient of whole numbers is rounded towards zero.
paddle_truncates(Op, Dtype) :- is(Op, "pd_op.divide"), gives(Op, 0, Value), value_dtype(Value, Dtype), is_whole(Dtype).
means(Op, div) :- is(Op, "pd_op.divide"), not paddle_truncates(Op, _).
means(Op, with((truncate, div), dtype, Dtype)) :- paddle_truncates(Op, Dtype).

% One op stands for x * s, x / s, -x and x + b. If it does nothing, it is still the product that it is named for.
signature("pd_op.scale", (1, "scale")).
paddle_shifts(Op, After) :-
    is(Op, "pd_op.scale"), has(Op, "bias_after_scale", After), given(Op, "bias", Bias), Bias != 0.
means(Op, (add, times(in(0), "scale"), "bias")) :- paddle_shifts(Op, 1).
means(Op, times((add, in(0), "bias"), "scale")) :- paddle_shifts(Op, 0).
means(Op, (mul, in(0), "scale")) :- is(Op, "pd_op.scale"), not paddle_shifts(Op, _).
ignores("pd_op.scale", "bias_after_scale").

%%% Activations

spells("pd_op.relu", relu; "pd_op.relu6", (clip, in(0), lit(0), lit(6)); "pd_op.leaky_relu", leaky_relu).
spells("pd_op.hardtanh", (clip, in(0), "t_min", "t_max"); "pd_op.tanh", tanh; "pd_op.sigmoid", sigmoid).
spells("pd_op.elu", elu; "pd_op.softplus", softplus; "pd_op.mish", mish; "pd_op.hardsigmoid", hard_sigmoid).
spells("pd_op.hardswish", hard_swish; "pd_op.gelu", gelu; ("pd_op.silu"; "pd_op.swish"), silu).
renames("pd_op.leaky_relu", "negative_slope", alpha; "pd_op.elu", "alpha", alpha).
renames("pd_op.hardsigmoid", "slope", alpha; "pd_op.hardsigmoid", "offset", beta).
says(Op, approximate, "tanh") :- is(Op, "pd_op.gelu"), has(Op, "approximate", 1).
ignores("pd_op.gelu", "approximate").
assumes("pd_op.relu6", "threshold", 6; ("pd_op.swish"; "pd_op.softplus"; "onednn_op.fused_softplus"), "beta", 1).

% Past 20, softplus(x) is x to the last bit of a float32.
assumes(("pd_op.softplus"; "onednn_op.fused_softplus"), "threshold", 20; "pd_op.mish", "lambda", 20).

spells("pd_op.softmax", softmax; "pd_op.log_softmax", log_softmax; "pd_op.fused_softmax_mask", (softmax, add)).
spells("pd_op.fused_softmax_mask_upper_triangle", with(softmax, masked, 1)).
renames(("pd_op.softmax"; "pd_op.log_softmax"), "axis", axes).

% Given one tensor, it gates one half by the other.
means(Op, (mul, silu, in(1))) :- is(Op, "pd_op.swiglu"), reads(Op, 1, _).
means(Op, (mul, (silu, with(slice, piece, (-1, 0, 2))), with(slice, piece, (-1, 1, 2)))) :-
    is(Op, "pd_op.swiglu"), not reads(Op, 1, _).
says(Op, even, 1) :- is(Op, ("pd_op.swiglu"; "pd_op.self_dp_attention")).

%%% Reductions and pools

paddle_reduction("pd_op.sum", reduce_sum; "pd_op.mean", reduce_mean; "pd_op.prod", reduce_prod; "pd_op.var", variance).
paddle_reduction(("pd_op.max"; "pd_op.amax"), reduce_max; ("pd_op.min"; "pd_op.amin"), reduce_min).
spells(Kind, Name) :- paddle_reduction(Kind, Name).
signature(Kind, (1, "axis")) :- paddle_reduction(Kind, _).
renames(Kind, "keepdim", keepdims) :- paddle_reduction(Kind, _).
ignores(Kind, ("axis"; "reduce_all")) :- paddle_reduction(Kind, _).
renames("pd_op.var", "correction", correction).
ignores("pd_op.var", "unbiased").

% An empty list means every axis.
renamed(Op, "axis", axes) :-
    is(Op, Kind), paddle_reduction(Kind, _), not given(Op, "axis", ()), not has(Op, "reduce_all", 1).
accounts(Op, "dtype") :-
    is(Op, "pd_op.sum"), reads(Op, 0, Before), value_dtype(Before, Dtype), gives(Op, 0, After),
    value_dtype(After, Dtype).

paddle_pool("max", max_pool; "avg", avg_pool).
paddle_pools(Op, Name) :-
    is(Op, ("pd_op.pool2d"; "pd_op.pool3d")), has(Op, "pooling_type", Text), paddle_pool(Text, Name).
means(Op, Name) :- paddle_pools(Op, Name).
ignores(("pd_op.pool2d"; "pd_op.pool3d"), "pooling_type").

%%% Norms

signature("pd_op.batch_norm", (0, "x"; 1, "mean"; 2, "variance"; 3, "scale"; 4, "bias")).
spells("pd_op.batch_norm", (batch_norm, "x", "scale", "bias", "mean", "variance", "epsilon")).
paddle_is_frozen(Op) :- has(Op, "use_global_stats", 1).
paddle_is_frozen(Op) :- has(Op, "is_test", 1), not has(Op, "trainable_statistics", 1).
says(Op, training, 1) :- is(Op, "pd_op.batch_norm"), not paddle_is_frozen(Op).
ignores("pd_op.batch_norm", ("momentum"; "use_global_stats"; "trainable_statistics")).

spells("pd_op.group_norm", (group_norm, in(0), in(1), in(2), "epsilon")).
renames("pd_op.group_norm", "groups", groups).
spells("pd_op.instance_norm", (instance_norm, in(0), in(1), in(2), "epsilon")).

% A norm over several axes has its weight and its bias flat.
says(Op, axes, from(Axis)) :- has(Op, "begin_norm_axis", Axis), not is(Op, "pd_op.skip_layernorm").
paddle_spans(Op, Rank - Axis) :- has(Op, "begin_norm_axis", Axis), input_rank(Op, Rank), 0 <= Axis, Axis < Rank - 1.
says(Op, sizes, (A, B)) :- paddle_spans(Op, 2), paddle_size(Op, 0, -2, A), paddle_size(Op, 0, -1, B).
says(Op, sizes, (A, B, C)) :-
    paddle_spans(Op, 3), paddle_size(Op, 0, -3, A), paddle_size(Op, 0, -2, B), paddle_size(Op, 0, -1, C).
paddle_gain(Op, Index, (reshape, in(Index))) :- paddle_spans(Op, _), Index = 1 .. 4.
paddle_gain(Op, Index, in(Index)) :- has(Op, "begin_norm_axis", _), not paddle_spans(Op, _), Index = 1 .. 4.
ignored_in(paddle, "begin_norm_axis").

means(Op, (layer_norm, in(0), Weight, Bias, "epsilon")) :-
    is(Op, "pd_op.layer_norm"), paddle_gain(Op, 1, Weight), paddle_gain(Op, 2, Bias).
spells("pd_op.skip_layernorm", (layer_norm, add, in(2), in(3), "epsilon")).

spells("pd_op.fused_rms_norm_ext", (rms_norm, in(0), in(1), "epsilon")).
means(Op, (rms_norm, in(0), in(1), "epsilon")) :- is(Op, "pd_op.rms_norm"), operand_total(Op, 2).
says(Op, axes, from(-Count)) :- has(Op, "normalized_shape", Sizes), element_total(Sizes, Count), Count > 1.
ignores("pd_op.rms_norm", "normalized_shape").

% These take x, bias, residual, norm_weight and norm_bias, as rms_norm did until Paddle 3.2. They give the sum too.
paddle_fused_norm(Op, rms_norm) :- is(Op, ("pd_op.rms_norm"; "pd_op.fused_rms_norm_quant")), operand_total(Op, 5).
paddle_fused_norm(Op, layer_norm) :- is(Op, "pd_op.fused_bias_residual_layernorm"), reads(Op, 3, _).
paddle_sum(Op, in(0)) :- paddle_fused_norm(Op, _), not reads(Op, 2, _).
paddle_sum(Op, (add, plus(in(0), in(1)), times(in(2), "residual_alpha"))) :- paddle_fused_norm(Op, _), reads(Op, 2, _).
means(Op, 1, Sum) :- paddle_sum(Op, Sum), reads(Op, 2, _).
means(Op, plus((rms_norm, Sum, Weight, "epsilon"), Bias)) :-
    paddle_fused_norm(Op, rms_norm), paddle_sum(Op, Sum), paddle_gain(Op, 3, Weight), paddle_gain(Op, 4, Bias).
means(Op, (layer_norm, Sum, Weight, Bias, "epsilon")) :-
    paddle_fused_norm(Op, layer_norm), paddle_sum(Op, Sum), paddle_gain(Op, 3, Weight), paddle_gain(Op, 4, Bias).
accounts(Op, ("quant_scale"; "quant_round_type"; "quant_max_bound"; "quant_min_bound"; "residual_alpha")) :-
    paddle_fused_norm(Op, _), has(Op, "quant_scale", (-1; 0)).

%%% Attention

% The parts and the result are [batch, tokens, heads, width].
paddle_attends(Op, in(0), in(1), in(2), in(4)) :- is(Op, "pd_op.flash_attn").
paddle_attends(Op, in(0), in(1), in(2), in(3)) :- is(Op, "pd_op.memory_efficient_attention").
means(Op, (transpose, (attention, (transpose, Q), (transpose, K), (transpose, V), Mask))) :-
    paddle_attends(Op, Q, K, V, Mask).
says(Op, permutation, (0, 2, 1, 3)) :- paddle_attends(Op, _, _, _, _).

renames(("pd_op.flash_attn"; "pd_op.memory_efficient_attention"), "causal", is_causal).
says(Op, dropout, Rate) :-
    paddle_attends(Op, _, _, _, _), has(Op, ("dropout"; "dropout_p"), Rate), has(Op, "is_test", 0).
ignores("pd_op.flash_attn", (in(3); "dropout"; "return_softmax"; "rng_name")).
ignores("pd_op.memory_efficient_attention", (in(8); in(9); "dropout_p"; "scale")).
says(Op, scale, Scale) :- is(Op, "pd_op.memory_efficient_attention"), has(Op, "scale", Scale), Scale != -1.

% Its triangle ends at the last key, and ONNX's starts at the first.
left_out(Op, "causal_from_end", 1) :-
    is(Op, "pd_op.flash_attn"), has(Op, "causal", 1), #false : paddle_size(Op, 0, 1, Size), paddle_size(Op, 1, 1, Size).

% It takes Q, K and V in one tensor, [batch, tokens, 3, heads, width].
paddle_attends(Op, with(slice, piece, (2, 0, 3)), with(slice, piece, (2, 1, 3)), with(slice, piece, (2, 2, 3)), none) :-
    is(Op, "pd_op.self_dp_attention").
says(Op, drops, (2,)) :- is(Op, "pd_op.self_dp_attention").
ignores("pd_op.self_dp_attention", "head_number").

spells("pd_op.multihead_matmul", with((attention, in(0), in(0), in(0), in(3)), projected, 1)).
renames(("pd_op.self_dp_attention"; "pd_op.multihead_matmul"), "alpha", scale).
renames("pd_op.multihead_matmul", "head_number", heads).
ignores("pd_op.multihead_matmul", (in(1); in(2))).
assumes("pd_op.multihead_matmul", "transpose_k", 1).

% It rotates each of Q, K and V that it is given. What it calls the NeoX style pairs neighbours.
signature("pd_op.fused_rotary_position_embedding", (3, "sin"; 4, "cos"; 5, "position_ids")).
paddle_rotates(Op) :- is(Op, "pd_op.fused_rotary_position_embedding").
means(Op, Index, (rope, in(Index), "cos", "sin")) :- paddle_rotates(Op), Index = 0 .. 2, reads(Op, Index, _).
renames("pd_op.fused_rotary_position_embedding", "use_neox_rotary_style", interleaved).
paddle_lines_up(Op) :-
    paddle_rotates(Op), reads(Op, 4, Cos), value_rank(Cos, 4), not reads(Op, 5, _), not has(Op, "time_major", 1).
says(Op, gathered, 1) :- paddle_rotates(Op), not paddle_lines_up(Op).
accounts(Op, ("position_ids"; "time_major"; "rotary_emb_base")) :- paddle_rotates(Op), reads(Op, 4, _).

%%% Copies and casts

spells(("pd_op.assign"; "pd_op.share_data_"; "pd_op.onednn_to_paddle_layout"), identity).
ignores("pd_op.onednn_to_paddle_layout", "dst_layout").
casts(Op) :- is(Op, "pd_op.cast").
ignores(("pd_op.cast"; "pd_op.full_like"; "pd_op.full_with_tensor"; "onednn_op.full"), "dtype").

% In one mode it scales what it keeps in training. In the other it scales everything afterwards.
signature("pd_op.dropout", (1, "seed_tensor"; 2, "p")).
paddle_drops(Op) :- is(Op, "pd_op.dropout"), not given(Op, "p", 0).
paddle_downgrades(Op) :- paddle_drops(Op), has(Op, "is_test", 1), not has(Op, "mode", "upscale_in_train").
means(Op, (mul, dropout, (sub, lit(1), "p"))) :- paddle_downgrades(Op).
means(Op, dropout) :- is(Op, "pd_op.dropout"), not paddle_downgrades(Op).
says(Op, training, 1) :- paddle_drops(Op), not has(Op, "is_test", 1).
ignores("pd_op.dropout", ("seed_tensor"; "p"; "mode"; "seed"; "fix_seed")).
left_out(Op, "p", Rate) :- paddle_drops(Op), not has(Op, "is_test", 1), given(Op, "p", Rate).

% No rewrite drops such a step, so its scale need not be spelled.
paddle_rounding(("onednn_op.quantize"; "onednn_op.requantize"; "pd_op.quantize_linear"), quantize).
paddle_rounding(("onednn_op.dequantize"; "pd_op.dequantize_linear"), dequantize).
spells(Kind, Name) :- paddle_rounding(Kind, Name).
accounts(Op, in(1 .. 4)) :- is(Op, Kind), paddle_rounding(Kind, _).
accounts(Op, Key) :- is(Op, Kind), paddle_rounding(Kind, _), has(Op, Key, _).

%%% Layout

spells(("pd_op.reshape"; "pd_op.flatten"; "pd_op.squeeze"; "pd_op.unsqueeze"), reshape; "pd_op.transpose", transpose).
renames(("pd_op.reshape"; "pd_op.expand"; "pd_op.full_with_tensor"), in(1), sizes).
renames("pd_op.transpose", "perm", permutation).
says(Op, flattens, (First, Last)) :- is(Op, "pd_op.flatten"), has(Op, "start_axis", First), has(Op, "stop_axis", Last).
ignores("pd_op.flatten", ("start_axis"; "stop_axis"); ("pd_op.squeeze"; "pd_op.unsqueeze"), in(1)).

% A squeeze passes over an axis that is longer than 1. An unsqueeze adds its axes one after another.
says(Op, squeezes, Axes) :-
    is(Op, "pd_op.squeeze"), given(Op, in(1), Axes), element(Axes, 0, _),
    paddle_size(Op, 0, Axis, 1) : element(Axes, _, Axis).
paddle_shifts_axes(Op) :-
    is(Op, "pd_op.unsqueeze"), listed(Op, in(1), Index, Axis), listed(Op, in(1), Index + 1, Next), Next <= Axis.
paddle_shifts_axes(Op) :- is(Op, "pd_op.unsqueeze"), listed(Op, in(1), 0, Axis), Axis < 0, listed(Op, in(1), 1, _).
renamed(Op, in(1), unsqueezes) :- is(Op, "pd_op.unsqueeze"), not paddle_shifts_axes(Op).

spells(("pd_op.expand"; "pd_op.expand_as"; "pd_op.full_with_tensor"), broadcast; "pd_op.full_like", (broadcast, in(1))).
spells("onednn_op.full", (broadcast, "value"); "pd_op.tile", tile).
renames("pd_op.expand_as", "target_shape", sizes; "onednn_op.full", "shape", sizes; "pd_op.tile", in(1), repeats).
ignores("pd_op.expand_as", in(1); "pd_op.full_like", in(0)).

% It repeats along a new axis, and joins that to the one before.
means(Op, with((reshape, (tile, with(reshape, unsqueezes, (Axis + 1,)))), flattens, (Axis, Axis + 1))) :-
    is(Op, "pd_op.repeat_interleave"), has(Op, "axis", Stated), input_rank(Op, Rank), Axis = (Stated + Rank) \ Rank.
ignores("pd_op.repeat_interleave", ("axis"; "repeats"; "output_size")).

%%% Parts and wholes

signature(("pd_op.slice"; "pd_op.strided_slice"), (1, "starts"; 2, "ends"); "pd_op.strided_slice", (3, "strides")).
slices(Op) :- is(Op, ("pd_op.slice"; "pd_op.strided_slice")).
paddle_bound(Op, Key, Index, Number) :- slices(Op), Key = ("starts"; "ends"; "strides"), listed(Op, Key, Index, Number).
paddle_bound(Op, Key, Index, unknown) :- slices(Op), is_computed(Op, Key), listed(Op, "axes", Index, _).
paddle_bound(Op, "strides", Index, 1) :- is(Op, "pd_op.slice"), listed(Op, "axes", Index, _).
bounds(Op, Axis, Start, Stop, Step) :-
    listed(Op, "axes", Index, Axis), paddle_bound(Op, "starts", Index, Start), paddle_bound(Op, "ends", Index, Stop),
    paddle_bound(Op, "strides", Index, Step).
says(Op, drops, Axes) :- is(Op, "pd_op.slice"), has(Op, "decrease_axis", Axes), Axes != ().
ignores(("pd_op.slice"; "pd_op.strided_slice"), ("axes"; "starts"; "ends"); "pd_op.strided_slice", "strides").
ignores("pd_op.slice", ("infer_flags"; "decrease_axis")).

spells("pd_op.concat", (concat, items(0)); "pd_op.stack", with((concat, items(0)), stacks, 1)).
spells(("pd_op.gather"; "pd_op.index_select"), gather; "pd_op.gather_nd", with(gather, indexing, "coordinates")).
spells("pd_op.embedding", (gather, in(1), in(0))).
assumes("pd_op.embedding", "padding_idx", -1).
ignores("pd_op.embedding", "sparse").

% An axis that is an operand is a list of one.
signature("pd_op.concat", (1, "axis"); "pd_op.gather", (2, "axis")).
paddle_along("pd_op.concat"; "pd_op.stack"; "pd_op.gather"; "pd_op.index_select").
says(Op, axis, Axis) :- is(Op, Kind), paddle_along(Kind), listed(Op, "axis", 0, Axis).
says(Op, axis, unknown) :- is(Op, Kind), paddle_along(Kind), is_computed(Op, "axis").
ignores(Kind, "axis") :- paddle_along(Kind).

spells(("pd_op.pad"; "pd_op.pad3d"), pad; ("pd_op.shape"; "pd_op.shape64"), shape).
spells("pd_op.as_complex", as_complex; "pd_op.as_real", as_real).

% A split gives one list, which stands for the whole here. builtin.split hands out its items.
paddle_split("pd_op.split"; "pd_op.split_with_num"; "pd_op.unbind"; "pd_op.unstack").
spells(Kind, identity) :- paddle_split(Kind).
accounts(Op, (in(1 .. 2); "num"; "axis")) :- is(Op, Kind), paddle_split(Kind).
inherits("builtin.split", "kind").
inherits("builtin.split", "operands").
inherits("builtin.split", "axis").
inherits("builtin.slice", "kind").
inherits("builtin.slice", "operands").
inherits("builtin.slice", "axis").
paddle_list(Op, Key, Term) :-
    is(Op, ("builtin.split"; "builtin.slice")), reads(Op, 0, List), value_detail(List, Key, Term).
paddle_unpacks(Op, Kind) :- paddle_list(Op, "kind", Kind), paddle_split(Kind).
paddle_unstacks(Op, Axis) :- paddle_unpacks(Op, ("pd_op.unbind"; "pd_op.unstack")), paddle_list(Op, "axis", Axis).
paddle_stated_axis(Op, Term) :- paddle_unpacks(Op, _), paddle_list(Op, "operands", ((_, Term); (_, _, Term))).
paddle_cut_axis(Op, Axis) :- paddle_stated_axis(Op, (Axis,)).
paddle_cut_axis(Op, Axis) :- paddle_stated_axis(Op, Axis), Axis < none.
paddle_cut_axis(Op, unknown) :- paddle_stated_axis(Op, none).
paddle_cut_axis(Op, Axis) :- paddle_unstacks(Op, Axis).
splits(Op, in(0), Axis) :- is(Op, "builtin.split"), paddle_cut_axis(Op, Axis).
piece_sizes(Op, Sizes) :- is(Op, "builtin.split"), paddle_list(Op, "operands", (_, Sizes, _)), element_total(Sizes, _).
says(Op, even, 1) :- paddle_unpacks(Op, Kind), Kind != "pd_op.split".
says(Op, drops, (Axis,)) :- paddle_unstacks(Op, Axis).
means(Op, with(slice, cut, (Axis, unknown, unknown, 1))) :- is(Op, "builtin.slice"), paddle_cut_axis(Op, Axis).
ignores("builtin.slice", "index").

%%% oneDNN's fused ops

% paddle_laid(Op, Side, Term): a product's operand, which may be reshaped and then transposed.
paddle_side(in(0), "fused_reshape_x", "fused_transpose_x"; in(1), "fused_reshape_y", "fused_transpose_y").
paddle_turned(Op, Side, with((transpose, with((reshape, Side), sizes, Sizes)), permutation, Order)) :-
    paddle_side(Side, Reshape, Transpose), has(Op, Reshape, Sizes), has(Op, Transpose, Order), Sizes != (), Order != ().
accounts(Op, (Reshape; Transpose)) :- paddle_turned(Op, Side, _), paddle_side(Side, Reshape, Transpose).
paddle_laid(Op, Side, Term) :- paddle_turned(Op, Side, Term).
paddle_laid(Op, Side, Side) :-
    is(Op, "onednn_op.fused_matmul"), paddle_side(Side, _, _), not paddle_turned(Op, Side, _).
paddle_work(Op, plus(times((matmul, A, B), "matmul_alpha"), in(2))) :-
    paddle_laid(Op, in(0), A), paddle_laid(Op, in(1), B).

paddle_fused("onednn_op.fused_elementwise_add", add; "onednn_op.fused_elementwise_sub", sub).
paddle_fused("onednn_op.fused_elementwise_mul", mul; "onednn_op.fused_elementwise_div", div).
paddle_fused("onednn_op.fused_softplus", softplus; "onednn_op.matmul_with_flatten", matmul).
paddle_work(Op, Term) :- is(Op, Kind), paddle_fused(Kind, Term).
assumes(Kind, "axis", -1) :- paddle_fused(Kind, (add; sub; mul; div)).
accounts(Op, "x_num_col_dims") :- has(Op, "x_num_col_dims", First), input_rank(Op, First + 1).
accounts(Op, "y_num_col_dims") :- has(Op, "y_num_col_dims", 1), reads(Op, 1, Weight), value_rank(Weight, 2).

paddle_squeezed(Op, Axes) :- has(Op, "fused_squeeze2_axes", Axes), Axes != ().
paddle_work(Op, (transpose, with(reshape, squeezes, Axes))) :- paddle_squeezed(Op, Axes).
paddle_work(Op, transpose) :- is(Op, "onednn_op.fused_transpose"), not paddle_squeezed(Op, _).
renames("onednn_op.fused_transpose", "axis", permutation).
ignores("onednn_op.fused_transpose", ("fused_squeeze2_axes"; "output_data_type")).
assumes("onednn_op.fused_transpose", "scale", 1).

% These scales are for 8-bit operands.
paddle_scale("scale_x"; "scale_y"; "scale_in"; "scale_out"; "scale_weights"; "scale_in_eltwise").
accounts(Op, Key) :- paddle_scale(Key), has(Op, Key, _), Scale = 1 : listed(Op, Key, _, Scale).

% After its own work an op applies the activation that it names, scales the result, and lays it out.
paddle_then(Op, Text, Term) :- paddle_work(Op, Term), has(Op, "fuse_activation", Text), Text != "".
paddle_activation("relu", relu; "sigmoid", sigmoid; "tanh", tanh; "sqrt", sqrt; "abs", abs; "mish", mish).
paddle_activation(("gelu"; "gelu_erf"; "gelu_tanh"), gelu; "leaky_relu", leaky_relu).
paddle_activation("hard_swish", hard_swish; "hard_sigmoid", hard_sigmoid).
paddle_activated(Op, Term) :- paddle_work(Op, Term), not paddle_then(Op, _, _).
paddle_activated(Op, (Name, Term)) :- paddle_then(Op, Text, Term), paddle_activation(Text, Name).
paddle_activated(Op, (clip, Term, lit(0), lit(6))) :- paddle_then(Op, "relu6", Term).
paddle_activated(Op, (clip, Term, "fuse_alpha", "fuse_beta")) :- paddle_then(Op, "clip", Term).
paddle_activated(Op, (silu, Term)) :- paddle_then(Op, "swish", Term), has(Op, "fuse_alpha", 1).
paddle_activated(Op, (mul, Term, (sigmoid, (mul, Term, "fuse_alpha")))) :-
    paddle_then(Op, "swish", Term), not has(Op, "fuse_alpha", 1).
says(Op, approximate, "tanh") :- paddle_then(Op, "gelu_tanh", _).
says(Op, alpha, Number) :- paddle_then(Op, _, _), has(Op, "fuse_alpha", Number).
says(Op, beta, Number) :- paddle_then(Op, _, _), has(Op, "fuse_beta", Number).
accounts(Op, ("fuse_activation"; "fuse_alpha"; "fuse_beta")) :- paddle_work(Op, _).

paddle_scaled(Op, times(Term, "fused_output_scale")) :- paddle_activated(Op, Term), has(Op, "fused_output_scale", _).
paddle_scaled(Op, Term) :- paddle_activated(Op, Term), not has(Op, "fused_output_scale", _).
paddle_result(Op, with((reshape, with((transpose, Term), permutation, Order)), sizes, Sizes)) :-
    paddle_scaled(Op, Term), has(Op, "fused_transpose_out", Order), has(Op, "fused_reshape_out", Sizes), Order != ().
paddle_result(Op, with((reshape, Term), sizes, Sizes)) :-
    paddle_scaled(Op, Term), has(Op, "fused_reshape2_shape", Sizes), Sizes != ().
paddle_result(Op, with((reshape, Term), unsqueezes, Axes)) :-
    paddle_scaled(Op, Term), has(Op, "fused_unsqueeze2_axes", Axes), Axes != (),
    not listed(Op, "fused_reshape2_shape", _, _).
accounts(Op, ("fused_transpose_out"; "fused_reshape_out"; "fused_reshape2_shape"; "fused_unsqueeze2_axes")) :-
    paddle_result(Op, _).
means(Op, Term) :- paddle_result(Op, Term).
means(Op, Term) :- paddle_scaled(Op, Term), not paddle_result(Op, _).

opaque("cinn_runtime.jit_kernel"; "trt_op.tensorrt_engine").

%%% Roles

ranks("pd_op.topk"; "pd_op.argsort").
ranks_only("pd_op.argmax").
role_key(("pd_op.topk"; "pd_op.argsort"), "axis", axis; "pd_op.argmax", in(1), axis).
role_key("pd_op.topk", (in(1); "k"), k; "pd_op.topk", "largest", largest).
plays(("pd_op.scatter"; "pd_op.scatter_nd_add"; "pd_op.put_along_axis"; "pd_op.index_add"), 0, (write, in(0), in(2))).
plays(("pd_op.set_value_with_tensor"; "pd_op.set_value_with_tensor_"), 0, (write, in(0), in(1))).

performs(Op, 1, (cross_entropy, in(0), in(1))) :-
    is(Op, "pd_op.cross_entropy_with_softmax"), not given(Op, "use_softmax", 0).
role_says(Op, reduction, "none") :- is(Op, "pd_op.cross_entropy_with_softmax").
role_key("pd_op.cross_entropy_with_softmax", "axis", channel_axis).
plays("pd_op.nll_loss", 0, (nll, in(0), in(1))).
role_key(("pd_op.cross_entropy_with_softmax"; "pd_op.nll_loss"), "ignore_index", ignore_index).
role_key("pd_op.nll_loss", "reduction", reduction).
ignores("pd_op.topk", "sorted"; "pd_op.scatter", "overwrite"; "pd_op.put_along_axis", ("reduce"; "include_self")).
ignores("pd_op.cross_entropy_with_softmax", "numeric_stable_mode").
