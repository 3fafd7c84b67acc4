% Which sizes multiply to give an op's arithmetic. Builds on kinds.lp.
%
% It gives products(Op, Part, Count) for matrix products and convolutions, and arithmetic(Op, Part, Count) for the rest.
% An op's FLOPs are the sum over its parts. clingo's integers wrap, so a count is a term, which Python works out:
%
%   a number, or a tuple of counts to multiply     elements(Value)     size(Value, Axis)     sizes(Value, Axes)
%   others(Value, Axis)            the product of the sizes of all other axes
%   summed(Value, Letters, Kept)   the product of the sizes of an einsum's operand whose letters are not kept
%   each(Sizes)                    the product of a window's sizes
%   sum(A, B)     over(A, B)       either(A, B) is A if the dump states enough for it, and else B
%   unknown                        the dump does not say

%%% Matrix products

% Each element of the result takes a multiplication and an addition for each term of its sum.
products(Op, Value, (2, elements(Value), Terms)) :- step(Op, Value, matmul), terms(Value, Terms).

contraction(Value, Form) :- step(_, Value, matmul), step_setting(Value, contraction, Form).
terms(Value, either(size(Left, -1 - Turned), size(Right, -2 + Other))) :-
    contraction(Value, none), step_operand(Value, 0, Left), step_setting(Value, transpose_a, Turned),
    step_operand(Value, 1, Right), step_setting(Value, transpose_b, Other).
terms(Value, sizes(Left, Summed)) :- contraction(Value, ("dot", _, _, Summed, _, _, _)), step_operand(Value, 0, Left).
terms(Value, summed(Left, Letters, Kept)) :-
    contraction(Value, ("einsum", Letters, _, Kept)), step_operand(Value, 0, Left).
products(Op, Value, unknown) :- step(Op, Value, matmul), not terms(Value, _).

products(Op, Value, (2, elements(Value), size(Left, -1))) :- step(Op, Value, product), reads(Op, 0, Left).

%%% Convolutions

% The whole kernel is applied at each place of the result, whatever its layout and its groups.
% A transposed convolution applies it at each place of the input. XLA writes that as one whose input is spread out.
is_spread(Op) :- listed(Op, ("lhs_dilation"; "window_lhs_dilate"), _, Step), Step > 1.
places(Value, Value, 2) :- step(Op, Value, conv), not is_spread(Op).
places(Value, Input, 0) :- step(Op, Value, conv), is_spread(Op), step_operand(Value, 0, Input).
places(Value, Input, 0) :- step(Op, Value, conv_transpose), step_operand(Value, 0, Input).

channels(Value, Axis) :- places(Value, _, Side), step(Op, Value, _), label(Op, Side, Axis, "f").
channels(Value, Axis) :-
    places(Value, _, _), step(Op, Value, _), not label(Op, _, _, _), step_setting(Value, channel_axis, Axis).
products(Op, Value, (2, others(Image, Axis), elements(Kernel))) :-
    step(Op, Value, _), places(Value, Image, _), channels(Value, Axis), step_operand(Value, 1, Kernel).
arithmetic(Op, Value, elements(Value)) :-
    step(Op, Value, _), places(Value, _, _), step_operand(Value, 2, Bias), Bias != none.

%%% Attention

% Each query of each head meets every key, and then every value. The keys include those of a cache.
attends(Op, Value, Q, K, V) :-
    step(Op, Value, attention), step_operand(Value, 0, Q), step_operand(Value, 1, K), step_operand(Value, 2, V).
cache(Op, Past) :- operand_at(Op, ("past_key"; "past"), Past).
keys(Value, size(K, -2)) :- attends(Op, Value, _, K, _), not cache(Op, _).
keys(Value, sum(size(Past, -2), size(K, -2))) :- attends(Op, Value, _, K, _), cache(Op, Past).

% Queries that lie inside the op are as wide as the result.
queries(Value, elements(Q)) :- attends(_, Value, Q, _, _), not is_wrapped(Value).
queries(Value, elements(Value)) :- is_wrapped(Value).
is_wrapped(Value) :- attends(_, Value, _, _, _), step_setting(Value, projected, 1).
is_wrapped(Value) :- step_setting(Value, packed_heads, _).
products(Op, Value, (2, sum(Queries, elements(Value)), Keys)) :-
    step(Op, Value, attention), queries(Value, Queries), keys(Value, Keys).
products(Op, Value, unknown) :- step(Op, Value, attention), not keys(Value, _).

% A third of the packed weights serves each of the three.
products(Op, projection(Index), over((2, others(Input, -1), elements(Weight)), 3)) :-
    step(Op, Value, attention), projects(Op, Weight), step_operand(Value, Index, Input), Index < 3.
products(Op, projection, unknown) :- step(Op, Value, attention), step_setting(Value, projected, 1), not projects(Op, _).

% Each score is scaled, and goes through a softmax.
rows(Value, others(Value, -1)) :- step(_, Value, attention), step_setting(Value, heads, 0).
rows(Value, (Heads, others(Value, -1))) :- step(_, Value, attention), step_setting(Value, heads, Heads), Heads != 0.
arithmetic(Op, Value, (Softmax + 1, Rows, Keys)) :-
    step(Op, Value, attention), rows(Value, Rows), keys(Value, Keys), per_element(softmax, Softmax).

