"""The two rejection rules of section 3.5."""

from shallowcode.facts.overlap import SUBSUMED, Rivals
from shallowcode.learn.arrays import Array
from shallowcode.terminology.hierarchy import ANCESTOR


def rejecting(rivals: Rivals, scores: Array, accepted: Array) -> Array:
    """The pairs in which `other` rejects `one`: it subsumes it or descends from it, and is more confident."""
    ruled = (rivals.overlap == SUBSUMED) | (rivals.relation == ANCESTOR)
    return ruled & accepted[rivals.one] & accepted[rivals.other] & (scores[rivals.other] > scores[rivals.one])


def survivors(rivals: Rivals, scores: Array, accepted: Array) -> Array:
    """The mask `accepted` without the clusters that a rule rejects."""
    left = accepted.copy()
    left[rivals.one[rejecting(rivals, scores, accepted)]] = False
    return left
