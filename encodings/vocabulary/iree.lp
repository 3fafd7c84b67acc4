% What IREE's own ops mean, up to its flow dialect. Read with common.lp.
%
% The reader opens a dispatch as it does a call, and gives the windows of what is loaded and stored there.

builds_on("linalg").
builds_on("tensor").

ignored_in(iree, ("syntax"; "tied_operands"; "operandSegmentSizes"; "stream.affinity"; "indexing_maps")).

% These hand a tensor on. Their other operands are sizes and fences.
iree_passes("hal.tensor.export"; "hal.tensor.barrier"; "hal.tensor.alias"; "hal.tensor.transients").
iree_passes("flow.tensor.clone"; "flow.tensor.transfer"; "flow.tensor.barrier").
iree_passes("iree_tensor_ext.compute_barrier.start"; "iree_tensor_ext.compute_barrier.end").
iree_passes("iree_tensor_ext.compute_barrier"; "flow.tensor.tie_shape"; "iree_tensor_ext.dispatch.workload.ordinal").
iree_passes("iree_encoding.set_encoding"; "iree_encoding.unset_encoding"; "flow.tensor.encode").
spells(Kind, identity) :- iree_passes(Kind).
ignores(Kind, "ordinal") :- iree_passes(Kind).
means(Op, Index, (identity, in(Index))) :-
    is(Op, ("util.optimization_barrier"; "util.assume.int")), gives(Op, Index, _).
accounts(Op, in(Index)) :- dialect(Op, iree), reads(Op, Index, _).

spells("flow.tensor.reshape", reshape; "flow.tensor.splat", broadcast; "flow.tensor.empty", nothing).
spells(("hal.buffer_view.dim"; "hal.buffer_view.assert"), nothing).
spells(("hal.devices.get"; "hal.fence.create"; "hal.fence.await"), nothing).
spells(("util.global.store"; "iree_tensor_ext.dispatch.workgroup_count_from_slice"), nothing).

alias(("iree_tensor_ext.dispatch.tensor.load"; "flow.dispatch.tensor.load"), "tensor.extract_slice").
alias(("iree_tensor_ext.dispatch.tensor.store"; "flow.dispatch.tensor.store"), "tensor.insert_slice").
alias("flow.tensor.slice", "tensor.extract_slice"; "flow.tensor.update", "tensor.insert_slice").

% A store that lies in a loop, or in a kernel that nothing dispatches, gives no tensor.
is_kernel(Op) :- dialect(Op, iree), is(Op, "tensor.insert_slice"), not gives(Op, _, _).

% A dispatch that could not be opened, or that has become a command.
iree_launches("flow.dispatch"; "flow.dispatch.workgroups"; "flow.dispatch.region"; "hal.dispatch.extern").
iree_launches("stream.tensor.dispatch"; "stream.async.dispatch"; "stream.cmd.dispatch"; "hal.command_buffer.dispatch").
opaque(Kind) :- iree_launches(Kind).
is_kernel(Op) :- is(Op, Kind), iree_launches(Kind).

% The ops of linalg_ext, and of its forerunner in torch-mlir, are kernels unless they only count or sort indices.
claims("iree_linalg_ext.").
claims("tm_tensor.").
iree_extends(Op) :- dialect(Op, iree), kind(Op, Kind), "iree_linalg_ext." < Kind < "iree_linalg_ext/".
iree_extends(Op) :- dialect(Op, iree), kind(Op, Kind), "tm_tensor." < Kind < "tm_tensor/".
is_kernel(Op) :- iree_extends(Op), reads(Op, _, Value), value_dtype(Value, Dtype), not is_whole(Dtype).

means(Op, (attention, in(0), in(1), in(2))) :- is(Op, "tm_tensor.attention"), operand_total(Op, 4).
means(Op, attention) :- is(Op, "tm_tensor.attention"), operand_total(Op, 5).

%%% Attention. Its maps are those of q, k, v, the scale, any mask, and the result

iree_attends(Op, Count) :-
    is(Op, "iree_linalg_ext.attention"), result_total(Op, 1), has(Op, "indexing_maps", Maps),
    element_total(Maps, Count).
iree_role(Op, q, 0; Op, k, 1; Op, v, 2; Op, y, Count - 1) :- iree_attends(Op, Count).
iree_role(Op, mask, 4) :- iree_attends(Op, 6).
iree_axis(Op, Role, Axis, Loop) :-
    iree_role(Op, Role, Index), listed(Op, "indexing_maps", Index, Map), affine_result(Map, Axis, d(Loop)).
