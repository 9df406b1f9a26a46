"""Fitting the three classifiers, each on its slice of the labelled clusters."""

import logging
from collections.abc import Sequence

import numpy as np

from shallowcode.facts import boundaries
from shallowcode.facts.match import match_features
from shallowcode.facts.overlap import overlap_features, overlaps_among
from shallowcode.facts.settings import Settings
from shallowcode.facts.stages import FLOOR, Classifiers, Scores
from shallowcode.learn.arrays import Array, offsets, owners
from shallowcode.learn.classifier import Classifier, cross_validate, fit
from shallowcode.learn.counts import Examples
from shallowcode.learn.refinement import calibrate
from shallowcode.learn.table import Table, stack
from shallowcode.training.folds import Labelled
from shallowcode.training.gold import touching, within

log = logging.getLogger(__name__)


def fit_classifiers(folds: Sequence[Labelled], settings: Settings) -> tuple[Classifiers, list[Scores]]:
    """The classifiers, and each fold's calibrated scores from trees that did not see it."""
    log.info("Training the match classifier")
    match, tables, match_scores = _fit_match(folds, settings)
    log.info("Training the overlap classifier and the span boundaries")
    overlap, scores = _fit_overlap(folds, tables, match_scores, settings)
    del tables
    shown = [fold_scores.accepted(FLOOR) & fold.truth.covered for fold, fold_scores in zip(folds, scores, strict=True)]
    calibration = calibrate(
        np.concatenate([fold_scores.final[rows] for fold_scores, rows in zip(scores, shown, strict=True)]),
        np.concatenate([fold.truth.credited[rows] for fold, rows in zip(folds, shown, strict=True)]),
    )
    classifiers = Classifiers(settings, match, overlap, _fit_boundary(folds, settings), (calibration,))
    return classifiers, [fold_scores._replace(final=calibration.apply(fold_scores.final)) for fold_scores in scores]


def touches_a_positive(fold: Labelled) -> Array:
    return touching(fold.candidates, fold.truth.right)


def match_slice(fold: Labelled) -> Array:
    """Section 3.3: the positives, and the negatives that overlap none of them."""
    return fold.truth.known & (fold.truth.right | ~touches_a_positive(fold))


def overlap_slice(fold: Labelled) -> Array:
    """Section 3.4: of the clusters with a rival, the positives and the negatives that overlap one."""
    return fold.truth.known & touches_a_positive(fold)


def examples_of(right: Sequence[Array], learned: Sequence[Array], notes: Sequence[Array]) -> Examples:
    fold = owners(offsets(map(len, right)))
    return Examples(np.concatenate(right), np.concatenate(learned), np.concatenate(notes) * len(right) + fold, fold)


def _fit_match(folds: Sequence[Labelled], settings: Settings) -> tuple[Classifier, Table, Array]:
    table = stack([match_features(fold.candidates, settings.families) for fold in folds])
    examples = examples_of(
        [fold.truth.right for fold in folds], list(map(match_slice, folds)), [fold.candidates.note for fold in folds]
    )
    classifier, counted = fit(table, examples, settings.match, settings.seed)
    return classifier, counted, cross_validate(counted, examples, settings.match, settings.seed)


def _fit_overlap(
    folds: Sequence[Labelled], counted: Table, match_scores: Array, settings: Settings
) -> tuple[Classifier, list[Scores]]:
    starts = offsets(len(fold.candidates) for fold in folds)
    scores, contested, tables = [], [], []
    for fold, start, end in zip(folds, starts, starts[1:], strict=False):
        match = match_scores[start:end]
        overlaps = overlaps_among(fold.candidates, match >= settings.gate)
        match_table = counted.take(np.arange(start, end))
        rows, table = overlap_features(fold.candidates, overlaps, match_table, match, settings.families)
        scores.append(Scores(match, match.copy(), overlaps))
        contested.append(rows)
        tables.append(table)
    chosen = list(zip(folds, contested, strict=True))
    examples = examples_of(
        [fold.truth.right[rows] for fold, rows in chosen],
        [overlap_slice(fold)[rows] for fold, rows in chosen],
        [fold.candidates.note[rows] for fold, rows in chosen],
    )
    classifier, table = fit(stack(tables), examples, settings.overlap, settings.seed)
    overlap = cross_validate(table, examples, settings.overlap, settings.seed)
    for number, rows in enumerate(contested):
        scores[number].final[rows] *= overlap[examples.fold == number]
    return classifier, scores


def _fit_boundary(folds: Sequence[Labelled], settings: Settings) -> Classifier:
    """From the labelled spans, or where there are none from the proposed ones."""
    tables, held, learned, notes = [], [], [], []
    any_spans = any(note_labels.mentions for fold in folds for note_labels in fold.labels)
    for candidates, truth, labels in folds:
        around = boundaries.surroundings(candidates, np.flatnonzero(truth.right))
        tables.append(boundaries.boundary_features(candidates, around, truth.right, settings.families))
        inside = np.zeros(len(around.token), bool)
        for row, spans in truth.spans.items():
            slots = slice(*np.searchsorted(around.cluster, [row, row + 1]))
            inside[slots] = within(candidates.batch, around.token[slots], spans)
        held.append(inside)
        notes.append(candidates.note[around.cluster])
        learned.append(
            np.array([bool(note_labels.mentions) or not any_spans for note_labels in labels], bool)[notes[-1]]
        )
    return fit(stack(tables), examples_of(held, learned, notes), settings.boundary, settings.seed)[0]
