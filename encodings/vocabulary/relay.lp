% TVM's Relay. Read with common.lp. The reader fills in the attributes that the printer leaves out.

%%% Products and convolutions

% A dense layer's weights are stored one row an output.
relay_product(("nn.matmul"; "nn.batch_matmul"; "nn.dense"), matmul).
relay_product(("nn.conv1d"; "nn.conv2d"; "nn.conv3d"), conv).
relay_product(("nn.contrib_conv2d_NCHWc"; "nn.contrib_depthwise_conv2d_NCHWc"), conv).
relay_product(("nn.conv1d_transpose"; "nn.conv2d_transpose"; "nn.conv3d_transpose"), conv_transpose).
renames(("nn.matmul"; "nn.batch_matmul"), "transpose_a", transpose_a).
renames(("nn.matmul"; "nn.batch_matmul"), "transpose_b", transpose_b).
says(Op, transpose_b, 1) :- is(Op, ("nn.dense"; "nn.contrib_dense_pack"; "qnn.dense"; "qnn.batch_matmul")).
spells("nn.contrib_dense_pack", (matmul, in(0), (reshape, in(1)))).
ignores("nn.contrib_dense_pack", "weight_layout"; "qnn.batch_matmul", "transpose_b").

% With an `out_dtype` of its own, an op works in that dtype.
relay_keeps_dtype(Op) :- has(Op, "out_dtype", Dtype), reads(Op, _, Value), value_dtype(Value, Dtype).
relay_widens(Op, Dtype) :- given(Op, "out_dtype", Dtype), Dtype != "void", Dtype != "", not relay_keeps_dtype(Op).
means(Op, (Operation, in(0), in(1))) :- is(Op, Kind), relay_product(Kind, Operation), not relay_widens(Op, _).
means(Op, (Operation, with((cast, in(0)), dtype, Dtype), with((cast, in(1)), dtype, Dtype))) :-
    is(Op, Kind), relay_product(Kind, Operation), relay_widens(Op, Dtype).
ignores(Kind, "out_dtype") :- relay_product(Kind, _).
accounts(Op, "out_dtype") :- is(Op, "nn.contrib_dense_pack"), not relay_widens(Op, _).

% The weight's shape says these again.
ignored_in(relay, ("units"; "channels"; "kernel_size")).

einsum(Op, in(0), in(1), Text) :- is(Op, "einsum"), operand_total(Op, 2), has(Op, "equation", Text).
ignores("einsum", "equation").

relay_convolves(Kind, Operation) :- relay_product(Kind, Operation), Operation != matmul.
relay_convolves("qnn.conv2d", conv; "qnn.conv2d_transpose", conv_transpose).
renames(Kind, "groups", groups) :- relay_convolves(Kind, _).
assumes(Kind, ("strides"; "dilation"), ones) :- relay_convolves(Kind, _).
assumes(Kind, "kernel_layout", ("OIW"; "OIHW"; "OIDHW")) :- relay_convolves(Kind, conv).
assumes(Kind, "kernel_layout", ("IOW"; "IOHW"; "IODHW")) :- relay_convolves(Kind, conv_transpose).

% A result has the layout of the data, unless it is given another.
relay_channels(("NCW"; "NCHW"; "NCDHW"), 1; ("NWC"; "NHWC"; "NDHWC"), -1).
relay_layout(Op, Layout) :- is(Op, Kind), relay_convolves(Kind, _), has(Op, "out_layout", Layout), Layout != "".
relay_layout(Op, Layout) :-
    is(Op, Kind), relay_convolves(Kind, _), has(Op, "data_layout", Layout), has(Op, "out_layout", "").
says(Op, channel_axis, Axis) :- relay_layout(Op, Layout), relay_channels(Layout, Axis).
says(Op, channel_axis, unknown) :- relay_layout(Op, Layout), not relay_channels(Layout, _).
accounts(Op, "data_layout") :- relay_layout(Op, Layout), has(Op, "data_layout", Layout), relay_channels(Layout, _).
accounts(Op, "out_layout") :- has(Op, "out_layout", Layout), has(Op, ("data_layout"; "layout"), Layout).

%%% Arithmetic and activations

