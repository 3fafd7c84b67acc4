"""Rounds a number in a pattern as a dump would have, when it printed a constant of that number."""

from __future__ import annotations

from logicmatch.ir.dtypes import Scalar, rounded

PRINTED_DIGITS = (6,)
"""The significant digits that a format may keep of a float. Rules must know them before they see a dump."""


def printed(number: Scalar, dtype: str | None, digits: int | None) -> Scalar:
    """The number that is read back after a float constant is printed to so many digits."""
    if digits is None or "float" not in (dtype or "") or not abs(number) < 2**1023:
        return rounded(number, dtype)
    return rounded(float(f"{rounded(number, dtype):.{digits}g}"), dtype)
