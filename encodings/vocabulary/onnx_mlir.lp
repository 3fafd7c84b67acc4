% onnx-mlir's dialect: ONNX's ops under other names. Read with common.lp and onnx.lp.
