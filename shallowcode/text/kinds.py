"""The kind of a note, from the weights that `kb/note_kinds.tsv` gives to its sections and phrases."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from shallowcode.records import KINDS
from shallowcode.resources import kb_rows
from shallowcode.text import gaps
from shallowcode.text.phrases import Phrases
from shallowcode.text.sections import Section
from shallowcode.text.tokens import PROSE, Tokens

# A note's start is this many tokens. A title stands there before any prose, or opens a line below a letterhead.
_START_TOKENS, _LETTERHEAD_TOKENS = 12, 80
# With less evidence than this, a note is of no particular kind.
_LEAST_WEIGHT = 3
# A discharge summary is coded by other rules, so it takes more.
_LEAST_DISCHARGE_WEIGHT = 7
# With fewer tokens and no heading, a text is a sentence or two, and no document.
_LEAST_TOKENS = 40


@cache
def _clues(place: str) -> list[tuple[str, str, int]]:
    rows = (row for row in kb_rows("note_kinds.tsv") if row[2] == place)
    return [(clue, kind, int(weight)) for kind, weight, _, *clues in rows for clue in clues]


@cache
def _phrases(place: str) -> Phrases:
    return Phrases([clue for clue, _, _ in _clues(place)])


@cache
def _clues_by_phrase(place: str) -> dict[int, list[tuple[str, str, int]]]:
    found = defaultdict(list)
    for clue, same in zip(_clues(place), _phrases(place).same.tolist(), strict=True):
        found[same].append(clue)
    return found


def _found(place: str, tokens: Tokens, most: int | None = None) -> set[tuple[str, str, int]]:
    first, _, phrase = _phrases(place).every(tokens, most)
    if place == "title" and len(first):
        told = (tokens.shape[:most] & PROSE).cumsum()[first] > 0
        phrase = phrase[((first < _START_TOKENS) & ~told) | (tokens.gap[first] >= gaps.LINE)]
    return {clue for found in set(phrase.tolist()) for clue in _clues_by_phrase(place)[found]}


def kind_of(tokens: Tokens, sections: Sequence[Section]) -> str:
    if len(tokens.gap) < _LEAST_TOKENS and len(sections) == 1 and not (tokens.gap[1:] >= gaps.LINE).any():
        return "other"
    named = {section.kind for section in sections}
    found = [
        *_found("title", tokens, _LETTERHEAD_TOKENS),
        *_found("start", tokens, _START_TOKENS),
        *_found("text", tokens),
        *(clue for clue in _clues("section") if clue[0] in named),
    ]
    weights = dict.fromkeys(KINDS, 0)
    for _, kind, weight in found:
        weights[kind] += weight
    if weights["discharge"] < _LEAST_DISCHARGE_WEIGHT:
        weights["discharge"] = 0
    best = max(KINDS, key=weights.__getitem__)
    return best if weights[best] >= _LEAST_WEIGHT else "other"
