% What an op means, from the rows of its IR's file. nodes.lp then makes nodes of that.
%
% It reads these facts about one op at a time. No rule may compare two ops, or two values.
%
%   kind(Op, Kind), dialect(Op, Name)     its name, less any prefix/3, and the file that has a row for it
%   reads(Op, Index, Value)               an operand that is present; operand_total(Op, Count) counts omitted ones too
%   gives(Op, Index, Value)               a result; result_total(Op, Count) likewise
%   has(Op, Key, Term)                    an attribute, defaults included
%   opset(Op, Version)                    in ONNX, for a kind that versioned/1 names
%   keyword(Op, Name, Index)              in FX, that operand was passed by this name
%   literal(Op, Index, Term)              in FX, it is a text, or a list of more than whole numbers
%   applies(Op, Kind)                     the only op of its body, or of the function that it applies
%   value_rank(Value, Rank), value_size(Value, Axis, Size), value_dtype(Value, Name), value_detail(Value, Key, Term)
%   constant(Value, Term)                 a constant's only number, or the tuple of a short list's whole numbers
%   list_item(Value, Index, Item)         an op that lists/1 names has made this list
%   element(Tuple, Index, Term), element_total(Tuple, Count)   for each tuple in those facts
%   subscripts(Text, Left, Right, Result) an einsum's letters, of which "..." is one
%
% An IR's file says what each result computes, with spells(Kind, Term), means(Op, Term) or means(Op, Index, Term).
% A term is (Operation, Term, ...), or a bare operation over the op's leading operands. It may also be:
%
%   in(Index)       an operand             "name"     the operand that signature/2 names so, or else that attribute
%   lit(Number)     a number               none       nothing
%   from(Index), but_last, items(Index)    several operands of a concat: from there on, all but one, those of a list
%   times(A, B)     (mul, A, B), or A alone where B is 1 or absent. plus(A, B) is the same for add and 0
%   real(A, Scale, Zero)                   (dequantize, A), or the number that A stands for if it is one constant
%   with(Term, Key, Value)                 that node, with this attribute. The key `unstated` names what it leaves out
%   named(Name)                            what defines(Name, Term) says, where the name holds the op
%   terms                                  the operands of a concat, which joins_term(Op, Index, Term) gives
%
% A name that nothing defines is a value with no node, which is worked out from each draws_on(Name, Term).
%
% An operation whose first operand is absent is absent too, so an optional operand can be wrapped.
%
% says(Op, Key, Term) gives an attribute to each of the op's nodes whose operation has one of that name.
% An op that means `nothing` only checks or annotates.
%
% The vocabulary fails safe. An operand or an attribute that no row accounts for is `unaccounted`: patterns still find
% the op, but nothing looks through it, an idiom that holds it is not exact, and no rewrite drops it.
#defined kind/2. #defined dialect/2. #defined reads/3. #defined operand_total/2. #defined gives/3. #defined has/3.
#defined opset/2. #defined applies/2. #defined value_rank/2. #defined value_size/3. #defined value_dtype/2.
#defined value_detail/3. #defined constant/2. #defined list_item/3. #defined element/3. #defined element_total/2.
#defined subscripts/4. #defined result_total/2. #defined keyword/3. #defined literal/3.

%%% The tables of an IR's file

% alias(Kind, Other): a kind has the rows of another.
% signature(Kind, (Index, Name; ...)): operands, by the schema's names.
#defined alias/2. #defined signature/2. #defined spells/2. #defined means/2.

% renames(Kind, Source, Key): a setting is this attribute of its nodes. A Source is in(Index) or "name".
% ignores(Kind, Source) and ignored_in(Dialect, Key): it cannot change the result's numbers.
% assumes(Kind, Source, Term): the row holds for this value, or with `ones` for a tuple of ones.
% accounts(Op, Source): a rule of the file's own has dealt with it.
% defaults(Kind, Source, Term): it has this value where the dump gives none.
% left_out(Op, Key, Term): something that no setting shows is unaccounted.
#defined renames/3. #defined ignores/2. #defined ignored_in/2. #defined assumes/3. #defined accounts/2.
#defined defaults/3.

% opaque(Kind): what such a kernel computes is not in the graph. is_kernel(Op): it is named if it has no meaning.
% may_lack_node(Name): any other name with no node has its op named too.
#defined opaque/1. #defined is_kernel/1. #defined may_lack_node/1.
#defined defines/2. #defined draws_on/2. #defined joins_term/3.

% The reader of a dump's facts looks these up, so each stands alone on its line, with plain strings.
% prefix(Theirs, Ours, Suffix): a kind that starts with Theirs has the row of Ours + the rest, with or without Suffix.
% lists(Kind): it makes a list of its operands. omits(Kind): its result stands for an omitted operand.
% inherits(Kind, Key): such an op sees this attribute of its operands' makers, as a value_detail. The key "kind" is
% a maker's kind, and "operands" the tuple of its operands' constants, with none for each that is computed.
% "progression" is (Start, Step, Count), if each row of the maker's constant, or of its first operand, counts up so.
% claims(Start): every kind that starts so is the file's, even one with no row.
% builds_on(Dialect): the rows of that file hold too. versioned(Kind): its row reads opset/2.
#defined claims/1.
#defined builds_on/1. #defined versioned/1. #defined prefix/3. #defined lists/1. #defined omits/1. #defined inherits/2.

