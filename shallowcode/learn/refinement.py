"""Correcting scores that exist already: a few trees on top of their log-odds, then Platt's calibration.

The trees are as many as cross-validation finds useful, so with few notes there are none and little changes.
"""

from dataclasses import dataclass

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.classifier import GROUPS, PARAMETERS, Classifier, count_keys, matrix_of, probability
from shallowcode.learn.counts import Examples
from shallowcode.learn.table import Table

_PARAMETERS = PARAMETERS | {
    "num_leaves": 16,
    "extra_trees": True,
    "min_data_in_leaf": 8,
    "lambda_l2": 5.0,
    "feature_fraction": 0.4,
}
_MOST_TREES = 300
_LEAST_GAIN = 0.01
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


def calibrate(scores: Array, right: Array, classifier: Classifier | None = None) -> Refinement:
    """From scores that were made without their own labels. With too few of either kind, scores stay as they are."""
    from sklearn.linear_model import LogisticRegression

    if min(right.sum(), (~right).sum()) < _LEAST_EXAMPLES:
        return Refinement(classifier)
    fitted = LogisticRegression().fit(log_odds(scores)[:, None], right)
    slope, intercept = float(fitted.coef_[0, 0]), float(fitted.intercept_[0])
    return Refinement(classifier, round(slope, 6), round(intercept, 6)) if slope > 0 else Refinement(classifier)


def refine(scores: Array, table: Table, examples: Examples, seed: int) -> tuple[Refinement, Array]:
    """The refinement, and each row's refined score from trees that saw nothing of its fold."""
    import lightgbm

    counts, base_rate, counted = count_keys(table, examples)
    names, odds, learned = list(counted.columns), log_odds(scores), examples.learned
    matrix, parameters = matrix_of(counted, names), _PARAMETERS | {"seed": seed}

    def data(rows: Array) -> lightgbm.Dataset:
        return lightgbm.Dataset(matrix[rows], examples.right[rows], init_score=odds[rows], feature_name=names)

    groups = [examples.fold % GROUPS == group for group in range(GROUPS)]
    classifier, held_out = None, odds.copy()
    if all((learned & held).any() and (learned & ~held).sum() >= _LEAST_EXAMPLES for held in groups):
        boosters, loss = [], np.zeros(_MOST_TREES)
        for held in groups:
            history: dict[str, dict[str, list[float]]] = {}
            record, valid = lightgbm.record_evaluation(history), data(learned & held)
            boosters.append(lightgbm.train(parameters, data(learned & ~held), _MOST_TREES, [valid], callbacks=[record]))
            loss += np.array(history["valid_0"]["binary_logloss"]) * (learned & held).sum()
        before = np.logaddexp(0, np.where(examples.right, -odds, odds))[learned].sum()
        if loss.min() < (1 - _LEAST_GAIN) * before:
            trees = int(loss.argmin()) + 1
            classifier = Classifier(
                lightgbm.train(parameters, data(learned), trees).model_to_string(), counts, base_rate
            )
            for held, booster in zip(groups, boosters, strict=True):
                held_out[held] += booster.predict(matrix[held], num_iteration=trees, raw_score=True)
    refinement = calibrate(probability(held_out)[learned], examples.right[learned], classifier)
    return refinement, refinement.apply(probability(held_out))
