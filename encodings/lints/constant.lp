% Work on constants alone.
%
% Message: it reads only constants
% Why: Its result is the same at every run. A runtime that does not fold constants works it out each time, and one
%   that does takes longer to load the model.
% Fix: Store the result. --fix does so for ONNX. A dequantised weight and a broadcast are left, as they save room.
% Reports:
%   (float[2,2] x) => (float[2,2] y) <float[2,2] w = {1,2,3,4}> { t = Transpose(w)  e = Exp(t)  y = MatMul(x, e) }
% Passes:
%   (float[2] x) => (float[2] y) <int8[2] w = {1,2}, float s = {0.5}> { d = DequantizeLinear(w, s)  y = Mul(x, d) }
%   (float[9] x) => (float[9] y) <float c = {2}, int64[1] s = {9}> { e = Expand(c, s)  y = Mul(x, e) }
%   (float[2] x, float[2] w) => (float[2] y) <float[2] w = {1,2}> { e = Exp(w)  y = Mul(x, e) }

may_be_constant(Value) :- is_constant(Value).
may_be_constant(Value) :- is_foldable(Op), maker(Value, Op).
varies(Value) :- reader(Value, Op), not may_be_constant(Value).
varies(Value) :- reads_variable(Op), maker(Value, Op).
reads_variable(Op) :- varies(Value), reader(Value, Op).

% An op that only has numbers written in its call is how its IR states a constant.
reads_tensor(Op) :- reader(Value, Op), not is_literal(Value).
wasted(constant, Op) :- is_foldable(Op), reads_tensor(Op), not reads_variable(Op), not is_excused(Op).
folds(constant, Value) :- leaves(constant, Value).