is(Op, Kind) :- kind(Op, Kind).
is(Op, Other) :- kind(Op, Kind), alias(Kind, Other).

% Most kinds mean the same wherever they stand, and most ops have one result.
means(Op, Term) :- is(Op, Kind), spells(Kind, Term).
means(Op, 0, Term) :- means(Op, Term).

%%% Settings

named_operand(Op, Name, Index) :- is(Op, Kind), signature(Kind, (Index, Name)).
operand_at(Op, in(Index), Value) :- reads(Op, Index, Value).
operand_at(Op, Name, Value) :- named_operand(Op, Name, Index), reads(Op, Index, Value).

% A setting is a constant operand, or else an attribute.
given(Op, Source, Term) :- operand_at(Op, Source, Value), constant(Value, Term).
given(Op, Key, Term) :- has(Op, Key, Term), Term != none, not operand_at(Op, Key, _).
given(Op, Source, Term) :-
    is(Op, Kind), defaults(Kind, Source, Term), not operand_at(Op, Source, _), Own = none : has(Op, Source, Own).
is_computed(Op, Source) :- operand_at(Op, Source, Value), not constant(Value, _).
is_present(Op, Source) :- given(Op, Source, _).
is_present(Op, Source) :- operand_at(Op, Source, _).

% A setting that is a list, and one that is a lone number, alike.
listed(Op, Source, Index, Term) :- given(Op, Source, Tuple), element(Tuple, Index, Term).
listed(Op, Source, 0, Term) :- given(Op, Source, Term), not element_total(Term, _).

renamed(Op, Source, Key) :- is(Op, Kind), renames(Kind, Source, Key).
holds_axes(axes; squeezes; unsqueezes).
says(Op, Key, Term) :- renamed(Op, Source, Key), given(Op, Source, Term), not holds_axes(Key).
says(Op, Key, Tuple) :- renamed(Op, Source, Key), holds_axes(Key), given(Op, Source, Tuple), Tuple >= ().
says(Op, Key, (Axis,)) :- renamed(Op, Source, Key), holds_axes(Key), given(Op, Source, Axis), Axis < ().
says(Op, Key, value(Value)) :- renamed(Op, Source, Key), is_computed(Op, Source), operand_at(Op, Source, Value).

%%% Types

input_rank(Op, Rank) :- reads(Op, 0, Value), value_rank(Value, Rank).

% An op's first result has as many elements along each axis as its first operand.
resized(Op) :-
    reads(Op, 0, Before), gives(Op, 0, After), value_rank(Before, Rank), Axis = 0 .. Rank - 1,
    #false : value_size(Before, Axis, Size), value_size(After, Axis, Size).
keeps_shape(Op) :- input_rank(Op, Rank), gives(Op, 0, After), value_rank(After, Rank), not resized(Op).

%%% Shared by several IRs

% converts(Op, Dtype): a cast. One to whole numbers or truth values may change a value, unless it starts from those.
#defined converts/2.
is_whole("bool"; "int8"; "int16"; "int32"; "int64"; "uint8"; "uint16"; "uint32"; "uint64").
is_whole("int2"; "uint2"; "int4"; "uint4"; "index").
keeps_values(Op) :- converts(Op, Dtype), not is_whole(Dtype).
keeps_values(Op) :- converts(Op, Dtype), reads(Op, 0, Value), value_dtype(Value, Dtype).
keeps_values(Op) :-
    converts(Op, ("int32"; "int64"; "index")), reads(Op, 0, Value), value_dtype(Value, Own), is_whole(Own).
means(Op, cast) :- keeps_values(Op).
means(Op, truncate) :- converts(Op, _), not keeps_values(Op).
says(Op, dtype, Dtype) :- converts(Op, Dtype).

% casts(Op): one whose dtype is its result's, and "unknown" if the dump does not state that.
#defined casts/1.
converts(Op, Dtype) :- casts(Op), gives(Op, 0, Value), value_dtype(Value, Dtype).
converts(Op, "unknown") :- casts(Op), gives(Op, 0, Value), not value_dtype(Value, _).

% slices(Op), with cuts(Op, Axis, Start, Stop, Step) for every axis that it may cut, or for none if they are not known.
% One that takes everything, in order, does nothing.
#defined slices/1. #defined cuts/5.
takes_part(Op) :- cuts(Op, _, _, _, Step), Step != 1.
takes_part(Op) :- slices(Op), not cuts(Op, _, _, _, _).
takes_part(Op) :- slices(Op), cuts(Op, _, Start, Stop, _), (Start, Stop) != (0, end), not keeps_shape(Op).
means(Op, identity) :- slices(Op), not takes_part(Op).
means(Op, slice) :- takes_part(Op).
says(Op, cut, (Axis, Start, Stop, Step)) :- cuts(Op, Axis, Start, Stop, Step).

