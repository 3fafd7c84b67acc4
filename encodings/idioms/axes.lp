% Follows axes along a path of nodes. Builds on sizes.lp and noise.lp.
%
% An element's place is a number with one field for each axis, counted from the last. A field is `field` wide, and an
% axis fills as much of it as its size's logarithm says. A part of an axis is then an interval, which a transposition
% shifts to another field, and a reshape cuts up or sets beside others. Sizes that happen to be equal prove nothing
% here.
%
% A path is `direct`, or then(Step, Path). Layers repeat their paths, so all of this is worked out once for each:
%
%   moves(Path, Low, High, Shift)   this interval of the first value's places lies further by Shift in the last
%   sums(Path, Low, High)           the first step that reduces anything reduces this interval
%   keeps(Path, Low, High)          it does not reduce this one
%   loses(Path)                     the dump does not show where some axis goes
%   guesses(Path)                   it lines axes up from the front, with no rank to go by
#defined path/1.

#const field = 1024 * doubling.

%%% The step that a node takes on an operand

rank_for(Value, Operand, Form) :- layout(Value, Operand, Form), not is_plain_number(Value).
rank_for(Value, Operand, Form) :- side_layout(Value, Side, Form), product_of(Value, Side, Operand).
has_shape(Value) :- shape(Value, Shape).
has_fixed_rank(Form) :- fixed_rank(Form, Rank).
by_form(Value, Operand, by(Form, Rank)) :- rank_for(Value, Operand, Form), fixed_rank(Form, Rank).
by_form(Value, Operand, by(Form, Rank)) :-
    rank_for(Value, Operand, Form), not has_fixed_rank(Form), shape(Operand, Shape), shape_rank(Shape, Rank).
by_form(Value, Operand, unranked(Form)) :-
    rank_for(Value, Operand, Form), not has_fixed_rank(Form), not has_shape(Operand).
has_form(Value) :- layout(Value, Operand, Form), not is_plain_number(Value).

% A softmax may take its greatest term over more axes than it sums.
is_maximum(Value) :- node(Value, reduce_max, Operand).
step(Value, Operand, greatest(Step)) :- is_maximum(Value), by_form(Value, Operand, Step).
step(Value, Operand, Step) :- by_form(Value, Operand, Step), not is_maximum(Value), not is_idle(Value).

% Many exporters reshape and broadcast a value to the shape that it has.
reshapes(Value, Operand) :- node(Value, reshape, Operand), not has_form(Value), not is_plain_number(Value).
between_shapes(Value, Operand, Before, After) :- reshapes(Value, Operand), shape(Operand, Before), shape(Value, After).
step(Value, Operand, reshape(Before, rows, After, rows)) :-
    between_shapes(Value, Operand, Before, After), Before != After.
step(Value, Operand, unknown) :- reshapes(Value, Operand), not between_shapes(Value, Operand, _, _).
step(Value, Operand, reshape(Before, From, After, To)) :-
    node_attribute(Value, bitcast, (From, To)), node(Value, transpose, Operand), shape(Operand, Before),
    shape(Value, After).
broadcast_from(Value, Type) :- node(Value, broadcast, Operand), typed(Operand, Type).
is_idle(Value) :-
    broadcast_from(Value, Type), typed(Value, Type), not has_key_stated(Value, operand_of), not turns_axes(Value).
turns_axes(Value) :- node_attribute(Value, places, Places), entry(Places, Index, Place), Index != Place.
step(Value, Operand, unknown) :-
    node(Value, (transpose; tile), Operand), not has_form(Value), not has_key_stated(Value, bitcast),
    not is_plain_number(Value).

% A norm or a softmax in one node passes its operand on, and also reduces it.
inner_step(Value, Operand, by(Form, Rank)) :-
    inner_layout(Value, Operand, Form), shape(Operand, Shape), shape_rank(Shape, Rank).
inner_step(Value, Operand, unranked(Form)) :- inner_layout(Value, Operand, Form), not has_shape(Operand).

