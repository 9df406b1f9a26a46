from itertools import product

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from shallowcode.facts.alignment.align import align
from shallowcode.learn.arrays import bit_ends, count_bits, first_bit, last_bit


def mask(positions):
    return sum(1 << position for position in positions)


def aligned(occurrences):
    out = np.zeros(64, np.int64)
    return out[: align(np.array([mask(positions) for positions in occurrences]), out)].tolist()


def brute_force(occurrences):
    """Most words, then least span. Of the ties that span the same stretch, the one with the earliest words."""
    every = (
        [p for p in choice if p is not None] for choice in product(*([*positions, None] for positions in occurrences))
    )
    quality = {tuple(choice): (len(choice), min(choice) - max(choice)) for choice in every if choice}
    best, by_start = max(quality.values(), default=None), {}
    for choice in sorted(quality):
        if quality[choice] == best:
            by_start.setdefault(min(choice), mask(choice))
    return sorted(by_start.values())


@settings(max_examples=400)
@given(st.lists(st.integers(0, 5), max_size=16), st.integers(1, 4), st.sampled_from([0, 20, 46]))
def test_against_brute_force(sentence, words, start):
    occurrences = [[at for at, given in enumerate(sentence, start) if given == word] for word in range(words)]
    assert aligned(occurrences) == brute_force(occurrences)


def test_all_ties_are_kept_in_either_order():
    assert aligned([[0, 6, 20], [1, 5, 22]]) == [mask([0, 1]), mask([5, 6])]


@given(st.sets(st.integers(0, 61), min_size=1))
def test_bit_kernels(positions):
    bits, ends = mask(positions), (min(positions), max(positions))
    assert (first_bit(bits), last_bit(bits)) == tuple(np.ravel(bit_ends(np.array([bits])))) == ends
    assert count_bits(bits) == len(positions)