spells("add", add; "subtract", sub; "multiply", mul; "divide", div; "power", pow; "isnan", is_nan).
spells("maximum", maximum; "minimum", minimum; "negative", neg; "abs", abs; "sqrt", sqrt; "rsqrt", rsqrt).
spells(("exp"; "fast_exp"), exp; "log", log; "sin", sin; "cos", cos; ("erf"; "fast_erf"), erf).
spells("where", where; "clip", (clip, in(0), "a_min", "a_max")).
spells(("tanh"; "fast_tanh"), tanh; "sigmoid", sigmoid; "nn.relu", relu; "nn.leaky_relu", leaky_relu).
renames(("nn.leaky_relu"; "qnn.leaky_relu"), "alpha", alpha).
spells(("nn.softmax"; "nn.fast_softmax"), softmax; "nn.log_softmax", log_softmax).
renames(("nn.softmax"; "nn.fast_softmax"; "nn.log_softmax"; "qnn.softmax"), "axis", axes).

relay_adds_last(Op) :- is(Op, "nn.bias_add"), has(Op, "axis", -1).
relay_adds_last(Op) :- is(Op, "nn.bias_add"), has(Op, "axis", Axis), input_rank(Op, Axis + 1).
means(Op, add) :- relay_adds_last(Op).
means(Op, (add, in(0), with((broadcast, in(1)), places, (Axis,)))) :-
    is(Op, "nn.bias_add"), has(Op, "axis", Axis), not relay_adds_last(Op).
ignores("nn.bias_add", "axis").

%%% Quantised ops

% A product lists its tensors, their zero points and then their scales.
relay_integer(("qnn.dense"; "qnn.batch_matmul"), matmul; "qnn.conv2d", conv; "qnn.conv2d_transpose", conv_transpose).
relay_quantised(Kind, (Operation, real(in(0), in(4), in(2)), real(in(1), in(5), in(3)))) :-
    relay_integer(Kind, Operation).

% The others list their tensors, and then the scale and the zero point of each and of the result.
relay_quantised(Kind, (Operation, real(in(0), in(2), in(3)), real(in(1), in(4), in(5)))) :-
    (Kind, Operation) = ("qnn.add", add; "qnn.subtract", sub; "qnn.mul", mul).
ignores(("qnn.add"; "qnn.subtract"; "qnn.mul"), (in(6 .. 7); "lhs_axis"; "rhs_axis")).
relay_unary("qnn.abs", abs; "qnn.sqrt", sqrt; "qnn.rsqrt", rsqrt; "qnn.exp", exp; "qnn.log", log; "qnn.erf", erf).
relay_unary("qnn.tanh", tanh; "qnn.sigmoid", sigmoid; "qnn.leaky_relu", leaky_relu; "qnn.hardswish", hard_swish).
relay_unary("qnn.softmax", softmax; "qnn.avg_pool2d", avg_pool).
relay_quantised(Kind, (Operation, real(in(0), in(1), in(2)))) :- relay_unary(Kind, Operation).
ignores(Kind, in(3 .. 4)) :- relay_unary(Kind, _).
relay_quantised("qnn.quantize", in(0); "qnn.requantize", real(in(0), in(1), in(2))).
spells(Kind, (quantize, Term)) :- relay_quantised(Kind, Term).
ignores(Kind, "out_dtype") :- relay_quantised(Kind, _).
spells("qnn.dequantize", real(in(0), in(1), in(2))).
ignores(("qnn.quantize"; "qnn.dequantize"; "qnn.requantize"), (in(1 .. 4); "axis"; "out_dtype")).
ignores("qnn.requantize", ("rounding"; "compute_dtype")).

%%% Reductions, pools and norms

relay_reduction("sum", reduce_sum; "mean", reduce_mean; "max", reduce_max; "min", reduce_min; "prod", reduce_prod).
spells(Kind, Operation) :- relay_reduction(Kind, Operation).

% A variance is given its mean, which need not be that of its data.
means(Op, (reduce_mean, (square, (sub, in(0), in(1))))) :- is(Op, "variance"), has(Op, "unbiased", 0).
means(Op, with(variance, correction, 1)) :- is(Op, "variance"), has(Op, "unbiased", 1).

relay_reduces(Op) :- is(Op, Kind), relay_reduction(Kind, _).
relay_reduces(Op) :- is(Op, "variance").
renamed(Op, "keepdims", keepdims) :- relay_reduces(Op).
accounts(Op, ("axis"; "exclude"; "unbiased")) :- relay_reduces(Op).

