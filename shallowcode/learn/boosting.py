"""Growing as many trees as cross-validation finds useful, for any loss."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.classifier import GROUPS, matrix_of
from shallowcode.learn.counts import Examples
from shallowcode.learn.table import Table

_MOST_TREES = 500
# Trees are grown until this many in a row have not lowered the loss by this share.
_PATIENCE, _LEAST_STEP = 30, 0.001
# Trees that lower the loss by less than this share are not kept.
_LEAST_GAIN = 0.01
_LEAST_EXAMPLES = 10


class Objective(NamedTuple):
    """Functions of some rows and of what the trees add to them: the loss, and its first and second derivatives."""

    loss: Callable[[Array, Array], float]
    gradient: Callable[[Array, Array], tuple[Array, Array]]


class Boosted(NamedTuple):
    """LightGBM's text format, and what is added to each row by trees that saw nothing of its fold."""

    trees: str
    held_out: Array


def boost(table: Table, examples: Examples, objective: Objective, parameters: Mapping[str, Any]) -> Boosted | None:
    """None if there are too few examples, or if trees do not help."""
    import lightgbm

    groups = [examples.fold % GROUPS == group for group in range(GROUPS)]
    splits = [(np.flatnonzero(examples.learned & ~held), np.flatnonzero(examples.learned & held)) for held in groups]
    if not all(len(checked) and len(learned) >= _LEAST_EXAMPLES for learned, checked in splits):
        return None
    names, settings = list(table.columns), {**parameters, "objective": "none", "feature_pre_filter": False}
    matrix = matrix_of(table, names)

    def booster(rows: Array) -> Any:
        return lightgbm.Booster(settings, lightgbm.Dataset(matrix[rows], feature_name=names, params=settings))

    def grow(trees: Any, rows: Array) -> None:
        trees.update(fobj=lambda added, _: objective.gradient(rows, added))

    boosters = [booster(learned) for learned, _ in splits]
    checks = [(checked, matrix[checked], np.zeros(len(checked))) for _, checked in splits]
    losses = [sum(objective.loss(checked, added) for checked, _, added in checks)]
    while len(losses) <= _MOST_TREES and _is_falling(losses):
        for trees, (learned, _), (_, features, added) in zip(boosters, splits, checks, strict=True):
            before = trees.current_iteration()
            grow(trees, learned)
            if trees.current_iteration() > before:
                added += trees.predict(features, start_iteration=before, raw_score=True)
        losses.append(sum(objective.loss(checked, added) for checked, _, added in checks))
    if min(losses) >= (1 - _LEAST_GAIN) * losses[0]:
        return None

    size, held_out, every = int(np.argmin(losses)), np.zeros(table.size), np.flatnonzero(examples.learned)
    for held, trees in zip(groups, boosters, strict=True):
        held_out[held] = trees.predict(matrix[held], num_iteration=size, raw_score=True)
    whole = booster(every)
    for _ in range(size):
        grow(whole, every)
    return Boosted(whole.model_to_string(), held_out)


def _is_falling(losses: list[float]) -> bool:
    return len(losses) <= _PATIENCE or min(losses[-_PATIENCE:]) < (1 - _LEAST_STEP) * min(losses[:-_PATIENCE])
