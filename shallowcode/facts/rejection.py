"""The two rejection rules of section 3.5."""

from shallowcode.facts.overlap import SUBSUMED, Overlaps
from shallowcode.learn.arrays import Array
from shallowcode.terminology.hierarchy import ANCESTOR


def rejecting(overlaps: Overlaps, scores: Array, accepted: Array) -> Array:
    """The pairs in which `other` rejects `one`: it subsumes it or descends from it, and is more confident."""
    ruled = (overlaps.overlap == SUBSUMED) | (overlaps.relation == ANCESTOR)
    return ruled & accepted[overlaps.one] & accepted[overlaps.other] & (scores[overlaps.other] > scores[overlaps.one])


def survivors(overlaps: Overlaps, scores: Array, accepted: Array) -> Array:
    """The mask `accepted` without the clusters that a rule rejects."""
    left = accepted.copy()
    left[overlaps.one[rejecting(overlaps, scores, accepted)]] = False
    return left
