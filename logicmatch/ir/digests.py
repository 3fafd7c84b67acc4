"""A short key for a constant's elements, which is equal for equal elements however they are stored."""

from __future__ import annotations

from logicmatch.ir import tensors
from logicmatch.ir.dtypes import byte_size
from logicmatch.ir.parts import Value

_DIGEST_BYTES = 32
_CHUNK = 2**20


class Digested(tensors.Tensor):
    """A constant of which saved facts keep only the digest."""

    __slots__ = ("digest",)

    def __init__(self, dtype: str, shape: tuple[int, ...], digest: bytes) -> None:
        super().__init__(dtype, shape)
        self.digest = digest

    def numbers(self) -> None:
        return None

    def array(self) -> None:
        return None


def digest_of(value: Value) -> bytes | None:
    """The digest of a constant value's elements, or None if the dump does not hold them."""
    if value.tensor:
        return digest(value.tensor)
    array = value.data
    return None if array is None else tensors.packed(array)


def digest(tensor: tensors.Tensor) -> bytes | None:
    """The digest of a tensor's elements, or None if the dump does not hold them. The elements are not kept."""
    from hashlib import sha256  # which loads OpenSSL

    if isinstance(tensor, Digested):
        return tensor.digest
    if isinstance(tensor, tensors.Packed):
        raw = tensor.read()
        if raw is None or (tensor.size and not len(raw)):
            return None
    elif (array := tensor.array()) is None:
        return None
    else:
        # One number may stand for any number of elements.
        raw = tensors.packed(array.flat[:1] if array.size and not any(array.strides) else array)
    width = byte_size(tensor.dtype, 1) or len(raw)
    if _repeats(raw, width):
        raw = raw[:width]
    return bytes(raw) if len(raw) < _DIGEST_BYTES else sha256(raw).digest()


def _repeats(raw: tensors.Bytes, width: int) -> bool:
    if raw[width : 2 * width] != raw[:width]:
        return False
    run = bytes(raw[:width]) * (min(len(raw), _CHUNK) // (width or 1))
    return all(run.startswith(raw[start : start + len(run)]) for start in range(0, len(raw), len(run) or 1))
