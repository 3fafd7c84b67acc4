% The idioms that are made of products with weights: linear, gated MLP, QKV and residual. Builds on attention.lp.

%%% Linear: x @ weight + bias

% An argument of three axes is a weight for each head, if the product has no batch axis.
% Two like arguments may both be inputs, so their product must also lead to a further layer.
has_batch_axis(Value) :-
    of_like_arguments(Value), side_layout(Value, 1, Form), by_form(Value, _, by(Form, Rank)), goes(Form, Rank, _, Axis),
    not own_axis(Form, Axis).
may_be_by_head(Value) :- of_like_arguments(Value), by_weight(Value, _, Weight, _), argument(Weight, 3, _).
flows(Value, Value) :- may_be_by_head(Value), not has_batch_axis(Value).
flows(Value, Reader) :-
    flows(Value, Operand), operand_of(Reader, Operand), #false : is_layer(Operand), Operand != Value.
is_by_head(Value) :- flows(Value, Layer), is_layer(Layer), Layer != Value.
is_no_projection(Value) :- may_be_by_head(Value), not is_by_head(Value).

% The products of an attention are none, unless a constant stands for its queries or keys.
is_no_projection(Value) :- attention(Id, Value, _, _, _, _).
is_no_projection(Value) :- attention(Id, _, _, Value, _, _), by_weight(Value, _, Weight, _), not is_fixed(Weight).

% A backward pass multiplies a gradient by the weight, and by the forward pass's input to get the weight's gradient.
two_activations(Left, Right; Right, Left) :-
    matmul(Value, Left, Right), not is_fixed(Left), not is_fixed(Right), not is_weight(Right).
two_activations(Left, Right; Right, Left) :- matmul(Value, Left, Right), is_weight(Right), is_projected(Right).
is_projected(Input) :- by_weight(Value, Input, Weight, Side).
backward(Value, Input, Gradient) :-
    two_activations(Input, Gradient), by_weight(Forward, Input, Weight, _), by_weight(Value, Gradient, Weight, _),
    Forward < Value.
is_no_projection(Value) :- backward(Value, Input, Gradient).
is_no_projection(Value) :-
    is_projected(Input), not is_fixed(Input), by_weight(Value, _, Input, _), by_weight(Forward, Input, _, _),
    Forward < Value.

projection(Value, Input, Weight) :- by_weight(Value, Input, Weight, Side), not is_no_projection(Value).
linear(Value, Core, Bias) :- projection(Core, Input, Weight), biased(Value, Core, Bias).
plain_linear(Core) :- projection(Core, Input, Weight), not biased(_, Core, _).
linear(Core, Core, none) :- plain_linear(Core).

candidate(linear(Value, Core), linear, Value, Core) :- linear(Value, Core, Bias).
part(linear(Value, Core), Name, Origin) :-
    detailed, linear(Value, Core, Bias), projection(Core, Input, Weight),
    (Name, Origin) = (x, Input; weight, Weight; bias, Bias).
is_fused(linear(Core, Core)) :- plain_linear(Core).

%%% Gated MLP: down(activation(gate(x)) * up(x))

activated(fused(Value), Idiom, Value, Origin) :- unary(Value, Idiom, Origin), Idiom = (gelu; silu).
activated(Id, Idiom, Result, Origin) :- activation(Id, Idiom, Result, Core, Origin).

% Any of its values may be scaled, clipped or dropped out on the way.
tempering(Value, Origin) :- scaled(Value, Origin, Sign, Log).
tempering(Value, Origin) :- unary(Value, dropout, Origin).
tempering(Value, Origin) :- clipped(Value, Origin, Low, High).
may_temper(Result) :- activated(Id, Idiom, Result, Origin).
may_temper(Value) :- gating(Value, _, _).
later(Value, Value) :- may_temper(Value).
later(Value, Origin) :- later(Step, Origin), tempering(Value, Step).
gating(Value, Activation, Up) :-
    activated(Activation, Idiom, Result, Origin), later(Opened, Result), times(Value, Opened, Up), not is_number(Up).

earlier(Value, Value) :- gating(_, Activation, Up), activated(Activation, _, _, Gate), Value = (Gate; Up).
earlier(Value, Origin) :- earlier(Value, Step), tempering(Step, Origin).
from_product(Value, Core) :- earlier(Value, Layer), layer(Layer, Core), matmul(Core, _, _).
from_half(Value, Half, Core) :- earlier(Value, Half), unary(Half, slice, Layer), layer(Layer, Core), matmul(Core, _, _).

% branches(Gating, Activation, Gate, Up, Side): two products of one input, with their weights on that side; or one.
input_of(Core, Class, 1 - Side) :-
    from_product(_, Core), product_of(Core, Side, Operand), origin(Operand, Origin), class(Origin, Class).
branches(Value, Activation, Gate, Up, Side) :-
    gating(Value, Activation, Other), activated(Activation, _, _, Origin), from_product(Origin, Gate),
    from_product(Other, Up), Gate != Up, input_of(Gate, Class, Side), input_of(Up, Class, Side),
    #false : by_weight(Gate, _, _, 1 - Side).