% Every other element of an axis leaves its lowest digit out.
step(Value, Operand, alternate(Axis)) :- slice_bounds(Value, Axis, Start, Stop, 2), node(Value, slice, Operand).

has_step(Value) :- step(Value, Operand, Step).

%%% What one step does

path(Path) :- path(then(Step, Path)).
used(Step) :- path(then(Step, Path)).
form_of(by(Form, Rank), Form, Rank) :- used(by(Form, Rank)).
form_of(unranked(Form), Form, top_rank) :- used(unranked(Form)).
form_of(greatest(by(Form, Rank)), Form, Rank) :- used(greatest(by(Form, Rank))).
form_of(greatest(unranked(Form)), Form, top_rank) :- used(greatest(unranked(Form))).
is_unranked(Step) :- used(Step), Step = (unranked(_); greatest(unranked(_))).

step_moves(Step, (-1 - From) * field, -From * field, (From - To) * field) :-
    form_of(Step, Form, Rank), goes(Form, Rank, From, To).
step_sums(Step, (-1 - Axis) * field, -Axis * field) :- form_of(Step, Form, Rank), reduces(Form, Rank, Axis).
step_reduces(Step) :- step_sums(Step, Low, High).
step_loses(unknown).
step_loses(Step) :- form_of(Step, Form, Rank), is_unreadable(Form).
step_loses(Step) :- form_of(Step, Form, Rank), Rank > top_rank.
step_loses(Step) :- form_of(Step, matrix(Side, Turned), Rank), Rank < 2.
step_guesses(Step) :- is_unranked(Step), form_of(Step, Form, Rank), counts_from_front(Form).
keeps_rank(reduce(Axes, 1)) :- known_form(reduce(Axes, 1)).
step_loses(Step) :- step_guesses(Step), form_of(Step, Form, Rank), not keeps_rank(Form).

step_moves(alternate(Axis), Low, High, Shift) :-
    used(alternate(Axis)), Start = (-1 - Axis) * field,
    (Low, High, Shift) = (0, Start, 0; Start + doubling, Start + field, -doubling; Start + field, top_rank * field, 0).

% within(Shape) leaves out the axes that a value lacks, and those of one element. only(Axis) leaves out all others.
has_size(Shape, Axis) :- size(Shape, Axis, Log).
step_moves(within(Shape), (-1 - Axis) * field, (-1 - Axis) * field + Log, 0) :-
    used(within(Shape)), size(Shape, Axis, Log).
step_moves(within(Shape), (-1 - Axis) * field, -Axis * field, 0) :-
    used(within(Shape)), shape_rank(Shape, Rank), Axis = -Rank .. -1, not has_size(Shape, Axis).
step_moves(within(anything), 0, top_rank * field, 0).
step_moves(only(Axis), (-1 - Axis) * field, -Axis * field, 0) :- used(only(Axis)).

% A reshape lays both shapes out in a row, innermost axis first, and pairs what overlaps.
in_memory(Before, From; After, To) :- used(reshape(Before, From, After, To)).
innermost(Shape, rows, Index, -1 - Index) :- in_memory(Shape, rows), shape_rank(Shape, Rank), Index = 0 .. Rank - 1.
innermost(Shape, Order, Index, Axis - Rank) :-
    in_memory(Shape, Order), shape_rank(Shape, Rank), entry(Order, Index, Axis).
offset(Shape, Order, 0, 0) :- in_memory(Shape, Order).
offset(Shape, Order, Index + 1, Offset + Log) :-
    offset(Shape, Order, Index, Offset), innermost(Shape, Order, Index, Axis), size(Shape, Axis, Log).
stretch(Shape, Order, (-1 - Axis) * field - Offset, Offset, End) :-
    offset(Shape, Order, Index, Offset), offset(Shape, Order, Index + 1, End), innermost(Shape, Order, Index, Axis).
