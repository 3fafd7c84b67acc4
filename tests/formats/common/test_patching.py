"""The patcher that the text writers share."""

from logicmatch.formats.common.patching import Patch, body_patches, patched

BODY = "{a, b, c}"
SPANS = [(1, 2), (4, 5), (7, 8)]


def edited(*spelled):
    return patched(BODY, body_patches(SPANS, spelled, "; ", lambda end: end + 2 * (BODY[end] == ",")))


def test_patches_insert_replace_and_delete():
    assert patched("abcdef", [Patch(0, 0, ">"), Patch(1, 3, "X"), Patch(4, 5, "")]) == ">aXdf"


def test_only_the_span_that_is_asked_for_is_given():
    assert patched("abcdef", [Patch(2, 3, "X")], within=(1, 5)) == "bXde"


def test_ops_in_order_keep_the_text_between_them():
    assert edited((0, "a"), (1, "B"), (2, "c")) == "{a, B, c}"


def test_a_removed_op_takes_its_separator_along():
    assert edited((0, "a"), (2, "c")) == "{a, c}"


def test_new_and_moved_ops_follow_the_op_before_them():
    assert edited((None, "n"), (1, "b"), (0, "a"), (None, "m"), (2, "c")) == "{n, b; a; m, c}"
