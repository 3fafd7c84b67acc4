% What the rules of `lint` read and derive. Each other file here is one rule, and a .lm file holds its fixes.
%
% A rule derives these. Where it builds on ../idioms, at(Value) stands for the op of a node.
%
%   finding(Rule, Op), involves(Rule, Op, Other)   where it is reported, and its other ops
%   wasted(Rule, Op)                      in place of those: such ops that feed each other become one finding
%   mentions(Rule, Op, Key, Term)         what stands for {Key} in its message: a text, or op(Op)
%   undecided(Rule, Op, Lack)             there may be a finding, but the dump does not state this
%   becomes(Rule, Old, New)               its fix puts one value in the place of another,
%   folds(Rule, Value), drops(Rule, Op)   or works a value out ahead of time, or removes an op
%
% It reads the nodes of ../vocabulary/nodes.lp, and these facts about the dump with its calls inlined:
%
%   op(Op, Kind, Region), result(Op, Index, Value)
%   input(Op, Index, Value)               its operands, and then what its regions read from outside
%   holds(Op, Kind)                       its own kind, and each one in its regions and callees
%   stem(Kind, Stem), is_unlisted(Kind)   the name in lower case, with no namespace; a kind that its IR does not have
%   op_has_effects(Op), uses_state(Op)    it writes, has a control edge or the like; it reads or draws on hidden state
%   kernel_op(Op), is_idle(Op)            it lies in a kernel; it has no node, and only names, checks or packs values
%   op_sort(Op, Number)                   equal for equal kinds, attributes, regions and result types
%   writes_before(Op, Count)              how often its inputs' memory has been written, or a mode switched
%   is_constant(Value), is_scalar(Value), is_literal(Value)   the last is a setting that is written in a call
%   is_arg(Value), is_overwritten(Value), returned(Value), leaves_callee(Value)   the last: an inlined body returns it
%   contents(Value, Number)               equal for constants with equal types and elements
%   filled_with(Value, Number)            each element is 0, or 1; `hidden` if the dump leaves its one element out
%   dtype(Value, Name), elements(Value, Count), open_sizes(Value, Count)
%   type_class(Value, Number)             equal for dtypes, shapes and layouts that are proved equal
%   layout(Value, Number)                 equal for equal strides, encodings and memory spaces, if it has any
%   placement(Value, Number)              equal for equal shardings and devices, if it has any
%   sets(Op, Keyword)                     a cast in torch is called with this keyword turned on
%   holds_sizes(Value)                    a few whole numbers, which follow from the dump's types
%   has_one_use(Value), read_elsewhere(Value)   the second: by an op that these facts leave out
%   lacks_outputs(Op), widens(Dtype, Wider)   the dump does not say what its region gives; a cast that loses no value
#defined op/3. #defined result/3. #defined input/3. #defined holds/2. #defined stem/2. #defined is_unlisted/1.
#defined op_has_effects/1. #defined uses_state/1. #defined kernel_op/1. #defined is_idle/1. #defined op_sort/2.
#defined writes_before/2. #defined is_constant/1. #defined is_arg/1. #defined is_literal/1. #defined is_overwritten/1.
#defined returned/1. #defined contents/2. #defined filled_with/2. #defined dtype/2. #defined elements/2.
#defined open_sizes/2. #defined type_class/2. #defined holds_sizes/1. #defined has_one_use/1.
#defined read_elsewhere/1. #defined lacks_outputs/1. #defined widens/2. #defined is_scalar/1. #defined wasted/2.
#defined node/3. #defined node/4. #defined node/5. #defined node_op/2. #defined shares_op/2. #defined unaccounted/3.
#defined node_attribute/3. #defined entry/3. #defined joined/3. #defined leaves_callee/1. #defined sets/2.
#defined layout/2. #defined placement/2. #defined could_become/2.

maker(Value, Op) :- result(Op, Index, Value).
reader(Value, Op) :- input(Op, Index, Value), Value != none.
op_stem(Op, Stem) :- op(Op, Kind, Region), stem(Kind, Stem).

%%% Ops that could be left out or moved

