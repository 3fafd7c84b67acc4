% What a nest of loops around a scalar body computes, in whichever IR. Read with common.lp.
%
% An IR's file states each nest of an op. A Nest and a Step are any terms that hold the op, so no other op has them.
%
%   nest(Nest, Op)
%   nest_loop(Nest, Loop, Extent)        loops count from 0, outermost first. Each runs from 0 in steps of 1
%   scalar(Step, Nest, What)             one step of the body
%   scalar_operand(Step, Index, Other)
%   scalar_dtype(Step, Dtype)            needed for whole numbers, truth values and casts. An index is an "index"
%   subscript(Step, Axis, Other)         of a load or a store, one for each axis
%   accessed_size(Step, Axis, Size)      the size of that axis, if it is known
%   is_in_bounds(Step)                   optional: a subscript of this access that is a bare loop covers its whole axis
%   starts_at(Store, Number), or else starts_from(Store, Term)   what a store's accumulator holds at first
%
% An extent or a size is a number, a symbol's text, or `unknown`. A Term is as in common.lp. What is one of:
%
%   index(Loop)          number(Number)          outer(Term), a value that has no axes
%   load(Term)           store, of its operand   accumulator(Store), what that store's element holds so far
%   apply(Operation)     an elementwise operation of operations.lp; `floordiv` or `mod`; `lt`, `le`, `gt`, `ge`, `eq`
%                        or `ne`; or any other term for a function that has no node
%
% This file defines named(Store), the tensor that a store fills. The IR's file says means(Op, Index, named(Store)), or
% has a later nest load it. It may also say defines(Store, Term) itself, for a nest that it does not state.
%
% Each step becomes a node with an axis for each loop, lined up from the right: named((Step, Range)), where Range is
% `whole` or a part of one loop. A step that cannot be raised is a value with no node. Unless it gives whole numbers or
% truth values, for which there are few operations in any IR, its op `is_unraised`.
#defined nest/2. #defined nest_loop/3. #defined scalar/3. #defined scalar_operand/3. #defined scalar_dtype/2.
#defined starts_at/2. #defined starts_from/2.

builds_on("subscripts").
builds_on("relayouts").

loop_total(Nest, Count) :- nest(Nest, _), Count = #count { Loop : nest_loop(Nest, Loop, _) }.
visit_loops((Step, Range), Count) :- visit(Step, Range), scalar(Step, Nest, _), loop_total(Nest, Count).

%%% What a step depends on

reads_index(Step) :- scalar(Step, _, index(_)).
reads_index(Step) :- scalar_operand(Step, _, Other), reads_index(Other).
reads_accumulator(Step) :- scalar(Step, _, accumulator(_)).
reads_accumulator(Step) :- scalar_uses(Step, Other), reads_accumulator(Other).

% Arithmetic on the loops' indices alone is the compiler's, and not the model's.
is_bookkeeping(Step) :- is_counting(Step), reads_index(Step), not reads_data(Step).

% A choice that is the same throughout a range is the branch that it takes.
takes_branch((Step, Range), (Branch, Range)) :-
    visit(Step, Range), scalar(Step, _, apply(where)), scalar_operand(Step, 0, Test), is_decided(Test, Range, Truth),
    scalar_operand(Step, 2 - Truth, Branch).
is_settled(Visit) :- takes_branch(Visit, _).
is_settled(Visit) :- cut_in_two(Visit, _, _, _).
visit_operand((Step, Range), Index, (Other, Range)) :-
    visit(Step, Range), scalar_operand(Step, Index, Other), not is_settled((Step, Range)).
made_from(Visit, Other) :- visit_operand(Visit, _, Other).
made_from(Visit, Other) :- takes_branch(Visit, Other).

% varies(Visit, Loop): its node has that loop's axis at full length. visit_rank/2 counts its node's axes.
varies((Step, Range), Loop) :- visit(Step, Range), scalar(Step, _, index(Loop)).
varies(Visit, Loop) :- is_load(Visit), access_digit(Visit, _, digit(Loop, _, _), _).
varies(Visit, Loop) :- looks_up(Visit, _, Index), varies(Index, Loop).
varies(Visit, 0 .. Count - 1) :- cut_in_two(Visit, _, _, _), visit_loops(Visit, Count).
varies(Visit, Loop) :- made_from(Visit, Other), varies(Other, Loop).

