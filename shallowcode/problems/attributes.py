"""Attributes: the values on the axes that part a family's codes, such as a side, a stage or a spinal level.

`kb/attributes.tsv` gives each value's phrases. They are found in the codes' titles and in the note alike.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, offsets, ranges
from shallowcode.resources import kb_rows
from shallowcode.text import gaps
from shallowcode.text.phrases import Phrases
from shallowcode.text.tokens import Tokens


class Axes(NamedTuple):
    """By value: its `axis`, and whether the code set `assumes` it where a note says nothing."""

    axis: Array
    assumes: Array


class Tagged(NamedTuple):
    """Values that were found: the first word of each, the word after its last, and the value."""

    first: Array
    end: Array
    value: Array


class Attributes:
    def __init__(self) -> None:
        rows = [(*row, "")[:4] for row in kb_rows("attributes.tsv")]
        self.names = list(dict.fromkeys(axis for axis, *_ in rows))
        axis = np.array([self.names.index(axis) for axis, *_ in rows])
        self.axes = Axes(axis, np.array([value.startswith("*") for _, value, *_ in rows]))
        self.in_titles = _Tagger([(phrase, at) for at, row in enumerate(rows) for phrase in row[2].split("|")], axis)
        in_notes = [(phrase, at) for at, row in enumerate(rows) for phrase in "|".join(row[2:]).split("|") if phrase]
        self.in_notes = _Tagger(in_notes, axis)


class _Tagger:
    def __init__(self, phrases: list[tuple[str, int]], axis: Array) -> None:
        self._phrases, self._axis = Phrases([phrase for phrase, _ in phrases], stemmed=True), axis
        self._values = np.array([value for _, value in phrases])[np.argsort(self._phrases.same, kind="stable")]
        self._starts = offsets(np.bincount(self._phrases.same, minlength=len(phrases)))

    def __call__(self, stems: Array, opens: Array) -> Tagged:
        """In content words with these stem hashes. No phrase runs into a word that `opens` a new stretch.

        On one axis a longer phrase hides those within it: "acute on chronic" is neither acute nor chronic.
        """
        words = Tokens._make([stems] * len(Tokens._fields))._replace(gap=opens * gaps.LINE)
        matches = self._phrases.every(words)
        match, row = ranges(self._starts[matches.phrase], self._starts[matches.phrase + 1])
        first, end, value = matches.first[match], matches.end[match], self._values[row]
        order = np.argsort(self._axis[value], kind="stable")
        reach = (self._axis[value] * (len(stems) + 1) + end)[order]
        shown = np.sort(order[reach > np.maximum.accumulate(np.r_[0, reach[:-1]])]) if len(order) else order
        return Tagged(first[shown], end[shown], value[shown])


@cache
def attributes() -> Attributes:
    return Attributes()
