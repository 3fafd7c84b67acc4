% The ranks and sizes of values, as the dump states them or as they follow from its nodes. Builds on layouts.lp, and
% reads:
%
%   typed(Value, Type), type_rank(Type, Rank), type_size(Type, Axis, Log)   what the dump states
%   stored(Value, How)             a `constant` or an `argument`
%   numeral(Value, Term)           every element of a constant is this number
%   integers(Value, Index, Term)   an element of a short list
%   logarithm(Term, Sign, Log), whole(Number, Log)
%
% clingo has no floats, and its integers wrap. So a number is its sign and its logarithm to base 2, in 65536ths, and
% multiplying is adding. A whole number's logarithm is the sum of its prime factors', so products of sizes are exact.
% A symbolic size has a made-up logarithm of its own, no less than `symbolic`.
%
% It gives shape(Value, Shape) where the rank is known, with shape_rank(Shape, Rank) and size(Shape, Axis, Log).
#defined typed/2. #defined type_rank/2. #defined type_size/3. #defined stored/2. #defined numeral/2.
#defined integers/3. #defined logarithm/3. #defined whole/2.

#const doubling = 65536.
#const symbolic = 20 * doubling.

shape(Value, Type) :- typed(Value, Type).
shape_rank(Type, Rank) :- type_rank(Type, Rank).
size(Type, Axis, Log) :- type_size(Type, Axis, Log).
is_typed(Value) :- typed(Value, Type).

is_scalar(inner(Op, Term)) :- numeral(inner(Op, Term), Number).
is_scalar(Value) :- type_rank(Type, 0), typed(Value, Type).
shape(inner(Op, Term), scalar) :- is_scalar(inner(Op, Term)).
shape_rank(scalar, 0).

% A variable's handle has the shape of what is read from it.
shape(Handle, Type) :-
    node(Value, identity, Handle), stored(Handle, argument), not is_typed(Handle), typed(Value, Type).

%%% Elementwise nodes

shaped_as(Value, Operand) :- node(Value, Operation, Operand), elementwise(Operation), not is_typed(Value).
shaped_as(Value, Operand) :- normalises(Value, Operand), not is_typed(Value).
shaped_as(Value, Operand) :- node(Value, (clip; rope), Operand, Second, Third), not is_typed(Value).
shaped_as(Value, Operand) :- node(Value, (group_norm; instance_norm), Operand, Weight, Bias, Eps), not is_typed(Value).
shaped_as(Value, Operand) :- node(Value, batch_norm, Operand, Weight, Bias, Mean, Variance, Eps), not is_typed(Value).
shape(Value, Shape) :- shaped_as(Value, Operand), shape(Operand, Shape).

% Shapes that are broadcast together make one that has a term of its own, unless they are the same.
both_shapes(Value, First, Second) :-
    shape(Left, First), node(Value, Operation, Left, Right), elementwise(Operation), not is_typed(Value),
    shape(Right, Second).
both_shapes(inner_choice(Value), First, Second) :-
    shape(Left, First), node(Value, where, Condition, Left, Right), not is_typed(Value), shape(Right, Second).
both_shapes(Value, First, Second) :-
    shape(inner_choice(Value), First), node(Value, where, Condition, _, _), shape(Condition, Second).
has_no_axes(scalar).
has_no_axes(Type) :- type_rank(Type, 0).
shape(Value, Shape) :- both_shapes(Value, Shape, Shape).
shape(Value, First) :- both_shapes(Value, First, Second), has_no_axes(Second).
shape(Value, Second) :- both_shapes(Value, First, Second), has_no_axes(First), not has_no_axes(Second).
blends(of(Value), First, Second; of(Value), Second, First) :-
    both_shapes(Value, First, Second), First != Second, not has_no_axes(First), not has_no_axes(Second).
shape_rank(Shape, Rank) :-
    blends(Shape, First, Second), shape_rank(First, Rank), shape_rank(Second, Less), Less <= Rank.
size(Shape, Axis, Log) :- blends(Shape, First, Second), widest(First, Second, Axis, Log).

