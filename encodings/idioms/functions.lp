% Functions that a compiler has expanded into others, and the statistics that norms take. Builds on noise.lp.
%
% It reads tolerance(Log): how far a constant may lie from its formula's, by the narrowest dtype that the dump has.
#defined tolerance/1.

% applied(Value, Function, Origin): the value is this function of one other, in one node or in several.
applied(Value, Function, Origin) :-
    Function = (exp; log; tanh; erf; erfc; sigmoid; relu), unary(Value, Function, Origin).
applied(Value, relu, Origin) :- greater(Value, Origin, Zero), zero(Zero).

%%% The sigmoid of x is 1 / (1 + exp(-x)), and also 1/2 + tanh(x / 2) / 2

one_plus_decay(Value, Origin) :-
    applied(Decay, exp, Negative), negated(Negative, Origin), sum(Value, Decay, One), number(One, 1, 0).
applied(Value, sigmoid, Origin) :- one_plus_decay(Sum, Origin), raised(Value, Sum, -4).
applied(Value, sigmoid, Origin) :-
    applied(Tanh, tanh, Halved), scaled(Halved, Origin, 1, -doubling), scaled(Small, Tanh, 1, -doubling),
    sum(Value, Small, Half), number(Half, 1, -doubling).

%%% The error function, as XLA expands it. It is told by its slope at 0, which is 2 / sqrt(pi)

#const slope = 11420.

% A polynomial in a square, of the second degree at least, whose constant term has this logarithm.
horner(Value, Origin, Rest, Log) :-
    raised(Square, Origin, 8), times(Product, Square, Rest), sum(Value, Product, Constant), number(Constant, Sign, Log).
even_polynomial(Value, Origin, Log) :- horner(Value, Origin, Rest, Log), horner(Rest, Origin, _, _).
odd_polynomial(Value, Origin, Log) :- even_polynomial(Even, Origin, Log), times(Value, Origin, Even).

% It is a ratio of two polynomials in a clipped argument, and may be clipped again.
rational_erf(Value, Origin) :-
    odd_polynomial(Above, Bounded, Log), ratio(Value, Above, Below), even_polynomial(Below, Bounded, Less),
    |Log - Less - slope| < 100, clipped(Bounded, Origin, _, _).
applied(Value, erf, Origin) :- rational_erf(Value, Origin).
applied(Value, erf, Origin) :- rational_erf(Ratio, Origin), clipped(Value, Ratio, _, _).

% Its complement is 1 less such a polynomial near 0, and something else further out.
applied(Value, erfc, Origin) :-
    odd_polynomial(Erf, Origin, Log), |Log - slope| < 100, difference(Near, One, Erf), one(One),
    choice(Value, _, Near, _).

%%% Reductions

% XLA reduces a long axis in tiles first, and then reduces those.
pools(reduce_sum, sum_pool; reduce_max, max_pool).
reduced(Value, Operation, Origin, Operand) :- reduction_of(Value, Operand), unary(Value, Operation, Origin).
tile_axis(Pool, Index - Rank) :-
    node_attribute(Pool, tiles, Tiles), entry(Tiles, Index, Size), Size > 1, entry_total(Tiles, Rank).
reduces_own(Value, Axis) :-
    reduction_of(Value, Operand), by_form(Value, Operand, by(Form, Rank)), reduces(Form, Rank, Axis).
reduced(Value, Operation, Origin, Operand) :-
    reduced(Value, Operation, Pool, Pool), pools(Operation, Pooling), has_key_stated(Pool, tiles),
    unary(Pool, Pooling, Origin), node(Pool, Pooling, Operand), reduces_own(Value, Axis) : tile_axis(Pool, Axis).
is_tiled(Value, Pool) :-
    reduced(Value, Operation, Pool, Pool), reduced(Value, Operation, Origin, Operand), node(Pool, _, Operand),
    Operand != Pool, has_key_stated(Pool, tiles).
reduction(Value, Operation, Origin) :- reduced(Value, Operation, Origin, Operand), not is_tiled(Value, Origin).

% How many terms a sum adds.
counted(Value, Operand) :- reduced(Value, reduce_sum, Origin, Operand), not is_tiled(Value, Origin).
counted(Value, Operand) :- reduced(Value, (reduce_mean; variance), Origin, Operand).
counted_shape(Value, Shape) :- counted(Value, Operand), shape(Operand, Shape).
counted_along(Value, Shape, Axis) :- counted_shape(Value, Shape), reduces_own(Value, Axis).
counted_size(Value, Shape, Axis, Log) :- counted_along(Value, Shape, Axis), size(Shape, Axis, Log).
lacks_size(Value, Shape) :- counted_along(Value, Shape, Axis), not has_size(Shape, Axis).
terms(Value, Log) :-
    counted_along(Value, Shape, _), not lacks_size(Value, Shape),
    Log = #sum { Size, Axis : counted_size(Value, Shape, Axis, Size) }.
