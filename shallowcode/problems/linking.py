"""How strongly a note ties each of its words and attribute values to one problem.

Both are `symbols`: an index's terms, and after them the values. A symbol in one of the problem's mentions has
strength 1. It falls with the distance within the sentence, and is least in a far section. A word that is denied, or
said of someone else, has none.
"""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.learn.arrays import Array, offsets, ranges
from shallowcode.learn.kernels import light_kernel
from shallowcode.problems.attributes import attributes
from shallowcode.problems.mentions import CaseBatch, Mentions
from shallowcode.text.words import BREAK, CONTENT

# From this strength a symbol stands in a mention's own sentence.
NEAR = 0.6
_BESIDE, _PER_TOKEN, _PER_MARK = 0.95, 0.015, 0.06
_IN_LABEL, _NEXT_SENTENCE = 0.8, 0.55
# What is left to a word that belongs to another fact, as "left" does in "left knee pain and hip bursitis".
_CLAIMED = 0.6
_SURE_FACT = 0.6
# By the kind of section, the strength of what stands anywhere in it.
_BY_SECTION = dict.fromkeys(("diagnoses", "assessment", "operation", "initial", "complaint", "indication"), 0.45)
_BY_SECTION |= dict.fromkeys(("history", "surgeries", "review", "medicines", "allergies", "social"), 0.15)
_ELSEWHERE = 0.3
_REACH_TOKENS = 40
# A word stands in for another from this worth: its derivatives and listed equivalents do, and weak synonyms do not.
_LEAST_PERCENT = 80


class Words(NamedTuple):
    """A batch's tokens. Those of token `t` have the symbols `symbol[starts[t]:starts[t + 1]]`, each with its `worth`.

    By token: its own `term`, whether it `counts`, whether a sure fact has `claimed` it, and the `marks` before it.
    """

    starts: Array
    symbol: Array
    worth: Array
    term: Array
    counts: Array
    denied: Array
    claimed: Array
    marks: Array
    sentence: Array
    label_first: Array
    label_end: Array
    anywhere: Array


def words_of(batch: CaseBatch, encoder: Encoder, terms: int) -> Words:
    volume, mentions = batch.volume, batch.mentions
    kind, sentence = volume.tokens("kind"), volume.sentence_of
    content, marks = np.flatnonzero(kind == CONTENT), np.cumsum(kind == BREAK)
    rows = encoder.word_rows.of(volume.documents, [document.tokens.word for document in volume.documents])
    known, percents = rows.terms[rows.word[content]], rows.percents[rows.word[content]]
    word, slot = np.divmod(np.flatnonzero((known >= 0) & (percents >= _LEAST_PERCENT)), known.shape[1])
    opens = np.diff(marks[content] + sentence[content], prepend=-1) > 0
    tagged = attributes().in_notes(volume.tokens("stem")[content], opens)
    found, held = ranges(tagged.first, tagged.end)
    token = content[np.concatenate([word, held])]
    order = np.argsort(token, kind="stable")

    term, counts, denied = np.full(len(marks), -1), np.zeros(len(marks), bool), np.zeros(len(marks), bool)
    term[content], (counts[content], denied[content]) = known[:, 0], _counted_and_denied(batch, content)
    claimed = np.zeros(len(marks), bool)
    claimed[mentions.tokens[np.repeat(mentions.score >= _SURE_FACT, np.diff(mentions.starts))]] = True
    by_section = np.array([_BY_SECTION.get(section.kind or "", _ELSEWHERE) for section in volume.sections])
    return Words(
        starts=offsets(np.bincount(token, minlength=len(marks))),
        symbol=np.concatenate([known[word, slot], terms + tagged.value[found]])[order],
        worth=np.concatenate([percents[word, slot] / 100, np.ones(len(held))])[order],
        term=term,
        counts=counts,
        denied=denied,
        claimed=claimed,
        marks=marks,
        sentence=sentence,
        label_first=volume.sentences("label_first"),
        label_end=volume.sentences("label_end"),
        anywhere=by_section[volume.sentences("section")[sentence]],
    )


