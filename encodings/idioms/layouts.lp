% What a node does to its operand's axes, whatever their sizes. Reads the nodes of ../vocabulary/nodes.lp.
%
%   layout(Value, Operand, Form)        how the node lays that operand out
%   goes(Form, Rank, From, To)          an axis of an operand of this rank becomes that axis of the result
%   reduces(Form, Rank, Axis)           or is reduced
%   result_rank(Form, Rank, Result)
%
% Axes count from the end, so an elementwise node moves none. A graph has few forms, so each is worked out for every
% rank.
#defined node/3. #defined node/4. #defined node/5. #defined node/6. #defined node/8. #defined joined/3.
#defined node_attribute/3. #defined entry/3. #defined entry_total/2. #defined unaccounted/3.

#const top_rank = 12.  % also stands in for a rank that is not known

%%% Forms

has_key_stated(Value, Key) :- node_attribute(Value, Key, Term).

reduction_of(Value, Operand) :- node(Value, Operation, Operand), reduction(Operation).
axes_named(Value, Axes) :- node_attribute(Value, axes, Axes).
axes_named(Value, all) :- reduction_of(Value, Operand), not has_key_stated(Value, axes).
layout(Value, Operand, reduce(Axes, 0)) :-
    reduction_of(Value, Operand), axes_named(Value, Axes), has_key_stated(Value, keepdims).
layout(Value, Operand, reduce(Axes, 1)) :-
    reduction_of(Value, Operand), axes_named(Value, Axes), not has_key_stated(Value, keepdims).

% One node of these has a reduction inside it.
normalises(Value, Operand) :- node(Value, (softmax; log_softmax), Operand).
normalises(Value, Operand) :- node(Value, rms_norm, Operand, Weight, Eps).
normalises(Value, Operand) :- node(Value, layer_norm, Operand, Weight, Bias, Eps).
axes_named(Value, (-1,)) :- normalises(Value, Operand), not has_key_stated(Value, axes).
inner_layout(Value, Operand, reduce(Axes, 1)) :- normalises(Value, Operand), axes_named(Value, Axes).

form_key(permutation; reverses; swaps; moves; squeezes; unsqueezes; drops; operand_of).
layout(Value, Operand, (Key, Term)) :- node_attribute(Value, Key, Term), form_key(Key), node(Value, Operation, Operand).
layout(Value, Operand, (unsqueezes, (Axis,))) :-
    node_attribute(Value, stacks, 1), node_attribute(Value, axis, Axis), joined(Value, Index, Operand).
layout(Value, Operand, places(Places, Rank)) :-
    node_attribute(Value, places, Places), node(Value, broadcast, Operand), typed(Value, Type), type_rank(Type, Rank).

product_of(Value, 0, Left; Value, 1, Right) :- node(Value, matmul, Left, Right).
transposing_key(0, transpose_a; 1, transpose_b).
layout(Value, Operand, (operand_of, (Form, Side))) :-
    node_attribute(Value, contraction, Form), product_of(Value, Side, Operand).
side_layout(Value, Side, (operand_of, (Form, Side))) :- node_attribute(Value, contraction, Form), Side = 0 .. 1.
side_layout(Value, Side, matrix(Side, 1)) :- transposing_key(Side, Key), has_key_stated(Value, Key).
side_layout(Value, Side, matrix(Side, 0)) :-
    product_of(Value, Side, Operand), transposing_key(Side, Key), not has_key_stated(Value, Key),
    not has_key_stated(Value, contraction).

known_form(Form) :- layout(Value, Operand, Form).
known_form(Form) :- inner_layout(Value, Operand, Form).
known_form(Form) :- side_layout(Value, Side, Form).
form_axis(Form, Rank, -Rank .. -1) :- known_form(Form), Rank = 0 .. top_rank.
form_rank(Form, 0 .. top_rank) :- known_form(Form).

%%% The axes that a form names

named_axes(reduce(Axes, Keeps), Axes) :- known_form(reduce(Axes, Keeps)).
named_axes((Key, Axes), Axes) :- known_form((Key, Axes)), Key = (squeezes; drops; unsqueezes; swaps; moves).
axis_entry(Form, Index, Axis) :- named_axes(Form, Axes), entry(Axes, Index, Axis).
axis_entry(Form, 0, Axis) :- named_axes(Form, (Axis,)).

% The rank in which they are counted is the result's, if they are new.
counted_in(Form, Rank, Rank + Count) :-
    form_rank(Form, Rank), Form = (unsqueezes, _), Count = #count { Index : axis_entry(Form, Index, _) }.
