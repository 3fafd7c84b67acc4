% explain: ops that the dump lacks or adds, and what makes the ops of a near miss one place.
% Reads explain.lp, and
%   may_skip(Variant, Position, Inner, Outer)  without this op, its result Outer would be its operand Inner
%   optional(Variant, Position)                the pattern itself lets it be left out
%   piece(Variant, Position, Piece)            parts of a pattern that share no label are different pieces
%   links(Variant, Number, Variable)           an end of a path, or of a condition such as used_by
%   step(Op, Source, Value)                    an op that reads Source and makes Value, up to three before a candidate
%   before(Value, Source)                      Source lies a little way back along first operands
%   beside(Op, Neighbour)                      an op that reads the op's results, or "return"
%   constant(Value), unread(Value), in_module(Region, Module)
#defined may_skip/4. #defined optional/2. #defined links/3. #defined step/3. #defined before/2.
#defined beside/2. #defined constant/1. #defined unread/1.

%%% "The same, but without Div": an op is left out, and the ops on its two sides meet.

% Only an op between two others can be. To say so here spares the grounder the rest.
shared(Variant, Position, Variable) :-
    part(Variant, Position), wants_operand(Variant, Other, _, Variable), Other != Position.
shared(Variant, Position, Variable) :-
    part(Variant, Position), wants_result(Variant, Other, _, Variable), Other != Position.
skippable(Variant, Position, Inner, Outer) :- may_skip(Variant, Position, Inner, Outer), optional(Variant, Position).
skippable(Variant, Position, Inner, Outer) :-
    may_skip(Variant, Position, Inner, Outer), shared(Variant, Position, Inner), shared(Variant, Position, Outer).

{ skipped(Position, Inner, Outer) : skippable(Variant, Position, Inner, Outer) } 1 :-
    variant(Variant), part(Variant, Position), not filled(Position).
left_out(Position) :- skipped(Position, _, _).
broken(skipped, Position) :- left_out(Position), variant(Variant), not optional(Variant, Position).

binds(Inner, Value) :- skipped(_, Inner, Outer), binds(Outer, Value).
binds(Outer, Value) :- skipped(_, Inner, Outer), binds(Inner, Value).

% Each side must be an op that is there, or another that is left out. Otherwise the op is just missing.
sided(Position, Variable) :- skipped(Position, _, _), speaks_of(operand(_, _), Variable).
sided(Position, Variable) :- skipped(Position, _, _), made(Variable).
sided(Position, Variable) :- skipped(Position, Variable, _), skipped(_, _, Variable).
sided(Position, Variable) :- skipped(Position, _, Variable), skipped(_, Variable, _).
:- broken(skipped, Position), skipped(Position, Inner, _), not sided(Position, Inner).
:- broken(skipped, Position), skipped(Position, _, Outer), not sided(Position, Outer).

% The rest must be there, and fit: with enough ops left out, anything would be near.
:- broken(skipped, _), broken((kind; edge; missing; unmade), _).
:- #count { Position : broken(skipped, Position) } > 2.

% What only a left-out op would read is not missed.
feeds_a_part(Variant, Position) :- wants_result(Variant, Position, _, Variable), wants_operand(Variant, _, _, Variable).
wanted(Position) :- variant(Variant), part(Variant, Position), not feeds_a_part(Variant, Position).
wanted(Position) :- variant(Variant), wants_result(Variant, Position, _, Variable), needed(Variable).
needed(Variable) :-
    wanted(Position), not left_out(Position), variant(Variant), wants_operand(Variant, Position, _, Variable).
needed(Inner) :- wanted(Position), skipped(Position, Inner, _).
:- filled(Position), not wanted(Position).

%%% "The same, but with Where in between": an operand comes from its label's value, through up to three other ops.

% The values that come so many steps after a label's.
after(Variable, Value, 0) :- wants_operand(_, _, _, Variable), binds(Variable, Value).
after(Variable, Value, Steps + 1) :-
    after(Variable, Source, Steps), step(Op, Source, Value), not member("this", Op), Steps < 3.

bridged(operand(Position, Index), Steps) :-
    gives(operand(Position, Index), Variable, Value), after(Variable, Value, Steps), Steps > 0.
broken(inserted, Place) :- bridged(Place, _).
broken(longer, (Place, Steps)) :- broken(inserted, Place), Steps = 1..2, not bridged(Place, Fewer) : Fewer = 1..Steps.

