module @jit_f attributes {stream.affinity.default = #hal.device.affinity<@__device_0>} {
  util.global private @__device_0 = #hal.device.target<"local", [#hal.executable.target<"llvm-cpu", "embedded-elf-x86_64">]> : !hal.device
  util.global private @__hoisted_tensor_4xf32_0 {stream.affinity.default = #hal.device.affinity<@__device_0>} = dense<[1.000000e+00, 0.099999994, 0.00999999977, 9.99999931E-4]> : tensor<4xf32>
  flow.executable private @main_dispatch_0 {
    flow.executable.export public @main_dispatch_0_reduction_2x32_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_0_reduction_2x32_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x32xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %cst_0 = arith.constant 3.200000e+01 : f32
        %cst_1 = arith.constant 1.000000e+00 : f32
        %cst_2 = arith.constant 9.99999997E-7 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>> -> tensor<2x32xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0], sizes = [32], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32xf32>> -> tensor<32xf32>
        %2 = tensor.empty() : tensor<2x32xf32>
        %3 = tensor.empty() : tensor<2xf32>
        %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<2xf32>) -> tensor<2xf32>
        %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]} ins(%0 : tensor<2x32xf32>) outs(%4 : tensor<2xf32>) {
        ^bb0(%in: f32, %out: f32):
          %7 = arith.mulf %in, %in : f32
          %8 = arith.addf %out, %7 : f32
          linalg.yield %8 : f32
        } -> tensor<2xf32>
        %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%0, %5, %1 : tensor<2x32xf32>, tensor<2xf32>, tensor<32xf32>) outs(%2 : tensor<2x32xf32>) {
        ^bb0(%in: f32, %in_3: f32, %in_4: f32, %out: f32):
          %7 = arith.divf %in_3, %cst_0 : f32
          %8 = arith.addf %in_4, %cst_1 : f32
          %9 = arith.addf %7, %cst_2 : f32
          %10 = math.rsqrt %9 : f32
          %11 = arith.mulf %in, %10 : f32
          %12 = arith.mulf %11, %8 : f32
          linalg.yield %12 : f32
        } -> tensor<2x32xf32>
        iree_tensor_ext.dispatch.tensor.store %6, %arg2, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : tensor<2x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x32xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_1 {
    flow.executable.export public @main_dispatch_1_matmul_2x32x32_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_1_matmul_2x32x32_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x32xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>> -> tensor<2x32xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0], sizes = [32, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>> -> tensor<32x32xf32>
        %2 = tensor.empty() : tensor<2x32xf32>
        %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<2x32xf32>) -> tensor<2x32xf32>
        %4 = linalg.matmul ins(%0, %1 : tensor<2x32xf32>, tensor<32x32xf32>) outs(%3 : tensor<2x32xf32>) -> tensor<2x32xf32>
        iree_tensor_ext.dispatch.tensor.store %4, %arg2, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : tensor<2x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x32xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_2 {
    flow.executable.export public @main_dispatch_2_matmul_2x16x32_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_2_matmul_2x16x32_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x16xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x16xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>> -> tensor<2x32xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0], sizes = [32, 16], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x16xf32>> -> tensor<32x16xf32>
        %2 = tensor.empty() : tensor<2x16xf32>
        %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<2x16xf32>) -> tensor<2x16xf32>
        %4 = linalg.matmul ins(%0, %1 : tensor<2x32xf32>, tensor<32x16xf32>) outs(%3 : tensor<2x16xf32>) -> tensor<2x16xf32>
        iree_tensor_ext.dispatch.tensor.store %4, %arg2, offsets = [0, 0], sizes = [2, 16], strides = [1, 1] : tensor<2x16xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x16xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_4 {
    flow.executable.export public @main_dispatch_4_elementwise_4_i32xf32xf32xf32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_4_elementwise_4_i32xf32xf32xf32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<i32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [], sizes = [], strides = [] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<i32>> -> tensor<i32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %2 = tensor.empty() : tensor<4xf32>
        %3:2 = linalg.generic {indexing_maps = [affine_map<(d0) -> ()>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%0, %1 : tensor<i32>, tensor<4xf32>) outs(%2, %2 : tensor<4xf32>, tensor<4xf32>) {
        ^bb0(%in: i32, %in_0: f32, %out: f32, %out_1: f32):
          %4 = arith.sitofp %in : i32 to f32
          %5 = arith.mulf %4, %in_0 : f32
          %6 = math.cos %5 : f32
          %7 = math.sin %5 : f32
          linalg.yield %6, %7 : f32, f32
        } -> (tensor<4xf32>, tensor<4xf32>)
        iree_tensor_ext.dispatch.tensor.store %3#0, %arg2, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        iree_tensor_ext.dispatch.tensor.store %3#1, %arg3, offsets = [0], sizes = [4], strides = [1] : tensor<4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_5 {
    flow.executable.export public @main_dispatch_5_elementwise_2x4x4_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_5_elementwise_2x4x4_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x4x8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x4xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %2 = tensor.empty() : tensor<2x4x4xf32>
        %3 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 1], sizes = [2, 1, 4, 4], strides = [1, 1, 1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x4x8xf32>> -> tensor<2x4x4xf32>
        %4 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 0], sizes = [2, 1, 4, 4], strides = [1, 1, 1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x4x8xf32>> -> tensor<2x4x4xf32>
        %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4, %0, %3, %1 : tensor<2x4x4xf32>, tensor<4xf32>, tensor<2x4x4xf32>, tensor<4xf32>) outs(%2 : tensor<2x4x4xf32>) {
        ^bb0(%in: f32, %in_0: f32, %in_1: f32, %in_2: f32, %out: f32):
          %6 = arith.mulf %in_1, %in_2 : f32
          %7 = arith.mulf %in, %in_0 : f32
          %8 = arith.subf %7, %6 : f32
          linalg.yield %8 : f32
        } -> tensor<2x4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %5, %arg3, offsets = [0, 0, 0], sizes = [2, 4, 4], strides = [1, 1, 1] : tensor<2x4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x4xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_6 {
    flow.executable.export public @main_dispatch_6_elementwise_2x4x4_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_6_elementwise_2x4x4_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x4x8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x4xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %2 = tensor.empty() : tensor<2x4x4xf32>
        %3 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 0], sizes = [2, 1, 4, 4], strides = [1, 1, 1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x4x8xf32>> -> tensor<2x4x4xf32>
        %4 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 1], sizes = [2, 1, 4, 4], strides = [1, 1, 1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x4x8xf32>> -> tensor<2x4x4xf32>
        %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4, %0, %3, %1 : tensor<2x4x4xf32>, tensor<4xf32>, tensor<2x4x4xf32>, tensor<4xf32>) outs(%2 : tensor<2x4x4xf32>) {
        ^bb0(%in: f32, %in_0: f32, %in_1: f32, %in_2: f32, %out: f32):
          %6 = arith.mulf %in_1, %in_2 : f32
          %7 = arith.mulf %in, %in_0 : f32
          %8 = arith.addf %7, %6 : f32
          linalg.yield %8 : f32
        } -> tensor<2x4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %5, %arg3, offsets = [0, 0, 0], sizes = [2, 4, 4], strides = [1, 1, 1] : tensor<2x4x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x4x4xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_7 {
    flow.executable.export public @main_dispatch_7_slow_memcpy workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_7_slow_memcpy(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x1x4x4x2xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [2, 4, 4], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x4xf32>> -> tensor<2x4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %0, %arg1, offsets = [0, 0, 0, 0, 0], sizes = [2, 1, 4, 4, 1], strides = [1, 1, 1, 1, 1] : tensor<2x4x4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x1x4x4x2xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_8 {
    flow.executable.export public @main_dispatch_8_slow_memcpy workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_8_slow_memcpy(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x1x4x4x2xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [2, 4, 4], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x4x4xf32>> -> tensor<2x4x4xf32>
        iree_tensor_ext.dispatch.tensor.store %0, %arg1, offsets = [0, 0, 0, 0, 1], sizes = [2, 1, 4, 4, 1], strides = [1, 1, 1, 1, 1] : tensor<2x4x4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x1x4x4x2xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_9 {
    flow.executable.export public @main_dispatch_9_elementwise_2x2x4_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_9_elementwise_2x2x4_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x2x8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x4xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %2 = tensor.empty() : tensor<2x2x4xf32>
        %3 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 1], sizes = [2, 1, 2, 4], strides = [1, 1, 1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x2x8xf32>> -> tensor<2x2x4xf32>
        %4 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 0], sizes = [2, 1, 2, 4], strides = [1, 1, 1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x2x8xf32>> -> tensor<2x2x4xf32>
        %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4, %0, %3, %1 : tensor<2x2x4xf32>, tensor<4xf32>, tensor<2x2x4xf32>, tensor<4xf32>) outs(%2 : tensor<2x2x4xf32>) {
        ^bb0(%in: f32, %in_0: f32, %in_1: f32, %in_2: f32, %out: f32):
          %6 = arith.mulf %in_1, %in_2 : f32
          %7 = arith.mulf %in, %in_0 : f32
          %8 = arith.subf %7, %6 : f32
          linalg.yield %8 : f32
        } -> tensor<2x2x4xf32>
        iree_tensor_ext.dispatch.tensor.store %5, %arg3, offsets = [0, 0, 0], sizes = [2, 2, 4], strides = [1, 1, 1] : tensor<2x2x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x4xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_10 {
    flow.executable.export public @main_dispatch_10_elementwise_2x2x4_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_10_elementwise_2x2x4_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x2x8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x4xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0], sizes = [4], strides = [1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4xf32>> -> tensor<4xf32>
        %2 = tensor.empty() : tensor<2x2x4xf32>
        %3 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 0], sizes = [2, 1, 2, 4], strides = [1, 1, 1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x2x8xf32>> -> tensor<2x2x4xf32>
        %4 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 1], sizes = [2, 1, 2, 4], strides = [1, 1, 1, 2] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x1x2x8xf32>> -> tensor<2x2x4xf32>
        %5 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d2)>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%4, %0, %3, %1 : tensor<2x2x4xf32>, tensor<4xf32>, tensor<2x2x4xf32>, tensor<4xf32>) outs(%2 : tensor<2x2x4xf32>) {
        ^bb0(%in: f32, %in_0: f32, %in_1: f32, %in_2: f32, %out: f32):
          %6 = arith.mulf %in_1, %in_2 : f32
          %7 = arith.mulf %in, %in_0 : f32
          %8 = arith.addf %7, %6 : f32
          linalg.yield %8 : f32
        } -> tensor<2x2x4xf32>
        iree_tensor_ext.dispatch.tensor.store %5, %arg3, offsets = [0, 0, 0], sizes = [2, 2, 4], strides = [1, 1, 1] : tensor<2x2x4xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x4xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_11 {
    flow.executable.export public @main_dispatch_11_slow_memcpy workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_11_slow_memcpy(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x1x2x4x2xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [2, 2, 4], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x4xf32>> -> tensor<2x2x4xf32>
        iree_tensor_ext.dispatch.tensor.store %0, %arg1, offsets = [0, 0, 0, 0, 0], sizes = [2, 1, 2, 4, 1], strides = [1, 1, 1, 1, 1] : tensor<2x2x4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x1x2x4x2xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_12 {
    flow.executable.export public @main_dispatch_12_slow_memcpy workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_12_slow_memcpy(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x4xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x1x2x4x2xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [2, 2, 4], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x4xf32>> -> tensor<2x2x4xf32>
        iree_tensor_ext.dispatch.tensor.store %0, %arg1, offsets = [0, 0, 0, 0, 1], sizes = [2, 1, 2, 4, 1], strides = [1, 1, 1, 1, 1] : tensor<2x2x4xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x1x2x4x2xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_13 {
    flow.executable.export public @main_dispatch_13_elementwise workgroups() -> (index, index, index) {
      %c1 = arith.constant 1 : index
      flow.return %c1, %c1, %c1 : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_13_elementwise(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<i32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<i32>>) {
        %c16_i32 = arith.constant 16 : i32
        %c0_i32 = arith.constant 0 : i32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [], sizes = [], strides = [] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<i32>> -> tensor<i32>
        %1 = tensor.empty() : tensor<i32>
        %2 = linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []} ins(%0 : tensor<i32>) outs(%1 : tensor<i32>) {
        ^bb0(%in: i32, %out: i32):
          %3 = arith.addi %in, %c16_i32 : i32
          %4 = arith.cmpi slt, %in, %c0_i32 : i32
          %5 = arith.select %4, %3, %in : i32
          linalg.yield %5 : i32
        } -> tensor<i32>
        iree_tensor_ext.dispatch.tensor.store %2, %arg1, offsets = [], sizes = [], strides = [] : tensor<i32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<i32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_14 {
    flow.executable.export public @main_dispatch_14_slow_memcpy workgroups(%arg0: index) -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice(%arg0)
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_14_slow_memcpy(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x16x2x8xf32>>, %arg2: index) {
        %0 = iree_tensor_ext.dispatch.workload.ordinal %arg2, 0 : index
        %1 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [2, 2, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x8xf32>> -> tensor<2x2x8xf32>
        iree_tensor_ext.dispatch.tensor.store %1, %arg1, offsets = [0, %0, 0, 0], sizes = [2, 1, 2, 8], strides = [1, 1, 1, 1] : tensor<2x2x8xf32> -> !iree_tensor_ext.dispatch.tensor<readwrite:tensor<2x16x2x8xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_16 {
    flow.executable.export public @main_dispatch_16_transpose_2x16x2x8_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_16_transpose_2x16x2x8_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x16x2x8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x16x8xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 0], sizes = [2, 16, 2, 8], strides = [1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x16x2x8xf32>> -> tensor<2x16x2x8xf32>
        %1 = tensor.empty() : tensor<2x2x16x8xf32>
        %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d2, d1, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%0 : tensor<2x16x2x8xf32>) outs(%1 : tensor<2x2x16x8xf32>) {
        ^bb0(%in: f32, %out: f32):
          linalg.yield %in : f32
        } -> tensor<2x2x16x8xf32>
        iree_tensor_ext.dispatch.tensor.store %2, %arg1, offsets = [0, 0, 0, 0], sizes = [2, 2, 16, 8], strides = [1, 1, 1, 1] : tensor<2x2x16x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x16x8xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_17 {
    flow.executable.export public @main_dispatch_17_transpose_4x2x8_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_17_transpose_4x2x8_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x2x8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x8x2xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [4, 2, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x2x8xf32>> -> tensor<4x2x8xf32>
        %1 = tensor.empty() : tensor<4x8x2xf32>
        %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2, d1)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%0 : tensor<4x2x8xf32>) outs(%1 : tensor<4x8x2xf32>) {
        ^bb0(%in: f32, %out: f32):
          linalg.yield %in : f32
        } -> tensor<4x8x2xf32>
        iree_tensor_ext.dispatch.tensor.store %2, %arg1, offsets = [0, 0, 0], sizes = [4, 8, 2], strides = [1, 1, 1] : tensor<4x8x2xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x8x2xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_18 {
    flow.executable.export public @main_dispatch_18_batch_matmul_4x16x2x8_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_18_batch_matmul_4x16x2x8_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x16x8xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x8x2xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<i32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x2x16xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %cst_0 = arith.constant 0.353553385 : f32
        %cst_1 = arith.constant -1.000000e+09 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [4, 16, 8], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x16x8xf32>> -> tensor<4x16x8xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0, 0], sizes = [4, 8, 2], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x8x2xf32>> -> tensor<4x8x2xf32>
        %2 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [], sizes = [], strides = [] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<i32>> -> tensor<i32>
        %3 = tensor.empty() : tensor<4x2x16xf32>
        %4 = tensor.empty() : tensor<4x16x2xf32>
        %5 = linalg.fill ins(%cst : f32) outs(%4 : tensor<4x16x2xf32>) -> tensor<4x16x2xf32>
        %6 = linalg.batch_matmul ins(%0, %1 : tensor<4x16x8xf32>, tensor<4x8x2xf32>) outs(%5 : tensor<4x16x2xf32>) -> tensor<4x16x2xf32>
        %7 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> ()>, affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2, d1)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%2, %6 : tensor<i32>, tensor<4x16x2xf32>) outs(%3 : tensor<4x2x16xf32>) {
        ^bb0(%in: i32, %in_2: f32, %out: f32):
          %8 = linalg.index 1 : index
          %9 = arith.mulf %in_2, %cst_0 : f32
          %10 = arith.index_cast %8 : index to i32
          %11 = arith.cmpi sle, %10, %in : i32
          %12 = arith.select %11, %9, %cst_1 : f32
          linalg.yield %12 : f32
        } -> tensor<4x2x16xf32>
        iree_tensor_ext.dispatch.tensor.store %7, %arg3, offsets = [0, 0, 0], sizes = [4, 2, 16], strides = [1, 1, 1] : tensor<4x2x16xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x2x16xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_19 {
    flow.executable.export public @main_dispatch_19_softmax_2x2x2x1x16xf32_generic workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_19_softmax_2x2x2x1x16xf32_generic(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x2x1x16xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x16x2x1xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0, 0, 0], sizes = [2, 2, 2, 1, 16], strides = [1, 1, 1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x2x2x1x16xf32>> -> tensor<2x2x2x1x16xf32>
        %1 = tensor.empty() : tensor<2x2x16x2x1xf32>
        %2 = tensor.empty() : tensor<2x2x2x1x16xf32>
        %3 = linalg.softmax dimension(4) ins(%0 : tensor<2x2x2x1x16xf32>) outs(%2 : tensor<2x2x2x1x16xf32>) -> tensor<2x2x2x1x16xf32>
        %4 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>, affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d4, d2, d3)>], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%3 : tensor<2x2x2x1x16xf32>) outs(%1 : tensor<2x2x16x2x1xf32>) {
        ^bb0(%in: f32, %out: f32):
          linalg.yield %in : f32
        } -> tensor<2x2x16x2x1xf32>
        iree_tensor_ext.dispatch.tensor.store %4, %arg1, offsets = [0, 0, 0, 0, 0], sizes = [2, 2, 16, 2, 1], strides = [1, 1, 1, 1, 1] : tensor<2x2x16x2x1xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x2x16x2x1xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_20 {
    flow.executable.export public @main_dispatch_20_transpose_2x16x16_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_20_transpose_2x16x16_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x16x16xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x16x16xf32>>) {
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [2, 16, 16], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x16x16xf32>> -> tensor<2x16x16xf32>
        %1 = tensor.empty() : tensor<2x16x16xf32>
        %2 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2, d1)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%0 : tensor<2x16x16xf32>) outs(%1 : tensor<2x16x16xf32>) {
        ^bb0(%in: f32, %out: f32):
          linalg.yield %in : f32
        } -> tensor<2x16x16xf32>
        iree_tensor_ext.dispatch.tensor.store %2, %arg1, offsets = [0, 0, 0], sizes = [2, 16, 16], strides = [1, 1, 1] : tensor<2x16x16xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x16x16xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_21 {
    flow.executable.export public @main_dispatch_21_batch_matmul_4x8x2x16_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_21_batch_matmul_4x8x2x16_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x8x16xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x16x2xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x2x8xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0, 0], sizes = [4, 8, 16], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x8x16xf32>> -> tensor<4x8x16xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0, 0], sizes = [4, 16, 2], strides = [1, 1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x16x2xf32>> -> tensor<4x16x2xf32>
        %2 = tensor.empty() : tensor<4x2x8xf32>
        %3 = tensor.empty() : tensor<4x8x2xf32>
        %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<4x8x2xf32>) -> tensor<4x8x2xf32>
        %5 = linalg.batch_matmul ins(%0, %1 : tensor<4x8x16xf32>, tensor<4x16x2xf32>) outs(%4 : tensor<4x8x2xf32>) -> tensor<4x8x2xf32>
        %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d1, d2)>, affine_map<(d0, d1, d2) -> (d0, d2, d1)>], iterator_types = ["parallel", "parallel", "parallel"]} ins(%5 : tensor<4x8x2xf32>) outs(%2 : tensor<4x2x8xf32>) {
        ^bb0(%in: f32, %out: f32):
          linalg.yield %in : f32
        } -> tensor<4x2x8xf32>
        iree_tensor_ext.dispatch.tensor.store %6, %arg2, offsets = [0, 0, 0], sizes = [4, 2, 8], strides = [1, 1, 1] : tensor<4x2x8xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x2x8xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_22 {
    flow.executable.export public @main_dispatch_22_matmul_2x32x32_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_22_matmul_2x32x32_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x32xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>> -> tensor<2x32xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0], sizes = [32, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x32xf32>> -> tensor<32x32xf32>
        %2 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>> -> tensor<2x32xf32>
        %3 = tensor.empty() : tensor<2x32xf32>
        %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<2x32xf32>) -> tensor<2x32xf32>
        %5 = linalg.matmul ins(%0, %1 : tensor<2x32xf32>, tensor<32x32xf32>) outs(%4 : tensor<2x32xf32>) -> tensor<2x32xf32>
        %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2, %5 : tensor<2x32xf32>, tensor<2x32xf32>) outs(%3 : tensor<2x32xf32>) {
        ^bb0(%in: f32, %in_0: f32, %out: f32):
          %7 = arith.addf %in, %in_0 : f32
          linalg.yield %7 : f32
        } -> tensor<2x32xf32>
        iree_tensor_ext.dispatch.tensor.store %6, %arg3, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : tensor<2x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x32xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_24 {
    flow.executable.export public @main_dispatch_24_matmul_2x96x32_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_24_matmul_2x96x32_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x96xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x96xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>> -> tensor<2x32xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0], sizes = [32, 96], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x96xf32>> -> tensor<32x96xf32>
        %2 = tensor.empty() : tensor<2x96xf32>
        %3 = linalg.fill ins(%cst : f32) outs(%2 : tensor<2x96xf32>) -> tensor<2x96xf32>
        %4 = linalg.matmul ins(%0, %1 : tensor<2x32xf32>, tensor<32x96xf32>) outs(%3 : tensor<2x96xf32>) -> tensor<2x96xf32>
        iree_tensor_ext.dispatch.tensor.store %4, %arg2, offsets = [0, 0], sizes = [2, 96], strides = [1, 1] : tensor<2x96xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x96xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_25 {
    flow.executable.export public @main_dispatch_25_matmul_2x96x32_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_25_matmul_2x96x32_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x96xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x96xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x96xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %cst_0 = arith.constant 1.000000e+00 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>> -> tensor<2x32xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0], sizes = [32, 96], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<32x96xf32>> -> tensor<32x96xf32>
        %2 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0, 0], sizes = [2, 96], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x96xf32>> -> tensor<2x96xf32>
        %3 = tensor.empty() : tensor<2x96xf32>
        %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<2x96xf32>) -> tensor<2x96xf32>
        %5 = linalg.matmul ins(%0, %1 : tensor<2x32xf32>, tensor<32x96xf32>) outs(%4 : tensor<2x96xf32>) -> tensor<2x96xf32>
        %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%5, %2 : tensor<2x96xf32>, tensor<2x96xf32>) outs(%3 : tensor<2x96xf32>) {
        ^bb0(%in: f32, %in_1: f32, %out: f32):
          %7 = arith.negf %in : f32
          %8 = math.exp %7 : f32
          %9 = arith.addf %8, %cst_0 : f32
          %10 = arith.divf %cst_0, %9 : f32
          %11 = arith.mulf %in, %10 : f32
          %12 = arith.mulf %11, %in_1 : f32
          linalg.yield %12 : f32
        } -> tensor<2x96xf32>
        iree_tensor_ext.dispatch.tensor.store %6, %arg3, offsets = [0, 0], sizes = [2, 96], strides = [1, 1] : tensor<2x96xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x96xf32>>
        return
      }
    }
  }
  flow.executable private @main_dispatch_26 {
    flow.executable.export public @main_dispatch_26_matmul_2x32x96_f32 workgroups() -> (index, index, index) {
      %x, %y, %z = iree_tensor_ext.dispatch.workgroup_count_from_slice()
      flow.return %x, %y, %z : index, index, index
    }
    builtin.module {
      func.func @main_dispatch_26_matmul_2x32x96_f32(%arg0: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x96xf32>>, %arg1: !iree_tensor_ext.dispatch.tensor<readonly:tensor<96x32xf32>>, %arg2: !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>>, %arg3: !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x32xf32>>) {
        %cst = arith.constant 0.000000e+00 : f32
        %0 = iree_tensor_ext.dispatch.tensor.load %arg0, offsets = [0, 0], sizes = [2, 96], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x96xf32>> -> tensor<2x96xf32>
        %1 = iree_tensor_ext.dispatch.tensor.load %arg1, offsets = [0, 0], sizes = [96, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<96x32xf32>> -> tensor<96x32xf32>
        %2 = iree_tensor_ext.dispatch.tensor.load %arg2, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : !iree_tensor_ext.dispatch.tensor<readonly:tensor<2x32xf32>> -> tensor<2x32xf32>
        %3 = tensor.empty() : tensor<2x32xf32>
        %4 = linalg.fill ins(%cst : f32) outs(%3 : tensor<2x32xf32>) -> tensor<2x32xf32>
        %5 = linalg.matmul ins(%0, %1 : tensor<2x96xf32>, tensor<96x32xf32>) outs(%4 : tensor<2x32xf32>) -> tensor<2x32xf32>
        %6 = linalg.generic {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]} ins(%2, %5 : tensor<2x32xf32>, tensor<2x32xf32>) outs(%3 : tensor<2x32xf32>) {
        ^bb0(%in: f32, %in_0: f32, %out: f32):
          %7 = arith.addf %in, %in_0 : f32
          linalg.yield %7 : f32
        } -> tensor<2x32xf32>
        iree_tensor_ext.dispatch.tensor.store %6, %arg3, offsets = [0, 0], sizes = [2, 32], strides = [1, 1] : tensor<2x32xf32> -> !iree_tensor_ext.dispatch.tensor<writeonly:tensor<2x32xf32>>
        return
      }
    }
  }
  util.func public @main(%arg0: !hal.buffer_view, %arg1: !hal.buffer_view, %arg2: !hal.buffer_view, %arg3: !hal.buffer_view, %arg4: !hal.buffer_view, %arg5: !hal.buffer_view, %arg6: !hal.buffer_view, %arg7: !hal.buffer_view, %arg8: !hal.buffer_view, %arg9: !hal.buffer_view, %arg10: !hal.buffer_view, %arg11: !hal.buffer_view, %arg12: !hal.buffer_view) -> !hal.buffer_view attributes {iree.abi.stub} {
    %c15 = arith.constant 15 : index
    %c0 = arith.constant 0 : index
    %__hoisted_tensor_4xf32_0 = util.global.load immutable @__hoisted_tensor_4xf32_0 : tensor<4xf32>
    %0 = hal.tensor.import %arg0 "input0" : !hal.buffer_view -> tensor<32x96xf32>
    %1 = hal.tensor.import %arg1 "input1" : !hal.buffer_view -> tensor<32x96xf32>
    %2 = hal.tensor.import %arg2 "input2" : !hal.buffer_view -> tensor<96x32xf32>
    %3 = hal.tensor.import %arg3 "input3" : !hal.buffer_view -> tensor<2x16x2x8xf32>
    %4 = hal.tensor.import %arg4 "input4" : !hal.buffer_view -> tensor<2x16x2x8xf32>
    %5 = hal.tensor.import %arg5 "input5" : !hal.buffer_view -> tensor<32xf32>
    %6 = hal.tensor.import %arg6 "input6" : !hal.buffer_view -> tensor<32xf32>
    %7 = hal.tensor.import %arg7 "input7" : !hal.buffer_view -> tensor<32x2x8xf32>
    %8 = hal.tensor.import %arg8 "input8" : !hal.buffer_view -> tensor<4x8x32xf32>
    %9 = hal.tensor.import %arg9 "input9" : !hal.buffer_view -> tensor<32x4x8xf32>
    %10 = hal.tensor.import %arg10 "input10" : !hal.buffer_view -> tensor<32x2x8xf32>
    %11 = hal.tensor.import %arg11 "input11" : !hal.buffer_view -> tensor<2x1x32xf32>
    %12 = hal.tensor.import %arg12 "input12" : !hal.buffer_view -> tensor<i32>
    %13 = flow.tensor.reshape %11 : tensor<2x1x32xf32> -> tensor<2x32xf32>
    %14 = flow.dispatch @main_dispatch_0::@main_dispatch_0_reduction_2x32_f32(%13, %5) : (tensor<2x32xf32>, tensor<32xf32>) -> tensor<2x32xf32>
    %15 = flow.tensor.reshape %9 : tensor<32x4x8xf32> -> tensor<32x32xf32>
    %16 = flow.dispatch @main_dispatch_1::@main_dispatch_1_matmul_2x32x32_f32(%14, %15) : (tensor<2x32xf32>, tensor<32x32xf32>) -> tensor<2x32xf32>
    %17 = flow.tensor.reshape %16 : tensor<2x32xf32> -> tensor<2x1x4x8xf32>
    %18 = flow.tensor.reshape %7 : tensor<32x2x8xf32> -> tensor<32x16xf32>
    %19 = flow.dispatch @main_dispatch_2::@main_dispatch_2_matmul_2x16x32_f32(%14, %18) : (tensor<2x32xf32>, tensor<32x16xf32>) -> tensor<2x16xf32>
    %20 = flow.tensor.reshape %19 : tensor<2x16xf32> -> tensor<2x1x2x8xf32>
    %21 = flow.tensor.reshape %10 : tensor<32x2x8xf32> -> tensor<32x16xf32>
    %22 = flow.dispatch @main_dispatch_2::@main_dispatch_2_matmul_2x16x32_f32(%14, %21) : (tensor<2x32xf32>, tensor<32x16xf32>) -> tensor<2x16xf32>
    %23:2 = flow.dispatch @main_dispatch_4::@main_dispatch_4_elementwise_4_i32xf32xf32xf32(%12, %__hoisted_tensor_4xf32_0) : (tensor<i32>, tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>)
    %24 = flow.dispatch @main_dispatch_5::@main_dispatch_5_elementwise_2x4x4_f32(%17, %23#0, %23#1) : (tensor<2x1x4x8xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<2x4x4xf32>
    %25 = flow.dispatch @main_dispatch_6::@main_dispatch_6_elementwise_2x4x4_f32(%17, %23#0, %23#1) : (tensor<2x1x4x8xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<2x4x4xf32>
    %26 = flow.tensor.empty : tensor<2x1x4x4x2xf32>
    %27 = flow.dispatch @main_dispatch_7::@main_dispatch_7_slow_memcpy(%24, %26) : (tensor<2x4x4xf32>, tensor<2x1x4x4x2xf32>) -> %26
    %28 = flow.dispatch @main_dispatch_8::@main_dispatch_8_slow_memcpy(%25, %27) : (tensor<2x4x4xf32>, tensor<2x1x4x4x2xf32>) -> %27
    %29 = flow.dispatch @main_dispatch_9::@main_dispatch_9_elementwise_2x2x4_f32(%20, %23#0, %23#1) : (tensor<2x1x2x8xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<2x2x4xf32>
    %30 = flow.dispatch @main_dispatch_10::@main_dispatch_10_elementwise_2x2x4_f32(%20, %23#0, %23#1) : (tensor<2x1x2x8xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<2x2x4xf32>
    %31 = flow.tensor.empty : tensor<2x1x2x4x2xf32>
    %32 = flow.dispatch @main_dispatch_11::@main_dispatch_11_slow_memcpy(%29, %31) : (tensor<2x2x4xf32>, tensor<2x1x2x4x2xf32>) -> %31
    %33 = flow.dispatch @main_dispatch_12::@main_dispatch_12_slow_memcpy(%30, %32) : (tensor<2x2x4xf32>, tensor<2x1x2x4x2xf32>) -> %32
    %34 = flow.dispatch @main_dispatch_13::@main_dispatch_13_elementwise(%12) : (tensor<i32>) -> tensor<i32>
    %35 = flow.tensor.load %34 : tensor<i32>
    %36 = arith.index_cast %35 : i32 to index
    %37 = arith.maxsi %36, %c0 : index
    %38 = arith.minui %37, %c15 : index
    %39 = flow.tensor.reshape %33 : tensor<2x1x2x4x2xf32> -> tensor<2x2x8xf32>
    %40 = flow.dispatch @main_dispatch_14::@main_dispatch_14_slow_memcpy[%38](%39, %3, %38) : (tensor<2x2x8xf32>, tensor<2x16x2x8xf32>, index) -> %3
    %41 = flow.tensor.reshape %22 : tensor<2x16xf32> -> tensor<2x2x8xf32>
    %42 = flow.dispatch @main_dispatch_14::@main_dispatch_14_slow_memcpy[%38](%41, %4, %38) : (tensor<2x2x8xf32>, tensor<2x16x2x8xf32>, index) -> %4
    %43 = flow.dispatch @main_dispatch_16::@main_dispatch_16_transpose_2x16x2x8_f32(%40) : (tensor<2x16x2x8xf32>) -> tensor<2x2x16x8xf32>
    %44 = flow.tensor.reshape %28 : tensor<2x1x4x4x2xf32> -> tensor<4x2x8xf32>
    %45 = flow.dispatch @main_dispatch_17::@main_dispatch_17_transpose_4x2x8_f32(%44) : (tensor<4x2x8xf32>) -> tensor<4x8x2xf32>
    %46 = flow.tensor.reshape %43 : tensor<2x2x16x8xf32> -> tensor<4x16x8xf32>
    %47 = flow.dispatch @main_dispatch_18::@main_dispatch_18_batch_matmul_4x16x2x8_f32(%46, %45, %12) : (tensor<4x16x8xf32>, tensor<4x8x2xf32>, tensor<i32>) -> tensor<4x2x16xf32>
    %48 = flow.tensor.reshape %47 : tensor<4x2x16xf32> -> tensor<2x2x2x1x16xf32>
    %49 = flow.dispatch @main_dispatch_19::@main_dispatch_19_softmax_2x2x2x1x16xf32_generic(%48) : (tensor<2x2x2x1x16xf32>) -> tensor<2x2x16x2x1xf32>
    %50 = flow.tensor.reshape %42 : tensor<2x16x2x8xf32> -> tensor<2x16x16xf32>
    %51 = flow.dispatch @main_dispatch_20::@main_dispatch_20_transpose_2x16x16_f32(%50) : (tensor<2x16x16xf32>) -> tensor<2x16x16xf32>
    %52 = flow.tensor.reshape %51 : tensor<2x16x16xf32> -> tensor<4x8x16xf32>
    %53 = flow.tensor.reshape %49 : tensor<2x2x16x2x1xf32> -> tensor<4x16x2xf32>
    %54 = flow.dispatch @main_dispatch_21::@main_dispatch_21_batch_matmul_4x8x2x16_f32(%52, %53) : (tensor<4x8x16xf32>, tensor<4x16x2xf32>) -> tensor<4x2x8xf32>
    %55 = flow.tensor.reshape %54 : tensor<4x2x8xf32> -> tensor<2x32xf32>
    %56 = flow.tensor.reshape %8 : tensor<4x8x32xf32> -> tensor<32x32xf32>
    %57 = flow.dispatch @main_dispatch_22::@main_dispatch_22_matmul_2x32x32_f32(%55, %56, %13) : (tensor<2x32xf32>, tensor<32x32xf32>, tensor<2x32xf32>) -> tensor<2x32xf32>
    %58 = flow.dispatch @main_dispatch_0::@main_dispatch_0_reduction_2x32_f32(%57, %6) : (tensor<2x32xf32>, tensor<32xf32>) -> tensor<2x32xf32>
    %59 = flow.dispatch @main_dispatch_24::@main_dispatch_24_matmul_2x96x32_f32(%58, %1) : (tensor<2x32xf32>, tensor<32x96xf32>) -> tensor<2x96xf32>
    %60 = flow.dispatch @main_dispatch_25::@main_dispatch_25_matmul_2x96x32_f32(%58, %0, %59) : (tensor<2x32xf32>, tensor<32x96xf32>, tensor<2x96xf32>) -> tensor<2x96xf32>
    %61 = flow.dispatch @main_dispatch_26::@main_dispatch_26_matmul_2x32x96_f32(%60, %2, %57) : (tensor<2x96xf32>, tensor<96x32xf32>, tensor<2x32xf32>) -> tensor<2x32xf32>
    %62 = flow.tensor.reshape %61 : tensor<2x32xf32> -> tensor<2x1x32xf32>
    %63 = hal.tensor.export %62 "output0" : tensor<2x1x32xf32> -> !hal.buffer_view
    util.return %63 : !hal.buffer_view
  }
}
