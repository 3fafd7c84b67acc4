module {
  func.func @main(%arg0: tensor<?x?x64xf32, [@S0, @S1, @C64]>, %arg1: tensor<2xindex>) -> tensor<?x16xf32> {
    %0 = "mhlo.dynamic_reshape"(%arg0, %arg1) {kDiscSymbolicDimAttr = [@S2, @C16]} : (tensor<?x?x64xf32, [@S0, @S1, @C64]>, tensor<2xindex>) -> tensor<?x16xf32>
    return %0 : tensor<?x16xf32>
  }
  "disc_shape.SymbolicDim"() {knownNonSizeZero = true, sym_name = "S0", value = -9223372036854775808 : i64} : () -> ()
  "disc_shape.SymbolicDim"() {knownNonSizeZero = false, sym_name = "S1", value = -1 : i64} : () -> ()
  "disc_shape.SymbolicDim"() {knownNonNegative = true, sym_name = "S2", value = -1 : i64} : () -> ()
  "disc_shape.SymbolicDim"() {sym_name = "C16", value = 16 : i64} : () -> ()
  "disc_shape.SymbolicDim"() {sym_name = "C64", value = 64 : i64} : () -> ()
  func.func @shape_constraint_graph() {
    %c4 = arith.constant 4 : index
    %0 = "disc_shape.dim"() {name = @S0} : () -> index
    %1 = "disc_shape.dim"() {name = @S1} : () -> index
    %2 = "disc_shape.dim"() {name = @S2} : () -> index
    "disc_shape.tie_product_equal"(%c4, %0, %1, %2) {operand_segment_sizes = array<i32: 3, 1>} : (index, index, index, index) -> ()
    return
  }
}
