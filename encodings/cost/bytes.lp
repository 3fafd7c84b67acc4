% Which ops move bytes, and how many elements of each value. Builds on nests.lp.
%
% It gives role(Op, Role), and traffic(Op, Index, Value, Count) for what an op reads and writes. An op that has no role
% cannot be costed. A `view` costs nothing.

moving(identity; reshape; transpose; broadcast; tile; slice; concat; gather; pad; as_complex; as_real; number; dropout).
moving(rearrange; move; pick; update; range; generate; generate_like; shape; alias; nothing).
converting(cast; truncate; quantize; dequantize; quantization_step).

%%% Views

% In torch a tensor has strides, so a transpose, a slice and a broadcast of a tensor move nothing either.
is_strided(Op) :- dialect(Op, (aten; torch; torch_mlir; inductor)).
is_free(Op, Value) :- step(Op, Value, (identity; reshape; shape; alias; nothing; number)).
is_free(Op, Value) :- step(Op, Value, dropout), step_setting(Value, training, 0).
is_free(Op, Value) :- step(Op, Value, (transpose; slice; as_complex; as_real)), is_strided(Op).
is_free(Op, Value) :-
    step(Op, Value, broadcast), is_strided(Op), step_operand(Value, 0, Operand), reads(Op, 0, Operand).
is_free(Op, Value) :- step(Op, Value, transpose), step_setting(Value, bitcast, _).
is_free(Op, Value) :-
    step(Op, Value, cast), step_operand(Value, 0, Operand), value_dtype(Operand, Dtype), value_dtype(Value, Dtype).

% These copy, whatever their nodes say.
copies(Op) :- named(Op, _, ("copy"; "clone"; "contiguous"; "tocopy"; "liftfreshcopy"; "flip"; "rev")).
copies(Op) :- named(Op, "aten", ("viewcopy"; "permutecopy"; "transposecopy"; "tcopy"; "slicecopy"; "selectcopy")).
copies(Op) :- named(Op, "aten", ("expandcopy"; "squeezecopy"; "unsqueezecopy"; "splitcopy"; "splitwithsizescopy")).
works(Op) :- step(Op, Value, _), not is_free(Op, Value).
works(Op) :- step(Op, _, _), copies(Op).
works(Op) :- acts_as(Op, (collective; gradient; recurrent)).
works(Op) :- goes_by_nests(Op).
is_view(Op) :- step(Op, _, _), not works(Op), not is_opaque(Op).
is_view(Op) :- acts_as(Op, (nothing; alias)), not is_opaque(Op).
is_view(Op) :- is_silent(Op).

%%% Roles

has_arithmetic(Op) :- step(Op, _, Operation), not moving(Operation), not converting(Operation), not goes_by_nests(Op).
has_arithmetic(Op) :- counts_arithmetic(Op, _, _).
has_arithmetic(Op) :- counts_products(Op, _, _).
has_cast(Op) :- step(Op, Value, Operation), converting(Operation), not is_free(Op, Value).

% The nodes of an opaque op are only a part of it.
is_costed(Op) :- works(Op), not is_opaque(Op), not acts_as(Op, collective), not acts_as(Op, stft).
is_costed(Op) :- goes_by_nests(Op).
role(Op, view) :- is_view(Op).
role(Op, collective) :- acts_as(Op, collective).
role(Op, compute) :- is_costed(Op), has_arithmetic(Op).
role(Op, cast) :- is_costed(Op), has_cast(Op), not has_arithmetic(Op).
role(Op, copy) :- is_costed(Op), not has_cast(Op), not has_arithmetic(Op).

% An op goes by the operation of its product, or else by that of its result.
multiplies(Op, Operation) :- made(Op, _, Value, Operation), products(Op, Value, _).
goes_by(Op, Operation) :- multiplies(Op, Operation).
goes_by(Op, Operation) :- made(Op, _, Value, Operation), gives(Op, 0, Value), not multiplies(Op, _).
goes_by(Op, identity) :- copy(Op, _, _), dialect(Op, tir), result_total(Op, 1).

%%% Traffic

% part(Op, Value, Count): it touches only so many of that value's elements.
takes(Op, Operand) :- step(Op, Value, (slice; gather; pick)), step_operand(Value, 0, Operand), gives(Op, _, Value).
part(Op, Operand, elements(Value)) :- takes(Op, Operand), result_total(Op, 1), gives(Op, 0, Value).
part(Op, Operand, 0) :- step(Op, Value, generate_like), step_operand(Value, 0, Operand).
part(Op, Operand, 0) :- named(Op, _, ("castlike"; "typeas"; "expandas")), reads(Op, 1, Operand).
part(Op, Operand, 0) :-
    named(Op, _, ("zeroslike"; "oneslike"; "fulllike"; "newzeros"; "newones"; "newfull"; "constantlike")),
    reads(Op, 0, Operand).

part(Op, Operand, 0) :- stands_for(Op, Operand, _), not step_operand(_, _, Operand).

% An update in place writes only its patch.
patch(Op, Patch) :- stem(Op, "dynamicupdateslice"), reads(Op, 1, Patch), reads(Op, 0, _).
part(Op, Whole, 0) :- patch(Op, _), reads(Op, 0, Whole).
part(Op, Value, elements(Patch)) :- patch(Op, Patch), gives(Op, 0, Value).

touches(Op, read(Index), Value) :- reads(Op, Index, Value), not list_item(Value, _, _), not is_view(Op).
touches(Op, read(Index, Place), Item) :- reads(Op, Index, List), list_item(List, Place, Item), not is_view(Op).
touches(Op, written(Index), Value) :- gives(Op, Index, Value), not is_view(Op).
traffic(Op, Index, Value, Count) :- touches(Op, Index, Value), part(Op, Value, Count).
traffic(Op, Index, Value, elements(Value)) :- touches(Op, Index, Value), not part(Op, Value, _).

% A kernel reads whole operands at its boundary, but for those of which it only cuts or updates a piece.
cuts_piece(Op) :- step(Op, _, (slice; update)).
