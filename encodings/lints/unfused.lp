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
% Builds on ../idioms. read_in_kernel(Value): an op of the kernel that makes it reads it.
#defined read_in_kernel/1.

worth_fusing(attention; layer_norm; rms_norm; group_norm; gelu; rope).
spelled_out(Id, Idiom, Result) :- instance(Id, Idiom, Result), worth_fusing(Idiom), not is_fused(Id).
spelled_step(Id, Result, Value) :- spelled_out(Id, Idiom, Result), has_member(Id, Value).

% A step that is a number is no tensor in memory.
is_scattered(Id) :-
    spelled_step(Id, Result, Value), Value != Result, not read_in_kernel(Value), not is_inner(Value),
    not is_transparent(Value), not is_number(Value).

finding(unfused, at(Result)) :- is_scattered(Id), spelled_out(Id, Idiom, Result).
involves(unfused, at(Result), at(Value)) :- spelled_step(Id, Result, Value), is_scattered(Id).
mentions(unfused, at(Result), idiom, Idiom) :- is_scattered(Id), spelled_out(Id, Idiom, Result).
