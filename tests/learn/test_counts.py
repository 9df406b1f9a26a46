import numpy as np
import pytest

from shallowcode.learn.arrays import mix, stable_hash
from shallowcode.learn.counts import Counts, Examples, count
from shallowcode.learn.table import Keys, Table

SIZE, BASE_RATE = 120, 0.3


@pytest.fixture(params=range(3))
def data(request):
    """One key a row under `one`, and any number under `many`."""
    random = np.random.default_rng(request.param)
    note = random.integers(20, size=SIZE)
    examples = Examples(random.random(SIZE) < BASE_RATE, random.random(SIZE) < 0.8, note, note % 4)
    many = Keys(random.integers(40, size=200), random.integers(SIZE, size=200))
    return Table(SIZE, keys={"one": Keys(random.integers(25, size=SIZE)), "many": many}), examples


def plain_columns(table, examples, sees):
    """`sees(row, other)` says whether another row counts for this one."""

    def tally(pairs, row, key):
        others = [other for own, other in pairs if own == key and examples.learned[other] and sees(row, other)]
        wrong, right = (len({examples.note[o] for o in others if examples.right[o] == kind}) for kind in (False, True))
        seen = 0 if (wrong, right) == (1, 0) else wrong + right
        return seen, (right + BASE_RATE) / (seen + 1)

    one, many = (
        list(zip(table.keys["one"].hashes, range(SIZE), strict=True)),
        list(zip(*table.keys["many"], strict=True)),
    )
    single = [tally(one, row, key) for key, row in one]
    rates = [[tally(many, row, key)[1] for key, owner in many if owner == row] for row in range(SIZE)]
    return {
        "one.rate": [rate if seen else np.nan for seen, rate in single],
        "one.seen": [seen for seen, _ in single],
        "many.lowest_rate": [min(own, default=np.nan) for own in rates],
        "many.highest_rate": [max(own, default=np.nan) for own in rates],
    }


def assert_same(columns, wanted):
    assert list(columns) == list(wanted)
    np.testing.assert_allclose(list(columns.values()), list(wanted.values()), rtol=1e-6)


def test_training_counts_the_notes_of_other_folds(data):
    table, examples = data
    wanted = plain_columns(table, examples, lambda row, other: examples.fold[row] != examples.fold[other])
    assert_same(count(table, examples, BASE_RATE)[1], wanted)


def test_coding_counts_the_notes_of_all_folds(data):
    table, examples = data
    counts, _ = count(table, examples, BASE_RATE)
    assert_same(counts.columns(table, BASE_RATE), plain_columns(table, examples, lambda row, other: True))


def test_a_folds_labels_change_only_other_folds_columns(data):
    table, examples = data
    own = examples.fold == 0
    before, after = (
        np.stack(list(count(table, examples._replace(right=right), BASE_RATE)[1].values()), axis=1)
        for right in (examples.right, examples.right ^ own)
    )
    assert np.array_equal(before[own], after[own], equal_nan=True)
    assert not np.array_equal(before[~own], after[~own], equal_nan=True)


@pytest.mark.parametrize("crowd", [0, 2**62, 2**63 - 2**20], ids=["first", "middle", "last"])
def test_counts_give_back_what_they_were_made_from_though_keys_crowd(crowd):
    random, hashes = np.random.default_rng(0), np.arange(50)
    known = mix(stable_hash("one"), hashes[:25])
    keys = np.sort(np.concatenate([known, crowd + np.arange(40)]))
    notes = random.integers(1, 2**30, size=(len(keys), 2), dtype=np.int32)
    counts = Counts(keys, notes)
    assert [part.tolist() for part in counts.stored()] == [keys.tolist(), notes.tolist()]
    seen = counts.columns(Table(len(hashes), keys={"one": Keys(hashes)}), BASE_RATE)["one.seen"]
    np.testing.assert_allclose(seen, [*notes[keys.searchsorted(known)].sum(axis=1), *[0] * 25], rtol=1e-6)
