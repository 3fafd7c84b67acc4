% The operations that a pattern can name as ml.NAME, with their operands and attributes. Facts only.

%%% Operations

operation(matmul(a, b)).
operation(conv(x, weight, bias); conv_transpose(x, weight, bias)).
operation(add(a, b); sub(a, b); mul(a, b); div(a, b); pow(a, b); maximum(a, b); minimum(a, b)).
operation(neg(x); abs(x); square(x); sqrt(x); rsqrt(x); reciprocal(x); exp(x); log(x)).
operation(sin(x); cos(x); erf(x); erfc(x); tanh(x); sigmoid(x); log_softmax(x)).
operation(relu(x); leaky_relu(x); elu(x); softplus(x); mish(x); hard_sigmoid(x); hard_swish(x)).
operation(clip(x, low, high); where(condition, a, b); is_nan(x)).
operation(reduce_sum(x); reduce_mean(x); reduce_max(x); reduce_min(x); reduce_prod(x); variance(x)).
operation(max_pool(x); avg_pool(x); sum_pool(x)).
operation(batch_norm(x, weight, bias, mean, variance, eps)).
operation(instance_norm(x, weight, bias, eps)).
operation(slice(x); concat(xs); gather(x, indices); pad(x); shape(x); as_complex(x); as_real(x)).
operation(identity(x); dropout(x); cast(x); truncate(x); quantize(x); dequantize(x); quantization_step(x)).
operation(reshape(x); transpose(x); broadcast(x); tile(x)).

%%% Forms: what the rules in ../idioms make of several operations

form(scaled(x, factor); product(xs); quotient(a, b)).
form(masked(x, mask, fill); projection(x, weight); biased(x, bias); skip(x, branch)).

%%% Idioms: one op may be one, and the rules in ../idioms find those that are spelled out

idiom(attention(q, k, v, mask), "softmax(q . k * scale + mask) . v").
idiom(softmax(x), "exp(x) / sum(exp(x)), mostly with the greatest x taken away first.").
idiom(layer_norm(x, weight, bias, eps), "(x - mean(x)) / sqrt(variance(x) + eps) * weight + bias, over a token's features.").
idiom(rms_norm(x, weight, eps), "x / sqrt(mean(x ** 2) + eps) * weight, where x has not been centred.").
idiom(gelu(x), "x times the normal distribution's share below x, exactly or by way of tanh.").
idiom(silu(x), "x * sigmoid(x).").
idiom(gated_mlp(x, w_gate, w_up, w_down), "down(act(gate(x)) * up(x)), where act is silu or gelu.").
idiom(rope(x, cos, sin), "x * cos + concat(-x2, x1) * sin, where x1 and x2 are halves of x, or its even and odd features.").
idiom(linear(x, weight, bias), "x . weight + bias").
idiom(qkv(x, wq, wk, wv), "Three projections of one input, which are an attention's queries, keys and values.").
idiom(conv_bn(x, weight), "A convolution, and the batch norm that could be folded into it.").
idiom(residual(x, branch), "x + branch, where the branch is computed from x by at least one layer.").
idiom(group_norm(x, weight, bias, eps), "A layer norm of each group of channels, with several groups of several.").
idiom(kv_cache(x, cache), "Keys or values that are appended to an input or written into it, for an attention.").
idiom(repeat_kv(x), "Keys or values whose heads are repeated, for an attention.").
idiom(dequant_matmul(x, weight, scale, zero_point), "x . ((weight - zero_point) * scale), with a weight of integers.").
idiom(moe(x, scores), "The results of the experts that the top k of a router's scores choose, weighted by those.").
idiom(cross_entropy(x, labels), "-log_softmax(x), picked at the labels.").

% An idiom gives one value, y, but for these.
results(qkv(q, k, v)).

% Every instance has its first part, and these.
required(k; v; w_gate; w_down; wq; branch; cache; scores; labels).

