"""The passages of several notes as flat arrays, in an index's terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shallowcode.arrays import Array, offsets, owners, stable_hash
from shallowcode.retrieval.index import Index
from shallowcode.retrieval.vocabulary import STAND_INS, Vocabulary
from shallowcode.text.passages import Passage, passages
from shallowcode.text.tagging import Tagger
from shallowcode.text.words import BREAK, CONTENT, Word

LINKS = {",": 1, "and": 2, "or": 2, "&": 2, "nor": 2, "/": 3}

_MEMORY = 100_000


class Tokens(NamedTuple):
    """Every token. `term` is -1 where no description holds the word; `stem`, `form` and `tag` are hashes.

    `link` is 0, or tells which of `LINKS` a token is, which may join the items of a list.
    """

    start: Array
    end: Array
    kind: Array
    term: Array
    stem: Array
    form: Array
    tag: Array
    capitals: Array
    expanded: Array
    misspelt: Array
    breaks_before: Array
    link: Array


class Content(NamedTuple):
    """The content words, which are all that is searched and aligned, with where each passage's start.

    `stand_in` and `worth` are (words, `STAND_INS`) arrays: the other terms that a word may match, padded with -1.
    `linked` says whether a list's "and" or comma stands between a word and the one before it.
    """

    starts: Array
    token: Array
    term: Array
    stand_in: Array
    worth: Array
    linked: Array


@dataclass(frozen=True)
class Batch:
    """`note`, `token_starts` and `section` are by passage; `stems` is by token."""

    texts: Sequence[str]
    passages: list[Passage]
    note: Array
    token_starts: Array
    section: Array
    tokens: Tokens
    content: Content
    stems: Array


class Encoder:
    """Turns texts into batches for one index."""

    def __init__(self, index: Index, tagger: Tagger | None = None) -> None:
        self._index = index
        self._tagger = tagger
        self._vocabulary = Vocabulary(index)
        self._known: dict[Word, tuple[int, ...]] = {}

    def encode(self, texts: Sequence[str]) -> Batch:
        return self.encode_passages(texts, [list(passages(text)) for text in texts])

    def encode_passages(self, texts: Sequence[str], by_note: Sequence[Sequence[Passage]]) -> Batch:
        flat = [passage for found in by_note for passage in found]
        note = owners(offsets(map(len, by_note)))
        token_starts = offsets(len(passage.tokens) for passage in flat)
        every = [token for passage in flat for token in passage.tokens]

        rows: dict[Word, int] = {}
        row = np.array([rows.setdefault(token.word, len(rows)) for token in every], np.int64)
        table = np.array([self._look_up(word) for word in rows], np.int64).reshape(-1, 6 + 2 * STAND_INS)
        kind, term, stem, form, capitals, misspelt = (column[row] for column in table.T[:6])
        tags = self._tagger.tags([texts[at] for at in note], flat) if self._tagger else []
        tokens = Tokens(
            start=np.array([token.start for token in every], np.int64),
            end=np.array([token.end for token in every], np.int64),
            kind=kind,
            term=term,
            stem=stem,
            form=form,
            tag=np.array([stable_hash(tag) for tag in tags], np.int64) if tags else np.zeros_like(kind),
            capitals=capitals,
            expanded=np.array([token.expanded for token in every], np.int64),
            misspelt=misspelt,
            breaks_before=np.cumsum(kind == BREAK),
            link=np.array([LINKS.get(word.form, 0) for word in rows], np.int64)[row],
        )
        token = np.flatnonzero(kind == CONTENT)
        stand_in, percent = (np.ascontiguousarray(table[row[token], first::2]) for first in (6, 7))
        linked = np.diff(np.cumsum(tokens.link > 0)[token], prepend=0) > 0
        content = Content(np.searchsorted(token, token_starts), token, term[token], stand_in, percent / 100, linked)
        section = np.array([stable_hash(passage.lead_in or passage.section or "") for passage in flat], np.int64)
        stems = np.array([word.stem for word in rows], object)[row]
        return Batch(texts, flat, note, token_starts, section, tokens, content, stems)

    def _look_up(self, word: Word) -> tuple[int, ...]:
        if known := self._known.get(word):
            return known
        term, stem, stand_ins = -1, word.stem, []
        if word.kind == CONTENT:
            if (term := self._vocabulary.terms.get(stem, -1)) < 0 and (
                term := self._vocabulary.corrected(word.form)
            ) >= 0:
                stem = self._index.stems[term]
            stand_ins = self._vocabulary.stand_ins(stem)
        stand_ins += [(-1, 0)] * (STAND_INS - len(stand_ins))
        if len(self._known) > _MEMORY:
            self._known.clear()
        known = self._known[word] = (
            *(word.kind, term, stable_hash(stem), stable_hash(word.form), word.capitals, stem != word.stem),
            *(number for other, worth in stand_ins for number in (other, round(100 * worth))),
        )
        return known