% A size of the first shape is the result's, unless it could be 1 and the other's could be more.
broadcast_with(First, Second) :- blends(Shape, First, Second).
broadcast_with(First, Second) :- batches(Shape, First, Second).
size_beside(First, Second, Axis, Log) :- broadcast_with(First, Second), size(First, Axis, Log).
widest(First, Second, Axis, Log) :- size_beside(First, Second, Axis, Log), Log != 0, Log < symbolic.
widest(First, Second, Axis, Log) :- size_beside(First, Second, Axis, Log), size(Second, Axis, (0; Log)).
widest(First, Second, Axis, Log) :- size_beside(First, Second, Axis, Log), shape_rank(Second, Rank), Axis < -Rank.

% A shape that is worked out is named for its value.
shape(Value, of(Value)) :- shape_rank(of(Value), Rank).

%%% Nodes that move axes

is_cut(Value, Axis) :- node_attribute(Value, cut, (Axis, Start, Stop, Step)).
is_cut(Value, Axis) :- node_attribute(Value, piece, (Axis, Index, Count)).
laid_out(Value, Form, Shape, Rank) :-
    layout(Value, Operand, Form), not is_typed(Value), shape(Operand, Shape), shape_rank(Shape, Rank).
shape_rank(of(Value), Result) :- laid_out(Value, Form, Shape, Rank), result_rank(Form, Rank, Result).
shape_rank(of(Value), Rank) :-
    layout(Value, Operand, (permutation, Order)), not is_typed(Value), entry_total(Order, Rank).
size(of(Value), To, Log) :- laid_out(Value, Form, Shape, Rank), size(Shape, From, Log), goes(Form, Rank, From, To).
size(of(Value), Axis, 0) :-
    laid_out(Value, Form, Shape, Rank), Form = (reduce(_, 1); (unsqueezes, _)), names_axis(Form, Rank, Axis),
    not has_key_stated(Value, stacks).
size(of(Value), Axis, Log) :-
    laid_out(Value, Form, Shape, Rank), has_key_stated(Value, stacks), names_axis(Form, Rank, Axis),
    joined_total(Value, Count), whole(Count, Log).

% A product of matrices has its left side's rows, its right side's columns, and the batch axes of both.
matrices(Value, First, Second) :-
    shape(Left, First), node(Value, matmul, Left, Right), not is_typed(Value), not has_key_stated(Value, contraction),
    shape(Right, Second).
matrix_side(Value, 0, First, Rank, OtherRank; Value, 1, Second, OtherRank, Rank) :-
    matrices(Value, First, Second), shape_rank(First, Rank), shape_rank(Second, OtherRank), Rank > 1, OtherRank > 1.
shape_rank(of(Value), Rank) :- matrix_side(Value, Side, Shape, Rank, OtherRank), OtherRank <= Rank.
matrix_form(Value, Shape, Form, Rank) :-
    matrix_side(Value, Side, Shape, Rank, OtherRank), side_layout(Value, Side, Form).
size(of(Value), To, Log) :-
    matrix_form(Value, Shape, Form, Rank), size(Shape, From, Log), goes(Form, Rank, From, To), To >= -2.
batches(of(Value), First, Second; of(Value), Second, First) :-
    matrices(Value, First, Second), matrix_side(Value, 0, _, _, _).
size(Shape, Axis, Log) :- batches(Shape, First, Second), widest(First, Second, Axis, Log), Axis < -2.

% These keep the rank, and every size but those along the axes that they name.
resizes(Value, Operand) :-
    node(Value, slice, Operand), is_cut(Value, _), not has_key_stated(Value, drops), not is_typed(Value).
resizes(Value, Operand) :- node(Value, concat, Operand), not has_key_stated(Value, stacks), not is_typed(Value).
resized_axis(Value, Axis) :- is_cut(Value, Axis).
resized_axis(Value, Axis) :- node(Value, concat, First), node_attribute(Value, axis, Axis).
resized_shape(Value, Shape, Rank) :- resizes(Value, Operand), shape(Operand, Shape), shape_rank(Shape, Rank).
shape_rank(of(Value), Rank) :- resized_shape(Value, Shape, Rank).
size(of(Value), Axis, Log) :-
    resized_shape(Value, Shape, Rank), size(Shape, Axis, Log), not resized_axis(Value, Axis),
    not resized_axis(Value, Axis + Rank), not resized_axis(Value, unknown).
