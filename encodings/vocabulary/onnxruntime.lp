% onnxruntime's own ops, which its optimiser and its quantiser write. Read with common.lp and onnx.lp.

builds_on("onnx").

%%% Products

alias("com.microsoft.TransposeMatMul", "com.microsoft.FusedMatMul").
spells("com.microsoft.FusedMatMul", times(matmul, "alpha")).
ort_fused(Op, plus(times(matmul, "alpha"), times(in(2), "beta"))) :- is(Op, "com.microsoft.FusedGemm").
ort_product("com.microsoft.FusedMatMul"; "com.microsoft.FusedGemm"; "com.microsoft.QGemm").
renames(Kind, "transA", transpose_a; Kind, "transB", transpose_b) :- ort_product(Kind).

%%% Convolutions and pools

spells("com.microsoft.NhwcConv", conv).
ort_fused_conv("com.microsoft.FusedConv"; "com.microsoft.NhwcFusedConv"; "com.microsoft.nchwc.Conv").
ort_fused(Op, plus(conv, in(3))) :- is(Op, Kind), ort_fused_conv(Kind).
onnx_convolution(Kind) :- ort_fused_conv(Kind).
onnx_convolution("com.microsoft.NhwcConv").
says(Op, channel_axis, -1) :- is(Op, ("com.microsoft.NhwcConv"; "com.microsoft.NhwcFusedConv")).

alias(("com.microsoft.NhwcMaxPool"; "com.microsoft.nchwc.MaxPool"), "MaxPool").
alias("com.microsoft.nchwc.AveragePool", "AveragePool"; "com.microsoft.nchwc.GlobalMaxPool", "GlobalMaxPool").
alias("com.microsoft.nchwc.GlobalAveragePool", "GlobalAveragePool").
left_out(Op, "channels_last", 1) :- is(Op, "com.microsoft.NhwcMaxPool").

% NCHWc keeps channels in blocks whose size is the processor's, and which no type shows. So nothing says how a
% reordering moves them, and no other op can take the place of one that reads them.
spells(("com.microsoft.nchwc.ReorderInput"; "com.microsoft.nchwc.ReorderOutput"), transpose).
ignores(("com.microsoft.nchwc.ReorderInput"; "com.microsoft.nchwc.ReorderOutput"), "channels_last").
ignores("com.microsoft.nchwc.ReorderOutput", "channels").
ort_blocked("com.microsoft.nchwc.Conv"; "com.microsoft.nchwc.MaxPool"; "com.microsoft.nchwc.AveragePool").
ort_blocked("com.microsoft.nchwc.GlobalMaxPool"; "com.microsoft.nchwc.GlobalAveragePool").
left_out(Op, "format", "NCHWc") :- is(Op, Kind), ort_blocked(Kind).

%%% An activation that is folded into the op before it

ort_activation("Relu", relu; "Tanh", tanh; "Sigmoid", sigmoid; "LeakyRelu", leaky_relu; "Elu", elu).
ort_activation("HardSigmoid", hard_sigmoid; "HardSwish", hard_swish; "Softplus", softplus).
activates(Op, none, Term) :- ort_fused(Op, Term), not is_present(Op, "activation").
activates(Op, Name, Term) :- ort_fused(Op, Term), given(Op, "activation", Text), ort_activation(Text, Name).
means(Op, (clip, Term, lit(Low), lit(High))) :-
    ort_fused(Op, Term), given(Op, "activation", "Clip"), given(Op, "activation_params", (Low, High)).
says(Op, alpha, Number) :- listed(Op, "activation_params", 0, Number).
says(Op, beta, Number) :- listed(Op, "activation_params", 1, Number).
renames("com.microsoft.FusedGemm", "activation_alpha", alpha; "com.microsoft.FusedGemm", "activation_beta", beta).
accounts(Op, ("activation"; "activation_params")) :- ort_fused(Op, _).

%%% Activations

