"""The words that notes are written in. Each spelling is analysed once, and notes share its number."""

from collections.abc import Sequence
from threading import RLock

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.growing import Growing
from shallowcode.learn.hashed import HashTable
from shallowcode.text.scanner import Scanned
from shallowcode.text.tokens import Spelling, Tokens, spelling_of
from shallowcode.text.words import Word, analyse

# With this many, later notes start a new list, and this one goes with its last note.
_MOST_WORDS = 100_000
_COLUMNS = Tokens._fields.index("kind")


class WordList(list[Word]):
    """By number, the word of a spelling, and in `forms` that word's form."""

    __hash__ = object.__hash__  # type: ignore[assignment]
    __eq__ = object.__eq__

    def __init__(self) -> None:
        self.forms: list[str] = []
        self._written = HashTable()
        self._given: dict[Spelling, int] = {}
        self._rows, self._lock = Growing(len(Tokens._fields) - _COLUMNS), RLock()

    def numbers(self, text: str, scanned: Scanned) -> Array:
        """Of each token's spelling, as the note has it."""
        found = self._written.get(scanned.hashes)
        if len(new := (found < 0).nonzero()[0]):
            spans = zip(
                scanned.start[scanned.first[new]].tolist(), scanned.end[scanned.first[new]].tolist(), strict=True
            )
            with self._lock:
                added = self._added([spelt(text[start:end]) for start, end in spans])
                found[new] = numbers = np.arange(added.start, added.stop)
                self._written.put(scanned.hashes[new], numbers)
        return found[scanned.spelling]

    def columns(self, numbers: Array) -> Array:
        """The last six columns of `Tokens`, as rows."""
        return self._rows.rows.take(numbers, axis=0).T.copy()

    def respell(self, tokens: Tokens, rows: Array | Sequence[int], spellings: Sequence[Spelling]) -> None:
        """Give some tokens other words, in place."""
        if not spellings:
            return
        if new := [spelling for spelling in spellings if spelling not in self._given]:
            self._given.update(zip(new, self._added(new), strict=True))
        tokens.word[rows] = numbers = np.array([self._given[spelling] for spelling in spellings])
        for column, values in zip(tokens[_COLUMNS:], self.columns(numbers), strict=True):
            column[rows] = values

    def _added(self, spellings: Sequence[Spelling]) -> range:
        with self._lock:
            self._rows.extend([spelling.row for spelling in spellings])
            self.forms += [spelling.word.form for spelling in spellings]
            self.extend([spelling.word for spelling in spellings])
            return range(len(self) - len(spellings), len(self))


def spelt(written: str) -> Spelling:
    return spelling_of(analyse(written), written)


_in_use = [WordList()]


def word_list() -> WordList:
    """The list for the next note."""
    if len(_in_use[0]) >= _MOST_WORDS:
        _in_use[0] = WordList()
    return _in_use[0]
