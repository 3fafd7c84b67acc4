#blocked = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], order = [0]}>
!weights = tensor<4x!quant.uniform<i8:f32, 0.5:3>>
module @kernels attributes {ttg.num_warps = 4 : i32} {
  sdy.mesh @mesh = <["x"=2]>
  util.global private @gain = dense<[1.0, 2.0]> : tensor<2xf32>
  util.global private mutable @step = 7 : index
  memref.global "private" constant @table : memref<2xi32> = dense<[5, 6]>
  util.global private @packed = #util.composite<8xi8, [dense_resource<blob> : tensor<2xf32>]> : !util.buffer
  func.func private @sin(f32) -> f32
  func.func @loops(%m: memref<8x8xf32, 1>, %i: index, %u: f32, %v: vector<4xf32>) -> f32 {
    affine.for %k = 0 to 8 step 2 {
      affine.store %u, %m[%k, %i + 1] : memref<8x8xf32, 1>
    }
    %0 = vector.extract %v[3] : f32 from vector<4xf32>
    %1 = vector.reduction <add>, %v : vector<4xf32> into f32
    %2 = llvm.fcmp "olt" %0, %1 : f32
    cf.cond_br %2, ^less, ^more
  ^less:
    %3 = call @sin(%0) : (f32) -> f32
    return %3 : f32
  ^more:
    return %u : f32
  }
  tt.func @where(%p: tensor<32x!tt.ptr<i32>, #blocked> {tt.divisibility = 16 : i32}) {
    %0 = tt.get_program_id x : i32
    %1 = tt.splat %0 : i32 -> tensor<32xi32, #blocked>
    tt.store %p, %1 : tensor<32x!tt.ptr<i32>, #blocked>
    tt.return
  }
  func.func @sharded(%w: !weights {mhlo.sharding = "{replicated}"}) -> (!my.buffer<4> {my.pinned}) {
    %0 = sdy.sharding_constraint %w <@mesh, [{"x"}]> : !weights
    %1 = util.global.load @gain : tensor<2xf32>
    %2 = "my.pack"(%0, %1) {alpha = 1.5 : f32} : (!weights, tensor<2xf32>) -> !my.buffer<4>
    return %2 : !my.buffer<4>
  }
}
{-#
  dialect_resources: {builtin: {
      blob: "0x040000000000803F00000040"
  }}
#-}
