% Holds each candidate to its axes, and chooses the instances among those that are left. Builds on axes.lp.
%
% The file of each idiom derives, from the shape of its formula alone:
%
%   candidate(Id, Idiom, Result, Core)   Core is a node that is dear to compute, and that no other instance shares
%   part(Id, Name, Origin)               a part; one that the candidate lacks is `none`
%   subject(Id, Class)                   the class of a part that its formula reads more than once
%   aside(Id, Origin)                    a value that it reads, and that is no part
%   aside_class(Id, Class)               the same of every value of a class, for a candidate that has no subject
%   needs(Id, Other)                     it holds another candidate, and stands or falls with that
%   extends(Id, Other)                   it is the other with one more step, and takes its place
%   checked(Id, Value)                   where its routes must agree, if that is not at its subject
%
% This file walks back from the result to the parts. Wherever the formula reads one value along several routes, they
% must put each axis in the same place and reduce the same axes. It gives instance(Id, Idiom, Result), with
% is_inexact(Id) and is_fused(Id), and refuted(Id, Reason) for a candidate that is none.
%
% With the fact `detailed`, every candidate of several nodes is walked, not only those whose axes could disagree.
% in_kernel(Value) says that a value never leaves the kernel that computes it.
#defined detailed/0. #defined in_kernel/1. #defined shares_op/2.

%%% An idiom in one node

node_part(Value, Idiom, x, Operand) :- node(Value, Idiom, Operand), Idiom = (softmax; gelu; silu).
node_part(Value, rms_norm, Name, Operand) :-
    node(Value, rms_norm, Input, Weight, Eps), (Name, Operand) = (x, Input; weight, Weight; eps, Eps).
node_part(Value, layer_norm, Name, Operand) :-
    node(Value, layer_norm, Input, Weight, Bias, Eps),
    (Name, Operand) = (x, Input; weight, Weight; bias, Bias; eps, Eps).
node_part(Value, rope, Name, Operand) :-
    node(Value, rope, Input, Cos, Sin), (Name, Operand) = (x, Input; cos, Cos; sin, Sin).
node_part(Value, attention, Name, Operand) :-
    node(Value, attention, Query, Key, Values, Mask), Key != none, Values != none,
    (Name, Operand) = (q, Query; k, Key; v, Values; mask, Mask).
candidate(fused(Value), Idiom, Value, Value) :- node_part(Value, Idiom, Name, Operand).
part(fused(Value), Name, Origin) :- node_part(Value, Idiom, Name, Operand), origin(Operand, Origin).

%%% Routes

is_walked(Id) :- subject(Id, Class).
is_walked(Id) :- checked(Id, Value).
is_walked(Id) :- detailed, candidate(Id, Idiom, Result, Core), Id != fused(Core).
is_end(Id, Origin) :- is_walked(Id), part(Id, Name, Origin).
is_end(Id, Origin) :- aside(Id, Origin).
is_loose_end(Value) :- is_plain_number(Value).
is_loose_end(Value) :- is_measure(Value).
is_loose_end(none).
has_subject(Id) :- subject(Id, Class).
has_aside_class(Id) :- aside_class(Id, Class).
ends_by_class(Id) :- has_subject(Id).
ends_by_class(Id) :- has_aside_class(Id).

% route(Id, Value, Reader, Path): the path leads from the value, through one of its readers, to the result.
route(Id, Result, result, direct) :- is_walked(Id), candidate(Id, Idiom, Result, Core).
visits(Id, Value, Path) :- route(Id, Value, Reader, Path), not ends_by_class(Id), not is_end(Id, Value).
visits(Id, Value, Path) :-
    has_aside_class(Id), route(Id, Value, Reader, Path), not is_end(Id, Value),
    #false : class(Value, Class), aside_class(Id, Class).
visits(Id, Value, Path) :-
    route(Id, Value, Reader, Path), subject(Id, Class), not class(Value, Class), not is_end(Id, Value).
visits(Id, Value, Path) :- route(Id, Value, Reader, Path), is_transparent(Value).
route(Id, Operand, Value, Path) :-
    visits(Id, Value, Path), not has_step(Value), not is_transparent(Value), operand_of(Value, Operand),
    not is_loose_end(Operand).
route(Id, Operand, Value, Path) :- visits(Id, Value, Path), not has_step(Value), passes(Value, Operand).
route(Id, Operand, Value, then(Step, Path)) :- visits(Id, Value, Path), step(Value, Operand, Step).
route(Id, Operand, Value, then(Step, Path)) :- visits(Id, Value, Path), inner_step(Value, Operand, Step).
route(Id, Condition, Value, Path) :-
    part(Id, mask, Mask), choice(Value, Mask, _, _), visits(Id, Value, Path), node(Value, where, Condition, _, _).

