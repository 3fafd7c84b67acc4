% What the ops of MLIR's linalg dialect mean, on tensors. Read with common.lp.
%
% Beside an op's own facts it reads those of its body, whose values are numbered:
%
%   body_argument(Op, Step, Index)     body_outer(Op, Step, Index), which is that operand of the op
%   body_op(Op, Step, Kind), with body_reads(Op, Step, Index, Other) and body_has(Op, Step, Key, Term)
%   body_dtype(Op, Step, Dtype), body_yields(Op, Index, Step)
%   own_operands(Op, Count)            the operands after these are the outer values that its body reads
%   filled_with(Op, Index, Number)     every element of this operand is that number
%   affine_map(Text, Dims, Count), affine_result(Text, Index, Expression)
%
% An expression is a number, d(Index) for a dimension or a symbol, or (Operation, Expression, Expression).
#defined body_argument/3. #defined body_outer/3. #defined body_op/3. #defined body_reads/4. #defined body_has/4.
#defined body_dtype/3. #defined body_yields/3. #defined own_operands/2. #defined affine_map/3. #defined affine_result/3.
#defined filled_with/3.

builds_on("kernels").
builds_on("arith").

ignored_in(linalg, ("operandSegmentSizes"; "indexing_maps"; "iterator_types"; "doc"; "library_call")).
ignored_in(linalg, ("lowering_config"; "compilation_info"; "root_op")).

% An op's last operands stand for its results, and most ops only take their shapes from them.
linalg_inputs(Op, Count - Results) :- dialect(Op, linalg), own_operands(Op, Count), result_total(Op, Results).
linalg_inputs(Op, Count - Results) :-
    dialect(Op, linalg), not own_operands(Op, _), operand_total(Op, Count), result_total(Op, Results).
accounts(Op, in(Index)) :- dialect(Op, linalg), reads(Op, Index, _).

% Each is a kernel, also one that has no row, or that writes to a buffer and so has no result to be a node.
claims("linalg.").
is_kernel(Op) :- dialect(Op, linalg), reads(Op, _, _).

%%% Named ops

spells("linalg.fill", broadcast; "linalg.transpose", transpose; "linalg.softmax", softmax).
renames("linalg.transpose", "permutation", permutation; "linalg.softmax", "dimension", axes).
casts(Op) :- is(Op, "linalg.copy").

linalg_places(Op, Axis) :-
    is(Op, "linalg.broadcast"), gives(Op, 0, Value), value_rank(Value, Rank), Axis = 0 .. Rank - 1,
    not listed(Op, "dimensions", _, Axis).
sized_list(places(Op), Rank) :- is(Op, "linalg.broadcast"), input_rank(Op, Rank).
list_entry(places(Op), Index, Axis) :-
    linalg_places(Op, Axis), Index = #count { Other : linalg_places(Op, Other), Other < Axis }.
means(Op, with(broadcast, places, Places)) :- as_tuple(places(Op), Places).
ignores(("linalg.broadcast"; "linalg.reduce"), "dimensions").

spells("linalg.add", add; "linalg.sub", sub; "linalg.mul", mul; "linalg.powf", pow; "linalg.select", where).
spells("linalg.max", maximum; "linalg.min", minimum; "linalg.negf", neg; "linalg.abs", abs; "linalg.square", square).
spells("linalg.sqrt", sqrt; "linalg.rsqrt", rsqrt; "linalg.reciprocal", reciprocal; "linalg.exp", exp).
spells("linalg.log", log; "linalg.tanh", tanh; "linalg.erf", erf).
means(Op, div) :- is(Op, "linalg.div"), gives(Op, 0, Value), value_dtype(Value, Dtype), not is_whole(Dtype).

% linalg_adds(Op, By, Term): it folds this into what its last operand holds.
linalg_starts_neutral(Op) :- linalg_adds(Op, By, _), filled_with(Op, 2, Number), neutral_start(By, Number).
means(Op, Term) :- linalg_adds(Op, _, Term), linalg_starts_neutral(Op).
means(Op, (By, Term, in(2))) :- linalg_adds(Op, By, Term), not linalg_starts_neutral(Op).

