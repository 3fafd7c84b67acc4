% The idioms that are made of products with weights: linear, gated MLP and QKV. Builds on attention.lp.

%%% Linear: x @ weight + bias

% An argument of three axes is a weight for each head, if the product has no batch axis.
% Two like arguments may both be inputs, so their product must also lead to a further layer.
like_step(Value, Step) :- of_like_arguments(Value), by_form(Value, Operand, Step).
has_batch_axis(Value) :-
    like_step(Value, by(Form, Rank)), side_layout(Value, 1, Form), goes(Form, Rank, From, To), not own_axis(Form, To).
may_be_by_head(Value) :- of_like_arguments(Value), by_weight(Value, Input, Weight, Side), argument(Weight, 3, Wide).
flows(Value, Value) :- may_be_by_head(Value), not has_batch_axis(Value).
flows(Value, Reader) :-
    flows(Value, Operand), operand_of(Reader, Operand), #false : is_layer(Operand), Operand != Value.
is_by_head(Value) :- flows(Value, Layer), is_layer(Layer), Layer != Value.
is_no_projection(Value) :- may_be_by_head(Value), not is_by_head(Value).

% The products of an attention are none, unless a constant stands for its queries or keys.
is_no_projection(Value) :- attention(Id, Value, _, _, _, _).
is_no_projection(Value) :-
    attention(Id, _, _, Value, _, _), by_weight(Value, Input, Weight, Side), not is_fixed(Weight).

% A backward pass multiplies a gradient by the weight, and by the forward pass's input to get the weight's gradient.
two_activations(Left, Right; Right, Left) :-
    matmul(Value, Left, Right), not is_fixed(Left), not is_fixed(Right), not is_weight(Right).
two_activations(Left, Right; Right, Left) :- matmul(Value, Left, Right), is_weight(Right), is_projected(Right).
is_projected(Input) :- by_weight(Value, Input, Weight, Side).
may_be_forward(Forward, Gradient, Weight) :- two_activations(Input, Gradient), by_weight(Forward, Input, Weight, Side).
is_no_projection(Value) :-
    may_be_forward(Forward, Gradient, Weight), by_weight(Value, Gradient, Weight, Side), Forward < Value.
by_activation(Value, Weight) :- by_weight(Value, Input, Weight, Side), not is_fixed(Weight), is_projected(Weight).
is_no_projection(Value) :- by_activation(Value, Input), by_weight(Forward, Input, Weight, Side), Forward < Value.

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
from_product(Value, Core) :- earlier(Value, Layer), layer(Layer, Core), matmul(Core, Left, Right).
from_half(Value, Half, Core) :-
    earlier(Value, Half), unary(Half, slice, Layer), layer(Layer, Core), matmul(Core, Left, Right).

% branches(Gating, Activation, Gate, Up, Side): two products of one input, with their weights on that side; or one.
input_of(Core, Class, 1 - Side) :-
    from_product(_, Core), product_of(Core, Side, Operand), origin(Operand, Origin), class(Origin, Class).
two_products(Value, Activation, Gate, Up) :-
    gating(Value, Activation, Other), activated(Activation, _, _, Origin), from_product(Origin, Gate),
    from_product(Other, Up), Gate != Up.
gate_input(Value, Activation, Gate, Up, Class, Side) :-
    two_products(Value, Activation, Gate, Up), input_of(Gate, Class, Side),
    #false : by_weight(Gate, Input, Weight, 1 - Side).
branches(Value, Activation, Gate, Up, Side) :-
    gate_input(Value, Activation, Gate, Up, Class, Side), input_of(Up, Class, Side).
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

attends(Id, Name, Origin) :- late_part(Id, Name, Origin), instance(Id, attention, Result).
attends(Id, Name, Origin) :- instance(Id, attention, Result), part(Id, Name, Origin), Name = (q; k; v).

% A head may be turned, normalised, scaled, cut or joined to a cache on the way.
head_step(Value, Origin) :- is_head(Value), instance(Id, (rope; rms_norm; layer_norm), Value), part(Id, x, Origin).
head_step(Value, Origin) :- is_head(Value), tempering(Value, Origin).
head_step(Value, Origin) :- is_head(Value), unary(Value, slice, Origin).
head_step(Value, Origin) :- is_head(Value), joined(Value, Index, Operand), origin(Operand, Origin).
is_head(Origin) :- attends(Id, Name, Origin).
is_head(Origin) :- head_step(Value, Origin).

% Where decoding is unrolled, each step's cache holds that of the step before. The walk passes three of them at most.
whole_head(Origin) :- attends(Id, Name, Origin).
whole_head(Origin) :- whole_head(Value), head_step(Value, Origin), not node(Value, concat, _).
is_cache(Value) :- whole_head(Value), node(Value, concat, First).
head_of(Id, Name, Origin, 0) :- attends(Id, Name, Origin).
head_of(Id, Name, Origin, Caches) :- head_of(Id, Name, Value, Caches), head_step(Value, Origin), not is_cache(Value).
head_of(Id, Name, Origin, Caches + 1) :-
    head_of(Id, Name, Value, Caches), head_step(Value, Origin), is_cache(Value), Caches < 3.

projected(Id, Name, Value, Core, Class) :-
    head_of(Id, Name, Value, Caches), linear(Value, Core, Bias), projection(Core, Input, Weight), class(Input, Class).
three(Id, Query, Key, Values) :-
    projected(Id, q, Query, First, Class), projected(Id, k, Key, Second, Class), projected(Id, v, Values, Third, Class),
    First != Second, Second != Third, First != Third.
third(Id, Name, Value, Core) :- head_of(Id, Name, Value, Caches), unary(Value, slice, Whole), linear(Whole, Core, Bias).
three(Id, Query, Key, Values) :-
    third(Id, q, Query, Core), third(Id, k, Key, Core), third(Id, v, Values, Core), Query != Key, Key != Values,
    Query != Values.
has_earlier_three(Id, Query, Key, Values) :-
    three(Id, Query, Key, Values), three(Id, First, Second, Third), (First, Second, Third) < (Query, Key, Values).
qkv(qkv(Query, Key, Values), Query, Key, Values) :-
    three(Id, Query, Key, Values), not has_earlier_three(Id, Query, Key, Values).

% It is made of instances, so it is one with no more ado.
qkv_result(Id, wq, Query; Id, wk, Key; Id, wv, Values) :- qkv(Id, Query, Key, Values).
qkv_layer(Id, Name, linear(Value, Core)) :- qkv_result(Id, Name, Value), linear(Value, Core, Bias).
qkv_layer(Id, wq, linear(Whole, Core)) :-
    qkv(Id, Query, _, _), not linear(Query, _, _), unary(Query, slice, Whole), linear(Whole, Core, _).
is_packed(Id) :- qkv(Id, _, _, _), not qkv_layer(Id, wk, _).
is_found(Id, qkv, Query) :- qkv(Id, Query, Key, Values).
is_fused(Id) :- is_packed(Id), qkv_layer(Id, wq, Layer), is_fused(Layer).
is_inexact(Id) :- qkv_layer(Id, Name, Layer), is_inexact(Layer).
