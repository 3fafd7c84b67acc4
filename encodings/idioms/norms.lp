% Layer norm, RMS norm, and a batch norm after a convolution. Builds on functions.lp and layers.lp.

%%% What they divide by
%
% statistic(Value, Kind): Kind is variance(Origin, Reduction, Correction), mean_square(Origin, Reduction), or `running`.

statistic(Value, variance(Origin, Reduction, Correction)) :- variance(Value, Origin, Reduction, Correction).
statistic(Value, mean_square(Origin, Reduction)) :- mean_square(Value, Origin, Reduction, 0).
statistic(Value, running(Value)) :- raised(Root, Guarded, (2; -2)), shifted(Guarded, Value, Eps), is_stored(Value).

% An epsilon is a number, or one that the dump holds and does not show.
may_guard(Value, Origin, Eps, 0) :- is_guardable(Origin), sum(Value, Origin, Eps).
may_guard(Value, Origin, Eps, 1) :- is_guardable(Origin), greater(Value, Origin, Eps), not zero(Eps).
guarded(Value, Origin, Eps, Floor) :- may_guard(Value, Origin, Eps, Floor), number(Eps, Sign, Log), Sign >= 0.
guarded(Value, Origin, Eps, Floor) :- may_guard(Value, Origin, Eps, Floor), is_stored(Eps).
is_guardable(Value) :- statistic(Value, Kind).
is_guardable(Value) :- bare_root(Value, Kind).

% A divisor is divisor(Kind, Eps, Outside, Floor). root(Value, Divisor, Power) says that the value is it, or one over
% it.
under_root(Value, divisor(Kind, none, 0, 0)) :- statistic(Value, Kind).
under_root(Value, divisor(Kind, Eps, 0, Floor)) :- statistic(Origin, Kind), guarded(Value, Origin, Eps, Floor).
root(Value, Divisor, Power / 2) :- under_root(Origin, Divisor), raised(Value, Origin, Power), |Power| = 2.
bare_root(Value, Kind) :- statistic(Origin, Kind), raised(Value, Origin, 2).
root(Value, divisor(Kind, Eps, 1, Floor), 1) :- bare_root(Origin, Kind), guarded(Value, Origin, Eps, Floor).
root(Value, Divisor, -1) :- root(Origin, Divisor, 1), raised(Value, Origin, -4).

% A length is the root of a mean square once it is divided by the root of its count of terms.
squared_length(Sum, Origin) :- reduction(Sum, reduce_sum, Square), raised(Square, Origin, 8), not unary(Origin, abs, _).
squared_length(Sum, Origin) :- reduction(Sum, reduce_sum, Square), raised(Square, Size, 8), unary(Size, abs, Origin).
length(Value, Sum, Origin) :- squared_length(Sum, Origin), raised(Value, Sum, 2).
shortens(Value, Sum, Log) :- length(Length, Sum, _), scaled(Value, Length, 1, Log).
shortens(Value, Sum, -Log) :- length(Length, Sum, Origin), ratio(Unit, Origin, Length), scaled(Value, Unit, 1, Log).
by_root_of_count(Value) :- shortens(Value, Sum, Log), terms(Sum, Count), tolerance(Most), |2 * Log + Count| <= Most.
by_root_of_count(Value) :- shortens(Value, Sum, Log), Log < 0, not has_number_of_terms(Sum).
is_uncertain(Value) :- shortens(Value, Sum, Log), not has_number_of_terms(Sum).
bare_root(Value, mean_square(Origin, Sum)) :-
    by_root_of_count(Value), scaled(Value, Length, 1, _), length(Length, Sum, Origin).
root(Value, divisor(Kind, none, 0, 0), 1) :- bare_root(Value, Kind).

%%% Dividing by it, with a gain before or after
%
% divided(Value, Divisor, Origin, Gain): the value is Origin * Gain / Divisor. Gain may be `none`.

