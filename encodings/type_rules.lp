% The rule that gives the type of each result of a new op. Read with the vocabulary, whose nodes it types.
%
% It gives these, from which meaning/result_types.py works out the dtypes and the sizes:
%
%   typed_by(Op, Value, Rule)          a result, or a value inside the op, and its rule
%   type_operand(Value, Index, Operand), type_setting(Value, Key, Term)    what that rule reads
%   dtype_policy(Value, Policy)        how the operands' dtypes give the result's
%   broadcasts_pair(Op)                it combines its two operands element by element
%   needs_one_dtype(Op)                its operands, but for a condition, have one dtype
%
% A value with no rule has an unknown type.

%%% The table

% `same` is the first operand's shape, and `predicate` is `broadcast` with truth values for a result.
type_rule((neg; abs; square; sqrt; rsqrt; reciprocal; exp; log; sin; cos; erf; erfc; tanh; sigmoid), same).
type_rule((relu; leaky_relu; elu; softplus; mish; hard_sigmoid; hard_swish; gelu; silu; softmax; log_softmax), same).
type_rule((layer_norm; rms_norm; group_norm; instance_norm; identity), same).
type_rule((add; sub; mul; div; pow; maximum; minimum), broadcast; is_nan, predicate; where, select; clip, clip).
type_rule((cast; truncate), cast; matmul, matmul; reshape, reshape; transpose, transpose; concat, concat).
type_rule(Operation, reduce) :- reduction(Operation).

% These give whole numbers for whole numbers in every IR.
keeps_integers(add; sub; mul; maximum; minimum; neg; square; relu; clip; where; matmul; reduce_max; reduce_min).
keeps_integers(identity; reshape; transpose; concat; slice).

% In these IRs an op's operands have its result's dtype. In torch's, a plain number may widen a tensor of integers.
never_promotes(relax; relay; tensorflow).
numbers_promote(aten; inductor; torch; torch_mlir).

%%% Kinds that the vocabulary has no operation for

kind_rule(("relax.ceil"; "relax.floor"; "relax.round"; "relax.sign"; "relax.tan"; "relax.tril"; "relax.triu"), same).
kind_rule(("ceil"; "floor"; "round"; "sign"; "tan"; "Ceil"; "Floor"; "Round"; "Selu"; "Sign"), same).
kind_rule(("pd_op.sign"; "pd_op.tril"; "pd_op.triu"), same).
kind_rule(("pd_op.ceil"; "pd_op.floor"; "pd_op.round"; "aten.ceil.default"; "aten.floor.default"), same_if_float).
kind_rule(("aten.tan.default"; "stablehlo.ceil"; "stablehlo.floor"; "stablehlo.tan"), same_if_float).
kind_rule(("math.ceil"; "math.floor"; "math.tan"; "tosa.ceil"; "tosa.floor"), same).
kind_rule(("relax.nn.prelu"; "nn.prelu"), by_channel).

kind_rule(("relax.floor_divide"; "relax.mod"; "relax.floor_mod"; "floor_divide"; "mod"; "floor_mod"), broadcast).
kind_rule(("relax.left_shift"; "relax.right_shift"; "left_shift"; "right_shift"), broadcast).
kind_rule(("relax.bitwise_and"; "relax.bitwise_or"; "relax.bitwise_xor"), broadcast).
kind_rule(("bitwise_and"; "bitwise_or"; "bitwise_xor"; "FloorDiv"; "FloorMod"), broadcast).
kind_rule(("pd_op.floor_divide"; "pd_op.remainder"), broadcast).

kind_rule(("relax.equal"; "relax.not_equal"; "relax.less"; "relax.less_equal"), predicate).
kind_rule(("relax.greater"; "relax.greater_equal"), predicate).
kind_rule(("equal"; "not_equal"; "less"; "less_equal"; "greater"; "greater_equal"), predicate).
kind_rule(("pd_op.equal"; "pd_op.not_equal"; "pd_op.less_than"; "pd_op.less_equal"), predicate).
kind_rule(("pd_op.greater_than"; "pd_op.greater_equal"; "pd_op.logical_and"; "pd_op.logical_or"), predicate).

