% The graph that Dynamo hands to a backend: calls of torch's Python functions and methods. Read with common.lp.

% Most take the arguments of the ATen op of their name. The first prefix that finds a row is taken.
builds_on("aten").
prefix("torch.", "aten.", ".default").
prefix("torch.", "aten.", ".Tensor").
prefix("torch.", "aten.", ".int").
prefix("Tensor.", "aten.", ".default").
prefix("Tensor.", "aten.", ".Tensor").
prefix("Tensor.", "aten.", ".int").
prefix("torch.nn.functional.", "aten.", ".default").
prefix("torch._C._nn.", "aten.", ".default").
prefix("torch._C._linalg.", "aten.", ".default").
prefix("torch._C._special.", "aten.", ".default").

% Python takes numpy's names for some keywords.
torch_synonym("axis", "dim"; "keepdims", "keepdim"; "split_size_or_sections", "split_size").
has(Op, Name, Term) :- dialect(Op, torch), torch_synonym(Other, Name), has(Op, Other, Term).
ignored_in(torch, Other) :- torch_synonym(Other, _).

%%% Arithmetic

alias(("operator.add"; "operator.iadd"), "aten.add.Tensor"; ("operator.sub"; "operator.isub"), "aten.sub.Tensor").
alias(("operator.mul"; "operator.imul"), "aten.mul.Tensor").
alias(("operator.truediv"; "operator.itruediv"), "aten.div.Tensor").
alias(("operator.pow"; "operator.ipow"; "torch.pow"; "Tensor.pow"; "Tensor.pow_"), "aten.pow.Tensor_Scalar").
alias("operator.neg", "aten.neg.default"; "operator.matmul", "aten.matmul.default").
alias("torch.functional.einsum", "aten.einsum.default"; "torch.where", "aten.where.self").
alias("torch.conv_transpose2d", "aten.conv_transpose2d.input"; "torch.conv_transpose3d", "aten.conv_transpose3d.input").
spells("torch._sym_sqrt", sqrt; "torch.sym_float", identity).
aten_takes("Tensor.where", (1, "condition"; 2, "other")).
spells("Tensor.where", (where, "condition", in(0), "other")).

%%% Reductions

alias(("torch.sum"; "Tensor.sum"), "aten.sum.dim_IntList"; ("torch.mean"; "Tensor.mean"), "aten.mean.dim").
alias(("torch.prod"; "Tensor.prod"), "aten.prod.dim_int").

% Only the Frobenius norm of a matrix is also a norm of its elements, and it is the default.
alias(("torch.functional.norm"; "Tensor.norm"), "aten.norm.ScalarOpt_dim").
aten_order(Op, 2, X) :- is(Op, "aten.norm.ScalarOpt_dim"), given(Op, "p", "fro"), aten_operand(Op, X).

% Given a second tensor, these compare the two.
torch_extreme(("torch.max"; "Tensor.max"), "aten.max.dim", "aten.max.other").
torch_extreme(("torch.min"; "Tensor.min"), "aten.min.dim", "aten.min.other").
torch_compares(Op) :- kind(Op, Kind), torch_extreme(Kind, _, _), reads(Op, 1, _), not aten_is_size(Op, 1).
is(Op, Row) :- kind(Op, Kind), torch_extreme(Kind, Row, _), not torch_compares(Op).
is(Op, Row) :- kind(Op, Kind), torch_extreme(Kind, _, Row), torch_compares(Op).

% A lone second argument may be `unbiased` and no axis. Nothing tells True from 1, but for the result's axes.
torch_spread(("torch.var"; "Tensor.var"), "aten.var.dim", "aten.var.correction").
torch_spread(("torch.std"; "Tensor.std"), "aten.std.dim", "aten.std.correction").
torch_spread("torch.var_mean", "aten.var_mean.dim", "aten.var_mean.correction").
torch_is_ambiguous(Op) :-
    kind(Op, Kind), torch_spread(Kind, _, _), operand_total(Op, 2), reads(Op, 1, Second), constant(Second, (0; 1)),
    not has(Op, _, _), gives(Op, 0, Value), Rank = 0 : value_rank(Value, Rank).
is(Op, Row) :- kind(Op, Kind), torch_spread(Kind, Row, _), not has(Op, "correction", _), not torch_is_ambiguous(Op).
is(Op, Row) :- kind(Op, Kind), torch_spread(Kind, _, Row), has(Op, "correction", _).

%%% torch.nn.functional, where its arguments are not ATen's