spells("com.microsoft.Gelu", gelu; "com.microsoft.BiasGelu", (gelu, add)).
spells("com.microsoft.FastGelu", with((gelu, plus(in(0), in(1))), approximate, "tanh")).
spells("com.microsoft.GemmFastGelu", with((gelu, plus(matmul, in(2))), approximate, "tanh")).
spells("com.microsoft.BiasAdd", (add, add, in(2))).

onnx_swishes("com.microsoft.QuickGelu").
defaults("com.microsoft.QuickGelu", "alpha", float("1.702")).

spells("com.microsoft.BiasSplitGelu", (mul, Left, (gelu, Right))) :- ort_half(0, Left), ort_half(1, Right).
ort_half(Index, with(with((slice, add), piece, (-1, Index, 2)), even, 1)) :- Index = 0 .. 1.

% The optimiser works `is_inner_broadcast` out from the shapes of the sum that it replaces.
spells("com.microsoft.BiasSoftmax", (softmax, add)).
onnx_spans(Op) :- is(Op, "com.microsoft.BiasSoftmax").
defaults("com.microsoft.BiasSoftmax", "axis", 1).
ignores("com.microsoft.BiasSoftmax", "is_inner_broadcast").

%%% Norms

% A skip norm adds its input, a bias and the skip, and gives that sum as its fourth result.
signature("com.microsoft.SkipLayerNormalization", (0, "input"; 1, "skip"; 2, "gamma"; 3, "beta"; 4, "bias")).
signature("com.microsoft.SkipSimplifiedLayerNormalization", (0, "input"; 1, "skip"; 2, "gamma"; 3, "bias")).
ort_skip_norm("com.microsoft.SkipLayerNormalization"; "com.microsoft.SkipSimplifiedLayerNormalization").
ort_skip_sum((add, plus("input", "bias"), "skip")).
spells("com.microsoft.SkipLayerNormalization", (layer_norm, Sum, "gamma", "beta", "epsilon")) :- ort_skip_sum(Sum).
spells("com.microsoft.SkipSimplifiedLayerNormalization", (rms_norm, Sum, "gamma", "epsilon")) :- ort_skip_sum(Sum).
means(Op, 3, Sum) :- is(Op, Kind), ort_skip_norm(Kind), ort_skip_sum(Sum).
defaults(Kind, "epsilon", float("1e-12")) :- ort_skip_norm(Kind).

% The norm of the words' embeddings, with those of their positions and segments. The mask makes only another result.
ort_embedding("com.microsoft.EmbedLayerNormalization"; "com.microsoft.QEmbedLayerNormalization").
signature(Kind, (0, "input_ids"; 1, "segment_ids"; 4, "segment_embedding"; 7, "mask")) :- ort_embedding(Kind).
signature("com.microsoft.EmbedLayerNormalization", (2, "word_embedding"; 3, "position_embedding"; 5, "gamma")).
signature("com.microsoft.EmbedLayerNormalization", (6, "beta"; 8, "position_ids")).
defaults(Kind, "epsilon", float("1e-12")) :- ort_embedding(Kind).
ignores(Kind, "mask") :- ort_embedding(Kind).
ignores("com.microsoft.EmbedLayerNormalization", "mask_index_type").

ort_embeds(Op, "word_embedding", "position_embedding", "segment_embedding", "gamma", "beta") :-
    is(Op, "com.microsoft.EmbedLayerNormalization").
ort_embeds(
    Op, real(in(2), in(8), in(13)), real(in(3), in(9), in(14)), real(in(4), in(10), in(15)),
    real(in(5), in(11), in(16)), real(in(6), in(12), in(17))
) :- is(Op, "com.microsoft.QEmbedLayerNormalization").
ort_positions(Op, (gather, Table, "position_ids")) :- ort_embeds(Op, _, Table, _, _, _), is_present(Op, "position_ids").
ort_positions(Op, (slice, Table)) :- ort_embeds(Op, _, Table, _, _, _), not is_present(Op, "position_ids").
ort_embedded(Op, plus((add, (gather, Words, "input_ids"), Positions), (gather, Segments, "segment_ids"))) :-
    ort_embeds(Op, Words, _, Segments, _, _), ort_positions(Op, Positions).
