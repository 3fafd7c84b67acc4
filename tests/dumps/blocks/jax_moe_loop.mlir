module @jit_loop attributes {mhlo.num_partitions = 1 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg0: tensor<6x16xf32>, %arg1: tensor<16x4xf32>, %arg2: tensor<4x16x8xf32>, %arg3: tensor<4x8x16xf32>) -> (tensor<6x16xf32> {jax.result_info = "result"}) {
    %0 = stablehlo.dot_general %arg0, %arg1, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x16xf32>, tensor<16x4xf32>) -> tensor<6x4xf32>
    %1 = stablehlo.negate %0 : tensor<6x4xf32>
    %2 = stablehlo.exponential %1 : tensor<6x4xf32>
    %cst = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %3 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<6x4xf32>
    %4 = stablehlo.add %3, %2 : tensor<6x4xf32>
    %cst_0 = stablehlo.constant dense<1.000000e+00> : tensor<f32>
    %5 = stablehlo.broadcast_in_dim %cst_0, dims = [] : (tensor<f32>) -> tensor<6x4xf32>
    %6 = stablehlo.divide %5, %4 : tensor<6x4xf32>
    %values, %indices = chlo.top_k(%6, k = 2) : tensor<6x4xf32> -> (tensor<6x2xf32>, tensor<6x2xi32>)
    %c = stablehlo.constant dense<0> : tensor<i32>
    %7 = stablehlo.broadcast_in_dim %c, dims = [] : (tensor<i32>) -> tensor<6x2xi32>
    %8 = stablehlo.compare EQ, %indices, %7, SIGNED : (tensor<6x2xi32>, tensor<6x2xi32>) -> tensor<6x2xi1>
    %c_1 = stablehlo.constant dense<0> : tensor<i32>
    %9 = call @_where(%8, %values, %c_1) : (tensor<6x2xi1>, tensor<6x2xf32>, tensor<i32>) -> tensor<6x2xf32>
    %cst_2 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %10 = stablehlo.reduce(%9 init: %cst_2) applies stablehlo.add across dimensions = [1] : (tensor<6x2xf32>, tensor<f32>) -> tensor<6xf32>
    %11 = stablehlo.broadcast_in_dim %10, dims = [0] : (tensor<6xf32>) -> tensor<6x1xf32>
    %12 = stablehlo.slice %arg2 [0:1, 0:16, 0:8] : (tensor<4x16x8xf32>) -> tensor<1x16x8xf32>
    %13 = stablehlo.reshape %12 : (tensor<1x16x8xf32>) -> tensor<16x8xf32>
    %14 = stablehlo.dot_general %arg0, %13, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x16xf32>, tensor<16x8xf32>) -> tensor<6x8xf32>
    %15 = call @relu(%14) : (tensor<6x8xf32>) -> tensor<6x8xf32>
    %16 = stablehlo.slice %arg3 [0:1, 0:8, 0:16] : (tensor<4x8x16xf32>) -> tensor<1x8x16xf32>
    %17 = stablehlo.reshape %16 : (tensor<1x8x16xf32>) -> tensor<8x16xf32>
    %18 = stablehlo.dot_general %15, %17, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x8xf32>, tensor<8x16xf32>) -> tensor<6x16xf32>
    %19 = stablehlo.broadcast_in_dim %11, dims = [0, 1] : (tensor<6x1xf32>) -> tensor<6x16xf32>
    %20 = stablehlo.multiply %19, %18 : tensor<6x16xf32>
    %cst_3 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %21 = stablehlo.broadcast_in_dim %cst_3, dims = [] : (tensor<f32>) -> tensor<6x16xf32>
    %22 = stablehlo.add %21, %20 : tensor<6x16xf32>
    %c_4 = stablehlo.constant dense<1> : tensor<i32>
    %23 = stablehlo.broadcast_in_dim %c_4, dims = [] : (tensor<i32>) -> tensor<6x2xi32>
    %24 = stablehlo.compare EQ, %indices, %23, SIGNED : (tensor<6x2xi32>, tensor<6x2xi32>) -> tensor<6x2xi1>
    %c_5 = stablehlo.constant dense<0> : tensor<i32>
    %25 = call @_where(%24, %values, %c_5) : (tensor<6x2xi1>, tensor<6x2xf32>, tensor<i32>) -> tensor<6x2xf32>
    %cst_6 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %26 = stablehlo.reduce(%25 init: %cst_6) applies stablehlo.add across dimensions = [1] : (tensor<6x2xf32>, tensor<f32>) -> tensor<6xf32>
    %27 = stablehlo.broadcast_in_dim %26, dims = [0] : (tensor<6xf32>) -> tensor<6x1xf32>
    %28 = stablehlo.slice %arg2 [1:2, 0:16, 0:8] : (tensor<4x16x8xf32>) -> tensor<1x16x8xf32>
    %29 = stablehlo.reshape %28 : (tensor<1x16x8xf32>) -> tensor<16x8xf32>
    %30 = stablehlo.dot_general %arg0, %29, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x16xf32>, tensor<16x8xf32>) -> tensor<6x8xf32>
    %31 = call @relu(%30) : (tensor<6x8xf32>) -> tensor<6x8xf32>
    %32 = stablehlo.slice %arg3 [1:2, 0:8, 0:16] : (tensor<4x8x16xf32>) -> tensor<1x8x16xf32>
    %33 = stablehlo.reshape %32 : (tensor<1x8x16xf32>) -> tensor<8x16xf32>
    %34 = stablehlo.dot_general %31, %33, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x8xf32>, tensor<8x16xf32>) -> tensor<6x16xf32>
    %35 = stablehlo.broadcast_in_dim %27, dims = [0, 1] : (tensor<6x1xf32>) -> tensor<6x16xf32>
    %36 = stablehlo.multiply %35, %34 : tensor<6x16xf32>
    %37 = stablehlo.add %22, %36 : tensor<6x16xf32>
    %c_7 = stablehlo.constant dense<2> : tensor<i32>
    %38 = stablehlo.broadcast_in_dim %c_7, dims = [] : (tensor<i32>) -> tensor<6x2xi32>
    %39 = stablehlo.compare EQ, %indices, %38, SIGNED : (tensor<6x2xi32>, tensor<6x2xi32>) -> tensor<6x2xi1>
    %c_8 = stablehlo.constant dense<0> : tensor<i32>
    %40 = call @_where(%39, %values, %c_8) : (tensor<6x2xi1>, tensor<6x2xf32>, tensor<i32>) -> tensor<6x2xf32>
    %cst_9 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %41 = stablehlo.reduce(%40 init: %cst_9) applies stablehlo.add across dimensions = [1] : (tensor<6x2xf32>, tensor<f32>) -> tensor<6xf32>
    %42 = stablehlo.broadcast_in_dim %41, dims = [0] : (tensor<6xf32>) -> tensor<6x1xf32>
    %43 = stablehlo.slice %arg2 [2:3, 0:16, 0:8] : (tensor<4x16x8xf32>) -> tensor<1x16x8xf32>
    %44 = stablehlo.reshape %43 : (tensor<1x16x8xf32>) -> tensor<16x8xf32>
    %45 = stablehlo.dot_general %arg0, %44, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x16xf32>, tensor<16x8xf32>) -> tensor<6x8xf32>
    %46 = call @relu(%45) : (tensor<6x8xf32>) -> tensor<6x8xf32>
    %47 = stablehlo.slice %arg3 [2:3, 0:8, 0:16] : (tensor<4x8x16xf32>) -> tensor<1x8x16xf32>
    %48 = stablehlo.reshape %47 : (tensor<1x8x16xf32>) -> tensor<8x16xf32>
    %49 = stablehlo.dot_general %46, %48, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x8xf32>, tensor<8x16xf32>) -> tensor<6x16xf32>
    %50 = stablehlo.broadcast_in_dim %42, dims = [0, 1] : (tensor<6x1xf32>) -> tensor<6x16xf32>
    %51 = stablehlo.multiply %50, %49 : tensor<6x16xf32>
    %52 = stablehlo.add %37, %51 : tensor<6x16xf32>
    %c_10 = stablehlo.constant dense<3> : tensor<i32>
    %53 = stablehlo.broadcast_in_dim %c_10, dims = [] : (tensor<i32>) -> tensor<6x2xi32>
    %54 = stablehlo.compare EQ, %indices, %53, SIGNED : (tensor<6x2xi32>, tensor<6x2xi32>) -> tensor<6x2xi1>
    %c_11 = stablehlo.constant dense<0> : tensor<i32>
    %55 = call @_where(%54, %values, %c_11) : (tensor<6x2xi1>, tensor<6x2xf32>, tensor<i32>) -> tensor<6x2xf32>
    %cst_12 = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %56 = stablehlo.reduce(%55 init: %cst_12) applies stablehlo.add across dimensions = [1] : (tensor<6x2xf32>, tensor<f32>) -> tensor<6xf32>
    %57 = stablehlo.broadcast_in_dim %56, dims = [0] : (tensor<6xf32>) -> tensor<6x1xf32>
    %58 = stablehlo.slice %arg2 [3:4, 0:16, 0:8] : (tensor<4x16x8xf32>) -> tensor<1x16x8xf32>
    %59 = stablehlo.reshape %58 : (tensor<1x16x8xf32>) -> tensor<16x8xf32>
    %60 = stablehlo.dot_general %arg0, %59, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x16xf32>, tensor<16x8xf32>) -> tensor<6x8xf32>
    %61 = call @relu(%60) : (tensor<6x8xf32>) -> tensor<6x8xf32>
    %62 = stablehlo.slice %arg3 [3:4, 0:8, 0:16] : (tensor<4x8x16xf32>) -> tensor<1x8x16xf32>
    %63 = stablehlo.reshape %62 : (tensor<1x8x16xf32>) -> tensor<8x16xf32>
    %64 = stablehlo.dot_general %61, %63, contracting_dims = [1] x [0], precision = [DEFAULT, DEFAULT] : (tensor<6x8xf32>, tensor<8x16xf32>) -> tensor<6x16xf32>
    %65 = stablehlo.broadcast_in_dim %57, dims = [0, 1] : (tensor<6x1xf32>) -> tensor<6x16xf32>
    %66 = stablehlo.multiply %65, %64 : tensor<6x16xf32>
    %67 = stablehlo.add %52, %66 : tensor<6x16xf32>
    return %67 : tensor<6x16xf32>
  }
  func.func private @_where(%arg0: tensor<6x2xi1>, %arg1: tensor<6x2xf32>, %arg2: tensor<i32>) -> tensor<6x2xf32> {
    %0 = stablehlo.convert %arg2 : (tensor<i32>) -> tensor<f32>
    %1 = stablehlo.broadcast_in_dim %0, dims = [] : (tensor<f32>) -> tensor<6x2xf32>
    %2 = stablehlo.select %arg0, %arg1, %1 : tensor<6x2xi1>, tensor<6x2xf32>
    return %2 : tensor<6x2xf32>
  }
  func.func private @relu(%arg0: tensor<6x8xf32>) -> tensor<6x8xf32> {
    %cst = stablehlo.constant dense<0.000000e+00> : tensor<f32>
    %0 = stablehlo.broadcast_in_dim %cst, dims = [] : (tensor<f32>) -> tensor<6x8xf32>
    %1 = stablehlo.maximum %arg0, %0 : tensor<6x8xf32>
    return %1 : tensor<6x8xf32>
  }
}
