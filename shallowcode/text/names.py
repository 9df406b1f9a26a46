"""The words of a short text, such as a concept's name, and the words whose neighbours decide what they mean."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from shallowcode.resources import kb_rows
from shallowcode.text.scanner import TOKEN
from shallowcode.text.words import CONTENT, STOP, Word, analyse

_LIST_NUMBER = re.compile(r"\d{1,2}[.)]\s")
_SIDES = {"l": "left", "r": "right"}
_SIDE = re.compile(r"(?<![\d/])(?<!\d\s)[LR]\s[A-Za-z]")  # "L knee", but not "2 L oxygen"
_WITH = re.compile(r"w/(?:(o)\b|\s)", re.IGNORECASE)
_NUMBERED = frozenset(analyse(word).stem for row in kb_rows("numbered_nouns.tsv") for word in row)
_NUMERALS = {"i": "1", "iv": "4", "v": "5", "a": "a"}
_AMBIGUOUS = frozenset((*_NUMERALS, *_SIDES, "w", "o"))


class Token(NamedTuple):
    start: int
    end: int
    word: Word


def is_ambiguous(word: Word) -> bool:
    return word.form in _AMBIGUOUS or (word.capitals and word.kind == STOP)


def in_context(text: str, start: int, word: Word, before: Sequence[Word], after: Word | None) -> Word:
    """What an ambiguous word stands for. `before` holds up to two words, and `after` is the next one."""
    if word.form in _NUMERALS and before and before[-1].stem in _NUMBERED:
        return Word(_NUMERALS[word.form], _NUMERALS[word.form], CONTENT, False)
    if word.kind == STOP and word.capitals and _is_abbreviation(word, after):
        return word._replace(kind=CONTENT)
    if word.form in _SIDES and _SIDE.match(text, start):
        return analyse(_SIDES[word.form])
    if word.form == "w" and (short := _WITH.match(text, start)):
        return analyse("without" if short[1] else "with")
    if word.form == "o" and len(before) == 2 and before[0].form == "without":
        return word._replace(kind=STOP)
    return word


def _is_abbreviation(word: Word, after: Word | None) -> bool:
    """Whether a stop word in capitals means something: "severe AS" and "A-fib", not "NOTED AS BEFORE"."""
    if after is None:
        return True
    return after.form in ("-", "fib", "flutter") if word.form in ("a", "i") else not after.capitals


def tokenize(text: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The words and punctuation marks of `text[start:end]`."""
    matches = list(TOKEN.finditer(text, start, len(text) if end is None else end))
    words = [analyse(match[0]) for match in matches]
    if words and _LIST_NUMBER.match(text, start):
        words[0] = words[0]._replace(kind=STOP)
    for at, word in enumerate(words):
        if is_ambiguous(word):
            after = words[at + 1] if at + 1 < len(words) else None
            words[at] = in_context(text, matches[at].start(), word, words[max(0, at - 2) : at], after)
    return [Token(*match.span(), word) for match, word in zip(matches, words, strict=True)]


def words_of(text: str) -> list[Word]:
    """The words of `tokenize`. Most names need no offsets, which halves the time."""
    words = list(map(analyse, TOKEN.findall(text)))
    if any(map(is_ambiguous, words)) or _LIST_NUMBER.match(text):
        return [token.word for token in tokenize(text)]
    return words


def content_words(text: str) -> list[Word]:
    """The words that a description is indexed by, each stem once."""
    words: dict[str, Word] = {}
    for word in words_of(text):
        if word.kind == CONTENT:
            words.setdefault(word.stem, word)
    return list(words.values())


def content_stems(text: str) -> frozenset[str]:
    return frozenset(word.stem for word in content_words(text))