has_number_of_terms(Value) :- terms(Value, Log), Log < symbolic.
one_less(Log, Less) :- terms(_, Log), whole(Count, Log), whole(Count - 1, Less).

%%% Means

% A sum divided by its count of terms, less a correction. Where that count is not known, any divisor may be it.
is_near(Difference) :-
    scaled(Value, Sum, 1, Log), terms(Sum, Count), Difference = Log + Count, tolerance(Most), |Difference| <= Most / 2.
averaged(Value, Sum, 1) :-
    reduction(Sum, reduce_sum, _), scaled(Value, Sum, 1, Log), terms(Sum, Count), one_less(Count, Less),
    |Log + Less| <= 2.
averaged(Value, Sum, 0) :-
    reduction(Sum, reduce_sum, _), scaled(Value, Sum, 1, Log), terms(Sum, Count), is_near(Log + Count),
    #false : one_less(Count, Less), |Log + Less| <= 2.
may_average(Value, Sum) :-
    reduction(Sum, reduce_sum, _), scaled(Value, Sum, 1, Log), Log < 0, not has_number_of_terms(Sum).
may_average(Value, Sum) :-
    reduction(Sum, reduce_sum, _), ratio(Value, Sum, Size), is_measure(Size), not is_number(Size).
averaged(Value, Sum, 0) :- may_average(Value, Sum).
divides_by_count(Value) :- may_average(Value, Sum), node(Value, div, _, Size), lone_amount(Size, Log), terms(Sum, Log).
is_uncertain(Value) :- may_average(Value, Sum), not divides_by_count(Value).

% mean(Value, Origin, Reduction, Correction)
mean(Value, Origin, Value, 0) :- reduction(Value, reduce_mean, Origin).
mean(Value, Origin, Sum, Correction) :- averaged(Value, Sum, Correction), reduction(Sum, reduce_sum, Origin).
mean(Value, Class) :- mean(Value, Origin, Reduction, 0), class(Origin, Class).

%%% Variances

centred(Value, Origin) :- mean(Mean, Class), difference(Value, Origin, Mean), class(Origin, Class).
mean_square(Value, Origin, Reduction, Correction) :-
    mean(Value, Square, Reduction, Correction), raised(Square, Origin, 8).

% variance(Value, Origin, Reduction, Correction). It is also the mean of the squares less the square of the mean,
% which centring first does not change.
variance(Value, Origin, Reduction, Correction) :-
    mean_square(Value, Centred, Reduction, Correction), centred(Centred, Origin).
moments(Value, Origin, Reduction) :-
    mean_square(Squares, Origin, Reduction, 0), difference(Value, Squares, Square), raised(Square, Mean, 8),
    mean(Mean, Class), class(Origin, Class).
variance(Value, Origin, Reduction, 0) :- moments(Value, Origin, Reduction), not centred(Origin, _).
variance(Value, Origin, Reduction, 0) :- moments(Value, Centred, Reduction), centred(Centred, Origin).
variance(Value, Origin, Value, 0) :- reduction(Value, variance, Origin), not has_key_stated(Value, correction).
variance(Value, Origin, Value, Correction) :-
    reduction(Value, variance, Origin), node_attribute(Value, correction, Correction).

% It may be kept from rounding below 0.
variance(Value, Origin, Reduction, Correction) :-
    variance(Raw, Origin, Reduction, Correction), applied(Value, relu, Raw).

% Bessel's correction multiplies it by n / (n - 1), in one step or in two.
rescaled(Value, Origin, Reduction, Log) :- variance(Raw, Origin, Reduction, 0), scaled(Value, Raw, 1, Log).
rescaled(Value, Origin, Reduction, Log + More) :-
    variance(Raw, Origin, Reduction, 0), scaled(Step, Raw, 1, Log), scaled(Value, Step, 1, More).
variance(Value, Origin, Reduction, 1) :-
    rescaled(Value, Origin, Reduction, Log), terms(Reduction, Count), one_less(Count, Less), |Log - Count + Less| <= 4.
may_correct(Value, Origin, Reduction) :-
    rescaled(Value, Origin, Reduction, Log), 0 < Log <= doubling, not has_number_of_terms(Reduction).
may_correct(Value, Origin, Reduction) :-
    variance(Raw, Origin, Reduction, 0), times(Step, Raw, Count), is_measure(Count), not is_number(Count),
    ratio(Value, Step, Less), is_measure(Less).
may_correct(Value, Origin, Reduction) :-
    variance(Raw, Origin, Reduction, 0), times(Step, Raw, Count), is_measure(Count), ratio(Value, Step, Less),
    is_measure(Less), not is_number(Less).
variance(Value, Origin, Reduction, 1) :- may_correct(Value, Origin, Reduction).
is_uncertain(Value) :- may_correct(Value, Origin, Reduction).
