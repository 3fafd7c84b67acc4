% One name is one value: the parts that choice.lp picks agree on every variable.
#defined gives/3.

binds(Variable, Value) :- gives(_, Variable, Value).

speaks_of(Part, Variable) :- gives(Part, Variable, _).
:- binds(Variable, Value), speaks_of(Part, Variable), not gives(Part, Variable, Value).
