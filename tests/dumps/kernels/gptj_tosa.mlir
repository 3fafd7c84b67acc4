module {
  func.func @main(%arg0: tensor<2x6xi64>) -> tensor<2x6x32xf32> {
    %0 = "tosa.const"() <{values = dense<[[1, 3]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
    %1 = "tosa.const"() <{values = dense<[[0, 2]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
    %2 = "tosa.const"() <{values = dense<[[6, 1]]> : tensor<1x2xi32>}> : () -> tensor<1x2xi32>
    %3 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<2x4x6x6xf32>}> : () -> tensor<2x4x6x6xf32>
    %4 = tosa.const_shape  {values = dense<[1, 12]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %5 = tosa.const_shape  {values = dense<[2, 6, 32]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %6 = "tosa.const"() <{values = dense<[0, 1, 2, 3, 4, 5]> : tensor<6xi64>}> : () -> tensor<6xi64>
    %7 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
    %8 = tosa.const_shape  {values = dense<[1, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %9 = tosa.const_shape  {values = dense<[2, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %10 = tosa.const_shape  {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
    %11 = tosa.const_shape  {values = dense<[2, 6]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %12 = tosa.const_shape  {values = dense<[2, 6, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %13 = "tosa.const"() <{values = dense<0> : tensor<1xi64>}> : () -> tensor<1xi64>
    %14 = tosa.const_shape  {values = dense<0> : tensor<3xindex>} : () -> !tosa.shape<3>
    %15 = tosa.const_shape  {values = dense<[0, 0, 1, 0, 0, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
    %16 = tosa.const_shape  {values = dense<[0, 0, 2, 0, 0, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
    %17 = tosa.const_shape  {values = dense<[0, 0, 4, 0, 0, 0]> : tensor<6xindex>} : () -> !tosa.shape<6>
    %18 = tosa.const_shape  {values = dense<[2, 1, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %19 = tosa.const_shape  {values = dense<[1, 1, 6, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %20 = tosa.const_shape  {values = dense<[1, 1, 1, 6]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %21 = tosa.const_shape  {values = dense<[2, 1, 1, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %22 = tosa.const_shape  {values = dense<[1, 1, 6, 1, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %23 = tosa.const_shape  {values = dense<[1, 12, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %24 = tosa.const_shape  {values = dense<[12, 2]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %25 = tosa.const_shape  {values = dense<[2, 1, 6, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %26 = tosa.const_shape  {values = dense<[1, 1, 1, 6, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %27 = tosa.const_shape  {values = dense<[2, 1, 1, 6]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %28 = tosa.const_shape  {values = dense<[1, 6, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %29 = tosa.const_shape  {values = dense<[0, 0, 2]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %30 = tosa.const_shape  {values = dense<[12, 32]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %31 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1xf32>}> : () -> tensor<1xf32>
    %32 = tosa.const_shape  {values = dense<[1, 12, 32]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %33 = tosa.const_shape  {values = dense<[2, 6, 4, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %34 = tosa.const_shape  {values = dense<[2, 6, 4, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %35 = tosa.const_shape  {values = dense<0> : tensor<4xindex>} : () -> !tosa.shape<4>
    %36 = tosa.const_shape  {values = dense<[0, 0, 0, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %37 = tosa.const_shape  {values = dense<[1, 6, 1, 2, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %38 = tosa.const_shape  {values = dense<[1, 1, 1, 1, 2]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %39 = tosa.const_shape  {values = dense<[1, 6, 1, 4]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %40 = tosa.const_shape  {values = dense<[48, 4, 1]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %41 = tosa.const_shape  {values = dense<[48, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %42 = tosa.const_shape  {values = dense<[2, 6, 4, 2]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %43 = tosa.const_shape  {values = dense<[2, 6, 4, 2, 1]> : tensor<5xindex>} : () -> !tosa.shape<5>
    %44 = tosa.const_shape  {values = dense<[8, 6, 8]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %45 = tosa.const_shape  {values = dense<[8, 8, 6]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %46 = tosa.const_shape  {values = dense<[2, 4, 6, 6]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %47 = tosa.const_shape  {values = dense<[8, 6, 6]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %48 = tosa.const_shape  {values = dense<[2, 4, 6, 8]> : tensor<4xindex>} : () -> !tosa.shape<4>
    %49 = tosa.const_shape  {values = dense<[12, 128]> : tensor<2xindex>} : () -> !tosa.shape<2>
    %50 = tosa.const_shape  {values = dense<[2, 6, 128]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %51 = tosa.const_shape  {values = dense<[1, 12, 128]> : tensor<3xindex>} : () -> !tosa.shape<3>
    %52 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x32x32xf32>}> : () -> tensor<1x32x32xf32>
    %53 = "tosa.const"() <{values = dense<1> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %54 = "tosa.const"() <{values = dense<1> : tensor<1x1xi64>}> : () -> tensor<1x1xi64>
    %55 = "tosa.const"() <{values = dense<0> : tensor<1x1x1x1xi32>}> : () -> tensor<1x1x1x1xi32>
    %56 = "tosa.const"() <{values = dense<2> : tensor<1x1x1x1xi32>}> : () -> tensor<1x1x1x1xi32>
    %57 = "tosa.const"() <{values = dense<6> : tensor<1x1x1x1xi32>}> : () -> tensor<1x1x1x1xi32>
    %58 = "tosa.const"() <{values = dense<true> : tensor<1x1x1x1xi1>}> : () -> tensor<1x1x1x1xi1>
    %59 = "tosa.const"() <{values = dense<0> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %60 = "tosa.const"() <{values = dense<16> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
    %61 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x16x4xf32>}> : () -> tensor<1x16x4xf32>
    %62 = "tosa.const"() <{values = dense<3.125000e-02> : tensor<1x1x1xf64>}> : () -> tensor<1x1x1xf64>
    %63 = "tosa.const"() <{values = dense<3.125000e-02> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %64 = "tosa.const"() <{values = dense<9.99999974E-6> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %65 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x1x32xf32>}> : () -> tensor<1x1x32xf32>
    %66 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x1x32xf32>}> : () -> tensor<1x1x32xf32>
    %67 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x32x32xf32>}> : () -> tensor<1x32x32xf32>
    %68 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x32x32xf32>}> : () -> tensor<1x32x32xf32>
    %69 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x32x32xf32>}> : () -> tensor<1x32x32xf32>
    %70 = "tosa.const"() <{values = dense<0.000000e+00> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %71 = "tosa.const"() <{values = dense<0xFF800000> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %72 = "tosa.const"() <{values = dense<0.594603539> : tensor<1x1x1x1xf32>}> : () -> tensor<1x1x1x1xf32>
    %73 = "tosa.const"() <{values = dense<0xFFF0000000000000> : tensor<1x1x1x1xf64>}> : () -> tensor<1x1x1x1xf64>
    %74 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x32x32xf32>}> : () -> tensor<1x32x32xf32>
    %75 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x32x128xf32>}> : () -> tensor<1x32x128xf32>
    %76 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x128xf32>}> : () -> tensor<1x128xf32>
    %77 = "tosa.const"() <{values = dense<5.000000e-01> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %78 = "tosa.const"() <{values = dense<3.000000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %79 = "tosa.const"() <{values = dense<4.471500e-02> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %80 = "tosa.const"() <{values = dense<0.797884583> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %81 = "tosa.const"() <{values = dense<1.000000e+00> : tensor<1x1x1xf32>}> : () -> tensor<1x1x1xf32>
    %82 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x128x32xf32>}> : () -> tensor<1x128x32xf32>
    %83 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x32xf32>}> : () -> tensor<1x32xf32>
    %84 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x1x32xf32>}> : () -> tensor<1x1x32xf32>
    %85 = "tosa.const"() <{values = dense_resource<__elided__> : tensor<1x1x32xf32>}> : () -> tensor<1x1x32xf32>
    %cst = arith.constant dense<[[[[0]]], [[[1]]]]> : tensor<2x1x1x1xi64>
    %86 = tosa.reshape %arg0, %4 : (tensor<2x6xi64>, !tosa.shape<2>) -> tensor<1x12xi64>
    %87 = tosa.cast %86 : (tensor<1x12xi64>) -> tensor<1x12xi32>
    %88 = tosa.gather %52, %87 : (tensor<1x32x32xf32>, tensor<1x12xi32>) -> tensor<1x12x32xf32>
    %89 = tosa.reshape %88, %5 : (tensor<1x12x32xf32>, !tosa.shape<3>) -> tensor<2x6x32xf32>
    %90 = tosa.cast %6 : (tensor<6xi64>) -> tensor<6xi32>
    %91 = tosa.cast %90 : (tensor<6xi32>) -> tensor<6xi64>
    %92 = tosa.reshape %91, %8 : (tensor<6xi64>, !tosa.shape<2>) -> tensor<1x6xi64>
    %93 = tosa.tile %92, %9 : (tensor<1x6xi64>, !tosa.shape<2>) -> tensor<2x6xi64>
    %94 = tosa.slice %93, %10, %9 : (tensor<2x6xi64>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x1xi64>
    %95 = tosa.cast %94 : (tensor<2x1xi64>) -> tensor<2x1xi32>
    %96 = tosa.sub %95, %53 : (tensor<2x1xi32>, tensor<1x1xi32>) -> tensor<2x1xi32>
    %97 = tosa.cast %96 : (tensor<2x1xi32>) -> tensor<2x1xi64>
    %98 = tosa.concat %97, %93 {axis = 1 : i32} : (tensor<2x1xi64>, tensor<2x6xi64>) -> tensor<2x7xi64>
    %99 = tosa.slice %98, %10, %11 : (tensor<2x7xi64>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<2x6xi64>
    %100 = tosa.cast %99 : (tensor<2x6xi64>) -> tensor<2x6xi32>
    %101 = tosa.cast %93 : (tensor<2x6xi64>) -> tensor<2x6xi32>
    %102 = tosa.sub %101, %100 : (tensor<2x6xi32>, tensor<2x6xi32>) -> tensor<2x6xi32>
    %103 = tosa.cast %102 : (tensor<2x6xi32>) -> tensor<2x6xi64>
    %104 = tosa.equal %103, %54 : (tensor<2x6xi64>, tensor<1x1xi64>) -> tensor<2x6xi1>
    %105 = tosa.logical_not %104 : (tensor<2x6xi1>) -> tensor<2x6xi1>
    %106 = tosa.cast %105 : (tensor<2x6xi1>) -> tensor<2x6xi64>
    %107 = tosa.reshape %106, %12 : (tensor<2x6xi64>, !tosa.shape<3>) -> tensor<2x6x1xi64>
    %108 = tosa.pad %107, %15, %13 : (tensor<2x6x1xi64>, !tosa.shape<6>, tensor<1xi64>) -> tensor<2x7x1xi64>
    %109 = tosa.slice %108, %14, %12 : (tensor<2x7x1xi64>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<2x6x1xi64>
    %110 = tosa.add %107, %109 : (tensor<2x6x1xi64>, tensor<2x6x1xi64>) -> tensor<2x6x1xi64>
    %111 = tosa.pad %110, %16, %13 : (tensor<2x6x1xi64>, !tosa.shape<6>, tensor<1xi64>) -> tensor<2x8x1xi64>
    %112 = tosa.slice %111, %14, %12 : (tensor<2x8x1xi64>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<2x6x1xi64>
    %113 = tosa.add %110, %112 : (tensor<2x6x1xi64>, tensor<2x6x1xi64>) -> tensor<2x6x1xi64>
    %114 = tosa.pad %113, %17, %13 : (tensor<2x6x1xi64>, !tosa.shape<6>, tensor<1xi64>) -> tensor<2x10x1xi64>
    %115 = tosa.slice %114, %14, %12 : (tensor<2x10x1xi64>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<2x6x1xi64>
    %116 = tosa.add %113, %115 : (tensor<2x6x1xi64>, tensor<2x6x1xi64>) -> tensor<2x6x1xi64>
    %117 = tosa.reshape %91, %19 : (tensor<6xi64>, !tosa.shape<4>) -> tensor<1x1x6x1xi64>
    %118 = tosa.reshape %91, %20 : (tensor<6xi64>, !tosa.shape<4>) -> tensor<1x1x1x6xi64>
    %119 = tosa.cast %cst : (tensor<2x1x1x1xi64>) -> tensor<2x1x1x1xi32>
    %120 = tosa.add %119, %56 : (tensor<2x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<2x1x1x1xi32>
    %121 = tosa.greater %55, %119 : (tensor<1x1x1x1xi32>, tensor<2x1x1x1xi32>) -> tensor<2x1x1x1xi1>
    %122 = tosa.select %121, %120, %119 : (tensor<2x1x1x1xi1>, tensor<2x1x1x1xi32>, tensor<2x1x1x1xi32>) -> tensor<2x1x1x1xi32>
    %123 = tosa.reshape %122, %21 : (tensor<2x1x1x1xi32>, !tosa.shape<5>) -> tensor<2x1x1x1x1xi32>
    %124 = tosa.cast %117 : (tensor<1x1x6x1xi64>) -> tensor<1x1x6x1xi32>
    %125 = tosa.add %124, %57 : (tensor<1x1x6x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x6x1xi32>
    %126 = tosa.greater %55, %124 : (tensor<1x1x1x1xi32>, tensor<1x1x6x1xi32>) -> tensor<1x1x6x1xi1>
    %127 = tosa.select %126, %125, %124 : (tensor<1x1x6x1xi1>, tensor<1x1x6x1xi32>, tensor<1x1x6x1xi32>) -> tensor<1x1x6x1xi32>
    %128 = tosa.reshape %127, %22 : (tensor<1x1x6x1xi32>, !tosa.shape<5>) -> tensor<1x1x6x1x1xi32>
    %129 = tosa.tile %123, %22 : (tensor<2x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<2x1x6x1x1xi32>
    %130 = tosa.tile %128, %21 : (tensor<1x1x6x1x1xi32>, !tosa.shape<5>) -> tensor<2x1x6x1x1xi32>
    %131 = tosa.concat %129, %130 {axis = 4 : i32} : (tensor<2x1x6x1x1xi32>, tensor<2x1x6x1x1xi32>) -> tensor<2x1x6x1x2xi32>
    %132 = tosa.reshape %93, %23 : (tensor<2x6xi64>, !tosa.shape<3>) -> tensor<1x12x1xi64>
    %133 = tosa.reshape %131, %24 : (tensor<2x1x6x1x2xi32>, !tosa.shape<2>) -> tensor<12x2xi32>
    %134 = tosa.mul %133, %2, %7 : (tensor<12x2xi32>, tensor<1x2xi32>, tensor<1xi8>) -> tensor<12x2xi32>
    %135 = tosa.reduce_sum %134 {axis = 1 : i32} : (tensor<12x2xi32>) -> tensor<12x1xi32>
    %136 = tosa.reshape %135, %4 : (tensor<12x1xi32>, !tosa.shape<2>) -> tensor<1x12xi32>
    %137 = tosa.gather %132, %136 : (tensor<1x12x1xi64>, tensor<1x12xi32>) -> tensor<1x12x1xi64>
    %138 = tosa.reshape %137, %25 : (tensor<1x12x1xi64>, !tosa.shape<4>) -> tensor<2x1x6x1xi64>
    %139 = tosa.cast %118 : (tensor<1x1x1x6xi64>) -> tensor<1x1x1x6xi32>
    %140 = tosa.add %139, %57 : (tensor<1x1x1x6xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x6xi32>
    %141 = tosa.greater %55, %139 : (tensor<1x1x1x1xi32>, tensor<1x1x1x6xi32>) -> tensor<1x1x1x6xi1>
    %142 = tosa.select %141, %140, %139 : (tensor<1x1x1x6xi1>, tensor<1x1x1x6xi32>, tensor<1x1x1x6xi32>) -> tensor<1x1x1x6xi32>
    %143 = tosa.reshape %142, %26 : (tensor<1x1x1x6xi32>, !tosa.shape<5>) -> tensor<1x1x1x6x1xi32>
    %144 = tosa.tile %123, %26 : (tensor<2x1x1x1x1xi32>, !tosa.shape<5>) -> tensor<2x1x1x6x1xi32>
    %145 = tosa.tile %143, %21 : (tensor<1x1x1x6x1xi32>, !tosa.shape<5>) -> tensor<2x1x1x6x1xi32>
    %146 = tosa.concat %144, %145 {axis = 4 : i32} : (tensor<2x1x1x6x1xi32>, tensor<2x1x1x6x1xi32>) -> tensor<2x1x1x6x2xi32>
    %147 = tosa.reshape %146, %24 : (tensor<2x1x1x6x2xi32>, !tosa.shape<2>) -> tensor<12x2xi32>
    %148 = tosa.mul %147, %2, %7 : (tensor<12x2xi32>, tensor<1x2xi32>, tensor<1xi8>) -> tensor<12x2xi32>
    %149 = tosa.reduce_sum %148 {axis = 1 : i32} : (tensor<12x2xi32>) -> tensor<12x1xi32>
    %150 = tosa.reshape %149, %4 : (tensor<12x1xi32>, !tosa.shape<2>) -> tensor<1x12xi32>
    %151 = tosa.gather %132, %150 : (tensor<1x12x1xi64>, tensor<1x12xi32>) -> tensor<1x12x1xi64>
    %152 = tosa.reshape %151, %27 : (tensor<1x12x1xi64>, !tosa.shape<4>) -> tensor<2x1x1x6xi64>
    %153 = tosa.greater_equal %138, %152 : (tensor<2x1x6x1xi64>, tensor<2x1x1x6xi64>) -> tensor<2x1x6x6xi1>
    %154 = tosa.logical_and %153, %58 : (tensor<2x1x6x6xi1>, tensor<1x1x1x1xi1>) -> tensor<2x1x6x6xi1>
    %155 = tosa.reshape %116, %23 : (tensor<2x6x1xi64>, !tosa.shape<3>) -> tensor<1x12x1xi64>
    %156 = tosa.gather %155, %136 : (tensor<1x12x1xi64>, tensor<1x12xi32>) -> tensor<1x12x1xi64>
    %157 = tosa.reshape %156, %25 : (tensor<1x12x1xi64>, !tosa.shape<4>) -> tensor<2x1x6x1xi64>
    %158 = tosa.gather %155, %150 : (tensor<1x12x1xi64>, tensor<1x12xi32>) -> tensor<1x12x1xi64>
    %159 = tosa.reshape %158, %27 : (tensor<1x12x1xi64>, !tosa.shape<4>) -> tensor<2x1x1x6xi64>
    %160 = tosa.equal %157, %159 : (tensor<2x1x6x1xi64>, tensor<2x1x1x6xi64>) -> tensor<2x1x6x6xi1>
    %161 = tosa.logical_and %154, %160 : (tensor<2x1x6x6xi1>, tensor<2x1x6x6xi1>) -> tensor<2x1x6x6xi1>
    %162 = tosa.cast %92 : (tensor<1x6xi64>) -> tensor<1x6xi32>
    %163 = tosa.add %162, %60 : (tensor<1x6xi32>, tensor<1x1xi32>) -> tensor<1x6xi32>
    %164 = tosa.greater %59, %162 : (tensor<1x1xi32>, tensor<1x6xi32>) -> tensor<1x6xi1>
    %165 = tosa.select %164, %163, %162 : (tensor<1x6xi1>, tensor<1x6xi32>, tensor<1x6xi32>) -> tensor<1x6xi32>
    %166 = tosa.gather %61, %165 : (tensor<1x16x4xf32>, tensor<1x6xi32>) -> tensor<1x6x4xf32>
    %167 = tosa.slice %166, %14, %28 : (tensor<1x6x4xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x6x2xf32>
    %168 = tosa.slice %166, %29, %28 : (tensor<1x6x4xf32>, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x6x2xf32>
    %169 = tosa.cast %89 : (tensor<2x6x32xf32>) -> tensor<2x6x32xf64>
    %170 = tosa.reduce_sum %169 {axis = 2 : i32} : (tensor<2x6x32xf64>) -> tensor<2x6x1xf64>
    %171 = tosa.mul %170, %62, %7 : (tensor<2x6x1xf64>, tensor<1x1x1xf64>, tensor<1xi8>) -> tensor<2x6x1xf64>
    %172 = tosa.sub %169, %171 : (tensor<2x6x32xf64>, tensor<2x6x1xf64>) -> tensor<2x6x32xf64>
    %173 = tosa.mul %172, %172, %7 : (tensor<2x6x32xf64>, tensor<2x6x32xf64>, tensor<1xi8>) -> tensor<2x6x32xf64>
    %174 = tosa.reduce_sum %173 {axis = 2 : i32} : (tensor<2x6x32xf64>) -> tensor<2x6x1xf64>
    %175 = tosa.mul %174, %62, %7 : (tensor<2x6x1xf64>, tensor<1x1x1xf64>, tensor<1xi8>) -> tensor<2x6x1xf64>
    %176 = tosa.cast %175 : (tensor<2x6x1xf64>) -> tensor<2x6x1xf32>
    %177 = tosa.reduce_sum %89 {axis = 2 : i32} : (tensor<2x6x32xf32>) -> tensor<2x6x1xf32>
    %178 = tosa.mul %177, %63, %7 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x6x1xf32>
    %179 = tosa.add %176, %64 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>) -> tensor<2x6x1xf32>
    %180 = tosa.rsqrt %179 : (tensor<2x6x1xf32>) -> tensor<2x6x1xf32>
    %181 = tosa.sub %89, %178 : (tensor<2x6x32xf32>, tensor<2x6x1xf32>) -> tensor<2x6x32xf32>
    %182 = tosa.mul %181, %180, %7 : (tensor<2x6x32xf32>, tensor<2x6x1xf32>, tensor<1xi8>) -> tensor<2x6x32xf32>
    %183 = tosa.mul %182, %65, %7 : (tensor<2x6x32xf32>, tensor<1x1x32xf32>, tensor<1xi8>) -> tensor<2x6x32xf32>
    %184 = tosa.add %183, %66 : (tensor<2x6x32xf32>, tensor<1x1x32xf32>) -> tensor<2x6x32xf32>
    %185 = tosa.reshape %184, %32 : (tensor<2x6x32xf32>, !tosa.shape<3>) -> tensor<1x12x32xf32>
    %186 = tosa.matmul %185, %67, %31, %31 : (tensor<1x12x32xf32>, tensor<1x32x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x12x32xf32>
    %187 = tosa.reshape %186, %33 : (tensor<1x12x32xf32>, !tosa.shape<4>) -> tensor<2x6x4x8xf32>
    %188 = tosa.matmul %185, %68, %31, %31 : (tensor<1x12x32xf32>, tensor<1x32x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x12x32xf32>
    %189 = tosa.reshape %188, %33 : (tensor<1x12x32xf32>, !tosa.shape<4>) -> tensor<2x6x4x8xf32>
    %190 = tosa.matmul %185, %69, %31, %31 : (tensor<1x12x32xf32>, tensor<1x32x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x12x32xf32>
    %191 = tosa.reshape %190, %33 : (tensor<1x12x32xf32>, !tosa.shape<4>) -> tensor<2x6x4x8xf32>
    %192 = tosa.transpose %191 {perms = array<i32: 0, 2, 1, 3>} : (tensor<2x6x4x8xf32>) -> tensor<2x4x6x8xf32>
    %193 = tosa.slice %189, %35, %34 : (tensor<2x6x4x8xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<2x6x4x4xf32>
    %194 = tosa.slice %189, %36, %34 : (tensor<2x6x4x8xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<2x6x4x4xf32>
    %195 = tosa.slice %187, %35, %34 : (tensor<2x6x4x8xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<2x6x4x4xf32>
    %196 = tosa.slice %187, %36, %34 : (tensor<2x6x4x8xf32>, !tosa.shape<4>, !tosa.shape<4>) -> tensor<2x6x4x4xf32>
    %197 = tosa.reshape %167, %37 : (tensor<1x6x2xf32>, !tosa.shape<5>) -> tensor<1x6x1x2x1xf32>
    %198 = tosa.tile %197, %38 : (tensor<1x6x1x2x1xf32>, !tosa.shape<5>) -> tensor<1x6x1x2x2xf32>
    %199 = tosa.reshape %198, %39 : (tensor<1x6x1x2x2xf32>, !tosa.shape<4>) -> tensor<1x6x1x4xf32>
    %200 = tosa.reshape %168, %37 : (tensor<1x6x2xf32>, !tosa.shape<5>) -> tensor<1x6x1x2x1xf32>
    %201 = tosa.tile %200, %38 : (tensor<1x6x1x2x1xf32>, !tosa.shape<5>) -> tensor<1x6x1x2x2xf32>
    %202 = tosa.reshape %201, %39 : (tensor<1x6x1x2x2xf32>, !tosa.shape<4>) -> tensor<1x6x1x4xf32>
    %203 = tosa.mul %193, %202, %7 : (tensor<2x6x4x4xf32>, tensor<1x6x1x4xf32>, tensor<1xi8>) -> tensor<2x6x4x4xf32>
    %204 = tosa.reshape %193, %40 : (tensor<2x6x4x4xf32>, !tosa.shape<3>) -> tensor<48x4x1xf32>
    %205 = tosa.tile %1, %41 : (tensor<1x2xi32>, !tosa.shape<2>) -> tensor<48x2xi32>
    %206 = tosa.gather %204, %205 : (tensor<48x4x1xf32>, tensor<48x2xi32>) -> tensor<48x2x1xf32>
    %207 = tosa.tile %0, %41 : (tensor<1x2xi32>, !tosa.shape<2>) -> tensor<48x2xi32>
    %208 = tosa.gather %204, %207 : (tensor<48x4x1xf32>, tensor<48x2xi32>) -> tensor<48x2x1xf32>
    %209 = tosa.reshape %208, %42 : (tensor<48x2x1xf32>, !tosa.shape<4>) -> tensor<2x6x4x2xf32>
    %210 = tosa.negate %209, %31, %31 : (tensor<2x6x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x6x4x2xf32>
    %211 = tosa.reshape %210, %43 : (tensor<2x6x4x2xf32>, !tosa.shape<5>) -> tensor<2x6x4x2x1xf32>
    %212 = tosa.reshape %206, %43 : (tensor<48x2x1xf32>, !tosa.shape<5>) -> tensor<2x6x4x2x1xf32>
    %213 = tosa.concat %211, %212 {axis = 4 : i32} : (tensor<2x6x4x2x1xf32>, tensor<2x6x4x2x1xf32>) -> tensor<2x6x4x2x2xf32>
    %214 = tosa.reshape %213, %34 : (tensor<2x6x4x2x2xf32>, !tosa.shape<4>) -> tensor<2x6x4x4xf32>
    %215 = tosa.mul %214, %199, %7 : (tensor<2x6x4x4xf32>, tensor<1x6x1x4xf32>, tensor<1xi8>) -> tensor<2x6x4x4xf32>
    %216 = tosa.add %203, %215 : (tensor<2x6x4x4xf32>, tensor<2x6x4x4xf32>) -> tensor<2x6x4x4xf32>
    %217 = tosa.mul %195, %202, %7 : (tensor<2x6x4x4xf32>, tensor<1x6x1x4xf32>, tensor<1xi8>) -> tensor<2x6x4x4xf32>
    %218 = tosa.reshape %195, %40 : (tensor<2x6x4x4xf32>, !tosa.shape<3>) -> tensor<48x4x1xf32>
    %219 = tosa.gather %218, %205 : (tensor<48x4x1xf32>, tensor<48x2xi32>) -> tensor<48x2x1xf32>
    %220 = tosa.gather %218, %207 : (tensor<48x4x1xf32>, tensor<48x2xi32>) -> tensor<48x2x1xf32>
    %221 = tosa.reshape %220, %42 : (tensor<48x2x1xf32>, !tosa.shape<4>) -> tensor<2x6x4x2xf32>
    %222 = tosa.negate %221, %31, %31 : (tensor<2x6x4x2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x6x4x2xf32>
    %223 = tosa.reshape %222, %43 : (tensor<2x6x4x2xf32>, !tosa.shape<5>) -> tensor<2x6x4x2x1xf32>
    %224 = tosa.reshape %219, %43 : (tensor<48x2x1xf32>, !tosa.shape<5>) -> tensor<2x6x4x2x1xf32>
    %225 = tosa.concat %223, %224 {axis = 4 : i32} : (tensor<2x6x4x2x1xf32>, tensor<2x6x4x2x1xf32>) -> tensor<2x6x4x2x2xf32>
    %226 = tosa.reshape %225, %34 : (tensor<2x6x4x2x2xf32>, !tosa.shape<4>) -> tensor<2x6x4x4xf32>
    %227 = tosa.mul %226, %199, %7 : (tensor<2x6x4x4xf32>, tensor<1x6x1x4xf32>, tensor<1xi8>) -> tensor<2x6x4x4xf32>
    %228 = tosa.add %217, %227 : (tensor<2x6x4x4xf32>, tensor<2x6x4x4xf32>) -> tensor<2x6x4x4xf32>
    %229 = tosa.concat %216, %194 {axis = 3 : i32} : (tensor<2x6x4x4xf32>, tensor<2x6x4x4xf32>) -> tensor<2x6x4x8xf32>
    %230 = tosa.concat %228, %196 {axis = 3 : i32} : (tensor<2x6x4x4xf32>, tensor<2x6x4x4xf32>) -> tensor<2x6x4x8xf32>
    %231 = tosa.transpose %230 {perms = array<i32: 0, 2, 1, 3>} : (tensor<2x6x4x8xf32>) -> tensor<2x4x6x8xf32>
    %232 = tosa.select %161, %70, %71 : (tensor<2x1x6x6xi1>, tensor<1x1x1x1xf32>, tensor<1x1x1x1xf32>) -> tensor<2x1x6x6xf32>
    %233 = tosa.mul %231, %72, %7 : (tensor<2x4x6x8xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<2x4x6x8xf32>
    %234 = tosa.transpose %229 {perms = array<i32: 0, 2, 3, 1>} : (tensor<2x6x4x8xf32>) -> tensor<2x4x8x6xf32>
    %235 = tosa.mul %234, %72, %7 : (tensor<2x4x8x6xf32>, tensor<1x1x1x1xf32>, tensor<1xi8>) -> tensor<2x4x8x6xf32>
    %236 = tosa.reshape %233, %44 : (tensor<2x4x6x8xf32>, !tosa.shape<3>) -> tensor<8x6x8xf32>
    %237 = tosa.reshape %235, %45 : (tensor<2x4x8x6xf32>, !tosa.shape<3>) -> tensor<8x8x6xf32>
    %238 = tosa.matmul %236, %237, %31, %31 : (tensor<8x6x8xf32>, tensor<8x8x6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<8x6x6xf32>
    %239 = tosa.reshape %238, %46 : (tensor<8x6x6xf32>, !tosa.shape<4>) -> tensor<2x4x6x6xf32>
    %240 = tosa.add %239, %232 : (tensor<2x4x6x6xf32>, tensor<2x1x6x6xf32>) -> tensor<2x4x6x6xf32>
    %241 = tosa.reduce_max %240 {axis = 3 : i32} : (tensor<2x4x6x6xf32>) -> tensor<2x4x6x1xf32>
    %242 = tosa.sub %240, %241 : (tensor<2x4x6x6xf32>, tensor<2x4x6x1xf32>) -> tensor<2x4x6x6xf32>
    %243 = tosa.exp %242 : (tensor<2x4x6x6xf32>) -> tensor<2x4x6x6xf32>
    %244 = tosa.reduce_sum %243 {axis = 3 : i32} : (tensor<2x4x6x6xf32>) -> tensor<2x4x6x1xf32>
    %245 = tosa.reciprocal %244 : (tensor<2x4x6x1xf32>) -> tensor<2x4x6x1xf32>
    %246 = tosa.mul %243, %245, %7 : (tensor<2x4x6x6xf32>, tensor<2x4x6x1xf32>, tensor<1xi8>) -> tensor<2x4x6x6xf32>
    %247 = tosa.cast %240 : (tensor<2x4x6x6xf32>) -> tensor<2x4x6x6xf64>
    %248 = tosa.equal %247, %73 : (tensor<2x4x6x6xf64>, tensor<1x1x1x1xf64>) -> tensor<2x4x6x6xi1>
    %249 = tosa.reduce_all %248 {axis = 3 : i32} : (tensor<2x4x6x6xi1>) -> tensor<2x4x6x1xi1>
    %250 = tosa.select %249, %3, %246 : (tensor<2x4x6x1xi1>, tensor<2x4x6x6xf32>, tensor<2x4x6x6xf32>) -> tensor<2x4x6x6xf32>
    %251 = tosa.reshape %250, %47 : (tensor<2x4x6x6xf32>, !tosa.shape<3>) -> tensor<8x6x6xf32>
    %252 = tosa.reshape %192, %44 : (tensor<2x4x6x8xf32>, !tosa.shape<3>) -> tensor<8x6x8xf32>
    %253 = tosa.matmul %251, %252, %31, %31 : (tensor<8x6x6xf32>, tensor<8x6x8xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<8x6x8xf32>
    %254 = tosa.reshape %253, %48 : (tensor<8x6x8xf32>, !tosa.shape<4>) -> tensor<2x4x6x8xf32>
    %255 = tosa.transpose %254 {perms = array<i32: 0, 2, 1, 3>} : (tensor<2x4x6x8xf32>) -> tensor<2x6x4x8xf32>
    %256 = tosa.reshape %255, %5 : (tensor<2x6x4x8xf32>, !tosa.shape<3>) -> tensor<2x6x32xf32>
    %257 = tosa.tile %74, %18 : (tensor<1x32x32xf32>, !tosa.shape<3>) -> tensor<2x32x32xf32>
    %258 = tosa.matmul %256, %257, %31, %31 : (tensor<2x6x32xf32>, tensor<2x32x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<2x6x32xf32>
    %259 = tosa.matmul %185, %75, %31, %31 : (tensor<1x12x32xf32>, tensor<1x32x128xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x12x128xf32>
    %260 = tosa.reshape %259, %49 : (tensor<1x12x128xf32>, !tosa.shape<2>) -> tensor<12x128xf32>
    %261 = tosa.add %260, %76 : (tensor<12x128xf32>, tensor<1x128xf32>) -> tensor<12x128xf32>
    %262 = tosa.reshape %261, %50 : (tensor<12x128xf32>, !tosa.shape<3>) -> tensor<2x6x128xf32>
    %263 = tosa.mul %262, %77, %7 : (tensor<2x6x128xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x6x128xf32>
    %264 = tosa.pow %262, %78 : (tensor<2x6x128xf32>, tensor<1x1x1xf32>) -> tensor<2x6x128xf32>
    %265 = tosa.mul %264, %79, %7 : (tensor<2x6x128xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x6x128xf32>
    %266 = tosa.add %262, %265 : (tensor<2x6x128xf32>, tensor<2x6x128xf32>) -> tensor<2x6x128xf32>
    %267 = tosa.mul %266, %80, %7 : (tensor<2x6x128xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x6x128xf32>
    %268 = tosa.tanh %267 : (tensor<2x6x128xf32>) -> tensor<2x6x128xf32>
    %269 = tosa.add %268, %81 : (tensor<2x6x128xf32>, tensor<1x1x1xf32>) -> tensor<2x6x128xf32>
    %270 = tosa.mul %263, %269, %7 : (tensor<2x6x128xf32>, tensor<2x6x128xf32>, tensor<1xi8>) -> tensor<2x6x128xf32>
    %271 = tosa.reshape %270, %51 : (tensor<2x6x128xf32>, !tosa.shape<3>) -> tensor<1x12x128xf32>
    %272 = tosa.matmul %271, %82, %31, %31 : (tensor<1x12x128xf32>, tensor<1x128x32xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x12x32xf32>
    %273 = tosa.reshape %272, %30 : (tensor<1x12x32xf32>, !tosa.shape<2>) -> tensor<12x32xf32>
    %274 = tosa.add %273, %83 : (tensor<12x32xf32>, tensor<1x32xf32>) -> tensor<12x32xf32>
    %275 = tosa.reshape %274, %5 : (tensor<12x32xf32>, !tosa.shape<3>) -> tensor<2x6x32xf32>
    %276 = tosa.add %258, %275 : (tensor<2x6x32xf32>, tensor<2x6x32xf32>) -> tensor<2x6x32xf32>
    %277 = tosa.add %276, %89 : (tensor<2x6x32xf32>, tensor<2x6x32xf32>) -> tensor<2x6x32xf32>
    %278 = tosa.cast %277 : (tensor<2x6x32xf32>) -> tensor<2x6x32xf64>
    %279 = tosa.reduce_sum %278 {axis = 2 : i32} : (tensor<2x6x32xf64>) -> tensor<2x6x1xf64>
    %280 = tosa.mul %279, %62, %7 : (tensor<2x6x1xf64>, tensor<1x1x1xf64>, tensor<1xi8>) -> tensor<2x6x1xf64>
    %281 = tosa.sub %278, %280 : (tensor<2x6x32xf64>, tensor<2x6x1xf64>) -> tensor<2x6x32xf64>
    %282 = tosa.mul %281, %281, %7 : (tensor<2x6x32xf64>, tensor<2x6x32xf64>, tensor<1xi8>) -> tensor<2x6x32xf64>
    %283 = tosa.reduce_sum %282 {axis = 2 : i32} : (tensor<2x6x32xf64>) -> tensor<2x6x1xf64>
    %284 = tosa.mul %283, %62, %7 : (tensor<2x6x1xf64>, tensor<1x1x1xf64>, tensor<1xi8>) -> tensor<2x6x1xf64>
    %285 = tosa.cast %284 : (tensor<2x6x1xf64>) -> tensor<2x6x1xf32>
    %286 = tosa.reduce_sum %277 {axis = 2 : i32} : (tensor<2x6x32xf32>) -> tensor<2x6x1xf32>
    %287 = tosa.mul %286, %63, %7 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>, tensor<1xi8>) -> tensor<2x6x1xf32>
    %288 = tosa.add %285, %64 : (tensor<2x6x1xf32>, tensor<1x1x1xf32>) -> tensor<2x6x1xf32>
    %289 = tosa.rsqrt %288 : (tensor<2x6x1xf32>) -> tensor<2x6x1xf32>
    %290 = tosa.sub %277, %287 : (tensor<2x6x32xf32>, tensor<2x6x1xf32>) -> tensor<2x6x32xf32>
    %291 = tosa.mul %290, %289, %7 : (tensor<2x6x32xf32>, tensor<2x6x1xf32>, tensor<1xi8>) -> tensor<2x6x32xf32>
    %292 = tosa.mul %291, %84, %7 : (tensor<2x6x32xf32>, tensor<1x1x32xf32>, tensor<1xi8>) -> tensor<2x6x32xf32>
    %293 = tosa.add %292, %85 : (tensor<2x6x32xf32>, tensor<1x1x32xf32>) -> tensor<2x6x32xf32>
    return %293 : tensor<2x6x32xf32>
  }
}
