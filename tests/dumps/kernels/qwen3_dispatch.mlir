module attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #hal.device.target<"local", [#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">]> : !hal.device
  util.global private @__hoisted_tensor_2x6xi64_0 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense<[[0, 1, 2, 3, 4, 5], [0, 1, 2, 3, 4, 5]]> : tensor<2x6xi64>
  util.global private @__hoisted_tensor_2x6xi64_1 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense<0> : tensor<2x6xi64>
  util.global private @__hoisted_tensor_6xf32 {stream.affinity.default = #hal.device.affinity<@__device_0>} : tensor<6xf32>
  util.initializer attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
    %0 = flow.dispatch.workgroups() : () -> tensor<6xf32> =
        (%arg0: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6xf32>>) {
      %1 = tensor.empty() : tensor<6xf32>
      %2 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} outs(%1 : tensor<6xf32>) {
      ^bb0(%out: f32):
        %3 = linalg.index 0 : index
        %4 = arith.index_cast %3 : index to i64
        %5 = arith.sitofp %4 : i64 to f32
        linalg.yield %5 : f32
      } -> tensor<6xf32>
      iree_tensor_ext.dispatch.tensor.store %2, %arg0, offsets = [0], sizes = [6], strides = [1] : tensor<6xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    util.global.store %0, @__hoisted_tensor_6xf32 : tensor<6xf32>
    util.return
  }
  util.global private @__hoisted_tensor_1x6x8xf32 {stream.affinity.default = #hal.device.affinity<@__device_0>} : tensor<1x6x8xf32>
  util.initializer attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
    %__hoisted_tensor_6xf32 = util.global.load @__hoisted_tensor_6xf32 : tensor<6xf32>
    %0 = flow.dispatch.workgroups(%__hoisted_tensor_6xf32) : (tensor<6xf32>) -> tensor<6x4xf32> =
        (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<6xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6x4xf32>>) {
      %cst = arith.constant dense_resource<__elided__> : tensor<4xf32>
      %4 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [6], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6xf32>> -> tensor<6xf32>
      %5 = tensor.empty() : tensor<6x4xf32>
      %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%4, %cst : tensor<6xf32>, tensor<4xf32>) outs(%5 : tensor<6x4xf32>) {
      ^bb0(%in: f32, %in_0: f32, %out: f32):
        %7 = arith.mulf %in, %in_0 : f32
        linalg.yield %7 : f32
      } -> tensor<6x4xf32>
      iree_tensor_ext.dispatch.tensor.store %6, %arg1, offsets = [0, 0], sizes = [6, 4], strides = [1, 1] : tensor<6x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<6x4xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %1 = tensor.empty() : tensor<1x6x8xf32>
    %2 = flow.dispatch.workgroups(%0, %1) : (tensor<6x4xf32>, tensor<1x6x8xf32>) -> %1 =
        (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<6x4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1x6x8xf32>>) {
      %4 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [6, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6x4xf32>> -> tensor<6x4xf32>
      iree_tensor_ext.dispatch.tensor.store %4, %arg1, offsets = [0, 0, 0], sizes = [1, 6, 4], strides = [1, 1, 1] : tensor<6x4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1x6x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %3 = flow.dispatch.workgroups(%0, %2) : (tensor<6x4xf32>, tensor<1x6x8xf32>) -> %2 =
        (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<6x4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1x6x8xf32>>) {
      %4 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [6, 4], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<6x4xf32>> -> tensor<6x4xf32>
      iree_tensor_ext.dispatch.tensor.store %4, %arg1, offsets = [0, 0, 4], sizes = [1, 6, 4], strides = [1, 1, 1] : tensor<6x4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<1x6x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    util.global.store %3, @__hoisted_tensor_1x6x8xf32 : tensor<1x6x8xf32>
    util.return
  }
  util.global private @__hoisted_tensor_6x8xf32 {stream.affinity.default = #hal.device.affinity<@__device_0>} : tensor<6x8xf32>
  util.initializer attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
    %__hoisted_tensor_1x6x8xf32 = util.global.load @__hoisted_tensor_1x6x8xf32 : tensor<1x6x8xf32>
    %0 = flow.tensor.reshape %__hoisted_tensor_1x6x8xf32 : tensor<1x6x8xf32> -> tensor<48xf32>
    %1 = flow.dispatch.workgroups(%0) : (tensor<48xf32>) -> tensor<48xf32> =
        (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<48xf32>>) {
      %3 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [48], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>> -> tensor<48xf32>
      %4 = tensor.empty() : tensor<48xf32>
      %5 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%3 : tensor<48xf32>) outs(%4 : tensor<48xf32>) {
      ^bb0(%in: f32, %out: f32):
        %6 = math.cos %in : f32
        linalg.yield %6 : f32
      } -> tensor<48xf32>
      iree_tensor_ext.dispatch.tensor.store %5, %arg1, offsets = [0], sizes = [48], strides = [1] : tensor<48xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<48xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %2 = flow.tensor.reshape %1 : tensor<48xf32> -> tensor<6x8xf32>
    util.global.store %2, @__hoisted_tensor_6x8xf32 : tensor<6x8xf32>
    util.return
  }
  util.global private @__hoisted_tensor_6x8xf32_2 {stream.affinity.default = #hal.device.affinity<@__device_0>} : tensor<6x8xf32>
  util.initializer attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
    %__hoisted_tensor_1x6x8xf32 = util.global.load @__hoisted_tensor_1x6x8xf32 : tensor<1x6x8xf32>
    %0 = flow.tensor.reshape %__hoisted_tensor_1x6x8xf32 : tensor<1x6x8xf32> -> tensor<48xf32>
    %1 = flow.dispatch.workgroups(%0) : (tensor<48xf32>) -> tensor<48xf32> =
        (%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<48xf32>>) {
      %3 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0], sizes = [48], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>> -> tensor<48xf32>
      %4 = tensor.empty() : tensor<48xf32>
      %5 = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%3 : tensor<48xf32>) outs(%4 : tensor<48xf32>) {
      ^bb0(%in: f32, %out: f32):
        %6 = math.sin %in : f32
        linalg.yield %6 : f32
      } -> tensor<48xf32>
      iree_tensor_ext.dispatch.tensor.store %5, %arg1, offsets = [0], sizes = [48], strides = [1] : tensor<48xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<48xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %2 = flow.tensor.reshape %1 : tensor<48xf32> -> tensor<6x8xf32>
    util.global.store %2, @__hoisted_tensor_6x8xf32_2 : tensor<6x8xf32>
    util.return
  }
  util.func public @main$async(%arg0: !hal.buffer_view, %arg1: !hal.fence, %arg2: !hal.fence) -> !hal.buffer_view attributes {inlining_policy = #util.inline.never, iree.abi.model = "coarse-fences", iree.abi.stub} {
    %cst = arith.constant dense_resource<__elided__> : tensor<32x48xf32>
    %cst_0 = arith.constant dense_resource<__elided__> : tensor<48x32xf32>
    %cst_1 = arith.constant dense_resource<__elided__> : tensor<48x32xf32>
    %cst_2 = arith.constant dense_resource<__elided__> : tensor<32x32xf32>
    %cst_3 = arith.constant dense_resource<__elided__> : tensor<16x32xf32>
    %cst_4 = arith.constant dense_resource<__elided__> : tensor<8xf32>
    %cst_5 = arith.constant dense_resource<__elided__> : tensor<16x32xf32>
    %cst_6 = arith.constant dense_resource<__elided__> : tensor<8xf32>
    %cst_7 = arith.constant dense_resource<__elided__> : tensor<32x32xf32>
    %cst_8 = arith.constant dense_resource<__elided__> : tensor<32x32xf32>
    %__hoisted_tensor_2x6xi64_0 = util.global.load immutable @__hoisted_tensor_2x6xi64_0 : tensor<2x6xi64>
    %__hoisted_tensor_2x6xi64_1 = util.global.load immutable @__hoisted_tensor_2x6xi64_1 : tensor<2x6xi64>
    %__hoisted_tensor_6x8xf32 = util.global.load immutable @__hoisted_tensor_6x8xf32 : tensor<6x8xf32>
    %__hoisted_tensor_6x8xf32_2 = util.global.load immutable @__hoisted_tensor_6x8xf32_2 : tensor<6x8xf32>
    %0 = hal.tensor.import wait(%arg1) => %arg0 : !hal.buffer_view -> tensor<2x6xi64>
    %1 = flow.tensor.reshape %0 : tensor<2x6xi64> -> tensor<12xi64>
    %2 = flow.dispatch.workgroups(%cst_8, %1) : (tensor<32x32xf32>, tensor<12xi64>) -> tensor<12x32xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12xi64>>, %arg5: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>) {
      %c32 = arith.constant 32 : index
      %c0_i64 = arith.constant 0 : i64
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [32, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>> -> tensor<32x32xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0], sizes = [12], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12xi64>> -> tensor<12xi64>
      %52 = tensor.empty() : tensor<12x32xf32>
      %53 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%51 : tensor<12xi64>) outs(%52 : tensor<12x32xf32>) {
      ^bb0(%in: i64, %out: f32):
        %54 = linalg.index 1 : index
        %55 = arith.index_cast %in : i64 to index
        %56 = arith.cmpi slt, %55, %c32 : index
        cf.assert %56, "index must be smaller than dim size"
        %57 = arith.cmpi sge, %in, %c0_i64 : i64
        cf.assert %57, "index must be larger or equal to 0"
        %extracted = tensor.extract %50[%55, %54] : tensor<32x32xf32>
        linalg.yield %extracted : f32
      } -> tensor<12x32xf32>
      iree_tensor_ext.dispatch.tensor.store %53, %arg5, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : tensor<12x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %3 = flow.dispatch.workgroups(%2) : (tensor<12x32xf32>) -> tensor<12x32xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %cst_10 = arith.constant 3.200000e+01 : f32
      %cst_11 = arith.constant 9.99999997E-7 : f32
      %cst_12 = arith.constant dense_resource<__elided__> : tensor<32xf32>
      %c2_i64 = arith.constant 2 : i64
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = tensor.empty() : tensor<12xf32>
      %52 = linalg.fill ins(%cst_9 : f32) outs(%51 : tensor<12xf32>) -> tensor<12xf32>
      %53 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%50 : tensor<12x32xf32>) outs(%52 : tensor<12xf32>) {
      ^bb0(%in: f32, %out: f32):
        %56 = math.fpowi %in, %c2_i64 : f32, i64
        %57 = arith.addf %56, %out : f32
        linalg.yield %57 : f32
      } -> tensor<12xf32>
      %54 = tensor.empty() : tensor<12x32xf32>
      %55 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst_12, %50, %53 : tensor<32xf32>, tensor<12x32xf32>, tensor<12xf32>) outs(%54 : tensor<12x32xf32>) {
      ^bb0(%in: f32, %in_13: f32, %in_14: f32, %out: f32):
        %56 = arith.divf %in_14, %cst_10 : f32
        %57 = arith.addf %56, %cst_11 : f32
        %58 = math.rsqrt %57 : f32
        %59 = arith.mulf %in_13, %58 : f32
        %60 = arith.mulf %in, %59 : f32
        linalg.yield %60 : f32
      } -> tensor<12x32xf32>
      iree_tensor_ext.dispatch.tensor.store %55, %arg4, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : tensor<12x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %4 = flow.dispatch.workgroups(%3, %cst_7) : (tensor<12x32xf32>, tensor<32x32xf32>) -> tensor<12x32xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [32, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>> -> tensor<32x32xf32>
      %52 = tensor.empty() : tensor<12x32xf32>
      %53 = linalg.fill ins(%cst_9 : f32) outs(%52 : tensor<12x32xf32>) -> tensor<12x32xf32>
      %54 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%50, %51 : tensor<12x32xf32>, tensor<32x32xf32>) outs(%53 : tensor<12x32xf32>) -> tensor<12x32xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg5, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : tensor<12x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %5 = flow.tensor.reshape %4 : tensor<12x32xf32> -> tensor<48x8xf32>
    %6 = flow.dispatch.workgroups(%5) : (tensor<48x8xf32>) -> tensor<48xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<48xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %c2_i64 = arith.constant 2 : i64
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [48, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48x8xf32>> -> tensor<48x8xf32>
      %51 = tensor.empty() : tensor<48xf32>
      %52 = linalg.fill ins(%cst_9 : f32) outs(%51 : tensor<48xf32>) -> tensor<48xf32>
      %53 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%50 : tensor<48x8xf32>) outs(%52 : tensor<48xf32>) {
      ^bb0(%in: f32, %out: f32):
        %54 = math.fpowi %in, %c2_i64 : f32, i64
        %55 = arith.addf %54, %out : f32
        linalg.yield %55 : f32
      } -> tensor<48xf32>
      iree_tensor_ext.dispatch.tensor.store %53, %arg4, offsets = [0], sizes = [48], strides = [1] : tensor<48xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<48xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %7 = flow.tensor.reshape %6 : tensor<48xf32> -> tensor<2x6x4xf32>
    %8 = flow.tensor.reshape %4 : tensor<12x32xf32> -> tensor<2x6x4x8xf32>
    %9 = flow.dispatch.workgroups(%cst_6, %8, %7) : (tensor<8xf32>, tensor<2x6x4x8xf32>, tensor<2x6x4xf32>) -> tensor<2x4x6x8xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x4x8xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x4xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x6x8xf32>>) {
      %cst_9 = arith.constant 8.000000e+00 : f32
      %cst_10 = arith.constant 9.99999997E-7 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0, 0], sizes = [2, 6, 4, 8], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x4x8xf32>> -> tensor<2x6x4x8xf32>
      %52 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0, 0, 0], sizes = [2, 6, 4], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x4xf32>> -> tensor<2x6x4xf32>
      %53 = tensor.empty() : tensor<2x4x6x8xf32>
      %54 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50, %51, %52 : tensor<8xf32>, tensor<2x6x4x8xf32>, tensor<2x6x4xf32>) outs(%53 : tensor<2x4x6x8xf32>) {
      ^bb0(%in: f32, %in_11: f32, %in_12: f32, %out: f32):
        %55 = arith.divf %in_12, %cst_9 : f32
        %56 = arith.addf %55, %cst_10 : f32
        %57 = math.rsqrt %56 : f32
        %58 = arith.mulf %in_11, %57 : f32
        %59 = arith.mulf %in, %58 : f32
        linalg.yield %59 : f32
      } -> tensor<2x4x6x8xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg6, offsets = [0, 0, 0, 0], sizes = [2, 4, 6, 8], strides = [1, 1, 1, 1] : tensor<2x4x6x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x6x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %10 = flow.tensor.reshape %9 : tensor<2x4x6x8xf32> -> tensor<2x4x6x2x4xf32>
    %11 = flow.dispatch.workgroups(%3, %cst_5) : (tensor<12x32xf32>, tensor<16x32xf32>) -> tensor<12x16xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x32xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x16xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [16, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x32xf32>> -> tensor<16x32xf32>
      %52 = tensor.empty() : tensor<12x16xf32>
      %53 = linalg.fill ins(%cst_9 : f32) outs(%52 : tensor<12x16xf32>) -> tensor<12x16xf32>
      %54 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%50, %51 : tensor<12x32xf32>, tensor<16x32xf32>) outs(%53 : tensor<12x16xf32>) -> tensor<12x16xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg5, offsets = [0, 0], sizes = [12, 16], strides = [1, 1] : tensor<12x16xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x16xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %12 = flow.tensor.reshape %11 : tensor<12x16xf32> -> tensor<24x8xf32>
    %13 = flow.dispatch.workgroups(%12) : (tensor<24x8xf32>) -> tensor<24xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<24x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<24xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %c2_i64 = arith.constant 2 : i64
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [24, 8], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<24x8xf32>> -> tensor<24x8xf32>
      %51 = tensor.empty() : tensor<24xf32>
      %52 = linalg.fill ins(%cst_9 : f32) outs(%51 : tensor<24xf32>) -> tensor<24xf32>
      %53 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%50 : tensor<24x8xf32>) outs(%52 : tensor<24xf32>) {
      ^bb0(%in: f32, %out: f32):
        %54 = math.fpowi %in, %c2_i64 : f32, i64
        %55 = arith.addf %54, %out : f32
        linalg.yield %55 : f32
      } -> tensor<24xf32>
      iree_tensor_ext.dispatch.tensor.store %53, %arg4, offsets = [0], sizes = [24], strides = [1] : tensor<24xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<24xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %14 = flow.tensor.reshape %13 : tensor<24xf32> -> tensor<2x6x2xf32>
    %15 = flow.tensor.reshape %11 : tensor<12x16xf32> -> tensor<2x6x2x8xf32>
    %16 = flow.dispatch.workgroups(%cst_4, %15, %14) : (tensor<8xf32>, tensor<2x6x2x8xf32>, tensor<2x6x2xf32>) -> tensor<2x2x6x8xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x2x8xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x2xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x6x8xf32>>) {
      %cst_9 = arith.constant 8.000000e+00 : f32
      %cst_10 = arith.constant 9.99999997E-7 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0], sizes = [8], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8xf32>> -> tensor<8xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0, 0], sizes = [2, 6, 2, 8], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x2x8xf32>> -> tensor<2x6x2x8xf32>
      %52 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0, 0, 0], sizes = [2, 6, 2], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x2xf32>> -> tensor<2x6x2xf32>
      %53 = tensor.empty() : tensor<2x2x6x8xf32>
      %54 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d1)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50, %51, %52 : tensor<8xf32>, tensor<2x6x2x8xf32>, tensor<2x6x2xf32>) outs(%53 : tensor<2x2x6x8xf32>) {
      ^bb0(%in: f32, %in_11: f32, %in_12: f32, %out: f32):
        %55 = arith.divf %in_12, %cst_9 : f32
        %56 = arith.addf %55, %cst_10 : f32
        %57 = math.rsqrt %56 : f32
        %58 = arith.mulf %in_11, %57 : f32
        %59 = arith.mulf %in, %58 : f32
        linalg.yield %59 : f32
      } -> tensor<2x2x6x8xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg6, offsets = [0, 0, 0, 0], sizes = [2, 2, 6, 8], strides = [1, 1, 1, 1] : tensor<2x2x6x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x6x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %17 = flow.tensor.reshape %16 : tensor<2x2x6x8xf32> -> tensor<2x2x6x2x4xf32>
    %18 = flow.dispatch.workgroups(%3, %cst_3) : (tensor<12x32xf32>, tensor<16x32xf32>) -> tensor<12x16xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x32xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x16xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [16, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<16x32xf32>> -> tensor<16x32xf32>
      %52 = tensor.empty() : tensor<12x16xf32>
      %53 = linalg.fill ins(%cst_9 : f32) outs(%52 : tensor<12x16xf32>) -> tensor<12x16xf32>
      %54 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%50, %51 : tensor<12x32xf32>, tensor<16x32xf32>) outs(%53 : tensor<12x16xf32>) -> tensor<12x16xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg5, offsets = [0, 0], sizes = [12, 16], strides = [1, 1] : tensor<12x16xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x16xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %19 = flow.tensor.reshape %18 : tensor<12x16xf32> -> tensor<2x6x2x8xf32>
    %20 = flow.tensor.reshape %9 : tensor<2x4x6x8xf32> -> tensor<8x48xf32>
    %21 = flow.tensor.reshape %__hoisted_tensor_6x8xf32 : tensor<6x8xf32> -> tensor<48xf32>
    %22 = flow.tensor.reshape %__hoisted_tensor_6x8xf32_2 : tensor<6x8xf32> -> tensor<48xf32>
    %23 = flow.dispatch.workgroups(%10, %20, %21, %22) : (tensor<2x4x6x2x4xf32>, tensor<8x48xf32>, tensor<48xf32>, tensor<48xf32>) -> tensor<8x48xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x6x2x4xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x48xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>>, %arg7: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x48xf32>>) {
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %c1 = arith.constant 1 : index
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0, 0, 0], sizes = [2, 4, 6, 2, 4], strides = [1, 1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x6x2x4xf32>> -> tensor<2x4x6x2x4xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [8, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x48xf32>> -> tensor<8x48xf32>
      %52 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0], sizes = [48], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>> -> tensor<48xf32>
      %53 = iree_tensor_ext.dispatch.tensor.load %arg6, offsets = [0], sizes = [48], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>> -> tensor<48xf32>
      %54 = tensor.empty() : tensor<8x48xf32>
      %55 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%51, %52, %53 : tensor<8x48xf32>, tensor<48xf32>, tensor<48xf32>) outs(%54 : tensor<8x48xf32>) {
      ^bb0(%in: f32, %in_9: f32, %in_10: f32, %out: f32):
        %56 = linalg.index 0 : index
        %57 = arith.remsi %56, %c4 : index
        %58 = arith.divsi %56, %c4 : index
        %59 = linalg.index 1 : index
        %60 = arith.remsi %59, %c4 : index
        %61 = arith.divsi %59, %c4 : index
        %62 = arith.remsi %61, %c2 : index
        %63 = arith.divsi %61, %c2 : index
        %64 = arith.subi %c1, %62 : index
        %extracted = tensor.extract %50[%58, %57, %63, %64, %60] : tensor<2x4x6x2x4xf32>
        %65 = arith.negf %extracted : f32
        %66 = arith.cmpi eq, %64, %c1 : index
        %67 = arith.select %66, %65, %extracted : f32
        %68 = arith.mulf %67, %in_10 : f32
        %69 = arith.mulf %in, %in_9 : f32
        %70 = arith.addf %69, %68 : f32
        linalg.yield %70 : f32
      } -> tensor<8x48xf32>
      iree_tensor_ext.dispatch.tensor.store %55, %arg7, offsets = [0, 0], sizes = [8, 48], strides = [1, 1] : tensor<8x48xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x48xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %24 = flow.tensor.reshape %16 : tensor<2x2x6x8xf32> -> tensor<4x48xf32>
    %25 = flow.dispatch.workgroups(%17, %24, %21, %22) : (tensor<2x2x6x2x4xf32>, tensor<4x48xf32>, tensor<48xf32>, tensor<48xf32>) -> tensor<4x48xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x6x2x4xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x48xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>>, %arg7: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x48xf32>>) {
      %c4 = arith.constant 4 : index
      %c2 = arith.constant 2 : index
      %c1 = arith.constant 1 : index
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0, 0, 0], sizes = [2, 2, 6, 2, 4], strides = [1, 1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x6x2x4xf32>> -> tensor<2x2x6x2x4xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [4, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x48xf32>> -> tensor<4x48xf32>
      %52 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0], sizes = [48], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>> -> tensor<48xf32>
      %53 = iree_tensor_ext.dispatch.tensor.load %arg6, offsets = [0], sizes = [48], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48xf32>> -> tensor<48xf32>
      %54 = tensor.empty() : tensor<4x48xf32>
      %55 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%51, %52, %53 : tensor<4x48xf32>, tensor<48xf32>, tensor<48xf32>) outs(%54 : tensor<4x48xf32>) {
      ^bb0(%in: f32, %in_9: f32, %in_10: f32, %out: f32):
        %56 = linalg.index 0 : index
        %57 = arith.remsi %56, %c2 : index
        %58 = arith.divsi %56, %c2 : index
        %59 = linalg.index 1 : index
        %60 = arith.remsi %59, %c4 : index
        %61 = arith.divsi %59, %c4 : index
        %62 = arith.remsi %61, %c2 : index
        %63 = arith.divsi %61, %c2 : index
        %64 = arith.subi %c1, %62 : index
        %extracted = tensor.extract %50[%58, %57, %63, %64, %60] : tensor<2x2x6x2x4xf32>
        %65 = arith.negf %extracted : f32
        %66 = arith.cmpi eq, %64, %c1 : index
        %67 = arith.select %66, %65, %extracted : f32
        %68 = arith.mulf %67, %in_10 : f32
        %69 = arith.mulf %in, %in_9 : f32
        %70 = arith.addf %69, %68 : f32
        linalg.yield %70 : f32
      } -> tensor<4x48xf32>
      iree_tensor_ext.dispatch.tensor.store %55, %arg7, offsets = [0, 0], sizes = [4, 48], strides = [1, 1] : tensor<4x48xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x48xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %26 = flow.dispatch.workgroups(%19) : (tensor<2x6x2x8xf32>) -> tensor<2x2x2x6x8xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x2x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x2x6x8xf32>>) {
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0, 0], sizes = [2, 6, 2, 8], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6x2x8xf32>> -> tensor<2x6x2x8xf32>
      %51 = tensor.empty() : tensor<2x2x2x6x8xf32>
      %52 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d3, d1, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%50 : tensor<2x6x2x8xf32>) outs(%51 : tensor<2x2x2x6x8xf32>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      } -> tensor<2x2x2x6x8xf32>
      iree_tensor_ext.dispatch.tensor.store %52, %arg4, offsets = [0, 0, 0, 0, 0], sizes = [2, 2, 2, 6, 8], strides = [1, 1, 1, 1, 1] : tensor<2x2x2x6x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x2x6x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %27 = flow.tensor.reshape %25 : tensor<4x48xf32> -> tensor<4x6x8xf32>
    %28 = flow.dispatch.workgroups(%27) : (tensor<4x6x8xf32>) -> tensor<4x2x8x6xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x6x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x2x8x6xf32>>) {
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [4, 6, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x6x8xf32>> -> tensor<4x6x8xf32>
      %51 = tensor.empty() : tensor<4x2x8x6xf32>
      %52 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d3, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50 : tensor<4x6x8xf32>) outs(%51 : tensor<4x2x8x6xf32>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      } -> tensor<4x2x8x6xf32>
      iree_tensor_ext.dispatch.tensor.store %52, %arg4, offsets = [0, 0, 0, 0], sizes = [4, 2, 8, 6], strides = [1, 1, 1, 1] : tensor<4x2x8x6xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x2x8x6xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %29 = flow.tensor.reshape %23 : tensor<8x48xf32> -> tensor<8x6x8xf32>
    %30 = flow.tensor.reshape %28 : tensor<4x2x8x6xf32> -> tensor<8x8x6xf32>
    %31 = flow.dispatch.workgroups(%29, %30) : (tensor<8x6x8xf32>, tensor<8x8x6xf32>) -> tensor<8x6x6xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x6x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x6xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x6x6xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 6, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x6x8xf32>> -> tensor<8x6x8xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0], sizes = [8, 8, 6], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x8x6xf32>> -> tensor<8x8x6xf32>
      %52 = tensor.empty() : tensor<8x6x6xf32>
      %53 = linalg.fill ins(%cst_9 : f32) outs(%52 : tensor<8x6x6xf32>) -> tensor<8x6x6xf32>
      %54 = linalg.batch_matmul ins(%50, %51 : tensor<8x6x8xf32>, tensor<8x8x6xf32>) outs(%53 : tensor<8x6x6xf32>) -> tensor<8x6x6xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg5, offsets = [0, 0, 0], sizes = [8, 6, 6], strides = [1, 1, 1] : tensor<8x6x6xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x6x6xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %32 = flow.tensor.reshape %31 : tensor<8x6x6xf32> -> tensor<2x4x6x6xf32>
    %33 = flow.dispatch.workgroups(%32, %__hoisted_tensor_2x6xi64_0, %__hoisted_tensor_2x6xi64_1) : (tensor<2x4x6x6xf32>, tensor<2x6xi64>, tensor<2x6xi64>) -> tensor<2x4x6x6xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x6x6xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6xi64>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6xi64>>, %arg6: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x6x6xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %cst_10 = arith.constant -3.40282347E+38 : f32
      %cst_11 = arith.constant 0.353553385 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0, 0], sizes = [2, 4, 6, 6], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x6x6xf32>> -> tensor<2x4x6x6xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [2, 6], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6xi64>> -> tensor<2x6xi64>
      %52 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0, 0], sizes = [2, 6], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x6xi64>> -> tensor<2x6xi64>
      %53 = tensor.empty() : tensor<2x4x6x6xf32>
      %54 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d2)>, affine_map<(d0, d1, d2, d3) -> (d0, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50, %51, %51, %52, %52 : tensor<2x4x6x6xf32>, tensor<2x6xi64>, tensor<2x6xi64>, tensor<2x6xi64>, tensor<2x6xi64>) outs(%53 : tensor<2x4x6x6xf32>) {
      ^bb0(%in: f32, %in_12: i64, %in_13: i64, %in_14: i64, %in_15: i64, %out: f32):
        %55 = arith.cmpi eq, %in_14, %in_15 : i64
        %56 = arith.cmpi sle, %in_12, %in_13 : i64
        %57 = arith.andi %56, %55 : i1
        %58 = arith.select %57, %cst_9, %cst_10 : f32
        %59 = arith.mulf %in, %cst_11 : f32
        %60 = arith.addf %59, %58 : f32
        linalg.yield %60 : f32
      } -> tensor<2x4x6x6xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg6, offsets = [0, 0, 0, 0], sizes = [2, 4, 6, 6], strides = [1, 1, 1, 1] : tensor<2x4x6x6xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x6x6xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %34 = flow.dispatch.workgroups(%33) : (tensor<2x4x6x6xf32>) -> tensor<2x4x6x6xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x6x6xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x6x6xf32>>) {
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0, 0], sizes = [2, 4, 6, 6], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x6x6xf32>> -> tensor<2x4x6x6xf32>
      %51 = tensor.empty() : tensor<2x4x6x6xf32>
      %52 = linalg.softmax dimension(3) ins(%50 : tensor<2x4x6x6xf32>) outs(%51 : tensor<2x4x6x6xf32>) -> tensor<2x4x6x6xf32>
      iree_tensor_ext.dispatch.tensor.store %52, %arg4, offsets = [0, 0, 0, 0], sizes = [2, 4, 6, 6], strides = [1, 1, 1, 1] : tensor<2x4x6x6xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x6x6xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %35 = flow.tensor.reshape %34 : tensor<2x4x6x6xf32> -> tensor<8x6x6xf32>
    %36 = flow.tensor.reshape %26 : tensor<2x2x2x6x8xf32> -> tensor<8x6x8xf32>
    %37 = flow.dispatch.workgroups(%35, %36) : (tensor<8x6x6xf32>, tensor<8x6x8xf32>) -> tensor<8x6x8xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x6x6xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x6x8xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x6x8xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0], sizes = [8, 6, 6], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x6x6xf32>> -> tensor<8x6x6xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0, 0], sizes = [8, 6, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<8x6x8xf32>> -> tensor<8x6x8xf32>
      %52 = tensor.empty() : tensor<8x6x8xf32>
      %53 = linalg.fill ins(%cst_9 : f32) outs(%52 : tensor<8x6x8xf32>) -> tensor<8x6x8xf32>
      %54 = linalg.batch_matmul ins(%50, %51 : tensor<8x6x6xf32>, tensor<8x6x8xf32>) outs(%53 : tensor<8x6x8xf32>) -> tensor<8x6x8xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg5, offsets = [0, 0, 0], sizes = [8, 6, 8], strides = [1, 1, 1] : tensor<8x6x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<8x6x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %38 = flow.tensor.reshape %37 : tensor<8x6x8xf32> -> tensor<2x4x6x8xf32>
    %39 = flow.dispatch.workgroups(%38) : (tensor<2x4x6x8xf32>) -> tensor<2x6x4x8xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x6x8xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x6x4x8xf32>>) {
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0, 0, 0], sizes = [2, 4, 6, 8], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x6x8xf32>> -> tensor<2x4x6x8xf32>
      %51 = tensor.empty() : tensor<2x6x4x8xf32>
      %52 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%50 : tensor<2x4x6x8xf32>) outs(%51 : tensor<2x6x4x8xf32>) {
      ^bb0(%in: f32, %out: f32):
        linalg.yield %in : f32
      } -> tensor<2x6x4x8xf32>
      iree_tensor_ext.dispatch.tensor.store %52, %arg4, offsets = [0, 0, 0, 0], sizes = [2, 6, 4, 8], strides = [1, 1, 1, 1] : tensor<2x6x4x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x6x4x8xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %40 = flow.tensor.reshape %39 : tensor<2x6x4x8xf32> -> tensor<12x32xf32>
    %41 = flow.dispatch.workgroups(%40, %cst_2, %2) : (tensor<12x32xf32>, tensor<32x32xf32>, tensor<12x32xf32>) -> tensor<12x32xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [32, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>> -> tensor<32x32xf32>
      %52 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %53 = tensor.empty() : tensor<12x32xf32>
      %54 = linalg.fill ins(%cst_9 : f32) outs(%53 : tensor<12x32xf32>) -> tensor<12x32xf32>
      %55 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%50, %51 : tensor<12x32xf32>, tensor<32x32xf32>) outs(%54 : tensor<12x32xf32>) -> tensor<12x32xf32>
      %56 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%52, %55 : tensor<12x32xf32>, tensor<12x32xf32>) outs(%53 : tensor<12x32xf32>) {
      ^bb0(%in: f32, %in_10: f32, %out: f32):
        %57 = arith.addf %in, %in_10 : f32
        linalg.yield %57 : f32
      } -> tensor<12x32xf32>
      iree_tensor_ext.dispatch.tensor.store %56, %arg6, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : tensor<12x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %42 = flow.dispatch.workgroups(%41) : (tensor<12x32xf32>) -> tensor<12x32xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %cst_10 = arith.constant 3.200000e+01 : f32
      %cst_11 = arith.constant 9.99999997E-7 : f32
      %cst_12 = arith.constant dense_resource<__elided__> : tensor<32xf32>
      %c2_i64 = arith.constant 2 : i64
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = tensor.empty() : tensor<12xf32>
      %52 = linalg.fill ins(%cst_9 : f32) outs(%51 : tensor<12xf32>) -> tensor<12xf32>
      %53 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%50 : tensor<12x32xf32>) outs(%52 : tensor<12xf32>) {
      ^bb0(%in: f32, %out: f32):
        %56 = math.fpowi %in, %c2_i64 : f32, i64
        %57 = arith.addf %56, %out : f32
        linalg.yield %57 : f32
      } -> tensor<12xf32>
      %54 = tensor.empty() : tensor<12x32xf32>
      %55 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst_12, %50, %53 : tensor<32xf32>, tensor<12x32xf32>, tensor<12xf32>) outs(%54 : tensor<12x32xf32>) {
      ^bb0(%in: f32, %in_13: f32, %in_14: f32, %out: f32):
        %56 = arith.divf %in_14, %cst_10 : f32
        %57 = arith.addf %56, %cst_11 : f32
        %58 = math.rsqrt %57 : f32
        %59 = arith.mulf %in_13, %58 : f32
        %60 = arith.mulf %in, %59 : f32
        linalg.yield %60 : f32
      } -> tensor<12x32xf32>
      iree_tensor_ext.dispatch.tensor.store %55, %arg4, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : tensor<12x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %43 = flow.dispatch.workgroups(%42, %cst_0) : (tensor<12x32xf32>, tensor<48x32xf32>) -> tensor<12x48xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48x32xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x48xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [48, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48x32xf32>> -> tensor<48x32xf32>
      %52 = tensor.empty() : tensor<12x48xf32>
      %53 = linalg.fill ins(%cst_9 : f32) outs(%52 : tensor<12x48xf32>) -> tensor<12x48xf32>
      %54 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%50, %51 : tensor<12x32xf32>, tensor<48x32xf32>) outs(%53 : tensor<12x48xf32>) -> tensor<12x48xf32>
      iree_tensor_ext.dispatch.tensor.store %54, %arg5, offsets = [0, 0], sizes = [12, 48], strides = [1, 1] : tensor<12x48xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x48xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %44 = flow.dispatch.workgroups(%42, %cst_1, %43) : (tensor<12x32xf32>, tensor<48x32xf32>, tensor<12x48xf32>) -> tensor<12x48xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<48x32xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x48xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x48xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %cst_10 = arith.constant 1.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [48, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<48x32xf32>> -> tensor<48x32xf32>
      %52 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0, 0], sizes = [12, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x48xf32>> -> tensor<12x48xf32>
      %53 = tensor.empty() : tensor<12x48xf32>
      %54 = linalg.fill ins(%cst_9 : f32) outs(%53 : tensor<12x48xf32>) -> tensor<12x48xf32>
      %55 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%50, %51 : tensor<12x32xf32>, tensor<48x32xf32>) outs(%54 : tensor<12x48xf32>) -> tensor<12x48xf32>
      %56 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%55, %52 : tensor<12x48xf32>, tensor<12x48xf32>) outs(%53 : tensor<12x48xf32>) {
      ^bb0(%in: f32, %in_11: f32, %out: f32):
        %57 = arith.negf %in : f32
        %58 = math.exp %57 : f32
        %59 = arith.addf %58, %cst_10 : f32
        %60 = arith.divf %cst_10, %59 : f32
        %61 = arith.mulf %in, %60 : f32
        %62 = arith.mulf %61, %in_11 : f32
        linalg.yield %62 : f32
      } -> tensor<12x48xf32>
      iree_tensor_ext.dispatch.tensor.store %56, %arg6, offsets = [0, 0], sizes = [12, 48], strides = [1, 1] : tensor<12x48xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x48xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %45 = flow.dispatch.workgroups(%44, %cst, %41) : (tensor<12x48xf32>, tensor<32x48xf32>, tensor<12x32xf32>) -> tensor<12x32xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x48xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x48xf32>>, %arg5: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg6: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x48xf32>> -> tensor<12x48xf32>
      %51 = iree_tensor_ext.dispatch.tensor.load %arg4, offsets = [0, 0], sizes = [32, 48], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x48xf32>> -> tensor<32x48xf32>
      %52 = iree_tensor_ext.dispatch.tensor.load %arg5, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %53 = tensor.empty() : tensor<12x32xf32>
      %54 = linalg.fill ins(%cst_9 : f32) outs(%53 : tensor<12x32xf32>) -> tensor<12x32xf32>
      %55 = linalg.matmul indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d1)>] ins(%50, %51 : tensor<12x48xf32>, tensor<32x48xf32>) outs(%54 : tensor<12x32xf32>) -> tensor<12x32xf32>
      %56 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%52, %55 : tensor<12x32xf32>, tensor<12x32xf32>) outs(%53 : tensor<12x32xf32>) {
      ^bb0(%in: f32, %in_10: f32, %out: f32):
        %57 = arith.addf %in, %in_10 : f32
        linalg.yield %57 : f32
      } -> tensor<12x32xf32>
      iree_tensor_ext.dispatch.tensor.store %56, %arg6, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : tensor<12x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %46 = flow.dispatch.workgroups(%45) : (tensor<12x32xf32>) -> tensor<12x32xf32> =
        (%arg3: !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>>, %arg4: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>) {
      %cst_9 = arith.constant 0.000000e+00 : f32
      %cst_10 = arith.constant 3.200000e+01 : f32
      %cst_11 = arith.constant 9.99999997E-7 : f32
      %cst_12 = arith.constant dense_resource<__elided__> : tensor<32xf32>
      %c2_i64 = arith.constant 2 : i64
      %50 = iree_tensor_ext.dispatch.tensor.load %arg3, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<12x32xf32>> -> tensor<12x32xf32>
      %51 = tensor.empty() : tensor<12xf32>
      %52 = linalg.fill ins(%cst_9 : f32) outs(%51 : tensor<12xf32>) -> tensor<12xf32>
      %53 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%50 : tensor<12x32xf32>) outs(%52 : tensor<12xf32>) {
      ^bb0(%in: f32, %out: f32):
        %56 = math.fpowi %in, %c2_i64 : f32, i64
        %57 = arith.addf %56, %out : f32
        linalg.yield %57 : f32
      } -> tensor<12xf32>
      %54 = tensor.empty() : tensor<12x32xf32>
      %55 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%cst_12, %50, %53 : tensor<32xf32>, tensor<12x32xf32>, tensor<12xf32>) outs(%54 : tensor<12x32xf32>) {
      ^bb0(%in: f32, %in_13: f32, %in_14: f32, %out: f32):
        %56 = arith.divf %in_14, %cst_10 : f32
        %57 = arith.addf %56, %cst_11 : f32
        %58 = math.rsqrt %57 : f32
        %59 = arith.mulf %in_13, %58 : f32
        %60 = arith.mulf %in, %59 : f32
        linalg.yield %60 : f32
      } -> tensor<12x32xf32>
      iree_tensor_ext.dispatch.tensor.store %55, %arg4, offsets = [0, 0], sizes = [12, 32], strides = [1, 1] : tensor<12x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<12x32xf32>>
      flow.return
    } count() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    %47 = flow.tensor.reshape %46 : tensor<12x32xf32> -> tensor<2x6x32xf32>
    %48 = hal.tensor.barrier join(%47 : tensor<2x6x32xf32>) => %arg2 : !hal.fence
    %49 = hal.tensor.export %48 : tensor<2x6x32xf32> -> !hal.buffer_view
    util.return %49 : !hal.buffer_view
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
