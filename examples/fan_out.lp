% Values that three or more ops read, however many: a count that no fixed pattern can state.
match(value(Value), Readers) :-
    value(Value), not is_arg(Value), Readers = #count { Op : operand(Op, _, Value) }, Readers >= 3.
