"""Learning from bags: propose where each code is mentioned, train on that, and repeat."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from shallowcode.errors import ShallowcodeError
from shallowcode.facts.stages import Classifiers
from shallowcode.learn.arrays import Array
from shallowcode.training.bags import first_guess, propose
from shallowcode.training.cases import Parts
from shallowcode.training.fitting import fit_classifiers
from shallowcode.training.folds import Prepared, Trainer, quality
from shallowcode.training.labels import Labels
from shallowcode.training.wording import new_wording

log = logging.getLogger(__name__)

_LEAST_GAIN = 0.002
_THRESHOLDS = (0.2, 0.3, 0.4, 0.5, 0.6)


class Round(NamedTuple):
    """`parts` are the folds with their cross-validated scores; `dev` is the same for the development notes."""

    prepared: Prepared
    classifiers: Classifiers
    parts: Parts
    dev: Parts

    def quality(self) -> float:
        return max(quality(self.dev or self.parts, threshold) for threshold in _THRESHOLDS)


def with_proposals(prepared: Prepared, scores: Sequence[Array], *, wording: bool) -> list[list[Labels]]:
    """The folds' labels with a mention proposed for each bag that the scores, or new wording, can place."""
    proposed, explained = zip(*map(propose, prepared.folds, scores), strict=True)
    for fold, note, mention in list(new_wording(prepared.folds, proposed, explained)) if wording else ():
        proposed[fold][note].append(mention)
    return [
        [
            labels._replace(proposed=tuple(sorted(set(found))))
            for labels, found in zip(fold.labels, by_note, strict=True)
        ]
        for fold, by_note in zip(prepared.folds, proposed, strict=True)
    ]


def best_round(trainer: Trainer, labels: Sequence[Labels], dev: Sequence[Labels]) -> Round:
    """Span labels take one round. Bags take more, until the development or cross-validated F1 stops rising."""
    prepared = trainer.prepare(trainer.in_folds(labels), dev)
    if not any(labelled.bags for labelled in labels):
        return _fit(trainer, prepared)
    scores = list(map(first_guess, prepared.folds))
    best, reached = None, 0.0
    for number in range(1, trainer.settings.rounds + 1):
        folds = with_proposals(prepared, scores, wording=trainer.settings.learn_wording)
        prepared = trainer.prepare(folds, dev, prepared)
        latest = _fit(trainer, prepared)
        f1 = latest.quality()
        log.info("Round %d: F1 %.1f", number, 100 * f1)
        if best and f1 < reached + _LEAST_GAIN:
            return latest if f1 > reached else best
        best, reached, scores = latest, f1, [fold_scores.final for _, fold_scores in latest.parts]
    assert best is not None
    return best


def _fit(trainer: Trainer, prepared: Prepared) -> Round:
    if not any(fold.truth.right.any() for fold in prepared.folds):
        raise ShallowcodeError("no label's words resemble a name of its code, or another note's mention of it")
    classifiers, scores = fit_classifiers(prepared.folds, trainer.settings)
    dev = [(prepared.dev, classifiers.judge(prepared.dev.candidates).scores)] if prepared.dev else []
    return Round(prepared, classifiers, list(zip(prepared.folds, scores, strict=True)), dev)
