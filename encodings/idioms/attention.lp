% Attention: softmax(q @ k * scale + mask) @ v. Builds on softmax.lp and layers.lp.

% A softmax, as a candidate with its result and what it reads.
normalised(fused(Value), Value, Origin) :- unary(Value, softmax, Origin).
normalised(Id, Result, Origin) :- any_softmax(Id, Result, Sum, Origin).

%%% From the first product to the softmax

% score_step(Value, Origin, Other, How): the value could be scores that come from its origin, with another value beside.
may_score(Origin) :- normalised(Id, Result, Origin).
may_score(Origin) :- score_step(Value, Origin, Other, How).
score_step(Value, Origin, none, scale) :- may_score(Value), scaled(Value, Origin, Sign, Log).
score_step(Value, Origin, Other, added) :- may_score(Value), sum(Value, Origin, Other), not is_number(Origin).
score_step(Value, Origin, Other, factor) :- may_score(Value), times(Value, Origin, Other), not scaled(Value, _, _, _).
score_step(Value, Origin, Other, factor) :- may_score(Value), ratio(Value, Origin, Other), not is_number(Other).
score_step(Value, Origin, Other, bounded) :-
    may_score(Value), binary(Value, sub, Origin, Other), not greatest(Other, _).
score_step(Value, Origin, Other, bounded) :-
    may_score(Value), binary(Value, (maximum; minimum), Left, Right), (Origin, Other) = (Left, Right; Right, Left).
score_step(Value, Origin, Fill, kept(Mask)) :- may_score(Value), choice(Value, Mask, Origin, Fill).
score_step(Value, Origin, Fill, dropped(Mask)) :- may_score(Value), choice(Value, Mask, Fill, Origin).
score_step(Value, Origin, none, capped) :- may_score(Value), applied(Value, tanh, Origin).
score_step(Value, Origin, none, other) :- may_score(Value), clipped(Value, Origin, _, _).
score_step(Value, Origin, none, other) :- may_score(Value), unary(Value, (slice; concat; pad), Origin).

% The greatest score may be taken away before a softmax that is one op.
score_step(Value, Origin, none, lowered) :- normalised(fused(_), _, Value), lowered(Value, Origin).

% A matrix of weights on the right makes a layer's output, unless it is an argument and the product is only scaled.
is_dense(Value) :-
    may_score(Value), by_weight(Value, Input, Weight, 1), not of_like_arguments(Value), not is_stack(Weight),
    #false : not is_fixed(Weight), score_step(_, Value, _, scale).
is_stack(Weight) :-
    may_score(Value), by_weight(Value, Input, Weight, 1), from_stored(Weight, Stored), typed(Stored, Type),
    type_rank(Type, Rank), Rank > 2.
makes_scores(Value) :- may_score(Value), matmul(Value, Left, Right), not is_dense(Value).

% If both operands of a step could be scores, the first is.
has_scores(Value) :- makes_scores(Value).
has_scores(Value) :- score_step(Value, Origin, Other, How), has_scores(Origin).
is_second(Value, Second) :-
    may_score(Value), binary(Value, Operation, First, Second), First != Second, has_scores(First),
    not adds_carried(Value, First).
is_second(Value, Carried) :- adds_carried(Value, Carried).
is_second(Value, Second) :- may_score(Value), choice(Value, Mask, First, Second), First != Second, has_scores(First).
scored(Value, Origin, Other, How) :-
    score_step(Value, Origin, Other, How), has_scores(Origin), not is_second(Value, Origin).
scores_from(Value, Value) :- makes_scores(Value).
scores_from(Value, Product) :- scored(Value, Origin, Other, How), scores_from(Origin, Product).

% But some models add the scores of the layer before. Those go to their own softmax too, and here they are a mask.
adds_scores(Value, Scores, Other) :- score_step(Value, Scores, Other, added), has_scores(Scores), has_scores(Other).
added_scores(Scores) :- adds_scores(Value, Scores, Other).
added_scores(Origin) :- added_scores(Value), score_step(Value, Origin, none, scale).
score_use(Scores, softmax) :- added_scores(Scores), normalised(Id, Result, Scores).
score_use(Scores, Class) :- added_scores(Scores), score_step(Value, Scores, Other, How), class(Value, Class).
is_carried(Scores) :- added_scores(Scores), #count { Use : score_use(Scores, Use) } > 1.
is_carried(Value) :- is_carried(Origin), score_step(Value, Origin, none, scale).
adds_carried(Value, Carried) :- adds_scores(Value, Carried, Other), is_carried(Carried), not is_carried(Other).

%%% From the softmax to the second product

% weighs(Value, Softmax): the value is its probabilities, which may have been masked, scaled, cut or dropped since.
weighs(Result, Id) :- normalised(Id, Result, Origin), has_scores(Origin).
reweighed(Value, Origin, Other) :- weighs(Origin, Id), times(Value, Origin, Other).
reweighed(Value, Origin, Other) :- weighs(Origin, Id), ratio(Value, Origin, Other).
reweighed(Value, Origin, Other) :- weighs(Origin, Id), either(Value, Origin, Other).
reweighed(Value, Origin, none) :- weighs(Origin, Id), clipped(Value, Origin, _, _).
reweighed(Value, Origin, none) :- weighs(Origin, Id), unary(Value, (slice; dropout), Origin).
weighs(Value, Id) :- reweighed(Value, Origin, Other), weighs(Origin, Id).

