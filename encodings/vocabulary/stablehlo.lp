% What the ops of StableHLO and CHLO mean. MHLO's are StableHLO's under another name. Read with common.lp.

prefix("mhlo.", "stablehlo.", "").

ignored_in(stablehlo, ("name"; "mhlo.sharding"; "sdy.sharding"; "mhlo.frontend_attributes"; "xla_shape")).
ignored_in(stablehlo, ("precision_config"; "algorithm"; "result_accuracy"; "result_layout"; "mhlo.original_value")).

stablehlo_rank(Op, Index, Rank) :- dialect(Op, stablehlo), reads(Op, Index, Value), value_rank(Value, Rank).

%%% Products and convolutions

spells("stablehlo.dot", matmul).
einsum(Op, in(0), in(1), Equation) :- is(Op, "stablehlo.einsum"), has(Op, "einsum_config", Equation).
ignores("stablehlo.einsum", ("einsum_config"; "config")).

% The reader gives each list of dot_dimension_numbers that is not empty as an attribute too.
stablehlo_dot_key("lhs_batching_dimensions"; "rhs_batching_dimensions").
stablehlo_dot_key("lhs_contracting_dimensions"; "rhs_contracting_dimensions").
stablehlo_dot(Op, Key, Axes) :- is(Op, "stablehlo.dot_general"), stablehlo_dot_key(Key), has(Op, Key, Axes).
stablehlo_dot(Op, Key, ()) :- is(Op, "stablehlo.dot_general"), stablehlo_dot_key(Key), not has(Op, Key, _).
contracts(Op, in(0), in(1), ("dot", LeftBatch, RightBatch, LeftSummed, RightSummed, LeftRank, RightRank)) :-
    stablehlo_dot(Op, "lhs_batching_dimensions", LeftBatch), stablehlo_dot(Op, "rhs_batching_dimensions", RightBatch),
    stablehlo_dot(Op, "lhs_contracting_dimensions", LeftSummed), stablehlo_rank(Op, 0, LeftRank),
    stablehlo_dot(Op, "rhs_contracting_dimensions", RightSummed), stablehlo_rank(Op, 1, RightRank).
ignores("stablehlo.dot_general", (Key; "dot_dimension_numbers")) :- stablehlo_dot_key(Key).

stablehlo_convolution("stablehlo.convolution"; "stablehlo.dynamic_conv").
spells(Kind, (conv, in(0), in(1))) :- stablehlo_convolution(Kind).
renames(Kind, "feature_group_count", groups) :- stablehlo_convolution(Kind).
assumes(Kind, ("window_strides"; "lhs_dilation"; "rhs_dilation"; "batch_group_count"), ones) :-
    stablehlo_convolution(Kind).

% With the usual labels the channels' axis says all. Others also order the batch or the kernel in a way of their own.
stablehlo_usual_labels(("[b, f, 0]x[o, i, 0]->[b, f, 0]"; "[b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1]"), 1).
stablehlo_usual_labels(("[b, 0, f]x[0, i, o]->[b, 0, f]"; "[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]"), -1).
stablehlo_usual_labels("[b, f, 0, 1, 2]x[o, i, 0, 1, 2]->[b, f, 0, 1, 2]", 1).
stablehlo_usual_labels("[b, 0, 1, 2, f]x[0, 1, 2, i, o]->[b, 0, 1, 2, f]", -1).
stablehlo_labels(Text, Axis) :- stablehlo_usual_labels(Text, Axis).
stablehlo_labels(("[b, f, 0]x[0, i, o]->[b, f, 0]"; "[b, f, 0, 1]x[0, 1, i, o]->[b, f, 0, 1]"), 1).
stablehlo_labels(("[b, f, 0, 1]x[i, o, 0, 1]->[b, f, 0, 1]"; "[b, f, 0, 1]x[o, 0, 1, i]->[b, f, 0, 1]"), 1).
stablehlo_labels(("[b, f, 0, 1]x[0, 1, o, i]->[b, f, 0, 1]"; "[b, 0, 1, f]x[0, 1, i, o]->[b, f, 0, 1]"), 1).
stablehlo_labels(("[b, 0, f]x[o, i, 0]->[b, 0, f]"; "[b, 0, 1, f]x[o, i, 0, 1]->[b, 0, 1, f]"), -1).
stablehlo_labels(("[b, 0, 1, f]x[o, 0, 1, i]->[b, 0, 1, f]"; "[b, 0, 1, f]x[0, 1, o, i]->[b, 0, 1, f]"), -1).
stablehlo_labels("[b, f, 0, 1]x[o, i, 0, 1]->[b, 0, 1, f]", -1).
stablehlo_labelled(Op, Text) :- is(Op, Kind), stablehlo_convolution(Kind), has(Op, "dimension_numbers", Text).
says(Op, channel_axis, Axis) :- stablehlo_labelled(Op, Text), stablehlo_labels(Text, Axis).
says(Op, channel_axis, unknown) :- stablehlo_labelled(Op, Text), not stablehlo_labels(Text, _).
accounts(Op, "dimension_numbers") :- stablehlo_labelled(Op, Text), stablehlo_usual_labels(Text, _).

