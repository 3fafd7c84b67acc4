% Sees through the transparent nodes between the steps of a formula, and tells which values are the same.
% Builds on sizes.lp. It adds to the nodes, and takes none away.
%
%   number(Value, Sign, Log)   every element is this number, as sizes.lp holds numbers
%   passes(Value, Operand)     the value is its operand, but for its layout, its precision or a guard
%   origin(Value, Origin)      the value behind all such steps, or the value itself
%   class(Value, Class)        values of one class are computed alike from the same values
%   operand_of(Value, Operand) any operand but a choice's condition
%
% A `_` costs clingo a table of its own, so rules over large relations name even the variables that they use once.
% It may also start by joining any two atoms that share a variable. Where two share only a rank, an axis, a shape or a
% weight, that pairs every layer with every other, so such a rule is split in two. It tends to start from the atom with
% the most arguments, so one of a single argument seldom keeps it from going through a large relation.

#const huge = 150 * doubling.  % stands for infinity

% stale_read(Value): its op reads an operand that has been written in place since that was made.
#defined stale_read/1.
is_suspect(Value) :- unaccounted(Value, Key, Term).
is_suspect(Value) :- stale_read(Value).
view(Value, Operand) :-
    node(Value, Operation, Operand), transparent(Operation), not is_suspect(Value), not has_key_stated(Value, training).

%%% Numbers

% Powers are counted in quarters. These are those of the operations, and of the exponents 1/2, 1, 2, 3 and 4.
power(square, 8; sqrt, 2; rsqrt, -2; reciprocal, -4).
exponent(-doubling, 2; 0, 4; doubling, 8; 103872, 12; 2 * doubling, 16).

number(Value, Sign, Log) :- numeral(Value, Term), logarithm(Term, Sign, Log).
number(Value, 1, Log) :- lone_amount(Value, Log), Log < symbolic, not integers(Value, 0, _), not is_derived(Value).
is_derived(Value) :- view(Value, Operand), list_length(value(Operand), 1).
number(Value, Sign, Log) :- number(Operand, Sign, Log), view(Value, Operand).
is_nan(Value) :- numeral(Value, float("nan")).
is_nan(Value) :- is_nan(Operand), view(Value, Operand).

% Products, quotients and powers of numbers are numbers, and so is a number plus or minus 0.
numbers(Value, Operation, (LeftSign, LeftLog), (RightSign, RightLog)) :-
    number(Left, LeftSign, LeftLog), node(Value, Operation, Left, Right), number(Right, RightSign, RightLog),
    not list_length(value(Value), 1), not is_suspect(Value).
number(Value, First * Second, Log + More) :- numbers(Value, mul, (First, Log), (Second, More)), |Log + More| <= huge.
number(Value, First * Second, Log - Less) :-
    numbers(Value, div, (First, Log), (Second, Less)), |Log - Less| <= huge, Second != 0.
number(Value, Sign, Log) :- numbers(Value, (add; sub), (Sign, Log), (0, _)).
number(Value, 1, Log * Sign * Power / 4) :-
    numbers(Value, pow, (1, Log), (Sign, Exponent)), exponent(Exponent, Power), |Log * Power / 4| <= huge.
number(Value, -Sign, Log) :- number(Operand, Sign, Log), node(Value, neg, Operand).
number(Value, 1, Log * Power / 4) :-
    number(Operand, 1, Log), node(Value, Operation, Operand), power(Operation, Power), |Log * Power / 4| <= huge.
is_number(Value) :- number(Value, Sign, Log).

% A vector of ones or zeros is a weight or a bias that has not been trained. It is no mere 1 or 0.
wide_axes(Type, Count) :-
    type_rank(Type, Rank), Count = #count { Axis : Axis = -Rank .. -1, not type_size(Type, Axis, 0) }.
is_vector(Value) :- wide_axes(Type, 1), typed(Value, Type), numeral(Value, Term).
is_vector(Value) :- is_vector(Operand), view(Value, Operand).
is_plain_number(Value) :- is_number(Value), not is_vector(Value).
one(Value) :- number(Value, 1, 0), not is_vector(Value).
zero(Value) :- number(Value, 0, Log), not is_vector(Value).

% What is worked out from sizes alone scales as a number does, though the dump may not say which.
is_measure(Value) :- node(Value, shape, Operand).
is_measure(Value) :- is_measure(Operand), node(Value, Operation, Operand), Operation != shape, Operation != concat.
is_measure(Value) :- is_measure(Left), node(Value, Operation, Left, Right), is_number(Right).
is_measure(Value) :- is_measure(Right), node(Value, Operation, Left, Right), is_number(Left), Operation != gather.
is_measure(Value) :- is_measure(Left), node(Value, Operation, Left, Right), is_measure(Right).

%%% Steps that change nothing

