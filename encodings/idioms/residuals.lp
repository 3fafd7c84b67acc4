% Residual: x + branch, where at least one layer computes the branch from x. Builds on layers.lp.

addend(Class, Value, Origin, Branch) :-
    sum(Value, Origin, Branch), not is_stored(Branch), not is_number(Branch), not is_constant(Origin),
    not is_number(Origin), Origin != Branch, class(Origin, Class).
is_join(Class, Value) :- addend(Class, Value, Origin, Branch).
is_added(Class) :- addend(Class, Value, Origin, Branch).
added_value(Class, Origin) :- is_added(Class), class(Origin, Class), not is_transparent(Origin).

%%% Where the walk starts, and what it counts

% Follow x down from there, past a few other such values at most, and note when a layer has been passed.
is_dear(Value) :- is_layer(Value).
is_dear(Value) :- node(Value, attention, _, _, _, _).
fork_start(Class, Origin, Origin) :- added_value(Class, Origin).
fork_start(Class, Origin, View) :- fork_start(Class, Origin, Value), passes(View, Value).
first_reader(Class, Origin, Reader) :-
    fork_start(Class, Origin, Value), operand_of(Reader, Value), not is_transparent(Reader), not is_join(Class, Reader).
first_reader(Class, Origin, Reader) :- fork_start(Class, Origin, Value), opaque_edge(Value, Reader).
is_fork(Origin) :- first_reader(Class, Origin, Reader).
counts_as(Value, 0, 1) :- is_dear(Value), not is_fork(Value).
counts_as(Value, 1, 1) :- is_fork(Value), is_dear(Value).
counts_as(Value, 1, 0) :- is_fork(Value), not is_dear(Value).
is_special(Value) :- counts_as(Value, Fork, Layer).
is_special(Value) :- is_measure(Value).

%%% Where it ends

% Most dumps number their values in the order of computing. The edges through an op's inside count as one.
odd_edge(Operand, Value) :- operand_of(Value, Operand), Operand != none, not Operand < Value < ().
odd_edge(Operand, Value) :- opaque_edge(Operand, Value), not Operand < Value < ().
odd_edge(Operand, Value) :- odd_edge(Operand, inner(Op, Term)), Operand < (), odd_edge(inner(Op, Term), Value).
is_read_early(Operand) :- odd_edge(Operand, Value), Value < Operand < ().
is_unordered :- is_read_early(Value), operand_of(Value, Operand).
is_unordered :- is_read_early(Value), opaque_edge(Operand, Value).

% No branch of x lies beyond the last sum that adds x. Without that end, x would be followed through every later layer.
% Every value's number is less than (). In any order, the only sum is the last.
is_forked(Class) :- first_reader(Class, Origin, Reader).
last_join(Class, Last) :- is_forked(Class), Last = #max { Value : is_join(Class, Value); () : is_unordered }.
has_opaque_join(Class) :- is_join(Class, Value), opaque_edge(Value, Reader).
has_one_join(Class) :- has_opaque_join(Class), #count { Value : is_join(Class, Value) } = 1.
is_only_join(Class, Value) :- has_one_join(Class), is_join(Class, Value).

%%% The walk

% A state is (Class, Last, Forks, Layers). Layers is 1 once any has been passed.
reached((Class, Last, 0, 0), Reader) :- first_reader(Class, Origin, Reader), last_join(Class, Last).
reached((Class, Last, Forks, Layers), Reader) :-
    reached((Class, Last, Forks, Layers), Value), not is_special(Value), not is_join(Class, Value),
    operand_of(Reader, Value), not Last <= Reader < ().
reached((Class, Last, Forks + Fork, Layers ? Layer), Reader) :-
    reached((Class, Last, Forks, Layers), Value), counts_as(Value, Fork, Layer), Forks + Fork <= 3,
    not is_join(Class, Value), operand_of(Reader, Value), not Last <= Reader < ().
reached((Class, Last, Forks, Layers), Reader) :-
    opaque_edge(Value, Reader), reached((Class, Last, Forks, Layers), Value), not is_measure(Value),
    not is_only_join(Class, Value), not Last <= Reader < ().

is_branch(Class, Branch) :- addend(Class, Value, Origin, Branch), reached((Class, Last, Forks, 1), Branch).
is_branch(Class, Branch) :-
    addend(Class, Value, Origin, Branch), is_dear(Branch), reached((Class, Last, Forks, 0), Branch).
residual(Value, Origin, Branch) :- is_branch(Class, Branch), addend(Class, Value, Origin, Branch).
candidate(residual(Value, Origin), residual, Value, Value) :- residual(Value, Origin, Branch).
part(residual(Value, Origin), x, Origin; residual(Value, Origin), branch, Branch) :-
    detailed, residual(Value, Origin, Branch).