divided(Value, Divisor, Origin, none) :- root(Root, Divisor, 1), ratio(Value, Origin, Root), not number(Origin, 1, 0).
divided(Value, Divisor, Origin, none) :- root(Inverse, Divisor, -1), times(Value, Inverse, Origin).
divided(Value, divisor(mean_square(Origin, Sum), none, 0, 0), Origin, none) :-
    by_root_of_count(Value), scaled(Value, Unit, 1, _), ratio(Unit, Origin, Length), length(Length, Sum, Origin).
divided(Value, Divisor, Origin, Gain) :-
    divided(Value, Divisor, Product, none), times(Product, Origin, Gain), is_gain(Gain).
divided(Value, Divisor, Origin, Gain) :-
    divided(Factor, Divisor, Gain, none), is_gain(Gain), times(Value, Factor, Origin).
gained(Value, Plain, Divisor, Origin, Gain) :-
    divided(Plain, Divisor, Origin, none), times(Value, Plain, Gain), is_gain(Gain).
divided(Value, Divisor, Origin, Gain) :- gained(Value, Plain, Divisor, Origin, Gain).

% An argument with three wide axes is an activation or a gradient, and no gain.
is_gain(Value) :-
    is_stored(Value), not is_plain_number(Value), #false : argument(Value, Rank, Wide), Wide > 1, Rank > 2.
is_gain(Value) :- is_stored(Value), is_vector(Value).

%%% The formulas. norm(Result, Divisor, Gain, Bias) may leave a bias to be added

divisor_of(Divisor, Kind) :- root(Value, Divisor, Power), Divisor = divisor(Kind, _, _, _).
divisor_of(divisor(mean_square(Origin, Sum), none, 0, 0), mean_square(Origin, Sum)) :- length(Length, Sum, Origin).
taken_of(Kind, layer_norm, Origin, Reduction) :- statistic(_, Kind), Kind = variance(Origin, Reduction, _).
taken_of(Kind, layer_norm, Origin, Value) :- half_fused(Value, Origin, _, _), Kind = variance(Origin, Value, 0).
taken_of(Kind, rms_norm, Origin, Reduction) :- divisor_of(_, Kind), Kind = mean_square(Origin, Reduction).
divides(Divisor, Idiom, Class) :- divisor_of(Divisor, Kind), taken_of(Kind, Idiom, Origin, _), class(Origin, Class).

norm(Result, Divisor, Gain, none) :-
    divided(Result, Divisor, Origin, Gain), divides(Divisor, rms_norm, Class), class(Origin, Class).
norm(Result, Divisor, Gain, none) :-
    divided(Result, Divisor, Centred, Gain), divides(Divisor, layer_norm, Class), centred(Centred, Origin),
    class(Origin, Class).

% Multiplied out, it is x * k + (bias - mean * k), where k is the gain over the divisor.
is_middle(Divisor, Mean) :- divided(_, Divisor, Mean, _), divides(Divisor, layer_norm, Class), mean(Mean, Class).
is_middle(Divisor, Mean) :-
    divided(_, Divisor, Negative, _), negated(Negative, Mean), divides(Divisor, layer_norm, Class), mean(Mean, Class).
shift(Value, Divisor, Gain, 1) :- divided(Value, Divisor, Mean, Gain), is_middle(Divisor, Mean).
shift(Value, Divisor, Gain, -1) :-
    divided(Value, Divisor, Negative, Gain), negated(Negative, Mean), is_middle(Divisor, Mean).
shift(Value, Divisor, Gain, -1) :- shift(Positive, Divisor, Gain, 1), negated(Value, Positive).
offset_by(Value, Divisor, Gain, none) :- shift(Value, Divisor, Gain, -1).
offset_by(Value, Divisor, Gain, Bias) :- shift(Shift, Divisor, Gain, -1), sum(Value, Shift, Bias), is_stored(Bias).
offset_by(Value, Divisor, Gain, Bias) :-
    shift(Shift, Divisor, Gain, 1), difference(Value, Bias, Shift), is_stored(Bias).
uncentred(Value, Divisor, Gain) :-
    divided(Value, Divisor, Origin, Gain), divides(Divisor, layer_norm, Class), class(Origin, Class).
