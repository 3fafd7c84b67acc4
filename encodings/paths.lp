% through(): a value seen through any number of ops, along first operands.
% Reads one_of(Path, Kind) or any_kind(Path), call/6, and path_end/3 or path_start/3.
#defined one_of/2. #defined any_kind/1. #defined call/6.
#defined path_end/3. #defined path_start/3. #defined crosses/4.

% One step of a path: Op makes Outer from Inner.
hop(Path, Region, Outer, Inner, Op) :-
    one_of(Path, Kind), call(Op, Kind, Region, _, Outer, Inner), Outer != none, Inner != none.
hop(Path, Region, Outer, Inner, Op) :-
    any_kind(Path), call(Op, _, Region, _, Outer, Inner), Outer != none, Inner != none.

%%% Finding paths. They grow from the candidates for one end, never from all pairs.

inwards(Path, Region, End, End) :- path_end(Path, Region, End), End != none.
inwards(Path, Region, End, Inner) :- inwards(Path, Region, End, Outer), hop(Path, Region, Outer, Inner, _).

outwards(Path, Region, Start, Start) :- path_start(Path, Region, Start), Start != none.
outwards(Path, Region, Outer, Start) :- outwards(Path, Region, Inner, Start), hop(Path, Region, Outer, Inner, _).

through(Path, Region, Outer, Inner) :- inwards(Path, Region, Outer, Inner).
through(Path, Region, Outer, Inner) :- outwards(Path, Region, Outer, Inner).

%%% The ops that a match passes on its way from Outer to Inner.

on_the_way(Match, Path, Outer, Inner) :- crosses(Match, Path, Outer, Inner), Outer != Inner.
on_the_way(Match, Path, Next, Inner) :-
    on_the_way(Match, Path, Here, Inner), hop(Path, _, Here, Next, _), Next != Inner.
passed(Match, Op) :- on_the_way(Match, Path, Here, _), hop(Path, _, Here, _, Op).