% Such a part is reported as it is stored, before any cast or broadcast.
parameter(weight; bias; eps; w_gate; w_up; w_down; wq; wk; wv).

%%% Properties

% The operands may come in either order.
commutes(add; mul; maximum; minimum; product).

% The result is the operand, but for its layout or its precision.
transparent(identity; dropout; cast; quantize; dequantize; reshape; transpose; broadcast; tile).

% Each element of the result is worked out from the elements at its place in the operands, lined up from the right.
elementwise(add; sub; mul; div; pow; maximum; minimum; clip; where; is_nan; neg; abs; square; sqrt; rsqrt).
elementwise(reciprocal; exp; log; sin; cos; erf; erfc; tanh; sigmoid; relu; leaky_relu; elu; softplus; mish).
elementwise(hard_sigmoid; hard_swish; gelu; silu; identity; dropout; cast; truncate; quantize; dequantize).

reduction(reduce_sum; reduce_mean; reduce_max; reduce_min; reduce_prod; variance).

%%% Attributes
%
% option(Operation, Key, Default). A default is ONNX 23's, where that has the op. A rewrite takes a match only if
% each option that its pattern does not name is at its default. One whose default is `required` must be named.
% `axes` is a tuple, from(Axis) for that axis and all after it, or `all`.

% A product is numpy's, after each operand's last two axes are swapped if it says so. Any other is a contraction:
% ("einsum", Left, Right, Result) with a tuple of letters each, or
% ("dot", LeftBatch, RightBatch, LeftSummed, RightSummed, LeftRank, RightRank) as in XLA.
option(matmul, transpose_a, 0; matmul, transpose_b, 0; matmul, contraction, none).

% `channel_axis` is where the result has its channels. Any stride, padding or dilation keeps the dump's own name.
option((conv; conv_transpose), groups, 1).
option((conv; conv_transpose; batch_norm; group_norm; instance_norm), channel_axis, 1).
option(batch_norm, training, 0; group_norm, groups, required).
option((batch_norm; group_norm; instance_norm), eps, float("1e-05")).

option(leaky_relu, alpha, float("0.01"); elu, alpha, 1).
option(hard_sigmoid, alpha, float("0.2"); hard_sigmoid, beta, float("0.5")).
option(gelu, approximate, "none").

option((reduce_sum; reduce_mean; reduce_max; reduce_min; reduce_prod; variance), axes, all).
option((reduce_sum; reduce_mean; reduce_max; reduce_min; reduce_prod; variance), keepdims, 1).
option((softmax; log_softmax; layer_norm; rms_norm), axes, (-1,)).

% A variance divides by its count of terms less `correction`.
option((variance; layer_norm; group_norm), correction, 0).

% With `eps_outside` it is sqrt(v) + eps. With `eps_floor` the greater of the two takes the place of their sum.
% The gain is `offset` + weight.
option((layer_norm; rms_norm), eps, float("1e-05")).
option((layer_norm; rms_norm; group_norm), (eps_outside; eps_floor; offset), 0).

% Only the terms that a mask picks are summed.
option(softmax, masked, 0).

% With no scale it is one over the root of the width. `fill` is what a mask of truth values puts in place of a score.
% `mask_inverted`: it does so where the mask is true. `heads`: the parts are [batch, tokens, heads * width].
option(attention, scale, none; attention, fill, float("-inf")).
option(attention, (softcap; is_causal; mask_inverted; heads; dropout), 0).

% `reordered`: the scores are not scaled by numbers, capped and masked once, in that order, but by further steps.
% `reweighted`: the probabilities are masked, scaled or cut. `cached`: a fused op joins k and v to earlier ones.
% `projected`: a fused op works q, k and v out from the value that stands for them.
option(attention, (reordered; reweighted; cached; projected), 0).

