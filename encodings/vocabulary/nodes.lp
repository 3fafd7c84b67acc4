% Makes nodes of what each op means. Builds on common.lp and operations.lp, and gives the rules in ../idioms:
%
%   node(Value, Operation, Operand, ...)  with as many operands as the operation has. An absent one is `none`
%   joined(Value, Index, Operand)         the operands of a concat, whose node has only the first
%   node_attribute(Value, Key, Term)      an option or a detail that the op states
%   unaccounted(Value, Key, Term)         what its op states beyond that
%   node_op(Value, Op), shares_op(Value, Op)   its op; the same, if that op has other nodes
%   numeral(Value, Term)                  a number that the op holds in an attribute
%   opaque_edge(Operand, Value)           an edge of an op that has no meaning
%   is_unraised(Op)                       a kernel of which some step, or all, has no node
%   entry(Tuple, Index, Term), entry_total(Tuple, Count)   for each tuple in an attribute
%
% A value that lies inside an op is inner(Op, Term).

operation_arity((conv; conv_transpose; clip; where; rms_norm; rope), 3).
operation_arity((matmul; add; sub; mul; div; pow; maximum; minimum; gather), 2).
operation_arity((group_norm; instance_norm; layer_norm; attention), 4; batch_norm, 6).
operation_arity((neg; abs; square; sqrt; rsqrt; reciprocal; exp; log; sin; cos; erf; erfc; tanh; sigmoid), 1).
operation_arity((relu; leaky_relu; elu; softplus; mish; hard_sigmoid; hard_swish; gelu; silu; is_nan), 1).
operation_arity((softmax; log_softmax; max_pool; avg_pool; sum_pool; slice; pad; shape; as_complex; as_real), 1).
operation_arity((truncate; quantization_step), 1).
operation_arity(Operation, 1) :- transparent(Operation).
operation_arity(Operation, 1) :- reduction(Operation).

%%% Terms and their parts

term(Op, Term) :- means(Op, Index, Term), gives(Op, Index, _), Term != nothing.
term(Op, Part) :- argument_of(Op, _, _, Part).
term(Op, Part) :- term(Op, with(Part, _, _)).
term(Op, (A; B)) :- term(Op, (times(A, B); plus(A, B))).
term(Op, Term) :- term(Op, named(Name)), defines(Name, Term).
term(Op, Term) :- is_blank(Op, Name), draws_on(Name, Term).
term(Op, Term) :- term(Op, terms), joins_term(Op, _, Term).

% A name may only be another for a leaf, or for a further name.
is_blank(Op, Name) :- term(Op, named(Name)), not defines(Name, _).
is_alias(Name) :- defines(Name, (in(_); lit(_); named(_))).

% head(Op, Term, Operation) and argument_of(Op, Term, Index, Part) take a term apart.
head(Op, Name, Name) :- term(Op, Name), operation_arity(Name, _).
argument_of(Op, Name, Index, in(Index)) :- term(Op, Name), operation_arity(Name, Count), Index = 0 .. Count - 1.
head(Op, Term, Name) :- term(Op, Term), Term = ((Name, _); (Name, _, _); (Name, _, _, _); (Name, _, _, _, _)).
head(Op, Term, Name) :- term(Op, Term), Term = ((Name, _, _, _, _, _); (Name, _, _, _, _, _, _)).
argument_of(Op, (N, A), 0, A) :- term(Op, (N, A)).
argument_of(Op, (N, A, B), Index, Part) :- term(Op, (N, A, B)), (Index, Part) = (0, A; 1, B).
argument_of(Op, (N, A, B, C), Index, Part) :- term(Op, (N, A, B, C)), (Index, Part) = (0, A; 1, B; 2, C).
argument_of(Op, (N, A, B, C, D), Index, Part) :- term(Op, (N, A, B, C, D)), (Index, Part) = (0, A; 1, B; 2, C; 3, D).
argument_of(Op, (N, A, B, C, D, E), Index, Part) :-
    term(Op, (N, A, B, C, D, E)), (Index, Part) = (0, A; 1, B; 2, C; 3, D; 4, E).
argument_of(Op, (N, A, B, C, D, E, F), Index, Part) :-
    term(Op, (N, A, B, C, D, E, F)), (Index, Part) = (0, A; 1, B; 2, C; 3, D; 4, E; 5, F).

% A term with an attribute has the parts of the term inside it.
bare(Op, Term, Term) :- term(Op, Term).
bare(Op, Term, Inner) :- bare(Op, Term, with(Inner, _, _)).
bare(Op, named(Name), Inner) :- term(Op, named(Name)), defines(Name, Inner), not is_alias(Name).

%%% Leaves

