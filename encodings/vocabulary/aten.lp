% PyTorch's ATen and prims, and the ops of its quantised graphs. Read with common.lp.
%
% torch.lp and torch_mlir.lp use these rows too, so a setting may be an attribute, an operand or left out.
% An op that writes in place has the row of the one that does not: that is true of its result.

% A call may leave the overload out.
prefix("aten.", "aten.", ".default").
prefix("aten.", "aten.", ".Tensor").
prefix("aten.", "aten.", ".int").
prefix("prims.", "prims.", ".default").
prefix("quantized_decomposed.", "quantized_decomposed.", ".default").

%%% Arguments
%
% aten_takes(Kind, (Position, Name; ...)) stands in for signature/2, since in FX an argument's place is not fixed:
% a value passed by keyword comes last, and a list that holds values is spread over several operands.

% keyword(Op, Name, Index): that operand was passed so. literal(Op, Index, Term): it is a text, or a list of any kind.
#defined keyword/3. #defined literal/3.
constant(Value, Term) :- reads(Op, Index, Value), literal(Op, Index, Term).

aten_place(Op, Name, Position) :- is(Op, Kind), aten_takes(Kind, (Position, Name)).
aten_positionals(Op, Total - Count) :-
    aten_place(Op, _, _), operand_total(Op, Total), Count = #count { Index : keyword(Op, _, Index) }.
aten_is_size(Op, Index) :- reads(Op, Index, Value), constant(Value, _), not value_dtype(Value, _).
aten_is_size(Op, Index) :- reads(Op, Index, Value), value_rank(Value, 0), not value_dtype(Value, _).

% aten_list(Kind, Name, After): a list that may be spread, with so many arguments after it. If that number varies,
% a rule of the kind's own gives the list's aten_length.
aten_spread(Op, Name, First) :-
    is(Op, Kind), aten_list(Kind, Name, _), aten_place(Op, Name, First), aten_positionals(Op, Count), First < Count,
    reads(Op, First, Value), not dialect(Op, torch_mlir), #false : constant(Value, Tuple), element_total(Tuple, _).
aten_length(Op, Count - First - After) :-
    aten_spread(Op, Name, First), is(Op, Kind), aten_list(Kind, Name, After), aten_positionals(Op, Count).
aten_moved(Op, Position) :- aten_place(Op, _, Position), aten_spread(Op, _, First), First <= Position.
aten_index(Op, Name, Position) :- aten_place(Op, Name, Position), not aten_moved(Op, Position).
aten_index(Op, Name, Position + Length - 1) :-
    aten_place(Op, Name, Position), aten_spread(Op, _, First), First < Position, aten_length(Op, Length).

% Where a literal is an attribute too, that tells whether some other list has moved it.
named_operand(Op, Name, Index) :-
    aten_index(Op, Name, Index), aten_positionals(Op, Count), Index < Count, reads(Op, Index, Value),
    constant(Value, Term) : has(Op, Name, Term).
named_operand(Op, Name, Index) :- keyword(Op, Name, Index), Other = Index : keyword(Op, Name, Other).
accounts(Op, Name) :- keyword(Op, Name, 0), Name = ("input"; "self").

aten_states(Op, Name) :- has(Op, Name, Term), Term != none.
aten_states(Op, Name) :- operand_at(Op, Name, _).

% The items of such a list, however it is given. aten_item(Op, Place, Value) and aten_entry(Op, Place, Setting).
aten_list_of(Op, Name) :- is(Op, Kind), aten_list(Kind, Name, _).
aten_item_at(Op, Place, First + Place) :- aten_spread(Op, _, First), aten_length(Op, Length), Place = 0 .. Length - 1.
aten_item_at(Op, Index - First, Index) :-
    aten_list_of(Op, Name), keyword(Op, Name, Index), keyword(Op, Name, First),
    not keyword(Op, Name, First - 1).
aten_item(Op, Place, Value) :- aten_item_at(Op, Place, Index), reads(Op, Index, Value).
aten_item(Op, Place, Value) :- aten_list_of(Op, Name), operand_at(Op, Name, List), list_item(List, Place, Value).
aten_entry(Op, Place, Term) :- aten_item(Op, Place, Value), constant(Value, Term).
aten_entry(Op, Place, value(Value)) :- aten_item(Op, Place, Value), not constant(Value, _).
aten_entry(Op, Place, Term) :- aten_list_of(Op, Name), listed(Op, Name, Place, Term), not aten_item(Op, _, _).
aten_entry_total(Op, Count) :- aten_entry(Op, Count - 1, _), not aten_entry(Op, Count, _).
accounts(Op, in(Index)) :- aten_item_at(Op, _, Index).
accounts(Op, (Name; "syntax")) :- aten_list_of(Op, Name).

% aten_setting(Op, Name, Term): a constant, or value(Value).
aten_setting(Op, Name, Term) :- aten_place(Op, Name, _), given(Op, Name, Term).
aten_setting(Op, Name, value(Value)) :- is_computed(Op, Name), operand_at(Op, Name, Value).

% aten_part(Op, Key, Place, Term) gives the entries of a tuple, and aten_tuple(Op, Key, Tuple) is that tuple.
aten_prefix(Op, Key, 1, (A,)) :- aten_part(Op, Key, 0, A).
aten_prefix(Op, Key, 2, (A, B)) :- aten_prefix(Op, Key, 1, (A,)), aten_part(Op, Key, 1, B).
aten_prefix(Op, Key, 3, (A, B, C)) :- aten_prefix(Op, Key, 2, (A, B)), aten_part(Op, Key, 2, C).
aten_prefix(Op, Key, 4, (A, B, C, D)) :- aten_prefix(Op, Key, 3, (A, B, C)), aten_part(Op, Key, 3, D).
aten_prefix(Op, Key, 5, (A, B, C, D, E)) :- aten_prefix(Op, Key, 4, (A, B, C, D)), aten_part(Op, Key, 4, E).
aten_tuple(Op, Key, Tuple) :- aten_prefix(Op, Key, Count, Tuple), not aten_part(Op, Key, Count, _).

ignored_in((aten; torch; torch_mlir), Name) :- aten_placement(Name).
ignores(Kind, Name) :- aten_takes(Kind, (_, Name)), aten_placement(Name).
aten_placement("device"; "layout"; "memory_format"; "pin_memory"; "non_blocking"; "copy"; "requires_grad"; "inplace").

%%% Products

aten_product("aten.matmul.default"; "aten.mm.default"; "aten.bmm.default"; "aten.mv.default"; "aten.dot.default").
spells(Kind, matmul) :- aten_product(Kind).
alias(("aten.linalg_matmul.default"; "aten._int_mm.default"), "aten.matmul.default").

% Each group of rows meets a matrix of its own. The groups' offsets stay unaccounted.
aten_takes("aten._grouped_mm.default", (2, "offs"; 3, "bias"; 4, "out_dtype")).
spells("aten._grouped_mm.default", plus(matmul, "bias"); "transformers.grouped_mm_fallback.default", matmul).

aten_affine("aten.addmm.default"; "aten.baddbmm.default"; "aten.addmv.default").
aten_takes(Kind, (3, "beta"; 4, "alpha")) :- aten_affine(Kind).
spells(Kind, plus(times((matmul, in(1), in(2)), "alpha"), times(in(0), "beta"))) :- aten_affine(Kind).

% A linear layer's weights are stored one row an output.
aten_takes("aten.linear.default", (0, "input"; 1, "weight"; 2, "bias")).
spells("aten.linear.default", plus(with((matmul, "input", "weight"), transpose_b, 1), "bias")).

aten_takes("aten._weight_int8pack_mm.default", (2, "scales")).
spells("aten._weight_int8pack_mm.default", with((matmul, in(0), real(in(1), "scales", none)), transpose_b, 1)).
spells("aten.outer.default", (mul, with((reshape, in(0)), unsqueezes, (1,)), in(1))).

