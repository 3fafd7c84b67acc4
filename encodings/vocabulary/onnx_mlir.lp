% onnx-mlir's dialect: ONNX's ops under other names. Read with common.lp and onnx.lp.

builds_on("onnx").
prefix("onnx.", "", "").
omits("onnx.NoValue").
ignored_in(onnx_mlir, "onnx_node_name").

% Ops of earlier opsets, and those with fewer results.
alias("onnx.ReduceMeanV13", "ReduceMean"; "onnx.ReduceSumV11", "ReduceSum"; "onnx.ReduceProdV13", "ReduceProd").
alias(("onnx.ReduceMaxV13"; "onnx.ReduceMaxV18"), "ReduceMax"; ("onnx.ReduceMinV13"; "onnx.ReduceMinV18"), "ReduceMin").
alias("onnx.ReduceL1V13", "ReduceL1"; "onnx.ReduceL2V13", "ReduceL2"; "onnx.ReduceSumSquareV13", "ReduceSumSquare").
alias("onnx.ReduceLogSumV13", "ReduceLogSum"; "onnx.ReduceLogSumExpV13", "ReduceLogSumExp").
alias("onnx.SoftmaxV11", "Softmax"; "onnx.SqueezeV11", "Squeeze"; "onnx.UnsqueezeV11", "Unsqueeze").
alias(("onnx.SplitV11"; "onnx.SplitV13"), "Split"; ("onnx.ClipV6"; "onnx.ClipV11"; "onnx.ClipV12"), "Clip").
alias(("onnx.PadV2"; "onnx.PadV11"; "onnx.PadV13"; "onnx.PadV18"), "Pad"; "onnx.MaxPoolSingleOut", "MaxPool").
alias("onnx.BatchNormalizationInferenceMode", "BatchNormalization").
onnx_spans(Op) :- kind(Op, "onnx.SoftmaxV11").

% MLIR need not print an attribute that is at its default.
defaults(("BatchNormalization"; "InstanceNormalization"; "GroupNormalization"), "epsilon", float("1e-05")).
defaults("Gather", "axis", 0; "Flatten", "axis", 1; "onnx.SoftmaxV11", "axis", 1; ("Swish"; "SwiGLU"), "alpha", 1).

%%% Its own

spells("onnx.RMSLayerNormalization", plus((rms_norm, in(0), in(1), "epsilon"), in(2))).
onnx_norm("onnx.RMSLayerNormalization").

spells("onnx.Dim", shape).
renames("onnx.Dim", "axis", start).
says(Op, stop, Axis + 1) :- is(Op, "onnx.Dim"), given(Op, "axis", Axis).
defaults("onnx.Dim", "axis", 0).
