% Rotary embedding: each pair of features is turned by an angle. Builds on noise.lp.

%%% Halves

% Either of two slices of one value may be negated.
signed_slice(Value, Value, 1) :- unary(Value, slice, Origin).
signed_slice(Value, Slice, -1) :- signed_slice(Slice, Slice, 1), negated(Value, Slice).

% The one axis that a slice cuts short, or steps along.
partial_cut(Value, Axis, Start, Stop, Step) :-
    is_paired(Value), slice_bounds(Value, Axis, Start, Stop, Step), cut_length(Value, _, Axis, Count),
    (Start, Stop, Step) != (0, Count, 1).
is_paired(First; Second) :- slice_pair(First, Second).
two_slices(First, Second; Second, First) :-
    slice_pair(First, Second), First != Second, unary(First, slice, Left), unary(Second, slice, Right),
    class(Left, Class), class(Right, Class).

% halves(First, Second, Interleaved): they are the two halves of a run of features, or its even and its odd ones.
first_cut(First, Second, Axis, Start, Stop, Step) :-
    two_slices(First, Second), partial_cut(First, Axis, Start, Stop, Step).
first_piece(First, Second, Axis) :-
    two_slices(First, Second), node_attribute(First, piece, (Axis, 0, 2)), node_attribute(First, even, 1).
halves(First, Second, 0) :-
    first_cut(First, Second, Axis, Start, Middle, 1), partial_cut(Second, Axis, Middle, Stop, 1),
    Middle - Start = Stop - Middle.
halves(First, Second, 1) :- first_cut(First, Second, Axis, Start, Stop, 2), partial_cut(Second, Axis, Start + 1, _, 2).
halves(First, Second, 0) :- first_piece(First, Second, Axis), node_attribute(Second, piece, (Axis, 1, 2)).

% Where the bounds are not known, the one that starts at 0 is taken for the first.
is_bounded(Value) :- partial_cut(Value, _, _, _, _).
is_bounded(Value) :- is_paired(Value), node_attribute(Value, even, 1).
is_unbounded_pair(First, Second) :- two_slices(First, Second), not is_bounded((First; Second)).
starts_later(Value) :- is_paired(Value), node_attribute(Value, cut, (_, Start, _, _)), Start != 0.
starts_later(Value) :- is_paired(Value), node_attribute(Value, piece, (_, Index, _)), Index > 0.
may_be_halves(First, Second) :-
    is_unbounded_pair(First, Second), #false : starts_later(First), not starts_later(Second).
is_uncertain(First) :- may_be_halves(First, Second).
any_halves(First, Second, Interleaved) :- halves(First, Second, Interleaved).
any_halves(First, Second, 0) :- may_be_halves(First, Second).

neighbours(Value, Index, First, Second) :-
    joined(Value, Index, Left), joined(Value, Index + 1, Right), not is_measure(Left), not is_number(Left),
    origin(Left, First), origin(Right, Second).

%%% x * cos + concat(-x2, x1) * sin

swapped(Value, First, Second, FirstSign) :-
    joined_total(Value, 2), neighbours(Value, 0, Left, Right), signed_slice(Left, Second, -FirstSign),
    signed_slice(Right, First, FirstSign).
slice_pair(First, Second) :- swapped(Value, First, Second, Sign).
turned(Value, First, Second, Interleaved, Sign, Sin) :-
    swapped(Joined, First, Second, Sign), any_halves(First, Second, Interleaved), times(Value, Joined, Sin).
rotated(Result, Straight, First, Second, Interleaved, Sign, Sin) :-
    turned(Turned, First, Second, Interleaved, Sign, Sin), sum(Result, Turned, Straight).
rotated(Result, Straight, First, Second, Interleaved, -Sign, Sin) :-
    turned(Turned, First, Second, Interleaved, Sign, Sin), binary(Result, sub, Straight, Turned).

% What is multiplied by cos is the value that was halved, or the run of its features that the halves make up.
is_whole_of(First, Second, Origin) :-
    rotated(_, Straight, First, Second, _, _, _), times(Straight, Origin, _), unary(First, slice, Halved),
    class(Halved, Class), class(Origin, Class).
is_whole_of(First, Second, Origin) :-
    rotated(_, Straight, First, Second, _, _, _), times(Straight, Origin, _), unary(First, slice, Halved),
    class(Halved, Class), unary(Origin, slice, Base), class(Base, Class), partial_cut(First, Axis, Start, _, _),
    partial_cut(Second, Axis, _, Stop, _), slice_bounds(Origin, Axis, Start, Stop, 1).
rope(rope(Result, First), Result, First, Cos, Sin, turn(Interleaved, Sign, 0)) :-
    rotated(Result, Straight, First, Second, Interleaved, Sign, Sin), times(Straight, Origin, Cos),
    is_whole_of(First, Second, Origin).

