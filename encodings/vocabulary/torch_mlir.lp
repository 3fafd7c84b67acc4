% torch-mlir's dialect: ATen's ops under other names. Read with common.lp and aten.lp.
