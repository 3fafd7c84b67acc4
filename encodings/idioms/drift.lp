% What the rules carry from one layer to the next, though the dump states the same of each. Builds on layers.lp, and on
% the idioms if they are there.
%
% worked_out(Value, What, Sign, Amount) must be the same in the few layers of a run that the rules see, or else they get
% the whole run. A new rule that counts or adds up along a chain of any length needs a line here.
#defined shares_op/2. #defined route/4. #defined trail/3. #defined may_route/2. #defined before/4. #defined after/3.
#defined reached/2. #defined is_forked/1. #defined added_value/2. #defined head_of/4.

has_node(Value) :- operand_of(Value, Operand).
worked_out(Value, What, Sign, Amount) :- carried(Value, What, Sign, Amount), has_node(Value).

%%% Sizes, numbers and sorts of value

carried(Value, Axis, 1, Log) :- size(of(Value), Axis, Log).
carried(Value, rank, 1, Rank) :- shape_rank(of(Value), Rank).
carried(Value, number, Sign, Log) :- number(Value, Sign, Log).
carried(Value, length, 1, Count) :- list_length(value(Value), Count).
carried(Value, entry(Index), Sign, Log) :- amount(value(Value), Index, Sign, Log).
carried(Value, measure, 1, 0) :- is_measure(Value).
carried(Value, How, 1, 0) :- from_stored(Value, Stored), stored(Stored, How).

%%% Walks. One that goes through a whole run has taken more steps in each layer

walked(Value, Path) :- route(Id, Value, Reader, Path).
walked(Value, Path) :- trail(Tag, Value, Path).
walked_path(Path) :- walked(Value, Path).
walked_path(Path) :- walked_path(then(Step, Path)).
path_length(direct, 0).
path_length(then(Step, Path), Steps + 1) :- walked_path(then(Step, Path)), path_length(Path, Steps).
carried(Value, path, 1, Steps) :- walked(Value, Path), path_length(Path, Steps).

carried(Value, to_top, 1, Steps) :- may_route(Value, Steps).
carried(Value, to_expert, 1, Steps) :- before(Router, Later, Value, Steps).
carried(Value, from_expert, 1, Steps) :- after(Router, Value, Steps).

% These walks count only to 3, but may meet a cache or a fork in only every other layer.
carried(Value, caches(Name), 1, Caches) :- head_of(Id, Name, Value, Caches).
first_added(Class, First) :- is_forked(Class), First = #min { Origin : added_value(Class, Origin) }.
carried(Value, forks(of(First), Layers), 1, Forks) :-
    reached((Class, Last, Forks, Layers), Value), first_added(Class, First).

%%% Classes
%
% A class that takes in a value of each layer equals none outside the run. One that only grows by cheap steps could,
% at just one length. age(Value, (Source, Steps)) has the latest computed value in it, and the steps since.

is_source(Value) :- origin(Value, Value), not has_term(Value).
source_id(Value, Value) :- is_source(Value), not is_number(Value), not stored(Value, _), Value < none.
source_id(inner(Op, Term), Result) :-
    is_source(inner(Op, Term)), not is_number(inner(Op, Term)),
    Result = #max { Value : shares_op(Value, Op), Value < none }.
age(Value, (Source, 0)) :- source_id(Value, Source).
age(Value, (#inf, 0)) :- is_source(Value), not source_id(Value, _).

made_of(Value, Operand, Operand) :- passes(Value, Operand).
made_of(Value, Operand, Operand) :- term_of(Value, Operation, Operand).
made_of(Value, Left, Right; Value, Right, Left) :- term_of(Value, Operation, Left, Right).
made_of(Value, Left, Right) :- either(Value, Left, Right).
made_of(Value, Test, Test) :- choice(Value, Test, Left, Right).
age(Value, (Source, Steps + 1)) :-
    made_of(Value, Operand, Other), age(Operand, (Source, Steps)), age(Other, Age), Age <= (Source, Steps).
carried(Value, age, 1, Steps) :- age(Value, (Source, Steps)).