% Strings sort after names, and before terms with arguments.
is_name(Op, Term) :- term(Op, Term), Term >= "", Term < a(0), Term != (), not head(Op, Term, _).
is_leaf(Op, Term) :- is_name(Op, Term).
is_leaf(Op, Term) :- term(Op, Term), Term = (in(_); lit(_); none).

leaf_number(Op, lit(Number), Number) :- term(Op, lit(Number)).
leaf_number(Op, Name, Number) :- is_name(Op, Name), not operand_at(Op, Name, _), listed(Op, Name, 0, Number).
is_absent(Op, Leaf) :- is_leaf(Op, Leaf), not leaf_number(Op, Leaf, _), not operand_at(Op, Leaf, _).
is_absent(Op, Term) :- part_of(Op, Term, 0, Part), is_absent(Op, Part).

% A weight of ones is no mere 1, so only a lone number is left out.
lone_number(Op, Leaf, Number) :- leaf_number(Op, Leaf, Number).
lone_number(Op, Leaf, Number) :- is_leaf(Op, Leaf), operand_at(Op, Leaf, Value), constant(Value, Number).

% same(Op, Term, Other): a term is no node of its own.
same(Op, Term, Part) :- part_of(Op, Term, 0, Part), is_absent(Op, Part).
same(Op, named(Name), Other) :- term(Op, named(Name)), defines(Name, Other), is_alias(Name).
same(Op, times(A, B), A) :- term(Op, times(A, B)), is_absent(Op, B).
same(Op, times(A, B), A) :- term(Op, times(A, B)), lone_number(Op, B, 1).
same(Op, plus(A, B), A) :- term(Op, plus(A, B)), lone_number(Op, B, 0).
same(Op, plus(A, B), A) :- term(Op, plus(A, B)), is_absent(Op, B).

% A quantised constant is the number that it stands for.
term_of_real(Op, real(A, S, Z), (A; S; Z)) :- term(Op, real(A, S, Z)).
term(Op, Part) :- term_of_real(Op, _, Part).
zero_point(Op, Z, Number) :- term(Op, real(_, _, Z)), lone_number(Op, Z, Number).
zero_point(Op, Z, 0) :- term(Op, real(_, _, Z)), is_absent(Op, Z).
real_number(Op, real(A, S, Z), real(Stored, Scale, Zero)) :-
    term(Op, real(A, S, Z)), lone_number(Op, A, Stored), lone_number(Op, S, Scale), zero_point(Op, Z, Zero),
    not element_total(Stored, _), not element_total(Scale, _), not element_total(Zero, _).

%%% Which terms are nodes, and of which values

computes(Op, Term, Operation) :- bare(Op, Term, Inner), head(Op, Inner, Operation).
computes(Op, times(A, B), mul) :- term(Op, times(A, B)), not same(Op, times(A, B), _).
computes(Op, plus(A, B), add) :- term(Op, plus(A, B)), not same(Op, plus(A, B), _).
computes(Op, Term, dequantize) :- term_of_real(Op, Term, _), not real_number(Op, Term, _).
part_of(Op, Term, Index, Part) :- bare(Op, Term, Inner), argument_of(Op, Inner, Index, Part).
part_of(Op, Term, Index, Part) :- term(Op, Term), Term = (times(A, B); plus(A, B)), (Index, Part) = (0, A; 1, B).
part_of(Op, real(A, S, Z), 0, A) :- term(Op, real(A, S, Z)).

reduced(Op, Term, Term) :- term(Op, Term), not same(Op, Term, _).
reduced(Op, Term, Last) :- same(Op, Term, Other), reduced(Op, Other, Last).

% A result is the value of its term. If that is a leaf, or an earlier result's too, the result is a copy of it.
result_term(Op, Index, Last) :- means(Op, Index, Term), gives(Op, Index, _), reduced(Op, Term, Last).
is_copy(Op, Index) :- result_term(Op, Index, Term), not computes(Op, Term, _), not is_nodeless(Op, Term).
is_nodeless(Op, named(Name)) :- is_blank(Op, Name).
is_copy(Op, Index) :- result_term(Op, Index, Term), result_term(Op, Earlier, Term), Earlier < Index.
result_value(Op, Term, Value) :- result_term(Op, Index, Term), gives(Op, Index, Value), not is_copy(Op, Index).

% Only what a result needs becomes a node.
needed(Op, Term) :- result_term(Op, _, Term).
needed(Op, Last) :- needed(Op, Term), computes(Op, Term, _), part_of(Op, Term, _, Part), reduced(Op, Part, Last).
needed(Op, Last) :- drawn_on(Op, _, Last).
needed(Op, Last) :- needed(Op, terms), joins_term(Op, _, Part), reduced(Op, Part, Last).
drawn_on(Op, Name, Last) :- needed(Op, named(Name)), is_blank(Op, Name), draws_on(Name, Part), reduced(Op, Part, Last).

