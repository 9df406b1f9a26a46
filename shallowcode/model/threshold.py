"""Choosing the score from which a cluster is a fact."""

from collections.abc import Sequence

import numpy as np

from shallowcode.model.folds import Labelled
from shallowcode.model.stages import Scores

_CHOICES = np.round(np.arange(0.1, 0.81, 0.025), 3)
_NEIGHBOURS = 2


def choose_threshold(parts: Sequence[tuple[Labelled, Scores]]) -> float:
    """The best for the mean of mention and concept F1, averaged with its neighbours against chance peaks."""
    f1 = np.array([_f1(parts, threshold) for threshold in _CHOICES])
    smooth = np.convolve(np.pad(f1, _NEIGHBOURS, mode="edge"), np.ones(2 * _NEIGHBOURS + 1), mode="valid")
    best = np.flatnonzero(smooth >= smooth.max() - 1e-9)
    return float(_CHOICES[best[len(best) // 2]])


def _f1(parts: Sequence[tuple[Labelled, Scores]], threshold: float) -> float:
    hits, totals = np.zeros(2), np.zeros(2)
    for (candidates, truth, gold), scores in parts:
        accepted = scores.accepted(threshold) & truth.known
        wanted = {(note, label.concept) for note, labels in enumerate(gold) for label in labels}
        found = set(
            zip(candidates.note[accepted].tolist(), candidates.clusters.concept[accepted].tolist(), strict=True)
        )
        hits += [truth.right[accepted].sum(), len(wanted & found)]
        totals += [accepted.sum() + sum(map(len, gold)), len(wanted) + len(found)]
    return float(np.mean(2 * hits / totals.clip(min=1)))
