% Whether a rotation's cos and sin have each angle twice, as an op that takes half of them needs. Builds on details.lp.
%
%   same_features(Value, Operand)   two places of the last axis are equal in the value if they are in the operand
%   doubled(Value, Interleaved)     its halves are equal along the last axis, or else its neighbours

is_table(Value) :- instance(Id, rope, Result), taken(Id, (cos; sin), Value).
is_table(Operand) :- is_table(Value), passes(Value, Operand).
is_table(Operand) :- same_features(Value, Operand).

last_size(Value, Log) :- shape(Value, Shape), size(Shape, -1, Log), is_table(Value).
last_size(Operand, Log) :- shape(Operand, Shape), size(Shape, -1, Log), is_table(Value), operand_of(Value, Operand).
is_last_axis(Value, -1) :- is_table(Value).
is_last_axis(Value, Rank - 1) :- is_table(Value), shape(Value, Shape), shape_rank(Shape, Rank).

% Each element is treated alike, or the last axis is left as it is.
same_features(Value, Operand) :-
    is_table(Value), node(Value, Operation, Operand), elementwise(Operation), Operation != dropout,
    Operation != quantize, Operation != dequantize.
table_operands(Value, Left, Right; Value, Right, Left) :-
    is_table(Value), node(Value, Operation, Left, Right), elementwise(Operation).
same_features(Value, Operand) :- table_operands(Value, Operand, Number), is_number(Number), not is_number(Operand).
same_features(Value, Operand) :-
    is_table(Value), has_layout(Value), by_form(Value, Operand, by(Form, Rank)), goes(Form, Rank, -1, -1).
relaid(Value, Operand, Log) :- is_table(Value), node(Value, (reshape; broadcast; tile), Operand), last_size(Value, Log).
same_features(Value, Operand) :- relaid(Value, Operand, Log), not has_form(Value), last_size(Operand, Log).

% Rows are cut out, or picked by position.
cut_rank(Value, Rank) :- node(Value, slice, Operand), shape(Operand, Shape), shape_rank(Shape, Rank).
cuts_features(Value) :- cut_rank(Value, Rank), is_cut(Value, (-1; Rank - 1; unknown)).
same_features(Value, Operand) :-
    is_table(Value), node(Value, slice, Operand), has_shape(Operand), is_cut(Value, _), not cuts_features(Value).
same_features(Value, Table) :-
    is_table(Value), node(Value, gather, Table, _), not has_key_stated(Value, axis), not is_suspect(Value),
    not has_key_stated(Value, indexing), shape(Table, Shape), shape_rank(Shape, Rank), Rank > 1.

% A value is joined to itself, or tiled.
joins_copies(Value) :-
    is_table(Value), joined_total(Value, 2), joined(Value, 0, First), joined(Value, 1, Second), class(First, Class),
    class(Second, Class), node_attribute(Value, axis, Axis), is_last_axis(Value, Axis).
doubled(Value, 0) :- joins_copies(Value), not has_key_stated(Value, stacks).
doubled(Value, 0) :-
    relaid(Value, Operand, Log), node(Value, tile, Operand), has_key_stated(Value, repeats),
    last_size(Operand, Log - doubling).

% The halves of two features are neighbours.
doubled(Value, 1) :- doubled(Value, 0), last_size(Value, doubling).

% Each angle is spread over a new last axis of two, which a reshape then joins to the one before.
is_pair(Value) :- joins_copies(Value), joined(Value, 0, First), last_size(First, 0).
is_pair(Value) :-
    is_table(Value), node(Value, (broadcast; tile), Operand), last_size(Operand, 0), last_size(Value, doubling).
is_pair(Value) :- same_features(Value, Operand), is_pair(Operand).
doubled(Value, 1) :- is_table(Value), node(Value, reshape, Operand), is_pair(Operand), not has_form(Value).
