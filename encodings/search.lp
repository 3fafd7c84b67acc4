% What the search for the least answer sets adds to choice.lp.
#defined member/2. #defined passed/2.

% Under --disjoint, the search marks the ops of each match that it takes.
#external taken(Op) : member("this", Op).
#external taken(Op) : passed("this", Op).
:- taken(Op), member("this", Op).
:- taken(Op), passed("this", Op).

% Try early ops first. This only saves time: the search still proves that no earlier op would do.
#heuristic at_or_before(Position, Op). [1000 - Position, true]