iree_has(Op, Role, Loop) :- iree_axis(Op, Role, _, Loop).
iree_rank(Op, Role, Rank) :-
    iree_role(Op, Role, Index), listed(Op, "indexing_maps", Index, Map), affine_map(Map, _, Rank).

% A loop runs along the width of q and k, the keys, the width of v, or the queries. All others are batch axes.
iree_along(Op, width, Loop) :- iree_has(Op, q, Loop), iree_has(Op, k, Loop), not iree_has(Op, y, Loop).
iree_along(Op, keys, Loop) :-
    iree_has(Op, k, Loop), iree_has(Op, v, Loop), not iree_has(Op, y, Loop), not iree_has(Op, q, Loop).
iree_along(Op, features, Loop) :-
    iree_has(Op, v, Loop), iree_has(Op, y, Loop), not iree_has(Op, q, Loop), not iree_has(Op, k, Loop).
iree_querying(Op, Axis, Loop) :-
    iree_axis(Op, y, Axis, Loop), iree_has(Op, q, Loop), not iree_has(Op, k, Loop), not iree_has(Op, v, Loop).
iree_along(Op, queries, Loop) :- iree_querying(Op, Axis, Loop), Other <= Axis : iree_querying(Op, Other, _).
iree_batch(Op, Axis, Loop) :- iree_axis(Op, y, Axis, Loop), not iree_along(Op, _, Loop).
iree_batches(Op, Count) :- iree_attends(Op, _), Count = #count { Axis : iree_batch(Op, Axis, _) }.
iree_matrix(q, queries, width; k, keys, width; v, keys, features; mask, queries, keys; y, queries, features).
iree_place(Op, Role, Axis, Place) :-
    iree_axis(Op, Role, Axis, Loop), iree_batch(Op, Own, Loop),
    Place = #count { Other : iree_batch(Op, Other, _), Other < Own }.
iree_place(Op, Role, Axis, Count + Side) :-
    iree_axis(Op, Role, Axis, Loop), iree_along(Op, What, Loop), iree_matrix(Role, Rows, Columns),
    (Side, What) = (0, Rows; 1, Columns), iree_batches(Op, Count).

% If several loops share one of those parts, the operands are left as they are, and the node is not exact.
iree_is_irregular(Op) :- iree_along(Op, What, Loop), iree_along(Op, What, Other), Loop < Other.
iree_is_irregular(Op) :- iree_rank(Op, Role, Rank), Axis = 0 .. Rank - 1, not iree_place(Op, Role, Axis, _).
iree_is_regular(Op) :- iree_attends(Op, _), not iree_is_irregular(Op).
relayout((Op, Role), Rank, Count + 2) :-
    iree_is_regular(Op), iree_rank(Op, Role, Rank), iree_batches(Op, Count), Role != y.
sends((Op, Role), Axis, Place) :- iree_is_regular(Op), iree_place(Op, Role, Axis, Place), Role != y.
relayout((Op, y), Count + 2, Rank) :- iree_is_regular(Op), iree_rank(Op, y, Rank), iree_batches(Op, Count).
sends((Op, y), Place, Axis) :- iree_is_regular(Op), iree_place(Op, y, Axis, Place).
defines(before((Op, Role)), in(Index)) :- iree_role(Op, Role, Index), Role != y.
defines(after((Op, Role)), named(before((Op, Role)))) :- iree_is_irregular(Op), iree_role(Op, Role, _).
left_out(Op, "indexing_maps", "present") :- iree_is_irregular(Op).

iree_mask(Op, named(after((Op, mask)))) :- iree_attends(Op, 6).
iree_mask(Op, none) :- iree_attends(Op, 5).
defines(before((Op, y)), (attention, named(after((Op, q))), named(after((Op, k))), named(after((Op, v))), Mask)) :-
    iree_mask(Op, Mask).
means(Op, named(after((Op, y)))) :- iree_mask(Op, _).
renames("iree_linalg_ext.attention", in(3), scale; "iree_linalg_ext.attention", "is_causal", is_causal).
ignores("iree_linalg_ext.attention", ("decomposition_config"; "lowering_config")).

% Its body may change the scores.
left_out(Op, "body", "present") :- iree_attends(Op, _), body_yields(Op, 0, Step), not body_argument(Op, Step, 0).

means(Op, with(gather, axis, unknown)) :- is(Op, "iree_linalg_ext.gather").
