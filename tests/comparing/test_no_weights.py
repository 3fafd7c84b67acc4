"""`--no-weights` leaves out every weight, however a dump holds it, and nothing else."""

import pytest

import logicmatch

PACKED = """module {
  util.global private @w = #util.composite<8xi8, [
    dense<[1.25]> : tensor<1xf32>,
    dense<[2, 3, 4, 5]> : vector<4xi8>
  ]>
  util.func public @main() -> !util.buffer {
    %c = util.buffer.constant {alignment = 64 : index} : !util.buffer = #util.composite<64xi8, [
      dense<[[1.5, 2.5], [3.5, 4.5]]> : tensor<2x2xf32>,
      dense<0> : vector<48xi8>
    ]>
    %d = my.pad %c dense<[7, 8]> : tensor<2xi64> : !util.buffer
    util.return %c : !util.buffer
  }
}
"""


@pytest.mark.parametrize(
    ("old", "new", "is_weight"),
    [
        ("1.25", "9.0", True),
        ("2, 3", "3, 3", True),
        ("1.5", "9.5", True),
        ("2x2xf32", "2x2xf16", False),
        ("alignment = 64", "alignment = 32", False),
        ("7, 8", "7, 9", False),
    ],
)
def test_packed_weights(old, new, is_weight):
    changed = PACKED.replace(old, new)
    assert logicmatch.diff(PACKED, changed).changes
    assert bool(logicmatch.diff(PACKED, changed, weights=False)) != is_weight


def test_a_scalar_that_one_dump_leaves_out():
    def dump(elements):
        return f"HloModule m\nENTRY e {{\n  k = f32[] constant({elements})\n  ROOT y = f32[] negate(k)\n}}\n"

    assert not logicmatch.diff(dump("2"), dump("{...}"), weights=False)
    assert logicmatch.diff(dump("2"), dump("3"), weights=False).changes


@pytest.mark.parametrize("mark", ["_", "elided_large_const"])
def test_weights_that_an_older_printer_left_out(mark):
    constant = f'%0 = mhlo.constant opaque<"{mark}", "0xDEADBEEF"> : tensor<400xf32>'
    dump = f"func.func @main() -> tensor<400xf32> {{\n  {constant}\n  return %0 : tensor<400xf32>\n}}\n"
    assert logicmatch.diff(dump, dump).uncompared
    assert not logicmatch.diff(dump, dump, weights=False)
