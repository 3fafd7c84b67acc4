% The logarithm of a softmax.
%
% Message: it takes the logarithm of a softmax
% Why: A small probability rounds to 0, whose logarithm is -inf, and its gradient is NaN.
% Fix: Use log-softmax. That changes the numbers where they were -inf, so --fix leaves it to you.
% Reports:
%   (float[2,4] x) => (float[2,4] y) { p = Softmax(x)  y = Log(p) }
% Passes:
%   (float[2,4] x) => (float[2,4] y) <float eps = {1e-9}> { p = Softmax(x)  g = Add(p, eps)  y = Log(g) }
%
% Builds on ../idioms.

logged(Value, Softmax) :- instance(Id, softmax, Softmax), unary(Value, log, Softmax).

finding(log_of_softmax, at(Value)) :- logged(Value, Softmax).
involves(log_of_softmax, at(Value), at(Softmax)) :- logged(Value, Softmax).