aten_takes("aten.einsum.default", (0, "equation"; 1, "tensors"; 2, "path")).
aten_list("aten.einsum.default", "tensors", 0).
ignores("aten.einsum.default", ("equation"; "path")).
einsum(Op, item(0), item(1), Equation) :-
    is(Op, "aten.einsum.default"), given(Op, "equation", Equation), aten_entry_total(Op, 2).
operand_at(Op, item(Place), Value) :- is(Op, "aten.einsum.default"), aten_item(Op, Place, Value).
is_leaf(Op, item(Place)) :- term(Op, item(Place)).

%%% Convolutions

aten_conv("aten.conv1d.default"; "aten.conv2d.default"; "aten.conv3d.default").
alias("aten.conv1d.padding", "aten.conv1d.default"; "aten.conv2d.padding", "aten.conv2d.default").
alias("aten.conv3d.padding", "aten.conv3d.default").
aten_takes(Kind, (5, "dilation"; 6, "groups")) :- aten_conv(Kind).
spells(Kind, (conv, "input", "weight", "bias")) :- aten_conv(Kind).
accounts(Op, "padding") :- is(Op, Kind), aten_conv(Kind), given(Op, "padding", "valid").

aten_conv_transpose("aten.conv_transpose1d.default"; "aten.conv_transpose2d.input"; "aten.conv_transpose3d.input").
aten_takes(Kind, (5, "output_padding"; 6, "groups"; 7, "dilation")) :- aten_conv_transpose(Kind).
spells(Kind, (conv_transpose, "input", "weight", "bias")) :- aten_conv_transpose(Kind).

% One op does both.
aten_either("aten.convolution.default"; "aten._convolution.default").
aten_takes(Kind, (5, "dilation"; 6, "transposed"; 7, "output_padding"; 8, "groups")) :- aten_either(Kind).
aten_takes("aten._convolution.default", (9, "benchmark"; 10, "deterministic"; 11, "cudnn_enabled"; 12, "allow_tf32")).
ignores(Kind, ("transposed"; "benchmark"; "deterministic"; "cudnn_enabled"; "allow_tf32")) :- aten_either(Kind).
means(Op, (Operation, "input", "weight", "bias")) :-
    is(Op, Kind), aten_either(Kind), given(Op, "transposed", Flag), (Flag, Operation) = (0, conv; 1, conv_transpose).

aten_convolution(Kind) :- aten_conv(Kind).
aten_convolution(Kind) :- aten_conv_transpose(Kind).
aten_convolution(Kind) :- aten_either(Kind).
aten_takes(Kind, (0, "input"; 1, "weight"; 2, "bias"; 3, "stride"; 4, "padding")) :- aten_convolution(Kind).
aten_slides(Kind) :- aten_convolution(Kind).
renames(Kind, "groups", groups) :- aten_slides(Kind).
assumes(Kind, ("stride"; "dilation"), ones) :- aten_slides(Kind).

% An input with no batch has as many axes as the weight, less one.
says(Op, channel_axis, 0) :-
    is(Op, Kind), aten_convolution(Kind), input_rank(Op, Rank), operand_at(Op, "weight", Weight),
    value_rank(Weight, Rank + 1).

%%% Arithmetic

aten_sum("aten.add.Tensor", (add, in(0), times("other", "alpha"))).
aten_sum("aten.sub.Tensor", (sub, in(0), times("other", "alpha"))).
aten_sum("aten.rsub.Tensor", (sub, "other", times(in(0), "alpha"))).
spells(Kind, Term) :- aten_sum(Kind, Term).
aten_takes(Kind, (0, "self"; 1, "other"; 2, "alpha")) :- aten_sum(Kind, _).
alias(("aten.add.Scalar"; "aten.add_.Tensor"; "aten.add_.Scalar"), "aten.add.Tensor").
alias(("aten.sub.Scalar"; "aten.sub_.Tensor"; "aten.sub_.Scalar"; "aten.subtract.Tensor"), "aten.sub.Tensor").
alias("aten.rsub.Scalar", "aten.rsub.Tensor").

aten_binary("prims.add.default", add; "prims.sub.default", sub; "prims.pow.default", pow).
aten_binary(("aten.mul.Tensor"; "aten.mul.Scalar"; "aten.mul_.Tensor"; "aten.mul_.Scalar"; "prims.mul.default"), mul).
aten_binary(("aten.div.Tensor"; "aten.div.Scalar"; "aten.div_.Tensor"; "aten.div_.Scalar"; "prims.div.default"), div).
aten_binary(("aten.multiply.Tensor"; "aten.multiply.Scalar"), mul).
aten_binary(("aten.divide.Tensor"; "aten.divide.Scalar"; "aten.true_divide.Tensor"), div).
aten_binary(("aten.maximum.default"; "aten.max.other"; "prims.maximum.default"), maximum).
aten_binary(("aten.minimum.default"; "aten.min.other"; "prims.minimum.default"), minimum).
aten_takes(Kind, (0, "self"; 1, "other")) :- aten_binary(Kind, _).
means(Op, (Operation, in(0), "other")) :- is(Op, Kind), aten_binary(Kind, Operation), not aten_rounds(Op).
aten_rounds(Op) :- aten_states(Op, "rounding_mode").

aten_takes("aten.pow.Tensor_Scalar", (0, "self"; 1, "exponent")).
spells("aten.pow.Tensor_Scalar", (pow, in(0), "exponent")).
alias(("aten.pow.Tensor_Tensor"; "aten.pow.Scalar"; "aten.pow_.Scalar"), "aten.pow.Tensor_Scalar").
aten_takes("aten.addcmul.default", (3, "value")).
spells("aten.addcmul.default", (add, in(0), times((mul, in(1), in(2)), "value"))).
alias("aten.addcmul_.default", "aten.addcmul.default").
spells("prims.fma.default", (add, (mul, in(0), in(1)), in(2))).

spells(("aten.neg.default"; "aten.neg_.default"; "aten.negative.default"; "prims.neg.default"), neg).
spells(("aten.abs.default"; "prims.abs.default"), abs; "aten.isnan.default", is_nan; "aten.square.default", square).
spells(("aten.sqrt.default"; "aten.sqrt_.default"; "prims.sqrt.default"), sqrt).
spells(("aten.rsqrt.default"; "aten.rsqrt_.default"; "prims.rsqrt.default"), rsqrt).
spells(("aten.reciprocal.default"; "prims.reciprocal.default"), reciprocal).
spells(("aten.exp.default"; "aten.exp_.default"; "prims.exp.default"), exp).
spells(("aten.log.default"; "prims.log.default"), log).
spells(("aten.sin.default"; "prims.sin.default"), sin; ("aten.cos.default"; "prims.cos.default"), cos).
spells(("aten.erf.default"; "aten.special_erf.default"; "prims.erf.default"), erf).
spells(("aten.erfc.default"; "aten.special_erfc.default"; "prims.erfc.default"), erfc).
spells("aten.special_ndtr.default", (div, (add, (erf, (div, in(0), (sqrt, lit(2)))), lit(1)), lit(2))).

%%% Bounds and choices

aten_takes("aten.clamp_min.default", (1, "min"); "aten.clamp_max.default", (1, "max")).
spells("aten.clamp_min.default", (maximum, in(0), "min"); "aten.clamp_max.default", (minimum, in(0), "max")).
aten_takes("aten.clamp.default", (1, "min"; 2, "max")).
spells("aten.clamp.default", (clip, in(0), "min", "max")).
alias(("aten.clamp.Tensor"; "aten.clamp_.default"; "aten.clip.default"), "aten.clamp.default").
aten_takes("aten.hardtanh.default", (1, "min_val"; 2, "max_val")).
defaults("aten.hardtanh.default", "min_val", -1; "aten.hardtanh.default", "max_val", 1).
spells("aten.hardtanh.default", (clip, in(0), "min_val", "max_val")).
alias("aten.hardtanh_.default", "aten.hardtanh.default").

