#map = affine_map<(d0, d1, d2) -> (d0, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
#map2 = affine_map<(d0) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d1)>
#map4 = affine_map<(d0, d1) -> (d0, d1)>
#map5 = affine_map<(d0, d1, d2, d3) -> (d0, 0, 0, 0)>
#map6 = affine_map<(d0, d1, d2, d3) -> (0, 0, d2, 0)>
#map7 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map8 = affine_map<(d0, d1, d2, d3) -> (0, 0, 0, d3)>
#map9 = affine_map<(d0, d1, d2, d3) -> (d0, d1, 0, d3)>
#map10 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, 0)>
#map11 = affine_map<(d0, d1, d2, d3) -> ()>
#map12 = affine_map<(d0, d1, d2) -> (d0, d1, 0)>
#map13 = affine_map<(d0, d1, d2) -> (d2)>
#map14 = affine_map<(d0, d1, d2, d3) -> (0, 0, d2, d3)>
#map15 = affine_map<(d0, d1, d2, d3) -> (d0, 0, d2, d3)>
#map16 = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<2x6xi64>) -> tensor<2x6x32xf32> {
    %c0_i64 = arith.constant 0 : i64
    %c2_i64 = arith.constant 2 : i64
    %c1_i64 = arith.constant 1 : i64
    %c6_i64 = arith.constant 6 : i64
    %c32 = arith.constant 32 : index
    %cst = arith.constant 0.000000e+00 : f64
    %cst_0 = arith.constant 0.000000e+00 : f32
    %cst_1 = arith.constant 0xFF800000 : f32
    %true = arith.constant true
    %cst_2 = arith.constant 1.000000e+00 : f32
    %cst_3 = arith.constant 5.000000e-01 : f32
    %cst_4 = arith.constant dense<0.000000e+00> : tensor<2x4x6x6xf32>
    %cst_5 = arith.constant dense<0.000000e+00> : tensor<f32>
    %cst_6 = arith.constant dense<0xFF800000> : tensor<f32>
    %cst_7 = arith.constant dense<true> : tensor<i1>
    %cst_8 = arith.constant dense_resource<__elided__> : tensor<32xf32>
    %cst_9 = arith.constant dense_resource<__elided__> : tensor<32xf32>
    %cst_10 = arith.constant dense_resource<__elided__> : tensor<32xf32>
    %cst_11 = arith.constant dense_resource<__elided__> : tensor<32x48xf32>
    %cst_12 = arith.constant dense_resource<__elided__> : tensor<48xf32>
    %cst_13 = arith.constant dense_resource<__elided__> : tensor<48x32xf32>
    %cst_14 = arith.constant dense_resource<__elided__> : tensor<32xf32>
    %cst_15 = arith.constant dense_resource<__elided__> : tensor<32xf32>
    %cst_16 = arith.constant dense_resource<__elided__> : tensor<32xf32>
    %cst_17 = arith.constant dense_resource<__elided__> : tensor<32x32xf32>
    %cst_18 = arith.constant 0.59460355750136051 : f64
    %cst_19 = arith.constant 0xFFF0000000000000 : f64
    %cst_20 = arith.constant dense_resource<__elided__> : tensor<96xf32>
    %cst_21 = arith.constant dense_resource<__elided__> : tensor<96x32xf32>
    %cst_22 = arith.constant dense_resource<__elided__> : tensor<32xf32>
    %cst_23 = arith.constant dense_resource<__elided__> : tensor<32xf32>
    %cst_24 = arith.constant 1.000000e-05 : f64
    %cst_25 = arith.constant dense_resource<__elided__> : tensor<2xf32>
    %cst_26 = arith.constant dense_resource<__elided__> : tensor<32x32xf32>
    %cst_27 = arith.constant 3.200000e+01 : f64
    %cst_28 = arith.constant 3.200000e+01 : f32
    %cst_29 = arith.constant 1.41421354 : f32
    %0 = tensor.empty() : tensor<2x6x32xf32>
    %1 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg0 : tensor<2x6xi64>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: i64, %out: f32):
      %139 = arith.index_cast %in : i64 to index
      %140 = linalg.index 2 : index
      %141 = arith.cmpi slt, %139, %c32 : index
      cf.assert %141, "index must be smaller than dim size"
      %142 = arith.cmpi sge, %in, %c0_i64 : i64
      cf.assert %142, "index must be larger or equal to 0"
      %extracted = tensor.extract %cst_26[%139, %140] : tensor<32x32xf32>
      linalg.yield %extracted : f32
    } -> tensor<2x6x32xf32>
    %2 = tensor.empty() : tensor<6xi64>
    %3 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%2 : tensor<6xi64>) {
    ^bb0(%out: i64):
      %139 = linalg.index 0 : index
      %140 = arith.index_cast %139 : index to i64
      linalg.yield %140 : i64
    } -> tensor<6xi64>
    %4 = tensor.empty() : tensor<2x6xi64>
    %5 = linalg.generic {indexing_maps = [#map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%3 : tensor<6xi64>) outs(%4 : tensor<2x6xi64>) {
    ^bb0(%in: i64, %out: i64):
      linalg.yield %in : i64
    } -> tensor<2x6xi64>
    %extracted_slice = tensor.extract_slice %5[0, 0] [2, 1] [1, 1] : tensor<2x6xi64> to tensor<2x1xi64>
    %6 = tensor.empty() : tensor<2x1xi64>
    %7 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice : tensor<2x1xi64>) outs(%6 : tensor<2x1xi64>) {
    ^bb0(%in: i64, %out: i64):
      %139 = arith.subi %in, %c1_i64 : i64
      linalg.yield %139 : i64
    } -> tensor<2x1xi64>
    %concat = tensor.concat dim(1) %7, %5 : (tensor<2x1xi64>, tensor<2x6xi64>) -> tensor<2x7xi64>
    %extracted_slice_30 = tensor.extract_slice %concat[0, 0] [2, 6] [1, 1] : tensor<2x7xi64> to tensor<2x6xi64>
    %extracted_slice_31 = tensor.extract_slice %concat[0, 1] [2, 6] [1, 1] : tensor<2x7xi64> to tensor<2x6xi64>
    %8 = linalg.generic {indexing_maps = [#map4, #map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%extracted_slice_31, %extracted_slice_30 : tensor<2x6xi64>, tensor<2x6xi64>) outs(%4 : tensor<2x6xi64>) {
    ^bb0(%in: i64, %in_73: i64, %out: i64):
      %139 = arith.subi %in, %in_73 : i64
      linalg.yield %139 : i64
    } -> tensor<2x6xi64>
    %9 = tensor.empty() : tensor<2x6xi1>
    %10 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%8 : tensor<2x6xi64>) outs(%9 : tensor<2x6xi1>) {
    ^bb0(%in: i64, %out: i1):
      %139 = arith.cmpi ne, %in, %c1_i64 : i64
      linalg.yield %139 : i1
    } -> tensor<2x6xi1>
    %11 = linalg.generic {indexing_maps = [#map4, #map4], iterator_types = ["parallel", "parallel"]} ins(%10 : tensor<2x6xi1>) outs(%4 : tensor<2x6xi64>) {
    ^bb0(%in: i1, %out: i64):
      %139 = arith.extui %in : i1 to i64
      linalg.yield %139 : i64
    } -> tensor<2x6xi64>
    %12 = linalg.fill ins(%c0_i64 : i64) outs(%4 : tensor<2x6xi64>) -> tensor<2x6xi64>
    %13 = tensor.empty() : tensor<2xi64>
    %14 = linalg.fill ins(%c0_i64 : i64) outs(%13 : tensor<2xi64>) -> tensor<2xi64>
    %15:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%11 : tensor<2x6xi64>) outs(%12, %14 : tensor<2x6xi64>, tensor<2xi64>) {
    ^bb0(%arg1: i64, %arg2: i64):
      %139 = arith.addi %arg1, %arg2 : i64
      tm_tensor.yield %139 : i64
    } -> tensor<2x6xi64>, tensor<2xi64>
    %16 = linalg.generic {indexing_maps = [#map2], iterator_types = ["parallel"]} outs(%13 : tensor<2xi64>) {
    ^bb0(%out: i64):
      %139 = linalg.index 0 : index
      %140 = arith.index_cast %139 : index to i64
      linalg.yield %140 : i64
    } -> tensor<2xi64>
    %expanded = tensor.expand_shape %16 [[0, 1, 2, 3]] output_shape [2, 1, 1, 1] : tensor<2xi64> into tensor<2x1x1x1xi64>
    %expanded_32 = tensor.expand_shape %3 [[0, 1, 2, 3]] output_shape [1, 1, 6, 1] : tensor<6xi64> into tensor<1x1x6x1xi64>
    %expanded_33 = tensor.expand_shape %3 [[0, 1, 2, 3]] output_shape [1, 1, 1, 6] : tensor<6xi64> into tensor<1x1x1x6xi64>
    %17 = tensor.empty() : tensor<2x1x6x1xi64>
    %18 = linalg.generic {indexing_maps = [#map5, #map6, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %expanded_32 : tensor<2x1x1x1xi64>, tensor<1x1x6x1xi64>) outs(%17 : tensor<2x1x6x1xi64>) {
    ^bb0(%in: i64, %in_73: i64, %out: i64):
      %139 = arith.cmpi slt, %in, %c0_i64 : i64
      %140 = arith.addi %in, %c2_i64 : i64
      %141 = arith.select %139, %140, %in : i64
      %142 = arith.index_cast %141 : i64 to index
      %143 = arith.cmpi slt, %in_73, %c0_i64 : i64
      %144 = arith.addi %in_73, %c6_i64 : i64
      %145 = arith.select %143, %144, %in_73 : i64
      %146 = arith.index_cast %145 : i64 to index
      %extracted = tensor.extract %5[%142, %146] : tensor<2x6xi64>
      linalg.yield %extracted : i64
    } -> tensor<2x1x6x1xi64>
    %19 = tensor.empty() : tensor<2x1x1x6xi64>
    %20 = linalg.generic {indexing_maps = [#map5, #map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %expanded_33 : tensor<2x1x1x1xi64>, tensor<1x1x1x6xi64>) outs(%19 : tensor<2x1x1x6xi64>) {
    ^bb0(%in: i64, %in_73: i64, %out: i64):
      %139 = arith.cmpi slt, %in, %c0_i64 : i64
      %140 = arith.addi %in, %c2_i64 : i64
      %141 = arith.select %139, %140, %in : i64
      %142 = arith.index_cast %141 : i64 to index
      %143 = arith.cmpi slt, %in_73, %c0_i64 : i64
      %144 = arith.addi %in_73, %c6_i64 : i64
      %145 = arith.select %143, %144, %in_73 : i64
      %146 = arith.index_cast %145 : i64 to index
      %extracted = tensor.extract %5[%142, %146] : tensor<2x6xi64>
      linalg.yield %extracted : i64
    } -> tensor<2x1x1x6xi64>
    %21 = tensor.empty() : tensor<2x1x6x6xi1>
    %22 = linalg.generic {indexing_maps = [#map9, #map10, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%20, %18 : tensor<2x1x1x6xi64>, tensor<2x1x6x1xi64>) outs(%21 : tensor<2x1x6x6xi1>) {
    ^bb0(%in: i64, %in_73: i64, %out: i1):
      %139 = arith.cmpi sle, %in, %in_73 : i64
      linalg.yield %139 : i1
    } -> tensor<2x1x6x6xi1>
    %23 = linalg.generic {indexing_maps = [#map11, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%cst_7, %22 : tensor<i1>, tensor<2x1x6x6xi1>) outs(%21 : tensor<2x1x6x6xi1>) {
    ^bb0(%in: i1, %in_73: i1, %out: i1):
      %139 = arith.andi %in, %in_73 : i1
      linalg.yield %139 : i1
    } -> tensor<2x1x6x6xi1>
    %24 = linalg.generic {indexing_maps = [#map5, #map6, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %expanded_32 : tensor<2x1x1x1xi64>, tensor<1x1x6x1xi64>) outs(%17 : tensor<2x1x6x1xi64>) {
    ^bb0(%in: i64, %in_73: i64, %out: i64):
      %139 = arith.cmpi slt, %in, %c0_i64 : i64
      %140 = arith.addi %in, %c2_i64 : i64
      %141 = arith.select %139, %140, %in : i64
      %142 = arith.index_cast %141 : i64 to index
      %143 = arith.cmpi slt, %in_73, %c0_i64 : i64
      %144 = arith.addi %in_73, %c6_i64 : i64
      %145 = arith.select %143, %144, %in_73 : i64
      %146 = arith.index_cast %145 : i64 to index
      %extracted = tensor.extract %15#0[%142, %146] : tensor<2x6xi64>
      linalg.yield %extracted : i64
    } -> tensor<2x1x6x1xi64>
    %25 = linalg.generic {indexing_maps = [#map5, #map8, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded, %expanded_33 : tensor<2x1x1x1xi64>, tensor<1x1x1x6xi64>) outs(%19 : tensor<2x1x1x6xi64>) {
    ^bb0(%in: i64, %in_73: i64, %out: i64):
      %139 = arith.cmpi slt, %in, %c0_i64 : i64
      %140 = arith.addi %in, %c2_i64 : i64
      %141 = arith.select %139, %140, %in : i64
      %142 = arith.index_cast %141 : i64 to index
      %143 = arith.cmpi slt, %in_73, %c0_i64 : i64
      %144 = arith.addi %in_73, %c6_i64 : i64
      %145 = arith.select %143, %144, %in_73 : i64
      %146 = arith.index_cast %145 : i64 to index
      %extracted = tensor.extract %15#0[%142, %146] : tensor<2x6xi64>
      linalg.yield %extracted : i64
    } -> tensor<2x1x1x6xi64>
    %26 = linalg.generic {indexing_maps = [#map10, #map9, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%24, %25 : tensor<2x1x6x1xi64>, tensor<2x1x1x6xi64>) outs(%21 : tensor<2x1x6x6xi1>) {
    ^bb0(%in: i64, %in_73: i64, %out: i1):
      %139 = arith.cmpi eq, %in, %in_73 : i64
      linalg.yield %139 : i1
    } -> tensor<2x1x6x6xi1>
    %27 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%23, %26 : tensor<2x1x6x6xi1>, tensor<2x1x6x6xi1>) outs(%21 : tensor<2x1x6x6xi1>) {
    ^bb0(%in: i1, %in_73: i1, %out: i1):
      %139 = arith.andi %in, %in_73 : i1
      linalg.yield %139 : i1
    } -> tensor<2x1x6x6xi1>
    %expanded_34 = tensor.expand_shape %3 [[0, 1, 2]] output_shape [1, 6, 1] : tensor<6xi64> into tensor<1x6x1xi64>
    %28 = tensor.empty() : tensor<1x6x1xf32>
    %29 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_34 : tensor<1x6x1xi64>) outs(%28 : tensor<1x6x1xf32>) {
    ^bb0(%in: i64, %out: f32):
      %139 = arith.sitofp %in : i64 to f32
      linalg.yield %139 : f32
    } -> tensor<1x6x1xf32>
    %30 = tensor.empty() : tensor<1x6x2xf32>
    %31 = linalg.generic {indexing_maps = [#map12, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%29, %cst_25 : tensor<1x6x1xf32>, tensor<2xf32>) outs(%30 : tensor<1x6x2xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<1x6x2xf32>
    %concat_35 = tensor.concat dim(2) %31, %31 : (tensor<1x6x2xf32>, tensor<1x6x2xf32>) -> tensor<1x6x4xf32>
    %32 = tensor.empty() : tensor<1x6x4xf32>
    %33 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%concat_35 : tensor<1x6x4xf32>) outs(%32 : tensor<1x6x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = math.cos %in : f32
      linalg.yield %139 : f32
    } -> tensor<1x6x4xf32>
    %34 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%concat_35 : tensor<1x6x4xf32>) outs(%32 : tensor<1x6x4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = math.sin %in : f32
      linalg.yield %139 : f32
    } -> tensor<1x6x4xf32>
    %35 = tensor.empty() : tensor<2x6x32xf64>
    %36 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1 : tensor<2x6x32xf32>) outs(%35 : tensor<2x6x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %139 = arith.extf %in : f32 to f64
      linalg.yield %139 : f64
    } -> tensor<2x6x32xf64>
    %37 = tensor.empty() : tensor<2x6x1xf64>
    %38 = linalg.fill ins(%cst : f64) outs(%37 : tensor<2x6x1xf64>) -> tensor<2x6x1xf64>
    %39 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%36 : tensor<2x6x32xf64>) outs(%38 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %139 = arith.addf %in, %out : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x1xf64>
    %40 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%39 : tensor<2x6x1xf64>) outs(%37 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %139 = arith.divf %in, %cst_27 : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x1xf64>
    %41 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%36, %40 : tensor<2x6x32xf64>, tensor<2x6x1xf64>) outs(%35 : tensor<2x6x32xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %139 = arith.subf %in, %in_73 : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x32xf64>
    %42 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%41, %41 : tensor<2x6x32xf64>, tensor<2x6x32xf64>) outs(%35 : tensor<2x6x32xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %139 = arith.mulf %in, %in_73 : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x32xf64>
    %43 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%42 : tensor<2x6x32xf64>) outs(%38 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %139 = arith.addf %in, %out : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x1xf64>
    %44 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%43 : tensor<2x6x1xf64>) outs(%37 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %139 = arith.divf %in, %cst_27 : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x1xf64>
    %45 = tensor.empty() : tensor<2x6x1xf32>
    %46 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%44 : tensor<2x6x1xf64>) outs(%45 : tensor<2x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %139 = arith.truncf %in : f64 to f32
      linalg.yield %139 : f32
    } -> tensor<2x6x1xf32>
    %47 = linalg.fill ins(%cst_0 : f32) outs(%45 : tensor<2x6x1xf32>) -> tensor<2x6x1xf32>
    %48 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%1 : tensor<2x6x32xf32>) outs(%47 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.addf %in, %out : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x1xf32>
    %49 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%48 : tensor<2x6x1xf32>) outs(%45 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.divf %in, %cst_28 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x1xf32>
    %50 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%46 : tensor<2x6x1xf32>) outs(%45 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.truncf %cst_24 : f64 to f32
      %140 = arith.addf %in, %139 : f32
      linalg.yield %140 : f32
    } -> tensor<2x6x1xf32>
    %51 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%50 : tensor<2x6x1xf32>) outs(%45 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = math.rsqrt %in : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x1xf32>
    %52 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%1, %49 : tensor<2x6x32xf32>, tensor<2x6x1xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.subf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %53 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%52, %51 : tensor<2x6x32xf32>, tensor<2x6x1xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %54 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%53, %cst_23 : tensor<2x6x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %55 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%54, %cst_22 : tensor<2x6x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %collapsed = tensor.collapse_shape %55 [[0, 1], [2]] : tensor<2x6x32xf32> into tensor<12x32xf32>
    %56 = tensor.empty() : tensor<32x96xf32>
    %transposed = linalg.transpose ins(%cst_21 : tensor<96x32xf32>) outs(%56 : tensor<32x96xf32>) permutation = [1, 0] 
    %57 = tensor.empty() : tensor<12x96xf32>
    %58 = linalg.fill ins(%cst_0 : f32) outs(%57 : tensor<12x96xf32>) -> tensor<12x96xf32>
    %59 = linalg.matmul ins(%collapsed, %transposed : tensor<12x32xf32>, tensor<32x96xf32>) outs(%58 : tensor<12x96xf32>) -> tensor<12x96xf32>
    %60 = linalg.generic {indexing_maps = [#map4, #map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%59, %cst_20 : tensor<12x96xf32>, tensor<96xf32>) outs(%57 : tensor<12x96xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<12x96xf32>
    %expanded_36 = tensor.expand_shape %60 [[0, 1], [2, 3]] output_shape [2, 6, 4, 24] : tensor<12x96xf32> into tensor<2x6x4x24xf32>
    %61 = tensor.empty() : tensor<2x4x6x24xf32>
    %transposed_37 = linalg.transpose ins(%expanded_36 : tensor<2x6x4x24xf32>) outs(%61 : tensor<2x4x6x24xf32>) permutation = [0, 2, 1, 3] 
    %extracted_slice_38 = tensor.extract_slice %transposed_37[0, 0, 0, 0] [2, 4, 6, 8] [1, 1, 1, 1] : tensor<2x4x6x24xf32> to tensor<2x4x6x8xf32>
    %extracted_slice_39 = tensor.extract_slice %transposed_37[0, 0, 0, 8] [2, 4, 6, 8] [1, 1, 1, 1] : tensor<2x4x6x24xf32> to tensor<2x4x6x8xf32>
    %extracted_slice_40 = tensor.extract_slice %transposed_37[0, 0, 0, 16] [2, 4, 6, 8] [1, 1, 1, 1] : tensor<2x4x6x24xf32> to tensor<2x4x6x8xf32>
    %expanded_41 = tensor.expand_shape %33 [[0], [1, 2], [3]] output_shape [1, 1, 6, 4] : tensor<1x6x4xf32> into tensor<1x1x6x4xf32>
    %expanded_42 = tensor.expand_shape %34 [[0], [1, 2], [3]] output_shape [1, 1, 6, 4] : tensor<1x6x4xf32> into tensor<1x1x6x4xf32>
    %extracted_slice_43 = tensor.extract_slice %extracted_slice_38[0, 0, 0, 0] [2, 4, 6, 4] [1, 1, 1, 1] : tensor<2x4x6x8xf32> to tensor<2x4x6x4xf32>
    %extracted_slice_44 = tensor.extract_slice %extracted_slice_38[0, 0, 0, 4] [2, 4, 6, 4] [1, 1, 1, 1] : tensor<2x4x6x8xf32> to tensor<2x4x6x4xf32>
    %extracted_slice_45 = tensor.extract_slice %extracted_slice_39[0, 0, 0, 0] [2, 4, 6, 4] [1, 1, 1, 1] : tensor<2x4x6x8xf32> to tensor<2x4x6x4xf32>
    %extracted_slice_46 = tensor.extract_slice %extracted_slice_39[0, 0, 0, 4] [2, 4, 6, 4] [1, 1, 1, 1] : tensor<2x4x6x8xf32> to tensor<2x4x6x4xf32>
    %62 = tensor.empty() : tensor<2x4x6x4xf32>
    %63 = linalg.generic {indexing_maps = [#map7, #map14, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_43, %expanded_41 : tensor<2x4x6x4xf32>, tensor<1x1x6x4xf32>) outs(%62 : tensor<2x4x6x4xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x4xf32>
    %extracted_slice_47 = tensor.extract_slice %extracted_slice_43[0, 0, 0, 0] [2, 4, 6, 2] [1, 1, 1, 1] : tensor<2x4x6x4xf32> to tensor<2x4x6x2xf32>
    %extracted_slice_48 = tensor.extract_slice %extracted_slice_43[0, 0, 0, 2] [2, 4, 6, 2] [1, 1, 1, 1] : tensor<2x4x6x4xf32> to tensor<2x4x6x2xf32>
    %64 = tensor.empty() : tensor<2x4x6x2xf32>
    %65 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_48 : tensor<2x4x6x2xf32>) outs(%64 : tensor<2x4x6x2xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.negf %in : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x2xf32>
    %concat_49 = tensor.concat dim(3) %65, %extracted_slice_47 : (tensor<2x4x6x2xf32>, tensor<2x4x6x2xf32>) -> tensor<2x4x6x4xf32>
    %66 = linalg.generic {indexing_maps = [#map7, #map14, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat_49, %expanded_42 : tensor<2x4x6x4xf32>, tensor<1x1x6x4xf32>) outs(%62 : tensor<2x4x6x4xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x4xf32>
    %67 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%63, %66 : tensor<2x4x6x4xf32>, tensor<2x4x6x4xf32>) outs(%62 : tensor<2x4x6x4xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x4xf32>
    %68 = linalg.generic {indexing_maps = [#map7, #map14, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_45, %expanded_41 : tensor<2x4x6x4xf32>, tensor<1x1x6x4xf32>) outs(%62 : tensor<2x4x6x4xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x4xf32>
    %extracted_slice_50 = tensor.extract_slice %extracted_slice_45[0, 0, 0, 0] [2, 4, 6, 2] [1, 1, 1, 1] : tensor<2x4x6x4xf32> to tensor<2x4x6x2xf32>
    %extracted_slice_51 = tensor.extract_slice %extracted_slice_45[0, 0, 0, 2] [2, 4, 6, 2] [1, 1, 1, 1] : tensor<2x4x6x4xf32> to tensor<2x4x6x2xf32>
    %69 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%extracted_slice_51 : tensor<2x4x6x2xf32>) outs(%64 : tensor<2x4x6x2xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.negf %in : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x2xf32>
    %concat_52 = tensor.concat dim(3) %69, %extracted_slice_50 : (tensor<2x4x6x2xf32>, tensor<2x4x6x2xf32>) -> tensor<2x4x6x4xf32>
    %70 = linalg.generic {indexing_maps = [#map7, #map14, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat_52, %expanded_42 : tensor<2x4x6x4xf32>, tensor<1x1x6x4xf32>) outs(%62 : tensor<2x4x6x4xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x4xf32>
    %71 = linalg.generic {indexing_maps = [#map7, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%68, %70 : tensor<2x4x6x4xf32>, tensor<2x4x6x4xf32>) outs(%62 : tensor<2x4x6x4xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x4xf32>
    %concat_53 = tensor.concat dim(3) %67, %extracted_slice_44 : (tensor<2x4x6x4xf32>, tensor<2x4x6x4xf32>) -> tensor<2x4x6x8xf32>
    %concat_54 = tensor.concat dim(3) %71, %extracted_slice_46 : (tensor<2x4x6x4xf32>, tensor<2x4x6x4xf32>) -> tensor<2x4x6x8xf32>
    %72 = tensor.empty() : tensor<2x1x6x6xf32>
    %73 = linalg.generic {indexing_maps = [#map7, #map11, #map11, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%27, %cst_5, %cst_6 : tensor<2x1x6x6xi1>, tensor<f32>, tensor<f32>) outs(%72 : tensor<2x1x6x6xf32>) {
    ^bb0(%in: i1, %in_73: f32, %in_74: f32, %out: f32):
      %139 = arith.select %in, %in_73, %in_74 : f32
      linalg.yield %139 : f32
    } -> tensor<2x1x6x6xf32>
    %74 = tensor.empty() : tensor<2x4x6x8xf32>
    %75 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%concat_53 : tensor<2x4x6x8xf32>) outs(%74 : tensor<2x4x6x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.truncf %cst_18 : f64 to f32
      %140 = arith.mulf %in, %139 : f32
      linalg.yield %140 : f32
    } -> tensor<2x4x6x8xf32>
    %76 = tensor.empty() : tensor<2x4x8x6xf32>
    %transposed_55 = linalg.transpose ins(%concat_54 : tensor<2x4x6x8xf32>) outs(%76 : tensor<2x4x8x6xf32>) permutation = [0, 1, 3, 2] 
    %77 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%transposed_55 : tensor<2x4x8x6xf32>) outs(%76 : tensor<2x4x8x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.truncf %cst_18 : f64 to f32
      %140 = arith.mulf %in, %139 : f32
      linalg.yield %140 : f32
    } -> tensor<2x4x8x6xf32>
    %collapsed_56 = tensor.collapse_shape %75 [[0, 1], [2], [3]] : tensor<2x4x6x8xf32> into tensor<8x6x8xf32>
    %collapsed_57 = tensor.collapse_shape %77 [[0, 1], [2], [3]] : tensor<2x4x8x6xf32> into tensor<8x8x6xf32>
    %78 = tensor.empty() : tensor<8x6x6xf32>
    %79 = linalg.fill ins(%cst_0 : f32) outs(%78 : tensor<8x6x6xf32>) -> tensor<8x6x6xf32>
    %80 = linalg.batch_matmul ins(%collapsed_56, %collapsed_57 : tensor<8x6x8xf32>, tensor<8x8x6xf32>) outs(%79 : tensor<8x6x6xf32>) -> tensor<8x6x6xf32>
    %expanded_58 = tensor.expand_shape %80 [[0, 1], [2], [3]] output_shape [2, 4, 6, 6] : tensor<8x6x6xf32> into tensor<2x4x6x6xf32>
    %81 = tensor.empty() : tensor<2x4x6x6xf32>
    %82 = linalg.generic {indexing_maps = [#map7, #map15, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%expanded_58, %73 : tensor<2x4x6x6xf32>, tensor<2x1x6x6xf32>) outs(%81 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x6xf32>
    %83 = tensor.empty() : tensor<2x4x6xi64>
    %84 = linalg.fill ins(%c0_i64 : i64) outs(%83 : tensor<2x4x6xi64>) -> tensor<2x4x6xi64>
    %85 = tensor.empty() : tensor<2x4x6xf32>
    %86 = linalg.fill ins(%cst_1 : f32) outs(%85 : tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
    %87:2 = linalg.generic {indexing_maps = [#map7, #map16, #map16], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%82 : tensor<2x4x6x6xf32>) outs(%86, %84 : tensor<2x4x6xf32>, tensor<2x4x6xi64>) {
    ^bb0(%in: f32, %out: f32, %out_73: i64):
      %139 = linalg.index 3 : index
      %140 = arith.index_cast %139 : index to i64
      %141 = arith.maximumf %in, %out : f32
      %142 = arith.cmpf ogt, %in, %out : f32
      %143 = arith.select %142, %140, %out_73 : i64
      linalg.yield %141, %143 : f32, i64
    } -> (tensor<2x4x6xf32>, tensor<2x4x6xi64>)
    %expanded_59 = tensor.expand_shape %87#0 [[0], [1], [2, 3]] output_shape [2, 4, 6, 1] : tensor<2x4x6xf32> into tensor<2x4x6x1xf32>
    %88 = linalg.generic {indexing_maps = [#map7, #map10, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%82, %expanded_59 : tensor<2x4x6x6xf32>, tensor<2x4x6x1xf32>) outs(%81 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.subf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x6xf32>
    %89 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%88 : tensor<2x4x6x6xf32>) outs(%81 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = math.exp %in : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x6xf32>
    %90 = tensor.empty() : tensor<2x4x6x1xf32>
    %91 = linalg.fill ins(%cst_0 : f32) outs(%90 : tensor<2x4x6x1xf32>) -> tensor<2x4x6x1xf32>
    %92 = linalg.generic {indexing_maps = [#map7, #map10], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%89 : tensor<2x4x6x6xf32>) outs(%91 : tensor<2x4x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.addf %in, %out : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x1xf32>
    %93 = linalg.generic {indexing_maps = [#map7, #map10, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%89, %92 : tensor<2x4x6x6xf32>, tensor<2x4x6x1xf32>) outs(%81 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.divf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x6xf32>
    %94 = tensor.empty() : tensor<2x4x6x6xi1>
    %95 = linalg.generic {indexing_maps = [#map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%82 : tensor<2x4x6x6xf32>) outs(%94 : tensor<2x4x6x6xi1>) {
    ^bb0(%in: f32, %out: i1):
      %139 = arith.extf %in : f32 to f64
      %140 = arith.cmpf oeq, %139, %cst_19 : f64
      linalg.yield %140 : i1
    } -> tensor<2x4x6x6xi1>
    %96 = tensor.empty() : tensor<2x4x6x1xi1>
    %97 = linalg.fill ins(%true : i1) outs(%96 : tensor<2x4x6x1xi1>) -> tensor<2x4x6x1xi1>
    %98 = linalg.generic {indexing_maps = [#map7, #map10], iterator_types = ["parallel", "parallel", "parallel", "reduction"]} ins(%95 : tensor<2x4x6x6xi1>) outs(%97 : tensor<2x4x6x1xi1>) {
    ^bb0(%in: i1, %out: i1):
      %139 = arith.andi %in, %out : i1
      linalg.yield %139 : i1
    } -> tensor<2x4x6x1xi1>
    %99 = linalg.generic {indexing_maps = [#map10, #map7, #map7, #map7], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%98, %cst_4, %93 : tensor<2x4x6x1xi1>, tensor<2x4x6x6xf32>, tensor<2x4x6x6xf32>) outs(%81 : tensor<2x4x6x6xf32>) {
    ^bb0(%in: i1, %in_73: f32, %in_74: f32, %out: f32):
      %139 = arith.select %in, %in_73, %in_74 : f32
      linalg.yield %139 : f32
    } -> tensor<2x4x6x6xf32>
    %collapsed_60 = tensor.collapse_shape %99 [[0, 1], [2], [3]] : tensor<2x4x6x6xf32> into tensor<8x6x6xf32>
    %collapsed_61 = tensor.collapse_shape %extracted_slice_40 [[0, 1], [2], [3]] : tensor<2x4x6x8xf32> into tensor<8x6x8xf32>
    %100 = tensor.empty() : tensor<8x6x8xf32>
    %101 = linalg.fill ins(%cst_0 : f32) outs(%100 : tensor<8x6x8xf32>) -> tensor<8x6x8xf32>
    %102 = linalg.batch_matmul ins(%collapsed_60, %collapsed_61 : tensor<8x6x6xf32>, tensor<8x6x8xf32>) outs(%101 : tensor<8x6x8xf32>) -> tensor<8x6x8xf32>
    %expanded_62 = tensor.expand_shape %102 [[0, 1], [2], [3]] output_shape [2, 4, 6, 8] : tensor<8x6x8xf32> into tensor<2x4x6x8xf32>
    %103 = tensor.empty() : tensor<2x6x4x8xf32>
    %transposed_63 = linalg.transpose ins(%expanded_62 : tensor<2x4x6x8xf32>) outs(%103 : tensor<2x6x4x8xf32>) permutation = [0, 2, 1, 3] 
    %collapsed_64 = tensor.collapse_shape %transposed_63 [[0, 1], [2, 3]] : tensor<2x6x4x8xf32> into tensor<12x32xf32>
    %104 = tensor.empty() : tensor<32x32xf32>
    %transposed_65 = linalg.transpose ins(%cst_17 : tensor<32x32xf32>) outs(%104 : tensor<32x32xf32>) permutation = [1, 0] 
    %105 = tensor.empty() : tensor<12x32xf32>
    %106 = linalg.fill ins(%cst_0 : f32) outs(%105 : tensor<12x32xf32>) -> tensor<12x32xf32>
    %107 = linalg.matmul ins(%collapsed_64, %transposed_65 : tensor<12x32xf32>, tensor<32x32xf32>) outs(%106 : tensor<12x32xf32>) -> tensor<12x32xf32>
    %108 = linalg.generic {indexing_maps = [#map4, #map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%107, %cst_16 : tensor<12x32xf32>, tensor<32xf32>) outs(%105 : tensor<12x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<12x32xf32>
    %expanded_66 = tensor.expand_shape %108 [[0, 1], [2]] output_shape [2, 6, 32] : tensor<12x32xf32> into tensor<2x6x32xf32>
    %109 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%53, %cst_15 : tensor<2x6x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %110 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%109, %cst_14 : tensor<2x6x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %collapsed_67 = tensor.collapse_shape %110 [[0, 1], [2]] : tensor<2x6x32xf32> into tensor<12x32xf32>
    %111 = tensor.empty() : tensor<32x48xf32>
    %transposed_68 = linalg.transpose ins(%cst_13 : tensor<48x32xf32>) outs(%111 : tensor<32x48xf32>) permutation = [1, 0] 
    %112 = tensor.empty() : tensor<12x48xf32>
    %113 = linalg.fill ins(%cst_0 : f32) outs(%112 : tensor<12x48xf32>) -> tensor<12x48xf32>
    %114 = linalg.matmul ins(%collapsed_67, %transposed_68 : tensor<12x32xf32>, tensor<32x48xf32>) outs(%113 : tensor<12x48xf32>) -> tensor<12x48xf32>
    %115 = linalg.generic {indexing_maps = [#map4, #map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%114, %cst_12 : tensor<12x48xf32>, tensor<48xf32>) outs(%112 : tensor<12x48xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<12x48xf32>
    %expanded_69 = tensor.expand_shape %115 [[0, 1], [2]] output_shape [2, 6, 48] : tensor<12x48xf32> into tensor<2x6x48xf32>
    %116 = tensor.empty() : tensor<2x6x48xf32>
    %117 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_69 : tensor<2x6x48xf32>) outs(%116 : tensor<2x6x48xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.divf %in, %cst_29 : f32
      %140 = math.erf %139 : f32
      %141 = arith.addf %140, %cst_2 : f32
      %142 = arith.mulf %141, %cst_3 : f32
      %143 = arith.mulf %in, %142 : f32
      linalg.yield %143 : f32
    } -> tensor<2x6x48xf32>
    %collapsed_70 = tensor.collapse_shape %117 [[0, 1], [2]] : tensor<2x6x48xf32> into tensor<12x48xf32>
    %118 = tensor.empty() : tensor<48x32xf32>
    %transposed_71 = linalg.transpose ins(%cst_11 : tensor<32x48xf32>) outs(%118 : tensor<48x32xf32>) permutation = [1, 0] 
    %119 = linalg.matmul ins(%collapsed_70, %transposed_71 : tensor<12x48xf32>, tensor<48x32xf32>) outs(%106 : tensor<12x32xf32>) -> tensor<12x32xf32>
    %120 = linalg.generic {indexing_maps = [#map4, #map3, #map4], iterator_types = ["parallel", "parallel"]} ins(%119, %cst_10 : tensor<12x32xf32>, tensor<32xf32>) outs(%105 : tensor<12x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<12x32xf32>
    %expanded_72 = tensor.expand_shape %120 [[0, 1], [2]] output_shape [2, 6, 32] : tensor<12x32xf32> into tensor<2x6x32xf32>
    %121 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%expanded_72, %expanded_66 : tensor<2x6x32xf32>, tensor<2x6x32xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %122 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%121, %1 : tensor<2x6x32xf32>, tensor<2x6x32xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %123 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%122 : tensor<2x6x32xf32>) outs(%35 : tensor<2x6x32xf64>) {
    ^bb0(%in: f32, %out: f64):
      %139 = arith.extf %in : f32 to f64
      linalg.yield %139 : f64
    } -> tensor<2x6x32xf64>
    %124 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%123 : tensor<2x6x32xf64>) outs(%38 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %139 = arith.addf %in, %out : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x1xf64>
    %125 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%124 : tensor<2x6x1xf64>) outs(%37 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %139 = arith.divf %in, %cst_27 : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x1xf64>
    %126 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%123, %125 : tensor<2x6x32xf64>, tensor<2x6x1xf64>) outs(%35 : tensor<2x6x32xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %139 = arith.subf %in, %in_73 : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x32xf64>
    %127 = linalg.generic {indexing_maps = [#map1, #map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%126, %126 : tensor<2x6x32xf64>, tensor<2x6x32xf64>) outs(%35 : tensor<2x6x32xf64>) {
    ^bb0(%in: f64, %in_73: f64, %out: f64):
      %139 = arith.mulf %in, %in_73 : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x32xf64>
    %128 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%127 : tensor<2x6x32xf64>) outs(%38 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %139 = arith.addf %in, %out : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x1xf64>
    %129 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%128 : tensor<2x6x1xf64>) outs(%37 : tensor<2x6x1xf64>) {
    ^bb0(%in: f64, %out: f64):
      %139 = arith.divf %in, %cst_27 : f64
      linalg.yield %139 : f64
    } -> tensor<2x6x1xf64>
    %130 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%129 : tensor<2x6x1xf64>) outs(%45 : tensor<2x6x1xf32>) {
    ^bb0(%in: f64, %out: f32):
      %139 = arith.truncf %in : f64 to f32
      linalg.yield %139 : f32
    } -> tensor<2x6x1xf32>
    %131 = linalg.generic {indexing_maps = [#map1, #map12], iterator_types = ["parallel", "parallel", "reduction"]} ins(%122 : tensor<2x6x32xf32>) outs(%47 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.addf %in, %out : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x1xf32>
    %132 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%131 : tensor<2x6x1xf32>) outs(%45 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.divf %in, %cst_28 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x1xf32>
    %133 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%130 : tensor<2x6x1xf32>) outs(%45 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = arith.truncf %cst_24 : f64 to f32
      %140 = arith.addf %in, %139 : f32
      linalg.yield %140 : f32
    } -> tensor<2x6x1xf32>
    %134 = linalg.generic {indexing_maps = [#map1, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%133 : tensor<2x6x1xf32>) outs(%45 : tensor<2x6x1xf32>) {
    ^bb0(%in: f32, %out: f32):
      %139 = math.rsqrt %in : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x1xf32>
    %135 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%122, %132 : tensor<2x6x32xf32>, tensor<2x6x1xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.subf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %136 = linalg.generic {indexing_maps = [#map1, #map12, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%135, %134 : tensor<2x6x32xf32>, tensor<2x6x1xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %137 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%136, %cst_9 : tensor<2x6x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.mulf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    %138 = linalg.generic {indexing_maps = [#map1, #map13, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%137, %cst_8 : tensor<2x6x32xf32>, tensor<32xf32>) outs(%0 : tensor<2x6x32xf32>) {
    ^bb0(%in: f32, %in_73: f32, %out: f32):
      %139 = arith.addf %in, %in_73 : f32
      linalg.yield %139 : f32
    } -> tensor<2x6x32xf32>
    return %138 : tensor<2x6x32xf32>
  }
}