size(of(Value), Axis, Log) :-
    resized_shape(Value, _, _), slice_bounds(Value, Axis, Start, Stop, Step),
    whole((Stop - Start + Step - 1) / Step, Log).
size(of(Value), Axis, Log) :-
    resized_shape(Value, _, Rank), joined_total(Value, 2), node_attribute(Value, axis, Named),
    Axis = (Named + Rank) \ Rank - Rank, joined_size(Value, 0, Axis, First), joined_size(Value, 1, Axis, Second),
    whole(First + Second, Log).
joined_size(Value, Index, Axis, Count) :-
    resized_shape(Value, _, _), joined(Value, Index, Operand), shape(Operand, Shape), size(Shape, Axis, Log),
    whole(Count, Log).

% A pool and a padding keep the rank. A convolution has its weight's, and as many channels as that has filters.
shape_rank(of(Value), Rank) :-
    node(Value, (pad; max_pool; avg_pool; tile), Operand), not is_typed(Value), shape(Operand, Shape),
    shape_rank(Shape, Rank).
convolved(Value, Shape, Rank) :-
    node(Value, (conv; conv_transpose), Input, Weight, Bias), not is_typed(Value), shape(Weight, Shape),
    shape_rank(Shape, Rank).
shape_rank(of(Value), Rank) :- convolved(Value, Shape, Rank).

% A gather along the first axis has its indices' axes, and then the table's others.
gathered(Value, Table, Rows, Indices) :-
    node(Value, gather, From, By), not is_typed(Value), not has_key_stated(Value, axis), not unaccounted(Value, _, _),
    shape(From, Table), shape_rank(Table, Rows), shape(By, Indices).
shape_rank(of(Value), Rows + Rank - 1) :- gathered(Value, Table, Rows, Indices), shape_rank(Indices, Rank).
size(of(Value), Axis, Log) :- gathered(Value, Table, Rows, Indices), size(Table, Axis, Log), Axis > -Rows.
size(of(Value), Axis - Rows + 1, Log) :- gathered(Value, Table, Rows, Indices), size(Indices, Axis, Log).

shape_rank(of(Value), Rank) :-
    node(Value, attention, Query, Key, Values, Mask), not is_typed(Value), shape(Query, Shape), shape_rank(Shape, Rank).

%%% Sizes that the program computes
%
% A list is a tuple in an attribute, or value(Value). amount(List, Index, Sign, Log) is one of its entries.

asks_sizes(Value, List) :- node_attribute(Value, sizes, List), not is_typed(Value).
amount(List, Index, Sign, Log) :- asks_sizes(_, List), entry(List, Index, Term), logarithm(Term, Sign, Log).
list_length(List, Count) :- asks_sizes(_, List), entry_total(List, Count).
amount(value(Value), Index, Sign, Log) :- integers(Value, Index, Term), logarithm(Term, Sign, Log).
list_length(value(Value), Count) :- integers(Value, 0, _), Count = #count { Index : integers(Value, Index, _) }.

shape_read(Value, Shape, Rank) :-
    node(Value, shape, Operand), not unaccounted(Value, _, _), shape(Operand, Shape), shape_rank(Shape, Rank).
shape_bound(Value, Key, Bound) :- node_attribute(Value, Key, Bound), Key = (start; stop).
shape_bound(Value, start, Index; Value, stop, Index + 1) :- node_attribute(Value, entry, Index), Index != -1.
shape_bound(Value, start, -1) :- node_attribute(Value, entry, -1).
shape_span(Value, Key, Bound) :- shape_read(Value, _, Rank), shape_bound(Value, Key, Bound), 0 <= Bound <= Rank.
shape_span(Value, Key, Bound + Rank) :- shape_read(Value, _, Rank), shape_bound(Value, Key, Bound), -Rank <= Bound < 0.
shape_span(Value, start, 0) :- shape_read(Value, _, _), not shape_bound(Value, start, _).
shape_span(Value, stop, Rank) :- shape_read(Value, _, Rank), not shape_bound(Value, stop, _).
list_length(value(Value), Stop - Start) :- shape_span(Value, start, Start), shape_span(Value, stop, Stop).
amount(value(Value), Axis + Rank - Start, 1, Log) :-
    shape_read(Value, Shape, Rank), shape_span(Value, start, Start), shape_span(Value, stop, Stop),
    size(Shape, Axis, Log), Start <= Axis + Rank < Stop.