aten_takes("aten.where.self", (0, "condition"; 1, "self"; 2, "other")).
means(Op, (where, "condition", "self", "other")) :- is(Op, "aten.where.self"), is_present(Op, "self").
alias(("aten.where.Scalar"; "aten.where.ScalarSelf"; "aten.where.ScalarOther"), "aten.where.self").
aten_takes("prims.where.default", (1, "a"; 2, "b")).
spells("prims.where.default", where).
aten_takes("aten.masked_fill.Scalar", (1, "mask"; 2, "value")).
spells("aten.masked_fill.Scalar", (where, "mask", "value", in(0))).
alias(("aten.masked_fill.Tensor"; "aten.masked_fill_.Scalar"; "aten.masked_fill_.Tensor"), "aten.masked_fill.Scalar").

% A clip with no bounds makes infinities finite.
aten_takes("aten.nan_to_num.default", (1, "nan"; 2, "posinf"; 3, "neginf")).
defaults("aten.nan_to_num.default", "nan", 0).
assumes("aten.nan_to_num.default", ("posinf"; "neginf"), none).
spells("aten.nan_to_num.default", (where, (is_nan, in(0)), "nan", (clip, in(0)))).

%%% Activations

spells(("aten.relu.default"; "aten.relu_.default"), relu; "aten.relu6.default", (clip, in(0), lit(0), lit(6))).
spells(("aten.tanh.default"; "aten.tanh_.default"; "prims.tanh.default"), tanh).
spells(("aten.sigmoid.default"; "aten.sigmoid_.default"; "aten.special_expit.default"), sigmoid).
spells(("aten.silu.default"; "aten.silu_.default"), silu; "aten.mish.default", mish).
spells(("aten.hardswish.default"; "aten.hardswish_.default"), hard_swish).
spells(("aten.hardsigmoid.default"; "aten.hardsigmoid_.default"), with(hard_sigmoid, alpha, float("0.16666667"))).

aten_takes("aten.gelu.default", (1, "approximate"); "aten.leaky_relu.default", (1, "negative_slope")).
spells("aten.gelu.default", gelu; "aten.leaky_relu.default", leaky_relu).
renames("aten.gelu.default", "approximate", approximate; "aten.leaky_relu.default", "negative_slope", alpha).
alias("aten.gelu_.default", "aten.gelu.default"; "aten.leaky_relu_.default", "aten.leaky_relu.default").

aten_takes("aten.elu.default", (1, "alpha"; 2, "scale"; 3, "input_scale")).
spells("aten.elu.default", elu).
renames("aten.elu.default", "alpha", alpha).
assumes("aten.elu.default", ("scale"; "input_scale"), 1).

% Above the threshold it gives its operand, from which a softplus no longer differs in float32 at 20.
aten_takes("aten.softplus.default", (1, "beta"; 2, "threshold")).
spells("aten.softplus.default", softplus).
assumes("aten.softplus.default", "beta", 1; "aten.softplus.default", "threshold", 20).

%%% Softmax

% aten_operand(Op, Term): the first operand, cast to the dtype that the op was told to work in.
aten_widens(Op, Dtype) :-
    aten_place(Op, ("dtype"; "half_to_float"; "output_dtype"), _), reads(Op, 0, Before), gives(Op, 0, After),
    value_dtype(Before, Own), value_dtype(After, Dtype), Own != Dtype.
aten_operand(Op, with((cast, in(0)), dtype, Dtype)) :- aten_widens(Op, Dtype), not is_whole(Dtype).
aten_operand(Op, in(0)) :- aten_place(Op, _, _), is_whole(Dtype) : aten_widens(Op, Dtype).

aten_softmax(("aten.softmax.int"; "aten.special_softmax.default"; "aten._safe_softmax.default"), softmax, "dtype").
aten_softmax("aten._softmax.default", softmax, "half_to_float"; "aten.log_softmax.int", log_softmax, "dtype").
aten_softmax("aten._log_softmax.default", log_softmax, "half_to_float").
aten_takes(Kind, (1, "dim"; 2, Precision)) :- aten_softmax(Kind, _, Precision).
means(Op, (Operation, X)) :- is(Op, Kind), aten_softmax(Kind, Operation, _), aten_operand(Op, X), is_present(Op, "dim").
renames(Kind, "dim", axes) :- aten_softmax(Kind, _, _).
ignores(Kind, Precision) :- aten_softmax(Kind, _, Precision).

% Inductor works out a softmax's maximum and its sum in one pass.
aten_takes("prims.prepare_softmax_online.default", (1, "dim")).
renames("prims.prepare_softmax_online.default", "dim", axes).
spells("prims.prepare_softmax_online.default", (reduce_max, in(0))).
means(Op, 1, (reduce_sum, (exp, (sub, in(0), (reduce_max, in(0)))))) :- is(Op, "prims.prepare_softmax_online.default").

%%% Reductions

aten_reduction("aten.sum.dim_IntList", reduce_sum; "aten.mean.dim", reduce_mean; "aten.prod.dim_int", reduce_prod).
aten_takes(("aten.sum.dim_IntList"; "aten.mean.dim"; "aten.prod.dim_int"), (3, "dtype")).
aten_reduction(("aten.amax.default"; "aten.max.dim"), reduce_max; ("aten.amin.default"; "aten.min.dim"), reduce_min).
aten_takes(Kind, (1, "dim"; 2, "keepdim")) :- aten_reduction(Kind, _).

% In Python these are the names of all the overloads. torch.lp sorts those out.
aten_whole("aten.sum.default", reduce_sum; "aten.mean.default", reduce_mean; "aten.prod.default", reduce_prod).
aten_takes(("aten.sum.default"; "aten.mean.default"; "aten.prod.default"), (1, "dtype")).
aten_whole("aten.max.default", reduce_max; "aten.min.default", reduce_min).
aten_bare(Op) :- is(Op, Kind), aten_whole(Kind, _), not reads(Op, 1, _), not has(Op, "dim", _).
aten_bare(Op) :- is(Op, Kind), aten_whole(Kind, _), dialect(Op, torch_mlir).
means(Op, with(Operation, keepdims, 0)) :- aten_bare(Op), is(Op, Kind), aten_whole(Kind, Operation).
ignores(Kind, "dtype") :- aten_whole(Kind, _).

aten_primitive("prims.sum.default", reduce_sum; "prims.prod.default", reduce_prod).
aten_primitive("prims.amax.default", reduce_max; "prims.amin.default", reduce_min).
aten_takes(Kind, (1, "dims"; 2, "output_dtype")) :- aten_primitive(Kind, _).
aten_takes("prims.var.default", (1, "dims"; 2, "correction"; 3, "output_dtype")).
spells("prims.var.default", variance).

means(Op, (Operation, X)) :- is(Op, Kind), aten_reduction(Kind, Operation), aten_operand(Op, X).
means(Op, (Operation, X)) :- is(Op, Kind), aten_primitive(Kind, Operation), aten_operand(Op, X).

aten_takes("aten.logsumexp.default", (1, "dim"; 2, "keepdim")).
spells("aten.logsumexp.default", (log, (reduce_sum, (exp, in(0))))).

aten_vector_norm("aten.linalg_vector_norm.default", "ord"; "aten.norm.ScalarOpt_dim", "p").
aten_takes(Kind, (1, Order; 2, "dim"; 3, "keepdim")) :- aten_vector_norm(Kind, Order).
aten_takes("aten.linalg_vector_norm.default", (4, "dtype")).
defaults(Kind, Order, 2) :- aten_vector_norm(Kind, Order).
ignores(Kind, Order) :- aten_vector_norm(Kind, Order).
aten_order(Op, Number, X) :- is(Op, Kind), aten_vector_norm(Kind, Order), given(Op, Order, Number), aten_operand(Op, X).
means(Op, (sqrt, (reduce_sum, (square, X)))) :- aten_order(Op, 2, X).
means(Op, (reduce_sum, (abs, X))) :- aten_order(Op, 1, X).

