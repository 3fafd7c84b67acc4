% Builds tuples, and the reshapes and the transposition that move a tensor's axes. Read with common.lp.
%
%   sized_list(List, Count), list_entry(List, Index, Term)   give as_tuple(List, Tuple), for up to 8 entries
%   relayout(Job, Rank, NewRank), sends(Job, Axis, NewAxis)  define named(after(Job)) from named(before(Job))
%
% An axis that is not sent, and a place that none is sent to, has one element. A List and a Job hold their op.
#defined relayout/3. #defined sends/3.

%%% Tuples

list_start(List, 0, ()) :- sized_list(List, _).
list_start(List, 1, (A,)) :- list_entry(List, 0, A).
list_start(List, 2, (A, B)) :- list_start(List, 1, (A,)), list_entry(List, 1, B).
list_start(List, 3, (A, B, C)) :- list_start(List, 2, (A, B)), list_entry(List, 2, C).
list_start(List, 4, (A, B, C, D)) :- list_start(List, 3, (A, B, C)), list_entry(List, 3, D).
list_start(List, 5, (A, B, C, D, E)) :- list_start(List, 4, (A, B, C, D)), list_entry(List, 4, E).
list_start(List, 6, (A, B, C, D, E, F)) :- list_start(List, 5, (A, B, C, D, E)), list_entry(List, 5, F).
list_start(List, 7, (A, B, C, D, E, F, G)) :- list_start(List, 6, (A, B, C, D, E, F)), list_entry(List, 6, G).
list_start(List, 8, (A, B, C, D, E, F, G, H)) :- list_start(List, 7, (A, B, C, D, E, F, G)), list_entry(List, 7, H).
as_tuple(List, Tuple) :- sized_list(List, Count), list_start(List, Count, Tuple).
listed_as(Tuple, Index, Term) :- as_tuple(List, Tuple), list_entry(List, Index, Term).

%%% Axes are dropped, then put in order, then added

is_in_place(Job) :- relayout(Job, Rank, Rank), Axis = Place : sends(Job, Axis, Place).
defines(after(Job), named(before(Job))) :- is_in_place(Job).
sent_total(Job, Count) :- relayout(Job, _, _), not is_in_place(Job), Count = #count { Axis : sends(Job, Axis, _) }.

spare_axis(dropped(Job), Axis - Rank) :-
    sent_total(Job, _), relayout(Job, Rank, _), Axis = 0 .. Rank - 1, not sends(Job, Axis, _).
spare_axis(added(Job), Place - Rank) :-
    sent_total(Job, _), relayout(Job, _, Rank), Place = 0 .. Rank - 1, not sends(Job, _, Place).
sized_list(dropped(Job), Rank - Count) :- sent_total(Job, Count), relayout(Job, Rank, _), Count < Rank.
sized_list(added(Job), Rank - Count) :- sent_total(Job, Count), relayout(Job, _, Rank), Count < Rank.
list_entry(List, Index, Axis) :-
    spare_axis(List, Axis), Index = #count { Other : spare_axis(List, Other), Other < Axis }.

is_turned(Job) :- sends(Job, Axis, Place), sends(Job, Later, Earlier), Axis < Later, Earlier < Place.
sized_list(turned(Job), Count) :- is_turned(Job), sent_total(Job, Count).
list_entry(turned(Job), Index, From) :-
    is_turned(Job), sends(Job, Axis, Place), Index = #count { Other : sends(Job, _, Other), Other < Place },
    From = #count { Other : sends(Job, Other, _), Other < Axis }.

defines(dropped(Job), named(before(Job))) :- sent_total(Job, Rank), relayout(Job, Rank, _).
defines(dropped(Job), with((reshape, named(before(Job))), squeezes, Axes)) :- as_tuple(dropped(Job), Axes).
defines(turned(Job), named(dropped(Job))) :- sent_total(Job, _), not is_turned(Job).
defines(turned(Job), with((transpose, named(dropped(Job))), permutation, Order)) :- as_tuple(turned(Job), Order).
defines(after(Job), named(turned(Job))) :- sent_total(Job, Rank), relayout(Job, _, Rank).
defines(after(Job), with((reshape, named(turned(Job))), unsqueezes, Axes)) :- as_tuple(added(Job), Axes).
