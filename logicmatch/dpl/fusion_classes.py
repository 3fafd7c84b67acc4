"""Relay's `TOpPattern`: the fusion class that TVM registered for each op, up to its last release with Relay.

An op that was always rewritten away before fusion, such as `nn.layer_norm`, has none.
"""

from __future__ import annotations

KEY = "TOpPattern"


def _in_each_rank(names: str) -> str:
    return " ".join(name.format(rank) for name in names.split() for rank in (1, 2, 3))


_ELEMENTWISE = """
    abs acos acosh asin asinh atan atanh bitwise_not cast cast_like ceil clip copy cos cosh erf exp fast_erf
    fast_exp fast_tanh fixed_point_multiply floor full full_like isfinite isinf isnan log log10 log2 logical_not
    negative ones ones_like reinterpret round rsqrt sigmoid sign sin sinh sqrt tan tanh trilu trunc zeros zeros_like
    nn.leaky_relu nn.relu dyn.full dyn.ones dyn.zeros
    qnn.dequantize qnn.quantize qnn.requantize qnn.simulated_dequantize qnn.simulated_quantize qnn.tanh
"""
_BROADCAST = """
    add bitwise_and bitwise_or bitwise_xor broadcast_to broadcast_to_like divide equal expand_dims
    fixed_point_multiply_per_axis floor_divide floor_mod greater greater_equal left_shift less less_equal
    logical_and logical_or logical_xor maximum minimum mod multiply not_equal power repeat right_shift subtract
    tile trunc_divide trunc_mod where nn.bias_add nn.prelu dyn.broadcast_to qnn.add qnn.mul qnn.subtract
"""
_INJECTIVE = f"""
    adv_index auto_scheduler_layout_transform concatenate contrib_reverse_reshape gather gather_nd
    invert_permutation layout_transform matrix_set_diag meshgrid meta_schedule_layout_transform ndarray_size
    reshape reshape_like reverse reverse_sequence sequence_mask slice_like sparse_reshape split squeeze stack
    strided_set strided_slice take transpose unravel_index
    nn.batch_flatten nn.batch_to_space_nd nn.bitpack nn.depth_to_space nn.dilate nn.mirror_pad nn.pad
    nn.space_to_batch_nd nn.space_to_depth nn.upsampling nn.upsampling3d
    image.affine_grid image.crop_and_resize image.grid_sample {_in_each_rank("image.resize{}d")}
    dyn.image.resize2d dyn.nn.pad dyn.nn.upsampling dyn.nn.upsampling3d dyn.reshape dyn.squeeze dyn.strided_slice
    dyn.tile qnn.concatenate vision.yolo_reorg
"""
_REDUCTION = "all any argmax argmin collapse_sum_like collapse_sum_to max mean min prod sum variance"
_FUSABLE_OUTPUT = f"""
    {_in_each_rank("nn.conv{}d nn.conv{}d_transpose nn.avg_pool{}d nn.max_pool{}d")}
    {_in_each_rank("nn.adaptive_avg_pool{}d nn.adaptive_max_pool{}d")}
    nn.avg_pool2d_grad nn.batch_matmul nn.batch_norm nn.bitserial_conv2d nn.bitserial_dense
    nn.contrib_conv2d_NCHWc nn.contrib_conv2d_gemm_weight_transform nn.contrib_conv2d_gemm_without_weight_transform
    nn.contrib_conv2d_winograd_weight_transform nn.contrib_conv2d_winograd_without_weight_transform
    nn.contrib_conv3d_winograd_weight_transform nn.contrib_conv3d_winograd_without_weight_transform
    nn.contrib_dense_pack nn.contrib_depthwise_conv2d_NCHWc nn.conv2d_backward_weight nn.correlation
    nn.deformable_conv2d nn.dense nn.fast_softmax nn.global_avg_pool2d nn.global_max_pool2d nn.log_softmax nn.matmul
    nn.max_pool2d_grad nn.nll_loss nn.softmax nn.sparse_conv2d nn.sparse_dense nn.sparse_transpose
    one_hot dyn.one_hot image.dilation2d qnn.batch_matmul qnn.conv2d qnn.dense vision.roi_align vision.roi_pool
"""
_OPAQUE = """
    arange argsort argwhere cumprod cumsum device_copy dft on_device scatter_elements scatter_nd searchsorted
    shape_of sort sparse_fill_empty_rows sparse_to_dense stft topk unique dyn.sparse_to_dense dyn.topk
    annotation.cast_hint annotation.checkpoint annotation.compiler_begin annotation.compiler_end
    annotation.stop_fusion nn.cross_entropy nn.cross_entropy_with_logits nn.dropout nn.fifo_buffer nn.lrn
    vision.all_class_non_max_suppression vision.get_valid_counts vision.multibox_prior
    vision.multibox_transform_loc vision.non_max_suppression vision.proposal
"""

CLASSES = {
    number: tuple(sorted(names.split()))
    for number, names in [
        *enumerate((_ELEMENTWISE, _BROADCAST, _INJECTIVE, _REDUCTION, _FUSABLE_OUTPUT)),
        (8, _OPAQUE),
    ]
}


def narrowed(kinds: tuple[str, ...], number: int | None) -> tuple[str, ...]:
    """The members of a fusion class among `kinds`, or among all ops if there are no kinds."""
    if number is None:
        return kinds
    members = tuple(kind for kind in CLASSES.get(number, ()) if kind in kinds or not kinds)
    # No kinds would mean any op, so an empty choice gets a name that no dump has, and that says why.
    return members or (f"{' or '.join(kinds) or 'of any kind'} with {KEY} {number}",)