inner_number(Op, Term, Number) :- needed(Op, Term), leaf_number(Op, Term, Number).
inner_number(Op, Term, Number) :- needed(Op, Term), real_number(Op, Term, Number).
numeral(inner(Op, Term), Number) :- inner_number(Op, Term, Number).

value_of(Op, Term, Value) :- result_value(Op, Term, Value).
value_of(Op, Term, inner(Op, Term)) :- needed(Op, Term), computes(Op, Term, _), not result_value(Op, Term, _).
value_of(Op, Term, inner(Op, Term)) :- needed(Op, Term), is_nodeless(Op, Term), not result_value(Op, Term, _).
value_of(Op, Term, inner(Op, Term)) :- inner_number(Op, Term, _).
value_of(Op, Leaf, Value) :- needed(Op, Leaf), operand_at(Op, Leaf, Value).
value_of(Op, Leaf, none) :- is_absent(Op, Leaf).

made(Op, Term, Value, Operation) :- needed(Op, Term), computes(Op, Term, Operation), value_of(Op, Term, Value).

%%% Nodes

slot(Value, Index, Operand) :-
    made(Op, Term, Value, _), part_of(Op, Term, Index, Part), reduced(Op, Part, Last), value_of(Op, Last, Operand).
slot(Value, Index, none) :-
    made(Op, Term, Value, Operation), operation_arity(Operation, Count), Index = 0 .. Count - 1,
    not part_of(Op, Term, Index, _).
shaped(Value, Operation, Count) :-
    made(_, _, Value, Operation), operation_arity(Operation, Count), not slot(Value, 0, none).

node(Value, Operation, A) :- shaped(Value, Operation, 1), slot(Value, 0, A).
node(Value, Operation, A, B) :- shaped(Value, Operation, 2), slot(Value, 0, A), slot(Value, 1, B), B != none.
node(Value, Operation, A, B, C) :- shaped(Value, Operation, 3), slot(Value, 0, A), slot(Value, 1, B), slot(Value, 2, C).
node(Value, Operation, A, B, C, D) :-
    shaped(Value, Operation, 4), slot(Value, 0, A), slot(Value, 1, B), slot(Value, 2, C), slot(Value, 3, D).
node(Value, Operation, A, B, C, D, E, F) :-
    shaped(Value, Operation, 6), slot(Value, 0, A), slot(Value, 1, B), slot(Value, 2, C), slot(Value, 3, D),
    slot(Value, 4, E), slot(Value, 5, F).

copy(Op, Value, Operand) :-
    is_copy(Op, Index), gives(Op, Index, Value), result_term(Op, Index, Term), value_of(Op, Term, Operand),
    Operand != none.
node(Value, identity, Operand) :- copy(_, Value, Operand).

joins(Op, Value, Part) :- made(Op, Term, Value, concat), part_of(Op, Term, 0, Part).
joined(Value, Index, Operand) :- made(_, _, Value, concat), slot(Value, Index, Operand).
joined(Value, Index - First, Operand) :- joins(Op, Value, from(First)), reads(Op, Index, Operand), Index >= First.
joined(Value, Index, Operand) :-
    joins(Op, Value, but_last), reads(Op, Index, Operand), operand_total(Op, Count), Index < Count - 1.
joined(Value, Index, Item) :- joins(Op, Value, items(At)), reads(Op, At, List), list_item(List, Index, Item).
joined(Value, Index, Operand) :-
    joins(Op, Value, terms), joins_term(Op, Index, Part), reduced(Op, Part, Last), value_of(Op, Last, Operand).
node(Value, concat, First) :- joined(Value, 0, First).

node_op(Value, Op) :- made(Op, _, Value, _).
node_op(Value, Op) :- copy(Op, Value, _).
shares_op(Value, Op) :- node_op(Value, Op), node_op(inner(Op, _), Op).

%%% Attributes

has_key(Operation, Key) :- option(Operation, Key, _).
has_key(Operation, Key) :- detail(Operation, Key).
own_attribute(Value, Key, Term) :- made(Op, Outer, Value, _), bare(Op, Outer, with(_, Key, Term)).
stated(Value, Key, Term) :- own_attribute(Value, Key, Term), Key != unstated.
unaccounted(Value, Key, "present") :- own_attribute(Value, unstated, Key).
stated(Value, Key, Term) :-
    made(Op, _, Value, Operation), says(Op, Key, Term), has_key(Operation, Key), not own_attribute(Value, Key, _).
node_attribute(Value, Key, Term) :-
    stated(Value, Key, Term), made(_, _, Value, Operation), not option(Operation, Key, Term).

% A setting that is computed, or cannot be told, is no number that a replacement could carry over.
unaccounted(Value, Key, "computed") :-
    stated(Value, Key, value(_)), made(_, _, Value, Operation), option(Operation, Key, _).
