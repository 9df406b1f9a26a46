"""From offsets in an encounter's text to those in its notes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from shallowcode.notes.encounters import starts_of
from shallowcode.records import Code, Evidence, Fact, Note

_Words = TypeVar("_Words", Fact, Evidence)


def moved(words: _Words, by: int) -> _Words:
    spans = tuple((start + by, end + by) for start, end in words.spans)
    if isinstance(words, Fact):
        return replace(words, spans=spans, sentence=(words.sentence[0] + by, words.sentence[1] + by))
    return replace(words, spans=spans)


def by_note(
    facts: Sequence[Fact], codes: Sequence[Code], parts: Sequence[Note]
) -> tuple[tuple[Fact, ...], tuple[Code, ...]]:
    """Each fact and evidence with its note, and with offsets in that. Words that lie in no one note are left out."""
    starts = starts_of(parts)

    def placed(words: _Words) -> Iterator[_Words]:
        at = bisect_right(starts, words.spans[0][0]) - 1
        inside, size = replace(moved(words, -starts[at]), note=parts[at].id), len(parts[at].text)
        if isinstance(inside, Fact):
            inside = replace(inside, sentence=(max(0, inside.sentence[0]), min(size, inside.sentence[1])))
        if all(start >= 0 and end <= size for start, end in inside.spans):
            yield inside

    kept = {at: inside for at, fact in enumerate(facts) for inside in placed(fact)}
    place: dict[int | None, int] = {at: number for number, at in enumerate(kept)}

    def evidence_of(code: Code) -> tuple[Evidence, ...]:
        return tuple(replace(inside, fact=place.get(words.fact)) for words in code.evidence for inside in placed(words))

    return tuple(kept.values()), tuple(replace(code, evidence=evidence_of(code)) for code in codes)