%%% Gradients and recurrent layers

% A gradient for an operand takes as many products as the op itself did.
wanted(Op, Index) :- acts_as(Op, gradient), gives(Op, Index, Value), value_rank(Value, _), Index < 2.
convolves_back(Op, Image) :- stem(Op, "convolutionbackward"), has(Op, "transposed", Flag), reads(Op, Flag, Image).
products(Op, Index, (2, others(Image, 1), elements(Kernel))) :-
    convolves_back(Op, Image), reads(Op, 2, Kernel), has(Op, "output_mask", Mask), element(Mask, Index, 1), Index < 2.
products(Op, 0, (2, others(Image, Axis), elements(Kernel))) :-
    stem(Op, ("conv2dbackpropfilter"; "conv3dbackpropfilterv2")), reads(Op, 2, Image), gives(Op, 0, Kernel),
    has(Op, "data_format", Format), (Format, Axis) = (("NHWC"; "NDHWC"), -1; ("NCHW"; "NCDHW"), 1).
products(Op, Index, (2, elements(Gradient), size(Left, -1 - Turned))) :-
    stem(Op, "matmulgrad"), wanted(Op, Index), reads(Op, 0, Left), reads(Op, 2, Gradient),
    has(Op, "transpose_x", Turned).

% Attention has two gradients for each of its products. That a kernel may work its scores out again is not counted.
attends_back(Op) :- acts_as(Op, gradient), named(Op, "aten", Stem), Stem != "convolutionbackward".
products(Op, 0, (4, sum(elements(Q), elements(Gradient)), size(K, -2))) :-
    attends_back(Op), reads(Op, 0, Gradient), reads(Op, 1, Q), reads(Op, 2, K).
has_products(Op) :- convolves_back(Op, _), has(Op, "output_mask", Mask), element(Mask, _, _).
has_products(Op) :- stem(Op, "matmulgrad"), wanted(Op, _).
has_products(Op) :- stem(Op, ("conv2dbackpropfilter"; "conv3dbackpropfilterv2")), has(Op, "data_format", _).
has_products(Op) :- attends_back(Op).
products(Op, none, unknown) :- acts_as(Op, gradient), not has_products(Op).

% Every matrix of weights is applied once for each token. ONNX has two, and ATen lists them after its states.
recurs_with(Op, Weight) :- onnx_recurs(Op), reads(Op, 1 .. 2, Weight).
recurs_with(Op, Weight) :- acts_as(Op, recurrent), named(Op, "aten", _), reads(Op, _, Weight), value_rank(Weight, 2).
products(Op, Weight, (2, others(Input, -1), elements(Weight))) :- recurs_with(Op, Weight), reads(Op, 0, Input).
products(Op, none, unknown) :- acts_as(Op, recurrent), not recurs_with(Op, _).

%%% All other arithmetic

% per_element(Operation, Count): the steps of its usual formula. A comparison, a root or an exponential is one step.
per_element((add; sub; mul; div; pow; maximum; minimum; neg; abs; square; sqrt; rsqrt; reciprocal; exp; log), 1).
per_element((sin; cos; erf; erfc; tanh; sigmoid; relu; where; is_nan), 1).
per_element((compare; both; remainder; floor_divide; pointwise; affine; running), 1).
per_element((clip; leaky_relu; silu; batch_norm), 2; (elu; softplus; rope), 3; (hard_sigmoid; rms_norm), 4).
per_element((gelu; mish; hard_swish; softmax; log_softmax), 5; (layer_norm; group_norm; instance_norm), 7).
per_element(softmax_gradient, 4; interpolate, 6; norm_gradient, 12).
arithmetic(Op, Value, (Count, elements(Value))) :- step(Op, Value, Operation), per_element(Operation, Count).
arithmetic(Op, Value, (2, elements(Value))) :- step(Op, Value, dropout), not step_setting(Value, training, 0).

% These go by the elements that they read.
per_term((reduce_sum; reduce_mean; reduce_max; reduce_min; reduce_prod; fold; nonzero), 1).
per_term(variance, 4; cross_entropy, 5).
arithmetic(Op, Value, (Count, elements(Operand))) :-
    step(Op, Value, Operation), per_term(Operation, Count), step_operand(Value, 0, Operand).

% A pool reads its window for each result. One with no fixed window reads each element once.
pools(Op, Value) :- step(Op, Value, (max_pool; avg_pool; sum_pool)).
has_window(Value) :- pools(Op, Value), step_setting(Value, window, Sizes), element(Sizes, 1, _), not is_adaptive(Op).
arithmetic(Op, Value, (elements(Value), each(Sizes))) :-
    pools(Op, Value), has_window(Value), step_setting(Value, window, Sizes).
arithmetic(Op, Value, elements(Operand)) :- pools(Op, Value), not has_window(Value), step_operand(Value, 0, Operand).
