% Equalities between products of sizes, which are integers from 0 up.
%
% A product is a multiset of factors, each a symbol or a number. The numbers are pairwise coprime,
% so 768 is 2^8 * 3, and no rule multiplies sizes: rules add powers. Symbol 0 stands for the size 0.
% A sum or a division is a symbol like any other: shapes/theory.py and shapes/division.py look inside them.
%
% A tie becomes a row: the powers on its left, less those on its right. Rows are solved for symbols
% by Gauss-Jordan elimination, and a goal holds when its two sides have one normal form.
% Cancelling a symbol that may be 0 is unsound, so all of this happens within a case, which supposes
% some symbols nonzero. A goal holds outright if it does where its left side is nonzero and where
% its right side is: anywhere else, both are 0.
%
% For example, to prove a == b from n*a == n*b, with n nonzero:
%   the tie's sides give the parts {n: 1, a: 1} and {n: -1, b: -1}, which add up to the row {a: 1, b: -1};
%   n cancelled, but it is nonzero, so the row is not doubtful;
%   solved for its leader, say b, the row defines b as a;
%   both sides of the goal now have the normal form {a: 1}, so they are alike, and it is proved.
% If n may be 0, the row is stuck. The case that supposes a nonzero still allows n == 0, so the goal stays open.
%
% Ground base; then tidy(round) and eliminate(round) for round = 0, 1, ... while busy(round);
% then conclude(round, scale). Each part is stratified, so grounding decides every atom.
%
% Reads
%   symbol(Factor), number(Factor), prime(Factor)
%   factor(Product, Factor, Power)
%   slot(Product, Index, Symbol), length(Product, Count)   its distinct symbols, counted from 1
%   summand(Symbol, Product)                               a term of the sum that Symbol stands for
%   given_nonzero(Symbol), given_not_one(Symbol)
%   tie(Tie, Left, Right, Group)                           ties that share symbols share a group
%   marker(Tie, Factor)                                    only when a proof is wanted
%   goal(Goal, Left, Right)
%   case(Case), supposes(Case, Symbol), concerns(Case, Group), asks(Case, Goal)

#defined number/1. #defined prime/1. #defined factor/3. #defined slot/3. #defined length/2.
#defined summand/2. #defined given_nonzero/1. #defined given_not_one/1. #defined tie/4.
#defined marker/2. #defined goal/3. #defined supposes/2. #defined concerns/2. #defined asks/2.

% The difference of two products of such powers still fits in 32 bits.
#const greatest_power = 32767.


%%% What is nonzero %%%

% A case that supposes nothing speaks of every solution of the ties.
conditional(Case) :- supposes(Case, _).
outright(Case) :- case(Case), not conditional(Case).

% A case looks at the ties of its groups, each from both ends, and at its goals.
tied(Case, Left, Right; Case, Right, Left) :- concerns(Case, Group), tie(_, Left, Right, Group).
asked(Case, Left; Case, Right) :- asks(Case, Goal), goal(Goal, Left, Right).
watched(Case, Product) :- tied(Case, Product, _).
watched(Case, Product) :- asked(Case, Product).
watched(Case, Term) :- watched(Case, Product), slot(Product, _, Sum), summand(Sum, Term).

% A symbol is nonzero if the case supposes so or the dump says so.
nonzero(Case, Symbol) :- supposes(Case, Symbol).
nonzero(Case, Symbol) :- given_nonzero(Symbol), slot(Product, _, Symbol), watched(Case, Product).

% A product is nonzero once all its symbols are.
nonzero_up_to(Case, Product, 0) :- watched(Case, Product).
watched_slot(Case, Symbol, Product, Index) :- watched(Case, Product), slot(Product, Index, Symbol).
nonzero_slot(Case, Product, Index) :- watched_slot(Case, Symbol, Product, Index), nonzero(Case, Symbol).
nonzero_up_to(Case, Product, Index) :- nonzero_up_to(Case, Product, Index - 1), nonzero_slot(Case, Product, Index).
nonzero_product(Case, Product) :- nonzero_up_to(Case, Product, Count), length(Product, Count).

% Then so is each symbol of a product tied to it, and each sum that it is a term of.
nonzero(Case, Symbol) :- nonzero_product(Case, Product), tied(Case, Product, Other), slot(Other, _, Symbol).
nonzero(Case, Sum) :- nonzero_product(Case, Term), summand(Sum, Term).