%%% Where a part enters

% A part is the last value that all of its routes share. If they start from copies, each copy is one.
copy_read(Id, Origin) :-
    subject(Id, Class), route(Id, Origin, Reader, Path), class(Origin, Class), not is_transparent(Origin).
has_copies(Id) :- copy_read(Id, First), copy_read(Id, Second), First != Second.
viewed_by(Id, Value, View) :- route(Id, Value, View, Path), is_transparent(View).
forks(Id, Value) :- viewed_by(Id, Value, View), route(Id, Value, Other, Path), Other != View.
only_view(Id, Value, View) :- viewed_by(Id, Value, View), not forks(Id, Value).
before_entry(Id, Origin) :- copy_read(Id, Origin).
before_entry(Id, View) :- before_entry(Id, Value), only_view(Id, Value, View), not has_copies(Id).
enters(Id, Value) :- before_entry(Id, Value), not only_view(Id, Value, _).
enters(Id, Origin) :- has_copies(Id), copy_read(Id, Origin).

%%% Routes that must agree

extent(Value, Shape) :- measures(Id, Value), shape(Value, Shape).
extent(Value, anything) :- measures(Id, Value), not has_shape(Value).
measures(Id, Value) :- start(Id, Group, Value).
measures(Id, Value) :- runs_along(Id, Name, Value).
start(Id, subject, Value) :- enters(Id, Value).
start(Id, Value, Value) :- checked(Id, Value).
takes(Id, Group, then(within(Shape), Path)) :-
    start(Id, Group, Value), extent(Value, Shape), route(Id, Value, Reader, Path).
path(Path) :- takes(Id, Group, Path).
two_routes(Id, First, Second) :- takes(Id, Group, First), takes(Id, Group, Second), First != Second.
compared(First, Second) :- two_routes(Id, First, Second).

is_guessed(First, Second) :- compared(First, Second), guesses((First; Second)).
disagree(First, Second, How) :- clash(First, Second, How), not is_guessed(First, Second).
may_disagree(First, Second) :- clash(First, Second, How), is_guessed(First, Second).
refuted(Id, How) :- disagree(First, Second, How), two_routes(Id, First, Second).
is_doubted(Id) :- may_disagree(First, Second), two_routes(Id, First, Second).
is_doubted(Id) :- loses(Path), takes(Id, Group, Path).

% The axes that a route sums, and whether it cuts through one.
summed_axis(Path, -1 - Low / field) :- reducing(Path, sum), sums(Path, Low, High).
splits_axis(Path) :- summed_axis(Path, Axis), keeps(Path, Low, High), Axis = -1 - Low / field.

%%% Parts that run along certain axes

% runs_along(Id, Name, Origin): this value must vary along all that spans(Id, Low, High), in the result's places.
#defined runs_along/3.
lands(Id, Name, then(within(Shape), Path)) :-
    runs_along(Id, Name, Origin), extent(Origin, Shape), route(Id, Origin, Reader, Path).
path(Path) :- lands(Id, Name, Path).

% A span is the axes that one route sums, where a route that sums nothing puts them.
span(Id, summed(Summing, Direct)) :-
    runs_along(Id, _, _), takes(Id, subject, Summing), reducing(Summing, sum), takes(Id, subject, Direct),
    not reducing(Direct, _).
known_span(Span) :- span(Id, Span).
span_part(summed(Summing, Direct), First + Shift, Last + Shift) :-
    known_span(summed(Summing, Direct)), sums(Summing, Low, High), moves(Direct, Start, End, Shift), Start < High,
    Low < End, First = (Low + Start + |Low - Start|) / 2, Last = (High + End - |High - End|) / 2.
span_part(moved(Path), Low + Shift, High + Shift) :- known_span(moved(Path)), moves(Path, Low, High, Shift).

must_cover(Id, Name, Path, Span) :- lands(Id, Name, Path), span(Id, Span).
asked_cover(Path, Span) :- must_cover(Id, Name, Path, Span).
span_point(Span, Low) :- span_part(Span, Low, High).
span_point(Span, High - 1) :- span_part(Span, Low, High), High \ field != 0, High - Low < symbolic.
misses(Path, Span) :-
    asked_cover(Path, Span), span_point(Span, Point), #false : moves(Path, Low, High, Shift),
    Low + Shift <= Point < High + Shift.
