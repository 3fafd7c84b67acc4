module @jit_f attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<2x1x16xf32>, %arg1: tensor<16x16xf32>, %arg2: tensor<16x8xf32>, %arg3: tensor<16x8xf32>, %arg4: tensor<2x6x2x4xf32>, %arg5: tensor<2x6x2x4xf32>, %arg6: tensor<i32>) -> (tensor<2x1x4x4xf32> {jax.result_info = "result[0]"}, tensor<2x6x2x4xf32> {jax.result_info = "result[1]"}, tensor<2x6x2x4xf32> {jax.result_info = "result[2]"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x1x16xf32>, tensor<16x16xf32>) -> tensor<2x1x16xf32>
    %1 = stablehlo.reshape %0 : (tensor<2x1x16xf32>) -> tensor<2x1x4x4xf32>
    %2 = stablehlo.dot_general %arg0, %arg2, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x1x16xf32>, tensor<16x8xf32>) -> tensor<2x1x8xf32>
    %3 = stablehlo.reshape %2 : (tensor<2x1x8xf32>) -> tensor<2x1x2x4xf32>
    %4 = stablehlo.dot_general %arg0, %arg3, contracting_dims = [2] x [0], precision = [DEFAULT, DEFAULT] : (tensor<2x1x16xf32>, tensor<16x8xf32>) -> tensor<2x1x8xf32>
    %5 = stablehlo.reshape %4 : (tensor<2x1x8xf32>) -> tensor<2x1x2x4xf32>
    %6 = stablehlo.reshape %3 : (tensor<2x1x2x4xf32>) -> tensor<2x2x4xf32>
    %c = stablehlo.constant dense<0> : tensor<i32>
    %7 = stablehlo.compare LT, %arg6, %c, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_0 = stablehlo.constant dense<6> : tensor<i32>
    %8 = stablehlo.add %arg6, %c_0 : tensor<i32>
    %9 = stablehlo.select %7, %8, %arg6 : tensor<i1>, tensor<i32>
    %10 = stablehlo.broadcast_in_dim %9, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %11 = "stablehlo.scatter"(%arg4, %10, %6) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0, 1, 2], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = true}> ({
    ^bb0(%arg7: tensor<f32>, %arg8: tensor<f32>):
      stablehlo.return %arg8 : tensor<f32>
    }) : (tensor<2x6x2x4xf32>, tensor<1xi32>, tensor<2x2x4xf32>) -> tensor<2x6x2x4xf32>
    %12 = stablehlo.reshape %5 : (tensor<2x1x2x4xf32>) -> tensor<2x2x4xf32>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %13 = stablehlo.compare LT, %arg6, %c_1, SIGNED : (tensor<i32>, tensor<i32>) -> tensor<i1>
    %c_2 = stablehlo.constant dense<6> : tensor<i32>
    %14 = stablehlo.add %arg6, %c_2 : tensor<i32>
    %15 = stablehlo.select %13, %14, %arg6 : tensor<i1>, tensor<i32>
    %16 = stablehlo.broadcast_in_dim %15, dims = [] : (tensor<i32>) -> tensor<1xi32>
    %17 = "stablehlo.scatter"(%arg5, %16, %12) <{indices_are_sorted = true, scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0, 1, 2], inserted_window_dims = [1], scatter_dims_to_operand_dims = [1]>, unique_indices = true}> ({
    ^bb0(%arg7: tensor<f32>, %arg8: tensor<f32>):
      stablehlo.return %arg8 : tensor<f32>
    }) : (tensor<2x6x2x4xf32>, tensor<1xi32>, tensor<2x2x4xf32>) -> tensor<2x6x2x4xf32>
    %18 = stablehlo.broadcast_in_dim %11, dims = [0, 1, 2, 4] : (tensor<2x6x2x4xf32>) -> tensor<2x6x2x2x4xf32>
    %19 = stablehlo.reshape %18 : (tensor<2x6x2x2x4xf32>) -> tensor<2x6x4x4xf32>
    %20 = stablehlo.broadcast_in_dim %17, dims = [0, 1, 2, 4] : (tensor<2x6x2x4xf32>) -> tensor<2x6x2x2x4xf32>
    %21 = stablehlo.reshape %20 : (tensor<2x6x2x2x4xf32>) -> tensor<2x6x4x4xf32>
    %22 = stablehlo.dot_general %1, %19, batching_dims = [0, 2] x [0, 2], contracting_dims = [3] x [3], precision = [DEFAULT, DEFAULT] : (tensor<2x1x4x4xf32>, tensor<2x6x4x4xf32>) -> tensor<2x4x1x6xf32>
    %cst = stablehlo.constant dense<5.000000e-01> : tensor<f32>
    %23 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<2x4x1x6xf32>
    %24 = stablehlo.multiply %22, %23 : tensor<2x4x1x6xf32>
    %cst_3 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %25 = stablehlo.reduce(%24 init: %cst_3) applies stablehlo.maximum across dimensions = [3] : (tensor<2x4x1x6xf32>, tensor<f32>) -> tensor<2x4x1xf32>
    %cst_4 = stablehlo.constant dense<0xFF800000> : tensor<f32>
    %26 = stablehlo.broadcast_in_dim %cst_4, dims = [] : (tensor<f32>) -> tensor<2x4x1xf32>
    %27 = stablehlo.maximum %26, %25 : tensor<2x4x1xf32>
    %28 = stablehlo.broadcast_in_dim %27, dims = [0, 1, 2] : (tensor<2x4x1xf32>) -> tensor<2x4x1x1xf32>
    %29 = stablehlo.broadcast_in_dim %28, dims = [0, 1, 2, 3] : (tensor<2x4x1x1xf32>) -> tensor<2x4x1x6xf32>
    %30 = stablehlo.subtract %24, %29 : tensor<2x4x1x6xf32>
    %31 = stablehlo.exponential %30 : tensor<2x4x1x6xf32>
    %cst_5 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %32 = stablehlo.reduce(%31 init: %cst_5) applies stablehlo.add across dimensions = [3] : (tensor<2x4x1x6xf32>, tensor<f32>) -> tensor<2x4x1xf32>
    %33 = stablehlo.broadcast_in_dim %32, dims = [0, 1, 2] : (tensor<2x4x1xf32>) -> tensor<2x4x1x1xf32>
    %34 = stablehlo.broadcast_in_dim %33, dims = [0, 1, 2, 3] : (tensor<2x4x1x1xf32>) -> tensor<2x4x1x6xf32>
    %35 = stablehlo.divide %31, %34 : tensor<2x4x1x6xf32>
    %36 = stablehlo.dot_general %21, %35, batching_dims = [0, 2] x [0, 1], contracting_dims = [1] x [3], precision = [DEFAULT, DEFAULT] : (tensor<2x6x4x4xf32>, tensor<2x4x1x6xf32>) -> tensor<2x4x4x1xf32>
    %37 = stablehlo.transpose %36, dims = [0, 3, 1, 2] : (tensor<2x4x4x1xf32>) -> tensor<2x1x4x4xf32>
    return %37, %11, %17 : tensor<2x1x4x4xf32>, tensor<2x6x2x4xf32>, tensor<2x6x2x4xf32>
  }
}