norm(Result, Divisor, Gain, Bias) :-
    uncentred(Scaled, Divisor, Gain), offset_by(Offset, Divisor, Gain, Bias), sum(Result, Scaled, Offset).
norm(Result, Divisor, Gain, none) :-
    uncentred(Scaled, Divisor, Gain), shift(Shift, Divisor, Gain, 1), difference(Result, Scaled, Shift).

% An optimiser may fuse all but the centring into an RMS norm.
half_fused(Value, Origin, Gain, Eps) :-
    node(Value, rms_norm, Operand, Weight, Given), origin(Operand, Centred), centred(Centred, Origin),
    origin(Weight, Gain), origin(Given, Eps).
norm(Value, divisor(variance(Origin, Value, 0), Eps, 0, 0), Gain, none) :- half_fused(Value, Origin, Gain, Eps).
extends(norm(Value, divisor(variance(Origin, Value, 0), Eps, 0, 0), Gain, none), fused(Value)) :-
    half_fused(Value, Origin, Gain, Eps).

with_bias(norm(Result, Divisor, Gain, Bias), norm(Plain, Divisor, Gain, none)) :-
    norm(Plain, Divisor, Gain, none), Divisor = divisor(variance(_, _, _), _, _, _), biased(Result, Plain, Bias).
extends(Id, Plain) :- with_bias(Id, Plain).
any_norm(Id) :- with_bias(Id, Plain).
any_norm(norm(Result, Divisor, Gain, Bias)) :-
    norm(Result, Divisor, Gain, Bias), not has_gain_after(Result, Divisor, Gain).

% A gain after it is a part of it, even one that runs along the wrong axes. So is one after a copy of it.
has_gain_after(Result, Divisor, none) :-
    gained(Value, Plain, Divisor, Origin, Gain), class(Plain, Class), norm(Result, Divisor, none, none),
    class(Result, Class).

statistic_of(Id, Kind) :- any_norm(Id), Id = norm(_, divisor(Kind, _, _, _), _, _).
norm_of(Id, Idiom, Origin, Reduction) :- statistic_of(Id, Kind), taken_of(Kind, Idiom, Origin, Reduction).
candidate(Id, Idiom, Result, Reduction) :- norm_of(Id, Idiom, Origin, Reduction), Id = norm(Result, _, _, _).
subject(Id, Class) :- norm_of(Id, Idiom, Origin, Reduction), class(Origin, Class).

%%% Parts and variants

% A gain of 1 + w is the weight w with an offset.
gain_of(Id, Gain) :- any_norm(Id), Id = norm(_, _, Gain, _).
has_offset(Gain) :- gain_of(Id, Gain), shifted(Gain, Weight, Offset).
part(Id, weight, Gain) :- gain_of(Id, Gain), not has_offset(Gain).
part(Id, weight, Weight) :- gain_of(Id, Gain), shifted(Gain, Weight, Offset).
part(Id, x, Origin) :- norm_of(Id, Idiom, Origin, Reduction).
part(Id, bias, Bias; Id, eps, Eps) :- any_norm(Id), Id = norm(_, divisor(_, Eps, _, _), _, Bias).
runs_along(Id, Name, Origin) :- any_norm(Id), part(Id, Name, Origin), Name = (weight; bias), Origin != none.

variant(Id, offset, value(Offset)) :- gain_of(Id, Gain), shifted(Gain, Weight, Offset).
variant(Id, eps_outside, 1) :- any_norm(Id), Id = norm(_, divisor(_, _, 1, _), _, _).
variant(Id, eps_floor, 1) :- any_norm(Id), Id = norm(_, divisor(_, _, _, 1), _, _).
variant(Id, correction, Correction) :-
    any_norm(Id), Id = norm(_, divisor(variance(_, _, Correction), _, _, _), _, _), Correction != 0.

%%% Norms that share their arithmetic

% The RMS norm of what has been centred along the same axes is a layer's, a group's or an instance's norm.
of_centred(Id, Other) :-
    norm_of(Id, rms_norm, Centred, Reduction), centred(Centred, Origin), norm_of(Other, layer_norm, Origin, Reduction).
