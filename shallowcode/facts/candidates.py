"""A batch's alignment clusters, with the word-by-word view of them that the features read."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from shallowcode.facts.alignment.clusters import Clusters, Members
from shallowcode.facts.retrieval.batch import Batch, Content
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, first_bit, integers, mix, offsets, place_of, ranges, sums
from shallowcode.learn.kernels import light_kernel


class Slots(NamedTuple):
    """One row for each word of each alignment's description. `position` and `token` are -1 if it is missing."""

    owner: Array
    word: Array
    term: Array
    position: Array
    token: Array

    def where(self, wanted: Array) -> "Slots":
        rows = np.flatnonzero(wanted)
        return Slots._make(column[rows] for column in self)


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

    def take(self, rows: Array) -> "Candidates":
        starts, *columns = self.members
        held = ranges(starts[rows], starts[rows + 1])[1]
        members = Members(offsets(starts[rows + 1] - starts[rows]), *(column[held] for column in columns))
        return Candidates(self.index, self.batch, self.clusters.take(rows), members)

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
        owner = np.repeat(np.arange(len(self)), np.bitwise_count(mask))
        position = np.empty_like(owner)
        _list_positions(mask, position)
        return Aligned(owner, position, content.token[content.starts[self.clusters.passage][owner] + position])

    @cached_property
    def missing(self) -> Slots:
        return self.slots.where(self.slots.token < 0)

    @cached_property
    def missing_words(self) -> Array:
        """How many words of each cluster's best description its passage lacks."""
        return np.bincount(self.missing.owner, minlength=len(self))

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
        term = descriptions.term[word].astype(np.int64)
        slots = Slots(owner, word, term, np.empty_like(term), np.empty_like(term))
        _place_words(content, alignments.passage, alignments.mask, slots)
        return slots

    def is_matched(self, rows: Array, tokens: Array) -> Array:
        """Whether each token is in the alignment of the cluster beside it."""
        position = self.batch.position[tokens]
        return (position >= 0) & (self.clusters.mask[rows] >> position.clip(min=0) & 1 == 1)

    @cached_property
    def token_bounds(self) -> tuple[Array, Array]:
        """The first token of each cluster's passage, and the one after its last."""
        return self.batch.token_starts[self.clusters.passage], self.batch.token_starts[self.clusters.passage + 1]

    def usage(self, rows: Array, terms: Array) -> Array:
        """TF(w, f): the share of a cluster's code's descriptions that hold a term."""
        statistics, found = self.index.statistics, np.zeros(len(rows), np.float32)
        _fill_usage(statistics.usage_keys, statistics.usage, self._usage_ranges, integers(rows), integers(terms), found)
        return found

    @cached_property
    def _usage_ranges(self) -> Array:
        """By cluster: the key of its code with term 0, and where its code's keys start and end."""
        concept, starts = self.clusters.concept, self.index.usage_starts
        return np.stack([concept * len(self.index.stems), starts[concept], starts[concept + 1]], axis=1)

    @cached_property
    def token_idf(self) -> Array:
        """Each token's IDF; zero if no description holds it."""
        term = self.batch.tokens.term
        return np.where(term >= 0, self.index.statistics.idf[term], 0)


def value_at(values: Array, tokens: Array, outside: float = 0) -> Array:
    """`values` at each token, or `outside` where the token is -1."""
    return np.where(tokens >= 0, values[tokens], outside)


@light_kernel
def _list_positions(masks: Array, positions: Array) -> None:
    at = 0
    for row in range(len(masks)):
        mask = masks[row]
        while mask:
            positions[at] = first_bit(mask)
            at, mask = at + 1, mask & (mask - 1)


@light_kernel
def _place_words(content: Content, passages: Array, masks: Array, slots: Slots) -> None:
    """Fill in the slots' positions and tokens."""
    for at in range(len(slots.term)):
        base, mask, position = content.starts[passages[slots.owner[at]]], masks[slots.owner[at]], -1
        while mask:
            position = first_bit(mask) if content.term[base + first_bit(mask)] == slots.term[at] else position
            mask &= mask - 1
        slots.position[at], slots.token[at] = position, content.token[base + position] if position >= 0 else -1


@light_kernel
def _fill_usage(keys: Array, usage: Array, by_cluster: Array, rows: Array, terms: Array, found: Array) -> None:
    for at in range(len(rows)):
        if terms[at] >= 0:
            row = rows[at]
            place = place_of(keys, by_cluster[row, 1], by_cluster[row, 2], by_cluster[row, 0] + terms[at])
            found[at] = usage[place] if place >= 0 else 0
