% A cast that loses no value, and the cast back.
%
% Message: it casts {narrow} to {wide} and back
% Why: The pair changes no number, and copies the tensor twice. Tools that convert a model to 16 bits leave such
%   pairs between the ops that they convert one by one.
% Fix: Read the value before the first cast. --fix does so.
% Reports:
%   (float16[4] x) => (float16[4] y) { a = Cast <to = 1> (x)  b = Cast <to = 10> (a)  y = Relu(b) }
%   (int32[4] x) => (int32[4] y) { a = Cast <to = 7> (x)  b = Cast <to = 6> (a)  y = Neg(b) }
% Passes:
%   (float[4] x) => (float[4] y) { a = Cast <to = 10> (x)  y = Cast <to = 1> (a) }
%   (int32[4] x) => (int32[4] y) { a = Cast <to = 1> (x)  y = Cast <to = 6> (a) }

in_a_row(Last, Middle, First) :- converted(Last, Middle), converted(Middle, First).
could_become(Last, First) :- in_a_row(Last, Middle, First).
two_casts(Last, Middle, First) :- in_a_row(Last, Middle, First), not is_relaid(Last, First).
cast_from(Last, Middle, First, Dtype) :- two_casts(Last, Middle, First), dtype(First, Dtype).
comes_back(Last, Middle, First, Dtype) :- cast_from(Last, Middle, First, Dtype), dtype(Last, Dtype).
by_way_of(Last, Middle, First, Narrow, Wide) :- comes_back(Last, Middle, First, Narrow), dtype(Middle, Wide).
cast_op(Value, Op) :- converted(Value, Operand), maker(Value, Op), not is_excused(Op).
round_trip(Op, Last, Middle, First, Narrow, Wide) :-
    by_way_of(Last, Middle, First, Narrow, Wide), widens(Narrow, Wide), cast_op(Last, Op).

finding(cast_round_trip, Op) :- round_trip(Op, _, _, _, _, _).
involves(cast_round_trip, Op, Other) :- round_trip(Op, _, Middle, _, _, _), maker(Middle, Other).
mentions(cast_round_trip, Op, narrow, Narrow; cast_round_trip, Op, wide, Wide) :- round_trip(Op, _, _, _, Narrow, Wide).
becomes(cast_round_trip, Last, First) :- round_trip(_, Last, _, First, _, _).
undecided(cast_round_trip, Op, "a dtype") :-
    two_casts(Last, Middle, First), cast_op(Last, Op), not dtype((First; Middle; Last), _).
