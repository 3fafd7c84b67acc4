% Where each axis of the values in an instance ends up, so that a rewrite can lay its parts out. Builds on details.lp.
%
%   lands_at(Result, Idiom, Value, Low, High, Place)   this part of the value lies at Place in the result
%   summed_at(Result, Idiom, Value, Low)         or is summed by the first product or reduction that it meets
%   kept_at(Result, Idiom, Value, Low)           or is not
%
% Places are as in axes.lp. An axis of one element has no part.

path(Path) :- laid(Id, Value, Path).
laid(Id, Value, then(within(Shape), Path)) :- route(Id, Value, Reader, Path), shape(Value, Shape), Value != none.
laid(Id, Value, then(within(anything), Path)) :- route(Id, Value, Reader, Path), not has_shape(Value).

lands_at(Result, Idiom, Value, Low, High, Low + Shift) :-
    instance(Id, Idiom, Result), laid(Id, Value, Path), moves(Path, Low, High, Shift).
summed_at(Result, Idiom, Value, Low) :- instance(Id, Idiom, Result), laid(Id, Value, Path), sums(Path, Low, High).
kept_at(Result, Idiom, Value, Low) :- instance(Id, Idiom, Result), laid(Id, Value, Path), keeps(Path, Low, High).
is_lost_at(Result, Idiom, Value) :- instance(Id, Idiom, Result), laid(Id, Value, Path), loses(Path).

% Each part as the instance reads it, an attention's probabilities, and the layers of a QKV.
instance_entry(Result, Idiom, Name, Value) :- instance(Id, Idiom, Result), taken(Id, Name, Value).
instance_scores(Result, attention, Scores) :-
    instance(Id, attention, Result), attention(Id, _, Softmax, _, _, _), normalised(Softmax, Scores, _).
instance_layer(Query, qkv, Name, Value) :- qkv(Id, Query, _, _), qkv_layer(Id, Name, linear(Value, Core)).

% Masks that are added after the first can be added to it instead: later_mask(Result, attention, Value) is each.
only_masked(Value) :- stage(Value, masked, _, _, _).
only_masked(Value) :- scored(Value, Origin, _, (added; lowered)), only_masked(Origin).
later_mask(Result, attention, Operand) :-
    instance(Id, attention, Result), attention(Id, _, Softmax, _, _, _), not variant(Softmax, masked, 1),
    normalised(Softmax, _, Scores), only_masked(Scores), on_way(Id, Value), scored(Value, Origin, Mask, added),
    is_masked(Origin), operand_of(Value, Operand), origin(Operand, Mask).

% The shape of any node, as far as the rules know it.
value_shape(Value, Shape, Rank) :- shape(Value, Shape), shape_rank(Shape, Rank).