is_plain_load(Visit) :- is_load(Visit), is_plain_access(Visit), not looks_up(Visit, _, _).
runs_along_loop(Visit, Axis, Loop) :- is_plain_access(Visit), access_digit(Visit, Axis, digit(Loop, _, _), _).
keeps_own_axes(Visit) :-
    is_plain_load(Visit), access_rank(Visit, Rank), visit_loops(Visit, Count), Rank <= Count,
    Axis - Rank = Loop - Count : runs_along_loop(Visit, Axis, Loop).
has_axes(Visit, Rank) :- keeps_own_axes(Visit), access_rank(Visit, Rank).
has_axes(Visit, Count) :- is_load(Visit), not keeps_own_axes(Visit), visit_loops(Visit, Count).
has_axes(Visit, Count) :- cut_in_two(Visit, _, _, _), visit_loops(Visit, Count).
has_axes((Step, Range), Count - Loop) :- visit_loops((Step, Range), Count), scalar(Step, _, index(Loop)).
has_axes(Visit, Rank) :- made_from(Visit, Other), has_axes(Other, Rank).
visit_rank(Visit, Rank) :- visit_loops(Visit, _), Rank = #max { 0; Some : has_axes(Visit, Some) }.

%%% Scalar steps

defines((Step, Range), lit(Number)) :- visit(Step, Range), scalar(Step, _, number(Number)).
defines((Step, Range), Term) :- visit(Step, Range), scalar(Step, _, outer(Term)).
defines(Visit, named(Branch)) :- takes_branch(Visit, Branch).

% A number that differs from itself is NaN.
tests_nan(Step) :- scalar(Step, _, apply(ne)), scalar_operand(Step, 0, Other), scalar_operand(Step, 1, Other).
visit_applies((Step, Range), Operation) :-
    visit(Step, Range), scalar(Step, _, apply(Operation)), elementwise(Operation), not is_bookkeeping(Step),
    not reads_accumulator(Step).
visit_applies((Step, Range), is_nan) :- visit(Step, Range), tests_nan(Step).
defines(Visit, (Operation, named(A))) :-
    visit_applies(Visit, Operation), operation_arity(Operation, 1), Operation != cast, visit_operand(Visit, 0, A).
defines(Visit, (Operation, named(A), named(B))) :-
    visit_applies(Visit, Operation), operation_arity(Operation, 2), visit_operand(Visit, 0, A),
    visit_operand(Visit, 1, B).
defines(Visit, (Operation, named(A), named(B), named(C))) :-
    visit_applies(Visit, Operation), visit_operand(Visit, 0, A), visit_operand(Visit, 1, B), visit_operand(Visit, 2, C).

% A cast is told from a truncation as in common.lp.
scalar_cast(Step, From, To) :-
    scalar(Step, _, apply(cast)), scalar_operand(Step, 0, Other), scalar_dtype(Other, From), scalar_dtype(Step, To).
is_lossless(Step) :- scalar_cast(Step, _, To), not is_whole(To).
is_lossless(Step) :- scalar_cast(Step, From, ("int32"; "int64"; "index")), is_whole(From).
cast_operation(Step, cast, To) :- scalar_cast(Step, _, To), is_lossless(Step).
cast_operation(Step, truncate, To) :- scalar_cast(Step, _, To), not is_lossless(Step).
defines((Step, Range), with((Operation, named(A)), dtype, To)) :-
    visit_applies((Step, Range), cast), cast_operation(Step, Operation, To), visit_operand((Step, Range), 0, A).

% What has no node still has edges.
draws_on((Step, Range), named(Other)) :- visit_operand((Step, Range), _, Other), not is_bookkeeping(Step).
draws_on((Step, Range), Term) :- visit(Step, Range), scalar(Step, _, load(Term)).
draws_on(Store, named(Other)) :- visit_operand((Store, whole), 0, Other), scalar(Store, _, store).
may_lack_node((Step, Range)) :- visit(Step, Range), is_counting(Step).
may_lack_node((Step, Range)) :- visit(Step, Range), reads_accumulator(Step).
may_lack_node(Store) :- scalar(Store, _, store), scalar_operand(Store, 0, Step), is_counting(Step).

%%% Loads

% A load takes its part of a tensor, and lays that out along the loops.
defines(Visit, named(taken(Visit))) :- keeps_own_axes(Visit).
relayout(Visit, Rank, Count) :-
    is_plain_load(Visit), not keeps_own_axes(Visit), access_rank(Visit, Rank), visit_loops(Visit, Count).
