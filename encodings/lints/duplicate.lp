% Work that repeats earlier work.
%
% Message: it repeats {first}
% Why: The same op on the same operands gives the same result, so the second is paid for in vain. Exporters often
%   rebuild a mask or a shape in each layer.
% Fix: Read the first result. --fix does so, which keeps that result in memory for longer. Ignore this rule if
%   your runtime wants a quantiser and a dequantiser for each reader.
% Reports:
%   (float[4] x) => (float[4] y) { a = Exp(x)  b = Exp(x)  y = Add(a, b) }
%   (float[4] x) => (float[4] y) <float c = {2}, float d = {2}> { a = Mul(x, c)  b = Mul(x, d)  y = Add(a, b) }
%   (int8[4] x) => (float[4] y) <float s = {2}> {
%     a = DequantizeLinear(x, s)  b = DequantizeLinear(x, s)  y = Add(a, b) }
%   (float x) => (float y) <float c = {2}> { a = Sqrt(c)  b = Sqrt(c)  y = Sum(x, a, b) }
% Passes:
%   (float[4] x) => (float[4] y) <float c = {2}, float d = {3}> { a = Mul(x, c)  b = Mul(x, d)  y = Add(a, b) }
%   (float[4] x) => (float[4] y) { a = RandomNormalLike(x)  b = RandomNormalLike(x)  y = Add(a, b) }
%   (float[4] x) => (float[4] y, float[4] z) { y = Identity(x)  z = Identity(x) }

% A value's class is the term that computes it. Equal constants have one class.
is_repeatable(Op) :- op_sort(Op, Sort), is_pure(Op), input(Op, 0, _).
has_term(Value) :- is_repeatable(Op), maker(Value, Op).
class(Value, constant(Number)) :- contents(Value, Number).
class(Value, Value) :- input(Op, Index, Value), not contents(Value, _), not has_term(Value).
input_class(Op, Index, Class) :- class(Value, Class), input(Op, Index, Value).

% The term takes in the inputs one by one. An op that reads memory after a write starts from another.
sort_in(Op, (Sort, Region)) :- op_sort(Op, Sort), op(Op, Kind, Region), is_repeatable(Op).
term_up_to(Op, 0, (Sort, Count)) :- sort_in(Op, Sort), writes_before(Op, Count).
term_up_to(Op, 0, Sort) :- sort_in(Op, Sort), not writes_before(Op, _).
next_input(Op, Index, Index + 1) :- input(Op, Index, Value).
takes_in(Op, Index, (Term, Class)) :- term_up_to(Op, Index, Term), input_class(Op, Index, Class).
term_up_to(Op, Next, Term) :- takes_in(Op, Index, Term), next_input(Op, Index, Next).
computes(Op, Term) :- term_up_to(Op, Count, Term), not next_input(Op, Count, Count + 1).
class(Value, (Term, Index)) :- computes(Op, Term), result(Op, Index, Value).

is_term(Term) :- computes(Op, Term).
first(Term, First) :- is_term(Term), First = #min { Op : computes(Op, Term) }.
repeats(Op, First) :- computes(Op, Term), first(Term, First), Op != First.

% To fill a tensor with one number is how some IRs state a constant. A compiler copies cheap steps into each kernel.
reads_more(Op) :- reader(Value, Op), not is_scalar(Value), not is_literal(Value).
fills(Op) :- node(Value, broadcast, Operand), maker(Value, Op), not reads_more(Op).
wasted(duplicate, Op) :- repeats(Op, First), not fills(Op), not is_excused(Op).
wasted(duplicate, Op) :- repeats(Op, First), multiplies(Op).
mentions(duplicate, Op, first, op(First)) :- repeats(Op, First).

first_result(Old, First, Index) :- repeats(Op, First), result(Op, Index, Old), leaves(duplicate, Old).
becomes(duplicate, Old, New) :- first_result(Old, First, Index), result(First, Index, New).
