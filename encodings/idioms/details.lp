% What an instance is made of. Builds on attributes.lp and the idioms, grounded with the fact `detailed`.
%
% An instance goes by its result and its idiom:
%
%   instance_result(Result, Idiom, Index, Value)
%   instance_part(Result, Idiom, Name, Value)        as the dump has it
%   instance_member(Result, Idiom, Value)            its nodes, and the ops that lie between them
%   instance_attribute(Result, Idiom, Key, Term)     an option that it lacks is at its default
%   instance_input(Result, Idiom, Value)             the value whose axes `axes` counts
detailed.

instance_result(Result, Idiom, 0, Result) :- instance(Id, Idiom, Result).
instance_result(Query, qkv, Index, Value) :-
    qkv(Id, Query, Key, Values), (Index, Value) = (0, Query; 1, Key; 2, Values).

%%% Parts

any_part(Id, Name, Origin) :- instance(Id, Idiom, Result), part(Id, Name, Origin), Origin != none.
any_part(Id, Name, Origin) :- instance(Id, Idiom, Result), late_part(Id, Name, Origin).
is_subject_part(Id, x) :- has_subject(Id).

% A part is taken after the views that only the instance reads it through, unless it is a parameter.
lead_in(Id, Name, View) :- only_view(Id, Origin, View), part(Id, Name, Origin), not is_subject_part(Id, Name).
lead_in(Id, Name, View) :- only_view(Id, Origin, View), late_part(Id, Name, Origin).
lead_in(Id, Name, View) :- lead_in(Id, Name, Value), only_view(Id, Value, View).
taken(Id, Name, Origin) :-
    any_part(Id, Name, Origin), not is_subject_part(Id, Name), not only_view(Id, Origin, _), not is_one_node(Id).
taken(Id, Name, View) :-
    lead_in(Id, Name, View), instance(Id, Idiom, Result), not only_view(Id, View, _), not is_one_node(Id).
is_one_node(fused(Value)) :- node_part(Value, Idiom, Name, Operand).
taken(Id, x, Value) :- instance(Id, Idiom, Result), enters(Id, Value), #false : enters(Id, Other), Other < Value.
taken(fused(Value), Name, Operand) :-
    instance(fused(Value), Idiom, Value), node_part(Value, Idiom, Name, Operand), Operand != none.
taken(Id, Name, Operand) :- taken(Id, Name, Value), is_inner(Value), view(Value, Operand).
bound(Id, Name, Value) :- taken(Id, Name, Value), not parameter(Name), #false : is_inner(Value), view(Value, _).
bound(Id, Name, Origin) :- any_part(Id, Name, Origin), parameter(Name).
instance_part(Result, Idiom, Name, Value) :- instance(Id, Idiom, Result), bound(Id, Name, Value).
instance_part(Query, qkv, x, Value) :-
    qkv(Id, Query, _, _), qkv_layer(Id, wq, Layer), part(Layer, x, Origin), qkv_input(Id, Origin, Value).
qkv_input(Id, Origin, Value) :-
    qkv_layer(Id, wq, Layer), part(Layer, x, Origin), bound(Layer, x, Value),
    bound(Other, x, Value) : qkv_layer(Id, _, Other).
qkv_input(Id, Origin, Origin) :-
    qkv_layer(Id, wq, Layer), part(Layer, x, Origin), bound(Layer, x, Value), qkv_layer(Id, _, Other),
    not bound(Other, x, Value).
instance_part(Query, qkv, Name, Value) :- qkv(Id, Query, _, _), qkv_layer(Id, Name, Layer), bound(Layer, weight, Value).

%%% Members

is_outside(Id, Value) :- lead_in(Id, Name, Value).
is_outside(Id, Value) :- before_entry(Id, Value).
meets(Id, View, Origin) :- aside(Id, _), route(Id, View, Reader, Path), origin(View, Origin).
met_class(Id, Origin, Class) :- has_aside_class(Id), meets(Id, View, Origin), class(Origin, Class).
reads_aside(Id, Origin) :- aside(Id, Origin).
reads_aside(Id, Origin) :- met_class(Id, Origin, Class), aside_class(Id, Class).
is_outside(Id, Origin) :- reads_aside(Id, Origin).
is_outside(Id, View) :- meets(Id, View, Origin), reads_aside(Id, Origin).
is_outside(fused(Value), Operand) :-
    instance(fused(Value), Idiom, Value), route(fused(Value), Operand, Reader, Path), Operand != Value.
