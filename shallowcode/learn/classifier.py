"""A LightGBM classifier over a table's columns and the counts of its keys."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.learn.counts import Counts, Examples, count
from shallowcode.learn.forest import Forest, forest_of, walk
from shallowcode.learn.kept import kept
from shallowcode.learn.table import Table
from shallowcode.resources import DATA

PARAMETERS = {
    "objective": "binary",
    "learning_rate": 0.08,
    "feature_fraction": 0.3,
    "min_data_in_leaf": 20,
    "lambda_l2": 10.0,
    "max_bin": 63,
    "max_depth": 7,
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
    """`trees` is LightGBM's text format. The forest of a classifier that `is_built_in` is kept in the cache."""

    trees: str
    counts: Counts
    base_rate: float
    is_built_in: bool = False

    @cached_property
    def _features(self) -> list[str]:
        return self.trees.partition("\nfeature_names=")[2].partition("\n")[0].split()

    @cached_property
    def _forest(self) -> Forest:
        name = f"forest-{hashlib.sha256(self.trees.encode()).hexdigest()[:16]}" if self.is_built_in else None
        return Forest(*kept(name, lambda: forest_of(self.trees)))

    def counted(self, table: Table) -> Table:
        """The table with its keys' counts among its columns."""
        return Table(table.size, table.columns | self.counts.columns(table, self.base_rate), table.keys)

    def predict(self, counted: Table) -> Array:
        return probability(self.log_odds(counted))

    def log_odds(self, counted: Table) -> Array:
        return walk(self._forest, _columns_of(counted, self._features))

    def contributions(self, counted: Table) -> tuple[list[str], Array, Array]:
        """The features' names, then (rows, features) arrays of their values and what they add to the log-odds."""
        matrix = matrix_of(counted, self._features)
        if not counted.size:
            return self._features, matrix, matrix
        import lightgbm

        weights = lightgbm.Booster(model_str=self.trees).predict(matrix, pred_contrib=True, num_threads=1)
        return self._features, matrix, np.asarray(weights)[:, :-1]

    def save(self, folder: Path, name: str) -> None:
        (folder / f"{name}.txt").write_text(self.trees, encoding="utf-8", newline="\n")
        keys, notes = self.counts.stored()
        np.save(folder / f"{name}.keys.npy", keys)
        np.save(folder / f"{name}.notes.npy", notes)
        np.save(folder / f"{name}.rate.npy", self.base_rate)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        trees = (folder / f"{name}.txt").read_text(encoding="utf-8")
        keys, notes, rate = (np.load(folder / f"{name}.{part}.npy") for part in ("keys", "notes", "rate"))
        return cls(trees, Counts(keys, notes), float(rate), folder.parent == DATA / "models")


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
        forest = forest_of(_boost(counted, examples.right, examples.learned & ~held, size, seed))
        scores[held] = probability(walk(forest, _columns_of(counted, list(counted.columns), held)))
    return scores


def matrix_of(table: Table, names: list[str], rows: Array | slice = slice(None)) -> Array:
    return np.stack([table.columns[name][rows] for name in names], axis=1, dtype=np.float32)


def _columns_of(table: Table, names: list[str], rows: Array | slice = slice(None)) -> Array:
    return np.array([table.columns[name][rows] for name in names], np.float32)


def probability(odds: Array) -> Array:
    return 1 / (1 + np.exp(-odds.clip(-30, 30)))


def _boost(table: Table, right: Array, rows: Array, size: Size, seed: int) -> str:
    import lightgbm  # It takes a second to import, and coding walks the trees without it.

    names = list(table.columns)
    matrix, labels = matrix_of(table, names, rows), right[rows]
    parameters = PARAMETERS | {"num_leaves": size.leaves, "seed": seed}
    if len(labels) < 1000:  # A few notes must still grow trees.
        parameters |= {"min_data_in_leaf": 2, "min_data_in_bin": 1, "lambda_l2": 1.0, "learning_rate": 0.15}
    if len(np.unique(labels)) < 2:  # One blank example of each kind makes the one-sided answer short of certain.
        matrix = np.concatenate([matrix, np.full((2, len(names)), np.nan, np.float32)])
        labels = np.concatenate([labels, [False, True]])
    return lightgbm.train(
        parameters, lightgbm.Dataset(matrix, labels, feature_name=names), size.trees
    ).model_to_string()