% Such an op gives new numbers or new memory each time, or binds a symbol, though its IR may not call that an effect.
draws("rand"; "randn"; "randint"; "randlike"; "randnlike"; "randintlike"; "randperm"; "rng"; "bernoulli").
draws("randomnormal"; "randomuniform"; "randomnormallike"; "randomuniformlike"; "randomstandardnormal").
draws("multinomial"; "uniform"; "gaussian"; "normal"; "sampling"; "biasdropout"; "bitmaskdropout"; "inductorseeds").
allocates("empty"; "emptylike"; "emptystrided"; "emptypermuted"; "newempty"; "newemptystrided").
allocates("alloc"; "alloca"; "alloctensor").
allocates("varhandleop"; "variable"; "variablev2"; "afterall"; "optbarrier"; "optimizationbarrier"; "copy").
binds_symbol("matchcast"; "bindsymbolicshape"; "symbolicint"; "tieshape").
is_singular(Kind) :- stem(Kind, Stem), draws(Stem).
is_singular(Kind) :- stem(Kind, Stem), allocates(Stem).
is_singular(Kind) :- is_unlisted(Kind).

is_used(Value) :- returned(Value).
is_used(Value) :- reader(Value, Op).
is_used(Value) :- read_elsewhere(Value).

% A sharding constraint that nothing reads holds for its operand.
must_run(Op) :- op_has_effects(Op).
must_run(Op) :- op_stem(Op, Stem), binds_symbol(Stem).
must_run(Op) :- op_stem(Op, "shardingconstraint"), maker(Value, Op), not is_used(Value).
must_run(Op) :- op(Op, Kind, Region), not result(Op, _, _).
must_run(Op) :- maker(Value, Op), is_arg(Value).

is_impure(Op) :- must_run(Op).
is_impure(Op) :- uses_state(Op).
is_impure(Op) :- holds(Op, Kind), is_singular(Kind).
is_impure(Op) :- maker(Value, Op), is_overwritten(Value).
is_impure(Op) :- node_op(Value, Op), node(Value, dropout, _), node_attribute(Value, training, _).
is_impure(Op) :- holds(Op, Kind), stem(Kind, "dropout"), not op(Op, Kind, _).
is_pure(Op) :- op(Op, Kind, Region), not is_impure(Op).

% An output may need an identity for its name, and the steps inside a kernel move nothing through memory.
may_be_output(Value) :- returned(Value).
may_be_output(Value) :- leaves_callee(Value).
may_be_output(Value) :- lacks_outputs(Op), maker(Value, Op), not reader(Value, _), not read_elsewhere(Value).
is_excused(Op) :- may_be_output(Value), maker(Value, Op), op_stem(Op, "identity").
is_excused(Op) :- kernel_op(Op).
is_excused(Op) :- is_idle(Op).

%%% Ops that are one node, which says all that they do

is_lone(Value) :- maker(Value, Op), is_pure(Op), not shares_op(Value, Op), not unaccounted(Value, _, _).
lone(Value, Operation, Operand) :- node(Value, Operation, Operand), is_lone(Value), not is_overwritten(Operand).

% An op that keeps the numbers is still there for a reason if it shards them, or puts them on another device.
relocates(Value, Operand) :-
    placement(Value, Place), maker(Value, Op), reader(Operand, Op), not placement(Operand, Place).

% A rule that would put one value in another's place says that it `could_become` that. Their layouts must agree.
is_relaid(Value, Other) :- could_become(Value, Other), layout(Value, Layout), not layout(Other, Layout).
is_relaid(Value, Other) :- could_become(Value, Other), layout(Other, Layout), not layout(Value, Layout).

% In torch, a cast can also copy a tensor, or move it to another device or layout.
cast_of(Value, Operand) :- lone(Value, (cast; truncate), Operand), not relocates(Value, Operand).
stays_put(Value) :- cast_of(Value, Operand), placement(Value, _), layout(Value, Layout), layout(Operand, Layout).
stays_put(Value) :- cast_of(Value, Operand), placement(Value, _), not layout(Value, _), not layout(Operand, _).
may_move(Value) :- sets(Op, ("device"; "memory_format")), maker(Value, Op), not stays_put(Value).
is_copied(Value) :- sets(Op, ("copy"; "pin_memory")), maker(Value, Op).
converted(Value, Operand) :- cast_of(Value, Operand), not may_move(Value), not is_copied(Value).

