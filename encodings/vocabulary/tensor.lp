% What the ops of MLIR's tensor dialect mean. Read with common.lp.

builds_on("relayouts").

ignored_in(tensor, "operandSegmentSizes").

% The types say all that a reshape does.
tensor_reshapes("tensor.collapse_shape"; "tensor.expand_shape"; "tensor.reshape").
spells(Kind, reshape) :- tensor_reshapes(Kind).
ignores(Kind, ("reassociation"; "static_output_shape")) :- tensor_reshapes(Kind).
is_sized_by_type(Op) :- is(Op, Kind), tensor_reshapes(Kind).
is_sized_by_type(Op) :- is(Op, "tensor.splat").
accounts(Op, in(Index)) :- is_sized_by_type(Op), reads(Op, Index, _).

spells("tensor.cast", identity; "tensor.splat", broadcast; "tensor.empty", nothing; "tensor.pad", pad).
spells("tensor.concat", (concat, from(0)); "tensor.dim", shape).
renames("tensor.concat", "dim", axis; "tensor.dim", in(1), entry).

% A tensor of one element and its scalar are alike.
means(Op, identity) :- is(Op, "tensor.extract"), operand_total(Op, 1).
means(Op, reshape) :- is(Op, "tensor.extract"), input_rank(Op, Rank), Rank > 0, tensor_is_single(Op).
tensor_is_single(Op) :-
    is(Op, "tensor.extract"), reads(Op, 0, Value), value_rank(Value, Rank),
    value_size(Value, Axis, 1) : Axis = 0 .. Rank - 1.
is_sized_by_type(Op) :- tensor_is_single(Op).
means(Op, reshape) :- is(Op, "tensor.from_elements"), operand_total(Op, 1).

%%% Windows
%
% window(Op, Index, Offsets, Sizes, Strides) is the part that a slice takes, as 0, or the part that operand Index is
% written to. The reader gives those of a run of insertions to the last, which also reads what they write.
#defined window/5.

tensor_window(Op, Index, Axis, Start, Count, Stride) :-
    window(Op, Index, Offsets, Sizes, Strides), element(Offsets, Axis, Start), element(Sizes, Axis, Count),
    element(Strides, Axis, Stride).
accounts(Op, Key) :- window(Op, _, _, _, _), has(Op, Key, _).
accounts(Op, in(Index)) :- window(Op, _, _, _, _), reads(Op, Index, _).

% `whole` stands for a size that is the tensor's own, and `none` for any other number that is computed.
tensor_slices(Op) :- is(Op, "tensor.extract_slice").
tensor_inserts(Op) :- is(Op, "tensor.insert_slice").
tensor_whole(Op, Value) :- tensor_slices(Op), reads(Op, 0, Value).
tensor_whole(Op, Value) :- tensor_inserts(Op), reads(Op, 1, Value).
tensor_covers(Op, Index, Axis) :-
    tensor_window(Op, Index, Axis, 0, Count, 1), tensor_whole(Op, Value), value_size(Value, Axis, Count).
tensor_covers(Op, Index, Axis) :- tensor_window(Op, Index, Axis, 0, "whole", 1).
tensor_part(Op, Index, Axis, Start, Count, Stride) :-
    tensor_window(Op, Index, Axis, Start, Count, Stride), not tensor_covers(Op, Index, Axis).

% The smaller tensor may lack axes of one element. tensor_pairs/4 walks along both shapes.
tensor_piece(Op, 0, Value) :- tensor_slices(Op), gives(Op, 0, Value).
tensor_piece(Op, Index, Value) :- tensor_inserts(Op), window(Op, Index, _, _, _), reads(Op, Index, Value).
tensor_pairs(Op, Index, 0, 0) :- tensor_piece(Op, Index, _).
tensor_lacks(Op, Index, Axis, Own) :-
    tensor_piece(Op, Index, Value), value_rank(Value, Rank), tensor_window(Op, Index, Axis, _, 1, _), Own = 0 .. Rank,
    not value_size(Value, Own, 1).
tensor_pairs(Op, Index, Axis + 1, Own) :- tensor_pairs(Op, Index, Axis, Own), tensor_lacks(Op, Index, Axis, Own).
tensor_pairs(Op, Index, Axis + 1, Own + 1) :-
    tensor_pairs(Op, Index, Axis, Own), tensor_window(Op, Index, Axis, _, _, _), not tensor_lacks(Op, Index, Axis, Own).
tensor_drops(Op, Index, Axis) :- tensor_pairs(Op, Index, Axis, Own), tensor_lacks(Op, Index, Axis, Own).
sized_list(lacking(Op, Index), Count) :-
    tensor_drops(Op, Index, _), Count = #count { Axis : tensor_drops(Op, Index, Axis) }.
list_entry(lacking(Op, Index), Place, Axis) :-
    tensor_drops(Op, Index, Axis), Place = #count { Other : tensor_drops(Op, Index, Other), Other < Axis }.