% With `exclude`, the axes listed are those that stay. Releases differ on what an empty list means.
relay_axes(Op, Axes) :- relay_reduces(Op), given(Op, "axis", Axes), Axes != (), has(Op, "exclude", 0).
relay_stays(Op, (Axis + Rank) \ Rank) :-
    relay_reduces(Op), has(Op, "exclude", 1), listed(Op, "axis", _, Axis), input_rank(Op, Rank).
relay_goes(Op, Place, Axis) :-
    relay_stays(Op, _), input_rank(Op, Rank), Axis = 0 .. Rank - 1, not relay_stays(Op, Axis),
    Before = #count { Each : relay_stays(Op, Each), Each < Axis }, Place = Axis - Before.
relay_first(Op, 1, (A,)) :- relay_goes(Op, 0, A).
relay_first(Op, 2, (A, B)) :- relay_first(Op, 1, (A,)), relay_goes(Op, 1, B).
relay_first(Op, 3, (A, B, C)) :- relay_first(Op, 2, (A, B)), relay_goes(Op, 2, C).
relay_axes(Op, Axes) :- relay_first(Op, Count, Axes), not relay_goes(Op, Count, _).
says(Op, axes, Axes) :- relay_axes(Op, Axes), Axes > ().
says(Op, axes, (Axis,)) :- relay_axes(Op, Axis), Axis < ().
says(Op, axes, unknown) :- relay_reduces(Op), given(Op, "axis", _), not relay_axes(Op, _).

relay_pool(("nn.max_pool1d"; "nn.max_pool2d"; "nn.max_pool3d"; "nn.global_max_pool2d"), max_pool).
relay_pool(("nn.avg_pool1d"; "nn.avg_pool2d"; "nn.avg_pool3d"; "nn.global_avg_pool2d"), avg_pool).
relay_pool("nn.adaptive_avg_pool2d", avg_pool).
spells(Kind, Operation) :- relay_pool(Kind, Operation).
assumes(Kind, "layout", Layout) :- relay_pool(Kind, _), relay_channels(Layout, 1).
assumes(Kind, ("strides"; "dilation"), ones) :- relay_pool(Kind, _).

% `scale` and `center` say whether the weight and the bias are used.
relay_norm("nn.layer_norm", layer_norm; "nn.group_norm", group_norm; "nn.instance_norm", instance_norm).
relay_affine(Op, Weight, Bias) :-
    has(Op, "scale", Scales), has(Op, "center", Centres), (Scales, Weight) = (0, none; 1, in(1)),
    (Centres, Bias) = (0, none; 1, in(2)).
means(Op, (Operation, in(0), Weight, Bias, "epsilon")) :-
    is(Op, Kind), relay_norm(Kind, Operation), relay_affine(Op, Weight, Bias).
means(Op, (batch_norm, in(0), Weight, Bias, in(3), in(4), "epsilon")) :-
    is(Op, "nn.batch_norm"), relay_affine(Op, Weight, Bias).
accounts(Op, (in(1); in(2); "scale"; "center")) :- relay_affine(Op, _, _).
renames("nn.layer_norm", "axis", axes; ("nn.batch_norm"; "nn.group_norm"; "nn.instance_norm"), "axis", channel_axis).
renames("nn.group_norm", "num_groups", groups).

%%% Copies and casts

spells(("copy"; "annotation.stop_fusion"; "annotation.compiler_begin"; "annotation.compiler_end"), identity).
ignores(("annotation.compiler_begin"; "annotation.compiler_end"), "compiler").
spells("nn.dropout", dropout).
ignores("nn.dropout", "rate"; "cast", "dtype"; "cast_like", in(1)).
converts(Op, Dtype) :- is(Op, "cast"), has(Op, "dtype", Dtype).
converts(Op, Dtype) :- is(Op, "cast_like"), reads(Op, 1, Model), value_dtype(Model, Dtype).
casts(Op) :- is(Op, "cast_like"), reads(Op, 1, Model), not value_dtype(Model, _).

%%% Layout

