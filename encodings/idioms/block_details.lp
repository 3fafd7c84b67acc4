% What a block is made of, in the terms of details.lp. Builds on that and on blocks.lp.

instance_result(Result, Idiom, 0, Result) :- is_block(Id, Idiom, Result).
has_member(Id, Value) :- is_block(Id, Idiom, Result), block_member(Id, Value).
reported(Id, Key, Term) :- block_variant(Id, Key, Term).

% A part is a value that the dump has.
block_takes(Id, Name, Value) :- is_block(Id, Idiom, Result), block_part(Id, Name, Value), Value != none.
block_takes(Id, Name, Operand) :- block_takes(Id, Name, Value), is_inner(Value), view(Value, Operand).
block_binds(Id, Name, Value) :- block_takes(Id, Name, Value), #false : is_inner(Value), view(Value, _).
instance_part(Result, Idiom, Name, Value) :-
    is_block(Id, Idiom, Result), block_binds(Id, Name, Value), #false : block_binds(Id, Name, Other), Other < Value.

is_told_block(Id, Idiom, Result) :-
    is_block_refuted(Id), block(Id, Idiom, Result, Key), not first_block((Idiom, Key), _).
refuted_at(Result, Idiom, Reason) :- is_told_block(Id, Idiom, Result), block_refuted(Id, Reason).
refuted_member(Result, Idiom, Value) :- is_told_block(Id, Idiom, Result), block_member(Id, Value).