passes(Value, Operand) :- view(Value, Operand).
neutral(Value, Left) :- one(Right), node(Value, (mul; div; pow), Left, Right).
neutral(Value, Right) :- one(Left), node(Value, mul, Left, Right), not one(Right).
neutral(Value, Left) :- zero(Right), node(Value, (add; sub), Left, Right).
neutral(Value, Right) :- zero(Left), node(Value, add, Left, Right), not zero(Right).
neutral(Value, Right) :- number(Left, -1, huge), node(Value, maximum, Left, Right).
neutral(Value, Left) :- number(Right, -1, huge), node(Value, maximum, Left, Right), not number(Left, -1, huge).
passes(Value, Operand) :- neutral(Value, Operand), not is_suspect(Value).

% A product of quantised matrices is brought back by their steps' sizes.
step_size(Value) :- node(Step, quantization_step, Operand), node(Value, mul, Step, Other).
passes(Value, Operand) :- step_size(Size), node(Value, mul, Operand, Size).

% A choice of NaN, or of something else in place of NaN, only guards against a case that has no answer.
passes(Value, Operand) :- node(Test, is_nan, Operand), node(Value, where, Test, Filler, Operand).
passes(Value, Operand) :- is_nan(Filler), node(Value, where, Condition, Operand, Filler).

is_transparent(Value) :- passes(Value, Operand).

%%% Edges and origins

operand_of(Value, Operand) :- node(Value, Operation, Operand).
operand_of(Value, Left; Value, Right) :- node(Value, Operation, Left, Right).
operand_of(Value, Second; Value, Third) :- node(Value, Operation, First, Second, Third).
operand_of(Value, First) :- node(Value, Operation, First, Second, Third), Operation != where.
operand_of(Value, Operand) :-
    node(Value, Operation, First, Second, Third, Fourth), Operand = (First; Second; Third; Fourth).
operand_of(Value, Operand) :-
    node(Value, Operation, Input, Weight, Bias, Mean, Variance, Eps),
    Operand = (Input; Weight; Bias; Mean; Variance; Eps).
operand_of(Value, Operand) :- joined(Value, Index, Operand).

origin(Operand, Operand) :- operand_of(Value, Operand), not is_transparent(Operand).
origin(Condition, Condition) :- node(Value, where, Condition, Left, Right), not is_transparent(Condition).
origin(Value, Origin) :- origin(Operand, Origin), passes(Value, Operand).

%%% The nodes again, on the origins of their operands

unary(Value, Operation, Origin) :-
    node(Value, Operation, Operand), not is_transparent(Value), not is_number(Value), origin(Operand, Origin).
binary(Value, Operation, First, Second) :-
    node(Value, Operation, Left, Right), not is_transparent(Value), not is_number(Value), origin(Left, First),
    origin(Right, Second).
choice(Value, Test, First, Second) :-
    node(Value, where, Condition, Left, Right), not is_transparent(Value), origin(Condition, Test), origin(Left, First),
    origin(Right, Second).
clipped(Value, Origin, Bound, Other) :-
    node(Value, clip, Operand, Low, High), origin(Operand, Origin), origin(Low, Bound), origin(High, Other).

% The operands of a choice, a sum, a product or a maximum, in either order.
either(Value, First, Second; Value, Second, First) :- choice(Value, Test, First, Second).
sum(Value, Left, Right; Value, Right, Left) :- binary(Value, add, Left, Right).
times(Value, Left, Right; Value, Right, Left) :- binary(Value, mul, Left, Right).
greater(Value, Left, Right; Value, Right, Left) :- binary(Value, maximum, Left, Right).
greater(Value, Origin, Bound) :- clipped(Value, Origin, Bound, none).
greater(Value, Origin, Bound) :- clipped(Value, Origin, Bound, Highest), number(Highest, 1, huge).
ratio(Value, Above, Below) :- binary(Value, div, Above, Below).
matmul(Value, Left, Right) :- binary(Value, matmul, Left, Right).

% A value times a number. `How` is mul(Number), div(Number) or neg, so that the number itself can be reported.
scaled(Value, Origin, Sign, Log, mul(Factor)) :-
    times(Value, Origin, Factor), number(Factor, Sign, Log), (Sign, Log) != (1, 0), Sign != 0.
scaled(Value, Origin, Sign, -Log, div(Divisor)) :- ratio(Value, Origin, Divisor), number(Divisor, Sign, Log), Sign != 0.
scaled(Value, Origin, -1, 0, neg) :- unary(Value, neg, Origin).
scaled(Value, Origin, -1, 0, neg) :- zero(Zero), binary(Value, sub, Zero, Origin).
scaled(Value, Origin, Sign, Log) :- scaled(Value, Origin, Sign, Log, How).
negated(Value, Origin) :- scaled(Value, Origin, -1, 0).

% a - b is also a + -b.
difference(Value, Left, Right) :- binary(Value, sub, Left, Right).
difference(Value, Left, Right) :- negated(Negative, Right), sum(Value, Left, Negative).

