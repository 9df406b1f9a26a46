"""The stages of section 3 in their order, on one batch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shallowcode.alignment.clusters import cluster
from shallowcode.arrays import Array
from shallowcode.classify import boundaries
from shallowcode.classify.candidates import Candidates
from shallowcode.classify.classifier import Classifier
from shallowcode.classify.match import match_features
from shallowcode.classify.overlap import Rivals, overlap_features, rivals_among
from shallowcode.classify.rejection import survivors
from shallowcode.classify.table import Table
from shallowcode.model.settings import Settings
from shallowcode.records import Span
from shallowcode.retrieval.batch import Batch
from shallowcode.retrieval.inclusion import retrieve
from shallowcode.retrieval.index import Index
from shallowcode.retrieval.windows import Retriever


def find_candidates(batch: Batch, index: Index, retriever: Retriever) -> Candidates:
    return Candidates(index, batch, *cluster(batch, retrieve(batch.content, index, retriever), index))


class Scores(NamedTuple):
    """By cluster. `final` is the match score, times the overlap score where the cluster has a rival."""

    match: Array
    final: Array
    rivals: Rivals

    def accepted(self, threshold: float) -> Array:
        return survivors(self.rivals, self.final, self.final >= threshold)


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

    def judge(self, candidates: Candidates) -> Judgement:
        families = self.settings.families
        match_table = self.match.counted(match_features(candidates, families))
        match = self.match.predict(match_table)
        rivals = rivals_among(candidates, match >= self.settings.gate)
        contested, overlap_table = overlap_features(candidates, rivals, match_table, match, families)
        overlap_table = self.overlap.counted(overlap_table)
        final = match.copy()
        final[contested] *= self.overlap.predict(overlap_table)
        return Judgement(Scores(match, final, rivals), match_table, contested, overlap_table)

    def spans(self, candidates: Candidates, accepted: Array) -> dict[int, tuple[Span, ...]]:
        """The spans of each accepted cluster that its passage owns."""
        around = boundaries.surroundings(candidates, np.flatnonzero(accepted & candidates.owned))
        table = boundaries.boundary_features(candidates, around, self.settings.families)
        return boundaries.spans(candidates, around, self.boundary.predict(self.boundary.counted(table)))
