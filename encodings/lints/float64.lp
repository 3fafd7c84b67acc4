% Arithmetic on tensors in float64.
%
% Message: it computes in float64
% Why: It moves twice the bytes of float32, most GPUs run it many times slower, and some devices lack it. It often
%   comes in by accident, with a NumPy array.
% Fix: Cast the array or the constant that brings it in to float32, unless the precision is needed.
% Reports:
%   (float[4] x) => (float[4] y) { d = Cast <to = 11> (x)  e = Exp(d)  y = Cast <to = 1> (e) }
% Passes:
%   (double[4] x) => (float[4] y) { f = Cast <to = 1> (x)  y = Exp(f) }

% One number in float64, such as a scale, costs nothing to speak of.
is_double(Value) :- dtype(Value, ("float64"; "complex128")), not elements(Value, 1).
only_moves(Op) :- node(Value, Operation, Operand), transparent(Operation), maker(Value, Op), not shares_op(Value, Op).
wasted(float64, Op) :- is_double(Value), maker(Value, Op), reader(_, Op), not only_moves(Op), not is_idle(Op).
undecided(float64, Op, "a dtype") :- node_op(Value, Op), maker(Value, Op), not dtype(Value, _), not elements(Value, 1).
