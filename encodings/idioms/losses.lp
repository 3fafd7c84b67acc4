% Cross-entropy: the negated log-softmax of logits, picked at labels. Builds on softmax.lp and blocks.lp.

%%% In one op

block(loss(Value), cross_entropy, Value, Value) :- role(Value, cross_entropy, Logits, Labels).
block_part(loss(Value), x, Logits; loss(Value), labels, Labels) :- role(Value, cross_entropy, Logits, Labels).
block_fused(loss(Value)) :- role(Value, cross_entropy, Logits, Labels).
loss_op(loss(Value), Value) :- role(Value, cross_entropy, Logits, Labels).
block_variant(Id, Key, Term) :-
    loss_op(Id, Value), role_setting(Value, Key, Term), not option(cross_entropy, Key, Term).
block_variant(Id, dense, 1) :-
    loss_op(Id, Value), role(Value, _, Logits, Labels), typed(Logits, Type), typed(Labels, Type).

%%% What is picked from
%
% source(Value, Sort, Core, Logits). The sort is `probability`, `logarithm` or `logit`, and the core sums the
% exponentials.

% A logsumexp may take the sum's absolute value, and add the greatest term back.
total_root(Sum, Sum) :- exponential_sum(Sum, Argument, none).
total_root(Value, Sum) :- exponential_sum(Sum, Argument, none), unary(Value, abs, Sum).
normaliser(Value, Sum, Argument) :-
    total_root(Root, Sum), applied(Value, log, Root), exponential_sum(Sum, Argument, none).
raised_again(Value, Sum, Origin, Maximum) :-
    normaliser(Log, Sum, Argument), lowered(Argument, Origin), sum(Value, Log, Maximum),
    exponential_sum(Sum, Argument, _).
normaliser(Value, Sum, Origin) :-
    raised_again(Value, Sum, Origin, Maximum), class(Origin, Class), greatest(Maximum, Class).
normalises_class(Total, Sum, Class) :- normaliser(Total, Sum, Origin), class(Origin, Class).
less_total(Value, Origin, Total, Sum, Class, 1) :-
    normalises_class(Total, Sum, Class), difference(Value, Origin, Total).
less_total(Value, Origin, Total, Sum, Class, -1) :-
    normalises_class(Total, Sum, Class), difference(Value, Total, Origin).

% term(Value, Core, Stage, Sign). A stage is `whole`, `masked` (times labels of ones and zeros) or `picked`, of the
% `logarithm` or the `probability`, or else of the `logit`.
loss_term(Value, Value, whole(logarithm), 1) :- unary(Value, log_softmax, Origin).
subtracts(Value, Sum, Origin, Total, Sign) :- less_total(Value, Origin, Total, Sum, Class, Sign), class(Origin, Class).
loss_term(Value, Sum, whole(logarithm), Sign) :- subtracts(Value, Sum, Origin, Total, Sign).
loss_term(Value, Value, whole(probability), 1) :- unary(Value, softmax, Origin), has_logarithm.
loss_term(Value, Sum, whole(probability), 1) :- softmax(Id, Value, Sum, Origin), has_logarithm.
loss_term(Origin, Sum, whole(logit), 1) :-
    normalises_class(Total, Sum, Class), class(Origin, Class), not is_transparent(Origin).
has_logarithm :- unary(Value, log, Origin).

%%% Picking

% Labels are given or are worked out from whole numbers. Probabilities that a model gives are none.
may_label(Other) :- loss_term(Origin, Core, whole(Sort), Sign), times(Value, Origin, Other).
may_label(Other) :- loss_term(Origin, Core, whole(Sort), Sign), matmul(Value, Origin, Other).
may_label(Other) :- loss_term(Origin, Core, whole(Sort), Sign), matmul(Value, Other, Origin).
may_label(Origin) :- may_label(Value), label_step(Value, Origin).
label_step(Value, Origin) :- may_label(Value), scaled(Value, Origin, 1, Log).
label_step(Value, Origin) :- may_label(Value), shifted(Value, Origin, Number).
is_label(Value) :- may_label(Value), holds(Value, Sort), not is_number(Value).
is_label(Value) :- may_label(Value), stored(Value, argument).
is_label(Value) :- may_label(Value), choice(Value, Test, Left, Right), is_number(Left), is_number(Right).
is_label(Value) :- may_label(Value), opaque_edge(Operand, Value).
is_label(Value) :- may_label(Value), binary(Value, gather, Table, Indices), is_constant(Table).
is_label(Value) :- label_step(Value, Origin), is_label(Origin).

