% The attributes of nodes, as patterns see them. Builds on functions.lp.
%
% A number that the rules cannot hold is an expression, which Python works out: value(Value), `one`, by(Expression, How)
% with How as in scaled/5, both(Expression, Expression), or inverse_root(Log) of a size.

has_operation(Value, Operation) :- node(Value, Operation, Operand).
has_operation(Value, Operation) :- node(Value, Operation, Left, Right).
has_operation(Value, Operation) :- node(Value, Operation, First, Second, Third).
has_operation(Value, Operation) :- node(Value, Operation, First, Second, Third, Fourth).
has_operation(Value, Operation) :- node(Value, Operation, Input, Weight, Bias, Mean, Variance, Eps).

node_operand(Value, 0, Operand) :- node(Value, Operation, Operand), Operation != concat.
node_operand(Value, Index, Operand) :- joined(Value, Index, Operand).
node_operand(Value, 0, Left; Value, 1, Right) :- node(Value, Operation, Left, Right).
node_operand(Value, 0, First; Value, 1, Second; Value, 2, Third) :- node(Value, Operation, First, Second, Third).
node_operand(Value, 0, First; Value, 1, Second; Value, 2, Third; Value, 3, Fourth) :-
    node(Value, Operation, First, Second, Third, Fourth).
node_operand(Value, 0, Input; Value, 1, Weight; Value, 2, Bias; Value, 3, Mean; Value, 4, Variance; Value, 5, Eps) :-
    node(Value, Operation, Input, Weight, Bias, Mean, Variance, Eps).

% stated_attribute(Value, Key, Term). An option that it lacks is at its default.
stated_attribute(Value, Key, Term) :-
    node_attribute(Value, Key, Term), has_operation(Value, Operation), option(Operation, Key, _), Key != axes.
stated_attribute(Value, Key, Term) :- unaccounted(Value, Key, Term).
stated_attribute(Value, "operand written in place", 1) :- stale_read(Value).

epsilon(Value, Eps) :- node(Value, rms_norm, Input, Weight, Eps).
epsilon(Value, Eps) :- node(Value, (layer_norm; group_norm; instance_norm), Input, Weight, Bias, Eps).
epsilon(Value, Eps) :- node(Value, batch_norm, Input, Weight, Bias, Mean, Variance, Eps).
stated_attribute(Value, eps, value(Eps)) :- epsilon(Value, Eps), is_number(Eps).
stated_attribute(Value, eps, none) :- epsilon(Value, Eps), not is_number(Eps).

head_width(Value, Log) :-
    node(Value, attention, Query, Key, Values, Mask), not has_key_stated(Value, heads),
    not has_key_stated(Value, projected), shape(Query, Shape), size(Shape, -1, Log), Log < symbolic.
stated_attribute(Value, scale, inverse_root(Log)) :- head_width(Value, Log), not has_key_stated(Value, scale).

%%% Axes count from the end, wherever that can be known

works_along(Value, Step) :- reduction_of(Value, Operand), by_form(Value, Operand, Step).
works_along(Value, Step) :- inner_step(Value, Operand, Step).
input_of_axes(Value, Operand) :- reduction_of(Value, Operand).
input_of_axes(Value, Operand) :- normalises(Value, Operand).

% A set of axes is named for the step or the path that reduces them.
axis_set(Step) :- works_along(Value, Step).
axis_in(by(Form, Rank), Axis) :- axis_set(by(Form, Rank)), reduces(Form, Rank, Axis).
axis_in(unranked(Form), Axis) :- axis_set(unranked(Form)), axis_entry(Form, Index, Axis).
axis_in(unranked(reduce(from(First), Keeps)), First .. -1) :- axis_set(unranked(reduce(from(First), Keeps))), First < 0.
axis_set(Path) :- reported_path(Path).
axis_in(Path, Axis) :- reported_path(Path), summed_axis(Path, Axis), not guesses(Path).
axis_in(Path, Axis + top_rank * (-2 * Axis / (top_rank + 1))) :-
    reported_path(Path), summed_axis(Path, Axis), guesses(Path).
#defined reported_path/1. #defined summed_axis/2.

nth_axis(Set, Index, Axis) :- axis_in(Set, Axis), Index = #count { Other : axis_in(Set, Other), Other < Axis }.
first_axes(Set, 0, ()) :- axis_set(Set).
first_axes(Set, 1, (Axis,)) :- nth_axis(Set, 0, Axis).
first_axes(Set, 2, (First, Axis)) :- first_axes(Set, 1, (First,)), nth_axis(Set, 1, Axis).
first_axes(Set, 3, (First, Second, Axis)) :- first_axes(Set, 2, (First, Second)), nth_axis(Set, 2, Axis).
first_axes(Set, 4, (First, Second, Third, Axis)) :- first_axes(Set, 3, (First, Second, Third)), nth_axis(Set, 3, Axis).
first_axes(Set, 5, (First, Second, Third, Fourth, Axis)) :-
    first_axes(Set, 4, (First, Second, Third, Fourth)), nth_axis(Set, 4, Axis).
axes_attribute(Set, axes, Axes) :- first_axes(Set, Count, Axes), not nth_axis(Set, Count, _).
axes_attribute(Set, axis, Axis) :- axes_attribute(Set, axes, (Axis,)).
stated_attribute(Value, Key, Term) :- works_along(Value, Set), axes_attribute(Set, Key, Term).

%%% What Python needs to work a number out: number_step(Value, Operation, Left, Right)

number_step(Value, numeral, number(Term), none) :- numeral(Value, Term), is_number(Value).
number_step(Value, identity, Operand, none) :- is_number(Operand), view(Value, Operand).
number_step(Value, Operation, Operand, none) :-
    is_number(Operand), node(Value, Operation, Operand), is_number(Value), not view(Value, Operand), not is_size(Value).
number_step(Value, Operation, Left, Right) :-
    numbers(Value, Operation, _, _), is_number(Value), node(Value, Operation, Left, Right).
number_step(Value, size, number(Log), none) :- is_size(Value), number(Value, 1, Log).
is_size(Value) :- lone_amount(Value, Log), not integers(Value, 0, _), not is_derived(Value).

% A value inside an op goes by the op's result, if only views lie between.
#defined shares_op/2.
is_inner(inner(Op, Term)) :- shares_op(inner(Op, Term), Op).
given_as(Inner, Value) :- is_inner(Inner), view(Value, Inner), not is_inner(Value).
given_as(Inner, Value) :- given_as(Outer, Value), view(Outer, Inner), is_inner(Inner).
