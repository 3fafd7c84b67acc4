% The ops that have no portable node, and whose cost is known all the same. Builds on steps.lp.
%
% The IRs mostly agree on what such an op is called, so one table of stems serves them all.

standard(""; "com.microsoft"; "aten"; "prims"; "operator"; "torch"; "Tensor"; "torch.nn.functional"; "higher_order").
standard("stablehlo"; "mhlo"; "chlo"; "arith"; "math"; "tensor"; "scf"; "affine"; "tosa"; "linalg"; "shape"; "sdy").
standard("relax"; "relax.nn"; "relax.image"; "relax.ccl"; "relay"; "nn"; "image"; "pd_op"; "builtin"; "cinn_op").
standard("c10d"; "_c10d_functional"; "c10d_functional"; "torch.prim"; "torch.constant"; "flow"; "flow.tensor").
standard("flow.dispatch"; "hal.tensor"; "util"; "util.global"; "tf"; "tfl").
stem(Op, Stem) :- named(Op, Namespace, Stem), standard(Namespace).

% acts_as(Op, Operation) gives its first result a step.
acts_as(Op, Operation) :- stem(Op, Stem), behaves(Stem, Operation), not is_meant(Op), not is_silent(Op).
step(Op, Value, Operation) :- acts_as(Op, Operation), gives(Op, 0, Value).
step_operand(Value, Index, Operand) :- acts_as(Op, _), gives(Op, 0, Value), reads(Op, Index, Operand).

%%% Element by element

relation(("less"; "lt"; "lessthan"), "LT"; ("lessorequal"; "lessequal"; "le"), "LE"; ("equal"; "eq"), "EQ").
relation(("greater"; "gt"; "greaterthan"), "GT"; ("greaterorequal"; "greaterequal"; "ge"), "GE").
relation(("notequal"; "ne"), "NE").
behaves(Stem, compare) :- relation(Stem, _).
behaves(("compare"; "broadcastcompare"; "cmpi"; "cmpf"; "isfinite"; "isinf"; "isnan"), compare).
compares(Op, Relation) :- stem(Op, Stem), relation(Stem, Relation).
compares(Op, Relation) :- stem(Op, "compare"), has(Op, ("direction"; "comparison_direction"), Relation).
compares(Op, Relation) :-
    stem(Op, "cmpi"), has(Op, "predicate", Text),
    (Text, Relation) = ("slt", "LT"; "sle", "LE"; "sgt", "GT"; "sge", "GE"; "eq", "EQ"; "ne", "NE").
step_setting(Value, relation, Relation) :- compares(Op, Relation), gives(Op, 0, Value).

behaves(("and"; "logicaland"; "andi"), both; ("mod"; "floormod"; "remainder"), remainder).
behaves(("floordiv"; "floordivide"; "divsi"; "divui"), floor_divide).
behaves(Stem, pointwise) :- pointwise(Stem).
pointwise("or"; "xor"; "not"; "ori"; "xori"; "logicalor"; "logicalxor"; "logicalnot"; "invert"; "fmod").
pointwise("bitwiseand"; "bitwiseor"; "bitwisexor"; "bitwisenot"; "bitshift"; "leftshift"; "rightshift").
pointwise("shiftleft"; "shiftrightlogical"; "shiftrightarithmetic"; "popcnt"; "countleadingzeros").
pointwise("floor"; "ceil"; "round"; "trunc"; "sign"; "sgn"; "roundnearesteven"; "roundnearestafz"; "rint").
pointwise("tan"; "asin"; "acos"; "atan"; "atan2"; "sinh"; "cosh"; "asinh"; "acosh"; "atanh"; "cbrt"; "erfinv").
pointwise("exp2"; "expm1"; "log2"; "log10"; "log1p"; "lgamma"; "digamma"; "lerp"; "addcdiv"; "div"; "polar").
pointwise("prelu"; "selu"; "celu"; "softsign"; "shrink"; "thresholdedrelu"; "threshold"; "logsigmoid"; "nextafter").
pointwise("addi"; "subi"; "muli"; "remsi"; "remui"; "addn").
pointwise("thresholdbackward"; "gelubackward"; "silubackward"; "sigmoidbackward"; "tanhbackward"; "elubackward").
pointwise("hardtanhbackward"; "leakyrelubackward"; "hardswishbackward"; "nativedropoutbackward"; "mselossbackward").
pointwise("relugrad"; "gelugrad"; "silugrad"; "sigmoidgrad"; "tanhgrad"; "addgrad"; "subtractgrad"; "multiplygrad").