% loss_step(Value, Origin, From, To, Sign) leads from one stage to the next, and labelled(Value, Origin, Labels) picks.
at_stage(Origin, Stage) :- loss_term(Origin, Core, Stage, Sign).
term_view(Origin, Origin) :- at_stage(Origin, Stage).
term_view(View, Origin) :- term_view(Value, Origin), passes(View, Value).
labelled(Value, Origin, Labels, picked) :- term_view(Table, Origin), picks(Value, Table, Labels), not is_number(Labels).
labelled(Value, Origin, Labels, masked) :- at_stage(Origin, whole(_)), times(Value, Origin, Labels), is_label(Labels).
labelled(Value, Origin, Labels, masked) :- at_stage(Origin, whole(_)), choice(Value, Labels, Origin, Zero), zero(Zero).
labelled(Value, Origin, Labels, picked) :-
    at_stage(Origin, whole(_)), matmul(Value, Origin, Labels), is_label(Labels), pairs_axes(Value).
labelled(Value, Origin, Labels, picked) :-
    at_stage(Origin, whole(_)), matmul(Value, Labels, Origin), is_label(Labels), pairs_axes(Value).
pairs_axes(Value) :-
    node_attribute(Value, contraction, ("dot", Batch, _, Summed, _, Rank, Rank)), entry_total(Batch, Count),
    entry_total(Summed, Rank - Count).
pairs_axes(Value) :- node_attribute(Value, contraction, ("einsum", Letters, Letters, _)).
loss_step(Value, Origin, whole(Sort), picked(Sort), 1) :-
    labelled(Value, Origin, _, picked), at_stage(Origin, whole(Sort)).
loss_step(Value, Origin, whole(Sort), masked(Sort), 1) :-
    labelled(Value, Origin, _, masked), at_stage(Origin, whole(Sort)).
loss_step(Value, Origin, masked(Sort), picked(Sort), 1) :-
    at_stage(Origin, masked(Sort)), reduction(Value, (reduce_sum; reduce_mean), Origin).
nll(Value, Origin, Labels) :- term_view(Operand, Origin), role(Value, nll, Operand, Labels).
loss_step(Value, Origin, whole(logarithm), picked(logarithm), -1) :- nll(Value, Origin, Labels).

% A probability may be kept from 0 before its logarithm is taken.
logarithm_of(whole(probability), whole(logarithm); picked(probability), picked(logarithm)).
loss_step(Value, Origin, From, To, 1) :- at_stage(Origin, From), logarithm_of(From, To), applied(Value, log, Origin).
floored(Value, Origin, Stage) :- at_stage(Origin, Stage), logarithm_of(Stage, _), shifted(Value, Origin, Number).
floored(Value, Origin, Stage) :- at_stage(Origin, Stage), logarithm_of(Stage, _), clipped(Value, Origin, Low, High).
floored(Value, Origin, Stage) :-
    at_stage(Origin, Stage), logarithm_of(Stage, _), greater(Value, Origin, Low), is_number(Low).
loss_step(Value, Origin, Stage, Stage, 1) :- floored(Value, Origin, Stage).

% It may be cut anywhere. Logarithms may be scaled, and once they are picked be masked, weighted and added up.
loss_step(Value, Origin, Stage, Stage, 1) :- at_stage(Origin, Stage), unary(Value, slice, Origin).
loss_step(Value, Origin, picked(Sort), picked(Sort), 1) :-
    at_stage(Origin, picked(Sort)), term_view(Table, Origin), picks(Value, Table, Indices).
