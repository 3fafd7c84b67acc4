% Which matches partition and rewrite take. Matches are numbered larger first, then in order.
#defined follows/3. #defined only_reads/2.
#defined reads/2. #defined writes/2. #defined covers/2. #defined extent/3. #defined edge/2. #defined supernode/2.

%%% Overlaps. follows(Match, Op, Earlier): Earlier is the last match before this one that covers Op.
%%% only_reads(Match, Op): the match leaves Op as it is. Passing the news down the line keeps this linear.

% By a match's turn, one that was taken covers the op.
covered(Match, Op) :- follows(Match, Op, Earlier), not skipped(Earlier).
covered(Match, Op) :- follows(Match, Op, Earlier), covered(Earlier, Op).

% By a match's turn, one that was taken changes the op.
changed(Match, Op) :- follows(Match, Op, Earlier), not skipped(Earlier), not only_reads(Earlier, Op).
changed(Match, Op) :- follows(Match, Op, Earlier), changed(Earlier, Op).

% Matches can share an op only if they all leave it as it is.
skipped(Match) :- changed(Match, _).
skipped(Match) :- covered(Match, Op), not only_reads(Match, Op).

%%% In-place writes. A place is a value together with those that share its memory.

% The match's ops would see the place change between them, which one fused op cannot.
crosses_write(Match, Op) :-
    reads(Match, Place), writes(Op, Place), extent(Match, First, Last),
    First < Op, Op < Last, not covers(Match, Op).

skipped(Match) :- crosses_write(Match, _).

%%% Cycles. edge/2 says what comes before what. supernode(Node, Match) is a node that exists
%%% only if the match is taken: what the match needs leads to it, and it leads to what the match makes.

is_supernode(Node) :- supernode(Node, _).

% Walk on from a match's supernode: through ordinary nodes, its own supernodes, and those of earlier matches taken.
reaches(Supernode, Node) :- supernode(Supernode, _), edge(Supernode, Node).
reaches(Supernode, Next) :- reaches(Supernode, Node), edge(Node, Next), not is_supernode(Node).
reaches(Supernode, Next) :-
    reaches(Supernode, Node), edge(Node, Next), supernode(Supernode, Match), supernode(Node, Match).
reaches(Supernode, Next) :-
    reaches(Supernode, Node), edge(Node, Next), supernode(Supernode, Match), supernode(Node, Earlier),
    Earlier < Match, not skipped(Earlier).

skipped(Match) :- supernode(Supernode, Match), reaches(Supernode, Supernode).