%%% Arithmetic and activations

stablehlo_binary(("stablehlo.add"; "chlo.broadcast_add"), add; ("stablehlo.subtract"; "chlo.broadcast_subtract"), sub).
stablehlo_binary(("stablehlo.multiply"; "chlo.broadcast_multiply"), mul).
stablehlo_binary(("stablehlo.divide"; "chlo.broadcast_divide"), div; ("stablehlo.power"; "chlo.broadcast_power"), pow).
stablehlo_binary(("stablehlo.maximum"; "chlo.broadcast_maximum"), maximum).
stablehlo_binary(("stablehlo.minimum"; "chlo.broadcast_minimum"), minimum).
stablehlo_computes(Op, Name) :- is(Op, Kind), stablehlo_binary(Kind, Name).

% CHLO may say where the axes of the operand with fewer go.
stablehlo_placed(Op, Index, Places) :-
    stablehlo_computes(Op, _), has(Op, "broadcast_dimensions", Places), element(Places, _, _),
    stablehlo_rank(Op, Index, Rank), stablehlo_rank(Op, 1 - Index, Other), Rank < Other.
stablehlo_side(Op, Index, with((broadcast, in(Index)), places, Places)) :- stablehlo_placed(Op, Index, Places).
stablehlo_side(Op, Index, in(Index)) :- stablehlo_computes(Op, _), Index = 0 .. 1, not stablehlo_placed(Op, Index, _).
stablehlo_term(Op, (Name, A, B)) :- stablehlo_computes(Op, Name), stablehlo_side(Op, 0, A), stablehlo_side(Op, 1, B).
accounts(Op, "broadcast_dimensions") :- stablehlo_computes(Op, _), stablehlo_rank(Op, 0, _), stablehlo_rank(Op, 1, _).

% A quotient of whole numbers is rounded towards zero.
stablehlo_truncates(Op, Dtype) :-
    stablehlo_computes(Op, div), gives(Op, 0, Value), value_dtype(Value, Dtype), is_whole(Dtype).
means(Op, Term) :- stablehlo_term(Op, Term), not stablehlo_truncates(Op, _).
means(Op, with((truncate, Term), dtype, Dtype)) :- stablehlo_term(Op, Term), stablehlo_truncates(Op, Dtype).

spells("stablehlo.negate", neg; "stablehlo.abs", abs; "chlo.square", square; "stablehlo.sqrt", sqrt).
spells("stablehlo.rsqrt", rsqrt; "stablehlo.exponential", exp; "stablehlo.log", log).
spells("stablehlo.exponential_minus_one", (sub, (exp, in(0)), lit(1))).
spells("stablehlo.log_plus_one", (log, (add, in(0), lit(1)))).
spells("stablehlo.sine", sin; "stablehlo.cosine", cos; ("chlo.erf"; "mhlo.erf"), erf; "chlo.erfc", erfc).
spells("stablehlo.tanh", tanh; "stablehlo.logistic", sigmoid).
spells(("stablehlo.select"; "chlo.broadcast_select"), where; "stablehlo.clamp", (clip, in(1), in(0), in(2))).

spells("stablehlo.batch_norm_inference", (batch_norm, in(0), in(1), in(2), in(3), in(4), "epsilon")).
spells("stablehlo.batch_norm_training", with((batch_norm, in(0), in(1), in(2), none, none, "epsilon"), training, 1)).
renames(("stablehlo.batch_norm_inference"; "stablehlo.batch_norm_training"), "feature_index", channel_axis).

%%% Ops that carry the name of what they stand for

