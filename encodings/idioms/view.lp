% The graph that one `ml.` pattern is matched on. Builds on forms.lp and attributes.lp, and on details.lp if there is
% one.
%
% An op of a graph has one kind, and a value has several readings. So there are up to two views:
% in the `normal` one a value is read as the pattern names it, and transparent nodes that it does not name are left out;
% the `literal` one has every node as it stands, so that nothing is missed that the dump's own op names would find.
%
% It reads what the pattern asks for:
%
%   view_names(Name)      an operation, a form or an idiom
%   view_joins            it relates two ops, so that something could lie between them
%   view_whole            it asks what else is there, so no op can be left out
%   view_literal          it has conditions, which the literal view may meet where the normal one does not
%   view_idioms_only      it is @NAME, which asks for instances alone
%   view_own(Value)       it names the op that makes this value by the dump's own name
%   view_needed(Value)    a region gives this value out, or an op that stays as it is reads it
%
% and gives view_op(View, Value, Kind, Owner), with view_operand/4, view_result/4, view_attribute/4, view_member/3,
% view_input/4 and view_default(Owner, Key, Term).
#defined view_names/1. #defined view_joins/0. #defined view_whole/0. #defined view_literal/0. #defined view_own/1.
#defined view_needed/1. #defined view_idioms_only/0. #defined instance_result/4. #defined instance_part/4.
#defined instance_member/3. #defined instance_attribute/4. #defined instance_input/3. #defined instance_at/4.

%%% Readings. Where a value has several that the pattern names, the one of greatest precedence wins

view_precedence(matmul, 1; sub, 2; neg, 3; square, 4; rsqrt, 5; scaled, 6; biased, 7; skip, 8).
view_precedence(masked, 9; projection, 10).
view_precedence(product, 11; variance, 13).
view_precedence((cast; gather; relu; sigmoid; erf; erfc; reduce_sum; reduce_max; reduce_mean), 12).
view_precedence(residual, 20; conv_bn, 21; qkv, 22; linear, 23; rope, 24; gated_mlp, 25; silu, 26; gelu, 27).
view_precedence(rms_norm, 28; layer_norm, 29; softmax, 30; attention, 31).
view_precedence(group_norm, 32; repeat_kv, 33; kv_cache, 34; dequant_matmul, 35; moe, 36; cross_entropy, 37).
view_names(product) :- view_names(quotient).

view_offers(Value, Name) :-
    view_names(Name), reads_as(Value, Name, Term), not view_own(Value), not has_operation(Value, Name).
view_offers(Value, Name) :-
    view_names(Name), reads_like(Value, Name, Value), reads_as(Value, Name, Term), not view_own(Value).
view_offers(Value, Idiom) :-
    view_names(Idiom), instance_result(Result, Idiom, Index, Value), #false : view_own(Value),
    has_operation(Value, Idiom).
view_chosen(Value, Name) :-
    view_offers(Value, Name), view_precedence(Name, Own), #false : view_offers(Value, Other),
    view_precedence(Other, More), More > Own.
view_is_read(Value) :- view_chosen(Value, Name).

%%% What is left out

view_is_named(Value) :- view_names(Operation), node(Value, Operation, Operand).
view_is_named(Value) :- view_own(Value).
view_is_named(Value) :- view_names(Idiom), Idiom = (repeat_kv; group_norm), instance_result(Value, Idiom, 0, Value).
view_names_its_operation(Value) :- view_names(Operation), has_operation(Value, Operation).
view_always_hidden(Value, Operand) :- is_inner(Value), view(Value, Operand), not view_is_named(Value).
view_hidden(literal, Value, Operand) :- view_has(literal), view_always_hidden(Value, Operand).
view_hidden(normal, Value, Operand) :- view_always_hidden(Value, Operand).
view_hidden(normal, Value, Operand) :- view_joins, passes(Value, Operand), not view_is_named(Value).
view_hidden(normal, Value, Operand) :-
    not view_joins, passes(Value, Operand), not view(Value, Operand), not view_own(Value),
    not view_names_its_operation(Value).
view_hidden(normal, Value, Operand) :-
    not view_joins, node(Value, (identity; dropout), Operand), view(Value, Operand), not view_is_named(Value).
view_is_hidden(View, Value) :- view_hidden(View, Value, Operand).
view_stands_for(View, Value, Operand) :- view_hidden(View, Value, Operand), not view_is_hidden(View, Operand).
view_stands_for(View, Value, Origin) :- view_hidden(View, Value, Operand), view_stands_for(View, Operand, Origin).

