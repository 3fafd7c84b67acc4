% What is done to an attention's keys and values before it reads them: a cache, and repeated heads. Builds on blocks.lp.

%%% The way back from an attention

% read_as(Tag, Operand): each candidate has a trail for its keys and one for its values. Either operand of the first
% product could be the keys, so a tag is side(Id, Product, Side). That of an attention in one node is named(Id, Name).
read_as(side(Id, Product, Side), Operand) :- attention(Id, _, _, Product, _, _), product_of(Product, Side, Operand).
second_side(Id, Result, Values, Side, Operand) :-
    attention(Id, Result, _, _, _, Values), product_of(Result, Side, Operand).
read_as(side(Id, Result, Side), Operand) :- second_side(Id, Result, Values, Side, Operand), origin(Operand, Values).
read_as(named(fused(Value), Name), Operand) :- node_part(Value, attention, Name, Operand), Name = (k; v).
trail(Tag, Operand, direct) :- read_as(Tag, Operand).
way_back(Tag, Value) :- read_as(Tag, Operand), on_trail(Tag, Value), not is_transparent(Value).

% They may be scaled, cut, turned or normalised on the way.
crosses(Tag, Value, Origin) :- way_back(Tag, Value), prescaled(Value, Origin).
crosses(Tag, Value, Origin) :- way_back(Tag, Value), tempering(Value, Origin).
crosses(Tag, Value, Origin) :- way_back(Tag, Value), unary(Value, slice, Origin).
crosses(Tag, Value, Origin) :- way_back(Tag, Value), times(Value, Origin, Scale), holds(Origin, narrow).
in_place(Value, Id) :- candidate(Id, (rope; rms_norm; layer_norm), Value, Core).
turned_from(Value, Operand) :- in_place(Value, Id), enters(Id, Operand).
turned_from(Value, Operand) :- in_place(Value, fused(Value)), node_part(Value, Idiom, x, Operand).
passed_over(Tag, Value, Operand) :- way_back(Tag, Value), turned_from(Value, Operand).
trail(Tag, Operand, Path) :- passed_over(Tag, Value, Operand), trail(Tag, Value, Path), same_shapes(Value, Operand).
trail(Tag, Operand, then(unknown, Path)) :-
    passed_over(Tag, Value, Operand), trail(Tag, Value, Path), not same_shapes(Value, Operand).
turned_shape(Value, Operand, Shape) :- turned_from(Value, Operand), shape(Value, Shape).
same_shapes(Value, Operand) :- turned_shape(Value, Operand, Shape), shape(Operand, Shape).

% A view of what has been written in place is not transparent, and still a view.
stale_view(Tag, Value, Operand) :-
    stale_read(Value), way_back(Tag, Value), node(Value, Operation, Operand), transparent(Operation).
trail_edge(Tag, Value, Operand) :- stale_view(Tag, Value, Operand).

% The trails that count, and what each axis of their operand is to the attention.
attended(side(Id, Product, Side), k) :-
    instance(Id, attention, Result), attention(Id, _, _, Product, _, _), keys_at(Id, Side).
attended(side(Id, Result, Side), v) :- instance(Id, attention, Result), read_as(side(Id, Result, Side), _).
attended(named(Id, Name), Name) :- instance(Id, attention, Result), read_as(named(Id, Name), _).
is_attended(Tag) :- attended(Tag, Name).

side_form(side(Id, Product, Side), Form, Rank) :-
    read_as(side(Id, Product, Side), Operand), side_layout(Product, Side, Form),
    by_form(Product, Operand, by(Form, Rank)).
axis_use(Form, Rank, Axis, summed) :- side_form(_, Form, Rank), reduces(Form, Rank, Axis).
axis_use(Form, Rank, Axis, own) :- side_form(_, Form, Rank), goes(Form, Rank, Axis, To), own_axis(Form, To).
axis_use(Form, Rank, Axis, shared) :- side_form(_, Form, Rank), goes(Form, Rank, Axis, To), not own_axis(Form, To).
use_means(k, own, tokens; k, summed, width; v, summed, tokens; v, own, width; (k; v), shared, heads).
attended_form(Tag, Name, Form, Rank) :- attended(Tag, Name), side_form(Tag, Form, Rank).
axis_means(Tag, Axis, What) :-
    attended_form(Tag, Name, Form, Rank), axis_use(Form, Rank, Axis, Use), use_means(Name, Use, What).
axis_means(named(Id, Name), -2, tokens) :- is_attended(named(Id, Name)).
axis_means(named(fused(Value), Name), -1, heads) :-
    is_attended(named(fused(Value), Name)), has_key_stated(Value, heads).