kind_rule(("stablehlo.compare"; "tosa.equal"; "tosa.greater"), predicate).
kind_rule(("stablehlo.and"; "stablehlo.or"; "stablehlo.xor"; "stablehlo.remainder"; "stablehlo.atan2"), broadcast).
kind_rule(("stablehlo.shift_left"; "stablehlo.shift_right_logical"; "stablehlo.shift_right_arithmetic"), broadcast).
kind_rule(("arith.andi"; "arith.ori"; "arith.xori"; "arith.shli"; "arith.shrsi"; "arith.shrui"), broadcast).
kind_rule(("stablehlo.not"; "stablehlo.sign"; "stablehlo.reverse"), same).

% A constant states its sizes, or lists its elements.
kind_rule(("pd_op.full"; "pd_op.assign_value"; "pd_op.full_int_array"), constant).
type_setting(Value, sizes, Sizes) :- typed_by(Op, Value, constant), has(Op, "shape", Sizes).
type_setting(Value, sizes, (Count,)) :-
    typed_by(Op, Value, constant), kind(Op, "pd_op.full_int_array"), has(Op, "value", List), element_total(List, Count).

%%% Kinds whose nodes give their numbers, but not their types

% The first operand alone gives the type. Paddle's factors and bounds are float32 lists of one number.
overrides(("pd_op.scale"; "pd_op.clip"; "relax.ones_like"; "relax.zeros_like"; "ones_like"; "zeros_like"), same).
overrides(("nn.bias_add"; "BiasAdd"), by_channel).

% The operand is a handle, the result is a list, or the type is stated elsewhere.
overrides(("ReadVariableOp"; "relax.match_cast"; "pd_op.onednn_to_paddle_layout"), unknown).
overrides(("pd_op.split"; "pd_op.split_with_num"; "pd_op.unbind"; "pd_op.unstack"), unknown).

% IREE's ops move values between buffers and tensors, and state their own types.
whole_rule(Op, unknown) :- dialect(Op, iree).

#defined stablehlo_dot/3.

% A new op has only the attributes that its replacement names.
defaults("nn.batch_matmul", "transpose_b", 1).

% The vocabulary reads these with the ranks and the types that a dump states, and a new op has none yet.
contracts(Op, in(0), in(1), ("dot", LeftBatch, RightBatch, LeftSummed, RightSummed, unknown, unknown)) :-
    stablehlo_dot(Op, "lhs_batching_dimensions", LeftBatch), stablehlo_dot(Op, "rhs_batching_dimensions", RightBatch),
    stablehlo_dot(Op, "lhs_contracting_dimensions", LeftSummed), LeftSummed != (),
    stablehlo_dot(Op, "rhs_contracting_dimensions", RightSummed).
overrides("stablehlo.convert", cast; "stablehlo.reduce", reduce; ("arith.cmpf"; "arith.cmpi"), predicate).
type_setting(Value, axes, Axes) :- is(Op, "stablehlo.reduce"), gives(Op, 0, Value), has(Op, "dimensions", Axes).
type_setting(Value, keepdims, 0) :- is(Op, "stablehlo.reduce"), gives(Op, 0, Value).

% A split that is told its number of pieces makes equal ones, if the size divides.
says(Op, even, 1) :- is(Op, "relax.split"), has(Op, "indices_or_sections", Count), result_total(Op, Count).

%%% Each value's rule

whole_rule(Op, Rule) :- is(Op, Kind), overrides(Kind, Rule).
whole_rule(Op, Rule) :- kind(Op, Kind), kind_rule(Kind, Rule), not is_meant(Op).
typed_by(Op, Value, Rule) :- whole_rule(Op, Rule), gives(Op, 0, Value), Rule != unknown.
type_operand(Value, 0, Operand) :- whole_rule(Op, _), gives(Op, 0, Value), reads(Op, 0, Operand).
type_operand(Value, 1, Operand) :- whole_rule(Op, (broadcast; predicate)), gives(Op, 0, Value), reads(Op, 1, Operand).

