% What the ops of XLA's HLO mean. Read with common.lp.

% A layout says where the elements lie in memory. Only a bitcast's numbers depend on that.
ignored_in(hlo, ("layout"; "sharding"; "frontend_attributes"; "metadata"; "statistics"; "origin")).
ignored_in(hlo, ("operand_precision"; "algorithm"; "result_accuracy"; "control-predecessors")).

% Outside a custom call, a backend's settings only say how to run the op.
accounts(Op, "backend_config") :- dialect(Op, hlo), not is(Op, "custom-call").

%%% Products and convolutions

contracts(Op, in(0), in(1), ("dot", LeftBatch, RightBatch, LeftSummed, RightSummed, LeftRank, RightRank)) :-
    is(Op, "dot"), has(Op, "lhs_batch_dims", LeftBatch), has(Op, "rhs_batch_dims", RightBatch),
    has(Op, "lhs_contracting_dims", LeftSummed), has(Op, "rhs_contracting_dims", RightSummed),
    input_rank(Op, LeftRank), reads(Op, 1, Right), value_rank(Right, RightRank).
ignores("dot", ("lhs_batch_dims"; "rhs_batch_dims"; "lhs_contracting_dims"; "rhs_contracting_dims")).

% The reader gives each field of a window as an attribute too.
spells("convolution", conv).
hlo_convolves(Op) :- is(Op, "convolution").
renames(("convolution"; "custom-call"), "feature_group_count", groups).
ignores(("convolution"; "custom-call"), ("window"; "window_size")).
assumes(("convolution"; "custom-call"), ("window_stride"; "window_lhs_dilate"; "window_rhs_dilate"), ones).
assumes(("convolution"; "custom-call"), "batch_group_count", 1).

% With the usual labels the channels' axis says all. Others also order the batch or the kernel in a way of their own.
hlo_usual_labels(("bf0_oi0->bf0"; "bf01_oi01->bf01"; "bf012_oi012->bf012"), 1).
hlo_usual_labels(("b0f_0io->b0f"; "b01f_01io->b01f"; "b012f_012io->b012f"), -1).
hlo_labels(Text, Axis) :- hlo_usual_labels(Text, Axis).
hlo_labels(("bf0_0io->bf0"; "bf01_01io->bf01"; "bf01_io01->bf01"; "bf01_o01i->bf01"; "b01f_01io->bf01"), 1).
hlo_labels(("b0f_oi0->b0f"; "b01f_oi01->b01f"; "b01f_o01i->b01f"; "b01f_01oi->b01f"; "bf01_oi01->b01f"), -1).
hlo_channels(Op, Axis) :- hlo_convolves(Op), has(Op, "dim_labels", Text), hlo_labels(Text, Axis).
says(Op, channel_axis, Axis) :- hlo_channels(Op, Axis).
says(Op, channel_axis, unknown) :- hlo_convolves(Op), not hlo_channels(Op, _).
accounts(Op, "dim_labels") :- hlo_convolves(Op), has(Op, "dim_labels", Text), hlo_usual_labels(Text, _).

%%% Arithmetic and activations

spells("add", add; "subtract", sub; "multiply", mul; "power", pow; "maximum", maximum; "minimum", minimum).
spells("negate", neg; "abs", abs; "sqrt", sqrt; "rsqrt", rsqrt; "exponential", exp; "log", log).
spells("sine", sin; "cosine", cos; "erf", erf; "tanh", tanh; "logistic", sigmoid).
spells("exponential-minus-one", (sub, (exp, in(0)), lit(1)); "log-plus-one", (log, (add, in(0), lit(1)))).
spells("select", where; "clamp", (clip, in(1), in(0), in(2))).

% A quotient of whole numbers is rounded towards zero.
hlo_is_whole(Op) :- is(Op, "divide"), gives(Op, 0, Value), value_dtype(Value, Dtype), is_whole(Dtype).
means(Op, div) :- is(Op, "divide"), not hlo_is_whole(Op).
means(Op, with((truncate, div), dtype, Dtype)) :- hlo_is_whole(Op), gives(Op, 0, Value), value_dtype(Value, Dtype).

spells("batch-norm-inference", (batch_norm, in(0), in(1), in(2), in(3), in(4), "epsilon")).
renames("batch-norm-inference", "feature_index", channel_axis).

%%% Custom calls

