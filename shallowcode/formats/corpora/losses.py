"""What a format could not hold, found by comparing a corpus with what was read back."""

import json
from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from shallowcode.formats.corpora.mentions import system_named
from shallowcode.records import Label, Note

_OF_NOTES: dict[str, Callable[[Note], object]] = {
    "ids that are repeated or have odd characters": lambda note: note.id,
    "line breaks, tabs or other characters of the text": lambda note: note.text,
    "other columns (meta)": lambda note: json.loads(json.dumps(dict(note.meta), default=str)),
    "the stretches that are labelled": lambda note: note.labelled,
}
# Each function gives an empty value where there is nothing to lose.
_OF_LABELS: dict[str, Callable[[Label], object]] = {
    "the gaps in split mentions": lambda label: len(label.spans) > 1 and label.spans,
    "the exact offsets of mentions": lambda label: len(label.spans) == 1 and label.spans,
    "labels' sentences": lambda label: label.sentence,
    "labels' code systems": lambda label: system_named(label.system or ""),
    "labels' status": lambda label: label.status,
    "labels' subject": lambda label: label.subject != "patient",
    "labels' time": lambda label: label.historical,
    "labels' entity types": lambda label: label.entity_type,
}
_LEVELS: dict[str, Callable[[Note], Sequence[Label]]] = {
    "labels of words": lambda note: [label for label in note.facts or () if label.spans],
    "labels of sentences": lambda note: [label for label in note.facts or () if not label.spans],
    "note-level codes": lambda note: note.codes or (),
}


def losses(before: Sequence[Note], after: Sequence[Note]) -> dict[str, int]:
    """For each kind of loss, the number of notes that suffer it. Both are in the same order."""
    found: Counter[str] = Counter()
    for note, twin in zip(before, after, strict=True):
        found.update(dict.fromkeys(_lost(note, twin), 1))
    return dict(found)


def _lost(note: Note, twin: Note) -> Iterator[str]:
    yield from (what for what, part in _OF_NOTES.items() if part(note) != part(twin))
    for level, labels_of in _LEVELS.items():
        yield from _lost_of_labels(level, labels_of(note), labels_of(twin))
    if note.facts is None and twin.facts is not None:
        yield "that a note's facts are not labelled"
    if note.facts == () and twin.facts is None:
        yield "that a note has no facts"
    if note.codes == () and twin.codes is None:
        yield "that a note has no codes"


def _lost_of_labels(level: str, given: Sequence[Label], read: Sequence[Label]) -> Iterator[str]:
    def lacks(part: Callable[[Label], object]) -> bool:
        return bool(Counter(filter(None, map(part, given))) - Counter(map(part, read)))

    if len(read) < len(given):
        yield level
    elif lacks(lambda label: label.code):
        yield "the spelling of codes"
    if read:
        yield from (what for what, part in _OF_LABELS.items() if lacks(part))
