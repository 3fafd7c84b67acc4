% Gives a product one form, however it is grouped: scaled(quotient(product(A, B), sqrt(C)), Number), less the parts
% that it lacks. a / b and a * (1 / b) are then one, as are x * x and pow(x, 2).
% Builds on forms.lp, and is grounded only for patterns that name `product` or `quotient`.

%%% Taking a product apart

% The sides of a step that multiplies, each with its power. A mean or a sigmoid is spelled with a division,
% but is a thing in itself.
is_function(Value) :- applied(Value, Function, Origin).
is_function(Value) :- mean(Value, Origin, Reduction, Correction).
is_function(Value) :- variance(Value, Origin, Reduction, Correction).
product_side(Value, 0, Left, 4; Value, 1, Right, 4) :- binary(Value, mul, Left, Right), not is_function(Value).
product_side(Value, 0, Above, 4; Value, 1, Below, -4) :- ratio(Value, Above, Below), not is_function(Value).
product_side(Value, 0, Origin, 4) :- unary(Value, neg, Origin).
product_side(Value, 0, Origin, Power) :-
    raised(Value, Origin, Power), not binary(Value, mul, _, _), not ratio(Value, _, _), not is_function(Value).

% A product is opened where it only serves the next. One that others read as well is a factor, as x is in x * f(x).
% Roots and reciprocals are always opened.
read_by(Origin, Reader) :-
    product_side(Origin, 0, _, _), origin(Operand, Origin), operand_of(Reader, Operand), not is_transparent(Reader).
is_root(Value) :- raised(Value, Origin, (2; -2; -4)).
is_shared(Value) :-
    product_side(Value, 0, Origin, Power), #count { Reader : read_by(Value, Reader) } > 1, not is_root(Value).
is_open(Value) :- product_side(Value, 0, Origin, Power), not is_shared(Value).

% Way tells apart the ways down from the product, and bounds their length. A lone square or root has its one form.
opened(Product, 1, Product, 4) :- product_side(Product, 0, Origin, Power), Power != 2, Power != 8.
met(Product, 2 * Way + Slot, Origin, Outer * Inner / 4) :-
    opened(Product, Way, Value, Outer), product_side(Value, Slot, Origin, Inner).
opened(Product, Way, Value, Power) :-
    met(Product, Way, Value, Power), is_open(Value), Way < 64, Power \ 2 = 0, |Power| <= 16.

%%% Its coefficient

% Numbers go into the coefficient. A weight of ones does not.
in_coefficient(Product, Way, Sign, Log * Power / 4) :-
    met(Product, Way, Value, Power), number(Value, Sign, Log), #false : is_vector(Value), (Sign, Log) = (1, 0).
is_absorbed(Product, Way) :- in_coefficient(Product, Way, Sign, Log).

% Each minus sign under an odd power turns it.
minus(Product, Way) :- in_coefficient(Product, Way, -1, Log), met(Product, Way, Value, Power), Power \ 8 != 0.
minus(Product, -Way) :- unary(Value, neg, Origin), opened(Product, Way, Value, Power), Power \ 8 != 0.
has_numbers(Product) :- is_absorbed(Product, Way).
has_numbers(Product) :- minus(Product, Way).
coefficient(Product, 1 - 2 * (Turns \ 2), Total) :-
    has_numbers(Product), Turns = #count { Way : minus(Product, Way) },
    Total = #sum { Log, Way : in_coefficient(Product, Way, Sign, Log) }.

%%% Its factors

% The powers of a factor that occurs more than once add up.
occurs(Product, Value, Way, Power) :-
    met(Product, Way, Value, Power), not opened(Product, Way, Value, Power), not is_absorbed(Product, Way).
factor(Product, Value, Total) :-
    occurs(Product, Value, _, _), Total = #sum { Power, Way : occurs(Product, Value, Way, Power) }.

% A factor stands above the line (1) or below it (-1), under its power. Other powers, and a factor of 0, have no form.
stands(Product, Power / 4, Value) :- factor(Product, Value, Power), |Power| = 4.
stands(Product, Power / 2, (sqrt, Value)) :- factor(Product, Value, Power), |Power| = 2.
stands(Product, Power / 8, (square, Value)) :- factor(Product, Value, Power), |Power| = 8.
stands(Product, Power / 12, (pow, Value, number(from_log(1, 103872)))) :- factor(Product, Value, Power), |Power| = 12.
is_unusual(Product) :- factor(Product, Value, Power), |Power| != 2, |Power| != 4, |Power| != 8, |Power| != 12.
is_unusual(Product) :- in_coefficient(Product, Way, 0, Log).

% Each side of the line is one factor, or the product of two or three.
pair(Product, Side, First, Second) :- stands(Product, Side, First), stands(Product, Side, Second), First < Second.
triple(Product, Side, First, Second, Third) :- pair(Product, Side, First, Second), pair(Product, Side, Second, Third).
line(Product, Side, Only) :- stands(Product, Side, Only), not pair(Product, Side, _, _).
line(Product, Side, (product, First, Second)) :- pair(Product, Side, First, Second), not triple(Product, Side, _, _, _).
line(Product, Side, (product, First, Second, Third)) :-
    triple(Product, Side, First, Second, Third), #count { Factor : stands(Product, Side, Factor) } = 3.

%%% Putting it together

fraction(Product, Above) :- line(Product, 1, Above), not stands(Product, -1, _).
fraction(Product, (quotient, Above, Below)) :- line(Product, 1, Above), line(Product, -1, Below).
fraction(Product, (quotient, number(one), Below)) :- line(Product, -1, Below), not stands(Product, 1, _).

% Rounding may leave a coefficient a hair from 1.
is_scaled(Product) :- coefficient(Product, -1, _).
is_scaled(Product) :- coefficient(Product, 1, Log), |Log| > 4.
reads_as(Product, product, Term) :-
    fraction(Product, Term), not is_scaled(Product), not is_unusual(Product), not occurs(Product, Term, _, _).
reads_as(Product, product, (scaled, Term, number(from_log(Sign, Log)))) :-
    fraction(Product, Term), is_scaled(Product), coefficient(Product, Sign, Log), not is_unusual(Product).
