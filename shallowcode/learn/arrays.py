"""What the numba kernels share: array types, hashes, and sets of word positions as bits."""

import hashlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numpy.typing import NDArray

from shallowcode.learn.kernels import kernel, light_kernel

Array = NDArray[Any]


def integers(values: Array) -> Array:
    """As the one type of array that kernels are compiled for."""
    return np.ascontiguousarray(values, np.int64)


def stable_hash(text: str) -> int:
    """A signed 64-bit hash that is the same in every process; stored models depend on it."""
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def offsets(sizes: Iterable[int] | Array) -> Array:
    """Where each of a run of groups starts in their flat array, then where the last one ends."""
    counts = sizes if isinstance(sizes, np.ndarray) else np.fromiter(sizes, np.int64)
    starts = np.zeros(len(counts) + 1, np.int64)
    np.add.accumulate(counts, dtype=np.int64, out=starts[1:])
    return starts


def owners(starts: Array) -> Array:
    """For each item of a flat array, the group that `starts` puts it in."""
    return np.arange(len(starts) - 1).repeat(starts[1:] - starts[:-1])


def look_up(keys: Array, values: Array, wanted: Array) -> Array:
    """The value of each wanted key, or zero. `keys` is sorted."""
    if not len(keys):
        return np.zeros(wanted.shape, values.dtype)
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0)


@light_kernel
def place_of(keys: Array, start: int, end: int, wanted: int) -> int:
    """Where a key stands in the sorted stretch `keys[start:end]`, or -1."""
    size = end - start
    while size > 1:
        half = size >> 1
        start += half * (keys[start + half] <= wanted)
        size -= half
    return start if size and keys[start] == wanted else -1


@light_kernel
def first_bit(mask: int) -> int:
    return trailing_zeros(mask)  # type: ignore[call-arg]


@light_kernel
def last_bit(mask: int) -> int:
    return 63 - leading_zeros(mask)  # type: ignore[call-arg]


@kernel
def bit_ends(masks: Array) -> tuple[Array, Array]:
    """The first and the last position in each set."""
    first, last = np.empty_like(masks), np.empty_like(masks)
    for at in range(len(masks)):
        first[at], last[at] = first_bit(masks[at]), last_bit(masks[at])
    return first, last


@light_kernel
def count_bits(mask: int) -> int:
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Several ranges in one flat array: each item's range, and its value."""
    return _ranges(integers(starts), integers(ends))


@kernel
def _ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    size = 0
    for number in range(len(starts)):
        size += max(0, ends[number] - starts[number])
    owner, value = np.empty(size, np.int64), np.empty(size, np.int64)
    at = 0
    for number in range(len(starts)):
        item = starts[number]
        while item < ends[number]:
            owner[at], value[at] = number, item
            at, item = at + 1, item + 1
    return owner, value


@kernel
def runs(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Several ranges in one flat array: their `offsets` there, and each item's value."""
    places = np.zeros(len(starts) + 1, np.int64)
    for number in range(len(starts)):
        places[number + 1] = places[number] + ends[number] - starts[number]
    return places, _ranges(starts, ends)[1]


def highest(groups: Array, values: Array, size: int, empty: float = 0.0) -> Array:
    """The greatest value in each of `size` groups; `empty` for a group without any."""
    found = np.empty(size)
    _fill_highest(integers(groups), np.ascontiguousarray(values, np.float64), float(empty), found)
    return found


@light_kernel
def _fill_highest(groups: Array, values: Array, empty: float, found: Array) -> None:
    for group in range(len(found)):
        found[group] = -np.inf
    for at in range(len(groups)):
        found[groups[at]] = np.maximum(found[groups[at]], values[at])
    for group in range(len(found)):
        found[group] = empty if found[group] == -np.inf else found[group]


@light_kernel
def mixed(before: int, part: int) -> int:
    """One step of `mix`."""
    product = (before ^ part) * 0x2545F4914F6CDD1D
    return product ^ (product >> 29)


def mix(*hashes: Array | int) -> Array:
    """One hash for several in their order, element by element; stored models depend on it."""
    found = np.zeros(1, np.int64)
    for part in hashes:
        found = found ^ part
        found *= np.int64(0x2545F4914F6CDD1D)
        found ^= found >> 29
    return found


def sums(groups: Array, hashes: Array, size: int) -> Array:
    """One hash for each group's hashes, whatever their order."""
    found = np.zeros(size, np.int64)
    np.add.at(found, groups, hashes)
    return found
