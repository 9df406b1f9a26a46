"""Numbers by 64-bit hash, many at a time."""

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.kernels import light_kernel

_HASH, _NUMBER = range(2)


class HashTable:
    """With linear probing. Its slots are at most half full, and an empty one has the number -1."""

    def __init__(self) -> None:
        self._slots, self._size = np.full((1024, 2), -1), 0

    def get(self, hashes: Array) -> Array:
        """Each one's number, or -1."""
        numbers = np.empty_like(hashes)
        _get(self._slots, hashes, numbers)
        return numbers

    def put(self, hashes: Array, numbers: Array) -> None:
        self._size += len(hashes)
        if 2 * self._size > len(self._slots):
            slots = np.full((2 << self._size.bit_length(), 2), -1)
            _put(slots, *self._slots[self._slots[:, _NUMBER] >= 0].T.copy())
            self._slots = slots
        _put(self._slots, hashes, numbers)


@light_kernel
def _slot(slots: Array, hashed: int) -> int:
    """Where a hash is, or the empty slot where it belongs."""
    slot = (hashed ^ hashed >> 32) & (len(slots) - 1)
    while slots[slot, _NUMBER] >= 0 and slots[slot, _HASH] != hashed:
        slot = (slot + 1) & (len(slots) - 1)
    return slot


@light_kernel
def _get(slots: Array, hashes: Array, numbers: Array) -> None:
    for at in range(len(hashes)):
        numbers[at] = slots[_slot(slots, hashes[at]), _NUMBER]


@light_kernel
def _put(slots: Array, hashes: Array, numbers: Array) -> None:
    for at in range(len(hashes)):
        slot = _slot(slots, hashes[at])
        slots[slot, _HASH], slots[slot, _NUMBER] = hashes[at], numbers[at]
