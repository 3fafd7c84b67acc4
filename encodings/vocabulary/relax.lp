% TVM's Relax. Read with common.lp. Its printer gives every attribute, but a text written by hand may not.

%%% Products and convolutions

% With an `out_dtype` of its own, an op works in that dtype.
relax_keeps_dtype(Op) :- given(Op, "out_dtype", Dtype), reads(Op, 0, Value), value_dtype(Value, Dtype).
relax_widens(Op, Dtype) :- given(Op, "out_dtype", Dtype), Dtype != "void", Dtype != "", not relax_keeps_dtype(Op).
relax_product("relax.matmul", matmul).
relax_product(("relax.nn.conv1d"; "relax.nn.conv2d"; "relax.nn.conv3d"), conv).
relax_product(("relax.nn.conv1d_transpose"; "relax.nn.conv2d_transpose"; "relax.nn.conv3d_transpose"), conv_transpose).
means(Op, (Operation, in(0), in(1))) :- is(Op, Kind), relax_product(Kind, Operation), not relax_widens(Op, _).
means(Op, (Operation, with((cast, in(0)), dtype, Dtype), with((cast, in(1)), dtype, Dtype))) :-
    is(Op, Kind), relax_product(Kind, Operation), relax_widens(Op, Dtype).
ignores(Kind, "out_dtype") :- relax_product(Kind, _).

einsum(Op, in(0), in(1), Text) :- is(Op, "relax.einsum"), operand_total(Op, 2), has(Op, "subscripts", Text).
ignores("relax.einsum", "subscripts").
spells("relax.outer", (mul, with((reshape, in(0)), unsqueezes, (1,)), in(1))).

relax_convolves(Kind) :- relax_product(Kind, (conv; conv_transpose)).
renames(Kind, "groups", groups) :- relax_convolves(Kind).
assumes(Kind, ("strides"; "dilation"), ones) :- relax_convolves(Kind).
assumes(Kind, "kernel_layout", ("OIW"; "OIHW"; "OIDHW")) :- relax_product(Kind, conv).
assumes(Kind, "kernel_layout", ("IOW"; "IOHW"; "IODHW")) :- relax_product(Kind, conv_transpose).

% A result has the layout of the data, unless it is given another.
relax_channels(("NCW"; "NCHW"; "NCDHW"), 1; ("NWC"; "NHWC"; "NDHWC"), -1).
relax_layout(Op, Layout) :- is(Op, Kind), relax_convolves(Kind), given(Op, "out_layout", Layout).
relax_layout(Op, Layout) :-
    is(Op, Kind), relax_convolves(Kind), given(Op, "data_layout", Layout), not given(Op, "out_layout", _).
says(Op, channel_axis, Axis) :- relax_layout(Op, Layout), relax_channels(Layout, Axis).
says(Op, channel_axis, unknown) :- relax_layout(Op, Layout), not relax_channels(Layout, _).
accounts(Op, "data_layout") :- relax_layout(Op, Layout), given(Op, "data_layout", Layout), relax_channels(Layout, _).
accounts(Op, "out_layout") :- given(Op, "out_layout", Layout), given(Op, ("data_layout"; "layout"), Layout).

%%% Arithmetic and activations

spells("relax.add", add; "relax.subtract", sub; "relax.multiply", mul; "relax.divide", div; "relax.power", pow).
spells("relax.maximum", maximum; "relax.minimum", minimum; "relax.where", where; "relax.clip", clip).
spells("relax.negative", neg; "relax.abs", abs; "relax.square", square; "relax.sqrt", sqrt; "relax.rsqrt", rsqrt).
spells("relax.exp", exp; "relax.log", log; "relax.sin", sin; "relax.cos", cos; "relax.erf", erf).
spells("relax.isnan", is_nan; "relax.ewise_fma", (add, (mul, in(0), in(1)), in(2))).

spells("relax.tanh", tanh; "relax.sigmoid", sigmoid; "relax.nn.relu", relu; "relax.nn.silu", silu).
spells("relax.nn.gelu", gelu; "relax.nn.gelu_tanh", with(gelu, approximate, "tanh")).
spells("relax.nn.relu6", (clip, in(0), lit(0), lit(6)); "relax.nn.leakyrelu", leaky_relu).
renames("relax.nn.leakyrelu", "alpha", alpha).
spells("relax.nn.softplus", softplus).
assumes("relax.nn.softplus", "beta", 1; "relax.nn.softplus", "threshold", 20).

spells("relax.nn.softmax", softmax; "relax.nn.log_softmax", log_softmax).
signature(("relax.nn.softmax"; "relax.nn.log_softmax"), (1, "axis")).
renames(("relax.nn.softmax"; "relax.nn.log_softmax"), "axis", axes).