axis_means(named(fused(Value), Name), Axis, What) :-
    is_attended(named(fused(Value), Name)), not has_key_stated(Value, heads), (Axis, What) = (-3, heads; -1, width).
has_axes(Tag) :- axis_means(Tag, Axis, What).

% axis_of(Id, Tag, Value, Axis) asks where an axis of a value on the trail ends up. It must be the one that is wanted.
asks(Tag, Value) :- axis_of(Id, Tag, Value, Axis).
axis_path(Id, Tag, then(only(Axis), Path)) :-
    axis_of(Id, Tag, Value, Axis), Axis != unknown, followed(Tag, Value, Path).
path(Path) :- axis_path(Id, Tag, Path).
ends_at(Id, Tag, Low + Shift) :- axis_path(Id, Tag, Path), moves(Path, Low, High, Shift).
ends_as(Id, What) :- ends_at(Id, Tag, Place), axis_means(Tag, -1 - Place / field, What).
is_unfollowed(Id) :- axis_of(Id, Tag, Value, unknown).
is_unfollowed(Id) :- axis_of(Id, Tag, Value, Axis), not has_axes(Tag).
is_unfollowed(Id) :- axis_path(Id, Tag, Path), is_vague(Path).
block_doubted(Id) :- is_unfollowed(Id).

%%% A cache

% cached(Value, Argument): an input, a part of one, or one that has been written to.
may_be_cached(Origin) :- way_back(Tag, Value), updates(Value, Operand, New, How), origin(Operand, Origin).
may_be_cached(Origin) :- may_be_cached(Value), cache_step(Value, Origin).
cache_step(Value, Origin) :- may_be_cached(Value), unary(Value, slice, Origin).
cache_step(Value, Origin) :- may_be_cached(Value), written(Value, Into, New), origin(Into, Origin).
cache_step(Value, Origin) :- may_be_cached(Value), only_piece(Value, Operand), origin(Operand, Origin).
cached(Value) :- may_be_cached(Value), stored(Value, argument), not empty(Value).
cached(Value) :- cache_step(Value, Origin), cached(Origin).
only_piece(Value, Operand) :-
    may_be_cached(Value), joined(Value, Index, Operand), is_void(Other) : joined(Value, Place, Other), Place != Index.
is_void(Value) :- empty(Value).
is_void(Value) :- is_void(Operand), passes(Value, Operand).

% updates(Value, Cache, New, How). A choice or a sum writes where a mask says so.
met(Value) :- way_back(Tag, Value).
updates(Value, Cache, New, appended) :-
    met(Value), joined(Value, Index, Cache), joined(Value, Other, New), Index != Other, not is_void(New),
    not has_key_stated(Value, stacks), joined_total(Value, Count), Count <= 4.
updates(Value, Cache, New, written) :- met(Value), written(Value, Cache, New).
updates(Value, Cache, New, written) :-
    met(Value), node(Value, where, Condition, Left, Right), (Cache, New) = (Left, Right; Right, Left).
met_sum(Value, Left, Right; Value, Right, Left) :- met(Value), node(Value, add, Left, Right).
added_to(Value, Cache, Product) :- met_sum(Value, Cache, Other), origin(Other, Product).
updates(Value, Cache, New, written) :- added_to(Value, Cache, Product), times(Product, New, Mask), is_discrete(Mask).
is_discrete(Value) :- holds(Value, truths).

% What is broadcast is shared by a batch, as a learnt prefix is.
behind(Cache, Cache) :- updates(Value, Cache, New, How).
behind(Cache, Operand) :- behind(Cache, Value), passes(Value, Operand).
is_shared_out(Cache) :- behind(Cache, Value), grows(Value, Axis).
may_grow(Value) :- behind(Cache, Value).
cache_update(Value, Cache, New, How) :-
    updates(Value, Cache, New, How), origin(Cache, Origin), cached(Origin), not is_number(New),
    not is_shared_out(Cache), not origin(New, Origin).
has_earlier_cache(Value, Cache) :-
    cache_update(Value, Cache, _, appended), cache_update(Value, Other, _, appended), joined(Value, Index, Cache),
    joined(Value, Earlier, Other), Earlier < Index.
cache(cache(Tag, Value), Tag, Value, Cache, New, How) :-
    way_back(Tag, Value), cache_update(Value, Cache, New, How), not has_earlier_cache(Value, Cache).

% A write in place gives a value that nothing need read. The attention reads the input again.
stale_input(Tag, Origin) :- way_back(Tag, Origin), stored(Origin, argument), stale_read(Value), on_trail(Tag, Value).
stale_input(Tag, Origin) :-
    read_as(Tag, _), Tag = (side(_, Value, _); named(fused(Value), _)), stale_read(Value), way_back(Tag, Origin),
    stored(Origin, argument).
