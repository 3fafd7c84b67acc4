% A mixture of experts: the top k of a router's scores choose the experts, and weight their results. Builds on
% blocks.lp.
%
% Tokens reach their experts in many ways, by ops that mostly have no node. So these rules follow what each value is
% worked out from, and hold only the router and the top k to their axes.

#const gate_steps = 24.  % the most steps from a router to its top k, or from an expert's last product to its weighting

%%% In one op

block(moe(Value), moe, Value, Value) :- role(Value, moe, Input, Scores).
block_part(moe(Value), x, Input; moe(Value), scores, Scores) :- role(Value, moe, Input, Scores).
block_fused(moe(Value)) :- role(Value, moe, Input, Scores).
block_variant(moe(Value), k, Count) :- role(Value, moe, Input, Scores), role_setting(Value, k, Count).

%%% The router

top(Value, Operand) :- role(Value, (top_values; top_indices), Operand, none), not role_setting(Value, largest, 0).

% Its scores may be normalised, shifted, scaled or masked, element by element.
may_route(Origin, 0) :- top(Value, Operand), origin(Operand, Origin).
may_route(Origin, Steps + 1) :- may_route(Value, Steps), Steps < gate_steps, scoring(Value, Origin).
is_score(Value) :- may_route(Value, Steps).
scoring(Value, Origin) :- is_score(Value), normalised(Id, Value, Origin).
plain_score(Value) :- is_score(Value), not normalised(_, Value, _).
scoring(Value, Origin) :- plain_score(Value), unary(Value, Operation, Origin), elementwise(Operation).
scoring(Value, Origin) :- plain_score(Value), unary(Value, log_softmax, Origin).
scoring(Value, Origin) :- plain_score(Value), clipped(Value, Origin, _, _).
scoring(Value, (Left; Right)) :- plain_score(Value), binary(Value, Operation, Left, Right), elementwise(Operation).
scoring(Value, (Left; Right)) :- plain_score(Value), choice(Value, Test, Left, Right).
may_be_router(Value) :- is_score(Value), projection(Value, Input, Weight).
may_be_router(Value) :- is_score(Value), of_like_arguments(Value), by_weight(Value, Input, Weight, 1), Input != Weight.
may_be_router(Value) :- is_score(Value), quantised(_, Value, _, _, _, _).
may_be_router(Value) :- by_directions(Value, Side).

% A router by cosines divides its weight by that weight's length.
by_directions(Value, Side) :-
    is_score(Value), product_of(Value, Side, Operand), origin(Operand, Origin), ratio(Origin, Weight, Length),
    is_stored(Weight), not is_number(Length), not by_weight(Value, _, _, _).
leads_to_router(Value) :- may_be_router(Value).
leads_to_router(Value) :- scoring(Value, Origin), leads_to_router(Origin).
trail(top(Value), Operand, direct) :- top(Value, Operand).
crosses(top(Top), Value, Origin) :-
    on_trail(top(Top), Value), scoring(Value, Origin), leads_to_router(Origin), not is_spelled_softmax(Value).
is_spelled_softmax(Value) :- is_score(Value), any_softmax(Id, Value, Sum, Origin).
trail(top(Top), Entry, Path) :-
    trail(top(Top), Value, Path), is_spelled_softmax(Value), any_softmax(Id, Value, _, _), enters(Id, Entry),
    has_same_shape(Value, Entry).
trail(top(Top), Entry, then(unknown, Path)) :-
    trail(top(Top), Value, Path), is_spelled_softmax(Value), any_softmax(Id, Value, _, _), enters(Id, Entry),
    not has_same_shape(Value, Entry).
softmax_shape(Value, Entry, Shape) :-
    is_spelled_softmax(Value), any_softmax(Id, Value, _, _), enters(Id, Entry), shape(Value, Shape).
has_same_shape(Value, Entry) :- softmax_shape(Value, Entry, Shape), shape(Entry, Shape).
ranked(Router, Top) :- may_be_router(Router), on_trail(top(Top), Router).
is_router(Router) :- ranked(Router, Top).
router_side(Router, Side) :- is_router(Router), by_weight(Router, _, _, Side), not quantised(_, Router, _, _, _, _).
router_side(Router, Side) :- is_router(Router), by_directions(Router, Side).
router_side(Router, Side) :- is_router(Router), quantised(_, Router, Side, _, _, _).
router_input(Router, Origin) :-
    router_side(Router, Side), product_of(Router, 1 - Side, Operand), origin(Operand, Origin).

% The top k are taken among the experts, which are the weight's own axis.
asks(top(Top), Router) :- ranked(Router, Top).
top_axis(Top, Axis) :- ranked(_, Top), role_setting(Top, axis, Axis), Axis < 0.
top_axis(Top, Axis - Rank) :-
    ranked(_, Top), role_setting(Top, axis, Axis), top(Top, Operand), shape(Operand, Shape), shape_rank(Shape, Rank),
    0 <= Axis < Rank.