weighted(Result, Softmax, Weights, Values) :- weighs(Weights, Softmax), matmul(Result, Weights, Values).
weighted(Result, Softmax, Weights, Values) :- weighs(Weights, Softmax), matmul(Result, Values, Weights).
first_product(Softmax, Product) :- normalised(Softmax, Result, Scores), scores_from(Scores, Product).
attention(attention(Result, Softmax), Result, Softmax, Product, Weights, Values) :-
    weighted(Result, Softmax, Weights, Values), first_product(Softmax, Product), not weighs(Values, Softmax).

candidate(Id, attention, Result, Result) :- attention(Id, Result, Softmax, Product, Weights, Values).
needs(Id, Softmax) :- attention(Id, Result, Softmax, Product, Weights, Values).
checked(Id, Product) :- attention(Id, Result, Softmax, Product, Weights, Values).

% A backward pass multiplies by the probabilities again.
rivals_for(Id, Probabilities, Result) :- attention(Id, Result, Softmax, _, _, _), normalised(Softmax, Probabilities, _).

% on_way(Id, Value): the steps between its products.
on_way(Id, Scores; Id, Weights) :-
    attention(Id, Result, Softmax, Product, Weights, Values), normalised(Softmax, _, Scores).
on_way(Id, Origin) :- on_way(Id, Value), scored(Value, Origin, Other, How).
on_way(Id, Origin) :- on_way(Id, Value), reweighed(Value, Origin, Other).

% A compiler may copy those before the softmax, so what stands beside them ends every route.
beside(Id, Other) :- on_way(Id, Value), scored(Value, Origin, Other, How).
beside(Id, Other) :- on_way(Id, Value), reweighed(Value, Origin, Other).
beside(Id, Other) :- on_way(Id, Value), holds_operand(Value, Other), not on_way(Id, Other).
holds_operand(Value, Origin) :-
    on_way(_, Value), node(Value, concat, First), joined(Value, Index, Operand), origin(Operand, Origin).
holds_operand(Value, (Low; High)) :- on_way(_, Value), clipped(Value, _, Low, High).
aside(Id, Other) :- beside(Id, Other).
aside_class(Id, Class) :-
    beside(Id, Other), has_term(Other), class(Other, Class), needs(Id, Softmax), has_subject(Softmax).
aside(Id, Other) :- needs(Id, Softmax), attention(Id, _, _, _, _, _), aside(Softmax, Other).

%%% Which operand is the keys

% The softmax must normalise an axis that one side of the first product has alone. That side is the keys.
sums_axis(Id, Product, Axis) :- checked(Id, Product), takes(Id, Product, Path), summed_axis(Path, Axis).
sums_other_than(Id, Product, Side) :-
    sums_axis(Id, Product, Axis), side_layout(Product, Side, Form), not own_axis(Form, Axis).
key_side(Id, 1) :- attention(Id, _, _, Product, _, _), not sums_other_than(Id, Product, 1).
key_side(Id, 0) :-
    attention(Id, _, _, Product, _, _), sums_other_than(Id, Product, 1), not sums_other_than(Id, Product, 0).
has_keys(Id) :- key_side(Id, Side).
is_guessing(Id) :- guesses(Path), takes(Id, Group, Path).
refuted(Id, keys) :- attention(Id, _, _, _, _, _), not has_keys(Id), not is_guessing(Id).
is_doubted(Id) :- attention(Id, _, _, _, _, _), not has_keys(Id).

%%% Parts

% The queries and the keys are taken before any scale.
scaled_side(Product, Side, Origin) :-
    makes_scores(Product), product_of(Product, Side, Operand), origin(Operand, Origin).
prescaled(Value, Origin) :- scaled_side(_, _, Value), scaled(Value, Origin, _, _).
prescaled(Value, Origin) :-
    scaled_side(_, _, Value), times(Value, Origin, Factor), is_measure(Factor), not is_number(Factor).
prescaled(Value, Origin) :-
    scaled_side(_, _, Value), ratio(Value, Origin, Factor), is_measure(Factor), not is_number(Factor).
scaled_side(Product, Side, Origin) :- scaled_side(Product, Side, Value), prescaled(Value, Origin).
unscaled(Product, Side, Origin) :- scaled_side(Product, Side, Origin), not prescaled(Origin, _).
is_end(Id, Origin) :- attention(Id, _, _, Product, _, _), unscaled(Product, _, Origin).

% Which is which follows from the routes, so these parts do not end them.
part_side(Id, k, Product, Side; Id, q, Product, 1 - Side) :- attention(Id, _, _, Product, _, _), keys_at(Id, Side).
late_part(Id, Name, Origin) :- part_side(Id, Name, Product, Side), unscaled(Product, Side, Origin).
keys_at(Id, Side) :- key_side(Id, Side).
keys_at(Id, 1) :- attention(Id, _, _, _, _, _), not has_keys(Id).
part(Id, v, Values) :- attention(Id, Result, Softmax, Product, Weights, Values).

% Of several masks, it is the first.
masks(Value, Other) :- scored(Value, Origin, Other, (added; bounded)).
masks(Value, Mask) :- scored(Value, Origin, Other, (kept(Mask); dropped(Mask))).
is_masked(Value) :- masks(Value, Mask).
is_masked(Value) :- scored(Value, Origin, Other, How), is_masked(Origin).
part(Id, mask, Mask) :- on_way(Id, Value), masks(Value, Mask), scored(Value, Origin, _, _), not is_masked(Origin).