written_part(Value, Origin) :- written(Value, Into, New), origin(Into, Origin).
written_part(Value, Origin) :- written_part(Value, Part), unary(Part, slice, Origin).
cache(cache(Tag, Value), Tag, Value, Into, New, written) :-
    stale_input(Tag, Origin), written_part(Value, Origin), written(Value, Into, New), not is_number(New),
    Tag = (side(_, Reader, _); named(fused(Reader), _)), Value < Reader.

block(Id, kv_cache, Value, Class) :- cache(Id, Tag, Value, Cache, New, How), is_attended(Tag), class(Value, Class).
block(Id, kv_cache, Value, Value) :-
    cache(Id, Tag, Value, Cache, New, How), is_attended(Tag), #false : class(Value, Class).
block_part(Id, cache, Cache; Id, x, New) :- cache(Id, Tag, Value, Cache, New, How).
block_variant(Id, written, 1) :- cache(Id, Tag, Value, Cache, New, written).
block_member(Id, Product) :-
    cache(Id, Tag, Value, Cache, New, written), added_to(Value, Cache, Product), times(Product, New, _).
views_between(Id, Value, Product) :- cache(Id, Tag, Value, Cache, New, written), added_to(Value, Cache, Product).
block_fused(Id) :- cache(Id, Tag, Value, Cache, New, How), not added_to(Value, _, _).

% It grows along the tokens.
joined_along(Id, Tag, Value, Axis) :- cache(Id, Tag, Value, Cache, New, appended), node_attribute(Value, axis, Axis).
counted_axis(Id, Axis) :- joined_along(Id, Tag, Value, Axis), Axis < 0.
counted_axis(Id, Axis - Rank) :-
    joined_along(Id, Tag, Value, Axis), shape(Value, Shape), shape_rank(Shape, Rank), 0 <= Axis < Rank.
axis_of(Id, Tag, Value, Axis) :- joined_along(Id, Tag, Value, _), counted_axis(Id, Axis).
axis_of(Id, Tag, Value, unknown) :- joined_along(Id, Tag, Value, _), not counted_axis(Id, _).
block_refuted(Id, tokens) :- joined_along(Id, Tag, Value, Axis), not ends_as(Id, tokens), not is_unfollowed(Id).

block(joins(Value), kv_cache, Value, Value) :-
    role(Value, kv_cache, Cache, New), origin(Cache, Origin), stored(Origin, argument).
block_part(joins(Value), cache, Cache; joins(Value), x, New) :- role(Value, kv_cache, Cache, New).
block_fused(joins(Value)) :- role(Value, kv_cache, Cache, New).

%%% Repeated heads

% grows(Value, Axis): a broadcast or a tiling has more elements along this axis than its operand, or may have.
may_grow(Value) :- read_as(Tag, Operand), on_trail(Tag, Value).
spreads(Value, Operand) :-
    may_grow(Value), node(Value, (broadcast; tile), Operand), not is_number(Value),
    not has_key_stated(Value, operand_of).
spread_shapes(Value, Operand, Before, After) :- spreads(Value, Operand), shape(Operand, Before), shape(Value, After).
spread_goes(Value, Before, From, To) :-
    spread_shapes(Value, Operand, Before, After), by_form(Value, Operand, by(Form, Rank)), goes(Form, Rank, From, To).
size_before(Value, To, Log) :- spread_goes(Value, Before, From, To), size(Before, From, Log).
size_before(Value, Axis, Log) :-
    spread_shapes(Value, Operand, Before, After), not has_form(Value), size(Before, Axis, Log).
size_before(Value, Axis, 0) :-
    spread_shapes(Value, Operand, Before, After), by_form(Value, Operand, by(Form, Rank)), size(After, Axis, _),
    not goes(Form, Rank, _, Axis).
size_before(Value, Axis, 0) :-
    spread_shapes(Value, Operand, Before, After), not has_form(Value), shape_rank(Before, Rank), size(After, Axis, _),
    Axis < -Rank.
size_after(Value, Axis, Log) :- spread_shapes(Value, Operand, Before, After), size(After, Axis, Log).
growth(Value, Axis, More - Log) :- size_before(Value, Axis, Log), size_after(Value, Axis, More), More > Log.
grows(Value, Axis) :- growth(Value, Axis, Log).

% Where the dump lacks the sizes, it is told by a new axis that is then spread.
has_sizes(Value) :- spreads(Value, Operand), typed(Value, Type), typed(Operand, Other).
is_unsized(Value) :-
    spreads(Value, Operand), not has_sizes(Value), not grows(Value, _), has_key_stated(Operand, unsqueezes).
