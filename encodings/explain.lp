% explain: a near miss is a match with some requirements broken, and the nearest breaks the least.
% Reads choice.lp, gaps.lp, the narrow facts of the candidates, and each variant's wants:
%   near(Variant, Position, Op)                   an op worth trying there
%   wants_kind(Variant, Position, Kind)           none of these means any kind
%   wants_operands(Variant, Position, Least, Most), wants_results(Variant, Position, Least, Most)
%   wants_operand(Variant, Position, Index, Variable), wants_result(Variant, Position, Index, Variable)
%   wants_omitted(Variant, Position, Index), wants_present(Variant, Position, Index)
%   wants_attribute(Variant, Position, Key, Value), names_attribute(Variant, Position, Key, Variable)
%   names_rest(Variant, Position, From, Variable), wants_removed(Variant, Position)
%   pair(Variant, Position) if it has two operands, and commutes(Variant, Position)
%   nearly_meets(Variant, Number, Variable, Value)  a constant that is within a tenth of what a condition wants
%   operand_count(Op, Count)                      each number of operands that the op may be taken to have
#defined wants_kind/3. #defined wants_operand/4. #defined wants_result/4. #defined wants_omitted/3.
#defined wants_present/3. #defined wants_attribute/4. #defined names_attribute/4. #defined names_rest/4.
#defined wants_removed/2. #defined pair/2. #defined commutes/2. #defined attribute/3. #defined rest/3.
#defined escapes/2. #defined produced/1. #defined listing/1. #defined seed/1. #defined nearly_meets/4.

%%% What each fault weighs. Any one weighs less than any two, but an op that is there beats one that is not.

weight(nearly, 36).
weight(attribute, 40). weight(condition, 40). weight(escapes, 40). weight(swapped, 40). weight(omitted, 40).
weight(skipped, 48).
weight(operands, 50). weight(results, 50). weight(region, 50). weight(inserted, 50).
weight(kind, 60).
weight(edge, 70). weight(unmade, 70).
weight(missing, 120).
% Each missing op after the first: less, so that no unlikely op is made to stand in for it.
weight(also_missing, 85).
% On top of a wrong kind, where nothing else suggests that this is the op that was meant.
weight(unlike, 40).
% On top of an insertion, for each op after the first.
weight(longer, 3).

#minimize { Weight, Fault, Place : broken(Fault, Place), weight(Fault, Weight) }.

% These only save time: first try to do without each fault, and look at one variant at a time.
#heuristic variant(Variant). [2, true]
#heuristic broken(Fault, Place). [1, false]

% No two misses hold one op, so the search marks the ops of each that it takes.
#external taken(Op) : chosen(_, Op).
:- taken(Op), chosen(_, Op).

% With enough wrong kinds and edges, any ops would do. That says nothing, and takes the solver long to weigh.
:- #count { Fault, Place : broken(Fault, Place), Fault = (kind; edge) } > 2.

% When every miss is listed, only those count that have half of their ops. A wrong kind must be
% the only fault, as any op is of some kind.
:- listing("all"), #sum { 2, Position : fitting(Position); -1, Position, wanted : counted(Position) } < 0.
:- listing("all"), broken(kind, _), several.
counted(Position) :- wanted(Position), variant(Variant), not optional(Variant, Position).
counted(Position) :- filled(Position).

% A large graph is taken a part at a time, each around its seeds.
seeded :- chosen(_, Op), seed(Op).
:- seed(_), not seeded.

%%% Ops. Each of the pattern's may bind any candidate, or none.

part(Variant, Position) :- wants_operands(Variant, Position, _, _).
{ pick(Variant, Position, Op) : near(Variant, Position, Op) } 1 :- variant(Variant), part(Variant, Position).
chosen(Position, Op) :- pick(_, Position, Op).

right_kind(Variant, Position, Op) :- near(Variant, Position, Op), op(Op, Kind, _), wants_kind(Variant, Position, Kind).
right_kind(Variant, Position, Op) :- near(Variant, Position, Op), not wants_kind(Variant, Position, _).
fitting(Position) :- pick(Variant, Position, Op), right_kind(Variant, Position, Op).
broken(kind, Position) :- filled(Position), not fitting(Position).
grounded :- fitting(_).
:- not grounded, not anchored.
#defined anchored/0.

counts_fit(Variant, Position, Op) :-
    near(Variant, Position, Op), operand_count(Op, Count), wants_operands(Variant, Position, Least, Most),
    Least <= Count <= Most.

miscounted(Position) :- pick(Variant, Position, Op), not counts_fit(Variant, Position, Op).
other_attribute(Position, Key) :-
    pick(Variant, Position, Op), wants_attribute(Variant, Position, Key, Value), not attribute(Op, Key, Value).

% An op of the wrong kind is not blamed for its attributes and counts as well.
broken(unlike, Position) :- broken(kind, Position), miscounted(Position).
broken(unlike, Position) :- broken(kind, Position), other_attribute(Position, _).
broken(operands, Position) :- fitting(Position), miscounted(Position).
broken(attribute, (Position, Key)) :- fitting(Position), other_attribute(Position, Key).
broken(attribute, (Position, Key)) :-
    fitting(Position), pick(Variant, Position, Op), names_attribute(Variant, Position, Key, _),
    not attribute(Op, Key, _).
broken(results, Position) :-
    fitting(Position), pick(Variant, Position, Op), arity(Op, _, Count), wants_results(Variant, Position, Least, Most),
    not Least <= Count <= Most.
broken(results, Position) :-
    fitting(Position), pick(Variant, Position, Op), wants_result(Variant, Position, Index, _), result(Op, Index, none).