% An op that lacks an operand has no node.
has_node(Value) :- node(Value, _, _).
has_node(Value) :- node(Value, _, _, _).
has_node(Value) :- node(Value, _, _, _, _).
has_node(Value) :- node(Value, _, _, _, _, _).
node_of(Op, Value, Operation) :- made(Op, _, Value, Operation), has_node(Value), not whole_rule(Op, _).
node_of(Op, Value, identity) :- copy(Op, Value, _), not whole_rule(Op, _).
node_rule(Op, Value, Rule) :- node_of(Op, Value, Operation), type_rule(Operation, Rule).
node_rule(Op, Value, split) :- node_of(Op, Value, slice), stated(Value, piece, _), not stated(Value, drops, _).
node_rule(Op, Value, slice) :- node_of(Op, Value, slice), not stated(Value, piece, _).

type_operand(Value, Index, Operand) :- node_of(_, Value, _), slot(Value, Index, Operand), Operand != none.
type_operand(Value, Index, Operand) :- node_of(_, Value, _), joined(Value, Index, Operand).
type_operand(Value, 0, Operand) :- node_of(Op, Value, identity), copy(Op, Value, Operand).
type_setting(Value, Key, Term) :- node_of(_, Value, _), stated(Value, Key, Term).

% An attribute of one of these names is the result's dtype, unless it is blank.
dtype_key("dtype"; "out_dtype"; "out_type"; "Tout").
type_setting(Value, result_dtype, Dtype) :-
    gives(Op, 0, Value), dtype_key(Key), has(Op, Key, Dtype), Dtype != none, Dtype != "", Dtype != "void".

% A setting that no row accounts for may change the type. Outside torch, none of an activation or a norm does.
is_harmless(Value, Key) :- unaccounted(Value, Key, _), dtype_key(Key), node_of(Op, Value, _), has(Op, Key, _).
is_harmless(Value, Key) :-
    unaccounted(Value, Key, _), node_rule(Op, Value, same), not node_of(Op, Value, identity), has(Op, Key, _),
    dialect(Op, Dialect), not numbers_promote(Dialect).
is_uncertain(Value) :- unaccounted(Value, Key, _), not is_harmless(Value, Key).
typed_by(Op, Value, Rule) :- node_rule(Op, Value, Rule), not is_uncertain(Value).

%%% Dtypes

% `strict`: the operands have the result's dtype. `agreed`: the result has theirs, if they are seen to have one.
% With neither, only a float's is kept. `numbers_promote`: the same holds beside a plain number.
% `free`: the op may state any dtype for its result, as XLA's and MLIR's products do.
dtype_policy(Value, free) :- node_of(Op, Value, matmul), dialect(Op, (hlo; stablehlo; tosa)).
dtype_policy(Value, free) :- node_of(Op, Value, _), dialect(Op, linalg).
dtype_policy(Value, free) :- node_of(Op, Value, _), has(Op, "force_fp32_output", 1).
dtype_policy(Value, strict) :- node_of(Op, Value, _), dialect(Op, Dialect), never_promotes(Dialect).
dtype_policy(Value, strict) :- whole_rule(Op, broadcast), gives(Op, 0, Value).
dtype_policy(Value, agreed) :- node_of(Op, Value, Operation), keeps_integers(Operation), not is(Op, "tosa.mul").
dtype_policy(Value, agreed) :- node_of(Op, Value, (div; pow)), dialect(Op, paddle).
dtype_policy(Value, agreed) :- whole_rule(Op, Rule), gives(Op, 0, Value), Rule != same_if_float.
dtype_policy(Value, numbers_promote) :- node_of(Op, Value, _), dialect(Op, Dialect), numbers_promote(Dialect).

%%% What a writer asks about literals

broadcasts_pair(Op) :- whole_rule(Op, (broadcast; predicate)).
broadcasts_pair(Op) :-
    node_rule(Op, Value, broadcast), operand_total(Op, 2), reads(Op, 0, Left), reads(Op, 1, Right),
    node(Value, _, Left, Right).

% The scales and zero points of a quantised op have dtypes of their own.
needs_one_dtype(Op) :- whole_rule(Op, (broadcast; predicate; by_channel)).
needs_one_dtype(Op) :- node_rule(Op, _, (broadcast; select; matmul; concat)), not node_of(Op, _, quantize).
