% Which elements the loads and stores of a nest touch. Reads the facts that kernels.lp describes.
%
% A step is looked at in a Range: `whole`, or part(Loop, Low, High), in which that loop's index counts from Low.
% In stripe(Loop, Period, Low, High) it counts the rounds whose remainder by the period lies in that span.
% A Visit is (Step, Range). digit(Loop, Unit, Count) is that index / Unit % Count, so digit(Loop, 1, Extent) is all of
% it.
%
%   access_digit(Visit, Axis, Digit, Factor)   a subscript is a number, plus each such digit times its factor
%   access_cut(Visit, Axis, Cut)               it leaves elements of that axis out. The cut is as in operations.lp
%   looks_up(Visit, Axis, Index)               or else it is worked out from data, by that visit
%   is_readable(Visit)                         the access touches each element of its cuts once, within bounds
%   is_plain_access(Visit)                     and each axis runs along one whole loop, or along none
%   cut_in_two(Visit, Loop, First, Second)     a choice is readable only in two parts of this loop
%   is_decided(Test, Range, Truth)
%
% A number sorts before (), and any other size after it.
% Ranges and sums depend on each other, and the grounder orders such joins blindly. So each of those joins is of two.
#defined subscript/3. #defined accessed_size/3. #defined is_in_bounds/1.

%%% Ranges

scalar_uses(Step, Other) :- scalar_operand(Step, _, Other).
scalar_uses(Step, Other) :- subscript(Step, _, Other).
visit(Store, whole) :- scalar(Store, _, store).
visit(Other, Range) :- visit(Step, Range), scalar_uses(Step, Other).

nest_range(Nest, Range) :- visit(Step, Range), scalar(Step, Nest, _).
loop_runs(Nest, whole, Loop, 0, Extent) :- nest_loop(Nest, Loop, Extent).
loop_runs(Nest, part(Loop, Low, High), Loop, Low, High - Low) :- nest_range(Nest, part(Loop, Low, High)).
loop_runs(Nest, stripe(Loop, Period, Low, High), Loop, Low, Extent / Period * (High - Low)) :-
    nest_range(Nest, stripe(Loop, Period, Low, High)), nest_loop(Nest, Loop, Extent).
narrowed(Nest, Range, Loop) :- nest_range(Nest, Range), Range = (part(Loop, _, _); stripe(Loop, _, _, _)).
loop_runs(Nest, Range, Other, 0, Extent) :- narrowed(Nest, Range, Loop), nest_loop(Nest, Other, Extent), Other != Loop.
visit_extent((Step, Range), Loop, Extent) :-
    visit(Step, Range), scalar(Step, Nest, _), loop_runs(Nest, Range, Loop, _, Extent).

%%% Whole numbers as sums of digits
%
% summand(Step, Range, Digit, Factor) and base(Step, Range, Number) hold unless the step is_tangled/2.

is_counting(Step) :- scalar_dtype(Step, Dtype), is_whole(Dtype).
scalar_number(Step, Number) :- scalar(Step, _, number(Number)).
scalar_number(Step, Number) :- scalar(Step, Nest, outer(Term)), nest(Nest, Op), given(Op, Term, Number).
reads_data(Step) :- scalar(Step, _, (load(_); accumulator(_))).
reads_data(Step) :- scalar(Step, _, outer(_)), not scalar_number(Step, _).
reads_data(Step) :- scalar_operand(Step, _, Other), reads_data(Other).

whole_number(Step, Number) :- scalar_number(Step, Number), is_counting(Step), Number < ().
base(Step, Range, Number) :- visit(Step, Range), whole_number(Step, Number).
index_visit(Step, Range, Nest, Loop) :- visit(Step, Range), scalar(Step, Nest, index(Loop)).
index_runs(Step, Range, Loop, Start, Extent) :-
    index_visit(Step, Range, Nest, Loop), loop_runs(Nest, Range, Loop, Start, Extent).
base(Step, Range, Start) :- index_runs(Step, Range, _, Start, _).
summand(Step, Range, digit(Loop, 1, Extent), 1) :-
    index_runs(Step, Range, Loop, _, Extent), Range = (whole; part(_, _, _)).
summand(Step, Range, digit(Loop, 1, Extent), 1) :-
    index_runs(Step, Range, Loop, _, Extent), Range = stripe(Other, _, _, _), Loop != Other.