refuted(Id, centred) :- of_centred(Id, Other), not has_disagreeing_routes(Other).
has_disagreeing_routes(Id) :- disagree(First, Second, How), two_routes(Id, First, Second).

% A group norm reduces a part of an axis.
refuted(Id, grouped) :- splits_axis(Path), takes(Id, subject, Path), any_norm(Id), not is_per_head(Id).

% A norm of each head does too, but its gain has one entry for each of its terms.
is_per_head(Id) :-
    norm_of(Id, _, _, Reduction), terms(Reduction, Log), part(Id, weight, Weight), shape(Weight, Shape),
    shape_rank(Shape, 1), size(Shape, -1, Log).

% With no weight to tell by, a layer norm reduces the last axis alone, or an image's channels.
is_unweighted(Id) :- norm_of(Id, layer_norm, _, _), gain_of(Id, none).
over_features(Path) :- summed_axis(Path, Axis), Axis = (-1; -3), #count { Other : summed_axis(Path, Other) } = 1.
over_features(Path) :-
    guesses(Path), #count { Axis : summed_axis(Path, Axis) } = 1, summed_axis(Path, Any), Any > -top_rank.
refuted(Id, unweighted) :- is_unweighted(Id), takes(Id, subject, Path), summed_axis(Path, _), not over_features(Path).

% A compiler may flatten an image's rows and columns into that last axis.
flattens_image(Entry, Shape, Log) :-
    is_unweighted(Id), enters(Id, Entry), node(Entry, reshape, Image), not is_transparent(Image),
    not matmul(Image, _, _), shape(Image, Shape), shape(Entry, Flat), size(Flat, -1, Log).
refuted(Id, unweighted) :-
    flattens_image(Entry, Shape, Rows + Columns), shape_rank(Shape, 4), size(Shape, -2, Rows), size(Shape, -1, Columns),
    Rows > 0, Columns > 0, enters(Id, Entry), is_unweighted(Id).

% An adaptive instance norm does too, but is then scaled and shifted by what does not vary along that axis.
adapted(Id, Scaled, Shifted) :-
    is_unweighted(Id), Id = norm(Result, _, _, _), times(Scaled, Result, Gain), sum(Shifted, Scaled, Shift).
adapting(Step, Operand) :- adapted(Id, Scaled, Shifted), Step = (Scaled; Shifted), operand_of(Step, Operand).
adapting_shape(Step, Shape) :- adapting(Step, Operand), shape(Operand, Shape).
reads_column(Step) :-
    adapting_shape(Step, Shape), size(Shape, -1, 0), shape_rank(Shape, Rank), Rank > 2, not size(Shape, -2, 0).
refuted(Id, adaptive) :- adapted(Id, Scaled, Shifted), reads_column(Scaled), reads_column(Shifted).

%%% A convolution, and the batch norm that could be folded into it

convolution(Value, Core) :- layer(Value, Core), node(Core, conv, _, _, _).

% A window of one element is lowered to a product. It is told from a dense layer by channels that do not come last.
pointwise(Core, Input, Weight, Axis) :-
    by_weight(Core, Input, Weight, Side), side_layout(Core, Side, Form), own_axis(Form, Axis), Axis < -1,
    not own_axis(Form, -1).
convolution(Value, Core) :- layer(Value, Core), pointwise(Core, _, _, _).
conv_bn(conv_bn(Result, Core), Result, Core, Convolved) :-
    node(Result, batch_norm, Operand, _, _, _, _, _), origin(Operand, Convolved), convolution(Convolved, Core).
aside(conv_bn(Result, Core), Origin) :-
    conv_bn(conv_bn(Result, Core), _, _, Convolved), node(Result, batch_norm, _, _, _, _, _, _),
    operand_of(Result, Operand), origin(Operand, Origin), Origin != Convolved.