has_member(Id, Value) :- instance(Id, Idiom, Result), visits(Id, Value, Path), not is_outside(Id, Value).
has_member(fused(Value), Value) :- instance(fused(Value), Idiom, Value).
has_member(Id, Value) :- qkv_layer(Id, Name, Layer), has_member(Layer, Value).
has_member(Id, Value) :- is_packed(Id), qkv(Id, Query, Key, Values), Value = (Query; Key; Values).
has_member(Id, View) :-
    is_packed(Id), qkv(Id, Query, Key, Values), node((Query; Key; Values), slice, View), is_transparent(View).
has_member(Id, View) :- is_packed(Id), has_member(Id, Value), passes(Value, View), is_transparent(View).

% A choice's condition or a reshape's sizes may be worked out from members. No function could hold those without them.
probe(Id, Condition, 0) :- has_member(Id, Value), node(Value, where, Condition, _, _).
probe(Id, Sizes, 0) :- has_member(Id, Value), node_attribute(Value, sizes, value(Sizes)).
probe(Id, Origin, 0) :- instance(Id, Idiom, Result), reads_aside(Id, Origin), not is_stored(Origin), Origin != none.
probed(Id, Value, Operand, Depth) :-
    probe(Id, Value, Depth), Depth < 8, operand_of(Value, Operand), not has_member(Id, Value).
probed(Id, Value, Operand, Depth) :- probe(Id, Value, Depth), Depth < 8, opaque_edge(Operand, Value).
probe(Id, Operand, Depth + 1) :- probed(Id, Value, Operand, Depth), not is_number(Operand).
between(Id, Value) :- probed(Id, Value, Operand, Depth), has_member(Id, Operand).
between(Id, Value) :- probed(Id, Value, Operand, Depth), between(Id, Operand).

instance_member(Result, Idiom, Value) :- is_found(Id, Idiom, Result), has_member(Id, Value).
instance_member(Result, Idiom, Value) :- is_found(Id, Idiom, Result), between(Id, Value).

%%% Kernels. kernel_offset(Value, Offset): a kernel computes the value, and goes by the value's id less this
#defined kernel_offset/2.

kernel_of(Value, Value - Offset) :- kernel_offset(Value, Offset).
op_kernel(Op, Value - Offset) :- kernel_offset(Value, Offset), shares_op(Value, Op).
kernel_of(inner(Op, Term), Kernel) :- op_kernel(Op, Kernel), shares_op(inner(Op, Term), Op).

% An instance is fused if the kernel that gives its result holds all its members.
ends_in_kernel(Id, Kernel) :- is_found(Id, Idiom, Result), kernel_of(Result, Kernel).
leaves_kernel(Id) :- ends_in_kernel(Id, Kernel), has_member(Id, Value), not kernel_of(Value, Kernel).
is_fused(Id) :- ends_in_kernel(Id, Kernel), not leaves_kernel(Id).

%%% Attributes

instance_attribute(Result, Idiom, Key, Term) :- is_found(Id, Idiom, Result), variant(Id, Key, Term).
instance_attribute(Result, Idiom, Key, Term) :- is_found(Id, Idiom, Result), reported(Id, Key, Term).
reported(fused(Value), Key, Term) :- instance(fused(Value), Idiom, Value), stated_attribute(Value, Key, Term).
instance_input(Value, Idiom, Operand) :- instance(fused(Value), Idiom, Value), input_of_axes(Value, Operand).

% An axis of one element is still among the axes, so the path is taken without its first step.
reported_by(Id, Path) :-
    instance(Id, Idiom, Result), takes(Id, subject, then(within(Shape), Path)), taken(Id, x, Value),
    route(Id, Value, Reader, Path), reducing(Path, sum).
reported_path(Path) :- reported_by(Id, Path).
reported(Id, Key, Term) :-
    reported_by(Id, Path), axes_attribute(Path, Key, Term), #false : reported_by(Id, Other), Other < Path.
instance_input(Result, Idiom, Value) :- instance(Id, Idiom, Result), reported_by(Id, _), taken(Id, x, Value).

