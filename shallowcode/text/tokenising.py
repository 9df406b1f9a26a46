"""From a note's text to its tokens, undoing what typing and exporting did to its words."""

from functools import cache, lru_cache
from typing import Protocol

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.kernels import kernel
from shallowcode.resources import kb_rows, kb_words
from shallowcode.text import gaps
from shallowcode.text.abbreviations import expanded
from shallowcode.text.names import in_context
from shallowcode.text.phrases import Phrases
from shallowcode.text.scanner import TOKEN, scan
from shallowcode.text.spellings import WordList, spelt, word_list
from shallowcode.text.tokens import (
    AMBIGUOUS,
    CAPITALS,
    LOWER,
    SHOUTED,
    UPPER,
    WORDY,
    Spelling,
    Tokens,
    spelling_of,
)
from shallowcode.text.words import CONTENT, analyse

_SHOUTED_WORDS = 3
_HYPHEN, _SLASH, _STOP = map(ord, "-/.")
_VERBS = ("is", "was", "has", "had", "return", "present", "come")
_TITLES = ("mr", "ms")


class KnownWords(Protocol):
    """What a terminology's names tell of a word's form."""

    def is_word(self, form: str) -> bool: ...

    def is_abbreviation(self, form: str) -> bool: ...


def tokens_of(text: str, known: KnownWords | None) -> tuple[Tokens, WordList]:
    """The tokens, and the words that their `word` column points to."""
    scanned, words = scan(text), word_list()
    word = words.numbers(text, scanned)
    tokens = Tokens(scanned.start, scanned.end, scanned.gap, np.zeros(len(word), np.bool_), word, *words.columns(word))
    tokens = _rejoined(text, tokens, words, known)
    tokens = expanded(text, tokens, words)
    _lower_shouted(text, tokens, words, known)
    _write_out_shorthand(tokens, words)
    _read_in_context(text, tokens, words)
    return tokens, words


def _rejoined(text: str, tokens: Tokens, words: WordList, known: KnownWords | None) -> Tokens:
    """Join a word that a line's end broke, at a soft hyphen or, if the whole is a known word, at a plain one."""
    if "-\n" not in text and "-\r" not in text and "\xad" not in text:
        return tokens
    kept = np.ones(len(tokens.start), np.bool_)
    for tail in np.flatnonzero((tokens.gap == gaps.LINE) & (tokens.shape & (LOWER | CAPITALS) > 0)).tolist():
        hyphen = tail > 1 and tokens.mark[tail - 1] == _HYPHEN and tokens.gap[tail - 1] == gaps.NONE
        head = tail - 1 - hyphen
        if head < 0 or not kept[head] or not tokens.shape[head] & (LOWER | UPPER):
            continue
        whole = "".join(text[tokens.start[head] : tokens.end[tail]].split())
        soft = text[tokens.end[head] - 1] == "\xad"
        form = analyse(whole).form
        if soft or (hyphen and (TOKEN.fullmatch(whole) or form in _cue_words() or (known and known.is_word(form)))):
            words.respell(tokens, [head], [spelt(whole)])
            tokens.end[head], kept[head + 1 : tail + 1] = tokens.end[tail], False
    return tokens.take(kept)


@cache
def _cue_words() -> frozenset[str]:
    return frozenset(analyse(word).form for phrase in kb_words("cues.tsv") for word in phrase.split())


def _lower_shouted(text: str, tokens: Tokens, words: WordList, known: KnownWords | None) -> None:
    """In a run of capitals, only a known abbreviation keeps them: "CAP" may be a pneumonia, and "ALL" is none."""
    if not len(shouted := _shouted(tokens.shape).nonzero()[0]):
        return
    spellings = []
    for start, end, word in zip(*(c[shouted].tolist() for c in (tokens.start, tokens.end, tokens.word)), strict=True):
        spellings.append(_quiet(text[start:end], bool(known and known.is_abbreviation(words[word].form))))
    words.respell(tokens, shouted, spellings)
    for at in (at for at, spelling in zip(shouted.tolist(), spellings, strict=True) if spelling.word.form in _TITLES):
        if _is_title(tokens, words, at, known):
            title = text[tokens.start[at] : tokens.end[at]].title()
            words.respell(tokens, [at], [spelling_of(analyse(title), title, SHOUTED)])


def _is_title(tokens: Tokens, words: WordList, at: int, known: KnownWords | None) -> bool:
    """Whether "MR." or "MS." stands before a name: a word that is not known, or that a verb follows."""
    if at + 2 >= len(tokens.gap) or tokens.mark[at + 1] != _STOP:
        return False
    name = words[tokens.word[at + 2]]
    if tokens.gap[at + 2] != gaps.SPACE or (at and tokens.gap[at] < gaps.LINE and tokens.kind[at - 1] == CONTENT):
        return False
    acts = at + 3 < len(tokens.gap) and words[tokens.word[at + 3]].form in _VERBS
    return name.kind == CONTENT and name.form not in _cue_words() and (acts or not (known and known.is_word(name.form)))


@lru_cache(maxsize=10_000)
def _quiet(written: str, abbreviation: bool) -> Spelling:
    return spelling_of(analyse(written if abbreviation else written.lower()), written, SHOUTED)


@kernel
def _shouted(shape: Array) -> Array:
    """The words of each run in capitals that is longer than a few abbreviations are, or that is all there is."""
    shouted = np.zeros(len(shape), np.bool_)
    first = words = 0
    wordy = False
    for at in range(len(shape) + 1):
        if at < len(shape) and (shape[at] & CAPITALS or not shape[at] & (LOWER | UPPER)):
            words += shape[at] & CAPITALS > 0
            wordy |= shape[at] & WORDY > 0
            continue
        if wordy and (words >= _SHOUTED_WORDS or (first == 0 and at == len(shape) and words > 1)):
            for token in range(first, at):
                shouted[token] = shape[token] & CAPITALS > 0
        first, words, wordy = at + 1, 0, False
    return shouted


@cache
def _shorthand() -> tuple[Phrases, list[list[Spelling]]]:
    rows = kb_rows("shorthand.tsv")
    return Phrases([short for short, _ in rows]), [list(map(spelt, TOKEN.findall(long))) for _, long in rows]


def _write_out_shorthand(tokens: Tokens, words: WordList) -> None:
    """Letters between slashes, as in "n/v/d", become the words of `kb/shorthand.tsv`, one for one."""
    if _SLASH in tokens.mark:
        phrases, long_forms = _shorthand()
        for first, end, phrase in zip(*(column.tolist() for column in phrases.longest(tokens)), strict=True):
            words.respell(tokens, range(first, end), long_forms[phrase])


def _read_in_context(text: str, tokens: Tokens, words: WordList) -> None:
    numbers, gap, start = tokens.word.data, tokens.gap.data, tokens.start.data
    for at in (tokens.shape & AMBIGUOUS).nonzero()[0].tolist():
        word, before = words[numbers[at]], [words[number] for number in numbers[max(0, at - 2) : at]]
        after = words[numbers[at + 1]] if at + 1 < len(numbers) and gap[at + 1] < gaps.LINE else None
        if (meant := in_context(text, start[at], word, before, after)) is not word:
            written = text[start[at] : tokens.end[at]]
            words.respell(tokens, [at], [spelling_of(meant, written, tokens.shape.item(at) & SHOUTED)])
