% What the blocks of TVM's TIR compute. Read with common.lp.
%
% Each block of a kernel that Relax calls is an op, which reads buffers and gives those that it stores. Its steps are
% numbered, and the first are its loops' indices:
%
%   block_loop(Op, Loop, Size)         block_reduces(Op, Loop), if it marks that loop as reduced
%   block_index(Op, Step, Loop)        block_number(Op, Step, Number)        block_symbol(Op, Step, Size)
%   block_call(Op, Step, Function)     block_load(Op, Step, Operand)         block_store(Op, Step, Result, Stored)
%   block_reloads(Op, Step, Result)    a load of a buffer that it stores. It has no block_load if the block starts that
%   block_starts(Op, Result, Step)     what `T.init` stores
%   block_reads(Op, Step, Index, Other)   a call's argument, or a subscript
%   block_size(Op, Step, Axis, Size)   of the buffer of a load or a store
%   block_dtype(Op, Step, Dtype)       where the text states it
%   block_measures(Op, Step, Operand, Axis)   a symbol that is cast is the size of that axis
%   block_leaves(Op, Step, Size)       of an index less a size: the loop's extent less that size
%   size_factor(Op, Size, Factor, Power)   in a block that copies, each size as a product of primes and symbols
%
% A size is a number, or a tuple that holds its text. A load is taken to stay within its buffer.
#defined block_loop/3. #defined block_reduces/2. #defined block_index/3. #defined block_number/3.
#defined block_symbol/3. #defined block_call/3. #defined block_load/3. #defined block_store/4. #defined block_reloads/3.
#defined block_starts/3. #defined block_reads/4. #defined block_size/4. #defined block_dtype/3. #defined block_leaves/3.
#defined size_factor/4. #defined block_measures/4.

builds_on("kernels").

is_kernel(Op) :- is(Op, "tir.block").
accounts(Op, in(Index)) :- is(Op, "tir.block"), reads(Op, Index, _).

%%% Functions

tir_function("+", add; "-", sub; "*", mul; "negative", neg; "T.pow", pow; "T.max", maximum; "T.min", minimum).
tir_function(("//"; "T.floordiv"), floordiv; ("%"; "T.floormod"), mod; ("T.Select"; "T.if_then_else"), where).
tir_function("<", lt; "<=", le; ">", gt; ">=", ge; "==", eq; "!=", ne; "T.Cast", cast; "T.isnan", is_nan).
tir_function("T.exp", exp; "T.log", log; "T.sqrt", sqrt; "T.rsqrt", rsqrt; "T.fabs", abs; "T.sin", sin; "T.cos", cos).
tir_function("T.erf", erf; "T.tanh", tanh; "T.sigmoid", sigmoid; "/", div).
tir_applies(Op, Step, Name) :- block_call(Op, Step, Function), tir_function(Function, Name).

% A call that states no dtype has that of its last argument.
tir_dtype(Op, Step, Dtype) :- block_dtype(Op, Step, Dtype).
tir_dtype(Op, Step, "index") :- block_index(Op, Step, _).
tir_dtype(Op, Step, "bool") :- tir_applies(Op, Step, is_nan).
tir_last_argument(Op, Step, Other) :-
    block_call(Op, Step, _), block_reads(Op, Step, Index, Other), not block_reads(Op, Step, Index + 1, _),
    not block_dtype(Op, Step, _), not tir_applies(Op, Step, is_nan).
tir_dtype(Op, Step, Dtype) :- tir_last_argument(Op, Step, Other), tir_dtype(Op, Other, Dtype).

% A step that is a number or a symbol.
tir_amount(Op, Step, Size) :- block_number(Op, Step, Size).
tir_amount(Op, Step, Size) :- block_symbol(Op, Step, Size).

%%% Nests

% A block is a nest if the loops that it marks as reduced are those that its stores lack, and it reloads only the
% elements that it stores.
tir_lacks(Op, Store, Loop) :-
    block_store(Op, Store, _, _), block_loop(Op, Loop, _), not block_reads(Op, Store, _, Loop).
tir_is_odd(Op) :- block_reduces(Op, Loop), block_store(Op, Store, _, _), not tir_lacks(Op, Store, Loop).
tir_is_odd(Op) :-
    block_starts(Op, _, _), tir_lacks(Op, _, Loop), not block_reduces(Op, Loop), not block_loop(Op, Loop, 1).
tir_is_odd(Op) :-
    block_reloads(Op, Load, Result), block_store(Op, Store, Result, _), block_reads(Op, Load, Axis, Index),
    not block_reads(Op, Store, Axis, Index).
