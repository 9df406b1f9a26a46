"""The overlap classifier's own features (section 3.4)."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from shallowcode.facts.candidates import Candidates
from shallowcode.facts.families import only
from shallowcode.learn.arrays import Array, bit_ends, highest, integers, mix, ranges, sums
from shallowcode.learn.refinement import log_odds
from shallowcode.learn.table import Keys, Table
from shallowcode.terminology.hierarchy import ANCESTOR, CO_PARENT, DESCENDANT, SAME, SIBLING, UNRELATED, relations

SUBSUMED, SUBSUMES, EQUAL, CROSSES = range(4)

_SURE = 0.8
_OVERLAPS = {"subsumed": SUBSUMED, "subsumes": SUBSUMES, "equal": EQUAL, "crosses": CROSSES}
_RELATIONS = {
    "descendant": DESCENDANT,
    "ancestor": ANCESTOR,
    "sibling": SIBLING,
    "co_parent": CO_PARENT,
    "unrelated": UNRELATED,
    "same": SAME,
}
# The match features on which a cluster is set against its rivals.
_COMPARED = (
    "alignment.score",
    "alignment.inclusion",
    "alignment.tightness",
    "unigram.share",
    "unigram.idf",
    "unigram.same_form",
    "edit.idf_share",
    "synonym.idf_share",
    "prior.mentions",
    "prior.code_mentions",
    "note.best_score",
)


class Overlaps(NamedTuple):
    """Every ordered pair of clusters that share a word, and what `one` is to `other`."""

    one: Array
    other: Array
    overlap: Array
    relation: Array


def overlaps_among(candidates: Candidates, chosen: Array) -> Overlaps:
    """The pairs among the clusters that the mask `chosen` picks."""
    clusters, rows = candidates.clusters, np.flatnonzero(chosen)
    passage = clusters.passage[rows]
    at, other = ranges(np.searchsorted(passage, passage), np.searchsorted(passage, passage, side="right"))
    one, other = rows[at], rows[other]
    touching = (one != other) & (clusters.mask[one] & clusters.mask[other] != 0)
    touching &= candidates.procedure[one] == candidates.procedure[other]
    one, other = one[touching], other[touching]
    mine, theirs = clusters.mask[one], clusters.mask[other]
    overlap = np.select(
        [mine == theirs, mine & theirs == mine, mine & theirs == theirs], [EQUAL, SUBSUMED, SUBSUMES], CROSSES
    )
    relation = relations(candidates.index.hierarchy, clusters.concept[one], clusters.concept[other])
    return Overlaps(one, other, overlap, relation)


def overlap_features(
    candidates: Candidates, overlaps: Overlaps, match: Table, scores: Array, families: Collection[str]
) -> tuple[Array, Table]:
    """The clusters that have a rival, and their features, which include those in `match`.

    Where the paper has a binary feature for a kind of rival, this has the best such rival's match score.
    """
    rows, one = np.unique(overlaps.one, return_inverse=True)
    size, other = len(rows), overlaps.other
    table = match.take(rows)
    columns = table.columns
    columns["match.score"] = scores[rows]
    columns["overlap.rivals"] = np.bincount(one, minlength=size)
    columns["overlap.better_rivals"] = np.bincount(one, scores[other] > scores[overlaps.one], size)
    columns["overlap.lead"] = log_odds(scores[rows]) - log_odds(highest(one, scores[other], size))

    whole = candidates.missing_words == 0
    breaks = candidates.batch.tokens.breaks_before
    unbroken = breaks[candidates.clusters.first] == breaks[candidates.clusters.last]
    for name, kind in _OVERLAPS.items():
        of_kind = overlaps.overlap == kind
        best = highest(one[of_kind], scores[other[of_kind]], size, np.nan)
        columns[f"overlap.{name}"] = best
        columns[f"overlap.{name}_lead"] = log_odds(scores[rows]) - log_odds(best)
        columns[f"overlap.{name}_whole"] = highest(one[of_kind], (scores * whole)[other[of_kind]], size)
        columns[f"overlap.{name}_unbroken"] = highest(one[of_kind], (scores * unbroken)[other[of_kind]], size)
    for name, kind in _RELATIONS.items():
        of_kind = overlaps.relation == kind
        columns[f"hierarchy.{name}"] = highest(one[of_kind], scores[other[of_kind]], size)

    strongest = np.lexsort((-scores[other], one))[np.searchsorted(one, np.arange(size))]
    for name in _COMPARED:
        if name in match.columns:
            values, short = match.columns[name], name.replace(".", "_")
            columns[f"overlap.{short}_over_all"] = values[rows] - highest(one, values[other], size)
            columns[f"overlap.{short}_over_strongest"] = values[rows] - values[other[strongest]]
    columns["overlap.strongest"] = overlaps.overlap[strongest]
    columns["hierarchy.strongest"] = overlaps.relation[strongest]
    columns["overlap.parallel"] = highest(one, scores[other] * _is_parallel(candidates, overlaps), size)
    better = scores[other] > scores[overlaps.one]
    columns["overlap.own_words"] = _words_left(candidates, overlaps, better)[rows]
    beyond = better & (overlaps.overlap != SUBSUMES)
    columns["overlap.own_words_with_parts"] = _words_left(candidates, overlaps, beyond)[rows]
    parts = (overlaps.overlap != SUBSUMED) & (overlaps.overlap != EQUAL) & (whole & unbroken & (scores > _SURE))[other]
    columns["overlap.words_beyond_parts"] = _words_left(candidates, overlaps, parts)[rows]
    gap_left = _gap_left(candidates, overlaps, scores[other] > _SURE)
    columns["overlap.gap_beyond_rivals"] = gap_left[rows]
    table |= _sharing(candidates, overlaps, scores, gap_left).take(rows)
    return rows, only(table | Table(size, keys=_conjunctions(candidates, overlaps, one)), families)


def _sharing(candidates: Candidates, overlaps: Overlaps, scores: Array, gap_left: Array) -> Table:
    """Whether each cluster only shares words with its sure rivals, as the two in "broad, flat bridge" do.

    It does if none of them outdoes it, and it has a word that no tighter one holds.
    """
    whole, tightness = candidates.missing_words == 0, candidates.clusters.score
    sure = (scores * whole)[overlaps.other] > _SURE
    tighter = sure & (tightness[overlaps.other] > tightness[overlaps.one]) & (overlaps.overlap != SUBSUMES)
    free = _words_left(candidates, overlaps, tighter).clip(max=2)
    better_twin = (overlaps.overlap == EQUAL) & (scores[overlaps.other] > scores[overlaps.one])
    outdoes = sure & ((overlaps.overlap == SUBSUMED) | (overlaps.relation == ANCESTOR) | better_twin)
    outdone = np.bincount(overlaps.one, outdoes, len(candidates)) > 0
    gap = np.nan_to_num(gap_left, nan=-1).clip(max=2)
    shares = scores * (whole & (free > 0) & ~outdone)
    columns = {
        "overlap.free_words": free,
        "overlap.shares": shares,
        "overlap.shares_with_gap_held": shares * (gap <= 0),
    }
    shape = mix(*map(integers, (free, gap, outdone, whole, scores > _SURE)))
    return Table(len(candidates), columns, {"overlap.shape": Keys(shape)})


def _is_parallel(candidates: Candidates, overlaps: Overlaps) -> Array:
    """Whether the two share all their first or last words, and the rival's others lie in the cluster's gap."""
    mine, theirs = candidates.clusters.mask[overlaps.one], candidates.clusters.mask[overlaps.other]
    crossing = overlaps.overlap == CROSSES
    (shared_first, shared_last), (my_first, my_last), (their_first, their_last) = (
        bit_ends(np.where(crossing, words, 1)) for words in (mine & theirs, mine & ~theirs, theirs & ~mine)
    )
    shared_before = (shared_last < their_first) & (their_last < my_first)
    shared_after = (my_last < their_first) & (their_last < shared_first)
    return crossing & (shared_before | shared_after)


def _words_left(candidates: Candidates, overlaps: Overlaps, pairs: Array) -> Array:
    """How many of a cluster's words none of its rivals in these pairs holds."""
    masks = candidates.clusters.mask
    taken = np.zeros_like(masks)
    np.bitwise_or.at(taken, overlaps.one[pairs], masks[overlaps.other[pairs]])
    return np.bitwise_count(masks & ~taken)