def _counted_and_denied(batch: CaseBatch, words: Array) -> tuple[Array, Array]:
    """What is only suspected counts for an inpatient alone, whose uncertain diagnoses are coded."""
    assertions, which = batch.volume.distinct_assertions(words)
    present, possible, denied = (
        np.array(
            [each.status == status and (status == "absent" or each.subject == "patient") for each in assertions], bool
        )
        for status in ("present", "possible", "absent")
    )
    inpatient = np.array([case.setting == "inpatient" for case in batch.cases])[batch.volume.note_of[words]]
    return present[which] | (possible[which] & inpatient), denied[which]


class Links(NamedTuple):
    """By symbol: its `strength`, the `token` that gives it that, its `uses` in the note and whether it is `denied`."""

    strength: Array
    token: Array
    uses: Array
    denied: Array


def no_links(symbols: int) -> Links:
    return Links(np.zeros(symbols), np.zeros(symbols, np.int64), np.zeros(symbols), np.zeros(symbols, np.bool_))


@light_kernel
def link_note(words: Words, start: int, end: int, links: Links) -> None:
    """Give each symbol the strength that it has for any problem of the note with the tokens `start:end`."""
    for token in range(start, end):
        for symbol in words.symbol[words.starts[token] : words.starts[token + 1]]:
            links.uses[symbol] += words.counts[token]
            links.denied[symbol] |= words.denied[token]
        if words.counts[token]:
            _raise(words, links, token, words.anywhere[token])


@light_kernel
def unlink_note(words: Words, start: int, end: int, links: Links) -> None:
    for symbol in words.symbol[words.starts[start] : words.starts[end]]:
        links.strength[symbol], links.uses[symbol], links.denied[symbol] = 0, 0, False


@light_kernel
def link_mention(words: Words, start: int, end: int, mentions: Mentions, fact: int, links: Links) -> None:
    """Raise the strength of the symbols in and round one mention of that note."""
    first, last, sentence = mentions.first[fact], mentions.last[fact], mentions.sentence[fact]
    for token in range(max(start, first - _REACH_TOKENS), min(end, last + _REACH_TOKENS)):
        if not words.counts[token] or abs(words.sentence[token] - sentence) > 1:
            continue
        strength = _NEXT_SENTENCE
        if words.sentence[token] == sentence:
            nearest = min(max(token, first), last)
            marks = abs(words.marks[token] - words.marks[nearest])
            strength = max(NEAR, _BESIDE - _PER_TOKEN * abs(token - nearest) - _PER_MARK * marks)
        _raise(words, links, token, strength * (_CLAIMED if words.claimed[token] else 1.0))
    for token in range(words.label_first[sentence], words.label_end[sentence]):
        _raise(words, links, token, _IN_LABEL)
    for token in mentions.tokens[mentions.starts[fact] : mentions.starts[fact + 1]]:
        _raise(words, links, token, 1.0)


@light_kernel
def save_links(words: Words, start: int, end: int, links: Links, saved: Links) -> None:
    """`saved` is by a symbol's place in `words`."""
    for at in range(words.starts[start], words.starts[end]):
        saved.strength[at], saved.token[at] = links.strength[words.symbol[at]], links.token[words.symbol[at]]


@light_kernel
def restore_links(
    words: Words, start: int, end: int, mentions: Mentions, fact: int, saved: Links, links: Links
) -> None:
    """Undo `link_mention`. That touches only the tokens near it, so a long note costs no more."""
    first, last, sentence = mentions.first[fact], mentions.last[fact], mentions.sentence[fact]
    near = max(start, first - _REACH_TOKENS), min(end, last + _REACH_TOKENS)
    for one, other in (near, (words.label_first[sentence], words.label_end[sentence])):
        for at in range(words.starts[one], words.starts[other]):
            links.strength[words.symbol[at]], links.token[words.symbol[at]] = saved.strength[at], saved.token[at]


@light_kernel
def _raise(words: Words, links: Links, token: int, strength: float) -> None:
    for at in range(words.starts[token], words.starts[token + 1]):
        symbol = words.symbol[at]
        if strength * words.worth[at] > links.strength[symbol]:
            links.strength[symbol], links.token[symbol] = strength * words.worth[at], token
