% A tensor that is dequantised only to be quantised again.
%
% Message: it quantises what was just dequantised
% Why: The tensor is copied twice, once as floats. If the scales differ, it is also rounded twice.
% Fix: Give both sides one scale and zero point, and drop the pair. --fix drops an ONNX pair that has them already.
% Reports:
%   (int8[4] x) => (int8[4] y) <float s = {0.5}, int8 z = {3}> {
%     d = DequantizeLinear(x, s, z)  q = QuantizeLinear(d, s, z)  y = Abs(q) }
% Passes:
%   (float[4] x) => (float[4] y) <float s = {0.5}, int8 z = {3}> {
%     q = QuantizeLinear(x, s, z)  y = DequantizeLinear(q, s, z) }

again(Value, Real) :- lone(Value, quantize, Real), lone(Real, dequantize, Stored), not relocates(Value, Real).
requantizes(Op, Real) :- again(Value, Real), maker(Value, Op), not is_excused(Op).

finding(quantize_round_trip, Op) :- requantizes(Op, Real).
involves(quantize_round_trip, Op, Other) :- requantizes(Op, Real), maker(Real, Other).
