"""The stages of section 3 in their order, on one batch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shallowcode.facts import boundaries
from shallowcode.facts.alignment.clusters import cluster
from shallowcode.facts.candidates import Candidates
from shallowcode.facts.match import match_features
from shallowcode.facts.overlap import EQUAL, Overlaps, overlap_features, overlaps_among
from shallowcode.facts.rejection import survivors
from shallowcode.facts.retrieval.batch import Batch
from shallowcode.facts.retrieval.catalogue import LOCAL
from shallowcode.facts.retrieval.inclusion import retrieve
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.windows import Retriever
from shallowcode.facts.screen import screened
from shallowcode.facts.settings import Settings
from shallowcode.learn.arrays import Array, bit_ends, highest
from shallowcode.learn.classifier import Classifier
from shallowcode.learn.refinement import Refinement
from shallowcode.learn.table import Table
from shallowcode.records import Span

# From this score a cluster is offered to the selector, even if it is no fact by itself.
FLOOR = 0.08
# A cluster that is exactly one of the user's own names scores at least this.
LOCAL_SCORE = 0.95


def find_candidates(batch: Batch, index: Index, retriever: Retriever) -> Candidates:
    return Candidates(index, batch, *cluster(batch, retrieve(batch.content, index, retriever), index))


class Scores(NamedTuple):
    """By cluster. `final` is the match score, times the overlap score where the cluster has a rival."""

    match: Array
    final: Array
    overlaps: Overlaps

    def accepted(self, threshold: float) -> Array:
        return survivors(self.overlaps, self.final, self.final >= threshold)


class Judgement(NamedTuple):
    """The scores with the features behind them. `overlap_table` has a row for each of `contested`."""

    scores: Scores
    match_table: Table
    contested: Array
    overlap_table: Table


@dataclass(frozen=True)
class Classifiers:
    settings: Settings
    match: Classifier
    overlap: Classifier
    boundary: Classifier
    refinements: tuple[Refinement, ...] = ()
    threshold: float = 0.5

    def screened(self, candidates: Candidates) -> Candidates:
        """A refinement with a classifier has learned to rescue weak clusters, so it gets them all."""
        rescues = any(refinement.classifier for refinement in self.refinements)
        return candidates if rescues else screened(candidates, self.match)

    def judge(self, candidates: Candidates) -> Judgement:
        families = self.settings.families
        match_table = self.match.counted(match_features(candidates, families))
        match = self.match.predict(match_table)
        local = _is_local_name(candidates)
        match[local] = match[local].clip(min=LOCAL_SCORE)
        overlaps = overlaps_among(candidates, match >= self.settings.gate)
        contested, overlap_table = overlap_features(candidates, overlaps, match_table, match, families)
        overlap_table = self.overlap.counted(overlap_table)
        final = match.copy()
        final[contested] *= self.overlap.predict(overlap_table)
        scores = Scores(match, final, overlaps)
        for refinement in self.refinements:
            if refinement.classifier is None:
                final[:] = refinement.apply(final)
            else:
                rows, table = adaptable(scores, match_table)
                final[rows] = refinement.apply(final[rows], table)
        final[local] = final[local].clip(min=LOCAL_SCORE)
        final[overlaps.one[local[overlaps.other] & ~local[overlaps.one] & (overlaps.overlap == EQUAL)]] = 0
        return Judgement(scores, match_table, contested, overlap_table)

    def spans(self, candidates: Candidates, scores: Scores) -> dict[int, tuple[Span, ...]]:
        """The spans of each cluster from `FLOOR` up that no rule rejects and that its passage owns."""
        around = boundaries.surroundings(candidates, np.flatnonzero(scores.accepted(FLOOR) & candidates.owned))
        sure = scores.final >= self.threshold
        table = boundaries.boundary_features(candidates, around, sure, self.settings.families)
        return boundaries.spans(candidates, around, boundaries.scores_of(around, table, self.boundary))


def adaptable(scores: Scores, match_table: Table) -> tuple[Array, Table]:
    """The clusters that adapting a model to local notes may rescore, and their features."""
    rows = np.flatnonzero(scores.match >= FLOOR / 20)
    rival = highest(scores.overlaps.one, scores.final[scores.overlaps.other], len(scores.match))
    columns = {f"base.{name}": column for name, column in match_table.columns.items()}
    columns |= {"base.match": scores.match, "base.final": scores.final, "base.rival": rival}
    return rows, Table(match_table.size, columns, match_table.keys).take(rows)


def _is_local_name(candidates: Candidates) -> Array:
    clusters, descriptions = candidates.clusters, candidates.index.descriptions
    words = descriptions.starts[clusters.description + 1] - descriptions.starts[clusters.description]
    left, right = bit_ends(clusters.mask)
    matched, tokens = candidates.matched, candidates.batch.tokens
    cased = ~descriptions.capitals[matched.word] | (tokens.capitals[matched.token] == 1)
    whole = np.bincount(matched.owner, cased, len(candidates)) == words
    return (descriptions.source[clusters.description] == LOCAL) & whole & (right - left + 1 == words)