% A value to a power, in quarters.
raised(Value, Origin, Power) :- power(Operation, Power), unary(Value, Operation, Origin).
raised(Value, Origin, Sign * Power) :-
    binary(Value, pow, Origin, Exponent), number(Exponent, Sign, Log), exponent(Log, Power).
raised(Value, Origin, -4) :- ratio(Value, One, Origin), number(One, 1, 0).
raised(Value, Left, 8) :- times(Value, Left, Right), class(Left, Class), class(Right, Class).

%%% Classes
%
% Compilers copy cheap steps into each kernel that needs them. A class is the term that computes a value, down to the
% values that are dear to compute, which are classes of their own. Only a value's precision is left out.

keeps_class(Value, Operand) :- passes(Value, Operand), not has_layout(Value), not is_plain_number(Value).
has_layout(Value) :- node(Value, (reshape; transpose; broadcast; tile), Operand).
has_settings(Value) :- has_key_stated(Value, Key), not is_transparent(Value).
has_settings(Value) :- has_layout(Value).

% What tells two nodes of one operation on the same operands apart. It is the value itself where that is not known.
settings(Value, Form) :-
    layout(Value, Operand, Form), not has_key_stated(Value, correction), not has_key_stated(Value, drops).
is_laid_out(Value) :- layout(Value, Operand, Form).
settings(Value, Type) :-
    node(Value, (reshape; transpose; broadcast; tile), Operand), not is_laid_out(Value), typed(Value, Type),
    not has_key_stated(Value, bitcast).
settings(Value, (Orders, Type)) :- node_attribute(Value, bitcast, Orders), typed(Value, Type).
settings(Value, (Start, Type)) :-
    node(Value, slice, Operand), typed(Value, Type), slice_start(Value, Start).
settings(Value, (Axis, Start, Stop, Step)) :-
    slice_bounds(Value, Axis, Start, Stop, Step), not has_key_stated(Value, drops),
    #count { Named : is_cut(Value, Named) } = 1, #false : Step = 1, is_typed(Value).
settings(Value, Axis) :-
    node(Value, concat, First), node_attribute(Value, axis, Axis), not has_key_stated(Value, stacks).
all_bounded(Value) :-
    is_cut(Value, _), Count = #count { Named : is_cut(Value, Named) },
    #count { Axis : slice_bounds(Value, Axis, _, _, 1) } = Count.
slice_start(Value, (0, 0)) :- all_bounded(Value), #false : slice_bounds(Value, _, Start, _, _), Start > 0.
slice_start(Value, (Axis, Start)) :-
    all_bounded(Value), slice_bounds(Value, Axis, Start, _, _), Start > 0,
    #false : slice_bounds(Value, Other, Further, _, _), Further > 0, Other != Axis.

term_of(Value, Operation, Operand) :-
    node(Value, Operation, Operand), elementwise(Operation), not is_transparent(Value), not has_settings(Value),
    not is_number(Value).
term_of(Value, (Operation, Settings), Operand) :-
    settings(Value, Settings), node(Value, Operation, Operand), Operation != concat, not is_plain_number(Value),
    not is_suspect(Value).
term_of(Value, Operation, Left, Right) :-
    node(Value, Operation, Left, Right), elementwise(Operation), not is_transparent(Value), not is_number(Value),
    not is_suspect(Value).
term_of(Value, (concat, Settings), Left, Right) :-
    joined_total(Value, 2), settings(Value, Settings), joined(Value, 0, Left), joined(Value, 1, Right).

% kernel_step(Value, Sort, Left, Right) is an op with no meaning in a kernel, where all ops are pure.
#defined kernel_step/4.
term_of(Value, Sort, Left, Right) :- kernel_step(Value, Sort, Left, Right).
origin(Operand, Operand) :- kernel_step(Value, Sort, Left, Right), Operand = (Left; Right), not is_transparent(Operand).

has_term(Value) :- term_of(Value, Operation, Operand).
has_term(Value) :- term_of(Value, Operation, Left, Right).
has_term(Value) :- keeps_class(Value, Operand).
has_term(Value) :- choice(Value, Test, First, Second), not is_suspect(Value).

class(Value, Value) :- origin(Value, Origin), not has_term(Value), not is_plain_number(Value).
class(Value, (Sign, Log)) :- number(Value, Sign, Log), not is_vector(Value).
class(Value, Class) :- keeps_class(Value, Operand), class(Operand, Class).
class(Value, (Operation, Class, none)) :- term_of(Value, Operation, Operand), class(Operand, Class).
class(Value, (Operation, First, Second)) :-
    term_of(Value, Operation, Left, Right), class(Left, First), class(Right, Second).
class(Value, (where, Test, First, Second)) :-
    has_term(Value), node(Value, where, Condition, Left, Right), not is_transparent(Value), class(Condition, Test),
    class(Left, First), class(Right, Second).
