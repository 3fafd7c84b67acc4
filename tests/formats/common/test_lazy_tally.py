"""The words of two functions are counted only if their texts differ."""

from logicmatch.formats.common.details import LazyTally, tally


def test_equal_texts_are_not_counted():
    counted = []

    def of(text):
        return LazyTally(text, lambda text: counted.append(text) or tally("words", text.split()))

    assert (of("a b") != of("a b"), counted) == (False, [])
    assert of("a b") == of("b a") == {"its 2 words": "a (1), b (1)"}
    assert of("a b") != of("a c")
