% --disjoint: take the matches in order, and skip any that shares an op with one taken.
% follows(Match, Op, Earlier): Earlier is the last match before this one that covers Op.
% reuses(Match, Op): this is the first match to cover an op that an earlier pattern took.
#defined follows/3. #defined reuses/2.

% An op is gone by a match's turn if its last claimant took it, or found it gone already.
% Passing the news down the line keeps this linear, where comparing all pairs would not be.
gone(Match, Op) :- reuses(Match, Op).
gone(Match, Op) :- follows(Match, Op, Earlier), not skipped(Earlier).
gone(Match, Op) :- follows(Match, Op, Earlier), gone(Earlier, Op).

skipped(Match) :- gone(Match, _).