%%% Reductions and pools

relax_reduction("relax.sum", reduce_sum; "relax.mean", reduce_mean; "relax.prod", reduce_prod).
relax_reduction("relax.max", reduce_max; "relax.min", reduce_min).
relax_reduction("relax.variance", variance; "relax.std", (sqrt, variance)).
spells(Kind, Term) :- relax_reduction(Kind, Term).
signature(Kind, (1, "axis"; 2, "keepdims")) :- relax_reduction(Kind, _).
renames(Kind, "axis", axes; Kind, "keepdims", keepdims) :- relax_reduction(Kind, _).
defaults(Kind, "keepdims", 0) :- relax_reduction(Kind, _).

relax_pool(("relax.nn.max_pool1d"; "relax.nn.max_pool2d"; "relax.nn.max_pool3d"), max_pool).
relax_pool(("relax.nn.avg_pool1d"; "relax.nn.avg_pool2d"; "relax.nn.avg_pool3d"), avg_pool).
relax_pool(("relax.nn.adaptive_avg_pool1d"; "relax.nn.adaptive_avg_pool2d"; "relax.nn.adaptive_avg_pool3d"), avg_pool).
spells(Kind, Operation) :- relax_pool(Kind, Operation).
assumes(Kind, "layout", Layout) :- relax_pool(Kind, _), relax_channels(Layout, 1).
assumes(Kind, ("strides"; "dilation"), ones) :- relax_pool(Kind, _).

%%% Norms

% Its passes disagree on whether `center` and `scale` turn the bias and the weight off.
relax_norm("relax.nn.batch_norm", (batch_norm, in(0), in(1), in(2), in(3), in(4), "epsilon")).
relax_norm("relax.nn.group_norm", (group_norm, in(0), in(1), in(2), "epsilon")).
relax_norm("relax.nn.instance_norm", (instance_norm, in(0), in(1), in(2), "epsilon")).
relax_norm("relax.nn.layer_norm", (layer_norm, in(0), in(1), in(2), "epsilon")).
relax_norm("relax.nn.rms_norm", (rms_norm, in(0), in(1), "epsilon")).
spells(Kind, Term) :- relax_norm(Kind, Term).
defaults(Kind, "epsilon", float("1e-05")) :- relax_norm(Kind, _).
assumes(Kind, ("center"; "scale"), 1) :- relax_norm(Kind, _).
renames(("relax.nn.layer_norm"; "relax.nn.rms_norm"), "axes", axes).
renames("relax.nn.batch_norm", "axis", channel_axis; "relax.nn.batch_norm", "training", training).
ignores("relax.nn.batch_norm", "momentum").
renames(("relax.nn.group_norm"; "relax.nn.instance_norm"), "channel_axis", channel_axis).
renames("relax.nn.group_norm", "num_groups", groups).

% These two list the axes that they span, as a rule all but the batch and the channels.
accounts(Op, "axes") :-
    is(Op, ("relax.nn.group_norm"; "relax.nn.instance_norm")), input_rank(Op, Rank), given(Op, "axes", Axes),
    element_total(Axes, Rank - 2), not element(Axes, _, 0), not element(Axes, _, -Rank).

%%% Attention

% Its tensors are [batch, tokens, heads, width]. The lengths of packed sequences stay unaccounted.
relax_attention(("relax.nn.attention"; "relax.nn.attention_bias"), in(3); "relax.nn.attention_var_len", none).
relax_heads_first(Index, with((transpose, in(Index)), permutation, (0, 2, 1, 3))) :- Index = 0 .. 2.
spells(Kind, with((transpose, (attention, Q, K, V, Mask)), permutation, (0, 2, 1, 3))) :-
    relax_attention(Kind, Mask), relax_heads_first(0, Q), relax_heads_first(1, K), relax_heads_first(2, V).
renames(Kind, "scale", scale) :- relax_attention(Kind, _).
assumes(Kind, "causal_mask", "TopLeft"; Kind, "window_size", none) :- relax_attention(Kind, _).
says(Op, is_causal, 1) :- is(Op, Kind), relax_attention(Kind, _), given(Op, "causal_mask", _).

% The two corners are one where there are as many queries as keys.
accounts(Op, "causal_mask") :-
    given(Op, "causal_mask", "BottomRight"), reads(Op, 0, Q), reads(Op, 1, K), value_size(Q, 1, Tokens),
    value_size(K, 1, Tokens).

%%% Copies and casts