is_unsure(Path, Span) :- asked_cover(Path, Span), loses(Path).
is_unsure(Path, Span) :- asked_cover(Path, Span), guesses(Path).
is_unsure(Path, Span) :- asked_cover(Path, Span), Path = then(within(anything), _).
is_unsure(Path, summed(Summing, Direct)) :-
    asked_cover(Path, summed(Summing, Direct)), guesses(Summing), #count { Axis : summed_axis(Summing, Axis) } = 1.
refuted(Id, along(Name)) :- misses(Path, Span), not is_unsure(Path, Span), must_cover(Id, Name, Path, Span).
is_doubted(Id) :- is_unsure(Path, Span), must_cover(Id, Name, Path, Span).

%%% The verdict

% A convolution is one whatever its strides and padding, which keep the dump's own names.
is_unclear(Value) :- is_suspect(Value), not node(Value, conv, _, _, _).
is_uncertain(Value) :- is_unclear(Value).
is_doubted(Id) :- is_uncertain(Value), visits(Id, Value, Path), not is_transparent(Value).
is_doubted(Id) :- is_unclear(Core), candidate(Id, Idiom, Result, Core).

refuted(Id, overwritten) :- stale_read(Value), visits(Id, Value, Path), has_subject(Id).
is_refuted(Id) :- refuted(Id, Reason).
is_refuted(Id) :- needs(Id, Other), is_refuted(Other).
is_inexact(Id) :- is_doubted(Id).
is_inexact(Id) :- needs(Id, Other), is_inexact(Other).

%%% The choice

% Candidates that compute the same value from the same core are copies of one instance.
key(Id, (Idiom, Class, Core)) :- candidate(Id, Idiom, Result, Core), has_term(Result), class(Result, Class).
key(Id, (Idiom, Result, Core)) :- candidate(Id, Idiom, Result, Core), not has_term(Result).
is_extended(Other) :- extends(Id, Other), not is_refuted(Id).
is_outgrown(Key) :- extends(Id, Other), not is_refuted(Id), key(Other, Key), not key(Id, Key).
standing(Id, Key) :- key(Id, Key), not is_refuted(Id), not is_extended(Id), not is_outgrown(Key).
is_repeat(Id) :- standing(Id, Key), standing(Other, Key), Other < Id.

% So is one that a kernel computes again for its own use. One that a kernel gives out is work of its own.
recomputed(Id, Idiom, Class) :-
    in_kernel(Result), candidate(Id, Idiom, Result, Core), standing(Id, (Idiom, Class, Core)).
is_repeat(Id) :- recomputed(Id, Idiom, Class), recomputed(Other, Idiom, Class), Other < Id.
is_repeat(Id) :-
    recomputed(Id, Idiom, Class), standing(Other, (Idiom, Class, Core)), not recomputed(Other, Idiom, Class).

% Of the candidates that rival each other for one thing, only the earliest counts.
standing_rival(Thing, Result) :- rivals_for(Id, Thing, Result), standing(Id, Key).
first_rival(Thing, First) :- standing_rival(Thing, _), First = #min { Result : standing_rival(Thing, Result) }.
is_repeat(Id) :- rivals_for(Id, Thing, Result), first_rival(Thing, First), First < Result.

instance(Id, Idiom, Result) :- standing(Id, Key), not is_repeat(Id), candidate(Id, Idiom, Result, Core).
is_found(Id, Idiom, Result) :- instance(Id, Idiom, Result).

is_fused(Id) :- candidate(Id, Idiom, Core, Core), Idiom != residual, Id = fused(Core).
is_fused(Id) :- shares_op(Result, Op), candidate(Id, Idiom, Result, Core), shares_op(Core, Op), not is_spread(Id).
is_spread(Id) :-
    candidate(Id, Idiom, Result, Core), shares_op(Result, Op), visits(Id, Value, Path), not is_transparent(Value),
    not shares_op(Value, Op).

%%% What is reported: instance_at(Result, Idiom, Fused, Exact)

instance_at(Result, Idiom, 0, 1) :- is_found(Id, Idiom, Result), not is_fused(Id), not is_inexact(Id).
instance_at(Result, Idiom, 1, 1) :- is_found(Id, Idiom, Result), is_fused(Id), not is_inexact(Id).
instance_at(Result, Idiom, 0, 0) :- is_inexact(Id), is_found(Id, Idiom, Result), not is_fused(Id).
instance_at(Result, Idiom, 1, 0) :- is_inexact(Id), is_found(Id, Idiom, Result), is_fused(Id).
