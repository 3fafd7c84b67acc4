% Puts the ops that a device supports into as few regions as close no cycle.
% A node is an op, or the ops of matches that overlap. Reads supported(Node), inputs(Node, Count) and
% input(Node, Index, Earlier), and gives region(Node, Level).
#defined supported/1. #defined inputs/2. #defined input/3.

% A path that leaves the device can only come back to it in a later region.
leaves(Node, Index, Earlier, 1) :- input(Node, Index, Earlier), supported(Earlier), not supported(Node).
leaves(Node, Index, Earlier, 0) :- input(Node, Index, Earlier), not leaves(Node, Index, Earlier, 1).

% A node's level is the most times that any path to it has left the device. No fewer regions than levels would do.
% The greatest is taken one input at a time, so that each node gets one atom, however many levels there are.
brings(Node, Index, Level + Step) :- level(Earlier, Level), leaves(Node, Index, Earlier, Step).
greatest(Node, 0, 0) :- inputs(Node, Count).
greatest(Node, Index + 1, (Level + Other + |Level - Other|) / 2) :-
    greatest(Node, Index, Level), brings(Node, Index, Other).
level(Node, Level) :- greatest(Node, Count, Level), inputs(Node, Count).

region(Node, Level) :- level(Node, Level), supported(Node).
#show region/2.