% A library's axes, factors and further steps are in the text of its backend_config, which stays unaccounted.
hlo_target(("__cublas$gemm"; "__cublas$lt$matmul"; "__onednn$matmul"), matmul).
hlo_target(("__cudnn$convForward"; "__onednn$convolution"), (conv, in(0), in(1))).
hlo_target("__onednn$softmax", with(softmax, axes, unknown); "__onednn$layernorm", (layer_norm, in(0), in(1), in(2))).
hlo_target(("Sharding"; "LayoutConstraint"; "annotate_device_placement"), identity).
hlo_calls(Op, Term) :- is(Op, "custom-call"), has(Op, "custom_call_target", Text), hlo_target(Text, Term).
means(Op, Term) :- hlo_calls(Op, Term).
hlo_convolves(Op) :- hlo_calls(Op, (conv, _, _)).
ignores("custom-call", ("custom_call_target"; "api_version"; "operand_layout_constraints")).
accounts(Op, "custom_call_has_side_effect") :- hlo_calls(Op, identity).

opaque("custom-call"; "fusion").

%%% Reductions

% A fold starts from its second operand, which a backend may take in any number of times. So that must be neutral.
hlo_neutral("add", 0; "multiply", 1; "maximum", float("-inf"); "minimum", float("inf")).
hlo_range("int8", -128, 127; "int16", -32768, 32767; "int32", int("-2147483648"), 2147483647; "uint8", 0, 255).
hlo_range("int64", int("-9223372036854775808"), int("9223372036854775807"); "bool", 0, 1).
hlo_range("bfloat16", float("-3.3895314e+38"), float("3.3895314e+38")).
hlo_range("float16", -65504, 65504; "float32", float("-3.4028235e+38"), float("3.4028235e+38")).
hlo_start(Op, Kind, Number, Dtype) :-
    is(Op, ("reduce"; "reduce-window")), operand_total(Op, 2), applies(Op, Kind),
    reads(Op, 1, Start), hlo_number(Start, Number), value_dtype(Start, Dtype).
hlo_folds(Op, Kind) :- hlo_start(Op, Kind, Number, _), hlo_neutral(Kind, Number).
hlo_folds(Op, "maximum") :- hlo_start(Op, "maximum", Number, Dtype), hlo_range(Dtype, Number, _).
hlo_folds(Op, "minimum") :- hlo_start(Op, "minimum", Number, Dtype), hlo_range(Dtype, _, Number).
ignores(("reduce"; "reduce-window"), (in(1); "to_apply")).

% A frontend may pass that constant through an op that keeps it as it is.
inherits("reduce", "kind").
inherits("reduce", "operands").
inherits("reduce-window", "kind").
inherits("reduce-window", "operands").
hlo_number(Value, Number) :- constant(Value, Number).
hlo_number(Value, Number) :-
    value_detail(Value, "kind", ("broadcast"; "convert"; "reshape"; "copy")),
    value_detail(Value, "operands", (Number,)).

hlo_reduction("add", reduce_sum; "multiply", reduce_prod; "maximum", reduce_max; "minimum", reduce_min).
means(Op, Name) :- is(Op, "reduce"), hlo_folds(Op, Kind), hlo_reduction(Kind, Name), not has(Op, "dimensions", ()).
means(Op, identity) :- is(Op, "reduce"), hlo_folds(Op, _), has(Op, "dimensions", ()).
renames("reduce", "dimensions", axes).
says(Op, keepdims, 0) :- is(Op, "reduce").

hlo_pool("add", sum_pool; "maximum", max_pool).
means(Op, Name) :- is(Op, "reduce-window"), hlo_folds(Op, Kind), hlo_pool(Kind, Name).
ignores("reduce-window", "window").
assumes("reduce-window", ("window_lhs_dilate"; "window_rhs_dilate"), ones).

% XLA splits a long reduction into tiles. What it pads with is the neutral start.
hlo_skips(Op) :- is(Op, "reduce-window"), listed(Op, ("window_lhs_dilate"; "window_rhs_dilate"), _, Step), Step != 1.
hlo_skips(Op) :- is(Op, "reduce-window"), listed(Op, "window_pad", _, Pair), element(Pair, _, Count), Count < 0.
hlo_skips(Op) :-
    is(Op, "reduce-window"), listed(Op, "window_size", Axis, Width), listed(Op, "window_pad", Axis, (Low, _)),
    reads(Op, 0, Before), value_size(Before, Axis, Size), gives(Op, 0, After), value_size(After, Axis, Count),
    Count * Width < Low + Size.