summand(Step, Range, digit(Loop, Unit, Count), Factor) :-
    index_runs(Step, Range, Loop, _, Extent), Range = stripe(Loop, Period, Low, High), Width = High - Low,
    (Unit, Count, Factor) = (1, Width, 1; Width, Extent / Width, Period), Count > 1.

% A loop of one round adds nothing to a sum.
live_summand(Step, Range, digit(Loop, Unit, Count), Factor) :-
    summand(Step, Range, digit(Loop, Unit, Count), Factor), Count != 1.

% `size == 1 ? 0 : index` is how a broadcast is written where the size is not known.
stretched(Step, Index) :-
    scalar(Step, _, apply(where)), scalar_operand(Step, 0, Test), scalar(Test, _, apply(eq)),
    scalar_operand(Test, 0, Size), scalar(Size, _, outer(_)), scalar_operand(Test, 1, One), scalar_number(One, 1),
    scalar_operand(Step, 1, Zero), scalar_number(Zero, 0), scalar_operand(Step, 2, Index), scalar(Index, _, index(_)).
same_count(Step, Index) :- stretched(Step, Index).
same_count(Step, Other) :-
    scalar(Step, _, apply(cast)), scalar_dtype(Step, ("index"; "int32"; "int64")), scalar_operand(Step, 0, Other).
base(Step, Range, Number) :- same_count(Step, Other), base(Other, Range, Number).
summand(Step, Range, Digit, Factor) :- same_count(Step, Other), summand(Other, Range, Digit, Factor).

% A comparison is held as the difference of its sides.
comparison(lt; le; gt; ge; eq; ne).
second_sign(add, 1; sub, -1).
second_sign(Name, -1) :- comparison(Name).
scalar_pair(Step, Name, A, B) :-
    scalar(Step, _, apply(Name)), scalar_operand(Step, 0, A), scalar_operand(Step, 1, B), not is_test(A),
    not is_test(B).
counts_from(Step, Range, Name, A, B, First) :- scalar_pair(Step, Name, A, B), base(A, Range, First).
counts(Step, Range, Name, A, B, First, Second) :- counts_from(Step, Range, Name, A, B, First), base(B, Range, Second).
is_test(Step) :- scalar(Step, _, apply(Name)), comparison(Name).
base(Step, Range, First + Sign * Second) :- counts(Step, Range, Name, _, _, First, Second), second_sign(Name, Sign).
takes_times(Step, Range, A, 1; Step, Range, B, Sign) :- counts(Step, Range, Name, A, B, _, _), second_sign(Name, Sign).
summand(Step, Range, Digit, Factor * Times) :-
    takes_times(Step, Range, Side, Times), live_summand(Side, Range, Digit, Factor), Times != 0.
side_digit(Step, Range, Side, Digit) :- scalar_operand(Step, Side, Other), live_summand(Other, Range, Digit, _).
shares_digit(Step, Range) :- side_digit(Step, Range, 0, Digit), side_digit(Step, Range, 1, Digit).
is_tangled(Step, Range) :- shares_digit(Step, Range).

base(Step, Range, First * Second) :- counts(Step, Range, mul, _, _, First, Second).
takes_times(Step, Range, A, Second; Step, Range, B, First) :- counts(Step, Range, mul, A, B, First, Second).
both_vary(Step, Range) :- side_digit(Step, Range, 0, _), side_digit(Step, Range, 1, _).
is_tangled(Step, Range) :- both_vary(Step, Range), scalar(Step, _, apply(mul)).

% A division parts the digits into those of the quotient and those of the remainder. It may cut one in two.
division(Step, Range, Name, A, First, By) :-
    counts(Step, Range, Name, A, _, First, By), Name = (floordiv; mod), First >= 0, By > 0.
base(Step, Range, First / By) :- division(Step, Range, floordiv, _, First, By).
base(Step, Range, First \ By) :- division(Step, Range, mod, _, First, By).
to_part(Step, Range, Digit, Factor, By) :- division(Step, Range, _, A, _, By), live_summand(A, Range, Digit, Factor).
parted(Step, Range, Digit, floordiv, Digit, Factor / By) :- to_part(Step, Range, Digit, Factor, By), Factor \ By = 0.
parted(Step, Range, Digit, mod, Digit, Factor) :-
    to_part(Step, Range, Digit, Factor, By), Digit = digit(_, _, Count), Count < (), Factor * (Count - 1) < By.