branches(Value, Activation, Core, Core, Side) :-
    gating(Value, Activation, Other), activated(Activation, _, _, Origin), from_half(Origin, First, Core),
    from_half(Other, Second, Core), First != Second, weight_side(Core, Side).
weight_side(Core, Side) :- from_half(_, _, Core), by_weight(Core, _, _, Side).
weight_side(Core, 1) :- from_half(_, _, Core), not by_weight(Core, _, _, _).

hidden_of(Hidden, Value) :- branches(Value, _, _, _, _), later(Hidden, Value).
down(Core, Value, Weight) :- hidden_of(Hidden, Value), matmul(Core, Hidden, Weight; Core, Weight, Hidden).
gated_mlp(gated_mlp(Result, Activation, Gate, Up, Side), Result, Core, Weight) :-
    branches(Value, Activation, Gate, Up, Side), down(Core, Value, Weight), layer(Result, Core), #false : Result = Core,
    biased(_, Core, _).

mlp_product(Id, Name, Core, Side) :-
    gated_mlp(Id, _, _, _), Id = gated_mlp(_, _, Gate, Up, Side), (Name, Core) = (w_gate, Gate; w_up, Up).
candidate(Id, gated_mlp, Result, Core) :- gated_mlp(Id, Result, Core, Weight).
needs(Id, Activation) :- gated_mlp(Id, _, _, _), Id = gated_mlp(_, Activation, _, _, _).
checked(Id, Core) :- mlp_product(Id, Name, Core, Side).
part(Id, w_down, Weight) :- gated_mlp(Id, Result, Core, Weight).
part(Id, x, Origin) :-
    mlp_product(Id, w_gate, Core, Side), product_of(Core, 1 - Side, Operand), origin(Operand, Origin).
part(Id, Name, Origin) :-
    mlp_product(Id, Name, Core, Side), product_of(Core, Side, Operand), origin(Operand, Origin), #false : Name = w_up,
    mlp_product(Id, w_gate, Core, _).
aside(Id, Origin) :- mlp_product(Id, w_up, Core, Side), product_of(Core, 1 - Side, Operand), origin(Operand, Origin).
mlp_bias(Id, Bias) :- mlp_product(Id, _, Core, _), biased(_, Core, Bias).
mlp_bias(Id, Bias) :- gated_mlp(Id, Result, Core, Weight), biased(Result, Core, Bias).
aside(Id, Bias) :- mlp_bias(Id, Bias).

% The last product sums the features that the weights gave. A weight's gradient sums the tokens.
refuted(Id, features) :- mlp_product(Id, _, Core, Side), sums_other_than(Id, Core, Side), not is_guessing(Id).

%%% QKV: three projections of one input, or thirds of one, that an attention reads

attends(Id, Name, Origin) :- late_part(Id, Name, Origin), instance(Id, attention, _).
attends(Id, Name, Origin) :- instance(Id, attention, _), part(Id, Name, Origin), Name = (q; k; v).

% A head may be turned, normalised, scaled, cut or joined to a cache on the way.
head_step(Value, Origin) :- is_head(Value), instance(Id, (rope; rms_norm; layer_norm), Value), part(Id, x, Origin).
head_step(Value, Origin) :- is_head(Value), tempering(Value, Origin).
head_step(Value, Origin) :- is_head(Value), unary(Value, slice, Origin).
head_step(Value, Origin) :- is_head(Value), joined(Value, Index, Operand), origin(Operand, Origin).
is_head(Origin) :- attends(Id, Name, Origin).
is_head(Origin) :- head_step(Value, Origin).
head_of(Id, Name, Origin) :- attends(Id, Name, Origin).
head_of(Id, Name, Origin) :- head_of(Id, Name, Value), head_step(Value, Origin).

projected(Id, Name, Value, Core, Class) :-
    head_of(Id, Name, Value), linear(Value, Core, Bias), projection(Core, Input, _), class(Input, Class).
three(Id, Query, Key, Values) :-
    projected(Id, q, Query, First, Class), projected(Id, k, Key, Second, Class), projected(Id, v, Values, Third, Class),
    First != Second, Second != Third, First != Third.
third(Id, Name, Value, Core) :- head_of(Id, Name, Value), unary(Value, slice, Whole), linear(Whole, Core, Bias).
three(Id, Query, Key, Values) :-
    third(Id, q, Query, Core), third(Id, k, Key, Core), third(Id, v, Values, Core), Query != Key, Key != Values,
    Query != Values.
has_earlier_three(Id, Query, Key, Values) :-
    three(Id, Query, Key, Values), three(Id, First, Second, Third), (First, Second, Third) < (Query, Key, Values).
qkv(qkv(Query, Key, Values), Query, Key, Values) :-
    three(Id, Query, Key, Values), not has_earlier_three(Id, Query, Key, Values).