% Sizes below -1 are Relay's own shorthand.
spells(("reshape"; "dyn.reshape"; "reshape_like"; "squeeze"; "expand_dims"), reshape).
spells("nn.batch_flatten", with(reshape, matrix_at, 1)).
says(Op, sizes, Sizes) :-
    is(Op, "reshape"), has(Op, "newshape", Sizes), has(Op, "allowzero", Literal), element_total(Sizes, _),
    #false : element(Sizes, _, Size), Size < -1; #false : element(Sizes, _, Size), Size >= ();
    Literal = 0 : element(Sizes, _, 0).
ignores(("reshape"; "dyn.reshape"), (in(1); "newshape"; "allowzero")).
ignores("reshape_like", (in(1); "lhs_begin"; "lhs_end"; "rhs_begin"; "rhs_end")).
renames("squeeze", "axis", squeezes).
renamed(Op, "axis", unsqueezes) :- is(Op, "expand_dims"), has(Op, "num_newaxis", 1).
relay_new_axes(Op, Count, First) :-
    is(Op, "expand_dims"), has(Op, "num_newaxis", Count), has(Op, "axis", First), First >= 0.
relay_new_axes(Op, Count, Last - Count + 1) :-
    is(Op, "expand_dims"), has(Op, "num_newaxis", Count), has(Op, "axis", Last), Last < 0.
says(Op, unsqueezes, (First, First + 1)) :- relay_new_axes(Op, 2, First).
says(Op, unsqueezes, (First, First + 1, First + 2)) :- relay_new_axes(Op, 3, First).
ignores("expand_dims", ("axis"; "num_newaxis")).

spells(("transpose"; "layout_transform"), transpose).
renames("transpose", "axes", permutation).
says(Op, reverses, 1) :- is(Op, "transpose"), not given(Op, "axes", _).
relay_relayout("NCHW", "NHWC", (0, 2, 3, 1); "NHWC", "NCHW", (0, 3, 1, 2); "OIHW", "OHWI", (0, 2, 3, 1)).
relay_relayout("OIHW", "HWIO", (2, 3, 1, 0); "HWIO", "OIHW", (3, 2, 0, 1); "OHWI", "OIHW", (0, 3, 1, 2)).
relay_moves(Op, Axes) :- has(Op, "src_layout", From), has(Op, "dst_layout", To), relay_relayout(From, To, Axes).
says(Op, permutation, Axes) :- relay_moves(Op, Axes).
accounts(Op, ("src_layout"; "dst_layout")) :- relay_moves(Op, _).

relay_broadcast(("broadcast_to"; "dyn.broadcast_to"; "broadcast_to_like"; "full"; "dyn.full"), in(0)).
relay_broadcast("full_like", in(1); ("ones"; "ones_like"), lit(1); ("zeros"; "zeros_like"), lit(0)).
spells(Kind, (broadcast, Term)) :- relay_broadcast(Kind, Term).
ignores(Kind, (in(0); in(1); "dtype")) :- relay_broadcast(Kind, _).
renames(("broadcast_to"; "full"; "ones"; "zeros"), "shape", sizes).
spells(("tile"; "repeat"), tile; "nn.pad", pad; "shape_of", shape).
renames("tile", "reps", repeats).
ignores("repeat", ("repeats"; "axis"); "shape_of", "dtype").

spells(("concatenate"; "stack"), (concat, from(0))).
renames(("concatenate"; "stack"), "axis", axis).
says(Op, stacks, 1) :- is(Op, "stack").

%%% Slices and gathers

slices(Op) :- is(Op, ("strided_slice"; "dyn.strided_slice"; "reverse")).
ignores(("strided_slice"; "dyn.strided_slice"), (in(1 .. 3); "begin"; "end"; "strides"; "axes"; "slice_mode")).
cuts(Op, Axis, -1, end, -1) :- is(Op, "reverse"), given(Op, "axis", Axis).
ignores("reverse", "axis").

% The printer may put a reference to its metadata in place of a number, and then nothing is known.
relay_unread(Op) :-
    is(Op, "strided_slice"), listed(Op, ("begin"; "end"; "strides"; "axes"), _, Term), Term >= (),
    #false : Term = int(_).
relay_cut(Op, Place, Start, Limit) :-
    is(Op, "strided_slice"), listed(Op, "begin", Place, Start), listed(Op, "end", Place, Limit), not relay_unread(Op).
