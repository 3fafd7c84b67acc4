"""Checks the attention layers of two transformers. Run it with Python, or with pytest."""

from pathlib import Path

import logicmatch
from logicmatch.testing import assert_count, assert_matches, assert_no_match

DUMPS = Path(__file__).parent / "dumps"
QKV = "q = relax.matmul(x, wq); k = relax.matmul(x, wk); v = relax.matmul(x, wv)"


def test_each_layer_has_one_qkv() -> None:
    for name in ("bert.relax", "llama.relax"):
        graph = logicmatch.load(DUMPS / name)
        layers = assert_matches("relax.nn.softmax(scores)", graph)
        assert_count(QKV, graph, len(layers))


def test_reshapes_keep_every_element_whatever_the_batch() -> None:
    assert_matches("y = relax.reshape(x, _)", DUMPS / "llama.relax", prove="numel(x) == numel(y)")


def test_softmax_is_not_in_half_precision() -> None:
    assert_no_match("y = relax.nn.softmax(x); assert dtype(y) == 'float16'", DUMPS / "llama.relax")


if __name__ == "__main__":
    test_each_layer_has_one_qkv()
    test_reshapes_keep_every_element_whatever_the_batch()
    test_softmax_is_not_in_half_precision()
    print("the transformers are as expected")
