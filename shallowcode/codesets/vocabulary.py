"""Tables of meanings with their phrases, and where a note has them."""

from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from shallowcode.learn.arrays import Array, offsets
from shallowcode.learn.kept import kept
from shallowcode.learn.kernels import kernel
from shallowcode.text.phrases import Phrases, Trie, matches_in
from shallowcode.text.tokens import CAPITALS, Tokens

_MEANING, _HIDES, _IN_CAPITALS = range(3)


def spellings(phrase: str) -> Iterator[str]:
    """A phrase with each choice in its braces.

    >>> list(spellings("{cast|splint} {is|} off"))
    ['cast is off', 'cast off', 'splint is off', 'splint off']
    >>> list(spellings("{2..4} days"))
    ['2 days', '3 days', '4 days']
    """
    parts = map(_choices, phrase.replace("}", "{").split("{"))
    return (" ".join("".join(choice).split()) for choice in product(*parts))


def _choices(part: str) -> list[str]:
    least, dots, most = part.partition("..")
    return list(map(str, range(int(least), int(most) + 1))) if dots else part.split("|")


class Vocabulary:
    """Meanings with their phrases. One in capitals counts only in capitals. One after `!` hides those within it.

    A vocabulary with a `name` is kept in the cache.
    """

    def __init__(
        self, rows: Iterable[tuple[str, Iterable[str]]], name: str | None = None, *, procedures: bool = False
    ) -> None:
        written = [(meaning, phrase) for meaning, phrases in rows for phrase in phrases]
        self.procedures = procedures
        self.meanings = list(dict.fromkeys(meaning for meaning, _ in written))
        self.numbers = {meaning: at for at, meaning in enumerate(self.meanings)}
        *trie, self._starts, self._entries = kept(name, lambda: self._compiled(written))
        self._trie = Trie(*trie)

    def _compiled(self, written: Iterable[tuple[str, str]]) -> list[Array]:
        """The trie, then the `starts` and the `entries` of `_search`."""
        listed = [(meaning, spelt) for meaning, phrase in written for spelt in spellings(phrase)]
        phrases = Phrases([phrase.removeprefix("!") for _, phrase in listed])
        entries = np.array([(self.numbers[meaning], p[0] == "!", p.isupper()) for meaning, p in listed], np.int64)
        starts = offsets(np.bincount(phrases.same, minlength=len(listed)))
        return [*phrases.trie, starts, entries.reshape(-1, 3)[np.argsort(phrases.same, kind="stable")]]

    def search(self, tokens: Tokens) -> Array:
        """Each meaning's longest phrases from left to right, as three rows: first tokens, ends and meanings."""
        return _search(
            self._trie, self._starts, self._entries, len(self.meanings), tokens.form, tokens.gap, tokens.shape
        )


@kernel
def _search(trie: Trie, starts: Array, entries: Array, meanings: int, form: Array, gap: Array, shape: Array) -> Array:
    """Phrase `p` has the `entries[starts[p]:starts[p + 1]]`."""
    matches, room, count = matches_in(trie, form, gap), 0, 0
    for phrase in matches[2]:
        room += starts[phrase + 1] - starts[phrase]
    found, free = np.empty((3, room), np.int64), np.zeros(meanings, np.int64)
    for at in range(matches.shape[1]):
        first, end, phrase = matches[0, at], matches[1, at], matches[2, at]
        for entry in range(starts[phrase], starts[phrase + 1]):
            meaning = entries[entry, _MEANING]
            if end > free[meaning] and (not entries[entry, _IN_CAPITALS] or shape[first] & CAPITALS):
                if not entries[entry, _HIDES] and first >= free[meaning]:
                    found[0, count], found[1, count], found[2, count] = first, end, meaning
                    count += 1
                free[meaning] = end
    return found[:, :count]