total(Shape, Order, Log) :- offset(Shape, Order, Rank, Log), shape_rank(Shape, Rank).
total_before(Before, From, After, To, Log) :- used(reshape(Before, From, After, To)), total(Before, From, Log).
is_followed(reshape(Before, From, After, To)) :- total_before(Before, From, After, To, Log), total(After, To, Log).
overlap(reshape(Before, From, After, To), Own + Low, Own + High, Other - Own, End + OtherEnd) :-
    Low = (Start + OtherStart + |Start - OtherStart|) / 2, High = (End + OtherEnd - |End - OtherEnd|) / 2,
    used(reshape(Before, From, After, To)), stretch(Before, From, Own, Start, End),
    stretch(After, To, Other, OtherStart, OtherEnd).
step_moves(Step, Low, High, Shift) :- overlap(Step, Low, High, Shift, Ends), is_followed(Step).
step_moves(Step, Low, High, Shift) :- overlap(Step, Low, High, Shift, Ends), Ends < symbolic.
step_loses(Step) :- used(Step), Step = reshape(_, _, _, _), not is_followed(Step).

%%% What a path does

moves(direct, 0, top_rank * field, 0).
link(Step, Path, Low, High, Shift) :- path(then(Step, Path)), step_moves(Step, Low, High, Shift), Low < High.

% What a path says of an interval of its first value, it says of the part of the value before that lands there.
fate(Path, moved(Shift), Low, High) :- moves(Path, Low, High, Shift).
fate(Path, summed, Low, High) :- sums(Path, Low, High).
fate(Path, kept, Low, High) :- keeps(Path, Low, High).
overlapping(Step, Path, Fate, Shift, Low, High, Start - Shift, End - Shift) :-
    link(Step, Path, Low, High, Shift), fate(Path, Fate, Start, End), Start < High + Shift, Low + Shift < End.
pulled_back(Step, Path, Fate, Shift, First, Last) :-
    overlapping(Step, Path, Fate, Shift, Low, High, Start, End),
    First = (Low + Start + |Low - Start|) / 2, Last = (High + End - |High - End|) / 2.

moves(then(Step, Path), Low, High, Shift + Further) :- pulled_back(Step, Path, moved(Further), Shift, Low, High).
sums(then(Step, Path), Low, High) :- path(then(Step, Path)), step_sums(Step, Low, High).
sums(then(Step, Path), Low, High) :- pulled_back(Step, Path, summed, Shift, Low, High), not step_reduces(Step).
keeps(then(Step, Path), Low, High) :- link(Step, Path, Low, High, Shift), step_reduces(Step).
keeps(then(Step, Path), Low, High) :- pulled_back(Step, Path, kept, Shift, Low, High), not step_reduces(Step).

takes_greatest(greatest(Step)) :- used(greatest(Step)).
reducing(then(Step, Path), sum) :- path(then(Step, Path)), step_reduces(Step), not takes_greatest(Step).
reducing(then(greatest(Step), Path), maximum) :- path(then(greatest(Step), Path)).
reducing(then(Step, Path), How) :- path(then(Step, Path)), reducing(Path, How), not step_reduces(Step).
loses(then(Step, Path)) :- path(then(Step, Path)), step_loses(Step).
loses(then(Step, Path)) :- path(then(Step, Path)), loses(Path).
guesses(then(Step, Path)) :- path(then(Step, Path)), step_guesses(Step).
guesses(then(Step, Path)) :- path(then(Step, Path)), guesses(Path).

%%% Two paths between the same two values
#defined compared/2.

% They put an axis in different places.
clash(First, Second, placed) :-
    compared(First, Second), moves(First, Low, High, Shift), moves(Second, Start, End, Other), Shift != Other,
    Start < High, Low < End.

% One sums an axis that the other keeps.
clash(First, Second, reduced) :-
    compared(First, Second), reducing(First, sum), sums(First, Low, High), keeps(Second, Start, End), Start < High,
    Low < End.
