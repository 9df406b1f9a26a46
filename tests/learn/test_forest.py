import lightgbm
import numpy as np
import pytest

from shallowcode.learn.forest import forest_of, walk


def rows(random, size, missing):
    matrix = random.normal(size=(size, 5)).round(1).astype(np.float32)
    return np.where(random.random(matrix.shape) < missing, np.nan, matrix)


@pytest.mark.parametrize("missing", [0, 0.2], ids=["NaN unseen in training", "NaN seen"])
@pytest.mark.parametrize("leaves", [1, 2, 31])
def test_walk_is_lightgbms_raw_prediction(missing, leaves):
    random = np.random.default_rng(0)
    matrix = rows(random, 600, missing)
    labels = (np.nan_to_num(matrix[:, 0], nan=1) + np.nan_to_num(matrix[:, 1], nan=-1) > random.normal(size=600)) * 1
    parameters = {"objective": "binary", "verbose": -1, "num_threads": 1, "num_leaves": max(2, leaves)}
    booster = lightgbm.train(parameters | {"min_gain_to_split": 1e9 * (leaves == 1)}, lightgbm.Dataset(matrix, labels))
    assert (booster.dump_model()["tree_info"][0]["num_leaves"] == 1) == (leaves == 1)

    forest = forest_of(booster.model_to_string())
    for size in (1, 256, 601):
        unseen = rows(random, size, 0.2)
        np.testing.assert_allclose(walk(forest, unseen.T.copy()), booster.predict(unseen, raw_score=True), atol=1e-12)
    assert walk(forest, matrix[:0].T.copy()).shape == (0,)
