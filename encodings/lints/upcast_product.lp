% A product that is computed in 32 bits from 16-bit operands.
%
% Message: both operands were cast up from 16 bits
% Why: Matrix units multiply 16-bit floats several times as fast, and can still add in 32 bits. The casts also copy
%   both operands. A processor with no such unit gains nothing.
% Fix: Multiply the 16-bit values, and ask for a 32-bit result, as JAX's preferred_element_type does.
% Reports:
%   (float16[2,2] x, float16[2,2] w) => (float[2,2] y) {
%     a = Cast <to = 1> (x)  b = Cast <to = 1> (w)  t = Transpose(b)  y = MatMul(a, t) }
% Passes:
%   (float[2,2] x, float16[2,2] w) => (float[2,2] y) { b = Cast <to = 1> (w)  y = MatMul(x, b) }

is_half(Value) :- dtype(Value, ("float16"; "bfloat16")).
is_full(Value) :- dtype(Value, ("float32"; "float64")).
cast_up(Value, Value) :- node(Value, cast, Operand), is_half(Operand), is_full(Value).
cast_up(Value, Cast) :- cast_up(Operand, Cast), node(Value, (reshape; transpose; broadcast; slice; identity), Operand).

factors(Value, Left, Right) :- node(Value, matmul, Left, Right).
factors(Value, Left, Right) :- node(Value, (conv; conv_transpose), Left, Right, Bias).
left_cast(Value, Cast, Right) :- factors(Value, Left, Right), cast_up(Left, Cast).
both_cast(Value, First, Second) :- left_cast(Value, First, Right), cast_up(Right, Second).
upcast(Op, First; Op, Second) :- both_cast(Value, First, Second), node_op(Value, Op).

finding(upcast_product, Op) :- upcast(Op, Cast).
involves(upcast_product, Op, Other) :- upcast(Op, Cast), maker(Cast, Other).
undecided(upcast_product, Op, "a dtype") :-
    node(Value, cast, Operand), maker(Value, Op), reader(Operand, Op), not dtype(Operand, _), is_full(Value).