% `unbiased` is a correction of 1 or 0.
aten_spread_of(("aten.var.correction"; "aten.var_mean.correction"), variance, "correction").
aten_spread_of(("aten.var.dim"; "aten.var_mean.dim"), variance, "unbiased").
aten_spread_of("aten.std.correction", (sqrt, variance), "correction"; "aten.std.dim", (sqrt, variance), "unbiased").
aten_takes(Kind, (1, "dim"; 2, Name; 3, "keepdim")) :- aten_spread_of(Kind, _, Name).
spells(Kind, Term) :- aten_spread_of(Kind, Term, _).
means(Op, 1, reduce_mean) :- is(Op, ("aten.var_mean.correction"; "aten.var_mean.dim")).
aten_corrected(Kind, Name) :- aten_spread_of(Kind, _, Name).
aten_corrected("prims.var.default", "correction").
defaults(Kind, Name, 1) :- aten_corrected(Kind, Name).
renames(Kind, Name, correction) :- aten_corrected(Kind, Name).

% An empty list of axes means all of them, but for a primitive it means none.
aten_reduces(Kind) :- aten_takes(Kind, (_, "keepdim")).
defaults(Kind, "keepdim", 0) :- aten_reduces(Kind).
renames(Kind, "keepdim", keepdims) :- aten_reduces(Kind).
ignores(Kind, ("dim"; "dtype")) :- aten_reduces(Kind).
renamed(Op, "dim", axes) :- is(Op, Kind), aten_reduces(Kind), not given(Op, "dim", ()).
aten_drops_axes(Kind) :- aten_takes(Kind, (_, "output_dtype")), aten_takes(Kind, (_, "dims")).
renames(Kind, "dims", axes) :- aten_drops_axes(Kind).
ignores(Kind, "output_dtype") :- aten_drops_axes(Kind).
says(Op, keepdims, 0) :- is(Op, Kind), aten_drops_axes(Kind).

%%% Pools

aten_max_pool("aten.max_pool1d.default"; "aten.max_pool2d.default"; "aten.max_pool3d.default").
aten_max_pool("aten.max_pool2d_with_indices.default"; "prims._low_memory_max_pool_with_offsets.default").
aten_takes(Kind, (1, "kernel_size"; 2, "stride"; 3, "padding"; 4, "dilation"; 5, "ceil_mode")) :- aten_max_pool(Kind).
spells(Kind, max_pool) :- aten_max_pool(Kind).
assumes(Kind, "dilation", ones) :- aten_max_pool(Kind).

aten_avg_pool("aten.avg_pool1d.default"; "aten.avg_pool2d.default"; "aten.avg_pool3d.default").
aten_takes(Kind, (1, "kernel_size"; 2, "stride"; 3, "padding"; 4, "ceil_mode"; 5, "count_include_pad")) :-
    aten_avg_pool(Kind).
spells(Kind, avg_pool) :- aten_avg_pool(Kind).
assumes(Kind, "count_include_pad", 1) :- aten_avg_pool(Kind).

aten_adaptive("aten.adaptive_avg_pool1d.default"; "aten.adaptive_avg_pool2d.default").
aten_adaptive("aten._adaptive_avg_pool2d.default").
aten_takes(Kind, (1, "output_size")) :- aten_adaptive(Kind).
spells(Kind, avg_pool) :- aten_adaptive(Kind).

%%% Norms

aten_batch_norm("aten.batch_norm.default"; "aten.native_batch_norm.default").
aten_batch_norm("aten._native_batch_norm_legit.default"; "aten._native_batch_norm_legit_functional.default").
aten_takes(Kind, (5, "training"; 6, "momentum"; 7, "eps")) :- aten_batch_norm(Kind).
aten_takes("aten.batch_norm.default", (8, "cudnn_enabled")).
aten_takes("aten.cudnn_batch_norm.default", (5, "training"; 6, "exponential_average_factor"; 7, "epsilon")).
aten_takes("aten._native_batch_norm_legit_no_training.default", (5, "momentum"; 6, "eps")).
aten_running(Kind, "eps") :- aten_batch_norm(Kind).
aten_running("aten.cudnn_batch_norm.default", "epsilon"; "aten._native_batch_norm_legit_no_training.default", "eps").
aten_takes(Kind, (1, "weight"; 2, "bias"; 3, "running_mean"; 4, "running_var")) :- aten_running(Kind, _).
spells(Kind, (batch_norm, in(0), "weight", "bias", "running_mean", "running_var", Eps)) :- aten_running(Kind, Eps).
renames(Kind, "training", training) :- aten_running(Kind, _).
ignores(Kind, ("momentum"; "exponential_average_factor"; "cudnn_enabled")) :- aten_running(Kind, _).

aten_takes("aten._native_batch_norm_legit.no_stats", (1, "weight"; 2, "bias"; 3, "training"; 4, "momentum"; 5, "eps")).
spells("aten._native_batch_norm_legit.no_stats", (batch_norm, in(0), "weight", "bias", none, none, "eps")).
renames("aten._native_batch_norm_legit.no_stats", "training", training).
ignores("aten._native_batch_norm_legit.no_stats", "momentum").

% Told not to use its input's statistics, it is a batch norm.
aten_takes("aten.instance_norm.default", (1, "weight"; 2, "bias"; 3, "running_mean"; 4, "running_var")).
aten_takes("aten.instance_norm.default", (5, "use_input_stats"; 6, "momentum"; 7, "eps"; 8, "cudnn_enabled")).
aten_per_instance(Op, Flag) :- is(Op, "aten.instance_norm.default"), given(Op, "use_input_stats", Flag).
means(Op, (instance_norm, in(0), "weight", "bias", "eps")) :- aten_per_instance(Op, 1).
means(Op, (batch_norm, in(0), "weight", "bias", "running_mean", "running_var", "eps")) :- aten_per_instance(Op, 0).
accounts(Op, ("running_mean"; "running_var"; "use_input_stats"; "momentum"; "cudnn_enabled")) :-
    aten_per_instance(Op, _).

aten_takes("aten.group_norm.default", (1, "num_groups"; 2, "weight"; 3, "bias"; 4, "eps"; 5, "cudnn_enabled")).
aten_takes("aten.native_group_norm.default", (1, "weight"; 2, "bias"; 3, "N"; 4, "C"; 5, "HxW"; 6, "group"; 7, "eps")).
spells(("aten.group_norm.default"; "aten.native_group_norm.default"), (group_norm, in(0), "weight", "bias", "eps")).
renames("aten.group_norm.default", "num_groups", groups; "aten.native_group_norm.default", "group", groups).
ignores("aten.group_norm.default", "cudnn_enabled"; "aten.native_group_norm.default", ("N"; "C"; "HxW")).
defaults(("aten.group_norm.default"; "aten.layer_norm.default"), "eps", float("1e-05")).

aten_trailing(Kind, (layer_norm, in(0), "weight", "bias", "eps")) :-
    Kind = ("aten.layer_norm.default"; "aten.native_layer_norm.default").
aten_trailing(("aten.rms_norm.default"; "aten._fused_rms_norm.default"), (rms_norm, in(0), "weight", "eps")).
aten_takes(("aten.layer_norm.default"; "aten.native_layer_norm.default"), (3, "bias"; 4, "eps")).
aten_takes(("aten.rms_norm.default"; "aten._fused_rms_norm.default"), (3, "eps")).
aten_takes("aten.layer_norm.default", (5, "cudnn_enable")).
ignores("aten.layer_norm.default", "cudnn_enable").
aten_takes(Kind, (1, "normalized_shape"; 2, "weight")) :- aten_trailing(Kind, _).
means(Op, with(Term, axes, from(-Count))) :- is(Op, Kind), aten_trailing(Kind, Term), aten_entry_total(Op, Count).

% The sizes end where the weight, or its absence, begins.
aten_list(("aten.layer_norm.default"; "aten.rms_norm.default"), "normalized_shape", varies).
aten_list("aten.native_layer_norm.default", "normalized_shape", 3).
aten_list("aten._fused_rms_norm.default", "normalized_shape", 2).
aten_sizes_up_to(Op, 1) :- aten_spread(Op, "normalized_shape", 1), aten_is_size(Op, 1).
aten_sizes_up_to(Op, Index + 1) :- aten_sizes_up_to(Op, Index), aten_is_size(Op, Index + 1).
aten_length(Op, Last) :-
    aten_sizes_up_to(Op, Last), not aten_is_size(Op, Last + 1), value_dtype(Value, _) : reads(Op, Last + 1, Value).