ranks_axis(Router, Top, -1 - Low / field) :-
    followed(top(Top), Router, Path), top_axis(Top, Axis), moves(Path, Low, High, Shift),
    Low + Shift < -Axis * field, (-1 - Axis) * field < High + Shift, High - Low <= field.
ranks_axis(Router, Top, Axis) :- followed(top(Top), Router, then(within(anything), direct)), top_axis(Top, Axis).
ranks_experts(Router, Top) :-
    ranks_axis(Router, Top, Axis), router_side(Router, Side), side_layout(Router, Side, Form), own_axis(Form, Axis).
may_rank_experts(Router) :- ranks_experts(Router, Top).
may_rank_experts(Router) :- ranked(Router, Top), not top_axis(Top, _).
may_rank_experts(Router) :- followed(top(Top), Router, Path), is_vague(Path).

%%% What is worked out from what

has_router :- is_router(Router).
flows_into(Operand, Value) :- has_router, operand_of(Value, Operand), not is_measure(Value), not is_number(Value).
flows_into(Condition, Value) :- has_router, node(Value, where, Condition, Left, Right).
flows_into(Operand, Value) :- has_router, opaque_edge(Operand, Value).
flows_into(Operand, Value) :- has_router, top(Value, Operand).

% Tokens' features: a router's input, a layer's result, and all that follows from them but by way of a router.
is_features(Input) :- router_input(Router, Input).
is_features(Value) :- has_router, by_weight(Value, Input, Weight, Side), not is_router(Value).
is_features(Value) :- is_features(Operand), flows_into(Operand, Value), not is_router(Value).

% gate(Router, Value): it follows from the scores, and from no features.
gate(Router, Router) :- is_router(Router).
gate_step(Router, Operand, Value) :-
    gate(Router, Operand), flows_into(Operand, Value), not is_features(Value), not is_router(Value).
gate(Router, Value) :- gate_step(Router, Operand, Value).
chosen(Router, Top) :- ranked(Router, Top).
chosen(Router, Value) :- gate_step(Router, Operand, Value), chosen(Router, Operand).

% The choice shows in an index or a mask, which must reach the features.
by_choice(Router, Value) :- chosen(Router, Value), role(Value, top_indices, _, _).
by_choice(Router, Value) :- chosen(Router, Value), holds(Value, truths).
by_choice(Router, Condition) :- chosen(Router, Condition), node(Value, where, Condition, Left, Right).
by_choice(Router, Value) :- gate_step(Router, Operand, Value), by_choice(Router, Operand).
steers(Router, Value) :- by_choice(Router, Operand), flows_into(Operand, Value), is_features(Value).

% A weight still has the scores' sizes, which an index or a mask has lost.
gate_weight(Router, Router) :- is_router(Router).
gate_weight(Router, Value) :-
    gate_step(Router, Operand, Value), gate_weight(Router, Operand), not holds(Value, _),
    not role(Value, top_indices, _, _), not node(Value, where, Operand, _, _).

%%% The weighting

multiplies(Value, Left, Right; Value, Right, Left) :- has_router, node(Value, (mul; matmul), Left, Right).
weighted_by(Router, Value, Operand) :-
    gate_weight(Router, Weight), flows_into(Weight, Value), multiplies(Value, Weight, Operand), is_features(Operand).

% An expert's last product lies a few steps before it.
before(Router, Value, Origin, 0) :- weighted_by(Router, Value, Operand), origin(Operand, Origin).
goes_on(Router, Value, Origin, Steps) :-
    before(Router, Value, Origin, Steps), Steps < gate_steps, not is_layer(Origin), not router_input(Router, Origin).
before(Router, Value, Operand, Steps + 1) :-
    goes_on(Router, Value, Later, Steps), flows_into(Operand, Later), is_features(Operand).
reaches_input(Router, Value) :-
    before(Router, Value, Origin, _), router_input(Router, Input), class(Input, Class), class(Origin, Class).
is_steered(Router, Value) :- before(Router, Value, Earlier, Steps), steers(Router, Earlier).
is_steered(Router, Value) :- weighted_by(Router, Value, _), reads_chosen(Router, Value), steers(Router, _).
reads_chosen(Router, Value) :- chosen(Router, Operand), flows_into(Operand, Value).
weights_result(Router, Value) :-
    before(Router, Value, Origin, _), is_layer(Origin), not reaches_input(Router, Value), is_steered(Router, Value).

% Or else it weights the experts' input, and their results are added up a few steps later.
after(Router, Value, 0) :- reaches_input(Router, Value), is_steered(Router, Value).
after(Router, Value, Steps + 1) :-
    after(Router, Operand, Steps), Steps < gate_steps, flows_into(Operand, Value), not sums_experts(Operand).
