"""From offsets in an encounter's text to those in its notes."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import inf
from typing import Any, TypeVar, cast

from shallowcode.notes.encounters import starts_of
from shallowcode.records import Code, Evidence, Fact, Note

_Words = TypeVar("_Words", bound=Fact | Evidence)


def moved(words: _Words, by: int, size: float = inf) -> _Words:
    """A fact's sentence is cut to a text of that size."""
    changes: dict[str, Any] = {"spans": tuple((start + by, end + by) for start, end in words.spans)}
    if isinstance(words, Fact):
        changes["sentence"] = max(0, words.sentence[0] + by), min(size, words.sentence[1] + by)
    return cast(_Words, replace(cast(Any, words), **changes))


def by_note(
    facts: Sequence[Fact], codes: Sequence[Code], parts: Sequence[Note]
) -> tuple[tuple[Fact, ...], tuple[Code, ...]]:
    """Each fact and evidence with its note, and with offsets in that. Words that lie in no one note are left out."""
    starts = starts_of(parts)

    def placed(words: _Words) -> Iterator[_Words]:
        at = bisect_right(starts, words.spans[0][0]) - 1
        size = len(parts[at].text)
        inside = replace(cast(Any, moved(words, -starts[at], size)), note=parts[at].id)
        if all(start >= 0 and end <= size for start, end in inside.spans):
            yield inside

    kept = {at: inside for at, fact in enumerate(facts) for inside in placed(fact)}
    place: dict[int | None, int] = {at: number for number, at in enumerate(kept)}

    def evidence_of(code: Code) -> tuple[Evidence, ...]:
        return tuple(replace(inside, fact=place.get(words.fact)) for words in code.evidence for inside in placed(words))

    return tuple(kept.values()), tuple(replace(code, evidence=evidence_of(code)) for code in codes)