unaccounted(Value, Key, "unknown") :-
    stated(Value, Key, unknown), made(_, _, Value, Operation), option(Operation, Key, _).

%%% What the row leaves out

accounted(Op, Source) :- accounts(Op, Source).
accounted(Op, Source) :- is_leaf(Op, Source).
accounted(Op, Source) :- is(Op, Kind), ignores(Kind, Source).
accounted(Op, Key) :- dialect(Op, Dialect), ignored_in(Dialect, Key).
accounted(Op, Source) :- renamed(Op, Source, Key), made(Op, _, _, Operation), has_key(Operation, Key).
accounted(Op, Source) :- is(Op, Kind), assumes(Kind, Source, Term), given(Op, Source, Term).
accounted(Op, Source) :-
    is(Op, Kind), assumes(Kind, Source, ones), given(Op, Source, _), Term = 1 : listed(Op, Source, _, Term).
accounted(Op, in(Index)) :- joins(Op, Value, _), joined(Value, _, Operand), reads(Op, Index, Operand).
accounted(Op, in(Index)) :- joins(Op, _, items(Index)).
accounted(Op, in(Index)) :- accounted(Op, Name), named_operand(Op, Name, Index).
accounted(Op, Name) :- accounted(Op, in(Index)), named_operand(Op, Name, Index).

% An empty setting is taken to be off, unless the row assumes another value.
is_empty(none; 0; (); "").
is_empty(Tuple) :- element_total(Tuple, _), #false : element(Tuple, _, Term), Term != 0, Term != (0, 0).
is_assumed(Op, Source) :- is(Op, Kind), assumes(Kind, Source, _).
is_assumed(Op, Name) :- is(Op, Kind), assumes(Kind, in(Index), _), named_operand(Op, Name, Index).
is_off(Op, Source) :- given(Op, Source, Term), is_empty(Term), not is_assumed(Op, Source).

% An operand goes by its name, if it has one.
setting(Op, Key) :- has(Op, Key, Term), Term != none.
setting(Op, Name) :- named_operand(Op, Name, Index), reads(Op, Index, _).
setting(Op, in(Index)) :- reads(Op, Index, _), not named_operand(Op, _, Index).
is_left_out(Op, Source) :- node_op(_, Op), setting(Op, Source), not accounted(Op, Source), not is_off(Op, Source).
left_out(Op, Source, Term) :- is_left_out(Op, Source), given(Op, Source, Term).
left_out(Op, Source, "present") :- is_left_out(Op, Source), is_computed(Op, Source).
unaccounted(Value, Key, Term) :- node_op(Value, Op), left_out(Op, Key, Term).

%%% Ops with no meaning

is_meant(Op) :- node_op(_, Op).
is_silent(Op) :- means(Op, nothing).
is_opaque(Op) :- is(Op, Kind), opaque(Kind), not is_meant(Op).
is_unraised(Op) :- is_kernel(Op), not is_meant(Op), not result_term(Op, _, _).
is_unraised(Op) :- needed(Op, named(Name)), is_blank(Op, Name), not may_lack_node(Name).
opaque_edge(Operand, Value) :- reads(Op, _, Operand), gives(Op, 0, Value), not is_meant(Op), not is_silent(Op).
opaque_edge(Operand, Value) :-
    drawn_on(Op, Name, Part), is_meant(Op), value_of(Op, named(Name), Value), value_of(Op, Part, Operand).

%%% Tuples

#defined listed_as/3.
tuple(Term) :- node_attribute(_, _, Term).
tuple(Term) :- option(_, axes, Term).
tuple(Term) :- entry(_, _, Term).
entry_total(Tuple, Count) :- tuple(Tuple), Count = #count { Index : entry(Tuple, Index, _) }, Count > 0.
entry_total((), 0).
entry(Tuple, Index, Term) :- tuple(Tuple), element(Tuple, Index, Term).
entry((A,), 0, A) :- tuple((A,)).
entry((A, B), Index, Term) :- tuple((A, B)), (Index, Term) = (0, A; 1, B).
entry((A, B, C), Index, Term) :- tuple((A, B, C)), (Index, Term) = (0, A; 1, B; 2, C).
entry((A, B, C, D), Index, Term) :- tuple((A, B, C, D)), (Index, Term) = (0, A; 1, B; 2, C; 3, D).
entry((A, B, C, D, E), Index, Term) :- tuple((A, B, C, D, E)), (Index, Term) = (0, A; 1, B; 2, C; 3, D; 4, E).
entry(Tuple, Index, Term) :- tuple(Tuple), listed_as(Tuple, Index, Term).
entry(Tuple, Index, Term) :- tuple(Tuple), Tuple = ("dot", A, B, C, D, _, _), (Index, Term) = (1, A; 2, B; 3, C; 4, D).