%%% Ties as rows %%%

% Outright, every tie is used. Under a supposition, only those that do not say 0 == 0 somewhere in it.
used(Case, Tie) :- outright(Case), concerns(Case, Group), tie(Tie, _, _, Group).
used(Case, Tie) :- concerns(Case, Group), tie(Tie, Left, _, Group), nonzero_product(Case, Left).

% A row is the sum of two parts. At first these are a tie's sides.
fresh(0, Case, Tie, row(Case, Tie, 0)) :- used(Case, Tie).
part(0, Row, first, Factor, Power) :- fresh(0, _, Tie, Row), tie(Tie, Left, _, _), factor(Left, Factor, Power).
part(0, Row, second, Factor, -Power) :-
    fresh(0, _, Tie, Row), tie(Tie, _, Right, _), factor(Right, Factor, Power).

% A marker rides along with its tie, so that each later row shows how often it took that tie.
part(0, Row, first, Marker, 1) :- fresh(0, _, Tie, Row), marker(Tie, Marker).


#program tidy(round).
%%% New rows in lowest terms %%%

% The powers of a factor in the two parts add up.
shared(round, Row, Factor, First, Second) :-
    part(round, Row, first, Factor, First), part(round, Row, second, Factor, Second).
in_both(Row, Factor) :- shared(round, Row, Factor, _, _).
total(round, Row, Factor, First + Second) :- shared(round, Row, Factor, First, Second), First + Second != 0.
total(round, Row, Factor, Power) :- part(round, Row, _, Factor, Power), not in_both(Row, Factor).

% A row that cancelled a symbol that may be 0 says too much: a*b == a*c does not give b == c.
doubtful(Case, Tie) :-
    shared(round, row(Case, Tie, round), Symbol, First, Second), First * Second < 0,
    symbol(Symbol), not nonzero(Case, Symbol).

% A row whose powers have outgrown the bound is dropped, which can only lose conclusions.
oversized(Row) :- total(round, Row, _, Power), |Power| > greatest_power.
bounded :- fresh(round, _, _, Row), oversized(Row).

% Sizes have one root each, so a*a == b*b gives a == b: divide the powers by their greatest divisor.
has_unit_power(Row) :- total(round, Row, _, Power), |Power| = 1.
least_power(round, Row, Least) :-
    fresh(round, _, _, Row), not has_unit_power(Row), not oversized(Row),
    Least = #min { |Power| : total(round, Row, _, Power); greatest_power + 1 }, Least <= greatest_power.
divisor(Row, Greatest) :-
    least_power(round, Row, Least),
    Greatest = #max { Divisor : Divisor = 1..Least, Least \ Divisor = 0, not leaves_rest(Row, Divisor) }.
leaves_rest(Row, Divisor) :-
    least_power(round, Row, Least), Divisor = 2..Least, Least \ Divisor = 0,
    total(round, Row, _, Power), Power \ Divisor != 0.
power(Row, Factor, Power) :- total(round, Row, Factor, Power), has_unit_power(Row), not oversized(Row).
power(Row, Factor, Power / Divisor) :- total(round, Row, Factor, Power), divisor(Row, Divisor).

% Symbols rank by number, those that may be 0 above the others. A row is led by its highest.
holds(round, Row, Symbol, (0, Symbol)) :-
    fresh(round, Case, _, Row), power(Row, Symbol, _), nonzero(Case, Symbol).
holds(round, Row, Symbol, (1, Symbol)) :-
    fresh(round, Case, _, Row), power(Row, Symbol, _), symbol(Symbol), not nonzero(Case, Symbol).
ranked(Row, Symbol, Rank) :- holds(round, Row, Symbol, Rank).
outranked(Row, Symbol) :- holds(round, Row, Symbol, Rank), holds(round, Row, _, Higher), Rank < Higher.
led(round, Row, Symbol, Power) :-
    holds(round, Row, Symbol, _), not outranked(Row, Symbol), power(Row, Symbol, Power).

% Solving for the leader divides by the rest of its side, so none of that may be 0.
stuck(Row) :-
    led(round, Row, Leader, Own), holds(round, Row, Symbol, (1, _)), Symbol != Leader,
    power(Row, Symbol, Power), Own * Power > 0.