linalg_product(("linalg.matvec"; "linalg.vecmat"; "linalg.dot"), matmul).
linalg_product(("linalg.matmul_transpose_a"; "linalg.batch_matmul_transpose_a"), with(matmul, transpose_a, 1)).
linalg_product(("linalg.matmul_transpose_b"; "linalg.batch_matmul_transpose_b"), with(matmul, transpose_b, 1)).
linalg_product(Kind, with(matmul, contraction, ("einsum", Left, Right, Result))) :-
    linalg_letters(Kind, Left, Right, Result).
linalg_letters("linalg.batch_matvec", ("b", "m", "k"), ("b", "k"), ("b", "m")).
linalg_letters("linalg.batch_vecmat", ("b", "k"), ("b", "k", "n"), ("b", "n")).
linalg_letters("linalg.mmt4d", ("m", "k", "i", "l"), ("n", "k", "j", "l"), ("m", "n", "i", "j")).
linalg_adds(Op, add, Term) :- is(Op, Kind), linalg_product(Kind, Term).

% With the usual maps a product is numpy's. With others it is a nest.
linalg_usual("linalg.matmul", (
    "affine_map<(d0, d1, d2) -> (d0, d2)>", "affine_map<(d0, d1, d2) -> (d2, d1)>",
    "affine_map<(d0, d1, d2) -> (d0, d1)>")).
linalg_usual("linalg.batch_matmul", (
    "affine_map<(d0, d1, d2, d3) -> (d0, d1, d3)>", "affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>",
    "affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>")).
linalg_is_usual(Op) :- is(Op, Kind), linalg_usual(Kind, Maps), has(Op, "indexing_maps", Maps).
linalg_adds(Op, add, matmul) :- linalg_is_usual(Op).
linalg_contracts(Op) :-
    is(Op, ("linalg.matmul"; "linalg.batch_matmul"; "linalg.batch_reduce_matmul"; "linalg.contract")),
    not linalg_is_usual(Op).

% A convolution, with the axis of its channels. One whose filters are not laid out as ONNX's or XLA's is not exact.
linalg_convolution(("linalg.conv_1d_ncw_fcw"; "linalg.conv_2d_nchw_fchw"; "linalg.conv_3d_ncdhw_fcdhw"), 1).
linalg_convolution(("linalg.conv_1d_nwc_wcf"; "linalg.conv_2d_nhwc_hwcf"; "linalg.conv_3d_ndhwc_dhwcf"), -1).
linalg_odd_convolution(("linalg.depthwise_conv_1d_ncw_cw"; "linalg.depthwise_conv_2d_nchw_chw"), 1).
linalg_odd_convolution("linalg.depthwise_conv_3d_ncdhw_cdhw", 1).
linalg_odd_convolution(("linalg.conv_2d_ngchw_gfchw"; "linalg.conv_2d_ngchw_fgchw"), 2).
linalg_odd_convolution(("linalg.conv_2d_nhwc_fhwc"; "linalg.conv_2d_nhwgc_gfhwc"), -1).
linalg_odd_convolution(("linalg.depthwise_conv_1d_nwc_wc"; "linalg.depthwise_conv_2d_nhwc_hwc"), -1).
linalg_odd_convolution(("linalg.depthwise_conv_1d_nwc_wcm"; "linalg.depthwise_conv_2d_nhwc_hwcm"), -2).
linalg_odd_convolution("linalg.depthwise_conv_3d_ndhwc_dhwc", -1; "linalg.depthwise_conv_3d_ndhwc_dhwcm", -2).
linalg_adds(Op, add, with((conv, in(0), in(1)), channel_axis, Axis)) :- is(Op, Kind), linalg_convolution(Kind, Axis).
linalg_adds(Op, add, with(with((conv, in(0), in(1)), channel_axis, Axis), unstated, "layout")) :-
    is(Op, Kind), linalg_odd_convolution(Kind, Axis).
assumes(Kind, ("strides"; "dilations"), ones) :- linalg_convolution(Kind, _).

linalg_pool(("linalg.pooling_ncw_max"; "linalg.pooling_nchw_max"; "linalg.pooling_nwc_max"), maximum).
linalg_pool(("linalg.pooling_nhwc_max"; "linalg.pooling_ndhwc_max"), maximum).
linalg_pool(("linalg.pooling_ncw_sum"; "linalg.pooling_nchw_sum"; "linalg.pooling_nwc_sum"), add).
linalg_pool(("linalg.pooling_nhwc_sum"; "linalg.pooling_ndhwc_sum"), add).
linalg_adds(Op, By, with(Name, unstated, "windows")) :- is(Op, Kind), linalg_pool(Kind, By), pool_of(By, Name).