counted_in(Form, Rank, Rank) :- form_rank(Form, Rank), named_axes(Form, Axes), Form != (unsqueezes, Axes).
from_end(Form, Rank, Index, Axis) :- counted_in(Form, Rank, Whole), axis_entry(Form, Index, Axis), -Whole <= Axis < 0.
from_end(Form, Rank, Index, Axis - Whole) :-
    counted_in(Form, Rank, Whole), axis_entry(Form, Index, Axis), 0 <= Axis < Whole.
names_axis(Form, Rank, Axis) :- from_end(Form, Rank, Index, Axis).
names_axis(reduce(all, Keeps), Rank, Axis) :- form_axis(reduce(all, Keeps), Rank, Axis).
names_axis(Form, Rank, Axis) :- form_axis(Form, Rank, Axis), Form = reduce(from(First), _), First < 0, Axis >= First.
names_axis(Form, Rank, Axis) :-
    form_axis(Form, Rank, Axis), Form = reduce(from(First), _), First >= 0, Axis + Rank >= First.

% Without the true rank, these cannot be lined up with axes that count from the end.
counts_from_front(Form) :- axis_entry(Form, Index, Axis), Axis >= 0.
counts_from_front(reduce(from(First), Keeps)) :- known_form(reduce(from(First), Keeps)), First >= 0.
counts_from_front((reverses, 1)).

% Axes that are computed could be any.
is_unreadable(Form) :- named_axes(Form, value(Value)).
is_unreadable((permutation, value(Value))) :- known_form((permutation, value(Value))).

%%% Reductions, and axes that come and go

reduces(reduce(Axes, Keeps), Rank, Axis) :- names_axis(reduce(Axes, Keeps), Rank, Axis).
goes(Form, Rank, Axis, Axis) :- form_axis(Form, Rank, Axis), Form = reduce(_, 1), not names_axis(Form, Rank, Axis).
result_rank(reduce(Axes, 1), Rank, Rank) :- form_rank(reduce(Axes, 1), Rank).

drops_axes(Form) :- known_form(Form), Form = (reduce(_, 0); (squeezes, _); (drops, _)), not is_unreadable(Form).
goes(Form, Rank, Axis, Axis + Later) :-
    drops_axes(Form), form_axis(Form, Rank, Axis), not names_axis(Form, Rank, Axis),
    Later = #count { Other : names_axis(Form, Rank, Other), Other > Axis }.
result_rank(Form, Rank, Rank - Count) :-
    drops_axes(Form), form_rank(Form, Rank), Count = #count { Axis : names_axis(Form, Rank, Axis) }.

result_rank(Form, Rank, Whole) :- counted_in(Form, Rank, Whole), Form = (unsqueezes, _), not is_unreadable(Form).
goes(Form, Rank, Axis + Later, Axis) :-
    result_rank(Form, Rank, Whole), Form = (unsqueezes, _), Axis = -Whole .. -1, not names_axis(Form, Rank, Axis),
    Later = #count { Other : names_axis(Form, Rank, Other), Other > Axis }.

%%% Transpositions and broadcasts

fixed_rank((permutation, Order), Rank) :- known_form((permutation, Order)), entry_total(Order, Rank).
goes((permutation, Order), Rank, (From + Rank) \ Rank - Rank, To - Rank) :-
    fixed_rank((permutation, Order), Rank), entry(Order, To, From).
goes((reverses, 1), Rank, Axis, -1 - Rank - Axis) :- form_axis((reverses, 1), Rank, Axis).

two_axes(Form, Rank, First, Second) :- from_end(Form, Rank, 0, First), from_end(Form, Rank, 1, Second).
goes(Form, Rank, First, Second) :- two_axes(Form, Rank, First, Second), Form = ((swaps; moves), _).
goes(Form, Rank, Second, First) :- two_axes(Form, Rank, First, Second), Form = (swaps, _).
goes(Form, Rank, Axis, Axis) :- form_axis(Form, Rank, Axis), Form = (swaps, _), not names_axis(Form, Rank, Axis).
goes(Form, Rank, Axis, Axis + Shift) :-
    two_axes(Form, Rank, From, To), Form = (moves, _), form_axis(Form, Rank, Axis), Axis != From,
    Shift = #sum { -1 : From < Axis, Axis <= To; 1 : To <= Axis, Axis < From }.
result_rank(Form, Rank, Rank) :- form_rank(Form, Rank), Form = ((permutation; reverses; swaps; moves), _).

goes(places(Places, Whole), Rank, From - Rank, To - Whole) :-
    known_form(places(Places, Whole)), entry_total(Places, Rank), entry(Places, From, To).
fixed_rank(places(Places, Whole), Rank) :- known_form(places(Places, Whole)), entry_total(Places, Rank).

%%% Products. An axis of a side is summed, is in both sides (a batch axis), or is that side's own

