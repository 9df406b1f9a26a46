"""The one reading of a note that every later stage shares."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import pairwise

import numpy as np

from shallowcode.learn.arrays import Array, offsets
from shallowcode.learn.memo import Memo
from shallowcode.records import Span
from shallowcode.text.assertion import Assertion, Cue, decide
from shallowcode.text.conventions import USUAL, Conventions
from shallowcode.text.cues import MEANINGS, Cues, CueTable
from shallowcode.text.forms import read_signs, read_tables
from shallowcode.text.kinds import kind_of
from shallowcode.text.lines import with_lines
from shallowcode.text.paragraphs import restore_paragraphs
from shallowcode.text.passages import Passages, passages_of
from shallowcode.text.phrases import Matches, Phrases
from shallowcode.text.pronouns import with_antecedents
from shallowcode.text.scope import BITS, Spans, fill_meanings
from shallowcode.text.sections import Section, sentences_of
from shallowcode.text.surnames import is_surname
from shallowcode.text.tokenising import KnownWords, tokens_of
from shallowcode.text.tokens import Tokens
from shallowcode.text.words import CONTENT

_MASKED = 1 << MEANINGS.index("masked")
_LISTED_VACCINE = 1 << MEANINGS.index("preventable") | 1 << MEANINGS.index("vaccine")
_EPONYM = 1 << MEANINGS.index("eponym")
_ALL_MEANINGS = (1 << BITS) - 1
_MOST_DECIDED = 10_000


class Document:
    """A note as arrays of tokens and sentences. Any span of it can be asked for its section and its assertion.

    With `known`, words that a line's end broke are joined, and abbreviations are told apart in text in capitals.
    """

    def __init__(self, text: str, known: KnownWords | None = None, conventions: Conventions = USUAL) -> None:
        self.text, self.conventions = text, conventions
        tokens, self.words = tokens_of(text, known)
        read_tables(text, tokens, self.words)
        self.tokens = with_lines(tokens)
        read_signs(self.tokens, self.words)
        self.sentences, self.sections = sentences_of(text, self.tokens, conventions.headings)
        if restore_paragraphs(self.tokens, self.sentences, self.sections):
            self.sentences, self.sections = sentences_of(text, self.tokens, conventions.headings)
        self._starts, self._ends = self.tokens.start.data, self.tokens.end.data  # These give plain integers.
        self.section_kinds = kinds = [section.kind for section in self.sections]
        # For disorders and then for procedures, the assertion that each number from `meanings` stands for.
        self.decided = [Memo(partial(_decided, kinds, procedures), _MOST_DECIDED) for procedures in (False, True)]
        self._cues: dict[CueTable, Cues] = {}
        self._matches: dict[Phrases, Matches] = {}

    @cached_property
    def kind(self) -> str:
        """One of `records.KINDS`."""
        return kind_of(self.tokens, self.sections)

    @cached_property
    def passages(self) -> Passages:
        return passages_of(self.tokens, self.sentences)

    @cached_property
    def sentence_of(self) -> Array:
        """Each token's sentence."""
        return np.arange(len(self.sentences.first)).repeat(self.sentences.end - self.sentences.first)

    @cached_property
    def sentence_spans(self) -> list[Span]:
        starts, ends = self.tokens.start[self.sentences.first], self.tokens.end[self.sentences.end - 1]
        return list(zip(starts.tolist(), ends.tolist(), strict=True))

    @cached_property
    def section_of(self) -> list[Section]:
        """By sentence."""
        return list(map(self.sections.__getitem__, self.sentences.section.tolist()))

    def section_at(self, token: int) -> Section:
        return self.section_of[self.sentence_of.item(token)]

    def tokens_in(self, span: Span) -> range:
        """The tokens that touch a stretch of the text."""
        return range(bisect_right(self._ends, span[0]), bisect_left(self._starts, span[1]))

    def span_of(self, first: int, end: int) -> Span:
        """The offsets of the tokens `first:end`."""
        return self._starts[first], self._ends[end - 1]

    def form(self, token: int) -> str:
        return self.words.forms[self.tokens.word.item(token)]

    def written(self, token: int) -> str:
        """A token as the note spells it. The words of a long form are not in the note, so they give their forms."""
        return self.form(token) if self.tokens.expanded[token] else self.text[slice(*self.span_of(token, token + 1))]

    def label_of(self, sentence: int) -> str:
        """The stems of the label of a sentence's line, if it has one."""
        label = self.tokens.word[self.sentences.label_first[sentence] : self.sentences.label_end[sentence]]
        return " ".join([self.words[word].stem for word in label.tolist()])

    def find(self, phrases: Phrases) -> Matches:
        """The longest matches from left to right. A table of phrases is searched once."""
        if phrases not in self._matches:
            self._matches[phrases] = phrases.longest(self.tokens)
        return self._matches[phrases]

    def assertion_of(self, spans: Sequence[Span], *, procedure: bool = False) -> Assertion:
        """Of one mention, with the cues that decided it."""
        held = np.array(sorted({token for span in spans for token in self.tokens_in(span)}))
        words = held[self.tokens.kind[held] == CONTENT] if CONTENT in self.tokens.kind[held] else held
        return self._linked(words, procedure)

    def assertions(
        self, starts: Array, words: Array, *, procedures: bool = False, linked: bool = False
    ) -> list[Assertion]:
        """Of many mentions. The tokens of mention `m` are `words[starts[m]:starts[m + 1]]`, in rising order.

        Only those that are `linked` hold their cues.
        """
        if linked:
            return [self._linked(words[first:end], procedures) for first, end in pairwise(starts.tolist())]
        numbers = self.meanings(starts, words, procedures=procedures).tolist()
        return list(map(self.decided[procedures].__getitem__, numbers))

    def meanings(self, starts: Array, words: Array, *, procedures: bool = False) -> Array:
        """For each mention, a number from which `decided` gives its assertion."""
        return self._reaching(self.conventions.assertion_cues[procedures], starts, words)[0]

    def masked(self, starts: Array, words: Array, *, procedures: bool = False) -> list[bool]:
        """Whether each mention is only part of a phrase that states no diagnosis, as in "shingles vaccine"."""
        return [
            number & _MASKED != 0
            or number & _LISTED_VACCINE == _LISTED_VACCINE
            or (self.section_kinds[number >> BITS] == "immunizations" and not procedures)
            or (number & _EPONYM != 0 and self._has_surname(words[starts[at] : starts[at + 1]].tolist()))
            for at, number in enumerate(
                self._reaching(self.conventions.masking_cues[procedures], starts, words)[0].tolist()
            )
        ]

    def _has_surname(self, words: list[int]) -> bool:
        """Of a mention whose first word is one of the eponyms of `kb/masks.tsv`."""
        return is_surname(self.text, self.span_of(words[0], words[0] + 1))

    @cached_property
    def _cue_tokens(self) -> Tokens:
        return with_antecedents(self)

    def _reaching(self, table: CueTable, starts: Array, words: Array) -> tuple[Array, Array]:
        """The `found` and the `nearest` of `fill_meanings`."""
        if (cues := self._cues.get(table)) is None:
            cues = self._cues[table] = table.find(self._cue_tokens, self.sentences)
        found, nearest = np.empty(len(starts) - 1, np.int64), np.empty(BITS, np.int64)
        fill_meanings(self.tokens.shape, self.sentences, self.sentence_of, cues, Spans(starts, words), nearest, found)
        return found, nearest

    def _linked(self, words: Array, procedure: bool) -> Assertion:
        table = self.conventions.assertion_cues[procedure]
        (number,), nearest = self._reaching(table, offsets([len(words)]), words)
        assertion, cues, found = self.decided[procedure][int(number)], self._cues[table], {}
        for meaning in assertion.reasons:
            if number >> (at := MEANINGS.index(meaning)) & 1:
                start, end = self.span_of(cues.first[nearest[at]], cues.end[nearest[at]])
                found[meaning] = Cue(start, end, " ".join(self.text[start:end].lower().split()))
        return assertion._replace(cues=found)


def _decided(section_kinds: Sequence[str | None], procedures: bool, number: int) -> Assertion:
    return decide(number & _ALL_MEANINGS, section_kinds[number >> BITS], procedures)