cut_digit(Step, Range, Digit, Factor, By / Factor) :-
    to_part(Step, Range, Digit, Factor, By), Digit = digit(_, _, Count), Count < (), 0 < Factor < By, By \ Factor = 0,
    Factor * Count > By, Count \ (By / Factor) = 0.
parted(Step, Range, digit(Loop, Unit, Count), floordiv, digit(Loop, Unit * Low, Count / Low), 1) :-
    cut_digit(Step, Range, digit(Loop, Unit, Count), _, Low).
parted(Step, Range, digit(Loop, Unit, Count), mod, digit(Loop, Unit, Low), Factor) :-
    cut_digit(Step, Range, digit(Loop, Unit, Count), Factor, Low).
summand(Step, Range, Digit, Factor) :- parted(Step, Range, _, Name, Digit, Factor), scalar(Step, _, apply(Name)).

% That holds if the remainder cannot carry over.
is_tangled(Step, Range) :- to_part(Step, Range, Digit, _, _), not parted(Step, Range, Digit, _, _, _).
is_tangled(Step, Range) :- to_part(Step, Range, _, Factor, _), Factor < 0.
is_tangled(Step, Range) :- scalar(Step, _, apply((floordiv; mod))), side_digit(Step, Range, 1, _).
is_tangled(Step, Range) :-
    division(Step, Range, _, _, First, By), Room = By - First \ By,
    #sum { Factor * (Count - 1), Digit : parted(Step, Range, Digit, mod, digit(_, _, Count), Factor) } >= Room.
is_tangled(Step, Range) :- scalar_operand(Step, _, Other), is_tangled(Other, Range).
is_tangled(Step, Range) :- base(Step, Range, _), same_count(Step, Other), is_test(Other).
is_sum(Step, Range) :- base(Step, Range, _), not is_tangled(Step, Range).

%%% Accesses

is_access((Step, Range)) :- visit(Step, Range), scalar(Step, _, (load(_); store)).
is_load((Step, Range)) :- visit(Step, Range), scalar(Step, _, load(_)).
access_rank((Step, Range), Rank) :- is_access((Step, Range)), Rank = #count { Axis : subscript(Step, Axis, _) }.
access_base((Step, Range), Axis, Start) :-
    visit(Step, Range), subscript(Step, Axis, Index), is_sum(Index, Range), base(Index, Range, Start).
access_digit((Step, Range), Axis, Digit, Factor) :-
    visit(Step, Range), subscript(Step, Axis, Index), is_sum(Index, Range), summand(Index, Range, Digit, Factor).
looks_up((Step, Range), Axis, (Index, Range)) :-
    visit(Step, Range), subscript(Step, Axis, Index), not is_sum(Index, Range), reads_data(Index).
is_unreadable_access((Step, Range)) :-
    visit(Step, Range), subscript(Step, _, Index), not is_sum(Index, Range), not reads_data(Index).

% No two subscripts share a digit, and the digits of one leave no gaps between them.
is_unreadable_access(Visit) :-
    access_digit(Visit, Axis, digit(Loop, Unit, Count), Factor),
    access_digit(Visit, Other, digit(Loop, Next, More), By), (Axis, Unit, Count, Factor) != (Other, Next, More, By),
    Unit <= Next, #false : Count < (), Unit * Count <= Next, Next \ (Unit * Count) = 0.
access_stride(Visit, Axis, Least) :-
    access_digit(Visit, Axis, _, _), Least = #min { Factor : access_digit(Visit, Axis, _, Factor) }.
is_unreadable_access(Visit) :-
    access_digit(Visit, Axis, _, Factor), not access_stride(Visit, Axis, Factor),
    #false : access_digit(Visit, Axis, digit(_, _, Count), Less), Count < (), Less * Count = Factor.
is_unreadable_access(Visit) :-
    access_digit(Visit, Axis, Digit, Factor), access_digit(Visit, Axis, Other, Factor), Digit < Other.
is_unreadable_access(Visit) :- access_digit(Visit, Axis, _, Factor), Factor < 0, holds_digits(Visit, Axis).
holds_digits(Visit, Axis) :- access_digit(Visit, Axis, Digit, _), access_digit(Visit, Axis, Other, _), Digit < Other.

