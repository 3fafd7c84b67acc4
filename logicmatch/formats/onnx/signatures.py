"""How ONNX's printouts start."""

ONNX_HEADER = (
    r"<\s*+(?:#.*+\s*+)*+"
    r"(?:ir_version|opset_import|producer_name|producer_version|model_version|doc_string|metadata_props"
    r"|domain(?=[^>]{0,2000}\bir_version)) *:"
)
ONNX_TEXTPROTO = r"ir_version: *\d+\s++\w+(?::| \{)"
# A tool such as `jq -S` puts the keys in another order.
ONNX_JSON = (
    r'\{\s*+"(?:ir_version|irVersion|opset_import|opsetImport)" *:'
    r'|\A\{\s*+"graph" *:\s*+\{\s*+"(?:initializer|input|node|output)" *:\s*+\[(?=[\s\S]*"(?:ir_version|irVersion)" *:)'
)
# A graph that is printed without its model is known only to say how to get a whole one.
ONNX_OTHER_TEXT = r"[\w.-]++ \(\w+\[[^\]\n]*\] [^()\n]*\) => \("