% With no eps it takes that of the dtype that it sums in.
aten_lacks_eps(Op) :- is(Op, ("aten.rms_norm.default"; "aten._fused_rms_norm.default")), not aten_states(Op, "eps").
aten_is_double(Op) :- aten_lacks_eps(Op), reads(Op, 0, Value), value_dtype(Value, "float64").
given(Op, "eps", float("2.220446e-16")) :- aten_is_double(Op).
given(Op, "eps", float("1.1920929e-07")) :- aten_lacks_eps(Op), not aten_is_double(Op).

%%% Attention

aten_attention("aten.scaled_dot_product_attention.default", "attn_mask").
aten_takes("aten.scaled_dot_product_attention.default", (3, "attn_mask"; 4, "dropout_p"; 5, "is_causal"; 6, "scale")).
aten_takes("aten.scaled_dot_product_attention.default", (7, "enable_gqa")).
aten_attention("aten._scaled_dot_product_attention_math.default", "attn_mask").
aten_takes(
    "aten._scaled_dot_product_attention_math.default",
    (3, "attn_mask"; 4, "dropout_p"; 5, "is_causal"; 6, "dropout_mask"; 7, "scale"; 8, "enable_gqa")
).
aten_attention("aten._scaled_dot_product_efficient_attention.default", "attn_bias").
aten_takes(
    "aten._scaled_dot_product_efficient_attention.default",
    (3, "attn_bias"; 4, "compute_log_sumexp"; 5, "dropout_p"; 6, "is_causal"; 7, "scale")
).
aten_attention("aten._scaled_dot_product_cudnn_attention.default", "attn_bias").
aten_takes(
    "aten._scaled_dot_product_cudnn_attention.default",
    (3, "attn_bias"; 4, "compute_log_sumexp"; 5, "dropout_p"; 6, "is_causal"; 7, "return_debug_mask"; 8, "scale")
).
aten_attention("aten._scaled_dot_product_fused_attention_overrideable.default", "attn_bias").
aten_takes(
    "aten._scaled_dot_product_fused_attention_overrideable.default",
    (3, "attn_bias"; 4, "dropout_p"; 5, "is_causal"; 6, "return_debug_mask"; 7, "scale")
).
aten_attention("aten._scaled_dot_product_flash_attention.default", none).
aten_takes(
    "aten._scaled_dot_product_flash_attention.default",
    (3, "dropout_p"; 4, "is_causal"; 5, "return_debug_mask"; 6, "scale")
).
aten_attention("aten._scaled_dot_product_flash_attention_for_cpu.default", "attn_mask").
aten_takes(
    "aten._scaled_dot_product_flash_attention_for_cpu.default",
    (3, "dropout_p"; 4, "is_causal"; 5, "attn_mask"; 6, "scale")
).
aten_takes(Kind, (0, "query"; 1, "key"; 2, "value")) :- aten_attention(Kind, _).
spells(Kind, (attention, "query", "key", "value", Mask)) :- aten_attention(Kind, Mask).
renames(Kind, "scale", scale; Kind, "is_causal", is_causal; Kind, "dropout_p", dropout) :- aten_attention(Kind, _).
ignores(Kind, ("enable_gqa"; "compute_log_sumexp"; "return_debug_mask")) :- aten_attention(Kind, _).

% The whole layer: it projects its three inputs, and its result. Its mask is true where a key is left out.
aten_takes(
    "aten._native_multi_head_attention.default",
    (3, "embed_dim"; 4, "num_head"; 5, "qkv_weight"; 6, "qkv_bias"; 7, "proj_weight"; 8, "proj_bias"; 9, "mask";
     10, "need_weights"; 11, "average_attn_weights"; 12, "mask_type")
).
spells(
    "aten._native_multi_head_attention.default",
    plus(with((matmul, (attention, in(0), in(1), in(2), "mask"), "proj_weight"), transpose_b, 1), "proj_bias")
).
renames("aten._native_multi_head_attention.default", "num_head", heads).
ignores(
    "aten._native_multi_head_attention.default",
    ("embed_dim"; "qkv_weight"; "qkv_bias"; "need_weights"; "average_attn_weights"; "mask_type")
).
says(Op, projected, 1) :- is(Op, "aten._native_multi_head_attention.default").
says(Op, mask_inverted, 1) :- is(Op, "aten._native_multi_head_attention.default"), is_present(Op, "mask").

%%% Copies and casts

spells(
    ("aten.clone.default"; "aten.contiguous.default"; "aten.alias.default"; "aten.alias_copy.default";
     "aten.detach.default"; "aten.detach_.default"; "aten.detach_copy.default"; "aten.lift_fresh_copy.default";
     "aten.scalar_tensor.default"; "prims.clone.default"; "prims.view_of.default"; "prims.device_put.default";
     "prims.inductor_force_stride_order.default"),
    identity
).
aten_takes(("aten.clone.default"; "aten.contiguous.default"), (1, "memory_format")).
aten_takes("aten.scalar_tensor.default", (0, "s"; 1, "dtype"; 2, "layout"; 3, "device"; 4, "pin_memory")).
ignores("aten.scalar_tensor.default", "dtype").
aten_only_first(Op) :- is(Op, ("prims.device_put.default"; "prims.inductor_force_stride_order.default")).

% aten_only_first(Op): whatever else it is given only tells the type or the place of its result.
accounts(Op, in(Index)) :- aten_only_first(Op), reads(Op, Index, _).
accounts(Op, Key) :- aten_only_first(Op), has(Op, Key, _).

aten_dropout("aten.dropout.default"; "aten.dropout_.default"; "aten.native_dropout.default").
aten_takes(Kind, (1, "p"; 2, "train")) :- aten_dropout(Kind).
spells(Kind, dropout) :- aten_dropout(Kind).
ignores(Kind, ("p"; "train")) :- aten_dropout(Kind).
says(Op, training, 1) :- is(Op, Kind), aten_dropout(Kind), not given(Op, "train", 0), not given(Op, "p", 0).

aten_cast("aten.to.dtype"; "aten.to.device"; "aten.to.dtype_layout"; "aten.to.other"; "aten._to_copy.default").
aten_cast("aten.type_as.default"; "prims.convert_element_type.default").
aten_cast("quantized_decomposed.convert_element_type.no_fuse").
aten_cast("dim_order_ops._to_dim_order_copy.default"; "dim_order_ops._clone_dim_order.default").
aten_only_first(Op) :- is(Op, Kind), aten_cast(Kind).

% Where the dump states no types, the dtype is still among the arguments.
aten_dtype("float16"; "bfloat16"; "float32"; "float64").
aten_dtype(Name) :- is_whole(Name).
aten_asked(Op, Dtype) :- is(Op, Kind), aten_cast(Kind), has(Op, "dtype", Dtype), aten_dtype(Dtype).
aten_asked(Op, Dtype) :- is(Op, Kind), aten_cast(Kind), literal(Op, _, Dtype), aten_dtype(Dtype).
converts(Op, Dtype) :- aten_asked(Op, Dtype).
casts(Op) :- is(Op, Kind), aten_cast(Kind), not aten_asked(Op, _).

aten_quantize(
    "quantized_decomposed.quantize_per_tensor.default"; "quantized_decomposed.quantize_per_tensor.tensor";
    "quantized_decomposed.quantize_per_tensor.tensor2"; "quantized_decomposed.quantize_per_channel.default";
    "quantized_decomposed.quantize_per_channel_group.default"; "quantized_decomposed.quantize_per_token.default"
).
aten_dequantize(
    "quantized_decomposed.dequantize_per_tensor.default"; "quantized_decomposed.dequantize_per_tensor.tensor";
    "quantized_decomposed.dequantize_per_tensor.tensor2"; "quantized_decomposed.dequantize_per_channel.default";
    "quantized_decomposed.dequantize_per_channel_group.default"; "quantized_decomposed.dequantize_per_token.default"
).
spells(Kind, quantize) :- aten_quantize(Kind).
spells(Kind, real(in(0), in(1), in(2))) :- aten_dequantize(Kind).
spells("quantized_decomposed.fake_quant_per_channel.default", (dequantize, quantize)).
aten_only_first(Op) :- is(Op, Kind), aten_quantize(Kind).
aten_only_first(Op) :- is(Op, Kind), aten_dequantize(Kind).
aten_only_first(Op) :- is(Op, "quantized_decomposed.fake_quant_per_channel.default").

