% States a view's portable ops as a dump's facts, which the rules of a pattern read. Builds on view.lp, and reads:
%
%   op_number(View, Value, Op, Region), value_number(View, Value, Number)   numbers, in the order of the dump
%   kind_text(Operation, Kind, Count), key_text(Key, Text)                  names as strings, and counts of operands
%   evaluated(Expression, Term)                                             arithmetic
#defined op_number/4. #defined value_number/3. #defined kind_text/3. #defined key_text/2. #defined evaluated/2.

numbered(View, Value, Op) :- view_op(View, Value, Operation), op_number(View, Value, Op, Region).
op(Op, Kind, Region) :-
    view_op(View, Value, Operation), op_number(View, Value, Op, Region), kind_text(Operation, Kind, _).

filled(Op, Index, Number) :-
    numbered(View, Value, Op), view_operand(View, Value, Index, Operand), value_number(View, Operand, Number).
slot_total(Op, Count) :-
    view_op(View, Value, Operation), numbered(View, Value, Op), kind_text(Operation, _, Count), Count > 0.
slot_total(Op, Count) :-
    view_op(View, Value, Operation), numbered(View, Value, Op), kind_text(Operation, _, 0),
    Count = #count { Index : filled(Op, Index, _) }.
operand(Op, Index, Number) :- filled(Op, Index, Number).
operand(Op, Index, none) :- slot_total(Op, Count), Index = 0 .. Count - 1, not filled(Op, Index, _).

% An op with axes may have a further result, whose rank is that of what they are axes of.
given_out(Op, 0, Number) :- numbered(View, Value, Op), value_number(View, Value, Number).
given_out(Op, Index, Number) :-
    numbered(View, Value, Op), view_result(View, Value, Index, Result), value_number(View, Result, Number).
given_out(Op, 1, Number) :- numbered(View, Value, Op), value_number(View, input(Value), Number).
result(Op, Index, Number) :- given_out(Op, Index, Number).
arity(Op, Operands, Results) :- slot_total(Op, Operands), Results = #count { Index : given_out(Op, Index, _) }.

setting(Op, Key, Term) :- numbered(View, Value, Op), view_attribute(View, Value, Key, Term).
setting(Op, Key, Term) :- numbered(View, Value, Op), view_op(View, Value, _, Owner), view_default(Owner, Key, Term).
setting_text(Op, Text, Term) :- setting(Op, Key, Term), key_text(Key, Text).
setting_text(Op, Key, Term) :- setting(Op, Key, Term), not key_text(Key, _).
attribute(Op, Text, Term) :- setting_text(Op, Text, Term), not evaluated(Term, _).
attribute(Op, Text, Number) :- setting_text(Op, Text, Term), evaluated(Term, Number).
