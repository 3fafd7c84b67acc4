% One answer set a match. Each part of a pattern picks one candidate, and states
%   chosen(Position, Op)          the op that it picked, by its place in the pattern
%   gives(Part, Variable, Value)  what it takes a variable to be
% Reads those, possible(Variant), precedes(Position, Position) and next_op/2.
#defined possible/1. #defined chosen/2. #defined precedes/2. #defined next_op/2.

% A pattern with optional ops has a variant for each way of leaving them out.
{ variant(Variant) : possible(Variant) } = 1.

% Different pattern ops bind different ops.
member("this", Op) :- chosen(_, Op).
:- member("this", Op), #count { Position : chosen(Position, Op) } > 1.

filled(Position) :- chosen(Position, _).

%%% Order. A chain along the ops says where each choice lies, so no rule pairs two ops.

at_or_before(Position, Op) :- chosen(Position, Op).
at_or_before(Position, Next) :- at_or_before(Position, Op), next_op(Op, Next).

% Of the matches that a symmetry maps onto each other, only the least is left.
:- precedes(Earlier, Later), chosen(Earlier, Op), at_or_before(Later, Op).