hlo_tiles(Op, Sizes) :-
    is(Op, "reduce-window"), has(Op, "window_size", Sizes), has(Op, "window_stride", Sizes), not hlo_skips(Op).
says(Op, tiles, Sizes) :- hlo_tiles(Op, Sizes).
accounts(Op, ("window_size"; "window_stride"; "window_pad")) :- hlo_tiles(Op, _).

%%% Casts

casts(Op) :- is(Op, "convert").

% To round to the bits of a narrower type is to cast there and back.
hlo_bits(5, 10, "float16"; 8, 7, "bfloat16"; 8, 23, "float32").
hlo_rounds(Op, Dtype) :-
    is(Op, "reduce-precision"), has(Op, "exponent_bits", Exponent), has(Op, "mantissa_bits", Mantissa),
    hlo_bits(Exponent, Mantissa, Dtype).
means(Op, with((cast, with(cast, dtype, Narrow)), dtype, Own)) :-
    hlo_rounds(Op, Narrow), gives(Op, 0, Value), value_dtype(Value, Own).
means(Op, quantize) :- is(Op, "reduce-precision"), not hlo_rounds(Op, _).
ignores("reduce-precision", ("exponent_bits"; "mantissa_bits")).

%%% Layout

spells("copy", identity; "reshape", reshape; "transpose", transpose; "broadcast", broadcast).
renames("transpose", "dimensions", permutation; "broadcast", "dimensions", places).
means(Op, Index, (identity, in(Index))) :- is(Op, "opt-barrier"), gives(Op, Index, _), reads(Op, Index, _).
accounts(Op, in(Index)) :- is(Op, "opt-barrier"), reads(Op, Index, _).

% A bitcast reads the same memory with another shape and layout. An axis of size 1 may stand anywhere in a layout.
inherits("bitcast", "layout").
hlo_stated_order(Op, Value, Order) :- is(Op, "bitcast"), reads(Op, 0, Value), value_detail(Value, "layout", Order).
hlo_stated_order(Op, Value, Order) :- is(Op, "bitcast"), gives(Op, 0, Value), has(Op, "layout", Order).
hlo_order(Op, Value, Order) :- hlo_stated_order(Op, Value, Order).
hlo_order(Op, Value, Order) :-
    is(Op, "bitcast"), reads(Op, 0, Value), not hlo_stated_order(Op, Value, _), value_rank(Value, Rank),
    hlo_row_major(Rank, Order).
hlo_row_major(0, (); 1, (0,); 2, (1, 0); 3, (2, 1, 0); 4, (3, 2, 1, 0); 5, (4, 3, 2, 1, 0); 6, (5, 4, 3, 2, 1, 0)).
hlo_reorders(Op) :-
    hlo_order(Op, Value, Order), element(Order, Inner, A), element(Order, Outer, B), Inner < Outer, A < B,
    not value_size(Value, A, 1), not value_size(Value, B, 1).
hlo_bitcast(Op, (From, To)) :-
    reads(Op, 0, Before), hlo_order(Op, Before, From), value_dtype(Before, Dtype),
    gives(Op, 0, After), hlo_order(Op, After, To), value_dtype(After, Dtype).
means(Op, reshape) :- hlo_bitcast(Op, _), not hlo_reorders(Op).
means(Op, with(transpose, bitcast, Orders)) :- hlo_bitcast(Op, Orders), hlo_reorders(Op).

%%% Parts and wholes

hlo_cut(Op, Axis, Start, Stop, Step) :-
    is(Op, "slice"), listed(Op, "slice", Axis, (Start, Stop, Step)), gives(Op, 0, After), reads(Op, 0, Before),
    #false : value_size(Before, Axis, Size), value_size(After, Axis, Size).
ignores("slice", "slice").

% A start is moved so that the whole slice lies inside the operand.
hlo_window(Op, Axis, Width, Size - Width) :-
    is(Op, "dynamic-slice"), listed(Op, "dynamic_slice_sizes", Axis, Width), reads(Op, 0, Whole),
    value_size(Whole, Axis, Size), Width < Size.
hlo_fixed_start(Op, Axis, Start) :-
    hlo_window(Op, Axis, _, Last), given(Op, in(Axis + 1), Start), 0 <= Start, Start <= Last.
