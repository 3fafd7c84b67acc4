% What the larger blocks share: caches, quantised products, experts, group norms and losses. Builds on projections.lp.
%
% Some rest on the verdict on an attention, and some hold ops that have no node, so instances.lp does not walk them.
% The file of each derives:
%
%   block(Id, Idiom, Result, Key)    of those with one key, only the earliest counts
%   block_part(Id, Name, Value), block_member(Id, Value), block_variant(Id, Key, Term)
%   block_refuted(Id, Reason), block_doubted(Id), block_fused(Id)
%
% It reads the roles of ../vocabulary/roles.lp, and these: holds(Value, Sort), where the dtype is of the sort `truths`,
% `narrow` (whole numbers of up to 16 bits), `wide` (32) or `indices` (64); and empty(Value), which has no elements.
#defined role/4. #defined role_setting/3. #defined holds/2. #defined empty/1.

%%% Trails
%
% trail(Tag, Value, Path): the path leads from the value to where the trail began. A trail goes back through every
% transparent node, and through another where crosses(Tag, Value, Origin) names the origin of an operand.

trail_edge(Tag, Value, Operand) :- trail(Tag, Value, Path), passes(Value, Operand).
crossing(Tag, Value, Origin, Operand) :- crosses(Tag, Value, Origin), operand_of(Value, Operand).
trail_edge(Tag, Value, Operand) :- crossing(Tag, Value, Origin, Operand), origin(Operand, Origin).
trail(Tag, Operand, Path) :- trail_edge(Tag, Value, Operand), not has_step(Value), trail(Tag, Value, Path).
trail_step(Tag, Value, Operand, Step) :- trail_edge(Tag, Value, Operand), step(Value, Operand, Step).
trail(Tag, Operand, then(Step, Path)) :- trail_step(Tag, Value, Operand, Step), trail(Tag, Value, Path).
on_trail(Tag, Value) :- trail(Tag, Value, Path).

% followed(Tag, Value, Path) is worked out where asks(Tag, Value), for the axes that have several elements.
measures(Tag, Value) :- asks(Tag, Value).
asked_extent(Tag, Value, Shape) :- asks(Tag, Value), extent(Value, Shape).
followed(Tag, Value, then(within(Shape), Path)) :- asked_extent(Tag, Value, Shape), trail(Tag, Value, Path).
path(Path) :- followed(Tag, Value, Path).
is_vague(Path) :- loses(Path).
is_vague(Path) :- guesses(Path).

% The steps from a value to one that reads it through views alone.
#defined views_between/3.
read_beside(Id, Operand, Origin) :- views_between(Id, Reader, Origin), operand_of(Reader, Operand).
views_on(Id, Operand, Origin) :- read_beside(Id, Operand, Origin), origin(Operand, Origin).
views_on(Id, Operand, Origin) :- views_on(Id, Value, Origin), passes(Value, Operand).
block_member(Id, Value) :- views_on(Id, Value, Origin), Value != Origin.

% A gather is one of the ways to pick.
picks(Value, Table, Indices) :- node(Value, gather, Table, Indices).
picks(Value, Table, Indices) :- role(Value, pick, Table, Indices).
written(Value, Into, New) :- role(Value, write, Into, New).
role_operand(First; Second) :- role(Value, Name, First, Second).
origin(Operand, Operand) :- role_operand(Operand), not is_transparent(Operand).

%%% The verdict

is_block_refuted(Id) :- block_refuted(Id, Reason).
block_stands(Id, (Idiom, Key), Result) :- block(Id, Idiom, Result, Key), not is_block_refuted(Id).
first_block(Key, First) :- block_stands(_, Key, _), First = #min { (Result, Id) : block_stands(Id, Key, Result) }.
is_block(Id, Idiom, Result) :- first_block((Idiom, Key), (Result, Id)).

is_found(Id, Idiom, Result) :- is_block(Id, Idiom, Result).
is_inexact(Id) :- block_doubted(Id).
is_inexact(Id) :- block_member(Id, Value), is_uncertain(Value), not role(Value, pick, _, _).
is_fused(Id) :- block_fused(Id).
block_member(Id, Result) :- block(Id, Idiom, Result, Key).