sends(Visit, Axis, Loop) :- is_plain_load(Visit), not keeps_own_axes(Visit), runs_along_loop(Visit, Axis, Loop).
defines(before(Visit), named(taken(Visit)); Visit, named(after(Visit))) :-
    is_plain_load(Visit), not keeps_own_axes(Visit).

cut_so_far((Step, Range), 0, (slice, Term)) :- access_cut((Step, Range), _, _), scalar(Step, _, load(Term)).
cut_so_far(Visit, Axis + 1, with(Term, cut, Cut)) :- cut_so_far(Visit, Axis, Term), access_cut(Visit, Axis, Cut).
cut_so_far(Visit, Axis + 1, Term) :-
    cut_so_far(Visit, Axis, Term), access_rank(Visit, Rank), Axis < Rank, not access_cut(Visit, Axis, _).
defines(taken(Visit), Term) :- cut_so_far(Visit, Rank, Term), access_rank(Visit, Rank).
defines(taken((Step, Range)), Term) :-
    is_readable((Step, Range)), scalar(Step, _, load(Term)), not access_cut((Step, Range), _, _).

% If a subscript holds several digits, or a digit is less than its loop, each digit is an axis on the way.
by_digits(Visit) :- is_load(Visit), is_readable(Visit), not is_plain_access(Visit), not looks_up(Visit, _, _).
own_digit(Visit, Digit, Place) :-
    by_digits(Visit), access_digit(Visit, Axis, Digit, Factor),
    Place = #count { Other : access_digit(Visit, Earlier, Other, More), (Earlier, -More) < (Axis, -Factor) }.

% The digits of a loop that no subscript holds repeat the elements.
digit_bound(Visit, Loop, (1; Extent)) :-
    own_digit(Visit, digit(Loop, _, _), _), visit_extent(Visit, Loop, Extent).
digit_bound(Visit, Loop, (Unit; Unit * Count)) :- own_digit(Visit, digit(Loop, Unit, Count), _), Count < ().
loop_digit(Visit, Digit) :- own_digit(Visit, Digit, _).
loop_digit(Visit, digit(Loop, Unit, Next / Unit)) :-
    digit_bound(Visit, Loop, Unit), Next = #min { More : digit_bound(Visit, Loop, More), More > Unit }, Next < ().
digit_place(Visit, digit(Loop, Unit, Count), Place) :-
    loop_digit(Visit, digit(Loop, Unit, Count)),
    Place = #count { Outer, More : loop_digit(Visit, digit(Outer, More, _)), (Outer, -More) < (Loop, -Unit) }.
repeats_digit(Visit, Digit) :- loop_digit(Visit, Digit), not own_digit(Visit, Digit, _).
relayout(digits(Visit), From, To) :-
    by_digits(Visit), From = #count { Digit : own_digit(Visit, Digit, _) },
    To = #count { Digit : loop_digit(Visit, Digit) }.
sends(digits(Visit), From, To) :- own_digit(Visit, Digit, From), digit_place(Visit, Digit, To).

% A reshape can be told of one size that is no number.
as_sizes(List, Sizes) :- as_tuple(List, Sizes), #count { Index : list_entry(List, Index, -1) } <= 1.
stated_size(Size, Size) :- loop_runs(_, _, _, _, Size), Size < ().
stated_size(Size, -1) :- nest_loop(_, _, Size), Size > ().
stated_size(Count, Count) :- loop_digit(_, digit(_, _, Count)), Count < ().
sized_list(apart(Visit), From; repeated(Visit), To) :- relayout(digits(Visit), From, To).
sized_list(together(Visit), Count) :- by_digits(Visit), visit_loops(Visit, Count).
list_entry(apart(Visit), Place, Size) :- own_digit(Visit, digit(_, _, Count), Place), stated_size(Count, Size).
list_entry(repeated(Visit), Place, 1) :- digit_place(Visit, Digit, Place), not repeats_digit(Visit, Digit).
list_entry(repeated(Visit), Place, Count) :-
    repeats_digit(Visit, digit(Loop, Unit, Count)), digit_place(Visit, digit(Loop, Unit, Count), Place).
list_entry(together(Visit), Loop, Size) :-
    by_digits(Visit), varies(Visit, Loop), visit_extent(Visit, Loop, Extent), stated_size(Extent, Size).
