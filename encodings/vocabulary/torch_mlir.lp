% torch-mlir's dialect: ATen's ops, with every argument as an operand, in the schema's order. Read with common.lp.

builds_on("aten").
prefix("torch.aten.", "aten.", ".default").
prefix("torch.prims.", "prims.", ".default").
prefix("torch.quantized_decomposed.", "quantized_decomposed.", ".default").
lists("torch.prim.ListConstruct").
omits("torch.constant.none").

% A text is an op of its own.
inherits("aten.gelu.default", "value").
inherits("aten.einsum.default", "value").
inherits("aten.conv1d.padding", "value").
inherits("aten.conv2d.padding", "value").
inherits("aten.conv3d.padding", "value").
constant(Value, Text) :- value_detail(Value, "value", Text), not value_rank(Value, _), Text >= "".

spells(("torch.tensor_static_info_cast"; "torch.copy.to_vtensor"; "torch.copy.to_tensor"), identity).
spells(("torch_c.from_builtin_tensor"; "torch_c.to_builtin_tensor"; "torch.prim.NumToTensor.Scalar"), identity).
spells("torch.bind_symbolic_shape", nothing).
alias("torch.aten.index.Tensor_hacked_twin", "aten.index.Tensor").
alias("torch.aten.index_put.hacked_twin", "aten.index_put.default").

% A split gives one list, which stands for its operand here. Its last operand is its axis.
means(Op, identity) :- aten_splits(Op), dialect(Op, torch_mlir).
inherits("torch.prim.ListUnpack", "kind").
inherits("torch.prim.ListUnpack", "operands").
torch_mlir_unpacks(Op, Kind, Axis) :-
    is(Op, "torch.prim.ListUnpack"), reads(Op, 0, List), value_detail(List, "kind", Kind),
    value_detail(List, "operands", Settings), element_total(Settings, Count), element(Settings, Count - 1, Axis),
    Axis < ().
splits(Op, in(0), Axis) :- torch_mlir_unpacks(Op, Kind, Axis), aten_split(Kind, _).
means(Op, Index, with(with(slice, cut, (Axis, Index, Index + 1, 1)), drops, (Axis,))) :-
    torch_mlir_unpacks(Op, "aten.unbind.int", Axis), gives(Op, Index, _).

% The results' types have the pieces' sizes.
torch_mlir_size(Op, Index, Size) :-
    torch_mlir_unpacks(Op, Kind, Axis), aten_split(Kind, _), gives(Op, Index, Piece), value_rank(Piece, Rank),
    value_size(Piece, (Axis + Rank) \ Rank, Size).
piece_start(Op, 0, 0) :- torch_mlir_size(Op, 0, _).
piece_size(Op, Index, Size) :- torch_mlir_size(Op, Index, Size), Size < ().
says(Op, even, 1) :- torch_mlir_size(Op, 0, Size), torch_mlir_size(Op, Index, Size) : gives(Op, Index, _).
