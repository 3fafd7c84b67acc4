% Work in floats between the integer parts of a quantised model.
%
% Message: it computes in floats, between integer ops
% Why: The tensor is converted on the way in and out, and an integer-only accelerator must hand it back to the host.
% Fix: Quantise these ops too, or replace them with ops that have integer kernels.
% Reports:
%   (uint8[2,2] x, uint8[2,2] w) => (uint8[2,2] y) <float s = {0.5}, uint8 z = {3}> {
%     p = QLinearMatMul(x, s, z, w, s, z, s, z)  d = DequantizeLinear(p, s, z)
%     e = Erf(d)  y = QuantizeLinear(e, s, z) }
%   (uint8[2,2] x, float[2,2] w) => (uint8[2,2] y) <float s = {0.5}, uint8 z = {3}> {
%     d = DequantizeLinear(x, s, z)  p = MatMul(d, w)  y = QuantizeLinear(p, s, z) }
% Passes:
%   (uint8[2,2] x, uint8[2,2] w) => (uint8[2,2] y) <float s = {0.5}, uint8 z = {3}> {
%     d = DequantizeLinear(x, s, z)  e = DequantizeLinear(w, s, z)  p = MatMul(d, e)  y = QuantizeLinear(p, s, z) }

% A quantiser that also finds its scale belongs to a model that is meant to compute in floats.
is_real(Value) :- lone(Value, dequantize, Stored).
is_real(Value) :- is_real(Operand), lone(Value, (reshape; transpose), Operand).
quantizer(Op, Operand) :- lone(Value, quantize, Operand), maker(Value, Op), not result(Op, 1, _).
is_float(Value) :- dtype(Value, ("float16"; "bfloat16"; "float32"; "float64")).
in_floats(Op) :- maker(Value, Op), is_float(Value), not lone(Value, dequantize, _).

% Where each op is wrapped in a dequantiser and a quantiser, the runtime fuses the three, so floats prove nothing.
is_integer_work(Value) :- maker(Value, Op), is_packed(Value), reads_packed(Op), shares_op(Value, Op).
is_integer_work(Value) :- is_integer_work(Operand), node(Value, Operation, Operand), is_packed(Value).
after(Value, integers) :- lone(Value, dequantize, Stored), is_integer_work(Stored).
after(Value, wrapper) :- lone(Value, dequantize, Stored), not is_constant(Stored).
reaches(Op, Start) :- after(Value, Start), reader(Value, Op), in_floats(Op).
after(Value, Start) :- reaches(Op, Start), maker(Value, Op).
is_before(Value) :- quantizer(Op, Value).
is_before(Value) :- is_between(Op), reader(Value, Op).
is_between(Op) :- is_before(Value), maker(Value, Op), reaches(Op, wrapper).

wasted(float_island, Op) :- is_between(Op), reaches(Op, integers).

% There, only a product with an operand that is not quantised is sure to stay in floats.
has_float_factor(Value) :- node(Value, matmul, Left, Right), not is_real((Left; Right)).
has_float_factor(Value) :- node(Value, (conv; conv_transpose), Left, Right, Bias), not is_real((Left; Right)).
wasted(float_island, Op) :- has_float_factor(Value), node_op(Value, Op), is_between(Op).