%%% Nests: linalg_subscript(Op, Operand, Axis, Expression)

linalg_has_body(Op) :- is(Op, ("linalg.generic"; "linalg.map"; "linalg.reduce")), gives(Op, _, _).
linalg_has_maps(Op) :- is(Op, ("linalg.generic"; "linalg.elementwise")), gives(Op, _, _).
linalg_has_maps(Op) :- linalg_contracts(Op), gives(Op, _, _).
linalg_subscript(Op, Index, Axis, Expression) :-
    linalg_has_maps(Op), listed(Op, "indexing_maps", Index, Map), affine_result(Map, Axis, Expression).
linalg_loops(Op, Count) :-
    linalg_has_maps(Op), listed(Op, "indexing_maps", 0, Map), affine_map(Map, Count, _),
    affine_map(Other, _, _) : listed(Op, "indexing_maps", _, Other).

linalg_loops(Op, Rank) :- is(Op, ("linalg.map"; "linalg.reduce")), gives(Op, _, _), input_rank(Op, Rank).
linalg_subscript(Op, Index, Axis, d(Axis)) :-
    is(Op, "linalg.map"), linalg_inputs(Op, Count), Index = 0 .. Count, linalg_loops(Op, Rank), Axis = 0 .. Rank - 1.
linalg_subscript(Op, Index, Axis, d(Axis)) :-
    is(Op, "linalg.reduce"), linalg_inputs(Op, Count), Index = 0 .. Count - 1, linalg_loops(Op, Rank),
    Axis = 0 .. Rank - 1.
linalg_subscript(Op, Index, Loop - Before, d(Loop)) :-
    is(Op, "linalg.reduce"), linalg_inputs(Op, Count), Index = Count .. 2 * Count - 1, linalg_loops(Op, Rank),
    Loop = 0 .. Rank - 1, not listed(Op, "dimensions", _, Loop),
    Before = #count { Other : listed(Op, "dimensions", _, Other), Other < Loop }.

nest(Op, Op) :- linalg_loops(Op, _).
linalg_extent(Op, Loop, Size) :-
    linalg_subscript(Op, Index, Axis, d(Loop)), reads(Op, Index, Value), value_size(Value, Axis, Size), Size < ().
nest_loop(Op, Loop, Size) :- nest(Op, Op), linalg_extent(Op, Loop, Size).
nest_loop(Op, Loop, unknown) :- linalg_loops(Op, Count), Loop = 0 .. Count - 1, not linalg_extent(Op, Loop, _).

% Each result has a store, and each operand that the body reads a load.
linalg_store(Op, (Op, out(Index)), Count + Index) :- nest(Op, Op), gives(Op, Index, _), linalg_inputs(Op, Count).
scalar(Store, Op, store) :- linalg_store(Op, Store, _).
scalar_operand((Op, out(Index)), 0, (Op, Step)) :-
    linalg_store(Op, (Op, out(Index)), _), linalg_yields(Op, Index, Step).
means(Op, Index, named((Op, out(Index)))) :- linalg_store(Op, (Op, out(Index)), _).
starts_from(Store, in(Index)) :- linalg_store(_, Store, Index).
starts_at(Store, Number) :- linalg_store(Op, Store, Index), filled_with(Op, Index, Number).

linalg_folds(Op, Store, Index) :-
    linalg_store(Op, Store, Index), nest_loop(Op, Loop, _), not linalg_subscript(Op, Index, _, d(Loop)).
scalar((Op, Step), Op, accumulator(Store)) :- linalg_argument(Op, Step, Index), linalg_folds(Op, Store, Index).
linalg_access(Op, (Op, Step), Index) :- linalg_argument(Op, Step, Index), not linalg_folds(Op, _, Index).
scalar((Op, Step), Op, load(in(Index))) :- linalg_argument(Op, Step, Index), not linalg_folds(Op, _, Index).
linalg_access(Op, Store, Index) :- linalg_store(Op, Store, Index).
is_in_bounds(Step) :- linalg_access(_, Step, _).
subscript(Step, Axis, (Op, at(maps, Expression))) :-
    linalg_access(Op, Step, Index), linalg_subscript(Op, Index, Axis, Expression).
