% Edges between ops, whichever result they carry. Reads result/3, operand/3 and returned/1.
#defined result/3. #defined operand/3. #defined returned/1.

consumer(Op, User) :- result(Op, _, Value), operand(User, _, Value), Value != none.

% Some result of the op leaves its region.
returns(Op) :- result(Op, _, Value), returned(Value).

% The op that makes Value has the op that makes Result as a consumer.
feeds(Value, Result) :- consumer(Op, User), result(Op, _, Value), result(User, _, Result).
