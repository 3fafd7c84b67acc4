% Whether the ops that a pattern deletes could really go.
% Reads member(Match, Op), removes(Match, Op), control/2 and consumers.lp.
#defined member/2. #defined removes/2. #defined passed/2. #defined control/2.

% The ops that a match's paths pass are part of it.
member(Match, Op) :- passed(Match, Op).

% An op escapes if any of its results is read outside the match or returned.
escapes(Match, Op) :- removes(Match, Op), consumer(Op, User), not member(Match, User).
escapes(Match, Op) :- removes(Match, Op), returns(Op).

% A control edge, in or out, holds an op in place.
escapes(Match, Op) :- removes(Match, Op), control(Op, _).
escapes(Match, Op) :- removes(Match, Op), control(_, Op).

leaks(Match) :- escapes(Match, _).
