% Softmax: exp(x) / sum(exp(x)), mostly with the greatest x taken away first. Builds on functions.lp.

% total_of(Sum, Class, Mask): a sum of the exponentials of one class. A mask may leave some of them out.
exponential_sum(Sum, Argument, none) :- reduction(Sum, reduce_sum, Exponential), applied(Exponential, exp, Argument).
exponential_sum(Sum, Argument, Mask) :-
    reduction(Sum, reduce_sum, Picked), choice(Picked, Mask, Exponential, Zero), zero(Zero),
    applied(Exponential, exp, Argument).

over_sum(Value, Above, Sum) :- exponential_sum(Sum, _, _), ratio(Value, Above, Sum).
over_sum(Value, Above, Sum) :- exponential_sum(Sum, _, _), raised(Inverse, Sum, -4), times(Value, Inverse, Above).
softmax(softmax(Result, Argument), Result, Sum, Argument) :-
    over_sum(Result, Exponential, Sum), applied(Exponential, exp, Argument), exponential_sum(Sum, Other, Mask),
    class(Argument, Class), class(Other, Class).
variant(Id, masked, 1) :- softmax(Id, Result, Sum, Argument), exponential_sum(Sum, Other, Mask), Mask != none.

%%% The greatest term

% It may be replaced by a number where it is not finite.
greatest(Value, Class) :- reduction(Value, reduce_max, Origin), class(Origin, Class).
greatest(Value, Class) :- greatest(Maximum, Class), either(Value, Maximum, Number), is_number(Number).
lowered(Value, Origin) :- greatest(Maximum, Class), difference(Value, Origin, Maximum), class(Origin, Class).

% Where all terms are finite, Inductor lowers them before it scales them, which gives the same.
lowered_either_way(Value, Origin, Early) :-
    lowered(Late, Origin), choice(Value, _, Early, Late), binary(Early, (mul; div), Lowered, _), lowered(Lowered, _).
stabilised(Value, Origin) :- lowered(Value, Origin).
stabilised(Value, Origin) :- lowered_either_way(Value, Origin, Early).

% If the greatest is not taken along the softmax's axes, what is left is the softmax of the difference.
stable_softmax(stable(Id), Id, Result, Sum, Origin) :-
    softmax(Id, Result, Sum, Argument), Id = softmax(_, _), stabilised(Argument, Origin).
extends(Id, Plain) :- stable_softmax(Id, Plain, Result, Sum, Origin).
variant(Id, masked, 1) :- stable_softmax(Id, Plain, Result, Sum, Origin), variant(Plain, masked, 1).
aside(stable(softmax(Result, Argument)), Early) :-
    softmax(softmax(Result, Argument), _, _, _), lowered_either_way(Argument, _, Early).

%%% By way of its logarithm: exp(x - log(sum(exp(x))))

log_total(Value, Sum, Class) :- exponential_sum(Sum, Argument, none), applied(Value, log, Sum), class(Argument, Class).
log_total(Value, Sum, Class) :-
    exponential_sum(Sum, Argument, none), applied(Log, log, Sum), lowered(Argument, Origin), class(Origin, Class),
    sum(Value, Log, Maximum), greatest(Maximum, Class).

% The gradient of a log-softmax computes this too, to multiply it by a sum.
is_gradient(Value) :- applied(Value, exp, _), times(Product, Value, Sum), reduction(Sum, reduce_sum, _).
softmax(by_logarithm(Result), Result, Sum, Origin) :-
    log_total(Total, Sum, Class), difference(Difference, Origin, Total), class(Origin, Class),
    applied(Result, exp, Difference), not is_gradient(Result).

any_softmax(Id, Result, Sum, Origin) :- softmax(Id, Result, Sum, Origin).
any_softmax(Id, Result, Sum, Origin) :- stable_softmax(Id, Plain, Result, Sum, Origin).
candidate(Id, softmax, Result, Sum) :- any_softmax(Id, Result, Sum, Origin).
part(Id, x, Origin) :- any_softmax(Id, Result, Sum, Origin).
subject(Id, Class) :- any_softmax(Id, Result, Sum, Origin), class(Origin, Class).

% Its axes cannot be named if it sums only a part of one.
is_doubted(Id) :- splits_axis(Path), takes(Id, subject, Path), any_softmax(Id, Result, Sum, Origin).
