% An op that gives back its operand.
%
% Message: it gives back its operand
% Why: It costs a dispatch and often a copy, and it can keep a compiler from fusing its neighbours.
% Fix: Read the operand. --fix does so.
% Reports:
%   (float[4] x) => (float[4] y) <float one = {1}> { m = Mul(x, one)  y = Relu(m) }
%   (float[n] x) => (float[n] y) { c = Cast <to = 1> (x)  y = Relu(c) }
%   (float[n,4] x) => (float[n,4] y) <int64[2] s = {0,-1}> { r = Reshape(x, s)  y = Relu(r) }
%   (float[2,2] x) => (float[2,2] y) { t = Transpose <perm = [0,1]> (x)  y = Relu(t) }
% Passes:
%   (float[1] x) => (float[4] y) <float[4] zeros = {0,0,0,0}> { y = Add(x, zeros) }
%   (float[n] x, float[m] z) => (float[m] y) { s = Shape(z)  y = Expand(x, s) }
%   (float[2,2] x) => (float[2,2] y) { y = Transpose <perm = [1,0]> (x) }
%   (float[4] x) => (float[4] y) { y = Identity(x) }
%   (float[4] x) => (float[4] y, bool[4] mask) { d, mask = Dropout(x)  y = Relu(d) }

% Other ops that keep the numbers are there for a reason, such as a copy, a barrier or a sharding.
only_passes("identity"; "alias"; "viewof"; "slice"; "stridedslice"; "dynamicslice"; "reduce"; "sum"; "max"; "min").
has_no_purpose(Value) :- op_stem(Op, Stem), only_passes(Stem), result(Op, 0, Value), not result(Op, 1, _).
same_numbers(Value, Operand) :- lone(Value, identity, Operand), has_no_purpose(Value).
same_numbers(Value, Operand) :- lone(Value, dropout, Operand).
same_numbers(Value, Operand) :- lone(Value, concat, Operand), not joined(Value, 1, _).
same_numbers(Value, Operand) :- converted(Value, Operand).

% These keep each element in its place if they keep the shape.
is_moved(Value) :- node_attribute(Value, (places; permutation), Order), entry(Order, Index, Axis), Axis != Index.
is_moved(Value) :- node_attribute(Value, (operand_of; bitcast), _).
is_moved(Value) :- node_attribute(Value, cut, (_, _, _, Step)), Step != 1.
same_numbers(Value, Operand) :- lone(Value, (reshape; broadcast; tile), Operand), not is_moved(Value).
same_numbers(Value, Operand) :- lone(Value, slice, Operand), node_attribute(Value, cut, _), not is_moved(Value).
same_numbers(Value, Operand) :-
    lone(Value, transpose, Operand), node_attribute(Value, permutation, Order), entry(Order, 0, _), not is_moved(Value).
same_numbers(Value, Operand) :- lone(Value, transpose, Operand), node_attribute(Value, swaps, (Axis, Axis)).

% neutral(Value, Operand, Other, Number): it is its operand if the other is all this number.
neutral(Value, Left, Right, 1) :- node(Value, (mul; div; pow), Left, Right).
neutral(Value, Left, Right, 0) :- node(Value, (add; sub), Left, Right).
neutral(Value, Right, Left, 1) :- node(Value, mul, Left, Right).
neutral(Value, Right, Left, 0) :- node(Value, add, Left, Right).
is_all(Value, Number) :- filled_with(Value, Number).
is_all(Value, Number) :- is_all(Operand, Number), lone(Value, (broadcast; reshape; cast; identity), Operand).
is_all(Value, Number) :- numeral(Value, Number), Number = (0; 1).
#defined numeral/2.
lone_neutral(Value, Operand, Other, Number) :-
    neutral(Value, Operand, Other, Number), is_lone(Value), not is_overwritten(Operand).
same_numbers(Value, Operand) :- lone_neutral(Value, Operand, Other, Number), is_all(Other, Number).

% An op stays if another of its results is used, such as a dropout's mask.
gives_more(Op) :- result(Op, Index, Value), Index > 0, is_used(Value).
could_become(Value, Operand) :- same_numbers(Value, Operand).
could_become(Value, Operand) :- lone_neutral(Value, Operand, Other, Number), is_all(Other, hidden).
lies_elsewhere(Value) :- could_become(Value, Operand), relocates(Value, Operand).
lies_elsewhere(Value) :- same_numbers(Value, Operand), is_relaid(Value, Operand).
is_reportable(Value, Op) :- maker(Value, Op), not is_excused(Op), not gives_more(Op), not lies_elsewhere(Value).
in_class(Value, Operand, Class) :- same_numbers(Value, Operand), type_class(Value, Class).
gives_back(Value, Operand) :- in_class(Value, Operand, Class), type_class(Operand, Class).
gives_back(Value, Operand) :- same_numbers(Value, Operand), lone(Value, (identity; dropout), Operand), is_vague(Value).
is_vague(Value) :-
    same_numbers(Value, Operand), reader(Operand, _), not is_literal(Operand), not type_class((Value; Operand), _).

% A cast keeps the shape, whatever that is.
cast_to(Value, Operand, Dtype) :- converted(Value, Operand), dtype(Value, Dtype).
gives_back(Value, Operand) :- cast_to(Value, Operand, Dtype), dtype(Operand, Dtype), is_vague(Value).
changes_dtype(Value) :- cast_to(Value, Operand, Dtype), dtype(Operand, Other), Other != Dtype.

finding(no_op, Op) :- gives_back(Value, Operand), is_reportable(Value, Op).
becomes(no_op, Value, Operand) :- gives_back(Value, Operand), is_reportable(Value, _).
undecided(no_op, Op, "a type") :-
    is_vague(Value), is_reportable(Value, Op), not gives_back(Value, _), not changes_dtype(Value).
undecided(no_op, Op, "a constant's number") :-
    lone_neutral(Value, Operand, Other, Number), is_all(Other, hidden), is_reportable(Value, Op).
undecided(no_op, Op, "a device") :-
    may_move(Value), not placement(Value, _), cast_of(Value, Operand), type_class(Value, Class),
    type_class(Operand, Class), is_reportable(Value, Op).