stablehlo_target(("chlo.erf"; "mhlo.erf"), erf; "chlo.erfc", erfc; "shape_assertion", nothing).
stablehlo_target(("Sharding"; "LayoutConstraint"; "annotate_device_placement"), identity).
stablehlo_calls(Op, Term) :- is(Op, "stablehlo.composite"), has(Op, "name", Text), stablehlo_target(Text, Term).
stablehlo_calls(Op, Term) :-
    is(Op, "stablehlo.custom_call"), has(Op, "call_target_name", Text), stablehlo_target(Text, Term).
means(Op, Term) :- stablehlo_calls(Op, Term).
ignores("stablehlo.composite", ("decomposition"; "version")).
ignores("stablehlo.custom_call", ("call_target_name"; "api_version"; "has_side_effect"; "backend_config")).
ignores("stablehlo.custom_call", ("operand_layouts"; "result_layouts"; "mhlo.version")).

% A rewrite writes an idiom as a composite of its portable name, with its options as attributes.
stablehlo_idiom("ml.attention", attention; "ml.gelu", gelu; "ml.silu", silu; "ml.softmax", softmax; "ml.rope", rope).
stablehlo_idiom("ml.layer_norm", layer_norm; "ml.rms_norm", rms_norm).
stablehlo_composes(Op, Idiom) :- is(Op, "stablehlo.composite"), has(Op, "name", Text), stablehlo_idiom(Text, Idiom).
given(Op, Key, Term) :-
    stablehlo_composes(Op, _), has(Op, "composite_attributes", Pairs), element(Pairs, _, (Key, Term)).
means(Op, Idiom) :- stablehlo_composes(Op, Idiom), Idiom != layer_norm, Idiom != rms_norm.
means(Op, (layer_norm, in(0), in(1), in(2), "eps")) :- stablehlo_composes(Op, layer_norm).
means(Op, (rms_norm, in(0), in(1), "eps")) :- stablehlo_composes(Op, rms_norm).
stablehlo_option("scale", scale; "softcap", softcap; "is_causal", is_causal; "fill", fill; "axes", axes).
stablehlo_option("mask_inverted", mask_inverted; "offset", offset; "approximate", approximate).
stablehlo_option("interleaved", interleaved; "half_width", half_width; "reversed", reversed).
renamed(Op, Name, Key) :- stablehlo_composes(Op, _), stablehlo_option(Name, Key).
accounts(Op, "composite_attributes") :- stablehlo_composes(Op, _).
left_out(Op, Name, Term) :-
    stablehlo_composes(Op, _), has(Op, "composite_attributes", Pairs), element(Pairs, _, (Name, Term)), Name != "eps",
    not stablehlo_option(Name, _).

opaque("stablehlo.custom_call").

%%% Reductions

% A fold starts from its second operand, which a backend may take in any number of times. So that must be neutral.
stablehlo_neutral(add, 0; mul, 1; maximum, float("-inf"); minimum, float("inf")).
stablehlo_range("int8", -128, 127; "int16", -32768, 32767; "int32", int("-2147483648"), 2147483647; "uint8", 0, 255).
stablehlo_range("int64", int("-9223372036854775808"), int("9223372036854775807"); "bool", 0, 1).
stablehlo_range("bfloat16", float("-3.3895314e+38"), float("3.3895314e+38")).
stablehlo_range("float16", -65504, 65504; "float32", float("-3.4028235e+38"), float("3.4028235e+38")).
stablehlo_start(Op, Name, Number, Dtype) :-
    is(Op, ("stablehlo.reduce"; "stablehlo.reduce_window")), operand_total(Op, 2), applies(Op, Kind),
    stablehlo_binary(Kind, Name), reads(Op, 1, Start), stablehlo_number(Start, Number), value_dtype(Start, Dtype).
stablehlo_folds(Op, Name) :- stablehlo_start(Op, Name, Number, _), stablehlo_neutral(Name, Number).
stablehlo_folds(Op, maximum) :- stablehlo_start(Op, maximum, Number, Dtype), stablehlo_range(Dtype, Number, _).
stablehlo_folds(Op, minimum) :- stablehlo_start(Op, minimum, Number, Dtype), stablehlo_range(Dtype, _, Number).
ignores(("stablehlo.reduce"; "stablehlo.reduce_window"), in(1)).