%%% Reshapes

aten_sized(("aten.view.default"; "aten.view_copy.default"; "aten._unsafe_view.default"), reshape, "size").
aten_sized(("aten.reshape.default"; "prims.reshape.default"), reshape, "shape").
aten_sized(("aten.expand.default"; "aten.expand_copy.default"; "aten.broadcast_to.default"), broadcast, "size").
aten_sized("aten.repeat.default", tile, "repeats"; "aten.tile.default", tile, "dims").
aten_takes(Kind, (1, Name)) :- aten_sized(Kind, _, Name).
aten_list(Kind, Name, 0) :- aten_sized(Kind, _, Name).
aten_takes(("aten.expand.default"; "aten.expand_copy.default"), (2, "implicit")).
ignores(("aten.expand.default"; "aten.expand_copy.default"), "implicit").

% In Python a view may be given a dtype, and then it reads the same bits as other numbers.
aten_reinterprets(Op) :- is(Op, "aten.view.default"), literal(Op, 1, _).
aten_reinterprets(Op) :- is(Op, "aten.view.default"), has(Op, "dtype", _).
means(Op, Operation) :- is(Op, Kind), aten_sized(Kind, Operation, _), not aten_reinterprets(Op).

% A size of 0 is not a copy here. A lone size that is computed may be a whole shape.
aten_part(Op, sizes, Place, Size) :- is(Op, Kind), aten_sized(Kind, _, _), aten_entry(Op, Place, Size).
says(Op, (sizes; repeats), Sizes) :-
    aten_tuple(Op, sizes, Sizes), not aten_entry(Op, _, 0), #false : Sizes = (value(_),).

aten_shaped(("aten.view_as.default"; "aten.reshape_as.default"; "aten.unflatten.int"; "aten.ravel.default"), reshape).
aten_shaped(("aten.squeeze_copy.default"; "aten._reshape_alias.default"; "prims.split_dim.default"), reshape).
aten_shaped(("aten.squeeze.default"; "aten.item.default"; "aten._local_scalar_dense.default"), reshape).
aten_shaped("aten.expand_as.default", broadcast).
aten_shaped("aten.repeat_interleave.self_int", tile; ("aten.pad.default"; "aten.constant_pad_nd.default"), pad).
spells(Kind, Operation) :- aten_shaped(Kind, Operation).
aten_only_first(Op) :- is(Op, Kind), aten_shaped(Kind, _).

aten_flatten("aten.flatten.using_ints", "start_dim", "end_dim"; "prims.collapse_view.default", "start", "end").
aten_takes(Kind, (1, First; 2, Last)) :- aten_flatten(Kind, First, Last).
defaults("aten.flatten.using_ints", "start_dim", 0; "aten.flatten.using_ints", "end_dim", -1).
spells(Kind, reshape) :- aten_flatten(Kind, _, _).
ignores(Kind, (First; Last)) :- aten_flatten(Kind, First, Last).
says(Op, flattens, (From, To)) :-
    is(Op, Kind), aten_flatten(Kind, First, Last), given(Op, First, From), given(Op, Last, To).

aten_unit_axes(("aten.unsqueeze.default"; "aten.unsqueeze_.default"; "aten.unsqueeze_copy.default"), unsqueezes, "dim").
aten_unit_axes(("aten.squeeze.dim"; "aten.squeeze_.dim"; "aten.squeeze_copy.dim"), squeezes, "dim").
aten_unit_axes(("aten.squeeze.dims"; "aten.squeeze_copy.dims"), squeezes, "dim").
aten_unit_axes("prims.squeeze.default", squeezes, "dimensions").
aten_takes(Kind, (1, Name)) :- aten_unit_axes(Kind, _, Name).
spells(Kind, reshape) :- aten_unit_axes(Kind, _, _).
ignores(Kind, Name) :- aten_unit_axes(Kind, _, Name).
aten_part(Op, Key, Place, Axis) :- is(Op, Kind), aten_unit_axes(Kind, Key, Name), listed(Op, Name, Place, Axis).
says(Op, unsqueezes, Axes) :- aten_tuple(Op, unsqueezes, Axes).

% A squeeze leaves an axis of another size than 1 as it is.
says(Op, squeezes, Axes) :-
    aten_tuple(Op, squeezes, Axes), aten_prefix(Op, squeezes, Count, Axes), input_rank(Op, Rank), gives(Op, 0, After),
    value_rank(After, Rank - Count).

% A view by strides is a reshape if it takes all of its operand, row by row, and no view has reordered that.
inherits("aten.as_strided.default", "kind").
aten_takes("aten.as_strided.default", (1, "size"; 2, "stride"; 3, "storage_offset")).
alias("aten.as_strided_copy.default", "aten.as_strided.default").
aten_strided(Op, Before, After) :- is(Op, "aten.as_strided.default"), reads(Op, 0, Before), gives(Op, 0, After).
aten_span(Value, Rank, 1) :- aten_strided(_, Before, After), Value = (Before; After), value_rank(Value, Rank).
aten_span(Value, Axis, Size * Span) :- aten_span(Value, Axis + 1, Span), value_size(Value, Axis, Size).
aten_reorders(Kind) :- aten_swap(Kind, _, _, _).
aten_reorders(Kind) :- aten_permute(Kind, _).
aten_reorders(Kind) :- aten_sized(Kind, broadcast, _).
aten_reorders(Kind) :- aten_split(Kind, _).
aten_reorders("aten.t.default"; "aten.mT.default"; "aten.numpy_T.default"; "aten.as_strided.default").
aten_reorders("aten.slice.Tensor"; "aten.narrow.default"; "aten.select.int"; "aten.unbind.int").
aten_skips(Op) :- aten_strided(Op, Before, _), value_detail(Before, "kind", Kind), aten_reorders(Kind).
aten_skips(Op) :-
    aten_strided(Op, Before, _), value_detail(Before, "strides", Strides), element(Strides, Axis, Stride),
    not value_size(Before, Axis, 1), not aten_span(Before, Axis + 1, Stride).
aten_skips(Op) :- aten_strided(Op, _, _), is_present(Op, "storage_offset"), not given(Op, "storage_offset", 0).
aten_skips(Op) :-
    aten_strided(Op, _, After), aten_span(After, Axis + 1, Span), value_size(After, Axis, Size), Size != 1,
    not listed(Op, "stride", Axis, Span).
means(Op, reshape) :-
    aten_strided(Op, Before, After), aten_span(Before, 0, Count), aten_span(After, 0, Count), not aten_skips(Op).
aten_only_first(Op) :- aten_strided(Op, _, _).

%%% Transposes

aten_swap(("aten.transpose.int"; "aten.transpose_.default"; "aten.transpose_copy.int"), swaps, "dim0", "dim1").
aten_swap("aten.swapdims.default", swaps, "dim0", "dim1"; "aten.swapaxes.default", swaps, "axis0", "axis1").
aten_swap(("aten.movedim.int"; "aten.moveaxis.int"), moves, "source", "destination").
aten_takes(Kind, (1, First; 2, Second)) :- aten_swap(Kind, _, First, Second).
ignores(Kind, (First; Second)) :- aten_swap(Kind, _, First, Second).
means(Op, with(transpose, Key, (A, B))) :-
    is(Op, Kind), aten_swap(Kind, Key, First, Second), given(Op, First, A), given(Op, Second, B), A < (), B < (),
    not element_total(A, _).
