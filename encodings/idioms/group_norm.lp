% A norm over groups of channels, with several groups and several channels in each. Builds on norms.lp and blocks.lp.

%%% In one node

node_part(Value, group_norm, Name, Operand) :-
    node(Value, group_norm, Input, Weight, Bias, Eps),
    (Name, Operand) = (x, Input; weight, Weight; bias, Bias; eps, Eps).
has_channels(Value) :- node(Value, group_norm, Input, Weight, Bias, Eps).
channel_count(Value, Log) :-
    node(Value, group_norm, Input, _, _, _), channel(Value, Axis), shape(Input, Shape), size(Shape, Axis, Log).
channel_count(Value, Log) :-
    node(Value, group_norm, _, Weight, _, _), not is_suspect(Value), shape(Weight, Shape), shape_rank(Shape, 1),
    size(Shape, -1, Log).
refuted(fused(Value), ungrouped) :- node(Value, group_norm, _, _, _, _), node_attribute(Value, groups, 1).
refuted(fused(Value), ungrouped) :- channel_count(Value, Log), node_attribute(Value, groups, Count), whole(Count, Log).
is_doubted(fused(Value)) :- node(Value, group_norm, _, _, _, _), not channel_count(Value, _).

%%% With a layer norm's arithmetic

% The channels are an axis of x, or of a value that x is a view of.
may_group(Id, Value) :- norm_of(Id, layer_norm, _, _), before_entry(Id, Value), has_shape(Value).
group_path(Id, Value, then(within(Shape), Path)) :-
    may_group(Id, Value), shape(Value, Shape), route(Id, Value, Reader, Path).
path(Path) :- group_path(Id, Value, Path).

% Such an axis has its lower part summed and its upper part kept. No other is kept, but for the batch.
cuts_axis(Path, Axis, Upper) :-
    splits_axis(Path), sums(Path, Low, Upper), Low \ field = 0, keeps(Path, Upper, High), Axis = -1 - Low / field.
first_axis(then(within(Shape), Path), -Rank) :- splits_axis(then(within(Shape), Path)), shape_rank(Shape, Rank).
groups_along(Path, Axis, Upper) :-
    cuts_axis(Path, Axis, Upper), first_axis(Path, First), #false : keeps(Path, Low, High), Other = -1 - Low / field,
    Other != Axis, Other != First.
group_axis(Id, Value, Summing, Axis, Upper) :- groups_along(Summing, Axis, Upper), group_path(Id, Value, Summing).

% A gain or a bias varies within a group, and from group to group.
channel_place(Id, Value, Axis, Point + Shift) :-
    group_axis(Id, Value, Summing, Axis, Upper), Point = (Upper; (-1 - Axis) * field), group_path(Id, Value, Direct),
    not reducing(Direct, _), moves(Direct, Low, High, Shift), Low <= Point < High.
off_channels(Id, Value, Axis, Name) :-
    channel_place(Id, Value, Axis, Place), lands(Id, Name, Path), not is_vague(Path),
    #false : moves(Path, Low, High, Shift), Low + Shift <= Place < High + Shift.

% A layer norm of each head or each patch splits an axis too. So the result must have that axis whole again.
norm_view(Id, Result) :- group_axis(Id, _, _, _, _), Id = norm(Result, _, _, _).
norm_view(Id, View) :- norm_view(Id, Value), passes(View, Value).
may_restore(Id, Value, View, Shape) :- group_axis(Id, Value, _, _, _), shape(Value, Shape), norm_view(Id, View).
restored(Id, Value, View) :- may_restore(Id, Value, View, Shape), shape(View, Shape).
has_space(Path) :- groups_along(Path, Axis, _), summed_axis(Path, Other), Other != Axis.
shows_groups(Id, Value, Axis) :- group_axis(Id, Value, Path, Axis, _), not gain_of(Id, none), has_space(Path).
shows_groups(Id, Value, Axis) :-
    group_axis(Id, Value, Path, Axis, _), restored(Id, Value, _), has_space(Path), not first_axis(Path, Axis).
shows_groups(Id, Value, Axis) :-
    group_axis(Id, Value, Path, Axis, _), enters(Id, Value), not first_axis(Path, Axis).
shows_groups(Id, Value, -1) :-
    group_axis(Id, Value, Path, -1, _), not gain_of(Id, none), Id = norm(Result, _, _, _), restored(Id, Value, Result).