stuck(Row) :- fresh(round, Case, Tie, Row), doubtful(Case, Tie).
stuck(Row) :- led(round, Row, 0, _).
solves(Row, Leader, Power) :- led(round, Row, Leader, Power), not stuck(Row).

% A row stays in play while it has a symbol. One with numbers alone says something like 2 == 3.
has_symbol(Row) :- led(round, Row, _, _).
live(round, Case, Row) :- fresh(round, Case, _, Row), has_symbol(Row).
live(round, Case, Row) :- kept(round, Case, Row).
numbers_differ(Case, Row) :-
    fresh(round, Case, _, Row), not has_symbol(Row), power(Row, Number, _), number(Number).


#program eliminate(round).
%%% One round of substitution, in all rows at once %%%

% Of the rows that solve for a symbol, the first defines it.
offers(round, Case, Symbol, Row) :- live(round, Case, Row), solves(Row, Symbol, _).
defines(round, Case, Symbol, First) :-
    offers(round, Case, Symbol, _), First = #min { Row : offers(round, Case, Symbol, Row) }.
leading_power(round, |Power|) :- defines(round, _, Symbol, Row), solves(Row, Symbol, Power).

% Every other row replaces the highest of its symbols that has a definition.
replaceable(round, Row, Rank, Symbol, Definition) :-
    live(round, Case, Row), ranked(Row, Symbol, Rank), defines(round, Case, Symbol, Definition),
    Definition != Row.
waits(round, Row, Rank) :-
    replaceable(round, Row, Rank, _, _), replaceable(round, Row, Higher, _, _), Rank < Higher.
replaces(round, Row, Symbol, Definition) :-
    replaceable(round, Row, Rank, Symbol, Definition), not waits(round, Row, Rank).
replaced(round, Row) :- replaces(round, Row, _, _).
busy(round) :- replaced(round, _).

% The new row takes multiples of the two in which that symbol's powers cancel.
combines(round, row(Case, Tie, round + 1), Symbol, Row, |Own|, Definition, -Power * Own / |Own|) :-
    replaces(round, Row, Symbol, Definition), Row = row(Case, Tie, _),
    power(Row, Symbol, Power), solves(Definition, Symbol, Own).
fresh(round + 1, Case, Tie, row(Case, Tie, round + 1)) :- replaced(round, row(Case, Tie, _)).
part(round + 1, New, first, Factor, Times * Power) :-
    combines(round, New, Symbol, Row, Times, _, _), power(Row, Factor, Power), Factor != Symbol.
part(round + 1, New, second, Factor, Times * Power) :-
    combines(round, New, Symbol, _, _, Definition, Times), power(Definition, Factor, Power), Factor != Symbol.

% The other rows carry on as they are.
kept(round + 1, Case, Row) :- live(round, Case, Row), not replaced(round, Row).


#program conclude(round, scale).
%%% Normal forms %%%
% Powers are multiplied by scale, a common multiple of the leaders' powers, to keep them whole.

% A defined symbol is the rest of its row, moved across. In a class of equal symbols each is
% defined as the lowest, its root, and a constant as a product of numbers.
solution(Case, Symbol, Row, Own) :- defines(round, Case, Symbol, Row), solves(Row, Symbol, Own).
unwieldy(Row) :- solution(_, _, Row, Own), scale \ Own != 0.
unwieldy(Row) :- solution(_, _, Row, Own), power(Row, _, Power), |Power * scale / Own| > greatest_power.
bounded :- unwieldy(_).
defined(Case, Symbol) :- solution(Case, Symbol, Row, _), not unwieldy(Row).
definition(Case, Symbol, Factor, -Power * scale / Own) :-
    solution(Case, Symbol, Row, Own), not unwieldy(Row), power(Row, Factor, Power), Factor != Symbol.

% A product's normal form has each defined symbol replaced by its definition.
share(Case, Product, Factor, Factor, Power * scale) :-
    asked(Case, Product), factor(Product, Factor, Power), not defined(Case, Factor).
share(Case, Product, Factor, Symbol, Power * Inner) :-
    asked(Case, Product), factor(Product, Symbol, Power), definition(Case, Symbol, Factor, Inner).
mentions(Case, Product, Factor) :- share(Case, Product, Factor, _, _).
normal(Case, Product, Factor, Total) :-
    mentions(Case, Product, Factor),
    Total = #sum { Power, Source : share(Case, Product, Factor, Source, Power) }, Total != 0.

