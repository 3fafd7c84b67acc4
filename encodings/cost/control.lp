% Loops, branches and kernels: the ops whose cost is that of the ops inside them. Builds on kinds.lp.
%
% It gives role(Op, Role) for these, and for a loop:
%
%   trips(Op, Count)                       a count as in flops.lp, or content(Value) for the number that a value holds,
%                                          span(Start, Stop, Step), or `sliced` for the rows that the body takes in turn
%   carries(Op, Operand, Argument, Output) where its carried values start among its operands, and among the arguments
%                                          and outputs of its body. If Output is 1, the body first says whether to go on

role(Op, loop) :- stem(Op, ("while"; "statelesswhile"; "whileloop"; "loop"; "scan"; "mapimpl"; "for"; "forall")).
role(Op, loop) :- named(Op, ("scf"; "affine"), "parallel").
role(Op, branch) :- stem(Op, ("if"; "statelessif"; "cond"; "conditional"; "case"; "statelesscase"; "indexswitch")).
role(Op, block) :- stem(Op, ("executeregion"; "manualcomputation"; "namedcomputation"; "group"; "asyncstart")).

% A kernel runs as one piece, and what lies between its ops never reaches memory.
runs_whole(Op) :- stem(Op, ("fusion"; "dispatch"; "calltir"; "calltirinplace")).
runs_whole(Op) :- named(Op, "flow.dispatch", ("region"; "workgroups")).
role(Op, block) :- runs_whole(Op), not named(Op, "relax", _).

carries(Op, 0, 0, 0) :- stem(Op, ("while"; "statelesswhile")), not named(Op, "pd_op", _).
carries(Op, 1, 0, 1) :- named(Op, "pd_op", "while").
carries(Op, 2, 0, 0) :- named(Op, "higher_order", "whileloop").
carries(Op, 2, 2, 1) :- named(Op, "", "loop").
carries(Op, 3, 1, 0) :- named(Op, "scf", "for").

trips(Op, Count) :- stated_trips(Op, Count).
trips(Op, content(Count)) :- named(Op, "", "loop"), reads(Op, 0, Count).
trips(Op, span(content(Start), content(Stop), content(Step))) :-
    named(Op, "scf", "for"), reads(Op, 0, Start), reads(Op, 1, Stop), reads(Op, 2, Step).
trips(Op, sliced) :- named(Op, "higher_order", ("scan"; "mapimpl")).

% The last operand of ONNX's Scan is one that it scans.
scans(Op, Value) :- named(Op, "", "scan"), operand_total(Op, Count), reads(Op, Count - 1, Value).
scan_axis(Op, Axis) :-
    has(Op, "num_scan_inputs", Count), has(Op, "scan_input_axes", Axes), element(Axes, Count - 1, Axis).
trips(Op, size(Value, Axis)) :- scans(Op, Value), scan_axis(Op, Axis).
trips(Op, size(Value, 0)) :- scans(Op, Value), not scan_axis(Op, _).

% TensorFlow's older loops are cycles of plain ops, which count once.
is_flat_loop(Op) :- named(Op, "", "loopcond").