torch_in_place(("aten.relu.default"; "aten.relu6.default"; "aten.silu.default"; "aten.mish.default"), 1).
torch_in_place(("aten.hardswish.default"; "aten.hardsigmoid.default"), 1).
torch_in_place("aten.leaky_relu.default", 2; "aten.hardtanh.default", 3).
aten_place(Op, "inplace", Position) :- dialect(Op, torch), is(Op, Kind), torch_in_place(Kind, Position).

aten_takes("torch.nn.functional.elu", (1, "alpha"; 2, "inplace")).
spells("torch.nn.functional.elu", elu).
renames("torch.nn.functional.elu", "alpha", alpha).

% With no axis it guesses one, and has no meaning here.
torch_softmax("torch.nn.functional.softmax", softmax; "torch.nn.functional.log_softmax", log_softmax).
aten_takes(Kind, (1, "dim"; 2, "_stacklevel"; 3, "dtype")) :- torch_softmax(Kind, _).
means(Op, (Operation, X)) :- is(Op, Kind), torch_softmax(Kind, Operation), aten_operand(Op, X), is_present(Op, "dim").
renames(Kind, "dim", axes) :- torch_softmax(Kind, _).
ignores(Kind, ("_stacklevel"; "dtype")) :- torch_softmax(Kind, _).

aten_takes("torch.nn.functional.dropout", (1, "p"; 2, "training"; 3, "inplace")).
spells("torch.nn.functional.dropout", dropout).
ignores("torch.nn.functional.dropout", ("p"; "training")).
says(Op, training, 1) :- is(Op, "torch.nn.functional.dropout"), not given(Op, "training", 0), not given(Op, "p", 0).

aten_takes(
    "torch.nn.functional.embedding",
    (1, "weight"; 2, "padding_idx"; 3, "max_norm"; 4, "norm_type"; 5, "scale_grad_by_freq"; 6, "sparse")
).
spells("torch.nn.functional.embedding", (gather, "weight", in(0))).
ignores("torch.nn.functional.embedding", ("padding_idx"; "norm_type"; "scale_grad_by_freq"; "sparse")).

torch_norm("torch.nn.functional.batch_norm", "training"; "torch.nn.functional.instance_norm", "use_input_stats").
aten_takes(Kind, (1, "running_mean"; 2, "running_var"; 3, "weight"; 4, "bias"; 5, Flag; 6, "momentum"; 7, "eps")) :-
    torch_norm(Kind, Flag).
defaults(Kind, "eps", float("1e-05")) :- torch_norm(Kind, _).
spells("torch.nn.functional.batch_norm", (batch_norm, in(0), "weight", "bias", "running_mean", "running_var", "eps")).
renames("torch.nn.functional.batch_norm", "training", training).
ignores("torch.nn.functional.batch_norm", "momentum").
defaults("torch.nn.functional.instance_norm", "use_input_stats", 1).
aten_per_instance(Op, Flag) :- is(Op, "torch.nn.functional.instance_norm"), given(Op, "use_input_stats", Flag).

aten_takes("torch.nn.functional.normalize", (1, "p"; 2, "dim"; 3, "eps")).
defaults("torch.nn.functional.normalize", Name, Term) :- (Name, Term) = ("p", 2; "dim", 1; "eps", float("1e-12")).
means(Op, (div, in(0), (maximum, (sqrt, (reduce_sum, (square, in(0)))), "eps"))) :-
    is(Op, "torch.nn.functional.normalize"), given(Op, "p", 2).
renames("torch.nn.functional.normalize", "dim", axes).
ignores("torch.nn.functional.normalize", "p").

% The whole layer, on [tokens, batch, features]. A mask of truth values is true where a key is left out.
aten_takes(
    "torch.nn.functional.multi_head_attention_forward",
    (0, "query"; 1, "key"; 2, "value"; 3, "embed_dim_to_check"; 4, "num_heads"; 5, "in_proj_weight"; 6, "in_proj_bias";
     7, "bias_k"; 8, "bias_v"; 9, "add_zero_attn"; 10, "dropout_p"; 11, "out_proj_weight"; 12, "out_proj_bias";
     13, "training"; 14, "key_padding_mask"; 15, "need_weights"; 16, "attn_mask")
).
torch_layer(Op) :- is(Op, "torch.nn.functional.multi_head_attention_forward").
torch_mask(Op, "attn_mask") :- torch_layer(Op), operand_at(Op, "attn_mask", _).
torch_mask(Op, "key_padding_mask") :- torch_layer(Op), not operand_at(Op, "attn_mask", _).
torch_batch_first(Name, with((transpose, Name), swaps, (0, -2))) :- Name = ("query"; "key"; "value").
means(Op, plus(with((matmul, with((transpose, Heads), swaps, (0, -2)), "out_proj_weight"), transpose_b, 1), Bias)) :-
    torch_mask(Op, Mask), torch_batch_first("query", Q), torch_batch_first("key", K), torch_batch_first("value", V),
    Heads = (attention, Q, K, V, Mask), Bias = "out_proj_bias".