acts_as(Op, affine) :- named(Op, "affine", "apply"), not is_meant(Op).
step_setting(Value, expression, Expression) :-
    acts_as(Op, affine), gives(Op, 0, Value), applies_map(Op, Map), affine_result(Map, 0, Expression).
#defined affine_result/3. #defined applies_map/2.

% These give a result in the shape of their first operand.
behaves(("cumsum"; "cumprod"; "cummax"; "cummin"; "lrn"; "lpnormalization"; "hardmax"), running).
behaves(("softmaxbackwarddata"; "logsoftmaxbackwarddata"; "softmaxgrad"), softmax_gradient).
behaves(("nativelayernormbackward"; "nativebatchnormbackward"; "nativegroupnormbackward"), norm_gradient).
behaves(("layernormgrad"; "batchnormgrad"; "fusedbatchnormgradv3"; "batchnormbackward"), norm_gradient).

%%% Over all the elements of an operand

behaves(Stem, fold) :- folds(Stem).
folds("reduce"; "any"; "all"; "argmax"; "argmin"; "reduceany"; "reduceall"; "unique"; "biasaddgrad").
folds("sort"; "argsort"; "topk"; "topkv2"; "diff"; "nlllossforward"; "nllloss"; "mseloss").
folds("negativeloglikelihoodloss"; "where"; "selectandscatter"; "maxpool2dwithindicesbackward"; "avgpool2dbackward").
folds("maxpool3dwithindicesbackward"; "avgpool3dbackward"; "adaptiveavgpool2dbackward"; "maxpoolgrad"; "avgpoolgrad").
folds("upsamplenearest2dbackward"; "upsamplebilinear2dbackward"; "reflectionpad1dbackward"; "reflectionpad2dbackward").
folds("adaptivemaxpool1d"; "adaptivemaxpool2d"; "adaptivemaxpool3d"; "median"; "cosinesimilarity"; "pnorm"; "glu").
acts_as(Op, nonzero) :- named(Op, "", "nonzero").
acts_as(Op, fold) :- stem(Op, "nonzero"), not named(Op, "", _).
behaves("reducewindow", sum_pool).
behaves(("crossentropyloss"; "crossentropy"; "softmaxcrossentropyloss"), cross_entropy).

%%% Moving and making

behaves(("tril"; "triu"; "trilu"; "matrixbandpart"; "reverse"; "reversev2"; "reversesequence"; "roll"), rearrange).
behaves(("scatter"; "scatternd"; "scatterelements"; "scatteradd"; "indexput"; "indexadd"; "indexcopy"), rearrange).
behaves(("slicescatter"; "selectscatter"; "tensorscatterupdate"; "maskedscatter"; "copy"), rearrange).
behaves(("unsafeindexput"; "unsafemaskedindexputaccumulate"), rearrange).
behaves(("depthtospace"; "spacetodepth"; "pixelshuffle"; "pixelunshuffle"; "spacetobatchnd"; "batchtospacend"), move).
behaves(("onehot"; "im2col"; "col2im"; "embeddingdensebackward"; "nlllossbackward"; "slicebackward"), move).
behaves(("selectbackward"; "reflectionpad1d"; "reflectionpad2d"; "replicationpad2d"; "mirrorpad"), move).
behaves(("upsamplenearest1d"; "upsamplenearest2d"; "resizenearestneighbor"; "nearestinterp"), move).
behaves("fromelements", concat).
own_setting(Value, axis, 0; Value, stacks, 1) :- acts_as(Op, concat), gives(Op, 0, Value).
behaves(("resize"; "resize2d"; "upsample"; "interpolate"; "gridsample"; "gridsampler2d"), interpolate).
behaves(("upsamplebilinear2d"; "upsamplebicubic2d"; "resizebilinear"; "bilinearinterp"), interpolate).
behaves(("index"; "indextensor"; "unsafeindex"; "take"; "extract"; "extractslice"; "compress"), pick).
behaves(("dynamicupdateslice"; "insertslice"), update).
behaves("range", range).
behaves(("iota"; "dynamiciota"; "arange"; "eye"; "eyelike"; "linspace"; "fill"; "full"; "splat"), generate).
behaves(("rng"; "rngbitgenerator"; "rand"; "randn"; "randint"; "randomnormal"; "randomuniform"), generate).
behaves(("randomstandardnormal"; "uniform"; "gaussian"), generate).
behaves(("randlike"; "randnlike"; "randomnormallike"; "randomuniformlike"; "bernoulli"), generate_like).

