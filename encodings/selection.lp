% Which matches partition and rewrite take. Matches are numbered larger first, then in order.
% disjoint.lp skips those that overlap one taken; this adds the two other reasons to skip.
#defined reads/2. #defined writes/2. #defined covers/2. #defined extent/3. #defined edge/2. #defined hub/2.

%%% In-place writes. A place is a value together with those that share its memory.

% The match's ops would see the place change between them, which one fused op cannot.
crosses_write(Match, Op) :-
    reads(Match, Place), writes(Op, Place), extent(Match, First, Last),
    First < Op, Op < Last, not covers(Match, Op).

skipped(Match) :- crosses_write(Match, _).

%%% Cycles. edge/2 says what comes before what. hub(Node, Match) is a node that exists
%%% only if the match is taken: what the match needs leads to it, and it leads to what the match makes.

is_hub(Node) :- hub(Node, _).

% Walk on from a match's hub: through ordinary nodes, its own hubs, and those of earlier matches taken.
reaches(Hub, Node) :- hub(Hub, _), edge(Hub, Node).
reaches(Hub, Next) :- reaches(Hub, Node), edge(Node, Next), not is_hub(Node).
reaches(Hub, Next) :- reaches(Hub, Node), edge(Node, Next), hub(Hub, Match), hub(Node, Match).
reaches(Hub, Next) :-
    reaches(Hub, Node), edge(Node, Next), hub(Hub, Match), hub(Node, Earlier),
    Earlier < Match, not skipped(Earlier).

skipped(Match) :- hub(Hub, Match), reaches(Hub, Hub).