spells(("aten.t.default"; "aten.t_copy.default"; "aten.numpy_T.default"), with(transpose, reverses, 1)).
spells("aten.mT.default", with(transpose, swaps, (-2, -1))).

aten_permute(("aten.permute.default"; "aten.permute_copy.default"), "dims"; "prims.transpose.default", "permutation").
aten_takes(Kind, (1, Name)) :- aten_permute(Kind, Name).
aten_list(Kind, Name, 0) :- aten_permute(Kind, Name).
aten_part(Op, permutation, Place, (Axis + Rank) \ Rank) :-
    is(Op, Kind), aten_permute(Kind, _), aten_entry(Op, Place, Axis), aten_entry_total(Op, Rank).
means(Op, with(transpose, permutation, Axes)) :-
    aten_tuple(Op, permutation, Axes), aten_entry_total(Op, Rank), Rank <= 5.
means(Op, with(transpose, permutation, Axes)) :-
    is(Op, Kind), aten_permute(Kind, Name), given(Op, Name, Axes), element_total(Axes, Rank), Rank > 5.

%%% Broadcasts

aten_takes("prims.broadcast_in_dim.default", (1, "shape"; 2, "broadcast_dimensions")).
aten_list("prims.broadcast_in_dim.default", "shape", 1).
spells("prims.broadcast_in_dim.default", broadcast).
renames("prims.broadcast_in_dim.default", "broadcast_dimensions", places).

aten_takes("aten.full.default", (0, "size"; 1, "fill_value"); "aten.new_full.default", (1, "size"; 2, "fill_value")).
aten_takes("aten.full_like.default", (1, "fill_value")).
aten_list(("aten.full.default"; "aten.new_full.default"), "size", 1).
aten_fill(("aten.full.default"; "aten.full_like.default"; "aten.new_full.default"), "fill_value").
aten_fill(("aten.ones.default"; "aten.ones_like.default"; "aten.new_ones.default"), lit(1)).
aten_fill(("aten.zeros.default"; "aten.zeros_like.default"; "aten.new_zeros.default"), lit(0)).
spells(Kind, (broadcast, Number)) :- aten_fill(Kind, Number).
aten_only_first(Op) :- is(Op, Kind), aten_fill(Kind, _).

%%% Slices

aten_slice(Op) :- is(Op, ("aten.slice.Tensor"; "aten.slice_copy.Tensor")).
aten_takes(("aten.slice.Tensor"; "aten.slice_copy.Tensor"), (1, "dim"; 2, "start"; 3, "end"; 4, "step")).
defaults(("aten.slice.Tensor"; "aten.slice_copy.Tensor"), Name, Term) :-
    (Name, Term) = ("dim", 0; "start", 0; "end", end; "step", 1).
bounds(Op, Axis, Start, Stop, Step) :-
    aten_slice(Op), given(Op, "dim", Axis), aten_setting(Op, "start", Start), aten_setting(Op, "end", Stop),
    aten_setting(Op, "step", Step).
aten_cuts(Op) :- aten_slice(Op).

aten_takes(("aten.narrow.default"; "aten.narrow_copy.default"), (1, "dim"; 2, "start"; 3, "length")).
aten_cuts(Op) :- is(Op, ("aten.narrow.default"; "aten.narrow_copy.default")).
aten_run(Op, Start, Length) :- aten_cuts(Op), given(Op, "start", Start), given(Op, "length", Length).

aten_takes(("aten.select.int"; "aten.select_copy.int"), (1, "dim"; 2, "index")).
aten_selects(Op) :- is(Op, ("aten.select.int"; "aten.select_copy.int")).
aten_run(Op, Start, 1) :- aten_selects(Op), given(Op, "index", Start).
says(Op, drops, (Axis,)) :- aten_selects(Op), given(Op, "dim", Axis).
aten_cuts(Op) :- aten_selects(Op).

% A run from a negative start may reach the end, which a stop of 0 would not say.
cuts(Op, Axis, Start, Start + Length, 1) :- aten_run(Op, Start, Length), given(Op, "dim", Axis), Start + Length != 0.
cuts(Op, Axis, Start, end, 1) :- aten_run(Op, Start, -Start), given(Op, "dim", Axis), Start < 0.
slices(Op) :- aten_cuts(Op).
accounts(Op, Name) :- aten_cuts(Op), aten_place(Op, Name, _).

aten_takes("aten.flip.default", (1, "dims"); "prims.rev.default", (1, "dims")).
aten_list(("aten.flip.default"; "prims.rev.default"), "dims", 0).
slices(Op) :- is(Op, ("aten.flip.default"; "prims.rev.default")).
cuts(Op, Axis, -1, end, -1) :- is(Op, ("aten.flip.default"; "prims.rev.default")), aten_entry(Op, _, Axis).

%%% Splits
%
% An op has results only up to the last one that is used, so their number is worked out from its arguments.

aten_split(("aten.split.Tensor"; "aten.split_copy.Tensor"; "aten.split.sizes"), "split_size").
aten_split(("aten.split_with_sizes.default"; "aten.split_with_sizes_copy.default"), "split_sizes").
aten_split("aten.chunk.default", "chunks"; "aten.tensor_split.sections", "sections").
aten_takes(Kind, (1, Name; 2, "dim")) :- aten_split(Kind, Name).
aten_takes(("aten.unbind.int"; "aten.unbind_copy.int"), (1, "dim")).
aten_unbinds(Op) :- is(Op, ("aten.unbind.int"; "aten.unbind_copy.int")).
defaults(Kind, "dim", 0) :- aten_split(Kind, _).
defaults(("aten.unbind.int"; "aten.unbind_copy.int"), "dim", 0).
aten_splits(Op) :- is(Op, Kind), aten_split(Kind, _).
aten_splits(Op) :- aten_unbinds(Op).
aten_only_first(Op) :- aten_splits(Op).

% Sizes that are computed may have been spread over the place of the axis, unless that is an attribute.
aten_split_axis(Op, Axis) :- aten_splits(Op), has(Op, "dim", Axis).
aten_split_axis(Op, Axis) :- aten_splits(Op), given(Op, "dim", Axis), not aten_unclear(Op).
aten_unclear(Op) :- aten_splits(Op), reads(Op, 2, _), is_computed(Op, in(Index)), Index > 0.
aten_whole_size(Op, Size) :-
    aten_split_axis(Op, Axis), input_rank(Op, Rank), reads(Op, 0, Value), value_size(Value, (Axis + Rank) \ Rank, Size).

aten_sizes(Op, Sizes) :- aten_splits(Op), given(Op, ("split_size"; "split_sizes"), Sizes), element_total(Sizes, _).
aten_step(Op, Size) :- aten_splits(Op), given(Op, "split_size", Size), not element_total(Size, _), not aten_unclear(Op).
aten_step(Op, (Whole + Count - 1) / Count) :- given(Op, "chunks", Count), aten_whole_size(Op, Whole).
aten_step(Op, Whole / Count) :- given(Op, "sections", Count), aten_whole_size(Op, Whole), Whole \ Count = 0.
aten_step(Op, Size) :-
    aten_splits(Op), is_computed(Op, "split_size"), aten_is_size(Op, 1), not aten_unclear(Op),
    aten_split_axis(Op, Axis), gives(Op, 0, First), value_rank(First, Rank),
    value_size(First, (Axis + Rank) \ Rank, Size), Size < ().
aten_step(Op, 1) :- aten_unbinds(Op).
aten_bounds(Op, Index, Index * Size, (Index + 1) * Size) :- aten_step(Op, Size), gives(Op, Index, _).
aten_bounds(Op, Index, Start, Start + Size) :-
    aten_sizes(Op, Sizes), element(Sizes, Index, Size),
    Start = #sum { Each, At : element(Sizes, At, Each), At < Index }.

aten_pieces(Op, Count) :- aten_sizes(Op, Sizes), element_total(Sizes, Count).
aten_pieces(Op, (Whole + Size - 1) / Size) :- aten_step(Op, Size), aten_whole_size(Op, Whole).
aten_pieces(Op, Count) :-
    aten_splits(Op), given(Op, ("chunks"; "sections"), Count), not element_total(Count, _), not aten_step(Op, _).