list_entry(together(Visit), Loop, 1) :- by_digits(Visit), visit_extent(Visit, Loop, _), not varies(Visit, Loop).
defines(before(digits(Visit)), with((reshape, named(taken(Visit))), sizes, Sizes)) :- as_sizes(apart(Visit), Sizes).
defines(repeated(Visit), named(after(digits(Visit)))) :- by_digits(Visit), not repeats_digit(Visit, _).
defines(repeated(Visit), with((broadcast, named(after(digits(Visit)))), sizes, Sizes)) :-
    as_tuple(repeated(Visit), Sizes), repeats_digit(Visit, _).
defines(Visit, with((reshape, named(repeated(Visit))), sizes, Sizes)) :- as_sizes(together(Visit), Sizes).

%%% Gathers: a subscript is worked out from data

% The plain gather puts the indices' axes in the place of one axis.
is_odd_lookup(Visit) :- looks_up(Visit, Axis, _), looks_up(Visit, Other, _), Axis < Other.
is_odd_lookup(Visit) :- looks_up(Visit, _, Index), varies(Index, Loop), access_digit(Visit, _, digit(Loop, _, _), _).
is_odd_lookup(Visit) :- looks_up(Visit, _, _), not is_plain_access(Visit).
picks_slices(Visit, Axis, Index) :- looks_up(Visit, Axis, Index), not is_odd_lookup(Visit).
is_compacted(Index) :- picks_slices(_, _, Index).
relayout(picked(Visit), Rank - 1 + Added, Count) :-
    picks_slices(Visit, _, Index), access_rank(Visit, Rank), compact_rank(Index, Added), visit_loops(Visit, Count).
sends(picked(Visit), Axis + Place, Loop) :- picks_slices(Visit, Axis, Index), compact_axis(Index, Loop, Place).
sends(picked(Visit), Other, Loop) :- picks_slices(Visit, Axis, _), runs_along_loop(Visit, Other, Loop), Other < Axis.
sends(picked(Visit), Other - 1 + Added, Loop) :-
    picks_slices(Visit, Axis, Index), compact_rank(Index, Added), runs_along_loop(Visit, Other, Loop), Other > Axis.
defines(before(picked(Visit)), with((gather, named(taken(Visit)), named(after(compact(Index)))), axis, Axis)) :-
    picks_slices(Visit, Axis, Index).
defines(Visit, named(after(picked(Visit)))) :- picks_slices(Visit, _, _).
defines((Step, Range), with((gather, Term, named(Index)), axis, unknown)) :-
    is_odd_lookup((Step, Range)), scalar(Step, _, load(Term)), looks_up((Step, Range), Axis, Index),
    Axis <= Other : looks_up((Step, Range), Other, _).

%%% A step with only the axes that it varies along: after(compact(Visit)). A bare load keeps their order

held_axis(Visit, Loop, Axis) :- is_compacted(Visit), is_plain_load(Visit), runs_along_loop(Visit, Axis, Loop).
held_axis(Visit, Loop, Loop - Count + Rank) :-
    is_compacted(Visit), not is_plain_load(Visit), varies(Visit, Loop), visit_loops(Visit, Count),
    visit_rank(Visit, Rank).
compact_axis(Visit, Loop, Place) :-
    held_axis(Visit, Loop, Axis), Place = #count { Other : held_axis(Visit, _, Other), Other < Axis }.
compact_rank(Visit, Count) :- is_compacted(Visit), Count = #count { Loop : varies(Visit, Loop) }.
relayout(compact(Visit), Rank, Count) :- compact_rank(Visit, Count), is_plain_load(Visit), access_rank(Visit, Rank).
relayout(compact(Visit), Rank, Count) :- compact_rank(Visit, Count), not is_plain_load(Visit), visit_rank(Visit, Rank).
sends(compact(Visit), Axis, Place) :- held_axis(Visit, Loop, Axis), compact_axis(Visit, Loop, Place).
defines(before(compact(Visit)), named(taken(Visit))) :- is_compacted(Visit), is_plain_load(Visit).
defines(before(compact(Visit)), named(Visit)) :- is_compacted(Visit), not is_plain_load(Visit).

%%% A step with an element for each round of the loops: filled(Visit)

