% What the ops of TOSA mean. Read with common.lp.

ignored_in(tosa, ("nan_mode"; "acc_type"; "local_bound")).

% A shape is the result of an op that holds it, or in older dumps an attribute.
inherits("tosa.slice", "values").
inherits("tosa.tile", "values").
tosa_shape(Op, Index, Tuple) :- dialect(Op, tosa), reads(Op, Index, Value), value_detail(Value, "values", Tuple).

%%% Products and convolutions. Zero points and shifts are 0 for floats

spells("tosa.matmul", matmul; "tosa.mul", mul; "tosa.negate", neg).
signature("tosa.matmul", (2, "a_zp"; 3, "b_zp"); "tosa.mul", (2, "shift")).
signature("tosa.negate", (1, "input1_zp"; 2, "output_zp")).

tosa_convolution("tosa.conv2d"; "tosa.conv3d"; "tosa.depthwise_conv2d").
spells(Kind, with(with(conv, channel_axis, -1), unstated, "layout")) :- tosa_convolution(Kind).
spells("tosa.transpose_conv2d", with(with(conv_transpose, channel_axis, -1), unstated, "layout")).
signature(Kind, (3, "input_zp"; 4, "weight_zp")) :- tosa_convolution(Kind).
assumes(Kind, ("stride"; "dilation"), ones) :- tosa_convolution(Kind).
spells("tosa.fully_connected", (add, with(matmul, transpose_b, 1), in(2))).
spells("tosa.max_pool2d", max_pool; "tosa.avg_pool2d", avg_pool).

%%% Arithmetic and activations

spells("tosa.add", add; "tosa.sub", sub; "tosa.pow", pow; "tosa.maximum", maximum; "tosa.minimum", minimum).
spells("tosa.abs", abs; "tosa.rsqrt", rsqrt; "tosa.reciprocal", reciprocal; "tosa.exp", exp; "tosa.log", log).
spells("tosa.sin", sin; "tosa.cos", cos; "tosa.erf", erf; "tosa.tanh", tanh; "tosa.sigmoid", sigmoid).
spells("tosa.select", where; "tosa.identity", identity).
casts(Op) :- is(Op, "tosa.cast").

% A bound that is the dtype's own is none.
tosa_bound_key(low, ("min_val"; "min_fp"); high, ("max_val"; "max_fp")).
tosa_extreme(low, (float("-inf"); float("-3.4028235e+38")); high, (float("inf"); float("3.4028235e+38"))).
tosa_bound(Op, Side, Number) :- is(Op, "tosa.clamp"), tosa_bound_key(Side, Key), has(Op, Key, Number).
tosa_limit(Op, Side, none) :- tosa_bound(Op, Side, Number), tosa_extreme(Side, Number).
tosa_limit(Op, Side, lit(Number)) :- tosa_bound(Op, Side, Number), not tosa_extreme(Side, Number).
means(Op, (clip, in(0), Low, High)) :- tosa_limit(Op, low, Low), tosa_limit(Op, high, High).
ignores("tosa.clamp", Key) :- tosa_bound_key(_, Key).
accounts(Op, ("min_int"; "max_int")) :-
    is(Op, "tosa.clamp"), gives(Op, 0, Value), value_dtype(Value, Dtype), not is_whole(Dtype).

%%% Reductions

tosa_reduction("tosa.reduce_sum", reduce_sum; "tosa.reduce_max", reduce_max; "tosa.reduce_min", reduce_min).
tosa_reduction(("tosa.reduce_product"; "tosa.reduce_prod"), reduce_prod).
spells(Kind, Name) :- tosa_reduction(Kind, Name).
renames(Kind, "axis", axes) :- tosa_reduction(Kind, _).

%%% Layout, parts and wholes

spells("tosa.reshape", reshape; "tosa.transpose", transpose; "tosa.pad", pad; "tosa.concat", (concat, from(0))).
ignores("tosa.reshape", (in(1); "new_shape")).
renames("tosa.transpose", ("perms"; in(1)), permutation; "tosa.concat", "axis", axis).
means(Op, with(slice, cut, (Axis, -1, end, -1))) :- is(Op, "tosa.reverse"), has(Op, "axis", Axis).
ignores("tosa.reverse", "axis").

% To tile axes of one element is to broadcast them.
tosa_repeats(Op, Counts) :- is(Op, "tosa.tile"), tosa_shape(Op, 1, Counts).
tosa_repeats(Op, Counts) :- is(Op, "tosa.tile"), has(Op, "multiples", Counts).
tosa_tiles(Op) :-
    tosa_repeats(Op, Counts), element(Counts, Axis, Count), Count != 1, reads(Op, 0, Value),
    not value_size(Value, Axis, 1).
means(Op, with(tile, repeats, Counts)) :- tosa_repeats(Op, Counts), tosa_tiles(Op).
means(Op, broadcast) :- tosa_repeats(Op, _), not tosa_tiles(Op).
ignores("tosa.tile", (in(1); "multiples")).

tosa_starts(Op, Starts) :- is(Op, "tosa.slice"), tosa_shape(Op, 1, Starts).
tosa_starts(Op, Starts) :- is(Op, "tosa.slice"), has(Op, "start", Starts).
slices(Op) :- is(Op, "tosa.slice").
tosa_start(Op, Axis, Start, Value) :- tosa_starts(Op, Starts), element(Starts, Axis, Start), gives(Op, 0, Value).
cuts(Op, Axis, Start, Start + Size, 1) :- tosa_start(Op, Axis, Start, Value), value_size(Value, Axis, Size).
cuts(Op, Axis, Start, unknown, 1) :- tosa_start(Op, Axis, Start, Value), not value_size(Value, Axis, _).
ignores("tosa.slice", (in(1); in(2); "start"; "size")).

% A slice with a step is written as a gather, whose indices may be one row that is tiled.
inherits("tosa.gather", "kind").
inherits("tosa.gather", "progression").
tosa_steps(Op, (1, Start, Start + (Count - 1) * Step + 1, Step)) :-
    is(Op, "tosa.gather"), reads(Op, 1, Indices), value_detail(Indices, "kind", ("tosa.tile"; "tosa.const")),
    value_detail(Indices, "progression", (Start, Step, Count)), value_size(Indices, 1, Count).
means(Op, with(slice, cut, Cut)) :- tosa_steps(Op, Cut).
accounts(Op, in(1)) :- tosa_steps(Op, _).

% Each batch has indices of its own, so only one batch makes a plain gather.
tosa_gathers(Op) :- is(Op, "tosa.gather"), not tosa_steps(Op, _).
tosa_one_batch(Op) :- tosa_gathers(Op), reads(Op, 0, Table), value_size(Table, 0, 1).
means(Op, with((gather, in(0), with((reshape, in(1)), squeezes, (0,))), axis, 1)) :- tosa_one_batch(Op).
means(Op, with(gather, axis, unknown)) :- tosa_gathers(Op), not tosa_one_batch(Op).

opaque("tosa.custom").