% access_reach(Visit, Axis, Start, Last, Stride): the first and the last element that it touches.
is_endless(Visit, Axis, Count) :- access_digit(Visit, Axis, digit(_, _, Count), _), Count > ().
access_step(Visit, Axis, Start, Stride) :- access_base(Visit, Axis, Start), access_stride(Visit, Axis, Stride).
access_step(Visit, Axis, Start, 1) :- access_base(Visit, Axis, Start), not access_stride(Visit, Axis, _).
access_reach(Visit, Axis, Start, Start + Further, Stride) :-
    access_step(Visit, Axis, Start, Stride), not is_endless(Visit, Axis, _),
    Further = #sum { Factor * (Count - 1), Loop, Unit : access_digit(Visit, Axis, digit(Loop, Unit, Count), Factor) }.
is_unreadable_access(Visit) :- access_base(Visit, _, Start), Start < 0.
is_unreadable_access(Visit) :- access_reach(Visit, _, _, Last, _), Last < 0.
is_unreadable_access((Step, Range)) :-
    access_reach((Step, Range), Axis, Start, Last, _), accessed_size(Step, Axis, Size), (Start; Last) >= Size.
is_readable(Visit) :- is_access(Visit), not is_unreadable_access(Visit).

stretched_axis((Step, Range), Axis) :- visit(Step, Range), subscript(Step, Axis, Index), stretched(Index, _).
stretches(Visit) :- stretched_axis(Visit, _).
takes_all((Step, Range), Axis) :- access_reach((Step, Range), Axis, 0, Last, 1), accessed_size(Step, Axis, Last + 1).
takes_all((Step, Range), Axis) :-
    access_step((Step, Range), Axis, 0, 1), access_digit((Step, Range), Axis, digit(_, 1, Size), _), Size != unknown,
    accessed_size(Step, Axis, Size), not holds_digits((Step, Range), Axis).
takes_all((Step, Range), Axis) :-
    visit(Step, Range), is_in_bounds(Step), subscript(Step, Axis, Index), scalar(Index, _, index(Loop)),
    not narrowed(_, Range, Loop).
takes_all((Step, Range), Axis) :-
    stretched_axis((Step, Range), Axis), access_digit((Step, Range), Axis, digit(Loop, _, _), _),
    not narrowed(_, Range, Loop).
takes_some(Visit, Axis) :- is_readable(Visit), access_base(Visit, Axis, _), not takes_all(Visit, Axis).
access_cut(Visit, Axis, (Axis, Start, Last + 1, Stride)) :-
    takes_some(Visit, Axis), access_reach(Visit, Axis, Start, Last, Stride), Stride > 0.
access_cut(Visit, Axis, (Axis, Start, Last - 1, Stride)) :-
    takes_some(Visit, Axis), access_reach(Visit, Axis, Start, Last, Stride), Stride < 0, Last > 0.
access_cut(Visit, Axis, (Axis, Start, end, Stride)) :-
    takes_some(Visit, Axis), access_reach(Visit, Axis, Start, 0, Stride), Stride < 0.
access_cut(Visit, Axis, (Axis, Start, unknown, Stride)) :-
    takes_some(Visit, Axis), access_step(Visit, Axis, Start, Stride), is_endless(Visit, Axis, _).

has_part_of_loop(Visit) :- access_digit(Visit, _, digit(Loop, _, Count), _), not visit_extent(Visit, Loop, Count).
is_plain_access(Visit) :- is_readable(Visit), not has_part_of_loop(Visit), not holds_digits(Visit, _).

%%% Choices by one loop's index

% The least and the greatest that the difference of a comparison's sides can be.
test_bounds(Test, Range, Name, Number + Below, Number + Above) :-
    scalar(Test, _, apply(Name)), comparison(Name), is_sum(Test, Range), base(Test, Range, Number),
    Count < () : summand(Test, Range, digit(_, _, Count), _);
    Below = #sum { Most, Digit : test_term(Test, Range, Digit, Most), Most < 0 },
    Above = #sum { Most, Digit : test_term(Test, Range, Digit, Most), Most > 0 }.
test_term(Test, Range, digit(Loop, Unit, Count), Factor * (Count - 1)) :-
    is_test(Test), summand(Test, Range, digit(Loop, Unit, Count), Factor), Count < ().
