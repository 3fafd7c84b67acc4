% The skeleton of an ONNX graph that a rule's pattern could match: its opset, branches, ops and dtypes.
%
% Reads the pattern:
%   step(Step), always(Step), operand(Step, Slot, Label), result(Step, Index, Label), branch(Step, Number, Label),
%   call(Step), may_be(Step, Form), owes(Label, Part), and the label `none` for an omitted operand;
% the schemas, where a form is one version of one op:
%   known_opset(Opset), known_dtype(Dtype), in_opset(Form, Opset), needs(Form, Slot), takes(Form, Slot, Variable),
%   repeats(Form, Slot), gives(Form, Index, Variable), allows(Form, Variable, Dtype);
% and what the conditions rule out: clash(Clash), clashing(Clash, Label, Dtype), guard(Clash, Label).
#defined branch/3. #defined owes/2. #defined needs/2. #defined repeats/2. #defined clash/1. #defined guard/2.

%%% Branches

% A step of a branch is there only if something reads its result.
present(Step) :- always(Step).
present(Step) :- result(Step, _, Label), read(Label).
read(Label) :- present(Step), operand(Step, _, Label).
read(Label) :- taken(Step, Number), branch(Step, Number, Label).

% A choice takes one branch, and its result is that branch's value.
1 { taken(Step, Number) : branch(Step, Number, _) } 1 :- present(Step), not call(Step).
same(Result, Label) :- taken(Step, Number), branch(Step, Number, Label), result(Step, 0, Result).

omitted(none).
omitted(Result) :- same(Result, Label), omitted(Label).
live(Label) :- read(Label), not omitted(Label).
live(Label) :- present(Step), result(Step, _, Label), not omitted(Label).

% The spelling of an idiom has each part that the pattern asks for.
:- live(Label), owes(Label, Part), not live(Part).

%%% Ops

1 { opset(Opset) : known_opset(Opset) } 1.
1 { form(Step, Form) : may_be(Step, Form) } 1 :- present(Step), call(Step).
:- form(_, Form), opset(Opset), not in_opset(Form, Opset).

% An op has the operands that it needs, and none that it does not take. Those of a list leave no gap.
filled(Step, Slot) :- present(Step), operand(Step, Slot, Label), not omitted(Label).
:- form(Step, Form), needs(Form, Slot), not filled(Step, Slot).
:- form(Step, Form), filled(Step, Slot), not takes(Form, Slot, _).
:- form(Step, Form), repeats(Form, Slot), filled(Step, Slot + 1), not filled(Step, Slot).

%%% Dtypes

1 { dtype(Label, Dtype) : known_dtype(Dtype) } 1 :- live(Label).
:- same(Result, Label), dtype(Label, Dtype), not dtype(Result, Dtype).

% The operands and results that share a type variable have one dtype, which the schema allows.
typed(Step, Variable, Label) :- form(Step, Form), takes(Form, Slot, Variable), operand(Step, Slot, Label).
typed(Step, Variable, Label) :- form(Step, Form), gives(Form, Index, Variable), result(Step, Index, Label).
bound(Step, Variable, Dtype) :- typed(Step, Variable, Label), dtype(Label, Dtype).
:- typed(Step, Variable, _), 2 { bound(Step, Variable, Dtype) : known_dtype(Dtype) }.
:- form(Step, Form), bound(Step, Variable, Dtype), not allows(Form, Variable, Dtype).

% No values have dtypes with which a condition is false.
:- clash(Clash), dtype(Label, Dtype) : clashing(Clash, Label, Dtype); live(Guard) : guard(Clash, Guard).

#show opset/1. #show taken/2. #show form/2. #show dtype/2.
