% GELU and SiLU, however their products are grouped. Builds on functions.lp.

%%% Multiples of a value

% multiple(Value, Origin, Sign, Log): the value is its origin times at most three numbers.
is_factor(Origin) :- applied(Value, (erf; erfc; tanh; sigmoid), Origin).
is_factor(Origin) :- times(Value, Origin, Other), not is_number(Origin), not is_number(Other).
is_factor(Origin) :- monomial(Cube, _, 3, _), sum(Value, Cube, Origin).
is_factor(Origin) :- times_odd(Product, _, _, _), sum(Value, Product, Origin).
multiple(Value, Value, 1, 0, 0) :- is_factor(Value).
multiple(Value, Origin, Sign * Turn, Log + More, Depth + 1) :-
    multiple(Value, Step, Sign, Log, Depth), Depth < 3, scaled(Step, Origin, Turn, More).
multiple_of(Value, Class, Log) :- multiple(Value, Origin, 1, Log, Depth), class(Origin, Class).

%%% x + 0.044715 x ** 3, times a number

#const cubic_term = -293805.
#const root_half = -32768.
#const tanh_slope = -21348.

monomial(Value, Origin, 2, 0) :- raised(Value, Origin, 8).
monomial(Value, Origin, 3, 0) :- raised(Value, Origin, 12).
monomial(Value, Origin, 2, Log) :-
    scaled(Scaled, Origin, 1, Log), times(Value, Scaled, Other), class(Origin, Class), class(Other, Class).
monomial(Value, Origin, 3, Log + More) :-
    monomial(Square, Origin, 2, Log), times(Value, Square, Other), class(Origin, Class),
    multiple_of(Other, Class, More).
monomial(Value, Origin, Degree, Log + More) :- monomial(Power, Origin, Degree, Log), scaled(Value, Power, 1, More).

quadratic(Value, Origin, Log) :-
    monomial(Square, Origin, 2, Small), shifted(Value, Square, Number), number(Number, 1, Log), tolerance(Most),
    |Small - Log - cubic_term| <= Most.
quadratic(Value, Origin, Log + More) :- quadratic(Other, Origin, Log), scaled(Value, Other, 1, More).
cubic(Value, Origin, Log) :-
    monomial(Cube, Origin, 3, Small), sum(Value, Cube, Linear), class(Origin, Class), multiple_of(Linear, Class, Log),
    tolerance(Most), |Small - Log - cubic_term| <= Most.
cubic(Value, Origin, Log + More) :-
    quadratic(Other, Origin, Log), times(Value, Other, Linear), class(Origin, Class), multiple_of(Linear, Class, More).
cubic(Value, Origin, Log + More) :- cubic(Other, Origin, Log), scaled(Value, Other, 1, More).

%%% GELU: x times the share of the normal distribution that lies below x
%
% A gate is gate(Core, Origin, Approximation). odd(Value, Gate, Log) is erf(x / sqrt(2)) or its stand-in, times a
% number. share(Value, Gate, Log) is that share times a number, and gated(Value, Gate, Log) is x times it.

odd(Core, gate(Core, Origin, "none"), 0) :-
    applied(Core, erf, Argument), multiple(Argument, Origin, 1, Log, _), tolerance(Most), |Log - root_half| <= Most.
odd(Core, gate(Core, Origin, "tanh"), 0) :-
    applied(Core, tanh, Argument), cubic(Argument, Origin, Log), tolerance(Most), |Log - tanh_slope| <= Most.
odd(Value, Gate, Log + More) :- odd(Other, Gate, Log), scaled(Value, Other, 1, More).

share(Value, Gate, Log + doubling) :- odd(Odd, Gate, Log), sum(Value, Odd, Number), number(Number, 1, Log).
share(Core, gate(Core, Origin, "none"), doubling) :-
    applied(Core, erfc, Argument), multiple(Argument, Origin, -1, Log, _), tolerance(Most), |Log - root_half| <= Most.
share(Core, gate(Core, Origin, "tanh"), 0) :-
    applied(Core, sigmoid, Argument), cubic(Argument, Origin, Log), tolerance(Most),
    |Log - doubling - tanh_slope| <= Most.
share(Value, Gate, Log + More) :- share(Other, Gate, Log), scaled(Value, Other, 1, More).

gate_class(gate(Core, Origin, Approximation), Class) :-
    odd(Core, gate(Core, Origin, Approximation), _), class(Origin, Class).
gate_class(gate(Core, Origin, Approximation), Class) :-
    share(Core, gate(Core, Origin, Approximation), _), class(Origin, Class).
gated(Value, Gate, Log + More) :-
    share(Share, Gate, Log), times(Value, Share, Linear), gate_class(Gate, Class), multiple_of(Linear, Class, More).
times_odd(Value, Gate, Class, Log + More) :-
    odd(Odd, Gate, Log), times(Value, Odd, Linear), gate_class(Gate, Class), multiple_of(Linear, Class, More).
gated(Value, Gate, Log + doubling) :-
    times_odd(Product, Gate, Class, Log), sum(Value, Product, Linear), multiple_of(Linear, Class, Log).
gated(Value, Gate, Log + More) :- gated(Other, Gate, Log), scaled(Value, Other, 1, More), |Log| > 4.

activation(gelu(Result, Origin, Approximation), gelu, Result, Core, Origin) :-
    gated(Result, gate(Core, Origin, Approximation), Log), |Log| <= 4.
variant(gelu(Result, Origin, Approximation), approximate, Approximation) :-
    activation(gelu(Result, Origin, Approximation), _, _, _, _).

%%% SiLU: x * sigmoid(x), or x / (1 + exp(-x))

activation(silu(Result), silu, Result, Core, Origin) :-
    applied(Core, sigmoid, Origin), times(Result, Core, Other), class(Origin, Class), class(Other, Class).
activation(silu(Result), silu, Result, Core, Origin) :-
    one_plus_decay(Core, Origin), ratio(Result, Other, Core), class(Origin, Class), class(Other, Class).

candidate(Id, Idiom, Result, Core) :- activation(Id, Idiom, Result, Core, Origin).
part(Id, x, Origin) :- activation(Id, Idiom, Result, Core, Origin).
subject(Id, Class) :- activation(Id, Idiom, Result, Core, Origin), class(Origin, Class).
