func.func @main(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %a = stablehlo.transpose %x, dims = [1, 0, 2] : (tensor<2x3x4xf32>) -> tensor<3x2x4xf32>
  %y = stablehlo.transpose %a, dims = [0, 2, 1] : (tensor<3x2x4xf32>) -> tensor<3x4x2xf32>
  return %y : tensor<3x4x2xf32>
}