%%% Slices

tensor_is_known(Op, Index, Axis) :-
    tensor_part(Op, Index, Axis, Start, Count, Stride), Start < (), Count < (), Stride < ().

% An axis that is only dropped, and not cut, is dropped first.
tensor_picks(Op) :- tensor_slices(Op), tensor_part(Op, 0, Axis, _, _, _), tensor_drops(Op, 0, Axis).
tensor_source(Op, in(0)) :- tensor_slices(Op), window(Op, 0, _, _, _), not tensor_drops(Op, 0, _).
tensor_source(Op, in(0)) :- tensor_picks(Op).
tensor_source(Op, with(reshape, squeezes, Axes)) :-
    tensor_slices(Op), as_tuple(lacking(Op, 0), Axes), not tensor_picks(Op).
means(Op, (slice, Term)) :- tensor_source(Op, Term), tensor_part(Op, 0, _, _, _, _).
means(Op, Term) :- tensor_source(Op, Term), not tensor_part(Op, 0, _, _, _, _).
says(Op, drops, Axes) :- tensor_picks(Op), as_tuple(lacking(Op, 0), Axes).
tensor_cut_axis(Op, Axis, Axis - Dropped) :-
    tensor_slices(Op), tensor_part(Op, 0, Axis, _, _, _),
    Dropped = #count { Other : tensor_drops(Op, 0, Other), Other < Axis, not tensor_picks(Op) }.
says(Op, cut, (Own, Start, Start + (Count - 1) * Stride + 1, Stride)) :-
    tensor_cut_axis(Op, Axis, Own), tensor_part(Op, 0, Axis, Start, Count, Stride), tensor_is_known(Op, 0, Axis).
says(Op, cut, (Own, unknown, unknown, 1)) :- tensor_cut_axis(Op, Axis, Own), not tensor_is_known(Op, 0, Axis).

%%% Insertions

defines(inserted(Op, Index), in(Index)) :-
    tensor_inserts(Op), tensor_piece(Op, Index, _), not tensor_drops(Op, Index, _).
defines(inserted(Op, Index), with((reshape, in(Index)), unsqueezes, Axes)) :-
    tensor_inserts(Op), as_tuple(lacking(Op, Index), Axes).

% Pieces that lie along one axis are joined, with what is left of the tensor between them.
tensor_run(Op, Index, Axis, Start, Start + Count) :-
    tensor_inserts(Op), tensor_part(Op, Index, Axis, Start, Count, 1), tensor_is_known(Op, Index, Axis).
tensor_is_scattered(Op) :- tensor_inserts(Op), tensor_piece(Op, Index, _), not tensor_run(Op, Index, _, _, _).
tensor_is_scattered(Op) :- tensor_run(Op, _, Axis, _, _), tensor_part(Op, _, Other, _, _, _), Other != Axis.
tensor_is_scattered(Op) :-
    tensor_run(Op, Index, _, Start, Stop), tensor_run(Op, Other, _, Next, _), Index != Other, Start <= Next < Stop.
tensor_joins(Op, Axis, Size) :-
    tensor_run(Op, _, Axis, _, _), not tensor_is_scattered(Op), tensor_whole(Op, Value), value_size(Value, Axis, Size),
    Size < ().
tensor_edge(Op, (0; Size)) :- tensor_joins(Op, _, Size).
tensor_edge(Op, (Start; Stop)) :- tensor_joins(Op, _, _), tensor_run(Op, _, _, Start, Stop).
tensor_stretch(Op, Place, Start, Stop) :-
    tensor_edge(Op, Start), Stop = #min { Next : tensor_edge(Op, Next), Next > Start }, Stop < (),
    Place = #count { Earlier : tensor_edge(Op, Earlier), Earlier < Start }.
joins_term(Op, Place, named(inserted(Op, Index))) :-
    tensor_stretch(Op, Place, Start, _), tensor_run(Op, Index, _, Start, _).
joins_term(Op, Place, with((slice, in(1)), cut, (Axis, Start, Stop, 1))) :-
    tensor_stretch(Op, Place, Start, Stop), tensor_joins(Op, Axis, _), not tensor_run(Op, _, _, Start, _).
means(Op, with((concat, terms), axis, Axis)) :- tensor_joins(Op, Axis, _), not tensor_pads(Op).

% One piece may take the place of the whole tensor, or be set into one that is filled with a number.
tensor_alone(Op) :- tensor_inserts(Op), window(Op, 0, _, _, _), #count { Index : window(Op, Index, _, _, _) } = 1.
means(Op, named(inserted(Op, 0))) :- tensor_alone(Op), not tensor_part(Op, 0, _, _, _, _).
tensor_pads(Op) :- tensor_alone(Op), tensor_part(Op, 0, _, _, _, _), filled_with(Op, 1, _).
means(Op, with((pad, named(inserted(Op, 0))), unstated, "padding")) :- tensor_pads(Op).
#defined filled_with/3.