reported(Id, eps, value(Eps)) :- any_norm(Id), part(Id, eps, Eps), is_number(Eps).
reported(Id, eps, none) :- any_norm(Id), part(Id, eps, Eps), not is_number(Eps), Eps != none.
reported(Id, eps, 0) :- any_norm(Id), part(Id, eps, none).

% A rotation may turn only some of x's features, or pair them along another axis than the last.
reported(Id, rotary_width, none) :-
    rope(Id, _, First, _, _, _), partial_cut(First, Axis, Start, Stop, Step), cut_length(First, _, Axis, Count),
    (Start, Step, Stop) != (0, 1, Count / 2), Step != 2.
reported(Id, rotary_width, none) :-
    rope(Id, _, First, _, _, _), partial_cut(First, Axis, Start, Stop, 2), cut_length(First, _, Axis, Count),
    Stop - Start < Count - 1.
reported(Id, rotary_width, none) :- by_halves(Id, _, _), Id = rope(Result, _), joined_total(Result, Count), Count > 2.
reported(Id, axis, Axis) :- rope(Id, _, First, _, _, _), partial_cut(First, Axis, _, _, _).
reported(Id, axis, Axis) :-
    rope(Id, _, First, _, _, _), node_attribute(First, piece, (Axis, _, _)), not partial_cut(First, _, _, _, _).

reported(Id, activation, "gelu_tanh") :- gated_mlp(Id, _, _, _), needs(Id, Gelu), is_approximate(Gelu).
reported(Id, activation, "gelu") :-
    gated_mlp(Id, _, _, _), needs(Id, Gelu), activated(Gelu, gelu, _, _), not is_approximate(Gelu).
is_approximate(Id) :- variant(Id, approximate, "tanh").
is_approximate(fused(Value)) :- node_attribute(Value, approximate, "tanh").
reported(Id, biased, 1) :- mlp_bias(Id, Bias).
reported(Id, packed, 1) :- mlp_product(Id, w_gate, Core, _), mlp_product(Id, w_up, Core, _).
reported(Id, tempered, 1) :-
    gated_mlp(Id, _, _, _), has_member(Id, Value), tempering(Value, _), needs(Id, Activation),
    not visits(Activation, Value, _).
reported(Id, biased, 1) :- qkv_layer(Id, Name, Layer), Layer = linear(Value, Core), Value != Core.
reported(Id, packed, 1) :- is_packed(Id).

%%% Attention's

% side_scale(Product, Side, Value, Expression, Count): a side of the first product is this value times that number.
side_scale(Product, Side, Origin, one, 0) :-
    makes_scores(Product), product_of(Product, Side, Operand), origin(Operand, Origin).
side_scale(Product, Side, Origin, by(Scale, How), Count + 1) :-
    side_scale(Product, Side, Value, Scale, Count), Count < 4, scaled(Value, Origin, _, _, How).

% stage(Value, Stage, Scale, Cap, Count): scores are `scaling`, then perhaps `capped`, then perhaps `masked`.
stage(Product, scaling, both(Left, Right), none, 0) :-
    unscaled(Product, 0, First), side_scale(Product, 0, First, Left, _), unscaled(Product, 1, Second),
    side_scale(Product, 1, Second, Right, _).
stage(Value, scaling, by(Scale, How), none, Count + 1) :-
    scored(Value, Origin, _, scale), stage(Origin, scaling, Scale, none, Count), Count < 8,
    scaled(Value, Origin, _, _, How).
stage(Value, capped, Scale, one, Count) :- scored(Value, Origin, _, capped), stage(Origin, scaling, Scale, none, Count).
stage(Value, capped, by(Scale, How), by(Cap, How), Count + 1) :-
    scored(Value, Origin, _, scale), stage(Origin, capped, Scale, Cap, Count), Count < 8,
    scaled(Value, Origin, _, _, How).
stage(Value, masked, Scale, Cap, Count) :-
    scored(Value, Origin, _, added), stage(Origin, (scaling; capped), Scale, Cap, Count).
stage(Value, masked, Scale, Cap, Count) :-
    scored(Value, Origin, Fill, (kept(_); dropped(_))), is_number(Fill),
    stage(Origin, (scaling; capped), Scale, Cap, Count).
stage(Value, Stage, Scale, Cap, Count) :- scored(Value, Origin, _, lowered), stage(Origin, Stage, Scale, Cap, Count).

