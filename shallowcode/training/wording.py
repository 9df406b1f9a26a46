"""New wording: a phrase that keeps appearing with a code that nothing aligns to, as "afib" does."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz

from shallowcode.learn.arrays import Array, look_up, mix, owners
from shallowcode.training.folds import Labelled
from shallowcode.training.gold import passage_at, within
from shallowcode.training.labels import Gold

_MOST_WORDS = 4
_LEAST_NOTES = 2
_LEAST_PRECISION = 0.7
# How many phrases may be expected to go with a code as well as this by chance.
_CHANCE = 0.1


class _Phrases(NamedTuple):
    """Runs of content words in text order: a hash, the note, offsets, and whether no mention holds them all."""

    hash: Array
    note: Array
    start: Array
    end: Array
    free: Array


class _Stretch(NamedTuple):
    fold: int
    note: int
    rows: Array
    explained: bool


def new_wording(
    folds: Sequence[Labelled], proposed: Sequence[Sequence[Sequence[Gold]]], explained: Sequence[set[object]]
) -> Iterator[tuple[int, int, Gold]]:
    """The fold, the note and the mention for each use of such a phrase in a bag of its code."""
    phrases = [_phrases(fold, fold_mentions) for fold, fold_mentions in zip(folds, proposed, strict=True)]
    uses = [_uses(fold, fold_phrases) for fold, fold_phrases in zip(folds, phrases, strict=True)]
    hashes, totals = np.unique(np.concatenate([found for found, _ in uses]), return_counts=True)
    population, tested = sum(units for _, units in uses), int((totals >= _LEAST_NOTES).sum())

    by_concept: defaultdict[int, list[_Stretch]] = defaultdict(list)
    for number, (fold, found_phrases) in enumerate(zip(folds, phrases, strict=True)):
        for note, bag in fold.truth.bags:
            rows = np.arange(*np.searchsorted(found_phrases.note, [note, note + 1]))
            rows = rows[(bag.start <= found_phrases.start[rows]) & (found_phrases.end[rows] <= bag.end)]
            by_concept[bag.concept].append(_Stretch(number, note, rows, (note, bag) in explained[number]))

    from scipy.stats import hypergeom

    for concept, bags in sorted(by_concept.items()):
        left = [bag for bag in bags if not bag.explained]
        if len(left) < _LEAST_NOTES:
            continue
        name = folds[0].candidates.index.terminology.concepts[concept].name.lower()
        with_code = _count([phrases[bag.fold].hash[bag.rows] for bag in bags])
        while len(left) >= _LEAST_NOTES:
            found, hits = _count([phrases[b.fold].hash[b.rows[phrases[b.fold].free[b.rows]]] for b in left])
            total, together = look_up(hashes, totals, found), look_up(*with_code, found)
            likely = (hits >= _LEAST_NOTES) & (together >= _LEAST_PRECISION * total)
            found, hits, elsewhere = found[likely], hits[likely], (total - together).clip(min=0)[likely]
            chance = tested * hypergeom.sf(hits - 1, max(population, len(left)), len(left), hits + elsewhere)
            best = found[chance <= min(_CHANCE, chance.min(initial=1) * 1.001)]
            if not len(best):
                break
            places = max((_places(phrases, left, phrase) for phrase in best[:50]), key=lambda p: _like(folds, p, name))
            if len({(bag.fold, bag.note) for bag, _ in places}) >= _LEAST_NOTES:
                yield from ((bag.fold, bag.note, Gold(concept, (span,))) for bag, span in places)
            left = [bag for bag in left if not any(bag is other for other, _ in places)]


def _count(groups: Sequence[Array]) -> tuple[Array, Array]:
    """Each hash, and how many groups hold it."""
    return np.unique(np.concatenate([np.unique(group) for group in groups]), return_counts=True)


def _places(
    phrases: Sequence[_Phrases], bags: Sequence[_Stretch], phrase: int
) -> list[tuple[_Stretch, tuple[int, int]]]:
    return [
        (bag, (int(fold_phrases.start[row]), int(fold_phrases.end[row])))
        for bag in bags
        for fold_phrases in [phrases[bag.fold]]
        for row in bag.rows[(fold_phrases.hash[bag.rows] == phrase) & fold_phrases.free[bag.rows]]
    ]


def _like(folds: Sequence[Labelled], places: Sequence[tuple[_Stretch, tuple[int, int]]], name: str) -> float:
    """How like the code's name a phrase is. This breaks ties between phrases that go with a code equally well."""
    bag, (start, end) = places[0]
    return fuzz.token_sort_ratio(folds[bag.fold].labels[bag.note].note.text[start:end].lower(), name)


def _phrases(fold: Labelled, proposed: Sequence[Sequence[Gold]]) -> _Phrases:
    batch = fold.candidates.batch
    token, tokens, passage = batch.content.token, batch.tokens, owners(batch.content.starts)
    taken = np.zeros(len(token), bool)
    for note, (labels, mentions) in enumerate(zip(fold.labels, proposed, strict=True)):
        for mention in (*labels.mentions, *mentions):
            if (at := passage_at(batch, note, mention.spans[-1][1])) is not None:
                slots = slice(batch.content.starts[at], batch.content.starts[at + 1])
                taken[slots] |= within(batch, token[slots], mention.spans)
    free_before = np.concatenate([[0], np.cumsum(~taken)])
    parts, hashes = [], np.zeros(len(token), np.int64)
    for words in range(1, _MOST_WORDS + 1):
        first = np.arange(max(0, len(token) - words + 1))
        last = first + words - 1
        hashes = mix(hashes[first], tokens.stem[token[last]]) if len(first) else first
        whole = (passage[first] == passage[last]) & (token[last] - token[first] < 2 * words)
        whole &= tokens.breaks_before[token[first]] == tokens.breaks_before[token[last]]
        free = free_before[last + 1] > free_before[first]
        columns = (hashes, batch.note[passage[first]], tokens.start[token[first]], tokens.end[token[last]], free)
        parts.append([column[whole] for column in columns])
    found = _Phrases._make(np.concatenate(columns) for columns in zip(*parts, strict=True))
    order = np.lexsort((found.start, found.note))
    return _Phrases._make(column[order] for column in found)


def _uses(fold: Labelled, phrases: _Phrases) -> tuple[Array, int]:
    """Each phrase once for every labelled unit that holds it, and the number of units.

    A unit is a sentence where labels are by sentence, and else a note. Notes with spans are left out.
    """
    found, units = [np.zeros(0, np.int64)], 0
    batch = fold.candidates.batch
    for note, labels in enumerate(fold.labels):
        if labels.mentions:
            continue
        rows = np.arange(*np.searchsorted(phrases.note, [note, note + 1]))
        if labels.note.labelled is not None:
            rows = rows[[labels.note.is_labelled_at(phrases.start[row], phrases.end[row]) for row in rows]]
        by_sentence = labels.note.facts is not None and all(label.sentence for label in labels.note.facts)
        starts = [start for start, _ in batch.documents[note].sentence_spans] if by_sentence else [0]
        unit = np.searchsorted(starts, phrases.start[rows], side="right")
        found.append(
            phrases.hash[rows[np.unique(mix(unit, phrases.hash[rows]), return_index=True)[1]]] if len(rows) else rows
        )
        units += len(starts)
    return np.concatenate(found), units