means(Op, (layer_norm, Sum, Weight, Bias, "epsilon")) :- ort_embedded(Op, Sum), ort_embeds(Op, _, _, _, Weight, Bias).
means(Op, 2, Sum) :- ort_embedded(Op, Sum).

ort_group_norm(Op, (group_norm, in(0), in(1), in(2), "epsilon")) :- is(Op, "com.microsoft.GroupNorm").
means(Op, Norm) :- ort_group_norm(Op, Norm), given(Op, "activation", 0).
means(Op, (silu, Norm)) :- ort_group_norm(Op, Norm), given(Op, "activation", 1).
renames("com.microsoft.GroupNorm", "groups", groups).
ignores("com.microsoft.GroupNorm", ("activation"; "channels_last")).
defaults("com.microsoft.GroupNorm", "channels_last", 1; "com.microsoft.GroupNorm", "epsilon", float("1e-05")).

says(Op, channel_axis, -1) :- given(Op, "channels_last", 1).

%%% Attention

% These project their one input themselves, and any rotation is part of that.
ort_self_attention("com.microsoft.Attention"; "com.microsoft.QAttention"; "com.microsoft.PackedAttention").
ort_self_attention("com.microsoft.DecoderMaskedSelfAttention").
onnx_attends(Op, in(0), in(0), in(0)) :- is(Op, Kind), ort_self_attention(Kind).
onnx_flag(Kind, (in(1); in(2)), projected) :- ort_self_attention(Kind).
ignores(Kind, ("qkv_hidden_sizes"; "do_rotary"; "rotary_embedding_dim")) :- ort_self_attention(Kind).

signature("com.microsoft.Attention", (3, "mask_index"; 4, "past"; 5, "attention_bias"; 6, "past_sequence_length")).
signature("com.microsoft.DecoderMaskedSelfAttention", (3, "mask_index"; 4, "past"; 5, "attention_bias")).
signature("com.microsoft.DecoderMaskedSelfAttention", (6, "past_sequence_length"; 7, "beam_width")).
signature("com.microsoft.DecoderMaskedSelfAttention", (8, "cache_indirection")).
signature("com.microsoft.QAttention", (3, "input_scale"; 4, "weight_scale"; 5, "mask_index")).
signature("com.microsoft.QAttention", (6, "input_zero_point"; 7, "weight_zero_point"; 8, "past")).
ignores("com.microsoft.QAttention", ("input_scale"; "weight_scale"; "input_zero_point"; "weight_zero_point")).
signature("com.microsoft.PackedAttention", (3, "token_offset"; 4, "cumulative_sequence_length"; 5, "attention_bias")).

% These may take k and v packed in an earlier operand, and add a bias to all three.
ort_multi_head("com.microsoft.MultiHeadAttention"; "com.microsoft.PackedMultiHeadAttention").
ort_multi_head("com.microsoft.DecoderMaskedMultiHeadAttention").
signature(Kind, (0, "query"; 1, "key"; 2, "value")) :- ort_multi_head(Kind).
onnx_attends(Op, "query", "key", "value") :- is(Op, Kind), ort_multi_head(Kind), is_present(Op, "value").
onnx_attends(Op, "query", "key", "key") :- ort_packs(Op), is_present(Op, "key").
onnx_attends(Op, "query", "query", "query") :- ort_packs(Op), not is_present(Op, "key").
ort_packs(Op) :- is(Op, Kind), ort_multi_head(Kind), not is_present(Op, "value").
says(Op, projected, 1) :- ort_packs(Op).
onnx_flag(Kind, "bias", projected) :- ort_multi_head(Kind).

% A key of four axes has been kept from an earlier step, with its heads apart.
says(Op, cached, 1) :- is(Op, Kind), ort_multi_head(Kind), operand_at(Op, "key", Value), value_rank(Value, 4).

