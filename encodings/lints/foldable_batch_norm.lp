% A batch norm that could be folded into the convolution before it.
%
% Message: it could be folded into the convolution
% Why: Outside training it only scales and shifts each channel, which the convolution's weights and bias can do at no
%   cost. On its own, it reads and writes the whole tensor.
% Fix: Fold it in before you export. --fix does so for ONNX, which changes the numbers only by rounding.
% Reports:
%   (float[1,1,3] x) => (float[1,1,3] y) <float[1,1,1] w = {2}, float[1] c = {3}> {
%     p = Conv(x, w)  y = BatchNormalization(p, c, c, c, c) }
% Passes:
%   (float[1,1,3] x) => (float[1,1,3] p, float[1,1,3] y) <float[1,1,1] w = {2}, float[1] c = {3}> {
%     p = Conv(x, w)  y = BatchNormalization(p, c, c, c, c) }
%
% Builds on ../idioms. is_shared(Value): more than one op reads this convolution's result, or it is returned.
#defined is_shared/1.

could_fold(Id, Result) :-
    instance(Id, conv_bn, Result), conv_bn(Id, Result, Core, _), not is_shared(Core), not is_fused(Id),
    not node_attribute(Result, training, _).

finding(foldable_batch_norm, at(Result)) :- could_fold(Id, Result).
involves(foldable_batch_norm, at(Result), at(Value)) :-
    could_fold(Id, Result), has_member(Id, Value), not conv_bn(Id, Result, Value, _).
