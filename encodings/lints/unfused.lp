% An attention, a norm, a GELU or a rope that is spelled out over several ops or kernels.
%
% Message: {idiom} is spelled out
% Why: Each step writes its result to memory for the next to read. A runtime may fuse the steps when it loads the
%   model, and a fused op is not always faster, so measure.
% Fix: Call the fused op in the model's source, or run `logicmatch rewrite @fuse`.
% Reports:
%   (float[2,4] x) => (float[2,4] y) <int64[1] last = {-1}, float eps = {1e-5}> {
%     s = Mul(x, x)  m = ReduceMean(s, last)  g = Add(m, eps)  r = Sqrt(g)  y = Div(x, r) }
% Passes:
%   (float[2,4] x, float[4] w) => (float[2,4] y) { y = LayerNormalization(x, w) }
%
% Builds on ../idioms.

worth_fusing(attention; layer_norm; rms_norm; group_norm; gelu; rope).
spelled_out(Id, Idiom, Result) :- is_found(Id, Idiom, Result), worth_fusing(Idiom), not is_fused(Id).

finding(unfused, at(Result)) :- spelled_out(Id, Idiom, Result).
involves(unfused, at(Result), at(Value)) :- spelled_out(Id, Idiom, Result), has_member(Id, Value).
mentions(unfused, at(Result), idiom, Idiom) :- spelled_out(Id, Idiom, Result).