reduces(matrix(Side, Turned), Rank, -1 - (Side + Turned) \ 2) :- form_rank(matrix(Side, Turned), Rank), Rank > 1.
goes(matrix(Side, Turned), Rank, -2 + (Side + Turned) \ 2, Side - 2) :- form_rank(matrix(Side, Turned), Rank), Rank > 1.
goes(matrix(Side, Turned), Rank, Axis, Axis) :- form_axis(matrix(Side, Turned), Rank, Axis), Axis < -2.
own_axis(matrix(Side, Turned), Side - 2) :- known_form(matrix(Side, Turned)).

% XLA's result has the batch axes, then the left side's own, then the right's.
dot_side(Form, Side, Batch, Summed, Rank) :-
    known_form(Form),
    Form = (operand_of, (("dot", LeftBatch, RightBatch, LeftSummed, RightSummed, LeftRank, RightRank), Side)),
    (Side, Batch, Summed, Rank) = (0, LeftBatch, LeftSummed, LeftRank; 1, RightBatch, RightSummed, RightRank).
dot_ranks(Form, LeftRank + RightRank - Batches - 2 * Sums, RightRank - Batches - Sums) :-
    known_form(Form), Form = (operand_of, (("dot", Batch, _, Summed, _, LeftRank, RightRank), _)),
    entry_total(Batch, Batches), entry_total(Summed, Sums).
dot_own(Form, Axis) :-
    dot_side(Form, Side, Batch, Summed, Rank), Axis = 0 .. Rank - 1, not entry(Batch, _, Axis),
    not entry(Summed, _, Axis).
fixed_rank(Form, Rank) :- dot_side(Form, Side, Batch, Summed, Rank).
result_rank(Form, Rank, Whole) :- dot_side(Form, Side, Batch, Summed, Rank), dot_ranks(Form, Whole, RightOwn).
reduces(Form, Rank, Axis - Rank) :- dot_side(Form, Side, Batch, Summed, Rank), entry(Summed, Index, Axis).
goes(Form, Rank, Axis - Rank, Index - Whole) :-
    dot_side(Form, Side, Batch, Summed, Rank), dot_ranks(Form, Whole, RightOwn), entry(Batch, Index, Axis).
own_goes(Form, Rank, Axis - Rank, -1 - Later - (1 - Side) * RightOwn) :-
    dot_side(Form, Side, Batch, Summed, Rank), dot_ranks(Form, Whole, RightOwn), dot_own(Form, Axis),
    Later = #count { Other : dot_own(Form, Other), Other > Axis }.

% An einsum is followed if "..." stands first wherever it stands.
einsum_side(Form, Own, Other, Result) :-
    known_form(Form), Form = (operand_of, (("einsum", Left, Right, Result), Side)),
    (Side, Own, Other) = (0, Left, Right; 1, Right, Left).
is_unreadable(Form) :- einsum_side(Form, Own, Other, Result), entry((Own; Result), Index, "..."), Index > 0.
letter_at(Letters, Letter, Index - Count) :-
    einsum_side(_, Own, _, Result), Letters = (Own; Result), entry(Letters, Index, Letter), entry_total(Letters, Count).
einsum_rank(Form, Rank, Whole) :-
    einsum_side(Form, Own, Other, Result), entry_total(Own, Rank), entry_total(Result, Whole), not entry(Own, 0, "...").
einsum_rank(Form, Rank, Rank + Whole - Count) :-
    einsum_side(Form, Own, Other, Result), entry_total(Own, Count), entry_total(Result, Whole), entry(Own, 0, "..."),
    Rank = Count - 1 .. top_rank.
fixed_rank(Form, Rank) :- einsum_side(Form, Own, Other, Result), entry_total(Own, Rank), not entry(Own, 0, "...").
result_rank(Form, Rank, Whole) :-
    einsum_rank(Form, Rank, Whole), einsum_side(Form, Own, Other, Result), #false : entry(Other, 0, "..."),
    not entry(Own, 0, "...").
reduces(Form, Rank, Axis) :-
    einsum_rank(Form, Rank, _), einsum_side(Form, Own, Other, Result), letter_at(Own, Letter, Axis),
    not entry(Result, _, Letter).
letter_goes(Form, Rank, Letter, From - Further, To - Further) :-
    einsum_rank(Form, Rank, _), einsum_side(Form, Own, Other, Result), letter_at(Own, Letter, From),
    letter_at(Result, Letter, To), Further = 0 .. Rank + From, #false : Further > 0, Letter != "...".
goes(Form, Rank, From, To) :- letter_goes(Form, Rank, Letter, From, To).
own_goes(Form, Rank, From, To) :-
    letter_goes(Form, Rank, Letter, From, To), einsum_side(Form, Own, Other, Result), not entry(Other, _, Letter).

goes(Form, Rank, From, To) :- own_goes(Form, Rank, From, To).
own_axis(Form, To) :- own_goes(Form, Rank, From, To).
