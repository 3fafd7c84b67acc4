% --optimal: the matches that together cover the most ops.
% Reads covers(Match, Op), and only_reads/2, edge/2 and supernode/2 as selection.lp describes them.
#defined only_reads/2. #defined edge/2. #defined supernode/2.

{ taken(Match) } :- covers(Match, _).

% An op that a match changes belongs to no other.
is_shared(Op) :- only_reads(_, Op).
changed(Op) :- covers(_, Op), not is_shared(Op).
changed(Op) :- is_shared(Op), taken(Match), covers(Match, Op), not only_reads(Match, Op).
:- changed(Op), #count { Match : taken(Match), covers(Match, Op) } > 1.

% The graph stays acyclic with the supernodes of all the taken matches in it.
is_supernode(Node) :- supernode(Node, _).
#edge (Node, Next) : edge(Node, Next), not is_supernode(Node).
#edge (Node, Next) : edge(Node, Next), supernode(Node, Match), taken(Match).

% First, leave the fewest ops uncovered.
covered(Op) :- taken(Match), covers(Match, Op).
#minimize { 1@1, Op : covers(_, Op), not covered(Op) }.

% Matches of three ops each leave two of twenty uncovered. Search would take exponentially long to learn that,
% so remainder/1 states it: the number of ops, modulo the greatest common divisor of the matches' sizes.
% Shared ops count in neither.
:- remainder(Count), #count { Op : covers(_, Op), not is_shared(Op), not covered(Op) } < Count.

% Then prefer each match to all later ones, so that exactly one choice is best.
#minimize { 1@-Match, Match : covers(Match, _), not taken(Match) }.