def _gap_left(candidates: Candidates, overlaps: Overlaps, pairs: Array) -> Array:
    """How many words in a cluster's gaps none of its rivals in these pairs holds; NaN if it has no gap."""
    masks = candidates.clusters.mask
    first, last = bit_ends(masks)
    gaps, taken = ((1 << last) - (1 << first)) & ~masks, np.zeros_like(masks)
    np.bitwise_or.at(taken, overlaps.one[pairs], masks[overlaps.other[pairs]])
    return np.where(gaps, np.bitwise_count(gaps & ~taken), np.nan)


def _conjunctions(candidates: Candidates, overlaps: Overlaps, row: Array) -> dict[str, Keys]:
    matched, code = candidates.aligned, candidates.code
    starts = np.searchsorted(matched.owner, np.arange(len(candidates) + 1))
    pair, slot = ranges(starts[overlaps.one], starts[overlaps.one + 1])
    in_both = candidates.clusters.mask[overlaps.other[pair]] >> matched.position[slot] & 1
    shared = sums(pair, candidates.batch.tokens.stem[matched.token[slot]] * in_both, len(row))
    return {
        "overlap.codes": Keys(mix(overlaps.overlap, code[overlaps.one], code[overlaps.other]), row),
        "overlap.words": Keys(mix(overlaps.overlap, shared), row),
        "overlap.added_words": Keys(mix(overlaps.overlap, candidates.words[overlaps.other] - shared), row),
        "hierarchy.words": Keys(mix(overlaps.relation, shared), row),
        "hierarchy.overlap": Keys(mix(overlaps.relation, overlaps.overlap), row),
    }