signature("com.microsoft.MultiHeadAttention", (3, "bias"; 4, "key_padding_mask"; 5, "attention_bias"; 6, "past_key")).
signature("com.microsoft.MultiHeadAttention", (7, "past_value"; 8, "past_sequence_length"; 9, "cache_indirection")).
signature("com.microsoft.PackedMultiHeadAttention", (3, "bias"; 4, "token_offset"; 5, "cumulative_sequence_length")).
signature("com.microsoft.PackedMultiHeadAttention", (6, "attention_bias")).
signature("com.microsoft.DecoderMaskedMultiHeadAttention", (3, "mask_index"; 4, "attention_bias"; 5, "past_key")).
signature("com.microsoft.DecoderMaskedMultiHeadAttention", (6, "past_value"; 7, "past_sequence_length")).
signature("com.microsoft.DecoderMaskedMultiHeadAttention", (8, "beam_width"; 9, "cache_indirection"; 10, "bias")).
ignores("com.microsoft.DecoderMaskedMultiHeadAttention", "output_qk").

ort_attention(Kind) :- ort_self_attention(Kind).
ort_attention(Kind) :- ort_multi_head(Kind).
ort_padding("mask_index"; "key_padding_mask"; "cumulative_sequence_length").
onnx_masks(Kind, "attention_bias", Padding) :- ort_attention(Kind), signature(Kind, (_, Padding)), ort_padding(Padding).
ort_cache("past"; "past_key"; "past_value"; "past_sequence_length"; "beam_width"; "cache_indirection").
onnx_flag(Kind, Name, cached) :- ort_attention(Kind), ort_cache(Name).
onnx_flag(Kind, "token_offset", reordered) :- ort_attention(Kind).
renames(Kind, "num_heads", heads; Kind, "unidirectional", is_causal) :- ort_attention(Kind).
ignores(Kind, ("scale"; "mask_filter_value"; "past_present_share_buffer")) :- ort_attention(Kind).
defaults(Kind, "mask_filter_value", -10000) :- ort_attention(Kind).
says(Op, scale, Scale) :- is(Op, Kind), ort_attention(Kind), given(Op, "scale", Scale), Scale != 0.
says(Op, fill, Fill) :- given(Op, "mask_filter_value", Fill), is_present(Op, ("mask_index"; "key_padding_mask")).

% Grouped attention always has the lengths of a cache. It may take q, k and v in one operand, and rotate q and k.
#const ort_grouped = "com.microsoft.GroupQueryAttention".
signature(ort_grouped, (0, "query"; 1, "key"; 2, "value"; 3, "past_key"; 4, "past_value"; 5, "seqlens_k")).
signature(ort_grouped, (6, "total_sequence_length"; 7, "cos_cache"; 8, "sin_cache"; 9, "position_ids")).
signature(ort_grouped, (10, "attention_bias"; 11, "head_sink")).
ort_part(Op, 0, "query"; Op, 1, "key"; Op, 2, "value") :- is(Op, ort_grouped), is_present(Op, "key").
ort_part(Op, Index, with((slice, "query"), piece, (-1, Index, 3))) :-
    is(Op, ort_grouped), not is_present(Op, "key"), Index = 0 .. 2.
ort_turned(Op, Index, Part) :- ort_part(Op, Index, Part), not given(Op, "do_rotary", 1).
ort_turned(Op, Index, with((rope, Part, "cos_cache", "sin_cache"), heads, Count)) :-
    ort_part(Op, Index, Part), given(Op, "do_rotary", 1), (Index, Key) = (0, "num_heads"; 1, "kv_num_heads"),
    given(Op, Key, Count).
means(Op, (attention, Q, K, V, "attention_bias")) :- ort_turned(Op, 0, Q), ort_turned(Op, 1, K), ort_part(Op, 2, V).
says(Op, (half_width; gathered), 1) :- is(Op, ort_grouped).
says(Op, scale, Scale) :- is(Op, ort_grouped), given(Op, "scale", Scale), Scale != 0.
says(Op, reweighted, 1) :- is(Op, ort_grouped), given(Op, "smooth_softmax", 1).
onnx_flag(ort_grouped, ("past_key"; "past_value"; "seqlens_k"; "total_sequence_length"), cached).
onnx_flag(ort_grouped, "head_sink", reweighted).
renames(ort_grouped, "num_heads", heads; ort_grouped, "causal", is_causal; ort_grouped, "softcap", softcap).
renames(ort_grouped, "rotary_interleaved", interleaved).
defaults(ort_grouped, "causal", 1).
ignores(ort_grouped, ("kv_num_heads"; "scale"; "smooth_softmax"; "qk_output"; "qk_norm_epsilon")).
ignores(ort_grouped, ("do_rotary"; "rotary_interleaved"; "cos_cache"; "sin_cache"; "position_ids")).
assumes(ort_grouped, "local_window_size", -1; ort_grouped, ("k_quant_type"; "v_quant_type"), "NONE").

