"""A corpus's labels set against a batch's clusters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from shallowcode.facts.candidates import Candidates
from shallowcode.facts.retrieval.batch import Batch
from shallowcode.facts.retrieval.catalogue import Mention
from shallowcode.learn.arrays import Array
from shallowcode.records import Note, Span
from shallowcode.text.abbreviations import definitions, written_out
from shallowcode.training.labels import Bag, Gold, Labels


class Truth(NamedTuple):
    """By cluster: whether it is `right`, a labelled or proposed mention; whether it is `known` to be right or
    wrong; whether it is `credited`, being right or in a bag of its code; and whether the labels `cover` its words.

    `spans` holds the right clusters' spans, and `bags` the clusters in each bag, by note and bag.
    """

    right: Array
    known: Array
    credited: Array
    covered: Array
    spans: dict[int, tuple[Span, ...]]
    bags: dict[tuple[int, Bag], Array]


def mentions_of(note: Note, gold: Sequence[Gold]) -> list[Mention]:
    """The labelled words as descriptions: as written, and with the note's short forms written out."""
    long_forms = definitions(note.text)
    found = []
    for concept, spans in gold:
        text = " ".join(" ".join(note.text[start:end] for start, end in spans).split())
        found += [Mention(concept, text), Mention(concept, written_out(text, long_forms))]
    return list(dict.fromkeys(found))


def passage_at(batch: Batch, note: int, offset: int) -> int | None:
    """The passage that owns the character before this offset, or else the last one before it."""
    first, end = np.searchsorted(batch.note, [note, note + 1]).tolist()
    at = first + int(np.searchsorted(batch.passages.owned_start[first:end], offset)) - 1
    return at if at >= first else None


def within(batch: Batch, tokens: Array, spans: Sequence[Span]) -> Array:
    """Whether each token touches one of the spans."""
    start, end = batch.tokens.start[tokens], batch.tokens.end[tokens]
    return np.logical_or.reduce([(start < b) & (a < end) for a, b in spans])


def touching(candidates: Candidates, chosen: Array) -> Array:
    """Whether each cluster shares a word with one of its kind that the mask `chosen` picks."""
    clusters, group = candidates.clusters, 2 * candidates.clusters.passage + candidates.procedure
    held = np.zeros(2 * len(candidates.batch.note), np.int64)
    np.bitwise_or.at(held, group[chosen], clusters.mask[chosen])
    return clusters.mask & held[group] != 0


def truth_of(candidates: Candidates, labels: Sequence[Labels]) -> Truth:
    spans = _map_to_mentions(candidates, [[*labelled.mentions, *labelled.proposed] for labelled in labels])
    right = np.zeros(len(candidates), bool)
    right[list(spans)] = True

    clusters, tokens = candidates.clusters, candidates.batch.tokens
    start, end = tokens.start[clusters.first], tokens.end[clusters.last]
    bounds = np.searchsorted(candidates.note, np.arange(len(labels) + 1))
    covered, credited, bags = candidates.owned.copy(), right.copy(), {}
    for note, note_labels in enumerate(labels):
        here = slice(bounds[note], bounds[note + 1])
        covered[here] &= np.where(candidates.procedure[here], note_labels.procedures, note_labels.disorders)
        if note_labels.note.labelled is not None:
            inside = np.zeros(here.stop - here.start, bool)
            for a, b in note_labels.note.labelled:
                inside |= (a <= start[here]) & (end[here] <= b)
            covered[here] &= inside
        for bag in note_labels.bags:
            held = (clusters.concept[here] == bag.concept) & (bag.start < end[here]) & (end[here] <= bag.end)
            bags[note, bag] = here.start + np.flatnonzero(held & covered[here])
            credited[bags[note, bag]] = True

    # A cluster in a bag may be a further mention, unless its words belong to one that was proposed.
    complete = np.array([labelled.complete for labelled in labels], bool)[candidates.note]
    known = covered & (touching(candidates, right) | (complete & ~credited))
    return Truth(right, known, credited, covered & complete, spans, bags)


def _map_to_mentions(candidates: Candidates, gold: Sequence[Sequence[Gold]]) -> dict[int, tuple[Span, ...]]:
    """Map clusters to mentions one to one, those that share the most of their words first (section 3.3)."""
    batch, clusters = candidates.batch, candidates.clusters
    starts = np.searchsorted(clusters.passage, np.arange(len(batch.note) + 1))
    pairs = []
    for note, labels in enumerate(gold):
        for label in labels:
            if (passage := passage_at(batch, note, label.spans[-1][1])) is None:
                continue
            words = batch.content.token[batch.content.starts[passage] : batch.content.starts[passage + 1]]
            mask = sum(1 << position for position in np.flatnonzero(within(batch, words, label.spans)).tolist())
            here = slice(starts[passage], starts[passage + 1])
            for row in (here.start + np.flatnonzero(clusters.concept[here] == label.concept)).tolist():
                cluster_mask = int(clusters.mask[row])
                if cluster_mask & mask and candidates.owned[row]:
                    pairs.append(
                        (-(cluster_mask & mask).bit_count() / (cluster_mask | mask).bit_count(), row, (note, label))
                    )

    spans: dict[int, tuple[Span, ...]] = {}
    taken = set()
    for _, row, key in sorted(pairs):
        if row not in spans and key not in taken:
            spans[row] = key[1].spans
            taken.add(key)
    return spans
