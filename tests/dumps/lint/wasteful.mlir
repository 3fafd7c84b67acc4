func.func @main(%x: tensor<2x3xf16>) -> tensor<2x3xf16> {
  %wide = stablehlo.convert %x : (tensor<2x3xf16>) -> tensor<2x3xf32>
  %narrow = stablehlo.convert %wide : (tensor<2x3xf32>) -> tensor<2x3xf16>
  %turned = stablehlo.transpose %narrow, dims = [1, 0] : (tensor<2x3xf16>) -> tensor<3x2xf16>
  %back = stablehlo.transpose %turned, dims = [1, 0] : (tensor<3x2xf16>) -> tensor<2x3xf16>
  %one = stablehlo.constant dense<1.000000e+00> : tensor<2x3xf16>
  %same = stablehlo.multiply %back, %one : tensor<2x3xf16>
  %first = stablehlo.exponential %same : tensor<2x3xf16>
  %again = stablehlo.exponential %same : tensor<2x3xf16>
  %unused = stablehlo.tanh %x : tensor<2x3xf16>
  %y = stablehlo.add %first, %again : tensor<2x3xf16>
  return %y : tensor<2x3xf16>
}
