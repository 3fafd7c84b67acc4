% A spelled-out softmax that does not take the greatest term away first.
%
% Message: it takes exp without first taking the greatest away
% Why: exp overflows past 88 in float32, and past 11 in float16. The softmax is then NaN.
% Fix: Use the fused softmax, or subtract the greatest term along the same axis.
% Reports:
%   (float[2,4] x) => (float[2,4] y) <int64[1] last = {-1}> { e = Exp(x)  s = ReduceSum(e, last)  y = Div(e, s) }
% Passes:
%   (float[2,4] x) => (float[2,4] y) <int64[1] last = {-1}> {
%     m = ReduceMax(x, last)  d = Sub(x, m)  e = Exp(d)  s = ReduceSum(e, last)  y = Div(e, s) }
%
% Builds on ../idioms.

is_unguarded(Id, Result) :- instance(Id, softmax, Result), Id = softmax(_, _).

% An op that takes the logarithm of the sum of exponentials guards them itself.
is_unguarded(by_logarithm(Result), Result) :-
    instance(by_logarithm(Result), softmax, Result), softmax(by_logarithm(Result), Result, Sum, _),
    exponential_sum(Sum, Argument, none), not stabilised(Argument, _), not is_inner(Sum).

finding(unstable_softmax, at(Result)) :- is_unguarded(Id, Result).
involves(unstable_softmax, at(Result), at(Value)) :- is_unguarded(Id, Result), has_member(Id, Value).
