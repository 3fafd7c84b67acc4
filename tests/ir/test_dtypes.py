"""The table of float formats, held to numpy and ml_dtypes."""

import random

import ml_dtypes
import pytest

from logicmatch.ir.dtypes import NARROW_FLOATS, checked_scalar, numpy_dtype, rounded


@pytest.mark.parametrize("name", NARROW_FLOATS)
def test_each_float_format_has_the_range_and_the_rounding_of_its_dtype(name):
    dtype = numpy_dtype(name)
    if dtype is None:
        pytest.skip(f"this ml_dtypes has no {name}")
    info, chance = ml_dtypes.finfo(dtype), random.Random(0)
    assert NARROW_FLOATS[name] == (info.nmant, info.minexp, float(info.max))
    for number in (chance.randint(64, 384) / 64 for _ in range(50)):
        assert rounded(number, name) == float(dtype.type(number))


@pytest.mark.parametrize(
    ("dtype", "number"), [("int8", 128), ("uint4", -1), ("int32", 0.5), ("float16", 7e4), ("float16", 1e-9)]
)
def test_a_number_outside_a_dtype_is_refused(dtype, number):
    with pytest.raises(ValueError, match=f"{dtype} cannot hold"):
        checked_scalar(dtype, number)