has_groups(Id, Value, Axis) :-
    shows_groups(Id, Value, Axis), not off_channels(Id, Value, Axis, _), not has_disagreeing_routes(Id).
refuted(Id, grouped) :- has_groups(Id, Value, Axis).

% Of several views that show the groups, x is the first that has the result's shape.
group_choice(Id, (0, Value, Axis)) :- has_groups(Id, Value, Axis), restored(Id, Value, _).
group_choice(Id, (1, Value, Axis)) :- has_groups(Id, Value, Axis).
first_choice(Id, First) :- has_groups(Id, _, _), First = #min { Choice : group_choice(Id, Choice) }.
grouping(grouped(Id), Id, Value, Axis) :- first_choice(Id, (_, Value, Axis)).
group_key(Id, (Reduction, Gain)) :- has_groups(Id, _, _), norm_of(Id, _, _, Reduction), gain_of(Id, Gain).
has_group_bias(Key) :- group_key(Id, Key), not part(Id, bias, none).
group_result(Id, First) :- grouping(_, Id, Value, _), First = #min { View : restored(Id, Value, View) }, First < #sup.
group_result(Id, Result) :- grouping(_, Id, Value, _), not restored(Id, Value, _), Id = norm(Result, _, _, _).
block(grouped(Id), group_norm, Result, Key) :-
    group_result(Id, Result), group_key(Id, Key), #false : has_group_bias(Key), part(Id, bias, none).

block_part(Block, x, Value) :- grouping(Block, Id, Value, Axis).
block_part(Block, Name, Origin) :- grouping(Block, Id, _, _), part(Id, Name, Origin), Name != x.
block_member(Block, Step) :-
    grouping(Block, Id, Value, _), visits(Id, Step, Path), #false : before_entry(Id, Step), Step <= Value;
    #false : origin(Step, Origin), part(Id, Name, Origin), Name != x.
block_member(Block, View) :- grouping(Block, Id, _, _), group_result(Id, Result), norm_view(Id, View), View < Result.
group_route(Block, Path) :- grouping(Block, Id, Value, _), group_path(Id, Value, Path).
group_route(Block, Path) :- grouping(Block, Id, _, _), lands(Id, Name, Path).
block_doubted(Block) :- group_route(Block, Path), is_vague(Path).
block_refuted(Block, overwritten) :- grouping(Block, Id, _, _), refuted(Id, overwritten).

block_variant(Block, Key, Term) :- grouping(Block, Id, _, _), variant(Id, Key, Term).
group_count(Block, Log) :-
    grouping(Block, Id, Value, Axis), group_axis(Id, Value, _, Axis, Upper), shape(Value, Shape),
    size(Shape, Axis, All), Log = All - Upper \ field.
block_variant(Block, groups, Count) :- group_count(Block, Log), whole(Count, Log).
block_variant(Block, channel_axis, -1) :- grouping(Block, Id, Value, -1), not is_second_axis(Value, -1).
block_variant(Block, channel_axis, Axis + Rank) :-
    grouping(Block, Id, Value, Axis), Axis != -1, shape(Value, Shape), shape_rank(Shape, Rank), Axis + Rank != 1.
is_second_axis(Value, 1 - Rank) :- grouping(_, _, Value, _), shape(Value, Shape), shape_rank(Shape, Rank).

%%% As an instance norm of [batch, groups, rest], which is then given its shape back

per_group(Norm, Input, Grouped, Eps) :-
    node(Norm, instance_norm, Grouped, Weight, Bias, Eps), node(Grouped, reshape, Input), is_neutral(Weight, 1),
    is_neutral(Bias, 0).
is_neutral(none, (0; 1)).
is_neutral(Value, Sign) :-
    node(Norm, instance_norm, _, Weight, Bias, _), Value = (Weight; Bias), number(Value, Sign, 0).
is_neutral(Value, 0) :- node(Norm, instance_norm, _, _, Value, _), number(Value, 0, _).
shaped_back(Norm, Back) :-
    per_group(Norm, Input, _, _), node(Back, reshape, Norm), node_attribute(Back, sizes, value(Sizes)),
    node(Sizes, shape, Input).
back_rank(Norm, Back, Shape, Rank) :-
    per_group(Norm, _, _, _), node(Back, reshape, Norm), shape(Back, Shape), shape_rank(Shape, Rank).
shaped_back(Norm, Back) :-
    back_rank(Norm, Back, After, Other), input_rank(Norm, Before, Rank), size(After, 1 - Other, Log),
    Log = Own : size(Before, 1 - Rank, Own).