tir_is_odd(Op) :- block_starts(Op, _, Step), not block_number(Op, Step, _).
nest(Op, Op) :- block_store(Op, _, _, _), not tir_is_odd(Op), not tir_moves(Op, _).
tir_is_nest(Op) :- nest(Op, Op), block_store(Op, _, _, _).
nest_loop(Op, Loop, Size) :- tir_is_nest(Op), block_loop(Op, Loop, Size).

scalar_dtype((Op, Step), Dtype) :- tir_is_nest(Op), tir_dtype(Op, Step, Dtype).
scalar((Op, Step), Op, index(Loop)) :- tir_is_nest(Op), block_index(Op, Step, Loop).
scalar((Op, Step), Op, number(Number)) :- tir_is_nest(Op), block_number(Op, Step, Number).
scalar_operand((Op, Step), Index, (Op, Other)) :-
    tir_is_nest(Op), block_call(Op, Step, _), block_reads(Op, Step, Index, Other).

% Whole numbers are divided with no fraction left, for which there is no node.
tir_computes(Op, Step, Name) :- tir_applies(Op, Step, Name), Name != div.
tir_computes(Op, Step, div) :- tir_applies(Op, Step, div), tir_dtype(Op, Step, Dtype), not is_whole(Dtype).
scalar((Op, Step), Op, apply(Name)) :- tir_is_nest(Op), tir_computes(Op, Step, Name).
scalar((Op, Step), Op, apply(Function)) :-
    tir_is_nest(Op), block_call(Op, Step, Function), not tir_computes(Op, Step, _).

scalar((Op, Store), Op, store) :- tir_is_nest(Op), block_store(Op, Store, _, _).
scalar_operand((Op, Store), 0, (Op, Step)) :- tir_is_nest(Op), block_store(Op, Store, _, Step).
means(Op, Result, named((Op, Store))) :- tir_is_nest(Op), block_store(Op, Store, Result, _).

% What a block reloads is a running total, unless it gets to each element once.
tir_total(Op, Load, Store) :-
    tir_is_nest(Op), block_reloads(Op, Load, Result), block_store(Op, Store, Result, _), tir_lacks(Op, Store, _).
tir_total(Op, Load, Store) :-
    tir_is_nest(Op), block_reloads(Op, Load, Result), block_store(Op, Store, Result, _), block_starts(Op, Result, _).
scalar((Op, Load), Op, accumulator((Op, Store))) :- tir_total(Op, Load, Store).
starts_at((Op, Store), Number) :-
    tir_total(Op, _, Store), block_store(Op, Store, Result, _), block_starts(Op, Result, Step),
    block_number(Op, Step, Number).
starts_from((Op, Store), in(Index)) :- tir_total(Op, Load, Store), block_load(Op, Load, Index).

% A subscript may be an operand that is one constant.
tir_is_constant(Op, Load) :-
    block_size(Op, Access, Axis, _), block_reads(Op, Access, Axis, Load), block_load(Op, Load, Index),
    not block_size(Op, Load, _, _), given(Op, in(Index), Number), 0 <= Number < ().
scalar((Op, Load), Op, outer(in(Index))) :- tir_is_nest(Op), block_load(Op, Load, Index), tir_is_constant(Op, Load).
scalar((Op, Load), Op, load(in(Index))) :-
    tir_is_nest(Op), block_load(Op, Load, Index), not tir_total(Op, Load, _), not tir_is_constant(Op, Load).
tir_access(Op, Step) :- tir_is_nest(Op), block_size(Op, Step, _, _), not tir_total(Op, Step, _).
subscript((Op, Step), Axis, (Op, Index)) :- tir_access(Op, Step), block_reads(Op, Step, Axis, Index).
accessed_size((Op, Step), Axis, Size) :- tir_access(Op, Step), block_size(Op, Step, Axis, Size).

% A symbol that is cast, as for a mean, is an entry of an operand's shape.
scalar((Op, Step), Op, symbol) :- tir_is_nest(Op), block_symbol(Op, Step, _).
defines(((Op, Step), Range), with((shape, in(Index)), entry, Axis)) :-
    visit((Op, Step), Range), block_measures(Op, Step, Index, Axis).

% A choice by a tensor of truth values is written `0 < T.Cast("int32", flag)`.
defines(((Op, Test), Range), named(((Op, Flag), Range))) :-
    visit((Op, Test), Range), tir_applies(Op, Test, lt), block_reads(Op, Test, 0, Zero), block_number(Op, Zero, 0),
    block_reads(Op, Test, 1, Cast), tir_applies(Op, Cast, cast), block_reads(Op, Cast, 0, Flag),
    tir_dtype(Op, Flag, "bool").

