% What TFLite's builtin ops mean. Read with common.lp, and with tensorflow.lp, whose rows most of them have.

builds_on("tensorflow").

% A quantised tensor stands for real numbers. Its scale is its precision, as a dtype is.
ignored_in(tflite, ("output_scale"; "output_zero_point"; "pot_scale_int16"; "asymmetric_quantize_inputs")).
ignored_in(tflite, ("quantized_bias_type"; "in_data_type"; "out_data_type"; "out_type")).
ignored_in(tflite, ("num"; "num_splits"; "values_count")).

% So a quantised constant is the number that it stands for.
lite_stored(Op, Index, real(in(Index), lit(Scale), lit(Zero))) :-
    reads(Op, Index, Value), constant(Value, _), value_detail(Value, "scale", Scale),
    value_detail(Value, "zero_point", Zero), not element_total(Scale, _).
lite_operand(Op, Index, Term) :- lite_stored(Op, Index, Term).
lite_operand(Op, Index, in(Index)) :- reads(Op, Index, _), not lite_stored(Op, Index, _).

%%% TensorFlow's ops under other names

alias("BATCH_MATMUL", "BatchMatMulV2"; "ADD_N", "AddN"; "NEG", "Neg"; "ABS", "Abs"; "SQUARE", "Square"; "SQRT", "Sqrt").
alias("RSQRT", "Rsqrt"; "EXP", "Exp"; "LOG", "Log"; "SIN", "Sin"; "COS", "Cos"; "RELU", "Relu"; "RELU6", "Relu6").
alias("TANH", "Tanh"; "LOGISTIC", "Sigmoid"; "LEAKY_RELU", "LeakyRelu"; "ELU", "Elu"; "LOG_SOFTMAX", "LogSoftmax").
alias("SUM", "Sum"; "MEAN", "Mean"; "REDUCE_PROD", "Prod"; "REDUCE_MAX", "Max"; "REDUCE_MIN", "Min").
alias("RESHAPE", "Reshape"; "SQUEEZE", "Squeeze"; "EXPAND_DIMS", "ExpandDims"; "TRANSPOSE", "Transpose").
alias("BROADCAST_TO", "BroadcastTo"; "TILE", "Tile"; "ZEROS_LIKE", "ZerosLike"; "SHAPE", "Shape"; "SELECT", "Select").
alias("PAD", "Pad"; "PADV2", "PadV2"; "MIRROR_PAD", "MirrorPad"; "GATHER", "Gather"; "GATHER_ND", "GatherNd").
alias("SLICE", "Slice"; "STRIDED_SLICE", "StridedSlice"; "SPLIT", "Split"; "SPLIT_V", "SplitV").
alias("PACK", "Pack"; "UNPACK", "Unpack"; "REAL", "Real"; "IMAG", "Imag").
renames("GATHER", "axis", axis).
ignores("RESHAPE", "new_shape"; "STRIDED_SLICE", "offset").

% Where the converter has no op, it keeps TensorFlow's, with attributes that the reader does not unpack.
alias("FlexErf", "Erf"; "FlexErfc", "Erfc").
spells(("FlexBatchMatMulV2"; "FlexEinsum"), with(matmul, contraction, unknown)).

%%% Ops that may apply an activation to their result

lite_activation("NONE", none; "RELU", relu; "RELU6", relu6; "TANH", tanh).
activates(Op, Name, Term) :-
    lite_work(Op, Term), has(Op, "fused_activation_function", Text), lite_activation(Text, Name).
means(Op, (clip, Term, lit(-1), lit(1))) :- lite_work(Op, Term), has(Op, "fused_activation_function", "RELU_N1_TO_1").
means(Op, Term) :- lite_work(Op, Term), not has(Op, "fused_activation_function", _).
accounts(Op, "fused_activation_function") :- lite_work(Op, _).

% A dense layer's weights have a row for each output. Unless it keeps its operand's axes, it makes rows of them.
lite_keeps_axes(Op) :- is(Op, "FULLY_CONNECTED"), has(Op, "keep_num_dims", 1).
lite_keeps_axes(Op) :-
    is(Op, "FULLY_CONNECTED"), input_rank(Op, 2), tf_size(Op, 0, 1, Size), tf_size(Op, 1, 1, Size).