% The literal view is needed if the normal one loses a node that the pattern names.
view_has(normal).
view_has(literal) :- view_literal.
view_has(literal) :-
    view_names(Operation), has_operation(Value, Operation), view_is_lost(Value, Operation), not view_idioms_only.
view_is_lost(Value, Operation) :-
    view_names(Operation), has_operation(Value, Operation), view_is_read(Value), not view_chosen(Value, Operation).
view_is_lost(Value, Operation) :- view_names(Operation), has_operation(Value, Operation), view_is_hidden(normal, Value).
view_is_lost(Value, Idiom) :-
    view_names(Idiom), idiom_name(Idiom), has_operation(Value, Idiom), not instance_at(Value, Idiom, _, _).

%%% Ops of nodes

view_wants(Value, Operation) :- view_whole, has_operation(Value, Operation), not view_own(Value).
view_wants(Value, Operation) :- view_names(Operation), has_operation(Value, Operation), not view_own(Value).
view_node(literal, Value, Operation) :-
    view_has(literal), view_wants(Value, Operation), not view_is_hidden(literal, Value).
view_node(normal, Value, Operation) :-
    view_wants(Value, Operation), not view_is_hidden(normal, Value), not view_is_read(Value),
    not view_names_idiom(Operation).
view_names_idiom(Idiom) :- view_names(Idiom), idiom_name(Idiom).

view_may_have(View, Value, Operation) :- view_node(View, Value, Operation).
view_reads(View, Value, Index, Operand) :- view_node(View, Value, Operation), node_operand(Value, Index, Operand).
view_like(View, Value, Value) :- view_node(View, Value, Operation).

%%% Ops of forms. A term inside one is a value of its own

view_term(Value, Value, Term) :-
    view_chosen(Value, Name), reads_as(Value, Name, Term), #false : reads_as(Value, Name, Other), Other < Term.
view_argument(Root, Value, 0, First) :-
    view_term(Root, Value, Term), Term = ((_, First); (_, First, _); (_, First, _, _)).
view_argument(Root, Value, 1, Second) :- view_term(Root, Value, Term), Term = ((_, _, Second); (_, _, Second, _)).
view_argument(Root, Value, 2, Third) :- view_term(Root, Value, (_, _, _, Third)).
view_is_term(Term) :- view_argument(Root, Value, Index, Term), Term = ((_, _); (_, _, _); (_, _, _, _)).
view_is_number(number(Expression)) :- view_argument(Root, Value, Index, number(Expression)).
view_term(Root, subterm(Root, Term), Term) :- view_argument(Root, Value, Index, Term), view_is_term(Term).

view_may_have(normal, Value, Kind) :- view_term(Root, Value, Term), Term = ((Kind, _); (Kind, _, _); (Kind, _, _, _)).
view_reads(normal, Value, Index, subterm(Root, Term)) :- view_argument(Root, Value, Index, Term), view_is_term(Term).
view_reads(normal, Value, Index, subterm(Root, Term)) :- view_argument(Root, Value, Index, Term), view_is_number(Term).
view_leaf(Root, Value, Index, Leaf) :- view_argument(Root, Value, Index, Leaf), not view_is_compound(Leaf).
view_is_compound(Term) :- view_argument(Root, Value, Index, Term), Term = ((_, _); (_, _, _); (_, _, _, _); number(_)).
view_reads(normal, Value, Index, Leaf) :- view_leaf(Root, Value, Index, Leaf).
view_like(normal, Value, Node) :- view_chosen(Value, Name), reads_like(Value, Name, Node).

view_ends_at(Root, Class) :- view_leaf(Root, Value, Index, Leaf), origin(Leaf, Origin), class(Origin, Class).
view_spans(Root, Root) :- view_term(Root, Root, Term).
view_spans(Root, Operand) :-
    view_spans(Root, Value), operand_of(Value, Operand), origin(Operand, Origin), class(Origin, Class),
    not view_ends_at(Root, Class), not is_number(Operand), not is_measure(Operand), Operand != none.
view_member(normal, Value, Member) :- view_term(Root, Value, Term), view_spans(Root, Member).

%%% Ops of instances

view_instance(Result, Idiom) :- view_chosen(Result, Idiom), instance_at(Result, Idiom, _, _).
view_may_have(normal, Result, Idiom) :- view_instance(Result, Idiom).
view_reads(normal, Result, Index, Value) :-
    view_instance(Result, Idiom), instance_part(Result, Idiom, Name, Value), part_index(Idiom, Name, Index).
