% What an op does, where no node could say all of it. Read with common.lp.
%
% Such an op keeps its own name in patterns, and nothing looks through it. A role only tells the idioms which of its
% operands is which. An IR's file says plays(Kind, Index, Role) or performs(Op, Index, Role) of a result, where a Role
% is (Name, Source, Source):
%
%   (top_values, X, none), (top_indices, X, none)   the first `k` along `axis` once sorted, and where they were
%   (write, Into, New)                              a copy of the first, with the second written or added into it
%   (pick, X, Indices)                              elements, of which the indices choose the place along `axis`
%   (nll, X, Labels), (cross_entropy, X, Labels)    a loss, of log-probabilities or of logits
%   (moe, X, Scores), (kv_cache, Cache, New)        those idioms
%
% role_key(Kind, Source, Key) and role_says(Op, Key, Term) give its settings. This file gives
% role(Value, Name, First, Second) and role_setting(Value, Key, Term).
#defined plays/3. #defined performs/3. #defined role_key/3. #defined role_says/3.

performs(Op, Index, Role) :- is(Op, Kind), plays(Kind, Index, Role).
role_result(Op, Value, Role) :- performs(Op, Index, Role), gives(Op, Index, Value).
role(Value, Name, First, none) :- role_result(Op, Value, (Name, Source, none)), operand_at(Op, Source, First).
role(Value, Name, First, Second) :-
    role_result(Op, Value, (Name, Source, Other)), operand_at(Op, Source, First), operand_at(Op, Other, Second).

role_says(Op, Key, Term) :- is(Op, Kind), role_key(Kind, Source, Key), given(Op, Source, Term).
role_says(Op, Key, unknown) :- is(Op, Kind), role_key(Kind, Source, Key), is_computed(Op, Source).
role_setting(Value, Key, Term) :- role_result(Op, Value, _), role_says(Op, Key, Term), not element_total(Term, 1).
role_setting(Value, Key, Term) :- role_result(Op, Value, _), role_says(Op, Key, (Term,)).

% ranks(Kind): its two results are the values and their indices. ranks_only(Kind): it gives the indices.
#defined ranks/1. #defined ranks_only/1.
plays(Kind, 0, (top_values, in(0), none); Kind, 1, (top_indices, in(0), none)) :- ranks(Kind).
plays(Kind, 0, (top_indices, in(0), none)) :- ranks_only(Kind).

% XLA sorts or folds values together with their indices, by a function of its own.
#defined ranks_pairs/1.
performs(Op, 0, (top_values, in(0), none); Op, 1, (top_indices, in(0), none)) :-
    ranks_pairs(Op), result_total(Op, 2), gives(Op, 1, Indices), value_dtype(Indices, Dtype), is_whole(Dtype).

% A `dequantize` node has neither its scale nor its zero point among its operands.
#defined dequantises/3.
dequantised_by(Value, Op, Scale, Zero) :- made(Op, real(Stored, Scale, Zero), Value, dequantize).
dequantised_by(Value, Op, Scale, Zero) :- dequantises(Op, Scale, Zero), made(Op, _, Value, dequantize).
role(Value, dequantize, First, Second) :-
    dequantised_by(Value, Op, Scale, Zero), operand_at(Op, Scale, First), operand_at(Op, Zero, Second).
role(Value, dequantize, First, none) :-
    dequantised_by(Value, Op, Scale, Zero), operand_at(Op, Scale, First), not operand_at(Op, Zero, _).