is_unsized(Value) :-
    spreads(Value, Operand), not has_sizes(Value), not grows(Value, _), node(Value, tile, Operand).

repeat_axis(Tag, Value, Axis) :- grows(Value, Axis), on_trail(Tag, Value), read_as(Tag, _).
repeat_axis(Tag, Value, unknown) :- is_unsized(Value), on_trail(Tag, Value), read_as(Tag, _).
repetition(repeat(Tag, Value, Axis), Tag, Value, Axis) :- repeat_axis(Tag, Value, Axis).
axis_of(Id, Tag, Value, Axis) :- repetition(Id, Tag, Value, Axis).

% The new axis and the reshape that joins it to the heads are steps of it.
later_view(Id, Value, View) :- repetition(Id, Tag, Value, _), trail_edge(Tag, View, Value).
later_view(Id, Copy, View) :-
    later_view(Id, _, Copy), node(Copy, identity, _), repetition(Id, Tag, _, _), trail_edge(Tag, View, Copy).
rank_of_spread(Id, Rank) :- repetition(Id, _, Value, _), shape(Value, Shape), shape_rank(Shape, Rank).
merged(Id, View) :-
    later_view(Id, _, View), node(View, reshape, Operand), #false : rank_of_spread(Id, Rank), shape(View, Shape),
    shape_rank(Shape, Other), Other >= Rank.
repeat_result(Id, View) :- merged(Id, View).
repeat_result(Id, Value) :- repetition(Id, Tag, Value, Axis), not merged(Id, _).
block(Id, repeat_kv, Result, Value) :- repetition(Id, Tag, Value, Axis), is_attended(Tag), repeat_result(Id, Result).
block_member(Id, Value) :- repetition(Id, Tag, Value, Axis).
block_member(Id, Value) :- merged(Id, _), later_view(Id, Value, View).
spread_operand(Id, Operand) :- repetition(Id, Tag, Value, Axis), spreads(Value, Operand).
adds_axis(Id, Value, Operand) :-
    spread_operand(Id, Value), has_key_stated(Value, unsqueezes), passes(Value, Operand).
reshaped_between(Id, Value, Operand, After, Rank) :-
    spread_operand(Id, Value), node(Value, reshape, Operand), shape(Operand, Before), shape_rank(Before, Rank),
    shape(Value, After).
adds_axis(Id, Value, Operand) :- reshaped_between(Id, Value, Operand, After, Rank), shape_rank(After, Rank + 1).
block_member(Id, Value) :- adds_axis(Id, Value, Operand).
block_part(Id, x, Operand) :- adds_axis(Id, Value, Operand).
block_part(Id, x, Operand) :- spread_operand(Id, Operand), not adds_axis(Id, _, _).
block_fused(Id) :- repetition(Id, Tag, Value, Axis), not merged(Id, _), not adds_axis(Id, _, _).

block_refuted(Id, heads) :- repetition(Id, Tag, Value, Axis), not ends_as(Id, heads), not is_unfollowed(Id).

% A product does not tell heads from the batch. That is the first of four axes, as long as no reshape has joined them.
four_axes(Tag, Value) :-
    repetition(Id, Tag, Spread, _), on_trail(Tag, Value), shape(Value, Shape), shape_rank(Shape, 4), Value >= Spread.
asks(Tag, Value) :- four_axes(Tag, Value).
batch_path(Tag, then(only(-4), Path)) :- four_axes(Tag, Value), followed(Tag, Value, Path).
path(Path) :- batch_path(Tag, Path).
batch_span(Tag, Low + Shift, High + Shift) :- batch_path(Tag, Path), moves(Path, Low, High, Shift).
block_refuted(Id, heads) :-
    repetition(Id, Tag, _, _), ends_at(Id, Tag, Place), batch_span(Tag, Low, High), Low <= Place < High.

repeat_count(Id, Count) :- repetition(Id, Tag, Value, Axis), growth(Value, Axis, Log), whole(Count, Log).
block_variant(Id, repeats, Count) :- repeat_count(Id, Count).
block_variant(Id, repeats, none) :- repetition(Id, Tag, Value, Axis), not repeat_count(Id, _).
block_variant(Id, tiled, 1) :-
    repetition(Id, Tag, Value, Axis), has_key_stated(Value, repeats), not size_before(Value, Axis, 0), Axis != unknown.
block_variant(Id, tiled, 1) :-
    repetition(Id, Tag, _, _), ends_at(Id, Tag, Place), not ends_at(Id, Tag, Place / field * field).
