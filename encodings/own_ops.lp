% The vocabulary read backwards: which op of an IR a replacement writes for ml.NAME. Read with that IR's file.
%
% It reads listed_at(Kind, Place), the order in which that file names its kinds, and gives:
%
%   own_op(Operation, Kind)          a kind that computes just this operation
%   own_slot(Kind, Index, Source)    where the operation's operand goes: in(Position), or an attribute's name
%   own_key(Kind, Key, Source)       where an option goes
%   own_setting(Kind, Key, Term)     an option that the kind always has at this value
#defined listed_at/2. #defined aten_takes/2. #defined aten_binary/2. #defined aten_sum/2. #defined aten_softmax/3.
#defined aten_trailing/2. #defined onnx_reduction/3. #defined stablehlo_binary/2.

%%% Rows

row(Kind, Term) :- spells(Kind, Term).

% The vocabulary reads these by rules, which also cover forms that a replacement never writes.
row("Max", maximum; "Min", minimum; "Swish", silu; "Attention", attention; "RotaryEmbedding", rope).
row(Kind, Term) :- onnx_reduction(Kind, Term, _).
row(Kind, Operation) :- aten_binary(Kind, Operation).
row("aten.add.Tensor", add; "aten.sub.Tensor", sub; "aten.where.self", where; "aten.pow.Tensor_Tensor", pow).
row(Kind, Operation) :- aten_softmax(Kind, Operation, _).
row(Kind, Term) :- aten_trailing(Kind, Term).
row(Kind, Operation) :- stablehlo_binary(Kind, Operation).
row("aten.permute.default", transpose).
row(Kind, Operation) :- aten_reduces(Kind, Operation).
aten_reduces("aten.sum.dim_IntList", reduce_sum; "aten.mean.dim", reduce_mean).
aten_reduces("aten.amax.default", reduce_max; "aten.amin.default", reduce_min).
row("relax.matmul", matmul; ("relax.nn.attention"; "relax.nn.attention_bias"), attention).
row(("RealDiv"; "divide"; "pd_op.divide"), div).

own_key(("Softmax"; "LogSoftmax"), axes, "axis") :- listed_at("Gemm", _).
own_key(Kind, axes, in(1); Kind, keepdims, in(2)) :- aten_reduces(Kind, _).
own_key("aten.permute.default", permutation, in(1)).
own_key(Kind, axes, "axes") :- onnx_reduction(Kind, _, _).
own_setting("RotaryEmbedding", half_width, 1).

% These suit only some ranks, dtypes or runtimes.
is_narrow("stablehlo.dot"; "_MklSwish"; "_MklFusedMish"; "_MklLayerNorm"; "SimplifiedLayerNormalization").
is_narrow("prims.add.default"; "prims.sub.default"; "prims.pow.default"; "aten.pow.Tensor_Scalar").
is_narrow("aten.t.default"; "prims.prepare_softmax_online.default"; "pd_op.fused_rms_norm_ext").
is_narrow(Kind) :- listed_at("BatchMatMulV2", _), Kind = ("MatMul"; "BatchMatMul").

% These take settings in ways that no row states.
is_narrow(Kind) :- listed_at(("pd_op.add"; "nn.dense"), _), row(Kind, Operation), reduction(Operation).
is_narrow("pd_op.clip"; "pd_op.softplus"; "pd_op.gelu"; "pd_op.multihead_matmul"; "nn.layer_norm").

% Every operand of these is a tensor, and their options say all else.
is_writable(Operation) :- elementwise(Operation), not transparent(Operation), Operation != truncate.
is_writable(Operation) :- reduction(Operation), Operation != variance.
is_writable(matmul; transpose; softmax; log_softmax; layer_norm; rms_norm; attention; rope).

%%% Terms

core(Kind, Term) :- row(Kind, Term), listed_at(Kind, _), not is_narrow(Kind).
core(Kind, Term) :- core(Kind, with(Term, _, _)).
own_setting(Kind, Key, Term) :- core(Kind, with(_, Key, Term)), own_op(Operation, Kind), option(Operation, Key, _).
is_described(Kind) :- core(Kind, with(Term, Key, _)), headed(Kind, Term, Operation), detail(Operation, Key).

% leaf(Kind, Term, Index, Part) takes a term apart.
headed(Kind, Operation, Operation) :- core(Kind, Operation), is_writable(Operation).
headed(Kind, Term, Name) :-
    core(Kind, Term), Term = ((Name, _); (Name, _, _); (Name, _, _, _); (Name, _, _, _, _)), is_writable(Name).
leaf(Kind, Operation, Index, in(Index)) :- headed(Kind, Operation, Operation), Index = 0 .. 3.
leaf(Kind, (N, A), 0, A) :- headed(Kind, (N, A), N).
leaf(Kind, (N, A, B), Index, Part) :- headed(Kind, (N, A, B), N), (Index, Part) = (0, A; 1, B).
leaf(Kind, (N, A, B, C), Index, Part) :- headed(Kind, (N, A, B, C), N), (Index, Part) = (0, A; 1, B; 2, C).
leaf(Kind, (N, A, B, C, D), Index, Part) :-
    headed(Kind, (N, A, B, C, D), N), (Index, Part) = (0, A; 1, B; 2, C; 3, D).

position(Kind, Name, Index) :- signature(Kind, (Index, Name)).
position(Kind, Name, Index) :- aten_takes(Kind, (Index, Name)).
is_number_part(layer_norm, 3; rms_norm, 2).
goes_to(Kind, Term, Index, in(Position)) :- leaf(Kind, Term, Index, in(Position)).
goes_to(Kind, Term, Index, in(Position)) :-
    leaf(Kind, Term, Index, Name), position(Kind, Name, Position), headed(Kind, Term, Operation),
    not is_number_part(Operation, Index).
goes_to(Kind, Term, Index, Name) :-
    leaf(Kind, Term, Index, Name), headed(Kind, Term, Operation), is_number_part(Operation, Index), Name >= "",
    Name < a(0).

% A kind is an operation's own op if each part of its term is an operand, and none a further step or a number.
is_plain(Kind, Term) :- headed(Kind, Term, _), goes_to(Kind, Term, Index, _) : leaf(Kind, Term, Index, _).
own_op(Operation, Kind) :- is_plain(Kind, Term), headed(Kind, Term, Operation), not is_described(Kind).
own_slot(Kind, Index, Source) :- is_plain(Kind, Term), goes_to(Kind, Term, Index, Source).
own_key(Kind, Key, Source) :-
    own_op(Operation, Kind), renames(Kind, Source, Key), option(Operation, Key, _), not is_placed(Kind).
is_placed(Kind) :- aten_reduces(Kind, _).
is_placed("aten.permute.default").
