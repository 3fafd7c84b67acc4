"""`diff` sees a change to any one token of a text dump, and none to its names and locations."""

import re

import pytest
from mutations import unseen_changes
from support import DUMPS
from text_tokens import skipped

import logicmatch

NAMES = [
    *("mlir/attention_generic.mlir", "mlir/convnet_debug_locations.mlir", "mlir/decode_while.mlir"),
    *(f"mlir_forms/{name}.mlir" for name in ("runtime", "scalar", "stablehlo", "tensor", "tosa")),
    *("hlo/cnn.opt.hlo", "hlo/conditional.unopt.hlo", "hlo/rnn_while.operand_shapes.hlo"),
    *("pir/decode_loop.pir", "pir/decode_loop.json", "pir/mlp_backward.pir", "pir/symbolic_shapes.pir"),
    *("relax_cnn_composite.py.txt", "relax_control_flow.py.txt", "relax_llama_symbolic.py.txt"),
    *(f"unread/{path.name}" for path in sorted((DUMPS / "unread").iterdir())),
]
_VALUE_OR_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"|([%^](?!kw:))(\w+)')


@pytest.mark.parametrize("name", NAMES)
def test_a_change_to_one_token_is_seen(name):
    text = (DUMPS / name).read_text()
    format = logicmatch.load(DUMPS / name).format
    assert unseen_changes(text, skipped(text, format), 40, seed=name) == []


@pytest.mark.parametrize("name", [name for name in NAMES if not re.search("relax|json", name)])
def test_other_names_and_locations_are_no_change(name):
    text = (DUMPS / name).read_text()
    renamed = _VALUE_OR_STRING.sub(lambda found: f"{found[1]}{found[2]}z" if found[1] else found[0], text)
    moved = re.sub(r'(?<=":)\d+(?=:\d)|(?<=line=)\d+|(?<=\.py:)\d+', "777", renamed)
    assert logicmatch.diff(text, f"\n\n{moved}").changes == []
