"""Where in its bag a code is mentioned: the clusters that training takes for a bag's mentions."""

import numpy as np

from shallowcode.facts.candidates import Candidates
from shallowcode.facts.overlap import EQUAL, SUBSUMED, overlaps_among
from shallowcode.learn.arrays import Array, bit_ends
from shallowcode.records import Span
from shallowcode.training.folds import Labelled
from shallowcode.training.labels import Gold

SURE = 0.5
# The best cluster of a bag is proposed from this score, since the bag must hold one.
_LEAST = 0.05


def first_guess(fold: Labelled) -> Array:
    """Scores before there is a classifier: `SURE` takes a whole description, in one piece and in its own case."""
    candidates = fold.candidates
    clusters, matched, size = candidates.clusters, candidates.matched, len(candidates)
    tokens, (left, right) = candidates.batch.tokens, bit_ends(clusters.mask)
    tightness = np.bitwise_count(clusters.mask) / (right - left + 1)
    breaks = tokens.breaks_before[clusters.last] - tokens.breaks_before[clusters.first]
    uncased = candidates.index.descriptions.capitals[matched.word] & (tokens.capitals[matched.token] == 0)
    short = np.bincount(matched.owner, uncased & (tokens.end - tokens.start < 5)[matched.token], size)
    return clusters.inclusion**4 * tightness**2 * 0.4 ** (breaks + 2 * short)


def propose(fold: Labelled, scores: Array) -> tuple[list[list[Gold]], set[object]]:
    """Each note's proposed mentions, and the keys of `truth.bags` that have a sure one."""
    candidates, truth = fold.candidates, fold.truth
    scores = scores * truth.credited
    # Words that a surer or longer mention of the labels explains are no mention of their own.
    overlaps = overlaps_among(candidates, scores >= _LEAST)
    beaten = (scores[overlaps.other] >= SURE) & (
        (overlaps.overlap == SUBSUMED) | ((overlaps.overlap == EQUAL) & (scores[overlaps.other] > scores[overlaps.one]))
    )
    scores[overlaps.one[beaten]] = scores[overlaps.one[beaten]].clip(max=_LEAST)

    proposed: list[list[Gold]] = [[] for _ in fold.labels]
    explained: set[object] = set()
    for (note, bag), rows in truth.bags.items():
        chosen = rows[scores[rows] >= SURE]
        if len(chosen):
            explained.add((note, bag))
        elif len(rows) and scores[rows].max() >= _LEAST:
            chosen = rows[[scores[rows].argmax()]]
        proposed[note] += [Gold(bag.concept, _spans(candidates, row)) for row in chosen.tolist()]
    return proposed, explained


def _spans(candidates: Candidates, row: int) -> tuple[Span, ...]:
    """A cluster's words, in one piece wherever neither a content word nor punctuation parts them."""
    aligned, tokens = candidates.aligned, candidates.batch.tokens
    slots = slice(*np.searchsorted(aligned.owner, [row, row + 1]))
    token = aligned.token[slots]
    parted = (np.diff(aligned.position[slots]) > 1) | (np.diff(tokens.breaks_before[token]) > 0)
    parted &= tokens.start[token[1:]] >= tokens.end[token[:-1]]
    pieces = np.split(token, np.flatnonzero(parted) + 1)
    return tuple((int(tokens.start[piece[0]]), int(tokens.end[piece[-1]])) for piece in pieces)
