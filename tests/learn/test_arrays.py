import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from shallowcode.learn.arrays import highest, runs


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-9, 9))))
def test_the_highest_of_each_group(pairs):
    groups, values = np.array(pairs, np.int64).reshape(-1, 2).T
    wanted = [max((value for group, value in pairs if group == at), default=0.5) for at in range(5)]
    assert highest(groups, values, 5, empty=0.5).tolist() == wanted


def test_a_missing_value_makes_the_highest_missing():
    assert np.isnan(highest(np.array([0, 0, 1, 1]), np.array([np.nan, 1, 1, np.nan]), 2)).all()


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 4))))
def test_runs_list_each_range_in_turn(pairs):
    starts, sizes = np.array(pairs, np.int64).reshape(-1, 2).T.copy()
    places, items = runs(starts, starts + sizes)
    listed = [items[places[at] : places[at + 1]].tolist() for at in range(len(pairs))]
    assert listed == [list(range(start, start + size)) for start, size in pairs]
