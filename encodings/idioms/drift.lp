% What the rules work out of a value, and could change from layer to layer though the dump states the same of each.
% Builds on noise.lp. The few layers of a run that the rules see are held to having the same of these.

has_node(Value) :- operand_of(Value, Operand).
worked_out(Value, Axis, 1, Log) :- size(of(Value), Axis, Log), has_node(Value).
worked_out(Value, rank, 1, Rank) :- shape_rank(of(Value), Rank), has_node(Value).
worked_out(Value, number, Sign, Log) :- number(Value, Sign, Log), has_node(Value).