%%% concat(x1 * cos - x2 * sin, x2 * cos + x1 * sin)

% slice_term(Value, Slice, Table, Sign): a slice times cos or sin, either of which may be negated.
table(Value, Value, 1) :- signed_slice(Slice, _, _), times(_, Slice, Value), not negated(Value, _).
table(Value, Table, -1) :- signed_slice(Slice, _, _), times(_, Slice, Value), negated(Value, Table).
slice_term(Value, Slice, Table, Sign * Turn) :-
    signed_slice(Signed, Slice, Sign), times(Value, Signed, Factor), table(Factor, Table, Turn).
mixed(Value, (Own, Cos), (Other, Sin, Sign)) :-
    slice_term(Left, Own, Cos, 1), sum(Value, Left, Right), slice_term(Right, Other, Sin, Sign).
mixed(Value, (Own, Cos), (Other, Sin, -Sign)) :-
    slice_term(Left, Own, Cos, 1), difference(Value, Left, Right), slice_term(Right, Other, Sin, Sign).
both_mixed(Result, Index, First, Second, Cos, Sin, Sign) :-
    mixed(Left, (First, Cos), (Second, Sin, -Sign)), neighbours(Result, Index, Left, Right),
    mixed(Right, (SecondCopy, CosCopy), (FirstCopy, SinCopy, Sign)),
    class(First, One), class(FirstCopy, One), class(Second, Two), class(SecondCopy, Two),
    class(Cos, Three), class(CosCopy, Three), class(Sin, Four), class(SinCopy, Four).
slice_pair(First, Second) :- both_mixed(_, _, First, Second, _, _, _).
by_halves(rope(Result, First), Index, Second) :-
    both_mixed(Result, Index, First, Second, Cos, Sin, Sign), any_halves(First, Second, _).
rope(rope(Result, First), Result, First, Cos, Sin, turn(Interleaved, Sign, 1)) :-
    both_mixed(Result, Index, First, Second, Cos, Sin, Sign), any_halves(First, Second, Interleaved).
aside(rope(Result, First), Origin) :-
    by_halves(rope(Result, First), Index, _), joined(Result, Other, Operand), Other != Index, Other != Index + 1,
    origin(Operand, Origin).
aside(rope(Result, First), Table) :-
    by_halves(rope(Result, First), Index, _), neighbours(Result, Index, _, Right), mixed(Right, (_, Cos), (_, Sin, _)),
    Table = (Cos; Sin).

candidate(Id, rope, Result, Result) :- rope(Id, Result, First, Cos, Sin, Turn).
part(Id, x, Origin; Id, cos, Cos; Id, sin, Sin) :- rope(Id, Result, First, Cos, Sin, Turn), unary(First, slice, Origin).
subject(Id, Class) :- rope(Id, Result, First, Cos, Sin, Turn), unary(First, slice, Origin), class(Origin, Class).
refuted(Id, one_table) :- rope(Id, Result, First, Cos, Sin, Turn), class(Cos, Class), class(Sin, Class).

%%% Pairs of features are complex numbers, and are multiplied by cos + i sin

paired(Value, Origin) :- unary(Value, as_complex, Origin), not unary(Origin, concat, _).
paired(Value, Origin) :- unary(Value, as_complex, Joined), unary(Joined, concat, Slice), unary(Slice, slice, Origin).
complex_rope(complex_rope(Result), Result, Origin, Table) :-
    paired(Pairs, Origin), times(Product, Pairs, Table), unary(Result, as_real, Product),
    #false : paired(Table, _), binary(Product, mul, Table, Pairs).

% Its real and its imaginary part may each be taken by an op of their own.
rivals_for(Id, Product, Result) :- complex_rope(Id, Result, Origin, Table), unary(Result, as_real, Product).
candidate(Id, rope, Result, Result) :- complex_rope(Id, Result, Origin, Table).
part(Id, x, Origin; Id, cos, Table) :- complex_rope(Id, Result, Origin, Table).
variant(Id, (as_complex; interleaved; half_width), 1) :- complex_rope(Id, Result, Origin, Table).

%%% Variants

% The two halves of a last axis of two elements are neighbours.
variant(Id, interleaved, 1) :- rope(Id, _, _, _, _, turn(1, _, _)).
variant(Id, interleaved, 1) :- rope(Id, _, First, _, _, _), cut_length(First, _, -1, 2), is_cut_at_end(First).
is_cut_at_end(First) :- partial_cut(First, -1, _, _, _).
variant(Id, reversed, 1) :- rope(Id, _, _, _, _, turn(_, -1, _)).
variant(Id, half_width, 1) :- rope(Id, _, _, _, _, turn(_, _, 1)).