of_logarithm(Origin, Stage) :-
    at_stage(Origin, Stage), Stage = (whole(logarithm); masked(logarithm); picked(logarithm)).
loss_step(Value, Origin, Stage, Stage, Sign) :- of_logarithm(Origin, Stage), scaled(Value, Origin, Sign, Log).
is_picked(Origin, Stage) :- at_stage(Origin, Stage), Stage = (masked(logarithm); picked(logarithm)).
weighs_loss(Value, Origin, Stage) :- is_picked(Origin, Stage), times(Value, Origin, Other), not is_number(Other).
weighs_loss(Value, Origin, Stage) :- is_picked(Origin, Stage), ratio(Value, Origin, Other), not is_number(Other).
weighs_loss(Value, Origin, Stage) :- is_picked(Origin, Stage), choice(Value, Test, Origin, Other), is_number(Other).
weighs_loss(Value, Origin, Stage) :- is_picked(Origin, Stage), choice(Value, Test, Other, Origin), is_number(Other).
weighs_loss(Value, Origin, whole(logarithm)) :-
    at_stage(Origin, whole(logarithm)), times(Value, Origin, Weights), is_bias(Weights).
loss_step(Value, Origin, Stage, Stage, 1) :- weighs_loss(Value, Origin, Stage).
totals(Value, Origin, Operation) :-
    at_stage(Origin, picked(logarithm)), reduction(Value, Operation, Origin), Operation = (reduce_sum; reduce_mean).
loss_step(Value, Origin, picked(logarithm), picked(logarithm), 1) :- totals(Value, Origin, Operation).

% term_from(Value, Core, Stage, Sign, Origin, Stage, Sign)
term_from(Value, Core, To, Sign * Turn, Origin, From, Sign) :-
    loss_step(Value, Origin, From, To, Turn), loss_term(Origin, Core, From, Sign).
term_from(Value, Sum, picked(logarithm), Sign, Origin, picked(logit), 1) :-
    less_total(Value, Origin, Total, Sum, Class, Sign), loss_term(Origin, Sum, picked(logit), 1), is_of(Origin, Class).
is_of(Origin, Class) :- at_stage(Origin, whole(logit)), class(Origin, Class).
is_of(Value, Class) :- loss_step(Value, Origin, From, To, 1), is_of(Origin, Class).
loss_term(Value, Core, Stage, Sign) :- term_from(Value, Core, Stage, Sign, _, _, _).

%%% The loss is the first value that is picked and negated

loss(loss(Value, Core), Value, Core) :-
    term_from(Value, Core, picked(logarithm), -1, Origin, Stage, Sign), (Stage, Sign) != (picked(logarithm), -1).
loss_way(Id, Value, Core, picked(logarithm), -1) :- loss(Id, Value, Core).
loss_edge(Id, Value, To, Origin, Core, From, Sign) :-
    loss_way(Id, Value, Core, To, Later), term_from(Value, Core, To, Later, Origin, From, Sign).
loss_way(Id, Origin, Core, From, Sign) :- loss_edge(Id, Value, To, Origin, Core, From, Sign).
picked_at(Id, Value, Origin, Labels) :-
    loss_edge(Id, Value, To, Origin, _, whole(Sort), _), To != whole(Sort), labelled(Value, Origin, Labels, _).
picked_at(Id, Value, Origin, Labels) :- loss_edge(Id, Value, _, Origin, _, _, _), nll(Value, Origin, Labels).
picker(Id, Value) :- loss_edge(Id, Value, picked(_), _, _, (whole(_); masked(_)), _).
block(Id, cross_entropy, Result, (Core, Labels)) :- loss(Id, Result, Core), picked_at(Id, _, _, Labels).
block_part(Id, labels, Labels) :- picked_at(Id, Value, Origin, Labels).