% For the rules of cost: a loop is as long as this axis of this value.
tir_buffer(Op, Load, Value) :- block_load(Op, Load, Index), reads(Op, Index, Value).
tir_buffer(Op, Store, Value) :- block_store(Op, Store, Result, _), gives(Op, Result, Value).
tir_extent(Op, Loop, Value, Axis) :-
    block_loop(Op, Loop, Size), Size > (), block_size(Op, Step, Axis, Size), tir_buffer(Op, Step, Value).

% A copy that only adds symbols to its subscripts picks elements by them, as it would by data.
tir_scales(Op) :- tir_applies(Op, _, (floordiv; mod)).
reads_data((Op, Step)) :- tir_is_nest(Op), block_symbol(Op, Step, _), tir_copies(Op, _), not tir_scales(Op).

% A convolution is written the same where its window or its result has one element.
tir_spreads(Op, Step, Loop) :- block_index(Op, Step, Loop).
tir_spreads(Op, Step, Loop) :- block_call(Op, Step, _), block_reads(Op, Step, _, Other), tir_spreads(Op, Other, Loop).
slides((Op, Store), (Op, Load)) :-
    sum_of_products((Op, Store), _, _), block_load(Op, Load, _), block_reads(Op, Load, _, Sum),
    tir_applies(Op, Sum, add), tir_spreads(Op, Sum, Inner), block_reduces(Op, Inner), tir_spreads(Op, Sum, Outer),
    not block_reduces(Op, Outer).

% Tensors are stacked by a choice on a loop that none of them runs along.
tir_picks(Op, Choice, Loop) :-
    tir_fills(Op, _), tir_applies(Op, Choice, where), block_reads(Op, Choice, 0, Test), tir_applies(Op, Test, eq),
    block_reads(Op, Test, 0, Loop), block_index(Op, Loop, Loop), block_reads(Op, Choice, 1, Load),
    block_load(Op, Load, _).
tir_runs_along(Op, Loop) :- block_load(Op, Load, _), block_reads(Op, Load, _, Index), tir_spreads(Op, Index, Loop).
must_cut((Op, Choice), Range) :- tir_picks(Op, Choice, Loop), not tir_runs_along(Op, Loop), visit((Op, Choice), Range).

%%% Blocks that only move elements, in ways that subscripts.lp cannot follow: tir_moves(Op, Term)

means(Op, Term) :- tir_moves(Op, Term).

% Its loops are the axes of its only result, and it stores this step there.
tir_is_partial(Op) :- block_store(Op, Store, _, _), block_loop(Op, Loop, _), not block_reads(Op, Store, Loop, Loop).
tir_is_partial(Op) :- block_store(Op, Store, _, _), block_size(Op, Store, Axis, Size), not block_loop(Op, Axis, Size).
tir_fills(Op, Step) :-
    block_store(Op, _, 0, Step), result_total(Op, 1), not tir_is_partial(Op), not block_reloads(Op, _, _).
tir_copies(Op, Load) :- tir_fills(Op, Load), block_load(Op, Load, _).
tir_chooses(Op, Test, First, Second) :-
    tir_fills(Op, Choice), not tir_is_empty(Op), tir_applies(Op, Choice, where), block_reads(Op, Choice, 0, Test),
    block_reads(Op, Choice, 1, First), block_reads(Op, Choice, 2, Second).

% An empty tensor has no elements to work out.
tir_is_empty(Op) :- tir_fills(Op, _), block_loop(Op, _, 0).
tir_moves(Op, named(unstated(Op))) :- tir_is_empty(Op).
may_lack_node(unstated(Op)) :- tir_moves(Op, _).

% A resize or a reflection clamps each axis's own index, and so gathers by indices that have no node.
tir_crosses_axes(Op, Load) :-
    block_load(Op, Load, _), block_reads(Op, Load, Axis, Index), tir_spreads(Op, Index, Loop), Loop != Axis.
tir_only_load(Op, Load) :- block_load(Op, Load, _), Load = Other : block_load(Op, Other, _).
tir_moves(Op, with((gather, in(0), named(unstated(Op))), axis, unknown)) :-
    tir_copies(Op, Load), tir_only_load(Op, Load), block_reads(Op, Load, _, Index), tir_spreads(Op, Index, _),
    tir_applies(Op, Index, (minimum; maximum; where)), not tir_crosses_axes(Op, Load), not tir_is_empty(Op).

