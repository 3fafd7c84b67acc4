module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #hal.device.target<"local", [#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">]> : !hal.device
  util.global private @__hoisted_tensor_8xf32_0 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense<[0.987527191, 0.945409595, 0.976583838, 0.986615419, 0.955988526, 0.934310853, 0.937517464, 0.98504883]> : tensor<8xf32>
  util.global private @__hoisted_tensor_8xf32_2 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense<[0.994768381, 0.921580195, 0.920147061, 0.97132796, 0.952555418, 0.955721676, 0.940979063, 0.96799761]> : tensor<8xf32>
  util.global private @__hoisted_tensor_8xf32_4 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense<[0.971348822, 0.955102086, 0.923353791, 0.943782508, 0.918749868, 0.925293803, 0.990761578, 0.926996171]> : tensor<8xf32>
  util.global private @__hoisted_tensor_16xf32_5 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense_resource<__elided__> : tensor<16xf32>
  util.global private @__hoisted_tensor_16xf32_7 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense_resource<__elided__> : tensor<16xf32>
  util.global private @__hoisted_tensor_16xf32_9 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense_resource<__elided__> : tensor<16xf32>
  util.func public @main$async(%arg0: !hal.buffer_view, %arg1: !hal.fence, %arg2: !hal.fence) -> !hal.buffer_view attributes {inlining_policy = #util.inline.never, iree.abi.model = "coarse-fences", iree.abi.stub} {
    %cst = arith.constant 0.000000e+00 : f32
    %cst_0 = arith.constant 0xFF800000 : f32
    %cst_1 = arith.constant dense_resource<__elided__> : tensor<16x8x1x1xf32>
    %cst_2 = arith.constant dense_resource<__elided__> : tensor<16x16x3x3xf32>
    %cst_3 = arith.constant dense_resource<__elided__> : tensor<16x8x3x3xf32>
    %cst_4 = arith.constant dense_resource<__elided__> : tensor<8x8x3x3xf32>
    %cst_5 = arith.constant dense_resource<__elided__> : tensor<8x8x3x3xf32>
    %cst_6 = arith.constant dense_resource<__elided__> : tensor<8x3x7x7xf32>
    %__hoisted_tensor_8xf32_0 = util.global.load immutable @__hoisted_tensor_8xf32_0 : tensor<8xf32>
    %__hoisted_tensor_8xf32_2 = util.global.load immutable @__hoisted_tensor_8xf32_2 : tensor<8xf32>
    %__hoisted_tensor_8xf32_4 = util.global.load immutable @__hoisted_tensor_8xf32_4 : tensor<8xf32>
    %__hoisted_tensor_16xf32_5 = util.global.load immutable @__hoisted_tensor_16xf32_5 : tensor<16xf32>
    %__hoisted_tensor_16xf32_7 = util.global.load immutable @__hoisted_tensor_16xf32_7 : tensor<16xf32>
    %__hoisted_tensor_16xf32_9 = util.global.load immutable @__hoisted_tensor_16xf32_9 : tensor<16xf32>
    %0 = hal.tensor.import wait(%arg1) => %arg0 : !hal.buffer_view -> tensor<1x3x32x32xf32>
    %1 = flow.tensor.reshape %0 : tensor<1x3x32x32xf32> -> tensor<3x32x32xf32>
    %2 = flow.tensor.splat %cst : tensor<3x38x38xf32>
    %3 = flow.dispatch.workgroups(%1, %2) : (tensor<3x32x32xf32>, tensor<3x38x38xf32>) -> %2 =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x32x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3x38x38xf32>>) {
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [3, 32, 32], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x32x32xf32>> -> tensor<3x32x32xf32>
      iree_tensor_ext.dispatch.tensor.store %20, %arg4, offsets = [0, 3, 3], sizes = [3, 32, 32], strides = [1, 1, 1] : tensor<3x32x32xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<3x38x38xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %4 = flow.tensor.splat %cst_0 : tensor<8x18x18xf32>
    %5 = flow.dispatch.workgroups(%3, %cst_6, %__hoisted_tensor_8xf32_0, %4) : (tensor<3x38x38xf32>, tensor<8x3x7x7xf32>, tensor<8xf32>, tensor<8x18x18xf32>) -> %4 =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x38x38xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x3x7x7xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x18x18xf32>>) {
      %cst_7 = arith.constant 0.000000e+00 : f32
      %cst_8 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %cst_9 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %cst_10 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [3, 38, 38], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<3x38x38xf32>> -> tensor<3x38x38xf32>
      %21 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0, 0], sizes = [8, 3, 7, 7], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x3x7x7xf32>> -> tensor<8x3x7x7xf32>
      %22 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
      %23 = tensor.empty() : tensor<8x16x16xf32>
      %24 = linalg.fill ins(%cst_7 : f32) outs(%23 : tensor<8x16x16xf32>) -> tensor<8x16x16xf32>
      %25 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d3, d1 * 2 + d4, d2 * 2 + d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d3, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%20, %21 : tensor<3x38x38xf32>, tensor<8x3x7x7xf32>) outs(%24 : tensor<8x16x16xf32>) {
      ^bb0(%in: f32, %in_11: f32, %out: f32):
        %27 = arith.mulf %in, %in_11 : f32
        %28 = arith.addf %out, %27 : f32
        linalg.yield %28 : f32
      } -> tensor<8x16x16xf32>
      %26 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%25, %cst_8, %22, %cst_9, %cst_10 : tensor<8x16x16xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) outs(%23 : tensor<8x16x16xf32>) {
      ^bb0(%in: f32, %in_11: f32, %in_12: f32, %in_13: f32, %in_14: f32, %out: f32):
        %27 = arith.subf %in, %in_11 : f32
        %28 = arith.mulf %27, %in_12 : f32
        %29 = arith.mulf %28, %in_13 : f32
        %30 = arith.addf %29, %in_14 : f32
        %31 = arith.cmpf ugt, %30, %cst_7 : f32
        %32 = arith.select %31, %30, %cst_7 : f32
        linalg.yield %32 : f32
      } -> tensor<8x16x16xf32>
      iree_tensor_ext.dispatch.tensor.store %26, %arg6, offsets = [0, 1, 1], sizes = [8, 16, 16], strides = [1, 1, 1] : tensor<8x16x16xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x18x18xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %6 = flow.dispatch.workgroups(%5) : (tensor<8x18x18xf32>) -> tensor<8x8x8xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x18x18xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x8x8xf32>>) {
      %cst_7 = arith.constant 0xFF800000 : f32
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 18, 18], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x18x18xf32>> -> tensor<8x18x18xf32>
      %21 = tensor.empty() : tensor<8x8x8xf32>
      %22 = tensor.empty() : tensor<3x3xf32>
      %23 = linalg.fill ins(%cst_7 : f32) outs(%21 : tensor<8x8x8xf32>) -> tensor<8x8x8xf32>
      %24 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1 * 2 + d3, d2 * 2 + d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%20, %22 : tensor<8x18x18xf32>, tensor<3x3xf32>) outs(%23 : tensor<8x8x8xf32>) {
      ^bb0(%in: f32, %in_8: f32, %out: f32):
        %25 = arith.maximumf %out, %in : f32
        linalg.yield %25 : f32
      } -> tensor<8x8x8xf32>
      iree_tensor_ext.dispatch.tensor.store %24, %arg4, offsets = [0, 0, 0], sizes = [8, 8, 8], strides = [1, 1, 1] : tensor<8x8x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x8x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %7 = flow.tensor.splat %cst : tensor<8x10x10xf32>
    %8 = flow.dispatch.workgroups(%6, %7) : (tensor<8x8x8xf32>, tensor<8x10x10xf32>) -> %7 =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x10x10xf32>>) {
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 8, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x8xf32>> -> tensor<8x8x8xf32>
      iree_tensor_ext.dispatch.tensor.store %20, %arg4, offsets = [0, 1, 1], sizes = [8, 8, 8], strides = [1, 1, 1] : tensor<8x8x8xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x10x10xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %9 = flow.dispatch.workgroups(%8, %cst_5, %__hoisted_tensor_8xf32_2, %7) : (tensor<8x10x10xf32>, tensor<8x8x3x3xf32>, tensor<8xf32>, tensor<8x10x10xf32>) -> %7 =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x10x10xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x3x3xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x10x10xf32>>) {
      %cst_7 = arith.constant 0.000000e+00 : f32
      %cst_8 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %cst_9 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %cst_10 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 10, 10], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x10x10xf32>> -> tensor<8x10x10xf32>
      %21 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0, 0], sizes = [8, 8, 3, 3], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x3x3xf32>> -> tensor<8x8x3x3xf32>
      %22 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
      %23 = tensor.empty() : tensor<8x8x8xf32>
      %24 = linalg.fill ins(%cst_7 : f32) outs(%23 : tensor<8x8x8xf32>) -> tensor<8x8x8xf32>
      %25 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d3, d1 + d4, d2 + d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d3, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%20, %21 : tensor<8x10x10xf32>, tensor<8x8x3x3xf32>) outs(%24 : tensor<8x8x8xf32>) {
      ^bb0(%in: f32, %in_11: f32, %out: f32):
        %27 = arith.mulf %in, %in_11 : f32
        %28 = arith.addf %out, %27 : f32
        linalg.yield %28 : f32
      } -> tensor<8x8x8xf32>
      %26 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%25, %cst_8, %22, %cst_9, %cst_10 : tensor<8x8x8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>) outs(%23 : tensor<8x8x8xf32>) {
      ^bb0(%in: f32, %in_11: f32, %in_12: f32, %in_13: f32, %in_14: f32, %out: f32):
        %27 = arith.subf %in, %in_11 : f32
        %28 = arith.mulf %27, %in_12 : f32
        %29 = arith.mulf %28, %in_13 : f32
        %30 = arith.addf %29, %in_14 : f32
        %31 = arith.cmpf ugt, %30, %cst_7 : f32
        %32 = arith.select %31, %30, %cst_7 : f32
        linalg.yield %32 : f32
      } -> tensor<8x8x8xf32>
      iree_tensor_ext.dispatch.tensor.store %26, %arg6, offsets = [0, 1, 1], sizes = [8, 8, 8], strides = [1, 1, 1] : tensor<8x8x8xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x10x10xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %10 = flow.dispatch.workgroups(%9, %cst_4, %__hoisted_tensor_8xf32_4, %6) : (tensor<8x10x10xf32>, tensor<8x8x3x3xf32>, tensor<8xf32>, tensor<8x8x8xf32>) -> tensor<8x8x8xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x10x10xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x3x3xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x8xf32>>, %arg7: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x8x8xf32>>) {
      %cst_7 = arith.constant 0.000000e+00 : f32
      %cst_8 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %cst_9 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %cst_10 = arith.constant dense_resource<__elided__> : tensor<8xf32>
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 10, 10], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x10x10xf32>> -> tensor<8x10x10xf32>
      %21 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0, 0], sizes = [8, 8, 3, 3], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x3x3xf32>> -> tensor<8x8x3x3xf32>
      %22 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
      %23 = iree_tensor_ext.dispatch.tensor.load %arg6, offsets = [0, 0, 0], sizes = [8, 8, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x8xf32>> -> tensor<8x8x8xf32>
      %24 = tensor.empty() : tensor<8x8x8xf32>
      %25 = linalg.fill ins(%cst_7 : f32) outs(%24 : tensor<8x8x8xf32>) -> tensor<8x8x8xf32>
      %26 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d3, d1 + d4, d2 + d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d3, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%20, %21 : tensor<8x10x10xf32>, tensor<8x8x3x3xf32>) outs(%25 : tensor<8x8x8xf32>) {
      ^bb0(%in: f32, %in_11: f32, %out: f32):
        %28 = arith.mulf %in, %in_11 : f32
        %29 = arith.addf %out, %28 : f32
        linalg.yield %29 : f32
      } -> tensor<8x8x8xf32>
      %27 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%26, %cst_8, %22, %cst_9, %cst_10, %23 : tensor<8x8x8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8x8x8xf32>) outs(%24 : tensor<8x8x8xf32>) {
      ^bb0(%in: f32, %in_11: f32, %in_12: f32, %in_13: f32, %in_14: f32, %in_15: f32, %out: f32):
        %28 = arith.subf %in, %in_11 : f32
        %29 = arith.mulf %28, %in_12 : f32
        %30 = arith.mulf %29, %in_13 : f32
        %31 = arith.addf %30, %in_14 : f32
        %32 = arith.addf %31, %in_15 : f32
        %33 = arith.cmpf ugt, %32, %cst_7 : f32
        %34 = arith.select %33, %32, %cst_7 : f32
        linalg.yield %34 : f32
      } -> tensor<8x8x8xf32>
      iree_tensor_ext.dispatch.tensor.store %27, %arg7, offsets = [0, 0, 0], sizes = [8, 8, 8], strides = [1, 1, 1] : tensor<8x8x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x8x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %11 = flow.dispatch.workgroups(%10, %7) : (tensor<8x8x8xf32>, tensor<8x10x10xf32>) -> %7 =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x10x10xf32>>) {
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 8, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x8xf32>> -> tensor<8x8x8xf32>
      iree_tensor_ext.dispatch.tensor.store %20, %arg4, offsets = [0, 1, 1], sizes = [8, 8, 8], strides = [1, 1, 1] : tensor<8x8x8xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<8x10x10xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %12 = flow.tensor.splat %cst : tensor<16x6x6xf32>
    %13 = flow.dispatch.workgroups(%11, %cst_3, %__hoisted_tensor_16xf32_5, %12) : (tensor<8x10x10xf32>, tensor<16x8x3x3xf32>, tensor<16xf32>, tensor<16x6x6xf32>) -> %12 =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x10x10xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x8x3x3xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<16x6x6xf32>>) {
      %cst_7 = arith.constant 0.000000e+00 : f32
      %cst_8 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %cst_9 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %cst_10 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 10, 10], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x10x10xf32>> -> tensor<8x10x10xf32>
      %21 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0, 0], sizes = [16, 8, 3, 3], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x8x3x3xf32>> -> tensor<16x8x3x3xf32>
      %22 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0], sizes = [16], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16xf32>> -> tensor<16xf32>
      %23 = tensor.empty() : tensor<16x4x4xf32>
      %24 = linalg.fill ins(%cst_7 : f32) outs(%23 : tensor<16x4x4xf32>) -> tensor<16x4x4xf32>
      %25 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d3, d1 * 2 + d4, d2 * 2 + d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d3, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%20, %21 : tensor<8x10x10xf32>, tensor<16x8x3x3xf32>) outs(%24 : tensor<16x4x4xf32>) {
      ^bb0(%in: f32, %in_11: f32, %out: f32):
        %27 = arith.mulf %in, %in_11 : f32
        %28 = arith.addf %out, %27 : f32
        linalg.yield %28 : f32
      } -> tensor<16x4x4xf32>
      %26 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%25, %cst_8, %22, %cst_9, %cst_10 : tensor<16x4x4xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>) outs(%23 : tensor<16x4x4xf32>) {
      ^bb0(%in: f32, %in_11: f32, %in_12: f32, %in_13: f32, %in_14: f32, %out: f32):
        %27 = arith.subf %in, %in_11 : f32
        %28 = arith.mulf %27, %in_12 : f32
        %29 = arith.mulf %28, %in_13 : f32
        %30 = arith.addf %29, %in_14 : f32
        %31 = arith.cmpf ugt, %30, %cst_7 : f32
        %32 = arith.select %31, %30, %cst_7 : f32
        linalg.yield %32 : f32
      } -> tensor<16x4x4xf32>
      iree_tensor_ext.dispatch.tensor.store %26, %arg6, offsets = [0, 1, 1], sizes = [16, 4, 4], strides = [1, 1, 1] : tensor<16x4x4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<16x6x6xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %14 = flow.tensor.reshape %cst_1 : tensor<16x8x1x1xf32> -> tensor<16x8xf32>
    %15 = flow.dispatch.workgroups(%10, %14) : (tensor<8x8x8xf32>, tensor<16x8xf32>) -> tensor<16x4x4xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x8xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<16x4x4xf32>>) {
      %cst_7 = arith.constant 0.000000e+00 : f32
      %20 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [16, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x8xf32>> -> tensor<16x8xf32>
      %21 = tensor.empty() : tensor<16x4x4xf32>
      %22 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 4, 4], strides = [1, 2, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x8xf32>> -> tensor<8x4x4xf32>
      %23 = linalg.fill ins(%cst_7 : f32) outs(%21 : tensor<16x4x4xf32>) -> tensor<16x4x4xf32>
      %24 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d3, d1, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%22, %20 : tensor<8x4x4xf32>, tensor<16x8xf32>) outs(%23 : tensor<16x4x4xf32>) {
      ^bb0(%in: f32, %in_8: f32, %out: f32):
        %25 = arith.mulf %in, %in_8 : f32
        %26 = arith.addf %out, %25 : f32
        linalg.yield %26 : f32
      } -> tensor<16x4x4xf32>
      iree_tensor_ext.dispatch.tensor.store %24, %arg5, offsets = [0, 0, 0], sizes = [16, 4, 4], strides = [1, 1, 1] : tensor<16x4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<16x4x4xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %16 = flow.dispatch.workgroups(%13, %cst_2, %__hoisted_tensor_16xf32_7, %15, %__hoisted_tensor_16xf32_9) : (tensor<16x6x6xf32>, tensor<16x16x3x3xf32>, tensor<16xf32>, tensor<16x4x4xf32>, tensor<16xf32>) -> tensor<16x4x4xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x6x6xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x16x3x3xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x4x4xf32>>, %arg7: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16xf32>>, %arg8: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<16x4x4xf32>>) {
      %cst_7 = arith.constant 0.000000e+00 : f32
      %cst_8 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %cst_9 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %cst_10 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %cst_11 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %cst_12 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %cst_13 = arith.constant dense_resource<__elided__> : tensor<16xf32>
      %20 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [16, 6, 6], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x6x6xf32>> -> tensor<16x6x6xf32>
      %21 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0, 0], sizes = [16, 16, 3, 3], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x16x3x3xf32>> -> tensor<16x16x3x3xf32>
      %22 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0], sizes = [16], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16xf32>> -> tensor<16xf32>
      %23 = iree_tensor_ext.dispatch.tensor.load %arg6, offsets = [0, 0, 0], sizes = [16, 4, 4], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x4x4xf32>> -> tensor<16x4x4xf32>
      %24 = iree_tensor_ext.dispatch.tensor.load %arg7, offsets = [0], sizes = [16], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16xf32>> -> tensor<16xf32>
      %25 = tensor.empty() : tensor<16x4x4xf32>
      %26 = linalg.fill ins(%cst_7 : f32) outs(%25 : tensor<16x4x4xf32>) -> tensor<16x4x4xf32>
      %27 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4, d5) -> (d3, d1 + d4, d2 + d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d3, d4, d5)>, affine_map<(d0, d1, d2, d3, d4, d5) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction", "reduction"]} ins(%20, %21 : tensor<16x6x6xf32>, tensor<16x16x3x3xf32>) outs(%26 : tensor<16x4x4xf32>) {
      ^bb0(%in: f32, %in_14: f32, %out: f32):
        %29 = arith.mulf %in, %in_14 : f32
        %30 = arith.addf %out, %29 : f32
        linalg.yield %30 : f32
      } -> tensor<16x4x4xf32>
      %28 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%27, %cst_8, %22, %cst_9, %cst_10, %23, %cst_11, %24, %cst_12, %cst_13 : tensor<16x4x4xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16x4x4xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>, tensor<16xf32>) outs(%25 : tensor<16x4x4xf32>) {
      ^bb0(%in: f32, %in_14: f32, %in_15: f32, %in_16: f32, %in_17: f32, %in_18: f32, %in_19: f32, %in_20: f32, %in_21: f32, %in_22: f32, %out: f32):
        %29 = arith.subf %in, %in_14 : f32
        %30 = arith.mulf %29, %in_15 : f32
        %31 = arith.mulf %30, %in_16 : f32
        %32 = arith.subf %in_18, %in_19 : f32
        %33 = arith.mulf %32, %in_20 : f32
        %34 = arith.mulf %33, %in_21 : f32
        %35 = arith.addf %34, %in_22 : f32
        %36 = arith.addf %31, %in_17 : f32
        %37 = arith.addf %36, %35 : f32
        %38 = arith.cmpf ugt, %37, %cst_7 : f32
        %39 = arith.select %38, %37, %cst_7 : f32
        linalg.yield %39 : f32
      } -> tensor<16x4x4xf32>
      iree_tensor_ext.dispatch.tensor.store %28, %arg8, offsets = [0, 0, 0], sizes = [16, 4, 4], strides = [1, 1, 1] : tensor<16x4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<16x4x4xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %17 = flow.tensor.reshape %16 : tensor<16x4x4xf32> -> tensor<1x16x4x4xf32>
    %18 = hal.tensor.barrier join(%17 : tensor<1x16x4x4xf32>) => %arg2 : !hal.fence
    %19 = hal.tensor.export %18 : tensor<1x16x4x4xf32> -> !hal.buffer_view
    util.return %19 : !hal.buffer_view
  }
  util.func public @main(%arg0: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub} {
    %0 = util.null : !hal.fence
    %c-1_i32 = arith.constant -1 : i32
    %c0 = arith.constant 0 : index
    %device_0 = hal.devices.get %c0 : !hal.device
    %fence = hal.fence.create device(%device_0 : !hal.device) flags("None") : !hal.fence
    %1 = util.call @main$async(%arg0, %0, %fence) : (!hal.buffer_view, !hal.fence, !hal.fence) -> !hal.buffer_view
    %status = hal.fence.await until([%fence]) timeout_millis(%c-1_i32) flags("None") : i32
    util.return %1 : !hal.buffer_view
  }
}