may_have_sign(Test, Range, Name, -1) :- test_bounds(Test, Range, Name, Least, _), Least < 0.
may_have_sign(Test, Range, Name, 0) :- test_bounds(Test, Range, Name, Least, Most), Least <= 0 <= Most.
may_have_sign(Test, Range, Name, 1) :- test_bounds(Test, Range, Name, _, Most), Most > 0.
holds_at((lt; le; ne), -1; (le; ge; eq), 0; (gt; ge; ne), 1).
may_be(Test, Range, 1) :- may_have_sign(Test, Range, Name, Sign), holds_at(Name, Sign).
may_be(Test, Range, 0) :- may_have_sign(Test, Range, Name, Sign), not holds_at(Name, Sign).
is_decided(Test, Range, Truth) :- may_be(Test, Range, Truth), not may_be(Test, Range, 1 - Truth).

% A test of one digit changes where the difference becomes 0, or where it has been 0.
reaches_load(Step, Step) :- scalar(Step, _, load(_)), not is_in_bounds(Step).
reaches_load(Step, Load) :- scalar_operand(Step, _, Other), reaches_load(Other, Load).
guards(Choice, Test) :-
    scalar(Choice, _, apply(where)), reaches_load(Choice, _), scalar_operand(Choice, 0, Test), is_test(Test).
changes_after(Name, Factor, 0) :- holds_at(Name, 0), Factor = (-1; 1), not holds_at(Name, -Factor).
changes_after(Name, Factor, 0) :- holds_at(Name, -Factor), |Factor| = 1, not holds_at(Name, 0).
changes_after(Name, Factor, 1) :- holds_at(Name, 0), Factor = (-1; 1), not holds_at(Name, Factor).
changes_after(Name, Factor, 1) :- holds_at(Name, Factor), |Factor| = 1, not holds_at(Name, 0).
guard(Choice, Test, Nest, Factor, Later) :-
    guards(Choice, Test), scalar(Test, Nest, apply(Name)), changes_after(Name, Factor, Later).
guard_visit(Choice, Range, Test, Nest, Factor, Later) :- guard(Choice, Test, Nest, Factor, Later), visit(Choice, Range).
guard_place(Choice, Range, Test, Nest, Factor, Later - Number * Factor) :-
    guard_visit(Choice, Range, Test, Nest, Factor, Later), base(Test, Range, Number).
guard_digit(Choice, Range, Nest, Loop, Unit * Count, Place * Unit) :-
    guard_place(Choice, Range, Test, Nest, Factor, Place), summand(Test, Range, digit(Loop, Unit, Count), Factor),
    Count < (), 0 < Place < Count.
changes_at(Choice, Range, Loop, Low, Extent, Period, Place) :-
    guard_digit(Choice, Range, Nest, Loop, Period, Place), loop_runs(Nest, Range, Loop, Low, Extent).
may_cut(Choice, Range, Loop, part(Loop, Low, Low + Place), part(Loop, Low + Place, Low + Extent)) :-
    changes_at(Choice, Range, Loop, Low, Extent, Extent, Place), Range = (whole; part(Loop, _, _)).
may_cut(Choice, whole, Loop, stripe(Loop, Period, 0, Place), stripe(Loop, Period, Place, Period)) :-
    changes_at(Choice, whole, Loop, _, Extent, Period, Place), Period < Extent, Extent \ Period = 0.
visit(Choice, (First; Second)) :- may_cut(Choice, _, _, First, Second).

% It is cut only for the sake of a load that is out of bounds, or runs backwards. Any other choice is a mask.
is_awkward(Visit) :- is_unreadable_access(Visit).
is_awkward(Visit) :- access_digit(Visit, _, _, Factor), Factor < 0.
must_cut(Choice, Range) :-
    guards(Choice, Test), is_sum(Test, Range), #count { Digit : summand(Test, Range, Digit, _) } = 1,
    visit(Choice, Range), reaches_load(Choice, Load), is_awkward((Load, Range)).
cut_in_two((Choice, Range), Loop, (Choice, First), (Choice, Second)) :-
    must_cut(Choice, Range), may_cut(Choice, Range, Loop, First, Second),
    First <= Other : may_cut(Choice, Range, _, Other, _).
