% Transposes in a row, or reshapes in a row.
%
% Message: these {operation}s {verdict}
% Why: Each transpose copies the whole tensor. A reshape is mostly free, but a run of them hides the pattern that a
%   compiler looks for.
% Fix: Merge them. --fix removes a pair that cancels, and merges the pairs that layout_chain.lm names.
% Reports:
%   (float[2,3] x) => (float[2,3] y) { a = Transpose <perm = [1,0]> (x)  b = Transpose <perm = [1,0]> (a)  y = Exp(b) }
%   (float[2,3] x) => (float[2,3] y) { a = Transpose(x)  b = Transpose(a)  y = Exp(b) }
%   (float[2,3,4] x) => (float[3,4,2] y) { a = Transpose <perm = [1,0,2]> (x)  y = Transpose <perm = [0,2,1]> (a) }
%   (float[2,3] x) => (float[3,2] y) <int64[2] s = {3,2}> { a = Flatten <axis = 0> (x)  y = Reshape(a, s) }
%   (float[n,m] x) => (float[1,n,1,m] y) <int64[1] i = {1}, int64[1] j = {0}> {
%     a = Unsqueeze(x, i)  y = Unsqueeze(a, j) }
% Passes:
%   (float[2,3] x) => (float[3,2] a, float[2,3] y) {
%     a = Transpose <perm = [1,0]> (x)  y = Transpose <perm = [1,0]> (a) }
%   (float[n,m,k] x) => (float[n,?,1] y) <int64[1] i = {2}> { a = Flatten(x)  y = Unsqueeze(a, i) }

% A bitcast only gives memory another name.
lays_out(Value, Operation, Operand) :-
    lone(Value, Operation, Operand), Operation = (transpose; reshape), not node_attribute(Value, bitcast, _).
is_free(Value) :- maker(Value, Op), is_excused(Op).
is_free(Value) :- maker(Value, Op), op_stem(Op, "bitcast").
paid(Value, Operation, Operand) :-
    lays_out(Value, Operation, Operand), not is_free(Value), not relocates(Value, Operand).
pair(Last, Operation, Middle, First) :-
    paid(Last, Operation, Middle), paid(Middle, Operation, First), has_one_use(Middle).

% A pair cancels if each axis comes back to its place, or if the shape does.
goes(Value, From, To) :- node_attribute(Value, permutation, Order), entry(Order, To, From).
comes_from(Last, Middle, Between, To) :- pair(Last, transpose, Middle, First), goes(Last, Between, To).
strays(Last) :- comes_from(Last, Middle, Between, To), not goes(Middle, To, Between).
undoes(Last, First) :- pair(Last, transpose, Middle, First), goes(Last, _, 0), not strays(Last).
is_reversed(Value) :- node_attribute(Value, reverses, 1).
undoes(Last, First) :- pair(Last, transpose, Middle, First), is_reversed(Last), is_reversed(Middle).
swapped(Value, One, Other; Value, Other, One) :- node_attribute(Value, swaps, (One, Other)).
undoes(Last, First) :- pair(Last, transpose, Middle, First), swapped(Last, One, Other), swapped(Middle, One, Other).
undoes(Last, First) :- pair(Last, reshape, Middle, First), type_class(Last, Class), type_class(First, Class).
could_become(Last, First) :- undoes(Last, First).
cancels(Last, First) :- undoes(Last, First), not is_relaid(Last, First).

% One reshape can give any shape that has at most one open size, or that the last is told in full.
merges(Last) :- pair(Last, transpose, _, _).
merges(Last) :- cancels(Last, _).
merges(Last) :- pair(Last, reshape, _, _), open_sizes(Last, Count), Count <= 1.
merges(Last) :- pair(Last, reshape, _, _), node_attribute(Last, sizes, Sizes), not entry(Sizes, _, 0).
merges(Last) :-
    pair(Last, reshape, Middle, _), Key = (squeezes; unsqueezes), node_attribute(Last, Key, _),
    node_attribute(Middle, Key, _).

in_chain(Last, Operation; Middle, Operation) :- pair(Last, Operation, Middle, First), merges(Last).
link(Middle, Last) :- pair(Last, Operation, Middle, First), merges(Last).
chain_end(Last, Last) :- link(Middle, Last), not link(Last, _).
chain_end(Middle, End) :- chain_end(Last, End), link(Middle, Last).
end_op(End, Op) :- chain_end(End, End), maker(End, Op).
chain_op(Op, Value) :- end_op(End, Op), chain_end(Value, End).

finding(layout_chain, Op) :- end_op(End, Op).
involves(layout_chain, Op, Other) :- chain_op(Op, Value), maker(Value, Other).
mentions(layout_chain, Op, operation, Operation) :- end_op(End, Op), in_chain(End, Operation).
needs_none(End) :- cancels(End, First), link(Middle, End), not link(_, Middle).
mentions(layout_chain, Op, verdict, "cancel") :- end_op(End, Op), needs_none(End).
mentions(layout_chain, Op, verdict, "could be one") :- end_op(End, Op), not needs_none(End).
becomes(layout_chain, Last, First) :- cancels(Last, First).
undecided(layout_chain, Op, "a shape") :-
    pair(Last, reshape, _, _), maker(Last, Op), not merges(Last), not open_sizes(Last, _).
