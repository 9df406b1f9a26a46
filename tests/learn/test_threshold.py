import numpy as np
import pytest

from shallowcode.learn.threshold import beats, choose_threshold, f1


@pytest.mark.parametrize(
    ("quality", "wanted"),
    [
        (lambda threshold: -abs(threshold - 0.3), 0.3),
        (lambda threshold: 0.4 <= threshold <= 0.7, 0.55),
        (lambda threshold: 1.05 if threshold == 0.2 else 1 - abs(threshold - 0.6), 0.6),
        (lambda threshold: threshold, 0.8),
    ],
    ids=["a peak", "the middle of a plateau", "not a lone spike", "at most 0.8"],
)
def test_choice(quality, wanted):
    assert choose_threshold(quality) == wanted


def test_f1_is_micro_averaged():
    assert f1(np.array([[1, 2], [0, 8]])) == 0.2
    assert f1(np.zeros((1, 2))) == 0


@pytest.mark.parametrize(("better_notes", "wanted"), [(0, False), (1, False), (10, True)])
def test_only_a_gain_beyond_chance_counts(better_notes, wanted):
    other = np.tile([1, 4], (40, 1))
    tally = other.copy()
    tally[:better_notes, 0] += 1
    assert beats(tally, other) == wanted
    assert not beats(other, tally)
