% Where each axis of the values in an instance ends up, so that a rewrite can lay its parts out. Builds on details.lp.
%
%   lands_at(Result, Idiom, Value, Low, High, Place)   this part of the value lies at Place in the result
%   summed_at(Result, Idiom, Value, Low)         or is summed by the first product or reduction that it meets
%   kept_at(Result, Idiom, Value, Low)           or is not
%
% Places are as in axes.lp. An axis of one element has no part.

% A rewrite must know the axes of an instance in one node too.
is_walked(Id) :- is_one_node(Id).

path(Path) :- laid(Id, Value, Path).
laid(Id, Value, then(within(Shape), Path)) :- route(Id, Value, Reader, Path), shape(Value, Shape), Value != none.
laid(Id, Value, then(within(anything), Path)) :- route(Id, Value, Reader, Path), not has_shape(Value).

lands_at(Result, Idiom, Value, Low, High, Low + Shift) :-
    instance(Id, Idiom, Result), laid(Id, Value, Path), moves(Path, Low, High, Shift).
summed_at(Result, Idiom, Value, Low) :- instance(Id, Idiom, Result), laid(Id, Value, Path), sums(Path, Low, High).
kept_at(Result, Idiom, Value, Low) :- instance(Id, Idiom, Result), laid(Id, Value, Path), keeps(Path, Low, High).
is_lost_at(Result, Idiom, Value) :- instance(Id, Idiom, Result), laid(Id, Value, Path), loses(Path).

% Each part as the instance reads it, an attention's probabilities and masked scores, and the layers of a QKV.
instance_entry(Result, Idiom, Name, Value) :- instance(Id, Idiom, Result), taken(Id, Name, Value).
instance_scores(Result, attention, Scores) :-
    instance(Id, attention, Result), attention(Id, _, Softmax, _, _, _), normalised(Softmax, Scores, _).
instance_masked(Result, attention, Step) :- instance(Id, attention, Result), on_way(Id, Step), first_mask(Step).
instance_layer(Query, qkv, Name, Value) :- qkv(Id, Query, _, _), qkv_layer(Id, Name, linear(Value, Core)).

% A step that masks the scores after the first can be applied to that mask instead. later_mask(Result, attention, Step,
% How, Operand, Fill) is each: the operand is `added`, or is true where they are `kept` or `dropped`, or is their
% `floor`.
masks_again(Step, added, Operand, none) :-
    scored(Step, Origin, Mask, added), is_masked(Origin), operand_of(Step, Operand), origin(Operand, Mask).
masks_again(Step, How, Condition, Fill) :-
    scored(Step, Origin, Fill, Choice), is_masked(Origin), is_number(Fill), node(Step, where, Condition, _, _),
    origin(Condition, Mask), (Choice, How) = (kept(Mask), kept; dropped(Mask), dropped).
masks_again(Step, floor, none, Floor) :-
    scored(Step, Origin, Floor, bounded), is_masked(Origin), is_number(Floor), node(Step, maximum, _, _).
is_masking(Step) :- masks_again(Step, _, _, _).
only_masked(Value) :- stage(Value, masked, _, _, _).
only_masked(Step) :- scored(Step, Origin, _, How), only_masked(Origin), is_masking(Step) : How != lowered.
later_mask(Result, attention, Step, How, Operand, Fill) :-
    instance(Id, attention, Result), attention(Id, _, Softmax, _, _, _), not variant(Softmax, masked, 1),
    normalised(Softmax, _, Scores), only_masked(Scores), on_way(Id, Step), masks_again(Step, How, Operand, Fill).
laid(Id, Condition, then(within(Shape), Path)) :-
    masks_again(Step, (kept; dropped), Condition, _), visits(Id, Step, Path), shape(Condition, Shape).

% The shape of any node, as far as the rules know it.
value_shape(Value, Shape, Rank) :- shape(Value, Shape), shape_rank(Shape, Rank).