spells(("relax.builtin.stop_lift_params"; "relax.match_cast"), identity; "relax.nn.dropout", dropout).
ignores("relax.nn.dropout", "rate").
relax_cast(Op) :- is(Op, ("relax.astype"; "relax.wrap_param")).
converts(Op, Dtype) :- relax_cast(Op), has(Op, "dtype", Dtype).
casts(Op) :- relax_cast(Op), not has(Op, "dtype", _).
accounts(Op, ("dtype"; in(1))) :- relax_cast(Op).
spells("relax.quantize", quantize; "relax.dequantize", real(in(0), in(1), in(2))).
ignores(("relax.quantize"; "relax.dequantize"), (in(1); in(2); "axis"; "out_dtype")).

%%% Layout

spells(("relax.reshape"; "relax.squeeze"; "relax.expand_dims"), reshape; "relax.broadcast_to", broadcast).
spells("relax.flatten", with(reshape, sizes, (-1,)); "relax.nn.batch_flatten", with(reshape, matrix_at, 1)).
signature(("relax.reshape"; "relax.broadcast_to"), (1, "shape"); ("relax.squeeze"; "relax.expand_dims"), (1, "axis")).
renames(("relax.reshape"; "relax.broadcast_to"), "shape", sizes).
renames("relax.squeeze", "axis", squeezes; "relax.expand_dims", "axis", unsqueezes).

% An index map has no attribute here, so it stays unaccounted.
spells(("relax.permute_dims"; "relax.layout_transform"), transpose).
signature("relax.permute_dims", (1, "axes")).
renames("relax.permute_dims", "axes", permutation).
says(Op, reverses, 1) :- is(Op, "relax.permute_dims"), not is_present(Op, "axes").

spells(("relax.tile"; "relax.repeat"), tile; "relax.nn.pad", pad; "relax.shape_of", shape).
renames("relax.tile", "repeats", repeats).
ignores("relax.repeat", ("repeats"; "axis")).

relax_fill(("relax.full"; "relax.full_like"), in(1)).
relax_fill(("relax.ones"; "relax.ones_like"), lit(1); ("relax.zeros"; "relax.zeros_like"), lit(0)).
spells(Kind, (broadcast, Number)) :- relax_fill(Kind, Number).
ignores(Kind, (in(0); "dtype")) :- relax_fill(Kind, _).

% With no axis a concat flattens its tensors.
spells(("relax.concat"; "relax.stack"), (concat, from(0))).
renames(("relax.concat"; "relax.stack"), "axis", axis).
says(Op, axis, 0) :- is(Op, "relax.stack"), not given(Op, "axis", _).
says(Op, axis, 0) :- is(Op, "relax.concat"), not has(Op, "axis", _).
says(Op, axis, unknown) :- is(Op, "relax.concat"), has(Op, "axis", none).
says(Op, stacks, 1) :- is(Op, "relax.stack").

%%% Slices and gathers

slices(Op) :- is(Op, ("relax.strided_slice"; "relax.dynamic_strided_slice"; "relax.flip")).
signature("relax.strided_slice", (1, "axes"; 2, "begin"; 3, "end"; 4, "strides")).
ignores("relax.strided_slice", ("axes"; "begin"; "end"; "strides"; "assume_inbound")).
ignores("relax.dynamic_strided_slice", in(1 .. 3); "relax.flip", "axis").
cuts(Op, Axis, -1, end, -1) :- is(Op, "relax.flip"), given(Op, "axis", Axis).

% A list that holds variables is spread over several operands, and then no operand's place is sure.
relax_spread(Op) :- is(Op, "relax.strided_slice"), reads(Op, Index, Value), Index > 0, value_rank(Value, 0).
relax_cut(Op, Place, Axis) :- is(Op, "relax.strided_slice"), listed(Op, "axes", Place, Axis), not relax_spread(Op).
relax_bound(Op, Place, Name, Term) :- relax_cut(Op, Place, _), listed(Op, Name, Place, Term).
relax_bound(Op, Place, Name, value(List, Place)) :-
    relax_cut(Op, Place, _), is_computed(Op, Name), operand_at(Op, Name, List).
relax_bound(Op, Place, "strides", 1) :- relax_cut(Op, Place, _), not is_present(Op, "strides").
bounds(Op, Axis, Start, Stop, Step) :-
    relax_cut(Op, Place, Axis), relax_bound(Op, Place, "begin", Start), relax_bound(Op, Place, "end", Stop),
    relax_bound(Op, Place, "strides", Step).

% It is told how many pieces to make, or where to cut.
defaults("relax.split", "axis", 0).
splits(Op, in(0), Axis) :- is(Op, "relax.split"), given(Op, "axis", Axis).
ignores("relax.split", ("axis"; "indices_or_sections")).
relax_edge(Op, 0, 0; Op, Count + 1, end) :-
    is(Op, "relax.split"), has(Op, "indices_or_sections", Edges), element_total(Edges, Count).