may_stretch(Visit) :- stretches(Visit).
may_stretch(Visit) :- made_from(Visit, Other), may_stretch(Other).
is_spread_out(Visit) :- is_filled(Visit), visit_extent(Visit, Loop, Extent), Extent != 1, not varies(Visit, Loop).
is_spread_out(Visit) :- is_filled(Visit), may_stretch(Visit).
sized_list(filled(Visit), Count) :- is_spread_out(Visit), visit_loops(Visit, Count).
list_entry(filled(Visit), Loop, Extent) :- is_spread_out(Visit), visit_extent(Visit, Loop, Extent), Extent < ().
list_entry(filled(Visit), Loop, unknown) :- is_spread_out(Visit), visit_extent(Visit, Loop, Extent), Extent > ().
defines(filled(Visit), with((broadcast, named(Visit)), sizes, Sizes)) :- as_tuple(filled(Visit), Sizes).

is_unspread(Visit, Rank, Count) :-
    is_filled(Visit), not is_spread_out(Visit), visit_rank(Visit, Rank), visit_loops(Visit, Count).
relayout(filled(Visit), Rank, Count) :- is_unspread(Visit, Rank, Count), Rank < Count.
sends(filled(Visit), Axis, Axis + Count - Rank) :- is_unspread(Visit, Rank, Count), Rank < Count, Axis = 0 .. Rank - 1.
defines(before(filled(Visit)), named(Visit); filled(Visit), named(after(filled(Visit)))) :-
    is_unspread(Visit, Rank, Count), Rank < Count.
defines(filled(Visit), named(Visit)) :- is_unspread(Visit, Count, Count).

%%% A choice by one loop's index joins two parts of that loop

is_filled((First; Second)) :- cut_in_two(_, _, First, Second).
defines(Visit, with((concat, named(filled(First)), named(filled(Second))), axis, Loop - Count)) :-
    cut_in_two(Visit, Loop, First, Second), First = (_, part(_, _, _)), visit_loops(Visit, Count).

% Stripes are joined while each period has an axis of its own.
striped(Visit, Loop, Periods, High - Low) :-
    cut_in_two(Whole, Loop, First, Second), Visit = (First; Second), Visit = (_, stripe(_, Period, Low, High)),
    visit_extent(Whole, Loop, Extent), Periods = Extent / Period.
sized_list(striped(Visit), Count + 1) :- striped(Visit, _, _, _), visit_loops(Visit, Count).
list_entry(striped(Visit), Loop, Periods; striped(Visit), Loop + 1, Width) :- striped(Visit, Loop, Periods, Width).
list_entry(striped(Visit), Other + Later, Size) :-
    striped(Visit, Loop, _, _), visit_extent(Visit, Other, Extent), stated_size(Extent, Size), Other != Loop,
    Later = #count { 1 : Other > Loop }.
defines(striped(Visit), with((reshape, named(filled(Visit))), sizes, Sizes)) :- as_sizes(striped(Visit), Sizes).
defines(rejoined(Visit), with((concat, named(striped(First)), named(striped(Second))), axis, Loop - Count)) :-
    cut_in_two(Visit, Loop, First, Second), striped(First, _, _, _), visit_loops(Visit, Count).
sized_list(rejoined(Visit), Count) :-
    cut_in_two(Visit, _, First, _), striped(First, _, _, _), visit_loops(Visit, Count).
list_entry(rejoined(Visit), Loop, Size) :-
    cut_in_two(Visit, _, First, _), striped(First, _, _, _), visit_extent(Visit, Loop, Extent),
    stated_size(Extent, Size).
defines(Visit, with((reshape, named(rejoined(Visit))), sizes, Sizes)) :- as_sizes(rejoined(Visit), Sizes).

%%% Stores

% A store that can be raised writes each element of its tensor, and its subscripts are loops or 0.
is_whole_store(Store, Step) :-
    scalar(Store, _, store), scalar_operand(Store, 0, Step), is_plain_access((Store, whole)),
    not access_cut((Store, whole), _, _), not looks_up((Store, whole), _, _).
stored_axis(Store, Loop, Axis) :- is_whole_store(Store, _), runs_along_loop((Store, whole), Axis, Loop).
folded_loop(Store, Loop, Extent) :-
    is_whole_store(Store, _), visit_extent((Store, whole), Loop, Extent), not stored_axis(Store, Loop, _).

maps_to(Store, (Step, whole)) :-
    is_whole_store(Store, Step), not reads_accumulator(Step), Extent = 1 : folded_loop(Store, _, Extent).
