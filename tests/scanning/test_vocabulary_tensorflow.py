"""The rows for TensorFlow and TFLite agree with their registries."""

import json
import re

import pytest
from support import ROOT

from logicmatch.facts import library
from logicmatch.meaning.dialects import SHARED
from logicmatch.meaning.solving import Grounding

OPS = json.loads((ROOT / "logicmatch/formats/graphdef/ops.json").read_bytes())["ops"]


def quoted(dialect):
    return set(re.findall(r'"([^"\n]*)"', library.encoding(f"vocabulary/{dialect}.lp")))


def table(predicate, arity):
    files = (*SHARED, "vocabulary/tensorflow.lp")
    return Grounding("".join(map(library.encoding, files))).rows(predicate, arity)


KINDS = quoted("tensorflow") & OPS.keys()


def test_each_word_is_an_op_an_attribute_or_a_value_of_one():
    attributes = {key for kind in KINDS for key in OPS[kind][3]}
    values = {"NHWC", "NDHWC", "NCHW", "NCDHW", "HWIO", "VALID", "complex64", "complex128"}
    steps = {"GeluExact", "GeluApproximate", "Mish", "_FusedHardSwish"}
    own = {"", "_", "`", "_MklNative", "tanh", "coordinates", "conjugates", "no_nan", "condition_rank"}
    own |= {"kind", "operands", "none"}
    # Only a build with TensorRT registers that op, and only TFLite's slices have an offset.
    assert quoted("tensorflow") - KINDS - attributes - values - steps - own == {"TRTEngineOp", "offset"}


def test_a_renamed_attribute_is_the_ops_own():
    for kind, source, _ in table("renames", 3):
        assert not isinstance(source, str) or source.strip('"') in OPS[kind.strip('"')][3], (kind, source)


def test_an_attribute_whose_default_is_not_empty_is_mentioned():
    """One that is 0 is taken to be off. The rows of the ops that round account for all of theirs."""
    passed_over = {kind.strip('"') for name in ("tf_rounding", "opaque") for (kind,) in table(name, 1)}
    defaults = {key for kind in KINDS - passed_over for key, default in OPS[kind][1].items() if default}
    assert defaults - quoted("tensorflow") == set()


def test_tflite():
    tflite = pytest.importorskip("tflite")
    fields = {
        re.sub(r"(?<=.)(?=[A-Z])", "_", getter).lower()
        for name, options in vars(tflite).items()
        if name.endswith("Options")
        for getter in vars(options)
    }
    enums = (tflite.BuiltinOperator, tflite.ActivationFunctionType, tflite.Padding)
    names = {name for enum in (*enums, tflite.FullyConnectedOptionsWeightsFormat) for name in vars(enum)}
    kept = {word.removeprefix("Flex") for word in quoted("tflite")} - names - fields - OPS.keys()
    assert kept == {"tensorflow", "tanh", "scale", "zero_point", "output_scale", "output_zero_point"}
