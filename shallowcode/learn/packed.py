"""Many strings in one memory-mapped file, so that opening costs nothing and processes share one copy."""

import os
import sys
import weakref
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from shallowcode.learn.arrays import Array, offsets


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
        return iter(self.between(0, len(self)))

    def between(self, first: int, end: int) -> list[str]:
        starts = self._starts[first : end + 1].tolist()
        whole = self._bytes[starts[0] : starts[-1]].tobytes()
        return [whole[a - starts[0] : b - starts[0]].decode("utf-8", "surrogatepass") for a, b in pairwise(starts)]


class ScatteredPacked(Packed):
    """A large file of which few strings are wanted. Each is read, since a map would take up megabytes around it."""

    def __init__(self, folder: Path, name: str) -> None:
        super().__init__(folder, name)
        self._file = os.open(folder / f"{name}.bytes.npy", os.O_RDONLY)
        self._header = os.fstat(self._file).st_size - len(self._bytes)
        weakref.finalize(self, os.close, self._file)

    if sys.platform != "win32":  # It has no `pread`.

        def __getitem__(self, at: Any) -> Any:
            start, end = self._starts[at], self._starts[at + 1]
            return os.pread(self._file, end - start, self._header + start).decode("utf-8", "surrogatepass")


class SortedPacked(Packed):
    """Short strings in rising order. They are searched as an array of their bytes, which sorts as they do."""

    @cached_property
    def _padded(self) -> Array:
        starts = np.asarray(self._starts)
        lengths = np.diff(starts)
        padded = np.zeros((len(lengths), lengths.max(initial=1)), np.uint8)
        padded[np.arange(padded.shape[1]) < lengths[:, None]] = np.asarray(self._bytes)
        return padded.view(f"S{padded.shape[1]}").ravel()

    def place_of(self, wanted: str) -> int:
        """As `bisect_left`. A key that is longer than them all is cut, since numpy would else copy the array."""
        key, width = wanted.encode("utf-8", "surrogatepass"), self._padded.itemsize
        return int(
            self._padded.searchsorted(
                np.array(key[:width], self._padded.dtype), "right" if len(key) > width else "left"
            )
        )