is_product(Value) :- node(Value, matmul, _, _).
is_product(Value) :- node(Value, (conv; conv_transpose), _, _, _).
multiplies(Op) :- is_product(Value), node_op(Value, Op).

%%% Ops that could be worked out ahead of time, if their inputs were known

% Weights are stored in these to save room, which working them out would undo.
is_narrow("int8"; "uint8"; "int4"; "uint4"; "int2"; "uint2"; "float4_e2m1fn"; "float8_e8m0fnu").
is_narrow("float8_e4m3fn"; "float8_e4m3fnuz"; "float8_e5m2"; "float8_e5m2fnuz"; "float8_e4m3").
is_packed(Value) :- dtype(Value, Dtype), is_narrow(Dtype).
unpacks(Op) :- node(Value, dequantize, _), node_op(Value, Op).
unpacks(Op) :- op_stem(Op, ("dequantize"; "dequantizelinear"; "uniformdequantize"; "densify")).
reads_packed(Op) :- is_packed(Value), reader(Value, Op).
unpacks(Op) :- reads_packed(Op), result(Op, 0, Value), not is_packed(Value).

% So would storing a result that has more elements than it was made from.
stretched(Op, Operand) :- node(Value, (broadcast; tile), Operand), maker(Value, Op), not shares_op(Value, Op).
made_from(Op, Count) :- stretched(Op, Operand), elements(Operand, Count).
made_from(Op, Count) :- reader(Value, Op), elements(Value, Count), not stretched(Op, _), not is_literal(Value).
fits(Op) :- made_from(Op, Most), result(Op, 0, Value), elements(Value, Count), Count <= Most.
fits(Op) :- lone(Value, Operation, Operand), maker(Value, Op), not stretched(Op, _).
fits(Op) :- multiplies(Op).
fits(Op) :- is_idle(Op).

% To say where a constant lies is no work on it.
only_places(Op) :- relocates(Value, Operand), node(Value, identity, Operand), not is_literal(Operand), maker(Value, Op).
only_places(Op) :- op_stem(Op, ("shardingconstraint"; "reshard"; "tovdevice"; "hintondevice"; "ondevice")).

is_foldable(Op) :- fits(Op), is_pure(Op), reader(_, Op), not unpacks(Op), not only_places(Op).

%%% Wasted ops that feed each other are reported at the last

feeds(Op, Reader) :- maker(Value, Op), reader(Value, Reader), Op < Reader.
may_lead(Rule, Op, Reader) :- wasted(Rule, Op), feeds(Op, Reader).
leads(Rule, Op, Reader) :- may_lead(Rule, Op, Reader), wasted(Rule, Reader).
is_led_on(Rule, Op) :- leads(Rule, Op, Reader).
next(Rule, Op, Last) :- is_led_on(Rule, Op), Last = #max { Reader : leads(Rule, Op, Reader) }.
finding(Rule, Op) :- wasted(Rule, Op), not is_led_on(Rule, Op).
ends_at(Rule, Op, Op) :- wasted(Rule, Op), not is_led_on(Rule, Op).
ends_at(Rule, Op, Last) :- ends_at(Rule, Reader, Last), next(Rule, Op, Reader).
involves(Rule, Last, Op) :- ends_at(Rule, Op, Last).

% A fix need only replace the values that something else reads.
hands_on(Rule, Value) :- wasted(Rule, Op), result(Op, Index, Value).
handed_to(Rule, Value, Reader) :- hands_on(Rule, Value), reader(Value, Reader).
leaves(Rule, Value) :- handed_to(Rule, Value, Reader), not wasted(Rule, Reader).
leaves(Rule, Value) :- hands_on(Rule, Value), read_elsewhere(Value).
leaves(Rule, Value) :- hands_on(Rule, Value), returned(Value).