% It is made of instances, so it is one with no more ado.
qkv_result(Id, wq, Query; Id, wk, Key; Id, wv, Values) :- qkv(Id, Query, Key, Values).
qkv_layer(Id, Name, linear(Value, Core)) :- qkv_result(Id, Name, Value), linear(Value, Core, _).
qkv_layer(Id, wq, linear(Whole, Core)) :-
    qkv(Id, Query, _, _), not linear(Query, _, _), unary(Query, slice, Whole), linear(Whole, Core, _).
is_packed(Id) :- qkv(Id, _, _, _), not qkv_layer(Id, wk, _).
is_found(Id, qkv, Query) :- qkv(Id, Query, Key, Values).
is_fused(Id) :- is_packed(Id), qkv_layer(Id, wq, Layer), is_fused(Layer).

%%% Residual: x + branch, where at least one layer computes the branch from x

addend(Class, Value, Origin, Branch) :-
    sum(Value, Origin, Branch), not is_stored(Branch), not is_number(Branch), not is_constant(Origin),
    not is_number(Origin), Origin != Branch, class(Origin, Class).
is_join(Class, Value) :- addend(Class, Value, Origin, Branch).
is_added(Class) :- addend(Class, Value, Origin, Branch).
added_value(Class, Origin) :- is_added(Class), class(Origin, Class), not is_transparent(Origin).

% Follow x down from there, past a few other such values at most, and note when a layer has been passed.
is_dear(Value) :- is_layer(Value).
is_dear(Value) :- node(Value, attention, _, _, _, _).
fork_start(Class, Origin, Origin) :- added_value(Class, Origin).
fork_start(Class, Origin, View) :- fork_start(Class, Origin, Value), passes(View, Value).
first_reader(Class, Origin, Reader) :-
    fork_start(Class, Origin, Value), operand_of(Reader, Value), not is_transparent(Reader), not is_join(Class, Reader).
first_reader(Class, Origin, Reader) :- fork_start(Class, Origin, Value), opaque_edge(Value, Reader).
is_fork(Origin) :- first_reader(Class, Origin, Reader).
is_special(Value) :- is_dear(Value).
is_special(Value) :- is_fork(Value).
is_special(Value) :- is_measure(Value).

% A state is (Class, Forks, Layers).
reached((Class, 0, 0), Reader) :- first_reader(Class, Origin, Reader).
leaves((Class, Forks, 1), Value) :- reached((Class, Forks, Layers), Value), is_dear(Value), not is_fork(Value).
leaves((Class, Forks + 1, 1), Value) :-
    reached((Class, Forks, Layers), Value), is_dear(Value), is_fork(Value), Forks < 3.
leaves((Class, Forks + 1, Layers), Value) :-
    reached((Class, Forks, Layers), Value), is_fork(Value), not is_dear(Value), not is_join(Class, Value), Forks < 3.
reached((Class, Forks, Layers), Reader) :-
    reached((Class, Forks, Layers), Value), not is_special(Value), not is_join(Class, Value), operand_of(Reader, Value).
reached(State, Reader) :- leaves(State, Value), operand_of(Reader, Value).

% No branch of x lies beyond the only sum that adds x. Without that end, x would be followed through every later layer.
has_two_joins(Class) :- is_join(Class, First), is_join(Class, Second), First != Second.
is_only_join(Class, Value) :- is_join(Class, Value), opaque_edge(Value, Reader), not has_two_joins(Class).
reached((Class, Forks, Layers), Reader) :-
    opaque_edge(Value, Reader), reached((Class, Forks, Layers), Value), not is_measure(Value),
    not is_only_join(Class, Value).

is_branch(Class, Branch) :- addend(Class, Value, Origin, Branch), reached((Class, Forks, 1), Branch), Forks = 0 .. 3.
is_branch(Class, Branch) :-
    addend(Class, Value, Origin, Branch), is_dear(Branch), reached((Class, Forks, 0), Branch), Forks = 0 .. 3.
residual(Value, Origin, Branch) :- is_branch(Class, Branch), addend(Class, Value, Origin, Branch).
candidate(residual(Value, Origin), residual, Value, Value) :- residual(Value, Origin, Branch).
part(residual(Value, Origin), x, Origin; residual(Value, Origin), branch, Branch) :-
    detailed, residual(Value, Origin, Branch).

%%% What is reported: instance_at(Result, Idiom, Fused, Exact)

is_inexact(Id) :- qkv_layer(Id, Name, Layer), is_inexact(Layer).
instance_at(Result, Idiom, 0, 1) :- is_found(Id, Idiom, Result), not is_fused(Id), not is_inexact(Id).
instance_at(Result, Idiom, 1, 1) :- is_found(Id, Idiom, Result), is_fused(Id), not is_inexact(Id).
instance_at(Result, Idiom, 0, 0) :- is_inexact(Id), is_found(Id, Idiom, Result), not is_fused(Id).
instance_at(Result, Idiom, 1, 0) :- is_inexact(Id), is_found(Id, Idiom, Result), is_fused(Id).