% A frontend may pass that constant through an op that keeps it as it is.
inherits("stablehlo.reduce", "kind").
inherits("stablehlo.reduce", "operands").
inherits("stablehlo.reduce_window", "kind").
inherits("stablehlo.reduce_window", "operands").
stablehlo_number(Value, Number) :- constant(Value, Number).
stablehlo_number(Value, Number) :-
    value_detail(Value, "kind", ("stablehlo.broadcast_in_dim"; "stablehlo.convert"; "stablehlo.reshape")),
    value_detail(Value, "operands", (Number,)).

stablehlo_reduction(add, reduce_sum; mul, reduce_prod; maximum, reduce_max; minimum, reduce_min).
means(Op, Name) :-
    is(Op, "stablehlo.reduce"), stablehlo_folds(Op, By), stablehlo_reduction(By, Name), not has(Op, "dimensions", ()).
means(Op, identity) :- is(Op, "stablehlo.reduce"), stablehlo_folds(Op, _), has(Op, "dimensions", ()).
renames("stablehlo.reduce", "dimensions", axes).
says(Op, keepdims, 0) :- is(Op, "stablehlo.reduce").

stablehlo_pool(add, sum_pool; maximum, max_pool).
stablehlo_pools(Op, Name) :- is(Op, "stablehlo.reduce_window"), stablehlo_folds(Op, By), stablehlo_pool(By, Name).
means(Op, Name) :- stablehlo_pools(Op, Name).
assumes("stablehlo.reduce_window", ("base_dilations"; "window_dilations"), ones).

% Windows that lie side by side are tiles. What pads them is the neutral start.
stablehlo_pads(Op, Axis, Low) :- stablehlo_pools(Op, _), listed(Op, "padding", Axis, (Low, _)).
stablehlo_pads(Op, Axis, 0) :-
    stablehlo_pools(Op, _), listed(Op, "window_dimensions", Axis, _), not listed(Op, "padding", Axis, (_, _)).
stablehlo_skips(Op) :- stablehlo_pools(Op, _), listed(Op, ("base_dilations"; "window_dilations"), _, Step), Step != 1.
stablehlo_skips(Op) :- stablehlo_pools(Op, _), listed(Op, "padding", _, Pair), element(Pair, _, Count), Count < 0.
stablehlo_covers(Op, Axis) :- stablehlo_pads(Op, Axis, 0), listed(Op, "window_dimensions", Axis, 1).
stablehlo_covers(Op, Axis) :-
    stablehlo_pads(Op, Axis, Low), listed(Op, "window_dimensions", Axis, Width), reads(Op, 0, Before),
    value_size(Before, Axis, Size), gives(Op, 0, After), value_size(After, Axis, Count), Count * Width >= Low + Size.
stablehlo_skips(Op) :- stablehlo_pads(Op, Axis, _), not stablehlo_covers(Op, Axis).
stablehlo_tiles(Op, Sizes) :-
    stablehlo_pools(Op, _), has(Op, "window_dimensions", Sizes), has(Op, "window_strides", Sizes),
    not stablehlo_skips(Op).
says(Op, tiles, Sizes) :- stablehlo_tiles(Op, Sizes).
accounts(Op, ("window_dimensions"; "window_strides"; "padding")) :- stablehlo_tiles(Op, _).

%%% Casts

casts(Op) :- is(Op, "stablehlo.convert").
spells("stablehlo.uniform_quantize", quantize; "stablehlo.uniform_dequantize", dequantize).

% To round to the bits of a narrower type is to cast there and back.
stablehlo_bits(5, 10, "float16"; 8, 7, "bfloat16"; 8, 23, "float32").
stablehlo_rounds(Op, Dtype) :-
    is(Op, "stablehlo.reduce_precision"), has(Op, "exponent_bits", Exponent), has(Op, "mantissa_bits", Mantissa),
    stablehlo_bits(Exponent, Mantissa, Dtype).
means(Op, with((cast, with(cast, dtype, Narrow)), dtype, Own)) :-
    stablehlo_rounds(Op, Narrow), gives(Op, 0, Value), value_dtype(Value, Own).
means(Op, quantize) :- is(Op, "stablehlo.reduce_precision"), not stablehlo_rounds(Op, _).
ignores("stablehlo.reduce_precision", ("exponent_bits"; "mantissa_bits")).

%%% Layout

spells(("sdy.sharding_constraint"; "sdy.reshard"; "mhlo.copy"), identity).
ignores(("sdy.sharding_constraint"; "sdy.reshard"), "sharding"; "mhlo.copy", "cross_program_prefetch_index").
means(Op, Index, (identity, in(Index))) :- is(Op, "stablehlo.optimization_barrier"), gives(Op, Index, _).

