% A product of floats with a weight that is stored as whole numbers, and scaled before or after. Builds on blocks.lp.

%%% The whole numbers

% unpacked(Value, Stored, Zero): what is stored, after it is cut, picked from, taken apart, or shifted by a zero point.
is_stored_matrix(Value) :-
    holds(Value, (narrow; wide)), stored(Value, How), typed(Value, Type), type_rank(Type, 2 .. 6).
unpacked(Value, Value, none) :- is_stored_matrix(Value).
is_unpacked(Origin) :- unpacked(Origin, Stored, Zero).
in_store(Origin) :- is_unpacked(Origin).
in_store(Origin) :- scaled_weight(Origin, Stored, Scale, Zero).
store_view(Origin, Origin) :- in_store(Origin).
store_view(View, Origin) :- store_view(Value, Origin), passes(View, Value).
rearranged(Value, Origin) :- in_store(Origin), unary(Value, (slice; concat; truncate), Origin).
rearranged(Value, Origin) :- store_view(Table, Origin), picks(Value, Table, Indices).
bit_step(Value, Origin) :-
    store_view(Operand, Origin), opaque_edge(Operand, Value), not holds(Value, truths), not role(Value, _, _, _).
unpacked(Value, Stored, Zero) :- unpacked(Origin, Stored, Zero), rearranged(Value, Origin).
unpacked(Value, Stored, Zero) :- unpacked(Origin, Stored, Zero), bit_step(Value, Origin).
shifted_weight(Value, Origin, Zero) :- is_unpacked(Origin), binary(Value, sub, Origin, Zero).
shifted_weight(Value, Origin, Zero) :- is_unpacked(Origin), sum(Value, Origin, Zero), is_number(Zero).
unpacked(Value, Stored, Zero) :- shifted_weight(Value, Origin, Zero), unpacked(Origin, Stored, _), is_given(Zero).

% A scale or a zero point is stored too, or is worked out from what is.
may_be_given(Other) :- is_unpacked(Origin), binary(Value, Operation, Origin, Other).
may_be_given(Other) :- is_unpacked(Origin), times(Value, Origin, Other).
may_be_given(Scale) :- scaled_after(Value, Product, Scale).
is_given(Value) :- may_be_given(Value), is_stored(Value).
is_given(Value) :- may_be_given(Value), is_number(Value).
is_given(Value) :- may_be_given(Value), is_unpacked(Value).
is_given(Value) :- may_be_given(Value), picks(Value, Table, Indices), origin(Table, Origin), is_stored(Origin).
is_given(Value) :- may_be_given(Value), unary(Value, Operation, Origin), elementwise(Operation), is_stored(Origin).
is_given(Value) :- may_be_given(Value), times(Value, Left, Right), is_stored(Left), is_stored(Right).

%%% Scaled before the product

scales_weight(Value, Origin, Scale) :- is_unpacked(Origin), times(Value, Origin, Scale), is_given(Scale).
scales_weight(Value, Origin, Scale) :- is_unpacked(Origin), ratio(Value, Origin, Scale), is_given(Scale).
scaled_weight(Value, Stored, Scale, Zero) :- scales_weight(Value, Origin, Scale), unpacked(Origin, Stored, Zero).
scaled_weight(Value, Stored, Scale, Zero) :- scaled_weight(Origin, Stored, Scale, Zero), rearranged(Value, Origin).
rescales(Value, Origin) :- scaled_weight(Origin, _, _, _), scaled(Value, Origin, Sign, Log).
rescales(Value, Origin) :- scaled_weight(Origin, _, _, _), sum(Value, Origin, Offset), is_bias(Offset).
scaled_weight(Value, Stored, Scale, Zero) :-
    rescales(Value, Origin), scaled_weight(Origin, Stored, Scale, Zero).

% A `dequantize` node is transparent, so it is looked for among the views.
dequantised(Value, Value) :- node(Value, dequantize, Operand).
dequantised(View, Node) :- dequantised(Value, Node), passes(View, Value).
stored_side(Product, Side, Operand, Origin) :- store_view(Operand, Origin), product_of(Product, Side, Operand).
by_node(Product, Side, Origin, Node) :-
    stored_side(Product, Side, Operand, Origin), is_unpacked(Origin), dequantised(Operand, Node).

% quantised(Id, Product, Side, Stored, Scale, Zero). An Id is dequant(Result, Product, Side).
quantised(dequant(Product, Product, Side), Product, Side, Stored, Scale, Zero) :-
    stored_side(Product, Side, Operand, Origin), scaled_weight(Origin, Stored, Scale, Zero).
quantised(dequant(Product, Product, Side), Product, Side, Stored, Scale, Zero) :-
    by_node(Product, Side, Origin, Node), unpacked(Origin, Stored, _), role(Node, dequantize, Scale, Zero).
quantised(dequant(Product, Product, Side), Product, Side, Stored, none, none) :-
    by_node(Product, Side, Origin, Node), unpacked(Origin, Stored, _), not role(Node, dequantize, _, _).
block_fused(dequant(Product, Product, Side)) :-
    by_node(Product, Side, Origin, Node), shares_op(Node, Op), shares_op(Product, Op).

%%% Scaled after it

unscaled_side(Product, Side, Origin) :-
    stored_side(Product, Side, Operand, Origin), is_unpacked(Origin), not dequantised(Operand, _).