% A padding takes a number wherever one of several tests fails. Each test and each subscript is of one axis.
tir_frames(Op, Test, Load) :-
    tir_chooses(Op, Test, Load, Fill), block_call(Op, Test, "and"), tir_only_load(Op, Load), block_number(Op, Fill, _).
tir_compares_axes(Op) :-
    tir_frames(Op, Test, _), block_reads(Op, Test, _, Part), tir_spreads(Op, Part, Loop), tir_spreads(Op, Part, Other),
    Loop < Other.
tir_moves(Op, with((pad, in(0)), unstated, "padding")) :-
    tir_frames(Op, _, Load), not tir_compares_axes(Op), not tir_crosses_axes(Op, Load),
    block_size(Op, Load, Axis, Size), not block_loop(Op, Axis, Size).

% Two tensors are joined along an axis whose size is no number.
tir_shift(Op, Step, Loop, Size) :-
    block_leaves(Op, Step, _), block_reads(Op, Step, 0, Loop), block_reads(Op, Step, 1, By), tir_amount(Op, By, Size).
tir_at_least(Op, Test, Low, High) :-
    tir_applies(Op, Test, le), block_reads(Op, Test, 0, Low), block_reads(Op, Test, 1, High).
tir_from(Op, Test, Loop, Size) :-
    tir_at_least(Op, Test, Low, Loop), tir_amount(Op, Low, Size), block_index(Op, Loop, Loop).
tir_from(Op, Test, Loop, Size) :-
    tir_at_least(Op, Test, Low, High), block_number(Op, Low, 0), tir_shift(Op, High, Loop, Size).
tir_may_join(Op, Loop, First, Second) :-
    tir_chooses(Op, Test, Second, First), tir_from(Op, Test, Loop, Size), block_loop(Op, Loop, (_,)),
    block_reads(Op, First, Loop, Loop), block_size(Op, First, Loop, Size), block_reads(Op, Second, Loop, Shifted),
    tir_shift(Op, Shifted, Loop, Size), block_leaves(Op, Shifted, Rest), block_size(Op, Second, Loop, Rest).
tir_differs(Op) :-
    tir_may_join(Op, Loop, First, Second), Load = (First; Second), block_loop(Op, Axis, _), Axis != Loop,
    not block_reads(Op, Load, Axis, Axis).
tir_differs(Op) :-
    tir_may_join(Op, Loop, First, Second), block_size(Op, (First; Second), Axis, Size), Axis != Loop,
    not block_loop(Op, Axis, Size).
tir_moves(Op, with((concat, in(A), in(B)), axis, Loop)) :-
    tir_may_join(Op, Loop, First, Second), not tir_differs(Op), block_load(Op, First, A), block_load(Op, Second, B).

%%% Reshapes
%
% A reshape loads the element that lies as far into its operand as the stored one lies into its result. So the
% subscript of an axis is that distance, divided by the axis's stride, modulo its size. The proof holds for any value
% of the symbols, as it only compares the powers of their factors.

tir_may_reshape(Op, Load) :-
    tir_copies(Op, Load), block_reads(Op, Load, _, Index), block_call(Op, Index, _), tir_only_load(Op, Load).
tir_factor(Op, Factor) :- tir_may_reshape(Op, _), size_factor(Op, _, Factor, _), Factor != 1.
tir_power(Op, Size, Factor, Power) :- tir_factor(Op, Factor), size_factor(Op, Size, Factor, Power).
tir_power(Op, Size, Factor, 0) :-
    tir_factor(Op, Factor), size_factor(Op, Size, 1, _), not size_factor(Op, Size, Factor, _).

% The stride of axis -1 is the count of all elements.
tir_axis(Op, result, Axis, Size) :- tir_may_reshape(Op, _), block_loop(Op, Axis, Size).
tir_axis(Op, operand, Axis, Size) :- tir_may_reshape(Op, Load), block_size(Op, Load, Axis, Size).
tir_stride(Op, Side, Axis, Factor, 0) :-
    tir_axis(Op, Side, Axis, _), not tir_axis(Op, Side, Axis + 1, _), tir_factor(Op, Factor).
tir_stride(Op, Side, Axis - 1, Factor, Power + More) :-
    tir_stride(Op, Side, Axis, Factor, Power), tir_axis(Op, Side, Axis, Size), tir_power(Op, Size, Factor, More).

% A subscript is a sum of its loops' indices, each times a fraction, and rounded down. A remainder takes any multiple of
% its divisor away, and so is one more term: wrap(Step). tir_weight/5 has the powers of each term's fraction.
tir_sides(Op, Step, Name, A, B) :-
    tir_may_reshape(Op, _), tir_applies(Op, Step, Name), block_reads(Op, Step, 0, A), block_reads(Op, Step, 1, B).
