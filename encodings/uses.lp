% How often a value is used, and by whom. Reads value/1, operand/3, result/3 and returned/1.
#defined value/1. #defined operand/3. #defined result/3. #defined returned/1.

% Each slot that reads the value counts, in nested regions too. Leaving its region counts once.
uses(Value, Count) :-
    value(Value),
    Count = #count { Op, Index : operand(Op, Index, Value); return : returned(Value) }.

% The op that makes Result reads Value, in this slot or in any.
used_at(Value, Result, Index) :- operand(Op, Index, Value), result(Op, _, Result), Result != none.
used_by(Value, Result) :- used_at(Value, Result, _).

% One op reads the value, however many times, and it is not returned.
has_one_reader(Value) :- value(Value), not returned(Value), #count { Op : operand(Op, _, Value) } = 1.
only_used_by(Value, Result) :- used_by(Value, Result), has_one_reader(Value).
