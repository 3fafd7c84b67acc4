% What users' own rules can read of a dump's meaning. docs/logic.md describes each predicate. Builds on details.lp.

ml_node(Value, Operation) :- has_operation(Value, Operation).
ml_operand(Value, Index, Operand) :- node_operand(Value, Index, Operand), Operand != none.
ml_attribute(Value, Key, Term) :- stated_attribute(Value, Key, Term).
ml_attribute(Value, Key, Default) :-
    has_operation(Value, Operation), option(Operation, Key, Default), Default != required,
    not stated_attribute(Value, Key, _).
ml_origin(Value, Origin) :- origin(Value, Origin).
ml_origin(Value, Value) :- has_operation(Value, Operation), not is_transparent(Value).
ml_number(Value, value(Value)) :- is_number(Value).
ml_axis(Value, Axis) :- works_along(Value, Set), axis_in(Set, Axis).
ml_axis_goes(Operand, From, Value, To) :- by_form(Value, Operand, by(Form, Rank)), goes(Form, Rank, From, To).

ml_instance(Result, Idiom) :- instance_at(Result, Idiom, Fused, Exact).
ml_exact(Result, Idiom) :- instance_at(Result, Idiom, Fused, 1).
ml_fused(Result, Idiom) :- instance_at(Result, Idiom, 1, Exact).
ml_part(Result, Idiom, Name, Value) :- instance_part(Result, Idiom, Name, Value).
ml_member(Result, Idiom, Value) :- instance_member(Result, Idiom, Value).
ml_instance_attribute(Result, Idiom, Key, Term) :- instance_attribute(Result, Idiom, Key, Term).
ml_instance_attribute(Result, Idiom, Key, Default) :-
    ml_instance(Result, Idiom), option(Idiom, Key, Default), Default != required,
    not instance_attribute(Result, Idiom, Key, _).
ml_instance_axis(Result, Idiom, Axis) :-
    instance_attribute(Result, Idiom, axes, Axes), axes_attribute(Set, axes, Axes), axis_in(Set, Axis).
