"""Finding the phrases of a table among a note's tokens."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, offsets, place_of, stable_hash
from shallowcode.learn.kernels import kernel, light_kernel
from shallowcode.text import gaps
from shallowcode.text.names import words_of
from shallowcode.text.tokens import Tokens, form_hash

_FACTOR = 0x2545F4914F6CDD1D
# In tokens. It keeps the cost of an endless run of fillers linear.
_LONGEST_MATCH = 40
# Most tokens open no phrase. A filter of this many bytes tells so, and unlike the trie stays in the processor's cache.
_FILTER = 8192


class Matches(NamedTuple):
    """In text order: a match's first token, the token after its last, and the position of its phrase."""

    first: Array
    end: Array
    phrase: Array

    def take(self, rows: Array) -> "Matches":
        return Matches(self.first[rows], self.end[rows], self.phrase[rows])


class Trie(NamedTuple):
    """A hash table of every phrase's beginnings. `phrase` is -1 for a mere beginning, and -2 for an empty slot.

    `may_open` is the filter, and `fillers` are sorted hashes.
    """

    hashes: Array
    phrase: Array
    may_open: Array
    fillers: Array


class Phrases:
    """Phrases match by their words' forms, so case and plurals do not count; or, if `stemmed`, by their stems.

    Of phrases that match alike, the first is the one that is found. `same[n]` is that one for phrase `n`.
    Any of the `fillers` may stand within a phrase, so that "not think" also matches "not really think".
    """

    def __init__(self, phrases: Sequence[str], *, stemmed: bool = False, fillers: Sequence[str] = ()) -> None:
        self._stemmed = stemmed
        skipped = {hashed for word in fillers for hashed in _hashes(word, stemmed)}
        spelt = [[hashed for word in phrase.split() for hashed in _hashes(word, stemmed)] for phrase in phrases]
        for phrase_hashes in spelt:
            if not skipped.isdisjoint(phrase_hashes):
                phrase_hashes[1:-1] = [hashed for hashed in phrase_hashes[1:-1] if hashed not in skipped]
        symbols = np.array([hashed for phrase in spelt for hashed in phrase], np.int64)
        slots = 1 << max(4, (2 * len(symbols)).bit_length())
        may_open, self.same = np.zeros(_FILTER, np.bool_), np.arange(len(spelt))
        may_open[list({phrase_hashes[0] % _FILTER for phrase_hashes in spelt if phrase_hashes})] = True
        empty = np.zeros(slots, np.int64), np.full(slots, -2, np.int32)
        self.trie = Trie(*empty, may_open, np.array(sorted(skipped), np.int64))
        _fill(symbols, offsets(map(len, spelt)), self.trie, self.same)

    def every(self, tokens: Tokens, most: int | None = None) -> Matches:
        """All matches, and of those that start together the longest first. `most` limits them to the first tokens."""
        found = matches_in(self.trie, (tokens.stem if self._stemmed else tokens.form)[:most], tokens.gap)
        return Matches(found[0], found[1], found[2])

    def longest(self, tokens: Tokens) -> Matches:
        """From left to right, the longest match at each place that no earlier one covers."""
        matches = self.every(tokens)
        return matches.take(leftmost_longest(matches.first, matches.end)) if len(matches.first) > 1 else matches


@cache
def _hashes(word: str, stemmed: bool) -> list[int]:
    """Word by word, as tens of thousands of phrases share a few hundred words. "w/" needs the space after it."""
    return [stable_hash(part.stem) if stemmed else form_hash(part, word) for part in words_of(f"{word} ")]


@light_kernel
def is_among(hashes: Array, hashed: int) -> bool:
    """`hashes` is sorted."""
    return place_of(hashes, 0, len(hashes), hashed) >= 0


@light_kernel
def _slot(trie: Trie, hashed: int) -> int:
    """Where a hash is, or the empty slot where it belongs."""
    mask = len(trie.hashes) - 1
    slot = (hashed ^ hashed >> 32) & mask
    while trie.phrase[slot] != -2 and trie.hashes[slot] != hashed:
        slot = (slot + 1) & mask
    return slot


@light_kernel
def _fill(symbols: Array, starts: Array, trie: Trie, same: Array) -> None:
    for phrase in range(len(same)):
        hashed = 0
        for at in range(starts[phrase], starts[phrase + 1]):
            hashed = hashed * _FACTOR + symbols[at]
            slot = _slot(trie, hashed)
            trie.hashes[slot], trie.phrase[slot] = hashed, max(trie.phrase[slot], -1)
            if at == starts[phrase + 1] - 1:
                same[phrase] = trie.phrase[slot] = phrase if trie.phrase[slot] < 0 else trie.phrase[slot]


@kernel
def matches_in(trie: Trie, symbols: Array, gap: Array) -> Array:
    """The three columns of `Matches`, as rows."""
    room = len(symbols) + 1
    found = np.empty((3, room), np.int64)
    count = _write_matches(trie, symbols, gap, found)
    exact = np.empty((3, count), np.int64)
    if count > room:
        found = np.empty((3, count), np.int64)
        _write_matches(trie, symbols, gap, found)
    for column in range(3):
        for at in range(count):
            exact[column, at] = found[column, count - 1 - at]
    return exact


@light_kernel
def _write_matches(trie: Trie, symbols: Array, gap: Array, found: Array) -> int:
    """Write as many as fit, the last first, and return how many there are.

    No phrase goes on past the end of a line. Lines that a wrap parted are joined by now.
    """
    count = 0
    for first in range(len(symbols) - 1, -1, -1):
        if not trie.may_open[symbols[first] & (_FILTER - 1)]:
            continue
        hashed = 0
        for last in range(first, min(len(symbols), first + _LONGEST_MATCH)):
            if last > first and gap[last] >= gaps.LINE:
                break
            longer = hashed * _FACTOR + symbols[last]
            phrase = trie.phrase[_slot(trie, longer)]
            if phrase >= 0 and count < found.shape[1]:
                found[0, count], found[1, count], found[2, count] = first, last + 1, phrase
            count += phrase >= 0
            if last == first or not is_among(trie.fillers, symbols[last]):
                if phrase == -2:
                    break
                hashed = longer
    return count


@kernel
def leftmost_longest(first: Array, end: Array) -> Array:
    """Which matches, in the order of `Phrases.every`, no chosen one before them overlaps."""
    chosen, free = np.zeros(len(first), np.bool_), 0
    for at in range(len(first)):
        if first[at] >= free:
            chosen[at], free = True, end[at]
    return chosen