signature("com.microsoft.RotaryEmbedding", (0, "input"; 1, "position_ids"; 2, "cos_cache"; 3, "sin_cache")).
spells("com.microsoft.RotaryEmbedding", with((rope, "input", "cos_cache", "sin_cache"), gathered, 1)).
onnx_rope("com.microsoft.RotaryEmbedding").
ignores("com.microsoft.RotaryEmbedding", ("position_ids"; "is_packed_batching")).
assumes("com.microsoft.RotaryEmbedding", "scale", 1).

%%% Quantised weights

signature("com.microsoft.DynamicQuantizeMatMul", (0, "A"; 1, "B"; 2, "b_scale"; 3, "b_zero_point"; 4, "bias")).
spells(
    "com.microsoft.DynamicQuantizeMatMul",
    plus((matmul, (dequantize, quantize), real("B", "b_scale", "b_zero_point")), "bias")
).

signature("com.microsoft.MatMulIntegerToFloat", (0, "A"; 1, "B"; 2, "a_scale"; 3, "b_scale"; 4, "a_zero_point")).
signature("com.microsoft.MatMulIntegerToFloat", (5, "b_zero_point"; 6, "bias")).
spells(
    "com.microsoft.MatMulIntegerToFloat",
    plus((matmul, real("A", "a_scale", "a_zero_point"), real("B", "b_scale", "b_zero_point")), "bias")
).

% B packs N rows of K numbers.
signature("com.microsoft.MatMulNBits", (0, "A"; 1, "B"; 2, "scales"; 3, "zero_points"; 4, "g_idx"; 5, "bias")).
signature("com.microsoft.MatMulBnb4", (0, "A"; 1, "B"; 2, "absmax")).
ort_packed("com.microsoft.MatMulNBits"; "com.microsoft.MatMulBnb4").
means(Op, plus(with((matmul, "A", (dequantize, with((reshape, "B"), sizes, (N, K)))), transpose_b, 1), "bias")) :-
    is(Op, Kind), ort_packed(Kind), given(Op, "N", N), given(Op, "K", K).
ignores(Kind, ("N"; "K"; "block_size")) :- ort_packed(Kind).
ignores("com.microsoft.MatMulNBits", ("scales"; "zero_points"; "g_idx"; "bits"; "accuracy_level"; "weight_prepacked")).
ignores("com.microsoft.MatMulBnb4", ("absmax"; "quant_type"; "training_mode")).
assumes("com.microsoft.MatMulBnb4", "transB", 1).

spells("com.microsoft.GatherBlockQuantized", (gather, real(in(0), in(2), in(3)), in(1))).
renames("com.microsoft.GatherBlockQuantized", "gather_axis", axis).
ignores("com.microsoft.GatherBlockQuantized", ("bits"; "block_size"; "quantize_axis")).

%%% Quantised ops. Each tensor is followed by its scale and its zero point.

alias("com.microsoft.QuantizeLinear", "QuantizeLinear"; "com.microsoft.DequantizeLinear", "DequantizeLinear").
alias("com.microsoft.QLinearConv", "QLinearConv").
ignores("com.microsoft.QLinearConv", "channels_last").

% ort_real(Index, Term) is the tensor at that index. ort_quantises(Kind, Term, Index): the result's scale is there.
ort_real(Index, real(in(Index), in(Index + 1), in(Index + 2))) :- Index = 0 .. 17.
spells(Kind, (quantize, Term)) :- ort_quantises(Kind, Term, _).
ignores(Kind, (in(Index); in(Index + 1))) :- ort_quantises(Kind, _, Index).