% affine(Norm, Result, Gain, Bias)
group_gain(Norm, Value, Gain) :- shaped_back(Norm, _), times(Value, Norm, Gain), is_gain(Gain).
group_bias(Norm, Value, Gained, Bias) :- group_gain(Norm, Gained, _), biased(Value, Gained, Bias).
affine(Norm, Value, Gain, Bias) :- group_gain(Norm, Gained, Gain), group_bias(Norm, Value, Gained, Bias).
affine(Norm, Value, Gain, none) :- group_gain(Norm, Value, Gain), not group_bias(Norm, _, Value, _).
affine(Norm, Back, none, none) :- shaped_back(Norm, Back), not group_gain(Norm, _, _).
by_instances(instances(Norm, Result), Norm, Result, Gain, Bias) :- affine(Norm, Result, Gain, Bias).

input_rank(Norm, Shape, Rank) :- per_group(Norm, Input, _, _), shape(Input, Shape), shape_rank(Shape, Rank).
gain_shape(Norm, Shape) :-
    group_gain(Norm, Value, Gain), operand_of(Value, Operand), origin(Operand, Gain), shape(Operand, Shape).
channels_of(Norm, Log) :- input_rank(Norm, Shape, Rank), size(Shape, 1 - Rank, Log).
channels_of(Norm, Log) :- shaped_back(Norm, Back), back_rank(Norm, Back, Shape, Rank), size(Shape, 1 - Rank, Log).
channels_of(Norm, Log) :- has_channels_at(Norm, Shape, Axis), size(Shape, Axis, Log).
has_channels_at(Norm, Shape, 1 - Rank) :-
    back_rank(Norm, Back, _, Rank), shaped_back(Norm, Back), gain_shape(Norm, Shape).
has_channels_at(Norm, Shape, -Rank) :-
    input_rank(Norm, of(Conv), Rank), node(Conv, conv, _, Filters, _), not has_key_stated(Conv, channel_axis),
    shape(Filters, Shape).
groups_of(Norm, Log) :-
    per_group(Norm, _, Grouped, _), shape(Grouped, Shape), shape_rank(Shape, Rank), size(Shape, 1 - Rank, Log).
changes_batch(Norm) :-
    per_group(Norm, _, Grouped, _), shape(Grouped, After), shape_rank(After, Other), size(After, -Other, More),
    input_rank(Norm, Before, Rank), size(Before, -Rank, Log), Log != More.

block(Id, group_norm, Result, (Norm, Gain)) :- by_instances(Id, Norm, Result, Gain, Bias), not changes_batch(Norm).
block_refuted(Id, ungrouped) :- by_instances(Id, Norm, _, _, _), groups_of(Norm, 0).
block_refuted(Id, ungrouped) :-
    by_instances(Id, Norm, _, _, _), groups_of(Norm, Log), channels_of(Norm, All), All <= Log.
block_doubted(Id) :- by_instances(Id, Norm, _, _, _), not channels_of(Norm, _).
block_doubted(Id) :- by_instances(Id, Norm, _, _, _), not groups_of(Norm, _).
block_part(Id, x, Input; Id, weight, Gain; Id, bias, Bias; Id, eps, Eps) :-
    by_instances(Id, Norm, _, Gain, Bias), per_group(Norm, Input, _, Eps).
block_member(Id, (Norm; Grouped)) :- by_instances(Id, Norm, _, _, _), per_group(Norm, _, Grouped, _).
block_member(Id, Gained) :- by_instances(Id, Norm, Result, _, _), group_bias(Norm, Result, Gained, _).
views_between(Id, Gained, Norm) :- by_instances(Id, Norm, _, Gain, _), group_gain(Norm, Gained, Gain).
views_between(Id, Result, Gained) :- by_instances(Id, Norm, Result, _, _), group_bias(Norm, Result, Gained, _).
block_variant(Id, groups, Count) :- by_instances(Id, Norm, _, _, _), groups_of(Norm, Log), whole(Count, Log).

group_eps(Id, Eps) :- block(Id, group_norm, _, _), block_part(Id, eps, Eps).
block_variant(Id, eps, value(Eps)) :- group_eps(Id, Eps), is_number(Eps).
block_variant(Id, eps, 0) :- group_eps(Id, none).
block_variant(Id, eps, none) :- group_eps(Id, Eps), not is_number(Eps), Eps != none.