hlo_cut(Op, Axis, Start, Start + Width, 1) :- hlo_window(Op, Axis, Width, _), hlo_fixed_start(Op, Axis, Start).
hlo_cut(Op, Axis, unknown, unknown, 1) :- hlo_window(Op, Axis, _, _), not hlo_fixed_start(Op, Axis, _).
accounts(Op, (in(Index); "dynamic_slice_sizes")) :- is(Op, "dynamic-slice"), reads(Op, Index, _).

means(Op, identity) :- is(Op, ("slice"; "dynamic-slice")), keeps_shape(Op).
means(Op, slice) :- is(Op, ("slice"; "dynamic-slice")), not keeps_shape(Op).
says(Op, cut, (Axis, Start, Stop, Step)) :- hlo_cut(Op, Axis, Start, Stop, Step).

spells("concatenate", (concat, from(0)); "pad", pad; "get-dimension-size", shape).
says(Op, axis, Axis) :- is(Op, "concatenate"), has(Op, "dimensions", (Axis,)).
says(Op, entry, Axis) :- is(Op, "get-dimension-size"), has(Op, "dimensions", (Axis,)).
ignores(("concatenate"; "get-dimension-size"), "dimensions").

% The plain gather takes whole slices along one axis, and puts the indices' axes in its place.
hlo_picks(Op, Axis, Count) :-
    is(Op, "gather"), has(Op, "collapsed_slice_dims", (Axis,)), has(Op, "start_index_map", (Axis,)),
    has(Op, "index_vector_dim", Count), reads(Op, 1, Indices), value_rank(Indices, (Count; Count + 1)).
hlo_picks_oddly(Op) :-
    hlo_picks(Op, Axis, _), listed(Op, "slice_sizes", Other, Size), Other != Axis, reads(Op, 0, Table),
    not value_size(Table, Other, Size).
hlo_picks_oddly(Op) :-
    hlo_picks(Op, Axis, Count), listed(Op, "offset_dims", _, Place), Axis <= Place, Place < Axis + Count.
hlo_picks_oddly(Op) :- hlo_picks(Op, _, _), listed(Op, "operand_batching_dims", _, _).
hlo_takes(Op, Axis, Rank - Count) :-
    hlo_picks(Op, Axis, Count), not hlo_picks_oddly(Op), reads(Op, 1, Indices), value_rank(Indices, Rank).
means(Op, with(gather, axis, Axis)) :- hlo_takes(Op, Axis, 0).
means(Op, with((gather, in(0), with((reshape, in(1)), squeezes, (-1,))), axis, Axis)) :- hlo_takes(Op, Axis, 1).
means(Op, with(gather, axis, unknown)) :- is(Op, "gather"), not hlo_takes(Op, _, _).
accounts(Op, ("collapsed_slice_dims"; "start_index_map"; "index_vector_dim"; "slice_sizes"; "offset_dims")) :-
    hlo_takes(Op, _, _).
ignores("gather", "indices_are_sorted").

% A complex number is a pair along a last axis.
spells("complex", (as_complex, with(with((concat, in(0), in(1)), axis, -1), stacks, 1))).
hlo_half("real", 0; "imag", 1).
means(Op, with(with((slice, as_real), cut, (-1, Index, Index + 1, 1)), drops, (-1,))) :-
    is(Op, Kind), hlo_half(Kind, Index), reads(Op, 0, Value), value_dtype(Value, ("complex64"; "complex128")).

%%% Roles

hlo_top_k(Op) :- is(Op, "topk").
hlo_top_k(Op) :- is(Op, "custom-call"), has(Op, "custom_call_target", "TopK").
ranks_pairs(Op) :- hlo_top_k(Op).
ranks_pairs(Op) :- is(Op, ("sort"; "reduce")).
role_says(Op, axis, -1) :- hlo_top_k(Op).
role_key("topk", "largest", largest; ("sort"; "reduce"), "dimensions", axis).

plays("dynamic-update-slice", 0, (write, in(0), in(1)); "scatter", 0, (write, in(0), in(2))).

% Of several coordinates, the role has the last.
performs(Op, 0, (pick, in(0), in(1))) :- is(Op, "gather"), not hlo_takes(Op, _, _).
role_says(Op, axis, Last) :- is(Op, "gather"), Last = #max { Axis : listed(Op, "start_index_map", _, Axis) }.