% Spelled out, it is (conv - mean) / sqrt(variance + eps) * scale + shift, or conv * k + (shift - mean * k).
running_norm(Value, Core, Variance, (Gain, Mean)) :-
    divided(Value, divisor(running(Variance), _, 0, 0), Centred, Gain), difference(Centred, Convolved, Mean),
    convolution(Convolved, Core), is_stored(Mean).
spelled_bn(Value, Core, Variance, (Gain, Mean, none)) :-
    running_norm(Value, Core, Variance, (Gain, Mean)), not gained(_, Value, _, _, _), not biased(_, Value, _).
spelled_bn(Result, Core, Variance, (Gain, Mean, Shift)) :-
    running_norm(Value, Core, Variance, (Gain, Mean)), biased(Result, Value, Shift).
spelled_bn(Result, Core, Variance, (Gain, Shift, none)) :-
    divided(Value, divisor(running(Variance), _, 0, 0), Convolved, Gain), convolution(Convolved, Core),
    sum(Result, Value, Shift).

% A compiler may have worked out 1 / sqrt(variance + eps), which then stands in the place of the variance.
is_statistic(Value) :- is_constant(Value), not is_plain_number(Value).
folded_norm(Value, Core, Factor, (none, Mean)) :-
    convolution(Convolved, Core), binary(Centred, sub, Convolved, Mean), is_statistic(Mean),
    times(Value, Centred, Factor), is_statistic(Factor).
regained(Value, Plain, Gain) :- folded_norm(Plain, _, _, _), times(Value, Plain, Gain), is_gain(Gain).
running_norm(Value, Core, Factor, Parts) :- folded_norm(Value, Core, Factor, Parts), not regained(_, Value, _).
running_norm(Value, Core, Factor, (Gain, Mean)) :-
    folded_norm(Plain, Core, Factor, (_, Mean)), regained(Value, Plain, Gain).
conv_bn(conv_bn(Result, Core), Result, Core, none) :- spelled_bn(Result, Core, _, _).
aside(conv_bn(Result, Core), (Variance; First; Second; Third)) :-
    spelled_bn(Result, Core, Variance, (First, Second, Third)).
runs_along(conv_bn(Result, Core), variance, Variance) :- spelled_bn(Result, Core, Variance, _).

candidate(Id, conv_bn, Result, Core) :- conv_bn(Id, Result, Core, _).
checked(Id, Core) :- conv_bn(Id, Result, Core, _).
part(Id, x, First; Id, weight, Second) :-
    conv_bn(Id, Result, Core, _), node(Core, conv, Input, Weight, _), origin(Input, First), origin(Weight, Second).
part(Id, x, Input; Id, weight, Weight) :- conv_bn(Id, Result, Core, _), pointwise(Core, Input, Weight, _).
aside(Id, Origin) :- conv_bn(Id, Result, Core, _), node(Core, conv, _, _, Bias), origin(Bias, Origin).
aside(Id, Bias) :- conv_bn(Id, Result, Core, _), biased(Value, Core, Bias).

% The batch norm's channels are the convolution's.
has_channels(Result; Core) :- conv_bn(Id, Result, Core, _).
named_channel(Value, Axis) :- has_channels(Value), node_attribute(Value, channel_axis, Axis).
named_channel(Value, 1) :- has_channels(Value), not has_key_stated(Value, channel_axis), not pointwise(Value, _, _, _).
named_channel(Core, Axis) :- has_channels(Core), pointwise(Core, _, _, Axis).
channel(Value, (Axis + Rank) \ Rank - Rank) :- named_channel(Value, Axis), shape(Value, Shape), shape_rank(Shape, Rank).
span(Id, moved(then(only(Axis), Path))) :- conv_bn(Id, Result, Core, _), channel(Core, Axis), takes(Id, Core, Path).
path(Path) :- span(Id, moved(Path)).
lands(Id, channels, then(only(Axis), direct)) :-
    conv_bn(Id, Result, Core, Convolved), Convolved != none, channel(Result, Axis).
is_doubted(Id) :- conv_bn(Id, Result, Core, _), not channel(Core, _).
is_doubted(Id) :- conv_bn(Id, Result, Core, Convolved), Convolved != none, not channel(Result, _).
