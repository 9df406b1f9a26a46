"""Where a text's tokens start and end. A property test holds the kernel to `TOKEN`, which reads short names."""

import os
import re
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, mixed, place_of
from shallowcode.learn.kernels import kernel, light_kernel
from shallowcode.resources import kb_words
from shallowcode.text import gaps

_PREFIXES = sorted(kb_words("prefixes.tsv"))
_LETTERS = r"[^\W_]+(?:[\u0300-\u036f\xad]+[^\W_]*)*"
# Looking for the hyphen first spares most words the list.
_PREFIX = rf"(?=[A-Za-z]++-)(?a:(?i:{'|'.join(_PREFIXES)}))-(?=[^\W\d_]{{3}})"
TOKEN = re.compile(rf"\d+\.\d+|(?:{_PREFIX})?{_LETTERS}(?:['’][sS](?![^\W_]))?|[^\s\u200b\ufeff]")


class Scanned(NamedTuple):
    """By token: its offsets, its gap, and which of the distinct spellings it has.

    By spelling: its `first` token, and a hash that holds within this process.
    """

    start: Array
    end: Array
    gap: Array
    spelling: Array
    first: Array
    hashes: Array


# The classes of characters. An accent is a combining mark or a soft hyphen, which go on with a word.
_SPACE, _NEWLINE, _MARK, _ACCENT, _DIGIT, _LETTER = range(6)
_TAB, _RETURN, _FEED, _HYPHEN, _STOP, _LOWER_S = map(ord, "\t\r\n-.s")
_APOSTROPHES = (ord("'"), ord("’"))
_CASE_BIT = 32
# Notes share spellings by their hashes. With a secret start, no note can be written to pass for another's word.
_HASH_SEED = int.from_bytes(os.urandom(8), signed=True)


def _class_of(character: str) -> int:
    if character in "\r\n\f\v\x85\u2028\u2029":
        return _NEWLINE
    if character.isspace() or character in "\u200b\ufeff":
        return _SPACE
    if "\u0300" <= character <= "\u036f" or character == "\xad":
        return _ACCENT
    return _DIGIT if character.isdecimal() else _LETTER if character.isalnum() else _MARK


_ASCII = np.array([_class_of(chr(point)) for point in range(128)], np.int8)
_LONGEST_PREFIX = max(map(len, _PREFIXES))
_PREFIX_NUMBERS = np.array(sorted(int.from_bytes(prefix.encode()) for prefix in _PREFIXES), np.int64)


def scan(text: str) -> Scanned:
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)
    classes = _ASCII[points & 127]
    if not text.isascii():
        others, which = np.unique(points[points > 127], return_inverse=True)
        classes[points > 127] = np.array([_class_of(chr(point)) for point in others.tolist()])[which]
    start, end, gap = _tokens(points, classes, _PREFIX_NUMBERS)
    return Scanned(start, end, gap, *_spellings(points, start, end, _HASH_SEED))


@kernel
def _tokens(points: Array, classes: Array, prefixes: Array) -> tuple[Array, Array, Array]:
    start, end, gap = np.empty(len(points), np.int64), np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    count = at = spaces = newlines = 0
    while at < len(points):
        if classes[at] == _SPACE:
            spaces += gaps.CELL if points[at] == _TAB else 1
            at += 1
        elif classes[at] == _NEWLINE:
            newlines += not (points[at] == _FEED and at > 0 and points[at - 1] == _RETURN)
            at += 1
        else:
            start[count] = at
            at = end[count] = _token_end(points, classes, prefixes, at) if classes[at] >= _DIGIT else at + 1
            gap[count] = gaps.CELL + min(newlines, 2) if newlines else min(spaces, gaps.CELL)
            count, spaces, newlines = count + 1, 0, 0
    return start[:count].copy(), end[:count].copy(), gap[:count].copy()


@light_kernel
def _run_end(classes: Array, at: int, least: int, most: int) -> int:
    while at < len(classes) and least <= classes[at] <= most:
        at += 1
    return at


@light_kernel
def _token_end(points: Array, classes: Array, prefixes: Array, start: int) -> int:
    """A decimal number, or a word with its prefix ("non-displaced") and its possessive ending."""
    size, at = len(points), _run_end(classes, start, _DIGIT, _DIGIT)
    if start < at < size - 1 and points[at] == _STOP and classes[at + 1] == _DIGIT:
        return _run_end(classes, at + 1, _DIGIT, _DIGIT)
    at = _run_end(classes, start, _ACCENT, _LETTER)
    hyphenated = at < size and points[at] == _HYPHEN and _run_end(classes, at + 1, _LETTER, _LETTER) > at + 3
    if hyphenated and _is_prefix(points[start:at], prefixes):
        at = _run_end(classes, at + 1, _ACCENT, _LETTER)
    possessive = at < size - 1 and points[at] in _APOSTROPHES and points[at + 1] | _CASE_BIT == _LOWER_S
    return at + 2 if possessive and (at + 2 == size or classes[at + 2] < _DIGIT) else at


@light_kernel
def _is_prefix(points: Array, prefixes: Array) -> bool:
    """`prefixes` holds their lower-case ASCII bytes, each as one number, in rising order."""
    if len(points) > _LONGEST_PREFIX:
        return False
    number = 0
    for point in points:
        number = number << 8 | min(point, 127) | _CASE_BIT
    return place_of(prefixes, 0, len(prefixes), number) >= 0


@kernel
def _spellings(points: Array, start: Array, end: Array, seed: int) -> tuple[Array, Array, Array]:
    """Number the distinct spellings in order of their first use, through a hash table with linear probing."""
    slots = 16
    while slots < 2 * len(start):
        slots *= 2
    numbers, count = np.full(slots, -1), 0
    spelling, first, hashes = np.empty_like(start), np.empty_like(start), np.empty_like(start)
    for token in range(len(start)):
        hashed = seed
        for at in range(start[token], end[token]):
            hashed = mixed(hashed, points[at])
        slot = (hashed ^ hashed >> 32) & (slots - 1)
        while numbers[slot] >= 0 and hashes[numbers[slot]] != hashed:
            slot = (slot + 1) & (slots - 1)
        if numbers[slot] < 0:
            numbers[slot], first[count], hashes[count] = count, token, hashed
            count += 1
        spelling[token] = numbers[slot]
    return spelling, first[:count], hashes[:count]
