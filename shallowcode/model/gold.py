"""A corpus's labels set against a batch's clusters."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shallowcode.arrays import Array
from shallowcode.classify.candidates import Candidates
from shallowcode.records import Note, Span
from shallowcode.retrieval.batch import Batch
from shallowcode.retrieval.catalogue import Mention
from shallowcode.terminology.concepts import Terminology
from shallowcode.text.abbreviations import Abbreviations


class Gold(NamedTuple):
    """One labelled mention."""

    concept: int
    spans: tuple[Span, ...]


class Truth(NamedTuple):
    """By cluster: whether it is a labelled mention, and whether the labels speak for its words at all."""

    right: Array
    known: Array
    spans: dict[int, tuple[Span, ...]]


def gold_of(note: Note, terminology: Terminology) -> list[Gold]:
    """A note's distinct span labels whose codes the terminology holds."""
    found = ((terminology.find(label.code, label.system), label.spans) for label in note.facts or () if label.spans)
    return list(dict.fromkeys(Gold(concept, tuple(sorted(spans))) for concept, spans in found if concept is not None))


def mentions_of(note: Note, gold: Sequence[Gold]) -> list[Mention]:
    """The labelled words as descriptions: as written, and with the note's short forms written out."""
    abbreviations = Abbreviations(note.text)
    found = []
    for concept, spans in gold:
        text = " ".join(" ".join(note.text[start:end] for start, end in spans).split())
        found += [Mention(concept, text), Mention(concept, abbreviations.write_out(text))]
    return list(dict.fromkeys(found))


def passage_at(batch: Batch, note: int, offset: int) -> int | None:
    """The passage that owns the character before this offset, or else the last one before it."""
    first, end = np.searchsorted(batch.note, [note, note + 1]).tolist()
    at = bisect_left(batch.passages, offset, first, end, key=lambda passage: passage.own[0]) - 1
    return at if at >= first else None


def within(batch: Batch, tokens: Array, spans: Sequence[Span]) -> Array:
    """Whether each token touches one of the spans."""
    start, end = batch.tokens.start[tokens], batch.tokens.end[tokens]
    return np.logical_or.reduce([(start < b) & (a < end) for a, b in spans])  # type: ignore[no-any-return]


def truth_of(candidates: Candidates, notes: Sequence[Note], gold: Sequence[Sequence[Gold]]) -> Truth:
    """Map clusters to labels one to one, those that share the most of their words first (section 3.3)."""
    batch, clusters = candidates.batch, candidates.clusters
    starts = np.searchsorted(clusters.passage, np.arange(len(batch.passages) + 1))
    pairs = []
    for note, labels in enumerate(gold):
        for label in labels:
            if (passage := passage_at(batch, note, label.spans[-1][1])) is None:
                continue
            words = batch.content.token[batch.content.starts[passage] : batch.content.starts[passage + 1]]
            mask = sum(1 << position for position in np.flatnonzero(within(batch, words, label.spans)).tolist())
            here = slice(starts[passage], starts[passage + 1])
            for row in (here.start + np.flatnonzero(clusters.concept[here] == label.concept)).tolist():
                own = int(clusters.mask[row])
                if own & mask and candidates.owned[row]:
                    pairs.append((-(own & mask).bit_count() / (own | mask).bit_count(), row, (note, label)))

    spans: dict[int, tuple[Span, ...]] = {}
    taken = set()
    for _, row, key in sorted(pairs):
        if row not in spans and key not in taken:
            spans[row] = key[1].spans
            taken.add(key)
    right = np.zeros(len(candidates), bool)
    right[list(spans)] = True

    known = candidates.owned.copy()
    for row in np.flatnonzero(np.array([note.labelled is not None for note in notes], bool)[candidates.note]):
        start, end = batch.tokens.start[clusters.first[row]], batch.tokens.end[clusters.last[row]]
        known[row] &= notes[candidates.note[row]].is_labelled_at(start, end)
    return Truth(right, known, spans)