tir_by(Op, Step, Name, A, Size) :-
    tir_sides(Op, Step, Name, A, B), Name = (mul; floordiv; mod), tir_amount(Op, B, Size), size_factor(Op, Size, 1, _).
tir_by(Op, Step, mul, B, Size) :- tir_sides(Op, Step, mul, A, B), tir_amount(Op, A, Size), size_factor(Op, Size, 1, _).
tir_exponent(mul, 1; floordiv, -1; mod, 0).
tir_weight(Op, Loop, Loop, Factor, 0) :- tir_factor(Op, Factor), block_loop(Op, Loop, _).
tir_weight(Op, Step, Term, Factor, Power) :-
    tir_sides(Op, Step, add, A, B), tir_weight(Op, (A; B), Term, Factor, Power).
tir_weight(Op, Step, Term, Factor, Power + Sign * More) :-
    tir_by(Op, Step, Name, A, Size), tir_exponent(Name, Sign), tir_weight(Op, A, Term, Factor, Power),
    tir_power(Op, Size, Factor, More).
tir_weight(Op, Step, wrap(Step), Factor, Power) :- tir_by(Op, Step, mod, _, Size), tir_power(Op, Size, Factor, Power).
tir_holds(Op, Step, Term) :- tir_weight(Op, Step, Term, _, _).

% It is rounded only once if nothing that was rounded is multiplied, or added to another such.
tir_is_rounded(Op, Step) :- tir_by(Op, Step, floordiv, _, _).
tir_is_rounded(Op, Step) :- tir_sides(Op, Step, _, A, B), tir_is_rounded(Op, (A; B)).
tir_strays(Op) :- tir_by(Op, _, mul, A, _), tir_is_rounded(Op, A).
tir_strays(Op) :- tir_sides(Op, _, add, A, B), tir_is_rounded(Op, A), tir_is_rounded(Op, B).
tir_strays(Op) :- tir_sides(Op, _, add, A, B), tir_holds(Op, A, Term), tir_holds(Op, B, Term).
tir_strays(Op) :- tir_sides(Op, _, add, A, B), tir_amount(Op, (A; B), _).
tir_strays(Op) :-
    tir_may_reshape(Op, _), block_call(Op, Step, _), not tir_by(Op, Step, _, _, _), not tir_applies(Op, Step, add).
tir_strays(Op) :- tir_axis(Op, _, _, Size), not size_factor(Op, Size, 1, _).
tir_strays(Op) :- tir_stride(Op, result, -1, Factor, Power), not tir_stride(Op, operand, -1, Factor, Power).

% Each index counts by its stride, and each remainder takes away only multiples of the axis's size.
tir_subscript(Op, Axis, Index) :-
    tir_may_reshape(Op, Load), block_reads(Op, Load, Axis, Index), not block_size(Op, Load, Axis, 1).
tir_worth(Op, Axis, Term, Factor, Power + Stride) :-
    tir_subscript(Op, Axis, Index), tir_weight(Op, Index, Term, Factor, Power),
    tir_stride(Op, operand, Axis, Factor, Stride).
tir_strays(Op) :- tir_subscript(Op, _, Index), tir_amount(Op, Index, _).
tir_strays(Op) :-
    tir_worth(Op, _, Loop, Factor, Power), block_loop(Op, Loop, Size), Size != 1,
    not tir_stride(Op, result, Loop, Factor, Power).
tir_strays(Op) :-
    tir_worth(Op, Axis, wrap(_), Factor, Power), tir_stride(Op, operand, Axis - 1, Factor, Whole), Power < Whole.

% An index may be left out if all its steps are such multiples, or if all of it lies within one step of the axis.
tir_omits(Op, Axis, Loop) :-
    tir_subscript(Op, Axis, Index), block_loop(Op, Loop, Size), Size != 1, not tir_holds(Op, Index, Loop).
tir_is_too_fine(Op, Axis, Loop) :-
    tir_omits(Op, Axis, Loop), tir_stride(Op, result, Loop, Factor, Power),
    tir_stride(Op, operand, Axis - 1, Factor, Whole), Power < Whole.
tir_strays(Op) :-
    tir_is_too_fine(Op, Axis, Loop), tir_stride(Op, result, Loop - 1, Factor, Power),
    tir_stride(Op, operand, Axis, Factor, Stride), Stride < Power.

tir_moves(Op, reshape) :- tir_may_reshape(Op, _), not tir_strays(Op).