% The logits are taken before their greatest is.
read_by_core(Id, Origin) :- loss(Id, _, Core), unary(Core, (softmax; log_softmax), Origin).
read_by_core(Id, Argument) :- loss(Id, _, Core), exponential_sum(Core, Argument, _).
is_lowered(Id) :- read_by_core(Id, Argument), lowered(Argument, _), loss(Id, _, Core), exponential_sum(Core, _, _).
logits(Id, Origin) :- is_lowered(Id), read_by_core(Id, Argument), lowered(Argument, Origin).
logits(Id, Origin) :- read_by_core(Id, Origin), not is_lowered(Id).
block_part(Id, x, Origin) :- logits(Id, Origin).
is_logits(Id, Value) :- logits(Id, Origin), class(Origin, Class), class(Value, Class).

% formula(Id, Value): the steps of the softmax or of the logsumexp.
begins(Id, Value) :- loss_way(Id, Value, Core, whole(_), Sign), not loss_edge(Id, Value, _, _, _, _, _).
late_total(Id, Value, Total) :-
    loss_edge(Id, Value, picked(logarithm), Origin, Sum, picked(logit), _), less_total(Value, Origin, Total, Sum, _, _).
formula(Id, Value) :- begins(Id, Value), not is_logits(Id, Value).
formula(Id, Total) :- late_total(Id, Value, Total).
formula_edge(Id, Value, Origin) :-
    formula(Id, Value), operand_of(Value, Operand), origin(Operand, Origin), not is_loose_end(Origin).
formula(Id, Origin) :- formula_edge(Id, Value, Origin), not is_logits(Id, Origin).
loss_link(Id, Value, Origin) :- formula_edge(Id, Value, Origin).
loss_link(Id, Value, Origin) :- loss_edge(Id, Value, _, Origin, _, _, _).
loss_link(Id, Value, Total) :- late_total(Id, Value, Total).
loss_link(Id, Value, Pool; Id, Pool, Origin) :-
    loss_edge(Id, Value, _, Origin, _, _, _), is_tiled(Value, Pool).
block_member(Id, Value) :- loss_link(Id, Value, Origin).
views_between(Id, Value, Origin) :- loss_link(Id, Value, Origin).

%%% It picks along the axis that the softmax sums

% One trail takes every way back to the logits, and the other leaves the sum out.
has_late_total(Id) :- late_total(Id, Value, Total).
loss_start(Id, Value) :- late_total(Id, Value, Total).
loss_start(Id, Value) :- picker(Id, Value), not has_late_total(Id).
trail((summing(Id); picking(Id)), Value, direct) :- loss_start(Id, Value).
followed_link(Id, Value, Origin) :- loss_link(Id, Value, Origin), not takes_elements(Value).
crosses(summing(Id), Value, Origin) :- followed_link(Id, Value, Origin).
crosses(picking(Id), Value, Origin) :- followed_link(Id, Value, Origin), not loss(Id, _, Value), not is_maximum(Value).
crosses(picking(Id), Core, Origin) :- loss(Id, _, Core), unary(Core, (softmax; log_softmax), Origin).
trail_step(summing(Id), Core, Operand, Step) :- loss(Id, _, Core), inner_step(Core, Operand, Step).

% To pick is to reduce an axis. Where the other axes then lie is known only for a gather of elements.
takes_elements(Value) :- loss_link(_, Value, _), picks(Value, _, _).
takes_elements(Value) :- nll(Value, _, _).
taken_from(Value, Table) :- takes_elements(Value), picks(Value, Table, _).
taken_from(Value, Table) :- nll(Value, _, _), role(Value, nll, Table, _).
named_pick(Value, Axis) :- takes_elements(Value), role_setting(Value, axis, Axis).
named_pick(Value, Axis) :- takes_elements(Value), node_attribute(Value, axis, Axis), Axis != unknown.
named_pick(Value, 0) :-
    takes_elements(Value), node(Value, gather, _, _), not has_key_stated(Value, axis),
    not node_attribute(Value, indexing, "coordinates").
