"""Sparse features as counts: in how many training notes a key went with a right and a wrong example.

As indicator columns, the paper's sparse features make LightGBM slower and worse.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, highest, kernel, mix, stable_hash
from shallowcode.learn.table import Keys, Table

_SMOOTHING = 1.0
_LOW_BITS = 47
_BUCKETS = 2 ** (64 - _LOW_BITS)


class Examples(NamedTuple):
    """By row: whether it is right, whether it is learned from, its note and its fold."""

    right: Array
    learned: Array
    note: Array
    fold: Array


@dataclass(frozen=True)
class Counts:
    """Sorted keys, and (keys, 2) counts of notes: wrong, right."""

    keys: Array
    notes: Array

    @cached_property
    def _buckets(self) -> Array:
        """Where the keys with each run of leading bits start. Hashes are spread evenly, so a bucket holds a few."""
        return np.searchsorted((self.keys >> _LOW_BITS) + _BUCKETS // 2, np.arange(_BUCKETS + 1)).astype(np.int32)

    def columns(self, table: Table, base_rate: float) -> dict[str, Array]:
        columns: dict[str, Array] = {}
        for name, keys in table.keys.items():
            notes = _look_up(self.keys, self.notes, self._buckets, mix(stable_hash(name), keys.hashes))
            columns |= _columns(name, keys, notes, table.size, base_rate)
        return columns


@kernel
def _look_up(keys: Array, notes: Array, buckets: Array, wanted: Array) -> Array:
    found = np.zeros((len(wanted), 2), np.int32)
    for row, key in enumerate(wanted):
        bucket = (key >> _LOW_BITS) + _BUCKETS // 2
        for at in range(buckets[bucket], buckets[bucket + 1]):
            if keys[at] == key:
                found[row, 0], found[row, 1] = notes[at, 0], notes[at, 1]
    return found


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
            own = np.bincount(cell[once[fold[once] == number]], minlength=total.size).reshape(-1, 2)
            here = key[fold == number]
            notes[fold == number] = total[here] - own[here]
        columns |= _columns(name, keys, notes * _telling(notes)[:, None], table.size, base_rate)
        kept_keys.append(distinct[_telling(total)])
        kept_notes.append(total[_telling(total)].astype(np.int32))
    every = np.concatenate(kept_keys)
    order = np.argsort(every)
    return Counts(every[order], np.concatenate(kept_notes)[order]), columns


def _telling(notes: Array) -> Array:
    """Most keys were wrong once and no more. Leaving those out keeps a model small."""
    return (notes[:, 0] > 1) | (notes[:, 1] > 0)


def _columns(name: str, keys: Keys, notes: Array, size: int, base_rate: float) -> dict[str, Array]:
    seen = notes[:, 0] + notes[:, 1]
    rate = (notes[:, 1] + _SMOOTHING * base_rate) / (seen + _SMOOTHING)
    if keys.rows is None:
        found = {f"{name}.rate": np.where(seen > 0, rate, np.nan), f"{name}.seen": seen}
    else:
        found = {
            f"{name}.lowest_rate": -highest(keys.rows, -rate, size, np.nan),
            f"{name}.highest_rate": highest(keys.rows, rate, size, np.nan),
        }
    return {column: values.astype(np.float32) for column, values in found.items()}
