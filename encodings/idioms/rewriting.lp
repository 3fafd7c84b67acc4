% Where each axis of the values in an instance ends up, so that a rewrite can lay its parts out. Builds on details.lp.
%
%   lands_at(Result, Idiom, Value, Low, Place)   the part of the value that starts at Low lies at Place in the result
%   summed_at(Result, Idiom, Value, Low)         or is summed by the first product or reduction that it meets
%   instance_edge(Result, Idiom, Value, Reader)  the instance's routes, and those of the views that lead to it
%
% Places are as in axes.lp. An axis of one element has no part.

path(Path) :- laid(Id, Value, Path).
laid(Id, Value, then(within(Shape), Path)) :- route(Id, Value, Reader, Path), shape(Value, Shape), Value != none.
laid(Id, Value, then(within(anything), Path)) :- route(Id, Value, Reader, Path), not has_shape(Value).

lands_at(Result, Idiom, Value, Low, Low + Shift) :- instance(Id, Idiom, Result), laid(Id, Value, Path), moves(Path, Low, High, Shift).
summed_at(Result, Idiom, Value, Low) :- instance(Id, Idiom, Result), laid(Id, Value, Path), sums(Path, Low, High).
kept_at(Result, Idiom, Value, Low) :- instance(Id, Idiom, Result), laid(Id, Value, Path), keeps(Path, Low, High).
is_lost_at(Result, Idiom, Value) :- instance(Id, Idiom, Result), laid(Id, Value, Path), loses(Path).
instance_edge(Result, Idiom, Value, Reader) :- instance(Id, Idiom, Result), route(Id, Value, Reader, Path), Reader != result.

% What a part is, before the views that lead to the instance.
instance_origin(Result, Idiom, Name, Origin) :- instance(Id, Idiom, Result), any_part(Id, Name, Origin).
instance_entry(Result, Idiom, Name, Value) :- instance(Id, Idiom, Result), taken(Id, Name, Value).
instance_scores(Result, Scores) :- instance(Id, attention, Result), attention(Id, _, Softmax, _, _, _), normalised(Softmax, Scores, _).
instance_layer(Query, Name, Value) :- qkv(Id, Query, _, _), qkv_layer(Id, Name, linear(Value, Core)).

% The shape of any node, as far as the rules know it.
value_shape(Value, Rank) :- shape(Value, Shape), shape_rank(Shape, Rank).
value_extent(Value, Axis, Log) :- shape(Value, Shape), size(Shape, Axis, Log).
