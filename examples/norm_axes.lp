% The axis that each spelled-out layer norm takes its means along.
match(value(Result), Axis) :-
    ml_instance(Result, layer_norm), not ml_fused(Result, layer_norm),
    ml_member(Result, layer_norm, Mean), ml_node(Mean, reduce_mean), ml_axis(Mean, Axis).