says(Op, projected, 1) :- torch_layer(Op).
says(Op, mask_inverted, 1) :- torch_mask(Op, Mask), operand_at(Op, Mask, Value), value_dtype(Value, "bool").
renamed(Op, "num_heads", heads; Op, "is_causal", is_causal) :- torch_layer(Op).
renamed(Op, "dropout_p", dropout) :- torch_layer(Op), not given(Op, "training", 0).
accounts(Op, ("embed_dim_to_check"; "in_proj_weight"; "in_proj_bias"; "dropout_p"; "training")) :- torch_layer(Op).
accounts(Op, ("need_weights"; "average_attn_weights")) :- torch_layer(Op).

%%% Layout and casts

alias(("torch.flatten"; "Tensor.flatten"), "aten.flatten.using_ints").
alias(("torch.squeeze"; "Tensor.squeeze"; "Tensor.squeeze_"), "aten.squeeze.dim").
alias(("torch.repeat_interleave"; "Tensor.repeat_interleave"), "aten.repeat_interleave.self_int").
alias(("torch.tensor_split"; "Tensor.tensor_split"), "aten.tensor_split.sections").
alias("torch.functional.split", "aten.split.Tensor"; ("Tensor.to"; "Tensor.type"), "aten.to.dtype").
alias(("Tensor.cpu"; "Tensor.cuda"), "prims.device_put.default").

torch_cast("Tensor.float", "float32"; "Tensor.double", "float64"; "Tensor.half", "float16").
torch_cast("Tensor.bfloat16", "bfloat16"; "Tensor.long", "int64"; "Tensor.int", "int32"; "Tensor.bool", "bool").
converts(Op, Dtype) :- is(Op, Kind), torch_cast(Kind, Dtype).

torch_property(Op, Name) :- is(Op, "getattr"), literal(Op, 1, Name).
means(Op, with(transpose, reverses, 1)) :- torch_property(Op, "T").
means(Op, with(transpose, swaps, (-2, -1))) :- torch_property(Op, "mT").
means(Op, identity) :- torch_property(Op, "data").
means(Op, shape) :- torch_property(Op, "shape").
ignores("getattr", in(1)).

%%% Indexing

% torch_index(Op, Place, Entry): a number, ("slice", Start, Stop, Step), none or "Ellipsis". An index with
% a computed bound is spread over the operands, and is the literal at -1. There the bound is ("%operand", Index).
torch_indexes(Op) :- is(Op, "operator.getitem"), operand_total(Op, 2).
torch_index(Op, 0, Slice) :- torch_indexes(Op), literal(Op, 1, Slice), Slice = ("slice", _, _, _).
torch_index(Op, 0, "Ellipsis") :- torch_indexes(Op), literal(Op, 1, "Ellipsis").
torch_index(Op, Place, Entry) :- literal(Op, -1, Entries), element(Entries, Place, Entry).
torch_index(Op, 0, none) :- torch_indexes(Op), not reads(Op, 1, _).
torch_index(Op, Place, Entry) :-
    torch_indexes(Op), given(Op, in(1), Entries), element(Entries, Place, Entry), not element(Entries, 0, "slice"),
    literal(Op, 1, Entries).

% Only types tell a tensor from a tuple, and a tuple of numbers, which drops axes, from a list, which picks rows.
torch_index(Op, Place, Number) :-
    torch_indexes(Op), not literal(Op, 1, _), aten_is_size(Op, 1), listed(Op, in(1), Place, Number),
    Count = #count { Each : listed(Op, in(1), Each, _) }, input_rank(Op, Rank), gives(Op, 0, Value),
    value_rank(Value, Rank - Count).