accessed_size(Step, Axis, Size) :-
    linalg_access(Op, Step, Index), reads(Op, Index, Value), value_size(Value, Axis, Size).

%%% Affine expressions, in an op's maps or in a step of its body, are steps too

linalg_expression(Op, maps, Expression) :- linalg_subscript(Op, _, _, Expression).
linalg_expression(Op, Place, (A; B)) :- linalg_expression(Op, Place, (_, A, B)).
scalar_dtype((Op, at(Place, Expression)), "index") :- linalg_expression(Op, Place, Expression).
scalar((Op, at(maps, d(Loop))), Op, index(Loop)) :- linalg_expression(Op, maps, d(Loop)).
scalar((Op, at(Place, Number)), Op, number(Number)) :- linalg_expression(Op, Place, Number), Number < ().
scalar((Op, at(Place, (Name, A, B))), Op, apply(Name)) :- linalg_expression(Op, Place, (Name, A, B)).
scalar_operand((Op, at(Place, (Name, A, B))), Index, (Op, at(Place, Side))) :-
    linalg_expression(Op, Place, (Name, A, B)), (Index, Side) = (0, A; 1, B).

linalg_applied(Op, Step, Expression) :-
    linalg_step(Op, Step, Kind), arith_maps(Kind), body_has(Op, Step, "map", Map), affine_result(Map, 0, Expression).
linalg_expression(Op, Step, Expression) :- linalg_applied(Op, Step, Expression).
linalg_renamed(Op, Step, at(Step, Expression)) :- linalg_applied(Op, Step, Expression).
linalg_renamed(Op, at(Step, d(Index)), Other) :-
    linalg_expression(Op, Step, d(Index)), body_reads(Op, Step, Index, Other).
scalar((Op, Step), Op, apply(cast)) :- linalg_renamed(Op, Step, _).
scalar_operand((Op, Step), 0, (Op, Other)) :- linalg_renamed(Op, Step, Other).

%%% The body

linalg_argument(Op, Step, Index) :- linalg_has_body(Op), nest(Op, Op), body_argument(Op, Step, Index).
linalg_step(Op, Step, Kind) :- linalg_has_body(Op), nest(Op, Op), body_op(Op, Step, Kind).
linalg_yields(Op, Index, Step) :- body_yields(Op, Index, Step).
scalar_dtype((Op, Step), Dtype) :- body_dtype(Op, Step, Dtype).
scalar((Op, Step), Op, outer(in(Index))) :- nest(Op, Op), body_outer(Op, Step, Index).
scalar((Op, Step), Op, index(Loop)) :- linalg_step(Op, Step, "linalg.index"), body_has(Op, Step, "dim", Loop).
scalar((Op, Step), Op, number(Number)) :- body_op(Op, Step, _), body_has(Op, Step, "value", Number), nest(Op, Op).

linalg_extracts(Op, Step, Index) :-
    linalg_step(Op, Step, "tensor.extract"), body_reads(Op, Step, 0, Tensor), body_outer(Op, Tensor, Index).
scalar((Op, Step), Op, load(in(Index))) :- linalg_extracts(Op, Step, Index).
subscript((Op, Step), Place - 1, (Op, Other)) :-
    linalg_extracts(Op, Step, _), body_reads(Op, Step, Place, Other), Place > 0.
accessed_size((Op, Step), Axis, Size) :-
    linalg_extracts(Op, Step, Index), reads(Op, Index, Value), value_size(Value, Axis, Size).

linalg_calls(Op, Step, Name) :- linalg_step(Op, Step, Kind), arith_function(Kind, Name).
linalg_calls(Op, Step, Name) :-
    linalg_step(Op, Step, ("arith.cmpi"; "arith.cmpf")), body_has(Op, Step, "predicate", Text), arith_test(Text, Name).
linalg_calls(Op, Step, ne) :-
    linalg_step(Op, Step, "arith.cmpf"), body_has(Op, Step, "predicate", "uno"), body_reads(Op, Step, 0, Other),
    body_reads(Op, Step, 1, Other).