ort_binary("com.microsoft.QLinearAdd", add; "com.microsoft.QLinearMul", mul).
ort_quantises(Kind, (Operation, A, B), 6) :- ort_binary(Kind, Operation), ort_real(0, A), ort_real(3, B).
ort_quantises("com.microsoft.QLinearWhere", (where, in(0), A, B), 7) :- ort_real(1, A), ort_real(4, B).

ort_unary("com.microsoft.QLinearSigmoid", sigmoid; "com.microsoft.QLinearLeakyRelu", leaky_relu).
ort_unary("com.microsoft.QLinearSoftmax", softmax; "com.microsoft.QLinearReduceMean", reduce_mean).
ort_unary(("com.microsoft.QLinearAveragePool"; "com.microsoft.QLinearGlobalAveragePool"), avg_pool).
ort_quantises(Kind, (Operation, X), 3) :- ort_unary(Kind, Operation), ort_real(0, X).
renames("com.microsoft.QLinearLeakyRelu", "alpha", alpha).
renames("com.microsoft.QLinearReduceMean", "axes", axes; "com.microsoft.QLinearReduceMean", "keepdims", keepdims).
onnx_pool("com.microsoft.QLinearAveragePool").

onnx_softmax("com.microsoft.QLinearSoftmax").
onnx_spans(Op) :- is(Op, "com.microsoft.QLinearSoftmax"), given(Op, "opset", Version), Version < 13.
ignores("com.microsoft.QLinearSoftmax", "opset").

% With no scale for it, the result is not quantised.
signature("com.microsoft.QGemm", (6, "C"; 7, "y_scale"; 8, "y_zero_point")).
ort_gemm(Op, plus(times((matmul, A, B), "alpha"), (dequantize, "C"))) :-
    is(Op, "com.microsoft.QGemm"), ort_real(0, A), ort_real(3, B).
means(Op, Term) :- ort_gemm(Op, Term), not is_present(Op, "y_scale").
means(Op, (quantize, Term)) :- ort_gemm(Op, Term), is_present(Op, "y_scale").
ignores("com.microsoft.QGemm", ("y_scale"; "y_zero_point")).

% A concatenation starts with the scale and the zero point of its result. A term has room for six operands.
ort_joins(Count, Term) :-
    ort_real(2, A), ort_real(5, B), ort_real(8, C), ort_real(11, D), ort_real(14, E), ort_real(17, F),
    (Count, Term) = (
        5, (concat, A); 8, (concat, A, B); 11, (concat, A, B, C); 14, (concat, A, B, C, D);
        17, (concat, A, B, C, D, E); 20, (concat, A, B, C, D, E, F)
    ).
means(Op, (quantize, Term)) :- is(Op, "com.microsoft.QLinearConcat"), operand_total(Op, Count), ort_joins(Count, Term).
renames("com.microsoft.QLinearConcat", "axis", axis).
ignores("com.microsoft.QLinearConcat", (in(0); in(1))).

opaque("com.microsoft.EPContext").

%%% Roles

performs(Op, 1, (kv_cache, "past_key", "key"); Op, 2, (kv_cache, "past_value", "value")) :-
    is(Op, ort_grouped), is_present(Op, "key").
performs(Op, 1, (kv_cache, "past_key", "query"); Op, 2, (kv_cache, "past_value", "query")) :-
    is(Op, ort_grouped), not is_present(Op, "key").
dequantises(Op, in(2), "zero_points") :- is(Op, Kind), ort_packed(Kind).
plays(("com.microsoft.MoE"; "com.microsoft.QMoE"), 0, (moe, in(0), in(1))).
role_key(("com.microsoft.MoE"; "com.microsoft.QMoE"), "k", k).
defaults(("com.microsoft.MoE"; "com.microsoft.QMoE"), "k", 1).

% A role says nothing of the experts themselves.
ignores(("com.microsoft.MoE"; "com.microsoft.QMoE"), "activation_alpha").
ignores("com.microsoft.QMoE", ("expert_weight_bits"; "weights_prepacked")).
