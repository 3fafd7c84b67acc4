"""Changing any one token of a text dump that is no name, location or comment is a change."""

import onnx.parser
import pytest
from google.protobuf import json_format
from mutations import unseen_changes
from support import DUMPS, EXAMPLES

from logicmatch import load
from logicmatch.facts.of_graph import facts_text

# Every name starts with `n_`, so that names are easy to pass over.
ONNX = """<ir_version: 10, opset_import: ["" : 18, "n_local" : 1, "n_custom" : 2]>
n_main (float[2,3] n_x, bool n_c, seq(float[4]) n_s, map(int64, float[5]) n_m, optional(int32[6]) n_o, float[3] n_d)
    => (float[2,3] n_y, string[2] n_words, int64[2] n_z)
   <float[3] n_w = {1.5, 2.5, 3.5}, float[3] n_d = {4, 5, 6}, string[2] n_v = {"cat", "dog"}, float[2,3] n_a,
    int64[2] n_k>
{
   n_a = Add(n_x, n_w)
   n_k = Constant<value = int64[2] {7, 8}>()
   n_one = Constant<value_string = "one">()
   n_two = Constant<value_strings = ["a", "b"]>()
   n_f = ConstantOfShape<value = double[1] {0.25}>(n_k)
   n_z = n_custom.Lookup<table = float[2,2] {1, 2, 3, 4}, keys = string[1] {"key"}, mode = "exact", sizes = [3, 4],
       scale = 0.5>(n_s, n_m, n_o, n_f, n_one, n_two, n_d)
   n_words = Identity(n_v)
   n_y = If(n_c) <
      then_branch = n_then () => (float[2,3] n_t) { n_t = n_local.n_act<n_alpha = 0.2>(n_a) },
      else_branch = n_else () => (float[2,3] n_e) { n_e = Softmax<axis = 0>(n_a) }>
}
<domain: "n_local", opset_import: ["" : 17]>
n_act <n_alpha, n_table: tensor = float[2,1] {5, 6}> (n_in) => (n_out) {
   n_gain = Constant<value: tensor = @n_table>()
   n_leaky = LeakyRelu<alpha: float = @n_alpha>(n_in)
   n_out = Mul(n_leaky, n_gain)
}
"""

PBTXT = r"""node { name: "n_x" op: "Placeholder" device: "/device:GPU:0" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "shape" value { shape { dim { size: 2 } dim { size: 3 } } } }
  experimental_type { type_id: TFT_PRODUCT args { type_id: TFT_TENSOR } } }
node { name: "n_w" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape { dim { size: 2 } } float_val: 0 } } } }
node { name: "n_z" op: "Const" attr { key: "dtype" value { type: DT_COMPLEX64 } }
  attr { key: "value" value { tensor { dtype: DT_COMPLEX64 tensor_shape { } scomplex_val: 1 scomplex_val: 2 } } } }
node { name: "n_s" op: "Const" attr { key: "dtype" value { type: DT_STRING } }
  attr { key: "value" value { tensor { dtype: DT_STRING tensor_shape { dim { size: 70 } } string_val: "cat" } } } }
node { name: "n_l" op: "Lookup" input: "n_w" input: "n_z" input: "n_s" input: "^n_x"
  attr { key: "table" value { tensor { dtype: DT_INT32 tensor_shape { dim { size: 80 } } int_val: 4 int_val: 5 } } }
  attr { key: "sizes" value { list { i: 3 i: 4 } } } attr { key: "exact" value { b: true } } }
node { name: "n_y" op: "PartitionedCall" input: "n_x" attr { key: "Tout" value { list { type: DT_FLOAT } } }
  attr { key: "f" value { func { name: "n_f" attr { key: "T" value { type: DT_FLOAT } } } } } }
library { function {
  signature { name: "n_f" input_arg { name: "n_a" type_attr: "T" } output_arg { name: "n_r" type: DT_FLOAT }
    attr { name: "T" type: "type" } is_stateful: true }
  node_def { name: "n_e" op: "LeakyRelu" input: "n_a" attr { key: "alpha" value { f: 0.5 } } }
  node_def { name: "n_p" op: "NoOp" }
  node_def { name: "n_u" op: "Unregistered" input: "n_a" }
  node_def { name: "n_v" op: "Neg" input: "n_u:first:0" }
  ret { key: "n_r" value: "n_e:activations:0" }
  control_ret { key: "n_p" value: "n_p" }
  attr { key: "_XlaMustCompile" value { b: true } }
  arg_attr { key: 0 value { attr { key: "_sharding" value { s: "replicated" } } } }
} }
versions { producer: 2000 min_consumer: 12 }
"""
NAME = r"\bn_\w+"


def test_onnx_text():
    # The type of a reference is that of the attribute which it names.
    assert unseen_changes(ONNX, rf"{NAME}|: \w+ = @", 400) == []


@pytest.mark.parametrize("printed", [str, json_format.MessageToJson], ids=["textproto", "json"])
def test_onnx_as_protobuf_prints_it(printed):
    text = printed(onnx.parser.parse_model(ONNX))
    assert unseen_changes(text, NAME, 200) == []


def test_pbtxt():
    assert unseen_changes(PBTXT, NAME, 400) == []


def test_pbtxt_as_tensorflow_prints_it():
    text = (DUMPS / "graphdef" / "function_library.pbtxt").read_text()
    names = r'\b(?:name|input|value|control_output): ".*"|\w*ret \{\s*key: ".*"|"_user_specified_name"[^}]*'
    assert unseen_changes(text, names, 100) == []


@pytest.mark.parametrize(
    "dump",
    [ONNX, PBTXT, EXAMPLES / "qkv.relax", DUMPS / "facts_version_3.lp"],
    ids=["onnx", "pbtxt", "relax", "v3"],
)
def test_facts(dump):
    names = rf"{NAME}|\b(?:name|op_name|op_location|module(?:_definition)?|function(?:_\w+put)?)\(\d.*?\)\."
    # Ids are names too. The rest describes the format, or repeats a constant's elements or a call's operands.
    names += r'|(?:reshapes|loops_back|dump_\w+|op_call_arguments)\(.*|attribute\(\d+,"value".*?\)\.|(?<=[a-z])\(\d+'
    # A constant that a caller may replace computes the same as one that it may not.
    names += r"|argument\(0,5,5\)"
    assert unseen_changes(facts_text(load(dump)), names, 300) == []
