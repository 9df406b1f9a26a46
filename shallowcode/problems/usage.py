"""How often codes are used, which is the ranker's and the selector's prior."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, stable_hash
from shallowcode.learn.hashed import HashTable
from shallowcode.terminology.concepts import Key
from shallowcode.terminology.hierarchy import Hierarchy

SETTINGS_OF_CARE = ("emergency", "inpatient", "day_surgery")
# A level is this many to a unit of the count's natural logarithm.
_STEPS = 4


class Usage(NamedTuple):
    """The sorted hashes of codes, and a (codes, `SETTINGS_OF_CARE`) array of their levels."""

    codes: Array
    levels: Array

    def by_concept(self, hierarchy: Hierarchy) -> Array:
        """The logarithm of each concept's counts."""
        levels = np.concatenate([np.zeros((1, len(SETTINGS_OF_CARE)), np.uint8), self.levels]) / np.float32(_STEPS)
        rows = HashTable()
        rows.put(self.codes, np.arange(len(self.codes)))
        return levels[rows.get(hierarchy.code) + 1]


def usage_of(counts: Mapping[Key, Sequence[int]]) -> Usage:
    codes = np.array([stable_hash(f"{system} {code}") for system, code in counts], np.int64)
    levels = np.rint(_STEPS * np.log1p(np.array(list(counts.values())).reshape(-1, len(SETTINGS_OF_CARE))))
    return Usage(np.sort(codes), levels.astype(np.uint8)[np.argsort(codes)])
