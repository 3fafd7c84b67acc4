% A norm whose epsilon is 0, or subnormal in the dtype that it is added in.
%
% Message: its epsilon is {fault}
% Why: A row of equal numbers, such as padding, is then divided by 0 and gives NaN. Some devices flush a subnormal
%   number to 0. In float16 that is any below 6.1e-05.
% Fix: Add the epsilon in float32, or raise it.
% Reports:
%   (float16[2,4] x) => (float16[2,4] y) <int64[1] last = {-1}, float16 eps = {17}> {
%     s = Mul(x, x)  m = ReduceMean(s, last)  g = Add(m, eps)  r = Sqrt(g)  y = Div(x, r) }
%   (float[2,4] x, float[4] w) => (float[2,4] y) { y = LayerNormalization <epsilon = 0.0> (x, w) }
% Passes:
%   (float16[2,4] x, float16[4] w) => (float16[2,4] y) { y = LayerNormalization <epsilon = 1e-12> (x, w) }
%
% Builds on ../idioms. value_dtype(Value, Name) holds for each sum and maximum whose dtype is known.
#defined value_dtype/2.

% The power of two of each dtype's least normal number.
least_normal("float16", -14; ("bfloat16"; "float32"), -126).

norm_divisor(Result, Kind, Eps) :- any_norm(Id), Id = norm(Result, divisor(Kind, Eps, _, _), _, _), not is_extended(Id).
guards_statistic(Sum, Kind, Eps) :- guarded(Sum, Origin, Eps, _), statistic(Origin, Kind).
guards_statistic(Sum, Kind, Eps) :- guarded(Sum, Origin, Eps, _), bare_root(Origin, Kind).
adds_epsilon(Sum, Eps, Result) :- norm_divisor(Result, Kind, Eps), guards_statistic(Sum, Kind, Eps).

epsilon_size(Sum, Result, Log) :- adds_epsilon(Sum, Eps, Result), number(Eps, 1, Log).
underflows(Sum, Result, Dtype) :-
    epsilon_size(Sum, Result, Log), value_dtype(Sum, Dtype), least_normal(Dtype, Power), Log < Power * doubling.
finding(eps_underflow, at(Sum)) :- underflows(Sum, Result, Dtype).
involves(eps_underflow, at(Sum), at(Result)) :- underflows(Sum, Result, Dtype).
mentions(eps_underflow, at(Sum), fault, ("too small for", Dtype)) :- underflows(Sum, Result, Dtype).

% The idioms look through x + 0, so such a norm has no epsilon at all.
adds_zero(Sum, Origin) :- neutral(Sum, Operand), node(Sum, add, _, _), origin(Operand, Origin).
zero_guard(Sum, Kind) :- adds_zero(Sum, Origin), statistic(Origin, Kind).
zero_guard(Sum, Kind) :- adds_zero(Sum, Origin), bare_root(Origin, Kind).
lacks_epsilon(Result, Kind) :- norm_divisor(Result, Kind, none), instance(_, (layer_norm; rms_norm), Result).
has_zero_epsilon(Result) :- lacks_epsilon(Result, Kind).
involves(eps_underflow, at(Result), at(Sum)) :- lacks_epsilon(Result, Kind), zero_guard(Sum, Kind).

% A fused op does not say which dtype it adds in.
fused_epsilon(Value, Eps) :- node(Value, rms_norm, _, _, Eps).
fused_epsilon(Value, Eps) :- node(Value, (layer_norm; group_norm; instance_norm), _, _, _, Eps).
fused_epsilon(Value, Eps) :- node(Value, batch_norm, _, _, _, _, _, Eps).
has_zero_epsilon(Value) :- fused_epsilon(Value, Eps), zero(Eps).
finding(eps_underflow, at(Value)) :- has_zero_epsilon(Value).
mentions(eps_underflow, at(Value), fault, "0") :- has_zero_epsilon(Value).

undecided(eps_underflow, at(Sum), "a constant's number") :- adds_epsilon(Sum, Eps, Result), not is_number(Eps).
undecided(eps_underflow, at(Sum), "a dtype") :-
    epsilon_size(Sum, Result, Log), Log < -14 * doubling, not value_dtype(Sum, _), not is_inner(Sum).