sums_experts(Value) :- reduction(Value, reduce_sum, Origin), is_layer(Origin), has_router.
weights_input(Router, Value) :- after(Router, Value, Steps), sums_experts(Value).

%%% The result: the weighted results, added up and put in their tokens' places

mixed(Router, Value) :- weights_result(Router, Value).
mixed(Router, Value) :- weights_input(Router, Value).
mixed_view(Router, Origin, Origin) :- mixed(Router, Origin).
mixed_view(Router, View, Origin) :- mixed_view(Router, Value, Origin), passes(View, Value).
mixes(Router, Value, Origin) :- mixed(Router, Origin), unary(Value, (reduce_sum; concat), Origin).
mixes(Router, Value, Origin) :- mixed(Router, Origin), either(Value, Origin, Other), is_number(Other).
mixes(Router, Value, Origin) :- mixed_view(Router, New, Origin), written(Value, Into, New).
mixes(Router, Value, Origin) :- mixed_view(Router, Into, Origin), written(Value, Into, New), mixed_view(Router, New, _).
mixes(Router, Value, Origin) :- mixed_view(Router, Table, Origin), picks(Value, Table, Indices), gate(Router, Indices).
added(Router, Value, Origin, Other) :- mixed(Router, Origin), sum(Value, Origin, Other).
mixes(Router, Value, Origin) :- added(Router, Value, Origin, Other), mixed(Router, Other).
mixes(Router, Value, Origin) :- added(Router, Value, Origin, Other), is_number(Other).
mixes(Router, Value, (Origin; Earlier)) :- added(Router, Value, Origin, Other), added(Router, Other, Earlier, _).
mixed(Router, Value) :- mixes(Router, Value, Origin).

% Routers that share a top k, as a noisy one's two do, are one.
mixture(mixture(Router, Value), Router, Value) :- mixed(Router, Value), not mixes(Router, _, Value).
first_top(Router, First) :- is_router(Router), First = #min { Top : ranked(Router, Top) }.
block(Id, moe, Value, Top) :- mixture(Id, Router, Value), first_top(Router, Top).
block_refuted(Id, experts) :- mixture(Id, Router, Value), not may_rank_experts(Router).
block_doubted(Id) :- mixture(Id, Router, Value), not ranks_experts(Router, _).
block_part(Id, scores, Router; Id, x, Input) :- mixture(Id, Router, Value), router_input(Router, Input).
block_variant(Id, weights_input, 1) :- mixture(Id, Router, _), weights_input(Router, _), not weights_result(Router, _).

last_top(Router, Last) :- is_router(Router), Last = #max { Top : ranked(Router, Top) }.
top_count(Router, Count) :- last_top(Router, Top), role_setting(Top, k, Count), Count != unknown.
top_count(Router, Count) :-
    last_top(Router, Top), not role_setting(Top, k, _), top_axis(Top, Axis), top(Top, Operand), typed(Top, Type),
    typed(Operand, Whole), Type != Whole, type_rank(Type, Rank), type_rank(Whole, Rank), size(Type, Axis, Log),
    whole(Count, Log).
block_variant(Id, k, Count) :- mixture(Id, Router, _), top_count(Router, Count).
block_variant(Id, k, none) :- mixture(Id, Router, _), not top_count(Router, _).

% Its members lie between its parts and its result. Values are numbered in the order of the dump.
input_value(Router, Input) :- detailed, router_input(Router, Input).
input_value(Router, Operand) :- input_value(Router, Value), Value > (), operand_of(Value, Operand).
input_place(Router, Last) :-
    detailed, is_router(Router), Last = #max { Value : input_value(Router, Value), Value < () }.
trail(input(Router), Operand, direct) :- detailed, router_side(Router, Side), product_of(Router, 1 - Side, Operand).
may_mix(Id, Router, Last, Value) :- mixture(Id, Router, Value), input_place(Router, Last).
mixture_reads(Id, Value, Operand) :- may_mix(Id, Router, Last, Value), flows_into(Operand, Value).
mixture_reads(Id, Value, Operand) :- may_mix(Id, Router, Last, Value), operand_of(Value, Operand).
mixture_reads(Id, Value, Sizes) :- may_mix(Id, Router, Last, Value), node_attribute(Value, sizes, value(Sizes)).
may_mix(Id, Router, Last, Operand) :-
    mixture_reads(Id, Value, Operand), Id = mixture(Router, _), input_place(Router, Last), Operand > Last,
    Operand != Router, not on_trail(input(Router), Operand).

% They are the features and the gates there, and all that is worked out from those, such as their sizes.
in_mixture(Id, Value) :- may_mix(Id, Router, Last, Value), gate(Router, Value).
in_mixture(Id, Value) :- may_mix(Id, Router, Last, Value), is_features(Value).
in_mixture(Id, Value) :- in_mixture(Id, Operand), mixture_reads(Id, Value, Operand).
has_member(Id, Value) :- is_block(Id, moe, _), in_mixture(Id, Value).
