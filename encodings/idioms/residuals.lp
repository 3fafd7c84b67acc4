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
opaque_step(Value, Reader, 0) :- opaque_edge(Value, Reader), not is_dear(Value), not is_measure(Value).
opaque_step(Value, Reader, 1) :- opaque_edge(Value, Reader), is_dear(Value), not is_measure(Value).

%%% Where it ends

% No value has an earlier place than one that it is computed from. A value's place is its own number, unless
% result_place(Value, Place) says otherwise. What lies inside an op has that op's place, which is op_place(Op, Place).
% Every value's number is less than ().
#defined result_place/2. #defined op_place/2.
has_stated_place(Value) :- result_place(Value, Place).
counts_as(Value, 0, 0) :- has_stated_place(Value), not is_dear(Value), not is_fork(Value), not is_measure(Value).
needs_place(Value) :- counts_as(Value, Fork, Layer).
needs_place(Value) :- opaque_step(Value, Reader, Layer).
needs_place(Value) :- is_join(Class, Value).
place(Value, Value) :- needs_place(Value), Value < (), not has_stated_place(Value).
place(Value, Place) :- result_place(Value, Place).
place(Value, Place) :- op_place(Op, Place), shares_op(Value, Op).

% No branch of x lies beyond the last sum that adds x. Without that end, x would be followed through every later layer.
is_forked(Class) :- first_reader(Class, Origin, Reader).
join_place(Class, Place) :- is_join(Class, Value), place(Value, Place).
last_join(Class, Last) :- is_forked(Class), Last = #max { Place : join_place(Class, Place) }.

%%% The walk

% A state is (Class, Last, Forks, Layers). Layers is 1 once any has been passed.
reached((Class, Last, 0, 0), Reader) :- first_reader(Class, Origin, Reader), last_join(Class, Last).
reached((Class, Last, Forks, Layers), Reader) :-
    reached((Class, Last, Forks, Layers), Value), not is_special(Value), not Last < Value < (),
    not is_join(Class, Value), operand_of(Reader, Value).
reached((Class, Last, Forks + Fork, Layers ? Layer), Reader) :-
    reached((Class, Last, Forks, Layers), Value), counts_as(Value, Fork, Layer), Forks + Fork <= 3,
    place(Value, Place), Place <= Last, not is_join(Class, Value), operand_of(Reader, Value).
reached((Class, Last, Forks, Layers ? Layer), Reader) :-
    opaque_step(Value, Reader, Layer), reached((Class, Last, Forks, Layers), Value), place(Value, Place), Place <= Last.

is_branch(Class, Branch) :- addend(Class, Value, Origin, Branch), reached((Class, Last, Forks, 1), Branch).
is_branch(Class, Branch) :-
    addend(Class, Value, Origin, Branch), is_dear(Branch), reached((Class, Last, Forks, 0), Branch).
residual(Value, Origin, Branch) :- is_branch(Class, Branch), addend(Class, Value, Origin, Branch).
candidate(residual(Value, Origin), residual, Value, Value) :- residual(Value, Origin, Branch).
part(residual(Value, Origin), x, Origin; residual(Value, Origin), branch, Branch) :-
    detailed, residual(Value, Origin, Branch).