% Resize has its scales and its sizes in its last two operands, or only scales in its second.
resizes(Op, Value) :- named(Op, "", ("resize"; "upsample")), gives(Op, 0, Value), Axes = none : has(Op, "axes", Axes).
step_setting(Value, sizes, value(Sizes)) :-
    resizes(Op, Value), reads(Op, 3, Sizes), Policy = "stretch" : has(Op, "keep_aspect_ratio_policy", Policy).
step_setting(Value, scales, value(Scales)) :-
    resizes(Op, Value), not reads(Op, 3, _), reads(Op, Index, Scales), Index = 1 .. 2, not reads(Op, Index + 1, _).

%%% Between devices

behaves(Stem, collective) :- collective(Stem).
collective("allreduce"; "allgather"; "reducescatter"; "alltoall"; "collectivepermute"; "collectivebroadcast").
collective("allreducestart"; "allgatherstart"; "collectivepermutestart"; "raggedalltoall"; "send"; "recv").
collective("allgatherintotensor"; "reducescattertensor"; "alltoallsingle"; "crossreplicasum"; "collectivereducev2").
collective("callreducesum"; "callgather").

%%% No work

% These only name, check, allocate or wait for a value.
behaves(Stem, alias) :- aliases(Stem).
aliases("bitcast"; "bitcastconvert"; "asstrided"; "unfold"; "diagonal"; "view"; "waittensor"; "enter"; "exit").
aliases("switch"; "merge"; "nextiteration"; "loopcond"; "copydone"; "allreducedone"; "allgatherdone").
aliases("collectivepermutedone"; "adddependency"; "import"; "export"; "collapseshape"; "expandshape").
behaves(Stem, nothing) :- idles(Stem).
idles("noop"; "assert"; "assertop"; "assertasync"; "symconstrainrangeforsize"; "print"; "afterall"; "tuple").
idles("gettupleelement"; "getitem"; "combine"; "split"; "shadowoutput"; "fetch"; "listconstruct"; "listunpack").
idles("tupleconstruct"; "empty"; "emptylike"; "emptystrided"; "newempty"; "dim"; "symnumel"; "symstride").
idles("partitionid"; "replicaid"; "senddone"; "recvdone"; "varhandleop"; "function"; "shapetotensor").
idles("null"; "barrier"; "tensortoshape"; "indexcast"; "constant"; "none"; "device"; "str"; "disablecopyonread").
behaves("copystart", rearrange).

%%% Products that have no node

behaves(("convolutionbackward"; "conv2dbackpropfilter"; "conv3dbackpropfilterv2"; "matmulgrad"), gradient).
behaves(("scaleddotproductflashattentionbackward"; "scaleddotproductflashattentionforcpubackward"), gradient).
behaves(("scaleddotproductefficientattentionbackward"; "scaleddotproductcudnnattentionbackward"), gradient).
onnx_recurs(Op) :- named(Op, "", ("lstm"; "gru"; "rnn")), has(Op, "hidden_size", _).
onnx_recurs(Op) :- named(Op, "com.microsoft", "dynamicquantizelstm"), has(Op, "hidden_size", _).
acts_as(Op, recurrent) :- onnx_recurs(Op).
step(Op, Value, recurrent) :- onnx_recurs(Op), gives(Op, _, Value).
step_operand(Value, 0, Input) :- onnx_recurs(Op), gives(Op, _, Value), reads(Op, 0, Input).
step_setting(Value, is_last, 1) :- onnx_recurs(Op), gives(Op, 1 .. 2, Value).
step_setting(Value, state, (Directions, Width)) :-
    onnx_recurs(Op), not has(Op, "layout", 1), gives(Op, _, Value), has(Op, "hidden_size", Width),
    has(Op, "direction", Text), (Text, Directions) = (("forward"; "reverse"), 1; "bidirectional", 2).
acts_as(Op, recurrent) :-
    named(Op, "aten", ("lstm"; "gru"; "rnntanh"; "rnnrelu")), reads(Op, 0, Input), value_rank(Input, 3).
acts_as(Op, product) :- named(Op, "aten", "scaledmm").

%%% Types

% What a Fourier transform costs depends on how it is worked out. The ops after it still need its shape.
acts_as(Op, stft) :- named(Op, "", "stft"), has(Op, "onesided", 1).

% In ONNX, the op's own rule gives the types of the results that no step tells.
asks_onnx(Op) :- named(Op, "", _), not is_meant(Op), not acts_as(Op, _).
asks_onnx(Op) :- named(Op, "", _), acts_as(Op, (fold; move; pick; generate; recurrent; cross_entropy; interpolate)).
asks_onnx(Op) :- named(Op, "", _), gives(Op, Index, Value), Index > 0, not step(Op, Value, _).
asks_onnx(Op) :- named(Op, "", "pad"), reads(Op, 3, _).
