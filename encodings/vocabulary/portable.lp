% The ops that `logicmatch facts --portable` writes, which already go by their meaning. Read with common.lp.

spells("ml.matmul", matmul; "ml.mul", mul; "ml.conv", conv; "ml.conv_transpose", conv_transpose).
spells("ml.transpose", transpose; "ml.add", add; "ml.sub", sub; "ml.div", div; "ml.pow", pow; "ml.maximum", maximum).
spells("ml.minimum", minimum; "ml.neg", neg; "ml.abs", abs; "ml.square", square; "ml.sqrt", sqrt; "ml.rsqrt", rsqrt).
spells("ml.reciprocal", reciprocal; "ml.exp", exp; "ml.log", log; "ml.sin", sin; "ml.cos", cos; "ml.erf", erf).
spells("ml.erfc", erfc; "ml.tanh", tanh; "ml.sigmoid", sigmoid; "ml.log_softmax", log_softmax; "ml.relu", relu).
spells("ml.elu", elu; "ml.leaky_relu", leaky_relu; "ml.softplus", softplus; "ml.mish", mish).
spells("ml.hard_sigmoid", hard_sigmoid; "ml.hard_swish", hard_swish; "ml.clip", clip; "ml.where", where).
spells("ml.is_nan", is_nan; "ml.reduce_sum", reduce_sum; "ml.reduce_mean", reduce_mean; "ml.reduce_max", reduce_max).
spells("ml.reduce_min", reduce_min; "ml.reduce_prod", reduce_prod; "ml.variance", variance; "ml.max_pool", max_pool).
spells("ml.avg_pool", avg_pool; "ml.sum_pool", sum_pool; "ml.batch_norm", batch_norm; "ml.group_norm", group_norm).
spells("ml.instance_norm", instance_norm; "ml.slice", slice; "ml.gather", gather; "ml.pad", pad; "ml.shape", shape).
spells("ml.as_complex", as_complex; "ml.as_real", as_real; "ml.identity", identity; "ml.dropout", dropout).
spells("ml.cast", cast; "ml.truncate", truncate; "ml.quantize", quantize; "ml.dequantize", dequantize).
spells("ml.quantization_step", quantization_step; "ml.reshape", reshape; "ml.broadcast", broadcast; "ml.tile", tile).
spells("ml.attention", attention; "ml.softmax", softmax; "ml.layer_norm", layer_norm; "ml.rms_norm", rms_norm).
spells("ml.gelu", gelu; "ml.silu", silu; "ml.rope", rope).
spells("ml.concat", (concat, from(0))).

portable_key("alpha", alpha; "approximate", approximate; "as_complex", as_complex; "axis", axis; "beta", beta).
portable_key("cached", cached; "channel_axis", channel_axis; "contraction", contraction; "correction", correction).
portable_key("dropout", dropout; "dtype", dtype; "eps_floor", eps_floor; "eps_outside", eps_outside; "fill", fill).
portable_key("gathered", gathered; "groups", groups; "half_width", half_width; "heads", heads; "indexing", indexing).
portable_key("interleaved", interleaved; "is_causal", is_causal; "keepdims", keepdims).
portable_key("mask_inverted", mask_inverted; "masked", masked; "offset", offset; "permutation", permutation).
portable_key("projected", projected; "reordered", reordered; "reversed", reversed; "reweighted", reweighted).
portable_key("rotary_width", rotary_width; "scale", scale; "softcap", softcap; "stacks", stacks).
portable_key("training", training; "transpose_a", transpose_a; "transpose_b", transpose_b).
portable_key("axes", axes).
renames(Kind, Text, Key) :- dialect(Op, portable), is(Op, Kind), portable_key(Text, Key), not has(Op, Text, ()).

% These only repeat what its operands or its other attributes say.
ignored_in(portable, ("axis"; "eps"; "epsilon"; "fused"; "exact")).