says(Op, even, 1) :- aten_step(Op, Size), aten_whole_size(Op, Whole), Whole \ Size = 0.
says(Op, even, 1) :- aten_sizes(Op, Sizes), element(Sizes, 0, Size), Each = Size : element(Sizes, _, Each).
says(Op, drops, (Axis,)) :- aten_unbinds(Op), aten_split_axis(Op, Axis).

aten_result(Op, Index) :- aten_splits(Op), gives(Op, Index, _), not dialect(Op, torch_mlir).
aten_cut(Op, Index, (Axis, Start, Stop, 1)) :- aten_bounds(Op, Index, Start, Stop), aten_split_axis(Op, Axis).
aten_piece(Op, Index, with(slice, piece, (Axis, Index, Count))) :-
    aten_result(Op, Index), aten_split_axis(Op, Axis), aten_pieces(Op, Count).
aten_piece(Op, Index, with(slice, piece, (Axis, Index, unknown))) :-
    aten_result(Op, Index), aten_split_axis(Op, Axis), not aten_pieces(Op, _).
aten_piece(Op, Index, with(slice, piece, (unknown, Index, unknown))) :-
    aten_result(Op, Index), not aten_split_axis(Op, _).
means(Op, Index, with(Term, cut, Cut)) :- aten_piece(Op, Index, Term), aten_cut(Op, Index, Cut).
means(Op, Index, Term) :- aten_piece(Op, Index, Term), not aten_cut(Op, Index, _).

%%% Joins

aten_join("aten.cat.default"; "aten.concat.default"; "aten.concatenate.default").
aten_join("aten.stack.default"; "prims.cat.default").
aten_takes(Kind, (0, "tensors"; 1, "dim")) :- aten_join(Kind).
aten_list(Kind, "tensors", varies) :- aten_join(Kind).
defaults(Kind, "dim", 0) :- aten_join(Kind).
renames(Kind, "dim", axis) :- aten_join(Kind).
says(Op, stacks, 1) :- is(Op, "aten.stack.default").
aten_joins(Op) :- is(Op, Kind), aten_join(Kind).
aten_length(Op, Count - 1) :- aten_joins(Op), aten_positionals(Op, Count), aten_is_size(Op, Count - 1).
aten_length(Op, Count) :- aten_joins(Op), aten_positionals(Op, Count), not aten_is_size(Op, Count - 1).
means(Op, (concat, items(tensors))) :- aten_joins(Op), aten_item(Op, 0, _).
joined(Value, Place, Item) :- aten_joins(Op), gives(Op, 0, Value), aten_item(Op, Place, Item).

%%% Gathers, and the rest

aten_takes("aten.embedding.default", (2, "padding_idx"; 3, "scale_grad_by_freq"; 4, "sparse")).
spells("aten.embedding.default", gather).
ignores("aten.embedding.default", ("padding_idx"; "scale_grad_by_freq"; "sparse")).
aten_takes(("aten.index_select.default"; "aten.gather.default"), (1, "dim"; 2, "index")).
spells(("aten.index_select.default"; "aten.gather.default"), (gather, in(0), "index")).
renames(("aten.index_select.default"; "aten.gather.default"), "dim", axis).
aten_takes("aten.gather.default", (3, "sparse_grad")).
ignores("aten.gather.default", "sparse_grad").
says(Op, indexing, "elements") :- is(Op, "aten.gather.default").

aten_takes(("aten.sym_size.int"; "aten.size.int"), (1, "dim")).
spells(("aten.sym_size.int"; "aten.size.int"), shape).
renames(("aten.sym_size.int"; "aten.size.int"), "dim", entry).
spells(("aten.view_as_complex.default"; "aten.view_as_complex_copy.default"), as_complex).
spells(("aten.view_as_real.default"; "aten.view_as_real_copy.default"), as_real).
spells(("aten._assert_tensor_metadata.default"; "aten._assert_scalar.default"), nothing).
opaque("higher_order.triton_kernel_wrapper_functional"; "higher_order.executorch_call_delegate").

%%% Roles

ranks("aten.topk.default"; "aten.sort.default").
ranks_only("aten.argmax.default"; "aten.argsort.default").
plays("aten.max.dim", 1, (top_indices, in(0), none)).
aten_takes("aten.topk.default", (1, "k"; 2, "dim"; 3, "largest")).
aten_takes(("aten.sort.default"; "aten.argsort.default"; "aten.argmax.default"), (1, "dim")).
defaults(("aten.topk.default"; "aten.sort.default"; "aten.argsort.default"), "dim", -1).
role_key("aten.topk.default", "k", k; "aten.topk.default", "largest", largest).
role_says(Op, k, 1) :- is(Op, ("aten.argmax.default"; "aten.max.dim")).
role_says(Op, axis, Axis) :- performs(Op, _, (top_indices, _, _)), aten_place(Op, "dim", _), given(Op, "dim", Axis).

aten_writes(("aten.copy_.default"; "aten.slice_scatter.default"; "aten.select_scatter.default"), 1).
aten_writes(("aten.index_copy.default"; "aten.index_copy_.default"; "aten.index_add.default"), 3).
aten_writes(("aten.index_add_.default"; "aten.scatter.src"; "aten.scatter_.src"; "aten.scatter_add.default"), 3).
aten_writes("aten.scatter_add_.default", 3).
plays(Kind, 0, (write, in(0), in(Index))) :- aten_writes(Kind, Index).

% The new values come after any number of indices, and before any flags.
aten_puts("aten.index_put.default"; "aten.index_put_.default").
aten_puts("aten._unsafe_index_put.default"; "aten._index_put_impl_.default").
performs(Op, 0, (write, in(0), in(Last))) :-
    is(Op, Kind), aten_puts(Kind), Last = #max { Index : reads(Op, Index, Value), not constant(Value, _) }.

% Of several indices, the role has the last.
aten_indexes("aten.index.Tensor"; "aten._unsafe_index.Tensor").
aten_takes(Kind, (1, "indices")) :- aten_indexes(Kind).
aten_list(Kind, "indices", 0) :- aten_indexes(Kind).
aten_last_index(Op, Last) :- is(Op, Kind), aten_indexes(Kind), Last = #max { Place : aten_item(Op, Place, _) }.
operand_at(Op, last_index, Value) :- aten_last_index(Op, Last), aten_item(Op, Last, Value).
performs(Op, 0, (pick, in(0), last_index)) :- aten_last_index(Op, _).
role_says(Op, axis, Last) :- aten_last_index(Op, Last).
plays("aten.take_along_dim.default", 0, (pick, in(0), in(1))).
aten_takes("aten.take_along_dim.default", (2, "dim")).
role_key("aten.take_along_dim.default", "dim", axis).

aten_loss("aten.cross_entropy_loss.default", cross_entropy; "aten.nll_loss_forward.default", nll).
aten_loss(("aten.nll_loss.default"; "aten.nll_loss_nd.default"; "aten.nll_loss2d.default"), nll).
aten_loss("aten.nll_loss2d_forward.default", nll).
aten_takes(Kind, (1, "target"; 2, "weight"; 3, "reduction"; 4, "ignore_index"; 5, "label_smoothing")) :-
    aten_loss(Kind, _).
aten_any_loss(Kind, Name) :- aten_loss(Kind, Name).
plays(Kind, 0, (Name, in(0), "target")) :- aten_any_loss(Kind, Name).
defaults(Kind, "ignore_index", -100) :- aten_any_loss(Kind, _).
role_key(Kind, "ignore_index", ignore_index; Kind, "label_smoothing", label_smoothing) :- aten_any_loss(Kind, _).
role_says(Op, reduction, Name) :-
    is(Op, Kind), aten_any_loss(Kind, _), given(Op, "reduction", Code),
    (Code, Name) = ((0; "none"), "none"; (2; "sum"), "sum").
role_says(Op, weighted, 1) :- is(Op, Kind), aten_any_loss(Kind, _), operand_at(Op, "weight", _).
