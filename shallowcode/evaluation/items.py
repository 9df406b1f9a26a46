"""What is compared: a note's labels and its results as sets of items."""

from collections.abc import Iterable
from typing import NamedTuple

from shallowcode.records import CodedNote, Fact, Label, Note, Span
from shallowcode.terminology import medic
from shallowcode.terminology.concepts import Terminology, bare

_PROCEDURES = "icd10pcs"


class Mention(NamedTuple):
    code: str
    spans: tuple[Span, ...]
    absent: bool


class Spelling:
    """One spelling for each code. MEDIC's alternative ids count as their main one."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology

    def __call__(self, code: str) -> str:
        if medic.SYSTEM in self._terminology.releases and (at := self._terminology.find(code)) is not None:
            return bare(self._terminology.concepts[at].code)
        return bare(code)

    def codes(self, labels: Iterable[Label]) -> set[str]:
        return {self(label.code) for label in labels if label.system != _PROCEDURES}


def fragments(spans: Iterable[Span], text: str) -> tuple[Span, ...]:
    """In order, and joined where only white space parts them."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and not text[joined[-1][1] : start].strip():
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return tuple(joined)


def mentions(note: Note, facts: Iterable[Label | Fact], spelling: Spelling) -> set[Mention]:
    """Within the labelled stretches. Being absent counts only if the note's labels give a status.

    A corpus that labels only what is present, as BioCreative's does, leaves absent facts unjudged.
    """
    graded = any(label.status for label in note.facts or ())
    found = set()
    for fact in facts:
        spans, absent = fragments(fact.spans, note.text), fact.status == "absent"
        start, end = (spans[0][0], spans[-1][1]) if spans else fact.sentence or (0, 0)
        if (not end or note.is_labelled_at(start, end)) and not (absent and note.meta.get("present_only")):
            found.add(Mention(spelling(fact.code), spans, absent and graded))
    return found


class Pair(NamedTuple):
    """A labelled note, its result, and the result without any threshold."""

    note: Note
    result: CodedNote
    ranked: CodedNote