torch_entry(Op, Place, number) :- torch_index(Op, Place, Number), Number < ().
torch_entry(Op, Place, range) :- torch_index(Op, Place, ("slice", _, _, _)).
torch_entry(Op, Place, new) :- torch_index(Op, Place, none).
torch_entry(Op, Place, rest) :- torch_index(Op, Place, "Ellipsis").
torch_is_basic(Op) :- torch_index(Op, _, _), torch_entry(Op, Place, _) : torch_index(Op, Place, _).

% torch_axis(Op, Side, Place, Axis): an entry's axis in the operand or the result. After `...` it counts from the end.
torch_takes_axis(before, (number; range); after, (range; new)).
torch_counts(Op, Side, Place) :- torch_is_basic(Op), torch_entry(Op, Place, Sort), torch_takes_axis(Side, Sort).
torch_is_late(Op, Place) :- torch_entry(Op, Place, _), torch_entry(Op, Earlier, rest), Earlier < Place.
torch_axis(Op, Side, Place, Count) :-
    torch_counts(Op, Side, Place), not torch_is_late(Op, Place),
    Count = #count { Other : torch_counts(Op, Side, Other), Other < Place }.
torch_axis(Op, Side, Place, -Count) :-
    torch_counts(Op, Side, Place), torch_is_late(Op, Place),
    Count = #count { Other : torch_counts(Op, Side, Other), Other >= Place }.

torch_range(Op, Axis, Start, Stop, Step) :-
    torch_axis(Op, before, Place, Axis), torch_index(Op, Place, ("slice", Start, Stop, Step)).
torch_written(Op, Term, Default) :- torch_range(Op, _, A, B, C), (Term, Default) = (A, 0; B, end; C, 1).
torch_bound(Op, none, Default, Default) :- torch_written(Op, none, Default).
torch_bound(Op, Term, Default, value(Value)) :-
    torch_written(Op, Term, Default), Term = ("%operand", Index), reads(Op, Index, Value).
torch_bound(Op, Term, Default, Term) :- torch_written(Op, Term, Default), Term != none, not element_total(Term, _).
torch_cut(Op, (Axis, First, Last, Stride)) :-
    torch_range(Op, Axis, Start, Stop, Step), torch_bound(Op, Start, 0, First), torch_bound(Op, Stop, end, Last),
    torch_bound(Op, Step, 1, Stride), (First, Last, Stride) != (0, end, 1).
torch_cut(Op, (Axis, Number, Number + 1, 1)) :-
    torch_axis(Op, before, Place, Axis), torch_index(Op, Place, Number), Number != -1.
torch_cut(Op, (Axis, -1, end, 1)) :- torch_axis(Op, before, Place, Axis), torch_index(Op, Place, -1).
says(Op, cut, Cut) :- torch_cut(Op, Cut).

torch_moved(Op, drops, Place, Axis) :- torch_entry(Op, Place, number), torch_axis(Op, before, Place, Axis).
torch_moved(Op, unsqueezes, Place, Axis) :- torch_entry(Op, Place, new), torch_axis(Op, after, Place, Axis).
aten_part(Op, Key, Count, Axis) :-
    torch_moved(Op, Key, Place, Axis), Count = #count { Other : torch_moved(Op, Key, Other, _), Other < Place }.
says(Op, drops, Axes) :- aten_tuple(Op, drops, Axes).

torch_takes_part(Op) :- torch_cut(Op, _), not keeps_shape(Op).
torch_takes_part(Op) :- torch_cut(Op, _), torch_entry(Op, _, (number; new)).
torch_sliced(Op, slice) :- torch_takes_part(Op).
torch_sliced(Op, in(0)) :- torch_is_basic(Op), not torch_takes_part(Op).
means(Op, (reshape, Term)) :- torch_sliced(Op, Term), torch_entry(Op, _, new).
means(Op, Term) :- torch_sliced(Op, Term), not torch_entry(Op, _, new).
aten_only_first(Op) :- torch_is_basic(Op).

means(Op, gather) :- torch_indexes(Op), reads(Op, 1, Indices), value_dtype(Indices, ("int32"; "int64")).

%%% Roles

aten_any_loss("torch.nn.functional.cross_entropy", cross_entropy; "torch.nn.functional.nll_loss", nll).
aten_takes(
    ("torch.nn.functional.cross_entropy"; "torch.nn.functional.nll_loss"),
    (1, "target"; 2, "weight"; 3, "size_average"; 4, "ignore_index"; 5, "reduce"; 6, "reduction")
).
aten_takes("torch.nn.functional.cross_entropy", (7, "label_smoothing")).
aten_writes(("torch.scatter"; "Tensor.scatter"; "Tensor.scatter_"), 3).