spells(("stablehlo.reshape"; "stablehlo.dynamic_reshape"), reshape; "stablehlo.transpose", transpose).
renames("stablehlo.dynamic_reshape", in(1), sizes; "stablehlo.transpose", "permutation", permutation).

spells(("stablehlo.broadcast_in_dim"; "stablehlo.dynamic_broadcast_in_dim"; "stablehlo.broadcast"), broadcast).
renames(("stablehlo.broadcast_in_dim"; "stablehlo.dynamic_broadcast_in_dim"), "broadcast_dimensions", places).
renames("stablehlo.dynamic_broadcast_in_dim", in(1), sizes).
ignores("stablehlo.dynamic_broadcast_in_dim", ("known_expanding_dimensions"; "known_nonexpanding_dimensions")).
ignores("stablehlo.broadcast", "broadcast_sizes"; "chlo.constant_like", in(0)).
spells("chlo.constant_like", (broadcast, "value")).

%%% Parts and wholes

% Each axis has a start, a limit and a stride, in attributes or in operands.
signature("stablehlo.real_dynamic_slice", (1, "start_indices"; 2, "limit_indices"; 3, "strides")).
stablehlo_slices(Op) :- is(Op, ("stablehlo.slice"; "stablehlo.real_dynamic_slice")).
stablehlo_keeps(Op, Axis) :-
    stablehlo_slices(Op), reads(Op, 0, Before), value_size(Before, Axis, Size), gives(Op, 0, After),
    value_size(After, Axis, Size).
stablehlo_bound(Op, Key, Axis, Number) :-
    stablehlo_slices(Op), Key = ("start_indices"; "limit_indices"; "strides"), listed(Op, Key, Axis, Number).
stablehlo_bound(Op, Key, 0 .. Rank - 1, unknown) :- stablehlo_slices(Op), is_computed(Op, Key), input_rank(Op, Rank).
stablehlo_cut(Op, Axis, Start, Stop, Step) :-
    stablehlo_bound(Op, "start_indices", Axis, Start), stablehlo_bound(Op, "limit_indices", Axis, Stop),
    stablehlo_bound(Op, "strides", Axis, Step), not stablehlo_keeps(Op, Axis).
accounts(Op, ("start_indices"; "limit_indices"; "strides")) :- stablehlo_slices(Op).

% A start is moved so that the whole slice lies inside the operand.
stablehlo_window(Op, Axis, Width) :-
    is(Op, "stablehlo.dynamic_slice"), listed(Op, "slice_sizes", Axis, Width), reads(Op, 0, Whole),
    not value_size(Whole, Axis, Width).
stablehlo_fixed_start(Op, Axis, Start) :-
    stablehlo_window(Op, Axis, Width), given(Op, in(Axis + 1), Start), reads(Op, 0, Whole),
    value_size(Whole, Axis, Size), 0 <= Start, Start <= Size - Width.
stablehlo_cut(Op, Axis, Start, Start + Width, 1) :-
    stablehlo_window(Op, Axis, Width), stablehlo_fixed_start(Op, Axis, Start).
stablehlo_cut(Op, Axis, unknown, unknown, 1) :-
    stablehlo_window(Op, Axis, _), not stablehlo_fixed_start(Op, Axis, _).
accounts(Op, (in(Index); "slice_sizes")) :- is(Op, "stablehlo.dynamic_slice"), reads(Op, Index, _).

stablehlo_cuts(Op) :- is(Op, ("stablehlo.slice"; "stablehlo.real_dynamic_slice"; "stablehlo.dynamic_slice")).
means(Op, identity) :- stablehlo_cuts(Op), keeps_shape(Op).
means(Op, slice) :- stablehlo_cuts(Op), not keeps_shape(Op).
says(Op, cut, (Axis, Start, Stop, Step)) :- stablehlo_cut(Op, Axis, Start, Stop, Step).

spells("stablehlo.concatenate", (concat, from(0)); ("stablehlo.pad"; "stablehlo.dynamic_pad"), pad).
spells(("stablehlo.get_dimension_size"; "shape.shape_of"), shape).
renames("stablehlo.concatenate", "dimension", axis; "stablehlo.get_dimension_size", "dimension", entry).