relax_edge(Op, Index + 1, Edge) :-
    is(Op, "relax.split"), has(Op, "indices_or_sections", Edges), element(Edges, Index, Edge), Edge < ().
piece_cut(Op, Index, (Axis, Start, Stop, 1)) :-
    splits(Op, _, Axis), relax_edge(Op, Index, Start), relax_edge(Op, Index + 1, Stop).
says(Op, even, 1) :-
    is(Op, "relax.split"), splits(Op, _, Axis), input_rank(Op, Rank), gives(Op, 0, First), At = (Axis + Rank) \ Rank,
    value_size(First, At, Size), value_size(Piece, At, Size) : gives(Op, _, Piece).

% Taking one constant index is a slice. The modes differ only on indices that are negative or too great.
relax_picks(Op, Axis, Index, Rank) :-
    is(Op, "relax.take"), given(Op, "axis", Axis), reads(Op, 1, Indices), value_rank(Indices, Rank), Rank <= 1,
    listed(Op, in(1), 0, Index), Index >= 0, Index < (), value_size(Indices, 0, 1) : Rank = 1.
means(Op, with(slice, cut, (Axis, Index, Index + 1, 1))) :- relax_picks(Op, Axis, Index, _).
says(Op, drops, (Axis,)) :- relax_picks(Op, Axis, _, 0).
accounts(Op, (in(1); "axis"; "mode")) :- relax_picks(Op, _, _, _).
says(Op, index, value(Index)) :- relax_picks(Op, _, _, _), reads(Op, 1, Index).
means(Op, gather) :- is(Op, "relax.take"), not relax_picks(Op, _, _, _).
assumes("relax.take", "mode", ("fast"; "wrap")).
spells("relax.gather_elements", with(gather, indexing, "elements")).
spells("relax.gather_nd", with(gather, indexing, "coordinates")).
renames(("relax.take"; "relax.gather_elements"), "axis", axis).

%%% Kernels and the runtime

% Where a kernel can be read, the reader puts its blocks in the place of the call. tir.lp says what those mean.
is_kernel(Op) :- is(Op, ("relax.call_tir"; "relax.call_tir_inplace")).
relax_builtin(Op, Name) :- is(Op, "relax.call_packed"), has(Op, "callee", Name).
means(Op, reshape) :- relax_builtin(Op, "vm.builtin.reshape").
accounts(Op, ("callee"; in(1))) :- relax_builtin(Op, "vm.builtin.reshape").
means(Op, nothing) :-
    relax_builtin(Op, ("vm.builtin.check_tensor_info"; "vm.builtin.match_shape"; "vm.builtin.make_shape")).
spells(("relax.builtin.alloc_tensor"; "relax.memory.alloc_storage"; "relax.memory.alloc_tensor"), nothing).
spells(("relax.vm.alloc_storage"; "relax.vm.alloc_tensor"; "relax.vm.kill_object"), nothing).
spells(("relax.memory.kill_storage"; "relax.memory.kill_tensor"), nothing).

opaque("relax.call_tir"; "relax.call_tir_inplace"; "relax.call_dps_packed"; "relax.call_pure_packed").

%%% Roles

% A top-k gives its values, its indices or both.
performs(Op, 0, (top_values, in(0), none)) :- is(Op, "relax.topk"), not given(Op, "ret_type", "indices").
performs(Op, 0, (top_indices, in(0), none)) :- is(Op, "relax.topk"), given(Op, "ret_type", "indices").
plays("relax.topk", 1, (top_indices, in(0), none)).
ranks_only("relax.argmax"; "relax.argsort").
role_key(("relax.topk"; "relax.argmax"; "relax.argsort"), "axis", axis).
role_key("relax.topk", "k", k; "relax.topk", "largest", largest).

plays(("relax.scatter_nd"; "relax.scatter_elements"), 0, (write, in(0), in(2))).
plays("relax.slice_scatter", 0, (write, in(0), in(1))).
performs(Op, 0, (write, in(0), in(Count - 1))) :- is(Op, "relax.index_put"), operand_total(Op, Count).
performs(Op, 0, (pick, in(0), in(Count - 1))) :- is(Op, "relax.index_tensor"), operand_total(Op, Count).
role_says(Op, axis, Count - 2) :- is(Op, "relax.index_tensor"), operand_total(Op, Count).

plays("relax.nn.nll_loss", 0, (nll, in(0), in(1))).
role_key("relax.nn.nll_loss", "reduction", reduction; "relax.nn.nll_loss", "ignore_index", ignore_index).
role_says(Op, weighted, 1) :- is(Op, "relax.nn.nll_loss"), reads(Op, 2, _).
