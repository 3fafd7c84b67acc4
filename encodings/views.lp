% Views of a dump's facts that the other encodings read.
% A query's slice of the graph states these directly, for the few values that it needs.
#defined name/2. #defined output/3. #defined op/3. #defined arity/3. #defined result/3. #defined rank/2. #defined op_name/2.

value(Value) :- name(Value, _).

first_result(Op, Value) :- result(Op, 0, Value).
first_result(Op, none) :- arity(Op, _, 0).

% The value leaves its region: a function returns it, or a branch or a loop body yields it.
returned(Value) :- output(_, _, Value).

% Ops are numbered in the order that the dump lists them.
next_op(Op, Op + 1) :- op(Op, _, _), op(Op + 1, _, _).

% The shape prover is asked about a value under this id. A slice gives equal shapes the same one.
shape_id(Value, Value) :- rank(Value, _).

% The dump leaves out a value's dtype, its shape, or the number of a constant that may have just one.
% A number that is written in a call has no type to leave out.
#defined is_const/1. #defined dtype/2. #defined scalar/2. #defined const_elements/2.
holds_numbers(Value) :- scalar(Value, _).
holds_numbers(Value) :- const_elements(Value, _).
written_in_call(Value) :- is_const(Value), holds_numbers(Value), not result(_, _, Value).
lacks_dtype(Value) :- value(Value), not dtype(Value, _), not written_in_call(Value).
lacks_shape(Value) :- value(Value), not rank(Value, _), not written_in_call(Value).
lacks_scalar(Value) :- is_const(Value), not holds_numbers(Value), rank(Value, 0).
lacks_scalar(Value) :- is_const(Value), not holds_numbers(Value), not rank(Value, _).

% The name of the op that makes a value, where the dump gives ops names of their own.
made_by(Value, Name) :- result(Op, _, Value), op_name(Op, Name).
made_by(Value, Name) :- result(Op, _, Value), not op_name(Op, _), result(Op, 0, First), name(First, Name).