% Any other step leaves the scale as it was so far.
stage(Value, reordered, Scale, Cap, 0) :-
    scored(Value, Origin, Other, How), stage(Origin, Stage, Scale, Cap, _), not follows_order(Value, Stage).
follows_order(Value, (scaling; capped)) :- scored(Value, _, _, (scale; added)).
follows_order(Value, (scaling; capped)) :- scored(Value, _, Fill, (kept(_); dropped(_))), is_number(Fill).
follows_order(Value, scaling) :- scored(Value, _, _, capped).
follows_order(Value, (scaling; capped; masked; reordered)) :- scored(Value, _, _, lowered).

last_stage(Id, Stage, Scale, Cap) :-
    instance(Id, attention, _), attention(Id, _, Softmax, _, _, _), normalised(Softmax, _, Scores),
    stage(Scores, Stage, Scale, Cap, _).
reported(Id, scale, Scale) :- last_stage(Id, Stage, Scale, Cap).
reported(Id, softcap, Cap) :- last_stage(Id, Stage, Scale, Cap), Cap != none.
reported(Id, reordered, 1) :- last_stage(Id, reordered, Scale, Cap).
reported(Id, reordered, 1) :- attention(Id, _, _, _, _, _), not last_stage(Id, _, _, _).
reported(Id, reordered, 1) :- attention(Id, _, Softmax, _, _, _), variant(Softmax, masked, 1).
reported(Id, fill, value(Fill)) :-
    part(Id, mask, Mask), on_way(Id, Value), scored(Value, _, Fill, (kept(Mask); dropped(Mask))), is_number(Fill),
    first_mask(Value).
reported(Id, mask_inverted, 1) :-
    part(Id, mask, Mask), on_way(Id, Value), scored(Value, _, _, dropped(Mask)), first_mask(Value).
first_mask(Value) :- masks(Value, _), scored(Value, Origin, _, _), not is_masked(Origin).

% A choice of 0 that is worked out from the scores only guards the rows that are wholly masked.
guards_rows(Id, Value) :- on_way(Id, Value), node(Value, where, Condition, Zero, _), zero(Zero), between(Id, Condition).
reported(Id, reweighted, 1) :- on_way(Id, Value), reweighed(Value, _, _), not guards_rows(Id, Value).
reported(Id, dropout, none) :- on_way(Id, Value), unary(Value, dropout, _).

% The width that the default scale goes by.
gives_scores(Product) :- instance(Id, attention, _), attention(Id, _, _, Product, _, _).
score_side(Product, Side, Shape, Rank) :-
    gives_scores(Product), product_of(Product, Side, Operand), shape(Operand, Shape), shape_rank(Shape, Rank).
score_form(Product, Side, Shape, Form, Rank) :-
    score_side(Product, Side, Shape, Rank), side_layout(Product, Side, Form).
score_axis(Product, Side, Shape, Axis) :- score_form(Product, Side, Shape, Form, Rank), reduces(Form, Rank, Axis).
instance_width(Result, Log) :-
    attention(Id, Result, _, Product, _, _), score_axis(Product, Side, Shape, Axis), size(Shape, Axis, Log),
    Log < symbolic, #count { Other : score_axis(Product, Side, Shape, Other), size(Shape, Other, More), More > 0 } <= 1.
instance_width(Value, Log) :- head_width(Value, Log).

%%% Candidates that are none, for `explain`: refuted_at(Result, Idiom, Reason), refuted_member(Result, Idiom, Value)

is_instance_value(Result, Idiom) :- instance(Id, Idiom, Result).
is_instance_value(Value, Idiom) :- instance(Id, Idiom, Result), has_member(Id, Value).
is_told(Id, Idiom, Result) :- is_refuted(Id), candidate(Id, Idiom, Result, Core), 
    not is_instance_value(Result, Idiom), not is_instance_value(Core, Idiom).
refuted_at(Result, Idiom, Reason) :- is_told(Id, Idiom, Result), refuted(Id, Reason).
refuted_at(Result, Idiom, holds(Inner)) :-
    is_told(Id, Idiom, Result), needs(Id, Other), is_refuted(Other), candidate(Other, Inner, _, _).
refuted_member(Value, Idiom, Value) :- is_told(fused(Value), Idiom, Value).
refuted_member(Result, Idiom, Value) :- is_told(Id, Idiom, Result), visits(Id, Value, Path), not is_transparent(Value).
