"""Sparse features as counts: in how many training notes a key went with a right and a wrong example.

As indicator columns, the paper's sparse features make LightGBM slower and worse.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, integers, mix, mixed, stable_hash
from shallowcode.learn.kernels import light_kernel
from shallowcode.learn.table import Keys, Table

_SMOOTHING = 1.0
# With more slots a key is found sooner, and a model takes more memory.
_SLOTS_PER_KEY = 1.3
_KEY, _NOTES = range(2)
_LAST_KEY = np.iinfo(np.int64).max

_feature_hash = cache(stable_hash)


class Examples(NamedTuple):
    """By row: whether it is right, whether it is learned from, its note and its fold."""

    right: Array
    learned: Array
    note: Array
    fold: Array


class Counts:
    """From sorted keys, and (keys, 2) counts of notes: wrong, right.

    Both lie side by side in an ordered hash table, so that one read from memory finds them. A key stands in its home
    slot or soon after it, and a slot that no key needs repeats the next one.
    """

    def __init__(self, keys: Array, notes: Array) -> None:
        self._homes = int(_SLOTS_PER_KEY * len(keys)) + 1
        slots = np.empty((self._homes + len(keys) + 1, 2), np.int64)
        self._slots = slots[: _fill(integers(keys), np.ascontiguousarray(notes, np.int32), self._homes, slots)]

    def stored(self) -> tuple[Array, Array]:
        """The keys and the notes that it was made from."""
        keys, notes = self._slots[np.flatnonzero(np.diff(self._slots[:, _KEY]))].T
        return keys, np.stack([notes >> 32, notes], axis=1).astype(np.int32)

    def columns(self, table: Table, base_rate: float) -> dict[str, Array]:
        columns: dict[str, Array] = {}
        for name, keys in table.keys.items():
            notes = np.empty((len(keys.hashes), 2), np.int32)
            _look_up(self._slots, self._homes, _feature_hash(name), integers(keys.hashes), notes)
            columns |= _columns(name, keys, notes, table.size, base_rate)
        return columns


@light_kernel
def _home(key: int, homes: int) -> int:
    """It rises with the key. `mix` gives no negative one."""
    return (key >> 31) * homes >> 32


@light_kernel
def _fill(keys: Array, notes: Array, homes: int, slots: Array) -> int:
    """Return how many slots are used. The last ones end every search."""
    size = 0
    for at in range(len(keys)):
        for _ in range(max(size, _home(keys[at], homes)) + 1 - size):
            slots[size, _KEY], slots[size, _NOTES] = keys[at], np.int64(notes[at, 0]) << 32 | notes[at, 1]
            size += 1
    for _ in range(max(size, homes) + 1 - size):
        slots[size, _KEY], slots[size, _NOTES] = _LAST_KEY, 0
        size += 1
    return size


@light_kernel
def _look_up(slots: Array, homes: int, feature: int, hashes: Array, found: Array) -> None:
    """Write the counts of a feature's hashes to `found`.

    The first pass steps towards each key without a branch, so that the processor waits for many reads at once.
    """
    seed = mixed(0, feature)
    for row in range(len(hashes)):
        key = mixed(seed, hashes[row])
        at = _home(key, homes)
        found[row, 0] = at + (slots[np.uint64(at), _KEY] < key) + (slots[np.uint64(at + 1), _KEY] < key)
    for row in range(len(hashes)):
        key, at = mixed(seed, hashes[row]), int(found[row, 0])
        while slots[np.uint64(at), _KEY] < key:
            at += 1
        notes = slots[np.uint64(at), _NOTES] * (slots[np.uint64(at), _KEY] == key)
        found[row, 0], found[row, 1] = notes >> 32, notes & 0xFFFFFFFF


def count(table: Table, examples: Examples, base_rate: float) -> tuple[Counts, dict[str, Array]]:
    """The counts over all folds, and each row's columns from the folds other than its own."""
    kept_keys, kept_notes = [np.zeros(1, np.int64)], [np.zeros((1, 2), np.int32)]
    columns: dict[str, Array] = {}
    for name, keys in table.keys.items():
        row = np.arange(table.size) if keys.rows is None else keys.rows
        distinct, key = np.unique(mix(stable_hash(name), keys.hashes), return_inverse=True)
        cell, fold = 2 * key + examples.right[row], examples.fold[row]
        learned = np.flatnonzero(examples.learned[row])
        once = learned[np.unique(mix(cell[learned], examples.note[row[learned]]), return_index=True)[1]]

        total = np.bincount(cell[once], minlength=2 * len(distinct)).reshape(-1, 2)
        notes = np.zeros((len(row), 2), np.int32)
        for number in np.unique(fold):
            in_fold = np.bincount(cell[once[fold[once] == number]], minlength=total.size).reshape(-1, 2)
            here = key[fold == number]
            notes[fold == number] = total[here] - in_fold[here]
        columns |= _columns(name, keys, notes * _telling(notes)[:, None], table.size, base_rate)
        kept_keys.append(distinct[_telling(total)])
        kept_notes.append(total[_telling(total)].astype(np.int32))
    every = np.concatenate(kept_keys)
    order = np.argsort(every)
    return Counts(every[order], np.concatenate(kept_notes)[order]), columns


def _telling(notes: Array) -> Array:
    """Which keys to keep. Most were wrong once and never right, and leaving those out keeps a model small."""
    return (notes[:, 0] > 1) | (notes[:, 1] > 0)


def _columns(name: str, keys: Keys, notes: Array, size: int, base_rate: float) -> dict[str, Array]:
    found = np.empty((2, size), np.float32)
    if keys.rows is None:
        _rates(notes, base_rate, found)
        return {f"{name}.rate": found[0], f"{name}.seen": found[1]}
    _extreme_rates(notes, integers(keys.rows), base_rate, found)
    return {f"{name}.lowest_rate": found[0], f"{name}.highest_rate": found[1]}


@light_kernel
def _rate(wrong: int, right: int, base_rate: float) -> float:
    return (right + _SMOOTHING * base_rate) / (wrong + right + _SMOOTHING)


@light_kernel
def _rates(notes: Array, base_rate: float, found: Array) -> None:
    """Write each row's rate, which is NaN for an unseen key, and the number of its notes."""
    for row in range(len(notes)):
        seen, rate = notes[row, 0] + notes[row, 1], _rate(notes[row, 0], notes[row, 1], base_rate)
        found[0, row], found[1, row] = rate if seen else np.nan, seen


@light_kernel
def _extreme_rates(notes: Array, rows: Array, base_rate: float, found: Array) -> None:
    """Write the lowest and the highest rate of each row's keys, or NaN if it has none."""
    for row in range(found.shape[1]):
        found[0, row], found[1, row] = 1, -1
    for at in range(len(rows)):
        row, rate = rows[at], np.float32(_rate(notes[at, 0], notes[at, 1], base_rate))
        found[0, row], found[1, row] = min(found[0, row], rate), max(found[1, row], rate)
    for row in range(found.shape[1]):
        if found[1, row] < 0:
            found[0, row] = found[1, row] = np.nan