% An op can be missing because the value that it should make is an argument or a constant.
lacking(Position) :- wanted(Position), not filled(Position), not left_out(Position).
unmade(Position) :-
    lacking(Position), variant(Variant), wants_result(Variant, Position, _, Variable), from_no_op(Variable).
from_no_op(Variable) :- binds(Variable, Value), not produced(Value).
broken(unmade, Position) :- unmade(Position).
absent(Position) :- lacking(Position), not unmade(Position).
broken(also_missing, Position) :- absent(Position), absent(Earlier), Earlier < Position.
broken(missing, Position) :- absent(Position), not broken(also_missing, Position).

%%% Operands, perhaps the other way round.

{ swapped(Position) } :- variant(Variant), pair(Variant, Position), filled(Position).
broken(swapped, Position) :- swapped(Position), variant(Variant), not commutes(Variant, Position).

% A swap is the fault only if it puts that op right: its own kind, both its edges, and the ops behind them.
:- broken(swapped, Position), not fitting(Position).
:- broken(swapped, Position), disagrees(operand(Position, _)).
:- broken(swapped, Position), variant(Variant), wants_operand(Variant, Position, _, Variable),
    wants_result(Variant, Maker, _, Variable), not fitting(Maker), not left_out(Maker).

% The op's slot that the pattern's operand stands for.
stated(Variant, Position, Index) :- wants_present(Variant, Position, Index).
stated(Variant, Position, Index) :- wants_omitted(Variant, Position, Index).
slot(Position, Index, Index) :- stated(_, Position, Index), not swapped(Position).
slot(Position, Index, 1 - Index) :- stated(_, Position, Index), Index < 2, swapped(Position).

broken(omitted, (Position, Index)) :-
    wants_present(Variant, Position, Index), slot(Position, Index, Slot), pick(Variant, Position, Op),
    operand(Op, Slot, none).
broken(omitted, (Position, Index)) :-
    wants_omitted(Variant, Position, Index), slot(Position, Index, Slot), pick(Variant, Position, Op),
    operand(Op, Slot, Value), Value != none.

%%% Labels. Each place that names one gives it a value, and pays if it is not the one that is kept.

gives(operand(Position, Index), Variable, Value) :-
    wants_operand(Variant, Position, Index, Variable), slot(Position, Index, Slot), pick(Variant, Position, Op),
    operand(Op, Slot, Value), Value != none.
gives(result(Position, Index), Variable, Value) :-
    pick(Variant, Position, Op), wants_result(Variant, Position, Index, Variable), result(Op, Index, Value),
    Value != none.
gives(attribute(Position, Key), Variable, Value) :-
    pick(Variant, Position, Op), names_attribute(Variant, Position, Key, Variable), attribute(Op, Key, Value).
gives(rest(Position, From), Variable, Values) :-
    pick(Variant, Position, Op), names_rest(Variant, Position, From, Variable), rest(Op, From, Values).
gives(region(Position, 0), "Region", Region) :- chosen(Position, Op), op(Op, _, Region).

% A label that the pattern assigns keeps its op's result. With the index "any", whichever result suits.
gives(result(Position, 0), Variable, Value) :-
    pick(Variant, Position, Op), wants_result(Variant, Position, "any", Variable), result(Op, _, Value), Value != none.

% There is an atom of gives or binds for each value. Few rules read those, as each makes the program much larger.
{ binds(Variable, Value) } :- gives(Place, Variable, Value).
given(Variable) :- binds(Variable, Value).
:- given(Variable), #count { Value : binds(Variable, Value) } > 1.
speaks_of(Place, Variable) :- gives(Place, Variable, Value).
agrees_on(Place, Variable) :- gives(Place, Variable, Value), binds(Variable, Value).

:- speaks_of(_, Variable), not given(Variable).
made(Variable) :- speaks_of(result(_, _), Variable).
:- made(Variable), not agrees_on(result(_, _), Variable).

% This follows from the above. With it, the solver rules out ops by their neighbours, and need not try each.
:- agrees_on(Place, Variable), Place = operand(_, _), binds(Variable, Value), not gives(Place, Variable, Value).
:- agrees_on(Place, Variable), Place = operand(_, _), gives(Place, Variable, Value), not binds(Variable, Value).
:- agrees_on(result(Position, Index), Variable), gives(result(Position, Index), Variable, Value),
    not binds(Variable, Value), not wants_result(_, Position, "any", Variable).

speaks(Place) :- speaks_of(Place, _).
speaks(operand(Position, Index)) :-
    variant(Variant), filled(Position), wants_operand(Variant, Position, Index, Variable), made(Variable).
in_region(region(Position, 0)) :- part(_, Position).
disagrees(Place) :- speaks(Place), not agrees_on(Place, _).
broken(edge, Place) :- disagrees(Place), not in_region(Place), not broken(inserted, Place).
broken(region, Place) :- disagrees(Place), in_region(Place).

%%% Conditions, and del.

% A verdict on sizes comes after these rules are grounded. So unmet is guessed, and the compiled rules check the guess.
#defined requirement/2.
{ unmet(Number) } :- variant(Variant), requirement(Variant, Number).
broken(nearly, Number) :-
    unmet(Number), variant(Variant), nearly_meets(Variant, Number, Variable, Value), binds(Variable, Value).
broken(condition, Number) :- unmet(Number), not broken(nearly, Number).

% An op that stands in between is a fault already, and is not blamed again for what it reads.
removes("widened", Op) :- pick(Variant, Position, Op), wants_removed(Variant, Position).
member("widened", Op) :- member("this", Op), wants_removed(_, _).
member("widened", Op) :- in_between(Op), wants_removed(_, _).
broken(escapes, Position) :- pick(Variant, Position, Op), wants_removed(Variant, Position), escapes("widened", Op).
