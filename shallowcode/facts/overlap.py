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


class Rivals(NamedTuple):
    """Every ordered pair of clusters that share a word, and what `one` is to `other`."""

    one: Array
    other: Array
    overlap: Array
    relation: Array


def rivals_among(candidates: Candidates, chosen: Array) -> Rivals:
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
    return Rivals(one, other, overlap, relation)


def overlap_features(
    candidates: Candidates, rivals: Rivals, match: Table, scores: Array, families: Collection[str]
) -> tuple[Array, Table]:
    """The clusters that have a rival, and their features, which include those in `match`.

    Where the paper has a binary feature for a kind of rival, this has the best such rival's match score.
    """
    rows, one = np.unique(rivals.one, return_inverse=True)
    size, other = len(rows), rivals.other
    table = match.take(rows)
    columns = table.columns
    columns["match.score"] = scores[rows]
    columns["overlap.rivals"] = np.bincount(one, minlength=size)
    columns["overlap.better_rivals"] = np.bincount(one, scores[other] > scores[rivals.one], size)
    columns["overlap.lead"] = log_odds(scores[rows]) - log_odds(highest(one, scores[other], size))

    whole = candidates.missing_words == 0
    breaks = candidates.batch.tokens.breaks_before
    unbroken = breaks[candidates.clusters.first] == breaks[candidates.clusters.last]
    for name, kind in _OVERLAPS.items():
        of_kind = rivals.overlap == kind
        best = highest(one[of_kind], scores[other[of_kind]], size, np.nan)
        columns[f"overlap.{name}"] = best
        columns[f"overlap.{name}_lead"] = log_odds(scores[rows]) - log_odds(best)
        columns[f"overlap.{name}_whole"] = highest(one[of_kind], (scores * whole)[other[of_kind]], size)
        columns[f"overlap.{name}_unbroken"] = highest(one[of_kind], (scores * unbroken)[other[of_kind]], size)
    for name, kind in _RELATIONS.items():
        of_kind = rivals.relation == kind
        columns[f"hierarchy.{name}"] = highest(one[of_kind], scores[other[of_kind]], size)

    strongest = np.lexsort((-scores[other], one))[np.searchsorted(one, np.arange(size))]
    for name in _COMPARED:
        if name in match.columns:
            values, short = match.columns[name], name.replace(".", "_")
            columns[f"overlap.{short}_over_all"] = values[rows] - highest(one, values[other], size)
            columns[f"overlap.{short}_over_strongest"] = values[rows] - values[other[strongest]]
    columns["overlap.strongest"] = rivals.overlap[strongest]
    columns["hierarchy.strongest"] = rivals.relation[strongest]
    columns["overlap.parallel"] = highest(one, scores[other] * _is_parallel(candidates, rivals), size)
    better = scores[other] > scores[rivals.one]
    columns["overlap.own_words"] = _words_left(candidates, rivals, better)[rows]
    beyond = better & (rivals.overlap != SUBSUMES)
    columns["overlap.own_words_with_parts"] = _words_left(candidates, rivals, beyond)[rows]
    parts = (rivals.overlap != SUBSUMED) & (rivals.overlap != EQUAL) & (whole & unbroken & (scores > _SURE))[other]
    columns["overlap.words_beyond_parts"] = _words_left(candidates, rivals, parts)[rows]
    gap_left = _gap_left(candidates, rivals, scores[other] > _SURE)
    columns["overlap.gap_beyond_rivals"] = gap_left[rows]
    table |= _sharing(candidates, rivals, scores, gap_left).take(rows)
    return rows, only(table | Table(size, keys=_conjunctions(candidates, rivals, one)), families)


