% Other ways to read a value, for patterns that name them. Builds on functions.lp and layers.lp.
%
% reads_as(Value, Name, Term): where a pattern names this, the value is the term. A term is (Operation, Operand, ...),
% and an operand is a value, another term, or number(Expression) with an expression as in attributes.lp.
% reads_like(Value, Name, Reduction): that reading has this node's attributes.

% The idioms, and where each has its parts.
idiom_name(Idiom) :- part_index(Idiom, _, 0).
part_index((softmax; gelu; silu; layer_norm; rms_norm; gated_mlp; rope; linear; qkv; conv_bn; residual), x, 0).
part_index((layer_norm; rms_norm; linear; conv_bn), weight, 1; (layer_norm; linear), bias, 2).
part_index(layer_norm, eps, 3; rms_norm, eps, 2).
part_index(attention, q, 0; attention, k, 1; attention, v, 2; attention, mask, 3).
part_index(rope, cos, 1; rope, sin, 2; residual, branch, 1).
part_index(gated_mlp, w_gate, 1; gated_mlp, w_up, 2; gated_mlp, w_down, 3; qkv, wq, 1; qkv, wk, 2; qkv, wv, 3).
part_index((group_norm; kv_cache; repeat_kv; dequant_matmul; moe; cross_entropy), x, 0).
part_index((group_norm; dequant_matmul), weight, 1; group_norm, bias, 2; group_norm, eps, 3).
part_index(dequant_matmul, scale, 2; dequant_matmul, zero_point, 3).
part_index(kv_cache, cache, 1; moe, scores, 1; cross_entropy, labels, 1).

reads_as(Value, neg, (neg, Origin)) :- negated(Value, Origin).
reads_as(Value, sub, (sub, Left, Right)) :- negated(Negative, Right), sum(Value, Left, Negative), not negated(Left, _).
reads_as(Value, square, (square, Origin)) :- raised(Value, Origin, 8).
reads_as(Value, rsqrt, (rsqrt, Origin)) :- raised(Value, Origin, -2).
reads_as(Value, rsqrt, (rsqrt, Origin)) :- raised(Root, Origin, 2), raised(Value, Root, -4).
reads_as(Value, Function, (Function, Origin)) :-
    applied(Value, Function, Origin), Function = (relu; sigmoid; erf; erfc).
reads_as(Value, gather, (gather, Operand, Index)) :-
    node_attribute(Value, index, value(Index)), node(Value, slice, Operand).
reads_as(Value, cast, (cast, Operand)) :- node(Value, truncate, Operand).
reads_like(Value, cast, Value) :- node(Value, truncate, Operand).

reads_as(Value, Operation, (Operation, Origin)) :- is_tiled(Value, _), reduction(Value, Operation, Origin).
reads_like(Value, Operation, Value) :- is_tiled(Value, _), reduction(Value, Operation, Origin).
reads_as(Value, reduce_mean, (reduce_mean, Origin)) :- mean(Value, Origin, Reduction, 0).
reads_like(Value, reduce_mean, Reduction) :- mean(Value, Origin, Reduction, 0).
reads_as(Value, variance, (variance, Origin)) :- variance(Value, Origin, Reduction, Correction).
reads_like(Value, variance, Reduction) :- variance(Value, Origin, Reduction, Correction).

reads_as(Value, scaled, (scaled, Origin, Factor)) :- scaled(Value, Origin, Sign, Log, mul(Factor)).
reads_as(Value, scaled, (scaled, Origin, number(by(one, div(Divisor))))) :-
    scaled(Value, Origin, Sign, Log, div(Divisor)).
reads_as(Value, scaled, (scaled, Origin, Factor)) :-
    is_measure(Factor), not is_number(Factor), times(Value, Origin, Factor), not is_measure(Value).
reads_as(Value, biased, (biased, Origin, Bias)) :- biased(Value, Origin, Bias).

% These need the idioms' rules.
#defined scored/4. #defined masks/2. #defined projection/3. #defined residual/3. #defined attention/6.
reads_as(Value, scaled, (scaled, Origin, Factor)) :-
    scored(Value, Origin, Factor, factor), times(Value, Origin, Factor).
reads_as(Value, masked, (masked, Origin, Mask)) :- scored(Value, Origin, Mask, (added; bounded)).
reads_as(Value, masked, (masked, Origin, Mask, Fill)) :- scored(Value, Origin, Fill, (kept(Mask); dropped(Mask))).
reads_as(Value, projection, (projection, Input, Weight)) :- projection(Value, Input, Weight).
reads_as(Value, skip, (skip, Origin, Branch)) :- residual(Value, Origin, Branch).

% Probabilities come first in a contraction, as they must in a plain product of matrices.
reads_as(Value, matmul, (matmul, Weights, Values)) :-
    attention(_, Value, _, _, Weights, Values), has_key_stated(Value, contraction), matmul(Value, Values, Weights).
reads_like(Value, matmul, Value) :- has_key_stated(Value, contraction).