% With the size 0 in its normal form, a product is 0.
vanishes(Case, Product) :- mentions(Case, Product, 0).


%%% Contradictions %%%

% A case is impossible if 0 is nonzero in it, or if two different numbers are equal.
impossible(Case) :- nonzero(Case, 0).
clash(Case, Row) :- numbers_differ(Case, Row), Row = row(Case, Tie, _), not doubtful(Case, Tie).
impossible(Case) :- clash(Case, _).
clash_power(Case, Tie, Factor, Power) :- clash(Case, Row), Row = row(_, Tie, _), power(Row, Factor, Power).

% A row with all its symbols on one side gives their product as a fraction in lowest terms.
two_sided(Row) :- solution(_, _, Row, Own), power(Row, Symbol, Power), symbol(Symbol), Own * Power < 0.
valued(Case, Symbol, Row, Own) :- solution(Case, Symbol, Row, Own), outright(Case), not two_sided(Row).

% Sizes are whole, so it has no denominator (2*a == 7), and a lone symbol's root is exact (a*a == 2).
impossible(Case) :- valued(Case, _, Row, Own), power(Row, Number, Power), number(Number), Own * Power > 0.
several(Row) :- valued(_, Leader, Row, _), ranked(Row, Symbol, _), Symbol != Leader.
impossible(Case) :-
    valued(Case, _, Row, Own), not several(Row), power(Row, Prime, Power), prime(Prime), Power \ Own != 0.

% If the product is 1, so is each symbol in it.
has_number(Row) :- valued(_, _, Row, _), power(Row, Number, _), number(Number).
unit(Leader, Symbol, |Power|) :-
    valued(_, Leader, Row, _), not has_number(Row), power(Row, Symbol, Power), symbol(Symbol).
impossible(Case) :- outright(Case), unit(_, Symbol, _), given_not_one(Symbol).


%%% Verdicts %%%

% Two sides are proportional if their normal forms have the same symbols.
facing(Case, Goal, Left, Right; Case, Goal, Right, Left) :- asks(Case, Goal), goal(Goal, Left, Right).
unlike(Case, Goal) :-
    facing(Case, Goal, Side, Other), normal(Case, Side, Symbol, Power), symbol(Symbol),
    not normal(Case, Other, Symbol, Power).
proportional(Case, Goal, Left, Right) :- asks(Case, Goal), goal(Goal, Left, Right), not unlike(Case, Goal).

% What is then left of one over the other is numbers, and the markers of the ties that were taken.
leftover(Case, Goal, Factor) :-
    proportional(Case, Goal, _, _), facing(Case, Goal, Side, Other),
    normal(Case, Side, Factor, Power), not normal(Case, Other, Factor, Power).
ratio(Case, Goal, Factor, Total) :-
    leftover(Case, Goal, Factor), goal(Goal, Left, Right),
    Total = #sum { Power, left : normal(Case, Left, Factor, Power);
                   -Power, right : normal(Case, Right, Factor, Power) }.
scaled(Case, Goal) :- leftover(Case, Goal, Number), number(Number).

% They are equal if no number is left, or if both are 0.
alike(Case, Goal) :- proportional(Case, Goal, _, _), not scaled(Case, Goal).
equal(Case, Goal) :- alike(Case, Goal).
equal(Case, Goal) :- asks(Case, Goal), goal(Goal, Left, Right), vanishes(Case, Left), vanishes(Case, Right).

% A goal is proved if it holds in each case that asks it. An impossible case has nothing to show.
open(Goal) :- asks(Case, Goal), not equal(Case, Goal), not impossible(Case).
proved(Goal) :- goal(Goal, _, _), not open(Goal).

% A nonzero side differs from 0, and from any other multiple of itself.
different(Goal) :- facing(Case, Goal, Side, Other), vanishes(Case, Other), nonzero_product(Case, Side).
different(Goal) :- scaled(Case, Goal), goal(Goal, Left, _), nonzero_product(Case, Left).

% Other cases can only add something if a row was left that defines nothing.
undecided :- live(round, _, Row), stuck(Row).
undecided :- numbers_differ(_, _).

% A goal that fails in a possible case, with a side nonzero there, is not worth any more cases.
hopeless(Goal) :- open(Goal), facing(Case, Goal, Side, _), nonzero_product(Case, Side).