is_filled(Visit) :- maps_to(_, Visit).
defines(before(Store), named(filled(Visit)); Store, named(after(Store))) :- maps_to(Store, Visit).
keeps_loops(Store) :- maps_to(Store, _).
relayout(Store, Count, Rank) :-
    keeps_loops(Store), visit_loops((Store, whole), Count), access_rank((Store, whole), Rank).
sends(Store, Loop, Axis) :- keeps_loops(Store), stored_axis(Store, Loop, Axis).

%%% Reductions

fold_of(add, reduce_sum; mul, reduce_prod; maximum, reduce_max; minimum, reduce_min).
folds_by(Store, By, Step) :-
    is_whole_store(Store, Last), scalar(Last, _, apply(By)), fold_of(By, _), scalar_operand(Last, Side, Total),
    scalar(Total, _, accumulator(Store)), scalar_operand(Last, 1 - Side, Step), not reads_accumulator(Step).

% A start that is not neutral is one more term. The extremes of a dtype are as good as infinite.
neutral_start(add, 0; mul, 1).
neutral_start(maximum, (float("-inf"); float("-3.4028235e+38"); float("-3.3895314e+38"))).
neutral_start(minimum, (float("inf"); float("3.4028235e+38"); float("3.3895314e+38"))).
starts_neutral(Store) :- folds_by(Store, By, _), starts_at(Store, Number), neutral_start(By, Number).
defines(Store, named(after(Store))) :- starts_neutral(Store).
defines(Store, (By, named(after(Store)), lit(Number))) :-
    folds_by(Store, By, _), starts_at(Store, Number), not starts_neutral(Store).
defines(Store, (By, named(after(Store)), Term)) :-
    folds_by(Store, By, _), starts_from(Store, Term), not starts_at(Store, _).

% slides(Store, Load): a subscript of this load adds a folded loop to one that is stored.
uncast(Step, Step) :- folds_by(_, _, Step).
uncast(Step, Step) :- sum_of_products(_, _, Step).
uncast(Step, Other) :- uncast(Step, Cast), scalar(Cast, _, apply(cast)), scalar_operand(Cast, 0, Other).
slides(Store, Load) :-
    scalar(Store, Nest, store), scalar(Load, Nest, load(_)), subscript(Load, _, Index), folded_loop(Store, Inner, _),
    summand(Index, whole, digit(Inner, _, _), _), summand(Index, whole, digit(Outer, _, _), _),
    stored_axis(Store, Outer, _).

% What is left is a plain reduction. It keeps its axes if the tensor has room for them.
reduces_step(Store, Name, (Step, whole)) :-
    folds_by(Store, By, Step), fold_of(By, Name), not is_product(Store), not is_convolution(Store), not is_pool(Store).
is_filled(Visit) :- reduces_step(_, _, Visit).
folded_total(Store, Count) :- reduces_step(Store, _, _), Count = #count { Loop : folded_loop(Store, Loop, _) }.
sized_list(folded(Store), Count) :- folded_total(Store, Count), Count > 0.
list_entry(folded(Store), Place, Loop - Count) :-
    reduces_step(Store, _, Visit), visit_loops(Visit, Count), folded_loop(Store, Loop, _),
    Place = #count { Other : folded_loop(Store, Other, _), Other < Loop }.
keeps_loops(Store) :- reduces_step(Store, _, Visit), visit_loops(Visit, Count), access_rank((Store, whole), Count).
defines(before(Store), with((Name, named(filled(Visit))), axes, Axes)) :-
    reduces_step(Store, Name, Visit), as_tuple(folded(Store), Axes), keeps_loops(Store).
defines(before(Store), with(with((Name, named(filled(Visit))), axes, Axes), keepdims, 0)) :-
    reduces_step(Store, Name, Visit), as_tuple(folded(Store), Axes), not keeps_loops(Store).
relayout(Store, Count - Folded, Rank) :-
    folded_total(Store, Folded), not keeps_loops(Store), visit_loops((Store, whole), Count),
    access_rank((Store, whole), Rank).
sends(Store, Loop - Before, Axis) :-
    folded_total(Store, _), not keeps_loops(Store), stored_axis(Store, Loop, Axis),
    Before = #count { Other : folded_loop(Store, Other, _), Other < Loop }.

%%% Products of matrices

sum_of_products(Store, Side, Step) :-
    folds_by(Store, add, Product), scalar(Product, _, apply(mul)), scalar_operand(Product, Side, Step).