lite_rows(Op, in(0)) :- lite_keeps_axes(Op).
lite_rows(Op, (reshape, in(0))) :- is(Op, "FULLY_CONNECTED"), not lite_keeps_axes(Op).
says(Op, sizes, (-1, Width)) :- is(Op, "FULLY_CONNECTED"), tf_size(Op, 1, 1, Width).
lite_work(Op, plus(with((matmul, Rows, in(1)), transpose_b, 1), in(2))) :- lite_rows(Op, Rows).
ignores("FULLY_CONNECTED", "keep_num_dims").
assumes("FULLY_CONNECTED", "weights_format", "DEFAULT").

lite_convolution(("CONV_2D"; "CONV_3D"; "DEPTHWISE_CONV_2D"), conv).
lite_convolution("TRANSPOSE_CONV", (conv_transpose, in(2), in(1), in(3))).
lite_work(Op, with(Term, channel_axis, -1)) :- is(Op, Kind), lite_convolution(Kind, Term).
assumes(Kind, ("stride_d"; "stride_h"; "stride_w"), 1; Kind, "padding", "VALID") :- lite_convolution(Kind, _).
assumes(Kind, ("dilation_d_factor"; "dilation_h_factor"; "dilation_w_factor"), 1) :- lite_convolution(Kind, _).
accounts(Op, in(0)) :- is(Op, "TRANSPOSE_CONV"), has(Op, "stride_h", 1), has(Op, "stride_w", 1).
says(Op, groups, Channels / Own) :- is(Op, "CONV_2D"), tf_size(Op, 0, 3, Channels), tf_size(Op, 1, 3, Own).
says(Op, groups, Channels) :- is(Op, "DEPTHWISE_CONV_2D"), tf_size(Op, 0, 3, Channels).
says(Op, groups, unknown) :- is(Op, "DEPTHWISE_CONV_2D"), not tf_size(Op, 0, 3, _).
ignores("DEPTHWISE_CONV_2D", "depth_multiplier").

lite_work(Op, max_pool) :- is(Op, "MAX_POOL_2D").
lite_work(Op, avg_pool) :- is(Op, "AVERAGE_POOL_2D").
lite_work(Op, (concat, from(0))) :- is(Op, "CONCATENATION").
renames("CONCATENATION", "axis", axis).

%%% Arithmetic and activations

lite_binary("ADD", add; "SUB", sub; "MUL", mul; "DIV", div; "POW", pow; "MAXIMUM", maximum; "MINIMUM", minimum).
lite_pair(Op, Kind, A, B) :- is(Op, Kind), lite_operand(Op, 0, A), lite_operand(Op, 1, B).

% A quotient of whole numbers is rounded towards zero.
lite_truncates(Op, Dtype) :-
    is(Op, "DIV"), gives(Op, 0, Value), value_dtype(Value, Dtype), is_whole(Dtype), not has(Op, "output_scale", _).
lite_work(Op, (Name, A, B)) :- lite_pair(Op, Kind, A, B), lite_binary(Kind, Name), not lite_truncates(Op, _).
lite_work(Op, with((truncate, div), dtype, Dtype)) :- lite_truncates(Op, Dtype).
means(Op, (square, (sub, A, B))) :- lite_pair(Op, "SQUARED_DIFFERENCE", A, B).
means(Op, (where, in(0), A, B)) :- is(Op, "SELECT_V2"), lite_operand(Op, 1, A), lite_operand(Op, 2, B).

spells("RELU_N1_TO_1", (clip, in(0), lit(-1), lit(1)); "RELU_0_TO_1", (clip, in(0), lit(0), lit(1))).
spells("HARD_SWISH", hard_swish; "GELU", gelu; "SOFTMAX", (softmax, times(in(0), "beta"))).
says(Op, approximate, "tanh") :- is(Op, "GELU"), has(Op, "approximate", 1).
ignores("GELU", "approximate").

%%% Layout and casts

casts(Op) :- is(Op, "CAST").
spells("QUANTIZE", quantize; "EMBEDDING_LOOKUP", (gather, in(1), in(0))).
means(Op, Term) :- is(Op, "DEQUANTIZE"), lite_stored(Op, 0, Term).
means(Op, dequantize) :- is(Op, "DEQUANTIZE"), not lite_stored(Op, 0, _).
means(Op, (broadcast, Term)) :- is(Op, "FILL"), lite_operand(Op, 1, Term).
renames("FILL", in(0), sizes).

opaque("DELEGATE").

%%% Roles

alias("TOPK_V2", "TopKV2"; "ARG_MAX", "ArgMax"; "DYNAMIC_UPDATE_SLICE", "XlaDynamicUpdateSlice").
