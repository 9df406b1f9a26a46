"""A batch's alignment clusters, with the word-by-word view of them that the features read."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shallowcode.facts.alignment.clusters import Clusters, Members
from shallowcode.facts.retrieval.batch import Batch, Content
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, bit_ends, first_bit, kernel, look_up, mix, ranges, sums


class Slots(NamedTuple):
    """One row for each word of each alignment's description. `position` and `token` are -1 if it is missing."""

    owner: Array
    word: Array
    term: Array
    position: Array
    token: Array

    def where(self, wanted: Array) -> "Slots":
        return Slots._make(column[wanted] for column in self)


class Aligned(NamedTuple):
    owner: Array
    position: Array
    token: Array


@dataclass(frozen=True)
class Candidates:
    index: Index
    batch: Batch
    clusters: Clusters
    members: Members

    def __len__(self) -> int:
        return len(self.clusters.mask)

    @cached_property
    def note(self) -> Array:
        return self.batch.note[self.clusters.passage]

    @cached_property
    def code(self) -> Array:
        """A hash of each cluster's code."""
        return self.index.hierarchy.code[self.clusters.concept]

    @cached_property
    def procedure(self) -> Array:
        """Whether each cluster is a procedure. It then vies with no disorder: "hernia repair" names one of each."""
        return self.index.is_procedure[self.clusters.concept]

    @cached_property
    def owned(self) -> Array:
        """Whether each cluster belongs to its passage, rather than to a neighbour that holds the same words."""
        passages, at = self.batch.passages, self.clusters.passage
        start = self.batch.tokens.start[self.clusters.last]
        return (passages.owned_start[at] <= start) & (start < passages.owned_end[at])

    @cached_property
    def slots(self) -> Slots:
        """The words of each cluster's best alignment."""
        return self.slots_of(self.clusters)

    @cached_property
    def matched(self) -> Slots:
        return self.slots.where(self.slots.token >= 0)

    @cached_property
    def aligned(self) -> Aligned:
        """The words of each cluster's best alignment in text order, stand-ins too."""
        mask, content = self.clusters.mask, self.batch.content
        base, (first, last) = content.starts[self.clusters.passage], bit_ends(mask)
        owner, position = ranges(first, last + 1)
        held = mask[owner] >> position & 1 == 1
        return Aligned(owner[held], position[held], content.token[(base[owner] + position)[held]])

    @cached_property
    def missing(self) -> Slots:
        return self.slots.where(self.slots.token < 0)

    @cached_property
    def words(self) -> Array:
        """A hash of each cluster's matched stems."""
        return sums(self.aligned.owner, self.batch.tokens.stem[self.aligned.token], len(self))

    @cached_property
    def description(self) -> Array:
        """A hash of each cluster's best description and code."""
        return mix(sums(self.slots.owner, self.index.stem_hashes[self.slots.term], len(self)), self.code)

    def slots_of(self, alignments: Clusters | Members) -> Slots:
        descriptions, content = self.index.descriptions, self.batch.content
        starts = descriptions.starts
        owner, word = ranges(starts[alignments.description], starts[alignments.description + 1])
        term, base = descriptions.term[word].astype(np.int64), content.starts[alignments.passage[owner]]
        position = _positions(content, base, alignments.mask[owner], term)
        return Slots(owner, word, term, position, np.where(position >= 0, content.token[base + position], -1))

    def is_matched(self, rows: Array, tokens: Array) -> Array:
        """Whether each token is in the alignment of the cluster beside it."""
        content = self.batch.content
        at = np.searchsorted(content.token, tokens).clip(max=max(0, len(content.token) - 1))
        position = (at - content.starts[self.clusters.passage[rows]]).clip(0, 63)
        return (content.token[at] == tokens) & (self.clusters.mask[rows] >> position & 1 == 1)

    def beside(self, rows: Array, tokens: Array, values: Array, outside: float = 0) -> Array:
        """`values` at each token, or `outside` for a token beyond the passage of the cluster beside it."""
        starts, passage = self.batch.token_starts, self.clusters.passage[rows]
        inside = (starts[passage] <= tokens) & (tokens < starts[passage + 1])
        return np.where(inside, values[np.where(inside, tokens, 0)], outside)

    def usage(self, rows: Array, terms: Array) -> Array:
        """TF(w, f): the share of a cluster's code's descriptions that hold a term."""
        statistics = self.index.statistics
        keys = np.where(terms >= 0, self.clusters.concept[rows] * len(self.index.stems) + terms, -1)
        return look_up(statistics.usage_keys, statistics.usage, keys)

    @cached_property
    def token_idf(self) -> Array:
        """Each token's IDF; zero if no description holds it."""
        term = self.batch.tokens.term
        return np.where(term >= 0, self.index.statistics.idf[term], 0)


@kernel
def _positions(content: Content, base: Array, masks: Array, terms: Array) -> Array:
    found = np.full(len(terms), -1)
    for at in range(len(terms)):
        mask = masks[at]
        while mask:
            if content.term[base[at] + first_bit(mask)] == terms[at]:
                found[at] = first_bit(mask)
            mask &= mask - 1
    return found
