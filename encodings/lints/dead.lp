% Work whose results reach no output.
%
% Message: no output needs it
% Why: A runtime that does not prune its graph does this work for nothing. It may also be a slip, such as a result
%   that the model's author forgot to use.
% Fix: Remove it, or use its result. --fix removes it, unless it holds a branch or a loop.
% Reports:
%   (float[4] x) => (float[4] y) { e = Exp(x)  unused = Neg(e)  y = Relu(x) }
% Passes:
%   (float[4] x) => (float[2] y) { y, unused = Split <num_outputs = 2> (x) }

is_needed(Value) :- returned(Value).
is_needed(Value) :- read_elsewhere(Value).
is_needed(Value) :- is_live(Op), reader(Value, Op).
is_live(Op) :- must_run(Op).
is_live(Op) :- is_needed(Value), maker(Value, Op).

is_unused(Op) :- op(Op, Kind, Region), not is_live(Op), not kernel_op(Op).
wasted(dead, Op) :- is_unused(Op), not lacks_outputs(Op).

% Where the dump names no outputs, each op that nothing reads may be one.
is_read(Op) :- lacks_outputs(Op), maker(Value, Op), reader(Value, _).
undecided(dead, Op, "its outputs") :- is_unused(Op), lacks_outputs(Op), not is_read(Op).
drops(dead, Op) :- wasted(dead, Op).
