% Arithmetic on sizes that are known before the model runs.
%
% Message: it works out sizes that are known already
% Why: Each of these small ops costs a dispatch, and on an accelerator it may wait for the device. They also hide the
%   shapes from a compiler.
% Fix: Store the sizes. --fix does so for ONNX.
% Reports:
%   (float[2,3] x, float[6] z) => (float[2,3] y) { s = Shape(x)  y = Reshape(z, s) }
%   (float[n,3] x) => (int64 y) <int64 i = {1}> { s = Shape(x)  g = Gather(s, i)  y = Mul(g, g) }
% Passes:
%   (float[n,3] x) => (int64 y) <int64 i = {0}> { s = Shape(x)  g = Gather(s, i)  y = Mul(g, g) }
%   (float[n,3] x) => (int64[1] y, int64[1] z) { s = Shape(x)  y, z = Split <num_outputs = 2> (s) }
%   (float[9] x, int64[1] n) => (int64[1] y) <int64[1] z = {0}> { c = Slice(x, z, n)  y = Shape(c) }

% Some of a list of sizes may be known where others are not.
lists_sizes(Value) :- lone(Value, shape, Operand).
lists_sizes(Value) :- lists_sizes(List), lone(Value, (slice; reshape; cast; identity), List).
lists_sizes(Value) :- lists_sizes(List), node(Value, gather, List, _), is_lone(Value).
lists_sizes(Value) :- lists_sizes(List), joined(Value, _, List), is_lone(Value).
is_told(Value) :- lists_sizes(Value), holds_sizes(Value), dtype(Value, _).

% torch's exporter makes a list of ones as long as a shape, to find each -1 in that.
is_told(Value) :- op(Op, "ConstantOfShape", _), maker(Value, Op), holds_sizes(Value).

may_be_known(Value) :- is_constant(Value).
may_be_known(Value) :- is_told(Value).
may_be_known(Value) :- is_foldable(Op), maker(Value, Op).
is_open(Value) :- reader(Value, Op), not may_be_known(Value).
is_open(Value) :- reads_open(Op), maker(Value, Op), not is_told(Value).
reads_open(Op) :- is_open(Value), reader(Value, Op).

% An op stays if only some of its results are known, such as a split of a shape.
gives_untold(Op) :- lists_sizes(Value), maker(Value, Op), not is_told(Value).
follows(Op) :- is_told(Value), maker(Value, Op), not gives_untold(Op).
from_sizes(Value) :- is_told(Value).
from_sizes(Value) :- follows(Op), maker(Value, Op).
follows(Op) :- from_sizes(Value), reader(Value, Op), is_foldable(Op), not reads_open(Op).

wasted(known_shape, Op) :- follows(Op), not is_excused(Op).
folds(known_shape, Value) :- leaves(known_shape, Value).
told(known_shape, Value) :- is_told(Value).
undecided(known_shape, Op, "a shape") :- lone(Value, shape, Operand), maker(Value, Op), not open_sizes(Operand, _).
