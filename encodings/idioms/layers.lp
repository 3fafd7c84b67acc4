% What part a value plays in a layer: a weight, a bias, a projection, a skip. Builds on functions.lp.

%%% Weights

% What is stored stays so when it is cut, joined, or shifted or scaled by a number.
from_stored(Value, Value) :- stored(Value, How).
from_stored(Value, Stored) :- from_stored(Origin, Stored), unary(Value, slice, Origin).
from_stored(Value, Stored) :- from_stored(Origin, Stored), unary(Value, concat, Origin), not is_grown(Value).
from_stored(Value, Stored) :- from_stored(Origin, Stored), scaled(Value, Origin, Sign, Log).
from_stored(Value, Stored) :- shifted(Value, Origin, Number), from_stored(Origin, Stored).
shifted(Value, Origin, Number) :- is_plain_number(Number), sum(Value, Origin, Number).
is_stored(Value) :- from_stored(Value, Stored).
is_constant(Value) :- from_stored(Value, Stored), stored(Stored, constant).

% But a cache that is joined with something computed is no longer what was stored.
holds_piece(Value, Origin) :- node(Value, concat, First), joined(Value, Index, Operand), origin(Operand, Origin).
holds_piece(Value, Origin) :- holds_piece(Value, Piece), unary(Piece, slice, Origin).
is_grown(Value) :- holds_piece(Value, Piece), not stored(Piece, _), not is_number(Piece), not unary(Piece, slice, _).

% Many exporters pass weights as arguments. `Wide` counts the axes with several elements.
argument_type(Value, Type) :- stored(Stored, argument), from_stored(Value, Stored), shape(Stored, Type).
argument(Value, Rank, Wide) :- argument_type(Value, Type), type_rank(Type, Rank), wide_axes(Type, Wide).
is_wide_argument(Value) :- argument(Value, Rank, Wide), Wide > 1.

% One with the rank of a batch of images is taken for an input.
is_input(Value) :- argument(Value, Rank, Wide), Rank > 3.
multiplied(Left; Right) :- matmul(Value, Left, Right).
is_fixed(Value) :- multiplied(Value), is_constant(Value).
is_fixed(Value) :- multiplied(Value), is_number(Value).
is_weight(Value) :- is_fixed(Value).
is_weight(Value) :- multiplied(Value), is_stored(Value), not is_input(Value).

%%% Products with a weight

% by_weight(Product, Input, Weight, Side). Of two operands that could be weights, it is the constant, or else the right
% one.
by_weight(Value, Input, Weight, 1) :- matmul(Value, Input, Weight), is_fixed(Weight).
by_weight(Value, Input, Weight, 1) :- matmul(Value, Input, Weight), is_weight(Weight), not is_fixed(Input).
by_weight(Value, Input, Weight, 0) :- matmul(Value, Weight, Input), is_weight(Weight), not is_weight(Input).
by_weight(Value, Input, Weight, 0) :-
    matmul(Value, Weight, Input), is_fixed(Weight), is_weight(Input), not is_fixed(Input).

% Two arguments of one rank may as well be the queries and keys of a lone attention.
by_argument(Value, Right, Rank) :- argument(Left, Rank, Wide), matmul(Value, Left, Right).
of_like_arguments(Value) :- by_argument(Value, Right, Rank), argument(Right, Rank, Wide).

% A bias is a constant or a vector, and is added to something computed.
is_bias(Value) :- is_stored(Value), not is_wide_argument(Value), not is_plain_number(Value).
biased(Value, Origin, Bias) :- sum(Value, Origin, Bias), is_bias(Bias), not is_stored(Origin), not is_number(Origin).

% A projection into heads has a bias for each.
biased(Value, Origin, Bias) :-
    by_weight(Origin, Input, Weight, Side), argument(Weight, 3, _), sum(Value, Origin, Bias), argument(Bias, 2, _).

% layer(Result, Core): a product or a convolution, with its bias if it has one.
is_layer(Value) :- matmul(Value, Left, Right).
is_layer(Value) :- node(Value, (conv; conv_transpose), Input, Weight, Bias).
layer(Core, Core) :- is_layer(Core).
layer(Value, Core) :- is_layer(Core), biased(Value, Core, Bias).
