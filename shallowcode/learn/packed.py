"""Many strings in one memory-mapped file, so that opening costs nothing and processes share one copy."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from shallowcode.learn.arrays import offsets

_BLOCK = 32


def pack(strings: Iterable[str], folder: Path, name: str) -> None:
    encoded = [string.encode("utf-8", "surrogatepass") for string in strings]
    np.save(folder / f"{name}.bytes.npy", np.frombuffer(b"".join(encoded), np.uint8))
    np.save(folder / f"{name}.starts.npy", offsets(map(len, encoded)))


class Packed(Sequence[str]):
    """What `pack` wrote. It takes positions from 0, and no slices."""

    def __init__(self, folder: Path, name: str) -> None:
        self._bytes, self._starts = (
            np.load(folder / f"{name}.{part}.npy", mmap_mode="r").data for part in ("bytes", "starts")
        )

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, at: Any) -> Any:
        return str(self._bytes[self._starts[at] : self._starts[at + 1]], "utf-8", "surrogatepass")

    def __iter__(self) -> Iterator[str]:
        whole = self._bytes.tobytes()
        return (whole[start:end].decode("utf-8", "surrogatepass") for start, end in pairwise(self._starts))

    @cached_property
    def _block_heads(self) -> list[str]:
        return [self[at] for at in range(_BLOCK, len(self), _BLOCK)]

    def place_of(self, wanted: str) -> int:
        """`bisect_left` for sorted strings, which reads few of them."""
        start = bisect_left(self._block_heads, wanted) * _BLOCK
        return bisect_left(self, wanted, start, min(start + _BLOCK, len(self)))