% These are two steps, of which the second reads the first and one more.
linalg_twofold("math.fma", mul, add; "math.expm1", exp, sub).
linalg_twice(Op, Step, First, Second) :- linalg_step(Op, Step, Kind), linalg_twofold(Kind, First, Second).
scalar((Op, first(Step)), Op, apply(First); (Op, Step), Op, apply(Second)) :- linalg_twice(Op, Step, First, Second).
scalar_operand((Op, first(Step)), Index, (Op, Other)) :-
    linalg_twice(Op, Step, _, _), body_reads(Op, Step, Index, Other), Index < 2.
scalar_operand((Op, Step), 0, (Op, first(Step))) :- linalg_twice(Op, Step, _, _).
scalar_operand((Op, Step), 1, (Op, Other)) :- linalg_twice(Op, Step, _, add), body_reads(Op, Step, 2, Other).
scalar_operand((Op, Step), 1, (Op, one)) :- linalg_twice(Op, Step, _, sub).
linalg_logs(Op, Step, Other) :- linalg_step(Op, Step, "math.log1p"), body_reads(Op, Step, 0, Other).
scalar((Op, first(Step)), Op, apply(add); (Op, Step), Op, apply(log)) :- linalg_logs(Op, Step, _).
scalar_operand((Op, first(Step)), 0, (Op, Other); (Op, first(Step)), 1, (Op, one); (Op, Step), 0, (Op, first(Step))) :-
    linalg_logs(Op, Step, Other).
scalar((Op, one), Op, number(1)) :- scalar_operand(_, _, (Op, one)).

linalg_is_special(Op, Step) :- linalg_step(Op, Step, ("linalg.index"; "math.log1p")).
linalg_is_special(Op, Step) :- body_has(Op, Step, "value", _).
linalg_is_special(Op, Step) :- linalg_extracts(Op, Step, _).
linalg_is_special(Op, Step) :- linalg_applied(Op, Step, _).
linalg_is_special(Op, Step) :- linalg_twice(Op, Step, _, _).
scalar((Op, Step), Op, apply(Name)) :- linalg_calls(Op, Step, Name).
scalar((Op, Step), Op, apply(Kind)) :-
    linalg_step(Op, Step, Kind), not linalg_is_special(Op, Step), not linalg_calls(Op, Step, _).
scalar_operand((Op, Step), Index, (Op, Other)) :-
    linalg_step(Op, Step, _), not linalg_is_special(Op, Step), body_reads(Op, Step, Index, Other).

%%% Bodies that an op's name implies

linalg_argument(Op, Index, Index) :- linalg_contracts(Op), nest(Op, Op), Index = 0 .. 2.
linalg_yields(Op, 0, 4) :- linalg_contracts(Op).
scalar((Op, 3), Op, apply(mul); (Op, 4), Op, apply(add)) :- linalg_contracts(Op), nest(Op, Op).
scalar_operand((Op, Step), Index, (Op, Other)) :-
    linalg_contracts(Op), nest(Op, Op), (Step, Index, Other) = (3, 0, 0; 3, 1, 1; 4, 0, 2; 4, 1, 3).

linalg_kind("add", add; "sub", sub; "mul", mul; "div", div; "powf", pow; "max_signed", maximum; "min_signed", minimum).
linalg_kind("exp", exp; "log", log; "abs", abs; "negf", neg; "reciprocal", reciprocal; "sqrt", sqrt; "rsqrt", rsqrt).
linalg_kind("square", square; "tanh", tanh; "erf", erf; "select", where).
linalg_elementwise(Op, Count) :- is(Op, "linalg.elementwise"), nest(Op, Op), linalg_inputs(Op, Count).
linalg_argument(Op, Index, Index) :- linalg_elementwise(Op, Count), Index = 0 .. Count - 1.
linalg_yields(Op, 0, Count) :- linalg_elementwise(Op, Count).
scalar((Op, Count), Op, apply(Name)) :- linalg_elementwise(Op, Count), has(Op, "kind", Text), linalg_kind(Text, Name).
scalar_operand((Op, Count), Index, (Op, Index)) :- linalg_elementwise(Op, Count), Index = 0 .. Count - 1.
ignores("linalg.elementwise", "kind").