% bounds(Op, Axis, Start, Stop, Step) is a cut in which a huge number stands for an end of the axis.
#defined bounds/5.
bound(Number) :- bounds(_, _, Start, Stop, _), Number = (Start; Stop).
is_huge(int(Digits), 1) :- bound(int(Digits)), Digits >= "0".
is_huge(int(Digits), -1) :- bound(int(Digits)), Digits < "0".
is_huge(2147483647, 1; -2147483647, -1).
direction(Step, 1) :- bounds(_, _, _, _, Step), Step > 0, Step < ().
direction(Step, -1) :- bounds(_, _, _, _, Step), Step < 0.
plain_start(Start, Step, (Sign - 1) / 2) :- direction(Step, Sign), is_huge(Start, -Sign).
plain_stop(Stop, Step, end) :- direction(Step, Sign), is_huge(Stop, Sign).
cut_start(Start, Step, First) :- plain_start(Start, Step, First).
cut_start(Start, Step, Start) :- bounds(_, _, Start, _, Step), not plain_start(Start, Step, _).
cut_stop(Stop, Step, Last) :- plain_stop(Stop, Step, Last).
cut_stop(Stop, Step, Stop) :- bounds(_, _, _, Stop, Step), not plain_stop(Stop, Step, _).
cuts(Op, Axis, First, Last, Step) :-
    bounds(Op, Axis, Start, Stop, Step), cut_start(Start, Step, First), cut_stop(Stop, Step, Last).

% splits(Op, Source, Axis): each result is a slice of that operand. Axis is `unknown` if it is computed.
% piece_sizes(Op, Sizes), a tuple that the op is given, adds each piece's cut, and whether they are even.
#defined splits/3. #defined piece_sizes/2.
piece_total(Op, Count) :- splits(Op, _, _), result_total(Op, Count).
piece_size(Op, Index, Size) :- piece_sizes(Op, Sizes), element(Sizes, Index, Size), Size >= 0, Size < ().
piece_start(Op, 0, 0) :- piece_sizes(Op, _).
piece_start(Op, Index + 1, Start + Size) :- piece_start(Op, Index, Start), piece_size(Op, Index, Size).
piece_cut(Op, Index, (Axis, Start, Stop, 1)) :-
    splits(Op, _, Axis), piece_start(Op, Index, Start), piece_start(Op, Index + 1, Stop).
piece_term(Op, Index, with((slice, Whole), piece, (Axis, Index, Count))) :-
    splits(Op, Whole, Axis), gives(Op, Index, _), piece_total(Op, Count).
means(Op, Index, Term) :- piece_term(Op, Index, Term), not piece_cut(Op, Index, _).
means(Op, Index, with(Term, cut, Cut)) :- piece_term(Op, Index, Term), piece_cut(Op, Index, Cut).
says(Op, even, 1) :- piece_sizes(Op, Sizes), piece_size(Op, 0, Size), Other = Size : element(Sizes, _, Other).

% contracts(Op, Left, Right, Contraction): a product of these operands that names its axes.
% One that sums none multiplies element by element, once its operands are laid out as its result is.
#defined contracts/4.
sums_something(Op) :- contracts(Op, _, _, ("dot", _, _, Summed, _, _, _)), Summed != ().
sums_something(Op) :-
    contracts(Op, _, _, ("einsum", Left, Right, Result)), element(Left, _, Letter), element(Right, _, Letter),
    not element(Result, _, Letter).
means(Op, with((matmul, Left, Right), contraction, Form)) :- contracts(Op, Left, Right, Form), sums_something(Op).
means(Op, (mul, with((broadcast, Left), operand_of, (Form, 0)), with((broadcast, Right), operand_of, (Form, 1)))) :-
    contracts(Op, Left, Right, Form), not sums_something(Op).

% einsum(Op, Left, Right, Equation). It has no meaning if an operand repeats a letter, or sums one on its own.
#defined einsum/4.
is_irregular(Text) :-
    subscripts(Text, Left, Right, _), Side = (Left; Right), element(Side, I, Letter), element(Side, J, Letter), I < J.
is_irregular(Text) :-
    subscripts(Text, Left, Right, Result), (Side, Other) = (Left, Right; Right, Left), element(Side, _, Letter),
    not element(Other, _, Letter), not element(Result, _, Letter).
contracts(Op, A, B, ("einsum", Left, Right, Result)) :-
    einsum(Op, A, B, Text), subscripts(Text, Left, Right, Result), not is_irregular(Text).

% activates(Op, Activation, Term): an op applies this activation to what it has computed.
#defined activates/3.
means(Op, Term) :- activates(Op, none, Term).
means(Op, (clip, Term, lit(0), lit(6))) :- activates(Op, relu6, Term).
means(Op, (Activation, Term)) :- activates(Op, Activation, Term), operation_arity(Activation, 1).
