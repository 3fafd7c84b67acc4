% The cost of a nest of loops, as vocabulary/kernels.lp has them: its rounds times the steps of its body.
%
% Builds on flops.lp. It also holds where the body has no nodes, and where the dump does not state the loops' extents.
#defined nest/2. #defined nest_loop/3. #defined scalar/3. #defined loop_total/2. #defined is_bookkeeping/1.
#defined is_product/1. #defined is_convolution/1. #defined linalg_subscript/4. #defined linalg_inputs/2.
#defined tir_extent/4. #defined cut_in_two/4.

% A linalg op, or a block of TIR, has one nest, which is all of it.
goes_by_nests(Op) :- nest(_, Op).

% An extent that is no number is a size of one of the op's values.
op_value(Op, Value) :- goes_by_nests(Op), reads(Op, _, Value).
op_value(Op, Value) :- goes_by_nests(Op), gives(Op, _, Value).
measures(Nest, Loop, size(Value, Axis)) :-
    nest(Nest, Op), nest_loop(Nest, Loop, Extent), Extent > (), op_value(Op, Value), value_size(Value, Axis, Extent).
measures(Op, Loop, size(Value, Axis)) :- linalg_subscript(Op, Index, Axis, d(Loop)), reads(Op, Index, Value).
measures(Op, Loop, size(Value, Axis)) :- tir_extent(Op, Loop, Value, Axis).
is_numbered(Nest, Loop) :- nest_loop(Nest, Loop, Extent), Extent < unknown.
loop_extent(Nest, Loop, Extent) :- nest_loop(Nest, Loop, Extent), Extent < unknown.
loop_extent(Nest, Loop, Size) :-
    measures(Nest, Loop, Size), not is_numbered(Nest, Loop), Size <= Other : measures(Nest, Loop, Other).
loop_extent(Nest, Loop, unknown) :- nest_loop(Nest, Loop, _), not is_numbered(Nest, Loop), not measures(Nest, Loop, _).

rounds_up_to(Nest, 0, 1) :- nest(Nest, _).
rounds_up_to(Nest, Loop + 1, (Rounds, Extent)) :- rounds_up_to(Nest, Loop, Rounds), loop_extent(Nest, Loop, Extent).
nest_rounds(Nest, Op, Rounds) :-
    nest(Nest, Op), goes_by_nests(Op), loop_total(Nest, Count), rounds_up_to(Nest, Count, Rounds).

% Casts, the arithmetic of subscripts and the choice that joins two tensors are not counted.
body_work(Nest, Step) :-
    scalar(Step, Nest, apply(Operation)), Operation != cast, not is_bookkeeping(Step),
    not cut_in_two((Step, _), _, _, _).
sums_products(Nest, Store) :- scalar(Store, Nest, store), is_product(Store).
sums_products(Nest, Store) :- scalar(Store, Nest, store), is_convolution(Store).
nest_products(Op, Store, (2, Rounds)) :- nest_rounds(Nest, Op, Rounds), sums_products(Nest, Store).
nest_arithmetic(Op, Nest, (Steps - 2 * Products, Rounds)) :-
    nest_rounds(Nest, Op, Rounds), Steps = #count { Step : body_work(Nest, Step) },
    Products = #count { Store : sums_products(Nest, Store) }, Steps > 2 * Products.

%%% What each op counts

counts_products(Op, Part, Count) :- nest_products(Op, Part, Count).
counts_products(Op, Part, Count) :- products(Op, Part, Count), not goes_by_nests(Op).
counts_arithmetic(Op, Part, Count) :- nest_arithmetic(Op, Part, Count).
counts_arithmetic(Op, Part, Count) :- arithmetic(Op, Part, Count), not goes_by_nests(Op).

% A linalg op's last operands give its results their shapes.
stands_for(Op, Operand, Result) :-
    linalg_inputs(Op, Count), reads(Op, Count + Index, Operand), gives(Op, Index, Result).
