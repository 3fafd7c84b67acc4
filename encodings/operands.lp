% Commutative ops. Reads call(Op, Kind, Region, OperandCount, FirstResult, First, Second).
#defined call/7.

% The operands as written are 0, which sorts before the swapped 1.
swappable(Op, Kind, Region, Count, Result, 0, First, Second) :-
    call(Op, Kind, Region, Count, Result, First, Second).

% Swapping Mul(c, c) would give the same match again.
swappable(Op, Kind, Region, Count, Result, 1, Second, First) :-
    call(Op, Kind, Region, Count, Result, First, Second), First != Second.
