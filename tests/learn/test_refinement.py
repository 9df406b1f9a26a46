import numpy as np
import pytest

from shallowcode.learn.counts import Examples
from shallowcode.learn.refinement import Refinement, calibrate, refine
from shallowcode.learn.table import Table


def test_calibration_recovers_the_true_chances():
    random = np.random.default_rng(0)
    odds = random.normal(size=20_000)
    chances, overconfident = 1 / (1 + np.exp(-odds)), 1 / (1 + np.exp(-3 * odds - 1))
    calibrated = calibrate(overconfident, random.random(len(odds)) < chances).apply(overconfident)
    assert abs(calibrated - chances).max() < 0.02


@pytest.mark.parametrize("right", [np.arange(100) > 94, np.arange(100) < 50], ids=["too few right", "reversed"])
def test_calibration_declines(right):
    assert calibrate(np.linspace(0, 1, 100), right) == Refinement()


def test_without_a_correction_scores_stay():
    assert Refinement().apply(np.array([0, 0.3, 1])).tolist() == pytest.approx([0, 0.3, 1], abs=1e-5)


@pytest.mark.parametrize("telling", [True, False])
def test_trees_are_added_only_for_a_feature_that_tells(telling):
    random, rows = np.random.default_rng(0), np.arange(600)
    right, scores = random.random(600) < 0.5, np.full(600, 0.5)
    table = Table(600, {"feature": random.random(600) + telling * right})
    refinement, held_out = refine(scores, table, Examples(right, rows >= 0, rows, rows % 9), seed=0)
    assert (refinement.classifier is not None) == telling
    for refined in (held_out, refinement.apply(scores, table)):
        assert (np.mean((refined > 0.5) == right) > 0.9) == telling