named_pick(Value, -1) :- takes_elements(Value), node_attribute(Value, indexing, "coordinates").
named_pick(Value, 1) :- nll(Value, _, _).
table_rank(Value, Table, Rank) :- taken_from(Value, Table), shape(Table, Shape), shape_rank(Shape, Rank).
pick_axis(Value, Table, Rank, (Axis + Rank) \ Rank - Rank) :- table_rank(Value, Table, Rank), named_pick(Value, Axis).
is_by_elements(Value) :- takes_elements(Value), node_attribute(Value, indexing, "elements").
is_by_elements(Value) :- takes_elements(Value), role_setting(Value, indexing, "elements").
takes_lone(Value) :- pick_axis(Value, Table, Rank, Axis), shape(Table, Shape), size(Shape, Axis, 0).
onward(Tag, Value, Path) :- takes_elements(Value), trail(Tag, Value, Path), Tag = (summing(_); picking(_)).
pick_on((summing(Id); picking(Id)), Value, direct) :- loss_start(Id, Value), takes_elements(Value).
pick_on(Tag, Value, Path) :- onward(Tag, Value, Path), is_by_elements(Value).
pick_on(Tag, Value, then(unknown, direct)) :-
    onward(Tag, Value, Path), not loss_start(_, Value), not is_by_elements(Value).
trail(Tag, Table, then(picked(Axis), Path)) :-
    pick_on(Tag, Value, Path), pick_axis(Value, Table, _, Axis), not takes_lone(Value).
trail(Tag, Table, then(without(Axis), Path)) :-
    onward(Tag, Value, Path), pick_axis(Value, Table, _, Axis), takes_lone(Value).
trail(Tag, Table, then(unknown, direct)) :-
    onward(Tag, Value, _), taken_from(Value, Table), not pick_axis(Value, _, _, _).
step_sums(picked(Axis), (-1 - Axis) * field, -Axis * field) :- used(picked(Axis)).
step_moves(picked(Axis), Low, High, 0) :-
    used(picked(Axis)), (Low, High) = (0, (-1 - Axis) * field; -Axis * field, top_rank * field).
step_moves(without(Axis), Low, High, Shift) :-
    used(without(Axis)), (Low, High, Shift) = (0, (-1 - Axis) * field, 0; -Axis * field, top_rank * field, -field).

asks((summing(Id); picking(Id)), Value) :-
    is_logits(Id, Value), on_trail(summing(Id), Value), not is_transparent(Value).
two_ways(Id, First, Second) :- followed(summing(Id), _, First), followed(picking(Id), _, Second), First != Second.
compared(First, Second) :- two_ways(Id, First, Second).
block_refuted(Id, How) :- disagree(First, Second, How), two_ways(Id, First, Second).
block_doubted(Id) :- followed(summing(Id), Value, Path), is_vague(Path).

%%% Variants

loss_op(Id, Value) :- picked_at(Id, Value, Origin, Labels), nll(Value, Origin, Labels).
is_spelled(Id) :- loss(Id, Value, Core), not loss_op(Id, _).
reduced_by(Id, Operation) :- loss_edge(Id, Value, _, Origin, _, picked(logarithm), _), totals(Value, Origin, Operation).
block_variant(Id, reduction, "none") :- is_spelled(Id), not reduced_by(Id, _).
is_averaged(Id) :- reduced_by(Id, reduce_mean).
is_averaged(Id) :- loss_edge(Id, Value, _, _, _, picked(logarithm), _), averaged(Value, Sum, 0), reduced_by(Id, _).
block_variant(Id, reduction, "sum") :- is_spelled(Id), reduced_by(Id, _), not is_averaged(Id).
block_variant(Id, weighted, 1) :- loss_edge(Id, Value, _, Origin, _, Stage, _), weighs_loss(Value, Origin, Stage).
block_variant(Id, dense, 1) :- picked_at(Id, Value, _, _), not takes_elements(Value).
class_axis(Id, Axis + Rank) :-
    followed(summing(Id), Value, Path), summed_axis(Path, Axis), shape(Value, Shape), shape_rank(Shape, Rank).
block_variant(Id, channel_axis, Last) :- class_axis(Id, _), Last = #max { Axis : class_axis(Id, Axis) }, Last != 1.
