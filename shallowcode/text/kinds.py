"""The kind of a note, from the weights that `kb/note_kinds.tsv` gives to its sections and phrases."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from shallowcode.records import KINDS
from shallowcode.resources import kb_rows
from shallowcode.text.phrases import Phrases
from shallowcode.text.sections import Section
from shallowcode.text.tokens import Tokens

# A title stands within this many tokens of the start.
_TITLE_TOKENS = 12
# With less evidence than this, a note is of no particular kind.
_LEAST_WEIGHT = 2


@cache
def _clues(place: str) -> list[tuple[str, str, int]]:
    rows = (row for row in kb_rows("note_kinds.tsv") if row[2] == place)
    return [(clue, kind, int(weight)) for kind, weight, _, *clues in rows for clue in clues]


@cache
def _phrases(place: str) -> Phrases:
    return Phrases([clue for clue, _, _ in _clues(place)])


def kind_of(tokens: Tokens, sections: Sequence[Section]) -> str:
    titles, anywhere = _phrases("title").every(tokens), _phrases("text").every(tokens)
    named = {section.kind for section in sections}
    found = {
        *(_clues("title")[at] for at in titles.phrase[titles.first < _TITLE_TOKENS].tolist()),
        *(_clues("text")[at] for at in anywhere.phrase.tolist()),
        *(clue for clue in _clues("section") if clue[0] in named),
    }
    weights: Counter[str] = Counter()
    for _, kind, weight in found:
        weights[kind] += weight
    best = max(KINDS, key=weights.__getitem__)
    return best if weights[best] >= _LEAST_WEIGHT else "other"