scaled_after(Value, Product, Scale) :- unscaled_side(Product, _, _), times(Value, Product, Scale).
scaled_after(Value, Product, Scale) :- unscaled_side(Product, _, _), ratio(Value, Product, Scale).
late_scale(dequant(Value, Product, Side), Value, Product, Side, Origin, Scale) :-
    scaled_after(Value, Product, Scale), is_given(Scale), unscaled_side(Product, Side, Origin).
quantised(Id, Product, Side, Stored, Scale, Zero) :-
    late_scale(Id, Value, Product, Side, Origin, Scale), unpacked(Origin, Stored, Zero).
block_variant(Id, scaled_after, 1) :- late_scale(Id, Value, Product, Side, Origin, Scale).
block_member(Id, Product) :- late_scale(Id, Value, Product, Side, Origin, Scale).
views_between(Id, Value, Product) :- late_scale(Id, Value, Product, Side, Origin, Scale).

% Only a scale that varies along the weight's axes could as well be applied to the weight.
trail(Id, Value, direct) :- late_scale(Id, Value, Product, Side, Origin, Scale).
crosses(Id, Value, (Product; Scale); Id, Product, Origin) :- late_scale(Id, Value, Product, Side, Origin, Scale).
asks(Id, (Origin; Scale)) :- late_scale(Id, Value, Product, Side, Origin, Scale), not is_plain_number(Scale).
scale_paths(Id, Own, Other) :-
    late_scale(Id, Value, Product, Side, Origin, Scale), followed(Id, Origin, Own), followed(Id, Scale, Other).
known_span(moved(Other)) :- scale_paths(Id, Own, Other).
asked_cover(Own, moved(Other)) :- scale_paths(Id, Own, Other).
is_scale_vague(Id) :- scale_paths(Id, Own, Other), is_vague((Own; Other)).
is_scale_vague(Id) :- scale_paths(Id, Own, then(within(anything), _)).
block_doubted(Id) :- is_scale_vague(Id).
block_refuted(Id, scale) :- scale_paths(Id, Own, Other), misses(Own, moved(Other)), not is_scale_vague(Id).

%%% Which of these count

other_side(Id, Operand, Origin) :-
    quantised(Id, Product, Side, _, _, _), product_of(Product, 1 - Side, Operand), origin(Operand, Origin).
is_no_weight(Id) :- other_side(Id, Operand, Origin), is_constant(Origin).
is_no_weight(Id) :- quantised(Id, Product, _, _, _, _), attention(_, Product, _, _, _, _).
is_no_weight(Id) :-
    quantised(Id, Product, _, Stored, _, _), attention(_, _, _, Product, _, _), stored(Stored, argument).

% Pixels and masks are inputs of whole numbers too. They have a batch axis, or no scale but a number.
is_plainly_scaled(Id) :- quantised(Id, _, _, _, Scale, _), is_plain_number(Scale).
is_no_weight(Id) :-
    quantised(Id, _, 0, Stored, _, _), stored(Stored, argument), other_side(Id, _, Origin), is_stored(Origin),
    is_plainly_scaled(Id).
scales_argument(Id, Scale, Type) :-
    quantised(Id, _, _, Stored, Scale, _), stored(Stored, argument), typed(Stored, Type).
is_no_weight(Id) :- scales_argument(Id, Scale, Type), typed(Scale, Type).
is_no_weight(Id) :-
    quantised(Id, _, _, Stored, _, _), holds(Stored, wide), stored(Stored, argument), is_plainly_scaled(Id).
is_no_weight(Id) :-
    quantised(Id, Product, Side, Stored, _, _), holds(Stored, wide), stored(Stored, argument),
    argument(Stored, Rank, _), Rank > 2, stored_side(Product, Side, _, Stored).

block(Id, dequant_matmul, Result, Product) :-
    quantised(Id, Product, Side, Stored, Scale, Zero), Id = dequant(Result, _, _), not is_no_weight(Id).
block_refuted(Id, integers) :- other_side(Id, Operand, Origin), holds(Operand, Sort).
block_refuted(Id, integers) :-
    other_side(Id, Operand, Origin), node(Operand, dequantize, _), shares_op(Operand, Op), Id = dequant(_, Product, _),
    shares_op(Product, Op).
block_variant(Id, quantized_input, 1) :- other_side(Id, Operand, Origin), dequantised(Operand, _).

block_part(Id, x, Operand) :- other_side(Id, Operand, Origin).
block_part(Id, weight, Stored; Id, scale, Scale; Id, zero_point, Zero) :- quantised(Id, _, _, Stored, Scale, Zero).

% Its steps lie between the stored weight and the product.
weight_step(Id, Product, Origin) :-
    detailed, quantised(Id, Product, Side, _, _, _), stored_side(Product, Side, _, Origin).
weight_step(Id, Value, Origin) :- weight_step(Id, _, Value), weight_from(Value, Origin).
weight_from(Value, Origin) :- rearranged(Value, Origin).
weight_from(Value, Origin) :- bit_step(Value, Origin).
weight_from(Value, Origin) :- shifted_weight(Value, Origin, Zero).
weight_from(Value, Origin) :- scales_weight(Value, Origin, Scale).
weight_from(Value, Origin) :- rescales(Value, Origin).
weight_from(Value, Origin) :- rearranged(Value, _), joined(Value, _, Operand), store_view(Operand, Origin).
views_between(Id, Value, Origin) :- weight_step(Id, Value, Origin).
block_variant(Id, rescaled, 1) :- weight_step(Id, Value, Origin), rescales(Value, Origin).
block_member(Id, Value) :- weight_step(Id, Value, Origin).
