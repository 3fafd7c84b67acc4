% The kernels of MKL and oneDNN that Inductor calls on a CPU, once weights are frozen. Read with common.lp.

builds_on("aten").
prefix("mkl.", "mkl.", ".default").
prefix("mkldnn.", "mkldnn.", ".default").

% The weight is there twice, packed and as it was.
aten_takes("mkl._mkl_linear.default", (1, "MKL_W"; 2, "ORI_W"; 3, "B"; 4, "batch_size")).
spells("mkl._mkl_linear.default", plus(with((matmul, in(0), "ORI_W"), transpose_b, 1), "B")).
ignores("mkl._mkl_linear.default", ("MKL_W"; "batch_size")).

% A packed weight keeps its shape.
inductor_packs("mkldnn._reorder_linear_weight.default"; "mkldnn._reorder_convolution_weight.default").
spells(Kind, identity) :- inductor_packs(Kind).
aten_only_first(Op) :- is(Op, Kind), inductor_packs(Kind).

aten_takes("mkldnn._linear_pointwise.default", (0, "X"; 1, "W"; 2, "B"; 3, "attr"; 4, "scalars"; 5, "algorithm")).
aten_takes("mkldnn._linear_pointwise.binary", (0, "X"; 1, "other"; 2, "W"; 3, "B"; 4, "attr")).
aten_takes(
    "mkldnn._convolution_pointwise.default",
    (0, "X"; 1, "W"; 2, "B"; 3, "padding"; 4, "stride"; 5, "dilation"; 6, "groups"; 7, "attr"; 8, "scalars";
     9, "algorithm")
).
aten_takes(
    "mkldnn._convolution_transpose_pointwise.default",
    (0, "X"; 1, "W"; 2, "B"; 3, "padding"; 4, "output_padding"; 5, "stride"; 6, "dilation"; 7, "groups"; 8, "attr";
     9, "scalars"; 10, "algorithm")
).
aten_takes("mkldnn._convolution_pointwise.binary", (0, "X"; 1, "other")).
aten_takes("mkldnn._convolution_pointwise_.binary", (0, "other"; 1, "X")).
aten_takes(
    ("mkldnn._convolution_pointwise.binary"; "mkldnn._convolution_pointwise_.binary"),
    (2, "W"; 3, "B"; 4, "padding"; 5, "stride"; 6, "dilation"; 7, "groups"; 8, "binary_attr"; 9, "alpha";
     10, "unary_attr"; 11, "unary_scalars"; 12, "unary_algorithm")
).
aten_slides(Kind) :- aten_takes(Kind, (_, "W")), aten_takes(Kind, (_, "groups")).
assumes(("mkldnn._convolution_pointwise.binary"; "mkldnn._convolution_pointwise_.binary"), "alpha", 1).

% inductor_fuses(Kind, Term, Binary, Unary): what it works out first, and the settings that name its further steps.
inductor_fuses("mkldnn._linear_pointwise.default", plus(with((matmul, "X", "W"), transpose_b, 1), "B"), none, "attr").
inductor_fuses("mkldnn._linear_pointwise.binary", plus(with((matmul, "X", "W"), transpose_b, 1), "B"), "attr", none).
inductor_fuses("mkldnn._convolution_pointwise.default", (conv, "X", "W", "B"), none, "attr").
inductor_fuses("mkldnn._convolution_transpose_pointwise.default", (conv_transpose, "X", "W", "B"), none, "attr").
inductor_fuses(
    ("mkldnn._convolution_pointwise.binary"; "mkldnn._convolution_pointwise_.binary"),
    (conv, "X", "W", "B"), "binary_attr", "unary_attr"
).
inductor_joined(Op, Term, Unary) :- is(Op, Kind), inductor_fuses(Kind, Term, none, Unary).
inductor_joined(Op, (Operation, Term, "other"), Unary) :-
    is(Op, Kind), inductor_fuses(Kind, Term, Binary, Unary), given(Op, Binary, Name),
    (Name, Operation) = ("add", add; "sub", sub; "mul", mul; "div", div).
accounts(Op, ("attr"; "binary_attr"; "unary_attr"; "scalars"; "unary_scalars"; "algorithm"; "unary_algorithm")) :-
    inductor_joined(Op, _, _).

inductor_then(Op, Name, Term) :- inductor_joined(Op, Term, Unary), given(Op, Unary, Name).
inductor_then(Op, "none", Term) :- inductor_joined(Op, Term, Unary), not is_present(Op, Unary).
inductor_scalar(Op, Place, Number) :- inductor_then(Op, _, _), listed(Op, ("scalars"; "unary_scalars"), Place, Number).
activates(Op, Activation, Term) :-
    inductor_then(Op, Name, Term),
    (Name, Activation) = ("none", none; "relu", relu; "sigmoid", sigmoid; "tanh", tanh; "swish", silu; "gelu", gelu;
                          "hardswish", hard_swish).
says(Op, approximate, "tanh") :- inductor_then(Op, "gelu", _), given(Op, ("algorithm"; "unary_algorithm"), "tanh").
means(Op, with((hard_sigmoid, Term), alpha, float("0.16666667"))) :- inductor_then(Op, "hardsigmoid", Term).
means(Op, with((leaky_relu, Term), alpha, Slope)) :-
    inductor_then(Op, "leaky_relu", Term), inductor_scalar(Op, 0, Slope).
means(Op, (clip, Term, lit(Low), lit(High))) :-
    inductor_then(Op, "hardtanh", Term), inductor_scalar(Op, 0, Low), inductor_scalar(Op, 1, High).
