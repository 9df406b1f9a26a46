"""A note's tokens as columns."""

import re
from typing import NamedTuple

from shallowcode.learn.arrays import Array, stable_hash
from shallowcode.learn.memo import Memo
from shallowcode.resources import kb_words
from shallowcode.text.names import is_ambiguous
from shallowcode.text.words import BREAK, JOINER, STOP, STOP_WORDS, Word

# The bits of a token's `shape`.
LOWER = 1  # It starts with a small letter.
UPPER = 2  # It starts with a capital.
CAPITALS = 4  # It has no small letter.
SHOUTED = 8  # It stands among words in capitals, so its case says nothing.
INITIAL = 16  # It is one letter.
DOTTED = 32  # A full stop after it ends no sentence.
LINK = 64  # No line ends with it, as with "of" or "the".
REPLY = 128  # It may answer a question, as "no" does.
AMBIGUOUS = 256  # Its neighbours decide what it means.
WORDY = 512  # It is too long or too common to be an abbreviation.
PROSE = 1024  # It belongs to a story, not to a list, as "she" and "was" do.
POSSESSIVE = 2048
CODE_LIKE = 4096  # It starts as "I10" does.

_DOTTED = kb_words("dotted_words.tsv")
_LINKS = STOP_WORDS - {"a", "i", "it", "her", "him", "this", "that"}
_LINKS |= {"with", "without", "following", "include", "including"}
_REPLIES = frozenset(("yes", "no", "y", "n", "none", "denies", "denied", "never", "not", "negative", "neg", "positive"))
_REPLIES |= {"nil", "nonreactive", "detected", "undetected"}
_PROSE = frozenset(("he", "she", "we", "they", "you", "patient", "was", "were", "is", "has", "had", "will"))
_WORDY_LETTERS = 7
_CODE_START = re.compile(r".\d.|QA\d")
# The form of what follows the sign in "-ve".
VE = stable_hash("ve")
ANY_YEAR = "1900"
_ALIKE = dict.fromkeys("’‘`´", "'") | {str(year): ANY_YEAR for year in range(1900, 2100)}
# "Returns for" tells what happened, and "return for" what to do.
_NO_PLURALS = frozenset(("returns", "calls", "leads", "rules", "excludes"))

word_hash = Memo(stable_hash, 100_000).__getitem__


class Tokens(NamedTuple):
    """A column for each thing that is known of a token. Offsets are end exclusive.

    `word` is a number in the document's `words`. `form` and `stem` are hashes, by which phrases are found.
    `mark` is the code point of a punctuation mark, or 0. `number` is the value of a whole number, or -1.
    The words of a long form are `expanded`: they stand in place of its short form, and share that one's offsets.
    """

    start: Array
    end: Array
    gap: Array
    expanded: Array
    word: Array
    kind: Array
    form: Array
    stem: Array
    mark: Array
    number: Array
    shape: Array

    def take(self, rows: Array | slice) -> "Tokens":
        return Tokens._make(column[rows] for column in self)


class Spelling(NamedTuple):
    """A word, with its values for the last six columns of `Tokens`."""

    word: Word
    row: tuple[int, ...]


def form_hash(word: Word, written: str = "") -> int:
    """Every year has the same one, so that one cue serves them all."""
    return word_hash(lower if (lower := written.lower()) in _NO_PLURALS else _ALIKE.get(word.form, word.form))


def spelling_of(word: Word, written: str, shape: int = 0) -> Spelling:
    # "Mr." is a title, and "MR." may be a valve's leak at the end of a sentence.
    dotted = written.lower() in _DOTTED and (shape & SHOUTED > 0 or not written.isupper())
    shape |= DOTTED * (dotted or written == "Ms")
    shape |= LINK * (word.form in _LINKS) | REPLY * (word.form in _REPLIES)
    shape |= AMBIGUOUS * is_ambiguous(word) | PROSE * (word.form in _PROSE)
    if written[0].isalpha():
        shape |= 0 if shape & SHOUTED else LOWER if written[0].islower() else UPPER
        shape |= CAPITALS * written.isupper() | INITIAL * (len(written) == 1)
        shape |= POSSESSIVE * (written[-2:-1] in ("'", "’"))
        shape |= CODE_LIKE if _CODE_START.match(written) and written.isupper() else 0
        shape |= WORDY * (len(written) >= _WORDY_LETTERS or (word.kind == STOP and len(written) > 1))
    mark = ord(written) if word.kind in (JOINER, BREAK) and len(written) == 1 else 0
    number = int(written) if written.isdecimal() and len(written) < 10 else -1
    return Spelling(word, (word.kind, form_hash(word, written), word_hash(word.stem), mark, number, shape))