% A list stays one when it is cast or reshaped, and has parts.
same_list(value(Value), value(Operand)) :- node(Value, (identity; cast; truncate; reshape), Operand).
list_length(List, Count) :- list_length(Other, Count), same_list(List, Other).
amount(List, Index, Sign, Log) :- amount(Other, Index, Sign, Log), same_list(List, Other).
sliced_list(Value, Operand, Count) :- list_length(value(Operand), Count), node(Value, slice, Operand).
list_bound(Value, Which, Bound) :-
    sliced_list(Value, _, _), node_attribute(Value, cut, ((0; -1), Start, Stop, 1)),
    (Which, Bound) = (start, Start; stop, Stop).
list_span(Value, Which, Bound) :- sliced_list(Value, _, Count), list_bound(Value, Which, Bound), 0 <= Bound <= Count.
list_span(Value, Which, Bound + Count) :-
    sliced_list(Value, _, Count), list_bound(Value, Which, Bound), -Count <= Bound < 0.
list_span(Value, stop, Count) :-
    sliced_list(Value, _, Count), list_bound(Value, stop, Bound), Bound > Count, Bound < value(0).
list_length(value(Value), Stop - Start) :- list_span(Value, start, Start), list_span(Value, stop, Stop).
amount(value(Value), Index - Start, Sign, Log) :-
    sliced_list(Value, Operand, _), list_span(Value, start, Start), list_span(Value, stop, Stop),
    amount(value(Operand), Index, Sign, Log), Start <= Index < Stop.

joined_total(Value, Count) :- node(Value, concat, First), Count = #count { Index : joined(Value, Index, _) }.
list_offset(Value, 0, 0) :- list_length(value(First), _), joined(Value, 0, First).
list_offset(Value, Index + 1, Offset + Count) :-
    list_offset(Value, Index, Offset), joined(Value, Index, Part), list_length(value(Part), Count).
list_length(value(Value), Offset) :- list_offset(Value, Index, Offset), joined_total(Value, Index).
amount(value(Value), Offset + Place, Sign, Log) :-
    list_offset(Value, Index, Offset), joined(Value, Index, Part), amount(value(Part), Place, Sign, Log).

% A quotient of whole numbers is taken only where it is whole.
lone_amount(Value, Log) :- list_length(value(Value), 1), amount(value(Value), 0, 1, Log).
list_length(value(Value), 1) :-
    list_length(value(Left), 1), node(Value, (add; sub; mul; div), Left, Right), list_length(value(Right), 1).
amount(value(Value), 0, 1, First + Second) :-
    lone_amount(Left, First), node(Value, mul, Left, Right), lone_amount(Right, Second).
amount(value(Value), 0, 1, First - Second) :-
    lone_amount(Left, First), node(Value, div, Left, Right), lone_amount(Right, Second), whole(_, First - Second).
list_length(value(Value), Count) :-
    list_length(value(Right), Count), node(Value, where, Condition, Left, Right), Count > 1.

%%% Reshapes and broadcasts to such sizes

reshaped_to(Value, Operand, List, Rank) :-
    asks_sizes(Value, List), node(Value, reshape, Operand), list_length(List, Rank).
shape_rank(of(Value), Rank) :- reshaped_to(Value, Operand, List, Rank).
given_size(Value, Index - Rank, Log) :- reshaped_to(Value, Operand, List, Rank), amount(List, Index, 1, Log).
given_size(Value, Index - Rank, Log) :-
    reshaped_to(Value, Operand, List, Rank), amount(List, Index, 0, _), shape(Operand, Shape),
    shape_rank(Shape, Before), size(Shape, Index - Before, Log).
size(of(Value), Axis, Log) :- given_size(Value, Axis, Log).

% The size that is -1 takes what the others leave. The sums run from the end.
open_axis(Value, Index - Rank, Rank, Shape) :-
    reshaped_to(Value, Operand, List, Rank), amount(List, Index, -1, 0), shape(Operand, Shape).
