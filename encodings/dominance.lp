% dominates(): every use of a value leads to one op, and only through ops of some kinds.
% Reads source(Path, Value), target(Path, Result), one_of(Path, Kind) or any_kind(Path), op/3 and consumers.lp.
#defined source/2. #defined target/2. #defined one_of/2. #defined any_kind/1. #defined op/3. #defined spans/4.

via(Path, Op) :- one_of(Path, Kind), op(Op, Kind, _).
via(Path, Op) :- any_kind(Path), op(Op, _, _).

%%% Pairs to try: a candidate value, and a candidate op that it reaches.

ahead(Path, Value, Op) :- source(Path, Value), operand(Op, _, Value).
ahead(Path, Value, Next) :- ahead(Path, Value, Op), via(Path, Op), consumer(Op, Next).

sink(Path, Sink, Result) :- target(Path, Result), result(Sink, _, Result).
reaches(Path, Value, Sink) :- ahead(Path, Value, Sink), sink(Path, Sink, _).

%%% The ops that the value flows to before it meets the sink. Their other inputs do not matter.

between(Path, Value, Sink, Op) :- reaches(Path, Value, Sink), operand(Op, _, Value), Op != Sink.
between(Path, Value, Sink, Next) :-
    between(Path, Value, Sink, Op), via(Path, Op), consumer(Op, Next), Next != Sink.

% The flow strays if it leaves the region, meets an op of another kind, or ends.
consumed(Op) :- consumer(Op, _).
strays(Path, Value, Sink) :- reaches(Path, Value, Sink), returned(Value).
strays(Path, Value, Sink) :- between(Path, Value, Sink, Op), returns(Op).
strays(Path, Value, Sink) :- between(Path, Value, Sink, Op), not via(Path, Op).
strays(Path, Value, Sink) :- between(Path, Value, Sink, Op), not consumed(Op).

dominates(Path, Value, Result) :-
    reaches(Path, Value, Sink), sink(Path, Sink, Result), not strays(Path, Value, Sink).

% The ops between are part of the match.
passed(Match, Op) :- spans(Match, Path, Value, Result), sink(Path, Sink, Result), between(Path, Value, Sink, Op).