def _sharing(candidates: Candidates, rivals: Rivals, scores: Array, gap_left: Array) -> Table:
    """Whether each cluster only shares words with its sure rivals, as the two in "broad, flat bridge" do.

    It does if none of them outdoes it, and it has a word that no tighter one holds.
    """
    whole, tightness = candidates.missing_words == 0, candidates.clusters.score
    sure = (scores * whole)[rivals.other] > _SURE
    tighter = sure & (tightness[rivals.other] > tightness[rivals.one]) & (rivals.overlap != SUBSUMES)
    free = _words_left(candidates, rivals, tighter).clip(max=2)
    better_twin = (rivals.overlap == EQUAL) & (scores[rivals.other] > scores[rivals.one])
    outdoes = sure & ((rivals.overlap == SUBSUMED) | (rivals.relation == ANCESTOR) | better_twin)
    outdone = np.bincount(rivals.one, outdoes, len(candidates)) > 0
    gap = np.nan_to_num(gap_left, nan=-1).clip(max=2)
    shares = scores * (whole & (free > 0) & ~outdone)
    columns = {
        "overlap.free_words": free,
        "overlap.shares": shares,
        "overlap.shares_with_gap_held": shares * (gap <= 0),
    }
    shape = mix(*map(integers, (free, gap, outdone, whole, scores > _SURE)))
    return Table(len(candidates), columns, {"overlap.shape": Keys(shape)})


def _is_parallel(candidates: Candidates, rivals: Rivals) -> Array:
    """Whether the two share all their first or last words, and the rival's others lie in the cluster's gap."""
    mine, theirs = candidates.clusters.mask[rivals.one], candidates.clusters.mask[rivals.other]
    crossing = rivals.overlap == CROSSES
    (shared_first, shared_last), (my_first, my_last), (their_first, their_last) = (
        bit_ends(np.where(crossing, words, 1)) for words in (mine & theirs, mine & ~theirs, theirs & ~mine)
    )
    shared_before = (shared_last < their_first) & (their_last < my_first)
    shared_after = (my_last < their_first) & (their_last < shared_first)
    return crossing & (shared_before | shared_after)


def _words_left(candidates: Candidates, rivals: Rivals, pairs: Array) -> Array:
    """How many of a cluster's words none of its rivals in these pairs holds."""
    masks = candidates.clusters.mask
    taken = np.zeros_like(masks)
    np.bitwise_or.at(taken, rivals.one[pairs], masks[rivals.other[pairs]])
    return np.bitwise_count(masks & ~taken)


def _gap_left(candidates: Candidates, rivals: Rivals, pairs: Array) -> Array:
    """How many words in a cluster's gaps none of its rivals in these pairs holds; NaN if it has no gap."""
    masks = candidates.clusters.mask
    first, last = bit_ends(masks)
    gaps, taken = ((1 << last) - (1 << first)) & ~masks, np.zeros_like(masks)
    np.bitwise_or.at(taken, rivals.one[pairs], masks[rivals.other[pairs]])
    return np.where(gaps, np.bitwise_count(gaps & ~taken), np.nan)


def _conjunctions(candidates: Candidates, rivals: Rivals, row: Array) -> dict[str, Keys]:
    matched, code = candidates.aligned, candidates.code
    starts = np.searchsorted(matched.owner, np.arange(len(candidates) + 1))
    pair, slot = ranges(starts[rivals.one], starts[rivals.one + 1])
    in_both = candidates.clusters.mask[rivals.other[pair]] >> matched.position[slot] & 1
    shared = sums(pair, candidates.batch.tokens.stem[matched.token[slot]] * in_both, len(row))
    return {
        "overlap.codes": Keys(mix(rivals.overlap, code[rivals.one], code[rivals.other]), row),
        "overlap.words": Keys(mix(rivals.overlap, shared), row),
        "overlap.added_words": Keys(mix(rivals.overlap, candidates.words[rivals.other] - shared), row),
        "hierarchy.words": Keys(mix(rivals.relation, shared), row),
        "hierarchy.overlap": Keys(mix(rivals.relation, rivals.overlap), row),
    }
