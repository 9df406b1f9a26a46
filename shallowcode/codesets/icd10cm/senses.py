"""Words such as "effusion" and "reflux", whose code depends on what the note is about (`kb/guidelines/senses.tsv`)."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from shallowcode.codesets.icd10cm.tables import phrase_table
from shallowcode.codesets.wording import Mention, Wording, within, wording_of
from shallowcode.problems.proposals import Case
from shallowcode.records import Fact
from shallowcode.terminology.concepts import PROCEDURE, Concept

# The word is believed this much once its sense is known. A longer fact of this score says what it means.
_READ_SCORE, _LONGER_SCORE = 0.8, 0.5
# Outside the word's sentence, a sense needs this many times the phrases of all the others.
_MAJORITY = 3
_SIZES_AND_SIDES = {"trace", "tiny", "minimal", "small", "mild", "moderate", "large", "left", "right", "bilateral"}


@cache
def _rows_by_word() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for row, (word, *_) in phrase_table("senses", 3).rows.items():
        found.setdefault(word, []).append(row)
    return found


def with_senses(case: Case, concept_of: Callable[[str], Concept | None]) -> Case:
    """The facts on such a word alone become one, with the sense that the note speaks for."""
    bare: dict[object, list[Fact]] = {}
    for fact in case.facts:
        if fact.type != PROCEDURE and _head(fact) in _rows_by_word():
            bare.setdefault(fact.spans, []).append(fact)
    if not bare:
        return case
    wording, changed = wording_of(case.document), dict[int, Fact | None]()
    longer = (fact for fact in case.facts if fact.score >= _LONGER_SCORE and " " in _head(fact))
    edges = {edge for fact in longer for span in fact.spans for edge in span}
    for facts in bare.values():
        best = max(facts, key=lambda fact: fact.score)
        code = _sense(wording, wording.place(best), _head(best)) if edges.isdisjoint(best.spans[0]) else None
        if code and (concept := concept_of(code)) and concept.code != best.code:
            changed |= dict.fromkeys(map(id, facts))
            changed[id(best)] = replace(best, code=concept.code, name=concept.name, score=max(best.score, _READ_SCORE))
    return case._replace(facts=list(filter(None, (changed.get(id(fact), fact) for fact in case.facts))))


def _head(fact: Fact) -> str:
    """Its words in the singular, less those of size and side, which say nothing of the sense."""
    return " ".join(word for word in fact.text.lower().split() if word not in _SIZES_AND_SIDES).removesuffix("s")


def _sense(wording: Wording, place: Mention, word: str) -> str | None:
    table, rows = phrase_table("senses", 3), _rows_by_word()[word]
    found: dict[str, Sequence[Mention]] = {row: wording.found(row, table.vocabulary) for row in rows}
    near = Counter({row: len(within(found[row], *wording.around(place))) for row in rows})
    votes = near if near.total() else Counter({row: len(found[row]) for row in rows if table.rows[row][2] == "note"})
    row, most = votes.most_common(1)[0] if votes.total() else (None, 0)
    return table.rows[row][1] if row and most >= _MAJORITY * (votes.total() - most) else None
