% Each op as steps: its portable nodes, or what kinds.lp says of an op that has none.
%
% The files of this folder build on the vocabulary, and like it look at one op at a time. They also read:
%
%   named(Op, Namespace, Stem)       its kind in two parts. The stem is in lower case, with only letters and digits
%   label(Op, Side, Axis, Letter)    an axis of a convolution, as XLA labels it. The input is side 0, the result side 2
%   applies_map(Op, Text)            the affine map that it is written with
%   stated_trips(Op, Count)          a loop's count of trips, where a compiler has noted it
%
% This file gives step(Op, Value, Operation), step_operand(Value, Index, Operand) and step_setting(Value, Key, Term).
% Where a dump does not state a value's type, it is worked out from them.
#defined named/3. #defined label/4. #defined stated_trips/2.

step(Op, Value, Operation) :- made(Op, _, Value, Operation).
step(Op, Value, identity) :- copy(Op, Value, _).
step_operand(Value, Index, Operand) :- slot(Value, Index, Operand), not step(_, Value, concat).
step_operand(Value, Index, Operand) :- joined(Value, Index, Operand).
step_operand(Value, 0, Operand) :- copy(_, Value, Operand).

% An option that the op does not state has its default.
own_setting(Value, Key, Term) :- node_attribute(Value, Key, Term).
step_setting(Value, Key, Term) :- own_setting(Value, Key, Term).
step_setting(Value, Key, Default) :-
    step(_, Value, Operation), option(Operation, Key, Default), Default != required, not own_setting(Value, Key, _).
step_setting(inner(Op, Term), number, Number) :- numeral(inner(Op, Term), Number).
step(Op, inner(Op, Term), number) :- numeral(inner(Op, Term), _).

% A value inside an op has the shape of the result, if only steps that keep a shape lie between them.
keeps_sizes(Operation) :- elementwise(Operation).
keeps_sizes(softmax; log_softmax; layer_norm; rms_norm; batch_norm; group_norm; instance_norm; rope).
shaped_like(Value, Value) :- gives(Op, _, Value), step(Op, Value, _).
shaped_like(inner(Op, Term), Result) :-
    shaped_like(Value, Result), step(Op, Value, Operation), keeps_sizes(Operation),
    step_operand(Value, 0, inner(Op, Term)).
step_setting(Value, shaped_like, Result) :- shaped_like(Value, Result), Value != Result.

%%% Dtypes that no node states

step_setting(Value, dtype, "int32") :- is(Op, ("MatMulInteger"; "ConvInteger")), gives(Op, 0, Value).
step_setting(Value, dtype, "float32") :- step(Op, Value, dequantize), not has(Op, "output_dtype", 1 .. 99).
step_setting(Value, dtype, "uint8") :- is(Op, "DynamicQuantizeLinear"), gives(Op, (0; 2), Value).
step(Op, Value, quantization_step) :- is(Op, "DynamicQuantizeLinear"), gives(Op, 2, Value).
step_setting(Value, dtype_of, Zero) :- is(Op, "QuantizeLinear"), gives(Op, 0, Value), reads(Op, 2, Zero).
step_setting(Value, dtype_of, Input) :-
    step(Op, Value, quantize), step_operand(Value, 0, inner(Op, _)), reads(Op, 0, Input).
step_setting(Value, dtype, Dtype) :- has(Op, "out_type", Dtype), step(Op, Value, shape).

% The second result of onnxruntime's embedding is the length of each row of its input.
lengths(Op, Value) :- is(Op, "com.microsoft.EmbedLayerNormalization"), gives(Op, 1, Value).
step(Op, Value, reduce_sum) :- lengths(Op, Value).
step_operand(Value, 0, Tokens) :- lengths(Op, Value), reads(Op, 0, Tokens).
own_setting(Value, axes, (1,); Value, keepdims, 0) :- lengths(_, Value).

%%% Layouts that no node states

step_setting(Value, squeezes_all, 1) :- is(Op, ("Squeeze"; "squeeze")), step(Op, Value, reshape), operand_total(Op, 1).
step_setting(Value, batch_axes, Count) :- step(Op, Value, gather), has(Op, "batch_dims", Count).
step_setting(Value, lengths, value(Sizes)) :-
    step(Op, Value, slice), is_computed(Op, "split"), operand_at(Op, "split", Sizes).

% A reshape that may make a tensor empty has no `sizes` as a node.
step_setting(Value, sizes, value(Sizes)) :-
    is(Op, ("Reshape"; "tensor.reshape")), gives(Op, 0, Value), reads(Op, 1, Sizes),
    not node_attribute(Value, sizes, _).