factor_varies(Store, Side, Loop) :- sum_of_products(Store, Side, Step), varies((Step, whole), Loop).

% Both sides run along all that is summed, and one has an axis of its own. Without that it is a sum of squares, or such.
is_lopsided(Store) :-
    sum_of_products(Store, Side, _), folded_loop(Store, Loop, Extent), Extent != 1,
    not factor_varies(Store, Side, Loop).
is_lopsided(Store) :-
    sum_of_products(Store, _, _), stored_axis(Store, Loop, _), not factor_varies(Store, _, Loop),
    not visit_extent((Store, whole), Loop, 1).
is_product(Store) :-
    factor_varies(Store, Side, Own), not factor_varies(Store, 1 - Side, Own), stored_axis(Store, Own, _),
    folded_loop(Store, Summed, _), factor_varies(Store, 0, Summed), factor_varies(Store, 1, Summed),
    not is_lopsided(Store), not is_convolution(Store).
product_factor(Store, Side, (Step, whole)) :- is_product(Store), sum_of_products(Store, Side, Step).
is_compacted(Visit) :- product_factor(_, _, Visit).

loop_letter(0, "a"; 1, "b"; 2, "c"; 3, "d"; 4, "e"; 5, "f"; 6, "g"; 7, "h"; 8, "i"; 9, "j"; 10, "k"; 11, "l").
sized_list(letters(Visit), Count) :- product_factor(_, _, Visit), compact_rank(Visit, Count).
list_entry(letters(Visit), Place, Letter) :-
    product_factor(_, _, Visit), compact_axis(Visit, Loop, Place), loop_letter(Loop, Letter).
product_axis(Store, Loop, Axis) :- is_product(Store), stored_axis(Store, Loop, Axis), factor_varies(Store, _, Loop).
product_place(Store, Loop, Axis, Place) :-
    product_axis(Store, Loop, Axis), Place = #count { Other : product_axis(Store, _, Other), Other < Axis }.
product_rank(Store, Count) :- is_product(Store), Count = #count { Loop : product_axis(Store, Loop, _) }.
sized_list(letters(Store), Count) :- product_rank(Store, Count).
list_entry(letters(Store), Place, Letter) :- product_place(Store, Loop, _, Place), loop_letter(Loop, Letter).
defines(before(Store), with((matmul, named(after(compact(A))), named(after(compact(B)))), contraction, Form)) :-
    product_factor(Store, 0, A), product_factor(Store, 1, B), as_tuple(letters(A), Left), as_tuple(letters(B), Right),
    as_tuple(letters(Store), Result), Form = ("einsum", Left, Right, Result).
relayout(Store, Count, Rank) :- product_rank(Store, Count), access_rank((Store, whole), Rank).
sends(Store, Place, Axis) :- product_place(Store, _, Axis, Place).

%%% Convolutions and pools. No attribute says how their windows lie, so those are unaccounted

convolves(Store, Input, Filters) :-
    sum_of_products(Store, Side, A), uncast(A, Input), slides(Store, Input), sum_of_products(Store, 1 - Side, B),
    uncast(B, Filters), is_plain_load((Filters, whole)).
is_convolution(Store) :- convolves(Store, _, _).

% The channels lie along the last axis that the filters have too.
filtered_axis(Store, Axis - Rank) :-
    convolves(Store, _, Filters), varies((Filters, whole), Loop), stored_axis(Store, Loop, Axis),
    access_rank((Store, whole), Rank).
filtered_axis(Store, unknown) :-
    convolves(Store, _, Filters), #false : varies((Filters, whole), Loop), stored_axis(Store, Loop, _).
defines(after(Store), with(with((conv, X, W), channel_axis, Axis), unstated, "windows")) :-
    convolves(Store, Input, Filters), scalar(Input, _, load(X)), scalar(Filters, _, load(W)),
    Axis = #max { Some : filtered_axis(Store, Some) }.

pool_of(add, sum_pool; maximum, max_pool).
pooled_load(Store, Name, Load) :- folds_by(Store, By, Step), pool_of(By, Name), uncast(Step, Load), slides(Store, Load).
is_pool(Store) :- pooled_load(Store, _, _).
defines(after(Store), with((Name, X), unstated, "windows")) :- pooled_load(Store, Name, Load), scalar(Load, _, load(X)).
