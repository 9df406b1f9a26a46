"""Correcting scores that exist already: a few trees on top of their log-odds, then Platt's calibration.

The trees are as many as cross-validation finds useful, so with few notes there are none and little changes.
"""

from dataclasses import dataclass

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.boosting import Objective, boost
from shallowcode.learn.classifier import PARAMETERS, Classifier, count_keys, probability
from shallowcode.learn.counts import Examples
from shallowcode.learn.table import Table

_PARAMETERS = PARAMETERS | {
    "num_leaves": 16,
    "extra_trees": True,
    "min_data_in_leaf": 8,
    "lambda_l2": 5.0,
    "feature_fraction": 0.4,
}
_MANY_EXAMPLES = 20_000
_FOR_MANY = _PARAMETERS | {"num_leaves": 31, "min_data_in_leaf": 15, "feature_fraction": 0.3, "max_depth": 8}
_LEAST_EXAMPLES = 10
_EDGE = 1e-6


def log_odds(scores: Array) -> Array:
    return np.log((scores + _EDGE) / (1 - scores + _EDGE))


@dataclass(frozen=True)
class Refinement:
    classifier: Classifier | None = None
    slope: float = 1.0
    intercept: float = 0.0

    def apply(self, scores: Array, table: Table | None = None) -> Array:
        odds = log_odds(scores)
        if self.classifier and table:
            odds = odds + self.classifier.log_odds(self.classifier.counted(table))
        return probability(self.slope * odds + self.intercept)


def calibrate(
    scores: Array, right: Array, classifier: Classifier | None = None, weights: Array | None = None
) -> Refinement:
    """From scores that were made without their own labels. With too few of either kind, scores stay as they are."""
    from sklearn.linear_model import LogisticRegression

    if min(right.sum(), (~right).sum()) < _LEAST_EXAMPLES:
        return Refinement(classifier)
    fitted = LogisticRegression().fit(log_odds(scores)[:, None], right, weights)
    slope, intercept = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
    return Refinement(classifier, round(slope, 6), round(intercept, 6)) if slope > 0 else Refinement(classifier)


def refine(
    scores: Array, table: Table, examples: Examples, seed: int, weights: Array | None = None
) -> tuple[Refinement, Array]:
    """The refinement, and each row's refined score from trees that saw nothing of its fold."""
    counts, base_rate, counted = count_keys(table, examples)
    odds, learned, right = log_odds(scores), examples.learned, examples.right
    weights = np.ones(len(odds)) if weights is None else weights
    parameters = (_PARAMETERS if learned.sum() < _MANY_EXAMPLES else _FOR_MANY) | {"seed": seed}

    def loss(rows: Array, added: Array) -> float:
        return float(np.logaddexp(0, np.where(right[rows], -1, 1) * (odds[rows] + added)) @ weights[rows])

    def gradient(rows: Array, added: Array) -> tuple[Array, Array]:
        chance = probability(odds[rows] + added)
        return (chance - right[rows]) * weights[rows], chance * (1 - chance) * weights[rows]

    boosted = boost(counted, examples, Objective(loss, gradient), parameters)
    classifier = Classifier(boosted.trees, counts, base_rate) if boosted else None
    held_out = probability(odds + boosted.held_out if boosted else odds)
    refinement = calibrate(held_out[learned], right[learned], classifier, weights[learned])
    return refinement, refinement.apply(held_out)