% In MLIR these have an operand for each size that their type leaves open, from this one on.
fills_in(Op, 0) :- is(Op, ("tensor.empty"; "flow.tensor.empty")).
fills_in(Op, 1) :- is(Op, "tensor.expand_shape").
step(Op, Value, nothing) :- fills_in(Op, 0), gives(Op, 0, Value).
step_operand(Value, Index, Size) :- fills_in(Op, _), gives(Op, 0, Value), reads(Op, Index, Size).
step_setting(Value, fills_in, First) :- fills_in(Op, First), gives(Op, 0, Value).

%%% Windows

has_windows(Op, Value) :- step(Op, Value, (conv; conv_transpose; max_pool; avg_pool; sum_pool)).

% window_key(Source, Key): what the IRs call each setting of a window.
window_key(("kernel_shape"; "ksize"; "pool_size"; "kernel_size"; "window_size"; "window_dimensions"), window).
window_key(("strides"; "stride"), strides; ("dilations"; "dilation"), dilations).
window_key(("pads"; "padding"; "paddings"), pads; ("auto_pad"; "padding_algorithm"), padding).
window_key("ceil_mode", rounds_up; "output_padding", output_padding; "output_shape", output_shape).
step_setting(Value, Key, Term) :- has_windows(Op, Value), window_key(Source, Key), given(Op, Source, Term).
step_setting(Value, window, (Height, Width)) :-
    has_windows(Op, Value), has(Op, "filter_height", Height), has(Op, "filter_width", Width).
step_setting(Value, window, Sizes) :-
    is(Op, ("pd_op.pool2d"; "pd_op.pool3d")), has_windows(Op, Value), given(Op, in(1), Sizes).

% These pools have no window of a fixed size.
is_adaptive(Op) :- has(Op, ("adaptive"; "global_pooling"), 1).
is_global(Op) :- named(Op, _, ("globalaveragepool"; "globalmaxpool"; "qlinearglobalaveragepool")).
is_global(Op) :- named(Op, _, ("globalavgpool2d"; "globalmaxpool2d")).
step_setting(Value, global, 1) :- has_windows(Op, Value), is_global(Op).
step_setting(Value, adaptive, 1) :- has_windows(Op, Value), is_adaptive(Op).

% A pool has its channels where the op's layout says, or else first.
channels_last(Op) :- has(Op, ("data_format"; "layout"), ("NWC"; "NHWC"; "NDHWC")).
channels_last(Op) :- has(Op, "channels_last", 1).
step_setting(Value, channel_axis, -1) :- step(Op, Value, (max_pool; avg_pool)), channels_last(Op).

% A kernel is [outputs, inputs, window...], or [window..., inputs, outputs].
step_setting(Value, kernel, window_last) :-
    has_windows(Op, Value), dialect(Op, (onnx; onnxruntime; paddle)), is_plain(Value).
step_setting(Value, kernel, window_last) :- has_windows(Op, Value), has(Op, "kernel_layout", ("OIW"; "OIHW"; "OIDHW")).
step_setting(Value, kernel, window_first) :- has_windows(Op, Value), has(Op, "kernel_layout", ("WIO"; "HWIO"; "DHWIO")).
step_setting(Value, kernel, window_first) :- step(Op, Value, conv), dialect(Op, tensorflow).
is_plain(Value) :- has_windows(Op, Value), not is(Op, "com.microsoft.NhwcFusedConv").

%%% Pads

% ONNX lists all the starts and then all the ends. The others give a pair for each axis.
step_setting(Value, widths, value(Widths)) :-
    step(Op, Value, pad), dialect(Op, onnx), reads(Op, 1, Widths), not reads(Op, 3, _).
step_setting(Value, widths, Widths) :- step(Op, Value, pad), dialect(Op, onnx), has(Op, "pads", Widths).
step_setting(Value, pairs, value(Pairs)) :- step(Op, Value, pad), dialect(Op, tensorflow), reads(Op, 1, Pairs).
step_setting(Value, pairs, Pairs) :- step(Op, Value, pad), has(Op, "pad_width", Pairs).

%%% Attention

% Where the keys have fewer heads than the queries, and all three come in one operand, the result is narrower than it.
step_setting(Value, packed_heads, (Heads, Shared)) :-
    step(Op, Value, attention), is(Op, "com.microsoft.GroupQueryAttention"), not reads(Op, 1, _),
    has(Op, "num_heads", Heads), has(Op, "kv_num_heads", Shared).
step_setting(Value, packed, Packed) :- step_setting(Value, packed_heads, _), step(Op, Value, _), reads(Op, 0, Packed).
step_setting(Value, projected_by, Weight) :- step(Op, Value, attention), projects(Op, Weight).

% projects(Op, Weight): a fused attention works out its queries, keys and values with this one matrix.
projects(Op, Weight) :- is(Op, Kind), ort_self_attention(Kind), reads(Op, 1, Weight).
projects(Op, Weight) :- is(Op, "pd_op.multihead_matmul"), reads(Op, 1, Weight).
projects(Op, Weight) :- operand_at(Op, ("qkv_weight"; "in_proj_weight"), Weight).
#defined ort_self_attention/1.
