"""Where a history or a list of allergies ends within a line, as it does in a note that lost its line breaks."""

from functools import cache

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.resources import kb_rows
from shallowcode.text import gaps
from shallowcode.text.persons import persons
from shallowcode.text.phrases import Phrases
from shallowcode.text.sections import SET_APART, Section, Sentences
from shallowcode.text.tokens import CAPITALS, LINK, LOWER, UPPER, Tokens

# In these sections "she has" opens a sentence like any other.
_TOLD = ("history", "surgeries", "differential")
_SENTENCES_BEFORE = 8
_STOP = ord(".")


@cache
def _table() -> tuple[Phrases, list[str]]:
    """The phrases of `kb/paragraphs.tsv`, and each one's row."""
    rows = [(phrase, name) for name, *phrases in kb_rows("paragraphs.tsv") for phrase in phrases]
    return Phrases([phrase for phrase, _ in rows]), [name for _, name in rows]


def restore_paragraphs(tokens: Tokens, sentences: Sentences, sections: list[Section]) -> bool:
    """Start a paragraph where a section that is set apart goes on with something else. Return whether any does."""
    is_apart = [section.kind in SET_APART for section in sections]
    if not any(is_apart):
        return False
    phrases, rows = _table()
    matches, ended = phrases.longest(tokens), set[int]()
    held_by = np.searchsorted(sentences.first, matches.first, side="right") - 1
    inside = np.array(is_apart)[sentences.section[held_by]]
    found = list(zip(*(column[inside].tolist() for column in (*matches, held_by)), strict=True))
    topics = {(sentence, rows[phrase]) for _, _, phrase, sentence in found}
    last_item = _last_marked(sentences, (sentences.item != 0) | (tokens.gap[sentences.first] >= gaps.LINE))
    for first, end, phrase, sentence in found:
        section, row = sentences.section.item(sentence), rows[phrase]
        kind, opens = sections[section].kind, first == sentences.first[sentence]
        if section in ended or tokens.gap[first] >= gaps.LINE or first < sentences.body[sentence]:
            continue
        if row == "heading":
            ends = _stands_as_heading(tokens, first, end, opens)
            if ends and not tokens.mark[end]:
                tokens.gap[end] = gaps.LINE
        else:
            is_aged = row == "aged" and end < len(tokens.gap) and tokens.number[end] >= 0
            is_other_matter = row == "has" and kind not in _TOLD and (sentence, kind) not in topics
            ends = opens and sentence > last_item.get(section, -1) and (row == "today" or is_aged or is_other_matter)
            if ends and kind == "family":
                ends = not _names_a_relative(tokens, sentences, sentence, or_before=row == "has")
        if ends:
            ended.add(section)
            tokens.gap[first] = gaps.BLANK_LINE
    return bool(ended)


def _last_marked(sentences: Sentences, marked: Array) -> dict[int, int]:
    """By section, the last of its marked sentences."""
    return dict(zip(sentences.section[marked].tolist(), marked.nonzero()[0].tolist(), strict=True))


def _stands_as_heading(tokens: Tokens, first: int, end: int, opens: bool) -> bool:
    """A heading without a colon is set off by its case, or is a sentence of its own."""
    if end == len(tokens.gap) or tokens.shape[first] & LOWER or tokens.shape[first - 1] & LINK:
        return False
    shape, before, after = (tokens.shape.item(at) for at in (first, first - 1, end))
    if tokens.mark[end]:
        return opens and bool(tokens.mark[end] == _STOP)
    if after & LINK and after & LOWER:  # "Diagnosis of gout"
        return False
    if opens:
        return bool(after & UPPER or shape & ~after & CAPITALS)
    return bool(shape & UPPER and not tokens.mark[first - 1] and before & (UPPER | CAPITALS) != UPPER)


def _names_a_relative(tokens: Tokens, sentences: Sentences, sentence: int, *, or_before: bool) -> bool:
    """In a sentence, or in the few before it, so that "she" may be that relative."""
    start = sentence
    while or_before and start > max(0, sentence - _SENTENCES_BEFORE):
        if sentences.section[start - 1] != sentences.section[sentence]:
            break
        start -= 1
    return len(persons().nouns.every(tokens.take(slice(sentences.first[start], sentences.end[sentence]))).first) > 0