view_member(normal, Result, Member) :- view_instance(Result, Idiom), instance_member(Result, Idiom, Member).
view_result(normal, Result, Index, Value) :-
    view_instance(Result, Idiom), instance_result(Result, Idiom, Index, Value), Index > 0.
view_stated(normal, Result, Key, Term) :- view_instance(Result, Idiom), instance_attribute(Result, Idiom, Key, Term).
view_stated(normal, Result, fused, Fused; normal, Result, exact, Exact) :-
    view_instance(Result, Idiom), instance_at(Result, Idiom, Fused, Exact).
view_axes_of(normal, Result, Input) :- view_instance(Result, Idiom), instance_input(Result, Idiom, Input).

%%% The graph

% What only an instance reads is no op of its own, so that uses come out right.
view_is_inside(normal, Member) :-
    view_whole, view_member(normal, Result, Member), view_instance(Result, _), Member != Result.
view_op(View, Value, Kind) :- view_may_have(View, Value, Kind), not view_is_inside(View, Value).
view_op(normal, Value, Kind) :- view_is_inside(normal, Value), view_is_live(Value), view_may_have(normal, Value, Kind).
view_is_live(Value) :- view_whole, view_operand(normal, Reader, Index, Value).
view_is_live(Value) :- view_needed(Value).
view_is_live(Origin) :- view_needed(Value), view_stands_for(normal, Value, Origin).

view_operand(View, Value, Index, Operand) :-
    view_op(View, Value, Kind), view_reads(View, Value, Index, Operand), not view_is_hidden(View, Operand),
    Operand != none.
view_reads_behind(View, Value, Index, Origin) :-
    view_reads(View, Value, Index, Operand), view_stands_for(View, Operand, Origin).
view_operand(View, Value, Index, Origin) :- view_op(View, Value, Kind), view_reads_behind(View, Value, Index, Origin).

view_stated(View, Value, Key, Term) :- view_like(View, Value, Node), stated_attribute(Node, Key, Term).
view_stated(normal, Value, axis, Axis) :- view_chosen(Value, gather), is_cut(Value, Axis).
view_stated(normal, Value, correction, Correction) :-
    view_chosen(Value, variance), variance(Value, Origin, Reduction, Correction), Reduction != Value.
view_stated(View, Value, fused, 1) :- view_node(View, Value, Idiom), idiom_name(Idiom).
view_stated(View, Value, exact, 1) :- view_node(View, Value, Idiom), idiom_name(Idiom), not is_suspect(Value).
view_axes_of(View, Value, Input) :- view_like(View, Value, Node), input_of_axes(Node, Input).
view_attribute(View, Value, Key, Term) :- view_op(View, Value, Kind), view_stated(View, Value, Key, Term).

% An option that an op does not state is at its default. Most ops state none, so their kind owns their defaults.
view_has_key(View, Value, Key) :- view_attribute(View, Value, Key, Term).
view_has_keys(View, Value) :- view_has_key(View, Value, Key).
view_op(View, Value, Kind, Kind) :- view_op(View, Value, Kind), not view_has_keys(View, Value).
view_op(View, Value, Kind, (View, Value)) :- view_has_keys(View, Value), view_op(View, Value, Kind).
view_default(Kind, Key, Default) :- option(Kind, Key, Default), Default != required.
view_default((View, Value), Key, Default) :-
    view_op(View, Value, Kind, (View, Value)), view_default(Kind, Key, Default), not view_has_key(View, Value, Key).

view_input(View, Value, Input, Rank) :-
    view_op(View, Value, Kind), view_axes_of(View, Value, Input), shape(Input, Shape), shape_rank(Shape, Rank).
view_input(View, Value, Input, none) :-
    view_op(View, Value, Kind), view_axes_of(View, Value, Input), not has_shape(Input).

% In the normal view one number is a scalar, whatever shape the IR gives it. An untrained weight keeps its shape.
view_holds_number(Operand) :- view_operand(normal, Value, Index, Operand), is_number(Operand).
view_holds_number(Value) :- view_op(normal, Value, Kind), view_whole, is_number(Value).
view_number(normal, Value, 0) :- view_holds_number(Value), not is_vector(Value).
view_number(normal, Value, 1) :- view_holds_number(Value), is_vector(Value).

% So is the 1 of x * 1, which only the literal view may hold.
view_number(literal, Number, 0) :-
    view_operand(literal, Value, Index, Number), neutral(Value, _), is_plain_number(Number), not numeral(Number, _).
