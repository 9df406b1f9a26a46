"""What the numba kernels share: array types, hashes, and sets of word positions as bits."""

import hashlib
from collections.abc import Callable, Iterable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros
from numpy.typing import NDArray

Array = NDArray[Any]
F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile with numba, and keep the machine code on disk if some folder can be written."""
    try:
        return cast(F, numba.njit(cache=True, error_model="numpy")(function))
    except RuntimeError:
        return cast(F, numba.njit(error_model="numpy")(function))


def stable_hash(text: str) -> int:
    """A signed 64-bit hash that is the same in every process; stored models depend on it."""
    digest = hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def offsets(sizes: Iterable[int] | Array) -> Array:
    """Where each of a run of groups starts in their flat array, then where the last one ends."""
    counts = sizes if isinstance(sizes, np.ndarray) else np.fromiter(sizes, np.int64)
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(counts, dtype=np.int64)])


def owners(starts: Array) -> Array:
    """For each item of a flat array, the group that `starts` puts it in."""
    return np.repeat(np.arange(len(starts) - 1), np.diff(starts))


def look_up(keys: Array, values: Array, wanted: Array) -> Array:
    """The value of each wanted key, or zero. `keys` is sorted."""
    if not len(keys):
        return np.zeros(wanted.shape, values.dtype)
    at = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0)


@kernel
def first_bit(mask: int) -> int:
    return trailing_zeros(mask)  # type: ignore[call-arg]


@kernel
def last_bit(mask: int) -> int:
    return 63 - leading_zeros(mask)  # type: ignore[call-arg]


@kernel
def bit_ends(masks: Array) -> tuple[Array, Array]:
    """The first and the last position in each set."""
    first, last = np.empty_like(masks), np.empty_like(masks)
    for at in range(len(masks)):
        first[at], last[at] = first_bit(masks[at]), last_bit(masks[at])
    return first, last


@kernel
def count_bits(mask: int) -> int:
    count = 0
    while mask:
        mask &= mask - 1
        count += 1
    return count


def ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Several ranges in one flat array: each item's range, and its value."""
    bounds = offsets((ends - starts).clip(min=0))
    owner = owners(bounds)
    return owner, np.arange(len(owner)) - bounds[owner] + starts[owner]


def highest(groups: Array, values: Array, size: int, empty: float = 0.0) -> Array:
    """The greatest value in each of `size` groups; `empty` for a group without any."""
    found = np.full(size, -np.inf)
    np.maximum.at(found, groups, values.astype(np.float64))
    return np.where(found == -np.inf, empty, found)


def mix(*hashes: Array | int) -> Array:
    """One hash for several in their order, element by element; stored models depend on it."""
    mixed = np.zeros(1, np.int64)
    for part in hashes:
        mixed = (mixed ^ part) * np.int64(0x2545F4914F6CDD1D)
        mixed ^= mixed >> 29
    return mixed


def sums(groups: Array, hashes: Array, size: int) -> Array:
    """One hash for each group's hashes, whatever their order."""
    found = np.zeros(size, np.int64)
    np.add.at(found, groups, hashes)
    return found
