"""A LightGBM classifier over a table's columns and the counts of its keys."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import lightgbm
import numpy as np

from shallowcode.arrays import Array
from shallowcode.classify.counts import Counts, Examples, count
from shallowcode.classify.table import Table

PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.08,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 20,
    "lambda_l2": 10.0,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
}
GROUPS = 3


class Size(NamedTuple):
    trees: int
    leaves: int


@dataclass(frozen=True)
class Classifier:
    booster: lightgbm.Booster
    counts: Counts
    base_rate: float

    def counted(self, table: Table) -> Table:
        """The table with its keys' counts among its columns."""
        return Table(table.size, table.columns | self.counts.columns(table, self.base_rate), table.keys)

    def predict(self, counted: Table) -> Array:
        return _predict(self.booster, matrix_of(counted, self.booster.feature_name()))

    def log_odds(self, counted: Table) -> Array:
        matrix = matrix_of(counted, self.booster.feature_name())
        return np.asarray(self.booster.predict(matrix, raw_score=True, num_threads=1)) if len(matrix) else np.zeros(0)

    def contributions(self, counted: Table) -> tuple[list[str], Array, Array]:
        """The features' names, then (rows, features) arrays of their values and what they add to the log-odds."""
        names = self.booster.feature_name()
        matrix = matrix_of(counted, names)
        if not counted.size:
            return names, matrix, matrix
        return names, matrix, np.asarray(self.booster.predict(matrix, pred_contrib=True, num_threads=1))[:, :-1]

    def save(self, folder: Path, name: str) -> None:
        (folder / f"{name}.txt").write_text(self.booster.model_to_string(), encoding="utf-8", newline="\n")
        np.save(folder / f"{name}.keys.npy", self.counts.keys)
        np.save(folder / f"{name}.notes.npy", self.counts.notes)
        np.save(folder / f"{name}.rate.npy", self.base_rate)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        booster = lightgbm.Booster(model_str=(folder / f"{name}.txt").read_text(encoding="utf-8"))
        keys, notes, rate = (np.load(folder / f"{name}.{part}.npy") for part in ("keys", "notes", "rate"))
        return cls(booster, Counts(keys, notes), float(rate))


def fit(table: Table, examples: Examples, size: Size, seed: int) -> tuple[Classifier, Table]:
    """Learn from the rows that `examples` marks. Also return the table with out-of-fold counts."""
    counts, base_rate, counted = count_keys(table, examples)
    return Classifier(_boost(counted, examples.right, examples.learned, size, seed), counts, base_rate), counted


def count_keys(table: Table, examples: Examples) -> tuple[Counts, float, Table]:
    base_rate = float((examples.right[examples.learned].sum() + 1) / (examples.learned.sum() + 2))
    counts, columns = count(table, examples, base_rate)
    return counts, base_rate, Table(table.size, table.columns | columns, table.keys)


def cross_validate(counted: Table, examples: Examples, size: Size, seed: int) -> Array:
    """Each row's score from trees that saw nothing of its fold."""
    scores = np.zeros(counted.size)
    for group in range(GROUPS):
        held = examples.fold % GROUPS == group
        booster = _boost(counted, examples.right, examples.learned & ~held, size, seed)
        scores[held] = _predict(booster, matrix_of(counted, booster.feature_name(), held), threads=0)
    return scores


def matrix_of(table: Table, names: list[str], rows: Array | slice = slice(None)) -> Array:
    return np.stack([table.columns[name][rows] for name in names]).T


def _predict(booster: lightgbm.Booster, matrix: Array, threads: int = 1) -> Array:
    return np.asarray(booster.predict(matrix, num_threads=threads)) if len(matrix) else np.zeros(0)


def _boost(table: Table, right: Array, rows: Array, size: Size, seed: int) -> lightgbm.Booster:
    names = list(table.columns)
    matrix, labels = matrix_of(table, names, rows), right[rows]
    parameters = PARAMETERS | {"num_leaves": size.leaves, "seed": seed}
    if len(labels) < 1000:  # A few notes must still grow trees.
        parameters |= {"min_data_in_leaf": 2, "min_data_in_bin": 1, "lambda_l2": 1.0, "learning_rate": 0.15}
    if len(np.unique(labels)) < 2:  # One blank example of each kind makes the one-sided answer short of certain.
        matrix = np.concatenate([matrix, np.full((2, len(names)), np.nan, np.float32)])
        labels = np.concatenate([labels, [False, True]])
    return lightgbm.train(parameters, lightgbm.Dataset(matrix, labels, feature_name=names), size.trees)