% The plain gather takes whole slices along one axis, and puts the indices' axes in its place.
stablehlo_gathers(Op) :- is(Op, ("stablehlo.gather"; "stablehlo.dynamic_gather")).
stablehlo_index_axis(Op, Axis) :- is(Op, "stablehlo.gather"), has(Op, "index_vector_dim", Axis).
stablehlo_index_axis(Op, 0) :- is(Op, "stablehlo.gather"), not has(Op, "index_vector_dim", _).
stablehlo_picks(Op, Axis, Count) :-
    stablehlo_index_axis(Op, Count), stablehlo_rank(Op, 1, (Count; Count + 1)),
    has(Op, "collapsed_slice_dims", (Axis,)), has(Op, "start_index_map", (Axis,)).
stablehlo_picks_oddly(Op) :-
    stablehlo_picks(Op, Axis, _), listed(Op, "slice_sizes", Other, Size), Other != Axis, reads(Op, 0, Table),
    not value_size(Table, Other, Size).
stablehlo_picks_oddly(Op) :-
    stablehlo_picks(Op, Axis, Count), listed(Op, "offset_dims", _, Place), Axis <= Place, Place < Axis + Count.
stablehlo_picks_oddly(Op) :- stablehlo_picks(Op, _, _), listed(Op, "operand_batching_dims", _, _).
stablehlo_takes(Op, Axis, Rank - Count) :-
    stablehlo_picks(Op, Axis, Count), not stablehlo_picks_oddly(Op), stablehlo_rank(Op, 1, Rank).
means(Op, with(gather, axis, Axis)) :- stablehlo_takes(Op, Axis, 0).
means(Op, with((gather, in(0), with((reshape, in(1)), squeezes, (-1,))), axis, Axis)) :- stablehlo_takes(Op, Axis, 1).
means(Op, with(gather, axis, unknown)) :- stablehlo_gathers(Op), not stablehlo_takes(Op, _, _).
accounts(Op, ("collapsed_slice_dims"; "start_index_map"; "index_vector_dim"; "slice_sizes"; "offset_dims")) :-
    stablehlo_takes(Op, _, _).
accounts(Op, "dimension_numbers") :- stablehlo_takes(Op, _, _).
accounts(Op, "indices_are_sorted") :- stablehlo_gathers(Op).

% A complex number is a pair along a last axis.
spells("stablehlo.complex", (as_complex, with(with((concat, in(0), in(1)), axis, -1), stacks, 1))).
stablehlo_half("stablehlo.real", 0; "stablehlo.imag", 1).
means(Op, with(with((slice, as_real), cut, (-1, Index, Index + 1, 1)), drops, (-1,))) :-
    is(Op, Kind), stablehlo_half(Kind, Index), reads(Op, 0, Value), value_dtype(Value, ("complex64"; "complex128")).

%%% Roles

ranks("chlo.top_k"; "mhlo.topk").
role_key(("chlo.top_k"; "mhlo.topk"), "k", k; "mhlo.topk", "largest", largest).
stablehlo_top_k(Op) :- is(Op, "stablehlo.composite"), has(Op, "name", "chlo.top_k").
stablehlo_top_k(Op) :- is(Op, "stablehlo.custom_call"), has(Op, "call_target_name", "mhlo.topk").
ranks_pairs(Op) :- stablehlo_top_k(Op).
ranks_pairs(Op) :- is(Op, ("stablehlo.sort"; "stablehlo.reduce")).
role_says(Op, axis, -1) :- stablehlo_top_k(Op).
role_says(Op, axis, -1) :- is(Op, ("chlo.top_k"; "mhlo.topk")).
role_key("stablehlo.sort", "dimension", axis; "stablehlo.reduce", "dimensions", axis).

ignores("stablehlo.sort", "is_stable"; "stablehlo.scatter", ("unique_indices"; "scatter_dimension_numbers")).
plays("stablehlo.dynamic_update_slice", 0, (write, in(0), in(1)); "stablehlo.scatter", 0, (write, in(0), in(2))).

% Of several coordinates, the role has the last.
performs(Op, 0, (pick, in(0), in(1))) :- is(Op, "stablehlo.gather"), not stablehlo_takes(Op, _, _).
role_says(Op, axis, Last) :-
    is(Op, "stablehlo.gather"), Last = #max { Axis : listed(Op, "start_index_map", _, Axis) }.
role_says(Op, indexing, "elements") :-
    is(Op, "stablehlo.gather"), input_rank(Op, Rank), gives(Op, 0, Value), value_rank(Value, Rank),
    has(Op, "start_index_map", (_,)), not listed(Op, "offset_dims", _, _).