relay_cut_axis(Op, Place, Axis) :- relay_cut(Op, Place, _, _), listed(Op, "axes", Place, Axis).
relay_cut_axis(Op, Place, Place) :- relay_cut(Op, Place, _, _), not given(Op, "axes", _).
relay_step(Op, Place, Step) :- relay_cut(Op, Place, _, _), listed(Op, "strides", Place, Step).
relay_step(Op, Place, 1) :- relay_cut(Op, Place, _, _), not listed(Op, "strides", Place, _).
bounds(Op, Axis, Start, Stop, Step) :-
    has(Op, "slice_mode", "end"), relay_cut(Op, Place, Start, Stop), relay_cut_axis(Op, Place, Axis),
    relay_step(Op, Place, Step).

% In the other mode `end` holds lengths, of which a negative one takes the rest.
relay_run(Op, Axis, Start, Length) :-
    has(Op, "slice_mode", "size"), relay_cut(Op, Place, Start, Length), relay_cut_axis(Op, Place, Axis).
relay_bounded(Op, Axis) :- relay_run(Op, Axis, Start, Length), Length >= 0, Start + Length != 0.
bounds(Op, Axis, Start, Start + Length, 1) :- relay_run(Op, Axis, Start, Length), relay_bounded(Op, Axis).
bounds(Op, Axis, Start, end, 1) :- relay_run(Op, Axis, Start, _), not relay_bounded(Op, Axis).

% It is told how many equal pieces to make, or where to cut.
splits(Op, in(0), Axis) :- is(Op, "split"), has(Op, "axis", Axis).
ignores("split", ("axis"; "indices_or_sections")).
says(Op, even, 1) :- is(Op, "split"), has(Op, "indices_or_sections", Count), Count < ().
relay_edge(Op, 0, 0; Op, Count + 1, end) :- has(Op, "indices_or_sections", Edges), element_total(Edges, Count).
relay_edge(Op, Index + 1, Edge) :- has(Op, "indices_or_sections", Edges), element(Edges, Index, Edge), Edge < ().
piece_cut(Op, Index, (Axis, Start, Stop, 1)) :-
    splits(Op, _, Axis), relay_edge(Op, Index, Start), relay_edge(Op, Index + 1, Stop).

% Taking one constant index is a slice. The modes differ only on indices that are negative or too great.
relay_picks(Op, Axis, Index, Rank) :-
    is(Op, "take"), given(Op, "axis", Axis), reads(Op, 1, Indices), value_rank(Indices, Rank), Rank <= 1,
    listed(Op, in(1), 0, Index), Index >= 0, Index < (), value_size(Indices, 0, 1) : Rank = 1.
means(Op, with(slice, cut, (Axis, Index, Index + 1, 1))) :- relay_picks(Op, Axis, Index, _).
says(Op, drops, (Axis,)) :- relay_picks(Op, Axis, _, 0).
accounts(Op, (in(1); "axis"; "mode")) :- relay_picks(Op, _, _, _).
says(Op, index, value(Index)) :- relay_picks(Op, _, _, _), reads(Op, 1, Index).
means(Op, gather) :- is(Op, "take"), given(Op, "axis", _), not relay_picks(Op, _, _, _).
means(Op, (gather, with((reshape, in(0)), sizes, (-1,)), in(1))) :- is(Op, "take"), not given(Op, "axis", _).
assumes("take", "mode", ("fast"; "wrap")).
spells("gather", with(gather, indexing, "elements")).
renames(("take"; "gather"), "axis", axis).

% Here it is the indices' first axis that holds the coordinates.
spells("gather_nd", with((gather, in(0), with((transpose, in(1)), moves, (0, -1))), indexing, "coordinates")).
ignores("gather_nd", "index_rank").

opaque("call_lowered"; "vm.invoke_tvm_op").

%%% Roles

performs(Op, 0, (top_values, in(0), none)) :- is(Op, "topk"), not given(Op, "ret_type", "indices").
performs(Op, 0, (top_indices, in(0), none)) :- is(Op, "topk"), given(Op, "ret_type", "indices").
plays("topk", 1, (top_indices, in(0), none)).
ranks_only("argmax"; "argsort").
role_key(("topk"; "argmax"; "argsort"), "axis", axis; "topk", "k", k).
plays(("scatter_nd"; "scatter_elements"), 0, (write, in(0), in(2)); "nn.nll_loss", 0, (nll, in(0), in(1))).
role_key("nn.nll_loss", "reduction", reduction; "nn.nll_loss", "ignore_index", ignore_index).