% `interleaved`: neighbours are paired, and not halves. `reversed`: it turns the other way.
% `half_width`: cos and sin have an entry for each pair, and not for each feature. `as_complex`: cos is cos + i sin.
% `gathered`: a fused op picks their rows by position, or lines them up with x in a way of its own.
% `heads`: x is [batch, tokens, heads * width]. `rotary_width`: only so many of a head's features are turned.
option(rope, (interleaved; reversed; half_width; as_complex; gathered; heads; rotary_width), 0).

option(rope, axis, -1).

% `biased`: a projection has a bias. `tempered`: something is scaled or clipped on the way. `packed`: one product
% serves for several.
option(gated_mlp, activation, "silu"; gated_mlp, (biased; tempered; packed), 0; qkv, (biased; packed), 0).

% The batch norm's weights and the convolution's settings are no parts, so no replacement could keep them.
option(conv_bn, batch_norm, required).

% `written`: it goes into its place in the cache, and not after it. `tiled`: all the heads are repeated as a whole.
option(kv_cache, written, 0; repeat_kv, repeats, required; repeat_kv, tiled, 0).

% `scaled_after`: the scale is applied to the product. `quantized_input`: x has been rounded to integers and back.
% `rescaled`: the weight is scaled again or shifted after its scale.
option(dequant_matmul, (scaled_after; quantized_input; rescaled), 0).

% `weights_input`: the scores weight what the experts are given, and not what they give.
option(moe, k, required; moe, weights_input, 0).

% `dense`: the labels have an entry for each class. `weighted`: classes or tokens have weights, or are masked.
option(cross_entropy, reduction, "mean"; cross_entropy, ignore_index, none; cross_entropy, channel_axis, 1).
option(cross_entropy, (label_smoothing; dense; weighted), 0).

option(dropout, training, 0; (cast; truncate), dtype, required; concat, axis, required; concat, stacks, 0).
option(transpose, permutation, required).

% An index picks a slice, as in numpy's `take`. It may pick one of the "elements" along the axis, as in
% `take_along_axis`, or the indices' last axis may hold "coordinates".
option(gather, axis, 0; gather, indexing, "slices").

% No attribute says all that these do, so a pattern that names one cannot be replaced.
option((reshape; broadcast; tile; slice; pad; quantize; dequantize; max_pool; avg_pool; sum_pool), layout, required).

%%% Details: what the rules read of a node, and patterns do not
%
% detail(Operation, Key). An axis counts from either end. Where a number may be computed, value(Value) stands for it,
% or value(Value, Index) if it is one of a list of several.

% A reshape has one of these, or only its stated types. In `sizes` a 0 copies a size, and -1 takes what is left.
% `squeezes` and `unsqueezes` are tuples of axes, and `flattens` is the first and the last axis that become one.
% `matrix_at` is the first axis of a matrix's columns.
detail(reshape, (sizes; squeezes; unsqueezes; flattens; matrix_at)).

% In place of a permutation: `reverses` is 1, `swaps` is two axes, and `moves` is where one axis is and where it goes.
% `bitcast` is the operand's and the result's order in memory, innermost axis first. It reshapes too.
detail(transpose, (reverses; swaps; moves; bitcast)).

% Axes line up from the right, unless `places` says where each goes, or `operand_of` is (Contraction, Side) and they
% go where that puts them.
detail(broadcast, (places; operand_of; sizes)).
detail(tile, repeats).

% There is a `cut` for each axis that may be cut: (Axis, Start, Stop, Step), as in Python. Stop may be `end`.
% A `piece` is (Axis, Index, Count), of equal ones if `even`. `drops` is the tuple of cut axes that the result lacks.
% A gather of one constant index is a slice, which has that `index`.
detail(slice, (cut; piece; even; drops; index)).

% A shape's entries from `start` up to `stop`; or, with `entry`, that one alone.
detail(shape, (start; stop; entry)).

% The tuple of window sizes, where the windows lie side by side and cover every element once.
detail((sum_pool; max_pool), tiles).