others(Value, 0, 0) :- open_axis(Value, _, _, _).
others(Value, Axis - 1, Sum + Log) :- others(Value, Axis, Sum), given_size(Value, Axis - 1, Log).
others(Value, Axis - 1, Sum) :- others(Value, Axis, Sum), open_axis(Value, Axis - 1, _, _).
elements(Shape, 0, 0) :- open_axis(_, _, _, Shape).
elements(Shape, Axis - 1, Sum + Log) :- elements(Shape, Axis, Sum), size(Shape, Axis - 1, Log).
size(of(Value), Axis, Total - Sum) :-
    open_axis(Value, Axis, Rank, Shape), others(Value, -Rank, Sum), shape_rank(Shape, Before),
    elements(Shape, -Before, Total), Total >= Sum.

% Flattening joins a run of axes.
flattened(Value, Shape, Rank, (First + Rank) \ Rank - Rank, (Last + Rank) \ Rank - Rank) :-
    node_attribute(Value, flattens, (First, Last)), not is_typed(Value), node(Value, reshape, Operand),
    shape(Operand, Shape), shape_rank(Shape, Rank), Rank > 0.
shape_rank(of(Value), Rank - Last + First) :- flattened(Value, Shape, Rank, First, Last).
elements(Shape, 0, 0) :- flattened(_, Shape, _, _, _).
size(of(Value), Axis, Log) :- flattened(Value, Shape, Rank, First, Last), size(Shape, Axis, Log), Axis > Last.
size(of(Value), Axis + Last - First, Log) :-
    flattened(Value, Shape, Rank, First, Last), size(Shape, Axis, Log), Axis < First.
size(of(Value), Last, Upto - After) :-
    flattened(Value, Shape, Rank, First, Last), elements(Shape, First, Upto), elements(Shape, Last + 1, After).
shape_rank(of(Value), 2) :- node_attribute(Value, matrix_at, Axis), not is_typed(Value).

shape_rank(list(List), Rank) :- asks_sizes(Value, List), node(Value, broadcast, Operand), list_length(List, Rank).
size(list(List), Index - Rank, Log) :- shape_rank(list(List), Rank), amount(List, Index, 1, Log).
blends(of(Value), Shape, list(List); of(Value), list(List), Shape) :-
    asks_sizes(Value, List), node(Value, broadcast, Operand), shape(Operand, Shape).

%%% Slices whose bounds are known as numbers
%
% slice_bounds(Value, Axis, Start, Stop, Step), with 0 <= Start and Stop <= the size.

cut_length(Value, Named, Axis, Count) :-
    is_cut(Value, Named), node(Value, slice, Operand), shape(Operand, Shape), shape_rank(Shape, Rank), Rank > 0,
    Axis = (Named + Rank) \ Rank - Rank, size(Shape, Axis, Log), whole(Count, Log).
cut_bound(Value, Named, Which, Bound) :-
    node_attribute(Value, cut, (Named, Start, Stop, Step)), (Which, Bound) = (start, Start; stop, Stop; step, Step).
cut_bound(Value, Named, Which, Sign * Count) :-
    cut_bound(Value, Named, Which, value(Computed)), amount(value(Computed), 0, Sign, Log),
    list_length(value(Computed), 1), whole(Count, Log).
cut_at(Value, Axis, Which, Bound) :-
    cut_length(Value, Named, Axis, Count), cut_bound(Value, Named, Which, Bound), 0 <= Bound <= Count.
cut_at(Value, Axis, Which, Bound + Count) :-
    cut_length(Value, Named, Axis, Count), cut_bound(Value, Named, Which, Bound), Which != step, -Count <= Bound < 0.
cut_at(Value, Axis, stop, Count) :-
    cut_length(Value, Named, Axis, Count), cut_bound(Value, Named, stop, Bound), Bound > Count, Bound != unknown,
    Bound < value(0).
slice_bounds(Value, Axis, Start, Stop, Step) :-
    cut_at(Value, Axis, start, Start), cut_at(Value, Axis, stop, Stop), cut_at(Value, Axis, step, Step), Step > 0.
slice_bounds(Value, Axis, Index * Count / Pieces, (Index + 1) * Count / Pieces, 1) :-
    node_attribute(Value, piece, (Named, Index, Pieces)), node_attribute(Value, even, 1),
    cut_length(Value, Named, Axis, Count), Count \ Pieces = 0.