% This follows too, and lets the solver rule out ops by their neighbours.
:- broken(inserted, Place), gives(Place, Variable, Value), not after(Variable, Value, Steps) : Steps = 1..3.

% The ops that read the label's value on that way.
gap(Variable, Value, 0) :- wants_removed(_, _), broken(inserted, Place), gives(Place, Variable, Value).
gap(Variable, Source, Steps + 1) :-
    gap(Variable, Value, Steps), step(Op, Source, Value), not member("this", Op), Steps < 3.
in_between(Op) :- gap(Variable, Value, Steps), step(Op, Source, Value), binds(Variable, Source).

%%% A near miss is connected, and lies in one module.

:- #count { Module : chosen(_, Op), op(Op, _, Region), in_module(Region, Module) } > 1.

% Ops are tied by the values that they touch. A constant may serve a whole model, so it ties only under a label.
tie(at(Position), value(Value)) :- chosen(Position, Op), result(Op, _, Value), Value != none.
tie(at(Position), value(Value)) :- chosen(Position, Op), operand(Op, _, Value), Value != none, not constant(Value).
tie(at(Position), label(Variable)) :- agrees_on(operand(Position, _), Variable).
tie(at(Position), label(Variable)) :-
    bridged(operand(Position, Index), _), speaks_of(operand(Position, Index), Variable).
tie(label(Variable), value(Value)) :- can_tie(Variable), binds(Variable, Value).
can_tie(Variable) :- wants_operand(_, _, _, Variable).
can_tie(Variable) :- links(_, _, Variable).

% A path or a link ties its ends if it holds, or if one lies a little before the other.
tie(link(Number), label(Variable)) :- variant(Variant), links(Variant, Number, Variable), holds_together(Number).
holds_together(Number) :- links(_, Number, _), not unmet(Number).
holds_together(Number) :-
    variant(Variant), links(Variant, Number, One), links(Variant, Number, Other), follows(One, Other).
linked(One, Other) :- links(Variant, Number, One), links(Variant, Number, Other), One != Other.
% Under "not not", linked binds nothing, so the grounder cannot start by pairing all values of the two ends.
follows(One, Other) :- binds(One, Value), before(Value, Source), binds(Other, Source), not not linked(One, Other).

% If just one thing is wrong, ops that stand side by side are one place too: they have a reader in common, or are
% returned.
several :- #count { Fault, Place : broken(Fault, Place) } > 1.
tie(at(Position), beside(Neighbour)) :- chosen(Position, Op), beside(Op, Neighbour), not several.

% With more wrong than that, to touch is not enough: each op shares a label with another, or with a link.
names(Position, Variable) :- filled(Position), variant(Variant), wants_operand(Variant, Position, _, Variable).
names(Position, Variable) :- filled(Position), variant(Variant), wants_result(Variant, Position, _, Variable).
labelled_with_another(Position) :- names(Position, Variable), names(Other, Variable), Other != Position.
labelled_with_another(Position) :- names(Position, Variable), variant(Variant), links(Variant, _, Variable).
labelled_with_another(Position) :- names(Position, Variable), skipped(_, Variable, _).
labelled_with_another(Position) :- names(Position, Variable), skipped(_, _, Variable).
:- several, filled(Position), not labelled_with_another(Position), variant(Variant),
    piece(Variant, Position, Piece), piece(Variant, Other, Piece), Other != Position, filled(Other).

% The two ends of a cut edge are one place, where nothing reads the one. The miss is reported without the ops before the
% cut.
cut(Reader, Maker) :-
    broken(edge, operand(Reader, Index)), variant(Variant), wants_operand(Variant, Reader, Index, Variable),
    wants_result(Variant, Maker, _, Variable), is_unread(Variable), not several.
is_unread(Variable) :- binds(Variable, Value), unread(Value).
tie(at(Reader), at(Maker)) :- cut(Reader, Maker).
cut_off(Maker) :- cut(_, Maker).
cut_off(Maker) :-
    cut_off(Reader), variant(Variant), wants_operand(Variant, Reader, _, Variable),
    wants_result(Variant, Maker, _, Variable).

later(Position) :-
    variant(Variant), piece(Variant, Position, Piece), piece(Variant, Other, Piece), Other < Position, filled(Other).
reached(at(Position)) :- filled(Position), not later(Position).
reached(One) :- reached(Other), tie(One, Other).
reached(One) :- reached(Other), tie(Other, One).
:- filled(Position), not reached(at(Position)).
